//! The ground that a host builds for a world: its cells, floors, links and obstacles.

pub use crate::ground::{
    Block, Cell, Floor, Ground, Link, LinkMotion, NavmeshOptions, Obstacle, ObstacleId, Shape, Surface,
};
