//! A clip as a machine plays it: with its events and tags, and with root motion or a reference pose taken out.

use super::def::{ClipDef, Reference};
use crate::anim::{Character, Clip, RootMode, RootTrack};
use crate::document::{Place, Problems};
use crate::error::{error, suggestion};
use crate::name::Name;
use crate::{Result, math};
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
    pub duration: f32,
    /// Metres that one pass covers, or 0. Measured only if a state sets its pace by it.
    pub stride: f32,
    /// Normalised times and labels, in order of time.
    pub events: Vec<(f32, usize)>,
    pub tags: Vec<Span>,
    pub root: Option<RootTrack>,
}

/// The index of the first of `names` that `known` has, comparing exactly and then without regard to case.
pub(super) fn first_known<'a>(what: &str, names: &[String], known: impl Iterator<Item = &'a str>) -> Result<usize> {
    let known: Vec<&str> = known.collect();
    let exact = names.iter().find_map(|name| known.iter().position(|known| known == name));
    let loose =
        || names.iter().find_map(|name| known.iter().position(|known| known.to_lowercase() == name.to_lowercase()));
    exact.or_else(loose).ok_or_else(|| {
        let list = names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(" or ");
        error!(
            NotFound,
            "the character has no {what} named {list}{}",
            suggestion(names.first().map_or("", String::as_str), known)
        )
    })
}

impl Motion {
    pub fn new(
        character: &Character,
        clip: usize,
        root: Option<(usize, RootMode)>,
        additive: Option<Reference>,
    ) -> Self {
        let skeleton = character.skeleton();
        let mut clip = character.clips()[clip].clone();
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
        Self { duration: clip.duration(), clip, stride: 0.0, events: Vec::new(), tags: Vec::new(), root }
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

    pub fn measure_stride(&mut self, character: &Character, scale: f32, declared_speed: Option<f32>) {
        let travelled = self.root.as_ref().map(|track| track.between(0.0, 1.0).translation.with_y(0.0).length() as f32);
        let measured = || {
            scale
                * travelled
                    .filter(|&length| length * scale > 1e-3)
                    .unwrap_or_else(|| self.clip.stride(character.skeleton()))
        };
        self.stride = declared_speed.map_or_else(measured, |speed| speed * self.duration);
    }
}
