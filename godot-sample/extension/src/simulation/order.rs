//! The orders that take another form in Godot than in C. Agents that are gone are left out, and a list beside the agents
//! has one item for each, or one for all.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;

type HealthOrder = unsafe extern "C" fn(throng_world, *const u64, usize, *const f32, usize, u64) -> throng_status;

impl ThrongSimulation {
    /// What orders go to.
    pub(super) fn recipient(&self) -> throng_world {
        if self.role.defers_orders() && !self.is_in_rules() { self.outbox.0 } else { self.world.0 }
    }

    fn change_health(&self, order: HealthOrder, agents: &PackedInt64Array, amount: &Variant, source: i64) -> bool {
        let given = self.run(|_| {
            let one = plain(amount).map(|one: f32| PackedFloat32Array::from([one]));
            let amounts = one.or_else(|_| plain(amount)).map_err(at("amount"))?;
            let start = amounts.as_slice().as_ptr();
            succeeded(unsafe {
                order(self.recipient(), ids(agents), agents.len(), start, amounts.len(), source as u64)
            })
        });
        given.is_some()
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Queues one of the requests of `ThrongTicket`. `ThrongSpawner.request` describes its `fields`.
    #[func]
    fn request(&self, ticket: u32, kind: u32, fields: VarDictionary) -> bool {
        let made = self.run(|scope| {
            let request = crate::ticket::request(kind, &fields, scope)?;
            ask!(throng_world_request(self.recipient(), ticket, &request))
        });
        made.is_some()
    }

    /// Spawns agents at once, with no ticket, and returns them. A count of 0 spawns each of the prefab's members once.
    /// `placement` may have a `position`, `yaw`, `team`, `spacing`, `columns` and `positions`. In a session, outside the
    /// rules window, it returns none: an event of the kind `CREATED` lists them later.
    #[func]
    fn spawn(&self, prefab: GString, count: u32, placement: VarDictionary) -> PackedInt64Array {
        let spawned = self.run(|scope| {
            let placement = throng_placement::from_script(&placement.to_variant(), scope).map_err(at("placement"))?;
            let prefab = c_text(&prefab);
            // With too little room it spawns none, and says how much it needs.
            Room::new().list(|agents, room, needed| unsafe {
                throng_world_spawn(self.recipient(), prefab.as_ptr(), count, &placement, agents, room, needed)
            })
        });
        packed(spawned.unwrap_or_default())
    }

    /// Takes health: one `amount` from all, or an array with one for each. `source` may be 0.
    #[func]
    fn damage(&self, agents: PackedInt64Array, amount: Variant, #[opt(default = 0)] source: i64) -> bool {
        self.change_health(throng_world_damage, &agents, &amount, source)
    }

    /// Gives health, up to each unit's maximum: one `amount` to all, or an array with one for each.
    #[func]
    fn heal(&self, agents: PackedInt64Array, amount: Variant, #[opt(default = 0)] source: i64) -> bool {
        self.change_health(throng_world_heal, &agents, &amount, source)
    }

    /// Finishes host tasks, with a token from their event for each agent.
    #[func]
    fn finish_host_task(&self, agents: PackedInt64Array, mut tokens: PackedInt32Array, success: bool) -> bool {
        tokens.resize(agents.len());
        let tokens = tokens.as_slice().as_ptr().cast();
        call!(self.who, throng_world_finish_host_task(self.recipient(), ids(&agents), agents.len(), tokens, success))
            .is_some()
    }

    /// Plays a state of the agents' machines, from a normalised time.
    #[func]
    fn play(
        &self,
        agents: PackedInt64Array,
        state: GString,
        #[opt(default = 0.2)] crossfade: f32,
        #[opt(default = 0)] layer: u32,
        #[opt(default = 0.0)] offset: f32,
    ) -> bool {
        let (world, state) = (self.recipient(), c_text(&state));
        call!(self.who, throng_world_play(world, ids(&agents), agents.len(), layer, state.as_ptr(), crossfade, offset))
            .is_some()
    }

    /// Blocks a box of the ground, or with a `radius` a circle. Returns the obstacle's id, or -1.
    #[func]
    fn add_obstacle(
        &self,
        centre: Vector3,
        size: Vector2,
        yaw: f32,
        blocks_sight: bool,
        #[opt(default = 0.0)] radius: f32,
    ) -> i64 {
        let shape = throng_shape { x: centre.x, z: centre.z, radius, size_x: size.x, size_z: size.y, yaw };
        get!(self.who, throng_world_add_obstacle(self.recipient(), shape, blocks_sight)).map_or(-1, |id: u32| id.into())
    }
}
