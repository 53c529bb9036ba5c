//! Builds the ground that content describes, or that the host puts in its place.

use super::LoadOptions;
use super::def::{GroundDef, MeshDef, ShapeDef};
use super::movement::Kinds;
use crate::document::{Document, OneOrMany, Place, Problems};
use crate::error::{bail, ensure};
use crate::files::{self, Files};
use crate::ground::{Cell, Floor, Ground, Link, LinkMotion, NavmeshOptions, PaintBudget, Shape, read_row};
use crate::{Result, math};
use glam::Vec2;
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NavmeshDef {
    /// An .obj, .glb or .gltf file, relative to this one, in metres with Y up.
    file: String,
    /// The radius of the agent that it was baked for. Agents up to that size go right to its edges.
    #[serde(default)]
    #[schemars(range(min = 0, max = 100))]
    baked_radius: f32,
    /// How far it floats above the level, as engines bake it. Feet are that far below it.
    #[serde(default)]
    #[schemars(range(min = -100, max = 100))]
    offset: f32,
    /// The largest difference in height between neighbouring cells that can be walked. 0.75, if left out.
    #[schemars(range(min = 0, max = 100))]
    max_step: Option<f32>,
}

/// A walkable surface at a height of its own. Give `size` for a box, or `radius` for a circle.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FloorDef {
    /// The [x, z] of its centre.
    at: [f32; 2],
    /// The [x, z] of a box.
    size: Option<[f32; 2]>,
    /// Of a circle.
    radius: Option<f32>,
    /// Radians.
    #[serde(default)]
    yaw: f32,
    /// One height, or for a ramp those at its -z end and at its +z end, before it is turned.
    height: HeightDef,
    /// Whether all below it is filled in. Otherwise what lies 2 m or more below it stays walkable.
    #[serde(default)]
    solid: bool,
    /// `water` or one of the `ground_kinds`. Open ground, if left out.
    kind: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged)]
enum HeightDef {
    Level(f32),
    Ramp([f32; 2]),
}

/// A way between two points of the ground that is not walked.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkDef {
    /// Its events carry this, and the host switches it by this. Links may share a name.
    #[serde(default)]
    name: String,
    /// The [x, y, z] of its ends.
    from: [f32; 3],
    /// The [x, y, z] of its other end.
    to: [f32; 3],
    /// Whether it leads only from `from` to `to`.
    #[serde(default)]
    one_way: bool,
    /// How long it takes. It is crossed at 3 m/s, if left out.
    #[schemars(range(min = 0, max = 600))]
    seconds: Option<f32>,
    /// The metres of open ground that it counts as to whoever plans a route. 3 for each second, if left out.
    #[schemars(range(min = 0, max = 1000000))]
    cost: Option<f32>,
    /// How many may be on it at once. Any number, if left out.
    #[schemars(range(min = 1))]
    capacity: Option<u32>,
    /// How an agent is carried across.
    #[serde(default)]
    motion: LinkMotion,
    /// Whether it is open at first. It is, if left out.
    open: Option<bool>,
    /// The unit types that may use it. All, if left out.
    units: Option<OneOrMany>,
    /// The teams that may use it. All, if left out.
    teams: Option<OneOrMany>,
    /// A state of the first layer that an agent on it plays, if its machine has it.
    state: Option<String>,
}

/// Takes a scenario's points from where they were written to where they lie on the ground that is in use.
pub(super) struct Frame {
    pub scale: Vec2,
    offset: Vec2,
    /// Whether the ground is a map that has replaced the scenario's own.
    pub is_fitted: bool,
}

impl Frame {
    pub fn point(&self, point: [f32; 2]) -> Vec2 {
        crate::math::confine(Vec2::from(point) * self.scale + self.offset)
    }
}

fn extent(ground: &Ground) -> (Vec2, Vec2) {
    (ground.origin().into(), Vec2::from(ground.size().map(|side| side as f32)) * ground.cell_size())
}

/// `growth` scales ground that is given by its size.
pub(super) fn build(
    def: Option<&GroundDef>,
    (growth, kinds): (f32, &Kinds),
    source: (&Document, &dyn Files),
    options: &LoadOptions,
    problems: &mut Problems,
) -> (Option<Arc<Ground>>, Frame) {
    let scalable = def.is_none_or(|def| def.size.is_some() && def.heights.is_none());
    let growth = if scalable && options.map.is_none() && options.ground.is_none() { growth } else { 1.0 };
    let mut frame = Frame { scale: Vec2::splat(growth), offset: Vec2::ZERO, is_fitted: false };
    if options.ground.is_some() {
        return (options.ground.clone(), frame);
    }
    let own = def.and_then(|def| def.build((growth, kinds), source, problems));
    let Some(path) = &options.map else { return (own.map(Arc::new), frame) };
    let map = Ground::load_map(source.1, path, [0.0; 2], 1.0).map_err(|error| problems.add_placed(error)).ok();
    if let Some((_, size)) = map.as_ref().map(extent) {
        frame = match own.as_ref().map(extent) {
            Some((low, own_size)) => Frame { scale: size / own_size, offset: -low * size / own_size, is_fitted: true },
            None => Frame { scale: Vec2::ONE, offset: size / 2.0, is_fitted: true },
        };
    }
    (map.map(Arc::new), frame)
}

impl GroundDef {
    fn build(
        &self,
        (growth, kinds): (f32, &Kinds),
        (document, files): (&Document, &dyn Files),
        problems: &mut Problems,
    ) -> Option<Ground> {
        let (place, cell_size) = (Place::default().of("ground"), self.cell_size.unwrap_or(1.0));
        let refuse = |problems: &mut Problems| {
            problems.require(
                &place,
                false,
                "the ground needs exactly one of `size`, `rows`, `map`, `navmesh` and `mesh`",
            );
            None
        };
        let mut ground = match (self.size, &self.rows, &self.map, &self.mesh) {
            (None, None, None, None) if self.navmesh.is_some() => {
                let navmesh = self.navmesh.as_ref()?;
                let usual = NavmeshOptions::default();
                let options = NavmeshOptions {
                    baked_radius: navmesh.baked_radius,
                    offset: navmesh.offset,
                    cell_size: self.cell_size.unwrap_or(usual.cell_size),
                    max_step: navmesh.max_step.unwrap_or(usual.max_step),
                };
                let path = files::beside(files, document.file(&place), &navmesh.file);
                problems.check(&place.of("navmesh").of("file"), Ground::load_navmesh(files, &path, options))?
            }
            _ if self.navmesh.is_some() => return refuse(problems),
            (Some(size), None, None, None) => {
                let cells = size.map(|side| libm::ceilf(side * growth / cell_size - 1e-3) as usize);
                problems.check(
                    &place.of("size"),
                    Ground::new(self.origin.map(|x| x * growth), cell_size, cells, Cell::OPEN),
                )?
            }
            (None, Some(rows), None, None) => {
                let (width, mut bytes) = (rows[0].chars().count(), Vec::new());
                let mut ground = problems
                    .check(&place.of("rows"), Ground::new(self.origin, cell_size, [width, rows.len()], Cell::WALL))?;
                let read = |(index, row): (usize, &String)| {
                    problems.check(&place.of("rows").of(index), read_row(row, width, &kinds.symbols, &mut bytes))
                };
                (rows.iter().enumerate().filter_map(read).count() == rows.len()).then_some(())?;
                problems.check(&place, ground.set_cells(&bytes))?;
                ground
            }
            (None, None, Some(map), None) => problems.check(
                &place.of("map"),
                Ground::load_map(files, &files::beside(files, document.file(&place), map), self.origin, cell_size),
            )?,
            (None, None, None, Some(mesh)) => {
                let usual = NavmeshOptions::default();
                let max_step = math::min(mesh.max_step.unwrap_or(usual.max_step), 100.0);
                let options = NavmeshOptions { cell_size, baked_radius: mesh.grow.unwrap_or(0.0), max_step, ..usual };
                problems.check(&place.of("mesh"), Ground::from_navmesh(&mesh.vertices, &mesh.triangles, options))?
            }
            _ => return refuse(problems),
        };
        if let Some(heights) = &self.heights {
            problems.check(&place.of("heights"), set_heights(&mut ground, heights, self.mesh.as_ref()));
        }
        let budget = &mut PaintBudget::default();
        for (index, shape) in self.shapes.iter().enumerate() {
            problems.check(&place.of("shapes").of(index), shape.paint(&mut ground, (growth, kinds), budget));
            if budget.is_spent() {
                return None;
            }
        }
        let mut floors = Vec::new();
        for (index, floor) in self.floors.iter().enumerate() {
            floors
                .extend(problems.check(&place.of("floors").of(index), floor.compile(&ground, (growth, kinds), budget)));
            if budget.is_spent() {
                return None;
            }
        }
        problems.check(&place.of("floors"), ground.add_floors(&floors));
        for (index, link) in self.links.iter().enumerate() {
            problems.check(&place.of("links").of(index), ground.add_link(link.compile(growth)))?;
        }
        Some(ground)
    }
}

/// Beside a mesh, heights are given for the cells of its bounds with `grow` more on every side.
fn set_heights(ground: &mut Ground, heights: &[f32], mesh: Option<&MeshDef>) -> Result<()> {
    let Some(mesh) = mesh else { return ground.set_heights(heights) };
    let grow = mesh.grow.unwrap_or(0.0);
    let cell = ground.cell_size();
    let low = Vec2::from(ground.origin());
    let high =
        mesh.triangles.as_flattened().iter().map(|&at| math::flat(mesh.vertices[at as usize])).fold(low, Vec2::max);
    let size = ((high + grow - (low - grow)) / cell).to_array().map(|side| (libm::ceilf(side) as usize).max(1));
    let mut given = Ground::new((low - grow).into(), cell, size, Cell::OPEN)?;
    given.set_heights(heights)?;

    ground.drape(|place| given.height_at(place));
    Ok(())
}

fn shape(at: [f32; 2], (size, radius): (Option<[f32; 2]>, Option<f32>), yaw: f32, growth: f32) -> Result<Shape> {
    let centre = at.map(|x| x * growth);
    match (size, radius) {
        (Some(size), None) => Ok(Shape::Box { centre, size: size.map(|side| side * growth), yaw }),
        (None, Some(radius)) => Ok(Shape::Circle { centre, radius: radius * growth }),
        _ => bail!(Format, "a shape needs either `size` or `radius`"),
    }
}

impl ShapeDef {
    fn paint(&self, ground: &mut Ground, (growth, kinds): (f32, &Kinds), budget: &mut PaintBudget) -> Result<()> {
        let shape = shape(self.at, (self.size, self.radius), self.yaw, growth)?;
        let cell = match (self.kind.as_deref().map(|kind| kinds.find(kind)).transpose()?, self.cost) {
            (None | Some(Cell::OPEN), Some(cost)) => Cell::from_byte(cost),
            (Some(_), Some(_)) => bail!(Format, "only open ground has a `cost`"),
            (kind, None) => kind.unwrap_or(Cell::WALL),
        };
        let Some(height) = self.height else {
            budget.spend(ground, &shape, PaintBudget::CELL)?;
            return ground.paint(shape, cell);
        };
        ensure!(cell == Cell::WALL, Format, "only a wall has a `height`; raised ground is one of the `floors`");
        budget.spend(ground, &shape, PaintBudget::WALL_WITH_HEIGHT)?;
        ground.paint_wall(shape, height)
    }
}

impl FloorDef {
    fn compile(&self, ground: &Ground, (growth, kinds): (f32, &Kinds), budget: &mut PaintBudget) -> Result<Floor> {
        let mut floor = Floor::new(shape(self.at, (self.size, self.radius), self.yaw, growth)?, 0.0);
        floor.heights = match self.height {
            HeightDef::Level(height) => [height; 2],
            HeightDef::Ramp(heights) => heights,
        };
        floor.solid = self.solid;
        floor.cell = kinds.find(self.kind.as_deref().unwrap_or("open"))?;
        floor.check()?;
        budget.spend(
            ground,
            &floor.shape,
            if self.solid { PaintBudget::SOLID_FLOOR } else { PaintBudget::UPPER_FLOOR },
        )?;
        Ok(floor)
    }
}

impl LinkDef {
    fn compile(&self, growth: f32) -> Link {
        let [from, to] = [self.from, self.to].map(|[x, y, z]| [x * growth, y, z * growth]);
        let names = |names: &Option<OneOrMany>| names.as_ref().map_or(Vec::new(), |names| names.as_slice().to_vec());
        let usual = Link::new(from, to);
        Link {
            name: self.name.clone(),
            one_way: self.one_way,
            seconds: self.seconds.unwrap_or(usual.seconds),
            cost: self.cost,
            capacity: self.capacity.unwrap_or(0),
            motion: self.motion,
            open: self.open.unwrap_or(true),
            units: names(&self.units),
            teams: names(&self.teams),
            state: self.state.clone(),
            ..usual
        }
    }
}
