//! Characters and pose plans. `machine.rs` has their bridge.

use crate::common::*;
use crate::content::{Files, LoadOptions};
use crate::guard::{Guarded, guard};
use crate::machine::{FoundClip, Joint};
use std::pin::Pin;
use throng::anim::{self, GltfOptions, PosePlan, Skeleton, Transform};
use throng::{Result, api};

pub struct Plan(pub Guarded<PosePlan>);

impl Joint {
    fn get(&self) -> anim::Joint {
        let rest =
            Transform { translation: self.translation.into(), rotation: self.rotation, scale: self.scale.into() };
        anim::Joint { name: self.name.clone(), parent: usize::try_from(self.parent).ok(), rest }
    }
}

fn gltf_options(allow_outside_folder: bool) -> GltfOptions {
    let mut options = GltfOptions::default();
    options.allow_outside_folder = allow_outside_folder;
    options
}

pub struct Character(pub Guarded<anim::Character>);

impl Character {
    fn boxed(character: anim::Character) -> Box<Self> {
        Box::new(Self(Guarded::new(character)))
    }

    pub fn load(path: &str) -> Result<Box<Self>> {
        guard(|| anim::Character::load(path).map(Self::boxed))
    }

    pub fn load_from(files: &Files, path: &str, allow_outside_folder: bool) -> Result<Box<Self>> {
        guard(|| anim::Character::load_from(files.source()?, path, gltf_options(allow_outside_folder)).map(Self::boxed))
    }

    /// From an engine's own importer.
    pub fn create(joints: &[Joint], bindings: &[Binding]) -> Result<Box<Self>> {
        guard(|| {
            let joints = Vec::from_iter(joints.iter().map(Joint::get));
            let binding = |own: &Binding| anim::Binding { joint: own.joint as usize, inverse_bind: own.inverse_bind };
            Ok(Self::boxed(anim::Character::new(Skeleton::new(
                &joints,
                &Vec::from_iter(bindings.iter().map(binding)),
            )?)))
        })
    }

    /// Adds the clips of another file, whose joints are matched by name.
    pub fn load_clips(&mut self, files: &Files, path: &str, allow_outside_folder: bool) -> Result<()> {
        self.0.write(|character| character.load_clips(files.source()?, path, gltf_options(allow_outside_folder)))
    }

    /// Content that is loaded with these options takes it for its character of this name.
    pub fn give_to(&self, options: Pin<&mut LoadOptions>, name: &str) -> Result<()> {
        self.0.read(|own| options.get_mut().0.change(|options| _ = options.characters.insert(name.into(), own.clone())))
    }

    pub fn joints(&self) -> Result<Vec<Joint>> {
        self.0.read(|character| {
            let skeleton = character.skeleton();
            let joint = |(index, name): (usize, &str)| {
                let Transform { translation, rotation, scale } = skeleton.rest()[index];
                let parent = skeleton.parents()[index].map_or(-1, |parent| parent as i32);
                Joint { name: name.into(), parent, translation: translation.into(), rotation, scale: scale.into() }
            };
            Ok(skeleton.names().enumerate().map(joint).collect())
        })
    }

    pub fn bindings(&self) -> Result<Vec<Binding>> {
        self.0.read(|own| {
            let binding = |index: usize| Ok(api::character_binding(own, index as u32)?.into());
            (0..own.skeleton().bindings().len()).map(binding).collect()
        })
    }

    pub fn clips(&self) -> Result<Vec<Clip>> {
        self.0.read(|own| {
            (0..own.clips().len()).map(|index| Ok(api::character_clip(own, index as u32)?.into())).collect()
        })
    }

    /// The clip for a role, going by its name, or one that can stand in for it.
    pub fn find_role(&self, role: Role) -> Result<FoundClip> {
        self.0.read(|character| {
            let role = pick("role", role.repr, anim::ClipRole::ALL)?;
            let found = character.find_role(role)?;
            Ok(FoundClip { clip: found.clip, stands_in: found.made_for != role })
        })
    }
}
