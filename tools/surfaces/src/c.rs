//! The C API's function for each order.

use crate::declarations::Variant;
use crate::sources::{C_FOLDER, Sources};
use crate::text::comment;

/// The parameters for a field of this type, and its value from them. `$` is the field's name, and `#` that of its count.
fn crossing(rust_type: &str) -> Option<(&'static str, &'static str)> {
    Some(match rust_type {
        "bool" => ("$: bool", "$"),
        "u32" => ("$: u32", "$"),
        "f32" => ("$: f32", "$"),
        "String" => ("$: *const c_char", "text!($).into()"),
        "Value" => ("$: throng_value", "$.get()?"),
        "EntityId" => ("$: throng_entity", "EntityId::from_bits($)"),
        "TaskId" => ("$: u32", "crate::task::TaskId($)"),
        "TicketId" => ("$: u32", "crate::ticket::TicketId($)"),
        "ObstacleId" => ("$: u32", "crate::nav::ObstacleId($)"),
        "AgentFlag" => ("$: MaybeUninit<throng_flag>", "agent_flag($)?"),
        "Formation" => ("$: MaybeUninit<throng_formation>", "formation($)?"),
        "[f32;3]" => ("$: throng_vec3", "$.into()"),
        "TaskOptions" => ("$: *const throng_task_options", "task_options($)?"),
        "Selection" => ("$: *const throng_entity, count: usize", "selection($, count)?"),
        "Vec<f32>" => ("$: *const f32, #: usize", "slice!($, #).into()"),
        "Vec<u32>" => ("$: *const u32, #: usize", "slice!($, #).into()"),
        "Vec<u8>" => ("$: *const c_void, #: usize", "bytes!($, #).into()"),
        "Vec<Value>" => {
            ("$: *const throng_value, #: usize", "slice!($, #).iter().map(|own| own.get()).collect::<Result<_>>()?")
        }
        "Vec<[f32;3]>" => ("$: *const throng_vec3, #: usize", "cast!($, # => [f32; 3]).into()"),
        _ => return None,
    })
}

fn count_name(list: &str) -> String {
    match list.strip_suffix("ies") {
        Some(stem) => format!("{stem}y_count"),
        None => format!("{}_count", list.strip_suffix('s').unwrap_or(list)),
    }
}

fn function(order: &Variant) -> Result<String, String> {
    let mut parameters = vec!["world: throng_world".to_string()];
    let mut values = Vec::new();
    for field in &order.fields {
        let name = field.parameter_name()?;
        let (parameter, value) =
            crossing(&field.rust_type).ok_or_else(|| format!("c.rs has no row for `{}`", field.rust_type))?;
        parameters.push(parameter.replace('$', &name).replace('#', &count_name(&name)));
        values.push(value.replace('$', &name).replace('#', &count_name(&name)));
    }

    let mut documentation = comment("/// ", &order.documentation);
    let mut family = "world";
    let mut ending = "order(world, command).map(drop)";
    if order.makes_task() {
        documentation += "/// `task` gets the task's id, and may be null.\n";
        parameters.push("task: *mut u32".into());
        family = "task";
        ending = "optional!(task).put(order(world, command)?)";
    }
    Ok(format!(
        "{documentation}#[unsafe(no_mangle)]
        pub unsafe extern \"C\" fn throng_{family}_{name}({parameters}) -> throng_status {{
            call(|| {{ let command = {command}; {ending} }})
        }}\n\n",
        name = order.snake_name(),
        parameters = parameters.join(", "),
        command = order.command(&values),
    ))
}

pub fn write_orders(sources: &mut Sources, orders: &[Variant], lacking: &mut Vec<String>) {
    let mut for_world = String::from("\n");
    let mut for_tasks = String::from("\n");
    for order in orders {
        if sources.uses_by_hand(C_FOLDER, &format!("Command::{}", order.name)) {
            continue;
        }
        match function(order) {
            Ok(code) if order.makes_task() => for_tasks += &code,
            Ok(code) => for_world += &code,
            Err(why) => lacking.push(format!("C lacks the order {}, as {why}: write it in {C_FOLDER}", order.name)),
        }
    }
    sources.fill("src/ffi/order.rs", "orders", &for_world);
    sources.fill("src/ffi/task.rs", "orders", &for_tasks);
}
