//! The village and the swarm, which use places, goods, loads and turrets at once.

use crate::commands::any_order;
use crate::crowd::{builtin, world, world_with};
use crate::support::*;
use std::collections::BTreeSet;
use throng::{Command, EntityId, EventKind, PlaceStatus, Value, World};

fn total(world: &World, stat: &str) -> f64 {
    world.agents().map(|agent| f64::from(world.stat(agent, stat).unwrap())).sum()
}

fn wood(world: &World) -> f64 {
    let Value::Float(stock) = world.world_variable("village.wood").unwrap() else { panic!() };
    f64::from(stock) + total(world, "wood")
}

/// Adds what a watcher would have seen in the last tick.
fn note(world: &World, seen: &mut BTreeSet<String>) {
    let units = Vec::from_iter(world.content().units());
    let unit = |agent: EntityId| world.agent(agent).map_or("", |own| units[own.unit]);
    for event in world.events() {
        for (&agent, &detail) in event.agents.iter().zip(event.details) {
            let is_moving = || world.agent(agent).is_ok_and(|own| glam::Vec3::from(own.velocity).length() > 2.0);
            seen.insert(match event.kind {
                EventKind::Became => format!("new {}", event.name),
                EventKind::Attack if is_moving() => format!("{} {} on the move", unit(agent), event.name),
                EventKind::Attack if place_status(world, agent).is_some() => format!("{} attacks aboard", unit(agent)),
                EventKind::Damage if detail == 0 => format!("an effect hurts {}", unit(agent)),
                _ => continue,
            });
        }
    }
    for agent in world.agents().filter(|_| world.tick().is_multiple_of(15)) {
        if let Some(place) = world.place(agent).unwrap().filter(|place| place.status != PlaceStatus::Coming) {
            let bank = if world.agent(agent).unwrap().position[0] > 222.0 { " over the river" } else { "" };
            seen.insert(format!("{:?} {}{bank}", place.status, place.name));
        }
    }
}

#[track_caller]
fn assert_seen(seen: &BTreeSet<String>, wanted: &[&str]) {
    let missing = Vec::from_iter(wanted.iter().filter(|&&wanted| !seen.contains(wanted)));
    assert!(missing.is_empty(), "{missing:?} are not among {seen:?}");
}

#[test]
#[ignore = "slow; CI runs it"]
fn the_built_in_scenario_village_has_all_that_it_is_to_show_and_keeps_its_wood() {
    let mut world = world_with(&builtin("village", None), |options| options.referee = true);
    world.step();
    let (first, mut seen) = (wood(&world), BTreeSet::new());
    while !world.scenario_status().unwrap().over {
        world.step();
        note(&world, &mut seen);
        assert_eq!(findings(&world), []);
        assert!(!world.tick().is_multiple_of(10) || wood(&world) == first, "tick {}", world.tick());
    }
    let wanted = [
        "There trunk",
        "new stump",
        "new house",
        "new planks",
        "Queuing table",
        "Aboard table",
        "Aboard bed",
        "Aboard post",
        "Aboard deck",
        "There landing over the river",
        "archer attacks aboard",
        "wagon ballista on the move",
    ];
    assert_seen(&seen, &wanted);
}

#[test]
fn the_hero_of_the_swarm_uses_each_weapon_and_gets_a_gem_for_each_one_that_it_draws_in() {
    let mut world = world(&builtin("swarm", Some(1000)));
    let (mut deaths, mut seen) = (0, BTreeSet::new());
    for _ in 0..600 {
        world.step();
        note(&world, &mut seen);
        // A gem is spawned in the tick after the death.
        assert_eq!(total(&world, "gems"), deaths as f64);
        deaths += named(&world, EventKind::Death).len();
    }
    assert_seen(
        &seen,
        &["hero bolt on the move", "hero lightning on the move", "blade attacks aboard", "an effect hurts imp"],
    );
    assert!(world.stat(all_of(&world, "hero")[0], "gems").unwrap() > 0.0);
}

/// Any order at all, and often one for a place.
fn any_order_or_claim(dice: &mut Dice, world: &World, places: &[&str]) -> Command {
    let all = Vec::from_iter(world.agents());
    let holders = Vec::from_iter(all.iter().filter_map(|&agent| Some([agent, world.place(agent).unwrap()?.owner])));
    let [holder, owner] = if holders.is_empty() { [all[0]; 2] } else { dice.pick(&holders) };
    let (one, point) = (dice.pick(&[holder, owner]).into(), [dice.within(100.0), 0.0, dice.within(100.0)]);
    match dice.below(16) {
        0..=2 => {
            let agents = all[dice.below(all.len())..].iter().take(20).copied().collect();
            let (place, owner) = (dice.pick(places).into(), dice.pick(&[owner, EntityId::NONE]));
            Command::Claim { agents, place, owner, options: Default::default() }
        }
        3 => Command::LeavePlaces(one),
        4 if dice.below(4) == 0 => Command::Remove(one),
        5 => Command::SetTeam { agents: one, team: dice.below(3) as u32 },
        6 => Command::SetPositions { agents: one, positions: vec![point], yaws: vec![] },
        7 => Command::SetFlag { agents: one, flag: throng::AgentFlag::Active, on: dice.below(3) > 0 },
        8 => Command::Toss { agents: one, velocities: vec![[2.0, 6.0, 0.0]] },
        9 => Command::Damage { agents: one, amounts: vec![60.0], source: EntityId::NONE },
        _ => any_order(dice, world, 100.0),
    }
}

#[test]
fn under_any_orders_a_save_or_a_rollback_goes_on_alike_with_more_threads_and_without_quick_paths() {
    for (name, places) in [("village", &["trunk", "bed", "table", "deck", "work", "post"][..]), ("swarm", &["orbit"])] {
        let (content, mut dice) = (builtin(name, Some(800)), Dice(5));
        let mut played = world(&content);
        let mut twins = [
            world_with(&content, |options| options.threads = 3),
            world_with(&content, |options| options.quick_paths = false),
        ];
        run(&mut played, 150);
        for round in 0..8 {
            let (save, mut snapshot) = (played.save().unwrap(), throng::Snapshot::default());
            played.snapshot(&mut snapshot);
            for twin in &mut twins {
                // Its caches are then those of a later tick.
                run(twin, 8);
                if round % 2 == 0 { twin.load(&save) } else { twin.restore(&snapshot) }.unwrap();
            }
            for _ in 0..90 {
                let command = any_order_or_claim(&mut dice, &played, places);
                let is_taken = played.execute(command.clone()).is_ok();
                played.step();
                for (number, twin) in twins.iter_mut().enumerate() {
                    assert_eq!(twin.execute(command.clone()).is_ok(), is_taken);
                    twin.step();
                    assert_eq!(
                        twin.checksums(),
                        played.checksums(),
                        "{name} {number}, tick {}, {command:?}",
                        twin.tick()
                    );
                }
            }
        }
    }
}
