//! The cxx bridge's method for each order.

use crate::declarations::Variant;
use crate::sources::{CXX_FOLDER, Sources};
use crate::text::comment;

/// The bridge's type for a field of this type, and its value from that. `$` is the field's name.
fn crossing(rust_type: &str) -> Option<(&'static str, &'static str)> {
    Some(match rust_type {
        "bool" => ("bool", "$"),
        "u32" => ("u32", "$"),
        "f32" => ("f32", "$"),
        "String" => ("&str", "$.into()"),
        "Value" => ("Value", "$.get()?"),
        "EntityId" => ("u64", "EntityId::from_bits($)"),
        "TaskId" => ("u32", "TaskId($)"),
        "TicketId" => ("u32", "TicketId($)"),
        "ObstacleId" => ("u32", "ObstacleId($)"),
        "AgentFlag" => ("Flag", "$.get()?"),
        "Formation" => ("Formation", "$.get()?"),
        "[f32;3]" => ("Vec3", "$.into()"),
        "TaskOptions" => ("&TaskOptions", "$.get()?"),
        "Selection" => ("&[u64]", "ids($).into()"),
        "Vec<f32>" => ("&[f32]", "$.into()"),
        "Vec<u32>" => ("&[u32]", "$.into()"),
        "Vec<u8>" => ("&[u8]", "$.into()"),
        "Vec<Value>" => ("&[Value]", "$.iter().map(|own| own.get()).collect::<Result<_>>()?"),
        "Vec<[f32;3]>" => ("&[Vec3]", "triples($)"),
        _ => return None,
    })
}

struct Method {
    declaration: String,
    definition: String,
}

fn method(order: &Variant) -> Result<Method, String> {
    let mut parameters = vec!["&mut self".to_string()];
    let mut values = Vec::new();
    for field in &order.fields {
        let name = field.parameter_name()?;
        let (bridge_type, value) =
            crossing(&field.rust_type).ok_or_else(|| format!("cxx.rs has no row for `{}`", field.rust_type))?;
        parameters.push(format!("{name}: {bridge_type}"));
        values.push(value.replace('$', &name));
    }
    let (result, verb) = if order.makes_task() { ("u32", "make") } else { ("()", "order") };
    let signature = format!("fn {}({}) -> Result<{result}>", order.snake_name(), parameters.join(", "));
    Ok(Method {
        declaration: format!("{}{signature};\n", comment("        /// ", &order.documentation)),
        definition: format!("pub {signature} {{ self.{verb}(|| Ok({})) }}\n\n", order.command(&values)),
    })
}

pub fn write_orders(sources: &mut Sources, orders: &[Variant], lacking: &mut Vec<String>) {
    let mut declarations = String::new();
    let mut definitions = String::from("\n");
    for order in orders {
        if sources.uses_by_hand(CXX_FOLDER, &format!("Command::{}", order.name)) {
            continue;
        }
        match method(order) {
            Ok(method) => {
                declarations += &method.declaration;
                definitions += &method.definition;
            }
            Err(why) => lacking.push(format!("cxx lacks the order {}, as {why}: write it in {CXX_FOLDER}", order.name)),
        }
    }
    sources.fill("bindings/src/world.rs", "orders", &declarations);
    sources.fill("bindings/src/order.rs", "orders", &definitions);
}
