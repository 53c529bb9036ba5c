//! The ground as one class of agent finds it underfoot, and how a disc is kept out of the cells that block it.
//!
//! A cell blocks a disc unless steps that the class can take lead there from the disc's own. So the edge of a floor holds
//! an agent as a wall does. A move is taken in parts shorter than the disc, so none passes through.

use super::Class;
use super::blockers::Blockers;
use super::grid::{ENDLESS, Grid, Site, cells_in};
use super::lies::{Lie, Lies};
use super::solid::SLAB;
use crate::math;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// Metres of overlap with a wall that rounding may leave.
const SLACK: f32 = 0.002;
/// The cosine within which two walls face each other.
const OPPOSITE: f32 = 0.7;
const MOST_PARTS: i32 = 64;

#[derive(Clone, Copy)]
pub(crate) struct Footing<'a> {
    pub(crate) grid: &'a Grid,
    /// By surface: what stands on it. Empty if nothing ever has.
    pub(crate) cover: &'a [u8],
    pub(crate) class: &'a Class,
    pub(crate) blockers: &'a Blockers,
    /// The most by which the class lets joined cells differ in height.
    pub(crate) rise: f32,
    /// The metres that must be free above a surface, or 0 if any floor leaves enough.
    pub(crate) headroom: f32,
    /// If it has these, they are of its own class.
    pub(super) lies: Option<&'a Lies>,
}

impl Footing<'_> {
    /// Whether the class can stand on a surface, when nothing else does.
    #[inline(always)]
    pub(crate) fn admits(&self, site: Site) -> bool {
        self.class.costs[usize::from(self.grid.cells[site.index])] > 0.0
            && (self.rise == ENDLESS || self.class.max_slope.is_none_or(|most| self.slope(site).length() <= most))
            && (self.headroom == 0.0 || self.has_headroom(site))
    }

    #[inline(never)]
    fn has_headroom(&self, site: Site) -> bool {
        let above = self.grid.site(site.cell, site.floor.saturating_add(1));
        above.is_none_or(|above| self.grid.height(above) - SLAB - self.grid.height(site) >= self.headroom)
    }

    /// Whether every cell is joined to all its neighbours.
    #[inline(always)]
    pub(crate) fn has_no_cliffs(&self) -> bool {
        self.rise == ENDLESS && !self.grid.has_floors()
    }

    /// The gentler side counts along each axis, so that a step or a cliff makes no slope of the level ground beside it.
    #[inline(never)]
    fn slope(&self, site: Site) -> Vec2 {
        let grid = self.grid;
        let rise = |side: IVec2| {
            let next = grid.neighbour(site, side, ENDLESS).filter(|next| grid.cells[next.index] != super::grid::WALL);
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
    pub(super) fn reach(&self, from: Site, cell: IVec2) -> Option<Site> {
        if self.has_no_cliffs() {
            return if self.is_plainly_open(self.grid.column(cell)) { Some(self.grid.lowest(cell)) } else { None };
        }
        if cell == from.cell {
            return Some(from);
        }
        self.step_to(from, cell)
    }

    #[inline(always)]
    fn lie(&self, site: Site) -> Option<Lie> {
        self.lies?.at(*self, site)
    }

    /// Whether `reach` finds a surface. `lie` is that of `from`.
    #[inline(always)]
    fn reaches(&self, from: Site, lie: Option<Lie>, cell: IVec2) -> bool {
        match lie {
            Some(lie) if (cell - from.cell).abs().max_element() <= 1 => lie.leads_to(cell - from.cell),
            _ => self.reach(from, cell).is_some(),
        }
    }

    /// Whether a column is open, on ground with one level and no cliffs.
    #[inline(always)]
    fn is_plainly_open(&self, column: usize) -> bool {
        self.class.costs[usize::from(self.grid.cells[column])] > 0.0
            && self.cover.get(column).is_none_or(|&cover| cover == 0)
    }

    /// The same for all from one cell to another.
    #[inline(always)]
    fn are_plainly_open(&self, low: IVec2, high: IVec2) -> bool {
        let is_row_open =
            |y: i32| (low.x..high.x + 1).all(|x| self.is_plainly_open(self.grid.column(IVec2::new(x, y))));
        (low.y..high.y + 1).all(is_row_open)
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
        let lie = self.lie(site);
        if lie.is_some_and(Lie::is_open_all_round) && (site.cell - low).max(high - site.cell).max_element() <= 1 {
            return true;
        }
        for y in low.y..high.y + 1 {
            for x in low.x..high.x + 1 {
                if !self.reaches(site, lie, IVec2::new(x, y)) {
                    return false;
                }
            }
        }
        true
    }

    /// Whether all the ground is open in a square that reaches so far from a point.
    pub fn is_open_around(&self, point: Vec3, reach: f32) -> bool {
        let site = self.site_at(point);
        let (low, high) = (self.grid.cell_at(point.xz() - reach), self.grid.cell_at(point.xz() + reach));
        if self.has_no_cliffs() {
            return self.are_plainly_open(low, high);
        }
        // A cell is tried from the one before it first, which spares it the whole way from the middle.
        let leads_along = |from: Site, side: IVec2, steps: i32| {
            let mut last = Some(from);
            (1..=steps).all(|step| {
                last = last.and_then(|last| self.step(last, side));
                last.is_some() || self.reach(site, from.cell + side * step).is_some()
            })
        };
        let is_column_open = |middle: Site| {
            leads_along(middle, IVec2::Y, high.y - middle.cell.y)
                && leads_along(middle, IVec2::NEG_Y, middle.cell.y - low.y)
        };
        let is_half_open = |side: IVec2, steps: i32| {
            let mut last = Some(site);
            (0..steps).all(|_| {
                last = last.and_then(|last| self.step(last, side));
                last.is_some_and(is_column_open)
            })
        };
        self.is_open(site)
            && is_column_open(site)
            && is_half_open(IVec2::X, high.x - site.cell.x)
            && is_half_open(IVec2::NEG_X, site.cell.x - low.x)
    }

    /// Where a disc ends up that tries to move by `step`. It slides along what it meets.
    #[inline(always)]
    pub fn walk(&self, from: Vec3, step: Vec2, radius: f32) -> Vec3 {
        if self.grid.is_flat() {
            let (middle, reach) = (from.xz() + step * 0.5, step.abs() * 0.5 + radius);
            if self.are_plainly_open(self.grid.cell_at(middle - reach), self.grid.cell_at(middle + reach)) {
                return Vec3::new(from.x + step.x, 0.0, from.z + step.y);
            }
        }
        self.walk_with_care(from, step, radius)
    }

    #[inline(never)]
    fn walk_with_care(&self, from: Vec3, step: Vec2, radius: f32) -> Vec3 {
        let (site, start) = (self.site_at(from), from.xz());
        if !self.is_open(site) {
            return self.ways_out(from).next().unwrap_or(from);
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
        let is_level = self.lie(site).is_some_and(Lie::is_level) && self.grid.cell_at(point) == site.cell;
        Vec3::new(point.x, if is_level { self.grid.height(site) } else { self.grid.height_on(site, point) }, point.y)
    }

    /// Where a straight walk from a point ends, if the ground is open all the way.
    pub fn walk_straight(&self, from: Vec3, to: Vec2) -> Option<Vec3> {
        let mut site = Some(self.site_at(from)).filter(|&site| self.is_open(site))?;
        for (side, _) in self.grid.trace(from.xz(), to) {
            site = self.step(site, side)?;
        }
        Some(self.point_on(site, to))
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
            let (mut last_push, mut is_thrown_back) = (Vec2::ZERO, false);
            for _ in 0..3 {
                if let Some((_, push)) = overlap.filter(|(_, push)| push.length_squared() > SLACK * SLACK) {
                    // In a gap that is too narrow for it, the middle is best. Each wall would else throw it at the other.
                    is_thrown_back = push.dot(last_push) < -OPPOSITE * push.length() * last_push.length();
                    let goes_by = if is_thrown_back { 0.5 * push } else { push };
                    next += math::limit(goes_by, 2.0 * longest);
                    overlap = self.deepest_overlap(site, next, radius);
                    last_push = push;
                    if is_thrown_back {
                        break;
                    }
                }
            }
            let Some((there, push)) = overlap else { break };
            // A disc that starts in a gap too narrow for it may move, as long as that makes nothing worse.
            let worsening = if is_thrown_back { SLACK } else { 0.0 };
            let allowed = push.length() <= SLACK
                || self
                    .deepest_overlap(site, at, radius)
                    .is_some_and(|(_, now)| push.length() <= now.length() + worsening);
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
        let (lie, mut nearest) = (self.lie(site), (radius * radius, Vec2::ZERO, site.cell));
        for cell in cells_in(grid.cell_at(centre - radius), grid.cell_at(centre + radius)) {
            let (offset, half) = (centre - grid.centre(cell), 0.5 * grid.cell);
            let beyond = |x: f32| x - math::min(math::max(x, -half), half);
            let away = Vec2::new(beyond(offset.x), beyond(offset.y));
            // On a corner of its own cell, it goes straight out from a wall that runs past that.
            let is_flush = away == Vec2::ZERO && (cell.x == site.cell.x || cell.y == site.cell.y);
            if (away.length_squared() < nearest.0 || is_flush) && cell != site.cell && !self.reaches(site, lie, cell) {
                nearest = (away.length_squared(), away, cell);
            }
        }
        let (squared, away, cell) = nearest;
        if squared == 0.0 {
            // Its centre is on the very edge of that cell.
            return Some((site, (site.cell - cell).as_vec2().normalize_or_zero() * radius));
        }
        Some((site, away * (radius / squared.sqrt() - 1.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Content;

    #[test]
    fn the_quick_looks_at_floors_find_what_a_look_at_each_cell_does() {
        let text = "units.man = {}
            ground = { size = [40, 40], origin = [-20, -20], shapes = [{ at = [9, -9], size = [5, 1] }], floors = [
              { at = [0, 0], size = [6, 10], height = [0, 3], solid = true },
              { at = [0, 10], size = [20, 10], height = 3 },
            ] }";
        let content = Content::from_text("test.toml", text).unwrap();
        let (terrain, mobility) = (content.terrain.as_ref().unwrap(), content.units[0].mobility);
        let (footing, mut open) = (terrain.footing(mobility), 0);
        for dice in (0..4000).map(|at| math::mix(at, 1)) {
            let (place, step) = (math::in_disc(dice) * 19.0, math::in_disc(math::mix(dice, 2)) * 0.4);
            let from = terrain.on_floor(Vec3::new(place.x, (dice % 4) as f32, place.y));
            assert_eq!(terrain.walk(mobility, from, step), footing.walk(from, step, mobility.radius), "from {from}");
            let site = footing.site_at(from);
            let is_open = footing.is_open(site) && footing.is_open_between(site, place - 2.4, place + 2.4);
            assert_eq!(footing.is_open_around(from, 2.4), is_open, "around {from}");
            assert_eq!(terrain.is_open_around(mobility, from, 2.4), is_open, "around {from}");
            open += usize::from(is_open);
        }
        assert!((1..4000).contains(&open));
    }
}
