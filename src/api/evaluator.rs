//! Evaluators, which advance and pose any number of machine instances in one call.

use super::*;
use crate::anim::PosePlan;
use crate::anim::{Constraint, Ik};
use crate::ffi::growth::Growable;
use crate::ffi::handle::Exclusive;
use crate::machine::{Evaluator, Instance, Step};
use std::borrow::{Borrow, BorrowMut};

#[derive(Default)]
pub struct Bench {
    evaluator: Evaluator,
    borrowed: Vec<Exclusive<Instance>>,
    constraints: Vec<Constraint>,
}

impl Borrow<Instance> for Exclusive<Instance> {
    fn borrow(&self) -> &Instance {
        self
    }
}

impl BorrowMut<Instance> for Exclusive<Instance> {
    fn borrow_mut(&mut self) -> &mut Instance {
        self
    }
}

/// What a constraint does.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_ik {
    /// Turns `upper` and `middle` so that `joint` reaches for `target`.
    TwoBone,
    /// Turns `joint` so that its own axis `forward` points at `target`.
    LookAt,
}

/// A correction to one pose of a batch. Points are in the space of the pose's matrices.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_constraint {
    /// The pose's position in the batch. A list of constraints is sorted by this.
    pub pose: u32,
    pub ik: MaybeUninit<throng_ik>,
    pub joint: u32,
    pub middle: u32,
    pub upper: u32,
    pub target: throng_vec3,
    pub forward: throng_vec3,
    /// With `has_pole`, a point that the middle joint bends toward. Otherwise it bends as in the animation.
    pub pole: throng_vec3,
    pub has_pole: bool,
    /// From 0 to 1. With `has_tag`, the present weight of the constraint tag with the label `tag` scales it.
    pub weight: Number,
    pub has_tag: bool,
    pub tag: u32,
}

/// What an evaluation does besides advancing. The defaults advance every layer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_evaluate_options {
    pub size: usize,
    /// The one layer to advance after giving it `weight`, or THRONG_NONE for all.
    pub layer: u32,
    pub weight: Number,
    /// Asks for root motion.
    pub root_motion: bool,
    pub constraints: *const throng_constraint,
    pub constraint_count: usize,
    /// Set it to `sizeof(throng_constraint)`. The default is that of the first release, whatever the header.
    pub constraint_stride: usize,
}

/// An animation event that a step passed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_machine_event {
    /// The instance's position in the batch.
    pub instance: u32,
    /// Its name, as an index into THRONG_MACHINE_LIST_LABELS.
    pub label: u32,
    pub layer: u32,
    pub state: u32,
    /// The layer's weight times the entry's.
    pub weight: Number,
}

/// How far a character moved in a step, in its own space at the start of that step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_root_motion {
    pub translation: throng_vec3,
    pub rotation: [Number; 4],
}

impl Options for throng_evaluate_options {
    fn defaults() -> Self {
        // A caller of any release may leave this as it is, and nothing says how large its constraints are.
        let constraint_stride = throng_constraint::first_size();
        Self { layer: THRONG_NONE, weight: 1.0, constraint_stride, ..zeros() }
    }
}

/// Replaces `out` with the constraints.
impl FromC<throng_constraint> for Constraint {
    unsafe fn from_c(given: throng_constraint) -> Result<Self> {
        let joint = given.joint as usize;
        let target = given.target.into();
        let pole = given.has_pole.then_some(given.pole.into());
        let two_bone =
            Ik::TwoBone { upper: given.upper as usize, middle: given.middle as usize, end: joint, target, pole };
        let look_at = Ik::LookAt { joint, forward: given.forward.into(), target };
        let ik = pick("a constraint's kind", given.ik, &[two_bone, look_at])?;
        let tag = given.has_tag.then_some(given.tag as usize);
        Ok(Self { pose: given.pose as usize, ik, weight: given.weight, tag })
    }
}

impl Bench {
    /// Runs `work` with the instances borrowed.
    unsafe fn run(
        &mut self,
        instances: &[throng_machine_instance],
        seconds: f32,
        options: throng_evaluate_options,
        work: impl FnOnce(&mut Self, Step) -> Result<()>,
    ) -> Result<()> {
        let throng_evaluate_options { constraints, constraint_count, constraint_stride, .. } = options;
        self.constraints.clear();
        for given in structs!(constraints, constraint_count, constraint_stride) {
            self.constraints.push(Constraint::from_c(given)?);
        }
        let step = if options.root_motion { Step::new(seconds).with_root_motion() } else { Step::new(seconds) };
        let step = index_if_set(options.layer).map_or(step, |layer| step.layer(layer, options.weight));
        let borrowed = instances.iter().try_for_each(|instance| instance.write().map(|held| self.borrowed.push(held)));
        let result = borrowed.and_then(|()| work(self, step));
        self.borrowed.clear();
        result
    }
}

/// Creates an evaluator.
pub fn evaluator_create() -> Result<Bench> {
    Ok(Bench::default())
}

/// Advances each instance by `seconds`, and writes its pose to `floats`, one after another.
/// Exclusive: evaluator, instances.
pub unsafe fn machine_evaluate(
    evaluator: &mut Bench,
    instances: &[throng_machine_instance],
    seconds: Seconds,
    options: throng_evaluate_options,
    plan: &PosePlan,
    floats: &mut [Number],
) -> Result<()> {
    evaluator.run(instances, seconds, options, |bench, step| {
        bench.evaluator.evaluate(&mut bench.borrowed, step, plan, &bench.constraints, floats)
    })
}

/// Advances each instance without posing it. State and events are the same as with a pose.
/// Exclusive: evaluator, instances.
pub unsafe fn machine_advance(
    evaluator: &mut Bench,
    instances: &[throng_machine_instance],
    seconds: Seconds,
    options: throng_evaluate_options,
) -> Result<()> {
    evaluator.run(instances, seconds, options, |bench, step| bench.evaluator.advance(&mut bench.borrowed, step))
}

/// Writes each instance's present pose without advancing it. Of the options, only the constraints count.
/// Exclusive: evaluator, instances.
pub unsafe fn machine_pose(
    evaluator: &mut Bench,
    instances: &[throng_machine_instance],
    options: throng_evaluate_options,
    plan: &PosePlan,
    floats: &mut [Number],
) -> Result<()> {
    evaluator.run(instances, 0.0, options, |bench, _| {
        bench.evaluator.pose(&bench.borrowed, plan, &bench.constraints, floats)
    })
}

/// Lists the events of the last step, by instance.
pub fn evaluator_events(evaluator: &Bench) -> Result<impl List<throng_machine_event>> {
    let found = evaluator.evaluator.events().iter().map(|event| throng_machine_event {
        instance: event.instance as u32,
        label: event.label as u32,
        layer: event.layer as u32,
        state: event.state as u32,
        weight: event.weight,
    });
    Ok(found)
}

/// Lists each instance's root motion in the last step, if it was asked for.
/// Output: motions.
pub fn evaluator_root_motion(evaluator: &Bench) -> Result<impl List<throng_root_motion>> {
    let found = evaluator
        .evaluator
        .root_motion()
        .iter()
        .map(|motion| throng_root_motion { translation: motion.translation.into(), rotation: motion.rotation });
    Ok(found)
}
