//! Columns of agent data. A [`Column`] has one value for every slot, and a [`Ragged`] one has a row as long as each
//! agent needs. Checksums, saves and diffs reach both through [`AnyColumn`], so a new column needs no code in any of them.

mod lists;
mod ragged;
mod record;
mod turns;
pub(crate) mod wait;

pub(crate) use lists::Lists;
pub(crate) use ragged::{Ragged, Rows};
pub(crate) use record::{Field, Record, Scalar, fields_of, record};
pub(crate) use turns::{AHEAD, Turns, fetch};
pub(crate) use wait::{BLOCK, Wait};

use crate::storage::{self, Digest};
use bytemuck::Pod;

/// Slots that one worker takes at a time. The stored form of `Playback` depends on it.
pub(crate) const CHUNK: usize = 1024;

/// One value for each slot. That of a slot without an agent is all zeros.
pub(crate) type Column<T> = Vec<T>;

/// The part of [`Checksums`](crate::Checksums) that a column counts toward.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    World,
    Movement,
    Combat,
    Trees,
    Animation,
    Tickets,
    Tasks,
    Navigation,
}

/// What can be done to a column without knowing its type.
pub(crate) trait AnyColumn: Sync {
    fn set_slots(&mut self, slots: usize);
    fn clear_row(&mut self, slot: usize);
    fn row_bytes(&self, slot: usize) -> &[u8];
    /// Takes a whole number of values, and returns whether a row can have that many.
    fn set_row_bytes(&mut self, slot: usize, bytes: &[u8]) -> bool;
    /// The bytes of one value, and the numbers that it is made of.
    fn value_size(&self) -> usize;
    fn fields(&self) -> Vec<Field>;
    fn digest(&self, digest: &mut Digest);
    /// The heap memory that it holds.
    fn bytes(&self) -> usize;
}

/// A column with the name that it is stored under.
pub(crate) struct Named<C> {
    pub name: &'static str,
    pub part: Part,
    pub column: C,
}

impl<T: Record + Pod + Sync> AnyColumn for Column<T> {
    fn set_slots(&mut self, slots: usize) {
        storage::resize(self, slots, T::zeroed());
    }

    fn clear_row(&mut self, slot: usize) {
        self[slot] = T::zeroed();
    }

    fn row_bytes(&self, slot: usize) -> &[u8] {
        bytemuck::bytes_of(&self[slot])
    }

    fn set_row_bytes(&mut self, slot: usize, bytes: &[u8]) -> bool {
        let Ok(value) = bytemuck::try_pod_read_unaligned(bytes) else { return false };
        self[slot] = value;
        true
    }

    fn value_size(&self) -> usize {
        size_of::<T>()
    }

    fn fields(&self) -> Vec<Field> {
        fields_of::<T>()
    }

    fn digest(&self, digest: &mut Digest) {
        digest.slice(self);
    }

    fn bytes(&self) -> usize {
        storage::bytes(self)
    }
}

/// Declares a struct of columns. Each names its part of the checksum, and is stored under the name of its field.
macro_rules! columns {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $column:ty => $part:ident),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Default)]
        pub(crate) struct $name {
            $($(#[$field_meta])* pub $field: $column),+
        }

        $crate::storage::reusing_clone!($name { $($field),+ });

        impl $name {
            pub fn columns(&self) -> impl Iterator<Item = $crate::column::Named<&dyn $crate::column::AnyColumn>> {
                use $crate::column::{AnyColumn, Named, Part};
                [$(Named { name: stringify!($field), part: Part::$part, column: &self.$field as &dyn AnyColumn }),+]
                    .into_iter()
            }

            pub fn columns_mut(
                &mut self,
            ) -> impl Iterator<Item = $crate::column::Named<&mut dyn $crate::column::AnyColumn>> {
                use $crate::column::{AnyColumn, Named, Part};
                [$(Named { name: stringify!($field), part: Part::$part, column: &mut self.$field as &mut dyn AnyColumn }),+]
                    .into_iter()
            }
        }
    };
}

pub(crate) use columns;
