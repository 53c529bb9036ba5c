//! Reading agents, and finding them.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::machine::layer_status;
use crate::sys::*;
use godot::prelude::*;

/// Either may be -1, for all.
pub(super) fn filter(teams: i64, seen_by: i64) -> throng_filter {
    let seen_by_bit = if seen_by < 0 { 0 } else { 1 << seen_by.min(31) };
    throng_filter { teams: teams as u32, seen_by_bit, ..defaults(throng_filter_defaults) }
}

fn describe_hit(hit: Option<throng_ray_hit>) -> VarDictionary {
    let describe =
        |hit: throng_ray_hit| fields! { agent: hit.agent as i64, distance: hit.distance, point: from_c(hit.point) };
    hit.filter(|hit| hit.agent != 0).map_or(VarDictionary::new(), describe)
}

impl ThrongSimulation {
    /// Runs a query once, with room for every agent.
    fn select(&self, query: impl FnOnce(*mut u64, usize, *mut usize) -> throng_status) -> Vec<throng_entity> {
        let mut found =
            vec![0; get!(self.who, throng_world_agents(self.world.0, std::ptr::null_mut(), 0)).unwrap_or(0)];
        let mut count = 0;
        checked(&self.who, query(found.as_mut_ptr(), found.len(), &mut count));
        found.truncate(count);
        found
    }

    /// Godot's planes face out of the space that they bound.
    pub(super) fn inside(&self, planes: &Array<Plane>, filter: throng_filter) -> Vec<throng_entity> {
        let planes = Vec::from_iter(
            planes.iter_shared().map(|plane| throng_plane { normal: to_c(-plane.normal), offset: plane.d }),
        );
        self.select(|agents, room, count| unsafe {
            throng_world_select_planes(self.world.0, planes.as_ptr(), planes.len(), &filter, agents, room, count)
        })
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Every agent, dying or not.
    #[func]
    fn get_agents(&self) -> PackedInt64Array {
        packed(list!(self.who, throng_world_agents(self.world.0)))
    }

    /// The living agents of one unit type. `teams` has a bit for each team to take.
    #[func]
    fn get_agents_of(
        &self,
        unit: u32,
        #[opt(default = -1)] teams: i64,
        #[opt(default = -1)] seen_by: i64,
    ) -> PackedInt64Array {
        packed(self.inside(&Array::new(), throng_filter { unit, ..filter(teams, seen_by) }))
    }

    /// How many agents of each team are not dying.
    #[func]
    fn get_living(&self) -> PackedInt32Array {
        list!(self.who, throng_world_living(self.world.0)).into_iter().map(|count| count as i32).collect()
    }

    /// An agent's `unit`, `team`, `position`, `yaw`, `velocity`, `health` and `target`, the `task` that holds it and the `ticket`
    /// that owns it, and whether it is `dying`, `active`, `host_moved`, `asleep` or `in_range` of its target. Empty if it is
    /// gone. For many agents, use `read_agents`.
    #[func]
    fn get_agent(&self, agent: i64) -> VarDictionary {
        let found: Option<throng_agent> =
            get!(self.who, sized throng_world_read_agents(self.world.0, &(agent as u64), 1));
        found.filter(|own| own.id != 0).map_or(VarDictionary::new(), |own| fields! {
    target: own.target as i64, unit: own.unit, team: own.team, position: from_c(own.position), yaw: own.yaw,
    velocity: from_c(own.velocity), health: own.health, task: own.task, ticket: own.ticket, dying: own.dying,
    active: own.active, host_moved: own.host_moved, asleep: own.asleep, in_range: own.in_range,
})
    }

    /// An agent's active states from the root down, each with a `name`, a `status` and `tasks`: pairs of a kind and a status.
    #[func]
    fn get_tree_states(&self, agent: i64) -> Array<VarDictionary> {
        let task = |own: &throng_tree_state, at: usize| {
            VarArray::from_iter([text(own.task_kinds[at]).to_variant(), own.task_statuses[at].to_variant()])
                .to_variant()
        };
        let states = list!(self.who, throng_world_tree_states(self.world.0, agent as u64), throng_tree_state);
        states.iter().map(|own| fields! { name: text(own.name), status: own.status, tasks: VarArray::from_iter((0..own.task_count as usize).map(|at| task(own, at))) }).collect()
    }

    /// What a layer of an agent's machine is playing, as `ThrongMachine.get_status` gives it.
    #[func]
    fn get_animation(&self, agent: i64, #[opt(default = 0)] layer: u32) -> VarDictionary {
        get!(self.who, sized throng_world_layer_status(self.world.0, agent as u64, layer))
            .map(layer_status)
            .unwrap_or_default()
    }

    /// The last change of an agent's leaf state: `from`, `to`, the `tick`, and the `cause`, which is `success`, `failure`,
    /// `condition`, `event` or `restart`. Empty if there has been none.
    #[func]
    fn get_tree_transition(&self, agent: i64) -> VarDictionary {
        const CAUSES: [&str; 6] = ["", "success", "failure", "condition", "event", "restart"];
        let last: Option<throng_tree_transition> =
            get!(self.who, sized throng_world_tree_transition(self.world.0, agent as u64));
        let Some(last) = last.filter(|last| last.cause != THRONG_CAUSE_NONE) else { return VarDictionary::new() };
        let cause = CAUSES.get(last.cause as usize).copied().unwrap_or_default();
        fields! { from: text(last.from), to: text(last.to), tick: last.tick, cause: cause }
    }

    /// The crossfade stack of each layer of an animated agent's machine. A layer has a `name` and `entries`, bottom first,
    /// each with a `state`, a normalised `time` and a `weight`.
    #[func]
    fn get_animation_stacks(&self, agent: i64) -> Array<VarDictionary> {
        let mut layers = Array::new();
        let Some(machine) = self.machine_of(agent as u64) else { return layers };
        for (layer, name) in (0..).zip(list!(self.who, throng_machine_names(machine.0, THRONG_MACHINE_LIST_LAYERS, 0)))
        {
            let states = list!(self.who, throng_machine_names(machine.0, THRONG_MACHINE_LIST_STATES, layer));
            let mut entries = Array::<VarDictionary>::new();
            for own in
                list!(self.who, throng_world_layer_entries(self.world.0, agent as u64, layer), throng_machine_entry)
            {
                entries.push(&fields! { state: text(states[own.state as usize]), time: own.time, weight: own.weight });
            }
            layers.push(&fields! { name: text(name), entries: entries });
        }
        layers
    }

    /// A variable of an agent's tree.
    #[func]
    fn get_variable(&self, agent: i64, name: GString) -> Variant {
        get!(self.who, throng_world_get_variable(self.world.0, agent as u64, c_text(&name).as_ptr()))
            .map(variant)
            .unwrap_or_default()
    }

    /// A variable of the world.
    #[func]
    fn get_world_variable(&self, name: GString) -> Variant {
        get!(self.who, throng_world_get_world_variable(self.world.0, c_text(&name).as_ptr()))
            .map(variant)
            .unwrap_or_default()
    }

    /// Whether a ticket exists.
    #[func]
    fn has_ticket(&self, ticket: u32) -> bool {
        let mut info = throng_ticket_info::default();
        unsafe { throng_world_ticket_info(self.world.0, ticket, &mut info, size_of_val(&info)) == THRONG_OK }
    }

    /// A ticket's agents, in the order in which they were spawned.
    #[func]
    fn get_ticket_agents(&self, ticket: u32) -> PackedInt64Array {
        packed(list!(self.who, throng_world_ticket_agents(self.world.0, ticket)))
    }

    /// The ids of the tasks that wait in an agent's queue, the next first.
    #[func]
    fn get_queue(&self, agent: i64) -> PackedInt32Array {
        list!(self.who, throng_task_queue(self.world.0, agent as u64)).into_iter().map(|task| task as i32).collect()
    }

    /// A task's record, for `rebuild_task`.
    #[func]
    fn capture_task(&self, task: u32) -> PackedByteArray {
        take_bytes(get!(self.who, throng_task_capture(self.world.0, task)))
    }

    /// The task id that was handed out last.
    #[func]
    fn get_task_counter(&self) -> u32 {
        get!(self.who, throng_task_get_counter(self.world.0)).unwrap_or(0)
    }

    /// Every task, with its `id`, `tag`, `template` and `kind`, such as `chase` or `form_up`.
    #[func]
    fn get_tasks(&self) -> Array<VarDictionary> {
        const KINDS: [&str; 8] = ["chase", "move_to", "hold", "halt", "patrol", "guard", "bombard", "form_up"];
        let task = |id: u32| {
            let info: throng_task_info = get!(self.who, sized throng_task_get_info(self.world.0, id))?;
            Some(
                fields! { id: id, tag: info.tag, kind: KINDS.get(info.kind as usize).copied().unwrap_or_default(), template: text(list!(self.who, throng_task_template_key(self.world.0, id)).as_ptr()) },
            )
        };
        list!(self.who, throng_task_list(self.world.0)).into_iter().filter_map(task).collect()
    }

    /// The living agents that touch a circle. `teams` has a bit for each team to take. With `seen_by`, it takes only what
    /// that team sees through the fog of war.
    #[func]
    fn select_circle(
        &self,
        centre: Vector3,
        radius: f32,
        #[opt(default = -1)] teams: i64,
        #[opt(default = -1)] seen_by: i64,
    ) -> PackedInt64Array {
        packed(self.select(|agents, room, count| unsafe {
            throng_world_select_circle(self.world.0, to_c(centre), radius, &filter(teams, seen_by), agents, room, count)
        }))
    }

    /// The living agents that may be seen within planes that face outward, as those of `Camera3D.get_frustum` do.
    #[func]
    fn select_planes(
        &self,
        planes: Array<Plane>,
        #[opt(default = -1)] teams: i64,
        #[opt(default = -1)] seen_by: i64,
    ) -> PackedInt64Array {
        packed(self.inside(&planes, filter(teams, seen_by)))
    }

    /// The first `agent` between two points, with its `distance` and the `point`. Empty if there is none before a wall.
    #[func]
    fn raycast(
        &self,
        from: Vector3,
        to: Vector3,
        #[opt(default = -1)] teams: i64,
        #[opt(default = true)] walls: bool,
        #[opt(default = -1)] seen_by: i64,
    ) -> VarDictionary {
        let filter = filter(teams, seen_by);
        describe_hit(get!(self.who, sized throng_world_raycast(self.world.0, to_c(from), to_c(to), &filter, walls)))
    }

    /// The living agents within `range` of an apex, and within `angle` radians of a direction.
    #[func]
    fn select_cone(
        &self,
        apex: Vector3,
        direction: Vector3,
        angle: f32,
        range: f32,
        #[opt(default = -1)] teams: i64,
    ) -> PackedInt64Array {
        let (apex, direction, filter) = (to_c(apex), to_c(direction), filter(teams, -1));
        packed(self.select(|agents, room, count| unsafe {
            throng_world_select_cone(self.world.0, apex, direction, angle, range, &filter, agents, room, count)
        }))
    }

    /// The living agents that a sphere touches on its way from one point to another. The two may be the same.
    #[func]
    fn select_capsule(
        &self,
        from: Vector3,
        to: Vector3,
        radius: f32,
        #[opt(default = -1)] teams: i64,
    ) -> PackedInt64Array {
        let (from, to, filter) = (to_c(from), to_c(to), filter(teams, -1));
        packed(self.select(|agents, room, count| unsafe {
            throng_world_select_capsule(self.world.0, from, to, radius, &filter, agents, room, count)
        }))
    }

    /// As `raycast`, for a sphere. It leaves out any agent that it starts in, and the `point` is where its centre then is.
    #[func]
    fn sweep_sphere(
        &self,
        from: Vector3,
        to: Vector3,
        radius: f32,
        #[opt(default = -1)] teams: i64,
        #[opt(default = true)] walls: bool,
    ) -> VarDictionary {
        let (from, to, filter) = (to_c(from), to_c(to), filter(teams, -1));
        describe_hit(get!(self.who, sized throng_world_sweep_sphere(self.world.0, from, to, radius, &filter, walls)))
    }

    /// The corners of the route that an agent of a unit type would walk alone. Empty if there is no path.
    #[func]
    fn get_route(&self, unit: u32, from: Vector3, to: Vector3) -> PackedVector3Array {
        list!(self.who, throng_world_route(self.world.0, unit, to_c(from), to_c(to))).into_iter().map(from_c).collect()
    }
}
