//! Puts the index's solid agents in order, with a counting sort in two rounds.
//!
//! Workers first take chunks of slots, and sort each into a few *bands* of keys. They then take bands, which fit in the
//! cache. So the order within a cell is that of the slots, however many workers there are.

use super::refresh::{Coverage, fill_positions};
use super::{CLASS_CELLS, CLASS_RADII, CLASSES, DRIFT, Grid, HEAP, Index, Kinds, PIECE, Source, Table};
use crate::agents::activity::Slots;
use crate::agents::{Body, Unit, VitalFlags, Vitals};
use crate::column::CHUNK;
use crate::parallel::Workers;
use crate::{math, storage};
use glam::{IVec2, Vec2};
use itertools::izip;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Metres by which a table reaches beyond its agents. They are sorted by points within `DRIFT` of them, and may stray.
const SPARE: f32 = 4.0 * DRIFT;
const MOST_BANDS: usize = 64;
/// There is a band for every so many agents.
const BAND_AGENTS: usize = 8192;

/// What is known of the standing agents of one size class.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub low: Vec2,
    pub high: Vec2,
    pub count: usize,
    pub radius: f32,
    /// The furthest that any is from its anchor.
    pub drift: f32,
    pub tallest: f32,
    /// No head is higher.
    pub ceiling: f32,
}

impl Default for Extent {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Extent {
    const EMPTY: Self =
        Self { low: Vec2::MAX, high: Vec2::MIN, count: 0, radius: 0.0, drift: 0.0, tallest: 0.0, ceiling: f32::MIN };

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            count: self.count.saturating_add(other.count),
            radius: math::max(self.radius, other.radius),
            drift: math::max(self.drift, other.drift),
            tallest: math::max(self.tallest, other.tallest),
            ceiling: math::max(self.ceiling, other.ceiling),
        }
    }

    /// Of some slots, whose agents are alike.
    #[inline(always)]
    pub fn of(source: &Source, run: Range<usize>, unit: &Unit) -> Self {
        let Self { mut low, mut high, ceiling: mut highest, .. } = Self::EMPTY;
        let mut drift = Vec2::ZERO;
        for (&anchor, body) in source.anchors[run.clone()].iter().zip(&source.bodies[run.clone()]) {
            low = low.min(body.position);
            high = high.max(body.position);
            drift = drift.max((body.position - anchor).abs());
            highest = math::max(body.height, highest);
        }
        // These can gain height without the index being told.
        let may_rise = unit.flies() || source.vitals[run.start].has(VitalFlags::THROWN | VitalFlags::CARRIED);
        Self {
            low: low - SPARE,
            high: high + SPARE,
            count: run.len(),
            radius: unit.radius,
            drift: drift.max_element(),
            tallest: unit.height,
            ceiling: if may_rise { f32::MAX } else { highest + unit.height },
        }
    }

    /// The most keys that its table may have.
    pub fn room(&self) -> u32 {
        (4 * self.count).clamp(4096, 1 << 16).max(2 * self.count).next_power_of_two() as u32
    }
}

/// An agent on its way to its place.
#[derive(Clone, Copy, Default)]
struct Entry {
    slot: u32,
    key: u32,
    radius: f32,
    kinds: Kinds,
}

/// What the first round leaves of one chunk of slots.
#[derive(Clone)]
struct Part {
    extents: [Extent; CLASSES],
    /// Where each band's entries end.
    ends: [u16; MOST_BANDS],
}

impl Part {
    #[inline(always)]
    fn band(&self, band: usize) -> Range<usize> {
        band.checked_sub(1).map_or(0, |before| self.ends[before].into())..self.ends[band].into()
    }

    fn split_into_bands(&mut self, entries: &mut [Entry], band_shift: u32) {
        let band_of = |entry: &Entry| (entry.key >> band_shift) as usize % MOST_BANDS;
        let mut unsorted = [Entry::default(); CHUNK];
        let unsorted = &mut unsorted[..entries.len()];
        unsorted.copy_from_slice(entries);
        let mut counts = [0; MOST_BANDS];
        for entry in &*unsorted {
            counts[band_of(entry)] += 1;
        }
        let mut total = 0;
        for (end, count) in self.ends.iter_mut().zip(counts) {
            *end = total;
            total += count;
        }
        for entry in &*unsorted {
            let end = &mut self.ends[band_of(entry)];
            entries[usize::from(*end)] = *entry;
            *end += 1;
        }
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    parts: Vec<Part>,
    /// For each chunk, its agents by band.
    entries: Vec<Entry>,
}

#[inline(always)]
pub(super) fn class_of(unit: &Unit) -> usize {
    CLASS_RADII.iter().filter(|&&most| unit.radius > most).count()
}

/// The runs of standing agents among some slots of `others` that have one unit type, team and flags, each with that unit type. Armies
/// are spawned in such runs, and what follows from those is worked out once for each.
#[inline(always)]
fn standing_runs<'a>(
    source: &Source<'a>,
    others: &'a Slots,
    slots: Range<usize>,
) -> impl Iterator<Item = (Range<usize>, &'a Unit)> {
    let Source { vitals, units, .. } = *source;
    others.runs(slots).flat_map(move |slots| {
        let mut end = slots.start;
        vitals[slots].chunk_by(Vitals::is_like).filter_map(move |run| {
            end += run.len();
            let unit = run[0].is_standing().then(|| &units[run[0].unit_index()]).filter(|unit| unit.can_be_found())?;
            Some((end - run.len()..end, unit))
        })
    })
}

impl Index {
    pub(super) fn sort(&mut self, source: &Source, workers: &Workers) {
        let mut scratch = std::mem::take(&mut self.scratch);
        let extents = scratch.measure(source, &self.loose.others, workers);
        let tables = self.lay_out(&extents);
        let keys = self.starts.len() - 1 - self.loose.table.keys as usize;
        let bands = ((self.slots().len() - self.loose.count) / BAND_AGENTS).clamp(1, MOST_BANDS);
        let band_shift = keys.div_ceil(bands).next_power_of_two().ilog2();
        self.upkeep.strays.cover(source.vitals.len());
        self.upkeep.strays.clear();
        scratch.sort_chunks(source, self, &tables, band_shift, workers);
        self.kind_map.publish();
        self.sort_bands(&scratch, source.bodies, band_shift, workers);
        self.scratch = scratch;

        let first = self.loose.count;
        self.cells.truncate(first);
        if self.solid_grids().iter().any(|grid| grid.table.wraps()) {
            storage::resize(&mut self.cells, self.slots.len() - PIECE, IVec2::ZERO);
            let chunks = self.cells[first..].chunks_mut(CHUNK).zip(self.slots[first..].chunks(CHUNK));
            workers.for_each(chunks, |(cells, slots)| {
                for (cell, slot) in cells.iter_mut().zip(slots.iter().map(|&slot| slot as usize)) {
                    let class = class_of(&source.units[source.vitals[slot].unit_index()]);
                    *cell = tables[class].agent_cell(source.sorted_by(slot));
                }
            });
        }
    }

    /// Chooses the keys, and sizes the columns. Returns a table for each class, whose keys count from the first of the solid.
    fn lay_out(&mut self, extents: &[Extent; CLASSES]) -> [Table; CLASSES] {
        let mut tables = [Table::default(); CLASSES];
        let (mut keys, mut room) = (0, 0);
        self.grids.clear();
        self.upkeep.coverage = [None; CLASSES];
        for (class, extent) in extents.iter().enumerate().filter(|(_, extent)| extent.count > 0) {
            let (table, cell_size) = (&mut tables[class], CLASS_CELLS[class]);
            self.upkeep.coverage[class] = Some(Coverage { grid: self.grids.len(), low: extent.low, high: extent.high });
            *table = Table::new(cell_size, extent.low, extent.high, keys, extent.room());
            let mut grid = Grid { table: *table, radius: extent.radius };
            grid.table.first_key += self.loose.table.keys;
            self.grids.push(grid);
            keys += table.keys;
            room += extent.room() as usize;
        }
        self.grids.extend(self.loose.grid());
        let solid = extents.iter().copied().fold(Extent::EMPTY, Extent::with);
        let [low, high] = if solid.count > 0 { [solid.low, solid.high] } else { [Vec2::ZERO; 2] };
        self.kind_map.reset(low, high, solid.room() / 8);
        let all = solid.with(self.loose.extent);
        self.drift = math::min(all.drift, DRIFT);
        self.tallest = all.tallest;
        self.ceiling = all.ceiling;

        // There is room for the largest tables, so that a crowd that spreads out causes no allocation.
        let (first_key, count) = (self.loose.table.keys as usize, self.loose.count + solid.count);
        self.starts.reserve_exact((first_key + room + 1).saturating_sub(self.starts.len()));
        self.starts.resize(first_key + keys as usize + 1, 0);
        self.starts[first_key + keys as usize] = count as u32;
        self.set_places(count);
        tables
    }

    fn sort_bands(&mut self, scratch: &Scratch, bodies: &[Body], band_shift: u32, workers: &Workers) {
        let starts = &mut self.starts[self.loose.table.keys as usize..];
        let keys = starts.len() - 1;
        let mut counts = [0; MOST_BANDS];
        for part in &scratch.parts {
            for (band, count) in counts.iter_mut().enumerate().take(keys.div_ceil(1 << band_shift)) {
                *count += part.band(band).len();
            }
        }
        let mut end = self.loose.count;
        let (mut slots, mut kinds) = (&mut self.slots[end..], &mut self.kinds[end..]);
        let (mut x, mut z, mut radii) = (&mut self.x[end..], &mut self.z[end..], &mut self.radii[end..]);
        let bands = izip!(0.., starts[..keys].chunks_mut(1 << band_shift), counts).map(|(number, starts, count)| {
            end += count;
            Band {
                number,
                first_key: (number as u32) << band_shift,
                first_place: (end - count) as u32,
                starts,
                slots: front(&mut slots, count),
                x: front(&mut x, count),
                z: front(&mut z, count),
                radii: front(&mut radii, count),
                kinds: front(&mut kinds, count),
            }
        });
        let has_heaps = AtomicBool::new(false);
        workers.for_each(bands, |band| {
            if band.sort(scratch, bodies) {
                has_heaps.store(true, Relaxed);
            }
        });
        self.has_heaps = has_heaps.into_inner();
    }
}

impl Scratch {
    fn measure(&mut self, source: &Source, others: &Slots, workers: &Workers) -> [Extent; CLASSES] {
        let (empty, slots) = ([Extent::EMPTY; CLASSES], source.vitals.len());
        self.parts.resize(slots.div_ceil(CHUNK), Part { extents: empty, ends: [0; _] });
        workers.for_each((0..).step_by(CHUNK).zip(&mut self.parts), |(first, part)| {
            part.extents = empty;
            for (run, unit) in standing_runs(source, others, first..slots.min(first + CHUNK)) {
                let extent = &mut part.extents[class_of(unit)];
                *extent = extent.with(Extent::of(source, run, unit));
            }
        });
        self.parts.iter().fold(empty, |all, part| std::array::from_fn(|class| all[class].with(part.extents[class])))
    }

    fn sort_chunks(
        &mut self,
        source: &Source,
        index: &Index,
        tables: &[Table; CLASSES],
        band_shift: u32,
        workers: &Workers,
    ) {
        let (others, kind_map, strays) = (&index.loose.others, &index.kind_map, &index.upkeep.strays);
        storage::resize(&mut self.entries, source.vitals.len(), Entry::default());
        let chunks = izip!((0..).step_by(CHUNK), &mut self.parts, self.entries.chunks_mut(CHUNK));
        workers.for_each(chunks, |(first, part, entries)| {
            if part.extents.iter().all(|extent| extent.count == 0) {
                return part.ends.fill(0);
            }
            let (adder, mut count, mut all_keys) = (kind_map.adder(), 0, 0);
            for (run, unit) in standing_runs(source, others, first..first + entries.len()) {
                let (table, has_strays) = (tables[class_of(unit)], part.extents[class_of(unit)].drift > DRIFT);
                let (unhurt, radius) = (Kinds::unhurt(&source.vitals[run.start], unit), unit.radius);
                let own = &mut entries[count..count + run.len()];
                count += run.len();
                let columns = izip!(&source.vitals[run.clone()], &source.anchors[run.clone()], own);
                for (slot, (own, &anchor, entry)) in run.zip(columns) {
                    let point = if has_strays { source.sorted_by(slot) } else { anchor };
                    let (key, kinds) = (table.key(table.agent_cell(point)), unhurt.with_health(own, unit));
                    adder.add(point, kinds);
                    if has_strays && point != anchor {
                        strays.add(slot);
                    }
                    all_keys |= key;
                    *entry = Entry { slot: slot as u32, key, radius, kinds };
                }
            }
            part.ends.fill(count as u16);
            if all_keys >> band_shift != 0 {
                part.split_into_bands(&mut entries[..count], band_shift);
            }
        });
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.parts) + storage::bytes(&self.entries)
    }
}

/// What the second round writes for one band.
struct Band<'a> {
    number: usize,
    first_key: u32,
    first_place: u32,
    starts: &'a mut [u32],
    slots: &'a mut [u32],
    x: &'a mut [f32],
    z: &'a mut [f32],
    radii: &'a mut [f32],
    kinds: &'a mut [Kinds],
}

impl Band<'_> {
    /// Returns whether any of its keys has a heap.
    fn sort(self, scratch: &Scratch, bodies: &[Body]) -> bool {
        let Self { number, first_key, first_place, starts, slots, x, z, radii, kinds } = self;
        let (radii, kinds) = (&mut radii[..slots.len()], &mut kinds[..slots.len()]);
        let parts = scratch.parts.iter().zip(scratch.entries.chunks(CHUNK));
        let entries = parts.map(|(part, entries)| &entries[part.band(number)]);
        starts.fill(0);
        let mut has_heaps = false;
        for entries in entries.clone() {
            for entry in entries {
                let count = &mut starts[(entry.key - first_key) as usize];
                *count += 1;
                has_heaps |= *count > HEAP as u32;
            }
        }
        let mut end = first_place;
        for start in starts.iter_mut() {
            end += *start;
            *start = end;
        }
        // Going backward turns each key's end into its start.
        for entries in entries.rev() {
            for entry in entries.iter().rev() {
                let start = &mut starts[(entry.key - first_key) as usize];
                *start -= 1;
                let at = (*start - first_place) as usize;
                slots[at] = entry.slot;
                radii[at] = entry.radius;
                kinds[at] = entry.kinds;
            }
        }
        fill_positions(bodies, slots, x, z);
        has_heaps
    }
}

/// Takes a band's places off the front of a column.
fn front<'a, T>(column: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    column.split_off_mut(..count).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::agents::test_crowd::scattered;
    use crate::parallel::Workers;
    use crate::spatial::Source;

    #[test]
    fn any_number_of_workers_sorts_by_key_and_then_by_slot() {
        for (spread, threads) in [(3.0, 2), (3.0, 7), (60.0, 3), (20_000.0, 7), (160.0, 12)] {
            let (agents, units, mut index) = scattered(6000, spread);
            index.update(&Source::new(&agents, &units), None, false, &Workers::new(threads, None).unwrap());
            let mut sorted = Vec::from_iter(0..6000u32);
            sorted.sort_by_key(|&slot| {
                let radius = units[agents.vitals[slot as usize].unit_index()].radius;
                let table = index.grids.iter().find(|grid| grid.radius >= radius).unwrap().table;
                table.key(table.cell(Source::new(&agents, &units).sorted_by(slot as usize)))
            });
            assert_eq!(index.slots(), sorted);
        }
    }
}
