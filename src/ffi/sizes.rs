//! The structs that may grow, and where each has. Every other struct of the header keeps its layout for ever.
//!
//! When a release first appends to a struct, write `throng_filter { 2: first_new_field }` here, with the
//! THRONG_ABI_VERSION that brings it. `tests/abi` holds this list against each release's header, with the C compiler.

use super::agent::{throng_agent, throng_tree_state, throng_tree_transition};
use super::character::{
    throng_binding, throng_character_info, throng_clip_info, throng_gltf_options, throng_joint, throng_track,
};
use super::content::{throng_content_info, throng_load_options, throng_team_info, throng_unit_info};
use super::draw::{throng_bake_info, throng_projectile};
use super::draw_list::{throng_draw_batch, throng_draw_list_options};
use super::evaluator::{throng_constraint, throng_evaluate_options, throng_machine_event, throng_root_motion};
use super::event::throng_event;
use super::ground::throng_mesh_options;
use super::latent::{throng_latent_info, throng_latent_input, throng_latent_property};
use super::machine::{throng_layer_status, throng_machine_entry, throng_machine_tag};
use super::mask::{throng_mask_group, throng_mask_place};
use super::migration::throng_change;
use super::query::{throng_filter, throng_ray_hit};
use super::session::{throng_packet, throng_session_event, throng_session_info, throng_session_options};
use super::snapshot::throng_checksums;
use super::spawn::throng_placement;
use super::task::{throng_debug_line, throng_task_info, throng_task_options};
use super::ticket::{throng_prototype, throng_request, throng_spawned, throng_ticket_info};
use super::world::{throng_scenario_status, throng_stage_time, throng_world_info, throng_world_options};

growable! {
    throng_agent,
    throng_bake_info,
    throng_binding,
    throng_change,
    throng_character_info,
    throng_checksums,
    throng_clip_info,
    throng_constraint,
    throng_content_info,
    throng_debug_line,
    throng_draw_batch,
    throng_draw_list_options,
    throng_evaluate_options,
    throng_event { 2: data },
    throng_filter,
    throng_gltf_options,
    throng_joint,
    throng_latent_info,
    throng_latent_input,
    throng_latent_property,
    throng_layer_status,
    throng_load_options,
    throng_machine_entry,
    throng_machine_event,
    throng_machine_tag,
    throng_mask_group,
    throng_mask_place,
    throng_mesh_options,
    throng_packet,
    throng_placement,
    throng_projectile,
    throng_prototype,
    throng_ray_hit,
    throng_request,
    throng_root_motion,
    throng_scenario_status,
    throng_session_event,
    throng_session_info,
    throng_session_options,
    throng_spawned,
    throng_stage_time,
    throng_task_info,
    throng_task_options,
    throng_team_info,
    throng_ticket_info,
    throng_track,
    throng_tree_state,
    throng_tree_transition,
    throng_unit_info,
    throng_world_info { 2: counted_bytes },
    throng_world_options { 2: memory_limit },
}
