//! Runs queued requests, in order and within a budget of entities.

use super::holding::Owner;
use super::pool::{Job, Places, Pool, Record};
use super::{Outcome, Reference, Request, RequestKind, TicketEvent, TicketId};
use crate::entity::Ids;
use crate::error::ensure;
use crate::{EntityId, Result, limits};
use smallvec::SmallVec;

/// One entity for a backend to create.
pub(crate) struct Spawn<'a, P, A> {
    pub entity: EntityId,
    pub prefab: &'a P,
    pub prototype: u32,
    /// The prototype's references, fixed up.
    pub references: &'a [EntityId],
    pub placement: &'a A,
    /// Its number within its request, and how many that request spawns.
    pub ordinal: usize,
    pub count: usize,
    /// Whether the request spawns the whole prefab.
    pub whole: bool,
}

/// Knows what prefabs hold, and creates and destroys the entities themselves.
pub(crate) trait Backend<P, A> {
    fn prototypes(&self, prefab: &P) -> usize;
    fn references<'a>(&'a self, prefab: &'a P, prototype: u32) -> &'a [Reference];
    /// Sets memory aside for one entity, and for so many new slots. Returns whether there was enough.
    fn reserve(&mut self, _prefab: &P, _prototype: u32, _new_slots: usize) -> bool {
        true
    }
    fn spawn(&mut self, spawn: Spawn<P, A>);
    fn despawn(&mut self, entity: EntityId);
    fn report(&mut self, event: TicketEvent);
}

impl<P: Clone, A: Places> Pool<P, A> {
    /// About how many entities the queued requests will spawn, counted only as far as `most`.
    pub fn queued_spawns(&self, backend: &impl Backend<P, A>, most: usize) -> usize {
        let records = self.ready.iter().filter_map(|head| self.tickets.get(&head.2));
        let mut counts = records
            .flat_map(|record| {
                record.queue.iter().map(|queued| match &queued.request {
                    Some(Request::SpawnAll(_)) => backend.prototypes(&record.prefab),
                    Some(Request::SpawnIndices { indices, .. }) => indices.len(),
                    _ => 0,
                })
            })
            .take(most);
        counts.try_fold(0, |total, count| Some(total + count).filter(|&total| total < most)).unwrap_or(most)
    }

    /// Spawns and despawns at most `budget` entities.
    pub fn process(&mut self, mut budget: usize, backend: &mut impl Backend<P, A>) {
        while let Some(&(_, _, ticket)) = self.ready.first() {
            let Some(record) = self.tickets.get_mut(&ticket) else { return };
            let mut runner =
                Runner { ticket, record, ids: &mut self.ids, owners: &mut self.owners, budget: &mut budget, backend };
            let Some(event) = runner.run() else { return };
            self.ready.pop_first();
            record.queue.pop_front();
            record.current_request = record.current_request.next();
            record.trim_placement();
            self.ready.extend(record.queue.front().map(|head| (head.priority, head.arrival, ticket)));
            if event.kind == RequestKind::Teardown {
                record.map.refresh(&mut self.ids);
                self.tickets.remove(&ticket);
            }
            backend.report(event);
        }
    }

    /// Spawns `count` entities at once, whatever is queued, going through the prefab's prototypes again and again. Each
    /// round refers to its own members. They come from a ticket of their own, which hands them over as claimed and ends.
    pub fn spawn_now(
        &mut self,
        prefab: P,
        count: usize,
        placement: A,
        backend: &mut impl Backend<P, A>,
    ) -> Result<TicketEvent> {
        let size = backend.prototypes(&prefab);
        // A round that is cut short reserves ids for the members that it refers to.
        let most_ids =
            count + size + (0..size as u32).map(|at| backend.references(&prefab, at).len()).max().unwrap_or(0);
        ensure!(
            most_ids < self.ids.room(),
            Limit,
            "{count} more agents would pass the limit of {} in a world",
            limits::ENTITIES
        );
        let ticket = self.create(prefab, true)?;
        let Some(mut record) = self.tickets.remove(&ticket) else { unreachable!("it has just been created") };
        record.placement = placement;
        let event = TicketEvent::new(ticket, record.current_request, RequestKind::SpawnIndices);
        let plan = (0..size as u32).cycle().take(count).collect();
        let mut job = Job { event, clearing: false, plan, spawned: 0, whole: size > 1 && count == size };
        while job.spawned < job.plan.len() && job.event.outcome == Outcome::Done {
            let (ids, owners) = (&mut self.ids, &mut self.owners);
            let mut budget = size;
            Runner { ticket, record: &mut record, ids, owners, budget: &mut budget, backend }.spawn(&mut job);
            record.map.refresh(&mut self.ids);
        }
        for entity in &job.event.entities {
            self.owners[entity.slot()] = Owner::CLAIMED;
        }
        Ok(job.event)
    }
}

struct Runner<'a, P, A, B> {
    ticket: TicketId,
    record: &'a mut Record<P, A>,
    ids: &'a mut Ids,
    owners: &'a mut Vec<Owner>,
    budget: &'a mut usize,
    backend: &'a mut B,
}

impl<P: Clone, A: Places, B: Backend<P, A>> Runner<'_, P, A, B> {
    /// Works on the head of the queue, and returns its event if the budget let it finish.
    fn run(&mut self) -> Option<TicketEvent> {
        let mut job = match self.record.job.take() {
            Some(job) => job,
            None => self.begin()?,
        };
        if self.clear(&mut job) && self.spawn(&mut job) {
            return Some(job.event);
        }
        self.record.job = Some(job);
        None
    }

    fn begin(&mut self) -> Option<Job> {
        let request = &self.record.queue.front()?.request;
        let kind = request.as_ref().map_or(RequestKind::Teardown, Request::kind);
        let free = matches!(kind, RequestKind::List | RequestKind::Claim | RequestKind::Barrier);
        if *self.budget == 0 && !free {
            return None;
        }
        let event = TicketEvent::new(self.ticket, self.record.current_request, kind);
        let mut job = Job { event, clearing: false, plan: Vec::new(), spawned: 0, whole: false };
        let record = &mut *self.record;
        let count = self.backend.prototypes(&record.prefab) as u32;
        match record.queue.front()?.request.clone() {
            Some(Request::SpawnAll(placement)) => {
                record.load_all = record.members.count == 0;
                record.map.refresh(self.ids);
                (record.placement, job.plan, job.whole) = (placement, (0..count).collect(), true);
            }
            Some(Request::SpawnIndices { indices, .. }) if indices.iter().any(|&index| index >= count) => {
                job.event.outcome = Outcome::BadIndex;
            }
            Some(Request::SpawnIndices { indices, fresh_map, placement }) => {
                if fresh_map {
                    record.map.refresh(self.ids);
                }
                (record.load_all, record.placement, job.plan) = (false, placement, indices);
            }
            Some(Request::Despawn(entity)) => {
                match self
                    .owners
                    .get(entity.slot())
                    .filter(|&&owner| self.ids.is_current(entity) && owner != Owner::default())
                {
                    Some(owner) if owner.ticket == self.ticket.0 => self.despawn(entity, &mut job.event),
                    Some(_) => job.event.outcome = Outcome::NotOwned,
                    None => {}
                }
            }
            Some(Request::DespawnAll) | None => job.clearing = true,
            Some(Request::Reload(prefab)) => {
                let count = self.backend.prototypes(&prefab) as u32;
                let recorded = || record.members.iter().map(|member| member.1).filter(|&index| index < count).collect();
                job.plan = if record.load_all { (0..count).collect() } else { recorded() };
                (job.clearing, job.whole, record.prefab) = (true, record.load_all, prefab);
                record.map.refresh(self.ids);
            }
            Some(Request::List | Request::Claim) => {
                (job.event.entities, job.event.prototypes) = record.members.iter().unzip();
                if kind == RequestKind::Claim {
                    job.event.entities.iter().for_each(|entity| self.owners[entity.slot()] = Owner::CLAIMED);
                    record.members = Default::default();
                }
            }
            Some(Request::Barrier) => {}
        }
        Some(job)
    }

    fn despawn(&mut self, entity: EntityId, event: &mut TicketEvent) {
        event.prototypes.push(self.record.members.remove(entity, self.owners));
        event.entities.push(entity);
        event.despawned += 1;
        self.ids.give_back(entity);
        self.backend.despawn(entity);
        *self.budget -= 1;
    }

    fn clear(&mut self, job: &mut Job) -> bool {
        while job.clearing
            && let Some(entity) = self.record.members.oldest()
        {
            if *self.budget == 0 {
                return false;
            }
            self.despawn(entity, &mut job.event);
        }
        // A teardown must leave nothing behind, whatever a stored job says.
        job.clearing = job.event.kind == RequestKind::Teardown;
        true
    }

    fn spawn(&mut self, job: &mut Job) -> bool {
        let Record { prefab, placement, map, members, .. } = &mut *self.record;
        let mut references = SmallVec::<[EntityId; 8]>::new();
        while let Some(&prototype) = job.plan.get(job.spawned) {
            if *self.budget == 0 {
                return false;
            }
            // New content can shrink a prefab under a request that is partly done.
            if prototype as usize >= self.backend.prototypes(prefab) {
                job.spawned += 1;
                continue;
            }
            let most_ids = 1 + self.backend.references(prefab, prototype).len();
            let new_slots = usize::from(self.ids.free_slots() == 0);
            if self.ids.room() < most_ids || !self.backend.reserve(prefab, prototype, new_slots) {
                job.event.outcome = Outcome::Full;
                break;
            }
            let entity = map.spawn(prototype, self.ids);
            references.clear();
            references.extend(self.backend.references(prefab, prototype).iter().map(|reference| match *reference {
                Reference::Prototype(other) => map.refer(other, self.ids),
                Reference::Outside(entity) => entity,
            }));
            crate::storage::resize(self.owners, self.ids.slots(), Owner::default());
            members.add(self.ticket, entity, prototype, self.owners);
            self.backend.spawn(Spawn {
                entity,
                prefab,
                prototype,
                references: &references,
                placement,
                ordinal: job.spawned,
                count: job.plan.len(),
                whole: job.whole,
            });
            job.event.entities.push(entity);
            job.event.prototypes.push(prototype);
            job.spawned += 1;
            *self.budget -= 1;
        }
        true
    }
}
