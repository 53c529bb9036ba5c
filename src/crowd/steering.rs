//! Turns each agent's order, or else its tree's intent, into the velocity that it would have if it were alone.

use super::avoid::Mover;
use super::errand::{Errand, Goal, Motives, Want};
use super::maneuver::ROUNDING_LOOK;
use super::solid::{Course, Solids};
use super::turning;
use super::walking::BRAKING;
use super::{
    Agents, Body, Context, Crowd, Fight, FightFlags, Figure, Index, Intent, Maneuver, ManeuverFlags, Outbox, System,
    Unit, VitalFlags, Vitals,
};
use crate::column::CHUNK;
use crate::nav::{self, Demand, Navigation, Route, Terrain, Walker};
use crate::task::Lock;
use crate::{EntityId, math, storage};
use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};
use itertools::izip;

/// An agent slows down so as to cover what is left in this many seconds.
const ARRIVE_SECONDS: f32 = 0.15;
/// It plans to stop with this share of the braking that it has.
const PLANNED_BRAKING: f32 = 0.7;
/// What a standing agent's mass counts for against a friend, for whom it makes way.
const YIELDING: f32 = 0.2;
/// It makes way by this many of its radii. Further from its place, it holds its own.
const YIELDED_RADII: f32 = 4.0;
/// What an agent's mass counts for while it fights.
const BRACED: f32 = 4.0;
/// And while it holds its ground.
const PLANTED: f32 = 1e6;
/// Under this share of the speed that it wants, an agent is held up.
const HELD_UP: f32 = 0.5;
/// The share of its speed at which it backs out of a narrow way.
const BACKING_PACE: f32 = 0.8;
/// Seconds between two looks that an agent takes at its route, and between two rounds in which crowds ask for new ones.
const REVIEW_SECONDS: f32 = 0.27;
const ROUND_SECONDS: f32 = 0.6;
/// Seconds for which an agent is held up before its route is to blame.
const JAMMED_SECONDS: f32 = 0.2;
/// The tangent of the angle by which an agent that is fully held up heads for the outside of a corner.
const WIDE: f32 = 1.09;

/// What all agents' steering reads.
struct Stage<'a> {
    cx: &'a Context<'a>,
    index: &'a Index,
    navigation: &'a Navigation,
    /// One less than the ticks between two reviews, which are a power of two.
    review_mask: u32,
    round: Option<u32>,
    /// The length of one of movement's steps.
    step_seconds: f32,
    vitals: &'a [Vitals],
    bodies: &'a [Body],
}

/// One agent that is being steered.
struct Steered<'a> {
    slot: usize,
    own: &'a Vitals,
    unit: &'a Unit,
    body: &'a Body,
    fight: &'a Fight,
    lock: &'a Lock,
    intent: &'a Intent,
    maneuver: &'a mut Maneuver,
    /// None on an open plain.
    route: Option<&'a mut Route>,
}

pub(crate) fn run(
    cx: &Context,
    crowd: &mut Crowd,
    navigation: &Navigation,
    movers: &mut Vec<Mover>,
    outboxes: &mut [Outbox],
) {
    let System { agents, activity, index, .. } = crowd.for_system();
    storage::resize(movers, agents.slots() + 1, Mover::FAR_AWAY);
    movers[agents.slots()] = Mover::FAR_AWAY;
    let Agents { vitals, bodies, fights, locks, intents, routes, maneuvers, .. } = agents;
    let round_ticks = cx.ticks(ROUND_SECONDS);
    let round = cx.tick.is_multiple_of(round_ticks).then_some(cx.tick / round_ticks);
    let review_mask = (1 << cx.ticks(REVIEW_SECONDS).ilog2()) - 1;
    let step_seconds = cx.seconds / super::steps_in(cx.seconds) as f32;
    let stage = Stage { cx, index, navigation, review_mask, round, step_seconds, vitals, bodies };
    let movers = movers[..vitals.len()].chunks_mut(CHUNK);
    let chunks = izip!(movers, maneuvers.chunks_mut(CHUNK), outboxes, routes.chunks_mut()).enumerate();
    cx.workers.for_each(chunks, |(chunk, (movers, maneuvers, outbox, routes))| {
        for run in activity.awake_runs(chunk, movers.len()) {
            let first = chunk * CHUNK + run.start;
            let read = izip!(
                first..,
                &stage.vitals[first..],
                &stage.bodies[first..],
                &fights[first..],
                &locks[first..],
                &intents[first..]
            );
            for (mover, maneuver, (slot, own, body, fight, lock, intent)) in
                izip!(&mut movers[run.clone()], &mut maneuvers[run], read)
            {
                if own.is_standing() {
                    let unit = cx.unit(own);
                    let route = cx.terrain_under(unit).and_then(|_| routes.row_mut(slot % CHUNK).first_mut());
                    let agent = Steered { slot, own, unit, body, fight, lock, intent, maneuver, route };
                    *mover = stage.steer(agent, &mut outbox.demand);
                }
            }
        }
    });
}

impl Stage<'_> {
    #[inline(always)]
    fn steer(&self, mut agent: Steered, demand: &mut Demand) -> Mover {
        let Steered { own, unit, body, fight, lock, intent, .. } = agent;
        let Body { position, velocity, facing, .. } = *agent.body;
        let mut want = Motives { own, body, fight, lock, intent }.want(self.cx, self.vitals);
        let mut yields = false;
        if matches!(want, Want::Stand) {
            want = self.keep_place(&mut agent);
            let given = YIELDED_RADII * unit.radius;
            yields = position.distance_squared(agent.maneuver.place) < given * given;
        } else if agent.maneuver.has(ManeuverFlags::POSTED) {
            *agent.maneuver = Maneuver::zeroed();
        }
        let (mut direction, mut speed, mut mass) = (Vec2::ZERO, 0.0, unit.mass);
        let mut watched = fight.has(FightFlags::IN_RANGE).then_some(fight.last_known);
        match want {
            _ if own.has(VitalFlags::ON_LINK) => {}
            Want::Go(errand) if !self.is_at_stop(&agent, &errand) => {
                (direction, speed) = self.go(&mut agent, errand, demand);
            }
            other => {
                if let Some(route) = &mut agent.route {
                    if matches!(other, Want::Fight) { route.pause() } else { route.clear() }
                }
                if !agent.maneuver.has(ManeuverFlags::POSTED) {
                    *agent.maneuver = Maneuver::zeroed();
                }
                match other {
                    Want::Fight => mass *= BRACED,
                    Want::Hold => mass *= PLANTED,
                    Want::Face(point) => watched = watched.or(Some(point)),
                    Want::Leave(point, pace) => {
                        direction = (position - point).normalize_or(facing);
                        speed = unit.gait.speed * pace;
                    }
                    Want::Stand | Want::Go(_) => {}
                }
            }
        }
        // Others take one that only steps aside for standing still, or stepping aside would ripple through a crowd.
        let idle = speed <= 0.0 && !own.has(VitalFlags::HOST_MOVED);
        let yields = (idle && mass == unit.mass) || (yields && agent.maneuver.has(ManeuverFlags::RETURNING));
        let watched = watched.filter(|_| speed <= 0.0);
        Mover {
            position,
            velocity: if idle { Vec2::ZERO } else { velocity },
            direction: watched.unwrap_or(direction),
            speed: if watched.is_some() { Mover::WATCHING } else { math::max(speed, 0.0) },
            radius: if speed > 0.0 { unit.squeezed_radius } else { unit.radius },
            mass,
            friendly_mass: if yields { YIELDING * mass } else { mass },
            team_bit: own.team_bit(),
        }
    }

    /// The height that picks the floor of a goal.
    #[inline(always)]
    fn height_of(&self, errand: &Errand) -> f32 {
        let follows = errand.goal.follows;
        Vitals::present(self.vitals, follows).map_or(errand.height, |_| self.bodies[follows.slot()].height)
    }

    /// Whether an agent is as near to its goal as it wants to be, and on the same floor.
    #[inline(always)]
    fn is_at_stop(&self, agent: &Steered, errand: &Errand) -> bool {
        let (feet, point) = (agent.body.feet(), errand.goal.point);
        let is_on_its_floor = |terrain: &Terrain| {
            let floor = || terrain.on_floor(Vec3::new(point.x, self.height_of(errand), point.y)).y;
            !terrain.grid().has_floors() || (floor() - feet.y).abs() < 1.5 + 0.5 * errand.stop
        };
        feet.xz().distance_squared(point) <= errand.stop * errand.stop + 1e-6
            && self.cx.terrain_under(agent.unit).is_none_or(is_on_its_floor)
    }

    /// An idle agent remembers where it came to rest, and goes back there when it has been pushed away.
    #[inline(always)]
    fn keep_place(&self, agent: &mut Steered) -> Want {
        let Steered { own, unit, body, .. } = *agent;
        let maneuver = &mut *agent.maneuver;
        if !maneuver.has(ManeuverFlags::POSTED) {
            let still = body.speed == 0.0 && body.velocity == Vec2::ZERO;
            if still && unit.gait.speed > 0.0 && !own.has(VitalFlags::HOST_MOVED) {
                *maneuver = Maneuver::posted(body.feet());
            }
            return Want::Stand;
        }
        let returning = maneuver.has(ManeuverFlags::RETURNING);
        let slack = if returning { 0.5 * unit.radius } else { unit.radius };
        if body.position.distance_squared(maneuver.place) <= slack * slack {
            maneuver.flags = ManeuverFlags::POSTED;
            maneuver.held_ticks = 0;
            return Want::Stand;
        }
        maneuver.flags.insert(ManeuverFlags::DISPLACED);
        if !returning {
            return Want::Stand;
        }
        Want::Go(Errand::to_place(self.cx, Figure { vitals: own, body }, maneuver.place))
    }

    /// The direction and the speed that take an agent to its goal.
    #[inline(always)]
    fn go(&self, agent: &mut Steered, mut errand: Errand, demand: &mut Demand) -> (Vec2, f32) {
        let Steered { slot, own, unit, body, .. } = *agent;
        let target = errand.goal;
        if agent.maneuver.has(ManeuverFlags::FIRING) {
            errand.goal = Goal { point: agent.maneuver.place, follows: EntityId::NONE };
            errand.height = agent.maneuver.height;
        }
        let distance = body.position.distance(errand.goal.point);
        let mut direction = (errand.goal.point - body.position) / math::max(distance, 1e-6);
        let goes_round = agent.route.as_ref().is_some_and(|route| route.leads_round());
        let mut speed =
            if goes_round { unit.gait.speed * errand.pace } else { self.approach_speed(unit, errand, distance) };
        if let (Some(terrain), Some(route)) = (self.cx.terrain, &mut agent.route) {
            let walker = Walker {
                slot: slot as u32,
                traveller: self.cx.traveller(own),
                feet: body.feet(),
                velocity: body.velocity,
                straight: direction,
                held_up: agent.maneuver.is_held_for(self.cx, JAMMED_SECONDS),
                reviews: self.cx.tick.wrapping_add(slot as u32 / 16) & self.review_mask == 0,
                round: self.round,
            };
            let Goal { point, follows } = errand.goal;
            let height = if terrain.grid().has_floors() { self.height_of(&errand) } else { 0.0 };
            let goal =
                nav::Goal { point: Vec3::new(point.x, height, point.y), follows, unreachable: errand.unreachable };
            let was_unreachable = route.is_unreachable();
            let way = route.follow((terrain, self.navigation), &walker, goal, demand);
            direction = way.direction;
            speed *= way.pace;
            if terrain.changes_speeds {
                speed *= terrain.footing(unit.mobility).speed_at(walker.feet);
            }
            let lag = math::min(1.0 - body.velocity.dot(direction) / speed, 1.0);
            if way.wide != 0.0 && lag > 0.1 && !agent.maneuver.has(ManeuverFlags::OPPOSED | ManeuverFlags::BACKING) {
                direction = (direction + direction.perp() * (way.wide * WIDE * lag)).normalize_or(direction);
            }
            if route.is_unreachable() || agent.maneuver.has(ManeuverFlags::FIRING) {
                let due = walker.reviews || (route.is_unreachable() && !was_unreachable);
                // A copy, so that the others need not keep theirs in memory for the sake of this call.
                let copy = Steered { maneuver: agent.maneuver, route: Some(route), ..*agent };
                self.face_no_path(terrain, copy, target, due);
            }
        }
        let held_up = body.speed < HELD_UP * speed;
        let maneuver = &mut *agent.maneuver;
        maneuver.held_ticks = if held_up && speed > 0.0 { maneuver.held_ticks.saturating_add(1) } else { 0 };
        if maneuver.has(ManeuverFlags::BACKING) {
            return (-direction, speed * BACKING_PACE);
        }
        if let Some(side) = maneuver.side() {
            let course = Course {
                slot,
                from: body.position,
                direction,
                goal: errand.goal.point,
                look: ROUNDING_LOOK + unit.radius,
            };
            direction = self.go_round(course, side, maneuver);
        }
        if unit.turn_radius > 0.0 {
            direction = turning::steer(
                body.facing,
                direction,
                if goes_round { 2.0 * unit.turn_radius } else { distance },
                unit.turn_radius,
            );
        }
        (direction, speed)
    }

    /// As fast as lets it stop in time, or fall in with a goal that moves.
    #[inline(always)]
    fn approach_speed(&self, unit: &Unit, errand: Errand, distance: f32) -> f32 {
        let (full, left) = (unit.gait.speed * errand.pace, distance - errand.stop);
        let stoppable_squared = (2.0 * PLANNED_BRAKING * BRAKING) * unit.gait.speed_step * left;
        if left >= full * ARRIVE_SECONDS && stoppable_squared >= full * full * self.step_seconds {
            return full;
        }
        let closing =
            math::min(left * (1.0 / ARRIVE_SECONDS), (math::max(stoppable_squared, 0.0) / self.step_seconds).sqrt());
        let follows = errand.goal.follows;
        let lead = Vitals::standing(self.vitals, follows).map_or(0.0, |_| self.bodies[follows.slot()].speed);
        // One who keeps a place near another would overshoot it, if it had the other's speed whichever way that goes.
        let keeps_up = errand.goal.point == self.bodies.get(follows.slot()).map_or(Vec2::MAX, |body| body.position);
        math::min(full, closing + if keeps_up { lead } else { 0.0 })
    }

    /// With no path to its target, an agent goes to where it can attack from. With none to its place, it forgets that.
    #[inline(never)]
    fn face_no_path(&self, terrain: &Terrain, mut agent: Steered, goal: Goal, due: bool) {
        let Steered { own, unit, fight, body, .. } = agent;
        let target = Vitals::standing(self.vitals, fight.target).filter(|_| goal.follows == fight.target);
        let (Some(target), Some(range)) = (target, unit.attack_range(fight)) else {
            *agent.maneuver = Maneuver::zeroed();
            return;
        };
        if !due {
            return;
        }
        let (figure, other) =
            (Figure { vitals: own, body }, Figure { vitals: target, body: &self.bodies[fight.target.slot()] });
        let has_path = terrain.has_path(self.cx.traveller(own), body.feet(), other.body.feet());
        let place = if has_path { None } else { self.cx.firing_place(terrain, figure, other, range) };
        agent.maneuver.flags.set(ManeuverFlags::FIRING, place.is_some());
        agent.maneuver.set_place(place.unwrap_or_default());
        if let Some(route) = agent.route.as_mut().filter(|route| place.is_some() && route.is_unreachable()) {
            route.clear();
        }
    }

    #[inline(never)]
    fn go_round(&self, course: Course, side: f32, maneuver: &mut Maneuver) -> Vec2 {
        let solids = Solids::new(self.cx, self.index, self.vitals);
        let way = solids.way_round(course, side, |slot| self.bodies[slot].position);
        if way.is_none() {
            maneuver.flags.remove(ManeuverFlags::ROUND_PERP | ManeuverFlags::ROUND_OTHER);
        }
        way.map_or(course.direction, |way| way.0)
    }
}
