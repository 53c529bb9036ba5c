//! The events of ticks that run again, as far as the host has not had them from the guesses that those replace.
//!
//! An event is known by a *mark*, which leaves out its tick and its positions. So one that a rollback has only moved is not
//! reported twice.

use crate::event::{Event, EventKind, Events};
use crate::storage::Digest;
use crate::{World, math};
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Recap {
    /// How often the undone guesses have reported each mark, less those that have happened again.
    reported: HashMap<u64, u32>,
    news: Events,
}

/// Whether its agents mean something only together.
fn is_indivisible(event: &Event) -> bool {
    let is_list = matches!(event.kind, EventKind::Ticket { .. } | EventKind::Created | EventKind::Custom);
    is_list || event.kind == EventKind::TaskEnd || event.agents.is_empty()
}

/// One for each of its agents, or one for the whole event.
pub(super) fn marks_of(event: Event) -> impl Iterator<Item = u64> {
    let mut digest = Digest::default();
    digest.value(&(event.kind, event.id, event.request, event.name)).slice(event.data);
    let with_item = move |mark: u64, at: usize| {
        let numbers = u64::from(event.details[at]) << 32 | u64::from(event.values[at].to_bits());
        [event.agents[at].to_bits(), event.others[at].to_bits(), numbers].into_iter().fold(mark, math::mix)
    };
    let whole = is_indivisible(&event).then(|| (0..event.agents.len()).fold(digest.0, with_item));
    let parts = if whole.is_some() { 0 } else { event.agents.len() };
    whole.into_iter().chain((0..parts).map(move |at| with_item(digest.0, at)))
}

impl Recap {
    /// Takes the marks of a guess that is undone.
    pub fn undo(&mut self, marks: &[u64]) {
        for &mark in marks {
            *self.reported.entry(mark).or_default() += 1;
        }
    }

    /// Comes after each tick that has run again.
    pub fn keep_news(&mut self, world: &World) {
        let mut items = Vec::new();
        for event in world.events() {
            items.clear();
            items.extend(marks_of(event).enumerate().filter(|&(_, mark)| !self.take(mark)).map(|(at, _)| at));
            match items[..] {
                [] => {}
                _ if is_indivisible(&event) => self.news.copy(&event, 0..event.agents.len()),
                _ => self.news.copy(&event, items.iter().copied()),
            }
        }
    }

    /// Says whether the mark had been reported.
    fn take(&mut self, mark: u64) -> bool {
        self.reported.get_mut(&mark).filter(|times| **times > 0).map(|times| *times -= 1).is_some()
    }

    /// Comes after a step's last tick. If the step has rolled back, its events become the news of all its ticks.
    pub fn deliver(&mut self, world: &mut World) {
        if !self.reported.is_empty() || self.news.iter(false).len() > 0 {
            self.keep_news(world);
            self.reported.clear();
            self.news = world.show_events(std::mem::take(&mut self.news));
        }
    }
}
