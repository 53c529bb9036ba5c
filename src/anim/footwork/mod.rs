//! Measures how the ground moves under a walk or a run, so that playback can match an agent's speed.
//!
//! Nothing here goes by joint names. A foot is a joint that stays low and swings. It is planted while it is near the
//! lowest that it gets and moves backward.
//!
//! The shares below were tuned on the characters that `tests/suite/feet.rs` lists.

mod retiming;

pub(crate) use retiming::{Footfalls, Retiming};

use super::{Clip, Extent, Skeleton};
use glam::{DAffine3, DVec3};

/// The equal parts that a clip is measured in.
const PARTS: usize = 120;
/// Shares of the character's height: the least that a foot swings, how high above the lowest joint it may be on average
/// and at most, and how much higher on average than the lowest foot. A hand that sweeps the ground is no foot.
const LEAST_SWING: f64 = 0.08;
const HIGHEST_MEAN: f64 = 0.35;
const HIGHEST_LIFT: f64 = 0.7;
const FEET_APART: f64 = 0.08;
/// A clip that ends this share of the character's height from where it began does not walk on the spot.
const LEAST_TRAVEL: f64 = 0.2;
/// The share of its own lift within which a foot counts as down.
const CONTACT: f64 = 0.2;
/// The share of a foot's backward moves that may be under its resting height, as when it rolls off its toes.
const DIPS: f64 = 0.3;
/// The area inside a foot's path that tells which way it goes, as a share of the box around it. An ellipse has 0.79.
const CLEAR_AREA: f64 = 0.1;

/// In the character's own units. It keeps the rate of play finite.
const LONGEST_STRIDE: f64 = 1e9;

/// A point on a joint.
#[derive(Clone, Copy, Debug)]
struct Foot {
    joint: usize,
    offset: DVec3,
}

/// Where a foot is at the start of each part and at the end, with the clip's travel taken out.
struct Path {
    foot: Foot,
    points: Vec<DVec3>,
}

impl Path {
    fn mean(&self) -> DVec3 {
        self.points[..PARTS].iter().sum::<DVec3>() / PARTS as f64
    }

    fn size(&self) -> DVec3 {
        let low = self.points.iter().copied().fold(DVec3::MAX, DVec3::min);
        self.points.iter().copied().fold(DVec3::MIN, DVec3::max) - low
    }

    fn swing(&self) -> f64 {
        self.size().with_y(0.0).length()
    }

    /// For each part, its move over the ground and its height.
    fn moves(&self) -> impl Iterator<Item = (DVec3, f64)> {
        self.points.windows(2).map(|pair| ((pair[1] - pair[0]).with_y(0.0), (pair[0].y + pair[1].y) / 2.0))
    }

    /// The parts in which it is planted.
    fn contacts(&self, forward: DVec3) -> Vec<Contact> {
        let backward = || self.moves().enumerate().filter(move |(_, (step, _))| step.dot(forward) < 0.0);
        let mut heights: Vec<f64> = backward().map(|(_, (_, height))| height).collect();
        heights.sort_by(f64::total_cmp);
        let Some(ground) = heights.get((heights.len() as f64 * DIPS) as usize) else { return Vec::new() };
        let margin = CONTACT * self.size().y;
        let mut contacts = Vec::new();
        for (part, (step, height)) in backward() {
            let nearness = if height <= *ground { 1.0 } else { 1.0 - (height - ground) / margin };
            if nearness > 0.0 {
                contacts.push(Contact { part, step: -step.dot(forward), firmness: nearness * nearness });
            }
        }
        contacts
    }
}

/// A foot that is planted during one part.
#[derive(Clone, Copy)]
struct Contact {
    part: usize,
    /// How far it moves back.
    step: f64,
    /// 1 on the ground, and falling to 0 as it lifts.
    firmness: f64,
}

/// The weighted median of the steps of contacts that are in order of their steps.
fn median_step(contacts: &[Contact], weight: fn(&Contact) -> f64) -> Option<f64> {
    let mut left = contacts.iter().map(weight).sum::<f64>() / 2.0;
    for contact in contacts {
        left -= weight(contact);
        if left <= 0.0 {
            return Some(contact.step);
        }
    }
    None
}

/// What a clip's feet do. Lengths are in the character's own units.
pub(crate) struct Footwork {
    /// The distance that one pass covers, at the usual speed of a planted foot.
    pub stride: f64,
    /// The way that it goes, if that is clear.
    pub forward: Option<DVec3>,
    /// How far the ground moves in each part.
    steps: Vec<f64>,
    /// How far the body moves in one pass.
    travel: DVec3,
    frames: Frames,
    feet: Vec<Foot>,
}

/// The model-space matrices at the start of each part and at the end.
struct Frames(Vec<Vec<DAffine3>>);

impl Frames {
    fn of(clip: &Clip, skeleton: &Skeleton) -> Self {
        let frame = |part: usize| {
            skeleton.exact_model(&clip.locals(skeleton.joint_count(), clip.time_at(part as f32 / PARTS as f32)))
        };
        Self((0..=PARTS).map(frame).collect())
    }

    /// Where most joints that do not come back end up. Nodes above the hips stay behind.
    fn travel(&self, height: f64) -> DVec3 {
        let ends = self.0[0].iter().zip(&self.0[PARTS]);
        let mut moves: Vec<DVec3> = ends.map(|(from, to)| (to.translation - from.translation).with_y(0.0)).collect();
        let joints = moves.len();
        moves.retain(|moved| moved.length() > LEAST_TRAVEL * height);
        moves.sort_by(|a, b| a.length().total_cmp(&b.length()));
        if 2 * moves.len() >= joints { moves[moves.len() / 2] } else { DVec3::ZERO }
    }

    fn path(&self, foot: Foot, travel: DVec3) -> Path {
        let point = |(part, frame): (usize, &Vec<DAffine3>)| {
            frame[foot.joint].transform_point3(foot.offset) - travel * (part as f64 / PARTS as f64)
        };
        Path { foot, points: self.0.iter().enumerate().map(point).collect() }
    }

    /// The paths of the joints that stay low and swing.
    fn feet(&self, extent: Extent, travel: DVec3) -> Vec<Path> {
        let mut candidates = Vec::new();
        for joint in 0..self.0[0].len() {
            let foot = Foot { joint, offset: DVec3::ZERO };
            let path = self.path(foot, travel);
            let height = path.mean().y;
            // Once the travel is taken out, a node that stays behind would seem to swing.
            let comes_back = path.points[0].distance(path.points[PARTS]) < path.swing() / 2.0 || travel == DVec3::ZERO;
            let is_under = |share: f64, height: f64| height < extent.bottom + share * extent.height();
            let stays_low = path.points.iter().all(|point| is_under(HIGHEST_LIFT, point.y));
            if comes_back && stays_low && is_under(HIGHEST_MEAN, height) {
                candidates.push((height, path));
            }
        }
        lowest_that_swing(candidates, extent)
    }

    /// For legs that are one joint each: the paths of the points under them that touch the ground at rest.
    fn soles(&self, skeleton: &Skeleton, extent: Extent, travel: DVec3) -> Vec<Path> {
        let mut candidates = Vec::new();
        for (joint, rest) in skeleton.exact_model(skeleton.rest()).iter().enumerate() {
            if !skeleton.parents().contains(&Some(joint)) {
                let offset = super::skeleton::inverse(rest).transform_point3(rest.translation.with_y(extent.bottom));
                candidates.push((rest.translation.y, self.path(Foot { joint, offset }, travel)));
            }
        }
        lowest_that_swing(candidates, extent)
    }
}

/// `candidates` are paths, each with its height.
fn lowest_that_swing(mut candidates: Vec<(f64, Path)>, extent: Extent) -> Vec<Path> {
    candidates.retain(|(_, path)| path.swing() > LEAST_SWING * extent.height());
    let lowest = candidates.iter().map(|candidate| candidate.0).fold(f64::MAX, f64::min);
    candidates.retain(|(height, _)| *height < lowest + FEET_APART * extent.height());
    let widest = candidates.iter().map(|(_, path)| path.swing()).fold(0.0, f64::max);
    candidates.into_iter().map(|(_, path)| path).filter(|path| path.swing() > widest / 2.0).collect()
}

/// The way that these feet go, and whether that is clear. A foot is higher on its way forward than on its way back.
/// A stiff leg is not, and gives only the line that it swings along.
fn direction(paths: &[Path]) -> Option<(DVec3, bool)> {
    let steps = || paths.iter().flat_map(Path::moves).map(|(step, _)| step);
    let longest = steps().max_by(|a, b| a.length().total_cmp(&b.length()))?;
    let line = steps().map(|step| if step.dot(longest) < 0.0 { -step } else { step }).sum::<DVec3>().try_normalize()?;
    let (mut area, mut boxes) = (0.0, 0.0);
    for path in paths {
        let middle = path.mean().y;
        area += path.moves().map(|(step, height)| step.dot(line) * (height - middle)).sum::<f64>();
        boxes += path.swing() * path.size().y;
    }
    Some((if area < 0.0 { -line } else { line }, area.abs() > CLEAR_AREA * boxes))
}

impl Footwork {
    /// `None` if the clip has no feet that move the ground.
    pub fn measure(clip: &Clip, skeleton: &Skeleton) -> Option<Self> {
        let frames = Frames::of(clip, skeleton);
        let extent = Extent::of(frames.0.iter().flatten().map(|matrix| matrix.translation.y))?;
        let travel = frames.travel(extent.height());
        let mut paths = frames.feet(extent, travel);
        if paths.is_empty() {
            paths = frames.soles(skeleton, extent, travel);
        }
        let feet = paths.iter().map(|path| path.foot).collect();
        if let Some(forward) = travel.try_normalize().filter(|_| travel.length() < LONGEST_STRIDE) {
            let stride = travel.length();
            let steps = vec![stride / PARTS as f64; PARTS];
            return Some(Self { stride, forward: Some(forward), steps, travel, frames, feet });
        }
        let (forward, is_clear) = direction(&paths)?;
        let mut contacts: Vec<Contact> = paths.iter().flat_map(|path| path.contacts(forward)).collect();
        contacts.sort_by(|a, b| a.step.total_cmp(&b.step));
        // A foot that lingers as it lands counts for little, because it covers little ground.
        let usual = median_step(&contacts, |contact| contact.firmness * contact.step);
        let usual = usual.filter(|&step| step < LONGEST_STRIDE / PARTS as f64)?;
        let mut by_part = vec![Vec::new(); PARTS];
        for contact in contacts {
            by_part[contact.part].push(contact);
        }
        let steps = by_part.iter().map(|own| median_step(own, |contact| contact.firmness).unwrap_or(usual)).collect();
        Some(Self { stride: usual * PARTS as f64, forward: is_clear.then_some(forward), steps, travel, frames, feet })
    }
}
