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
    /// How many listed agents are on one spot with it, itself included.
    pub stacked: f32,
    /// The sum of its pushes, each as a share of the distance. It counts half a push for itself.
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
/// Within this share of their two radii, squared, a push is too short to part two agents.
const ONE_SPOT: f32 = 0.002;
const TINY: f32 = 1e-9;
/// Blocks that one worker takes at a time.
const BLOCKS: usize = 32;
/// Candidates that are sifted before those that are near are worked on.
const BATCH: usize = 128;

pub(crate) fn run(cx: &Context, index: &Index, movers: &[Mover], out: &mut Vec<Avoidance>) {
    out.resize(index.slots.len() / LANES, Avoidance::default());
    cx.workers.for_each(out.chunks_mut(BLOCKS).enumerate(), |(part, out)| {
        dispatch!(cx.level, simd => blocks(simd, index, movers, part * BLOCKS, out));
    });
}

#[inline(always)]
fn blocks<S: Simd>(simd: S, index: &Index, movers: &[Mover], first: usize, out: &mut [Avoidance]) {
    let mut nearby = [0; 2 * BATCH];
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
    nearby: &mut [u32; 2 * BATCH],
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

    let (xs, zs) = (&index.x[..], &index.z[..index.x.len()]);
    let (slots, team_bits) = (&index.slots[..xs.len()], &index.team_bits[..xs.len()]);
    let mut runs = candidates(index, places);
    let mut next = 0;
    // Many candidates are near no lane. Sifting them out first costs no branch.
    while next < runs.len() {
        let (mut count, reach) = (0, S::f32s::splat(simd, 1.001 * index.range * index.range));
        while count < BATCH
            && let Some(run) = runs.get_mut(next)
        {
            let part = run.start..run.end.min(run.start + BATCH).min(xs.len());
            (run.start, next) = (part.end, next + usize::from(part.end == run.end));
            for place in part {
                let (dx, dz) = (S::f32s::splat(simd, xs[place]) - x, S::f32s::splat(simd, zs[place]) - z);
                nearby[count % (2 * BATCH)] = place as u32;
                count += usize::from((dx * dx + dz * dz).simd_lt(reach).any_true());
            }
        }
        for place in nearby[..count].iter().map(|&place| place as usize) {
            let (dx, dz) = (S::f32s::splat(simd, xs[place]) - x, S::f32s::splat(simd, zs[place]) - z);
            let (apart, other) = (dx * dx + dz * dz, &movers[slots[place] as usize]);
            let friendly = (enemies & team_bits[place]).simd_eq(0);
            let theirs = friendly.select(S::f32s::splat(simd, other.friendly_mass), S::f32s::splat(simd, other.mass));
            let share = theirs / (theirs + friendly.select(friendly_mass, mass));
            let touch = radius + other.radius;
            let (nearness, span) = (one - apart * falloff, touch * touch);

            // (r² - d²) / (r² + d²) is close to r / d - 1 at a light touch, and needs no root.
            let push = (span - apart).max(zero) * share / (span + apart);
            (push_x, push_z, pressure) = (push_x - dx * push, push_z - dz * push, pressure + push);
            stacked += apart.simd_lt(span * ONE_SPOT).select(one, zero);

            let (forward, aside) = (dx * ahead_x + dz * ahead_z, (dx * ahead_z - dz * ahead_x).abs());
            let lead = ahead_x * other.velocity.x + ahead_z * other.velocity.y;
            let allowed = (forward - touch * STANDOFF + aside * GLANCING) * HEADWAY + lead.max(zero);
            let clear = nearness.min(forward).min(touch * LANE - aside).min(share - IN_THE_WAY).simd_le(zero);
            room = clear.select(room, allowed).min(room);

            let (wx, wz) = (wish_x - other.velocity.x, wish_z - other.velocity.y);
            let (closing, across) = (dx * wx + dz * wz, dx * wz - dz * wx);
            let hit = one - across * across / ((wx * wx + wz * wz) * (span * CLEARANCE) + TINY);
            let swerve = closing.simd_gt(zero).select(hit.max(zero) * (nearness.max(zero) * share), zero);
            let swerve = swerve.copysign(across + closing * KEEP_RIGHT);
            (swerve_x, swerve_z) = (swerve_x - wz * swerve, swerve_z + wx * swerve);
        }
    }
    // Processors differ over which of two zeros is the smaller. Adding 0 makes both the same.
    [room + zero, swerve_x, swerve_z, push_x, push_z, stacked, pressure]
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
                advice.pressure += push;
            }
            advice.stacked += f32::from(apart < touch * touch * ONE_SPOT);
            let (forward, aside) = (toward.dot(own.direction), toward.perp_dot(own.direction).abs());
            if forward > 0.0 && aside < touch * LANE && share > IN_THE_WAY {
                let lead = math::max(own.direction.dot(other.velocity), 0.0);
                advice.room = math::min((forward - touch * STANDOFF + aside * GLANCING) * HEADWAY + lead, advice.room);
            }
            let relative = own.direction * own.speed - other.velocity;
            let (closing, across) = (toward.dot(relative), toward.perp_dot(relative));
            let miss = across * across / (relative.length_squared() * (touch * touch * CLEARANCE) + TINY);
            if closing > 0.0 && miss < 1.0 {
                let side = 1.0f32.copysign(across + closing * KEEP_RIGHT);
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
