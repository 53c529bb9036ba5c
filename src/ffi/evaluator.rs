//! Evaluators, which advance and pose any number of machine instances in one call.

use super::character::throng_plan;
use super::growth::Growable;
use super::handle::Exclusive;
use super::machine::throng_machine_instance;
use super::prelude::*;
use super::value::{THRONG_NONE, index_if_set};
use crate::anim::{Constraint, Ik};
use crate::machine::{Evaluator, Instance, Step};
use std::borrow::{Borrow, BorrowMut};

/// Working memory and results. Once warm it allocates nothing. Use one for each thread.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_evaluator {
    id: u64,
}

handles!(throng_evaluator => Bench);

#[derive(Default)]
pub(super) struct Bench {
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
#[allow(dead_code)]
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
    pub weight: f32,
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
    pub weight: f32,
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
    pub weight: f32,
}

/// How far a character moved in a step, in its own space at the start of that step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_root_motion {
    pub translation: throng_vec3,
    pub rotation: [f32; 4],
}

impl Options for throng_evaluate_options {
    fn defaults() -> Self {
        Self {
            size: 0,
            layer: THRONG_NONE,
            weight: 1.0,
            root_motion: false,
            constraints: null(),
            constraint_count: 0,
            // A caller of any release may leave this as it is, and nothing says how large its constraints are.
            constraint_stride: throng_constraint::first_size(),
        }
    }
}

/// Replaces `out` with the constraints.
pub(super) unsafe fn read_constraints(
    constraints: *const throng_constraint,
    count: usize,
    stride: usize,
    out: &mut Vec<Constraint>,
) -> Result<()> {
    out.clear();
    for own in structs!(constraints, count, stride) {
        let (joint, target) = (own.joint as usize, own.target.into());
        let two_bone = Ik::TwoBone {
            upper: own.upper as usize,
            middle: own.middle as usize,
            end: joint,
            target,
            pole: own.has_pole.then_some(own.pole.into()),
        };
        let ik = pick(
            "a constraint's kind",
            own.ik,
            &[two_bone, Ik::LookAt { joint, forward: own.forward.into(), target }],
        )?;
        out.push(Constraint {
            pose: own.pose as usize,
            ik,
            weight: own.weight,
            tag: own.has_tag.then_some(own.tag as usize),
        });
    }
    Ok(())
}

impl Bench {
    /// Runs `work` with the instances borrowed.
    unsafe fn run(
        &mut self,
        instances: &[throng_machine_instance],
        seconds: f32,
        options: *const throng_evaluate_options,
        work: impl FnOnce(&mut Self, Step) -> Result<()>,
    ) -> Result<()> {
        let options = throng_evaluate_options::from_c(options)?;
        read_constraints(
            options.constraints,
            options.constraint_count,
            options.constraint_stride,
            &mut self.constraints,
        )?;
        let step = if options.root_motion { Step::new(seconds).with_root_motion() } else { Step::new(seconds) };
        let step = index_if_set(options.layer).map_or(step, |layer| step.layer(layer, options.weight));
        let borrowed = instances.iter().try_for_each(|instance| instance.write().map(|held| self.borrowed.push(held)));
        let result = borrowed.and_then(|()| work(self, step));
        self.borrowed.clear();
        result
    }
}

/// Creates an evaluator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_evaluator_create(evaluator: *mut throng_evaluator) -> throng_status {
    call(|| out!(evaluator).create(Bench::default()))
}

/// Destroys an evaluator.
#[unsafe(no_mangle)]
pub extern "C" fn throng_evaluator_destroy(evaluator: throng_evaluator) -> throng_status {
    call(|| evaluator.destroy())
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_evaluate_options_defaults(
    options: *mut throng_evaluate_options,
    size: usize,
) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Advances each instance by `seconds`, and writes its pose to `floats`, one after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_evaluate(
    evaluator: throng_evaluator,
    instances: *const throng_machine_instance,
    count: usize,
    seconds: f32,
    options: *const throng_evaluate_options,
    plan: throng_plan,
    floats: *mut f32,
    capacity: usize,
) -> throng_status {
    call(|| {
        let (plan, floats) = (plan.read()?, slice_mut!(floats, capacity));
        evaluator.write()?.run(slice!(instances, count), seconds, options, |bench, step| {
            bench.evaluator.evaluate(&mut bench.borrowed, step, &plan, &bench.constraints, floats)
        })
    })
}

/// Advances each instance without posing it. State and events are the same as with a pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_advance(
    evaluator: throng_evaluator,
    instances: *const throng_machine_instance,
    count: usize,
    seconds: f32,
    options: *const throng_evaluate_options,
) -> throng_status {
    call(|| {
        evaluator.write()?.run(slice!(instances, count), seconds, options, |bench, step| {
            bench.evaluator.advance(&mut bench.borrowed, step)
        })
    })
}

/// Writes each instance's present pose without advancing it. Of the options, only the constraints count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_pose(
    evaluator: throng_evaluator,
    instances: *const throng_machine_instance,
    count: usize,
    options: *const throng_evaluate_options,
    plan: throng_plan,
    floats: *mut f32,
    capacity: usize,
) -> throng_status {
    call(|| {
        let (plan, floats) = (plan.read()?, slice_mut!(floats, capacity));
        evaluator.write()?.run(slice!(instances, count), 0.0, options, |bench, _| {
            bench.evaluator.pose(&bench.borrowed, &plan, &bench.constraints, floats)
        })
    })
}

/// Lists the events of the last step, by instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_evaluator_events(
    evaluator: throng_evaluator,
    events: *mut throng_machine_event,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let bench = evaluator.read()?;
        let found = bench.evaluator.events().iter().map(|event| throng_machine_event {
            instance: event.instance as u32,
            label: event.label as u32,
            layer: event.layer as u32,
            state: event.state as u32,
            weight: event.weight,
        });
        items!(events, capacity, stride).put(out!(count), found)
    })
}

/// Lists each instance's root motion in the last step, if it was asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_evaluator_root_motion(
    evaluator: throng_evaluator,
    motions: *mut throng_root_motion,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let bench = evaluator.read()?;
        let found = bench
            .evaluator
            .root_motion()
            .iter()
            .map(|motion| throng_root_motion { translation: motion.translation.into(), rotation: motion.rotation });
        items!(motions, capacity, stride).put(out!(count), found)
    })
}
