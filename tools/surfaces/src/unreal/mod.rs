//! The Blueprint functions, structs and enums. Lengths are centimetres there, angles are degrees, and Z is up.

mod nodes;
mod structs;

use crate::api::{Api, Type, Unit};
use crate::names::Surface::Unreal;
use crate::sources::{Sources, UNREAL_FOLDER};
use crate::text::has_word;
use heck::ToUpperCamelCase;

/// Each has its own header, with a place for generated functions.
const CLASSES: [&str; 8] = [
    "UThrongOrders",
    "UThrongTaskAction",
    "UThrongQueries",
    "UThrongCombatQueries",
    "UThrongGroundQueries",
    "UThrongGround",
    "UThrongMask",
    "UThrongPoseComponent",
];

fn header_of(class: &str) -> String {
    format!("{UNREAL_FOLDER}/Public/{}.h", &class[1..])
}

/// Of a parameter or a field.
fn pin_name(name: &str, kind: &Type) -> String {
    let prefix = if *kind == Type::Bool { "b" } else { "" };
    format!("{prefix}{}", name.replace("position", "location").to_upper_camel_case())
}

/// `None` for what cannot cross.
fn blueprint_type(kind: &Type) -> Option<String> {
    Some(match kind {
        Type::Bool => "bool".into(),
        Type::Float(_) => "float".into(),
        Type::Clock => "double".into(),
        Type::Data => "uint8".into(),
        Type::Integer(width) if width == "u8" => "uint8".into(),
        Type::Integer(width) if width == "u64" || width == "usize" => "int64".into(),
        Type::Agent => "int64".into(),
        Type::Integer(_) | Type::Id(_) | Type::NewIndex | Type::Team | Type::Teams | Type::TeamBit | Type::UnitType => {
            "int32".into()
        }
        Type::Point | Type::Extent | Type::Spot => "FVector".into(),
        Type::Text => "FString".into(),
        Type::Enum(name) => format!("EThrong{}", Unreal.type_name(name)),
        Type::Struct(name) if name == "throng_plane" => "FPlane".into(),
        Type::Struct(name) | Type::Options(name) => format!("FThrong{}", Unreal.type_name(name)),
        Type::List(item) | Type::Array(item, _) => format!("TArray<{}>", blueprint_type(item)?),
        Type::Handle(..) | Type::Buffer(_) | Type::Raw(_) => return None,
    })
}

/// One item, as C++ spells the C API's type.
fn c_type(kind: &Type) -> String {
    match kind.in_c() {
        "f32" => "float".into(),
        "f64" => "double".into(),
        "usize" => "size_t".into(),
        "c_void" => "uint8_t".into(),
        "*const c_char" => "const char*".into(),
        "i32" => "int32_t".into(),
        "u8" | "u16" | "u32" | "u64" => format!("uint{}_t", &kind.in_c()[1..]),
        other => other.into(),
    }
}

/// Whether its C form points at something, which a `Scope` must then keep.
fn has_pointers(api: &Api, c_name: &str) -> bool {
    api.find_struct(c_name).fields.iter().any(|field| matches!(field.kind, Type::Text | Type::List(_)))
}

/// The C value of one item.
fn to_c(api: &Api, kind: &Type, value: &str) -> String {
    match kind {
        Type::Float(Unit::Metres | Unit::Speed) => format!("Tu::Metres({value})"),
        Type::Float(Unit::Radians) => format!("Tu::Radians({value})"),
        Type::Float(Unit::Yaw) => format!("Tu::YawToThrong({value})"),
        Type::Float(Unit::Seconds | Unit::Alpha | Unit::Number) | Type::Bool | Type::Clock | Type::Data => value.into(),
        Type::Point => format!("Tu::ToThrong({value})"),
        Type::Extent => format!("Tu::SizeToThrong({value})"),
        Type::Spot => format!("Tu::ToThrong({value}).x, Tu::ToThrong({value}).z"),
        Type::Text => format!("Scope.Text({value})"),
        Type::TeamBit => format!("throng::team_bit(static_cast<uint32_t>({value}))"),
        Type::Struct(name) if name == "throng_plane" => format!("Tu::PlaneToThrong({value})"),
        Type::Struct(name) | Type::Options(name) => {
            format!("{value}.Get({})", if has_pointers(api, name) { "Scope" } else { "" })
        }
        Type::List(item) if **item == Type::Agent => format!("Tu::Ids({value})"),
        Type::List(item) if **item == Type::Data => format!("{value}.GetData()"),
        Type::List(item) => {
            format!("Scope.List({value}, [&](const auto& Each) {{ return {}; }})", to_c(api, item, "Each"))
        }
        Type::Integer(_)
        | Type::Agent
        | Type::Id(_)
        | Type::NewIndex
        | Type::Team
        | Type::Teams
        | Type::UnitType
        | Type::Enum(_) => {
            format!("static_cast<{}>({value})", c_type(kind))
        }
        Type::Array(..) | Type::Handle(..) | Type::Buffer(_) | Type::Raw(_) => unreachable!("it is not one item"),
    }
}

/// The Blueprint value of one item.
fn from_c(kind: &Type, value: &str) -> Option<String> {
    let own_type = blueprint_type(kind)?;
    Some(match kind {
        Type::Float(Unit::Metres | Unit::Speed) => format!("Tu::ToCentimetres({value})"),
        Type::Float(Unit::Radians) => format!("Tu::Degrees({value})"),
        Type::Float(Unit::Yaw) => format!("-Tu::Degrees({value})"),
        Type::Float(Unit::Seconds | Unit::Alpha | Unit::Number) | Type::Bool | Type::Clock | Type::Data => value.into(),
        Type::Point => format!("Tu::ToUnreal<FVector>({value})"),
        Type::Extent => format!("Tu::SizeToUnreal<FVector>({value})"),
        Type::Text => format!("Tu::Text({value})"),
        Type::Struct(_) => format!("{own_type}::FromC({value})"),
        Type::Integer(_)
        | Type::Agent
        | Type::Id(_)
        | Type::NewIndex
        | Type::Team
        | Type::Teams
        | Type::UnitType
        | Type::Enum(_) => {
            format!("static_cast<{own_type}>({value})")
        }
        Type::Spot | Type::TeamBit | Type::Options(_) | Type::List(_) | Type::Array(..) => return None,
        Type::Handle(..) | Type::Buffer(_) | Type::Raw(_) => return None,
    })
}

pub fn write(sources: &mut Sources, api: &Api, problems: &mut Vec<String>) {
    let mut declarations = CLASSES.map(|_| String::new());
    let mut definitions = String::new();
    for call in api.calls() {
        let Some(method) = Unreal.method(call) else { continue };
        let by_hand = sources.by_hand(&header_of(&method.class));
        if by_hand.contains(&format!(" {}(", method.name)) || by_hand.contains(&format!(" {};", method.name)) {
            continue;
        }
        match CLASSES.iter().position(|&class| class == method.class).zip(nodes::node(api, call, &method)) {
            Some((class, node)) => {
                declarations[class] += &node.declaration;
                definitions += &node.definition;
            }
            None => problems.push(format!("Unreal lacks {}: write {}::{}", call.name, method.class, method.name)),
        }
    }
    for (class, code) in CLASSES.iter().zip(&declarations) {
        sources.fill(&header_of(class), "functions", code);
    }

    let by_hand = sources.by_hand(UNREAL_FOLDER);
    let uses = declarations.concat() + &by_hand;
    let mut wanted = Vec::new();
    let enums = api.enums.iter().map(|own| (&own.name, "EThrong"));
    for (c_name, prefix) in enums.chain(api.structs.iter().map(|own| (&own.name, "FThrong"))) {
        if has_word(&uses, &format!("{prefix}{}", Unreal.type_name(c_name))) {
            api.reach(c_name, &mut wanted);
        }
    }
    wanted.retain(|c_name| {
        let name = Unreal.type_name(c_name);
        !by_hand.contains(&format!("THRONG_API FThrong{name} {{"))
            && !by_hand.contains(&format!("enum class EThrong{name} "))
    });
    let (types, conversions) = structs::write(api, &wanted, problems);

    let start = "// What the nodes take and give. Lengths are centimetres, and agents are 64-bit integers of which 0 is nobody.\n\
        #pragma once\n\n#include \"ThrongValues.h\"\n#include \"ThrongAnswers.generated.h\"\n\n";
    sources.write(
        &format!("{UNREAL_FOLDER}/Public/ThrongAnswers.h"),
        &format!("{start}{}", types.trim_end().to_string() + "\n"),
    );
    let mut code = String::from("#include \"ThrongScope.h\"\n#include \"ThrongSubsystem.h\"\n");
    code.extend(CLASSES.map(|class| format!("#include \"{}.h\"\n", &class[1..])));
    code += &format!("\nnamespace Tu = throng::unreal;\n\n{conversions}{}\n", definitions.trim_end());
    sources.write(&format!("{UNREAL_FOLDER}/Private/ThrongGenerated.cpp"), &code);
}
