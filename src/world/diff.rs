//! Finds where two states differ, to track down a desync.

use super::recording;
use super::simulation::State;
use super::simulation::saved::Saved;
use crate::agents::CrowdState;
use crate::column::{AnyColumn, Field, fields_of};
use crate::machine::Upper;
use crate::parallel::Workers;
use crate::{EntityId, Result};
use serde::Serialize;
use serde_json::Value as Json;
use std::collections::BTreeSet;

/// The first thing that differs between two states.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The agent, if it lies in one.
    pub agent: Option<EntityId>,
    /// The path of the field, such as `bodies.position[0]`.
    pub field: String,
    /// Its two values.
    pub values: [String; 2],
    /// The parts whose checksums differ.
    pub parts: Vec<&'static str>,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(agent) = self.agent {
            write!(f, "agent {agent}: ")?;
        }
        write!(f, "{} is {} in the first and {} in the second", self.field, self.values[0], self.values[1])
    }
}

/// Compares two portable snapshots or saves. For a replay, it compares the state at its start. No content is needed.
pub fn diff(a: &[u8], b: &[u8]) -> Result<Option<Difference>> {
    let a = open(a).map_err(|error| error.at("the first file"))?;
    let b = open(b).map_err(|error| error.at("the second file"))?;
    let parts = differing_parts(&a.state, &b.state, &Workers::Serial);
    match in_values("content", &a.fingerprint, &b.fingerprint) {
        Some(found) => Ok(Some(Difference { parts, ..found })),
        None => Ok(in_states(&a.state, &b.state, parts)),
    }
}

fn open(bytes: &[u8]) -> Result<Saved> {
    let start = recording::start_of(bytes)?;
    Saved::read(start.as_ref().map_or(bytes, |start| &start.snapshot), usize::MAX)
}

/// Compares two states of one world.
pub(super) fn between(a: &State, b: &State, workers: &Workers) -> Option<Difference> {
    in_states(a, b, differing_parts(a, b, workers))
}

fn differing_parts(a: &State, b: &State, workers: &Workers) -> Vec<&'static str> {
    let pairs = a.checksums(workers).parts().into_iter().zip(b.checksums(workers).parts());
    pairs.filter(|(a, b)| a != b).map(|(part, _)| part.0).collect()
}

/// The game's own state comes first, because the rules that keep it are what most often goes wrong.
fn in_states(a: &State, b: &State, parts: Vec<&'static str>) -> Option<Difference> {
    if parts.is_empty() {
        return None;
    }
    let found = in_values("tick", &a.tick, &b.tick)
        .or_else(|| in_game_state(a, b))
        .or_else(|| in_agents(&a.crowd, &b.crowd))
        .or_else(|| in_values("seed", &a.seed, &b.seed))
        .or_else(|| in_values("hostile", &a.crowd.hostile, &b.crowd.hostile))
        .or_else(|| in_values("world", &a.globals, &b.globals))
        .or_else(|| in_values("slots", &a.tickets.slots(), &b.tickets.slots()))
        .or_else(|| parts.contains(&"tickets").then(|| in_values("tickets", &a.tickets, &b.tickets))?)
        .or_else(|| parts.contains(&"tasks").then(|| in_values("tasks", &a.tasks, &b.tasks))?)
        .or_else(|| in_records("projectiles", &a.blows, &b.blows))
        .or_else(|| in_values("combat", &a.combat, &b.combat))
        .or_else(|| parts.contains(&"combat").then(|| in_values("fog", &a.crowd.fog, &b.crowd.fog))?)
        .or_else(|| parts.contains(&"navigation").then(|| in_values("navigation", &a.navigation, &b.navigation))?)?;
    Some(Difference { parts, ..found })
}

fn found(field: String, values: [String; 2]) -> Difference {
    Difference { agent: None, field, values, parts: Vec::new() }
}

fn in_game_state(a: &State, b: &State) -> Option<Difference> {
    let names: BTreeSet<&String> = a.game.0.keys().chain(b.game.0.keys()).collect();
    names.into_iter().find_map(|name| {
        let [a, b] = [a, b].map(|state| state.game.0.get(name).map_or(&[][..], Vec::as_slice));
        in_bytes(name, a, b)
    })
}

/// Names the first byte that differs in some of the game's own state.
fn in_bytes(name: &str, a: &[u8], b: &[u8]) -> Option<Difference> {
    if a.len() != b.len() {
        return Some(found(format!("the size of game.{name}"), [a.len().to_string(), b.len().to_string()]));
    }
    let at = a.iter().zip(b).position(|(a, b)| a != b)?;
    Some(found(format!("game.{name}[{at}]"), [a[at].to_string(), b[at].to_string()]))
}

fn in_agents(a: &CrowdState, b: &CrowdState) -> Option<Difference> {
    let columns: Vec<_> = a.columns().zip(b.columns()).collect();
    let game_names: BTreeSet<&str> = a.game.iter().chain(b.game.iter()).map(|(name, _)| name).collect();
    (0..a.agents.slots().min(b.agents.slots())).find_map(|slot| {
        let in_game = |name: &&str| {
            let [a, b] = [a, b].map(|crowd| crowd.game.get(name).map_or(&[][..], |own| own.rows.row_or_empty(slot)));
            in_bytes(name, a, b)
        };
        let in_uppers = || {
            let mut layers = a.playback.uppers_of(slot).zip(b.playback.uppers_of(slot)).enumerate();
            layers.find_map(|(layer, (a, b))| in_records::<Upper>(format_args!("uppers[{layer}]"), a, b))
        };
        let difference = game_names
            .iter()
            .find_map(in_game)
            .or_else(|| columns.iter().find_map(|(a, b)| in_row(a.name, a.column, b.column, slot)))
            .or_else(in_uppers)?;
        let agent = [a, b].into_iter().map(|crowd| crowd.agents.id(slot)).find(|id| id.generation() != 0);
        Some(Difference { agent, ..difference })
    })
}

/// The shorter row counts as padded with zeros, as all were in version 1.
fn in_row(name: &str, a: &dyn AnyColumn, b: &dyn AnyColumn, slot: usize) -> Option<Difference> {
    let mut rows = [a.row_bytes(slot), b.row_bytes(slot)];
    if rows[0] == rows[1] {
        return None;
    }
    let (size, length) = (a.value_size(), rows[0].len().max(rows[1].len()));
    let padded = rows.map(|row| [row, &vec![0; length - row.len()]].concat());
    rows = [&padded[0], &padded[1]];
    let (index, field, values) = in_fields(&a.fields(), size, rows)?;
    let path = if length == size { format!("{name}{field}") } else { format!("{name}[{index}]{field}") };
    Some(found(path, values))
}

fn in_records<T: crate::column::Record>(name: impl std::fmt::Display, a: &[T], b: &[T]) -> Option<Difference> {
    let bytes: [&[u8]; 2] = [bytemuck::cast_slice(a), bytemuck::cast_slice(b)];
    if bytes[0] == bytes[1] {
        return None;
    }
    Some(match in_fields(&fields_of::<T>(), size_of::<T>(), bytes) {
        Some((index, field, values)) => found(format!("{name}[{index}]{field}"), values),
        None => found(format!("the number of {name}"), [a.len().to_string(), b.len().to_string()]),
    })
}

/// The first record of `size` bytes that differs, the path of its field, and that field's two values.
fn in_fields(fields: &[Field], size: usize, bytes: [&[u8]; 2]) -> Option<(usize, String, [String; 2])> {
    let at = bytes[0].iter().zip(bytes[1]).position(|(a, b)| a != b)?;
    let (index, offset) = (at / size, at % size);
    let field = fields.iter().find(|field| (field.offset..field.offset + field.scalar.size()).contains(&offset))?;
    Some((index, field.path.clone(), bytes.map(|bytes| field.scalar.show(&bytes[index * size + field.offset..]))))
}

fn in_values<T: Serialize>(name: &str, a: &T, b: &T) -> Option<Difference> {
    let [a, b] = [a, b].map(|value| serde_json::to_value(value).unwrap_or_default());
    in_json(&a, &b, name)
}

fn in_json(a: &Json, b: &Json, path: &str) -> Option<Difference> {
    /// Characters of a value that are shown.
    const SHOWN: usize = 200;
    match (a, b) {
        (Json::Object(a), Json::Object(b)) => a.keys().chain(b.keys()).find_map(|key| {
            // A record's fields bring their own punctuation.
            let dot = if key.is_empty() || key.starts_with(['.', '[']) { "" } else { "." };
            let [a, b] = [a, b].map(|table| table.get(key).unwrap_or(&Json::Null));
            in_json(a, b, &format!("{path}{dot}{key}"))
        }),
        (Json::Array(a), Json::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).enumerate().find_map(|(index, (a, b))| in_json(a, b, &format!("{path}[{index}]")))
        }
        // Compared as text, so that 0 and -0 differ.
        _ => {
            let texts = [a, b].map(Json::to_string);
            (texts[0] != texts[1]).then(|| found(path.into(), texts.map(|text| text.chars().take(SHOWN).collect())))
        }
    }
}
