//! Spawn tickets: ordered queues of requests to spawn from a prefab, each owning what it spawned.
//!
//! Two halves keep threads and determinism apart. The *desk* is shared: it counts references, numbers requests and
//! collects them from any thread. The *pool* is plain data that runs them, and is part of a world's snapshot.
//!
//! ```
//! use throng::ticket::{Prefab, Priority, Prototype, Reference, Request, Spawner};
//!
//! let soldier = Prototype { payload: b"soldier".to_vec(), references: vec![Reference::Prototype(1)] };
//! let captain = Prototype { payload: b"captain".to_vec(), references: vec![] };
//! let mut spawner = Spawner::default();
//! let ticket = spawner.create_ticket(&Prefab::new(vec![soldier, captain])?)?;
//! ticket.request(Request::SpawnAll(()), Priority::Regular)?;
//!
//! spawner.process(None);
//! let spawned = &spawner.events()[0].entities;
//! assert_eq!(spawner.entity(spawned[0])?.references, [spawned[1]]);
//! # Ok::<(), throng::Error>(())
//! ```

mod desk;
mod holding;
mod migrate;
mod pool;
mod request;
mod run;
mod spawner;

pub use desk::Ticket;
pub use request::{Outcome, Priority, Reference, Request, RequestId, RequestKind, TicketEvent, TicketId, TicketStatus};
pub use spawner::{Entity, Prefab, Prototype, Spawner, SpawnerTicket};

pub(crate) use desk::{Desk, Submitted};
pub(crate) use migrate::Loss;
pub(crate) use pool::{Places, Pool};
pub(crate) use run::{Backend, Spawn};
