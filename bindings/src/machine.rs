//! Characters, pose plans and animation machines.

use crate::common::{Value, Vec3, pick};
use ffi::{AnimationEvent, LayerStatus, PoseFormat, RootMotion};
use std::sync::Arc;
use throng::Result;
use throng::anim::{self, MatrixLayout::*, PoseFormat::*, PosePlan};
use throng::machine::{self, Evaluator, Instance, Step};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// As `throng_pose_format` in throng.h.
    enum PoseFormat {
        Local,
        Model4x4,
        Model3x4,
        Skinning4x4,
        Skinning3x4,
    }

    struct LayerStatus {
        state: String,
        time: f32,
        progress: f32,
        entries: usize,
    }

    struct AnimationEvent {
        instance: usize,
        name: String,
        layer: usize,
        weight: f32,
    }

    struct RootMotion {
        translation: Vec3,
        rotation: [f32; 4],
    }

    extern "C++" {
        include!("throng-cxx/src/common.rs.h");
        type Value = crate::common::Value;
        type Vec3 = crate::common::Vec3;
    }

    extern "Rust" {
        type Plan;
        /// The floats in one pose.
        fn floats(&self) -> usize;
    }

    extern "Rust" {
        type Character;
        #[Self = "Character"]
        fn load(path: &str) -> Result<Box<Character>>;
        fn find_joint(&self, name: &str) -> Result<usize>;
        /// With no joints, a plan for all.
        fn plan(&self, format: PoseFormat, joints: &[usize]) -> Result<Box<Plan>>;
    }

    extern "Rust" {
        /// Any number of instances of one machine, which advance together.
        type Machines;
        /// `name` stands for the definition's file in error messages.
        #[Self = "Machines"]
        fn create(character: &Character, name: &str, definition: &str, count: usize) -> Result<Box<Machines>>;
        fn set_parameter(&mut self, instance: usize, name: &str, value: Value) -> Result<()>;
        fn set_layer_weight(&mut self, instance: usize, layer: usize, weight: f32) -> Result<()>;
        fn play(&mut self, instance: usize, layer: usize, state: &str, crossfade: f32, offset: f32) -> Result<()>;
        fn status(&mut self, instance: usize, layer: usize) -> Result<LayerStatus>;
        fn advance(&mut self, seconds: f32) -> Result<Vec<AnimationEvent>>;
        /// Each instance's, in the last step.
        fn root_motion(&self) -> Vec<RootMotion>;
        fn pose(&mut self, plan: &Plan, out: &mut [f32]) -> Result<()>;
        fn capture(&mut self, instance: usize) -> Result<Vec<u8>>;
        fn apply(&mut self, instance: usize, state: &[u8]) -> Result<()>;
    }
}

pub struct Plan(pub PosePlan);

// SAFETY: this is the type that the bridge above declares under this name.
unsafe impl cxx::ExternType for Plan {
    type Id = cxx::type_id!("throng::api::Plan");
    type Kind = cxx::kind::Opaque;
}

impl Plan {
    fn floats(&self) -> usize {
        self.0.floats()
    }
}

struct Character(anim::Character);

impl Character {
    fn load(path: &str) -> Result<Box<Self>> {
        Ok(Self(anim::Character::load(path)?).into())
    }

    fn find_joint(&self, name: &str) -> Result<usize> {
        self.0.skeleton().find(name)
    }

    fn plan(&self, format: PoseFormat, joints: &[usize]) -> Result<Box<Plan>> {
        let format = pick(
            "pose format",
            format.repr,
            &[Local, Model(Columns4x4), Model(Rows3x4), Skinning(Columns4x4), Skinning(Rows3x4)],
        )?;
        Ok(Plan(if joints.is_empty() {
            PosePlan::new(self.0.skeleton(), format)
        } else {
            PosePlan::subset(self.0.skeleton(), format, joints)?
        })
        .into())
    }
}

struct Machines {
    machine: Arc<machine::Machine>,
    instances: Vec<Instance>,
    evaluator: Evaluator,
}

impl Machines {
    fn create(character: &Character, name: &str, definition: &str, count: usize) -> Result<Box<Self>> {
        let machine = machine::Machine::new(&character.0, name, definition.as_bytes())?;
        Ok(Self { instances: vec![Instance::new(&machine); count], machine, evaluator: Evaluator::default() }.into())
    }

    fn at(&mut self, instance: usize) -> Result<&mut Instance> {
        self.instances.get_mut(instance).ok_or_else(|| {
            throng::Error::new(throng::ErrorKind::Argument, format!("instance {instance} is out of range"))
        })
    }

    fn set_parameter(&mut self, instance: usize, name: &str, value: Value) -> Result<()> {
        let parameter = self.machine.find_parameter(name)?;
        self.at(instance)?.set_parameter(parameter, value.get()?)
    }

    fn set_layer_weight(&mut self, instance: usize, layer: usize, weight: f32) -> Result<()> {
        self.at(instance)?.set_layer_weight(layer, weight)
    }

    fn play(&mut self, instance: usize, layer: usize, state: &str, crossfade: f32, offset: f32) -> Result<()> {
        self.at(instance)?.play_named(layer, state, crossfade, offset)
    }

    fn status(&mut self, instance: usize, layer: usize) -> Result<LayerStatus> {
        let own = self.at(instance)?.status(layer)?;
        Ok(LayerStatus { state: own.name.into(), time: own.time, progress: own.progress, entries: own.entries })
    }

    fn advance(&mut self, seconds: f32) -> Result<Vec<AnimationEvent>> {
        self.evaluator.advance(&mut self.instances, Step::new(seconds).with_root_motion())?;
        let event = |own: &machine::Event| AnimationEvent {
            instance: own.instance,
            name: self.machine.labels().nth(own.label).unwrap_or_default().into(),
            layer: own.layer,
            weight: own.weight,
        };
        Ok(self.evaluator.events().iter().map(event).collect())
    }

    fn root_motion(&self) -> Vec<RootMotion> {
        self.evaluator
            .root_motion()
            .iter()
            .map(|own| RootMotion { translation: Vec3::from(own.translation), rotation: own.rotation })
            .collect()
    }

    fn pose(&mut self, plan: &Plan, out: &mut [f32]) -> Result<()> {
        self.evaluator.pose(&self.instances, &plan.0, &[], out)
    }

    fn capture(&mut self, instance: usize) -> Result<Vec<u8>> {
        Ok(self.at(instance)?.capture())
    }

    fn apply(&mut self, instance: usize, state: &[u8]) -> Result<()> {
        self.at(instance)?.apply(state)
    }
}
