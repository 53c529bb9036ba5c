//! Places that agents claim, and turrets. The orders that claim and leave are among the others.

use super::*;
use crate::PlaceStatus;

/// How far an agent has got with a place.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_place_status {
    /// It has no place.
    None,
    /// It is on its way to the place, or to the end of its queue.
    Coming,
    Queuing,
    /// It stands at the place.
    There,
    /// The place's owner carries it.
    Aboard,
}

/// The place that an agent has claimed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_place {
    /// It lasts as long as the world's content.
    pub name: *const c_char,
    pub owner: throng_entity,
    /// Among the owner's places of that name, or in their queue.
    pub number: u32,
    pub status: throng_place_status,
    /// Whether it is out of sight in its carrier.
    pub hidden: bool,
}

/// Where a turret points.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_turret {
    /// Whom it aims at, or 0.
    pub target: throng_entity,
    /// Radians about +Y from its agent's facing.
    pub yaw: Yaw,
}

/// Writes the place that each agent has, or is on its way to.
/// Output: places.
pub fn world_read_places(world: &World, agents: &[EntityId]) -> Result<impl Each<throng_place>> {
    let none =
        throng_place { name: c"".as_ptr(), owner: 0, number: 0, status: throng_place_status::None, hidden: false };
    each(world, agents, none, |agent| {
        Ok(world.place(agent)?.map_or(none, |own| throng_place {
            name: own.c_name.as_ptr(),
            owner: own.owner.to_bits(),
            number: own.number as u32,
            status: match own.status {
                PlaceStatus::Coming => throng_place_status::Coming,
                PlaceStatus::Queuing => throng_place_status::Queuing,
                PlaceStatus::There => throng_place_status::There,
                PlaceStatus::Aboard => throng_place_status::Aboard,
            },
            hidden: own.hidden,
        }))
    })
}

/// Lists who has each of an agent's places of a name. A free one has 0.
pub fn world_holders(world: &World, owner: EntityId, place: &str) -> Result<impl List<EntityId>> {
    Ok(world.holders(owner, place)?.iter().copied())
}

/// Writes where the turret of each agent's attack points, or with "" its first. `alpha` goes from 0 at the tick before to 1 at this.
/// Output: turrets.
pub fn world_read_turrets(
    world: &World,
    agents: &[EntityId],
    attack: &str,
    alpha: Number,
) -> Result<impl Each<throng_turret>> {
    let read = |agent| {
        world.turret(agent, attack, alpha).map(|own| throng_turret { target: own.target.to_bits(), yaw: own.yaw })
    };
    each(world, agents, zeros(), read)
}
