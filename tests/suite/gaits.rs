//! Time gaps, turning circles, tick rates, and walking far from the origin.

use crate::crowd::*;
use crate::support::*;
use glam::Vec2;
use throng::EventKind;

const PERSON: &str = "units.person = { radius = 0.2, speed = 1.34, time_gap = 1, sight = 0 }";

#[test]
fn people_who_keep_a_time_gap_walk_a_corridor_at_the_speeds_measured_in_julich() {
    for (density, measured) in [(0.5, 1.34), (1.14, 1.2), (1.68, 0.96), (2.06, 0.66), (2.46, 0.43), (3.06, 0.34)] {
        let mut world = world_of(&format!("{PERSON}\nground = {{ size = [1.8, 200], cell_size = 0.3 }}"));
        let (mut dice, count) = (Dice(1), (density * 1.8 * 70.0) as usize);
        let places =
            Vec::from_iter((0..count).map(|at| [0.9 + dice.within(0.7), 1.0 + 70.0 * at as f32 / count as f32]));
        let people = spawn_each(&mut world, "person", 0, &places);
        send(&mut world, &people, 0.9, 199.0);
        run(&mut world, 300);
        let before = positions(&world);
        run(&mut world, 300);
        // Neither end of the crowd reaches this stretch.
        let inside = before.iter().zip(positions(&world)).filter(|(before, _)| (25.0..50.0).contains(&before.y));
        let speeds = Vec::from_iter(inside.map(|(before, now)| (now.y - before.y) / 10.0));
        let speed = speeds.iter().sum::<f32>() / speeds.len() as f32;
        assert!((speeds.len() as f32 / (25.0 * 1.8) / density - 1.0).abs() < 0.1, "{density}: {}", speeds.len());
        assert!((speed - measured).abs() <= 0.2, "{density}: {speed}");
    }
}

/// Laboratory bottlenecks pass about 1.9 people a metre a second.
#[test]
fn people_who_keep_a_time_gap_pass_a_door_at_a_human_rate() {
    let mut world = world_of(&format!(
        "{PERSON}\nground = {{ size = [30, 60], cell_size = 0.5, shapes = [{{ at = [7, 20], size = [14, 1] }}, {{ at = [23, 20], size = [14, 1] }}] }}"
    ));
    let people = block(&mut world, "person", 0, [20, 10], [8.0, 11.0], 0.7);
    send(&mut world, &people, 15.0, 50.0);
    let [_, ticks] = [20, 180].map(|count| {
        until(&mut world, 9000, |world| positions(world).iter().filter(|at| at.y > 20.0).count() >= count)
    });
    let rate = 160.0 / 2.0 / (ticks as f32 / 30.0);
    assert!((1.5..2.3).contains(&rate), "{rate}");
}

#[test]
fn people_who_keep_a_time_gap_pass_each_other_and_gather() {
    let mut world = world_of(&format!("{PERSON}\nground.size = [6, 60]"));
    for (start, goal) in [(10.0, 54.0), (42.0, 6.0)] {
        let party = block(&mut world, "person", 0, [5, 8], [1.0, start], 1.0);
        send(&mut world, &party, 3.0, goal);
    }
    assert_eq!(count_in(&mut world, 90, EventKind::TaskSuccess), 80);
}

#[test]
fn a_cart_turns_no_tighter_than_its_circle_never_slides_and_gets_anywhere() {
    for (goal, ground) in [
        ([0.0, -20.0], ""),
        ([2.0, 0.0], ""),
        ([0.0, -2.0], ""),
        ([-30.0, 9.0], "ground = { size = [99, 99], origin = [-49, -49], shapes = [{ at = [-15, 5], radius = 4 }] }"),
    ] {
        let mut world = world_of(&format!("units.cart = {{ radius = 1, speed = 6, turn_radius = 5 }}\n{ground}"));
        let cart = spawn(&mut world, "cart", 0, 0.0, 0.0);
        send(&mut world, &[cart], goal[0], goal[1]);
        let (mut before, mut faced) = (Vec2::ZERO, Vec2::Y);
        until(&mut world, 30 * 20, |world| {
            let yaw = world.agent(cart).unwrap().yaw;
            let (step, facing) = (position(world, cart) - before, Vec2::new(libm::sinf(yaw), libm::cosf(yaw)));
            // The speed of the tick before sets the turn, and it brakes by a metre a second in a tick.
            assert!(facing.distance(faced) <= (step.length() + 1.0 / 30.0) / 5.0 + 1e-4, "{goal:?}");
            assert!(!ground.is_empty() || step.perp_dot(facing).abs() < 1e-3, "{goal:?}");
            (before, faced) = (before + step, facing);
            named(world, EventKind::TaskSuccess) == [cart]
        });
    }
}

#[test]
fn a_cart_swings_out_for_a_gate_and_backs_up_where_it_has_no_room_to() {
    let gate = "{ at = [0, 0], size = [2, 100] }, { at = [0, 0], size = [2, 4], kind = 'open' }";
    for (radius, side) in [(3.0, 1.0), (5.0, -1.0), (8.0, 1.0)] {
        for has_room in [true, false] {
            let lane = format!(", {{ at = [{}, 0], size = [2, 100] }}", -6.0 * side);
            let cart = format!("units.cart = {{ radius = 1, speed = 6, turn_radius = {radius} }}");
            let mut world = crate::terraces::field(&format!("{gate}{}", if has_room { "" } else { &lane }), &cart);
            let cart = spawn(&mut world, "cart", 0, -3.0 * side, -40.0);
            send(&mut world, &[cart], 30.0 * side, -10.0);
            let mut has_backed = false;
            until(&mut world, 30 * 45, |world| {
                let own = world.agent(cart).unwrap();
                has_backed |= own.velocity[0] * libm::sinf(own.yaw) + own.velocity[2] * libm::cosf(own.yaw) < -1.0;
                named(world, EventKind::TaskSuccess) == [cart]
            });
            assert!(!(has_room && has_backed), "a circle of {radius} m");
        }
    }
}

#[test]
fn a_troop_of_riders_gets_through_a_gate() {
    let mut world = world_of(
        "units.rider = { radius = 0.7, speed = 7, turn_radius = 3 }
        ground = { size = [100, 100], shapes = [{ at = [50, 50], size = [100, 2] }, { at = [60, 50], size = [8, 2], kind = 'open' }] }",
    );
    let troop = block(&mut world, "rider", 0, [10, 6], [10.0, 25.0], 2.2);
    send(&mut world, &troop, 20.0, 80.0);
    assert_eq!(count_in(&mut world, 60, EventKind::TaskSuccess), troop.len());
}

#[test]
fn crowds_arrive_at_the_same_times_at_15_30_and_60_ticks_a_second() {
    for scenario in ["circle", "corner", "corridor"] {
        let [slow, usual, fast] = [15, 30, 60].map(|rate| {
            let mut world = world_of(&format!("tick_rate = {rate}\ninclude = 'builtin:crowds/{scenario}.toml'"));
            let mut times = Vec::new();
            until(&mut world, 120 * rate, |world| {
                times.extend(named(world, EventKind::TaskSuccess).iter().map(|_| world.tick() as f32 / rate as f32));
                world.scenario_status().unwrap().over
            });
            times.iter().sum::<f32>() / times.len() as f32
        });
        assert!(
            [slow, fast].iter().all(|time| (time / usual - 1.0).abs() <= 0.1),
            "{scenario}: {slow}, {usual}, {fast}"
        );
    }
}

#[test]
fn a_slow_agent_keeps_its_speed_and_its_course_150_km_from_the_origin() {
    for ground in ["", "ground = { size = [99, 99], origin = [149950, -150050] }"] {
        let mut world = world_of(&format!("tick_rate = 60\nunits.snail.speed = 0.1\n{ground}"));
        let start = Vec2::new(150_000.0, -150_000.0);
        let snail = spawn(&mut world, "snail", 0, start.x, start.y);
        send(&mut world, &[snail], start.x + 30.0, start.y + 40.0);
        run(&mut world, 60 * 50);
        assert!((position(&world, snail) - start).distance(Vec2::new(3.0, 4.0)) < 0.05);
    }
}
