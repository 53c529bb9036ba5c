//! Whether an attack can arrive, how a missile is best sent, and from where.

use super::{Attack, Flight};
use crate::agents::{Body, Context, Figure, VitalFlags, is_hit};
use crate::ground::{Hit, Media, Ray, Substance, Terrain};
use crate::math;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// The share of its height from which an agent shoots.
const MUZZLE: f32 = 0.8;
/// Those of a target's at which it is shot: its middle or, if that is under cover, its head.
const MIDDLE: f32 = 0.5;
const HEAD: f32 = 0.9;
/// Metres from a point of the ground within which a missile has hit it.
const NEAR_ENOUGH: f32 = 0.3;
/// A missile is not lobbed for longer than so many seconds.
const LONGEST_LOB: f32 = 20.0;
/// Places to shoot from are tried in so many directions, at these shares of the way from the least range to the greatest.
const DIRECTIONS: u32 = 24;
const RINGS: [f32; 4] = [0.8, 0.55, 0.3, 0.1];

/// What is attacked: an agent, or a point of the ground.
#[derive(Clone, Copy)]
pub(crate) struct Mark<'a> {
    pub feet: Vec3,
    pub agent: Option<Figure<'a>>,
}

impl<'a> Mark<'a> {
    pub fn of(agent: Figure<'a>) -> Self {
        Self { feet: agent.body.point(), agent: Some(agent) }
    }

    pub fn at(feet: Vec3) -> Self {
        Self { feet, agent: None }
    }
}

/// Where a missile leaves, and the point that it is sent through.
#[derive(Clone, Copy)]
pub(crate) struct Shot {
    pub muzzle: Vec3,
    pub aim: Vec3,
    /// The height of the ground under the aim.
    pub floor: f32,
    /// Whether it takes the other of the two arcs that lead there with the same launching speed.
    pub takes_other_arc: bool,
}

impl Shot {
    pub fn through(muzzle: Vec3, aim: Vec3) -> Self {
        Self { muzzle, aim, floor: aim.y, takes_other_arc: false }
    }

    pub fn scattered(self, attack: &Attack, dice: u64) -> Self {
        let mut place = self.aim.xz();
        if attack.scatter > 0.0 {
            place += math::in_disc(dice) * (attack.scatter * self.muzzle.xz().distance(place));
        }
        let place = math::confine(place);
        Self { aim: Vec3::new(place.x, self.aim.y, place.y), ..self }
    }

    /// How long it takes to its aim. That is at least one tick.
    pub fn seconds(&self, cx: &Context, attack: &Attack) -> f32 {
        let way = self.aim - self.muzzle;
        let length = if attack.flight == Flight::Ballistic { way.xz().length() } else { way.length() };
        let usual = math::max(length / attack.projectile_speed, cx.seconds);
        // The times of the two arcs multiply to twice the distance over gravity.
        let seconds = if self.takes_other_arc { 2.0 * way.length() / (attack.gravity * usual) } else { usual };
        math::min(math::max(seconds, cx.seconds), 1e4)
    }

    pub fn velocity(&self, attack: &Attack, seconds: f32) -> Vec3 {
        let way = self.aim - self.muzzle;
        match attack.flight {
            Flight::Ballistic => way / seconds + Vec3::Y * (0.5 * attack.gravity * seconds),
            Flight::Straight | Flight::Homing => way.normalize_or(Vec3::NEG_Y) * attack.projectile_speed,
        }
    }
}

/// A missile's way, in the very steps that it would fly.
struct Trajectory<'a> {
    terrain: &'a Terrain,
    ray: Ray,
    muzzle: Vec3,
    velocity: Vec3,
    gravity: f32,
    tick_seconds: f32,
    /// Until it is at its aim.
    seconds: f32,
}

impl Trajectory<'_> {
    fn point(&self, tick: u32) -> Vec3 {
        let seconds = math::min(tick as f32 * self.tick_seconds, self.seconds);
        self.muzzle + (self.velocity - Vec3::Y * (0.5 * self.gravity * seconds)) * seconds
    }

    /// Where it is stopped between two ticks. An arc is nowhere lower than both its ends, so most of it needs no closer look.
    fn first_hit(&self, first: u32, last: u32) -> Option<(Vec3, Hit)> {
        let (from, to) = (self.point(first), self.point(last));
        if last - first <= 1 || self.gravity == 0.0 {
            return self.terrain.cast(self.ray, from, to).map(|hit| (from.lerp(to, hit.share), hit));
        }
        if self.terrain.is_all_under(from.xz(), to.xz(), math::min(from.y, to.y)) {
            return None;
        }
        let middle = first.midpoint(last);
        self.first_hit(first, middle).or_else(|| self.first_hit(middle, last))
    }
}

impl Context<'_> {
    /// The best way to send a missile that flies freely, or `None` if none would arrive.
    pub fn find_shot(&self, shooter: Figure, attack: &Attack, mark: Mark) -> Option<Shot> {
        let muzzle = self.feet(shooter) + Vec3::Y * (MUZZLE * self.unit(shooter.vitals).height);
        let theirs = mark.agent.map(|agent| (agent, self.unit(agent.vitals)));
        let (place, height) = match theirs {
            Some((building, unit)) if unit.footprint.is_some() => {
                (self.face_toward(building, muzzle).xz(), unit.height)
            }
            Some((_, unit)) => (mark.feet.xz(), unit.height),
            None => (mark.feet.xz(), 0.0),
        };
        let led = mark.agent.map_or(place, |agent| lead(attack, muzzle, place, agent));
        let usual = if attack.area > 0.0 && attack.flight == Flight::Ballistic { 0.0 } else { MIDDLE };
        let shot = |place: Vec2, share: f32, takes_other_arc: bool| {
            let aim = Vec3::new(place.x, mark.feet.y + share * height, place.y);
            Shot { muzzle, aim, floor: mark.feet.y, takes_other_arc }
        };
        let Some(terrain) = self.terrain else { return Some(shot(led, usual, false)) };
        let is_aloft = self.unit(shooter.vitals).flies() || theirs.is_some_and(|(_, unit)| unit.flies());
        let ray = Ray { medium: Media::MISSILES, is_aloft };
        let has_arcs = attack.flight == Flight::Ballistic && attack.gravity > 0.0;
        [Some(led), (led != place).then_some(place)].into_iter().flatten().find_map(|place| {
            let at_head = (height > 0.0).then(|| shot(place, HEAD, false));
            let lobbed =
                Some(shot(place, usual, true)).filter(|own| has_arcs && own.seconds(self, attack) <= LONGEST_LOB);
            let mut shots = [Some(shot(place, usual, false)), at_head, lobbed].into_iter().flatten();
            shots.find(|shot| self.arrives(terrain, ray, attack, shot, mark))
        })
    }

    fn arrives(&self, terrain: &Terrain, ray: Ray, attack: &Attack, shot: &Shot, mark: Mark) -> bool {
        let seconds = shot.seconds(self, attack);
        let is_ballistic = attack.flight == Flight::Ballistic;
        let velocity = if is_ballistic { shot.velocity(attack, seconds) } else { (shot.aim - shot.muzzle) / seconds };
        let gravity = if is_ballistic { attack.gravity } else { 0.0 };
        let way =
            Trajectory { terrain, ray, muzzle: shot.muzzle, velocity, gravity, tick_seconds: self.seconds, seconds };
        let Some((point, hit)) = way.first_hit(0, (seconds / self.seconds) as u32 + 1) else { return true };
        let (apart, level) = (point.distance(shot.aim), point.xz().distance(shot.aim.xz()));
        let touches = match mark.agent {
            Some(agent) if self.unit(agent.vitals).footprint.is_some() => is_hit(terrain, hit, agent),
            Some(agent) => {
                let unit = self.unit(agent.vitals);
                level < unit.radius && (-0.01..=unit.height).contains(&(point.y - shot.floor))
            }
            None => apart <= NEAR_ENOUGH || stands_on(terrain, hit, shot.aim),
        };
        let blast = Ray { medium: Media::BLASTS, ..ray };
        let is_in_the_open = || {
            terrain
                .cast(blast, point - velocity.normalize_or_zero() * 0.1 + Vec3::Y * 0.5, shot.aim + Vec3::Y)
                .is_none()
        };
        touches || (apart <= 0.5 * attack.area && hit.by == Substance::Terrain && is_in_the_open())
    }

    /// Where a blow that nothing stops lands. At a building, that is on the ground before it, so it shields those behind.
    pub fn landing_on(&self, target: Figure, attacker: Figure) -> Vec3 {
        let Some(terrain) = self.terrain.filter(|_| self.unit(target.vitals).footprint.is_some()) else {
            return self.feet(target);
        };
        let edge = self.nearest_point(target, self.feet(attacker)).xz();
        let place = edge + math::limit(attacker.body.position - edge, terrain.slack() + 0.01);
        Vec3::new(place.x, target.body.height, place.y)
    }

    /// Whether an agent sees what it attacks, if it needs to, and has a shot at it, if its missile flies freely.
    #[inline]
    pub fn has_line(&self, agent: Figure, attack: &Attack, mark: Mark) -> bool {
        let sees = || mark.agent.map_or_else(|| self.sees_point(agent, mark.feet), |other| self.sees(agent, other));
        self.terrain.is_none()
            || ((!self.unit(agent.vitals).line_of_sight || sees())
                && (!attack.flies_freely() || self.find_shot(agent, attack, mark).is_some()))
    }

    /// Whether a mark is within some range of an agent's edge.
    #[inline]
    pub fn is_within_of(&self, agent: Figure, mark: Mark, range: f32) -> bool {
        match mark.agent {
            Some(other) => self.is_within(agent, other, range),
            None => agent.body.position.distance(mark.feet.xz()) - self.unit(agent.vitals).radius <= range,
        }
    }

    /// Whether an agent could make an attack if it stood at a place.
    pub fn can_attack_from(&self, place: Vec3, agent: Figure, attack: &Attack, mark: Mark) -> bool {
        let there = Figure { body: &Body { position: place.xz(), height: place.y, ..*agent.body }, ..agent };
        self.is_within_of(there, mark, self.unit(agent.vitals).combatant.range_of(attack))
            && !(attack.min_range > 0.0 && self.is_within_of(there, mark, attack.min_range))
            && self.has_line(there, attack, mark)
    }

    /// Whether an agent can get to a place from which it can make an attack.
    pub fn can_close_in(&self, agent: Figure, attack: &Attack, other: Figure) -> bool {
        let (unit, theirs) = (self.unit(agent.vitals), self.unit(other.vitals));
        if unit.footprint.is_some() || agent.vitals.has(VitalFlags::ABOARD) {
            return false;
        }
        let beside = match self.terrain {
            // The host may take it to any height.
            _ if agent.vitals.has(VitalFlags::HOST_MOVED) => other.body.height,
            Some(terrain) if unit.flies() => terrain.skyline(other.body.position) + unit.altitude,
            Some(terrain) => terrain.on_floor(other.body.feet()).y,
            None => agent.body.height,
        };
        let reaches = unit.height_gap(beside, theirs, self.feet(other).y) <= unit.combatant.range_of(attack);
        let Some(terrain) = self.terrain_under(unit) else {
            return reaches || (self.terrain.is_some() && self.vantage(agent, attack, Mark::of(other)).is_some());
        };
        (reaches && terrain.has_path(self.traveller(agent.vitals), agent.body.feet(), other.body.feet()))
            || self.firing_place(terrain, agent, attack, Mark::of(other)).is_some()
    }

    /// The place nearest to a mark that an agent can walk to, and attack it from.
    pub fn firing_place(&self, terrain: &Terrain, agent: Figure, attack: &Attack, mark: Mark) -> Option<Vec3> {
        let serves = |place: Vec3| self.can_attack_from(place, agent, attack, mark);
        let reach = self.touching(agent, mark) + self.unit(agent.vitals).combatant.range_of(attack);
        let feet = mark.agent.map_or(mark.feet, |other| other.body.feet());
        terrain.firing_place(self.traveller(agent.vitals), (agent.body.feet(), feet), reach, serves)
    }

    /// The same, but nearest to the agent, for one whom going up to its mark need not give a line.
    pub fn vantage(&self, agent: Figure, attack: &Attack, mark: Mark) -> Option<Vec3> {
        let (unit, touching) = (self.unit(agent.vitals), self.touching(agent, mark));
        let range = unit.combatant.range_of(attack);
        let mut best: Option<(f32, Vec3)> = None;
        for direction in (0..DIRECTIONS).map(|at| math::heading(std::f32::consts::TAU * at as f32 / DIRECTIONS as f32))
        {
            for ring in RINGS {
                let place =
                    mark.feet.xz() + direction * (touching + attack.min_range + ring * (range - attack.min_range));
                let distance = place.distance(agent.body.position);
                if best.is_some_and(|best| best.0 <= distance) {
                    continue;
                }
                let stand = |height: f32| {
                    let point = Vec3::new(place.x, height, place.y);
                    let point = if unit.flies() { self.settle(unit, point) } else { self.on_floor(point) };
                    (self.can_go_to(agent, point) && self.can_attack_from(point, agent, attack, mark)).then_some(point)
                };
                let found = stand(agent.body.height).or_else(|| stand(mark.feet.y).filter(|_| !unit.flies()));
                best = found.map(|point| (distance, point)).or(best);
            }
        }
        best.map(|best| best.1)
    }

    /// How far apart their centres are when an agent touches a mark.
    fn touching(&self, agent: Figure, mark: Mark) -> f32 {
        self.unit(agent.vitals).radius + mark.agent.map_or(0.0, |other| self.unit(other.vitals).radius)
    }
}

/// Whether what has stopped a line is a building that stands on a point.
fn stands_on(terrain: &Terrain, hit: Hit, point: Vec3) -> bool {
    terrain.building_hit(hit).is_some_and(|building| building.holds(point.xz()))
}

/// Where a missile would meet a runner, as far as the attack allows for that.
fn lead(attack: &Attack, muzzle: Vec3, place: Vec2, Figure { vitals, body }: Figure) -> Vec2 {
    let velocity = if vitals.has(VitalFlags::HOST_MOVED) { body.facing * body.speed } else { body.velocity };
    let velocity = math::limit(velocity, body.speed) * attack.lead;
    // Each round comes nearer to the place where the two meet.
    (0..3).fold(place, |met, _| place + velocity * (muzzle.xz().distance(met) / attack.projectile_speed))
}
