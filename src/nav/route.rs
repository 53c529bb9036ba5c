//! One agent's way to its goal, and the service that hands out fields and plans.
//!
//! Following runs in parallel and only reads shared data. What an agent lacks, it asks for. The service then answers
//! the oldest requests first, until the tick's budget of work is spent.

use super::field::Fields;
use super::grid::COSTLIEST;
use super::planner::{CORNERS, Planner, RENEW_CELLS};
use super::terrain::{Footprint, Layer, Terrain};
use crate::column::{Ragged, record};
use crate::{EntityId, math};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// An agent looks its route over once in this many ticks.
const REVIEW_TICKS: u32 = 8;
/// A goal within this many cells is walked to without a plan, if it is in plain view.
const DIRECT_CELLS: f32 = 24.0;
/// Clearing this many cells of a new field takes as long as searching one.
const CELLS_PER_WORK: usize = 16;
/// This many agents that ask for one goal together get a flow field.
const CROWD: usize = 8;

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
    /// to there, so that a crowd takes the corner abreast.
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

/// What route finding may spend in a tick.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// Cells visited.
    pub work: usize,
    /// Bytes that all flow fields may hold together.
    pub field_bytes: usize,
}

#[derive(Clone, Copy)]
struct Request {
    key: u64,
    slot: u32,
    waited: u16,
    footprint: Footprint,
    from: Vec2,
    to: Vec2,
}

/// What some agents asked for in this tick.
#[derive(Default)]
pub(crate) struct Demand {
    requests: Vec<Request>,
    used: u32,
    missed: u32,
}

impl Demand {
    /// Moves all of `other` into this.
    pub fn absorb(&mut self, other: &mut Self) {
        self.requests.append(&mut other.requests);
        self.used |= std::mem::take(&mut other.used);
        self.missed |= std::mem::take(&mut other.missed);
    }
}

impl Route {
    #[inline]
    pub fn is_unreachable(&self) -> bool {
        self.mode == mode::UNREACHABLE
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

    /// `beat` is the tick plus an offset that spreads reviews out. `straight` points at the goal.
    #[inline]
    pub fn follow(
        &mut self,
        (terrain, fields): (&Terrain, &Fields),
        footprint: Footprint,
        (slot, beat): (u32, u32),
        (from, straight): (Vec2, Vec2),
        goal: Goal,
        demand: &mut Demand,
    ) -> Way {
        let ahead = |pace| Way { direction: straight, pace, wide: 0.0 };
        let layer = terrain.layer(footprint);
        let grid = &layer.grid;
        let moved =
            goal.point.distance_squared(self.goal) > 0.06 * goal.point.distance_squared(from) + grid.cell * grid.cell;
        let review = beat.is_multiple_of(REVIEW_TICKS);
        if review || moved || self.mode == mode::NONE {
            self.review(terrain, footprint, from, goal.point, moved);
        }
        let key = if goal.follows.is_some() {
            goal.follows.to_bits()
        } else {
            grid.index(grid.cell_at(goal.point)) as u64 + 1
        };
        let mut ask = |waited| demand.requests.push(Request { key, slot, waited, footprint, from, to: goal.point });
        match self.mode {
            mode::UNREACHABLE => ahead(0.0),
            mode::PLANNED | mode::PARTIAL => {
                let corner = self.next_corner(layer, footprint, from, goal.point, review);
                if self.mode == mode::PARTIAL && self.corners[1] == 0 {
                    let left = corner.map_or(0.0, |corner| corner.distance(from));
                    if left < RENEW_CELLS * grid.cell && (review || corner.is_none()) {
                        self.waited = self.waited.saturating_add(REVIEW_TICKS as u16);
                        ask(self.waited);
                    }
                }
                corner.map_or(ahead(1.0), |corner| {
                    let after =
                        if self.corners[1] == 0 { goal.point } else { grid.centre(grid.cell_of(self.corners[1])) };
                    let wide = if (corner - from).perp_dot(after - corner) > 0.0 { -1.0 } else { 1.0 };
                    Way { direction: (corner - from).normalize_or(straight), pace: 1.0, wide }
                })
            }
            mode::FIELD | mode::WAITING => {
                let found = fields.find(key, footprint.layer, self.field).zip(layer.snap(from));
                let Some((field, cell)) = found else {
                    self.enter(mode::WAITING, self.goal);
                    if self.waited == 0 || beat.is_multiple_of(4) {
                        ask(self.waited);
                    }
                    self.waited = self.waited.saturating_add(1);
                    return ahead(0.5);
                };
                (self.mode, self.field, self.waited) = (mode::FIELD, field as u8, 0);
                let (direction, missed) = fields.direction(field, grid, cell);
                demand.used |= 1 << field;
                demand.missed |= u32::from(missed) << field;
                direction.map_or(ahead(0.5), |way| if way.direction == Vec2::ZERO { ahead(1.0) } else { way })
            }
            _ => ahead(1.0),
        }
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

/// Answers a tick's demand, within a budget. `locate` gives the position of an agent that is a goal.
pub(crate) fn serve(
    terrain: &Terrain,
    fields: &mut Fields,
    planner: &mut Planner,
    demand: &mut Demand,
    routes: &mut Ragged<Route>,
    Budget { work: budget, field_bytes }: Budget,
    locate: impl Fn(EntityId) -> Option<Vec2>,
) {
    let Demand { requests, used, missed } = demand;
    let mut work = 0;
    requests.sort_unstable_by_key(|request| (request.key, request.footprint.layer, request.slot));
    for group in requests
        .chunk_by_mut(|a, b| (a.key, a.footprint.layer) == (b.key, b.footprint.layer))
        .filter(|group| group.len() >= CROWD)
    {
        let (first, layer) = (group[0], terrain.layer(group[0].footprint));
        let known = fields.find(first.key, first.footprint.layer, 0);
        let open = || {
            layer
                .snap(first.to)
                .filter(|_| work < budget)
                .and_then(|goal| fields.open(&layer.grid, first.key, first.footprint.layer, goal, field_bytes))
        };
        if let Some(field) = known.or_else(open) {
            work += if known.is_none() { layer.grid.cells.len() / CELLS_PER_WORK } else { 0 };
            (*used, *missed) = (*used | 1 << field, *missed | 1 << field);
            for request in group {
                routes.row_mut(request.slot as usize)[0].enter(mode::FIELD, request.to);
                request.key = 0;
            }
        }
    }
    requests.retain(|request| request.key != 0);
    let for_fields = if requests.is_empty() { budget } else { budget / 2 };
    let locate = |key: u64| Some(EntityId::from_bits(key)).filter(|agent| agent.generation() != 0).and_then(&locate);
    work += fields.update(terrain, (std::mem::take(used), std::mem::take(missed)), for_fields, locate);
    // One plan is always made, so that fields cannot starve the rest.
    work = work.min(budget.saturating_sub(1));
    requests.sort_unstable_by_key(|request| (!request.waited, request.slot));
    for request in requests.drain(..) {
        if work >= budget {
            break;
        }
        let (route, grid) = (&mut routes.row_mut(request.slot as usize)[0], &terrain.layer(request.footprint).grid);
        *route = Route { goal: request.to, mode: mode::UNREACHABLE, ..Route::default() };
        if let Some(plan) = planner.plan(terrain, request.footprint, request.from, request.to) {
            route.mode = if plan.complete { mode::PLANNED } else { mode::PARTIAL };
            route.corners.iter_mut().zip(plan.corners).for_each(|(corner, cell)| *corner = grid.index(cell) as u32);
        }
        work += planner.take_work();
    }
}
