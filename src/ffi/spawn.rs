//! Spawning agents at once, with no ticket.

use super::prelude::*;
use super::world::{Recipient, throng_world};
use crate::{Command, Placement};

/// Where new agents stand, and whose they are. The default is a square block at the origin, on the first team.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_placement {
    pub size: usize,
    /// The middle of the prefab, or of the front rank of a block.
    pub position: throng_vec3,
    /// Radians about +Y. 0 faces +Z.
    pub yaw: f32,
    pub team: u32,
    /// Between neighbours in a block. 0 means three radii.
    pub spacing: f32,
    /// The width of a block. 0 makes it square.
    pub columns: u32,
    /// If there are any, each agent takes the next of these instead.
    pub positions: *const throng_vec3,
    pub position_count: usize,
}

impl Options for throng_placement {
    fn defaults() -> Self {
        // SAFETY: zeros are numbers and a null pointer.
        unsafe { std::mem::zeroed() }
    }
}

impl throng_placement {
    unsafe fn get(self) -> Result<Placement> {
        let Self { position, yaw, team, spacing, columns, positions, position_count, .. } = self;
        let positions = cast!(positions, position_count => [f32; 3]).into();
        Ok(Placement { position: position.into(), yaw, team, spacing, columns, positions })
    }
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_placement_defaults(options: *mut throng_placement, size: usize) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Spawns `wanted` agents at once, whatever the spawn budget, and lists them. No ticket owns them. It goes through the
/// prefab's members again and again, and 0 spawns each once. If the list does not fit, it spawns none; with a null
/// buffer it spawns them all the same. An outbox lists none: THRONG_EVENT_CREATED does, when the order has run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_spawn(
    world: throng_world,
    prefab: *const c_char,
    wanted: u32,
    placement: *const throng_placement,
    agents: *mut throng_entity,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let prefab = text!(prefab);
        let placement = throng_placement::from_c(placement)?.get()?;
        let agents = items!(agents, capacity);
        let count = out!(count);
        match &mut *world.write()? {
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
    })
}
