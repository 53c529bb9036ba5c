//! The orders that a world takes. `world.rs` declares them to C++.

use crate::common::RequestKind;
use crate::common::{Shape, Value, Vec3, ids, pick, triples};
use crate::world::{self, Flag, Formation, Request, TaskOptions, World};
use throng::nav::{Obstacle, ObstacleId};
use throng::task::{LockKind, TaskId, Unreachable};
use throng::ticket::{self, Priority, TicketId};
use throng::{AgentFlag, Command, EntityId, Error, ErrorKind, Placement, Result, WorldRequest};

impl Flag {
    fn get(self) -> Result<AgentFlag> {
        pick("flag", self.repr, &[AgentFlag::Active, AgentFlag::HostMoved, AgentFlag::CanTarget])
    }
}

impl Formation {
    fn get(self) -> Result<throng::task::Formation> {
        use throng::task::Formation::{Column, Line, Ring, Slots, Square, Wedge};
        pick("formation", self.repr, &[Line, Column, Wedge, Square, Ring, Slots])
    }
}

impl TaskOptions {
    fn get(&self) -> Result<throng::TaskOptions> {
        let mut options = throng::TaskOptions::default();
        options.settings.lock = if self.soft { LockKind::Soft } else { LockKind::Hard };
        options.settings.interruptible = self.interruptible;
        options.settings.fail.stuck_speed = self.stuck_speed;
        options.settings.fail.stuck_seconds = self.stuck_seconds;
        options.template = Some(self.template_key.clone()).filter(|key| !key.is_empty());
        options.tag = self.tag;
        options.deferred = self.deferred;
        options.queued = self.queued;
        options.settings.pace = self.pace;
        let choices = [Unreachable::Fail, Unreachable::Nearest, Unreachable::BreakThrough];
        options.settings.unreachable = pick("`unreachable`", self.unreachable, &choices)?;
        Ok(options)
    }
}

impl world::Placement {
    fn get(&self) -> Placement {
        let mut placement = Placement::at(self.position.into(), self.team as usize);
        placement.yaw = self.yaw;
        placement.spacing = self.spacing;
        placement.columns = self.columns;
        placement.positions = triples(&self.positions);
        placement
    }
}

impl Request {
    fn placement(&self) -> Placement {
        let Self { position, yaw, team, spacing, columns, .. } = *self;
        world::Placement { position, yaw, team, spacing, columns, positions: self.positions.clone() }.get()
    }

    fn get(&self) -> Result<WorldRequest> {
        Ok(match self.kind {
            RequestKind::SpawnAll => ticket::Request::SpawnAll(self.placement()),
            RequestKind::SpawnIndices => ticket::Request::SpawnIndices {
                indices: self.indices.clone(),
                fresh_map: self.fresh_map,
                placement: self.placement(),
            },
            RequestKind::Despawn => ticket::Request::Despawn(EntityId::from_bits(self.entity)),
            RequestKind::DespawnAll => ticket::Request::DespawnAll,
            RequestKind::Reload => ticket::Request::Reload(self.prefab.clone()),
            RequestKind::List => ticket::Request::List,
            RequestKind::Claim => ticket::Request::Claim,
            RequestKind::Barrier => ticket::Request::Barrier,
            other => return Err(Error::new(ErrorKind::Argument, format!("kind {} cannot be requested", other.repr))),
        })
    }
}

/// Whether orders wait in the outbox.
fn keeps_orders(world: &throng::World) -> bool {
    world.is_lockstep() && !world.is_in_rules()
}

/// Gives an order, and returns the id of whatever it made. One that is kept has made nothing yet.
fn give(world: &mut throng::World, outbox: &mut Vec<Command>, command: Command) -> Result<u32> {
    if keeps_orders(world) {
        outbox.push(command);
        return Ok(0);
    }
    Ok(world.execute(command)?.id())
}

impl World {
    fn make(&mut self, command: impl FnOnce() -> Result<Command>) -> Result<u32> {
        self.inner.write(|world| give(world, &mut self.outbox, command()?))
    }

    fn order(&mut self, command: impl FnOnce() -> Result<Command>) -> Result<()> {
        self.make(command).map(drop)
    }

    pub fn open_ticket(&mut self, prefab: &str) -> Result<u32> {
        self.make(|| Ok(Command::CreateTicket { prefab: prefab.into() }))
    }

    pub fn request(&mut self, ticket: u32, request: &Request) -> Result<u32> {
        self.make(|| {
            let priority = if request.urgent { Priority::High } else { Priority::Regular };
            Ok(Command::Request { ticket: TicketId(ticket), request: request.get()?, priority })
        })
    }

    pub fn spawn(&mut self, ticket: u32, prototypes: &[u32], at: Vec3, team: &str) -> Result<u32> {
        self.inner.write(|world| {
            let placement = Placement::at(at.into(), world.content().find_team(team)?);
            let request = if prototypes.is_empty() {
                ticket::Request::SpawnAll(placement)
            } else {
                ticket::Request::SpawnIndices { indices: prototypes.into(), fresh_map: false, placement }
            };
            let command = Command::Request { ticket: TicketId(ticket), request, priority: Priority::Regular };
            give(world, &mut self.outbox, command)
        })
    }

    pub fn spawn_now(&mut self, prefab: &str, count: u32, placement: &world::Placement) -> Result<Vec<u64>> {
        self.inner.write(|world| {
            if keeps_orders(world) {
                self.outbox.push(Command::Spawn { prefab: prefab.into(), count, placement: placement.get() });
                return Ok(Vec::new());
            }
            Ok(bytemuck::cast_slice(&world.spawn(prefab, count, placement.get())?).into())
        })
    }

    pub fn send_custom(&mut self, tag: u32, agents: &[u64], bytes: &[u8]) -> Result<()> {
        self.order(|| Ok(Command::Custom { tag, agents: ids(agents).into(), bytes: bytes.into() }))
    }

    pub fn cancel(&mut self, task: u32) -> Result<()> {
        self.order(|| Ok(Command::CancelTask(TaskId(task))))
    }

    pub fn rebuild_task(&mut self, record: &[u8]) -> Result<u32> {
        self.make(|| Ok(Command::RebuildTask(record.into())))
    }

    pub fn set_task_counter(&mut self, counter: u32) -> Result<()> {
        self.order(|| Ok(Command::SetTaskCounter(counter)))
    }

    pub fn damage(&mut self, agents: &[u64], amount: f32, source: u64) -> Result<()> {
        self.order(|| Ok(damage(agents, &[amount], source)))
    }

    pub fn damage_each(&mut self, agents: &[u64], amounts: &[f32], source: u64) -> Result<()> {
        self.order(|| Ok(damage(agents, amounts, source)))
    }

    pub fn set_positions(&mut self, agents: &[u64], positions: &[Vec3]) -> Result<()> {
        self.order(|| Ok(set_positions(agents, positions, &[])))
    }

    pub fn set_positions_and_yaws(&mut self, agents: &[u64], positions: &[Vec3], yaws: &[f32]) -> Result<()> {
        self.order(|| Ok(set_positions(agents, positions, yaws)))
    }

    pub fn add_obstacle(&mut self, shape: Shape, blocks_sight: bool) -> Result<u32> {
        self.make(|| Ok(Command::AddObstacle(Obstacle { shape: shape.get(), blocks_sight })))
    }

    pub fn tie_player(&mut self, player: u32, teams: u32) -> Result<()> {
        self.order(|| Ok(Command::TiePlayer { player, teams: Some(teams) }))
    }

    pub fn untie_player(&mut self, player: u32) -> Result<()> {
        self.order(|| Ok(Command::TiePlayer { player, teams: None }))
    }

    // Generated by tools/generate: orders.

    pub fn close_ticket(&mut self, ticket: u32) -> Result<()> {
        self.order(|| Ok(Command::CloseTicket(TicketId(ticket))))
    }

    pub fn chase(&mut self, agents: &[u64], target: u64, options: &TaskOptions) -> Result<u32> {
        self.make(|| {
            Ok(Command::Chase {
                agents: ids(agents).into(),
                target: EntityId::from_bits(target),
                options: options.get()?,
            })
        })
    }

    pub fn move_to(&mut self, agents: &[u64], points: &[Vec3], options: &TaskOptions) -> Result<u32> {
        self.make(|| {
            Ok(Command::MoveTo { agents: ids(agents).into(), points: triples(points), options: options.get()? })
        })
    }

    pub fn activate_task(&mut self, task: u32) -> Result<()> {
        self.order(|| Ok(Command::ActivateTask(TaskId(task))))
    }

    pub fn terminate_task(&mut self, task: u32, report_end: bool) -> Result<()> {
        self.order(|| Ok(Command::TerminateTask { task: TaskId(task), report_end }))
    }

    pub fn heal(&mut self, agents: &[u64], amounts: &[f32], source: u64) -> Result<()> {
        self.order(|| {
            Ok(Command::Heal {
                agents: ids(agents).into(),
                amounts: amounts.into(),
                source: EntityId::from_bits(source),
            })
        })
    }

    pub fn set_health(&mut self, agents: &[u64], health: &[f32]) -> Result<()> {
        self.order(|| Ok(Command::SetHealth { agents: ids(agents).into(), health: health.into() }))
    }

    pub fn shove(&mut self, agents: &[u64], velocities: &[Vec3]) -> Result<()> {
        self.order(|| Ok(Command::Shove { agents: ids(agents).into(), velocities: triples(velocities) }))
    }

    pub fn remove(&mut self, agents: &[u64]) -> Result<()> {
        self.order(|| Ok(Command::Remove(ids(agents).into())))
    }

    pub fn set_flag(&mut self, agents: &[u64], flag: Flag, on: bool) -> Result<()> {
        self.order(|| Ok(Command::SetFlag { agents: ids(agents).into(), flag: flag.get()?, on }))
    }

    pub fn set_team(&mut self, agents: &[u64], team: u32) -> Result<()> {
        self.order(|| Ok(Command::SetTeam { agents: ids(agents).into(), team }))
    }

    pub fn set_variable(&mut self, agents: &[u64], name: &str, value: Value) -> Result<()> {
        self.order(|| Ok(Command::SetVariable { agents: ids(agents).into(), name: name.into(), value: value.get()? }))
    }

    pub fn set_world_variable(&mut self, name: &str, value: Value) -> Result<()> {
        self.order(|| Ok(Command::SetWorldVariable { name: name.into(), value: value.get()? }))
    }

    pub fn send_event(&mut self, agents: &[u64], name: &str) -> Result<()> {
        self.order(|| Ok(Command::SendEvent { agents: ids(agents).into(), name: name.into() }))
    }

    pub fn finish_host_task(&mut self, agents: &[u64], tokens: &[u32], success: bool) -> Result<()> {
        self.order(|| Ok(Command::FinishHostTask { agents: ids(agents).into(), tokens: tokens.into(), success }))
    }

    pub fn play(&mut self, agents: &[u64], layer: u32, state: &str, crossfade: f32, offset: f32) -> Result<()> {
        self.order(|| Ok(Command::Play { agents: ids(agents).into(), layer, state: state.into(), crossfade, offset }))
    }

    pub fn set_parameter(&mut self, agents: &[u64], name: &str, value: Value) -> Result<()> {
        self.order(|| Ok(Command::SetParameter { agents: ids(agents).into(), name: name.into(), value: value.get()? }))
    }

    pub fn set_layer_weight(&mut self, agents: &[u64], layer: u32, weight: f32) -> Result<()> {
        self.order(|| Ok(Command::SetLayerWeight { agents: ids(agents).into(), layer, weight }))
    }

    pub fn remove_obstacle(&mut self, obstacle: u32) -> Result<()> {
        self.order(|| Ok(Command::RemoveObstacle(ObstacleId(obstacle))))
    }

    pub fn set_hostile(&mut self, team: u32, other: u32, hostile: bool) -> Result<()> {
        self.order(|| Ok(Command::SetHostile { team, other, hostile }))
    }

    pub fn set_budgets(&mut self, spawn: u32, route: u32) -> Result<()> {
        self.order(|| Ok(Command::SetBudgets { spawn, route }))
    }

    pub fn set_variables(&mut self, agents: &[u64], name: &str, values: &[Value]) -> Result<()> {
        self.order(|| {
            Ok(Command::SetVariables {
                agents: ids(agents).into(),
                name: name.into(),
                values: values.iter().map(|own| own.get()).collect::<Result<_>>()?,
            })
        })
    }

    pub fn set_game_state(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.order(|| Ok(Command::SetGameState { name: name.into(), bytes: bytes.into() }))
    }

    pub fn set_agent_state(&mut self, agents: &[u64], name: &str, size: u32, bytes: &[u8]) -> Result<()> {
        self.order(|| {
            Ok(Command::SetAgentState { agents: ids(agents).into(), name: name.into(), size, bytes: bytes.into() })
        })
    }

    pub fn apply_effect(&mut self, agents: &[u64], effect: &str, source: u64) -> Result<()> {
        self.order(|| {
            Ok(Command::ApplyEffect {
                agents: ids(agents).into(),
                effect: effect.into(),
                source: EntityId::from_bits(source),
            })
        })
    }

    pub fn remove_effect(&mut self, agents: &[u64], effect: &str) -> Result<()> {
        self.order(|| Ok(Command::RemoveEffect { agents: ids(agents).into(), effect: effect.into() }))
    }

    pub fn set_stat(&mut self, agents: &[u64], stat: &str, values: &[f32]) -> Result<()> {
        self.order(|| Ok(Command::SetStat { agents: ids(agents).into(), stat: stat.into(), values: values.into() }))
    }

    pub fn modify_stat(&mut self, agents: &[u64], stat: &str, add: f32, scale: f32) -> Result<()> {
        self.order(|| Ok(Command::ModifyStat { agents: ids(agents).into(), stat: stat.into(), add, scale }))
    }

    pub fn modify_team_stat(&mut self, teams: u32, unit: &str, stat: &str, add: f32, scale: f32) -> Result<()> {
        self.order(|| Ok(Command::ModifyTeamStat { teams, unit: unit.into(), stat: stat.into(), add, scale }))
    }

    pub fn set_allied(&mut self, team: u32, other: u32, allied: bool) -> Result<()> {
        self.order(|| Ok(Command::SetAllied { team, other, allied }))
    }

    pub fn add_zones(&mut self, zone: &str, points: &[Vec3], team: u32, source: u64) -> Result<()> {
        self.order(|| {
            Ok(Command::AddZones {
                zone: zone.into(),
                points: triples(points),
                team,
                source: EntityId::from_bits(source),
            })
        })
    }

    pub fn remove_zones(&mut self, zone: &str, points: &[Vec3], radius: f32) -> Result<()> {
        self.order(|| Ok(Command::RemoveZones { zone: zone.into(), points: triples(points), radius }))
    }

    pub fn fire(
        &mut self,
        unit: &str,
        attack: &str,
        muzzles: &[Vec3],
        aims: &[Vec3],
        team: u32,
        source: u64,
    ) -> Result<()> {
        self.order(|| {
            Ok(Command::Fire {
                unit: unit.into(),
                attack: attack.into(),
                muzzles: triples(muzzles),
                aims: triples(aims),
                team,
                source: EntityId::from_bits(source),
            })
        })
    }

    pub fn toss(&mut self, agents: &[u64], velocities: &[Vec3]) -> Result<()> {
        self.order(|| Ok(Command::Toss { agents: ids(agents).into(), velocities: triples(velocities) }))
    }

    pub fn set_links(&mut self, name: &str, open: bool) -> Result<()> {
        self.order(|| Ok(Command::SetLinks { name: name.into(), open }))
    }

    pub fn finish_links(&mut self, agents: &[u64]) -> Result<()> {
        self.order(|| Ok(Command::FinishLinks(ids(agents).into())))
    }

    pub fn hold(&mut self, agents: &[u64], options: &TaskOptions) -> Result<u32> {
        self.make(|| Ok(Command::Hold { agents: ids(agents).into(), options: options.get()? }))
    }

    pub fn halt(&mut self, agents: &[u64], options: &TaskOptions) -> Result<u32> {
        self.make(|| Ok(Command::Halt { agents: ids(agents).into(), options: options.get()? }))
    }

    pub fn patrol(&mut self, agents: &[u64], points: &[Vec3], options: &TaskOptions) -> Result<u32> {
        self.make(|| {
            Ok(Command::Patrol { agents: ids(agents).into(), points: triples(points), options: options.get()? })
        })
    }

    pub fn guard(&mut self, agents: &[u64], ward: u64, distance: f32, options: &TaskOptions) -> Result<u32> {
        self.make(|| {
            Ok(Command::Guard {
                agents: ids(agents).into(),
                ward: EntityId::from_bits(ward),
                distance,
                options: options.get()?,
            })
        })
    }

    pub fn attack(
        &mut self,
        agents: &[u64],
        target: u64,
        attack: &str,
        once: bool,
        options: &TaskOptions,
    ) -> Result<u32> {
        self.make(|| {
            Ok(Command::Attack {
                agents: ids(agents).into(),
                target: EntityId::from_bits(target),
                attack: attack.into(),
                once,
                options: options.get()?,
            })
        })
    }

    pub fn bombard(
        &mut self,
        agents: &[u64],
        points: &[Vec3],
        attack: &str,
        once: bool,
        options: &TaskOptions,
    ) -> Result<u32> {
        self.make(|| {
            Ok(Command::Bombard {
                agents: ids(agents).into(),
                points: triples(points),
                attack: attack.into(),
                once,
                options: options.get()?,
            })
        })
    }

    pub fn form_up(
        &mut self,
        agents: &[u64],
        point: Vec3,
        yaw: f32,
        shape: Formation,
        width: f32,
        spacing: f32,
        slots: &[Vec3],
        stay: bool,
        options: &TaskOptions,
    ) -> Result<u32> {
        self.make(|| {
            Ok(Command::FormUp {
                agents: ids(agents).into(),
                point: point.into(),
                yaw,
                shape: shape.get()?,
                width,
                spacing,
                slots: triples(slots),
                stay,
                options: options.get()?,
            })
        })
    }

    // End of generated code.
}

fn damage(agents: &[u64], amounts: &[f32], source: u64) -> Command {
    Command::Damage { agents: ids(agents).into(), amounts: amounts.into(), source: EntityId::from_bits(source) }
}

fn set_positions(agents: &[u64], positions: &[Vec3], yaws: &[f32]) -> Command {
    Command::SetPositions { agents: ids(agents).into(), positions: triples(positions), yaws: yaws.into() }
}
