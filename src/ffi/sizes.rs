//! The structs that may grow, and where each has. Every other struct of the header keeps its layout for ever.
//!
//! When a release first appends to a struct, write `throng_filter { 2: first_new_field }` here, with the
//! THRONG_ABI_VERSION that brings it. `tests/abi` holds this list against each release's header, with the C compiler.

use super::agent::{throng_agent, throng_tree_state, throng_tree_transition};
use super::combat::{throng_effect, throng_fog_grid, throng_zone};
use super::content::{throng_content_info, throng_load_options, throng_team_info, throng_unit_info};
use super::event::throng_event;
use super::floors::{throng_link, throng_navmesh_options};
use super::ground::throng_mesh_options;
use super::latent::{throng_latent_info, throng_latent_input, throng_latent_property};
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
    throng_change,
    throng_checksums,
    throng_content_info,
    throng_debug_line,
    throng_effect,
    throng_event { 2: data },
    throng_filter { 2: seen_by_bit },
    throng_fog_grid,
    throng_latent_info,
    throng_latent_input,
    throng_latent_property,
    throng_link,
    throng_load_options,
    throng_mask_group,
    throng_mask_place,
    throng_mesh_options,
    throng_navmesh_options,
    throng_packet,
    throng_placement,
    throng_prototype,
    throng_ray_hit,
    throng_request,
    throng_scenario_status,
    throng_session_event,
    throng_session_info,
    throng_session_options,
    throng_spawned,
    throng_stage_time,
    throng_task_info,
    throng_task_options { 2: unreachable },
    throng_team_info,
    throng_ticket_info,
    throng_tree_state,
    throng_tree_transition,
    throng_unit_info,
    throng_world_info { 2: counted_bytes },
    throng_world_options { 2: memory_limit },
    throng_zone,
}
