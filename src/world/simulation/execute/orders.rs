//! Commands that make tickets and tasks, or remove agents.

use super::super::spawn;
use super::Simulation;
use crate::crowd::Ordered;
use crate::event::Events;
use crate::task::{Aim, Board, Task, TaskId};
use crate::{EntityId, Result, Selection, TaskOptions};

impl Simulation {
    pub fn create_ticket(&mut self, prefab: String, held: bool) -> Result<crate::ticket::TicketId> {
        self.setting.content.prefab(&prefab)?;
        self.state.tickets.create(prefab, held)
    }

    pub(super) fn remove(&mut self, agents: &Selection) -> Result<()> {
        for agent in self.resolve(agents)? {
            if self.state.crowd.agents.slot(agent).is_some() {
                spawn::remove(&self.setting, &mut self.state, agent, &mut self.scratch.casualties.reports);
            }
        }
        Ok(())
    }

    pub(super) fn with_tasks<R>(&mut self, work: impl FnOnce(&mut Board, &mut Ordered, &mut Events) -> R) -> R {
        let cx = &self.setting.context(&self.state);
        work(&mut self.state.tasks, &mut Ordered { cx, crowd: &mut self.state.crowd }, &mut self.state.pending)
    }

    /// `heights` go with the points of a move.
    pub fn create_task(
        &mut self,
        agents: &[EntityId],
        aim: Aim,
        heights: Vec<f32>,
        options: &TaskOptions,
    ) -> Result<TaskId> {
        let (template, settings) = match &options.template {
            Some(name) => (name.as_str(), self.setting.content.template(name)?),
            None => ("", options.settings),
        };
        self.check_task_room(agents.len())?;
        let id =
            self.state.tasks.register(Task::new(agents, aim, settings, template, options.tag)?.with_heights(heights));
        if !options.deferred {
            self.with_tasks(|tasks, crowd, events| tasks.activate(id, crowd, events))?;
        }
        Ok(id)
    }

    /// Counting a world's memory takes longer than making a small task, so only large ones are refused.
    pub(super) fn check_task_room(&self, agents: usize) -> Result<()> {
        const LARGE: usize = 1024;
        if agents < LARGE {
            return Ok(());
        }
        let what = format_args!("a task of {agents} agents");
        self.state.check_room(&self.setting.content, what, agents * Task::BYTES_PER_AGENT)
    }
}
