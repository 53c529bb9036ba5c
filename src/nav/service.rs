//! Hands out flow fields and plans. It answers the oldest requests first, until the tick's budget of work is spent.

use super::congestion::Congestion;
use super::field::Fields;
use super::grid::{COSTLIEST, Grid};
use super::planner::{Plan, Planner};
use super::route::{Demand, Request, Route};
use super::terrain::Terrain;
use crate::column::Ragged;
use crate::{EntityId, storage};
use glam::Vec2;

/// Clearing this many cells of a new field takes as long as searching one.
const CELLS_PER_WORK: usize = 16;
/// A flow field needs this many agents that ask for one goal together,
const LEAST_CROWD: usize = 8;
/// and one for every so many cells of the ground. So what fields hold grows with the agents, and not with the map.
const CELLS_PER_FOLLOWER: usize = 512;
/// A plan may serve those within this many cells of whom it was made for.
const SHARED_CELLS: f32 = 64.0;
/// So many of the latest plans are tried.
const SHARED_PLANS: usize = 8;

/// What route finding may spend in a tick.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// Cells visited.
    pub work: usize,
    /// Bytes that all flow fields may hold together.
    pub field_bytes: usize,
    /// The length of the tick.
    pub seconds: f32,
}

/// Nothing in it outlasts a tick but its memory.
#[derive(Default)]
pub(crate) struct Service {
    pub demand: Demand,
    congestion: Congestion,
    /// This tick's plans, and whom each was made for.
    plans: Vec<(Request, Plan)>,
}

impl Service {
    /// Opens, renews and spreads fields, and returns the work done. `locate` gives the position of an agent that is a
    /// goal, and `add_crowd` adds everyone who is in the way of others.
    pub fn serve_fields(
        &mut self,
        terrain: &Terrain,
        fields: &mut Fields,
        budget: Budget,
        locate: impl Fn(EntityId) -> Option<Vec2>,
        add_crowd: impl FnOnce(&mut Congestion),
    ) -> usize {
        let mut work = self.open_fields(terrain, fields, budget);
        let mut usage = std::mem::take(&mut self.demand.usage);
        let share = if self.demand.requests.is_empty() { budget.work } else { budget.work / 2 };
        let locate =
            |key: u64| Some(EntityId::from_bits(key)).filter(|agent| agent.generation() != 0).and_then(&locate);
        let renewing = fields.renew(terrain, &mut usage, Budget { work: share, ..budget }, locate);
        work += renewing;
        if usage.missed != 0 {
            self.congestion.fit(&terrain.grid);
            add_crowd(&mut self.congestion);
            work +=
                fields.spread(terrain, &self.congestion, usage.missed, share.saturating_sub(renewing).max(share / 2));
            self.congestion.clear(&terrain.grid);
        }
        work
    }

    fn open_fields(&mut self, terrain: &Terrain, fields: &mut Fields, budget: Budget) -> usize {
        let Demand { requests, usage } = &mut self.demand;
        let crowd = LEAST_CROWD.max(terrain.grid.cells.len() / CELLS_PER_FOLLOWER);
        if requests.len() < crowd {
            return 0;
        }
        let mut work = 0;
        requests.sort_unstable_by_key(|request| (request.key, request.footprint.layer, request.slot));
        for group in requests.chunk_by(same_goal).filter(|group| group.len() >= crowd) {
            let Request { key, footprint, to, .. } = group[0];
            let layer = terrain.layer(footprint);
            if work < budget.work
                && fields.find(key, footprint.layer, 0).is_none()
                && let Some(goal) = layer.snap(to)
                && let Some(field) = fields.open(&layer.grid, key, footprint.layer, goal, budget.field_bytes)
            {
                work += layer.grid.cells.len() / CELLS_PER_WORK;
                usage.used |= 1 << field;
                usage.missed |= 1 << field;
            }
        }
        work
    }

    /// One plan is always made, so that fields cannot starve the rest. Sharing one is cheap, and may take four times the budget.
    pub fn serve_plans(&mut self, terrain: &Terrain, planner: &mut Planner, routes: &mut Ragged<Route>, budget: usize) {
        let (mut planning, mut sharing) = (0, 0);
        self.plans.clear();
        self.demand.requests.sort_unstable_by_key(|request| (!request.waited, request.key, request.slot));
        for request in self.demand.requests.drain(..) {
            let grid = &terrain.layer(request.footprint).grid;
            let route = &mut routes.row_mut(request.slot as usize)[0];
            if sharing <= 4 * budget
                && let Some(plan) = find_shared(&self.plans, grid, &request, &mut sharing)
            {
                route.set_plan(grid, request.to, Some(plan));
            } else if planning <= budget {
                let plan = planner.plan(terrain, request.footprint, request.from, request.to);
                planning += planner.take_work();
                route.set_plan(grid, request.to, plan.as_ref());
                if let Some(plan) = plan.filter(|plan| !plan.corners.is_empty()) {
                    storage::push(&mut self.plans, (request, plan));
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.congestion.bytes() + storage::bytes(&self.plans) + storage::bytes(&self.demand.requests)
    }
}

fn same_goal(a: &Request, b: &Request) -> bool {
    a.key == b.key && a.footprint.layer == b.footprint.layer
}

/// A neighbour's plan to the same goal, whose first corner is in plain view.
fn find_shared<'a>(plans: &'a [(Request, Plan)], grid: &Grid, request: &Request, work: &mut usize) -> Option<&'a Plan> {
    for (other, plan) in plans.iter().rev().take(SHARED_PLANS) {
        if !same_goal(other, request) || other.from.distance(request.from) > SHARED_CELLS * grid.cell {
            continue;
        }
        let corner = plan.corners[0];
        *work += 1 + (corner - grid.cell_at(request.from)).abs().max_element() as usize / 8;
        let dearest = grid.cost(corner).max(grid.cost(grid.cell_at(request.from))).min(COSTLIEST);
        if grid.is_clear(request.from, grid.centre(corner), request.footprint.half, dearest) {
            return Some(plan);
        }
    }
    None
}
