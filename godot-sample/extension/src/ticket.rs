//! Tickets for a game's own entities.

use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;

const WHO: &str = "ThrongTicket";

/// Runs tickets for your own objects, with no world. Create them from the events of `process`.
#[derive(GodotClass)]
#[class(init)]
pub struct ThrongTicketQueue {
    pub handle: Owned<throng_spawner>,
}

/// A claim on one prefab. When it is freed, its queued requests still run, and then its entities are despawned.
#[derive(GodotClass)]
#[class(no_init)]
pub struct ThrongTicket {
    pub handle: Owned<throng_ticket>,
}

fn prefab(prototypes: &Variant) -> Outcome<Owned<throng_prefab>> {
    let scope = &mut Scope::default();
    let prototypes = Fields::read_all(prototypes, |fields| {
        let payload = fields.take("payload", |given| Ok(given.clone()))?.unwrap_or_default();
        let (payload, payload_size) = scope.keep(var_to_bytes(&payload).to_vec());
        let reference = |index: &Variant, _: &mut Scope| Ok(throng_reference { prototype: whole(index)?, outside: 0 });
        let (references, reference_count) =
            fields.take("references", |list| scope.list(list, reference))?.unwrap_or_default();
        Ok(throng_prototype { payload: payload.cast(), payload_size, references, reference_count })
    })?;
    let made = ask!(throng_prefab_create(prototypes.as_ptr(), prototypes.len(), size_of::<throng_prototype>()))?;
    Ok(Owned(made, throng_prefab_destroy))
}

/// A request's fields may also have a `count` in place of `indices`, and the `prototypes` of a new prefab.
pub fn request(kind: u32, fields: &VarDictionary, scope: &mut Scope) -> Outcome<throng_request> {
    Fields::read(fields, |fields| {
        let mut request = throng_request { kind, ..throng_request::from_fields(fields, scope)? };
        if let Some(count) = fields.take("count", whole::<u32>)?.filter(|_| request.indices.is_null()) {
            request.index_count = count as usize;
        }
        if let Some(prefab) = fields.take("prototypes", prefab)? {
            request.prefab = prefab.0;
            scope.keep(vec![prefab]);
        }
        Ok(request)
    })
}

#[godot_api]
impl ThrongTicketQueue {
    /// Each prototype may have a `payload`, which is any value but an object, and `references` to others by index.
    #[func]
    fn create_ticket(&self, prototypes: Array<VarDictionary>) -> Option<Gd<ThrongTicket>> {
        let prefab = report(&WHO, prefab(&prototypes.to_variant()))?;
        let ticket = get!(WHO, throng_spawner_create_ticket(self.handle.0, prefab.0))?;
        Some(Gd::from_object(ThrongTicket { handle: Owned(ticket, throng_ticket_release) }))
    }

    /// Runs requests until `budget` entities have come or gone, or with 0 all of them. Returns an event for each that ended.
    #[func]
    fn process(&self, budget: u32) -> Array<VarDictionary> {
        call!(WHO, throng_spawner_process(self.handle.0, budget as usize));
        describe_all(list!(WHO, throng_spawner_events(self.handle.0), throng_event))
    }

    /// An entity's `alive`, `prototype`, `payload`, and `references` fixed up to entities.
    #[func]
    fn get_entity(&self, entity: i64) -> VarDictionary {
        let found: Option<throng_spawned> = get!(WHO, sized throng_spawner_entity(self.handle.0, entity as u64));
        let Some(own) = found else { return VarDictionary::new() };
        let mut fields = own.describe();
        fields.set("payload", &bytes_to_var(&copied(own.payload.cast::<u8>(), own.payload_size).into()));
        fields
    }
}

#[godot_api]
impl ThrongTicket {
    /// Queues a request, and returns its id or -1. `fields` may have `high_priority`, `indices`, `fresh_map`, `entity`,
    /// and for a reload `prototypes`.
    #[func]
    fn request(&self, kind: u32, fields: VarDictionary) -> i64 {
        let scope = &mut Scope::default();
        let made =
            request(kind, &fields, scope).and_then(|request| ask!(throng_ticket_request(self.handle.0, &request)));
        report(&WHO, made).map_or(-1, |id: u32| id.into())
    }
}
