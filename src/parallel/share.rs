//! Ways for workers to share memory other than by taking a range each.
#![allow(unsafe_code)]

use super::lock;
use std::marker::PhantomData;
use std::sync::Mutex;

/// Working memory, of which each thread borrows one at a time.
#[derive(Default)]
pub(crate) struct Spares<T>(Mutex<Vec<T>>);

impl<T: Default> Spares<T> {
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut spare = lock(&self.0).pop().unwrap_or_default();
        let result = work(&mut spare);
        lock(&self.0).push(spare);
        result
    }

    pub fn bytes(&self, each: impl Fn(&T) -> usize) -> usize {
        lock(&self.0).iter().map(each).sum()
    }
}

/// A slice whose items are shared out among workers in some other way than by range.
pub(crate) struct Scattered<'a, T>(*mut T, usize, PhantomData<&'a mut [T]>);

// SAFETY: the callers of `get` and `item` promise that no thread has an item that another changes.
unsafe impl<T: Send + Sync> Sync for Scattered<'_, T> {}

impl<'a, T> Scattered<'a, T> {
    pub fn new(items: &'a mut [T]) -> Self {
        Self(items.as_mut_ptr(), items.len(), PhantomData)
    }

    /// Where an item is, or would be.
    #[inline(always)]
    pub fn address(&self, index: usize) -> *const T {
        self.0.wrapping_add(index)
    }

    /// # Safety
    /// Nobody may change this item while the result is in use.
    #[inline(always)]
    pub unsafe fn get(&self, index: usize) -> &T {
        assert!(index < self.1);
        // SAFETY: it is in bounds, and the caller promises the rest.
        unsafe { &*self.0.add(index) }
    }

    /// # Safety
    /// No other reference to this item may be in use while the result is.
    #[inline(always)]
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn item(&self, index: usize) -> &mut T {
        assert!(index < self.1);
        // SAFETY: it is in bounds, and the caller promises the rest.
        unsafe { &mut *self.0.add(index) }
    }
}
