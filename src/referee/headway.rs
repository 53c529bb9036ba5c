//! Finds agents who get nowhere with their orders.

use super::{Fault, Game, Judge};
use crate::agents::{FightFlags, VitalFlags};
use crate::task::{Duty, Lock, TaskId};
use crate::{EntityId, math};
use glam::{Vec3, Vec3Swizzles};
use std::collections::BTreeMap;

/// Seconds without headway after which one who could walk on is at fault, and after which anyone is.
const IDLE_SECONDS: f32 = 30.0;
const JAMMED_SECONDS: f32 = 60.0;
/// One who gets no nearer in a straight line has its route measured once in so many seconds.
const MEASURE_SECONDS: f32 = 5.0;
/// Headway is so many metres, or less for one who walks less in so many seconds.
const GAIN: [f32; 2] = [1.0, 5.0];
/// On a detour, it is so many times that, twice on end.
const DETOUR_GAIN: f32 = 5.0;
/// A goal that has moved by so many metres is another goal.
const MOVED: f32 = 2.0;
/// Those within so many metres of one's edge are its company, and those within the second its crowd.
const COMPANY: f32 = 2.0;
const CROWD: f32 = 12.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Watch {
    pub task: TaskId,
    /// Whether that has fail conditions of its own.
    pub has_fail_conditions: bool,
    /// For a formation, where it was sent.
    pub rally_point: Option<Vec3>,
    goal: Vec3,
    /// The least that it has had left to there, in a straight line and by its route.
    nearest: f32,
    shortest: f32,
    /// The last two lengths of its route.
    routes: [f32; 2],
    /// The ticks since which it has made no headway and had no excuse, and at which it last got on or fought.
    since: u32,
    active: u32,
}

/// All who have lately been sent to one point.
#[derive(Clone, Copy, Default)]
struct Gathering {
    /// The sum of their squared radii.
    area: f32,
    last_tick: u32,
}

#[derive(Default)]
pub(super) struct Orders {
    /// The tick at which one of each task last got on, arrived or fought.
    active: BTreeMap<TaskId, u32>,
    gatherings: BTreeMap<[u32; 2], Gathering>,
}

pub(super) fn task_of(lock: &Lock) -> TaskId {
    if lock.is_moving() { lock.move_to } else { lock.chase }
}

fn key_of(lock: &Lock) -> [u32; 2] {
    ({ lock.destination } + 0.0).to_array().map(f32::to_bits)
}

impl Orders {
    /// Takes down the orders that have begun.
    pub fn notice(&mut self, judge: &Judge, watches: &mut [super::Watch]) {
        let (game, tick) = (judge.game, judge.game.cx.tick);
        for (slot, (before, watch)) in judge.before.iter().zip(watches).enumerate() {
            let (lock, watch) = (&before.lock, &mut watch.order);
            let is_new = task_of(lock) != watch.task;
            if is_new {
                let task = game.tasks.get(task_of(lock)).ok();
                *watch = Watch {
                    task: task_of(lock),
                    has_fail_conditions: task.is_none_or(|task| task.settings().fail.stuck_seconds != 0.0),
                    rally_point: task.and_then(|task| task.rally_point()),
                    since: tick,
                    active: tick,
                    goal: Vec3::INFINITY,
                    ..Watch::default()
                };
            }
            if lock.is_moving() && lock.duty == Duty::MOVE && (is_new || judge.is_turn(slot, MEASURE_SECONDS)) {
                let gathering = self.gatherings.entry(key_of(lock)).or_default();
                let radius = game.cx.unit(&before.vitals).radius;
                gathering.area += if is_new { radius * radius } else { 0.0 };
                gathering.last_tick = tick;
            }
        }
        if judge.is_turn(0, MEASURE_SECONDS) {
            self.gatherings.retain(|_, gathering| game.seconds_since(gathering.last_tick) < IDLE_SECONDS);
            self.active.retain(|&task, _| game.tasks.contains(task));
        }
    }

    /// The sum of the squared radii of all who have lately been sent to the point of a move.
    pub fn area_sent(&self, lock: &Lock) -> f32 {
        self.gatherings.get(&key_of(lock)).map_or(0.0, |gathering| gathering.area)
    }

    pub fn note_activity(&mut self, task: TaskId, tick: u32) {
        self.active.insert(task, tick);
    }
}

/// Where an agent is on its way to.
struct Goal {
    point: Vec3,
    /// Metres from there at which it has no need to go on.
    near: f32,
    /// The agent that it is after or keeps near, if any.
    agent: EntityId,
}

/// `None` for one who is not meant to get anywhere just now.
fn goal_of(game: &Game, slot: usize) -> Option<Goal> {
    let agents = &game.crowd.agents;
    let (unit, lock, fight) = (game.unit(slot), &agents.locks[slot], &agents.fights[slot]);
    let is_carried = agents.vitals[slot].has(VitalFlags::HOST_MOVED | VitalFlags::CARRIED);
    if !lock.is_held() || lock.duty == Duty::HOLD || unit.gait.speed == 0.0 || unit.footprint.is_some() || is_carried {
        return None;
    }
    let turns_aside = lock.duty == Duty::MOVE && lock.interruptible != 0 && unit.combatant.is_armed();
    let after = |agent: EntityId| {
        let other = game.standing(agent)?;
        let near = unit.radius + game.unit(other).radius + COMPANY;
        Some(Goal { point: game.figure(other).body.feet(), near, agent })
    };
    match lock.duty {
        _ if (lock.is_chasing() || turns_aside) && fight.target.is_some() => {
            // One who can attack is not there until it does.
            after(fight.target)
                .map(|goal| Goal { near: if unit.combatant.is_armed() { 0.0 } else { goal.near }, ..goal })
        }
        _ if lock.is_chasing() => None,
        Duty::GUARD => after(lock.target).map(|goal| Goal { near: goal.near + lock.stop, ..goal }),
        Duty::MARCH => {
            Some(Goal { point: lock.point(), near: unit.radius + unit.turn_radius + COMPANY, agent: EntityId::NONE })
        }
        _ => Some(Goal { point: lock.point(), near: 0.0, agent: EntityId::NONE }),
    }
}

/// Returns whether it has got nearer to its goal than it has been.
fn measure(judge: &Judge, slot: usize, goal: &Goal, watch: &mut Watch) -> bool {
    let (game, lock) = (judge.game, &judge.game.crowd.agents.locks[slot]);
    let left = game.figure(slot).body.position.distance(goal.point.xz());
    if watch.goal.distance(goal.point) > MOVED {
        *watch = Watch { goal: goal.point, nearest: left, shortest: f32::MAX, since: game.cx.tick, ..*watch };
        return false;
    }
    let gain = math::min(GAIN[0], GAIN[1] * game.unit(slot).gait.speed * lock.pace());
    if left < watch.nearest - gain {
        watch.nearest = left;
        return true;
    }
    let is_due = (game.seconds_since(watch.since) / MEASURE_SECONDS).fract() < 1.0 / MEASURE_SECONDS;
    let is_late = is_due && game.seconds_since(watch.since) >= MEASURE_SECONDS;
    let Some(route) = is_late.then(|| game.route_metres(slot, goal.point)).flatten() else { return false };
    let is_shorter = route < watch.shortest - gain;
    let is_first = watch.shortest == f32::MAX;
    if is_shorter {
        watch.shortest = route;
    }
    // It may have given up a short way for a longer one.
    let [older, last] = watch.routes;
    watch.routes = [last, route];
    (is_shorter && !is_first) || (route < last - DETOUR_GAIN * gain && last < older - DETOUR_GAIN * gain)
}

/// It is called once a second.
pub(super) fn judge(judge: &mut Judge, slot: usize, watches: &mut [super::Watch], orders: &mut Orders) {
    let (game, tick) = (judge.game, judge.game.cx.tick);
    let (fight, feet) = (&game.crowd.agents.fights[slot], game.figure(slot).body.feet());
    let is_fighting = fight.has(FightFlags::IN_RANGE) || fight.windup > 0 || fight.cooldown > 0;
    let goal = goal_of(game, slot).filter(|goal| feet.xz().distance(goal.point.xz()) > goal.near);
    let watch = &mut watches[slot].order;
    let gets_on = is_fighting || goal.as_ref().is_some_and(|goal| measure(judge, slot, goal, watch));
    if gets_on || game.figure(slot).vitals.has(VitalFlags::ON_LINK) {
        watch.active = tick;
        orders.note_activity(watch.task, tick);
    }
    let Some(goal) = goal.filter(|_| !gets_on) else {
        watch.since = tick;
        return;
    };
    let (task, seconds) = (watch.task, game.seconds_since(watch.since));
    if seconds < IDLE_SECONDS || !judge.is_turn(slot, MEASURE_SECONDS) || !judge.would_report(Fault::NoHeadway, slot) {
        return;
    }
    // One who is after an agent that no path leads to waits as near as it can get.
    if goal.agent.is_some() && game.route_metres(slot, goal.point).is_none() {
        watches[slot].order.since = tick;
        return;
    }
    let is_lately = |tick: u32, seconds: f32| game.seconds_since(tick) < seconds;
    let reach = game.unit(slot).radius;
    let is_crowd_active = |seconds: f32| {
        game.any_near(slot, feet, reach + CROWD, |other| is_lately(watches[other].order.active, seconds))
    };
    let waits_its_turn = |seconds: f32, company: f32| {
        game.any_near(slot, feet, reach + company, |_| true)
            && (orders.active.get(&task).is_some_and(|&tick| is_lately(tick, seconds)) || is_crowd_active(seconds))
    };
    if waits_its_turn(IDLE_SECONDS, COMPANY) {
        return;
    }
    let near = math::max(goal.near, reach + COMPANY);
    let is_there = |place: Vec3| place.distance(goal.point) < near;
    let what = format_args!("has got no nearer to {:.1} for {seconds:.0} s", goal.point);
    if !is_there(feet) && game.has_free_way(slot, goal.point.xz(), is_there) {
        judge.find(Fault::NoHeadway, slot, goal.agent, format_args!("{what}, though there is a free way"));
    } else if seconds >= JAMMED_SECONDS && !waits_its_turn(JAMMED_SECONDS, CROWD) {
        judge.find(Fault::NoHeadway, slot, goal.agent, format_args!("{what}, and yet its order goes on"));
    }
}
