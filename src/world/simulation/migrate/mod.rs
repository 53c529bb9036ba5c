//! Brings state over to other content. Things are matched by name, and what has not changed keeps running.

mod combat;
mod ground;

use super::saved::{Saved, inconsistent};
use super::{Placement, Simulation, State, spawn};
use crate::agents::{Context, Intent, Reports, VitalFlags};
use crate::behaviour::tree::Match;
use crate::column::Ragged;
use crate::content::{Fingerprint, Outline, UnitOutline};
use crate::error::{ensure, error};
use crate::parallel::Workers;
use crate::ticket::Loss;
use crate::{Content, Error, Result, float_env, limits, math};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What became of something that other content has no place for as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is gone.
    Dropped,
    /// It starts again, as on a new agent or in a new world.
    Restarted,
    /// Agents stood where the ground is now blocked, and took the nearest open place.
    Moved,
}

/// One line of the report of [`World::load_migrating`](crate::World::load_migrating).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    #[allow(missing_docs)]
    pub kind: ChangeKind,
    /// Such as `tree "knight"`, or `variable "gold" of tree "clerk"`.
    pub what: String,
    /// How many agents it happened to. 0 for something of the world's.
    pub agents: usize,
}

impl ChangeKind {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dropped => "dropped",
            Self::Restarted => "restarted",
            Self::Moved => "moved",
        }
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.kind.name(), self.what)?;
        match self.agents {
            0 => Ok(()),
            1 => write!(f, " (1 agent)"),
            agents => write!(f, " ({agents} agents)"),
        }
    }
}

/// What a state needs of its content, to be brought over to other content.
pub(super) fn outline_of(content: &Content, state: &State) -> Outline {
    Outline { ground: ground::outline_of(content, &state.globals), ..content.outline() }
}

impl Saved {
    /// Its state as `content` would have it. `old` is its own outline, or a better one.
    pub fn migrate(self, old: &Outline, content: &Content) -> Result<(State, Vec<Change>)> {
        let mut state = self.state;
        let mut migration = Migration::new(&self.fingerprint, old, content);
        float_env::standard(|| migration.run(&mut state)).map_err(inconsistent)?;
        if self.lacks_heights {
            float_env::standard(|| state.take_heights_from_ground(content));
        }
        let changes = migration.changes.into_iter().map(|((kind, what), agents)| Change { kind, what, agents });
        Ok((state, changes.collect()))
    }
}

impl Simulation {
    /// Runs `new` from now on, unless it lacks something that is in use.
    pub fn reload(&mut self, new: &Arc<Content>) -> Result<()> {
        let old = &self.setting.content;
        let outline = outline_of(old, &self.state);
        crate::memory::check_allocator("reloading", 2 * self.state.bytes())?;
        let mut state = self.state.clone();
        // A migration wakes every agent, which would change when each next thinks.
        if old.fingerprint == new.fingerprint {
            self.replace_all(new, state);
            return Ok(());
        }
        let mut migration = Migration::new(&old.fingerprint, &outline, new);

        // Only the old trees know which host tasks their agents leave.
        let mut reports = Reports::default();
        for (slot, vitals) in self.state.crowd.agents.present() {
            if !migration.units[usize::from(vitals.unit)].as_ref().is_ok_and(|unit| unit.keeps_tree) {
                spawn::stop_tree(old, &mut state.crowd, slot, &mut reports);
            }
        }
        reports.flush(&old.names, &state.crowd.agents, &mut state.pending);

        float_env::standard(|| migration.run(&mut state))?;
        if let Some(cause) = migration.lack {
            return Err(error!(Mismatch, "the new content lacks something that the world still uses: {cause}"));
        }
        self.replace_all(new, state);
        Ok(())
    }
}

/// How the agents of one old unit type carry on.
struct Successor<'a> {
    unit: usize,
    keeps_tree: bool,
    keeps_machine: bool,
    /// `None` if the old variables are not known.
    variables: Option<Vec<Match<'a>>>,
}

struct Migration<'a> {
    fingerprint: &'a Fingerprint,
    old: &'a Outline,
    new: &'a Content,
    /// By old index.
    units: Vec<Result<Successor<'a>>>,
    teams: Vec<Result<usize>>,
    /// How many agents each change happened to.
    changes: BTreeMap<(ChangeKind, String), usize>,
    /// The first thing that was in use, and that the new content lacks.
    lack: Option<Error>,
}

impl<'a> Migration<'a> {
    fn new(fingerprint: &'a Fingerprint, old: &'a Outline, new: &'a Content) -> Self {
        let same = |before: &Option<String>, now: &Option<String>| {
            before == now && now.as_ref().is_none_or(|key| fingerprint.get(key) == new.fingerprint.get(key))
        };
        // From release to release, a built-in machine keeps its states and parameters, so its agents can play on.
        let same_builtin = |before: &Option<String>, now: &Option<String>| {
            let is_builtin = |key| old.builtins.keys.contains(key) && new.builtins.keys.contains(key);
            before == now && now.as_ref().is_some_and(is_builtin)
        };
        // What a tree remembers has the types of the world's variables that it reads.
        let retyped = old.world_variables.iter().flatten().any(|(name, value_type)| {
            new.variables.get(name).is_some_and(|variable| variable.value_type != *value_type)
        });
        let successor = |before: &'a UnitOutline| {
            let unit = new.find_unit(&before.name)?;
            let none = crate::behaviour::tree::Variables::default();
            let now = new.trees[unit].as_ref().map_or(&none, |own| &own.tree.variables);
            let variables = match &before.tree {
                Some(tree) => old.variables.get(tree).map(|layout| now.matches(layout)),
                None => Some(Vec::new()),
            };
            let machine = &new.species[unit].machine_key;
            Ok(Successor {
                unit,
                keeps_tree: same(&before.tree, &new.species[unit].tree_key) && !retyped,
                keeps_machine: same(&before.machine, machine) || same_builtin(&before.machine, machine),
                variables,
            })
        };
        let units = old.units.iter().map(successor).collect();
        let teams = old.teams.iter().take(limits::TEAMS).map(|name| new.find_team(name)).collect();
        Self { fingerprint, old, new, units, teams, changes: BTreeMap::new(), lack: None }
    }

    fn note(&mut self, kind: ChangeKind, what: String, agents: usize) {
        *self.changes.entry((kind, what)).or_default() += agents;
    }

    fn run(&mut self, state: &mut State) -> Result<()> {
        self.drop_agents(state)?;
        self.carry_tickets(state);
        self.carry_world_variables(state);
        self.carry_scenario(state);
        self.carry_teams(state);
        self.carry_combat(state)?;
        self.carry_agents(state)?;
        state.validate(self.new)
    }

    /// Removes those whose unit type or team is gone.
    fn drop_agents(&mut self, state: &mut State) -> Result<()> {
        let mut of_unit = vec![0; self.units.len()];
        let mut of_team = vec![0; self.teams.len()];
        for slot in 0..state.crowd.agents.slots() {
            let vitals = state.crowd.agents.vitals[slot];
            let (unit, team) = (usize::from(vitals.unit), usize::from(vitals.team));
            if !vitals.has(VitalFlags::PRESENT) {
                continue;
            }
            ensure!(unit < of_unit.len() && team < of_team.len(), Format, "slot {slot} has no unit type or team");
            let (cause, count) = match (&self.units[unit], &self.teams[team]) {
                (Err(cause), _) => (cause, &mut of_unit[unit]),
                (_, Err(cause)) => (cause, &mut of_team[team]),
                _ => continue,
            };
            *count += 1;
            self.lack.get_or_insert_with(|| cause.clone());
            state.tickets.remove(vitals.id(slot));
            state.crowd.edit(slot).clear();
        }
        let units = self.old.units.iter().map(|unit| format!("unit {:?}", unit.name)).zip(of_unit);
        let teams = self.old.teams.iter().map(|team| format!("team {team:?}")).zip(of_team);
        for (what, agents) in units.chain(teams).filter(|(_, agents)| *agents > 0) {
            self.note(ChangeKind::Dropped, what, agents);
        }
        Ok(())
    }

    fn team(&self, old: usize) -> Option<usize> {
        self.teams.get(old)?.as_ref().ok().copied()
    }

    fn carry_tickets(&mut self, state: &mut State) {
        let convert = |placement: &mut Placement| {
            let team = self.team(placement.team as usize);
            placement.team = team.unwrap_or(0) as u32;
            team.is_some()
        };
        for loss in state.tickets.migrate(|prefab| self.new.prefab(prefab).is_ok(), convert) {
            let (what, cause) = match loss {
                Loss::Ticket(id, prefab) => {
                    (format!("ticket {} of prefab {prefab:?}", id.0), self.new.prefab(&prefab).err())
                }
                Loss::Reload(id, prefab) => {
                    (format!("the reload of ticket {} as prefab {prefab:?}", id.0), self.new.prefab(&prefab).err())
                }
                Loss::Spawn(id) => {
                    let team = self.teams.iter().find_map(|team| team.clone().err());
                    (format!("a spawn of ticket {} for a team that is gone", id.0), team)
                }
            };
            self.lack = self.lack.take().or(cause);
            self.note(ChangeKind::Dropped, what, 0);
        }
    }

    fn carry_world_variables(&mut self, state: &mut State) {
        let before = std::mem::replace(&mut state.globals.variables, self.new.variables.initial.clone());
        let fits = |layout: &&Vec<(String, crate::ValueType)>| {
            layout.iter().map(|variable| variable.1.size()).sum::<usize>() == before.len()
        };
        let Some(layout) = self.old.world_variables.as_ref().filter(fits) else {
            return self.note(ChangeKind::Restarted, "the world's variables".into(), 0);
        };
        for found in self.new.variables.matches(layout) {
            found.carry_over(&before, &mut state.globals.variables);
            if found.variable.is_none() {
                self.note(ChangeKind::Dropped, format!("variable {:?} of the world", found.name), 0);
            }
        }
    }

    fn carry_scenario(&mut self, state: &mut State) {
        let Some(progress) = state.globals.scenario.take() else { return };
        let Some(scenario) = &self.new.scenario else {
            return self.note(ChangeKind::Dropped, "the scenario".into(), 0);
        };
        // Without their names, the armies are taken to have kept their order.
        let by_position = || scenario.armies.iter().take(progress.armies()).map(|army| army.name.clone()).collect();
        let armies = self.old.armies.clone().unwrap_or_else(by_position);
        state.globals.scenario = Some(progress.carried_over(&armies, scenario, state.tick));
    }

    fn carry_teams(&mut self, state: &mut State) {
        let kept: Vec<(usize, usize)> = (0..self.teams.len()).filter_map(|old| Some((old, self.team(old)?))).collect();
        for bits in state.globals.players.values_mut() {
            *bits = kept.iter().fold(0, |now, (old, new)| now | (*bits >> old & 1) << new);
        }
        // What commands have changed is kept, and the rest is as the new content says.
        let played = state.crowd.hostile;
        let written = self.old.hostile.unwrap_or(played);
        let hostile = &mut state.crowd.edit_all().hostile;
        *hostile = self.new.hostile;
        for &(old, new) in &kept {
            let changed = played[old] ^ written[old];
            for &(old_other, new_other) in kept.iter().filter(|other| changed >> other.0 & 1 != 0) {
                hostile[new] = hostile[new] & !(1 << new_other) | (played[old] >> old_other & 1) << new_other;
            }
        }
    }

    fn carry_agents(&mut self, state: &mut State) -> Result<()> {
        let old_variables = state.crowd.agents.variables.clone();
        let old_stats = state.crowd.agents.stats.clone();
        let old_ready_ticks = state.crowd.agents.ready_ticks.clone();
        let agents: Vec<(usize, usize)> =
            state.crowd.agents.present().map(|(slot, own)| (slot, own.unit.into())).collect();
        for &(slot, old_unit) in &agents {
            self.carry_vitals(state, slot, old_unit);
        }
        state.fit_rows(self.new)?;
        for &(slot, old_unit) in &agents {
            self.carry_fight(state, slot, old_unit, old_stats.row_or_empty(slot), old_ready_ticks.row_or_empty(slot));
        }
        self.carry_claims(state);
        let table = self.remake_variants(state);

        let mut terrain = self.new.terrain.clone();
        let is_about_ground =
            |(key, _): &(&String, &u64)| key.starts_with("movement ") || key.starts_with("ground kind ");
        let same_ground = self.fingerprint.get("the ground") == self.new.fingerprint.get("the ground")
            && self.old.units.iter().map(|unit| unit.radius).eq(self.new.units.iter().map(|unit| unit.radius))
            && self.fingerprint.iter().filter(is_about_ground).eq(self.new.fingerprint.iter().filter(is_about_ground));
        let same_ground = self.carry_edits(state) && same_ground;
        if !same_ground {
            state.navigation = Default::default();
        }
        if !same_ground || state.globals.edits.changes_ground() {
            super::ground::align(&mut terrain, self.new, &state.globals);
        }
        // Footprints may have changed with their unit types. The next tick puts the buildings back.
        state.globals.buildings.clear();
        let cx = &Context {
            units: &table.units,
            rulebook: &self.new.rulebook,
            allied: state.combat.allied(&self.new.rulebook),
            terrain: terrain.as_deref(),
            hostile: state.crowd.hostile,
            tick: state.tick as u32,
            seconds: self.new.tick_seconds(),
            seed: state.seed,
            level: crate::VectorWidth::Widest.level(),
            quick_paths: true,
            workers: &Workers::Serial,
        };
        let mut tallies = vec![Tally::default(); self.units.len()];
        for &(slot, old_unit) in &agents {
            let Ok(successor) = &self.units[old_unit] else { continue };
            let tally = &mut tallies[old_unit];
            tally.agents += 1;
            if !same_ground {
                tally.moved += usize::from(find_footing(cx, state, slot));
            }
            if !same_ground || is_out_of_place(cx, state, slot, &self.old.units[old_unit]) {
                state.crowd.edit(slot).disturb();
            }
            tally.trees += usize::from(self.carry_tree(state, slot, successor, &old_variables));
            tally.machines += usize::from(self.carry_machine(cx, state, slot, successor));
        }
        for (old_unit, tally) in tallies.iter().enumerate().filter(|(_, tally)| tally.agents > 0) {
            self.note_unit(old_unit, tally);
        }
        Ok(())
    }

    /// Seats all whose places are still there. The others find in the next ticks that they have lost theirs.
    fn carry_claims(&mut self, state: &mut State) {
        let agents = &mut state.crowd.edit_all().agents;
        agents.seats.chunks_mut().iter_mut().for_each(|rows| rows.values_mut().fill(crate::EntityId::NONE));
        for slot in Vec::from_iter(agents.claims.slots()) {
            let (id, claim) = (agents.id(slot), &mut agents.claims.row_mut(slot)[0]);
            let name = self.old.places.get(usize::from(claim.kind));
            claim.kind = name.and_then(|name| self.new.rulebook.find_place(name).ok()).unwrap_or(u16::MAX);
            let claim = *claim;
            let Some(owner) = agents.slot(claim.owner).filter(|_| claim.has_seat()) else { continue };
            let rule = self.new.units[usize::from(agents.vitals[owner].unit)].place(claim.kind);
            match agents.seat_mut(&claim).filter(|_| rule.is_some_and(|rule| rule.has_seat(claim.seat.into()))) {
                Some(seat) => *seat = id,
                None => {
                    self.note(ChangeKind::Dropped, format!("claims of place {:?}", name.map_or("", String::as_str)), 1)
                }
            }
        }
    }

    fn carry_vitals(&self, state: &mut State, slot: usize, old_unit: usize) {
        let Ok(successor) = &self.units[old_unit] else { return };
        let vitals = &mut state.crowd.edit_all().agents.vitals[slot];
        vitals.unit = successor.unit as u16;
        vitals.team = self.team(vitals.team.into()).unwrap_or(0) as u8;
        let (before, now) = (self.old.units[old_unit].max_health, self.new.units[successor.unit].max_health);
        vitals.health = math::min(vitals.health * if before > 0.0 { now / before } else { 1.0 }, 1e9);
    }

    /// Returns whether the tree starts again.
    fn carry_tree(&self, state: &mut State, slot: usize, successor: &Successor, old_variables: &Ragged<u8>) -> bool {
        let first_values = &self.new.species[successor.unit].variables;
        let mut agent = state.crowd.edit(slot);
        agent.variables().copy_from_slice(first_values);
        for found in successor.variables.iter().flatten() {
            found.carry_over(old_variables.row_or_empty(slot), agent.variables());
        }
        let suits = state.validate_tree(slot, self.new).is_ok();
        if suits && successor.keeps_tree {
            return false;
        }
        let dying = state.crowd.agents.vitals[slot].has(VitalFlags::DYING);
        let mut agent = state.crowd.edit(slot);
        if !suits {
            agent.variables().copy_from_slice(first_values);
        }
        agent.tree().stop();
        if !dying {
            *agent.intent() = Intent::initial();
        }
        true
    }

    /// Returns whether the machine starts again.
    fn carry_machine(&self, cx: &Context, state: &mut State, slot: usize, successor: &Successor) -> bool {
        let Some(animator) = &self.new.animators[successor.unit] else { return !successor.keeps_machine };
        if successor.keeps_machine && state.validate_machine(slot, self.new).is_ok() {
            animator.bind(cx, &mut state.crowd.edit(slot), &state.globals.variables);
            return false;
        }
        animator.start(cx, &mut state.crowd.edit(slot), &state.globals.variables);
        true
    }

    fn note_unit(&mut self, old_unit: usize, tally: &Tally) {
        let Ok(successor) = &self.units[old_unit] else { return };
        let (before, now) = (&self.old.units[old_unit], &self.new.species[successor.unit]);
        let mut notes = Vec::new();
        let parts = [(&before.tree, &now.tree_key, tally.trees), (&before.machine, &now.machine_key, tally.machines)];
        for (before, now, agents) in parts {
            match (before, now) {
                (_, Some(key)) => notes.push((ChangeKind::Restarted, key.clone(), agents)),
                (Some(key), None) => notes.push((ChangeKind::Dropped, key.clone(), agents)),
                (None, None) => {}
            }
        }
        match (&before.tree, &successor.variables) {
            (Some(tree), Some(variables)) => {
                for found in variables.iter().filter(|found| found.variable.is_none()) {
                    notes.push((ChangeKind::Dropped, format!("variable {:?} of {tree}", found.name), tally.agents));
                }
            }
            (Some(tree), None) if !now.variables.is_empty() => {
                notes.push((ChangeKind::Restarted, format!("the variables of {tree}"), tally.agents));
            }
            _ => {}
        }
        notes.push((ChangeKind::Moved, format!("unit {:?} off blocked ground", before.name), tally.moved));
        for (kind, what, agents) in notes.into_iter().filter(|note| note.2 > 0) {
            self.note(kind, what, agents);
        }
    }
}

/// How many agents of one old unit type there are, and how many of those each thing happened to.
#[derive(Clone, Default)]
struct Tally {
    agents: usize,
    trees: usize,
    machines: usize,
    moved: usize,
}

/// Forgets an agent's route. If it stands on blocked ground, moves it off and returns true.
fn find_footing(cx: &Context, state: &mut State, slot: usize) -> bool {
    let vitals = state.crowd.agents.vitals[slot];
    let mut agent = state.crowd.edit(slot);
    agent.forget_route();
    agent.vitals().flags.remove(VitalFlags::ON_LINK);
    let Some(terrain) = cx.terrain.filter(|_| !vitals.has(VitalFlags::HOST_MOVED | VitalFlags::ABOARD)) else {
        return false;
    };
    let (unit, body) = (cx.unit(&vitals), agent.body());
    let is_blocked = unit.walks() && !terrain.footing(unit.mobility).holds(body.feet());
    body.put(if is_blocked || unit.flies() { cx.settle(unit, body.feet()) } else { terrain.on_floor(body.feet()) });
    is_blocked
}

/// Whether an agent's unit type has changed so that it cannot stay at rest where it is.
fn is_out_of_place(cx: &Context, state: &State, slot: usize, old: &UnitOutline) -> bool {
    let figure = state.crowd.agents.figure(slot);
    let (unit, feet) = (&cx.units[usize::from(figure.vitals.unit)], figure.body.feet());
    let is_aloft = unit.flies() || figure.vitals.has(VitalFlags::ABOARD);
    unit.radius != old.radius || (!is_aloft && (cx.settle(unit, feet).y - feet.y).abs() > 0.1)
}
