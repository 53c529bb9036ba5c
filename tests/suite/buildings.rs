//! Footprints, and goals that cannot be reached.

use crate::crowd::*;
use crate::floors::put;
use crate::support::*;
use glam::Vec2;
use throng::nav::{Obstacle, ObstacleId, Shape};
use throng::task::Unreachable;
use throng::{Command, EntityId, EventKind, Placement, TaskOptions, World};

const GATEWAY: &str = "teams = { a = {}, b = {} }
    units = { gate = { footprint.size = [8, 1.5], health = 60, sight = 0 }, man = { attack = {}, sight = 0 } }
    ground = { size = [40, 40], shapes = [{ at = [8, 20], size = [16, 2] }, { at = [32, 20], size = [16, 2] }] }";

fn can_pass(world: &World) -> bool {
    world.route(1, [20.0, 0.0, 5.0], [20.0, 0.0, 35.0]).unwrap().is_some()
}

fn with(unreachable: Unreachable) -> TaskOptions {
    let mut options = TaskOptions::default();
    options.settings.unreachable = unreachable;
    options
}

#[test]
fn a_gate_blocks_the_way_is_attacked_at_its_edge_and_opens_when_it_falls() {
    let mut world = world_of(GATEWAY);
    let (gate, man) = (put(&mut world, "gate", 1, [20.0, 0.0, 20.0]), put(&mut world, "man", 0, [3.0, 0.0, 24.0]));
    let standing = world.save().unwrap();
    assert!(!can_pass(&world));
    world.chase(man, gate, Default::default()).unwrap();
    until(&mut world, 30 * 20, |world| named(world, EventKind::Death) == [gate]);
    assert!(can_pass(&world) && position(&world, gate) == Vec2::splat(20.0) && position(&world, man).x < 18.0);
    world.load(&standing).unwrap();
    assert!(!can_pass(&world));
}

#[test]
fn a_footprint_fits_only_on_free_ground_and_moves_those_who_stood_there() {
    let mut world = world_of(GATEWAY);
    let fits = |world: &World, z: f32, yaw: f32| world.footprint_fits(0, [10.0, 0.0, z], yaw).unwrap();
    assert!(fits(&world, 17.0, 0.0) && !fits(&world, 17.0, 1.57) && !fits(&world, 0.1, 0.0));
    let man = put(&mut world, "man", 0, [10.0, 0.0, 17.0]);
    put(&mut world, "gate", 0, [10.0, 0.0, 17.0]);
    run(&mut world, 10);
    assert!(!fits(&world, 16.0, 0.0) && world.is_walkable(world.agent(man).unwrap().position));
}

#[test]
fn those_sent_out_of_reach_fail_or_go_as_near_as_they_can() {
    for (unreachable, count) in
        [(Unreachable::Fail, 1), (Unreachable::Nearest, 1), (Unreachable::Nearest, 100), (Unreachable::BreakThrough, 1)]
    {
        let mut world = world_of(
            "units.man = {}\nground = { size = [120, 120], shapes = [{ at = [80, 80], radius = 20, kind = 'water' }] }",
        );
        let men = block(&mut world, "man", 0, [1, count], [5.0, 5.0], 1.0);
        world.move_to(&men, &[[90.0, 0.0, 80.0]], with(unreachable)).unwrap();
        let arrived = count_in(&mut world, 90, EventKind::TaskSuccess);
        assert_eq!((arrived, world.tasks().len()), (if unreachable == Unreachable::Fail { 0 } else { count }, 0));
        // The nearest bank is on the far side of the lake.
        let nearest =
            -largest(men.iter().map(|&man| 100.0 - position(&world, man).distance(Vec2::new(90.0, 80.0)))) + 100.0;
        assert!(arrived == 0 || nearest < 11.5, "{nearest}");
    }
}

/// A square of walls around (50, 50), of which the one at `weak` has a tenth of the health.
pub fn walled_base(world: &mut World, weak: [f32; 2]) -> EntityId {
    let along = || (0..10).map(|at| 40.0 + 2.0 * at as f32);
    let ring = along().flat_map(|at| [[at, 0.0, 40.0], [60.0, 0.0, at], [at + 2.0, 0.0, 60.0], [40.0, 0.0, at + 2.0]]);
    order(world, Command::Spawn { prefab: "wall".into(), count: 40, placement: Placement::each(ring.collect(), 1) });
    let weakest = world.agents().find(|&wall| position(world, wall) == weak.into()).unwrap();
    order(world, Command::SetHealth { agents: weakest.into(), health: vec![100.0] });
    weakest
}

#[test]
fn a_walled_base_draws_a_horde_to_its_weakest_wall() {
    for size in [[1, 1], [20, 10]] {
        let mut world = world_of(
            "teams = { a = {}, b = {} }
            units = { wall = { footprint.size = [2, 2], health = 1000, sight = 0 }, ghoul = { attack = {}, sight = 0 } }
            ground.size = [100, 100]",
        );
        let weakest = walled_base(&mut world, [60.0, 52.0]);
        let horde = block(&mut world, "ghoul", 0, size, [5.0, 45.0], 1.0);
        world.move_to(&horde, &[[50.0, 0.0, 50.0]], with(Unreachable::BreakThrough)).unwrap();
        until(&mut world, 30 * 40, |world| {
            horde.iter().any(|&ghoul| position(world, ghoul).distance(Vec2::new(61.5, 52.0)) < 1.5)
        });
        order(&mut world, Command::Damage { agents: weakest.into(), amounts: vec![100.0], source: Default::default() });
        assert_eq!(count_in(&mut world, 90, EventKind::TaskSuccess), horde.len());
    }
}

#[test]
fn a_world_whose_ground_has_changed_many_times_plays_on_as_one_that_is_loaded_does() {
    const TEXT: &str = "units = { man = {}, ox.radius = 0.9 }
        ground = { size = [150, 150], floors = [{ at = [75, 75], size = [8, 60], height = 3 }, { at = [75, 40], size = [8, 10], height = [0, 3], solid = true }] }";
    let (mut dice, mut world) = (Dice(3), world_of(TEXT));
    let agents = [
        block(&mut world, "man", 0, [10, 10], [10.0, 10.0], 1.2),
        block(&mut world, "ox", 0, [3, 3], [130.0, 130.0], 3.0),
    ];
    let point = |dice: &mut Dice| [75.0 + dice.within(75.0), 1.5 + dice.within(2.0), 75.0 + dice.within(75.0)];
    for round in 0..60 {
        let [x, _, z] = point(&mut dice);
        let shape = Shape::Box { centre: [x, z], size: [70.0 + dice.within(60.0), 1.0], yaw: dice.within(3.0) };
        order(&mut world, Command::AddObstacle(Obstacle { shape, blocks_sight: true }));
        if round % 4 != 0 {
            _ = world.execute(Command::RemoveObstacle(ObstacleId(1 + dice.below(round) as u32)));
        }
        world.move_to(&agents[round % 2], &[point(&mut dice)], with(Unreachable::Nearest)).unwrap();
        let mut loaded = world_of(TEXT);
        loaded.load(&world.save().unwrap()).unwrap();
        for _ in 0..40 {
            let (unit, from, to) = (dice.below(2), point(&mut dice), point(&mut dice));
            assert_eq!(world.route(unit, from, to), loaded.route(unit, from, to));
        }
        run(&mut world, 25);
        run(&mut loaded, 25);
        assert_eq!(world.checksum(), loaded.checksum());
    }
}

#[test]
fn one_whose_tree_engages_any_target_keeps_at_the_gate_that_it_breaks_through() {
    let mut world = world_of(
        "teams = { a = {}, b = {} }
        ground = { size = [20, 40], shapes = [{ at = [3, 20], size = [6, 2] }, { at = [17, 20], size = [6, 2] }] }
        units.gate = { footprint.size = [8, 2], health = 100, sight = 0 }
        units.man = { tree = 'raid', sight = 0, attack = { damage = 10 } }
        [trees.raid]
        states = [
          { name = 'fight', when = 'has_target', tasks = [{ task = 'engage' }] },
          { name = 'go', tasks = [{ task = 'move', to = [10, 0, 35], unreachable = 'break_through' }], transitions = [{ when = 'has_target', to = 'fight' }] },
        ]",
    );
    let (gate, man) = (spawn(&mut world, "gate", 1, 10.0, 20.0), spawn(&mut world, "man", 0, 10.0, 10.0));
    until(&mut world, 300, |world| target(world, man) == gate);
    until(&mut world, 900, |world| {
        let stands = world.agent(gate).is_ok_and(|own| own.health > 0.0);
        assert!(!stands || target(world, man) == gate, "tick {}", world.tick());
        !stands
    });
}
