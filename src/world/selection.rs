//! The agents that a command is for, and their compact encoding.

use super::Placement;
use crate::ticket::{Pool, TicketId};
use crate::{EntityId, limits};
use serde::{Deserialize, Serialize};

/// Some agents. Those who are gone by the time that a command runs are left out, without an error.
///
/// A list is kept as runs of evenly spaced ids, so agents that were spawned together take a few bytes in all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection(Kind);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    /// Each run is a step in slot, a step in generation, and how many times that step is taken.
    Runs(Vec<(i32, i32, u32)>),
    Ticket(TicketId),
}

impl Selection {
    /// Nobody.
    pub fn none() -> Self {
        Self(Kind::Runs(Vec::new()))
    }

    /// All the agents that a ticket has when the command runs.
    pub fn ticket(ticket: TicketId) -> Self {
        Self(Kind::Ticket(ticket))
    }

    /// How many [`Selection::resolve`] would list.
    pub(super) fn count(&self, tickets: &Pool<String, Placement>) -> crate::Result<usize> {
        match &self.0 {
            Kind::Ticket(ticket) => Ok(tickets.entities(*ticket)?.count()),
            Kind::Runs(runs) => Ok(runs.iter().fold(0, |count, run| count.saturating_add(run.2 as usize))),
        }
    }

    pub(super) fn resolve(&self, tickets: &Pool<String, Placement>) -> crate::Result<Vec<EntityId>> {
        let runs = match &self.0 {
            Kind::Ticket(ticket) => return Ok(tickets.entities(*ticket)?.collect()),
            Kind::Runs(runs) => runs,
        };
        let count: u64 = runs.iter().map(|run| u64::from(run.2)).sum();
        crate::error::ensure!(
            count <= limits::ENTITIES as u64,
            Limit,
            "a command may name at most {} agents",
            limits::ENTITIES
        );
        let (mut agents, mut slot, mut generation) = (Vec::with_capacity(count as usize), 0u32, 0u32);
        for &(slot_step, generation_step, times) in runs {
            agents.extend((0..times).map(|_| {
                (slot, generation) =
                    (slot.wrapping_add_signed(slot_step), generation.wrapping_add_signed(generation_step));
                EntityId::new(slot as usize, generation)
            }));
        }
        Ok(agents)
    }
}

impl FromIterator<EntityId> for Selection {
    fn from_iter<I: IntoIterator<Item = EntityId>>(agents: I) -> Self {
        let (mut runs, mut last) = (Vec::<(i32, i32, u32)>::new(), EntityId::NONE);
        for agent in agents {
            let step = (
                (agent.slot() as u32).wrapping_sub(last.slot() as u32) as i32,
                agent.generation().wrapping_sub(last.generation()) as i32,
            );
            match runs.last_mut() {
                Some(run) if (run.0, run.1) == step && run.2 < u32::MAX => run.2 += 1,
                _ => runs.push((step.0, step.1, 1)),
            }
            last = agent;
        }
        Self(Kind::Runs(runs))
    }
}

impl<T: AsRef<[EntityId]> + ?Sized> From<&T> for Selection {
    fn from(agents: &T) -> Self {
        agents.as_ref().iter().copied().collect()
    }
}

impl From<EntityId> for Selection {
    fn from(agent: EntityId) -> Self {
        Self::from_iter([agent])
    }
}
