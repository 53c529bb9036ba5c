//! The handle table. A handle is a slot and a serial number that is never used again, so a stale one names nothing.
//!
//! A call borrows an object without waiting, so one that would race gets an error. It keeps the object alive while it
//! runs, and objects own what they were made from, so the host may destroy things in any order.

use crate::Result;
use crate::error::{ensure, error};
use parking_lot::lock_api::{ArcRwLockReadGuard, ArcRwLockWriteGuard};
use parking_lot::{RawRwLock, RwLock};
use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError};

const SLOT_BITS: u32 = 24;

struct Entry {
    id: u64,
    type_name: &'static str,
    object: Arc<dyn Any + Send + Sync>,
}

struct Table {
    entries: Vec<Option<Entry>>,
    free: Vec<usize>,
    serial: u64,
}

static TABLE: std::sync::RwLock<Table> =
    std::sync::RwLock::new(Table { entries: Vec::new(), free: Vec::new(), serial: 0 });

fn slot(id: u64) -> usize {
    (id & ((1 << SLOT_BITS) - 1)) as usize
}

impl Table {
    fn find(&self, id: u64, wanted: &str) -> Result<&Entry> {
        ensure!(id != 0, Handle, "the {wanted} is null");
        let entry = self.entries.get(slot(id)).and_then(Option::as_ref).filter(|entry| entry.id == id);
        let entry = entry.ok_or_else(|| error!(Handle, "the {wanted} has been destroyed, or was never created"))?;
        ensure!(entry.type_name == wanted, Handle, "expected a {wanted}, but this is a {}", entry.type_name);
        Ok(entry)
    }
}

fn insert(type_name: &'static str, object: Arc<dyn Any + Send + Sync>) -> Result<u64> {
    let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
    let slot = table.free.last().copied().unwrap_or(table.entries.len());
    ensure!(slot >> SLOT_BITS == 0 && (table.serial + 1) >> (64 - SLOT_BITS) == 0, Limit, "there are too many handles");
    if table.free.pop().is_none() {
        table.entries.push(None);
    }
    table.serial += 1;
    let id = table.serial << SLOT_BITS | slot as u64;
    table.entries[slot] = Some(Entry { id, type_name, object });
    Ok(id)
}

fn remove(id: u64, type_name: &str) -> Result<Option<Entry>> {
    let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
    table.find(id, type_name)?;
    let entry = table.entries[slot(id)].take();
    table.free.push(slot(id));
    // Nothing may be left on the heap when the library is unloaded.
    if table.free.len() == table.entries.len() {
        (table.entries, table.free) = Default::default();
    }
    Ok(entry)
}

pub struct Held<T> {
    value: T,
    poisoned: AtomicBool,
}

/// A borrowed object. A panic while it is held poisons the object.
pub struct Guard<T, G: Deref<Target = Held<T>>>(G);

pub type Shared<T> = Guard<T, ArcRwLockReadGuard<RawRwLock, Held<T>>>;
pub type Exclusive<T> = Guard<T, ArcRwLockWriteGuard<RawRwLock, Held<T>>>;

impl<T, G: Deref<Target = Held<T>>> Guard<T, G> {
    fn new(guard: Option<G>, name: &str) -> Result<Self> {
        let guard = guard.ok_or_else(|| error!(Busy, "the {name} is in use by another call, or is listed twice"))?;
        ensure!(!guard.poisoned.load(Ordering::Relaxed), Internal, "a bug stopped an earlier call on this {name}");
        Ok(Self(guard))
    }
}

impl<T, G: Deref<Target = Held<T>>> Deref for Guard<T, G> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T> DerefMut for Exclusive<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0.value
    }
}

impl<T, G: Deref<Target = Held<T>>> Drop for Guard<T, G> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.poisoned.store(true, Ordering::Relaxed);
        }
    }
}

pub trait Handle: Copy {
    type Object: Send + Sync + 'static;
    const NAME: &'static str;

    fn from_id(id: u64) -> Self;
    fn id(self) -> u64;

    fn new(value: Self::Object) -> Result<Self> {
        insert(Self::NAME, Arc::new(RwLock::new(Held { value, poisoned: AtomicBool::new(false) }))).map(Self::from_id)
    }

    fn lock(self) -> Result<Arc<RwLock<Held<Self::Object>>>> {
        let object = TABLE.read().unwrap_or_else(PoisonError::into_inner).find(self.id(), Self::NAME)?.object.clone();
        object.downcast().map_err(|_| error!(Internal, "two types of handle are called {}", Self::NAME))
    }

    fn read(self) -> Result<Shared<Self::Object>> {
        Guard::new(self.lock()?.try_read_arc(), Self::NAME)
    }

    fn write(self) -> Result<Exclusive<Self::Object>> {
        Guard::new(self.lock()?.try_write_arc(), Self::NAME)
    }

    /// For a handle that may be left null.
    fn read_if_set(self) -> Result<Option<Shared<Self::Object>>> {
        (self.id() != 0).then(|| self.read()).transpose()
    }

    fn destroy(self) -> Result<()> {
        remove(self.id(), Self::NAME).map(drop)
    }
}

/// Says what each type of handle names.
macro_rules! handles {
    ($($(#[doc = $documentation:literal])* $handle:ident => $object:ty),+ $(,)?) => {$(
        impl Handle for $handle {
            type Object = $object;
            const NAME: &'static str = stringify!($handle);

            fn from_id(id: u64) -> Self {
                Self { id }
            }

            fn id(self) -> u64 {
                self.id
            }
        }
    )+};
}

#[cfg(test)]
mod tests {
    use super::super::call::{call, throng_status::*};
    use super::*;

    #[derive(Clone, Copy)]
    struct Probe {
        id: u64,
    }

    handles!(Probe => u32);

    #[test]
    fn a_panic_becomes_a_status_and_the_object_refuses_further_work() {
        let probe = Probe::new(1).unwrap();
        assert!(matches!(call(|| probe.write().map(|_held| panic!("on purpose"))), THRONG_ERROR_INTERNAL));
        assert!(matches!(call(|| probe.read().map(drop)), THRONG_ERROR_INTERNAL));
        assert!(matches!(call(|| probe.destroy()), THRONG_OK));
    }

    #[test]
    fn readers_share_an_object_and_a_writer_is_refused_meanwhile() {
        let probe = Probe::new(1).unwrap();
        let (first, second) = (probe.read().unwrap(), probe.read().unwrap());
        assert!(matches!(call(|| probe.write().map(drop)), THRONG_ERROR_BUSY));
        probe.destroy().unwrap();
        assert_eq!(*first + *second, 2);
    }
}
