//! A clip in its run-time form: a still pose, and frames that hold only the numbers that move.
//!
//! All tracks share one timeline, so sampling is one look-up and a straight run over two packed frames.

use super::keys::{Column, Keys};
use super::pose::Pose;
use super::still::Still;
use super::track::{Moment, timeline};
use super::{Channel, Skeleton, Track, Transform};
use crate::error::item;
use crate::name::Name;
use crate::{Result, float_env, limits, math, storage};
use fearless_simd::Simd;
use glam::{DVec4, Vec3};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A difference of this share of a value is the rounding noise that exporters leave.
const NOISE: f32 = 2e-6;
const CHANNELS: [Channel; 3] = [Channel::Translation, Channel::Rotation, Channel::Scale];

/// An animation for one skeleton.
#[derive(Debug)]
pub struct Clip {
    pub(crate) name: Name,
    /// The name of its file, if that may say more than its own.
    pub(super) file_stem: Option<String>,
    /// A hash of the keys that it was made from.
    pub(super) fingerprint: u64,
    /// At least two. A time that stands twice is a jump.
    times: Vec<f32>,
    /// For equal parts of the clip, a frame at or before the start of each.
    index: Vec<u32>,
    parts_per_second: f32,
    still: Still,
    keys: Keys,
}

impl Clip {
    /// Builds a clip from keys. Of two tracks for the same channel of a joint, the later counts.
    pub fn new(name: &str, skeleton: &Skeleton, tracks: &[Track]) -> Result<Self> {
        float_env::standard(|| Self::within(name, skeleton, tracks, 0.0, &mut { limits::CLIP_KEYS }))
    }

    /// The clip lasts at least until `end`, which channels that we don't keep may set.
    pub(super) fn within(
        name: &str,
        skeleton: &Skeleton,
        tracks: &[Track],
        end: f32,
        budget: &mut usize,
    ) -> Result<Self> {
        let mut latest = BTreeMap::new();
        for track in tracks {
            let joint = item("joint", &skeleton.names, track.joint)?;
            let channel = format!("{:?}", track.channel).to_lowercase();
            track
                .validate()
                .map_err(|error| error.at(format_args!("the {channel} of joint {} ({joint:?})", track.joint)))?;
            latest.insert((track.joint, track.channel), track);
        }
        let start = tracks.iter().map(|track| track.times[0]).reduce(math::min).unwrap_or(0.0);
        let end = tracks.iter().flat_map(|track| track.times.last().copied()).fold(math::max(start, end), math::max);
        let (constant, moving): (Vec<&Track>, Vec<&Track>) = latest.values().partition(|track| track.is_constant());
        let mut still = skeleton.rest().to_vec();
        for track in constant {
            let value = track.sample(Moment { time: start, before: false }).as_vec4().to_array();
            let floats = &mut bytemuck::cast_mut::<_, [f32; 10]>(&mut still[track.joint])[track.channel.floats()];
            floats.copy_from_slice(&value[..floats.len()]);
        }
        let mut moments = timeline(&moving, start, end, budget)?;
        moments.resize(moments.len().max(2), moments[0]);
        let curves = moving
            .iter()
            .map(|track| (track.joint, track.channel, moments.iter().map(|&at| track.sample(at)).collect()));
        let mut digest = storage::Digest::default();
        for track in tracks {
            digest
                .value(&(track.joint, track.channel as u8, track.interpolation as u8))
                .slice(&track.times)
                .slice(&track.values);
        }
        Ok(Self {
            fingerprint: digest.value(&name).0,
            ..Self::pack(name, moments.iter().map(|at| at.time).collect(), &skeleton.rest_pose, &still, curves)
        })
    }

    fn pack(
        name: &str,
        times: Vec<f32>,
        rest: &Arc<Pose>,
        locals: &[Transform],
        curves: impl Iterator<Item = (usize, Channel, Vec<DVec4>)>,
    ) -> Self {
        // An error in a translation is measured against the longest bone.
        let bones = (0..locals.len()).map(|joint| Vec3::from(rest.get(joint).translation).length());
        let bone = bones.fold(0.0, math::max);
        let unit = |float: usize| if Channel::Translation.floats().contains(&float) { bone } else { 1.0 };
        let mut still = Pose::from_transforms(locals);
        let mut columns = Vec::new();
        for (joint, channel, mut values) in curves {
            for frame in (1..values.len()).filter(|_| channel == Channel::Rotation) {
                if values[frame].dot(values[frame - 1]) < 0.0 {
                    values[frame] = -values[frame];
                }
            }
            let size = values[0].length() as f32;
            for (axis, float) in channel.floats().enumerate() {
                let target = Pose::position(joint, float);
                let values = Vec::from_iter(values.iter().map(|value| value[axis] as f32));
                if values.iter().all(|value| (value - values[0]).abs() <= NOISE * size) {
                    still.floats_mut()[target] = values[0];
                } else {
                    still.floats_mut()[target] = rest.floats()[target];
                    let unit = if channel == Channel::Scale { size } else { unit(float) };
                    columns.push(Column { target, unit, values });
                }
            }
        }
        for joint in 0..locals.len() {
            let at_rest = rest.get(joint);
            for channel in CHANNELS {
                let size = at_rest.floats()[channel.floats()].iter().map(|x| x * x).sum::<f32>().sqrt();
                for target in channel.floats().map(|float| Pose::position(joint, float)) {
                    if (still.floats()[target] - rest.floats()[target]).abs() <= NOISE * size {
                        still.floats_mut()[target] = rest.floats()[target];
                    }
                }
            }
        }
        let (start, parts) = (times[0], times.len());
        let duration = times[times.len() - 1] - start;
        let parts_per_second = if duration > 1e-9 { parts as f32 / duration } else { 0.0 };
        // The last frame that falls in an earlier part, by the same arithmetic that the look-up uses.
        let first_frame = |part| times.partition_point(|&time| (((time - start) * parts_per_second) as usize) < part);
        Self {
            name: Name::new(name),
            file_stem: None,
            fingerprint: 0,
            index: (0..=parts).map(|part| first_frame(part).saturating_sub(1).min(times.len() - 2) as u32).collect(),
            parts_per_second,
            still: Still::new(rest, &still, &Vec::from_iter(columns.iter().map(|column| column.target as u16))),
            keys: Keys::new(columns, times.len()),
            times,
        }
    }

    /// A copy in which `change` has rewritten each frame. It may alter only joints that move, and `extra`.
    pub(super) fn rewritten(
        &self,
        joints: usize,
        extra: Option<usize>,
        mut change: impl FnMut(f32, &mut [Transform]),
    ) -> Self {
        let frame = |(frame, &time): (usize, &f32)| {
            let from = frame.min(self.times.len() - 2);
            let mut locals = self.locals_between(joints, from, (frame - from) as f32);
            change(time, &mut locals);
            (time, locals)
        };
        self.with_frames(extra, self.times.iter().enumerate().map(frame))
    }

    /// A clip of this name with two or more other frames, each a time and a pose. From one to the next, only joints that
    /// move in this clip may differ, and `extra`.
    pub(super) fn with_frames(
        &self,
        extra: impl IntoIterator<Item = usize>,
        frames: impl Iterator<Item = (f32, Vec<Transform>)>,
    ) -> Self {
        let moving: std::collections::BTreeSet<usize> = self.keys.targets().map(Pose::joint_at).chain(extra).collect();
        let mut curves: Vec<_> =
            moving.iter().flat_map(|&joint| CHANNELS.map(|channel| (joint, channel, Vec::new()))).collect();
        let (mut times, mut still) = (Vec::new(), Vec::new());
        for (time, locals) in frames {
            for (joint, channel, values) in &mut curves {
                let floats = &locals[*joint].floats()[channel.floats()];
                values.push(DVec4::from_array(std::array::from_fn(|axis| floats.get(axis).map_or(0.0, |&x| x.into()))));
            }
            times.push(time);
            still = locals;
        }
        Self::pack(self.name(), times, self.still.rest(), &still, curves.into_iter())
    }

    /// The clip as differences from `reference`, for an additive layer.
    pub(crate) fn additive(&self, reference: &[Transform]) -> Self {
        self.rewritten(reference.len(), None, |_, locals| {
            for (local, base) in locals.iter_mut().zip(reference) {
                *local = Transform {
                    translation: std::array::from_fn(|axis| local.translation[axis] - base.translation[axis]),
                    rotation: (base.exact_rotation().conjugate() * local.exact_rotation()).to_array().map(|x| x as f32),
                    scale: std::array::from_fn(|axis| {
                        if base.scale[axis] == 0.0 { 1.0 } else { local.scale[axis] / base.scale[axis] }
                    }),
                };
            }
        })
    }

    /// The name that its file or its maker gave it.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// The time of its first key. A machine plays it from here.
    pub fn start(&self) -> f32 {
        self.times[0]
    }

    /// Seconds from its first key to its last.
    pub fn duration(&self) -> f32 {
        self.times[self.times.len() - 1] - self.times[0]
    }

    /// The frames on its timeline.
    pub fn frame_count(&self) -> usize {
        self.times.len()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + storage::bytes(&self.times)
            + storage::bytes(&self.index)
            + self.still.bytes()
            + self.keys.bytes()
    }

    /// The time in seconds at a normalised time.
    #[inline]
    pub(crate) fn time_at(&self, phase: f32) -> f32 {
        self.start() + phase * self.duration()
    }

    /// The frame at or before `time`, and how far it is from there to the next.
    #[inline(always)]
    fn locate(&self, time: f32) -> (usize, f32) {
        let time = math::max(time, self.start());
        let part = ((time - self.start()) * self.parts_per_second) as u32 as usize;
        let mut frame = self.index[part.min(self.index.len() - 1)] as usize;
        let passed = |frame: usize| (frame + 2 < self.times.len()) & (self.times[frame + 1] <= time);
        // Whether there is one more frame to pass is a toss-up. More than one is rare.
        frame += usize::from(passed(frame));
        while passed(frame) {
            frame += 1;
        }
        let (from, to) = (self.times[frame], self.times[frame + 1]);
        (frame, if time >= to { 1.0 } else { (time - from) / (to - from) })
    }

    #[inline(always)]
    fn sample_between<S: Simd>(&self, simd: S, frame: usize, t: f32, pose: &mut Pose) {
        self.still.write(pose);
        self.keys.sample(simd, frame, t, pose.floats_mut());
        pose.still = Some(self.still.hash);
    }

    /// Writes the pose at `time`, clamped to the clip. Rotations are left slightly short of unit length.
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(&self, simd: S, time: f32, pose: &mut Pose) {
        let (frame, t) = self.locate(time);
        self.sample_between(simd, frame, t, pose);
    }

    fn locals_between(&self, joints: usize, frame: usize, t: f32) -> Vec<Transform> {
        let mut pose = Pose::default();
        self.sample_between(fearless_simd::Fallback::new(), frame, t, &mut pose);
        (0..joints).map(|joint| pose.get(joint)).collect()
    }

    pub(crate) fn locals(&self, joints: usize, time: f32) -> Vec<Transform> {
        let (frame, t) = self.locate(time);
        self.locals_between(joints, frame, t)
    }
}
