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

/// A list that grows a page at a time. A vector of many megabytes takes several ticks to move when it is full.
pub(crate) struct Paged<T> {
    pages: Vec<Vec<T>>,
    length: usize,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), length: 0 }
    }
}

impl<T> Paged<T> {
    const PAGE: usize = 4096;

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<&T> {
        self.pages.get(at / Self::PAGE)?.get(at % Self::PAGE)
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        let page = self.length / Self::PAGE;
        if page == self.pages.len() {
            self.pages.push(Vec::with_capacity(if page == 0 { 0 } else { Self::PAGE }));
        }
        self.pages[page].push(item);
        self.length += 1;
    }

    /// It keeps its pages.
    pub fn clear(&mut self) {
        self.pages[..self.length.div_ceil(Self::PAGE)].iter_mut().for_each(Vec::clear);
        self.length = 0;
    }

    pub fn bytes(&self) -> usize {
        self.pages.iter().map(bytes).sum()
    }
}

impl<T> std::ops::Index<usize> for Paged<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: usize) -> &T {
        &self.pages[at / Self::PAGE][at % Self::PAGE]
    }
}

impl<T> std::ops::IndexMut<usize> for Paged<T> {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut T {
        &mut self.pages[at / Self::PAGE][at % Self::PAGE]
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
