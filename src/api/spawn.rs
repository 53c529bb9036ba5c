//! Spawning agents at once, with no ticket.

use super::*;
use crate::{Command, Placement};

/// Where new agents stand, and whose they are. The default is a square block at the origin, on the first team.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_placement {
    pub size: usize,
    /// The middle of the prefab, or of the front rank of a block.
    pub position: throng_vec3,
    /// Radians about +Y. 0 faces +Z.
    pub yaw: Yaw,
    pub team: TeamIndex,
    /// Between neighbours in a block. 0 means three radii.
    pub spacing: Metres,
    /// The width of a block. 0 makes it square.
    pub columns: u32,
    /// If there are any, each agent takes the next of these instead.
    pub positions: *const throng_vec3,
    pub position_count: usize,
}

impl Options for throng_placement {}

impl FromC<throng_placement> for Placement {
    unsafe fn from_c(given: throng_placement) -> Result<Self> {
        let throng_placement { position, yaw, team, spacing, columns, positions, position_count, .. } = given;
        let positions = cast!(positions, position_count => Point).into();
        Ok(Self { position: position.into(), yaw, team, spacing, columns, positions })
    }
}

/// Spawns `wanted` agents at once, whatever the spawn budget, and lists them. No ticket owns them. It goes through the
/// prefab's members again and again, and 0 spawns each once. If the list does not fit, it spawns none; with a null
/// buffer it spawns them all the same. An outbox lists none: THRONG_EVENT_CREATED does, when the order has run.
pub unsafe fn world_spawn(
    world: &mut Recipient,
    prefab: &str,
    wanted: u32,
    placement: Placement,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> Result<()> {
    let agents = items!(agents, capacity);
    let count = out!(count);
    match world {
        Recipient::World(world) => {
            let members = world.content().prefab(prefab)?.prototypes.len();
            let length = if wanted == 0 { members } else { wanted as usize };
            // A count beyond all limits is the world's to refuse.
            if length <= crate::limits::ENTITIES {
                agents.check_room(&count, length)?;
            }
            let spawned = world.spawn(prefab, wanted, placement)?;
            agents.put(count, spawned.into_iter().map(EntityId::to_bits))
        }
        outbox => {
            outbox.take(Command::Spawn { prefab: prefab.into(), count: wanted, placement })?;
            count.put(0)
        }
    }
}
