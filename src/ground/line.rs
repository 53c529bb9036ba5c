//! Where the [spans](super::solid) of the ground stop a line through the air.
//!
//! For a viewer who asks about many others, a wall that has hidden one of them is remembered. It hides most of an army at
//! the cost of a few products each.

use super::Building;
use super::grid::{ENDLESS, Grid};
use super::solid::{Media, Span, Substance};
use super::terrain::Terrain;
use crate::math;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// A line is looked at in pieces of up to so many cells, most of which pass over everything.
const PIECE_CELLS: f32 = 16.0;
/// Walls that are remembered, and the cells for which each is followed either way.
const WALLS: usize = 8;
const FOLLOWED_CELLS: i32 = 24;
/// A line that comes down from so many metres over the ground is a camera's.
const CAMERA_HEIGHT: f32 = 10.0;

/// What travels along a line. A building that holds the line's start does not stop it.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub medium: Media,
    /// Whether it passes over walls without a height, as one to or from a flyer does.
    pub is_aloft: bool,
}

/// Where a line is stopped.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub share: f32,
    pub by: Substance,
    cell: IVec2,
}

/// A line that is being followed.
struct Line<'a> {
    terrain: &'a Terrain,
    ray: Ray,
    from: Vec3,
    along: Vec3,
}

impl Line<'_> {
    #[inline(always)]
    fn point(&self, share: f32) -> Vec3 {
        self.from + self.along * share
    }

    /// The shares between which it is over the ground's rectangle.
    #[inline]
    fn within_ground(&self) -> [f32; 2] {
        let grid = self.terrain.grid();
        // A little is left off, so that rounding never takes a point into the wall around.
        let inset = 0.49 * grid.cell;
        let (low, high) = (grid.centre(IVec2::ONE) - inset, grid.centre(self.terrain.ground.inner) + inset);
        let (from, along) = (self.from.xz(), self.along.xz());
        let (mut enters, mut leaves) = (0.0, 1.0);
        for axis in 0..2 {
            let [before, after] = [from[axis], from[axis] + along[axis]].map(|at| at.clamp(low[axis], high[axis]));
            if before != from[axis] {
                let share = (before - from[axis]) / along[axis];
                enters = math::max(enters, if share >= 0.0 { share } else { f32::MAX });
            }
            if after != from[axis] + along[axis] {
                leaves = math::min(leaves, (after - from[axis]) / along[axis]);
            }
        }
        [enters, leaves]
    }

    #[inline]
    fn first_hit(&self) -> Option<Hit> {
        let (grid, [enters, leaves]) = (self.terrain.grid(), self.within_ground());
        if enters > leaves {
            return None;
        }
        let cells = self.along.xz().abs().max_element() * (leaves - enters) / grid.cell;
        let pieces = (cells / PIECE_CELLS) as u32 + 1;
        let share = |piece: u32| enters + (leaves - enters) * (piece as f32 / pieces as f32);
        let hit = (0..pieces).find_map(|piece| self.first_hit_between(share(piece), share(piece + 1)));
        let rim = || Hit { share: leaves, by: Substance::Wall, cell: IVec2::ZERO };
        hit.or_else(|| (leaves < 1.0 && !self.ray.is_aloft).then(rim))
    }

    #[inline]
    fn first_hit_between(&self, start: f32, end: f32) -> Option<Hit> {
        let (grid, from, to) = (self.terrain.grid(), self.point(start), self.point(end));
        let lowest = math::min(from.y, to.y);
        if self.terrain.is_all_under(from.xz(), to.xz(), lowest) {
            return None;
        }
        let (mut cell, mut entered) = (grid.cell_at(from.xz()), start);
        let mut borders = grid.trace(from.xz(), to.xz());
        loop {
            let border = borders.next();
            let left = border.map_or(end, |border| start + (end - start) * math::min(border.1, 1.0));
            if !self.terrain.has_fences && self.terrain.peaks.at(cell) <= lowest {
                cell += border?.0;
                entered = left;
                continue;
            }
            let mut first: Option<Hit> = None;
            let mut meet = |span: Span, entered: f32| {
                if let Some(share) = self.entry(grid, cell, span, entered, left)
                    && first.is_none_or(|first| share < first.share)
                {
                    first = Some(Hit { share, by: span.of, cell });
                }
            };
            self.terrain.spans(cell, self.ray.medium, |span| meet(span, entered));
            if let Some((side, _)) = border.filter(|_| self.terrain.has_fences) {
                grid.fences_toward(cell, side, &mut |span| meet(span, left));
            }
            if first.is_some() {
                return first;
            }
            cell += border?.0;
            entered = left;
        }
    }

    /// The share at which it enters a span of a cell that it crosses between two others.
    #[inline(always)]
    fn entry(&self, grid: &Grid, cell: IVec2, span: Span, entered: f32, left: f32) -> Option<f32> {
        let (first, last) = (self.point(entered).y, self.point(left).y);
        if math::min(first, last) >= span.top || math::max(first, last) <= span.bottom {
            return None;
        }
        match span.of {
            Substance::Terrain if !grid.is_flat() => return self.entry_into_slope(grid, cell, entered, left),
            Substance::Wall if self.ray.is_aloft && !span.has_height() => return None,
            Substance::Building(_) if self.starts_in(span.of) => return None,
            Substance::Terrain | Substance::Slab | Substance::Wall | Substance::Building(_) => {}
        }
        let met = math::min(math::max(first, span.bottom), span.top);
        Some(if met == first { entered } else { (met - self.from.y) / self.along.y })
    }

    #[inline(never)]
    fn entry_into_slope(&self, grid: &Grid, cell: IVec2, entered: f32, left: f32) -> Option<f32> {
        let mut last: Option<(f32, f32)> = None;
        for share in [entered, entered.midpoint(left), left] {
            let point = self.point(share);
            let above = point.y - grid.height_on(grid.lowest(cell), point.xz());
            if above < 0.0 {
                let between =
                    |(before, was_above): (f32, f32)| before + (share - before) * was_above / (was_above - above);
                return Some(last.map_or(share, between));
            }
            last = Some((share, above));
        }
        None
    }

    #[inline(never)]
    fn starts_in(&self, building: Substance) -> bool {
        let mut holds = false;
        self.terrain.spans(self.terrain.grid().cell_at(self.from.xz()), self.ray.medium, |span| {
            holds |= span.of == building && (span.bottom..=span.top).contains(&self.from.y);
        });
        holds
    }
}

impl Terrain {
    /// Where something solid stops a line. One may come from outside the ground, but the wall around stops it from leaving.
    #[inline]
    pub fn cast(&self, ray: Ray, from: Vec3, to: Vec3) -> Option<Hit> {
        if self.is_all_under(from.xz(), to.xz(), math::min(from.y, to.y)) {
            return None;
        }
        Line { terrain: self, ray, from, along: to - from }.first_hit()
    }

    /// The building that has stopped a line, if one has.
    #[inline]
    pub fn building_hit(&self, hit: Hit) -> Option<&Building> {
        let Substance::Building(slot) = hit.by else { return None };
        self.building(slot)
    }

    /// The ray of a line that the host casts. One that looks down from high up passes over walls without a height.
    pub fn ray_of_host(&self, medium: Media, from: Vec3, to: Vec3) -> Ray {
        Ray { medium, is_aloft: to.y < from.y && from.y >= self.skyline(self.confine(from.xz())) + CAMERA_HEIGHT }
    }
}

/// A straight run of cells that block sight.
struct Wall {
    /// From the viewer.
    centre: Vec2,
    half: Vec2,
    /// It is at least this high all along.
    top: f32,
}

impl Wall {
    /// Whether the segment from `eye` to a point passes through it.
    fn hides(&self, eye: Vec3, point: Vec3) -> bool {
        let offset = point.xz() - eye.xz();
        let (middle, span) = (offset * 0.5, offset.abs() * 0.5);
        math::max(eye.y, point.y) < self.top
            && (self.centre - middle).abs().cmplt(self.half + span).all()
            && offset.perp_dot(self.centre).abs() < offset.x.abs() * self.half.y + offset.y.abs() * self.half.x
    }
}

/// The eye of one who does not fly, and looks at others who do not.
pub(crate) struct Viewpoint<'a> {
    terrain: &'a Terrain,
    eye: Vec3,
    walls: SmallVec<[Wall; WALLS]>,
}

impl<'a> Viewpoint<'a> {
    const RAY: Ray = Ray { medium: Media::SIGHT, is_aloft: false };

    pub fn new(terrain: &'a Terrain, eye: Vec3) -> Self {
        Self { terrain, eye, walls: SmallVec::new() }
    }

    /// Whether [`Terrain::cast`] finds nothing.
    pub fn sees(&mut self, point: Vec3) -> bool {
        if self.walls.iter().any(|wall| wall.hides(self.eye, point)) {
            return false;
        }
        let Some(Hit { cell, .. }) = self.terrain.cast(Self::RAY, self.eye, point) else { return true };
        let top = self.sure_top(cell);
        if top > math::max(self.eye.y, point.y) {
            self.walls.truncate(WALLS - 1);
            self.walls.insert(0, self.wall_through(cell, top));
        }
        false
    }

    /// A height under which no line from the eye passes through a cell.
    fn sure_top(&self, cell: IVec2) -> f32 {
        let (terrain, grid) = (self.terrain, self.terrain.grid());
        if cell.cmplt(IVec2::ONE).any() || cell.cmpgt(terrain.ground.inner).any() {
            return -ENDLESS;
        }
        let line = Line { terrain, ray: Self::RAY, from: self.eye, along: Vec3::ZERO };
        let mut sure = -ENDLESS;
        terrain.spans(cell, Media::SIGHT, |span| {
            let top = match span.of {
                // Toward its corners, a built surface slopes by no more than this.
                Substance::Terrain if grid.is_built(grid.lowest(cell)) => span.top - 2.0 * grid.step,
                Substance::Wall if span.bottom == -ENDLESS => span.top,
                Substance::Building(_) if span.bottom == -ENDLESS && !line.starts_in(span.of) => span.top,
                Substance::Terrain | Substance::Slab | Substance::Wall | Substance::Building(_) => -ENDLESS,
            };
            sure = math::max(sure, top);
        });
        sure
    }

    fn wall_through(&self, cell: IVec2, top: f32) -> Wall {
        let grid = self.terrain.grid();
        let end = |step: IVec2| {
            let cells = (1..=FOLLOWED_CELLS).map(|count| cell + step * count);
            cells.take_while(|&at| self.sure_top(at) >= top).last().unwrap_or(cell)
        };
        let [row, column] = [IVec2::X, IVec2::Y].map(|step| (end(-step), end(step)));
        let (first, last) = if row.1.x - row.0.x > column.1.y - column.0.y { row } else { column };
        let (first, last) = (grid.centre(first), grid.centre(last));
        // A little is left off, so that rounding never hides what a line would just pass.
        let half = (last - first + 0.96 * grid.cell) * 0.5;
        Wall { centre: (first + last) * 0.5 - self.eye.xz(), half, top }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ground::{Cell, Class, Floor, Ground, LinkRights, Shape};

    #[test]
    fn remembering_walls_changes_no_answer() {
        let mut ground = Ground::new([-30.0; 2], 1.0, [60; 2], Cell::OPEN).unwrap();
        let place = |seed: u64| math::in_disc(math::mix(seed, 1)) * 29.0;
        for wall in 0..15 {
            let shape = Shape::Box { centre: place(wall).into(), size: [9.0, 1.5], yaw: wall as f32 * 0.785 };
            let ramp = Floor { heights: [5.0, 6.0], solid: true, ..Floor::new(shape, 0.0) };
            match wall % 3 {
                0 => ground.paint(shape, Cell::WALL).unwrap(),
                1 => ground.paint_wall(shape, 3.0).unwrap(),
                _ => ground.add_floors(&[ramp]).unwrap(),
            }
        }
        let terrain = Terrain::new(ground.into(), vec![Class::default()], LinkRights::default());
        let point = |seed: u64| Vec3::new(place(seed).x, (seed % 5) as f32 + 0.5, place(seed).y);
        for from in (100..130).map(point) {
            let mut viewpoint = Viewpoint::new(&terrain, from);
            for to in (200..500).map(point) {
                assert_eq!(viewpoint.sees(to), terrain.cast(Viewpoint::RAY, from, to).is_none(), "{from} to {to}");
            }
        }
    }
}
