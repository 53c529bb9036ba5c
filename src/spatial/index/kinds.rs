//! What kinds of agent there are in each block of ground, so that a search can rule out whole blocks.

use super::table::Table;
use crate::agents::{Unit, Vitals};
use crate::combat::Tags;
use crate::lanes::{MOST_LANES, Wide};
use crate::{limits, storage};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Metres.
const BLOCK: f32 = 6.4;
/// A rectangle that is wider than so many blocks is not worth narrowing.
const WIDEST: i32 = 48;

/// What a search can tell of an agent from the index alone: its team, whether it is hurt or a building, and its tags.
/// Of many tags, several share a bit. One that cannot be a target has none, so no search finds it.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Kinds(u32);

const TEAM: u32 = limits::TEAMS as u32 - 1;
const HURT: u32 = TEAM + 1;
const BUILDING: u32 = 2 * HURT;
const FIRST_TAG: u32 = BUILDING.trailing_zeros() + 1;

#[inline(always)]
fn tag_bits(Tags(tags): Tags) -> u32 {
    const ROOM: u32 = u32::BITS - FIRST_TAG;
    ((tags | tags >> ROOM | tags >> (2 * ROOM)) as u32) << FIRST_TAG
}

impl Kinds {
    #[inline(always)]
    pub(super) fn of(own: &Vitals, unit: &Unit) -> Self {
        Self::unhurt(own, unit).with_health(own, unit)
    }

    #[inline(always)]
    pub(super) fn unhurt(own: &Vitals, unit: &Unit) -> Self {
        Self(
            u32::from(own.team) & TEAM
                | (u32::from(unit.footprint.is_some()) * BUILDING)
                | if unit.can_be_target() { tag_bits(unit.combatant.tags) } else { 0 },
        )
    }

    #[inline(always)]
    pub(super) fn with_health(self, own: &Vitals, unit: &Unit) -> Self {
        Self(self.0 | (u32::from(own.health < unit.max_health) * HURT))
    }

    /// A bit for its team in the low half, and the rest in the high one.
    #[inline(always)]
    fn summary(self) -> u64 {
        1 << (self.0 & TEAM) | u64::from(self.0) << 32
    }
}

/// Whom a search is for. It finds all those, and may find others.
#[derive(Clone, Copy)]
pub(crate) struct Sought {
    teams: u32,
    /// They have one of these bits of [`Kinds`].
    any_of: u32,
}

impl Sought {
    pub const NOBODY: Self = Self { teams: 0, any_of: 0 };

    #[inline(always)]
    pub fn teams(teams: u32) -> Self {
        Self { teams, any_of: tag_bits(Tags::ANY) }
    }

    /// Those of them with one of these tags, in place of any other condition.
    #[inline(always)]
    pub fn tagged(self, tags: Tags) -> Self {
        Self { any_of: tag_bits(tags), ..self }
    }

    /// Those of them who are hurt, in place of any other condition.
    #[inline(always)]
    pub fn hurt(self) -> Self {
        Self { any_of: HURT, ..self }
    }

    /// Those of them that are buildings, in place of any other condition.
    #[inline(always)]
    pub fn buildings(self) -> Self {
        Self { any_of: BUILDING, ..self }
    }

    /// Those who are sought by either, and perhaps others.
    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self { teams: self.teams | other.teams, any_of: self.any_of | other.any_of }
    }

    #[inline(always)]
    pub(in crate::spatial) fn takes<S: Wide>(self, simd: S, kinds: &[Kinds]) -> S::Mask {
        let kinds = simd.words(bytemuck::cast_slice(kinds));
        let team = S::Words::splat(simd, self.teams) >> (kinds & TEAM);
        (team & 1).simd_ne(0) & (kinds & self.any_of).simd_ne(0)
    }

    #[inline(always)]
    pub(super) fn takes_one(self, kinds: Kinds) -> bool {
        self.may_be_in(kinds.summary())
    }

    #[inline(always)]
    fn may_be_in(self, summary: u64) -> bool {
        (summary as u32 & self.teams != 0) & ((summary >> 32) as u32 & self.any_of != 0)
    }
}

#[derive(Default)]
pub(in crate::spatial) struct KindMap {
    table: Table,
    /// By key: the summaries of all who are there.
    blocks: Vec<AtomicU64>,
    /// That of all blocks.
    everyone: AtomicU64,
    /// The two halves of those summaries, as vectors can load them. Both are longer by a vector.
    teams: Vec<u32>,
    kinds: Vec<u32>,
}

impl KindMap {
    /// Empties it, for agents from `low` to `high`. `room` is a power of two.
    pub(super) fn reset(&mut self, low: Vec2, high: Vec2, room: u32) {
        self.table = Table::new(BLOCK, low, high, 0, room);
        self.blocks.clear();
        storage::make_room(&mut self.blocks, room as usize);
        self.blocks.resize_with(self.table.keys as usize, Default::default);
        self.everyone = 0.into();
        storage::make_room(&mut self.teams, room as usize + MOST_LANES);
        storage::make_room(&mut self.kinds, room as usize + MOST_LANES);
    }

    /// Lets searches see all that has been added.
    pub(super) fn publish(&mut self) {
        self.teams.resize(self.blocks.len() + MOST_LANES, 0);
        self.kinds.resize(self.blocks.len() + MOST_LANES, 0);
        for (block, teams, kinds) in itertools::izip!(&mut self.blocks, &mut self.teams, &mut self.kinds) {
            *teams = *block.get_mut() as u32;
            *kinds = (*block.get_mut() >> 32) as u32;
        }
    }

    #[inline(always)]
    pub(super) fn add(&self, position: Vec2, kinds: Kinds) {
        let block = &self.blocks[self.table.key(self.table.agent_cell(position)) as usize];
        let summary = kinds.summary();
        if block.load(Relaxed) & summary != summary {
            block.fetch_or(summary, Relaxed);
            if self.everyone.load(Relaxed) & summary != summary {
                self.everyone.fetch_or(summary, Relaxed);
            }
        }
    }

    /// See [`Index::narrow`](super::Index::narrow).
    #[inline(always)]
    pub(in crate::spatial) fn narrow<S: Wide>(
        &self,
        simd: S,
        low: Vec2,
        high: Vec2,
        sought: Sought,
    ) -> Option<[Vec2; 2]> {
        /// Of a block's width from its centre, which allows for rounding.
        const HALF: f32 = 0.52;
        let cells = self.table.cells_over(low, high);
        if cells.is_empty() || !sought.may_be_in(self.everyone.load(Relaxed)) {
            return None;
        }
        if cells.size().max_element() > WIDEST {
            return Some([low, high]);
        }
        let (mut rows, mut columns) = (0u64, 0u64);
        for y in cells.low.y..cells.high.y + 1 {
            let [before_seam, after_seam] = self.table.row(y, cells.low.x, cells.high.x);
            let found = self.find(simd, after_seam, sought) << before_seam.len() | self.find(simd, before_seam, sought);
            columns |= found;
            rows |= u64::from(found != 0) << (y - cells.low.y);
        }
        let first = cells.low + IVec2::new(columns.trailing_zeros() as i32, rows.trailing_zeros() as i32);
        let last = cells.low + IVec2::new(columns.checked_ilog2()? as i32, rows.ilog2() as i32);
        Some([low.max((first.as_vec2() - HALF) * BLOCK), high.min((last.as_vec2() + HALF) * BLOCK)])
    }

    /// A bit for each of a run of blocks in which someone may be sought.
    #[inline(always)]
    fn find<S: Wide>(&self, simd: S, keys: Range<usize>, sought: Sought) -> u64 {
        let (mut found, mut first) = (0, keys.start);
        while first < keys.end {
            let has_team = (simd.words(&self.teams[first..]) & sought.teams).simd_ne(0);
            let has_kind = (simd.words(&self.kinds[first..]) & sought.any_of).simd_ne(0);
            found |= (has_team & has_kind).to_bitmask() << (first - keys.start);
            first += S::LANES;
        }
        found & ((1 << keys.len()) - 1)
    }

    pub(super) fn bytes(&self) -> usize {
        storage::bytes(&self.blocks) + storage::bytes(&self.teams) + storage::bytes(&self.kinds)
    }
}
