//! The methods and constants of the extension's classes, and the dictionaries that they take and give.

mod methods;
mod structs;

use crate::api::{Api, Type};
use crate::names::{Method, Surface::Godot};
use crate::sources::{GODOT_FOLDER, GODOT_WORLD, Sources};
use crate::text::{comment, compact};
use std::collections::BTreeMap;

/// The enums whose members are a class's constants.
const CONSTANTS: [(&str, &str); 4] = [
    ("ThrongDrawList", "throng_style"),
    ("ThrongMask", "throng_mask_status"),
    ("ThrongSimulation", "throng_flag"),
    ("ThrongTicket", "throng_request_kind"),
];

/// Structs that are one of Godot's own types. `bridge.rs` converts them.
fn is_builtin(c_name: &str) -> bool {
    ["throng_value", "throng_plane"].contains(&c_name)
}

/// Godot's value for `value`, which is as C has it. `None` for what cannot cross.
fn from_c(kind: &Type, value: &str) -> Option<String> {
    Some(match kind {
        Type::Bool | Type::Float(_) | Type::Clock | Type::Data => value.into(),
        Type::Enum(_) | Type::Id(_) | Type::NewIndex | Type::Teams => value.into(),
        Type::Integer(width) if width != "u64" && width != "usize" => value.into(),
        Type::Integer(_) | Type::Agent | Type::TeamBit => format!("({value} as i64)"),
        Type::Team | Type::UnitType => format!("({value} as i32)"),
        Type::Point | Type::Extent => format!("from_c({value})"),
        Type::Text => format!("text({value})"),
        Type::Struct(name) if is_builtin(name) => format!("variant({value})"),
        Type::Struct(_) => format!("{value}.describe()"),
        Type::Array(item, _) => format!("pack({value}.into_iter().map(|own| {}))", from_c(item, "own")?),
        Type::Spot | Type::Options(_) | Type::Handle(..) | Type::List(_) | Type::Buffer(_) | Type::Raw(_) => {
            return None;
        }
    })
}

/// The C value of a `&Variant`. An index or a choice may be given by name.
fn to_c(api: &Api, kind: &Type, value: &str) -> Option<String> {
    Some(match kind {
        Type::Bool => format!("plain({value})"),
        Type::Float(_) | Type::Clock => format!("plain({value})"),
        Type::Integer(_) | Type::Agent | Type::Id(_) | Type::NewIndex | Type::Data => format!("whole({value})"),
        Type::Point | Type::Extent => format!("plain({value}).map(to_c)"),
        Type::Text => format!("scope.text({value})"),
        Type::Team => format!("scope.team({value})"),
        Type::Teams => format!("scope.teams({value})"),
        Type::TeamBit => format!("scope.team_bit({value})"),
        Type::UnitType => format!("scope.unit({value})"),
        Type::Enum(name) => {
            format!("choice({value}, &{:?})", Vec::from_iter(api.find_enum(name).members.iter().map(|own| &own.word)))
        }
        Type::Struct(name) | Type::Options(name) => format!("{name}::from_script({value}, scope)"),
        Type::List(item) if **item == Type::Point => format!("scope.points({value})"),
        Type::List(item) => format!("scope.list({value}, |value, scope| {})", to_c(api, item, "value")?),
        Type::Array(item, _) => format!("scope.array({value}, |value, scope| {})", to_c(api, item, "value")?),
        Type::Spot | Type::Handle(..) | Type::Buffer(_) | Type::Raw(_) => return None,
    })
}

/// Each function that is written by hand, after its class.
fn by_hand(sources: &Sources) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for path in sources.under(GODOT_FOLDER).into_iter().filter(|path| !path.ends_with("generated.rs")) {
        for item in sources.parse(path).items {
            let syn::Item::Impl(block) = item else { continue };
            for item in &block.items {
                if let syn::ImplItem::Fn(function) = item {
                    found.push((compact(&block.self_ty), function.sig.ident.to_string()));
                }
            }
        }
    }
    found
}

fn constants(api: &Api, c_name: &str) -> String {
    let mut code = String::new();
    for (number, member) in api.find_enum(c_name).members.iter().enumerate() {
        code += &comment("    /// ", &Godot.help(api, &member.documentation));
        code += &format!("#[constant] const {}: u32 = {number};\n", member.word.to_uppercase());
    }
    code + "\n"
}

pub fn write(sources: &mut Sources, api: &Api, problems: &mut Vec<String>) {
    let by_hand = by_hand(sources);
    let has = |class: &str, name: &str| by_hand.iter().any(|own| own.0 == class && own.1 == name);
    let mut classes = BTreeMap::from(CONSTANTS.map(|(class, c_name)| (class.to_string(), constants(api, c_name))));
    let mut initialisers = String::new();
    let mut generated = Vec::new();
    for call in api.calls() {
        let Some(Method { class, name }) = Godot.method(call).filter(|own| !has(&own.class, &own.name)) else {
            continue;
        };
        let run = if has(&class, "run") { "self.run(".into() } else { format!("run_as(\"{class}\", ") };
        let (code, place) = match name.as_str() {
            "new" => (methods::initialiser(call, &class), &mut initialisers),
            _ => (methods::method(api, call, &name, &run), classes.entry(class.clone()).or_default()),
        };
        match code {
            Some(code) => *place += &code,
            None => problems.push(format!("Godot lacks {}: write {class}.{name} in {GODOT_FOLDER}", call.name)),
        }
        generated.push(call);
    }

    let block = |class: &str, code: &str| format!("#[godot_api(secondary)]\nimpl {class} {{\n{code}}}\n\n");
    let of_simulation = block("ThrongSimulation", &classes.remove("ThrongSimulation").unwrap_or_default());
    let of_others = initialisers + &String::from_iter(classes.iter().map(|(class, code)| block(class, code)));
    let structs = structs::write(api, &(sources.by_hand(GODOT_FOLDER) + &of_simulation + &of_others), &generated);
    let start = "#![allow(clippy::all, unused)]\n\nuse crate::bridge::{self, *};\nuse crate::scope::*;\nuse crate::sys::*;\n\
        use crate::{character::*, draw_list::*, machine::*, mask::*, objects::*, ticket::*};\nuse godot::prelude::*;\n";
    sources.write(
        &format!("{GODOT_FOLDER}/simulation/generated.rs"),
        &format!("{start}use super::ThrongSimulation;\n\n{of_simulation}"),
    );
    sources.write(&format!("{GODOT_FOLDER}/generated.rs"), &format!("{start}\n{of_others}{structs}"));

    let mut kinds = String::new();
    for kind in &api.find_enum("throng_event_kind").members {
        kinds += &comment("\t## ", &kind.documentation.replace("`throng_fail`", "[enum ThrongTask.Reason]"));
        kinds += &format!("\t{},\n", kind.word.to_uppercase());
    }
    sources.fill(GODOT_WORLD, "kinds", &kinds);
}
