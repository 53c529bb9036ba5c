//! Drawing a crowd with a vertex shader: baked clips, records, draw lists and debug lines.

use crate::common::{Vec3, ids, pick};
use crate::guard::{Guarded, guard};
use crate::world::World;
use ffi::{BakeInfo, DebugLine, DrawBatch, DrawListOptions, Look, Record, Style};
use std::pin::Pin;
use throng::machine::BakedClips;
use throng::{Camera, DrawLook, DrawRecord, EntityId, Result, StyleField};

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

    /// As `throng_look` in throng.h.
    struct Look {
        variety: f32,
        since_hit: f32,
        since_died: f32,
        selection: f32,
        tint: f32,
        effects: f32,
        hidden_parts: f32,
        height: f32,
        layer_frames: [f32; 2],
        layer_weights: [f32; 2],
        custom: [f32; 4],
    }

    /// As `throng_style` in throng.h.
    enum Style {
        Scale,
        Tint,
        Selected,
        HiddenParts,
        Custom,
    }

    /// As `throng_draw_list_options` in throng.h. Start from `DrawList::defaults`.
    struct DrawListOptions {
        level_sizes: Vec<f32>,
        hysteresis: f32,
        shadow_distance: f32,
        shadow_length: f32,
        shadow_level: usize,
        skeletons: usize,
        corpses: usize,
        looks: bool,
        previous_records: bool,
        /// A team, or -1.
        seen_by: i32,
    }

    /// As `throng_draw_batch` in throng.h.
    struct DrawBatch {
        bake: usize,
        level: usize,
        shadow: bool,
        agents: Vec<u64>,
        records: Vec<Record>,
        /// Where those start among the whole list's records, looks and previous records.
        first: usize,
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
        /// Also bakes the first layer over the base that is not additive. A `Look` has its frames.
        fn add_layered(&mut self, world: &World, unit: &str, frames_per_second: f32) -> Result<usize>;
        /// The frame that holds that layer's mask, or -1.
        fn mask_frame(&self, bake: usize) -> Result<i64>;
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
        /// Takes other options from the next update on, and keeps its styles and its corpses.
        fn set_options(&mut self, options: &DrawListOptions) -> Result<()>;
        /// Sets one field of some agents' styles, to one value for all or one for each.
        fn set_style(&mut self, world: &World, agents: &[u64], field: Style, values: &[f32]) -> Result<()>;
        /// Sets whether a unit type is drawn, and the parts that its agents hide, with a bit for each of 24.
        fn set_unit(&mut self, unit: usize, is_drawn: bool, hidden_parts: u32) -> Result<()>;
        /// Forgets its corpses. Call it after loading a save or other content.
        fn forget(&mut self) -> Result<()>;
        /// What a camera at `eye` sees. Its matrix is column by column, and takes a point of the world to clip space.
        fn update(
            &mut self,
            world: &World,
            eye: Vec3,
            view_projection: &[f32; 16],
            bakes: &Bakes,
            alpha: f32,
        ) -> Result<Vec<DrawBatch>>;
        /// One for each skeleton, and then one batch after another.
        fn records(&self) -> Result<Vec<Record>>;
        /// One for each of those, or none if the options do not ask for them.
        fn looks(&self) -> Result<Vec<Look>>;
        fn previous_records(&self) -> Result<Vec<Record>>;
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

impl From<&DrawLook> for Look {
    fn from(own: &DrawLook) -> Self {
        Self {
            variety: own.variety,
            since_hit: own.since_hit,
            since_died: own.since_died,
            selection: own.selection,
            tint: own.tint,
            effects: own.effects,
            hidden_parts: own.hidden_parts,
            height: own.height,
            layer_frames: own.layer_frames,
            layer_weights: own.layer_weights,
            custom: own.custom,
        }
    }
}

impl From<&DrawListOptions> for throng::DrawListOptions {
    fn from(options: &DrawListOptions) -> Self {
        let mut own = Self::default();
        own.level_sizes.clone_from(&options.level_sizes);
        own.hysteresis = options.hysteresis;
        own.shadow_distance = options.shadow_distance;
        own.shadow_length = options.shadow_length;
        own.shadow_level = options.shadow_level;
        own.skeletons = options.skeletons;
        own.corpses = options.corpses;
        own.looks = options.looks;
        own.previous_records = options.previous_records;
        own.seen_by = options.seen_by.try_into().ok();
        own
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
            first: own.first,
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

    fn add_layered(&mut self, world: &World, unit: &str, frames_per_second: f32) -> Result<usize> {
        self.0.write(|bakes| {
            let content = world.inner.get()?.content();
            bakes.push(BakedClips::layered(content.unit_machine(content.find_unit(unit)?)?, frames_per_second)?);
            Ok(bakes.len() - 1)
        })
    }

    fn mask_frame(&self, bake: usize) -> Result<i64> {
        self.0.read(|bakes| Ok(bake_at(bakes, bake)?.mask_frame().map_or(-1, |frame| frame as i64)))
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
                corpses: own.corpses,
                looks: own.looks,
                previous_records: own.previous_records,
                seen_by: -1,
            })
        })
    }

    fn create(options: &DrawListOptions) -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(throng::DrawList::new(options.into())?)))))
    }

    fn set_options(&mut self, options: &DrawListOptions) -> Result<()> {
        self.0.write(|list| list.set_options(options.into()))
    }

    fn set_style(&mut self, world: &World, agents: &[u64], field: Style, values: &[f32]) -> Result<()> {
        self.0.write(|list| {
            use StyleField::*;
            let field = pick("style", field.repr, &[Scale, Tint, Selected, HiddenParts, Custom])?;
            list.set_style(world.inner.get()?, ids(agents), field, values)
        })
    }

    fn set_unit(&mut self, unit: usize, is_drawn: bool, hidden_parts: u32) -> Result<()> {
        self.0.write(|list| list.set_unit(unit, is_drawn, hidden_parts))
    }

    fn forget(&mut self) -> Result<()> {
        self.0.write(|list| {
            list.forget();
            Ok(())
        })
    }

    fn records(&self) -> Result<Vec<Record>> {
        self.0.read(|list| Ok(list.records().iter().map(Record::from).collect()))
    }

    fn looks(&self) -> Result<Vec<Look>> {
        self.0.read(|list| Ok(list.looks().iter().map(Look::from).collect()))
    }

    fn previous_records(&self) -> Result<Vec<Record>> {
        self.0.read(|list| Ok(list.previous_records().iter().map(Record::from).collect()))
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
