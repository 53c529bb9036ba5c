//! Latent properties.

use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;
use std::ffi::c_void;

const WHO: &str = "ThrongLatent";

/// A node's properties, each a constant or computed by a snapshot and cached.
#[derive(GodotClass)]
#[class(no_init)]
struct ThrongLatent {
    layout: Owned<throng_latent_layout>,
    instance: Owned<throng_latent>,
    /// Each property's slot, and a value of its type.
    properties: Vec<(i32, throng_value)>,
}

/// The field of a value that its type names, and that field's size.
fn payload(value: &mut throng_value) -> (*mut c_void, usize) {
    match value.type_ {
        THRONG_TYPE_BOOL => ((&raw mut value.boolean).cast(), 1),
        THRONG_TYPE_INT => ((&raw mut value.integer).cast(), 4),
        THRONG_TYPE_FLOAT => ((&raw mut value.number).cast(), 4),
        THRONG_TYPE_VECTOR => ((&raw mut value.vector).cast(), 12),
        _ => ((&raw mut value.entity).cast(), 8),
    }
}

unsafe extern "C" fn ask_script(user: *mut c_void, _: usize, slot: u32, out: *mut c_void, size: usize) {
    let (latent, evaluate) = &*user.cast::<(&ThrongLatent, Callable)>();
    let answer = evaluate.call(&[slot.to_variant()]);
    let mut found = value(&answer);
    if latent.properties.iter().any(|own| own.0 == slot as i32 && own.1.type_ == found.type_) {
        out.copy_from(payload(&mut found).0, size);
    } else {
        godot_error!("{WHO}: {answer} is not of the type of slot {slot}");
    }
}

#[godot_api]
impl ThrongLatent {
    /// Each property has a `value`: a bool, an int, a float, a Vector3, or null for an entity. With a `slot` it is latent,
    /// the value gives only its type, and it may have `freeze`. Returns null on an error.
    #[func]
    fn create(properties: Array<VarDictionary>) -> Option<Gd<Self>> {
        let read = |fields: &mut Fields| {
            let given = fields.take("value", |given| throng_value::from_script(given, &mut Scope::default()))?;
            Ok(((fields.or("slot", -1)?, given.unwrap_or(value(&Variant::nil()))), fields.or("freeze", false)?))
        };
        let (mut values, freezes): (Vec<_>, Vec<_>) =
            report(&WHO, Fields::read_all(&properties, read))?.into_iter().unzip();
        let defs =
            Vec::from_iter(values.iter_mut().zip(freezes).map(|((slot, value), can_freeze)| throng_latent_property {
                type_: value.type_,
                slot: *slot,
                can_freeze,
                value: payload(value).0,
                size: 0,
                alignment: 0,
            }));
        let layout = Owned(
            get!(WHO, throng_latent_layout_create(defs.as_ptr(), defs.len(), size_of::<throng_latent_property>()))?,
            throng_latent_layout_destroy,
        );
        let instance = Owned(get!(WHO, throng_latent_create(layout.0))?, throng_latent_destroy);
        Some(Gd::from_object(Self { layout, instance, properties: values }))
    }

    /// Calls `evaluate(slot)` at most once for each slot. A frozen snapshot skips those that can freeze.
    #[func]
    fn snapshot(&self, frozen: bool, evaluate: Callable) {
        let mut user = (self, evaluate);
        call!(WHO, throng_latent_snapshot(&self.instance.0, 1, frozen, Some(ask_script), (&raw mut user).cast()));
    }

    /// A property's value, whatever the state of its handle.
    #[func]
    fn read(&self, property: u32) -> Variant {
        let mut value = self.properties.get(property as usize).map_or(Default::default(), |own| own.1);
        let (out, size) = payload(&mut value);
        call!(WHO, throng_latent_read(self.instance.0, property, out, size)).map_or(Variant::nil(), |()| variant(value))
    }

    /// A property's handle: its `index` or -1, its `offset` or 0, and `can_freeze`.
    #[func]
    fn get_handle(&self, property: u32) -> VarDictionary {
        let info = get!(WHO, throng_latent_layout_handle(self.layout.0, property))
            .and_then(|handle| get!(WHO, sized throng_latent_query(handle)));
        info.map_or(
            VarDictionary::new(),
            |info: throng_latent_info| fields! { index: info.index, offset: info.offset, can_freeze: info.can_freeze },
        )
    }
}
