//! Questions about where agents are, and where they could go. The answers are the same on every peer.

use super::{Lookup, World, context};
use crate::crowd::{Area, Filter, Index, RayHit};
use crate::error::item;
use crate::{EntityId, Result, float_env, math};
use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

impl World {
    /// The index, rebuilt first if it is `needed` and stale.
    fn index(&self, needed: bool) -> RwLockReadGuard<'_, Lookup> {
        let shared = self.lookup.read();
        if shared.current || !needed {
            return shared;
        }
        drop(shared);
        let mut lookup = self.lookup.write();
        if !std::mem::replace(&mut lookup.current, true) {
            // A host's job system might run another query on this thread while it waits.
            lookup.index.rebuild(&self.state.agents, &self.content.units, &crate::parallel::Workers::Serial);
        }
        RwLockWriteGuard::downgrade(lookup)
    }

    fn check_filter(&self, filter: &Filter) -> Result<()> {
        filter.unit.map_or(Ok(()), |unit| item("unit", &self.content.units, unit).map(drop))
    }

    /// Replaces `out` with the agents in an area, in slot order.
    pub fn select(&self, area: Area, filter: Filter, out: &mut Vec<EntityId>) -> Result<()> {
        area.check().and(self.check_filter(&filter))?;
        float_env::standard(|| {
            self.index(Index::serves(&area, &filter)).index.select(
                &context!(self),
                &self.state.agents,
                area,
                &filter,
                out,
            )
        });
        Ok(())
    }

    /// The first agent on the segment between two points. With `walls`, one behind a wall is not hit.
    pub fn raycast(&self, from: [f32; 3], to: [f32; 3], filter: Filter, walls: bool) -> Result<Option<RayHit>> {
        math::check_point("an end of the ray", [from, to].as_flattened()).and(self.check_filter(&filter))?;
        Ok(float_env::standard(|| {
            self.index(true).index.raycast(
                &context!(self),
                &self.state.agents,
                (from.into(), to.into()),
                &filter,
                walls,
            )
        }))
    }

    /// The corners of the route that an agent of a unit type would walk if it were alone, or `None` if there is no path.
    pub fn route(&self, unit: usize, from: [f32; 3], to: [f32; 3]) -> Result<Option<Vec<[f32; 3]>>> {
        let footprint = item("unit", &self.content.units, unit)?.footprint;
        math::check_point("an end of the route", [from, to].as_flattened())?;
        let Some(terrain) = &self.terrain else { return Ok(Some(vec![from, to])) };
        Ok(float_env::standard(|| {
            let points = self.planner.lock().route(terrain, footprint, math::flat(from), math::flat(to))?;
            Some(points.into_iter().map(|point| [point.x, terrain.ground.height_at(point.into()), point.y]).collect())
        }))
    }

    /// Whether a point is on open ground, with no obstacle on it.
    pub fn is_walkable(&self, point: [f32; 3]) -> bool {
        float_env::standard(|| {
            self.terrain.as_ref().is_none_or(|terrain| terrain.grid.is_open(terrain.grid.cell_at(math::flat(point))))
        })
    }
}
