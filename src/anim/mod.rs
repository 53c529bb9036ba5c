//! Skeletons, clips and the kernels that turn them into poses.
//!
//! Importing is exact and gives the same bits everywhere, because clip lengths and root motion reach the simulation.
//! Posing is for drawing only, and uses the fastest arithmetic at hand.

mod character;
mod clip;
mod extent;
mod footwork;
pub(crate) mod gltf;
mod ik;
mod keys;
mod local_matrices;
mod plan;
mod pose;
mod rigid;
mod role;
mod root;
mod schedule;
mod size;
mod skeleton;
mod sprite;
mod stance;
mod still;
mod track;

pub use character::Character;
pub use clip::Clip;
pub use gltf::{GltfOptions, crowd_mesh};
pub use ik::{Constraint, Ik};
pub use plan::{MatrixLayout, PoseFormat, PosePlan};
pub use role::{ClipRole, RoleClip};
pub use skeleton::{Binding, Joint, Skeleton, Transform};
pub use stance::Facing;
pub use track::{Channel, Interpolation, Track};

pub(crate) use extent::Extent;
pub(crate) use footwork::{Footfalls, Footwork, Retiming};
pub(crate) use plan::{Matrices, prefetch_next};
pub(crate) use pose::{JointWeights, Pose};
pub(crate) use rigid::Rigid;
pub(crate) use root::{RootMode, RootTrack};
