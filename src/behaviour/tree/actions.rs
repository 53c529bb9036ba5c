//! What trees do to others: events, world variables and animation. Trees think in parallel, so these wait in outboxes,
//! and are then carried out one by one in slot order.

use super::UnitTree;
use super::broadcast::Broadcasts;
use super::forecast::Forecast;
use crate::agents::{Action, Context, Crowd, Outbox, Update};
use crate::animation::Animator;
use crate::behaviour::scope::{AgentScope, Surroundings, Variable, surroundings};
use crate::column::{CHUNK, Ragged, Wait};
use crate::combat::Grant;
use crate::expr::Scope;
use crate::value::Raw;
use crate::{EntityId, storage};

#[derive(Default)]
pub(crate) struct Scratch {
    /// The world's variables as the trees saw them, and the agents' if they read each other's.
    pub(super) seen: Vec<u8>,
    pub(super) variables: Ragged<u8>,
    /// By slot.
    pub(super) forecasts: Vec<Forecast>,
    pub(super) waits: Vec<crate::column::Wait>,
    broadcasts: Broadcasts,
    /// These are given in the combat stage.
    pub grants: Vec<Grant>,
    /// And these are done at its end, each by the agent in a slot.
    pub deeds: Vec<(usize, super::Deed)>,
}

impl Scratch {
    /// Whether any tree of a chunk of slots is to run again without being woken.
    pub fn has_work_in(&self, chunk: usize) -> bool {
        self.waits.chunks(CHUNK).nth(chunk).is_none_or(|waits| waits.iter().any(|&wait| wait != Wait::NEVER))
    }

    pub fn bytes(&self) -> usize {
        let variables = crate::column::AnyColumn::bytes(&self.variables);
        let lists = storage::bytes(&self.seen)
            + storage::bytes(&self.forecasts)
            + storage::bytes(&self.waits)
            + storage::bytes(&self.grants)
            + storage::bytes(&self.deeds);
        lists + variables + self.broadcasts.bytes()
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
        for action in outbox.actions.drain(..) {
            match action {
                Action::Signal { from, to, radius, event } => {
                    let named = crowd.agents.slot(to);
                    if let Some(slot) = named {
                        deliver(trees, crowd, slot, event, 1);
                    }
                    if radius > 0.0 {
                        scratch.broadcasts.add(&crowd.agents, from, named, radius, event);
                    }
                }
                Action::SetWorldVariable { variable, value } => variable.set(world_variables, value),
                Action::UpdateWorldVariable(update) => {
                    let system = crowd.for_trees();
                    let around = surroundings!(cx, system, &scratch.variables, Some(system.index), &scratch.seen);
                    let fight = &system.fights[update.slot];
                    update_variable(&update, trees, fight, &around, &outbox.variables, world_variables);
                }
                Action::Grant(grant) => scratch.grants.push(grant),
                Action::Deed(slot, deed) => scratch.deeds.push((slot, deed)),
                Action::AskForPlace(slot, wish) => crowd.ask_for_place(slot, &wish, cx.tick),
                Action::LetGoOfPlace(slot) => crowd.let_go_of_place(slot),
                Action::SetVariable { of, name, value_type, value } => {
                    let tree = crowd
                        .agents
                        .slot(of)
                        .and_then(|slot| trees[usize::from(crowd.agents.vitals[slot].unit)].as_ref());
                    let variable = tree.and_then(|own| own.tree.variables.get(&name));
                    if let Some(variable) = variable.filter(|variable| variable.value_type == value_type) {
                        variable.set(crowd.edit(of.slot()).variables(), value);
                    }
                }
                Action::GiveUp(slot) => {
                    let lock = crowd.edit(slot).into_lock();
                    lock.quits = lock.is_held().into();
                }
                Action::Play { slot, layer, state, crossfade } => {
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
    scratch.broadcasts.deliver(cx.level, crowd, |crowd, slot, event, times| deliver(trees, crowd, slot, event, times));
}

/// Puts an event so many times in the inbox of an agent that has a tree. `event` is one of the content's names.
pub(crate) fn deliver(trees: &[Option<UnitTree>], crowd: &mut Crowd, slot: usize, event: u16, times: u32) {
    if let Some(own) = &trees[usize::from(crowd.agents.vitals[slot].unit)] {
        own.tree.deliver(crowd.edit(slot).tree(), event, times);
    }
}

/// Works a value out as its agent did, but from the variable as the agents before it have left it.
fn update_variable(
    update: &Update,
    trees: &[Option<UnitTree>],
    fight: &crate::agents::Fight,
    around: &Surroundings,
    copied_variables: &[u8],
    world_variables: &mut [u8],
) {
    let Some(own) = &trees[usize::from(around.vitals[update.slot].unit)] else { return };
    let (variable, expr) = &own.tree.updates[update.index];
    let agent = AgentScope {
        around,
        slot: update.slot,
        fight,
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

    fn count(&self, id: u32, radius: f32) -> Raw {
        self.agent.count(id, radius)
    }

    fn nearest(&self, radius: f32, most: usize, accept: &dyn Fn(EntityId) -> bool) -> (usize, EntityId) {
        self.agent.nearest(radius, most, accept)
    }

    fn random(&self, site: u32) -> u64 {
        self.agent.random(site)
    }
}
