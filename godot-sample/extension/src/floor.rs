//! Sets a baked navigation mesh down on the floor that it was baked from. A bake leaves it up to two cells above that.

use godot::prelude::*;

/// The shapes of a level. `ThrongWorld` uses it to take its ground from a scene.
#[derive(GodotClass)]
#[class(no_init, tool)]
struct ThrongFloor {}

/// The height of a triangle at a point's x and z, if it lies over or under that point.
fn height_at([a, b, c]: [Vector3; 3], point: Vector3) -> Option<f32> {
    /// The share of its size by which a point may miss a triangle, so that none slips between two.
    const SLACK: f32 = 1e-4;
    let area = |p: Vector3, q: Vector3, r: Vector3| (q.x - p.x) * (r.z - p.z) - (q.z - p.z) * (r.x - p.x);
    let whole = area(a, b, c);
    let shares = [area(point, b, c), area(a, point, c), area(a, b, point)].map(|part| part / whole);
    let is_inside = whole != 0.0 && shares.iter().all(|&share| share >= -SLACK);
    is_inside.then(|| a.y + shares[1] * (b.y - a.y) + shares[2] * (c.y - a.y))
}

/// For each point, the height of the highest face from `above` over it to `below` under it.
fn floors(points: &[Vector3], faces: &[Vector3], above: f32, below: f32) -> Vec<Option<f32>> {
    let mut by_x = Vec::from_iter(0..points.len());
    by_x.sort_by(|&a, &b| points[a].x.total_cmp(&points[b].x));
    let mut found = vec![None; points.len()];
    for &face in faces.as_chunks::<3>().0 {
        let low = face[0].coord_min(face[1]).coord_min(face[2]);
        let high = face[0].coord_max(face[1]).coord_max(face[2]);
        let first = by_x.partition_point(|&index| points[index].x < low.x);
        for &index in by_x[first..].iter().take_while(|&&index| points[index].x <= high.x) {
            let point = points[index];
            let is_near = |height: &f32| (point.y - below..=point.y + above).contains(height);
            let height = height_at(face, point).filter(is_near);
            if height > found[index] {
                found[index] = height;
            }
        }
    }
    found
}

#[godot_api]
impl ThrongFloor {
    /// Moves each point to the highest of the `faces` that lies at most `above` over it or `below` under it. Those have
    /// three corners each. A point with no such face is lowered by `otherwise`.
    #[func]
    fn settle(
        points: PackedVector3Array,
        faces: PackedVector3Array,
        above: f32,
        below: f32,
        otherwise: f32,
    ) -> PackedVector3Array {
        /// Heights reach the simulation, so the last bits, which may differ between machines, are rounded away.
        const STEPS_PER_METRE: f32 = 256.0;
        let heights = floors(points.as_slice(), faces.as_slice(), above, below);
        let settled = |(point, height): (&Vector3, Option<f32>)| {
            let height = height.unwrap_or(point.y - otherwise);
            Vector3::new(point.x, (height * STEPS_PER_METRE).round() / STEPS_PER_METRE, point.z)
        };
        points.as_slice().iter().zip(heights).map(settled).collect()
    }
}
