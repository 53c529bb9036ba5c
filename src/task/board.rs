//! The register of a world's tasks, and their tick.

use super::classify::Clock;
use super::gathering::Arrivals;
use super::lock::{Crowd, Queued, Subject};
use super::order::{Aim, Phase};
use super::record::{Task, signal};
use super::{DebugLine, FailReason, LockKind, TaskId, TaskKind};
use crate::error::{ensure, error};
use crate::event::Events;
use crate::parallel::Workers;
use crate::storage::{self, Digest};
use crate::{EntityId, Result};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Rows that one worker takes at a time.
const ROWS: usize = 2048;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Board {
    tasks: BTreeMap<TaskId, Task>,
    /// The id that was handed out last.
    pub counter: u32,
    /// The formations that have set out since the last tick.
    marches_planned: u32,
    /// Empty between ticks.
    #[serde(skip)]
    arrivals: Arrivals,
    #[serde(skip)]
    freed: Vec<EntityId>,
    #[serde(skip)]
    signalled: Vec<u32>,
}

impl Clone for Board {
    fn clone(&self) -> Self {
        Self {
            tasks: self.tasks.clone(),
            counter: self.counter,
            marches_planned: self.marches_planned,
            ..Self::default()
        }
    }

    fn clone_from(&mut self, source: &Self) {
        storage::clone_map(&mut self.tasks, &source.tasks);
        self.counter = source.counter;
        self.marches_planned = source.marches_planned;
    }
}

fn missing(id: TaskId) -> crate::Error {
    error!(NotFound, "task {} does not exist, or has ended", id.0)
}

impl Board {
    /// Gives a new task the next id that is neither 0 nor in use.
    pub fn register(&mut self, mut task: Task) -> TaskId {
        while task.id() == TaskId::NONE || self.tasks.contains_key(&task.id()) {
            self.counter = self.counter.wrapping_add(1);
            task.order.id = TaskId(self.counter);
        }
        self.tasks.insert(task.id(), task);
        TaskId(self.counter)
    }

    /// Registers a rebuilt task under its own id.
    pub fn reinstate(&mut self, task: Task) -> Result<TaskId> {
        let id = task.id();
        ensure!(
            !self.tasks.contains_key(&id),
            Refused,
            "task {} is still there; terminate it before rebuilding it",
            id.0
        );
        self.tasks.insert(id, task);
        Ok(id)
    }

    pub fn get(&self, id: TaskId) -> Result<&Task> {
        self.tasks.get(&id).ok_or_else(|| missing(id))
    }

    pub fn contains(&self, id: TaskId) -> bool {
        self.tasks.contains_key(&id)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Task> {
        self.tasks.values()
    }

    pub fn activate(&mut self, id: TaskId, crowd: &mut impl Crowd, events: &mut Events) -> Result<()> {
        let task = self.tasks.get_mut(&id).ok_or_else(|| missing(id))?;
        ensure!(task.order.phase != Phase::Active, Refused, "task {} is already active", id.0);
        task.check_queues(crowd)?;
        let is_fresh = task.order.phase == Phase::Created;
        if !task.activate(crowd, events, &mut self.freed) {
            return self.cancel(id, crowd, events);
        }
        if is_fresh {
            task.drill(crowd, 0.0, &mut self.marches_planned);
        }
        self.advance_queues(crowd);
        Ok(())
    }

    pub fn cancel(&mut self, id: TaskId, crowd: &mut impl Crowd, events: &mut Events) -> Result<()> {
        self.tasks.get(&id).ok_or_else(|| missing(id))?.release_all(crowd, &mut self.freed);
        self.terminate(id, Some(events))?;
        self.advance_queues(crowd);
        Ok(())
    }

    /// Has each agent that an order has let go of take up the next in its queue. One whose move is followed by another
    /// is told which way that leads, so that it need not brake.
    fn advance_queues(&mut self, crowd: &mut impl Crowd) {
        for agent in self.freed.drain(..) {
            while crowd.subject(agent).is_ok_and(|subject| !subject.lock.is_held())
                && let Some((&next, rest)) = crowd.queue(agent).split_first()
            {
                let rest = smallvec::SmallVec::<[_; 8]>::from_slice(rest);
                crowd.set_queue(agent, &rest);
                if let Some(task) = self.tasks.get_mut(&next.task) {
                    task.take_up(agent, next.row as usize, crowd);
                }
            }
            let Ok(Subject { lock, .. }) = crowd.subject(agent) else { continue };
            if self.tasks.get(&{ lock.move_to }).is_some_and(|task| task.order.kind() == TaskKind::MoveTo) {
                let waypoint = |next: &Queued| self.tasks.get(&next.task)?.order.waypoint(next.row as usize);
                let next = crowd.queue(agent).first().and_then(waypoint).unwrap_or(lock.destination);
                crowd.place_mut(agent).set_facing((next - lock.destination).normalize_or_zero());
            }
        }
    }

    /// Drops a task without writing to any agent.
    pub fn terminate(&mut self, id: TaskId, events: Option<&mut Events>) -> Result<()> {
        let task = self.tasks.remove(&id).ok_or_else(|| missing(id))?;
        if let Some(events) = events {
            task.report_end(events);
        }
        Ok(())
    }

    pub fn tick(&mut self, crowd: &mut impl Crowd, workers: &Workers, clock: Clock, events: &mut Events) {
        let mut any = false;
        for task in self.tasks.values_mut().filter(|task| task.order.phase == Phase::Active) {
            if !task.find_target(crowd) {
                let once =
                    if std::mem::replace(&mut task.order.success_sent, true) { signal::DROP } else { signal::SUCCESS };
                if matches!(task.order.aim, Aim::Guard(..)) {
                    task.fail_all(FailReason::InvalidTarget);
                } else {
                    task.rows.iter_mut().filter(|row| row.tracked != 0).for_each(|row| row.signals = once);
                }
            }
            task.drill(crowd, clock.seconds, &mut self.marches_planned);
            any = true;
        }
        self.marches_planned = 0;
        if !any {
            return;
        }
        let running =
            self.tasks.values_mut().filter(|task| task.order.phase == Phase::Active && !task.order.success_sent);
        let parts = running.flat_map(|Task { order, rows, .. }| {
            let (order, size) = (&*order, rows.len());
            rows.chunks_mut(ROWS).enumerate().map(move |(part, rows)| (order, part * ROWS, size, rows))
        });
        let reader = &*crowd;
        workers.for_each(parts, |(order, first, size, rows)| order.classify(first, size, rows, reader, clock));
        self.tasks.retain(|_, task| {
            let before = task.order.arrived_area;
            let goes_on =
                task.order.phase != Phase::Active || task.apply(crowd, events, &mut self.freed, &mut self.signalled);
            self.arrivals.note(&mut task.order, before, clock.seconds);
            if !goes_on {
                task.report_end(events);
            }
            goes_on
        });
        self.arrivals.share(self.tasks.values_mut().map(|task| &mut task.order));
        self.advance_queues(crowd);
    }

    /// The lines of each task whose drawing time has not run out at `now`. `lift` gives a point its height.
    pub fn debug_lines(&mut self, now: f64, lift: impl Fn(Vec2) -> [f32; 3], out: &mut Vec<DebugLine>) {
        for Task { order, drawing, .. } in self.tasks.values_mut().filter(|task| task.order.phase == Phase::Active) {
            if now - *drawing.since.get_or_insert(now) < order.settings.draw_seconds.into() {
                let color = match (&order.aim, order.settings.lock) {
                    (Aim::Target(_), LockKind::Hard) => [255, 0, 255, 255],
                    (Aim::Target(_), LockKind::Soft) => [255, 165, 0, 255],
                    _ => [0, 255, 0, 255],
                };
                out.extend(drawing.lines.iter().map(|&[from, to]| DebugLine {
                    from: lift(from),
                    to: lift(to),
                    color,
                    task: order.id,
                }));
            }
        }
    }

    /// After a restore, each task draws for its full duration again.
    pub fn restart_drawing(&mut self) {
        self.tasks.values_mut().for_each(|task| task.drawing.since = None);
    }

    pub fn validate(&self) -> Result<()> {
        self.tasks.iter().try_for_each(|(&id, task)| {
            ensure!(
                id != TaskId::NONE && id == task.id(),
                Format,
                "task {} is registered under another id",
                task.id().0
            );
            task.validate()
        })
    }

    pub fn digest(&self, digest: &mut Digest) {
        digest.number(u64::from(self.marches_planned) << 32 | u64::from(self.counter));
        for Task { order, rows, .. } in self.tasks.values() {
            match &order.aim {
                Aim::Target(target) => digest.number(target.to_bits()),
                Aim::Points(points) => digest.slice(points),
                other => digest.value(other),
            };
            let rest = (
                order.id,
                &order.template,
                order.tag,
                order.settings,
                order.phase,
                order.target_position,
                order.arrived_area,
                order.recent_area,
                &order.weapon,
                order.queued,
                order.is_hostile,
                order.foes,
            );
            digest.value(&rest).slice(&order.heights).slice(rows);
        }
    }

    pub fn bytes(&self) -> usize {
        let points = |task: &Task| match &task.order.aim {
            Aim::Points(points) => storage::bytes(points),
            Aim::Formation(regiment) => regiment.bytes(),
            _ => 0,
        };
        self.iter()
            .map(|task| {
                size_of::<Task>() + storage::bytes(&task.rows) + storage::bytes(&task.drawing.lines) + points(task)
            })
            .sum()
    }
}
