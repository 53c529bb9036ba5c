//! Characters and pose plans. `machine.rs` has their bridge.

use crate::common::*;
use crate::content::{Content, Files, LoadOptions};
use crate::guard::{Guarded, guard};
use crate::machine::{FoundClip, Joint};
use std::pin::Pin;
use throng::anim::{self, GltfOptions, PosePlan, Skeleton, Transform};
use throng::{Result, api};

pub struct Plan(pub Guarded<PosePlan>);

impl Plan {
    /// The floats in one pose.
    pub fn floats(&self) -> Result<usize> {
        self.0.read(|plan| Ok(plan.floats()))
    }
}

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

    /// One that needs no skeleton, and has no clips yet.
    pub fn for_sprites() -> Result<Box<Self>> {
        guard(|| anim::Character::for_sprites().map(Self::boxed))
    }

    /// Adds a clip that has a length and moves no joint, and returns its index.
    pub fn add_sprite_clip(&mut self, name: &str, seconds: f32) -> Result<usize> {
        self.0.write(|character| character.add_sprite_clip(name, seconds))
    }

    pub fn load(path: &str) -> Result<Box<Self>> {
        guard(|| anim::Character::load(path).map(Self::boxed))
    }

    pub fn load_from(files: &Files, path: &str, allow_outside_folder: bool) -> Result<Box<Self>> {
        guard(|| anim::Character::load_from(files.source()?, path, gltf_options(allow_outside_folder)).map(Self::boxed))
    }

    pub fn of(content: &Content, name: &str) -> Result<Box<Self>> {
        content.0.read(|content| Ok(Self::boxed(content.character(name)?.clone())))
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

    pub fn add_clip(&mut self, name: &str, tracks: &[Track]) -> Result<u32> {
        self.0.write(|character| {
            let scope = &mut Scope::new(None);
            let tracks = tracks.iter().map(|track| track.to_c(scope)).collect::<Result<Vec<_>>>()?;
            // SAFETY: the scope keeps their keys.
            unsafe { api::character_add_clip(character, name, &tracks) }
        })
    }

    /// As `throng_character_set_extent` in throng.h.
    pub fn set_extent(&mut self, bottom: f32, height: f32) -> Result<()> {
        self.0.write(|character| character.set_extent(bottom, bottom + height))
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

    pub fn find_joint(&self, name: &str) -> Result<usize> {
        self.0.read(|character| character.skeleton().find(name))
    }

    pub fn find_clip(&self, name: &str) -> Result<usize> {
        self.0.read(|character| character.find_clip(name))
    }

    /// The clip for a role, going by its name, or one that can stand in for it.
    pub fn find_role(&self, role: Role) -> Result<FoundClip> {
        self.0.read(|character| {
            let role = pick("role", role.repr, anim::ClipRole::ALL)?;
            let found = character.find_role(role)?;
            Ok(FoundClip { clip: found.clip, stands_in: found.made_for != role })
        })
    }

    pub fn facing(&self) -> Result<Facing> {
        self.0.read(|character| Ok(Facing { repr: api::character_facing(character)? as u8 }))
    }

    /// How tall it is at rest, in its own units, or 0 if it is flat.
    pub fn height(&self) -> Result<f32> {
        self.0.read(api::character_height)
    }

    /// With no joints, a plan for all.
    pub fn plan(&self, format: PoseFormat, joints: &[u32]) -> Result<Box<Plan>> {
        self.0.read(|character| {
            use api::throng_pose_format::*;
            let formats = [
                THRONG_POSE_LOCAL,
                THRONG_POSE_MODEL_4X4,
                THRONG_POSE_MODEL_3X4,
                THRONG_POSE_SKINNING_4X4,
                THRONG_POSE_SKINNING_3X4,
            ];
            let plan = api::plan_create(character, pick("pose format", format.repr, &formats)?, joints)?;
            Ok(Box::new(Plan(Guarded::new(plan))))
        })
    }

    pub fn sample(&self, clip: usize, time: f32, plan: &Plan, out: &mut [f32]) -> Result<()> {
        self.0.read(|character| character.sample(clip, time, plan.0.get()?, out))
    }
}
