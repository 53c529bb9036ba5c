//! Spawn tickets: ordered queues of requests to spawn from a prefab, for a world or for the host's own entities.

use super::*;
use crate::ticket::{Prefab, Priority, Prototype, Reference, Request, Spawner, SpawnerTicket, TicketStatus};
use crate::{Command, Placement, WorldRequest, WorldTicket};
use parking_lot::Mutex;

/// One reference of a handle.
#[derive(Clone)]
pub enum Claim {
    World(WorldTicket),
    Spawner(SpawnerTicket),
}

/// What a ticket's current request reads as while one is partly done.
pub const THRONG_REQUEST_PROCESSING: u32 = 0xffff_ffff;

/// What a prototype refers to.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_reference {
    /// A prototype of the same prefab, which is fixed up to an instance, or THRONG_NONE.
    pub prototype: u32,
    /// With THRONG_NONE, something outside the prefab, which is left as it is.
    pub outside: throng_entity,
}

/// One entity of a prefab. The payload is whatever the host needs to create it. Both arrays are copied.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_prototype {
    pub payload: *const c_void,
    pub payload_size: usize,
    pub references: *const throng_reference,
    pub reference_count: usize,
}

/// What a spawner knows of an entity. The pointers last until the spawner is next processed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_spawned {
    pub alive: bool,
    pub prototype: u32,
    pub payload: *const c_void,
    pub payload_size: usize,
    /// Its prototype's references, fixed up.
    pub references: *const throng_entity,
    pub reference_count: usize,
}

/// What a ticket is asked to do.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_request_kind {
    /// One instance of each prototype, with a fresh reference map.
    THRONG_REQUEST_SPAWN_ALL,
    /// The prototypes in `indices`, in that order.
    THRONG_REQUEST_SPAWN_INDICES,
    /// Removes `entity`. One that is already gone is no error.
    THRONG_REQUEST_DESPAWN,
    THRONG_REQUEST_DESPAWN_ALL,
    /// Swaps in a new version of the prefab, despawns, and spawns again.
    THRONG_REQUEST_RELOAD,
    /// Reports its entities.
    THRONG_REQUEST_LIST,
    /// Hands its entities to the caller. They outlive the ticket.
    THRONG_REQUEST_CLAIM,
    /// Reports that all earlier requests are done.
    THRONG_REQUEST_BARRIER,
    /// In events only: the ticket has despawned what it still held, and is gone.
    THRONG_REQUEST_TEARDOWN,
}

/// A request. The default spawns all, at the origin. Fields that its kind does not use are ignored, and arrays are copied.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_request {
    pub size: usize,
    pub kind: MaybeUninit<throng_request_kind>,
    /// Puts it before the regular requests of other tickets.
    pub high_priority: bool,
    /// For THRONG_REQUEST_SPAWN_INDICES. Repeats are allowed. With null `indices`, prototype 0 `index_count` times.
    pub indices: *const u32,
    pub index_count: usize,
    pub fresh_map: bool,
    /// For THRONG_REQUEST_DESPAWN.
    pub entity: throng_entity,
    /// For THRONG_REQUEST_RELOAD: a spawner's new prefab, or the name of a world's.
    pub prefab: throng_prefab,
    pub prefab_name: *const c_char,
    /// In a world, the middle of the prefab, or of the front rank of a block of indices.
    pub position: throng_vec3,
    /// Radians about +Y. 0 faces +Z.
    pub yaw: Yaw,
    pub team: TeamIndex,
    /// Between neighbours in a block. 0 means three radii.
    pub spacing: Metres,
    /// The width of a block. 0 makes it square.
    pub columns: u32,
    /// If there are any, each agent takes the next of these instead.
    pub positions: *const throng_vec3,
    pub position_count: usize,
}

/// A ticket as of the last time that requests were run.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_ticket_info {
    /// The request that runs next, or THRONG_REQUEST_PROCESSING.
    pub current_request: u32,
    pub entities: usize,
    /// Whether a reload would spawn every prototype.
    pub load_all: bool,
}

impl From<TicketStatus> for throng_ticket_info {
    fn from(status: TicketStatus) -> Self {
        Self { current_request: status.current_request.0, entities: status.entities, load_all: status.load_all }
    }
}

/// One for each reference that a handle holds.
pub type Claims = Mutex<Vec<Claim>>;

impl Options for throng_request {}

impl throng_request {
    fn priority(&self) -> Priority {
        if self.high_priority { Priority::High } else { Priority::Regular }
    }

    unsafe fn convert<P, A>(
        &self,
        prefab: impl FnOnce() -> Result<P>,
        placement: impl FnOnce() -> Result<A>,
    ) -> Result<Request<P, A>> {
        Ok(match number(self.kind) {
            0 => Request::SpawnAll(placement()?),
            1 => {
                let (indices, count, most) = (self.indices, self.index_count, crate::limits::ENTITIES);
                ensure!(count <= most, Limit, "a request may spawn at most {most} entities");
                let indices = if indices.is_null() { vec![0; count] } else { slice!(indices, count).into() };
                Request::SpawnIndices { indices, fresh_map: self.fresh_map, placement: placement()? }
            }
            2 => Request::Despawn(EntityId::from_bits(self.entity)),
            3 => Request::DespawnAll,
            4 => Request::Reload(prefab()?),
            5 => Request::List,
            6 => Request::Claim,
            7 => Request::Barrier,
            other => bail!(Argument, "a request's kind must be from 0 to 7, not {other}"),
        })
    }

    unsafe fn for_world(&self) -> Result<WorldRequest> {
        let Self { prefab_name, position, yaw, team, spacing, columns, positions, position_count, .. } = *self;
        let placement = throng_placement { size: 0, position, yaw, team, spacing, columns, positions, position_count };
        self.convert(|| Ok(text!(prefab_name).into()), || Placement::from_c(placement))
    }
}

fn released() -> crate::Error {
    error!(Handle, "the throng_ticket has been released")
}

/// Creates a prefab for a spawner.
pub unsafe fn prefab_create(prototypes: &[throng_prototype]) -> Result<Prefab> {
    let reference = |reference: &throng_reference| match index_if_set(reference.prototype) {
        Some(_) => Reference::Prototype(reference.prototype),
        None => Reference::Outside(EntityId::from_bits(reference.outside)),
    };
    let prototype = |prototype: throng_prototype| {
        Ok(Prototype {
            payload: bytes!(prototype.payload, prototype.payload_size).into(),
            references: slice!(prototype.references, prototype.reference_count).iter().map(reference).collect(),
        })
    };
    Prefab::new(prototypes.iter().copied().map(prototype).collect::<Result<_>>()?)
}

/// Creates a spawner.
pub fn spawner_create() -> Result<Spawner> {
    Ok(Spawner::default())
}

/// Creates a ticket with a count of 1.
pub fn spawner_create_ticket(spawner: &mut Spawner, prefab: &Prefab) -> Result<Claims> {
    Ok(vec![Claim::Spawner(spawner.create_ticket(prefab)?)].into())
}

/// Looks a ticket up by its id, and retains it in a new handle. It is not found once its count has reached 0.
pub fn spawner_find_ticket(spawner: &Spawner, id: TicketId) -> Result<Claims> {
    Ok(vec![Claim::Spawner(spawner.find_ticket(id)?)].into())
}

/// How far a ticket has got.
pub fn spawner_ticket_info(spawner: &Spawner, id: TicketId) -> Result<throng_ticket_info> {
    Ok(spawner.ticket_status(id)?.into())
}

/// Runs queued requests until `budget` entities have been spawned or despawned. 0 means no limit.
pub fn spawner_process(spawner: &mut Spawner, budget: usize) -> Result<()> {
    spawner.process(Some(budget).filter(|&budget| budget > 0));
    Ok(())
}

/// Lists the events of the last throng_spawner_process(). What they point at lasts until the next.
pub fn spawner_events(spawner: &Spawner) -> Result<impl List<throng_event>> {
    Ok(spawner.events().iter().map(throng_event::from))
}

/// A living entity, or one that the last events name. An id that is only reserved is not found.
/// Output: info.
pub fn spawner_entity(spawner: &Spawner, entity: EntityId) -> Result<throng_spawned> {
    let found = spawner.entity(entity)?;
    Ok(throng_spawned {
        alive: spawner.is_alive(entity),
        prototype: found.prototype,
        payload: found.payload.as_ptr().cast(),
        payload_size: found.payload.len(),
        references: found.references.as_ptr().cast(),
        reference_count: found.references.len(),
    })
}

/// Says that the host has destroyed an entity itself. Its ticket forgets it.
pub fn spawner_remove(spawner: &mut Spawner, entity: EntityId) -> Result<()> {
    spawner.remove(entity)
}

/// Creates a ticket with a count of 1, for a prefab or a unit type of the world's content.
pub fn world_create_ticket(world: &mut World, prefab: &str) -> Result<Claims> {
    Ok(vec![Claim::World(world.create_ticket(prefab)?)].into())
}

/// Looks a ticket up by its id, and retains it in a new handle. After a load, the first look-up of a ticket that the
/// host had created takes over that reference.
pub fn world_find_ticket(world: &World, id: TicketId) -> Result<Claims> {
    Ok(vec![Claim::World(world.find_ticket(id)?)].into())
}

/// How far a ticket has got.
pub fn world_ticket_info(world: &World, id: TicketId) -> Result<throng_ticket_info> {
    Ok(world.ticket_status(id)?.into())
}

/// Lists a ticket's agents, in the order in which they were spawned.
pub fn world_ticket_agents(world: &World, id: TicketId) -> Result<impl List<EntityId>> {
    Ok(counted(world.ticket_status(id)?.entities, world.ticket_agents(id)?))
}

/// Creates a ticket that has no handle, as a lockstep game must. It lasts until throng_world_close_ticket().
/// Output: id.
pub fn world_open_ticket(prefab: &str) -> Result<Order<TicketId>> {
    order(Command::CreateTicket { prefab: prefab.into() })
}

/// Queues a request on a ticket by its id.
/// Output: request_id.
pub unsafe fn world_request(id: TicketId, request: throng_request) -> Result<Order<RequestId>> {
    order(Command::Request { ticket: id, request: request.for_world()?, priority: request.priority() })
}

/// Tears a ticket down after its queued requests, whatever its count.
pub fn world_close_ticket(id: TicketId) -> Result<Order> {
    order(Command::CloseTicket(id))
}

/// Queues a request, which runs after all that this ticket was asked before, and ends in one event.
/// Output: request_id.
pub unsafe fn ticket_request(ticket: &Claims, request: throng_request) -> Result<RequestId> {
    match ticket.lock().last().ok_or_else(released)? {
        Claim::World(ticket) => ticket.request(request.for_world()?, request.priority()),
        Claim::Spawner(ticket) => {
            let prefab = || Ok(request.prefab.read()?.clone());
            ticket.request(request.convert(prefab, || Ok(()))?, request.priority())
        }
    }
}

/// Its id, which is never 0 and never reused.
/// Output: id.
pub fn ticket_id(ticket: &Claims) -> Result<TicketId> {
    Ok(match ticket.lock().last().ok_or_else(released)? {
        Claim::World(ticket) => ticket.id(),
        Claim::Spawner(ticket) => ticket.id(),
    })
}

/// Its reference count, over all its handles.
pub fn ticket_count(ticket: &Claims) -> Result<u32> {
    Ok(match ticket.lock().last().ok_or_else(released)? {
        Claim::World(ticket) => ticket.reference_count(),
        Claim::Spawner(ticket) => ticket.reference_count(),
    })
}

/// Adds a reference.
pub fn ticket_retain(ticket: &Claims) -> Result<()> {
    let mut claims = ticket.lock();
    claims.last().cloned().map(|claim| claims.push(claim)).ok_or_else(released)
}

/// Drops a reference. After the last, the queued requests still run, and then the ticket's entities are despawned.
/// In lockstep, only throng_world_close_ticket() does that.
pub fn ticket_release(ticket: throng_ticket) -> Result<()> {
    let shared = ticket.read()?;
    let mut claims = shared.lock();
    claims.pop().ok_or_else(released)?;
    if claims.is_empty() { ticket.destroy() } else { Ok(()) }
}
