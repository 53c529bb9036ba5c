//! Moves and turns each agent, by what steering wants and avoidance allows, and never into a wall.
//!
//! It goes through the index, eight agents at a time. Agents read each other only through their movers.
#![allow(unsafe_code)]

use super::Maneuver;
use super::avoid::{Advice, Candidates, Mover, Movers};
use super::large::FarPairs;
use super::solid::Solids;
use super::walking::{Group, Rates, SETTLED, STOPPED};
use crate::agents::{Activity, Agents, Body, Context, Crowd, Fight, System, VitalFlags, Vitals};
use crate::column::CHUNK;
use crate::lanes::{self, GROUP, Points, Quads, gather, max};
use crate::parallel::Scattered;
use crate::simd::{dispatch, prefetch};
use crate::spatial::Index;
use crate::spatial::index::NOBODY;
use crate::task::Lock;
use crate::{math, storage};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use glam::Vec2;
use std::ops::Range;

/// Each phase is a chain of roots and divisions. Doing one phase for this many groups at a time lets the chains overlap.
const BATCH: usize = 4;
/// Groups that one worker takes at a time.
const PART: usize = u64::BITS as usize;

#[derive(Default)]
pub(crate) struct Scratch {
    /// By slot, and then `Mover::FAR_AWAY`. That of an agent at rest lasts from tick to tick.
    pub movers: Vec<Mover>,
    /// A bit for each group of the index, unless it and all around it are at rest.
    busy: Vec<u64>,
    far: FarPairs,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        storage::bytes(&self.movers) + storage::bytes(&self.busy) + self.far.bytes()
    }
}

struct Stage<'a> {
    cx: &'a Context<'a>,
    rates: Rates,
    /// In the last step of a tick, the length of that.
    ends_tick: Option<f32>,
    activity: &'a Activity,
    index: &'a Index,
    far: &'a FarPairs,
    movers: &'a [Mover],
    maneuvers: &'a [Maneuver],
    vitals: &'a [Vitals],
    fights: &'a [Fight],
    locks: &'a [Lock],
    bodies: Scattered<'a, Body>,
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, scratch: &mut Scratch) {
    let steps = super::steps_in(cx.seconds);
    let step_cx = Context { seconds: cx.seconds / steps as f32, ..*cx };
    for step in 1..=steps {
        if step > 1 {
            crowd.build_index(cx.units, cx.workers);
            catch_up(crowd, &mut scratch.movers);
        }
        take_step(&step_cx, crowd, scratch, (step == steps).then_some(cx.seconds));
    }
}

/// Brings movers up to date after a step. What they want stays as it was.
fn catch_up(crowd: &Crowd, movers: &mut [Mover]) {
    for (mover, body) in movers.iter_mut().zip(crowd.agents.bodies.iter()) {
        mover.position = body.position;
        if mover.speed > 0.0 {
            mover.velocity = body.velocity;
        }
    }
}

fn take_step(cx: &Context, crowd: &mut Crowd, scratch: &mut Scratch, ends_tick: Option<f32>) {
    let System { agents, activity, index, .. } = crowd.for_system();
    let Agents { vitals, bodies, fights, locks, maneuvers, .. } = agents;
    if activity.awake.among(0..vitals.len()).next().is_none() {
        return;
    }
    let Scratch { movers, busy, far } = scratch;
    far.find(index, movers, vitals);
    let stage = Stage {
        cx,
        rates: Rates::new(cx.seconds),
        ends_tick,
        activity,
        index,
        far,
        movers,
        maneuvers,
        vitals,
        fights,
        locks,
        bodies: Scattered::new(bodies),
    };
    stage.find_busy(busy);
    cx.workers.for_each(busy.iter().enumerate().filter(|(_, busy)| **busy != 0), |(part, &busy)| {
        dispatch!(widest cx.level, simd => stage.move_part(simd, part * PART, busy));
    });
    cx.workers.for_each((0..vitals.len()).step_by(CHUNK), |first| {
        dispatch!(cx.level, simd => stage.move_fallen(simd, first));
    });
}

impl Stage<'_> {
    fn find_busy(&self, busy: &mut Vec<u64>) {
        let (awake, slots, groups) = (&self.activity.awake, self.vitals.len(), self.index.slots.len() / GROUP);
        busy.clear();
        storage::resize(busy, groups.div_ceil(PART), 0);
        let mut mark = |places: Range<usize>| {
            for group in places.start / GROUP..places.end.div_ceil(GROUP) {
                busy[group / PART] |= 1 << (group % PART);
            }
        };
        if awake.count(slots) >= slots / 2 {
            return mark(0..groups * GROUP);
        }
        mark(self.index.unlisted..groups * GROUP);
        let standing = awake.among(0..slots).filter(|&slot| self.vitals[slot].is_standing());
        let far = self.far.pairs.iter().filter(|pair| awake.has(pair.neighbour as usize));
        self.index.visit_around(standing.chain(far.map(|pair| pair.slot as usize)), mark);
    }

    #[inline(always)]
    fn move_part<S: Simd>(&self, simd: S, first: usize, busy: u64) {
        let (mut batch, mut count, mut candidates) = ([None; BATCH], 0, Candidates::default());
        for group in lanes::each(busy).map(|group| first + group) {
            let slots = self.index.slots.as_chunks::<GROUP>().0[group];
            if slots[0] == NOBODY {
                continue;
            }
            // Neighbours in the index lie far apart in the columns. Its arrays end with a group of padding.
            for &slot in &self.index.slots.as_chunks::<GROUP>().0[group + 1] {
                prefetch(self.bodies.address(slot as usize));
                prefetch(self.vitals.as_ptr().wrapping_add(slot as usize));
            }
            let padded = u32x8::load_array(simd, slots).min(self.vitals.len() as u32);
            let mut mover = Movers::gather(simd, self.movers, &padded.to_array());
            let watch = (mover.speed.simd_lt(0.0), mover.direction);
            (mover.direction, mover.speed) =
                (Points::select(watch.0, Points::zero(simd), watch.1), max(mover.speed, 0.0));
            // SAFETY: the index has each standing agent once, and this part of it is this thread's.
            let (mut lanes, enemies) = unsafe { self.load(simd, slots) };
            lanes.advice = candidates.advise(
                (self.index, self.movers),
                group * GROUP,
                &mover,
                (enemies, lanes.time_gap.simd_gt(0.0).any_true()),
            );
            if !self.far.pairs.is_empty() {
                lanes.advice.add_far(&mover, enemies, self.movers, (self.far, slots));
            }
            (lanes.direction, lanes.wanted_speed, lanes.watches, lanes.watched) =
                (mover.direction, mover.speed, watch.0, watch.1);
            lanes.crowded = if group * GROUP >= self.index.unlisted {
                0xff
            } else {
                lanes.advice.stacked.simd_gt(0.0).to_bitmask()
            };
            (batch[count], count) = (Some(lanes), count + 1);
            if count == BATCH {
                self.finish(&mut batch);
                count = 0;
            }
        }
        self.finish(&mut batch[..count]);
    }

    /// The dying slide to a stop, and the other slots that are not in the index come to rest.
    #[inline(always)]
    fn move_fallen<S: Simd>(&self, simd: S, first: usize) {
        let activity = self.activity;
        let runs = activity.awake.runs(first..self.vitals.len().min(first + CHUNK));
        let mut fallen =
            runs.filter(|run| !self.vitals[run.clone()].iter().all(Vitals::is_standing)).flatten().filter(|&slot| {
                let own = &self.vitals[slot];
                if !own.is_standing()
                    && !own.has(VitalFlags::DYING)
                    && activity.may_rest(self.cx.tick, slot)
                    && self.fights[slot].is_idle()
                {
                    activity.awake.remove(slot);
                }
                // SAFETY: this chunk of slots is this thread's.
                own.has(VitalFlags::DYING) && unsafe { self.bodies.item(slot) }.velocity != Vec2::ZERO
            });
        while let Some(slot) = fallen.next() {
            let mut slots = [slot as u32; GROUP];
            slots[1..].fill_with(|| fallen.next().map_or(NOBODY, |slot| slot as u32));
            // SAFETY: as above.
            self.finish(&mut [Some(unsafe { self.load(simd, slots) }.0)]);
        }
    }

    /// A group that wants nothing, and the teams that each of it attacks.
    ///
    /// # Safety
    /// No other thread may use the bodies of `slots` until the group is finished.
    #[inline(always)]
    unsafe fn load<S: Simd>(&self, simd: S, slots: [u32; GROUP]) -> (Group<S>, u32x8<S>) {
        let own = &self.vitals[slots[0] as usize];
        // SAFETY: the caller's promise.
        let (mut bodies, mut gaits) =
            ([unsafe { self.bodies.get(slots[0] as usize) }; GROUP], [&self.cx.unit(own).gait; GROUP]);
        let (mut enemies, mut radii) = ([0; GROUP], [1.0; GROUP]);
        let (mut present, mut plain, mut meets_solids) = (0, 0, 0);
        for (lane, &slot) in slots.iter().enumerate() {
            let Some(own) = self.vitals.get(slot as usize) else { break };
            let unit = self.cx.unit(own);
            // SAFETY: the caller's promise.
            bodies[lane] = unsafe { self.bodies.get(slot as usize) };
            gaits[lane] = &unit.gait;
            enemies[lane] = self.cx.enemies(own);
            radii[lane] = unit.radius;
            present |= 1 << lane;
            plain |= u64::from(unit.walks_plainly & !own.has(VitalFlags::HOST_MOVED | VitalFlags::ON_LINK)) << lane;
            meets_solids |= u64::from(unit.meets_solids) << lane;
        }
        let (mut host_moved, mut driven, mut pinned, mut wheeled, mut time_gaps) = (0, 0, 0, 0, [0.0; GROUP]);
        for lane in lanes::each(present & !plain) {
            let own = &self.vitals[slots[lane] as usize];
            let unit = self.cx.unit(own);
            time_gaps[lane] = unit.time_gap;
            wheeled |= u64::from(unit.turn_radius > 0.0) << lane;
            host_moved |= u64::from(own.has(VitalFlags::HOST_MOVED)) << lane;
            driven |= u64::from(unit.root_motion) << lane;
            pinned |= u64::from(unit.footprint.is_some() || own.has(VitalFlags::ON_LINK)) << lane;
        }
        let ([x, y, velocity_x, velocity_y], [facing_x, facing_y, speed, height]) =
            (gather(simd, bodies, 0), gather(simd, bodies, 4));
        let [full_speed, speed_step, turn_x, turn_y] = gather(simd, gaits, 0);
        let (zero, no) = (Points::zero(simd), mask32x8::splat(simd, false));
        let group = Group {
            slots,
            present,
            plain,
            host_moved,
            driven: driven & !host_moved,
            meets_solids,
            pinned,
            wheeled,
            time_gap: f32x8::load_array(simd, time_gaps),
            crowded: 0,
            height,
            position: Points { x, y },
            velocity: Points { x: velocity_x, y: velocity_y },
            facing: Points { x: facing_x, y: facing_y },
            speed,
            radius: f32x8::load_array(simd, radii),
            full_speed,
            speed_step,
            turn_step: Points { x: turn_x, y: turn_y },
            direction: zero,
            wanted_speed: zero.x,
            watches: no,
            watched: zero,
            advice: Advice::none(simd),
            planned: zero,
            drifts: no,
            moved: zero,
            unchanged: no,
        };
        (group, u32x8::load_array(simd, enemies))
    }

    #[inline(always)]
    fn finish<S: Simd>(&self, batch: &mut [Option<Group<S>>]) {
        for group in batch.iter_mut().flatten() {
            group.advice.push = group.advice.push.change(group.crowded & group.present, |lane, push| {
                // Agents on one spot have no direction to be pushed apart in.
                let (slot, cx) = (group.slots[lane] as usize, self.cx);
                push + math::in_disc(cx.random(self.vitals[slot].id(slot), cx.tick, 0)) * group.radius[lane]
            });
            group.plan(self.rates);
            let slots = group.slots;
            group.steer_wheeled(self.cx.seconds, |lane| self.cx.unit(&self.vitals[slots[lane] as usize]).turn_radius);
        }
        for group in batch.iter_mut().flatten() {
            let (slots, solids) = (group.slots, Solids::new(self.cx, self.index, self.vitals));
            let position = |slot: usize| self.movers[slot].position;
            let walk = |lane: usize, from, step| self.cx.walk(&self.vitals[slots[lane] as usize], from, step);
            group.step(
                (self.cx, self.rates),
                &|lane, from, step| solids.sweep(slots[lane] as usize, from, step, position),
                walk,
            );
        }
        for group in batch.iter_mut().flatten() {
            group.face();
        }
        for group in batch.iter().flatten() {
            self.store(group);
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&self, group: &Group<S>) {
        let (cx, activity) = (self.cx, self.activity);
        // No subset of such light touches adds up to a push, so it stays at rest when a neighbour goes.
        let untouched = (group.advice.pressure * (2.0 * self.index.largest_radius)).simd_lt(0.5 * SETTLED);
        let still = (group.unchanged & untouched).to_bitmask() & !(group.host_moved | group.crowded) | group.pinned;
        let motion = Quads::new([group.position.x, group.position.y, group.velocity.x, group.velocity.y]);
        let stance = Quads::new([group.facing.x, group.facing.y, group.speed, group.height]);
        let own_legs = group.present & !(group.pinned | group.host_moved);
        for lane in 0..GROUP {
            if own_legs >> lane & 1 != 0 {
                // SAFETY: whoever loaded the group promised that its bodies are this thread's.
                let body = unsafe { self.bodies.item(group.slots[lane] as usize) };
                motion.store(lane, body, 0);
                stance.store(lane, body, 4);
            }
        }
        for lane in lanes::each(group.present & !own_legs) {
            // SAFETY: as above.
            let body = unsafe { self.bodies.item(group.slots[lane] as usize) };
            if group.pinned >> lane & 1 != 0 {
                body.velocity = Vec2::ZERO;
                body.speed = 0.0;
            } else {
                self.follow_host(body, math::limit(group.moved.lane(lane), group.full_speed[lane]));
            }
        }
        // One who wants to walk is awake already.
        let walking = group.wanted_speed.simd_gt(0.0).to_bitmask() & !still;
        for lane in lanes::each(group.present & !walking) {
            let slot = group.slots[lane] as usize;
            if still >> lane & 1 == 0 {
                activity.awake.add(slot);
            } else if self.ends_tick.is_some()
                && activity.may_rest(cx.tick, slot)
                && self.fights[slot].is_idle()
                && !self.locks[slot].is_held()
                && self.maneuvers[slot].is_idle()
            {
                activity.awake.remove(slot);
            }
        }
    }

    /// For an agent that the host moves: `velocity` is what it should do, and its speed follows what the host has done.
    #[inline(never)]
    fn follow_host(&self, body: &mut Body, velocity: Vec2) {
        body.velocity = velocity;
        if let Some(seconds) = self.ends_tick {
            let speed = body.speed + (math::min(body.travelled / seconds, 100.0) - body.speed) * self.rates.smoothing;
            body.speed = if speed > STOPPED { speed } else { 0.0 };
            body.travelled = 0.0;
        }
    }
}
