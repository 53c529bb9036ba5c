//! Drawing a crowd with a vertex shader: baked clips, records, draw lists and debug lines.

use crate::common::{Vec3, ids};
use crate::guard::{Guarded, guard};
use crate::world::World;
use ffi::{BakeInfo, DebugLine, DrawBatch, DrawListOptions, Record};
use std::pin::Pin;
use throng::machine::BakedClips;
use throng::{Camera, DrawRecord, EntityId, Result};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// As `throng_bake_info` in throng.h.
    struct BakeInfo {
        width: usize,
        height: usize,
        bindings: usize,
        frames: usize,
        frames_per_row: usize,
    }

    /// As `throng_record` in throng.h.
    struct Record {
        position: Vec3,
        scale: f32,
        facing: [f32; 2],
        team: f32,
        health: f32,
        frames: [f32; 4],
        weights: [f32; 4],
    }

    /// As `throng_draw_list_options` in throng.h. Start from `DrawList::defaults`.
    struct DrawListOptions {
        level_sizes: Vec<f32>,
        hysteresis: f32,
        shadow_distance: f32,
        shadow_length: f32,
        shadow_level: usize,
        skeletons: usize,
    }

    /// As `throng_draw_batch` in throng.h.
    struct DrawBatch {
        bake: usize,
        level: usize,
        shadow: bool,
        agents: Vec<u64>,
        records: Vec<Record>,
        low: Vec3,
        high: Vec3,
    }

    struct DebugLine {
        from: Vec3,
        to: Vec3,
        rgba: [u8; 4],
        task: u32,
    }

    extern "C++" {
        include!("throng-cxx/src/world.rs.h");
        type Vec3 = crate::common::Vec3;
        type World = crate::world::World;
    }

    extern "Rust" {
        type Bakes;
        /// An empty set. Each bake is known by its index.
        #[Self = "Bakes"]
        fn create() -> Result<Box<Bakes>>;
        /// Samples the clips of a unit type's machine, and returns the bake's index.
        fn add(&mut self, world: &World, unit: &str, frames_per_second: f32) -> Result<usize>;
        fn info(&self, bake: usize) -> Result<BakeInfo>;
        /// Four floats for each texel.
        fn texels(&self, bake: usize) -> Result<&[f32]>;
        /// One for each agent. All must have the bake's machine.
        fn records(&self, bake: usize, world: &World, agents: &[u64], alpha: f32) -> Result<Vec<Record>>;
    }

    extern "Rust" {
        type DrawList;
        #[Self = "DrawList"]
        fn defaults() -> Result<DrawListOptions>;
        #[Self = "DrawList"]
        fn create(options: &DrawListOptions) -> Result<Box<DrawList>>;
        /// What a camera at `eye` sees. Its matrix is column by column, and takes a point of the world to clip space.
        fn update(
            &mut self,
            world: &World,
            eye: Vec3,
            view_projection: &[f32; 16],
            bakes: &Bakes,
            alpha: f32,
        ) -> Result<Vec<DrawBatch>>;
        /// The agent that each of the host's skeletons shows, or 0.
        fn skeletons(&self) -> Result<Vec<u64>>;
        /// The lines of the tasks that draw, at the host's clock in seconds.
        #[Self = "DrawList"]
        fn debug_lines(world: Pin<&mut World>, now: f64) -> Result<Vec<DebugLine>>;
    }
}

pub struct Bakes(Guarded<Vec<BakedClips>>);
pub struct DrawList(Guarded<throng::DrawList>);

fn bake_at(bakes: &[BakedClips], index: usize) -> Result<&BakedClips> {
    let message = || format!("bake {index} is out of range: there are {}", bakes.len());
    bakes.get(index).ok_or_else(|| throng::Error::new(throng::ErrorKind::Argument, message()))
}

impl From<&DrawRecord> for Record {
    fn from(own: &DrawRecord) -> Self {
        let DrawRecord { position, scale, facing, team, health, frames, weights, .. } = *own;
        Self { position: position.into(), scale, facing, team, health, frames, weights }
    }
}

impl From<throng::DrawBatch<'_>> for DrawBatch {
    fn from(own: throng::DrawBatch) -> Self {
        Self {
            bake: own.bake,
            level: own.level,
            shadow: own.shadow,
            agents: bytemuck::cast_slice(own.agents).into(),
            records: own.records.iter().map(Record::from).collect(),
            low: own.bounds[0].into(),
            high: own.bounds[1].into(),
        }
    }
}

impl Bakes {
    fn create() -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(Vec::new())))))
    }

    fn add(&mut self, world: &World, unit: &str, frames_per_second: f32) -> Result<usize> {
        self.0.write(|bakes| {
            let content = world.inner.get()?.content();
            bakes.push(BakedClips::new(content.unit_machine(content.find_unit(unit)?)?, frames_per_second)?);
            Ok(bakes.len() - 1)
        })
    }

    fn info(&self, bake: usize) -> Result<BakeInfo> {
        self.0.read(|bakes| {
            let own = bake_at(bakes, bake)?;
            Ok(BakeInfo {
                width: own.width(),
                height: own.height(),
                bindings: own.bindings(),
                frames: own.frame_count(),
                frames_per_row: own.frames_per_row(),
            })
        })
    }

    fn texels(&self, bake: usize) -> Result<&[f32]> {
        self.0.read(|bakes| Ok(bake_at(bakes, bake)?.texels()))
    }

    fn records(&self, bake: usize, world: &World, agents: &[u64], alpha: f32) -> Result<Vec<Record>> {
        self.0.read(|bakes| {
            let mut records = vec![DrawRecord::default(); agents.len()];
            world.inner.get()?.draw_records(bake_at(bakes, bake)?, ids(agents), alpha, &mut records)?;
            Ok(records.iter().map(Record::from).collect())
        })
    }
}

impl DrawList {
    fn defaults() -> Result<DrawListOptions> {
        guard(|| {
            let own = throng::DrawListOptions::default();
            Ok(DrawListOptions {
                level_sizes: own.level_sizes,
                hysteresis: own.hysteresis,
                shadow_distance: own.shadow_distance,
                shadow_length: own.shadow_length,
                shadow_level: own.shadow_level,
                skeletons: own.skeletons,
            })
        })
    }

    fn create(options: &DrawListOptions) -> Result<Box<Self>> {
        guard(|| {
            let mut own = throng::DrawListOptions::default();
            own.level_sizes.clone_from(&options.level_sizes);
            own.hysteresis = options.hysteresis;
            own.shadow_distance = options.shadow_distance;
            own.shadow_length = options.shadow_length;
            own.shadow_level = options.shadow_level;
            own.skeletons = options.skeletons;
            Ok(Box::new(Self(Guarded::new(throng::DrawList::new(own)?))))
        })
    }

    fn update(
        &mut self,
        world: &World,
        eye: Vec3,
        view_projection: &[f32; 16],
        bakes: &Bakes,
        alpha: f32,
    ) -> Result<Vec<DrawBatch>> {
        self.0.write(|list| {
            let camera = Camera::new(eye.into(), view_projection)?;
            world.inner.get()?.update_draw_list(list, &camera, &Vec::from_iter(bakes.0.get()?), alpha)?;
            Ok(list.batches().map(DrawBatch::from).collect())
        })
    }

    fn skeletons(&self) -> Result<Vec<u64>> {
        self.0.read(|list| Ok(list.skeletons().iter().copied().map(EntityId::to_bits).collect()))
    }

    fn debug_lines(world: Pin<&mut World>, now: f64) -> Result<Vec<DebugLine>> {
        world.get_mut().inner.write(|world| {
            let mut lines = Vec::new();
            world.debug_lines(now, &mut lines)?;
            let mut converted = Vec::new();
            for own in lines {
                converted.push(DebugLine {
                    from: own.from.into(),
                    to: own.to.into(),
                    rgba: own.color,
                    task: own.task.0,
                });
            }
            Ok(converted)
        })
    }
}
