//! Checks what C passes, before anything is done with it. The macros put each parameter's name in its message.

use super::growth::{Extent, Growable, zeros};
use super::handle::Handle;
use crate::Result;
use crate::error::{bail, ensure, error};
use libc::c_char;
use std::mem::MaybeUninit;

fn check_room<T>(name: &str, pointer: *const T, count: usize, stride: usize) -> Result<()> {
    ensure!(count == 0 || !pointer.is_null(), Argument, "`{name}` is null");
    ensure!((count as u128) * (stride as u128) < 1 << 40, Limit, "`{name}` cannot hold {count} items");
    Ok(())
}

/// Checks an array of a type that never grows.
fn check<T>(name: &str, pointer: *const T, count: usize) -> Result<()> {
    check_room(name, pointer, count, size_of::<T>())?;
    ensure!(pointer.is_aligned(), Argument, "`{name}` is not aligned for its type");
    Ok(())
}

/// Checks an array of structs that may be of an earlier release, and says how much of each there is.
fn check_strided<T: Growable>(name: &str, pointer: *const T, count: usize, stride: usize) -> Result<Extent<T>> {
    check_room(name, pointer, count, stride)?;
    if count == 0 {
        return Ok(Extent::WHOLE);
    }
    let extent = Extent::of_items(name, stride)?;
    extent.check_aligned(name, pointer)?;
    Ok(extent)
}

pub unsafe fn slice<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    check(name, pointer, count)?;
    Ok(if count == 0 { &[] } else { std::slice::from_raw_parts(pointer, count) })
}

pub unsafe fn slice_mut<'a, T>(name: &str, pointer: *mut T, count: usize) -> Result<&'a mut [T]> {
    check(name, pointer, count)?;
    Ok(if count == 0 { &mut [] } else { std::slice::from_raw_parts_mut(pointer, count) })
}

pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    ensure!(!pointer.is_null(), Argument, "`{name}` is null");
    let text = std::ffi::CStr::from_ptr(pointer).to_str();
    text.map_err(|cause| error!(Argument, "`{name}` is not UTF-8 at byte {}", cause.valid_up_to()))
}

/// The structs of an array whose items are `stride` bytes apart. The fields that an earlier release lacked are zero,
/// so zero must be a value of each, and must mean what that release did.
pub unsafe fn structs<T: Growable>(
    name: &str,
    pointer: *const T,
    count: usize,
    stride: usize,
) -> Result<impl ExactSizeIterator<Item = T> + use<T>> {
    let extent = check_strided(name, pointer, count, stride)?;
    Ok((0..count).map(move |index| extent.read(pointer.byte_add(index * stride), zeros())))
}

/// The choice that an enum from C stands for.
pub fn pick<E, T: Copy>(what: &str, raw: MaybeUninit<E>, choices: &[T]) -> Result<T> {
    let number = number(raw);
    let last = choices.len() - 1;
    choices
        .get(number as usize)
        .copied()
        .ok_or_else(|| error!(Argument, "{what} must be from 0 to {last}, not {number}"))
}

pub fn number<E>(raw: MaybeUninit<E>) -> u32 {
    const { assert!(size_of::<E>() == 4) };
    // SAFETY: C passed four bytes.
    unsafe { std::mem::transmute_copy(&raw) }
}

/// Where one result goes. It is checked before the work is done, and written after.
pub struct Out<T> {
    pointer: *mut T,
    extent: Extent<T>,
}

impl<T: Copy> Out<T> {
    pub unsafe fn new(name: &str, pointer: *mut T) -> Result<Self> {
        check(name, pointer, 1)?;
        Ok(Self { pointer, extent: Extent::WHOLE })
    }

    /// A struct that comes with its size.
    pub unsafe fn sized(name: &str, pointer: *mut T, size: usize) -> Result<Self>
    where
        T: Growable,
    {
        Ok(Self { pointer, extent: check_strided(name, pointer, 1, size)? })
    }

    /// One that the caller may leave null.
    pub unsafe fn optional(name: &str, pointer: *mut T) -> Result<Self> {
        check(name, pointer, 0)?;
        Ok(Self { pointer, extent: Extent::WHOLE })
    }

    pub fn put(&self, value: T) -> Result<()> {
        if !self.pointer.is_null() {
            // SAFETY: it was checked when this was made.
            unsafe { self.extent.write(self.pointer, value) };
        }
        Ok(())
    }

    pub fn create(&self, object: T::Object) -> Result<()>
    where
        T: Handle,
    {
        self.put(T::new(object)?)
    }
}

/// Where a list goes. A null buffer asks only for its length.
pub struct Items<T> {
    pointer: *mut T,
    capacity: usize,
    stride: usize,
    extent: Extent<T>,
}

impl<T: Copy> Items<T> {
    pub unsafe fn new(name: &str, pointer: *mut T, capacity: usize) -> Result<Self> {
        check(name, pointer, capacity)?;
        Ok(Self { pointer, capacity, stride: size_of::<T>(), extent: Extent::WHOLE })
    }

    /// Structs that come with their stride.
    pub unsafe fn strided(name: &str, pointer: *mut T, capacity: usize, stride: usize) -> Result<Self>
    where
        T: Growable,
    {
        Ok(Self { pointer, capacity, stride, extent: check_strided(name, pointer, capacity, stride)? })
    }

    /// Writes as many of `items` as there is room for.
    pub fn fill(&self, items: impl IntoIterator<Item = T>) -> Result<()> {
        for (index, item) in items.into_iter().take(self.capacity).enumerate() {
            // SAFETY: it was checked when this was made.
            unsafe { self.extent.write(self.pointer.byte_add(index * self.stride), item) };
        }
        Ok(())
    }

    pub fn put(&self, count: Out<usize>, items: impl ExactSizeIterator<Item = T>) -> Result<()> {
        self.check_room(&count, items.len())?;
        count.put(items.len())?;
        self.fill(items)
    }

    /// Fails if a list of this length does not fit, and then tells the caller that length.
    pub fn check_room(&self, count: &Out<usize>, length: usize) -> Result<()> {
        if length > self.capacity && !self.pointer.is_null() {
            count.put(length)?;
            bail!(Buffer, "there are {length} items, but the buffer has room for {}", self.capacity);
        }
        Ok(())
    }
}

/// An option struct. Its first field is its size, so that later releases can add fields at its end.
pub trait Options: Growable {
    /// Its `size` is filled in later.
    fn defaults() -> Self {
        zeros()
    }

    /// Hands these options to a caller whose struct has `size` bytes. Fields of a later release than ours are zeroed.
    unsafe fn write_to(self, pointer: *mut Self, size: usize) -> Result<()> {
        let out = Out::sized("options", pointer, size)?;
        pointer.cast::<u8>().write_bytes(0, size);
        out.put(self)?;
        pointer.cast::<usize>().write_unaligned(size);
        Ok(())
    }

    /// Hands the defaults to a caller.
    unsafe fn fill(pointer: *mut Self, size: usize) -> Result<()> {
        Self::defaults().write_to(pointer, size)
    }

    /// Null stands for the defaults, and so does each field that the caller's release lacked.
    unsafe fn read(pointer: *const Self) -> Result<Self> {
        if pointer.is_null() {
            return Ok(Self::defaults());
        }
        let size_field = pointer.cast::<usize>();
        check("options", size_field, 1)?;
        let size = size_field.read();
        let Some(extent) = Extent::within(size) else {
            bail!(Argument, "the struct's size is {size}; start with {}_defaults()", Self::NAME)
        };
        Ok(extent.read(pointer, Self::defaults()))
    }
}

/// A type of the library that a call can take, and that crosses as the struct or the enum `C`.
pub trait FromC<C>: Sized {
    /// The pointers in `given` must be good.
    unsafe fn from_c(given: C) -> Result<Self>;
}

macro_rules! slice {
    ($pointer:expr, $count:expr) => {
        $crate::ffi::args::slice(stringify!($pointer), $pointer, $count)?
    };
}

macro_rules! slice_mut {
    ($pointer:expr, $count:expr) => {
        $crate::ffi::args::slice_mut(stringify!($pointer), $pointer, $count)?
    };
}

macro_rules! bytes {
    ($pointer:expr, $size:expr) => {
        $crate::ffi::args::slice(stringify!($pointer), $pointer.cast::<u8>(), $size)?
    };
}

/// An array of C's plain type, as the library's type of the same layout.
macro_rules! cast {
    ($pointer:expr, $count:expr => $type:ty) => {
        bytemuck::cast_slice::<_, $type>(slice!($pointer, $count))
    };
}

macro_rules! structs {
    ($pointer:expr, $count:expr, $stride:expr) => {
        $crate::ffi::args::structs(stringify!($pointer), $pointer, $count, $stride)?
    };
}

macro_rules! text {
    ($pointer:expr) => {
        $crate::ffi::args::text(stringify!($pointer), $pointer)?
    };
}

macro_rules! text_if_set {
    ($pointer:expr) => {
        if $pointer.is_null() { None } else { Some(String::from(text!($pointer))) }
    };
}

macro_rules! out {
    ($pointer:expr) => {
        Out::new(stringify!($pointer), $pointer)?
    };
    ($pointer:expr, $size:expr) => {
        Out::sized(stringify!($pointer), $pointer, $size)?
    };
}

macro_rules! optional {
    ($pointer:expr) => {
        Out::optional(stringify!($pointer), $pointer)?
    };
}

macro_rules! items {
    ($pointer:expr, $capacity:expr) => {
        Items::new(stringify!($pointer), $pointer, $capacity)?
    };
    ($pointer:expr, $capacity:expr, $stride:expr) => {
        Items::strided(stringify!($pointer), $pointer, $capacity, $stride)?
    };
}
