//! Keeps a client from finding out by its orders whether a hidden agent lives.
//!
//! An order for another's agent is refused, and one for an agent who is gone is not. So before a client's orders run, all
//! whom it may not name become nobody.

use super::view::{Sight, Viewpoint};
use crate::{Command, EntityId, Selection, World, limits};

/// Leaves each command as it would be if those whom the player does not own, or cannot see, had never been.
pub(super) fn censor(world: &World, player: u32, commands: &mut [Command]) {
    let (cx, state) = (&world.simulation.context(), &world.simulation.state);
    let sight = Sight::new(cx, state, player, Viewpoint::default());
    if !sight.is_fogged() && cx.rulebook.places.is_empty() {
        return;
    }
    let figure = |agent: EntityId| state.crowd.agents.slot(agent).map(|slot| state.crowd.agents.figure(slot));
    let is_own = |agent: EntityId| figure(agent).is_some_and(|own| own.vitals.team_bit() & sight.teams != 0);
    // Without fog, naming another's agent who is in plain sight gives nothing away, and is refused as usual.
    let is_seen = |agent: EntityId| figure(agent).is_some_and(|own| sight.shows(own));
    let may_name = |agent: EntityId| if sight.is_fogged() { is_own(agent) } else { is_seen(agent) };
    let mut room = crate::world::simulation::most_named(state);
    for command in commands {
        let (agents, target) = match command {
            Command::MoveTo { agents, .. }
            | Command::Hold { agents, .. }
            | Command::Halt { agents, .. }
            | Command::Patrol { agents, .. }
            | Command::FormUp { agents, .. }
            | Command::LeavePlaces(agents)
            | Command::Bombard { agents, .. } => (agents, None),
            Command::Claim { agents, owner, .. } => {
                // To name nobody would ask for anyone's place.
                if owner.is_some() && !is_seen(*owner) {
                    *owner = EntityId::new(limits::ENTITIES - 1, u32::MAX);
                }
                (agents, None)
            }
            Command::Chase { agents, target, .. }
            | Command::Attack { agents, target, .. }
            | Command::Guard { agents, ward: target, .. } => (agents, Some(target)),
            // The rest have no answer that tells, or need a right that the game has chosen to give.
            _ => continue,
        };
        if let Some(target) = target.filter(|target| !is_seen(**target)) {
            *target = EntityId::NONE;
        }
        // An order that names too many is refused whoever they are.
        let Some(left) = agents.count(&state.tickets).ok().and_then(|count| room.checked_sub(count)) else { continue };
        room = left;
        let named = agents.resolve(&state.tickets).unwrap_or_default();
        if !named.iter().all(|&agent| may_name(agent)) {
            *agents =
                Selection::from_iter(named.into_iter().map(|own| if may_name(own) { own } else { EntityId::NONE }));
        }
    }
}
