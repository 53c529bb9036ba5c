//! Compiles the rules of combat: stats, tags, effects and zones into the rulebook, and each unit's attacks.

pub(super) mod def;
mod effect;
mod fog;
pub(super) mod places;
mod symbols;
mod unit;

pub(super) use fog::fog_grid;
pub(super) use symbols::SharedVariables;
pub(super) use unit::Fittings;

use super::compile::at;
use super::def::ContentDef;
use super::named;
use crate::behaviour::tree::Variables;
use crate::combat::{
    DamageType, LimitLabels, Modifier, Rulebook, Side, Spread, Stat, StatRule, Stock, Tags, TeamModifier, Whom,
};
use crate::document::{OneOrMany, Place, Problems};
use crate::error::find;
use crate::name::Name;
use crate::{Result, limits, math};
use def::{DamageTypeDef, ModifiersDef};
use std::collections::{BTreeMap, BTreeSet};

const SPAWN_LIMIT: u32 = 200_000;
/// No number of the rules is larger.
const LARGEST: f32 = 1e9;

/// Looks up what the rules name. A name that is wrong is reported, and left out.
pub(super) struct Compiler<'a> {
    pub def: &'a ContentDef,
    pub rulebook: &'a mut Rulebook,
    pub names: &'a mut Vec<Name>,
    pub problems: &'a mut Problems,
}

impl Compiler<'_> {
    /// Fills in all of the rulebook that trees and units need.
    pub fn compile_rulebook(&mut self) {
        self.rulebook.spawn_limit = self.def.spawn_limit.unwrap_or(SPAWN_LIMIT) as usize;
        self.rulebook.limit_labels = LimitLabels {
            chain: self.label("effects that set each other off"),
            work: self.label("the work of auras and zones"),
            effects: self.label("effects on one agent"),
            spawns: self.label("spawns"),
            zones: self.label("zones"),
            missiles: self.label("missiles"),
        };
        self.compile_stats();
        self.compile_tags();
        self.compile_place_names();
        self.rulebook.has_changes_of_type = self.def.trees.values().any(|tree| tree.changes_type());
        for (name, kind) in &self.def.damage_types {
            if let Some(stat) = &kind.resistance {
                self.problems.look_up(&at("damage_types", name).of("resistance"), || self.rulebook.find_stat(stat));
            }
        }
        self.compile_effects();
        self.compile_zones();
        self.compile_teams();
    }

    fn label(&mut self, name: &str) -> u16 {
        Name::intern(self.names, name) as u16
    }

    /// At least one.
    fn ticks(&self, seconds: f32) -> u32 {
        let tick = 1.0 / self.def.tick_rate.unwrap_or(30) as f32;
        ((seconds / tick + 0.5) as u32).max(1)
    }

    fn require_few(&mut self, table: &str, count: usize, most: usize) -> bool {
        let place = Place::default().of(table);
        self.problems.require(&place, count <= most, format_args!("there may be at most {most} {table}"))
    }

    fn compile_stats(&mut self) {
        for (name, low, high) in Stat::BUILT_IN {
            self.add_stat(name, 0.0, [low, high]);
        }
        let most = limits::STATS - Stat::BUILT_IN.len();
        self.require_few("stats", self.def.stats.len(), most);
        for (name, stat) in self.def.stats.iter().take(most) {
            let (place, high) = (at("stats", name), stat.max.unwrap_or(LARGEST));
            let is_own = Stat::BUILT_IN.iter().all(|built_in| built_in.0 != name);
            self.problems.require(
                &place,
                is_own,
                format_args!("{name:?} is a built-in stat; call this one something else"),
            );
            self.problems.require(&place.of("max"), stat.min <= high, "`max` is less than `min`");
            self.add_stat(name, stat.base, [stat.min, high]);
        }
    }

    fn add_stat(&mut self, name: &str, usual: f32, [low, high]: [f32; 2]) {
        let limit_label = self.label(&format!("stat {name}"));
        self.rulebook.stats.push(StatRule { name: Name::new(name), limit_label, usual, low, high });
    }

    /// A tag exists once a unit type or an effect has it.
    fn compile_tags(&mut self) {
        let of_units = self.def.units.values().flat_map(|unit| unit.tags.as_slice());
        let of_effects = self.def.effects.values().flat_map(|effect| effect.tags.as_slice());
        let own: BTreeSet<&str> =
            of_units.chain(of_effects).map(String::as_str).filter(|tag| !Tags::BUILT_IN.contains(tag)).collect();
        let most = limits::TAGS - Tags::BUILT_IN.len();
        let message = format_args!("units and effects may have at most {most} different tags, not {}", own.len());
        self.problems.require(&Place::default().of("units"), own.len() <= most, message);
        self.rulebook.tags = Tags::BUILT_IN.into_iter().chain(own).take(limits::TAGS).map(Name::new).collect();
    }

    fn compile_teams(&mut self) {
        for (team, (name, def)) in self.def.teams.iter().enumerate().take(limits::TEAMS) {
            let place = at("teams", name);
            for ally in def.allies.as_slice() {
                self.rulebook.allied[team] |= self.team(ally, &place.of("allies")).map_or(0, |ally| 1 << ally);
            }
            let mut lists = vec![(None, &def.modifiers, place.of("modifiers"))];
            for (unit, modifiers) in &def.unit_modifiers {
                let place = place.of("unit_modifiers").of(unit);
                if let Some(unit) = self.problems.look_up(&place, || find("unit", unit, self.def.units.keys())) {
                    lists.push((Some(unit as u16), modifiers, place));
                }
            }
            for (unit, modifiers, place) in lists {
                for modifier in self.modifiers(modifiers, &place) {
                    self.rulebook.team_modifiers.push(TeamModifier { team: team as u8, unit, modifier });
                }
            }
        }
    }

    /// Adds what each team keeps of the content's stats to the world's variables.
    pub fn compile_stocks(&mut self, world: &mut Variables) {
        for (team, (name, def)) in self.def.teams.iter().enumerate().take(limits::TEAMS) {
            for (stat, first) in self.amounts(&def.stats, &at("teams", name).of("stats")) {
                let rule = self.rulebook.stat(stat);
                let variable = world.add_number(format!("{name}.{}", rule.name.as_str()), rule.bound(first));
                self.rulebook.stocks.push(Stock { team: team as u8, stat, variable });
            }
        }
    }

    /// `place` has the keys `victims` and `chain`.
    fn spread(&mut self, most: Option<u16>, chains: bool, radius: f32, place: &Place) -> Spread {
        self.problems.require(&place.of("chain"), !chains || most.is_some(), "a chain needs a number of `victims`");
        let message = "`victims` needs an `area` or a `radius` to find them in";
        self.problems.require(&place.of("victims"), most.is_none() || radius > 0.0, message);
        Spread { most, chains }
    }

    fn team(&mut self, name: &str, place: &Place) -> Option<u8> {
        let found = self.problems.look_up(place, || find("team", name, self.def.teams.keys()))?;
        Some((found % limits::TEAMS) as u8)
    }

    fn tag_list(&mut self, names: &OneOrMany, place: &Place) -> Vec<Tags> {
        names
            .as_slice()
            .iter()
            .filter_map(|name| self.problems.look_up(place, || self.rulebook.find_tag(name)))
            .collect()
    }

    fn tags(&mut self, names: &OneOrMany, place: &Place) -> Tags {
        self.tag_list(names, place).into_iter().fold(Tags::default(), Tags::with)
    }

    /// `place` has the keys `only` and `never`.
    fn whom(&mut self, side: Side, only: &OneOrMany, never: &OneOrMany, place: &Place) -> Whom {
        let only = if only.as_slice().is_empty() { Tags::ANY } else { self.tags(only, &place.of("only")) };
        Whom { side, only, never: self.tags(never, &place.of("never")) }
    }

    fn effects(&mut self, names: &OneOrMany, place: &Place) -> Vec<u16> {
        let known = self.def.effects.keys().take(limits::EFFECTS);
        let found = names
            .as_slice()
            .iter()
            .filter_map(|name| self.problems.look_up(place, || find("effect", name, known.clone())));
        found.map(|effect| effect as u16).collect()
    }

    fn zone(&mut self, name: &Option<String>, place: &Place) -> Option<u16> {
        let (name, known) = (name.as_ref()?, self.def.zones.keys().take(limits::EFFECTS));
        self.problems.look_up(&place.of("zone"), || find("zone", name, known)).map(|zone| zone as u16)
    }

    fn damage_type(&mut self, name: &Option<String>, place: &Place) -> DamageType {
        let (types, usual) = (&self.def.damage_types, DamageTypeDef::default());
        let found = name
            .as_ref()
            .and_then(|name| self.problems.look_up(&place.of("damage_type"), || named("damage type", types, name)));
        let DamageTypeDef { armour, least, resistance } = found.unwrap_or(&usual);
        DamageType {
            label: self.label(name.as_deref().unwrap_or_default()),
            armour: *armour,
            least: *least,
            resistance: resistance.as_ref().and_then(|stat| self.rulebook.find_stat(stat).ok()),
        }
    }

    fn modifiers(&mut self, defs: &ModifiersDef, place: &Place) -> Vec<Modifier> {
        let mut modifiers = Vec::new();
        for (name, def) in defs {
            if let Some(stat) = self.problems.look_up(&place.of(name), || self.rulebook.find_stat(name)) {
                modifiers.push(Modifier { stat, add: def.add, scale: def.scale.unwrap_or(1.0) });
            }
        }
        modifiers
    }

    /// An amount for each of some of the content's own stats.
    fn amounts(&mut self, defs: &BTreeMap<String, f32>, place: &Place) -> Vec<(Stat, f32)> {
        let rulebook = &*self.rulebook;
        let own = |name: &str, amount: f32| -> Result<(Stat, f32)> {
            let stat = rulebook.find_own_stat(name)?;
            math::check_range("the amount", amount, -LARGEST, LARGEST)?;
            Ok((stat, amount))
        };
        defs.iter().filter_map(|(name, &amount)| self.problems.look_up(&place.of(name), || own(name, amount))).collect()
    }
}
