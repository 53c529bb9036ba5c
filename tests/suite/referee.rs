//! The referee as a designer uses it. The built-in scenarios and the random games play under it too.

use crate::crowd::{builtin, world_with};
use crate::games::make;
use crate::support::*;
use throng::{Command, Content, Fault, World};

fn watched(text: &str) -> World {
    let mut world = duel(text);
    world.set_referee(true);
    world
}

/// Plays for some seconds, with a command before each tick if `act` gives one.
fn faults_in(world: &mut World, seconds: u64, mut act: impl FnMut(u64) -> Option<Command>) -> Vec<(Fault, String)> {
    let mut all = Vec::new();
    for tick in 0..30 * seconds {
        act(tick).map(|command| order(world, command));
        world.step();
        all.extend(findings(world));
    }
    all
}

#[test]
fn it_names_the_agent_the_tick_and_the_reason_once_and_only_while_it_is_on() {
    let mut world = duel("");
    let man = spawn(&mut world, "dummy", 0, 0.0, 0.0);
    let shove = |speed: f32| Command::Shove { agents: man.into(), velocities: vec![[speed, 0.0, 0.0]] };
    let shake = |tick: u64| Some(shove([20.0, -20.0][tick as usize % 2]));
    order(&mut world, shove(-10.0));
    assert_eq!(faults_in(&mut world, 10, shake), []);
    world.set_referee(true);
    let [(Fault::Shakes, reason)] = &faults_in(&mut world, 20, shake)[..] else { panic!("there is not one finding") };
    assert!(reason.starts_with("tick ") && reason.contains(&format!("dummy {man} at")), "{reason}");
    world.set_referee(false);
    assert_eq!(faults_in(&mut world, 40, shake), []);
}

#[test]
fn it_finds_more_men_in_a_room_than_fit() {
    let mut world = watched("ground.size = [3, 3]");
    block(&mut world, "dummy", 0, [10, 10], [0.5, 0.5], 0.2);
    assert!(faults_in(&mut world, 8, |_| None).iter().any(|found| found.0 == Fault::InAnother));
}

#[test]
fn it_finds_an_order_that_gets_nowhere() {
    let mut world = watched("");
    let man = spawn(&mut world, "dummy", 0, 0.0, 0.0);
    send(&mut world, &[man], 50.0, 0.0);
    let put_back = |tick: u64| {
        tick.is_multiple_of(60).then(|| Command::SetPositions {
            agents: man.into(),
            positions: vec![[0.0; 3]],
            yaws: vec![],
        })
    };
    assert!(faults_in(&mut world, 45, put_back).iter().any(|found| found.0 == Fault::NoHeadway));
}

#[test]
fn it_finds_a_tree_that_forgets_to_fight_back() {
    let mut world = watched(
        "units.man = { attack.damage = 1 }
        units.dreamer = { tree = 'dream', attack = {}, health = 1e4 }
        trees.dream.states = [
          { name = 'fight', when = 'health < 10', tasks = [{ task = 'engage' }] },
          { name = 'stand', tasks = [{ task = 'wait' }] },
        ]",
    );
    let (man, dreamer) = (spawn(&mut world, "man", 0, 0.0, 0.0), spawn(&mut world, "dreamer", 1, 1.0, 0.0));
    world.chase(man, dreamer, Default::default()).unwrap();
    let found = faults_in(&mut world, 20, |_| None);
    assert!(matches!(&found[..], [(Fault::NoAnswer, reason)] if reason.contains("dreamer")), "{found:?}");
}

#[test]
fn it_changes_nothing() {
    for seed in 0..6 {
        let game = make::game(seed);
        let [mut watched, mut plain] =
            [true, false].map(|is_on| game.start(Default::default(), |options| options.referee = is_on).unwrap());
        while watched.step() & plain.step() {}
        assert_eq!(watched.world.checksums(), plain.world.checksums(), "seed {seed}");
    }
}

fn findings_of(content: &std::sync::Arc<Content>) -> Vec<(Fault, String)> {
    let (mut world, mut all) = (world_with(content, |options| options.referee = true), Vec::new());
    while !world.scenario_status().unwrap().over {
        world.step();
        all.extend(findings(&world));
    }
    all
}

/// `docs/referee.md` says what it finds in `crush`, and in the others at their full size.
#[test]
#[ignore = "slow; CI runs it"]
fn it_finds_nothing_in_a_built_in_scenario_of_a_thousand() {
    for path in throng::builtin_scenarios().filter(|path| !path.contains("crush")) {
        let name = path.trim_start_matches("builtin:").trim_end_matches(".toml");
        assert_eq!(findings_of(&builtin(name, (!name.contains('/')).then_some(1000))), [], "{name}");
    }
}
