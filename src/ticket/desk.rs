//! The side of tickets that any thread may use.
//!
//! A request takes its id and its place in the inbox under one lock, so the inbox holds each ticket's requests in id order.

use super::pool::{Pool, Record, missing};
use super::{Priority, Request, RequestId, TicketId};
use crate::error::ensure;
use crate::{Result, limits};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// A request on its way to the pool. `None` is the teardown.
pub(crate) struct Submitted<P, A> {
    pub ticket: TicketId,
    pub request: Option<Request<P, A>>,
    pub priority: Priority,
}

struct Open<P> {
    /// What it spawns from, once all that it has been asked has run.
    prefab: P,
    count: Arc<AtomicU32>,
    next_request: RequestId,
    /// Its one reference waits for the first look-up, because it is new or came from a snapshot.
    unclaimed: bool,
}

impl<P: Clone> Open<P> {
    fn new<A>(record: &Record<P, A>) -> Self {
        let reloaded = record.queue.iter().rev().find_map(|queued| match &queued.request {
            Some(Request::Reload(prefab)) => Some(prefab),
            _ => None,
        });
        let prefab = reloaded.unwrap_or(&record.prefab).clone();
        Self { prefab, count: Arc::new(AtomicU32::new(1)), next_request: record.next_request, unclaimed: !record.held }
    }
}

struct Counter<P, A> {
    open: BTreeMap<TicketId, Open<P>>,
    inbox: Vec<Submitted<P, A>>,
    lockstep: bool,
    /// While a tick may yet be rolled back: the tickets whose last release waits for its end.
    postponed: Option<Vec<TicketId>>,
    check: Option<Check<P, A>>,
    /// `P::clone`, which a [`Ticket`] cannot name: its public methods ask nothing of `P`.
    copy_prefab: fn(&P) -> P,
}

/// Checks what the desk cannot know to be sound, such as a placement. It gets the ticket's prefab too.
pub(crate) type Check<P, A> = Arc<dyn Fn(&P, &Request<P, A>) -> Result<()> + Send + Sync>;

pub(crate) struct Desk<P, A> {
    counter: Mutex<Counter<P, A>>,
}

impl<P: Clone, A> Desk<P, A> {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            counter: Mutex::new(Counter {
                open: BTreeMap::new(),
                inbox: Vec::new(),
                lockstep: false,
                postponed: None,
                check: None,
                copy_prefab: P::clone,
            }),
        })
    }

    pub fn set_check(&self, check: Check<P, A>) {
        self.counter.lock().check = Some(check);
    }

    /// Registers a ticket that the pool has just created.
    pub fn open(&self, pool: &Pool<P, A>, id: TicketId) {
        self.counter.lock().open.extend(pool.tickets.get(&id).map(|record| (id, Open::new(record))));
    }

    /// Retains a ticket, unless its count has reached 0.
    pub fn find(self: &Arc<Self>, id: TicketId) -> Result<Ticket<P, A>> {
        let mut counter = self.counter.lock();
        let open = counter.open.get_mut(&id).ok_or_else(|| missing(id))?;
        if !std::mem::take(&mut open.unclaimed) {
            let retain = |count: u32| count.checked_add(1).filter(|_| count > 0);
            open.count.fetch_update(Ordering::Relaxed, Ordering::Relaxed, retain).map_err(|_| missing(id))?;
        }
        Ok(Ticket { id, count: open.count.clone(), desk: self.clone() })
    }

    /// Queues a request on behalf of a command.
    pub fn submit(&self, id: TicketId, request: Option<Request<P, A>>, priority: Priority) -> Result<RequestId> {
        self.counter.lock().submit(id, request, priority)
    }

    /// Takes all that has been asked since the last call.
    pub fn collect(&self) -> Vec<Submitted<P, A>> {
        std::mem::take(&mut self.counter.lock().inbox)
    }

    /// In lockstep, only commands change tickets.
    pub fn set_lockstep(&self, lockstep: bool) {
        self.counter.lock().lockstep = lockstep;
    }

    /// Until [`Desk::resume`], only commands change tickets, because the sync test would roll anything else back.
    pub fn pause(&self) {
        self.counter.lock().postponed.get_or_insert_default();
    }

    pub fn resume(&self) {
        let mut counter = self.counter.lock();
        for id in counter.postponed.take().unwrap_or_default() {
            // A command may have closed it since.
            let _ = counter.submit(id, None, Priority::Regular);
        }
    }

    /// Whether a [`Ticket`] could make a request now.
    pub fn check_handles(&self) -> Result<()> {
        self.counter.lock().check_handles()
    }

    /// Matches a pool that a restore has put in place. Handles to tickets that it still has stay good.
    pub fn reset(&self, pool: &Pool<P, A>) {
        let mut counter = self.counter.lock();
        counter.inbox.clear();
        let mut before = std::mem::take(&mut counter.open);
        for (&id, record) in pool.tickets.iter().filter(|(_, record)| !record.closing) {
            let mut open = Open::new(record);
            if let Some(kept) = before.remove(&id).filter(|kept| kept.count.load(Ordering::Relaxed) > 0) {
                open.count = kept.count;
                open.unclaimed = kept.unclaimed;
            }
            counter.open.insert(id, open);
        }
    }

    /// Refuses all further requests, because the pool is gone.
    pub fn shut(&self) {
        let mut counter = self.counter.lock();
        counter.open.clear();
        counter.inbox.clear();
    }
}

impl<P, A> Counter<P, A> {
    fn check_handles(&self) -> Result<()> {
        ensure!(!self.lockstep, Refused, "in a lockstep session, a ticket takes requests only as commands");
        ensure!(
            self.postponed.is_none(),
            Refused,
            "during a tick of the sync test, a ticket takes requests only as commands"
        );
        Ok(())
    }

    fn submit(&mut self, id: TicketId, request: Option<Request<P, A>>, priority: Priority) -> Result<RequestId> {
        let open = self.open.get_mut(&id).ok_or_else(|| missing(id))?;
        if let Some(Request::SpawnIndices { indices, .. }) = &request {
            ensure!(
                indices.len() <= limits::ENTITIES,
                Limit,
                "a request may spawn at most {} entities",
                limits::ENTITIES
            );
        }
        if let Some(check) = &self.check
            && let Some(request) = &request
        {
            check(&open.prefab, request)?;
        }
        if let Some(Request::Reload(prefab)) = &request {
            open.prefab = (self.copy_prefab)(prefab);
        }
        let given = open.next_request;
        open.next_request = given.next();
        if request.is_none() {
            self.open.remove(&id);
        }
        self.inbox.push(Submitted { ticket: id, request, priority });
        Ok(given)
    }
}

/// A counted claim on one prefab. Cloning retains it and dropping releases it, on any thread.
///
/// After the last release, the requests already queued still run, and then its entities are despawned.
pub struct Ticket<P, A> {
    id: TicketId,
    count: Arc<AtomicU32>,
    desk: Arc<Desk<P, A>>,
}

impl<P, A> Ticket<P, A> {
    /// Its id, which is the same on every peer.
    pub fn id(&self) -> TicketId {
        self.id
    }

    /// How many references there are.
    pub fn reference_count(&self) -> u32 {
        self.count.load(Ordering::Relaxed)
    }

    /// After a restore to before the ticket was made, its id may come to name another ticket.
    fn is_open(&self, counter: &Counter<P, A>) -> bool {
        counter.open.get(&self.id).is_some_and(|open| Arc::ptr_eq(&open.count, &self.count))
    }

    /// Queues a request. It runs after all that this ticket was asked before.
    pub fn request(&self, request: Request<P, A>, priority: Priority) -> Result<RequestId> {
        let mut counter = self.desk.counter.lock();
        counter.check_handles()?;
        ensure!(self.is_open(&counter), NotFound, "ticket {} was closed, or its world is gone", self.id.0);
        counter.submit(self.id, Some(request), priority)
    }
}

impl<P, A> Clone for Ticket<P, A> {
    fn clone(&self) -> Self {
        self.count.fetch_add(1, Ordering::Relaxed);
        Self { id: self.id, count: self.count.clone(), desk: self.desk.clone() }
    }
}

impl<P, A> Drop for Ticket<P, A> {
    fn drop(&mut self) {
        if self.count.fetch_sub(1, Ordering::AcqRel) == 1 {
            let mut counter = self.desk.counter.lock();
            if counter.lockstep || !self.is_open(&counter) {
                return;
            }
            match &mut counter.postponed {
                Some(postponed) => postponed.push(self.id),
                // It is open, so this cannot fail.
                None => _ = counter.submit(self.id, None, Priority::Regular),
            }
        }
    }
}

impl<P, A> std::fmt::Debug for Ticket<P, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Ticket({})", self.id.0)
    }
}
