//! Missiles that fly freely, and hit what is in their way.
//!
//! They fly before the agents move, while the index is exact. What they hit lands with the tick's blows.

use super::{Attack, Blow, Flight, Resolver, Shot, Source, Strike};
use crate::agents::{Agents, Context, Crowd, Figure, System, Vitals};
use crate::column::record;
use crate::ground::{Media, Ray, Substance};
use crate::spatial::Index;
use crate::{EntityId, limits, math, storage};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// Missiles that one worker takes at a time.
const PART: usize = 1024;
/// A blast goes off this many metres before what stopped its missile, so that it is not inside a wall.
const STAND_OFF: f32 = 0.1;
/// Metres under its aim at which a missile that has met no floor is lost.
const DEEPEST_FALL: f32 = 100.0;
/// A straight missile flies this many times its range, so that a target at the very edge cannot step out of it.
const OVERSHOOT: f32 = 1.2;
/// Metres over the highest head within which rounding might still let a missile hit it.
const HEADROOM: f32 = 0.1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Missile {
    pub attacker: EntityId,
    /// Whom it was aimed at, if anyone.
    pub target: EntityId,
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    /// The feet of its attacker, and the ground that it was aimed at.
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub extra_damage: f32,
    /// The slots that it has last gone through, plus one.
    pub pierced: [u32; 4],
    /// The ticks that it takes to its aim, those that have passed, and those after which it is spent.
    pub flight: u16,
    pub flown: u16,
    pub life: u16,
    pub hits: u16,
    pub unit: u16,
    pub attack: u8,
    pub team: u8,
}

record!(Missile {
    attacker,
    target,
    position,
    velocity,
    from,
    to,
    extra_damage,
    pierced,
    flight,
    flown,
    life,
    hits,
    unit,
    attack,
    team
});

impl Missile {
    /// `blow` says who shoots what at whom, and `reach` how far the attack carries.
    pub fn new(cx: &Context, attack: &Attack, blow: &Blow, shot: Shot, reach: f32) -> Self {
        let seconds = shot.seconds(cx, attack);
        let ticks = |seconds: f32| ((seconds / cx.seconds).ceil() as u16).max(1);
        let carry = if attack.area > 0.0 { seconds } else { OVERSHOOT * reach / attack.projectile_speed };
        let life = if attack.flight == Flight::Ballistic { u16::MAX } else { ticks(math::max(carry, seconds)) };
        Self {
            attacker: blow.attacker,
            target: blow.target,
            position: shot.muzzle.into(),
            velocity: shot.velocity(attack, seconds).into(),
            from: [blow.from.x, blow.heights[0], blow.from.y],
            to: shot.aim.with_y(shot.floor).into(),
            extra_damage: blow.extra_damage,
            pierced: [0; 4],
            flight: ticks(seconds),
            flown: 0,
            life,
            hits: 0,
            unit: blow.unit,
            attack: blow.attack as u8,
            team: blow.team as u8,
        }
    }

    fn strike(&self, victim: EntityId, point: Vec3, is_last: bool) -> Strike {
        Strike {
            source: Source { agent: self.attacker, team: self.team },
            victim,
            unit: self.unit,
            attack: self.attack.into(),
            extra_damage: self.extra_damage,
            from: point.xz() - math::flat(self.velocity),
            point,
            is_last,
        }
    }
}

/// What the missiles have hit in this tick, by part.
#[derive(Default)]
pub(crate) struct Strikes(Vec<Vec<Strike>>);

impl Strikes {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(storage::bytes).sum()
    }
}

pub(crate) fn fly(cx: &Context, crowd: &mut Crowd, missiles: &mut Vec<Missile>, strikes: &mut Strikes) {
    if missiles.is_empty() {
        return;
    }
    let System { agents, index, .. } = crowd.for_system();
    let sky = Sky { cx, agents, index };
    strikes.0.resize_with(strikes.0.len().max(missiles.len().div_ceil(PART)), Vec::new);
    cx.workers.for_each(missiles.chunks_mut(PART).zip(&mut strikes.0), |(missiles, strikes)| {
        missiles.iter_mut().for_each(|missile| sky.advance(missile, strikes));
    });
    missiles.retain(|missile| missile.flown < missile.life);
}

struct Sky<'a> {
    cx: &'a Context<'a>,
    agents: &'a Agents,
    index: &'a Index,
}

impl Sky<'_> {
    #[inline]
    fn advance(&self, missile: &mut Missile, strikes: &mut Vec<Strike>) {
        let cx = self.cx;
        let Some(attack) = cx.units[usize::from(missile.unit)].combatant.attacks.get(usize::from(missile.attack))
        else {
            missile.life = 0;
            return;
        };
        let fall = if attack.flight == Flight::Ballistic { attack.gravity * cx.seconds } else { 0.0 };
        let from = Vec3::from(missile.position);
        let step = (Vec3::from(missile.velocity) - Vec3::Y * (0.5 * fall)) * cx.seconds;
        let to = from + step;
        missile.velocity[1] -= fall;
        missile.position = to.into();
        missile.flown = missile.flown.saturating_add(1);

        let stop = self.stop(missile, from, to);
        let reached = from + step * stop.map_or(1.0, |stop| stop.0);
        if self.may_hit(missile, attack, [from, reached]) && self.hit_agents(missile, attack, [from, reached], strikes)
        {
            missile.life = 0;
        } else if stop.is_some() || missile.flown >= missile.life {
            missile.life = 0;
            let victim = match stop {
                Some((_, Substance::Building(slot))) if self.catches(missile, attack, slot as usize) => {
                    self.agents.id(slot as usize)
                }
                _ => EntityId::NONE,
            };
            if attack.area > 0.0 || attack.zone.is_some() || victim.is_some() {
                strikes.push(missile.strike(victim, reached - step.normalize_or_zero() * STAND_OFF, true));
            }
        } else if to.y < missile.to[1] - DEEPEST_FALL || to.abs().max_element() > limits::COORDINATE {
            missile.life = 0;
        }
    }

    /// The share of a step at which something solid stops a missile. A plain lies as low as its attacker or its aim.
    #[inline]
    fn stop(&self, missile: &Missile, from: Vec3, to: Vec3) -> Option<(f32, Substance)> {
        let Some(terrain) = self.cx.terrain else {
            let floor = math::min(missile.from[1], missile.to[1]);
            let share = || math::max(from.y - floor, 0.0) / math::max(from.y - to.y, 1e-6);
            return (to.y < floor).then(|| (share(), Substance::Terrain));
        };
        let cast = |is_aloft: bool| terrain.cast(Ray { medium: Media::MISSILES, is_aloft }, from, to);
        let hit = cast(false)?;
        let is_aloft = self.cx.units[usize::from(missile.unit)].flies()
            || Vitals::present(&self.agents.vitals, missile.target).is_some_and(|target| self.cx.unit(target).flies());
        let hit = if is_aloft { cast(true)? } else { hit };
        Some((hit.share, hit.by))
    }

    /// Whether a missile hurts an agent that it meets.
    #[inline]
    fn catches(&self, missile: &Missile, attack: &Attack, slot: usize) -> bool {
        let Some(vitals) = self.agents.vitals.get(slot).filter(|vitals| vitals.is_standing()) else { return false };
        (vitals.team_bit() & attack.teams_caught(self.cx, missile.team) != 0 || vitals.id(slot) == missile.target)
            && vitals.id(slot) != missile.attacker
            && !self.cx.unit(vitals).is_sheltered
            && !missile.pierced.contains(&(slot as u32 + 1))
            && attack.whom.takes_tags(self.cx.unit(vitals).combatant.tags)
    }

    /// False if a segment is over everyone's head, or far from all whom it could hit.
    #[inline]
    fn may_hit(&self, missile: &Missile, attack: &Attack, [from, to]: [Vec3; 2]) -> bool {
        let (low, high) = (from.min(to) - attack.missile_radius, from.max(to) + attack.missile_radius);
        let of_target = || Vitals::standing(&self.agents.vitals, missile.target).map_or(0, Vitals::team_bit);
        let teams = || attack.teams_caught(self.cx, missile.team) | of_target();
        low.y < self.index.ceiling + HEADROOM && self.index.may_have(self.cx.level, low.xz(), high.xz(), teams())
    }

    /// Strikes those on a segment, nearest first. Returns whether one of them has stopped the missile.
    #[inline(never)]
    fn hit_agents(&self, missile: &mut Missile, attack: &Attack, ends: [Vec3; 2], strikes: &mut Vec<Strike>) -> bool {
        let [from, to] = ends;
        let (low, high) = (from.xz().min(to.xz()), from.xz().max(to.xz()));
        let mut met = SmallVec::<[(f32, usize); 8]>::new();
        self.index.visit_touching(low - attack.missile_radius, high + attack.missile_radius, |slot| {
            let figure = self.agents.figure(slot);
            // A fence takes only the missiles that are meant for it.
            let is_let_through = self.cx.unit(figure.vitals).lets_through.contains(Media::MISSILES)
                && figure.vitals.id(slot) != missile.target;
            if self.catches(missile, attack, slot)
                && !is_let_through
                && let Some(share) = self.meets(figure, from, to, attack.missile_radius)
            {
                met.push((share, slot));
            }
        });
        met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for (share, slot) in met {
            let is_last = missile.hits >= attack.pierce;
            strikes.push(missile.strike(self.agents.id(slot), from.lerp(to, share), is_last));
            if is_last {
                return true;
            }
            missile.pierced[usize::from(missile.hits) % 4] = slot as u32 + 1;
            missile.hits += 1;
        }
        false
    }

    /// The share of a segment at which a ball on it first touches an agent. It may do so from the start.
    #[inline]
    fn meets(&self, agent: Figure, from: Vec3, to: Vec3, radius: f32) -> Option<f32> {
        let unit = self.cx.unit(agent.vitals);
        let level = crossing(from.xz() - agent.body.position, to.xz() - from.xz(), unit.radius + radius)?;
        let (feet, rise) = (self.cx.feet(agent).y, to.y - from.y);
        let (bottom, top) = (feet - radius - from.y, feet + unit.height + radius - from.y);
        let upright = if rise == 0.0 {
            (bottom <= 0.0 && top >= 0.0).then_some([0.0, 1.0])?
        } else {
            [math::min(bottom / rise, top / rise), math::max(bottom / rise, top / rise)]
        };
        let enters = math::max(math::max(level[0], upright[0]), 0.0);
        let leaves = math::min(math::min(level[1], upright[1]), 1.0);
        if enters > leaves {
            return None;
        }
        // A building need not fill its circle, so look along the chord for a point that touches it.
        let along = |step: u32| enters + (leaves - enters) * (step as f32 / 4.0);
        let touches = |share: &f32| {
            let point = from.lerp(to, *share);
            self.cx.nearest_point(agent, point).distance(point) <= 1.42 * radius + 0.01
        };
        (0..=4).map(along).find(touches)
    }
}

/// The shares of `along` between which a line from `start` is within `radius` of the origin.
#[inline]
fn crossing(start: Vec2, along: Vec2, radius: f32) -> Option<[f32; 2]> {
    let (a, b, c) = (along.length_squared(), start.dot(along), start.length_squared() - radius * radius);
    if a == 0.0 {
        return (c <= 0.0).then_some([0.0, 1.0]);
    }
    let root = Some(b * b - a * c).filter(|&square| square >= 0.0)?.sqrt();
    Some([(-b - root) / a, (-b + root) / a])
}

impl Resolver<'_> {
    pub fn land_strikes(&mut self, strikes: &mut Strikes) {
        for strike in strikes.0.iter_mut().flat_map(|part| part.drain(..)) {
            self.strike(&strike);
        }
    }

    pub fn launch(&mut self, missile: Missile) {
        if self.state.missiles.len() >= limits::MISSILES {
            return self.report_limit(self.cx.rulebook.limit_labels.missiles, missile.attacker);
        }
        storage::push(&mut self.state.missiles, missile);
    }
}
