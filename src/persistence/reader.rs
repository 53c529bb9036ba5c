//! Hands MessagePack, as `rmp_serde` writes it, to serde.
//!
//! serde compiles a reader once for each type that it reads. `rmp_serde`'s tries every kind of value on every type, and
//! came to a seventh of the library's code. Here bytes are parsed by functions that are not generic, and a type is
//! offered only the kind of value that it asked for.

use rmp::Marker;
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, EnumAccess, Error as _, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use serde::{Deserialize, Deserializer};

/// Deeper than anything that is stored, and too shallow to overflow a stack.
const DEEPEST: usize = 32;

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("is truncated")]
    Truncated,
    #[error("is malformed: {0:.200}")]
    Malformed(String),
}

type Result<T> = std::result::Result<T, Box<Fault>>;

impl serde::de::Error for Box<Fault> {
    #[cold]
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Box::new(Fault::Malformed(message.to_string()))
    }
}

/// A value, and the bytes that follow it.
pub(super) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8])> {
    let mut reader = Reader { rest: bytes, depth: 0 };
    Ok((T::deserialize(&mut reader)?, reader.rest))
}

/// A plain value, or the start of an array or a map with its length.
#[derive(Clone, Copy)]
enum Token<'a> {
    Nil,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    F32(f32),
    F64(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Array(usize),
    Map(usize),
}

#[cold]
fn mismatch(found: Token, wanted: &str) -> Box<Fault> {
    let found = match found {
        Token::Nil => "nil",
        Token::Bool(_) => "a bool",
        Token::Unsigned(_) => "an integer",
        Token::Signed(_) => "a signed integer",
        Token::F32(_) | Token::F64(_) => "a float",
        Token::Text(_) => "text",
        Token::Bytes(_) => "bytes",
        Token::Array(_) => "an array",
        Token::Map(_) => "a map",
    };
    Box::custom(format_args!("expected {wanted}, not {found}"))
}

struct Reader<'a> {
    rest: &'a [u8],
    depth: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| Box::new(Fault::Truncated))
    }

    /// A big-endian number of this many bytes.
    #[inline(always)]
    fn number<const BYTES: usize>(&mut self) -> Result<u64> {
        Ok(self.take(BYTES)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn length<const BYTES: usize>(&mut self) -> Result<usize> {
        Ok(self.number::<BYTES>()? as usize)
    }

    fn text_of(&mut self, length: usize) -> Result<Token<'a>> {
        str::from_utf8(self.take(length)?).map(Token::Text).map_err(Box::custom)
    }

    fn bytes_of(&mut self, length: usize) -> Result<Token<'a>> {
        self.take(length).map(Token::Bytes)
    }

    #[inline(never)]
    fn token(&mut self) -> Result<Token<'a>> {
        Ok(match Marker::from_u8(self.take(1)?[0]) {
            Marker::Null => Token::Nil,
            Marker::False => Token::Bool(false),
            Marker::True => Token::Bool(true),
            Marker::FixPos(number) => Token::Unsigned(number.into()),
            Marker::U8 => Token::Unsigned(self.number::<1>()?),
            Marker::U16 => Token::Unsigned(self.number::<2>()?),
            Marker::U32 => Token::Unsigned(self.number::<4>()?),
            Marker::U64 => Token::Unsigned(self.number::<8>()?),
            Marker::FixNeg(number) => Token::Signed(number.into()),
            Marker::I8 => Token::Signed((self.number::<1>()? as i8).into()),
            Marker::I16 => Token::Signed((self.number::<2>()? as i16).into()),
            Marker::I32 => Token::Signed((self.number::<4>()? as i32).into()),
            Marker::I64 => Token::Signed(self.number::<8>()? as i64),
            Marker::F32 => Token::F32(f32::from_bits(self.number::<4>()? as u32)),
            Marker::F64 => Token::F64(f64::from_bits(self.number::<8>()?)),
            Marker::FixStr(length) => self.text_of(length.into())?,
            Marker::Str8 => self.length::<1>().and_then(|length| self.text_of(length))?,
            Marker::Str16 => self.length::<2>().and_then(|length| self.text_of(length))?,
            Marker::Str32 => self.length::<4>().and_then(|length| self.text_of(length))?,
            Marker::Bin8 => self.length::<1>().and_then(|length| self.bytes_of(length))?,
            Marker::Bin16 => self.length::<2>().and_then(|length| self.bytes_of(length))?,
            Marker::Bin32 => self.length::<4>().and_then(|length| self.bytes_of(length))?,
            Marker::FixArray(length) => Token::Array(length.into()),
            Marker::Array16 => Token::Array(self.length::<2>()?),
            Marker::Array32 => Token::Array(self.length::<4>()?),
            Marker::FixMap(length) => Token::Map(length.into()),
            Marker::Map16 => Token::Map(self.length::<2>()?),
            Marker::Map32 => Token::Map(self.length::<4>()?),
            _ => return Err(Box::custom("it has an extension or a reserved marker")),
        })
    }

    #[inline(never)]
    fn unsigned(&mut self) -> Result<u64> {
        match self.token()? {
            Token::Unsigned(number) => Ok(number),
            Token::Signed(number) if number >= 0 => Ok(number as u64),
            other => Err(mismatch(other, "an unsigned integer")),
        }
    }

    #[inline(never)]
    fn signed(&mut self) -> Result<i64> {
        match self.token()? {
            Token::Unsigned(number) => i64::try_from(number).map_err(Box::custom),
            Token::Signed(number) => Ok(number),
            other => Err(mismatch(other, "an integer")),
        }
    }

    #[inline(never)]
    fn float(&mut self) -> Result<f32> {
        match self.token()? {
            Token::F32(number) => Ok(number),
            Token::F64(number) => Ok(number as f32),
            Token::Unsigned(number) => Ok(number as f32),
            Token::Signed(number) => Ok(number as f32),
            other => Err(mismatch(other, "a number")),
        }
    }

    #[inline(never)]
    fn text(&mut self) -> Result<&'a str> {
        match self.token()? {
            Token::Text(text) => Ok(text),
            other => Err(mismatch(other, "text")),
        }
    }

    /// Goes into an array or a map of `count` items.
    #[inline(never)]
    fn enter(&mut self, count: usize) -> Result<Items<'_, 'a>> {
        if count > self.rest.len() {
            return Err(Box::new(Fault::Truncated));
        }
        if self.depth == DEEPEST {
            return Err(Box::custom("it is nested too deeply"));
        }
        self.depth += 1;
        Ok(Items { reader: self, left: count })
    }

    fn visit_array<V: Visitor<'a>>(&mut self, count: usize, visitor: V) -> Result<V::Value> {
        let mut items = self.enter(count)?;
        let value = visitor.visit_seq(&mut items)?;
        items.leave().map(|()| value)
    }

    fn visit_map<V: Visitor<'a>>(&mut self, count: usize, visitor: V) -> Result<V::Value> {
        let mut items = self.enter(count)?;
        let value = visitor.visit_map(&mut items)?;
        items.leave().map(|()| value)
    }
}

/// The elements of an array, or the entries of a map.
struct Items<'r, 'a> {
    reader: &'r mut Reader<'a>,
    left: usize,
}

impl Items<'_, '_> {
    #[inline(never)]
    fn leave(self) -> Result<()> {
        self.reader.depth -= 1;
        if self.left == 0 { Ok(()) } else { Err(Box::custom(format_args!("it has {} items too many", self.left))) }
    }
}

impl<'a> SeqAccess<'a> for Items<'_, 'a> {
    type Error = Box<Fault>;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.reader).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'a> MapAccess<'a> for Items<'_, 'a> {
    type Error = Box<Fault>;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(&mut *self.reader)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

/// Defines methods of `Deserializer` that read one kind of plain value, and pass it to one method of their visitor.
macro_rules! plain {
    ($($method:ident)+ => $read:ident, $visit:ident) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.$read()?)
        }
    )+};
}

impl<'a> Deserializer<'a> for &mut Reader<'a> {
    type Error = Box<Fault>;

    plain!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 => unsigned, visit_u64);
    plain!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 => signed, visit_i64);
    plain!(deserialize_f32 => float, visit_f32);
    plain!(deserialize_char deserialize_str deserialize_string deserialize_identifier => text, visit_borrowed_str);
    serde::forward_to_deserialize_any!(<W: Visitor<'a>> bool f64 bytes byte_buf unit ignored_any);

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::Nil => visitor.visit_unit(),
            Token::Bool(flag) => visitor.visit_bool(flag),
            Token::Unsigned(number) => visitor.visit_u64(number),
            Token::Signed(number) => visitor.visit_i64(number),
            Token::F32(number) => visitor.visit_f32(number),
            Token::F64(number) => visitor.visit_f64(number),
            Token::Text(text) => visitor.visit_borrowed_str(text),
            Token::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Token::Array(count) => self.visit_array(count, visitor),
            Token::Map(count) => self.visit_map(count, visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.rest.strip_prefix(&[Marker::Null.to_u8()]) {
            Some(rest) => {
                self.rest = rest;
                visitor.visit_none()
            }
            None => visitor.visit_some(self),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::Nil | Token::Array(0) => visitor.visit_unit(),
            other => Err(mismatch(other, "an empty array")),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::Array(count) => self.visit_array(count, visitor),
            other => Err(mismatch(other, "an array")),
        }
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::Map(count) => self.visit_map(count, visitor),
            other => Err(mismatch(other, "a map")),
        }
    }

    /// Its fields come by name or by position.
    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::Array(count) => self.visit_array(count, visitor),
            Token::Map(count) => self.visit_map(count, visitor),
            other => Err(mismatch(other, "a map or an array")),
        }
    }

    /// A variant is its name, or a map from its name to its fields.
    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        let (name, fields) = match self.token()? {
            Token::Text(name) => (name, None),
            Token::Map(1) => (self.text()?, Some(self.enter(0)?)),
            other => return Err(mismatch(other, "a variant")),
        };
        let mut variant = Variant { name, fields };
        let value = visitor.visit_enum(&mut variant)?;
        variant.fields.map_or(Ok(()), Items::leave).map(|()| value)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

struct Variant<'r, 'a> {
    name: &'a str,
    /// `None` if it was only a name.
    fields: Option<Items<'r, 'a>>,
}

impl<'a> Variant<'_, 'a> {
    fn fields(&mut self) -> Result<&mut Reader<'a>> {
        match &mut self.fields {
            Some(fields) => Ok(fields.reader),
            None => Err(Box::custom(format_args!("{:?} lacks its fields", self.name))),
        }
    }
}

impl<'a> EnumAccess<'a> for &mut Variant<'_, 'a> {
    type Error = Box<Fault>;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Result<(V::Value, Self)> {
        Ok((seed.deserialize(BorrowedStrDeserializer::<Box<Fault>>::new(self.name))?, self))
    }
}

impl<'a> VariantAccess<'a> for &mut Variant<'_, 'a> {
    type Error = Box<Fault>;

    fn unit_variant(self) -> Result<()> {
        if self.fields.is_some() { <()>::deserialize(self.fields()?) } else { Ok(()) }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.fields()?)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.fields()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.fields()?.deserialize_struct("", fields, visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde::Serialize;
    use serde_bytes::ByteBuf;
    use std::collections::BTreeMap;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Shape {
        Unit,
        Newtype(Option<i64>),
        Tuple(u64, bool),
        Struct { single: f32, double: f64, nothing: () },
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Everything {
        shapes: Vec<Shape>,
        names: BTreeMap<u16, String>,
        bytes: ByteBuf,
        small: [i8; 2],
    }

    /// Its numbers have about `bits` bits, and its lists and texts have `length` items.
    fn everything(bits: u32, length: usize) -> Everything {
        let number = u64::MAX >> (64 - bits);
        let floats = Shape::Struct { single: -(number as f32), double: 1.0 / number as f64, nothing: () };
        let mut shapes =
            vec![Shape::Tuple(number, true), Shape::Newtype(Some(!(number as i64))), Shape::Newtype(None), floats];
        shapes.extend((0..length).map(|_| Shape::Unit));
        let mut names = BTreeMap::from_iter((0..length).map(|key| (key as u16, String::new())));
        names.insert(0, "é".repeat(length));
        Everything { shapes, names, bytes: vec![7; length].into(), small: [i8::MIN, i8::MAX] }
    }

    #[test]
    fn it_reads_all_that_rmp_serde_writes_by_name_and_by_position() {
        for (bits, length) in [(1, 0), (5, 3), (7, 20), (8, 200), (15, 300), (16, 1), (31, 1), (32, 1), (64, 70_000)] {
            let value = everything(bits, length);
            for bytes in [rmp_serde::to_vec_named(&value).unwrap(), rmp_serde::to_vec(&value).unwrap()] {
                let (found, rest) = read::<Everything>(&bytes).unwrap();
                assert!(found == value && rest.is_empty(), "{bits} bits and {length} items");
            }
        }
    }

    #[test]
    fn every_cut_is_called_truncated_and_deep_nesting_is_refused() {
        let bytes = rmp_serde::to_vec_named(&everything(40, 20)).unwrap();
        for length in 0..bytes.len() {
            assert!(matches!(*read::<Everything>(&bytes[..length]).unwrap_err(), Fault::Truncated), "{length}");
        }
        let nested = vec![Marker::FixArray(1).to_u8(); 100_000];
        assert!(read::<serde::de::IgnoredAny>(&nested).unwrap_err().to_string().contains("too deeply"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_it_accepts_after_damage_is_what_rmp_serde_reads(place: prop::sample::Index, byte: u8) {
            let mut bytes = rmp_serde::to_vec(&everything(20, 3)).unwrap();
            let place = place.index(bytes.len());
            bytes[place] = byte;
            if let Ok((found, _)) = read::<Everything>(&bytes) {
                let wanted: Everything = rmp_serde::from_slice(&bytes).unwrap();
                prop_assert_eq!(format!("{found:?}"), format!("{wanted:?}"));
            }
        }
    }
}
