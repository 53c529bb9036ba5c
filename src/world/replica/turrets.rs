//! Where turrets point. A client is told when one has turned or has another target, and turns it over the frame's ticks.

use super::frame::Sparse;
use crate::EntityId;
use crate::agents::Crowd;
use crate::combat::{Turret, wrap};
use crate::math;
use smallvec::SmallVec;
use std::f32::consts::TAU;

/// Radians in one step of a turn, which takes a byte.
const TURN_STEP: f32 = TAU / 256.0;

/// One turret, as its frame ends.
#[derive(Clone, Copy)]
pub(super) struct TurretAim {
    /// Among its agent's.
    pub turret: u32,
    pub turn: u8,
    /// Among the frame's cast.
    pub target: Option<u32>,
}

/// The turns and the targets that a client has for one agent.
#[derive(Default)]
pub(super) struct ToldTurrets(SmallVec<[(u8, EntityId); 1]>);

impl ToldTurrets {
    /// Adds those that differ to a frame's list. `find` gives an agent's number in the cast, if it is in view.
    pub fn update(
        &mut self,
        agent: u32,
        turrets: &[Turret],
        find: impl Fn(EntityId) -> Option<u32>,
        out: &mut Sparse<TurretAim>,
    ) {
        self.0.resize(turrets.len(), (0, EntityId::NONE));
        for ((own, told), turret) in turrets.iter().zip(&mut self.0).zip(0..) {
            let target = find(own.fight.target);
            let turn = math::floor(own.turn / TURN_STEP + 0.5) as u8;
            let now = (turn, target.map_or(EntityId::NONE, |_| own.fight.target));
            if std::mem::replace(told, now) != now {
                out.push((agent, TurretAim { turret, turn, target }));
            }
        }
    }
}

/// Begins a client's tick: each turret is where the last left it.
pub(super) fn rest(crowd: &mut Crowd) {
    for rows in crowd.for_system().agents.turrets.chunks_mut() {
        rows.values_mut().iter_mut().for_each(|own| own.last_turn = own.turn);
    }
}

impl TurretAim {
    /// Turns it by one of so many equal steps that are left.
    pub fn approach(&self, turrets: &mut [Turret], target: EntityId, steps: u32) {
        let Some(own) = turrets.get_mut(self.turret as usize) else { return };
        own.turn = wrap(own.turn + wrap(f32::from(self.turn) * TURN_STEP - own.turn) / steps as f32);
        own.fight.target = target;
    }
}
