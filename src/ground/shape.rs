//! Boxes and circles on the ground plane, and the cells that they cover.

use super::grid::Grid;
use crate::{Result, limits, math};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// An area of the ground plane, in (x, z). It covers the cells whose centres it holds, and always its own centre's.
///
/// A box that blocks the way is never covered with gaps, however thin it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Shape {
    Box { centre: [f32; 2], size: [f32; 2], yaw: f32 },
    Circle { centre: [f32; 2], radius: f32 },
}

/// Cells of one row.
#[derive(Clone)]
pub(crate) struct Run {
    pub y: i32,
    pub xs: Range<i32>,
}

impl Run {
    fn of(cell: IVec2) -> Self {
        Self { y: cell.y, xs: cell.x..cell.x + 1 }
    }

    pub fn columns(&self, grid: &Grid) -> Range<usize> {
        let first = grid.column(IVec2::new(self.xs.start, self.y));
        first..first + self.xs.len()
    }

    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        self.xs.map(move |x| IVec2::new(x, self.y))
    }
}

fn is_between(cell: IVec2, low: IVec2, high: IVec2) -> bool {
    cell.cmpge(low).all() && cell.cmple(high).all()
}

impl Shape {
    pub(crate) fn check(&self) -> Result<()> {
        let (size, yaw) = match *self {
            Self::Box { size, yaw, .. } => (size, yaw),
            Self::Circle { radius, .. } => ([radius; 2], 0.0),
        };
        math::check_point("a shape's centre", &self.centre().to_array())?;
        for side in size {
            math::check_range("a shape's size", side, 0.0, 2.0 * limits::COORDINATE)?;
        }
        math::check_finite("a shape's yaw", &[yaw])
    }

    pub(crate) fn centre(&self) -> Vec2 {
        match *self {
            Self::Box { centre, .. } | Self::Circle { centre, .. } => centre.into(),
        }
    }

    /// The same with `margin` more on every side.
    pub(crate) fn grown(self, margin: f32) -> Self {
        match self {
            Self::Box { centre, size, yaw } => Self::Box { centre, size: size.map(|side| side + 2.0 * margin), yaw },
            Self::Circle { centre, radius } => Self::Circle { centre, radius: radius + margin },
        }
    }

    /// The heading that takes an offset from its centre into its own space.
    pub(super) fn unturn(&self) -> Vec2 {
        if let Self::Box { yaw, .. } = self { math::heading(-yaw) } else { Vec2::Y }
    }

    /// Its point that is nearest to another. One inside it is its own nearest.
    pub(crate) fn nearest_point(&self, to: Vec2) -> Vec2 {
        match *self {
            Self::Box { size, .. } => {
                let (unturn, half) = (self.unturn(), Vec2::from(size) / 2.0);
                let inside = math::turn(to - self.centre(), unturn).clamp(-half, half);
                self.centre() + math::turn(inside, unturn.with_x(-unturn.x))
            }
            Self::Circle { radius, .. } => self.centre() + math::limit(to - self.centre(), radius),
        }
    }

    /// How far inside its edge a place is.
    pub(super) fn depth(&self, place: Vec2) -> f32 {
        let offset = place - self.centre();
        match *self {
            Self::Box { size, .. } => {
                let left = 0.5 * Vec2::from(size) - math::turn(offset, self.unturn()).abs();
                math::min(left.x, left.y)
            }
            Self::Circle { radius, .. } => radius - offset.length(),
        }
    }

    /// The first and last cell that it can cover.
    pub(crate) fn bounds(&self, grid: &Grid) -> (IVec2, IVec2) {
        let reach = match *self {
            Self::Box { size: [width, depth], .. } => {
                let Vec2 { x: sine, y: cosine } = self.unturn().abs();
                0.5 * Vec2::new(width * cosine + depth * sine, width * sine + depth * cosine)
            }
            Self::Circle { radius, .. } => Vec2::splat(radius),
        };
        (grid.cell_at(self.centre() - reach), grid.cell_at(self.centre() + reach))
    }

    /// The cells that it covers between `low` and `high`. Its centre's may come twice.
    pub(crate) fn runs(&self, grid: &Grid, low: IVec2, high: IVec2) -> Vec<Run> {
        let (bounds, unturn) = (self.bounds(grid), self.unturn());
        let (first, last) = (low.max(bounds.0), high.min(bounds.1));
        let mut runs = Vec::new();
        for y in first.y..=last.y {
            let holds = |x: i32| self.holds(grid.centre(IVec2::new(x, y)) - self.centre(), unturn);
            let (left, right) = self.chord(grid.centre(IVec2::new(0, y)).y - self.centre().y, unturn);
            let [left, right] = [left, right].map(|x| grid.cell_at(self.centre() + Vec2::X * x).x);
            // The chord is only as exact as its rounding, so the cells at its ends decide.
            let mut xs = (left - 1).max(first.x)..(right + 1).min(last.x) + 1;
            while xs.start < xs.end && !holds(xs.start) {
                xs.start += 1;
            }
            while xs.start < xs.end && !holds(xs.end - 1) {
                xs.end -= 1;
            }
            if xs.start < xs.end {
                runs.push(Run { y, xs });
            }
        }
        let middle = grid.cell_at(self.centre());
        if is_between(middle, low, high) {
            runs.push(Run::of(middle));
        }
        runs
    }

    #[inline]
    fn holds(&self, offset: Vec2, unturn: Vec2) -> bool {
        match *self {
            Self::Box { size, .. } => {
                let (offset, half) = (math::turn(offset, unturn), Vec2::from(size) / 2.0);
                offset.cmpge(-half).all() && offset.cmplt(half).all()
            }
            Self::Circle { radius, .. } => offset.length() <= radius,
        }
    }

    /// About where a line along x, at `z` from its centre, enters it and leaves it. It may say too much.
    fn chord(&self, z: f32, unturn: Vec2) -> (f32, f32) {
        match *self {
            Self::Box { size, .. } => {
                let (start, along) = (math::turn(Vec2::new(0.0, z), unturn), math::turn(Vec2::X, unturn));
                let (mut left, mut right) = (-4.0 * limits::COORDINATE, 4.0 * limits::COORDINATE);
                for axis in (0..2).filter(|&axis| along[axis].abs() > 0.01) {
                    let (middle, half) = (-start[axis] / along[axis], 0.5 * size[axis] / along[axis].abs());
                    left = math::max(left, middle - half);
                    right = math::min(right, middle + half);
                }
                (left, right)
            }
            Self::Circle { radius, .. } => {
                let half = math::max((radius - z) * (radius + z), 0.0).sqrt();
                (-half, half)
            }
        }
    }

    /// The cells between `low` and `high` along the middle of a box that is too thin to be sure of holding their centres.
    /// Each touches the next, at least at a corner, and nothing passes between two such.
    pub(super) fn seam(&self, grid: &Grid, low: IVec2, high: IVec2) -> Vec<IVec2> {
        let Self::Box { centre, size: [width, depth], yaw } = *self else { return Vec::new() };
        let along = math::turn(if width > depth { Vec2::X } else { Vec2::Y }, math::heading(yaw));
        if math::min(width, depth) >= grid.cell * along.abs().max_element() {
            return Vec::new();
        }
        // A wall that ends on the edge of a cell does not take the cell beyond.
        let reach = along * math::max(0.5 * math::max(width, depth) - 0.01 * grid.cell, 0.0);
        let ends = [-reach, reach].map(|offset| grid.local(Vec2::from(centre) + offset));
        let major = usize::from(along.y.abs() > along.x.abs());
        let [first, last] = if ends[0][major] < ends[1][major] { ends } else { [ends[1], ends[0]] };
        let slope = along[1 - major] / along[major];
        let mut cells = vec![IVec2::new(math::floor(first.x), math::floor(first.y))];
        cells.push(IVec2::new(math::floor(last.x), math::floor(last.y)));
        for step in cells[0][major].max(low[major])..=cells[1][major].min(high[major]) {
            let at = math::min(math::max(step as f32 + 0.5, first[major]), last[major]);
            let mut cell = IVec2::splat(step);
            cell[1 - major] = math::floor(first[1 - major] + slope * (at - first[major]));
            cells.push(cell);
        }
        cells.retain(|&cell| is_between(cell, low, high));
        cells
    }

    /// The cells between `low` and `high` that it blocks: those that it covers, and its seam.
    pub(crate) fn blocked_cells(&self, grid: &Grid, low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        self.runs(grid, low, high).into_iter().flat_map(Run::cells).chain(self.seam(grid, low, high))
    }
}

#[cfg(test)]
mod tests {
    use super::super::grid::cells_in;
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn runs_hold_the_very_cells_whose_centres_a_shape_holds() {
        let grid = Grid::walled(Vec2::splat(-20.0), 0.5, IVec2::splat(80));
        let (low, high) = (IVec2::ONE, IVec2::splat(80));
        for seed in 0..400 {
            let point = |site| math::in_disc(math::mix(seed, site)) * 25.0;
            let yaw = if seed % 3 == 0 { (seed / 3) as f32 * std::f32::consts::FRAC_PI_2 } else { point(0).x };
            let shape = match seed % 4 {
                0 => Shape::Circle { centre: point(1).into(), radius: point(2).x.abs() },
                _ => Shape::Box { centre: point(1).into(), size: point(2).abs().into(), yaw },
            };
            let covers = |&cell: &IVec2| {
                cell == grid.cell_at(shape.centre()) || shape.holds(grid.centre(cell) - shape.centre(), shape.unturn())
            };
            let found: HashSet<_> = shape.runs(&grid, low, high).into_iter().flat_map(Run::cells).collect();
            assert_eq!(found, cells_in(low, high).filter(covers).collect(), "{shape:?}");
        }
    }
}
