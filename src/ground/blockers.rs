//! What blocks the ground for a while: obstacles, and the footprints of buildings.

use super::Shape;
use super::floor::HEADROOM;
use super::grid::{ENDLESS, Grid, Site, TILE, cells_in};
use super::solid::{Media, Span, Substance};
use crate::{EntityId, Result, math, storage};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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

/// An obstacle as a world keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Barrier {
    pub shape: Shape,
    /// Without this, it stops nothing but walking.
    pub blocks_sight: bool,
    /// Its bottom and its top. Without those it blocks every floor, as a wall without a height does.
    #[serde(default)]
    pub heights: Option<[f32; 2]>,
    #[serde(default)]
    pub lets_through: Media,
}

impl From<Obstacle> for Barrier {
    fn from(Obstacle { shape, blocks_sight }: Obstacle) -> Self {
        Self { shape, blocks_sight, heights: None, lets_through: Media::empty() }
    }
}

impl Barrier {
    pub fn check(&self) -> Result<()> {
        if let Some([bottom, top]) = self.heights {
            math::check_point("an obstacle's bottom", &[bottom])?;
            math::check_range("an obstacle's top", top, bottom, 2.0 * crate::limits::COORDINATE)?;
        }
        self.shape.check()
    }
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
    #[serde(default)]
    pub height: f32,
    #[serde(default)]
    pub lets_through: Media,
    /// Whether it stands on a built surface, whose edge it may overhang. On bare terrain it reaches down any slope.
    #[serde(default)]
    pub is_on_floor: bool,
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

    /// One with no height, that lets nothing through.
    pub fn building(self, grid: &Grid, agent: EntityId, feet: Vec3, facing: Vec2) -> Building {
        Building {
            agent,
            shape: self.shape(feet.xz().into(), math::yaw(facing)),
            foot: feet.y,
            facing: facing.into(),
            height: 0.0,
            lets_through: Media::empty(),
            is_on_floor: grid.is_built(grid.nearest_site(grid.cell_at(feet.xz()), feet.y)),
        }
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
    Obstacle(Barrier),
    Building(Building),
}

/// The bits of what covers a surface.
pub(crate) const OBSTACLE: u8 = 1;
const BUILDING: u8 = 2;

/// The first and the last cell of a rectangle.
pub(crate) type Bounds = (IVec2, IVec2);

impl Building {
    pub fn holds(&self, place: Vec2) -> bool {
        self.shape.depth(place) >= 0.0
    }

    pub fn solid_to(self, height: f32, lets_through: Media) -> Self {
        Self { height, lets_through, ..self }
    }

    /// The surface of a column that it stands on.
    pub(crate) fn site(&self, grid: &Grid, cell: IVec2) -> Option<Site> {
        /// Metres above or below its foot.
        const TOLERANCE: f32 = 2.0;
        let site = grid.nearest_site(cell, self.foot);
        let is_on_terrain = !self.is_on_floor && !grid.is_built(site);
        (is_on_terrain || (grid.height(site) - self.foot).abs() < TOLERANCE).then_some(site)
    }
}

impl Blocker {
    /// What it takes from ground whose edges keep `margin` off the walls.
    pub(crate) fn shape(&self, margin: f32) -> Shape {
        match self {
            Self::Obstacle(Barrier { shape, .. }) | Self::Building(Building { shape, .. }) => shape.grown(margin),
        }
    }

    /// Whether it keeps walkers off a surface of one of its columns.
    fn covers(&self, grid: &Grid, site: Site) -> bool {
        /// Metres of it that must rise through a floor above its own.
        const SHOWING: f32 = 0.5;
        let height = grid.height(site);
        match self {
            Self::Obstacle(own) => own.heights.is_none_or(|[bottom, top]| bottom < height + HEADROOM && height <= top),
            Self::Building(own) => {
                own.site(grid, site.cell) == Some(site)
                    || (site.floor > 0 && own.foot < height && height + SHOWING < own.foot + own.height)
            }
        }
    }

    /// What it puts in the way of a line through each of its columns, if it stops any of some media.
    #[inline]
    pub(super) fn span(&self, media: Media) -> Option<Span> {
        match *self {
            Self::Obstacle(Barrier { blocks_sight, heights, lets_through, .. }) => {
                let [bottom, top] = heights.unwrap_or([-ENDLESS, ENDLESS]);
                (blocks_sight && !lets_through.contains(media)).then_some(Span { bottom, top, of: Substance::Wall })
            }
            Self::Building(Building { agent, foot, height, lets_through, is_on_floor, .. }) => {
                let bottom = if is_on_floor { foot } else { -ENDLESS };
                let span = Span { bottom, top: foot + height, of: Substance::Building(agent.slot() as u32) };
                (!(lets_through | Media::PICKING).contains(media)).then_some(span)
            }
        }
    }
}

/// The cells of one tile that a blocker takes.
#[derive(Clone)]
pub(crate) struct Stamp {
    pub id: BlockerId,
    pub blocker: Blocker,
    rows: Rows,
}

/// A bit for each cell of a tile.
type Rows = [u32; TILE as usize];

#[inline(always)]
fn has(rows: &Rows, cell: IVec2) -> bool {
    rows[(cell.y & (TILE - 1)) as usize] >> (cell.x & (TILE - 1)) & 1 != 0
}

impl Stamp {
    /// Its cells between two of a tile's.
    pub fn cells(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
        let (corner, rows) = (low.x & !(TILE - 1), &self.rows);
        let wanted = u32::MAX << (low.x - corner) & u32::MAX >> (corner + TILE - 1 - high.x);
        (low.y..high.y + 1).flat_map(move |y| {
            let row = rows[(y & (TILE - 1)) as usize] & wanted;
            crate::lanes::each(row.into()).map(move |x| IVec2::new(corner + x as i32, y))
        })
    }

    /// The surfaces of one of its columns that it keeps walkers off.
    pub fn sites(&self, grid: &Grid, cell: IVec2) -> impl Iterator<Item = Site> {
        grid.sites(cell).filter(|&site| self.blocker.covers(grid, site))
    }
}

#[derive(Clone, Default)]
struct Tile {
    /// In the order of their ids.
    stamps: Vec<Stamp>,
    /// The cells of all of them.
    taken: Rows,
}

/// All blockers, and the cells that each takes.
#[derive(Clone, Default)]
pub(crate) struct Blockers {
    pub all: BTreeMap<BlockerId, Blocker>,
    /// Empty until there has been a blocker.
    tiles: Vec<Option<Box<Tile>>>,
    across: i32,
}

/// The parts of a rectangle that lie in each tile.
pub(super) fn by_tile((low, high): Bounds) -> impl Iterator<Item = Bounds> {
    cells_in(low / TILE, high / TILE).map(move |tile| (low.max(tile * TILE), high.min(tile * TILE + TILE - 1)))
}

impl Blockers {
    #[inline(always)]
    fn tile_number(&self, cell: IVec2) -> usize {
        ((cell.y >> TILE.ilog2()) * self.across + (cell.x >> TILE.ilog2())) as usize
    }

    /// Those in the tile of a cell.
    #[inline(always)]
    pub fn near(&self, cell: IVec2) -> &[Stamp] {
        self.tiles.get(self.tile_number(cell)).and_then(Option::as_ref).map_or(&[], |tile| &tile.stamps)
    }

    /// Those that take a column.
    #[inline(always)]
    pub fn at(&self, cell: IVec2) -> impl Iterator<Item = &Stamp> {
        let tile = self.tiles.get(self.tile_number(cell)).and_then(Option::as_ref);
        let stamps = tile.filter(|tile| has(&tile.taken, cell)).map_or(&[][..], |tile| &tile.stamps);
        stamps.iter().filter(move |stamp| has(&stamp.rows, cell))
    }

    /// Those that keep walkers off a surface.
    pub fn on(&self, grid: &Grid, site: Site) -> impl Iterator<Item = &Stamp> {
        self.at(site.cell).filter(move |stamp| stamp.blocker.covers(grid, site))
    }

    /// Adds one under an id that is free, and marks what it covers. Returns its bounds.
    pub fn add(&mut self, grid: &Grid, margin: f32, id: BlockerId, blocker: Blocker, cover: &mut [u8]) -> Bounds {
        self.across = grid.size.x / TILE;
        self.tiles.resize_with((grid.size / TILE).element_product() as usize, || None);
        self.all.insert(id, blocker);
        let shape = blocker.shape(margin);
        let bounds = shape.bounds(grid);
        for (low, high) in by_tile(bounds) {
            let mut stamp = Stamp { id, blocker, rows: Rows::default() };
            for cell in shape.blocked_cells(grid, low, high) {
                stamp.rows[(cell.y & (TILE - 1)) as usize] |= 1 << (cell.x & (TILE - 1));
            }
            if stamp.rows == Rows::default() {
                continue;
            }
            mark(grid, &stamp, (low, high), cover);
            let number = self.tile_number(low);
            let tile = self.tiles[number].get_or_insert_default();
            tile.taken.iter_mut().zip(stamp.rows).for_each(|(taken, row)| *taken |= row);
            tile.stamps.insert(tile.stamps.partition_point(|other| other.id < id), stamp);
        }
        bounds
    }

    /// Returns the bounds within which [`Blockers::mark_again`] must follow.
    pub fn remove(&mut self, grid: &Grid, margin: f32, id: BlockerId) -> Option<Bounds> {
        let bounds = self.all.remove(&id)?.shape(margin).bounds(grid);
        for (low, _) in by_tile(bounds) {
            let number = self.tile_number(low);
            let Some(tile) = &mut self.tiles[number] else { continue };
            tile.stamps.retain(|stamp| stamp.id != id);
            tile.taken = std::array::from_fn(|y| tile.stamps.iter().fold(0, |taken, stamp| taken | stamp.rows[y]));
            self.tiles[number].take_if(|tile| tile.stamps.is_empty());
        }
        Some(bounds)
    }

    /// Works out what covers each surface of a rectangle.
    pub fn mark_again(&self, grid: &Grid, bounds: Bounds, cover: &mut [u8]) {
        for (low, high) in by_tile(bounds) {
            cells_in(low, high).flat_map(|cell| grid.sites(cell)).for_each(|site| cover[site.index] = 0);
            self.near(low).iter().for_each(|stamp| mark(grid, stamp, (low, high), cover));
        }
    }

    pub fn bytes(&self) -> usize {
        let tiles = self.tiles.iter().flatten().map(|tile| size_of::<Tile>() + storage::bytes(&tile.stamps));
        2 * self.all.len() * size_of::<(BlockerId, Blocker)>() + storage::bytes(&self.tiles) + tiles.sum::<usize>()
    }
}

fn mark(grid: &Grid, stamp: &Stamp, (low, high): Bounds, cover: &mut [u8]) {
    let bit = if matches!(stamp.blocker, Blocker::Obstacle(_)) { OBSTACLE } else { BUILDING };
    for site in stamp.cells(low, high).flat_map(|cell| stamp.sites(grid, cell)) {
        cover[site.index] |= bit;
    }
}
