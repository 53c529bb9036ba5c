//! What can be asked of a world. `world.rs` declares it to C++.

use crate::character::Plan;
use crate::common::{Value, Vec3, ids};
use crate::ground::Block;
use crate::machine::{Constraint, constraints};
use crate::world::{Agent, AgentDetails, Filter, Plane, Projectile, RayHit, StageTime, TaskInfo, World};
use throng::anim::MatrixLayout;
use throng::task::TaskId;
use throng::ticket::TicketId;
use throng::{Area, EntityId, Result, Space, Stage, TransformLayout};

impl Filter {
    fn get(&self, world: &throng::World) -> Result<throng::Filter> {
        let mut filter = throng::Filter::default();
        if self.teams != 0 {
            filter.teams = self.teams;
        }
        if !self.unit.is_empty() {
            filter.unit = Some(world.content().find_unit(&self.unit)?);
        }
        if !self.seen_by.is_empty() {
            filter.seen_by = Some(world.content().find_team(&self.seen_by)?);
        }
        filter.dying = self.dying;
        filter.inactive = self.inactive;
        Ok(filter)
    }
}

fn select(world: &throng::World, area: Area, filter: throng::Filter) -> Result<Vec<u64>> {
    let mut found = Vec::new();
    world.select(area, filter, &mut found)?;
    Ok(bytemuck::cast_slice(&found).into())
}

impl From<Option<throng::RayHit>> for RayHit {
    fn from(hit: Option<throng::RayHit>) -> Self {
        match hit {
            Some(hit) => Self { agent: hit.agent.to_bits(), distance: hit.distance, point: hit.point.into() },
            None => Self { agent: 0, distance: 0.0, point: Vec3::default() },
        }
    }
}

impl From<throng::AgentInfo> for Agent {
    fn from(own: throng::AgentInfo) -> Self {
        Self {
            unit: own.unit,
            team: own.team,
            position: own.position.into(),
            yaw: own.yaw,
            velocity: own.velocity.into(),
            health: own.health,
            target: own.target.to_bits(),
            dying: own.dying,
        }
    }
}

impl From<throng::AgentInfo> for AgentDetails {
    fn from(own: throng::AgentInfo) -> Self {
        Self {
            task: own.task.map_or(0, |task| task.0),
            ticket: own.ticket.map_or(0, |ticket| ticket.0),
            active: own.active,
            host_moved: own.host_moved,
            asleep: own.asleep,
            in_range: own.in_range,
        }
    }
}

impl World {
    pub fn ticket_agents(&self, ticket: u32) -> Result<Vec<u64>> {
        self.inner.read(|world| Ok(world.ticket_agents(TicketId(ticket))?.map(EntityId::to_bits).collect()))
    }

    pub fn capture_task(&self, task: u32) -> Result<Vec<u8>> {
        self.inner.read(|world| world.capture_task(TaskId(task)))
    }

    pub fn queue(&self, agent: u64) -> Result<Vec<u32>> {
        self.inner.read(|world| Ok(world.queue(EntityId::from_bits(agent))?.map(|task| task.0).collect()))
    }

    pub fn task_counter(&self) -> Result<u32> {
        self.inner.read(|world| Ok(world.task_counter()))
    }

    pub fn variable(&self, agent: u64, name: &str) -> Result<Value> {
        self.inner.read(|world| world.variable(EntityId::from_bits(agent), name).map(Value::from))
    }

    pub fn world_variable(&self, name: &str) -> Result<Value> {
        self.inner.read(|world| world.world_variable(name).map(Value::from))
    }

    pub fn is_walkable(&self, point: Vec3) -> Result<bool> {
        self.inner.read(|world| Ok(world.is_walkable(point.into())))
    }

    pub fn agents(&self) -> Result<Vec<u64>> {
        self.inner.read(|world| Ok(world.agents().map(EntityId::to_bits).collect()))
    }

    pub fn agent(&self, agent: u64) -> Result<Agent> {
        self.inner.read(|world| world.agent(EntityId::from_bits(agent)).map(Agent::from))
    }

    pub fn agent_details(&self, agent: u64) -> Result<AgentDetails> {
        self.inner.read(|world| world.agent(EntityId::from_bits(agent)).map(AgentDetails::from))
    }

    pub fn select_circle(&self, centre: Vec3, radius: f32) -> Result<Vec<u64>> {
        self.inner
            .read(|world| select(world, Area::Circle { centre: centre.into(), radius }, throng::Filter::default()))
    }

    pub fn select_box(&self, low: Vec3, high: Vec3, filter: &Filter) -> Result<Vec<u64>> {
        self.inner.read(|world| select(world, Area::Box { low: low.into(), high: high.into() }, filter.get(world)?))
    }

    pub fn select_planes(&self, planes: &[Plane], filter: &Filter) -> Result<Vec<u64>> {
        self.inner.read(|world| {
            let planes =
                Vec::from_iter(planes.iter().map(|own| [own.normal.x, own.normal.y, own.normal.z, own.offset]));
            let area = if planes.is_empty() { Area::Everywhere } else { Area::Planes(&planes) };
            select(world, area, filter.get(world)?)
        })
    }

    pub fn select_cone(
        &self,
        apex: Vec3,
        direction: Vec3,
        angle: f32,
        range: f32,
        filter: &Filter,
    ) -> Result<Vec<u64>> {
        self.inner.read(|world| {
            let area = Area::Cone { apex: apex.into(), direction: direction.into(), angle, range };
            select(world, area, filter.get(world)?)
        })
    }

    pub fn select_capsule(&self, from: Vec3, to: Vec3, radius: f32, filter: &Filter) -> Result<Vec<u64>> {
        self.inner
            .read(|world| select(world, Area::Capsule { from: from.into(), to: to.into(), radius }, filter.get(world)?))
    }

    pub fn raycast(&self, from: Vec3, to: Vec3, filter: &Filter, walls: bool) -> Result<RayHit> {
        self.inner.read(|world| Ok(world.raycast(from.into(), to.into(), filter.get(world)?, walls)?.into()))
    }

    pub fn sweep_sphere(&self, from: Vec3, to: Vec3, radius: f32, filter: &Filter, walls: bool) -> Result<RayHit> {
        self.inner
            .read(|world| Ok(world.sweep_sphere(from.into(), to.into(), radius, filter.get(world)?, walls)?.into()))
    }

    pub fn floor_at(&self, point: Vec3) -> Result<Vec3> {
        self.inner.read(|world| Ok(world.floor_at(point.into())?.into()))
    }

    pub fn cast_ground(&self, from: Vec3, to: Vec3) -> Result<f32> {
        self.inner.read(|world| Ok(world.cast_ground(from.into(), to.into())?.unwrap_or(1.0)))
    }

    pub fn slide(&self, agent: u64, to: Vec3, filter: &Filter) -> Result<Vec3> {
        self.inner.read(|world| Ok(world.slide(EntityId::from_bits(agent), to.into(), filter.get(world)?)?.into()))
    }

    pub fn footprint_fits(&self, unit: &str, position: Vec3, yaw: f32) -> Result<bool> {
        self.inner.read(|world| world.footprint_fits(world.content().find_unit(unit)?, position.into(), yaw))
    }

    pub fn is_link_open(&self, name: &str) -> Result<bool> {
        self.inner.read(|world| world.is_link_open(name))
    }

    pub fn blocks(&self) -> Result<Vec<Block>> {
        self.inner.read(|world| {
            let blocks = world.content().ground().map(|ground| ground.blocks()).unwrap_or_default();
            Ok(blocks.into_iter().map(Block::from).collect())
        })
    }

    pub fn route(&self, unit: &str, from: Vec3, to: Vec3) -> Result<Vec<Vec3>> {
        self.inner.read(|world| {
            let corners = world.route(world.content().find_unit(unit)?, from.into(), to.into())?;
            Ok(corners.unwrap_or_default().into_iter().map(Vec3::from).collect())
        })
    }

    pub fn living(&self) -> Result<Vec<usize>> {
        self.inner.read(|world| Ok(world.living()))
    }

    pub fn warnings(&self) -> Result<Vec<String>> {
        self.inner.read(|world| Ok(world.content().warnings().collect()))
    }

    pub fn find_team(&self, name: &str) -> Result<usize> {
        self.inner.read(|world| world.content().find_team(name))
    }

    pub fn find_unit(&self, name: &str) -> Result<usize> {
        self.inner.read(|world| world.content().find_unit(name))
    }

    pub fn army(&self, name: &str) -> Result<u32> {
        self.inner.read(|world| Ok(world.army(name)?.0))
    }

    pub fn tasks(&self) -> Result<Vec<TaskInfo>> {
        self.inner.read(|world| {
            let mut tasks = Vec::new();
            for id in world.tasks() {
                let own = world.task_status(id)?;
                tasks.push(TaskInfo {
                    id: id.0,
                    tag: own.tag,
                    template_key: own.template.into(),
                    target: own.target.to_bits(),
                    active: own.active,
                    agents: world.task_agents(id)?.map(EntityId::to_bits).collect(),
                });
            }
            Ok(tasks)
        })
    }

    pub fn tree_states(&self, agent: u64) -> Result<Vec<String>> {
        self.inner.read(|world| {
            let states = world.tree_status(EntityId::from_bits(agent))?.states;
            Ok(states.iter().map(|state| state.name.into()).collect())
        })
    }

    pub fn animation_state(&self, agent: u64, layer: usize) -> Result<String> {
        self.inner.read(|world| Ok(world.layer_status(EntityId::from_bits(agent), layer)?.name.into()))
    }

    pub fn projectiles(&self, alpha: f32) -> Result<Vec<Projectile>> {
        self.inner.read(|world| {
            let projectile = |own: throng::Projectile| Projectile {
                attacker: own.attacker.to_bits(),
                target: own.target.to_bits(),
                unit: own.unit,
                from: own.from.into(),
                to: own.to.into(),
                progress: own.progress,
            };
            Ok(world.projectiles(alpha)?.map(projectile).collect())
        })
    }

    pub fn stage_times(&self) -> Result<Vec<StageTime>> {
        self.inner.read(|world| {
            let time =
                |stage: Stage| StageTime { name: stage.name().into(), seconds: world.stage_time(stage).as_secs_f64() };
            Ok(Stage::ALL.iter().copied().map(time).collect())
        })
    }

    pub fn counted_memory(&self) -> Result<usize> {
        self.inner.read(|world| Ok(world.counted_memory()))
    }

    pub fn transforms(&self, agents: &[u64], alpha: f32, out: &mut [f32]) -> Result<()> {
        self.inner
            .read(|world| world.transforms(ids(agents), alpha, TransformLayout::Matrix(MatrixLayout::Rows3x4), 12, out))
    }

    pub fn poses(&self, agents: &[u64], alpha: f32, plan: &Plan, out: &mut [f32]) -> Result<()> {
        self.inner.read(|world| world.poses(ids(agents), alpha, plan.0.get()?, Space::Model, &[], out))
    }

    pub fn constrained_poses(
        &self,
        agents: &[u64],
        alpha: f32,
        plan: &Plan,
        in_world: bool,
        given: &[Constraint],
        out: &mut [f32],
    ) -> Result<()> {
        self.inner.read(|world| {
            let space = if in_world { Space::World } else { Space::Model };
            world.poses(ids(agents), alpha, plan.0.get()?, space, &constraints(given)?, out)
        })
    }
}
