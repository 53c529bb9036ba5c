//! Cones, swept spheres, and a player whom the crowd blocks.

use crate::crowd::*;
use crate::floors::put;
use crate::support::*;
use glam::Vec3;
use throng::{Area, Command, EntityId, Filter, World};

fn select(world: &World, area: Area) -> Vec<EntityId> {
    let mut found = Vec::new();
    world.select(area, Filter::default(), &mut found).unwrap();
    found
}

/// Points all over the cylinder of an agent 0.4 m in radius and 1.8 m high. None of it is 0.1 m from one of them.
fn points_of(world: &World, agent: EntityId) -> impl Iterator<Item = Vec3> {
    let feet = Vec3::from(world.agent(agent).unwrap().position);
    (0..9 * 9 * 19).map(move |at| {
        let level = glam::Vec2::new((at % 9) as f32 * 0.1 - 0.4, (at / 9 % 9) as f32 * 0.1 - 0.4).clamp_length_max(0.4);
        feet + Vec3::new(level.x, (at / 81) as f32 * 0.1, level.y)
    })
}

#[test]
fn cones_and_capsules_take_those_of_whom_any_part_is_in_them() {
    let (mut dice, mut world) = (Dice(8), world_of("units.man.sight = 0"));
    let crowd = block(&mut world, "man", 0, [8, 8], [-7.0, -7.0], 2.0);
    for _ in 0..30 {
        let [from, to] = [(); 2].map(|()| Vec3::new(dice.within(8.0), 1.0 + dice.within(3.0), dice.within(8.0)));
        let (angle, radius, range) = (1.5 + dice.within(1.4), 1.0 + dice.within(0.9), from.distance(to));
        // How far outside a point is, at least.
        let outside_cone = |point: Vec3| {
            let (distance, beyond) = (point.distance(from), (point - from).angle_between(to - from) - angle);
            [distance - range, distance * libm::sinf(beyond.clamp(-1.5, 1.5))]
                .into_iter()
                .max_by(f32::total_cmp)
                .unwrap()
        };
        let outside_capsule = |point: Vec3| {
            point.distance(from.lerp(to, ((point - from).dot(to - from) / (range * range)).clamp(0.0, 1.0))) - radius
        };
        let cone = Area::Cone { apex: from.into(), direction: (to - from).into(), angle, range };
        let capsule = Area::Capsule { from: from.into(), to: to.into(), radius };
        for (area, outside) in [(cone, &outside_cone as &dyn Fn(Vec3) -> f32), (capsule, &outside_capsule)] {
            let found = select(&world, area);
            for &agent in &crowd {
                let least = points_of(&world, agent).map(outside).min_by(f32::total_cmp).unwrap();
                assert!((0.0..0.1).contains(&least) || found.contains(&agent) == (least < 0.0), "{area:?}: {least}");
            }
        }
    }
}

#[test]
fn a_swept_sphere_stops_where_it_first_touches_an_agent_or_a_building() {
    let mut world = world_of("units = { man = {}, hall.footprint.size = [10, 2] }\nground.size = [40, 40]");
    let (man, hall) = (put(&mut world, "man", 0, [10.0, 0.0, 10.0]), put(&mut world, "hall", 0, [10.0, 0.0, 20.0]));
    let sweep = |x: f32, y: f32, radius: f32| {
        let hit = world.sweep_sphere([x, y, 2.0], [x, y, 30.0], radius, Filter::default(), true).unwrap()?;
        Some((hit.agent, (hit.point[2] * 100.0).round() / 100.0))
    };
    // Two triangles with sides of 3, 4 and 5: one on the ground plane, and one over the man's head.
    assert_eq!((sweep(10.6, 1.0, 0.6), sweep(10.0, 2.1, 0.5)), (Some((man, 9.2)), Some((man, 9.2))));
    assert_eq!(
        (sweep(14.0, 1.0, 0.0), sweep(15.3, 1.0, 0.5), sweep(15.6, 1.0, 0.5)),
        (Some((hall, 19.0)), Some((hall, 18.6)), None)
    );
}

#[test]
fn a_rank_of_enemies_and_a_wall_block_a_player_who_slides() {
    let mut world = world_of(
        "teams = { a = {}, b = {} }
        units = { player.host_moved = true, man.sight = 0 }
        ground = { size = [12, 40], shapes = [{ at = [6, 30], size = [12, 1] }] }",
    );
    block(&mut world, "man", 1, [12, 1], [0.5, 20.0], 1.0);
    let player = put(&mut world, "player", 0, [5.8, 0.0, 15.0]);
    let mut friends = Filter::default();
    friends.teams = 1;
    for (filter, stop) in [(Filter::default(), 19.4), (friends, 28.6)] {
        for _ in 0..150 {
            let [x, y, z] = world.agent(player).unwrap().position;
            let positions = vec![world.slide(player, [x, y, z + 0.2], filter).unwrap()];
            order(&mut world, Command::SetPositions { agents: player.into(), positions, yaws: vec![] });
            world.step();
        }
        assert!((position(&world, player).y - stop).abs() < 0.2, "{}", position(&world, player));
    }
}
