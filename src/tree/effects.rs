//! What trees do to others: events, world variables and animation. Trees think in parallel, so these wait in outboxes,
//! and are then carried out one by one in slot order.

use super::UnitTree;
use crate::crowd::scope::{AgentScope, Surroundings, Variable};
use crate::crowd::{Animator, Context, Crowd, Effect, Outbox, Update};
use crate::expr::Scope;
use crate::value::Raw;
use crate::{EntityId, storage};

#[derive(Default)]
pub(crate) struct Scratch {
    /// The world's variables as the trees saw them.
    seen: Vec<u8>,
    receivers: Vec<usize>,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        storage::bytes(&self.seen) + storage::bytes(&self.receivers)
    }
}

/// `trees` and `animators` are by unit type.
pub(crate) fn apply(
    cx: &Context,
    trees: &[Option<UnitTree>],
    animators: &[Option<Animator>],
    crowd: &mut Crowd,
    world_variables: &mut [u8],
    outboxes: &mut [Outbox],
    scratch: &mut Scratch,
) {
    scratch.seen.clear();
    scratch.seen.extend_from_slice(world_variables);
    for outbox in outboxes {
        for effect in outbox.effects.drain(..) {
            match effect {
                Effect::Signal { from, to, radius, event } => {
                    find_receivers(crowd, from, to, radius, &mut scratch.receivers);
                    for &slot in &scratch.receivers {
                        deliver(trees, crowd, slot, event);
                    }
                }
                Effect::SetWorldVariable { variable, value } => variable.set(world_variables, value),
                Effect::UpdateWorldVariable(update) => {
                    let around = Surroundings::new(cx, &crowd.agents, &scratch.seen);
                    update_variable(&update, trees, crowd, &around, &outbox.variables, world_variables);
                }
                Effect::Play { slot, layer, state, crossfade } => {
                    if let Some(animator) = &animators[usize::from(crowd.agents.vitals[slot].unit)] {
                        crowd.edit(slot).change_stack(layer, |stack, parameters| {
                            animator.machine.play(layer, stack, parameters, state, crossfade, 0.0)
                        });
                    }
                }
            }
        }
        outbox.variables.clear();
    }
}

/// The agent that an event is sent to, and the sender's friends within `radius`. Each gets it once.
fn find_receivers(crowd: &mut Crowd, from: usize, to: EntityId, radius: f32, receivers: &mut Vec<usize>) {
    receivers.clear();
    let named = crowd.agents.slot(to);
    receivers.extend(named);
    if radius > 0.0 {
        crowd.visit_friends(from, radius, |slot| {
            if Some(slot) != named {
                receivers.push(slot);
            }
        });
    }
}

/// Puts an event in the inbox of an agent that has a tree. `event` is one of the content's names.
pub(crate) fn deliver(trees: &[Option<UnitTree>], crowd: &mut Crowd, slot: usize, event: u16) {
    if let Some(own) = &trees[usize::from(crowd.agents.vitals[slot].unit)] {
        own.tree.deliver(crowd.edit(slot).tree(), event);
    }
}

/// Works a value out as its agent did, but from the variable as the agents before it have left it.
fn update_variable(
    update: &Update,
    trees: &[Option<UnitTree>],
    crowd: &Crowd,
    around: &Surroundings,
    copied_variables: &[u8],
    world_variables: &mut [u8],
) {
    let Some(own) = &trees[usize::from(crowd.agents.vitals[update.slot].unit)] else { return };
    let (variable, expr) = &own.tree.updates[update.index];
    let agent = AgentScope {
        around,
        slot: update.slot,
        fight: &crowd.agents.fights[update.slot],
        variables: &copied_variables[update.variables..],
        was_hit: update.was_hit,
        entered: update.entered,
        dice: update.entered,
    };
    let value = expr.eval(&Latest { agent, variable: *variable, value: variable.get(world_variables) });
    variable.set(world_variables, value);
}

/// An agent's scope, with a later value for one variable.
struct Latest<'a> {
    agent: AgentScope<'a>,
    variable: Variable,
    value: Raw,
}

impl Scope for Latest<'_> {
    fn input(&self, id: u32) -> Raw {
        if id == self.variable.id() { self.value } else { self.agent.input(id) }
    }

    fn member(&self, entity: EntityId, id: u32) -> Raw {
        self.agent.member(entity, id)
    }

    fn random(&self, site: u32) -> u64 {
        self.agent.random(site)
    }
}
