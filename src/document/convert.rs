//! Hands a document's tree to serde, and says where a value was refused.
//!
//! serde compiles a reader once for each type that it reads. `serde_json`'s, wrapped to keep track of the place, came to
//! a tenth of the library's code. This one is small because it reads each type from one shape only, and learns the place
//! as an error travels outwards.

use super::Place;
use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

/// Why a value was refused, and where it is.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Refusal {
    pub message: String,
    pub place: Place,
}

type Result<T> = std::result::Result<T, Box<Refusal>>;

pub(super) fn convert<T: DeserializeOwned>(value: &Json) -> Result<T> {
    T::deserialize(Reader(value))
}

impl serde::de::Error for Box<Refusal> {
    #[cold]
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Box::new(Refusal { message: message.to_string(), place: Place::default() })
    }
}

#[cold]
fn within(step: &dyn std::fmt::Display, mut refusal: Box<Refusal>) -> Box<Refusal> {
    refusal.place.0.insert(0, step.to_string());
    refusal
}

#[cold]
fn mismatch(found: &Json, wanted: &dyn serde::de::Expected) -> Box<Refusal> {
    Box::custom(format_args!("expected {wanted}, not {}", super::check::describe(found)))
}

struct Reader<'a>(&'a Json);

/// Defines methods of `Deserializer` that pass their visitor to one other method.
macro_rules! forward {
    ($($method:ident)+ => $target:ident) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )+};
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Box<Refusal>;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Json::Null => visitor.visit_unit(),
            Json::Bool(flag) => visitor.visit_bool(*flag),
            Json::Number(_) => self.deserialize_f64(visitor),
            Json::String(text) => visitor.visit_borrowed_str(text),
            Json::Array(_) => self.deserialize_seq(visitor),
            Json::Object(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if let Some(whole) = self.0.as_u64() {
            visitor.visit_u64(whole)
        } else if let Some(negative) = self.0.as_i64() {
            visitor.visit_i64(negative)
        } else if let Some(float) = self.0.as_f64() {
            visitor.visit_f64(float)
        } else {
            Err(mismatch(self.0, &visitor))
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Json::String(text) => visitor.visit_borrowed_str(text),
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Json::Array(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Json::Object(table) => visitor.visit_map(Members::new(table)),
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self.0 {
            Json::String(variant) => visitor.visit_enum(BorrowedStrDeserializer::new(variant)),
            Json::Object(table) => visitor.visit_enum(MapAccessDeserializer::new(Members::new(table))),
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    forward!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f32 => deserialize_f64);
    forward!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 => deserialize_f64);
    forward!(deserialize_char deserialize_string deserialize_identifier => deserialize_str);

    serde::forward_to_deserialize_any!(<V: Visitor<'a>> bool bytes byte_buf unit unit_struct);
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Json>>);

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Box<Refusal>;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        match seed.deserialize(Reader(item)) {
            Ok(item) => Ok(Some(item)),
            Err(refusal) => Err(within(&index, refusal)),
        }
    }
}

struct Members<'a> {
    rest: serde_json::map::Iter<'a>,
    /// The member whose key was read last.
    key: &'a str,
    value: &'a Json,
}

impl<'a> Members<'a> {
    fn new(table: &'a serde_json::Map<String, Json>) -> Self {
        Self { rest: table.iter(), key: "", value: &Json::Null }
    }

    #[inline(never)]
    fn advance(&mut self) -> bool {
        let Some((key, value)) = self.rest.next() else { return false };
        self.key = key;
        self.value = value;
        true
    }
}

impl<'a> MapAccess<'a> for Members<'a> {
    type Error = Box<Refusal>;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.advance() {
            return Ok(None);
        }
        match seed.deserialize(BorrowedStrDeserializer::new(self.key)) {
            Ok(key) => Ok(Some(key)),
            Err(refusal) => Err(within(&self.key, refusal)),
        }
    }

    // One copy for each type of field, and not one for each field.
    #[inline(never)]
    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        match seed.deserialize(Reader(self.value)) {
            Ok(value) => Ok(value),
            Err(refusal) => Err(within(&self.key, refusal)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn a_refused_value_is_named_by_its_place() {
        let document = serde_json::json!({ "fits": [[1, 2]], "levels": [[1, 2], [3, 300]] });
        let refusal = convert::<BTreeMap<String, Vec<[u8; 2]>>>(&document).unwrap_err();
        assert_eq!(refusal.place, Place::default().of("levels").of(1).of(1));
        assert!(refusal.message.contains("300"), "{refusal}");
    }
}
