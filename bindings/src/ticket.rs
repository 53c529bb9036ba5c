//! Tickets for a host's own entities.

use crate::common::RequestKind;
use crate::guard::{Guarded, guard};
use ffi::{Prototype, Spawned, TicketEvent};
use throng::ticket::{self, Priority, Reference, Request};
use throng::{EntityId, Error, ErrorKind, Result};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// `references` are to other prototypes of its prefab.
    struct Prototype {
        payload: Vec<u8>,
        references: Vec<u32>,
    }

    struct Spawned {
        alive: bool,
        prototype: u32,
        payload: Vec<u8>,
        references: Vec<u64>,
    }

    /// The first `despawned` entities are gone. `done` is false if the request failed.
    struct TicketEvent {
        ticket: u32,
        request: u32,
        kind: RequestKind,
        done: bool,
        entities: Vec<u64>,
        prototypes: Vec<u32>,
        despawned: usize,
    }

    extern "C++" {
        include!("throng-cxx/src/common.rs.h");
        type RequestKind = crate::common::RequestKind;
    }

    extern "Rust" {
        /// One reference to a ticket, which any thread may use. Each request returns its id.
        type Ticket;
        fn retain(&self) -> Result<Box<Ticket>>;
        fn id(&self) -> Result<u32>;
        /// For the requests that need nothing more.
        fn request(&self, kind: RequestKind, urgent: bool) -> Result<u32>;
        fn spawn(&self, indices: &[u32], fresh_map: bool, urgent: bool) -> Result<u32>;
        fn despawn(&self, entity: u64, urgent: bool) -> Result<u32>;
        fn reload(&self, prefab: &[Prototype], urgent: bool) -> Result<u32>;
    }

    extern "Rust" {
        type Spawner;
        #[Self = "Spawner"]
        fn create() -> Result<Box<Spawner>>;
        fn create_ticket(&mut self, prefab: &[Prototype]) -> Result<Box<Ticket>>;
        /// Runs requests until `budget` entities have come or gone, or with 0 all of them.
        fn process(&mut self, budget: usize) -> Result<Vec<TicketEvent>>;
        fn entity(&self, entity: u64) -> Result<Spawned>;
        fn remove(&mut self, entity: u64) -> Result<()>;
    }
}

fn prefab(prototypes: &[Prototype]) -> Result<ticket::Prefab> {
    let prototype = |own: &Prototype| ticket::Prototype {
        payload: own.payload.clone(),
        references: own.references.iter().copied().map(Reference::Prototype).collect(),
    };
    ticket::Prefab::new(prototypes.iter().map(prototype).collect())
}

fn send(ticket: &ticket::SpawnerTicket, request: Request<ticket::Prefab, ()>, urgent: bool) -> Result<u32> {
    Ok(ticket.request(request, if urgent { Priority::High } else { Priority::Regular })?.0)
}

fn plain_request(kind: RequestKind) -> Result<Request<ticket::Prefab, ()>> {
    match kind {
        RequestKind::SpawnAll => Ok(Request::SpawnAll(())),
        RequestKind::DespawnAll => Ok(Request::DespawnAll),
        RequestKind::List => Ok(Request::List),
        RequestKind::Claim => Ok(Request::Claim),
        RequestKind::Barrier => Ok(Request::Barrier),
        _ => Err(Error::new(ErrorKind::Argument, "this kind of request needs more: use its own method")),
    }
}

struct Ticket(Guarded<ticket::SpawnerTicket>);

impl Ticket {
    fn boxed(ticket: ticket::SpawnerTicket) -> Box<Self> {
        Box::new(Self(Guarded::new(ticket)))
    }

    fn retain(&self) -> Result<Box<Self>> {
        self.0.read(|ticket| Ok(Self::boxed(ticket.clone())))
    }

    fn id(&self) -> Result<u32> {
        self.0.read(|ticket| Ok(ticket.id().0))
    }

    fn request(&self, kind: RequestKind, urgent: bool) -> Result<u32> {
        self.0.read(|ticket| send(ticket, plain_request(kind)?, urgent))
    }

    fn spawn(&self, indices: &[u32], fresh_map: bool, urgent: bool) -> Result<u32> {
        self.0.read(|ticket| {
            send(ticket, Request::SpawnIndices { indices: indices.into(), fresh_map, placement: () }, urgent)
        })
    }

    fn despawn(&self, entity: u64, urgent: bool) -> Result<u32> {
        self.0.read(|ticket| send(ticket, Request::Despawn(EntityId::from_bits(entity)), urgent))
    }

    fn reload(&self, prototypes: &[Prototype], urgent: bool) -> Result<u32> {
        self.0.read(|ticket| send(ticket, Request::Reload(prefab(prototypes)?), urgent))
    }
}

impl From<&ticket::TicketEvent> for TicketEvent {
    fn from(own: &ticket::TicketEvent) -> Self {
        Self {
            ticket: own.ticket.0,
            request: own.request.0,
            kind: RequestKind { repr: own.kind as u8 },
            done: own.outcome == ticket::Outcome::Done,
            entities: bytemuck::cast_slice(&own.entities).into(),
            prototypes: own.prototypes.clone(),
            despawned: own.despawned,
        }
    }
}

struct Spawner(Guarded<ticket::Spawner>);

impl Spawner {
    fn create() -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(ticket::Spawner::default())))))
    }

    fn create_ticket(&mut self, prototypes: &[Prototype]) -> Result<Box<Ticket>> {
        self.0.write(|spawner| Ok(Ticket::boxed(spawner.create_ticket(&prefab(prototypes)?)?)))
    }

    fn process(&mut self, budget: usize) -> Result<Vec<TicketEvent>> {
        self.0.write(|spawner| {
            spawner.process(Some(budget).filter(|&budget| budget > 0));
            Ok(spawner.events().iter().map(TicketEvent::from).collect())
        })
    }

    fn entity(&self, entity: u64) -> Result<Spawned> {
        self.0.read(|spawner| {
            let entity = EntityId::from_bits(entity);
            let own = spawner.entity(entity)?;
            Ok(Spawned {
                alive: spawner.is_alive(entity),
                prototype: own.prototype,
                payload: own.payload.into(),
                references: bytemuck::cast_slice(own.references).into(),
            })
        })
    }

    fn remove(&mut self, entity: u64) -> Result<()> {
        self.0.write(|spawner| spawner.remove(EntityId::from_bits(entity)))
    }
}
