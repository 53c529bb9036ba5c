//! Spawn tickets: ordered queues of requests to spawn from a prefab, for a world or for the host's own entities.

use super::event::throng_event;
use super::order::order;
use super::prelude::*;
use super::value::index_if_set;
use super::world::throng_world;
use crate::ticket::{Prefab, Priority, Prototype, Reference, Request, Spawner, SpawnerTicket, TicketId, TicketStatus};
use crate::{Command, Placement, WorldRequest, WorldTicket};
use parking_lot::Mutex;

/// A list of the host's own prototypes. It never changes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_prefab {
    id: u64,
}

handles!(throng_prefab => Prefab);

/// Hands out tickets and entity ids for the host's own entities.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_spawner {
    id: u64,
}

handles!(throng_spawner => Spawner);

/// A counted claim on one prefab. The handle lasts until it has been released once more than it was retained.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_ticket {
    id: u64,
}

handles!(throng_ticket => Mutex<Vec<Claim>>);

/// One reference of a handle.
#[derive(Clone)]
pub(super) enum Claim {
    World(WorldTicket),
    Spawner(SpawnerTicket),
}

/// What a ticket's current request reads as while one is partly done.
#[allow(dead_code)]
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
#[allow(dead_code)]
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
    pub yaw: f32,
    pub team: u32,
    /// Between neighbours in a block. 0 means three radii.
    pub spacing: f32,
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

impl Options for throng_request {
    fn defaults() -> Self {
        // SAFETY: zeros are null pointers, a null handle and the first kind.
        unsafe { std::mem::zeroed() }
    }
}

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
        let placement = || {
            Ok(Placement {
                position: position.into(),
                yaw,
                team,
                spacing,
                columns,
                positions: cast!(positions, position_count => [f32; 3]).into(),
            })
        };
        self.convert(|| Ok(text!(prefab_name).into()), placement)
    }
}

impl throng_ticket {
    /// Works on one of its references, which cannot be released meanwhile.
    fn with<R>(self, work: impl FnOnce(&Claim) -> Result<R>) -> Result<R> {
        work(self.read()?.lock().last().ok_or_else(released)?)
    }
}

fn released() -> crate::Error {
    error!(Handle, "the throng_ticket has been released")
}

/// Creates a prefab for a spawner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_prefab_create(
    prototypes: *const throng_prototype,
    count: usize,
    stride: usize,
    prefab: *mut throng_prefab,
) -> throng_status {
    call(|| {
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
        out!(prefab).create(Prefab::new(structs!(prototypes, count, stride).map(prototype).collect::<Result<_>>()?)?)
    })
}

/// Destroys a prefab. Its tickets go on working.
#[unsafe(no_mangle)]
pub extern "C" fn throng_prefab_destroy(prefab: throng_prefab) -> throng_status {
    call(|| prefab.destroy())
}

/// Creates a spawner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawner_create(spawner: *mut throng_spawner) -> throng_status {
    call(|| out!(spawner).create(Spawner::default()))
}

/// Destroys a spawner. Its tickets refuse further requests, and must still be released.
#[unsafe(no_mangle)]
pub extern "C" fn throng_spawner_destroy(spawner: throng_spawner) -> throng_status {
    call(|| spawner.destroy())
}

/// Creates a ticket with a count of 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawner_create_ticket(
    spawner: throng_spawner,
    prefab: throng_prefab,
    ticket: *mut throng_ticket,
) -> throng_status {
    call(|| out!(ticket).create(vec![Claim::Spawner(spawner.write()?.create_ticket(&*prefab.read()?)?)].into()))
}

/// Looks a ticket up by its id, and retains it in a new handle. It is not found once its count has reached 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawner_find_ticket(
    spawner: throng_spawner,
    id: u32,
    ticket: *mut throng_ticket,
) -> throng_status {
    call(|| out!(ticket).create(vec![Claim::Spawner(spawner.read()?.find_ticket(TicketId(id))?)].into()))
}

/// How far a ticket has got.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawner_ticket_info(
    spawner: throng_spawner,
    id: u32,
    info: *mut throng_ticket_info,
    size: usize,
) -> throng_status {
    call(|| out!(info, size).put(spawner.read()?.ticket_status(TicketId(id))?.into()))
}

/// Runs queued requests until `budget` entities have been spawned or despawned. 0 means no limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawner_process(spawner: throng_spawner, budget: usize) -> throng_status {
    call(|| {
        spawner.write()?.process(Some(budget).filter(|&budget| budget > 0));
        Ok(())
    })
}

/// Lists the events of the last throng_spawner_process(). What they point at lasts until the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawner_events(
    spawner: throng_spawner,
    events: *mut throng_event,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| items!(events, capacity, stride).put(out!(count), spawner.read()?.events().iter().map(throng_event::from)))
}

/// A living entity, or one that the last events name. An id that is only reserved is not found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawner_entity(
    spawner: throng_spawner,
    entity: throng_entity,
    info: *mut throng_spawned,
    size: usize,
) -> throng_status {
    call(|| {
        let (spawner, entity) = (spawner.read()?, EntityId::from_bits(entity));
        let found = spawner.entity(entity)?;
        out!(info, size).put(throng_spawned {
            alive: spawner.is_alive(entity),
            prototype: found.prototype,
            payload: found.payload.as_ptr().cast(),
            payload_size: found.payload.len(),
            references: found.references.as_ptr().cast(),
            reference_count: found.references.len(),
        })
    })
}

/// Says that the host has destroyed an entity itself. Its ticket forgets it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawner_remove(spawner: throng_spawner, entity: throng_entity) -> throng_status {
    call(|| spawner.write()?.remove(EntityId::from_bits(entity)))
}

/// Creates a ticket with a count of 1, for a prefab or a unit type of the world's content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_create_ticket(
    world: throng_world,
    prefab: *const c_char,
    ticket: *mut throng_ticket,
) -> throng_status {
    call(|| out!(ticket).create(vec![Claim::World(world.world_mut()?.create_ticket(text!(prefab))?)].into()))
}

/// Looks a ticket up by its id, and retains it in a new handle. After a load, the first look-up of a ticket that the
/// host had created takes over that reference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_find_ticket(
    world: throng_world,
    id: u32,
    ticket: *mut throng_ticket,
) -> throng_status {
    call(|| out!(ticket).create(vec![Claim::World(world.world()?.find_ticket(TicketId(id))?)].into()))
}

/// How far a ticket has got.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_ticket_info(
    world: throng_world,
    id: u32,
    info: *mut throng_ticket_info,
    size: usize,
) -> throng_status {
    call(|| out!(info, size).put(world.world()?.ticket_status(TicketId(id))?.into()))
}

/// Lists a ticket's agents, in the order in which they were spawned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_ticket_agents(
    world: throng_world,
    id: u32,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let (world, id) = (world.world()?, TicketId(id));
        items!(agents, capacity).put_counted(
            out!(count),
            world.ticket_status(id)?.entities,
            world.ticket_agents(id)?.map(EntityId::to_bits),
        )
    })
}

/// Creates a ticket that has no handle, as a lockstep game must. It lasts until throng_world_close_ticket(). `id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_open_ticket(
    world: throng_world,
    prefab: *const c_char,
    id: *mut u32,
) -> throng_status {
    call(|| optional!(id).put(order(world, Command::CreateTicket { prefab: text!(prefab).into() })?))
}

/// Queues a request on a ticket by its id. `request_id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_request(
    world: throng_world,
    id: u32,
    request: *const throng_request,
    request_id: *mut u32,
) -> throng_status {
    call(|| {
        let request = throng_request::from_c(request)?;
        optional!(request_id).put(order(
            world,
            Command::Request { ticket: TicketId(id), request: request.for_world()?, priority: request.priority() },
        )?)
    })
}

/// Tears a ticket down after its queued requests, whatever its count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_close_ticket(world: throng_world, id: u32) -> throng_status {
    call(|| order(world, Command::CloseTicket(TicketId(id))).map(drop))
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_request_defaults(options: *mut throng_request, size: usize) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Queues a request, which runs after all that this ticket was asked before, and ends in one event. `request_id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ticket_request(
    ticket: throng_ticket,
    request: *const throng_request,
    request_id: *mut u32,
) -> throng_status {
    call(|| {
        let request = throng_request::from_c(request)?;
        optional!(request_id).put(
            ticket
                .with(|claim| match claim {
                    Claim::World(ticket) => ticket.request(request.for_world()?, request.priority()),
                    Claim::Spawner(ticket) => ticket.request(
                        request.convert(|| Ok(request.prefab.read()?.clone()), || Ok(()))?,
                        request.priority(),
                    ),
                })?
                .0,
        )
    })
}

/// Its id, which is never 0 and never reused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ticket_id(ticket: throng_ticket, id: *mut u32) -> throng_status {
    call(|| {
        out!(id).put(
            ticket
                .with(|claim| {
                    Ok(match claim {
                        Claim::World(ticket) => ticket.id(),
                        Claim::Spawner(ticket) => ticket.id(),
                    })
                })?
                .0,
        )
    })
}

/// Its reference count, over all its handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ticket_count(ticket: throng_ticket, count: *mut u32) -> throng_status {
    call(|| {
        out!(count).put(ticket.with(|claim| {
            Ok(match claim {
                Claim::World(ticket) => ticket.reference_count(),
                Claim::Spawner(ticket) => ticket.reference_count(),
            })
        })?)
    })
}

/// Adds a reference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ticket_retain(ticket: throng_ticket) -> throng_status {
    call(|| {
        let ticket = ticket.read()?;
        let mut claims = ticket.lock();
        claims.last().cloned().map(|claim| claims.push(claim)).ok_or_else(released)
    })
}

/// Drops a reference. After the last, the queued requests still run, and then the ticket's entities are despawned.
/// In lockstep, only throng_world_close_ticket() does that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ticket_release(ticket: throng_ticket) -> throng_status {
    call(|| {
        let shared = ticket.read()?;
        let mut claims = shared.lock();
        claims.pop().ok_or_else(released)?;
        if claims.is_empty() { ticket.destroy() } else { Ok(()) }
    })
}
