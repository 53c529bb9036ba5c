//! The second kind of record: what a game shows of an agent beside its pose, and the styles that the host adds to it.

use super::{DrawRecord, View};
use crate::agents::VitalFlags;
use crate::combat::Applied;
use crate::error::ensure;
use crate::{EntityId, Result, math, storage};
use bytemuck::{Pod, Zeroable};
use std::hint::select_unpredictable;

/// A float holds this many bits exactly.
pub(super) const FLOAT_BITS: u32 = (1 << 24) - 1;

/// Sixteen floats, or four RGBA32F texels, beside each [`DrawRecord`](crate::DrawRecord) of a draw list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawLook {
    /// From 0 to 1, and the same all its life. It is the `variation` of expressions.
    pub variety: f32,
    /// Seconds since it last lost health, or [`DrawLook::NEVER`].
    pub since_hit: f32,
    /// Seconds since it died, or -1 while it lives.
    pub since_died: f32,
    /// Its radius in metres if it is selected, and otherwise 0.
    pub selection: f32,
    /// 0xRRGGBB, as a whole number.
    pub tint: f32,
    /// A bit for each of the content's first 24 effects that it has, as a whole number.
    pub effects: f32,
    /// A bit for each of 24 parts that are not to be drawn, as a whole number.
    pub hidden_parts: f32,
    /// Metres to the top of its head.
    pub height: f32,
    /// Frames of the bake's upper layer.
    pub layer_frames: [f32; 2],
    /// Their weights, which sum to that of the layer.
    pub layer_weights: [f32; 2],
    /// The host's own.
    pub custom: [f32; 4],
}

impl DrawLook {
    /// The `since_hit` of an agent that has not been hit.
    pub const NEVER: f32 = 1e6;

    /// Of an agent that has no style, and to which nothing has happened.
    pub(super) const PLAIN: Self = Self {
        variety: 0.0,
        since_hit: Self::NEVER,
        since_died: -1.0,
        selection: 0.0,
        tint: Style::PLAIN.tint,
        effects: 0.0,
        hidden_parts: 0.0,
        height: 0.0,
        layer_frames: [0.0; 2],
        layer_weights: [0.0; 2],
        custom: [0.0; 4],
    };
}

/// Something that the host sets for an agent in one draw list. It is no part of the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StyleField {
    /// Multiplies the size at which it is drawn. With 0 it is left out.
    Scale,
    /// Red, green and blue, from 0 to 1.
    Tint,
    /// 0 or 1.
    Selected,
    /// Up to 24 bits as a whole number, or -1 for those of its unit type.
    HiddenParts,
    /// Four numbers of the host's own.
    Custom,
}

impl StyleField {
    /// The floats in one value.
    pub fn floats(self) -> usize {
        match self {
            Self::Scale | Self::Selected | Self::HiddenParts => 1,
            Self::Tint => 3,
            Self::Custom => 4,
        }
    }

    pub(super) fn check(self, agents: usize, values: &[f32]) -> Result<()> {
        let floats = self.floats();
        ensure!(
            values.len() == floats || values.len() == floats * agents,
            Argument,
            "give {floats} floats for all agents or {} for these {agents}, not {}",
            floats * agents,
            values.len()
        );
        let (what, least, most) = match self {
            Self::Scale => ("a scale", 0.0, 1000.0),
            Self::Tint => ("a tint", 0.0, 1.0),
            Self::Selected => ("a selection", 0.0, 1.0),
            Self::HiddenParts => ("the hidden parts", -1.0, FLOAT_BITS as f32),
            Self::Custom => ("a custom value", f32::MIN, f32::MAX),
        };
        for &value in values {
            math::check_range(what, value, least, most)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    agent: EntityId,
    pub scale: f32,
    pub tint: f32,
    pub selected: bool,
    pub hidden_parts: Option<f32>,
    pub custom: [f32; 4],
}

impl Style {
    const PLAIN: Self = Self {
        agent: EntityId::NONE,
        scale: 1.0,
        tint: 0xff_ff_ff as f32,
        selected: false,
        hidden_parts: None,
        custom: [0.0; 4],
    };
}

/// By slot, up to the last agent that has been given one.
#[derive(Debug, Default)]
pub(super) struct Styles(Vec<Style>);

impl Styles {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any slot from this one on may have a style.
    #[inline(always)]
    pub fn may_have(&self, slot: usize) -> bool {
        slot < self.0.len()
    }

    #[inline(always)]
    pub fn get(&self, agent: EntityId) -> Option<&Style> {
        self.0.get(agent.slot()).filter(|style| style.agent == agent)
    }

    #[inline(always)]
    pub fn of(&self, agent: EntityId) -> &Style {
        self.get(agent).unwrap_or(&Style::PLAIN)
    }

    pub fn set(&mut self, agent: EntityId, field: StyleField, value: &[f32]) {
        let mut style = Style { agent, ..*self.of(agent) };
        match field {
            StyleField::Scale => style.scale = value[0],
            StyleField::Tint => style.tint = value.iter().fold(0.0, |bits, part| bits * 256.0 + (part * 255.0).round()),
            StyleField::Selected => style.selected = value[0] > 0.0,
            StyleField::HiddenParts => style.hidden_parts = (value[0] >= 0.0).then_some(value[0].floor()),
            StyleField::Custom => style.custom.copy_from_slice(value),
        }
        if agent.slot() >= self.0.len() {
            storage::resize(&mut self.0, agent.slot() + 1, Style::PLAIN);
        }
        self.0[agent.slot()] = style;
    }
}

impl View<'_> {
    /// From the start of the tick that was `ticks` before the last, to the moment that is drawn.
    #[inline(always)]
    fn seconds(&self, ticks: u32, alpha: f32) -> f32 {
        (ticks as f32 + alpha) * self.tick_seconds
    }

    #[inline(always)]
    pub(super) fn variety(&self, agent: EntityId) -> f32 {
        math::fraction(self.variety_bits(agent))
    }

    /// Its top bits are the variety's.
    #[inline(always)]
    pub(super) fn variety_bits(&self, agent: EntityId) -> u64 {
        math::mix(self.seed, agent.to_bits())
    }

    #[inline(always)]
    pub(super) fn since_hit(&self, slot: usize, alpha: f32) -> f32 {
        let hurt = self.crowd.agents.wounds[slot].hurt;
        let seconds = self.seconds((self.tick as u32).wrapping_sub(hurt), alpha);
        // In a battle, whether it has been hit is a toss-up.
        f32::from_bits(select_unpredictable(hurt == 0, DrawLook::NEVER.to_bits(), seconds.to_bits()))
    }

    #[inline(always)]
    pub(super) fn since_died(&self, slot: usize, alpha: f32) -> Option<f32> {
        let vitals = &self.crowd.agents.vitals[slot];
        if !vitals.has(VitalFlags::DYING) {
            return None;
        }
        let ticks = self.units[vitals.unit_index()].dying_ticks;
        Some(self.seconds(ticks.saturating_sub(self.crowd.agents.fights[slot].cooldown).into(), alpha))
    }

    /// With no size, style, effect or upper layer.
    #[inline(always)]
    pub(super) fn look(&self, agent: EntityId, alpha: f32) -> DrawLook {
        DrawLook {
            variety: self.variety(agent),
            since_hit: self.since_hit(agent.slot(), alpha),
            since_died: self.since_died(agent.slot(), alpha).unwrap_or(DrawLook::PLAIN.since_died),
            ..DrawLook::PLAIN
        }
    }

    pub(super) fn apply_styles(
        &self,
        styles: &Styles,
        agents: &[EntityId],
        records: &mut [DrawRecord],
        looks: &mut [DrawLook],
    ) {
        for (at, (&agent, record)) in agents.iter().zip(records).enumerate() {
            let Some(style) = styles.get(agent) else { continue };
            record.scale *= style.scale;
            let Some(look) = looks.get_mut(at) else { continue };
            if style.selected {
                let unit = self.crowd.agents.vitals[agent.slot()].unit_index();
                look.selection = self.units[unit].radius * style.scale;
            }
            look.tint = style.tint;
            look.hidden_parts = style.hidden_parts.unwrap_or(look.hidden_parts);
            look.height *= style.scale;
            look.custom = style.custom;
        }
    }

    pub(super) fn add_effects(&self, agents: &[EntityId], looks: &mut [DrawLook]) {
        let bit = |held: &Applied| 1u32.checked_shl(held.effect.into()).unwrap_or(0);
        for (&agent, look) in agents.iter().zip(looks) {
            let held = self.crowd.agents.effects.row(agent.slot());
            if !held.is_empty() {
                look.effects = (held.iter().fold(0, |bits, held| bits | bit(held)) & FLOAT_BITS) as f32;
            }
        }
    }
}
