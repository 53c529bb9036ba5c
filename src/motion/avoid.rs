//! Looks at each agent's neighbours, and works out four things:
//!
//! - *room*: how fast it may go without running into whoever is ahead. Agents queue, so a crush builds no pressure;
//! - *swerve*: a sideways velocity that takes it past those it is about to meet;
//! - *push*: its share of the way out of any overlap;
//! - *pressure*: how hemmed in it is.
//!
//! The lanes of a vector are eight agents, and each adds up its own neighbours in the order in which the index lists
//! them. So the sums are the same at any vector width.

use super::large::FarPairs;
use crate::lanes::{self, GROUP, Points, gather};
use crate::simd::prefetch;
use crate::spatial::Index;
use crate::spatial::index::{LOOK_AHEAD, NOBODY, STOREY};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use glam::Vec2;
use std::ops::Range;

/// What steering tells avoidance about an agent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Mover {
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    /// Against enemies, and against friends.
    pub mass: f32,
    pub friendly_mass: f32,
    pub team_bit: u32,
    /// Where it wants to go, and how fast. With the speed `WATCHING` it stands, and this is a point to look at.
    pub direction: Vec2,
    pub speed: f32,
    /// The page of a flow field that it last read. It only saves a search.
    pub page: u32,
}

/// As much of a mover as its neighbours mind: the first eight words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Presence([f32; 8]);

impl Presence {
    #[inline(always)]
    fn of(mover: &Mover) -> Self {
        bytemuck::pod_read_unaligned(&bytemuck::bytes_of(mover)[..size_of::<Self>()])
    }
}

impl Mover {
    pub const WATCHING: f32 = -1.0;
    /// Follows the last slot, and stands in for the neighbours that an agent lacks.
    pub const FAR_AWAY: Self = Self {
        position: Vec2::splat(1e9),
        velocity: Vec2::ZERO,
        radius: 1.0,
        mass: 1.0,
        friendly_mass: 1.0,
        team_bit: 0,
        direction: Vec2::ZERO,
        speed: 0.0,
        page: 0,
    };
}

/// The movers of a group.
#[derive(Clone, Copy)]
pub(super) struct Movers<S: Simd> {
    pub position: Points<S>,
    pub velocity: Points<S>,
    pub radius: f32x8<S>,
    pub mass: f32x8<S>,
    pub friendly_mass: f32x8<S>,
    pub team_bit: u32x8<S>,
    pub direction: Points<S>,
    pub speed: f32x8<S>,
}

impl<S: Simd> Movers<S> {
    #[inline(always)]
    pub fn gather(simd: S, movers: &[Mover], slots: &[u32; GROUP]) -> Self {
        let mut rows = [&movers[slots[0] as usize]; GROUP];
        for lane in 1..GROUP {
            rows[lane] = &movers[slots[lane] as usize];
        }
        let [x, y, speed, _] = gather(simd, rows, 8);
        Self { direction: Points { x, y }, speed, ..Self::presences(simd, rows) }
    }

    /// With no direction and no speed.
    #[inline(always)]
    fn presences<T: Pod>(simd: S, rows: [&T; GROUP]) -> Self {
        let [x, y, velocity_x, velocity_y] = gather(simd, rows, 0);
        let [radius, mass, friendly_mass, team_bit] = gather(simd, rows, 4);
        Self {
            position: Points { x, y },
            velocity: Points { x: velocity_x, y: velocity_y },
            radius,
            mass,
            friendly_mass,
            team_bit: team_bit.bitcast(),
            direction: Points::zero(simd),
            speed: f32x8::splat(simd, 0.0),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Advice<S: Simd> {
    pub room: f32x8<S>,
    pub swerve: Points<S>,
    pub push: Points<S>,
    /// How many listed agents are on one spot with it.
    pub stacked: f32x8<S>,
    /// The sum of its pushes, each as a share of the distance.
    pub pressure: f32x8<S>,
    /// The part of that which comes from those who make way for it.
    pub wading: f32x8<S>,
    /// Agents a square metre, of those ahead who go its way. It is worked out only if some of the group keep a time gap.
    pub density: f32x8<S>,
}

impl<S: Simd> Advice<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = Points::zero(simd);
        Self {
            room: zero.x,
            swerve: zero,
            push: zero,
            stacked: zero.x,
            pressure: zero.x,
            wading: zero.x,
            density: zero.x,
        }
    }
}

// These were tuned together on the scenes in `content/crowds`.

/// The gap to the agent ahead is closed at this rate a second.
const HEADWAY: f32 = 3.85;
/// The gap is measured to this share of their two radii, so a queue stands shoulder to shoulder.
const STANDOFF: f32 = 0.91;
/// Someone is ahead when nearer to the agent's line than this share of their two radii.
const LANE: f32 = 0.65;
/// Metres that the gap ahead counts as wider for each metre that the other is off the line.
const GLANCING: f32 = 0.57;
/// Someone who would take more than this share of a push is in the way. Lighter ones are walked through.
const IN_THE_WAY: f32 = 0.3;
/// Agents aim to pass at this multiple of their two radii, squared.
const CLEARANCE: f32 = 1.17;
/// Those who meet nearly head-on both keep right.
const KEEP_RIGHT: f32 = 0.35;
/// Density is measured to this many times their two radii on either side.
const DENSITY_LANE: f32 = 1.5;
/// Within this share of their two radii, squared, a push is too short to part two agents.
const ONE_SPOT: f32 = 0.002;
const TINY: f32 = 1e-9;

/// Candidates that are sifted at a time: one for each bit of a lane's mask.
const BATCH: usize = 64;

/// Listed agents that may be near a group. There is room for a last copy to run over.
pub(super) struct Candidates {
    /// The last stands in for the neighbours that an agent lacks.
    presences: [Presence; BATCH + 1],
    /// Only if the index has levels.
    y: [f32; BATCH + GROUP],
    slots: [u32; BATCH + GROUP],
    count: usize,
}

impl Default for Candidates {
    fn default() -> Self {
        Self { presences: [Presence::of(&Mover::FAR_AWAY); _], y: [0.0; _], slots: [NOBODY; _], count: 0 }
    }
}

impl Candidates {
    /// Takes as many as fit from the front of `runs`.
    #[inline(always)]
    fn refill(&mut self, index: &Index, movers: &[Mover], runs: &mut [Range<usize>; 6]) {
        let mut count = 0;
        for run in runs {
            while run.start < run.end && count < BATCH {
                let (from, to) = (run.start..run.start + GROUP, count..count + GROUP);
                if let Some(ys) = index.y.get(from.clone()) {
                    self.y[to.clone()].copy_from_slice(ys);
                }
                self.slots[to].copy_from_slice(&index.slots[from]);
                let taken = (run.end - run.start).min(GROUP).min(BATCH - count);
                run.start += taken;
                count += taken;
            }
        }
        self.count = count;
        let blocks = self.presences.as_chunks_mut::<GROUP>().0.iter_mut().zip(self.slots.as_chunks::<GROUP>().0);
        for (presences, slots) in blocks.take(count.div_ceil(GROUP)) {
            for lane in 0..GROUP {
                if let Some(mover) = movers.get(slots[lane] as usize) {
                    presences[lane] = Presence::of(mover);
                }
            }
        }
    }

    /// For each lane, a bit for each candidate that `takes` takes for it.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, takes: impl Fn(usize) -> mask32x8<S>) -> [u64; GROUP] {
        let mut halves = [[0; GROUP]; 2];
        for (half, first) in halves.iter_mut().zip([0, BATCH / 2]) {
            let mut bits = i32x8::splat(simd, 0);
            for block in (0..self.count.saturating_sub(first).min(BATCH / 2).div_ceil(GROUP)).rev() {
                for at in (0..GROUP).rev().map(|at| first + block * GROUP + at) {
                    bits = bits + bits - takes(at).to_vector();
                }
            }
            *half = bits.cast_unsigned().to_array();
        }
        let real = u64::MAX.unbounded_shr((BATCH - self.count) as u32);
        let mut taken = [0; GROUP];
        for lane in 0..GROUP {
            taken[lane] = (u64::from(halves[0][lane]) | u64::from(halves[1][lane]) << 32) & real;
        }
        taken
    }

    /// Advises the group whose first place in the index is `first`. In `own`, those who watch have a speed of 0.
    #[inline(always)]
    pub fn advise<S: Simd>(
        &mut self,
        (index, movers): (&Index, &[Mover]),
        first: usize,
        own: &Movers<S>,
        (enemies, keeps_gap): (u32x8<S>, bool),
    ) -> Advice<S> {
        let slots = &index.slots[first..first + GROUP];
        let present = slots.iter().rposition(|&slot| slot != NOBODY).map_or(0, |last| last + 1);
        let mut runs = index.around_places([first, first + present - 1]);
        // The next group's new candidates lie just beyond this one's, in the row that nobody has looked at yet.
        for &slot in index.slots.get(runs[2].end..runs[2].end + GROUP).unwrap_or_default() {
            prefetch(movers.as_ptr().wrapping_add(slot as usize));
        }
        // Where the group itself comes among the candidates. One that is unlisted comes after them all.
        let mut selves: usize = runs.iter().map(|run| first.saturating_sub(run.start).min(run.len())).sum();
        let falloff = f32x8::splat(enemies.simd, 1.0 / (index.swerving_range * index.swerving_range));
        let mut advice = Advice { room: own.speed, ..Advice::none(enemies.simd) };
        loop {
            self.refill(index, movers, &mut runs);
            let (simd, reach) = (enemies.simd, index.sifted_squared());
            let mut near = self.sift(
                simd,
                #[inline(always)]
                |at| {
                    let [x, z, ..] = self.presences[at].0;
                    let (x, z) = (own.position.x - x, own.position.y - z);
                    (x * x + z * z).simd_lt(reach)
                },
            );
            if let Some(levels) = index.y.get(first..first + GROUP) {
                let levels = f32x8::from_slice(simd, levels);
                let level = self.sift(
                    simd,
                    #[inline(always)]
                    |at| (levels - self.y[at]).abs().simd_lt(STOREY),
                );
                near = std::array::from_fn(|lane| near[lane] & level[lane]);
            }
            for (lane, near) in near.iter_mut().enumerate() {
                *near &= !1u64.unbounded_shl(selves.wrapping_add(lane) as u32);
            }
            selves = selves.wrapping_sub(BATCH);
            let rounds = near.iter().map(|bits| bits.count_ones()).max().unwrap_or(0);
            if keeps_gap {
                self.slots[BATCH] = movers.len() as u32 - 1;
                let mut near = near;
                for _ in 0..rounds {
                    let slots = take_next(&mut near).map(|at| self.slots[at]);
                    advice.add_density(own, &Movers::gather(simd, movers, &slots), index.range);
                }
            }
            for _ in 0..rounds {
                let (places, mut rows) = (take_next(&mut near), [&self.presences[BATCH]; GROUP]);
                for lane in 0..GROUP {
                    rows[lane] = &self.presences[places[lane]];
                }
                advice.add(own, enemies, &Movers::presences(simd, rows), falloff);
            }
            if self.count < BATCH {
                // Processors differ over which of two zeros is the smaller. Adding 0 makes both the same.
                return Advice { room: advice.room + 0.0, ..advice };
            }
        }
    }
}

/// Takes the lowest bit off each lane. Where there is none, its place is `BATCH`.
#[inline(always)]
fn take_next(bits: &mut [u64; GROUP]) -> [usize; GROUP] {
    let mut places = [0; GROUP];
    for lane in 0..GROUP {
        places[lane] = bits[lane].trailing_zeros() as usize;
        bits[lane] &= bits[lane].wrapping_sub(1);
    }
    places
}

impl<S: Simd> Advice<S> {
    /// Takes in the neighbours that each has beyond the cells around it.
    #[inline(always)]
    pub fn add_far(
        &mut self,
        own: &Movers<S>,
        enemies: u32x8<S>,
        movers: &[Mover],
        (far, slots): (&FarPairs, [u32; GROUP]),
    ) {
        let nobody = movers.len() as u32 - 1;
        let mut places = slots.map(|slot| far.first(slot));
        while places != [NOBODY; GROUP] {
            let mut slots = [nobody; GROUP];
            for (slot, place) in slots.iter_mut().zip(&mut places) {
                if let Some(pair) = far.pairs.get(*place as usize) {
                    *slot = pair.neighbour;
                    *place = pair.next;
                }
            }
            let other = Movers::gather(enemies.simd, movers, &slots);
            let range = own.radius + other.radius + LOOK_AHEAD;
            self.add(own, enemies, &other, f32x8::splat(enemies.simd, 1.0) / (range * range));
        }
        self.room += 0.0;
    }

    /// Each counts by a weight that falls off ahead and to the sides, and sums to 1 over the ground.
    #[inline(always)]
    fn add_density(&mut self, own: &Movers<S>, other: &Movers<S>, range: f32) {
        let (toward, width) = (other.position - own.position, (own.radius + other.radius) * DENSITY_LANE);
        let (forward, aside) = (toward.dot(own.direction), toward.perp_dot(own.direction).abs());
        let (zero, one) = (f32x8::splat(width.simd, 0.0), f32x8::splat(width.simd, 1.0));
        let weight =
            lanes::max(one - aside / width, 0.0) * lanes::max(one - forward / range, 0.0) * 2.0 / (width * range);
        let counts = forward.simd_gt(0.0) & own.direction.dot(other.direction).simd_gt(0.0) & other.speed.simd_gt(0.0);
        self.density += counts.select(weight, zero);
    }

    /// Takes one more neighbour of each into account. `falloff` is one over the square of the range at which they react.
    #[inline(always)]
    fn add(&mut self, own: &Movers<S>, enemies: u32x8<S>, other: &Movers<S>, falloff: f32x8<S>) {
        let (zero, one) = (f32x8::splat(enemies.simd, 0.0), f32x8::splat(enemies.simd, 1.0));
        let wish = own.direction * own.speed;
        let toward = other.position - own.position;
        let (apart, friendly) = (toward.dot(toward), (enemies & other.team_bit).simd_eq(0));
        let theirs = friendly.select(other.friendly_mass, other.mass);
        let share = theirs / (theirs + friendly.select(own.friendly_mass, own.mass));
        let touch = own.radius + other.radius;
        let (nearness, span) = (one - apart * falloff, touch * touch);

        // (r² - d²) / (r² + d²) is close to r / d - 1 at a light touch, and needs no root.
        let push = (span - apart).max(zero) * share / (span + apart);
        self.push = self.push - toward * push;
        self.pressure += push;
        self.wading += theirs.simd_lt(other.mass.min(own.mass)).select(push, zero);
        self.stacked += apart.simd_lt(span * ONE_SPOT).select(one, zero);

        let (forward, aside) = (toward.dot(own.direction), toward.perp_dot(own.direction).abs());
        let lead = own.direction.dot(other.velocity);
        let allowed = (forward - touch * STANDOFF + aside * GLANCING) * HEADWAY + lead.max(zero);
        let clear = nearness.min(forward).min(touch * LANE - aside).min(share - IN_THE_WAY).simd_le(zero);
        self.room = clear.select(self.room, allowed).min(self.room);

        let relative = wish - other.velocity;
        let (closing, across) = (toward.dot(relative), toward.perp_dot(relative));
        let hit = one - across * across / (relative.dot(relative) * (span * CLEARANCE) + TINY);
        let swerve = closing.simd_gt(zero).select(hit.max(zero) * (nearness.max(zero) * share), zero);
        let swerve = swerve.copysign(across + closing * KEEP_RIGHT);
        self.swerve = Points { x: self.swerve.x - relative.y * swerve, y: self.swerve.y + relative.x * swerve };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::test_crowd::{WIDTHS, scattered};
    use crate::math;
    use crate::simd::dispatch;

    /// Room, swerve, push, stacked, pressure and wading.
    type Plain = (f32, Vec2, Vec2, f32, f32, f32);

    /// The kernel's arithmetic, over every other agent. Each attacks the other team of two.
    fn plain(index: &Index, movers: &[Mover], slot: u32) -> Plain {
        let own = movers[slot as usize];
        let (mut room, mut swerve, mut pushes, mut stacked, mut pressure) =
            (own.speed, Vec2::ZERO, Vec2::ZERO, 0.0, 0.0);
        let mut wading = 0.0;
        for &other in index.slots[..index.unlisted].iter().filter(|&&other| other != NOBODY && other != slot) {
            let other = movers[other as usize];
            let toward = other.position - own.position;
            let apart = toward.length_squared();
            let nearness = 1.0 - apart * (1.0 / (index.range * index.range));
            if nearness <= 0.0 {
                continue;
            }
            let hostile = own.team_bit != other.team_bit;
            let (mine, theirs) =
                if hostile { (own.mass, other.mass) } else { (own.friendly_mass, other.friendly_mass) };
            let (share, touch) = (theirs / (theirs + mine), own.radius + other.radius);
            if apart < touch * touch {
                let push = (touch * touch - apart) * share / (touch * touch + apart);
                pushes -= toward * push;
                pressure += push;
                wading += if theirs < math::min(other.mass, own.mass) { push } else { 0.0 };
            }
            stacked += f32::from(apart < touch * touch * ONE_SPOT);
            let (forward, aside) = (toward.dot(own.direction), toward.perp_dot(own.direction).abs());
            if forward > 0.0 && aside < touch * LANE && share > IN_THE_WAY {
                let lead = math::max(own.direction.dot(other.velocity), 0.0);
                room = math::min((forward - touch * STANDOFF + aside * GLANCING) * HEADWAY + lead, room);
            }
            let relative = own.direction * own.speed - other.velocity;
            let (closing, across) = (toward.dot(relative), toward.perp_dot(relative));
            let miss = across * across / (relative.length_squared() * (touch * touch * CLEARANCE) + TINY);
            if closing > 0.0 && miss < 1.0 {
                let side = 1.0f32.copysign(across + closing * KEEP_RIGHT);
                swerve += relative.perp() * ((1.0 - miss) * (nearness * share * side));
            }
        }
        (room, swerve, pushes, stacked, pressure, wading)
    }

    fn plain_density(index: &Index, movers: &[Mover], slot: u32) -> f32 {
        let (own, mut density) = (movers[slot as usize], 0.0);
        for &other in index.slots[..index.unlisted].iter().filter(|&&other| other != NOBODY && other != slot) {
            let other = movers[other as usize];
            let (toward, width) = (other.position - own.position, (own.radius + other.radius) * DENSITY_LANE);
            let (forward, aside) = (toward.dot(own.direction), toward.perp_dot(own.direction).abs());
            let is_near = toward.length_squared() < index.sifted_squared() && aside < width && forward < index.range;
            if is_near && forward > 0.0 && own.direction.dot(other.direction) > 0.0 {
                density += (1.0 - aside / width) * (1.0 - forward / index.range) * 2.0 / (width * index.range);
            }
        }
        density
    }

    fn compare<S: Simd>(simd: S, index: &Index, movers: &[Mover]) {
        for (group, slots) in
            index.slots.as_chunks::<GROUP>().0.iter().enumerate().filter(|(_, slots)| slots[0] != NOBODY)
        {
            let own = Movers::gather(simd, movers, &slots.map(|slot| slot.min(movers.len() as u32 - 1)));
            let advice = Candidates::default().advise((index, movers), group * GROUP, &own, (own.team_bit ^ 3, true));
            for (lane, &slot) in slots.iter().enumerate().filter(|(_, slot)| **slot != NOBODY) {
                let Advice { room, swerve, push, stacked, pressure, wading, density } = advice;
                assert_eq!(density[lane], plain_density(index, movers, slot), "slot {slot}");
                let found =
                    (room[lane], swerve.lane(lane), push.lane(lane), stacked[lane], pressure[lane], wading[lane]);
                assert_eq!(found, plain(index, movers, slot), "slot {slot}");
            }
        }
    }

    #[test]
    fn every_vector_width_gives_the_bits_of_the_plain_version() {
        for spread in [0.5, 8.0, 25.0, 20_000.0] {
            let (agents, units, index) = scattered(900, spread);
            let mover = |slot: usize| {
                let [velocity, direction] = [3, 4].map(|seed| math::in_disc(math::mix(seed, slot as u64)));
                Mover {
                    position: agents.bodies[slot].position,
                    velocity,
                    direction: direction.normalize(),
                    speed: 3.0,
                    radius: units[0].radius,
                    mass: 1.0 + (slot % 3) as f32,
                    friendly_mass: 1.0,
                    team_bit: agents.vitals[slot].team_bit(),
                    page: 0,
                }
            };
            let movers: Vec<Mover> = (0..agents.slots()).map(mover).chain([Mover::FAR_AWAY]).collect();
            for width in WIDTHS {
                dispatch!(widest width.level(), simd => compare(simd, &index, &movers));
            }
        }
    }
}
