//! Phase A: decides what becomes of each agent. It reads the crowd and writes only the agent's own row.

use super::futility::{Look, Looks};
use super::lock::{Crowd, Subject};
use super::order::{Aim, Order, PACKING};
use super::record::{Row, signal};
use super::{FailReason, LockKind};
use crate::column::{CHUNK, Turns};
use crate::{EntityId, lanes, math};
use glam::{Vec2, Vec3};

/// A world's time, as tasks need it.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub tick: u32,
    /// The length of a tick.
    pub seconds: f32,
}

/// How far a group reaches around its one point.
#[derive(Clone, Copy)]
struct Spread {
    /// Metres, for those who have arrived.
    now: f32,
    /// For all of it, in an agent's radii.
    whole_radii: f32,
}

impl Order {
    /// `first` is the index of the first of `rows` within the task, which has `size` in all.
    pub(super) fn classify(&self, first: usize, size: usize, rows: &mut [Row], crowd: &impl Crowd, clock: Clock) {
        let spread = Spread {
            now: (math::max(self.arrived_area, self.recent_area) / PACKING).sqrt(),
            whole_radii: if size > 1 && self.shared_point().is_some() { (size as f32 / PACKING).sqrt() } else { 0.0 },
        };
        let looks = Looks::new(clock);
        let reach = spread.now + crowd.arrival_slack();
        for (first, mut rows) in (first..).step_by(CHUNK).zip(rows.chunks_mut(CHUNK)) {
            let turns = Turns::new(rows.len(), |block| {
                self.find_changing(first + block.start, &rows[block], spread.now, reach, crowd, looks)
            });
            turns.for_each(
                &mut rows,
                |rows, at| crowd.fetch(rows[at].agent),
                |rows, at| {
                    let (index, row, look) = (first + at, &mut rows[at], looks.at(first + at));
                    let verdict = match self.aim {
                        _ if row.is_waiting() => self.wait(row, crowd),
                        Aim::Target(target) => self.chase(row, target, crowd, look),
                        Aim::Points(_) if self.weapon.is_none() => {
                            self.move_to(row, self.goal(index), spread, crowd, look)
                        }
                        _ => self.do_duty(row, index, size, crowd, look),
                    };
                    if crowd.news()(row.agent) && !row.is_waiting() {
                        crowd.watch_unless_settled(row.agent);
                    }
                    match verdict {
                        Ok(signals) => row.signals |= signals,
                        Err(reason) => {
                            row.signals |= signal::FAIL;
                            row.failure = reason as u8;
                        }
                    }
                },
            );
        }
    }

    /// A bit for each of up to 64 rows that a closer look may change. Those who have arrived reach `spread` metres
    /// from their point, and nobody arrives from further than `reach`.
    #[inline(never)]
    fn find_changing(
        &self,
        first: usize,
        rows: &[Row],
        spread: f32,
        reach: f32,
        crowd: &impl Crowd,
        looks: Looks,
    ) -> u64 {
        let counts_ticks = self.settings.fail.stuck_seconds != 0.0 || self.settings.draw_seconds != 0.0;
        let (has_news, position) = (crowd.news(), crowd.positions());
        let (mut tracked, mut latched, mut quiet, mut looked_at) = (0, 0, 0, 0);
        for row in rows.iter().rev() {
            let has_news = has_news(row.agent);
            // A row waits in a queue until something happens to its agent.
            tracked = 2 * tracked + u64::from(row.is_at_work() | (row.is_waiting() & has_news));
            latched = 2 * latched + u64::from(row.latched != 0);
            quiet = 2 * quiet + u64::from(row.is_at_work() & !has_news);
            looked_at = 2 * looked_at + u64::from(row.has_been_looked_at());
        }
        quiet &= !looks.due_among(first);
        let calm = quiet & looked_at;
        let unchanged = match &self.aim {
            _ if counts_ticks || self.weapon.is_some() || self.has_new_foes => 0,
            Aim::Target(_) | Aim::Hold => calm,
            Aim::Points(points) => {
                let points = points.get(first..first + rows.len()).unwrap_or(&points[..1]);
                let is_far = |at: usize| {
                    let (agent, point) = (rows[at].agent, *points.get(at).unwrap_or(&points[0]));
                    let squared = position(agent).distance_squared(point);
                    squared > reach * reach || squared.sqrt() > crowd.arrival_reach(agent, point, spread)
                };
                calm & latched | lanes::select(calm & !latched, is_far)
            }
            Aim::Formation(regiment) => lanes::select(calm, |at| !regiment.has_arrived(first + at)),
            // Any change to a claim is news, and nobody minds the progress of one who waits for its answer.
            Aim::Place(..) => quiet,
            Aim::Halt | Aim::Patrol(_) | Aim::Guard(..) => 0,
        };
        tracked & !unchanged
    }

    #[inline(always)]
    fn chase(&self, row: &mut Row, target: EntityId, crowd: &impl Crowd, look: Look) -> Result<u8, FailReason> {
        // 1. It is dead, invalid or can no longer target.
        let agent = crowd.subject(row.agent)?;
        if !agent.can_target {
            return Err(FailReason::CannotTarget);
        }
        // 2 and 3. Another chase or a move has it. Phase B clears the lock only if it is still this task's.
        if { agent.lock.chase } != self.id || agent.lock.is_moving() {
            return Ok(signal::TRANSFER);
        }
        if self.is_hostile && !crowd.is_hostile(row.agent, target) {
            return Err(FailReason::InvalidTarget);
        }
        // 4. A hard lock is pinned again. A soft one falls back on the target, or reports a turn to someone else.
        let hard = self.settings.lock == LockKind::Hard;
        if self.lacks_weapon(&agent) || (hard && !crowd.can_strike(row.agent, target)) {
            return Err(FailReason::CannotTarget);
        }
        let distracted = !hard && agent.target.is_some() && agent.target != target;
        if !distracted && (agent.target != target || { agent.lock.target } != target) {
            row.signals |= signal::AIM;
        }
        row.latch(distracted);
        // 5. It is attacking, or close enough to.
        let in_range = agent.in_range && row.signals & signal::AIM == 0;
        // 6. A hard lock's target is too far.
        let squared = agent.position.distance_squared(self.target_position);
        if hard && agent.max_chase_distance > 0.0 && squared > agent.max_chase_distance * agent.max_chase_distance {
            return Err(FailReason::TooFar);
        }
        // 7. Drawing.
        row.draw(self);
        // 8. It is stuck, or has no path.
        let last_known = if agent.target == target { agent.last_known } else { self.target_position };
        self.check_progress(row, &agent, in_range, last_known, crowd, look)?;
        if !in_range && crowd.has_no_path(row.agent) {
            return Err(FailReason::NoPath);
        }
        // 9. It is within its acceptance radius, or has made its one attack.
        let accepted = agent.acceptance_radius > 0.0 && squared <= agent.acceptance_radius * agent.acceptance_radius;
        Ok(if (accepted && self.weapon.is_none()) || agent.is_spent { signal::SUCCESS } else { 0 })
    }

    #[inline(always)]
    fn move_to(
        &self,
        row: &mut Row,
        point: Vec2,
        spread: Spread,
        crowd: &impl Crowd,
        look: Look,
    ) -> Result<u8, FailReason> {
        let agent = crowd.subject(row.agent)?;
        if { agent.lock.move_to } != self.id {
            return Ok(signal::DROP);
        }
        let fighting = self.settings.interruptible && agent.can_attack && agent.target.is_some();
        row.latch(fighting);
        row.draw(self);
        // Those who have arrived and been sent back block the rest, who then stop anywhere that the whole group would
        // if it were kept to one side of the point.
        let opposed = crowd.is_opposed(row.agent);
        let spread = if opposed { math::max(spread.now, 2.0 * agent.radius * spread.whole_radii) } else { spread.now };
        let goal = Vec3::new(point.x, agent.lock.height, point.y);
        let is_shut_out = || look.is_due() && crowd.is_beside_occupant(row.agent, goal);
        let radius = spread + 0.5 * agent.radius + agent.lock.passing(agent.speed);
        if !fighting && (crowd.has_arrived(row.agent, goal, radius) || is_shut_out()) {
            return Ok(signal::SUCCESS);
        }
        if agent.is_rooted {
            return Err(FailReason::Stuck);
        }
        // Without fail conditions, a target that it never gets to is no excuse.
        let excused = fighting && (agent.in_range || self.settings.fail.stuck_seconds != 0.0);
        if let Err(reason) = self.check_progress(row, &agent, excused, point, crowd, look) {
            return self.stop_short(row.agent, goal, reason, crowd);
        }
        match crowd.has_no_path(row.agent) {
            true if self.has_places() => Ok(signal::NO_PATH),
            true => Err(FailReason::NoPath),
            false => Ok(0),
        }
    }

    /// For one who gets no further. Without fail conditions, it has arrived if only others keep it from its point.
    pub(super) fn stop_short(
        &self,
        agent: EntityId,
        point: Vec3,
        reason: FailReason,
        crowd: &impl Crowd,
    ) -> Result<u8, FailReason> {
        let has_come_close = self.settings.fail.stuck_seconds == 0.0 && crowd.is_crowded_out(agent, point);
        if has_come_close { Ok(signal::SUCCESS) } else { Err(reason) }
    }

    /// The window starts again once the agent has gone far enough that its average cannot fall under the stuck speed.
    #[inline(always)]
    pub(super) fn check_progress(
        &self,
        row: &mut Row,
        agent: &Subject,
        excused: bool,
        goal: Vec2,
        crowd: &impl Crowd,
        look: Look,
    ) -> Result<(), FailReason> {
        let fail = self.settings.fail;
        if fail.stuck_seconds == 0.0 {
            return row.check_futility(agent, excused, goal, crowd, look);
        }
        row.window = row.window.saturating_add(1);
        let enough = fail.stuck_speed * fail.stuck_seconds;
        if excused || agent.position.distance_squared(row.anchor) >= enough * enough {
            (row.anchor, row.window) = (agent.position, 0);
        }
        let expired = (row.window as f32 + 1e-3) * look.tick_seconds >= fail.stuck_seconds;
        if expired && agent.position.distance_squared(goal) <= fail.fail_radius * fail.fail_radius {
            return Err(FailReason::Stuck);
        }
        Ok(())
    }
}

impl Row {
    /// Signals an interrupt on the rising edge.
    #[inline(always)]
    pub(super) fn latch(&mut self, distracted: bool) {
        if distracted && self.latched == 0 {
            self.signals |= signal::INTERRUPT;
        }
        self.latched = distracted.into();
    }

    #[inline(always)]
    pub(super) fn draw(&mut self, order: &Order) {
        if order.settings.draw_seconds > 0.0 {
            self.signals |= signal::DRAW;
        }
    }
}
