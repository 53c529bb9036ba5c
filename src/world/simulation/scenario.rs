//! Plays the content's scenario. It is part of the tick, so every peer and every replay plays it without being told.

use super::execute::Done;
use super::{Placement, Simulation};
use crate::Reply;
use crate::content::{Goal, Scenario, Until};
use crate::error::{error, find};
use crate::task::TaskId;
use crate::ticket::{Pool, Priority, Request, TicketId};
use crate::{Command, EntityId, Result, TaskOptions, math};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Metres within which an army keeps of the agent that it guards.
const GUARD_DISTANCE: f32 = 2.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// By army, once it has been asked for.
    tickets: Vec<Option<TicketId>>,
    /// By order, once it has been given.
    tasks: Vec<Option<TaskId>>,
}

impl Progress {
    pub fn new(scenario: &Scenario) -> Self {
        Self { tickets: vec![None; scenario.armies.len()], tasks: vec![None; scenario.orders.len()] }
    }

    pub fn fits(&self, scenario: &Scenario) -> bool {
        self.tickets.len() == scenario.armies.len() && self.tasks.len() == scenario.orders.len()
    }

    pub fn armies(&self) -> usize {
        self.tickets.len()
    }

    /// The progress in a new version of the scenario. Armies are matched by name, and orders whose time has passed count as given.
    pub fn carried_over(&self, old_armies: &[String], new: &Scenario, tick: u64) -> Self {
        let ticket = |name: &str| *self.tickets.get(old_armies.iter().position(|army| army == name)?)?;
        let task = |index: usize| {
            self.tasks.get(index).copied().flatten().or(Some(TaskId::NONE)).filter(|_| new.orders[index].tick < tick)
        };
        Self {
            tickets: new.armies.iter().map(|army| ticket(&army.name)).collect(),
            tasks: (0..new.orders.len()).map(task).collect(),
        }
    }
}

/// How a scenario stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScenarioStatus {
    /// Whether its time is up, or what it waited for has happened. The world can still be stepped.
    pub over: bool,
    /// The one team with living agents, once all armies have been spawned on more than one.
    pub winner: Option<usize>,
}

impl Simulation {
    fn scenario(&self) -> Result<(&Scenario, &Progress)> {
        self.setting
            .content
            .scenario
            .as_ref()
            .zip(self.state.globals.scenario.as_ref())
            .ok_or_else(|| error!(NotFound, "this world plays no scenario"))
    }

    pub fn army(&self, name: &str) -> Result<TicketId> {
        let (scenario, progress) = self.scenario()?;
        let index = find("army", name, scenario.armies.iter().map(|army| &army.name))?;
        progress.tickets[index].ok_or_else(|| error!(NotFound, "army {name:?} has not been spawned yet"))
    }

    pub fn scenario_status(&self) -> Result<ScenarioStatus> {
        let (scenario, progress) = self.scenario()?;
        let spawned =
            progress.tickets.iter().all(|ticket| ticket.is_some_and(|ticket| self.state.tickets.is_idle(ticket)));
        let teams = self
            .state
            .crowd
            .agents
            .vitals
            .iter()
            .filter(|vitals| vitals.is_standing())
            .fold(0, |teams, vitals| teams | vitals.team_bit());
        let done = match scenario.until {
            Some(Until::OneSideLeft) => self
                .state
                .crowd
                .hostile
                .iter()
                .enumerate()
                .all(|(team, enemies)| teams >> team & 1 == 0 || enemies & teams == 0),
            Some(Until::OrdersDone) => {
                progress.tasks.iter().all(|task| task.is_some_and(|task| !self.state.tasks.contains(task)))
            }
            None => false,
        };
        let contested = scenario.armies.iter().any(|army| army.team != scenario.armies[0].team);
        let winner = (spawned && contested && teams.is_power_of_two()).then_some(teams.trailing_zeros() as usize);
        Ok(ScenarioStatus { over: self.state.tick >= scenario.ticks || (spawned && done), winner })
    }

    /// Asks for the armies that are due, and tells `opened` of their tickets.
    pub fn request_armies(&mut self, opened: impl Fn(&Pool<String, Placement>, TicketId)) {
        let Some((scenario, progress)) =
            self.setting.content.scenario.as_ref().zip(self.state.globals.scenario.as_mut())
        else {
            return;
        };
        let pool = &mut self.state.tickets;
        for (army, ticket) in scenario
            .armies
            .iter()
            .zip(&mut progress.tickets)
            .filter(|(army, ticket)| ticket.is_none() && army.tick <= self.state.tick)
        {
            let (Ok(id), prefab) =
                (pool.create(army.prefab.clone(), true), &self.setting.content.prefabs[&army.prefab])
            else {
                continue;
            };
            let size = prefab.prototypes.len();
            // Members that refer to each other need a fresh reference map, and so a request, for each copy.
            let linked = prefab.members.iter().any(|member| !member.references.is_empty());
            for positions in army.positions.chunks(if linked { size } else { usize::MAX }) {
                let placement = Placement {
                    yaw: army.yaw,
                    ..Placement::each(
                        positions.iter().map(|point| [point.x, army.height, point.y]).collect(),
                        army.team,
                    )
                };
                let indices = (0..positions.len()).map(|index| (index % size) as u32).collect();
                pool.enqueue(
                    id,
                    Some(Request::SpawnIndices { indices, fresh_map: true, placement }),
                    Priority::Regular,
                );
            }
            opened(pool, id);
            *ticket = Some(id);
        }
    }

    pub(super) fn give_scenario_orders(&mut self) {
        for index in 0..self.scenario().map_or(0, |(scenario, _)| scenario.orders.len()) {
            if let Some(command) = self.due_order(index) {
                let task = match self.carry_out(0, command) {
                    Ok(Done::Reply(Reply::Task(task))) => task,
                    _ => TaskId::NONE,
                };
                if let Some(progress) = &mut self.state.globals.scenario {
                    progress.tasks[index] = Some(task);
                }
            }
        }
    }

    fn due_order(&self, index: usize) -> Option<Command> {
        let (scenario, progress) = self.scenario().ok()?;
        let (order, given) = (&scenario.orders[index], progress.tasks[index]);
        // A repeated order waits for a whole second, so one that keeps failing is not given again at every tick.
        let again = |task| {
            order.repeat
                && !self.state.tasks.contains(task)
                && self.state.tick.is_multiple_of(self.setting.content.tick_rate.into())
        };
        if order.tick > self.state.tick || !given.is_none_or(again) {
            return None;
        }
        let living = |army: usize| {
            let ticket = progress.tickets[army].filter(|&ticket| self.state.tickets.is_idle(ticket))?;
            Some(
                self.state
                    .tickets
                    .entities(ticket)
                    .into_iter()
                    .flatten()
                    .filter_map(|agent| Some((agent, self.state.crowd.agents.locate(agent)?))),
            )
        };
        let members: Vec<(EntityId, Vec2)> = living(order.army)?.collect();
        if given.is_some() && members.is_empty() {
            return None;
        }
        let agents = members.iter().map(|member| member.0).collect();
        let options = TaskOptions { template: order.template.clone(), queued: order.queued, ..TaskOptions::default() };
        let raise = |point: Vec2| [point.x, order.height.unwrap_or(0.0), point.y];
        // An order that is relative to where its agents are keeps each at its own height.
        let each = |to: &dyn Fn(Vec2) -> Vec2| {
            let point = |&(agent, position): &(EntityId, Vec2)| {
                let (place, own_height) =
                    (math::confine(to(position)), self.state.crowd.agents.bodies[agent.slot()].height);
                [place.x, order.height.unwrap_or(own_height), place.y]
            };
            members.iter().map(point).collect()
        };
        let first_of = |armies: &[usize]| Some(armies.iter().find_map(|&army| living(army)?.next())?.0);
        Some(match order.goal {
            Goal::To(point) => Command::MoveTo { agents, points: vec![raise(point)], options },
            Goal::By(offset) => Command::MoveTo { agents, points: each(&|position| position + offset), options },
            Goal::Through(point) => {
                Command::MoveTo { agents, points: each(&|position| point * 2.0 - position), options }
            }
            Goal::Chase(ref armies) => Command::Chase { agents, target: first_of(armies)?, options },
            Goal::Guard(ref armies) => {
                Command::Guard { agents, ward: first_of(armies)?, distance: GUARD_DISTANCE, options }
            }
            Goal::Hold => Command::Hold { agents, options },
            Goal::Patrol(ref points) => {
                Command::Patrol { agents, points: points.iter().copied().map(raise).collect(), options }
            }
            Goal::Form { point, yaw, shape, width, stay } => Command::FormUp {
                agents,
                point: raise(point),
                yaw,
                shape,
                width,
                spacing: 0.0,
                slots: Vec::new(),
                stay,
                options,
            },
        })
    }
}
