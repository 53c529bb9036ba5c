//! The game's own rules: its commands, its state, and the window in each tick in which it acts on them.
//! In the window a world takes direct orders, even in lockstep. Every peer must give the same ones, so they may follow
//! only from the world, its events and throng_world_random().

use super::*;
use crate::{Command, TickEnd};

/// Runs one tick, and opens its rules window. Read its events, give orders, and call throng_world_end_tick().
pub fn world_begin_tick(world: &mut World) -> Result<()> {
    world.begin_tick()
}

/// Closes the rules window. If `again` is set, the sync test has rolled the tick back and run it once more, and the
/// window is still open: read the events anew, run the rules again, and call this again.
/// Output: again.
pub fn world_end_tick(world: &mut World) -> Result<bool> {
    Ok(world.end_tick()? == TickEnd::Again)
}

/// Turns the sync test on or off, from the next tick. It runs each tick twice from one state, the game's rules
/// included, and reports what differs with THRONG_EVENT_DESYNC once the tick has ended.
pub fn world_set_sync_test(world: &mut World, on: bool) -> Result<()> {
    world.set_sync_test(on);
    Ok(())
}

/// Random bits for the game's rules. They follow from the seed, the tick and `key`, and from nothing else.
/// Output: bits.
pub fn world_random(world: &World, key: u64) -> Result<u64> {
    Ok(world.random(key))
}

/// Sends a command of the game's own, which changes nothing. It comes back on every peer at the same tick, as an event
/// of the custom kind, for the game's rules to carry out. The tag and the agents may be anything.
pub fn world_send_custom(tag: u32, agents: &[EntityId], bytes: &[Data]) -> Result<Order> {
    order(Command::Custom { tag, agents: agents.into(), bytes: bytes.into() })
}

/// Lists the bytes that the game keeps under a name. A name that it has not set has none, so `bytes` is left as it is.
/// Output: bytes.
pub fn world_get_game_state(world: &World, name: &str) -> Result<impl List<Data>> {
    Ok(world.game_state(name).iter().copied())
}

/// Lists the bytes that the game keeps under a name for one agent. If it has set none, there are none.
/// Output: bytes.
pub fn world_get_agent_state(world: &World, agent: EntityId, name: &str) -> Result<impl List<Data>> {
    let state = world.agent_state(agent, name)?;
    Ok(state.iter().copied())
}

/// Writes `size` bytes of the game's own state for each agent, one after another. One that has none gets zeros.
pub fn world_read_agent_states(
    world: &World,
    agents: &[EntityId],
    name: &str,
    size: u32,
    bytes: &mut [Data],
) -> Result<()> {
    world.agent_states(agents, name, size as usize, bytes)
}
