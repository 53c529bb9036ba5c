//! One agent's way to its goal.
//!
//! Following runs in parallel and only reads shared data. What an agent lacks, it asks the service for.

use super::field::{Fields, Usage};
use super::grid::{COSTLIEST, Grid};
use super::planner::{CORNERS, Plan, RENEW_CELLS};
use super::terrain::{Footprint, Layer, Terrain};
use crate::column::record;
use crate::{EntityId, math};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// An agent looks its route over once in this many ticks.
const REVIEW_TICKS: u32 = 8;
/// A goal within this many cells is walked to without a plan, if it is in plain view.
const DIRECT_CELLS: f32 = 24.0;

#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub point: Vec2,
    /// The agent that the point moves with, if any. All who go to one agent can share a field.
    pub follows: EntityId,
}

/// How to walk for this tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Way {
    pub direction: Vec2,
    /// The share of its speed: half while it waits for a route, and 0 if there is none.
    pub pace: f32,
    /// The outside of the next corner, as a multiple of `direction.perp()`, or 0. An agent that is held up moves over
    /// to there, so that a squad takes the corner abreast. A flow field spreads a crowd by itself.
    pub wide: f32,
}

mod mode {
    pub const NONE: u8 = 0;
    pub const DIRECT: u8 = 1;
    pub const WAITING: u8 = 2;
    pub const FIELD: u8 = 3;
    /// Corners, then straight to the goal.
    pub const PLANNED: u8 = 4;
    /// Corners that end short of the goal.
    pub const PARTIAL: u8 = 5;
    pub const UNREACHABLE: u8 = 6;
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Route {
    /// Where the goal was when the route was chosen.
    goal: Vec2,
    /// Cell indices, the next one first. 0, which is always wall, ends the list.
    corners: [u32; CORNERS],
    mode: u8,
    field: u8,
    waited: u16,
}

record!(Route { goal, corners, mode, field, waited });

/// An agent that follows a route, as it is in this tick.
#[derive(Clone, Copy)]
pub(crate) struct Walker {
    pub slot: u32,
    /// The tick, plus an offset that spreads reviews out.
    pub beat: u32,
    pub footprint: Footprint,
    pub position: Vec2,
    /// The direction of its goal.
    pub straight: Vec2,
    /// Whether others keep it well under its speed.
    pub held_up: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    /// The same for all who could share a field.
    pub key: u64,
    pub slot: u32,
    pub waited: u16,
    pub footprint: Footprint,
    pub from: Vec2,
    pub to: Vec2,
}

/// What some agents asked for in this tick.
#[derive(Default)]
pub(crate) struct Demand {
    pub(super) requests: Vec<Request>,
    pub(super) usage: Usage,
}

impl Demand {
    /// Moves all of `other` into this.
    pub fn absorb(&mut self, other: &mut Self) {
        self.requests.append(&mut other.requests);
        let Usage { used, missed, jammed } = std::mem::take(&mut other.usage);
        self.usage.used |= used;
        self.usage.missed |= missed;
        self.usage.jammed |= jammed;
    }
}

impl Route {
    #[inline]
    pub fn is_unreachable(&self) -> bool {
        self.mode == mode::UNREACHABLE
    }

    /// Where the goal was when the route was chosen.
    pub fn goal(&self) -> Vec2 {
        self.goal
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.mode != mode::NONE {
            *self = Self::default();
        }
    }

    pub fn is_sound(&self) -> bool {
        self.goal.is_finite() && self.mode <= mode::UNREACHABLE
    }

    fn enter(&mut self, mode: u8, goal: Vec2) {
        *self = Self { mode, goal, waited: if mode == self.mode { self.waited } else { 0 }, ..Self::default() };
    }

    /// Takes a plan, or with `None` learns that there is no way.
    pub(super) fn set_plan(&mut self, grid: &Grid, goal: Vec2, plan: Option<&Plan>) {
        *self = Self { goal, mode: mode::UNREACHABLE, ..Self::default() };
        if let Some(plan) = plan {
            self.mode = if plan.complete { mode::PLANNED } else { mode::PARTIAL };
            for (corner, &cell) in self.corners.iter_mut().zip(&plan.corners) {
                *corner = grid.index(cell) as u32;
            }
        }
    }

    #[inline]
    pub fn follow(
        &mut self,
        terrain: &Terrain,
        fields: &Fields,
        walker: Walker,
        goal: Goal,
        demand: &mut Demand,
    ) -> Way {
        let Walker { slot, beat, footprint, position: from, straight, .. } = walker;
        let ahead = |pace| Way { direction: straight, pace, wide: 0.0 };
        let layer = terrain.layer(footprint);
        let grid = &layer.grid;
        let moved =
            goal.point.distance_squared(self.goal) > 0.06 * goal.point.distance_squared(from) + grid.cell * grid.cell;
        let review = beat.is_multiple_of(REVIEW_TICKS);
        if review || moved || self.mode == mode::NONE {
            self.review(terrain, footprint, from, goal.point, moved);
        }
        match self.mode {
            mode::UNREACHABLE => return ahead(0.0),
            mode::NONE | mode::DIRECT => return ahead(1.0),
            _ => {}
        }
        let key = if goal.follows.is_some() {
            goal.follows.to_bits()
        } else {
            grid.index(grid.cell_at(goal.point)) as u64 + 1
        };
        // A plan serves until a field has reached the agent.
        let has_plan = matches!(self.mode, mode::PLANNED | mode::PARTIAL);
        if (review || !has_plan)
            && let Some(way) = self.follow_field(layer, fields, key, walker, &mut demand.usage)
        {
            return if way.direction == Vec2::ZERO { ahead(1.0) } else { way };
        }
        let mut ask = |waited| demand.requests.push(Request { key, slot, waited, footprint, from, to: goal.point });
        if !has_plan {
            self.enter(mode::WAITING, self.goal);
            if self.waited == 0 || beat.is_multiple_of(4) {
                ask(self.waited);
            }
            self.waited = self.waited.saturating_add(1);
            return ahead(0.5);
        }
        let corner = self.next_corner(layer, footprint, from, goal.point, review);
        if self.mode == mode::PARTIAL && self.corners[1] == 0 {
            let left = corner.map_or(0.0, |corner| corner.distance(from));
            if left < RENEW_CELLS * grid.cell && (review || corner.is_none()) {
                self.waited = self.waited.saturating_add(REVIEW_TICKS as u16);
                ask(self.waited);
            }
        }
        let Some(corner) = corner else { return ahead(1.0) };
        let after = if self.corners[1] == 0 { goal.point } else { grid.centre(grid.cell_of(self.corners[1])) };
        let wide = if (corner - from).perp_dot(after - corner) > 0.0 { -1.0 } else { 1.0 };
        Way { direction: (corner - from).normalize_or(straight), pace: 1.0, wide }
    }

    /// The way that the goal's field gives, if it has one and that has come this far.
    #[inline(always)]
    fn follow_field(
        &mut self,
        layer: &Layer,
        fields: &Fields,
        key: u64,
        walker: Walker,
        usage: &mut Usage,
    ) -> Option<Way> {
        let field = fields.find(key, walker.footprint.layer, self.field)?;
        let (way, missed) = fields.direction(field, &layer.grid, layer.snap(walker.position)?);
        usage.used |= 1 << field;
        usage.missed |= u32::from(missed) << field;
        usage.jammed |= u32::from(walker.held_up) << field;
        if way.is_some() {
            *self = Self { goal: self.goal, mode: mode::FIELD, field: field as u8, ..Self::default() };
        }
        way
    }

    fn review(&mut self, terrain: &Terrain, footprint: Footprint, from: Vec2, to: Vec2, moved: bool) {
        let layer = terrain.layer(footprint);
        let grid = &layer.grid;
        let Some((start, goal)) = layer.ends(from, to) else { return self.enter(mode::UNREACHABLE, to) };
        let near = from.distance_squared(to) < (DIRECT_CELLS * grid.cell) * (DIRECT_CELLS * grid.cell);
        let beside = (goal - start).abs().element_sum() <= 1;
        if beside || (near && grid.is_clear(from, grid.centre(goal), footprint.half, terrain.cheapest)) {
            return self.enter(mode::DIRECT, to);
        }
        if matches!(self.mode, mode::PLANNED | mode::PARTIAL) && !moved {
            let next =
                if self.corners[0] == 0 { grid.centre(goal) } else { grid.centre(grid.cell_of(self.corners[0])) };
            let from = if grid.is_open(grid.cell_at(from)) { from } else { grid.centre(start) };
            if grid.is_clear(from, from + math::limit(next - from, RENEW_CELLS * grid.cell), 0.0, COSTLIEST) {
                return;
            }
        }
        if self.mode == mode::FIELD { self.goal = to } else { self.enter(mode::WAITING, to) }
    }

    /// A corner is passed once it is reached, or once what follows it is in plain view.
    fn next_corner(
        &mut self,
        layer: &Layer,
        footprint: Footprint,
        from: Vec2,
        goal: Vec2,
        review: bool,
    ) -> Option<Vec2> {
        let grid = &layer.grid;
        let point = |index: u32| (index != 0).then(|| grid.centre(grid.cell_of(index)));
        let corner = point(self.corners[0])?;
        let distance = corner.distance(from) / grid.cell;
        let after = point(self.corners[1]).or((self.mode == mode::PLANNED).then_some(goal));
        let in_view = |after: Vec2| {
            let ahead = from + math::limit(after - from, 2.0 * DIRECT_CELLS * grid.cell);
            grid.is_clear(from, ahead, footprint.half, grid.cost(grid.cell_at(corner)).min(COSTLIEST))
        };
        if distance < 0.3 || ((distance < 1.5 || (review && distance < DIRECT_CELLS)) && after.is_some_and(in_view)) {
            self.corners = [self.corners[1], self.corners[2], self.corners[3], 0];
        }
        point(self.corners[0])
    }
}
