//! The part of the index for agents that are not solid, such as pickups. They may be very many, and most lie still.
//!
//! They have the first places and the first keys, and are never sorted with the rest. One who has changed its cell is taken
//! out and put in again, which gives the order that a fresh sort would.

use super::sort::Extent;
use super::{DRIFT, Grid, Index, KindMap, Kinds, NOBODY, News, PADDING, Source, Table};
use crate::agents::Unit;
use crate::agents::activity::Slots;
use crate::column::BLOCK;
use crate::{lanes, math, storage};
use glam::{IVec2, Vec2};

/// Metres.
const CELL: f32 = 1.6;
/// The table reaches beyond its agents by this share of their extent and so many metres, so that it seldom must grow.
const SPARE_SHARE: f32 = 0.125;
const SPARE_METRES: f32 = 16.0;

#[derive(Default)]
pub(super) struct Loose {
    pub count: usize,
    pub table: Table,
    /// Of all who have been in it since its table was made.
    pub extent: Extent,
    pub kind_map: KindMap,
    /// The slots that are not in it.
    pub others: Slots,
    /// All slots but those of its agents who neither look about nor attack.
    pub watchful: Slots,
    /// The rectangle that the table covers, and the agents that it has room for.
    bounds: [Vec2; 2],
    room: usize,
    /// By slot, for those who are in it.
    keys: Vec<u32>,
    /// The slots to look at, the places to take out, and the keys and slots to put in.
    stirred: Vec<u32>,
    leaving: Vec<u32>,
    coming: Vec<(u32, u32)>,
}

impl Loose {
    pub fn grid(&self) -> Option<Grid> {
        (self.count > 0).then_some(Grid { table: self.table, radius: self.extent.radius })
    }

    pub fn bytes(&self) -> usize {
        let lists = [&self.keys, &self.stirred, &self.leaving].map(storage::bytes);
        lists.iter().sum::<usize>() + storage::bytes(&self.coming) + self.kind_map.bytes()
    }

    /// Lists those who are in it or belong there, and may have changed. Without `news`, that is all of them.
    fn list_stirred(&mut self, source: &Source, news: Option<News>) -> Extent {
        let (slots, mut extent) = (source.vitals.len(), Extent::default());
        self.stirred.clear();
        for first in (0..slots).step_by(BLOCK) {
            let members = !self.others.word(first, slots);
            let changed =
                news.map_or(u64::MAX, |news| news.edited.word(first, slots) | news.moved.word(first, slots) & members);
            for slot in lanes::each(changed).map(|lane| first + lane).take_while(|&slot| slot < slots) {
                let unit = loose_unit(source, slot);
                if let Some(unit) = unit {
                    extent = extent.with(Extent::of(source, slot..slot + 1, unit));
                }
                if unit.is_some() || !self.others.has(slot) {
                    storage::push(&mut self.stirred, slot as u32);
                }
            }
        }
        extent
    }

    fn can_take(&self, extent: &Extent) -> bool {
        let is_covered = extent.low.cmpge(self.bounds[0]).all() && extent.high.cmple(self.bounds[1]).all();
        extent.count == 0 || (is_covered && self.count + extent.count <= self.room)
    }
}

/// The unit type of a slot's agent, if that belongs here.
#[inline]
fn loose_unit<'a>(source: &Source<'a>, slot: usize) -> Option<&'a Unit> {
    let own = &source.vitals[slot];
    own.is_standing().then(|| &source.units[own.unit_index()]).filter(|unit| !unit.is_solid && unit.can_be_found())
}

impl Index {
    /// Returns whether the places or keys of the solid agents have shifted, so that those must be sorted again.
    pub(super) fn update_loose(&mut self, source: &Source, news: Option<News>) -> bool {
        let (slots, before) = (source.vitals.len(), self.loose.count);
        self.loose.others.cover(slots);
        self.loose.watchful.cover(slots);
        if self.loose.room == 0 && source.units.iter().all(|unit| unit.is_solid) {
            return false;
        }
        let news = news.filter(|_| self.loose.keys.len() <= slots);
        let extent = news.map(|_| self.loose.list_stirred(source, news)).filter(|extent| self.loose.can_take(extent));
        let starts_afresh = extent.is_none();
        let extent = extent.unwrap_or_else(|| self.empty_loose(source));
        // Whoever is not at its anchor has moved, and so is among the stirred.
        self.loose.extent = Extent { drift: math::min(extent.drift, DRIFT), ..self.loose.extent.with(extent) };
        if !self.loose.stirred.is_empty() {
            self.list_loose_changes(source);
            self.take_loose_out();
            self.put_loose_in();
            self.fill_loose_places(source);
        }
        self.drift = math::max(self.drift, self.loose.extent.drift);
        self.ceiling = math::max(self.ceiling, self.loose.extent.ceiling);
        starts_afresh || self.loose.count != before
    }

    /// Makes a table for all who belong here, and lists them.
    fn empty_loose(&mut self, source: &Source) -> Extent {
        let loose = &mut self.loose;
        loose.others.add_all();
        loose.watchful.add_all();
        loose.keys.clear();
        let extent = loose.list_stirred(source, None);
        (loose.count, loose.extent, loose.room, loose.table) = Default::default();
        if extent.count > 0 {
            let spare = SPARE_SHARE * (extent.high - extent.low) + SPARE_METRES;
            let (low, high, room) = (extent.low - spare, extent.high + spare, extent.room());
            (loose.bounds, loose.room) = ([low, high], room as usize);
            loose.table = Table::new(CELL, low, high, 0, room);
            loose.kind_map.reset(low, high, room / 8);
        }
        self.starts.clear();
        self.starts.resize(loose.table.keys as usize + 1, 0);
        extent
    }

    /// Where a slot is among those of a key, or would be.
    #[inline]
    fn loose_place(&self, key: u32, slot: u32) -> usize {
        let places = self.places(key as usize..key as usize + 1);
        places.start + self.slots[places].partition_point(|&other| other < slot)
    }

    fn list_loose_changes(&mut self, source: &Source) {
        storage::resize(&mut self.loose.keys, source.vitals.len(), NOBODY);
        self.loose.leaving.clear();
        self.loose.coming.clear();
        for at in 0..self.loose.stirred.len() {
            let slot = self.loose.stirred[at];
            let (own, table) = (slot as usize, &self.loose.table);
            let unit = loose_unit(source, own);
            let key = unit.map_or(NOBODY, |_| table.key(table.agent_cell(source.sorted_by(own))));
            let last = std::mem::replace(&mut self.loose.keys[own], key);
            if key != last && last != NOBODY {
                let place = self.loose_place(last, slot) as u32;
                storage::push(&mut self.loose.leaving, place);
            }
            if key != last && key != NOBODY {
                storage::push(&mut self.loose.coming, (key, slot));
            }
            self.loose.others.set(own, unit.is_none());
            self.loose
                .watchful
                .set(own, unit.is_none_or(|unit| unit.search_radius() > 0.0 || unit.combatant.is_armed()));
        }
    }

    /// Moves a run of places in every column.
    fn shift(&mut self, places: std::ops::Range<usize>, to: usize) {
        self.slots.copy_within(places.clone(), to);
        self.x.copy_within(places.clone(), to);
        self.z.copy_within(places.clone(), to);
        self.radii.copy_within(places.clone(), to);
        self.kinds.copy_within(places.clone(), to);
        self.cells.copy_within(places, to);
    }

    fn take_loose_out(&mut self) {
        let mut leaving = std::mem::take(&mut self.loose.leaving);
        leaving.sort_unstable();
        let starts_end = self.loose.table.keys as usize + 1;
        let mut key = leaving.first().map_or(0, |first| self.starts[..starts_end].partition_point(|own| own <= first));
        for (gone, &place) in (1..).zip(&leaving) {
            let next = leaving.get(gone).map_or(self.loose.count, |&next| next as usize);
            self.shift(place as usize + 1..next, place as usize + 1 - gone);
            let keys = self.starts[key..starts_end].partition_point(|&start| start as usize <= next);
            self.starts[key..key + keys].iter_mut().for_each(|start| *start -= gone as u32);
            key += keys;
        }
        self.loose.count -= leaving.len();
        self.loose.leaving = leaving;
    }

    fn put_loose_in(&mut self) {
        let mut coming = std::mem::take(&mut self.loose.coming);
        coming.sort_unstable();
        let count = self.loose.count + coming.len();
        let length = self.slots.len().max(count + PADDING);
        storage::resize(&mut self.slots, length, NOBODY);
        storage::resize(&mut self.kinds, length, Kinds::default());
        for column in [&mut self.x, &mut self.z, &mut self.radii] {
            storage::resize(column, length, 0.0);
        }
        let cells = self.cells.len().max(count);
        storage::resize(&mut self.cells, cells, IVec2::ZERO);

        // From the back, so that nothing is written over before it has been moved.
        let (mut end, mut end_key) = (self.loose.count, self.loose.table.keys as usize + 1);
        for (before, &(key, slot)) in coming.iter().enumerate().rev() {
            let first = self.starts[key as usize] as usize;
            let last = if key as usize + 1 < end_key { self.starts[key as usize + 1] as usize } else { end };
            let place = first + self.slots[first..last.min(end)].partition_point(|&other| other < slot);
            self.shift(place..end, place + before + 1);
            self.slots[place + before] = slot;
            self.starts[key as usize + 1..end_key].iter_mut().for_each(|start| *start += before as u32 + 1);
            (end, end_key) = (place, key as usize + 1);
        }
        self.loose.count = count;
        self.loose.coming = coming;
    }

    fn fill_loose_places(&mut self, source: &Source) {
        for &slot in &self.loose.stirred {
            let own = slot as usize;
            let Some(unit) = loose_unit(source, own) else { continue };
            let (place, point) = (self.loose_place(self.loose.keys[own], slot), source.sorted_by(own));
            [self.x[place], self.z[place]] = source.bodies[own].position.to_array();
            self.radii[place] = unit.radius;
            self.kinds[place] = Kinds::of(&source.vitals[own], unit);
            self.cells[place] = self.loose.table.agent_cell(point);
            self.loose.kind_map.add(point, self.kinds[place]);
        }
        self.loose.kind_map.publish();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::VitalFlags;
    use crate::agents::test_crowd::scattered;
    use crate::parallel::Workers;
    use crate::spatial::lookup::Lookup;

    #[test]
    fn an_index_that_is_kept_up_finds_what_a_fresh_one_finds_and_in_the_same_order() {
        for spread in [4.0, 40.0, 3000.0] {
            let (mut agents, mut units, _) = scattered(900, spread);
            units[0].is_solid = false;
            let mut kept = Lookup::default();
            for step in 0..200 {
                for change in 0..math::mix(7, step) % 9 {
                    let dice = |site: u64| math::mix(math::mix(step, change), site);
                    let slot = dice(0) as usize % agents.slots();
                    if dice(1).is_multiple_of(3) {
                        agents.vitals[slot].flags.toggle(VitalFlags::PRESENT);
                    } else {
                        agents.bodies[slot].position += math::in_disc(dice(2)) * [0.3, 3.0, 30.0][dice(3) as usize % 3];
                    }
                    kept.note_arrival(slot);
                }
                if step.is_multiple_of(3) {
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
