//! The ground, and ways across it.
//!
//! The ground is a grid of columns, each with any number of floors. For each size and class of agent, what it can walk on
//! is cut into a mesh of rectangles, which is searched once for all who go to one place. A dense crowd gets a flow field
//! over the ground around it, which leads round jams. Everyone else gets waypoints.
//!
//! `Terrain` follows from the content and from what blocks the ground. `Navigation` is state, and grows with the agents.

mod blockers;
mod blocks;
mod class;
mod corners;
mod field;
mod floor;
mod footing;
mod grid;
mod ground;
mod link;
mod map;
mod mesh;
mod navigation;
mod navmesh;
mod obj;
mod path;
mod plains;
mod reach;
mod route;
mod search;
mod service;
mod shape;
mod sight;
mod terrain;
mod triangles;

pub use blockers::{Obstacle, ObstacleId};
pub use blocks::Block;
pub use floor::Floor;
pub use ground::{Cell, Ground, Surface};
pub use link::{Link, LinkMotion};
pub use navmesh::NavmeshOptions;
pub use shape::Shape;
pub use triangles::MeshOptions;

pub(crate) use blockers::{Blocker, BlockerId, Building, Footprint};
pub(crate) use class::Class;
pub(crate) use field::Obstructor;
pub(crate) use ground::{GroundExtras, PaintBudget};
pub(crate) use link::{Crossing, LinkUsers, Passage};
pub(crate) use map::read_row;
pub(crate) use navigation::Navigation;
pub(crate) use path::Planner;
pub(crate) use reach::Island;
pub(crate) use route::{Demand, Goal, Route, Routes, Walker, Walkers, Way, Ways};
pub(crate) use service::{Budget, Scene, Service};
pub(crate) use sight::Viewpoint;
pub(crate) use terrain::{Mobility, Terrain, Traveller};
