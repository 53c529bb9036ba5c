//! Events: what a tick reports, in batches.

use super::*;
use crate::ticket::{Outcome, RequestKind, TicketEvent};
use crate::{Event, EventKind};

/// How a ticket's request ended.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_outcome {
    Done,
    /// An index was out of range, and nothing was spawned.
    BadIndex,
    /// The entity to despawn is alive but not this ticket's, and was left alone.
    NotOwned,
    /// The limit on entities or on memory was reached. The event lists those spawned before that.
    Full,
}

/// One kind of thing that happened to `count` agents. A spawner's events have null `others`, `values` and `positions`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_event {
    pub kind: throng_event_kind,
    /// Whether its tick had been run before a rollback, so that the host has probably shown it once.
    pub repeated: bool,
    pub id: u32,
    pub request: u32,
    pub name: *const c_char,
    pub count: usize,
    pub agents: *const throng_entity,
    pub others: *const throng_entity,
    pub details: *const u32,
    pub values: *const Number,
    /// For THRONG_EVENT_TICKET. The first `despawned` agents are gone: a reload lists the old and then the new.
    pub request_kind: throng_request_kind,
    pub outcome: throng_outcome,
    pub despawned: u32,
    /// For THRONG_EVENT_CUSTOM. It has no alignment, so copy a struct out of it.
    pub data: *const u8,
    pub data_size: usize,
    /// Where each agent was at the end of the tick or the command, or when it was removed.
    pub positions: *const throng_vec3,
}

fn request_kind(kind: RequestKind) -> throng_request_kind {
    use throng_request_kind::*;
    [
        THRONG_REQUEST_SPAWN_ALL,
        THRONG_REQUEST_SPAWN_INDICES,
        THRONG_REQUEST_DESPAWN,
        THRONG_REQUEST_DESPAWN_ALL,
        THRONG_REQUEST_RELOAD,
        THRONG_REQUEST_LIST,
        THRONG_REQUEST_CLAIM,
        THRONG_REQUEST_BARRIER,
        THRONG_REQUEST_TEARDOWN,
    ][kind as usize]
}

impl From<Event<'_>> for throng_event {
    fn from(event: Event) -> Self {
        let (kind, outcome, despawned) = match event.kind {
            EventKind::Ticket { kind, outcome, despawned } => (kind, outcome, despawned),
            _ => (RequestKind::SpawnAll, Outcome::Done, 0),
        };
        Self {
            kind: event.kind.into(),
            repeated: event.repeated,
            id: event.id,
            request: event.request,
            name: event.c_name.as_ptr(),
            count: event.agents.len(),
            agents: event.agents.as_ptr().cast(),
            others: event.others.as_ptr().cast(),
            details: event.details.as_ptr(),
            values: event.values.as_ptr(),
            request_kind: request_kind(kind),
            outcome: [throng_outcome::Done, throng_outcome::BadIndex, throng_outcome::NotOwned, throng_outcome::Full]
                [outcome as usize],
            despawned,
            data: event.data.as_ptr(),
            data_size: event.data.len(),
            positions: event.positions.as_ptr().cast(),
        }
    }
}

impl From<&TicketEvent> for throng_event {
    fn from(event: &TicketEvent) -> Self {
        let kind = EventKind::Ticket { kind: event.kind, outcome: event.outcome, despawned: event.despawned as u32 };
        let general = Event {
            kind,
            repeated: false,
            id: event.ticket.0,
            request: event.request.0,
            name: "",
            c_name: c"",
            agents: &event.entities,
            others: &[],
            details: &event.prototypes,
            values: &[],
            positions: &[],
            data: &[],
        };
        Self { others: null(), values: null(), positions: null(), ..general.into() }
    }
}

/// Lists the events of the last step, with those of the orders given before it. What they point at lasts until the
/// world is next stepped, restored or destroyed, or a tick begins or ends, so a handler can safely give new orders.
pub fn world_events(world: &World) -> Result<impl List<throng_event>> {
    Ok(world.events().map(throng_event::from))
}
