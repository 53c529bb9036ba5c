//! An instance's whole state in a few dozen bytes, for the network or a save. [`stored`] has the layout.

use super::graph::{Machine, ParameterType};
use super::instance::Instance;
use super::stack::{Base, DEPTH, Entry, Fade, Stack, Upper};
use crate::error::{ensure, error};
use crate::persistence::v1::capture as stored;
use crate::{Result, math};
use bytemuck::Pod;
use smallvec::SmallVec;

const VERSION: u8 = 1;

fn store_entry(entry: Entry) -> stored::Entry {
    let Entry { snapshot_taken, flags, state, values, time } = entry;
    stored::Entry { snapshot_taken, flags, state, values, time }
}

fn load_entry(entry: stored::Entry) -> Entry {
    let stored::Entry { snapshot_taken, flags, state, values, time } = entry;
    Entry { snapshot_taken, flags, state, values, time }
}

fn store_stack(stack: &Stack, bytes: &mut Vec<u8>) {
    let Base { uppers, interrupt, source, weight, bottom } = stack.base;
    bytes.extend(bytemuck::bytes_of(&stored::Layer { uppers, interrupt, source, weight, bottom: store_entry(bottom) }));
    for &Upper { entry, fade } in stack.uppers() {
        let upper = stored::Upper { entry: store_entry(entry), fade_amount: fade.amount, fade_rate: fade.rate };
        bytes.extend(bytemuck::bytes_of(&upper));
    }
}

fn load_stack(bytes: &mut &[u8]) -> Result<Stack> {
    let stored::Layer { uppers, interrupt, source, weight, bottom } = take(bytes)?;
    ensure!(usize::from(uppers) < DEPTH, Format, "an animation stack holds values that its machine cannot have");
    let mut list = SmallVec::<[Upper; DEPTH]>::new();
    for _ in 0..uppers {
        let stored::Upper { entry, fade_amount, fade_rate } = take(bytes)?;
        list.push(Upper { entry: load_entry(entry), fade: Fade { amount: fade_amount, rate: fade_rate } });
    }
    Ok(Stack::new(Base { uppers, interrupt, source, weight, bottom: load_entry(bottom) }, &list))
}

fn take<T: Pod>(bytes: &mut &[u8]) -> Result<T> {
    let front = bytes.split_off(..size_of::<T>()).ok_or_else(|| error!(Format, "the captured state is truncated"))?;
    Ok(bytemuck::pod_read_unaligned(front))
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
            store_stack(stack, &mut bytes);
        }
        bytes
    }

    /// Takes on the state that an instance of the same machine captured.
    pub fn apply(&mut self, mut bytes: &[u8]) -> Result<()> {
        let header: [u8; 5] = take(&mut bytes)?;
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
        for parameter in &mut next.parameters {
            *parameter = take(&mut bytes)?;
        }
        for stack in &mut next.stacks {
            *stack = load_stack(&mut bytes)?;
        }
        ensure!(bytes.is_empty(), Format, "{} bytes follow the captured state", bytes.len());
        self.machine.validate(next.stacks.iter().copied(), &next.parameters)?;
        *self = next;
        Ok(())
    }
}
