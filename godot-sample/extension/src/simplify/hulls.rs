//! A far mesh of a convex hull around each limb.
//!
//! Collapsing edges down to some dozens of triangles ruins a character that is made of many pieces.
//! Hulls keep the silhouette. They grow a corner at a time, wherever that adds most to it.

use super::Surface;
use super::shape::{Shape, Source, normal};
use godot::prelude::*;
use std::collections::BTreeMap;

/// The triangles that a hull has on average.
const TRIANGLES_EACH: usize = 10;

/// A corner that rises less steeply than this from a triangle lies in its plane.
const LEAST_SINE: f32 = 1e-3;

/// A part, and the joint that its vertices follow most.
type Key = (i32, i32);

/// Vertices that get one hull.
#[derive(Default)]
struct Limb {
    sources: Vec<Source>,
    points: Vec<Vector3>,
}

impl Limb {
    fn bounds(&self) -> Aabb {
        let first = Aabb::new(self.points[0], Vector3::ZERO);
        self.points.iter().fold(first, |bounds, &point| bounds.expand(point))
    }

    /// In proportion to the area of its silhouette.
    fn area(&self) -> f32 {
        let Vector3 { x, y, z } = self.bounds().size;
        x * y + y * z + z * x
    }

    fn farthest(&self, distance: impl Fn(Vector3) -> f32) -> usize {
        let further = |&a: &usize, &b: &usize| distance(self.points[a]).total_cmp(&distance(self.points[b]));
        (0..self.points.len()).max_by(further).unwrap_or(0)
    }
}

/// Joins the smallest limb to the one that it hangs from, until there are few enough. One that is a whole part is dropped.
fn limbs(surfaces: &[Surface], joints: &[i32], parents: &[i32], most: usize) -> Vec<Limb> {
    let mut limbs = BTreeMap::<Key, Limb>::new();
    for (index, surface) in surfaces.iter().enumerate() {
        for (vertex, &point) in surface.points.iter().enumerate() {
            let joint = joints.get(surface.influences(vertex)[0].0 as usize).copied().unwrap_or(-1);
            let limb = limbs.entry((surface.part, joint)).or_default();
            limb.sources.push(Source { surface: index, vertex });
            limb.points.push(point);
        }
    }
    while limbs.len() > most {
        let areas = limbs.iter().map(|(&key, limb)| (key, limb.area()));
        let Some(((part, joint), _)) = areas.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let small = limbs.remove(&(part, joint)).unwrap_or_default();
        let ancestors = std::iter::successors(Some(joint), |&joint| parents.get(joint as usize).copied());
        let holder = ancestors.take(parents.len()).map(|joint| (part, joint)).find(|key| limbs.contains_key(key));
        let apart = |key: &Key| limbs[key].bounds().center().distance_to(small.bounds().center());
        let nearest = || limbs.keys().copied().filter(|key| key.0 == part).min_by(|a, b| apart(a).total_cmp(&apart(b)));
        if let Some(other) = holder.or_else(nearest).and_then(|key| limbs.get_mut(&key)) {
            other.sources.extend(small.sources);
            other.points.extend(small.points);
        }
    }
    limbs.into_values().collect()
}

struct Hull {
    limb: Limb,
    triangles: Vec<[usize; 3]>,
    /// The corner to add next, and the area that it would add.
    next: (usize, f32),
}

impl Hull {
    /// It starts as the two sides of a large triangle.
    fn new(limb: Limb) -> Self {
        let a = limb.farthest(|point| point.distance_squared_to(limb.points[0]));
        let b = limb.farthest(|point| point.distance_squared_to(limb.points[a]));
        let c = limb.farthest(|point| normal([limb.points[a], limb.points[b], point]).length_squared());
        let mut hull = Self { limb, triangles: vec![[a, b, c], [a, c, b]], next: (a, 0.0) };
        hull.choose_next();
        hull
    }

    fn normal_of(&self, corners: [usize; 3]) -> Vector3 {
        normal(corners.map(|corner| self.limb.points[corner]))
    }

    /// Its triangles with one more corner: those that face it give way to a fan.
    fn with(&self, corner: usize) -> Vec<[usize; 3]> {
        let points = &self.limb.points;
        let faces_it = |own: &[usize; 3]| {
            let toward = (points[corner] - points[own[0]]).normalized_or_zero();
            self.normal_of(*own).normalized_or_zero().dot(toward) > LEAST_SINE
        };
        let (gone, mut kept): (Vec<_>, Vec<_>) = self.triangles.iter().copied().partition(faces_it);
        let edges = Vec::from_iter(gone.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]));
        let rim = edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a)));
        kept.extend(rim.map(|&(a, b)| [a, b, corner]));
        kept
    }

    fn choose_next(&mut self) {
        let area = |triangles: &[[usize; 3]]| triangles.iter().map(|&own| self.normal_of(own).length()).sum::<f32>();
        let gain = |&own: &[usize; 3]| {
            let outward = self.normal_of(own);
            let corner = self.limb.farthest(|point| point.dot(outward));
            let grown = self.with(corner);
            // With more than two new triangles, rounding has torn it.
            let is_whole = grown.len() <= self.triangles.len() + 2;
            (corner, if is_whole { area(&grown) - area(&self.triangles) } else { 0.0 })
        };
        self.next = self.triangles.iter().map(gain).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    }
}

/// `joints` has the joint of each binding, and `parents` the parent of each joint or -1.
pub fn wrap(surfaces: &[Surface], joints: &[i32], parents: &[i32], triangles: usize) -> Shape {
    let limbs = limbs(surfaces, joints, parents, (triangles / TRIANGLES_EACH).max(1));
    let mut hulls = Vec::from_iter(limbs.into_iter().map(Hull::new));
    // Each corner adds two triangles.
    for _ in hulls.len()..triangles / 2 {
        let best = hulls.iter_mut().max_by(|a, b| a.next.1.total_cmp(&b.next.1));
        let Some(hull) = best.filter(|hull| hull.next.1 > 0.0) else { break };
        hull.triangles = hull.with(hull.next.0);
        hull.choose_next();
    }
    let mut shape = Shape::default();
    let mut pieces = Vec::new();
    for Hull { limb, triangles, .. } in hulls {
        let first = shape.points.len();
        pieces.push(Vec::from_iter(first..first + limb.points.len()));
        shape.points.extend(limb.points);
        shape.sources.extend(limb.sources);
        shape.triangles.extend(triangles.iter().map(|own| own.map(|corner| first + corner)));
    }
    shape.swell(&pieces);
    shape
}
