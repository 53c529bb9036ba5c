//! What becomes of agents under whom the ground has changed.

use super::Simulation;
use crate::agents::VitalFlags;
use crate::spatial::{Area, Filter};
use crate::{EntityId, math};
use glam::{Vec3, Vec3Swizzles};

/// One whose floor sinks by more than so many metres falls.
const FALL: f32 = 1.0;
/// Places that are tried for one agent, before it takes the nearest whoever stands there.
const MOST_TRIED: usize = 512;

impl Simulation {
    fn is_left_alone(&self, slot: usize) -> bool {
        let own = &self.state.crowd.agents.vitals[slot];
        own.has(VitalFlags::HOST_MOVED | VitalFlags::CARRIED) || self.setting.units.units[own.unit_index()].flies()
    }

    /// Puts agents on the surface that now lies under them.
    pub(super) fn reseat(&mut self, slots: &[usize]) {
        let slots = Vec::from_iter(slots.iter().copied().filter(|&slot| !self.is_left_alone(slot)));
        self.resolve_now(|resolver| {
            for slot in slots {
                let feet = resolver.crowd.agents.bodies[slot].feet();
                let Some(floor) = resolver.cx.floor_under(feet).filter(|&floor| floor != feet.y) else { continue };
                resolver.crowd.edit(slot).body().height = floor;
                if feet.y - floor > FALL && resolver.crowd.agents.vitals[slot].is_standing() {
                    resolver.drop_from(slot, feet.y - floor);
                }
            }
        });
    }

    /// Moves those who stand where they cannot to the nearest free place, without taking them through anything else.
    pub(super) fn evict(&mut self, slots: &[usize]) {
        let mut near = Vec::new();
        for &slot in slots {
            if let Some(place) = self.way_out(slot, &mut near) {
                self.state.crowd.edit(slot).body().put(place);
            }
        }
    }

    fn way_out(&self, slot: usize, near: &mut Vec<EntityId>) -> Option<Vec3> {
        let (cx, crowd) = (&self.context(), &self.state.crowd);
        let own = crowd.agents.figure(slot);
        let unit = cx.unit(own.vitals);
        let terrain = cx.terrain_under(unit).filter(|_| own.vitals.is_standing() && !self.is_left_alone(slot))?;
        let footing = Some(terrain.footing(unit.mobility)).filter(|footing| !footing.holds(own.body.feet()))?;
        let mut is_free = |place: &Vec3| {
            crowd.select(
                cx,
                Area::Circle { centre: (*place).into(), radius: 0.95 * unit.radius },
                &Filter::default(),
                near,
            );
            let is_in_the_way = |other: &EntityId| {
                let theirs = crowd.agents.figure(other.slot());
                let is_level = unit.height_gap(place.y, cx.unit(theirs.vitals), theirs.body.height) == 0.0;
                other.slot() != slot && is_level && cx.unit(theirs.vitals).walks() && cx.unit(theirs.vitals).is_solid
            };
            !near.iter().any(is_in_the_way)
        };
        // On fine cells, places that are much nearer to each other than it is wide are not worth trying.
        let stride = math::floor(unit.radius / terrain.grid().cell).max(1);
        let is_worth_trying = |place: &Vec3| terrain.grid().cell_at(place.xz()) % stride == glam::IVec2::ZERO;
        let clear_of_walls = |place: Vec3| footing.walk(place, glam::Vec2::ZERO, unit.mobility.radius);
        let mut places = footing.ways_out(own.body.feet()).peekable();
        let nearest = *places.peek()?;
        Some(places.filter(is_worth_trying).take(MOST_TRIED).map(clear_of_walls).find(&mut is_free).unwrap_or(nearest))
    }
}
