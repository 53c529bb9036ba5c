//! The plain values that every family uses.

use super::*;
use crate::ValueType;

/// Names an agent, or a spawner's entity. 0 is nobody. It is the same on every peer, survives a restore and is never
/// reused. Its low 32 bits are a small number that no other living entity has, to index the host's own arrays with.
pub type throng_entity = u64;

/// Stands for "none" where an index is expected.
pub const THRONG_NONE: u32 = 0xffff_ffff;

/// A point or a direction, in metres.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl From<[f32; 3]> for throng_vec3 {
    fn from(floats: [f32; 3]) -> Self {
        bytemuck::cast(floats)
    }
}

impl From<throng_vec3> for [f32; 3] {
    fn from(vector: throng_vec3) -> Self {
        bytemuck::cast(vector)
    }
}

/// The type of a value.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_type {
    Bool,
    Int,
    Float,
    Vector,
    Entity,
    /// A host's own type, for latent properties only.
    Bytes,
}

/// A value. Only the field that `type` names counts.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_value {
    pub r#type: MaybeUninit<throng_type>,
    pub boolean: bool,
    pub integer: i32,
    pub number: Number,
    pub vector: throng_vec3,
    pub entity: throng_entity,
}

pub(super) fn value_type(raw: MaybeUninit<throng_type>) -> Result<ValueType> {
    pick(
        "a value's type",
        raw,
        &[ValueType::Bool, ValueType::Int, ValueType::Float, ValueType::Vector, ValueType::Entity],
    )
}

pub(super) fn index_if_set(index: u32) -> Option<usize> {
    (index != THRONG_NONE).then_some(index as usize)
}

impl FromC<throng_value> for Value {
    unsafe fn from_c(given: throng_value) -> Result<Self> {
        let value = match value_type(given.r#type)? {
            ValueType::Bool => Value::Bool(given.boolean),
            ValueType::Int => Value::Int(given.integer),
            ValueType::Float => Value::Float(given.number),
            ValueType::Vector => Value::Vector(given.vector.into()),
            ValueType::Entity => Value::Entity(EntityId::from_bits(given.entity)),
        };
        let finite = value.raw().finite(value.value_type()) == value.raw();
        ensure!(finite, Argument, "a value must be finite, not {value:?}");
        Ok(value)
    }
}

impl From<Value> for throng_value {
    fn from(value: Value) -> Self {
        let of = |kind| Self {
            r#type: MaybeUninit::new(kind),
            boolean: false,
            integer: 0,
            number: 0.0,
            vector: throng_vec3::default(),
            entity: 0,
        };
        match value {
            Value::Bool(boolean) => Self { boolean, ..of(throng_type::Bool) },
            Value::Int(integer) => Self { integer, ..of(throng_type::Int) },
            Value::Float(number) => Self { number, ..of(throng_type::Float) },
            Value::Vector(vector) => Self { vector: vector.into(), ..of(throng_type::Vector) },
            Value::Entity(entity) => Self { entity: entity.to_bits(), ..of(throng_type::Entity) },
        }
    }
}
