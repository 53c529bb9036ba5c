//! Missiles and the fog of war.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;

/// As `MultiMesh.buffer` takes it, with its -Z along its way.
fn flying_transform(missile: &throng_projectile) -> [f32; 12] {
    let (at, back) = (from_c(missile.position), -from_c(missile.velocity).try_normalized().unwrap_or(Vector3::DOWN));
    let side = Vector3::UP.cross(back).try_normalized().unwrap_or(Vector3::RIGHT);
    let up = back.cross(side);
    [side.x, up.x, back.x, at.x, side.y, up.y, back.y, at.y, side.z, up.z, back.z, at.z]
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// What a team and its allies know: the `area` in (x, z), its `columns` and `rows`, and `cells` for an R8 image. Those are
    /// 255 for what they see, 128 for what they have seen, and 0 for the rest. Empty if the content has no fog.
    #[func]
    fn get_fog(&self, team: Variant) -> VarDictionary {
        let Some(team) = self.run(|scope| scope.team(&team)) else { return VarDictionary::new() };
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

    /// What is in flight, as packed arrays: each one's `position` and `velocity`, its `attacker` and `target`, the `unit` type,
    /// the `attack` and the `team` that it came from, and its `progress` over the ground `from` one point `to` another.
    #[func]
    fn get_missiles(&self, alpha: f32) -> VarDictionary {
        columns(&list!(self.who, throng_world_projectiles(self.world.0, alpha), throng_projectile))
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
