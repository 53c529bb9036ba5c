//! Animation state machines, and their instances.

use super::character::throng_character;
use super::prelude::*;
use crate::anim::Character;
use crate::machine::{Instance, LayerStatus, Machine};

/// A graph of animation states and transitions. It never changes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_machine {
    id: u64,
}

handles!(throng_machine => Arc<Machine>);

/// One character's place in a machine.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_machine_instance {
    id: u64,
}

handles!(throng_machine_instance => Instance);

/// The lists of named things in a machine.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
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
#[allow(dead_code)]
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
    pub time: f32,
    /// Whether anything lies under the top entry.
    pub in_transition: bool,
    /// The top entry's fade. It is 1 when there is no transition.
    pub progress: f32,
    pub entries: u32,
    pub weight: f32,
}

/// One entry of a layer's stack, with its normalised time. The weights of a layer's entries sum to 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_machine_entry {
    pub state: u32,
    pub time: f32,
    pub weight: f32,
}

/// An active constraint tag.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_machine_tag {
    pub label: u32,
    pub layer: u32,
    pub weight: f32,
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

fn names(machine: &Machine, list: MaybeUninit<throng_machine_list>, layer: u32) -> Result<(&'static str, Vec<&Name>)> {
    use throng_machine_list::*;
    let layer = machine.layer(layer as usize)?;
    Ok(match pick("the list", list, &[Parameters, Layers, States, Labels])? {
        Parameters => ("parameter", machine.parameters.iter().map(|parameter| &parameter.name).collect()),
        Layers => ("layer", machine.layers.iter().map(|layer| &layer.name).collect()),
        States => ("state", layer.states.iter().map(|state| &state.name).collect()),
        Labels => ("event or tag", machine.labels.iter().collect()),
    })
}

/// Compiles a definition in TOML or JSON. `name` stands for its file in error messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_create(
    character: throng_character,
    name: *const c_char,
    definition: *const c_void,
    size: usize,
    machine: *mut throng_machine,
) -> throng_status {
    call(|| out!(machine).create(Machine::new(&*character.read()?, text!(name), bytes!(definition, size))?))
}

/// Destroys a handle to a machine. Its instances go on working.
#[unsafe(no_mangle)]
pub extern "C" fn throng_machine_destroy(machine: throng_machine) -> throng_status {
    call(|| machine.destroy())
}

/// Creates a character that has the machine's skeleton and no clips, to make plans and look joints up with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_skeleton(
    machine: throng_machine,
    character: *mut throng_character,
) -> throng_status {
    call(|| out!(character).create(Character::sharing(machine.read()?.skeleton())))
}

/// Lists names by index. `layer` is 0 except for states. The names last as long as the machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_names(
    machine: throng_machine,
    list: MaybeUninit<throng_machine_list>,
    layer: u32,
    names: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        items!(names, capacity)
            .put(out!(count), self::names(&**machine.read()?, list, layer)?.1.into_iter().map(Name::as_ptr))
    })
}

/// The index of a name. `layer` is 0 except for states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_find(
    machine: throng_machine,
    list: MaybeUninit<throng_machine_list>,
    layer: u32,
    name: *const c_char,
    index: *mut u32,
) -> throng_status {
    call(|| {
        let machine = machine.read()?;
        let (what, names) = names(&machine, list, layer)?;
        out!(index).put(crate::error::find(what, text!(name), &names)? as u32)
    })
}

/// A parameter's type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_parameter_type(
    machine: throng_machine,
    parameter: u32,
    kind: *mut throng_parameter,
) -> throng_status {
    call(|| {
        use throng_parameter::*;
        let found = item("parameter", &machine.read()?.parameters, parameter as usize)?.parameter_type;
        out!(kind).put([Float, Int, Bool, Trigger][found as usize])
    })
}

/// Creates an instance in each layer's default state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_instance_create(
    machine: throng_machine,
    instance: *mut throng_machine_instance,
) -> throng_status {
    call(|| out!(instance).create(Instance::new(&*machine.read()?)))
}

/// Destroys an instance.
#[unsafe(no_mangle)]
pub extern "C" fn throng_machine_instance_destroy(instance: throng_machine_instance) -> throng_status {
    call(|| instance.destroy())
}

/// Creates a handle to the machine that an instance runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_of_instance(
    instance: throng_machine_instance,
    machine: *mut throng_machine,
) -> throng_status {
    call(|| out!(machine).create(instance.read()?.machine().clone()))
}

/// Sets a parameter. A bool that is true fires a trigger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_set_parameter(
    instance: throng_machine_instance,
    parameter: u32,
    value: throng_value,
) -> throng_status {
    call(|| instance.write()?.set_parameter(parameter as usize, value.get()?))
}

/// A parameter's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_get_parameter(
    instance: throng_machine_instance,
    parameter: u32,
    value: *mut throng_value,
) -> throng_status {
    call(|| out!(value).put(instance.read()?.parameter(parameter as usize)?.into()))
}

/// Sets a layer's weight, from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_set_layer_weight(
    instance: throng_machine_instance,
    layer: u32,
    weight: f32,
) -> throng_status {
    call(|| instance.write()?.set_layer_weight(layer as usize, weight))
}

/// Goes to a state whatever the graph says, over `crossfade` seconds, from a normalised time. The graph does not
/// interrupt that fade.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_play(
    instance: throng_machine_instance,
    layer: u32,
    state: u32,
    crossfade: f32,
    offset: f32,
) -> throng_status {
    call(|| instance.write()?.play(layer as usize, state as usize, crossfade, offset))
}

/// The same, by the state's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_play_named(
    instance: throng_machine_instance,
    layer: u32,
    state: *const c_char,
    crossfade: f32,
    offset: f32,
) -> throng_status {
    call(|| instance.write()?.play_named(layer as usize, text!(state), crossfade, offset))
}

/// What a layer is playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_status(
    instance: throng_machine_instance,
    layer: u32,
    status: *mut throng_layer_status,
    size: usize,
) -> throng_status {
    call(|| out!(status, size).put(instance.read()?.status(layer as usize)?.into()))
}

/// Lists a layer's entries, bottom first. There are at most 4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_entries(
    instance: throng_machine_instance,
    layer: u32,
    entries: *mut throng_machine_entry,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let instance = instance.read()?;
        let found = instance.entries(layer as usize)?.map(|entry| throng_machine_entry {
            state: entry.state as u32,
            time: entry.time,
            weight: entry.weight,
        });
        items!(entries, capacity, stride).put(out!(count), found)
    })
}

/// Lists the active constraint tags, each once for each layer that has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_tags(
    instance: throng_machine_instance,
    tags: *mut throng_machine_tag,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let instance = instance.read()?;
        let found = instance.tags().map(|tag| throng_machine_tag {
            label: tag.label as u32,
            layer: tag.layer as u32,
            weight: tag.weight,
        });
        items!(tags, capacity, stride).put(out!(count), found)
    })
}

/// Lists the bytes of an instance's whole state, with its parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_capture(
    instance: throng_machine_instance,
    state: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| items!(state, capacity).put(out!(count), instance.read()?.capture().into_iter()))
}

/// Takes on the state that an instance of the same machine captured.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_apply(
    instance: throng_machine_instance,
    state: *const c_void,
    size: usize,
) -> throng_status {
    call(|| instance.write()?.apply(bytes!(state, size)))
}
