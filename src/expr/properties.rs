//! Binds the properties of one tree state or machine state to expressions, through latent handles.

use super::{Expr, Scope};
use crate::Result;
use crate::latent::{LatentHandle, LatentLayout, PropertyDef};
use crate::value::Raw;

/// A property's handle, with the constant that it has if the handle is invalid.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Property {
    handle: LatentHandle,
    size: u8,
    inline: Raw,
}

impl Property {
    /// Where instance data keeps it, unless it is a constant.
    pub fn offset(&self) -> Option<usize> {
        self.handle.offset()
    }

    #[inline(always)]
    pub fn get(&self, data: &[u8]) -> Raw {
        match self.handle.offset() {
            Some(offset) => Raw::load(&data[offset..], self.size.into()),
            None => self.inline,
        }
    }
}

#[derive(Default)]
pub(crate) struct PropertiesBuilder {
    defs: Vec<PropertyDef>,
    slots: Vec<(Expr, bool)>,
}

impl PropertiesBuilder {
    /// Adds a property. Equal expressions share a slot, unless one freezes and the other does not.
    pub fn add(&mut self, expr: Expr, can_freeze: bool) -> Result<Property> {
        let value_type = expr.value_type();
        let inline = expr.as_constant();
        self.defs.push(match inline {
            Some(value) => PropertyDef::inline(value.typed(value_type)),
            None => {
                let wanted = (expr, can_freeze);
                let slot = self.slots.iter().position(|slot| *slot == wanted).unwrap_or_else(|| {
                    self.slots.push(wanted);
                    self.slots.len() - 1
                });
                let def = PropertyDef::latent(value_type, slot as u32);
                if can_freeze { def.freezable() } else { def }
            }
        });
        // Later properties never move earlier ones, so this handle is final.
        let handle = LatentLayout::new(&self.defs)?.handle(self.defs.len() - 1)?;
        Ok(Property { handle, size: value_type.size() as u8, inline: inline.unwrap_or_default() })
    }

    pub fn build(self) -> Result<Properties> {
        Ok(Properties {
            layout: LatentLayout::new(&self.defs)?,
            live: (0..self.slots.len()).filter(|&slot| !self.slots[slot].1).collect(),
            slots: self.slots.into_iter().map(|slot| slot.0).collect(),
        })
    }
}

/// A latent layout together with the expressions in its slots.
#[derive(Debug)]
pub(crate) struct Properties {
    layout: LatentLayout,
    slots: Box<[Expr]>,
    /// The slots that cannot freeze.
    live: Box<[usize]>,
}

impl Properties {
    /// Bytes of instance data.
    pub fn size(&self) -> usize {
        self.layout.size()
    }

    /// For each slot, the input that its expression is, if it is nothing else.
    pub fn inputs(&self) -> impl Iterator<Item = Option<u32>> {
        self.slots.iter().map(Expr::as_input)
    }

    pub fn expressions(&self) -> &[Expr] {
        &self.slots
    }

    /// The expressions that even a frozen snapshot evaluates.
    pub fn live(&self) -> impl Iterator<Item = &Expr> {
        self.live.iter().map(|&slot| &self.slots[slot])
    }

    #[inline(always)]
    pub fn snapshot(&self, data: &mut [u8], frozen: bool, scope: &impl Scope) {
        if !self.slots.is_empty() {
            self.layout.snapshot(data, frozen, |slot, out| self.slots[slot as usize].eval(scope).store(out));
        }
    }
}
