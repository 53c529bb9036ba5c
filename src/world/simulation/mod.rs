//! The simulation: state, the commands that change it, and the tick. It knows nothing of players' queues, recordings or
//! drawing.

mod checksum;
mod combat;
mod deeds;
mod eviction;
mod execute;
mod ground;
mod memory;
mod migrate;
mod mirror;
mod permit;
mod recruits;
pub(super) mod saved;
mod scenario;
mod spawn;
mod state;
mod tick;
mod transform;
mod validate;

pub use checksum::Checksums;
pub use migrate::{Change, ChangeKind};
pub use scenario::ScenarioStatus;
pub use spawn::{Placement, WorldRequest, WorldTicket};
pub use tick::Stage;

pub(super) use execute::Done;
pub(super) use permit::{Permits, most_named};
pub(super) use spawn::check_new_request;
pub(super) use state::State;

use super::WorldOptions;
use crate::agents::{Context, Outbox};
use crate::behaviour::tree;
use crate::combat::missile::Strikes;
use crate::combat::timing::Incoming;
use crate::combat::{Casualties, Hit, UnitTable};
use crate::ground::Terrain;
use crate::parallel::Workers;
use crate::routes::{Planner, Service};
use crate::{Content, Result, float_env};
use parking_lot::Mutex;
use std::sync::Arc;

/// What the state lives in.
pub(super) struct Setting {
    pub content: Arc<Content>,
    /// The content's, until an obstacle, a building or a command changes it.
    pub terrain: Option<Arc<Terrain>>,
    /// The content's unit types, and those that the state's variants make of them.
    pub units: UnitTable,
    pub workers: Workers,
    pub level: fearless_simd::Level,
    pub quick_paths: bool,
    /// What the host allows. The state has the limit that is in force.
    pub memory_limit: usize,
}

impl Setting {
    /// The indices of the links with a name. There is at least one.
    pub fn links_named(&self, name: &str) -> Result<Vec<usize>> {
        let Some(terrain) = &self.terrain else { return Err(crate::error::unknown("link", name, [""; 0])) };
        terrain.ground.links_named(name)
    }

    /// What every system may read. It leaves the state free to be changed.
    pub fn context(&self, state: &State) -> Context<'_> {
        Context {
            units: &self.units.units,
            rulebook: &self.content.rulebook,
            terrain: self.terrain.as_deref(),
            hostile: state.crowd.hostile,
            allied: state.combat.allied(&self.content.rulebook),
            tick: state.tick as u32,
            seconds: self.content.tick_seconds(),
            seed: state.seed,
            level: self.level,
            quick_paths: self.quick_paths,
            workers: &self.workers,
        }
    }
}

/// Working memory of the tick.
#[derive(Default)]
struct Scratch {
    movement: crate::motion::movement::Scratch,
    actions: tree::actions::Scratch,
    targeting: crate::combat::targeting::Scratch,
    incoming: Incoming,
    strikes: Strikes,
    fog: crate::combat::fog::Scratch,
    animation: crate::animation::animate::Scratch,
    outboxes: Vec<Outbox>,
    casualties: Casualties,
    routes: Service,
    links: crate::motion::links::Scratch,
    places: crate::places::Scratch,
}

pub(super) struct Simulation {
    pub setting: Setting,
    pub state: State,
    pub planner: Mutex<Planner>,
    scratch: Scratch,
}

impl Simulation {
    pub fn new(content: &Arc<Content>, options: &WorldOptions) -> Result<Self> {
        let mut state = State::new(content, options);
        memory::check_start(content, &state)?;
        // The columns get their memory while the game loads, and not in its first tick.
        state.crowd.set_slots(memory::armies(content, &state).map(|(_, count)| count).sum());
        state.crowd.set_slots(0);
        let setting = Setting {
            content: content.clone(),
            terrain: content.terrain.clone(),
            units: UnitTable::new(&content.units),
            workers: float_env::standard(|| Workers::new(options.threads, options.parallel_for.clone()))?,
            level: options.vector_width.level(),
            quick_paths: options.quick_paths,
            memory_limit: options.memory_limit,
        };
        Ok(Self { setting, state, planner: Mutex::default(), scratch: Scratch::default() })
    }

    pub fn context(&self) -> Context<'_> {
        self.setting.context(&self.state)
    }

    /// Has every hit listed, until it is asked for them.
    pub fn list_hits(&mut self, list: Vec<Hit>) {
        self.scratch.casualties.hits = Some(list);
    }

    pub fn take_hits(&mut self) -> Vec<Hit> {
        self.scratch.casualties.hits.take().unwrap_or_default()
    }

    /// Puts other state of the same content in place.
    pub fn replace_state(&mut self, replace: impl FnOnce(&mut State)) {
        replace(&mut self.state);
        self.scratch.routes.forget();
        float_env::standard(|| {
            if ground::align(&mut self.setting.terrain, &self.setting.content, &self.state.globals) {
                self.forget_ground();
            }
            self.setting.units.follow(&self.state.combat.variants);
            self.fit_units();
        });
        self.state.tasks.restart_drawing();
    }

    /// Puts other content in place, with state that suits it.
    pub fn replace_all(&mut self, content: &Arc<Content>, state: State) {
        self.setting.content = content.clone();
        self.setting.terrain = content.terrain.clone();
        self.setting.units = UnitTable::new(&content.units);
        self.forget_ground();
        self.replace_state(|own| *own = state);
    }

    /// Drops all that was worked out from the terrain.
    fn forget_ground(&mut self) {
        self.scratch.fog.forget_ground();
        self.scratch.routes.forget_ground();
        self.setting.units.forget_fit();
    }

    /// The heap memory that it holds, apart from its content.
    pub fn bytes(&self) -> usize {
        let own_terrain = self.setting.terrain.as_ref().filter(|terrain| Arc::strong_count(terrain) == 1);
        let Scratch {
            movement,
            actions,
            targeting,
            incoming,
            strikes,
            fog,
            animation,
            outboxes,
            casualties,
            routes,
            links: _,
            places,
        } = &self.scratch;
        self.state.bytes()
            + self.state.crowd.cache_bytes()
            + own_terrain.map_or(0, |terrain| terrain.bytes())
            + self.planner.lock().bytes()
            + movement.bytes()
            + routes.bytes()
            + places.bytes()
            + actions.bytes()
            + targeting.bytes()
            + incoming.bytes()
            + strikes.bytes()
            + fog.bytes()
            + self.setting.units.bytes()
            + animation.bytes()
            + casualties.bytes()
            + outboxes.iter().map(|outbox| outbox.reports.bytes()).sum::<usize>()
    }
}
