//! Guards, leashes and formations answer an attack from any range and then come back, and fighters get away when they must.

use crate::crowd::position;
use crate::support::*;
use crate::terraces::*;
use glam::Vec2;
use throng::task::Formation;
use throng::{Command, EntityId, EventKind, World};

const FIGHTER: &str = "trees.fight.states = [
      { name = 'fight', when = 'has_target', tasks = [{ task = 'engage' }] },
      { name = 'stand', tasks = [{ task = 'wait' }], transitions = [{ when = 'has_target', to = 'fight' }] },
    ]";

fn guard(world: &mut World, guards: &[EntityId], ward: EntityId) {
    order(world, Command::Guard { agents: guards.into(), ward, distance: 3.0, options: fighting() });
}

#[test]
fn guards_go_after_whoever_attacks_their_ward_from_any_range_and_come_back() {
    for range in [0.5, 30.0] {
        let units = format!(
            "units.hall = {{ footprint.size = [16, 16], health = 1e5 }}
            units.guard.attack = {{}}
            units.raider.attack = {{ range = {range}, damage = 1 }}"
        );
        let mut world = world_of(&format!(
            "teams = {{ a = {{}}, b = {{}} }}\nground = {{ size = [120, 120], origin = [-60, -60] }}\n{units}"
        ));
        let hall = put(&mut world, "hall", 0, [0.0; 3]);
        let guards = block(&mut world, "guard", 0, [1, 3], [11.0, -1.0], 1.2);
        guard(&mut world, &guards, hall);
        let raider = put(&mut world, "raider", 1, [-45.0, 0.0, 0.0]);
        set_on(&mut world, raider, hall);
        until(&mut world, 1800, |world| is_dead(world, raider));
        run(&mut world, 600);
        assert!(guards.iter().all(|&own| position(&world, own).length() < 17.0), "a range of {range}");
    }
}

#[test]
fn guards_leave_a_fight_when_their_ward_walks_on() {
    let mut world =
        duel("units.guard = { speed = 4, attack = {} }\nunits.rock = { speed = 0, mass = 10, health = 1e5 }");
    let ward = spawn(&mut world, "dummy", 0, 0.0, 0.0);
    let rock = spawn(&mut world, "rock", 1, -15.0, 3.0);
    let guards = block(&mut world, "guard", 0, [2, 2], [2.0, -1.0], 1.2);
    guard(&mut world, &guards, ward);
    send(&mut world, &[ward], -80.0, 0.0);
    run(&mut world, 40 * 30);
    assert!(health(&world, rock) < 1e5);
    assert!(guards.iter().all(|&own| position(&world, own).distance(position(&world, ward)) < 6.0));
}

#[test]
fn a_formation_that_may_fight_goes_after_archers_and_then_marches_on() {
    let mut world = duel(
        "units.man = { sight = 12, attack = {} }\nunits.archer = { sight = 22, attack = { range = 20, damage = 4, projectile_speed = 30 } }",
    );
    let archers = block(&mut world, "archer", 1, [1, 3], [-17.0, 35.0], 1.5);
    let men = block(&mut world, "man", 0, [4, 4], [-1.8, -4.0], 1.2);
    let (point, shape) = ([0.0, 0.0, 80.0], Formation::Square);
    let agents = (&men).into();
    order(
        &mut world,
        Command::FormUp {
            agents,
            point,
            yaw: 0.0,
            shape,
            width: 0.0,
            spacing: 0.0,
            slots: vec![],
            stay: false,
            options: fighting(),
        },
    );
    until(&mut world, 2700, |world| !named(world, EventKind::TaskSuccess).is_empty());
    assert!(archers.iter().all(|&archer| is_dead(&world, archer)));
}

fn sentry_on(ground: &str, tree: &str) -> World {
    duel(&format!(
        "{FIGHTER}\n{ground}
        effects.daze = {{ seconds = 3, stun = true }}
        units.sentry = {{ tree = '{tree}', attack = {{}}, targeting.leash = 28 }}
        units.thief = {{ speed = 3.1, health = 1e5, sight = 0 }}
        units.archer.attack = {{ range = 45, damage = 2 }}"
    ))
}

#[test]
fn a_sentry_goes_back_to_its_very_post_on_its_own_floor_even_after_a_stun() {
    let deck = "ground = { size = [40, 160], origin = [-20, -80], floors = [
        { at = [0, 0], size = [20, 20], height = 4 }, { at = [0, -16], size = [4, 12], height = [0, 4], solid = true }] }";
    for is_stunned in [false, true] {
        let mut world = sentry_on(deck, "fight");
        let post = [0.0, 4.0, 0.0];
        let (sentry, thief) = (put(&mut world, "sentry", 0, post), put(&mut world, "thief", 1, [0.0, 4.0, -2.0]));
        go(&mut world, &[thief], [0.0, 0.0, -75.0]);
        until(&mut world, 900, |world| feet(world, sentry).z < -22.0 && !target(world, sentry).is_some());
        if is_stunned {
            apply(&mut world, sentry, "daze");
        }
        run(&mut world, 600);
        assert!(feet(&world, sentry).distance(post.into()) < 1.0, "{}", feet(&world, sentry));
    }
}

#[test]
fn a_sentry_strikes_back_at_one_who_shoots_from_beyond_its_leash() {
    let mut world = sentry_on("", "fight");
    let (sentry, archer) = (spawn(&mut world, "sentry", 0, 0.0, 0.0), spawn(&mut world, "archer", 1, -42.0, 0.0));
    set_on(&mut world, archer, sentry);
    until(&mut world, 1200, |world| is_dead(world, archer));
    run(&mut world, 600);
    assert!(position(&world, sentry).length() < 1.0);
}

#[test]
fn one_on_a_leash_fights_anywhere_on_its_round() {
    let round = "trees.round.states = [
        { name = 'fight', when = 'has_target', tasks = [{ task = 'engage' }] },
        { name = 'walk', tasks = [{ task = 'patrol', points = [[-70, 0], [0, 0]], pause = 5 }], transitions = [{ when = 'has_target', to = 'fight' }] }]";
    let mut world = sentry_on(round, "round");
    spawn(&mut world, "sentry", 0, 0.0, 0.0);
    let loiterer = spawn(&mut world, "dummy", 1, -65.0, 5.0);
    until(&mut world, 1200, |world| is_dead(world, loiterer));
}

#[test]
fn an_archer_kites_a_slower_brute_in_the_open_and_in_a_yard() {
    for ground in ["", "ground = { size = [44, 44], origin = [-22, -22] }"] {
        let mut world = duel(&format!(
            "{FIGHTER}\n{ground}
            units.brute = {{ speed = 2, health = 200, attack.damage = 25 }}
            units.archer = {{ tree = 'fight', speed = 4.5, sight = 20, attack = {{ range = 12, min_range = 4, projectile_speed = 30 }} }}"
        ));
        let (archer, brute) = (spawn(&mut world, "archer", 0, 0.0, 0.0), spawn(&mut world, "brute", 1, -10.0, 3.0));
        set_on(&mut world, brute, archer);
        until(&mut world, 2700, |world| is_dead(world, brute));
        assert!(health(&world, archer) >= 50.0, "{ground}");
    }
}

#[test]
fn a_catapult_in_any_corner_finds_room_to_shoot() {
    for corner in [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(Vec2::from) {
        let mut world = field(
            "",
            "units.catapult = { radius = 0.8, speed = 2, attack = { range = 25, min_range = 10, projectile_speed = 20 } }",
        );
        let catapult = spawn(&mut world, "catapult", 0, 48.0 * corner.x, 48.0 * corner.y);
        let victim = spawn(&mut world, "dummy", 1, 45.5 * corner.x, 45.0 * corner.y);
        set_on(&mut world, catapult, victim);
        until(&mut world, 600, |world| health(world, victim) < 100.0);
    }
}
