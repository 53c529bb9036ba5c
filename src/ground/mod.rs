//! The ground: a grid of columns, each with any number of floors, and what stands on it.
//!
//! [`Terrain`] follows from the content and from what blocks the ground.

pub(crate) mod blockers;
mod blocks;
mod cells;
mod class;
mod floor;
pub(crate) mod footing;
pub(crate) mod grid;
mod lies;
pub(crate) mod link;
mod map;
mod navmesh;
mod obj;
mod plains;
mod shape;
mod sight;
pub(crate) mod terrain;

pub use blockers::{Obstacle, ObstacleId};
pub use blocks::Block;
pub use cells::{Cell, Ground, Surface};
pub use floor::Floor;
pub use link::{Link, LinkMotion};
pub use navmesh::NavmeshOptions;
pub use shape::Shape;

pub(crate) use blockers::{Blocker, BlockerId, Building, Footprint};
pub(crate) use cells::{GroundExtras, PaintBudget};
pub(crate) use class::Class;
pub(crate) use link::{Crossing, LinkUsers, Passage};
pub(crate) use map::read_row;
pub(crate) use sight::Viewpoint;
pub(crate) use terrain::{Mobility, Terrain, Traveller};
