//! What a client knows of an agent beside its place and its deeds. An *outfit* changes seldom, and is sent whole. A *gauge*
//! is a number that may change in every tick.

use super::seat::Seat;
use crate::agents::{AgentMut, VitalFlags};
use crate::combat::{Applied, Variant};
use crate::error::ensure;
use crate::machine::ParameterType;
use crate::world::simulation::{Simulation, State};
use crate::{Content, EntityId, Result, limits, math};
use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
pub(super) struct Outfit {
    pub unit: u16,
    pub team: u8,
    host_moved: bool,
    /// If it is dying, the ticks until it is removed.
    dying: Option<u16>,
    variant: Option<Box<Variant>>,
    effects: Vec<Effect>,
    pub seat: Option<Seat>,
    /// The game's own state, under the names that are shared.
    state: Vec<(String, ByteBuf)>,
}

#[derive(Serialize, Deserialize)]
struct Effect {
    effect: u16,
    stacks: u8,
    ends: u32,
    source: EntityId,
}

fn variant_of<'a>(content: &Content, state: &'a State, slot: usize) -> Option<&'a Variant> {
    let own = &state.crowd.agents.vitals[slot];
    (own.variant != 0).then(|| &state.combat.variants[own.unit_index() - content.units.len()])
}

/// Whether another carries it, even one whom a client does not have in view.
pub(super) fn is_carried(content: &Content, state: &State, slot: usize) -> bool {
    variant_of(content, state, slot).is_some_and(|variant| variant.carriage != 0)
}

fn shared_state<'a>(state: &'a State, shared: &'a [String], slot: usize) -> impl Iterator<Item = (&'a str, &'a [u8])> {
    let rows =
        shared.iter().filter_map(move |name| Some((&**name, state.crowd.game.get(name)?.rows.row_or_empty(slot))));
    rows.filter(|(_, row)| !row.is_empty())
}

impl Outfit {
    /// A number that changes when an agent's outfit does.
    #[inline]
    pub fn mark(content: &Content, state: &State, shared: &[String], slot: usize, seat: Option<Seat>) -> u64 {
        let own = &state.crowd.agents.vitals[slot];
        let flags = own.flags & (VitalFlags::PRESENT | VitalFlags::DYING | VitalFlags::HOST_MOVED);
        let mut mark = u64::from(own.unit) << 16 | u64::from(own.team) << 8 | u64::from(flags.bits());
        if let Some(variant) = variant_of(content, state, slot) {
            mark = math::mix(mark, u64::from(variant.carriage) << 1 | u64::from(variant.stunned));
            mark = math::hash(math::mix(mark, variant.tags.0), bytemuck::cast_slice(&variant.modifiers));
        }
        if let Some(seat) = seat {
            mark = math::mix(mark, seat.mark(state));
        }
        if !content.rulebook.effects.is_empty() {
            for held in state.crowd.agents.effects.row(slot) {
                mark =
                    math::mix(mark, u64::from(held.ends) << 32 | u64::from(held.effect) << 8 | u64::from(held.stacks));
            }
        }
        for (name, row) in shared_state(state, shared, slot) {
            mark = math::hash(math::hash(mark, name.as_bytes()), row);
        }
        mark
    }

    /// `if_known` gives nobody in place of an agent whom the client may not know of.
    pub fn of(
        content: &Content,
        state: &State,
        shared: &[String],
        slot: usize,
        seat: Option<Seat>,
        if_known: impl Fn(EntityId) -> EntityId,
    ) -> Self {
        let agents = &state.crowd.agents;
        let own = &agents.vitals[slot];
        let effect = |held: &Applied| Effect {
            effect: held.effect,
            stacks: held.stacks,
            ends: held.ends,
            source: if_known(held.source),
        };
        Self {
            unit: own.unit,
            team: own.team,
            host_moved: own.has(VitalFlags::HOST_MOVED),
            dying: own.has(VitalFlags::DYING).then_some(agents.fights[slot].cooldown),
            variant: variant_of(content, state, slot).cloned().map(Box::new),
            effects: agents.effects.row(slot).iter().map(effect).collect(),
            seat,
            state: shared_state(state, shared, slot).map(|(name, row)| (name.into(), row.to_vec().into())).collect(),
        }
    }

    pub fn check(&self, content: &Content) -> Result<()> {
        let rulebook = &content.rulebook;
        let is_known = usize::from(self.unit) < content.units.len() && usize::from(self.team) < content.teams.len();
        ensure!(is_known, Format, "an agent has no unit type or team");
        if let Some(variant) = &self.variant {
            let stats = || variant.modifiers.iter().map(|modifier| modifier.stat.0 as usize);
            let is_sound = stats().all(|stat| stat < rulebook.stats.len()) && stats().is_sorted_by(|a, b| a < b);
            ensure!(is_sound && variant.unit == self.unit, Format, "an agent's stats are corrupt");
            variant.modifiers.iter().try_for_each(|modifier| modifier.check())?;
        }
        let exists = |held: &Effect| usize::from(held.effect) < rulebook.effects.len() && held.stacks > 0;
        let are_few = self.effects.len() <= limits::AGENT_EFFECTS + limits::EFFECTS;
        ensure!(are_few && self.effects.iter().all(exists), Format, "an agent has an effect that does not exist");
        Ok(())
    }

    /// Puts it on an agent of its unit type, but for its seat, which is taken once all have given up theirs.
    pub fn put_on(&self, simulation: &mut Simulation, slot: usize) {
        let State { crowd, combat, .. } = &mut simulation.state;
        let variant = self.variant.as_deref().map_or(0, |own| simulation.setting.units.offset_of(own.clone(), combat));
        let had_effects = crowd.agents.effects.row(slot).len();
        let mut agent = crowd.edit(slot);
        agent.set_claim(None);
        let vitals = agent.vitals();
        vitals.flags.remove(VitalFlags::ABOARD);
        vitals.team = self.team;
        vitals.variant = variant;
        vitals.flags.set(VitalFlags::HOST_MOVED, self.host_moved);
        vitals.flags.set(VitalFlags::DYING, self.dying.is_some());
        agent.fight().cooldown = self.dying.unwrap_or(0);
        for at in (0..had_effects).rev() {
            agent.remove_effect(at);
        }
        for &Effect { effect, stacks, ends, source } in &self.effects {
            agent.push_effect(Applied { effect, stacks, ends, source, team: self.team, ..Applied::zeroed() });
        }
        crowd.game_mut().clear_slot(slot);
        for (name, row) in &self.state {
            // If the game has changed the size, others still have the old one. This agent then goes without.
            let _ = crowd.game_mut().write(name, row.len(), std::iter::once((slot, &row[..])));
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Gauge {
    /// Among its unit type's own.
    Stat(usize),
    Parameter(usize, ParameterType),
    LayerWeight(usize),
}

/// The gauges of one unit type.
pub(super) struct Gauges {
    pub all: Vec<Gauge>,
    /// Whether they change only with an agent's outfit.
    pub are_steady: bool,
}

impl Gauges {
    /// By unit type. Of a machine's parameters, a client needs those that its states play by. It has speeds of its own.
    pub fn of(content: &Content) -> Vec<Self> {
        let of_unit = |unit: usize| {
            let mut all = Vec::from_iter((0..content.widths[unit].stats).map(Gauge::Stat));
            let mut are_steady = all.is_empty();
            if let Some(animator) = &content.animators[unit] {
                let machine = &animator.machine;
                for parameter in machine.parameters_of_states().filter(|&parameter| !animator.is_speed(parameter)) {
                    all.push(Gauge::Parameter(parameter, machine.parameters[parameter].parameter_type));
                    are_steady &= animator.is_fixed(parameter);
                }
                if machine.layers.len() > 1 {
                    all.extend((0..machine.layers.len()).map(Gauge::LayerWeight));
                    are_steady = false;
                }
            }
            Self { all, are_steady }
        };
        (0..content.units.len()).map(of_unit).collect()
    }
}

impl Gauge {
    pub fn read(self, state: &State, slot: usize) -> f32 {
        let playback = &state.crowd.playback;
        match self {
            Self::Stat(stat) => state.crowd.agents.stats.row(slot)[stat],
            Self::Parameter(at, ParameterType::Float) => f32::from_bits(playback.parameters.row(slot)[at]),
            Self::Parameter(at, _) => playback.parameters.row(slot)[at] as i32 as f32,
            Self::LayerWeight(layer) => playback.stacks.row(slot)[layer].base.weight,
        }
    }

    pub fn write(self, agent: &mut AgentMut, value: f32) {
        match self {
            Self::Stat(stat) => agent.stats()[stat] = value.clamp(-4e9, 4e9),
            Self::Parameter(at, ParameterType::Float) => agent.parameters()[at] = value.to_bits(),
            Self::Parameter(at, _) => agent.parameters()[at] = value as i32 as u32,
            Self::LayerWeight(layer) => agent.stacks()[layer].base.weight = value.clamp(0.0, 1.0),
        }
    }
}
