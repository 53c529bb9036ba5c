//! Takes root motion out of a clip, once, so that posing need not know of it.
//!
//! The track holds where the character has got to since the clip's start. A step's motion is the difference between two
//! such places, so steps of any size add up to the same.

use super::skeleton::inverse;
use super::{Clip, Rigid, Skeleton, Transform};
use glam::{DAffine3, DQuat, DVec3};

/// Which part of the root joint's movement becomes root motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RootMode {
    /// All its translation and rotation.
    #[default]
    Full,
    /// Its movement over the ground and its turning about the vertical. Suits a rig whose hips are its root.
    Ground,
    /// Its movement over the ground only.
    Slide,
}

#[derive(Debug)]
pub(crate) struct RootTrack {
    phases: Vec<f32>,
    places: Vec<Rigid>,
}

impl RootTrack {
    /// The motion of `joint` in `clip`, and the clip without it.
    pub fn extract(clip: &Clip, skeleton: &Skeleton, joint: usize, mode: RootMode) -> (Self, Clip) {
        let mut track = Self { phases: Vec::new(), places: Vec::new() };
        let mut first = None;
        let rest = clip.rewritten(skeleton.joint_count(), Some(joint), |time, locals| {
            let ancestors = || skeleton.lineage(joint).skip(1).map(|at| &locals[at]);
            let parent = ancestors().fold(DAffine3::IDENTITY, |below, above| above.exact() * below);
            let parent_turn = ancestors().fold(DQuat::IDENTITY, |below, above| above.exact_rotation() * below);
            // Under a mirror, a turn goes the other way about the mirrored axis.
            let flip =
                ancestors().fold(DVec3::ONE, |flip, above| flip * glam::Vec3::from(above.scale).as_dvec3().signum());
            let mirrored = |q: DQuat| DQuat::from_vec4((q.xyz() * flip * flip.element_product()).extend(q.w));
            let now = Rigid {
                translation: (parent * locals[joint].exact()).translation,
                rotation: parent_turn * mirrored(locals[joint].exact_rotation()),
            };
            let place = travelled(*first.get_or_insert(now), now, mode);
            let pinned = place.inverse().then(now);
            locals[joint] = Transform {
                translation: inverse(&parent).transform_point3(pinned.translation).as_vec3().into(),
                rotation: mirrored(parent_turn.conjugate() * pinned.rotation).to_array().map(|x| x as f32),
                ..locals[joint]
            };
            track.phases.push(if clip.duration() > 0.0 { (time - clip.start()) / clip.duration() } else { 0.0 });
            track.places.push(place);
        });
        (track, rest)
    }

    fn at(&self, phase: f32) -> Rigid {
        let next = self.phases.partition_point(|&at| at <= phase).clamp(1, self.phases.len() - 1);
        let (from, to) = (self.phases[next - 1], self.phases[next]);
        self.places[next - 1].lerp(self.places[next], if phase >= to { 1.0 } else { (phase - from) / (to - from) })
    }

    /// The motion between two normalised times, in the character's space at the first.
    pub fn between(&self, from: f32, to: f32) -> Rigid {
        self.at(from).inverse().then(self.at(to))
    }
}

/// The motion of the character that carries its root joint from `first` to `now`.
fn travelled(first: Rigid, now: Rigid, mode: RootMode) -> Rigid {
    let turn = now.rotation * first.rotation.conjugate();
    let rotation = match mode {
        RootMode::Full => turn,
        RootMode::Ground => DQuat::from_vec4(glam::DVec4::new(0.0, turn.y, 0.0, turn.w).normalize_or(glam::DVec4::W)),
        RootMode::Slide => DQuat::IDENTITY,
    };
    let translation = now.translation - rotation * first.translation;
    Rigid { translation: if mode == RootMode::Full { translation } else { translation.with_y(0.0) }, rotation }
}
