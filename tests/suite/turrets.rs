//! Attacks with a timer, a target and an aim of their own; those that chain; and what events say of them.

use crate::crowd::position;
use crate::support::*;
use std::f32::consts::FRAC_PI_2;
use throng::{AgentFlag, Command, EntityId, EventKind, World};

const POST: &str = "units.post = { sight = 0, speed = 0, health = 1e6 }\n";

fn tank(turret: &str) -> (World, EntityId) {
    let attack =
        format!("name = 'gun', range = 25, windup = 0.2, cooldown = 1, projectile_speed = 50, turret = {turret}");
    let mut world = duel(&format!("{POST}units.tank = {{ sight = 30, attack = {{ {attack} }} }}"));
    let tank = spawn(&mut world, "tank", 0, 0.0, 0.0);
    (world, tank)
}

fn lost(world: &World, posts: &[EntityId]) -> Vec<f32> {
    posts.iter().map(|&post| 1e6 - health(world, post)).collect()
}

#[test]
fn a_tank_fires_on_the_move_without_slowing_or_turning() {
    let (mut world, tank) = tank("{}");
    spawn(&mut world, "post", 1, 12.0, 10.0);
    send(&mut world, &[tank], 0.0, 100.0);
    assert_near(count_in(&mut world, 8, EventKind::Launch) as f32, 8.0, 1.0);
    assert!(position(&world, tank).distance([0.0, 24.0].into()) < 1.0);
    assert_near(world.agent(tank).unwrap().yaw, 0.0, 0.01);
}

#[test]
fn a_turret_turns_at_its_rate_and_fires_only_once_it_is_on_its_target() {
    let (mut world, tank) = tank("{ turn_speed = 0.5 }");
    order(&mut world, Command::SetFlag { agents: tank.into(), flag: AgentFlag::HostMoved, on: true });
    let post = spawn(&mut world, "post", 1, 10.0, 0.0);
    let mut last = world.turret(tank, "gun", 1.0).unwrap().yaw;
    until(&mut world, 150, |world| {
        let [before, now] = [0.0, 1.0].map(|alpha| world.turret(tank, "gun", alpha).unwrap().yaw);
        assert_near(before, std::mem::replace(&mut last, now), 1e-5);
        assert_near(now, before, 0.5 / 30.0 + 1e-5);
        !named(world, EventKind::Attack).is_empty()
    });
    let turret = world.turret(tank, "", 1.0).unwrap();
    assert_eq!(turret.target, post);
    assert_near(turret.yaw + world.agent(tank).unwrap().yaw, FRAC_PI_2, 0.01);
}

#[test]
fn a_turret_passes_over_a_nearer_enemy_outside_its_arc() {
    let (mut world, tank) = tank("{ arc = 1, yaw = 1.57 }");
    let posts = spawn_each(&mut world, "post", 1, &[[-4.0, 10.0], [20.0, 10.0]]);
    send(&mut world, &[tank], 0.0, 100.0);
    run(&mut world, 150);
    assert_eq!(Vec::from_iter(lost(&world, &posts).iter().map(|&lost| lost > 0.0)), [false, true]);
}

#[test]
fn sixteen_weapons_each_keep_their_own_time() {
    let weapon =
        |at: usize| format!("{{ name = 'w{at}', range = 9, windup = 0.9, cooldown = {}, turret = {{}} }}", 1 + at % 2);
    let weapons = Vec::from_iter((1..16).map(weapon)).join(", ");
    let mut world = duel(&format!("{POST}units.hero = {{ attack = {}, attacks = [{weapons}] }}", weapon(0)));
    spawn(&mut world, "hero", 0, 0.0, 0.0);
    spawn(&mut world, "post", 1, 0.0, 5.0);
    let names = names_in(&mut world, 20, EventKind::Attack);
    for at in 0..16 {
        let made = names.iter().filter(|name| **name == format!("w{at}")).count();
        assert_near(made as f32, 20.0 / (1 + at % 2) as f32, 1.0);
    }
}

#[test]
fn an_attack_stops_at_so_many_victims_or_jumps_from_each_to_the_next() {
    let cases = [
        ("area = 30, victims = 2", [80.0, 80.0, 0.0, 0.0, 0.0]),
        ("area = 3, victims = 9, chain = true", [80.0, 80.0, 80.0, 80.0, 0.0]),
        ("area = 3, victims = 3, chain = true, fade = 0.5", [80.0, 40.0, 20.0, 0.0, 0.0]),
    ];
    for (keys, wanted) in cases {
        let mut world = duel(&format!("{POST}units.mage.attack = {{ range = 6, damage = 80, cooldown = 99, {keys} }}"));
        let posts = spawn_each(&mut world, "post", 1, &[5.0, 7.5, 10.0, 12.5, 20.0].map(|z| [0.0, z]));
        spawn(&mut world, "mage", 0, 0.0, 0.0);
        run(&mut world, 60);
        assert_eq!(lost(&world, &posts), wanted, "{keys}");
    }
}

#[test]
fn a_trigger_chains_too_and_its_damage_has_its_giver_s_modifiers() {
    let mut world = duel(&format!(
        "{POST}effects.shock = {{ seconds = 0, damage = 8 }}
        effects.coil = {{ on_pulse = {{ radius = 3, victims = 2, chain = true, effects = 'shock' }} }}
        units.coil = {{ sight = 0, effects = 'coil' }}"
    ));
    let posts = spawn_each(&mut world, "post", 1, &[2.5, 5.0, 7.5].map(|z| [0.0, z]));
    let coil = spawn(&mut world, "coil", 0, 0.0, 0.0);
    order(&mut world, Command::ModifyStat { agents: coil.into(), stat: "damage".into(), add: 0.0, scale: 3.0 });
    until(&mut world, 60, |world| !named(world, EventKind::Damage).is_empty());
    assert_eq!(lost(&world, &posts), [24.0, 24.0, 0.0]);
}

#[test]
fn events_say_where_and_with_what_even_when_their_agents_have_gone() {
    let mut world = duel(
        "units.fly = { sight = 0, health = 1, dying_seconds = 0 }
        units.bow = { sight = 30, attack.damage = 0, attacks = [{ name = 'arrow', range = 25, projectile_speed = 10 }] }",
    );
    let fly = spawn(&mut world, "fly", 1, 3.0, 20.0);
    let bow = spawn(&mut world, "bow", 0, 0.0, 0.0);
    let arrow = (world.agent(bow).unwrap().unit as u32) << 16 | 1;
    until(&mut world, 60, |world| !named(world, EventKind::Launch).is_empty());
    order(&mut world, Command::Remove(bow.into()));
    until(&mut world, 90, |world| !named(world, EventKind::Death).is_empty());
    let death = world.events().find(|event| event.kind == EventKind::Death).unwrap();
    assert_eq!((death.details, death.positions), (&[arrow][..], &[[3.0, 0.0, 20.0]][..]));
    while named(&world, EventKind::Removed) != [fly] {
        assert!(world.contains(fly));
        world.step();
    }
    let removal = world.events().find(|event| event.kind == EventKind::Removed).unwrap();
    assert_eq!(removal.positions, [[3.0, 0.0, 20.0]]);
}
