//! The part of the index for agents that are not solid, such as pickups. They may be very many, and most lie still.
//!
//! They have the first places and the first keys, and are never sorted with the rest. One who has changed its cell is taken
//! out and put in again, which gives the order that a fresh sort would.

use super::sort::Extent;
use super::splice::Newcomer;
use super::{DRIFT, Grid, Index, KindMap, NOBODY, News, Source, Table};
use crate::agents::Unit;
use crate::agents::activity::Slots;
use crate::column::BLOCK;
use crate::{lanes, math, storage};
use glam::Vec2;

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
    /// All slots but those of its agents who neither look about nor attack, and how many those are.
    watchful: Slots,
    pub inert_count: usize,
    /// The rectangle that the table covers, and the agents that it has room for.
    bounds: [Vec2; 2],
    room: usize,
    /// By slot, for those who are in it.
    keys: Vec<u32>,
    /// The slots to look at, the places to take out, and those to put in.
    stirred: Vec<u32>,
    leaving: Vec<u32>,
    coming: Vec<Newcomer>,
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
    /// Returns whether its table has come, gone or changed, so that the solid agents must be sorted again.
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
            self.splice_loose();
            self.fill_loose_places(source);
        }
        self.drift = math::max(self.drift, self.loose.extent.drift);
        self.ceiling = math::max(self.ceiling, self.loose.extent.ceiling);
        let has_new_table = starts_afresh || (self.loose.count == 0) != (before == 0);
        if let Some((grid, new)) = self.grids.last_mut().zip(self.loose.grid()).filter(|_| !has_new_table) {
            *grid = new;
        }
        has_new_table
    }

    /// Makes a table for all who belong here, and lists them.
    fn empty_loose(&mut self, source: &Source) -> Extent {
        let loose = &mut self.loose;
        loose.others.add_all();
        loose.watchful.add_all();
        loose.inert_count = 0;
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
                storage::push(&mut self.loose.coming, Newcomer { key, slot, place: 0 });
            }
            self.loose.others.set(own, unit.is_none());
            let (was_inert, is_inert) = (!self.loose.watchful.has(own), unit.is_some_and(Unit::is_oblivious));
            self.loose.watchful.set(own, !is_inert);
            self.loose.inert_count = self.loose.inert_count + usize::from(is_inert) - usize::from(was_inert);
        }
    }

    fn splice_loose(&mut self) {
        let (mut leaving, mut coming) =
            (std::mem::take(&mut self.loose.leaving), std::mem::take(&mut self.loose.coming));
        leaving.sort_unstable();
        self.take_out(&leaving);
        coming.sort_unstable();
        for newcomer in &mut coming {
            newcomer.place = self.loose_place(newcomer.key, newcomer.slot) as u32;
        }
        self.put_in(&coming);
        self.loose.count = self.loose.count + coming.len() - leaving.len();
        self.loose.leaving = leaving;
        self.loose.coming = coming;
    }

    fn fill_loose_places(&mut self, source: &Source) {
        let table = self.loose.table;
        for at in 0..self.loose.stirred.len() {
            let slot = self.loose.stirred[at] as usize;
            let Some(unit) = loose_unit(source, slot) else { continue };
            let place = self.loose_place(self.loose.keys[slot], slot as u32);
            self.fill(place, source, unit, &table);
            self.loose.kind_map.adder().add(source.sorted_by(slot), self.kinds[place]);
        }
        self.loose.kind_map.publish();
    }
}
