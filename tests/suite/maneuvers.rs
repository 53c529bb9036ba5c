//! Crowds in tight spots: corners, planks, waypoints, and others who are far larger, heavier or faster.

use crate::crowd::*;
use crate::support::*;
use glam::Vec2;
use std::collections::HashMap;
use throng::{Command, EventKind, TaskOptions};

#[test]
fn a_horde_rounds_the_end_of_a_wall_on_a_broad_front_and_keeps_its_volume() {
    for (side, squeeze) in [(-1.0, 0.0), (1.0, 0.3)] {
        let mut world = world_of(&format!(
            "units.ghoul = {{ radius = 0.35, speed = 2.2, sight = 0, squeeze = {squeeze} }}
            ground = {{ size = [160, 160], origin = [-80, -80], shapes = [{{ at = [{}, 0], size = [80, 2] }}] }}",
            40.0 * side
        ));
        let horde = block(&mut world, "ghoul", 0, [70, 40], [25.0 * side - 36.0, -48.0], 1.05);
        send(&mut world, &horde, 15.0 * side, 50.0);
        // Discs that touch on all six sides, in a square of 2 m.
        let radius = 0.35 * (1.0 - squeeze);
        let packed = 4.0 / (12f32.sqrt() * radius * radius);
        for _ in 0..5 {
            run(&mut world, 450);
            let mut squares = HashMap::<_, f32>::new();
            for point in positions(&world) {
                *squares.entry((point / 2.0).floor().as_ivec2()).or_default() += 1.0;
            }
            assert!(largest(squares.into_values()) <= 1.6 * packed);
        }
        assert!(10 * positions(&world).iter().filter(|point| point.y > 1.0).count() >= 9 * horde.len());
    }
}

#[test]
fn ninety_nine_in_a_hundred_cross_a_wood_whose_trunks_make_pockets() {
    let (mut all, mut left) = (0, 0);
    for seed in 1..=8 {
        let mut world = world_of(
            "units.man.sight = 0\nunits.pine = { radius = 0.45, speed = 0, mass = 1000, sight = 0 }\nground.size = [100, 100]",
        );
        let (mut dice, mut trunks) = (Dice(seed), Vec::<Vec2>::new());
        while trunks.len() < 550 {
            let trunk = Vec2::new(50.0 + dice.within(49.0), 50.0 + dice.within(20.0));
            trunks.extend(trunks.iter().all(|other| other.distance(trunk) > 1.0).then_some(trunk));
        }
        spawn_each(&mut world, "pine", 0, &Vec::from_iter(trunks.iter().map(Vec2::to_array)));
        let men = block(&mut world, "man", 0, [40, 3], [11.0, 15.0], 2.0);
        for &man in &men {
            let start = position(&world, man);
            send(&mut world, &[man], start.x, start.y + 65.0);
        }
        // Three times as long as it takes on open ground.
        run(&mut world, 3 * 30 * 65 / 3);
        all += men.len();
        left += men.iter().filter(|&&man| position(&world, man).y < 72.0).count();
    }
    assert!(100 * left <= all, "{left} of {all}");
}

#[test]
fn a_crowd_overflows_to_a_second_gate() {
    let mut world = world_of(
        "units.man.sight = 0
        [ground]
        size = [80, 80]
        shapes = [{ at = [40, 40], size = [80, 2] }, { at = [30, 40], size = [2, 2], kind = 'open' }, { at = [50, 40], size = [2, 2], kind = 'open' }]",
    );
    let crowd = block(&mut world, "man", 0, [20, 20], [19.0, 10.0], 1.2);
    send(&mut world, &crowd, 30.0, 65.0);
    let mut by_the_far_gate = std::collections::BTreeSet::<throng::EntityId>::new();
    until(&mut world, 30 * 90, |world| {
        by_the_far_gate
            .extend(crowd.iter().filter(|&&agent| position(world, agent).distance(Vec2::new(50.0, 40.0)) < 1.0));
        world.tasks().len() == 0
    });
    assert!(by_the_far_gate.len() >= crowd.len() / 4, "{}", by_the_far_gate.len());
}

#[test]
fn those_sent_on_from_point_to_point_by_separate_orders_keep_up_with_a_group() {
    const POINTS: [[f32; 3]; 4] = [[0.0, 0.0, -30.0], [0.0; 3], [30.0, 0.0, 0.0], [30.0, 0.0, -30.0]];
    for rows in [3, 10, 30] {
        let mut world = world_of("units.man.sight = 0");
        let crowd = block(&mut world, "man", 0, [10, rows], [-35.0, -35.0], 1.2);
        world.move_to(&crowd, &POINTS[..1], Default::default()).unwrap();
        let mut finished = 0;
        for _ in 0..30 * 75 {
            world.step();
            let successes = world.events().filter(|event| event.kind == EventKind::TaskSuccess);
            for (leg, agents) in Vec::from_iter(successes.map(|event| (event.request + 1, event.agents.to_vec()))) {
                let mut options = TaskOptions::default();
                options.tag = leg;
                match POINTS.get(leg as usize) {
                    Some(&point) => _ = world.move_to(&agents, &[point], options).unwrap(),
                    None => finished += agents.len(),
                }
            }
        }
        assert_eq!(finished, crowd.len());
    }
}

#[test]
fn those_who_meet_on_a_plank_sort_it_out_without_passing_through_each_other() {
    for rows in [1, 4] {
        let mut world = world_of(
            "units.man = {}
            [ground]
            size = [30, 60]
            shapes = [{ at = [7, 30], size = [14, 12], kind = 'water' }, { at = [22.5, 30], size = [15, 12], kind = 'water' }]",
        );
        for (start, goal) in [(10.0, 54.0), (47.0, 6.0)] {
            let party = block(&mut world, "man", 0, [1, rows], [14.0, start], 1.2);
            send(&mut world, &party, 15.0, goal);
        }
        let mut arrived = 0;
        until(&mut world, 30 * 90, |world| {
            assert!(largest(overlaps(&positions(world), 0.4)) < 0.4);
            arrived += named(world, EventKind::TaskSuccess).len();
            arrived == 2 * rows
        });
    }
}

#[test]
fn those_who_meet_from_any_side_in_a_door_one_cell_wide_all_get_through() {
    let mut dice = Dice(4);
    for round in 0..150 {
        let mut world = world_of(
            "units.man.sight = 0
            ground = { size = [33, 33], origin = [-16.5, -16.5], shapes = [{ at = [0, 0], size = [33, 1] }, { at = [0, 0], size = [1, 1], kind = 'open' }] }",
        );
        let mut point = |side: f32, distance: f32| {
            let (angle, distance) = (dice.within(1.5), distance + dice.within(0.6));
            [distance * libm::sinf(angle), side * (distance * libm::cosf(angle) + 1.0)]
        };
        let sides = Vec::from_iter([-1.0, 1.0].into_iter().cycle().take(2 + 2 * (round % 3)));
        let men = spawn_each(&mut world, "man", 0, &Vec::from_iter(sides.iter().map(|&side| point(side, 8.0))));
        let goals = Vec::from_iter(sides.iter().map(|&side| point(-side, 10.0)).map(|[x, z]| [x, 0.0, z]));
        world.move_to(&men, &goals, Default::default()).unwrap();
        assert_eq!(count_in(&mut world, 40, EventKind::TaskSuccess), men.len(), "round {round}");
    }
}

#[test]
fn an_agent_goes_round_those_whom_it_cannot_push_by_the_nearer_end() {
    for (towers, x) in [(2, 1.3), (9, -2.1), (9, 3.0)] {
        let mut world = world_of("units.man = {}\nunits.tower = { radius = 1, mass = 1000, speed = 0 }");
        block(&mut world, "tower", 0, [towers, 1], [1.0 - towers as f32, 0.0], 2.0);
        let man = spawn(&mut world, "man", 0, x, -10.0);
        send(&mut world, &[man], x, 10.0);
        until(&mut world, 30 * 30, |world| position(world, man).y > 0.0);
        assert!(position(&world, man).x * x.signum() > towers as f32, "{}", position(&world, man));
        assert_eq!(count_in(&mut world, 10, EventKind::TaskSuccess), 1);
    }
}

#[test]
fn a_rider_stops_at_its_goal_and_at_a_rank_that_it_cannot_push_at_any_speed() {
    for (speed, tick_rate) in [(8, 30), (20, 30), (20, 15), (60, 30)] {
        let mut world = world_of(&format!(
            "tick_rate = {tick_rate}
            teams = {{ a = {{}}, b = {{}} }}
            units = {{ rider = {{ speed = {speed}, sight = 0 }}, post = {{ speed = 0, mass = 100000, sight = 0 }} }}"
        ));
        block(&mut world, "post", 1, [150, 1], [-60.0, 0.0], 0.8);
        let [rider, free] = [[0.3, -40.0], [200.0, 0.0]].map(|[x, z]| spawn(&mut world, "rider", 0, x, z));
        send(&mut world, &[rider], 0.0, 30.0);
        send(&mut world, &[free], 200.0, 60.0);
        for _ in 0..10 * tick_rate {
            let before = position(&world, rider);
            world.step();
            let now = position(&world, rider);
            assert!(before.y.signum() == now.y.signum() || now.x.abs() > 55.0, "{speed} m/s: through at {now}");
        }
        assert!((position(&world, free).y - 60.0).abs() < 0.6, "{speed} m/s: {}", position(&world, free));
    }
}

#[test]
fn those_who_make_way_go_back_to_their_places_but_not_after_a_shove() {
    let mut world = world_of("units.man = {}");
    let line = block(&mut world, "man", 0, [20, 1], [-8.0, 0.0], 0.85);
    let places = positions(&world);
    let marchers = block(&mut world, "man", 0, [15, 20], [-8.0, -30.0], 1.2);
    send(&mut world, &marchers, 0.0, 60.0);
    assert_eq!(count_in(&mut world, 60, EventKind::TaskSuccess), marchers.len());
    assert!(line.iter().zip(&places).all(|(&agent, &place)| position(&world, agent).distance(place) < 0.8));

    order(&mut world, Command::Shove { agents: line[0].into(), velocities: vec![[0.0, 0.0, -15.0]] });
    run(&mut world, 300);
    assert!(position(&world, line[0]).y < -2.0);
}

#[test]
fn a_giant_moves_only_those_whom_it_touches() {
    for radius in [1.0, 8.0, 50.0] {
        let mut world =
            world_of(&format!("units.man.sight = 0\nunits.giant = {{ radius = {radius}, mass = 1e4, sight = 0 }}"));
        let crowd = block(&mut world, "man", 0, [30, 30], [0.0, 0.0], 1.0);
        let places = positions(&world);
        let giants = [-1.0, 1.0].map(|side| spawn(&mut world, "giant", 0, 1000.0 + 0.9 * side * radius, 1000.0));
        let beside = spawn(&mut world, "man", 0, 1000.0 + 1.9 * radius, 1000.0);
        run(&mut world, 150);
        assert!(crowd.iter().zip(&places).all(|(&agent, &place)| position(&world, agent) == place));
        let apart = |other| position(&world, giants[1]).distance(position(&world, other));
        assert!(apart(giants[0]) > 2.0 * radius - 0.05 && apart(beside) > radius + 0.35, "{radius}");
        // The man does not carry his giant on, so that goes less than twice as far as the two giants overlapped.
        let gone = position(&world, giants[1]).x - (1000.0 + 0.9 * radius);
        assert!(gone < 2.0 * 0.2 * radius, "{radius}: {gone} m");
    }
}

#[test]
fn one_who_is_sent_into_a_pocket_of_enemies_goes_round_it() {
    for (ground, side) in itertools::iproduct!(["", "ground = { size = [60, 60], origin = [-30, -30] }"], [-1.0, 1.0]) {
        let mut world = duel(ground);
        let wing = |x: f32| (0..5).map(move |at| [x * (0.4 + 0.6 * at as f32), side * -0.6 * at as f32]);
        spawn_each(&mut world, "dummy", 1, &Vec::from_iter(wing(1.0).chain(wing(-1.0))));
        let man = spawn(&mut world, "dummy", 0, 0.0, side * -10.0);
        send(&mut world, &[man], 0.0, side * 10.0);
        assert_eq!(count_in(&mut world, 25, EventKind::TaskSuccess), 1, "{ground} from side {side}");
    }
}
