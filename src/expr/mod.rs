//! Typed expressions, such as `health < 0.25 * max_health`, which feed latent properties and conditions.
//!
//! Names and types are resolved when an expression is compiled. What is left to run is a small tree over untyped bits.

mod eval;
mod parse;
mod properties;
mod table;
mod typing;

pub(crate) use eval::Scope;
pub(crate) use properties::{Properties, PropertiesBuilder, Property};
pub use table::Expressions;

use crate::value::Raw;
use crate::{Result, Value, ValueType};
use eval::Node;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A name that an expression can read, and the number by which its [`Scope`] knows it.
#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    pub name: String,
    pub value_type: ValueType,
    pub id: u32,
    /// Set once an expression has named it, for one that costs something to keep ready.
    pub used: Option<Arc<AtomicBool>>,
}

impl Symbol {
    pub fn new(name: impl Into<String>, value_type: ValueType, id: u32) -> Self {
        Self { name: name.into(), value_type, id, used: None }
    }
}

/// All that an expression can name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub inputs: Vec<Symbol>,
    /// What may follow an entity and a dot.
    pub members: Vec<Symbol>,
    /// Names such as `stat.armour`, which are both inputs and members. An input of the same name comes first.
    pub traits: Arc<BTreeMap<String, Symbol>>,
    /// Functions of a radius that the scope works out, such as `friends`.
    pub counts: Vec<Symbol>,
    /// Whether the scope is that of an agent of a world, and so can supply `random` and searches.
    pub random: bool,
}

impl Symbols {
    pub fn add(&mut self, name: impl Into<String>, value_type: ValueType, id: u32) {
        self.inputs.push(Symbol::new(name, value_type, id));
    }
}

/// Whether an expression could refer to something by this name.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !parse::KEYWORDS.contains(&name)
}

/// A compiled expression.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    node: Node,
    value_type: ValueType,
}

impl Expr {
    /// `site` tells this expression's random numbers from those of others.
    pub fn compile(text: &str, symbols: &Symbols, wanted: Option<ValueType>, site: u32) -> Result<Self> {
        let compiled = parse::parse(text, symbols, site).and_then(|expr| match wanted {
            Some(wanted) => expr.converted(wanted),
            None => Ok(expr),
        });
        compiled.map_err(|error| error.at(format_args!("in {:?}", text.chars().take(80).collect::<String>())))
    }

    pub fn constant(value: Value) -> Self {
        Self { node: Node::Constant(value.raw()), value_type: value.value_type() }
    }

    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    /// The input's number, if the expression is nothing else.
    pub fn as_input(&self) -> Option<u32> {
        if let Node::Input(id) = self.node { Some(id) } else { None }
    }

    /// An input that must be true for this condition to hold.
    pub fn guard(&self) -> Option<u32> {
        if let Node::Input(id) | Node::Guarded(id, _) = self.node { Some(id) } else { None }
    }

    /// An input that keeps this condition false: a float while it is within the bounds, or a bool while it is false.
    pub fn false_while(&self) -> Option<(u32, Option<(f32, f32)>)> {
        self.node.false_while()
    }

    /// Whether its value depends only on inputs that `accept` takes, and on members of inputs that `accept_member` does.
    pub fn reads_only(
        &self,
        accept: impl Fn(u32) -> bool + Copy,
        accept_member: impl Fn(u32, u32) -> bool + Copy,
    ) -> bool {
        self.node.reads_only(accept, accept_member)
    }

    /// Whether it reads an input anywhere.
    pub fn reads(&self, input: u32) -> bool {
        self.node.reads(input)
    }

    pub fn as_constant(&self) -> Option<Raw> {
        if let Node::Constant(value) = self.node { Some(value.finite(self.value_type)) } else { None }
    }

    #[inline(always)]
    pub fn eval(&self, scope: &impl Scope) -> Raw {
        self.node.eval(scope).finite(self.value_type)
    }

    #[inline(always)]
    pub fn holds(&self, scope: &impl Scope) -> bool {
        self.node.holds(scope)
    }
}
