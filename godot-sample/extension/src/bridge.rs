//! Between Godot's types and the C API's. A failed call becomes an error in the Output panel, and an empty result.

use crate::sys::*;
use godot::prelude::*;
use std::ffi::{CStr, CString, c_char};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Calls the C API, and gives `Some(())` if that worked. `$who` starts the error message.
macro_rules! call {
    ($who:expr, $call:expr) => {
        $crate::bridge::report(&$who, $crate::bridge::succeeded(unsafe { $call }))
    };
}

/// Calls a function whose last parameter is its result. With `sized`, the result's size follows.
macro_rules! ask {
    ($function:ident($($argument:expr),*)) => {{
        let mut result = Default::default();
        $crate::bridge::succeeded(unsafe { $function($($argument,)* &mut result) }).map(|()| result)
    }};
    (sized $function:ident($($argument:expr),*)) => {{
        let mut result = Default::default();
        let size = size_of_val(&result);
        $crate::bridge::succeeded(unsafe { $function($($argument,)* &mut result, size) }).map(|()| result)
    }};
}

/// The same, but it logs an error.
macro_rules! get {
    ($who:expr, $($call:tt)*) => {
        $crate::bridge::report(&$who, ask!($($call)*))
    };
}

/// Calls a function that lists, and gives a `Vec`. With a type, it lists structs of that type.
macro_rules! list {
    ($who:expr, $function:ident($($argument:expr),*) $(, $type:ty)?) => {{
        static ROOM: Room = Room::new();
        let found = ROOM.list(|items, room, count| unsafe {
            $function($($argument,)* items, room, $(size_of::<$type>(),)? count)
        });
        $crate::bridge::report(&$who, found).unwrap_or_default()
    }};
}

macro_rules! fields {
    ($($key:ident: $value:expr),* $(,)?) => {{
        let mut fields = VarDictionary::new();
        $(fields.set(stringify!($key), &$value.to_variant());)*
        fields
    }};
}

pub type Outcome<T> = Result<T, String>;

pub fn succeeded(status: throng_status) -> Outcome<()> {
    if status == THRONG_OK { Ok(()) } else { Err(text(unsafe { throng_last_error() }).to_string()) }
}

/// Logs an error. `who` starts its message.
pub fn report<T>(who: &dyn std::fmt::Display, outcome: Outcome<T>) -> Option<T> {
    outcome.map_err(|error| godot_error!("{who}: {error}")).ok()
}

/// The length that a list last had. With a little more room than that, one call is usually enough.
pub struct Room(AtomicUsize);

impl Room {
    pub const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    pub fn list<T: Default + Clone>(
        &self,
        mut list: impl FnMut(*mut T, usize, *mut usize) -> throng_status,
    ) -> Outcome<Vec<T>> {
        let last = self.0.load(Ordering::Relaxed);
        let mut items = vec![T::default(); last + last / 4 + 4];
        let mut count = 0;
        let mut status = list(items.as_mut_ptr(), items.len(), &mut count);
        if status == THRONG_ERROR_BUFFER {
            items.resize(count, T::default());
            status = list(items.as_mut_ptr(), items.len(), &mut count);
        }
        self.0.store(count, Ordering::Relaxed);
        items.truncate(count);
        succeeded(status).map(|()| items)
    }
}

/// A handle, with the function that destroys it.
pub struct Owned<T: Copy>(pub T, pub unsafe extern "C" fn(T) -> throng_status);

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { self.1(self.0) };
    }
}

/// The handle, or a null one, which the C API reports.
pub fn raw<T: Copy + Default>(owned: &Option<Owned<T>>) -> T {
    owned.as_ref().map_or(T::default(), |owned| owned.0)
}

/// Empty for null.
pub fn text(pointer: *const c_char) -> GString {
    if pointer.is_null() {
        return GString::new();
    }
    GString::from(&*unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

pub fn c_text(text: &GString) -> CString {
    CString::new(text.to_string()).unwrap_or_default()
}

pub fn defaults<T: Default>(fill: unsafe extern "C" fn(*mut T, usize) -> throng_status) -> T {
    let mut options = T::default();
    unsafe { fill(&mut options, size_of::<T>()) };
    options
}

/// A copy of `count` items, or none if the pointer is null.
pub fn copied<T: Copy>(pointer: *const T, count: usize) -> Vec<T> {
    if pointer.is_null() { Vec::new() } else { unsafe { std::slice::from_raw_parts(pointer, count) }.into() }
}

pub fn take_bytes(bytes: Option<throng_bytes>) -> PackedByteArray {
    let bytes = bytes.map(|bytes| Owned(bytes, throng_bytes_destroy));
    let mut data = std::ptr::null();
    let mut size = 0;
    unsafe { throng_bytes_data(raw(&bytes), &mut data, &mut size) };
    copied(data, size).into()
}

pub fn take_text(bytes: Option<throng_bytes>) -> GString {
    GString::from(&*String::from_utf8_lossy(take_bytes(bytes).as_slice()))
}

/// From a `throng_transform`'s ten floats.
pub fn local_transform(local: &[f32]) -> Transform3D {
    let turn = Basis::from_quaternion(Quaternion::new(local[3], local[4], local[5], local[6]));
    let scale = Basis::from_scale(Vector3::new(local[7], local[8], local[9]));
    Transform3D::new(turn * scale, Vector3::new(local[0], local[1], local[2]))
}

pub fn to_c(Vector3 { x, y, z }: Vector3) -> throng_vec3 {
    throng_vec3 { x, y, z }
}

pub fn from_c(throng_vec3 { x, y, z }: throng_vec3) -> Vector3 {
    Vector3 { x, y, z }
}

/// An array's items as the C type of the same layout.
pub fn ids(agents: &PackedInt64Array) -> *const throng_entity {
    agents.as_slice().as_ptr().cast()
}

/// An int that is too large for 32 bits is an entity, as every entity id is. A value of another type is refused later.
pub fn value(from: &Variant) -> throng_value {
    let of = |type_| throng_value { type_, ..Default::default() };
    match from.get_type() {
        VariantType::NIL => of(THRONG_TYPE_ENTITY),
        VariantType::BOOL => throng_value { boolean: from.to(), ..of(THRONG_TYPE_BOOL) },
        VariantType::INT => from
            .try_to()
            .map_or(throng_value { entity: from.to::<i64>() as u64, ..of(THRONG_TYPE_ENTITY) }, |integer| {
                throng_value { integer, ..of(THRONG_TYPE_INT) }
            }),
        VariantType::FLOAT => throng_value { number: from.to(), ..of(THRONG_TYPE_FLOAT) },
        VariantType::VECTOR3 => throng_value { vector: to_c(from.to()), ..of(THRONG_TYPE_VECTOR) },
        _ => of(THRONG_TYPE_BYTES),
    }
}

pub fn variant(value: throng_value) -> Variant {
    match value.type_ {
        THRONG_TYPE_BOOL => value.boolean.to_variant(),
        THRONG_TYPE_INT => value.integer.to_variant(),
        THRONG_TYPE_FLOAT => value.number.to_variant(),
        THRONG_TYPE_VECTOR => from_c(value.vector).to_variant(),
        _ => (value.entity as i64).to_variant(),
    }
}

/// From the upper three rows of a matrix.
pub fn transform(rows: &[f32]) -> Transform3D {
    let row = |at: usize| Vector3::new(rows[at], rows[at + 1], rows[at + 2]);
    Transform3D::new(Basis::from_rows(row(0), row(4), row(8)), Vector3::new(rows[3], rows[7], rows[11]))
}

/// A struct of the C API that scripts read as a dictionary.
pub trait Record: Sized {
    const KEYS: &[&str];
    fn describe(&self) -> VarDictionary;
    /// One field of many, as a packed array.
    fn column(all: &[Self], key: &str) -> Option<Variant>;
}

pub fn describe_all<T: Record>(all: Vec<T>) -> Array<VarDictionary> {
    all.iter().map(T::describe).collect()
}

pub fn columns<T: Record>(all: &[T]) -> VarDictionary {
    let mut columns = VarDictionary::new();
    for &key in T::KEYS {
        columns.set(key, &T::column(all, key).unwrap_or_default());
    }
    columns
}

pub fn with_lengths(mut columns: VarDictionary, lengths: Vec<u32>) -> VarDictionary {
    columns.set("lengths", &pack(lengths).to_variant());
    columns
}

/// What a list of it is in Godot.
pub trait Item: Sized {
    type List: ToGodot;
    fn pack(items: impl Iterator<Item = Self>) -> Self::List;
}

macro_rules! packed {
    ($($item:ty as $stored:ty),+; $($other:ty),+) => {
        $(impl Item for $item {
            type List = PackedArray<$stored>;
            fn pack(items: impl Iterator<Item = Self>) -> Self::List {
                items.map(|item| item as $stored).collect()
            }
        })+
        $(impl Item for $other {
            type List = VarArray;
            fn pack(items: impl Iterator<Item = Self>) -> VarArray {
                items.map(|item| item.to_variant()).collect()
            }
        })+
    };
}

packed!(
    bool as u8, u8 as u8, u16 as i32, i32 as i32, u32 as i32, i64 as i64, f32 as f32, f64 as f64, Vector3 as Vector3,
    GString as GString;
    Variant, VarArray, VarDictionary, PackedByteArray, PackedInt32Array, PackedInt64Array, PackedFloat32Array,
    PackedVector3Array, PackedStringArray
);

pub fn pack<T: Item>(items: impl IntoIterator<Item = T>) -> T::List {
    T::pack(items.into_iter())
}

pub fn packed(agents: Vec<throng_entity>) -> PackedInt64Array {
    pack(agents.into_iter().map(|agent| agent as i64))
}
