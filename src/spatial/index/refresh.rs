//! Keeps the index up to date. In most steps that takes no sort: agents keep their places, and only their columns are
//! filled in again.
//!
//! An agent is sorted by its *anchor*, which is where it was at the last of every few steps. Anchors are state, so an
//! index that is built afresh has the same order as one that has been kept up.

use super::{DRIFT, Index, Kinds, NOBODY, NOWHERE};
use crate::agents::activity::Slots;
use crate::agents::{Agents, Body, Unit, Vitals};
use crate::column::CHUNK;
use crate::math;
use crate::parallel::Workers;
use glam::Vec2;
use itertools::izip;
use parking_lot::Mutex;

/// Fewer slots are not worth waking other threads for.
const LEAST_SHARED: usize = 4 * CHUNK;
/// If fewer than one in so many have moved, picking those out is quicker than reading all.
const FEW: usize = 5;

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
        let (anchor, position) = (self.anchors[slot], self.bodies[slot].position);
        if (position - anchor).abs().max_element() <= DRIFT { anchor } else { position }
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

    /// Without `news`, anything may have changed. Unless it `is_sorted`, anchors may have, and new agents may have come.
    pub fn update(&mut self, source: &Source, news: Option<News>, is_sorted: bool, workers: &Workers) {
        let has_shifted = self.update_loose(source, news);
        let workers = if source.vitals.len() > LEAST_SHARED { workers } else { &Workers::Serial };
        let keeps_order = is_sorted && !has_shifted && !self.has_heaps && !self.has_strays;
        if let Some(news) = news.filter(|_| keeps_order && self.drift <= DRIFT) {
            self.refresh(source, news, workers);
            if self.drift <= DRIFT {
                return;
            }
        }
        self.sort(source, workers);
    }

    fn refresh(&mut self, source: &Source, News { moved, edited }: News, workers: &Workers) {
        let solid = self.loose.count..self.slots().len();
        let few_have_moved = FEW * moved.count() < solid.len();
        let Self { slots, x, z, kinds, kind_map, .. } = self;
        let columns = izip!(
            slots[solid.clone()].chunks_mut(CHUNK),
            x[solid.clone()].chunks_mut(CHUNK),
            z[solid.clone()].chunks_mut(CHUNK),
            kinds[solid].chunks_mut(CHUNK)
        );
        let (any_edited, all_moves) = (!edited.is_empty(), Mutex::new(Moves::NONE));
        workers.for_each(columns, |(slots, x, z, kinds)| {
            if few_have_moved {
                let has_moved = moved.reader();
                for at in (0..slots.len()).filter(|&at| has_moved(slots[at] as usize)) {
                    fill_positions(source.bodies, &slots[at..=at], &mut x[at..], &mut z[at..]);
                }
            } else {
                fill_positions(source.bodies, slots, x, z);
            }
            let (mut moves, is_edited) = (Moves::NONE, edited.reader());
            for at in 0..if any_edited { slots.len() } else { 0 } {
                let slot = slots[at] as usize;
                if !is_edited(slot) || slots[at] == NOBODY {
                    continue;
                }
                let (own, body) = (&source.vitals[slot], &source.bodies[slot]);
                if !own.is_standing() {
                    slots[at] = NOBODY;
                    x[at] = NOWHERE;
                    continue;
                }
                let metres = (body.position - source.anchors[slot]).abs().max_element();
                moves = moves.with(Moves { metres, highest: body.height });
                kinds[at] = Kinds::of(own, &source.units[own.unit_index()]);
                // One who has strayed causes a sort.
                if metres <= DRIFT {
                    kind_map.add(source.anchors[slot], kinds[at]);
                }
            }
            let all = &mut *all_moves.lock();
            *all = all.with(moves);
        });
        if any_edited {
            self.kind_map.publish();
        }
        let moves = all_moves.into_inner();
        self.drift = math::max(self.drift, moves.metres);
        self.note_moves(Moves { metres: 0.0, ..moves });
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
