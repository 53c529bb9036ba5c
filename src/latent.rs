//! Latent property handles: properties that are constants, or are computed on demand and cached in each instance.
//!
//! A handle names the expression that computes a property and the offset at which an instance keeps the result. No value
//! lies at offset 0. That byte records whether the instance has had its first snapshot.
//!
//! ```
//! use throng::latent::{LatentInstance, LatentLayout, PropertyDef};
//! use throng::{Value, ValueType};
//!
//! let speed = PropertyDef::latent(ValueType::Float, 0).freezable();
//! let layout = LatentLayout::new(&[speed, PropertyDef::inline(Value::Int(3))])?;
//! let mut instance = LatentInstance::new(&layout);
//! instance.snapshot(true, |_slot, out| out.copy_from_slice(&2.5f32.to_le_bytes()));
//! instance.snapshot(true, |_slot, _out| unreachable!("the value is frozen"));
//! assert_eq!(instance.value(0)?, Value::Float(2.5));
//! assert_eq!(instance.value(1)?, Value::Int(3));
//! # Ok::<(), throng::Error>(())
//! ```

use crate::error::{bail, ensure, item};
use crate::value::Raw;
use crate::{Result, Value, ValueType};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Says which expression computes a property, and where an instance keeps the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct LatentHandle {
    word: u16,
    offset: u16,
}

/// What a handle's slot and offset make of its property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleState {
    /// The property is inline.
    Invalid,
    /// A snapshot evaluates the slot and stores the value at the offset.
    LatentAndCached,
    /// It reads the value that an earlier property stored.
    CachedOnly,
}

impl Default for LatentHandle {
    fn default() -> Self {
        Self { word: Self::NO_SLOT, offset: 0 }
    }
}

impl LatentHandle {
    /// The largest slot that a handle can hold.
    pub const MAX_SLOT: u32 = 32_765;
    const NO_SLOT: u16 = u16::MAX;
    const FREEZE: u16 = 1 << 15;

    /// Packs a handle. An offset of 0 means none.
    pub fn new(slot: Option<u32>, offset: u32, can_freeze: bool) -> Result<Self> {
        let Ok(offset) = u16::try_from(offset) else { bail!(Limit, "offset {offset} does not fit in 16 bits") };
        let Some(slot) = slot else { return Ok(Self { offset, ..Self::default() }) };
        ensure!(slot <= Self::MAX_SLOT, Limit, "slot {slot} is past the largest, {}", Self::MAX_SLOT);
        Ok(Self { word: (slot as u16 + 1) | if can_freeze { Self::FREEZE } else { 0 }, offset })
    }

    /// The handle with this packed word and offset.
    pub fn from_parts(word: u16, offset: u16) -> Self {
        Self { word, offset }
    }

    /// The slot plus one in the low 15 bits, and the can-freeze flag in the top bit.
    pub fn word(self) -> u16 {
        self.word
    }

    /// The expression's slot.
    #[inline]
    pub fn slot(self) -> Option<u32> {
        u32::from(self.word & !Self::FREEZE).checked_sub(1).filter(|&slot| slot <= Self::MAX_SLOT)
    }

    /// Bytes from the start of the instance's data to the cached value.
    #[inline]
    pub fn offset(self) -> Option<usize> {
        (self.offset != 0).then_some(self.offset.into())
    }

    /// Whether a frozen snapshot keeps the value. False without a slot.
    #[inline]
    pub fn can_freeze(self) -> bool {
        self.slot().is_some() && self.word & Self::FREEZE != 0
    }

    /// Which of the three states the handle is in. Without an offset there is no value to read, so it is invalid.
    pub fn state(self) -> HandleState {
        match (self.slot(), self.offset()) {
            (_, None) => HandleState::Invalid,
            (Some(_), Some(_)) => HandleState::LatentAndCached,
            (None, Some(_)) => HandleState::CachedOnly,
        }
    }
}

/// The type of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyType {
    /// One of the types that expressions give.
    Value(ValueType),
    /// A host's own type.
    Bytes {
        /// At least 1.
        size: usize,
        /// A power of two.
        align: usize,
    },
}

impl From<ValueType> for PropertyType {
    fn from(value_type: ValueType) -> Self {
        Self::Value(value_type)
    }
}

impl PropertyType {
    /// Bytes that a value takes.
    pub fn size(self) -> usize {
        self.shape().0
    }

    fn shape(self) -> (usize, usize) {
        match self {
            Self::Value(value_type) => (value_type.size(), value_type.align()),
            Self::Bytes { size, align } => (size, align),
        }
    }
}

/// One property of a node.
#[derive(Clone, Debug)]
pub struct PropertyDef {
    property_type: PropertyType,
    slot: Option<u32>,
    can_freeze: bool,
    inline: Vec<u8>,
}

impl PropertyDef {
    /// A constant.
    pub fn inline(value: Value) -> Self {
        let mut bytes = vec![0; value.value_type().size()];
        value.raw().store(&mut bytes);
        Self::inline_bytes(value.value_type(), &bytes)
    }

    /// A constant, given as the bytes of its type.
    pub fn inline_bytes(property_type: impl Into<PropertyType>, bytes: &[u8]) -> Self {
        Self { property_type: property_type.into(), slot: None, can_freeze: false, inline: bytes.into() }
    }

    /// A property that the expression in `slot` computes.
    pub fn latent(property_type: impl Into<PropertyType>, slot: u32) -> Self {
        Self { property_type: property_type.into(), slot: Some(slot), can_freeze: false, inline: Vec::new() }
    }

    /// Lets a frozen snapshot keep the value.
    pub fn freezable(self) -> Self {
        Self { can_freeze: true, ..self }
    }
}

/// The handles of one node's properties. It is immutable, and a clone shares it.
#[derive(Clone, Debug)]
pub struct LatentLayout {
    properties: Arc<[(LatentHandle, PropertyDef)]>,
    /// The latent-and-cached handles with their sizes: all that a snapshot reads.
    cached: Arc<[(LatentHandle, u16)]>,
    size: usize,
    align: usize,
    any_live: bool,
}

impl LatentLayout {
    /// Gives each property its handle.
    pub fn new(defs: &[PropertyDef]) -> Result<Self> {
        let mut properties = Vec::<(LatentHandle, PropertyDef)>::with_capacity(defs.len());
        let mut owners = BTreeMap::new();
        let (mut end, mut widest) = (1usize, 1);
        for (index, def) in defs.iter().enumerate() {
            let (size, align) = def.property_type.shape();
            ensure!((1..1 << 16).contains(&size), Argument, "property {index} has size {size}; expected 1 to 65535");
            ensure!(
                align.is_power_of_two() && align < 1 << 16,
                Argument,
                "property {index} has alignment {align}; expected a power of two up to 32768"
            );
            let handle = match def.slot {
                None => {
                    ensure!(
                        def.inline.len() == size,
                        Argument,
                        "property {index} needs an inline value of {size} bytes"
                    );
                    if let PropertyType::Value(value_type) = def.property_type {
                        Raw::load(&def.inline, size)
                            .typed(value_type)
                            .checked(&format!("property {index}"), value_type)?;
                    }
                    LatentHandle::default()
                }
                Some(slot) => match *owners.entry(slot).or_insert(index) {
                    owner if owner == index => {
                        let offset = end.next_multiple_of(align);
                        (end, widest) = (offset + size, widest.max(align));
                        ensure!(
                            end <= 1 << 16,
                            Limit,
                            "property {index} ends at byte {end}, past what 16 bits address"
                        );
                        LatentHandle::new(Some(slot), offset as u32, def.can_freeze)
                            .map_err(|error| error.at(format_args!("property {index}")))?
                    }
                    owner => {
                        let (first, first_def) = &mut properties[owner];
                        ensure!(
                            first_def.property_type == def.property_type,
                            Argument,
                            "properties {owner} and {index} share slot {slot} but differ in type"
                        );
                        if !def.can_freeze {
                            first.word &= !LatentHandle::FREEZE;
                        }
                        LatentHandle { offset: first.offset, ..LatentHandle::default() }
                    }
                },
            };
            properties.push((handle, def.clone()));
        }
        let owning = properties.iter().filter(|(handle, _)| handle.slot().is_some());
        let cached: Arc<[_]> = owning.map(|(handle, def)| (*handle, def.property_type.size() as u16)).collect();
        let any_live = cached.iter().any(|(handle, _)| !handle.can_freeze());
        Ok(Self { properties: properties.into(), cached, size: end, align: widest, any_live })
    }

    /// The number of properties.
    pub fn property_count(&self) -> usize {
        self.properties.len()
    }

    /// A property's handle.
    pub fn handle(&self, property: usize) -> Result<LatentHandle> {
        Ok(item("property", &self.properties, property)?.0)
    }

    /// A property's type.
    pub fn property_type(&self, property: usize) -> Result<PropertyType> {
        Ok(item("property", &self.properties, property)?.1.property_type)
    }

    /// Bytes of data in an instance.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Each slot that a snapshot may evaluate, with its type.
    pub(crate) fn slots(&self) -> impl Iterator<Item = (u32, PropertyType)> {
        self.properties.iter().filter_map(|(handle, def)| Some((handle.slot()?, def.property_type)))
    }

    /// Refreshes the values in `data`, which starts zeroed.
    #[inline(always)]
    pub(crate) fn snapshot(&self, data: &mut [u8], frozen: bool, mut evaluate: impl FnMut(u32, &mut [u8])) {
        let frozen = frozen && data[0] != 0;
        if frozen && !self.any_live {
            return;
        }
        data[0] = 1;
        for &(handle, size) in self.cached.iter() {
            if let Some(slot) = handle.slot().filter(|_| !(frozen && handle.can_freeze())) {
                evaluate(slot, &mut data[handle.offset.into()..][..size.into()]);
            }
        }
    }
}

/// One node instance's cached values, aligned in memory for their types.
#[derive(Debug)]
pub struct LatentInstance {
    layout: LatentLayout,
    storage: Box<[u8]>,
    start: usize,
}

impl LatentInstance {
    /// An instance that has had no snapshot.
    pub fn new(layout: &LatentLayout) -> Self {
        let storage = vec![0; layout.size + layout.align - 1].into_boxed_slice();
        let start = storage.as_ptr().addr().wrapping_neg() % layout.align;
        Self { layout: layout.clone(), storage, start }
    }

    /// The layout that it was made from.
    pub fn layout(&self) -> &LatentLayout {
        &self.layout
    }

    /// Refreshes the cached values. `evaluate` gets a slot and the bytes to fill, at most once for each slot.
    pub fn snapshot(&mut self, frozen: bool, evaluate: impl FnMut(u32, &mut [u8])) {
        self.layout.snapshot(&mut self.storage[self.start..], frozen, evaluate);
    }

    /// The cached bytes that a handle of this layout points at, or `None` if it is inline.
    pub fn cached(&self, handle: LatentHandle) -> Result<Option<&[u8]>> {
        let Some(offset) = handle.offset() else { return Ok(None) };
        let Ok(index) = self.layout.cached.binary_search_by_key(&handle.offset, |(known, _)| known.offset) else {
            bail!(Argument, "this layout keeps no value at offset {offset}");
        };
        ensure!(self.storage[self.start] != 0, Refused, "a latent property has no value before the first snapshot");
        Ok(Some(&self.storage[self.start + offset..][..self.layout.cached[index].1.into()]))
    }

    /// A property's bytes, whatever the state of its handle.
    pub fn read(&self, property: usize) -> Result<&[u8]> {
        let (handle, def) = item("property", &self.layout.properties, property)?;
        Ok(self.cached(*handle)?.unwrap_or(&def.inline))
    }

    /// A property's value, whatever the state of its handle.
    pub fn value(&self, property: usize) -> Result<Value> {
        match self.layout.property_type(property)? {
            PropertyType::Value(value_type) => Ok(Raw::load(self.read(property)?, value_type.size()).typed(value_type)),
            PropertyType::Bytes { .. } => bail!(Argument, "property {property} has a host's type; use `read`"),
        }
    }
}
