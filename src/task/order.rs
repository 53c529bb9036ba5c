//! What a task asks of its agents, and how that is written into their locks.

use super::formation::Regiment;
use super::lock::{Crowd, Duty};
use super::patrol::Patrol;
use super::{LockKind, TaskId, TaskKind, TaskSettings};
use crate::error::ensure;
use crate::event::{EventKind, Heading};
use crate::persistence::table;
use crate::{EntityId, Result, math};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The share of a disc that a group at rest covers. It is loose, so that latecomers need not squeeze in.
pub(super) const PACKING: f32 = 0.5;

/// Where a task sends its agents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Aim {
    Target(EntityId),
    /// One point for all, or one for each row.
    Points(#[serde(with = "table")] Vec<Vec2>),
    Hold,
    Halt,
    Patrol(Box<Patrol>),
    /// They keep within so many metres of an agent's edge, and as far again as they need room.
    Guard(EntityId, f32),
    Formation(Box<Regiment>),
    /// Each takes the nearest free place of this name: that of an agent, or with nobody anyone's.
    Place(String, EntityId),
}

/// What a chase attacks with. It makes an order with points a bombardment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Weapon {
    /// With "", whichever attack suits.
    pub attack: String,
    pub once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Phase {
    Created,
    /// It was active when its record was captured, and waits to claim its agents again.
    Rebuilt,
    Active,
}

/// All of a task that phase A only reads.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Order {
    pub id: TaskId,
    pub template: String,
    pub tag: u32,
    pub aim: Aim,
    pub settings: TaskSettings,
    pub phase: Phase,
    pub target_position: Vec2,
    /// The sum of the squared radii of the agents that have arrived at a shared point.
    pub arrived_area: f32,
    /// The same for all tasks with that point. It fades, as those agents may have left again.
    #[serde(default)]
    pub recent_area: f32,
    pub success_sent: bool,
    /// Of a move's points: one for all, or one for each. With none, they are 0.
    #[serde(default)]
    pub heights: Vec<f32>,
    #[serde(default)]
    pub weapon: Option<Weapon>,
    /// Whether it goes to the end of its agents' queues, and not in their place.
    #[serde(default)]
    pub queued: bool,
    /// Whether it is a chase whose target was an enemy of all its agents at first. It fails for those who make peace.
    #[serde(default)]
    pub is_hostile: bool,
    /// If so: the teams that attack its target's, and whether they were others in the tick before.
    #[serde(default)]
    pub foes: u32,
    #[serde(skip)]
    pub has_new_foes: bool,
}

impl Order {
    pub fn heading(&self, kind: EventKind) -> Heading<'_> {
        Heading { kind, id: self.id.0, request: self.tag, name: &self.template }
    }

    pub fn kind(&self) -> TaskKind {
        match self.aim {
            Aim::Target(_) => TaskKind::Chase,
            Aim::Points(_) if self.weapon.is_some() => TaskKind::Bombard,
            Aim::Points(_) => TaskKind::MoveTo,
            Aim::Hold => TaskKind::Hold,
            Aim::Halt => TaskKind::Halt,
            Aim::Patrol(_) => TaskKind::Patrol,
            Aim::Guard(..) => TaskKind::Guard,
            Aim::Formation(_) => TaskKind::FormUp,
            Aim::Place(..) => TaskKind::Claim,
        }
    }

    /// The agent that it is about, or nobody.
    pub fn target(&self) -> EntityId {
        if let Aim::Target(target) | Aim::Guard(target, _) | Aim::Place(_, target) = self.aim {
            target
        } else {
            EntityId::NONE
        }
    }

    /// For a chase, a guard or an order with points.
    #[inline]
    pub fn goal(&self, row: usize) -> Vec2 {
        match &self.aim {
            Aim::Points(points) => points[row.min(points.len() - 1)],
            _ => self.target_position,
        }
    }

    #[inline]
    pub fn point(&self, row: usize) -> Vec3 {
        let height = self.heights.get(row).or(self.heights.last()).copied().unwrap_or(0.0);
        Vec3::new(self.goal(row).x, height, self.goal(row).y)
    }

    /// The bits of the one point that it sends all its agents to.
    pub fn shared_point(&self) -> Option<[u32; 2]> {
        match &self.aim {
            Aim::Points(points) if points.len() == 1 && self.weapon.is_none() => {
                Some((points[0] + 0.0).to_array().map(f32::to_bits))
            }
            _ => None,
        }
    }

    /// Whether it is a move with a point for each of several agents.
    pub fn has_places(&self) -> bool {
        matches!(&self.aim, Aim::Points(points) if points.len() > 1) && self.weapon.is_none()
    }

    /// The point of a row, if the order is a plain move.
    pub fn waypoint(&self, row: usize) -> Option<Vec2> {
        (self.kind() == TaskKind::MoveTo).then(|| self.goal(row))
    }

    /// Writes the order into the lock of an agent that stands. It has `row` of the task's `rows`.
    pub fn claim(&self, agent: EntityId, row: usize, rows: usize, crowd: &mut impl Crowd) {
        let Ok(subject) = crowd.subject(agent) else { return };
        let mut lock = subject.lock;
        lock.set_manner(&self.settings);
        if let Some(weapon) = &self.weapon {
            lock.attack = crowd.find_attack(agent, &weapon.attack).unwrap_or(0);
            lock.once = weapon.once.into();
        }
        if let Aim::Target(target) = self.aim {
            lock.chase = self.id;
            lock.target = target;
            lock.hard = (self.settings.lock == LockKind::Hard).into();
        } else {
            lock.move_to = self.id;
            lock.interruptible = self.settings.interruptible.into();
            lock.set_destination(subject.feet());
        }
        match &self.aim {
            Aim::Target(_) => {}
            Aim::Points(_) if self.weapon.is_some() => {
                lock.set_destination(crowd.on_floor(self.point(row)));
                lock.duty = Duty::BOMBARD;
                lock.interruptible = 1;
                lock.tolerate_no_path();
            }
            Aim::Points(_) => lock.set_destination(self.point(row)),
            Aim::Hold | Aim::Halt => {
                lock.duty = Duty::HOLD;
                lock.interruptible = matches!(self.aim, Aim::Hold).into();
            }
            Aim::Patrol(patrol) => patrol.send(&mut lock, agent, row, crowd),
            Aim::Guard(ward, distance) => {
                lock.duty = Duty::GUARD;
                lock.target = *ward;
                lock.set_destination(Vec3::new(self.target_position.x, crowd.height_of(*ward), self.target_position.y));
                let inner = distance + crowd.subject(*ward).map_or(0.0, |ward| ward.radius) + subject.radius;
                lock.stop = (inner * inner + (rows - 1) as f32 * subject.radius * subject.radius / PACKING).sqrt();
            }
            Aim::Formation(_) => lock.duty = Duty::MARCH,
            Aim::Place(name, owner) => {
                lock.duty = Duty::CLAIM;
                lock.set_destination(crowd.ask_for_place(agent, name, *owner, self.id).unwrap_or(subject.feet()));
            }
        }
        if let Some(own) = crowd.lock_mut(agent) {
            *own = lock;
        }
    }

    /// Takes the order out of an agent's queue, and out of its lock if that is still this task's.
    pub fn release(&self, agent: EntityId, crowd: &mut impl Crowd, freed: &mut Vec<EntityId>) {
        if crowd.queue(agent).iter().any(|queued| queued.task == self.id) {
            let rest: Vec<_> = crowd.queue(agent).iter().copied().filter(|queued| queued.task != self.id).collect();
            crowd.set_queue(agent, &rest);
            freed.push(agent);
        }
        let Some(lock) = crowd.lock_mut(agent) else { return };
        match self.aim {
            Aim::Target(_) if { lock.chase } == self.id => lock.release_chase(),
            _ if { lock.move_to } == self.id => lock.release_move(),
            _ => return,
        }
        crowd.end_order(agent);
        if !crowd.queue(agent).is_empty() {
            freed.push(agent);
        }
    }

    pub fn validate(&self, rows: usize) -> Result<()> {
        self.settings.check()?;
        math::check_point("a destination", &self.heights)?;
        match &self.aim {
            Aim::Points(points) => {
                let (order, given) = (if self.weapon.is_some() { "a bombardment" } else { "a move" }, points.len());
                let fits = given == 1 || (given == rows && given > 0);
                ensure!(fits, Argument, "{order} takes one point, or one for each of its {rows} agents, not {given}");
                math::check_point("a destination", bytemuck::cast_slice(points))?;
            }
            Aim::Patrol(patrol) => patrol.validate(rows)?,
            Aim::Guard(_, distance) => math::check_range("the distance", *distance, 0.0, 1e4)?,
            Aim::Formation(regiment) => regiment.validate(rows)?,
            Aim::Target(_) | Aim::Hold | Aim::Halt | Aim::Place(..) => {}
        }
        let areas_are_sound = [self.arrived_area, self.recent_area].iter().all(|area| (0.0..f32::MAX).contains(area));
        ensure!(self.target_position.is_finite() && areas_are_sound, Format, "a task's rows are corrupt");
        Ok(())
    }
}
