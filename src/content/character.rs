//! Loads a character, and gives it the facing and the size that its definition asks for.

use super::compile::{Animation, Compiled, at};
use super::def::{CharacterDef, FacingDef, UnitDef};
use super::{Content, LoadOptions, named};
use crate::Result;
use crate::anim::{Character, Facing};
use crate::document::{Document, Place, Problems};
use crate::error::{ensure, error, item};
use crate::files::{self, Files};
use crate::ground::Shape;
use crate::machine::Scale;
use std::sync::Arc;

/// The share of its height by which a character's soles may miss the ground, and it is still left where it is.
const SOLE_TOLERANCE: f64 = 0.03;
/// The range of `scale`, which a height must keep to as well.
const SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1000.0;

pub(super) struct Scaled {
    pub character: Character,
    /// Metres for each of its own units.
    pub scale: f32,
}

impl Content {
    /// The name of the character that a unit type is animated as.
    pub fn unit_character(&self, unit: usize) -> Result<&str> {
        self.named_character(unit).map(|(name, _)| name.as_str())
    }

    /// How tall the meshes of a unit type's character are, in its own units, or 0 if that is not known.
    pub(crate) fn unit_mesh_height(&self, unit: usize) -> f32 {
        self.named_character(unit).map_or(0.0, |(_, character)| character.mesh_height())
    }

    fn named_character(&self, unit: usize) -> Result<(&String, &Character)> {
        let skeleton = self.unit_machine(unit)?.skeleton();
        let found = self.characters.iter().find(|(_, character)| Arc::ptr_eq(character.skeleton(), skeleton));
        found.ok_or_else(|| error!(NotFound, "unit type {unit} has no character"))
    }

    /// A unit type's machine, on the `character` that the unit type names, if it names one.
    pub(super) fn cast<'a>(
        &mut self,
        unit: &UnitDef,
        animation: Option<&Animation<'a>>,
        scales: &Compiled<f32>,
        place: &Place,
        problems: &mut Problems,
    ) -> Option<Animation<'a>> {
        let Some(name) = &unit.character else { return animation.cloned() };
        let place = place.of("character");
        problems.require(&place, unit.machine.is_some(), "a unit with a `character` needs a `machine` to play on it");
        let scale = (*problems.look_up(&place, || named("character", scales, name))?)?;
        let (_, def, _) = animation?;
        let character = self.characters.get(name)?;
        let machine = self.machines.entry(format!("{} on {name}", unit.machine.as_ref()?)).or_insert_with(|| {
            Arc::new(def.compile(character, Scale { character: scale, unit: 1.0 }, &place, problems))
        });
        Some((machine.clone(), def, scale))
    }

    /// The width, the height and the depth of a box around an agent of a unit type, or around its footprint.
    pub fn unit_size(&self, unit: usize) -> Result<[f32; 3]> {
        let own = item("unit", &self.units, unit)?;
        let [width, depth] = match self.unit_footprint(unit)? {
            Some(Shape::Box { size, .. }) => size,
            _ => [2.0 * own.radius; 2],
        };
        Ok([width, own.height, depth])
    }

    /// The first unit type that has the same machine as this one, so that one bake serves both.
    pub fn unit_sharing_machine(&self, unit: usize) -> Result<usize> {
        let machine = self.unit_machine(unit)?;
        let shares = |&other: &usize| self.unit_machine(other).is_ok_and(|own| Arc::ptr_eq(own, machine));
        Ok((0..unit).find(shares).unwrap_or(unit))
    }
}

impl CharacterDef {
    pub(super) fn compile(
        &self,
        name: &str,
        source: (&Document, &dyn Files),
        options: &LoadOptions,
        problems: &mut Problems,
    ) -> Option<Scaled> {
        let place = at("characters", name);
        problems.require(
            &place.of("height"),
            self.scale.is_none() || self.height.is_none(),
            "give `scale` or `height`, not both",
        );
        let character = self.load(name, &place, source, options, problems)?;
        problems.check(&place.of("height"), self.fit(character))
    }

    fn load(
        &self,
        name: &str,
        place: &Place,
        (document, files): (&Document, &dyn Files),
        options: &LoadOptions,
        problems: &mut Problems,
    ) -> Option<Character> {
        if let Some(own) = options.characters.get(name) {
            return Some(own.clone());
        }
        if let Some(path) = &options.character_file {
            return Character::load_from(files, path, options.gltf).map_err(|error| problems.add_placed(error)).ok();
        }
        if let (None, Some(absent)) = (&self.file, &options.absent_characters) {
            absent.lock().push(name.into());
            return None;
        }
        let beside = |path: &str| files::beside(files, document.file(place), path);
        let file = self
            .file
            .as_deref()
            .ok_or_else(|| error!(Format, "character {name:?} needs a `file`, unless the host supplies it"));
        let mut character = problems
            .check(&place.of("file"), file.and_then(|file| Character::load_from(files, &beside(file), options.gltf)))?;
        for path in self.clip_files.as_slice() {
            problems.check(&place.of("clip_files"), character.load_clips(files, &beside(path), options.gltf))?;
        }
        Some(character)
    }

    fn fit(&self, mut character: Character) -> Result<Scaled> {
        let mut scale = self.scale.unwrap_or(1.0);
        let mut lift = 0.0;
        if let Some(height) = self.height {
            let extent =
                character.extent().ok_or_else(|| error!(Format, "the character is flat; give `scale` instead"))?;
            scale = (f64::from(height) / extent.height()) as f32;
            ensure!(SCALES.contains(&scale), Format, "that height needs a scale of {scale}, which is out of range");
            if extent.bottom.abs() > SOLE_TOLERANCE * extent.height() {
                lift = -extent.bottom;
            }
        }
        let facing = match self.facing {
            FacingDef::PlusZ => Facing::PlusZ,
            FacingDef::MinusZ => Facing::MinusZ,
            FacingDef::PlusX => Facing::PlusX,
            FacingDef::MinusX => Facing::MinusX,
            FacingDef::Auto => character.facing().unwrap_or_default(),
        };
        if facing != Facing::PlusZ || lift != 0.0 {
            character = character.placed(facing, lift)?;
        }
        Ok(Scaled { character, scale })
    }
}
