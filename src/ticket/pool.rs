//! Every ticket of a world or a spawner, as plain data.

use super::holding::{Members, Owner, ReferenceMap};
use super::{Priority, Request, RequestId, TicketEvent, TicketId, TicketStatus};
use crate::entity::Ids;
use crate::error::{ensure, error};
use crate::persistence::table;
use crate::storage::{self, Digest, reusing_clone};
use crate::{EntityId, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Where a spawn goes.
pub(crate) trait Places: Clone + Default {
    /// Forgets where any entity but the first `count` would go.
    fn keep_first(&mut self, _count: usize) {}
}

impl Places for () {}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Queued<P, A> {
    /// `None` is the teardown.
    pub request: Option<Request<P, A>>,
    pub priority: Priority,
    /// Its place among all requests of the pool.
    pub arrival: u64,
}

/// A request that is partly done.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Job {
    pub event: TicketEvent,
    /// Whether the ticket's entities are still being despawned, which comes before any spawning.
    pub clearing: bool,
    /// The prototypes to spawn, and how many have been.
    pub plan: Vec<u32>,
    pub spawned: usize,
    /// Whether the plan is the whole prefab.
    pub whole: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record<P, A> {
    pub prefab: P,
    /// That of the last spawn, which a reload uses again.
    pub placement: A,
    pub queue: VecDeque<Queued<P, A>>,
    pub next_request: RequestId,
    pub current_request: RequestId,
    pub job: Option<Job>,
    pub members: Members,
    pub map: ReferenceMap,
    pub load_all: bool,
    pub closing: bool,
    /// Whether the world itself holds a reference, so that only a command ends the ticket.
    pub held: bool,
}

reusing_clone!(Record<P, A> { prefab, placement, queue, next_request, current_request, job, members, map, load_all, closing, held });

impl<P, A: Places> Record<P, A> {
    /// A reload spawns only as many as are left, so the places of the others need no room in a save.
    pub fn trim_placement(&mut self) {
        if self.job.is_none() && !self.load_all {
            self.placement.keep_first(self.members.count);
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pool<P, A> {
    pub(super) ids: Ids,
    /// By slot.
    #[serde(with = "table")]
    pub(super) owners: Vec<Owner>,
    pub(super) tickets: BTreeMap<TicketId, Record<P, A>>,
    /// The head of each queue, in the order in which they run.
    pub(super) ready: BTreeSet<(Priority, u64, TicketId)>,
    last_ticket: u32,
    arrivals: u64,
}

impl<P, A> Default for Pool<P, A> {
    fn default() -> Self {
        Self {
            ids: Ids::default(),
            owners: Vec::new(),
            tickets: BTreeMap::new(),
            ready: BTreeSet::new(),
            last_ticket: 0,
            arrivals: 0,
        }
    }
}

impl<P: Clone, A: Clone> Clone for Pool<P, A> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.ids.clone_from(&source.ids);
        self.owners.clone_from(&source.owners);
        storage::clone_map(&mut self.tickets, &source.tickets);
        self.ready.clone_from(&source.ready);
        self.last_ticket = source.last_ticket;
        self.arrivals = source.arrivals;
    }
}

pub(super) fn missing(ticket: TicketId) -> crate::Error {
    error!(NotFound, "ticket {} does not exist, or has been released", ticket.0)
}

impl<P, A: Places> Pool<P, A> {
    pub fn create(&mut self, prefab: P, held: bool) -> Result<TicketId> {
        self.last_ticket =
            self.last_ticket.checked_add(1).ok_or_else(|| error!(Limit, "all ticket ids have been used"))?;
        let record = Record {
            prefab,
            held,
            placement: A::default(),
            queue: VecDeque::new(),
            next_request: RequestId(0),
            current_request: RequestId(0),
            job: None,
            members: Members::default(),
            map: ReferenceMap::default(),
            load_all: true,
            closing: false,
        };
        self.tickets.insert(TicketId(self.last_ticket), record);
        Ok(TicketId(self.last_ticket))
    }

    /// Queues a request, or with `None` the teardown. The desk has checked that the ticket is open.
    pub(crate) fn enqueue(&mut self, ticket: TicketId, request: Option<Request<P, A>>, priority: Priority) {
        let Some(record) = self.tickets.get_mut(&ticket).filter(|record| !record.closing) else { return };
        match request {
            Some(_) => record.next_request = record.next_request.next(),
            None => record.closing = true,
        }
        self.arrivals = self.arrivals.wrapping_add(1);
        if record.queue.is_empty() {
            self.ready.insert((priority, self.arrivals, ticket));
        }
        record.queue.push_back(Queued { request, priority, arrival: self.arrivals });
    }

    pub fn status(&self, ticket: TicketId) -> Result<TicketStatus> {
        let record = self.tickets.get(&ticket).ok_or_else(|| missing(ticket))?;
        let current_request = if record.job.is_some() { RequestId::PROCESSING } else { record.current_request };
        Ok(TicketStatus { current_request, entities: record.members.count, load_all: record.load_all })
    }

    /// A ticket's entities, in spawn order.
    pub fn entities(&self, ticket: TicketId) -> Result<impl Iterator<Item = EntityId>> {
        Ok(self.tickets.get(&ticket).ok_or_else(|| missing(ticket))?.members.iter().map(|member| member.0))
    }

    pub fn slots(&self) -> usize {
        self.ids.slots()
    }

    pub fn free_slots(&self) -> usize {
        self.ids.free_slots()
    }

    /// See [`Ids::drop_free_end`].
    pub fn drop_free_slots(&mut self, least: usize) -> bool {
        let has_dropped = self.ids.drop_free_end(least);
        self.owners.truncate(self.ids.slots());
        has_dropped
    }

    pub fn ids(&self) -> &Ids {
        &self.ids
    }

    pub fn has_requests(&self) -> bool {
        !self.ready.is_empty()
    }

    /// Whether a ticket has run all that it was asked.
    pub fn is_idle(&self, ticket: TicketId) -> bool {
        self.tickets.get(&ticket).is_none_or(|record| record.queue.is_empty())
    }

    pub fn is_alive(&self, entity: EntityId) -> bool {
        self.ids.is_current(entity) && self.owners.get(entity.slot()).is_some_and(|owner| *owner != Owner::default())
    }

    /// The ticket that owns a living entity.
    pub fn owner(&self, entity: EntityId) -> Option<TicketId> {
        Some(TicketId(self.owners[entity.slot()].ticket)).filter(|ticket| ticket.0 != 0)
    }

    /// Takes in a claimed entity whose id another pool has chosen. No ticket may have its slot.
    pub fn adopt(&mut self, entity: EntityId) {
        self.ids.adopt(entity);
        storage::resize(&mut self.owners, self.ids.slots(), Owner::default());
        self.owners[entity.slot()] = Owner::CLAIMED;
    }

    /// Forgets a living entity that went some other way than by a request.
    pub fn remove(&mut self, entity: EntityId) {
        if let Some(record) = self.owner(entity).and_then(|ticket| self.tickets.get_mut(&ticket)) {
            record.members.remove(entity, &mut self.owners);
            record.trim_placement();
        }
        self.owners[entity.slot()] = Owner::default();
        self.ids.give_back(entity);
    }

    /// Checks every prefab and placement that a ticket has or will have.
    pub fn check_requests(&self, check: impl Fn(&Request<P, A>) -> Result<()>) -> Result<()>
    where
        P: Clone,
    {
        self.tickets.iter().try_for_each(|(ticket, record)| {
            let own = [Request::Reload(record.prefab.clone()), Request::SpawnAll(record.placement.clone())];
            let queued = record.queue.iter().filter_map(|queued| queued.request.as_ref());
            own.iter().chain(queued).try_for_each(&check).map_err(|error| error.at(format_args!("ticket {}", ticket.0)))
        })
    }

    /// Checks a pool that came from outside. `living` gives the entity in each slot.
    pub fn validate(&self, living: impl Fn(usize) -> EntityId) -> Result<()> {
        ensure!(self.owners.len() == self.slots(), Format, "the tickets and the ids differ in their number of slots");
        let alive = (0..self.slots()).map(&living).filter(|entity| entity.is_some());
        self.ids.validate(alive.chain(self.tickets.values().flat_map(|record| record.map.reserved())))?;
        for (slot, owner) in self.owners.iter().enumerate() {
            let listed = self
                .tickets
                .get(&TicketId(owner.ticket))
                .and_then(|record| record.members.entities.get(owner.position as usize));
            let sound = if living(slot).is_some() {
                *owner == Owner::CLAIMED || listed == Some(&living(slot))
            } else {
                *owner == Owner::default()
            };
            ensure!(sound, Format, "slot {slot} and its ticket disagree");
        }
        for (ticket, Record { members, job, queue, .. }) in &self.tickets {
            let owned = |(position, entity): (usize, &EntityId)| {
                let owner = Owner { ticket: ticket.0, position: position as u32 };
                !entity.is_some()
                    || (position >= members.first && self.is_alive(*entity) && self.owners[entity.slot()] == owner)
            };
            let sound = (1..=self.last_ticket).contains(&ticket.0)
                && members.entities.len() == members.prototypes.len()
                && members.first <= members.entities.len()
                && members.count == members.iter().count()
                && members.entities.iter().enumerate().all(owned)
                && queue.iter().rev().skip(1).all(|queued| queued.request.is_some())
                && job.as_ref().is_none_or(|job| {
                    job.event.entities.len() == job.event.prototypes.len()
                        && job.event.despawned <= job.event.entities.len()
                });
            ensure!(sound, Format, "the lists of ticket {} are inconsistent", ticket.0);
        }
        let heads = self
            .tickets
            .iter()
            .filter_map(|(&ticket, record)| record.queue.front().map(|head| (head.priority, head.arrival, ticket)));
        ensure!(self.ready == heads.collect(), Format, "the ticket queues are inconsistent");
        Ok(())
    }

    pub fn digest(&self, digest: &mut Digest, placement: impl Fn(&A, &mut Digest))
    where
        P: Serialize,
        A: Serialize,
    {
        // The queues determine which are ready, and the owners each ticket's list of entities.
        let Self { ids, owners, tickets, ready: _, last_ticket, arrivals } = self;
        ids.digest(digest);
        digest.slice(owners).number(*last_ticket).number(*arrivals);
        for (ticket, record) in tickets {
            let counters = (ticket, record.next_request, record.current_request, record.load_all, record.closing);
            digest.value(&(counters, &record.prefab, &record.queue, &record.job, &record.map));
            placement(&record.placement, digest);
            digest.slice(&record.members.prototypes);
        }
    }

    pub fn bytes(&self, placement: impl Fn(&A) -> usize) -> usize {
        let record = |record: &Record<P, A>| {
            size_of_val(record)
                + placement(&record.placement)
                + storage::bytes(&record.members.entities)
                + storage::bytes(&record.members.prototypes)
        };
        self.ids.bytes() + storage::bytes(&self.owners) + self.tickets.values().map(record).sum::<usize>()
    }
}
