//! Tickets for a host's own entities.

use crate::common::RequestKind;
use ffi::{Prototype, Spawned, TicketEvent};
use throng::ticket::{self, Priority, Reference, Request};
use throng::{EntityId, Result};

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
        fn retain(&self) -> Box<Ticket>;
        fn id(&self) -> u32;
        /// For the requests that need nothing more.
        fn request(&self, kind: RequestKind, urgent: bool) -> Result<u32>;
        fn spawn(&self, indices: &[u32], fresh_map: bool, urgent: bool) -> Result<u32>;
        fn despawn(&self, entity: u64, urgent: bool) -> Result<u32>;
        fn reload(&self, prefab: &[Prototype], urgent: bool) -> Result<u32>;
    }

    extern "Rust" {
        type Spawner;
        #[Self = "Spawner"]
        fn create() -> Box<Spawner>;
        fn create_ticket(&mut self, prefab: &[Prototype]) -> Result<Box<Ticket>>;
        /// Runs requests until `budget` entities have come or gone, or with 0 all of them.
        fn process(&mut self, budget: usize) -> Vec<TicketEvent>;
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

struct Ticket(ticket::SpawnerTicket);

impl Ticket {
    fn send(&self, request: Request<ticket::Prefab, ()>, urgent: bool) -> Result<u32> {
        Ok(self.0.request(request, if urgent { Priority::High } else { Priority::Regular })?.0)
    }

    fn retain(&self) -> Box<Self> {
        Self(self.0.clone()).into()
    }

    fn id(&self) -> u32 {
        self.0.id().0
    }

    fn request(&self, kind: RequestKind, urgent: bool) -> Result<u32> {
        let request = match kind {
            RequestKind::SpawnAll => Request::SpawnAll(()),
            RequestKind::DespawnAll => Request::DespawnAll,
            RequestKind::List => Request::List,
            RequestKind::Claim => Request::Claim,
            RequestKind::Barrier => Request::Barrier,
            _ => {
                return Err(throng::Error::new(
                    throng::ErrorKind::Argument,
                    "this kind of request needs more: use its own method",
                ));
            }
        };
        self.send(request, urgent)
    }

    fn spawn(&self, indices: &[u32], fresh_map: bool, urgent: bool) -> Result<u32> {
        self.send(Request::SpawnIndices { indices: indices.into(), fresh_map, placement: () }, urgent)
    }

    fn despawn(&self, entity: u64, urgent: bool) -> Result<u32> {
        self.send(Request::Despawn(EntityId::from_bits(entity)), urgent)
    }

    fn reload(&self, prototypes: &[Prototype], urgent: bool) -> Result<u32> {
        self.send(Request::Reload(prefab(prototypes)?), urgent)
    }
}

#[derive(Default)]
struct Spawner(ticket::Spawner);

impl Spawner {
    fn create() -> Box<Self> {
        Box::default()
    }

    fn create_ticket(&mut self, prototypes: &[Prototype]) -> Result<Box<Ticket>> {
        Ok(Ticket(self.0.create_ticket(&prefab(prototypes)?)?).into())
    }

    fn process(&mut self, budget: usize) -> Vec<TicketEvent> {
        self.0.process(Some(budget).filter(|&budget| budget > 0));
        let event = |own: &ticket::TicketEvent| TicketEvent {
            ticket: own.ticket.0,
            request: own.request.0,
            kind: RequestKind { repr: own.kind as u8 },
            done: own.outcome == ticket::Outcome::Done,
            entities: bytemuck::cast_slice(&own.entities).into(),
            prototypes: own.prototypes.clone(),
            despawned: own.despawned,
        };
        self.0.events().iter().map(event).collect()
    }

    fn entity(&self, entity: u64) -> Result<Spawned> {
        let (alive, own) = (self.0.is_alive(EntityId::from_bits(entity)), self.0.entity(EntityId::from_bits(entity))?);
        Ok(Spawned {
            alive,
            prototype: own.prototype,
            payload: own.payload.into(),
            references: bytemuck::cast_slice(own.references).into(),
        })
    }

    fn remove(&mut self, entity: u64) -> Result<()> {
        self.0.remove(EntityId::from_bits(entity))
    }
}
