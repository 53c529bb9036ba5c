//! Finds where two stored states differ, to track down a desync.

use super::{State, recording, snapshot};
use crate::parallel::Workers;
use crate::{EntityId, Result};
use serde_json::Value as Json;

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
        self.agent.map_or(Ok(()), |agent| write!(f, "agent {agent}: "))?;
        write!(f, "{} is {} in the first and {} in the second", self.field, self.values[0], self.values[1])
    }
}

/// A path, and the two values there.
type Found = (String, [String; 2]);

fn first_difference(a: &Json, b: &Json, path: String) -> Option<Found> {
    let brief = |value: &Json| value.to_string().chars().take(200).collect();
    match (a, b) {
        (Json::Object(a), Json::Object(b)) => {
            let side = |table: &serde_json::Map<_, _>, key: &String| table.get(key).cloned().unwrap_or_default();
            a.keys()
                .chain(b.keys())
                .find_map(|key| first_difference(&side(a, key), &side(b, key), format!("{path}.{key}")))
        }
        (Json::Array(a), Json::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).enumerate().find_map(|(index, (a, b))| first_difference(a, b, format!("{path}[{index}]")))
        }
        // Compared as text, so that 0 and -0 differ.
        _ => {
            let texts = [a, b].map(Json::to_string);
            (texts[0] != texts[1]).then(|| (path, [brief(a), brief(b)]))
        }
    }
}

/// Compares two portable snapshots or saves. For a replay, it compares the state at its start. No content is needed.
pub fn diff(a: &[u8], b: &[u8]) -> Result<Option<Difference>> {
    let open = |bytes: &[u8], which: &str| {
        let opened =
            recording::first_snapshot(bytes).and_then(|inner| snapshot::decode(inner.as_deref().unwrap_or(bytes)));
        opened
            .and_then(|opened| opened.2.check_lengths().map(|()| opened))
            .map_err(|error| error.at(format_args!("the {which} file")))
    };
    let ((_, content_a, a), (_, content_b, b)) = (open(a, "first")?, open(b, "second")?);
    let sums = [&a, &b].map(|state| state.checksums(&Workers::Serial).parts());
    let parts = sums[0].iter().zip(sums[1]).filter(|(a, b)| **a != *b).map(|(part, _)| part.0).collect();
    macro_rules! compare {
        ($name:literal, $a:expr, $b:expr) => {
            first_difference(
                &serde_json::to_value($a).unwrap_or_default(),
                &serde_json::to_value($b).unwrap_or_default(),
                $name.into(),
            )
            .map(|found| (None, found))
        };
    }
    let found = compare!("content", &content_a, &content_b)
        .or_else(|| compare!("tick", a.tick, b.tick))
        .or_else(|| agent_difference(&a, &b))
        .or_else(|| compare!("seed", a.seed, b.seed))
        .or_else(|| compare!("hostile", a.hostile, b.hostile))
        .or_else(|| compare!("world", &a.globals, &b.globals))
        .or_else(|| compare!("tickets", &a.tickets, &b.tickets))
        .or_else(|| compare!("tasks", &a.tasks, &b.tasks))
        .or_else(|| compare!("projectiles", &a.blows, &b.blows))
        .or_else(|| compare!("flow fields", sums[0][7].1, sums[1][7].1));
    Ok(found.map(|(agent, (field, values))| Difference { agent, field, values, parts }))
}

fn agent_difference(a: &State, b: &State) -> Option<(Option<EntityId>, Found)> {
    (0..a.agents.slots().min(b.agents.slots())).find_map(|slot| {
        let mut differing = a.columns().zip(b.columns()).filter(|(a, b)| a.1.row_bytes(slot) != b.1.row_bytes(slot));
        let uppers =
            |state: &State| serde_json::to_value(Vec::from_iter(state.playback.uppers_of(slot))).unwrap_or_default();
        let fading = || [a, b].iter().any(|state| state.playback.uppers_of(slot).any(|uppers| !uppers.is_empty()));
        let found = differing
            .find_map(|((name, a), (_, b))| first_difference(&a.describe(slot), &b.describe(slot), name.into()))
            .or_else(|| first_difference(&fading().then(|| uppers(a))?, &uppers(b), "uppers".into()))?;
        Some(([a, b].into_iter().map(|state| state.agents.id(slot)).find(|id| id.generation() != 0), found))
    })
}
