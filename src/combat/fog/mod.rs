//! Fog of war: for each team, a bit for each cell that it sees, and one for each that it has ever seen.
//!
//! It has a layer of those for each floor, counted from the top: the first is what lies under the open sky.
//!
//! A few agents look around in each tick. A cell is revealed at once, and hidden again when a whole round has passed in
//! which nobody saw it.

mod picture;
mod skyline;
mod survey;

pub(crate) use picture::Picture;
pub(crate) use survey::{Scratch, run};

use super::Side;
use crate::agents::{Context, Figure};
use crate::error::ensure;
use crate::persistence::table;
use crate::storage::{self, Digest, reusing_clone};
use crate::{Result, math};
use glam::{IVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// Floors that lie under more than so many share the last layer.
const LAYERS: usize = 32;

/// Where the cells of the fog of war lie.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FogGrid {
    /// The x and z of the low corner.
    pub origin: [f32; 2],
    /// The side of a cell.
    pub cell_size: f32,
    /// Cells along x, and along z.
    pub size: [usize; 2],
}

impl FogGrid {
    /// Nobody sees further than this many cells.
    pub(crate) const LONGEST_SIGHT: i32 = 64;

    /// The cell of a point, or the nearest to it.
    #[inline]
    fn cell(&self, point: Vec2) -> IVec2 {
        let at = (point - Vec2::from(self.origin)) / self.cell_size;
        IVec2::new(math::floor(at.x), math::floor(at.y)).clamp(IVec2::ZERO, self.last())
    }

    #[inline]
    fn last(&self) -> IVec2 {
        IVec2::new(self.size[0] as i32, self.size[1] as i32) - 1
    }

    #[inline]
    fn row_words(&self) -> usize {
        self.size[0].div_ceil(64)
    }

    fn words(&self) -> usize {
        self.row_words() * self.size[1]
    }

    /// The word that has a cell of a layer, and its bit in that.
    #[inline(always)]
    fn bit(&self, layer: usize, cell: IVec2) -> (usize, i32) {
        ((layer * self.size[1] + cell.y as usize) * self.row_words() + cell.x as usize / 64, cell.x % 64)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sight {
    /// What has been seen in the last round or in this one, in this one, and before.
    #[serde(with = "table")]
    visible: Vec<u64>,
    #[serde(with = "table")]
    fresh: Vec<u64>,
    #[serde(with = "table")]
    explored: Vec<u64>,
}

reusing_clone!(Sight { visible, fresh, explored });

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Fog {
    /// By team. That of one which has never looked is missing or empty.
    teams: Vec<Sight>,
}

reusing_clone!(Fog { teams });

impl Fog {
    /// The values of a cell in a team's picture.
    pub const SEEN: u8 = 255;
    pub const EXPLORED: u8 = 128;

    /// Those of a team and of its allies.
    #[inline]
    fn shared_with(&self, cx: &Context, team: u8) -> impl Iterator<Item = &Sight> + Clone {
        let friends = Side::Friends.teams(cx, team);
        let shared = self
            .teams
            .iter()
            .enumerate()
            .filter(move |(other, sight)| friends >> other & 1 != 0 && !sight.visible.is_empty());
        shared.map(|(_, sight)| sight)
    }

    /// Whether a team sees an agent. It always sees its friends, and without fog everyone.
    #[inline]
    pub fn shows(&self, cx: &Context, team: u8, agent: Figure) -> bool {
        let Some(grid) = &cx.rulebook.fog else { return true };
        if Side::Friends.teams(cx, team) & agent.vitals.team_bit() != 0 {
            return true;
        }
        let is_seen = |point: Vec2| {
            let (word, bit) = grid.bit(layer_at(cx, Vec3::new(point.x, agent.body.height, point.y)), grid.cell(point));
            self.shared_with(cx, team).any(|sight| sight.visible.get(word).is_some_and(|word| word >> bit & 1 != 0))
        };
        let (centre, radius) = (agent.body.position, cx.unit(agent.vitals).radius);
        let edges = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
        is_seen(centre) || (radius > 0.5 * grid.cell_size && edges.iter().any(|&side| is_seen(centre + side * radius)))
    }

    /// Writes a byte for each cell, row by row: the most that is known of any of its floors.
    pub fn picture(&self, cx: &Context, grid: &FogGrid, team: u8, out: &mut [u8]) {
        let shared = self.shared_with(cx, team);
        for (row, cells) in out.chunks_mut(grid.size[0]).enumerate() {
            for (word, cells) in (row * grid.row_words()..).zip(cells.chunks_mut(64)) {
                let on_any_floor =
                    |words: &[u64]| words[word..].iter().step_by(grid.words()).fold(0, |all, own| all | own);
                let visible = shared.clone().fold(0, |bits, sight| bits | on_any_floor(&sight.visible));
                let explored = shared.clone().fold(0, |bits, sight| bits | on_any_floor(&sight.explored));
                for (bit, cell) in cells.iter_mut().enumerate() {
                    *cell =
                        if visible >> bit & 1 != 0 { Self::SEEN } else { Self::EXPLORED * (explored >> bit & 1) as u8 };
                }
            }
        }
    }

    /// The same for the floors that are nearest to a height.
    pub fn picture_of_floor(&self, cx: &Context, grid: &FogGrid, team: u8, height: f32, out: &mut [u8]) {
        let shared = self.shared_with(cx, team);
        for (cell, out) in crate::ground::grid::cells_in(IVec2::ZERO, grid.last()).zip(out) {
            let centre = Vec2::from(grid.origin) + (cell.as_vec2() + 0.5) * grid.cell_size;
            let (word, bit) = grid.bit(layer_at(cx, Vec3::new(centre.x, height, centre.y)), cell);
            let has = |words: &[u64]| words.get(word).is_some_and(|word| word >> bit & 1 != 0);
            let known = |sight: &Sight| {
                if has(&sight.visible) { Self::SEEN } else { Self::EXPLORED * u8::from(has(&sight.explored)) }
            };
            *out = shared.clone().map(known).max().unwrap_or(0);
        }
    }

    /// What so many teams' fog takes: a layer for each, and all others that it has.
    pub fn counted_bytes(&self, grid: &FogGrid, teams: usize) -> usize {
        let lower_layers: usize = self.teams.iter().map(|sight| sight.visible.len().saturating_sub(grid.words())).sum();
        3 * size_of::<u64>() * (grid.words() * teams + lower_layers)
            + 2 * size_of::<f32>() * grid.size[0] * grid.size[1]
    }

    pub fn is_empty(&self) -> bool {
        self.teams.is_empty()
    }

    /// Gives each old team's sight to the new team that `successor` says.
    pub fn renumber(&mut self, successor: impl Fn(usize) -> Option<usize>) {
        for (old, sight) in std::mem::take(&mut self.teams).into_iter().enumerate() {
            if let Some(new) = successor(old) {
                self.teams.resize_with(self.teams.len().max(new + 1), Sight::default);
                self.teams[new] = sight;
            }
        }
    }

    pub fn validate(&self, grid: Option<&FogGrid>, teams: usize) -> Result<()> {
        let fits = |sight: &Sight| {
            let lengths = [&sight.visible, &sight.fresh, &sight.explored].map(Vec::len);
            lengths == [lengths[0]; 3] && lengths[0].is_multiple_of(grid.map_or(0, FogGrid::words))
        };
        ensure!(self.teams.len() <= teams && self.teams.iter().all(fits), Format, "its fog does not fit the content");
        Ok(())
    }

    pub fn digest(&self, digest: &mut Digest) {
        for Sight { visible, fresh, explored } in &self.teams {
            digest.slice(visible).slice(fresh).slice(explored);
        }
    }

    pub fn bytes(&self) -> usize {
        self.teams.iter().map(|sight| 3 * storage::bytes(&sight.visible)).sum()
    }
}

/// The layer of the floor that is nearest to a point.
#[inline]
fn layer_at(cx: &Context, point: Vec3) -> usize {
    cx.terrain.map_or(0, |terrain| terrain.floors_over(point).min(LAYERS - 1))
}
