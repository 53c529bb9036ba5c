//! Keeps a panic from reaching cxx, which would abort the host. It becomes a `rust::Error`, and poisons its object.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use throng::{Error, ErrorKind, Result};

fn catch<R>(poisoned: &AtomicBool, work: impl FnOnce() -> Result<R>) -> Result<R> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        poisoned.store(true, Ordering::Relaxed);
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = format!("a bug in Throng stopped this call: {}", cause.unwrap_or("no message"));
        Err(Error::new(ErrorKind::Internal, message))
    })
}

/// Runs a function that has no object yet.
pub fn guard<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    catch(&AtomicBool::new(false), work)
}

/// An object that refuses further work once a call on it has panicked. It can still be destroyed.
pub struct Guarded<T> {
    value: T,
    poisoned: AtomicBool,
}

impl<T> Guarded<T> {
    pub fn new(value: T) -> Self {
        Self { value, poisoned: AtomicBool::new(false) }
    }

    /// For an argument of another object's call, which catches the panics.
    pub fn get(&self) -> Result<&T> {
        if self.poisoned.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Internal, "a bug stopped an earlier call on this object"));
        }
        Ok(&self.value)
    }

    pub fn read<'a, R>(&'a self, work: impl FnOnce(&'a T) -> Result<R>) -> Result<R> {
        catch(&self.poisoned, || work(self.get()?))
    }

    pub fn write<'a, R>(&'a mut self, work: impl FnOnce(&'a mut T) -> Result<R>) -> Result<R> {
        self.get()?;
        catch(&self.poisoned, || work(&mut self.value))
    }

    /// For work that cannot fail.
    pub fn change(&mut self, work: impl FnOnce(&mut T)) -> Result<()> {
        self.write(|value| {
            work(value);
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_its_object_refuses_further_work() {
        let mut counter = Guarded::new(0);
        let error = counter.write::<()>(|_| panic!("on purpose")).unwrap_err();
        assert_eq!(error.to_string(), "a bug in Throng stopped this call: on purpose");
        assert_eq!(counter.read(|&count| Ok(count)).unwrap_err().kind(), ErrorKind::Internal);
        assert_eq!(counter.write(|_| Ok(())).unwrap_err().kind(), ErrorKind::Internal);
    }

    #[test]
    fn an_ordinary_error_poisons_nothing() {
        let mut counter = Guarded::new(7);
        assert!(counter.write::<()>(|_| Err(Error::new(ErrorKind::Argument, "too large"))).is_err());
        assert_eq!(counter.read(|&count| Ok(count)), Ok(7));
    }
}
