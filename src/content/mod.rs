//! Content: definition files, parsed, checked and compiled into immutable data that any number of worlds can share.

mod character;
mod check;
mod combat;
mod compile;
mod def;
mod formation;
mod ground;
mod links;
mod load;
mod movement;
mod outline;
mod prefab;
mod scenario;

pub use check::Checked;
pub use load::LoadOptions;

pub(crate) use def::Until;
pub(crate) use formation::{block, columns};
pub(crate) use links::check_new_link;
pub(crate) use load::Bundle;
pub(crate) use outline::{Builtins, GroundOutline, Outline, UnitOutline};
pub(crate) use prefab::Prefab;
pub(crate) use scenario::{Goal, Scenario};

use crate::agents::{RowWidths, Unit};
use crate::anim::Character;
use crate::animation::Animator;
use crate::behaviour::tree::{UnitTree, Variables};
use crate::combat::Rulebook;
use crate::error::{bail, find, item, unknown};
use crate::files::{Disk, Files, MemoryFiles};
use crate::ground::{Cell, Ground, Terrain};
use crate::machine::Machine;
use crate::name::Name;
use crate::task::TaskSettings;
use crate::{Result, limits};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a unit type is, apart from the numbers that the systems read.
pub(crate) struct Species {
    pub name: Name,
    pub host_moved: bool,
    /// The first values of its tree's variables.
    pub variables: Vec<u8>,
    /// The keys of its tree and of its machine in the fingerprint.
    pub tree_key: Option<String>,
    pub machine_key: Option<String>,
}

/// A hash of each definition, by a name such as `unit "knight"`.
pub(crate) type Fingerprint = BTreeMap<String, u64>;

/// Everything that a designer wrote, ready to run.
pub struct Content {
    pub(crate) tick_rate: u32,
    /// These five are by unit type.
    pub(crate) species: Vec<Species>,
    pub(crate) units: Vec<Unit>,
    pub(crate) widths: Vec<RowWidths>,
    pub(crate) trees: Vec<Option<UnitTree>>,
    pub(crate) animators: Vec<Option<Animator>>,
    pub(crate) rulebook: Rulebook,
    pub(crate) teams: Vec<(Name, [u8; 3])>,
    pub(crate) hostile: [u32; limits::TEAMS],
    pub(crate) variables: Variables,
    pub(crate) prefabs: BTreeMap<String, Prefab>,
    templates: BTreeMap<String, TaskSettings>,
    characters: BTreeMap<String, Character>,
    machines: BTreeMap<String, Arc<Machine>>,
    pub(crate) terrain: Option<Arc<Terrain>>,
    /// Those that are built in too. It is empty if there is no ground.
    pub(crate) ground_kinds: BTreeMap<String, Cell>,
    /// Whether any unit type has a footprint, and whether any flies.
    pub(crate) has_buildings: bool,
    pub(crate) has_flyers: bool,
    /// What the scenario's armies were warned of.
    army_warnings: Vec<String>,
    pub(crate) scenario: Option<Scenario>,
    /// Of events and host tasks. The first is empty.
    pub(crate) names: Vec<Name>,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) builtins: Builtins,
    /// All that is needed to load it again, unless the host supplied a character.
    pub(crate) bundle: Option<Bundle>,
}

impl std::fmt::Debug for Content {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.fingerprint.keys()).finish()
    }
}

fn named<'a, T>(what: &str, map: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T> {
    map.get(name).ok_or_else(|| unknown(what, name, map.keys()))
}

impl Content {
    /// Loads a TOML or JSON file, and all that it names, from disk. `builtin:battle.toml` names a built-in scenario.
    ///
    /// The error lists every problem, each on a line of its own with its file and line.
    pub fn load(path: &str) -> Result<Arc<Self>> {
        Self::load_from(&Disk, path, &LoadOptions::default())
    }

    /// Loads text that names no files but built-in ones. `name` stands for it in error messages.
    pub fn from_text(name: &str, text: &str) -> Result<Arc<Self>> {
        let mut files = MemoryFiles::default();
        files.insert(name, text);
        Self::load_from(&files, name, &LoadOptions::default())
    }

    /// Loads a file, and all that it names, from `files`.
    pub fn load_from(files: &dyn Files, path: &str, options: &LoadOptions) -> Result<Arc<Self>> {
        crate::float_env::standard(|| load::load(files, path, options)).map(Arc::new)
    }

    /// The JSON Schema of a content file, for editors.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(def::ContentDef).as_value())
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// The names of the unit types, by index. They are in alphabetical order.
    pub fn units(&self) -> impl ExactSizeIterator<Item = &str> {
        self.species.iter().map(|species| species.name.as_str())
    }

    /// The names and colours of the teams, by index. They are in alphabetical order.
    pub fn teams(&self) -> impl ExactSizeIterator<Item = (&str, [u8; 3])> {
        self.teams.iter().map(|(name, color)| (name.as_str(), *color))
    }

    /// The index of a unit type.
    pub fn find_unit(&self, name: &str) -> Result<usize> {
        find("unit", name, self.species.iter().map(|species| &species.name))
    }

    /// The index of a team.
    pub fn find_team(&self, name: &str) -> Result<usize> {
        find("team", name, self.teams.iter().map(|team| &team.0))
    }

    /// The names of the stats, by index. The built-in ones come first.
    pub fn stats(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rulebook.stats.iter().map(|stat| stat.name.as_str())
    }

    /// The names of the effects, by index. They are in alphabetical order.
    pub fn effects(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rulebook.effects.iter().map(|effect| effect.name.as_str())
    }

    /// Where the cells of its fog of war lie, if it has any.
    pub fn fog(&self) -> Option<crate::FogGrid> {
        self.rulebook.fog
    }

    /// A unit type's radius.
    pub fn unit_radius(&self, unit: usize) -> Result<f32> {
        Ok(item("unit", &self.units, unit)?.radius)
    }

    /// A unit type's health when it is unhurt, before anything modifies it.
    pub fn unit_max_health(&self, unit: usize) -> Result<f32> {
        Ok(item("unit", &self.units, unit)?.max_health)
    }

    /// The names of a unit type's attacks. That of its basic one is empty.
    pub fn unit_attacks(&self, unit: usize) -> Result<impl ExactSizeIterator<Item = &str>> {
        Ok(item("unit", &self.units, unit)?.combatant.attacks.iter().map(|attack| attack.name.as_str()))
    }

    /// The ground that a unit type blocks if it is a building, around the origin.
    pub fn unit_footprint(&self, unit: usize) -> Result<Option<crate::ground::Shape>> {
        Ok(item("unit", &self.units, unit)?.footprint.map(|footprint| footprint.shape([0.0; 2], 0.0)))
    }

    /// The cell of a kind of ground.
    pub(crate) fn ground_kind(&self, name: &str) -> Result<Cell> {
        named("the kind of ground", &self.ground_kinds, name).copied()
    }

    /// The machine that animates a unit type.
    pub fn unit_machine(&self, unit: usize) -> Result<&Arc<Machine>> {
        match item("unit", &self.animators, unit)? {
            Some(animator) => Ok(&animator.machine),
            None => bail!(NotFound, "unit {:?} has no animation machine", self.species[unit].name),
        }
    }

    /// A machine, by name. It can also run without a world.
    pub fn machine(&self, name: &str) -> Result<&Arc<Machine>> {
        named("machine", &self.machines, name)
    }

    /// A line for each thing that did not stop the load, but that a designer should know, such as a missing clip.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let of_machines = self.machines.iter().flat_map(|(name, machine)| {
            machine.warnings().map(move |warning| format!("{}: {warning}", load::key("machine", name)))
        });
        of_machines.chain(self.army_warnings.iter().cloned())
    }

    /// A character, by name.
    pub fn character(&self, name: &str) -> Result<&Character> {
        named("character", &self.characters, name)
    }

    /// A task template, by name.
    pub fn template(&self, name: &str) -> Result<TaskSettings> {
        named("template", &self.templates, name).copied()
    }

    /// A variable of a unit type's tree.
    pub(crate) fn variable(&self, unit: usize, name: &str) -> Result<crate::behaviour::scope::Variable> {
        if let Some(own) = &self.trees[unit] {
            return own.tree.variables.find(name);
        }
        // A name that no tree has is misspelt, whoever is asked for it.
        find("variable", name, self.trees.iter().flatten().flat_map(|own| own.tree.variables.names()))?;
        bail!(NotFound, "unit {:?} has no tree, so it has no variables", self.species[unit].name)
    }

    pub(crate) fn prefab(&self, name: &str) -> Result<&Prefab> {
        named("prefab", &self.prefabs, name)
    }

    /// Its ground, if it is not an open plain.
    pub fn ground(&self) -> Option<&Arc<Ground>> {
        self.terrain.as_ref().map(|terrain| &terrain.ground)
    }

    /// The agents that its scenario spawns, and the most ticks that it runs for.
    pub fn scenario_size(&self) -> Option<(usize, u64)> {
        self.scenario
            .as_ref()
            .map(|scenario| (scenario.armies.iter().map(|army| army.positions.len()).sum(), scenario.ticks))
    }

    pub(crate) fn tick_seconds(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    /// Refuses state that was stored with other content, and says what differs.
    pub(crate) fn check_fingerprint(&self, stored: &Fingerprint) -> Result<()> {
        if *stored == self.fingerprint {
            return Ok(());
        }
        let keys: std::collections::BTreeSet<&String> = stored.keys().chain(self.fingerprint.keys()).collect();
        let differences = keys.into_iter().filter_map(|key| match (stored.get(key), self.fingerprint.get(key)) {
            (None, _) => Some(format!("{key} is new")),
            (_, None) => Some(format!("{key} is missing")),
            (before, now) => (before != now).then(|| format!("{key} differs")),
        });
        bail!(Mismatch, "this state belongs to other content: {}", differences.take(20).collect::<Vec<_>>().join(", "))
    }
}
