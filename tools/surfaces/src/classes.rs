//! The class that holds each handle's object in cxx, GDScript and Blueprints.

use crate::names::Surface;

/// A surface with an empty name has no such class, and so none of that object's calls.
#[rustfmt::skip]
const CLASSES: &[(&str, [&str; 3])] = &[
    ("throng_character", ["Character", "ThrongCharacter", ""]),
    ("throng_content", ["Content", "", ""]),
    ("throng_draw_list", ["DrawList", "ThrongDrawList", ""]),
    ("throng_expressions", ["Expressions", "", ""]),
    ("throng_files", ["Files", "", ""]),
    ("throng_ground", ["Ground", "ThrongGround", "UThrongGround"]),
    ("throng_latent", ["Latent", "ThrongLatent", "UThrongLatent"]),
    ("throng_machine_instance", ["Machines", "ThrongMachine", "UThrongPoseComponent"]),
    ("throng_mask", ["Mask", "ThrongMask", "UThrongMask"]),
    ("throng_plan", ["Plan", "", ""]),
    ("throng_replay", ["Replay", "", ""]),
    ("throng_session", ["Session", "ThrongSimulation", ""]),
    ("throng_snapshot", ["Snapshot", "ThrongSnapshot", ""]),
    ("throng_spawner", ["Spawner", "ThrongTicketQueue", ""]),
    ("throng_ticket", ["Ticket", "ThrongTicket", ""]),
    ("throng_world", ["World", "", ""]),
];

impl Surface {
    pub fn class_of(self, handle: &str) -> Option<&'static str> {
        let row = CLASSES.iter().find(|row| row.0 == handle)?;
        Some(row.1[self as usize]).filter(|class| !class.is_empty())
    }
}
