//! The ways in: direct commands, players' queued ones, and requests to tickets. All end in [`World::apply`].

use super::queue::{Queue, check_player};
use super::recording::relative;
use super::simulation::{Done, Permits, Simulation, check_new_request};
use super::{Command, Placement, Reply, Selection, TaskOptions, World, WorldRequest, WorldTicket};
use crate::error::ensure;
use crate::event::{EventKind, Heading, Item};
use crate::task::{Task, TaskId};
use crate::ticket::{Desk, Priority, RequestId, Submitted, TicketId};
use crate::{EntityId, Result, float_env};
use std::sync::Arc;

/// The player that direct commands count as coming from.
const HOST: u32 = 0;

pub(super) struct Input {
    pub queue: Queue,
    pub desk: Arc<Desk<String, Placement>>,
    /// The player who may set rights and budgets. None of a server's clients may.
    leader: Option<u32>,
    lockstep: bool,
    resyncing: bool,
}

impl Input {
    pub fn new(simulation: &Simulation) -> Self {
        let input =
            Self { queue: Queue::default(), desk: Desk::new(), leader: Some(HOST), lockstep: false, resyncing: false };
        input.follow(simulation);
        input
    }

    /// Has requests checked against a simulation's present content and limit.
    pub fn follow(&self, simulation: &Simulation) {
        let content = Arc::downgrade(&simulation.setting.content);
        let limit = simulation.state.memory_limit;
        self.desk.set_check(Arc::new(move |prefab, request| match content.upgrade() {
            Some(content) => check_new_request(&content, limit, prefab, request),
            None => Ok(()),
        }));
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        self.desk.shut();
    }
}

impl World {
    /// Carries a command out now: between two ticks, or in the rules window. Its events come with those of the next tick.
    pub fn execute(&mut self, command: Command) -> Result<Reply> {
        match self.execute_directly(command)? {
            Done::Reply(reply) => Ok(reply),
            Done::Spawned(_) | Done::Placed(_) => Ok(Reply::None),
        }
    }

    /// Spawns agents at once, and gives their ids: [`Command::Spawn`].
    pub fn spawn(&mut self, prefab: &str, count: u32, placement: Placement) -> Result<Vec<EntityId>> {
        match self.execute_directly(Command::Spawn { prefab: prefab.into(), count, placement })? {
            Done::Spawned(agents) => Ok(agents),
            Done::Reply(_) | Done::Placed(_) => Ok(Vec::new()),
        }
    }

    /// Sends agents after a target: [`Command::Chase`].
    pub fn chase(&mut self, agents: impl Into<Selection>, target: EntityId, options: TaskOptions) -> Result<TaskId> {
        self.execute(Command::Chase { agents: agents.into(), target, options }).map(|reply| TaskId(reply.id()))
    }

    /// Sends agents to one point, or to one each: [`Command::MoveTo`].
    pub fn move_to(
        &mut self,
        agents: impl Into<Selection>,
        points: &[[f32; 3]],
        options: TaskOptions,
    ) -> Result<TaskId> {
        self.execute(Command::MoveTo { agents: agents.into(), points: points.into(), options })
            .map(|reply| TaskId(reply.id()))
    }

    /// Keeps bytes of the game's own for the world: [`Command::SetGameState`].
    pub fn set_game_state(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.execute(Command::SetGameState { name: name.into(), bytes: bytes.into() }).map(drop)
    }

    /// Keeps `size` bytes of the game's own for each agent: [`Command::SetAgentState`].
    pub fn set_agent_state(&mut self, agents: impl Into<Selection>, name: &str, size: u32, bytes: &[u8]) -> Result<()> {
        self.execute(Command::SetAgentState { agents: agents.into(), name: name.into(), size, bytes: bytes.into() })
            .map(drop)
    }

    /// A new ticket for a prefab or a unit type, with a count of 1.
    pub fn create_ticket(&mut self, prefab: &str) -> Result<WorldTicket> {
        self.check_direct()?;
        self.input.desk.check_handles()?;
        let id = self.simulation.create_ticket(prefab.into(), false)?;
        self.input.desk.open(&self.simulation.state.tickets, id);
        if let Some(recorder) = &mut self.recorder {
            recorder.note(HOST, Command::CreateTicket { prefab: prefab.into() });
        }
        self.input.desk.find(id)
    }

    /// Looks a ticket up and retains it. After a restore, the first look-up of a host's ticket takes over its reference.
    pub fn find_ticket(&self, id: TicketId) -> Result<WorldTicket> {
        self.input.desk.find(id)
    }

    /// Queues a player's batch to run at the start of `tick`. A batch with the same three numbers is replaced.
    ///
    /// A command that fails is skipped, the same way on every peer, with an [`EventKind::Refused`].
    pub fn submit(&mut self, tick: u64, player: u32, sequence: u32, commands: Vec<Command>) -> Result<()> {
        check_player(player)?;
        ensure!(tick >= self.tick(), Refused, "tick {tick} has already run; the next is {}", self.tick());
        self.input.queue.insert(tick, player, sequence, commands);
        Ok(())
    }

    /// Whether it is in lockstep, and so takes changes only through [`World::submit`] and in the rules window.
    pub fn is_lockstep(&self) -> bool {
        self.input.lockstep
    }

    /// Enters or leaves lockstep. A [`Session`](crate::lockstep::Session) does this itself.
    pub fn set_lockstep(&mut self, lockstep: bool) {
        self.input.desk.set_lockstep(lockstep);
        self.collect_requests();
        self.input.lockstep = lockstep;
    }

    /// Says whose submitted commands may set rights and budgets, from the next tick on.
    pub(crate) fn set_leader(&mut self, player: u32) {
        self.input.leader = Some(player);
    }

    /// Begins a tick whose submitted commands are all from a server's clients.
    pub(crate) fn begin_served_tick(&mut self) -> Result<()> {
        let leader = self.input.leader.take();
        let begun = self.begin_tick();
        self.input.leader = leader;
        begun
    }

    /// Begins or ends a resync by hand, in which tasks are terminated, rebuilt and activated one by one.
    ///
    /// Meanwhile those commands pass the lockstep gate, and all others are refused. Restoring a snapshot needs none of this.
    pub fn set_resyncing(&mut self, resyncing: bool) {
        self.input.resyncing = resyncing;
    }

    pub(super) fn check_direct(&self) -> Result<()> {
        ensure!(
            !self.input.resyncing,
            Refused,
            "the world is rebuilding its tasks, and takes nothing new until the resync ends"
        );
        ensure!(
            !self.input.lockstep || self.is_in_rules(),
            Refused,
            "in a lockstep session or on a client, a world changes only through submitted commands, and in the rules window"
        );
        Ok(())
    }

    fn execute_directly(&mut self, command: Command) -> Result<Done> {
        let rebuilding = match &command {
            Command::TerminateTask { .. } | Command::RebuildTask(_) | Command::SetTaskCounter(_) => true,
            Command::ActivateTask(task) => self.simulation.state.tasks.get(*task).is_ok_and(Task::is_rebuilt),
            _ => false,
        };
        if !(rebuilding && self.input.resyncing) {
            self.check_direct()?;
        }
        float_env::standard(|| self.apply(HOST, command))
    }

    /// The one way in, for direct, queued and replayed commands alike.
    pub(super) fn apply(&mut self, player: u32, command: Command) -> Result<Done> {
        let command = match command {
            Command::Request { ticket, request, priority } => {
                return Ok(Done::Reply(Reply::Request(self.request(ticket, Some(request), priority)?)));
            }
            Command::CloseTicket(ticket) => {
                self.request(ticket, None, Priority::default())?;
                return Ok(Done::Reply(Reply::None));
            }
            command => command,
        };
        let mut copy = self.recorder.is_some().then(|| command.clone());
        if let Some(copy) = &mut copy {
            relative::toggle(&self.simulation.state, copy);
        }
        let done = self.simulation.execute(player, command)?;
        match &done {
            Done::Reply(Reply::Ticket(id)) => self.input.desk.open(&self.simulation.state.tickets, *id),
            Done::Reply(_) => {}
            Done::Spawned(agents) => self.drawing.appear(&self.simulation, agents),
            Done::Placed(slots) => self.drawing.teleport(&self.simulation.state.crowd.agents, slots),
        }
        if let (Some(recorder), Some(command)) = (&mut self.recorder, copy) {
            recorder.note(player, command);
        }
        Ok(done)
    }

    fn request(&mut self, ticket: TicketId, request: Option<WorldRequest>, priority: Priority) -> Result<RequestId> {
        let id = self.input.desk.submit(ticket, request, priority)?;
        self.collect_requests();
        Ok(id)
    }

    /// Moves what has been asked of tickets, on any thread, into the state. This is where requests are recorded, in the
    /// order that they have there.
    pub(super) fn collect_requests(&mut self) {
        for Submitted { ticket, request, priority } in self.input.desk.collect() {
            if let Some(recorder) = &mut self.recorder {
                let command = match request.clone() {
                    Some(request) => Command::Request { ticket, request, priority },
                    None => Command::CloseTicket(ticket),
                };
                recorder.note(HOST, command);
            }
            self.simulation.state.tickets.enqueue(ticket, request, priority);
        }
    }

    /// The first stage of a tick.
    pub(super) fn take_input(&mut self) {
        let mut permits = Permits::new(self.input.leader);
        while let Some((player, commands)) = self.input.queue.take_due(self.tick()) {
            for command in commands {
                self.run_queued(&mut permits, player, command);
            }
        }
        self.collect_requests();
        self.simulation.request_armies(|tickets, id| self.input.desk.open(tickets, id));
    }

    fn run_queued(&mut self, permits: &mut Permits, player: u32, command: Command) {
        let about = match &command {
            Command::CreateTicket { .. } => u32::MAX,
            command => command.task_options().map_or(0, |options| options.tag),
        };
        let outcome = permits.check(&self.simulation, player, &command).and_then(|()| self.apply(player, command));
        let mut report = |kind: EventKind, id: u32, name: &str, agents: &[EntityId]| {
            let items = agents.iter().map(|&agent| Item { agent, ..Item::default() });
            self.simulation.state.pending.add(Heading { kind, id, request: player, name }, items);
        };
        match outcome {
            Ok(Done::Reply(Reply::Ticket(id))) => report(EventKind::Created, id.0, "ticket", &[]),
            Ok(Done::Reply(Reply::Task(id))) => report(EventKind::Created, id.0, "task", &[]),
            Ok(Done::Reply(Reply::Obstacle(id))) => report(EventKind::Created, id.0, "obstacle", &[]),
            Ok(Done::Spawned(agents)) => report(EventKind::Created, 0, "agents", &agents),
            Ok(Done::Reply(Reply::None | Reply::Request(_)) | Done::Placed(_)) => {}
            Err(error) => report(EventKind::Refused, about, &error.to_string(), &[]),
        }
    }
}
