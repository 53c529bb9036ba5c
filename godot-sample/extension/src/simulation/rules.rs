//! The rules window and the game's own state. `ThrongWorld` opens the window, and sends its `rules` signal in it.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Like `step`, but if it ran a tick, the rules window is open until `end_step`.
    #[func]
    fn begin_step(&self) -> bool {
        let Some(session) = &self.session else {
            return call!(self.who, throng_world_begin_tick(self.world.0)).is_some();
        };
        self.submit_orders();
        get!(self.who, throng_session_begin_step(session.0)).unwrap_or(false)
    }

    /// Closes the rules window. True means that the sync test has run the tick again: run the rules again, and then this.
    #[func]
    fn end_step(&self) -> bool {
        let again = match &self.session {
            Some(session) => get!(self.who, throng_session_end_step(session.0)),
            None => get!(self.who, throng_world_end_tick(self.world.0)),
        };
        again.unwrap_or(false)
    }

    /// Whether the rules window is open.
    #[func]
    pub(super) fn is_in_rules(&self) -> bool {
        get!(self.who, sized throng_world_get_info(self.world.0)).is_some_and(|info: throng_world_info| info.in_rules)
    }

    /// A random number for the game's rules, which is not negative. It follows from the seed, the tick and `key` alone.
    #[func]
    fn random(&self, key: i64) -> i64 {
        let bits: u64 = get!(self.who, throng_world_random(self.world.0, key as u64)).unwrap_or(0);
        (bits >> 1) as i64
    }

    /// `size` bytes of the game's own state for each agent, one after another. One that has none gets zeros.
    #[func]
    fn get_agent_states(&self, agents: PackedInt64Array, name: GString, size: u16) -> PackedByteArray {
        let mut bytes = vec![0u8; agents.len() * usize::from(size)];
        let name = c_text(&name);
        let (room, capacity) = (bytes.as_mut_ptr().cast(), bytes.len());
        let read = call!(
            self.who,
            throng_world_read_agent_states(
                self.world.0,
                ids(&agents),
                agents.len(),
                name.as_ptr(),
                size.into(),
                room,
                capacity
            )
        );
        read.map_or(PackedByteArray::new(), |()| bytes.into())
    }
}
