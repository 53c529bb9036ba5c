//! One task: its order, a row for each agent, and the steps of its life that write to agents.

use super::lock::{Crowd, Queued};
use super::order::{Aim, Order, Phase, Weapon};
use super::{FailReason, TaskId, TaskSettings, TaskStatus};
use crate::column::record;
use crate::error::{ensure, error};
use crate::event::{EventKind, Events, Item};
use crate::persistence::{self, Section, Sections, table};
use crate::storage::{self, reusing_clone};
use crate::{EntityId, Result, limits};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use serde::{Deserialize, Serialize};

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
    /// No path leads to its own point, so it needs another.
    pub const NO_PATH: u8 = 128;
    pub const RESOLVED: u8 = FAIL | TRANSFER | SUCCESS | DROP;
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

impl Row {
    /// The values of `tracked` for an agent that has taken the order up, and for one in whose queue it waits.
    const AT_WORK: u8 = 1;
    const WAITING: u8 = 2;

    #[inline(always)]
    pub fn is_waiting(&self) -> bool {
        self.tracked == Self::WAITING
    }

    pub fn is_at_work(&self) -> bool {
        self.tracked == Self::AT_WORK
    }
}

fn item(row: &Row) -> Item {
    Item { agent: row.agent, detail: row.failure.into(), ..Item::default() }
}

const TASK: Section = Section { name: "task", version: 1 };

/// The record of the largest task, with room to spare for its order.
const RECORD_BYTES: usize = limits::ENTITIES * Task::BYTES_PER_AGENT + limits::CONTENT_BYTES;

/// What a new task is to do.
pub(crate) struct Goal {
    pub aim: Aim,
    /// Of its points, whose floors they pick.
    pub heights: Vec<f32>,
    pub weapon: Option<Weapon>,
}

impl From<Aim> for Goal {
    fn from(aim: Aim) -> Self {
        Self { aim, heights: Vec::new(), weapon: None }
    }
}

impl Task {
    /// A row, and a point of its own.
    pub const BYTES_PER_AGENT: usize = size_of::<Row>() + size_of::<Vec2>();

    /// A task with no id yet. Of an agent that is given twice, only the first row counts.
    pub fn new(agents: &[EntityId], goal: Goal, settings: TaskSettings, template: &str, tag: u32) -> Result<Self> {
        let row = |&agent| Row { agent, tracked: Row::AT_WORK, ..Row::zeroed() };
        let mut rows: Vec<Row> = agents.iter().map(row).collect();
        if !agents.is_sorted_by(|a, b| a < b) {
            let mut sorted: Vec<(EntityId, usize)> = agents.iter().copied().zip(0..).collect();
            sorted.sort_unstable();
            sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0).for_each(|pair| rows[pair[1].1].tracked = 0);
        }
        let mut heights = goal.heights;
        if heights.iter().all(|height| *height == heights[0]) {
            heights = Vec::from_iter(heights.first().copied());
        }
        let order = Order {
            id: TaskId::NONE,
            template: template.into(),
            tag,
            aim: goal.aim,
            settings,
            phase: Phase::Created,
            target_position: Vec2::ZERO,
            arrived_area: 0.0,
            recent_area: 0.0,
            success_sent: false,
            heights,
            weapon: goal.weapon,
            queued: false,
            is_hostile: false,
            foes: 0,
            has_new_foes: false,
        };
        let task = Self { order, rows, drawing: Drawing::default() };
        task.validate().map(|()| task)
    }

    /// Makes it go to the end of its agents' queues, and not in their place.
    pub fn queue(&mut self) {
        self.order.queued = true;
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(self.rows.len() <= limits::ENTITIES, Limit, "a task may have at most {} agents", limits::ENTITIES);
        self.order.validate(self.rows.len())?;
        let is_sound = |row: &Row| row.anchor.is_finite() && row.signals == 0 && row.tracked <= Row::WAITING;
        ensure!(self.rows.iter().all(is_sound), Format, "a task's rows are corrupt");
        Ok(())
    }

    /// Refuses an order that is to be queued, if any of its agents has a full queue.
    pub fn check_queues(&self, crowd: &impl Crowd) -> Result<()> {
        if self.order.queued && self.order.phase == Phase::Created {
            for agent in self.tracked() {
                let most = limits::QUEUED_ORDERS;
                ensure!(
                    crowd.queue(agent).len() < most,
                    Limit,
                    "agent {agent} has {most} orders waiting, which is the limit"
                );
            }
        }
        Ok(())
    }

    pub fn id(&self) -> TaskId {
        self.order.id
    }

    pub fn settings(&self) -> &TaskSettings {
        &self.order.settings
    }

    /// Whether it is a chase of one who was an enemy of all its agents at first.
    pub fn is_hostile(&self) -> bool {
        self.order.is_hostile
    }

    /// Where a formation was sent.
    pub fn rally_point(&self) -> Option<glam::Vec3> {
        if let Aim::Formation(regiment) = &self.order.aim { Some(regiment.point()) } else { None }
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
        TaskStatus {
            id: self.order.id,
            kind: self.order.kind(),
            target: self.order.target(),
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
        sections.seal(persistence::TASK_RECORD)
    }

    /// A task that waits for activation, from a record.
    pub fn rebuild(record: &[u8]) -> Result<Self> {
        let mut sections = match persistence::TASK_RECORD.unseal(record)? {
            (1, body) => persistence::v1::task_record(body)?,
            (_, body) => Sections::read(persistence::TASK_RECORD, body, RECORD_BYTES)?,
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

    /// Returns whether the task goes on. `freed` gets those whose queues must be looked at again.
    pub(super) fn activate(&mut self, crowd: &mut impl Crowd, events: &mut Events, freed: &mut Vec<EntityId>) -> bool {
        let fresh = std::mem::replace(&mut self.order.phase, Phase::Active) == Phase::Created;
        if !self.find_target(crowd) {
            self.fail_all(FailReason::InvalidTarget);
            return self.apply(crowd, events, freed, &mut Vec::new());
        }
        for index in 0..self.rows.len() {
            let Row { agent, tracked, .. } = self.rows[index];
            if tracked == 0 {
                continue;
            }
            if let Some(lock) = crowd.lock_mut(agent) {
                lock.quits = 0;
            }
            match crowd.subject(agent).ok().filter(|_| agent != self.order.target()) {
                None => {
                    self.order.release(agent, crowd, freed);
                    self.rows[index].tracked = 0;
                }
                Some(subject) if !fresh && (tracked == Row::WAITING || { subject.lock.move_to } == self.order.id) => {}
                Some(_) if !fresh => self.order.claim(agent, index, self.rows.len(), crowd),
                Some(subject) if self.order.queued && subject.lock.is_held() => {
                    freed.extend(crowd.queue(agent).is_empty().then_some(agent));
                    crowd.enqueue(agent, Queued { task: self.order.id, row: index as u32 });
                    self.rows[index].tracked = Row::WAITING;
                }
                Some(_) => {
                    crowd.set_queue(agent, &[]);
                    self.begin(index, crowd);
                }
            }
        }
        if fresh {
            let is_foe = |agent: EntityId| crowd.is_hostile(agent, self.order.target());
            self.order.is_hostile = matches!(self.order.aim, Aim::Target(_)) && self.tracked().all(is_foe);
            events.add(
                self.order.heading(EventKind::TaskStart),
                self.rows.iter().filter(|row| row.tracked != 0).map(item),
            );
        }
        self.tracked().next().is_some()
    }

    /// Notes where its target is, if it has one. Returns false if that is not valid.
    pub(super) fn find_target(&mut self, crowd: &impl Crowd) -> bool {
        let target = self.order.target();
        if !matches!(self.order.aim, Aim::Target(_) | Aim::Guard(..)) && !target.is_some() {
            return true;
        }
        if self.order.is_hostile {
            let foes = crowd.foes_of(target);
            self.order.has_new_foes = std::mem::replace(&mut self.order.foes, foes) != foes;
        }
        crowd.locate(target).map(|position| self.order.target_position = position).is_some()
    }

    pub(super) fn fail_all(&mut self, reason: FailReason) {
        for row in self.rows.iter_mut().filter(|row| row.tracked != 0) {
            row.signals = signal::FAIL;
            row.failure = reason as u8;
        }
    }

    /// Has the agent of a row take the order up.
    fn begin(&mut self, index: usize, crowd: &mut impl Crowd) {
        let (agent, is_chase) = (self.rows[index].agent, matches!(self.order.aim, Aim::Target(_)));
        let Ok(subject) = crowd.subject(agent) else { return };
        self.rows[index].tracked = Row::AT_WORK;
        self.rows[index].anchor = subject.position;
        if let Some(lock) = crowd.lock_mut(agent).filter(|_| is_chase) {
            lock.release_move();
        }
        self.order.claim(agent, index, self.rows.len(), crowd);
        crowd.begin_order(agent);
        if is_chase {
            crowd.aim(agent, self.order.target(), self.order.target_position);
        }
    }

    /// Does nothing unless the row waits for that agent.
    pub(super) fn take_up(&mut self, agent: EntityId, index: usize, crowd: &mut impl Crowd) {
        if self.order.phase == Phase::Active
            && self.rows.get(index).is_some_and(|row| row.agent == agent && row.is_waiting())
        {
            self.begin(index, crowd);
        }
    }

    /// Moves a formation on, and sets guards on whoever attacks them or their ward.
    pub(super) fn drill(&mut self, crowd: &mut impl Crowd, seconds: f32, marches_planned: &mut u32) {
        if let Aim::Guard(ward, _) = self.order.aim
            && self.order.settings.interruptible
        {
            let wards_assailant = crowd.assailant(ward);
            for row in self.rows.iter().filter(|row| row.is_at_work()) {
                if let Some(attacker) = wards_assailant.or_else(|| crowd.assailant(row.agent))
                    && crowd
                        .subject(row.agent)
                        .is_ok_and(|guard| guard.can_attack && { guard.lock.move_to } == self.order.id)
                {
                    crowd.provoke(row.agent, attacker);
                }
            }
        }
        if let Aim::Formation(regiment) = &mut self.order.aim {
            regiment.tick(self.order.id, &self.order.settings, &self.rows, crowd, seconds, marches_planned);
        }
    }

    /// Phase B: carries out the rows' signals, and returns whether any agent is left. `signalled` is working memory.
    pub(super) fn apply(
        &mut self,
        crowd: &mut impl Crowd,
        events: &mut Events,
        freed: &mut Vec<EntityId>,
        signalled: &mut Vec<u32>,
    ) -> bool {
        self.drawing.lines.clear();
        signalled.clear();
        let mut signals = 0;
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| row.signals != 0) {
            storage::push(signalled, index as u32);
            signals |= row.signals;
        }
        if signals & signal::NO_PATH != 0 {
            self.rehouse(signalled, crowd);
            signals = signalled.iter().fold(0, |all, &index| all | self.rows[index as usize].signals);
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
            let rows = signalled.iter().map(|&index| &self.rows[index as usize]).filter(|row| row.signals & bit != 0);
            events.add(self.order.heading(kind), rows.map(|row| Item { other: other(row), ..item(row) }));
        }
        let size = self.rows.len();
        for index in signalled.iter().map(|&index| index as usize) {
            let row = &mut self.rows[index];
            let signals = std::mem::take(&mut row.signals);
            if signals & signal::AIM != 0 {
                if let Aim::Patrol(patrol) = &mut self.order.aim {
                    patrol.next_leg(index);
                    row.window = 0;
                }
                self.order.claim(row.agent, index, size, crowd);
                if let Aim::Target(target) = self.order.aim {
                    crowd.aim(row.agent, target, self.order.target_position);
                }
            }
            if let Ok(subject) = crowd.subject(row.agent) {
                if signals & signal::DRAW != 0 {
                    let goal =
                        if subject.lock.is_moving() { subject.lock.destination } else { self.order.target_position };
                    self.drawing.lines.push([subject.position, goal]);
                }
                if signals & signal::SUCCESS != 0 && self.order.shared_point().is_some() {
                    self.order.arrived_area += subject.radius * subject.radius;
                }
            }
            if signals & signal::RESOLVED != 0 {
                self.order.release(row.agent, crowd, freed);
                // What no longer matters is zeroed, so that it takes no room in a save.
                *row = Row { agent: row.agent, failure: row.failure, ..Row::zeroed() };
                if let Aim::Points(points) = &mut self.order.aim
                    && points.len() > 1
                {
                    points[index] = Vec2::ZERO;
                }
            }
        }
        self.tracked().next().is_some()
    }

    /// Releases the locks that the task still owns.
    pub(super) fn release_all(&self, crowd: &mut impl Crowd, freed: &mut Vec<EntityId>) {
        self.tracked().for_each(|agent| self.order.release(agent, crowd, freed));
    }

    pub(super) fn report_end(&self, events: &mut Events) {
        events.add(self.order.heading(EventKind::TaskEnd), self.rows.iter().filter(|row| row.failure != 0).map(item));
    }
}
