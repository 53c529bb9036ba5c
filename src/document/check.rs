//! Checks a tree against the part of JSON Schema that our own generated schemas use.
//!
//! A general validator would say that a value "matches none of the subschemas". This one knows which alternative the
//! author meant, and can suggest the key that was meant too.

use super::{Place, Problems};
use crate::error::{error, suggestion};
use serde_json::{Map, Value as Json};

/// No quantity in a definition is larger, so sums and products of a few stay finite.
const LARGEST: f64 = 1e9;

pub(super) fn check(value: &mut Json, schema: &Json) -> Problems {
    let mut checker = Checker { root: schema, problems: Problems::default() };
    checker.value(value, schema, &Place::default());
    checker.problems
}

struct Checker<'a> {
    root: &'a Json,
    problems: Problems,
}

fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(if value.is_null() { &[] } else { std::slice::from_ref(value) }, Vec::as_slice)
}

fn has_type(value: &Json, name: &Json) -> bool {
    match (name.as_str().unwrap_or(""), value) {
        ("integer", Json::Number(number)) => number.as_f64().is_some_and(|number| number.fract() == 0.0),
        ("number", Json::Number(_)) | ("string", Json::String(_)) | ("boolean", Json::Bool(_)) => true,
        ("array", Json::Array(_)) | ("object", Json::Object(_)) | ("null", Json::Null) => true,
        _ => false,
    }
}

fn describe_type(name: &Json) -> Option<&'static str> {
    Some(match name.as_str()? {
        "integer" => "a whole number",
        "number" => "a number",
        "string" => "text in quotes",
        "boolean" => "true or false",
        "array" => "a list",
        "object" => "a table",
        _ => return None,
    })
}

pub(super) fn describe(value: &Json) -> String {
    match value {
        Json::Array(_) => "a list".into(),
        Json::Object(_) => "a table".into(),
        other => other.to_string().chars().take(60).collect(),
    }
}

/// What a message calls the value at `place`.
fn label(place: &Place) -> String {
    match place.0.iter().rposition(|step| step.parse::<usize>().is_err()) {
        Some(at) if at + 1 == place.0.len() => format!("`{}`", place.0[at]),
        Some(at) => format!("an item of `{}`", place.0[at]),
        None => "the file".into(),
    }
}

impl<'a> Checker<'a> {
    /// The plain schemas that `schema` allows, through references and alternatives.
    fn alternatives(&self, schema: &'a Json, out: &mut Vec<&'a Json>) {
        let choices = [list(&schema["anyOf"]), list(&schema["oneOf"])];
        if let Some(target) = schema["$ref"].as_str().and_then(|path| self.root.pointer(&path[1..])) {
            self.alternatives(target, out);
        } else if choices.iter().all(|choices| choices.is_empty()) {
            out.push(schema);
        }
        choices.into_iter().flatten().for_each(|choice| self.alternatives(choice, out));
    }

    fn fail(&mut self, place: &Place, message: impl std::fmt::Display) -> bool {
        self.problems.add(place, error!(Format, "{message}"));
        false
    }

    /// Whether the value is usable, after any mending.
    fn value(&mut self, value: &mut Json, schema: &'a Json, place: &Place) -> bool {
        if self.problems.is_full() {
            return false;
        }
        let mut all = Vec::new();
        self.alternatives(schema, &mut all);
        let fitting: Vec<_> =
            all.iter().copied().filter(|s| list(&s["type"]).iter().any(|t| has_type(value, t))).collect();
        let Some(&first) = fitting.first() else {
            let mut wanted: Vec<_> = all.iter().flat_map(|s| list(&s["type"])).filter_map(describe_type).collect();
            wanted.dedup();
            return self.fail(
                place,
                format_args!("{} must be {}, not {}", label(place), wanted.join(" or "), describe(value)),
            );
        };
        match value {
            Json::String(text) => {
                let words = || {
                    fitting
                        .iter()
                        .flat_map(|s| list(&s["enum"]).iter().chain(list(&s["const"])))
                        .filter_map(Json::as_str)
                };
                if text.contains('\0') {
                    return self.fail(place, format_args!("{} must not contain a NUL character", label(place)));
                }
                words().next().is_none()
                    || words().any(|word| word == text)
                    || self
                        .fail(place, format_args!("{} cannot be {text:?}{}", label(place), suggestion(text, words())))
            }
            Json::Number(_) => self.number(value, first, place),
            Json::Array(items) => self.array(items, first, place),
            Json::Object(table) => {
                self.variant(table, &fitting, place).is_some_and(|schema| self.table(table, schema, place))
            }
            Json::Null | Json::Bool(_) => true,
        }
    }

    fn number(&mut self, value: &mut Json, schema: &Json, place: &Place) -> bool {
        let number = value.as_f64().unwrap_or(0.0);
        let largest = if schema["format"] == "uint64" { u64::MAX as f64 } else { LARGEST };
        let (low, high) =
            (schema["minimum"].as_f64().unwrap_or(-largest), schema["maximum"].as_f64().unwrap_or(largest));
        let mended = number.clamp(low, high);
        if mended != number {
            self.fail(place, format_args!("{} must be from {low} to {high}, not {value}", label(place)));
            *value = mended.into();
        }
        if value.is_f64() && list(&schema["type"]).contains(&"integer".into()) && schema["format"] != "literal" {
            *value = (mended as i64).into();
        }
        true
    }

    fn array(&mut self, items: &mut [Json], schema: &'a Json, place: &Place) -> bool {
        let (low, high) = (schema["minItems"].as_u64().unwrap_or(0), schema["maxItems"].as_u64().unwrap_or(u64::MAX));
        let count = items.len() as u64;
        if !(low..=high).contains(&count) {
            let wanted = if low == high {
                low.to_string()
            } else if count < low {
                format!("at least {low}")
            } else {
                format!("at most {high}")
            };
            return self.fail(place, format_args!("{} must have {wanted} items, not {count}", label(place)));
        }
        let mut usable = true;
        for (index, item) in items.iter_mut().enumerate() {
            usable &= self.value(item, &schema["items"], &place.of(index));
        }
        usable
    }

    /// Picks among tables that a constant key, such as `task`, tells apart.
    fn variant(&mut self, table: &Map<String, Json>, schemas: &[&'a Json], place: &Place) -> Option<&'a Json> {
        let properties = schemas[0]["properties"].as_object();
        let Some((tag, _)) = properties.into_iter().flatten().find(|(_, schema)| schema["const"].is_string()) else {
            return Some(schemas[0]);
        };
        let name = |schema: &'a Json| schema["properties"][tag]["const"].as_str().unwrap_or("");
        let given = table.get(tag).and_then(Json::as_str);
        let found = schemas.iter().copied().find(|schema| Some(name(schema)) == given);
        if found.is_none() {
            let hint = suggestion(given.unwrap_or(""), schemas.iter().map(|schema| name(schema)));
            match given {
                Some(given) => self.fail(&place.of(tag), format_args!("`{tag}` cannot be {given:?}{hint}")),
                None => self.fail(place, format_args!("{} needs the key `{tag}`{hint}", label(place))),
            };
        }
        found
    }

    fn table(&mut self, table: &mut Map<String, Json>, schema: &'a Json, place: &Place) -> bool {
        let known = schema["properties"].as_object();
        let mut missing: Vec<_> =
            list(&schema["required"]).iter().filter_map(Json::as_str).filter(|key| !table.contains_key(*key)).collect();
        let mut usable = missing.is_empty();
        table.retain(|key, value| {
            let own = known.and_then(|known| known.get(key));
            let Some(inner) = own.or(Some(&schema["additionalProperties"]).filter(|schema| schema.is_object())) else {
                let hint = suggestion(key, known.into_iter().flat_map(Map::keys));
                // A misspelt key is one problem, not also a missing one.
                missing.retain(|wanted| hint != format!("; did you mean {wanted:?}?"));
                return self.fail(&place.of(key), format_args!("unknown key {key:?}{hint}"));
            };
            let keep = self.value(value, inner, &place.of(key));
            // Dropping a list or a named table would make others seem to refer to nothing.
            let needed = own.is_none() || list(&schema["required"]).contains(&key.as_str().into());
            let spoils = !keep && (needed || value.is_object() || list(value).iter().any(Json::is_object));
            usable &= !spoils;
            keep || spoils
        });
        for key in missing {
            self.fail(place, format_args!("{} needs the key `{key}`", label(place)));
        }
        usable
    }
}
