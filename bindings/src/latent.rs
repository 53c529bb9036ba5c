//! Latent properties, fed by expressions.

use crate::common::Value;
use crate::guard::{Guarded, guard};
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
        fn sibling(&self) -> Result<Box<Latent>>;
        fn handle(&self, property: usize) -> Result<Handle>;
        fn snapshot(&mut self, frozen: bool, expressions: &Expressions, inputs: &[Value]) -> Result<()>;
        fn read(&self, property: usize) -> Result<Value>;
    }
}

struct Expressions(Guarded<throng::expr::Expressions>);

impl Expressions {
    fn create(inputs: &[Input], sources: &[&str]) -> Result<Box<Self>> {
        guard(|| {
            let inputs =
                inputs.iter().map(|input| Ok((input.name.as_str(), input.kind.get()?))).collect::<Result<Vec<_>>>()?;
            Ok(Box::new(Self(Guarded::new(throng::expr::Expressions::new(&inputs, sources)?))))
        })
    }
}

impl Property {
    fn get(&self) -> Result<PropertyDef> {
        Ok(match u32::try_from(self.slot) {
            Ok(slot) if self.can_freeze => PropertyDef::latent(self.value.kind.get()?, slot).freezable(),
            Ok(slot) => PropertyDef::latent(self.value.kind.get()?, slot),
            Err(_) => PropertyDef::inline(self.value.get()?),
        })
    }
}

struct Latent(Guarded<LatentInstance>);

impl Latent {
    fn boxed(instance: LatentInstance) -> Box<Self> {
        Box::new(Self(Guarded::new(instance)))
    }

    fn create(properties: &[Property]) -> Result<Box<Self>> {
        guard(|| {
            let defs = properties.iter().map(Property::get).collect::<Result<Vec<_>>>()?;
            Ok(Self::boxed(LatentInstance::new(&LatentLayout::new(&defs)?)))
        })
    }

    fn sibling(&self) -> Result<Box<Self>> {
        self.0.read(|instance| Ok(Self::boxed(LatentInstance::new(instance.layout()))))
    }

    fn handle(&self, property: usize) -> Result<Handle> {
        self.0.read(|instance| {
            let handle = instance.layout().handle(property)?;
            Ok(Handle {
                index: handle.slot().map_or(-1, |slot| slot as i32),
                offset: handle.offset().unwrap_or(0),
                can_freeze: handle.can_freeze(),
            })
        })
    }

    fn snapshot(&mut self, frozen: bool, expressions: &Expressions, inputs: &[Value]) -> Result<()> {
        self.0.write(|instance| {
            let inputs = inputs.iter().map(|input| input.get()).collect::<Result<Vec<_>>>()?;
            expressions.0.get()?.snapshot(instance, frozen, &inputs)
        })
    }

    fn read(&self, property: usize) -> Result<Value> {
        self.0.read(|instance| instance.value(property).map(Value::from))
    }
}
