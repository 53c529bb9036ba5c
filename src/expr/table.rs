//! Expressions over a host's own named inputs, to feed latent instances without a world.

use super::{Expr, Scope, Symbols};
use crate::error::{ensure, item};
use crate::latent::{LatentInstance, LatentLayout, PropertyType};
use crate::value::Raw;
use crate::{Result, Value, ValueType, float_env};

/// Compiled expressions, numbered by slot.
#[derive(Debug)]
pub struct Expressions {
    symbols: Symbols,
    slots: Vec<Expr>,
}

struct Inputs<'a>(&'a [Value], &'a Symbols);

impl Scope for Inputs<'_> {
    fn input(&self, id: u32) -> Raw {
        match (self.0[id as usize], self.1.inputs[id as usize].value_type) {
            (Value::Int(int), ValueType::Float) => (int as f32).into(),
            (value, _) => value.raw(),
        }
    }
}

impl Expressions {
    /// Compiles `sources` into slots 0, 1 and so on. They may name any of `inputs`.
    pub fn new(inputs: &[(&str, ValueType)], sources: &[&str]) -> Result<Self> {
        let mut symbols = Symbols::default();
        for (index, &(name, value_type)) in inputs.iter().enumerate() {
            ensure!(
                super::is_identifier(name),
                Argument,
                "input {index}, {name:?}, is not a name that an expression can use"
            );
            ensure!(symbols.inputs.iter().all(|input| input.name != name), Argument, "input {name:?} is given twice");
            symbols.add(name, value_type, index as u32);
        }
        let compile = |(slot, text): (usize, &&str)| {
            Expr::compile(text, &symbols, None, 0).map_err(|error| error.at(format_args!("slot {slot}")))
        };
        let slots = float_env::standard(|| sources.iter().enumerate().map(compile).collect::<Result<_>>())?;
        Ok(Self { symbols, slots })
    }

    /// The number of inputs.
    pub fn input_count(&self) -> usize {
        self.symbols.inputs.len()
    }

    /// Checks that `inputs` has one finite value of the right type for each input.
    pub(crate) fn check_inputs(&self, inputs: &[Value]) -> Result<()> {
        ensure!(
            inputs.len() == self.input_count(),
            Argument,
            "expected {} inputs, not {}",
            self.input_count(),
            inputs.len()
        );
        let mut pairs = inputs.iter().zip(&self.symbols.inputs);
        pairs.try_for_each(|(value, input)| value.checked(&input.name, input.value_type).map(drop))
    }

    /// Checks that each slot of `layout` has an expression of its type here.
    pub(crate) fn check_layout(&self, layout: &LatentLayout) -> Result<()> {
        for (slot, wanted) in layout.slots() {
            let found = item("slot", &self.slots, slot as usize)?.value_type();
            let promoted = found == ValueType::Int && wanted == PropertyType::Value(ValueType::Float);
            ensure!(
                promoted || wanted == found.into(),
                Argument,
                "slot {slot} gives {found}, which its property is not"
            );
        }
        Ok(())
    }

    /// The value of one slot.
    pub fn evaluate(&self, slot: usize, inputs: &[Value]) -> Result<Value> {
        self.check_inputs(inputs)?;
        let expr = item("slot", &self.slots, slot)?;
        Ok(float_env::standard(|| expr.eval(&Inputs(inputs, &self.symbols))).typed(expr.value_type()))
    }

    /// Takes a snapshot of `instance`, with these expressions in its slots.
    pub fn snapshot(&self, instance: &mut LatentInstance, frozen: bool, inputs: &[Value]) -> Result<()> {
        self.check_inputs(inputs)?;
        let layout = instance.layout().clone();
        self.check_layout(&layout)?;
        let wants_float = |slot| layout.slots().any(|found| found == (slot, ValueType::Float.into()));
        float_env::standard(|| {
            instance.snapshot(frozen, |slot, out| {
                let expr = &self.slots[slot as usize];
                let value = expr.eval(&Inputs(inputs, &self.symbols));
                let promote = expr.value_type() == ValueType::Int && wants_float(slot);
                if promote { (value.int() as f32).into() } else { value }.store(out);
            });
        });
        Ok(())
    }
}
