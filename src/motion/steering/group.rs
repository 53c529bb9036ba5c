//! Steers eight neighbouring agents at a time, if they just walk on or stand and fight.
//!
//! It gives the bits that [`Stage::steer`] gives, or else leaves the agent to that. Portable code does without it, so the
//! tests that compare vector widths hold the two together.

use super::{ARRIVE_SECONDS, BRACED, Chunk, PLANNED_BRAKING, Stage};
use crate::agents::{Body, Fight, FightFlags, Intent, IntentFlags, Unit, VitalFlags, Vitals, Walk};
use crate::column::CHUNK;
use crate::ground::Terrain;
use crate::lanes::{self, GROUP, Points, Quads, Words, max, min};
use crate::motion::Maneuver;
use crate::motion::avoid::Mover;
use crate::motion::steered::{HELD_UP, LEAST_LAG, WIDE};
use crate::motion::walking::BRAKING;
use crate::routes::{Routes, Walkers, Ways};
use crate::task::{Duty, Lock};
use crate::{EntityId, limits};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use glam::Vec3;
use std::mem::offset_of;

/// What steering reads of eight neighbouring slots.
struct Group<S: Simd> {
    first: usize,
    bodies: Words<S>,
    fights: Words<S>,
    locks: Words<S>,
    intents: Words<S>,
    maneuvers: Words<S>,
}

/// Eight of [`Errand`](crate::behaviour::errand::Errand).
struct Errands<S: Simd> {
    /// A bit for each lane that has one.
    lanes: u64,
    goal: Points<S>,
    height: f32x8<S>,
    stop: f32x8<S>,
    pace: f32x8<S>,
    /// The speed of the agent that the goal is, or 0.
    lead: f32x8<S>,
}

/// The directions and the speeds of those who walk.
struct Wishes<S: Simd> {
    lanes: u64,
    direction: Points<S>,
    speed: f32x8<S>,
}

#[inline(always)]
fn eight<T>(column: &[T], first: usize) -> &[T; GROUP] {
    column[first..].first_chunk().expect("a group is whole")
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    fn position(&self) -> Points<S> {
        self.bodies.points(offset_of!(Body, position))
    }

    #[inline(always)]
    fn velocity(&self) -> Points<S> {
        self.bodies.points(offset_of!(Body, velocity))
    }

    #[inline(always)]
    fn height(&self) -> f32x8<S> {
        self.bodies.float(offset_of!(Body, height))
    }

    /// The share of its speed that the ground under it leaves each of `lanes`.
    #[inline(always)]
    fn speed_shares(&self, terrain: &Terrain, unit: &Unit, lanes: u64) -> f32x8<S> {
        let (position, height) = (self.position(), self.height());
        let mut shares = [0.0; GROUP];
        for lane in lanes::each(lanes) {
            let feet = Vec3::new(position.x[lane], height[lane], position.y[lane]);
            shares[lane] = terrain.footing(unit.mobility).speed_at(feet);
        }
        f32x8::load_array(height.simd, shares)
    }

    #[inline(always)]
    fn held_ticks(&self) -> u32x8<S> {
        self.maneuvers.half(offset_of!(Maneuver, held_ticks))
    }

    #[inline(always)]
    fn fight_has(&self, flags: FightFlags) -> mask32x8<S> {
        self.fights.has_bits(offset_of!(Fight, flags), flags.bits())
    }

    #[inline(always)]
    fn has_duty(&self, duty: Duty) -> mask32x8<S> {
        self.locks.byte(offset_of!(Lock, duty)).simd_eq(u32::from(bytemuck::cast::<Duty, u8>(duty)))
    }

    #[inline(always)]
    fn intends(&self, walk: Walk) -> mask32x8<S> {
        self.intents.byte(offset_of!(Intent, goal)).simd_eq(u32::from(bytemuck::cast::<Walk, u8>(walk)))
    }
}

impl Stage<'_> {
    /// Takes a bit for each of 64 slots from `first`, and returns those that it has left to `steer`.
    #[inline(always)]
    pub(super) fn steer_groups<S: Simd>(&self, simd: S, chunk: &mut Chunk, first: usize, mut slots: u64) -> u64 {
        if simd.level().is_fallback() {
            return slots;
        }
        for group in 0..(self.vitals.len() - first).min(64) / GROUP {
            let lanes = slots >> (group * GROUP) & 0xff;
            if lanes != 0 {
                slots &= !(self.steer_group(simd, chunk, first + group * GROUP, lanes) << (group * GROUP));
            }
        }
        slots
    }

    /// Returns the lanes that it has seen to.
    #[inline(always)]
    fn steer_group<S: Simd>(&self, simd: S, chunk: &mut Chunk, first: usize, lanes: u64) -> u64 {
        let vitals = Words::of(simd, eight(self.vitals, first));
        let group = Group {
            first,
            bodies: Words::of(simd, eight(self.bodies, first)),
            fights: Words::of(simd, eight(self.fights, first)),
            locks: Words::of(simd, eight(self.locks, first)),
            intents: Words::of(simd, eight(self.intents, first)),
            maneuvers: Words::of(simd, eight(chunk.maneuvers, first % CHUNK)),
        };
        let unfit = VitalFlags::DYING | VitalFlags::INACTIVE | VitalFlags::HOST_MOVED | VitalFlags::ON_LINK;
        let plain = vitals.has_bits(offset_of!(Vitals, flags), VitalFlags::PRESENT.bits().into())
            & !vitals.has_bits(offset_of!(Vitals, flags), unfit.bits().into())
            & group.maneuvers.half(offset_of!(Maneuver, flags)).simd_eq(0)
            & !group.fight_has(FightFlags::RETURNING);
        let units = vitals.half(offset_of!(Vitals, unit)) + vitals.word(offset_of!(Vitals, variant));
        let teams = vitals.byte(offset_of!(Vitals, team));
        let (mut left, mut done) = (lanes & plain.to_bitmask(), 0);
        while left != 0 {
            let own = &eight(self.vitals, first)[left.trailing_zeros() as usize % GROUP];
            let alike = (units.simd_eq(own.unit_index() as u32) & teams.simd_eq(u32::from(own.team))).to_bitmask();
            if self.cx.unit(own).turn_radius == 0.0 {
                done |= self.steer_alike(chunk, &group, own, left & alike);
            }
            left &= !alike;
        }
        done
    }

    /// For lanes that all have the unit type and the team of `own`. Returns those that it has seen to.
    #[inline(always)]
    fn steer_alike<S: Simd>(&self, chunk: &mut Chunk, group: &Group<S>, own: &Vitals, lanes: u64) -> u64 {
        let (unit, at, simd) = (self.cx.unit(own), group.first % CHUNK, group.position().x.simd);
        let movers = chunk.movers[at..].first_chunk_mut::<GROUP>().expect("a group is whole");
        let mut routed = match self.cx.terrain_under(unit) {
            None => None,
            Some(terrain) => match chunk.routes.singles_mut(at) {
                Some(routes) => Some((terrain, Routes::new(simd, routes))),
                None => return 0,
            },
        };
        let (mut fighting, errands) = self.wants(group, unit, lanes);
        // One who only now stops to fight has a route and a maneuver to forget.
        for word in 0..size_of::<Maneuver>() / 4 {
            fighting &= group.maneuvers.word(4 * word).simd_eq(0).to_bitmask();
        }
        if let Some((_, routes)) = &routed {
            fighting &= routes.are_paused().to_bitmask();
        }

        let zero = Points::zero(simd);
        let mut wishes = Wishes { lanes: 0, direction: zero, speed: zero.x };
        if errands.lanes != 0 {
            wishes = self.walk_on(group, own, &errands, routed.as_mut(), movers);
            note_progress(group, &wishes, &mut chunk.maneuvers[at..]);
        }

        let (position, stands) = (group.position(), mask32x8::from_bitmask(simd, fighting));
        let either = |standing: f32, moving: f32| stands.select(f32x8::splat(simd, standing), moving.simd_into(simd));
        let (velocity, mass) = (Points::select(stands, zero, group.velocity()), either(BRACED * unit.mass, unit.mass));
        let direction = Points::select(stands, group.fights.points(offset_of!(Fight, last_known)), wishes.direction);
        let speed = stands.select(f32x8::splat(simd, Mover::WATCHING), wishes.speed);
        let team_bit = u32x8::splat(simd, own.team_bit()).bitcast();
        let motion = Quads::new([position.x, position.y, velocity.x, velocity.y]);
        let build = Quads::new([either(unit.radius, unit.squeezed_radius), mass, mass, team_bit]);
        let wish = Quads::new([team_bit, direction.x, direction.y, speed]);
        let done = fighting | wishes.lanes;
        for (lane, mover) in movers.iter_mut().enumerate() {
            if done >> lane & 1 != 0 {
                motion.store(lane, mover, offset_of!(Mover, position) / 4);
                build.store(lane, mover, offset_of!(Mover, radius) / 4);
                wish.store(lane, mover, offset_of!(Mover, team_bit) / 4);
            }
        }
        done
    }

    /// The commonest cases of [`Motives::want`](crate::behaviour::errand::Motives::want): the lanes that stand and fight,
    /// and the errands of those who go somewhere.
    #[inline(always)]
    fn wants<S: Simd>(&self, group: &Group<S>, unit: &Unit, lanes: u64) -> (u64, Errands<S>) {
        let Group { fights, locks, intents, .. } = group;
        let (simd, marching) = (group.position().x.simd, group.has_duty(Duty::MARCH));
        let (zero, armed) = (f32x8::splat(simd, 0.0), mask32x8::splat(simd, unit.combatant.is_armed()));
        let lanes = lanes & (group.has_duty(Duty::MOVE) | marching).to_bitmask();
        let moving = locks.word(offset_of!(Lock, move_to)).simd_ne(0);
        let held = moving | locks.word(offset_of!(Lock, chase)).simd_ne(0);

        let would_fight = (moving & locks.half(offset_of!(Lock, interruptible)).simd_ne(0))
            | (!moving & (held | intents.has_bits(offset_of!(Intent, flags), IntentFlags::ENGAGE.bits().into())))
            | group.fight_has(FightFlags::BREAKING);
        let engaged = fights.has_id(offset_of!(Fight, target)) & would_fight & (armed | !moving);
        let in_range = group.fight_has(FightFlags::IN_RANGE);
        let fighting = engaged & in_range & !group.fight_has(FightFlags::PURSUING);
        let closes_in = engaged
            & armed
            & (held | group.intends(Walk::TO_TARGET))
            & !(marching | group.fight_has(FightFlags::IN_RANGE | FightFlags::TOO_CLOSE))
            & fights.half(offset_of!(Fight, windup)).simd_eq(0);

        let (destination, stop) = (locks.points(offset_of!(Lock, destination)), locks.float(offset_of!(Lock, stop)));
        let is_in_slot = marching & (destination - group.position()).length().simd_le(stop);
        let obeys = !engaged & moving & !is_in_slot;
        let minds_tree = !(engaged | held | marching) & group.intends(Walk::TO_POINT);

        let ordered_pace = locks.half(Lock::PACE);
        let pace = held.select(ordered_pace, intents.half(offset_of!(Intent, pace)));
        let pace = pace.cast_signed().to_float::<f32x8<S>>() / Intent::FULL_PACE;
        let point = Points::select(held, destination, intents.points(offset_of!(Intent, point)));
        let height = held.select(locks.float(offset_of!(Lock, height)), intents.float(offset_of!(Intent, height)));
        let mut errands = Errands {
            lanes: lanes & (closes_in | obeys | minds_tree).to_bitmask(),
            goal: Points::select(closes_in, fights.points(offset_of!(Fight, last_known)), point),
            height,
            stop: (closes_in | marching).select(zero, held.select(stop, intents.float(offset_of!(Intent, stop)))),
            pace: (held & ordered_pace.simd_eq(0)).select(zero + 1.0, pace),
            lead: zero,
        };
        let follows = closes_in | (minds_tree & intents.has_id(offset_of!(Intent, follows)));
        if errands.lanes & follows.to_bitmask() != 0 {
            self.look_at_leaders(group.first, follows.to_bitmask(), closes_in.to_bitmask(), &mut errands);
        }
        (lanes & fighting.to_bitmask(), errands)
    }

    /// Fills in what errands take from the agents that they follow: their targets, for the lanes that `close_in`.
    #[inline(always)]
    fn look_at_leaders<S: Simd>(&self, first: usize, follows: u64, close_in: u64, errands: &mut Errands<S>) {
        let (fights, intents, simd) = (eight(self.fights, first), eight(self.intents, first), errands.lead.simd);
        let mut leaders = [&self.bodies[first]; GROUP];
        for lane in lanes::each(errands.lanes & follows) {
            let leader: EntityId = if close_in >> lane & 1 != 0 { fights[lane].target } else { intents[lane].follows };
            match Vitals::standing(self.vitals, leader) {
                Some(_) => leaders[lane] = &self.bodies[leader.slot()],
                None => errands.lanes &= !(1 << lane),
            }
        }
        let (leaders, follows) = (Words::gather(simd, leaders), mask32x8::from_bitmask(simd, follows));
        let keeps_up = follows & (leaders.points(offset_of!(Body, position)) - errands.goal).is_zero();
        errands.lead = keeps_up.select(leaders.float(offset_of!(Body, speed)), errands.lead);
        errands.height = follows.select(leaders.float(offset_of!(Body, height)), errands.height);
    }

    /// [`Stage::go`], for those who have some way to go and need no closer look at their routes.
    #[inline(always)]
    fn walk_on<S: Simd>(
        &self,
        group: &Group<S>,
        own: &Vitals,
        errands: &Errands<S>,
        routed: Option<&mut (&Terrain, Routes<S>)>,
        movers: &mut [Mover; GROUP],
    ) -> Wishes<S> {
        let (unit, offset) = (self.cx.unit(own), errands.goal - group.position());
        let (distance, full) = (offset.length(), errands.pace * unit.gait.speed);
        let straight = Points { x: offset.x / max(distance, 1e-6), y: offset.y / max(distance, 1e-6) };
        let mut speed = self.approach_speeds(unit, errands, distance);
        if let Some((terrain, routes)) = &routed {
            speed = routes.lead_round().select(full, speed);
            if terrain.changes_speeds {
                speed *= group.speed_shares(terrain, unit, errands.lanes);
            }
        }
        let goes_on = offset.dot(offset).simd_gt(errands.stop * errands.stop + 1e-6) & speed.simd_gt(0.0);
        let lanes = errands.lanes & goes_on.to_bitmask();
        let Some((terrain, routes)) = routed else { return Wishes { lanes, direction: straight, speed } };

        let walkers = Walkers {
            mobility: unit.mobility,
            position: group.position(),
            height: group.height(),
            goal: errands.goal,
            goal_height: errands.height,
            straight,
            distance,
            slowed: group.held_ticks().simd_ne(0),
            reviews: self.reviews(group.first),
            has_round: self.rounds[usize::from(own.team) % limits::TEAMS].is_some(),
        };
        let pages = movers.each_mut().map(|mover| &mut mover.page);
        let ways = routes.carry_on((terrain, self.navigation), &walkers, lanes, pages);
        Wishes { lanes: ways.lanes, direction: take(&ways, group.velocity(), speed), speed }
    }

    /// See [`Stage::approach_speed`].
    #[inline(always)]
    fn approach_speeds<S: Simd>(&self, unit: &Unit, errands: &Errands<S>, distance: f32x8<S>) -> f32x8<S> {
        let (full, left) = (errands.pace * unit.gait.speed, distance - errands.stop);
        let stoppable_squared = left * ((2.0 * PLANNED_BRAKING * BRAKING) * unit.gait.speed_step);
        let is_far = left.simd_ge(full * ARRIVE_SECONDS) & stoppable_squared.simd_ge(full * full * self.step_seconds);
        let closing = min(left * (1.0 / ARRIVE_SECONDS), (max(stoppable_squared, 0.0) / self.step_seconds).sqrt());
        is_far.select(full, min(full, closing + errands.lead))
    }
}

/// The directions of [`Steered::take`](crate::motion::steered::Steered::take).
#[inline(always)]
fn take<S: Simd>(ways: &Ways<S>, velocity: Points<S>, speed: f32x8<S>) -> Points<S> {
    let rounds_corner = !ways.wide.simd_eq(0.0);
    if !rounds_corner.any_true() {
        return ways.direction;
    }
    let lag = min(f32x8::splat(speed.simd, 1.0) - velocity.dot(ways.direction) / speed, 1.0);
    let wider = (ways.direction + ways.direction.perp() * (ways.wide * WIDE * lag)).normalized();
    Points::select(rounds_corner & lag.simd_gt(LEAST_LAG), wider, ways.direction)
}

/// See [`Steered::note_progress`](crate::motion::steered::Steered::note_progress).
#[inline(always)]
fn note_progress<S: Simd>(group: &Group<S>, wishes: &Wishes<S>, maneuvers: &mut [Maneuver]) {
    let is_held_up = group.bodies.float(offset_of!(Body, speed)).simd_lt(wishes.speed * HELD_UP);
    let before = group.held_ticks();
    let ticks = is_held_up.select((before + 1).min(u32::from(u16::MAX)), u32x8::splat(before.simd, 0));
    let changed = wishes.lanes & ticks.simd_ne(before).to_bitmask();
    let ticks = ticks.to_array();
    for lane in lanes::each(changed) {
        maneuvers[lane].held_ticks = ticks[lane] as u16;
    }
}
