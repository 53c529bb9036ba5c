//! The index's columns, as vector kernels read them: a piece of [`PIECE`] places at a time, from any place on.

use super::{Index, Kinds};
use crate::lanes::Wide;
use fearless_simd::prelude::*;
use glam::Vec2;
use std::ops::Range;

/// Places that are looked at together. The columns are padded with as many.
pub(in crate::spatial) const PIECE: usize = 16;

/// Its columns are equally long, which leaves one bounds check for all of a piece.
#[derive(Clone, Copy)]
pub(in crate::spatial) struct Pieces<'a> {
    slots: &'a [u32],
    x: &'a [f32],
    z: &'a [f32],
    radii: &'a [f32],
    kinds: &'a [Kinds],
}

pub(in crate::spatial) struct Piece<'a> {
    pub slots: &'a [u32],
    pub x: &'a [f32],
    pub z: &'a [f32],
    pub radii: &'a [f32],
    pub kinds: &'a [Kinds],
}

impl Index {
    #[inline(always)]
    pub(in crate::spatial) fn pieces(&self) -> Pieces<'_> {
        let length = self.slots.len();
        Pieces {
            slots: &self.slots,
            x: &self.x[..length],
            z: &self.z[..length],
            radii: &self.radii[..length],
            kinds: &self.kinds[..length],
        }
    }
}

impl<'a> Pieces<'a> {
    #[inline(always)]
    pub fn starting_at(self, first: usize) -> Piece<'a> {
        let places = first..first + PIECE;
        Piece {
            slots: &self.slots[places.clone()],
            x: &self.x[places.clone()],
            z: &self.z[places.clone()],
            radii: &self.radii[places.clone()],
            kinds: &self.kinds[places],
        }
    }

    /// A bit for each of the first piece of a run who touches a circle.
    #[inline(always)]
    pub fn touching<S: Wide>(self, simd: S, run: Range<usize>, centre: Vec2, radius: f32) -> u32 {
        let (piece, mut touching) = (self.starting_at(run.start), 0);
        for at in 0..PIECE / S::LANES {
            let first = at * S::LANES;
            let (x, z) = (simd.floats(&piece.x[first..]) - centre.x, simd.floats(&piece.z[first..]) - centre.y);
            let reach = simd.floats(&piece.radii[first..]) + radius;
            touching |= ((x * x + z * z).simd_lt(reach * reach).to_bitmask() as u32) << first;
        }
        touching & ((1 << (run.end - run.start).min(PIECE)) - 1)
    }
}
