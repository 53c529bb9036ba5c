//! Which submitted commands a player may give. Every peer comes to the same verdict.
//!
//! A command has a [`Class`], which says who may give it, and a [`Reach`], which says whose agents and teams it touches.

use super::Simulation;
use crate::agents::Vitals;
use crate::combat::fog::Fog;
use crate::error::{bail, ensure};
use crate::task::TaskId;
use crate::ticket::{Request, TicketId};
use crate::units::{Point, Teams};
use crate::world::rights;
use crate::{Command, EntityId, Result, Selection, limits, math};

/// In one tick, a tied player may name so many agents and points for each slot of the world, and so many more.
const WORK_FOR_A_SLOT: usize = 8;
const LEAST_WORK: usize = 16_384;
/// The most tasks of a tied player that may wait to be activated. Nothing else would ever end them.
const DEFERRED_TASKS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// Any tied player may give it.
    Play,
    /// A tied player needs this one of [`rights`].
    Needs(u32),
    /// It is for the game's own rules, and no tied player may give it.
    Rules,
    /// Only the leader may give it, tied or not.
    Leader,
}

/// What must be the player's own, and what it must be able to see.
#[derive(Default)]
struct Reach<'a> {
    agents: Option<&'a Selection>,
    ticket: Option<TicketId>,
    task: Option<TaskId>,
    source: EntityId,
    team: Option<u32>,
    teams: Teams,
    /// Anyone's agents, which it only names.
    named: Option<&'a Selection>,
    target: EntityId,
    victims: Option<&'a Selection>,
    /// Points that it attacks.
    aims: &'a [Point],
}

impl<'a> Reach<'a> {
    fn of(agents: &'a Selection) -> Self {
        Self { agents: Some(agents), ..Self::default() }
    }

    fn team(team: u32) -> Self {
        Self { team: Some(team), ..Self::default() }
    }
}

/// Every variant is named here, so a new command does not compile until it is classed.
fn classify(command: &Command) -> (Class, Reach<'_>) {
    use Class::{Leader, Needs, Play, Rules};
    let nothing = Reach::default();
    match command {
        Command::MoveTo { agents, .. }
        | Command::Hold { agents, .. }
        | Command::Halt { agents, .. }
        | Command::Patrol { agents, .. }
        | Command::LeavePlaces(agents)
        | Command::FormUp { agents, .. } => (Play, Reach::of(agents)),
        Command::Chase { agents, target, .. }
        | Command::Attack { agents, target, .. }
        | Command::Claim { agents, owner: target, .. }
        | Command::Guard { agents, ward: target, .. } => (Play, Reach { target: *target, ..Reach::of(agents) }),
        Command::Bombard { agents, points, .. } => (Play, Reach { aims: points, ..Reach::of(agents) }),
        Command::ActivateTask(task) | Command::CancelTask(task) => (Play, Reach { task: Some(*task), ..nothing }),
        Command::Custom { agents, .. } => (Play, Reach { named: Some(agents), ..nothing }),

        Command::CreateTicket { .. } => (Needs(rights::SPAWN), nothing),
        Command::Request {
            ticket,
            request: Request::SpawnAll(placement) | Request::SpawnIndices { placement, .. },
            ..
        } => (Needs(rights::SPAWN), Reach { ticket: Some(*ticket), ..Reach::team(placement.team) }),
        Command::Request { ticket, .. } | Command::CloseTicket(ticket) => {
            (Needs(rights::SPAWN), Reach { ticket: Some(*ticket), ..nothing })
        }
        Command::Spawn { placement, .. } => (Needs(rights::SPAWN), Reach::team(placement.team)),
        Command::Remove(agents) => (Needs(rights::SPAWN), Reach::of(agents)),

        Command::SetPositions { agents, .. }
        | Command::Shove { agents, .. }
        | Command::Toss { agents, .. }
        | Command::SetFlag { agents, .. }
        | Command::FinishLinks(agents) => (Needs(rights::PLACE), Reach::of(agents)),

        Command::SetVariable { agents, .. }
        | Command::SetVariables { agents, .. }
        | Command::SendEvent { agents, .. }
        | Command::FinishHostTask { agents, .. } => (Needs(rights::TREES), Reach::of(agents)),

        Command::Play { agents, .. }
        | Command::SetParameter { agents, .. }
        | Command::SetLayerWeight { agents, .. } => (Needs(rights::ANIMATE), Reach::of(agents)),

        Command::Damage { agents, source, .. }
        | Command::Heal { agents, source, .. }
        | Command::ApplyEffect { agents, source, .. }
            if *source != EntityId::NONE =>
        {
            (Needs(rights::WEAPONS), Reach { source: *source, victims: Some(agents), ..nothing })
        }
        Command::AddZones { team, source, .. } | Command::Fire { team, source, .. } => {
            (Needs(rights::WEAPONS), Reach { source: *source, ..Reach::team(*team) })
        }

        Command::Damage { agents, .. }
        | Command::Heal { agents, .. }
        | Command::ApplyEffect { agents, .. }
        | Command::RemoveEffect { agents, .. }
        | Command::SetHealth { agents, .. }
        | Command::SetStat { agents, .. }
        | Command::ModifyStat { agents, .. } => (Needs(rights::STATS), Reach::of(agents)),
        Command::ModifyTeamStat { teams, .. } => (Needs(rights::STATS), Reach { teams: *teams, ..nothing }),

        Command::AddObstacle(_)
        | Command::PlaceObstacle { .. }
        | Command::RemoveObstacle(_)
        | Command::PaintGround { .. }
        | Command::BuildWall { .. }
        | Command::LevelGround { .. }
        | Command::RaiseGround { .. }
        | Command::AddFloor { .. }
        | Command::RemoveFloors { .. }
        | Command::AddLink { .. }
        | Command::RemoveLinks { .. }
        | Command::SetLinks { .. }
        | Command::RemoveZones { .. } => (Needs(rights::GROUND), nothing),

        Command::SetTeam { agents, team } => {
            (Needs(rights::DIPLOMACY), Reach { team: Some(*team), ..Reach::of(agents) })
        }
        Command::SetHostile { team, .. } => (Needs(rights::DIPLOMACY), Reach::team(*team)),
        // It is the other team whose sight is given away.
        Command::SetAllied { team, other, allied } => {
            (Needs(rights::DIPLOMACY), Reach::team(if *allied { *other } else { *team }))
        }

        Command::SetWorldVariable { .. } => (Needs(rights::VARIABLES), nothing),

        Command::SetGameState { .. }
        | Command::SetAgentState { .. }
        | Command::TerminateTask { .. }
        | Command::RebuildTask(_)
        | Command::SetTaskCounter(_) => (Rules, nothing),

        Command::TiePlayer { .. } | Command::AllowPlayer { .. } | Command::SetBudgets { .. } => (Leader, nothing),
    }
}

/// Judges the commands of one tick.
pub(crate) struct Permits {
    leader: Option<u32>,
    /// What each player's commands have cost so far.
    work: [usize; limits::PLAYERS],
    /// What the teams of one player know of the fog's cells, once it has aimed at the ground.
    known: Option<(Teams, Vec<u8>)>,
}

/// A tied player, as one of its commands is judged.
struct Tied<'a> {
    simulation: &'a Simulation,
    player: u32,
    teams: Teams,
    work: &'a mut usize,
}

impl Permits {
    /// With no leader, the players are a server's clients, and none of them is trusted.
    pub fn new(leader: Option<u32>) -> Self {
        Self { leader, work: [0; limits::PLAYERS], known: None }
    }

    pub fn check(&mut self, simulation: &Simulation, player: u32, command: &Command) -> Result<()> {
        let globals = &simulation.state.globals;
        let (class, reach) = classify(command);
        let is_leader = Some(player) == self.leader;
        if class == Class::Leader {
            ensure!(is_leader, Refused, "player {player} is not the leader, who alone sets rights and budgets");
            return Ok(());
        }
        let Some(&teams) = globals.players.get(&player) else {
            ensure!(
                self.leader.is_some(),
                Refused,
                "player {player} is a spectator: the server has tied it to no team"
            );
            let is_free = is_leader || globals.players.is_empty();
            ensure!(is_free, Refused, "player {player} is a spectator: others are tied to teams, and it is not");
            return Ok(());
        };
        match class {
            Class::Play | Class::Leader => {}
            Class::Needs(right) => {
                ensure!(
                    globals.rights.get(&player).is_some_and(|rights| rights & right != 0),
                    Refused,
                    "player {player} is tied to teams, and has not been allowed the right {:?}",
                    rights::name(right)
                );
            }
            Class::Rules => {
                bail!(Refused, "player {player} is tied to teams, and may not change the rules of the world")
            }
        }
        let mut tied = Tied { simulation, player, teams, work: &mut self.work[player as usize] };
        tied.check_reach(&reach)?;
        if command.task_options().is_some_and(|options| options.deferred) {
            tied.check_deferral(reach.agents)?;
        }
        if let Command::ActivateTask(task) = command {
            // The id of its target may have been guessed before that was spawned.
            tied.check_seen(simulation.state.tasks.get(*task)?.status().target)?;
        }
        tied.check_aims(reach.aims, &mut self.known)
    }
}

impl Tied<'_> {
    fn check_reach(&mut self, reach: &Reach) -> Result<()> {
        let Reach { agents, ticket, task, source, team, teams, named, target, victims, aims } = *reach;
        let state = &self.simulation.state;
        self.charge(1 + aims.len())?;
        for agent in self.resolve(agents)? {
            self.check_own(agent)?;
        }
        for agent in self.resolve(ticket.map(Selection::ticket).as_ref())? {
            self.check_own(agent)?;
        }
        if let Some(task) = task {
            let task = state.tasks.get(task)?;
            self.charge(task.size())?;
            task.tracked().try_for_each(|agent| self.check_own(agent))?;
        }
        self.check_own(source)?;
        if victims.is_some() {
            ensure!(self.vitals(source).is_some(), Refused, "agent {source} is gone, and can be the source of nothing");
        }
        team.into_iter().chain(bits(teams)).try_for_each(|team| self.check_own_team(team))?;
        self.resolve(named)?;
        self.check_seen(target)?;
        self.resolve(victims)?.into_iter().try_for_each(|victim| self.check_seen(victim))
    }

    /// A few bytes can name millions of agents, so they are counted before they are listed.
    fn resolve(&mut self, agents: Option<&Selection>) -> Result<Vec<EntityId>> {
        let Some(agents) = agents else { return Ok(Vec::new()) };
        let tickets = &self.simulation.state.tickets;
        self.charge(agents.count(tickets)?)?;
        agents.resolve(tickets)
    }

    fn charge(&mut self, work: usize) -> Result<()> {
        let most = most_named(&self.simulation.state);
        *self.work = self.work.saturating_add(work);
        ensure!(*self.work <= most, Limit, "player {} has named more than {most} agents in one tick", self.player);
        Ok(())
    }

    fn vitals(&self, agent: EntityId) -> Option<&Vitals> {
        Vitals::present(&self.simulation.state.crowd.agents.vitals, agent)
    }

    fn owns(&self, agent: EntityId) -> bool {
        self.vitals(agent).is_some_and(|vitals| vitals.team_bit() & self.teams != 0)
    }

    /// One who is gone is left out of a command, and so is no reason to refuse it.
    fn check_own(&self, agent: EntityId) -> Result<()> {
        let is_foreign = self.vitals(agent).is_some() && !self.owns(agent);
        ensure!(!is_foreign, Refused, "agent {agent} is not on a team of player {}", self.player);
        Ok(())
    }

    fn check_own_team(&self, team: u32) -> Result<()> {
        ensure!(
            bits(self.teams).any(|own| own == team),
            Refused,
            "player {} does not command team {team}",
            self.player
        );
        Ok(())
    }

    fn check_seen(&self, agent: EntityId) -> Result<()> {
        let crowd = &self.simulation.state.crowd;
        let Some(slot) = crowd.agents.slot(agent) else { return Ok(()) };
        let cx = &self.simulation.context();
        let is_seen = bits(self.teams).any(|team| crowd.fog.shows(cx, team as u8, crowd.agents.figure(slot)));
        ensure!(is_seen, Refused, "the fog hides agent {agent} from player {}", self.player);
        Ok(())
    }

    fn check_aims(&self, aims: &[Point], known: &mut Option<(Teams, Vec<u8>)>) -> Result<()> {
        let cx = &self.simulation.context();
        let Some(grid) = cx.rulebook.fog.as_ref().filter(|_| !aims.is_empty()) else { return Ok(()) };
        known.take_if(|(teams, _)| *teams != self.teams);
        let (_, cells) = known.get_or_insert_with(|| (self.teams, self.simulation.known_cells(grid, self.teams)));
        for aim in aims {
            let along = |metres: f32, axis: usize| {
                let cell = math::floor((metres - grid.origin[axis]) / grid.cell_size);
                cell.clamp(0, grid.size[axis] as i32 - 1) as usize
            };
            let is_explored = cells[along(aim[2], 1) * grid.size[0] + along(aim[0], 0)] >= Fog::EXPLORED;
            ensure!(is_explored, Refused, "player {} has never seen the ground at {aim:?}", self.player);
        }
        Ok(())
    }

    fn check_deferral(&mut self, agents: Option<&Selection>) -> Result<()> {
        let has_agents = self.resolve(agents)?.into_iter().any(|agent| self.owns(agent));
        ensure!(has_agents, Refused, "the deferred order of player {} has no agents", self.player);
        let tasks = &self.simulation.state.tasks;
        self.charge(tasks.iter().len())?;
        let deferred = tasks.iter().filter(|task| !task.status().active);
        let own = deferred.filter(|task| task.tracked().any(|agent| self.owns(agent))).count();
        ensure!(own < DEFERRED_TASKS, Limit, "player {} already has {DEFERRED_TASKS} deferred tasks", self.player);
        Ok(())
    }
}

impl Simulation {
    /// For each cell of the fog, the most that any of these teams knows of it.
    pub(in crate::world) fn known_cells(&self, grid: &crate::FogGrid, teams: Teams) -> Vec<u8> {
        let mut known = vec![0; grid.size[0] * grid.size[1]];
        let mut picture = known.clone();
        for team in bits(teams) {
            self.state.crowd.fog.picture(&self.context(), grid, team as u8, &mut picture);
            for (most, &cell) in known.iter_mut().zip(&picture) {
                *most = cell.max(*most);
            }
        }
        known
    }
}

/// The agents that a tied player may name in one tick.
pub(crate) fn most_named(state: &super::State) -> usize {
    LEAST_WORK + WORK_FOR_A_SLOT * state.crowd.agents.slots()
}

fn bits(teams: Teams) -> impl Iterator<Item = u32> {
    (0..Teams::BITS).filter(move |team| teams >> team & 1 != 0)
}
