//! One step of walking by a plan, for a vector of agents at a time: a velocity, a move that walls allow, and a turn.

use super::reversals::{LEAST_TURN, Step};
use super::turning::Motion;
use super::{Cadence, Course, Plan, PlanFlags, Presence, Reversals};
use crate::agents::{Activity, Body, Context, VitalFlags, Vitals};
use crate::column::BLOCK;
use crate::lanes::{self, MOST_LANES, Pairs, Records, Wide, WidePoints, max, min};
use crate::spatial::Moves;
use crate::{limits, math};
use bytemuck::Pod;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// It brakes this many times as hard as it speeds up.
pub(super) const BRAKING: f32 = 2.0;
/// The share of the way to its real speed that an agent's smoothed speed goes in a thirtieth of a second.
const SMOOTHING: f32 = 0.4;
/// A change of speed is small under this share of an agent's full speed, and none under this one of its present speed.
const SMALL_CHANGE: f32 = 0.25;
const NEGLIGIBLE: f32 = 0.03;
/// One whose velocity a wall changes by this share of its full speed plans again.
const DEFLECTION: f32 = 0.15;
/// A smoothed speed under this is none.
const STOPPED: f32 = 0.01;
/// Beyond this many metres from the origin, rounding would change a slow agent's steps.
const FAR_OUT: f32 = 2048.0;

/// The velocity of legs one step later.
#[inline(always)]
pub(super) fn accelerate<S: Wide>(legs: WidePoints<S>, planned: WidePoints<S>, speed_step: S::Floats) -> WidePoints<S> {
    let change = planned - legs;
    let most = change.dot(legs).simd_lt(0.0).select(speed_step * BRAKING, speed_step);
    let length = change.length();
    Pairs::select(length.simd_gt(most), legs + change * (most / length), planned)
}

/// Turns toward a direction, unless that is zero. `most` is the heading that is one step's turn to the left of +Z.
#[inline(always)]
fn turn<S: Wide>(facing: WidePoints<S>, wanted: WidePoints<S>, most: WidePoints<S>) -> WidePoints<S> {
    let is_near = wanted.dot(facing).simd_ge(most.y);
    if (is_near | wanted.is_zero()).all_true() {
        return Pairs::select(wanted.is_zero(), facing, wanted);
    }
    let sine = wanted.perp_dot(facing).simd_lt(0.0).select(-most.x, most.x);
    let turned = Pairs { x: facing.x * most.y + facing.y * sine, y: facing.y * most.y - facing.x * sine };
    let stays = wanted.is_zero() | (!is_near & most.x.simd_eq(0.0));
    Pairs::select(stays, facing, Pairs::select(is_near, wanted, turned.normalized()))
}

/// What walking reads.
pub(super) struct Walking<'a> {
    cx: &'a Context<'a>,
    activity: &'a Activity,
    cadence: Cadence,
    ends_tick: bool,
    /// [`SMOOTHING`], for a step of this length.
    smoothing: f32,
    vitals: &'a [Vitals],
    courses: &'a [Course],
    plans: &'a [Plan],
}

/// What walking writes for a block of slots.
pub(super) struct Block<'a> {
    pub first: usize,
    pub bodies: &'a mut [Body],
    pub presences: &'a mut [Presence],
    pub reversals: &'a mut [Reversals],
}

/// What a step has done to a block of slots.
pub(super) struct Changes {
    /// A bit for each whose body has changed, and for each whose smoothed speed may have.
    pub bodies: u64,
    pub speeds: u64,
    /// And for each whom a wall has just turned aside.
    pub deflected: u64,
    pub moves: Moves,
}

/// Neighbouring slots, one for each lane.
struct Group<'a> {
    first: usize,
    /// A bit for each that is to be stepped.
    lanes: u64,
    vitals: &'a [Vitals],
    plans: &'a [Plan],
    bodies: &'a mut [Body],
    presences: &'a mut [Presence],
}

impl<'a> Group<'a> {
    /// Takes the first rows of each column.
    #[inline(always)]
    fn new<S: Wide>(
        first: usize,
        lanes: u64,
        vitals: &'a [Vitals],
        plans: &'a [Plan],
        bodies: &'a mut [Body],
        presences: &'a mut [Presence],
    ) -> Self {
        Self {
            first,
            lanes,
            vitals: &vitals[..S::LANES],
            plans: &plans[..S::LANES],
            bodies: &mut bodies[..S::LANES],
            presences: &mut presences[..S::LANES],
        }
    }
}

/// [`Changes`], while they are added up.
struct Tally<S: Wide> {
    bodies: u64,
    speeds: u64,
    deflected: u64,
    metres: S::Floats,
    highest: S::Floats,
}

/// A vector of bodies, and what their plans and their gaits say.
#[derive(Clone, Copy)]
struct Walkers<S: Wide> {
    position: WidePoints<S>,
    height: S::Floats,
    legs: WidePoints<S>,
    facing: WidePoints<S>,
    planned: WidePoints<S>,
    turn_step: WidePoints<S>,
    /// Against walls.
    radius: S::Floats,
}

/// A bit for each lane that may not make its step, and for each that may not make its turn.
struct Refusals {
    steps: u64,
    turns: u64,
}

/// The last few rows of a column, with zeros after them.
fn padded<T: Pod>(rows: &[T]) -> [T; MOST_LANES] {
    let mut group = [T::zeroed(); MOST_LANES];
    group[..rows.len()].copy_from_slice(rows);
    group
}

/// The lanes that do not just walk on their own legs, each as a bit.
#[derive(Default)]
struct Manners {
    /// Of any sort, flyers too.
    unusual: u64,
    host_moved: u64,
    /// Root motion moves them.
    driven: u64,
    /// They have a turning circle.
    wheeled: u64,
    /// Buildings, those on links or aboard, and those who are not active. Nothing here moves or turns them.
    pinned: u64,
}

impl Manners {
    #[inline(always)]
    fn of(cx: &Context, group: &Group, unusual: u64) -> Self {
        let mut manners = Self { unusual, ..Self::default() };
        for lane in lanes::each(unusual & group.lanes) {
            let own = &group.vitals[lane];
            let (unit, bit) = (cx.unit(own), 1 << lane);
            let is_left_alone = !own.has(VitalFlags::PRESENT) || own.has(VitalFlags::CARRIED | VitalFlags::INACTIVE);
            if is_left_alone || unit.footprint.is_some() {
                manners.pinned |= bit;
                continue;
            }
            manners.host_moved |= bit * u64::from(own.has(VitalFlags::HOST_MOVED));
            manners.driven |= bit * u64::from(unit.root_motion && !own.has(VitalFlags::HOST_MOVED));
            manners.wheeled |= bit * u64::from(unit.turn_radius > 0.0);
        }
        manners
    }
}

#[inline(always)]
fn select_each<S: Wide>(mask: S::Mask, [a, b, c, d]: [S::Floats; 4], other: [S::Floats; 4]) -> [S::Floats; 4] {
    [mask.select(a, other[0]), mask.select(b, other[1]), mask.select(c, other[2]), mask.select(d, other[3])]
}

impl<'a> Walking<'a> {
    pub fn new(
        cx: &'a Context<'a>,
        activity: &'a Activity,
        cadence: Cadence,
        ends_tick: bool,
        vitals: &'a [Vitals],
        courses: &'a [Course],
        plans: &'a [Plan],
    ) -> Self {
        let smoothing = 1.0 - libm::powf(1.0 - SMOOTHING, 30.0 * cadence.seconds);
        Self { cx, activity, cadence, ends_tick, smoothing, vitals, courses, plans }
    }

    /// Steps those of a block whose bits are set.
    #[inline(always)]
    pub fn walk_block<S: Wide>(&self, simd: S, block: Block, lanes: u64) -> Changes {
        let Block { first, bodies, presences, reversals } = block;
        let zero = S::Floats::splat(simd, 0.0);
        let mut tally = Tally { bodies: 0, speeds: 0, deflected: 0, metres: zero, highest: zero + f32::MIN };
        let (vitals, plans) = (&self.vitals[first..][..bodies.len()], &self.plans[first..][..bodies.len()]);
        for start in (0..bodies.len()).step_by(S::LANES).filter(|start| lanes >> start & S::ALL != 0) {
            let (first, lanes) = (first + start, lanes >> start & S::ALL);
            let (bodies, presences) = (&mut bodies[start..], &mut presences[start..]);
            let (vitals, plans) = (&vitals[start..], &plans[start..]);
            let mut tail = None;
            let group = if bodies.len() >= S::LANES {
                Group::new::<S>(first, lanes, vitals, plans, bodies, presences)
            } else {
                let rows = (padded(vitals), padded(plans), padded(bodies), padded(presences));
                let (vitals, plans, bodies, presences) = tail.insert(rows);
                Group::new::<S>(first, lanes, vitals, plans, bodies, presences)
            };
            self.walk(simd, group, &mut reversals[start..], &mut tally);
            if let Some((.., new_bodies, new_presences)) = &tail {
                bodies.copy_from_slice(&new_bodies[..bodies.len()]);
                presences.copy_from_slice(&new_presences[..presences.len()]);
            }
        }
        let moves = Moves { metres: tally.metres.reduce_max(), highest: tally.highest.reduce_max() };
        Changes { bodies: tally.bodies, speeds: tally.speeds, deflected: tally.deflected, moves }
    }

    #[inline(always)]
    fn walk<S: Wide>(&self, simd: S, mut group: Group, reversals: &mut [Reversals], tally: &mut Tally<S>) {
        let ([full_speed, speed_step, turn_x, turn_y], radius, manners) = self.gaits::<S>(simd, &group);
        let (body, plan) = (|lane: usize| &group.bodies[lane], |lane: usize| &group.plans[lane]);
        let last_motion @ [x, y, legs_x, legs_y] = simd.gather_rows(body, 0);
        let last_stance @ [facing_x, facing_y, last_speed, last_height] = simd.gather_rows(body, 4);
        let [travelled, lift, moved_x, moved_y] = simd.gather_rows(body, 8);
        let [planned_x, planned_y, push_x, push_y] = simd.gather_rows(plan, 0);
        let [look_x, look_y, flags, _] = simd.gather_rows(plan, 4);
        let (push, last_moved) = (Pairs { x: push_x, y: push_y }, Pairs { x: moved_x, y: moved_y });
        let last = Walkers::<S> {
            position: Pairs { x, y },
            height: last_height,
            legs: Pairs { x: legs_x, y: legs_y },
            facing: Pairs { x: facing_x, y: facing_y },
            planned: Pairs { x: planned_x, y: planned_y },
            turn_step: Pairs { x: turn_x, y: turn_y },
            radius,
        };
        let mut next =
            Walkers::<S> { facing: turn::<S>(last.facing, Pairs { x: look_x, y: look_y }, last.turn_step), ..last };
        for lane in lanes::each(manners.wheeled) {
            self.steer_wheels(&group, lane % S::LANES, &last, &mut next);
        }
        let has_collided = (flags.to_bits() & PlanFlags::COLLIDED.bits()).simd_ne(0);
        let mut legs = Pairs::select(has_collided, next.planned, accelerate::<S>(next.legs, next.planned, speed_step));
        let is_driven = simd.mask(manners.driven);
        let moved = self.move_by(&group, &manners, Pairs::select(is_driven, push, legs + push), &mut next);
        let mut moved = Pairs::select(is_driven, moved + legs, moved);
        let own_legs = group.lanes & !(manners.pinned | manners.host_moved);
        let turn = last.facing.perp_dot(next.facing);
        let refused = self.refuse_reversals::<S>(reversals, own_legs & !manners.driven, last_moved, moved, turn);
        if refused.steps | refused.turns != 0 {
            let stops = simd.mask(refused.steps);
            next.position = Pairs::select(stops, last.position, next.position);
            next.height = stops.select(last.height, next.height);
            next.facing = Pairs::select(simd.mask(refused.turns), last.facing, next.facing);
            legs = Pairs::select(stops, Pairs::zero(simd), legs);
            moved = Pairs::select(stops, Pairs::zero(simd), moved);
        }

        let real_speed = moved.length();
        for lane in lanes::each(real_speed.simd_gt(full_speed * Activity::FLUNG).to_bitmask() & group.lanes) {
            self.activity.wake(group.first + lane);
        }
        let speed = self.smooth::<S>(group.first, last_speed, min(real_speed, full_speed * 2.0), full_speed);
        let was_still = last.legs.is_zero() & last_moved.is_zero() & last_speed.simd_eq(0.0);
        let is_still = was_still & legs.is_zero() & moved.is_zero() & (next.facing - last.facing).is_zero();
        let is_still = is_still & next.height.simd_eq(last.height);

        let walks = simd.mask(own_legs);
        let motion = select_each::<S>(walks, [next.position.x, next.position.y, legs.x, legs.y], last_motion);
        let stance = select_each::<S>(walks, [next.facing.x, next.facing.y, speed, next.height], last_stance);
        let kept = Pairs::select(walks, moved, last_moved);
        let quads = [
            Records::<S>::new(motion),
            Records::<S>::new(stance),
            Records::<S>::new([travelled, lift, kept.x, kept.y]),
        ];
        let seen = Records::<S>::new([motion[0], motion[1], kept.x, kept.y]);
        for lane in 0..S::LANES {
            quads[0].store(lane, &mut group.bodies[lane], 0);
            quads[1].store(lane, &mut group.bodies[lane], 4);
            quads[2].store(lane, &mut group.bodies[lane], 8);
            seen.store(lane, &mut group.presences[lane], 0);
        }
        let mut changed = !is_still.to_bitmask() & own_legs | refused.steps | refused.turns;
        for lane in lanes::each(manners.unusual | stance[3].simd_ne(last.height).to_bitmask()) {
            let advice = math::limit(moved.lane(lane), full_speed[lane]);
            changed |= u64::from(self.finish(&mut group, &manners, lane % S::LANES, advice)) << lane;
        }
        let shift = group.first % BLOCK;
        tally.bodies |= changed << shift;
        tally.speeds |= (stance[2].simd_ne(last_speed).to_bitmask() | group.lanes & !own_legs) << shift;
        let least = full_speed * DEFLECTION;
        let is_off = |from: WidePoints<S>| (moved - from).dot(moved - from).simd_gt(least * least);
        tally.deflected |= ((is_off(legs + push) & is_off(last_moved)).to_bitmask() & own_legs) << shift;
        tally.metres = max(max((motion[0] - x).abs(), (motion[1] - y).abs()), tally.metres);
        tally.highest = max(walks.select(next.height, tally.highest), tally.highest);
    }

    /// Asks the [`Reversals`] of those among some lanes who stop, set off, go back or turn. `turn` is a sine.
    #[inline(always)]
    fn refuse_reversals<S: Wide>(
        &self,
        reversals: &mut [Reversals],
        lanes: u64,
        last_moved: WidePoints<S>,
        moved: WidePoints<S>,
        turn: S::Floats,
    ) -> Refusals {
        let turns = turn.abs().simd_ge(LEAST_TURN);
        let goes_on = moved.dot(last_moved).simd_gt(0.0) | (moved.is_zero() & last_moved.is_zero());
        let mut all = Refusals { steps: 0, turns: 0 };
        for lane in lanes::each((turns | !goes_on).to_bitmask() & lanes) {
            let step = Step { last_velocity: last_moved.lane(lane), velocity: moved.lane(lane), turn: turn[lane] };
            let refused = reversals[lane].check(step, &self.cadence);
            all.steps |= u64::from(refused.step) << lane;
            all.turns |= u64::from(refused.turn) << lane;
        }
        all
    }

    /// The four numbers of each one's [`Gait`](crate::agents::Gait), its radius against walls, and who needs more than those.
    #[inline(always)]
    fn gaits<S: Wide>(&self, simd: S, group: &Group) -> ([S::Floats; 4], S::Floats, Manners) {
        let is_usual = |own: &Vitals| {
            let flags = own.flags.difference(VitalFlags::DYING | VitalFlags::NO_TARGETING | VitalFlags::THROWN);
            self.cx.unit(own).walks_plainly & (flags == VitalFlags::PRESENT)
        };
        let first = &group.vitals[0];
        if group.vitals.iter().fold(true, |are_alike, own| are_alike & own.is_like(first)) && is_usual(first) {
            let [a, b, c, d]: [f32; 4] = bytemuck::cast(self.cx.unit(first).gait);
            let gait = [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
            return (gait, self.cx.unit(first).mobility.plain_radius().simd_into(simd), Manners::default());
        }
        let (mut gaits, mut radii, mut unusual) = ([&self.cx.unit(first).gait; MOST_LANES], [0.0; MOST_LANES], 0);
        for (lane, own) in group.vitals.iter().enumerate() {
            gaits[lane] = &self.cx.unit(own).gait;
            radii[lane] = self.cx.unit(own).mobility.plain_radius();
            // The presence of one whom the host moves does not follow from its body as that of others does.
            let is_seen_to = group.lanes >> lane & 1 != 0 || own.has(VitalFlags::HOST_MOVED);
            unusual |= u64::from(!is_usual(own) & is_seen_to) << lane;
        }
        (simd.gather_rows(|lane| gaits[lane], 0), simd.floats(&radii), Manners::of(self.cx, group, unusual))
    }

    /// Turns one who has a turning circle, and leaves it no plan but to go straight on.
    #[inline(always)]
    fn steer_wheels<S: Wide>(&self, group: &Group, lane: usize, last: &Walkers<S>, next: &mut Walkers<S>) {
        if group.plans[lane].flags.contains(PlanFlags::WATCHES) {
            return;
        }
        let planned = if self.courses[group.first + lane].walks() { last.planned.lane(lane) } else { Vec2::ZERO };
        let gear = if group.plans[lane].flags.contains(PlanFlags::REVERSES) { -1.0 } else { 1.0 };
        let motion = Motion { facing: last.facing.lane(lane) * gear, velocity: last.legs.lane(lane), planned };
        let radius = self.cx.unit(&group.vitals[lane]).turn_radius;
        let turned = motion.turned(radius, self.cadence.seconds, last.turn_step.lane(lane));
        next.facing = next.facing.change(1 << lane, |_, _| turned.facing * gear);
        next.legs = next.legs.change(1 << lane, |_, _| turned.velocity);
        next.planned = next.planned.change(1 << lane, |_, _| turned.planned);
    }

    /// Does for one lane what the vectors have left. Returns whether its body, which is not moved here, is under way.
    #[inline(never)]
    fn finish(&self, group: &mut Group, manners: &Manners, lane: usize, advice: Vec2) -> bool {
        let (own, body) = (&group.vitals[lane], &mut group.bodies[lane]);
        let stays = (manners.pinned | manners.host_moved) >> lane & 1 != 0;
        let goes_on = stays && self.stay(body, (manners.pinned >> lane & 1 == 0).then_some(advice));
        group.presences[lane] = Presence::of(own, self.cx.unit(own), body, &self.courses[group.first + lane]);
        goes_on
    }

    /// A smoothed speed follows large changes at once, and catches up with small ones in an agent's turns. Animation has
    /// less to do while it stays as it is.
    #[inline(always)]
    fn smooth<S: Wide>(&self, slot: usize, last: S::Floats, real: S::Floats, full: S::Floats) -> S::Floats {
        let (off, zero) = ((real - last).abs(), S::Floats::splat(last.token(), 0.0));
        let mut small = last;
        if self.cadence.is_turn(slot, self.cadence.usual) {
            small = (off.simd_gt(last * NEGLIGIBLE + STOPPED) | real.simd_le(STOPPED)).select(real, last);
        }
        let speed = off.simd_gt(full * SMALL_CHANGE).select(last + (real - last) * self.smoothing, small);
        speed.simd_gt(STOPPED).select(speed, zero)
    }

    /// Makes as much of a step at some velocity as the ground allows. Returns the velocity that this comes to.
    #[inline(always)]
    fn move_by<S: Wide>(
        &self,
        group: &Group,
        manners: &Manners,
        velocity: WidePoints<S>,
        walkers: &mut Walkers<S>,
    ) -> WidePoints<S> {
        let (simd, position) = (velocity.x.token(), walkers.position);
        let mut step = velocity * self.cadence.seconds;
        let far_out = max(position.x.abs(), position.y.abs()).simd_gt(FAR_OUT) & !step.is_zero();
        step = step.change(far_out.to_bitmask(), |lane, step| dither(position.lane(lane), step, self.cadence.now));
        let end = position + step;
        let bound = limits::COORDINATE;
        let mut arrived = Pairs { x: min(max(end.x, -bound), bound), y: min(max(end.y, -bound), bound) };
        if let Some(terrain) = self.cx.terrain {
            let (open, floor) = terrain.walk_on_plains::<S>(end, step, walkers.radius);
            let free = if self.cx.quick_paths { open & !manners.unusual } else { 0 };
            let mut heights = simd.mask(free).select(floor, walkers.height);
            arrived = arrived.change(group.lanes & !free & !manners.pinned, |lane, _| {
                let from = position.lane(lane);
                let end = self.cx.walk(&group.vitals[lane], Vec3::new(from.x, heights[lane], from.y), step.lane(lane));
                heights[lane] = end.y;
                end.xz()
            });
            walkers.height = heights;
        }
        walkers.position = arrived;
        Pairs::select((arrived - end).is_zero(), velocity, (arrived - position) * (1.0 / self.cadence.seconds))
    }

    /// For a body that is not moved here. If the host moves it, its velocity is the `advice` of what it should do, and its
    /// speed follows what the host has done. Returns whether it is still under way.
    #[inline(never)]
    fn stay(&self, body: &mut Body, advice: Option<Vec2>) -> bool {
        body.velocity = advice.unwrap_or_default();
        body.moved = Vec2::ZERO;
        if advice.is_none() {
            body.speed = 0.0;
        } else if self.ends_tick {
            let speed = body.speed + (math::min(body.travelled / self.cx.seconds, 100.0) - body.speed) * self.smoothing;
            body.speed = if speed > STOPPED { speed } else { 0.0 };
            body.travelled = 0.0;
        }
        body.velocity != Vec2::ZERO || body.speed != 0.0 || (advice.is_some() && body.travelled != 0.0)
    }
}

/// A step in whole units of the last place of a position. It is rounded up in so many steps that its mean is right.
fn dither(position: Vec2, step: Vec2, count: u32) -> Vec2 {
    // Multiples of the golden ratio are spread evenly over any run of steps.
    let threshold = math::fraction(u64::from(count.wrapping_mul(0x9e37_79b9)) << 32);
    let round = |at: f32, step: f32| {
        let unit = at.abs().next_up() - at.abs();
        if at.abs() > FAR_OUT { math::floor(step / unit + threshold) as f32 * unit } else { (at + step) - at }
    };
    Vec2::new(round(position.x, step.x), round(position.y, step.y))
}
