//! Straight walks through a mesh, from rectangle to rectangle.

use super::{Mesh, NO_BUILDING, Spot};
use crate::math;
use glam::Vec2;

/// Cells that a point keeps from the sides of its rectangle, so that it is in no other.
const INSIDE: f32 = 0.01;

/// What a straight walk may cross, after the rectangle that it starts in.
#[derive(Clone, Copy)]
pub(crate) struct Allowed<'a> {
    pub costs: &'a [f32; 256],
    pub dearest: f32,
    /// Half the side of the square that walks, in cells.
    pub half: f32,
}

impl Mesh {
    /// The rectangle in which a ray ends, and `None` if it is stopped. It may enter one building.
    #[inline]
    fn cross(&self, from: Spot, to: Vec2, allowed: Allowed, building: u32) -> Option<u32> {
        let along = to - from.at;
        let (mut number, per_share) = (from.rect, Vec2::ONE / along);
        loop {
            let rect = self.rect(number);
            let (low, end) = (rect.low().as_vec2(), rect.end().as_vec2());
            // The share of the ray at which it leaves along an axis, or 2 if it does not.
            let leaves = |to: f32, from: f32, low: f32, end: f32, per_share: f32| match () {
                () if to > end && to > from => (end - from) * per_share,
                () if to < low && to < from => (low - from) * per_share,
                () => 2.0,
            };
            let across = leaves(to.x, from.at.x, low.x, end.x, per_share.x);
            let down = leaves(to.y, from.at.y, low.y, end.y, per_share.y);
            if across == 2.0 && down == 2.0 {
                return Some(number);
            }
            let (side, at, length) = if across < down {
                (if along.x > 0.0 { 0 } else { 2 }, from.at.y + along.y * across - low.y, rect.size[1])
            } else {
                (if along.y > 0.0 { 1 } else { 3 }, from.at.x + along.x * down - low.x, rect.size[0])
            };
            let at = (at as u8).min(length - 1);
            number =
                rect.portals.iter().find(|portal| portal.side == side && portal.start <= at && at < portal.end)?.to;
            let next = self.rect(number);
            if (!next.is_open() && next.building != building) || allowed.costs[usize::from(next.kind)] > allowed.dearest
            {
                return None;
            }
        }
    }

    /// Whether a square can slide straight from one spot to another. If that is under a building, it may enter this.
    #[inline]
    pub fn is_clear(&self, from: Spot, to: Spot, allowed: Allowed) -> bool {
        if from.rect == to.rect {
            return true;
        }
        let (start, end) = (self.rect(from.rect), self.rect(to.rect));
        let along = to.at - from.at;
        // The two corners that make its outline. No cell fits between their rays.
        let corner = Vec2::new(-allowed.half.copysign(along.y), allowed.half.copysign(along.x));
        [corner, -corner].into_iter().all(|corner| {
            let from = Spot { at: start.nearest(from.at + corner, INSIDE), ..from };
            self.cross(from, end.nearest(to.at + corner, INSIDE), allowed, end.building) == Some(to.rect)
        })
    }

    /// Whether a point can go straight toward a spot for so many cells, over any ground.
    #[inline]
    pub fn is_clear_toward(&self, from: Spot, to: Spot, cells: f32, costs: &[f32; 256]) -> bool {
        let allowed = Allowed { costs, dearest: f32::MAX, half: 0.0 };
        let from = Spot { at: self.rect(from.rect).nearest(from.at, INSIDE), ..from };
        let (end, along) = (self.rect(to.rect), to.at - from.at);
        if along.length_squared() <= cells * cells {
            return self.cross(from, end.nearest(to.at, INSIDE), allowed, end.building) == Some(to.rect);
        }
        let building = if end.is_open() { NO_BUILDING } else { end.building };
        self.cross(from, from.at + math::limit(along, cells), allowed, building).is_some()
    }
}
