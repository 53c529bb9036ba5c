//! Which handle each C function is a method of, and under what name, in the languages that have classes.

use crate::header::Declaration;

/// The handles that have methods. Each comes after those that its methods return.
pub const OWNERS: [&str; 22] = [
    "files",
    "character",
    "plan",
    "machine",
    "machine_instance",
    "evaluator",
    "bake",
    "draw_list",
    "expressions",
    "latent_layout",
    "latent",
    "mask_layout",
    "mask",
    "prefab",
    "ticket",
    "spawner",
    "ground",
    "content",
    "snapshot",
    "world",
    "session",
    "replay",
];

/// Functions whose class and name do not follow from their own name.
const RENAMED: [(&str, &str, &str); 18] = [
    ("throng_builtin_file", "files", "builtin"),
    ("throng_ground_load_map", "ground", "load_map"),
    ("throng_ground_load_navmesh", "ground", "load_navmesh"),
    ("throng_latent_pack", "latent_layout", "pack"),
    ("throng_latent_query", "latent_layout", "query"),
    ("throng_machine_of_instance", "machine_instance", "machine"),
    ("throng_outbox_create", "world", "create_outbox"),
    ("throng_outbox_take", "world", "take_orders"),
    ("throng_save_diff", "world", "diff"),
    ("throng_task_activate", "world", "activate_task"),
    ("throng_task_cancel", "world", "cancel_task"),
    ("throng_task_queue", "world", "queue"),
    ("throng_task_rebuild", "world", "rebuild_task"),
    ("throng_task_set_counter", "world", "set_task_counter"),
    ("throng_task_terminate", "world", "terminate_task"),
    ("throng_task_get_counter", "world", "task_counter"),
    ("throng_task_get_info", "world", "task_info"),
    ("throng_task_list", "world", "tasks"),
];

/// The class that a function belongs to, and its name there.
pub fn place(function: &Declaration) -> Option<(&'static str, String)> {
    if let Some(&(_, owner, name)) = RENAMED.iter().find(|row| row.0 == function.name) {
        return Some((owner, name.into()));
    }
    let name = function.name.strip_prefix("throng_")?;
    let named = OWNERS.into_iter().filter(|owner| name.starts_with(owner)).max_by_key(|owner| owner.len());
    let receiver = OWNERS.into_iter().find(|owner| function.parameters[0].c_type == format!("throng_{owner}"));
    let owner = if name.contains("_create") { named? } else { receiver.or(named)? };
    let short = named.map_or(name, |named| &name[named.len() + 1..]);
    let makes_task = function.parameters.iter().any(|own| own.c_type == "const throng_task_options*");
    let short = if makes_task { short.trim_start_matches("task_") } else { short };
    Some((owner, short.trim_start_matches("get_").into()))
}
