//! What is drawn. `alpha` is the moment between the last two ticks: see `ThrongWorld.alpha`.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;

impl ThrongSimulation {
    pub fn machine(&self, unit: u32) -> Option<Owned<throng_machine>> {
        get!(self.who, throng_content_unit_machine(self.content.0, unit)).map(|own| Owned(own, throng_machine_destroy))
    }

    pub(super) fn machine_of(&self, agent: u64) -> Option<Owned<throng_machine>> {
        let info: throng_agent = get!(self.who, sized throng_world_read_agents(self.world.0, &agent, 1))?;
        self.machine(info.unit)
    }

    fn pose(&self, agent: u64, alpha: f32, format: throng_pose_format, space: throng_space) -> Option<Vec<f32>> {
        let (who, null) = (&self.who, std::ptr::null());
        let machine = self.machine_of(agent)?;
        let character = Owned(get!(who, throng_machine_skeleton(machine.0))?, throng_character_destroy);
        let plan = Owned(get!(who, throng_plan_create(character.0, format, std::ptr::null(), 0))?, throng_plan_destroy);
        let mut floats = vec![0.0; get!(who, throng_plan_floats(plan.0))?];
        let (out, room) = (floats.as_mut_ptr(), floats.len());
        call!(who, throng_world_poses(self.world.0, &agent, 1, alpha, plan.0, space, null, 0, 0, out, room))?;
        Some(floats)
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// The transforms of those agents that still exist, as `MultiMesh.buffer` takes them.
    #[func]
    fn get_transforms(&self, agents: PackedInt64Array, alpha: f32) -> PackedFloat32Array {
        let present = Vec::from_iter(self.read(&agents).iter().map(|info| info.id).filter(|&id| id != 0));
        let mut floats = vec![0.0; 12 * present.len()];
        call!(
            self.who,
            throng_world_transforms(
                self.world.0,
                present.as_ptr(),
                present.len(),
                alpha,
                THRONG_TRANSFORM_3X4,
                12,
                floats.as_mut_ptr(),
                floats.len()
            )
        );
        floats.into()
    }

    /// The transform of each joint of an agent, in world space. Use one to attach a weapon.
    #[func]
    fn get_pose(&self, agent: i64, alpha: f32) -> Array<Transform3D> {
        let floats = self.pose(agent as u64, alpha, THRONG_POSE_MODEL_3X4, THRONG_SPACE_WORLD);
        floats.unwrap_or_default().chunks(12).map(transform).collect()
    }

    /// The transform of each joint of an agent in its parent's space, with all layers. Use it to pose a real skeleton.
    #[func]
    fn get_local_pose(&self, agent: i64, alpha: f32) -> Array<Transform3D> {
        let floats = self.pose(agent as u64, alpha, THRONG_POSE_LOCAL, THRONG_SPACE_MODEL);
        floats.unwrap_or_default().chunks(10).map(local_transform).collect()
    }

    /// The tasks' debug lines, as `points` in pairs and their `colors`. `now` is a clock in seconds.
    #[func]
    fn get_debug_lines(&self, now: f64) -> VarDictionary {
        let lines = list!(self.who, throng_task_debug_lines(self.world.0, now), throng_debug_line);
        let colors = PackedColorArray::from_iter(
            lines.iter().flat_map(|own| [Color::from_rgba8(own.rgba[0], own.rgba[1], own.rgba[2], own.rgba[3]); 2]),
        );
        fields! { points: PackedVector3Array::from_iter(lines.iter().flat_map(|own| [from_c(own.from), from_c(own.to)])), colors: colors }
    }
}
