//! The triangles of a navigation mesh, seen from above, and whether some of them hang together.

use crate::math;
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// A gap of up to so many metres is a flaw of the mesh. A wider one is a wall.
const CRACK: f32 = 0.04;
/// Among more triangles than this, only a straight way is looked for.
const MOST_SEARCHED: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Triangle(pub [[f32; 3]; 3]);

/// The share of a segment at which it is nearest to a point.
fn nearest_share(from: Vec2, to: Vec2, point: Vec2) -> f32 {
    math::min(math::max((point - from).dot(to - from) / from.distance_squared(to), 0.0), 1.0)
}

/// The shares of a segment between which it is inside a convex outline.
fn clip(outline: &[Vec2], from: Vec2, to: Vec2) -> Option<[f32; 2]> {
    let winding = (outline[1] - outline[0]).perp_dot(outline[2] - outline[0]);
    let (mut enters, mut leaves) = (0.0, 1.0);
    for (at, &corner) in outline.iter().enumerate() {
        let edge = (outline[(at + 1) % outline.len()] - corner) * winding.signum();
        let (before, after) = (edge.perp_dot(from - corner), edge.perp_dot(to - corner));
        match (before < 0.0, after < 0.0) {
            (true, true) => return None,
            (true, false) => enters = math::max(enters, before / (before - after)),
            (false, true) => leaves = math::min(leaves, before / (before - after)),
            (false, false) => {}
        }
    }
    (winding != 0.0 && enters <= leaves).then_some([enters, leaves])
}

impl Triangle {
    pub fn flat(&self) -> [Vec2; 3] {
        self.0.map(math::flat)
    }

    /// Its point that is nearest to a place.
    pub fn nearest(&self, place: Vec2) -> Vec3 {
        let flat = self.flat();
        let area = (flat[1] - flat[0]).perp_dot(flat[2] - flat[0]);
        let shares = [0, 1, 2].map(|at| (flat[(at + 1) % 3] - place).perp_dot(flat[(at + 2) % 3] - place) / area);
        if area.abs() > 1e-9 && shares.iter().all(|&share| share >= 0.0) {
            let height = shares.iter().zip(self.0).map(|(share, corner)| share * corner[1]).sum();
            return Vec3::new(place.x, height, place.y);
        }
        let on_edge = |at: usize| {
            let (from, to) = (Vec3::from(self.0[at]), Vec3::from(self.0[(at + 1) % 3]));
            from + (to - from) * nearest_share(from.xz(), to.xz(), place)
        };
        let distance = |point: Vec3| point.xz().distance_squared(place);
        [1, 2]
            .map(on_edge)
            .into_iter()
            .fold(on_edge(0), |best, next| if distance(next) < distance(best) { next } else { best })
    }

    /// Whether the part of its outline that lies within `area` comes within a crack of another.
    fn reaches(&self, other: &Self, area: &[Vec2; 4]) -> bool {
        let (own, theirs) = (self.flat(), other.flat());
        (0..3).any(|at| {
            let Some(shares) = clip(area, own[at], own[(at + 1) % 3]) else { return false };
            let [from, to] = shares.map(|share| own[at].lerp(own[(at + 1) % 3], share));
            clip(&theirs, from, to).is_some()
                || [from, to].iter().any(|&end| other.nearest(end).xz().distance(end) <= CRACK)
                || theirs.iter().any(|&corner| from.lerp(to, nearest_share(from, to, corner)).distance(corner) <= CRACK)
        })
    }
}

/// Whether one can get from the first of some triangles to the second, within two neighbouring cells. It reorders them.
pub(super) fn are_joined(triangles: &mut [Triangle], centres: [Vec2; 2], cell: f32) -> bool {
    let [from, to] = [0, 1].map(|end| triangles[end].nearest(centres[end]).xz());
    if covers(triangles, from, to) {
        return true;
    }
    if triangles.len() > MOST_SEARCHED {
        return false;
    }
    let (low, high) = (centres[0] - 0.5 * cell, centres[1] + 0.5 * cell);
    let area = [low, low.with_x(high.x), high, high.with_x(low.x)];
    let touch = |one: &Triangle, other: &Triangle| one.reaches(other, &area) || other.reaches(one, &area);
    // Those that have been reached are moved to the front.
    let (goal, last) = (triangles[1], triangles.len() - 1);
    triangles.swap(1, last);
    let (mut done, mut reached) = (0, 1);
    while done < reached {
        if touch(&triangles[done], &goal) {
            return true;
        }
        let unreached = reached..last;
        for at in unreached {
            if touch(&triangles[done], &triangles[at]) {
                triangles.swap(at, reached);
                reached += 1;
            }
        }
        done += 1;
    }
    false
}

/// Whether a segment crosses nothing but triangles and cracks.
fn covers(triangles: &[Triangle], from: Vec2, to: Vec2) -> bool {
    let mut parts: SmallVec<[[f32; 2]; 8]> = triangles.iter().filter_map(|own| clip(&own.flat(), from, to)).collect();
    parts.push([1.0; 2]);
    parts.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
    let (length, mut covered) = (from.distance(to), 0.0);
    parts.iter().all(|&[enters, leaves]| {
        let gap = enters - covered;
        covered = math::max(covered, leaves);
        gap * length <= CRACK
    })
}
