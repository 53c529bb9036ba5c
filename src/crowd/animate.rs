//! Feeds each agent's animation machine from what the agent is doing, and advances it. No pose is made here.

use super::scope::{AgentScope, Reading, Surroundings};
use super::{Agents, Context, Effect, Fight, Outbox, Report, Vitals};
use crate::anim::Rigid;
use crate::column::{CHUNK, Column, columns};
use crate::event::Item;
use crate::expr::Expr;
use crate::machine::{Machine, ParameterType, Stack, Trail};
use crate::math;
use glam::{DVec3, Vec2, Vec3Swizzles};
use itertools::izip;
use std::sync::Arc;

columns!(Playback {
    /// One for each layer.
    stacks: Stack,
    parameters: u32,
});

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

    #[inline(always)]
    fn bind_changing(&self, scope: &AgentScope, parameters: &mut [u32]) {
        let flags = scope.flags();
        for &(index, bit, kept) in &self.flags {
            parameters[index] = parameters[index] & kept | ((flags >> bit & 1) * (kept | 1));
        }
        self.speeds.iter().for_each(|&index| parameters[index] = scope.around.bodies[scope.slot].speed.to_bits());
        if !self.others.is_empty() {
            set(&self.others, scope, parameters);
        }
    }

    pub fn bind(&self, scope: &AgentScope, parameters: &mut [u32]) {
        set(&self.bindings, scope, parameters);
    }

    /// Puts an agent's machine in its default states.
    pub fn start(&self, scope: &AgentScope, stacks: &mut [Stack], parameters: &mut [u32]) {
        self.machine.default_parameters(parameters);
        self.bind(scope, parameters);
        stacks
            .iter_mut()
            .take(self.machine.layers.len())
            .enumerate()
            .for_each(|(layer, stack)| *stack = self.machine.start(layer, parameters));
    }
}

/// `animators` are by unit type. `trails` has a stride of 0 if nothing is drawn.
pub(crate) fn run(
    cx: &Context,
    animators: &[Option<Animator>],
    (agents, world_variables): (&mut Agents, &[u8]),
    playback: &mut Playback,
    trails: &mut Column<Trail>,
    outboxes: &mut [Outbox],
) {
    let Agents { vitals, bodies, homes, fights, locks, variables, .. } = agents;
    let around = &Surroundings { cx, vitals, bodies, homes, locks, world_variables };
    let chunks = izip!(
        fights.chunks_mut(CHUNK),
        outboxes,
        playback.stacks.row_chunks(),
        playback.parameters.row_chunks(),
        trails.row_chunks()
    );
    cx.workers.for_each(chunks.enumerate(), |(chunk, (fights, outbox, mut stacks, mut parameters, mut trails))| {
        let animator = |at: usize| {
            let own = &around.vitals[chunk * CHUNK + at];
            animators.get(usize::from(own.unit))?.as_ref().filter(|_| own.has(Vitals::PRESENT))
        };
        // Three passes, so that none reads back what it has only just written.
        for (at, fight) in fights.iter_mut().enumerate() {
            if let Some(animator) = animator(at) {
                let (slot, was_hit) = (chunk * CHUNK + at, fight.has(Fight::HIT));
                let scope = AgentScope {
                    around,
                    slot,
                    fight,
                    variables: variables.row(slot),
                    was_hit,
                    entered: cx.tick,
                    dice: cx.tick,
                };
                animator.bind_changing(&scope, parameters.row(at));
            }
            fight.flags &= !(Fight::HIT | Fight::STARTED);
        }
        for at in 0..fights.len() {
            let Some(Animator { machine, .. }) = animator(at) else { continue };
            let (parameters, trails) = (parameters.row(at), trails.row(at));
            for (layer, stack) in stacks.row(at)[..machine.layers.len()].iter_mut().enumerate() {
                match trails.get_mut(layer) {
                    Some(trail) => machine.refresh_with_trail(layer, stack, parameters, trail),
                    None => machine.refresh(layer, stack, parameters),
                }
            }
        }
        for at in 0..fights.len() {
            if let Some(animator) = animator(at) {
                let (slot, parameters, machine) = (chunk * CHUNK + at, parameters.row(at), &*animator.machine);
                let own = &around.vitals[slot];
                let driven = machine.has_root_motion
                    && cx.unit(own).root_motion
                    && !own.has(Vitals::HOST_MOVED | Vitals::INACTIVE);
                let mut moved = driven.then(Rigid::default);
                for (layer, stack) in stacks.row(at)[..machine.layers.len()].iter_mut().enumerate() {
                    if let Some(moved) = &mut moved {
                        *moved = machine.root_motion(layer, stack, cx.seconds, *moved);
                    }
                    machine.advance(layer, stack, parameters, cx.seconds, |(label, layer, state, value)| {
                        let item = Item {
                            agent: own.id(slot),
                            detail: (layer << 16 | state) as u32,
                            value,
                            ..Item::default()
                        };
                        outbox.reports.add(Report::Animation, animator.names[label], item);
                    });
                }
                if let Some(moved) = moved {
                    let step = math::turn(
                        (moved.translation.xz() * f64::from(cx.unit(own).scale)).as_vec2(),
                        around.bodies[slot].facing,
                    );
                    let turn = (moved.rotation * DVec3::Z).xz().as_vec2().normalize_or(Vec2::Y);
                    outbox.effects.push(Effect::Drive {
                        slot,
                        step: if step.is_finite() { step } else { Vec2::ZERO },
                        turn,
                    });
                }
            }
        }
    });
}
