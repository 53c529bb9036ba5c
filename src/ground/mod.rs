//! The ground: a grid of columns, each with any number of floors, and what stands on it.
//!
//! [`Terrain`] follows from the content, from what commands have done to the ground, and from what blocks it.

pub(crate) mod blockers;
mod blocks;
mod cells;
mod change;
mod class;
mod edits;
mod escape;
mod floor;
pub(crate) mod footing;
mod gaps;
pub(crate) mod grid;
mod lies;
mod line;
pub(crate) mod link;
mod map;
mod meshes;
mod navmesh;
mod obj;
mod plains;
mod shape;
mod solid;
mod stacks;
pub(crate) mod terrain;
mod triangle;

pub use blockers::{Obstacle, ObstacleId};
pub use blocks::Block;
pub use cells::{Cell, Ground, Surface};
pub use floor::Floor;
pub use link::{Link, LinkMotion};
pub use navmesh::NavmeshOptions;
pub use shape::Shape;

pub(crate) use blockers::{Barrier, Blocker, BlockerId, Bounds, Building, Footprint};
pub(crate) use cells::{GroundExtras, PaintBudget};
pub(crate) use class::Class;
pub(crate) use edits::{Edit, Edits, Patch, PatchKey};
pub(crate) use line::{Hit, Ray, Viewpoint};
pub(crate) use link::{Crossing, LinkRights, LinkUsers, Passage};
pub(crate) use map::read_row;
pub(crate) use meshes::{Build, MeshKey};
pub(crate) use solid::{Media, Span, Substance};
pub(crate) use terrain::{Mobility, Terrain, Traveller};
