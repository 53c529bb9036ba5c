//! The ground, and ways across it.
//!
//! A crowd with one goal shares a flow field, which leads round jams. Others get a few corners at a time from a
//! two-level search. Both draw on one budget of work a tick, and both are simulation state, so a restore changes nothing.

mod congestion;
mod field;
mod grid;
mod ground;
mod map;
mod mesh;
mod planner;
mod route;
mod search;
mod sectors;
mod service;
mod sight;
mod terrain;
mod walls;

pub use ground::{Cell, Ground, Shape};
pub use mesh::MeshOptions;
pub use terrain::{Obstacle, ObstacleId};

pub(crate) use congestion::Congestion;
pub(crate) use field::Fields;
pub(crate) use map::read_row;
pub(crate) use planner::Planner;
pub(crate) use route::{Demand, Goal, Route, Walker};
pub(crate) use service::{Budget, Service};
pub(crate) use sight::Viewpoint;
pub(crate) use terrain::{Footprint, Terrain};
