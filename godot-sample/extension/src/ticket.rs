//! Tickets for a game's own entities.

use crate::bridge::*;
use crate::sys::*;
use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;

const WHO: &str = "ThrongTicket";

/// Runs tickets for your own objects, with no world. Create them from the events of `process`.
#[derive(GodotClass)]
struct ThrongTicketQueue {
    spawner: Option<Owned<throng_spawner>>,
}

/// A claim on one prefab. When it is freed, its queued requests still run, and then its entities are despawned.
#[derive(GodotClass)]
#[class(no_init)]
struct ThrongTicket {
    ticket: Owned<throng_ticket>,
}

fn prefab(prototypes: &Array<VarDictionary>) -> Option<Owned<throng_prefab>> {
    let parts = Vec::from_iter(prototypes.iter_shared().map(|own| {
        let references = entry(&own, "references", PackedInt32Array::new()).to_vec();
        (
            var_to_bytes(&own.get_or_nil("payload")),
            Vec::from_iter(
                references.into_iter().map(|index| throng_reference { prototype: index as u32, outside: 0 }),
            ),
        )
    }));
    let prototypes = Vec::from_iter(parts.iter().map(|(payload, references)| throng_prototype {
        payload: payload.as_slice().as_ptr().cast(),
        payload_size: payload.len(),
        references: references.as_ptr(),
        reference_count: references.len(),
    }));
    get!(WHO, throng_prefab_create(prototypes.as_ptr(), prototypes.len(), size_of::<throng_prototype>()))
        .map(|prefab| Owned(prefab, throng_prefab_destroy))
}

/// Calls `send` with the request that a kind and a dictionary of `throng_request`'s fields describe.
pub fn with_request<R>(kind: u32, fields: &VarDictionary, send: impl FnOnce(&throng_request) -> R) -> R {
    let (indices, positions) =
        (entry(fields, "indices", PackedInt32Array::new()), entry(fields, "positions", PackedVector3Array::new()));
    let (name, prototypes) = (c_text(&entry(fields, "prefab", GString::new())), fields.get("prototypes"));
    let prototypes = prototypes.and_then(|list| {
        prefab(&list.try_to::<VarArray>().ok()?.iter_shared().filter_map(|own| own.try_to().ok()).collect())
    });
    send(&throng_request {
        kind,
        high_priority: entry(fields, "high_priority", false),
        indices: if indices.is_empty() { std::ptr::null() } else { indices.as_slice().as_ptr().cast() },
        index_count: if indices.is_empty() { entry(fields, "count", 0u32) as usize } else { indices.len() },
        fresh_map: entry(fields, "fresh_map", false),
        entity: entry(fields, "entity", 0i64) as u64,
        prefab: raw(&prototypes),
        prefab_name: name.as_ptr(),
        position: to_c(entry(fields, "position", Vector3::ZERO)),
        yaw: entry(fields, "yaw", 0.0),
        team: entry(fields, "team", 0),
        spacing: entry(fields, "spacing", 0.0),
        columns: entry(fields, "columns", 0),
        positions: points(&positions),
        position_count: positions.len(),
        ..defaults(throng_request_defaults)
    })
}

#[godot_api]
impl IRefCounted for ThrongTicketQueue {
    fn init(_: Base<RefCounted>) -> Self {
        Self { spawner: get!(WHO, throng_spawner_create()).map(|spawner| Owned(spawner, throng_spawner_destroy)) }
    }
}

#[godot_api]
impl ThrongTicketQueue {
    /// Each prototype may have a `payload`, which is any value but an object, and `references` to others by index.
    #[func]
    fn create_ticket(&self, prototypes: Array<VarDictionary>) -> Option<Gd<ThrongTicket>> {
        let prefab = prefab(&prototypes)?;
        let ticket = get!(WHO, throng_spawner_create_ticket(raw(&self.spawner), prefab.0))?;
        Some(Gd::from_object(ThrongTicket { ticket: Owned(ticket, throng_ticket_release) }))
    }

    /// Runs requests until `budget` entities have come or gone, or with 0 all of them. Returns an event for each that ended.
    #[func]
    fn process(&self, budget: u32) -> Array<VarDictionary> {
        call!(WHO, throng_spawner_process(raw(&self.spawner), budget as usize));
        events(list!(WHO, throng_spawner_events(raw(&self.spawner)), throng_event))
    }

    /// An entity's `alive`, `prototype`, `payload`, and `references` fixed up to entities.
    #[func]
    fn get_entity(&self, entity: i64) -> VarDictionary {
        get!(WHO, sized throng_spawner_entity(raw(&self.spawner), entity as u64)).map_or(VarDictionary::new(), |own: throng_spawned| fields! {
    alive: own.alive, prototype: own.prototype, references: packed(copied(own.references, own.reference_count)),
    payload: bytes_to_var(&copied(own.payload.cast::<u8>(), own.payload_size).into()),
})
    }

    /// Says that you have destroyed an entity yourself.
    #[func]
    fn remove(&self, entity: i64) {
        call!(WHO, throng_spawner_remove(raw(&self.spawner), entity as u64));
    }
}

#[godot_api]
impl ThrongTicket {
    #[constant]
    const SPAWN_ALL: u32 = THRONG_REQUEST_SPAWN_ALL;
    #[constant]
    const SPAWN_INDICES: u32 = THRONG_REQUEST_SPAWN_INDICES;
    #[constant]
    const DESPAWN: u32 = THRONG_REQUEST_DESPAWN;
    #[constant]
    const DESPAWN_ALL: u32 = THRONG_REQUEST_DESPAWN_ALL;
    #[constant]
    const RELOAD: u32 = THRONG_REQUEST_RELOAD;
    #[constant]
    const LIST: u32 = THRONG_REQUEST_LIST;
    #[constant]
    const CLAIM: u32 = THRONG_REQUEST_CLAIM;
    #[constant]
    const BARRIER: u32 = THRONG_REQUEST_BARRIER;
    #[constant]
    const TEARDOWN: u32 = THRONG_REQUEST_TEARDOWN;

    /// Its id, which its events carry.
    #[func]
    fn get_id(&self) -> u32 {
        get!(WHO, throng_ticket_id(self.ticket.0)).unwrap_or(0)
    }

    /// Queues a request, and returns its id or -1. `fields` may have `high_priority`, `indices`, `fresh_map`, `entity`,
    /// and for a reload `prototypes`.
    #[func]
    fn request(&self, kind: u32, fields: VarDictionary) -> i64 {
        with_request(kind, &fields, |request| get!(WHO, throng_ticket_request(self.ticket.0, request)))
            .map_or(-1, i64::from)
    }
}
