//! The Blueprint structs and enums, and their conversions.

use super::{blueprint_type, from_c, has_pointers, pin_name, to_c};
use crate::api::{Api, Enum, Field, Struct, Type, Unit};
use crate::names::Surface::Unreal;
use crate::text::comment;
use heck::ToUpperCamelCase;

fn enumeration(api: &Api, declared: &Enum) -> String {
    let mut code = comment("// ", &Unreal.help(api, &declared.documentation));
    code += &format!("UENUM(BlueprintType)\nenum class EThrong{} : uint8 {{\n", Unreal.type_name(&declared.name));
    for member in &declared.members {
        code += &comment("    // ", &Unreal.help(api, &member.documentation));
        code += &format!("    {},\n", member.word.to_upper_camel_case());
    }
    code + "};\n\n"
}

/// What follows a field's name. An engine makes its structs before the library is loaded, so a default must be stated.
fn initialiser(api: &Api, field: &Field, kind: &Type) -> Result<String, String> {
    let default = field.default.as_deref();
    let value = match kind {
        Type::Text | Type::List(_) | Type::Array(..) | Type::Struct(_) => return Ok(String::new()),
        Type::Point | Type::Extent => "FVector::ZeroVector".into(),
        Type::Enum(name) => {
            format!("{}::{}", blueprint_type(kind).unwrap(), api.find_enum(name).members[0].word.to_upper_camel_case())
        }
        Type::Bool => default.unwrap_or("false").into(),
        _ if *kind == Type::TeamBit || matches!(default, Some("THRONG_NONE" | "u32::MAX")) => "-1".into(),
        _ => {
            let number: f32 =
                default.unwrap_or("0").parse().map_err(|_| format!("the default of `{}` is no number", field.name))?;
            let is_length = matches!(kind, Type::Float(Unit::Metres | Unit::Speed));
            let number = if is_length { number * 100.0 } else { number };
            if matches!(kind, Type::Float(_)) && number != 0.0 { format!("{number:?}F") } else { number.to_string() }
        }
    };
    Ok(format!(" = {value}"))
}

/// The statement that sets a field of the C struct `Made`.
fn set(api: &Api, field: &Field, kind: &Type, name: &str) -> String {
    let place = format!("Made.{}", field.name);
    match (kind, &field.count) {
        (Type::List(_), Some(count)) => {
            format!("    {place} = {};\n    Made.{count} = {name}.Num();\n", to_c(api, kind, name))
        }
        (Type::Array(item, length), _) => {
            let value = to_c(api, item, &format!("{name}[At]"));
            format!("    for (int32 At = 0; At < {length} && At < {name}.Num(); ++At) {place}[At] = {value};\n")
        }
        _ => format!("    {place} = {};\n", to_c(api, kind, name)),
    }
}

/// The statement that takes a field of the C struct `Own`.
fn take(field: &Field, name: &str) -> Option<String> {
    let own = format!("Own.{}", field.name);
    let each = |item: &Type, count: String| {
        let value = from_c(item, &format!("{own}[At]"))?;
        Some(format!("    for (size_t At = 0; At < {count}; ++At) Made.{name}.Add({value});\n"))
    };
    match (&field.kind, &field.count) {
        (Type::List(item) | Type::Array(item, _), Some(count)) => each(item, format!("Own.{count}")),
        (Type::Array(item, length), None) => each(item, length.to_string()),
        (kind, _) => Some(format!("    Made.{name} = {};\n", from_c(kind, &own)?)),
    }
}

fn structure(api: &Api, declared: &Struct) -> Result<(String, String), String> {
    let c_name = &declared.name;
    let name = format!("FThrong{}", Unreal.type_name(c_name));
    let is_input = api.inputs().contains(&c_name.as_str());
    let access = if is_input { "EditAnywhere, BlueprintReadWrite" } else { "BlueprintReadOnly" };
    let mut code = comment("// ", &Unreal.help(api, &declared.documentation));
    code += &format!("USTRUCT(BlueprintType)\nstruct THRONG_API {name} {{\n    GENERATED_BODY()\n\n");
    let mut statements = String::new();
    for field in &declared.fields {
        let kind = if api.switch(declared, field).is_some() { &Type::Bool } else { &field.kind };
        let (Some(pin), Some(own_type)) = (Unreal.field_name(declared, field), blueprint_type(kind)) else { continue };
        let pin = pin_name(pin, kind);
        let help = match kind {
            Type::TeamBit => "Only what this team sees through the fog of war, unless it is -1.".into(),
            Type::Float(Unit::Yaw) => String::new(),
            Type::Float(Unit::Metres) => field.documentation.replace("Metres", "Centimetres").replace("0.25,", "25,"),
            _ => Unreal.help(api, &field.documentation),
        };
        code += &comment("    // ", &help);
        code += &format!(
            "    UPROPERTY({access}, Category = \"Throng\")\n    {own_type} {pin}{};\n",
            initialiser(api, field, kind)?
        );
        statements +=
            &if is_input { set(api, field, kind, &pin) } else { take(field, &pin).ok_or("a field cannot be read")? };
    }

    if !is_input {
        let definition = format!(
            "{name} {name}::FromC(const {c_name}& Own) {{\n    {name} Made;\n{statements}    return Made;\n}}\n\n"
        );
        return Ok((code + &format!("\n    static {name} FromC(const {c_name}& Own);\n}};\n\n"), definition));
    }
    let scope = if has_pointers(api, c_name) { "throng::unreal::Scope& Scope" } else { "" };
    let start = if declared.is_options {
        format!("auto Made = throng::defaults({c_name}_defaults)")
    } else {
        format!("{c_name} Made{{}}")
    };
    let definition =
        format!("{c_name} {name}::Get({scope}) const {{\n    {start};\n{statements}    return Made;\n}}\n\n");
    Ok((code + &format!("\n    {c_name} Get({scope}) const;\n}};\n\n"), definition))
}

/// The declarations of these structs and enums, and their conversions.
pub fn write(api: &Api, types: &[&str], problems: &mut Vec<String>) -> (String, String) {
    let mut declarations = String::new();
    let mut conversions = String::new();
    for &c_name in types {
        match api.structs.iter().find(|own| own.name == c_name).map(|declared| structure(api, declared)) {
            None => declarations += &enumeration(api, api.find_enum(c_name)),
            Some(Ok((declaration, conversion))) => {
                declarations += &declaration;
                conversions += &conversion;
            }
            Some(Err(why)) => problems.push(format!("Unreal lacks {c_name}, as {why}")),
        }
    }
    (declarations, conversions)
}
