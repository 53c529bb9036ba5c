//! The spatial index as queries use it between ticks.
//!
//! A query checks each candidate as it is now, so the index need only not miss anyone. Damage, death and removal cannot
//! make it miss. An agent that has moved or appeared is *displaced*: it is a candidate of every query, until there are so
//! many of those that building the index again is cheaper.

use super::{Index, Moves, News, Source, drop_anchors};
use crate::agents::activity::Slots;
use crate::agents::{Agents, Unit};
use crate::column::BLOCK;
use crate::parallel::Workers;
use crate::{math, storage};
use glam::Vec2;

/// Metres by which a search is widened, so that no rounding lets the index decide about an agent on a query's very edge.
const MARGIN: f32 = 0.1;

#[derive(Default)]
pub(crate) struct Lookup {
    pub index: Index,
    /// Whether it has all agents but the displaced.
    current: bool,
    /// Whether `edited` and `moved` have all who have changed.
    has_news: bool,
    /// Whether its agents' anchors are as they were, and whether all else is too.
    is_sorted: bool,
    is_fresh: bool,
    /// Those who have changed since then, other than by walking.
    edited: Slots,
    /// Those who may not be at their anchors.
    pub moved: Slots,
    /// Slots, in order.
    displaced: Vec<usize>,
    most_displaced: usize,
    /// The dying, the inactive and those shut inside others, whom the index lacks: by strip, and in that by x.
    lying: Vec<Lying>,
    widest_lying: f32,
}

/// Metres along z.
const STRIP: f32 = 8.0;

struct Lying {
    strip: i32,
    x: f32,
    slot: usize,
}

fn strip_of(z: f32) -> i32 {
    math::floor(z / STRIP)
}

impl Lookup {
    pub fn is_current(&self) -> bool {
        self.current
    }

    /// For a change to anything.
    pub fn outdate(&mut self) {
        self.has_news = false;
        self.moved.add_all();
        self.note_moves(Moves::NONE);
    }

    /// For a stage that has moved agents, and has added them to `moved`.
    pub fn note_moves(&mut self, moves: Moves) {
        self.index.note_moves(moves);
        self.current = false;
        self.is_fresh = false;
    }

    /// For a change to one agent that cannot make a query miss it.
    #[inline]
    pub fn note_change(&mut self, slot: usize) {
        self.is_fresh = false;
        self.edited.add_mut(slot);
    }

    pub fn drop_anchors(&mut self, agents: &mut Agents, workers: &Workers) {
        self.moved.cover(agents.slots());
        if !self.moved.is_empty() {
            drop_anchors(&agents.bodies, &mut agents.anchors, &self.moved, workers);
            self.is_sorted = false;
            self.is_fresh = false;
            // Those who are not solid are never sorted afresh.
            self.edited.cover(agents.slots());
            for first in (0..agents.slots()).step_by(BLOCK).filter(|_| self.index.loose_count() > 0) {
                self.edited.add_word(first, self.moved.word(first, agents.slots()) & self.index.loose_among(first));
            }
        }
        self.moved.clear();
    }

    /// Makes the index exact.
    pub fn update(&mut self, agents: &Agents, units: &[Unit], workers: &Workers) {
        self.moved.cover(agents.slots());
        self.edited.cover(agents.slots());
        if !self.is_fresh {
            let news = News { moved: &self.moved, edited: &self.edited };
            self.index.update(&Source::new(agents, units), self.has_news.then_some(news), self.is_sorted, workers);
            self.edited.clear();
        }
        self.has_news = true;
        self.is_sorted = true;
        self.is_fresh = true;
        self.current = false;
    }

    pub fn refresh(&mut self, agents: &Agents, units: &[Unit]) {
        if self.current {
            return;
        }
        // A host's job system might run another query on this thread while it waits.
        self.update(agents, units, &Workers::Serial);
        self.lying.clear();
        self.widest_lying = 0.0;
        for (slot, own) in
            agents.present().filter(|(_, own)| !(own.is_standing() && units[own.unit_index()].can_be_found()))
        {
            let position = agents.bodies[slot].position;
            self.lying.push(Lying { strip: strip_of(position.y), x: position.x, slot });
            self.widest_lying = math::max(self.widest_lying, units[own.unit_index()].radius);
        }
        self.lying.sort_unstable_by(|a, b| a.strip.cmp(&b.strip).then(a.x.total_cmp(&b.x)));
        self.current = true;
        self.displaced.clear();
        // With a query after each move, this many balances looking at them against building again.
        self.most_displaced = 16 + 2 * agents.slots().isqrt();
    }

    /// For an agent that may have moved, come to stand, or changed its size.
    #[inline]
    pub fn displace(&mut self, slot: usize) {
        self.note_change(slot);
        self.moved.add_mut(slot);
        if self.current
            && let Err(place) = self.displaced.binary_search(&slot)
        {
            self.displaced.insert(place, slot);
            self.current = self.displaced.len() <= self.most_displaced;
        }
    }

    pub fn displaced(&self) -> impl Iterator<Item = usize> {
        self.displaced.iter().copied()
    }

    /// Visits each slot that is not displaced, and whose agent may reach into a rectangle. Without `lying`, those who
    /// do not stand may be left out.
    pub fn visit_indexed(&self, low: Vec2, high: Vec2, lying: bool, mut found: impl FnMut(usize)) {
        let (low, high) = (math::confine(low) - MARGIN, math::confine(high) + MARGIN);
        let mut visit = |slot: usize| {
            if self.displaced.binary_search(&slot).is_err() {
                found(slot);
            }
        };
        self.index.visit_touching(low, high, &mut visit);
        if lying {
            self.visit_lying(low - self.widest_lying, high + self.widest_lying, visit);
        }
    }

    fn visit_lying(&self, low: Vec2, high: Vec2, mut found: impl FnMut(usize)) {
        let mut rest = &self.lying[self.lying.partition_point(|own| own.strip < strip_of(low.y))..];
        while let Some(first) = rest.first().filter(|first| first.strip <= strip_of(high.y)) {
            let (strip, later) = rest.split_at(rest.partition_point(|own| own.strip == first.strip));
            for own in strip[strip.partition_point(|own| own.x < low.x)..].iter().take_while(|own| own.x <= high.x) {
                found(own.slot);
            }
            rest = later;
        }
    }

    pub fn bytes(&self) -> usize {
        self.index.bytes() + storage::bytes(&self.displaced) + storage::bytes(&self.lying)
    }
}
