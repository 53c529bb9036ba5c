//! What does not move in a clip. Most of that is as in the rest pose, which all clips share.

use super::pose::{Pose, Row};
use crate::storage::Digest;
use std::sync::Arc;

#[derive(Debug)]
pub(super) struct Still {
    /// A hash of its numbers, and of the places that keys write.
    pub hash: u64,
    rest: Arc<Pose>,
    /// The rows that differ from those of the rest pose.
    own: Box<[Row]>,
    /// For each row of a pose: its place in `own`, or one past the end.
    places: Box<[u16]>,
}

impl Still {
    pub fn new(rest: &Arc<Pose>, pose: &Pose, moving: &[u16]) -> Self {
        let hash = Digest::default().slice(pose.floats()).slice(moving).0;
        let (mut own, mut places) = (Vec::new(), Vec::new());
        for (row, at_rest) in pose.rows().iter().zip(rest.rows()) {
            if row == at_rest {
                places.push(u16::MAX);
            } else {
                places.push(own.len() as u16);
                own.push(*row);
            }
        }
        Self { hash, rest: rest.clone(), own: own.into(), places: places.into() }
    }

    pub fn rest(&self) -> &Arc<Pose> {
        &self.rest
    }

    /// Makes a pose ready for the clip's keys. Characters that follow each other often play one clip, and then it is.
    #[inline(always)]
    pub fn write(&self, pose: &mut Pose) {
        if pose.still == Some(self.hash) {
            return;
        }
        pose.fit(&self.rest);
        let own = &*self.own;
        for ((row, at_rest), &place) in pose.rows_mut().iter_mut().zip(self.rest.rows()).zip(&self.places) {
            *row = *own.get(usize::from(place)).unwrap_or(at_rest);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.own) + size_of_val(&*self.places)
    }
}
