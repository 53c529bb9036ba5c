//! What the agents of one chunk want done to the rest of the world.

use super::combat::Blow;
use super::root_motion::Drive;
use crate::EntityId;
use crate::event::{EventKind, Events, Item};
use crate::name::Name;
use crate::nav::Demand;
use crate::value::Raw;

/// The events that single agents give rise to, in the order in which a tick lists them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Report {
    HostTaskCancelled,
    HostTask,
    Tree,
    Attack,
    Launch,
    Damage,
    Heal,
    Death,
    Removed,
    Animation,
}

impl Report {
    fn kind(self) -> EventKind {
        match self {
            Self::HostTaskCancelled => EventKind::HostTaskCancelled,
            Self::HostTask => EventKind::HostTask,
            Self::Tree => EventKind::Tree,
            Self::Attack => EventKind::Attack,
            Self::Launch => EventKind::Launch,
            Self::Damage => EventKind::Damage,
            Self::Heal => EventKind::Heal,
            Self::Death => EventKind::Death,
            Self::Removed => EventKind::Removed,
            Self::Animation => EventKind::Animation,
        }
    }
}

/// Reports on their way to becoming batched events. Each has its kind, its name, and its place in the list.
#[derive(Default)]
pub(crate) struct Reports(Vec<((Report, u16, u32), Item)>);

impl Reports {
    /// `name` is an index into the content's names, of which the first is empty.
    #[inline]
    pub fn add(&mut self, report: Report, name: u16, item: Item) {
        self.0.push(((report, name, self.0.len() as u32), item));
    }

    pub fn absorb(&mut self, other: &mut Self) {
        other.0.drain(..).for_each(|((report, name, _), item)| self.add(report, name, item));
    }

    /// Makes one event of each kind and name.
    pub fn flush(&mut self, names: &[Name], events: &mut Events) {
        self.0.sort_unstable_by_key(|entry| entry.0);
        for batch in self.0.chunk_by(|a, b| (a.0.0, a.0.1) == (b.0.0, b.0.1)) {
            let (report, name, _) = batch[0].0;
            events.add(report.kind().named(names[usize::from(name)].as_str()), batch.iter().map(|entry| entry.1));
        }
        self.0.clear();
    }

    pub fn bytes(&self) -> usize {
        crate::storage::bytes(&self.0)
    }
}

/// What a tree does to others.
pub(crate) enum Effect {
    /// Puts a tree event in the inbox of `to`, and of the sender's team within `radius`.
    Signal {
        from: usize,
        to: EntityId,
        radius: f32,
        event: u16,
    },
    SetWorldVariable {
        variable: super::scope::Variable,
        value: Raw,
    },
    UpdateWorldVariable(Update),
    Play {
        slot: usize,
        layer: usize,
        state: usize,
        crossfade: f32,
    },
}

/// Sets a world variable from its own value. It keeps what the agent may change before its turn comes.
pub(crate) struct Update {
    pub slot: usize,
    /// Among its tree's updates.
    pub index: usize,
    /// Where the copy of its variables starts in the outbox.
    pub variables: usize,
    pub entered: u32,
    pub was_hit: bool,
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub reports: Reports,
    pub effects: Vec<Effect>,
    /// Copies of agents' variables, for their updates.
    pub variables: Vec<u8>,
    /// Slots, and what they have decided on.
    pub maneuvers: Vec<(usize, super::Maneuver)>,
    pub drives: Vec<Drive>,
    pub blows: Vec<Blow>,
    /// Agents that have finished dying.
    pub expired: Vec<EntityId>,
    pub demand: Demand,
}
