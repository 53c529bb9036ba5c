//! The structs of animation and drawing that may grow. See `sizes.rs`.

use super::character::{
    throng_binding, throng_character_info, throng_clip_info, throng_gltf_options, throng_joint, throng_track,
};
use super::draw::{throng_bake_info, throng_projectile};
use super::draw_list::{throng_draw_batch, throng_draw_list_info, throng_draw_list_options};
use super::evaluator::{throng_constraint, throng_evaluate_options, throng_machine_event, throng_root_motion};
use super::machine::{throng_layer_status, throng_machine_entry, throng_machine_tag};

growable! {
    throng_bake_info,
    throng_binding,
    throng_character_info,
    throng_clip_info,
    throng_constraint,
    throng_draw_batch,
    throng_draw_list_info,
    throng_draw_list_options,
    throng_evaluate_options,
    throng_gltf_options,
    throng_joint,
    throng_layer_status,
    throng_machine_entry,
    throng_machine_event,
    throng_machine_tag,
    throng_projectile { 2: position },
    throng_root_motion,
    throng_track,
}
