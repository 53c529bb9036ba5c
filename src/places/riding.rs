//! Agents that are inside another, or attached to it: how they get on, are carried, and get off.

use super::rule::beside;
use super::{Carriage, Claim, ClaimFlags, ClaimStage, PlaceRule, Places};
use crate::agents::{Body, Context, Crowd, FightFlags, Figure, VitalFlags};
use crate::ground::{Media, Ray};
use crate::math;
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::f32::consts::TAU;

/// One who gets off by its own will steps no further from its carrier's edge than so many metres, or rings of its own width.
const STEP_OFF: f32 = 2.5;
const RINGS: u32 = 2;
/// One who must get off tries so many rings, before it takes the nearest open ground whoever stands there.
const MOST_RINGS: u32 = 24;
/// So many get off by their own will in a tick. The rest wait for their next turn.
const MOST_STEPPING_OFF: usize = 64;
/// Metres that anyone may have moved since the index was built.
const STRIDE: f32 = 1.0;

impl Crowd {
    /// Puts an agent in a seat that carries it.
    pub fn board(&mut self, cx: &Context, slot: usize, claim: Claim, rule: &PlaceRule) {
        let flags = claim.flags.difference(ClaimFlags::QUEUING) | ClaimFlags::REACHED;
        let carrier = self.agents.figure(claim.owner.slot());
        let (point, facing) = (rule.riding_point(cx, carrier, claim.seat.into()), carrier.body.facing);
        let mut agent = self.edit(slot);
        agent.set_claim(Some(Claim { stage: ClaimStage::ABOARD, flags, carriage: rule.carriage, ..claim }));
        agent.vitals().flags.insert(VitalFlags::ABOARD);
        *agent.body() = Body { position: point.xz(), height: point.y, facing, ..bytemuck::Zeroable::zeroed() };
        agent.forget_route();
        agent.halt();
    }

    /// Takes an agent off its carrier, where it is.
    pub fn unseat(&mut self, slot: usize) {
        let mut agent = self.edit(slot);
        agent.set_claim(None);
        agent.vitals().flags.remove(VitalFlags::ABOARD);
        agent.body().moved = Vec2::ZERO;
        agent.forget_route();
        agent.fight().flags.insert(FightFlags::SEARCH);
    }

    /// Brings all whom an agent carries to their seats, and those whom they carry. `moved` gets their slots.
    pub fn carry_load(&mut self, cx: &Context, carrier: usize, mut moved: impl FnMut(usize)) {
        let mut carriers = SmallVec::<[usize; 8]>::from_slice(&[carrier]);
        while let Some(carrier) = carriers.pop() {
            for rule in cx.unit(&self.agents.vitals[carrier]).places.iter().filter(|rule| rule.carries()) {
                for seat in rule.seats.clone() {
                    let rider = self.agents.slot(self.agents.seats.row(carrier)[seat]);
                    let Some(rider) = rider.filter(|&rider| self.agents.carrier(rider) == Some(carrier)) else {
                        continue;
                    };
                    let figure = self.agents.figure(carrier);
                    let facing = self.riding_facing(cx, rider, figure.body.facing);
                    self.carry(rider, rule.riding_point(cx, figure, seat), facing, figure.velocity());
                    moved(rider);
                    if !cx.unit(&self.agents.vitals[rider]).places.is_empty() {
                        carriers.push(rider);
                    }
                }
            }
        }
    }

    /// A rider faces as its carrier does, unless it has a target to turn to.
    fn riding_facing(&self, cx: &Context, slot: usize, carriers: Vec2) -> Vec2 {
        let (figure, fight) = (self.agents.figure(slot), &self.agents.fights[slot]);
        let unit = cx.unit(figure.vitals);
        if !unit.faces_target(fight) {
            return carriers;
        }
        let (facing, step) = (figure.body.facing, unit.gait.turn_step);
        let wanted = (fight.last_known - figure.body.position).normalize_or(facing);
        if facing.dot(wanted) >= step.y {
            return wanted;
        }
        let side = if facing.perp_dot(wanted) < 0.0 { step.x } else { -step.x };
        math::turn(Vec2::new(side, step.y), facing).normalize()
    }
}

impl Places<'_> {
    /// Has one who wants to get off do so, if there is free ground beside its carrier. It keeps to the side of its goal.
    pub(super) fn step_off(&mut self, slot: usize, claim: &Claim, rule: &PlaceRule) {
        let (agents, owner) = (&self.crowd.agents, claim.owner.slot());
        let (carrier, lock, intent) = (agents.figure(owner), &agents.locks[slot], &agents.intents[slot]);
        let toward = match rule.door {
            Some(door) => math::turn(door, carrier.body.facing),
            None if lock.is_moving() => lock.destination - carrier.body.position,
            None if intent.has_point() => intent.point - carrier.body.position,
            None => claim.point - claim.owner_position,
        };
        if self.put_down.len() >= MOST_STEPPING_OFF {
            return;
        }
        let width = 2.0 * self.cx.unit(&agents.vitals[slot]).radius;
        if let Some(point) = self.free_ground(slot, carrier, toward, RINGS.max((STEP_OFF / width) as u32)) {
            self.put_down(slot, point);
        }
    }

    /// For one whose carrier has fallen, or has no seat for it any more.
    pub(super) fn throw_off(&mut self, slot: usize, claim: &Claim) {
        let (agents, own) = (&self.crowd.agents, self.crowd.agents.figure(slot));
        let carrier = agents.slot(claim.owner).map_or(own, |owner| agents.figure(owner));
        let nearest = || self.cx.settle(self.cx.unit(own.vitals), carrier.body.feet());
        let toward = own.body.position - carrier.body.position;
        let point = self.free_ground(slot, carrier, toward, MOST_RINGS).unwrap_or_else(nearest);
        self.put_down(slot, point);
    }

    fn put_down(&mut self, slot: usize, point: Vec3) {
        self.crowd.unseat(slot);
        self.crowd.edit(slot).body().put(point);
        self.casualties.outdated.push(slot);
        self.put_down.push(slot);
    }

    /// The first place in rings about a carrier where an agent can stand, with nobody there and nothing solid between.
    fn free_ground(&self, slot: usize, carrier: Figure, toward: Vec2, rings: u32) -> Option<Vec3> {
        let (cx, unit) = (self.cx, self.cx.unit(&self.crowd.agents.vitals[slot]));
        let first = toward.normalize_or(carrier.body.facing);
        let waist = Vec3::Y * (0.5 * unit.height);
        let is_open = |point: Vec3| {
            let ray = Ray { medium: Media::BLASTS, is_aloft: cx.unit(carrier.vitals).flies() };
            cx.terrain.is_none_or(|terrain| terrain.cast(ray, carrier.body.feet() + waist, point + waist).is_none())
        };
        (0..rings).find_map(|ring| {
            let metres = (1.0 + 2.1 * ring as f32) * unit.radius;
            let around = TAU * (cx.unit(carrier.vitals).radius + metres) / (2.1 * unit.radius);
            let count = (around as u32).clamp(6, 256);
            (0..count).find_map(|number| {
                // To either side in turn.
                let steps = number.div_ceil(2) as f32 * if number % 2 == 0 { 1.0 } else { -1.0 };
                let direction = math::turn(math::heading(TAU * steps / count as f32), first);
                let point = cx.standing_place(unit, beside(cx, carrier, direction, metres))?;
                (self.is_free(slot, point) && is_open(point)).then_some(point)
            })
        })
    }

    fn is_free(&self, slot: usize, point: Vec3) -> bool {
        let (cx, agents) = (self.cx, &self.crowd.agents);
        let unit = cx.unit(&agents.vitals[slot]);
        let touches = |other: usize| {
            let (theirs, body) = (cx.unit(&agents.vitals[other]), &agents.bodies[other]);
            theirs.footprint.is_none()
                && unit.height_gap(point.y, theirs, body.height) == 0.0
                && body.position.distance(point.xz()) < unit.radius + theirs.radius
        };
        let is_in_the_way = |other: usize| cx.unit(&agents.vitals[other]).is_solid && touches(other);
        let mut is_taken = self.put_down.iter().any(|&other| touches(other));
        self.crowd.with_index(|index| {
            is_taken |= index.any_touching(self.cx.level, point.xz(), unit.radius + STRIDE, &is_in_the_way)
        });
        !is_taken
    }

    /// Sees to one who is aboard.
    pub(super) fn review_ride(&mut self, slot: usize, claim: &Claim) {
        let (cx, agents) = (self.cx, &self.crowd.agents);
        let own = agents.vitals[slot];
        let Some(owner) = agents.locate(claim.owner).map(|_| claim.owner.slot()).or_else(|| self.inactive(claim))
        else {
            return self.lose_carrier(slot, claim);
        };
        let Some(rule) = claim.rule(cx, agents, slot).filter(|rule| rule.carries()) else {
            return self.throw_off(slot, claim);
        };
        let (theirs, lock) = (agents.vitals[owner], &agents.locks[slot]);
        if rule.carriage != claim.carriage {
            self.crowd.edit(slot).set_claim(Some(Claim { carriage: rule.carriage, ..*claim }));
            self.casualties.outdated.push(slot);
        } else if rule.carriage.contains(Carriage::FIXED) {
            if own.team != theirs.team {
                self.crowd.edit(slot).set_team(theirs.team);
                self.casualties.outdated.push(slot);
            }
        } else if own.is_standing() {
            let is_called_away = super::is_called_away(lock, claim) || !rule.is_for(cx, &theirs, &own);
            if is_called_away || claim.has(ClaimFlags::LEAVING) {
                self.step_off(slot, claim, rule);
            }
        }
    }

    /// The slot of a carrier that is only inactive.
    fn inactive(&self, claim: &Claim) -> Option<usize> {
        self.crowd.agents.slot(claim.owner).filter(|&owner| !self.crowd.agents.vitals[owner].has(VitalFlags::DYING))
    }

    fn lose_carrier(&mut self, slot: usize, claim: &Claim) {
        let own = self.crowd.agents.vitals[slot];
        if claim.carriage.contains(Carriage::VANISHES) {
            return self.vanished.push(own.id(slot));
        }
        if claim.carriage.contains(Carriage::DIES) && !own.has(VitalFlags::DYING) {
            self.doomed.push(slot);
        }
        self.throw_off(slot, claim);
    }
}
