//! Turns a checked document into content.
//!
//! A definition that fails stays in its table as `None`, so that those who name it get no second, misleading error.

use super::character::Scaled;
use super::combat::{self, Fittings, SharedVariables};
use super::def::{ContentDef, TemplateDef, UnitDef};
use super::load::key;
use super::movement::Kinds;
use super::{Content, Fingerprint, LoadOptions, Species, ground, named, prefab, scenario};
use crate::agents::{Gait, RowWidths, Unit};
use crate::animation::Animator;
use crate::behaviour::scope::builtin_symbols;
use crate::behaviour::tree::{Library, Tree, UnitTree, Variables};
use crate::document::{Document, Place, Problems, PropertyDef};
use crate::error::{bail, error, find};
use crate::expr::{Expr, Symbols};
use crate::files::Files;
use crate::machine::{Machine, MachineDef, Scale};
use crate::name::Name;
use crate::task::{FailConditions, TaskSettings};
use crate::{Result, limits, math};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most unit types, so that each can be named by 16 bits and each size has a route layer.
const MOST_UNITS: usize = 4096;
const COLORS: [[u8; 3]; 6] =
    [[214, 64, 52], [48, 110, 214], [226, 170, 40], [52, 160, 96], [150, 84, 190], [40, 170, 180]];

pub(super) fn at(table: &str, name: &str) -> Place {
    Place::default().of(table).of(name)
}

/// A machine with its definition and its character's scale.
pub(super) type Animation<'a> = (Arc<Machine>, &'a MachineDef, f32);

pub(super) fn compile(
    def: &ContentDef,
    source: (&Document, &dyn Files),
    options: &LoadOptions,
    fingerprint: Fingerprint,
    problems: &mut Problems,
) -> Content {
    let mut symbols = builtin_symbols();
    let mut content = Content {
        tick_rate: def.tick_rate.unwrap_or(30),
        species: Vec::new(),
        units: Vec::new(),
        widths: Vec::new(),
        trees: Vec::new(),
        animators: Vec::new(),
        rulebook: Default::default(),
        teams: Vec::new(),
        hostile: [0; limits::TEAMS],
        variables: Variables::compile(
            def.variables.iter(),
            true,
            &mut symbols,
            &Place::default().of("variables"),
            problems,
        ),
        prefabs: BTreeMap::new(),
        templates: def.templates.iter().map(|(name, template)| (name.clone(), template.settings())).collect(),
        characters: BTreeMap::new(),
        machines: BTreeMap::new(),
        terrain: None,
        ground_kinds: BTreeMap::new(),
        has_buildings: false,
        has_flyers: false,
        army_warnings: Vec::new(),
        scenario: None,
        names: vec![Name::new("")],
        fingerprint,
        builtins: Default::default(),
        bundle: None,
    };
    content.fingerprint.insert("the tick rate".into(), content.tick_rate.into());
    content.add_teams(def, problems);
    content.combat(def, problems).compile_rulebook();
    let mut variables = std::mem::take(&mut content.variables);
    content.combat(def, problems).compile_stocks(&mut variables);
    content.variables = variables;
    let shared_variables = SharedVariables::declare(def, &content.rulebook, &mut symbols);
    let mut scales = BTreeMap::new();
    for (name, character) in &def.characters {
        let compiled = character.compile(name, source, options, problems);
        scales.insert(name.clone(), compiled.as_ref().map(|scaled| scaled.scale));
        if let Some(Scaled { character, scale }) = compiled {
            let fingerprint = math::mix(character.fingerprint(), scale.to_bits().into());
            content.fingerprint.insert(key("character", name), fingerprint);
            content.characters.insert(name.clone(), character);
        }
    }
    for name in options.characters.keys() {
        problems.look_up(&Place::default().of("characters"), || named("the host's character", &def.characters, name));
    }
    let machines: BTreeMap<_, _> = def
        .machines
        .iter()
        .map(|(name, machine)| (name.clone(), content.add_machine(name, machine, def, &scales, problems)))
        .collect();
    let trees = content.add_trees(def, &symbols, problems);
    for (index, name) in def.units.keys().enumerate() {
        if !problems.require(
            &at("units", name),
            index < MOST_UNITS,
            format_args!("there may be at most {MOST_UNITS} unit types"),
        ) {
            break;
        }
        content.add_unit(name, def, (&trees, &machines, &scales), &symbols, problems);
    }
    content.rulebook.shared_variables = shared_variables.places(&content.trees);
    let too_many = "there are too many names of events, attacks and effects";
    problems.require(&Place::default().of("units"), content.names.len() <= u16::MAX.into(), too_many);
    content.prefabs = prefab::compile(def, &content, problems);

    let counts = def.scenario.as_ref().map(|scenario| scenario.counts(&content, options.agents, problems));
    let growth = counts.as_ref().map_or(1.0, |counts| counts.growth);
    let kinds = Kinds::new(def, problems);
    let (built, frame) = ground::build(def.ground.as_ref(), (growth, &kinds), source, options, problems);
    content.add_terrain(def, &kinds, built, problems);
    for unit in &mut content.units {
        unit.walks_plainly = unit.is_plain_walker();
    }
    if let Some(fog) = &def.fog {
        content.rulebook.fog = problems.check(&Place::default().of("fog"), combat::fog_grid(fog, &content));
    }
    if let Some((scenario, counts)) = def.scenario.as_ref().zip(counts) {
        content.fingerprint.insert("the number of agents".into(), counts.agents.iter().sum::<usize>() as u64);
        let (scenario, warnings) = scenario::compile(scenario, &counts, &content, &frame, problems);
        content.scenario = Some(scenario);
        content.army_warnings = warnings;
    }
    content
}

/// Definitions by name. One that had problems is `None`.
pub(super) type Compiled<T> = BTreeMap<String, Option<T>>;

impl TemplateDef {
    fn settings(&self) -> TaskSettings {
        let usual = FailConditions::default();
        let fail = FailConditions {
            stuck_speed: self.stuck_speed.unwrap_or(usual.stuck_speed),
            stuck_seconds: self.stuck_seconds.unwrap_or(usual.stuck_seconds),
            fail_radius: self.fail_radius.unwrap_or(usual.fail_radius),
        };
        TaskSettings {
            lock: self.lock,
            interruptible: self.interruptible,
            fail,
            draw_seconds: self.draw_seconds,
            unreachable: self.unreachable,
            pace: self.pace.unwrap_or(0.0),
        }
    }
}

fn row_widths(tree: Option<&Tree>, machine: Option<&Machine>) -> RowWidths {
    let mut widths = RowWidths::default();
    if let Some(tree) = tree {
        widths.variables = tree.variables.initial.len();
        widths.masks = tree.mask_words;
        widths.memory = tree.memory_bytes;
        widths.repeats = tree.events.len();
    }
    if let Some(machine) = machine {
        widths.stacks = machine.layers.len();
        widths.parameters = machine.parameters.len();
    }
    widths
}

/// Overwrites the first values of a tree's variables.
pub(super) fn set_variables(
    tree: Option<&Tree>,
    values: &BTreeMap<String, PropertyDef>,
    bytes: &mut [u8],
    place: &Place,
    problems: &mut Problems,
) {
    for (name, value) in values {
        let set = || -> Result<()> {
            let Some(tree) = tree else { bail!(Format, "the unit has no tree, so it has no variable {name:?}") };
            let variable = tree.variables.find(name)?;
            value.constant(Some(variable.value_type)).map(|value| variable.set(bytes, value.raw()))
        };
        problems.look_up(&place.of("variables").of(name), set);
    }
}

impl Content {
    fn combat<'a>(&'a mut self, def: &'a ContentDef, problems: &'a mut Problems) -> combat::Compiler<'a> {
        combat::Compiler { def, rulebook: &mut self.rulebook, names: &mut self.names, problems }
    }

    fn add_teams(&mut self, def: &ContentDef, problems: &mut Problems) {
        for (index, (name, team)) in def.teams.iter().enumerate() {
            if !problems.require(
                &at("teams", name),
                index < limits::TEAMS,
                format_args!("there may be at most {} teams", limits::TEAMS),
            ) {
                break;
            }
            let is_ally = |(_, other): &(usize, &String)| team.allies.as_slice().contains(other);
            let allies =
                def.teams.keys().enumerate().take(limits::TEAMS).filter(is_ally).fold(0, |all, (at, _)| all | 1 << at);
            let bit = |other: &String| {
                problems
                    .look_up(&at("teams", name).of("hostile"), || find("team", other, def.teams.keys()))
                    .map_or(0, |other| 1 << (other % limits::TEAMS))
            };
            self.hostile[index] = team
                .hostile
                .as_ref()
                .map_or(!(1 << index | allies), |names| names.as_slice().iter().map(bit).fold(0, |all, bit| all | bit));
            self.teams.push((Name::new(name), team.color.unwrap_or(COLORS[index % COLORS.len()])));
        }
        if self.teams.is_empty() {
            self.teams.push((Name::new("everyone"), COLORS[1]));
        }
        self.hostile = self.hostile.map(|teams| teams & u32::MAX >> (limits::TEAMS - self.teams.len()));
    }

    fn add_trees(&mut self, def: &ContentDef, symbols: &Symbols, problems: &mut Problems) -> Compiled<Arc<Tree>> {
        let of_units = def.units.keys().map(|name| (name.as_str(), 1));
        let own_kinds = def.ground_kinds.keys().map(String::as_str);
        let library = Library {
            trees: &def.trees,
            world: &self.variables,
            rulebook: &self.rulebook,
            units: def.units.keys().map(String::as_str).collect(),
            prefabs: of_units.chain(def.prefabs.iter().map(|(name, prefab)| (name.as_str(), prefab.size()))).collect(),
            templates: def.templates.keys().map(String::as_str).collect(),
            ground_kinds: ["open", "water", "wall"].into_iter().chain(own_kinds).collect(),
        };
        let compile = |name: &String| (name.clone(), library.compile(name, symbols.clone(), &mut self.names, problems));
        let trees = Vec::from_iter(def.trees.keys().map(compile));
        // A tree changes with those that it uses.
        let written = self.fingerprint.clone();
        for (name, tree) in &trees {
            let used = tree.iter().flat_map(|tree| &tree.uses).filter_map(|used| written.get(&key("tree", used)));
            self.fingerprint
                .entry(key("tree", name))
                .and_modify(|own| *own = used.fold(*own, |sum, &used| math::mix(sum, used)));
        }
        trees.into_iter().map(|(name, tree)| (name, tree.map(Arc::new))).collect()
    }

    fn add_machine<'a>(
        &mut self,
        name: &str,
        machine: &'a MachineDef,
        def: &ContentDef,
        scales: &Compiled<f32>,
        problems: &mut Problems,
    ) -> Option<Animation<'a>> {
        let place = at("machines", name);
        let wanted = machine
            .character
            .as_ref()
            .ok_or_else(|| error!(Format, "a machine in a content file needs the key `character`"));
        let wanted = problems.check(&place, wanted)?;
        problems.look_up(&place.of("character"), || named("character", &def.characters, wanted))?;
        let scale = Scale { character: (*scales.get(wanted)?)?, unit: 1.0 };
        let compiled = Arc::new(machine.compile(self.characters.get(wanted)?, scale, &place, problems));
        if let Some(fingerprint) = self.fingerprint.get_mut(&key("machine", name)) {
            *fingerprint = compiled.clips_by_role.iter().fold(*fingerprint, |sum, &clip| math::mix(sum, clip as u64));
        }
        self.machines.insert(name.into(), compiled.clone());
        Some((compiled, machine, scale.character))
    }

    /// The same machine, with the strides of a unit type that is `unit` times its character's size.
    fn enlarged<'a>(&self, (machine, def, scale): &Animation<'a>, unit: &UnitDef) -> Animation<'a> {
        let (character, unit) = (unit.character.as_ref().or(def.character.as_ref()), unit.scale);
        let character = character.and_then(|name| self.characters.get(name));
        let Some(character) = character.filter(|_| unit != 1.0) else { return (machine.clone(), def, *scale) };
        // Its problems were reported when it was first compiled.
        let own =
            def.compile(character, Scale { character: *scale, unit }, &Place::default(), &mut Problems::default());
        (Arc::new(own), def, *scale)
    }

    fn add_unit(
        &mut self,
        name: &str,
        all: &ContentDef,
        parts: (&Compiled<Arc<Tree>>, &Compiled<Animation>, &Compiled<f32>),
        symbols: &Symbols,
        problems: &mut Problems,
    ) {
        let (def, place) = (&all.units[name], at("units", name));
        let tree = def
            .tree
            .as_ref()
            .and_then(|tree| problems.look_up(&place.of("tree"), || named("tree", parts.0, tree))?.clone());
        let animation = def.machine.as_ref().and_then(|machine| {
            problems.look_up(&place.of("machine"), || named("machine", parts.1, machine))?.as_ref()
        });
        let animation = self.cast(def, animation, parts.2, &place, problems);
        let animation = animation.as_ref();
        let mut variables = tree.as_ref().map_or(Vec::new(), |tree| tree.variables.initial.clone());
        if tree.is_some() == def.tree.is_some() {
            set_variables(tree.as_deref(), &def.variables, &mut variables, &place, problems);
        }
        let machine = animation.map(|animation| &*animation.0);
        if machine.is_some() == def.machine.is_some() {
            let possible = !def.root_motion || machine.is_some_and(|machine| machine.has_root_motion);
            problems.require(
                &place.of("root_motion"),
                possible,
                "`root_motion` needs a machine that has `root_motion`",
            );
        }
        let play = |(layer, state, place): &(Option<String>, String, Place)| {
            let found =
                machine.ok_or_else(|| error!(Format, "it has no machine to play {state:?} on")).and_then(|machine| {
                    let layer = layer.as_ref().map_or(Ok(0), |layer| machine.find_layer(layer))?;
                    Ok((layer, machine.find_state(layer, state)?))
                });
            let reported = machine.is_some() == def.machine.is_some();
            reported
                .then(|| problems.check(place, found.map_err(|error| error.at(key("for unit", name)))))
                .flatten()
                .unwrap_or_default()
        };
        self.trees.push(tree.clone().map(|tree| UnitTree { plays: tree.plays.iter().map(play).collect(), tree }));
        let symbols = tree.as_ref().map_or(symbols, |tree| &tree.symbols);
        let combatant = self.combat(all, problems).combatant(
            def,
            &Fittings { symbols, machine, flies: def.altitude > 0.0 },
            &place,
        );
        let attacks = combatant.attacks.len();
        let places = self.combat(all, problems).places(name, symbols, &place);
        problems.require(&place.of("solid"), def.solid || def.footprint.is_none(), "a unit with a footprint is solid");
        let animator = animation
            .zip(def.machine.as_ref())
            .map(|(animation, name)| self.animator(&self.enlarged(animation, def), name, symbols, attacks, problems));
        self.animators.push(animator);
        self.widths.push(RowWidths {
            stats: combatant.own_stats.len(),
            ready_ticks: if combatant.times_each_attack { attacks } else { 0 },
            turrets: combatant.turrets,
            seats: places.last().map_or(0, |last| last.queue.end),
            ..row_widths(tree.as_deref(), machine)
        });

        let seconds = self.tick_seconds();
        let ticks = |duration: f32| ((duration / seconds + 0.5) as u16).max(1);
        let step_seconds = seconds / crate::motion::steps_in(seconds) as f32;
        self.units.push(Unit {
            radius: def.radius,
            squeezed_radius: def.radius * (1.0 - def.squeeze),
            height: def.height,
            mass: def.mass,
            walks_plainly: false,
            gait: Gait {
                speed: def.speed,
                speed_step: def.acceleration * step_seconds,
                turn_step: math::heading(math::min(def.turn_speed * step_seconds, 3.1)),
            },
            max_health: def.health,
            sight: def.sight,
            line_of_sight: def.line_of_sight,
            lets_through: Default::default(),
            max_chase_distance: def.max_chase_distance,
            acceptance_radius: def.acceptance_radius,
            dying_ticks: ticks(def.dying_seconds),
            combatant,
            rank: def.rank,
            mobility: Default::default(),
            footprint: None,
            altitude: def.altitude,
            turn_radius: def.turn_radius,
            time_gap: def.time_gap,
            root_motion: def.root_motion,
            scale: def.scale * animation.map_or(1.0, |animation| animation.2),
            is_solid: def.solid,
            is_hidden: false,
            is_sheltered: false,
            carries: places.iter().any(|rule| rule.carries()),
            places: places.into(),
        });
        self.species.push(Species {
            name: Name::new(name),
            host_moved: def.host_moved,
            variables,
            tree_key: def.tree.as_ref().map(|tree| key("tree", tree)),
            machine_key: def.machine.as_ref().map(|machine| key("machine", machine)),
        });
    }

    fn animator(
        &mut self,
        (machine, def, _): &Animation,
        name: &str,
        symbols: &Symbols,
        attacks: usize,
        problems: &mut Problems,
    ) -> Animator {
        let mut bindings = Vec::new();
        for (index, (parameter, def)) in def.parameters.iter().enumerate() {
            let place = at("machines", name).of("parameters").of(parameter).of("from");
            let compiled = def
                .from
                .as_ref()
                .map(|text| Expr::compile(text, symbols, Some(def.parameter_type.value_type()), place.site()));
            bindings.extend(
                compiled.and_then(|expr| problems.check(&place, expr)).map(|expr| (index, def.parameter_type, expr)),
            );
        }
        let names = machine.labels().map(|label| Name::intern(&mut self.names, label) as u16).collect();
        problems.require(
            &at("machines", name),
            self.names.len() <= u16::MAX.into(),
            "there are too many names of events",
        );
        Animator::new(machine.clone(), bindings, names, attacks)
    }
}
