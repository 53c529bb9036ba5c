//! The method of `throng::World` in throng.hpp for each C function that gives an order.

use crate::signature::Function;
use crate::sources::{CPP_HEADER, Sources};
use crate::text::{call, comment};

/// The C++ parameter for a C one, and the arguments that pass it on. `$` is its name.
fn crossing(rust_type: &str) -> Option<(&'static str, &'static str)> {
    Some(match rust_type {
        "bool" => ("bool $", "$"),
        "u32" => ("uint32_t $", "$"),
        "f32" => ("float $", "$"),
        "throng_entity" => ("throng_entity $", "$"),
        "throng_value" => ("throng_value $", "$"),
        "throng_shape" => ("throng_shape $", "$"),
        "MaybeUninit<throng_flag>" => ("throng_flag $", "$"),
        "MaybeUninit<throng_formation>" => ("throng_formation $", "$"),
        "throng_vec3" => ("throng_vec3 $", "$"),
        "*constc_char" => ("const char* $", "$"),
        "*constthrong_request" => ("const throng_request* $ = nullptr", "$"),
        "*constthrong_task_options" => ("const throng_task_options* $ = nullptr", "$"),
        "[throng_entity]" => ("Agents $", "$.data(), $.size()"),
        "[f32]" => ("Span<const float> $", "$.data(), $.size()"),
        "[u32]" => ("Span<const uint32_t> $", "$.data(), $.size()"),
        "[throng_vec3]" => ("Span<const throng_vec3> $", "$.data(), $.size()"),
        "[throng_value]" => ("Span<const throng_value> $", "$.data(), $.size()"),
        "[c_void]" => ("Span<const uint8_t> $", "$.data(), $.size()"),
        _ => return None,
    })
}

fn method(function: &Function) -> Result<String, String> {
    let mut parameters = Vec::new();
    let mut arguments = vec!["*this".to_string()];
    for parameter in &function.parameters {
        let (declared, passed) =
            crossing(&parameter.rust_type).ok_or_else(|| format!("cpp.rs has no row for `{}`", parameter.rust_type))?;
        parameters.push(declared.replace('$', &parameter.name));
        arguments.push(passed.replace('$', &parameter.name));
    }

    let mut code = comment("    // ", &function.documentation);
    if function.gives_id {
        arguments.push("&made.value".into());
        code += &call(&format!("    Result<uint32_t> {}(", function.method), &parameters, ") {");
        code += "        Result<uint32_t> made;\n";
        code += &call(&format!("        made.code = {}(", function.c_name), &arguments, ");");
        code += "        return made;\n";
    } else {
        code += &call(&format!("    Status {}(", function.method), &parameters, ") {");
        code += &call(&format!("        return {}(", function.c_name), &arguments, ");");
    }
    Ok(code + "    }\n")
}

pub fn write_orders(sources: &mut Sources, functions: &[Function], lacking: &mut Vec<String>) {
    let mut code = String::new();
    for function in functions {
        if sources.uses_by_hand(CPP_HEADER, &function.c_name) {
            continue;
        }
        match method(function) {
            Ok(method) => code += &method,
            Err(why) => lacking.push(format!("C++ lacks {}, as {why}: write it in {CPP_HEADER}", function.c_name)),
        }
    }
    sources.fill(CPP_HEADER, "orders", &code);
}
