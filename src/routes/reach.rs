//! Who can get where. None of it searches for a route: islands, and the links between them, give the answers.

use super::mesh::{Among, Mesh, Spot};
use crate::ground::Shape;
use crate::ground::grid::{TILE, cells_in};
use crate::ground::terrain::{Mobility, Terrain, Traveller};
use crate::math;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;

/// The islands that an agent can get to.
pub(crate) struct Range<'a> {
    mesh: &'a Mesh,
    islands: SmallVec<[u32; 8]>,
}

impl Range<'_> {
    #[inline]
    fn has(&self, rect: u32) -> bool {
        self.mesh.rect(rect).is_open() && self.islands.contains(&self.mesh.island(rect))
    }

    /// Whether it can get to a rectangle, or to the edge of the building that stands there.
    #[inline]
    pub fn touches(&self, rect: u32) -> bool {
        let building = self.mesh.rect(rect).building;
        if self.mesh.rect(rect).is_open() {
            return self.has(rect);
        }
        let (mut under, mut done): (SmallVec<[u32; 16]>, _) = (smallvec![rect], 0);
        while let Some(&rect) = under.get(done) {
            for portal in &self.mesh.rect(rect).portals {
                if self.has(portal.to) {
                    return true;
                }
                if self.mesh.rect(portal.to).building == building && !under.contains(&portal.to) {
                    under.push(portal.to);
                }
            }
            done += 1;
        }
        false
    }
}

/// The ground that an agent can get to, within some rectangle.
pub(crate) struct Reachable<'a> {
    terrain: &'a Terrain,
    mobility: Mobility,
    range: Range<'a>,
    /// The corners of its parts.
    parts: SmallVec<[[Vec2; 2]; 32]>,
    /// Those of the last rectangle that it has excluded, in the mesh's coordinates. Neighbours mostly share one.
    excluded: [Vec2; 2],
}

impl Reachable<'_> {
    /// Whether any of it is within so many metres of a place.
    #[inline]
    pub fn is_within(&self, place: Vec2, reach: f32) -> bool {
        self.parts.iter().any(|&[low, high]| place.clamp(low, high).distance_squared(place) <= reach * reach)
    }

    /// Whether a place is on open ground that no path leads to. `height` picks its floor.
    #[inline]
    pub fn excludes(&mut self, place: Vec2, height: impl FnOnce() -> f32) -> bool {
        let (mesh, grid) = (self.terrain.mesh(self.mobility), self.terrain.grid());
        let (at, [low, end]) = (mesh.local(place), self.excluded);
        if !grid.has_floors() && at.cmpge(low).all() && at.cmplt(end).all() {
            return true;
        }
        let Some(spot) = mesh.spot_under(grid, Vec3::new(place.x, height(), place.y)) else { return false };
        let rect = mesh.rect(spot.rect);
        let is_excluded = rect.is_open() && !self.range.islands.contains(&mesh.island(spot.rect));
        if is_excluded {
            self.excluded = [rect.low().as_vec2(), rect.end().as_vec2()];
        }
        is_excluded
    }
}

/// A connected part of the ground.
pub(crate) struct Island {
    /// In square metres.
    pub area: f32,
    /// The corners of a rectangle that holds it.
    pub bounds: (Vec2, Vec2),
}

impl Terrain {
    #[inline]
    pub(crate) fn range(&self, traveller: Traveller, start: Spot) -> Range<'_> {
        let mesh = self.mesh(traveller.mobility);
        let (mut islands, mut done): (SmallVec<[u32; 8]>, _) = (smallvec![mesh.island(start.rect)], 0);
        while let Some(&island) = islands.get(done).filter(|_| mesh.has_links()) {
            for passage in mesh.departures(island).filter(|passage| self.may_use(traveller, passage.link())) {
                let beyond = mesh.link_ends[passage.link()].map(|ends| mesh.island(ends[passage.finish()].rect));
                islands.extend(beyond.filter(|beyond| !islands.contains(beyond)));
            }
            done += 1;
        }
        Range { mesh, islands }
    }

    #[inline]
    pub(super) fn connects(&self, traveller: Traveller, start: Spot, goal: Spot) -> bool {
        let mesh = self.mesh(traveller.mobility);
        (mesh.rect(goal.rect).is_open() && mesh.island(start.rect) == mesh.island(goal.rect))
            || self.range(traveller, start).touches(goal.rect)
    }

    pub fn has_path(&self, traveller: Traveller, from: Vec3, to: Vec3) -> bool {
        let (mesh, grid) = (self.mesh(traveller.mobility), self.grid());
        let ends = mesh.snap(grid, from, Among::Open).zip(mesh.snap(grid, to, Among::All));
        ends.is_some_and(|(start, goal)| self.connects(traveller, start, goal))
    }

    /// Whether an agent is within `radius` of where it would rest if sent to a point, with nothing between. For a point
    /// under a building, that is anywhere at its edge.
    #[inline(never)]
    pub fn is_at(&self, mobility: Mobility, feet: Vec3, point: Vec3, radius: f32) -> bool {
        let (mesh, grid) = (self.mesh(mobility), self.grid());
        let is_within = |point: Vec2, radius: f32| feet.xz().distance_squared(point) <= radius * radius;
        if self.blockers.all.is_empty() && !is_within(point.xz(), radius + mesh.snap_distance() + mobility.radius) {
            return false;
        }
        let Some(spot) = mesh.snap(grid, point, Among::All) else { return false };
        if let Some(building) =
            Some(mesh.rect(spot.rect)).filter(|rect| !rect.is_open()).and_then(|rect| self.building(rect.building))
        {
            let edge = Shape::nearest_point(&building.shape, feet.xz());
            let own = self.footing(mobility).site_at(feet);
            return is_within(edge, radius + mobility.radius + self.slack())
                && building.site(grid, own.cell) == Some(own);
        }
        if !is_within(mesh.world(spot.at), radius + mobility.radius) {
            return false;
        }
        let rest = self.walk(mobility, mesh.point(grid, spot), Vec2::ZERO);
        is_within(rest.xz(), radius) && self.leads_straight(mobility, feet, rest)
    }

    /// Whether a straight walk from one point ends on the floor of another.
    pub fn leads_straight(&self, mobility: Mobility, from: Vec3, to: Vec3) -> bool {
        let footing = self.footing(mobility);
        footing.walk_straight(from, to.xz()).is_some_and(|end| footing.site_at(end) == footing.site_at(to))
    }

    /// The place nearest to a point that an agent can get to from another.
    pub fn nearest_place(&self, traveller: Traveller, from: Vec3, to: Vec3) -> Option<Vec3> {
        let mesh = self.mesh(traveller.mobility);
        let start = mesh.snap(self.grid(), from, Among::Open)?;
        Some(mesh.point(self.grid(), self.nearest_in_range(traveller, start, to)))
    }

    /// The spot nearest to a point that an agent can get to.
    pub(super) fn nearest_in_range(&self, traveller: Traveller, start: Spot, to: Vec3) -> Spot {
        let (mesh, grid, range) = (self.mesh(traveller.mobility), self.grid(), self.range(traveller, start));
        let (at, (middle, _)) = (mesh.local(to.xz()), mesh.tiles_around(mesh.local(to.xz()), 0.0));
        let distance = |spot: Spot| {
            let height = if grid.has_floors() { grid.height(mesh.site(grid, spot)) - to.y } else { 0.0 };
            (spot.at - at).extend(height / mesh.cell).length()
        };
        let start = Spot { at: mesh.rect(start.rect).nearest(start.at, 0.5), ..start };
        let mut best = (distance(start), start);
        for ring in 0..mesh.tile_count().max_element() {
            if ((ring - 1) * TILE) as f32 > best.0 {
                break;
            }
            let (low, high) = ((middle - ring).max(IVec2::ZERO), (middle + ring).min(mesh.tile_count() - 1));
            for y in low.y..=high.y {
                let stride = if (y - middle.y).abs() == ring { 1 } else { 2 * ring as usize };
                for x in (middle.x - ring..=high.x).step_by(stride).filter(|&x| x >= 0) {
                    for &rect in mesh.rects_of_tile(IVec2::new(x, y)).iter().filter(|&&rect| range.has(rect)) {
                        let spot = Spot { rect, at: mesh.rect(rect).nearest(at, 0.5) };
                        if distance(spot) < best.0 {
                            best = (distance(spot), spot);
                        }
                    }
                }
            }
        }
        best.1
    }

    /// The place nearest to `to`, and within `reach` of it, that can be got to from `from` and that `serves`.
    pub fn firing_place(
        &self,
        traveller: Traveller,
        (from, to): (Vec3, Vec3),
        reach: f32,
        serves: impl Fn(Vec3) -> bool,
    ) -> Option<Vec3> {
        /// No more cells than this each way are searched, however far a weapon carries.
        const FARTHEST_CELLS: f32 = 96.0;
        let (mesh, grid) = (self.mesh(traveller.mobility), self.grid());
        let range = self.range(traveller, mesh.snap(grid, from, Among::Open)?);
        let (at, cells) = (mesh.local(to.xz()), reach / mesh.cell);
        // An agent can stand nearer to a bank than the middle of the last cell.
        let inset = math::min(traveller.mobility.half / 0.7, 0.5);
        let mut best: Option<(f32, Vec3)> = None;
        for number in mesh.rects_around(at, math::min(cells + 1.0, FARTHEST_CELLS)) {
            let rect = mesh.rect(number);
            let nearest = rect.nearest(at, inset);
            if nearest.distance_squared(at) > cells * cells || !range.has(number) {
                continue;
            }
            // What hides the nearest point may not hide those further along the rectangle's sides.
            let aside = math::max(cells * cells - nearest.distance_squared(at), 0.0).sqrt() * 0.7;
            for offset in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
                let spot = Spot { rect: number, at: rect.nearest(nearest + offset * aside, inset) };
                let distance = spot.at.distance(at);
                let is_new = offset == Vec2::ZERO || spot.at != nearest;
                if is_new && distance <= cells && best.is_none_or(|best| distance < best.0) {
                    let place = mesh.point(grid, spot);
                    if serves(place) {
                        best = Some((distance, place));
                    }
                }
            }
        }
        best.map(|best| best.1)
    }

    /// The label of the connected part of the ground that a point lies in, if an agent has room there.
    #[inline]
    pub fn island_at(&self, mobility: Mobility, point: Vec3) -> Option<u32> {
        let mesh = self.mesh(mobility);
        let spot = mesh.locate(self.grid(), point)?;
        mesh.rect(spot.rect).is_open().then(|| mesh.island(spot.rect))
    }

    /// The same, if [`Terrain::has_path`] too takes the point to be there.
    #[inline]
    pub fn island_under(&self, mobility: Mobility, point: Vec3) -> Option<u32> {
        let mesh = self.mesh(mobility);
        let spot = mesh.spot_under(self.grid(), point)?;
        mesh.rect(spot.rect).is_open().then(|| mesh.island(spot.rect))
    }

    /// What can be got to from a point, of the ground from `low` to `high`.
    pub(crate) fn reachable(&self, traveller: Traveller, from: Vec3, low: Vec2, high: Vec2) -> Option<Reachable<'_>> {
        let mesh = self.mesh(traveller.mobility);
        let range = self.range(traveller, mesh.snap(self.grid(), from, Among::Open)?);
        let rects =
            mesh.rects_around(mesh.local((low + high) * 0.5), (high - low).max_element() * 0.5 / mesh.cell + 1.0);
        let corners = |rect: u32| [mesh.rect(rect).low(), mesh.rect(rect).end()].map(|cell| mesh.world(cell.as_vec2()));
        let parts = rects.filter(|&rect| range.has(rect)).map(corners);
        let parts = parts.filter(|part| part[0].cmple(high).all() && part[1].cmpge(low).all()).collect();
        Some(Reachable { terrain: self, mobility: traveller.mobility, range, parts, excluded: [Vec2::ZERO; 2] })
    }

    /// All of those, by label.
    pub fn islands(&self, mobility: Mobility) -> BTreeMap<u32, Island> {
        let mesh = self.mesh(mobility);
        let mut islands = BTreeMap::new();
        for &number in cells_in(IVec2::ZERO, mesh.tile_count() - 1).flat_map(|tile| mesh.rects_of_tile(tile)) {
            let rect = mesh.rect(number);
            if rect.is_open() {
                let (label, bounds) =
                    (mesh.island(number), (mesh.world(rect.low().as_vec2()), mesh.world(rect.end().as_vec2())));
                let island = islands.entry(label).or_insert(Island { area: 0.0, bounds });
                island.area += rect.area() as f32 * mesh.cell * mesh.cell;
                island.bounds = (island.bounds.0.min(bounds.0), island.bounds.1.max(bounds.1));
            }
        }
        islands
    }
}
