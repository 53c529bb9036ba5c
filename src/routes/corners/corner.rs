//! The corners of a mesh's walls, and the directions in which a shortest route can leave each.
//!
//! A slanting wall is a staircase of corners. Most lie behind the line between two others, and only those who start or end
//! in that pocket turn at them. So a corner looks no further from its wall than a route along the staircase could go.

use crate::ground::grid::SIDES;
use crate::ground::link::Passage;
use crate::math;
use crate::routes::mesh::{Mesh, MeshCell, Portal};
use glam::{IVec2, Vec2};

/// The longest step of a staircase, and the depth of the deepest pocket, in cells.
const LONGEST_STEP: i32 = 64;
const POCKET_DEPTH: f32 = 1.0;

/// One of the two quarters of the plane that a route round a corner comes from and goes to. It is named for the axis on
/// which it runs along the wall.
#[derive(Clone, Copy)]
pub(super) struct Quadrant {
    pub axis: usize,
    /// Along the wall, and away from it.
    pub signs: Vec2,
}

impl Quadrant {
    /// An offset from the corner, as cells along the wall and away from it.
    #[inline(always)]
    pub fn local(self, offset: Vec2) -> Vec2 {
        self.signs * if self.axis == 0 { offset } else { Vec2::new(offset.y, offset.x) }
    }
}

/// A direction within a quadrant, from 0 along the wall to 1 straight away from it. A route bends round a corner if its
/// two bearings sum to less than 1.
pub(super) fn bearing(local: Vec2) -> f32 {
    local.y / (local.x + local.y)
}

/// A cell that has a wall diagonally beside it, and room to go round that. The end of a link counts as one too.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// The cell's centre.
    pub at: Vec2,
    /// Points to the wall. At the end of a link it is zero.
    pub diagonal: Vec2,
    /// The link that starts here, and the corner that it leads to.
    pub link: Option<(Passage, u16)>,
    pub floor: u8,
    /// By quadrant: the greatest bearing at which it looks out, and how many steps along the axes.
    pub widest: [f32; 2],
    pub reach: [f32; 2],
}

impl Corner {
    pub fn new(mesh: &Mesh, cell: MeshCell, diagonal: IVec2) -> Self {
        Self {
            at: IVec2::from(cell.at).as_vec2() + 0.5,
            diagonal: diagonal.as_vec2(),
            link: None,
            floor: mesh.rect(cell.rect).floor,
            widest: [1.0; 2],
            reach: [f32::MAX; 2],
        }
    }

    pub fn is_link_end(&self) -> bool {
        self.diagonal == Vec2::ZERO
    }

    /// The end of a link looks all round.
    pub fn quadrants(&self) -> usize {
        if self.is_link_end() { 4 } else { 2 }
    }

    #[inline(always)]
    pub fn quadrant(&self, number: usize) -> Quadrant {
        let all_round = Vec2::new(1.0, if number < 2 { 1.0 } else { -1.0 });
        let Vec2 { x, y } = if self.is_link_end() { all_round } else { self.diagonal };
        let axis = number % 2;
        Quadrant { axis, signs: if axis == 0 { Vec2::new(x, -y) } else { Vec2::new(y, -x) } }
    }

    /// Whether a point is in one of its quadrants.
    #[inline(always)]
    pub fn is_tangent_to(&self, point: Vec2) -> bool {
        ((point - self.at) * self.diagonal).element_product() <= 0.0
    }

    /// Whether a point is in one of its quadrants, but further out than it looks.
    #[inline(always)]
    pub fn is_out_of_view(&self, point: Vec2) -> bool {
        let toward_wall = (point - self.at) * self.diagonal;
        let axis = usize::from(toward_wall.y > toward_wall.x);
        let local = self.quadrant(axis).local(point - self.at);
        let steps = local.element_sum();
        self.is_tangent_to(point) & ((local.y > self.widest[axis] * steps) | (steps > self.reach[axis]))
    }

    /// Positive if a route through it bends round its wall, negative if it bends away, and 0 if it does not bend.
    #[inline(always)]
    pub fn bend(&self, from: Vec2, to: Vec2) -> f32 {
        let arriving = self.at - from;
        arriving.perp_dot(to - self.at) * arriving.perp_dot(self.diagonal)
    }
}

/// The cell at each end of a portal, within its own rectangle, and the step from there along the portal and out of it.
pub(super) fn portal_ends(mesh: &Mesh, rect: u32, portal: Portal) -> [(MeshCell, IVec2); 2] {
    let (edge, outward) = (mesh.rect(rect).edge(portal), SIDES[usize::from(portal.side)]);
    let along = IVec2::ONE - outward.abs();
    let cell = |at: f32| MeshCell { rect, at: (edge.point(at) - 0.5 * outward.as_vec2()).as_ivec2().into() };
    [(cell(edge.start + 0.5), -along), (cell(edge.end - 0.5), along)]
}

/// All corners with their rectangles, in the order of those.
pub(super) fn find_corners(mesh: &Mesh) -> Vec<(u32, Corner)> {
    let mut found = Vec::new();
    for (rect, own) in (0..).zip(&mesh.rects) {
        for &portal in &own.portals {
            for (cell, along) in portal_ends(mesh, rect, portal) {
                let diagonal = along + SIDES[usize::from(portal.side)];
                if mesh.step(cell, along).is_some() && !mesh.is_open_around(cell, diagonal) {
                    found.push((cell, diagonal.to_array()));
                }
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    let mut stairs = vec![[None; 2]; found.len()];
    for (number, &(cell, diagonal)) in found.iter().enumerate() {
        let next = next_stair(mesh, cell, diagonal.into());
        if let Some(next) = next.and_then(|next| found.binary_search(&(next, diagonal)).ok()) {
            stairs[number][0] = Some(next);
            stairs[next][1] = Some(number);
        }
    }
    let mut corners = Vec::from_iter(found.iter().map(|&(cell, diagonal)| Corner::new(mesh, cell, diagonal.into())));
    narrow(&mut corners, stairs);
    found.iter().map(|(cell, _)| cell.rect).zip(corners).collect()
}

/// Follows a corner's wall along x and then outward. It ends at the next corner, if the two are part of a staircase.
fn next_stair(mesh: &Mesh, corner: MeshCell, diagonal: IVec2) -> Option<MeshCell> {
    let (along, inward) = (diagonal.with_y(0), diagonal.with_x(0));
    let (mut cell, mut run) = (corner, 0);
    while let Some(next) = mesh.step(cell, along) {
        if mesh.step(next, inward).is_some() || run == LONGEST_STEP {
            return None;
        }
        cell = next;
        run += 1;
    }
    for _ in 0..if run == 1 { LONGEST_STEP } else { 1 } {
        cell = mesh.step(cell, -inward)?;
        if mesh.step(cell, along).is_some() {
            return Some(cell);
        }
    }
    None
}

/// Takes the corners in pockets out of their staircases, and limits each corner's view by its last two neighbours.
fn narrow(corners: &mut [Corner], mut stairs: Vec<[Option<usize>; 2]>) {
    let mut unsure = Vec::from_iter((0..corners.len()).rev());
    while let Some(number) = unsure.pop() {
        let corner = corners[number];
        if corner.reach[0] < f32::MAX {
            continue;
        }
        let offset = |axis: usize| Some(corner.quadrant(axis).local(corners[stairs[number][axis]?].at - corner.at));
        let offsets = [offset(0), offset(1)];
        let [one, other] = offsets.map(|offset| offset.map_or(0.0, bearing));
        corners[number].widest = [math::max(one, 1.0 - other), math::max(other, 1.0 - one)];
        let [Some(next), Some(previous)] = stairs[number] else { continue };
        let (from, to) = (corners[previous].at, corners[next].at);
        let depth = (corner.at - from).perp_dot(to - from).abs() / from.distance(to);
        if corner.bend(from, to) <= 0.0 && depth <= POCKET_DEPTH {
            corners[number].reach = offsets.map(|offset| offset.unwrap_or_default().element_sum());
            stairs[previous][0] = Some(next);
            stairs[next][1] = Some(previous);
            unsure.extend([next, previous]);
        }
    }
}
