//! The fixtures of version 2 that hold floors, links, combat, fog and every kind of order: the arena at its busiest.
//!
//! `tools/record-release` writes them, until the release is out. None is compared after a further tick.

use crate::commands::{all_kinds, any_command, kind_of};
use crate::crowd::world;
use crate::formats::{FOLDER, assert_commands, assert_recorded, fixture, text};
use crate::support::*;
use crate::{arena, describe};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Result, Write};
use throng::task::TaskId;
use throng::{Command, EventKind, Replay, ReplayStep, World};

/// What the first release says of a world, and then what the second adds.
fn describe(world: &World) -> String {
    let mut text = describe::describe(world);
    write_additions(&mut text, world).unwrap();
    text
}

fn write_additions(text: &mut String, world: &World) -> Result {
    for agent in world.agents() {
        write!(text, "{agent} has")?;
        for stat in ["speed", "sight", "armour", "max_health", "damage", "range", "rate", "size", "mana"] {
            write!(text, " {stat} {}", world.stat(agent, stat).unwrap())?;
        }
        let queue = Vec::from_iter(world.queue(agent).unwrap().map(|task| task.0));
        writeln!(text, ", queue {queue:?}, rank {:?}", world.agent_state(agent, "rank").unwrap())?;
        for own in world.effects(agent).unwrap() {
            writeln!(text, "  {} x{} from {}, for {:?}", own.name, own.stacks, own.source, own.seconds_left)?;
        }
    }
    for zone in world.zones() {
        writeln!(text, "zone {} of team {} at {:?}, for {:?}", zone.name, zone.team, zone.centre, zone.seconds_left)?;
    }
    for shot in world.projectiles(1.0).unwrap() {
        writeln!(text, "missile of attack {} and team {} at {:.3?}", shot.attack, shot.team, shot.position)?;
    }
    for link in ["ladder", "ferry", "leap"] {
        writeln!(text, "link {link}: open {}", world.is_link_open(link).unwrap())?;
    }
    for (name, point) in [("rock", [-10.0, 0.0, -6.0]), ("gate", [0.0, 0.0, 17.0]), ("bridge", [0.0, 3.0, 0.0])] {
        writeln!(text, "walkable at the {name}: {}", world.is_walkable(point))?;
    }
    let [columns, rows] = world.content().fog().unwrap().size;
    let mut cells = vec![0; columns * rows];
    for team in 0..3 {
        world.fog(team, &mut cells).unwrap();
        writeln!(text, "fog of team {team}")?;
        for row in cells.chunks(columns) {
            writeln!(
                text,
                "  {}",
                String::from_iter(row.iter().map(|&cell| ['#', '+', '.'][usize::from(cell) / 127]))
            )?;
        }
    }
    writeln!(text, "gold {:?}", world.game_state("gold"))
}

/// Two commands of each kind.
fn commands_of_each_kind(world: &World) -> Vec<Command> {
    let (mut dice, mut by_kind) = (Dice(2), BTreeMap::<String, Vec<Command>>::new());
    for _ in 0..3000 {
        let command = any_command(&mut dice, world);
        by_kind.entry(kind_of(&command)).or_default().push(command);
    }
    assert_eq!(BTreeSet::from_iter(by_kind.keys().cloned()), all_kinds());
    by_kind.into_values().flat_map(|list| list.into_iter().take(2)).collect()
}

fn record() {
    let write = |name: &str, bytes: &[u8]| std::fs::write(format!("{FOLDER}/v2/{name}"), bytes).unwrap();
    let mut world = arena::busy();
    write("arena.bin", &world.save().unwrap());
    write("arena.txt", describe(&world).as_bytes());

    let rebuild = |task| Command::RebuildTask(world.capture_task(task).unwrap());
    write("arena-tasks.bin", &Command::encode(&Vec::from_iter(world.tasks().map(rebuild))).unwrap());
    let commands = commands_of_each_kind(&world);
    write("arena-commands.bin", &Command::encode(&commands).unwrap());
    let lines = commands.iter().map(|command| serde_json::to_string(command).unwrap() + "\n");
    write("arena-commands.txt", String::from_iter(lines).as_bytes());

    world.start_recording();
    let custom = Command::Custom { tag: 7, agents: throng::Selection::none(), bytes: vec![42] };
    world.submit(world.tick(), 3, 0, vec![custom]).unwrap();
    world.step_with(|world| world.set_game_state("gold", &[150, 1]).unwrap()).unwrap();
    order(&mut world, Command::SetLinks { name: "ladder".into(), open: false });
    run(&mut world, 9);
    write("arena.throng", &world.finish_recording().unwrap());
}

fn record_if_asked() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    if std::env::var_os("THRONG_RECORD").is_some() {
        ONCE.call_once(record);
    }
}

fn loaded() -> World {
    record_if_asked();
    let mut world = world(arena::content());
    world.load(&fixture("v2/arena.bin")).unwrap();
    world
}

#[test]
fn a_version_2_save_opens_whole_and_so_does_what_it_is_saved_as_now() {
    let mut first = loaded();
    assert_recorded(&describe(&first), "v2/arena.txt");
    let mut second = world(arena::content());
    second.load(&first.save().unwrap()).unwrap();
    assert_recorded(&describe(&second), "v2/arena.txt");
}

#[test]
fn the_recorded_save_holds_each_kind_of_state() {
    record_if_asked();
    let recorded = text("v2/arena.txt");
    let orders = ["FormUp", "Chase", "Bombard", "Hold", "Patrol", "MoveTo", "Halt", "Guard"];
    let combat = ["chilled x2", "size 1.25", "armour 5", "zone flames", "missile of attack 0", "missile of attack 1"];
    let ground = ["leap: open true", "ferry: open false", "rock: false", "gate: false", "bridge: true", "+", "."];
    for words in orders.iter().chain(&combat).chain(&ground).chain(&["queue [2]", "rank [4]", "gold [200, 1]"]) {
        assert!(recorded.contains(words), "{words}");
    }
}

/// No call says who is on a link or in the air, so those show in what happens next.
#[test]
fn those_who_were_saved_on_a_ladder_or_in_the_air_arrive() {
    let mut world = loaded();
    let clerk = world.agents().last().unwrap();
    assert!(world.agent(clerk).unwrap().position[1] > 0.5);
    until(&mut world, 30, |world| world.agent(clerk).unwrap().position[1] == 0.0);
    // The ladder takes three seconds, of which over one was gone.
    let mut world = loaded();
    until(&mut world, 60, |world| !named(world, EventKind::LinkEnd).is_empty());
    assert_eq!(world.agent(named(&world, EventKind::LinkEnd)[0]).unwrap().position[1], 5.0);
}

#[test]
fn a_version_2_record_of_each_kind_of_task_is_rebuilt_as_it_was() {
    let mut world = loaded();
    let tasks = Vec::from_iter(world.tasks());
    for &task in &tasks {
        order(&mut world, Command::TerminateTask { task, report_end: false });
    }
    let records = Command::decode(&fixture("v2/arena-tasks.bin")).unwrap();
    assert_eq!(Vec::from_iter(records.into_iter().map(|record| TaskId(order(&mut world, record)))), tasks);
    for task in tasks {
        order(&mut world, Command::ActivateTask(task));
    }
    assert_recorded(&describe(&world), "v2/arena.txt");
}

#[test]
fn a_version_2_replay_opens_with_its_own_content_and_plays_its_commands_and_its_rules() {
    record_if_asked();
    let (mut replay, mut world) = Replay::open(fixture("v2/arena.throng"), None, &Default::default()).unwrap();
    assert_recorded(&describe(&world), "v2/arena.txt");
    let start = world.tick();
    replay.step(&mut world).unwrap();
    let custom = world.events().find(|event| event.kind == EventKind::Custom).unwrap();
    assert_eq!((custom.request, custom.id, custom.data), (3, 7, &[42][..]));
    assert_eq!(world.game_state("gold"), [150, 1]);
    while replay.step(&mut world).unwrap() != ReplayStep::Ended {
        assert!(world.tick() <= start + 10);
    }
    assert_eq!((world.tick(), world.is_link_open("ladder")), (start + 10, Ok(false)));
}

#[test]
fn each_kind_of_command_of_version_2_keeps_its_meaning() {
    record_if_asked();
    assert_commands("v2/arena-commands");
}
