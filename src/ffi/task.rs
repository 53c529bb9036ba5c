//! Batch tasks: one order given to many agents, which reports back on each of them through the world's events.

use super::content::throng_content;
use super::library::throng_bytes;
use super::order::{order, selection};
use super::prelude::*;
use super::world::throng_world;
use crate::task::{FailConditions, Formation, LockKind, TaskId, TaskKind, TaskSettings, Unreachable};
use crate::{Command, TaskOptions};

/// How firmly a chase holds its agents to their target.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_lock {
    /// Targeting is pinned to the target.
    Hard,
    /// Targeting may pick someone else. The task's target is the fallback.
    Soft,
}

/// What an agent does when no path leads to its goal.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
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
#[allow(dead_code)]
pub enum throng_task_kind {
    Chase,
    MoveTo,
    Hold,
    Halt,
    Patrol,
    Guard,
    Bombard,
    FormUp,
}

/// The shape in which a group stands and marches.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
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

fn formation(shape: MaybeUninit<throng_formation>) -> Result<Formation> {
    pick("the formation", shape, Formation::ALL)
}

/// Why an agent failed its task.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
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
    pub stuck_speed: f32,
    pub stuck_seconds: f32,
    pub fail_radius: f32,
    /// Wall-clock seconds for which it draws debug lines. 0 turns them off.
    pub draw_seconds: f32,
    /// A template of the content, to use in place of all the above, or null. The task's events carry it.
    pub template_key: *const c_char,
    /// Any number. The task's events carry it.
    pub tag: u32,
    /// Leaves the task waiting for throng_task_activate(), so that handlers can be attached first.
    pub deferred: bool,
    /// What an agent does when no path leads to its goal. A template replaces this and the pace too.
    pub unreachable: MaybeUninit<throng_unreachable>,
    /// The share of their full speed at which its agents go, up to 1. 0 also means all of it.
    pub pace: f32,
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
        let TaskSettings {
            interruptible,
            fail: FailConditions { stuck_speed, stuck_seconds, fail_radius },
            draw_seconds,
            ..
        } = settings;
        Self {
            size: 0,
            lock: MaybeUninit::new(lock(settings.lock)),
            interruptible,
            stuck_speed,
            stuck_seconds,
            fail_radius,
            draw_seconds,
            template_key: null(),
            tag: 0,
            deferred: false,
            unreachable: MaybeUninit::new(match settings.unreachable {
                Unreachable::Fail => throng_unreachable::Fail,
                Unreachable::Nearest => throng_unreachable::Nearest,
                Unreachable::BreakThrough => throng_unreachable::BreakThrough,
            }),
            pace: settings.pace,
            queued: false,
        }
    }
}

impl Options for throng_task_options {
    fn defaults() -> Self {
        TaskSettings::default().into()
    }
}

unsafe fn task_options(options: *const throng_task_options) -> Result<TaskOptions> {
    let throng_task_options {
        lock,
        interruptible,
        stuck_speed,
        stuck_seconds,
        fail_radius,
        draw_seconds,
        template_key,
        tag,
        deferred,
        unreachable,
        pace,
        queued,
        ..
    } = Options::from_c(options)?;
    let lock = pick("the lock", lock, &[LockKind::Hard, LockKind::Soft])?;
    let settings = TaskSettings {
        lock,
        interruptible,
        fail: FailConditions { stuck_speed, stuck_seconds, fail_radius },
        draw_seconds,
        unreachable: pick(
            "`unreachable`",
            unreachable,
            &[Unreachable::Fail, Unreachable::Nearest, Unreachable::BreakThrough],
        )?,
        pace,
    };
    settings.check()?;
    Ok(TaskOptions { settings, template: text_if_set!(template_key), tag, deferred, queued })
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_options_defaults(options: *mut throng_task_options, size: usize) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Fills in the settings of a template, to change some of them. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_options_from_template(
    content: throng_content,
    key: *const c_char,
    options: *mut throng_task_options,
    size: usize,
) -> throng_status {
    call(|| throng_task_options::from(content.read()?.template(text!(key))?).write_to(options, size))
}

// Generated by tools/generate: orders.

/// Makes a chase-and-attack task.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_chase(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    target: throng_entity,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::Chase {
            agents: selection(agents, count)?,
            target: EntityId::from_bits(target),
            options: task_options(options)?,
        };
        optional!(task).put(order(world, command)?)
    })
}

/// Makes a move-to task. A group that is sent to one point spreads out around it.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_move_to(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    points: *const throng_vec3,
    point_count: usize,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::MoveTo {
            agents: selection(agents, count)?,
            points: cast!(points, point_count => [f32; 3]).into(),
            options: task_options(options)?,
        };
        optional!(task).put(order(world, command)?)
    })
}

/// Makes a task that keeps agents where they are. They strike what comes in range, and nobody pushes them away.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_hold(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::Hold { agents: selection(agents, count)?, options: task_options(options)? };
        optional!(task).put(order(world, command)?)
    })
}

/// Makes a task that stops agents: it ends their orders and empties their queues, and succeeds at once.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_halt(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::Halt { agents: selection(agents, count)?, options: task_options(options)? };
        optional!(task).put(order(world, command)?)
    })
}

/// Makes a task that walks agents round two or more points for ever. If it is interruptible, they fight on the way.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_patrol(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    points: *const throng_vec3,
    point_count: usize,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::Patrol {
            agents: selection(agents, count)?,
            points: cast!(points, point_count => [f32; 3]).into(),
            options: task_options(options)?,
        };
        optional!(task).put(order(world, command)?)
    })
}

/// Makes a task that keeps agents within a distance of another, and fails when that dies. If it is interruptible, they
/// fight those who come near it. Otherwise they only follow.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_guard(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    ward: throng_entity,
    distance: f32,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::Guard {
            agents: selection(agents, count)?,
            ward: EntityId::from_bits(ward),
            distance,
            options: task_options(options)?,
        };
        optional!(task).put(order(world, command)?)
    })
}

/// Makes a chase that uses the attack of this name, or with "" any. With `once`, each succeeds when it has made it.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_attack(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    target: throng_entity,
    attack: *const c_char,
    once: bool,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::Attack {
            agents: selection(agents, count)?,
            target: EntityId::from_bits(target),
            attack: text!(attack).into(),
            once,
            options: task_options(options)?,
        };
        optional!(task).put(order(world, command)?)
    })
}

/// Makes a task that attacks one point of the ground, or one for each agent, with the attack of this name, or with ""
/// the basic one. With `once`, each succeeds when it has made it.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_bombard(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    points: *const throng_vec3,
    point_count: usize,
    attack: *const c_char,
    once: bool,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::Bombard {
            agents: selection(agents, count)?,
            points: cast!(points, point_count => [f32; 3]).into(),
            attack: text!(attack).into(),
            once,
            options: task_options(options)?,
        };
        optional!(task).put(order(world, command)?)
    })
}

/// Makes a task that marches agents in formation, until its front is at `point` and faces `yaw`. A `width` or `spacing`
/// of 0 is chosen for them. `slots` are the host's own, from that point and for a yaw of 0. With `stay`, the task goes
/// on there, and keeps closing their ranks.
/// `task` gets the task's id, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_form_up(
    world: throng_world,
    agents: *const throng_entity,
    count: usize,
    point: throng_vec3,
    yaw: f32,
    shape: MaybeUninit<throng_formation>,
    width: f32,
    spacing: f32,
    slots: *const throng_vec3,
    slot_count: usize,
    stay: bool,
    options: *const throng_task_options,
    task: *mut u32,
) -> throng_status {
    call(|| {
        let command = Command::FormUp {
            agents: selection(agents, count)?,
            point: point.into(),
            yaw,
            shape: formation(shape)?,
            width,
            spacing,
            slots: cast!(slots, slot_count => [f32; 3]).into(),
            stay,
            options: task_options(options)?,
        };
        optional!(task).put(order(world, command)?)
    })
}

// End of generated code.

/// Activates a task that was deferred or rebuilt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_activate(world: throng_world, task: u32) -> throng_status {
    call(|| order(world, Command::ActivateTask(TaskId(task))).map(drop))
}

/// Ends a task, and releases the agents that it still owns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_cancel(world: throng_world, task: u32) -> throng_status {
    call(|| order(world, Command::CancelTask(TaskId(task))).map(drop))
}

/// Lists the tasks that wait in an agent's queue, the next first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_queue(
    world: throng_world,
    agent: throng_entity,
    tasks: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        items!(tasks, capacity).put(out!(count), world.world()?.queue(EntityId::from_bits(agent))?.map(|task| task.0))
    })
}

/// Lists the ids of all tasks, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_list(
    world: throng_world,
    tasks: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| items!(tasks, capacity).put(out!(count), world.world()?.tasks().map(|task| task.0)))
}

/// A task as it stands. One that has ended is not found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_get_info(
    world: throng_world,
    task: u32,
    info: *mut throng_task_info,
    size: usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        let status = world.task_status(TaskId(task))?;
        let kind = match status.kind {
            TaskKind::Chase => throng_task_kind::Chase,
            TaskKind::MoveTo => throng_task_kind::MoveTo,
            TaskKind::Hold => throng_task_kind::Hold,
            TaskKind::Halt => throng_task_kind::Halt,
            TaskKind::Patrol => throng_task_kind::Patrol,
            TaskKind::Guard => throng_task_kind::Guard,
            TaskKind::Bombard => throng_task_kind::Bombard,
            TaskKind::FormUp => throng_task_kind::FormUp,
        };
        out!(info, size).put(throng_task_info {
            kind,
            lock: lock(status.settings.lock),
            active: status.active,
            tag: status.tag,
            target: status.target.to_bits(),
            tracked: status.tracked,
            failed: status.failed,
        })
    })
}

/// Lists the characters of a task's template key, with the closing NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_template_key(
    world: throng_world,
    task: u32,
    key: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        let text = world.task_status(TaskId(task))?.template;
        items!(key, capacity).put_counted(
            out!(count),
            text.len() + 1,
            text.bytes().chain([0]).map(|byte| byte as c_char),
        )
    })
}

/// Lists the agents that a task still tracks, in the order given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_agents(
    world: throng_world,
    task: u32,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let (world, task) = (world.world()?, TaskId(task));
        items!(agents, capacity).put_counted(
            out!(count),
            world.task_status(task)?.tracked,
            world.task_agents(task)?.map(EntityId::to_bits),
        )
    })
}

/// Lists the debug lines of all tasks. `now` is the host's wall clock in seconds, from any start. A task's lines stop
/// once its `draw_seconds` have passed since the first call after its activation or restore.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_debug_lines(
    world: throng_world,
    now: f64,
    lines: *mut throng_debug_line,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let (lines, count, mut found) = (items!(lines, capacity, stride), out!(count), Vec::new());
        world.world_mut()?.debug_lines(now, &mut found)?;
        lines.put(
            count,
            found.iter().map(|line| throng_debug_line {
                from: line.from.into(),
                to: line.to.into(),
                rgba: line.color,
                task: line.task.0,
            }),
        )
    })
}

/// The task id that was handed out last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_get_counter(world: throng_world, counter: *mut u32) -> throng_status {
    call(|| out!(counter).put(world.world()?.task_counter()))
}

/// Sets the task id that counts as handed out last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_set_counter(world: throng_world, counter: u32) -> throng_status {
    call(|| order(world, Command::SetTaskCounter(counter)).map(drop))
}

/// Creates a task's record, for throng_task_rebuild().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_capture(
    world: throng_world,
    task: u32,
    record: *mut throng_bytes,
) -> throng_status {
    call(|| out!(record).create(world.world()?.capture_task(TaskId(task))?))
}

/// Drops a task without writing to any agent, for a resync.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_terminate(world: throng_world, task: u32, report_end: bool) -> throng_status {
    call(|| order(world, Command::TerminateTask { task: TaskId(task), report_end }).map(drop))
}

/// Rebuilds a task from its record, with the same id. It waits for throng_task_activate(). `task` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_rebuild(
    world: throng_world,
    record: *const c_void,
    size: usize,
    task: *mut u32,
) -> throng_status {
    call(|| optional!(task).put(order(world, Command::RebuildTask(bytes!(record, size).into()))?))
}

/// Begins or ends a resync by hand. Meanwhile terminating, rebuilding and activating tasks and setting their counter pass
/// the lockstep gate, and all other changes are refused. Restoring a snapshot needs none of this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_task_set_resyncing(world: throng_world, resyncing: bool) -> throng_status {
    call(|| {
        world.world_mut()?.set_resyncing(resyncing);
        Ok(())
    })
}
