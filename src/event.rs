//! What a tick reports. Each event is a batch: one kind of thing that happened, to any number of agents.

use crate::error::ensure;
use crate::storage::{self, reusing_clone};
use crate::ticket::{Outcome, RequestKind};
use crate::{EntityId, Result};
use serde::{Deserialize, Serialize};
use std::ffi::CStr;

/// What happened. Each kind says what the fields of its [`Event`] hold; the others are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// A ticket's request ended. `id` is the ticket, `request` the request, and `details` the prototypes. The first
    /// `despawned` agents are gone.
    #[allow(missing_docs)]
    Ticket { kind: RequestKind, outcome: Outcome, despawned: u32 },
    /// A task took its agents. In every task event, `id` is the task, `request` its tag and `name` its template.
    TaskStart,
    /// Agents failed their task. `details` holds each [`FailReason`](crate::task::FailReason).
    TaskFail,
    /// Agents turned to other targets, in `others`, and are still in their task.
    TaskInterrupt,
    /// Another task took agents over.
    TaskTransfer,
    /// Agents did what their task asked.
    TaskSuccess,
    /// A task is gone. It lists every agent that failed along the way, with reasons in `details`.
    TaskEnd,
    /// Agents began to wind up attacks on `others`. `name` is that of the attack, if it has one. `details` holds the
    /// attacker's unit type times 65,536, plus the attack's place among that type's attacks, counted from 1.
    Attack,
    /// Agents let projectiles fly at `others`, to land in `values` seconds. `name` and `details` are as for an attack.
    Launch,
    /// Agents lost `values` of health to `others`, or to the host. `name` is the damage type, if there is one. `details`
    /// is as for an attack, or 0 if none did it.
    Damage,
    /// Agents regained `values` of health from `others`. `details` is as for damage.
    Heal,
    /// Agents were killed by `others`, and began to die. `details` is as for damage.
    Death,
    /// Agents finished dying, and are gone.
    Removed,
    /// Agents' trees sent the event `name` to `others`, with `values`.
    Tree,
    /// Agents began the host task `name`, with `values` and `others` as arguments. `details` holds the tokens to finish with.
    HostTask,
    /// Agents left the host task `name` before it was finished. `details` holds its tokens.
    HostTaskCancelled,
    /// Agents' clips passed the event `name`. `values` holds weights, and `details` the layer times 65,536 plus the state.
    Animation,
    /// A queued command made the ticket, task or obstacle `id`, or spawned the agents. `request` is the player who sent
    /// it, and `name` says which.
    Created,
    /// A queued command was refused. `request` is the player who sent it, and `name` the reason. `id` is the tag of a
    /// task that it would have made, all ones for a ticket, or 0.
    Refused,
    /// A custom command, for the game's rules to carry out. `request` is the player who sent it, `id` its tag, and `data`
    /// its bytes. It lists those of its agents that still exist.
    Custom,
    /// The sync test ran this tick twice, with different results. `name` says what differs first, and the event lists the
    /// agent that it lies in, if any.
    Desync,
    /// Agents got the effect `name` from `others`, or another stack of it. `details` holds the stacks, and `values` the
    /// seconds that are left, which are 0 for one that lasts.
    EffectStart,
    /// Agents lost the effect `name`.
    EffectEnd,
    /// A limit held something back, on every peer alike. `name` says which. The agents are among its causes.
    Limit,
    /// Agents stepped onto the link `id`, which is called `name`. `details` holds the end at which each did, 0 or 1, and
    /// `values` the link's seconds.
    LinkStart,
    /// Agents are off the link `id`: they are across, or were killed, removed or put somewhere else. It has the same fields.
    LinkEnd,
    /// The referee has seen an agent do something that looks wrong. `name` says who, when, where and what, `id` is the number
    /// of the fault in the referee's manual, and `others` holds anyone else whom it concerns. It comes on this peer alone.
    Finding,
    /// Agents became the unit type `name`.
    Became,
}

/// A batch of one kind. Its five slices have the same length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Event<'a> {
    pub kind: EventKind,
    /// Whether its tick had already been run before a rollback. The host has then probably shown it once.
    pub repeated: bool,
    pub id: u32,
    pub request: u32,
    pub name: &'a str,
    pub agents: &'a [EntityId],
    pub others: &'a [EntityId],
    pub details: &'a [u32],
    pub values: &'a [f32],
    /// Where each agent was at the end of the tick or the command, or when it was removed.
    pub positions: &'a [[f32; 3]],
    /// The bytes of a custom command.
    pub data: &'a [u8],
    pub(crate) c_name: &'a CStr,
}

/// One agent's part in an event.
#[derive(Clone, Copy, Default)]
pub(crate) struct Item {
    pub agent: EntityId,
    pub other: EntityId,
    pub detail: u32,
    pub value: f32,
}

/// What an event says once for all its agents.
#[derive(Clone, Copy)]
pub(crate) struct Heading<'a> {
    pub kind: EventKind,
    pub id: u32,
    pub request: u32,
    pub name: &'a str,
}

impl EventKind {
    pub(crate) fn named(self, name: &str) -> Heading<'_> {
        Heading { kind: self, id: 0, request: 0, name }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Batch {
    kind: EventKind,
    id: u32,
    request: u32,
    name: (usize, usize),
    items: (usize, usize),
    #[serde(default)]
    data: (usize, usize),
}

/// The most agents that spawns and new orders can name in a tick without its room being given back.
const BURST: usize = 4096;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Events {
    batches: Vec<Batch>,
    /// Each name is followed by a NUL, for C.
    names: String,
    agents: Vec<EntityId>,
    others: Vec<EntityId>,
    details: Vec<u32>,
    values: Vec<f32>,
    positions: Vec<[f32; 3]>,
    /// So many of the last items are yet to be given their positions.
    unplaced: usize,
    #[serde(with = "serde_bytes")]
    data: Vec<u8>,
    /// The most items that it has held, apart from those of spawns and new orders.
    #[serde(skip)]
    usual: usize,
}

reusing_clone!(Events { batches, names, agents, others, details, values, positions, unplaced, data, usual });

impl Events {
    /// Adds an event, even if it has no agents.
    pub fn add(&mut self, heading: Heading, items: impl IntoIterator<Item = Item>) {
        self.add_with_data(heading, items, &[]);
    }

    pub fn add_with_data(&mut self, heading: Heading, items: impl IntoIterator<Item = Item>, data: &[u8]) {
        self.data.extend_from_slice(data);
        let data = if data.is_empty() { (0, 0) } else { (self.data.len() - data.len(), self.data.len()) };
        let (first, name) = (self.agents.len(), (self.names.len(), self.names.len() + heading.name.len()));
        self.names.extend([heading.name, "\0"]);
        for item in items {
            self.agents.push(item.agent);
            self.others.push(item.other);
            self.details.push(item.detail);
            self.values.push(item.value);
        }
        self.unplaced += self.agents.len() - first;
        self.positions.resize(self.agents.len(), [0.0; 3]);
        let Heading { kind, id, request, .. } = heading;
        self.batches.push(Batch { kind, id, request, name, items: (first, self.agents.len()), data });
    }

    /// Adds some items of another list's event, with their positions.
    pub fn copy(&mut self, event: &Event, items: impl Iterator<Item = usize> + Clone) {
        let Event { kind, id, request, name, agents, others, details, values, .. } = *event;
        let item = |at: usize| Item { agent: agents[at], other: others[at], detail: details[at], value: values[at] };
        let first = self.agents.len();
        self.add_with_data(Heading { kind, id, request, name }, items.clone().map(item), event.data);
        self.positions.truncate(first);
        self.positions.extend(items.map(|at| event.positions[at]));
        self.unplaced = 0;
    }

    /// Gives the items that have been added since the last call their positions.
    pub fn locate(&mut self, position_of: impl Fn(EntityId) -> [f32; 3]) {
        let first = self.agents.len() - std::mem::take(&mut self.unplaced);
        for (position, &agent) in self.positions[first..].iter_mut().zip(&self.agents[first..]) {
            *position = position_of(agent);
        }
    }

    /// For those of a save from before events had positions, which get theirs with the next tick.
    pub fn fill_in_positions(&mut self) {
        if self.positions.len() != self.agents.len() {
            self.positions = vec![[0.0; 3]; self.agents.len()];
            self.unplaced = self.agents.len();
        }
    }

    pub fn iter(&self, repeated: bool) -> impl ExactSizeIterator<Item = Event<'_>> {
        self.batches.iter().map(move |&Batch { kind, id, request, name, items: (from, to), data }| Event {
            kind,
            repeated,
            id,
            request,
            name: &self.names[name.0..name.1],
            agents: &self.agents[from..to],
            others: &self.others[from..to],
            details: &self.details[from..to],
            values: &self.values[from..to],
            positions: &self.positions[from..to],
            data: &self.data[data.0..data.1],
            c_name: CStr::from_bytes_until_nul(&self.names.as_bytes()[name.0..]).unwrap_or_default(),
        })
    }

    /// Also gives back the room that a mass spawn or order took, which would be a tenth of a crowd's memory.
    pub fn clear(&mut self) {
        let is_burst = |batch: &Batch| matches!(batch.kind, EventKind::Ticket { .. } | EventKind::TaskStart);
        let burst: usize = self.batches.drain(..).filter(is_burst).map(|batch| batch.items.1 - batch.items.0).sum();
        self.usual = self.usual.max(self.agents.len().saturating_sub(burst));
        self.names.clear();
        self.agents.clear();
        self.others.clear();
        self.details.clear();
        self.values.clear();
        self.positions.clear();
        self.unplaced = 0;
        self.data.clear();
        if burst > BURST {
            [&mut self.agents, &mut self.others].into_iter().for_each(|ids| ids.shrink_to(self.usual));
            self.details.shrink_to(self.usual);
            self.values.shrink_to(self.usual);
            self.positions.shrink_to(self.usual);
        }
    }

    pub fn validate(&self) -> Result<()> {
        let count = self.agents.len();
        let sound = |batch: &Batch| {
            batch.items.0 <= batch.items.1
                && batch.items.1 <= count
                && self.data.get(batch.data.0..batch.data.1).is_some()
                && self.names.get(batch.name.0..batch.name.1).is_some()
                && self.names.as_bytes().get(batch.name.1) == Some(&0)
        };
        let even = [self.others.len(), self.details.len(), self.values.len()] == [count; 3]
            && self.unplaced <= count
            && self.positions.as_flattened().iter().all(|number| number.is_finite());
        ensure!(even && self.batches.iter().all(sound), Format, "the pending events are inconsistent");
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.batches)
            + self.names.capacity()
            + storage::bytes(&self.agents)
            + storage::bytes(&self.others)
            + storage::bytes(&self.details)
            + storage::bytes(&self.values)
            + storage::bytes(&self.positions)
            + storage::bytes(&self.data)
    }
}
