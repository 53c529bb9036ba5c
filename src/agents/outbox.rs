//! What the agents of one chunk want done to the rest of the world.

use super::Agents;
use crate::EntityId;
use crate::combat::{Blow, Missile};
use crate::event::{EventKind, Events, Item};
use crate::motion::root_motion::Drive;
use crate::name::Name;
use crate::routes::Demand;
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
    EffectStart,
    EffectEnd,
    Became,
    Death,
    Removed,
    Animation,
    Limit,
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
            Self::EffectStart => EventKind::EffectStart,
            Self::EffectEnd => EventKind::EffectEnd,
            Self::Limit => EventKind::Limit,
            Self::Became => EventKind::Became,
            Self::Death => EventKind::Death,
            Self::Removed => EventKind::Removed,
            Self::Animation => EventKind::Animation,
        }
    }
}

/// A tick lists this many reports one by one: so many for each slot, and so many more.
const SINGLE_REPORTS: [usize; 2] = [2, 4096];

/// Reports of one kind and name that follow each other in a list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    kind: (Report, u16),
    start: u32,
    end: u32,
}

/// Reports on their way to becoming batched events.
#[derive(Default)]
pub(crate) struct Reports {
    list: Vec<Item>,
    /// The stretches of the list, in order.
    runs: Vec<Run>,
    /// Once the list is long: for a kind and a name, each slot's place in it, plus one.
    places: Vec<((Report, u16), Vec<u32>)>,
    /// Those who have been removed since events were last given their positions, and where each was.
    departed: Vec<(EntityId, [f32; 3])>,
}

impl Reports {
    /// `name` is an index into the content's names, of which the first is empty.
    #[inline]
    pub fn add(&mut self, report: Report, name: u16, item: Item) {
        let (kind, start) = ((report, name), self.list.len() as u32);
        self.list.push(item);
        match self.runs.last_mut() {
            Some(run) if run.kind == kind => run.end += 1,
            _ => self.runs.push(Run { kind, start, end: start + 1 }),
        }
    }

    /// Once there are very many reports for a world of so many slots, it adds to an agent's earlier one.
    #[inline]
    pub fn add_summed(&mut self, report: Report, name: u16, item: Item, slots: usize) {
        if let Some(earlier) = self.add_or_find(report, name, item, slots) {
            *earlier = Item { value: earlier.value + item.value, ..item };
        }
    }

    /// The same, but it takes the earlier one's place.
    #[inline]
    pub fn add_unless_many(&mut self, report: Report, name: u16, item: Item, slots: usize) {
        if let Some(earlier) = self.add_or_find(report, name, item, slots) {
            *earlier = item;
        }
    }

    #[inline]
    fn add_or_find(&mut self, report: Report, name: u16, item: Item, slots: usize) -> Option<&mut Item> {
        if self.list.len() >= SINGLE_REPORTS[0] * slots + SINGLE_REPORTS[1] {
            let kind = self.places.iter().position(|kind| kind.0 == (report, name)).unwrap_or_else(|| {
                self.places.push(((report, name), Vec::new()));
                self.places.len() - 1
            });
            let places = &mut self.places[kind].1;
            places.resize(slots.max(places.len()), 0);
            let place = &mut places[item.agent.slot()];
            if *place != 0 && self.list[*place as usize - 1].agent == item.agent {
                return Some(&mut self.list[*place as usize - 1]);
            }
            *place = self.list.len() as u32 + 1;
        }
        self.add(report, name, item);
        None
    }

    /// Comes just before the agent in a slot is removed.
    pub fn note_departure(&mut self, agents: &Agents, slot: usize) {
        self.departed.push((agents.id(slot), agents.bodies[slot].point().into()));
    }

    pub fn absorb(&mut self, other: &mut Self) {
        let before = self.list.len() as u32;
        self.list.append(&mut other.list);
        self.runs.extend(other.runs.drain(..).map(|run| Run {
            start: before + run.start,
            end: before + run.end,
            ..run
        }));
    }

    /// Makes one event of each kind and name, and says where the agents of all new events are.
    pub fn flush(&mut self, names: &[Name], agents: &Agents, events: &mut Events) {
        self.runs.sort_unstable();
        for runs in self.runs.chunk_by(|a, b| a.kind == b.kind) {
            let (report, name) = runs[0].kind;
            let items = runs.iter().flat_map(|run| &self.list[run.start as usize..run.end as usize]);
            events.add(report.kind().named(names[usize::from(name)].as_str()), items.copied());
        }
        self.list.clear();
        self.runs.clear();
        self.places.clear();

        self.departed.sort_unstable_by_key(|departed| departed.0);
        events.locate(|agent| match agents.slot(agent) {
            Some(slot) => agents.bodies[slot].point().into(),
            None => self.departed.binary_search_by_key(&agent, |own| own.0).map_or([0.0; 3], |at| self.departed[at].1),
        });
        self.departed.clear();
    }

    pub fn bytes(&self) -> usize {
        crate::storage::bytes(&self.list) + crate::storage::bytes(&self.runs) + crate::storage::bytes(&self.departed)
    }
}

/// What a tree does to others.
pub(crate) enum Action {
    /// Puts a tree event in the inbox of `to`, and of the sender's team within `radius`.
    Signal {
        from: usize,
        to: EntityId,
        radius: f32,
        event: u16,
    },
    SetWorldVariable {
        variable: crate::behaviour::scope::Variable,
        value: Raw,
    },
    UpdateWorldVariable(Update),
    /// Sets a variable of another agent, if that has it.
    SetVariable {
        of: EntityId,
        name: std::sync::Arc<str>,
        value_type: crate::ValueType,
        value: Raw,
    },
    Grant(crate::combat::Grant),
    /// These three are by the agent in a slot.
    Deed(usize, crate::behaviour::tree::Deed),
    AskForPlace(usize, crate::places::Wish),
    LetGoOfPlace(usize),
    /// Takes the agent in a slot out of its orders.
    GiveUp(usize),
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

/// It shares no cache line with that of the next chunk, which another thread writes at the same time.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Outbox {
    pub reports: Reports,
    pub actions: Vec<Action>,
    /// Copies of agents' variables, for their updates.
    pub variables: Vec<u8>,
    /// Slots, and what they have decided on.
    pub maneuvers: Vec<(usize, crate::motion::Maneuver)>,
    /// The slots of those who are going round solids, and their goals.
    pub rounding: Vec<(usize, glam::Vec2)>,
    pub drives: Vec<Drive>,
    pub blows: Vec<Blow>,
    pub missiles: Vec<Missile>,
    /// The attacks that would begin, and that others have a bearing on.
    pub attackers: Vec<crate::combat::timing::Start>,
    /// Agents that have finished dying.
    pub expired: Vec<EntityId>,
    pub demand: Demand,
}
