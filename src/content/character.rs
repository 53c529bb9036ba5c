//! Loads a character, and gives it the facing and the size that its definition asks for.

use super::LoadOptions;
use super::compile::at;
use super::def::{CharacterDef, FacingDef};
use crate::Result;
use crate::anim::{Character, Facing};
use crate::document::{Document, Place, Problems};
use crate::error::{ensure, error};
use crate::files::{self, Files};

/// The share of its height by which a character's soles may miss the ground, and it is still left where it is.
const SOLE_TOLERANCE: f64 = 0.03;
/// The range of `scale`, which a height must keep to as well.
const SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1000.0;

pub(super) struct Scaled {
    pub character: Character,
    /// Metres for each of its own units.
    pub scale: f32,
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
