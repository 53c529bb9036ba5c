//! What a host can ask of places, loads and turrets.

use super::World;
use crate::combat::wrap;
use crate::error::{bail, ensure};
use crate::places::{ClaimFlags, ClaimStage};
use crate::{EntityId, Result, float_env, math};

/// How far an agent has got with a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlaceStatus {
    /// It is on its way to the place, or to the end of its queue.
    Coming,
    #[allow(missing_docs)]
    Queuing,
    /// It stands at the place.
    There,
    /// The place's owner carries it.
    Aboard,
}

/// The place that an agent has claimed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct PlaceInfo<'a> {
    pub owner: EntityId,
    pub name: &'a str,
    /// Among the owner's places of that name, or in their queue.
    pub number: usize,
    pub status: PlaceStatus,
    /// Whether it is out of sight in its carrier.
    pub hidden: bool,
    pub(crate) c_name: &'a std::ffi::CStr,
}

/// Where a turret points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TurretInfo {
    /// Whom it aims at, or nobody.
    pub target: EntityId,
    /// Radians about +Y from its agent's facing.
    pub yaw: f32,
}

/// Places and turrets.
impl World {
    /// The place that an agent has, or is on its way to.
    pub fn place(&self, agent: EntityId) -> Result<Option<PlaceInfo<'_>>> {
        let (cx, agents) = (&self.simulation.context(), &self.simulation.state.crowd.agents);
        let slot = agents.find(agent)?;
        let held = agents.claim(slot).and_then(|claim| Some((claim, claim.rule(cx, agents, slot)?)));
        Ok(held.map(|(claim, rule)| {
            let (name, is_queuing) =
                (&cx.rulebook.places[usize::from(rule.kind)], rule.queue.contains(&claim.seat.into()));
            PlaceInfo {
                owner: claim.owner,
                name: name.as_str(),
                number: usize::from(claim.seat) - if is_queuing { rule.queue.start } else { rule.seats.start },
                status: match () {
                    () if claim.stage == ClaimStage::ABOARD => PlaceStatus::Aboard,
                    () if !claim.has(ClaimFlags::REACHED) => PlaceStatus::Coming,
                    () if is_queuing => PlaceStatus::Queuing,
                    () => PlaceStatus::There,
                },
                hidden: cx.unit(&agents.vitals[slot]).is_hidden,
                c_name: name.as_c_str(),
            }
        }))
    }

    /// Who has each of an agent's places of a name. A free one has nobody.
    pub fn holders(&self, owner: EntityId, place: &str) -> Result<&[EntityId]> {
        let (cx, agents) = (self.simulation.context(), &self.simulation.state.crowd.agents);
        let (slot, kind) = (agents.find(owner)?, cx.rulebook.find_place(place)?);
        Ok(cx.unit(&agents.vitals[slot]).place(kind).map_or(&[], |rule| &agents.seats.row(slot)[rule.seats.clone()]))
    }

    /// Where the turret of an agent's attack points, or with "" its first. `alpha` goes from 0 at the tick before to 1 at this.
    pub fn turret(&self, agent: EntityId, attack: &str, alpha: f32) -> Result<TurretInfo> {
        ensure!((0.0..=1.0).contains(&alpha), Argument, "alpha must be from 0 to 1, not {alpha}");
        let (cx, agents) = (self.simulation.context(), &self.simulation.state.crowd.agents);
        let slot = agents.find(agent)?;
        let combatant = &cx.unit(&agents.vitals[slot]).combatant;
        let wanted = if attack.is_empty() { None } else { Some(combatant.find_attack(attack)?) };
        let mut turrets = combatant.mounts().zip(agents.turrets.row(slot));
        let Some(((_, _, mount), turret)) = turrets.find(|((number, ..), _)| wanted.is_none_or(|own| own == *number))
        else {
            bail!(NotFound, "agent {agent} has no turret for the attack {attack:?}");
        };
        // The turrets of one that has fallen stay where they were.
        let left = if agents.vitals[slot].is_standing() { math::max(1.0 - alpha, 0.0) } else { 0.0 };
        let yaw = float_env::standard(|| wrap(mount.rest + turret.turn - left * wrap(turret.turn - turret.last_turn)));
        Ok(TurretInfo { target: turret.fight.target, yaw })
    }
}
