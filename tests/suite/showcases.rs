//! The siege and the outbreak, which use all of combat, the orders and the ground at once.

use crate::commands::any_order;
use crate::crowd::{world, world_with};
use crate::support::*;
use std::collections::BTreeSet;
use std::sync::Arc;
use throng::{Content, EntityId, EventKind, World};

fn content(name: &str, agents: usize) -> Arc<Content> {
    let mut options = throng::LoadOptions::default();
    options.agents = Some(agents);
    Content::load_from(&throng::files::Disk, &format!("builtin:{name}.toml"), &options).unwrap()
}

#[test]
fn under_any_orders_a_save_and_a_rollback_go_on_as_the_world_itself_does() {
    for (name, seed) in [("siege", 1), ("outbreak", 2)] {
        let content = content(name, 500);
        let (mut played, mut twin, mut dice) =
            (world(&content), world_with(&content, |options| options.threads = 3), Dice(seed));
        run(&mut played, 450);
        for _ in 0..12 {
            twin.load(&played.save().unwrap()).unwrap();
            let mut snapshot = throng::Snapshot::default();
            twin.snapshot(&mut snapshot);
            let mut story = Vec::new();
            for _ in 0..60 {
                let command = any_order(&mut dice, &played, 100.0);
                let taken = played.execute(command.clone()).is_ok();
                played.step();
                story.push((command, taken, played.checksum()));
            }
            for _ in 0..2 {
                for (command, taken, checksum) in &story {
                    assert_eq!(twin.execute(command.clone()).is_ok(), *taken);
                    twin.step();
                    assert_eq!(twin.checksum(), *checksum, "{name}, tick {}, after {command:?}", twin.tick());
                }
                twin.restore(&snapshot).unwrap();
            }
        }
        assert!(played.agents().all(|agent| played.agent(agent).unwrap().position.iter().all(|part| part.is_finite())));
    }
}

/// Plays until all of `wanted` have happened. Each is an effect that started, or such as "A hurts B" or "A dies".
#[track_caller]
fn watch(world: &mut World, seconds: usize, wanted: &[&str]) -> BTreeSet<String> {
    let units = Vec::from_iter(world.content().units().map(String::from));
    let mut seen = BTreeSet::new();
    for _ in 0..30 * seconds {
        world.step();
        let unit = |agent: &EntityId| world.agent(*agent).map_or("", |own| &units[own.unit]);
        for event in world.events() {
            for (agent, other) in event.agents.iter().zip(event.others) {
                seen.insert(match event.kind {
                    EventKind::EffectStart => event.name.into(),
                    EventKind::Damage => format!("{} hurts {}", unit(other), unit(agent)),
                    EventKind::Heal => format!("{} heals {}", unit(other), unit(agent)),
                    EventKind::Death => format!("{} dies", unit(agent)),
                    EventKind::LinkEnd => format!("{} climbs", unit(agent)),
                    EventKind::Ticket { .. } if world.tick() > 1 => format!("{} rises", unit(agent)),
                    _ => continue,
                });
            }
        }
        if wanted.iter().all(|&wanted| seen.contains(wanted)) {
            return seen;
        }
    }
    panic!("{:?} did not happen", Vec::from_iter(wanted.iter().filter(|&&wanted| !seen.contains(wanted))));
}

#[test]
fn the_siege_has_all_that_it_is_to_show() {
    let wanted = [
        "ram hurts gate",
        "gate dies",
        "climber climbs",
        "climber hurts archer",
        "archer hurts climber",
        "catapult hurts swordsman",
        "spearman hurts rider",
        "healer heals swordsman",
        "giant hurts swordsman",
        "routed",
    ];
    watch(&mut world(&content("siege", 1500)), 200, &wanted);
}

#[test]
fn the_outbreak_breaks_in_at_the_weakest_wall_and_only_arrows_hit_what_flies() {
    let wanted =
        ["rotten_wall dies", "chilled", "burning", "arrow_tower hurts bat", "bat hurts villager", "walker rises"];
    let seen = watch(&mut world(&content("outbreak", 1500)), 90, &wanted);
    for never in ["wall dies", "frost_tower hurts bat", "fire_tower hurts bat", "militia hurts bat"] {
        assert!(!seen.contains(never), "{never}");
    }
}
