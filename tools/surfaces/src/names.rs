//! What cxx, GDScript and Blueprints call each call, struct and field. Most names follow from the declared ones.

use crate::api::{Answer, Api, Call, Field, Owner, Struct};
use heck::ToUpperCamelCase;

#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Cxx,
    Godot,
    Unreal,
}

use Surface::{Cxx, Godot, Unreal};

/// Names that do not follow the rule: in cxx, in GDScript and in Blueprints. Each may have its class before it.
#[rustfmt::skip]
const CALLS: &[(&str, [&str; 3])] = &[
    ("character_binding", ["bindings", "", ""]),
    ("character_clip", ["clips", "", ""]),
    ("character_create_for_sprites", ["for_sprites", "", ""]),
    ("character_find_role", ["", "get_roles", ""]),
    ("character_joint", ["joints", "", ""]),
    ("content_attacks", ["", "get_attack_names", "GetAttackNames"]),
    ("content_character", ["Character::of", "", ""]),
    ("content_effects", ["", "get_effect_names", "GetEffectNames"]),
    ("content_get_info", ["", "get_content_info", "GetContentInfo"]),
    ("content_ground", ["Ground::of", "", "UThrongGroundQueries::GetGround"]),
    ("content_machine", ["Machines::of", "", ""]),
    ("content_stats", ["", "get_stat_names", "GetStatNames"]),
    ("content_team", ["teams", "get_teams", "GetTeams"]),
    ("content_unit", ["units", "get_units", "GetUnits"]),
    ("draw_list_batches", ["", "update", ""]),
    ("draw_list_forget_frames", ["", "clear_bakes", ""]),
    ("draw_list_get_info", ["records", "get_texels", ""]),
    ("draw_list_props", ["", "get_prop_texels", ""]),
    ("draw_list_update_into", ["update", "update", ""]),
    ("draw_list_update_sprites", ["sprites", "update_sprites", ""]),
    ("draw_list_write_sprites", ["sprites", "get_sprite_texels", ""]),
    ("ground_blocks", ["", "", "UThrongGroundQueries::GetBlocks"]),
    ("latent_create", ["", "", "MakeThrongLatent"]),
    ("machine_instance_create", ["create", "create", "Definition"]),
    ("machine_play_named", ["play", "play", "Play"]),
    ("machine_set_parameter", ["", "", "SetFloat"]),
    ("mask_create", ["", "", "MakeThrongMask"]),
    ("plan_create", ["Character::plan", "", ""]),
    ("session_begin_step", ["", "begin_step", ""]),
    ("session_create", ["", "start_session", ""]),
    ("session_create_client", ["", "start_client", ""]),
    ("session_create_server", ["", "start_server", ""]),
    ("session_end_step", ["", "end_step", ""]),
    ("session_get_info", ["", "get_session_info", ""]),
    ("session_leave", ["", "leave_session", ""]),
    ("session_next_event", ["take_events", "update_session", ""]),
    ("session_next_packet", ["take_packets", "take_packets", ""]),
    ("session_raycast", ["", "raycast_as_seen", ""]),
    ("session_receive", ["", "receive_packet", ""]),
    ("session_resync", ["", "resync_session", ""]),
    ("session_step", ["", "step", ""]),
    ("session_submit", ["", "step", ""]),
    ("session_update", ["", "update_session", ""]),
    ("snapshot_create", ["", "new", ""]),
    ("spawner_create", ["", "new", ""]),
    ("spawner_events", ["process", "process", ""]),
    ("task_activate", ["activate_task", "activate_task", "ActivateTask"]),
    ("task_agents", ["task_agents", "get_task_agents", "GetTaskAgents"]),
    ("task_cancel", ["cancel", "cancel_task", "CancelTask"]),
    ("task_capture", ["capture_task", "capture_task", "CaptureTask"]),
    ("task_chase", ["", "", "ThrongChaseAndAttack"]),
    ("task_get_counter", ["task_counter", "get_task_counter", "GetTaskCounter"]),
    ("task_get_info", ["task_info", "get_task_info", "GetTask"]),
    ("task_list", ["tasks", "get_tasks", "GetTasks"]),
    ("task_rebuild", ["rebuild_task", "rebuild_task", "RebuildTask"]),
    ("task_set_counter", ["set_task_counter", "set_task_counter", "SetTaskCounter"]),
    ("task_template_key", ["task_template_key", "get_tasks", "GetTask"]),
    ("task_terminate", ["terminate_task", "terminate_task", "TerminateTask"]),
    ("ticket_request", ["", "request", ""]),
    ("world_agents", ["", "", "GetAllAgents"]),
    ("world_army", ["", "", "GetArmyTicket"]),
    ("world_begin_tick", ["", "begin_step", "UThrongSubsystem::OnRules"]),
    ("world_cast_ground", ["", "", "UThrongGroundQueries::TraceGround"]),
    ("world_checksums", ["Inspect::checksums", "", ""]),
    ("world_end_tick", ["", "end_step", "UThrongSubsystem::OnRules"]),
    ("world_events", ["", "", "UThrongSubsystem::OnEvent"]),
    ("world_floor_at", ["", "", "UThrongGroundQueries::FloorAt"]),
    ("world_fog", ["", "get_fog", "GetFog"]),
    ("world_fog_grid", ["fog", "get_fog", "GetFog"]),
    ("world_footprint_fits", ["", "", "UThrongGroundQueries::FootprintFits"]),
    ("world_get_info", ["", "", "GetWorldInfo"]),
    ("world_is_link_open", ["", "", "UThrongGroundQueries::IsLinkOpen"]),
    ("world_layer_entries", ["Inspect::entries", "", ""]),
    ("world_layer_status", ["", "get_animation", "GetLayer"]),
    ("world_load", ["load_state", "load_state", "UThrongSubsystem::LoadState"]),
    ("world_load_migrating", ["load_state_migrating", "load_state_migrating", "UThrongSubsystem::LoadStateMigrating"]),
    ("world_poses", ["", "get_pose", ""]),
    ("world_projectiles", ["", "get_missiles", ""]),
    ("world_raycast", ["", "", "TraceAgents"]),
    ("world_read_agent_states", ["agent_states", "get_agent_states", "UThrongQueries::GetAgentStates"]),
    ("world_read_stat", ["", "", "GetStat"]),
    ("world_records", ["Bakes::records", "", ""]),
    ("world_reload", ["", "", "UThrongSubsystem::Reload"]),
    ("world_restore", ["Snapshot::restore", "", ""]),
    ("world_route", ["", "", "FindRoute"]),
    ("world_save", ["", "", "UThrongSubsystem::SaveState"]),
    ("world_scenario_status", ["", "", "IsScenarioOver"]),
    ("world_select_box", ["", "", "SelectInBox"]),
    ("world_select_capsule", ["", "", "UThrongGroundQueries::SelectInCapsule"]),
    ("world_select_circle", ["", "", "SelectInCircle"]),
    ("world_select_cone", ["", "", "UThrongGroundQueries::SelectInCone"]),
    ("world_select_planes", ["", "", "SelectInPlanes"]),
    ("world_slide", ["", "", "UThrongGroundQueries::Slide"]),
    ("world_snapshot", ["Snapshot::take", "", ""]),
    ("world_spawn", ["spawn_now", "", "UThrongOrders::Spawn"]),
    ("world_step", ["", "", "UThrongSubsystem::Step"]),
    ("world_sweep_sphere", ["", "", "UThrongGroundQueries::SweepAgents"]),
    ("world_transforms", ["", "get_transforms", ""]),
    ("world_tree_transition", ["", "", "GetLastTransition"]),
];

/// Calls that some surfaces do without, and what stands for them there.
#[rustfmt::skip]
const LEFT_OUT: &[(&[Surface], &[&str], &str)] = &[
    (&[Cxx, Godot, Unreal], &["world_create_ticket", "world_find_ticket"], "Tickets go by id"),
    (&[Cxx, Godot, Unreal], &["content_unit_machine"], "Bakes take the unit type"),
    (&[Godot, Unreal], &["content_machine", "content_character"], "A model has its own"),
    (&[Godot, Unreal], &["world_content"], "The world has its content's calls"),
    (&[Godot, Unreal], &["world_submit", "world_set_lockstep", "world_resync"], "A session does it"),
    (&[Godot, Unreal], &["world_records"], "The crowd draws them"),
    (&[Unreal], &["world_transforms", "world_poses"], "The crowd draws them"),
    (&[Unreal], &["task_debug_lines"], "The subsystem draws them"),
    (&[Unreal], &["world_snapshot", "world_restore"], "From C++ only"),
    (&[Cxx, Godot, Unreal], &["latent_read_handle"], "An instance keeps its constants"),
    (&[Cxx, Godot, Unreal], &["machine_of_instance"], "An instance has its machine"),
    (&[Cxx, Godot, Unreal], &["machine_play"], "States go by name"),
    (&[Unreal], &["machine_get_parameter", "machine_tags"], "From C++ only"),
    (&[Cxx, Godot], &["ticket_release"], "Freeing it does"),
    (&[Godot], &["ticket_retain"], "Godot counts the references"),
    (&[Godot], &["mask_set_words"], "A copy keeps them"),
    (&[Godot], &["character_load", "character_load_clips"], "Godot imports it"),
    (&[Godot], &["character_joint", "character_binding", "character_sample"], "Its scene has them"),
];

/// In cxx, and in Blueprints after `FThrong` or `EThrong`.
const TYPES: &[(&str, [&str; 2])] = &[
    ("throng_clip_info", ["Clip", ""]),
    ("throng_ik", ["IkKind", ""]),
    ("throng_latent_input", ["Input", ""]),
    ("throng_layer_status", ["", "Layer"]),
    ("throng_machine_entry", ["Entry", ""]),
    ("throng_machine_tag", ["Tag", ""]),
    ("throng_mask_status", ["Status", "Status"]),
    ("throng_ray_hit", ["", "Hit"]),
    ("throng_replay_result", ["ReplayStep", ""]),
    ("throng_session_event_kind", ["", "SessionEvent"]),
    ("throng_task_options", ["", "TaskSettings"]),
    ("throng_tree_transition", ["", "Transition"]),
];

/// In snake case. A surface keeps one with `-` for itself.
const FIELDS: &[(&str, &str, [&str; 3])] = &[
    ("throng_filter", "seen_by_bit", ["seen_by"; 3]),
    ("throng_latent_input", "type", ["kind", "", ""]),
    ("throng_layer_status", "name", ["state"; 3]),
    ("throng_layer_status", "state", ["state_index"; 3]),
    ("throng_link", "open", ["closed", "", ""]),
    ("throng_ray_hit", "point", ["", "", "location"]),
    ("throng_request", "high_priority", ["urgent", "", ""]),
    ("throng_request", "prefab_name", ["prefab", "prefab", ""]),
    ("throng_task_options", "deferred", ["", "", "-"]),
    ("throng_task_options", "lock", ["soft", "", "soft_lock"]),
    ("throng_task_options", "tag", ["", "", "-"]),
    ("throng_task_options", "template_key", ["", "template", "template"]),
    ("throng_value", "type", ["kind", "", ""]),
];

/// A call that gives something starts with `get` in the engines, unless it starts with one of these.
const VERBS: [&str; 20] = [
    "add",
    "capture",
    "cast",
    "copy",
    "create",
    "find",
    "footprint",
    "from",
    "get",
    "is",
    "load",
    "random",
    "raycast",
    "read",
    "save",
    "select",
    "slide",
    "sweep",
    "take",
    "spawn",
];

pub struct Method {
    pub class: String,
    pub name: String,
}

fn usual_class(call: &Call, owner: Owner, surface: Surface) -> Option<&'static str> {
    Some(match (surface, owner) {
        (_, Owner::Object(handle)) => surface.class_of(handle)?,
        (Cxx, Owner::World) => "World",
        (Cxx, Owner::Content) => "Content",
        (Cxx, Owner::Ground) => "Ground",
        (Godot, Owner::Ground) => "ThrongGround",
        (Godot, _) => "ThrongSimulation",
        (Unreal, Owner::Ground) => "UThrongGround",
        (Unreal, _) if call.makes_task() => "UThrongTaskAction",
        (Unreal, _) if call.family == "combat" => "UThrongCombatQueries",
        (Unreal, _) if matches!(call.answer, Answer::Order(_) | Answer::Nothing) => "UThrongOrders",
        (Unreal, _) => "UThrongQueries",
    })
}

fn usual_name(call: &Call, surface: Surface) -> String {
    let short = call.short_name();
    let has_verb = VERBS.iter().any(|verb| short.split('_').next() == Some(verb));
    let is_plain = has_verb || matches!(call.answer, Answer::Order(_) | Answer::Nothing);
    let in_engines = if is_plain { short.into() } else { format!("get_{short}") };
    match surface {
        Cxx => short.trim_start_matches("get_").into(),
        Godot => in_engines,
        Unreal if call.makes_task() => format!("Throng{}", short.to_upper_camel_case()),
        Unreal => in_engines.to_upper_camel_case(),
    }
}

impl Surface {
    /// Why it does without a call, if it does.
    pub fn left_out(self, call: &Call) -> Option<&'static str> {
        LEFT_OUT.iter().find(|row| row.0.contains(&self) && row.1.contains(&call.name.as_str())).map(|row| row.2)
    }

    /// `None` if it has no class for the call, or leaves it out.
    pub fn method(self, call: &Call) -> Option<Method> {
        let owner = call.owner().filter(|_| self.left_out(call).is_none())?;
        let stated = CALLS.iter().find(|row| row.0 == call.name).map_or("", |row| row.1[self as usize]);
        let (class, name) = stated.split_once("::").unwrap_or((usual_class(call, owner, self)?, stated));
        Some(Method { class: class.into(), name: if name.is_empty() { usual_name(call, self) } else { name.into() } })
    }

    /// Of a struct or an enum, without the surface's prefix.
    pub fn type_name(self, c_name: &str) -> String {
        let stated = TYPES.iter().find(|row| row.0 == c_name).map_or("", |row| row.1[usize::from(self == Unreal)]);
        if stated.is_empty() { c_name["throng_".len()..].to_upper_camel_case() } else { stated.into() }
    }

    /// `None` if the surface sets it itself.
    pub fn field_name<'a>(self, owner: &Struct, field: &'a Field) -> Option<&'a str> {
        match FIELDS.iter().find(|row| row.0 == owner.name && row.1 == field.name).map(|row| row.2[self as usize]) {
            None | Some("") => Some(&field.name),
            Some("-") => None,
            stated => stated,
        }
    }

    /// A doc comment without what only C must know, and with this surface's names.
    pub fn help(self, api: &Api, documentation: &str) -> String {
        const ABOUT_POINTERS: [&str; 7] =
            ["last as long", "lasts as long", "lasts until the", "NUL", "are copied", "Null `files`", "no alignment"];
        let sentences = documentation.split_inclusive(". ");
        let mut text =
            String::from_iter(sentences.filter(|own| !ABOUT_POINTERS.iter().any(|words| own.contains(words))));
        let mut calls = Vec::from_iter(api.calls());
        calls.sort_by_key(|call| std::cmp::Reverse(call.name.len()));
        for call in calls {
            if let Some(method) = self.method(call) {
                let c_name = format!("throng_{}", call.name);
                text = text.replace(&format!("{c_name}()"), &c_name).replace(&c_name, &format!("`{}`", method.name));
            }
        }
        if self != Cxx {
            text = text.replace("THRONG_NONE", "-1").replace("THRONG_", "").replace("EVENT_", "the event ");
            text = text.replace("throng_world_options", "the world's options").replace("its throng_event", "its event");
        }
        text.replace("or null", "or empty").trim_end().into()
    }
}

/// The rows that name nothing, as after a call has been renamed.
pub fn stale_rows(api: &Api) -> Vec<String> {
    let named = CALLS.iter().map(|row| &row.0).chain(LEFT_OUT.iter().flat_map(|row| row.1));
    let stale = named.filter(|&&name| api.calls().all(|call| call.name != name));
    stale.map(|name| format!("names.rs has a row for {name}, which is not declared")).collect()
}
