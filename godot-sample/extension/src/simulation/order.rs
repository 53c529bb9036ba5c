//! Orders. Agents that are gone are left out, and a list beside the agents has one item for each, or one for all.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::sys::*;
use crate::ticket::with_request;
use godot::prelude::*;

impl ThrongSimulation {
    /// What orders go to.
    fn to(&self) -> throng_world {
        if self.session.is_some() { self.outbox.0 } else { self.world.0 }
    }
}

fn with_options(fields: &VarDictionary, send: impl FnOnce(&throng_task_options) -> Option<u32>) -> i64 {
    let (template, usual) =
        (c_text(&entry(fields, "template", GString::new())), defaults(throng_task_options_defaults));
    send(&throng_task_options {
        lock: entry(fields, "soft", false).into(),
        interruptible: entry(fields, "interruptible", false),
        stuck_speed: entry(fields, "stuck_speed", usual.stuck_speed),
        stuck_seconds: entry(fields, "stuck_seconds", 0.0),
        fail_radius: entry(fields, "fail_radius", usual.fail_radius),
        draw_seconds: entry(fields, "draw_seconds", 0.0),
        template_key: if template.is_empty() { std::ptr::null() } else { template.as_ptr() },
        tag: entry(fields, "tag", 0),
        ..usual
    })
    .map_or(-1, i64::from)
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Creates a ticket, and returns its id or -1. `ThrongSpawner` does this for you.
    #[func]
    fn open_ticket(&self, prefab: GString) -> i64 {
        get!(self.who, throng_world_open_ticket(self.to(), c_text(&prefab).as_ptr())).map_or(-1, i64::from)
    }

    /// Queues one of the requests of `ThrongTicket`. `fields` are those of `throng_request` in throng.h.
    #[func]
    fn request(&self, ticket: u32, kind: u32, fields: VarDictionary) -> bool {
        with_request(kind, &fields, |request| get!(self.who, throng_world_request(self.to(), ticket, request)))
            .is_some()
    }

    /// Tears a ticket down after its queued requests.
    #[func]
    fn close_ticket(&self, ticket: u32) {
        call!(self.who, throng_world_close_ticket(self.to(), ticket));
    }

    /// Returns the id of the task, or -1. `ThrongWorld.chase` also gives you its signals.
    #[func]
    fn chase(&self, agents: PackedInt64Array, target: i64, options: VarDictionary) -> i64 {
        with_options(&options, |options| {
            get!(self.who, throng_task_chase(self.to(), ids(&agents), agents.len(), target as u64, options))
        })
    }

    /// Returns the id of the task, or -1. `ThrongWorld.move_to` also gives you its signals.
    #[func]
    fn move_to(&self, agents: PackedInt64Array, goals: PackedVector3Array, options: VarDictionary) -> i64 {
        with_options(&options, |options| {
            get!(
                self.who,
                throng_task_move_to(self.to(), ids(&agents), agents.len(), points(&goals), goals.len(), options)
            )
        })
    }

    /// Ends a task.
    #[func]
    fn cancel_task(&self, task: u32) {
        call!(self.who, throng_task_cancel(self.to(), task));
    }

    /// Takes health. `source` may be 0.
    #[func]
    fn damage(&self, agents: PackedInt64Array, amount: f32, #[opt(default = 0)] source: i64) {
        call!(self.who, throng_world_damage(self.to(), ids(&agents), agents.len(), &amount, 1, source as u64));
    }

    /// Gives health, up to each unit's maximum.
    #[func]
    fn heal(&self, agents: PackedInt64Array, amount: f32, #[opt(default = 0)] source: i64) {
        call!(self.who, throng_world_heal(self.to(), ids(&agents), agents.len(), &amount, 1, source as u64));
    }

    /// Adds a velocity, which then wears off.
    #[func]
    fn shove(&self, agents: PackedInt64Array, velocities: PackedVector3Array) {
        call!(
            self.who,
            throng_world_shove(self.to(), ids(&agents), agents.len(), points(&velocities), velocities.len())
        );
    }

    /// Removes agents at once, without their dying.
    #[func]
    fn remove(&self, agents: PackedInt64Array) {
        call!(self.who, throng_world_remove(self.to(), ids(&agents), agents.len()));
    }

    /// Moves agents, and turns them if there are yaws.
    #[func]
    fn set_positions(&self, agents: PackedInt64Array, positions: PackedVector3Array, yaws: PackedFloat32Array) {
        call!(
            self.who,
            throng_world_set_positions(
                self.to(),
                ids(&agents),
                agents.len(),
                points(&positions),
                positions.len(),
                yaws.as_slice().as_ptr(),
                yaws.len()
            )
        );
    }

    /// Turns `ACTIVE`, `HOST_MOVED` or `CAN_TARGET` on or off.
    #[func]
    fn set_flag(&self, agents: PackedInt64Array, flag: u32, on: bool) {
        call!(self.who, throng_world_set_flag(self.to(), ids(&agents), agents.len(), flag, on));
    }

    /// Moves agents to a team.
    #[func]
    fn set_team(&self, agents: PackedInt64Array, team: u32) {
        call!(self.who, throng_world_set_team(self.to(), ids(&agents), agents.len(), team));
    }

    /// Sets a variable of the agents' trees. Null is no entity.
    #[func]
    fn set_variable(&self, agents: PackedInt64Array, name: GString, to: Variant) {
        call!(
            self.who,
            throng_world_set_variable(self.to(), ids(&agents), agents.len(), c_text(&name).as_ptr(), value(&to))
        );
    }

    /// Sets a variable of the world.
    #[func]
    fn set_world_variable(&self, name: GString, to: Variant) {
        call!(self.who, throng_world_set_world_variable(self.to(), c_text(&name).as_ptr(), value(&to)));
    }

    /// Sends an event to the agents' trees.
    #[func]
    fn send_event(&self, agents: PackedInt64Array, name: GString) {
        call!(self.who, throng_world_send_event(self.to(), ids(&agents), agents.len(), c_text(&name).as_ptr()));
    }

    /// Finishes host tasks, with a token from their event for each agent.
    #[func]
    fn finish_host_task(&self, agents: PackedInt64Array, mut tokens: PackedInt32Array, success: bool) {
        tokens.resize(agents.len());
        call!(
            self.who,
            throng_world_finish_host_task(
                self.to(),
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
            throng_world_play(self.to(), ids(&agents), agents.len(), layer, c_text(&state).as_ptr(), crossfade, 0.0)
        );
    }

    /// Sets a parameter of the agents' machines.
    #[func]
    fn set_parameter(&self, agents: PackedInt64Array, name: GString, to: Variant) {
        call!(
            self.who,
            throng_world_set_parameter(self.to(), ids(&agents), agents.len(), c_text(&name).as_ptr(), value(&to))
        );
    }

    /// Blocks a box of the ground, and returns the obstacle's id or -1.
    #[func]
    fn add_obstacle(&self, centre: Vector3, size: Vector2, yaw: f32, blocks_sight: bool) -> i64 {
        let shape = throng_shape { x: centre.x, z: centre.z, radius: 0.0, size_x: size.x, size_z: size.y, yaw };
        get!(self.who, throng_world_add_obstacle(self.to(), shape, blocks_sight)).map_or(-1, i64::from)
    }

    /// Frees that ground again.
    #[func]
    fn remove_obstacle(&self, obstacle: u32) {
        call!(self.who, throng_world_remove_obstacle(self.to(), obstacle));
    }

    /// Says whether `team` attacks `other`.
    #[func]
    fn set_hostile(&self, team: u32, other: u32, hostile: bool) {
        call!(self.who, throng_world_set_hostile(self.to(), team, other, hostile));
    }

    /// Lets a player of a session give orders only to the teams whose bits are set.
    #[func]
    fn tie_player(&self, player: u32, teams: u32) {
        call!(self.who, throng_world_tie_player(self.to(), player, teams));
    }
}
