//! Characters and pose plans. `machine.rs` declares them to C++.

use crate::common::pick;
use crate::content::{Content, Files, LoadOptions};
use crate::guard::{Guarded, guard};
use crate::machine::{Binding, Clip, Facing, FoundClip, Joint, PoseFormat, Role, Track};
use std::pin::Pin;
use throng::Result;
use throng::anim::{self, GltfOptions, MatrixLayout::*, PoseFormat::*, PosePlan, Skeleton, Transform};

pub struct Plan(pub Guarded<PosePlan>);

// SAFETY: this is the type that the bridge of `machine.rs` declares under this name.
unsafe impl cxx::ExternType for Plan {
    type Id = cxx::type_id!("throng::api::Plan");
    type Kind = cxx::kind::Opaque;
}

impl Plan {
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

impl Track {
    fn get(&self) -> Result<anim::Track> {
        use anim::{Channel::*, Interpolation::*};
        Ok(anim::Track {
            joint: self.joint,
            channel: pick("channel", self.channel.repr, &[Translation, Rotation, Scale])?,
            interpolation: pick("interpolation", self.interpolation.repr, &[Step, Linear, CubicSpline])?,
            times: self.times.clone(),
            values: self.values.clone(),
        })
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

    pub fn of(content: &Content, name: &str) -> Result<Box<Self>> {
        content.0.read(|content| Ok(Self::boxed(content.character(name)?.clone())))
    }

    pub fn create(joints: &[Joint], bindings: &[Binding]) -> Result<Box<Self>> {
        guard(|| {
            let joints = Vec::from_iter(joints.iter().map(Joint::get));
            let bindings =
                bindings.iter().map(|own| anim::Binding { joint: own.joint, inverse_bind: own.inverse_bind });
            Ok(Self::boxed(anim::Character::new(Skeleton::new(&joints, &Vec::from_iter(bindings))?)))
        })
    }

    pub fn load_clips(&mut self, files: &Files, path: &str, allow_outside_folder: bool) -> Result<()> {
        self.0.write(|character| character.load_clips(files.source()?, path, gltf_options(allow_outside_folder)))
    }

    pub fn add_clip(&mut self, name: &str, tracks: &[Track]) -> Result<usize> {
        self.0.write(|character| character.add_clip(name, &tracks.iter().map(Track::get).collect::<Result<Vec<_>>>()?))
    }

    pub fn set_extent(&mut self, bottom: f32, height: f32) -> Result<()> {
        self.0.write(|character| character.set_extent(bottom, bottom + height))
    }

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
        self.0.read(|character| {
            let binding = |own: &anim::Binding| Binding { joint: own.joint, inverse_bind: own.inverse_bind };
            Ok(character.skeleton().bindings().iter().map(binding).collect())
        })
    }

    pub fn clips(&self) -> Result<Vec<Clip>> {
        self.0.read(|character| {
            let clips = character.clips().iter().map(|own| Clip {
                name: own.name().into(),
                start: own.start(),
                duration: own.duration(),
                bytes: own.bytes(),
            });
            Ok(clips.collect())
        })
    }

    pub fn find_joint(&self, name: &str) -> Result<usize> {
        self.0.read(|character| character.skeleton().find(name))
    }

    pub fn find_clip(&self, name: &str) -> Result<usize> {
        self.0.read(|character| character.find_clip(name))
    }

    pub fn find_role(&self, role: Role) -> Result<FoundClip> {
        self.0.read(|character| {
            let role = pick("role", role.repr, anim::ClipRole::ALL)?;
            let found = character.find_role(role)?;
            Ok(FoundClip { clip: found.clip, stands_in: found.made_for != role })
        })
    }

    pub fn facing(&self) -> Result<Facing> {
        self.0.read(|character| Ok(Facing { repr: character.facing().map_or(0, |facing| facing as u8 + 1) }))
    }

    pub fn height(&self) -> Result<f32> {
        self.0.read(|character| Ok(character.height().unwrap_or(0.0)))
    }

    pub fn plan(&self, format: PoseFormat, joints: &[usize]) -> Result<Box<Plan>> {
        self.0.read(|character| {
            let formats = [Local, Model(Columns4x4), Model(Rows3x4), Skinning(Columns4x4), Skinning(Rows3x4)];
            let format = pick("pose format", format.repr, &formats)?;
            let plan = if joints.is_empty() {
                PosePlan::new(character.skeleton(), format)
            } else {
                PosePlan::subset(character.skeleton(), format, joints)?
            };
            Ok(Box::new(Plan(Guarded::new(plan))))
        })
    }

    pub fn sample(&self, clip: usize, time: f32, plan: &Plan, out: &mut [f32]) -> Result<()> {
        self.0.read(|character| character.sample(clip, time, plan.0.get()?, out))
    }
}
