//! Helpers for state that is copied for rollback, hashed for checksums and counted for memory reports.

use bytemuck::Pod;
use std::collections::BTreeMap;

/// Implements `Clone` so that `clone_from` reuses each field's allocation, which the derived one does not.
macro_rules! reusing_clone {
    ($name:ident $(<$($generic:ident),+>)? { $($field:ident),+ $(,)? }) => {
        impl$(<$($generic: Clone),+>)? Clone for $name$(<$($generic),+>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}

pub(crate) use reusing_clone;

/// Copies a map into one whose values keep their allocations.
pub(crate) fn clone_map<K: Ord + Clone, V: Clone>(map: &mut BTreeMap<K, V>, source: &BTreeMap<K, V>) {
    map.retain(|key, _| source.contains_key(key));
    for (key, value) in source {
        if let Some(own) = map.get_mut(key) {
            own.clone_from(value);
        } else {
            map.insert(key.clone(), value.clone());
        }
    }
}

/// The heap memory that a vector holds.
pub(crate) fn bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// Makes room for `wanted` items. It grows by an eighth, as doubling would leave half of a large crowd's memory unused.
#[inline]
pub(crate) fn make_room<T>(items: &mut Vec<T>, wanted: usize) {
    if wanted > items.capacity() {
        items.reserve_exact(wanted.max(items.capacity() + items.capacity() / 8 + 8) - items.len());
    }
}

/// `Vec::push`, with the growth of [`make_room`].
#[inline]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) {
    make_room(items, items.len() + 1);
    items.push(item);
}

/// `Vec::resize`, with the growth of [`make_room`].
pub(crate) fn resize<T: Clone>(items: &mut Vec<T>, length: usize, value: T) {
    make_room(items, length);
    items.resize(length, value);
}

/// A running checksum. Plain data is hashed as it lies in memory, which is the same on every little-endian target.
#[derive(Clone, Copy, Default)]
pub(crate) struct Digest(pub u64);

const _: () = assert!(cfg!(target_endian = "little"), "checksums and snapshots assume a little-endian target");

impl Digest {
    pub fn slice<T: Pod>(&mut self, items: &[T]) -> &mut Self {
        self.number(crate::math::hash(0, bytemuck::cast_slice(items)))
    }

    pub fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        self.0 = crate::math::mix(self.0.rotate_left(1), number.into());
        self
    }

    /// For small structured state, through its portable encoding.
    pub fn value(&mut self, value: &impl serde::Serialize) -> &mut Self {
        // Hashing accepts every byte, and all our state has a known length, so this cannot fail.
        *self = postcard::serialize_with_flavor(value, *self).unwrap_or_default();
        self
    }
}

impl postcard::ser_flavors::Flavor for Digest {
    type Output = Self;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3).rotate_left(23);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Self> {
        Ok(self)
    }
}
