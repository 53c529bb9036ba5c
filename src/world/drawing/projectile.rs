//! Projectiles as a renderer wants them.

use super::View;
use crate::combat::{Blow, Flight, Missile};
use crate::{EntityId, Result};
use glam::Vec3;

/// A homing projectile is drawn from and to this share of the height of whoever shot it.
const CHEST: f32 = 0.7;
/// The top of its arc is this share of its way above that line.
const ARC: f32 = 0.1;

/// A projectile in flight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Projectile {
    pub attacker: EntityId,
    pub target: EntityId,
    /// The attacker's unit type.
    pub unit: usize,
    /// On the ground: where it left, and where it will land if its target stands still.
    pub from: [f32; 3],
    pub to: [f32; 3],
    /// From 0 to 1.
    pub progress: f32,
    /// In the air. One that homes is given a low arc.
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    /// Among that unit type's `attacks`. Its `attack` comes after those.
    pub attack: usize,
    pub team: usize,
}

fn progress(flown: u16, flight: u16, alpha: f32) -> f32 {
    ((f32::from(flown) - 1.0 + alpha) / f32::from(flight.max(1))).clamp(0.0, 1.0)
}

impl<'a> View<'a> {
    pub fn projectiles(self, alpha: f32) -> Result<impl ExactSizeIterator<Item = Projectile> + use<'a>> {
        self.check_agents(&[], alpha)?;
        Ok((0..self.blows.len() + self.missiles.len()).map(move |at| match self.blows.get(at) {
            Some(blow) => self.homing(blow, alpha),
            None => self.free(&self.missiles[at - self.blows.len()], alpha),
        }))
    }

    fn homing(&self, blow: &Blow, alpha: f32) -> Projectile {
        let unit = &self.units[usize::from(blow.unit)];
        let follows = unit.combatant.attacks.get(blow.attack as usize).is_some_and(|attack| attack.area == 0.0);
        let from = Vec3::new(blow.from.x, blow.heights[0], blow.from.y);
        let to = match self.crowd.agents.locate(blow.target).filter(|_| follows) {
            Some(_) => self.stance(blow.target.slot(), 1.0).position,
            None => Vec3::new(blow.to.x, blow.heights[1], blow.to.y),
        };
        let progress = progress(blow.flown, blow.flight, alpha);
        let (rise, seconds) =
            (4.0 * ARC * from.distance(to), f32::from(blow.flight.max(1)) * self.content.tick_seconds());
        Projectile {
            attacker: blow.attacker,
            target: blow.target,
            unit: blow.unit.into(),
            from: from.into(),
            to: to.into(),
            progress,
            position: (from.lerp(to, progress) + Vec3::Y * (CHEST * unit.height + rise * progress * (1.0 - progress)))
                .into(),
            velocity: ((to - from + Vec3::Y * (rise * (1.0 - 2.0 * progress))) / seconds).into(),
            attack: blow.attack as usize,
            team: blow.team.into(),
        }
    }

    fn free(&self, missile: &Missile, alpha: f32) -> Projectile {
        let attack = self.units[usize::from(missile.unit)].combatant.attacks.get(usize::from(missile.attack));
        let fall = Vec3::NEG_Y
            * attack.filter(|attack| attack.flight == Flight::Ballistic).map_or(0.0, |attack| attack.gravity);
        let ago = if missile.flown == 0 { 0.0 } else { (1.0 - alpha) * self.content.tick_seconds() };
        let velocity = Vec3::from(missile.velocity);
        Projectile {
            attacker: missile.attacker,
            target: missile.target,
            unit: missile.unit.into(),
            from: missile.from,
            to: missile.to,
            progress: progress(missile.flown, missile.flight, alpha),
            position: (Vec3::from(missile.position) - (velocity - fall * (0.5 * ago)) * ago).into(),
            velocity: (velocity - fall * ago).into(),
            attack: missile.attack.into(),
            team: missile.team.into(),
        }
    }
}
