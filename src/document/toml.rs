//! Reads TOML into a document's tree.

use super::{Offsets, PLACED_NUMBERS, Place};
use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

/// Messages by byte offset.
type Faults = Vec<(usize, String)>;

pub(super) fn parse(text: &str, offsets: &mut Offsets) -> Result<Json, Faults> {
    let (table, errors) = DeTable::parse_recoverable(text);
    let describe = |error: &toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().to_owned());
    let mut faults: Faults = errors.iter().map(describe).collect();
    // One slip often upsets the rest of its line.
    faults.sort_by_key(|fault| fault.0);
    faults.dedup_by(|later, first| text.get(first.0..later.0).is_none_or(|between| !between.contains('\n')));
    if faults.is_empty() {
        let value = convert(&DeValue::Table(table.into_inner()), 0, &Place::default(), offsets, &mut faults);
        if faults.is_empty() {
            return Ok(value);
        }
    }
    Err(faults)
}

fn convert(value: &DeValue, at: usize, place: &Place, offsets: &mut Offsets, faults: &mut Faults) -> Json {
    let mut refuse = |message: String| {
        faults.push((at, message));
        Json::Null
    };
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Integer(int) => match i64::from_str_radix(int.as_str(), int.radix()) {
            Ok(int) => int.into(),
            Err(_) => refuse(format!("{int} is too large")),
        },
        DeValue::Float(float) => match float.as_str().parse::<f64>() {
            Ok(float) if float.is_finite() => float.into(),
            _ => refuse(format!("a number must be finite, not {float}")),
        },
        DeValue::Datetime(date) => refuse(format!("{date} is a date; put it in quotes to make it text")),
        DeValue::Array(items) => Json::from_iter(items.iter().enumerate().map(|(index, item)| {
            if index >= PLACED_NUMBERS && matches!(item.get_ref(), DeValue::Integer(_) | DeValue::Float(_)) {
                return convert(item.get_ref(), item.span().start, place, offsets, faults);
            }
            offsets.push((place.of(index), item.span().start));
            convert(item.get_ref(), item.span().start, &place.of(index), offsets, faults)
        })),
        DeValue::Table(table) => Json::from_iter(table.iter().map(|(key, item)| {
            let place = place.of(key.get_ref());
            offsets.push((place.clone(), key.span().start));
            (key.get_ref().to_string(), convert(item.get_ref(), key.span().start, &place, offsets, faults))
        })),
    }
}
