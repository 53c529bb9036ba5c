//! Checksums of the state, in parts that can be worked out side by side.

use super::state::Globals;
use super::{Placement, State};
use crate::agents::CrowdState;
use crate::column::{CHUNK, Part};
use crate::math;
use crate::parallel::Workers;
use crate::storage::Digest;

/// A checksum of each part of a world. The first part to differ between two peers points at the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checksums {
    /// The tick, seed, variables, hostility, players, scenario and the game's own state.
    pub world: u64,
    /// Positions, velocities and homes.
    pub movement: u64,
    /// Health, stats, effects, targets, attacks, projectiles and fog.
    pub combat: u64,
    /// State trees and their variables.
    pub trees: u64,
    /// Animation machines.
    pub animation: u64,
    /// Tickets and entity ids.
    pub tickets: u64,
    /// Tasks and locks.
    pub tasks: u64,
    /// Obstacles, changes to the ground, routes and flow fields.
    pub navigation: u64,
}

impl Checksums {
    /// Each part's name and checksum.
    pub fn parts(&self) -> [(&'static str, u64); 8] {
        [
            ("world", self.world),
            ("movement", self.movement),
            ("combat", self.combat),
            ("trees", self.trees),
            ("animation", self.animation),
            ("tickets", self.tickets),
            ("tasks", self.tasks),
            ("navigation", self.navigation),
        ]
    }

    /// One checksum of all.
    pub fn total(&self) -> u64 {
        self.parts().iter().fold(0, |seed, part| math::mix(seed, part.1))
    }
}

impl State {
    pub fn checksums(&self, workers: &Workers) -> Checksums {
        use Part::*;
        let workers = if self.crowd.agents.slots() > CHUNK { workers } else { &Workers::Serial };
        let parts = [World, Movement, Combat, Trees, Animation, Tickets, Tasks, Navigation];
        let mut sums = [0; 8];
        workers.for_each(parts.into_iter().zip(&mut sums), |(part, sum)| *sum = self.checksum_of(part));
        let [world, movement, combat, trees, animation, tickets, tasks, navigation] = sums;
        Checksums { world, movement, combat, trees, animation, tickets, tasks, navigation }
    }

    fn checksum_of(&self, part: Part) -> u64 {
        // Peers may differ in their limit until it bites, and in the events of commands that were refused.
        let Self {
            tick,
            seed,
            memory_limit: _,
            globals,
            game,
            crowd,
            tickets,
            tasks,
            blows,
            combat,
            navigation,
            pending: _,
        } = self;
        let Globals {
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
            scenario,
        } = globals;
        let CrowdState { agents: _, playback, game: agents_game, fog, hostile } = &**crowd;
        let digest = &mut Digest::default();
        for named in crowd.columns().filter(|named| named.part == part) {
            named.column.digest(digest);
        }
        match part {
            Part::World => {
                digest.number(*tick).number(*seed).slice(hostile);
                digest.value(&(variables, players, spawn_budget, route_budget, scenario));
                for (player, allowed) in rights {
                    digest.number(*player).number(*allowed);
                }
                for (name, bytes) in &game.0 {
                    digest.slice(name.as_bytes()).slice(bytes);
                }
                agents_game.digest(digest);
            }
            Part::Movement | Part::Trees => {}
            Part::Combat => {
                combat.digest(digest.slice(blows));
                fog.digest(digest);
            }
            Part::Animation => playback.digest_uppers(digest),
            Part::Tickets => tickets.digest(digest, Placement::digest),
            Part::Tasks => tasks.digest(digest),
            Part::Navigation => {
                navigation.digest(digest.value(&(obstacles, last_obstacle, buildings, switched_links)));
                edits.digest(digest);
            }
        }
        digest.0
    }
}
