//! Takes agents where they want to go, round each other and never into a wall.

pub(crate) mod avoid;
pub(crate) mod flight;
mod large;
pub(crate) mod links;
pub(crate) mod maneuver;
pub(crate) mod movement;
pub(crate) mod root_motion;
pub(crate) mod routing;
pub(crate) mod solid;
pub(crate) mod steered;
pub(crate) mod steering;
mod turning;
pub(crate) mod walking;

pub(crate) use maneuver::{Maneuver, ManeuverFlags};
pub(crate) use walking::steps_in;
