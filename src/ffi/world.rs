//! Worlds, which join the five blocks into one tick.

use super::content::throng_content;
use super::handle::{Exclusive, Shared};
use super::prelude::*;
use super::value::THRONG_NONE;
use crate::{Command, ParallelFor, Stage, VectorWidth, World, WorldOptions};
use std::ops::{Deref, DerefMut};

/// A crowd and all that happens to it, or an outbox that collects orders for one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_world {
    id: u64,
}

handles!(throng_world => Recipient);

/// What orders are given to.
pub(super) enum Recipient {
    World(Box<World>),
    Outbox(Vec<Command>),
}

/// A borrowed recipient that is a world.
pub(super) struct Running<G>(G);

impl<G: Deref<Target = Recipient>> Running<G> {
    fn new(guard: G) -> Result<Self> {
        ensure!(
            matches!(*guard, Recipient::World(_)),
            Handle,
            "this throng_world is an outbox, which only takes orders"
        );
        Ok(Self(guard))
    }
}

impl<G: Deref<Target = Recipient>> Deref for Running<G> {
    type Target = World;

    fn deref(&self) -> &World {
        let Recipient::World(world) = &*self.0 else { unreachable!("`new` checked it") };
        world
    }
}

impl<G: DerefMut<Target = Recipient>> DerefMut for Running<G> {
    fn deref_mut(&mut self) -> &mut World {
        let Recipient::World(world) = &mut *self.0 else { unreachable!("`new` checked it") };
        world
    }
}

impl throng_world {
    pub(super) fn world(self) -> Result<Running<Shared<Recipient>>> {
        Running::new(self.read()?)
    }

    pub(super) fn world_mut(self) -> Result<Running<Exclusive<Recipient>>> {
        Running::new(self.write()?)
    }
}

/// One share of a world's work.
pub type throng_job_fn = Option<unsafe extern "C" fn(context: *mut c_void, index: usize)>;

/// Calls `job(context, index)` once with each index below `count`, on any threads, and returns when all have returned.
pub type throng_parallel_for_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, count: usize, job: throng_job_fn, context: *mut c_void)>;

/// The widest vectors to use. Results are the same for all.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_vectors {
    THRONG_VECTORS_WIDEST,
    THRONG_VECTORS_PORTABLE,
    THRONG_VECTORS_128,
    THRONG_VECTORS_256,
}

/// How a world is made. Only the seed, the scenario, the budgets and the memory limit affect its results.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_world_options {
    pub size: usize,
    /// With `has_seed`, replaces the scenario's own.
    pub has_seed: bool,
    pub seed: u64,
    /// Whether it plays the content's scenario. On by default.
    pub scenario: bool,
    /// The most entities that tickets spawn and despawn in a tick. 0 means no limit.
    pub spawn_budget: u32,
    /// The most cells that route finding visits in a tick. 0 picks a number from the size of the crowd.
    pub route_budget: u32,
    /// Threads that work on a tick, the caller's included. 0 means one for each core.
    pub threads: u32,
    /// The host's job system, in place of threads of the world's own, or null. It is used until the world is destroyed.
    pub parallel_for: throng_parallel_for_fn,
    pub user: *mut c_void,
    pub vectors: MaybeUninit<throng_vectors>,
    /// Whether it keeps what is needed to draw between ticks. On by default; a server can save the time and memory.
    pub interpolate: bool,
    /// The bytes that it may come to hold. A spawn, a load or a ground that would take it past them is refused.
    pub memory_limit: usize,
    /// Whether it starts with the sync test on: see throng_world_set_sync_test().
    pub sync_test: bool,
}

/// A world as it stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_world_info {
    /// The ticks that it has completed, which is also the number of the next.
    pub tick: u64,
    pub seed: u64,
    pub tick_rate: u32,
    pub threads: u32,
    pub lockstep: bool,
    /// The heap memory that it holds, apart from its content.
    pub bytes: usize,
    /// The bytes that count toward its memory limit. Unlike `bytes`, they are the same on every peer.
    pub counted_bytes: usize,
    /// Whether the rules window is open.
    pub in_rules: bool,
}

/// How long a stage took in the last step. The name lasts as long as the library is loaded.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_stage_time {
    pub name: *const c_char,
    pub seconds: f64,
}

/// How a scenario stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_scenario_status {
    /// Whether its time is up, or what it waited for has happened. The world can still be stepped.
    pub over: bool,
    /// The one team that is left, or THRONG_NONE.
    pub winner: u32,
}

struct HostJobs(throng_parallel_for_fn, usize);

impl ParallelFor for HostJobs {
    fn run(&self, count: usize, mut job: &(dyn Fn(usize) + Sync)) {
        unsafe extern "C" fn trampoline(context: *mut c_void, index: usize) {
            (*context.cast::<&(dyn Fn(usize) + Sync)>())(index);
        }
        if let Some(run) = self.0 {
            // SAFETY: the host has promised that every call has returned when this does, and jobs catch their own panics.
            unsafe {
                run(std::ptr::with_exposed_provenance_mut(self.1), count, Some(trampoline), (&raw mut job).cast())
            };
        }
    }
}

impl Options for throng_world_options {
    fn defaults() -> Self {
        let memory_limit = WorldOptions::default().memory_limit;
        // SAFETY: zeros are null pointers and the widest vectors.
        Self { scenario: true, interpolate: true, memory_limit, ..unsafe { std::mem::zeroed() } }
    }
}

pub(super) unsafe fn world_options(options: *const throng_world_options) -> Result<WorldOptions> {
    use VectorWidth::*;
    let options = throng_world_options::from_c(options)?;
    let jobs = |run| Arc::new(HostJobs(Some(run), options.user.expose_provenance())) as Arc<dyn ParallelFor>;
    Ok(WorldOptions {
        quick_paths: true,
        seed: options.has_seed.then_some(options.seed),
        scenario: options.scenario,
        spawn_budget: options.spawn_budget,
        route_budget: options.route_budget,
        threads: options.threads as usize,
        parallel_for: options.parallel_for.map(jobs),
        vector_width: pick("the vector width", options.vectors, &[Widest, Portable, Bits128, Bits256])?,
        interpolate: options.interpolate,
        memory_limit: options.memory_limit,
        sync_test: options.sync_test,
    })
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_options_defaults(
    options: *mut throng_world_options,
    size: usize,
) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Creates a world at tick 0. A scenario's armies are spawned by its first step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_create(
    content: throng_content,
    options: *const throng_world_options,
    world: *mut throng_world,
) -> throng_status {
    call(|| out!(world).create(Recipient::World(World::new(&*content.read()?, &world_options(options)?)?.into())))
}

/// Destroys a world or an outbox, and joins its threads. Its tickets must still be released.
#[unsafe(no_mangle)]
pub extern "C" fn throng_world_destroy(world: throng_world) -> throng_status {
    call(|| world.destroy())
}

/// Runs one tick, for a game that has no rules of its own. Otherwise use throng_world_begin_tick().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_step(world: throng_world) -> throng_status {
    call(|| {
        world.world_mut()?.step();
        Ok(())
    })
}

/// A world as it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_get_info(
    world: throng_world,
    info: *mut throng_world_info,
    size: usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        out!(info, size).put(throng_world_info {
            tick: world.tick(),
            seed: world.seed(),
            tick_rate: world.content().tick_rate(),
            threads: world.threads() as u32,
            lockstep: world.is_lockstep(),
            bytes: world.memory(),
            counted_bytes: world.counted_memory(),
            in_rules: world.is_in_rules(),
        })
    })
}

/// Creates a handle to the content that it runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_content(world: throng_world, content: *mut throng_content) -> throng_status {
    call(|| out!(content).create(world.world()?.content().clone()))
}

/// Runs new content from now on. Things are matched by name, and a tree or a machine that has changed starts again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_reload(world: throng_world, content: throng_content) -> throng_status {
    call(|| world.world_mut()?.reload(&*content.read()?))
}

/// Lists the stages of the last step, in the order in which they ran.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_stage_times(
    world: throng_world,
    stages: *mut throng_stage_time,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let world = world.world()?;
        items!(stages, capacity, stride).put(
            out!(count),
            Stage::ALL.iter().map(|&stage| throng_stage_time {
                name: stage.c_name().as_ptr(),
                seconds: world.stage_time(stage).as_secs_f64(),
            }),
        )
    })
}

/// How the scenario stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_scenario_status(
    world: throng_world,
    status: *mut throng_scenario_status,
    size: usize,
) -> throng_status {
    call(|| {
        let found = world.world()?.scenario_status()?;
        out!(status, size).put(throng_scenario_status {
            over: found.over,
            winner: found.winner.map_or(THRONG_NONE, |team| team as u32),
        })
    })
}

/// The id of the ticket of one of the scenario's armies, once that has been spawned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_army(
    world: throng_world,
    name: *const c_char,
    ticket_id: *mut u32,
) -> throng_status {
    call(|| out!(ticket_id).put(world.world()?.army(text!(name))?.0))
}
