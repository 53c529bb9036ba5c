//! One tick of one agent's tree: run the active tasks, then take transitions from the leaf up until none applies.

use super::def::{Outcome, Select};
use super::inspect::TransitionCause;
use super::node::{Brain, HEADER, Mind, Minds, Node, Tree};
use super::tasks::Memory;
use crate::column::CHUNK;
use crate::crowd::scope::{AgentScope, Surroundings};
use crate::crowd::{Agents, Context, Fight, Intent, Outbox, Playback, Report, Reports, Unit};
use crate::event::Item;
use crate::mask::Status;
use crate::nav::Route;
use crate::{EntityId, math};
use bytemuck::Zeroable;
use glam::Vec2;
use itertools::izip;

/// `brains` are by unit type.
pub(crate) fn run(
    cx: &Context,
    brains: &[Option<Brain>],
    (agents, world_variables): (&mut Agents, &[u8]),
    minds: &mut Minds,
    playback: &Playback,
    outboxes: &mut [Outbox],
) {
    let Agents { vitals, bodies, homes, fights, locks, intents, routes, variables } = agents;
    let around = &Surroundings { cx, vitals, bodies, homes, locks, world_variables };
    let chunks = izip!(
        minds.minds.chunks_mut(CHUNK),
        intents.chunks_mut(CHUNK),
        outboxes,
        variables.row_chunks(),
        minds.masks.row_chunks(),
        minds.memory.row_chunks()
    );
    cx.workers.for_each(
        chunks.enumerate(),
        |(chunk, (minds, intents, outbox, mut variables, mut masks, mut memory))| {
            for slot in cx.activity.thinking.among(chunk * CHUNK..chunk * CHUNK + minds.len()) {
                let (at, own) = (slot % CHUNK, &around.vitals[slot]);
                let brain = brains.get(usize::from(own.unit)).and_then(Option::as_ref).filter(|_| own.is_standing());
                let restless = brain.is_some_and(|brain| {
                    let mut thinker = Thinker {
                        around,
                        slot,
                        brain,
                        mind: &mut minds[at],
                        stirred: intents[at].flags & (Intent::HIT | Intent::ROUSED),
                        restless: false,
                        intent: &mut intents[at],
                        fight: &fights[slot],
                        route: routes.get(slot),
                        playback,
                        variables: variables.row(at),
                        outbox,
                    };
                    thinker.think(masks.row(at), memory.row(at));
                    thinker.restless
                });
                if !restless {
                    cx.activity.thinking.remove(slot);
                }
            }
        },
    );
}

pub(super) struct Thinker<'a> {
    pub around: &'a Surroundings<'a>,
    pub slot: usize,
    pub brain: &'a Brain,
    pub mind: &'a mut Mind,
    /// The intent's `HIT` and `ROUSED` flags, as the tick found them.
    pub stirred: u8,
    /// Whether the next tick may go another way than this one, although nothing stirs the agent.
    pub restless: bool,
    pub intent: &'a mut Intent,
    pub fight: &'a Fight,
    pub route: Option<&'a Route>,
    pub playback: &'a Playback,
    pub variables: &'a mut [u8],
    pub outbox: &'a mut Outbox,
}

/// A transition to take: how many of the active states stay, and the new leaf.
struct Change {
    kept: usize,
    leaf: usize,
    cause: TransitionCause,
}

#[inline(always)]
fn entered(node: &Node, memory: &[u8]) -> u32 {
    bytemuck::pod_read_unaligned(&memory[node.memory.start..][..HEADER])
}

impl<'a> Thinker<'a> {
    #[inline(always)]
    pub fn id(&self) -> EntityId {
        self.around.vitals[self.slot].id(self.slot)
    }

    #[inline(always)]
    pub fn unit(&self) -> &'a Unit {
        self.around.cx.unit(&self.around.vitals[self.slot])
    }

    #[inline(always)]
    pub fn position(&self) -> Vec2 {
        self.around.bodies[self.slot].position
    }

    #[inline(always)]
    pub fn is_ordered(&self) -> bool {
        self.around.locks[self.slot].is_held()
    }

    #[inline(always)]
    fn scope(&self, entered: u32, dice: u32) -> AgentScope<'_> {
        let was_hit = self.stirred & Intent::HIT != 0;
        AgentScope {
            around: self.around,
            slot: self.slot,
            fight: self.fight,
            variables: self.variables,
            was_hit,
            entered,
            dice,
        }
    }

    #[inline(always)]
    fn think(&mut self, mask: &mut [u32], memory: &mut [u8]) {
        let tree = &*self.brain.tree;
        self.restless = self.stirred != 0 || tree.max_transitions == 0;
        if self.mind.leaf == 0 {
            self.change(
                Change { kept: 0, leaf: self.select(0, 0).unwrap_or(0), cause: TransitionCause::Restart },
                mask,
                memory,
            );
        }
        for round in 1.. {
            self.run_tasks(mask, memory);
            let Some(change) = (round <= tree.max_transitions).then(|| self.choose(mask, memory, round)).flatten()
            else {
                break;
            };
            self.change(change, mask, memory);
        }
        (self.mind.inbox, self.mind.disturbed) = (0, 0);
    }

    #[inline(always)]
    fn run_tasks(&mut self, mask: &mut [u32], memory: &mut [u8]) {
        let tree = &*self.brain.tree;
        *self.intent = Intent::zeroed();
        let (path, mut any_running) = (tree.path(self.mind), false);
        for &index in path {
            let node = &tree.nodes[index];
            if node.tasks.is_empty() {
                continue;
            }
            let (entered, mut running) = (entered(node, memory), node.group.running(mask));
            let (latent, data) =
                memory[node.memory.start + HEADER..node.memory.end].split_at_mut(node.properties.size());
            let mut outdated = true;
            self.restless |= !node.steady;
            while running != 0 {
                // Random numbers are drawn for the tick of entry, so that a live property does not flicker.
                if outdated {
                    node.properties.snapshot(latent, true, &self.scope(entered, entered));
                }
                let at = running.trailing_zeros();
                running &= running - 1;
                let task = &node.tasks[at as usize];
                let data = &mut data[task.data - HEADER - latent.len()..];
                let status = self.run_task(task, Memory { entered, latent, data });
                // A task that has ended may have set a variable that the next one reads.
                outdated = status != Status::Running;
                any_running |= !outdated;
                if outdated {
                    self.restless = true;
                    node.group.set_task(mask, at, status);
                }
            }
        }
        if !any_running
            && let Some(leaf) = path.last().map(|&leaf| &tree.nodes[leaf]).filter(|leaf| leaf.tasks.is_empty())
        {
            leaf.group.set_all(mask, Status::Succeeded);
        }
    }

    #[inline(always)]
    fn choose(&mut self, mask: &[u32], memory: &[u8], round: u32) -> Option<Change> {
        let tree = &*self.brain.tree;
        let (path, tick) = (tree.path(self.mind), self.around.cx.tick);
        let mut outcome = Status::Running;
        for (depth, &index) in path.iter().enumerate().rev() {
            let node = &tree.nodes[index];
            if !node.tasks.is_empty() || depth + 1 == path.len() {
                outcome = Some(node.group.status(mask)).filter(|&own| own != Status::Running).unwrap_or(outcome);
            }
            for transition in &node.transitions {
                let cause = match (transition.on, outcome) {
                    (None, _) if transition.event != 0 => TransitionCause::Event,
                    (None, _) => TransitionCause::Condition,
                    (Some(Outcome::Success | Outcome::Done), Status::Succeeded)
                    | (Some(Outcome::Done), Status::Stopped) => TransitionCause::Success,
                    (Some(Outcome::Failure | Outcome::Done), Status::Failed) => TransitionCause::Failure,
                    _ => continue,
                };
                let route = &tree.nodes[transition.to].path;
                // A condition that still holds must not keep restarting the state that it led to.
                let already_there = cause == TransitionCause::Condition
                    && route.len() > depth + 1
                    && path.get(route.len() - 1) == Some(&transition.to);
                if already_there || transition.event & !self.mind.inbox != 0 {
                    continue;
                }
                let (when, scope) = (transition.when.as_ref(), self.scope(entered(node, memory), tick));
                let (holds, steady) = (when.is_none_or(|when| when.holds(&scope)), transition.is_steady(&scope));
                self.restless |= holds || !steady;
                if holds && let Some((kept, leaf)) = self.approach(path, route, round) {
                    self.mind.inbox &= !transition.event;
                    return Some(Change { kept, leaf, cause });
                }
            }
        }
        self.restless |= outcome != Status::Running;
        // An outcome that no transition wants starts the selection again, but not twice in a tick.
        if outcome == Status::Running || (round > 1 && self.mind.cause == TransitionCause::Restart as u8) {
            return None;
        }
        let kept = usize::from(tree.nodes[0].group.status(mask) == Status::Running);
        Some(Change { kept, leaf: self.select(0, round).unwrap_or(0), cause: TransitionCause::Restart })
    }

    /// How many active states stay on the way to the end of `route`, and the leaf, if every new state can be entered.
    fn approach(&self, path: &[usize], route: &[usize], round: u32) -> Option<(usize, usize)> {
        let (&target, above) = route.split_last()?;
        let kept = path.iter().zip(above).take_while(|(a, b)| a == b).count().max(1);
        let open = above.iter().skip(kept).all(|&index| self.admits(&self.brain.tree.nodes[index]));
        Some((kept, self.select(target, round).filter(|_| open)?))
    }

    fn admits(&self, node: &Node) -> bool {
        let tick = self.around.cx.tick;
        node.when.as_ref().is_none_or(|when| when.holds(&self.scope(tick, tick)))
    }

    /// The leaf that entering a state leads to. A state none of whose children can be entered cannot be entered.
    fn select(&self, index: usize, round: u32) -> Option<usize> {
        let (nodes, cx) = (&self.brain.tree.nodes, self.around.cx);
        let node = &nodes[index];
        if !self.admits(node) {
            return None;
        }
        if node.children.is_empty() {
            return Some(index);
        }
        let mut open = node.children.iter().filter_map(|&child| Some((child, self.select(child, round)?)));
        if node.select == Select::InOrder {
            return open.next().map(|(_, leaf)| leaf);
        }
        let (mut total, mut chosen) = (0.0, None);
        for (child, leaf) in open {
            let weight =
                math::min(math::max(nodes[child].weight.eval(&self.scope(cx.tick, cx.tick)).float(), 0.0), 1e9);
            total += weight;
            if math::fraction(cx.random(self.id(), cx.tick, !(round << 16 | child as u32))) * total < weight {
                chosen = Some(leaf);
            }
        }
        chosen
    }

    fn change(&mut self, Change { kept, leaf, cause }: Change, mask: &mut [u32], memory: &mut [u8]) {
        let (tree, tick) = (&*self.brain.tree, self.around.cx.tick);
        self.restless = true;
        tree.cancel_host_tasks(self.id(), self.mind, kept, (mask, memory), &mut self.outbox.reports);
        for node in tree.nodes[leaf].path.iter().skip(kept).map(|&index| &tree.nodes[index]) {
            node.group.set_all(mask, Status::Running);
            memory[node.memory.clone()].fill(0);
            memory[node.memory.start..][..HEADER].copy_from_slice(&tick.to_le_bytes());
        }
        (self.mind.left, self.mind.leaf) = (self.mind.leaf, leaf as u16 + 1);
        (self.mind.transition_tick, self.mind.cause) = (tick, cause as u8);
    }
}

impl Tree {
    /// The running host tasks of the active states from depth `from`: each one's node, index, name and token.
    fn host_tasks<'a>(
        &'a self,
        mind: &Mind,
        from: usize,
        mask: &'a [u32],
        memory: &'a [u8],
    ) -> impl Iterator<Item = (&'a Node, u32, u16, u32)> + use<'a> {
        self.path(mind).iter().skip(from).map(|&index| &self.nodes[index]).flat_map(move |node| {
            let running =
                node.tasks.iter().zip(0..).filter(move |&(_, at)| node.group.task(mask, at) == Status::Running);
            running.filter_map(move |(task, at)| {
                task.host_token(&memory[node.memory.clone()]).map(|(name, token)| (node, at, name, token))
            })
        })
    }

    /// Tells the host of each unfinished host task in the active states from depth `from`.
    pub fn cancel_host_tasks(
        &self,
        agent: EntityId,
        mind: &Mind,
        from: usize,
        (mask, memory): (&[u32], &[u8]),
        reports: &mut Reports,
    ) {
        for (_, _, name, detail) in self.host_tasks(mind, from, mask, memory) {
            reports.add(Report::HostTaskCancelled, name, Item { agent, detail, ..Item::default() });
        }
    }

    /// Does nothing if the agent has left the task, which a host cannot always know.
    pub fn finish_host_task(&self, mind: &Mind, (mask, memory): (&mut [u32], &[u8]), token: u32, success: bool) {
        let found =
            self.host_tasks(mind, 0, mask, memory).find(|task| task.3 == token).map(|task| (task.0.group, task.1));
        if let Some((group, at)) = found {
            group.set_task(mask, at, if success { Status::Succeeded } else { Status::Failed });
        }
    }
}
