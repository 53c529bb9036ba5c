//! Keeps the index up to date. In most steps that takes no sort: agents keep their places, and only their columns are
//! filled in again. The few who have come, or have strayed into another cell, are put in between them.
//!
//! An agent is sorted by its *anchor*, which is where it was at the last of every few steps. Anchors are state, so an
//! index that is built afresh has the same order as one that has been kept up.

use super::sort::{Extent, class_of};
use super::splice::Newcomer;
use super::{CLASSES, DRIFT, HEAP, Index, Kinds, NOBODY, NOWHERE};
use crate::agents::activity::Slots;
use crate::agents::{Agents, Body, Unit, Vitals};
use crate::column::{BLOCK, CHUNK};
use crate::parallel::Workers;
use crate::{lanes, math, storage};
use glam::Vec2;
use itertools::izip;

/// Fewer slots are not worth waking other threads for.
const LEAST_SHARED: usize = 4 * CHUNK;
/// If fewer than one in so many have moved, picking those out is quicker than reading all.
const FEW: usize = 5;
/// If more than one in so many have changed or strayed, a sort is quicker than a look at each.
const MANY: usize = 6;

/// Who may have changed since the last sort.
#[derive(Clone, Copy)]
pub(crate) struct News<'a> {
    pub moved: &'a Slots,
    /// In any other way than by walking. Those whom the index has taken in since are left out.
    pub edited: &'a Slots,
}

/// What the index is made from.
pub(crate) struct Source<'a> {
    pub(super) vitals: &'a [Vitals],
    pub(super) bodies: &'a [Body],
    pub(super) anchors: &'a [Vec2],
    pub(super) units: &'a [Unit],
}

impl<'a> Source<'a> {
    pub fn new(agents: &'a Agents, units: &'a [Unit]) -> Self {
        Self { vitals: &agents.vitals, bodies: &agents.bodies, anchors: &agents.anchors, units }
    }

    /// Its anchor, unless it has strayed too far from that.
    #[inline(always)]
    pub(super) fn sorted_by(&self, slot: usize) -> Vec2 {
        if self.drift(slot) <= DRIFT { self.anchors[slot] } else { self.bodies[slot].position }
    }

    /// The metres between an agent and its anchor, along either axis.
    #[inline(always)]
    fn drift(&self, slot: usize) -> f32 {
        (self.bodies[slot].position - self.anchors[slot]).abs().max_element()
    }
}

/// The grid of a size class, and the rectangle that its table covers.
#[derive(Clone, Copy)]
pub(super) struct Coverage {
    pub grid: usize,
    pub low: Vec2,
    pub high: Vec2,
}

/// What keeps the solid agents in order from one sort to the next.
#[derive(Default)]
pub(super) struct Upkeep {
    pub coverage: [Option<Coverage>; CLASSES],
    /// Those who have been too far from their anchors since the last sort.
    pub strays: Slots,
    /// Working memory: those to look at, those who no longer belong where they may be, and those who need a place.
    stirred: Vec<u32>,
    leaving: Slots,
    coming: Vec<Newcomer>,
}

impl Upkeep {
    /// Lists those of `others` who have been edited or have strayed. `None` if they are more than `most`.
    fn list_stirred(&mut self, edited: &Slots, others: &Slots, slots: usize, most: usize) -> Option<()> {
        self.stirred.clear();
        self.coming.clear();
        self.leaving.cover(slots);
        self.leaving.clear();
        for first in (0..slots).step_by(BLOCK) {
            let changed = edited.word(first, slots) | self.strays.word(first, slots);
            if changed == 0 {
                continue;
            }
            // One who is not solid may have been until now.
            self.leaving.add_word(first, changed & !others.word(first, slots));
            for lane in lanes::each(changed & others.word(first, slots)) {
                storage::push(&mut self.stirred, (first + lane) as u32);
            }
            if self.stirred.len() > most {
                return None;
            }
        }
        Some(())
    }

    pub fn bytes(&self) -> usize {
        self.strays.bytes() + storage::bytes(&self.stirred) + self.leaving.bytes() + storage::bytes(&self.coming)
    }
}

/// Moves each anchor to where its agent is.
pub(crate) fn drop_anchors(bodies: &[Body], anchors: &mut [Vec2], moved: &Slots, workers: &Workers) {
    workers.for_each((0..).step_by(CHUNK).zip(anchors.chunks_mut(CHUNK)), |(first, anchors)| {
        for run in moved.runs(first..first + anchors.len()) {
            for (anchor, body) in anchors[run.start - first..].iter_mut().zip(&bodies[run]) {
                *anchor = body.position;
            }
        }
    });
}

/// How far some agents have moved.
#[derive(Clone, Copy)]
pub(crate) struct Moves {
    /// None has gone further along either axis.
    pub metres: f32,
    /// And none has its feet higher.
    pub highest: f32,
}

impl Moves {
    pub const NONE: Self = Self { metres: 0.0, highest: f32::MIN };

    /// Those of two sets of agents together.
    pub fn with(self, other: Self) -> Self {
        Self { metres: math::max(self.metres, other.metres), highest: math::max(self.highest, other.highest) }
    }
}

impl Index {
    /// Takes in a step of walking.
    pub fn note_moves(&mut self, moves: Moves) {
        self.drift += moves.metres;
        self.ceiling = math::max(self.ceiling, moves.highest + self.tallest);
    }

    /// Without `news`, anything may have changed. Unless it `is_sorted`, anchors may have.
    pub fn update(&mut self, source: &Source, news: Option<News>, is_sorted: bool, workers: &Workers) {
        let has_new_keys = self.update_loose(source, news);
        let workers = if source.vitals.len() > LEAST_SHARED { workers } else { &Workers::Serial };
        let news = news.filter(|_| is_sorted && !has_new_keys && !self.has_heaps);
        if news.and_then(|news| self.refresh(source, news, workers)).is_none() {
            self.sort(source, workers);
        }
    }

    /// `None` if it takes a sort after all.
    fn refresh(&mut self, source: &Source, News { moved, edited }: News, workers: &Workers) -> Option<()> {
        let slots = source.vitals.len();
        self.upkeep.strays.cover(slots);
        if self.drift > DRIFT {
            self.drift = 0.0;
            moved.among(0..slots).for_each(|slot| self.note_drift(source, slot));
        }
        let most = (slots - self.loose.count) / MANY;
        self.upkeep.list_stirred(edited, &self.loose.others, slots, most)?;
        for at in 0..self.upkeep.stirred.len() {
            self.look_over(source, self.upkeep.stirred[at] as usize)?;
        }
        self.refill(source, moved, workers);
        if !self.upkeep.stirred.is_empty() {
            self.kind_map.publish();
        }
        self.put_solid_in(source)
    }

    #[inline(always)]
    fn note_drift(&mut self, source: &Source, slot: usize) {
        let metres = source.drift(slot);
        if metres <= DRIFT {
            self.drift = math::max(self.drift, metres);
        } else {
            self.upkeep.strays.add_mut(slot);
        }
    }

    /// Takes in an agent that may have changed in any way. `None` if no table covers it.
    fn look_over(&mut self, source: &Source, slot: usize) -> Option<()> {
        let own = &source.vitals[slot];
        let unit = own.is_standing().then(|| &source.units[own.unit_index()]);
        let Some(unit) = unit.filter(|unit| unit.is_solid && unit.can_be_found()) else {
            self.upkeep.leaving.add_mut(slot);
            return Some(());
        };
        let point = source.sorted_by(slot);
        let covers = |coverage: &Coverage| point.cmpge(coverage.low).all() && point.cmple(coverage.high).all();
        let grid = &mut self.grids[self.upkeep.coverage[class_of(unit)].filter(covers)?.grid];
        let (table, extent) = (grid.table, Extent::of(source, slot..slot + 1, unit));
        grid.radius = math::max(grid.radius, extent.radius);
        self.tallest = math::max(self.tallest, extent.tallest);
        self.ceiling = math::max(self.ceiling, extent.ceiling);
        self.note_drift(source, slot);
        self.kind_map.adder().add(point, Kinds::of(own, unit));

        let (key, slot) = (table.key(table.agent_cell(point)), slot as u32);
        let places = self.places(key as usize..key as usize + 1);
        if let Some(place) = places.clone().find(|&place| self.slots[place] == slot) {
            self.fill(place, source, unit, &table);
        } else {
            // The places of the fallen lie anywhere among the others.
            let place = places.clone().rfind(|&place| self.slots[place] < slot).map_or(places.start, |last| last + 1);
            storage::push(&mut self.upkeep.coming, Newcomer { key, slot, place: place as u32 });
            self.upkeep.leaving.add_mut(slot as usize);
        }
        Some(())
    }

    /// Writes where each solid agent is, and empties the places of those who are leaving.
    fn refill(&mut self, source: &Source, moved: &Slots, workers: &Workers) {
        let solid = self.loose.count..self.slots().len();
        let few_have_moved = FEW * moved.count() < solid.len();
        let Self { slots, x, z, upkeep: Upkeep { leaving, .. }, .. } = self;
        let columns = izip!(
            slots[solid.clone()].chunks_mut(CHUNK),
            x[solid.clone()].chunks_mut(CHUNK),
            z[solid].chunks_mut(CHUNK)
        );
        let any_leaves = !leaving.is_empty();
        workers.for_each(columns, |(slots, x, z)| {
            if few_have_moved {
                let has_moved = moved.reader();
                for at in (0..slots.len()).filter(|&at| has_moved(slots[at] as usize)) {
                    fill_positions(source.bodies, &slots[at..=at], &mut x[at..], &mut z[at..]);
                }
            } else {
                fill_positions(source.bodies, slots, x, z);
            }
            if any_leaves {
                let leaves = leaving.reader();
                for (slot, x) in slots.iter_mut().zip(x).filter(|(slot, _)| leaves(**slot as usize)) {
                    *slot = NOBODY;
                    *x = NOWHERE;
                }
            }
        });
    }

    /// `None` if that may make a heap.
    fn put_solid_in(&mut self, source: &Source) -> Option<()> {
        let mut coming = std::mem::take(&mut self.upkeep.coming);
        coming.sort_unstable();
        self.put_in(&coming);
        let filled = coming.iter().enumerate().try_for_each(|(before, &Newcomer { key, slot, place })| {
            let unit = &source.units[source.vitals[slot as usize].unit_index()];
            let table = self.grids[self.upkeep.coverage[class_of(unit)]?.grid].table;
            self.fill(place as usize + before, source, unit, &table);
            (self.places(key as usize..key as usize + 1).len() <= HEAP).then_some(())
        });
        self.upkeep.coming = coming;
        filled
    }
}

/// The places of those who have fallen stay as they are.
#[inline(always)]
pub(super) fn fill_positions(bodies: &[Body], slots: &[u32], x: &mut [f32], z: &mut [f32]) {
    for (&slot, x, z) in izip!(slots, x, z) {
        if let Some(body) = bodies.get(slot as usize) {
            *x = body.position.x;
            *z = body.position.y;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::VitalFlags;
    use crate::agents::test_crowd::scattered;
    use crate::spatial::lookup::Lookup;

    #[test]
    fn an_index_that_is_kept_up_finds_what_a_fresh_one_finds_and_in_the_same_order() {
        for (spread, is_solid) in itertools::iproduct!([4.0, 40.0, 3000.0], [false, true]) {
            let (mut agents, mut units, _) = scattered(900, spread);
            units[0].is_solid = is_solid;
            let mut kept = Lookup::default();
            for step in 0..200 {
                for change in 0..math::mix(7, step) % 9 {
                    let dice = |site: u64| math::mix(math::mix(step, change), site);
                    let slot = dice(0) as usize % agents.slots();
                    if dice(1).is_multiple_of(3) {
                        agents.vitals[slot].flags.toggle(VitalFlags::PRESENT);
                    } else if dice(1).is_multiple_of(7) {
                        agents.vitals[slot].unit = (dice(2) % 3) as u16;
                    } else {
                        agents.bodies[slot].position += math::in_disc(dice(2)) * [0.3, 3.0, 30.0][dice(3) as usize % 3];
                    }
                    kept.displace(slot);
                }
                // Some walk, of which the index is told only how far they may have gone.
                kept.moved.cover(agents.slots());
                for slot in (step as usize % 2..agents.slots()).step_by(50) {
                    agents.bodies[slot].position += math::in_disc(math::mix(step, slot as u64)) * 0.5;
                    kept.moved.add(slot);
                }
                kept.note_moves(Moves { metres: 0.5, highest: 0.0 });
                if step.is_multiple_of(5) {
                    kept.drop_anchors(&mut agents, &Workers::Serial);
                }
                let mut fresh = Lookup::default();
                let found = [&mut kept, &mut fresh].map(|lookup| {
                    lookup.update(&agents, &units, &Workers::Serial);
                    let mut found = Vec::new();
                    lookup.index.visit(Vec2::splat(-0.7 * spread), Vec2::splat(2.0 * spread), |slot| found.push(slot));
                    found
                });
                assert_eq!(found[0], found[1]);
                let is_inside =
                    |point: Vec2| point.min_element() >= -0.7 * spread && point.max_element() <= 2.0 * spread;
                assert_eq!(
                    found[0].len(),
                    agents.present().filter(|own| is_inside(agents.bodies[own.0].position)).count()
                );
            }
        }
    }
}
