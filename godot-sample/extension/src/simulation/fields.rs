//! Reads chosen fields of many agents into packed arrays.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;

fn field(agents: &[throng_agent], name: &str) -> Option<Variant> {
    type Field<T> = fn(&throng_agent) -> T;
    let flags = |field: Field<bool>| PackedByteArray::from_iter(agents.iter().map(field).map(u8::from)).to_variant();
    let counts = |field: Field<i32>| PackedInt32Array::from_iter(agents.iter().map(field)).to_variant();
    let floats = |field: Field<f32>| PackedFloat32Array::from_iter(agents.iter().map(field)).to_variant();
    let points = |field: Field<Vector3>| PackedVector3Array::from_iter(agents.iter().map(field)).to_variant();
    Some(match name {
        "exists" => flags(|own| own.id != 0),
        "position" => points(|own| from_c(own.position)),
        "velocity" => points(|own| from_c(own.velocity)),
        "yaw" => floats(|own| own.yaw),
        "health" => floats(|own| own.health),
        "target" => packed(agents.iter().map(|own| own.target).collect()).to_variant(),
        "unit" => counts(|own| own.unit as i32),
        "team" => counts(|own| own.team as i32),
        "task" => counts(|own| own.task as i32),
        "ticket" => counts(|own| own.ticket as i32),
        "dying" => flags(|own| own.dying),
        "active" => flags(|own| own.active),
        "host_moved" => flags(|own| own.host_moved),
        "asleep" => flags(|own| own.asleep),
        "in_range" => flags(|own| own.in_range),
        _ => return None,
    })
}

impl ThrongSimulation {
    /// One that is gone is all zeros.
    pub(super) fn read(&self, agents: &PackedInt64Array) -> Vec<throng_agent> {
        let mut infos = vec![throng_agent::default(); agents.len()];
        let stride = size_of::<throng_agent>();
        call!(self.who, throng_world_read_agents(self.world.0, ids(agents), agents.len(), infos.as_mut_ptr(), stride));
        infos
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Reads some fields of many agents in one call, and returns a packed array for each, by its name. The fields are those
    /// of `get_agent`, and `exists`. Flags are bytes, and an agent that is gone has zeros.
    #[func]
    fn read_agents(&self, agents: PackedInt64Array, fields: PackedStringArray) -> VarDictionary {
        let infos = self.read(&agents);
        let mut columns = VarDictionary::new();
        for name in fields.as_slice() {
            match field(&infos, &name.to_string()) {
                Some(column) => columns.set(&name.to_variant(), &column),
                None => godot_error!("{}: agents have no field \"{name}\"; `get_agent` lists them", self.who),
            }
        }
        columns
    }
}
