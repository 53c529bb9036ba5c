//! Orders. Agents that are gone are left out, and a list beside the agents has one item for each, or one for all.

use super::ThrongSimulation;
use crate::bridge::{self, *};
use crate::sys::*;
use crate::ticket::with_request;
use godot::prelude::*;
use std::ffi::CString;

impl ThrongSimulation {
    /// What orders go to.
    fn recipient(&self) -> throng_world {
        if self.session.is_some() && !self.is_in_rules() { self.outbox.0 } else { self.world.0 }
    }
}

/// A task's options from a dictionary, with the text that they point at.
struct TaskOptions {
    options: throng_task_options,
    _template: CString,
}

impl TaskOptions {
    fn new(fields: &VarDictionary) -> Self {
        let template = c_text(&entry(fields, "template", GString::new()));
        let usual = defaults(throng_task_options_defaults);
        let options = throng_task_options {
            lock: entry(fields, "soft", false).into(),
            interruptible: entry(fields, "interruptible", false),
            stuck_speed: entry(fields, "stuck_speed", usual.stuck_speed),
            stuck_seconds: entry(fields, "stuck_seconds", 0.0),
            fail_radius: entry(fields, "fail_radius", usual.fail_radius),
            draw_seconds: entry(fields, "draw_seconds", 0.0),
            template_key: if template.is_empty() { std::ptr::null() } else { template.as_ptr() },
            tag: entry(fields, "tag", 0),
            deferred: entry(fields, "deferred", false),
            queued: entry(fields, "queued", false),
            unreachable: entry(fields, "unreachable", 0),
            pace: entry(fields, "pace", 0.0),
            ..usual
        };
        Self { options, _template: template }
    }

    fn as_ptr(&self) -> *const throng_task_options {
        &self.options
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Creates a ticket, and returns its id or -1. `ThrongSpawner` does this for you.
    #[func]
    fn open_ticket(&self, prefab: GString) -> i64 {
        get!(self.who, throng_world_open_ticket(self.recipient(), c_text(&prefab).as_ptr())).map_or(-1, i64::from)
    }

    /// Queues one of the requests of `ThrongTicket`. `ThrongSpawner.request` describes its `fields`.
    #[func]
    fn request(&self, ticket: u32, kind: u32, fields: VarDictionary) -> bool {
        with_request(kind, &fields, |request| get!(self.who, throng_world_request(self.recipient(), ticket, request)))
            .is_some()
    }

    /// Spawns agents at once, with no ticket, and returns them. A count of 0 spawns each of the prefab's members once.
    /// `placement` may have a `position`, `yaw`, `team`, `spacing`, `columns` and `positions`. In a session, outside the
    /// rules window, it returns none: an event of the kind `CREATED` lists them later.
    #[func]
    fn spawn(&self, prefab: GString, count: u32, placement: VarDictionary) -> PackedInt64Array {
        let positions = entry(&placement, "positions", PackedVector3Array::new());
        let placement = throng_placement {
            position: to_c(entry(&placement, "position", Vector3::ZERO)),
            yaw: entry(&placement, "yaw", 0.0),
            team: entry(&placement, "team", 0),
            spacing: entry(&placement, "spacing", 0.0),
            columns: entry(&placement, "columns", 0),
            positions: points(&positions),
            position_count: positions.len(),
            ..defaults(throng_placement_defaults)
        };
        let (world, prefab) = (self.recipient(), c_text(&prefab));
        // With too little room it spawns none, and says how much it needs.
        let mut agents = vec![0];
        loop {
            let mut needed = 0;
            let (room, capacity) = (agents.as_mut_ptr(), agents.len());
            let status =
                unsafe { throng_world_spawn(world, prefab.as_ptr(), count, &placement, room, capacity, &mut needed) };
            agents.resize(needed, 0);
            if needed <= capacity {
                return checked(&self.who, status).map_or(PackedInt64Array::new(), |()| packed(agents));
            }
        }
    }

    /// Takes health. `source` may be 0.
    #[func]
    fn damage(&self, agents: PackedInt64Array, amount: f32, #[opt(default = 0)] source: i64) {
        call!(self.who, throng_world_damage(self.recipient(), ids(&agents), agents.len(), &amount, 1, source as u64));
    }

    /// Gives health, up to each unit's maximum.
    #[func]
    fn heal(&self, agents: PackedInt64Array, amount: f32, #[opt(default = 0)] source: i64) {
        call!(self.who, throng_world_heal(self.recipient(), ids(&agents), agents.len(), &amount, 1, source as u64));
    }

    /// Finishes host tasks, with a token from their event for each agent.
    #[func]
    fn finish_host_task(&self, agents: PackedInt64Array, mut tokens: PackedInt32Array, success: bool) {
        tokens.resize(agents.len());
        call!(
            self.who,
            throng_world_finish_host_task(
                self.recipient(),
                ids(&agents),
                agents.len(),
                tokens.as_slice().as_ptr().cast(),
                success
            )
        );
    }

    /// Plays a state of the agents' machines.
    #[func]
    fn play(
        &self,
        agents: PackedInt64Array,
        state: GString,
        #[opt(default = 0.2)] crossfade: f32,
        #[opt(default = 0)] layer: u32,
    ) {
        call!(
            self.who,
            throng_world_play(
                self.recipient(),
                ids(&agents),
                agents.len(),
                layer,
                c_text(&state).as_ptr(),
                crossfade,
                0.0
            )
        );
    }

    /// Blocks a box of the ground, and returns the obstacle's id or -1.
    #[func]
    fn add_obstacle(&self, centre: Vector3, size: Vector2, yaw: f32, blocks_sight: bool) -> i64 {
        let shape = throng_shape { x: centre.x, z: centre.z, radius: 0.0, size_x: size.x, size_z: size.y, yaw };
        get!(self.who, throng_world_add_obstacle(self.recipient(), shape, blocks_sight)).map_or(-1, i64::from)
    }

    // Generated by tools/generate: orders.

    /// Tears a ticket down after its queued requests, whatever its count.
    #[func]
    fn close_ticket(&self, id: u32) {
        call!(self.who, throng_world_close_ticket(self.recipient(), id));
    }

    /// Makes a chase-and-attack task. Returns its id, or -1.
    #[func]
    fn chase(&self, agents: PackedInt64Array, target: i64, options: VarDictionary) -> i64 {
        get!(
            self.who,
            throng_task_chase(
                self.recipient(),
                ids(&agents),
                agents.len(),
                target as u64,
                TaskOptions::new(&options).as_ptr()
            )
        )
        .map_or(-1, i64::from)
    }

    /// Makes a move-to task. A group that is sent to one point spreads out around it. Returns its id, or -1.
    #[func]
    fn move_to(&self, agents: PackedInt64Array, points: PackedVector3Array, options: VarDictionary) -> i64 {
        get!(
            self.who,
            throng_task_move_to(
                self.recipient(),
                ids(&agents),
                agents.len(),
                bridge::points(&points),
                points.len(),
                TaskOptions::new(&options).as_ptr()
            )
        )
        .map_or(-1, i64::from)
    }

    /// Activates a task that was deferred or rebuilt.
    #[func]
    fn activate_task(&self, task: u32) {
        call!(self.who, throng_task_activate(self.recipient(), task));
    }

    /// Ends a task, and releases the agents that it still owns.
    #[func]
    fn cancel_task(&self, task: u32) {
        call!(self.who, throng_task_cancel(self.recipient(), task));
    }

    /// Drops a task without writing to any agent, for a resync.
    #[func]
    fn terminate_task(&self, task: u32, report_end: bool) {
        call!(self.who, throng_task_terminate(self.recipient(), task, report_end));
    }

    /// Rebuilds a task from its record, with the same id. It waits for `activate_task`. Returns its id, or -1.
    #[func]
    fn rebuild_task(&self, record: PackedByteArray) -> i64 {
        get!(self.who, throng_task_rebuild(self.recipient(), record.as_slice().as_ptr().cast(), record.len()))
            .map_or(-1, i64::from)
    }

    /// Sets the task id that counts as handed out last.
    #[func]
    fn set_task_counter(&self, counter: u32) {
        call!(self.who, throng_task_set_counter(self.recipient(), counter));
    }

    /// Damages or heals each agent to a health.
    #[func]
    fn set_health(&self, agents: PackedInt64Array, health: PackedFloat32Array) {
        call!(
            self.who,
            throng_world_set_health(
                self.recipient(),
                ids(&agents),
                agents.len(),
                health.as_slice().as_ptr(),
                health.len()
            )
        );
    }

    /// Adds a velocity, which then wears off: knock-back.
    #[func]
    fn shove(&self, agents: PackedInt64Array, velocities: PackedVector3Array) {
        call!(
            self.who,
            throng_world_shove(
                self.recipient(),
                ids(&agents),
                agents.len(),
                bridge::points(&velocities),
                velocities.len()
            )
        );
    }

    /// Removes agents at once, without their dying.
    #[func]
    fn remove(&self, agents: PackedInt64Array) {
        call!(self.who, throng_world_remove(self.recipient(), ids(&agents), agents.len()));
    }

    /// Moves agents. `yaws` may be empty.
    #[func]
    fn set_positions(&self, agents: PackedInt64Array, positions: PackedVector3Array, yaws: PackedFloat32Array) {
        call!(
            self.who,
            throng_world_set_positions(
                self.recipient(),
                ids(&agents),
                agents.len(),
                bridge::points(&positions),
                positions.len(),
                yaws.as_slice().as_ptr(),
                yaws.len()
            )
        );
    }

    /// Turns a flag on or off.
    #[func]
    fn set_flag(&self, agents: PackedInt64Array, flag: u32, on: bool) {
        call!(self.who, throng_world_set_flag(self.recipient(), ids(&agents), agents.len(), flag, on));
    }

    /// Moves agents to a team.
    #[func]
    fn set_team(&self, agents: PackedInt64Array, team: u32) {
        call!(self.who, throng_world_set_team(self.recipient(), ids(&agents), agents.len(), team));
    }

    /// Sets a variable of the agents' trees.
    #[func]
    fn set_variable(&self, agents: PackedInt64Array, name: GString, value: Variant) {
        call!(
            self.who,
            throng_world_set_variable(
                self.recipient(),
                ids(&agents),
                agents.len(),
                c_text(&name).as_ptr(),
                bridge::value(&value)
            )
        );
    }

    /// Sets a variable of the world.
    #[func]
    fn set_world_variable(&self, name: GString, value: Variant) {
        call!(
            self.who,
            throng_world_set_world_variable(self.recipient(), c_text(&name).as_ptr(), bridge::value(&value))
        );
    }

    /// Sends an event to the agents' trees.
    #[func]
    fn send_event(&self, agents: PackedInt64Array, name: GString) {
        call!(self.who, throng_world_send_event(self.recipient(), ids(&agents), agents.len(), c_text(&name).as_ptr()));
    }

    /// Sets a parameter of the agents' machines.
    #[func]
    fn set_parameter(&self, agents: PackedInt64Array, name: GString, value: Variant) {
        call!(
            self.who,
            throng_world_set_parameter(
                self.recipient(),
                ids(&agents),
                agents.len(),
                c_text(&name).as_ptr(),
                bridge::value(&value)
            )
        );
    }

    /// Sets the weight of a layer of the agents' machines.
    #[func]
    fn set_layer_weight(&self, agents: PackedInt64Array, layer: u32, weight: f32) {
        call!(self.who, throng_world_set_layer_weight(self.recipient(), ids(&agents), agents.len(), layer, weight));
    }

    /// Frees the ground that an obstacle blocked.
    #[func]
    fn remove_obstacle(&self, obstacle: u32) {
        call!(self.who, throng_world_remove_obstacle(self.recipient(), obstacle));
    }

    /// Says whether `team` attacks `other`.
    #[func]
    fn set_hostile(&self, team: u32, other: u32, hostile: bool) {
        call!(self.who, throng_world_set_hostile(self.recipient(), team, other, hostile));
    }

    /// Ties a player to the teams whose bits are set. Orders that it submits to other agents are then refused.
    #[func]
    fn tie_player(&self, player: u32, teams: u32) {
        call!(self.who, throng_world_tie_player(self.recipient(), player, teams));
    }

    /// Lets a player give any order again.
    #[func]
    fn untie_player(&self, player: u32) {
        call!(self.who, throng_world_untie_player(self.recipient(), player));
    }

    /// Changes the budgets that `create` set.
    #[func]
    fn set_budgets(&self, spawn_budget: u32, route_budget: u32) {
        call!(self.who, throng_world_set_budgets(self.recipient(), spawn_budget, route_budget));
    }

    /// Sets a variable of the agents' trees, to a value for each.
    #[func]
    fn set_variables(&self, agents: PackedInt64Array, name: GString, values: AnyArray) {
        call!(
            self.who,
            throng_world_set_variables(
                self.recipient(),
                ids(&agents),
                agents.len(),
                c_text(&name).as_ptr(),
                bridge::values(&values).as_ptr(),
                values.len()
            )
        );
    }

    /// Sends a command of the game's own, which changes nothing. It comes back on every peer at the same tick, as an
    /// event of the custom kind, for the game's rules to carry out. The tag and the agents may be anything.
    #[func]
    fn send_custom(&self, tag: u32, agents: PackedInt64Array, bytes: PackedByteArray) {
        call!(
            self.who,
            throng_world_send_custom(
                self.recipient(),
                tag,
                ids(&agents),
                agents.len(),
                bytes.as_slice().as_ptr().cast(),
                bytes.len()
            )
        );
    }

    /// Keeps bytes of the game's own under a name, in place of any that it had. No bytes take the name away.
    #[func]
    fn set_game_state(&self, name: GString, bytes: PackedByteArray) {
        call!(
            self.who,
            throng_world_set_game_state(
                self.recipient(),
                c_text(&name).as_ptr(),
                bytes.as_slice().as_ptr().cast(),
                bytes.len()
            )
        );
    }

    /// Keeps `size` bytes of the game's own under a name for each agent, until that agent is removed. One name has one
    /// size for all who have it. A size of 0 takes the agents' bytes away.
    #[func]
    fn set_agent_state(&self, agents: PackedInt64Array, name: GString, size: u32, bytes: PackedByteArray) {
        call!(
            self.who,
            throng_world_set_agent_state(
                self.recipient(),
                ids(&agents),
                agents.len(),
                c_text(&name).as_ptr(),
                size,
                bytes.as_slice().as_ptr().cast(),
                bytes.len()
            )
        );
    }

    /// Gives agents one of the content's effects. `source` may be nobody, and the effect is then on each one's own
    /// side.
    #[func]
    fn apply_effect(&self, agents: PackedInt64Array, effect: GString, source: i64) {
        call!(
            self.who,
            throng_world_apply_effect(
                self.recipient(),
                ids(&agents),
                agents.len(),
                c_text(&effect).as_ptr(),
                source as u64
            )
        );
    }

    /// Ends an effect before its time, which sets nothing off.
    #[func]
    fn remove_effect(&self, agents: PackedInt64Array, effect: GString) {
        call!(
            self.who,
            throng_world_remove_effect(self.recipient(), ids(&agents), agents.len(), c_text(&effect).as_ptr())
        );
    }

    /// Sets the base of one of the content's own stats, for those whose unit type has it.
    #[func]
    fn set_stat(&self, agents: PackedInt64Array, stat: GString, values: PackedFloat32Array) {
        call!(
            self.who,
            throng_world_set_stat(
                self.recipient(),
                ids(&agents),
                agents.len(),
                c_text(&stat).as_ptr(),
                values.as_slice().as_ptr(),
                values.len()
            )
        );
    }

    /// Modifies a stat of agents, in place of what this command last did to it. Adding 0 and scaling by 1 undoes it.
    #[func]
    fn modify_stat(&self, agents: PackedInt64Array, stat: GString, add: f32, scale: f32) {
        call!(
            self.who,
            throng_world_modify_stat(self.recipient(), ids(&agents), agents.len(), c_text(&stat).as_ptr(), add, scale)
        );
    }

    /// Modifies a stat of all present and future agents of the teams whose bits are set: those of one unit type, or
    /// with "" of all. It replaces what this command last did to that stat of theirs.
    #[func]
    fn modify_team_stat(&self, teams: u32, unit: GString, stat: GString, add: f32, scale: f32) {
        call!(
            self.who,
            throng_world_modify_team_stat(
                self.recipient(),
                teams,
                c_text(&unit).as_ptr(),
                c_text(&stat).as_ptr(),
                add,
                scale
            )
        );
    }

    /// Says whether `team` counts `other` as a friend, and shares its sight.
    #[func]
    fn set_allied(&self, team: u32, other: u32, allied: bool) {
        call!(self.who, throng_world_set_allied(self.recipient(), team, other, allied));
    }

    /// Lays one of the content's zones at each point, for a team. `source` may be nobody.
    #[func]
    fn add_zones(&self, zone: GString, points: PackedVector3Array, team: u32, source: i64) {
        call!(
            self.who,
            throng_world_add_zones(
                self.recipient(),
                c_text(&zone).as_ptr(),
                bridge::points(&points),
                points.len(),
                team,
                source as u64
            )
        );
    }

    /// Takes away the zones of a kind whose centres are within `radius` of any of the points.
    #[func]
    fn remove_zones(&self, zone: GString, points: PackedVector3Array, radius: f32) {
        call!(
            self.who,
            throng_world_remove_zones(
                self.recipient(),
                c_text(&zone).as_ptr(),
                bridge::points(&points),
                points.len(),
                radius
            )
        );
    }

    /// Fires missiles of a unit type's attack, or with "" of its basic one, from `muzzles` through `aims`. One that
    /// would home flies straight. `source` may be nobody.
    #[func]
    fn fire(
        &self,
        unit: GString,
        attack: GString,
        muzzles: PackedVector3Array,
        aims: PackedVector3Array,
        team: u32,
        source: i64,
    ) {
        call!(
            self.who,
            throng_world_fire(
                self.recipient(),
                c_text(&unit).as_ptr(),
                c_text(&attack).as_ptr(),
                bridge::points(&muzzles),
                muzzles.len(),
                bridge::points(&aims),
                aims.len(),
                team,
                source as u64
            )
        );
    }

    /// Adds a velocity, whose upward part throws agents into the air. They can do nothing until they land.
    #[func]
    fn toss(&self, agents: PackedInt64Array, velocities: PackedVector3Array) {
        call!(
            self.who,
            throng_world_toss(
                self.recipient(),
                ids(&agents),
                agents.len(),
                bridge::points(&velocities),
                velocities.len()
            )
        );
    }

    /// Opens or closes all links that have a name. Those who are on one go on to its end.
    #[func]
    fn set_links(&self, name: GString, open: bool) {
        call!(self.who, throng_world_set_links(self.recipient(), c_text(&name).as_ptr(), open));
    }

    /// Puts agents at the far ends of the links that they are on. It ends the crossings that the host carries out.
    #[func]
    fn finish_links(&self, agents: PackedInt64Array) {
        call!(self.who, throng_world_finish_links(self.recipient(), ids(&agents), agents.len()));
    }

    /// Makes a task that keeps agents where they are. They strike what comes in range, and nobody pushes them away.
    /// Returns its id, or -1.
    #[func]
    fn hold(&self, agents: PackedInt64Array, options: VarDictionary) -> i64 {
        get!(
            self.who,
            throng_task_hold(self.recipient(), ids(&agents), agents.len(), TaskOptions::new(&options).as_ptr())
        )
        .map_or(-1, i64::from)
    }

    /// Makes a task that stops agents: it ends their orders and empties their queues, and succeeds at once. Returns its
    /// id, or -1.
    #[func]
    fn halt(&self, agents: PackedInt64Array, options: VarDictionary) -> i64 {
        get!(
            self.who,
            throng_task_halt(self.recipient(), ids(&agents), agents.len(), TaskOptions::new(&options).as_ptr())
        )
        .map_or(-1, i64::from)
    }

    /// Makes a task that walks agents round two or more points for ever. If it is interruptible, they fight on the way.
    /// Returns its id, or -1.
    #[func]
    fn patrol(&self, agents: PackedInt64Array, points: PackedVector3Array, options: VarDictionary) -> i64 {
        get!(
            self.who,
            throng_task_patrol(
                self.recipient(),
                ids(&agents),
                agents.len(),
                bridge::points(&points),
                points.len(),
                TaskOptions::new(&options).as_ptr()
            )
        )
        .map_or(-1, i64::from)
    }

    /// Makes a task that keeps agents within a distance of another, and fails when that dies. If it is interruptible,
    /// they fight those who come near it. Otherwise they only follow. Returns its id, or -1.
    #[func]
    fn guard(&self, agents: PackedInt64Array, ward: i64, distance: f32, options: VarDictionary) -> i64 {
        get!(
            self.who,
            throng_task_guard(
                self.recipient(),
                ids(&agents),
                agents.len(),
                ward as u64,
                distance,
                TaskOptions::new(&options).as_ptr()
            )
        )
        .map_or(-1, i64::from)
    }

    /// Makes a chase that uses the attack of this name, or with "" any. With `once`, each succeeds when it has made it.
    /// Returns its id, or -1.
    #[func]
    fn attack(
        &self,
        agents: PackedInt64Array,
        target: i64,
        attack: GString,
        once: bool,
        options: VarDictionary,
    ) -> i64 {
        get!(
            self.who,
            throng_task_attack(
                self.recipient(),
                ids(&agents),
                agents.len(),
                target as u64,
                c_text(&attack).as_ptr(),
                once,
                TaskOptions::new(&options).as_ptr()
            )
        )
        .map_or(-1, i64::from)
    }

    /// Makes a task that attacks one point of the ground, or one for each agent, with the attack of this name, or with
    /// "" the basic one. With `once`, each succeeds when it has made it. Returns its id, or -1.
    #[func]
    fn bombard(
        &self,
        agents: PackedInt64Array,
        points: PackedVector3Array,
        attack: GString,
        once: bool,
        options: VarDictionary,
    ) -> i64 {
        get!(
            self.who,
            throng_task_bombard(
                self.recipient(),
                ids(&agents),
                agents.len(),
                bridge::points(&points),
                points.len(),
                c_text(&attack).as_ptr(),
                once,
                TaskOptions::new(&options).as_ptr()
            )
        )
        .map_or(-1, i64::from)
    }

    /// Makes a task that marches agents in formation, until its front is at `point` and faces `yaw`. A `width` or
    /// `spacing` of 0 is chosen for them. `slots` are the host's own, from that point and for a yaw of 0. With `stay`,
    /// the task goes on there, and keeps closing their ranks. Returns its id, or -1.
    #[func]
    fn form_up(
        &self,
        agents: PackedInt64Array,
        point: Vector3,
        yaw: f32,
        shape: u32,
        width: f32,
        spacing: f32,
        slots: PackedVector3Array,
        stay: bool,
        options: VarDictionary,
    ) -> i64 {
        get!(
            self.who,
            throng_task_form_up(
                self.recipient(),
                ids(&agents),
                agents.len(),
                bridge::to_c(point),
                yaw,
                shape,
                width,
                spacing,
                bridge::points(&slots),
                slots.len(),
                stay,
                TaskOptions::new(&options).as_ptr()
            )
        )
        .map_or(-1, i64::from)
    }

    // End of generated code.
}
