//! Combat: agents' stats and effects, zones on the ground, and the fog of war. The orders that change them are among the others.

use super::*;

/// An effect that an agent has.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_effect {
    /// It lasts as long as the world's content.
    pub name: *const c_char,
    /// Who gave it, or 0.
    pub source: throng_entity,
    /// Its index among the content's effects.
    pub effect: u32,
    pub stacks: u32,
    /// -1 if it lasts.
    pub seconds_left: Seconds,
}

/// A zone on the ground.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_zone {
    /// It lasts as long as the world's content.
    pub name: *const c_char,
    pub centre: throng_vec3,
    pub radius: Metres,
    pub team: TeamIndex,
    /// -1 if it lasts.
    pub seconds_left: Seconds,
}

/// Where the cells of the fog of war lie. Without fog, all is 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_fog_grid {
    /// The low corner.
    pub origin_x: Metres,
    pub origin_z: Metres,
    pub cell_size: Metres,
    /// Cells along x, and along z.
    pub columns: u32,
    pub rows: u32,
}

/// Lists the names of the effects, by index. They last as long as the content.
pub fn content_effects(content: &Content) -> Result<impl List<*const c_char>> {
    Ok(content.rulebook.effects.iter().map(|effect| effect.name.as_ptr()))
}

/// Lists the names of the stats. The built-in ones come first. They last as long as the content.
pub fn content_stats(content: &Content) -> Result<impl List<*const c_char>> {
    Ok(content.rulebook.stats.iter().map(|stat| stat.name.as_ptr()))
}

/// Lists the names of a unit type's attacks, with its basic one last. They last as long as the content.
pub fn content_attacks(content: &Content, unit: UnitIndex) -> Result<impl List<*const c_char>> {
    let attacks = &item("unit", &content.units, unit as usize)?.combatant.attacks;
    Ok(attacks.iter().map(|attack| attack.name.as_ptr()))
}

/// Writes one stat of each agent, with all that modifies it. "damage" and "range" are those of its basic attack.
/// Output: values.
pub fn world_read_stat(world: &World, agents: &[EntityId], stat: &str) -> Result<impl Each<Number>> {
    let mut values = vec![0.0; agents.len()];
    world.stats(agents, stat, &mut values)?;
    Ok(values)
}

/// Lists an agent's effects, the oldest first.
pub fn world_effects(world: &World, agent: EntityId) -> Result<impl List<throng_effect>> {
    let found = world.effects(agent)?.map(|own| throng_effect {
        name: world.content().rulebook.effects[own.effect].name.as_ptr(),
        source: own.source.to_bits(),
        effect: own.effect as u32,
        stacks: own.stacks,
        seconds_left: own.seconds_left.unwrap_or(-1.0),
    });
    Ok(found)
}

/// Lists each agent's effects, the oldest first.
pub fn world_read_effects(world: &World, agents: &[EntityId]) -> Result<Rows<throng_effect>> {
    rows(world, agents, |agent| world_effects(world, agent))
}

/// Lists the zones on the ground.
pub fn world_zones(world: &World) -> Result<impl List<throng_zone>> {
    let found = world.zones().map(|own| throng_zone {
        name: own.c_name.as_ptr(),
        centre: own.centre.into(),
        radius: own.radius,
        team: own.team as u32,
        seconds_left: own.seconds_left.unwrap_or(-1.0),
    });
    Ok(found)
}

/// Says where the cells of the fog of war lie.
pub fn world_fog_grid(world: &World) -> Result<throng_fog_grid> {
    Ok(world.content().fog().map_or(zeros(), |own| throng_fog_grid {
        origin_x: own.origin[0],
        origin_z: own.origin[1],
        cell_size: own.cell_size,
        columns: own.size[0] as u32,
        rows: own.size[1] as u32,
    }))
}

/// Writes what a team and its allies know as a texture, a byte for each cell, row by row: 255 for what they see on any floor, 128 for
/// what they have seen, and 0 for the rest.
pub fn world_fog(world: &World, team: TeamIndex, cells: &mut [u8]) -> Result<()> {
    world.fog(team as usize, cells)
}

/// Lists the same bytes as throng_world_fog, for the floor of each cell that is nearest to a height.
/// Output: cells.
pub fn world_floor_fog(world: &World, team: TeamIndex, height: Metres) -> Result<impl List<u8>> {
    let mut cells = vec![0; world.content().fog().map_or(0, |grid| grid.size[0] * grid.size[1])];
    world.fog_of_floor(team as usize, height, &mut cells)?;
    Ok(cells)
}
