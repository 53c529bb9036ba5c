//! Latent properties, fed by expressions.

use crate::common::Value;
use ffi::{Handle, Input, Property};
use throng::Result;
use throng::latent::{LatentInstance, LatentLayout, PropertyDef};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// With a `slot` of -1 it is the constant `value`. Otherwise that gives only its type.
    struct Property {
        value: Value,
        slot: i32,
        can_freeze: bool,
    }

    struct Input {
        name: String,
        kind: Type,
    }

    /// `index` is the slot or -1, and `offset` is 0 for an inline property.
    struct Handle {
        index: i32,
        offset: usize,
        can_freeze: bool,
    }

    extern "C++" {
        include!("throng-cxx/src/common.rs.h");
        type Type = crate::common::Type;
        type Value = crate::common::Value;
    }

    extern "Rust" {
        type Expressions;
        /// Compiles `sources` into slots 0, 1 and so on.
        #[Self = "Expressions"]
        fn create(inputs: &[Input], sources: &[&str]) -> Result<Box<Expressions>>;
    }

    extern "Rust" {
        type Latent;
        #[Self = "Latent"]
        fn create(properties: &[Property]) -> Result<Box<Latent>>;
        /// An instance of the same layout that has had no snapshot.
        fn sibling(&self) -> Box<Latent>;
        fn handle(&self, property: usize) -> Result<Handle>;
        fn snapshot(&mut self, frozen: bool, expressions: &Expressions, inputs: &[Value]) -> Result<()>;
        fn read(&self, property: usize) -> Result<Value>;
    }
}

struct Expressions(throng::expr::Expressions);

impl Expressions {
    fn create(inputs: &[Input], sources: &[&str]) -> Result<Box<Self>> {
        let inputs =
            inputs.iter().map(|input| Ok((input.name.as_str(), input.kind.get()?))).collect::<Result<Vec<_>>>()?;
        Ok(Self(throng::expr::Expressions::new(&inputs, sources)?).into())
    }
}

struct Latent(LatentInstance);

impl Latent {
    fn create(properties: &[Property]) -> Result<Box<Self>> {
        let def = |own: &Property| {
            Ok(match u32::try_from(own.slot) {
                Ok(slot) if own.can_freeze => PropertyDef::latent(own.value.kind.get()?, slot).freezable(),
                Ok(slot) => PropertyDef::latent(own.value.kind.get()?, slot),
                Err(_) => PropertyDef::inline(own.value.get()?),
            })
        };
        Ok(Self(LatentInstance::new(&LatentLayout::new(&properties.iter().map(def).collect::<Result<Vec<_>>>()?)?))
            .into())
    }

    fn sibling(&self) -> Box<Self> {
        Self(LatentInstance::new(self.0.layout())).into()
    }

    fn handle(&self, property: usize) -> Result<Handle> {
        let handle = self.0.layout().handle(property)?;
        Ok(Handle {
            index: handle.slot().map_or(-1, |slot| slot as i32),
            offset: handle.offset().unwrap_or(0),
            can_freeze: handle.can_freeze(),
        })
    }

    fn snapshot(&mut self, frozen: bool, expressions: &Expressions, inputs: &[Value]) -> Result<()> {
        expressions.0.snapshot(
            &mut self.0,
            frozen,
            &inputs.iter().map(|input| input.get()).collect::<Result<Vec<_>>>()?,
        )
    }

    fn read(&self, property: usize) -> Result<Value> {
        self.0.value(property).map(Value::from)
    }
}
