//! Takes agents where they want to go, round each other and never into a wall.
//!
//! Three stages each hand the next a column. [`steering`] turns an agent's goal into a [`Course`], which minds the ground.
//! [`avoidance`] turns that into a [`Plan`], which minds the neighbours. [`walking`] moves its body by the plan. The first
//! two run only when an agent's [wait](crate::column::Wait) ends, and the last only for those who move.

mod avoidance;
mod cadence;
mod course;
mod departures;
pub(crate) mod flight;
pub(crate) mod links;
pub(crate) mod maneuver;
pub(crate) mod movement;
mod plan;
mod presence;
mod retreat;
mod reversals;
pub(crate) mod root_motion;
pub(crate) mod routing;
pub(crate) mod solid;
pub(crate) mod steering;
mod thicket;
mod turning;
mod walking;

pub(crate) use cadence::{Cadence, SQUAD, steps_in};
pub(crate) use course::{Course, Stance};
pub(crate) use maneuver::{Maneuver, ManeuverFlags};
pub(crate) use plan::{Plan, PlanFlags};
pub(crate) use presence::Presence;
pub(crate) use reversals::Reversals;
