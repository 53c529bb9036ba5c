//! All that affects a world's future, as plain data: what a snapshot holds and a checksum covers.

use super::Placement;
use super::scenario::Progress;
use crate::agents::Crowd;
use crate::combat::{Blow, CombatState};
use crate::event::Events;
use crate::ground::{Barrier, Building, Edits, ObstacleId};
use crate::routes::Navigation;
use crate::storage::{self, reusing_clone};
use crate::task::Board;
use crate::ticket::Pool;
use crate::{Content, WorldOptions};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Globals {
    pub variables: Vec<u8>,
    pub obstacles: BTreeMap<ObstacleId, Barrier>,
    pub last_obstacle: u32,
    /// The agents whose footprints block the ground, by slot.
    pub buildings: BTreeMap<u32, Building>,
    /// The links that are not as they were at first.
    pub switched_links: BTreeSet<u32>,
    pub edits: Edits,
    /// The teams of each player who is tied to some.
    pub players: BTreeMap<u32, u32>,
    /// The bits of `rights` of each player who has any.
    pub rights: BTreeMap<u32, u32>,
    pub spawn_budget: u32,
    pub route_budget: u32,
    pub scenario: Option<Progress>,
}

reusing_clone!(Globals {
    variables,
    obstacles,
    last_obstacle,
    buildings,
    switched_links,
    edits,
    players,
    rights,
    spawn_budget,
    route_budget,
    scenario
});

/// The game's own state for the world, by name. None is empty.
#[derive(Default)]
pub(crate) struct GameState(pub BTreeMap<String, Vec<u8>>);

impl Clone for GameState {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        storage::clone_map(&mut self.0, &source.0);
    }
}

impl GameState {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(name, bytes)| name.len() + bytes.len()).sum()
    }
}

/// The checksum and the saved form name each field, so one that is added does not compile until both have it.
#[derive(Default)]
pub(crate) struct State {
    pub tick: u64,
    pub seed: u64,
    /// It decides which spawns are refused, so replays and guests must know it.
    pub memory_limit: usize,
    pub globals: Globals,
    pub game: GameState,
    pub crowd: Crowd,
    pub tickets: Pool<String, Placement>,
    pub tasks: Board,
    /// Projectiles in flight.
    pub blows: Vec<Blow>,
    pub combat: CombatState,
    pub navigation: Navigation,
    /// The events of commands given since the last step.
    pub pending: Events,
}

/// Copying an agent's rows one by one takes as long as copying so many slots at once.
const SLOTS_FOR_A_ROW: usize = 16;

impl Clone for State {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Where a few are left of a great crowd, it leaves the slots alone that are empty in both.
    fn clone_from(&mut self, source: &Self) {
        let Self { tick, seed, memory_limit, globals, game, crowd, tickets, tasks, blows, combat, navigation, pending } =
            self;
        let most = crowd.agents.slots() / SLOTS_FOR_A_ROW;
        let are_alike = most > 0 && crowd.agents.slots() == source.crowd.agents.slots();
        match tickets.ids().few_in_use_with(source.tickets.ids(), most).filter(|_| are_alike) {
            Some(slots) => crowd.edit_all().copy_slots(&source.crowd, slots),
            None => crowd.clone_from(&source.crowd),
        }
        *tick = source.tick;
        *seed = source.seed;
        *memory_limit = source.memory_limit;
        globals.clone_from(&source.globals);
        game.clone_from(&source.game);
        tickets.clone_from(&source.tickets);
        tasks.clone_from(&source.tasks);
        blows.clone_from(&source.blows);
        combat.clone_from(&source.combat);
        navigation.clone_from(&source.navigation);
        pending.clone_from(&source.pending);
    }
}

impl State {
    pub fn new(content: &Content, options: &WorldOptions) -> Self {
        let scenario = content.scenario.as_ref();
        let globals = Globals {
            variables: content.variables.initial.clone(),
            spawn_budget: options.spawn_budget,
            route_budget: options.route_budget,
            scenario: scenario.filter(|_| options.scenario).map(Progress::new),
            ..Globals::default()
        };
        let seed = options.seed.or(scenario.map(|scenario| scenario.seed)).unwrap_or(0);
        let mut state = Self { seed, memory_limit: options.memory_limit, globals, ..Self::default() };
        state.crowd.edit_all().hostile = content.hostile;
        state
    }

    /// The heap memory that it holds.
    pub fn bytes(&self) -> usize {
        self.crowd.state_bytes()
            + self.game.bytes()
            + self.tickets.bytes(|placement| storage::bytes(&placement.positions))
            + self.tasks.bytes()
            + storage::bytes(&self.blows)
            + self.combat.bytes()
            + self.navigation.bytes()
            + self.pending.bytes()
    }
}
