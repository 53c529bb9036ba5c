//! Commands that add and remove obstacles.

use super::super::reshape;
use super::Simulation;
use crate::error::{bail, error};
use crate::nav::{Obstacle, ObstacleId, Shape};
use crate::{Result, memory};

impl Simulation {
    pub(super) fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId> {
        obstacle.shape.check()?;
        let Some(terrain) = &self.setting.terrain else {
            bail!(Refused, "an obstacle needs ground to stand on, and this world is an open plain")
        };
        if std::sync::Arc::strong_count(terrain) > 1 {
            memory::check_allocator("the world's own copy of the ground", terrain.counted_bytes())?;
        }
        let globals = &mut self.state.globals;
        let Some(id) = globals.last_obstacle.checked_add(1) else { bail!(Limit, "all obstacle ids have been used") };
        globals.last_obstacle = id;
        globals.obstacles.insert(ObstacleId(id), obstacle);
        self.change_ground(&obstacle.shape);
        Ok(ObstacleId(id))
    }

    pub(super) fn remove_obstacle(&mut self, id: ObstacleId) -> Result<()> {
        let removed = self.state.globals.obstacles.remove(&id);
        self.change_ground(&removed.ok_or_else(|| error!(NotFound, "obstacle {} does not exist", id.0))?.shape);
        Ok(())
    }

    fn change_ground(&mut self, changed: &Shape) {
        reshape(&mut self.setting.terrain, changed, &self.state.globals.obstacles);
        self.scratch.fog.forget_ground();
        self.state.crowd.wake_all();
        self.state.fields.outdate();
    }
}
