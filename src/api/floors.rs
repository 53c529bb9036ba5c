//! Floors and links: ground as an engine's level has it, with bridges, roofs, ladders and jumps.

use super::*;
use crate::files::MemoryFiles;
use crate::ground::{Cell, Floor, Ground, Link, LinkMotion, NavmeshOptions, Shape};

/// How a navigation mesh becomes ground.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_navmesh_options {
    pub size: usize,
    /// The radius of the agent that the mesh was baked for. Agents up to that size go right to its edges.
    pub baked_radius: Metres,
    /// Metres by which the mesh floats above the level, as engines bake it. Feet are that far below it.
    pub offset: Metres,
    /// The side of a cell. With 0, the default, it is 0.25, or more for a level over 500 m across.
    pub cell_size: Metres,
    /// Neighbouring cells that differ in height by more than this are not joined.
    pub max_step: Metres,
}

/// A walkable surface at a height of its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_floor {
    pub shape: throng_shape,
    /// At the -z end and at the +z end of its shape, before that is turned. They differ in a ramp.
    pub heights: [Metres; 2],
    /// Whether all below it is filled in. Otherwise what lies 2 m or more below it stays walkable.
    pub solid: bool,
    /// The byte of its cells. 0 is open ground.
    pub cell: u8,
}

/// How an agent is carried from one end of a link to the other.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_link_motion {
    /// A climb if the link is steeper than 45 degrees, and otherwise a straight line.
    THRONG_LINK_AUTO,
    THRONG_LINK_STRAIGHT,
    /// Straight up or down at the lower end, and level at the upper one.
    THRONG_LINK_CLIMB,
    THRONG_LINK_JUMP,
    /// It waits where it is, and then is at the other end.
    THRONG_LINK_TELEPORT,
    /// The host sets its positions, and calls throng_world_finish_links when it is across.
    THRONG_LINK_HOST,
}

/// A way between two points of the ground that is not walked. Its texts are copied.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_link {
    pub size: usize,
    /// Its events carry this, and it is switched by this. Links may share a name, or have none.
    pub name: *const c_char,
    pub from: throng_vec3,
    pub to: throng_vec3,
    /// How long it takes. With a negative number, the default, it is crossed at 3 m/s.
    pub seconds: Seconds,
    /// The metres of open ground that it counts as. With a negative number, the default, 3 for each second.
    pub cost: Number,
    /// How many may be on it at once. 0 is any number.
    pub capacity: u32,
    pub motion: MaybeUninit<throng_link_motion>,
    /// The names of the unit types and of the teams that may use it. With none, all may.
    pub units: *const *const c_char,
    pub unit_count: usize,
    pub teams: *const *const c_char,
    pub team_count: usize,
    /// A state of the first layer that an agent on it plays if its machine has it, or null.
    pub state: *const c_char,
    /// Whether it leads only from `from` to `to`.
    pub one_way: bool,
    /// Whether it is open at first.
    pub open: bool,
}

/// Cells of one kind at one height, as a rectangle. It never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_block {
    /// Its corners, at the height of its surface. For a wall that is its top, or infinity.
    pub low: throng_vec3,
    pub high: throng_vec3,
    pub cell: u8,
    /// Whether it is a deck with room under it. Otherwise all below it is solid.
    pub is_upper: bool,
}

impl Options for throng_navmesh_options {
    fn defaults() -> Self {
        Self { max_step: 0.75, ..zeros() }
    }
}

impl FromC<throng_floor> for Floor {
    unsafe fn from_c(throng_floor { shape, heights, solid, cell }: throng_floor) -> Result<Self> {
        Ok(Self { shape: Shape::from_c(shape)?, heights, solid, cell: Cell::from_byte(cell.max(1)) })
    }
}

impl Options for throng_link {
    fn defaults() -> Self {
        Self { seconds: -1.0, cost: -1.0, open: true, ..zeros() }
    }
}

impl FromC<throng_link> for Link {
    unsafe fn from_c(link: throng_link) -> Result<Self> {
        use LinkMotion::{Auto, Climb, Host, Jump, Straight, Teleport};
        let throng_link { name, state, units, unit_count, teams, team_count, .. } = link;
        crate::math::check_finite("a link's seconds and cost", &[link.seconds, link.cost])?;
        let names =
            |names: &[*const c_char]| names.iter().map(|&name| Ok(text!(name).to_owned())).collect::<Result<_>>();
        let usual = Link::new(link.from.into(), link.to.into());
        Ok(Link {
            name: text_if_set!(name).unwrap_or_default(),
            one_way: link.one_way,
            seconds: if link.seconds < 0.0 { usual.seconds } else { link.seconds },
            cost: (link.cost >= 0.0).then_some(link.cost),
            capacity: link.capacity,
            motion: pick("link motion", link.motion, &[Auto, Straight, Climb, Jump, Teleport, Host])?,
            open: link.open,
            units: names(slice!(units, unit_count))?,
            teams: names(slice!(teams, team_count))?,
            state: text_if_set!(state),
            ..usual
        })
    }
}

impl FromC<throng_navmesh_options> for NavmeshOptions {
    unsafe fn from_c(given: throng_navmesh_options) -> Result<Self> {
        let throng_navmesh_options { baked_radius, offset, cell_size, max_step, .. } = given;
        Ok(Self { baked_radius, offset, cell_size, max_step })
    }
}

/// Creates ground from an engine's navigation mesh, with all its floors. Each triangle is three indices.
pub fn ground_from_navmesh(vertices: &[Point], indices: &[u32], options: NavmeshOptions) -> Result<Arc<Ground>> {
    let (triangles, rest) = indices.as_chunks();
    ensure!(rest.is_empty(), Argument, "triangles need three indices each, but there are {}", indices.len());
    Ok(Arc::new(Ground::from_navmesh(vertices, triangles, options)?))
}

/// Loads a navigation mesh from an OBJ or a glTF file. Null `files` is the disk.
pub fn ground_load_navmesh(files: Option<&MemoryFiles>, path: &str, options: NavmeshOptions) -> Result<Arc<Ground>> {
    Ok(Arc::new(Ground::load_navmesh(source(files), path, options)?))
}

/// Paints a wall that rises `height` above the ground. Sight, missiles and flyers pass over it.
pub fn ground_paint_wall(ground: &mut Arc<Ground>, shape: Shape, height: Metres) -> Result<()> {
    Arc::make_mut(ground).paint_wall(shape, height)
}

/// Lays floors over it, in order. Each call goes over the whole ground, so pass them together.
pub fn ground_add_floors(ground: &mut Arc<Ground>, floors: &[Floor]) -> Result<()> {
    Arc::make_mut(ground).add_floors(floors)
}

/// Adds a link. Links are numbered from 0 in the order in which they are added. Its ends, unit types and teams are
/// checked when content is loaded with the ground.
pub fn ground_add_link(ground: &mut Arc<Ground>, link: Link) -> Result<()> {
    Arc::make_mut(ground).add_link(link).map(drop)
}

/// Lists the heights of the surfaces that lie above each other at a point, from the lowest up. Walls are left out.
/// Output: heights.
pub fn ground_floors_at(ground: &Ground, point: Spot) -> Result<impl List<Metres>> {
    crate::math::check_finite("the point", &point)?;
    let surfaces = ground.surfaces_at(point).filter(|surface| surface.cell != Cell::WALL);
    Ok(surfaces.map(|surface| surface.height).collect::<Vec<_>>())
}

/// Lists all its surfaces, merged into rectangles, for drawing. A slope is a flight of small steps.
pub fn ground_blocks(ground: &Ground) -> Result<impl List<throng_block>> {
    let to_c = |block: crate::ground::Block| {
        let [low, high] = [block.low, block.high].map(|[x, z]| [x, block.height, z].into());
        throng_block { low, high, cell: block.cell.to_byte(), is_upper: block.is_upper }
    };
    Ok(ground.blocks().into_iter().map(to_c))
}

/// Lists the ends of its links, two for each.
pub fn ground_link_ends(ground: &Ground) -> Result<impl List<Point>> {
    Ok(Vec::from_iter(ground.links().iter().filter(|link| !link.is_gone).flat_map(|link| link.ends)))
}

/// The ground that a unit type blocks, around the origin. It is all zeros unless the unit type is a building.
/// Output: footprint.
pub fn content_unit_footprint(content: &Content, unit: UnitIndex) -> Result<throng_shape> {
    let (radius, [size_x, size_z]) = match content.unit_footprint(unit as usize)? {
        Some(Shape::Box { size, .. }) => (0.0, size),
        Some(Shape::Circle { radius, .. }) => (radius, [0.0; 2]),
        None => (0.0, [0.0; 2]),
    };
    Ok(throng_shape { x: 0.0, z: 0.0, radius, size_x, size_z, yaw: 0.0 })
}

/// The world's ground with all that orders have done to it, for drawing. Let go of it soon: while it is held, the next
/// such order must copy it. It fails on an open plain.
pub fn world_ground(world: &World) -> Result<Arc<Ground>> {
    world.ground().cloned().ok_or_else(|| error!(NotFound, "this world is an open plain, and has no ground"))
}
