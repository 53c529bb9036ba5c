//! Hills, floors, walls, obstacles and buildings stop bodies, sight, missiles, blasts and flyers alike.

use crate::crowd::{position, world_on};
use crate::support::*;
use crate::terraces::*;
use glam::{Vec2, Vec3Swizzles};
use throng::nav::{Link, Shape};
use throng::task::Unreachable;
use throng::{Area, Command, EntityId, EventKind, Filter, TaskOptions, World};

const GATEWAY: &str = "{ at = [0, 0], size = [2, 100] }, { at = [0, 0], size = [2, 6], kind = 'open' }";

fn select(world: &World, area: Area, filter: Filter) -> Vec<EntityId> {
    let mut found = Vec::new();
    world.select(area, filter, &mut found).unwrap();
    found
}

/// Walks until the order has succeeded, and checks the agent's feet in each tick.
#[track_caller]
fn arrives(world: &mut World, agent: EntityId, goal: [f32; 3], mut is_allowed: impl FnMut(glam::Vec3) -> bool) {
    go(world, &[agent], goal);
    until(world, 1800, |world| {
        assert!(is_allowed(feet(world, agent)), "it is at {}", feet(world, agent));
        named(world, EventKind::TaskSuccess) == [agent]
    });
}

#[test]
fn a_shut_gate_shields_from_blows_missiles_and_blasts() {
    for attack in [
        "range = 3",
        "range = 15, projectile_speed = 30",
        "range = 15, projectile_speed = 30, flight = 'straight', never = 'gate'",
        "range = 15, projectile_speed = 30, flight = 'straight', area = 5",
        "range = 15, area = 5",
    ] {
        let gate = "units.gate = { footprint.size = [2, 6], tags = 'gate', height = 6, health = 1e6, sight = 0 }";
        let mut world = field(GATEWAY, &format!("{gate}\nunits.raider.attack = {{ {attack} }}"));
        put(&mut world, "gate", 1, [0.0; 3]);
        let sheltered = put(&mut world, "dummy", 1, [-1.6, 0.0, 0.0]);
        let raider = put(&mut world, "raider", 0, [8.0, 0.0, 0.0]);
        set_on(&mut world, raider, sheltered);
        run(&mut world, 450);
        assert_eq!(health(&world, sheltered), 100.0, "{attack}");
    }
}

#[test]
fn what_a_building_or_an_obstacle_lets_through_passes_and_a_low_one_is_shot_over() {
    for (height, names, bits, is_hurt) in
        [(4.0, "", 0, false), (4.0, "'sight'", 1, false), (4.0, "'sight', 'missiles'", 3, true), (0.5, "", 0, true)]
    {
        for is_building in [true, false] {
            let fence = format!(
                "units.fence = {{ footprint = {{ size = [2, 6], lets_through = [{names}] }}, height = {height}, sight = 0 }}"
            );
            let mut world = field(GATEWAY, &fence);
            if is_building {
                put(&mut world, "fence", 0, [0.0; 3]);
            } else {
                let shape = Shape::Box { centre: [0.0; 2], size: [2.0, 6.0], yaw: 0.0 };
                order(&mut world, Command::PlaceObstacle { shape, bottom: 0.0, top: height, lets_through: bits });
            }
            let victim = put(&mut world, "dummy", 1, [6.0, 0.0, 0.0]);
            put(&mut world, "gunner", 0, [-6.0, 0.0, 0.0]);
            run(&mut world, 60);
            assert_eq!(health(&world, victim) < 100.0, is_hurt, "{height} m, [{names}], {is_building}");
            assert!(world.route(0, [-6.0, 0.0, 0.0], [6.0, 0.0, 0.0]).unwrap().is_none());
        }
    }
}

#[test]
fn a_ridge_hides_one_behind_it_whether_it_is_a_height_map_or_a_mesh() {
    for mut world in ridges(4.0, "units.guard = { sight = 30, speed = 0, attack = { range = 30, damage = 1 } }") {
        let [hidden, exposed] = [-8.0, 30.0].map(|x| put(&mut world, "dummy", 1, [x, 0.0, 0.0]));
        let guard = put(&mut world, "guard", 0, [8.0, 0.0, 0.0]);
        run(&mut world, 150);
        assert_eq!((target(&world, guard), health(&world, hidden)), (exposed, 100.0));
    }
}

#[test]
fn a_wall_on_an_upper_floor_stops_shots_there_and_not_below() {
    for (height, is_hurt) in [(5.0, false), (0.0, true)] {
        let rooms = [deck([-15.0, -8.0], [-0.2, 8.0], 5.0), deck([0.2, -8.0], [15.0, 8.0], 5.0)];
        let mut world = level(&[deck([-15.0, -8.0], [15.0, 8.0], 0.0), rooms[0], rooms[1]], "");
        let victim = put(&mut world, "dummy", 1, [-4.0, height, 0.0]);
        put(&mut world, "gunner", 0, [4.0, height, 0.0]);
        run(&mut world, 60);
        assert_eq!(health(&world, victim) < 100.0, is_hurt);
    }
}

#[test]
fn a_wall_of_a_mesh_holds_however_thin_it_is_and_wherever_it_lies() {
    for (thickness, x) in [(0.05, 0.1), (0.1, -0.05), (0.2, 0.02), (0.45, 0.15)] {
        let halves = [deck([-12.0, -12.0], [x, 12.0], 0.0), deck([x + thickness, -12.0], [12.0, 12.0], 0.0)];
        let mut world = level(&[halves[0], halves[1], deck([-12.0, 12.0], [12.0, 16.0], 0.0)], "");
        let man = put(&mut world, "dummy", 0, [3.0, 0.0, 0.0]);
        arrives(&mut world, man, [-3.0, 0.0, 0.0], |feet| (feet.x - x).abs() > 0.2 || feet.z > 11.7);
    }
}

#[test]
fn each_floor_has_its_own_fog_its_own_obstacles_and_its_own_circle() {
    let floors = [deck([-30.0, -30.0], [30.0, 30.0], 0.0), deck([-20.0, -20.0], [20.0, 20.0], 4.0)];
    for (own, other) in [(0.0, 4.0), (4.0, 0.0)] {
        let mut world = level(&floors, "fog = {}\nunits.scout.sight = 15");
        let [beside, _] = [own, other].map(|height| put(&mut world, "dummy", 1, [5.0, height, 1.0]));
        put(&mut world, "scout", 0, [-1.0, own, 1.0]);
        run(&mut world, 30);
        let mut filter = Filter::default();
        filter.teams = 2;
        assert_eq!(select(&world, Area::Floor { centre: [0.0, own, 0.0], radius: 9.0 }, filter), [beside]);
        filter.seen_by = Some(0);
        assert_eq!(select(&world, Area::Everywhere, filter), [beside]);

        let shape = Shape::Circle { centre: [-9.0, 0.0], radius: 2.0 };
        order(&mut world, Command::PlaceObstacle { shape, bottom: own, top: own + 2.0, lets_through: 0 });
        assert_eq!([own, other].map(|height| world.is_walkable([-9.0, height, 0.0])), [false, true]);
    }
}

#[test]
fn a_chase_does_not_follow_its_target_through_the_fog() {
    let mut world = field(
        "",
        "fog = {}\nunits.deer = { sight = 0, speed = 9 }\nunits.hunter = { targeting.fog = true, attack = {} }",
    );
    let deer = put(&mut world, "deer", 1, [34.0, 0.0, 35.0]);
    let hunter = put(&mut world, "hunter", 0, [40.0, 0.0, 35.0]);
    run(&mut world, 30);
    set_on(&mut world, hunter, deer);
    go(&mut world, &[deer], [-35.0, 0.0, 35.0]);
    let mut then = TaskOptions::default();
    then.queued = true;
    world.move_to(deer, &[[-35.0, 0.0, -35.0]], then).unwrap();
    run(&mut world, 1500);
    assert!(position(&world, hunter).y > 25.0);
}

#[test]
fn a_line_from_outside_the_ground_finds_it() {
    let world = field("", "");
    for from in [[0.0, 40.0, -90.0], [120.0, 15.0, 30.0], [-70.0, 200.0, 70.0]] {
        assert_near(world.cast_ground(from, from.map(|at| -at)).unwrap().unwrap(), 0.5, 0.001);
    }
}

#[test]
fn a_flyer_rises_over_a_cliff_or_a_keep_without_a_jump() {
    let units = "units.bat = { altitude = 3, speed = 6 }\nunits.keep = { footprint.size = [10, 10], height = 15 }";
    let cliff = [deck([0.0, -10.0], [40.0, 10.0], 0.0), deck([-40.0, -10.0], [0.0, 10.0], 15.0)];
    let mut castle = field("", units);
    put(&mut castle, "keep", 0, [-5.0, 0.0, 0.0]);
    for mut world in [level(&cliff, units), castle] {
        let bat = put(&mut world, "bat", 0, [30.0, 0.0, 0.0]);
        let mut last = feet(&world, bat).y;
        arrives(&mut world, bat, [-30.0, 15.0, 0.0], |feet| {
            let is_inside = (-9.5..-0.5).contains(&feet.x) && feet.z.abs() < 4.5 && feet.y < 14.5;
            !is_inside && (feet.y - std::mem::replace(&mut last, feet.y)).abs() < 0.5
        });
    }
}

#[test]
fn climbers_never_land_inside_those_who_hold_the_head_of_a_ladder() {
    let mut ground = mesh_of(&[deck([0.0, -10.0], [20.0, 10.0], 0.0), deck([-12.0, -10.0], [0.0, 10.0], 4.0)]);
    ground.add_link(Link::new([0.6, 0.0, 0.0], [-0.6, 4.0, 0.0])).unwrap();
    let mut world = world_on(ground, UNITS);
    let defenders = [-0.85, 0.0, 0.85].map(|z| put(&mut world, "dummy", 1, [-0.6, 4.0, z]));
    defenders.iter().for_each(|&defender| hold(&mut world, defender));
    let climbers = block(&mut world, "dummy", 0, [3, 2], [6.0, -2.0], 1.2);
    go(&mut world, &climbers, [-8.0, 4.0, 0.0]);
    let mut highest = 0f32;
    for _ in 0..600 {
        world.step();
        for (&climber, &defender) in itertools::iproduct!(&climbers, &defenders) {
            assert!(feet(&world, climber).distance(feet(&world, defender)) > 0.4);
            highest = crate::crowd::largest([highest, feet(&world, climber).y]);
        }
    }
    assert!(highest > 2.0);
}

#[test]
fn two_crowds_pass_each_other_on_stairs() {
    for (each_way, width) in [(30, 2.0), (100, 3.0)] {
        let flights = [[[0.0, 0.0, -0.5 - width], [4.0, 1.5, -0.5]], [[0.0, 3.0, 0.5], [4.0, 1.5, 0.5 + width]]];
        let landing = deck([4.0, -0.5 - width], [4.0 + width, 0.5 + width], 1.5);
        let storeys = [0.0, 3.0].map(|height| deck([-20.0, -10.0], [0.0, 10.0], height));
        let mut world = level(&[storeys[0], storeys[1], flights[0], flights[1], landing], "");
        let crowds = [0.0, 3.0].map(|height| {
            let place = |at: usize| [1.1 * (at / 16) as f32 - 18.0, height, 1.1 * (at % 16) as f32 - 8.0];
            let crowd = Vec::from_iter((0..each_way).map(|at| put(&mut world, "dummy", 0, place(at))));
            go(&mut world, &crowd, [-10.0, 3.0 - height, 0.0]);
            crowd
        });
        let is_on = |world: &World, crowd: &[EntityId], height: f32| {
            crowd.iter().all(|&own| (feet(world, own).y - height).abs() < 0.1)
        };
        until(&mut world, 240 * 30, |world| is_on(world, &crowds[0], 3.0) && is_on(world, &crowds[1], 0.0));
    }
}

#[test]
fn a_new_building_puts_nobody_over_a_wall() {
    let mut world = field("{ at = [-0.5, 0], size = [1, 100] }", "units.hall.footprint.size = [12, 12]");
    let crowd = block(&mut world, "dummy", 0, [3, 5], [0.6, -2.0], 1.0);
    put(&mut world, "hall", 0, [6.0, 0.0, 0.0]);
    run(&mut world, 150);
    for place in crowd.iter().map(|&man| position(&world, man)) {
        assert!(place.x > 0.0 && (place - Vec2::new(6.0, 0.0)).abs().max_element() > 6.0, "{place}");
    }
}

#[test]
fn raiders_break_in_where_their_weapons_work() {
    let gates = "units.iron = { footprint.size = [2, 6], tags = 'iron', health = 50 }
        units.wood = { footprint.size = [2, 4], health = 200 }
        units.raider.attack = { damage = 20, never = 'iron' }";
    let mut world = field(&format!("{GATEWAY}, {{ at = [0, -22], size = [2, 4], kind = 'open' }}"), gates);
    put(&mut world, "iron", 1, [0.0; 3]);
    put(&mut world, "wood", 1, [0.0, 0.0, -22.0]);
    let raiders = block(&mut world, "raider", 0, [2, 2], [15.0, 0.0], 1.2);
    let mut options = TaskOptions::default();
    options.settings.unreachable = Unreachable::BreakThrough;
    world.move_to(&raiders, &[[-20.0, 0.0, 0.0]], options).unwrap();
    until(&mut world, 2700, |world| raiders.iter().all(|&raider| position(world, raider).x < -1.0));
}

#[test]
fn a_giant_goes_round_a_low_deck_and_a_man_under_it() {
    let floors = [deck([-30.0, -30.0], [30.0, 30.0], 0.0), deck([-4.0, -10.0], [4.0, 10.0], 3.5)];
    let mut world = level(&floors, "units.giant = { radius = 1, height = 5 }");
    let giant = put(&mut world, "giant", 0, [20.0, 0.0, 0.0]);
    arrives(&mut world, giant, [-20.0, 0.0, 0.0], |feet| feet.x.abs() > 4.0 || feet.z.abs() > 10.0);
    let man = put(&mut world, "dummy", 0, [20.0, 0.0, 3.0]);
    arrives(&mut world, man, [-15.0, 0.0, 3.0], |feet| (feet.z - 3.0).abs() < 0.5);
}

#[test]
fn one_who_has_grown_takes_the_wide_gate_and_the_door_once_it_has_shrunk() {
    let wall = "{ at = [0, 0], size = [2, 100] }, { at = [0, 0], size = [2, 2], kind = 'open' }, { at = [0, -20], size = [2, 12], kind = 'open' }";
    let mut world = field(wall, "effects.huge.modifiers.size.scale = 4");
    let man = put(&mut world, "dummy", 0, [12.0, 0.0, 0.0]);
    apply(&mut world, man, "huge");
    arrives(&mut world, man, [-12.0, 0.0, 0.0], |feet| feet.xz().length() > 2.0);
    order(&mut world, Command::RemoveEffect { agents: man.into(), effect: "huge".into() });
    arrives(&mut world, man, [12.0, 0.0, 0.0], |feet| feet.z.abs() < 1.5);
}

#[test]
fn a_baked_box_is_as_high_as_its_top_but_the_wall_of_a_house_is_not() {
    let yards = [deck([-20.0, -10.0], [-1.5, 10.0], 0.0), deck([1.5, -10.0], [20.0, 10.0], 0.0)];
    let inside = [0.0, 2.0].map(|height| deck([-1.25, -10.0], [1.25, 10.0], height));
    let is_stopped = |ramps: &[Ramp], height: f32| {
        level(ramps, "").cast_ground([-8.0, height, 0.0], [8.0, height, 0.0]).unwrap().is_some()
    };
    let solid = [yards, inside].concat();
    assert_eq!([1.0, 3.0].map(|height| is_stopped(&solid, height)), [true, false]);
    let door = deck([-1.5, 6.0], [-1.25, 8.0], 0.0);
    assert!(is_stopped(&[&solid[..], &[door]].concat(), 3.0));
}
