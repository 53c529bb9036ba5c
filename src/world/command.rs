//! Every change that can be made to a world.
//!
//! A stored command has its variant's name, and its fields by position. So a new field goes at the end, with a default.

use super::{Placement, Selection, WorldRequest};
use crate::error::ensure;
use crate::ground::{Link, Obstacle, ObstacleId, Shape};
use crate::task::{Formation, TaskId, TaskSettings};
use crate::ticket::{Priority, RequestId, TicketId};
use crate::units::{Data, Metres, Number, Point, Seconds, TeamIndex, Teams, Yaw};
use crate::{EntityId, Result, Value, limits, persistence};
use serde::{Deserialize, Serialize};

/// How a task is made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskOptions {
    /// Used unless a template is named.
    pub settings: TaskSettings,
    /// A template of the content. The task's events carry its name.
    pub template: Option<String>,
    /// Any number. The task's events carry it, so a host can tell which of its queued orders they answer.
    pub tag: u32,
    /// Leaves the task waiting for [`Command::ActivateTask`].
    pub deferred: bool,
    /// Each agent takes it up when it is done with its present orders, as with a shift-click.
    #[serde(default)]
    pub queued: bool,
}

impl From<TaskSettings> for TaskOptions {
    fn from(settings: TaskSettings) -> Self {
        Self { settings, ..Self::default() }
    }
}

/// Something about an agent that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AgentFlag {
    /// An inactive agent keeps its state, but does not think, move, collide or count as a target.
    Active,
    /// The host writes its position, and reads back the velocity that it wants.
    HostMoved,
    /// Whether it can have a target.
    CanTarget,
}

/// A change to a world. Where a command has a list beside its agents, that has one item for each, or one for all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Command {
    /// Makes a ticket that the world holds until [`Command::CloseTicket`].
    CreateTicket { prefab: String },
    /// Queues a request on a ticket.
    Request { ticket: TicketId, request: WorldRequest, priority: Priority },
    /// Tears a ticket down after its queued requests, whatever its count.
    CloseTicket(TicketId),
    /// Makes a chase-and-attack task.
    Chase { agents: Selection, target: EntityId, options: TaskOptions },
    /// Makes a move-to task. A group that is sent to one point spreads out around it.
    MoveTo { agents: Selection, points: Vec<Point>, options: TaskOptions },
    /// Activates a task that was deferred or rebuilt.
    ActivateTask(TaskId),
    /// Ends a task, and releases its agents.
    CancelTask(TaskId),
    /// Drops a task without writing to any agent, for a resync.
    TerminateTask { task: TaskId, report_end: bool },
    /// Rebuilds a task from its record. It waits for activation.
    RebuildTask(Vec<Data>),
    /// Sets the task id that counts as handed out last.
    SetTaskCounter(u32),
    /// Takes health. `source` may be nobody.
    Damage { agents: Selection, amounts: Vec<Number>, source: EntityId },
    /// Gives health, up to each unit's maximum.
    Heal { agents: Selection, amounts: Vec<Number>, source: EntityId },
    /// Damages or heals each agent to a health.
    SetHealth { agents: Selection, health: Vec<Number> },
    /// Adds a velocity, which then wears off: knock-back.
    Shove { agents: Selection, velocities: Vec<Point> },
    /// Removes agents at once, without their dying.
    Remove(Selection),
    /// Moves agents. `yaws` may be empty.
    SetPositions { agents: Selection, positions: Vec<Point>, yaws: Vec<Yaw> },
    /// Turns a flag on or off.
    SetFlag { agents: Selection, flag: AgentFlag, on: bool },
    /// Moves agents to a team.
    SetTeam { agents: Selection, team: TeamIndex },
    /// Sets a variable of the agents' trees.
    SetVariable { agents: Selection, name: String, value: Value },
    /// Sets a variable of the world.
    SetWorldVariable { name: String, value: Value },
    /// Sends an event to the agents' trees.
    SendEvent { agents: Selection, name: String },
    /// Finishes host tasks, by the tokens that their event gave. An agent that has left its task is not affected.
    FinishHostTask { agents: Selection, tokens: Vec<u32>, success: bool },
    /// Plays a state of the agents' machines.
    Play { agents: Selection, layer: u32, state: String, crossfade: Seconds, offset: Number },
    /// Sets a parameter of the agents' machines.
    SetParameter { agents: Selection, name: String, value: Value },
    /// Sets the weight of a layer of the agents' machines.
    SetLayerWeight { agents: Selection, layer: u32, weight: Number },
    /// Blocks part of the ground.
    AddObstacle(Obstacle),
    /// Frees the ground that an obstacle blocked.
    RemoveObstacle(ObstacleId),
    /// Says whether `team` attacks `other`.
    SetHostile { team: TeamIndex, other: TeamIndex, hostile: bool },
    /// Ties a player to the teams whose bits are set, or with `None` unties it.
    TiePlayer { player: u32, teams: Option<Teams> },
    /// Changes the budgets that [`WorldOptions`](super::WorldOptions) set.
    SetBudgets { spawn: u32, route: u32 },
    /// Spawns agents at once, whatever the spawn budget: all of them, or none. No ticket owns them.
    ///
    /// It goes through the prefab's members again and again. A count of 0 spawns each once.
    Spawn { prefab: String, count: u32, placement: Placement },
    /// Sets a variable of the agents' trees, to a value for each.
    SetVariables { agents: Selection, name: String, values: Vec<Value> },
    /// A command of the game's own, which changes nothing. It comes back as an event of kind
    /// [`Custom`](crate::EventKind::Custom), for the game's rules to carry out. The tag and the agents may be anything.
    Custom {
        tag: u32,
        agents: Selection,
        #[serde(with = "serde_bytes")]
        bytes: Vec<Data>,
    },
    /// Keeps bytes of the game's own under a name, in place of any that it had. No bytes take the name away.
    SetGameState {
        name: String,
        #[serde(with = "serde_bytes")]
        bytes: Vec<Data>,
    },
    /// Keeps `size` bytes of the game's own under a name for each agent, until that agent is removed. One name has one
    /// size for all who have it. A size of 0 takes the agents' bytes away.
    SetAgentState {
        agents: Selection,
        name: String,
        size: u32,
        #[serde(with = "serde_bytes")]
        bytes: Vec<Data>,
    },
    /// Gives agents one of the content's effects. `source` may be nobody, and the effect is then on each one's own side.
    ApplyEffect { agents: Selection, effect: String, source: EntityId },
    /// Ends an effect before its time, which sets nothing off.
    RemoveEffect { agents: Selection, effect: String },
    /// Sets the base of one of the content's own stats, for those whose unit type has it.
    SetStat { agents: Selection, stat: String, values: Vec<Number> },
    /// Modifies a stat of agents, in place of what this command last did to it. Adding 0 and scaling by 1 undoes it.
    ModifyStat { agents: Selection, stat: String, add: Number, scale: Number },
    /// Modifies a stat of all present and future agents of the teams whose bits are set: those of one unit type, or
    /// with "" of all. It replaces what this command last did to that stat of theirs.
    ModifyTeamStat { teams: Teams, unit: String, stat: String, add: Number, scale: Number },
    /// Says whether `team` counts `other` as a friend, and shares its sight.
    SetAllied { team: TeamIndex, other: TeamIndex, allied: bool },
    /// Lays one of the content's zones at each point, for a team. `source` may be nobody.
    AddZones { zone: String, points: Vec<Point>, team: TeamIndex, source: EntityId },
    /// Takes away the zones of a kind whose centres are within `radius` of any of the points.
    RemoveZones { zone: String, points: Vec<Point>, radius: Metres },
    /// Fires missiles of a unit type's attack, or with "" of its basic one, from `muzzles` through `aims`. One that
    /// would home flies straight. `source` may be nobody.
    Fire { unit: String, attack: String, muzzles: Vec<Point>, aims: Vec<Point>, team: TeamIndex, source: EntityId },
    /// Adds a velocity, whose upward part throws agents into the air. They can do nothing until they land.
    Toss { agents: Selection, velocities: Vec<Point> },
    /// Opens or closes all links that have a name. Those who are on one go on to its end.
    SetLinks { name: String, open: bool },
    /// Puts agents at the far ends of the links that they are on. It ends the crossings that the host carries out.
    FinishLinks(Selection),
    /// Makes a task that keeps agents where they are. They strike what comes in range, and nobody pushes them away.
    Hold { agents: Selection, options: TaskOptions },
    /// Makes a task that stops agents: it ends their orders and empties their queues, and succeeds at once.
    Halt { agents: Selection, options: TaskOptions },
    /// Makes a task that walks agents round two or more points for ever. If it is interruptible, they fight on the way.
    Patrol { agents: Selection, points: Vec<Point>, options: TaskOptions },
    /// Makes a task that keeps agents within a distance of another, and fails when that dies. If it is interruptible,
    /// they fight those who come near it. Otherwise they only follow.
    Guard { agents: Selection, ward: EntityId, distance: Metres, options: TaskOptions },
    /// Makes a chase that uses the attack of this name, or with "" any. With `once`, each succeeds when it has made it.
    Attack { agents: Selection, target: EntityId, attack: String, once: bool, options: TaskOptions },
    /// Makes a task that attacks one point of the ground, or one for each agent, with the attack of this name, or with
    /// "" the basic one. With `once`, each succeeds when it has made it.
    Bombard { agents: Selection, points: Vec<Point>, attack: String, once: bool, options: TaskOptions },
    /// Makes a task that marches agents in formation, until its front is at `point` and faces `yaw`. A `width` or
    /// `spacing` of 0 is chosen for them. `slots` are the host's own, from that point and for a yaw of 0. With `stay`,
    /// the task goes on there, and keeps closing their ranks.
    FormUp {
        agents: Selection,
        point: Point,
        yaw: Yaw,
        shape: Formation,
        width: Metres,
        spacing: Metres,
        slots: Vec<Point>,
        stay: bool,
        options: TaskOptions,
    },
    /// Adds an obstacle that is solid from `bottom` up to `top`, and so can stand on one floor. `lets_through` has the bits
    /// of what it does not stop: 1 for sight, 2 for missiles, 4 for blasts and 8 for flyers.
    PlaceObstacle { shape: Shape, bottom: Metres, top: Metres, lets_through: u32 },
    /// Paints "open", "water", "wall" or one of the content's kinds of ground, on the surfaces that are nearest to the height
    /// `floor`. It takes the place of any wall there.
    PaintGround { shape: Shape, floor: Metres, kind: String },
    /// Builds a wall that rises `height` over the surfaces that are nearest to the height `floor`. With 0 it has no height.
    BuildWall { shape: Shape, floor: Metres, height: Metres },
    /// Brings the lowest surface to a height. Over the `rim` metres inside the shape's edge, it blends in.
    LevelGround { shape: Shape, height: Metres, rim: Metres },
    /// Raises the lowest surface, or with a negative number digs into it. Over the `rim` metres inside the shape's edge, it
    /// blends in.
    RaiseGround { shape: Shape, metres: Metres, rim: Metres },
    /// Lays a floor of a kind of ground, or with "" an open one. `back` and `front` are its heights at the -z end and at the
    /// +z end of its shape. With `solid`, all below it is filled in.
    AddFloor { shape: Shape, back: Metres, front: Metres, solid: bool, kind: String },
    /// Takes away the floors between two heights, and those on them fall. One with nothing under it sinks to `low`.
    RemoveFloors { shape: Shape, low: Metres, high: Metres },
    /// Adds a link to the world's ground.
    AddLink { link: Link },
    /// Takes away all links that have a name. Those who are on one fall.
    RemoveLinks { name: String },
    /// Allows a tied player more than orders and custom commands, in place of what it was allowed before. `rights` has the
    /// bits: 1 to spawn, 2 to place agents, 4 for trees, 8 for animation, 16 for stats, 32 for weapons, 64 for the ground,
    /// 128 for diplomacy and 256 for the world's variables.
    AllowPlayer { player: u32, rights: u32 },
    /// Makes a task that sends each agent to the nearest free place of this name: one of `owner`, or with nobody anyone's.
    /// Each succeeds when it is there or aboard, and keeps the place until it is sent somewhere else.
    Claim { agents: Selection, place: String, owner: EntityId, options: TaskOptions },
    /// Has agents let go of their places, or get off their carriers as soon as there is free ground.
    LeavePlaces(Selection),
}

/// What a command made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Reply {
    None,
    Ticket(TicketId),
    Request(RequestId),
    Task(TaskId),
    Obstacle(ObstacleId),
}

impl Reply {
    /// The number of whatever was made, or 0.
    pub fn id(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Ticket(TicketId(id))
            | Self::Request(RequestId(id))
            | Self::Task(TaskId(id))
            | Self::Obstacle(ObstacleId(id)) => id,
        }
    }
}

const WHAT: &str = "batch of commands";

impl Command {
    /// The options of a command that makes a task.
    pub(crate) fn task_options(&self) -> Option<&TaskOptions> {
        match self {
            Self::Chase { options, .. }
            | Self::MoveTo { options, .. }
            | Self::Hold { options, .. }
            | Self::Halt { options, .. }
            | Self::Patrol { options, .. }
            | Self::Guard { options, .. }
            | Self::Attack { options, .. }
            | Self::Bombard { options, .. }
            | Self::Claim { options, .. }
            | Self::FormUp { options, .. } => Some(options),
            Self::CreateTicket { .. }
            | Self::Request { .. }
            | Self::CloseTicket(_)
            | Self::ActivateTask(_)
            | Self::CancelTask(_)
            | Self::TerminateTask { .. }
            | Self::RebuildTask(_)
            | Self::SetTaskCounter(_)
            | Self::Damage { .. }
            | Self::Heal { .. }
            | Self::SetHealth { .. }
            | Self::Shove { .. }
            | Self::Remove(_)
            | Self::SetPositions { .. }
            | Self::SetFlag { .. }
            | Self::SetTeam { .. }
            | Self::SetVariable { .. }
            | Self::SetWorldVariable { .. }
            | Self::SendEvent { .. }
            | Self::FinishHostTask { .. }
            | Self::Play { .. }
            | Self::SetParameter { .. }
            | Self::SetLayerWeight { .. }
            | Self::AddObstacle(_)
            | Self::RemoveObstacle(_)
            | Self::SetHostile { .. }
            | Self::TiePlayer { .. }
            | Self::AllowPlayer { .. }
            | Self::SetBudgets { .. }
            | Self::Spawn { .. }
            | Self::SetVariables { .. }
            | Self::Custom { .. }
            | Self::SetGameState { .. }
            | Self::SetAgentState { .. }
            | Self::ApplyEffect { .. }
            | Self::RemoveEffect { .. }
            | Self::SetStat { .. }
            | Self::ModifyStat { .. }
            | Self::ModifyTeamStat { .. }
            | Self::SetAllied { .. }
            | Self::AddZones { .. }
            | Self::RemoveZones { .. }
            | Self::Fire { .. }
            | Self::Toss { .. }
            | Self::SetLinks { .. }
            | Self::PlaceObstacle { .. }
            | Self::PaintGround { .. }
            | Self::BuildWall { .. }
            | Self::LevelGround { .. }
            | Self::RaiseGround { .. }
            | Self::AddFloor { .. }
            | Self::RemoveFloors { .. }
            | Self::AddLink { .. }
            | Self::RemoveLinks { .. }
            | Self::LeavePlaces(_)
            | Self::FinishLinks(_) => None,
        }
    }

    /// A batch of commands as bytes: a version byte, then MessagePack. No commands take no bytes.
    pub fn encode(commands: &[Self]) -> Result<Vec<u8>> {
        if commands.is_empty() {
            return Ok(Vec::new());
        }
        let bytes = [vec![persistence::VERSION], persistence::encode_compact(&commands)?].concat();
        check_size(bytes.len())?;
        Ok(bytes)
    }

    /// The commands in a batch. Their values are checked when they run.
    pub fn decode(bytes: &[u8]) -> Result<Vec<Self>> {
        check_size(bytes.len())?;
        let Some((&version, body)) = bytes.split_first() else { return Ok(Vec::new()) };
        persistence::check_version(WHAT, version)?;
        if version == 1 {
            return persistence::decode(WHAT, &persistence::v1::commands(body)?);
        }
        let count = rmp::decode::read_array_len(&mut &*body).unwrap_or(0) as usize;
        ensure!(count <= limits::COMMANDS, Limit, "a batch may have at most {} commands", limits::COMMANDS);
        persistence::decode(WHAT, body)
    }
}

fn check_size(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= limits::COMMAND_BYTES,
        Limit,
        "a batch of commands has {bytes} bytes; the limit is {}",
        limits::COMMAND_BYTES
    );
    Ok(())
}
