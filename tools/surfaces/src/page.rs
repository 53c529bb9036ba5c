//! The page that gives each call in every language.

use crate::api::{Api, Call};
use crate::header::Declaration;
use crate::names::Surface;
use crate::sources::{PAGE, Sources};
use heck::ToUpperCamelCase;

const START: &str = "# Every call, in every language

[`throng.h`](../include/throng.h) says what each does. Its name there starts with `throng_`.

| Word | Means |
| --- | --- |
| Load | Read content, a character or ground from a file. A world's `load` in C, C++ and C# is `load_state` elsewhere. |
| Save, load state | Write a world's state as portable bytes, and take such bytes on. |
| Snapshot, restore | Copy a world's state in memory, and roll back to that copy. |
| Spawn | Add agents at once, with no ticket. In cxx that is `spawn_now`. |
| Request | Ask a ticket to spawn or despawn, within the spawn budget. cxx's `spawn` is short for one such request. |
| Read | Ask about many agents in one call. |

A GDScript method with no class is `ThrongSimulation`'s. Blueprint classes are given without `UThrong`.
";

/// The classes that stand for the calls which belong to no world, content or ground: in cxx, GDScript and Blueprints.
const CLASSES: [(&str, &str); 14] = [
    ("character", "`Character` and `Plan`; `ThrongCharacter`; `UThrongModel`"),
    ("evaluator", "`Machines`; `ThrongMachine`; `UThrongPoseComponent`"),
    ("latent", "`Latent` and `Expressions`; `ThrongLatent`; `UThrongLatent`"),
    ("machine", "`Machines`; `ThrongMachine`; `UThrongPoseComponent`"),
    ("mask", "`Mask`; `ThrongMask`; `UThrongMask`"),
    ("ticket", "`Spawner` and `Ticket`; `ThrongTicketQueue` and `ThrongTicket`; `UThrongSpawnerComponent`"),
    ("content", "`Files` and `Content::load`; `ThrongWorld`; `UThrongSubsystem`"),
    ("draw", "`Bakes`; `ThrongDrawList`; `UThrongCrowdComponent`"),
    ("draw_list", "`DrawList`; `ThrongDrawList`; `UThrongCrowdComponent`"),
    ("session", "`Session`; `ThrongLockstep`; `UThrongLockstepComponent`"),
    ("snapshot", "`Snapshot` and `Replay`; `ThrongSnapshot`; none"),
    ("sprites", "`Character` and `DrawList`; `ThrongSpriteModel` and `ThrongCrowd2D`; none"),
    ("migration", "the results of loading a state"),
    ("world", "`World::create`; `ThrongWorld`; `UThrongSubsystem`"),
];

fn cell(call: &Call, surface: Surface) -> String {
    let Some(method) = surface.method(call) else {
        return surface.left_out(call).map_or(String::new(), |why| format!("*{why}*"));
    };
    match surface {
        Surface::Godot if method.class == "ThrongSimulation" => format!("`{}`", method.name),
        Surface::Godot => format!("`{}.{}`", method.class, method.name),
        Surface::Cxx | Surface::Unreal => format!("`{}::{}`", method.class.trim_start_matches("UThrong"), method.name),
    }
}

pub fn write(sources: &mut Sources, api: &Api, functions: &[Declaration]) {
    let mut page = String::from(START);
    for family in api.families.iter().filter(|family| family.name != "library") {
        let title = family.heading[0].split([':', '.', ',']).next().unwrap_or_default();
        page += &format!("\n## {title}\n\n");
        let is_everywhere = family.calls.iter().any(|call| call.owner().is_some());
        let columns = &["C", "C++", "C#", "cxx", "GDScript", "Blueprints"][..if is_everywhere { 6 } else { 3 }];
        page += &format!("| {} |\n|{}\n", columns.join(" | "), " --- |".repeat(columns.len()));
        for call in &family.calls {
            let Some(function) = functions.iter().find(|own| own.name == format!("throng_{}", call.name)) else {
                continue;
            };
            let mut cells = vec![format!("`{}`", call.name), crate::cpp::name_of(sources, function), String::new()];
            if let Some((owner, name)) = crate::csharp::place(function) {
                cells[2] = format!("`{}.{}`", owner.to_upper_camel_case(), name.to_upper_camel_case());
            }
            if is_everywhere {
                cells.extend([Surface::Cxx, Surface::Godot, Surface::Unreal].map(|surface| cell(call, surface)));
            }
            page += &format!("| {} |\n", cells.join(" | "));
        }
        if let Some((_, classes)) = CLASSES.iter().find(|row| row.0 == family.name) {
            let which = if is_everywhere { "the empty cells" } else { "these" };
            page += &format!("\nIn cxx, GDScript and Blueprints, {which} are part of {classes}.\n");
        }
    }
    sources.write(PAGE, &page);
}
