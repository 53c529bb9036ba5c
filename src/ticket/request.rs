//! What can be asked of a ticket, and what comes back.

use crate::EntityId;
use serde::{Deserialize, Serialize};

/// Names a ticket within its world or spawner. It is never 0 and never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TicketId(pub u32);

/// Numbers a ticket's requests, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u32);

impl RequestId {
    /// What the current id reads as while a request is partly done. No request has it.
    pub const PROCESSING: Self = Self(u32::MAX);

    pub(super) fn next(self) -> Self {
        Self(if self.0 >= Self::PROCESSING.0 - 1 { 0 } else { self.0 + 1 })
    }
}

/// Orders the requests of different tickets. It never reorders those of one ticket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Priority {
    High,
    #[default]
    Regular,
}

/// What a prototype refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    /// Another prototype of the prefab, or itself. It is fixed up to an instance.
    Prototype(u32),
    /// Something outside the prefab, which is left as it is.
    Outside(EntityId),
}

/// Something for a ticket to do. `P` names a prefab, and `A` says where a spawn goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request<P, A> {
    /// One instance of each prototype, with a fresh reference map.
    SpawnAll(A),
    /// The listed prototypes, in that order.
    SpawnIndices {
        /// Repeats are allowed. One out of range fails the whole request.
        indices: Vec<u32>,
        /// Whether to start a fresh reference map.
        fresh_map: bool,
        /// Where they go.
        placement: A,
    },
    /// Removes one entity of this ticket. One that is already gone is no error.
    Despawn(EntityId),
    /// Removes all its entities.
    DespawnAll,
    /// Swaps in a new version of the prefab, despawns, and spawns again.
    Reload(P),
    /// Reports its entities.
    List,
    /// Hands its entities to the caller. They outlive the ticket.
    Claim,
    /// Reports that all earlier requests are done.
    Barrier,
}

/// Which [`Request`] an event answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum RequestKind {
    SpawnAll,
    SpawnIndices,
    Despawn,
    DespawnAll,
    Reload,
    List,
    Claim,
    Barrier,
    /// No request: the ticket has despawned what it still held, and is gone.
    Teardown,
}

impl<P, A> Request<P, A> {
    pub(super) fn kind(&self) -> RequestKind {
        match self {
            Self::SpawnAll(_) => RequestKind::SpawnAll,
            Self::SpawnIndices { .. } => RequestKind::SpawnIndices,
            Self::Despawn(_) => RequestKind::Despawn,
            Self::DespawnAll => RequestKind::DespawnAll,
            Self::Reload(_) => RequestKind::Reload,
            Self::List => RequestKind::List,
            Self::Claim => RequestKind::Claim,
            Self::Barrier => RequestKind::Barrier,
        }
    }
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// It did all that was asked.
    Done,
    /// An index was out of range, and nothing was spawned.
    BadIndex,
    /// The entity to despawn is alive but not this ticket's, and was left alone.
    NotOwned,
    /// The limit on entities or on memory was reached. The event lists those spawned before that.
    Full,
}

/// The one event in which a request ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct TicketEvent {
    pub ticket: TicketId,
    pub request: RequestId,
    pub kind: RequestKind,
    pub outcome: Outcome,
    /// The entities that were spawned, despawned, listed or claimed.
    pub entities: Vec<EntityId>,
    /// Each entity's prototype.
    pub prototypes: Vec<u32>,
    /// How many of the entities, from the first, were despawned. A reload lists the old ones and then the new.
    pub despawned: usize,
}

impl TicketEvent {
    /// That of a request which has done nothing so far.
    pub(super) fn new(ticket: TicketId, request: RequestId, kind: RequestKind) -> Self {
        let (entities, prototypes) = (Vec::new(), Vec::new());
        Self { ticket, request, kind, outcome: Outcome::Done, entities, prototypes, despawned: 0 }
    }
}

/// A ticket as of the last time that requests were run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TicketStatus {
    /// The request that runs next, or [`RequestId::PROCESSING`].
    pub current_request: RequestId,
    /// The entities that it owns.
    pub entities: usize,
    /// Whether a reload would spawn every prototype.
    pub load_all: bool,
}

#[cfg(test)]
mod tests {
    use super::RequestId;

    #[test]
    fn request_ids_wrap_past_the_reserved_one() {
        assert_eq!(RequestId(u32::MAX - 2).next(), RequestId(u32::MAX - 1));
        assert_eq!(RequestId(u32::MAX - 1).next(), RequestId(0));
    }
}
