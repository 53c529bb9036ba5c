//! Between dictionaries and the C API's structs.

use super::{from_c, is_builtin, to_c};
use crate::api::{Api, Call, Field, Struct, Type};
use crate::names::Surface::Godot;
use crate::text::has_word;

/// Each field that can be read, with its key and its value from `own`.
fn values(declared: &Struct) -> Vec<(&str, String)> {
    let value = |field: &Field| match (&field.kind, &field.count) {
        (Type::List(item) | Type::Array(item, _), Some(count)) => {
            let start = if matches!(field.kind, Type::List(_)) { "" } else { ".as_ptr()" };
            let start = if **item == Type::Data { ".cast::<u8>()" } else { start };
            let items = format!("copied(own.{}{start}, own.{count} as usize)", field.name);
            Some(format!("pack({items}.into_iter().map(|own| {}))", from_c(item, "own")?))
        }
        (kind, _) => from_c(kind, &format!("own.{}", field.name)),
    };
    declared.fields.iter().filter_map(|field| Some((Godot.field_name(declared, field)?, value(field)?))).collect()
}

/// Each key that can be given, with the statement that takes its `value` into `made`.
fn settings<'a>(api: &'a Api, declared: &'a Struct) -> Vec<(&'a str, String)> {
    let mut settings = Vec::new();
    for field in &declared.fields {
        let (Some(key), Some(value)) = (Godot.field_name(declared, field), to_c(api, &field.kind, "value")) else {
            continue;
        };
        let place = match &field.count {
            Some(count) => format!("(made.{}, made.{count})", field.name),
            None => format!("made.{}", field.name),
        };
        settings.push((key, format!("{place} = {value}?")));
        if let Some(switch) = api.switch(declared, field) {
            settings.push((switch, format!("{place} = plain::<bool>(value)?.into()")));
        }
    }
    settings
}

/// For help pages: the keys that a struct takes, or those that it gives.
pub fn keys(api: &Api, c_name: &str, are_taken: bool) -> String {
    let declared = api.find_struct(c_name);
    let keys = if are_taken { settings(api, declared) } else { values(declared) };
    Vec::from_iter(keys.iter().map(|key| format!("`{}`", key.0))).join(", ")
}

fn reader(api: &Api, declared: &Struct) -> String {
    let name = &declared.name;
    let start = if declared.is_options { format!("defaults({name}_defaults)") } else { "Self::default()".into() };
    let take =
        |(key, statement): (&str, String)| format!("fields.take(\"{key}\", |value| {{ {statement}; Ok(()) }})?;");
    let statements = String::from_iter(settings(api, declared).into_iter().map(take));
    format!(
        "impl FromFields for {name} {{ fn from_fields(fields: &mut Fields, scope: &mut Scope) -> Outcome<Self> {{
        let mut made = {start}; {statements} Ok(made) }} }}\n\n"
    )
}

fn writer(declared: &Struct) -> String {
    let values = values(declared);
    let keys = Vec::from_iter(values.iter().map(|own| own.0));
    let entries =
        String::from_iter(values.iter().map(|(key, value)| format!("fields.set(\"{key}\", &{value}.to_variant());")));
    let column =
        |(key, value): &(&str, String)| format!("\"{key}\" => pack(all.iter().map(|own| {value})).to_variant(),\n");
    format!(
        "impl Record for {} {{
            const KEYS: &[&str] = &{keys:?};

            fn describe(&self) -> VarDictionary {{ let own = self; let mut fields = VarDictionary::new(); {entries} fields }}

            fn column(all: &[Self], key: &str) -> Option<Variant> {{ Some(match key {{ {} _ => return None }}) }}
        }}\n\n",
        declared.name,
        String::from_iter(values.iter().map(column)),
    )
}

/// For the structs that `code` names, and those that they hold. `calls` are those whose methods are generated.
pub fn write(api: &Api, code: &str, calls: &[&Call]) -> String {
    let mut used = Vec::new();
    for declared in api.structs.iter().filter(|own| has_word(code, &own.name)) {
        api.reach(&declared.name, &mut used);
    }
    // A method that is written by hand takes its dictionaries in Godot's own terms, but for options.
    let mut taken = api.reached(calls.iter().flat_map(|call| &call.parameters).map(|own| &own.kind));
    for options in api.structs.iter().filter(|own| own.is_options && used.contains(&own.name.as_str())) {
        api.reach(&options.name, &mut taken);
    }
    let mut written = String::new();
    for declared in api.structs.iter().filter(|own| used.contains(&own.name.as_str()) && !is_builtin(&own.name)) {
        if taken.contains(&declared.name.as_str()) {
            written += &reader(api, declared);
        }
        if api.outputs().contains(&declared.name.as_str()) {
            written += &writer(declared);
        }
    }
    written
}
