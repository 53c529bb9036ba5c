//! Keys as an exporter wrote them, and their conversion to one timeline on which straight interpolation is enough.

use super::skeleton::unit_rotation;
use crate::error::{bail, ensure};
use crate::{Result, limits, math};
use glam::DVec4;

/// The part of a joint's transform that a track animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Channel {
    Translation,
    Rotation,
    Scale,
}

impl Channel {
    /// The floats of a [`Transform`](super::Transform) that it covers.
    pub(crate) fn floats(self) -> std::ops::Range<usize> {
        match self {
            Self::Translation => 0..3,
            Self::Rotation => 3..7,
            Self::Scale => 7..10,
        }
    }
}

/// How a track moves between keys, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Straight, and for rotations along the shortest arc.
    Linear,
    /// A Hermite spline. Each key has an in-tangent, a value and an out-tangent.
    CubicSpline,
}

/// The keys of one channel of one joint.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Track {
    pub joint: usize,
    pub channel: Channel,
    pub interpolation: Interpolation,
    /// Seconds, in order.
    pub times: Vec<f32>,
    /// Three floats a value, or four for a rotation.
    pub values: Vec<f32>,
}

/// A moment on a clip's timeline. At a jump there are two: the one just before it, and the one at it.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub time: f32,
    pub before: bool,
}

/// How far straight interpolation may stray: in quaternion units (half radians), or as a share of the value.
const TOLERANCE: f64 = 1.5e-4;
/// A key interval is cut into at most 2 to this power parts.
const HALVINGS: u32 = 7;

impl Track {
    fn stride(&self) -> usize {
        self.channel.floats().len() * if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(!self.times.is_empty(), Format, "it has no keys");
        let wanted = self.times.len() * self.stride();
        ensure!(
            self.values.len() == wanted,
            Format,
            "{} keys need {wanted} floats, not {}",
            self.times.len(),
            self.values.len()
        );
        math::check_finite("a key time", &self.times)?;
        math::check_finite("a key value", &self.values)?;
        ensure!(self.times.iter().all(|time| time.abs() <= 1e6), Limit, "a key time is past a million seconds");
        if let Some(key) = self.times.windows(2).position(|pair| pair[1] < pair[0]) {
            bail!(
                Format,
                "its keys are out of order: key {} at {} s follows {} s",
                key + 1,
                self.times[key + 1],
                self.times[key]
            );
        }
        if self.channel == Channel::Rotation {
            (0..self.times.len()).try_for_each(|key| unit_rotation(self.key(key).as_vec4().into()).map(drop))?;
        }
        Ok(())
    }

    fn element(&self, index: usize) -> DVec4 {
        let width = self.channel.floats().len();
        let at = |axis: usize| if axis < width { f64::from(self.values[index * width + axis]) } else { 0.0 };
        DVec4::new(at(0), at(1), at(2), at(3))
    }

    fn key(&self, key: usize) -> DVec4 {
        self.element(if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key })
    }

    /// Whether the track holds one value, up to the rounding noise that exporters leave.
    pub(super) fn is_constant(&self) -> bool {
        let first = self.key(0);
        let noise = 2e-6 * first.length();
        let still = |index| self.element(index).length() <= noise;
        (0..self.times.len()).all(|key| {
            self.key(key).distance(first) <= noise
                && (self.interpolation != Interpolation::CubicSpline || (still(3 * key) && still(3 * key + 2)))
        })
    }

    /// The value that the glTF specification gives.
    pub(super) fn sample(&self, at: Moment) -> DVec4 {
        let next = self.times.partition_point(|&time| time < at.time || (time == at.time && !at.before));
        let mut value = self.key(next.saturating_sub(1));
        if next > 0 && next < self.times.len() && self.interpolation != Interpolation::Step {
            let start = f64::from(self.times[next - 1]);
            let span = f64::from(self.times[next]) - start;
            let (t, end) = ((f64::from(at.time) - start) / span, self.key(next));
            value = if self.interpolation == Interpolation::CubicSpline {
                let (leave, arrive) = (self.element(3 * next - 1) * span, self.element(3 * next) * span);
                let ease = t * t * (3.0 - 2.0 * t);
                value * (1.0 - ease) + end * ease + leave * (t * (1.0 - t) * (1.0 - t)) - arrive * (t * t * (1.0 - t))
            } else if self.channel == Channel::Rotation {
                arc(value.normalize(), end.normalize(), t)
            } else {
                value + (end - value) * t
            };
        }
        if self.channel == Channel::Rotation { value.normalize_or(DVec4::W) } else { value }
    }

    /// The times at which the value jumps.
    fn jumps(&self) -> impl Iterator<Item = f32> {
        let sudden = |&key: &usize| self.interpolation == Interpolation::Step || self.times[key] == self.times[key - 1];
        (1..self.times.len())
            .filter(sudden)
            .filter(|&key| self.key(key) != self.key(key - 1))
            .map(|key| self.times[key])
    }

    fn is_straight(&self, from: f32, to: f32) -> bool {
        let rotation = self.channel == Channel::Rotation;
        if self.interpolation == Interpolation::Step || (self.interpolation == Interpolation::Linear && !rotation) {
            return true;
        }
        let (start, end) =
            (self.sample(Moment { time: from, before: false }), self.sample(Moment { time: to, before: true }));
        let near = |q: DVec4| if rotation && q.dot(start) < 0.0 { -q } else { q };
        if self.interpolation == Interpolation::Linear && near(end).distance(start) < 0.1 {
            return true;
        }
        [0.21, 0.5, 0.79].into_iter().all(|t| {
            let time = from + (to - from) * t;
            let straight = start + (near(end) - start) * f64::from((time - from) / (to - from));
            let straight = if rotation { straight.normalize() } else { straight };
            let size = start.length().max(end.length());
            near(self.sample(Moment { time, before: false })).distance(straight) <= TOLERANCE * size
        })
    }
}

/// Spherical interpolation along the shorter way.
fn arc(from: DVec4, to: DVec4, t: f64) -> DVec4 {
    let to = if from.dot(to) < 0.0 { -to } else { to };
    let angle = libm::acos(from.dot(to).min(1.0));
    if angle < 1e-6 { from } else { from * libm::sin((1.0 - t) * angle) + to * libm::sin(t * angle) }
}

/// The moments at which `tracks` must be sampled, from `start` to `end`. Each costs one unit of `budget` for each track.
pub(super) fn timeline(tracks: &[&Track], start: f32, end: f32, budget: &mut usize) -> Result<Vec<Moment>> {
    let sorted = |mut times: Vec<f32>| {
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    };
    let times = sorted(tracks.iter().flat_map(|track| track.times.iter().copied()).chain([start, end]).collect());
    let jumps = sorted(tracks.iter().flat_map(|track| track.jumps()).collect());
    let mut moments = Vec::new();
    let mut spend = |count: usize| match budget.checked_sub(count.saturating_mul(tracks.len().max(1))) {
        Some(left) => {
            *budget = left;
            Ok(())
        }
        None => bail!(Limit, "the clips need more than the limit of {} keys", limits::CLIP_KEYS),
    };
    spend(times.len() + jumps.len())?;
    for (index, &time) in times.iter().enumerate() {
        if index > 0 {
            let before = moments.len();
            halve(tracks, times[index - 1], time, HALVINGS, &mut moments);
            spend(moments.len() - before)?;
        }
        if jumps.binary_search_by(|jump| jump.total_cmp(&time)).is_ok() {
            moments.push(Moment { time, before: true });
        }
        moments.push(Moment { time, before: false });
    }
    Ok(moments)
}

fn halve(tracks: &[&Track], from: f32, to: f32, depth: u32, out: &mut Vec<Moment>) {
    let time = from + (to - from) * 0.5;
    if depth > 0 && from < time && time < to && !tracks.iter().all(|track| track.is_straight(from, to)) {
        halve(tracks, from, time, depth - 1, out);
        out.push(Moment { time, before: false });
        halve(tracks, time, to, depth - 1, out);
    }
}
