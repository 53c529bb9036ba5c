//! Small levels of boxes and ramps, as navigation meshes and as height maps.

use crate::crowd::world_on;
use crate::support::*;
use glam::Vec3;
use throng::nav::{Cell, Ground};
use throng::{Command, EntityId, Placement, World};

/// Two hostile teams, one who only stands, and one whose four straight shots kill that.
pub const UNITS: &str = "teams = { a = {}, b = {} }
    units.dummy.sight = 0
    units.gunner = { sight = 30, attack = { range = 24, damage = 25, projectile_speed = 40, flight = 'straight' } }
";

/// A rectangle between two corners, whose height changes along x.
pub type Ramp = [[f32; 3]; 2];

pub fn deck([x0, z0]: [f32; 2], [x1, z1]: [f32; 2], height: f32) -> Ramp {
    [[x0, height, z0], [x1, height, z1]]
}

pub fn mesh_of(ramps: &[Ramp]) -> Ground {
    let corners = |&[[x0, y0, z0], [x1, y1, z1]]: &Ramp| [[x0, y0, z0], [x1, y1, z0], [x1, y1, z1], [x0, y0, z1]];
    let vertices = Vec::from_iter(ramps.iter().flat_map(corners));
    let halves = |first: u32| [[first, first + 1, first + 2], [first, first + 2, first + 3]];
    let triangles = Vec::from_iter((0..vertices.len() as u32).step_by(4).flat_map(halves));
    Ground::from_navmesh(&vertices, &triangles, Default::default()).unwrap()
}

pub fn level(ramps: &[Ramp], units: &str) -> World {
    world_on(mesh_of(ramps), &format!("{UNITS}{units}"))
}

/// A ridge along x = 0 with slopes 6 m wide, as a height map and as a mesh.
pub fn ridges(height: f32, units: &str) -> [World; 2] {
    let mut hills = Ground::new([-40.0, -20.0], 1.0, [80, 40], Cell::OPEN).unwrap();
    let rise = |at: usize| height * (1.0 - ((at % 80) as f32 - 39.5).abs() / 6.0).clamp(0.0, 1.0);
    hills.set_heights(&Vec::from_iter((0..80 * 40).map(rise))).unwrap();
    let profile = [(-40.0, 0.0), (-6.0, 0.0), (0.0, height), (6.0, 0.0), (40.0, 0.0)];
    let ramps =
        Vec::from_iter(profile.windows(2).map(|ends| [[ends[0].0, ends[0].1, -20.0], [ends[1].0, ends[1].1, 20.0]]));
    [world_on(hills, &format!("{UNITS}{units}")), level(&ramps, units)]
}

/// A flat field 100 m square about the origin.
pub fn field(shapes: &str, units: &str) -> World {
    world_of(&format!("{UNITS}{units}\n[ground]\nsize = [100, 100]\norigin = [-50, -50]\nshapes = [{shapes}]"))
}

pub fn put(world: &mut World, unit: &str, team: usize, point: [f32; 3]) -> EntityId {
    world.spawn(unit, 1, Placement::at(point, team)).unwrap()[0]
}

pub fn feet(world: &World, agent: EntityId) -> Vec3 {
    world.agent(agent).unwrap().position.into()
}

pub fn go(world: &mut World, agents: &[EntityId], point: [f32; 3]) {
    world.move_to(agents, &[point], Default::default()).unwrap();
}

pub fn set_on(world: &mut World, agent: EntityId, target: EntityId) {
    order(world, Command::Chase { agents: agent.into(), target, options: Default::default() });
}

pub fn hold(world: &mut World, agent: EntityId) {
    order(world, Command::Hold { agents: agent.into(), options: Default::default() });
}

pub fn is_dead(world: &World, agent: EntityId) -> bool {
    !world.agent(agent).is_ok_and(|agent| agent.health > 0.0)
}
