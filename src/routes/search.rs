//! A* over a mesh, from a goal outward, until it has reached everyone who wants to go there.
//!
//! A label is one way into a rectangle. As in Polyanya (Cui, Harabor and Grastien), it keeps the last corner on that way
//! and the part of the portal that is in view of it, so costs are those of straight lines, however large the rectangles.

use super::mesh::{Edge, Mesh, Portal, Spot};
use crate::ground::link::Passage;
use crate::storage::Paged;
use crate::{math, storage};
use glam::Vec2;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) const NO_LABEL: u32 = u32::MAX;
/// The estimate of what is left counts this many times, which saves much of a search for a slightly longer route. Over a
/// way of more than so many cells, detours even out, so it counts for more.
const GREED: f32 = 1.02;
const FAR_GREED: f32 = 1.1;
const FAR_CELLS: f32 = 400.0;
/// A second way into a rectangle must save this many cells, and this share of its cost.
const SAVING: f32 = 0.25;
const SAVED_SHARE: f32 = 0.002;
/// Or it must save these at an end of its window.
const END_SAVING: f32 = 2.0;
const END_SHARE: f32 = 0.01;
/// A way that bends where the cost of the ground changes is tried too, if it crosses so many cells from a straight one.
const LEAST_BEND: f32 = 2.0;
/// The most ways into one rectangle.
const MOST_WAYS: u32 = 6;

/// What may be crossed, and at what cost in cells.
pub(crate) struct Rules<'a> {
    pub costs: &'a [f32; 256],
    /// For breaking through the building of a slot, and for taking a link.
    pub building: &'a dyn Fn(u32) -> Option<f32>,
    pub link: &'a dyn Fn(usize) -> Option<f32>,
}

/// How a label's rectangle is left, on the way to the goal.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Goal,
    /// It is a portal of the next rectangle.
    Portal(Portal),
    Link(Passage),
}

/// A point that the goal is known to cost so much from.
#[derive(Clone, Copy)]
struct Root {
    point: Vec2,
    cost: f32,
    /// The cells of that way, whatever they cost.
    length: f32,
}

impl Root {
    /// The same way, from a point that is a straight walk further off.
    #[inline(always)]
    fn moved_to(self, point: Vec2, rate: f32) -> Self {
        let step = self.point.distance(point);
        Self { point, cost: self.cost + rate * step, length: self.length + step }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub rect: u32,
    /// The next label toward the goal.
    pub parent: u32,
    pub exit: Exit,
    /// The way in that was settled before it.
    earlier: u32,
    root: Root,
    /// What is in view of the root. For a label that starts at a point, it is that point.
    window: Edge,
    /// Its best point for those who are searched for, and the cost from there.
    pub point: Vec2,
    pub cost: f32,
    /// Whether it bends at that point for the sake of cheaper ground, and must not be pulled straight.
    pub is_refracted: bool,
}

impl Edge {
    /// Where along its line the way between two points crosses that.
    #[inline(always)]
    fn crossing(&self, from: Vec2, to: Vec2) -> f32 {
        let ((from_across, from_along), (to_across, to_along)) = (self.split(from), self.split(to));
        let (before, after) = ((self.line - from_across).abs(), (to_across - self.line).abs());
        from_along + (to_along - from_along) * (before / (before + after + 1e-6))
    }

    #[inline(always)]
    fn clamp(&self, along: f32) -> f32 {
        math::min(math::max(along, self.start), self.end)
    }

    /// Its point on the shortest way between two others.
    #[inline(always)]
    fn between(&self, from: Vec2, to: Vec2) -> Vec2 {
        self.point(self.clamp(self.crossing(from, to)))
    }

    /// The same for the cheapest way, if a cell costs so much on either side. It bends there, as light does.
    #[inline(never)]
    fn refracted(&self, from: Vec2, to: Vec2, rates: [f32; 2]) -> Vec2 {
        let (mut low, mut high) = (self.start, self.end);
        while high - low > 0.5 {
            let middle = 0.5 * (low + high);
            let pull = |end: Vec2| self.split((self.point(middle) - end).normalize_or_zero()).1;
            if rates[0] * pull(from) + rates[1] * pull(to) > 0.0 {
                high = middle;
            } else {
                low = middle;
            }
        }
        self.point(0.5 * (low + high))
    }
}

impl Label {
    const START: Self = Self {
        rect: 0,
        parent: NO_LABEL,
        exit: Exit::Goal,
        earlier: NO_LABEL,
        root: Root { point: Vec2::ZERO, cost: 0.0, length: 0.0 },
        window: Edge { axis: 0, line: 0.0, start: 0.0, end: 0.0 },
        point: Vec2::ZERO,
        cost: 0.0,
        is_refracted: false,
    };

    /// The cost from a point of its rectangle, whose cells cost `rate`.
    #[inline(always)]
    pub fn cost_from(&self, point: Vec2, rate: f32) -> f32 {
        let through = self.window.between(self.root.point, point);
        self.root.cost + rate * (self.root.point.distance(through) + through.distance(point))
    }

    /// The cells of the way from a point of its rectangle.
    #[inline(always)]
    pub fn length_from(&self, point: Vec2) -> f32 {
        let through = self.window.between(self.root.point, point);
        self.root.length + self.root.point.distance(through) + through.distance(point)
    }

    /// The root and the window that lead on through an edge of its rectangle, for those who are near `target`.
    #[inline(always)]
    fn look_through(&self, edge: Edge, target: Vec2, rate: f32) -> (Root, Edge) {
        let (root, window) = (self.root, self.window);
        if window.start == window.end {
            return (root, edge);
        }
        let turn_at = |along: f32| (root.moved_to(window.point(along), rate), edge);
        let wanted = window.crossing(root.point, edge.between(self.point, target));
        if wanted < window.start || wanted > window.end {
            return turn_at(window.clamp(wanted));
        }
        let (root_across, root_along) = edge.split(root.point);
        let narrowed = |end: f32| {
            let seen = window.crossing(root.point, edge.point(end));
            if seen == window.clamp(seen) {
                return end;
            }
            let (across, along) = edge.split(window.point(window.clamp(seen)));
            let share = (edge.line - root_across).abs() / ((across - root_across).abs() + 1e-6);
            edge.clamp(root_along + (along - root_along) * share)
        };
        let (start, end) = (narrowed(edge.start), narrowed(edge.end));
        if end - start < 1e-3 { turn_at(wanted) } else { (root, Edge { start, end, ..edge }) }
    }
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Visit {
    run: u32,
    /// Its last settled label.
    last: u32,
    ways: u16,
    wanted: bool,
}

#[derive(Default)]
pub(crate) struct Search {
    pub labels: Paged<Label>,
    /// By rectangle.
    visits: Vec<Visit>,
    /// The bits of an estimate, and then those of a label, inverted so that the latest of equals is first.
    open: BinaryHeap<Reverse<u64>>,
    run: u32,
    /// The box that holds all starts.
    low: Vec2,
    high: Vec2,
    /// What a cell of distance to that is taken to cost.
    estimate: f32,
    /// How many rectangles with starts it has yet to reach, and how many labels it has taken up.
    pub wanted: usize,
    pub steps: usize,
}

impl Search {
    /// If the goal is under a building, that is no obstacle.
    pub fn begin(&mut self, mesh: &Mesh, goal: Spot, starts: impl Iterator<Item = Spot>) {
        self.wanted = self.reset(mesh, starts);
        self.steps = 0;
        let greed = if goal.at.distance(self.target(goal.at)) > FAR_CELLS { FAR_GREED } else { GREED };
        self.estimate = greed * mesh.cheapest * mesh.shortcut;
        self.add_point(goal.rect, Root { point: goal.at, cost: 0.0, length: 0.0 }, NO_LABEL, Exit::Goal);
    }

    pub fn is_done(&self) -> bool {
        self.wanted == 0 || self.is_exhausted()
    }

    /// Whether no way is left that it has not tried.
    pub fn is_exhausted(&self) -> bool {
        self.open.is_empty()
    }

    /// Goes on until it is done, or has taken so many steps in all.
    pub fn advance(&mut self, mesh: &Mesh, rules: &Rules, most_steps: usize) {
        let target = mesh.rect(self.labels[0].rect).building;
        while self.wanted > 0
            && self.steps < most_steps
            && let Some(Reverse(key)) = self.open.pop()
        {
            self.steps += 1;
            let number = !(key as u32);
            let label = self.labels[number as usize];
            let rect = mesh.rect(label.rect);
            let rate = rules.costs[usize::from(rect.kind)];
            if self.is_beaten(&label, rate) {
                continue;
            }
            self.wanted -= usize::from(self.settle(number));
            let came_from = self.labels.get(label.parent as usize).map(|parent| parent.rect);
            for &portal in rect.portals.iter().filter(|portal| Some(portal.to) != came_from) {
                let next = mesh.rect(portal.to);
                let is_free = next.is_open() || next.building == target || next.building == rect.building;
                let Some(toll) = (if is_free { Some(0.0) } else { (rules.building)(next.building) }) else { continue };
                let aim = self.target(label.point);
                let (mut root, window) = label.look_through(rect.edge(portal), aim, rate);
                let point = window.between(root.point, aim);
                root.cost += toll;
                let cost = root.cost + rate * root.point.distance(point);
                let next_rate = rules.costs[usize::from(next.kind)];
                let exit = Exit::Portal(portal);
                let next = Label { rect: portal.to, parent: number, exit, root, window, point, cost, ..Label::START };
                if next_rate != rate {
                    self.cross_to_other_ground(next, aim, [rate, next_rate]);
                } else if !self.is_beaten(&next, next_rate) {
                    self.add(next, next_rate);
                }
            }
            if mesh.has_links() {
                self.take_links(mesh, rules, number, rate);
            }
        }
    }

    /// Where the cost changes, a way starts anew from one point: on the straight line to `aim`, or where it is best bent.
    #[inline(never)]
    fn cross_to_other_ground(&mut self, label: Label, aim: Vec2, rates: [f32; 2]) {
        let bend = label.window.refracted(label.root.point, aim, rates);
        let bend = (bend.distance(label.point) > LEAST_BEND).then_some(bend);
        for point in std::iter::once(label.point).chain(bend) {
            let (root, along) = (label.root.moved_to(point, rates[0]), label.window.split(point).1);
            let window = Edge { start: along, end: along, ..label.window };
            let next = Label { root, window, point, cost: root.cost, is_refracted: point != label.point, ..label };
            if !self.is_beaten(&next, rates[1]) {
                self.add(next, rates[1]);
            }
        }
    }

    /// Returns how many rectangles have starts.
    fn reset(&mut self, mesh: &Mesh, starts: impl Iterator<Item = Spot>) -> usize {
        self.run = self.run.wrapping_add(1);
        if self.run == 0 {
            self.visits.clear();
            self.run = 1;
        }
        if self.visits.len() < mesh.rects.len() {
            // The system gives such memory a page at a time, as the search gets to it.
            self.visits = bytemuck::zeroed_vec(mesh.rects.len() + mesh.rects.len() / 8);
        }
        self.labels.clear();
        self.open.clear();
        (self.low, self.high) = (Vec2::MAX, Vec2::MIN);
        let mut wanted = 0;
        for start in starts {
            self.low = self.low.min(start.at);
            self.high = self.high.max(start.at);
            let visit = &mut self.visits[start.rect as usize];
            wanted += usize::from(visit.run != self.run);
            *visit = Visit { run: self.run, last: NO_LABEL, ways: 0, wanted: true };
        }
        wanted
    }

    fn take_links(&mut self, mesh: &Mesh, rules: &Rules, number: u32, rate: f32) {
        let label = self.labels[number as usize];
        for passage in mesh.arrivals(label.rect) {
            if let Some((ends, toll)) = mesh.link_ends[passage.link()].zip((rules.link)(passage.link())) {
                let (start, finish) = (ends[passage.start()], ends[passage.finish()].at);
                let length = label.length_from(finish) + finish.distance(start.at);
                let root = Root { point: start.at, cost: label.cost_from(finish, rate) + toll, length };
                self.add_point(start.rect, root, number, Exit::Link(passage));
            }
        }
    }

    #[inline(always)]
    fn target(&self, from: Vec2) -> Vec2 {
        Vec2::new(
            math::min(math::max(from.x, self.low.x), self.high.x),
            math::min(math::max(from.y, self.low.y), self.high.y),
        )
    }

    fn add_point(&mut self, rect: u32, root: Root, parent: u32, exit: Exit) {
        let Root { point, cost, .. } = root;
        let window = Edge { axis: 0, line: point.x, start: point.y, end: point.y };
        self.add(Label { rect, parent, exit, root, window, point, cost, ..Label::START }, 0.0);
    }

    /// `rate` is the cost of its rectangle's cells. The first way into one that has starts ends the search for those, so the
    /// rest of that way must not count for less than it costs.
    #[inline(always)]
    fn add(&mut self, label: Label, rate: f32) {
        let visit = &self.visits[label.rect as usize];
        let is_last = rate > self.estimate && visit.wanted && visit.run == self.run;
        let total =
            label.cost + if is_last { rate } else { self.estimate } * label.point.distance(self.target(label.point));
        self.open.push(Reverse(u64::from(total.to_bits()) << 32 | u64::from(!(self.labels.len() as u32))));
        self.labels.push(label);
    }

    /// Returns whether it is the first way into a rectangle that has starts.
    #[inline(always)]
    fn settle(&mut self, number: u32) -> bool {
        let label = &mut self.labels[number as usize];
        let visit = &mut self.visits[label.rect as usize];
        if visit.run != self.run {
            *visit = Visit { run: self.run, last: NO_LABEL, ways: 0, wanted: false };
        }
        label.earlier = std::mem::replace(&mut visit.last, number);
        visit.ways += 1;
        std::mem::take(&mut visit.wanted)
    }

    #[inline(always)]
    pub fn has_reached(&self, rect: u32) -> bool {
        self.ways(rect).next().is_some()
    }

    /// The settled labels of a rectangle.
    #[inline(always)]
    pub fn ways(&self, rect: u32) -> impl Iterator<Item = (u32, &Label)> {
        let visit = self.visits[rect as usize];
        let mut next = if visit.run == self.run { visit.last } else { NO_LABEL };
        std::iter::from_fn(move || {
            let label = self.labels.get(next as usize)?;
            Some((std::mem::replace(&mut next, label.earlier), label))
        })
    }

    /// Whether the settled ways into its rectangle are about as good as a label, at its best point and at both its ends.
    #[inline(always)]
    fn is_beaten(&self, label: &Label, rate: f32) -> bool {
        let (visit, Label { root, window, .. }) = (self.visits[label.rect as usize], label);
        let is_matched =
            |point: Vec2, cost: f32| self.ways(label.rect).any(|(_, way)| way.cost_from(point, rate) <= cost);
        let is_matched_at = |along: f32| {
            let cost = root.cost + rate * root.point.distance(window.point(along));
            is_matched(window.point(along), cost * (1.0 + END_SHARE) + END_SAVING)
        };
        visit.run == self.run
            && (u32::from(visit.ways) >= MOST_WAYS
                || (is_matched(label.point, label.cost * (1.0 + SAVED_SHARE) + SAVING)
                    && (window.end - window.start <= END_SAVING
                        || (is_matched_at(window.start) && is_matched_at(window.end)))))
    }

    /// The label that leads best from a spot to the goal, and the cost. `None` if the search did not get there.
    #[inline]
    pub fn best(&self, mesh: &Mesh, costs: &[f32; 256], spot: Spot) -> Option<(u32, f32)> {
        let rate = costs[usize::from(mesh.rect(spot.rect).kind)];
        let ways = self.ways(spot.rect).map(|(number, label)| (number, label.cost_from(spot.at, rate)));
        ways.reduce(|best, next| if next.1 < best.1 { next } else { best })
    }

    pub fn bytes(&self) -> usize {
        self.labels.bytes() + storage::bytes(&self.visits) + 8 * self.open.capacity()
    }
}
