//! The figure's clips, each a function from a phase in [0, 1] to a pose. Legs are solved from where the feet should be.

use super::body::{ANKLE, ARMS, HEAD, HIPS, JOINTS, LEGS, SHIN, SPINE, THIGH};
use glam::Vec3;
use libm::{acosf, atan2f, cosf, sinf};
use std::f32::consts::{PI, TAU};

/// A name, seconds, and the poses.
pub type Clip = (&'static str, f32, fn(f32) -> Pose);

pub const CLIPS: [Clip; 8] = [
    ("idle", 2.0, idle),
    ("walk", 1.0, |phase| stride(phase, 1.3, 0.55, 0.1)),
    ("run", 0.7, |phase| stride(phase, 3.0 * 0.7, 0.35, 0.3)),
    ("attack", 1.0, attack),
    ("shoot", 1.0, shoot),
    ("hit", 0.4, hit),
    ("death", 1.0, death),
    ("wave", 1.5, wave),
];

pub struct Pose {
    pub hips: Vec3,
    /// Radians about X, Y and Z. A negative turn about X swings a limb forward.
    pub angles: [[f32; 3]; JOINTS.len()],
}

impl Pose {
    /// `feet` are each foot's distance forward and its height.
    fn standing(hips: Vec3, feet: [(f32, f32); 2]) -> Self {
        let mut pose = Self { hips, angles: Default::default() };
        for (thigh, (forward, lift)) in LEGS.into_iter().zip(feet) {
            let (z, down) = (forward - hips.z, hips.y - ANKLE - lift);
            let span = (z * z + down * down).sqrt().clamp(0.1, THIGH + SHIN - 1e-4);
            let hip = -atan2f(z, down) - acosf((THIGH * THIGH + span * span - SHIN * SHIN) / (2.0 * THIGH * span));
            let knee = PI - acosf((THIGH * THIGH + SHIN * SHIN - span * span) / (2.0 * THIGH * SHIN));
            [pose.angles[thigh][0], pose.angles[thigh + 1][0], pose.angles[thigh + 2][0]] = [hip, knee, -hip - knee];
        }
        pose.arm(0, -0.15, -0.9).arm(1, -0.1, -0.7)
    }

    fn ready(drop: f32, forward: f32) -> Self {
        Self::standing(Vec3::new(0.0, 0.92 - drop, forward), [(0.12, 0.0), (-0.12, 0.0)])
    }

    fn arm(self, side: usize, shoulder: f32, elbow: f32) -> Self {
        self.turn(ARMS[side], [shoulder, 0.0, [0.12, -0.12][side]]).turn(ARMS[side] + 1, [elbow, 0.0, 0.0])
    }

    fn turn(mut self, joint: usize, angles: [f32; 3]) -> Self {
        self.angles[joint] = angles;
        self
    }
}

/// Eases through keys of a phase and a value.
fn curve(phase: f32, keys: &[(f32, f32)]) -> f32 {
    let next = keys.iter().position(|key| key.0 > phase).unwrap_or(keys.len() - 1).max(1);
    let ((from, low), (to, high)) = (keys[next - 1], keys[next]);
    let t = ((phase - from) / (to - from)).clamp(0.0, 1.0);
    low + (high - low) * t * t * (3.0 - 2.0 * t)
}

fn idle(phase: f32) -> Pose {
    let breath = sinf(TAU * phase);
    Pose::ready(0.01 * breath, 0.0)
        .turn(SPINE, [0.03 * breath, 0.0, 0.0])
        .turn(HEAD, [0.0, 0.2 * sinf(TAU * phase), 0.0])
}

/// One cycle covers `metres`. Each foot is down for the share `stance` of it, the left one from phase 0.
fn stride(phase: f32, metres: f32, stance: f32, lift: f32) -> Pose {
    let reach = metres * stance / 2.0;
    let foot = |phase: f32| match phase.fract() {
        down if down < stance => (reach - metres * down, 0.0),
        up => (curve(up, &[(stance, -reach), (1.0, reach)]), lift * sinf(PI * (up - stance) / (1.0 - stance))),
    };
    let (swing, bob) = (cosf(TAU * phase), cosf(2.0 * TAU * (phase - stance / 2.0)));
    let height = if stance < 0.5 { 0.85 - 0.03 * bob } else { 0.89 + 0.025 * bob };
    let pose =
        Pose::standing(Vec3::Y * height, [foot(phase), foot(phase + 0.5)]).turn(SPINE, [0.7 * lift, 0.12 * swing, 0.0]);
    pose.arm(0, (0.2 + lift) * swing, -0.8 - lift).arm(1, -(0.2 + lift) * swing, -0.6 - 2.0 * lift)
}

/// The blow lands at 0.5.
fn attack(phase: f32) -> Pose {
    let swing = |rest, back, through| curve(phase, &[(0.0, rest), (0.35, back), (0.53, through), (1.0, rest)]);
    let pose = Pose::ready(swing(0.0, 0.0, 0.08), swing(0.0, -0.05, 0.12))
        .turn(SPINE, [swing(0.0, -0.15, 0.3), swing(0.0, -0.4, 0.35), 0.0]);
    pose.arm(1, swing(-0.1, -2.7, -0.9), swing(-0.7, -0.9, -0.1)).turn(ARMS[1] + 2, [swing(0.0, 0.0, 0.9), 0.0, 0.0])
}

/// The arrow leaves at 0.5.
fn shoot(phase: f32) -> Pose {
    let aim = curve(phase, &[(0.0, 0.0), (0.25, 1.0), (0.7, 1.0), (1.0, 0.0)]);
    let draw = curve(phase, &[(0.1, 0.0), (0.48, 1.0), (0.55, 0.2), (1.0, 0.0)]);
    let pose = Pose::ready(0.0, 0.0).turn(SPINE, [-0.15 * aim, -0.3 * aim, 0.0]);
    pose.arm(0, -0.15 - 1.6 * aim, -0.9 + 0.85 * aim).arm(1, -0.1 - 1.3 * aim, -0.7 - 1.5 * draw)
}

fn hit(phase: f32) -> Pose {
    let flinch = curve(phase, &[(0.0, 0.0), (0.25, 1.0), (1.0, 0.0)]);
    Pose::ready(0.04 * flinch, -0.08 * flinch)
        .turn(SPINE, [-0.35 * flinch, 0.0, 0.0])
        .turn(HEAD, [-0.3 * flinch, 0.0, 0.0])
}

fn death(phase: f32) -> Pose {
    let (buckle, fall) =
        (curve(phase, &[(0.0, 0.0), (0.4, 1.0), (0.9, 0.0)]), curve(phase, &[(0.15, 0.0), (0.8, 1.0)]));
    let mut pose = Pose::ready(0.2 * buckle, 0.0).turn(HIPS, [-1.53 * fall, 0.0, 0.0]);
    pose.hips = pose.hips.lerp(Vec3::new(0.0, 0.15, -0.5), fall);
    let flung = |side: f32| [-0.8 * buckle, 0.0, side * (0.12 + fall)];
    let elbow = [-0.8 * (1.0 - fall), 0.0, 0.0];
    pose.turn(ARMS[0], flung(1.0))
        .turn(ARMS[1], flung(-1.0))
        .turn(ARMS[0] + 1, elbow)
        .turn(ARMS[1] + 1, elbow)
        .turn(ARMS[1] + 2, [1.5 * fall, 0.0, 0.0])
}

fn wave(phase: f32) -> Pose {
    let raised = curve(phase, &[(0.0, 0.0), (0.2, 1.0), (0.8, 1.0), (1.0, 0.0)]);
    Pose::ready(0.0, 0.0)
        .turn(ARMS[1], [-0.1 - 2.5 * raised, 0.0, -0.12 - raised * (0.3 + 0.3 * sinf(3.0 * TAU * phase))])
}
