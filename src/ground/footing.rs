//! The ground as one class of agent finds it underfoot, and how a disc is kept out of the cells that block it.
//!
//! A cell blocks a disc unless steps that the class can take lead there from the disc's own. So the edge of a floor holds
//! an agent as a wall does. A move is taken in parts shorter than the disc, so none passes through.

use super::Class;
use super::grid::{ENDLESS, Grid, Site, cells_in};
use super::lies::Lie;
use crate::math;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// Metres of overlap with a wall that rounding may leave.
const SLACK: f32 = 0.002;
const MOST_PARTS: i32 = 64;
/// How many cells away an agent inside a new obstacle looks for open ground.
const ESCAPE_CELLS: i32 = 64;

#[derive(Clone, Copy)]
pub(crate) struct Footing<'a> {
    pub(crate) grid: &'a Grid,
    /// By surface: what stands on it. Empty if nothing ever has.
    pub(crate) cover: &'a [u8],
    pub(crate) class: &'a Class,
    /// The most by which joined cells differ in height.
    pub(crate) rise: f32,
}

impl Footing<'_> {
    /// Whether the class can stand on a surface, when nothing else does.
    #[inline(always)]
    pub(crate) fn admits(&self, site: Site) -> bool {
        self.class.costs[usize::from(self.grid.cells[site.index])] > 0.0
            && (self.rise == ENDLESS || self.class.max_slope.is_none_or(|most| self.slope(site).length() <= most))
    }

    /// The gentler side counts along each axis, so that a step or a cliff makes no slope of the level ground beside it.
    #[inline(never)]
    fn slope(&self, site: Site) -> Vec2 {
        let grid = self.grid;
        let rise = |side: IVec2| {
            let next = grid.neighbour(site, side, grid.step).filter(|next| grid.cells[next.index] != super::grid::WALL);
            next.map_or(ENDLESS, |next| (grid.height(next) - grid.height(site)).abs())
        };
        let along = |axis: IVec2| Some(math::min(rise(axis), rise(-axis))).filter(|&rise| rise != ENDLESS);
        Vec2::new(along(IVec2::X).unwrap_or(0.0), along(IVec2::Y).unwrap_or(0.0)) / grid.cell
    }

    #[inline(always)]
    pub(crate) fn cover(&self, site: Site) -> u8 {
        self.cover.get(site.index).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(crate) fn is_open(&self, site: Site) -> bool {
        self.cover(site) == 0 && self.admits(site)
    }

    #[inline(always)]
    pub(crate) fn neighbour(&self, site: Site, side: IVec2) -> Option<Site> {
        self.grid.neighbour(site, side, self.rise)
    }

    #[inline(always)]
    fn step(&self, site: Site, side: IVec2) -> Option<Site> {
        let next = self.neighbour(site, side)?;
        if self.is_open(next) { Some(next) } else { None }
    }

    #[inline(always)]
    pub(crate) fn site_at(&self, point: Vec3) -> Site {
        self.grid.nearest_site(self.grid.cell_at(point.xz()), point.y)
    }

    /// Whether a point is on open ground.
    pub fn holds(&self, point: Vec3) -> bool {
        self.is_open(self.site_at(point))
    }

    /// The share of its speed that an agent has at a point.
    #[inline]
    pub fn speed_at(&self, point: Vec3) -> f32 {
        self.class.speeds[usize::from(self.grid.cells[self.site_at(point).index])]
    }

    /// The open surface of a cell nearby that an open one leads to, along one axis and then the other.
    #[inline(always)]
    fn reach(&self, from: Site, cell: IVec2) -> Option<Site> {
        if self.rise == ENDLESS {
            return if self.is_plainly_open(self.grid.column(cell)) { Some(self.grid.lowest(cell)) } else { None };
        }
        if cell == from.cell {
            return Some(from);
        }
        self.step_to(from, cell)
    }

    /// Whether a column is open, on ground with one level and no cliffs.
    #[inline(always)]
    fn is_plainly_open(&self, column: usize) -> bool {
        self.class.costs[usize::from(self.grid.cells[column])] > 0.0
            && self.cover.get(column).is_none_or(|&cover| cover == 0)
    }

    fn step_to(&self, from: Site, cell: IVec2) -> Option<Site> {
        let along = |mut site: Site, axis: IVec2| {
            let offset = (cell - site.cell) * axis;
            for _ in 0..offset.abs().element_sum() {
                site = self.step(site, offset.signum())?;
            }
            Some(site)
        };
        let by = |first: IVec2| along(along(from, first)?, IVec2::ONE - first);
        by(IVec2::X).or_else(|| by(IVec2::Y))
    }

    #[inline(always)]
    fn is_open_between(&self, site: Site, low: Vec2, high: Vec2) -> bool {
        let (low, high) = (self.grid.cell_at(low), self.grid.cell_at(high));
        for y in low.y..high.y + 1 {
            for x in low.x..high.x + 1 {
                if self.reach(site, IVec2::new(x, y)).is_none() {
                    return false;
                }
            }
        }
        true
    }

    /// How the ground lies at the eight cells around a surface.
    #[inline(never)]
    pub(super) fn lie_around(&self, site: Site) -> Lie {
        let (grid, mut lie) = (self.grid, Lie::Level);
        if !self.is_open(site) {
            return Lie::Hemmed;
        }
        for cell in cells_in(site.cell - 1, site.cell + 1) {
            let Some(there) = self.reach(site, cell) else { return Lie::Hemmed };
            if grid.height(there) != grid.height(site) {
                lie = Lie::Uneven;
            }
        }
        lie
    }

    /// Where `walk` would end, for a disc that stays within the cells around a surface which is not hemmed in.
    #[inline(always)]
    pub(super) fn walk_around(&self, site: Site, lie: Lie, end: Vec2) -> Vec3 {
        let cell = self.grid.cell_at(end);
        if lie == Lie::Level && cell == site.cell {
            return Vec3::new(end.x, self.grid.height(site), end.y);
        }
        self.point_on(self.reach(site, cell).unwrap_or(site), end)
    }

    /// Whether all the ground is open in a square that reaches so far from a point.
    pub fn is_open_around(&self, point: Vec3, reach: f32) -> bool {
        let site = self.site_at(point);
        self.is_open(site) && self.is_open_between(site, point.xz() - reach, point.xz() + reach)
    }

    /// Where a disc ends up that tries to move by `step`. It slides along what it meets.
    #[inline(always)]
    pub fn walk(&self, from: Vec3, step: Vec2, radius: f32) -> Vec3 {
        if self.grid.is_flat() {
            let (middle, reach) = (from.xz() + step * 0.5, step.abs() * 0.5 + radius);
            let (low, high) = (self.grid.cell_at(middle - reach), self.grid.cell_at(middle + reach));
            let is_open_at = |x: i32, y: i32| self.is_plainly_open(self.grid.column(IVec2::new(x, y)));
            // The corners are all the cells that most discs touch, and take no loop.
            let corners_are_open = is_open_at(low.x, low.y)
                & is_open_at(high.x, low.y)
                & is_open_at(low.x, high.y)
                & is_open_at(high.x, high.y);
            let is_small = (high - low).max_element() <= 1;
            let is_open = corners_are_open && (is_small || cells_in(low, high).all(|cell| is_open_at(cell.x, cell.y)));
            if is_open {
                return Vec3::new(from.x + step.x, 0.0, from.z + step.y);
            }
        }
        self.walk_with_care(from, step, radius)
    }

    #[inline(never)]
    fn walk_with_care(&self, from: Vec3, step: Vec2, radius: f32) -> Vec3 {
        let (site, start) = (self.site_at(from), from.xz());
        if !self.is_open(site) {
            return self.escape(from);
        }
        let (middle, reach) = (start + step * 0.5, step.abs() * 0.5 + radius);
        if !self.is_open_between(site, middle - reach, middle + reach) {
            return self.slide(site, start, step, radius);
        }
        let end = start + step;
        self.point_on(self.reach(site, self.grid.cell_at(end)).unwrap_or(site), end)
    }

    #[inline]
    pub(super) fn point_on(&self, site: Site, point: Vec2) -> Vec3 {
        Vec3::new(point.x, self.grid.height_on(site, point), point.y)
    }

    /// Where a straight walk from a point ends, if the ground is open all the way.
    pub fn walk_straight(&self, from: Vec3, to: Vec2) -> Option<Vec3> {
        let mut site = Some(self.site_at(from)).filter(|&site| self.is_open(site))?;
        for (side, _) in self.grid.trace(from.xz(), to) {
            site = self.step(site, side)?;
        }
        Some(self.point_on(site, to))
    }

    /// The centre of the nearest open cell.
    #[inline(never)]
    fn escape(&self, from: Vec3) -> Vec3 {
        let (grid, middle) = (self.grid, self.grid.cell_at(from.xz()));
        let mut best: Option<(f32, Vec3)> = None;
        for ring in 1..=ESCAPE_CELLS {
            if best.is_some_and(|(distance, _)| distance < (ring as f32 - 0.5) * grid.cell) {
                break;
            }
            let sides =
                (-ring..ring).flat_map(|along| [(along, -ring), (ring, along), (-along, ring), (-ring, -along)]);
            for cell in sides.map(|offset| middle + IVec2::from(offset)).filter(|&cell| grid.contains(cell)) {
                let site = grid.nearest_site(cell, from.y);
                if self.is_open(site) {
                    let point = self.point_on(site, grid.centre(cell));
                    let distance =
                        if grid.has_floors() { point.distance(from) } else { point.xz().distance(from.xz()) };
                    best = best.filter(|best| best.0 <= distance).or(Some((distance, point)));
                }
            }
        }
        best.map_or(from, |best| best.1)
    }

    #[inline(never)]
    fn slide(&self, mut site: Site, from: Vec2, step: Vec2, radius: f32) -> Vec3 {
        let longest = 0.5 * math::min(radius, self.grid.cell);
        let parts = ((step.length() / longest) as i32).min(MOST_PARTS - 1) + 1;
        let part = math::limit(step / parts as f32, longest);
        let mut at = from;
        for _ in 0..parts {
            let mut next = at + part;
            let mut overlap = self.deepest_overlap(site, next, radius);
            for _ in 0..3 {
                if let Some((_, push)) = overlap.filter(|(_, push)| push.length_squared() > SLACK * SLACK) {
                    next += math::limit(push, 2.0 * longest);
                    overlap = self.deepest_overlap(site, next, radius);
                }
            }
            let Some((there, push)) = overlap else { break };
            // A disc that starts in a gap too narrow for it may move, as long as that makes nothing worse.
            let allowed = push.length() <= SLACK
                || self.deepest_overlap(site, at, radius).is_some_and(|(_, now)| push.length() <= now.length());
            if !allowed {
                break;
            }
            site = there;
            at = next;
        }
        self.point_on(site, at)
    }

    /// The surface under a disc that is near `from`, and the push that frees it from the cell that it overlaps most.
    /// `None` if its centre is in one.
    fn deepest_overlap(&self, from: Site, centre: Vec2, radius: f32) -> Option<(Site, Vec2)> {
        let grid = self.grid;
        let site = self.reach(from, grid.cell_at(centre))?;
        let mut nearest = (radius * radius, Vec2::ZERO);
        for cell in cells_in(grid.cell_at(centre - radius), grid.cell_at(centre + radius)) {
            let (offset, half) = (centre - grid.centre(cell), 0.5 * grid.cell);
            let beyond = |x: f32| x - math::min(math::max(x, -half), half);
            let away = Vec2::new(beyond(offset.x), beyond(offset.y));
            if away.length_squared() < nearest.0 && cell != site.cell && self.reach(site, cell).is_none() {
                nearest = (away.length_squared(), away);
            }
        }
        let distance = nearest.0.sqrt();
        (distance > 0.0).then(|| (site, nearest.1 * (radius / distance - 1.0)))
    }
}
