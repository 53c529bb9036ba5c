//! Attacks that land: on their target, or on all in an area.

use super::{Attack, Culprit, Resolver, Source, attack_detail, shove};
use crate::agents::{Agents, Blast};
use crate::column::{AHEAD, fetch, record};
use crate::{EntityId, math};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A blast is this many metres above the floor, so that a bump does not shield from it.
const BLAST_HEIGHT: f32 = 0.5;

/// An attack that has been let go, and that nothing can stop. It outlives its attacker.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Blow {
    pub attacker: EntityId,
    pub target: EntityId,
    pub from: Vec2,
    /// Where the target was. An area attack lands there, and any other follows its target.
    pub to: Vec2,
    /// Of the feet at those two places.
    pub heights: [f32; 2],
    /// What the attacker's stats and expression add to the attack's own damage.
    pub extra_damage: f32,
    /// Its ticks of flight, and how many have passed.
    pub flight: u16,
    pub flown: u16,
    pub unit: u16,
    pub team: u16,
    /// Among its unit type's attacks.
    pub attack: u32,
}

record!(Blow { attacker, target, from, to, heights, extra_damage, flight, flown, unit, team, attack });

/// A blow or a missile as it lands.
#[derive(Clone, Copy)]
pub(crate) struct Strike {
    pub source: Source,
    /// Whom it hits whatever their side, if anyone.
    pub victim: EntityId,
    pub unit: u16,
    pub attack: usize,
    pub extra_damage: f32,
    pub from: Vec2,
    pub point: Vec3,
    /// Whether it goes no further, so that its area and its zone come into play.
    pub is_last: bool,
}

/// An agent whom a strike has hit.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub victim: EntityId,
    pub strike: Strike,
}

impl Resolver<'_> {
    /// Lands the blows whose time has come, oldest first.
    pub fn land(&mut self, blows: &mut Vec<Blow>) {
        for (at, blow) in blows.iter().enumerate().filter(|(_, blow)| blow.flown >= blow.flight) {
            if let Some(later) = blows.get(at + AHEAD) {
                let Agents { vitals, fights, intents, wounds, .. } = &self.crowd.agents;
                fetch!(later.target.slot(); vitals, fights, intents, wounds);
            }
            self.strike(&Strike {
                source: Source { agent: blow.attacker, team: blow.team as u8 },
                victim: blow.target,
                unit: blow.unit,
                attack: blow.attack as usize,
                extra_damage: blow.extra_damage,
                from: blow.from,
                point: Vec3::new(blow.to.x, blow.heights[1], blow.to.y),
                is_last: true,
            });
        }
        blows.retain_mut(|blow| {
            let flies_on = blow.flown < blow.flight;
            blow.flown += u16::from(flies_on);
            flies_on
        });
    }

    pub fn strike(&mut self, strike: &Strike) {
        let cx = self.cx;
        let Some(attack) = cx.units[usize::from(strike.unit)].combatant.attacks.get(strike.attack) else { return };
        if attack.area > 0.0 && strike.is_last {
            // A blow that was saved by the first release has no heights.
            let floor = cx.floor_under(strike.point).unwrap_or(strike.point.y);
            let centre = strike.point.with_y(math::max(strike.point.y, floor));
            // A chain begins at its target, wherever that has got to.
            let target = self.crowd.agents.slot(strike.victim).filter(|_| attack.victims.chains);
            let centre = target.map_or(centre, |slot| self.crowd.agents.bodies[slot].point());
            let seek = |this: &mut Self, centre: Vec3, found: &mut dyn FnMut(&mut Self, usize)| {
                let blast = cx.blast(centre + Vec3::Y * BLAST_HEIGHT, attack.area);
                this.for_each_near(centre, attack.area, |this, slot| {
                    if this.is_caught(slot, strike, attack, centre, &blast) {
                        found(this, slot);
                    }
                });
            };
            self.for_each_victim(attack.victims, centre, seek, |this, slot, ordinal, centre| {
                let strike = if attack.victims.chains { &Strike { point: centre, ..*strike } } else { strike };
                this.hit(slot, strike, attack, (0..ordinal).fold(1.0, |share, _| share * (1.0 - attack.fade)));
            });
        } else if self.crowd.agents.slot(strike.victim).is_some_and(|slot| self.is_within_reach(slot)) {
            self.hit(strike.victim.slot(), strike, attack, 1.0);
        }
        if let Some(zone) = attack.zone.filter(|_| strike.is_last) {
            self.lay_zone(zone, strike.point, strike.source);
        }
    }

    #[inline]
    fn is_caught(&self, slot: usize, strike: &Strike, attack: &Attack, centre: Vec3, blast: &Blast) -> bool {
        let (cx, figure) = (self.cx, self.crowd.agents.figure(slot));
        let id = figure.vitals.id(slot);
        let fair = attack.teams_caught(cx, strike.source.team) & figure.vitals.team_bit() != 0 || id == strike.victim;
        if !fair || id == strike.source.agent || !attack.whom.takes_tags(cx.unit(figure.vitals).combatant.tags) {
            return false;
        }
        // The cells that stop a blow may reach a little beyond the building itself.
        if id == strike.victim && cx.unit(figure.vitals).footprint.is_some() {
            return true;
        }
        if cx.is_plainly_beyond(figure, centre.xz(), attack.area) {
            return false;
        }
        let is_melee = attack.projectile_speed == 0.0 && !attack.victims.chains;
        let offset = cx.nearest_point(figure, centre) - centre;
        let swing = (strike.point.xz() - strike.from).normalize_or_zero();
        offset.xz().length_squared() <= attack.area * attack.area
            && offset.y.abs() <= attack.area + if is_melee { attack.range } else { 0.0 }
            && (!is_melee || attack.is_in_arc(swing, figure.body.position - strike.from))
            && cx.is_exposed(figure, blast)
    }

    /// `share` is that of its damage.
    fn hit(&mut self, slot: usize, strike: &Strike, attack: &Attack, share: f32) {
        let cx = self.cx;
        if let Some(hits) = &mut self.casualties.hits {
            hits.push(Hit { victim: self.crowd.agents.id(slot), strike: *strike });
        }
        if attack.knockback > 0.0 || attack.lift > 0.0 {
            let from = if slot == strike.victim.slot() { strike.from } else { strike.point.xz() };
            let away = (self.crowd.agents.bodies[slot].position - from).normalize_or_zero();
            let force = cx.units[usize::from(strike.unit)].mass / cx.unit(&self.crowd.agents.vitals[slot]).mass;
            shove(self.crowd, slot, away * (attack.knockback * force));
            self.throw(slot, attack.lift * force);
        }
        // The effects come first, so that those which act on death also do for a blow that kills.
        for &effect in &attack.effects {
            self.give(slot, effect, strike.source, 0);
        }
        let luck = 2.0 * math::fraction(cx.random(strike.source.agent, cx.tick, slot as u32)) - 1.0;
        let damage = attack.impact.damage.map(|own| (own + strike.extra_damage) * (1.0 + attack.spread * luck) * share);
        let culprit = Culprit { agent: strike.source.agent, attack: attack_detail(strike.unit, strike.attack) };
        self.impact(slot, &attack.impact, damage, 1.0, culprit);
    }
}
