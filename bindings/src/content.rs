//! Content, and the files that it is loaded from. `Ground`, `Character`, `Machines` and `World` are made from it.

use crate::common::Shape;
use crate::guard::{Guarded, guard};
use ffi::{ContentInfo, Team, Unit};
use std::sync::Arc;
use throng::files::{self, Disk, MemoryFiles};
use throng::{Error, ErrorKind, Result};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// The scenario's numbers are 0 if there is none.
    struct ContentInfo {
        tick_rate: u32,
        scenario_agents: usize,
        scenario_ticks: u64,
        effects: Vec<String>,
        stats: Vec<String>,
        /// What did not stop it from loading, but a designer should know.
        warnings: Vec<String>,
    }

    /// As in throng.h. The footprint is all zeros if it has none.
    struct Unit {
        name: String,
        radius: f32,
        max_health: f32,
        size: Vec3,
        footprint: Shape,
        attacks: Vec<String>,
        /// The name of its character, or "" if it is not animated.
        character: String,
        /// The first unit type that has the same machine, and so the same bake.
        shares_machine_with: usize,
    }

    struct Team {
        name: String,
        rgb: [u8; 3],
    }

    extern "C++" {
        include!("throng-cxx/src/common.rs.h");
        type Shape = crate::common::Shape;
        type Vec3 = crate::common::Vec3;
    }

    extern "Rust" {
        type Files;
        #[Self = "Files"]
        fn disk() -> Result<Box<Files>>;
        #[Self = "Files"]
        fn in_memory() -> Result<Box<Files>>;
        /// Adds a file to those in memory, or replaces it.
        fn add(&mut self, path: &str, bytes: &[u8]) -> Result<()>;
    }

    extern "Rust" {
        /// As `throng_load_options` in throng.h. `Ground::give_to` and `Character::give_to` add the host's own.
        type LoadOptions;
        #[Self = "LoadOptions"]
        fn create() -> Result<Box<LoadOptions>>;
        fn set_agents(&mut self, agents: usize) -> Result<()>;
        fn set_map(&mut self, path: &str) -> Result<()>;
        fn set_character_file(&mut self, path: &str) -> Result<()>;
        fn allow_outside_folder(&mut self) -> Result<()>;
    }

    extern "Rust" {
        type Content;
        #[Self = "Content"]
        fn load(files: &Files, path: &str, options: &LoadOptions) -> Result<Box<Content>>;
        /// `name` stands for its file in error messages.
        #[Self = "Content"]
        fn from_text(name: &str, text: &str) -> Result<Box<Content>>;
        fn info(&self) -> Result<ContentInfo>;
        fn units(&self) -> Result<Vec<Unit>>;
        fn teams(&self) -> Result<Vec<Team>>;
    }
}

/// With none in memory, those on the disk.
pub struct Files(Guarded<Option<MemoryFiles>>);
pub struct LoadOptions(pub Guarded<throng::LoadOptions>);
pub struct Content(pub Guarded<Arc<throng::Content>>);

// SAFETY: this is the type that the bridge above declares under this name.
unsafe impl cxx::ExternType for Files {
    type Id = cxx::type_id!("throng::api::Files");
    type Kind = cxx::kind::Opaque;
}

// SAFETY: so is this.
unsafe impl cxx::ExternType for LoadOptions {
    type Id = cxx::type_id!("throng::api::LoadOptions");
    type Kind = cxx::kind::Opaque;
}

// SAFETY: so is this.
unsafe impl cxx::ExternType for Content {
    type Id = cxx::type_id!("throng::api::Content");
    type Kind = cxx::kind::Opaque;
}

impl Files {
    pub fn source(&self) -> Result<&dyn files::Files> {
        Ok(match self.0.get()? {
            Some(in_memory) => in_memory,
            None => &Disk,
        })
    }

    fn disk() -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(None)))))
    }

    fn in_memory() -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(Some(MemoryFiles::default()))))))
    }

    fn add(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.0.write(|files| {
            let on_disk = || Error::new(ErrorKind::Argument, format!("cannot add {path}: these files are the disk's"));
            files.as_mut().ok_or_else(on_disk)?.insert(path, bytes);
            Ok(())
        })
    }
}

impl LoadOptions {
    fn create() -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(throng::LoadOptions::default())))))
    }

    fn set_agents(&mut self, agents: usize) -> Result<()> {
        self.0.change(|options| options.agents = (agents > 0).then_some(agents))
    }

    fn set_map(&mut self, path: &str) -> Result<()> {
        self.0.change(|options| options.map = Some(path.into()))
    }

    fn set_character_file(&mut self, path: &str) -> Result<()> {
        self.0.change(|options| options.character_file = Some(path.into()))
    }

    fn allow_outside_folder(&mut self) -> Result<()> {
        self.0.change(|options| options.gltf.allow_outside_folder = true)
    }
}

fn unit(content: &throng::Content, index: usize, name: &str) -> Result<Unit> {
    Ok(Unit {
        name: name.into(),
        radius: content.unit_radius(index)?,
        max_health: content.unit_max_health(index)?,
        size: content.unit_size(index)?.into(),
        footprint: content.unit_footprint(index)?.map(Shape::from).unwrap_or_default(),
        attacks: content.unit_attacks(index)?.map(String::from).collect(),
        character: content.unit_character(index).unwrap_or_default().into(),
        shares_machine_with: content.unit_sharing_machine(index).unwrap_or(index),
    })
}

impl Content {
    fn load(files: &Files, path: &str, options: &LoadOptions) -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(throng::Content::load_from(files.source()?, path, options.0.get()?)?)))))
    }

    fn from_text(name: &str, text: &str) -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(throng::Content::from_text(name, text)?)))))
    }

    fn info(&self) -> Result<ContentInfo> {
        self.0.read(|content| {
            let (scenario_agents, scenario_ticks) = content.scenario_size().unwrap_or_default();
            Ok(ContentInfo {
                tick_rate: content.tick_rate(),
                scenario_agents,
                scenario_ticks,
                effects: content.effects().map(String::from).collect(),
                stats: content.stats().map(String::from).collect(),
                warnings: content.warnings().collect(),
            })
        })
    }

    fn units(&self) -> Result<Vec<Unit>> {
        self.0.read(|content| content.units().enumerate().map(|(index, name)| unit(content, index, name)).collect())
    }

    fn teams(&self) -> Result<Vec<Team>> {
        self.0.read(|content| Ok(content.teams().map(|(name, rgb)| Team { name: name.into(), rgb }).collect()))
    }
}
