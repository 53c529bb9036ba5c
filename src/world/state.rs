//! All that affects a world's future, as plain data: what a snapshot holds and a checksum covers.

use super::scenario::Progress;
use super::{Placement, WorldOptions};
use crate::column::{AnyColumn, CHUNK, Column};
use crate::crowd::combat::Blow;
use crate::crowd::{Agents, Playback};
use crate::error::ensure;
use crate::event::Events;
use crate::nav::{Fields, Obstacle, ObstacleId};
use crate::parallel::Workers;
use crate::storage::{self, Digest, reusing_clone};
use crate::task::Board;
use crate::ticket::Pool;
use crate::tree::Minds;
use crate::{Content, EntityId, Result, limits, math};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Globals {
    pub variables: Vec<u8>,
    pub obstacles: BTreeMap<ObstacleId, Obstacle>,
    pub last_obstacle: u32,
    /// The teams of each player who is tied to some.
    pub players: BTreeMap<u32, u32>,
    pub spawn_budget: u32,
    pub route_budget: u32,
    pub scenario: Option<Progress>,
}

reusing_clone!(Globals { variables, obstacles, last_obstacle, players, spawn_budget, route_budget, scenario });

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    pub tick: u64,
    pub seed: u64,
    pub hostile: [u32; limits::TEAMS],
    pub globals: Globals,
    pub agents: Agents,
    pub minds: Minds,
    pub playback: Playback,
    pub tickets: Pool<String, Placement>,
    pub tasks: Board,
    /// Projectiles in flight.
    pub blows: Vec<Blow>,
    pub fields: Fields,
    /// The events of commands given since the last step.
    pub pending: Events,
}

reusing_clone!(State { tick, seed, hostile, globals, agents, minds, playback, tickets, tasks, blows, fields, pending });

/// A checksum of each part of a world. The first part to differ between two peers points at the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checksums {
    /// The tick, seed, variables, hostility, players and scenario.
    pub world: u64,
    /// Positions, velocities and homes.
    pub movement: u64,
    /// Health, targets, attacks and projectiles.
    pub combat: u64,
    /// State trees and their variables.
    pub trees: u64,
    /// Animation machines.
    pub animation: u64,
    /// Tickets and entity ids.
    pub tickets: u64,
    /// Tasks and locks.
    pub tasks: u64,
    /// Obstacles, routes and flow fields.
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
        let mut state = Self { seed, hostile: content.hostile, globals, ..Self::default() };
        state.lay_out(content);
        state
    }

    /// Empties the columns whose width depends on the content, and gives them the width for this one.
    pub fn lay_out(&mut self, content: &Content) {
        let trees = || content.brains.iter().flatten().map(|brain| &brain.tree);
        let machines = || content.animators.iter().flatten().map(|animator| &animator.machine);
        self.agents.variables = Column::new(trees().map(|tree| tree.variables.initial.len()).max().unwrap_or(0));
        self.agents.routes = Column::new(content.terrain.is_some().into());
        self.minds.masks = Column::new(trees().map(|tree| tree.mask_words).max().unwrap_or(0));
        self.minds.memory = Column::new(trees().map(|tree| tree.memory_bytes).max().unwrap_or(0));
        let layers = machines().map(|machine| machine.layers.len()).max().unwrap_or(0);
        self.playback = Playback::new(layers, machines().map(|machine| machine.parameters.len()).max().unwrap_or(0));
    }

    pub fn columns(&self) -> impl Iterator<Item = (&'static str, &dyn AnyColumn)> {
        self.agents.columns().chain(self.minds.columns()).chain(self.playback.columns())
    }

    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut dyn AnyColumn> {
        self.agents.columns_mut().chain(self.minds.columns_mut()).chain(self.playback.columns_mut())
    }

    pub fn checksums(&self, workers: &Workers) -> Checksums {
        let Self { agents, minds, playback, globals, .. } = self;
        let settings =
            (&globals.variables, &globals.players, globals.spawn_budget, globals.route_budget, &globals.scenario);
        type Part<'a> = (&'a [&'a (dyn AnyColumn + Sync)], &'a (dyn Fn(&mut Digest) + Sync));
        let parts: [Part; 8] = [
            (&[], &|digest| _ = digest.number(self.tick).number(self.seed).slice(&self.hostile).value(&settings)),
            (&[&agents.bodies, &agents.homes], &|_| {}),
            (&[&agents.vitals, &agents.fights], &|digest| _ = digest.slice(&self.blows)),
            (&[&agents.intents, &agents.variables, &minds.minds, &minds.masks, &minds.memory], &|_| {}),
            (&[&playback.stacks, &playback.parameters], &|digest| playback.digest_uppers(digest)),
            (&[], &|digest| self.tickets.digest(digest, Placement::digest)),
            (&[&agents.locks], &|digest| self.tasks.digest(digest)),
            (&[&agents.routes], &|digest| {
                self.fields.digest(digest.value(&(&globals.obstacles, globals.last_obstacle)))
            }),
        ];
        let (workers, mut digests) =
            (if agents.slots() > CHUNK { workers } else { &Workers::Serial }, [Digest::default(); 8]);
        workers.for_each(parts.iter().zip(&mut digests), |((columns, rest), out)| {
            // A local, because neighbours in the array share a cache line.
            let mut digest = Digest::default();
            columns.iter().for_each(|column| column.digest(&mut digest));
            rest(&mut digest);
            *out = digest;
        });
        let [world, movement, combat, trees, animation, tickets, tasks, navigation] = digests.map(|digest| digest.0);
        Checksums { world, movement, combat, trees, animation, tickets, tasks, navigation }
    }

    pub fn bytes(&self) -> usize {
        self.columns().map(|column| column.1.bytes()).sum::<usize>()
            + self.playback.upper_bytes()
            + self.tickets.bytes(|placement| storage::bytes(&placement.positions))
            + self.tasks.bytes()
            + storage::bytes(&self.blows)
            + self.fields.bytes()
            + self.pending.bytes()
    }

    /// Checks that the columns are all of one length.
    pub fn check_lengths(&self) -> Result<()> {
        let slots = self.tickets.slots();
        ensure!(
            self.agents.slots() == slots && self.columns().all(|column| column.1.has_slots(slots)),
            Format,
            "its columns differ in length"
        );
        Ok(())
    }

    /// Checks state from outside for all that the tick relies on.
    pub fn validate(&self, content: &Content) -> Result<()> {
        self.check_lengths()?;
        let empty = Self::new(content, &WorldOptions::default());
        let widths = self.columns().zip(empty.columns()).all(|(own, wanted)| own.1.stride() == wanted.1.stride());
        ensure!(
            widths && self.globals.variables.len() == empty.globals.variables.len(),
            Format,
            "its columns do not fit the content"
        );
        content.variables.validate(&self.globals.variables)?;
        for slot in 0..self.agents.slots() {
            self.validate_agent(slot, content).map_err(|error| error.at(format_args!("slot {slot}")))?;
        }
        let living =
            |slot: usize| if self.agents.vitals[slot].flags == 0 { EntityId::NONE } else { self.agents.id(slot) };
        self.tickets.validate(living)?;
        self.tickets.check_requests(|request| super::spawn::check_request(content, request))?;
        self.tasks.validate()?;
        self.fields.validate(content.terrain.as_deref())?;
        self.pending.validate()?;
        self.globals.obstacles.values().try_for_each(|obstacle| obstacle.shape.check())?;
        for blow in &self.blows {
            ensure!(
                usize::from(blow.unit) < content.units.len() && usize::from(blow.team) < limits::TEAMS,
                Format,
                "a projectile has no unit type or team"
            );
            math::check_point("a projectile", bytemuck::cast_slice(&[blow.from, blow.to]))?;
        }
        let fits = |progress: &Progress| content.scenario.as_ref().is_some_and(|scenario| progress.fits(scenario));
        ensure!(
            self.globals.scenario.as_ref().is_none_or(fits) && self.tick < 1 << 62,
            Format,
            "its tick or its scenario is out of range"
        );
        Ok(())
    }

    fn validate_agent(&self, slot: usize, content: &Content) -> Result<()> {
        let vitals = &self.agents.vitals[slot];
        if !vitals.has(crate::crowd::Vitals::PRESENT) {
            ensure!(
                self.columns().all(|column| column.1.row_bytes(slot).iter().all(|&byte| byte == 0)),
                Format,
                "it has no agent, but is not empty"
            );
            return Ok(());
        }
        ensure!(vitals.generation != 0, Format, "its agent has no id");
        self.agents.validate(slot, &content.units, content.teams.len())?;
        if let Some(brain) = &content.brains[usize::from(vitals.unit)] {
            brain.tree.validate(&self.minds.minds[slot])?;
            brain.tree.variables.validate(self.agents.variables.row(slot))?;
        }
        let animator = content.animators[usize::from(vitals.unit)].as_ref();
        animator.map_or(Ok(()), |animator| {
            self.playback.validate(slot, animator.machine.layers.len())?;
            let stacks = (0..animator.machine.layers.len()).map(|layer| self.playback.stack(slot, layer));
            animator.machine.validate(stacks, self.playback.parameters.row(slot))
        })
    }
}
