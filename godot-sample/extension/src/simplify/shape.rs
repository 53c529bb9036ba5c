//! A character's bare geometry: welded, simplified, and swollen back to its girth.

use super::Surface;
use godot::prelude::*;
use optimesh::simplifier::{SimplifyTarget, VertexData, simplify};
use std::collections::{BTreeMap, HashMap};

/// The vertex that a welded one stands for.
#[derive(Clone, Copy)]
pub struct Source {
    pub surface: usize,
    pub vertex: usize,
}

#[derive(Default)]
pub struct Shape {
    pub points: Vec<Vector3>,
    pub sources: Vec<Source>,
    /// Clockwise from outside, as in Godot.
    pub triangles: Vec<[usize; 3]>,
}

/// It is as long as twice the triangle's area.
pub fn normal([a, b, c]: [Vector3; 3]) -> Vector3 {
    (c - a).cross(b - a)
}

/// The mean of some points' widths along thirteen axes, which grows as the area of their silhouette does.
fn girth(points: impl Iterator<Item = Vector3> + Clone) -> f32 {
    let axes = (0..13).map(|at| Vector3i::new(at % 3 - 1, at / 3 % 3 - 1, at / 9 - 1).to_vector3().normalized());
    let width = |axis: Vector3| {
        let along = points.clone().map(|point| point.dot(axis));
        along.clone().reduce(|a, b| if a > b { a } else { b }).unwrap_or(0.0)
            - along.reduce(|a, b| if a < b { a } else { b }).unwrap_or(0.0)
    };
    axes.map(width).sum::<f32>() / 13.0
}

impl Shape {
    /// Joins the vertices of a part that lie together and follow the same joint.
    pub fn weld(surfaces: &[Surface]) -> Self {
        let mut shape = Self::default();
        let mut known = HashMap::new();
        for (index, surface) in surfaces.iter().enumerate() {
            let mut welded = |vertex: usize| {
                let point = surface.points[vertex];
                let place = point.to_array().map(|x| (x + 0.0).to_bits());
                *known.entry((surface.part, place, surface.influences(vertex)[0].0 as u32)).or_insert_with(|| {
                    shape.points.push(point);
                    shape.sources.push(Source { surface: index, vertex });
                    shape.points.len() - 1
                })
            };
            let triangles = Vec::from_iter(surface.triangles.iter().map(|corners| corners.map(&mut welded)));
            shape.triangles.extend(triangles.into_iter().filter(|[a, b, c]| a != b && b != c && c != a));
        }
        shape
    }

    /// Edges that more than two triangles share can stop it early.
    pub fn simplified(mut self, triangles: usize) -> Self {
        if self.triangles.len() <= triangles {
            return self;
        }
        let pieces = self.pieces();
        let indices = Vec::from_iter(self.triangles.as_flattened().iter().map(|&corner| corner as u32));
        let positions = Vec::from_iter(self.points.iter().flat_map(|point| point.to_array()));
        let vertices = VertexData { positions: &positions, count: self.points.len(), stride: size_of::<Vector3>() };
        let target = SimplifyTarget { target_index_count: 3 * triangles, target_error: 1.0, options: 0 };
        let mut kept = vec![0; indices.len()];
        let (count, _) = simplify(&mut kept, &indices, &vertices, &target);
        self.triangles = kept[..count].as_chunks().0.iter().map(|own| own.map(|corner| corner as usize)).collect();
        self.swell(&pieces);
        self
    }

    /// The vertices of each connected piece.
    pub fn pieces(&self) -> Vec<Vec<usize>> {
        fn root(parents: &mut [usize], mut at: usize) -> usize {
            while parents[at] != at {
                parents[at] = parents[parents[at]];
                at = parents[at];
            }
            at
        }
        let mut parents = Vec::from_iter(0..self.points.len());
        for &[a, b, c] in &self.triangles {
            for other in [b, c] {
                let joined = root(&mut parents, other);
                parents[joined] = root(&mut parents, a);
            }
        }
        let mut pieces = BTreeMap::<usize, Vec<usize>>::new();
        for vertex in 0..parents.len() {
            pieces.entry(root(&mut parents, vertex)).or_default().push(vertex);
        }
        pieces.into_values().collect()
    }

    /// A simplified piece lies inside the old one, so a crowd of them looks thin. This pushes each out along its normals.
    pub fn swell(&mut self, pieces: &[Vec<usize>]) {
        let mut normals = vec![None; self.points.len()];
        for corners in &self.triangles {
            let own = normal(corners.map(|corner| self.points[corner]));
            for &corner in corners {
                *normals[corner].get_or_insert(Vector3::ZERO) += own.normalized_or_zero();
            }
        }
        for piece in pieces {
            let wanted = girth(piece.iter().map(|&vertex| self.points[vertex]));
            let kept = piece.iter().filter_map(|&vertex| Some((vertex, normals[vertex]?.normalized_or_zero())));
            let kept = Vec::from_iter(kept);
            let (mut low, mut high) = (0.0, 0.06 * wanted);
            for _ in 0..10 {
                let middle = 0.5 * (low + high);
                if girth(kept.iter().map(|&(vertex, normal)| self.points[vertex] + normal * middle)) < wanted {
                    low = middle;
                } else {
                    high = middle;
                }
            }
            for (vertex, normal) in kept {
                self.points[vertex] += normal * low;
            }
        }
    }
}
