//! Keeps a disc out of the cells that block it. A move is taken in parts shorter than the disc, so none passes through.

use super::grid::{COSTLIEST, Grid, cells_in};
use crate::math;
use glam::Vec2;

/// Metres of overlap with a wall that rounding may leave.
const SLACK: f32 = 0.002;
const MOST_PARTS: i32 = 64;
/// How many cells away an agent inside a new obstacle looks for open ground.
const ESCAPE_CELLS: i32 = 64;

impl Grid {
    /// Where a disc ends up that tries to move by `step`. It slides along what it meets.
    #[inline]
    pub fn walk(&self, from: Vec2, step: Vec2, radius: f32) -> Vec2 {
        let (middle, reach) = (from + step * 0.5, step.abs() * 0.5 + radius);
        let (low, high) = (self.cell_at(middle - reach), self.cell_at(middle + reach));
        if (low.y..high.y + 1).all(|y| self.row_within(y, low.x, high.x, COSTLIEST)) {
            from + step
        } else {
            self.slide(from, step, radius)
        }
    }

    /// Whether all the ground is open in a square that reaches so far from a point.
    #[inline]
    pub fn is_open_around(&self, point: Vec2, reach: f32) -> bool {
        let (low, high) = (self.cell_at(point - reach), self.cell_at(point + reach));
        (low.y..high.y + 1).all(|y| self.row_within(y, low.x, high.x, COSTLIEST))
    }

    fn slide(&self, from: Vec2, step: Vec2, radius: f32) -> Vec2 {
        if !self.is_open(self.cell_at(from)) {
            return self.nearest(from, ESCAPE_CELLS, |cell| self.is_open(cell)).map_or(from, |cell| self.centre(cell));
        }
        let longest = 0.5 * math::min(radius, self.cell);
        let parts = ((step.length() / longest) as i32).min(MOST_PARTS - 1) + 1;
        let part = math::limit(step / parts as f32, longest);
        let mut at = from;
        for _ in 0..parts {
            let mut next = at + part;
            let mut overlap = self.deepest_overlap(next, radius);
            for _ in 0..3 {
                if let Some(push) = overlap.filter(|push| push.length_squared() > SLACK * SLACK) {
                    next += math::limit(push, 2.0 * longest);
                    overlap = self.deepest_overlap(next, radius);
                }
            }
            // A disc that starts in a gap too narrow for it may move, as long as that makes nothing worse.
            let allowed = |push: Vec2| {
                push.length() <= SLACK
                    || self.deepest_overlap(at, radius).is_some_and(|now| push.length() <= now.length())
            };
            if !overlap.is_some_and(allowed) {
                break;
            }
            at = next;
        }
        at
    }

    /// The push that frees a disc from the cell that it overlaps most, or `None` if its centre is in one.
    fn deepest_overlap(&self, centre: Vec2, radius: f32) -> Option<Vec2> {
        let mut nearest = (radius * radius, Vec2::ZERO);
        for cell in
            cells_in(self.cell_at(centre - radius), self.cell_at(centre + radius)).filter(|&cell| !self.is_open(cell))
        {
            let (offset, half) = (centre - self.centre(cell), 0.5 * self.cell);
            let beyond = |x: f32| x - math::min(math::max(x, -half), half);
            let away = Vec2::new(beyond(offset.x), beyond(offset.y));
            if away.length_squared() < nearest.0 {
                nearest = (away.length_squared(), away);
            }
        }
        let distance = nearest.0.sqrt();
        (distance > 0.0 && self.is_open(self.cell_at(centre))).then(|| nearest.1 * (radius / distance - 1.0))
    }
}
