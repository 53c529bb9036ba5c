//! What a renderer reads: transforms and exact poses, at any moment between the last two ticks.
//!
//! `alpha` says which moment: 0 is the start of the last tick, and 1 is now.

mod inspect;
mod list;
mod projectile;
mod records;

pub use list::{Camera, DrawBatch, DrawList, DrawListOptions, DrawLook, Sprite, StyleField};
pub use projectile::Projectile;
pub use records::DrawRecord;

use super::simulation::Simulation;
use crate::agents::{Agents, Body, CrowdState, Unit, VitalFlags, Vitals};
use crate::anim::{Constraint, MatrixLayout, PosePlan};
use crate::animation::{Traced, Trail};
use crate::column::{BLOCK, CHUNK, wait};
use crate::combat::{Blow, Missile};
use crate::error::ensure;
use crate::machine::{Machine, Poser, Stack, Trace, UpperTrace, check_constraints};
use crate::parallel::{Spares, Workers};
use crate::{Content, EntityId, Result, limits, math, storage};
use glam::{Mat4, Vec2, Vec3, Vec4};
use smallvec::SmallVec;
use std::sync::Arc;

/// Poses that one worker takes at a time, and transforms.
const POSES: usize = 64;
const TRANSFORMS: usize = 4096;

/// How an agent's transform is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransformLayout {
    /// x, y, z and the yaw in radians.
    PositionYaw,
    /// x, y, z and a unit quaternion.
    PositionRotation,
    /// A matrix that includes the character's scale.
    Matrix(MatrixLayout),
}

impl TransformLayout {
    /// The floats in one transform.
    pub fn floats(self) -> usize {
        match self {
            Self::PositionYaw => 4,
            Self::PositionRotation => 7,
            Self::Matrix(layout) => layout.floats(),
        }
    }
}

/// The space of a pose's matrices, and of its constraints' points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// The character's own.
    Model,
    /// With the agent's transform applied.
    World,
}

/// Where an agent was when the last tick began.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Before {
    position: Vec2,
    facing: Vec2,
    height: f32,
}

impl Before {
    fn of(body: &Body) -> Self {
        Self { position: body.position, facing: body.facing, height: body.height + body.lift }
    }
}

#[derive(Default)]
pub(super) struct Drawing {
    interpolate: bool,
    /// Empty if the last tick is not known.
    before: Vec<Before>,
    /// One for each chunk of slots, or none if it does not interpolate.
    pub trails: Vec<Trail>,
    posers: Spares<Poser>,
}

impl Drawing {
    pub fn new(interpolate: bool) -> Self {
        Self { interpolate, ..Self::default() }
    }

    /// Forgets the last tick, which did not lead to the present state.
    pub fn reset(&mut self) {
        self.before.clear();
    }

    /// Notes where everyone is. One at rest is where it was a tick ago.
    pub fn begin_tick(&mut self, simulation: &Simulation) {
        if !self.interpolate {
            return;
        }
        let crowd = &simulation.state.crowd;
        let known = self.before.len();
        self.make_room(crowd.agents.slots());
        let Agents { bodies, walk_waits, .. } = &crowd.agents;
        let may_have_moved = |chunk: usize| (chunk + 1) * CHUNK > known || crowd.activity().is_awake(chunk * CHUNK);
        let chunks = self.before.chunks_mut(CHUNK).enumerate().filter(|(chunk, _)| may_have_moved(*chunk));
        simulation.setting.workers.for_each(chunks, |(chunk, befores)| {
            for (first, befores) in (chunk * CHUNK..).step_by(BLOCK).zip(befores.chunks_mut(BLOCK)) {
                let slots = first..first + befores.len();
                if slots.end > known || wait::running(&walk_waits[slots.clone()]) != 0 {
                    befores.iter_mut().zip(&bodies[slots]).for_each(|(before, body)| *before = Before::of(body));
                }
            }
        });
    }

    fn make_room(&mut self, slots: usize) {
        storage::resize(&mut self.before, slots, Before::default());
        self.trails.resize_with(slots.div_ceil(CHUNK), Trail::default);
    }

    /// Shows agents that were spawned since the last tick as standing still all through it.
    pub fn appear(&mut self, simulation: &Simulation, agents: &[EntityId]) {
        if self.before.is_empty() {
            return;
        }
        let crowd = &simulation.state.crowd;
        self.make_room(crowd.agents.slots());
        for slot in agents.iter().map(|agent| agent.slot()) {
            self.before[slot] = Before::of(&crowd.agents.bodies[slot]);
            let Some(animator) = &simulation.setting.content.animators[usize::from(crowd.agents.vitals[slot].unit)]
            else {
                continue;
            };
            let (stacks, traces) = (crowd.playback.stacks.row(slot), &mut self.trails[slot / CHUNK].layers);
            traces.claim(slot % CHUNK, stacks.len());
            for (layer, traced) in traces.row_mut(slot % CHUNK).iter_mut().enumerate() {
                *traced = Traced { bottom: animator.machine.still_trace(layer, &stacks[layer].base), first: 0 };
            }
        }
    }

    /// Keeps a teleport from showing as a streak. An agent that the host moves is always on its way.
    pub fn teleport(&mut self, agents: &Agents, slots: &[usize]) {
        for &slot in slots.iter().filter(|&&slot| !agents.vitals[slot].has(VitalFlags::HOST_MOVED)) {
            if let Some(before) = self.before.get_mut(slot) {
                *before = Before::of(&agents.bodies[slot]);
            }
        }
    }

    pub fn view<'a>(&'a self, simulation: &'a Simulation) -> View<'a> {
        let Simulation { setting, state, .. } = simulation;
        View {
            drawing: self,
            simulation,
            crowd: &state.crowd,
            blows: &state.blows,
            missiles: &state.combat.missiles,
            units: &setting.units.units,
            tick: state.tick,
            tick_seconds: setting.content.tick_seconds(),
            seed: state.seed,
            content: &setting.content,
            workers: &setting.workers,
            level: setting.level,
        }
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.before) + self.trails.iter().map(Trail::bytes).sum::<usize>()
    }
}

/// An agent's place at one moment.
#[derive(Clone, Copy)]
struct Stance {
    pub position: Vec3,
    pub facing: Vec2,
    pub scale: f32,
}

impl Stance {
    #[inline]
    fn matrix(self) -> Mat4 {
        let Vec2 { x: sin, y: cos } = self.facing * self.scale;
        Mat4::from_cols(
            Vec4::new(cos, 0.0, -sin, 0.0),
            Vec4::Y * self.scale,
            Vec4::new(sin, 0.0, cos, 0.0),
            self.position.extend(1.0),
        )
    }
}

/// All that drawing reads.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    drawing: &'a Drawing,
    simulation: &'a Simulation,
    crowd: &'a CrowdState,
    blows: &'a [Blow],
    missiles: &'a [Missile],
    /// By an agent's `unit_index`.
    units: &'a [Unit],
    tick: u64,
    tick_seconds: f32,
    seed: u64,
    content: &'a Content,
    workers: &'a Workers,
    level: fearless_simd::Level,
}

impl<'a> View<'a> {
    #[inline]
    fn before(&self, slot: usize, alpha: f32) -> Option<&Before> {
        self.drawing.before.get(slot).filter(|_| alpha < 1.0)
    }

    #[inline(always)]
    fn stance(&self, slot: usize, alpha: f32) -> Stance {
        let (vitals, mut body) = (&self.crowd.agents.vitals[slot], self.crowd.agents.bodies[slot]);
        if let Some(before) = self.before(slot, alpha) {
            body.position = before.position.lerp(body.position, alpha);
            body.height = before.height * (1.0 - alpha) + (body.height + body.lift) * alpha;
            body.lift = 0.0;
            body.facing = before.facing.lerp(body.facing, alpha).normalize_or(body.facing);
        }
        Stance { position: body.point(), facing: body.facing, scale: self.units[vitals.unit_index()].scale }
    }

    #[inline(always)]
    fn traces(&self, slot: usize, layer: usize, alpha: f32) -> Option<(&Trace, &[UpperTrace])> {
        self.before(slot, alpha).map(|_| self.drawing.trails[slot / CHUNK].traces(slot % CHUNK, layer))
    }

    /// One layer's stack at a moment.
    #[inline]
    fn stack(&self, machine: &Machine, slot: usize, layer: usize, alpha: f32) -> Stack {
        let weight = self.crowd.playback.stacks.row(slot)[layer].base.weight;
        match self.traces(slot, layer, alpha) {
            Some(traces) => machine.replay(layer, weight, traces, self.content.tick_seconds(), alpha),
            None => self.crowd.playback.stack(slot, layer),
        }
    }

    fn check_agents(&self, agents: &[EntityId], alpha: f32) -> Result<()> {
        math::check_range("alpha", alpha, 0.0, 1.0)?;
        for &agent in agents {
            self.crowd.agents.find(agent)?;
        }
        Ok(())
    }

    /// Checks that the agents exist, and that `check` accepts each one's machine.
    fn check_machines(
        &self,
        agents: &[EntityId],
        alpha: f32,
        check: impl Fn(&Arc<Machine>) -> Result<()>,
    ) -> Result<()> {
        self.check_agents(&[], alpha)?;
        let mut checked = None;
        let vitals = &self.crowd.agents.vitals[..];
        for &agent in agents {
            if Vitals::present(vitals, agent).is_none_or(|own| checked != Some(own.unit)) {
                let unit = *checked.insert(vitals[self.crowd.agents.find(agent)?].unit);
                self.content
                    .unit_machine(unit.into())
                    .and_then(&check)
                    .map_err(|error| error.at(format_args!("agent {agent}")))?;
            }
        }
        Ok(())
    }

    pub fn transforms(
        &self,
        agents: &[EntityId],
        alpha: f32,
        layout: TransformLayout,
        stride: usize,
        out: &mut [f32],
    ) -> Result<()> {
        self.check_agents(agents, alpha)?;
        ensure!(
            (layout.floats()..=1 << 16).contains(&stride),
            Argument,
            "the stride must be from {} to 65536 floats, not {stride}",
            layout.floats()
        );
        let wanted = agents.len().checked_sub(1).map_or(0, |last| last * stride + layout.floats());
        ensure!(
            out.len() >= wanted,
            Buffer,
            "{} transforms need {wanted} floats, but the buffer has {}",
            agents.len(),
            out.len()
        );
        self.workers.for_each(agents.chunks(TRANSFORMS).zip(out.chunks_mut(TRANSFORMS * stride)), |(agents, out)| {
            for (agent, out) in agents.iter().zip(out.chunks_mut(stride)) {
                let stance @ Stance { position: Vec3 { x, y, z }, facing, .. } = self.stance(agent.slot(), alpha);
                match layout {
                    TransformLayout::PositionYaw => out[..4].copy_from_slice(&[x, y, z, math::yaw(facing)]),
                    TransformLayout::PositionRotation => {
                        let half = Vec2::new(facing.x, 1.0 + facing.y).normalize_or(Vec2::X);
                        out[..7].copy_from_slice(&[x, y, z, 0.0, half.x, 0.0, half.y]);
                    }
                    TransformLayout::Matrix(layout) => layout.write(&stance.matrix().to_cols_array_2d(), out),
                }
            }
        });
        Ok(())
    }

    pub fn poses(
        &self,
        agents: &[EntityId],
        alpha: f32,
        plan: &PosePlan,
        space: Space,
        constraints: &[Constraint],
        out: &mut [f32],
    ) -> Result<()> {
        self.check_machines(agents, alpha, |machine| plan.check_skeleton(machine.skeleton()))?;
        plan.check_room(agents.len(), out.len())?;
        let unit = |agent: EntityId| usize::from(self.crowd.agents.vitals[agent.slot()].unit);
        let machine = |agent: EntityId| self.content.animators[unit(agent)].as_ref().map(|animator| &*animator.machine);
        check_constraints(constraints, agents.len(), |index| {
            self.content.unit_machine(unit(agents[index])).map(|machine| &**machine)
        })?;
        self.workers.for_each(
            agents.chunks(POSES).zip(out.chunks_mut(POSES * plan.floats())).enumerate(),
            |(part, (agents, out))| {
                self.drawing.posers.with(|poser| {
                    let mut constraints =
                        &constraints[constraints.partition_point(|constraint| constraint.pose < part * POSES)..];
                    for ((&agent, out), index) in agents.iter().zip(out.chunks_mut(plan.floats())).zip(part * POSES..) {
                        let Some(machine) = machine(agent) else { continue };
                        let stacks: SmallVec<[Stack; limits::LAYERS]> = (0..machine.layers.len())
                            .map(|layer| self.stack(machine, agent.slot(), layer, alpha))
                            .collect();
                        let root = if space == Space::World {
                            self.stance(agent.slot(), alpha).matrix()
                        } else {
                            Mat4::IDENTITY
                        };
                        poser.pose(self.level, machine, &stacks, &root, (index, &mut constraints), plan, out);
                    }
                })
            },
        );
        Ok(())
    }
}
