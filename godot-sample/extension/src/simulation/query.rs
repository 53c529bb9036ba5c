//! The queries whose answers take another form in Godot than in C.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;

impl ThrongSimulation {
    /// One that is gone is all zeros.
    pub(super) fn read(&self, agents: &PackedInt64Array) -> Vec<throng_agent> {
        let mut infos = vec![throng_agent::default(); agents.len()];
        let stride = size_of::<throng_agent>();
        call!(self.who, throng_world_read_agents(self.world.0, ids(agents), agents.len(), infos.as_mut_ptr(), stride));
        infos
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// The living agents of one unit type.
    #[func]
    fn get_agents_of(
        &self,
        unit: Variant,
        #[opt(default = Loose(Variant::nil()))] teams: Loose,
        #[opt(default = Loose(Variant::nil()))] seen_by: Loose,
    ) -> PackedInt64Array {
        let filter =
            self.run(|scope| Ok(throng_filter { unit: scope.unit(&unit)?, ..scope.filter(&teams, &seen_by)? }));
        let Some(filter) = filter else { return PackedInt64Array::new() };
        packed(list!(self.who, throng_world_select_planes(self.world.0, std::ptr::null(), 0, &filter)))
    }

    /// Reads some fields of many agents in one call, and returns a packed array for each, by its name. The fields are those
    /// of `get_agent`, and `exists`. Flags are bytes, and an agent that is gone has zeros.
    #[func]
    fn read_agents(&self, agents: PackedInt64Array, fields: PackedStringArray) -> VarDictionary {
        let infos = self.read(&agents);
        let mut columns = VarDictionary::new();
        for name in fields.as_slice().iter().map(GString::to_string) {
            let exists = || (name == "exists").then(|| pack(infos.iter().map(|own| own.id != 0)).to_variant());
            match throng_agent::column(&infos, &name).or_else(exists) {
                Some(column) => columns.set(name.as_str(), &column),
                None => godot_error!("{}: {}", self.who, unknown("the field", &name, throng_agent::KEYS)),
            }
        }
        columns
    }

    /// An agent's `unit`, `team`, `position`, `yaw`, `velocity`, `health` and `target`, the `task` that holds it and the `ticket`
    /// that owns it, and whether it is `dying`, `active`, `host_moved`, `asleep` or `in_range` of its target. Empty if it is
    /// gone. For many agents, use `read_agents`.
    #[func]
    fn get_agent(&self, agent: i64) -> VarDictionary {
        let found: Option<throng_agent> =
            get!(self.who, sized throng_world_read_agents(self.world.0, &(agent as u64), 1));
        found.filter(|own| own.id != 0).map_or(VarDictionary::new(), |own| own.describe())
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

    /// Whether a ticket exists.
    #[func]
    fn has_ticket(&self, ticket: u32) -> bool {
        let mut info = throng_ticket_info::default();
        unsafe { throng_world_ticket_info(self.world.0, ticket, &mut info, size_of_val(&info)) == THRONG_OK }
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
}
