//! Events: what a tick reports, in batches.

use super::prelude::*;
use super::ticket::throng_request_kind;
use super::world::throng_world;
use crate::ticket::{Outcome, RequestKind, TicketEvent};
use crate::{Event, EventKind};

/// What happened. Each kind says what the fields of its throng_event hold. Later releases may add kinds.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_event_kind {
    /// A ticket's request ended. `id` is the ticket, `request` the request, and `details` the prototypes.
    THRONG_EVENT_TICKET,
    /// A task took its agents. In every task event, `id` is the task, `request` its tag and `name` its template.
    THRONG_EVENT_TASK_START,
    /// Agents failed their task. `details` holds a throng_fail for each.
    THRONG_EVENT_TASK_FAIL,
    /// Agents turned to other targets, in `others`, and are still in their task.
    THRONG_EVENT_TASK_INTERRUPT,
    /// Another task took agents over.
    THRONG_EVENT_TASK_TRANSFER,
    /// Agents did what their task asked.
    THRONG_EVENT_TASK_SUCCESS,
    /// A task is gone. It lists every agent that failed along the way, with reasons in `details`.
    THRONG_EVENT_TASK_END,
    /// Agents began to wind up attacks on `others`.
    THRONG_EVENT_ATTACK,
    /// Agents let projectiles fly at `others`, to land in `values` seconds.
    THRONG_EVENT_LAUNCH,
    /// Agents lost `values` of health to `others`, or to the host.
    THRONG_EVENT_DAMAGE,
    /// Agents regained `values` of health.
    THRONG_EVENT_HEAL,
    /// Agents were killed by `others`, and began to die.
    THRONG_EVENT_DEATH,
    /// Agents finished dying or were removed, and are gone.
    THRONG_EVENT_REMOVED,
    /// Agents' trees sent the event `name` to `others`, with `values`.
    THRONG_EVENT_TREE,
    /// Agents began the host task `name`, with `values` and `others` as arguments. `details` holds the tokens to finish with.
    THRONG_EVENT_HOST_TASK,
    /// Agents left the host task `name` before it was finished. `details` holds its tokens.
    THRONG_EVENT_HOST_TASK_CANCELLED,
    /// Agents' clips passed the event `name`. `values` holds weights, and `details` the layer times 65,536 plus the state.
    THRONG_EVENT_ANIMATION,
    /// A submitted order made the "ticket", "task" or "obstacle" `id`, as `name` says. `request` is its player.
    THRONG_EVENT_CREATED,
    /// A submitted order was refused. `request` is its player, and `name` the reason. `id` is the tag of a task that it
    /// would have made, THRONG_NONE for a ticket, or 0.
    THRONG_EVENT_REFUSED,
}

/// How a ticket's request ended.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_outcome {
    Done,
    /// An index was out of range, and nothing was spawned.
    BadIndex,
    /// The entity to despawn is alive but not this ticket's, and was left alone.
    NotOwned,
    /// The limit on entities was reached. The event lists those spawned before that.
    Full,
}

/// One kind of thing that happened to `count` agents. A spawner's events have null `others` and `values`.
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
    pub values: *const f32,
    /// For THRONG_EVENT_TICKET. The first `despawned` agents are gone: a reload lists the old and then the new.
    pub request_kind: throng_request_kind,
    pub outcome: throng_outcome,
    pub despawned: u32,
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

fn event_kind(kind: EventKind) -> throng_event_kind {
    use {EventKind::*, throng_event_kind::*};
    match kind {
        Ticket { .. } => THRONG_EVENT_TICKET,
        TaskStart => THRONG_EVENT_TASK_START,
        TaskFail => THRONG_EVENT_TASK_FAIL,
        TaskInterrupt => THRONG_EVENT_TASK_INTERRUPT,
        TaskTransfer => THRONG_EVENT_TASK_TRANSFER,
        TaskSuccess => THRONG_EVENT_TASK_SUCCESS,
        TaskEnd => THRONG_EVENT_TASK_END,
        Attack => THRONG_EVENT_ATTACK,
        Launch => THRONG_EVENT_LAUNCH,
        Damage => THRONG_EVENT_DAMAGE,
        Heal => THRONG_EVENT_HEAL,
        Death => THRONG_EVENT_DEATH,
        Removed => THRONG_EVENT_REMOVED,
        Tree => THRONG_EVENT_TREE,
        HostTask => THRONG_EVENT_HOST_TASK,
        HostTaskCancelled => THRONG_EVENT_HOST_TASK_CANCELLED,
        Animation => THRONG_EVENT_ANIMATION,
        Created => THRONG_EVENT_CREATED,
        Refused => THRONG_EVENT_REFUSED,
    }
}

impl From<Event<'_>> for throng_event {
    fn from(event: Event) -> Self {
        let (kind, outcome, despawned) = match event.kind {
            EventKind::Ticket { kind, outcome, despawned } => (kind, outcome, despawned),
            _ => (RequestKind::SpawnAll, Outcome::Done, 0),
        };
        Self {
            kind: event_kind(event.kind),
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
        };
        Self { others: null(), values: null(), ..general.into() }
    }
}

/// Lists the events of the last step, with those of the orders given before it. What they point at lasts until the
/// world is next stepped, restored or destroyed, so a handler can safely give new orders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_events(
    world: throng_world,
    events: *mut throng_event,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| items!(events, capacity, stride).put(out!(count), world.world()?.events().map(throng_event::from)))
}
