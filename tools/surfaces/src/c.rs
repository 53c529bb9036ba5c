//! The exported C functions. Each checks what it is given, borrows its objects, and makes the declared call.

use crate::api::{self, Access, Answer, Api, Call, Parameter, Type};
use crate::sources::{API_GENERATED, EXPORTS, Sources};
use crate::text::{comment, singular};
use heck::ToSnakeCase;

/// What the declarations need before they can be read: the handles, the event kinds and the orders.
pub fn write_declarations(sources: &mut Sources, problems: &mut Vec<String>) {
    let mut code = String::from(
        "#![allow(clippy::all, unused_imports)]

        use super::*;
        use crate::nav::*;
        use crate::task::Formation;
        use crate::*;\n\n",
    );
    for handle in Api::read_handles(sources) {
        code += &comment("/// ", &handle.documentation);
        code += &format!("#[repr(C)] #[derive(Clone, Copy)] pub struct {} {{ pub(super) id: u64 }}\n\n", handle.name);
    }
    code += &api::event_kinds(sources);
    code += &api::order_functions(sources, problems);
    sources.write(API_GENERATED, &code);
}

/// What C calls a call's result.
pub fn output_name(call: &Call) -> String {
    let last_word = |name: &str| name.rsplit('_').next().unwrap().to_string();
    let is_list = matches!(call.answer, Answer::List(_) | Answer::Each(_) | Answer::Rows(_));
    let name = match call.answer.item() {
        _ if call.output.is_some() => return call.output.clone().unwrap(),
        Some(Type::Agent) => "agent".into(),
        Some(Type::Id(of)) => of.to_snake_case(),
        Some(Type::Text) => if is_list { "name" } else { "text" }.into(),
        Some(Type::Handle(name, _)) => last_word(name),
        Some(Type::Struct(name) | Type::Enum(name)) if !is_list => last_word(name),
        _ => return last_word(&call.name),
    };
    if is_list { name + "s" } else { name }
}

#[derive(Default)]
struct Export {
    parameters: Vec<String>,
    /// Statements before the call.
    checks: String,
    arguments: Vec<String>,
}

/// The names of a list's count and of its stride. They are plain where no other could be meant.
fn count_names(api: &Api, call: &Call, list: &Parameter) -> (String, String) {
    let item_of = |own: &Parameter| if let Type::List(item) = &own.kind { Some((**item).clone()) } else { None };
    let others = Vec::from_iter(call.parameters.iter().filter(|own| own.name != list.name).filter_map(item_of));
    let one = singular(&list.name);
    let is_count_taken = matches!(call.answer, Answer::List(_) | Answer::Rows(_))
        || call.parameters.iter().any(|own| own.name == "count");
    let is_plain = match item_of(list) {
        Some(Type::Data) if list.name != "bytes" => {
            let size = if others.contains(&Type::Data) { format!("{}_size", list.name) } else { "size".into() };
            return (size, String::new());
        }
        Some(Type::Agent | Type::Handle(..)) => true,
        Some(item @ Type::Struct(_)) => api.may_grow(&item) && others.is_empty(),
        Some(Type::Integer(_)) => others.is_empty(),
        _ => false,
    };
    let count = if is_plain && !is_count_taken { "count".into() } else { format!("{one}_count") };
    let is_only_struct = others.iter().all(|other| matches!(other, Type::Text));
    (count, if is_only_struct { "stride".into() } else { format!("{one}_stride") })
}

impl Export {
    fn add_list(&mut self, api: &Api, call: &Call, list: &Parameter, item: &Type) -> String {
        let name = &list.name;
        let (count, stride) = count_names(api, call, list);
        self.parameters.extend([format!("{name}: *const {}", item.in_c()), format!("{count}: usize")]);
        let items = if api.may_grow(item) {
            self.parameters.push(format!("{stride}: usize"));
            format!("structs!({name}, {count}, {stride})")
        } else {
            format!("slice!({name}, {count}).iter().copied()")
        };
        match item {
            _ if list.converted.is_some() => {
                format!("&{items}.map(|own| FromC::from_c(own)).collect::<Result<Vec<_>>>()?")
            }
            _ if api.may_grow(item) => format!("&Vec::from_iter({items})"),
            Type::Agent | Type::Point => format!("bytemuck::cast_slice(slice!({name}, {count}))"),
            Type::Data => format!("bytes!({name}, {count})"),
            _ => format!("slice!({name}, {count})"),
        }
    }

    /// Returns the argument for it.
    fn add(&mut self, api: &Api, call: &Call, parameter: &Parameter) -> String {
        let name = &parameter.name;
        let mut c_type = parameter.kind.in_c().to_string();
        let value = match &parameter.kind {
            Type::List(item) => return self.add_list(api, call, parameter, item),
            Type::Buffer(item) => {
                self.parameters.extend([format!("{name}: *mut {c_type}"), "capacity: usize".into()]);
                if **item == Type::Data {
                    self.checks += &format!("let {name} = {name}.cast::<u8>();");
                }
                return format!("slice_mut!({name}, capacity)");
            }
            Type::Spot => {
                self.parameters.extend(["x: f32".into(), "z: f32".into()]);
                return "[x, z]".into();
            }
            Type::Enum(choices) => {
                c_type = format!("MaybeUninit<{choices}>");
                let members = api.find_enum(choices).members.iter().map(|own| format!("{choices}::{}", own.name));
                format!("pick(\"`{name}`\", {name}, &[{}])?", Vec::from_iter(members).join(", "))
            }
            Type::Options(options) => {
                c_type = format!("*const {options}");
                format!("{options}::read({name})?")
            }
            Type::Handle(_, Access::Read) => format!("&*{name}.read()?"),
            Type::Handle(_, Access::Write) => format!("&mut *{name}.write()?"),
            Type::Handle(_, Access::IfSet) => format!("{name}.read_if_set()?.as_deref()"),
            Type::Handle(_, Access::ReadWorld) => format!("&*{name}.world()?"),
            Type::Handle(_, Access::WriteWorld) => format!("&mut *{name}.world_mut()?"),
            Type::Point | Type::Extent => format!("{name}.into()"),
            Type::Text => format!("text!({name})"),
            Type::Agent => format!("EntityId::from_bits({name})"),
            Type::Id(of) => format!("{of}Id({name})"),
            _ => name.clone(),
        };
        self.parameters.push(format!("{name}: {c_type}"));
        if parameter.converted.is_some() { format!("FromC::from_c({value})?") } else { value }
    }

    /// Returns the expression that writes `found`. Its places are checked before the call is made.
    fn add_output(&mut self, api: &Api, call: &Call, item: &Type) -> String {
        let name = output_name(call);
        let is_list = matches!(call.answer, Answer::List(_) | Answer::Each(_) | Answer::Rows(_));
        let c_type = if *item == Type::Text && !is_list { "throng_bytes" } else { item.in_c() };
        let to_c = |value: &str| match item {
            Type::Agent => format!("{value}.to_bits()"),
            Type::Id(_) if !call.is_order() => format!("{value}.0"),
            _ => format!("{value}.into()"),
        };
        let agents =
            || count_names(api, call, call.parameters.iter().find(|own| own.name == call.first_list()).unwrap()).0;
        if let Answer::Rows(_) = call.answer {
            self.parameters.push("lengths: *mut u32".into());
            self.checks += &format!("let lengths = items!(lengths, {});", agents());
        }
        self.parameters.push(format!("{name}: *mut {c_type}"));
        if *item == Type::Data {
            self.checks += &format!("let {name} = {name}.cast::<u8>();");
        }
        let mut sizes = Vec::new();
        if matches!(call.answer, Answer::List(_) | Answer::Rows(_)) {
            sizes.push("capacity");
        }
        if api.may_grow(item) {
            sizes.push(if is_list { "stride" } else { "size" });
        }
        self.parameters.extend(sizes.iter().map(|size| format!("{size}: usize")));
        let sizes = String::from_iter(sizes.iter().map(|size| format!(", {size}")));
        let items = |list: &str| format!("{list}.into_iter().map(|own| {})", to_c("own"));

        let (place, ending) = match &call.answer {
            Answer::List(_) | Answer::Rows(_) => {
                self.parameters.push("count: *mut usize".into());
                self.checks += "let count = out!(count);";
                let ending = match call.answer {
                    Answer::Rows(_) => {
                        format!("{name}.put(count, {})?; lengths.fill(found.lengths)", items("found.items"))
                    }
                    _ => format!("{name}.put(count, {})", items("found")),
                };
                (format!("items!({name}{sizes})"), ending)
            }
            Answer::Each(_) => {
                (format!("items!({name}, {}{sizes})", agents()), format!("{name}.fill({})", items("found")))
            }
            Answer::Maybe(_) => (format!("out!({name}{sizes})"), format!("{name}.put(found.unwrap_or_else(zeros))")),
            _ if *item == Type::Text => (format!("out!({name})"), format!("{name}.create(Bytes(found.into()))")),
            _ if matches!(item, Type::Handle(..)) => (format!("out!({name})"), format!("{name}.create(found)")),
            _ if is_optional(call) => (format!("optional!({name})"), format!("{name}.put({})", to_c("found"))),
            _ => (format!("out!({name}{sizes})"), format!("{name}.put({})", to_c("found"))),
        };
        self.checks += &format!("let {name} = {place};");
        ending
    }
}

/// Whether the place for its result may be null, as it is called for what it does.
fn is_optional(call: &Call) -> bool {
    match &call.answer {
        Answer::Order(id) => id.is_some(),
        Answer::One(item) => *item == Type::NewIndex || *item == Type::Id("Request".into()),
        _ => false,
    }
}

fn exported(documentation: &str, name: &str, parameters: &str, body: &str) -> String {
    format!(
        "{documentation}#[unsafe(no_mangle)]
        pub unsafe extern \"C\" fn {name}({parameters}) -> throng_status {{ call(|| {{ {body} }}) }}\n\n"
    )
}

fn export(api: &Api, call: &Call) -> String {
    let mut export = Export::default();
    if call.is_order() {
        export.parameters.push("world: throng_world".into());
    }
    for parameter in &call.parameters {
        let argument = export.add(api, call, parameter);
        export.arguments.push(argument);
    }
    let ending = call.answer.item().map_or("Ok(found)".into(), |item| export.add_output(api, call, item));
    // A match keeps the objects borrowed until the result is written.
    let made = format!("api::{}({})?", call.name, export.arguments.join(", "));
    let body = match call.answer {
        Answer::Order(None) => format!("let order = {made}; world.write()?.take(order.0).map(drop)"),
        Answer::Order(_) => format!("let order = {made}; let found = world.write()?.take(order.0)?; {ending}"),
        Answer::Nothing => made.trim_end_matches('?').into(),
        _ => format!("match {made} {{ found => {{ {ending} }} }}"),
    };

    let mut documentation = comment("/// ", &call.documentation);
    if is_optional(call) {
        let what = if call.answer.item() == Some(&Type::NewIndex) { "index" } else { "id" };
        documentation += &format!("/// `{}` gets its {what}, and may be null.\n", output_name(call));
    }
    if let Answer::Rows(_) = call.answer {
        documentation += "/// The lists follow each other, and `lengths` gets the number of items of each agent.\n";
    }
    if !call.exclusive.is_empty() {
        documentation += &format!("/// Exclusive: {}.\n", call.exclusive.join(", "));
    }
    exported(&documentation, &format!("throng_{}", call.name), &export.parameters.join(", "), &(export.checks + &body))
}

fn defaults(options: &str) -> String {
    let parameters = format!("options: *mut {options}, size: usize");
    let documentation = "/// Fills in the defaults. Pass `sizeof *options`.\n";
    exported(documentation, &format!("{options}_defaults"), &parameters, "Options::fill(options, size)")
}

fn destroy(api: &Api, handle: &str) -> String {
    let maker = api.calls().find(|call| format!("throng_{}", call.name) == format!("{handle}_create"));
    let name = maker.map_or(handle.rsplit('_').next().unwrap().into(), output_name);
    let documentation = format!("/// Destroys a {handle}. What was made from it goes on working.\n");
    exported(&documentation, &format!("{handle}_destroy"), &format!("{name}: {handle}"), &format!("{name}.destroy()"))
}

pub fn write_exports(sources: &mut Sources, api: &Api) {
    let mut code = String::from(
        "#![allow(unsafe_code, unsafe_op_in_unsafe_fn, unused_imports, clippy::all)]

        use crate::api::{self, *};
        use crate::ffi::args::{Items, Out, pick};
        use crate::ffi::call::{call, throng_status};
        use crate::ffi::growth::zeros;
        use crate::ffi::handle::Handle;
        use crate::nav::ObstacleId;
        use crate::task::TaskId;
        use crate::ticket::TicketId;
        use crate::{EntityId, Result};
        use libc::{c_char, c_void};
        use std::mem::MaybeUninit;\n\n",
    );
    // Defaults come before the first call that takes the options, and `destroy` at the end of the handle's family.
    let mut with_defaults = Vec::new();
    let family_of = |handle: &str| {
        let is_named = |call: &&Call| format!("throng_{}", call.name).starts_with(&format!("{handle}_"));
        let makes = |call: &&Call| call.answer.item().is_some_and(|item| item.in_c() == handle);
        let named = || api.calls().filter(is_named);
        named().find(makes).or(named().next()).or(api.calls().find(makes)).map(|call| &call.family)
    };
    for family in &api.families {
        let heading = String::from_iter(family.heading.iter().map(|line| format!("//! {line}\n")));
        code += &format!("mod {} {{\n{heading}\nuse super::*;\n\n", family.name);
        for call in &family.calls {
            for parameter in &call.parameters {
                if let Type::Options(options) = &parameter.kind
                    && !with_defaults.contains(&options)
                {
                    with_defaults.push(options);
                    code += &defaults(options);
                }
            }
            code += &export(api, call);
        }
        for handle in api.handles.iter().filter(|handle| family_of(&handle.name) == Some(&family.name)) {
            let is_counted =
                api.calls().any(|call| format!("throng_{}", call.name) == format!("{}_release", handle.name));
            if !is_counted {
                code += &destroy(api, &handle.name);
            }
        }
        code += "}\n\n";
    }
    sources.write(EXPORTS, &code);
}
