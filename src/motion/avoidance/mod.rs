//! Gives each agent whose turn it is a [`Plan`] that keeps it clear of its neighbours.
//!
//! It goes through the index, so that those who plan together have the same neighbours. An agent waits for longer the
//! calmer it is around it, and whoever disturbs it cuts its wait short.
#![allow(unsafe_code)]

mod contacts;
mod planning;

use super::presence::Presences;
use super::solid::Solids;
use super::walking::accelerate;
use super::{Cadence, Maneuver, Plan, PlanFlags, Presence};
use crate::agents::{Body, Context, VitalFlags, Vitals};
use crate::column::Wait;
use crate::lanes::{self, MOST_LANES, Pairs, Records, Wide, WidePoints, max};
use crate::parallel::{Scattered, Spares};
use crate::simd::{dispatch, prefetch};
use crate::spatial::{Index, Neighbours};
use crate::{math, storage};
use bytemuck::Zeroable;
use contacts::{Askers, Contact, Survey};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3Swizzles};
use planning::{Planners, Plans};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Places that one worker takes at a time.
const PART: usize = 1024;
/// An agent looks ahead for so many seconds, and so many metres all round.
const LOOK_SECONDS: f32 = 0.27;
const MARGIN: f32 = 0.2;
/// The most metres that anyone looks ahead.
const FARTHEST_LOOK: f32 = 3.0;
/// The share of an agent's course in the velocity that it looks along. The rest is what its legs are doing.
const LOOK_ALONG_COURSE: f32 = 0.3;
/// Someone with less than this share of its mass it walks through.
const IN_THE_WAY: f32 = 0.42;
/// Seconds for which one who is held up looks for a way round.
const PATIENCE: f32 = 5.6;
/// A change of this share of its full speed surprises those behind it.
const SURPRISE: f32 = 0.12;
/// With more neighbours than this for each one of the usual size that it covers, an agent minds only those it touches.
const MOST_NEIGHBOURS: usize = 32;
const USUAL_RADIUS: f32 = 0.6;
/// A step longer than this share of an agent's radius could take it through someone.
const LEAP: f32 = 0.4;
/// So could any step, once it overlaps someone by this share.
const SQUEEZED: f32 = 0.15;
/// A wall that changes a step by less than this share has not turned it aside.
const DEFLECTED: f32 = 0.01;
/// It looks for walls so many seconds ahead, and meets one at no more than so many metres a second.
const WALL_SECONDS: f32 = 0.15;
const INTO_WALL: f32 = 0.7;
/// Radii a second at which those on one spot are scattered.
const SCATTER: f32 = 15.0;

#[derive(Default)]
pub(super) struct Scratch {
    neighbours: Neighbours,
    contacts: Vec<Contact>,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        self.neighbours.bytes() + storage::bytes(&self.contacts)
    }
}

/// What avoidance reads.
pub(super) struct Stage<'a> {
    pub cx: &'a Context<'a>,
    pub cadence: Cadence,
    pub index: &'a Index,
    pub presences: &'a [Presence],
    pub vitals: &'a [Vitals],
    pub bodies: &'a [Body],
    pub maneuvers: &'a [Maneuver],
    pub waits: &'a [Wait],
    /// By slot. It is set for those who should not wait for long.
    pub disturbed: &'a [AtomicBool],
}

/// Agents who plan together. The lanes that are left over repeat the first.
#[derive(Clone, Copy)]
struct Group {
    lanes: u64,
    places: [u32; MOST_LANES],
    slots: [u32; MOST_LANES],
}

impl Stage<'_> {
    pub fn run(&self, loose_ones_plan: bool, plans: &mut [Plan], spares: &Spares<Scratch>) {
        let plans = &Scattered::new(plans);
        let first = if loose_ones_plan { 0 } else { self.index.loose_count() };
        self.cx.workers.for_each(self.index.slots()[first..].chunks(PART).enumerate(), |(part, slots)| {
            let mut due = [0; PART];
            let mut count = 0;
            for (&slot, place) in slots.iter().zip((first + part * PART) as u32..) {
                due[count % PART] = place;
                count += usize::from(self.waits.get(slot as usize) == Some(&Wait::NOW));
            }
            if count > 0 {
                spares.with(|scratch| dispatch!(widest self.cx.level, simd => self.plan_all(simd, &due[..count], plans, scratch)));
            }
        });
    }

    #[inline(always)]
    fn plan_all<S: Wide>(&self, simd: S, places: &[u32], plans: &Scattered<Plan>, scratch: &mut Scratch) {
        let all_slots = self.index.slots();
        for (at, own) in places.chunks(S::LANES).enumerate() {
            // Neighbours in the index lie far apart in the columns.
            for &place in places.iter().skip((at + 1) * S::LANES).take(S::LANES) {
                let slot = all_slots[place as usize] as usize;
                prefetch(plans.address(slot));
                prefetch(&self.bodies[slot]);
                prefetch(&self.vitals[slot]);
                prefetch(&self.presences[slot]);
                prefetch(&self.maneuvers[slot]);
            }
            let mut group = Group { lanes: (1 << own.len()) - 1, places: [0; MOST_LANES], slots: [0; MOST_LANES] };
            for lane in 0..S::LANES {
                group.places[lane] = *own.get(lane).unwrap_or(&own[0]);
                group.slots[lane] = all_slots[group.places[lane] as usize];
            }
            let mut rows = [Plan::zeroed(); MOST_LANES];
            for (row, &slot) in rows[..S::LANES].iter_mut().zip(&group.slots) {
                // SAFETY: the index has each agent once, and these places are this thread's.
                *row = *unsafe { plans.get(slot as usize) };
            }
            self.plan_group(simd, &group, &mut rows, scratch);
            for (&slot, plan) in group.slots.iter().zip(rows).take(own.len()) {
                // SAFETY: as above.
                *unsafe { plans.item(slot as usize) } = plan;
            }
        }
    }

    #[inline(always)]
    fn plan_group<S: Wide>(&self, simd: S, group: &Group, rows: &mut [Plan; MOST_LANES], scratch: &mut Scratch) {
        let (planners, mut askers) = self.load(simd, group, rows);
        let Planners { own, legs, time_gap, .. } = planners;
        let ahead = (legs * (1.0 - LOOK_ALONG_COURSE) + own.direction * (own.speed * LOOK_ALONG_COURSE)) * LOOK_SECONDS;
        let kept_gap = lanes::min(own.speed * time_gap, FARTHEST_LOOK);
        let ahead = Pairs::select(kept_gap.simd_gt(0.0), own.direction * kept_gap, ahead);
        let ahead = ahead.limit(S::Floats::splat(simd, FARTHEST_LOOK));
        let look = ahead.length();
        askers.falloff = S::Floats::splat(simd, 1.0) / (look + MARGIN);
        askers.density_range = time_gap.simd_gt(0.0).any_true().then_some(own.radius * 2.0 + max(kept_gap, 0.75));

        let Scratch { neighbours, contacts } = scratch;
        let in_the_way = (0..S::LANES).fold(0, |lanes, lane| {
            lanes | u64::from(self.presences[group.slots[lane] as usize].is_in_the_way()) << lane
        });
        let lanes = group.lanes & in_the_way;
        let (centres, reach) = (own.position + ahead * 0.5, own.radius + look * 0.5 + MARGIN);
        let heaped = self.find_neighbours(group, lanes, &own, centres, reach, neighbours);
        let contacts = self.list_contacts::<S>(group, neighbours, contacts);
        let survey = self.survey(group, &askers, contacts);
        let plans = planners.plan(
            &self.cadence,
            &survey,
            contacts,
            #[inline(always)]
            |velocity| self.brake_for_walls(group, &planners, velocity),
        );

        let was_new = mask_of(simd, rows, PlanFlags::NEW);
        store(&plans, &survey, rows);
        let scattered = (heaped | survey.is_stacked.to_bitmask()) & group.lanes;
        for lane in lanes::each(scattered) {
            // Agents on one spot have no direction to be pushed apart in.
            let slot = group.slots[lane] as usize;
            let dice = self.cx.random(self.vitals[slot].id(slot), self.cadence.now, 0);
            rows[lane].push += math::in_disc(dice) * (SCATTER * own.radius[lane]);
            rows[lane].period = self.cadence.short;
        }
        self.mind_solids(group, heaped, &planners, &survey, &plans, rows);

        let moves = !(plans.velocity.is_zero() & plans.push.is_zero() & legs.is_zero()) | was_new;
        let change = plans.velocity - planners.last.velocity;
        let sets_off = planners.last.velocity.is_zero() & !plans.velocity.is_zero();
        let is_deflected = (own.velocity - legs - planners.last.push).length().simd_gt(planners.full_speed * SURPRISE);
        let surprises = sets_off | is_deflected | change.length().simd_gt(planners.full_speed * SURPRISE);
        self.disturb::<S>(contacts, (moves.to_bitmask() | scattered) as u16, surprises.to_bitmask() as u16);
    }

    #[inline(always)]
    fn load<S: Wide>(&self, simd: S, group: &Group, plans: &[Plan; MOST_LANES]) -> (Planners<S>, Askers<S>) {
        let own = Presences::gather(simd, self.presences, &group.slots);
        let [_, _, legs_x, legs_y] = simd.gather_rows(|lane| &self.bodies[group.slots[lane] as usize], 0);
        let [mut full_speed, mut speed_step, mut time_gap, mut wall_radius, mut in_the_way, mut held] =
            [[0.0; MOST_LANES]; 6];
        let mut enemies = [0; MOST_LANES];
        for (lane, &slot) in group.slots[..S::LANES].iter().enumerate() {
            let vitals = &self.vitals[slot as usize];
            let unit = self.cx.unit(vitals);
            full_speed[lane] = unit.gait.speed;
            speed_step[lane] = unit.gait.speed_step;
            time_gap[lane] = unit.time_gap;
            wall_radius[lane] = unit.mobility.plain_radius();
            // Nobody can push one whom the host moves, but it is still told to go round others.
            in_the_way[lane] = if vitals.has(VitalFlags::HOST_MOVED) { 0.0 } else { IN_THE_WAY };
            held[lane] = self.maneuvers[slot as usize].held_ticks.into();
            enemies[lane] = self.cx.enemies(vitals);
        }
        let [velocity_x, velocity_y, push_x, push_y] = simd.gather_rows(|lane| &plans[lane], 0);
        let [facing_x, facing_y, _, period] = simd.gather_rows(|lane| &plans[lane], 4);
        let planners = Planners {
            own,
            legs: Pairs { x: legs_x, y: legs_y },
            full_speed: simd.floats(&full_speed),
            speed_step: simd.floats(&speed_step),
            time_gap: simd.floats(&time_gap),
            wall_radius: simd.floats(&wall_radius),
            is_eager: simd.floats(&held).simd_lt(PATIENCE / self.cx.seconds),
            watches: mask_of(simd, plans, PlanFlags::WATCHES),
            last: Plans {
                velocity: Pairs { x: velocity_x, y: velocity_y },
                push: Pairs { x: push_x, y: push_y },
                facing: Pairs { x: facing_x, y: facing_y },
                on_perp_side: mask_of(simd, plans, PlanFlags::PERP_SIDE),
                has_rocked: mask_of(simd, plans, PlanFlags::ROCKED),
                period: period.to_bits(),
            },
        };
        let askers = Askers {
            presses: mask_of(simd, plans, PlanFlags::PRESSES),
            is_wary: mask_of(simd, plans, PlanFlags::WARY),
            own,
            enemies: simd.words(&enemies),
            in_the_way: simd.floats(&in_the_way),
            falloff: S::Floats::splat(simd, 0.0),
            density_range: None,
        };
        (planners, askers)
    }

    /// Bounds the work in a throng, where an agent minds only those it touches. Returns the lanes that are in a heap, and do
    /// not even see all of those.
    #[inline(always)]
    fn find_neighbours<S: Wide>(
        &self,
        group: &Group,
        lanes: u64,
        own: &Presences<S>,
        mut centres: WidePoints<S>,
        mut reach: S::Floats,
        found: &mut Neighbours,
    ) -> u64 {
        let size = max(own.radius * (1.0 / USUAL_RADIUS), 1.0);
        let most = size * size * MOST_NEIGHBOURS as f32;
        let mut thronged = 0;
        loop {
            self.index.find_neighbours::<S>(&group.places, centres, reach, lanes, found);
            let counts = found.counts();
            if counts.iter().all(|&count| count <= MOST_NEIGHBOURS) {
                return 0;
            }
            let too_many = lanes::select(lanes, |lane| counts[lane] > most[lane] as usize);
            if too_many & !thronged == 0 {
                lanes::each(too_many).for_each(|lane| found.truncate(lane, most[lane] as usize));
                return too_many;
            }
            thronged = too_many;
            let is_thronged = reach.token().mask(thronged);
            centres = Pairs::select(is_thronged, own.position, centres);
            reach = is_thronged.select(own.radius, reach);
        }
    }

    /// Where a lane has run out of neighbours, it has its own slot.
    #[inline(always)]
    fn list_contacts<'a, S: Wide>(
        &self,
        group: &Group,
        neighbours: &mut Neighbours,
        contacts: &'a mut Vec<Contact>,
    ) -> &'a mut [Contact] {
        let lists = neighbours.padded::<S>(&group.places);
        let rounds = lists[0].len();
        if contacts.len() < rounds {
            storage::resize(contacts, rounds.max(MOST_NEIGHBOURS), Contact::default());
        }
        let (contacts, all_slots) = (&mut contacts[..rounds], self.index.slots());
        for (round, contact) in contacts.iter_mut().enumerate() {
            for lane in 0..S::LANES {
                contact.slots[lane] = all_slots[lists[lane][round] as usize];
            }
        }
        contacts
    }

    #[inline(always)]
    fn survey<S: Wide>(&self, group: &Group, askers: &Askers<S>, contacts: &mut [Contact]) -> Survey<S> {
        let simd = askers.falloff.token();
        let own_slots = simd.words(&group.slots);
        for contact in contacts.iter_mut() {
            let others = Presences::gather(simd, self.presences, &contact.slots);
            contact.measure(askers, &others, simd.words(&contact.slots).simd_ne(own_slots));
        }
        Survey::of(askers, contacts)
    }

    /// One who would soon be stopped by a wall slows down before it, which gives those behind it time to do so too.
    #[inline(always)]
    fn brake_for_walls<S: Wide>(
        &self,
        group: &Group,
        planners: &Planners<S>,
        velocity: WidePoints<S>,
    ) -> WidePoints<S> {
        let Some(terrain) = self.cx.terrain else { return velocity };
        let step = velocity * WALL_SECONDS;
        let (open, _) = terrain.walk_on_plains::<S>(planners.own.position + step, step, planners.wall_radius);
        let open = if self.cx.quick_paths { open } else { 0 };
        velocity.change(group.lanes & !open & !velocity.is_zero().to_bitmask(), |lane, velocity| {
            let (slot, step) = (group.slots[lane] as usize, velocity * WALL_SECONDS);
            let lost = (step - self.walled(slot, step)) / WALL_SECONDS;
            velocity - (lost - lost.clamp_length_max(INTO_WALL))
        })
    }

    /// One who is so fast or so hard pushed that it could pass through something solid is stopped there, step by step.
    #[inline(always)]
    fn mind_solids<S: Wide>(
        &self,
        group: &Group,
        heaped: u64,
        planners: &Planners<S>,
        survey: &Survey<S>,
        plans: &Plans<S>,
        rows: &mut [Plan; MOST_LANES],
    ) {
        let (seconds, radius) = (self.cadence.seconds, planners.own.radius);
        let velocity = accelerate::<S>(planners.legs, plans.velocity, planners.speed_step) + plans.push;
        let speed = velocity.length();
        let outruns_look = (speed * (2.0 * self.cadence.usual as f32 * seconds)).simd_gt(FARTHEST_LOOK);
        let is_forced = (speed * seconds).simd_gt(radius * LEAP)
            | (survey.least_gap.simd_lt(radius * -SQUEEZED) & !velocity.is_zero());
        // All of a heap is flung about, and a look for solids would find no more of it than the survey has.
        let endangered = (is_forced & survey.sees_solid).to_bitmask() | outruns_look.to_bitmask() & !heaped;
        for lane in lanes::each(endangered & group.lanes) {
            let (step, plan) = (velocity.lane(lane) * seconds, &mut rows[lane]);
            let allowed = self.sweep(group.slots[lane] as usize, step);
            if allowed != step {
                plan.velocity = allowed / seconds;
                plan.push = Vec2::ZERO;
                plan.flags.insert(PlanFlags::COLLIDED);
            }
            plan.period = 1;
        }
    }

    /// As much of a step as solids allow. It is none if a wall would turn that back into them.
    #[inline(never)]
    fn sweep(&self, slot: usize, step: Vec2) -> Vec2 {
        let solids = Solids { index: self.index, presences: self.presences, unyielding: 0 };
        let allowed = solids.sweep(slot, step);
        let made = self.walled(slot, allowed);
        let is_wedged = made.distance(allowed) > DEFLECTED * step.length() && solids.sweep(slot, made) != made;
        if is_wedged { Vec2::ZERO } else { allowed }
    }

    /// What walls leave of a step.
    #[inline(always)]
    fn walled(&self, slot: usize, step: Vec2) -> Vec2 {
        let feet = self.bodies[slot].feet();
        self.cx.walk(&self.vitals[slot], feet, step).xz() - feet.xz()
    }

    /// Tells those whom a lane that `moves` is about to touch, and those who follow one that `surprises` them.
    #[inline(always)]
    fn disturb<S: Wide>(&self, contacts: &[Contact], moves: u16, surprises: u16) {
        // One loop takes several contacts, since its end is always mispredicted.
        for contacts in contacts.chunks(u64::BITS as usize / S::LANES) {
            let told = |contact: &Contact| u64::from(contact.touched & moves | contact.followers & surprises);
            for bit in lanes::each(contacts.iter().rev().fold(0, |bits, contact| bits << S::LANES | told(contact))) {
                self.disturbed[contacts[bit / S::LANES].slots[bit % S::LANES] as usize].store(true, Relaxed);
            }
        }
    }
}

#[inline(always)]
fn mask_of<S: Wide>(simd: S, plans: &[Plan; MOST_LANES], flag: PlanFlags) -> S::Mask {
    let [_, _, flags, _] = simd.gather_rows(|lane| &plans[lane], 4);
    (flags.to_bits() & flag.bits()).simd_ne(0)
}

#[inline(always)]
fn store<S: Wide>(plans: &Plans<S>, survey: &Survey<S>, rows: &mut [Plan; MOST_LANES]) {
    let simd = plans.period.token();
    let flag =
        |is_set: S::Mask, flag: PlanFlags| is_set.select(S::Words::splat(simd, flag.bits()), S::Words::splat(simd, 0));
    let [_, _, last_flags, _] = simd.gather_rows(|lane| &rows[lane], 4);
    let flags = (last_flags.to_bits() & PlanFlags::STEERED.bits())
        | flag(plans.on_perp_side, PlanFlags::PERP_SIDE)
        | flag(plans.has_rocked, PlanFlags::ROCKED)
        | flag(survey.meets_oncoming, PlanFlags::MEETS_ONCOMING)
        | flag(survey.meets_solid, PlanFlags::MEETS_SOLID);
    let front = Records::<S>::new([plans.velocity.x, plans.velocity.y, plans.push.x, plans.push.y]);
    let back = Records::<S>::new([
        plans.facing.x,
        plans.facing.y,
        S::Floats::from_bits(flags),
        S::Floats::from_bits(plans.period),
    ]);
    for (lane, row) in rows[..S::LANES].iter_mut().enumerate() {
        front.store(lane, row, 0);
        back.store(lane, row, 4);
    }
}
