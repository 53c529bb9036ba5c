//! Named, typed values that an agent or the world keeps, packed into bytes.

use crate::behaviour::scope::Variable;
use crate::document::{Place, Problems, PropertyDef};
use crate::error::{ensure, find};
use crate::expr::{self, Symbols};
use crate::{Result, Value, ValueType, limits};

/// A first value, which gives the type: `false`, `0`, `0.0`, `[0, 0, 0]`, or `"none"` for an entity.
pub(crate) type VariableDef = PropertyDef;

#[derive(Clone, Debug, Default)]
pub(crate) struct Variables {
    list: Vec<(String, Variable)>,
    pub initial: Vec<u8>,
}

impl Variables {
    /// Lays the variables out, and adds them to `symbols`.
    pub fn compile<'a>(
        defs: impl Iterator<Item = (&'a String, &'a VariableDef)>,
        of_world: bool,
        symbols: &mut Symbols,
        place: &Place,
        problems: &mut Problems,
    ) -> Self {
        let mut variables = Self::default();
        for (name, def) in defs {
            let (place, full) = (place.of(name), if of_world { format!("world.{name}") } else { name.clone() });
            let free = name != "world" && symbols.inputs.iter().all(|input| input.name != full);
            problems.require(
                &place,
                expr::is_identifier(name),
                format_args!("{name:?} is not a name that an expression can use"),
            );
            problems.require(
                &place,
                free,
                format_args!("{name:?} is a built-in name; call the variable something else"),
            );
            if !problems.require(
                &place,
                variables.list.len() < limits::VARIABLES,
                format_args!("there may be at most {} variables", limits::VARIABLES),
            ) {
                break;
            }
            let value = problems.check(&place, def.constant(None)).unwrap_or(Value::Float(0.0));
            let variable =
                Variable { offset: variables.initial.len() as u16, value_type: value.value_type(), of_world };
            variables.initial.resize(variables.initial.len() + variable.value_type.size(), 0);
            variable.set(&mut variables.initial, value.raw());
            symbols.add(full, variable.value_type, variable.id());
            variables.list.push((name.clone(), variable));
        }
        variables
    }

    /// Adds a number that no expression names.
    pub fn add_number(&mut self, name: String, first: f32) -> Variable {
        let variable = Variable { offset: self.initial.len() as u16, value_type: ValueType::Float, of_world: true };
        self.initial.extend(first.to_le_bytes());
        self.list.push((name, variable));
        variable
    }

    pub fn names(&self) -> impl Iterator<Item = &String> + Clone {
        self.list.iter().map(|entry| &entry.0)
    }

    pub fn all(&self) -> impl Iterator<Item = Variable> {
        self.list.iter().map(|own| own.1)
    }

    pub fn get(&self, name: &str) -> Option<Variable> {
        self.list.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub fn find(&self, name: &str) -> Result<Variable> {
        Ok(self.list[find("variable", name, self.list.iter().map(|entry| &entry.0))?].1)
    }

    /// The name and type of each, in the order of their bytes.
    pub fn outline(&self) -> Vec<(String, ValueType)> {
        self.list.iter().map(|(name, variable)| (name.clone(), variable.value_type)).collect()
    }

    /// Where each of `old` lies, and the variable of the same name and type that takes its value, if there is one.
    pub fn matches<'a>(&self, old: &'a [(String, ValueType)]) -> Vec<Match<'a>> {
        let mut matches = Vec::new();
        let mut offset = 0;
        for (name, value_type) in old {
            let variable = self.get(name).filter(|variable| variable.value_type == *value_type);
            matches.push(Match { name, bytes: offset..offset + value_type.size(), variable });
            offset += value_type.size();
        }
        matches
    }

    /// Copies each value that `old` has a variable of the same name and type for.
    pub fn take_over(&self, old: &Self, old_bytes: &[u8], bytes: &mut [u8]) {
        for (name, variable) in &self.list {
            if let Some(before) = old.get(name).filter(|before| before.value_type == variable.value_type) {
                variable.set(bytes, before.get(old_bytes));
            }
        }
    }

    pub fn validate(&self, bytes: &[u8]) -> Result<()> {
        self.list.iter().try_for_each(|(name, variable)| {
            let value = variable.get(bytes);
            let sound = value.finite(variable.value_type) == value
                && (variable.value_type != ValueType::Bool || value.word() <= 1);
            ensure!(sound, Format, "variable {name:?} holds no value of its type");
            Ok(())
        })
    }
}

/// A variable of earlier content.
pub(crate) struct Match<'a> {
    pub name: &'a str,
    bytes: std::ops::Range<usize>,
    pub variable: Option<Variable>,
}

impl Match<'_> {
    pub fn carry_over(&self, old: &[u8], new: &mut [u8]) {
        if let Some(variable) = self.variable
            && let Some(bytes) = old.get(self.bytes.clone())
        {
            variable.set(new, crate::value::Raw::load(bytes, bytes.len()));
        }
    }
}
