//! What a player who is tied to teams may do.

use super::State;
use crate::agents::Vitals;
use crate::error::{bail, ensure};
use crate::ticket::Request;
use crate::{Command, EntityId, Result, Selection};

impl State {
    pub fn permit(&self, player: u32, command: &Command) -> Result<()> {
        let Some(&teams) = self.globals.players.get(&player) else { return Ok(()) };
        let own_team = |team: u32| {
            ensure!(
                teams.checked_shr(team).is_some_and(|bits| bits & 1 != 0),
                Refused,
                "player {player} does not command team {team}"
            );
            Ok(())
        };
        let own = |agent: EntityId| {
            let foreign =
                Vitals::present(&self.crowd.agents.vitals, agent).is_some_and(|vitals| vitals.team_bit() & teams == 0);
            ensure!(!foreign, Refused, "agent {agent} is not on a team of player {player}");
            Ok(())
        };
        let all_own = |agents: &Selection| agents.resolve(&self.tickets)?.into_iter().try_for_each(own);
        match command {
            Command::CreateTicket { .. }
            | Command::Custom { .. }
            | Command::SetWorldVariable { .. }
            | Command::SetLinks { .. }
            | Command::AddObstacle(_)
            | Command::PlaceObstacle { .. }
            | Command::RemoveObstacle(_) => Ok(()),
            Command::Request {
                ticket,
                request: Request::SpawnAll(placement) | Request::SpawnIndices { placement, .. },
                ..
            } => own_team(placement.team).and(all_own(&Selection::ticket(*ticket))),
            Command::Request { ticket, .. } | Command::CloseTicket(ticket) => all_own(&Selection::ticket(*ticket)),
            Command::ActivateTask(task) | Command::CancelTask(task) => {
                self.tasks.get(*task)?.tracked().try_for_each(own)
            }
            // A weapon of one's own may hurt anyone.
            Command::Damage { source, .. } | Command::Heal { source, .. } | Command::ApplyEffect { source, .. }
                if self.crowd.agents.slot(*source).is_some() =>
            {
                own(*source)
            }
            Command::SetTeam { agents, team } => own_team(*team).and(all_own(agents)),
            Command::Chase { agents, .. }
            | Command::MoveTo { agents, .. }
            | Command::Hold { agents, .. }
            | Command::Halt { agents, .. }
            | Command::Patrol { agents, .. }
            | Command::Guard { agents, .. }
            | Command::Attack { agents, .. }
            | Command::Bombard { agents, .. }
            | Command::FormUp { agents, .. }
            | Command::Damage { agents, .. }
            | Command::Heal { agents, .. }
            | Command::SetHealth { agents, .. }
            | Command::Shove { agents, .. }
            | Command::Toss { agents, .. }
            | Command::ApplyEffect { agents, .. }
            | Command::RemoveEffect { agents, .. }
            | Command::SetStat { agents, .. }
            | Command::ModifyStat { agents, .. }
            | Command::Remove(agents)
            | Command::FinishLinks(agents)
            | Command::SetPositions { agents, .. }
            | Command::SetFlag { agents, .. }
            | Command::SetVariable { agents, .. }
            | Command::SetVariables { agents, .. }
            | Command::SendEvent { agents, .. }
            | Command::FinishHostTask { agents, .. }
            | Command::Play { agents, .. }
            | Command::SetParameter { agents, .. }
            | Command::SetLayerWeight { agents, .. } => all_own(agents),
            Command::Spawn { placement, .. } => own_team(placement.team),
            Command::SetHostile { team, .. } => own_team(*team),
            // It is the other team whose sight is given away.
            Command::SetAllied { team, other, allied } => own_team(if *allied { *other } else { *team }),
            Command::AddZones { team, source, .. } | Command::Fire { team, source, .. } => {
                own_team(*team).and(own(*source))
            }
            Command::ModifyTeamStat { teams, .. } => {
                (0..u32::BITS).filter(|team| teams >> team & 1 != 0).try_for_each(own_team)
            }
            Command::TerminateTask { .. }
            | Command::RebuildTask(_)
            | Command::SetTaskCounter(_)
            | Command::TiePlayer { .. }
            | Command::SetGameState { .. }
            | Command::SetAgentState { .. }
            | Command::RemoveZones { .. }
            | Command::PaintGround { .. }
            | Command::BuildWall { .. }
            | Command::LevelGround { .. }
            | Command::RaiseGround { .. }
            | Command::AddFloor { .. }
            | Command::RemoveFloors { .. }
            | Command::AddLink { .. }
            | Command::RemoveLinks { .. }
            | Command::SetBudgets { .. } => {
                bail!(Refused, "player {player} is tied to teams, and may not change the rules of the world")
            }
        }
    }
}
