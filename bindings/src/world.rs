//! Worlds, with their tickets and tasks.

use crate::common::{Value, Vec3, ids};
use crate::machine::Plan;
use ffi::{Agent, Event, EventKind, TaskOptions, WorldOptions};
use throng::task::{LockKind, TaskId};
use throng::ticket::{Priority, Request, TicketId};
use throng::{Area, Command, Content, EntityId, Filter, Placement, Result, Space, TransformLayout};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// With zeros: the scenario's own size, and a thread for each core.
    struct WorldOptions {
        agents: usize,
        threads: usize,
    }

    /// With zeros: a hard lock that is never stuck. A template takes the place of the other settings.
    struct TaskOptions {
        soft: bool,
        interruptible: bool,
        stuck_speed: f32,
        stuck_seconds: f32,
        template_key: String,
        tag: u32,
    }

    /// As `throng_event_kind` in throng.h, which says what each one's fields hold.
    enum EventKind {
        Ticket,
        TaskStart,
        TaskFail,
        TaskInterrupt,
        TaskTransfer,
        TaskSuccess,
        TaskEnd,
        Attack,
        Launch,
        Damage,
        Heal,
        Death,
        Removed,
        Tree,
        HostTask,
        HostTaskCancelled,
        Animation,
        Other,
    }

    struct Event {
        kind: EventKind,
        id: u32,
        request: u32,
        name: String,
        agents: Vec<u64>,
        others: Vec<u64>,
        details: Vec<u32>,
        values: Vec<f32>,
    }

    struct Agent {
        unit: usize,
        team: usize,
        position: Vec3,
        yaw: f32,
        velocity: Vec3,
        health: f32,
        target: u64,
        dying: bool,
    }

    extern "C++" {
        include!("throng-cxx/src/machine.rs.h");
        type Plan = crate::machine::Plan;
        type Value = crate::common::Value;
        type Vec3 = crate::common::Vec3;
    }

    extern "Rust" {
        type World;
        /// Loads content, and makes a world that runs it.
        #[Self = "World"]
        fn load(path: &str, options: WorldOptions) -> Result<Box<World>>;
        fn step(&mut self);
        fn tick(&self) -> u64;
        fn checksum(&self) -> u64;
        fn is_scenario_over(&self) -> Result<bool>;
        fn events(&self) -> Vec<Event>;
        fn save(&mut self) -> Result<Vec<u8>>;
        fn restore(&mut self, state: &[u8]) -> Result<()>;

        fn open_ticket(&mut self, prefab: &str) -> Result<u32>;
        /// Spawns these prototypes as a block. With none, it spawns the whole prefab.
        fn spawn(&mut self, ticket: u32, prototypes: &[u32], at: Vec3, team: &str) -> Result<u32>;
        fn ticket_agents(&self, ticket: u32) -> Result<Vec<u64>>;
        fn close_ticket(&mut self, ticket: u32) -> Result<()>;

        fn chase(&mut self, agents: &[u64], target: u64, options: &TaskOptions) -> Result<u32>;
        /// To one point, or to one each.
        fn move_to(&mut self, agents: &[u64], points: &[Vec3], options: &TaskOptions) -> Result<u32>;
        fn cancel(&mut self, task: u32) -> Result<()>;

        fn damage(&mut self, agents: &[u64], amount: f32, source: u64) -> Result<()>;
        fn set_positions(&mut self, agents: &[u64], positions: &[Vec3]) -> Result<()>;
        fn set_variable(&mut self, agents: &[u64], name: &str, value: Value) -> Result<()>;
        fn send_event(&mut self, agents: &[u64], name: &str) -> Result<()>;
        fn finish_host_task(&mut self, agents: &[u64], tokens: &[u32], success: bool) -> Result<()>;

        fn agents(&self) -> Vec<u64>;
        fn agent(&self, agent: u64) -> Result<Agent>;
        fn select_circle(&self, centre: Vec3, radius: f32) -> Result<Vec<u64>>;
        /// Twelve floats for each agent: the upper three rows of its matrix.
        fn transforms(&self, agents: &[u64], alpha: f32, out: &mut [f32]) -> Result<()>;
        fn poses(&self, agents: &[u64], alpha: f32, plan: &Plan, out: &mut [f32]) -> Result<()>;
    }
}

struct World(throng::World);

fn kind(kind: throng::EventKind) -> EventKind {
    use throng::EventKind::*;
    let plain = [
        TaskStart,
        TaskFail,
        TaskInterrupt,
        TaskTransfer,
        TaskSuccess,
        TaskEnd,
        Attack,
        Launch,
        Damage,
        Heal,
        Death,
        Removed,
        Tree,
        HostTask,
        HostTaskCancelled,
        Animation,
    ];
    match plain.iter().position(|&own| own == kind) {
        Some(at) => EventKind { repr: at as u8 + 1 },
        None if matches!(kind, Ticket { .. }) => EventKind::Ticket,
        None => EventKind::Other,
    }
}

fn points(points: &[Vec3]) -> Vec<[f32; 3]> {
    points.iter().map(|&point| point.into()).collect()
}

impl TaskOptions {
    fn get(&self) -> throng::TaskOptions {
        let mut options = throng::TaskOptions::default();
        (options.template, options.tag) = (Some(self.template_key.clone()).filter(|key| !key.is_empty()), self.tag);
        (options.settings.lock, options.settings.interruptible) =
            (if self.soft { LockKind::Soft } else { LockKind::Hard }, self.interruptible);
        (options.settings.fail.stuck_speed, options.settings.fail.stuck_seconds) =
            (self.stuck_speed, self.stuck_seconds);
        options
    }
}

impl World {
    fn load(path: &str, own: WorldOptions) -> Result<Box<Self>> {
        let (mut load, mut options) = (throng::LoadOptions::default(), throng::WorldOptions::default());
        (load.agents, options.threads) = (Some(own.agents).filter(|&agents| agents > 0), own.threads);
        Ok(Self(throng::World::new(&Content::load_from(&throng::files::Disk, path, &load)?, &options)?).into())
    }

    fn order(&mut self, command: Command) -> Result<()> {
        self.0.execute(command).map(drop)
    }

    fn step(&mut self) {
        self.0.step();
    }

    fn tick(&self) -> u64 {
        self.0.tick()
    }

    fn checksum(&self) -> u64 {
        self.0.checksum()
    }

    fn is_scenario_over(&self) -> Result<bool> {
        Ok(self.0.scenario_status()?.over)
    }

    fn events(&self) -> Vec<Event> {
        let event = |own: throng::Event| Event {
            kind: kind(own.kind),
            id: own.id,
            request: own.request,
            name: own.name.into(),
            agents: bytemuck::cast_slice(own.agents).into(),
            others: bytemuck::cast_slice(own.others).into(),
            details: own.details.into(),
            values: own.values.into(),
        };
        self.0.events().map(event).collect()
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        self.0.save()
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        self.0.load(state)
    }

    fn open_ticket(&mut self, prefab: &str) -> Result<u32> {
        Ok(self.0.execute(Command::CreateTicket { prefab: prefab.into() })?.id())
    }

    fn spawn(&mut self, ticket: u32, prototypes: &[u32], at: Vec3, team: &str) -> Result<u32> {
        let placement = Placement::at(at.into(), self.0.content().find_team(team)?);
        let request = if prototypes.is_empty() {
            Request::SpawnAll(placement)
        } else {
            Request::SpawnIndices { indices: prototypes.into(), fresh_map: false, placement }
        };
        Ok(self.0.execute(Command::Request { ticket: TicketId(ticket), request, priority: Priority::Regular })?.id())
    }

    fn ticket_agents(&self, ticket: u32) -> Result<Vec<u64>> {
        Ok(self.0.ticket_agents(TicketId(ticket))?.map(EntityId::to_bits).collect())
    }

    fn close_ticket(&mut self, ticket: u32) -> Result<()> {
        self.order(Command::CloseTicket(TicketId(ticket)))
    }

    fn chase(&mut self, agents: &[u64], target: u64, options: &TaskOptions) -> Result<u32> {
        Ok(self.0.chase(ids(agents), EntityId::from_bits(target), options.get())?.0)
    }

    fn move_to(&mut self, agents: &[u64], goals: &[Vec3], options: &TaskOptions) -> Result<u32> {
        Ok(self.0.move_to(ids(agents), &points(goals), options.get())?.0)
    }

    fn cancel(&mut self, task: u32) -> Result<()> {
        self.order(Command::CancelTask(TaskId(task)))
    }

    fn damage(&mut self, agents: &[u64], amount: f32, source: u64) -> Result<()> {
        self.order(Command::Damage {
            agents: ids(agents).into(),
            amounts: vec![amount],
            source: EntityId::from_bits(source),
        })
    }

    fn set_positions(&mut self, agents: &[u64], positions: &[Vec3]) -> Result<()> {
        self.order(Command::SetPositions { agents: ids(agents).into(), positions: points(positions), yaws: Vec::new() })
    }

    fn set_variable(&mut self, agents: &[u64], name: &str, value: Value) -> Result<()> {
        self.order(Command::SetVariable { agents: ids(agents).into(), name: name.into(), value: value.get()? })
    }

    fn send_event(&mut self, agents: &[u64], name: &str) -> Result<()> {
        self.order(Command::SendEvent { agents: ids(agents).into(), name: name.into() })
    }

    fn finish_host_task(&mut self, agents: &[u64], tokens: &[u32], success: bool) -> Result<()> {
        self.order(Command::FinishHostTask { agents: ids(agents).into(), tokens: tokens.into(), success })
    }

    fn agents(&self) -> Vec<u64> {
        self.0.agents().map(EntityId::to_bits).collect()
    }

    fn agent(&self, agent: u64) -> Result<Agent> {
        let own = self.0.agent(EntityId::from_bits(agent))?;
        Ok(Agent {
            unit: own.unit,
            team: own.team,
            position: own.position.into(),
            yaw: own.yaw,
            velocity: own.velocity.into(),
            health: own.health,
            target: own.target.to_bits(),
            dying: own.dying,
        })
    }

    fn select_circle(&self, centre: Vec3, radius: f32) -> Result<Vec<u64>> {
        let mut found = Vec::new();
        self.0.select(Area::Circle { centre: centre.into(), radius }, Filter::default(), &mut found)?;
        Ok(bytemuck::cast_slice(&found).into())
    }

    fn transforms(&self, agents: &[u64], alpha: f32, out: &mut [f32]) -> Result<()> {
        self.0.transforms(ids(agents), alpha, TransformLayout::Matrix(throng::anim::MatrixLayout::Rows3x4), 12, out)
    }

    fn poses(&self, agents: &[u64], alpha: f32, plan: &Plan, out: &mut [f32]) -> Result<()> {
        self.0.poses(ids(agents), alpha, &plan.0, Space::Model, &[], out)
    }
}
