//! Turns each agent's goal into the [`Course`] that it would take if it were alone.
//!
//! An agent is steered when its goal changes, and otherwise as often as its course can go stale: every tick at the end of
//! its way, a few times a second along it, and never while it stands with nothing to do.

mod driving;
mod firing;
mod rounding;

use super::departures::Departures;
use super::walking::BRAKING;
use super::{Cadence, Course, Maneuver, ManeuverFlags, Plan, PlanFlags, Presence, Stance, retreat};
use crate::agents::{
    Activity, Agents, Body, Context, Crowd, Fight, FightFlags, Figure, Intent, Outbox, Post, System, Unit, VitalFlags,
    Vitals,
};
use crate::behaviour::goal::{Aims, Goal, Trip};
use crate::column::{CHUNK, Rows, Turns, Wait, fetch};
use crate::ground::{Terrain, Traveller};
use crate::routes::{self, Demand, Navigation, Route, Service, Walker, Way};
use crate::spatial::Index;
use crate::task::{Duty, Lock};
use crate::{EntityId, limits, math, storage};
use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};
use itertools::izip;

/// An agent slows down so as to cover what is left in this many seconds.
const ARRIVE_SECONDS: f32 = 0.15;
/// It plans to stop with this share of the braking that it has.
const PLANNED_BRAKING: f32 = 0.7;
/// Metres within its distance to a leader at which one who keeps up with that stops.
const FALLING_IN: f32 = 0.5;
/// It makes way by this many of its radii. Further from its place, it holds its own.
const YIELDED_RADII: f32 = 4.0;
/// And once it has been held up there for so many seconds, it braces.
const SWEPT_SECONDS: f32 = 0.3;
/// One who is pushed at this share of its speed is swept along.
const SWEPT_PACE: f32 = 0.5;
/// The share of its speed at which it backs out of a narrow way.
const BACKING_PACE: f32 = 0.8;
/// Seconds between two rounds in which crowds ask for new routes.
const ROUND_SECONDS: f32 = 0.6;
/// Seconds for which an agent is held up before its route is to blame.
const JAMMED_SECONDS: f32 = 0.2;
/// Under this share of the speed that it wants, an agent is held up.
const HELD_UP: f32 = 0.5;
/// One who needs a route to the agent that it is after presses on like any traveller, until it is within so many metres.
const FAR_BEHIND: f32 = 16.0;
/// One who lacks less than this share of its speed walks freely, and is seldom steered.
const FREE_LAG: f32 = 0.03;
/// One who lacks this share of its speed heads for the outside of a corner.
const LEAST_LAG: f32 = 0.1;
/// It turns by this tangent, times the share that it lacks.
const WIDE: f32 = 2.2;
/// A course that changes by more than this share of its speed needs a new plan at once, or the second if it is blocked.
const NEW_COURSE: f32 = 0.15;
const NEW_COURSE_BLOCKED: f32 = 0.4;
/// One whom solids have trapped is free again when it is so many metres nearer to its goal than it was there.
const PAST_TRAP: f32 = 8.0;

/// What all agents' steering reads.
struct Stage<'a> {
    cx: &'a Context<'a>,
    cadence: Cadence,
    activity: &'a Activity,
    index: &'a Index,
    navigation: &'a Navigation,
    /// By team: the ticks until its next round, which are 0 in a tick that has one.
    rounds: [u32; limits::TEAMS],
    round_ticks: u32,
    /// Ticks until requests for newer routes are answered again.
    debt_ticks: u32,
    /// The length of one of movement's steps.
    step_seconds: f32,
    vitals: &'a [Vitals],
    bodies: &'a [Body],
    homes: &'a [Vec2],
    posts: &'a [Post],
    fights: &'a [Fight],
    locks: &'a [Lock],
    intents: &'a [Intent],
}

/// What steering writes for one chunk of slots.
struct Chunk<'a> {
    first: usize,
    courses: &'a mut [Course],
    plans: &'a mut [Plan],
    presences: &'a mut [Presence],
    maneuvers: &'a mut [Maneuver],
    routes: &'a mut Rows<Route>,
    avoid_waits: &'a mut [Wait],
    walk_waits: &'a mut [Wait],
    outbox: &'a mut Outbox,
    departures: Departures,
}

/// One agent that is being steered.
struct Steered<'a> {
    slot: usize,
    own: &'a Vitals,
    unit: &'a Unit,
    body: &'a Body,
    fight: &'a Fight,
    /// The tick in which it was last steered.
    last_tick: u32,
    /// The direction of its last course.
    last_direction: Vec2,
    /// The metres that are left of its route.
    left: f32,
    /// The share of that one's speed that others have kept it from.
    lag: f32,
    is_pushed: bool,
    was_reversing: bool,
    maneuver: &'a mut Maneuver,
    /// None on an open plain.
    route: Option<&'a mut Route>,
    /// Until it is steered again.
    wait: Wait,
}

/// `route_work` is what finding routes may spend in a tick. The `service` meanwhile works on the field that it is solving.
pub(crate) fn run(
    cx: &Context,
    crowd: &mut Crowd,
    navigation: &Navigation,
    service: &mut Service,
    route_work: usize,
    outboxes: &mut [Outbox],
) {
    let System { agents, activity, index, presences, .. } = crowd.for_system();
    let Agents { vitals, bodies, homes, posts, fights, locks, intents, routes, maneuvers, courses, plans, .. } = agents;
    let known = presences.len();
    storage::resize(presences, vitals.len(), Presence::zeroed());
    let round_ticks = cx.ticks(ROUND_SECONDS);
    // Teams take turns, so that their fields are not all made in one tick.
    let rounds = std::array::from_fn(|team| {
        let offset = (u32::from((team as u8).reverse_bits()) * round_ticks) >> 8;
        (round_ticks - cx.tick.wrapping_add(offset) % round_ticks) % round_ticks
    });
    let stage = Stage {
        cx,
        cadence: Cadence::new(cx.tick, cx.seconds),
        activity,
        index,
        navigation,
        rounds,
        round_ticks,
        debt_ticks: navigation.ticks_in_debt(route_work),
        step_seconds: cx.seconds / super::steps_in(cx.seconds) as f32,
        vitals,
        bodies,
        homes,
        posts,
        fights,
        locks,
        intents,
    };
    let columns = izip!(
        courses.chunks_mut(CHUNK),
        plans.chunks_mut(CHUNK),
        presences.chunks_mut(CHUNK),
        maneuvers.chunks_mut(CHUNK)
    );
    let waits = izip!(
        agents.steer_waits.chunks_mut(CHUNK),
        agents.avoid_waits.chunks_mut(CHUNK),
        agents.walk_waits.chunks_mut(CHUNK)
    );
    let chunks = izip!((0..).step_by(CHUNK), columns, waits, routes.chunks_mut(), &mut *outboxes);
    let chunks = chunks.filter(|chunk| activity.is_awake(chunk.0));
    let solving = cx.terrain.filter(|_| cx.quick_paths).and_then(|terrain| service.work_ahead(terrain, navigation));
    cx.workers.for_each_beside(solving, chunks, |(first, columns, waits, routes, outbox)| {
        let (courses, plans, presences, maneuvers) = columns;
        let (steer_waits, avoid_waits, walk_waits) = waits;
        let departures = Departures::new(stage.vitals.len().div_ceil(CHUNK));
        let mut chunk =
            Chunk { first, courses, plans, presences, maneuvers, routes, avoid_waits, walk_waits, outbox, departures };
        let (vitals, bodies, fights, locks, intents) =
            (stage.vitals, stage.bodies, stage.fights, stage.locks, stage.intents);
        for slot in known.max(first)..first + steer_waits.len() {
            let (own, at) = (&vitals[slot], slot - first);
            chunk.presences[at] = Presence::of(own, cx.unit(own), &bodies[slot], &chunk.courses[at]);
        }
        Turns::count_down(steer_waits).for_each(
            &mut chunk,
            |chunk, at| {
                fetch!(first + at; vitals, bodies, fights, locks, intents);
                fetch!(at; chunk.courses, chunk.plans, chunk.presences, chunk.maneuvers);
                chunk.routes.fetch(at);
            },
            |chunk, at| steer_waits[at] = stage.steer(chunk, at),
        );
    });
    stage.go_round_solids(courses, presences, maneuvers, outboxes);
}

impl Stage<'_> {
    /// Returns how long the agent waits until it is steered again.
    #[inline(always)]
    fn steer(&self, chunk: &mut Chunk, at: usize) -> Wait {
        let slot = chunk.first + at;
        let (own, body, fight) = (&self.vitals[slot], &self.bodies[slot], &self.fights[slot]);
        if !own.is_standing() {
            return Wait::NEVER;
        }
        let (unit, last) = (self.cx.unit(own), chunk.courses[at]);
        let was_reversing = chunk.maneuvers[at].has(ManeuverFlags::REVERSING);
        chunk.maneuvers[at].flags.remove(ManeuverFlags::REVERSING);
        let mut agent = Steered {
            was_reversing,
            slot,
            own,
            unit,
            body,
            fight,
            last_tick: last.tick,
            last_direction: last.direction,
            left: last.left(body.position),
            lag: last.lag(chunk.plans[at].velocity),
            is_pushed: chunk.plans[at].push != Vec2::ZERO,
            maneuver: &mut chunk.maneuvers[at],
            route: self.cx.terrain_under(unit).and_then(|_| chunk.routes.row_mut(at).first_mut()),
            wait: Wait::NEVER,
        };
        let aims = Aims {
            slot,
            own,
            body,
            fight,
            lock: &self.locks[slot],
            intent: &self.intents[slot],
            post: &self.posts[slot],
        };
        let goal = aims.goal(self.cx, self.vitals, self.bodies, self.homes);
        if let Goal::Go(trip) = goal
            && !last.walks()
            && !trip.follows.is_some()
            && agent.route.as_ref().is_some_and(|route| route.is_none())
            && let Some(wait) = chunk.departures.delay(body.position, trip.point)
        {
            return wait;
        }
        let mut course = self.choose_course(&mut agent, goal, chunk.outbox);
        course.head(course.direction, body.position, agent.left);
        let watched = match goal {
            _ if course.walks() => None,
            _ if unit.faces_target(fight) && aims.intent.fights(aims.lock, fight) => Some(fight.last_known),
            Goal::Face(point) => Some(point),
            _ => None,
        };

        let plan = &mut chunk.plans[at];
        let facing = watched.and_then(|point| (point - body.position).try_normalize());
        plan.flags.set(PlanFlags::WATCHES, facing.is_some());
        plan.flags.set(PlanFlags::REVERSES, agent.maneuver.has(ManeuverFlags::REVERSING));
        if !course.walks() && (facing.is_some() || last.walks() || body.velocity == Vec2::ZERO) {
            plan.facing = facing.unwrap_or_default();
            if facing.is_some_and(|facing| facing != body.facing) && chunk.walk_waits[at] == Wait::NEVER {
                chunk.walk_waits[at] = Wait::NOW;
            }
        }
        let keeps_rank = self.locks[slot].duty == Duty::MARCH;
        let is_on_its_way = agent.route.as_ref().is_some_and(|route| route.is_indirect());
        let is_queuing = agent.route.as_ref().is_some_and(|route| route.is_queuing());
        let has_far_to_go = |trip: Trip| is_on_its_way && trip.point.distance(body.position) > FAR_BEHIND;
        let is_travelling = matches!(goal, Goal::Go(trip) if !trip.follows.is_some() || has_far_to_go(trip))
            && !keeps_rank
            && !is_queuing;
        plan.flags.set(PlanFlags::PRESSES, is_travelling && body.speed < course.speed);
        let may_fight = fight.target.is_some() || !aims.lock.is_moving() || aims.lock.interruptible != 0;
        plan.flags.set(PlanFlags::WARY, may_fight && unit.combatant.is_armed());
        let share = if plan.velocity == Vec2::ZERO { NEW_COURSE_BLOCKED } else { NEW_COURSE };
        let allowed = share * math::min(course.speed, last.speed);
        if course.velocity().distance_squared(last.velocity()) > allowed * allowed || course.stance != last.stance {
            chunk.avoid_waits[at] = Wait::NOW;
            // One who stops is wider than it was.
            plan.flags.insert(if course.walks() { PlanFlags::empty() } else { PlanFlags::NEW });
        }
        chunk.courses[at] = course;
        chunk.presences[at] = Presence::of(own, unit, body, &course);
        agent.wait
    }

    /// Has an agent steered again at least once in a period.
    #[inline(always)]
    fn steer_every(&self, agent: &mut Steered, period: u32) {
        agent.wait.shorten(self.cadence.wait(agent.slot, period));
    }

    #[inline(always)]
    fn choose_course(&self, agent: &mut Steered, mut goal: Goal, outbox: &mut Outbox) -> Course {
        let Steered { own, unit, body, fight, .. } = *agent;
        let mut is_near_its_place = false;
        if matches!(goal, Goal::Stand) {
            goal = self.keep_place(agent);
            let given = YIELDED_RADII * unit.radius;
            is_near_its_place = body.position.distance_squared(agent.maneuver.place) < given * given;
        } else if agent.maneuver.has(ManeuverFlags::POSTED) {
            *agent.maneuver = Maneuver::zeroed();
        }
        let mut course = Course { tick: self.cx.tick, ..Course::zeroed() };
        match goal {
            _ if own.has(VitalFlags::CARRIED) => {
                agent.route.iter_mut().for_each(|route| route.clear());
                return course;
            }
            Goal::Go(trip) if !self.is_at_stop(agent, &trip) => {
                (course.direction, course.speed) = self.go(agent, trip, outbox);
                if agent.route.as_ref().is_some_and(|route| route.is_queuing()) {
                    course.stance = Stance::UPRIGHT;
                }
            }
            _ => {
                agent.left = if matches!(goal, Goal::Fight) { agent.left } else { 0.0 };
                if let Some(route) = &mut agent.route {
                    if matches!(goal, Goal::Fight) { route.pause() } else { route.clear() }
                }
                if !agent.maneuver.has(ManeuverFlags::POSTED) {
                    *agent.maneuver = Maneuver::zeroed();
                }
                match goal {
                    Goal::Fight => course.stance = Stance::BRACED,
                    Goal::Hold => course.stance = Stance::PLANTED,
                    Goal::Leave(point, pace) => {
                        let thinks_again = self.cadence.has_passed(agent.slot, agent.last_tick, self.cadence.resting);
                        let figure = Figure { vitals: own, body };
                        course.direction =
                            retreat::direction(self.cx, figure, point, agent.last_direction, thinks_again);
                        course.speed = unit.gait.speed * pace;
                    }
                    Goal::Stand | Goal::Face(_) | Goal::Go(_) => {}
                }
                // These change without anything waking it: what it follows or flees moves, and a wind-up ends.
                let may_change = matches!(goal, Goal::Go(_) | Goal::Leave(..)) || !fight.has(FightFlags::IN_RANGE);
                if may_change && (fight.target.is_some() || !matches!(goal, Goal::Stand | Goal::Hold | Goal::Face(_))) {
                    self.steer_every(agent, self.cadence.usual);
                }
            }
        }
        if !course.walks() {
            return Course { direction: Vec2::ZERO, speed: 0.0, ..course };
        }
        let lock = &self.locks[agent.slot];
        agent.maneuver.flags.set(ManeuverFlags::HURRYING, lock.duty == Duty::MARCH && lock.pace() == 1.0);
        let stance = match agent.maneuver.has(ManeuverFlags::RETURNING) {
            true if is_near_its_place => Stance::YIELDING,
            // A stream of friends would else carry it off.
            true if agent.maneuver.is_held_for(self.cx, SWEPT_SECONDS) => Stance::BRACED,
            _ if agent.maneuver.has(ManeuverFlags::SIDLING) => Stance::SIDLING,
            _ => Stance::UPRIGHT,
        };
        Course { stance, ..course }
    }

    /// The height that picks the floor of a goal.
    #[inline(always)]
    fn height_of(&self, trip: &Trip) -> f32 {
        Vitals::present(self.vitals, trip.follows).map_or(trip.height, |_| self.bodies[trip.follows.slot()].height)
    }

    /// Whether an agent is as near to its goal as it wants to be, and on the same floor.
    #[inline(always)]
    fn is_at_stop(&self, agent: &Steered, trip: &Trip) -> bool {
        let (feet, point) = (agent.body.feet(), trip.point);
        let is_on_its_floor = |terrain: &Terrain| {
            let floor = || terrain.on_floor(Vec3::new(point.x, self.height_of(trip), point.y)).y;
            !terrain.grid().has_floors() || (floor() - feet.y).abs() < 1.5 + 0.5 * trip.stop
        };
        // One who keeps up with another falls in with its pace, where it would else stop and start at every step.
        let keeps_up = || {
            Vitals::standing(self.vitals, trip.follows).is_some_and(|_| {
                let leader = &self.bodies[trip.follows.slot()];
                agent.last_direction.dot(leader.moved) > 0.0 && feet.xz().distance(point) > trip.stop - FALLING_IN
            })
        };
        trip.is_done_at(feet.xz())
            && !(trip.point != agent.fight.last_known && keeps_up())
            && !agent.seeks_vantage()
            && self.cx.terrain_under(agent.unit).is_none_or(is_on_its_floor)
    }

    /// An idle agent remembers where it came to rest, and goes back there when it has been pushed away.
    #[inline(always)]
    fn keep_place(&self, agent: &mut Steered) -> Goal {
        let Steered { own, unit, body, .. } = *agent;
        let maneuver = &mut *agent.maneuver;
        if !maneuver.has(ManeuverFlags::POSTED) {
            let still = body.speed == 0.0 && body.velocity == Vec2::ZERO;
            // One who is swept along would never come to rest, and so never turn back.
            let is_swept = agent.is_pushed && body.speed > SWEPT_PACE * unit.gait.speed;
            if (still || is_swept) && unit.gait.speed > 0.0 && unit.is_solid && !own.has(VitalFlags::HOST_MOVED) {
                *maneuver = Maneuver::posted(body.feet());
            }
            return Goal::Stand;
        }
        let returning = maneuver.has(ManeuverFlags::RETURNING);
        let slack = if returning { 0.5 * unit.radius } else { unit.radius };
        if body.position.distance_squared(maneuver.place) <= slack * slack {
            maneuver.flags = ManeuverFlags::POSTED;
            maneuver.held_ticks = 0;
            return Goal::Stand;
        }
        maneuver.flags.insert(ManeuverFlags::DISPLACED);
        if !returning {
            return Goal::Stand;
        }
        Goal::Go(Trip::to_place(self.cx, Figure { vitals: own, body }, maneuver.place))
    }

    /// The direction and the speed that take an agent to its goal.
    #[inline(always)]
    fn go(&self, agent: &mut Steered, mut trip: Trip, outbox: &mut Outbox) -> (Vec2, f32) {
        let Steered { slot, unit, body, .. } = *agent;
        let follows = trip.follows;
        if agent.maneuver.has(ManeuverFlags::FIRING) {
            trip = Trip {
                point: agent.maneuver.place,
                follows: EntityId::NONE,
                height: agent.maneuver.height,
                stop: 0.0,
                ..trip
            };
        }
        if agent.maneuver.has(ManeuverFlags::TRAPPED) {
            let gained = trip.point.distance(agent.maneuver.place) - trip.point.distance(body.position);
            // Those around the agent that it is after are no trap.
            let is_there = follows.is_some() && trip.point.distance(body.position) < PAST_TRAP;
            agent.maneuver.flags.set(ManeuverFlags::TRAPPED, gained < PAST_TRAP && !is_there && agent.route.is_some());
        }
        let offset = trip.point - body.position;
        let distance = offset.length();
        let goes_round = agent.route.as_ref().is_some_and(|route| route.leads_round());
        let full_speed = unit.gait.speed * trip.pace;
        let mut way = Way::along(offset / math::max(distance, 1e-6));
        let mut speed = if goes_round { full_speed } else { self.approach_speed(unit, &trip, way.direction, distance) };
        if let Some(terrain) = self.cx.terrain
            && agent.route.is_some()
        {
            way = self.follow_route(terrain, agent, &trip, way.direction, follows, &mut outbox.demand);
            speed *= way.pace;
            if terrain.changes_speeds {
                speed *= terrain.footing(unit.mobility).speed_at(body.feet());
                way.holds_for = math::min(way.holds_for, 0.5 * terrain.grid().cell);
            }
            way.direction = agent.widen(&way);
        } else if agent.seeks_vantage() || agent.maneuver.has(ManeuverFlags::FIRING) {
            self.find_firing_place(agent, follows, self.cadence.has_passed(slot, agent.last_tick, self.cadence.long));
        }
        agent.left = math::max(way.left.unwrap_or(agent.left), distance);
        agent.note_progress(speed, self.cx.tick);
        self.schedule(agent, &trip, distance, speed, way.holds_for);

        if agent.maneuver.has(ManeuverFlags::BACKING) {
            self.steer_every(agent, self.cadence.short);
            return (-way.direction, speed * BACKING_PACE);
        }
        let may_weave = agent.maneuver.has(ManeuverFlags::TRAPPED | ManeuverFlags::WEAVING) && unit.turn_radius == 0.0;
        if agent.maneuver.side().is_some() || may_weave {
            self.steer_every(agent, if body.speed > 0.0 { self.cadence.short } else { self.cadence.long });
            storage::push(&mut outbox.rounding, (slot, trip.point));
        } else if unit.turn_radius > 0.0 {
            self.steer_every(agent, self.cadence.short);
            let distance = if goes_round { 2.0 * unit.turn_radius } else { distance };
            let parks = !goes_round && !follows.is_some();
            let (direction, pace) = self.drive(agent, &trip, way.direction, distance, parks);
            return (direction, speed * pace);
        }
        (way.direction, speed)
    }

    /// Has an agent steered again before it has walked the metres that its way holds for, or must brake.
    #[inline(always)]
    fn schedule(&self, agent: &mut Steered, trip: &Trip, distance: f32, speed: f32, holds_for: f32) {
        let Cadence { usual, long, resting, .. } = self.cadence;
        let is_held_up = agent.maneuver.is_held_for(self.cx, JAMMED_SECONDS);
        if is_held_up && agent.body.speed == 0.0 {
            return self.steer_every(agent, resting);
        }
        let speed =
            if is_held_up { math::max(agent.body.speed, 0.25 * speed) } else { math::max(speed, agent.body.speed) };
        let braking =
            speed * speed * self.step_seconds / (2.0 * PLANNED_BRAKING * BRAKING * agent.unit.gait.speed_step);
        let until_braking = distance - trip.stop - math::max(braking, speed * ARRIVE_SECONDS);
        // A goal that moves is never quite reached, so nothing is gained by aiming at it finely.
        let keeps_rank = self.locks[agent.slot].duty == Duty::MARCH;
        let moves = trip.follows.is_some() || keeps_rank;
        let until_there = self.cadence.period_for(0.5 * until_braking, speed).max(if moves { usual } else { 1 });
        let is_free = !moves && agent.lag < FREE_LAG && agent.maneuver.held_ticks == 0;
        let is_in_rear_rank = is_held_up && trip.follows.is_some() && trip.follows == agent.fight.target;
        let longest = if is_free || is_in_rear_rank { resting } else { long };
        let period = self.cadence.period_for(holds_for, speed).min(until_there).min(longest);
        if keeps_rank {
            // Its formation steers it at each beat, and its squad's turn would come between two of those.
            agent.wait.shorten(Wait::of(period));
        } else {
            self.steer_every(agent, period);
        }
    }

    /// `follows` is the agent that it is after, even while it goes to a place to attack that from.
    #[inline(always)]
    fn follow_route(
        &self,
        terrain: &Terrain,
        agent: &mut Steered,
        trip: &Trip,
        straight: Vec2,
        follows: EntityId,
        demand: &mut Demand,
    ) -> Way {
        let Some(route) = agent.route.as_deref_mut() else { return Way::along(straight) };
        let until_round = self.rounds[usize::from(agent.own.team) % limits::TEAMS];
        let walker = Walker {
            slot: agent.slot as u32,
            traveller: Traveller { mobility: agent.unit.mobility, team: agent.own.team },
            unit: agent.own.unit_index() as u32,
            is_trapped: agent.maneuver.has(ManeuverFlags::TRAPPED),
            position: agent.body.position,
            height: agent.body.height,
            velocity: agent.body.velocity,
            last_direction: agent.last_direction,
            straight,
            held_up: agent.maneuver.is_held_for(self.cx, JAMMED_SECONDS),
            reviews: self.cadence.has_passed(agent.slot, agent.last_tick, self.cadence.long),
            round: (until_round == 0).then(|| self.cx.tick / self.round_ticks),
        };
        let height = if terrain.grid().has_floors() { self.height_of(trip) } else { 0.0 };
        let goal = routes::Goal { position: trip.point, height, follows: trip.follows, unreachable: trip.unreachable };
        let (was_unreachable, was_promising, sets_off) =
            (route.is_unreachable(), route.is_promising(), route.is_none());
        let way = route.follow((terrain, self.navigation), &walker, goal, demand);
        if was_promising && !route.is_promising() {
            self.activity.wake(agent.slot);
        }
        if let Some(ticks) = self.navigation.ticks_until_solved(route).filter(|_| way.holds_for == f32::MAX) {
            agent.wait.shorten(Wait::of(ticks));
        }
        if route.is_eager() {
            // Asking takes time too, and few are answered while the service is in debt.
            let is_in_line = self.debt_ticks > 0 && !route.is_queuing();
            agent.wait.shorten(if is_in_line { Wait::of(2) } else { Wait::NOW });
        } else if route.is_asking() && self.debt_ticks > 0 {
            agent.wait.shorten(Wait::of(self.debt_ticks));
        } else if route.takes_part_in_rounds(walker.held_up) {
            agent.wait.shorten(Wait::of(if until_round == 0 { self.round_ticks } else { until_round }));
        }
        let (is_unreachable, breaks_in) = (route.is_unreachable(), route.breaks_in());
        if is_unreachable || agent.seeks_vantage() || agent.maneuver.has(ManeuverFlags::FIRING) {
            self.find_firing_place(agent, follows, walker.reviews || sets_off || (is_unreachable && !was_unreachable));
        }
        // Going on would give it no shot, and would only bring its mark within its least range.
        let is_in_vain = agent.maneuver.has(ManeuverFlags::THWARTED) && agent.seeks_vantage() && !breaks_in;
        if is_in_vain { Way { pace: 0.0, ..way } } else { way }
    }

    /// As fast as lets it stop in time, take the turn that comes after its goal, or fall in with a goal that moves.
    #[inline(always)]
    fn approach_speed(&self, unit: &Unit, trip: &Trip, heading: Vec2, distance: f32) -> f32 {
        let (full, left) = (unit.gait.speed * trip.pace, distance - trip.stop);
        let stoppable_squared = (2.0 * PLANNED_BRAKING * BRAKING) * unit.gait.speed_step * left;
        if left >= full * ARRIVE_SECONDS && stoppable_squared >= full * full * self.step_seconds {
            return full;
        }
        let stoppable = (math::max(stoppable_squared, 0.0) / self.step_seconds).sqrt();
        let closing = math::min(left * (1.0 / ARRIVE_SECONDS), stoppable);
        if trip.onward != Vec2::ZERO {
            let passing = full * math::max(trip.onward.dot(heading), 0.0);
            return math::min(full, (passing * passing + closing * closing).sqrt());
        }
        let leader = Vitals::standing(self.vitals, trip.follows).map(|_| &self.bodies[trip.follows.slot()]);
        // One who keeps a place near another would overshoot it, if it had the other's speed whichever way that goes.
        let lead = leader.filter(|leader| leader.position == trip.point).map_or(0.0, |leader| leader.speed);
        math::min(full, closing + lead)
    }
}

impl Steered<'_> {
    /// Whether it has no line to its mark, and going up to that would not give it one.
    #[inline(always)]
    fn seeks_vantage(&self) -> bool {
        self.fight.has(FightFlags::BLOCKED)
            && (self.unit.flies() || self.unit.attack(self.fight).is_some_and(|attack| attack.min_range > 0.0))
    }

    /// One who is held up heads for the outside of its next corner, so that a squad takes that abreast.
    #[inline(always)]
    fn widen(&self, way: &Way) -> Vec2 {
        if way.wide == 0.0 || self.maneuver.has(ManeuverFlags::OPPOSED | ManeuverFlags::BACKING) {
            return way.direction;
        }
        let wider = way.direction + way.direction.perp() * (way.wide * WIDE * self.lag);
        if self.lag > LEAST_LAG { wider.normalize_or(way.direction) } else { way.direction }
    }

    /// Counts the ticks for which it has been well under the speed that it wants, or has been carried backward.
    #[inline(always)]
    fn note_progress(&mut self, wanted: f32, tick: u32) {
        let held = self.maneuver.held_ticks;
        let passed = if held == 0 { 1 } else { tick.wrapping_sub(self.last_tick).min(u16::MAX.into()) as u16 };
        let is_held_up = self.body.speed < HELD_UP * wanted || self.body.moved.dot(self.last_direction) < 0.0;
        self.maneuver.held_ticks = if is_held_up { held.saturating_add(passed) } else { 0 };
    }
}
