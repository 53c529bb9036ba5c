//! Commands that make tickets and tasks, or remove agents.

use super::super::spawn;
use super::Simulation;
use crate::behaviour::Ordered;
use crate::error::bail;
use crate::event::Events;
use crate::task::{Aim, Board, Drill, Goal, Patrol, Regiment, Task, TaskId, Weapon};
use crate::{Command, EntityId, Result, Selection, TaskOptions, math};

fn goal_of(points: &[[f32; 3]]) -> Result<Goal> {
    math::check_point("a destination", points.as_flattened())?;
    let aim = Aim::Points(points.iter().copied().map(math::flat).collect());
    Ok(Goal { aim, heights: points.iter().map(|point| point[1]).collect(), weapon: None })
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

    /// Carries out a command that makes a task.
    pub fn give_order(&mut self, command: &Command) -> Result<TaskId> {
        let Some((agents, options)) = command.task() else {
            bail!(Internal, "a command that makes no task was taken for one")
        };
        let agents = self.resolve(agents)?;
        let goal = match command {
            Command::Chase { target, .. } => Aim::Target(*target).into(),
            Command::MoveTo { points, .. } => goal_of(points)?,
            Command::Hold { .. } => Aim::Hold.into(),
            Command::Patrol { points, .. } => self.patrol(&agents, points.clone()),
            Command::Guard { ward, distance, .. } => Aim::Guard(*ward, *distance).into(),
            Command::Attack { target, attack, once, .. } => {
                Goal { weapon: Some(self.weapon(&agents, attack, *once)?), ..Aim::Target(*target).into() }
            }
            Command::Bombard { points, attack, once, .. } => {
                Goal { weapon: Some(self.weapon(&agents, attack, *once)?), ..goal_of(points)? }
            }
            &Command::FormUp { point, yaw, shape, width, spacing, ref slots, stay, .. } => {
                math::check_point("a slot", slots.as_flattened())?;
                let slots = slots.iter().copied().map(math::flat).collect();
                let drill = Drill { shape, point, yaw, width, spacing, slots, stay };
                Aim::Formation(Box::new(Regiment::new(drill, agents.len()))).into()
            }
            _ => Aim::Halt.into(),
        };
        self.create_task(&agents, goal, options)
    }

    fn patrol(&mut self, agents: &[EntityId], points: Vec<[f32; 3]>) -> Goal {
        Aim::Patrol(Box::new(self.with_tasks(|_, crowd, _| Patrol::new(points, agents, crowd)))).into()
    }

    /// Some of the agents may lack the attack, but not all.
    fn weapon(&self, agents: &[EntityId], attack: &str, once: bool) -> Result<Weapon> {
        if !attack.is_empty() {
            let slots = agents.iter().filter_map(|&agent| self.state.crowd.agents.slot(agent));
            self.by_unit(slots, |unit| self.setting.content.units[unit].combatant.find_attack(attack))?;
        }
        Ok(Weapon { attack: attack.into(), once })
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
