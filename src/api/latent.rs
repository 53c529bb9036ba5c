//! Latent property handles: properties that are constants, or are computed on demand and cached in each instance.

use super::*;
use crate::expr::Expressions;
use crate::latent::{HandleState, LatentHandle, LatentInstance, LatentLayout, PropertyDef, PropertyType};
use smallvec::SmallVec;

/// Says which expression computes a property, and where an instance keeps the result. It is a value, and owns nothing.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_latent_handle {
    /// The slot plus one in the low 15 bits, and the can-freeze flag in the top bit. All ones is no slot.
    pub word: u16,
    /// Bytes from the start of the instance's data. 0 is no offset.
    pub offset: u16,
}

/// What a handle's slot and offset make of its property.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_latent_state {
    /// The property is inline.
    Invalid,
    /// A snapshot evaluates the slot and stores the value at the offset.
    LatentAndCached,
    /// It reads the value that an earlier property stored.
    CachedOnly,
}

/// A handle, unpacked. `index` is the slot or -1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_latent_info {
    pub index: i32,
    pub offset: u32,
    pub index_valid: bool,
    pub offset_valid: bool,
    pub can_freeze: bool,
    pub state: throng_latent_state,
}

/// One property of a node.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_latent_property {
    pub r#type: MaybeUninit<throng_type>,
    /// The slot of the expression that computes it, or -1 if it is inline.
    pub slot: i32,
    /// Whether a frozen snapshot keeps its value.
    pub can_freeze: bool,
    /// An inline property's value, which is copied: a bool, int32_t, float, throng_vec3, throng_entity or `size` bytes.
    pub value: *const c_void,
    /// For THRONG_TYPE_BYTES only. The alignment is a power of two.
    pub size: u32,
    pub alignment: u32,
}

/// A name that expressions can read.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_latent_input {
    pub name: *const c_char,
    pub r#type: MaybeUninit<throng_type>,
}

/// Writes the value of `slot` for instance number `instance` of the call to `value`, which is aligned for its type.
pub type throng_latent_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, instance: usize, slot: u32, value: *mut c_void, size: usize)>;

impl From<LatentHandle> for throng_latent_handle {
    fn from(handle: LatentHandle) -> Self {
        Self { word: handle.word(), offset: handle.offset().unwrap_or(0) as u16 }
    }
}

fn slot_if_set(slot: i32) -> Result<Option<u32>> {
    ensure!(slot >= -1, Argument, "a slot must be -1 for none, or from 0 up, not {slot}");
    Ok(slot.try_into().ok())
}

unsafe fn def(property: &throng_latent_property) -> Result<PropertyDef> {
    let property_type = if number(property.r#type) == throng_type::Bytes as u32 {
        PropertyType::Bytes { size: property.size as usize, align: property.alignment as usize }
    } else {
        value_type(property.r#type)?.into()
    };
    Ok(match slot_if_set(property.slot)? {
        None => PropertyDef::inline_bytes(property_type, bytes!(property.value, property_type.size().min(1 << 16))),
        Some(slot) if property.can_freeze => PropertyDef::latent(property_type, slot).freezable(),
        Some(slot) => PropertyDef::latent(property_type, slot),
    })
}

unsafe fn copy_out(bytes: &[u8], value: *mut c_void, size: usize) -> Result<()> {
    let value = value.cast::<u8>();
    let out = items!(value, size);
    ensure!(size >= bytes.len(), Buffer, "the value has {} bytes, but the buffer has {size}", bytes.len());
    out.fill(bytes.iter().copied())
}

/// Packs a handle from a slot up to 32,765 or -1, and an offset or 0. With neither, it is the default handle.
pub fn latent_pack(slot: i32, offset: u32, can_freeze: bool) -> Result<throng_latent_handle> {
    Ok(LatentHandle::new(slot_if_set(slot)?, offset, can_freeze)?.into())
}

/// Unpacks a handle.
pub fn latent_query(handle: throng_latent_handle) -> Result<throng_latent_info> {
    let handle = LatentHandle::from_parts(handle.word, handle.offset);
    let (slot, offset) = (handle.slot(), handle.offset());
    let state = match handle.state() {
        HandleState::Invalid => throng_latent_state::Invalid,
        HandleState::LatentAndCached => throng_latent_state::LatentAndCached,
        HandleState::CachedOnly => throng_latent_state::CachedOnly,
    };
    Ok(throng_latent_info {
        index: slot.map_or(-1, |slot| slot as i32),
        offset: offset.unwrap_or(0) as u32,
        index_valid: slot.is_some(),
        offset_valid: offset.is_some(),
        can_freeze: handle.can_freeze(),
        state,
    })
}

/// Gives each of a node's properties its handle.
pub unsafe fn latent_layout_create(properties: &[throng_latent_property]) -> Result<LatentLayout> {
    let defs = properties
        .iter()
        .copied()
        .enumerate()
        .map(|(index, property)| def(&property).map_err(|error| error.at(format_args!("property {index}"))));
    LatentLayout::new(&defs.collect::<Result<Vec<_>>>()?)
}

/// A property's handle.
pub fn latent_layout_handle(layout: &LatentLayout, property: u32) -> Result<throng_latent_handle> {
    Ok(layout.handle(property as usize)?.into())
}

/// The bytes of data in an instance.
pub fn latent_layout_size(layout: &LatentLayout) -> Result<usize> {
    Ok(layout.size())
}

/// Creates an instance that has had no snapshot.
/// Output: instance.
pub fn latent_create(layout: &LatentLayout) -> Result<LatentInstance> {
    Ok(LatentInstance::new(layout))
}

/// Refreshes each instance's cached values from a callback, which is called at most once for each slot.
/// Exclusive: instances.
pub unsafe fn latent_snapshot(
    instances: &[throng_latent],
    frozen: bool,
    evaluate: throng_latent_fn,
    user: *mut c_void,
) -> Result<()> {
    let evaluate = evaluate.ok_or_else(|| error!(Argument, "`evaluate` is null"))?;
    instances.iter().try_for_each(|instance| instance.write().map(drop))?;
    for (index, instance) in instances.iter().enumerate() {
        instance
            .write()?
            .snapshot(frozen, |slot, value| evaluate(user, index, slot, value.as_mut_ptr().cast(), value.len()));
    }
    Ok(())
}

/// Refreshes each instance's cached values from expressions. `inputs` has all the first instance's, then the next's.
/// Exclusive: instances.
pub unsafe fn latent_snapshot_expressions(
    instances: &[throng_latent],
    frozen: bool,
    expressions: &Expressions,
    inputs: &[throng_value],
) -> Result<()> {
    let (count, input_count) = (instances.len(), inputs.len());
    let each = expressions.input_count();
    ensure!(input_count == count * each, Buffer, "{count} instances need {each} inputs each, not {input_count} in all");
    let values = |index: usize| {
        inputs[index * each..][..each]
            .iter()
            .map(|&given| Value::from_c(given))
            .collect::<Result<SmallVec<[Value; 64]>>>()
    };
    for (index, instance) in instances.iter().enumerate() {
        expressions.check_inputs(&values(index)?).and(expressions.check_layout(instance.write()?.layout()))?;
    }
    instances
        .iter()
        .enumerate()
        .try_for_each(|(index, instance)| expressions.snapshot(&mut *instance.write()?, frozen, &values(index)?))
}

/// Copies a property's value into `size` bytes at `value`, whatever the state of its handle.
pub unsafe fn latent_read(instance: &LatentInstance, property: u32, value: *mut c_void, size: usize) -> Result<()> {
    copy_out(instance.read(property as usize)?, value, size)
}

/// Copies the value that a handle stands for: the cached one, or if the handle is invalid, `size` bytes at `inline_value`.
pub unsafe fn latent_read_handle(
    instance: &LatentInstance,
    handle: throng_latent_handle,
    inline_value: *const c_void,
    value: *mut c_void,
    size: usize,
) -> Result<()> {
    match instance.cached(LatentHandle::from_parts(handle.word, handle.offset))? {
        Some(cached) => copy_out(cached, value, size),
        None => copy_out(&SmallVec::<[u8; 64]>::from_slice(bytes!(inline_value, size)), value, size),
    }
}

/// Compiles `sources`, such as "health < 0.25 * max_health", into slots 0, 1 and so on.
pub unsafe fn expressions_create(inputs: &[throng_latent_input], sources: &[*const c_char]) -> Result<Expressions> {
    let inputs = inputs.iter().copied().map(|input| Ok((text!(input.name), value_type(input.r#type)?)));
    let sources = sources.iter().map(|&source| Ok(text!(source)));
    Expressions::new(&inputs.collect::<Result<Vec<_>>>()?, &sources.collect::<Result<Vec<_>>>()?)
}
