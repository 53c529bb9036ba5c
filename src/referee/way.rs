//! Looks for a way that an agent could walk right now, round all who stand about. It shares no search with routes.

use super::Game;
use crate::agents::Unit;
use crate::ground::grid::cells_in;
use crate::math;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// Places that are tried before it gives up. They are the agent's width apart, or so many metres if that is more.
const MOST_PLACES: usize = 8192;
const LEAST_STRIDE: f32 = 0.5;
/// A gap counts only if it leaves so many metres on either side, so that a way is plain to see.
const BERTH: f32 = 0.1;

impl Game<'_> {
    /// The metres of the route that the ground gives an agent to a point, if there is one.
    pub(super) fn route_metres(&self, slot: usize, to: Vec3) -> Option<f32> {
        let (figure, from) = (self.figure(slot), self.figure(slot).body.feet());
        let Some(terrain) = self.cx.terrain_under(self.unit(slot)) else { return Some(from.xz().distance(to.xz())) };
        let corners = self.planner.lock().route(terrain, self.cx.traveller(figure.vitals), from, to)?;
        Some(corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum())
    }

    /// Whether an agent could walk to a place where `is_there` holds, with room to spare, and with nobody to push aside.
    /// It looks toward `goal` first, and takes no link.
    pub(super) fn has_free_way(&self, slot: usize, goal: Vec2, is_there: impl Fn(Vec3) -> bool) -> bool {
        let (unit, start) = (self.unit(slot), self.figure(slot).body.feet());
        let stride = math::max(unit.radius, LEAST_STRIDE);
        let key = |cell: IVec2, height: f32| (cell.to_array(), if unit.flies() { 0 } else { math::floor(height) });
        let mut places = vec![(IVec2::ZERO, start)];
        let mut reached = BTreeSet::from([key(IVec2::ZERO, start.y)]);
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((_, number))) = open.pop().filter(|_| places.len() < MOST_PLACES) {
            let (cell, from) = places[number];
            if is_there(from) {
                return true;
            }
            for next in cells_in(cell - 1, cell + 1) {
                let Some(to) = self.step(unit, from, start.xz() + next.as_vec2() * stride) else { continue };
                if !reached.contains(&key(next, to.y)) && !self.is_barred(slot, from, to) {
                    reached.insert(key(next, to.y));
                    // The bits of a distance rise with it.
                    open.push(Reverse((to.xz().distance(goal).to_bits(), places.len())));
                    places.push((next, to));
                }
            }
        }
        false
    }

    /// Where a step ends, if the ground has room for it.
    fn step(&self, unit: &Unit, from: Vec3, to: Vec2) -> Option<Vec3> {
        let Some(terrain) = self.cx.terrain else { return Some(Vec3::new(to.x, from.y, to.y)) };
        if unit.flies() {
            return (terrain.confine(to) == to).then(|| self.cx.settle(unit, Vec3::new(to.x, from.y, to.y)));
        }
        let end = terrain.walk_straight(unit.mobility, from, to)?;
        let has_room = terrain.island_under(unit.mobility, end).is_some()
            && terrain.footing(unit.mobility).is_open_around(end, unit.mobility.radius + BERTH);
        has_room.then_some(end)
    }

    fn is_barred(&self, slot: usize, from: Vec3, to: Vec3) -> bool {
        let room = self.unit(slot).radius + BERTH;
        [from.midpoint(to), to].into_iter().any(|point| {
            let is_nearer = |other: usize| {
                let place = self.figure(other).body.position;
                place.distance(point.xz()) < place.distance(from.xz())
            };
            self.any_near(slot, point, room, |other| self.can_meet(slot, point.y, other) && is_nearer(other))
        })
    }
}
