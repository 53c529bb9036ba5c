//! Advances and poses batches of instances, and holds what the last batch yielded.

use super::instance::Instance;
use super::posing::{Poser, check_constraints};
use crate::anim::{Constraint, PosePlan, Rigid};
use crate::lanes::GROUP;
use crate::simd::dispatch;
use crate::{Result, VectorWidth, float_env, limits, math};
use fearless_simd::Simd;
use glam::Mat4;
use smallvec::SmallVec;
use std::borrow::{Borrow, BorrowMut};
use std::sync::Arc;

/// How far to advance, and what.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    seconds: f32,
    layer: Option<(usize, f32)>,
    root_motion: bool,
}

impl Step {
    /// Advances every layer, each with the weight that it has.
    pub fn new(seconds: f32) -> Self {
        Self { seconds, layer: None, root_motion: false }
    }

    /// Advances only this layer, after giving it this weight.
    pub fn layer(self, layer: usize, weight: f32) -> Self {
        Self { layer: Some((layer, weight)), ..self }
    }

    /// Asks for root motion.
    pub fn with_root_motion(self) -> Self {
        Self { root_motion: true, ..self }
    }
}

/// An animation event that a step passed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The instance's position in the batch.
    pub instance: usize,
    /// Its name, as an index into [`Machine::labels`](super::Machine::labels).
    pub label: usize,
    /// The layer that played it.
    pub layer: usize,
    /// The state that played it.
    pub state: usize,
    /// The layer's weight times the entry's.
    pub weight: f32,
}

/// How far a character moved in a step, in its own space at the start of that step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootMotion {
    /// Metres.
    pub translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
}

/// Working memory and results. Once warm it allocates nothing. Use one for each thread.
pub struct Evaluator {
    level: fearless_simd::Level,
    poser: Poser,
    events: Vec<Event>,
    root_motion: Vec<RootMotion>,
}

impl Default for Evaluator {
    fn default() -> Self {
        Self::new(VectorWidth::Widest)
    }
}

impl Evaluator {
    /// An evaluator that uses vectors of at most this width.
    pub fn new(width: VectorWidth) -> Self {
        Self { level: width.level(), poser: Poser::default(), events: Vec::new(), root_motion: Vec::new() }
    }

    /// The events of the last step, by instance.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The root motion of each instance in the last step, if it was asked for.
    pub fn root_motion(&self) -> &[RootMotion] {
        &self.root_motion
    }

    /// Advances each instance and writes its pose to `out`, one after another.
    pub fn evaluate<I: BorrowMut<Instance>>(
        &mut self,
        instances: &mut [I],
        step: Step,
        plan: &PosePlan,
        constraints: &[Constraint],
        out: &mut [f32],
    ) -> Result<()> {
        check_pose(instances, plan, constraints, out)?;
        self.advance(instances, step)?;
        self.write(instances.iter().map(|instance| instance.borrow()), plan, constraints, out);
        Ok(())
    }

    /// Advances each instance without posing it. State and events are the same as with a pose.
    pub fn advance<I: BorrowMut<Instance>>(&mut self, instances: &mut [I], step: Step) -> Result<()> {
        math::check_range("the time step", step.seconds, 0.0, 1e6)?;
        if let Some((layer, weight)) = step.layer {
            math::check_range("a layer's weight", weight, 0.0, 1.0)?;
            instances.iter().try_for_each(|instance| instance.borrow().machine.layer(layer).map(drop))?;
        }
        self.events.clear();
        self.root_motion.clear();
        float_env::standard(|| {
            for (group, first) in instances.chunks_mut(GROUP).zip((0..).step_by(GROUP)) {
                let mut group: SmallVec<[&mut Instance; GROUP]> = group.iter_mut().map(I::borrow_mut).collect();
                self.advance_group(first, &mut group, step);
            }
        });
        Ok(())
    }

    /// It is not generic, so its kernels are compiled once, with the library's optimisation and not the caller's.
    fn advance_group(&mut self, first: usize, group: &mut [&mut Instance], step: Step) {
        let cruised = dispatch!(self.level, simd => cruise(simd, group, step));
        for (lane, instance) in group.iter_mut().enumerate() {
            self.advance_one(first + lane, instance, step, |layer| cruised[layer] >> lane & 1 != 0);
        }
    }

    fn advance_one(
        &mut self,
        instance: usize,
        Instance { machine, stacks, parameters }: &mut Instance,
        step: Step,
        done: impl Fn(usize) -> bool,
    ) {
        let mut moved = Rigid::default();
        for (index, stack) in stacks.iter_mut().enumerate().filter(|(index, _)| !done(*index)) {
            match step.layer {
                Some((layer, weight)) if layer == index => stack.base.weight = weight,
                Some(_) => continue,
                None => {}
            }
            if step.root_motion && machine.has_root_motion {
                moved = machine.root_motion(index, *stack, parameters, step.seconds, moved);
            }
            let mut fire =
                |(label, layer, state, weight)| self.events.push(Event { instance, label, layer, state, weight });
            if let Some(transition) = machine.advance(index, stack.parts(), parameters, step.seconds, &mut fire) {
                machine.take(index, stack, parameters, transition);
            }
            machine.end_step(index, parameters);
        }
        if step.root_motion {
            let rotation = moved.rotation.to_array().map(|x| x as f32);
            self.root_motion.push(RootMotion { translation: moved.translation.as_vec3().into(), rotation });
        }
    }

    /// Writes each instance's present pose to `out`, one after another.
    pub fn pose<I: Borrow<Instance>>(
        &mut self,
        instances: &[I],
        plan: &PosePlan,
        constraints: &[Constraint],
        out: &mut [f32],
    ) -> Result<()> {
        check_pose(instances, plan, constraints, out)?;
        self.write(instances.iter().map(Borrow::borrow), plan, constraints, out);
        Ok(())
    }

    fn write<'a>(
        &mut self,
        instances: impl Iterator<Item = &'a Instance>,
        plan: &PosePlan,
        mut constraints: &[Constraint],
        out: &mut [f32],
    ) {
        for (index, (instance, out)) in instances.zip(out.chunks_exact_mut(plan.floats())).enumerate() {
            self.poser.pose(
                self.level,
                &instance.machine,
                &instance.stacks,
                &Mat4::IDENTITY,
                (index, &mut constraints),
                plan,
                out,
            );
        }
    }
}

/// Steps what only cruises in a group of instances of one machine. For each layer it returns a bit for each that did.
#[inline(always)]
fn cruise<S: Simd>(simd: S, group: &mut [&mut Instance], step: Step) -> [u64; limits::LAYERS] {
    let (mut done, first) = ([0; limits::LAYERS], &*group[0]);
    let alike = group.iter().all(|instance| Arc::ptr_eq(&instance.machine, &first.machine));
    if !alike || step.layer.is_some() || (step.root_motion && first.machine.has_root_motion) {
        return done;
    }
    for (layer, done) in done.iter_mut().enumerate().take(first.stacks.len()) {
        let lanes: [&Instance; GROUP] = std::array::from_fn(|lane| &*group[lane.min(group.len() - 1)]);
        let (bases, parameters) = (lanes.map(|lane| &lane.stacks[layer].base), lanes.map(|lane| &lane.parameters[..]));
        let cruised = lanes[0].machine.layers[layer].cruise(simd, bases, &parameters, step.seconds);
        cruised.store(group.iter_mut().map(|instance| &mut instance.stacks[layer].base));
        *done = cruised.lanes;
        for (_, instance) in group.iter_mut().enumerate().filter(|(lane, _)| cruised.lanes >> lane & 1 != 0) {
            instance.machine.end_step(layer, &mut instance.parameters);
        }
    }
    done
}

fn check_pose<I: Borrow<Instance>>(
    instances: &[I],
    plan: &PosePlan,
    constraints: &[Constraint],
    out: &[f32],
) -> Result<()> {
    plan.check_room(instances.len(), out.len())?;
    for (index, instance) in instances.iter().enumerate() {
        plan.check_skeleton(&instance.borrow().machine.skeleton)
            .map_err(|error| error.at(format_args!("instance {index}")))?;
    }
    check_constraints(constraints, instances.len(), |index| Ok(&instances[index].borrow().machine))
}
