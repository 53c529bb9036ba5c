//! The ground as a world uses it: with what blocks it now, and with a mesh for each size and class of agent.
//!
//! All of this follows from the content and from a little state, so no snapshot holds it.

use super::blockers::{Blocker, BlockerId, Blockers, Building};
use super::edits::{Patch, PatchKey};
use super::footing::Footing;
use super::grid::{ENDLESS, FENCES, Grid, cells_in};
use super::lies::Lies;
use super::link::{LinkRights, LinkUsers, Passage};
use super::meshes::Meshes;
use super::plains::{self, Plains};
use super::solid::Peaks;
use super::{Class, Ground};
use crate::lanes::{self, Wide, WidePoints};
use crate::routes::field;
use crate::routes::mesh::{Among, Mesh};
use crate::{math, storage};
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Cells within which a spawn looks for room.
const SPAWN_CELLS: f32 = 64.0;

/// How agents of one unit type get about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Mobility {
    pub(crate) mesh: u8,
    pub(crate) class: u8,
    /// Unit types with the same one may use the same links.
    pub permit: u8,
    /// Its radius against the ground's edges.
    pub(crate) radius: f32,
    /// Half the side, in cells, of a square that fits inside what the mesh leaves of its disc.
    pub(crate) half: f32,
    /// The metres that it needs under a floor, or 0 if any floor leaves enough.
    pub(crate) headroom: f32,
}

impl Mobility {
    /// Those with the same one can go to the same places.
    pub fn mesh(self) -> usize {
        self.mesh.into()
    }

    /// Its radius for [`Terrain::walk_on_plains`]. That of any other than the usual class fits nowhere.
    #[inline(always)]
    pub fn plain_radius(self) -> f32 {
        if self.class == 0 { self.radius } else { f32::MAX }
    }
}

/// All that decides where an agent can go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Traveller {
    pub mobility: Mobility,
    pub team: u8,
}

impl Traveller {
    /// A team that may use every team's links.
    pub const ANY_TEAM: u8 = u8::MAX;

    /// Two with the same one can take the same routes.
    #[inline]
    pub fn kind(self) -> [u8; 3] {
        [self.mobility.mesh, self.mobility.permit, self.team]
    }
}

#[derive(Clone)]
pub(crate) struct Terrain {
    pub ground: Arc<Ground>,
    /// The patches that make it differ from the content's.
    pub(super) patches: BTreeMap<PatchKey, Arc<Patch>>,
    /// Whether its links are the content's, though they may have been switched.
    pub(super) has_first_links: bool,
    pub(super) classes: Arc<[Class]>,
    /// Whether any class is slowed or sped up by any ground.
    pub changes_speeds: bool,
    /// Whether any wall is too thin for a cell.
    pub(super) has_fences: bool,
    /// By byte: whether any cell of the content has it, and whether any command has painted it.
    pub(super) kinds: [bool; 256],
    pub(super) painted: [bool; 256],
    pub(super) rights: Arc<LinkRights>,
    /// The links that are not as they were at first.
    pub(super) switched: BTreeSet<u32>,
    pub(crate) blockers: Blockers,
    /// By surface: what stands on it. Empty if nothing ever has.
    pub(crate) cover: Vec<u8>,
    /// Metres that no building has been wider than, from corner to corner.
    pub widest_building: f32,
    pub(super) plains: Plains,
    pub(super) lies: Lies,
    pub(super) peaks: Peaks,
    pub(super) meshes: Meshes,
}

impl Terrain {
    /// The widest agent, in cells.
    pub const WIDEST: f32 = 32.0;

    /// The first class is that of queries which name no unit type.
    pub fn new(ground: Arc<Ground>, classes: Vec<Class>, rights: LinkRights) -> Self {
        let grid = &ground.grid;
        let mut kinds = [false; 256];
        for &kind in &grid.cells {
            kinds[usize::from(kind)] = true;
        }
        Self {
            patches: BTreeMap::new(),
            has_first_links: true,
            changes_speeds: classes.iter().any(|class| class.speeds != [1.0; 256]),
            has_fences: grid.marks.iter().any(|marks| marks & FENCES != 0),
            plains: Plains::new(grid, &classes[0].costs),
            classes: classes.into(),
            kinds,
            painted: [false; 256],
            rights: rights.into(),
            switched: BTreeSet::new(),
            blockers: Blockers::default(),
            cover: Vec::new(),
            widest_building: 0.0,
            lies: Lies::new(grid),
            peaks: Peaks::new(grid),
            meshes: Meshes::default(),
            ground,
        }
    }

    #[inline(always)]
    pub fn grid(&self) -> &Grid {
        &self.ground.grid
    }

    /// The largest radius that an agent may have.
    pub fn widest_radius(&self) -> f32 {
        0.5 * Self::WIDEST * self.grid().cell + self.ground.margin
    }

    #[inline(always)]
    pub(super) fn footing_of(&self, class: usize, headroom: f32) -> Footing<'_> {
        let (grid, class) = (self.grid(), &self.classes[class]);
        let rise = if grid.is_flat() { ENDLESS } else { class.rise(grid.cell) };
        Footing { grid, cover: &self.cover, blockers: &self.blockers, class, rise, headroom, lies: None }
    }

    #[inline(always)]
    pub fn footing(&self, mobility: Mobility) -> Footing<'_> {
        self.footing_of(mobility.class.into(), mobility.headroom)
    }

    #[inline(always)]
    pub(crate) fn mesh(&self, mobility: Mobility) -> &Mesh {
        &self.meshes()[usize::from(mobility.mesh)]
    }

    #[inline(always)]
    pub(crate) fn costs(&self, mobility: Mobility) -> &[f32; 256] {
        self.costs_on(self.mesh(mobility))
    }

    #[inline(always)]
    pub(crate) fn costs_on(&self, mesh: &Mesh) -> &[f32; 256] {
        &self.classes[usize::from(mesh.key.class)].costs
    }

    pub fn has_blockers(&self) -> bool {
        !self.blockers.all.is_empty()
    }

    /// Where an agent ends up that tries to move by `step`.
    #[inline(never)]
    pub fn walk(&self, mobility: Mobility, from: Vec3, step: Vec2) -> Vec3 {
        let lies = (mobility.class == 0 && mobility.headroom == 0.0).then_some(&self.lies);
        Footing { lies, ..self.footing(mobility) }.walk(from, step, mobility.radius)
    }

    #[inline(always)]
    pub(crate) fn admits(&self, mobility: Mobility, kind: u8) -> bool {
        self.classes[usize::from(mobility.class)].costs[usize::from(kind)] > 0.0
    }

    /// Where `walk` would end, if that is plain to see.
    #[inline(always)]
    pub fn walk_on_plain(&self, mobility: Mobility, from: Vec2, step: Vec2) -> Option<Vec3> {
        let (grid, end) = (self.grid(), from + step);
        let (kind, height) = self.plains.at(grid, end)?;
        let is_short = step.abs().max_element() + mobility.radius <= plains::REACH * grid.cell;
        (is_short && self.admits(mobility, kind)).then_some(Vec3::new(end.x, height, end.y))
    }

    /// For a vector of steps by agents of the usual class: a bit for each that plainly gets to its end, and the heights there.
    /// `radii` are their [`Mobility::plain_radius`].
    #[inline(always)]
    pub fn walk_on_plains<S: Wide>(
        &self,
        ends: WidePoints<S>,
        steps: WidePoints<S>,
        radii: S::Floats,
    ) -> (u64, S::Floats) {
        self.plains.at_each::<S>(self.grid(), ends, lanes::max(steps.x.abs(), steps.y.abs()) + radii)
    }

    /// Whether it is plain to see that nothing is near a line, and that no ground is cheaper.
    #[inline]
    pub fn is_plainly_best(&self, mobility: Mobility, from: Vec2, to: Vec2) -> bool {
        let is_cheapest =
            |(kind, _): (u8, f32)| self.costs(mobility)[usize::from(kind)] == self.mesh(mobility).cheapest;
        mobility.radius <= self.grid().cell && self.plains.along(self.grid(), from, to).is_some_and(is_cheapest)
    }

    /// Whether all the ground is open in a square that reaches so far from a point.
    pub fn is_open_around(&self, mobility: Mobility, point: Vec3, reach: f32) -> bool {
        match self.plains.around(self.grid(), point.xz(), reach) {
            Some((kind, _)) => self.admits(mobility, kind),
            None => self.footing(mobility).is_open_around(point, reach),
        }
    }

    /// Where a straight walk from a point ends, if the ground is open all the way.
    #[inline]
    pub fn walk_straight(&self, mobility: Mobility, from: Vec3, to: Vec2) -> Option<Vec3> {
        match self.plains.along(self.grid(), from.xz(), to) {
            Some((kind, height)) => self.admits(mobility, kind).then_some(Vec3::new(to.x, height, to.y)),
            None => self.footing(mobility).walk_straight(from, to),
        }
    }

    /// Metres from any point beyond which `is_at` is false. The point may be moved to open ground, or lie under a building.
    #[inline(always)]
    fn farthest_arrival(&self, mobility: Mobility, radius: f32) -> f32 {
        radius + mobility.radius + self.widest_building + 2.0 * self.mesh(mobility).snap_distance() + self.slack()
    }

    /// What that adds to the radius at most, for any mobility.
    pub fn arrival_slack(&self) -> f32 {
        let slack = |mesh: &Mesh| (0.5 * mesh.width as f32 + 1.0) * mesh.cell + 2.0 * mesh.snap_distance();
        self.meshes().iter().map(slack).fold(0.0, math::max) + self.widest_building + self.slack()
    }

    /// `farthest_arrival` for one point, which on plain ground is far less.
    #[inline(always)]
    pub fn arrival_reach(&self, mobility: Mobility, point: Vec2, radius: f32) -> f32 {
        let grid = self.grid();
        let is_plain = self.plains.at(grid, point).is_some_and(|(kind, _)| self.admits(mobility, kind));
        if is_plain && mobility.radius < grid.cell {
            return radius + mobility.radius + plains::REACH * grid.cell;
        }
        self.farthest_arrival(mobility, radius)
    }

    /// The same on any ground but a building's. It takes a look for where the point is moved to.
    pub fn least_arrival_reach(&self, mobility: Mobility, point: Vec3, radius: f32) -> f32 {
        let mesh = self.mesh(mobility);
        match mesh.snap(self.grid(), point, Among::All).filter(|spot| mesh.rect(spot.rect).is_open()) {
            Some(spot) => radius + mobility.radius + mesh.world(spot.at).distance(point.xz()),
            None => self.farthest_arrival(mobility, radius),
        }
    }

    /// True if `is_at` is plainly false.
    #[inline(always)]
    pub fn is_far_from(&self, mobility: Mobility, feet: Vec2, point: Vec2, radius: f32) -> bool {
        let is_beyond = |reach: f32| feet.distance_squared(point) > reach * reach;
        is_beyond(self.farthest_arrival(mobility, radius)) || is_beyond(self.arrival_reach(mobility, point, radius))
    }

    /// Whether a point is on ground that the usual class can walk on, with nothing standing on it.
    pub fn is_walkable(&self, point: Vec3) -> bool {
        self.footing_of(0, 0.0).holds(point)
    }

    /// The point on the floor that is nearest to it in height.
    #[inline]
    pub fn on_floor(&self, point: Vec3) -> Vec3 {
        let footing = self.footing_of(0, 0.0);
        footing.point_on(footing.site_at(point), point.xz())
    }

    /// The nearest point over the ground's area.
    #[inline]
    pub fn confine(&self, point: Vec2) -> Vec2 {
        let grid = self.grid();
        point.clamp(grid.centre(IVec2::ONE), grid.centre(self.ground.inner))
    }

    /// `spawn_place`, if that is plain to see.
    #[inline]
    pub fn spawn_place_on_plain(&self, mobility: Mobility, point: Vec3) -> Option<Vec3> {
        let is_that_floor = |place: &Vec3| !self.grid().has_floors() || place.y == point.y;
        self.walk_on_plain(mobility, point.xz(), Vec2::ZERO)
            .filter(|place| self.mesh(mobility).width == 1 && is_that_floor(place))
    }

    /// The nearest place where an agent fits, within 64 cells.
    pub fn spawn_place(&self, mobility: Mobility, point: Vec3) -> Vec3 {
        let (mesh, grid) = (self.mesh(mobility), self.grid());
        let spot =
            mesh.snap(grid, point, Among::Open).or_else(|| mesh.snap_within(grid, point, Among::Open, SPAWN_CELLS));
        let Some(spot) = spot else { return self.on_floor(point) };
        let place = mesh.point(grid, spot);
        let stays = spot.at == mesh.local(point.xz());
        self.walk(mobility, if stays { point.with_y(place.y) } else { place }, Vec2::ZERO)
    }

    /// Whether a building would stand wholly on open ground of one floor, clear of all obstacles and other buildings.
    pub fn has_room_for(&self, mobility: Mobility, building: &Building) -> bool {
        let (footing, grid) = (self.footing(mobility), self.grid());
        let mut cells = building.shape.blocked_cells(grid, IVec2::ZERO, grid.size - 1);
        cells.all(|cell| building.site(grid, cell).is_some_and(|site| footing.is_open(site)))
    }

    /// The building of the agent in a slot.
    #[inline]
    pub fn building(&self, slot: u32) -> Option<&Building> {
        match self.blockers.all.get(&BlockerId::Building(slot))? {
            Blocker::Building(building) => Some(building),
            Blocker::Obstacle(_) => None,
        }
    }

    /// Metres that cells and the ground's margin may keep an agent from the edge of a shape, beyond its own radius.
    #[inline]
    pub fn slack(&self) -> f32 {
        std::f32::consts::FRAC_1_SQRT_2 * self.grid().cell + self.ground.margin
    }

    pub fn is_link_open(&self, link: usize) -> bool {
        let own = &self.ground.links()[link];
        !own.is_gone && own.open != self.switched.contains(&(link as u32))
    }

    #[inline]
    pub(crate) fn may_use(&self, traveller: Traveller, link: usize) -> bool {
        let LinkUsers { permits, teams } = self.rights.users[link];
        permits >> traveller.mobility.permit & 1 != 0
            && teams.checked_shr(traveller.team.into()).is_none_or(|teams| teams & 1 != 0)
    }

    /// The cells of open ground that a link counts as with so many waiting for it, if an agent may take it now.
    #[inline]
    pub(crate) fn toll(&self, traveller: Traveller, link: usize, waiting: u32) -> Option<f32> {
        let is_usable = self.is_link_open(link) && self.may_use(traveller, link);
        is_usable.then(|| self.ground.links()[link].toll(waiting) / self.grid().cell)
    }

    /// Where an agent comes off a link, if it may take it now.
    pub fn landing(&self, traveller: Traveller, passage: Passage) -> Option<Vec3> {
        let mesh = self.mesh(traveller.mobility);
        let ends = (*mesh.link_ends.get(passage.link())?)?;
        let usable = self.is_link_open(passage.link()) && self.may_use(traveller, passage.link());
        usable.then(|| mesh.point(self.grid(), ends[passage.finish()]))
    }

    /// Whether some class can stand at or beside a point, as it must at the end of a link.
    pub fn has_ground_at(&self, point: Vec3) -> bool {
        /// Metres by which the point may miss.
        const MISS: f32 = 1.5;
        let grid = self.grid();
        let (low, high) = (grid.cell_at(point.xz() - MISS), grid.cell_at(point.xz() + MISS));
        cells_in(low, high).map(|cell| grid.nearest_site(cell, point.y)).any(|site| {
            (grid.height(site) - point.y).abs() <= MISS
                && (0..self.classes.len()).any(|class| self.footing_of(class, 0.0).admits(site))
        })
    }

    /// About what a copy of it holds, with a search and a field over it. Unlike [`Terrain::bytes`], that follows from the content alone.
    pub fn counted_bytes(&self) -> usize {
        let cells = self.grid().cells.len();
        let caches = self.plains.bytes() + self.lies.bytes() + self.peaks.bytes();
        cells + 2 * caches + 3 * self.meshes.first_bytes + field::working_bytes(cells)
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.cover)
            + self.plains.bytes()
            + self.lies.bytes()
            + self.peaks.bytes()
            + self.blockers.bytes()
            + self.meshes().iter().map(Mesh::bytes).sum::<usize>()
    }
}
