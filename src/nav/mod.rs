//! The ground, and ways across it.
//!
//! Many agents with one goal share a flow field. An agent with a goal of its own gets a few corners at a time from a
//! two-level search. Both draw on one budget of work a tick, and both are simulation state, so a restore changes nothing.

mod field;
mod grid;
mod ground;
mod map;
mod mesh;
mod planner;
mod route;
mod search;
mod sectors;
mod terrain;
mod walls;

pub use ground::{Cell, Ground, Shape};
pub use mesh::MeshOptions;
pub use terrain::{Obstacle, ObstacleId};

pub(crate) use field::Fields;
pub(crate) use map::read_row;
pub(crate) use planner::Planner;
pub(crate) use route::{Budget, Demand, Goal, Route, serve};
pub(crate) use terrain::{Footprint, Terrain};
