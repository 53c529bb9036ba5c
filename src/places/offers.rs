//! Finds the nearest of some owners of places, again and again, while they are taken away.
//!
//! They lie in nested boxes. A box is split only when a search first enters it, so a few searches cost little more than
//! listing the owners does.

use crate::storage;
use glam::Vec2;

/// A box with no more than this is not split.
const LEAF: usize = 16;

#[derive(Clone, Copy)]
struct Offer {
    position: Vec2,
    slot: u32,
    is_taken: bool,
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec2,
    high: Vec2,
    is_split: bool,
}

impl Bounds {
    const EMPTY: Self = Self { low: Vec2::MAX, high: Vec2::MIN, is_split: false };

    fn of(offers: &[Offer]) -> Self {
        let open = offers.iter().filter(|offer| !offer.is_taken);
        open.fold(Self::EMPTY, |all, offer| Self {
            low: all.low.min(offer.position),
            high: all.high.max(offer.position),
            ..all
        })
    }

    /// That of an empty box is infinite.
    #[inline]
    fn distance_squared(&self, point: Vec2) -> f32 {
        (self.low - point).max(point - self.high).max(Vec2::ZERO).length_squared()
    }
}

/// One of the boxes. Box 1 has all offers, and box `n` is halved into `2n` and `2n + 1`.
#[derive(Clone, Copy)]
struct Part {
    number: usize,
    start: usize,
    end: usize,
}

impl Part {
    fn is_leaf(self) -> bool {
        self.end - self.start <= LEAF
    }

    fn halves(self) -> [Self; 2] {
        let middle = self.start.midpoint(self.end);
        [
            Self { number: 2 * self.number, end: middle, ..self },
            Self { number: 2 * self.number + 1, start: middle, ..self },
        ]
    }
}

/// The nearest so far. Of two that are equally near, the one in the lower slot wins.
#[derive(Clone, Copy)]
pub(super) struct Found {
    squared: f32,
    slot: u32,
    index: usize,
}

impl Found {
    pub fn slot(self) -> usize {
        self.slot as usize
    }
}

#[derive(Default)]
pub(super) struct Offers {
    offers: Vec<Offer>,
    boxes: Vec<Bounds>,
}

impl Offers {
    /// Starts again with some slots and their positions.
    pub fn list(&mut self, owners: impl Iterator<Item = (usize, Vec2)>) {
        self.offers.clear();
        owners.for_each(|(slot, position)| self.offers.push(Offer { position, slot: slot as u32, is_taken: false }));
        self.boxes.resize(2 * self.offers.len().div_ceil(LEAF).next_power_of_two(), Bounds::EMPTY);
        self.boxes[1] = Bounds::of(&self.offers);
    }

    fn whole(&self) -> Part {
        Part { number: 1, start: 0, end: self.offers.len() }
    }

    pub fn nearest(&mut self, from: Vec2, within: f32) -> Option<Found> {
        let mut best = Found { squared: within * within, slot: u32::MAX, index: 0 };
        self.search(self.whole(), from, &mut best);
        (best.slot != u32::MAX).then_some(best)
    }

    fn search(&mut self, part: Part, from: Vec2, best: &mut Found) {
        if part.is_leaf() {
            for (index, offer) in (part.start..).zip(&self.offers[part.start..part.end]) {
                let squared = offer.position.distance_squared(from);
                if !offer.is_taken && (squared, offer.slot) < (best.squared, best.slot) {
                    *best = Found { squared, slot: offer.slot, index };
                }
            }
            return;
        }
        self.split(part);
        let [first, second] = part.halves().map(|half| (half, self.boxes[half.number].distance_squared(from)));
        for (half, squared) in if first.1 <= second.1 { [first, second] } else { [second, first] } {
            if squared <= best.squared {
                self.search(half, from, best);
            }
        }
    }

    #[inline]
    fn split(&mut self, part: Part) {
        let bounds = &mut self.boxes[part.number];
        if std::mem::replace(&mut bounds.is_split, true) {
            return;
        }
        let (axis, halves) = ((bounds.high - bounds.low).max_position(), part.halves());
        let by_axis = |a: &Offer, b: &Offer| a.position[axis].total_cmp(&b.position[axis]);
        self.offers[part.start..part.end].select_nth_unstable_by(halves[0].end - part.start, by_axis);
        for half in halves {
            self.boxes[half.number] = Bounds::of(&self.offers[half.start..half.end]);
        }
    }

    pub fn take(&mut self, found: Found) {
        self.offers[found.index].is_taken = true;
        self.shrink(self.whole(), found.index);
    }

    /// Fits the boxes around an offer to what is left in them.
    fn shrink(&mut self, part: Part, index: usize) {
        if part.is_leaf() {
            self.boxes[part.number] = Bounds::of(&self.offers[part.start..part.end]);
            return;
        }
        let halves = part.halves();
        self.shrink(halves[usize::from(index >= halves[1].start)], index);
        let [first, second] = halves.map(|half| self.boxes[half.number]);
        self.boxes[part.number] =
            Bounds { low: first.low.min(second.low), high: first.high.max(second.high), is_split: true };
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.offers) + storage::bytes(&self.boxes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math;

    #[test]
    fn each_search_finds_what_a_plain_scan_of_the_rest_finds() {
        for count in [0, 1, 17, 700] {
            let point = |number: u64| (math::in_disc(math::mix(count, number)) * 30.0).round();
            let mut rest = Vec::from_iter((0..count).map(|slot| (slot as usize, point(slot))));
            let mut offers = Offers::default();
            offers.list(rest.iter().copied());
            for from in (1000..1800).map(point) {
                let distance = |own: &&(usize, Vec2)| own.1.distance_squared(from) as u32;
                let plain = rest.iter().filter(|own| distance(own) <= 400).min_by_key(distance).map(|own| own.0);
                let found = offers.nearest(from, 20.0);
                assert_eq!(found.map(Found::slot), plain);
                found.into_iter().for_each(|found| offers.take(found));
                rest.retain(|own| Some(own.0) != plain);
            }
        }
    }
}
