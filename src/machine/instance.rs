//! One character's place in a machine.

use super::graph::Machine;
use super::stack::Stack;
use crate::error::item;
use crate::value::Raw;
use crate::{Result, Value, float_env, math};
use smallvec::SmallVec;
use std::ffi::CStr;
use std::sync::Arc;

/// What a layer is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerStatus<'a> {
    /// The current state: that of the top entry.
    pub state: usize,
    /// The current state's name.
    pub name: &'a str,
    /// The current state's normalised time.
    pub time: f32,
    /// Whether anything lies under the top entry.
    pub in_transition: bool,
    /// The top entry's fade. It is 1 when there is no transition.
    pub progress: f32,
    /// The entries on the stack, from 1 to 4.
    pub entries: usize,
    /// The layer's weight.
    pub weight: f32,
    pub(crate) c_name: &'a CStr,
}

/// One entry of a layer's stack.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntryStatus {
    /// The state that it plays.
    pub state: usize,
    /// Its normalised time.
    pub time: f32,
    /// Its share of the layer. The shares sum to 1.
    pub weight: f32,
}

/// An active constraint tag.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tag {
    /// Its name, as an index into [`Machine::labels`].
    pub label: usize,
    /// The layer that plays it.
    pub layer: usize,
    /// The layer's weight times that of the motions that have the tag now.
    pub weight: f32,
}

impl Machine {
    /// `stack` is called only for a layer that exists.
    pub(crate) fn status(&self, layer: usize, stack: impl FnOnce() -> Stack) -> Result<LayerStatus<'_>> {
        let (states, stack) = (&self.layer(layer)?.states, stack());
        let (top, uppers) = (stack.top(), stack.uppers());
        Ok(LayerStatus {
            state: top.state.into(),
            name: states[usize::from(top.state)].name.as_str(),
            time: top.time,
            in_transition: !uppers.is_empty(),
            progress: uppers.last().map_or(1.0, |upper| upper.fade.amount),
            entries: uppers.len() + 1,
            weight: stack.base.weight,
            c_name: states[usize::from(top.state)].name.as_c_str(),
        })
    }

    pub(crate) fn check_play(&self, layer: usize, state: usize, crossfade: f32, offset: f32) -> Result<()> {
        item("state", &self.layer(layer)?.states, state)?;
        math::check_range("the crossfade", crossfade, 0.0, 1e6)?;
        math::check_finite("the start offset", &[offset])
    }

    /// The word to store for a parameter.
    pub(crate) fn parameter_word(&self, parameter: usize, value: Value) -> Result<u32> {
        let parameter = item("parameter", &self.parameters, parameter)?;
        Ok(parameter
            .parameter_type
            .word(value.checked(parameter.name.as_str(), parameter.parameter_type.value_type())?))
    }
}

/// One character's parameters, and a stack for each layer.
#[derive(Clone, Debug)]
pub struct Instance {
    pub(super) machine: Arc<Machine>,
    pub(super) stacks: SmallVec<[Stack; 1]>,
    pub(super) parameters: SmallVec<[u32; 4]>,
}

impl Instance {
    /// An instance in each layer's default state.
    pub fn new(machine: &Arc<Machine>) -> Self {
        let mut parameters = SmallVec::from_elem(0, machine.parameters.len());
        machine.default_parameters(&mut parameters);
        let stacks =
            float_env::standard(|| (0..machine.layers.len()).map(|layer| machine.start(layer, &parameters)).collect());
        Self { machine: machine.clone(), stacks, parameters }
    }

    /// The machine that it runs.
    pub fn machine(&self) -> &Arc<Machine> {
        &self.machine
    }

    /// Sets a parameter. `Value::Bool(true)` fires a trigger.
    pub fn set_parameter(&mut self, parameter: usize, value: Value) -> Result<()> {
        self.parameters[parameter] = self.machine.parameter_word(parameter, value)?;
        Ok(())
    }

    /// A parameter's value.
    pub fn parameter(&self, parameter: usize) -> Result<Value> {
        let value_type = item("parameter", &self.machine.parameters, parameter)?.parameter_type.value_type();
        let unseen = if value_type == crate::ValueType::Bool { (1 << self.stacks.len()) - 1 } else { u32::MAX };
        Ok(Raw::from_word(self.parameters[parameter] & unseen).typed(value_type))
    }

    /// Sets a layer's weight, from 0 to 1.
    pub fn set_layer_weight(&mut self, layer: usize, weight: f32) -> Result<()> {
        self.machine.layer(layer)?;
        math::check_range("a layer's weight", weight, 0.0, 1.0)?;
        self.stacks[layer].base.weight = weight;
        Ok(())
    }

    /// Goes to a state whatever the graph says, over `crossfade` seconds, starting at the normalised time `offset`.
    pub fn play(&mut self, layer: usize, state: usize, crossfade: f32, offset: f32) -> Result<()> {
        self.machine.check_play(layer, state, crossfade, offset)?;
        float_env::standard(|| {
            self.machine.play(layer, &mut self.stacks[layer], &self.parameters, state, crossfade, offset)
        });
        Ok(())
    }

    /// [`Instance::play`], by the state's name.
    pub fn play_named(&mut self, layer: usize, state: &str, crossfade: f32, offset: f32) -> Result<()> {
        self.play(layer, self.machine.find_state(layer, state)?, crossfade, offset)
    }

    /// What a layer is playing.
    pub fn status(&self, layer: usize) -> Result<LayerStatus<'_>> {
        self.machine.status(layer, || self.stacks[layer])
    }

    /// A layer's entries, bottom first.
    pub fn entries(&self, layer: usize) -> Result<impl ExactSizeIterator<Item = EntryStatus>> {
        let stack = item("layer", &self.stacks, layer)?;
        let entries = stack.entries().zip(stack.weights());
        Ok(entries.map(|((entry, _), weight)| EntryStatus { state: entry.state.into(), time: entry.time, weight }))
    }

    /// The active constraint tags, each once for each layer that has it.
    pub fn tags(&self) -> impl ExactSizeIterator<Item = Tag> + use<> {
        let mut tags = SmallVec::<[Tag; 16]>::new();
        self.machine.tags(&self.stacks, |tag| {
            match tags.iter_mut().find(|known| (known.label, known.layer) == (tag.label, tag.layer)) {
                Some(known) => known.weight += tag.weight,
                None => tags.push(tag),
            }
        });
        tags.into_iter()
    }
}
