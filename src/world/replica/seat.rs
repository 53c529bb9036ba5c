//! The place that a client is told an agent has. One who is aboard is then put where its carrier is shown, on the client
//! and in the server's history alike, so the two never part.

use super::rewind::Sighting;
use super::view::Sight;
use crate::agents::{Body, Context, Figure, VitalFlags};
use crate::places::{self, Carriage, Claim, ClaimFlags, ClaimStage};
use crate::world::simulation::{Simulation, State};
use crate::{EntityId, math};
use bytemuck::Zeroable;
use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};

/// Carriers within carriers that are followed. The simulation allows no more.
const DEEPEST: usize = 8;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Seat {
    owner: EntityId,
    kind: u16,
    /// In the owner's row of seats.
    number: u16,
    is_reached: bool,
}

/// The context in which the last tick placed its riders. Seats that spin depend on it.
fn of_last_tick<'a>(cx: &Context<'a>) -> Context<'a> {
    Context { tick: cx.tick.wrapping_sub(1), ..*cx }
}

impl Seat {
    /// A client hears of a place whose owner it has in view. Of a stranger's, it hears only once that one is there.
    #[inline]
    pub fn of(sight: &Sight, slot: usize, is_in_view: impl Fn(EntityId) -> bool) -> Option<Self> {
        let agents = &sight.state.crowd.agents;
        let claim = agents.claim(slot).filter(|claim| claim.has_seat() && is_in_view(claim.owner))?;
        let is_reached = claim.has(ClaimFlags::REACHED);
        let seat = Self { owner: claim.owner, kind: claim.kind, number: claim.seat, is_reached };
        (is_reached || sight.is_privy_to(&agents.vitals[slot])).then_some(seat)
    }

    /// A number that changes when it must be told again. An owner that changes its type loses its seats on the client.
    pub fn mark(&self, state: &State) -> u64 {
        let unit = state.crowd.agents.vitals[self.owner.slot()].unit;
        let numbers = [unit, self.kind, self.number, self.is_reached.into()];
        math::hash(self.owner.to_bits(), bytemuck::cast_slice(&numbers))
    }

    /// Gives it to a client's agent that has none, if the owner has such a seat.
    pub fn take(&self, simulation: &mut Simulation, slot: usize) {
        let (cx, crowd) = (&simulation.setting.context(&simulation.state), &mut simulation.state.crowd);
        let Some(owner) = crowd.agents.slot(self.owner).filter(|&owner| owner != slot) else { return };
        let rule = cx.unit(&crowd.agents.vitals[owner]).place(self.kind);
        let Some(rule) = rule.filter(|rule| rule.has_seat(self.number.into())) else { return };
        let is_queuing = rule.queue.contains(&self.number.into());
        let (stage, carriage) = match self.is_reached {
            false => (ClaimStage::COMING, Carriage::empty()),
            true if is_queuing || !rule.carries() => (ClaimStage::THERE, Carriage::empty()),
            true => (ClaimStage::ABOARD, rule.carriage),
        };
        let mut flags = ClaimFlags::empty();
        flags.set(ClaimFlags::REACHED, self.is_reached);
        flags.set(ClaimFlags::QUEUING, is_queuing);
        let claim =
            Claim { owner: self.owner, kind: self.kind, seat: self.number, stage, flags, carriage, ..Claim::zeroed() };
        let mut agent = crowd.edit(slot);
        agent.set_claim(Some(claim));
        agent.vitals().flags.set(VitalFlags::ABOARD, claim.is_aboard());
    }
}

/// Puts a client's riders in their seats, once all its agents have been moved.
pub(super) fn carry(simulation: &mut Simulation) {
    if !simulation.setting.content.rulebook.has_carriers {
        return;
    }
    let cx = of_last_tick(&simulation.setting.context(&simulation.state));
    let crowd = &mut simulation.state.crowd;
    for slot in Vec::from_iter(crowd.agents.claims.slots()) {
        // One who has a target turns toward where it last saw that, which a client knows only as the way it faces.
        let body = crowd.agents.bodies[slot];
        crowd.edit(slot).fight().last_known = math::confine(body.position + 1000.0 * body.facing);
    }
    places::carry(&cx, crowd);
}

/// Where a client shows an agent. `told` gives what it has been told of those in its view.
pub(super) fn shown(sight: &Sight, own: Sighting, told: &impl Fn(EntityId) -> Option<Sighting>) -> Sighting {
    shown_within(sight, own, told, DEEPEST)
}

fn shown_within(sight: &Sight, own: Sighting, told: &impl Fn(EntityId) -> Option<Sighting>, depth: usize) -> Sighting {
    let (agents, slot) = (&sight.state.crowd.agents, own.agent.slot());
    let Some(claim) = agents.claim(slot).filter(|claim| claim.is_aboard() && depth > 0) else { return own };
    let Some((carrier, rule)) = told(claim.owner).zip(claim.rule(sight.cx, agents, slot)) else { return own };
    let Sighting { point, facing, .. } = shown_within(sight, carrier, told, depth - 1);
    let body = &Body { position: point.xz(), height: point.y, facing, ..Body::zeroed() };
    let carrier = Figure { vitals: &agents.vitals[claim.owner.slot()], body };
    Sighting { point: rule.riding_point(&of_last_tick(sight.cx), carrier, claim.seat.into()), ..own }
}
