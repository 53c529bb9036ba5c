//! Checks what C passes, before anything is done with it. The macros put each parameter's name in its message.

use super::handle::Handle;
use crate::Result;
use crate::error::{bail, ensure, error};
use libc::c_char;
use std::mem::MaybeUninit;

fn check<T>(name: &str, pointer: *const T, count: usize, stride: usize) -> Result<()> {
    ensure!(count == 0 || !pointer.is_null(), Argument, "`{name}` is null");
    ensure!(pointer.is_aligned(), Argument, "`{name}` is not aligned for its type");
    ensure!((count as u128) * (stride as u128) < 1 << 40, Limit, "`{name}` cannot hold {count} items");
    Ok(())
}

pub(super) unsafe fn slice<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    check(name, pointer, count, size_of::<T>())?;
    Ok(if count == 0 { &[] } else { std::slice::from_raw_parts(pointer, count) })
}

pub(super) unsafe fn slice_mut<'a, T>(name: &str, pointer: *mut T, count: usize) -> Result<&'a mut [T]> {
    check(name, pointer, count, size_of::<T>())?;
    Ok(if count == 0 { &mut [] } else { std::slice::from_raw_parts_mut(pointer, count) })
}

pub(super) unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    ensure!(!pointer.is_null(), Argument, "`{name}` is null");
    let text = std::ffi::CStr::from_ptr(pointer).to_str();
    text.map_err(|cause| error!(Argument, "`{name}` is not UTF-8 at byte {}", cause.valid_up_to()))
}

/// The structs of an array whose items are `stride` bytes apart.
pub(super) unsafe fn structs<'a, T: 'a>(
    name: &str,
    pointer: *const T,
    count: usize,
    stride: usize,
) -> Result<impl ExactSizeIterator<Item = &'a T> + use<'a, T>> {
    check(name, pointer, count, stride)?;
    check_stride::<T>(name, count, stride)?;
    Ok((0..count).map(move |index| &*pointer.byte_add(index * stride)))
}

fn check_stride<T>(name: &str, count: usize, stride: usize) -> Result<()> {
    let sound = count == 0 || ((size_of::<T>()..1 << 16).contains(&stride) && stride.is_multiple_of(align_of::<T>()));
    ensure!(sound, Buffer, "`{name}` has items of {stride} bytes; pass their sizeof, which is {}", size_of::<T>());
    Ok(())
}

/// The choice that an enum from C stands for.
pub(super) fn pick<E, T: Copy>(what: &str, raw: MaybeUninit<E>, choices: &[T]) -> Result<T> {
    let number = number(raw);
    let last = choices.len() - 1;
    choices
        .get(number as usize)
        .copied()
        .ok_or_else(|| error!(Argument, "{what} must be from 0 to {last}, not {number}"))
}

pub(super) fn number<E>(raw: MaybeUninit<E>) -> u32 {
    const { assert!(size_of::<E>() == 4) };
    // SAFETY: C passed four bytes.
    unsafe { std::mem::transmute_copy(&raw) }
}

/// Text that is stored with a closing NUL, as every [`Name`](crate::name::Name) and event name is.
pub(super) fn c_name(name: &str) -> *const c_char {
    name.as_ptr().cast()
}

/// Where one result goes. It is checked before the work is done, and written after.
pub(super) struct Out<T>(*mut T);

impl<T> Out<T> {
    pub unsafe fn new(name: &str, pointer: *mut T, size: usize) -> Result<Self> {
        check(name, pointer, 1, 0).and(check_stride::<T>(name, 1, size)).map(|()| Self(pointer))
    }

    /// One that the caller may leave null.
    pub unsafe fn optional(name: &str, pointer: *mut T) -> Result<Self> {
        check(name, pointer, 0, 0).map(|()| Self(pointer))
    }

    pub fn put(&self, value: T) -> Result<()> {
        if !self.0.is_null() {
            // SAFETY: it was checked when this was made.
            unsafe { self.0.write(value) };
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
pub(super) struct Items<T> {
    pointer: *mut T,
    capacity: usize,
    stride: usize,
}

impl<T> Items<T> {
    pub unsafe fn new(name: &str, pointer: *mut T, capacity: usize, stride: usize) -> Result<Self> {
        check(name, pointer, capacity, stride).and(check_stride::<T>(name, capacity, stride))?;
        Ok(Self { pointer, capacity, stride })
    }

    /// Writes as many of `items` as there is room for.
    pub fn fill(&self, items: impl IntoIterator<Item = T>) -> Result<()> {
        for (index, item) in items.into_iter().take(self.capacity).enumerate() {
            // SAFETY: it was checked when this was made.
            unsafe { self.pointer.byte_add(index * self.stride).write(item) };
        }
        Ok(())
    }

    pub fn put(&self, count: Out<usize>, items: impl ExactSizeIterator<Item = T>) -> Result<()> {
        self.put_counted(count, items.len(), items)
    }

    pub fn put_counted(&self, count: Out<usize>, length: usize, items: impl Iterator<Item = T>) -> Result<()> {
        count.put(length)?;
        if length > self.capacity && !self.pointer.is_null() {
            bail!(Buffer, "there are {length} items, but the buffer has room for {}", self.capacity);
        }
        self.fill(items)
    }
}

/// An option struct. Its first field is its size, so that later releases can add fields at its end.
pub(super) trait Options: Copy {
    fn defaults() -> Self;

    unsafe fn fill(pointer: *mut Self, size: usize) -> Result<()> {
        let out = Out::new("options", pointer, size)?;
        pointer.cast::<u8>().write_bytes(0, size);
        out.put(Self::defaults())?;
        pointer.cast::<usize>().write(size);
        Ok(())
    }

    /// Null stands for the defaults.
    unsafe fn from_c(pointer: *const Self) -> Result<Self> {
        check("options", pointer, 0, 0)?;
        if pointer.is_null() {
            return Ok(Self::defaults());
        }
        let (size, name) = (pointer.cast::<usize>().read(), std::any::type_name::<Self>().rsplit(':').next());
        let sound = (size_of::<Self>()..1 << 16).contains(&size);
        ensure!(sound, Argument, "the struct's size is {size}; start with {}_defaults()", name.unwrap_or_default());
        Ok(pointer.read())
    }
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
        Out::new(stringify!($pointer), $pointer, $crate::ffi::args::pointee($pointer))?
    };
    ($pointer:expr, $size:expr) => {
        Out::new(stringify!($pointer), $pointer, $size)?
    };
}

macro_rules! optional {
    ($pointer:expr) => {
        Out::optional(stringify!($pointer), $pointer)?
    };
}

macro_rules! items {
    ($pointer:expr, $capacity:expr) => {
        items!($pointer, $capacity, $crate::ffi::args::pointee($pointer))
    };
    ($pointer:expr, $capacity:expr, $stride:expr) => {
        Items::new(stringify!($pointer), $pointer, $capacity, $stride)?
    };
}

pub(super) fn pointee<T>(_: *mut T) -> usize {
    size_of::<T>()
}
