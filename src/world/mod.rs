//! The world: a simulation, and around it the players' queue, the recorder and what is kept for drawing.
//!
//! [`World`] only joins those. Its methods are in `input`, `step`, `read`, `combat` and `store`.

mod columns;
mod combat;
mod command;
mod diff;
mod drawing;
mod ground;
mod input;
mod places;
mod queue;
mod read;
mod recording;
pub(crate) mod replica;
pub mod rights;
mod selection;
mod simulation;
mod step;
mod store;

pub(crate) use queue::check_player;
pub(crate) use store::{PendingSave, SaveRoom};

pub use combat::{EffectInfo, ZoneInfo};
pub use command::{AgentFlag, Command, Reply, TaskOptions};
pub use diff::{Difference, diff};
pub use drawing::*;
pub use places::{PlaceInfo, PlaceStatus, TurretInfo};
pub use read::AgentInfo;
pub use recording::{Replay, ReplayStep};
pub use selection::Selection;
pub use simulation::{Change, ChangeKind, Checksums, Placement, ScenarioStatus, Stage, WorldRequest, WorldTicket};
pub use step::TickEnd;
pub use store::Snapshot;

use crate::{Content, ParallelFor, Result, VectorWidth, limits};
use drawing::Drawing;
use input::Input;
use recording::Recorder;
use simulation::Simulation;
use std::sync::Arc;
use step::Stepper;

/// The revision of the simulation's rules. Two builds give the same results exactly when they have the same revision.
pub const RULES_REVISION: u32 = 3;

/// How a world is made. Only the seed, the scenario, the budgets and the memory limit affect its results.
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
    /// With false, the tick trusts none of its caches, and takes the general way through every stage. That is many times
    /// slower, and gives the same results. It is there to test the quick paths.
    pub quick_paths: bool,
    /// Whether it keeps what is needed to draw between ticks. A server can save the time and the memory.
    pub interpolate: bool,
    /// The bytes that it may come to hold. A spawn, a load or a ground that would take it past them is refused.
    pub memory_limit: usize,
    /// Whether it starts with the sync test on: see [`World::set_sync_test`].
    pub sync_test: bool,
    /// Whether it starts with a referee: see [`World::set_referee`].
    pub referee: bool,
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
            quick_paths: true,
            interpolate: true,
            memory_limit: limits::WORLD_BYTES,
            sync_test: false,
            referee: false,
        }
    }
}

/// A crowd and all that happens to it.
pub struct World {
    simulation: Simulation,
    input: Input,
    stepper: Stepper,
    recorder: Option<Recorder>,
    drawing: Drawing,
}

impl World {
    /// A world at tick 0, with no agents yet. A scenario's armies are spawned by the first step.
    pub fn new(content: &Arc<Content>, options: &WorldOptions) -> Result<Self> {
        let simulation = Simulation::new(content, options)?;
        Ok(Self {
            input: Input::new(&simulation),
            simulation,
            stepper: Stepper::new(options),
            recorder: None,
            drawing: Drawing::new(options.interpolate),
        })
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "World at tick {}", self.tick())
    }
}
