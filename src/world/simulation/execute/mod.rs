//! Carries commands out. Each checks all that it is given before it changes anything.

mod animation;
mod bodies;
mod combat;
mod game;
mod ground;
mod orders;
mod players;
mod trees;

use super::Simulation;
use crate::error::{bail, ensure};
use crate::ground::{Cell, Edit};
use crate::math;
use crate::task::Task;
use crate::task::{Aim, Drill};
use crate::{Command, EntityId, ErrorKind, Reply, Result, Selection};
use orders::{formation, goal_of};

/// What a command came to.
pub(crate) enum Done {
    Reply(Reply),
    Spawned(Vec<EntityId>),
    /// The slots of agents that were put somewhere else.
    Placed(Vec<usize>),
}

impl Simulation {
    /// Requests to tickets do not come this way: any thread may make them, so they are handed straight to the pool.
    pub fn execute(&mut self, player: u32, command: Command) -> Result<Done> {
        let places_agents = matches!(command, Command::Spawn { .. } | Command::Remove(_));
        let done = self.carry_out(player, command)?;
        self.settle();
        if places_agents {
            self.update_buildings();
        }
        self.scratch.casualties.reports.flush(
            &self.setting.content.names,
            &self.state.crowd.agents,
            &mut self.state.pending,
        );
        Ok(done)
    }

    /// Every variant is named here, so a new command does not compile until it is carried out.
    pub(super) fn carry_out(&mut self, player: u32, command: Command) -> Result<Done> {
        let made = |reply: Reply| Ok(Done::Reply(reply));
        match command {
            Command::CreateTicket { prefab } => return made(Reply::Ticket(self.create_ticket(prefab, true)?)),
            Command::Spawn { prefab, count, placement } => {
                return self.spawn_now(prefab, count as usize, placement).map(Done::Spawned);
            }
            Command::AddObstacle(obstacle) => return made(Reply::Obstacle(self.add_obstacle(obstacle.into())?)),
            Command::PlaceObstacle { shape, bottom, top, lets_through } => {
                return made(Reply::Obstacle(self.place_obstacle(shape, [bottom, top], lets_through)?));
            }
            Command::SetPositions { agents, positions, yaws } => {
                return self.set_positions(&agents, &positions, &yaws).map(Done::Placed);
            }

            Command::Chase { agents, target, options } => {
                return self.give_order(&agents, &options, |_, _| Ok(Aim::Target(target).into()));
            }
            Command::MoveTo { agents, points, options } => {
                return self.give_order(&agents, &options, |_, _| goal_of(&points));
            }
            Command::Hold { agents, options } => {
                return self.give_order(&agents, &options, |_, _| Ok(Aim::Hold.into()));
            }
            Command::Halt { agents, options } => {
                return self.give_order(&agents, &options, |_, _| Ok(Aim::Halt.into()));
            }
            Command::Patrol { agents, points, options } => {
                return self.give_order(&agents, &options, |own, agents| Ok(own.patrol(agents, points)));
            }
            Command::Guard { agents, ward, distance, options } => {
                return self.give_order(&agents, &options, |_, _| Ok(Aim::Guard(ward, distance).into()));
            }
            Command::Claim { agents, place, owner, options } => {
                self.setting.content.rulebook.find_place(&place)?;
                return self.give_order(&agents, &options, |_, _| Ok(Aim::Place(place, owner).into()));
            }
            Command::Attack { agents, target, attack, once, options } => {
                let goal = Aim::Target(target).into();
                return self.give_order(&agents, &options, |own, agents| own.armed(goal, agents, attack, once));
            }
            Command::Bombard { agents, points, attack, once, options } => {
                let goal = goal_of(&points)?;
                return self.give_order(&agents, &options, |own, agents| own.armed(goal, agents, attack, once));
            }
            Command::FormUp { agents, point, yaw, shape, width, spacing, slots, stay, options } => {
                math::check_point("a slot", slots.as_flattened())?;
                let slots = slots.into_iter().map(math::flat).collect();
                let drill = Drill { shape, point, yaw, width, spacing, slots, stay };
                return self.give_order(&agents, &options, |_, agents| Ok(formation(drill, agents)));
            }
            Command::RebuildTask(record) => {
                let task = Task::rebuild(&record)?;
                self.check_task_room(task.size())?;
                return made(Reply::Task(self.state.tasks.reinstate(task)?));
            }

            Command::ActivateTask(task) => {
                self.with_tasks(|tasks, crowd, events| tasks.activate(task, crowd, events))?
            }
            Command::CancelTask(task) => self.with_tasks(|tasks, crowd, events| tasks.cancel(task, crowd, events))?,
            Command::TerminateTask { task, report_end } => {
                self.state.tasks.terminate(task, report_end.then_some(&mut self.state.pending))?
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
            Command::Shove { agents, velocities } => self.shove(&agents, &velocities)?,
            Command::Remove(agents) => self.remove(&agents)?,
            Command::SetFlag { agents, flag, on } => self.set_flag(&agents, flag, on)?,
            Command::SetTeam { agents, team } => self.set_team(&agents, team)?,
            Command::SetVariable { agents, name, value } => self.set_variables(&agents, &name, &[value])?,
            Command::SetVariables { agents, name, values } => self.set_variables(&agents, &name, &values)?,
            Command::SetWorldVariable { name, value } => {
                let variable = self.setting.content.variables.find(&name)?;
                variable.set(&mut self.state.globals.variables, value.checked(&name, variable.value_type)?);
            }
            Command::SendEvent { agents, name } => self.send_event(&agents, &name)?,
            Command::FinishHostTask { agents, tokens, success } => self.finish_host_tasks(&agents, &tokens, success)?,
            Command::Play { agents, layer, state, crossfade, offset } => {
                self.play(&agents, layer as usize, &state, crossfade, offset)?
            }
            Command::SetParameter { agents, name, value } => self.set_parameter(&agents, &name, value)?,
            Command::SetLayerWeight { agents, layer, weight } => {
                self.set_layer_weight(&agents, layer as usize, weight)?
            }
            Command::PaintGround { shape, floor, kind } => {
                self.edit_with_kind(&kind, |cell| Edit::Paint { shape, floor, cell, height: 0.0 })?
            }
            Command::BuildWall { shape, floor, height } => {
                self.edit_ground(Edit::Paint { shape, floor, cell: Cell::WALL, height }, None)?
            }
            Command::LevelGround { shape, height, rim } => {
                self.edit_ground(Edit::Level { shape, height, rim }, None)?
            }
            Command::RaiseGround { shape, metres, rim } => {
                self.edit_ground(Edit::Raise { shape, metres, rim }, None)?
            }
            Command::AddFloor { shape, back, front, solid, kind } => {
                self.add_floor(shape, [back, front], solid, &kind)?
            }
            Command::RemoveFloors { shape, low, high } => {
                self.edit_ground(Edit::RemoveFloors { shape, low, high }, None)?
            }
            Command::AddLink { link } => self.add_link(link)?,
            Command::RemoveLinks { name } => self.remove_links(&name)?,
            Command::SetLinks { name, open } => self.set_links(&name, open)?,
            Command::FinishLinks(agents) => self.finish_links(&agents)?,
            Command::LeavePlaces(agents) => {
                self.slots(&agents)?.into_iter().for_each(|slot| self.state.crowd.let_go_of_place(slot))
            }
            Command::RemoveObstacle(id) => self.remove_obstacle(id)?,
            Command::SetHostile { team, other, hostile } => self.set_hostile(team as usize, other as usize, hostile)?,
            Command::TiePlayer { player, teams } => self.tie_player(player, teams)?,
            Command::AllowPlayer { player, rights } => self.allow_player(player, rights)?,
            Command::SetBudgets { spawn, route } => {
                self.state.globals.spawn_budget = spawn;
                self.state.globals.route_budget = route;
            }
            Command::Custom { tag, agents, bytes } => self.deliver_custom(player, tag, &agents, &bytes)?,
            Command::SetGameState { name, bytes } => self.set_game_state(name, bytes)?,
            Command::SetAgentState { agents, name, size, bytes } => {
                self.set_agent_state(&agents, &name, size as usize, &bytes)?
            }
            Command::ApplyEffect { agents, effect, source } => self.apply_effect(&agents, &effect, source)?,
            Command::RemoveEffect { agents, effect } => self.remove_effect(&agents, &effect)?,
            Command::SetStat { agents, stat, values } => self.set_stat(&agents, &stat, &values)?,
            Command::ModifyStat { agents, stat, add, scale } => {
                self.modify_stat(&agents, self.modifier(&stat, add, scale)?)?
            }
            Command::ModifyTeamStat { teams, unit, stat, add, scale } => {
                self.modify_team_stat(teams, &unit, self.modifier(&stat, add, scale)?)?
            }
            Command::SetAllied { team, other, allied } => self.set_allied(team as usize, other as usize, allied)?,
            Command::AddZones { zone, points, team, source } => {
                self.add_zones(&zone, &points, self.source(source, team)?)?
            }
            Command::RemoveZones { zone, points, radius } => self.remove_zones(&zone, &points, radius)?,
            Command::Fire { unit, attack, muzzles, aims, team, source } => {
                self.fire(&unit, &attack, &muzzles, &aims, self.source(source, team)?)?
            }
            Command::Toss { agents, velocities } => self.throw(&agents, &velocities)?,
            Command::Request { .. } | Command::CloseTicket(_) => bail!(Internal, "a request did not go to its ticket"),
        }
        made(Reply::None)
    }

    fn resolve(&self, agents: &Selection) -> Result<Vec<EntityId>> {
        agents.resolve(&self.state.tickets)
    }

    /// The slots of those that exist.
    fn slots(&self, agents: &Selection) -> Result<Vec<usize>> {
        Ok(self.resolve(agents)?.into_iter().filter_map(|agent| self.state.crowd.agents.slot(agent)).collect())
    }

    /// The slot of each that exists, with its own value or the one for all.
    fn pair<T: Copy>(&self, agents: &Selection, what: &str, values: &[T]) -> Result<Vec<(usize, T)>> {
        let agents = self.resolve(agents)?;
        let (count, given) = (agents.len(), values.len());
        ensure!(given == 1 || given == count, Argument, "{count} agents need 1 or {count} {what}, not {given}");
        let pairs = agents.into_iter().zip(values.iter().cycle());
        Ok(pairs.filter_map(|(agent, &value)| Some((self.state.crowd.agents.slot(agent)?, value))).collect())
    }

    fn unit_of(&self, slot: usize) -> usize {
        self.state.crowd.agents.vitals[slot].unit.into()
    }

    /// Finds something for each unit type among `slots`. Some may lack it, but not all.
    fn by_unit<T>(
        &self,
        slots: impl Iterator<Item = usize>,
        find: impl Fn(usize) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let mut used = vec![false; self.setting.content.units.len()];
        slots.for_each(|slot| used[self.unit_of(slot)] = true);
        let mut found = Vec::new();
        let mut lack = None;
        for (unit, used) in used.into_iter().enumerate() {
            found.push(match used.then(|| find(unit)).transpose() {
                Ok(value) => value,
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    lack.get_or_insert(error);
                    None
                }
                Err(error) => return Err(error),
            });
        }
        match lack {
            Some(error) if found.iter().all(Option::is_none) => Err(error),
            _ => Ok(found),
        }
    }
}
