//! The connected parts of a mesh, kept up to date at a cost that follows the change and not the map.
//!
//! After a change, floods start from all rectangles around it at once. A flood that runs dry has found a whole island. They
//! stop as soon as all that was connected there before is connected again, which mostly is at once.

use super::Mesh;
use crate::ground::grid::TILE;
use glam::IVec2;
use std::collections::BTreeMap;

pub(super) const NONE: u32 = u32::MAX;

/// Disjoint sets of numbers.
#[derive(Clone, Default)]
struct Sets {
    parents: Vec<u32>,
    ranks: Vec<u8>,
}

impl Sets {
    fn of(count: usize) -> Self {
        Self { parents: (0..count as u32).collect(), ranks: vec![0; count] }
    }

    fn add(&mut self) -> u32 {
        self.parents.push(self.parents.len() as u32);
        self.ranks.push(0);
        self.parents.len() as u32 - 1
    }

    #[inline]
    fn root(&self, mut number: u32) -> u32 {
        while self.parents[number as usize] != number {
            number = self.parents[number as usize];
        }
        number
    }

    fn join(&mut self, one: u32, other: u32) {
        let [one, other] = [one, other].map(|number| self.root(number) as usize);
        if one != other {
            let (low, high) = if self.ranks[one] < self.ranks[other] { (one, other) } else { (other, one) };
            self.parents[low] = high as u32;
            self.ranks[high] = self.ranks[high].max(self.ranks[low] + 1);
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Islands {
    /// Labels that have come to mean one island are in one set.
    labels: Sets,
    /// By rectangle: the flood that has reached it. All `NONE` between changes.
    floods: Vec<u32>,
}

/// A rectangle that a change leaves alone, and the connected part of the tiles around the change that it was in.
pub(super) struct Survivor {
    rect: u32,
    part: u32,
}

/// Floods that spread from their seeds a step at a time, and merge where they meet.
struct Floods {
    merged: Sets,
    /// The seeds, and then all else in the order in which it was reached.
    reached: Vec<u32>,
    /// How many of those have been spread from.
    spread: usize,
}

impl Mesh {
    /// Two open rectangles have the same island exactly when one can walk from one to the other.
    #[inline]
    pub fn island(&self, rect: u32) -> u32 {
        self.islands.labels.root(self.rect(rect).island)
    }

    fn start_floods(&mut self, rects: impl Iterator<Item = u32>) -> Floods {
        self.islands.floods.resize(self.rects.len(), NONE);
        let reached: Vec<u32> = rects.filter(|&rect| self.rect(rect).is_open()).collect();
        for (flood, &rect) in (0..).zip(&reached) {
            self.islands.floods[rect as usize] = flood;
        }
        Floods { merged: Sets::of(reached.len()), reached, spread: 0 }
    }

    /// With `grow` they take in new rectangles. Without, they only merge.
    fn spread(&mut self, floods: &mut Floods, grow: bool) {
        let end = floods.reached.len();
        for at in floods.spread..end {
            let rect = floods.reached[at] as usize;
            let own = self.islands.floods[rect];
            for portal in self.rects[rect].portals.iter().filter(|portal| self.rects[portal.to as usize].is_open()) {
                match self.islands.floods[portal.to as usize] {
                    NONE if grow => {
                        self.islands.floods[portal.to as usize] = own;
                        floods.reached.push(portal.to);
                    }
                    NONE => {}
                    other => floods.merged.join(own, other),
                }
            }
        }
        floods.spread = end;
    }

    fn flood_of(&self, floods: &Floods, rect: u32) -> u32 {
        floods.merged.root(self.islands.floods[rect as usize])
    }

    fn end_floods(&mut self, floods: Floods) {
        for rect in floods.reached {
            self.islands.floods[rect as usize] = NONE;
        }
    }

    /// How some tiles are connected among themselves, before those in `cut` are rebuilt. Both are in rows.
    pub(super) fn local_parts(&mut self, tiles: &[IVec2], cut: &[IVec2]) -> Vec<Survivor> {
        let rects: Vec<u32> = tiles.iter().flat_map(|&tile| self.rects_of_tile(tile)).copied().collect();
        let mut floods = self.start_floods(rects.into_iter());
        self.spread(&mut floods, false);
        let survives = |rect: &&u32| {
            let tile = self.rect(**rect).low() / TILE;
            cut.binary_search_by_key(&(tile.y, tile.x), |tile| (tile.y, tile.x)).is_err()
        };
        let survivor = |&rect: &u32| Survivor { rect, part: self.flood_of(&floods, rect) };
        let survivors = floods.reached.iter().filter(survives).map(survivor).collect();
        self.end_floods(floods);
        survivors
    }

    /// Gives all rectangles the right islands again. `rects` are the new ones and the survivors.
    pub(super) fn relabel(&mut self, rects: &[u32], survivors: &[Survivor]) {
        let mut floods = self.start_floods(rects.iter().copied());
        let seeds = floods.reached.len();
        let mut steps = 1;
        let growing = loop {
            for _ in 0..steps {
                self.spread(&mut floods, true);
            }
            let mut growing = vec![false; seeds];
            for &rect in &floods.reached[floods.spread..] {
                growing[self.flood_of(&floods, rect) as usize] = true;
            }
            if self.is_settled(&floods, &growing, survivors) {
                break growing;
            }
            steps += steps / 2 + 1;
        };
        let mut labels = vec![NONE; seeds];
        for survivor in survivors {
            let (flood, own) = (self.flood_of(&floods, survivor.rect) as usize, self.rect(survivor.rect).island);
            if growing[flood] {
                labels[flood] = labels[flood].min(own);
            }
        }
        for survivor in survivors {
            let flood = self.flood_of(&floods, survivor.rect) as usize;
            if growing[flood] {
                self.islands.labels.join(labels[flood], self.rects[survivor.rect as usize].island);
            }
        }
        for &rect in &floods.reached {
            let flood = self.flood_of(&floods, rect) as usize;
            if labels[flood] == NONE {
                labels[flood] = self.islands.labels.add();
            }
            self.rects[rect as usize].island = labels[flood];
        }
        self.end_floods(floods);
    }

    /// Whether no two floods that still grow were connected before, around the change or through a flood that has run dry.
    fn is_settled(&self, floods: &Floods, growing: &[bool], survivors: &[Survivor]) -> bool {
        let mut parts = Sets::of(survivors.iter().map(|survivor| survivor.part as usize + 1).max().unwrap_or(0));
        let mut part_of_dry = BTreeMap::new();
        for survivor in survivors {
            let flood = self.flood_of(floods, survivor.rect);
            if !growing[flood as usize] {
                parts.join(*part_of_dry.entry(flood).or_insert(survivor.part), survivor.part);
            }
        }
        let mut flood_of_part = vec![NONE; parts.parents.len()];
        survivors.iter().all(|survivor| {
            let (flood, known) =
                (self.flood_of(floods, survivor.rect), &mut flood_of_part[parts.root(survivor.part) as usize]);
            if growing[flood as usize] && *known == NONE {
                *known = flood;
            }
            !growing[flood as usize] || *known == flood
        })
    }
}
