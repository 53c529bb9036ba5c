//! The world: owns the agents, takes commands, runs the tick, and makes snapshots.

mod agent;
mod command;
mod diff;
mod draw;
mod execute;
mod permit;
mod query;
mod queue;
mod recording;
mod records;
mod reload;
mod scenario;
mod selection;
mod snapshot;
mod spawn;
mod state;
mod tasks;
mod tick;

pub(crate) use queue::check_player;

pub use agent::AgentInfo;
pub use command::{AgentFlag, Command, Reply, TaskOptions};
pub use diff::{Difference, diff};
pub use draw::{Projectile, Space, TransformLayout};
pub use recording::{Replay, ReplayStep};
pub use records::DrawRecord;
pub use scenario::ScenarioStatus;
pub use selection::Selection;
pub use snapshot::Snapshot;
pub use spawn::{Placement, WorldRequest, WorldTicket};
pub use state::Checksums;
pub use tick::Stage;

use crate::crowd::{Activity, Index, Outbox, Reports};
use crate::event::{Event, Events};
use crate::machine::Upper;
use crate::nav::{Demand, Planner, Terrain};
use crate::parallel::{Spares, Workers};
use crate::ticket::Desk;
use crate::{Content, ParallelFor, Result, VectorWidth, crowd, float_env, storage};
use parking_lot::{Mutex, RwLock};
use state::State;
use std::sync::Arc;
use std::time::Duration;

/// The revision of the simulation's rules. Two builds give the same results exactly when they have the same revision.
pub const RULES_REVISION: u32 = 1;

/// How a world is made. Only the seed, the scenario and the budgets affect its results.
#[derive(Clone)]
#[non_exhaustive]
pub struct WorldOptions {
    /// The scenario's own, if not given.
    pub seed: Option<u64>,
    /// Whether it plays the content's scenario.
    pub scenario: bool,
    /// The most entities that tickets spawn and despawn in a tick. 0 means no limit.
    pub spawn_budget: u32,
    /// The most cells that route finding visits in a tick. 0 picks a number from the size of the crowd.
    pub route_budget: u32,
    /// Threads that work on a tick, the caller's included. 0 means one for each core.
    pub threads: usize,
    /// The host's job system, to use in place of threads of its own.
    pub parallel_for: Option<Arc<dyn ParallelFor>>,
    /// The widest vectors to use.
    pub vector_width: VectorWidth,
    /// Whether it keeps what is needed to draw between ticks. A server can save the time and the memory.
    pub interpolate: bool,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            seed: None,
            scenario: true,
            spawn_budget: 0,
            route_budget: 0,
            threads: 0,
            parallel_for: None,
            vector_width: VectorWidth::Widest,
            interpolate: true,
        }
    }
}

/// Working memory of the tick.
#[derive(Default)]
struct Scratch {
    movement: crowd::movement::Scratch,
    uppers: Spares<Vec<Upper>>,
    outboxes: Vec<Outbox>,
    reports: Reports,
    demand: Demand,
    killed: Vec<usize>,
}

/// The index, and whether it matches where the agents are now.
#[derive(Default)]
struct Lookup {
    index: Index,
    current: bool,
}

/// A crowd and all that happens to it.
pub struct World {
    content: Arc<Content>,
    state: State,
    /// The content's, until an obstacle changes it.
    terrain: Option<Arc<Terrain>>,
    pub(crate) desk: Arc<Desk<String, Placement>>,
    workers: Workers,
    level: fearless_simd::Level,
    lookup: RwLock<Lookup>,
    planner: Mutex<Planner>,
    scratch: Scratch,
    activity: Activity,
    drawing: draw::Drawing,
    queue: queue::Queue,
    recorder: Option<recording::Recorder>,
    events: Events,
    /// The most ticks that have ever been completed. A tick before that is being run again.
    horizon: u64,
    repeated: bool,
    lockstep: bool,
    resyncing: bool,
    stage_times: [Duration; Stage::ALL.len()],
}

/// The systems' view of a world. A macro, so that the rest of the state can still be borrowed.
macro_rules! context {
    ($world:expr) => {
        $crate::crowd::Context {
            units: &$world.content.units,
            terrain: $world.terrain.as_deref(),
            hostile: &$world.state.hostile,
            tick: $world.state.tick as u32,
            seconds: $world.content.tick_seconds(),
            seed: $world.state.seed,
            level: $world.level,
            workers: &$world.workers,
            activity: &$world.activity,
        }
    };
}

use context;

impl World {
    /// A world at tick 0, with no agents yet. A scenario's armies are spawned by the first step.
    pub fn new(content: &Arc<Content>, options: &WorldOptions) -> Result<Self> {
        let state = State::new(content, options);
        let world = Self {
            content: content.clone(),
            drawing: draw::Drawing::new(options.interpolate),
            state,
            terrain: content.terrain.clone(),
            desk: Desk::new(),
            workers: float_env::standard(|| Workers::new(options.threads, options.parallel_for.clone()))?,
            level: options.vector_width.level(),
            lookup: RwLock::default(),
            planner: Mutex::default(),
            scratch: Scratch::default(),
            activity: Activity::default(),
            queue: queue::Queue::default(),
            recorder: None,
            events: Events::default(),
            horizon: 0,
            repeated: false,
            lockstep: false,
            resyncing: false,
            stage_times: Default::default(),
        };
        world.watch_requests();
        Ok(world)
    }

    /// The content that it runs.
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// The ticks that it has completed, which is also the number of the next one.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The seed of its random numbers.
    pub fn seed(&self) -> u64 {
        self.state.seed
    }

    /// The threads that work on a tick.
    pub fn threads(&self) -> usize {
        self.workers.threads()
    }

    /// The events of the last step, with those of the commands given before it. New commands leave them as they are.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event<'_>> {
        self.events.iter(self.repeated)
    }

    /// Whether it is in lockstep, and so takes changes only through [`World::submit`].
    pub fn is_lockstep(&self) -> bool {
        self.lockstep
    }

    /// Enters or leaves lockstep. A [`Session`](crate::lockstep::Session) does this itself.
    pub fn set_lockstep(&mut self, lockstep: bool) {
        self.desk.set_lockstep(lockstep);
        self.collect_requests();
        self.lockstep = lockstep;
    }

    /// The heap memory that it holds, apart from its content.
    pub fn memory(&self) -> usize {
        let own_terrain = self
            .terrain
            .as_ref()
            .filter(|terrain| Arc::strong_count(terrain) == 1)
            .map_or(0, |terrain| terrain.bytes());
        let Scratch { movement, uppers, outboxes, reports, .. } = &self.scratch;
        self.state.bytes()
            + own_terrain
            + self.lookup.read().index.bytes()
            + self.planner.lock().bytes()
            + self.drawing.bytes()
            + movement.bytes()
            + uppers.bytes(storage::bytes)
            + self.activity.bytes()
            + reports.bytes()
            + self.events.bytes()
            + outboxes.iter().map(|outbox| outbox.reports.bytes()).sum::<usize>()
    }

    /// Notes that agents may have moved or changed, so that what was derived from them is stale.
    fn touch(&mut self) {
        self.lookup.get_mut().current = false;
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.desk.shut();
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "World at tick {}", self.tick())
    }
}
