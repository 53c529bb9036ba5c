//! The cxx method for a call.

use super::{from_c, owned_type};
use crate::api::{Access, Answer, Api, Call, Parameter, Type};
use crate::names::{Method, Surface::Cxx};
use crate::text::comment;

/// Its declaration, and the argument that passes it on. With content to look it up in, a unit type is a name.
fn parameter(api: &Api, parameter: &Parameter, has_content: bool) -> Option<(String, String)> {
    let name = &parameter.name;
    let convert =
        |value: String| if parameter.converted.is_some() { format!("FromC::from_c({value})?") } else { value };
    let (bridge_type, argument) = match &parameter.kind {
        Type::Spot => return Some(("x: f32, z: f32".into(), "[x, z]".into())),
        Type::Text => ("&str".into(), name.clone()),
        Type::UnitType if has_content => ("&str".into(), format!("scope.unit({name})?")),
        Type::Agent => ("u64".into(), format!("EntityId::from_bits({name})")),
        Type::Id(of) => ("u32".into(), format!("{of}Id({name})")),
        Type::Enum(choices) => {
            let members = api.find_enum(choices).members.iter().map(|own| format!("api::{choices}::{}", own.name));
            let picked = format!("pick(\"`{name}`\", {name}.repr, &[{}])?", Vec::from_iter(members).join(", "));
            (Cxx.type_name(choices), convert(picked))
        }
        Type::Struct(own) | Type::Options(own) => {
            (format!("&{}", Cxx.type_name(own)), convert(format!("{name}.to_c(scope)?")))
        }
        Type::Handle(handle, Access::Read) => (format!("&{}", Cxx.class_of(handle)?), format!("{name}.0.get()?")),
        Type::Handle(handle, Access::IfSet) => {
            (format!("&{}", Cxx.class_of(handle)?), format!("{name}.0.get()?.as_ref()"))
        }
        Type::Handle(_, Access::ReadWorld) => ("&World".into(), format!("{name}.inner.get()?")),
        Type::Handle(_, Access::WriteWorld) => ("Pin<&mut World>".into(), name.clone()),
        Type::List(item) if **item == Type::Text => {
            ("&[&str]".into(), format!("&{name}.iter().map(|own| scope.text(own)).collect::<Result<Vec<_>>>()?"))
        }
        Type::Buffer(item) if item.name().is_none() => (format!("&mut [{}]", owned_type(item)?), name.clone()),
        Type::List(item) => {
            let items = match **item {
                Type::Agent => format!("ids({name})"),
                Type::Point => format!("&triples({name})"),
                Type::Struct(_) => {
                    let item = convert("own.to_c(scope)?".into());
                    format!("&{name}.iter().map(|own| Ok({item})).collect::<Result<Vec<_>>>()?")
                }
                _ => name.clone(),
            };
            (format!("&[{}]", owned_type(item)?), items)
        }
        other => (owned_type(other)?, format!("{name}.into()")),
    };
    Some((format!("{name}: {bridge_type}"), argument))
}

/// The bridge's value for one item of a call's result.
fn item(kind: &Type, value: &str) -> String {
    match kind {
        Type::Agent => format!("{value}.to_bits()"),
        Type::Id(_) => format!("{value}.0"),
        _ => from_c(kind, value),
    }
}

/// The result's type, and its value from `found`.
fn result(answer: &Answer) -> Option<(String, String)> {
    let all = |kind: &Type, list: &str| format!("{list}.into_iter().map(|own| {}).collect()", item(kind, "own"));
    Some(match answer {
        Answer::Nothing | Answer::Order(None) => ("()".into(), "found".into()),
        Answer::Order(Some(_)) => ("u32".into(), "found".into()),
        Answer::One(Type::Text) => ("String".into(), "found".into()),
        Answer::One(Type::Handle(handle, _)) if handle == "throng_bytes" => ("Vec<u8>".into(), "found.0".into()),
        Answer::One(Type::Handle(handle, _)) => {
            let class = Cxx.class_of(handle)?;
            (format!("Box<{class}>"), format!("Box::new({class}(Guarded::new(found)))"))
        }
        Answer::One(kind) => (owned_type(kind)?, item(kind, "found")),
        Answer::Maybe(kind) => (owned_type(kind)?, "found.unwrap_or(std::mem::zeroed()).into()".into()),
        Answer::List(kind) | Answer::Each(kind) => (format!("Vec<{}>", owned_type(kind)?), all(kind, "found")),
        Answer::Rows(kind) => (
            format!("Vec<{}>", owned_type(kind)?),
            format!("{{ *lengths = found.lengths; {} }}", all(kind, "found.items")),
        ),
    })
}

/// The handle whose object is the method's own, and how the call takes it.
fn receiver<'a>(parameter: &'a Parameter, method: &Method) -> Option<(&'a str, Access)> {
    match &parameter.kind {
        Type::Handle(handle, access) if Cxx.class_of(handle) == Some(&method.class) => Some((handle, *access)),
        _ => None,
    }
}

/// What a method works on.
struct Object {
    /// Its first parameters.
    parameters: &'static [&'static str],
    /// The start of the call that guards the work, and lends it `object`.
    guard: &'static str,
    content: Option<&'static str>,
}

fn object(call: &Call, method: &Method) -> Object {
    const OF_WORLD: Option<&str> = Some("object.content()");
    let of = |parameters, guard, content| Object { parameters, guard, content };
    match (&call.answer, call.parameters.iter().find_map(|own| receiver(own, method))) {
        (Answer::Order(None), _) => of(&["&mut self"], "self.order(|object|", OF_WORLD),
        (Answer::Order(_), _) => of(&["&mut self"], "self.make(|object|", OF_WORLD),
        (_, None) => of(&[], "guard(||", None),
        (_, Some(("throng_world", Access::Write | Access::WriteWorld))) => {
            of(&["&mut self"], "self.inner.write(|object|", None)
        }
        (_, Some(("throng_world", _))) => of(&["&self"], "self.inner.read(|object|", OF_WORLD),
        (_, Some(("throng_content", _))) => of(&["&self"], "self.0.read(|object|", Some("object")),
        (_, Some(("throng_machine_instance", _))) => {
            of(&["&mut self", "instance: usize"], "self.at(instance, |object|", None)
        }
        (_, Some((_, Access::Write))) => of(&["&mut self"], "self.0.write(|object|", None),
        (_, Some(_)) => of(&["&self"], "self.0.read(|object|", None),
    }
}

/// `None` if it must be written by hand.
pub fn method(api: &Api, call: &Call, method: &Method) -> Option<String> {
    let object = object(call, method);
    let mut parameters = Vec::from_iter(object.parameters.iter().map(|own| own.to_string()));
    let mut arguments = Vec::new();
    let mut changed_world = None;
    for own in &call.parameters {
        if receiver(own, method).is_some() {
            arguments.push("object".into());
            continue;
        }
        if matches!(own.kind, Type::Handle(_, Access::WriteWorld)) {
            changed_world = Some(&own.name);
        }
        let (declared, passed) = parameter(api, own, object.content.is_some())?;
        parameters.push(declared);
        arguments.push(passed);
    }
    let mut documentation = Cxx.help(api, &call.documentation);
    if let Answer::Rows(_) = call.answer {
        parameters.push("lengths: &mut Vec<u32>".into());
        documentation += " The lists follow each other, and `lengths` gets the number of items of each agent.";
    }

    let (result, value) = result(&call.answer)?;
    let content = object.content.map_or("None".into(), |content| format!("Some({content})"));
    // A match keeps the arguments for as long as the result may borrow them.
    let made = format!("api::{}({})?", call.name, arguments.join(", "));
    let value = if call.is_order() { "found.0".into() } else { value };
    let mut work =
        format!("unsafe {{ let scope = &mut Scope::new({content}); match {made} {{ found => Ok({value}) }} }}");
    if let Some(world) = changed_world {
        work = format!("{world}.get_mut().inner.write(|{world}| {work})");
    }
    Some(format!(
        "{}pub fn {}({}) -> Result<{result}> {{ {} {work}) }}\n",
        comment("    /// ", &documentation),
        method.name,
        parameters.join(", "),
        object.guard,
    ))
}
