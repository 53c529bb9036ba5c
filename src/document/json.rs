//! Reads JSON into a document's tree. serde_json keeps no positions, so a second pass over the valid text finds them.

use super::{Offsets, PLACED_NUMBERS, Place};
use serde_json::Value as Json;
use serde_json::value::RawValue;
use std::collections::BTreeSet;

/// A line and a message.
type Fault = (usize, String);

pub(super) fn parse(text: &str, offsets: &mut Offsets) -> Result<Json, Fault> {
    let value = serde_json::from_str(text).map_err(|cause| (cause.line(), cause.to_string()))?;
    locate(text, text.trim(), &Place::default(), offsets)?;
    Ok(value)
}

/// An object's members in the order written, with repeated keys kept.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> serde::de::Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// `part` is one value within `text`.
fn locate(text: &str, part: &str, place: &Place, offsets: &mut Offsets) -> Result<(), Fault> {
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let children = if part.starts_with('{') {
        let mut reader = serde_json::Deserializer::from_str(part);
        serde::Deserializer::deserialize_map(&mut reader, Members(Vec::new())).map_or(Vec::new(), |members| members.0)
    } else if part.starts_with('[') {
        let items = serde_json::from_str::<Vec<&RawValue>>(part).unwrap_or_default().into_iter().enumerate();
        let placed = items.filter(|(index, item)| *index < PLACED_NUMBERS || item.get().starts_with(['"', '[', '{']));
        placed.map(|(index, item)| (index.to_string(), item)).collect()
    } else {
        Vec::new()
    };
    let mut seen = BTreeSet::new();
    for (key, child) in &children {
        let at = offset(child.get());
        if !seen.insert(key) {
            return Err((1 + text[..at].matches('\n').count(), format!("key {key:?} is given twice")));
        }
        offsets.push((place.of(key), at));
        locate(text, child.get(), &place.of(key), offsets)?;
    }
    Ok(())
}
