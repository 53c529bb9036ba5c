//! Carries commands out. Each checks all that it is given before it changes anything.

use super::{AgentFlag, Command, Reply, Selection, World, context};
use crate::crowd::{Playback, Vitals, combat};
use crate::error::{bail, ensure, error, item, unknown};
use crate::machine::Machine;
use crate::nav::{Obstacle, ObstacleId, Shape};
use crate::task::{Aim, Task};
use crate::{EntityId, Result, Value, float_env, math};
use std::sync::Arc;

impl World {
    /// Carries a command out now, between two ticks. Its events come with those of the next step.
    pub fn execute(&mut self, command: Command) -> Result<Reply> {
        let rebuilding = match &command {
            Command::TerminateTask { .. } | Command::RebuildTask(_) | Command::SetTaskCounter(_) => true,
            Command::ActivateTask(task) => self.state.tasks.get(*task).is_ok_and(Task::is_rebuilt),
            _ => false,
        };
        if !(rebuilding && self.resyncing) {
            self.check_direct()?;
        }
        float_env::standard(|| self.apply(command))
    }

    pub(super) fn check_direct(&self) -> Result<()> {
        ensure!(
            !self.resyncing,
            Refused,
            "the world is rebuilding its tasks, and takes nothing new until the resync ends"
        );
        ensure!(!self.lockstep, Refused, "in a lockstep session, a world changes only through submitted commands");
        Ok(())
    }

    /// The one way in, for direct, queued and replayed commands alike.
    pub(super) fn apply(&mut self, command: Command) -> Result<Reply> {
        // Requests are journalled when they reach the state, in the order that they have there.
        let journalled = (self.recorder.is_some()
            && !matches!(command, Command::Request { .. } | Command::CloseTicket(_)))
        .then(|| command.clone());
        let reply = self.dispatch(command)?;
        self.stop_the_killed();
        self.scratch.reports.flush(&self.content.names, &mut self.state.pending);
        self.touch();
        journalled.into_iter().for_each(|command| self.journal(|| command));
        Ok(reply)
    }

    fn dispatch(&mut self, command: Command) -> Result<Reply> {
        match command {
            Command::CreateTicket { prefab } => return self.open_ticket(&prefab, true).map(Reply::Ticket),
            Command::Request { ticket, request, priority } => {
                return self.submit_request(ticket, Some(request), priority);
            }
            Command::CloseTicket(ticket) => _ = self.submit_request(ticket, None, Default::default())?,
            Command::Chase { agents, target, options } => {
                return self.create_task(&agents.resolve(self)?, Aim::Target(target), &options).map(Reply::Task);
            }
            Command::MoveTo { agents, points, options } => {
                math::check_point("a destination", points.as_flattened())?;
                let aim = Aim::Points(points.into_iter().map(math::flat).collect());
                return self.create_task(&agents.resolve(self)?, aim, &options).map(Reply::Task);
            }
            Command::ActivateTask(task) => {
                self.with_tasks(|tasks, crowd, events| tasks.activate(task, crowd, events))?
            }
            Command::CancelTask(task) => self.with_tasks(|tasks, crowd, events| tasks.cancel(task, crowd, events))?,
            Command::TerminateTask { task, report_end } => {
                self.with_tasks(|tasks, _, events| tasks.terminate(task, report_end.then_some(events)))?
            }
            Command::RebuildTask(record) => {
                return self.state.tasks.reinstate(Task::rebuild(&record)?).map(Reply::Task);
            }
            Command::SetTaskCounter(counter) => self.state.tasks.counter = counter,
            Command::Damage { agents, amounts, source } => {
                self.change_health(&agents, &amounts, source, |_, amount| -amount)?
            }
            Command::Heal { agents, amounts, source } => {
                self.change_health(&agents, &amounts, source, |_, amount| amount)?
            }
            Command::SetHealth { agents, health } => {
                self.change_health(&agents, &health, EntityId::NONE, |now, wanted| wanted - now)?
            }
            Command::Shove { agents, velocities } => {
                math::check_point("a velocity", velocities.as_flattened())?;
                for (slot, velocity) in self.pair(&agents, "velocities", &velocities)? {
                    combat::shove(&mut self.state.agents, slot, math::flat(velocity));
                }
            }
            Command::Remove(agents) => {
                for agent in agents.resolve(self)? {
                    self.state.agents.slot(agent).into_iter().for_each(|_| self.remove(agent));
                }
            }
            Command::SetPositions { agents, positions, yaws } => self.set_positions(&agents, &positions, &yaws)?,
            Command::SetFlag { agents, flag, on } => {
                let (bit, set) = match flag {
                    AgentFlag::Active => (Vitals::INACTIVE, !on),
                    AgentFlag::HostMoved => (Vitals::HOST_MOVED, on),
                    AgentFlag::CanTarget => (Vitals::NO_TARGETING, !on),
                };
                for slot in self.slots(&agents)? {
                    let (vitals, body) = (&mut self.state.agents.vitals[slot], &mut self.state.agents.bodies[slot]);
                    body.height = body.point(vitals, self.terrain.as_deref()).y;
                    vitals.flags = vitals.flags & !bit | if set { bit } else { 0 };
                    if vitals.has(Vitals::INACTIVE) {
                        (body.velocity, body.speed) = Default::default();
                    }
                }
            }
            Command::SetTeam { agents, team } => {
                item("team", &self.content.teams, team as usize)?;
                self.slots(&agents)?.into_iter().for_each(|slot| self.state.agents.vitals[slot].team = team as u8);
            }
            Command::SetVariable { agents, name, value } => self.set_variable(&agents, &name, value)?,
            Command::SetWorldVariable { name, value } => {
                let variable = self.content.variables.find(&name)?;
                variable.set(&mut self.state.globals.variables, value.checked(&name, variable.value_type)?);
            }
            Command::SendEvent { agents, name } => {
                let names = &self.content.names;
                let event = names
                    .iter()
                    .position(|known| known.as_str() == name)
                    .ok_or_else(|| unknown("event", &name, &names[1..]))?;
                for slot in self.slots(&agents)? {
                    if let Some(brain) = &self.content.brains[usize::from(self.state.agents.vitals[slot].unit)] {
                        brain.tree.deliver(&mut self.state.minds.minds[slot], Some(event as u16));
                    }
                }
            }
            Command::FinishHostTask { agents, tokens, success } => {
                for (slot, token) in self.pair(&agents, "tokens", &tokens)? {
                    let minds = &mut self.state.minds;
                    if let Some(brain) = &self.content.brains[usize::from(self.state.agents.vitals[slot].unit)] {
                        brain.tree.finish_host_task(
                            &minds.minds[slot],
                            (minds.masks.row_mut(slot), minds.memory.row(slot)),
                            token,
                            success,
                        );
                    }
                }
            }
            Command::Play { agents, layer, state, crossfade, offset } => {
                let layer = layer as usize;
                let find = |machine: &Machine| {
                    machine
                        .find_state(layer, &state)
                        .and_then(|state| machine.check_play(layer, state, crossfade, offset).map(|()| state))
                };
                self.change_machines(&agents, find, |machine, state, playback, slot| {
                    playback.change(slot, layer, |stack, parameters| {
                        machine.play(layer, stack, parameters, state, crossfade, offset)
                    })
                })?;
            }
            Command::SetParameter { agents, name, value } => {
                let find = |machine: &Machine| {
                    machine.find_parameter(&name).and_then(|index| Ok((index, machine.parameter_word(index, value)?)))
                };
                self.change_machines(&agents, find, |_, (index, word), playback, slot| {
                    playback.parameters.row_mut(slot)[index] = word
                })?;
            }
            Command::SetLayerWeight { agents, layer, weight } => {
                math::check_range("a layer's weight", weight, 0.0, 1.0)?;
                self.change_machines(
                    &agents,
                    |machine| machine.layer(layer as usize).map(drop),
                    |_, (), playback, slot| playback.stacks.row_mut(slot)[layer as usize].base.weight = weight,
                )?;
            }
            Command::AddObstacle(obstacle) => return self.add_obstacle(obstacle).map(Reply::Obstacle),
            Command::RemoveObstacle(id) => {
                let obstacle = self
                    .state
                    .globals
                    .obstacles
                    .remove(&id)
                    .ok_or_else(|| error!(NotFound, "obstacle {} does not exist", id.0))?;
                self.reshape(&obstacle.shape);
                self.state.fields.outdate();
            }
            Command::SetHostile { team, other, hostile } => {
                [team, other]
                    .into_iter()
                    .try_for_each(|team| item("team", &self.content.teams, team as usize).map(drop))?;
                self.state.hostile[team as usize] =
                    self.state.hostile[team as usize] & !(1 << other) | u32::from(hostile) << other;
                self.activity.stir_all();
            }
            Command::TiePlayer { player, teams } => {
                super::queue::check_player(player)?;
                self.state.globals.players.remove(&player);
                self.state.globals.players.extend(teams.map(|teams| (player, teams)));
            }
            Command::SetBudgets { spawn, route } => {
                (self.state.globals.spawn_budget, self.state.globals.route_budget) = (spawn, route)
            }
        }
        Ok(Reply::None)
    }

    /// The slot of an agent that exists, and that a command is about to change.
    fn disturb(&self, agent: EntityId) -> Option<usize> {
        self.state.agents.slot(agent).inspect(|&slot| self.activity.stir(slot))
    }

    /// The slots of those that exist.
    fn slots(&self, agents: &Selection) -> Result<Vec<usize>> {
        Ok(agents.resolve(self)?.into_iter().filter_map(|agent| self.disturb(agent)).collect())
    }

    /// The slot of each that exists, with its own value or the one for all.
    fn pair<T: Copy>(&self, agents: &Selection, what: &str, values: &[T]) -> Result<Vec<(usize, T)>> {
        let agents = agents.resolve(self)?;
        ensure!(
            values.len() == 1 || values.len() == agents.len(),
            Argument,
            "{} agents need 1 or {0} {what}, not {}",
            agents.len(),
            values.len()
        );
        Ok(agents
            .into_iter()
            .zip(values.iter().cycle())
            .filter_map(|(agent, &value)| Some((self.disturb(agent)?, value)))
            .collect())
    }

    /// `change` gives the gain from an agent's health and its value.
    fn change_health(
        &mut self,
        agents: &Selection,
        values: &[f32],
        source: EntityId,
        change: impl Fn(f32, f32) -> f32,
    ) -> Result<()> {
        values.iter().try_for_each(|&value| math::check_range("an amount of health", value, 0.0, f32::MAX))?;
        for (slot, value) in self.pair(agents, "amounts", values)? {
            let (cx, agents) = (&context!(self), &mut self.state.agents);
            match change(agents.vitals[slot].health, value) {
                _ if agents.vitals[slot].has(Vitals::DYING) => {}
                gain if gain >= 0.0 => combat::heal(cx, agents, slot, gain, source, &mut self.scratch.reports),
                gain => self
                    .scratch
                    .killed
                    .extend(combat::hurt(cx, agents, slot, -gain, source, &mut self.scratch.reports).then_some(slot)),
            }
        }
        Ok(())
    }

    fn set_positions(&mut self, agents: &Selection, positions: &[[f32; 3]], yaws: &[f32]) -> Result<()> {
        math::check_point("a position", positions.as_flattened()).and(math::check_finite("a yaw", yaws))?;
        let turns = if yaws.is_empty() { Vec::new() } else { self.pair(agents, "yaws", yaws)? };
        let moves = self.pair(agents, "positions", positions)?;
        for &(slot, point) in &moves {
            let (cx, agents) = (context!(self), &mut self.state.agents);
            let (unit, body, position) = (cx.unit(&agents.vitals[slot]), &mut agents.bodies[slot], math::flat(point));
            if agents.vitals[slot].has(Vitals::HOST_MOVED) {
                body.facing = (position - body.position).try_normalize().unwrap_or(body.facing);
                body.travelled += position.distance(body.position);
                body.position = position;
            } else {
                body.position =
                    cx.terrain.map_or(position, |terrain| terrain.spawn_place(unit.footprint, position, unit.radius));
                agents.routes.row_mut(slot).fill(Default::default());
            }
            (body.height, body.travelled) = (point[1], math::min(body.travelled, 1e3));
        }
        turns.into_iter().for_each(|(slot, yaw)| self.state.agents.bodies[slot].facing = math::heading(yaw));
        moves.into_iter().for_each(|(slot, _)| self.drawing.teleport(&self.state.agents, slot));
        Ok(())
    }

    /// Resolves something once for each unit type among `slots`. It must resolve for at least one, unless there are none.
    fn by_unit<T: Copy>(&self, slots: &[usize], resolve: impl Fn(usize) -> Result<T>) -> Result<Vec<(usize, T)>> {
        let mut resolved = vec![None; self.content.units.len()];
        let mut found = Vec::new();
        for &slot in slots {
            let unit = usize::from(self.state.agents.vitals[slot].unit);
            match resolved[unit].get_or_insert_with(|| resolve(unit)) {
                Ok(value) => found.push((slot, *value)),
                Err(error) if error.kind() != crate::ErrorKind::NotFound => return Err(error.clone()),
                Err(_) => {}
            }
        }
        resolved.into_iter().flatten().find_map(Result::err).filter(|_| found.is_empty()).map_or(Ok(found), Err)
    }

    fn set_variable(&mut self, agents: &Selection, name: &str, value: Value) -> Result<()> {
        let resolve = |unit| {
            self.find_variable(unit, name)
                .and_then(|variable| Ok((variable, value.checked(name, variable.value_type)?)))
        };
        for (slot, (variable, value)) in self.by_unit(&self.slots(agents)?, resolve)? {
            variable.set(self.state.agents.variables.row_mut(slot), value);
        }
        Ok(())
    }

    fn change_machines<T: Copy>(
        &mut self,
        agents: &Selection,
        find: impl Fn(&Machine) -> Result<T>,
        change: impl Fn(&Machine, T, &mut Playback, usize),
    ) -> Result<()> {
        for (slot, found) in self.by_unit(&self.slots(agents)?, |unit| find(self.content.unit_machine(unit)?))? {
            let (machine, playback) =
                (self.content.unit_machine(self.state.agents.vitals[slot].unit.into())?, &mut self.state.playback);
            change(machine, found, playback, slot);
        }
        Ok(())
    }

    fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId> {
        obstacle.shape.check()?;
        ensure!(
            self.terrain.is_some(),
            Refused,
            "an obstacle needs ground to stand on, and this world is an open plain"
        );
        let Some(id) = self.state.globals.last_obstacle.checked_add(1) else {
            bail!(Limit, "all obstacle ids have been used")
        };
        self.state.globals.last_obstacle = id;
        self.state.globals.obstacles.insert(ObstacleId(id), obstacle);
        self.reshape(&obstacle.shape);
        self.state.fields.outdate();
        Ok(ObstacleId(id))
    }

    /// Brings the terrain up to date with the obstacles, within one shape.
    pub(super) fn reshape(&mut self, changed: &Shape) {
        self.activity.stir_all();
        if let Some(terrain) = &mut self.terrain {
            Arc::make_mut(terrain).refresh(changed, self.state.globals.obstacles.values());
        }
    }
}
