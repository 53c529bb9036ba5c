//! Feeds each agent's animation machine from what the agent is doing.

use super::playback::Stored;
use super::scope::{self, AgentScope, Reading, Surroundings};
use super::{Fight, Playback, Vitals};
use crate::column::{CHUNK, Column, Rows};
use crate::expr::Expr;
use crate::machine::{Machine, ParameterType};
use itertools::izip;
use std::sync::Arc;

/// A machine as one unit type uses it.
#[derive(Debug)]
pub(crate) struct Animator {
    pub machine: Arc<Machine>,
    bindings: Vec<(usize, ParameterType, Expr)>,
    /// The bindings that can change, sorted by how they are read. A flag has its bit, and the bits that it keeps.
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
    /// `bindings` are the parameters that are set from the agent.
    pub fn new(machine: Arc<Machine>, bindings: Vec<(usize, ParameterType, Expr)>, names: Vec<u16>) -> Self {
        let (mut flags, mut speeds, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for binding @ (index, parameter_type, expr) in &bindings {
            match expr.as_input().and_then(Reading::of) {
                Some(Reading::Fixed) => {}
                Some(Reading::Flag(bit)) => flags.push((
                    *index,
                    bit,
                    if *parameter_type == ParameterType::Trigger { parameter_type.word(true.into()) } else { 0 },
                )),
                Some(Reading::Speed) => speeds.push(*index),
                None => others.push(binding.clone()),
            }
        }
        Self { machine, bindings, flags, speeds, others, names }
    }

    /// Sets the parameters that are flags or the agent's speed.
    #[inline(always)]
    fn bind_simple(&self, flags: u32, speed: f32, parameters: &mut [u32]) {
        for &(index, bit, kept) in &self.flags {
            parameters[index] = parameters[index] & kept | ((flags >> bit & 1) * (kept | 1));
        }
        self.speeds.iter().for_each(|&index| parameters[index] = speed.to_bits());
    }

    pub fn bind(&self, scope: &AgentScope, parameters: &mut [u32]) {
        set(&self.bindings, scope, parameters);
    }

    /// Puts an agent's machine in its default states.
    pub fn start(&self, scope: &AgentScope, playback: &mut Playback) {
        let parameters = playback.parameters.row_mut(scope.slot);
        self.machine.default_parameters(parameters);
        self.bind(scope, parameters);
        for (layer, stored) in playback.stacks.row_mut(scope.slot)[..self.machine.layers.len()].iter_mut().enumerate() {
            *stored = Stored { base: self.machine.start(layer, parameters).base, first: 0 };
        }
    }
}

#[inline(always)]
pub(super) fn animator_of<'a>(animators: &'a [Option<Animator>], own: &Vitals) -> Option<&'a Animator> {
    animators.get(usize::from(own.unit))?.as_ref().filter(|_| own.has(Vitals::PRESENT))
}

/// Sets the parameters that one chunk's machines take from their agents.
#[inline(never)]
pub(super) fn bind(
    around: &Surroundings,
    animators: &[Option<Animator>],
    chunk: usize,
    (fights, variables): (&mut [Fight], &Column<u8>),
    parameters: &mut Rows<u32>,
) {
    let (cx, first) = (around.cx, chunk * CHUNK);
    let (vitals, bodies) = (&around.vitals[first..][..fights.len()], &around.bodies[first..][..fights.len()]);
    // Unlike flags and speeds, these can change for an agent at rest.
    if animators.iter().flatten().any(|animator| !animator.others.is_empty()) {
        for (own, fight, slot) in izip!(vitals, &*fights, first..) {
            if let Some(animator) = animator_of(animators, own) {
                let (variables, was_hit) = (variables.row(slot), fight.has(Fight::HIT));
                let scope = AgentScope { around, slot, fight, variables, was_hit, entered: cx.tick, dice: cx.tick };
                set(&animator.others, &scope, parameters.row(slot - first));
            }
        }
    }
    for run in cx.awake(chunk, fights.len()) {
        for (own, body, fight, at) in
            izip!(&vitals[run.clone()], &bodies[run.clone()], &mut fights[run.clone()], run.start..)
        {
            if let Some(animator) = animator_of(animators, own) {
                animator.bind_simple(scope::flags(own, fight), body.speed, parameters.row(at));
            }
            fight.flags &= !(Fight::HIT | Fight::STARTED);
        }
    }
}
