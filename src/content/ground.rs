//! Builds the ground that content describes, or that the host puts in its place.

use super::LoadOptions;
use super::def::{CellKind, GroundDef, ShapeDef};
use crate::Result;
use crate::document::{Document, Place, Problems};
use crate::error::bail;
use crate::files::{self, Files};
use crate::nav::{Cell, Ground, MeshOptions, Shape, read_row};
use glam::Vec2;
use std::sync::Arc;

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
    growth: f32,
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
    let own = def.and_then(|def| def.build(growth, source, problems));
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
        growth: f32,
        (document, files): (&Document, &dyn Files),
        problems: &mut Problems,
    ) -> Option<Ground> {
        let (place, cell_size) = (Place::default().of("ground"), self.cell_size.unwrap_or(1.0));
        let mut ground = match (self.size, &self.rows, &self.map, &self.mesh) {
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
                    problems.check(&place.of("rows").of(index), read_row(row, width, &mut bytes))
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
                let usual = MeshOptions::default();
                let options = MeshOptions {
                    cell_size,
                    grow: mesh.grow.unwrap_or(usual.grow),
                    max_step: mesh.max_step.unwrap_or(usual.max_step),
                    ..usual
                };
                problems.check(&place.of("mesh"), Ground::from_triangles(&mesh.vertices, &mesh.triangles, options))?
            }
            _ => {
                problems.require(&place, false, "the ground needs exactly one of `size`, `rows`, `map` and `mesh`");
                return None;
            }
        };
        if let Some(heights) = &self.heights {
            problems.check(&place.of("heights"), ground.set_heights(heights));
        }
        for (index, shape) in self.shapes.iter().enumerate() {
            problems.check(&place.of("shapes").of(index), shape.paint(&mut ground, growth));
        }
        Some(ground)
    }
}

impl ShapeDef {
    fn paint(&self, ground: &mut Ground, growth: f32) -> Result<()> {
        let centre = self.at.map(|x| x * growth);
        let shape = match (self.size, self.radius) {
            (Some(size), None) => Shape::Box { centre, size: size.map(|side| side * growth), yaw: self.yaw },
            (None, Some(radius)) => Shape::Circle { centre, radius: radius * growth },
            _ => bail!(Format, "a shape needs either `size` or `radius`"),
        };
        ground.paint(
            shape,
            match (self.kind, self.cost) {
                (None | Some(CellKind::Open), Some(cost)) => Cell::from_byte(cost),
                (Some(_), Some(_)) => bail!(Format, "only open ground has a `cost`"),
                (None | Some(CellKind::Wall), None) => Cell::WALL,
                (Some(CellKind::Water), None) => Cell::WATER,
                (Some(CellKind::Open), None) => Cell::OPEN,
            },
        )
    }
}
