//! A column of agent data: the same number of plain values for every slot.

use crate::storage::{self, Digest, reusing_clone};
use bytemuck::Pod;
use serde::{Deserialize, Serialize};

/// Slots that one worker takes at a time. The stored form of `Playback` depends on it.
pub(crate) const CHUNK: usize = 1024;

/// It reads as a slice of all its values, which with a stride of 1 is indexed by slot.
#[derive(Serialize, Deserialize)]
pub(crate) struct Column<T> {
    stride: usize,
    items: Vec<T>,
}

reusing_clone!(Column<T> { stride, items });

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self::new(1)
    }
}

impl<T> std::ops::Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> std::ops::DerefMut for Column<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<T> Column<T> {
    pub fn new(stride: usize) -> Self {
        Self { stride, items: Vec::new() }
    }

    #[inline(always)]
    pub fn row(&self, slot: usize) -> &[T] {
        &self.items[slot * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, slot: usize) -> &mut [T] {
        &mut self.items[slot * self.stride..][..self.stride]
    }

    /// The rows of each chunk of slots. It never ends, so that a column with nothing in it can be zipped with others.
    pub fn row_chunks(&mut self) -> impl Iterator<Item = Rows<'_, T>> {
        let (stride, mut rest) = (self.stride, &mut self.items[..]);
        std::iter::repeat_with(move || Rows {
            stride,
            items: rest.split_off_mut(..rest.len().min(CHUNK * stride)).unwrap_or_default(),
        })
    }
}

/// Part of a column.
pub(crate) struct Rows<'a, T> {
    stride: usize,
    items: &'a mut [T],
}

impl<T> Rows<'_, T> {
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The values of `count` rows.
    #[inline(always)]
    pub fn rows(&mut self, first: usize, count: usize) -> &mut [T] {
        &mut self.items[first * self.stride..][..count * self.stride]
    }

    #[inline(always)]
    pub fn row(&mut self, at: usize) -> &mut [T] {
        &mut self.items[at * self.stride..][..self.stride]
    }
}

/// What can be done to a column without knowing its type.
pub(crate) trait AnyColumn {
    fn resize(&mut self, slots: usize);
    fn zero(&mut self, slot: usize);
    fn stride(&self) -> usize;
    fn has_slots(&self, slots: usize) -> bool;
    fn row_bytes(&self, slot: usize) -> &[u8];
    /// A row with the names of its fields.
    fn describe(&self, slot: usize) -> serde_json::Value;
    fn digest(&self, digest: &mut Digest);
    fn bytes(&self) -> usize;
}

impl<T: Pod + Serialize> AnyColumn for Column<T> {
    fn resize(&mut self, slots: usize) {
        storage::resize(&mut self.items, slots * self.stride, T::zeroed());
    }

    fn zero(&mut self, slot: usize) {
        self.row_mut(slot).fill(T::zeroed());
    }

    fn stride(&self) -> usize {
        self.stride
    }

    fn has_slots(&self, slots: usize) -> bool {
        slots.checked_mul(self.stride) == Some(self.items.len())
    }

    fn row_bytes(&self, slot: usize) -> &[u8] {
        bytemuck::cast_slice(self.row(slot))
    }

    fn describe(&self, slot: usize) -> serde_json::Value {
        match self.row(slot) {
            [one] => serde_json::to_value(one),
            row => serde_json::to_value(row),
        }
        .unwrap_or_default()
    }

    fn digest(&self, digest: &mut Digest) {
        digest.slice(&self.items);
    }

    fn bytes(&self) -> usize {
        storage::bytes(&self.items)
    }
}

/// Declares a struct of columns, with the list of them that copying, hashing and comparing go through.
macro_rules! columns {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $item:ty),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Default, serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name {
            $($(#[$field_meta])* pub $field: $crate::column::Column<$item>),+
        }

        $crate::storage::reusing_clone!($name { $($field),+ });

        impl $name {
            pub fn columns(&self) -> impl Iterator<Item = (&'static str, &dyn $crate::column::AnyColumn)> {
                [$((stringify!($field), &self.$field as &dyn $crate::column::AnyColumn)),+].into_iter()
            }

            pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut dyn $crate::column::AnyColumn> {
                [$(&mut self.$field as &mut dyn $crate::column::AnyColumn),+].into_iter()
            }
        }
    };
}

pub(crate) use columns;
