//! Bakes a layer that lies over the base, such as an upper body.
//!
//! A masked joint hangs from an *anchor*: the nearest joint above it that the layer leaves alone. Its matrices are baked
//! relative to the anchor's, so a shader puts the layer on any pose of the base with one product.

use super::graph::Machine;
use glam::DMat4;

/// The floats of one binding in a frame.
const MATRIX: usize = 12;

#[derive(Debug)]
pub(super) struct BakedLayer {
    /// Which of the machine's layers it is.
    pub index: usize,
    /// Each motion's first frame, and the number of intervals that follow it.
    pub spans: Vec<(f32, f32)>,
    /// The frame that holds each binding's weight and anchor.
    pub mask_frame: usize,
}

/// How a layer acts on one binding.
#[derive(Clone, Copy)]
pub(super) struct Masked {
    weight: f32,
    anchor: Option<usize>,
}

pub(super) fn mask_bindings(machine: &Machine, layer: usize) -> Vec<Masked> {
    let (skeleton, mask) = (&machine.skeleton, machine.layers[layer].mask.as_ref());
    let weight = |joint: usize| mask.map_or(1.0, |mask| mask.get(joint));
    let binding_of = |joint: usize| skeleton.bindings().iter().position(|binding| binding.joint == joint);
    let masked = |joint: usize| Masked {
        weight: weight(joint),
        anchor: skeleton.lineage(joint).filter(|&above| weight(above) == 0.0).find_map(binding_of),
    };
    skeleton.bindings().iter().map(|binding| masked(binding.joint)).collect()
}

pub(super) fn write_mask(bindings: &[Masked], frame: &mut [f32]) {
    for (binding, out) in bindings.iter().zip(frame.chunks_exact_mut(MATRIX)) {
        out[0] = binding.weight;
        out[1] = binding.anchor.map_or(-1.0, |anchor| anchor as f32);
    }
}

/// Rewrites each masked binding's matrix in its anchor's space. An anchor is never masked, so it stays as it is.
pub(super) fn make_relative(bindings: &[Masked], frame: &mut [f32]) {
    for (index, binding) in bindings.iter().enumerate() {
        let Some(anchor) = binding.anchor.filter(|_| binding.weight > 0.0) else { continue };
        let anchor = read(frame, anchor);
        if anchor.determinant().abs() > 1e-30 {
            let rows = (anchor.inverse() * read(frame, index)).transpose().as_mat4().to_cols_array();
            frame[index * MATRIX..][..MATRIX].copy_from_slice(&rows[..MATRIX]);
        }
    }
}

fn read(frame: &[f32], binding: usize) -> DMat4 {
    let mut rows = DMat4::IDENTITY.to_cols_array();
    for (wide, &float) in rows.iter_mut().zip(&frame[binding * MATRIX..][..MATRIX]) {
        *wide = float.into();
    }
    DMat4::from_cols_array(&rows).transpose()
}
