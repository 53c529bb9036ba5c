//! Commands that make tickets and tasks, or remove agents.

use super::super::spawn;
use super::{Done, Simulation};
use crate::behaviour::Ordered;
use crate::event::Events;
use crate::task::{Aim, Board, Drill, Goal, Patrol, Regiment, Task, TaskId, Weapon};
use crate::{EntityId, Reply, Result, Selection, TaskOptions, math};

pub(super) fn goal_of(points: &[[f32; 3]]) -> Result<Goal> {
    math::check_point("a destination", points.as_flattened())?;
    let aim = Aim::Points(points.iter().copied().map(math::flat).collect());
    Ok(Goal { aim, heights: points.iter().map(|point| point[1]).collect(), weapon: None })
}

pub(super) fn formation(drill: Drill, agents: &[EntityId]) -> Goal {
    Aim::Formation(Box::new(Regiment::new(drill, agents.len()))).into()
}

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
        work(
            &mut self.state.tasks,
            &mut Ordered::new(cx, &mut self.state.crowd, &self.planner),
            &mut self.state.pending,
        )
    }

    /// Makes a task, with the goal that `goal` gives for those of the agents that exist.
    pub(super) fn give_order(
        &mut self,
        agents: &Selection,
        options: &TaskOptions,
        goal: impl FnOnce(&mut Self, &[EntityId]) -> Result<Goal>,
    ) -> Result<Done> {
        let agents = self.resolve(agents)?;
        let goal = goal(self, &agents)?;
        Ok(Done::Reply(Reply::Task(self.create_task(&agents, goal, options)?)))
    }

    pub(super) fn patrol(&mut self, agents: &[EntityId], points: Vec<[f32; 3]>) -> Goal {
        Aim::Patrol(Box::new(self.with_tasks(|_, crowd, _| Patrol::new(points, agents, crowd)))).into()
    }

    /// Some of the agents may lack the attack, but not all.
    pub(super) fn armed(&self, goal: Goal, agents: &[EntityId], attack: String, once: bool) -> Result<Goal> {
        if !attack.is_empty() {
            let slots = agents.iter().filter_map(|&agent| self.state.crowd.agents.slot(agent));
            self.by_unit(slots, |unit| self.setting.content.units[unit].combatant.find_attack(&attack))?;
        }
        Ok(Goal { weapon: Some(Weapon { attack, once }), ..goal })
    }

    fn create_task(&mut self, agents: &[EntityId], goal: Goal, options: &TaskOptions) -> Result<TaskId> {
        let (template, settings) = match &options.template {
            Some(name) => (name.as_str(), self.setting.content.template(name)?),
            None => ("", options.settings),
        };
        self.check_task_room(agents.len())?;
        let mut task = Task::new(agents, goal, settings, template, options.tag)?;
        if options.queued {
            task.queue();
            self.with_tasks(|_, crowd, _| task.check_queues(crowd))?;
        }
        let id = self.state.tasks.register(task);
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
