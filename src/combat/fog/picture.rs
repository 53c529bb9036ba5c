//! The fog as one player has it, which a server sends its client as the cells that change.

use super::{Fog, FogGrid, LAYERS, Sight, layer_at};
use crate::agents::Context;
use crate::combat::Side;
use crate::error::ensure;
use crate::{Result, lanes};
use glam::{Vec3, Vec3Swizzles};

/// For what is visible and for what is explored, the gaps between the bits that change. What is seen is explored unsaid.
type Changes = [Vec<u32>; 2];

/// A bit for each cell of each layer.
#[derive(Default)]
pub(crate) struct Picture {
    visible: Vec<u64>,
    explored: Vec<u64>,
}

impl Fog {
    /// Those of some teams and of their allies.
    fn shared_by(&self, cx: &Context, teams: u32) -> impl Iterator<Item = &Sight> + Clone {
        let friends = lanes::each(teams.into()).fold(0, |all, team| all | Side::Friends.teams(cx, team as u8));
        self.teams.iter().enumerate().filter(move |(team, _)| friends >> team & 1 != 0).map(|(_, sight)| sight)
    }

    /// Whether any of some teams sees a point.
    pub fn shows_point(&self, cx: &Context, teams: u32, point: Vec3) -> bool {
        let Some(grid) = &cx.rulebook.fog else { return true };
        let (word, bit) = grid.bit(layer_at(cx, point), grid.cell(point.xz()));
        self.shared_by(cx, teams).any(|sight| sight.visible.get(word).is_some_and(|word| word >> bit & 1 != 0))
    }
}

fn bits(gaps: &[u32]) -> impl Iterator<Item = usize> {
    gaps.iter().scan(0usize, |bit, &gap| {
        *bit = bit.saturating_add(gap as usize);
        Some(*bit)
    })
}

impl Picture {
    fn grow(&mut self, words: usize) {
        self.visible.resize(words.max(self.visible.len()), 0);
        self.explored.resize(self.visible.len(), 0);
    }

    /// Catches up with what some teams know.
    pub fn follow(&mut self, cx: &Context, fog: &Fog, teams: u32) -> Changes {
        let sights = fog.shared_by(cx, teams);
        let mut now = Self::default();
        self.grow(sights.clone().map(|sight| sight.visible.len()).max().unwrap_or(0));
        now.grow(self.visible.len());
        for sight in sights {
            now.visible.iter_mut().zip(&sight.visible).for_each(|(all, own)| *all |= own);
            now.explored.iter_mut().zip(&sight.explored).for_each(|(all, own)| *all |= own);
        }
        for picture in [&mut self.explored, &mut now.explored] {
            picture.iter_mut().zip(&now.visible).for_each(|(explored, visible)| *explored |= visible);
        }
        let gaps = |before: &[u64], after: &[u64]| {
            let words = before.iter().zip(after).enumerate().filter(|(_, (before, after))| before != after);
            let bits =
                words.flat_map(|(word, (before, after))| lanes::each(before ^ after).map(move |bit| 64 * word + bit));
            bits.scan(0, |last, bit| Some((bit - std::mem::replace(last, bit)) as u32)).collect()
        };
        let changes = [gaps(&self.visible, &now.visible), gaps(&self.explored, &now.explored)];
        *self = now;
        changes
    }

    pub fn check(grid: Option<&FogGrid>, changes: &Changes) -> Result<()> {
        let end = grid.map_or(0, |grid| 64 * LAYERS * grid.words());
        ensure!(
            changes.iter().flat_map(|gaps| bits(gaps)).all(|bit| bit < end),
            Format,
            "its fog does not fit the content"
        );
        Ok(())
    }

    /// Takes changes that have been checked.
    pub fn change(&mut self, grid: &FogGrid, [visible, explored]: &Changes) {
        let last = bits(visible).chain(bits(explored)).max().unwrap_or(0);
        self.grow((last / 64 + 1).next_multiple_of(grid.words()));
        bits(visible).for_each(|bit| self.visible[bit / 64] ^= 1 << (bit % 64));
        self.explored.iter_mut().zip(&self.visible).for_each(|(explored, visible)| *explored |= visible);
        bits(explored).for_each(|bit| self.explored[bit / 64] ^= 1 << (bit % 64));
    }

    /// Makes it all that some of so many teams know, and leaves the others blind.
    pub fn show(&self, fog: &mut Fog, teams: u32, team_count: usize) {
        let sight =
            || Sight { visible: self.visible.clone(), fresh: self.visible.clone(), explored: self.explored.clone() };
        fog.teams =
            (0..team_count).map(|team| if teams >> team & 1 != 0 { sight() } else { Sight::default() }).collect();
    }
}
