//! Ways across the ground.
//!
//! For each size and class of agent, what it can walk on is cut into a mesh of rectangles, which is searched once for all
//! who go to one place. A dense crowd gets a flow field over the ground around it, which leads round jams. Everyone else
//! gets waypoints. [`Navigation`] is state, and grows with the agents.

mod chains;
pub(crate) mod corners;
mod cut;
pub(crate) mod field;
mod long;
pub(crate) mod mesh;
pub(crate) mod navigation;
pub(crate) mod path;
mod reach;
mod route;
pub(crate) mod search;
mod service;

pub(crate) use field::Obstructor;
pub(crate) use navigation::Navigation;
pub(crate) use path::Planner;
pub(crate) use reach::Island;
pub(crate) use route::{Demand, Goal, Route, Walker, Way};
pub(crate) use service::{Budget, Scene, Service};
