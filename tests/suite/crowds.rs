//! What users of other crowd systems keep reporting. Each test plays the built-in scenario of its name.

use crate::crowd::*;
use crate::support::*;
use glam::Vec2;
use throng::{EntityId, EventKind, World};

const RADIUS: f32 = 0.4;

fn start(name: &str) -> World {
    let mut world = world(&builtin(&format!("crowds/{name}"), None));
    world.step();
    world
}

fn army(world: &World, name: &str) -> Vec<EntityId> {
    world.ticket_agents(world.army(name).unwrap()).unwrap().collect()
}

/// Plays until every order has ended, within `seconds`, and checks that every agent in one succeeded.
#[track_caller]
fn all_succeed(world: &mut World, seconds: usize, mut watch: impl FnMut(&World)) {
    let mut left: usize = world.tasks().map(|task| world.task_status(task).unwrap().tracked).sum();
    assert!(left > 0);
    until(world, 30 * seconds, |world| {
        watch(world);
        left -= named(world, EventKind::TaskSuccess).len();
        world.tasks().len() == 0
    });
    assert_eq!(left, 0);
}

fn deepest(world: &World) -> f32 {
    largest(overlaps(&positions(world), RADIUS))
}

fn clear_of_walls(world: &World) {
    let sides = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|side| side * (RADIUS - 0.02));
    assert!(positions(world).iter().all(|at| sides.iter().all(|side| world.is_walkable([
        at.x + side.x,
        0.0,
        at.y + side.y
    ]))));
}

#[test]
fn two_who_meet_exactly_head_on_pass_each_other() {
    all_succeed(&mut start("head-on"), 5, |world| assert!(deepest(world) < 0.2));
}

#[test]
fn all_on_a_circle_reach_the_opposite_side() {
    let mut world = start("circle");
    let starts = positions(&world);
    all_succeed(&mut world, 42, |_| {});
    assert!(starts.iter().zip(positions(&world)).all(|(&start, end)| end.distance(-start) < 1.0));
}

#[test]
fn a_thousand_sent_to_one_point_spread_out_and_come_to_rest() {
    let mut world = start("gather");
    all_succeed(&mut world, 40, |_| {});
    run(&mut world, 450);
    let settled = positions(&world);
    run(&mut world, 60);
    let moved = largest(settled.iter().zip(positions(&world)).map(|(before, now)| before.distance(now)));
    assert_eq!(moved, 0.0);
    assert!(deepest(&world) < 0.1 && settled.iter().all(|point| point.length() < 22.0));
}

#[test]
fn two_thousand_get_through_a_door() {
    // Close packing fits four files. At full speed 15 then pass in a second, and all in 133 s. They may take 15% longer.
    // The goal is another 15 s away.
    let mut world = start("door");
    all_succeed(&mut world, 153 + 15, |world| {
        let is_through = |point: Vec2| point.y > 1.0;
        assert!(named(world, EventKind::TaskSuccess).iter().all(|&agent| is_through(position(world, agent))));
        assert!(world.tick() != 153 * 30 || positions(world).into_iter().all(is_through));
        if world.tick() % 30 == 0 {
            clear_of_walls(world);
            // Nobody's centre is inside another.
            let queue = Vec::from_iter(positions(world).into_iter().filter(|point| point.y < 5.0));
            assert!(largest(overlaps(&queue, RADIUS)) < RADIUS, "{}", largest(overlaps(&queue, RADIUS)));
        }
    });
    assert!(positions(&world).iter().all(|point| point.y > 1.0));
}

#[test]
fn those_who_squeeze_pour_through_the_door_and_then_spread_out() {
    let mut world = world(&squeezed("door", 0.7));
    world.step();
    all_succeed(&mut world, 60, |world| {
        if world.tick() % 30 == 0 {
            clear_of_walls(world);
        }
    });
    run(&mut world, 900);
    assert!(deepest(&world) < 0.125, "{}", deepest(&world));
}

#[test]
fn a_column_rounds_a_corner_several_abreast() {
    let mut abreast = 0;
    // Those on the diagonal that runs out from the first corner.
    let on_the_line = |point: &Vec2| {
        let from = *point - Vec2::new(-20.0, -4.0);
        from.x < 0.0 && (from.x + from.y).abs() < 0.55
    };
    all_succeed(&mut start("corner"), 80, |world| {
        abreast = abreast.max(positions(world).into_iter().filter(on_the_line).count())
    });
    assert!(abreast >= 5, "{abreast}");
}

#[test]
fn two_columns_pass_in_a_corridor() {
    all_succeed(&mut start("corridor"), 60, |_| {});
}

#[test]
fn nobody_is_pushed_into_or_through_a_wall() {
    let (mut world, mut hardest) = (start("crush"), 0.0);
    for _ in 0..600 {
        world.step();
        clear_of_walls(&world);
        assert!(positions(&world).iter().all(|point| point.y < 0.0));
        hardest = largest([hardest, deepest(&world)]);
    }
    assert!(hardest > 0.3, "there was no crush");
}

#[test]
fn agents_spawned_on_one_spot_separate() {
    let mut world = start("stack");
    run(&mut world, 600);
    assert!(deepest(&world) < 0.1, "{}", deepest(&world));
}

#[test]
fn a_standing_crowd_makes_way_for_a_friend() {
    let mut world = start("make-way");
    let guest = army(&world, "guest")[0];
    // Walking the 28 m alone takes 9.4 s.
    all_succeed(&mut world, 12, |world| assert!(position(world, guest).x.abs() < 4.0));
}

#[test]
fn a_heavy_unit_pushes_through_light_ones() {
    let mut world = start("heavy");
    let giant = army(&world, "giant")[0];
    until(&mut world, 30 * 13, |world| {
        assert!(position(world, giant).x.abs() < 2.0);
        position(world, giant).y < -25.0
    });
}

#[test]
fn attackers_surround_their_target() {
    let mut world = start("surround");
    run(&mut world, 599);
    let centre = position(&world, army(&world, "giant")[0]);
    let fighting = army(&world, "mob").into_iter().filter(|&agent| world.agent(agent).unwrap().in_range);
    let sides: std::collections::BTreeSet<_> = fighting
        .map(|agent| position(&world, agent) - centre)
        .map(|at| (at.x > 0.0, at.y > 0.0, at.x.abs() > at.y.abs()))
        .collect();
    assert_eq!(sides.len(), 8);
}

#[test]
fn a_chaser_that_is_ordered_again_every_tick_still_arrives() {
    let mut world =
        world_of("ground = { size = [80, 80], shapes = [{ at = [30, 40], size = [60, 2] }] }\nunits.u.attack = {}");
    let (chaser, target) = (spawn(&mut world, "u", 0, 10.0, 10.0), spawn(&mut world, "u", 0, 10.0, 70.0));
    // The way round the wall is 118 m.
    assert!((0..30 * 43).any(|_| {
        world.chase(chaser, target, Default::default()).unwrap();
        world.step();
        world.agent(chaser).unwrap().in_range
    }));
}

#[test]
fn the_battle_has_a_winner_the_horde_wakes_and_the_town_is_busy() {
    let mut battle = world(&builtin("battle", Some(1000)));
    until(&mut battle, 30 * 240, |world| world.scenario_status().unwrap().winner.is_some());
    for (name, states) in [
        ("horde", &["sleep", "stir", "track"][..]),
        ("town", &["stroll", "to_market", "rest", "greet", "round", "follow"]),
    ] {
        let (mut world, mut seen) = (world(&builtin(name, Some(1500))), std::collections::BTreeSet::new());
        world.step();
        let player = world.agents().filter(|&agent| world.agent(agent).unwrap().host_moved).collect();
        order(
            &mut world,
            throng::Command::SetPositions { agents: player, positions: vec![[10.0, 0.0, 0.0]], yaws: vec![] },
        );
        until(&mut world, 900, |world| {
            seen.extend(
                world
                    .agents()
                    .filter_map(|agent| Some(world.tree_status(agent).unwrap().states.last()?.name.to_string())),
            );
            states.iter().all(|&state| seen.contains(state))
        });
    }
}
