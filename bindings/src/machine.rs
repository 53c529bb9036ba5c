//! Animation machines. The bridge also declares the characters and pose plans of `character.rs`.

use crate::character::{Character, Plan};
use crate::common::{Value, Vec3, pick};
use crate::content::Content;
use crate::guard::{Guarded, guard};
use ffi::{AnimationEvent, Layer, LayerStatus, MachineNames, RootMotion, Tag};
pub use ffi::{Binding, Clip, Constraint, Entry, Facing, FoundClip, Joint, PoseFormat, Role, Track};
use std::sync::Arc;
use throng::anim::{self, Ik};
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

    /// As `throng_facing` in throng.h.
    enum Facing {
        Unknown,
        PlusZ,
        MinusZ,
        PlusX,
        MinusX,
    }

    /// It has its place at rest. A root's parent is -1.
    struct Joint {
        name: String,
        parent: i32,
        translation: Vec3,
        rotation: [f32; 4],
        scale: Vec3,
    }

    /// As `throng_binding` in throng.h.
    struct Binding {
        joint: usize,
        inverse_bind: [f32; 16],
    }

    enum Channel {
        Translation,
        Rotation,
        Scale,
    }

    enum Interpolation {
        Step,
        Linear,
        CubicSpline,
    }

    /// As `throng_track` in throng.h.
    struct Track {
        joint: usize,
        channel: Channel,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    }

    /// As `throng_clip_info` in throng.h.
    struct Clip {
        name: String,
        start: f32,
        duration: f32,
        bytes: usize,
    }

    enum IkKind {
        TwoBone,
        LookAt,
    }

    /// As `throng_constraint` in throng.h.
    struct Constraint {
        pose: usize,
        ik: IkKind,
        joint: usize,
        middle: usize,
        upper: usize,
        target: Vec3,
        forward: Vec3,
        pole: Vec3,
        has_pole: bool,
        weight: f32,
        has_tag: bool,
        tag: usize,
    }

    struct Layer {
        name: String,
        states: Vec<String>,
    }

    /// Labels name events and constraint tags.
    struct MachineNames {
        layers: Vec<Layer>,
        parameters: Vec<String>,
        labels: Vec<String>,
    }

    /// One state of a crossfade stack.
    struct Entry {
        state: usize,
        time: f32,
        weight: f32,
    }

    /// A constraint tag that is in force.
    struct Tag {
        label: usize,
        layer: usize,
        weight: f32,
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
        include!("throng-cxx/src/content.rs.h");
        type Content = crate::content::Content;
        type Files = crate::content::Files;
        type LoadOptions = crate::content::LoadOptions;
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
        #[Self = "Character"]
        fn load_from(files: &Files, path: &str, allow_outside_folder: bool) -> Result<Box<Character>>;
        #[Self = "Character"]
        fn of(content: &Content, name: &str) -> Result<Box<Character>>;
        /// From an engine's own importer.
        #[Self = "Character"]
        fn create(joints: &[Joint], bindings: &[Binding]) -> Result<Box<Character>>;
        /// Adds the clips of another file, whose joints are matched by name.
        fn load_clips(&mut self, files: &Files, path: &str, allow_outside_folder: bool) -> Result<()>;
        fn add_clip(&mut self, name: &str, tracks: &[Track]) -> Result<usize>;
        /// As `throng_character_set_extent` in throng.h.
        fn set_extent(&mut self, bottom: f32, height: f32) -> Result<()>;
        /// Content that is loaded with these options takes it for its character of this name.
        fn give_to(&self, options: Pin<&mut LoadOptions>, name: &str) -> Result<()>;
        fn joints(&self) -> Result<Vec<Joint>>;
        fn bindings(&self) -> Result<Vec<Binding>>;
        fn clips(&self) -> Result<Vec<Clip>>;
        fn facing(&self) -> Result<Facing>;
        fn sample(&self, clip: usize, time: f32, plan: &Plan, out: &mut [f32]) -> Result<()>;
        fn find_clip(&self, name: &str) -> Result<usize>;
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
        /// Instances of one of the content's machines.
        #[Self = "Machines"]
        fn of(content: &Content, name: &str, count: usize) -> Result<Box<Machines>>;
        fn names(&self) -> Result<MachineNames>;
        fn parameter(&mut self, instance: usize, name: &str) -> Result<Value>;
        fn set_parameter(&mut self, instance: usize, name: &str, value: Value) -> Result<()>;
        fn set_layer_weight(&mut self, instance: usize, layer: usize, weight: f32) -> Result<()>;
        fn play(&mut self, instance: usize, layer: usize, state: &str, crossfade: f32, offset: f32) -> Result<()>;
        fn status(&mut self, instance: usize, layer: usize) -> Result<LayerStatus>;
        fn entries(&mut self, instance: usize, layer: usize) -> Result<Vec<Entry>>;
        fn tags(&mut self, instance: usize) -> Result<Vec<Tag>>;
        fn advance(&mut self, seconds: f32) -> Result<Vec<AnimationEvent>>;
        /// Advances one layer alone, after giving it a weight.
        fn advance_layer(&mut self, seconds: f32, layer: usize, weight: f32) -> Result<Vec<AnimationEvent>>;
        /// Each instance's, in the last step.
        fn root_motion(&self) -> Result<Vec<RootMotion>>;
        fn pose(&mut self, plan: &Plan, out: &mut [f32]) -> Result<()>;
        fn constrained_pose(&mut self, plan: &Plan, constraints: &[Constraint], out: &mut [f32]) -> Result<()>;
        fn capture(&mut self, instance: usize) -> Result<Vec<u8>>;
        fn apply(&mut self, instance: usize, state: &[u8]) -> Result<()>;
    }

    impl Vec<Entry> {}
}

pub fn constraints(given: &[Constraint]) -> Result<Vec<anim::Constraint>> {
    let constraint = |own: &Constraint| {
        let (joint, target, pole) = (own.joint, own.target.into(), own.has_pole.then_some(own.pole.into()));
        let two_bone = Ik::TwoBone { upper: own.upper, middle: own.middle, end: joint, target, pole };
        let look_at = Ik::LookAt { joint, forward: own.forward.into(), target };
        let ik = pick("a constraint's kind", own.ik.repr, &[two_bone, look_at])?;
        Ok(anim::Constraint { pose: own.pose, ik, weight: own.weight, tag: own.has_tag.then_some(own.tag) })
    };
    given.iter().map(constraint).collect()
}

impl From<machine::EntryStatus> for Entry {
    fn from(own: machine::EntryStatus) -> Self {
        Self { state: own.state, time: own.time, weight: own.weight }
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

    fn advance(&mut self, step: Step) -> Result<Vec<AnimationEvent>> {
        self.evaluator.advance(&mut self.instances, step.with_root_motion())?;
        let event = |own: &machine::Event| AnimationEvent {
            instance: own.instance,
            name: self.machine.labels().nth(own.label).unwrap_or_default().into(),
            layer: own.layer,
            weight: own.weight,
        };
        Ok(self.evaluator.events().iter().map(event).collect())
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

    fn of(content: &Content, name: &str, count: usize) -> Result<Box<Self>> {
        content.0.read(|content| Ok(Box::new(Self(Guarded::new(Batch::new(content.machine(name)?.clone(), count)?)))))
    }

    fn names(&self) -> Result<MachineNames> {
        self.0.read(|Batch { machine, .. }| {
            let layer = |(index, name): (usize, &str)| {
                Ok(Layer { name: name.into(), states: machine.states(index)?.map(String::from).collect() })
            };
            Ok(MachineNames {
                layers: machine.layers().enumerate().map(layer).collect::<Result<_>>()?,
                parameters: machine.parameters().map(|(name, _)| name.into()).collect(),
                labels: machine.labels().map(String::from).collect(),
            })
        })
    }

    fn parameter(&mut self, instance: usize, name: &str) -> Result<Value> {
        self.0.write(|batch| {
            let parameter = batch.machine.find_parameter(name)?;
            batch.at(instance)?.parameter(parameter).map(Value::from)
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

    fn entries(&mut self, instance: usize, layer: usize) -> Result<Vec<Entry>> {
        self.0.write(|batch| Ok(batch.at(instance)?.entries(layer)?.map(Entry::from).collect()))
    }

    fn tags(&mut self, instance: usize) -> Result<Vec<Tag>> {
        self.0.write(|batch| {
            let tag = |own: machine::Tag| Tag { label: own.label, layer: own.layer, weight: own.weight };
            Ok(batch.at(instance)?.tags().map(tag).collect())
        })
    }

    fn advance(&mut self, seconds: f32) -> Result<Vec<AnimationEvent>> {
        self.0.write(|batch| batch.advance(Step::new(seconds)))
    }

    fn advance_layer(&mut self, seconds: f32, layer: usize, weight: f32) -> Result<Vec<AnimationEvent>> {
        self.0.write(|batch| batch.advance(Step::new(seconds).layer(layer, weight)))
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

    fn constrained_pose(&mut self, plan: &Plan, given: &[Constraint], out: &mut [f32]) -> Result<()> {
        self.0.write(|batch| batch.evaluator.pose(&batch.instances, plan.0.get()?, &constraints(given)?, out))
    }

    fn capture(&mut self, instance: usize) -> Result<Vec<u8>> {
        self.0.write(|batch| Ok(batch.at(instance)?.capture()))
    }

    fn apply(&mut self, instance: usize, state: &[u8]) -> Result<()> {
        self.0.write(|batch| batch.at(instance)?.apply(state))
    }
}
