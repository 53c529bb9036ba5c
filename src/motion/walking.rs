//! The arithmetic of one tick's walking, for eight agents at a time: a velocity, a step that walls allow, and a turn.

use super::avoid::Advice;
use super::turning::Motion;
use crate::agents::Context;
use crate::agents::activity::REST_TICKS;
use crate::lanes::{self, GROUP, Points, max, min};
use crate::{limits, math};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::cell::Cell;

// These were tuned together on the scenes in `content/crowds`, and on a horde that rounds the end of a wall.

/// How strongly an agent swerves, as a multiple of what avoidance adds up.
const SWERVE: f32 = 1.39;
/// The most of its full speed that an agent spends on going sideways.
const SIDEWAYS: f32 = 0.7;
/// The share of its speed with which a blocked agent works its way round.
const SIDLE: f32 = 0.46;
/// The share of its speed with which it edges forward even so.
const CREEP: f32 = 0.09;
/// One who keeps a time gap behind another goes sideways at this share of the speed that the gap allows, at most.
const GAP_SIDEWAYS: f32 = 0.5;
/// The share of a crowd's length that counts toward gaps. It makes up for the density missing the ground right before an
/// agent, and was tuned on the Jülich corridor, with people 0.2 m in radius who keep a second.
const HEADWAY_SHARE: f32 = 0.69;
/// Sidling and creeping stop at a pressure of one over this: an overlap of about a tenth with each of six neighbours.
const RELENT: f32 = 3.2;
/// It keeps only `WADE - BOG * wading` of its speed, so that it does not cram a crowd that makes way.
const WADE: f32 = 1.5;
const BOG: f32 = 55.0;
/// It brakes this many times as hard as it speeds up.
pub(super) const BRAKING: f32 = 2.0;
/// One who stands keeps this share of the speed that pushes give it. A tight crowd then loosens several times as fast,
/// and six neighbours do not overshoot each other for ever.
const DRIFT: f32 = 0.8;
/// The share of the way to its real speed that an agent's smoothed speed goes in a step, and the least that counts.
const SMOOTHING: f32 = 0.4;
pub(super) const STOPPED: f32 = 0.01;
/// A push shorter than this many metres is ignored, so that a crowd comes to rest.
pub(super) const SETTLED: f32 = 0.002;

/// A step longer than this share of an agent's radius, or a pressure over this, could take it through someone.
const LEAP: f32 = 0.4;
const CRUSH: f32 = 0.3;

/// Beyond this many metres from the origin, rounding would change a slow agent's steps.
const FAR_OUT: f32 = 2048.0;

/// The steps in which a tick of some length moves agents. In longer ones a crowd would be softer, and slower through gaps.
pub(crate) fn steps_in(seconds: f32) -> u32 {
    ((30.0 * seconds + 0.5) as u32).clamp(1, 3)
}

/// The shares above are for 30 steps a second. These are what they come to in a world's own.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    pub smoothing: f32,
    drift: f32,
}

impl Rates {
    pub fn new(seconds: f32) -> Self {
        let kept = |share: f32| libm::powf(share, 30.0 * seconds);
        Self { smoothing: 1.0 - kept(1.0 - SMOOTHING), drift: kept(DRIFT) }
    }
}

/// Eight agents on their way through the stage. A `u64` has a bit for each lane.
#[derive(Clone, Copy)]
pub(super) struct Group<S: Simd> {
    pub slots: [u32; GROUP],
    pub present: u64,
    /// They walk plainly, on their own legs and on no link.
    pub plain: u64,
    pub host_moved: u64,
    /// Root motion moves them.
    pub driven: u64,
    /// Some unit type is too heavy for them to push.
    pub meets_solids: u64,
    /// Buildings, and those on links. Nothing here moves or turns them.
    pub pinned: u64,
    /// They have a turning circle.
    pub wheeled: u64,
    /// On one spot with another.
    pub crowded: u64,
    pub position: Points<S>,
    pub height: f32x8<S>,
    pub velocity: Points<S>,
    pub facing: Points<S>,
    pub speed: f32x8<S>,
    pub radius: f32x8<S>,
    pub time_gap: f32x8<S>,
    pub full_speed: f32x8<S>,
    pub speed_step: f32x8<S>,
    pub turn_step: Points<S>,
    pub direction: Points<S>,
    pub wanted_speed: f32x8<S>,
    pub watches: mask32x8<S>,
    pub watched: Points<S>,
    pub advice: Advice<S>,
    pub planned: Points<S>,
    pub drifts: mask32x8<S>,
    /// The velocity with which they really moved.
    pub moved: Points<S>,
    /// They stood still before, and still do.
    pub unchanged: mask32x8<S>,
}

impl<S: Simd> Group<S> {
    /// Works out the velocity that each would like to have.
    #[inline(always)]
    pub fn plan(&mut self, rates: Rates) {
        let (Advice { room, swerve, push, pressure, wading, .. }, simd) = (self.advice, self.speed.simd);
        let (direction, speed, zero) = (self.direction, self.wanted_speed, f32x8::splat(simd, 0.0));
        // The more it is hemmed in, the less it presses, or a crowd would squeeze those in its middle.
        let free = min(max(f32x8::splat(simd, 1.0) - pressure * RELENT, 0.0), 1.0);
        let wades = min(f32x8::splat(simd, WADE) - wading * BOG, 1.0);
        let forward = max(min(room, speed * wades), speed * CREEP * free);
        // It keeps to the side that it has started on, and so does not stall between two others.
        let side =
            f32x8::splat(simd, SIDLE).copysign(direction.perp_dot(self.velocity + swerve * (0.1 * SWERVE)) + 0.0);
        let (over, most) = (side * max(speed - forward * 2.0, 0.0), self.full_speed * SIDEWAYS);
        let sideways = (swerve * SWERVE + direction.perp() * over).limit(most) * free;
        let mut planned = (direction * forward + sideways).limit(max(speed, most));
        // The ground that each has to itself, as a lane of its own width, gives the gap to the next.
        let width = self.radius * 2.0;
        let gap = f32x8::splat(simd, HEADWAY_SHARE) / (self.advice.density * width + 1e-9) - width;
        let keeps_gap = gap.simd_lt(speed * self.time_gap) & self.time_gap.simd_gt(0.0);
        if keeps_gap.any_true() {
            let allowed = max(gap / self.time_gap, speed * CREEP);
            planned = Points::select(
                keeps_gap,
                direction * min(forward, allowed) + sideways.limit(allowed * GAP_SIDEWAYS),
                planned,
            );
        }
        let pushed = push.dot(push).simd_gt(SETTLED * SETTLED);
        self.drifts = pushed & speed.simd_eq(0.0) & mask32x8::from_bitmask(simd, !(self.host_moved | self.wheeled));
        self.planned = planned + self.velocity * self.drifts.select(zero + rates.drift, zero);
        self.advice.push = (push * pushed.select(zero + 1.0, zero)).limit(self.radius);
    }

    /// Turns those who have a turning circle, and leaves them no plan but to go straight on.
    #[inline(always)]
    pub fn steer_wheeled(&mut self, seconds: f32, turn_radius: impl Fn(usize) -> f32) {
        for lane in lanes::each(self.wheeled) {
            let planned = if self.wanted_speed[lane] > 0.0 { self.planned.lane(lane) } else { Vec2::ZERO };
            let motion = Motion { facing: self.facing.lane(lane), velocity: self.velocity.lane(lane), planned };
            let turned = motion.turned(turn_radius(lane), seconds, self.turn_step.lane(lane));
            self.facing = self.facing.change(1 << lane, |_, _| turned.facing);
            self.velocity = self.velocity.change(1 << lane, |_, _| turned.velocity);
            self.planned = self.planned.change(1 << lane, |_, _| turned.planned);
        }
    }

    /// `sweep` gives as much of a lane's step from a position as those whom it cannot push allow, and `walk` where the
    /// ground lets that step end.
    #[inline(always)]
    pub fn step(
        &mut self,
        (cx, rates): (&Context, Rates),
        sweep: &dyn Fn(usize, Vec2, Vec2) -> Vec2,
        walk: impl Fn(usize, Vec3, Vec2) -> Vec3,
    ) {
        let (simd, change) = (self.speed.simd, self.planned - self.velocity);
        let (zero, driven) = (f32x8::splat(simd, 0.0), mask32x8::from_bitmask(simd, self.driven));
        let most = change.dot(self.velocity).simd_lt(0.0).select(self.speed_step * BRAKING, self.speed_step);
        let mut velocity = self.velocity + change.limit(most);
        let mut wanted = Points::select(driven, self.advice.push, velocity * cx.seconds + self.advice.push);
        if self.meets_solids != 0 {
            let leaps = wanted.dot(wanted).simd_gt(self.radius * self.radius * (LEAP * LEAP));
            let lanes = (leaps | self.advice.pressure.simd_gt(CRUSH)).to_bitmask() & self.meets_solids;
            let allowed = wanted.change(lanes, |lane, step| sweep(lane, self.position.lane(lane), step));
            // What runs into something solid loses its speed at once.
            let stopped = !(allowed - wanted).is_zero();
            velocity = Points::select(stopped, (allowed * (1.0 / cx.seconds)).limit(velocity.length()), velocity);
            wanted = allowed;
        }
        let exact = wanted;
        let far_out = max(self.position.x.abs(), self.position.y.abs()).simd_gt(FAR_OUT) & !wanted.is_zero();
        if far_out.any_true() {
            wanted = wanted.change(far_out.to_bitmask(), |lane, step| dither(self.position.lane(lane), step, cx.tick));
        }
        let Points { x, y } = self.position + wanted;
        let bound = limits::COORDINATE;
        let mut arrived = Points { x: min(max(x, -bound), bound), y: min(max(y, -bound), bound) };
        if let Some(terrain) = cx.terrain {
            let walking = if cx.tick.is_multiple_of(REST_TICKS) { u64::MAX } else { !wanted.is_zero().to_bitmask() };
            let (open, floor) = terrain.walk_on_plains(self.position + wanted, wanted);
            let free = walking & open & self.plain;
            self.height = mask32x8::from_bitmask(simd, free).select(floor, self.height);
            let heights = self.height.to_array().map(Cell::new);
            arrived = arrived.change(walking & !free & self.present, |lane, _| {
                let from = self.position.lane(lane);
                let end = walk(lane, Vec3::new(from.x, self.height[lane], from.y), wanted.lane(lane));
                heights[lane].set(end.y);
                end.xz()
            });
            self.height = f32x8::load_array(simd, heights.map(Cell::into_inner));
        }
        let is_dithered = far_out & (arrived - self.position - wanted).is_zero();
        self.moved = Points::select(is_dithered, exact, arrived - self.position) * (1.0 / cx.seconds);
        let speed = min(Points::select(driven, velocity, self.moved).length(), self.full_speed * 2.0);
        let speed = self.speed + (speed - self.speed) * rates.smoothing;
        self.unchanged = self.velocity.is_zero() & velocity.is_zero() & self.moved.is_zero();
        self.unchanged &= self.speed.simd_eq(0.0) & self.wanted_speed.simd_eq(0.0) & self.advice.swerve.is_zero();
        (self.position, self.velocity, self.speed) = (arrived, velocity, speed.simd_gt(STOPPED).select(speed, zero));
        if self.drifts.any_true() {
            self.velocity =
                Points::select(self.drifts, self.moved.limit(max(velocity.length(), self.full_speed)), velocity);
        }
    }

    /// Each looks where it means to go, so that jostling does not spin it round.
    #[inline(always)]
    pub fn face(&mut self) {
        let (facing, most, going) = (self.facing, self.turn_step, self.wanted_speed.simd_gt(0.0));
        let dodging = !self.advice.swerve.is_zero() & self.speed.simd_gt(self.full_speed * 0.2);
        let standing = Points::select(self.watches, self.watched - self.position, self.velocity);
        let look = Points::select(going, self.velocity + self.direction * (self.wanted_speed * 0.5), standing);
        let free = mask32x8::from_bitmask(most.x.simd, !self.wheeled);
        let turns = (((going | dodging) & free) | self.watches) & look.dot(look).simd_gt(1e-4);
        let look = look.normalized();
        let sine = look.perp_dot(facing).simd_lt(0.0).select(-most.x, most.x);
        let turned = Points { x: facing.x * most.y + facing.y * sine, y: facing.y * most.y - facing.x * sine };
        let facing = Points::select(look.dot(facing).simd_ge(most.y), look, turned.normalized());
        self.facing = Points::select(turns, facing, self.facing);
    }
}

/// A step in whole units of the last place of a position. It is rounded up in so many ticks that its mean is right.
fn dither(position: Vec2, step: Vec2, tick: u32) -> Vec2 {
    // Multiples of the golden ratio are spread evenly over any run of ticks.
    let threshold = math::fraction(u64::from(tick.wrapping_mul(0x9e37_79b9)) << 32);
    let round = |at: f32, step: f32| {
        let unit = at.abs().next_up() - at.abs();
        if at.abs() > FAR_OUT { math::floor(step / unit + threshold) as f32 * unit } else { (at + step) - at }
    };
    Vec2::new(round(position.x, step.x), round(position.y, step.y))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::Gait;
    use crate::agents::test_crowd::WIDTHS;
    use crate::parallel::Workers;

    const GAIT: Gait = Gait { speed: 3.0, speed_step: 0.4, turn_step: Vec2::new(0.28, 0.96) };
    const RADIUS: f32 = 0.4;

    /// One lane's position, velocity, facing and speed after the tick.
    fn plain<S: Simd>(group: &Group<S>, lane: usize, seconds: f32) -> (Vec2, Vec2, Vec2, f32) {
        let (position, before, facing) =
            (group.position.lane(lane), group.velocity.lane(lane), group.facing.lane(lane));
        let (direction, wanted, advice) = (group.direction.lane(lane), group.wanted_speed[lane], &group.advice);
        let (swerve, push) = (advice.swerve.lane(lane), advice.push.lane(lane));
        let free = (1.0 - advice.pressure[lane] * RELENT).clamp(0.0, 1.0);
        let wades = math::min(WADE - advice.wading[lane] * BOG, 1.0);
        let forward = math::max(math::min(advice.room[lane], wanted * wades), wanted * CREEP * free);
        let side = SIDLE.copysign(direction.perp_dot(before + swerve * (0.1 * SWERVE)) + 0.0);
        let over = direction.perp() * (side * math::max(wanted - 2.0 * forward, 0.0));
        let sideways = math::limit(swerve * SWERVE + over, SIDEWAYS * GAIT.speed) * free;
        let pushed = push.length_squared() > SETTLED * SETTLED;
        let drifts = pushed && wanted == 0.0;
        let planned = math::limit(direction * forward + sideways, math::max(wanted, SIDEWAYS * GAIT.speed));
        let change = planned + before * (DRIFT * f32::from(drifts)) - before;
        let mut velocity =
            before + math::limit(change, GAIT.speed_step * if change.dot(before) < 0.0 { BRAKING } else { 1.0 });
        let arrived = position + (velocity * seconds + math::limit(push * f32::from(pushed), RADIUS));
        let moved = (arrived - position) * (1.0 / seconds);
        let speed = group.speed[lane] + (math::min(moved.length(), 2.0 * GAIT.speed) - group.speed[lane]) * SMOOTHING;
        if drifts {
            velocity = math::limit(moved, math::max(velocity.length(), GAIT.speed));
        }
        let look = match () {
            () if wanted > 0.0 => velocity + direction * (0.5 * wanted),
            () if group.watches.test(lane) => group.watched.lane(lane) - arrived,
            () if swerve != Vec2::ZERO && speed > 0.2 * GAIT.speed => velocity,
            () => Vec2::ZERO,
        };
        let (unit, most) = (look * (1.0 / look.length()), GAIT.turn_step);
        let facing = match () {
            () if look.length_squared() <= 1e-4 => facing,
            () if unit.dot(facing) >= most.y => unit,
            () => {
                math::turn(facing, most.with_x(if unit.perp_dot(facing) < 0.0 { -most.x } else { most.x })).normalize()
            }
        };
        (arrived, velocity, facing, if speed > STOPPED { speed } else { 0.0 })
    }

    fn compare<S: Simd>(simd: S, cx: &Context, seed: u64) {
        let dice = |site: u64, lane: usize| math::mix(math::mix(seed, site), lane as u64);
        // A third of all values are zero.
        let numbers = |site, most: f32| {
            f32x8::from_fn(simd, |lane| math::max(math::fraction(dice(site, lane)) * 1.5 - 0.5, 0.0) * most)
        };
        let points = |site, most: f32| {
            let random = Points::zero(simd).change(0xff, |lane, _| math::in_disc(dice(site, lane)));
            if most == 1.0 { random.normalized() } else { random * numbers(site + 100, most) }
        };
        let (splat, wanted_speed) = (|value| f32x8::splat(simd, value), numbers(1, 3.0));
        let (zero, no) = (Points::zero(simd), mask32x8::splat(simd, false));
        let before = Group {
            slots: [0; GROUP],
            present: 0xff,
            plain: 0xff,
            host_moved: 0,
            driven: 0,
            meets_solids: 0,
            pinned: 0,
            wheeled: 0,
            time_gap: zero.x,
            crowded: 0,
            height: zero.x,
            position: points(2, 50.0),
            velocity: points(3, 4.0),
            facing: points(4, 1.0),
            speed: numbers(5, 3.0),
            radius: splat(RADIUS),
            full_speed: splat(GAIT.speed),
            speed_step: splat(GAIT.speed_step),
            turn_step: Points { x: splat(GAIT.turn_step.x), y: splat(GAIT.turn_step.y) },
            direction: points(6, 1.0),
            wanted_speed,
            watches: wanted_speed.simd_eq(0.0) & numbers(7, 1.0).simd_gt(0.2),
            watched: points(8, 50.0),
            advice: Advice {
                room: wanted_speed - numbers(9, 4.0),
                swerve: points(10, 2.0),
                push: points(11, 0.6),
                stacked: zero.x,
                pressure: numbers(12, 0.8),
                wading: numbers(13, 0.1),
                density: zero.x,
            },
            planned: zero,
            drifts: no,
            moved: zero,
            unchanged: no,
        };
        let mut group = before;
        let rates = Rates { smoothing: SMOOTHING, drift: DRIFT };
        group.plan(rates);
        group.step((cx, rates), &|_, _, step| step, |_, from, _| from);
        group.face();
        for lane in 0..GROUP {
            let found =
                (group.position.lane(lane), group.velocity.lane(lane), group.facing.lane(lane), group.speed[lane]);
            assert_eq!(found, plain(&before, lane, cx.seconds), "seed {seed}, lane {lane}");
        }
    }

    #[test]
    fn every_vector_width_gives_the_bits_of_the_plain_version() {
        for level in WIDTHS.map(|width| width.level()) {
            let cx = Context {
                units: &[],
                rulebook: &Default::default(),
                allied: [0; _],
                terrain: None,
                hostile: [0; _],
                tick: 0,
                seconds: 1.0 / 30.0,
                seed: 0,
                level,
                workers: &Workers::Serial,
            };
            (0..300).for_each(|seed| crate::simd::dispatch!(widest level, simd => compare(simd, &cx, seed)));
        }
    }
}
