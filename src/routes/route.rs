//! One agent's way to its goal.
//!
//! Following runs in parallel and only reads shared data. What an agent lacks, it asks the service for.

use super::field::{PageHints, Pointer};
use super::mesh::{Allowed, Among, Mesh, Spot};
use super::navigation::{Navigation, Waypoint};
use super::path::Turn;
use crate::column::record;
use crate::ground::grid::{Grid, Site};
use crate::ground::link::Passage;
use crate::ground::terrain::{Terrain, Traveller};
use crate::task::Unreachable;
use crate::{EntityId, math};
use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A goal within this many cells is walked to without a plan, if it is in plain view.
const DIRECT_CELLS: f32 = 24.0;
/// Within this many, dear ground is no reason to plan.
const CLOSE_CELLS: f32 = 6.0;
/// An agent checks this many cells of the way ahead.
const AHEAD_CELLS: f32 = 16.0;
/// Within this many of a corner, it looks whether it can go on past that, once in so many cells that it walks.
const AT_CORNER: f32 = 1.5;
const CORNER_STEP: f32 = 0.25;
/// It reads its flow field once in so many, or in the second while that turns it by less than this cosine.
const FIELD_STEP: f32 = 0.5;
const STRAIGHT_FIELD_STEP: f32 = 1.0;
const STRAIGHT_ON: f32 = 0.99;
/// From this cosine on, a turn may be due to a valley of the field.
const SHARP_TURN: f32 = 0.7;
/// The cosine from which a turn leads back.
const BACKWARD: f32 = -0.8;
/// A goal has moved when that is this share of its distance, squared, and is another goal at the second.
const MOVED: f32 = 0.06;
const ANOTHER: f32 = 0.25;
/// Metres up or down at which it may be on another floor.
const FLOOR_CHANGE: f32 = 1.5;
/// And within which it is surely on the same.
const SAME_FLOOR: f32 = 0.5;
/// Metres within which an agent may step onto a link, beyond its radius, and within which it counts as waiting for it.
const ONTO_LINK: f32 = 0.5;
const QUEUE: f32 = 8.0;
/// The share of the first at which it stops to wait.
const WAITING_REACH: f32 = 0.85;
/// Metres from where it is to break through within which an agent attacks.
const BREACH: f32 = 4.0;
/// Ticks for which one whose route has run out keeps going as it was, and for which anyone asks in every tick.
const EAGER_TICKS: u8 = 16;

#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub position: Vec2,
    /// Picks the floor.
    pub height: f32,
    /// The agent that the point moves with, if any.
    pub follows: EntityId,
    pub unreachable: Unreachable,
}

impl Goal {
    #[inline(always)]
    fn point(&self) -> Vec3 {
        Vec3::new(self.position.x, self.height, self.position.y)
    }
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
    /// Metres that it may walk before it must look at its route again.
    pub holds_for: f32,
    /// The metres to the goal, or less where the way is straight. A flow field knows those only when it is new.
    pub left: Option<f32>,
}

impl Way {
    #[inline(always)]
    pub fn along(direction: Vec2) -> Self {
        Self { direction, pace: 1.0, wide: 0.0, holds_for: f32::MAX, left: Some(0.0) }
    }
}

/// What a route follows. It is no enum, since a column's values must be plain bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Mode(u8);

impl Mode {
    pub const NONE: Self = Self(0);
    pub const DIRECT: Self = Self(1);
    pub const WAITING: Self = Self(2);
    pub const FIELD: Self = Self(3);
    /// Waypoints, and then straight to the goal.
    pub const PLANNED: Self = Self(4);
    pub const UNREACHABLE: Self = Self(5);
}

bitflags! {
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    #[repr(transparent)]
    pub(super) struct RouteFlags: u8 {
        /// It wants a newer route than the one that it follows.
        const ASKING = 1;
        /// It leads to `end`, as near to the goal as the agent can get.
        const NEAREST = 2;
        /// It leads to a building that is in the way.
        const BREAKING = 4;
        /// Breaking through would not get it to its goal either.
        const WALLED_OFF = 8;
        /// It has had a route to this goal.
        const UNDER_WAY = 16;
        /// That was a field.
        const CROWDED = 32;
        /// Its goal is off the ground, so it goes straight to `end`, the nearest place on it.
        const ASIDE = 64;
        /// It waits near a link, and is counted there in each tick.
        const QUEUING = 128;
    }
}

use RouteFlags as Flags;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Route {
    /// Where the goal was when the route was chosen.
    goal: [f32; 3],
    end: [f32; 3],
    /// The number of its next waypoint, or that of its field.
    pub(crate) next: u32,
    /// The slot of the building to attack, plus one.
    obstruction: u32,
    /// The metres to the goal when it was given its field, until it has followed that. Otherwise 0.
    length: f32,
    pub(super) mode: Mode,
    flags: RouteFlags,
    /// Ticks since it first asked.
    waited: u8,
    /// That of the navigation, when the route was chosen.
    epoch: u8,
}

record!(Route { goal, end, next, obstruction, length, mode, flags, waited, epoch });
record!(Mode as u8);
record!(RouteFlags as u8);

/// An agent that follows a route, as it is in this tick.
#[derive(Clone, Copy)]
pub(crate) struct Walker {
    pub slot: u32,
    pub traveller: Traveller,
    /// Its place in the table of units.
    pub unit: u32,
    pub position: Vec2,
    pub height: f32,
    pub velocity: Vec2,
    /// That of its last course.
    pub last_direction: Vec2,
    /// The direction of its goal.
    pub straight: Vec2,
    /// Whether others have kept it well under its speed for a while.
    pub held_up: bool,
    /// Whether agents who will not move have turned it back, so that it needs a field that leads round them.
    pub is_trapped: bool,
    /// Whether it is its turn to look its route over.
    pub reviews: bool,
    /// In a tick that has one, the number of the round in which all who are in crowds ask for new routes together.
    pub round: Option<u32>,
}

impl Walker {
    #[inline(always)]
    fn feet(&self) -> Vec3 {
        Vec3::new(self.position.x, self.height, self.position.y)
    }
}

/// What a route must lead to.
#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) enum Need {
    #[default]
    Goal,
    Breach,
    Nearest,
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub slot: u32,
    pub traveller: Traveller,
    pub unit: u32,
    pub need: Need,
    pub is_trapped: bool,
    /// Whether the agent has no route at all.
    pub is_urgent: bool,
    /// Whether it is held up, or follows a field.
    pub is_in_crowd: bool,
    /// Whether it only wants its field renewed, and would ask again in the next round.
    pub is_routine: bool,
    pub waited: u8,
    pub start: Spot,
    /// With `Need::Nearest`, its rectangle means nothing.
    pub goal: Spot,
    pub point: Vec3,
    pub follows: EntityId,
}

impl Request {
    /// The unit whose weapons decide its route, or 0 if none do.
    pub fn weapons(&self) -> u32 {
        if self.need == Need::Breach { self.unit } else { 0 }
    }
}

/// What some agents asked for in this tick.
#[derive(Default)]
pub(crate) struct Demand {
    pub(super) requests: Vec<Request>,
    /// The slots of those who stand at the start of a link that they want to take.
    pub arrivals: Vec<(u32, Passage)>,
    /// A link for each agent that waits near one.
    pub(super) queues: Vec<u32>,
    pub(super) pages: PageHints,
}

impl Demand {
    /// Moves all of `other` into this.
    pub fn absorb(&mut self, other: &mut Self) {
        let wanted = self.requests.len() + other.requests.len();
        crate::storage::make_room(&mut self.requests, wanted);
        self.requests.append(&mut other.requests);
        self.arrivals.append(&mut other.arrivals);
        self.queues.append(&mut other.queues);
    }
}

/// All that following a route reads.
struct Follower<'a> {
    terrain: &'a Terrain,
    mesh: &'a Mesh,
    navigation: &'a Navigation,
    walker: &'a Walker,
    goal: Goal,
}

impl Follower<'_> {
    /// In a narrow valley of a field, the cells on either side point at each other, and would send an agent to and fro. What
    /// they have in common leads along it.
    #[inline(never)]
    fn along_valley(&self, field: u32, direction: Vec2, hints: &mut PageHints) -> Vec2 {
        let (grid, feet) = (self.terrain.grid(), self.walker.feet());
        let next = grid.nearest_site(grid.clamped(self.mesh.local(feet.xz()) + direction), feet.y);
        match self.navigation.flow.pointer(field, next, hints) {
            Some(Pointer::Along(back)) if back.dot(direction) < 0.0 => (direction + back).normalize_or(direction),
            Some(Pointer::Along(_) | Pointer::Exit) | None => direction,
        }
    }

    #[inline]
    fn start(&self) -> Option<Spot> {
        self.mesh.snap(self.terrain.grid(), self.walker.feet(), Among::Open)
    }

    #[inline]
    fn goal_spot(&self) -> Option<Spot> {
        self.mesh.snap(self.terrain.grid(), self.goal.point(), Among::All)
    }

    #[inline]
    fn costs(&self) -> &[f32; 256] {
        self.terrain.costs(self.walker.traveller.mobility)
    }

    #[inline]
    fn cost(&self, spot: Spot) -> f32 {
        self.costs()[usize::from(self.mesh.rect(spot.rect).kind)]
    }

    #[inline]
    fn is_clear(&self, from: Spot, to: Spot, dearest: f32) -> bool {
        self.mesh.is_clear(
            from,
            to,
            Allowed { costs: self.costs(), dearest, half: self.walker.traveller.mobility.half },
        )
    }

    #[inline]
    fn ahead(&self, pace: f32) -> Way {
        Way { pace, ..Way::along(self.walker.straight) }
    }

    /// While an agent waits for its route, it `coasts` as it was going, or else walks toward its goal at half speed.
    fn meanwhile(&self, coasts: bool) -> Way {
        self.walker.velocity.try_normalize().filter(|_| coasts).map_or(self.ahead(0.5), Way::along)
    }

    /// To a point at which it must stop.
    fn up_to(&self, point: Vec2) -> Way {
        /// Metres within which it slows down, and within which it is there.
        const SLOWING: f32 = 1.0;
        const THERE: f32 = 0.04;
        let (direction, distance) = (point - self.walker.position).normalize_and_length();
        let pace = if distance > THERE { math::min(distance / SLOWING, 1.0) } else { 0.0 };
        Way { pace, holds_for: 0.5 * (distance - SLOWING), ..Way::along(direction) }
    }
}

/// Whether an agent stands on a surface of its column.
#[inline(always)]
fn is_on(grid: &Grid, site: Site, height: f32) -> bool {
    !grid.has_floors() || (grid.height(site) - height).abs() < 1.0
}

/// Metres beyond which no goal is in plain view.
#[inline(always)]
fn sight_of_goal(mesh: &Mesh) -> f32 {
    DIRECT_CELLS * mesh.cell + mesh.snap_distance()
}

/// The way to a corner, for an agent that is `at` a point of its mesh.
#[inline(always)]
fn to_corner(follower: &Follower, corner: &Waypoint, at: Vec2) -> Way {
    let Follower { mesh, navigation, walker, .. } = *follower;
    let goal = mesh.local(follower.goal.position);
    let after = navigation.waypoint(corner.next).map_or(goal, Waypoint::at);
    let wide = if (corner.at() - at).perp_dot(after - corner.at()) > 0.0 { -1.0 } else { 1.0 };
    let holds_for = math::max(at.distance(corner.at()) - AT_CORNER, CORNER_STEP) * mesh.cell;
    Way { wide, holds_for, ..Way::along((corner.at() - at).normalize_or(walker.straight)) }
}

impl Route {
    /// What one counts for toward a world's memory limit, with its request on the way to being answered.
    pub const COUNTED_BYTES: usize = size_of::<Self>() + 3 * size_of::<Request>() + 16;

    /// Whether it has yet to be looked for.
    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.mode == Mode::NONE
    }

    #[inline]
    pub fn is_unreachable(&self) -> bool {
        self.mode == Mode::UNREACHABLE
    }

    /// Whether, for all that is known, it leads to its goal itself.
    #[inline(always)]
    pub fn is_promising(&self) -> bool {
        self.mode != Mode::UNREACHABLE && !self.flags.contains(Flags::NEAREST)
    }

    /// Whether it must be followed in every tick, since it may be answered or let onto a link in any.
    #[inline]
    pub fn is_eager(&self) -> bool {
        (self.mode == Mode::WAITING && self.waited <= EAGER_TICKS) || self.is_queuing()
    }

    /// Whether it wants a newer route, and asks for that as soon as the service is out of debt.
    #[inline]
    pub fn is_asking(&self) -> bool {
        self.flags.contains(Flags::ASKING)
    }

    #[inline]
    pub fn takes_part_in_rounds(&self, is_held_up: bool) -> bool {
        self.mode == Mode::FIELD || (self.mode == Mode::PLANNED && is_held_up)
    }

    /// Whether the way is longer than the straight line to the goal, which then is no reason to slow down.
    #[inline]
    pub fn leads_round(&self) -> bool {
        self.mode == Mode::PLANNED && self.next != 0
    }

    /// The corner that it heads for, and the point after that.
    pub fn next_corner(&self, mesh: &Mesh, navigation: &Navigation, goal: Vec2) -> Option<[Vec2; 2]> {
        let corner = navigation.waypoint(self.next).filter(|next| self.leads_round() && next.turn() == Turn::Corner)?;
        let after = navigation.waypoint(corner.next).map_or(goal, |after| mesh.world(after.at()));
        Some([mesh.world(corner.at()), after])
    }

    /// Whether it follows a field or goes round something.
    #[inline]
    pub fn is_indirect(&self) -> bool {
        self.mode == Mode::FIELD || self.leads_round()
    }

    /// Whether it leads somewhere else than to its goal, which cannot be reached.
    #[inline]
    fn falls_short(&self) -> bool {
        self.flags.intersects(Flags::NEAREST | Flags::BREAKING)
    }

    /// Where the goal was when the route was chosen.
    pub fn goal(&self) -> Vec3 {
        self.goal.into()
    }

    /// Where it ends, if that is as near as an agent can get to about this goal.
    #[inline]
    pub fn nearest_to(&self, goal: Vec3, feet: Vec3) -> Option<Vec3> {
        let is_for_it =
            || goal.xz().distance_squared(self.goal().xz()) <= MOVED * goal.xz().distance_squared(feet.xz());
        (self.flags.contains(Flags::NEAREST) && is_for_it()).then_some(self.end.into())
    }

    /// The same, and also for a goal that lies just off the ground.
    pub fn end_instead_of(&self, goal: Vec3, feet: Vec3) -> Option<Vec3> {
        self.nearest_to(goal, feet).or(self.flags.contains(Flags::ASIDE).then_some(self.end.into()))
    }

    /// Whether it leads to a building that is in the way.
    #[inline]
    pub fn breaks_in(&self) -> bool {
        self.flags.contains(Flags::BREAKING)
    }

    /// Whether it does, or may yet turn out to.
    pub fn may_break_in(&self) -> bool {
        self.breaks_in() || matches!(self.mode, Mode::NONE | Mode::WAITING)
    }

    /// Whether it waits near a link.
    #[inline]
    pub fn is_queuing(&self) -> bool {
        self.flags.contains(Flags::QUEUING)
    }

    /// The slot of the building that the agent has come to, on its way through.
    #[inline]
    pub fn obstruction(&self) -> Option<u32> {
        self.obstruction.checked_sub(1)
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.mode != Mode::NONE || self.obstruction != 0 {
            *self = Self::default();
        }
    }

    /// For an agent that stops to fight, and may be fighting its obstruction.
    #[inline]
    pub fn pause(&mut self) {
        if self.mode != Mode::NONE {
            *self = Self { obstruction: self.obstruction, ..Self::default() };
        }
    }

    pub fn is_sound(&self) -> bool {
        (0.0..=1e12).contains(&self.length)
            && self.goal().is_finite()
            && Vec3::from(self.end).is_finite()
            && self.mode.0 <= Mode::UNREACHABLE.0
    }

    /// The agent has stepped onto the link that it was heading for.
    pub fn take_link(&mut self, navigation: &Navigation) {
        match navigation.waypoint(self.next).filter(|waypoint| self.mode == Mode::PLANNED && waypoint.next != 0) {
            Some(waypoint) => self.next = waypoint.next,
            None => self.clear(),
        }
    }

    /// Takes what the service has found: a field or a chain of waypoints.
    pub(super) fn assign(&mut self, request: &Request, (mode, next): (Mode, u32), epoch: u8) {
        let kept = self.flags & Flags::WALLED_OFF;
        let flags =
            kept | Flags::UNDER_WAY | if request.need == Need::Breach { Flags::BREAKING } else { Flags::empty() };
        let flags = flags | if mode == Mode::FIELD { Flags::CROWDED } else { Flags::empty() };
        *self = Self { goal: request.point.into(), next, mode, flags, epoch, waited: 0, ..*self };
    }

    pub(super) fn set_length(&mut self, metres: f32) {
        self.length = metres;
    }

    /// It asks no more until the next round, in which it is then ahead of those who have been answered since.
    pub(super) fn put_off(&mut self) {
        self.flags.remove(Flags::ASKING);
    }

    pub(super) fn set_nearest(&mut self, end: Vec3) {
        self.end = end.into();
        self.flags.insert(Flags::NEAREST);
    }

    /// Learns that the search for what it asked for has failed.
    pub(super) fn refuse(&mut self, request: &Request, epoch: u8) {
        self.epoch = epoch;
        if request.need == Need::Breach {
            self.flags.insert(Flags::WALLED_OFF);
            self.wait();
        } else {
            self.enter(Mode::UNREACHABLE, request.point);
        }
    }

    fn enter(&mut self, mode: Mode, goal: Vec3) {
        *self = Self { mode, goal: goal.into(), obstruction: self.obstruction, epoch: self.epoch, ..Self::default() };
    }

    fn wait(&mut self) {
        if self.mode != Mode::WAITING {
            self.mode = Mode::WAITING;
            self.next = 0;
            self.waited = 0;
            self.flags &= Flags::WALLED_OFF | Flags::UNDER_WAY | Flags::CROWDED;
        }
    }

    #[inline(always)]
    pub fn follow(
        &mut self,
        (terrain, navigation): (&Terrain, &Navigation),
        walker: &Walker,
        goal: Goal,
        demand: &mut Demand,
    ) -> Way {
        let follower = &Follower { terrain, mesh: terrain.mesh(walker.traveller.mobility), navigation, walker, goal };
        self.flags.remove(Flags::QUEUING);
        if walker.is_trapped && walker.reviews && (self.mode == Mode::DIRECT || self.mode == Mode::PLANNED) {
            self.enter(Mode::WAITING, goal.point());
        }
        let moved = self.has_moved(follower, MOVED) && !self.flags.contains(Flags::ASKING);
        if (walker.reviews && self.is_worth_a_review(follower)) || moved || self.mode == Mode::NONE {
            self.review(follower);
        }
        if self.obstruction != 0
            && goal.follows.slot() + 1 != self.obstruction as usize
            && !self.flags.contains(Flags::BREAKING)
        {
            self.obstruction = 0;
        }
        let way = match self.mode {
            Mode::UNREACHABLE => return follower.ahead(0.0),
            Mode::FIELD => self.follow_field(follower, demand),
            Mode::PLANNED => self.follow_waypoints(follower, demand),
            Mode::WAITING => None,
            _ if self.flags.contains(Flags::ASIDE) => return follower.up_to(math::flat(self.end)),
            _ => return follower.ahead(1.0),
        };
        if way.is_none() {
            self.wait();
        }
        if way.is_none() || self.flags.contains(Flags::ASKING) {
            self.ask(follower, demand);
        }
        let is_under_way = self.flags.contains(Flags::UNDER_WAY);
        let meanwhile = || follower.meanwhile(is_under_way && self.waited < EAGER_TICKS);
        way.unwrap_or_else(|| Way { left: (!is_under_way).then_some(0.0), ..meanwhile() })
    }

    /// Whether the goal is further from where it was than a share of its distance, both squared.
    #[inline(always)]
    fn has_moved(&self, follower: &Follower, share: f32) -> bool {
        let (grid, goal) = (follower.terrain.grid(), &follower.goal);
        let allowed = share * goal.position.distance_squared(follower.walker.position) + grid.cell * grid.cell;
        goal.position.distance_squared(math::flat(self.goal)) > allowed
            || (grid.has_floors() && (goal.height - self.goal().y).abs() > FLOOR_CHANGE)
    }

    /// One who follows a field asks anew in each round. A review could only find that its goal is in view, or that all
    /// has changed.
    #[inline(always)]
    fn is_worth_a_review(&self, follower: &Follower) -> bool {
        self.mode != Mode::FIELD
            || self.flags.contains(Flags::ASKING)
            || self.epoch != follower.navigation.epoch
            || follower.walker.position.distance(follower.goal.position) < sight_of_goal(follower.mesh)
    }

    #[inline(never)]
    fn review(&mut self, follower: &Follower) {
        let Follower { terrain, walker, goal, navigation, .. } = *follower;
        let (from, to, cell) = (walker.position, goal.position, follower.mesh.cell);
        let is_plain_to = |point: Vec2| terrain.is_plainly_best(walker.traveller.mobility, from, point);
        if from.distance(to) < DIRECT_CELLS * cell {
            // A goal far above or below that ground may be taken for one on a floor nearby.
            let is_level = !terrain.grid().has_floors() || (goal.height - walker.height).abs() < SAME_FLOOR;
            if !walker.is_trapped && is_level && is_plain_to(to) {
                return self.enter(Mode::DIRECT, goal.point());
            }
        } else if self.goes_straight_on(follower) && is_plain_to(from + walker.straight * (AHEAD_CELLS * cell)) {
            return;
        }
        let Some(start) = follower.start() else { return self.enter(Mode::UNREACHABLE, goal.point()) };
        let end = follower.goal_spot().filter(|&end| terrain.connects(walker.traveller, start, end));
        if end.is_none() && goal.unreachable == Unreachable::Fail {
            return self.enter(Mode::UNREACHABLE, goal.point());
        }
        if let Some(end) = end.filter(|&end| !walker.is_trapped && self.is_in_plain_view(follower, start, end)) {
            self.enter(Mode::DIRECT, goal.point());
            let place = follower.mesh.world(end.at);
            if !goal.follows.is_some() && place.distance(goal.position) > 0.25 * follower.mesh.cell {
                let point = follower.mesh.point(terrain.grid(), end);
                self.end = terrain.walk(walker.traveller.mobility, point, Vec2::ZERO).into();
                self.flags.insert(Flags::ASIDE);
            }
            return;
        }
        let has_route = matches!(self.mode, Mode::FIELD | Mode::PLANNED);
        let is_another = self.has_moved(follower, ANOTHER) || (has_route && self.falls_short() == end.is_some());
        if is_another || !(has_route || self.mode == Mode::WAITING) {
            return self.enter(Mode::WAITING, goal.point());
        }
        if self.epoch != navigation.epoch {
            self.flags.remove(Flags::WALLED_OFF);
        }
        if self.mode == Mode::WAITING {
            self.goal = goal.point().into();
        } else if self.epoch != navigation.epoch || self.has_moved(follower, MOVED) {
            self.flags.insert(Flags::ASKING);
        }
        if self.mode == Mode::PLANNED {
            let next = navigation.waypoint(self.next).map_or(end, |waypoint| waypoint.spot(follower.mesh));
            if !next.is_some_and(|next| follower.mesh.is_clear_toward(start, next, AHEAD_CELLS, follower.costs())) {
                self.wait();
            }
        }
    }

    /// Whether it has no corner left, and nothing has changed since it was chosen that could make another better.
    fn goes_straight_on(&self, follower: &Follower) -> bool {
        self.mode == Mode::PLANNED
            && self.next == 0
            && !self.falls_short()
            && self.epoch == follower.navigation.epoch
            && !self.has_moved(follower, MOVED)
    }

    fn is_in_plain_view(&self, follower: &Follower, start: Spot, end: Spot) -> bool {
        let cells = start.at.distance(end.at);
        if cells < CLOSE_CELLS {
            // One who is already on its way straight there keeps to that, even if it brushes a corner.
            let goes_on =
                self.mode == Mode::DIRECT && follower.mesh.is_clear_toward(start, end, cells + 1.0, follower.costs());
            return goes_on || follower.is_clear(start, end, math::max(follower.cost(start), follower.cost(end)));
        }
        let cheapest = follower.mesh.cheapest;
        cells < DIRECT_CELLS && follower.cost(start) == cheapest && follower.is_clear(start, end, cheapest)
    }

    #[inline(never)]
    fn ask(&mut self, follower: &Follower, demand: &mut Demand) {
        let Follower { terrain, mesh, navigation, walker, goal } = *follower;
        let (is_urgent, waited) = (self.mode == Mode::WAITING, self.waited);
        self.waited = waited.saturating_add(1);
        // Asking takes time too, so nobody asks much who is unlikely to be answered.
        if !(if is_urgent { waited < EAGER_TICKS || walker.reviews } else { navigation.debt == 0 }) {
            return;
        }
        if navigation.long_searches.is_under_way(walker.traveller, goal.point()) {
            self.waited = self.waited.max(EAGER_TICKS + 1);
            return;
        }
        let Some(start) = follower.start() else { return };
        let end = follower.goal_spot();
        let need = match goal.unreachable {
            _ if end.is_some_and(|end| terrain.connects(walker.traveller, start, end)) => Need::Goal,
            Unreachable::Fail => return self.enter(Mode::UNREACHABLE, goal.point()),
            Unreachable::BreakThrough if end.is_some() && !self.flags.contains(Flags::WALLED_OFF) => Need::Breach,
            _ => Need::Nearest,
        };
        let request = Request {
            slot: walker.slot,
            traveller: walker.traveller,
            unit: walker.unit,
            need,
            is_trapped: walker.is_trapped,
            is_urgent,
            is_in_crowd: walker.held_up || self.flags.contains(Flags::CROWDED),
            is_routine: self.mode == Mode::FIELD && self.epoch == navigation.epoch && !self.has_moved(follower, MOVED),
            waited,
            start,
            goal: end.filter(|_| need != Need::Nearest).unwrap_or(Spot { at: mesh.local(goal.position), ..start }),
            point: goal.point(),
            follows: goal.follows,
        };
        crate::storage::push(&mut demand.requests, request);
    }

    /// `None` if the agent has left the field.
    #[inline(always)]
    fn follow_field(&mut self, follower: &Follower, demand: &mut Demand) -> Option<Way> {
        let flow = &follower.navigation.flow;
        if flow.is_pending(self.next) {
            let way = flow.problem.stand_in.and_then(|field| self.read_field(follower, field, demand));
            return Some(self.with_length(way.unwrap_or_else(|| follower.meanwhile(flow.problem.stand_in.is_some()))));
        }
        if follower.walker.round.is_some() {
            self.flags.insert(Flags::ASKING);
        }
        self.read_field(follower, self.next, demand).map(|way| self.with_length(way))
    }

    #[inline(always)]
    fn with_length(&mut self, way: Way) -> Way {
        Way { left: Some(std::mem::take(&mut self.length)).filter(|&length| length > 0.0), ..way }
    }

    #[inline(always)]
    fn read_field(&mut self, follower: &Follower, field: u32, demand: &mut Demand) -> Option<Way> {
        let Follower { terrain, mesh, navigation, walker, .. } = *follower;
        let grid = terrain.grid();
        let own = grid.nearest_site(grid.clamped(mesh.local(walker.position)), walker.height);
        let pointer =
            match navigation.flow.pointer(field, own, &mut demand.pages).filter(|_| is_on(grid, own, walker.height)) {
                Some(pointer) => pointer,
                None => navigation.flow.pointer(field, mesh.site(grid, follower.start()?), &mut demand.pages)?,
            };
        match pointer {
            Pointer::Along(mut direction) => {
                if direction.dot(walker.last_direction) < SHARP_TURN {
                    direction = follower.along_valley(field, direction, &mut demand.pages);
                }
                // Along a row of solids, the field points away from those in one cell and toward them in the next.
                if walker.is_trapped && direction.dot(walker.last_direction) > BACKWARD {
                    direction = (direction + walker.last_direction).normalize();
                }
                let cells =
                    if direction.dot(walker.last_direction) > STRAIGHT_ON { STRAIGHT_FIELD_STEP } else { FIELD_STEP };
                Some(Way { holds_for: cells * mesh.cell, ..Way::along(direction) })
            }
            Pointer::Exit => self.head_for(follower, navigation.flow.nearest_exit(field, own)?, demand),
        }
    }

    /// `None` if its waypoints have run out short of the goal.
    #[inline(always)]
    fn follow_waypoints(&mut self, follower: &Follower, demand: &mut Demand) -> Option<Way> {
        let Follower { mesh, navigation, walker, .. } = *follower;
        let waypoint = navigation.waypoint(self.next);
        if let Some(round) = walker.round.filter(|_| walker.held_up) {
            // If all who wait for a ladder looked for a better one at once, all would change.
            let waits = waypoint.is_some_and(|waypoint| matches!(waypoint.turn(), Turn::Link(_)));
            if !waits || round.wrapping_add(walker.slot).is_multiple_of(4) {
                self.flags.insert(Flags::ASKING);
            }
        }
        let Some(mut waypoint) = waypoint else { return Some(follower.ahead(1.0)) };
        let at = mesh.local(walker.position);
        let cells = at.distance(waypoint.at());
        if waypoint.turn() == Turn::Corner && (cells < AT_CORNER || (walker.reviews && cells < DIRECT_CELLS)) {
            let after = navigation.waypoint(waypoint.next);
            let in_view = self.is_next_in_view(follower, waypoint, after);
            if in_view || (cells < 0.3 && after.is_some()) {
                self.next = waypoint.next;
                let Some(after) = after else { return Some(follower.ahead(1.0)) };
                waypoint = after;
            } else if cells < 0.3 {
                return None;
            }
        }
        let way = match waypoint.turn() {
            Turn::Corner => to_corner(follower, waypoint, at),
            Turn::Link(_) | Turn::Breach(_) | Turn::End => self.head_for(follower, waypoint, demand)?,
        };
        Some(Way { left: Some(waypoint.left + at.distance(waypoint.at()) * mesh.cell), ..way })
    }

    /// Whether what comes after a corner can be walked to straight, over no dearer ground than they are on.
    #[inline(never)]
    fn is_next_in_view(&self, follower: &Follower, corner: &Waypoint, after: Option<&Waypoint>) -> bool {
        let after = after.map_or_else(|| follower.goal_spot(), |after| after.spot(follower.mesh));
        let (Some(start), Some(corner), Some(after)) = (follower.start(), corner.spot(follower.mesh), after) else {
            return false;
        };
        let is_there = start.at.distance_squared(corner.at) < 1.0 && follower.cost(start) <= follower.cost(corner);
        let dearest = if is_there { f32::MAX } else { math::min(follower.cost(corner), follower.cost(after)) };
        follower.cost(start) <= dearest && follower.is_clear(start, after, dearest)
    }

    /// Goes to a point at which walking ends.
    #[inline(never)]
    fn head_for(&mut self, follower: &Follower, waypoint: &Waypoint, demand: &mut Demand) -> Option<Way> {
        let Follower { terrain, mesh, walker, .. } = *follower;
        let point = mesh.world(waypoint.at());
        let distance = point.distance(walker.position);
        match waypoint.turn() {
            Turn::Link(passage) => {
                terrain.landing(walker.traveller, passage)?;
                let start = mesh.point(terrain.grid(), mesh.link_ends[passage.link()]?[passage.start()]);
                let reach = walker.traveller.mobility.radius + terrain.ground.margin + ONTO_LINK;
                let away = start.xz().distance(walker.position);
                let is_at_start = away < reach && (start.y - walker.height).abs() < 1.0 + reach;
                if is_at_start {
                    demand.arrivals.push((walker.slot, passage));
                }
                if distance < QUEUE {
                    demand.queues.push(passage.link() as u32);
                    self.flags.insert(Flags::QUEUING);
                }
                // Those who wait their turn would else all press toward one point.
                let waits = is_at_start && away < WAITING_REACH * reach;
                Some(if waits { follower.ahead(0.0) } else { follower.up_to(start.xz()) })
            }
            Turn::Breach(slot) => {
                terrain.building(slot)?;
                if distance < BREACH + walker.traveller.mobility.radius {
                    self.obstruction = slot + 1;
                }
                Some(follower.up_to(point))
            }
            _ if self.flags.contains(Flags::NEAREST) => Some(follower.up_to(math::flat(self.end))),
            _ => Some(follower.ahead(1.0)),
        }
    }
}
