//! Ways of moving: roads, swamps, boats, slopes and flight.

use crate::crowd::*;
use crate::floors::{height, put};
use crate::support::*;
use throng::{Content, EventKind, World};

fn route(world: &World, unit: &str, from: [f32; 2], to: [f32; 2]) -> Option<Vec<[f32; 3]>> {
    world.route(world.content().find_unit(unit).unwrap(), [from[0], 0.0, from[1]], [to[0], 0.0, to[1]]).unwrap()
}

const COUNTRY: &str = "ground_kinds = { road = { speed = 2 }, swamp = { speed = 0.25 } }
    movement.boat = { only = true, kinds.water = {} }
    movement.stilts.kinds = { swamp = {}, road.blocked = true }
    units = { man = {}, boat.movement = 'boat', heron.movement = 'stilts' }
    [ground]
    size = [100, 60]
    shapes = [
      { at = [50, 5], size = [100, 10], kind = 'water' },
      { at = [50, 22], size = [100, 4], kind = 'road' },
      { at = [50, 50], size = [100, 20], kind = 'swamp' },
    ]";

#[test]
fn each_kind_of_ground_is_crossed_at_the_speed_of_a_units_class() {
    for (unit, z, speed) in [("man", 22.0, 6.0), ("heron", 58.0, 3.0), ("man", 58.0, 0.75), ("boat", 5.0, 3.0)] {
        let mut world = world_of(COUNTRY);
        let agent = spawn(&mut world, unit, 0, 10.0, z);
        send(&mut world, &[agent], 30.0, z);
        run(&mut world, 30);
        let before = position(&world, agent);
        run(&mut world, 30);
        assert!((position(&world, agent).distance(before) - speed).abs() < 0.02, "{unit} at {z}");
    }
}

#[test]
fn a_route_takes_a_road_and_keeps_to_what_its_class_can_enter() {
    let world = world_of(COUNTRY);
    assert!(route(&world, "man", [5.0, 30.0], [95.0, 30.0]).unwrap().iter().any(|corner| corner[2] < 24.0));
    assert_eq!(route(&world, "heron", [5.0, 30.0], [5.0, 15.0]), None);
    assert_eq!(route(&world, "boat", [5.0, 5.0], [95.0, 30.0]), None);
    fails(Content::from_text("a.toml", &COUNTRY.replace("kind = 'road'", "kind = 'raod'")), "did you mean \"road\"");
}

#[test]
fn a_class_goes_round_slopes_and_steps_that_are_too_much_for_it() {
    // A plateau 4 m high beyond z = 20. Its side is a cliff, then a slope of 1 in 1, and from x = 40 one of 1 in 4.
    let rise = |x: i32, z: i32| ((z - 20) as f32 * [4.0, 1.0, 0.25][x as usize / 20]).clamp(0.0, 4.0);
    let heights = Vec::from_iter((0..60 * 50).map(|at| rise(at % 60, at / 60)));
    let mut world = world_of(&format!(
        "movement = {{ foot.max_step = 1.5, wheels.max_slope = 0.4 }}
        units = {{ goat = {{}}, man.movement = 'foot', cart.movement = 'wheels' }}
        ground = {{ size = [60, 50], heights = {heights:?} }}"
    ));
    for (unit, xs) in [("goat", 0.0..20.0), ("man", 20.0..40.0), ("cart", 40.0..60.0)] {
        let agent = spawn(&mut world, unit, 0, 5.0, 5.0);
        send(&mut world, &[agent], 5.0, 45.0);
        until(&mut world, 30 * 30, |world| height(world, agent) > 2.0);
        assert!(xs.contains(&position(&world, agent).x), "{unit}");
        assert_eq!(count_in(&mut world, 30, EventKind::TaskSuccess), 1);
    }
}

#[test]
fn flyers_cross_walls_at_their_altitude_and_avoid_only_each_other() {
    let mut world = world_of(
        "units = { bat.altitude = 1, man = {} }
        ground = { size = [60, 20], shapes = [{ at = [20, 10], size = [2, 20] }, { at = [40, 10], size = [6, 20], height = 2 }] }",
    );
    let (bats, man) =
        ([5.0, 55.0].map(|x| put(&mut world, "bat", 0, [x, 0.0, 10.0])), put(&mut world, "man", 0, [10.0, 0.0, 10.0]));
    world.move_to(&bats[..], &[[55.0, 0.0, 10.0], [5.0, 0.0, 10.0]], Default::default()).unwrap();
    until(&mut world, 30 * 19, |world| {
        let wanted = match (position(world, bats[0]).x - 40.0).abs() {
            ..3.0 => 2.9..3.01,
            7.0.. => 0.99..1.01,
            _ => 0.99..3.01,
        };
        assert!(wanted.contains(&height(world, bats[0])));
        assert!(position(world, bats[0]).distance(position(world, bats[1])) > 0.6);
        world.tasks().len() == 0
    });
    assert_eq!(world.agent(man).unwrap().position, [10.0, 0.0, 10.0]);
}
