//! A clip as a machine plays it: with its events and tags, and with root motion or a reference pose taken out.

use super::def::{ClipDef, Reference};
use crate::anim::{Character, Clip, Footfalls, Footwork, Retiming, RootMode, RootTrack, Skeleton};
use crate::document::{Place, Problems};
use crate::math;
use crate::name::Name;
use std::sync::Arc;

#[derive(Debug)]
pub(super) struct Span {
    pub label: usize,
    from: f32,
    to: f32,
    ease: f32,
}

impl Span {
    pub fn weight(&self, time: f32) -> f32 {
        let wrapped = |x: f32| if x < 0.0 { x + 1.0 } else { x };
        let (into, length) = (wrapped(time - self.from), wrapped(self.to - self.from));
        match into <= length {
            true if self.ease > 0.0 => math::min(math::min(into, length - into) / self.ease, 1.0),
            inside => f32::from(inside),
        }
    }
}

#[derive(Debug)]
pub(super) struct Motion {
    pub clip: Arc<Clip>,
    /// Among the character's clips.
    pub clip_index: usize,
    pub duration: f32,
    /// Metres that one pass covers, or 0. Measured only if a state sets its pace by it.
    pub stride: f32,
    /// Normalised times and labels, in order of time.
    pub events: Vec<(f32, usize)>,
    pub tags: Vec<Span>,
    pub root: Option<RootTrack>,
}

/// What turns a character's own units into metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    /// Metres for each of the character's units.
    pub character: f32,
    /// How many times that size the unit type is.
    pub unit: f32,
}

impl Default for Scale {
    fn default() -> Self {
        Self { character: 1.0, unit: 1.0 }
    }
}

impl Motion {
    pub fn new(
        character: &Character,
        clip_index: usize,
        root: Option<(usize, RootMode)>,
        additive: Option<Reference>,
    ) -> Self {
        let skeleton = character.skeleton();
        let mut clip = character.clips()[clip_index].clone();
        let root = root.map(|(joint, mode)| {
            let (track, rest) = RootTrack::extract(&clip, skeleton, joint, mode);
            clip = Arc::new(rest);
            track
        });
        match additive {
            Some(Reference::Rest) => clip = Arc::new(clip.additive(skeleton.rest())),
            Some(Reference::FirstFrame) => {
                clip = Arc::new(clip.additive(&clip.locals(skeleton.joint_count(), clip.start())))
            }
            None => {}
        }
        Self { duration: clip.duration(), clip, clip_index, stride: 0.0, events: Vec::new(), tags: Vec::new(), root }
    }

    pub fn annotate(&mut self, def: &ClipDef, labels: &mut Vec<Name>, place: &Place, problems: &mut Problems) {
        for (index, event) in def.events.iter().enumerate() {
            let place = place.of("events").of(index);
            problems.require(
                &place,
                event.at.is_some() != event.seconds.is_some(),
                "an event needs either `at` or `seconds`",
            );
            let seconds = event.seconds.unwrap_or(0.0);
            problems.require(
                &place,
                seconds <= self.duration + 1e-3,
                format_args!("{seconds} s is past the clip's {} s", self.duration),
            );
            let time = event.at.unwrap_or(if seconds > 0.0 { math::min(seconds / self.duration, 1.0) } else { 0.0 });
            self.events.push((time, Name::intern(labels, &event.name)));
        }
        self.events.sort_by(|a, b| a.0.total_cmp(&b.0));
        let span = |tag: &super::def::TagDef| Span {
            label: Name::intern(labels, &tag.name),
            from: tag.from,
            to: tag.to,
            ease: tag.ease,
        };
        self.tags = def.tags.iter().map(span).collect();
    }

    /// How far its root motion takes it, in the character's own units, if that is more than a millimetre.
    fn root_travel(&self, scale: Scale) -> Option<f32> {
        let length = self.root.as_ref()?.between(0.0, 1.0).translation.with_y(0.0).length() as f32;
        (length * scale.character > 1e-3).then_some(length)
    }

    /// Sets its stride from its root motion, or else from its feet.
    pub fn measure_stride(&mut self, skeleton: &Skeleton, scale: Scale) {
        let from_feet = || Footwork::measure(&self.clip, skeleton).map_or(0.0, |footwork| footwork.stride as f32);
        self.stride = self.root_travel(scale).unwrap_or_else(from_feet) * scale.character * scale.unit;
    }

    /// Retimes it so that its feet stay planted, and sets its stride. It falls in with `leader`, or becomes it.
    pub fn plant(&mut self, skeleton: &Skeleton, scale: Scale, leader: &mut Option<Footfalls>) {
        // Root motion has a timeline of its own, and plants the feet by itself.
        let footwork = if self.root_travel(scale).is_some() { None } else { Footwork::measure(&self.clip, skeleton) };
        let Some(footwork) = footwork else { return self.measure_stride(skeleton, scale) };
        let retiming = footwork.retiming(leader.as_ref());
        leader.get_or_insert_with(|| footwork.footfalls(&retiming));
        self.stride = retiming.stride as f32 * scale.character * scale.unit;
        self.retime(&retiming, skeleton);
    }

    fn retime(&mut self, retiming: &Retiming, skeleton: &Skeleton) {
        self.clip = Arc::new(retiming.apply(&self.clip, skeleton));
        for event in &mut self.events {
            event.0 = retiming.moved(event.0);
        }
        self.events.sort_by(|a, b| a.0.total_cmp(&b.0));
        for span in self.tags.iter_mut().filter(|span| span.to - span.from < 1.0) {
            span.from = retiming.moved(span.from);
            span.to = retiming.moved(span.to);
        }
    }
}
