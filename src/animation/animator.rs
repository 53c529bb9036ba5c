//! Feeds each agent's animation machine from what the agent is doing.

use super::playback::Stored;
use crate::agents::{AgentMut, Context, Fight, VitalFlags, Vitals};
use crate::behaviour::scope::{self, AgentScope, Reading, Surroundings};
use crate::expr::Expr;
use crate::machine::{Machine, ParameterType};
use std::sync::Arc;

/// A machine as one unit type uses it.
#[derive(Debug)]
pub(crate) struct Animator {
    pub machine: Arc<Machine>,
    bindings: Vec<(usize, ParameterType, Expr)>,
    /// The same, sorted by how they are read. A flag has its bit, and the bits that it keeps.
    fixed: Vec<(usize, ParameterType, Expr)>,
    flags: Vec<(usize, u32, u32)>,
    speeds: Vec<usize>,
    others: Vec<(usize, ParameterType, Expr)>,
    /// The content's name for each of the machine's labels.
    pub names: Vec<u16>,
}

fn set(bindings: &[(usize, ParameterType, Expr)], scope: &AgentScope, parameters: &mut [u32]) {
    for (index, parameter_type, expr) in bindings {
        // A trigger that the host has fired stays set.
        let kept = if *parameter_type == ParameterType::Trigger { parameters[*index] } else { 0 };
        parameters[*index] = kept | parameter_type.word(expr.eval(scope));
    }
}

impl Animator {
    /// `bindings` are the parameters that are set from the agent, which has so many `attacks`.
    pub fn new(
        machine: Arc<Machine>,
        bindings: Vec<(usize, ParameterType, Expr)>,
        names: Vec<u16>,
        attacks: usize,
    ) -> Self {
        let (mut fixed, mut flags, mut speeds, mut others) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for binding @ (index, parameter_type, expr) in &bindings {
            let input = expr.as_input().filter(|&input| attacks <= 1 || !scope::is_of_attack(input));
            match input.and_then(Reading::of) {
                Some(Reading::Fixed) => fixed.push(binding.clone()),
                Some(Reading::Flag(bit)) => flags.push((
                    *index,
                    bit,
                    if *parameter_type == ParameterType::Trigger { parameter_type.word(true.into()) } else { 0 },
                )),
                Some(Reading::Speed) => speeds.push(*index),
                None => others.push(binding.clone()),
            }
        }
        Self { machine, bindings, fixed, flags, speeds, others, names }
    }

    /// Whether its parameters change only when its agent is woken, or changes its speed.
    #[inline(always)]
    pub(super) fn is_steady(&self) -> bool {
        self.others.is_empty()
    }

    /// Whether a parameter is its agent's speed.
    pub fn is_speed(&self, parameter: usize) -> bool {
        self.speeds.contains(&parameter)
    }

    /// Whether a parameter changes only with its agent's stats.
    pub fn is_fixed(&self, parameter: usize) -> bool {
        self.fixed.iter().any(|binding| binding.0 == parameter)
    }

    /// Whether a flag that lasts one tick would stay in a parameter, as it does in any but a trigger.
    #[inline(always)]
    pub(super) fn keeps_passing_flags(&self) -> bool {
        self.flags.iter().any(|&(_, bit, kept)| kept == 0 && scope::is_passing(bit))
    }

    /// Sets the parameters that can change while an agent's stats do not. Returns false if all are as they were.
    #[inline(always)]
    pub(super) fn bind_changing(
        &self,
        around: &Surroundings,
        slot: usize,
        fight: &Fight,
        parameters: &mut [u32],
    ) -> bool {
        if !self.others.is_empty() {
            set(&self.others, &AgentScope::new(around, slot, fight), parameters);
        }
        let (flags, mut changes) = (scope::flags(&around.vitals[slot], fight), 0);
        for &(index, bit, kept) in &self.flags {
            let word = if flags >> bit & 1 != 0 { kept | 1 } else { parameters[index] & kept };
            changes |= std::mem::replace(&mut parameters[index], word) ^ word;
        }
        self.bind_speed(around.bodies[slot].speed, parameters) | (changes != 0) | !self.others.is_empty()
    }

    /// The same for its speed alone.
    #[inline(always)]
    pub(super) fn bind_speed(&self, speed: f32, parameters: &mut [u32]) -> bool {
        let mut changes = 0;
        for &index in &self.speeds {
            changes |= std::mem::replace(&mut parameters[index], speed.to_bits()) ^ speed.to_bits();
        }
        changes != 0
    }

    /// Sets all the parameters that are taken from an agent.
    pub fn bind(&self, cx: &Context, agent: &mut AgentMut, world_variables: &[u8]) {
        Self::bind_these(&self.bindings, cx, agent, world_variables);
    }

    /// Sets those that change only with its stats.
    pub fn rebind(&self, cx: &Context, agent: &mut AgentMut, world_variables: &[u8]) {
        Self::bind_these(&self.fixed, cx, agent, world_variables);
    }

    fn bind_these(
        bindings: &[(usize, ParameterType, Expr)],
        cx: &Context,
        agent: &mut AgentMut,
        world_variables: &[u8],
    ) {
        let (agents, playback, slot) = agent.with_playback();
        let scope = AgentScope {
            around: &Surroundings::new(cx, agents, world_variables),
            slot,
            fight: &agents.fights[slot],
            variables: agents.variables.row(slot),
            was_hit: false,
            entered: cx.tick,
            dice: cx.tick,
        };
        set(bindings, &scope, playback.parameters.row_mut(slot));
    }

    /// Puts an agent's machine in its default states.
    pub fn start(&self, cx: &Context, agent: &mut AgentMut, world_variables: &[u8]) {
        self.machine.default_parameters(agent.parameters());
        self.bind(cx, agent, world_variables);
        for layer in 0..self.machine.layers.len() {
            let base = self.machine.start(layer, agent.parameters()).base;
            agent.stacks()[layer] = Stored { base, first: 0 };
        }
    }
}

#[inline(always)]
pub(super) fn animator_of<'a>(animators: &'a [Option<Animator>], own: &Vitals) -> Option<&'a Animator> {
    animators.get(usize::from(own.unit))?.as_ref().filter(|_| own.has(VitalFlags::PRESENT))
}
