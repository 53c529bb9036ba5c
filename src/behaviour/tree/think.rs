//! One tick of one agent's tree: run the active tasks, then take transitions from the leaf up until none applies.

use super::actions::Scratch;
use super::def::{Outcome, Select};
use super::forecast::Forecast;
use super::inspect::TransitionCause;
use super::node::{HEADER, Node, UnitTree};
use super::tasks::Memory;
use crate::agents::{Context, Crowd, Fight, Intent, IntentFlags, Outbox, TreeState, TreeSystem, Unit};
use crate::animation::Playback;
use crate::behaviour::scope::{AgentScope, Surroundings, Variable, surroundings};
use crate::column::{CHUNK, Rows, Turns, Wait, fetch, wait};
use crate::mask::Status;
use crate::places::Claim;
use crate::routes::Route;
use crate::simd::prefetch;
use crate::task::Board;
use crate::{EntityId, lanes, math, storage};
use bytemuck::Zeroable;
use glam::Vec2;
use itertools::izip;

/// `trees` are by unit type. What agents do to others is left in the outboxes.
pub(crate) fn run(
    cx: &Context,
    trees: &[Option<UnitTree>],
    crowd: &mut Crowd,
    world_variables: &[u8],
    tasks: &Board,
    outboxes: &mut [Outbox],
    scratch: &mut Scratch,
) {
    // Agents read each other's variables as the tick found them.
    if cx.rulebook.shares_variables() {
        scratch.variables.clone_from(&crowd.agents.variables);
    }
    let system = crowd.for_trees();
    if scratch.seen != world_variables {
        wake_watchers(trees, &system, &scratch.seen, world_variables);
    }
    let TreeSystem { vitals, fights, routes, playback, activity, .. } = system;
    let around = &surroundings!(cx, system, &scratch.variables, Some(system.index), world_variables);
    storage::resize(&mut scratch.forecasts, vitals.len(), Forecast::NONE);
    storage::resize(&mut scratch.waits, vitals.len(), Wait::NOW);
    let caches = izip!((0..).step_by(CHUNK), scratch.forecasts.chunks_mut(CHUNK), scratch.waits.chunks_mut(CHUNK));
    let columns =
        izip!(system.states.chunks_mut(CHUNK), system.intents.chunks_mut(CHUNK), system.steer_waits.chunks_mut(CHUNK));
    let rows = izip!(
        system.variables.chunks_mut(),
        system.masks.chunks_mut(),
        system.memory.chunks_mut(),
        system.repeats.chunks_mut()
    );
    let chunks = izip!(caches, columns, rows, outboxes).filter(|((first, ..), ..)| activity.is_awake(*first));
    cx.workers.for_each(chunks, |(caches, columns, mut rows, outbox)| {
        let (first, forecasts, waits) = caches;
        let (states, intents, steer_waits) = columns;
        let turns = Turns::new(waits.len(), |block| {
            let surprised = activity.surprised.take_word(first + block.start, first + block.end);
            let due = wait::count_down(&mut waits[block.clone()]) & !surprised;
            let goes_on = lanes::select(due, |lane| {
                let at = block.start + lane;
                let holds = forecasts[at].pass_tick(around, first + at, &intents[at]);
                if holds {
                    waits[at] = forecasts[at].skip(around, first + at, &intents[at]);
                }
                holds
            });
            due & !goes_on | surprised
        });
        let (all_states, all_intents) = (states.as_ptr(), intents.as_ptr());
        turns.for_each(
            &mut rows,
            |(variables, masks, memory, _), at| {
                fetch!(first + at; vitals, fights, around.bodies, around.locks);
                prefetch(all_states.wrapping_add(at));
                prefetch(all_intents.wrapping_add(at));
                fetch!(fights[first + at].target.slot(); vitals, around.bodies);
                routes.fetch(first + at);
                variables.fetch(at);
                masks.fetch(at);
                memory.fetch(at);
            },
            |(variables, masks, memory, repeats), at| {
                let slot = first + at;
                let tree = trees.get(usize::from(vitals[slot].unit)).and_then(Option::as_ref);
                let Some(own) = tree.filter(|_| vitals[slot].is_standing()) else {
                    waits[at] = Wait::NEVER;
                    return;
                };
                let last_intent = intents[at];
                let mut thinker = Thinker {
                    around,
                    slot,
                    own,
                    state: &mut states[at],
                    repeats,
                    news: last_intent.flags & (IntentFlags::HIT | IntentFlags::ORDERED),
                    restless: false,
                    forecast: Forecast::FOR_GOOD,
                    intent: &mut intents[at],
                    fight: &fights[slot],
                    route: routes.row(slot),
                    claim: around.claim(slot),
                    is_claiming: false,
                    playback,
                    tasks,
                    variables: variables.row_mut(at),
                    outbox,
                };
                thinker.think(masks.row_mut(at), memory.row_mut(at));
                forecasts[at] = if thinker.restless { Forecast::NONE } else { thinker.forecast };
                if intents[at].departs_from(&last_intent) {
                    steer_waits[at] = Wait::NOW;
                    activity.distracted.add(slot);
                }
                waits[at] = forecasts[at].skip(around, slot, &intents[at]);
            },
        );
    });
}

/// Wakes those whose active states read one of the world's variables that has changed.
fn wake_watchers(trees: &[Option<UnitTree>], system: &TreeSystem, before: &[u8], now: &[u8]) {
    let has_changed = |variable: &Variable| before.len() != now.len() || variable.get(before) != variable.get(now);
    let is_concerned = |own: &UnitTree| own.tree.watched.iter().any(has_changed);
    if !trees.iter().flatten().any(is_concerned) {
        return;
    }
    for (slot, (own, state)) in system.vitals.iter().zip(system.states.iter()).enumerate() {
        let Some(own) = trees.get(usize::from(own.unit)).and_then(Option::as_ref).filter(|_| own.is_standing()) else {
            continue;
        };
        if own.tree.path(state).iter().any(|&node| own.tree.nodes[node].watched.iter().any(has_changed)) {
            system.activity.surprised.add(slot);
            system.activity.wake_chunk_of(slot);
        }
    }
}

pub(super) struct Thinker<'a> {
    pub around: &'a Surroundings<'a>,
    pub slot: usize,
    pub own: &'a UnitTree,
    pub state: &'a mut TreeState,
    /// Those of its whole chunk, since they are seldom needed.
    repeats: &'a mut Rows<u32>,
    /// The intent's `HIT` and `ORDERED` flags, as the tick found them.
    pub news: IntentFlags,
    /// Whether the next tick may go another way than this one, although nothing wakes the agent.
    pub restless: bool,
    /// If not: when a later one may.
    pub forecast: Forecast,
    pub intent: &'a mut Intent,
    pub fight: &'a Fight,
    pub route: &'a [Route],
    pub claim: Option<&'a Claim>,
    /// Whether one of its tasks is after that, or has just got it.
    pub is_claiming: bool,
    pub playback: &'a Playback,
    pub tasks: &'a Board,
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
        let was_hit = self.news.contains(IntentFlags::HIT);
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
        let tree = &*self.own.tree;
        let passing = if tree.minds_hits { IntentFlags::HIT | IntentFlags::ORDERED } else { IntentFlags::ORDERED };
        if self.state.leaf == 0 {
            self.change(
                Change { kept: 0, leaf: self.select(0, 0).unwrap_or(0), cause: TransitionCause::Restart },
                mask,
                memory,
            );
        }
        for round in 1.. {
            // Only the last round says what the next tick will do.
            self.restless = self.news.intersects(passing);
            self.forecast = Forecast::FOR_GOOD;
            self.run_tasks(mask, memory);
            if round > tree.max_transitions {
                // Events that it had no transitions left for wait for the next tick.
                self.restless = true;
                break;
            }
            let Some(change) = self.choose(mask, memory, round) else {
                self.drop_events();
                break;
            };
            self.change(change, mask, memory);
        }
        self.state.any_event = 0;
        if let Some(claim) = self.claim {
            self.mind_claim(claim);
        }
    }

    /// Uses up one of an event, which is given by its bit. 0 stands for none.
    fn take_event(&mut self, event: u32) {
        match self.repeats.row_mut(self.slot % CHUNK).get_mut(event.trailing_zeros() as usize) {
            Some(waiting) if *waiting > 0 => *waiting -= 1,
            _ => self.state.inbox &= !event,
        }
    }

    #[inline(always)]
    fn drop_events(&mut self) {
        if self.state.inbox != 0 {
            self.state.inbox = 0;
            self.repeats.row_mut(self.slot % CHUNK).fill(0);
        }
    }

    #[inline(always)]
    fn run_tasks(&mut self, mask: &mut [u32], memory: &mut [u8]) {
        let tree = &*self.own.tree;
        *self.intent = Intent::zeroed();
        self.is_claiming = false;
        let (path, mut any_running) = (tree.path(self.state), false);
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
        let tree = &*self.own.tree;
        let (path, tick) = (tree.path(self.state), self.around.cx.tick);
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
                if already_there || transition.event & !self.state.inbox != 0 {
                    continue;
                }
                let (when, scope) = (transition.when.as_ref(), self.scope(entered(node, memory), tick));
                let (holds, steady) = (when.is_none_or(|when| when.holds(&scope)), transition.is_steady(&scope));
                self.restless |= holds || !steady;
                if holds && let Some((kept, leaf)) = self.approach(path, route, round) {
                    self.take_event(transition.event);
                    return Some(Change { kept, leaf, cause });
                }
            }
        }
        self.restless |= outcome != Status::Running;
        // An outcome that no transition wants starts the selection again, but not twice in a tick.
        if outcome == Status::Running || (round > 1 && self.state.cause == TransitionCause::Restart as u8) {
            return None;
        }
        let kept = usize::from(tree.nodes[0].group.status(mask) == Status::Running);
        Some(Change { kept, leaf: self.select(0, round).unwrap_or(0), cause: TransitionCause::Restart })
    }

    /// How many active states stay on the way to the end of `route`, and the leaf, if every new state can be entered.
    fn approach(&self, path: &[usize], route: &[usize], round: u32) -> Option<(usize, usize)> {
        let (&target, above) = route.split_last()?;
        let kept = path.iter().zip(above).take_while(|(a, b)| a == b).count().max(1);
        let open = above.iter().skip(kept).all(|&index| self.admits(&self.own.tree.nodes[index]));
        Some((kept, self.select(target, round).filter(|_| open)?))
    }

    fn admits(&self, node: &Node) -> bool {
        let tick = self.around.cx.tick;
        node.when.as_ref().is_none_or(|when| when.holds(&self.scope(tick, tick)))
    }

    /// The leaf that entering a state leads to. A state none of whose children can be entered cannot be entered.
    fn select(&self, index: usize, round: u32) -> Option<usize> {
        let (nodes, cx) = (&self.own.tree.nodes, self.around.cx);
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
        let score = |child: usize| nodes[child].weight.eval(&self.scope(cx.tick, cx.tick)).float();
        if node.select == Select::Highest {
            let scores = open.map(|(child, leaf)| (score(child), leaf));
            return scores.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, leaf)| leaf);
        }
        let (mut total, mut chosen) = (0.0, None);
        for (child, leaf) in open {
            let weight = math::min(math::max(score(child), 0.0), 1e9);
            total += weight;
            if math::fraction(cx.random(self.id(), cx.tick, !(round << 16 | child as u32))) * total < weight {
                chosen = Some(leaf);
            }
        }
        chosen
    }

    fn change(&mut self, Change { kept, leaf, cause }: Change, mask: &mut [u32], memory: &mut [u8]) {
        let (tree, tick) = (&*self.own.tree, self.around.cx.tick);
        tree.cancel_host_tasks(self.id(), self.state, kept, mask, memory, &mut self.outbox.reports);
        for node in tree.nodes[leaf].path.iter().skip(kept).map(|&index| &tree.nodes[index]) {
            node.group.set_all(mask, Status::Running);
            memory[node.memory.clone()].fill(0);
            memory[node.memory.start..][..HEADER].copy_from_slice(&tick.to_le_bytes());
        }
        self.state.left = self.state.leaf;
        self.state.leaf = leaf as u16 + 1;
        self.state.transition_tick = tick;
        self.state.cause = cause as u8;
    }
}
