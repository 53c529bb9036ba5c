//! Turns the variants of `Command` and `EventKind` into declarations like those that `src/api` has by hand.

use crate::sources::{API_FOLDER, COMMANDS, EVENTS, Sources};
use crate::text::{comment, compact, documentation};
use heck::{ToShoutySnakeCase, ToSnakeCase};

fn variants(sources: &Sources, path: &str, name: &str) -> Vec<syn::Variant> {
    let declared = sources.parse(path).items.into_iter().find_map(|item| match item {
        syn::Item::Enum(declared) if declared.ident == name => Some(declared),
        _ => None,
    });
    declared.unwrap_or_else(|| panic!("{path} does not declare `enum {name}`")).variants.into_iter().collect()
}

/// In a tuple, only some types say what their parameter is called.
fn parameter_name(field: &syn::Field) -> Option<String> {
    match (&field.ident, compact(&field.ty).as_str()) {
        (Some(name), _) => Some(name.to_string()),
        (None, "Selection") => Some("agents".into()),
        (None, other) => other.strip_suffix("Id").map(ToSnakeCase::to_snake_case),
    }
}

/// The type that a call takes for a field, unless that is the field's own.
fn borrowed(owned: &str) -> Option<String> {
    match owned {
        "String" => Some("&str".into()),
        "Selection" => Some("&[EntityId]".into()),
        _ => super::types::inside(owned, "Vec").map(|item| format!("&[{item}]")),
    }
}

fn order_function(order: &syn::Variant) -> Option<String> {
    let mut parameters = Vec::new();
    let mut values = Vec::new();
    for (index, field) in order.fields.iter().enumerate() {
        let name = parameter_name(field)?;
        let owned = compact(&field.ty);
        let value = if borrowed(&owned).is_some() { format!("{name}.into()") } else { name.clone() };
        values.push(format!("{}: {value}", field.ident.as_ref().map_or(index.to_string(), compact)));
        parameters.push(format!("{name}: {}", borrowed(&owned).unwrap_or(owned)));
    }
    let makes_task = order.fields.iter().any(|field| compact(&field.ty) == "TaskOptions");
    let (family, result) = if makes_task { ("task", "Order<TaskId>") } else { ("world", "Order") };
    Some(format!(
        "{}pub fn {family}_{}({}) -> Result<{result}> {{ order(Command::{} {{ {} }}) }}\n\n",
        comment("/// ", &documentation(&order.attrs)),
        order.ident.to_string().to_snake_case(),
        parameters.join(", "),
        order.ident,
        values.join(", "),
    ))
}

/// A call for each order that has none by hand.
pub fn order_functions(sources: &Sources, problems: &mut Vec<String>) -> String {
    let mut code = String::new();
    for order in variants(sources, COMMANDS, "Command") {
        if sources.uses_by_hand(API_FOLDER, &format!("Command::{}", order.ident)) {
            continue;
        }
        match order_function(&order) {
            Some(function) => code += &function,
            None => problems.push(format!("Command::{}: its fields need names", order.ident)),
        }
    }
    code
}

/// `throng_event_kind`, and the way to it. A kind's number is its position in `EventKind`.
pub fn event_kinds(sources: &Sources) -> String {
    let mut members = String::new();
    let mut arms = String::new();
    for kind in variants(sources, EVENTS, "EventKind") {
        let name = format!("THRONG_EVENT_{}", kind.ident.to_string().to_shouty_snake_case());
        members += &format!("{}{name},\n", comment("    /// ", &documentation(&kind.attrs)));
        arms += &format!("EventKind::{} {{ .. }} => Self::{name},\n", kind.ident);
    }
    format!(
        "/// What happened. Each kind says what the fields of its throng_event hold. Later releases may add kinds.
        /// cbindgen:rename-all=None
        #[repr(u32)] #[derive(Clone, Copy)] pub enum throng_event_kind {{\n{members}}}

        impl From<EventKind> for throng_event_kind {{ fn from(kind: EventKind) -> Self {{ match kind {{ {arms} }} }} }}\n\n"
    )
}
