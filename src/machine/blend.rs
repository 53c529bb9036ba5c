//! How much each of a state's motions contributes.

use crate::expr::Property;
use crate::{limits, math};
use fearless_simd::{Simd, f32x8, prelude::*};
use glam::Vec2;

#[derive(Debug)]
pub(super) enum Blend {
    Single(usize),
    /// Motions in order of their thresholds.
    Line(Property, Vec<(f32, usize)>),
    Plane([Property; 2], Vec<(Vec2, usize)>),
}

impl Blend {
    pub fn motions(&self) -> Vec<usize> {
        match self {
            Self::Single(motion) => vec![*motion],
            Self::Line(_, points) => points.iter().map(|point| point.1).collect(),
            Self::Plane(_, points) => points.iter().map(|point| point.1).collect(),
        }
    }

    /// Its motions with their places, unless it has two coordinates. A single motion is a line of one.
    pub fn line(&self) -> Option<Vec<(f32, usize)>> {
        match self {
            Self::Single(motion) => Some(vec![(0.0, *motion)]),
            Self::Line(_, points) => Some(points.clone()),
            Self::Plane(..) => None,
        }
    }

    /// Where in an entry's latent data its coordinates are.
    pub fn offsets(&self) -> [Option<usize>; 2] {
        match self {
            Self::Single(_) => [None; 2],
            Self::Line(x, _) => [x.offset(), None],
            Self::Plane(axes, _) => axes.map(|axis| axis.offset()),
        }
    }

    /// Calls `share` with each motion that has weight, given an entry's latent data. The weights sum to 1.
    #[inline(always)]
    pub fn shares(&self, data: &[u8], mut share: impl FnMut(usize, f32)) {
        let (pair, plane);
        let shares: &[(usize, f32)] = match self {
            Self::Single(motion) => &[(*motion, 1.0)],
            Self::Line(x, points) => {
                let x = x.get(data).float();
                let next = points.iter().filter(|point| point.0 <= x).count();
                let (low, high) = (points[next.saturating_sub(1)], points[next.min(points.len() - 1)]);
                let t = if high.0 > low.0 { (x - low.0) / (high.0 - low.0) } else { 0.0 };
                pair = [(low.1, 1.0 - t), (high.1, t)];
                &pair
            }
            Self::Plane([x, y], points) => {
                plane = gradient_bands(Vec2::new(x.get(data).float(), y.get(data).float()), points);
                &plane[..points.len()]
            }
        };
        for &(motion, weight) in shares {
            if weight > 0.0 {
                share(motion, weight);
            }
        }
    }
}

/// `Blend::shares` on a line, for eight coordinates: what the motions on each side carry, and the share of the second.
#[inline(always)]
pub(super) fn between<S: Simd, const N: usize>(
    points: &[(f32, [f32; N])],
    x: f32x8<S>,
) -> ([[f32x8<S>; N]; 2], f32x8<S>) {
    let zero = f32x8::splat(x.simd, 0.0);
    let (mut ends, mut places) = ([[zero; N]; 2], [f32x8::splat(x.simd, points[0].0); 2]);
    for (end, &value) in ends[0].iter_mut().zip(&points[0].1) {
        *end = f32x8::splat(x.simd, value);
    }
    ends[1] = ends[0];
    if points.len() == 1 {
        return (ends, zero);
    }
    for (index, point) in points.iter().enumerate() {
        let passed = x.simd_ge(point.0);
        for (side, point) in [point, points.get(index + 1).unwrap_or(point)].into_iter().enumerate() {
            places[side] = passed.select(f32x8::splat(x.simd, point.0), places[side]);
            for (end, &value) in ends[side].iter_mut().zip(&point.1) {
                *end = passed.select(f32x8::splat(x.simd, value), *end);
            }
        }
    }
    (ends, places[1].simd_gt(places[0]).select((x - places[0]) / (places[1] - places[0]), zero))
}

/// Gradient band interpolation: a motion's weight falls to 0 on the way to each other motion. It is continuous, is exact
/// at each motion's own point, and needs no triangulation.
fn gradient_bands(at: Vec2, points: &[(Vec2, usize)]) -> [(usize, f32); limits::BLEND_MOTIONS] {
    let at = math::confine(at);
    let mut weights = [0.0; limits::BLEND_MOTIONS];
    for (weight, &(own, _)) in weights.iter_mut().zip(points) {
        let others = points.iter().map(|other| other.0 - own).filter(|toward| toward.length_squared() > 0.0);
        *weight = math::max(
            others.map(|toward| 1.0 - (at - own).dot(toward) / toward.length_squared()).fold(1.0, math::min),
            0.0,
        );
    }
    let total: f32 = weights.iter().sum();
    let weight = |at: usize| if total > 0.0 { weights[at] / total } else { f32::from(at == 0) };
    std::array::from_fn(|at| points.get(at).map_or((0, 0.0), |point| (point.1, weight(at))))
}
