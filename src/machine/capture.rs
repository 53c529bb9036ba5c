//! An instance's whole state in a few dozen bytes, for the network or a save.
//!
//! Version 1: the version byte, four bytes that identify the machine's shape, a word for each parameter, then for each
//! layer 28 bytes for each entry. All is little-endian.

use super::graph::{Machine, ParameterType};
use super::instance::Instance;
use super::stack::{Base, DEPTH, Stack, Upper};
use crate::error::{ensure, error};
use crate::{Result, math};
use bytemuck::Zeroable;

const VERSION: u8 = 1;

/// The bytes of a stack with so many entries on its bottom one.
fn used(uppers: u8) -> usize {
    size_of::<Base>() + usize::from(uppers).min(DEPTH - 1) * size_of::<Upper>()
}

impl Machine {
    /// Changes with the names of its parameters, layers or states.
    fn shape(&self) -> [u8; 4] {
        let states =
            self.layers.iter().flat_map(|layer| layer.states.iter().map(|state| &state.name).chain([&layer.name]));
        let names = self.parameters.iter().map(|parameter| &parameter.name).chain(states);
        (names.fold(0, |seed, name| math::hash(seed, name.as_str().as_bytes())) as u32).to_le_bytes()
    }

    /// Checks state that came from outside.
    pub(crate) fn validate(&self, stacks: impl Iterator<Item = Stack>, parameters: &[u32]) -> Result<()> {
        for (parameter, &word) in self.parameters.iter().zip(parameters) {
            let sound = parameter.parameter_type != ParameterType::Float || f32::from_bits(word).is_finite();
            ensure!(sound, Format, "parameter {:?} is not finite", parameter.name);
        }
        self.layers.iter().zip(stacks).try_for_each(|(layer, stack)| stack.validate(layer.states.len()))
    }
}

impl Instance {
    /// Its parameters and stacks, as bytes.
    pub fn capture(&self) -> Vec<u8> {
        let mut bytes = vec![VERSION];
        bytes.extend(self.machine.shape());
        bytes.extend(bytemuck::cast_slice::<_, u8>(&self.parameters));
        for stack in &self.stacks {
            bytes.extend(&bytemuck::bytes_of(stack)[..used(stack.base.uppers)]);
        }
        bytes
    }

    /// Takes on the state that an instance of the same machine captured.
    pub fn apply(&mut self, mut bytes: &[u8]) -> Result<()> {
        let truncated = || error!(Format, "the captured state is truncated");
        let header = bytes.split_off(..5).ok_or_else(truncated)?;
        ensure!(
            header[0] == VERSION,
            Format,
            "the captured state has version {}; this library reads version {VERSION}",
            header[0]
        );
        ensure!(
            header[1..] == self.machine.shape(),
            Mismatch,
            "the state was captured from a machine with other states or parameters"
        );
        let mut next = self.clone();
        let parameters = bytemuck::cast_slice_mut::<_, u8>(&mut next.parameters);
        parameters.copy_from_slice(bytes.split_off(..parameters.len()).ok_or_else(truncated)?);
        for stack in &mut next.stacks {
            let size = used(*bytes.first().ok_or_else(truncated)?);
            *stack = Stack::zeroed();
            bytemuck::bytes_of_mut(stack)[..size].copy_from_slice(bytes.split_off(..size).ok_or_else(truncated)?);
        }
        ensure!(bytes.is_empty(), Format, "{} bytes follow the captured state", bytes.len());
        self.machine.validate(next.stacks.iter().copied(), &next.parameters)?;
        *self = next;
        Ok(())
    }
}
