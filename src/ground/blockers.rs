//! What blocks the ground for a while: obstacles, and the footprints of buildings.

use super::Shape;
use super::grid::{Grid, Site, TILE, cells_in};
use crate::{EntityId, math};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Names an obstacle within its world. It is never 0 and never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObstacleId(pub u32);

/// Something that blocks the ground for a while, on every floor: a wreck, a fire, a closed door.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    /// The area that it covers.
    pub shape: Shape,
    /// Whether it blocks sight too.
    pub blocks_sight: bool,
}

/// An agent with a footprint, where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Building {
    pub agent: EntityId,
    pub shape: Shape,
    /// Picks its floor.
    pub foot: f32,
    /// The heading that its shape was turned to.
    facing: [f32; 2],
}

/// The ground that a unit type blocks, in its own space.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Footprint {
    Box([f32; 2]),
    Circle(f32),
}

impl Footprint {
    /// Of a circle that holds it.
    pub fn radius(self) -> f32 {
        match self {
            Self::Box(size) => 0.5 * Vec2::from(size).length(),
            Self::Circle(radius) => radius,
        }
    }

    /// Its point that is nearest to an offset from its centre, when it is turned to a heading.
    #[inline]
    pub fn nearest(self, offset: Vec2, facing: Vec2) -> Vec2 {
        match self {
            Self::Box(size) => {
                let half = 0.5 * Vec2::from(size);
                math::turn(math::turn(offset, facing.with_x(-facing.x)).clamp(-half, half), facing)
            }
            Self::Circle(radius) => math::limit(offset, radius),
        }
    }

    pub fn shape(self, centre: [f32; 2], yaw: f32) -> Shape {
        match self {
            Self::Box(size) => Shape::Box { centre, size, yaw },
            Self::Circle(radius) => Shape::Circle { centre, radius },
        }
    }

    pub fn building(self, agent: EntityId, feet: Vec3, facing: Vec2) -> Building {
        Building { agent, shape: self.shape(feet.xz().into(), math::yaw(facing)), foot: feet.y, facing: facing.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BlockerId {
    Obstacle(ObstacleId),
    /// By its agent's slot.
    Building(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blocker {
    Obstacle(Obstacle),
    Building(Building),
}

/// The bits of what covers a surface.
pub(crate) const OBSTACLE: u8 = 1;
pub(super) const HIDES: u8 = 2;
pub(super) const BUILDING: u8 = 4;

impl Building {
    pub fn stands_at(&self, feet: Vec3, facing: Vec2) -> bool {
        (self.shape.centre(), self.foot, self.facing) == (feet.xz(), feet.y, facing.into())
    }

    /// The surface of a column that it stands on.
    pub(crate) fn site(&self, grid: &Grid, cell: IVec2) -> Option<Site> {
        /// Metres above or below its foot.
        const TOLERANCE: f32 = 2.0;
        let site = grid.nearest_site(cell, self.foot);
        (!grid.has_floors() || (grid.height(site) - self.foot).abs() < TOLERANCE).then_some(site)
    }
}

impl Blocker {
    /// What it takes from ground whose edges keep `margin` off the walls.
    pub(crate) fn shape(&self, margin: f32) -> Shape {
        match self {
            Self::Obstacle(Obstacle { shape, .. }) | Self::Building(Building { shape, .. }) => shape.grown(margin),
        }
    }
}

/// All blockers, and the tiles that each may touch.
#[derive(Clone, Default)]
pub(crate) struct Blockers {
    pub all: BTreeMap<BlockerId, Blocker>,
    by_tile: BTreeSet<([i32; 2], BlockerId)>,
}

impl Blockers {
    /// Puts a blocker in place of the one that had its id, and adds the bounds of both to `changed`.
    pub fn replace(
        &mut self,
        (grid, margin): (&Grid, f32),
        id: BlockerId,
        blocker: Option<Blocker>,
        changed: &mut Vec<(IVec2, IVec2)>,
    ) {
        if let Some(old) = self.all.remove(&id) {
            let (low, high) = old.shape(margin).bounds(grid);
            for tile in cells_in(low / TILE, high / TILE) {
                self.by_tile.remove(&(tile.into(), id));
            }
            changed.push((low, high));
        }
        if let Some(new) = blocker {
            let (low, high) = new.shape(margin).bounds(grid);
            self.by_tile.extend(cells_in(low / TILE, high / TILE).map(|tile| (tile.into(), id)));
            self.all.insert(id, new);
            changed.push((low, high));
        }
    }

    pub fn in_tile(&self, tile: IVec2) -> impl Iterator<Item = &Blocker> {
        let (first, last) = (BlockerId::Obstacle(ObstacleId(0)), BlockerId::Building(u32::MAX));
        self.by_tile.range((tile.into(), first)..=(tile.into(), last)).map(|(_, id)| &self.all[id])
    }

    /// Sets what covers each surface of a tile.
    pub fn stamp(&self, (grid, margin): (&Grid, f32), tile: IVec2, cover: &mut [u8]) {
        let (low, high) = (tile * TILE, tile * TILE + TILE - 1);
        for y in low.y..=high.y {
            let columns = grid.column(low.with_y(y))..grid.column(high.with_y(y)) + 1;
            cover[grid.uppers(columns.clone())].fill(0);
            cover[columns].fill(0);
        }
        for blocker in self.in_tile(tile) {
            for cell in blocker.shape(margin).blocked_cells(grid, low, high) {
                match blocker {
                    Blocker::Obstacle(obstacle) => {
                        let bits = if obstacle.blocks_sight { OBSTACLE | HIDES } else { OBSTACLE };
                        grid.sites(cell).for_each(|site| cover[site.index] |= bits);
                    }
                    Blocker::Building(building) => {
                        if let Some(site) = building.site(grid, cell) {
                            cover[site.index] |= BUILDING;
                        }
                    }
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        2 * (self.all.len() * size_of::<(BlockerId, Blocker)>()
            + self.by_tile.len() * size_of::<([i32; 2], BlockerId)>())
    }
}
