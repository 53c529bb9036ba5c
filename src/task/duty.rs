//! Phase A for the orders that are neither a chase nor a move, and for agents who have yet to take an order up.

use super::FailReason;
use super::futility::Look;
use super::lock::{Crowd, Seating, Subject};
use super::order::{Aim, Order, PACKING};
use super::record::{Row, signal};
use crate::math;

/// A patrol turns within this many radii of its point, or within its turning circle.
const TURNING_RADII: f32 = 2.0;
/// A guard is told again where its ward is once that has moved this many metres.
const WARD_STEP: f32 = 0.05;

impl Order {
    pub(super) fn wait(&self, row: &Row, crowd: &impl Crowd) -> Result<u8, FailReason> {
        crowd.subject(row.agent)?;
        let replaced = if matches!(self.aim, Aim::Target(_)) { signal::TRANSFER } else { signal::DROP };
        Ok(if crowd.queue(row.agent).iter().any(|queued| queued.task == self.id) { 0 } else { replaced })
    }

    /// The task has `size` rows, of which this is the one at `index`.
    #[inline]
    pub(super) fn do_duty(
        &self,
        row: &mut Row,
        index: usize,
        size: usize,
        crowd: &impl Crowd,
        look: Look,
    ) -> Result<u8, FailReason> {
        let agent = crowd.subject(row.agent)?;
        if { agent.lock.move_to } != self.id {
            return Ok(signal::DROP);
        }
        let goes_to_fight = self.settings.interruptible && !matches!(self.aim, Aim::Hold | Aim::Halt | Aim::Points(_));
        let fighting = goes_to_fight && agent.can_attack && agent.target.is_some();
        row.latch(fighting);
        row.draw(self);
        let is_there = |radius: f32| crowd.has_arrived(row.agent, agent.lock.point(), agent.lock.stop + radius);
        let (signals, is_content) = match &self.aim {
            Aim::Halt => return Ok(signal::SUCCESS),
            Aim::Hold | Aim::Target(_) => return Ok(0),
            Aim::Points(_) => (self.bombard(&agent, || look.is_due() && is_there(agent.radius))?, agent.in_range),
            Aim::Patrol(patrol) => {
                let radii = if crowd.is_opposed(row.agent) { (size as f32 / PACKING).sqrt() } else { 0.0 };
                let has_arrived = is_there(math::max(agent.radius * (TURNING_RADII + radii), agent.turn_radius))
                    || (look.is_due() && crowd.is_beside_occupant(row.agent, agent.lock.point()));
                // Between two points that are both at hand, it would else spin on the spot.
                let turns =
                    has_arrived && !fighting && (look.is_due() || !patrol.is_next_leg_short(index, agent.radius));
                (if turns { signal::AIM } else { 0 }, has_arrived)
            }
            Aim::Guard(..) => {
                let has_moved = agent.lock.destination.distance(self.target_position) > WARD_STEP;
                (if has_moved { signal::AIM } else { 0 }, is_there(agent.radius))
            }
            Aim::Place(..) => match crowd.seating(row.agent, self.id) {
                Seating::Unasked => (signal::AIM, false),
                Seating::Waiting => return Ok(0),
                Seating::Coming => (0, false),
                Seating::Refused => return Err(FailReason::NoPlace),
                Seating::Seated => return Ok(signal::SUCCESS),
            },
            Aim::Formation(regiment) => (
                if regiment.has_arrived(index) { signal::SUCCESS } else { 0 },
                regiment.is_marching() || is_there(agent.radius),
            ),
        };
        if agent.is_rooted && matches!(self.aim, Aim::Patrol(_) | Aim::Formation(_) | Aim::Place(..)) {
            return Err(FailReason::Stuck);
        }
        if let Err(reason) =
            self.check_progress(row, &agent, fighting || is_content, agent.lock.destination, crowd, look)
        {
            return match self.aim {
                Aim::Formation(_) => self.stop_short(row.agent, agent.lock.point(), reason, crowd),
                // It is as near as the others let it get, and has no shot from there.
                Aim::Points(_) => {
                    self.stop_short(row.agent, agent.lock.point(), reason, crowd).and(Err(FailReason::NoPath))
                }
                _ => Err(reason),
            };
        }
        // A formation finds another slot for one who can get to where it was sent.
        let gets_a_slot = || matches!(&self.aim, Aim::Formation(own) if crowd.has_path(row.agent, own.point()));
        if !is_content && crowd.has_no_path(row.agent) && !gets_a_slot() {
            Err(FailReason::NoPath)
        } else {
            Ok(signals)
        }
    }

    fn bombard(&self, agent: &Subject, can_get_no_nearer: impl Fn() -> bool) -> Result<u8, FailReason> {
        if !agent.can_attack || self.lacks_weapon(agent) {
            return Err(FailReason::CannotTarget);
        }
        // Targeting has looked once it knows the point.
        let has_looked = agent.last_known == agent.lock.destination;
        if has_looked && !agent.in_range && !agent.is_too_close && can_get_no_nearer() {
            return Err(FailReason::NoPath);
        }
        Ok(if agent.is_spent { signal::SUCCESS } else { 0 })
    }

    /// Whether it names an attack that an agent which it holds does not have.
    #[inline(always)]
    pub(super) fn lacks_weapon(&self, agent: &Subject) -> bool {
        self.weapon.as_ref().is_some_and(|weapon| !weapon.attack.is_empty()) && agent.lock.attack == 0
    }
}
