//! The game's own rules: its commands, its state, and the window in each tick in which it acts on them.
//! In the window a world takes direct orders, even in lockstep. Every peer must give the same ones, so they may follow
//! only from the world, its events and throng_world_random().

use super::order::{order, selection};
use super::prelude::*;
use super::world::throng_world;
use crate::{Command, TickEnd};

/// Runs one tick, and opens its rules window. Read its events, give orders, and call throng_world_end_tick().
#[unsafe(no_mangle)]
pub extern "C" fn throng_world_begin_tick(world: throng_world) -> throng_status {
    call(|| world.world_mut()?.begin_tick())
}

/// Closes the rules window. If `again` is set, the sync test has rolled the tick back and run it once more, and the
/// window is still open: read the events anew, run the rules again, and call this again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_end_tick(world: throng_world, again: *mut bool) -> throng_status {
    call(|| out!(again).put(world.world_mut()?.end_tick()? == TickEnd::Again))
}

/// Turns the sync test on or off, from the next tick. It runs each tick twice from one state, the game's rules
/// included, and reports what differs with THRONG_EVENT_DESYNC once the tick has ended.
#[unsafe(no_mangle)]
pub extern "C" fn throng_world_set_sync_test(world: throng_world, on: bool) -> throng_status {
    call(|| {
        world.world_mut()?.set_sync_test(on);
        Ok(())
    })
}

/// Random bits for the game's rules. They follow from the seed, the tick and `key`, and from nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_random(world: throng_world, key: u64, bits: *mut u64) -> throng_status {
    call(|| out!(bits).put(world.world()?.random(key)))
}

/// Sends a command of the game's own, which changes nothing. It comes back on every peer at the same tick, as an event
/// of the custom kind, for the game's rules to carry out. The tag and the agents may be anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_send_custom(
    world: throng_world,
    tag: u32,
    agents: *const throng_entity,
    count: usize,
    bytes: *const c_void,
    byte_count: usize,
) -> throng_status {
    call(|| {
        let command =
            Command::Custom { tag, agents: selection(agents, count)?, bytes: bytes!(bytes, byte_count).into() };
        order(world, command).map(drop)
    })
}

/// Lists the bytes that the game keeps under a name. A name that it has not set has none, so `bytes` is left as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_get_game_state(
    world: throng_world,
    name: *const c_char,
    bytes: *mut c_void,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let bytes = bytes.cast::<u8>();
        items!(bytes, capacity).put(out!(count), world.world()?.game_state(text!(name)).iter().copied())
    })
}

/// Lists the bytes that the game keeps under a name for one agent. If it has set none, there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_get_agent_state(
    world: throng_world,
    agent: throng_entity,
    name: *const c_char,
    bytes: *mut c_void,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let bytes = bytes.cast::<u8>();
        let world = world.world()?;
        let state = world.agent_state(EntityId::from_bits(agent), text!(name))?;
        items!(bytes, capacity).put(out!(count), state.iter().copied())
    })
}

/// Writes `size` bytes of the game's own state for each agent, one after another. One that has none gets zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_read_agent_states(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    name: *const c_char,
    size: u32,
    bytes: *mut c_void,
    capacity: usize,
) -> throng_status {
    call(|| {
        let bytes = bytes.cast::<u8>();
        let agents = cast!(agents, count => EntityId);
        world.world()?.agent_states(agents, text!(name), size as usize, slice_mut!(bytes, capacity))
    })
}
