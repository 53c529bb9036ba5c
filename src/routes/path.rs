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
/// A route that has been looked up and mended is kept if it costs at most so many times what it did.
const MENDED: f32 = 1.015;
/// The most steps of a search for one of its legs.
const LEG_STEPS: usize = 512;
/// More points than any path has.
const WHOLE_PATH: usize = usize::MAX / 16;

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
    /// Holds a path while one of its legs is searched for.
    whole: Vec<(Spot, Turn)>,
    /// The labels that mending the last route has taken.
    pub(super) mending: usize,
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
                        let cost = |rect: u32| allowed.costs[usize::from(mesh.rect(rect).kind)];
                        let is_pinned = label.is_refracted && cost(rect) == math::min(cost(label.rect), cost(next));
                        let pin = || [label.point.clamp(left.min(right), left.max(right)); 2];
                        let [left, right] = if is_pinned { pin() } else { [left, right] };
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

    /// Fills `path` from the mesh's corner graph, for ends that no plain straight walk joins. False if it needs a search.
    ///
    /// A leg that a building or dear ground is in the way of is searched for by itself. That is kept if it adds little.
    pub(super) fn look_up(
        &mut self,
        terrain: &Terrain,
        mesh: &Mesh,
        allowed: Allowed,
        link: &dyn Fn(usize) -> Option<f32>,
        ends: [Spot; 2],
    ) -> bool {
        self.mending = 0;
        let Some(graph) = terrain.corner_graph(mesh) else { return false };
        let is_bare = graph.is_uniform && !terrain.has_blockers();
        let may_be_in_view = !is_bare || !mesh.is_straight_best(allowed.costs, ends[0]);
        self.path.clear();
        let turn_at = |spot: Spot, turn: Turn| storage::push(&mut self.path, (spot, turn));
        let Some(cells) = self.look_up.find(graph, mesh, allowed, ends, may_be_in_view, turn_at) else { return false };
        storage::push(&mut self.path, (ends[1], Turn::End));
        let is_near_enough = (is_bare && !graph.has_links) || {
            let cost = self.mend(mesh, allowed, link, ends[0], is_bare);
            cost.is_some_and(|cost| cost <= (MENDED * cells + 1.0) * mesh.cheapest)
        };
        self.beyond = 0.0;
        is_near_enough
    }

    /// Takes the path round what is in the way of its legs, unless the ground `is_bare`. Returns what it then costs.
    fn mend(
        &mut self,
        mesh: &Mesh,
        allowed: Allowed,
        link: &dyn Fn(usize) -> Option<f32>,
        start: Spot,
        is_bare: bool,
    ) -> Option<f32> {
        let (mut from, mut cost, mut at) = (start, 0.0, 0);
        while let Some(&(to, turn)) = self.path.get(at) {
            let rate = allowed.costs[usize::from(mesh.rect(from.rect).kind)];
            if is_bare || (rate == mesh.cheapest && mesh.is_clear(from, to, allowed)) {
                cost += mesh.cheapest * from.at.distance(to.at);
            } else if self.path.len() == 1 {
                return None;
            } else {
                std::mem::swap(&mut self.path, &mut self.whole);
                let detour = self.search_leg(mesh, allowed, from, to);
                std::mem::swap(&mut self.path, &mut self.whole);
                cost += detour?;
                self.whole.pop();
                self.path.splice(at..at, self.whole.iter().copied());
                at += self.whole.len();
            }
            from = to;
            if let Turn::Link(passage) = turn {
                cost += link(passage.link())?;
                from = mesh.link_ends[passage.link()]?[passage.finish()];
            }
            at += 1;
        }
        Some(cost)
    }

    /// Fills `path` with a walk between two spots, if a short search finds one. Returns its cost.
    fn search_leg(&mut self, mesh: &Mesh, allowed: Allowed, from: Spot, to: Spot) -> Option<f32> {
        self.search.begin(mesh, to, std::iter::once(from));
        self.search.advance(mesh, &Rules { costs: allowed.costs, building: &|_| None, link: &|_| None }, LEG_STEPS);
        self.mending += self.search.labels.len();
        self.trace(mesh, allowed, from, WHOLE_PATH)?;
        self.search.best(mesh, allowed.costs, from).map(|(_, cost)| cost)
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
            if cost(anchor) > dearest || !mesh.is_clear(anchor, pair[1], Allowed { dearest, ..allowed }) {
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
        let link = |link: usize| terrain.toll(traveller, link, 0);
        self.path.clear();
        if mesh.is_straight_best(costs, start) && mesh.is_clear(start, goal, allowed) {
            self.path.push((goal, Turn::End));
        } else if !terrain.connects(traveller, start, goal) {
            return None;
        } else if !self.look_up(terrain, mesh, allowed, &link, [start, goal]) {
            self.search.begin(mesh, goal, std::iter::once(start));
            self.search.advance(mesh, &Rules { costs, building: &|_| None, link: &link }, usize::MAX);
            self.trace(mesh, allowed, start, WHOLE_PATH)?;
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
            + storage::bytes(&self.whole)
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
