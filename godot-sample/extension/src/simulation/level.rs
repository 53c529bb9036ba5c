//! The ground that the host supplies: a `ThrongGround`, or the dictionary that `content/level.gd` reads out of a scene.

use crate::bridge::*;
use crate::objects::ThrongGround;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;

/// Null for an empty dictionary.
pub fn ground(given: &Variant, scope: &mut Scope) -> Outcome<throng_ground> {
    if let Ok(built) = given.try_to::<Gd<ThrongGround>>() {
        return Ok(built.bind().handle.0);
    }
    if !given.booleanize() {
        return Ok(throng_ground::default());
    }
    Fields::read(given, |level| {
        let (vertices, vertex_count) = level.take("vertices", |given| scope.points(given))?.unwrap_or_default();
        let indices = level.or("indices", PackedInt32Array::new())?;
        let corners = indices.as_slice().as_ptr().cast();
        let options = throng_navmesh_options {
            baked_radius: level.or("grow", 0.0)?,
            cell_size: level.or("cell_size", 0.5)?,
            ..defaults(throng_navmesh_options_defaults)
        };
        let ground = ask!(throng_ground_from_navmesh(vertices, vertex_count, corners, indices.len(), &options))?;
        scope.keep(vec![Owned(ground, throng_ground_destroy)]);
        level.take("obstacles", |all| add_named(all, |fields| add_obstacle(ground, fields)))?;
        let add_link = |fields: &mut Fields| {
            let link = throng_link::from_fields(fields, scope)?;
            succeeded(unsafe { throng_ground_add_link(ground, &link) })
        };
        level.take("links", |all| add_named(all, add_link))?;
        Ok(ground)
    })
}

/// An error names the node that it came from.
fn add_named(all: &Variant, mut add: impl FnMut(&mut Fields) -> Outcome<()>) -> Outcome<Vec<()>> {
    Fields::read_all(all, |fields| {
        let name = fields.or("name", GString::new())?;
        add(fields).map_err(|error| format!("{name}: {error}"))
    })
}

fn add_obstacle(ground: throng_ground, obstacle: &mut Fields) -> Outcome<()> {
    let top = obstacle.or("top", Vector3::ZERO)?;
    let size = obstacle.or("size", Vector2::ZERO)?;
    let radius = obstacle.or("radius", 0.0)?;
    let shape =
        throng_shape { x: top.x, z: top.z, radius, size_x: size.x, size_z: size.y, yaw: obstacle.or("yaw", 0.0)? };
    let foot: f32 = ask!(throng_ground_height(ground, top.x, top.z))?;
    succeeded(unsafe { throng_ground_paint_wall(ground, shape, (top.y - foot).clamp(0.0, f32::MAX)) })
}
