//! Tasks in a world: making them, and reading them back.

use super::{Command, Selection, TaskOptions, World, context};
use crate::crowd::Ordered;
use crate::event::Events;
use crate::task::{Aim, Board, DebugLine, Task, TaskId, TaskStatus};
use crate::{EntityId, Result};

impl World {
    /// Sends agents after a target: [`Command::Chase`].
    pub fn chase(&mut self, agents: impl Into<Selection>, target: EntityId, options: TaskOptions) -> Result<TaskId> {
        self.execute(Command::Chase { agents: agents.into(), target, options }).map(|reply| TaskId(reply.id()))
    }

    /// Sends agents to one point, or to one each: [`Command::MoveTo`].
    pub fn move_to(
        &mut self,
        agents: impl Into<Selection>,
        points: &[[f32; 3]],
        options: TaskOptions,
    ) -> Result<TaskId> {
        self.execute(Command::MoveTo { agents: agents.into(), points: points.into(), options })
            .map(|reply| TaskId(reply.id()))
    }

    pub(super) fn with_tasks<R>(&mut self, work: impl FnOnce(&mut Board, &mut Ordered, &mut Events) -> R) -> R {
        work(
            &mut self.state.tasks,
            &mut Ordered { cx: &context!(self), agents: &mut self.state.agents },
            &mut self.state.pending,
        )
    }

    pub(super) fn create_task(&mut self, agents: &[EntityId], aim: Aim, options: &TaskOptions) -> Result<TaskId> {
        let settings = options.template.as_ref().map_or(Ok(options.settings), |name| self.content.template(name))?;
        let id = self.state.tasks.register(Task::new(
            agents,
            aim,
            settings,
            options.template.as_deref().unwrap_or(""),
            options.tag,
        )?);
        if !options.deferred {
            self.with_tasks(|tasks, crowd, events| tasks.activate(id, crowd, events))?;
        }
        Ok(id)
    }

    /// Every task, in the order of their ids.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = TaskId> {
        self.state.tasks.iter().map(Task::id)
    }

    /// A task as it stands.
    pub fn task_status(&self, id: TaskId) -> Result<TaskStatus<'_>> {
        Ok(self.state.tasks.get(id)?.status())
    }

    /// The agents that a task still tracks, in the order given.
    pub fn task_agents(&self, id: TaskId) -> Result<impl Iterator<Item = EntityId>> {
        Ok(self.state.tasks.get(id)?.tracked())
    }

    /// A task's record, for [`Command::RebuildTask`].
    pub fn capture_task(&self, id: TaskId) -> Result<Vec<u8>> {
        self.state.tasks.get(id)?.capture()
    }

    /// The task id that was handed out last.
    pub fn task_counter(&self) -> u32 {
        self.state.tasks.counter
    }

    /// Begins or ends a resync by hand, in which tasks are terminated, rebuilt and activated one by one.
    ///
    /// Meanwhile those commands pass the lockstep gate, and all others are refused. Restoring a snapshot needs none of this.
    pub fn set_resyncing(&mut self, resyncing: bool) {
        self.resyncing = resyncing;
    }

    /// Replaces `out` with the tasks' debug lines. `now` is the host's wall clock in seconds, from any start.
    ///
    /// A task's lines stop once its drawing duration has passed since the first call after its activation or restore.
    pub fn debug_lines(&mut self, now: f64, out: &mut Vec<DebugLine>) -> Result<()> {
        crate::error::ensure!(now.is_finite(), Argument, "the time must be finite, not {now}");
        out.clear();
        let height =
            |point: glam::Vec2| self.terrain.as_ref().map_or(0.0, |terrain| terrain.ground.height_at(point.into()));
        self.state.tasks.debug_lines(now, |point| [point.x, height(point), point.y], out);
        Ok(())
    }
}
