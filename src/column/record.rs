//! Plain data that can list the numbers in it by name, so that it is stored and compared field by field.

use crate::EntityId;
use bytemuck::Pod;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Scalar {
    U8,
    U16,
    U32,
    U64,
    F32,
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
            Self::U64 => 8,
        }
    }

    /// The number that `bytes` start with, as text.
    pub fn show(self, bytes: &[u8]) -> String {
        let mut wide = [0; 8];
        wide[..self.size()].copy_from_slice(&bytes[..self.size()]);
        let bits = u64::from_le_bytes(wide);
        if self == Self::F32 { format!("{:?}", f32::from_bits(bits as u32)) } else { bits.to_string() }
    }
}

/// One number of a record.
pub(crate) struct Field {
    /// Such as `.bottom.values[2]`. It is empty if the record is nothing but that number.
    pub path: String,
    pub scalar: Scalar,
    pub offset: usize,
}

/// The names of a record's fields are part of the stored formats: one that is renamed loses what users have saved.
pub(crate) trait Record: Pod {
    /// Adds the fields of a record that lies at `offset` of another, in which it is called `path`.
    fn list_fields(path: &str, offset: usize, fields: &mut Vec<Field>);
}

pub(crate) fn fields_of<T: Record>() -> Vec<Field> {
    let mut fields = Vec::new();
    T::list_fields("", 0, &mut fields);
    fields
}

/// Implements [`Record`] for a struct, all of whose fields must be named, or for a type that is stored as another.
macro_rules! record {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::column::Record for $name {
            fn list_fields(path: &str, offset: usize, fields: &mut Vec<$crate::column::Field>) {
                fn list<T: $crate::column::Record>(_: T, path: &str, at: usize, fields: &mut Vec<$crate::column::Field>) {
                    T::list_fields(path, at, fields);
                }
                let Self { $($field: _),+ } = <Self as bytemuck::Zeroable>::zeroed();
                let sample = <Self as bytemuck::Zeroable>::zeroed();
                $(list(
                    sample.$field,
                    &format!("{path}.{}", stringify!($field)),
                    offset + std::mem::offset_of!(Self, $field),
                    fields,
                );)+
            }
        }
    };
    ($name:ty as $stored:ty) => {
        impl $crate::column::Record for $name {
            fn list_fields(path: &str, offset: usize, fields: &mut Vec<$crate::column::Field>) {
                const { assert!(size_of::<$name>() == size_of::<$stored>()) };
                <$stored as $crate::column::Record>::list_fields(path, offset, fields);
            }
        }
    };
}

pub(crate) use record;

macro_rules! scalars {
    ($($type:ty => $scalar:ident),+) => {$(
        impl Record for $type {
            fn list_fields(path: &str, offset: usize, fields: &mut Vec<Field>) {
                fields.push(Field { path: path.into(), scalar: Scalar::$scalar, offset });
            }
        }
    )+};
}

scalars!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, f32 => F32);
record!(EntityId as u64);
record!(glam::Vec2 as [f32; 2]);

impl<T: Record, const N: usize> Record for [T; N] {
    fn list_fields(path: &str, offset: usize, fields: &mut Vec<Field>) {
        for index in 0..N {
            T::list_fields(&format!("{path}[{index}]"), offset + index * size_of::<T>(), fields);
        }
    }
}
