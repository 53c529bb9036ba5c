//! The methods of `ThrongSimulation` and `ThrongGround`, and the dictionaries that they take and give.

mod methods;
mod structs;

use crate::api::{Api, Type};
use crate::names::Surface::Godot;
use crate::sources::{GODOT_FOLDER, GODOT_WORLD, Sources};
use crate::text::comment;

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

pub fn write(sources: &mut Sources, api: &Api, problems: &mut Vec<String>) {
    let by_hand = sources.by_hand(&format!("{GODOT_FOLDER}/simulation"));
    let mut of_simulation = String::new();
    let mut of_ground = String::new();
    for call in api.calls() {
        let Some(method) = Godot.method(call) else { continue };
        let is_of_ground = method.class == "ThrongGround";
        if !is_of_ground && by_hand.contains(&format!("fn {}(", method.name)) {
            continue;
        }
        match methods::method(api, call, &method.name) {
            Some(code) if is_of_ground => of_ground += &code,
            Some(code) => of_simulation += &code,
            None => problems
                .push(format!("Godot lacks {}: write {}.{} in {GODOT_FOLDER}", call.name, method.class, method.name)),
        }
    }
    let start = "#![allow(clippy::all, unused)]\n\nuse crate::bridge::{self, *};\nuse crate::objects::*;\n\
        use crate::scope::*;\nuse crate::sys::*;\nuse godot::prelude::*;\n";
    sources.write(
        &format!("{GODOT_FOLDER}/simulation/generated.rs"),
        &format!("{start}use super::ThrongSimulation;\n\n#[godot_api(secondary)]\nimpl ThrongSimulation {{\n{of_simulation}}}\n"),
    );

    let used = sources.by_hand(GODOT_FOLDER) + &of_simulation + &of_ground;
    let structs = structs::write(api, &used);
    let ground = format!("#[godot_api(secondary)]\nimpl ThrongGround {{\n{of_ground}}}\n");
    sources.write(&format!("{GODOT_FOLDER}/generated.rs"), &format!("{start}\n{ground}\n{structs}"));

    let mut kinds = String::new();
    for kind in &api.find_enum("throng_event_kind").members {
        kinds += &comment("\t## ", &kind.documentation.replace("`throng_fail`", "[enum ThrongTask.Reason]"));
        kinds += &format!("\t{},\n", kind.word.to_uppercase());
    }
    sources.fill(GODOT_WORLD, "kinds", &kinds);
}
