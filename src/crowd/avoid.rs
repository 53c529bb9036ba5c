//! Looks at each agent's neighbours, and works out four things:
//!
//! - *room*: how fast it may go without running into whoever is ahead. Agents queue, so a crush builds no pressure;
//! - *swerve*: a sideways velocity that takes it past those it is about to meet;
//! - *push*: its share of the way out of any overlap;
//! - *pressure*: how hemmed in it is.
//!
//! The lanes of a vector are agents that are next to each other in the index, and each neighbour is broadcast to all of
//! them. So every agent adds up its neighbours in index order, and the sums are the same at any vector width.

use super::index::{LANES, NOBODY};
use super::{Context, Index};
use fearless_simd::{Simd, dispatch, prelude::*};
use glam::Vec2;
use std::ops::Range;

/// What steering tells avoidance about an agent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mover {
    pub velocity: Vec2,
    /// Where it wants to go, and how fast.
    pub direction: Vec2,
    pub speed: f32,
    pub radius: f32,
    /// Against enemies, and against friends.
    pub mass: f32,
    pub friendly_mass: f32,
    pub enemies: u32,
}

/// The results for 16 places of the index.
#[derive(Clone, Copy, Default)]
pub(crate) struct Avoidance {
    rows: [[f32; LANES]; 7],
}

/// The results for one agent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Advice {
    pub room: f32,
    pub swerve: Vec2,
    pub push: Vec2,
    /// How many listed agents are exactly where it is, itself included.
    pub stacked: f32,
    /// The sum of how deep it is in each neighbour, as shares of their two radii.
    pub pressure: f32,
}

impl Advice {
    #[inline(always)]
    pub fn at(all: &[Avoidance], place: usize) -> Self {
        let value = |row: usize| all[place / LANES].rows[row][place % LANES];
        Self {
            room: value(0),
            swerve: Vec2::new(value(1), value(2)),
            push: Vec2::new(value(3), value(4)),
            stacked: value(5),
            pressure: value(6),
        }
    }
}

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
const TINY: f32 = 1e-9;
/// Blocks that one worker takes at a time.
const BLOCKS: usize = 32;
/// Neighbours that are gathered before they are worked on.
const BATCH: usize = 64;

/// One neighbour as each lane sees it.
#[derive(Clone, Copy)]
struct Nearby<S: Simd> {
    dx: S::f32s,
    dz: S::f32s,
    /// The distance, squared.
    apart: S::f32s,
    /// Positive within range. It is how near the neighbour is, and then that times the lane's share of giving way.
    weight: S::f32s,
    place: usize,
}

pub(crate) fn run(cx: &Context, index: &Index, movers: &[Mover], out: &mut Vec<Avoidance>) {
    out.resize(index.slots.len() / LANES, Avoidance::default());
    cx.workers.for_each(out.chunks_mut(BLOCKS).enumerate(), |(part, out)| {
        dispatch!(cx.level, simd => blocks(simd, index, movers, part * BLOCKS, out));
    });
}

#[inline(always)]
fn blocks<S: Simd>(simd: S, index: &Index, movers: &[Mover], first: usize, out: &mut [Avoidance]) {
    let zero = S::f32s::splat(simd, 0.0);
    let mut nearby = [Nearby { dx: zero, dz: zero, apart: zero, weight: zero, place: 0 }; BATCH];
    for (block, out) in out.iter_mut().enumerate() {
        for lane in (0..LANES).step_by(S::f32s::LEN) {
            let place = (first + block) * LANES + lane;
            if index.slots[place] != NOBODY {
                for (row, values) in out.rows.iter_mut().zip(group(simd, index, movers, place, &mut nearby)) {
                    values.store_slice(&mut row[lane..lane + S::f32s::LEN]);
                }
            }
        }
    }
}

/// The listed agents in and around the cells of `places`, as runs in rising order that do not overlap.
#[inline]
fn candidates(index: &Index, places: Range<usize>) -> [Range<usize>; 6] {
    let last = places.clone().rfind(|&place| index.slots[place] != NOBODY).unwrap_or(places.start);
    let (first, count) = (index.keys[places.start].wrapping_sub(1), index.keys[last] - index.keys[places.start] + 3);
    let [[a, b], [c, d], [e, f]] = [first.wrapping_sub(index.stride), first, first.wrapping_add(index.stride)]
        .map(|first| index.runs(first, count));
    let mut runs = [b, d, f, a, c, e];
    if !runs.is_sorted_by_key(|run| run.start) {
        runs.sort_unstable_by_key(|run| run.start);
    }
    let mut covered = 0;
    for run in &mut runs {
        *run = run.start.max(covered)..run.end.max(covered);
        covered = run.end;
    }
    runs
}

#[inline(always)]
fn group<S: Simd>(
    simd: S,
    index: &Index,
    movers: &[Mover],
    first: usize,
    nearby: &mut [Nearby<S>; BATCH],
) -> [S::f32s; 7] {
    let places = first..first + S::f32s::LEN;
    let (mut fields, mut enemies) = ([[1.0; LANES]; 6], [0; LANES]);
    for (lane, &slot) in index.slots[places.clone()].iter().enumerate() {
        if let Some(own) = movers.get(slot as usize) {
            [fields[0][lane], fields[1][lane], fields[2][lane]] = [own.direction.x, own.direction.y, own.speed];
            [fields[3][lane], fields[4][lane], fields[5][lane]] = [own.radius, own.mass, own.friendly_mass];
            enemies[lane] = own.enemies;
        }
    }
    macro_rules! load {
        ($values:expr) => {
            S::f32s::from_slice(simd, &$values[..S::f32s::LEN])
        };
    }
    let (x, z) = (load!(index.x[first..]), load!(index.z[first..]));
    let (ahead_x, ahead_z, speed) = (load!(fields[0]), load!(fields[1]), load!(fields[2]));
    let (radius, mass, friendly_mass) = (load!(fields[3]), load!(fields[4]), load!(fields[5]));
    let enemies = S::u32s::from_slice(simd, &enemies[..S::f32s::LEN]);
    let (wish_x, wish_z) = (ahead_x * speed, ahead_z * speed);
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let falloff = 1.0 / (index.range * index.range);

    let (mut room, mut swerve_x, mut swerve_z, mut push_x, mut push_z, mut stacked) =
        (speed, zero, zero, zero, zero, zero);
    let mut pressure = zero;

    let mut runs = candidates(index, places).into_iter();
    let mut run = 0..0;
    // Three short loops in place of one long one: most candidates are near nobody, and the rest then fit in registers.
    loop {
        let mut count = 0;
        while count < BATCH {
            let Some(place) = run.next() else {
                let Some(next) = runs.next() else { break };
                run = next;
                continue;
            };
            let (dx, dz) = (S::f32s::splat(simd, index.x[place]) - x, S::f32s::splat(simd, index.z[place]) - z);
            let apart = dx * dx + dz * dz;
            let nearness = one - apart * falloff;
            nearby[count] = Nearby { dx, dz, apart, weight: nearness, place };
            count += usize::from(nearness.simd_gt(zero).any_true());
        }
        for Nearby { dx, dz, apart, weight, place } in &mut nearby[..count] {
            let (dx, dz, apart, other) = (*dx, *dz, *apart, &movers[index.slots[*place] as usize]);
            let friendly = (enemies & index.team_bits[*place]).simd_eq(0);
            let theirs = friendly.select(S::f32s::splat(simd, other.friendly_mass), S::f32s::splat(simd, other.mass));
            let share = theirs / (theirs + friendly.select(friendly_mass, mass));
            let touch = radius + other.radius;

            // (r² - d²) / (r² + d²) is close to r / d - 1 at a light touch, and needs no root.
            let overlap = touch * touch - apart;
            let push = overlap.simd_gt(zero).select(overlap * share / (touch * touch + apart), zero);
            (push_x, push_z) = (push_x - dx * push, push_z - dz * push);
            let same = apart.simd_eq(zero);
            (stacked, pressure) = (stacked + same.select(one, zero), pressure + same.select(zero, push));

            let (forward, aside) = (dx * ahead_x + dz * ahead_z, (dx * ahead_z - dz * ahead_x).abs());
            let lead = ahead_x * other.velocity.x + ahead_z * other.velocity.y;
            let allowed =
                (forward - touch * STANDOFF + aside * GLANCING) * HEADWAY + lead.simd_gt(zero).select(lead, zero);
            let blocks =
                weight.simd_gt(zero) & forward.simd_gt(zero) & aside.simd_lt(touch * LANE) & share.simd_gt(IN_THE_WAY);
            let allowed = blocks.select(allowed, speed);
            room = allowed.simd_lt(room).select(allowed, room);
            *weight *= share;
        }
        for &Nearby { dx, dz, weight, place, .. } in &nearby[..count] {
            let other = &movers[index.slots[place] as usize];
            let (wx, wz, touch) = (wish_x - other.velocity.x, wish_z - other.velocity.y, radius + other.radius);
            let (closing, across) = (dx * wx + dz * wz, dx * wz - dz * wx);
            let hit = one - across * across / ((wx * wx + wz * wz) * (touch * touch * CLEARANCE) + TINY);
            let meets = weight.simd_gt(zero) & closing.simd_gt(zero) & hit.simd_gt(zero);
            let swerve =
                meets.select(hit * (across + closing * KEEP_RIGHT).simd_lt(zero).select(-weight, weight), zero);
            (swerve_x, swerve_z) = (swerve_x - wz * swerve, swerve_z + wx * swerve);
        }
        if count < BATCH {
            return [room, swerve_x, swerve_z, push_x, push_z, stacked, pressure];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::test_crowd::{WIDTHS, scattered};
    use super::*;
    use crate::math;

    /// The kernel's arithmetic, over every other agent.
    fn plain(index: &Index, movers: &[Mover], place: usize) -> Advice {
        let own = movers[index.slots[place] as usize];
        let mut advice = Advice { room: own.speed, ..Advice::default() };
        for other_place in (0..index.unlisted).filter(|&other| index.slots[other] != NOBODY) {
            let (other, toward) =
                (movers[index.slots[other_place] as usize], index.position(other_place) - index.position(place));
            let apart = toward.length_squared();
            let nearness = 1.0 - apart * (1.0 / (index.range * index.range));
            if nearness <= 0.0 {
                continue;
            }
            let hostile = own.enemies & index.team_bits[other_place] != 0;
            let (mine, theirs) =
                if hostile { (own.mass, other.mass) } else { (own.friendly_mass, other.friendly_mass) };
            let (share, touch) = (theirs / (theirs + mine), own.radius + other.radius);
            if apart < touch * touch {
                let push = (touch * touch - apart) * share / (touch * touch + apart);
                advice.push -= toward * push;
                advice.pressure += if apart == 0.0 { 0.0 } else { push };
            }
            advice.stacked += f32::from(apart == 0.0);
            let (forward, aside) = (toward.dot(own.direction), toward.perp_dot(own.direction).abs());
            if forward > 0.0 && aside < touch * LANE && share > IN_THE_WAY {
                let lead = math::max(own.direction.dot(other.velocity), 0.0);
                advice.room = math::min((forward - touch * STANDOFF + aside * GLANCING) * HEADWAY + lead, advice.room);
            }
            let relative = own.direction * own.speed - other.velocity;
            let (closing, across) = (toward.dot(relative), toward.perp_dot(relative));
            let miss = across * across / (relative.length_squared() * (touch * touch * CLEARANCE) + TINY);
            if closing > 0.0 && miss < 1.0 {
                let side = if across + closing * KEEP_RIGHT < 0.0 { -1.0 } else { 1.0 };
                advice.swerve += relative.perp() * ((1.0 - miss) * (nearness * share * side));
            }
        }
        advice
    }

    #[test]
    fn every_vector_width_gives_the_bits_of_the_plain_version() {
        for spread in [0.5, 25.0, 20_000.0] {
            let (agents, units, index) = scattered(900, spread);
            let mover = |slot: usize| {
                let [velocity, direction] = [3, 4].map(|seed| math::in_disc(math::mix(seed, slot as u64)));
                let (mass, enemies) = (1.0 + (slot % 3) as f32, 3 - agents.vitals[slot].team_bit());
                Mover {
                    velocity,
                    direction: direction.normalize(),
                    speed: 3.0,
                    radius: units[0].radius,
                    mass,
                    friendly_mass: 1.0,
                    enemies,
                }
            };
            let movers: Vec<Mover> = (0..agents.slots()).map(mover).collect();
            for width in WIDTHS {
                let mut out = vec![Avoidance::default(); index.slots.len() / LANES];
                dispatch!(width.level(), simd => blocks(simd, &index, &movers, 0, &mut out));
                for place in index.places.iter().map(|&place| place as usize) {
                    assert_eq!(Advice::at(&out, place), plain(&index, &movers, place), "spread {spread}, {width:?}");
                }
            }
        }
    }
}
