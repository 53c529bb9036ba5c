//! Batch tasks: one order given to many agents, which reports back on each of them through the world's events.

use super::*;
use crate::task::{FailConditions, Formation, LockKind, TaskKind, TaskSettings, Unreachable};
use crate::{Command, TaskOptions};

/// How firmly a chase holds its agents to their target.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_lock {
    /// Targeting is pinned to the target.
    Hard,
    /// Targeting may pick someone else. The task's target is the fallback.
    Soft,
}

/// What an agent does when no path leads to its goal.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_unreachable {
    Fail,
    /// It goes as near as it can, and succeeds there.
    Nearest,
    /// It attacks the hostile buildings on the cheapest way in.
    BreakThrough,
}

/// What a task has its agents do. Later releases may add kinds.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_task_kind {
    Chase,
    MoveTo,
    Hold,
    Halt,
    Patrol,
    Guard,
    Bombard,
    FormUp,
    Claim,
}

/// The shape in which a group stands and marches.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_formation {
    /// Eight times as wide as deep.
    Line,
    /// Eight times as deep as wide.
    Column,
    Wedge,
    Square,
    /// They face outward.
    Ring,
    /// The host's own.
    Slots,
}

impl FromC<throng_formation> for Formation {
    unsafe fn from_c(shape: throng_formation) -> Result<Self> {
        Ok(Self::ALL[shape as usize])
    }
}

/// Why an agent failed its task.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_fail {
    /// The target was not valid when the task was activated, or the agent that it guarded has died.
    InvalidTarget = 1,
    /// The agent is dead or gone.
    Dead = 2,
    /// The agent is inactive, its targeting was turned off, or it has no attack for the order.
    CannotTarget = 3,
    /// The target of a hard lock got beyond the agent's maximum chase distance.
    TooFar = 4,
    /// The agent met the task's fail conditions.
    Stuck = 5,
    NoPath = 6,
    /// The agent's tree gave the order up.
    GaveUp = 7,
    /// No place that it could reach was free.
    NoPlace = 8,
}

/// How a task is made.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_task_options {
    pub size: usize,
    /// For a chase.
    pub lock: MaybeUninit<throng_lock>,
    /// For a move: whether its agents fight what they meet, and then go on.
    pub interruptible: bool,
    /// An agent fails when its average speed has stayed under `stuck_speed` for `stuck_seconds`, within `fail_radius` of
    /// its goal. 0 seconds turns that off.
    pub stuck_speed: Speed,
    pub stuck_seconds: Seconds,
    pub fail_radius: Metres,
    /// Wall-clock seconds for which it draws debug lines. 0 turns them off.
    pub draw_seconds: Seconds,
    /// A template of the content, to use in place of all the above, or null. The task's events carry it.
    pub template_key: *const c_char,
    /// Any number. The task's events carry it.
    pub tag: u32,
    /// Leaves the task waiting for throng_task_activate(), so that handlers can be attached first.
    pub deferred: bool,
    /// What an agent does when no path leads to its goal. A template replaces this and the pace too.
    pub unreachable: MaybeUninit<throng_unreachable>,
    /// The share of their full speed at which its agents go, up to 1. 0 also means all of it.
    pub pace: Number,
    /// Each agent takes it up when it is done with its present orders, as with a shift-click.
    pub queued: bool,
}

/// A task as it stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_task_info {
    pub kind: throng_task_kind,
    pub lock: throng_lock,
    pub active: bool,
    pub tag: u32,
    pub target: throng_entity,
    /// The agents that it still tracks, and those that have failed so far.
    pub tracked: usize,
    pub failed: usize,
}

/// A line from an agent to its goal: magenta for a hard lock, orange for a soft one, and green for a move.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_debug_line {
    pub from: throng_vec3,
    pub to: throng_vec3,
    pub rgba: [u8; 4],
    pub task: u32,
}

fn lock(kind: LockKind) -> throng_lock {
    if kind == LockKind::Hard { throng_lock::Hard } else { throng_lock::Soft }
}

impl From<TaskSettings> for throng_task_options {
    fn from(settings: TaskSettings) -> Self {
        let TaskSettings { interruptible, fail, draw_seconds, pace, .. } = settings;
        let FailConditions { stuck_speed, stuck_seconds, fail_radius } = fail;
        let lock = MaybeUninit::new(lock(settings.lock));
        let unreachable = MaybeUninit::new(match settings.unreachable {
            Unreachable::Fail => throng_unreachable::Fail,
            Unreachable::Nearest => throng_unreachable::Nearest,
            Unreachable::BreakThrough => throng_unreachable::BreakThrough,
        });
        Self {
            lock,
            interruptible,
            stuck_speed,
            stuck_seconds,
            fail_radius,
            draw_seconds,
            unreachable,
            pace,
            ..zeros()
        }
    }
}

impl Options for throng_task_options {
    fn defaults() -> Self {
        Self { stuck_speed: 0.1, fail_radius: 1e6, ..zeros() }
    }
}

impl FromC<throng_task_options> for TaskOptions {
    unsafe fn from_c(given: throng_task_options) -> Result<Self> {
        let throng_task_options {
            stuck_speed, stuck_seconds, fail_radius, template_key, tag, deferred, queued, ..
        } = given;
        let when_unreachable = [Unreachable::Fail, Unreachable::Nearest, Unreachable::BreakThrough];
        let settings = TaskSettings {
            lock: pick("the lock", given.lock, &[LockKind::Hard, LockKind::Soft])?,
            interruptible: given.interruptible,
            fail: FailConditions { stuck_speed, stuck_seconds, fail_radius },
            draw_seconds: given.draw_seconds,
            unreachable: pick("`unreachable`", given.unreachable, &when_unreachable)?,
            pace: given.pace,
        };
        settings.check()?;
        Ok(Self { settings, template: text_if_set!(template_key), tag, deferred, queued })
    }
}

/// Fills in the settings of a template, to change some of them. Pass `sizeof *options`.
pub unsafe fn task_options_from_template(
    content: &Content,
    key: &str,
    options: *mut throng_task_options,
    size: usize,
) -> Result<()> {
    throng_task_options::from(content.template(key)?).write_to(options, size)
}

/// Activates a task that was deferred or rebuilt.
pub fn task_activate(task: TaskId) -> Result<Order> {
    order(Command::ActivateTask(task))
}

/// Ends a task, and releases the agents that it still owns.
pub fn task_cancel(task: TaskId) -> Result<Order> {
    order(Command::CancelTask(task))
}

/// Lists the tasks that wait in an agent's queue, the next first.
pub fn task_queue(world: &World, agent: EntityId) -> Result<impl List<TaskId>> {
    world.queue(agent)
}

/// Lists the tasks that wait in each agent's queue.
pub fn world_read_queues(world: &World, agents: &[EntityId]) -> Result<Rows<TaskId>> {
    rows(world, agents, |agent| task_queue(world, agent))
}

/// Lists the ids of all tasks, in order.
pub fn task_list(world: &World) -> Result<impl List<TaskId>> {
    Ok(world.tasks())
}

/// A task as it stands. One that has ended is not found.
pub fn task_get_info(world: &World, task: TaskId) -> Result<throng_task_info> {
    let status = world.task_status(task)?;
    let kind = match status.kind {
        TaskKind::Chase => throng_task_kind::Chase,
        TaskKind::MoveTo => throng_task_kind::MoveTo,
        TaskKind::Hold => throng_task_kind::Hold,
        TaskKind::Halt => throng_task_kind::Halt,
        TaskKind::Patrol => throng_task_kind::Patrol,
        TaskKind::Guard => throng_task_kind::Guard,
        TaskKind::Bombard => throng_task_kind::Bombard,
        TaskKind::FormUp => throng_task_kind::FormUp,
        TaskKind::Claim => throng_task_kind::Claim,
    };
    Ok(throng_task_info {
        kind,
        lock: lock(status.settings.lock),
        active: status.active,
        tag: status.tag,
        target: status.target.to_bits(),
        tracked: status.tracked,
        failed: status.failed,
    })
}

/// Lists the characters of a task's template key, with the closing NUL.
pub fn task_template_key(world: &World, task: TaskId) -> Result<impl List<c_char>> {
    let text = world.task_status(task)?.template;
    Ok(counted(text.len() + 1, text.bytes().chain([0]).map(|byte| byte as c_char)))
}

/// Lists the agents that a task still tracks, in the order given.
pub fn task_agents(world: &World, task: TaskId) -> Result<impl List<EntityId>> {
    Ok(counted(world.task_status(task)?.tracked, world.task_agents(task)?))
}

/// Lists the debug lines of all tasks. `now` is the host's wall clock in seconds, from any start. A task's lines stop
/// once its `draw_seconds` have passed since the first call after its activation or restore.
pub fn task_debug_lines(world: &mut World, now: Clock) -> Result<impl List<throng_debug_line>> {
    let mut lines = Vec::new();
    world.debug_lines(now, &mut lines)?;
    Ok(lines.into_iter().map(|line| throng_debug_line {
        from: line.from.into(),
        to: line.to.into(),
        rgba: line.color,
        task: line.task.0,
    }))
}

/// The task id that was handed out last.
pub fn task_get_counter(world: &World) -> Result<u32> {
    Ok(world.task_counter())
}

/// Sets the task id that counts as handed out last.
pub fn task_set_counter(counter: u32) -> Result<Order> {
    order(Command::SetTaskCounter(counter))
}

/// Creates a task's record, for throng_task_rebuild().
/// Output: record.
pub fn task_capture(world: &World, task: TaskId) -> Result<Bytes> {
    world.capture_task(task).map(Bytes)
}

/// Drops a task without writing to any agent, for a resync.
pub fn task_terminate(task: TaskId, report_end: bool) -> Result<Order> {
    order(Command::TerminateTask { task, report_end })
}

/// Rebuilds a task from its record, with the same id. It waits for throng_task_activate().
pub fn task_rebuild(record: &[Data]) -> Result<Order<TaskId>> {
    order(Command::RebuildTask(record.into()))
}

/// Begins or ends a resync by hand. Meanwhile terminating, rebuilding and activating tasks and setting their counter pass
/// the lockstep gate, and all other changes are refused. Restoring a snapshot needs none of this.
pub fn task_set_resyncing(world: &mut World, resyncing: bool) -> Result<()> {
    world.set_resyncing(resyncing);
    Ok(())
}
