//! Units with several attacks, and the way from an attack to its victim's health.

use crate::crowd::position;
use crate::support::*;
use throng::{Command, EventKind};

#[test]
fn damage_goes_through_bonuses_then_resistance_then_armour() {
    for (attack, loss) in [
        ("damage = 20", 15.0),
        ("damage = 20, bonus.cavalry = 3", 55.0),
        ("damage = 20, bonus.air = 3", 15.0),
        ("damage = 4", 0.4),
        ("damage = 40, damage_type = 'fire'", 27.5),
        ("damage = '0.5 * target.max_health'", 45.0),
    ] {
        let mut world = duel(&format!(
            "stats.fireproof = {{}}
             damage_types.fire = {{ armour = 0.5, resistance = 'fireproof' }}
             units.rider = {{ sight = 0, tags = 'cavalry', armour = 5, stats.fireproof = 0.25 }}
             units.u.attack = {{ {attack} }}"
        ));
        let victim = spawn(&mut world, "rider", 1, 1.0, 0.0);
        spawn(&mut world, "u", 0, 0.0, 0.0);
        until(&mut world, 30, |world| !named(world, EventKind::Damage).is_empty());
        assert_near(100.0 - health(&world, victim), loss, 0.001);
    }
}

#[test]
fn each_attack_has_its_own_cooldown_and_the_basic_one_fills_the_gaps() {
    let mut world = duel(
        "units.u.attack = { name = 'jab', damage = 0, windup = 0.2, cooldown = 1 }
         units.u.attacks = [{ name = 'smash', damage = 0, windup = 0.2, cooldown = 5 }]",
    );
    spawn(&mut world, "dummy", 1, 1.0, 0.0);
    order(&mut world, Command::Spawn { prefab: "u".into(), count: 1, placement: Default::default() });
    let made = names_in(&mut world, 20, EventKind::Attack);
    assert_eq!(made[..2], ["smash", "jab"]);
    assert_eq!(made.iter().filter(|name| *name == "smash").count(), 4);
    assert!((18..=20).contains(&made.iter().filter(|name| *name == "jab").count()), "{made:?}");
}

#[test]
fn range_tags_conditions_and_costs_decide_which_attack_is_made() {
    let units = "stats.mana = {}
        units.ghost = { sight = 0, tags = 'spirit' }
        units.weakling = { sight = 0, health = 20 }
        units.u = { stats.mana = 25, sight = 20, attack = { name = 'bow', min_range = 2, range = 15, damage = 0, never = 'spirit' }, attacks = [
          { name = 'finish', range = 15, damage = 0, when = 'target.health < 30', cooldown = 0 },
          { name = 'banish', range = 15, damage = 0, only = 'spirit', costs.mana = 10 },
          { name = 'knife', damage = 0 },
        ] }";
    for (unit, distance, wanted) in
        [("dummy", 10.0, "bow"), ("dummy", 1.0, "knife"), ("weakling", 10.0, "finish"), ("ghost", 10.0, "banish")]
    {
        let mut world = duel(units);
        spawn(&mut world, unit, 1, distance, 0.0);
        order(&mut world, Command::Spawn { prefab: "u".into(), count: 1, placement: Default::default() });
        let made = names_in(&mut world, 9, EventKind::Attack);
        assert!(made.len() >= 2 && made.iter().all(|name| name == wanted), "{wanted}: {made:?}");
        assert!(wanted != "banish" || made.len() == 2);
    }
}

#[test]
fn a_catapult_passes_over_who_is_too_near_and_backs_away_from_one_that_it_is_sent_at() {
    let mut world =
        duel("units.u = { sight = 40, attack = { min_range = 8, range = 30, damage = 1, projectile_speed = 20 } }");
    let victims = spawn_each(&mut world, "dummy", 1, &[[3.0, 0.0], [0.0, 25.0]]);
    let catapult = spawn(&mut world, "u", 0, 0.0, 0.0);
    run(&mut world, 90);
    assert!(health(&world, victims[0]) == 100.0 && health(&world, victims[1]) < 100.0);
    world.chase(&[catapult], victims[0], Default::default()).unwrap();
    until(&mut world, 200, |world| health(world, victims[0]) < 100.0);
    assert!(position(&world, catapult).distance(position(&world, victims[0])) >= 8.0);
}

#[test]
fn an_agent_turns_until_its_target_is_in_its_arc_and_a_sweep_spares_those_behind() {
    let mut world =
        duel("units.u = { turn_speed = 1, attack = { range = 1, arc = 1.5, area = 4, windup = 0.1, cooldown = 60 } }");
    let victims = spawn_each(&mut world, "dummy", 1, &[[0.0, -1.2], [0.8, -2.2], [0.0, 2.0]]);
    spawn(&mut world, "u", 0, 0.0, 0.0);
    let ticks = until(&mut world, 150, |world| !named(world, EventKind::Attack).is_empty());
    assert_near(ticks as f32 / 30.0, std::f32::consts::PI - 0.75, 0.15);
    run(&mut world, 5);
    assert_eq!(Vec::from_iter(victims.iter().map(|&victim| health(&world, victim))), [90.0, 90.0, 100.0]);
}

#[test]
fn a_healer_tends_the_worst_hurt_of_its_friends_and_then_rests() {
    let mut world =
        duel("units.u = { attack = { targets = 'friends', heal = 20, range = 8 }, targeting.prefer = 'weakest' }");
    let friends = spawn_each(&mut world, "dummy", 0, &[[2.0, 0.0], [0.0, 6.0], [1.0, 1.0]]);
    let foe = spawn(&mut world, "dummy", 1, -2.0, 0.0);
    order(
        &mut world,
        Command::SetHealth {
            agents: [friends[0], friends[1], foe].into_iter().collect(),
            health: vec![70.0, 30.0, 10.0],
        },
    );
    let healer = spawn(&mut world, "u", 0, 0.0, 0.0);
    assert_eq!(target(&world, healer), friends[1]);
    run(&mut world, 300);
    assert_eq!([friends[0], friends[1], foe].map(|agent| health(&world, agent)), [100.0, 100.0, 10.0]);
    assert_eq!(count_in(&mut world, 3, EventKind::Attack), 0);
}

#[test]
fn an_attack_plays_its_own_state() {
    let mut world = world_of(
        "include = 'builtin:soldiers.toml'\nunits.u = { machine = 'figure', attack.state = 'wave' }\nunits.dummy.sight = 0",
    );
    spawn(&mut world, "dummy", 1, 1.0, 0.0);
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    run(&mut world, 6);
    assert_eq!(world.layer_status(agent, 0).unwrap().name, "wave");
}

#[test]
fn a_blow_with_lift_throws_its_victim_in_an_arc() {
    let mut world = duel("units.u.attack = { knockback = 5, lift = 8, cooldown = 60 }");
    let victim = spawn(&mut world, "dummy", 1, 1.0, 0.0);
    spawn(&mut world, "u", 0, 0.0, 0.0);
    until(&mut world, 30, |world| !named(world, EventKind::Damage).is_empty());
    let mut highest = 0.0;
    let ticks = until(&mut world, 90, |world| {
        let height = world.agent(victim).unwrap().position[1];
        if height > highest {
            highest = height;
        }
        height == 0.0
    });
    // The docs give a gravity of 20.
    assert_near(highest, 8.0 * 8.0 / 40.0, 0.05);
    assert_near(ticks as f32 / 30.0, 0.8, 0.07);
    assert_near(position(&world, victim).x, 1.0 + 5.0 * 0.8, 0.8);
}

#[test]
fn a_barrage_on_a_whole_army_loses_no_damage_and_takes_little_memory() {
    let mut world =
        duel("units.gun = { sight = 200, attack = { range = 200, area = 100, damage = 0.125, cooldown = 60 } }");
    let victims = block(&mut world, "dummy", 1, [30, 30], [0.0, 0.0], 1.0);
    block(&mut world, "gun", 0, [20, 20], [-40.0, 0.0], 1.0);
    let before = world.memory();
    until(&mut world, 30, |world| !named(world, EventKind::Damage).is_empty());
    let reported: f32 =
        world.events().filter(|event| event.kind == EventKind::Damage).flat_map(|event| event.values.to_vec()).sum();
    assert_eq!((health(&world, victims[0]), reported), (50.0, 50.0 * 900.0));
    assert!(world.memory() - before < 1000 * 1300, "{} bytes more", world.memory() - before);
}
