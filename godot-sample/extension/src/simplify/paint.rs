//! Finds the colour and the normal that a simplified triangle should have, by looking at the full mesh through it.

use super::Surface;
use super::shape::normal;
use godot::prelude::*;

/// A triangle is looked through at the middles of this many rows of smaller ones.
const ROWS: usize = 4;

/// A square RGBA8 image that repeats.
pub struct Texture {
    texels: Vec<[u8; 4]>,
    side: usize,
}

impl Texture {
    pub fn new(bytes: PackedByteArray) -> Option<Self> {
        let texels = bytes.as_slice().as_chunks().0.to_vec();
        let side = texels.len().isqrt();
        (side > 0).then_some(Self { texels, side })
    }

    fn at(&self, uv: Vector2) -> Color {
        let texel = |x: f32| ((x.rem_euclid(1.0) * self.side as f32) as usize).min(self.side - 1);
        let [r, g, b, a] = self.texels[texel(uv.y) * self.side + texel(uv.x)];
        Color::from_rgba8(r, g, b, a)
    }
}

/// A point of the full mesh.
struct Spot<'a> {
    surface: &'a Surface,
    corners: [usize; 3],
    shares: [f32; 3],
}

impl Spot<'_> {
    fn blend<T: Copy + std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>>(&self, values: &[T]) -> T {
        let [a, b, c] = [0, 1, 2].map(|at| values[self.corners[at]] * self.shares[at]);
        a + b + c
    }

    /// In linear light.
    fn color(&self) -> Color {
        let Surface { texture, albedo, uvs, colors, .. } = self.surface;
        let texel = texture.as_ref().map_or(Color::WHITE, |texture| texture.at(self.blend(uvs)));
        texel.srgb_to_linear() * albedo.srgb_to_linear() * self.blend(colors)
    }
}

pub struct Paint {
    /// In sRGB. Its alpha is the share that takes the team's colour.
    pub color: Color,
    pub normal: Vector3,
}

impl Paint {
    pub fn under(triangle: [Vector3; 3], part: i32, surfaces: &[Surface]) -> Self {
        let ([a, b, c], outward) = (triangle, normal(triangle).normalized_or_zero());
        let (mut color, mut normal) = (Color::TRANSPARENT_BLACK, outward * 1e-3);
        let (mut plain, mut team) = (0.0, 0.0);
        for (row, column) in (0..ROWS).flat_map(|row| (0..ROWS - row).map(move |column| (row, column))) {
            let [u, v] = [row, column].map(|at| (at as f32 + 1.0 / 3.0) / ROWS as f32);
            let Some(spot) = look(a + (b - a) * u + (c - a) * v, outward, part, surfaces) else { continue };
            normal += spot.blend(&spot.surface.normals);
            if spot.surface.is_team {
                team += 1.0;
            } else {
                color += spot.color();
                plain += 1.0;
            }
        }
        let color = if plain > 0.0 { (color * (1.0 / plain)).linear_to_srgb() } else { Color::WHITE };
        let share = if team > 0.0 { team / (team + plain) } else { 0.0 };
        Self { color: Color { a: share, ..color }, normal: normal.normalized_or_zero() }
    }
}

/// The nearest spot of a part that lies on a line through a point and faces its way, or else the nearest to the point.
fn look(point: Vector3, outward: Vector3, part: i32, surfaces: &[Surface]) -> Option<Spot<'_>> {
    let (mut best, mut least) = (None, f32::INFINITY);
    for surface in surfaces.iter().filter(|surface| surface.part == part) {
        for &corners in &surface.triangles {
            let [a, b, c] = corners.map(|corner| surface.points[corner] - point);
            // Twice the areas that the line cuts it into, seen from outside.
            let areas = [c.cross(b), a.cross(c), b.cross(a)].map(|area| area.dot(outward));
            let total: f32 = areas.iter().sum();
            let is_crossed = total > 0.0 && areas.iter().all(|&area| area >= 0.0);
            let shares = if is_crossed { areas.map(|area| area / total) } else { [1.0 / 3.0; 3] };
            let offset = a * shares[0] + b * shares[1] + c * shares[2];
            // What lies further out hides the rest, and a miss counts only if nothing near is crossed.
            let cost = match (is_crossed, offset.dot(outward) >= 0.0) {
                (true, true) => 0.25,
                (true, false) => 1.0,
                (false, _) => 9.0,
            };
            let distance = cost * offset.length_squared();
            if distance < least {
                least = distance;
                best = Some(Spot { surface, corners, shares });
            }
        }
    }
    best
}
