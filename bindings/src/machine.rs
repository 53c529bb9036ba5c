//! Characters, pose plans and animation machines.

use crate::common::{Value, Vec3, pick};
use crate::guard::{Guarded, guard};
use ffi::{AnimationEvent, FoundClip, LayerStatus, PoseFormat, Role, RootMotion};
use std::sync::Arc;
use throng::anim::{self, MatrixLayout::*, PoseFormat::*, PosePlan};
use throng::machine::{self, Evaluator, Instance, Step};
use throng::{Error, ErrorKind, Result};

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

    /// As `throng_role` in throng.h.
    enum Role {
        Idle,
        Walk,
        Run,
        Attack,
        Shoot,
        Hit,
        Death,
        Wave,
    }

    struct FoundClip {
        clip: usize,
        /// Whether it was made for another role.
        stands_in: bool,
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
        fn floats(&self) -> Result<usize>;
    }

    extern "Rust" {
        type Character;
        #[Self = "Character"]
        fn load(path: &str) -> Result<Box<Character>>;
        fn find_joint(&self, name: &str) -> Result<usize>;
        /// The clip for a role, going by its name, or one that can stand in for it.
        fn find_role(&self, role: Role) -> Result<FoundClip>;
        /// How tall it is at rest, in its own units, or 0 if it is flat.
        fn height(&self) -> Result<f32>;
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
        fn root_motion(&self) -> Result<Vec<RootMotion>>;
        fn pose(&mut self, plan: &Plan, out: &mut [f32]) -> Result<()>;
        fn capture(&mut self, instance: usize) -> Result<Vec<u8>>;
        fn apply(&mut self, instance: usize, state: &[u8]) -> Result<()>;
    }
}

pub struct Plan(pub Guarded<PosePlan>);

// SAFETY: this is the type that the bridge above declares under this name.
unsafe impl cxx::ExternType for Plan {
    type Id = cxx::type_id!("throng::api::Plan");
    type Kind = cxx::kind::Opaque;
}

impl Plan {
    fn floats(&self) -> Result<usize> {
        self.0.read(|plan| Ok(plan.floats()))
    }
}

struct Character(Guarded<anim::Character>);

impl Character {
    fn load(path: &str) -> Result<Box<Self>> {
        guard(|| Ok(Box::new(Self(Guarded::new(anim::Character::load(path)?)))))
    }

    fn find_joint(&self, name: &str) -> Result<usize> {
        self.0.read(|character| character.skeleton().find(name))
    }

    fn find_role(&self, role: Role) -> Result<FoundClip> {
        self.0.read(|character| {
            let role = pick("role", role.repr, anim::ClipRole::ALL)?;
            let found = character.find_role(role)?;
            Ok(FoundClip { clip: found.clip, stands_in: found.made_for != role })
        })
    }

    fn height(&self) -> Result<f32> {
        self.0.read(|character| Ok(character.height().unwrap_or(0.0)))
    }

    fn plan(&self, format: PoseFormat, joints: &[usize]) -> Result<Box<Plan>> {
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
}

struct Batch {
    machine: Arc<machine::Machine>,
    instances: Vec<Instance>,
    evaluator: Evaluator,
}

impl Batch {
    fn new(machine: Arc<machine::Machine>, count: usize) -> Result<Self> {
        let mut instances = Vec::new();
        if instances.try_reserve_exact(count).is_err() {
            return Err(Error::new(ErrorKind::Limit, format!("there is no memory for {count} instances")));
        }
        instances.resize(count, Instance::new(&machine));
        Ok(Self { machine, instances, evaluator: Evaluator::default() })
    }

    fn at(&mut self, instance: usize) -> Result<&mut Instance> {
        let out_of_range = || Error::new(ErrorKind::Argument, format!("instance {instance} is out of range"));
        self.instances.get_mut(instance).ok_or_else(out_of_range)
    }
}

struct Machines(Guarded<Batch>);

impl Machines {
    fn create(character: &Character, name: &str, definition: &str, count: usize) -> Result<Box<Self>> {
        guard(|| {
            let machine = machine::Machine::new(character.0.get()?, name, definition.as_bytes())?;
            Ok(Box::new(Self(Guarded::new(Batch::new(machine, count)?))))
        })
    }

    fn set_parameter(&mut self, instance: usize, name: &str, value: Value) -> Result<()> {
        self.0.write(|batch| {
            let parameter = batch.machine.find_parameter(name)?;
            batch.at(instance)?.set_parameter(parameter, value.get()?)
        })
    }

    fn set_layer_weight(&mut self, instance: usize, layer: usize, weight: f32) -> Result<()> {
        self.0.write(|batch| batch.at(instance)?.set_layer_weight(layer, weight))
    }

    fn play(&mut self, instance: usize, layer: usize, state: &str, crossfade: f32, offset: f32) -> Result<()> {
        self.0.write(|batch| batch.at(instance)?.play_named(layer, state, crossfade, offset))
    }

    fn status(&mut self, instance: usize, layer: usize) -> Result<LayerStatus> {
        self.0.write(|batch| {
            let own = batch.at(instance)?.status(layer)?;
            Ok(LayerStatus { state: own.name.into(), time: own.time, progress: own.progress, entries: own.entries })
        })
    }

    fn advance(&mut self, seconds: f32) -> Result<Vec<AnimationEvent>> {
        self.0.write(|batch| {
            batch.evaluator.advance(&mut batch.instances, Step::new(seconds).with_root_motion())?;
            let event = |own: &machine::Event| AnimationEvent {
                instance: own.instance,
                name: batch.machine.labels().nth(own.label).unwrap_or_default().into(),
                layer: own.layer,
                weight: own.weight,
            };
            Ok(batch.evaluator.events().iter().map(event).collect())
        })
    }

    fn root_motion(&self) -> Result<Vec<RootMotion>> {
        self.0.read(|batch| {
            let motion = |own: &machine::RootMotion| RootMotion {
                translation: Vec3::from(own.translation),
                rotation: own.rotation,
            };
            Ok(batch.evaluator.root_motion().iter().map(motion).collect())
        })
    }

    fn pose(&mut self, plan: &Plan, out: &mut [f32]) -> Result<()> {
        self.0.write(|batch| batch.evaluator.pose(&batch.instances, plan.0.get()?, &[], out))
    }

    fn capture(&mut self, instance: usize) -> Result<Vec<u8>> {
        self.0.write(|batch| Ok(batch.at(instance)?.capture()))
    }

    fn apply(&mut self, instance: usize, state: &[u8]) -> Result<()> {
        self.0.write(|batch| batch.at(instance)?.apply(state))
    }
}
