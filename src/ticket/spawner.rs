//! Tickets for a host that has its own entities: it runs the queue, and creates its objects from the events.

use super::pool::Pool;
use super::{Backend, Desk, Reference, Spawn, Ticket, TicketEvent, TicketId, TicketStatus};
use crate::error::{ensure, error, item};
use crate::{EntityId, Result, limits};
use smallvec::SmallVec;
use std::collections::HashMap;
use std::sync::Arc;

/// One entity of a prefab.
#[derive(Clone, Debug, Default)]
pub struct Prototype {
    /// Whatever the host needs to create it.
    pub payload: Vec<u8>,
    /// What it refers to.
    pub references: Vec<Reference>,
}

/// A list of prototypes. It is immutable, and a clone shares it.
#[derive(Clone, Debug)]
pub struct Prefab(Arc<[Prototype]>);

impl Prefab {
    /// Checks that each reference to a prototype is in range.
    pub fn new(prototypes: Vec<Prototype>) -> Result<Self> {
        ensure!(
            prototypes.len() <= limits::ENTITIES,
            Limit,
            "a prefab may have at most {} prototypes",
            limits::ENTITIES
        );
        for (index, prototype) in prototypes.iter().enumerate() {
            for reference in &prototype.references {
                if let Reference::Prototype(other) = *reference {
                    item("prototype", &prototypes, other as usize)
                        .map_err(|error| error.at(format_args!("a reference of prototype {index}")))?;
                }
            }
        }
        Ok(Self(prototypes.into()))
    }

    /// Its prototypes, by index.
    pub fn prototypes(&self) -> &[Prototype] {
        &self.0
    }
}

/// A ticket of a [`Spawner`].
pub type SpawnerTicket = Ticket<Prefab, ()>;

/// What a spawner knows of an entity.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entity<'a> {
    /// Its prototype's index.
    pub prototype: u32,
    /// Its prototype's payload.
    pub payload: &'a [u8],
    /// Its prototype's references, fixed up to entities.
    pub references: &'a [EntityId],
}

#[derive(Default)]
struct Records {
    /// Only ever looked up, so its order shows nowhere.
    spawned: HashMap<EntityId, (Prefab, u32, SmallVec<[EntityId; 2]>)>,
    /// Entities that an event of the last run may still name.
    gone: Vec<EntityId>,
    events: Vec<TicketEvent>,
}

impl Backend<Prefab, ()> for Records {
    fn prototypes(&self, prefab: &Prefab) -> usize {
        prefab.0.len()
    }

    fn references<'a>(&'a self, prefab: &'a Prefab, prototype: u32) -> &'a [Reference] {
        &prefab.0[prototype as usize].references
    }

    fn spawn(&mut self, spawn: Spawn<Prefab, ()>) {
        self.spawned.insert(spawn.entity, (spawn.prefab.clone(), spawn.prototype, spawn.references.into()));
    }

    fn despawn(&mut self, _: EntityId) {}

    fn report(&mut self, event: TicketEvent) {
        self.gone.extend(&event.entities[..event.despawned]);
        self.events.push(event);
    }
}

/// Hands out tickets and entity ids, without a world.
pub struct Spawner {
    pool: Pool<Prefab, ()>,
    pub(crate) desk: Arc<Desk<Prefab, ()>>,
    records: Records,
}

impl Default for Spawner {
    fn default() -> Self {
        Self { pool: Pool::default(), desk: Desk::new(), records: Records::default() }
    }
}

impl Drop for Spawner {
    fn drop(&mut self) {
        self.desk.shut();
    }
}

impl Spawner {
    /// A new ticket, with a count of 1.
    pub fn create_ticket(&mut self, prefab: &Prefab) -> Result<SpawnerTicket> {
        let id = self.pool.create(prefab.clone(), false)?;
        self.desk.open(&self.pool, id);
        self.desk.find(id)
    }

    /// Looks a ticket up and retains it.
    pub fn find_ticket(&self, id: TicketId) -> Result<SpawnerTicket> {
        self.desk.find(id)
    }

    /// How far a ticket has got.
    pub fn ticket_status(&self, id: TicketId) -> Result<TicketStatus> {
        self.pool.status(id)
    }

    /// Runs queued requests until `budget` entities have been spawned or despawned, or to the end.
    pub fn process(&mut self, budget: Option<usize>) {
        let Records { spawned, gone, events } = &mut self.records;
        gone.drain(..).for_each(|entity| drop(spawned.remove(&entity)));
        events.clear();
        for submitted in self.desk.collect() {
            self.pool.enqueue(submitted.ticket, submitted.request, submitted.priority);
        }
        self.pool.process(budget.unwrap_or(usize::MAX), &mut self.records);
    }

    /// The events of the last [`Spawner::process`], in the order in which their requests ended.
    pub fn events(&self) -> &[TicketEvent] {
        &self.records.events
    }

    /// Whether an entity has been spawned and not removed. A reserved id is not alive.
    pub fn is_alive(&self, entity: EntityId) -> bool {
        self.pool.is_alive(entity)
    }

    /// A living entity, or one that the last events name.
    pub fn entity(&self, entity: EntityId) -> Result<Entity<'_>> {
        let (prefab, prototype, references) =
            self.records.spawned.get(&entity).ok_or_else(|| error!(NotFound, "entity {entity} is not alive"))?;
        Ok(Entity { prototype: *prototype, payload: &prefab.0[*prototype as usize].payload, references })
    }

    /// Says that the host has destroyed an entity itself. Its ticket forgets it.
    pub fn remove(&mut self, entity: EntityId) -> Result<()> {
        ensure!(self.is_alive(entity), NotFound, "entity {entity} is not alive");
        self.pool.remove(entity);
        self.records.gone.push(entity);
        Ok(())
    }
}
