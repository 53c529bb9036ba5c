//! The names by which expressions read any agent's stats, tags, type, effects and variables.

use crate::ValueType;
use crate::behaviour::scope::{Trait, Variable};
use crate::behaviour::tree::UnitTree;
use crate::combat::{Rulebook, Stat};
use crate::content::def::ContentDef;
use crate::expr::{Symbol, Symbols};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The names of all trees' variables, each with its type and whether anything reads it as `var.name`.
pub(crate) struct SharedVariables(Vec<(String, ValueType, Arc<AtomicBool>)>);

impl SharedVariables {
    /// Adds all those names to `symbols`. A variable that trees give different types is left out.
    pub fn declare(def: &ContentDef, rulebook: &Rulebook, symbols: &mut Symbols) -> Self {
        let others = [("attacker", Trait::Attacker), ("place", Trait::Place), ("carrier", Trait::Carrier)];
        let mut traits = Vec::from(others.map(|(name, own)| Symbol::new(name, ValueType::Entity, own.id())));
        let mut add = |kind: &str, name: &str, value_type: ValueType, own: Trait| {
            traits.push(Symbol::new(format!("{kind}.{name}"), value_type, own.id()));
        };
        for (stat, at) in rulebook.stats.iter().zip(0..) {
            add("stat", stat.name.as_str(), ValueType::Float, Trait::Stat(Stat(at)));
        }
        for stock in &rulebook.stocks {
            add("stock", rulebook.stat(stock.stat).name.as_str(), ValueType::Float, Trait::Stock(stock.stat));
        }
        for (place, at) in rulebook.places.iter().zip(0..) {
            add("held", place.as_str(), ValueType::Int, Trait::Held(at));
            add("free", place.as_str(), ValueType::Int, Trait::Free(at));
        }
        for (tag, at) in rulebook.tags.iter().zip(0..) {
            add("is", tag.as_str(), ValueType::Bool, Trait::Tag(at));
        }
        for (effect, at) in rulebook.effects.iter().zip(0..) {
            add("effect", effect.name.as_str(), ValueType::Int, Trait::Effect(at));
        }
        for (unit, at) in def.units.keys().zip(0..=u16::MAX) {
            add("unit", unit, ValueType::Bool, Trait::Unit(at));
        }

        let mut types = BTreeMap::<&String, Option<ValueType>>::new();
        for (name, first) in def.trees.values().flat_map(|tree| &tree.variables) {
            let value_type = first.constant(None).ok().map(|value| value.value_type());
            let known = types.entry(name).or_insert(value_type);
            *known = known.filter(|_| *known == value_type);
        }
        let agreed =
            types.into_iter().filter_map(|(name, value_type)| Some((name.clone(), value_type?, Arc::default())));
        let shared = Self(agreed.take(u16::MAX.into()).collect());
        for ((name, value_type, used), at) in shared.0.iter().zip(0..) {
            let symbol = Symbol::new(format!("var.{name}"), *value_type, Trait::Variable(at).id());
            traits.push(Symbol { used: Some(used.clone()), ..symbol });
        }
        symbols.traits = Arc::new(traits.into_iter().map(|symbol| (symbol.name.clone(), symbol)).collect());
        shared
    }

    /// For each one that is read, where each unit type keeps it. It is empty if none is.
    pub fn places(&self, trees: &[Option<UnitTree>]) -> Vec<Vec<Option<Variable>>> {
        let mut places = Vec::new();
        for (at, (name, ..)) in self.0.iter().enumerate().filter(|(_, variable)| variable.2.load(Relaxed)) {
            places.resize(at, Vec::new());
            places.push(trees.iter().map(|own| own.as_ref()?.tree.variables.get(name)).collect());
        }
        places
    }
}
