//! A terrain's meshes: one for each class, width and height of agent.
//!
//! They take in changes when they are next read, so a thousand changes in one tick rebuild each tile once.

use super::Bounds;
use super::floor::HEADROOM;
use super::footing::Footing;
use super::grid::{TILE, cells_in};
use super::terrain::{Mobility, Terrain};
use crate::error::ensure;
use crate::routes::corners::CornerGraph;
use crate::routes::mesh::{Mesh, is_plain};
use crate::{Result, math, memory};
use glam::IVec2;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// Cells that may be looked at one by one to build all meshes, which takes up to two seconds. Any ground may have the
/// second number of meshes, however long those take.
const MOST_WORK: usize = 72 << 20;
const SURE_MESHES: usize = 32;
/// What a tile whose cells are all alike counts for in that.
const PLAIN_TILE_WORK: usize = 64;
const MOST_MESHES: usize = 256;
/// So many meshes of a level may have their routes worked out beforehand.
const MOST_CORNER_GRAPHS: usize = 3;
/// The least radius with which an agent meets walls, in cells.
const THINNEST: f32 = 0.3;
/// Heights are rounded up to so many metres.
const HEIGHT_STEP: f32 = 0.25;

/// Agents with the same one can go to the same places.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MeshKey {
    pub class: u8,
    /// In cells.
    pub width: u8,
    /// In steps of height, or 0 if any floor leaves room enough.
    pub headroom: u16,
}

impl MeshKey {
    pub fn headroom(self) -> f32 {
        f32::from(self.headroom) * HEIGHT_STEP
    }
}

/// What decides where an agent fits.
#[derive(Clone, Copy)]
pub(crate) struct Build {
    pub class: u8,
    pub radius: f32,
    pub height: f32,
}

#[derive(Default)]
pub(super) struct Meshes {
    /// Empty while there are changes to take in.
    current: OnceLock<Vec<Mesh>>,
    /// Meanwhile: the meshes, and the cells that have changed.
    outdated: Mutex<(Vec<Mesh>, Vec<Bounds>)>,
    /// How many the content has, and what building those took: work, and bytes before anything blocked them.
    of_content: usize,
    work: usize,
    pub first_bytes: usize,
}

impl Clone for Meshes {
    fn clone(&self) -> Self {
        // The lock keeps another thread from being half-way through taking changes in.
        let outdated = self.outdated.lock();
        Self { current: self.current.clone(), outdated: Mutex::new(outdated.clone()), ..*self }
    }
}

impl Meshes {
    /// For a change to some cells, or with none to the links or the kinds of ground.
    pub fn outdate(&mut self, changed: &[Bounds]) {
        let (meshes, bounds) = self.outdated.get_mut();
        meshes.extend(self.current.take().unwrap_or_default());
        bounds.extend_from_slice(changed);
    }
}

impl Terrain {
    #[inline(always)]
    pub(crate) fn meshes(&self) -> &[Mesh] {
        self.meshes.current.get().unwrap_or_else(|| self.update_meshes())
    }

    #[cold]
    fn update_meshes(&self) -> &Vec<Mesh> {
        let mut outdated = self.meshes.outdated.lock();
        self.meshes.current.get_or_init(|| {
            let (mut meshes, changed) = std::mem::take(&mut *outdated);
            for mesh in &mut meshes {
                mesh.rebuild(self.source(mesh.key), &changed);
                self.finish_mesh(mesh);
            }
            meshes
        })
    }

    fn meshes_mut(&mut self) -> Option<&mut Vec<Mesh>> {
        self.meshes();
        self.meshes.current.get_mut()
    }

    fn source(&self, key: MeshKey) -> Footing<'_> {
        self.footing_of(key.class.into(), key.headroom())
    }

    fn finish_mesh(&self, mesh: &mut Mesh) {
        let is_used = |&(kind, &cost): &(usize, &f32)| (self.kinds[kind] || self.painted[kind]) && cost > 0.0;
        let costs = self.costs_on(mesh).iter().enumerate().filter(is_used);
        mesh.cheapest = costs.map(|(_, &cost)| cost).reduce(math::min).unwrap_or(1.0);
        mesh.attach_links(self.grid(), self.ground.links(), |link| self.is_link_open(link));
    }

    /// The routes of a mesh that were worked out beforehand, while they are still the shortest.
    #[inline]
    pub(crate) fn corner_graph<'a>(&self, mesh: &'a Mesh) -> Option<&'a CornerGraph> {
        mesh.corners.as_deref().filter(|_| self.patches.is_empty() && self.has_first_links)
    }

    /// An agent's radius against the ground's edges.
    fn radius_at_walls(&self, radius: f32) -> f32 {
        let (cell, margin) = (self.grid().cell, self.ground.margin);
        let radius = math::min(radius, self.widest_radius());
        if margin > 0.0 { math::max(radius - margin, THINNEST * cell) } else { radius }
    }

    pub fn mesh_key(&self, build: Build) -> MeshKey {
        let cells = 2.0 * self.radius_at_walls(build.radius) / self.grid().cell;
        let headroom = if build.height > HEADROOM { libm::ceilf(build.height / HEIGHT_STEP - 0.01) } else { 0.0 };
        let width = libm::ceilf(cells - 0.01).clamp(1.0, Self::WIDEST) as u8;
        MeshKey { class: build.class, width, headroom: headroom as u16 }
    }

    /// That of a walker of a unit type, if there is a mesh for its build.
    pub fn mobility(&self, unit: usize, build: Build) -> Option<Mobility> {
        let (key, radius) = (self.mesh_key(build), self.radius_at_walls(build.radius));
        let mesh = self.meshes().iter().position(|mesh| mesh.key == key)? as u8;
        let half = 0.35 * math::min(2.0 * radius / self.grid().cell - f32::from(key.width - 1), 1.0);
        Some(Mobility { mesh, class: key.class, permit: self.permit(unit), radius, half, headroom: key.headroom() })
    }

    pub fn permit(&self, unit: usize) -> u8 {
        self.rights.permits.get(unit).copied().unwrap_or(0)
    }

    /// A mobility for those who never walk, which makes do with any mesh.
    pub fn any_mobility(&mut self, class: u8) -> Result<Mobility> {
        let radius = 0.4 * self.grid().cell;
        if self.meshes().is_empty() {
            self.add_mesh_of_content(self.mesh_key(Build { class: 0, radius, height: 0.0 }))?;
        }
        Ok(Mobility { class, radius, half: 0.25, ..Mobility::default() })
    }

    /// It does nothing if there is such a mesh.
    pub fn add_mesh_of_content(&mut self, key: MeshKey) -> Result<()> {
        let count = self.meshes().len();
        if self.meshes().iter().any(|mesh| mesh.key == key) {
            return Ok(());
        }
        let (source, tiles, width) = (self.source(key), self.grid().size / TILE, i32::from(key.width));
        let varied = cells_in(IVec2::ZERO, tiles - 1).filter(|&tile| !is_plain(source, tile, width)).count();
        let cells = varied * ((TILE + width - 1) * (TILE + width - 1)) as usize;
        let plain_work = PLAIN_TILE_WORK * (width as usize / 8 + 2) * tiles.element_product() as usize;
        let work = self.meshes.work + cells + plain_work;
        ensure!(
            count < MOST_MESHES && (work <= MOST_WORK || count < SURE_MESHES),
            Limit,
            "this ground is too large for more than {count} sizes and classes of unit; use fewer, or larger cells"
        );
        memory::check_allocator("routing on this ground", 16 * cells + 128 * tiles.element_product() as usize)?;
        let mut mesh = Mesh::new(source, key);
        self.finish_mesh(&mut mesh);
        // Ground that is too intricate for one graph is so for the next.
        if count < MOST_CORNER_GRAPHS && self.meshes().iter().all(|mesh| mesh.corners.is_some()) {
            mesh.corners = CornerGraph::new(&mesh, self.costs_on(&mesh), self.ground.links()).map(Arc::new);
        }
        self.meshes.of_content += 1;
        self.meshes.work = work;
        self.meshes.first_bytes += mesh.bytes();
        if let Some(meshes) = self.meshes_mut() {
            meshes.push(mesh);
        }
        Ok(())
    }

    /// What each mesh that a world adds to its content's counts for toward its memory limit.
    pub fn counted_mesh_bytes(&self) -> usize {
        3 * self.meshes.first_bytes / self.meshes.of_content.max(1)
    }

    /// Whether a world may add these meshes to its content's.
    pub fn has_room_for_meshes(&self, keys: &[MeshKey]) -> bool {
        let Meshes { of_content, work, .. } = self.meshes;
        let is_possible = |key: &MeshKey| {
            usize::from(key.class) < self.classes.len() && (1..=Self::WIDEST as u8).contains(&key.width)
        };
        of_content + keys.len() <= MOST_MESHES
            && keys.len() * (work / of_content.max(1)) <= MOST_WORK
            && keys.iter().all(is_possible)
    }

    /// Whether it has just these beyond its content's.
    pub fn has_extra_meshes(&self, keys: &[MeshKey]) -> bool {
        self.meshes()[self.meshes.of_content..].iter().map(|mesh| &mesh.key).eq(keys)
    }

    pub fn set_extra_meshes(&mut self, keys: &[MeshKey]) {
        let first = self.meshes.of_content;
        let same = self.meshes()[first..].iter().zip(keys).take_while(|(mesh, key)| mesh.key == **key).count();
        let mut added = Vec::from_iter(keys[same..].iter().map(|&key| Mesh::new(self.source(key), key)));
        added.iter_mut().for_each(|mesh| self.finish_mesh(mesh));
        if let Some(meshes) = self.meshes_mut() {
            meshes.splice(first + same.., added);
        }
    }
}
