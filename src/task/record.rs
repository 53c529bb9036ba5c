//! One task: its order, a row for each agent, and the steps of its life that write to agents.

use super::lock::{Crowd, Lock};
use super::{FailReason, LockKind, TaskId, TaskKind, TaskSettings, TaskStatus};
use crate::column::record;
use crate::error::{ensure, error};
use crate::event::{EventKind, Events, Heading, Item};
use crate::storage::reusing_clone;
use crate::stored::{self, Section, Sections, table};
use crate::{EntityId, Result, limits, math};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Where a task sends its agents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Aim {
    Target(EntityId),
    /// One point for all, or one for each row.
    Points(#[serde(with = "table")] Vec<Vec2>),
}

/// A resolved agent keeps its row, so that events list agents in the order given, and failures need no list of their own.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    pub agent: EntityId,
    /// Where its stuck window began, and that window's ticks.
    pub anchor: Vec2,
    pub window: u32,
    pub tracked: u8,
    /// A `FailReason`, or 0.
    pub failure: u8,
    /// Whether it has been reported as interrupted, and has not come back since.
    pub latched: u8,
    /// What phase A asks of phase B. It is 0 between ticks.
    pub signals: u8,
}

record!(Row { agent, anchor, window, tracked, failure, latched, signals });

pub(super) mod signal {
    pub const FAIL: u8 = 1;
    pub const INTERRUPT: u8 = 2;
    pub const TRANSFER: u8 = 4;
    pub const SUCCESS: u8 = 8;
    pub const DROP: u8 = 16;
    pub const AIM: u8 = 32;
    pub const DRAW: u8 = 64;
    pub const RESOLVED: u8 = FAIL | TRANSFER | SUCCESS | DROP;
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
}

/// Debug lines, which are no part of the simulation.
#[derive(Clone, Default)]
pub(super) struct Drawing {
    pub lines: Vec<[Vec2; 2]>,
    /// The host's clock when it first asked for them.
    pub since: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Task {
    pub(super) order: Order,
    #[serde(with = "table")]
    pub(super) rows: Vec<Row>,
    #[serde(skip)]
    pub(super) drawing: Drawing,
}

reusing_clone!(Task { order, rows, drawing });

impl Order {
    pub fn heading(&self, kind: EventKind) -> Heading<'_> {
        Heading { kind, id: self.id.0, request: self.tag, name: &self.template }
    }

    #[inline]
    pub fn goal(&self, row: usize) -> Vec2 {
        match &self.aim {
            Aim::Target(_) => self.target_position,
            Aim::Points(points) => points[row.min(points.len() - 1)],
        }
    }

    #[inline]
    pub fn height(&self, row: usize) -> f32 {
        self.heights.get(row).or(self.heights.last()).copied().unwrap_or(0.0)
    }

    /// The bits of the one point that it sends all its agents to.
    pub fn shared_point(&self) -> Option<[u32; 2]> {
        match &self.aim {
            Aim::Points(points) if points.len() == 1 => Some((points[0] + 0.0).to_array().map(f32::to_bits)),
            _ => None,
        }
    }

    fn claim(&self, lock: &mut Lock, row: usize) {
        lock.set_manner(&self.settings);
        match self.aim {
            Aim::Target(target) => {
                lock.chase = self.id;
                lock.target = target;
                lock.hard = (self.settings.lock == LockKind::Hard).into();
            }
            Aim::Points(_) => {
                lock.move_to = self.id;
                lock.destination = self.goal(row);
                lock.height = self.height(row);
                lock.interruptible = self.settings.interruptible.into();
            }
        }
    }

    /// Stops tracking an agent. What no longer matters is zeroed, so that it takes no room in a save.
    fn retire(&mut self, row: &mut Row, index: usize) {
        *row = Row { agent: row.agent, failure: row.failure, ..Row::zeroed() };
        if let Aim::Points(points) = &mut self.aim
            && points.len() > 1
        {
            points[index] = Vec2::ZERO;
        }
    }

    /// Releases the agent's lock if this task still owns it.
    fn release(&self, agent: EntityId, crowd: &mut impl Crowd) {
        match (&self.aim, crowd.lock_mut(agent)) {
            (Aim::Target(_), Some(lock)) if { lock.chase } == self.id => lock.release_chase(),
            (Aim::Points(_), Some(lock)) if { lock.move_to } == self.id => lock.release_move(),
            _ => {}
        }
    }
}

fn item(row: &Row) -> Item {
    Item { agent: row.agent, detail: row.failure.into(), ..Item::default() }
}

const TASK: Section = Section { name: "task", version: 1 };

/// The record of the largest task, with room to spare for its order.
const RECORD_BYTES: usize = limits::ENTITIES * Task::BYTES_PER_AGENT + limits::CONTENT_BYTES;

impl Task {
    /// A row, and a point of its own.
    pub const BYTES_PER_AGENT: usize = size_of::<Row>() + size_of::<Vec2>();

    /// A task with no id yet. Of an agent that is given twice, only the first row counts.
    pub fn new(agents: &[EntityId], aim: Aim, settings: TaskSettings, template: &str, tag: u32) -> Result<Self> {
        let row = |&agent| Row { agent, tracked: 1, ..Row::zeroed() };
        let mut rows: Vec<Row> = agents.iter().map(row).collect();
        if !agents.is_sorted_by(|a, b| a < b) {
            let mut sorted: Vec<(EntityId, usize)> = agents.iter().copied().zip(0..).collect();
            sorted.sort_unstable();
            sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0).for_each(|pair| rows[pair[1].1].tracked = 0);
        }
        let order = Order {
            id: TaskId::NONE,
            template: template.into(),
            tag,
            aim,
            settings,
            phase: Phase::Created,
            target_position: Vec2::ZERO,
            arrived_area: 0.0,
            recent_area: 0.0,
            success_sent: false,
            heights: Vec::new(),
        };
        let task = Self { order, rows, drawing: Drawing::default() };
        task.validate().map(|()| task)
    }

    /// Gives a move's points their heights, which pick their floors.
    pub fn with_heights(mut self, mut heights: Vec<f32>) -> Self {
        if heights.iter().all(|height| *height == heights[0]) {
            heights = Vec::from_iter(heights.first().copied());
        }
        self.order.heights = heights;
        self
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.order.settings.check()?;
        math::check_point("a destination", &self.order.heights)?;
        ensure!(self.rows.len() <= limits::ENTITIES, Limit, "a task may have at most {} agents", limits::ENTITIES);
        if let Aim::Points(points) = &self.order.aim {
            ensure!(
                points.len() == 1 || (points.len() == self.rows.len() && !points.is_empty()),
                Argument,
                "a move takes one point, or one for each of its {} agents, not {}",
                self.rows.len(),
                points.len()
            );
            math::check_point("a destination", bytemuck::cast_slice(points))?;
        }
        let finite = self.order.target_position.is_finite()
            && [self.order.arrived_area, self.order.recent_area].iter().all(|area| (0.0..f32::MAX).contains(area));
        ensure!(
            finite && self.rows.iter().all(|row| row.anchor.is_finite() && row.signals == 0),
            Format,
            "a task's rows are corrupt"
        );
        Ok(())
    }

    pub fn id(&self) -> TaskId {
        self.order.id
    }

    /// The agents that it was given, tracked or not.
    pub fn size(&self) -> usize {
        self.rows.len()
    }

    pub fn is_rebuilt(&self) -> bool {
        self.order.phase == Phase::Rebuilt
    }

    pub fn tracked(&self) -> impl Iterator<Item = EntityId> {
        self.rows.iter().filter(|row| row.tracked != 0).map(|row| row.agent)
    }

    pub fn status(&self) -> TaskStatus<'_> {
        let (kind, target) = match self.order.aim {
            Aim::Target(target) => (TaskKind::Chase, target),
            Aim::Points(_) => (TaskKind::MoveTo, EntityId::NONE),
        };
        TaskStatus {
            id: self.order.id,
            kind,
            target,
            template: &self.order.template,
            tag: self.order.tag,
            settings: self.order.settings,
            active: self.order.phase == Phase::Active,
            tracked: self.tracked().count(),
            failed: self.rows.iter().filter(|row| row.failure != 0).count(),
        }
    }

    /// The task's record.
    pub fn capture(&self) -> Result<Vec<u8>> {
        let mut sections = Sections::default();
        sections.put(TASK, self)?;
        sections.seal(stored::TASK_RECORD)
    }

    /// A task that waits for activation, from a record.
    pub fn rebuild(record: &[u8]) -> Result<Self> {
        let mut sections = match stored::TASK_RECORD.unseal(record)? {
            (1, body) => stored::v1::task_record(body)?,
            (_, body) => Sections::read(stored::TASK_RECORD, body, RECORD_BYTES)?,
        };
        let mut task: Self = sections.take(TASK)?.ok_or_else(|| error!(Format, "the task record holds no task"))?;
        sections.finish()?;
        task.validate().map_err(|cause| error!(Format, "the task record is inconsistent: {cause}"))?;
        ensure!(task.id() != TaskId::NONE, Format, "the task record has no id");
        if task.order.phase == Phase::Active {
            task.order.phase = Phase::Rebuilt;
        }
        Ok(task)
    }

    /// Returns whether the task goes on.
    pub(super) fn activate(&mut self, crowd: &mut impl Crowd, events: &mut Events) -> bool {
        let fresh = std::mem::replace(&mut self.order.phase, Phase::Active) == Phase::Created;
        let mut target = EntityId::NONE;
        if let Aim::Target(aimed) = self.order.aim {
            let Some(position) = crowd.locate(aimed) else {
                for row in self.rows.iter_mut().filter(|row| row.tracked != 0) {
                    (row.signals, row.failure) = (signal::FAIL, FailReason::InvalidTarget as u8);
                }
                return self.apply(crowd, events);
            };
            (target, self.order.target_position) = (aimed, position);
        }
        for (index, row) in self.rows.iter_mut().enumerate().filter(|(_, row)| row.tracked != 0) {
            let position =
                crowd.subject(row.agent).ok().filter(|_| row.agent != target).map(|subject| subject.position);
            let (Some(position), Some(lock)) = (position, crowd.lock_mut(row.agent)) else {
                self.order.release(row.agent, crowd);
                row.tracked = 0;
                continue;
            };
            if fresh && target.is_some() {
                lock.release_move();
            }
            self.order.claim(lock, index);
            if fresh {
                row.anchor = position;
                crowd.begin_order(row.agent);
                if target.is_some() {
                    crowd.aim(row.agent, target, self.order.target_position);
                }
            }
        }
        if fresh {
            events.add(
                self.order.heading(EventKind::TaskStart),
                self.rows.iter().filter(|row| row.tracked != 0).map(item),
            );
        }
        self.tracked().next().is_some()
    }

    /// Phase B: carries out the rows' signals, and returns whether any agent is left.
    pub(super) fn apply(&mut self, crowd: &mut impl Crowd, events: &mut Events) -> bool {
        self.drawing.lines.clear();
        let (signals, tracked) =
            self.rows.iter().fold((0, 0), |(signals, tracked), row| (signals | row.signals, tracked | row.tracked));
        if signals == 0 {
            return tracked != 0;
        }
        let kinds = [
            (signal::FAIL, EventKind::TaskFail),
            (signal::INTERRUPT, EventKind::TaskInterrupt),
            (signal::TRANSFER, EventKind::TaskTransfer),
            (signal::SUCCESS, EventKind::TaskSuccess),
        ];
        for (bit, kind) in kinds.into_iter().filter(|kind| signals & kind.0 != 0) {
            let other = |row: &Row| {
                crowd
                    .subject(row.agent)
                    .ok()
                    .filter(|_| bit == signal::INTERRUPT)
                    .map_or(EntityId::NONE, |subject| subject.target)
            };
            let rows = self.rows.iter().filter(|row| row.signals & bit != 0);
            events.add(self.order.heading(kind), rows.map(|row| Item { other: other(row), ..item(row) }));
        }
        for (index, row) in self.rows.iter_mut().enumerate().filter(|(_, row)| row.signals != 0) {
            let signals = std::mem::take(&mut row.signals);
            if let (true, Aim::Target(target), Some(lock)) =
                (signals & signal::AIM != 0, &self.order.aim, crowd.lock_mut(row.agent))
            {
                self.order.claim(lock, index);
                crowd.aim(row.agent, *target, self.order.target_position);
            }
            if let Ok(subject) = crowd.subject(row.agent) {
                if signals & signal::DRAW != 0 {
                    self.drawing.lines.push([subject.position, self.order.goal(index)]);
                }
                if signals & signal::SUCCESS != 0 && matches!(&self.order.aim, Aim::Points(points) if points.len() == 1)
                {
                    self.order.arrived_area += subject.radius * subject.radius;
                }
            }
            if signals & signal::RESOLVED != 0 {
                self.order.release(row.agent, crowd);
                self.order.retire(row, index);
            }
        }
        self.tracked().next().is_some()
    }

    /// Releases the locks that the task still owns.
    pub(super) fn release_all(&self, crowd: &mut impl Crowd) {
        self.tracked().for_each(|agent| self.order.release(agent, crowd));
    }

    pub(super) fn report_end(&self, events: &mut Events) {
        events.add(self.order.heading(EventKind::TaskEnd), self.rows.iter().filter(|row| row.failure != 0).map(item));
    }
}
