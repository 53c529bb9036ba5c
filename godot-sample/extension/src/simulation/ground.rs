//! The ground: drawing it, pointing at it, and what fits on it.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;

/// Metres that a deck is drawn thick, and that the rest reaches down below the lowest surface.
const THICKNESS: f32 = 0.5;

impl ThrongSimulation {
    /// As orders have left it. `None` on an open plain.
    fn ground(&self) -> Option<Owned<throng_ground>> {
        let mut found = Default::default();
        let has_one = unsafe { throng_world_ground(self.world.0, &mut found) } == THRONG_OK;
        has_one.then(|| Owned(found, throng_ground_destroy))
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// The ground's `area` in (x, z), its `columns` and `rows`, and a byte for each of its lowest `cells`: the cost of crossing
    /// it from 1 to 253, or `WATER` or `WALL`. Empty on an open plain.
    #[func]
    fn get_ground(&self) -> VarDictionary {
        let Some(ground) = self.ground() else { return VarDictionary::new() };
        let throng_grid { x, z, cell_size, columns, rows } =
            get!(self.who, throng_ground_grid(ground.0)).unwrap_or_default();
        let area = Rect2::from_components(x, z, columns as f32 * cell_size, rows as f32 * cell_size);
        let cells = PackedByteArray::from(list!(self.who, throng_ground_cells(ground.0)));
        fields! { area: area, columns: columns, rows: rows, cells: cells }
    }

    /// All its surfaces as boxes, for a `MultiMesh` of unit cubes with custom data. That has the byte of a box's cells, and
    /// then the height of its top. A wall that nothing can pass over rises by `wall_height`.
    #[func]
    fn get_ground_blocks(&self, wall_height: f32) -> PackedFloat32Array {
        let Some(ground) = self.ground() else { return PackedFloat32Array::new() };
        let blocks = list!(self.who, throng_ground_blocks(ground.0));
        let heights = blocks.iter().map(|own| own.high.y).filter(|height| height.is_finite());
        let lowest = heights.min_by(f32::total_cmp).unwrap_or(0.0);
        let instance = |own: &throng_block| {
            let (mut low, mut high) = (from_c(own.low), from_c(own.high));
            if !high.y.is_finite() {
                high.y = wall_height + get!(self.who, throng_ground_height(ground.0, low.x, low.z)).unwrap_or(0.0);
            }
            low.y = if own.is_upper { high.y } else { lowest } - THICKNESS;
            let (size, centre) = (high - low, (high + low) / 2.0);
            let rows = [[size.x, 0.0, 0.0, centre.x], [0.0, size.y, 0.0, centre.y], [0.0, 0.0, size.z, centre.z]];
            rows.into_iter().flatten().chain([own.cell.into(), high.y, 0.0, 0.0])
        };
        blocks.iter().flat_map(instance).collect()
    }

    /// The ends of its links, two for each.
    #[func]
    fn get_link_ends(&self) -> PackedVector3Array {
        let ends = self.ground().map(|ground| list!(self.who, throng_ground_link_ends(ground.0)));
        ends.unwrap_or_default().into_iter().map(from_c).collect()
    }

    /// The point at which a wall, a floor or the ground stops a line, or null.
    #[func]
    fn cast_ground(&self, from: Vector3, to: Vector3) -> Variant {
        let share: Option<f32> = get!(self.who, throng_world_cast_ground(self.world.0, to_c(from), to_c(to)));
        share.filter(|&share| share < 1.0).map_or(Variant::nil(), |share| from.lerp(to, share).to_variant())
    }

    /// Where an agent ends up that tries to move straight to a point, if walls and the agents of `teams` block it. Nothing
    /// changes. Move your player by this for the crowd to hold it up.
    #[func]
    fn slide(&self, agent: i64, to: Vector3, #[opt(default = Loose(Variant::nil()))] teams: Loose) -> Vector3 {
        let end = self.run(|scope| {
            let filter = scope.filter(&teams, &Loose(Variant::nil()))?;
            ask!(throng_world_slide(self.world.0, agent as u64, to_c(to), &filter))
        });
        end.map_or(to, from_c)
    }
}
