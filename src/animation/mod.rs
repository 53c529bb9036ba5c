//! Runs each agent's animation machine in a world. The machines themselves are a block, in [`crate::machine`].

pub(crate) mod animate;
mod animator;
pub(crate) mod follow;
pub(crate) mod playback;

pub(crate) use animator::Animator;
pub(crate) use playback::{Playback, Traced, Trail};
