//! Fills the index with a counting sort. Workers first take chunks of slots, and then ranges of keys, so the order within
//! a cell is that of the slots however many there are.

use super::{APART, BLOCK_SHIFT, FARTHEST_GAP, GIANTS, Index, LOOK_AHEAD, Large, NOBODY, SKY, STOREY};
use crate::agents::{Agents, Body, Unit, VitalFlags, Vitals};
use crate::column::CHUNK;
use crate::lanes::GROUP;
use crate::parallel::Workers;
use crate::{math, storage};
use glam::Vec2;
use itertools::izip;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// Cells fit agents of up to this many times the radius of the smallest quarter of the crowd.
const USUAL_SPREAD: f32 = 1.6;
/// Each band may have to read every key, so more than this many gain little.
const MOST_BANDS: usize = 8;

/// What is known of the standing agents of some slots.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    low: Vec2,
    high: Vec2,
    count: usize,
    /// The smallest and the largest.
    radii: (f32, f32),
    levels: (f32, f32),
    /// No head is higher.
    ceiling: f32,
    /// The most metres that any keeps behind another.
    gap: f32,
    keys: (u32, u32),
}

impl Extent {
    const EMPTY: Self = Self {
        low: Vec2::MAX,
        high: Vec2::MIN,
        count: 0,
        radii: (f32::MAX, 0.0),
        levels: (f32::MAX, f32::MIN),
        ceiling: f32::MIN,
        gap: 0.0,
        keys: (u32::MAX, 0),
    };

    /// Of some agents who are all like `own`.
    #[inline(always)]
    fn of(own: &Vitals, unit: &Unit, bodies: &[Body]) -> Self {
        let Self { mut low, mut high, mut levels, keys, .. } = Self::EMPTY;
        let mut lift = 0.0;
        for body in bodies {
            low = low.min(body.position);
            high = high.max(body.position);
            levels = (math::min(levels.0, body.height), math::max(levels.1, body.height));
            lift = math::max(lift, body.lift);
        }
        // These can gain height while all are at rest, when the index is not built again.
        let may_rise = unit.flies() || own.has(VitalFlags::THROWN | VitalFlags::ON_LINK);
        Self {
            low,
            high,
            count: bodies.len(),
            radii: (unit.radius, unit.radius),
            levels: fixed_level(own, unit).map_or(levels, |level| (level, level)),
            ceiling: if may_rise { f32::MAX } else { levels.1 + lift + unit.height },
            gap: unit.time_gap * unit.gait.speed,
            keys,
        }
    }

    #[inline(always)]
    fn with(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            count: self.count + other.count,
            radii: (math::min(self.radii.0, other.radii.0), math::max(self.radii.1, other.radii.1)),
            levels: (math::min(self.levels.0, other.levels.0), math::max(self.levels.1, other.levels.1)),
            ceiling: math::max(self.ceiling, other.ceiling),
            gap: math::max(self.gap, other.gap),
            keys: self.keys,
        }
    }
}

/// The height at which an agent meets others, unless that is the height of its feet.
#[inline(always)]
fn fixed_level(own: &Vitals, unit: &Unit) -> Option<f32> {
    if own.has(VitalFlags::ON_LINK) || unit.footprint.is_some() {
        Some(APART)
    } else {
        unit.flies().then_some(SKY + unit.altitude)
    }
}

/// The runs of standing agents that have one unit type, team and flags, each with its first. Armies are spawned in such
/// runs, and what follows from those is worked out once for each.
#[inline(always)]
fn standing_runs(vitals: &[Vitals]) -> impl Iterator<Item = (Range<usize>, &Vitals)> {
    let mut end = 0;
    let runs = vitals.chunk_by(Vitals::is_like).map(move |run| {
        end += run.len();
        (end - run.len()..end, &run[0])
    });
    runs.filter(|(_, own)| own.is_standing())
}

/// One worker's range of keys.
#[derive(Default)]
pub(super) struct Band {
    listed: usize,
    /// The keys and slots of those that are not listed.
    overflow: Vec<(u32, u32)>,
}

/// A stride that spreads the rows of a wrapped table evenly, whatever the crowd's shape.
fn golden_stride(table: usize) -> u32 {
    ((table as u64 * 0x9e37_79b9) >> 32) as u32 | 1
}

/// The first slot and the keys of each chunk that may have some of `wanted`.
fn chunks_with<'a>(
    extents: &'a [Extent],
    keys: &'a [u32],
    wanted: Range<usize>,
) -> impl DoubleEndedIterator<Item = (usize, &'a [u32])> {
    let meets = move |extent: &Extent| (extent.keys.0 as usize) < wanted.end && extent.keys.1 as usize >= wanted.start;
    keys.chunks(CHUNK)
        .enumerate()
        .filter(move |(chunk, _)| meets(&extents[*chunk]))
        .map(|(chunk, keys)| (chunk * CHUNK, keys))
}

impl Index {
    pub fn rebuild(&mut self, agents: &Agents, units: &[Unit], workers: &Workers) {
        let workers = if agents.slots() > 4 * CHUNK { workers } else { &Workers::Serial };
        let all = self.measure(agents, units, workers);
        self.ceiling = all.ceiling;
        self.sort_by_size(agents, units, all);
        self.pick_giants();
        let table = self.lay_out(if all.count > 0 { all } else { Extent { low: Vec2::ZERO, high: Vec2::ZERO, ..all } });
        self.assign_keys(agents, workers);
        self.bands.resize_with(workers.threads().min(MOST_BANDS), Band::default);
        self.starts.resize(table + 1, 0);
        let width = table.div_ceil(self.bands.len());
        // Twice what fits in a cell, if all were of the smallest size and squeezed as tightly as any can.
        let squeeze = units.iter().map(|unit| unit.squeezed_radius / unit.radius).fold(1.0, math::min);
        let across = self.range / (all.radii.0 * squeeze);
        let most = ((0.6 * across * across) as u32).max(16);
        self.count(width, most, workers);
        let listed = self.bands.iter().map(|band| band.listed).sum();
        self.starts[table] = listed as u32;
        self.overflow.clear();
        self.overflow.extend(self.bands.iter().flat_map(|band| &band.overflow));
        self.overflow.sort_unstable();
        self.list_the_rest(agents, listed);
        self.scatter(agents, width, workers);
        self.y.clear();
        self.levels.clear();
        if all.levels.1 - all.levels.0 >= STOREY || all.levels.1 == APART {
            self.list_levels(agents, units, workers);
        }
    }

    fn list_levels(&mut self, agents: &Agents, units: &[Unit], workers: &Workers) {
        storage::resize(&mut self.levels, agents.slots(), 0.0);
        storage::resize(&mut self.y, self.slots.len(), 0.0);
        let chunks = izip!(self.levels.chunks_mut(CHUNK), agents.vitals.chunks(CHUNK), agents.bodies.chunks(CHUNK));
        workers.for_each(chunks, |(levels, vitals, bodies)| {
            for (run, own) in standing_runs(vitals) {
                let fixed = fixed_level(own, &units[own.unit_index()]);
                for (level, body) in levels[run.clone()].iter_mut().zip(&bodies[run]) {
                    *level = fixed.unwrap_or(body.height);
                }
            }
        });
        for (y, &slot) in self.y.iter_mut().zip(&self.slots) {
            *y = self.levels.get(slot as usize).copied().unwrap_or(0.0);
        }
    }

    fn measure(&mut self, agents: &Agents, units: &[Unit], workers: &Workers) -> Extent {
        self.extents.resize(agents.slots().div_ceil(CHUNK), Extent::EMPTY);
        let chunks = izip!(&mut self.extents, agents.vitals.chunks(CHUNK), agents.bodies.chunks(CHUNK));
        workers.for_each(chunks, |(extent, vitals, bodies)| {
            let runs = standing_runs(vitals).map(|(run, own)| Extent::of(own, &units[own.unit_index()], &bodies[run]));
            *extent = runs.fold(Extent::EMPTY, Extent::with);
        });
        self.extents.iter().copied().fold(Extent::EMPTY, Extent::with)
    }

    /// Chooses the usual radius, and lists those who are larger.
    fn sort_by_size(&mut self, agents: &Agents, units: &[Unit], all: Extent) {
        let (smallest, largest) = all.radii;
        self.largest_radius = largest;
        self.usual_radius = largest;
        self.large.clear();
        if largest <= USUAL_SPREAD * smallest {
            return;
        }
        self.sizes.clear();
        self.sizes.extend(units.iter().map(|unit| (unit.radius, 0)));
        for (run, own) in standing_runs(&agents.vitals) {
            self.sizes[own.unit_index()].1 += run.len();
        }
        self.sizes.retain(|size| size.1 > 0);
        self.sizes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut counted, mut limit) = (0, f32::MAX);
        for &(radius, count) in &self.sizes {
            counted += count;
            if 4 * counted >= all.count {
                limit = math::min(limit, USUAL_SPREAD * radius);
            }
            if radius <= limit {
                self.usual_radius = radius;
            }
        }
        for (run, own) in standing_runs(&agents.vitals) {
            let radius = units[own.unit_index()].radius;
            if radius > self.usual_radius {
                self.large.extend(run.map(|slot| Large { slot, position: agents.bodies[slot].position, radius }));
            }
        }
    }

    fn pick_giants(&mut self) {
        self.common_radius = self.usual_radius;
        self.giants.clear();
        let mut larger = self.large.len();
        for &(radius, count) in self.sizes.iter().filter(|size| size.0 > self.usual_radius) {
            if larger > GIANTS {
                self.common_radius = radius;
                larger -= count;
            }
        }
        self.giants.extend(self.large.iter().filter(|large| large.radius > self.common_radius));
    }

    /// Chooses the cells and the keys, and returns the size of the table.
    fn lay_out(&mut self, Extent { low, high, count, gap, .. }: Extent) -> usize {
        self.swerving_range = 2.0 * self.usual_radius + LOOK_AHEAD;
        self.range = 2.0 * self.usual_radius + gap.clamp(LOOK_AHEAD, FARTHEST_GAP);
        // The margin covers rounding at the coordinate limit.
        self.per_metre = 1.0 / (self.range + 0.05);
        (self.low, self.high) = (self.cell(low), self.cell(high));
        let size = (self.high - self.low + 3).as_u64vec2();
        let room = (4 * count).clamp(4096, 1 << 16).max(2 * count).next_power_of_two();
        let whole = size.element_product() <= room as u64;
        (self.stride, self.mask) =
            if whole { (size.x as u32, u32::MAX) } else { (golden_stride(room), room as u32 - 1) };
        // Sized for the largest table, so that a crowd that spreads out causes no allocation.
        self.starts.reserve_exact((room + 1).saturating_sub(self.starts.len()));
        self.teams_by_block.clear();
        self.teams_by_block.resize_with(room >> 3, Default::default);
        self.block_stride = if whole { (size.x as u32 >> BLOCK_SHIFT) + 2 } else { golden_stride(room >> 3) };
        if whole { size.element_product() as usize } else { room }
    }

    fn assign_keys(&mut self, agents: &Agents, workers: &Workers) {
        let (mut keys, mut extents) = (std::mem::take(&mut self.keys), std::mem::take(&mut self.extents));
        storage::resize(&mut keys, agents.slots(), NOBODY);
        let chunks =
            izip!(&mut extents, keys.chunks_mut(CHUNK), agents.vitals.chunks(CHUNK), agents.bodies.chunks(CHUNK));
        workers
            .for_each(chunks, |(extent, keys, vitals, bodies)| extent.keys = self.assign_chunk(keys, vitals, bodies));
        (self.keys, self.extents) = (keys, extents);
    }

    /// Returns the least and the greatest key.
    #[inline(never)]
    fn assign_chunk(&self, keys: &mut [u32], vitals: &[Vitals], bodies: &[Body]) -> (u32, u32) {
        let mut span = Extent::EMPTY.keys;
        for (key, own, body) in izip!(keys, vitals, bodies) {
            *key = NOBODY;
            if own.is_standing() {
                let cell = self.agent_cell(body.position);
                *key = self.key(cell);
                span = (span.0.min(*key), span.1.max(*key));
                let teams = &self.teams_by_block[self.block(cell >> BLOCK_SHIFT)];
                if teams.load(Relaxed) & own.team_bit() == 0 {
                    teams.fetch_or(own.team_bit(), Relaxed);
                }
            }
        }
        span
    }

    /// Leaves in `starts` where each key's agents end, counted from the start of its band.
    fn count(&mut self, width: usize, most: u32, workers: &Workers) {
        let Self { starts, bands, extents, keys, .. } = self;
        let table = starts.len() - 1;
        bands.iter_mut().for_each(|band| {
            band.listed = 0;
            band.overflow.clear();
        });
        workers.for_each(starts[..table].chunks_mut(width).zip(bands).enumerate(), |(at, (counts, band))| {
            counts.fill(0);
            let lowest = at * width;
            for (first, keys) in chunks_with(extents, keys, lowest..lowest + width) {
                for (&key, slot) in keys.iter().zip(first as u32..) {
                    match counts.get_mut((key as usize).wrapping_sub(lowest)) {
                        Some(count) if *count < most => *count += 1,
                        Some(_) => band.overflow.push((key, slot)),
                        None => {}
                    }
                }
            }
            band.listed = counts.iter_mut().fold(0, |total, count| {
                *count += total;
                *count
            }) as usize;
        });
    }

    /// Sizes the arrays, and fills in the unlisted agents and the padding after both parts.
    fn list_the_rest(&mut self, agents: &Agents, listed: usize) {
        self.unlisted = listed.next_multiple_of(GROUP);
        let length = (self.unlisted + self.overflow.len()).next_multiple_of(GROUP) + GROUP;
        [&mut self.slots, &mut self.team_bits].into_iter().for_each(|array| storage::resize(array, length, 0));
        [&mut self.x, &mut self.z].into_iter().for_each(|array| storage::resize(array, length, 0.0));
        for place in listed..length {
            let slot = self.overflow.get(place.wrapping_sub(self.unlisted)).map_or(NOBODY, |entry| entry.1);
            (self.slots[place], self.team_bits[place]) =
                (slot, agents.vitals.get(slot as usize).map_or(0, Vitals::team_bit));
            (self.x[place], self.z[place]) =
                agents.bodies.get(slot as usize).map_or((1e9, 1e9), |body| body.position.into());
        }
    }

    /// Goes through the slots backward, which turns each key's end into its start.
    fn scatter(&mut self, agents: &Agents, width: usize, workers: &Workers) {
        let Self { starts, bands, extents, keys, slots, team_bits, x, z, .. } = self;
        let (table, mut rest, mut offset) =
            (starts.len() - 1, (&mut slots[..], &mut team_bits[..], &mut x[..], &mut z[..]), 0);
        let parts = starts[..table].chunks_mut(width).zip(&*bands).enumerate().map(|(at, (ends, band))| {
            let own = (
                front(&mut rest.0, band),
                front(&mut rest.1, band),
                front(&mut rest.2, band),
                front(&mut rest.3, band),
            );
            offset += band.listed;
            (at * width, ends, &band.overflow[..], (offset - band.listed) as u32, own)
        });
        workers.for_each(parts, |(lowest, ends, mut overflow, offset, (slots, team_bits, x, z))| {
            let (team_bits, x, z) = (&mut team_bits[..slots.len()], &mut x[..slots.len()], &mut z[..slots.len()]);
            for (first, keys) in chunks_with(extents, keys, lowest..lowest + width).rev() {
                let (vitals, bodies) = (&agents.vitals[first..][..keys.len()], &agents.bodies[first..][..keys.len()]);
                for at in (0..keys.len()).rev() {
                    let Some(end) = ends.get_mut((keys[at] as usize).wrapping_sub(lowest)) else { continue };
                    if overflow.last().is_some_and(|entry| entry.1 as usize == first + at) {
                        overflow.split_off_last();
                        continue;
                    }
                    *end -= 1;
                    let place = *end as usize;
                    (slots[place], team_bits[place]) = ((first + at) as u32, vitals[at].team_bit());
                    (x[place], z[place]) = bodies[at].position.into();
                }
            }
            if offset > 0 {
                ends.iter_mut().for_each(|start| *start += offset);
            }
        });
    }
}

/// Takes a band's part off the front of an array.
fn front<'a, T>(array: &mut &'a mut [T], band: &Band) -> &'a mut [T] {
    array.split_off_mut(..band.listed).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::agents::test_crowd::scattered;
    use crate::parallel::Workers;

    #[test]
    fn any_number_of_workers_sorts_by_key_and_then_by_slot() {
        for (spread, threads) in [(3.0, 2), (3.0, 7), (60.0, 3), (20_000.0, 7), (60.0, 12)] {
            let (agents, units, mut index) = scattered(6000, spread);
            let serial = (index.slots.clone(), index.starts.clone());
            index.rebuild(&agents, &units, &Workers::new(threads, None).unwrap());
            assert_eq!((&index.slots, &index.starts), (&serial.0, &serial.1));
            for part in <[_; 2]>::from(index.slots.split_at(index.unlisted)) {
                assert!(
                    part.iter()
                        .filter_map(|&slot| Some((index.keys.get(slot as usize)?, slot)))
                        .is_sorted_by(|a, b| a < b)
                );
            }
            assert_eq!(index.slots.iter().filter(|&&slot| slot != super::NOBODY).count(), 6000);
        }
    }
}
