//! Looks at each tick once for all clients, and hands each the events and the cues of the agents that it knows.

use super::feed::Feed;
use super::frame::{Notice, NoticeItem, PACKED_KINDS, Topic};
use crate::agents::VitalFlags;
use crate::column::CHUNK;
use crate::event::{Event, EventKind, Item};
use crate::machine::{Cue, Playing};
use crate::world::simulation::State;
use crate::{Content, EntityId, World, lanes};
use std::collections::BTreeMap;

/// The slots that one word has a bit for. A chunk is a whole number of those.
const WORD: usize = u64::BITS as usize;

/// What a client has yet to be told. Each has the tick after which it was so.
#[derive(Default)]
pub(super) struct Happenings {
    pub cues: Vec<(u64, EntityId, Cue)>,
    pub events: Vec<(u64, Topic, Item)>,
    /// Events of agents that it knows, which cannot be packed.
    pub notices: Vec<(u64, Notice)>,
    /// What has come of its own orders. It gets these wherever its agents are, however late.
    pub answers: Vec<(u64, Notice)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Made {
    Task(u32),
    Ticket(u32),
}

#[derive(Default)]
pub(super) struct Watch {
    /// By slot, a bit for each client who knows its agent.
    watchers: Vec<u64>,
    /// For each layer of a machine, and then by slot. It is kept up only for those who are watched.
    playing: Vec<Vec<Playing>>,
    /// The player whose order made each.
    makers: BTreeMap<Made, u32>,
}

fn notice(event: &Event, items: impl Iterator<Item = usize>) -> Notice {
    let item = |at: usize| NoticeItem {
        agent: event.agents[at],
        other: event.others[at],
        detail: event.details[at],
        value: event.values[at],
    };
    let Event { kind, id, request, name, .. } = *event;
    Notice { tick: 0, kind, id, request, name: name.into(), items: items.map(item).collect() }
}

impl Watch {
    pub fn add(&mut self, state: &State, player: u32, slot: usize) {
        if self.watchers.len() <= slot {
            self.watchers.resize(state.crowd.agents.slots(), 0);
        }
        self.watchers[slot] |= 1 << player;
        for layer in 0..state.crowd.playback.stacks.row_or_empty(slot).len() {
            *self.playing(layer, slot) = Playing::of(&state.crowd.playback.stack(slot, layer));
        }
    }

    pub fn remove(&mut self, player: u32, slot: usize) {
        self.watchers[slot] &= !(1 << player);
    }

    pub fn forget(&mut self, player: u32) {
        self.watchers.iter_mut().for_each(|watchers| *watchers &= !(1 << player));
        self.makers.retain(|_, maker| *maker != player);
    }

    #[inline]
    fn playing(&mut self, layer: usize, slot: usize) -> &mut Playing {
        if self.playing.get(layer).is_none_or(|own| own.len() <= slot) {
            self.playing.resize(self.playing.len().max(layer + 1), Vec::new());
            self.playing[layer].resize(self.watchers.len(), Playing::default());
        }
        &mut self.playing[layer][slot]
    }

    /// `feeds` are by player.
    pub fn note_tick(&mut self, world: &World, feeds: &mut [Option<Feed>]) {
        self.note_cues(world.content(), &world.simulation.state, feeds);
        // A task's first event comes before the one that says who made it.
        for event in world.events().filter(|event| event.kind == EventKind::Created) {
            let made = [("task", Made::Task(event.id)), ("ticket", Made::Ticket(event.id))];
            self.makers.extend(made.into_iter().filter(|own| own.0 == event.name).map(|own| (own.1, event.request)));
        }
        for event in world.events() {
            self.note_event(world, &event, feeds);
        }
    }

    fn note_cues(&mut self, content: &Content, state: &State, feeds: &mut [Option<Feed>]) {
        let (vitals, playback) = (&state.crowd.agents.vitals[..], &state.crowd.playback);
        let slots = vitals.len().min(self.watchers.len());
        for first in (0..slots).step_by(WORD) {
            // A branch for each slot would often be mispredicted.
            let watchers = self.watchers[first..slots.min(first + WORD)].iter().enumerate();
            let watched = watchers.fold(0, |bits, (at, &own)| bits | u64::from(own != 0) << at);
            let rows = &playback.stacks.chunks()[first / CHUNK];
            let uppers = playback.uppers.get(first / CHUNK).map_or(&[][..], Vec::as_slice);
            for slot in lanes::each(watched).map(|at| first + at) {
                let own = &vitals[slot];
                let Some(animator) = &content.animators[usize::from(own.unit)] else { continue };
                if !own.has(VitalFlags::PRESENT) {
                    continue;
                }
                for (layer, stored) in rows.row(slot % CHUNK).iter().enumerate() {
                    let playing = self.playing(layer, slot);
                    let Some(cue) = animator.machine.cue(layer, &stored.base, stored.uppers(uppers).last(), playing)
                    else {
                        continue;
                    };
                    for_each(feeds, self.watchers[slot], |own_news| {
                        own_news.cues.push((state.tick, own.id(slot), cue))
                    });
                }
            }
        }
    }

    fn note_event(&mut self, world: &World, event: &Event, feeds: &mut [Option<Feed>]) {
        let maker = match event.kind {
            EventKind::Created | EventKind::Refused => Some(event.request),
            EventKind::TaskStart
            | EventKind::TaskFail
            | EventKind::TaskInterrupt
            | EventKind::TaskTransfer
            | EventKind::TaskSuccess => self.makers.get(&Made::Task(event.id)).copied(),
            EventKind::TaskEnd => self.makers.remove(&Made::Task(event.id)),
            EventKind::Ticket { .. } if world.ticket_status(crate::ticket::TicketId(event.id)).is_ok() => {
                self.makers.get(&Made::Ticket(event.id)).copied()
            }
            EventKind::Ticket { .. } => self.makers.remove(&Made::Ticket(event.id)),
            EventKind::Tree
            | EventKind::Attack
            | EventKind::Launch
            | EventKind::Damage
            | EventKind::Heal
            | EventKind::EffectStart
            | EventKind::EffectEnd
            | EventKind::Death
            | EventKind::Removed
            | EventKind::Became
            | EventKind::LinkStart
            | EventKind::LinkEnd => return self.note_public_event(world, event, feeds),
            // A client's own machines fire the first. The others are for the server's rules.
            EventKind::Animation
            | EventKind::HostTask
            | EventKind::HostTaskCancelled
            | EventKind::Custom
            | EventKind::Desync
            | EventKind::Limit
            | EventKind::Finding => None,
        };
        let makers = maker.map_or(0, |player| 1 << player);
        for_each(feeds, makers, |own| own.answers.push((world.tick(), notice(event, 0..event.agents.len()))));
    }

    fn note_public_event(&self, world: &World, event: &Event, feeds: &mut [Option<Feed>]) {
        let tick = world.tick();
        let watchers = |at: usize| self.watchers.get(event.agents[at].slot()).copied().unwrap_or(0);
        let kind = PACKED_KINDS.iter().position(|&kind| kind == event.kind);
        let name = world.content().names.iter().position(|name| name.as_str() == event.name);
        let Some((kind, name)) = kind.zip(name) else {
            for player in lanes::each((0..event.agents.len()).map(watchers).fold(0, |all, own| all | own)) {
                let items = || (0..event.agents.len()).filter(|&at| watchers(at) >> player & 1 != 0);
                for_each(feeds, 1 << player, |own| own.notices.push((tick, notice(event, items()))));
            }
            return;
        };
        let topic = Topic { kind: kind as u8, name: name as u16 };
        for (at, &agent) in event.agents.iter().enumerate() {
            let item = Item { agent, other: event.others[at], detail: event.details[at], value: event.values[at] };
            for_each(feeds, watchers(at), |own| own.events.push((tick, topic, item)));
        }
    }
}

#[inline]
fn for_each(feeds: &mut [Option<Feed>], players: u64, mut tell: impl FnMut(&mut Happenings)) {
    for player in lanes::each(players) {
        if let Some(feed) = &mut feeds[player] {
            tell(&mut feed.happenings);
        }
    }
}
