//! Keeps the last records of the dead, so that they can be drawn after the world has removed them.

use super::{DrawLook, DrawRecord};
use crate::EntityId;
use glam::Vec3A;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug)]
pub(super) struct Corpse {
    pub agent: EntityId,
    pub unit: usize,
    pub record: DrawRecord,
    pub look: DrawLook,
    /// The tick at which the record and the look were taken.
    pub tick: u64,
    pub radius: f32,
    pub level: Option<usize>,
}

impl Corpse {
    pub fn centre(&self) -> Vec3A {
        Vec3A::from(self.record.position) + Vec3A::Y * (0.5 * self.look.height)
    }

    /// Its look, some seconds after that was taken.
    pub fn look_after(&self, seconds: f32) -> DrawLook {
        DrawLook {
            since_hit: DrawLook::NEVER,
            since_died: self.look.since_died + seconds,
            selection: 0.0,
            effects: 0.0,
            ..self.look
        }
    }
}

#[derive(Debug)]
pub(super) struct Corpses<T> {
    /// Those that the world still has.
    pub dying: Vec<T>,
    /// The oldest first.
    pub lying: VecDeque<T>,
}

impl<T> Default for Corpses<T> {
    fn default() -> Self {
        Self { dying: Vec::new(), lying: VecDeque::new() }
    }
}

impl Corpses<Corpse> {
    /// Its record and its look are written later in the frame.
    pub fn note_dying(&mut self, agent: EntityId, unit: usize, tick: u64, radius: f32) {
        let (record, look) = (DrawRecord::default(), DrawLook::default());
        self.dying.push(Corpse { agent, unit, record, look, tick, radius, level: None });
    }
}

impl<T> Corpses<T> {
    /// Drops the oldest beyond `most`. The next update notes the dying again.
    pub fn limit(&mut self, most: usize) {
        self.lying.drain(..self.lying.len().saturating_sub(most));
        self.dying.clear();
    }

    /// Lays out those of the dying who are gone, and drops the oldest beyond `most`.
    pub fn lay_out(&mut self, most: usize, is_gone: impl Fn(&T) -> bool) {
        for corpse in self.dying.drain(..).filter(is_gone) {
            if self.lying.len() == most {
                self.lying.pop_front();
            }
            self.lying.push_back(corpse);
        }
    }
}
