//! Makes the plans of a group of agents from what their neighbours mean for them.

use super::contacts::{self, Contact, Survey};
use crate::lanes::{Pairs, Wide, WidePoints, max, min};
use crate::motion::Cadence;
use crate::motion::presence::Presences;
use crate::motion::walking::accelerate;
use fearless_simd::prelude::*;

/// The least share of its speed at which an agent sets off, and at which it goes on.
const SETS_OFF: f32 = 0.2;
const GOES_ON: f32 = 0.034;
/// How hard it swerves, and the most that it goes sideways, as a share of its full speed.
const SWERVE: f32 = 1.1;
const SIDEWAYS: f32 = 1.6;
/// The share of the speed that it lacks at which it steps aside from those who bar it, and from those who go its way.
const SIDESTEP: f32 = 1.7;
const SIDESTEP_QUEUED: f32 = 0.52;
/// What a swerve counts for beside its legs, when it picks the side to step to.
const KEEP_SIDE: f32 = 0.1;
/// The share of the ground ahead of it that is a gap, in a crowd that keeps time gaps. It is fitted to the measured
/// speeds in `docs/crowds.md`.
const HEADWAY_SHARE: f32 = 0.69;
/// One who keeps a time gap goes forward at this share of its speed at least.
const CREEP: f32 = 0.135;
/// And sideways at this share of the speed that the gap allows, at most.
const GAP_SIDEWAYS: f32 = 0.5;
/// The share of its last push that it starts from, while it is wedged and once it is clear.
const KEPT_PRESSED: f32 = 0.927;
const KEPT_CLEAR: f32 = 0.54;
/// A push of fewer metres a second is ignored, so that a crowd comes to rest: by one who stands, walks, or is blocked.
const IGNORED_STANDING: f32 = 0.06;
const IGNORED_WALKING: f32 = 0.11;
const IGNORED_BLOCKED: f32 = 0.14;
/// One who has been rocked back and forth ignores so many times as much.
const IGNORED_ROCKED: f32 = 2.0;
/// One who is pushed faster than this plans again soon.
const SHOVE: f32 = 0.73;
/// And one who is pushed by so many of its radii a second plans again at once.
const SLAM: f32 = 6.0;
/// So does one who would else sink into someone by this share of its width.
const SINKS: f32 = 0.085;
/// Nobody is pushed faster than so many of its radii a second, beyond the speed of its legs.
const FASTEST_PUSH: f32 = 30.0;
/// What its course counts for beside its velocity, in where it looks.
const FACES_COURSE: f32 = 1.7;
/// It ignores a turn whose cosine is within this of 1.
const SLIGHT_TURN: f32 = 0.014;
/// One who is blocked turns only when it would rather go further from where it faces than this cosine.
const BLOCKED_FACING: f32 = 0.8;
/// One who steps aside at this share of its full speed looks where it goes.
const DODGING: f32 = 0.3;
/// Neighbours whose velocities differ by less than this share of an agent's speed keep step with it.
const IN_STEP: f32 = 0.15;

/// What a group of agents bring to their plans.
pub(super) struct Planners<S: Wide> {
    pub own: Presences<S>,
    pub legs: WidePoints<S>,
    pub full_speed: S::Floats,
    pub speed_step: S::Floats,
    pub time_gap: S::Floats,
    pub wall_radius: S::Floats,
    /// It has not been held up for so long that it has stopped looking for a way round.
    pub is_eager: S::Mask,
    pub watches: S::Mask,
    pub last: Plans<S>,
}

/// A vector of [`Plan`](crate::motion::Plan).
#[derive(Clone, Copy)]
pub(super) struct Plans<S: Wide> {
    pub velocity: WidePoints<S>,
    pub push: WidePoints<S>,
    pub facing: WidePoints<S>,
    pub on_perp_side: S::Mask,
    pub has_rocked: S::Mask,
    pub period: S::Words,
}

impl<S: Wide> Planners<S> {
    /// `brake` gives what walls leave of a velocity.
    #[inline(always)]
    pub fn plan(
        &self,
        cadence: &Cadence,
        survey: &Survey<S>,
        contacts: &mut [Contact],
        brake: impl Fn(WidePoints<S>) -> WidePoints<S>,
    ) -> Plans<S> {
        let simd = self.full_speed.token();
        let zero = Pairs::zero(simd);
        let on_perp_side = self.choose_side(survey);
        let wanted = self.wanted_velocity(survey, on_perp_side);
        let velocity = brake(contacts::confine::<S>(contacts, wanted));
        // It takes more to set off than to go on, so nobody starts and stops on the spot.
        let sets_off = self.time_gap.simd_gt(0.0).select(zero.x + CREEP / 3.0, zero.x + SETS_OFF);
        let least = self.last.velocity.is_zero().select(sets_off, zero.x + GOES_ON);
        let least = least * self.own.speed.simd_gt(0.0).select(self.own.speed, self.full_speed);
        let velocity = Pairs::select(velocity.dot(velocity).simd_gt(least * least), velocity, zero);

        let legs = accelerate::<S>(self.legs, velocity, self.speed_step);
        let horizon = cadence.short as f32 * cadence.seconds;
        let walks = self.own.speed.simd_gt(0.0);
        let is_blocked = walks & velocity.is_zero();
        let kept = self.last.push * survey.is_wedged.select(zero.x + KEPT_PRESSED, zero.x + KEPT_CLEAR);
        let pushes = contacts::push(contacts, &self.own, legs, kept, horizon);
        // A push that reverses the last one has overshot, and would else rock the agent between two others.
        let reverses = pushes.velocity.dot(self.last.push).simd_lt(0.0);
        let push = Pairs::select(reverses, zero, pushes.velocity);
        // One who waits in a jam stands its ground against a nudge, which would else run through the whole jam.
        let least = is_blocked
            .select(zero.x + IGNORED_BLOCKED, walks.select(zero.x + IGNORED_WALKING, zero.x + IGNORED_STANDING));
        let least = self.last.has_rocked.select(least * IGNORED_ROCKED, least);
        let is_pushed = push.dot(push).simd_gt(least * least);
        let has_rocked = (reverses | self.last.has_rocked) & velocity.is_zero() & !is_pushed;
        let push = push.limit(self.own.radius * FASTEST_PUSH + legs.length());
        let push = Pairs::select(is_pushed, push, zero);

        let strays = velocity - self.own.direction * self.own.speed;
        let in_step = self.own.speed * self.own.speed * (IN_STEP * IN_STEP);
        let is_free = strays.dot(strays).simd_lt(in_step);
        let is_still = velocity.is_zero() & self.legs.is_zero();
        let period = |period: u32| S::Words::splat(simd, period);
        let at_rest = (self.own.speed.simd_gt(0.0) | pushes.is_pressed).select(period(cadence.resting), period(0));
        let is_in_step = survey.is_shielded & survey.turmoil.simd_lt(in_step);
        let under_way = (is_free & is_in_step).select(period(cadence.long), period(cadence.usual));
        let is_shoved = push.dot(push).simd_gt(SHOVE * SHOVE);
        let pushed = is_shoved.select(period(cadence.short), period(cadence.usual));
        let pushed = push.length().simd_gt(self.own.radius * SLAM).select(period(1), pushed);
        let period = is_pushed.select(pushed, is_still.select(at_rest, under_way));
        let sinking =
            contacts::sinking::<S>(contacts, velocity + push, self.own.radius, cadence.usual as f32 * cadence.seconds);
        let period = (sinking.simd_gt(SINKS) & period.simd_gt(cadence.short))
            .select(S::Words::splat(simd, cadence.short), period);
        let is_on_course =
            strays.is_zero() & (velocity - self.last.velocity).length().simd_lt(self.own.speed * IN_STEP);
        Plans { velocity, push, facing: self.facing(velocity, is_on_course), on_perp_side, has_rocked, period }
    }

    /// One who is held up keeps to the side that it has started on, and so does not dither between two others.
    #[inline(always)]
    fn choose_side(&self, survey: &Survey<S>) -> S::Mask {
        let leaning = self.own.direction.perp_dot(self.legs + survey.swerve * KEEP_SIDE).simd_ge(0.0);
        let is_under_way = self.legs.dot(self.own.direction).simd_gt(self.own.speed * 0.5);
        (is_under_way & leaning) | (!is_under_way & self.last.on_perp_side)
    }

    /// Its course, with a swerve past those who come, and a step to the side of those who bar it.
    #[inline(always)]
    fn wanted_velocity(&self, survey: &Survey<S>, on_perp_side: S::Mask) -> WidePoints<S> {
        let Presences { direction, speed, radius, .. } = self.own;
        let (zero, one) = (S::Floats::splat(speed.token(), 0.0), S::Floats::splat(speed.token(), 1.0));
        let room = min(one / survey.hindrance, speed);
        let lack = |room: S::Floats| max(speed - room * 2.0, 0.0);
        let sidestep = max(lack(room) * SIDESTEP_QUEUED, lack(min(one / survey.obstruction, speed)) * SIDESTEP);
        let sidestep = self.is_eager.select(on_perp_side.select(sidestep, -sidestep), zero);
        // One who is barred has no need to swerve as well, and would be turned back and forth by it.
        let swerve = survey.swerve * speed.simd_gt(0.0).select(min(room * 2.0 / speed, 1.0) * SWERVE, zero + SWERVE);
        let most = self.full_speed * SIDEWAYS;
        let sideways = (swerve + direction.perp() * sidestep).limit(most);
        let wanted = (direction * speed + sideways).limit(max(speed, most));

        // The ground that each has to itself, as a lane of its own width, gives the gap to the next.
        let width = radius * 2.0;
        let gap = (zero + HEADWAY_SHARE) / (survey.density * width + 1e-9) - width;
        let keeps_gap = gap.simd_lt(speed * self.time_gap) & self.time_gap.simd_gt(0.0);
        if !keeps_gap.any_true() {
            return wanted;
        }
        let allowed = max(gap / self.time_gap, speed * CREEP);
        Pairs::select(keeps_gap, direction * min(speed, allowed) + sideways.limit(allowed * GAP_SIDEWAYS), wanted)
    }

    /// Each looks where it means to go, so that jostling does not turn it, and ignores small changes in that.
    #[inline(always)]
    fn facing(&self, velocity: WidePoints<S>, is_on_course: S::Mask) -> WidePoints<S> {
        let Presences { direction, speed, .. } = self.own;
        let zero = Pairs::zero(speed.token());
        let walks = speed.simd_gt(0.0);
        let dodges = velocity.length().simd_gt(self.full_speed * DODGING) & !self.watches;
        let look = velocity + direction * (speed * FACES_COURSE);
        let look = Pairs::select(look.is_zero(), zero, look.normalized());
        let near_enough = velocity.is_zero().select(zero.x + BLOCKED_FACING, zero.x + 1.0 - SLIGHT_TURN);
        let turns = (walks & is_on_course) | ((walks | dodges) & look.dot(self.last.facing).simd_lt(near_enough));
        // One who is jostled turns only half of the way each time, so that it looks where it goes on the whole.
        let is_jostled = turns & !is_on_course & look.dot(self.last.facing).simd_gt(0.0);
        let look = Pairs::select(is_jostled, (look + self.last.facing).normalized(), look);
        Pairs::select(turns, look, self.last.facing)
    }
}
