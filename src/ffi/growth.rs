//! Structs that grow. A caller passes such a struct with the `sizeof` of the header that it was built with, and only the
//! fields of that header are read or written.
//!
//! The size is all that tells one release's struct from the next. So a new field starts exactly where the released
//! struct ended, after its padding: an old caller leaves anything in there. `api/sizes.rs` says where each struct has grown.

use crate::Result;
use crate::error::{ensure, error};
use std::marker::PhantomData;

/// No release's struct is as large as this, so a larger size is a mistake.
const MOST_BYTES: usize = 1 << 16;

/// A C struct to which later releases may append fields.
pub trait Growable: Copy {
    const NAME: &'static str;
    /// The sizes that it had before today's, from the oldest.
    const EARLIER_SIZES: &'static [usize];

    /// Its size in the first release that had it.
    fn first_size() -> usize {
        Self::EARLIER_SIZES.first().copied().unwrap_or(size_of::<Self>())
    }
}

/// A struct with null pointers, zeros and the first choice of each enum.
pub fn zeros<T: Growable>() -> T {
    // SAFETY: zero is a value of each field of such a struct, because the fields that an old array lacks are zero.
    unsafe { std::mem::zeroed() }
}

/// Declares the structs that may grow. After each come the releases that made it grow, with the first field of each.
macro_rules! growable {
    ($($name:ident $({ $($release:literal: $first_field:ident),+ })?,)+) => {$(
        impl $crate::ffi::growth::Growable for $name {
            const NAME: &'static str = stringify!($name);
            const EARLIER_SIZES: &'static [usize] = &[$($(std::mem::offset_of!($name, $first_field)),+)?];
        }
    )+};
}

/// How much of a `T` a caller has: the bytes from its start that can be read and written.
#[derive(Clone, Copy)]
pub struct Extent<T> {
    bytes: usize,
    of: PhantomData<T>,
}

impl<T: Growable> Extent<T> {
    /// The newest release's struct that fits in `size` bytes, if any does. No field is ever cut in two.
    pub fn within(size: usize) -> Option<Self> {
        if size >= MOST_BYTES {
            return None;
        }
        if size >= size_of::<T>() {
            return Some(Self::WHOLE);
        }
        let bytes = *T::EARLIER_SIZES.iter().rfind(|&&earlier| earlier <= size)?;
        Some(Self { bytes, of: PhantomData })
    }

    /// For the parameter `name`, whose items are `stride` bytes apart.
    pub fn of_items(name: &str, stride: usize) -> Result<Self> {
        match Self::within(stride) {
            Some(extent) if stride.is_multiple_of(extent.alignment()) => Ok(extent),
            _ => Err(error!(
                Buffer,
                "`{name}` has items of {stride} bytes; pass their sizeof, which is {}",
                size_of::<T>()
            )),
        }
    }
}

impl<T: Copy> Extent<T> {
    pub const WHOLE: Self = Self { bytes: size_of::<T>(), of: PhantomData };

    /// The alignment that the caller's struct is sure to have. An appended field may have raised that of today's.
    fn alignment(self) -> usize {
        if self.bytes == size_of::<T>() { align_of::<T>() } else { align_of::<T>().min(align_of::<u32>()) }
    }

    pub fn check_aligned(self, name: &str, pointer: *const T) -> Result<()> {
        ensure!(pointer.addr().is_multiple_of(self.alignment()), Argument, "`{name}` is not aligned for its type");
        Ok(())
    }

    /// The caller's struct. The fields that it lacks are those of `defaults`.
    pub unsafe fn read(self, from: *const T, defaults: T) -> T {
        let mut value = defaults;
        from.cast::<u8>().copy_to_nonoverlapping((&raw mut value).cast(), self.bytes);
        value
    }

    /// Writes the fields that the caller's struct has.
    pub unsafe fn write(self, to: *mut T, value: T) {
        // A copy of a constant length needs no call, which matters in a list of 100,000.
        if self.bytes == size_of::<T>() {
            to.write(value);
        } else {
            to.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), self.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::args::{Items, Options, Out, structs};
    use crate::ErrorKind;

    const GUARD: u32 = 0x5a5a_5a5a;

    /// In release 1 it had only `kind`. Release 2 added `speed` and `range`, and release 3 a more aligned `owner`.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Item {
        kind: u32,
        speed: u32,
        range: u32,
        reserved: u32,
        owner: u64,
    }

    /// In release 1 it ended in `on` and its padding.
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Settings {
        size: usize,
        on: bool,
        limit: usize,
    }

    growable! {
        Item { 2: speed, 3: reserved },
        Settings { 2: limit },
    }

    impl Options for Settings {
        fn defaults() -> Self {
            Self { size: 0, on: true, limit: 7 }
        }
    }

    const ITEM: Item = Item { kind: 1, speed: 2, range: 3, reserved: 0, owner: 4 };
    const OLD_SETTINGS: usize = 2 * size_of::<usize>();

    /// What a buffer holds after two items have been listed in it.
    fn listed(stride: usize) -> crate::Result<[u32; 8]> {
        let mut buffer = [GUARD; 8];
        // SAFETY: the buffer has room for two items of every stride that the tests pass.
        unsafe { Items::strided("items", buffer.as_mut_ptr().cast(), 2, stride) }?.fill([ITEM; 2])?;
        Ok(buffer)
    }

    #[test]
    fn a_list_is_written_at_each_releases_stride_and_no_further() {
        assert_eq!(listed(4).unwrap(), [1, 1, GUARD, GUARD, GUARD, GUARD, GUARD, GUARD]);
        assert_eq!(listed(12).unwrap(), [1, 2, 3, 1, 2, 3, GUARD, GUARD]);
    }

    #[test]
    fn a_stride_between_two_releases_gets_the_fields_of_the_older() {
        assert_eq!(listed(8).unwrap(), [1, GUARD, 1, GUARD, GUARD, GUARD, GUARD, GUARD]);
    }

    #[test]
    fn a_stride_that_no_release_could_pass_is_refused() {
        for stride in [0, 3, 13] {
            assert_eq!(listed(stride).unwrap_err().kind(), ErrorKind::Buffer);
        }
    }

    #[test]
    fn a_result_stops_at_the_callers_size() {
        let mut buffer = [GUARD; 6];
        // SAFETY: the buffer is longer than the size.
        unsafe { Out::sized("item", buffer.as_mut_ptr().cast(), 12) }.unwrap().put(ITEM).unwrap();
        assert_eq!(buffer, [1, 2, 3, GUARD, GUARD, GUARD]);
    }

    #[test]
    fn the_fields_that_an_old_array_lacks_are_zero() {
        let old = [1u32, 2, 3, 4, 5, 6];
        // SAFETY: the array holds two items of release 2, and any bytes are an `Item`.
        let read: Vec<Item> = unsafe { structs("items", old.as_ptr().cast(), 2, 12) }.unwrap().collect();
        assert_eq!(read, [Item { owner: 0, ..ITEM }, Item { kind: 4, speed: 5, range: 6, reserved: 0, owner: 0 }]);
    }

    #[test]
    fn the_options_that_an_old_caller_lacks_take_their_defaults() {
        let old = [OLD_SETTINGS, 0, 99];
        // SAFETY: the array starts with the options of release 1.
        let read = unsafe { Settings::read(old.as_ptr().cast()) }.unwrap();
        assert!(!read.on);
        assert_eq!(read.limit, 7);
    }

    #[test]
    fn defaults_carry_the_callers_size_and_stop_at_it() {
        let mut old = [0, 0, 99usize];
        // SAFETY: the array is longer than the size.
        unsafe { Settings::fill(old.as_mut_ptr().cast(), OLD_SETTINGS) }.unwrap();
        assert_eq!([old[0], old[2]], [OLD_SETTINGS, 99]);
    }
}
