//! What a thin client shows of places, loads, turrets, goods and units that become others.

use crate::crowd::{builtin, world};
use crate::network::Conditions;
use crate::served::Game;
use crate::server::overhear;
use crate::support::*;
use glam::Vec3;
use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};
use throng::lockstep::Endpoint;
use throng::{Area, Command, EntityId, EventKind, Filter, PlaceStatus, TransformLayout, Value, World};

const CONTENT: &str = r#"
stats.wood = {}
teams = { a.stats.wood = 0, b.stats.wood = 0 }
units.dummy = { sight = 0, health = 1e6 }
units.house = { footprint.size = [4, 4], sight = 0, places.in = { count = 8, carry.hidden = true } }
units.cart = { radius = 1, speed = 6, sight = 0, places.in = { at = [[0.5, 1, -3]], carry = {} } }
units.tank = { sight = 30, attack = { range = 28, damage = 1, turret.turn_speed = 1 } }
units.egg = { tree = "egg", sight = 0 }
trees.egg.states = [
  { name = "wait", tasks = [{ task = "wait", seconds = 2 }], transitions = [{ on = "success", to = "hatch" }] },
  { name = "hatch", tasks = [{ task = "become", unit = "tank" }] },
]
"#;

fn served(world: World, clients: usize) -> Game {
    let mut game = Game::new(world);
    (0..clients).for_each(|_| game.join(Conditions::new(0.1, 0.05)));
    game
}

fn board(world: &mut World, riders: &[EntityId], carrier: EntityId) {
    claim(world, riders, "in", carrier);
    until(world, 600, |world| riders.iter().all(|&rider| place_status(world, rider) == Some(PlaceStatus::Aboard)));
}

fn tie_each_to_its_team(world: &mut World) {
    for player in 0..2 {
        order(world, Command::TiePlayer { player, teams: Some(1 << player) });
    }
}

fn set_stock(world: &mut World, name: &str, amount: f32) {
    order(world, Command::SetWorldVariable { name: name.into(), value: Value::Float(amount) });
}

fn drawn(world: &World, agent: EntityId, alpha: f32) -> (Vec3, f32) {
    let mut numbers = [0.0; 4];
    world.transforms(&[agent], alpha, TransformLayout::PositionYaw, 4, &mut numbers).unwrap();
    (Vec3::from_slice(&numbers), numbers[3])
}

#[test]
fn a_client_knows_who_is_in_its_own_house_and_what_it_has_in_stock_and_an_enemy_does_not() {
    let mut world = world_of(CONTENT);
    let house = spawn(&mut world, "house", 0, 0.0, 0.0);
    let men = block(&mut world, "dummy", 0, [3, 1], [2.0, 12.0], 1.0);
    tie_each_to_its_team(&mut world);
    set_stock(&mut world, "a.wood", 7.5);
    let mut game = served(world, 2);
    game.play(1.0);
    claim(&mut game.world, &men, "in", house);
    game.play(1.0);
    let statuses = |game: &Game| [0, 1].map(|player| place_status(&game.seats[player].world, men[0]));
    assert_eq!(statuses(&game), [Some(PlaceStatus::Coming), None]);

    game.play(8.0);
    let (own, enemy, mut visible) = (&game.seats[0].world, &game.seats[1].world, Vec::new());
    assert_eq!(own.holders(house, "in").unwrap(), game.world.holders(house, "in").unwrap());
    assert!(men.iter().all(|&man| own.place(man).unwrap().is_some_and(|place| place.hidden)));
    own.select(Area::Everywhere, Filter::visible(), &mut visible).unwrap();
    assert_eq!((visible, Vec::from_iter(enemy.agents())), (vec![house], vec![house]));
    assert_eq!([own, enemy].map(|world| world.world_variable("a.wood").unwrap()), [7.5, 0.0].map(Value::Float));

    game.seats[0].client.submit(vec![Command::LeavePlaces((&men).into())]).unwrap();
    game.play(2.0);
    for seat in &game.seats {
        for &man in &men {
            assert!(drawn(&seat.world, man, 1.0).0.distance(drawn(&game.world, man, 1.0).0) <= 0.125);
            assert_eq!(seat.world.place(man).unwrap(), None);
        }
    }
}

#[test]
fn the_bytes_are_the_same_whoever_is_in_an_enemys_house_and_whatever_it_has_in_stock() {
    let mut lodgers = Vec::new();
    let worlds = [false, true].map(|is_lived_in| {
        let mut world = world_of(CONTENT);
        spawn(&mut world, "dummy", 0, 20.0, 0.0);
        let house = spawn(&mut world, "house", 1, 0.0, 0.0);
        if is_lived_in {
            lodgers = block(&mut world, "dummy", 1, [3, 1], [2.0, 5.0], 1.0);
            board(&mut world, &lodgers, house);
            set_stock(&mut world, "b.wood", 500.0);
        }
        tie_each_to_its_team(&mut world);
        order(&mut world, Command::SetTaskCounter(100));
        until(&mut world, 600, |world| world.tick() == 600);
        world
    });
    let (own, guess) = (worlds[0].agents().next().unwrap(), lodgers[0]);
    let options = throng::TaskOptions::default;
    let orders = |tick| match tick {
        60 => vec![Command::LeavePlaces(guess.into())],
        90 => vec![Command::Chase { agents: own.into(), target: guess, options: options() }],
        120 => vec![Command::Claim { agents: own.into(), place: "in".into(), owner: guess, options: options() }],
        _ => vec![],
    };
    let (sent, shown) = overhear(worlds.into(), orders);
    assert!(sent[0] == sent[1] && shown.living() == [1, 1]);
}

#[test]
fn a_rider_is_drawn_in_its_seat_in_every_tick_and_a_ray_meets_it_there() {
    let mut world = world_of(CONTENT);
    let (cart, rider) = (spawn(&mut world, "cart", 0, 0.0, 0.0), spawn(&mut world, "dummy", 0, 3.0, 0.0));
    board(&mut world, &[rider], cart);
    let points = vec![[20.0, 0.0, 0.0], [0.0, 0.0, 20.0], [-9.0, 0.0, -9.0]];
    order(&mut world, Command::Patrol { agents: cart.into(), points, options: Default::default() });
    let mut game = served(world, 1);
    game.play(1.0);
    let (mut real, mut metres_off) = (BTreeMap::new(), Vec::new());
    for _ in 0..20 {
        game.watch(0.5, |player, world| {
            let (point, _) = drawn(world, rider, 1.0);
            if player.is_none() {
                real.insert(world.tick(), point);
                return;
            }
            let (middle, yaw) = drawn(world, cart, 1.0);
            let seat = middle + glam::Quat::from_rotation_y(yaw) * Vec3::new(0.5, 1.0, -3.0);
            assert!(point.distance(seat) < 1e-3, "{point} is not at {seat}");
            metres_off.extend(real.get(&world.tick()).map(|real| real.distance(point)));
        });
        // The history has a seat as each frame ends.
        while !game.seats[0].world.tick().is_multiple_of(3) {
            game.run_frame(&mut |_, _| {});
        }
        let (shown, radius) = (&game.seats[0].world, game.world.content().unit_radius(1).unwrap());
        let (point, mut dummies) = (drawn(shown, rider, 1.0).0, Filter::default());
        dummies.unit = Some(1);
        for (aside, hits) in [(-1.05, false), (-0.95, true), (0.95, true), (1.05, false)] {
            let [from, to] = [-9.0, 9.0].map(|z| (point + Vec3::new(aside * radius, 1.0, z)).into());
            let hit = game.server.raycast(&game.world, 0, shown.tick(), 1.0, from, to, dummies, true).unwrap();
            assert_eq!(hit.is_some(), hits, "{aside} radii aside");
        }
    }
    // The cart's own 12.5 cm, and 3 degrees on an arm of 3 m.
    assert!(metres_off.iter().sum::<f32>() / metres_off.len() as f32 <= 0.125 + 0.16, "{metres_off:?}");
}

#[test]
fn a_unit_becomes_another_as_its_event_comes_and_its_turret_follows_a_runner_smoothly() {
    let mut world = world_of(CONTENT);
    let (egg, runner) = (spawn(&mut world, "egg", 0, 3.0, 4.0), spawn(&mut world, "dummy", 1, 15.0, 0.0));
    let points = vec![[15.0, 0.0, -15.0], [15.0, 0.0, 15.0]];
    order(&mut world, Command::Patrol { agents: runner.into(), points, options: Default::default() });
    let mut game = served(world, 1);
    let (mut hatched, mut real, mut shown) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    game.watch(12.0, |player, world| {
        let aim = world.turret(egg, "", 1.0).ok();
        if player.is_none() {
            return real.extend(aim.map(|aim| (world.tick(), aim)));
        }
        shown.extend(aim.map(|aim| (world.tick(), (world.turret(egg, "", 0.0).unwrap().yaw, aim))));
        for event in world.events().filter(|event| event.kind == EventKind::Became) {
            assert!(Vec3::from(event.positions[0]).distance(Vec3::new(3.0, 0.0, 4.0)) <= 0.125);
            hatched.push((event.name.to_string(), aim.is_some()));
        }
    });
    assert_eq!(hatched, [("tank".to_string(), true)]);
    let apart = |a: f32, b: f32| ((a - b + PI).rem_euclid(TAU) - PI).abs();
    // It turns a radian a second, and is told in 256 steps to the circle.
    let (turn, step) = (1.0 / 30.0, TAU / 256.0);
    for (tick, (before, now)) in shown.iter().skip(1) {
        assert!(apart(now.yaw, real[tick].yaw) <= turn + step, "tick {tick}");
        assert!(apart(now.yaw, *before) <= turn + step && apart(*before, shown[&(tick - 1)].1.yaw) < 1e-5);
    }
    let yaws = || shown.values().map(|own| own.1.yaw);
    assert!(yaws().any(|yaw| apart(yaw, yaws().next().unwrap()) > 1.0));
    assert_eq!(shown.values().next_back().unwrap().1.target, runner);
}

/// Compares a client who sees everything with the server, at the end of each frame. Returns what it has seen happen.
fn serve_whole(scenario: &str, seconds: f64) -> (usize, Vec<EventKind>) {
    let mut game = served(world(&builtin(scenario, Some(400))), 1);
    game.show(0, |viewpoint| (viewpoint.radius, viewpoint.most_agents) = (2000.0, 10_000));
    let describe = |world: &World| {
        let agent = |agent| {
            let place = world.place(agent).unwrap().map(|own| (own.owner, own.number, own.status, own.hidden));
            ((agent, world.agent(agent).unwrap().unit, place), drawn(world, agent, 1.0).0)
        };
        Vec::from_iter(world.agents().map(agent))
    };
    let (mut real, mut kinds) = (BTreeMap::new(), Vec::new());
    let (mut riders, mut compared, mut metres) = (0, 0.0, 0.0);
    game.watch(seconds, |player, world| {
        kinds.extend(world.events().map(|event| event.kind).filter(|_| player.is_some()));
        if !world.tick().is_multiple_of(3) {
            return;
        }
        if player.is_none() {
            real.insert(world.tick(), describe(world));
            return;
        }
        let (shown, real) = (describe(world), real.remove(&world.tick()).unwrap());
        assert_eq!(shown.len(), real.len(), "tick {}", world.tick());
        for (shown, real) in shown.iter().zip(&real) {
            assert_eq!(shown.0, real.0, "tick {}", world.tick());
            let is_aboard = shown.0.2.is_some_and(|place| place.2 == PlaceStatus::Aboard);
            assert!(!is_aboard || shown.1.distance(real.1) <= 0.3, "{shown:?} {real:?}");
            riders += usize::from(is_aboard);
            compared += 1.0;
            metres += shown.1.distance(real.1);
        }
    });
    assert!(metres / compared <= 0.1, "{metres} m over {compared}");
    (riders, kinds)
}

#[test]
fn a_client_shows_the_village_with_its_places_and_lodgers_and_felled_trees() {
    let (riders, kinds) = serve_whole("village", 70.0);
    assert!(riders > 0 && kinds.contains(&EventKind::Became), "{riders}");
}

#[test]
fn a_client_shows_the_swarm_with_its_orbiting_blades() {
    let (riders, kinds) = serve_whole("swarm", 15.0);
    assert!(riders > 0 && kinds.contains(&EventKind::Death), "{riders}");
}
