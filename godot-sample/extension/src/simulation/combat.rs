//! Stats, effects, zones, missiles and the fog of war.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;
use std::ffi::c_char;

fn names(names: Vec<*const c_char>) -> PackedStringArray {
    names.into_iter().map(text).collect()
}

/// As `MultiMesh.buffer` takes it, with its -Z along its way.
fn flying_transform(missile: &throng_projectile) -> [f32; 12] {
    let (at, back) = (from_c(missile.position), -from_c(missile.velocity).try_normalized().unwrap_or(Vector3::DOWN));
    let side = Vector3::UP.cross(back).try_normalized().unwrap_or(Vector3::RIGHT);
    let up = back.cross(side);
    [side.x, up.x, back.x, at.x, side.y, up.y, back.y, at.y, side.z, up.z, back.z, at.z]
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// The names of the content's effects. The first 24 each have a bit in the crowd's shader.
    #[func]
    fn get_effect_names(&self) -> PackedStringArray {
        names(list!(self.who, throng_content_effects(self.content.0)))
    }

    /// The names of the stats. The built-in ones come first.
    #[func]
    fn get_stat_names(&self) -> PackedStringArray {
        names(list!(self.who, throng_content_stats(self.content.0)))
    }

    /// The names of a unit type's attacks, with its basic one last.
    #[func]
    fn get_attack_names(&self, unit: u32) -> PackedStringArray {
        names(list!(self.who, throng_content_attacks(self.content.0, unit)))
    }

    /// One stat of each agent, with all that modifies it. `damage` and `range` are those of its basic attack. Empty if one
    /// of them is gone.
    #[func]
    fn read_stat(&self, agents: PackedInt64Array, stat: GString) -> PackedFloat32Array {
        let mut values = vec![0.0; agents.len()];
        let (stat, room) = (c_text(&stat), values.as_mut_ptr());
        let read =
            call!(self.who, throng_world_read_stat(self.world.0, ids(&agents), agents.len(), stat.as_ptr(), room));
        read.map_or(PackedFloat32Array::new(), |()| values.into())
    }

    /// An agent's effects, the oldest first. Each has a `name`, a `source`, `stacks`, and `seconds_left`, which is -1 if it
    /// lasts.
    #[func]
    fn get_effects(&self, agent: i64) -> Array<VarDictionary> {
        let describe = |own: throng_effect| {
            fields! { name: text(own.name), source: own.source as i64, stacks: own.stacks, seconds_left: own.seconds_left }
        };
        list!(self.who, throng_world_effects(self.world.0, agent as u64), throng_effect)
            .into_iter()
            .map(describe)
            .collect()
    }

    /// The zones on the ground. Each has a `name`, a `centre`, a `radius`, a `team`, and `seconds_left`, which is -1 if it
    /// lasts.
    #[func]
    fn get_zones(&self) -> Array<VarDictionary> {
        let describe = |own: throng_zone| {
            fields! {
                name: text(own.name), centre: from_c(own.centre), radius: own.radius, team: own.team,
                seconds_left: own.seconds_left,
            }
        };
        list!(self.who, throng_world_zones(self.world.0), throng_zone).into_iter().map(describe).collect()
    }

    /// What a team and its allies know: the `area` in (x, z), its `columns` and `rows`, and `cells` for an R8 image. Those are
    /// 255 for what they see, 128 for what they have seen, and 0 for the rest. Empty if the content has no fog.
    #[func]
    fn get_fog(&self, team: u32) -> VarDictionary {
        let grid: throng_fog_grid = get!(self.who, sized throng_world_fog_grid(self.world.0)).unwrap_or_default();
        let mut cells = PackedByteArray::new();
        cells.resize(grid.columns as usize * grid.rows as usize);
        let (count, room) = (cells.len(), cells.as_mut_slice().as_mut_ptr());
        if count == 0 || call!(self.who, throng_world_fog(self.world.0, team, room, count)).is_none() {
            return VarDictionary::new();
        }
        let size = Vector2::new(grid.columns as f32, grid.rows as f32) * grid.cell_size;
        let area = Rect2::new(Vector2::new(grid.origin_x, grid.origin_z), size);
        fields! { area: area, columns: grid.columns, rows: grid.rows, cells: cells }
    }

    /// What is in flight, as packed arrays: each one's `position` and `velocity`, its `attacker` and `target`, and the `unit`
    /// type, the `attack` and the `team` that it came from.
    #[func]
    fn get_missiles(&self, alpha: f32) -> VarDictionary {
        let all = list!(self.who, throng_world_projectiles(self.world.0, alpha), throng_projectile);
        let numbers =
            |field: fn(&throng_projectile) -> u32| PackedInt32Array::from_iter(all.iter().map(|own| field(own) as i32));
        fields! {
            position: PackedVector3Array::from_iter(all.iter().map(|own| from_c(own.position))),
            velocity: PackedVector3Array::from_iter(all.iter().map(|own| from_c(own.velocity))),
            attacker: packed(all.iter().map(|own| own.attacker).collect()),
            target: packed(all.iter().map(|own| own.target).collect()),
            unit: numbers(|own| own.unit), attack: numbers(|own| own.attack), team: numbers(|own| own.team),
        }
    }

    /// For each unit type that has missiles in flight, their transforms as `MultiMesh.buffer` takes them. Each points its -Z
    /// along its way.
    #[func]
    fn get_missile_transforms(&self, alpha: f32) -> VarDictionary {
        let mut by_unit = std::collections::BTreeMap::<u32, Vec<f32>>::new();
        for missile in list!(self.who, throng_world_projectiles(self.world.0, alpha), throng_projectile) {
            by_unit.entry(missile.unit).or_default().extend(flying_transform(&missile));
        }
        let mut transforms = VarDictionary::new();
        for (unit, floats) in by_unit {
            transforms.set(unit, &PackedFloat32Array::from(floats).to_variant());
        }
        transforms
    }
}
