//! Shapes that several kinds of definition share.

use super::Place;
use crate::expr::{Expr, PropertiesBuilder, Property, Symbols};
use crate::{Result, Value, ValueType};
use schemars::JsonSchema;
use serde::Deserialize;

/// A constant, an expression in quotes, or `{ freeze = "expression" }`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub(crate) enum PropertyDef {
    Bool(bool),
    Int(#[schemars(extend("format" = "literal"))] i32),
    Float(f32),
    Vector([f32; 3]),
    Expression(String),
    Frozen { freeze: String },
}

impl PropertyDef {
    pub fn compile(&self, symbols: &Symbols, wanted: Option<ValueType>, place: &Place) -> Result<Expr> {
        let constant = Expr::constant(match self {
            Self::Expression(text) | Self::Frozen { freeze: text } => {
                return Expr::compile(text, symbols, wanted, place.site());
            }
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(int) => Value::Int(*int),
            Self::Float(float) => Value::Float(*float),
            Self::Vector(vector) => Value::Vector(*vector),
        });
        let own = constant.value_type();
        constant.converted(wanted.unwrap_or(own))
    }

    /// Adds the property to a state's latent layout.
    pub fn bind(
        &self,
        into: &mut PropertiesBuilder,
        symbols: &Symbols,
        wanted: ValueType,
        place: &Place,
    ) -> Result<Property> {
        into.add(self.compile(symbols, Some(wanted), place)?, matches!(self, Self::Frozen { .. }))
    }

    /// The value, which may name nothing.
    pub fn constant(&self, wanted: Option<ValueType>) -> Result<Value> {
        let expr = self.compile(&Symbols::default(), wanted, &Place::default())?;
        Ok(expr.as_constant().unwrap_or_default().typed(expr.value_type()))
    }
}

/// One name, or a list of names.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl Default for OneOrMany {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl OneOrMany {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}
