//! The method of `ThrongSimulation` for each C function that gives an order.

use crate::signature::Function;
use crate::sources::{GODOT_FOLDER, Sources};
use crate::text::comment;

/// Godot's type for a C parameter, and the arguments that pass it on. `$` is its name.
fn crossing(rust_type: &str) -> Option<(&'static str, &'static str)> {
    Some(match rust_type {
        "bool" => ("bool", "$"),
        "u32" | "MaybeUninit<throng_flag>" | "MaybeUninit<throng_formation>" => ("u32", "$"),
        "f32" => ("f32", "$"),
        "throng_entity" => ("i64", "$ as u64"),
        "throng_value" => ("Variant", "bridge::value(&$)"),
        "throng_vec3" => ("Vector3", "bridge::to_c($)"),
        "*constc_char" => ("GString", "c_text(&$).as_ptr()"),
        "*constthrong_task_options" => ("VarDictionary", "TaskOptions::new(&$).as_ptr()"),
        "[throng_entity]" => ("PackedInt64Array", "ids(&$), $.len()"),
        "[f32]" => ("PackedFloat32Array", "$.as_slice().as_ptr(), $.len()"),
        "[u32]" => ("PackedInt32Array", "$.as_slice().as_ptr().cast(), $.len()"),
        "[throng_vec3]" => ("PackedVector3Array", "bridge::points(&$), $.len()"),
        "[throng_value]" => ("AnyArray", "bridge::values(&$).as_ptr(), $.len()"),
        "[c_void]" => ("PackedByteArray", "$.as_slice().as_ptr().cast(), $.len()"),
        _ => return None,
    })
}

/// Help text, with what stands in Godot for the C API's names.
pub fn help(documentation: &str) -> String {
    documentation.replace("`throng_fail`", "[enum ThrongTask.Reason]").replace("throng_world_options", "`create`")
}

fn method(function: &Function) -> Result<String, String> {
    let mut parameters = vec!["&self".to_string()];
    let mut arguments = vec!["self.recipient()".to_string()];
    for parameter in &function.parameters {
        let (godot_type, passed) = crossing(&parameter.rust_type)
            .ok_or_else(|| format!("godot.rs has no row for `{}`", parameter.rust_type))?;
        parameters.push(format!("{}: {godot_type}", parameter.name));
        arguments.push(passed.replace('$', &parameter.name));
    }

    let signature = format!("fn {}({})", function.method, parameters.join(", "));
    let call = format!("self.who, {}({})", function.c_name, arguments.join(", "));
    let mut documentation = help(&function.documentation);
    let definition = if function.gives_id {
        documentation += " Returns its id, or -1.";
        format!("{signature} -> i64 {{ get!({call}).map_or(-1, i64::from) }}")
    } else {
        format!("{signature} {{ call!({call}); }}")
    };
    Ok(format!("{}#[func]\n{definition}\n\n", comment("    /// ", &documentation)))
}

pub fn write_orders(sources: &mut Sources, functions: &[Function], lacking: &mut Vec<String>) {
    let mut code = String::from("\n");
    for function in functions {
        if sources.uses_by_hand(GODOT_FOLDER, &function.c_name) {
            continue;
        }
        match method(function) {
            Ok(method) => code += &method,
            Err(why) => lacking.push(format!("Godot lacks {}, as {why}: write it in {GODOT_FOLDER}", function.c_name)),
        }
    }
    sources.fill(&format!("{GODOT_FOLDER}/order.rs"), "orders", &code);
}
