//! Commands that add and remove obstacles, and work links.

use super::Simulation;
use crate::error::{bail, error};
use crate::ground::{Blocker, BlockerId, Obstacle, ObstacleId};
use crate::{Result, Selection, memory};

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
        self.change_ground(&[(BlockerId::Obstacle(ObstacleId(id)), Some(Blocker::Obstacle(obstacle)))], false);
        Ok(ObstacleId(id))
    }

    pub(super) fn remove_obstacle(&mut self, id: ObstacleId) -> Result<()> {
        self.state.globals.obstacles.remove(&id).ok_or_else(|| error!(NotFound, "obstacle {} does not exist", id.0))?;
        self.change_ground(&[(BlockerId::Obstacle(id), None)], true);
        Ok(())
    }

    pub(super) fn set_links(&mut self, name: &str, open: bool) -> Result<()> {
        let links = self.setting.content.ground().map_or(&[][..], |ground| ground.links());
        let (switched, mut changed) = (&mut self.state.globals.switched_links, false);
        for index in self.setting.content.links_named(name)? {
            let (link, index) = (&links[index], index as u32);
            changed |= if link.open == open { switched.remove(&index) } else { switched.insert(index) };
        }
        if changed {
            self.change_ground(&[], true);
        }
        Ok(())
    }

    pub(super) fn finish_links(&mut self, agents: &Selection) -> Result<()> {
        let mut slots = self.slots(agents)?;
        slots.sort_unstable();
        self.with_links(|links, _| links.finish(&slots));
        Ok(())
    }
}
