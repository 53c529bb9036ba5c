//! Retimes a looping walk so that its planted feet move at one speed, and so that it is in step with another.
//!
//! Animators seldom move a planted foot evenly, and no one rate of play can then keep it still. So each part of the clip
//! is given a share of the time that matches its share of the ground.

use super::{Foot, Footwork, PARTS};
use crate::anim::{Clip, Rigid, Skeleton};
use glam::{DQuat, DVec3};

/// The most that a part of the clip is sped up or slowed down. Beyond this the body would be seen to jerk.
const MOST_CHANGE: f64 = 3.0;
/// The moments at which two clips' feet are compared.
const COMPARED: usize = 24;

/// What the feet of a retimed clip do, for other clips to fall in with.
pub(crate) struct Footfalls {
    /// Each foot, with how far it is from its mean place at each compared moment.
    feet: Vec<(Foot, [DVec3; COMPARED])>,
}

/// A new timeline for a clip.
pub(crate) struct Retiming {
    /// The distance that one pass covers, in the character's own units.
    pub stride: f64,
    /// The share of that distance that lies before each part, and a last 1.
    covered: Vec<f64>,
    /// The part that the new timeline starts with.
    first: usize,
    travel: DVec3,
}

impl Footwork {
    pub fn retiming(&self, leader: Option<&Footfalls>) -> Retiming {
        let usual = self.stride / PARTS as f64;
        let mut covered = vec![0.0];
        let mut stride = 0.0;
        for step in &self.steps {
            stride += step.max(usual / MOST_CHANGE).min(usual * MOST_CHANGE);
            covered.push(stride);
        }
        covered.iter_mut().for_each(|distance| *distance /= stride);
        let mut retiming = Retiming { stride, covered, first: 0, travel: self.travel };
        if let Some(leader) = leader {
            retiming.first = self.best_start(&retiming, leader);
        }
        retiming
    }

    pub fn footfalls(&self, retiming: &Retiming) -> Footfalls {
        let of_foot = |&foot: &Foot| {
            let path = self.frames.path(foot, self.travel);
            let points = retiming.compared_parts(retiming.first).map(|part| path.points[part]);
            let mean = points.iter().sum::<DVec3>() / COMPARED as f64;
            (foot, points.map(|point| point - mean))
        };
        Footfalls { feet: self.feet.iter().map(of_foot).collect() }
    }

    /// The part to start from for the feet to be most like the leader's.
    fn best_start(&self, retiming: &Retiming, leader: &Footfalls) -> usize {
        let mut likeness = [0.0; PARTS];
        let parts: Vec<_> = (0..PARTS).map(|first| retiming.compared_parts(first)).collect();
        for (foot, wanted) in &leader.feet {
            let path = self.frames.path(*foot, self.travel);
            for (likeness, parts) in likeness.iter_mut().zip(&parts) {
                *likeness +=
                    parts.iter().zip(wanted).map(|(&part, wanted)| path.points[part].dot(*wanted)).sum::<f64>();
            }
        }
        (0..PARTS).fold(0, |best, first| if likeness[first] > likeness[best] { first } else { best })
    }
}

impl Retiming {
    /// The part that plays at each compared moment, if the timeline starts with part `first`.
    fn compared_parts(&self, first: usize) -> [usize; COMPARED] {
        std::array::from_fn(|moment| {
            let distance = (self.covered[first] + moment as f64 / COMPARED as f64).fract();
            self.covered.partition_point(|&covered| covered <= distance).clamp(1, PARTS) - 1
        })
    }

    /// Where a normalised time of the clip comes on the new timeline.
    pub fn moved(&self, time: f32) -> f32 {
        let place = f64::from(time) * PARTS as f64;
        let part = (place as usize).min(PARTS - 1);
        let covered = self.covered[part] + (self.covered[part + 1] - self.covered[part]) * (place - part as f64);
        let since_start = covered - self.covered[self.first];
        (if since_start < 0.0 { since_start + 1.0 } else { since_start }) as f32
    }

    /// The clip on the new timeline, walking on the spot.
    pub fn apply(&self, clip: &Clip, skeleton: &Skeleton) -> Clip {
        let frame = |index: usize| {
            let phase = ((self.first + index) % PARTS) as f32 / PARTS as f32;
            let mut locals = clip.locals(skeleton.joint_count(), clip.time_at(phase));
            if self.travel != DVec3::ZERO {
                let back = Rigid { translation: -self.travel * f64::from(phase), rotation: DQuat::IDENTITY };
                skeleton.move_roots(back, &mut locals);
            }
            let moved = match index {
                0 => 0.0,
                PARTS => 1.0,
                _ => self.moved(phase),
            };
            (clip.time_at(moved), locals)
        };
        clip.with_frames(skeleton.roots(), (0..=PARTS).map(frame))
    }
}
