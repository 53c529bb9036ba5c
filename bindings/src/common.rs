//! The values that several bridges share.

pub use ffi::{RequestKind, Shape, Type, Value, Vec3};
use throng::{EntityId, Error, ErrorKind, Result, ValueType, nav};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    #[derive(Clone, Copy, Default)]
    struct Vec3 {
        x: f32,
        y: f32,
        z: f32,
    }

    /// A circle if it has a radius, and otherwise a box turned by `yaw`.
    #[derive(Clone, Copy, Default)]
    struct Shape {
        x: f32,
        z: f32,
        radius: f32,
        size_x: f32,
        size_z: f32,
        yaw: f32,
    }

    enum Type {
        Bool,
        Int,
        Float,
        Vector,
        Entity,
    }

    /// Only the field that `kind` names counts.
    #[derive(Clone, Copy)]
    struct Value {
        kind: Type,
        boolean: bool,
        integer: i32,
        number: f32,
        vector: Vec3,
        entity: u64,
    }

    enum RequestKind {
        SpawnAll,
        SpawnIndices,
        Despawn,
        DespawnAll,
        Reload,
        List,
        Claim,
        Barrier,
        Teardown,
    }

    impl Vec<Vec3> {}
}

/// The choice that an enum from C++ stands for. It may hold any number.
pub fn pick<T: Clone>(what: &str, number: u8, choices: &[T]) -> Result<T> {
    choices
        .get(usize::from(number))
        .cloned()
        .ok_or_else(|| Error::new(ErrorKind::Argument, format!("{what} {number} is out of range")))
}

pub fn ids(agents: &[u64]) -> &[EntityId] {
    bytemuck::cast_slice(agents)
}

pub fn triples(points: &[Vec3]) -> Vec<[f32; 3]> {
    points.iter().map(|&point| point.into()).collect()
}

impl From<Vec3> for [f32; 3] {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}

impl From<[f32; 3]> for Vec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl Shape {
    pub fn get(self) -> nav::Shape {
        let centre = [self.x, self.z];
        if self.radius == 0.0 {
            nav::Shape::Box { centre, size: [self.size_x, self.size_z], yaw: self.yaw }
        } else {
            nav::Shape::Circle { centre, radius: self.radius }
        }
    }
}

impl From<nav::Shape> for Shape {
    fn from(shape: nav::Shape) -> Self {
        match shape {
            nav::Shape::Box { centre: [x, z], size: [size_x, size_z], yaw } => {
                Self { x, z, radius: 0.0, size_x, size_z, yaw }
            }
            nav::Shape::Circle { centre: [x, z], radius } => Self { x, z, radius, ..Self::default() },
            _ => Self::default(),
        }
    }
}

impl Type {
    pub fn get(self) -> Result<ValueType> {
        pick(
            "type",
            self.repr,
            &[ValueType::Bool, ValueType::Int, ValueType::Float, ValueType::Vector, ValueType::Entity],
        )
    }
}

impl Value {
    pub fn get(self) -> Result<throng::Value> {
        use throng::Value::*;
        pick(
            "type",
            self.kind.repr,
            &[
                Bool(self.boolean),
                Int(self.integer),
                Float(self.number),
                Vector(self.vector.into()),
                Entity(EntityId::from_bits(self.entity)),
            ],
        )
    }
}

impl From<throng::Value> for Value {
    fn from(value: throng::Value) -> Self {
        let of = |kind| Self { kind, boolean: false, integer: 0, number: 0.0, vector: Vec3::default(), entity: 0 };
        match value {
            throng::Value::Bool(boolean) => Self { boolean, ..of(Type::Bool) },
            throng::Value::Int(integer) => Self { integer, ..of(Type::Int) },
            throng::Value::Float(number) => Self { number, ..of(Type::Float) },
            throng::Value::Vector(vector) => Self { vector: vector.into(), ..of(Type::Vector) },
            throng::Value::Entity(entity) => Self { entity: entity.to_bits(), ..of(Type::Entity) },
            _ => of(Type::Entity),
        }
    }
}
