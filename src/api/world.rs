//! Worlds, which join the five blocks into one tick.

use super::*;
use crate::ffi::handle::{Exclusive, Shared};
use crate::{Command, ParallelFor, Stage, VectorWidth, WorldOptions};
use std::ops::{Deref, DerefMut};

/// What orders are given to.
pub enum Recipient {
    World(Box<World>),
    Outbox(Vec<Command>),
}

/// A borrowed recipient that is a world.
pub(crate) struct Running<G>(G);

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
    pub(crate) fn world(self) -> Result<Running<Shared<Recipient>>> {
        Running::new(self.read()?)
    }

    pub(crate) fn world_mut(self) -> Result<Running<Exclusive<Recipient>>> {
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
    pub seconds: Clock,
}

/// How a scenario stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_scenario_status {
    /// Whether its time is up, or what it waited for has happened. The world can still be stepped.
    pub over: bool,
    /// The one team that is left, or THRONG_NONE.
    pub winner: TeamIndex,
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
        Self { scenario: true, interpolate: true, memory_limit, ..zeros() }
    }
}

impl FromC<throng_world_options> for WorldOptions {
    unsafe fn from_c(options: throng_world_options) -> Result<Self> {
        use VectorWidth::*;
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
            referee: false,
        })
    }
}

/// Creates a world at tick 0. A scenario's armies are spawned by its first step.
pub fn world_create(content: &Arc<Content>, options: WorldOptions) -> Result<Recipient> {
    Ok(Recipient::World(World::new(content, &options)?.into()))
}

/// Runs one tick, for a game that has no rules of its own. Otherwise use throng_world_begin_tick().
pub fn world_step(world: &mut World) -> Result<()> {
    world.step();
    Ok(())
}

/// A world as it stands.
pub fn world_get_info(world: &World) -> Result<throng_world_info> {
    Ok(throng_world_info {
        tick: world.tick(),
        seed: world.seed(),
        tick_rate: world.content().tick_rate(),
        threads: world.threads() as u32,
        lockstep: world.is_lockstep(),
        bytes: world.memory(),
        counted_bytes: world.counted_memory(),
        in_rules: world.is_in_rules(),
    })
}

/// Creates a handle to the content that it runs.
pub fn world_content(world: &World) -> Result<Arc<Content>> {
    Ok(world.content().clone())
}

/// Runs new content from now on. Things are matched by name, and a tree or a machine that has changed starts again.
pub fn world_reload(world: &mut World, content: &Arc<Content>) -> Result<()> {
    world.reload(content)
}

/// Turns the referee on or off, from the next tick. It watches the game as a player would, and reports what looks wrong
/// with THRONG_EVENT_FINDING once a tick has ended. It changes no result.
pub fn world_set_referee(world: &mut World, on: bool) -> Result<()> {
    world.set_referee(on);
    Ok(())
}

/// Lists the stages of the last step, in the order in which they ran.
/// Output: stages.
pub fn world_stage_times(world: &World) -> Result<impl List<throng_stage_time>> {
    Ok(Stage::ALL.iter().map(|&stage| throng_stage_time {
        name: stage.c_name().as_ptr(),
        seconds: world.stage_time(stage).as_secs_f64(),
    }))
}

/// How the scenario stands.
pub fn world_scenario_status(world: &World) -> Result<throng_scenario_status> {
    let found = world.scenario_status()?;
    Ok(throng_scenario_status { over: found.over, winner: found.winner.map_or(THRONG_NONE, |team| team as u32) })
}

/// The id of the ticket of one of the scenario's armies, once that has been spawned.
/// Output: ticket_id.
pub fn world_army(world: &World, name: &str) -> Result<TicketId> {
    world.army(name)
}
