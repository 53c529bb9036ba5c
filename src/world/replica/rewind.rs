//! Where one client has shown its agents lately. It is kept as it was told, so a ray meets just what the player aimed at.

use super::frame::order_of;
use super::track;
use crate::EntityId;
use glam::{Vec2, Vec3};
use itertools::{EitherOrBoth, Itertools};
use std::collections::VecDeque;

/// How far back it goes.
const SECONDS: u64 = 1;

#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub agent: EntityId,
    pub point: Vec3,
    pub facing: Vec2,
}

impl Sighting {
    /// A `share` of the way to the next, which comes so many seconds later. One who leaps does so at the end.
    pub fn toward(self, next: Self, share: f32, seconds: f32) -> Self {
        let share = if share < 1.0 && track::is_leap(self.point, next.point, seconds) { 0.0 } else { share };
        let facing = self.facing.lerp(next.facing, share).normalize_or(next.facing);
        Self { point: self.point.lerp(next.point, share), facing, ..self }
    }
}

/// The agents as a frame ended.
struct Scene {
    tick: u64,
    /// Those that the frame spanned.
    ticks: u32,
    sightings: Vec<Sighting>,
}

#[derive(Default)]
pub(super) struct History(VecDeque<Scene>);

impl History {
    pub fn add(&mut self, tick: u64, ticks: u32, tick_rate: u32, all: impl Iterator<Item = Sighting>) {
        if self.0.back().is_some_and(|last| last.tick + u64::from(ticks) != tick) {
            self.0.clear();
        }
        let mut sightings = Vec::new();
        while self.0.get(1).is_some_and(|second| second.tick + SECONDS * u64::from(tick_rate) <= tick) {
            sightings = self.0.pop_front().map_or(Vec::new(), |oldest| oldest.sightings);
        }
        sightings.clear();
        sightings.extend(all);
        self.0.push_back(Scene { tick, ticks, sightings });
    }

    /// The agents at a moment, in ticks, or at the nearest that it has.
    pub fn at(&self, moment: f64, tick_seconds: f32) -> impl Iterator<Item = Sighting> {
        let next = self.0.partition_point(|scene| (scene.tick as f64) < moment).min(self.0.len().saturating_sub(1));
        let scenes = self.0.get(next.saturating_sub(1)).zip(self.0.get(next));
        scenes.into_iter().flat_map(move |(last, next)| {
            let ticks_left = (next.tick as f64 - moment).clamp(0.0, next.ticks.into()) as f32;
            let (share, seconds) = (1.0 - ticks_left / next.ticks as f32, next.ticks as f32 * tick_seconds);
            // Agents come and go in a frame's last tick.
            let is_last_tick = ticks_left < 1.0;
            let by_agent = |a: &&Sighting, b: &&Sighting| order_of(a.agent).cmp(&order_of(b.agent));
            last.sightings.iter().merge_join_by(&next.sightings, by_agent).filter_map(move |both| match both {
                EitherOrBoth::Both(last, next) => Some(last.toward(*next, share, seconds)),
                EitherOrBoth::Left(last) => (!is_last_tick).then_some(*last),
                EitherOrBoth::Right(next) => is_last_tick.then_some(*next),
            })
        })
    }
}
