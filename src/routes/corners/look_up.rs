//! Finds a route in a corner graph: through the best hub that a corner in sight of each end has.

use super::CornerGraph;
use crate::routes::mesh::{Allowed, Mesh, Spot};
use crate::routes::path::Turn;
use crate::{math, storage};

/// A corner that an end of the route sees.
#[derive(Clone, Copy)]
struct Seen {
    corner: u16,
    distance: f32,
}

/// Working memory. Nothing in it outlasts a route.
#[derive(Default)]
pub(crate) struct LookUp {
    /// From the start, and from the goal.
    seen: [Vec<Seen>; 2],
    /// By hub: its distance from the start.
    distances: Vec<f32>,
    corners: Vec<u16>,
}

impl CornerGraph {
    /// Where a spot of the present mesh is in the bare one.
    #[inline]
    fn bare_spot(&self, mesh: &Mesh, spot: Spot) -> Option<Spot> {
        let rect = mesh.rect(spot.rect);
        Some(Spot { rect: self.bare.find(rect.nearest(spot.at, 0.5).as_ivec2(), rect.floor)?, ..spot })
    }

    /// A corner's spot in a mesh, unless it has been built over.
    #[inline]
    fn corner_spot(&self, mesh: &Mesh, corner: u16) -> Option<Spot> {
        let corner = &self.corners[usize::from(corner)];
        let rect = mesh.find(corner.at.as_ivec2(), corner.floor)?;
        mesh.rect(rect).is_open().then_some(Spot { rect, at: corner.at })
    }

    #[inline]
    fn see(&self, spot: Spot, seen: &mut Vec<Seen>) {
        let sights = self.sights.of(spot.rect as usize);
        storage::resize(seen, sights.len(), Seen { corner: 0, distance: 0.0 });
        let mut count = 0;
        for sight in sights {
            seen[count].corner = sight.corner;
            count += usize::from(sight.holds(&self.corners[usize::from(sight.corner)], spot.at));
        }
        seen.truncate(count);
        for seen in seen {
            seen.distance = self.corners[usize::from(seen.corner)].at.distance(spot.at);
        }
    }
}

impl LookUp {
    /// Passes on each turn of the shortest route between two spots, as a spot of `mesh`, but for corners that have been built
    /// over. Returns the cells that the route counts as, or `None` if it needs a search after all.
    ///
    /// It does not look at what lies between the turns. Ends that see each other must be announced with `may_be_in_view`.
    pub fn find(
        &mut self,
        graph: &CornerGraph,
        mesh: &Mesh,
        allowed: Allowed,
        ends: [Spot; 2],
        may_be_in_view: bool,
        mut turn_at: impl FnMut(Spot, Turn),
    ) -> Option<f32> {
        let allowed = Allowed { dearest: f32::MAX, ..allowed };
        let [start, goal] = [graph.bare_spot(mesh, ends[0])?, graph.bare_spot(mesh, ends[1])?];
        let straight =
            (may_be_in_view && graph.bare.is_clear(start, goal, allowed)).then(|| start.at.distance(goal.at));
        if straight.is_some() && !graph.has_links {
            return straight;
        }
        // Corners look at the centres of cells, and not at what is nearer to a wall.
        let ends = [start, goal].map(|end| Spot { at: graph.bare.rect(end.rect).nearest(end.at, 0.5), ..end });
        for (end, seen) in ends.into_iter().zip(&mut self.seen) {
            graph.see(end, seen);
        }
        self.corners.clear();
        let length = self.join_at_hub(graph).unwrap_or(f32::MAX);
        if straight.is_some_and(|straight| straight <= length) {
            return straight;
        }
        let length = self.try_single_corners(graph, allowed, ends, length);
        if self.corners.is_empty() {
            return None;
        }
        let mut from = ends[0].at;
        let mut last_turn = None;
        let mut corners = self.corners.iter().copied().peekable();
        while let Some(number) = corners.next() {
            let (corner, next) = (&graph.corners[usize::from(number)], corners.peek().copied());
            if let Some((passage, landing)) = corner.link.filter(|&(_, landing)| Some(landing) == next) {
                turn_at(mesh.link_ends[passage.link()]?[passage.start()], Turn::Link(passage));
                from = graph.corners[usize::from(landing)].at;
                last_turn = corners.next();
                continue;
            }
            let bend = corner.bend(from, next.map_or(ends[1].at, |next| graph.corners[usize::from(next)].at));
            if bend <= 0.0 {
                let spot = |corner: Option<u16>, end: Spot| {
                    corner.map_or(Some(end), |corner| graph.corner_spot(&graph.bare, corner))
                };
                if graph.bare.is_clear(spot(last_turn, start)?, spot(next, goal)?, allowed) {
                    continue;
                } else if bend < 0.0 {
                    // The graph has no leg from one pocket to another, and this is a way round.
                    return None;
                }
            }
            if let Some(spot) = graph.corner_spot(mesh, number) {
                turn_at(spot, Turn::Corner);
            }
            from = corner.at;
            last_turn = Some(number);
        }
        Some(length)
    }

    /// Fills `corners`, and returns the route's length.
    #[inline]
    fn join_at_hub(&mut self, graph: &CornerGraph) -> Option<f32> {
        self.distances.clear();
        storage::resize(&mut self.distances, graph.corners.len(), f32::INFINITY);
        let distances = &mut self.distances[..];
        for seen in &self.seen[0] {
            for way in graph.hubs.inward().of(seen.corner.into()) {
                let known = &mut distances[usize::from(way.hub)];
                *known = math::min(*known, seen.distance + way.length);
            }
        }
        let (mut length, mut best) = (f32::MAX, None);
        for seen in &self.seen[1] {
            for way in graph.hubs.outward().of(seen.corner.into()) {
                let own = distances[usize::from(way.hub)] + (seen.distance + way.length);
                if own < length {
                    length = own;
                    best = Some((way.hub, seen.corner));
                }
            }
        }
        let (hub, last) = best?;
        let is_first = |seen: &&Seen| {
            let way = graph.hubs.inward().way(seen.corner, hub);
            way.is_some_and(|way| seen.distance + way.length == distances[usize::from(hub)])
        };
        graph.hubs.inward().follow(self.seen[0].iter().find(is_first)?.corner, hub, &mut self.corners);
        self.corners.pop();
        let first_half = self.corners.len();
        graph.hubs.outward().follow(last, hub, &mut self.corners);
        self.corners[first_half..].reverse();
        Some(length)
    }

    /// A route into a pocket may turn only once, at a corner that does not look as far as the other end. Returns the
    /// length of the shortest route so far.
    #[inline]
    fn try_single_corners(&mut self, graph: &CornerGraph, allowed: Allowed, ends: [Spot; 2], mut length: f32) -> f32 {
        for (seen, (own, other)) in self.seen.iter().zip([(ends[0], ends[1]), (ends[1], ends[0])]) {
            for seen in seen {
                let corner = &graph.corners[usize::from(seen.corner)];
                if !corner.is_out_of_view(other.at) || corner.bend(own.at, other.at) <= 0.0 {
                    continue;
                }
                let own_length = seen.distance + corner.at.distance(other.at);
                let is_clear = |spot: Spot| graph.bare.is_clear(spot, other, allowed);
                if own_length < length && graph.corner_spot(&graph.bare, seen.corner).is_some_and(is_clear) {
                    length = own_length;
                    self.corners.clear();
                    self.corners.push(seen.corner);
                }
            }
        }
        length
    }

    pub fn bytes(&self) -> usize {
        self.seen.iter().map(storage::bytes).sum::<usize>()
            + storage::bytes(&self.distances)
            + storage::bytes(&self.corners)
    }
}
