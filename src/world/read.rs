//! What a host can ask of a world. The answers are the same on every peer, but for those about drawing.

use super::drawing::View;
use super::{Camera, Checksums, DrawList, DrawRecord, Projectile, ScenarioStatus, Space, TransformLayout, World};
use crate::agents::{Agents, FightFlags, IntentFlags, VitalFlags};
use crate::anim::{Constraint, PosePlan};
use crate::behaviour::tree::TreeStatus;
use crate::error::{ensure, item};
use crate::machine::{BakedClips, LayerStatus};
use crate::spatial::{Area, Filter, RayHit};
use crate::task::{DebugLine, Task, TaskId, TaskStatus};
use crate::ticket::{TicketId, TicketStatus};
use crate::{Content, EntityId, Result, Value, float_env, math};
use std::sync::Arc;

/// An agent as it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct AgentInfo {
    pub id: EntityId,
    pub unit: usize,
    pub team: usize,
    pub position: [f32; 3],
    /// Radians about +Y. 0 faces +Z.
    pub yaw: f32,
    /// For an agent that the host moves, the velocity that it wants: toward its goal, round others and clear of walls.
    pub velocity: [f32; 3],
    pub health: f32,
    pub target: EntityId,
    /// The task that holds it.
    pub task: Option<TaskId>,
    /// The ticket that owns it, unless it was claimed.
    pub ticket: Option<TicketId>,
    pub dying: bool,
    pub active: bool,
    pub host_moved: bool,
    pub asleep: bool,
    /// It is attacking its target, or close enough to.
    pub in_range: bool,
}

/// The world as a whole.
impl World {
    /// The content that it runs.
    pub fn content(&self) -> &Arc<Content> {
        &self.simulation.setting.content
    }

    /// The ticks that it has completed, which is also the number of the next one. The rules window counts its own tick.
    pub fn tick(&self) -> u64 {
        self.simulation.state.tick
    }

    /// The seed of its random numbers.
    pub fn seed(&self) -> u64 {
        self.simulation.state.seed
    }

    /// Random bits for the game's own rules. They follow from the seed, the tick and `key`, and from nothing else.
    pub fn random(&self, key: u64) -> u64 {
        math::mix(math::mix(!self.seed(), self.tick()), key)
    }

    /// The threads that work on a tick.
    pub fn threads(&self) -> usize {
        self.simulation.setting.workers.threads()
    }

    /// The heap memory that it holds, apart from its content.
    pub fn memory(&self) -> usize {
        self.simulation.bytes() + self.drawing.bytes() + self.stepper.bytes()
    }

    /// The bytes that count toward its memory limit. Unlike [`World::memory`], they are the same on every peer.
    pub fn counted_memory(&self) -> usize {
        self.simulation.state.counted_bytes(self.content())
    }

    /// A checksum of all that affects the future. It is the same on every machine.
    pub fn checksum(&self) -> u64 {
        self.checksums().total()
    }

    /// A checksum of each part.
    pub fn checksums(&self) -> Checksums {
        self.simulation.state.checksums(&self.simulation.setting.workers)
    }

    /// A variable of the world.
    pub fn world_variable(&self, name: &str) -> Result<Value> {
        let variable = self.content().variables.find(name)?;
        Ok(variable.get(&self.simulation.state.globals.variables).typed(variable.value_type))
    }

    /// The bytes that the game keeps under a name. A name that it has not set has none.
    pub fn game_state(&self, name: &str) -> &[u8] {
        self.simulation.state.game.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The ticket of one of the scenario's armies, once that has been spawned.
    pub fn army(&self, name: &str) -> Result<TicketId> {
        self.simulation.army(name)
    }

    /// How the scenario stands.
    pub fn scenario_status(&self) -> Result<ScenarioStatus> {
        self.simulation.scenario_status()
    }
}

/// Agents.
impl World {
    fn columns(&self) -> &Agents {
        &self.simulation.state.crowd.agents
    }

    /// The slot of an agent, and its unit type.
    fn find(&self, agent: EntityId) -> Result<(usize, usize)> {
        let slot = self.columns().find(agent)?;
        Ok((slot, self.columns().vitals[slot].unit.into()))
    }

    /// Whether an agent exists, dying or not.
    pub fn contains(&self, agent: EntityId) -> bool {
        self.columns().slot(agent).is_some()
    }

    /// Every agent, in slot order.
    pub fn agents(&self) -> impl Iterator<Item = EntityId> {
        self.columns().present().map(|(slot, vitals)| vitals.id(slot))
    }

    /// For each team, how many of its agents are not dying.
    pub fn living(&self) -> Vec<usize> {
        let mut counts = vec![0; self.content().teams.len()];
        for (_, vitals) in self.columns().present() {
            counts[usize::from(vitals.team)] += usize::from(!vitals.has(VitalFlags::DYING));
        }
        counts
    }

    /// An agent as it stands.
    pub fn agent(&self, id: EntityId) -> Result<AgentInfo> {
        let agents = self.columns();
        let slot = agents.find(id)?;
        let (vitals, body, fight, lock) =
            (&agents.vitals[slot], &agents.bodies[slot], &agents.fights[slot], agents.locks[slot]);
        let (position, yaw) = float_env::standard(|| (body.point().into(), math::yaw(body.facing)));
        Ok(AgentInfo {
            id,
            position,
            yaw,
            unit: vitals.unit.into(),
            team: vitals.team.into(),
            velocity: [body.velocity.x, 0.0, body.velocity.y],
            health: vitals.health,
            target: fight.target,
            task: [lock.move_to, lock.chase].into_iter().find(|&task| task != TaskId::NONE),
            ticket: self.simulation.state.tickets.owner(id),
            dying: vitals.has(VitalFlags::DYING),
            active: !vitals.has(VitalFlags::INACTIVE),
            host_moved: vitals.has(VitalFlags::HOST_MOVED),
            asleep: agents.intents[slot].has(IntentFlags::ASLEEP),
            in_range: fight.has(FightFlags::IN_RANGE),
        })
    }

    /// An agent's active states, their tasks' statuses, and its last transition.
    pub fn tree_status(&self, agent: EntityId) -> Result<TreeStatus<'_>> {
        let (slot, unit) = self.find(agent)?;
        let Some(own) = &self.content().trees[unit] else { return Ok(TreeStatus::default()) };
        Ok(own.tree.status(&self.columns().tree_states[slot], self.columns().masks.row(slot)))
    }

    /// What a layer of an agent's machine is playing.
    pub fn layer_status(&self, agent: EntityId, layer: usize) -> Result<LayerStatus<'_>> {
        let (slot, unit) = self.find(agent)?;
        self.content().unit_machine(unit)?.status(layer, || self.simulation.state.crowd.playback.stack(slot, layer))
    }

    /// A variable of an agent's tree.
    pub fn variable(&self, agent: EntityId, name: &str) -> Result<Value> {
        let (slot, unit) = self.find(agent)?;
        let variable = self.content().variable(unit, name)?;
        Ok(variable.get(self.columns().variables.row(slot)).typed(variable.value_type))
    }

    /// The bytes that the game keeps under a name for an agent. If it has set none, there are none.
    pub fn agent_state(&self, agent: EntityId, name: &str) -> Result<&[u8]> {
        let slot = self.columns().find(agent)?;
        Ok(self.simulation.state.crowd.game.get(name).map_or(&[], |column| column.rows.row_or_empty(slot)))
    }

    /// Writes `size` bytes of the game's own state for each agent, one after another. One that has none gets zeros.
    pub fn agent_states(&self, agents: &[EntityId], name: &str, size: usize, out: &mut [u8]) -> Result<()> {
        let column = self.simulation.state.crowd.game.get(name);
        if let Some(column) = column {
            ensure!(size == column.size, Argument, "{name:?} has {} bytes for each agent, not {size}", column.size);
        }
        let wanted = agents.len().saturating_mul(size);
        ensure!(
            out.len() >= wanted,
            Buffer,
            "{} states need {wanted} bytes, but the buffer has {}",
            agents.len(),
            out.len()
        );
        for &agent in agents {
            self.columns().find(agent)?;
        }
        out[..wanted].fill(0);
        if let Some(column) = column {
            for (agent, out) in agents.iter().zip(out.chunks_mut(size)) {
                let row = column.rows.row_or_empty(agent.slot());
                out[..row.len()].copy_from_slice(row);
            }
        }
        Ok(())
    }
}

/// Tickets and tasks.
impl World {
    /// How far a ticket has got.
    pub fn ticket_status(&self, id: TicketId) -> Result<TicketStatus> {
        self.simulation.state.tickets.status(id)
    }

    /// A ticket's agents, in the order in which they were spawned.
    pub fn ticket_agents(&self, id: TicketId) -> Result<impl Iterator<Item = EntityId>> {
        self.simulation.state.tickets.entities(id)
    }

    /// Every task, in the order of their ids.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = TaskId> {
        self.simulation.state.tasks.iter().map(Task::id)
    }

    /// A task as it stands.
    pub fn task_status(&self, id: TaskId) -> Result<TaskStatus<'_>> {
        Ok(self.simulation.state.tasks.get(id)?.status())
    }

    /// The agents that a task still tracks, in the order given.
    pub fn task_agents(&self, id: TaskId) -> Result<impl Iterator<Item = EntityId>> {
        Ok(self.simulation.state.tasks.get(id)?.tracked())
    }

    /// The orders that wait for an agent, the next first. Its present one is in [`AgentInfo::task`].
    pub fn queue(&self, agent: EntityId) -> Result<impl ExactSizeIterator<Item = TaskId>> {
        Ok(self.columns().queues.row(self.columns().find(agent)?).iter().map(|queued| queued.task))
    }

    /// A task's record, for [`Command::RebuildTask`](crate::Command::RebuildTask).
    pub fn capture_task(&self, id: TaskId) -> Result<Vec<u8>> {
        self.simulation.state.tasks.get(id)?.capture()
    }

    /// The task id that was handed out last.
    pub fn task_counter(&self) -> u32 {
        self.simulation.state.tasks.counter
    }

    /// Replaces `out` with the tasks' debug lines. `now` is the host's wall clock in seconds, from any start.
    ///
    /// A task's lines stop once its drawing duration has passed since the first call after its activation or restore.
    pub fn debug_lines(&mut self, now: f64, out: &mut Vec<DebugLine>) -> Result<()> {
        ensure!(now.is_finite(), Argument, "the time must be finite, not {now}");
        out.clear();
        let setting = &self.simulation.setting;
        let ground = setting.terrain.as_ref().map(|terrain| &terrain.ground);
        let lift = |point: glam::Vec2| [point.x, ground.map_or(0.0, |ground| ground.height_at(point.into())), point.y];
        self.simulation.state.tasks.debug_lines(now, lift, out);
        Ok(())
    }
}

/// Where agents are.
impl World {
    pub(super) fn check_filter(&self, filter: &Filter) -> Result<()> {
        if let Some(unit) = filter.unit {
            item("unit", &self.content().units, unit)?;
        }
        if let Some(team) = filter.seen_by {
            item("team", &self.content().teams, team)?;
        }
        Ok(())
    }

    /// Replaces `out` with the agents in an area, in slot order.
    pub fn select(&self, area: Area, filter: Filter, out: &mut Vec<EntityId>) -> Result<()> {
        area.check()?;
        self.check_filter(&filter)?;
        float_env::standard(|| self.simulation.state.crowd.select(&self.simulation.context(), area, &filter, out));
        Ok(())
    }

    /// Replaces `out` with the `most` agents that are nearest to a point, within `range` and the nearest first.
    ///
    /// Distances are to their edges, on the ground plane. Those that are equally near are in slot order.
    pub fn select_nearest(
        &self,
        centre: [f32; 3],
        range: f32,
        most: usize,
        filter: Filter,
        out: &mut Vec<EntityId>,
    ) -> Result<()> {
        Area::Circle { centre, radius: range }.check()?;
        self.check_filter(&filter)?;
        let crowd = &self.simulation.state.crowd;
        float_env::standard(|| crowd.select_nearest(&self.simulation.context(), centre, range, most, &filter, out));
        Ok(())
    }

    /// The first agent on the segment between two points. With `walls`, one behind a wall is not hit.
    pub fn raycast(&self, from: [f32; 3], to: [f32; 3], filter: Filter, walls: bool) -> Result<Option<RayHit>> {
        self.sweep_sphere(from, to, 0.0, filter, walls)
    }

    /// The first agent that a sphere touches on its way between two points, leaving out any that it starts in. The hit's
    /// point is where its centre then is. With `walls`, one behind a wall is not hit.
    pub fn sweep_sphere(
        &self,
        from: [f32; 3],
        to: [f32; 3],
        radius: f32,
        filter: Filter,
        walls: bool,
    ) -> Result<Option<RayHit>> {
        math::check_point("an end of the ray", [from, to].as_flattened())?;
        math::check_range("the radius", radius, 0.0, crate::limits::COORDINATE)?;
        self.check_filter(&filter)?;
        let (cx, crowd) = (&self.simulation.context(), &self.simulation.state.crowd);
        Ok(float_env::standard(|| crowd.sweep(cx, (from.into(), to.into()), radius, &filter, walls)))
    }

    /// Where an agent ends up that tries to move straight to a point, if walls and the agents that `filter` takes block it.
    /// It slides along them, and nothing changes. Move a host-moved player by this for the crowd to hold it up.
    pub fn slide(&self, agent: EntityId, to: [f32; 3], filter: Filter) -> Result<[f32; 3]> {
        math::check_point("the point", &to)?;
        self.check_filter(&filter)?;
        let (cx, crowd) = (&self.simulation.context(), &self.simulation.state.crowd);
        let slot = crowd.agents.find(agent)?;
        Ok(float_env::standard(|| crowd.slide(cx, slot, to.into(), &filter).into()))
    }
}

/// Drawing, at any moment between the last two ticks. An `alpha` of 0 is the start of the last tick, and 1 is now.
impl World {
    fn view(&self) -> View<'_> {
        self.drawing.view(&self.simulation)
    }

    /// Writes a transform for each agent, `stride` floats apart. What lies between them is left as it is.
    pub fn transforms(
        &self,
        agents: &[EntityId],
        alpha: f32,
        layout: TransformLayout,
        stride: usize,
        out: &mut [f32],
    ) -> Result<()> {
        self.view().transforms(agents, alpha, layout, stride, out)
    }

    /// Writes the exact pose of each agent, one after another. All must have the skeleton that `plan` was made for.
    pub fn poses(
        &self,
        agents: &[EntityId],
        alpha: f32,
        plan: &PosePlan,
        space: Space,
        constraints: &[Constraint],
        out: &mut [f32],
    ) -> Result<()> {
        self.view().poses(agents, alpha, plan, space, constraints, out)
    }

    /// Writes a record for each agent. All must be animated by the machine that `baked` was made from.
    pub fn draw_records(
        &self,
        baked: &BakedClips,
        agents: &[EntityId],
        alpha: f32,
        out: &mut [DrawRecord],
    ) -> Result<()> {
        self.view().draw_records(baked, agents, alpha, out)
    }

    /// Fills `list` with what `camera` sees. Agents whose machine has no bake among `bakes` are left out.
    pub fn update_draw_list(
        &self,
        list: &mut DrawList,
        camera: &Camera,
        bakes: &[&BakedClips],
        alpha: f32,
    ) -> Result<()> {
        self.update_draw_list_into(list, camera, bakes, alpha, &mut [], &mut [])
    }

    /// As [`World::update_draw_list`], but it saves a copy by writing straight into `records` and `looks`, and the list then
    /// has none of its own. If they are too short they are left alone, and the list has them all.
    pub fn update_draw_list_into(
        &self,
        list: &mut DrawList,
        camera: &Camera,
        bakes: &[&BakedClips],
        alpha: f32,
        records: &mut [DrawRecord],
        looks: &mut [crate::DrawLook],
    ) -> Result<()> {
        self.view().update_draw_list(list, camera, bakes, alpha, records, looks)
    }

    /// The projectiles in flight.
    pub fn projectiles(&self, alpha: f32) -> Result<impl ExactSizeIterator<Item = Projectile>> {
        self.view().projectiles(alpha)
    }
}
