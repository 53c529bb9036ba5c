//! The five types of value that properties, variables and expressions have.

use crate::error::{bail, ensure};
use crate::{EntityId, Result};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The type of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ValueType {
    /// True or false, in one byte.
    Bool,
    /// A 32-bit signed integer.
    Int,
    /// A 32-bit float.
    Float,
    /// Three floats.
    Vector,
    /// An entity id.
    Entity,
}

impl ValueType {
    /// Bytes that a value takes.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int | Self::Float => 4,
            Self::Vector => 12,
            Self::Entity => 8,
        }
    }

    /// The alignment of a value, in bytes.
    pub fn align(self) -> usize {
        if self == Self::Vector { 4 } else { self.size() }
    }
}

impl std::fmt::Display for ValueType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Bool => "a bool",
            Self::Int => "an int",
            Self::Float => "a float",
            Self::Vector => "a vector",
            Self::Entity => "an entity",
        })
    }
}

/// A typed value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Value {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vector([f32; 3]),
    Entity(EntityId),
}

impl Value {
    /// Which type of value this is.
    pub fn value_type(self) -> ValueType {
        match self {
            Self::Bool(_) => ValueType::Bool,
            Self::Int(_) => ValueType::Int,
            Self::Float(_) => ValueType::Float,
            Self::Vector(_) => ValueType::Vector,
            Self::Entity(_) => ValueType::Entity,
        }
    }

    pub(crate) fn raw(self) -> Raw {
        match self {
            Self::Bool(v) => v.into(),
            Self::Int(v) => v.into(),
            Self::Float(v) => v.into(),
            Self::Vector(v) => Vec3::from(v).into(),
            Self::Entity(v) => v.into(),
        }
    }

    /// The bits to store in something called `name` of type `wanted`. An int serves as a float.
    pub(crate) fn checked(self, name: &str, wanted: ValueType) -> Result<Raw> {
        let raw = match (self, wanted) {
            (Self::Int(v), ValueType::Float) => (v as f32).into(),
            _ if self.value_type() == wanted => self.raw(),
            _ => bail!(Argument, "{name:?} is {wanted}, but the value is {}", self.value_type()),
        };
        ensure!(raw.finite(wanted) == raw, Argument, "the value of {name:?} must be finite");
        Ok(raw)
    }
}

/// A value whose type is known from elsewhere: its little-endian bytes, padded with zeros. It fits in two registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Raw(u128);

impl Raw {
    #[inline(always)]
    pub fn from_word(word: u32) -> Self {
        Self(word.into())
    }

    #[inline(always)]
    pub fn word(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn bool(self) -> bool {
        self.0 as u8 != 0
    }

    #[inline(always)]
    pub fn int(self) -> i32 {
        self.0 as i32
    }

    #[inline(always)]
    pub fn float(self) -> f32 {
        f32::from_bits(self.word())
    }

    #[inline(always)]
    pub fn vector(self) -> Vec3 {
        Vec3::new(self.float(), Self(self.0 >> 32).float(), Self(self.0 >> 64).float())
    }

    #[inline(always)]
    pub fn entity(self) -> EntityId {
        EntityId::from_bits(self.0 as u64)
    }

    pub fn typed(self, value_type: ValueType) -> Value {
        match value_type {
            ValueType::Bool => Value::Bool(self.bool()),
            ValueType::Int => Value::Int(self.int()),
            ValueType::Float => Value::Float(self.float()),
            ValueType::Vector => Value::Vector(self.vector().into()),
            ValueType::Entity => Value::Entity(self.entity()),
        }
    }

    /// Turns infinities and NaNs into 0. The bits of a NaN differ between processors, so none may be stored.
    #[inline(always)]
    pub fn finite(self, value_type: ValueType) -> Self {
        match value_type {
            ValueType::Float if !self.float().is_finite() => Self(0),
            ValueType::Vector if !self.vector().is_finite() => Self(0),
            _ => self,
        }
    }

    /// Reads a value of `size` bytes from the start of `bytes`. Fixed lengths keep this free of calls.
    #[inline(always)]
    pub fn load(bytes: &[u8], size: usize) -> Self {
        let word = |at: usize| u128::from(bytemuck::pod_read_unaligned::<u32>(&bytes[at..at + 4]));
        Self(match size {
            1 => bytes[0].into(),
            4 => word(0),
            8 => word(0) | word(4) << 32,
            _ => word(0) | word(4) << 32 | word(8) << 64,
        })
    }

    /// Fills `bytes`, whose length is the size of the value.
    #[inline(always)]
    pub fn store(self, bytes: &mut [u8]) {
        let all = self.0.to_le_bytes();
        match bytes.len() {
            1 => bytes[0] = all[0],
            4 => bytes.copy_from_slice(&all[..4]),
            8 => bytes.copy_from_slice(&all[..8]),
            _ => bytes.copy_from_slice(&all[..12]),
        }
    }
}

macro_rules! raw_from {
    ($($type:ty => |$v:ident| $bits:expr;)+) => {$(
        impl From<$type> for Raw {
            #[inline(always)]
            fn from($v: $type) -> Self {
                Self($bits)
            }
        }
    )+};
}

raw_from! {
    bool => |v| v.into();
    i32 => |v| (v as u32).into();
    f32 => |v| v.to_bits().into();
    EntityId => |v| v.to_bits().into();
    Vec3 => |v| u128::from(v.x.to_bits()) | u128::from(v.y.to_bits()) << 32 | u128::from(v.z.to_bits()) << 64;
}
