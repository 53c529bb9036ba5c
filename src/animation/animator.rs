//! Feeds each agent's animation machine from what the agent is doing.

use super::playback::Stored;
use crate::agents::{Activity, AgentMut, Body, Context, Fight, FightFlags, VitalFlags, Vitals};
use crate::behaviour::scope::{self, AgentScope, Reading, Surroundings};
use crate::column::{CHUNK, Rows};
use crate::expr::Expr;
use crate::machine::{Machine, ParameterType};
use itertools::izip;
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

    /// Whether `bind_simple` does the same for both.
    #[inline]
    fn binds_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.machine, &other.machine) && self.flags == other.flags && self.speeds.iter().eq(&other.speeds)
    }

    /// Sets the parameters that are flags or speeds, for some agents whose rows lie one after another.
    #[inline(always)]
    fn bind_simple(&self, vitals: &[Vitals], bodies: &[Body], fights: &[Fight], rows: &mut [u32]) {
        let width = self.machine.parameters.len();
        for &(index, bit, kept) in &self.flags {
            let words = rows[index..].iter_mut().step_by(width);
            scope::for_each_flag(bit, words.zip(vitals.iter().zip(fights)), |word, is_set| {
                *word = if is_set { kept | 1 } else { *word & kept };
            });
        }
        for &index in &self.speeds {
            for (word, body) in rows[index..].iter_mut().step_by(width).zip(bodies) {
                *word = body.speed.to_bits();
            }
        }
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

/// Sets the parameters that one chunk's machines take from their agents.
#[inline(never)]
pub(super) fn bind(
    around: &Surroundings,
    activity: &Activity,
    animators: &[Option<Animator>],
    chunk: usize,
    fights: &mut [Fight],
    parameters: &mut Rows<u32>,
) {
    let first = chunk * CHUNK;
    let (vitals, bodies) = (&around.vitals[first..][..fights.len()], &around.bodies[first..][..fights.len()]);
    // Unlike flags and speeds, these can change for an agent at rest.
    if animators.iter().flatten().any(|animator| !animator.others.is_empty()) {
        for (own, fight, slot) in izip!(vitals, &*fights, first..) {
            if let Some(animator) = animator_of(animators, own) {
                set(&animator.others, &AgentScope::new(around, slot, fight), parameters.row_mut(slot - first));
            }
        }
    }
    for run in activity.awake_runs(chunk, fights.len()) {
        let mut at = run.start;
        let is_alike = |one: &Vitals, other: &Vitals| {
            let binds_alike = || match (animator_of(animators, one), animator_of(animators, other)) {
                (Some(one), Some(other)) => one.binds_like(other),
                (one, other) => one.is_none() && other.is_none(),
            };
            (one.unit == other.unit && one.has(VitalFlags::PRESENT) == other.has(VitalFlags::PRESENT)) || binds_alike()
        };
        for alike in vitals[run].chunk_by(is_alike) {
            let places = at..at + alike.len();
            if let Some(animator) = animator_of(animators, &alike[0]) {
                let rows = parameters.rows_mut(places.clone());
                animator.bind_simple(alike, &bodies[places.clone()], &fights[places.clone()], rows);
            }
            for fight in &mut fights[places] {
                fight.flags.remove(FightFlags::HIT | FightFlags::STARTED);
            }
            at += alike.len();
        }
    }
}
