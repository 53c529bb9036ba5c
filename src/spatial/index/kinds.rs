//! What kinds of agent there are in each block of ground, so that a search can rule out whole blocks.

use super::table::Table;
use crate::agents::{Unit, Vitals};
use crate::combat::Tags;
use crate::lanes::{self, MOST_LANES, Wide};
use crate::{limits, math, storage};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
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

/// All that is within `reach` of a rectangle.
#[derive(Clone, Copy)]
pub(crate) struct Vicinity {
    pub low: Vec2,
    pub high: Vec2,
    pub reach: f32,
}

#[derive(Default)]
pub(in crate::spatial) struct KindMap {
    table: Table,
    /// By key: the summaries of all who are there.
    blocks: Vec<AtomicU64>,
    /// That of all blocks.
    everyone: AtomicU64,
    /// The two halves of those summaries, as vectors can load them. Both go on with their first few again, so that
    /// a vector may run over the end of a table that wraps.
    teams: Vec<u32>,
    kinds: Vec<u32>,
}

/// Adds agents to a map, from any thread.
pub(super) struct Adder<'a> {
    table: Table,
    blocks: &'a [AtomicU64],
    everyone: &'a AtomicU64,
}

impl Adder<'_> {
    #[inline(always)]
    pub fn add(&self, position: Vec2, kinds: Kinds) {
        let block = &self.blocks[self.table.key(self.table.agent_cell(position)) as usize];
        let summary = kinds.summary();
        if block.load(Relaxed) & summary != summary {
            block.fetch_or(summary, Relaxed);
            if self.everyone.load(Relaxed) & summary != summary {
                self.everyone.fetch_or(summary, Relaxed);
            }
        }
    }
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
        self.teams.resize(self.blocks.len(), 0);
        self.kinds.resize(self.blocks.len(), 0);
        for (block, teams, kinds) in itertools::izip!(&mut self.blocks, &mut self.teams, &mut self.kinds) {
            *teams = *block.get_mut() as u32;
            *kinds = (*block.get_mut() >> 32) as u32;
        }
        for halves in [&mut self.teams, &mut self.kinds] {
            halves.extend_from_within(..halves.len().min(MOST_LANES));
            halves.resize(self.blocks.len() + MOST_LANES, 0);
        }
    }

    #[inline(always)]
    pub(super) fn adder(&self) -> Adder<'_> {
        Adder { table: self.table, blocks: &self.blocks, everyone: &self.everyone }
    }

    /// A rectangle around the blocks that touch a vicinity, and in which someone may be sought.
    #[inline(always)]
    pub(super) fn narrow<S: Wide>(&self, simd: S, vicinity: Vicinity, sought: Sought) -> Option<[Vec2; 2]> {
        /// Metres from a block's centre to its sides, with some to spare for rounding.
        const HALF: f32 = 0.52 * BLOCK;
        let (low, high) = (vicinity.low - vicinity.reach, vicinity.high + vicinity.reach);
        let cells = self.table.cells_over(low, high);
        if cells.is_empty() || !sought.may_be_in(self.everyone.load(Relaxed)) {
            return None;
        }
        let size = cells.size();
        if size.max_element() > WIDEST {
            return Some([low, high]);
        }
        let (teams, kinds) = (&self.teams[..], &self.kinds[..self.teams.len()]);
        let (before, beyond) = (vicinity.low - HALF, vicinity.high + HALF);
        let (mut rows, mut columns) = (0u64, 0u64);
        let mut strip = 0;
        while strip < size.x {
            let x = (S::Floats::from_fn(simd, |lane| lane as f32) + (cells.low.x + strip) as f32) * BLOCK;
            let aside = lanes::max(lanes::max(x - beyond.x, -x + before.x), 0.0);
            let room = -(aside * aside) + vicinity.reach * vicinity.reach;
            let in_strip = (1 << (size.x - strip)) - 1;
            for row in 0..size.y {
                let cell = cells.low + IVec2::new(strip, row);
                let (y, first) = (cell.y as f32 * BLOCK, self.table.key(cell) as usize);
                let ahead = math::max(math::max(y - beyond.y, before.y - y), 0.0);
                let has_team = (simd.words(&teams[first..first + S::LANES]) & sought.teams).simd_ne(0);
                let has_kind = (simd.words(&kinds[first..first + S::LANES]) & sought.any_of).simd_ne(0);
                let found = (has_team & has_kind & room.simd_ge(ahead * ahead)).to_bitmask() & in_strip;
                columns |= found << strip;
                rows |= u64::from(found != 0) << row;
            }
            strip += S::LANES as i32;
        }
        let first = cells.low + IVec2::new(columns.trailing_zeros() as i32, rows.trailing_zeros() as i32);
        let last = cells.low + IVec2::new(columns.checked_ilog2()? as i32, rows.ilog2() as i32);
        Some([low.max(first.as_vec2() * BLOCK - HALF), high.min(last.as_vec2() * BLOCK + HALF)])
    }

    pub(super) fn bytes(&self) -> usize {
        storage::bytes(&self.blocks) + storage::bytes(&self.teams) + storage::bytes(&self.kinds)
    }
}
