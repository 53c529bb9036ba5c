//! The Blueprint function of `UThrongOrders` for each C function that gives an order.

use crate::signature::{Function, Parameter};
use crate::sources::{Sources, UNREAL_ORDERS, UNREAL_ORDERS_HEADER, UNREAL_TASKS};
use crate::text::{call, comment};
use heck::ToUpperCamelCase;

/// The names of the plain numbers that are lengths.
const LENGTHS: [&str; 5] = ["radius", "distance", "width", "spacing", "height"];

/// Blueprint's type for a C parameter, and the arguments that pass it on. `$` is its name. Lengths become metres.
fn crossing(rust_type: &str) -> Option<(&'static str, &'static str)> {
    Some(match rust_type {
        "bool" => ("bool", "$"),
        "u32" => ("int32", "$"),
        "f32" => ("float", "$"),
        "throng_entity" => ("int64", "$"),
        "throng_value" => ("const FThrongValue&", "$.Get()"),
        "throng_shape" => ("const FThrongShape&", "$.Get()"),
        "MaybeUninit<throng_flag>" => ("EThrongFlag", "static_cast<throng_flag>($)"),
        "*constc_char" => ("const FString&", "Tu::Utf8($).c_str()"),
        "[throng_entity]" => ("const TArray<int64>&", "Tu::Ids($), $.Num()"),
        "[f32]" => ("const TArray<float>&", "$.GetData(), $.Num()"),
        "[throng_value]" => ("const TArray<FThrongValue>&", "FThrongValue::GetAll($).data(), $.Num()"),
        "[c_void]" => ("const TArray<uint8>&", "$.GetData(), $.Num()"),
        "[u32]" => ("const TArray<int32>&", "Tu::Unsigned($), $.Num()"),
        "[throng_vec3]" => ("const TArray<FVector>&", "Tu::Points($).data(), $.Num()"),
        _ => return None,
    })
}

fn parameter_name(parameter: &Parameter) -> String {
    let prefix = if parameter.rust_type == "bool" { "b" } else { "" };
    format!("{prefix}{}", parameter.name.to_upper_camel_case())
}

struct Node {
    declaration: String,
    definition: String,
}

fn node(function: &Function) -> Result<Node, String> {
    let mut parameters = vec!["const UObject* Context".to_string()];
    let mut arguments = vec!["Driver->Recipient()".to_string()];
    for parameter in &function.parameters {
        let (blueprint_type, mut passed) = crossing(&parameter.rust_type)
            .ok_or_else(|| format!("unreal.rs has no row for `{}`", parameter.rust_type))?;
        if parameter.rust_type == "f32" && LENGTHS.contains(&parameter.name.as_str()) {
            passed = "Tu::Metres($)";
        }
        parameters.push(format!("{blueprint_type} {}", parameter_name(parameter)));
        arguments.push(passed.replace('$', &parameter_name(parameter)));
    }

    let name = function.method.to_upper_camel_case();
    let (result, failure) = if function.gives_id { ("int32", "-1") } else { ("bool", "false") };
    let mut declaration = comment("    // ", &function.documentation);
    declaration +=
        "    UFUNCTION(BlueprintCallable, Category = \"Throng|Orders\", meta = (WorldContext = \"Context\"))\n";
    declaration += &call(&format!("    static {result} {name}("), &parameters, ");");

    let mut definition = call(&format!("{result} UThrongOrders::{name}("), &parameters, ") {");
    definition += "    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);\n";
    definition += &format!("    if (Driver == nullptr) return {failure};\n");
    if function.gives_id {
        definition += "    uint32_t Made = 0;\n";
        arguments.push("&Made".into());
    }
    definition += &call(&format!("    const throng_status Code = {}(", function.c_name), &arguments, ");");
    let success = if function.gives_id { " ? static_cast<int32>(Made) : -1" } else { "" };
    definition += &format!("    return Code == THRONG_OK{success};\n}}\n\n");
    Ok(Node { declaration, definition })
}

pub fn write_orders(sources: &mut Sources, functions: &[Function], lacking: &mut Vec<String>) {
    let mut declarations = String::new();
    let mut definitions = String::from("\n");
    for function in functions {
        let is_written = sources.uses_by_hand(UNREAL_ORDERS, &function.c_name);
        // Or through throng.hpp, as the async nodes are.
        let is_wrapped = [UNREAL_ORDERS, UNREAL_TASKS].iter().any(|path| sources.uses_by_hand(path, &function.method));
        if is_written || is_wrapped {
            continue;
        }
        match node(function) {
            Ok(node) => {
                declarations += &node.declaration;
                definitions += &node.definition;
            }
            Err(why) => {
                lacking.push(format!("Unreal lacks {}, as {why}: write it in {UNREAL_ORDERS}", function.c_name))
            }
        }
    }
    sources.fill(UNREAL_ORDERS_HEADER, "orders", &declarations);
    sources.fill(UNREAL_ORDERS, "orders", &definitions);
}
