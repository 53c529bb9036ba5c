//! Animation state machines, and their instances.

use super::*;
use crate::anim::Character;
use crate::machine::{EntryStatus, Instance, LayerStatus, Machine};

/// The lists of named things in a machine.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_machine_list {
    Parameters,
    /// The first is "base".
    Layers,
    /// Of one layer.
    States,
    /// The names of events and constraint tags.
    Labels,
}

/// The type of a machine's parameter. A trigger is set with a bool.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_parameter {
    Float,
    Int,
    Bool,
    Trigger,
}

/// What a layer is playing.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_layer_status {
    /// The current state, which is the top entry's, and its normalised time. The name lasts as long as the machine.
    pub state: u32,
    pub name: *const c_char,
    pub time: Number,
    /// Whether anything lies under the top entry.
    pub in_transition: bool,
    /// The top entry's fade. It is 1 when there is no transition.
    pub progress: Number,
    pub entries: u32,
    pub weight: Number,
}

/// One entry of a layer's stack, with its normalised time. The weights of a layer's entries sum to 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_machine_entry {
    pub state: u32,
    pub time: Number,
    pub weight: Number,
}

/// An active constraint tag.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_machine_tag {
    pub label: u32,
    pub layer: u32,
    pub weight: Number,
}

impl From<LayerStatus<'_>> for throng_layer_status {
    fn from(status: LayerStatus) -> Self {
        let LayerStatus { state, c_name, time, in_transition, progress, entries, weight, .. } = status;
        Self {
            state: state as u32,
            name: c_name.as_ptr(),
            time,
            in_transition,
            progress,
            entries: entries as u32,
            weight,
        }
    }
}

impl From<EntryStatus> for throng_machine_entry {
    fn from(entry: EntryStatus) -> Self {
        Self { state: entry.state as u32, time: entry.time, weight: entry.weight }
    }
}

fn names(machine: &Machine, list: throng_machine_list, layer: u32) -> Result<(&'static str, Vec<&Name>)> {
    use throng_machine_list::*;
    let layer = machine.layer(layer as usize)?;
    Ok(match list {
        Parameters => ("parameter", machine.parameters.iter().map(|parameter| &parameter.name).collect()),
        Layers => ("layer", machine.layers.iter().map(|layer| &layer.name).collect()),
        States => ("state", layer.states.iter().map(|state| &state.name).collect()),
        Labels => ("event or tag", machine.labels.iter().collect()),
    })
}

/// Compiles a definition in TOML or JSON. `name` stands for its file in error messages.
pub fn machine_create(character: &Character, name: &str, definition: &[Data]) -> Result<Arc<Machine>> {
    Machine::new(character, name, definition)
}

/// Creates a character that has the machine's skeleton and no clips, to make plans and look joints up with.
pub fn machine_skeleton(machine: &Arc<Machine>) -> Result<Character> {
    Ok(Character::sharing(machine.skeleton()))
}

/// Lists names by index. `layer` is 0 except for states. The names last as long as the machine.
pub fn machine_names(
    machine: &Arc<Machine>,
    list: throng_machine_list,
    layer: u32,
) -> Result<impl List<*const c_char>> {
    Ok(names(machine, list, layer)?.1.into_iter().map(Name::as_ptr))
}

/// The index of a name. `layer` is 0 except for states.
/// Output: index.
pub fn machine_find(machine: &Arc<Machine>, list: throng_machine_list, layer: u32, name: &str) -> Result<u32> {
    let (what, names) = names(machine, list, layer)?;
    Ok(crate::error::find(what, name, &names)? as u32)
}

/// A parameter's type.
/// Output: kind.
pub fn machine_parameter_type(machine: &Arc<Machine>, parameter: u32) -> Result<throng_parameter> {
    use throng_parameter::*;
    let found = item("parameter", &machine.parameters, parameter as usize)?.parameter_type;
    Ok([Float, Int, Bool, Trigger][found as usize])
}

/// Creates an instance in each layer's default state.
pub fn machine_instance_create(machine: &Arc<Machine>) -> Result<Instance> {
    Ok(Instance::new(machine))
}

/// Creates a handle to the machine that an instance runs.
pub fn machine_of_instance(instance: &Instance) -> Result<Arc<Machine>> {
    Ok(instance.machine().clone())
}

/// Sets a parameter. A bool that is true fires a trigger.
pub fn machine_set_parameter(instance: &mut Instance, parameter: u32, value: Value) -> Result<()> {
    instance.set_parameter(parameter as usize, value)
}

/// A parameter's value.
pub fn machine_get_parameter(instance: &Instance, parameter: u32) -> Result<Value> {
    instance.parameter(parameter as usize)
}

/// Sets a layer's weight, from 0 to 1.
pub fn machine_set_layer_weight(instance: &mut Instance, layer: u32, weight: Number) -> Result<()> {
    instance.set_layer_weight(layer as usize, weight)
}

/// Goes to a state whatever the graph says, over `crossfade` seconds, from a normalised time. The graph does not
/// interrupt that fade.
pub fn machine_play(instance: &mut Instance, layer: u32, state: u32, crossfade: Seconds, offset: Number) -> Result<()> {
    instance.play(layer as usize, state as usize, crossfade, offset)
}

/// The same, by the state's name.
pub fn machine_play_named(
    instance: &mut Instance,
    layer: u32,
    state: &str,
    crossfade: Seconds,
    offset: Number,
) -> Result<()> {
    instance.play_named(layer as usize, state, crossfade, offset)
}

/// What a layer is playing.
pub fn machine_status(instance: &Instance, layer: u32) -> Result<throng_layer_status> {
    Ok(instance.status(layer as usize)?.into())
}

/// Lists a layer's entries, bottom first. There are at most 4.
pub fn machine_entries(instance: &Instance, layer: u32) -> Result<impl List<throng_machine_entry>> {
    Ok(instance.entries(layer as usize)?.map(throng_machine_entry::from))
}

/// Lists the active constraint tags, each once for each layer that has it.
pub fn machine_tags(instance: &Instance) -> Result<impl List<throng_machine_tag>> {
    let found = instance.tags().map(|tag| throng_machine_tag {
        label: tag.label as u32,
        layer: tag.layer as u32,
        weight: tag.weight,
    });
    Ok(found)
}

/// Lists the bytes of an instance's whole state, with its parameters.
/// Output: state.
pub fn machine_capture(instance: &Instance) -> Result<impl List<u8>> {
    Ok(instance.capture())
}

/// Takes on the state that an instance of the same machine captured.
pub fn machine_apply(instance: &mut Instance, state: &[Data]) -> Result<()> {
    instance.apply(state)
}
