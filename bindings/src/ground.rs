//! Ground: a grid or a level that the host supplies, to load content with.

use crate::common::{Shape, Vec3, pick, triples};
use crate::content::{Content, Files, LoadOptions};
use crate::guard::{Guarded, guard};
pub use ffi::Block;
use ffi::{Floor, Grid, Level, Link, MeshOptions};
use std::pin::Pin;
use std::sync::Arc;
use throng::nav::{self, Cell, NavmeshOptions};
use throng::{Error, ErrorKind, Result};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// As `throng_link_motion` in throng.h.
    enum LinkMotion {
        Auto,
        Straight,
        Climb,
        Jump,
        Teleport,
        Host,
    }

    /// As `throng_link` in throng.h. With zeros it is open both ways to all, and is crossed at 3 m/s.
    struct Link {
        name: String,
        from: Vec3,
        to: Vec3,
        seconds: f32,
        cost: f32,
        capacity: u32,
        motion: LinkMotion,
        units: Vec<String>,
        teams: Vec<String>,
        state: String,
        one_way: bool,
        closed: bool,
    }

    /// An engine's navigation mesh. Its numbers are as in `throng_navmesh_options`, and each triangle is three indices.
    struct Level {
        vertices: Vec<Vec3>,
        indices: Vec<u32>,
        baked_radius: f32,
        offset: f32,
        cell_size: f32,
        links: Vec<Link>,
    }

    /// As `throng_grid` in throng.h.
    struct Grid {
        x: f32,
        z: f32,
        cell_size: f32,
        columns: usize,
        rows: usize,
    }

    /// As `throng_mesh_options` in throng.h. Start from `Ground::mesh_defaults`.
    struct MeshOptions {
        cell_size: f32,
        grow: f32,
        max_step: f32,
        keep_lowest: bool,
    }

    /// As `throng_floor` in throng.h.
    struct Floor {
        shape: Shape,
        heights: [f32; 2],
        solid: bool,
        cell: u8,
    }

    /// As `throng_block` in throng.h.
    struct Block {
        low: Vec3,
        high: Vec3,
        cell: u8,
        is_upper: bool,
    }

    extern "C++" {
        include!("throng-cxx/src/common.rs.h");
        include!("throng-cxx/src/content.rs.h");
        type Content = crate::content::Content;
        type Files = crate::content::Files;
        type LoadOptions = crate::content::LoadOptions;
        type Shape = crate::common::Shape;
        type Vec3 = crate::common::Vec3;
    }

    extern "Rust" {
        /// Each method is as the `throng_ground_` function of its name in throng.h.
        type Ground;
        #[Self = "Ground"]
        fn from_level(level: &Level) -> Result<Box<Ground>>;
        /// The same, with the triangles of a file in place of the level's.
        #[Self = "Ground"]
        fn load_navmesh(files: &Files, path: &str, level: &Level) -> Result<Box<Ground>>;
        #[Self = "Ground"]
        fn create(grid: &Grid, cells: &[u8], heights: &[f32]) -> Result<Box<Ground>>;
        #[Self = "Ground"]
        fn load_map(files: &Files, path: &str, x: f32, z: f32, cell_size: f32) -> Result<Box<Ground>>;
        #[Self = "Ground"]
        fn mesh_defaults() -> Result<MeshOptions>;
        #[Self = "Ground"]
        fn from_triangles(vertices: &[Vec3], indices: &[u32], options: &MeshOptions) -> Result<Box<Ground>>;
        #[Self = "Ground"]
        fn of(content: &Content) -> Result<Box<Ground>>;
        fn paint(&mut self, shape: Shape, cell: u8) -> Result<()>;
        fn paint_wall(&mut self, shape: Shape, height: f32) -> Result<()>;
        fn add_floors(&mut self, floors: &[Floor]) -> Result<()>;
        fn add_link(&mut self, link: &Link) -> Result<usize>;
        /// Content that is loaded with these options takes it, as it is now, in place of its own.
        fn give_to(&self, options: Pin<&mut LoadOptions>) -> Result<()>;
        fn grid(&self) -> Result<Grid>;
        /// The byte of the lowest cell at a point.
        fn cell(&self, x: f32, z: f32) -> Result<u8>;
        fn height(&self, x: f32, z: f32) -> Result<f32>;
        fn floors_at(&self, x: f32, z: f32) -> Result<Vec<f32>>;
        fn blocks(&self) -> Result<Vec<Block>>;
        fn link_ends(&self) -> Result<Vec<Vec3>>;
    }

    impl Vec<Block> {}
}

pub struct Ground(pub Guarded<Arc<nav::Ground>>);

// SAFETY: this is the type that the bridge above declares under this name.
unsafe impl cxx::ExternType for Ground {
    type Id = cxx::type_id!("throng::api::Ground");
    type Kind = cxx::kind::Opaque;
}

impl Link {
    fn get(&self) -> Result<nav::Link> {
        use nav::LinkMotion::*;
        let mut link = nav::Link::new(self.from.into(), self.to.into());
        link.name.clone_from(&self.name);
        if self.seconds != 0.0 {
            link.seconds = self.seconds;
        }
        link.cost = (self.cost != 0.0).then_some(self.cost);
        link.capacity = self.capacity;
        link.motion = pick("link motion", self.motion.repr, &[Auto, Straight, Climb, Jump, Teleport, Host])?;
        link.units.clone_from(&self.units);
        link.teams.clone_from(&self.teams);
        link.state = (!self.state.is_empty()).then(|| self.state.clone());
        link.one_way = self.one_way;
        link.open = !self.closed;
        Ok(link)
    }
}

impl From<nav::Block> for Block {
    fn from(own: nav::Block) -> Self {
        let [low, high] = [own.low, own.high].map(|[x, z]| Vec3 { x, y: own.height, z });
        Self { low, high, cell: own.cell.to_byte(), is_upper: own.is_upper }
    }
}

impl Floor {
    fn get(&self) -> nav::Floor {
        let mut floor = nav::Floor::new(self.shape.get(), self.heights[0]);
        floor.heights = self.heights;
        floor.solid = self.solid;
        floor.cell = Cell::from_byte(self.cell.max(1));
        floor
    }
}

impl Level {
    fn options(&self) -> NavmeshOptions {
        let mut options = NavmeshOptions::default();
        options.baked_radius = self.baked_radius;
        options.offset = self.offset;
        options.cell_size = self.cell_size;
        options
    }

    fn add_links(&self, mut ground: nav::Ground) -> Result<Box<Ground>> {
        for link in &self.links {
            ground.add_link(link.get()?)?;
        }
        Ok(Ground::boxed(ground))
    }
}

fn triangles(indices: &[u32]) -> Result<&[[u32; 3]]> {
    match indices.as_chunks() {
        (triangles, []) => Ok(triangles),
        _ => Err(Error::new(ErrorKind::Argument, "triangles need three indices each")),
    }
}

fn point(x: f32, z: f32) -> Result<[f32; 2]> {
    if !(x.is_finite() && z.is_finite()) {
        return Err(Error::new(ErrorKind::Argument, "the point must be finite"));
    }
    Ok([x, z])
}

impl Ground {
    fn boxed(ground: impl Into<Arc<nav::Ground>>) -> Box<Self> {
        Box::new(Self(Guarded::new(ground.into())))
    }

    fn from_level(level: &Level) -> Result<Box<Self>> {
        guard(|| {
            let vertices = triples(&level.vertices);
            level.add_links(nav::Ground::from_navmesh(&vertices, triangles(&level.indices)?, level.options())?)
        })
    }

    fn load_navmesh(files: &Files, path: &str, level: &Level) -> Result<Box<Self>> {
        guard(|| level.add_links(nav::Ground::load_navmesh(files.source()?, path, level.options())?))
    }

    fn create(grid: &Grid, cells: &[u8], heights: &[f32]) -> Result<Box<Self>> {
        guard(|| {
            let mut ground = nav::Ground::new([grid.x, grid.z], grid.cell_size, [grid.columns, grid.rows], Cell::OPEN)?;
            if !cells.is_empty() {
                ground.set_cells(cells)?;
            }
            if !heights.is_empty() {
                ground.set_heights(heights)?;
            }
            Ok(Self::boxed(ground))
        })
    }

    fn load_map(files: &Files, path: &str, x: f32, z: f32, cell_size: f32) -> Result<Box<Self>> {
        guard(|| nav::Ground::load_map(files.source()?, path, [x, z], cell_size).map(Self::boxed))
    }

    fn mesh_defaults() -> Result<MeshOptions> {
        guard(|| {
            let nav::MeshOptions { cell_size, grow, max_step, keep_lowest, .. } = nav::MeshOptions::default();
            Ok(MeshOptions { cell_size, grow, max_step, keep_lowest })
        })
    }

    fn from_triangles(vertices: &[Vec3], indices: &[u32], own: &MeshOptions) -> Result<Box<Self>> {
        guard(|| {
            let mut options = nav::MeshOptions::default();
            options.cell_size = own.cell_size;
            options.grow = own.grow;
            options.max_step = own.max_step;
            options.keep_lowest = own.keep_lowest;
            nav::Ground::from_triangles(&triples(vertices), triangles(indices)?, options).map(Self::boxed)
        })
    }

    fn of(content: &Content) -> Result<Box<Self>> {
        content.0.read(|content| {
            let is_plain = || Error::new(ErrorKind::NotFound, "this content is an open plain, with no ground");
            content.ground().cloned().map(Self::boxed).ok_or_else(is_plain)
        })
    }

    fn paint(&mut self, shape: Shape, cell: u8) -> Result<()> {
        self.0.write(|ground| Arc::make_mut(ground).paint(shape.get(), Cell::from_byte(cell)))
    }

    fn paint_wall(&mut self, shape: Shape, height: f32) -> Result<()> {
        self.0.write(|ground| Arc::make_mut(ground).paint_wall(shape.get(), height))
    }

    fn add_floors(&mut self, floors: &[Floor]) -> Result<()> {
        self.0.write(|ground| Arc::make_mut(ground).add_floors(&Vec::from_iter(floors.iter().map(Floor::get))))
    }

    fn add_link(&mut self, link: &Link) -> Result<usize> {
        self.0.write(|ground| Arc::make_mut(ground).add_link(link.get()?))
    }

    fn give_to(&self, options: Pin<&mut LoadOptions>) -> Result<()> {
        self.0.read(|ground| options.get_mut().0.change(|options| options.ground = Some(ground.clone())))
    }

    fn grid(&self) -> Result<Grid> {
        self.0.read(|ground| {
            let ([x, z], [columns, rows]) = (ground.origin(), ground.size());
            Ok(Grid { x, z, cell_size: ground.cell_size(), columns, rows })
        })
    }

    fn cell(&self, x: f32, z: f32) -> Result<u8> {
        self.0.read(|ground| Ok(ground.cell_at(point(x, z)?).to_byte()))
    }

    fn height(&self, x: f32, z: f32) -> Result<f32> {
        self.0.read(|ground| Ok(ground.height_at(point(x, z)?)))
    }

    fn floors_at(&self, x: f32, z: f32) -> Result<Vec<f32>> {
        self.0.read(|ground| {
            let floors = ground.surfaces_at(point(x, z)?).filter(|surface| surface.cell != Cell::WALL);
            Ok(floors.map(|surface| surface.height).collect())
        })
    }

    fn blocks(&self) -> Result<Vec<Block>> {
        self.0.read(|ground| Ok(ground.blocks().into_iter().map(Block::from).collect()))
    }

    fn link_ends(&self) -> Result<Vec<Vec3>> {
        self.0.read(|ground| Ok(ground.links().iter().flat_map(|link| link.ends).map(Vec3::from).collect()))
    }
}
