//! Between Godot's types and the C API's. A failed call becomes an error in the Output panel, and an empty result.

use crate::sys::*;
use godot::prelude::*;
use std::ffi::{CStr, CString, c_char};

/// Calls the C API, and gives `Some(())` if that worked. `$who` starts the error message.
macro_rules! call {
    ($who:expr, $call:expr) => {
        $crate::bridge::checked(&$who, unsafe { $call })
    };
}

/// Calls a function whose last parameter is its result. With `sized`, the result's size follows.
macro_rules! get {
    ($who:expr, $function:ident($($argument:expr),*)) => {{
        let mut result = Default::default();
        call!($who, $function($($argument,)* &mut result)).map(|()| result)
    }};
    ($who:expr, sized $function:ident($($argument:expr),*)) => {{
        let mut result = Default::default();
        let size = size_of_val(&result);
        call!($who, $function($($argument,)* &mut result, size)).map(|()| result)
    }};
}

/// Calls a function that lists, and gives a `Vec`. With a type, it lists structs of that type.
macro_rules! list {
    ($who:expr, $function:ident($($argument:expr),*) $(, $type:ty)?) => {
        $crate::bridge::listed(&$who, |items, room, count| unsafe {
            $function($($argument,)* items, room, $(size_of::<$type>(),)? count)
        })
    };
}

macro_rules! fields {
    ($($key:ident: $value:expr),* $(,)?) => {{
        let mut fields = VarDictionary::new();
        $(fields.set(stringify!($key), &$value.to_variant());)*
        fields
    }};
}

pub fn last_error() -> GString {
    text(unsafe { throng_last_error() })
}

pub fn succeeded(status: throng_status) -> Result<(), GString> {
    if status == THRONG_OK { Ok(()) } else { Err(last_error()) }
}

pub fn checked(who: &dyn std::fmt::Display, status: throng_status) -> Option<()> {
    if status != THRONG_OK {
        godot_error!("{who}: {}", last_error());
    }
    (status == THRONG_OK).then_some(())
}

pub fn listed<T: Default + Clone>(
    who: &dyn std::fmt::Display,
    list: impl Fn(*mut T, usize, *mut usize) -> throng_status,
) -> Vec<T> {
    let mut count = 0;
    let counted = checked(who, list(std::ptr::null_mut(), 0, &mut count));
    let mut items = vec![T::default(); count];
    counted
        .and_then(|()| checked(who, list(items.as_mut_ptr(), items.len(), &mut count)))
        .map_or(Vec::new(), |()| items)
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

pub fn text(pointer: *const c_char) -> GString {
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

pub fn points(points: &PackedVector3Array) -> *const throng_vec3 {
    points.as_slice().as_ptr().cast()
}

pub fn packed(agents: Vec<throng_entity>) -> PackedInt64Array {
    agents.into_iter().map(|agent| agent as i64).collect()
}

/// An entry of a dictionary, or `otherwise`. An int serves as a float.
pub fn entry<T: FromGodot>(from: &VarDictionary, key: &str, otherwise: T) -> T {
    let Some(value) = from.get(key) else { return otherwise };
    value.try_to_relaxed().unwrap_or_else(|cause| {
        godot_error!("\"{key}\": {cause}");
        otherwise
    })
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

pub fn values(from: &AnyArray) -> Vec<throng_value> {
    from.iter_shared().map(|own| value(&own)).collect()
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

pub fn events(events: Vec<throng_event>) -> Array<VarDictionary> {
    let event = |own: throng_event| {
        fields! {
            kind: own.kind, repeated: own.repeated, id: own.id, request: own.request, name: text(own.name),
            agents: packed(copied(own.agents, own.count)), others: packed(copied(own.others, own.count)),
            details: PackedInt32Array::from(copied(own.details.cast::<i32>(), own.count)),
            values: PackedFloat32Array::from(copied(own.values, own.count)),
            request_kind: own.request_kind, outcome: own.outcome, despawned: own.despawned,
            data: PackedByteArray::from(copied(own.data, own.data_size)),
        }
    };
    events.into_iter().map(event).collect()
}
