//! Floors and links: a level that the host supplies, to load content with.

use crate::common::{Vec3, pick, triples};
use crate::guard::{Guarded, guard};
pub use ffi::Block;
use ffi::{Level, Link};
use std::sync::Arc;
use throng::nav::{self, NavmeshOptions};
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

    /// As `throng_block` in throng.h.
    struct Block {
        low: Vec3,
        high: Vec3,
        cell: u8,
        is_upper: bool,
    }

    extern "C++" {
        include!("throng-cxx/src/common.rs.h");
        type Vec3 = crate::common::Vec3;
    }

    extern "Rust" {
        type Ground;
        /// For `World::load_on`.
        #[Self = "Ground"]
        fn from_level(level: &Level) -> Result<Box<Ground>>;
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

impl Ground {
    fn from_level(level: &Level) -> Result<Box<Self>> {
        guard(|| {
            let (triangles, []) = level.indices.as_chunks() else {
                return Err(Error::new(ErrorKind::Argument, "triangles need three indices each"));
            };
            let mut options = NavmeshOptions::default();
            options.baked_radius = level.baked_radius;
            options.offset = level.offset;
            options.cell_size = level.cell_size;
            let mut ground = nav::Ground::from_navmesh(&triples(&level.vertices), triangles, options)?;
            for link in &level.links {
                ground.add_link(link.get()?)?;
            }
            Ok(Box::new(Self(Guarded::new(Arc::new(ground)))))
        })
    }
}
