//! Hands the host's skeletons to the largest agents. Each keeps its own until another is clearly larger.

use super::DrawList;
use super::sort::Sighting;
use crate::EntityId;

/// An agent's claim to a skeleton.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Holding {
    #[default]
    None,
    /// It has won one in this frame, and is yet to be given it.
    Due(EntityId),
    Held(EntityId),
}

/// An agent that could have a skeleton.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    sighting: Sighting,
    /// The highest win.
    claim: f32,
}

impl DrawList {
    pub(super) fn add_candidate(&mut self, sighting: Sighting, size: f32) {
        let holds_one = std::mem::take(&mut self.holdings[sighting.agent.slot()]) == Holding::Held(sighting.agent);
        let advantage = if holds_one { 1.0 + self.options.hysteresis } else { 1.0 };
        self.candidates.push(Candidate { sighting, claim: size * advantage });
    }

    pub(super) fn hand_out_skeletons(&mut self) {
        let mut candidates = std::mem::take(&mut self.candidates);
        let slot = |candidate: &Candidate| candidate.sighting.agent.slot();
        candidates.sort_unstable_by(|a, b| b.claim.total_cmp(&a.claim).then(slot(a).cmp(&slot(b))));
        let (winners, others) = candidates.split_at(self.skeletons.len().min(candidates.len()));
        for other in others {
            self.add(&other.sighting);
        }
        for winner in winners {
            self.holdings[slot(winner)] = Holding::Due(winner.sighting.agent);
        }
        for holder in &mut self.skeletons {
            match self.holdings.get_mut(holder.slot()) {
                Some(own) if *own == Holding::Due(*holder) => *own = Holding::Held(*holder),
                Some(own) if *own == Holding::Held(*holder) => {
                    *own = Holding::None;
                    *holder = EntityId::NONE;
                }
                _ => *holder = EntityId::NONE,
            }
        }
        let mut free = self.skeletons.iter_mut().filter(|holder| **holder == EntityId::NONE);
        for winner in winners {
            let own = &mut self.holdings[slot(winner)];
            if let Holding::Due(agent) = *own
                && let Some(holder) = free.next()
            {
                *holder = agent;
                *own = Holding::Held(agent);
            }
        }
        self.candidates = candidates;
    }
}
