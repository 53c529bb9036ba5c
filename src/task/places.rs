//! Keeps a move with a point for each agent together, when some of those points turn out to be out of reach.

use super::FailReason;
use super::assign::Candidate;
use super::lock::Crowd;
use super::order::{Aim, PACKING};
use super::record::{Task, signal};
use super::room::find_room;
use crate::math;
use glam::{Vec2, Vec3Swizzles};

/// New places are so many of an agent's radii apart.
const SPACING_RADII: f32 = 2.5;

impl Task {
    /// For the rows that have just found no path. One whose point lies among its group's gets a free place nearby, if it
    /// can get to the rest of the group. The others fail.
    #[inline(never)]
    pub(super) fn rehouse(&mut self, signalled: &[u32], crowd: &impl Crowd) {
        let is_lost = |&index: &usize| self.rows[index].signals & signal::NO_PATH != 0;
        let lost = Vec::from_iter(signalled.iter().map(|&index| index as usize).filter(is_lost));
        let kind = |index: usize| crowd.subject(self.rows[index].agent).map(|own| own.rank).ok();
        let mut by_kind = Vec::from_iter(lost.iter().map(|&index| (kind(index), index)));
        by_kind.sort_unstable();
        for index in lost {
            self.rows[index].signals |= signal::FAIL;
            self.rows[index].failure = FailReason::NoPath as u8;
        }
        for alike in by_kind.chunk_by(|a, b| a.0 == b.0) {
            self.rehouse_alike(&Vec::from_iter(alike.iter().map(|own| own.1)), crowd);
        }
    }

    /// The rows are of one unit type.
    fn rehouse_alike(&mut self, lost: &[usize], crowd: &impl Crowd) {
        let guide = self.rows[lost[0]].agent;
        let Ok(radius) = crowd.subject(guide).map(|own| own.radius) else { return };
        // Those who have arrived have no point any more, and stand where that was.
        let taken = |index: usize| match &self.rows[index] {
            row if row.failure != 0 => None,
            row if row.tracked != 0 => Some(self.order.point(index)),
            row => crowd.subject(row.agent).ok().map(|own| own.feet()),
        };
        let mut taken = Vec::from_iter((0..self.rows.len()).filter_map(taken));
        let first = self.order.goal(lost[0]);
        taken.sort_by_cached_key(|point| point.xz().distance_squared(first).to_bits());
        let Some(&anchor) = taken.iter().find(|&&point| crowd.has_path(guide, point)) else { return };

        let candidates = lost.iter().map(|&row| Candidate { row, position: self.order.goal(row) }).collect();
        let is_open = |place: Vec2| crowd.place_beside(guide, anchor, place).is_some();
        let width = 4.0 * radius * (self.rows.len() as f32 / PACKING).sqrt();
        for (index, place) in find_room(candidates, taken.iter().map(|own| own.xz()), SPACING_RADII * radius, is_open) {
            let point = crowd.place_beside(self.rows[index].agent, anchor, math::confine(place));
            if let Some(point) = point.filter(|_| place.distance(self.order.goal(index)) <= width)
                && let Aim::Points(points) = &mut self.order.aim
            {
                points[index] = point.xz();
                let last = self.order.heights.last().copied().unwrap_or(0.0);
                self.order.heights.resize(self.rows.len(), last);
                self.order.heights[index] = point.y;
                self.rows[index].signals = self.rows[index].signals & !signal::FAIL | signal::AIM;
                self.rows[index].failure = 0;
            }
        }
    }
}
