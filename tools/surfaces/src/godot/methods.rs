//! The GDScript method for a call. One that fails logs why, and gives false, -1 or an empty result.

use super::structs::keys;
use super::{from_c, is_builtin, to_c};
use crate::api::{Access, Answer, Api, Call, Handle, Owner, Parameter, Type};
use crate::names::Surface::Godot;
use crate::text::comment;

#[derive(Default)]
struct Method {
    parameters: Vec<String>,
    /// Statements before the call.
    preamble: String,
    arguments: Vec<String>,
    help: String,
    /// A filter may be left out, so all after it has a default too.
    has_filter: bool,
}

fn packed_type(item: &Type) -> Option<&'static str> {
    Some(match item {
        Type::Agent => "PackedInt64Array",
        Type::Float(_) => "PackedFloat32Array",
        Type::Point => "PackedVector3Array",
        Type::Data => "PackedByteArray",
        Type::Integer(width) if width == "u8" => "PackedByteArray",
        Type::Integer(width) if width == "u32" => "PackedInt32Array",
        Type::Id(_) | Type::Team | Type::UnitType | Type::Enum(_) => "PackedInt32Array",
        _ => return None,
    })
}

impl Method {
    /// Declares a parameter that is checked and converted before the call.
    fn add_checked(&mut self, api: &Api, parameter: &Parameter, godot_type: &str) -> Option<String> {
        let name = &parameter.name;
        let value = to_c(api, &parameter.kind, &format!("&{name}.to_variant()"))?;
        self.preamble += &format!("let {name} = {value}.map_err(at(\"{name}\"))?;");
        if let Some(own) = parameter.kind.name().filter(|own| !is_builtin(own)) {
            self.help += &match api.enums.iter().find(|choices| choices.name == own) {
                Some(choices) => {
                    let words = Vec::from_iter(choices.members.iter().map(|member| format!("`{}`", member.word)));
                    format!(" `{name}` is one of {}, or its number.", words.join(", "))
                }
                None => format!(" `{name}` may have {}.", keys(api, own, true)),
            };
        }
        Some(godot_type.into())
    }

    fn add(&mut self, api: &Api, parameter: &Parameter) -> Option<()> {
        let name = &parameter.name;
        let (godot_type, argument) = match &parameter.kind {
            Type::Options(own) if own == "throng_filter" => {
                self.has_filter = true;
                self.parameters.push("#[opt(default = Loose(Variant::nil()))] teams: Loose".into());
                self.preamble += "let filter = scope.filter(&teams, &seen_by)?;";
                self.arguments.push("&filter".into());
                return Some(());
            }
            // The file is read through Godot, so that one in an exported game's pack is found.
            Type::Handle(own, _) if own == "throng_files" => {
                self.arguments.push("scope.file(&path)?".into());
                return Some(());
            }
            Type::Handle(_, Access::ReadWorld) => {
                self.arguments.push("self.world()".into());
                return Some(());
            }
            Type::Handle(own, _) => (format!("Gd<{}>", Godot.class_of(own)?), format!("{name}.bind().handle.0")),
            Type::Bool | Type::Float(_) | Type::Clock | Type::Id(_) | Type::NewIndex => {
                (parameter.kind.in_c().into(), name.clone())
            }
            Type::Integer(width) if width != "u64" && width != "usize" => (width.clone(), name.clone()),
            Type::Integer(_) | Type::Agent => ("i64".into(), format!("{name} as _")),
            Type::Point | Type::Extent => ("Vector3".into(), format!("to_c({name})")),
            Type::Spot => ("Vector2".into(), format!("{name}.x, {name}.y")),
            Type::Text => ("GString".into(), format!("c_text(&{name}).as_ptr()")),
            Type::Team | Type::Teams | Type::TeamBit | Type::UnitType | Type::Enum(_) => {
                (self.add_checked(api, parameter, "Variant")?, name.clone())
            }
            Type::Struct(own) if is_builtin(own) => (self.add_checked(api, parameter, "Variant")?, name.clone()),
            Type::Struct(_) => (self.add_checked(api, parameter, "VarDictionary")?, name.clone()),
            Type::Options(_) => (self.add_checked(api, parameter, "VarDictionary")?, format!("&{name}")),
            Type::List(item) if matches!(**item, Type::Struct(_)) => {
                let stride = if api.may_grow(item) { format!(", size_of::<{}>()", item.in_c()) } else { String::new() };
                (self.add_checked(api, parameter, "AnyArray")?, format!("{name}.0, {name}.1{stride}"))
            }
            Type::List(item) => (packed_type(item)?.into(), format!("{name}.as_slice().as_ptr().cast(), {name}.len()")),
            Type::Data | Type::Array(..) | Type::Buffer(_) | Type::Raw(_) => return None,
        };
        let default = if self.has_filter && parameter.kind == Type::Bool { "#[opt(default = true)] " } else { "" };
        self.parameters.push(format!("{default}{name}: {godot_type}"));
        self.arguments.push(argument);
        Some(())
    }
}

struct Result {
    godot_type: String,
    on_error: &'static str,
    /// From `found`.
    value: String,
    help: String,
}

fn one(api: &Api, item: &Type, is_id: bool) -> Option<Result> {
    let result = |godot_type: &str, on_error, value: String, help: String| {
        Some(Result { godot_type: godot_type.into(), on_error, value, help })
    };
    let plain = |godot_type: &str| result(godot_type, "Default::default()", from_c(item, "found")?, String::new());
    match item {
        _ if is_id => result("i64", "-1", "found as i64".into(), " Returns its id, or -1.".into()),
        Type::NewIndex => result("i64", "-1", "found as i64".into(), " Returns its index, or -1.".into()),
        Type::Id(_) | Type::Team | Type::UnitType => {
            result("i64", "-1", "found as i64".into(), " It is -1 on an error.".into())
        }
        Type::Integer(_) | Type::Agent | Type::Enum(_) => result("i64", "0", "found as i64".into(), String::new()),
        Type::Bool => plain("bool"),
        Type::Float(_) => plain("f32"),
        Type::Point | Type::Extent => plain("Vector3"),
        Type::Text => result("GString", "Default::default()", "take_text(Some(found))".into(), String::new()),
        Type::Handle(own, _) if own == "throng_bytes" => {
            result("PackedByteArray", "Default::default()", "take_bytes(Some(found))".into(), String::new())
        }
        Type::Handle(own, _) => {
            let class = Godot.class_of(own)?;
            let made = format!("Some(Gd::from_object({class} {{ handle: Owned(found, {}) }}))", Handle::destroyer(own));
            result(&format!("Option<Gd<{class}>>"), "None", made, " Returns null on an error.".into())
        }
        Type::Struct(own) if is_builtin(own) => plain("Variant"),
        Type::Struct(own) => {
            Some(Result { help: format!(" It has {}.", keys(api, own, false)), ..plain("VarDictionary")? })
        }
        _ => None,
    }
}

fn many(api: &Api, call: &Call, item: &Type) -> Option<Result> {
    let all = format!("found.into_iter().map(|own| {})", from_c(item, "own")?);
    let record = item.name().filter(|own| matches!(item, Type::Struct(_)) && !is_builtin(own));
    let (godot_type, value, help) = match (&call.answer, record) {
        (Answer::List(_), Some(own)) => {
            ("Array<VarDictionary>", format!("{all}.collect()"), format!(" Each has {}.", keys(api, own, false)))
        }
        (Answer::Each(_), Some(own)) => (
            "VarDictionary",
            "columns(&found)".into(),
            format!(" Returns a packed array for each of {}.", keys(api, own, false)),
        ),
        (Answer::Rows(_), _) => {
            let name = crate::c::output_name(call);
            let fields =
                if record.is_some() { "columns(&found)".into() } else { format!("fields! {{ {name}: pack({all}) }}") };
            let keys = record.map_or(format!("`{name}`"), |own| keys(api, own, false));
            let help = format!(
                " Returns the `lengths` of the agents' lists, and the lists one after another as arrays: {keys}."
            );
            ("VarDictionary", format!("with_lengths({fields}, lengths)"), help)
        }
        _ if *item == Type::Text => ("PackedStringArray", format!("{all}.collect()"), String::new()),
        _ if matches!(item, Type::Struct(_)) => ("VarArray", format!("{all}.collect()"), String::new()),
        _ if *item == Type::Integer("usize".into()) => {
            ("PackedInt32Array", "found.into_iter().map(|own| own as i32).collect()".into(), String::new())
        }
        _ => (packed_type(item)?, format!("pack({all})"), String::new()),
    };
    Some(Result { godot_type: godot_type.into(), on_error: "Default::default()", value, help })
}

/// The statements that make the call and leave its result in `found`. Each argument ends in a comma.
fn fetch(api: &Api, call: &Call, arguments: &str) -> String {
    let function = format!("throng_{}", call.name);
    let Some(item) = call.answer.item() else { return format!("succeeded({function}({arguments}))?;") };
    let is_list = matches!(call.answer, Answer::List(_) | Answer::Each(_) | Answer::Rows(_));
    let c_type = match item {
        Type::Text if is_list => "*const std::ffi::c_char",
        Type::Text => "throng_bytes",
        Type::Data => "u8",
        _ => item.in_c(),
    };
    let size = if api.may_grow(item) { format!(", size_of::<{c_type}>()") } else { String::new() };
    let listed = |lengths: &str| {
        let list = format!(
            "|items: *mut {c_type}, room, count| {function}({arguments}{lengths}items.cast(), room{size}, count)"
        );
        format!("static ROOM: Room = Room::new(); let found: Vec<{c_type}> = ROOM.list({list})?;")
    };
    match call.answer {
        Answer::List(_) => listed(""),
        Answer::Rows(_) => {
            format!("let mut lengths = vec![0; {}.len()]; {}", call.first_list(), listed("lengths.as_mut_ptr(), "))
        }
        Answer::Each(_) => format!(
            "let mut found = vec![<{c_type}>::default(); {}.len()]; succeeded({function}({arguments}found.as_mut_ptr(){size}))?;",
            call.first_list()
        ),
        _ => format!("let mut found = <{c_type}>::default(); succeeded({function}({arguments}&mut found{size}))?;"),
    }
}

/// The handle that a class's `new` starts with, from a call that takes nothing.
pub fn initialiser(call: &Call, class: &str) -> Option<String> {
    let Answer::One(Type::Handle(handle, _)) = &call.answer else { return None };
    let made = format!("get!(\"{class}\", throng_{}()).unwrap_or_default()", call.name);
    Some(format!(
        "impl Default for Owned<{handle}> {{ fn default() -> Self {{ Self({made}, {}) }} }}\n\n",
        Handle::destroyer(handle)
    ))
}

/// `None` if it must be written by hand. `run` starts the call that gives it a scope and logs its error.
pub fn method(api: &Api, call: &Call, name: &str, run: &str) -> Option<String> {
    let mut method = Method::default();
    let receiver = match call.owner()? {
        _ if call.is_order() => Some("self.recipient()"),
        Owner::World => Some("self.world.0"),
        Owner::Content => Some("self.content.0"),
        Owner::Object("throng_session") => Some("raw(&self.session)"),
        Owner::Ground | Owner::Object(_) => call.receiver().map(|_| "self.handle.0"),
    };
    method.parameters.extend(receiver.map(|_| "&self".into()));
    method.arguments.extend(receiver.map(String::from));
    for parameter in call.arguments() {
        method.add(api, parameter)?;
    }
    if let Some(layer) = method.parameters.last_mut().filter(|last| last.starts_with("layer:")) {
        layer.insert_str(0, "#[opt(default = 0)] ");
    }
    if method.has_filter {
        method.parameters.push("#[opt(default = Loose(Variant::nil()))] seen_by: Loose".into());
        method.help += " `teams` and `seen_by` say which agents it takes: see the class's description.";
    }

    let result = match &call.answer {
        Answer::Nothing | Answer::Order(None) => {
            Result { godot_type: "bool".into(), on_error: "false", value: "true".into(), help: String::new() }
        }
        Answer::Order(Some(item)) | Answer::One(item) => one(api, item, call.is_order())?,
        Answer::Maybe(item) => {
            let first = &api.find_struct(item.name()?).fields[0].name;
            let plain = one(api, item, false)?;
            let value = format!("if found.{first} == 0 {{ Default::default() }} else {{ {} }}", plain.value);
            Result { value, help: plain.help + " It is empty if there is none.", ..plain }
        }
        Answer::List(item) | Answer::Each(item) | Answer::Rows(item) => many(api, call, item)?,
    };
    let help = Godot.help(api, &call.documentation) + &method.help + &result.help;
    Some(format!(
        "{}#[func] fn {name}({}) -> {} {{ {run}|scope| unsafe {{ {} {} Ok({}) }}).unwrap_or({}) }}\n\n",
        comment("    /// ", &help),
        method.parameters.join(", "),
        result.godot_type,
        method.preamble,
        fetch(api, call, &String::from_iter(method.arguments.iter().map(|own| format!("{own}, ")))),
        result.value,
        result.on_error,
    ))
}
