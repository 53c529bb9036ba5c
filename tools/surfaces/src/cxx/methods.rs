//! The cxx method for a call.

use super::{class_of, from_c, owned_type};
use crate::api::{Access, Answer, Api, Call, Owner, Parameter, Type};
use crate::names::{Method, Surface::Cxx};
use crate::text::comment;

/// Its declaration, and the argument that passes it on.
fn parameter(api: &Api, parameter: &Parameter) -> Option<(String, String)> {
    let name = &parameter.name;
    let convert =
        |value: String| if parameter.converted.is_some() { format!("FromC::from_c({value})?") } else { value };
    let (bridge_type, argument) = match &parameter.kind {
        Type::Spot => return Some(("x: f32, z: f32".into(), "[x, z]".into())),
        Type::Text => ("&str".into(), name.clone()),
        Type::UnitType => ("&str".into(), format!("scope.unit({name})?")),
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
        Type::Handle(handle, Access::Read) => (format!("&{}", class_of(handle)?), format!("{name}.0.get()?")),
        Type::Handle(handle, Access::IfSet) => (format!("&{}", class_of(handle)?), format!("{name}.0.get()?.as_ref()")),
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
            let class = class_of(handle)?;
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

/// `None` if it must be written by hand.
pub fn method(api: &Api, call: &Call, method: &Method) -> Option<String> {
    let writes = matches!(call.receiver(), Some(Access::Write | Access::WriteWorld));
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    if call.receiver().is_some() || call.is_order() {
        parameters.push(if writes || call.is_order() { "&mut self" } else { "&self" }.to_string());
    }
    arguments.extend(call.receiver().map(|_| "object".to_string()));
    for own in call.arguments() {
        let (declared, passed) = parameter(api, own)?;
        parameters.push(declared);
        arguments.push(passed);
    }
    let mut documentation = Cxx.help(api, &call.documentation);
    if let Answer::Rows(_) = call.answer {
        parameters.push("lengths: &mut Vec<u32>".into());
        documentation += " The lists follow each other, and `lengths` gets the number of items of each agent.";
    }

    let (result, value) = result(&call.answer)?;
    let owner = call.owner()?;
    let content = match owner {
        Owner::World if writes => "None",
        Owner::World => "Some(object.content())",
        Owner::Content => "Some(object)",
        Owner::Ground => "None",
    };
    // A match keeps the arguments for as long as the result may borrow them.
    let made = format!("api::{}({})?", call.name, arguments.join(", "));
    let value = if call.is_order() { "found.0".into() } else { value };
    let work = format!("let scope = &mut Scope::new({content}); match {made} {{ found => Ok({value}) }}");
    let object = if owner == Owner::World { "self.inner" } else { "self.0" };
    let body = match call.answer {
        Answer::Order(None) => format!("self.order(|object| unsafe {{ {work} }})"),
        Answer::Order(_) => format!("self.make(|object| unsafe {{ {work} }})"),
        _ if call.receiver().is_none() => format!("guard(|| unsafe {{ {work} }})"),
        _ => format!("{object}.{}(|object| unsafe {{ {work} }})", if writes { "write" } else { "read" }),
    };
    let documentation = comment("    /// ", &documentation);
    Some(format!("{documentation}pub fn {}({}) -> Result<{result}> {{ {body} }}\n", method.name, parameters.join(", ")))
}
