//! Reads the orders and the event kinds from the two enums that declare them.

use crate::sources::{COMMANDS, EVENTS, Sources};
use crate::text::{compact, documentation};
use heck::ToSnakeCase;

/// A variant of either enum.
pub struct Variant {
    pub name: String,
    pub documentation: String,
    pub fields: Vec<Field>,
}

pub struct Field {
    /// `None` in a tuple.
    pub name: Option<String>,
    /// Without spaces.
    pub rust_type: String,
}

fn variants(sources: &Sources, path: &str, name: &str) -> Vec<Variant> {
    let declared = sources.parse(path).items.into_iter().find_map(|item| match item {
        syn::Item::Enum(declared) if declared.ident == name => Some(declared),
        _ => None,
    });
    let declared = declared.unwrap_or_else(|| panic!("{path} does not declare `enum {name}`"));
    let field = |field: &syn::Field| Field { name: field.ident.as_ref().map(compact), rust_type: compact(&field.ty) };
    let variant = |variant: &syn::Variant| Variant {
        name: variant.ident.to_string(),
        documentation: documentation(&variant.attrs),
        fields: variant.fields.iter().map(field).collect(),
    };
    declared.variants.iter().map(variant).collect()
}

pub fn orders(sources: &Sources) -> Vec<Variant> {
    variants(sources, COMMANDS, "Command")
}

pub fn event_kinds(sources: &Sources) -> Vec<Variant> {
    variants(sources, EVENTS, "EventKind")
}

impl Field {
    /// What a parameter for it is called. In a tuple, only some types say.
    pub fn parameter_name(&self) -> Result<String, String> {
        if let Some(name) = &self.name {
            return Ok(name.clone());
        }
        match self.rust_type.strip_suffix("Id") {
            Some(thing) => Ok(thing.to_snake_case()),
            None if self.rust_type == "Selection" => Ok("agents".into()),
            None => Err(format!("its `{}` has no name", self.rust_type)),
        }
    }
}

impl Variant {
    pub fn snake_name(&self) -> String {
        self.name.to_snake_case()
    }

    /// An order with task options makes a task, and gives its id.
    pub fn makes_task(&self) -> bool {
        self.fields.iter().any(|field| field.rust_type == "TaskOptions")
    }

    /// The Rust expression for this order, from one for each of its fields.
    pub fn command(&self, values: &[String]) -> String {
        let mut parts = Vec::new();
        for (field, value) in self.fields.iter().zip(values) {
            parts.push(match &field.name {
                Some(name) if name != value => format!("{name}: {value}"),
                _ => value.clone(),
            });
        }
        match self.fields.first() {
            None => format!("Command::{}", self.name),
            Some(Field { name: None, .. }) => format!("Command::{}({})", self.name, parts.join(", ")),
            Some(_) => format!("Command::{} {{ {} }}", self.name, parts.join(", ")),
        }
    }
}
