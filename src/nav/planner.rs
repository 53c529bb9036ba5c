//! Plans the next stretch of one agent's route: over the gates to learn which way to go, then over the cells to a gate
//! some way ahead, then pulled taut.

use super::grid::{COSTLIEST, SECTOR};
use super::search::{REACH, STRAIGHT, Search, UNREACHED, octile};
use super::sectors::GATES;
use super::terrain::{Footprint, Layer, Terrain};
use glam::{IVec2, Vec2};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) const CORNERS: usize = 4;
/// An unfinished plan is replaced this many cells before its end, which is only a gate on the way.
pub(super) const RENEW_CELLS: f32 = 12.0;
/// A goal within this many cells is tried without the gates, for at most `NEAR_WORK` cells.
const NEAR_CELLS: i32 = 40;
const NEAR_WORK: usize = 1200;
/// Expanding a gate takes about as long as this many cells.
const GATE_WORK: usize = 2;

/// Cells to pass, in order. A plan that is complete goes from the last straight to the goal.
#[derive(Clone)]
pub(super) struct Plan {
    pub corners: SmallVec<[IVec2; CORNERS]>,
    pub complete: bool,
}

#[derive(Clone, Copy, Default)]
struct Node {
    cost: u32,
    before: u32,
    run: u32,
}

#[derive(Default)]
pub(crate) struct Planner {
    search: Search,
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<(u32, u32, u32)>>,
    run: u32,
    path: Vec<IVec2>,
}

const NO_NODE: u32 = u32::MAX;

impl Planner {
    /// The work done since the last call, in cells.
    pub(super) fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.search.work)
    }

    pub(super) fn plan(&mut self, terrain: &Terrain, footprint: Footprint, from: Vec2, to: Vec2) -> Option<Plan> {
        let layer = terrain.layer(footprint);
        let (grid, (start, goal)) = (&layer.grid, layer.ends(from, to)?);
        let apart = (goal - start).abs().max_element();
        self.search.work += 4 + apart as usize / 8;
        if grid.is_clear(from, grid.centre(goal), footprint.half, terrain.cheapest) {
            return Some(Plan { corners: SmallVec::new(), complete: true });
        }
        let window = (start - REACH, start + REACH);
        let mut end = goal;
        if apart > NEAR_CELLS || !self.search.run(grid, window, start, Some((goal, terrain.cheapest)), NEAR_WORK) {
            end = self.waypoint(layer, terrain.cheapest, start, goal)?;
            self.search.run(grid, window, start, Some((end, terrain.cheapest)), usize::MAX).then_some(())?;
        }
        self.search.path(end, &mut self.path);
        self.search.work += self.path.len();
        let (mut corners, mut at, mut anchor) = (SmallVec::new(), 0, from);
        while at + 1 < self.path.len() && corners.len() < CORNERS {
            // A short cut may not cross anything that costs more than the cheapest of the cells that it replaces.
            let mut cheapest = COSTLIEST;
            let visible = self.path[at + 1..].iter().take_while(|&&cell| {
                cheapest = cheapest.min(grid.cost(cell));
                grid.is_clear(anchor, grid.centre(cell), footprint.half, cheapest)
            });
            at += visible.count().max(1);
            anchor = grid.centre(self.path[at]);
            corners.push(self.path[at]);
        }
        let complete = self.path[at] == goal;
        corners.truncate(corners.len().saturating_sub(complete.into()));
        Some(Plan { corners, complete })
    }

    /// The goal if its whole route lies within a window around `start`, or else the last gate before the route leaves it.
    fn waypoint(&mut self, layer: &Layer, cheapest: u8, start: IVec2, goal: IVec2) -> Option<IVec2> {
        let Layer { grid, sectors, .. } = layer;
        self.run = self.run.wrapping_add(1);
        if self.run <= 1 || self.nodes.len() < sectors.sectors.len() * GATES {
            self.nodes.clear();
            self.nodes.resize(sectors.sectors.len() * GATES, Node::default());
            self.run = 1;
        }
        self.open.clear();
        let gate = |node: u32| sectors.sectors[node as usize / GATES].gates[node as usize % GATES];
        let (nodes, open, run) = (&mut self.nodes, &mut self.open, self.run);
        // The search runs from the goal, so that the chain of gates before a node leads onward from the start.
        let offer = |nodes: &mut [Node], open: &mut BinaryHeap<_>, node: usize, cost: u32, before: u32| {
            if cost != UNREACHED && (nodes[node].run != run || cost < nodes[node].cost) {
                nodes[node] = Node { cost, before, run };
                open.push(Reverse((
                    cost.saturating_add(octile(gate(node as u32).cell, start, cheapest)),
                    !cost,
                    node as u32,
                )));
            }
        };
        let mut last_leg = [UNREACHED; GATES];
        sectors.reach(grid, start, &mut self.search, |gate, cost| last_leg[gate] = cost);
        sectors.reach(grid, goal, &mut self.search, |gate, cost| {
            offer(nodes, open, sectors.sector_of(goal) * GATES + gate, cost, NO_NODE)
        });
        let mut best = (UNREACHED, NO_NODE);
        while let Some(Reverse((_, inverted, node))) = open.pop().filter(|next| next.0.0 < best.0) {
            if !inverted != nodes[node as usize].cost {
                continue;
            }
            self.search.work += GATE_WORK;
            let (exit, beyond) = (gate(node), sectors.sector_of(gate(node).across));
            let sector = &sectors.sectors[beyond];
            let entry = sector.gates.iter().position(|gate| (gate.cell, gate.across) == (exit.across, exit.cell))?;
            let cost = (!inverted)
                .saturating_add(STRAIGHT * (u32::from(grid.cost(exit.cell)) + u32::from(grid.cost(exit.across))));
            if beyond == sectors.sector_of(start) {
                best = best.min((cost.saturating_add(last_leg[entry]), node));
            }
            for (other, &step) in sector.costs[entry * sector.gates.len()..][..sector.gates.len()].iter().enumerate() {
                if other != entry {
                    offer(nodes, open, beyond * GATES + other, cost.saturating_add(step), node);
                }
            }
        }
        let inside = |cell: IVec2| (cell - start).abs().max_element() <= REACH - 2 * SECTOR;
        let (mut node, mut end) = (best.1, None);
        while node != NO_NODE && inside(gate(node).cell) {
            (end, node) = (Some(gate(node).cell), nodes[node as usize].before);
        }
        // With no gate on the way, both ends lie in one sector.
        if node == NO_NODE {
            Some(goal).filter(|&goal| (goal - start).abs().max_element() <= REACH - SECTOR)
        } else {
            end
        }
    }

    /// The whole route that an agent alone on the ground would walk, by planning as it does.
    pub fn route(&mut self, terrain: &Terrain, footprint: Footprint, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let layer = terrain.layer(footprint);
        let mut points = vec![from];
        while points.len() < layer.grid.cells.len() {
            let plan = self.plan(terrain, footprint, points[points.len() - 1], to)?;
            points.extend(plan.corners.iter().map(|&cell| layer.grid.centre(cell)));
            if plan.complete {
                points.push(layer.snap_point(to)?);
                break;
            }
            if let [.., before, last] = &mut points[..] {
                let early = crate::math::limit(*before - *last, RENEW_CELLS * layer.grid.cell);
                if plan.corners.len() > 1 || early.length() < 0.5 * before.distance(*last) {
                    *last += early;
                }
            }
        }
        self.take_work();
        Some(points)
    }

    pub fn bytes(&self) -> usize {
        crate::storage::bytes(&self.nodes)
    }
}
