//! Turns each agent's order, or else its tree's intent, into the velocity that it would have if it were alone.
//!
//! Most agents just walk on or stand and fight. A first pass sees to those, eight at a time.

mod group;

use super::avoid::Mover;
use super::maneuver::ROUNDING_LOOK;
use super::solid::{Course, Solids};
use super::steered::{Steered, YIELDING};
use super::walking::BRAKING;
use super::{Maneuver, ManeuverFlags, turning};
use crate::agents::{
    Agents, Body, Context, Crowd, Fight, FightFlags, Figure, Intent, Outbox, System, Unit, VitalFlags, Vitals,
};
use crate::behaviour::errand::{Errand, Goal, Motives, Want};
use crate::column::{CHUNK, Rows};
use crate::ground::{Terrain, Traveller};
use crate::routes::{self, Demand, Navigation, Route, Walker};
use crate::simd::dispatch;
use crate::spatial::Index;
use crate::task::Lock;
use crate::{EntityId, lanes, limits, math, storage};
use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};
use itertools::izip;

/// An agent slows down so as to cover what is left in this many seconds.
const ARRIVE_SECONDS: f32 = 0.15;
/// It plans to stop with this share of the braking that it has.
const PLANNED_BRAKING: f32 = 0.7;
/// It makes way by this many of its radii. Further from its place, it holds its own.
const YIELDED_RADII: f32 = 4.0;
/// What an agent's mass counts for while it fights.
const BRACED: f32 = 4.0;
/// And while it holds its ground.
const PLANTED: f32 = 1e6;
/// The share of its speed at which it backs out of a narrow way.
const BACKING_PACE: f32 = 0.8;
/// Seconds between two looks that an agent takes at its route, and between two rounds in which crowds ask for new ones.
const REVIEW_SECONDS: f32 = 0.27;
const ROUND_SECONDS: f32 = 0.6;
/// Seconds for which an agent is held up before its route is to blame.
const JAMMED_SECONDS: f32 = 0.2;

/// What all agents' steering reads.
struct Stage<'a> {
    cx: &'a Context<'a>,
    index: &'a Index,
    navigation: &'a Navigation,
    /// One less than the ticks between two reviews, which are a power of two.
    review_mask: u32,
    /// By team: the number of the round that it has in this tick.
    rounds: [Option<u32>; limits::TEAMS],
    /// The length of one of movement's steps.
    step_seconds: f32,
    vitals: &'a [Vitals],
    bodies: &'a [Body],
    fights: &'a [Fight],
    locks: &'a [Lock],
    intents: &'a [Intent],
}

/// What steering writes for one chunk of slots.
struct Chunk<'a> {
    first: usize,
    movers: &'a mut [Mover],
    maneuvers: &'a mut [Maneuver],
    routes: &'a mut Rows<Route>,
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
    // Teams take turns, so that their fields are not all made in one tick.
    let rounds = std::array::from_fn(|team| {
        let tick = cx.tick.wrapping_add((u32::from((team as u8).reverse_bits()) * round_ticks) >> 8);
        tick.is_multiple_of(round_ticks).then_some(tick / round_ticks)
    });
    let review_mask = (1 << cx.ticks(REVIEW_SECONDS).ilog2()) - 1;
    let step_seconds = cx.seconds / super::steps_in(cx.seconds) as f32;
    let stage =
        Stage { cx, index, navigation, review_mask, rounds, step_seconds, vitals, bodies, fights, locks, intents };
    let movers = movers[..vitals.len()].chunks_mut(CHUNK);
    let chunks = izip!(movers, maneuvers.chunks_mut(CHUNK), outboxes, routes.chunks_mut()).enumerate();
    cx.workers.for_each(chunks, |(chunk, (movers, maneuvers, outbox, routes))| {
        let end = chunk * CHUNK + movers.len();
        let mut chunk = Chunk { first: chunk * CHUNK, movers, maneuvers, routes };
        for first in (chunk.first..end).step_by(64) {
            let awake = activity.awake.word(first, end);
            let rest = dispatch!(cx.level, simd => stage.steer_groups(simd, &mut chunk, first, awake));
            for slot in lanes::each(rest).map(|lane| first + lane).filter(|&slot| vitals[slot].is_standing()) {
                let mover = stage.steer(stage.steered(&mut chunk, slot), &mut outbox.demand);
                chunk.movers[slot % CHUNK] = mover;
            }
        }
    });
}

impl Stage<'_> {
    /// For an agent that stands.
    #[inline(always)]
    fn steered<'a>(&'a self, chunk: &'a mut Chunk, slot: usize) -> Steered<'a> {
        let (own, at) = (&self.vitals[slot], slot % CHUNK);
        let unit = self.cx.unit(own);
        Steered {
            slot,
            own,
            unit,
            body: &self.bodies[slot],
            fight: &self.fights[slot],
            lock: &self.locks[slot],
            intent: &self.intents[slot],
            maneuver: &mut chunk.maneuvers[at],
            route: self.cx.terrain_under(unit).and_then(|_| chunk.routes.row_mut(at).first_mut()),
            page: chunk.movers[at].page,
        }
    }

    #[inline(always)]
    fn steer(&self, mut agent: Steered, demand: &mut Demand) -> Mover {
        let Steered { own, unit, body, fight, lock, intent, .. } = agent;
        let Body { position, facing, .. } = *agent.body;
        let mut want = Motives { own, body, fight, lock, intent }.want(self.cx, self.vitals);
        let mut yields = false;
        if matches!(want, Want::Stand) {
            want = self.keep_place(&mut agent);
            let given = YIELDED_RADII * unit.radius;
            yields = position.distance_squared(agent.maneuver.place) < given * given;
        } else if agent.maneuver.has(ManeuverFlags::POSTED) {
            *agent.maneuver = Maneuver::zeroed();
        }
        let (mut direction, mut speed, mut firmness) = (Vec2::ZERO, 0.0, 1.0);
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
                    Want::Fight => firmness = BRACED,
                    Want::Hold => firmness = PLANTED,
                    Want::Face(point) => watched = watched.or(Some(point)),
                    Want::Leave(point, pace) => {
                        direction = (position - point).normalize_or(facing);
                        speed = unit.gait.speed * pace;
                    }
                    Want::Stand | Want::Go(_) => {}
                }
            }
        }
        let mut mover = if firmness == 1.0 { agent.moving(direction, speed) } else { agent.standing(firmness) };
        if yields && agent.maneuver.has(ManeuverFlags::RETURNING) {
            mover.friendly_mass = YIELDING * mover.mass;
        }
        match watched.filter(|_| speed <= 0.0) {
            Some(point) => Mover { direction: point, speed: Mover::WATCHING, ..mover },
            None => mover,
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
        errand.is_done_at(feet.xz()) && self.cx.terrain_under(agent.unit).is_none_or(is_on_its_floor)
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

    /// The direction, the speed and the distance of the straight way to an errand's goal.
    #[inline(always)]
    fn set_out(&self, agent: &Steered, errand: Errand) -> (Vec2, f32, f32) {
        let (unit, offset) = (agent.unit, errand.goal.point - agent.body.position);
        let distance = offset.length();
        let speed = if agent.goes_round() {
            unit.gait.speed * errand.pace
        } else {
            self.approach_speed(unit, errand, distance)
        };
        (offset / math::max(distance, 1e-6), speed, distance)
    }

    /// Whether it is an agent's turn to look its route over. It is the same for a whole group.
    #[inline(always)]
    fn reviews(&self, slot: usize) -> bool {
        self.cx.tick.wrapping_add(slot as u32 / 16) & self.review_mask == 0
    }

    #[inline(always)]
    fn walker(&self, agent: &Steered, straight: Vec2) -> Walker {
        Walker {
            slot: agent.slot as u32,
            traveller: Traveller { mobility: agent.unit.mobility, team: agent.own.team },
            feet: agent.body.feet(),
            velocity: agent.body.velocity,
            straight,
            held_up: agent.maneuver.is_held_for(self.cx, JAMMED_SECONDS),
            reviews: self.reviews(agent.slot),
            round: self.rounds[usize::from(agent.own.team) % limits::TEAMS],
        }
    }

    #[inline(always)]
    fn goal(&self, terrain: &Terrain, errand: Errand) -> routes::Goal {
        let Goal { point, follows } = errand.goal;
        let height = if terrain.grid().has_floors() { self.height_of(&errand) } else { 0.0 };
        routes::Goal { point: Vec3::new(point.x, height, point.y), follows, unreachable: errand.unreachable }
    }

    /// The direction and the speed that take an agent to its goal.
    #[inline(always)]
    fn go(&self, agent: &mut Steered, mut errand: Errand, demand: &mut Demand) -> (Vec2, f32) {
        let Steered { slot, unit, body, .. } = *agent;
        let target = errand.goal;
        if agent.maneuver.has(ManeuverFlags::FIRING) {
            errand.goal = Goal { point: agent.maneuver.place, follows: EntityId::NONE };
            errand.height = agent.maneuver.height;
        }
        let (mut direction, mut speed, distance) = self.set_out(agent, errand);
        let goes_round = agent.goes_round();
        if let Some(terrain) = self.cx.terrain
            && let Some(route) = agent.route.take()
        {
            let (walker, was_unreachable) = (self.walker(agent, direction), route.is_unreachable());
            let way = route.follow((terrain, self.navigation), &walker, self.goal(terrain, errand), demand);
            (direction, speed) = agent.take(terrain, way, speed);
            if route.is_unreachable() || agent.maneuver.has(ManeuverFlags::FIRING) {
                let due = walker.reviews || (route.is_unreachable() && !was_unreachable);
                let copy = Steered { maneuver: agent.maneuver, route: Some(route), ..*agent };
                self.face_no_path(terrain, copy, target, due);
            }
        }
        agent.note_progress(speed);
        let maneuver = &mut *agent.maneuver;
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
