//! Agents that are inside another, or attached to it.

use crate::crowd::{overlaps, position};
use crate::support::*;
use glam::Vec2;
use throng::PlaceStatus::Aboard;
use throng::{Command, EntityId, EventKind, World};

const CONTENT: &str = r#"
ground = { size = [120, 120], origin = [-60, -60], shapes = [{ at = [-3, 0], size = [2, 12] }] }
effects.poison = { damage = 1 }
units.house = { footprint.size = [4, 4], sight = 0, health = 1e6, places.in = { count = 8, carry.hidden = true } }
units.tomb = { footprint.size = [4, 4], sight = 0, places.in = { count = 8, carry = { hidden = true, on_death = "die" } } }
units.tower = { footprint.radius = 1.5, height = 5, health = 1e6, sight = 0, places.in = { count = 2, carry.sheltered = true } }
units.cart = { radius = 1, mass = 0.1, sight = 0, places.in = { at = [[0.5, 1, -1], [-0.5, 1, -1]], carry = {} } }
units.barge = { radius = 3, sight = 0, places.hold = { carry = {} } }
units.mill = { sight = 0, places.arm = { count = 3, radius = 2, carry = { crew = "blade", fixed = true, spin = 1, on_death = "vanish" } } }
units.blade = { solid = false, sight = 0 }
units.archer = { sight = 30, attack = { range = 25, projectile_speed = 40 } }
units.mortar = { sight = 30, health = 1e6, attack = { range = 25, area = 6, projectile_speed = 40 } }
"#;

fn board(world: &mut World, riders: &[EntityId], place: &str, carrier: EntityId) {
    claim(world, riders, place, carrier);
    until(world, 600, |world| riders.iter().all(|&rider| place_status(world, rider) == Some(Aboard)));
}

fn filled(carrier: &str, unit: &str, count: usize) -> (World, EntityId, Vec<EntityId>) {
    let mut world = duel(CONTENT);
    let carrier = spawn(&mut world, carrier, 0, 0.0, 0.0);
    let riders = block(&mut world, unit, 0, [count, 1], [2.0, 8.0], 1.0);
    board(&mut world, &riders, "in", carrier);
    (world, carrier, riders)
}

/// Beside the house, on its side of the wall, and inside nobody.
#[track_caller]
fn assert_on_free_ground(world: &World, agents: &[EntityId]) {
    let points = Vec::from_iter(agents.iter().map(|&agent| position(world, agent)));
    assert!(points.iter().all(|point| point.length() < 7.0 && point.x > -2.0), "{points:?}");
    assert!(overlaps(&points, 0.4).iter().all(|&depth| depth < 0.05), "{points:?}");
}

#[test]
fn a_house_of_eight_beds_lets_in_eight_of_fifty() {
    let mut world = duel(CONTENT);
    let house = spawn(&mut world, "house", 0, 0.0, 0.0);
    let men = block(&mut world, "dummy", 0, [10, 5], [4.0, 6.0], 1.5);
    claim(&mut world, &men, "in", house);
    assert_eq!(count_in(&mut world, 20, EventKind::TaskSuccess), 8);
    assert_eq!(men.iter().filter(|&&man| world.place(man).unwrap().is_some_and(|own| own.hidden)).count(), 8);
}

#[test]
fn those_inside_are_safe_and_do_not_shoot_but_their_effects_go_on() {
    let (mut world, _, archers) = filled("house", "archer", 2);
    let mortar = spawn(&mut world, "mortar", 1, 0.0, 15.0);
    apply(&mut world, archers[0], "poison");
    assert!(count_in(&mut world, 10, EventKind::Launch) > 0);
    assert_near(health(&world, archers[0]), 90.0, 1.0);
    assert_eq!((health(&world, archers[1]), health(&world, mortar)), (100.0, 1e6));
}

#[test]
fn a_tower_shelters_those_who_shoot_from_it_and_a_cart_does_not() {
    for (carrier, is_hurt) in [("tower", false), ("cart", true)] {
        let (mut world, _, archers) = filled(carrier, "archer", 2);
        let mortar = spawn(&mut world, "mortar", 1, 0.0, 15.0);
        run(&mut world, 120);
        assert!(health(&world, mortar) < 1e6, "{carrier}");
        assert_eq!(health(&world, archers[0]) < 100.0, is_hurt, "{carrier}");
    }
}

#[test]
fn they_leave_onto_free_ground_when_told_to_or_sent_somewhere() {
    let (mut world, _, men) = filled("house", "dummy", 8);
    order(&mut world, Command::LeavePlaces(men[1..].into()));
    until(&mut world, 60, |world| men[1..].iter().all(|&man| place_status(world, man).is_none()));
    assert_on_free_ground(&world, &men[1..]);
    assert!(men[1..].iter().all(|&man| position(&world, man).abs().max_element() > 2.3));
    send(&mut world, &men[..1], 20.0, 0.0);
    assert_eq!(count_in(&mut world, 12, EventKind::TaskSuccess), 1);
}

#[test]
fn content_says_what_becomes_of_a_load_when_its_carrier_dies_or_is_removed() {
    for removes in [false, true] {
        for (carrier, deaths) in [("house", 0), ("tomb", 8)] {
            let (mut world, carrier, men) = filled(carrier, "dummy", 8);
            if removes {
                order(&mut world, Command::Remove(carrier.into()));
            } else {
                kill(&mut world, carrier);
            }
            run(&mut world, 8);
            assert_eq!(men.iter().filter(|&&man| health(&world, man) <= 0.0).count(), deaths);
            assert!(men.iter().all(|&man| place_status(&world, man).is_none()));
            if deaths == 0 {
                assert_on_free_ground(&world, &men);
            }
        }
    }
}

#[test]
fn a_light_carrier_goes_just_as_it_would_empty_and_its_load_never_lags() {
    let (mut world, cart, men) = filled("cart", "dummy", 2);
    let mut empty = duel(CONTENT);
    let twin = spawn(&mut empty, "cart", 0, 0.0, 0.0);
    let at = world.agent(cart).unwrap();
    order(&mut empty, Command::SetPositions { agents: twin.into(), positions: vec![at.position], yaws: vec![at.yaw] });
    run(&mut empty, (world.tick() - 1) as usize);
    send(&mut world, &[cart], 30.0, -10.0);
    send(&mut empty, &[twin], 30.0, -10.0);
    for _ in 0..300 {
        world.step();
        empty.step();
        assert!(position(&world, cart).distance(position(&empty, twin)) < 1e-3);
        let ahead = Vec2::from_angle(world.agent(cart).unwrap().yaw);
        let (ahead, middle) =
            (Vec2::new(ahead.y, ahead.x), position(&world, men[0]).midpoint(position(&world, men[1])));
        assert!(middle.distance(position(&world, cart) - ahead) < 1e-3);
        assert_eq!(world.agent(men[0]).unwrap().position[1], 1.0);
    }
}

#[test]
fn a_carrier_can_be_carried_and_the_host_moves_all_at_once() {
    let (mut world, cart, men) = filled("cart", "dummy", 2);
    let barge = spawn(&mut world, "barge", 0, 12.0, 0.0);
    board(&mut world, &[cart], "hold", barge);
    order(&mut world, Command::SetPositions { agents: barge.into(), positions: vec![[40.0, 0.0, 40.0]], yaws: vec![] });
    assert!(position(&world, men[0]).distance([40.0, 40.0].into()) < 2.0);

    order(&mut world, Command::LeavePlaces(men[..].into()));
    run(&mut world, 30);
    claim(&mut world, &[barge], "in", cart);
    assert_eq!(count_in(&mut world, 5, EventKind::TaskFail), 1, "a carrier has got into its own load");
}

#[test]
fn a_crew_is_spawned_aboard_goes_round_and_vanishes_with_its_carrier() {
    let mut world = duel(CONTENT);
    let mill = spawn(&mut world, "mill", 0, 20.0, 20.0);
    run(&mut world, 2);
    let blades = all_of(&world, "blade");
    let arm = |world: &World| position(world, blades[0]) - position(world, mill);
    let first = arm(&world);
    order(&mut world, Command::LeavePlaces(blades[..].into()));
    run(&mut world, 30);
    assert_eq!(blades.len(), 3);
    assert_near(arm(&world).length(), 2.0, 1e-3);
    assert_near(first.angle_to(arm(&world)).abs(), 1.0, 1e-2);
    kill(&mut world, mill);
    assert_eq!(count_in(&mut world, 1, EventKind::Removed), 3);
}

#[test]
fn a_carrier_inside_its_own_load_is_an_error_with_its_line() {
    let text = "\nunits.cart.places.seat.carry.crew = 'mule'\nunits.mule.places.back.carry.crew = 'cart'";
    refused_at(text, 2, "a carrier cannot be in its own load");
}

#[test]
fn what_is_not_solid_neither_pushes_nor_is_pushed() {
    let mut world = duel(CONTENT);
    let litter = block(&mut world, "blade", 0, [20, 20], [10.0, 5.0], 0.3);
    let before = Vec::from_iter(litter.iter().map(|&own| position(&world, own)));
    let man = spawn(&mut world, "dummy", 0, 13.0, 0.0);
    send(&mut world, &[man], 13.0, 20.0);
    until(&mut world, 30 * 8, |world| {
        assert_near(position(world, man).x, 13.0, 0.01);
        !named(world, EventKind::TaskSuccess).is_empty()
    });
    assert_eq!(Vec::from_iter(litter.iter().map(|&own| position(&world, own))), before);
}
