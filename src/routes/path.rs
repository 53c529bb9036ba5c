//! Turns the labels of a search into corners: pulled taut through the portals, and then cut short wherever the view allows.

use super::corners::LookUp;
use super::mesh::{Allowed, Among, Mesh, Spot};
use super::search::{Exit, Rules, Search};
use crate::ground::grid::SIDES;
use crate::ground::link::Passage;
use crate::ground::terrain::{Terrain, Traveller};
use crate::{math, storage};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A path keeps to the centres of cells. These are a little under a half, and all differ, so that no two gates touch.
const BEFORE: f32 = 0.48;
const AFTER: f32 = 0.49;
const BESIDE: f32 = 0.495;

/// What an agent does at a point of its path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Turn {
    Corner,
    Link(Passage),
    /// It attacks the building of this slot. The path ends here.
    Breach(u32),
    /// The goal itself.
    End,
}

/// A line that a path must pass through, and the rectangle that this lies in.
#[derive(Clone, Copy)]
struct Gate {
    rect: u32,
    left: Vec2,
    right: Vec2,
}

#[derive(Default)]
pub(crate) struct Planner {
    pub(crate) search: Search,
    look_up: LookUp,
    gates: Vec<Gate>,
    corners: Vec<Spot>,
    pub(crate) path: Vec<(Spot, Turn)>,
    /// The cells from the end of that to the goal.
    pub(super) beyond: f32,
}

impl Planner {
    /// Fills `path` from the last search, with about `most` points at most. Returns the work done, or `None` if the search
    /// did not get to the start.
    pub(crate) fn trace(&mut self, mesh: &Mesh, allowed: Allowed, start: Spot, most: usize) -> Option<usize> {
        let (mut number, _) = self.search.best(mesh, allowed.costs, start)?;
        let target = mesh.rect(self.search.labels[0].rect).building;
        let (mut from, mut work) = (start, 0);
        self.path.clear();
        self.gates.clear();
        self.beyond = 0.0;
        loop {
            let label = self.search.labels[number as usize];
            let here = Spot { rect: label.rect, at: label.point };
            work += 1;
            number = label.parent;
            match label.exit {
                Exit::Goal => {
                    self.end_stretch(mesh, allowed, from, here, Turn::End);
                    return Some(work + 4 * self.path.len());
                }
                Exit::Link(passage) => {
                    self.end_stretch(mesh, allowed, from, here, Turn::Link(passage));
                    from = mesh.link_ends[passage.link()]?[passage.finish()];
                }
                Exit::Portal(portal) => {
                    let next = self.search.labels[number as usize].rect;
                    let (edge, ahead) = (mesh.rect(next).edge(portal), -SIDES[usize::from(portal.side)].as_vec2());
                    let building = mesh.rect(next).building;
                    if !mesh.rect(next).is_open() && building != target {
                        let at = edge.point(0.5 * (edge.start + edge.end));
                        let before = Spot { at: mesh.rect(label.rect).nearest(at, 0.5), ..here };
                        self.beyond = label.length_from(before.at);
                        self.end_stretch(mesh, allowed, from, before, Turn::Breach(building));
                        return Some(work + 4 * self.path.len());
                    }
                    let (mut left, mut right) = (edge.point(edge.end - BESIDE), edge.point(edge.start + BESIDE));
                    if ahead.perp_dot(left - right) < 0.0 {
                        std::mem::swap(&mut left, &mut right);
                    }
                    for (rect, offset) in [(label.rect, ahead * -BEFORE), (next, ahead * AFTER)] {
                        storage::push(&mut self.gates, Gate { rect, left: left + offset, right: right + offset });
                    }
                    if self.gates.len() + 8 * self.path.len() > 8 * most {
                        let last = Spot { rect: next, at: mesh.rect(next).nearest(label.point, 0.5) };
                        self.beyond = self.search.labels[number as usize].length_from(last.at);
                        self.end_stretch(mesh, allowed, from, last, Turn::Corner);
                        return Some(work + 4 * self.path.len());
                    }
                }
            }
        }
    }

    /// Fills `path` from the mesh's corner graph, for ends that do not see each other. False if it needs a search.
    pub(super) fn look_up(
        &mut self,
        terrain: &Terrain,
        mesh: &Mesh,
        allowed: Allowed,
        start: Spot,
        goal: Spot,
    ) -> bool {
        let Some(graph) = terrain.corner_graph(mesh) else { return false };
        self.path.clear();
        self.beyond = 0.0;
        let turn_at = |spot: Spot| storage::push(&mut self.path, (spot, Turn::Corner));
        if self.look_up.find((graph, mesh), allowed, [start, goal], turn_at).is_none() {
            return false;
        }
        storage::push(&mut self.path, (goal, Turn::End));
        let mut from = start;
        let is_clear = |&(to, _): &(Spot, Turn)| mesh.is_clear(std::mem::replace(&mut from, to), to, allowed);
        terrain.blockers.all.is_empty() || self.path.iter().all(is_clear)
    }

    /// Adds the corners of a stretch that is walked, and then its end.
    fn end_stretch(&mut self, mesh: &Mesh, allowed: Allowed, from: Spot, to: Spot, turn: Turn) {
        // Both ends are kept between the gates of their rectangles.
        let inside = |spot: Spot| mesh.rect(spot.rect).nearest(spot.at, 0.5);
        self.gates.push(Gate { rect: to.rect, left: inside(to), right: inside(to) });
        self.corners.clear();
        pull_taut(inside(from), &self.gates, &mut self.corners);
        self.gates.clear();
        self.corners.push(to);
        let cost = |spot: Spot| allowed.costs[usize::from(mesh.rect(spot.rect).kind)];
        let mut anchor = from;
        for pair in self.corners.windows(2) {
            // A short cut may not cross anything that costs more than the cheapest of the points that it joins or skips.
            let dearest = math::min(cost(anchor), math::min(cost(pair[0]), cost(pair[1])));
            if !mesh.is_clear(anchor, pair[1], Allowed { dearest, ..allowed }) {
                anchor = pair[0];
                storage::push(&mut self.path, (anchor, Turn::Corner));
            }
        }
        storage::push(&mut self.path, (to, turn));
    }

    /// The whole route that an agent alone on the ground would walk, with both ends of each link that it takes.
    pub fn route(&mut self, terrain: &Terrain, traveller: Traveller, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let (mesh, grid) = (terrain.mesh(traveller.mobility), terrain.grid());
        let (start, goal) = (mesh.snap(grid, from, Among::Open)?, mesh.snap(grid, to, Among::All)?);
        let costs = terrain.costs(traveller.mobility);
        let allowed = Allowed { costs, dearest: mesh.cheapest, half: traveller.mobility.half };
        self.path.clear();
        if mesh.is_straight_best(costs, start) && mesh.is_clear(start, goal, allowed) {
            self.path.push((goal, Turn::End));
        } else if !terrain.connects(traveller, start, goal) {
            return None;
        } else if !self.look_up(terrain, mesh, allowed, start, goal) {
            let link = |link: usize| {
                terrain.may_use(traveller, link).then(|| terrain.ground.links()[link].toll(0) / mesh.cell)
            };
            self.search.begin(mesh, goal, std::iter::once(start));
            self.search.advance(mesh, &Rules { costs, building: &|_| None, link: &link }, usize::MAX);
            self.trace(mesh, allowed, start, usize::MAX / 16)?;
        }
        let mut points = Vec::with_capacity(self.path.len() + 1);
        points.push(from.with_y(mesh.point(grid, start).y));
        for &(spot, turn) in &self.path {
            points.push(mesh.point(grid, spot));
            if let Turn::Link(passage) = turn {
                points.push(mesh.point(grid, mesh.link_ends[passage.link()]?[passage.finish()]));
            }
        }
        if let [.., before, last] = &mut points[..] {
            if goal.at == mesh.local(to.xz()) {
                *last = to.with_y(last.y);
            }
            let under = mesh.rect(goal.rect);
            if !under.is_open()
                && let Some(building) = terrain.building(under.building)
            {
                let edge = building.shape.grown(traveller.mobility.radius).nearest_point(before.xz());
                *last = Vec3::new(edge.x, last.y, edge.y);
            }
        }
        Some(points)
    }

    pub fn bytes(&self) -> usize {
        self.search.bytes()
            + self.look_up.bytes()
            + storage::bytes(&self.gates)
            + storage::bytes(&self.corners)
            + storage::bytes(&self.path)
    }
}

/// Adds the corners of the shortest line through the gates, as in Mononen's "Simple Stupid Funnel Algorithm".
fn pull_taut(mut apex: Vec2, gates: &[Gate], corners: &mut Vec<Spot>) {
    let (mut left, mut right, mut at) = (0, 0, 1);
    while let Some(gate) = gates.get(at) {
        let turn = |from: Vec2, to: Vec2| (from - apex).perp_dot(to - apex);
        let (left_side, right_side) = (gates[left].left, gates[right].right);
        let (index, corner) = if turn(left_side, gate.right) > 0.0 && turn(right_side, gate.right) >= 0.0 {
            (left, left_side)
        } else if turn(right_side, gate.left) < 0.0 && turn(left_side, gate.left) <= 0.0 {
            (right, right_side)
        } else {
            if turn(right_side, gate.right) >= 0.0 {
                right = at;
            }
            if turn(left_side, gate.left) <= 0.0 {
                left = at;
            }
            at += 1;
            continue;
        };
        apex = corner;
        let spot = Spot { rect: gates[index].rect, at: corner.as_ivec2().as_vec2() + 0.5 };
        if corners.last().is_none_or(|last| last.at != spot.at) {
            storage::push(corners, spot);
        }
        (left, right, at) = (index + 1, index + 1, index + 2);
    }
}
