//! Floors and links: ground as an engine's level has it, with bridges, roofs, ladders and jumps.

use super::content::{throng_content, throng_files, with_files};
use super::ground::{throng_ground, throng_shape};
use super::prelude::*;
use crate::ground::{Cell, Floor, Ground, Link, LinkMotion, NavmeshOptions, Shape};
use std::mem::MaybeUninit;

/// How a navigation mesh becomes ground.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_navmesh_options {
    pub size: usize,
    /// The radius of the agent that the mesh was baked for. Agents up to that size go right to its edges.
    pub baked_radius: f32,
    /// Metres by which the mesh floats above the level, as engines bake it. Feet are that far below it.
    pub offset: f32,
    /// The side of a cell. With 0, the default, it is 0.25, or more for a level over 500 m across.
    pub cell_size: f32,
    /// Neighbouring cells that differ in height by more than this are not joined.
    pub max_step: f32,
}

/// A walkable surface at a height of its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_floor {
    pub shape: throng_shape,
    /// At the -z end and at the +z end of its shape, before that is turned. They differ in a ramp.
    pub heights: [f32; 2],
    /// Whether all below it is filled in. Otherwise what lies 2 m or more below it stays walkable.
    pub solid: bool,
    /// The byte of its cells. 0 is open ground.
    pub cell: u8,
}

/// How an agent is carried from one end of a link to the other.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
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
    pub seconds: f32,
    /// The metres of open ground that it counts as. With a negative number, the default, 3 for each second.
    pub cost: f32,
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
        let NavmeshOptions { baked_radius, offset, cell_size, max_step } = NavmeshOptions::default();
        Self { size: 0, baked_radius, offset, cell_size, max_step }
    }
}

impl Options for throng_link {
    fn defaults() -> Self {
        // SAFETY: zeros are null pointers, false, and the first motion.
        Self { seconds: -1.0, cost: -1.0, open: true, ..unsafe { std::mem::zeroed() } }
    }
}

unsafe fn navmesh_options(options: *const throng_navmesh_options) -> Result<NavmeshOptions> {
    let throng_navmesh_options { baked_radius, offset, cell_size, max_step, .. } = Options::from_c(options)?;
    Ok(NavmeshOptions { baked_radius, offset, cell_size, max_step })
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_navmesh_options_defaults(
    options: *mut throng_navmesh_options,
    size: usize,
) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Creates ground from an engine's navigation mesh, with all its floors. Each triangle is three indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_from_navmesh(
    vertices: *const throng_vec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    options: *const throng_navmesh_options,
    ground: *mut throng_ground,
) -> throng_status {
    call(|| {
        let (triangles, rest) = slice!(indices, index_count).as_chunks();
        ensure!(rest.is_empty(), Argument, "triangles need three indices each, but there are {index_count}");
        let vertices = cast!(vertices, vertex_count => [f32; 3]);
        out!(ground).create(Arc::new(Ground::from_navmesh(vertices, triangles, navmesh_options(options)?)?))
    })
}

/// Loads a navigation mesh from an OBJ or a glTF file. Null `files` is the disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_load_navmesh(
    files: throng_files,
    path: *const c_char,
    options: *const throng_navmesh_options,
    ground: *mut throng_ground,
) -> throng_status {
    call(|| {
        let options = navmesh_options(options)?;
        out!(ground).create(Arc::new(with_files(files, |files| Ground::load_navmesh(files, text!(path), options))?))
    })
}

/// Paints a wall that rises `height` above the ground. Sight, missiles and flyers pass over it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_paint_wall(
    ground: throng_ground,
    shape: throng_shape,
    height: f32,
) -> throng_status {
    call(|| Arc::make_mut(&mut *ground.write()?).paint_wall(shape.into(), height))
}

/// Lays floors over it, in order. Each call goes over the whole ground, so pass them together.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_add_floors(
    ground: throng_ground,
    floors: *const throng_floor,
    floor_count: usize,
) -> throng_status {
    call(|| {
        let floor = |&throng_floor { shape, heights, solid, cell }: &throng_floor| {
            let cell = Cell::from_byte(cell.max(1));
            Floor { shape: shape.into(), heights, solid, cell }
        };
        let floors: Vec<Floor> = slice!(floors, floor_count).iter().map(floor).collect();
        Arc::make_mut(&mut *ground.write()?).add_floors(&floors)
    })
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_link_defaults(options: *mut throng_link, size: usize) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Adds a link. Links are numbered from 0 in the order in which they are added. Its ends, unit types and teams are
/// checked when content is loaded with the ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_add_link(ground: throng_ground, link: *const throng_link) -> throng_status {
    call(|| {
        use LinkMotion::{Auto, Climb, Host, Jump, Straight, Teleport};
        let given: throng_link = Options::from_c(link)?;
        let throng_link { name, state, units, unit_count, teams, team_count, .. } = given;
        crate::math::check_finite("a link's seconds and cost", &[given.seconds, given.cost])?;
        let names =
            |names: &[*const c_char]| names.iter().map(|&name| Ok(text!(name).to_owned())).collect::<Result<_>>();
        let usual = Link::new(given.from.into(), given.to.into());
        let link = Link {
            name: text_if_set!(name).unwrap_or_default(),
            one_way: given.one_way,
            seconds: if given.seconds < 0.0 { usual.seconds } else { given.seconds },
            cost: (given.cost >= 0.0).then_some(given.cost),
            capacity: given.capacity,
            motion: pick("link motion", given.motion, &[Auto, Straight, Climb, Jump, Teleport, Host])?,
            open: given.open,
            units: names(slice!(units, unit_count))?,
            teams: names(slice!(teams, team_count))?,
            state: text_if_set!(state),
            ..usual
        };
        Arc::make_mut(&mut *ground.write()?).add_link(link).map(drop)
    })
}

/// Lists the heights of the surfaces that lie above each other at a point, from the lowest up. Walls are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_floors_at(
    ground: throng_ground,
    x: f32,
    z: f32,
    heights: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        crate::math::check_finite("the point", &[x, z])?;
        let ground = ground.read()?;
        let surfaces = ground.surfaces_at([x, z]).filter(|surface| surface.cell != Cell::WALL);
        items!(heights, capacity)
            .put(out!(count), surfaces.map(|surface| surface.height).collect::<Vec<_>>().into_iter())
    })
}

/// Lists all its surfaces, merged into rectangles, for drawing. A slope is a flight of small steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_blocks(
    ground: throng_ground,
    blocks: *mut throng_block,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let to_c = |block: crate::ground::Block| {
            let [low, high] = [block.low, block.high].map(|[x, z]| [x, block.height, z].into());
            throng_block { low, high, cell: block.cell.to_byte(), is_upper: block.is_upper }
        };
        items!(blocks, capacity).put(out!(count), ground.read()?.blocks().into_iter().map(to_c))
    })
}

/// Lists the ends of its links, two for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_ground_link_ends(
    ground: throng_ground,
    ends: *mut throng_vec3,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| {
        let found: Vec<throng_vec3> =
            ground.read()?.links().iter().flat_map(|link| link.ends).map(Into::into).collect();
        items!(ends, capacity).put(out!(count), found.into_iter())
    })
}

/// The ground that a unit type blocks, around the origin. It is all zeros unless the unit type is a building.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_unit_footprint(
    content: throng_content,
    unit: u32,
    footprint: *mut throng_shape,
) -> throng_status {
    call(|| {
        let (radius, [size_x, size_z]) = match content.read()?.unit_footprint(unit as usize)? {
            Some(Shape::Box { size, .. }) => (0.0, size),
            Some(Shape::Circle { radius, .. }) => (radius, [0.0; 2]),
            None => (0.0, [0.0; 2]),
        };
        out!(footprint).put(throng_shape { x: 0.0, z: 0.0, radius, size_x, size_z, yaw: 0.0 })
    })
}
