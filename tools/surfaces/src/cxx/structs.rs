//! The bridge's structs and enums, and their conversions.
//!
//! C++ starts a struct from zeros. So where an option's default is a stated number, zero stands for it; where it is true,
//! the field says the opposite; and a unit type is a name, which may be empty.

use super::{from_c, owned_type};
use crate::api::{Api, Enum, Field, Struct, Type};
use crate::names::Surface::Cxx;
use crate::text::comment;
use heck::ToUpperCamelCase;

struct Crossing {
    bridge_type: String,
    /// Statements that set it in `made`, from `self`.
    to_c: String,
    /// Its value from `own`, if it has one.
    from_c: Option<String>,
    note: String,
}

fn item_to_c(kind: &Type, value: &str) -> String {
    match kind {
        Type::Text => format!("scope.text(&{value})?"),
        Type::Enum(_) => format!("raw({value}.repr)"),
        Type::Struct(_) => format!("{value}.to_c(scope)?"),
        _ => format!("{value}.into()"),
    }
}

fn crossing(api: &Api, owner: &Struct, field: &Field, name: &str) -> Option<Crossing> {
    let c_name = if field.name == "type" { "r#type" } else { &field.name };
    let own = format!("own.{c_name}");
    let value = format!("self.{name}");
    let set = |bridge_type: &str, to_c: String, from_c: Option<String>| {
        Some(Crossing {
            bridge_type: bridge_type.into(),
            to_c: format!("made.{c_name} = {to_c};"),
            from_c,
            note: String::new(),
        })
    };
    let default = field.default.as_deref().filter(|default| !default.starts_with("usual."));
    match (&field.kind, &field.count) {
        _ if api.switch(owner, field).is_some() => set("bool", format!("raw({value}.into())"), None),
        (Type::UnitType, _) if owner.is_options => set("String", format!("scope.unit_if_named(&{value})?"), None),
        (Type::TeamBit, _) => set("String", format!("scope.team_bit(&{value})?"), None),
        (Type::Team, _) if default.is_some() => set("i32", format!("{value} as u32"), Some(format!("{own} as i32"))),
        (Type::Bool, _) if default == Some("true") => set("bool", format!("!{value}"), Some(format!("!{own}"))),
        (Type::Float(_) | Type::Integer(_) | Type::Teams, _) if default.is_some() => Some(Crossing {
            bridge_type: owned_type(&field.kind)?,
            to_c: format!("if {value} != 0 as {} {{ made.{c_name} = {value}; }}", field.kind.in_c()),
            from_c: Some(own),
            note: " 0 stands for the default.".into(),
        }),
        (Type::List(item) | Type::Array(item, _), Some(count)) => {
            let start = if matches!(field.kind, Type::List(_)) { own } else { format!("{own}.as_ptr()") };
            let start = if **item == Type::Data { format!("{start}.cast::<u8>()") } else { start };
            let items = format!("{value}.iter().map(|own| Ok({})).collect::<Result<_>>()?", item_to_c(item, "(*own)"));
            Some(Crossing {
                bridge_type: format!("Vec<{}>", owned_type(item)?),
                to_c: format!("let items = {items}; made.{count} = {value}.len(); made.{c_name} = scope.keep(items);"),
                from_c: Some(format!(
                    "items({start}, own.{count} as usize).map(|own| {}).collect()",
                    from_c(item, "own")
                )),
                note: String::new(),
            })
        }
        (kind, _) => set(&owned_type(kind)?, item_to_c(kind, &value), Some(from_c(kind, &own))),
    }
}

fn enumeration(api: &Api, declared: &Enum) -> String {
    let mut code = comment("    /// ", &Cxx.help(api, &declared.documentation));
    code += &format!("enum {} {{\n", Cxx.type_name(&declared.name));
    for member in &declared.members {
        code += &comment("        /// ", &Cxx.help(api, &member.documentation));
        code += &format!("{},\n", member.word.to_upper_camel_case());
    }
    code + "}\n\n"
}

/// The declarations of these structs and enums, and their conversions.
pub fn write(api: &Api, types: &[&str]) -> (String, String) {
    let mut declarations = String::new();
    let mut conversions = String::new();
    for &c_name in types {
        let name = Cxx.type_name(c_name);
        let Some(declared) = api.structs.iter().find(|own| own.name == c_name) else {
            declarations += &enumeration(api, api.find_enum(c_name));
            declarations += &format!("impl Vec<{name}> {{}}\n\n");
            continue;
        };
        declarations += &comment("    /// ", &Cxx.help(api, &declared.documentation));
        declarations += &format!("#[derive(Clone)] struct {name} {{\n");
        let mut to_c = String::new();
        let mut from_c = Some(String::new());
        for field in &declared.fields {
            let Some(name) = Cxx.field_name(declared, field) else { continue };
            let Some(crossing) = crossing(api, declared, field, name) else { continue };
            let is_reworded = crossing.bridge_type != owned_type(&field.kind).unwrap_or_default()
                || crossing.to_c.contains('!') && field.kind == Type::Bool;
            let help = if is_reworded && field.count.is_none() {
                reworded(field)
            } else {
                Cxx.help(api, &field.documentation)
            };
            declarations += &comment("        /// ", (help + &crossing.note).trim());
            declarations += &format!("{name}: {},\n", crossing.bridge_type);
            to_c += &crossing.to_c;
            from_c = from_c.zip(crossing.from_c).map(|(fields, value)| format!("{fields}{name}: {value},"));
        }
        declarations += &format!("}}\n\nimpl Vec<{name}> {{}}\n\n");

        if api.inputs().contains(&c_name) {
            let start = if declared.is_options { "Options::defaults()" } else { "unsafe { std::mem::zeroed() }" };
            conversions += &format!(
                "impl {name} {{ pub(crate) fn to_c(&self, scope: &mut Scope) -> Result<api::{c_name}> {{
                let mut made: api::{c_name} = {start}; {to_c} Ok(made) }} }}\n\n"
            );
        }
        if let Some(fields) = from_c {
            conversions += &format!(
                "impl From<api::{c_name}> for {name} {{
                fn from(own: api::{c_name}) -> Self {{ unsafe {{ Self {{ {fields} }} }} }} }}\n\n"
            );
        }
    }
    (declarations, conversions)
}

/// The comment of a field that has another form than in C.
fn reworded(field: &Field) -> String {
    match field.kind {
        Type::UnitType => "Only the unit type of this name, unless it is empty.".into(),
        Type::TeamBit => "Only what the team of this name sees through the fog of war, unless it is empty.".into(),
        Type::Team => field.documentation.replace("THRONG_NONE", "-1"),
        Type::Bool => format!("The opposite of `{}` in throng.h.", field.name),
        _ => field.documentation.clone(),
    }
}
