//! Saves and running worlds that meet other content.

use crate::crowd::world;
use crate::support::*;
use std::sync::Arc;
use throng::files::MemoryFiles;
use throng::ticket::{Priority, Request, TicketId};
use throng::{Command, Content, EntityId, Placement, ReplayStep, Value, World};

const GAME: &str = r#"
include = "builtin:figure.toml"
variables = { gold = 0, wood = 0 }
teams = { blue = {}, green = {}, red = {} }
ground = { size = [40, 40], origin = [-20, -20] }
units.knight = { tree = "guard", machine = "figure", health = 200, sight = 0, attack = { damage = 30 } }
units.mule = { sight = 0 }
units.peasant = { tree = "idle", sight = 0 }
trees.idle = { states = [{ name = "idle", tasks = [{ task = "wait" }] }] }

[trees.guard]
variables = { kills = 0, rank = 1 }
states = [
  { name = "wake", tasks = [{ task = "wait", seconds = 0.1 }], transitions = [{ on = "done", to = "watch" }] },
  { name = "watch", tasks = [{ task = "wait" }] },
]
"#;

fn patched(changes: &[(&str, &str)]) -> Arc<Content> {
    let mut text = GAME.to_owned();
    for (from, to) in changes {
        assert!(text.contains(from), "{from}");
        text = text.replace(from, to);
    }
    Content::from_text("game.toml", &text).unwrap()
}

struct Game {
    world: World,
    knights: Vec<EntityId>,
    mules: Vec<EntityId>,
    peasants: Vec<EntityId>,
}

fn game() -> Game {
    let mut world = world(&patched(&[]));
    let knights = spawn_each(&mut world, "knight", 2, &[[0.0, 0.0], [2.0, 0.0]]);
    let mules = spawn_each(&mut world, "mule", 0, &[[0.0, 5.0], [2.0, 5.0], [4.0, 5.0]]);
    let peasants = spawn_each(&mut world, "peasant", 1, &[[-10.0, -10.0]]);
    order(&mut world, Command::SetVariable { agents: (&knights).into(), name: "rank".into(), value: Value::Int(7) });
    order(&mut world, Command::SetWorldVariable { name: "wood".into(), value: Value::Int(90) });
    order(&mut world, Command::SetHealth { agents: knights[0].into(), health: vec![50.0] });
    world.set_game_state("research", b"masonry").unwrap();
    world.set_agent_state(&[knights[1], mules[0]], "load", 1, &[3, 4]).unwrap();
    world.move_to(&[knights[1], mules[1]], &[[15.0, 0.0, 15.0]], Default::default()).unwrap();
    run(&mut world, 20);
    Game { world, knights, mules, peasants }
}

/// The game's save under changed content, and the report. That world must play on, and be sound enough to save.
fn migrated(game: &mut Game, changes: &[(&str, &str)]) -> (World, Vec<String>) {
    let (saved, content) = (game.world.save().unwrap(), patched(changes));
    let mut new = world(&content);
    fails(new.load(&saved), "belongs to other content");
    let report = new.load_migrating(&saved).unwrap();

    let mut copy = world(&content);
    copy.load(&new.save().unwrap()).unwrap();
    run(&mut copy, 300);
    assert_eq!(copy.tasks().len(), 0, "the move was not finished");
    (new, report.iter().map(ToString::to_string).collect())
}

fn state(world: &World, agent: EntityId) -> Option<&str> {
    world.tree_status(agent).unwrap().states.last().map(|state| state.name)
}

#[test]
fn a_changed_number_restarts_nothing_and_the_game_goes_on_as_it_would_have() {
    let mut game = game();
    let (mut new, report) = migrated(&mut game, &[("damage = 30", "damage = 31")]);
    assert!(report.is_empty(), "{report:?}");
    for _ in 0..100 {
        assert_eq!(new.checksum(), game.world.checksum());
        new.step();
        game.world.step();
    }
}

#[test]
fn agents_keep_their_share_of_health_and_their_names_when_indices_shift() {
    let mut game = game();
    let changes = [
        ("health = 200", "health = 400"),
        ("units.mule", "units.archer = {}\nunits.mule"),
        ("blue = {}", "amber = {}, blue = {}"),
    ];
    let (new, report) = migrated(&mut game, &changes);
    assert!(report.is_empty(), "{report:?}");
    let knight = new.agent(game.knights[0]).unwrap();
    assert_eq!(knight.health, 100.0);
    assert_eq!((Ok(knight.unit), Ok(knight.team)), (new.content().find_unit("knight"), new.content().find_team("red")));
    assert_eq!((new.game_state("research"), new.agent_state(game.mules[0], "load")), (&b"masonry"[..], Ok(&[4][..])));
}

#[test]
fn a_changed_tree_restarts_and_keeps_the_variables_that_still_exist() {
    let mut game = game();
    let (new, report) =
        migrated(&mut game, &[("kills = 0, rank", "armour = 2.5, home_town = 3, rank"), ("gold = 0, ", "")]);
    assert_eq!(
        report,
        [
            "dropped variable \"gold\" of the world",
            "dropped variable \"kills\" of tree \"guard\" (2 agents)",
            "restarted tree \"guard\" (2 agents)"
        ]
    );
    assert_eq!((state(&new, game.knights[0]), state(&new, game.peasants[0])), (None, Some("idle")));
    let values = ["rank", "armour"].map(|name| new.variable(game.knights[0], name).unwrap());
    assert_eq!((values, new.world_variable("wood")), ([Value::Int(7), Value::Float(2.5)], Ok(Value::Int(90))));
}

#[test]
fn agents_whose_unit_type_or_team_is_gone_are_dropped_by_a_load_and_refuse_a_reload() {
    let mut game = game();
    let (no_mules, no_green) = (("units.mule = { sight = 0 }", ""), ("green = {}, ", ""));
    let (new, report) = migrated(&mut game, &[no_mules, no_green]);
    assert_eq!(
        report,
        ["dropped team \"green\" (1 agent)", "dropped ticket 2 of prefab \"mule\"", "dropped unit \"mule\" (3 agents)"]
    );
    assert_eq!(Vec::from_iter(new.agents()), game.knights);

    let before = game.world.checksum();
    fails(game.world.reload(&patched(&[no_mules])), "unit \"mule\"");
    fails(game.world.reload(&patched(&[no_green])), "team \"green\"");
    assert_eq!(game.world.checksum(), before);
}

#[test]
fn a_spawn_that_waits_for_a_team_keeps_that_team_or_is_reported() {
    for (team, gone) in [(0, "blue = {}, "), (1, "green = {}, "), (2, ", red = {}")] {
        let mut old = world(&patched(&[]));
        let ticket = old.create_ticket("mule").unwrap();
        ticket.request(Request::SpawnAll(Placement::at([0.0; 3], team)), Priority::Regular).unwrap();
        let (name, without) = (old.content().teams().nth(team).unwrap().0.to_owned(), patched(&[(gone, "")]));
        fails(old.reload(&without), &name);

        let mut new = world(&without);
        let report = new.load_migrating(&old.save().unwrap()).unwrap();
        new.step();
        assert!(report.len() == 1 && report[0].what.contains("spawn of ticket 1") && new.agents().count() == 0);

        old.reload(&patched(&[("blue = {}", "amber = {}, blue = {}")])).unwrap();
        old.step();
        let agent = old.ticket_agents(TicketId(1)).unwrap().next().unwrap();
        assert_eq!(old.content().find_team(&name), Ok(old.agent(agent).unwrap().team));
    }
}

#[test]
fn agents_step_out_of_a_new_wall() {
    let mut game = game();
    let wall = ("origin = [-20, -20]", "origin = [-20, -20], shapes = [{ at = [-10, -10], radius = 3 }]");
    let (new, report) = migrated(&mut game, &[wall]);
    assert_eq!(report, ["moved unit \"peasant\" off blocked ground (1 agent)"]);
    let [x, _, z] = new.agent(game.peasants[0]).unwrap().position;
    assert!(new.is_walkable([x, 0.0, z]) && glam::vec2(x + 10.0, z + 10.0).length() < 4.5);
}

#[test]
fn a_truce_made_in_play_outlasts_a_new_team() {
    let fighters = ("sight = 0, attack", "attack");
    let mut old = world(&patched(&[fighters]));
    for (team, other) in [(0, 2), (2, 0)] {
        order(&mut old, Command::SetHostile { team, other, hostile: false });
    }
    let mut new = world(&patched(&[fighters, ("blue = {}", "amber = {}, blue = {}")]));
    new.load_migrating(&old.save().unwrap()).unwrap();
    let [red, _blue] = [(3, 0.0), (1, 1.0)].map(|(team, x)| spawn(&mut new, "knight", team, x, 0.0));
    run(&mut new, 30);
    assert_eq!(new.agent(red).unwrap().target, EntityId::NONE);
    let amber = spawn(&mut new, "knight", 0, -2.0, 0.0);
    until(&mut new, 30, |world| world.agent(red).unwrap().target == amber);
}

#[test]
fn a_recording_plays_across_reloads_that_drop_what_is_no_longer_in_use() {
    let mut game = game();
    game.world.start_recording();
    run(&mut game.world, 3);
    order(&mut game.world, Command::CloseTicket(TicketId(2)));
    order(&mut game.world, Command::Remove((&game.peasants).into()));
    game.world.step();
    // The last snapshot in the recording still has mules and the green team.
    game.world.reload(&patched(&[("units.mule = { sight = 0 }", ""), ("green = {}, ", "")])).unwrap();
    run(&mut game.world, 3);
    let (ticks, end, played) = replay(&game.world.finish_recording().unwrap());
    assert_eq!((ticks, end, played.checksum()), (7, ReplayStep::Ended, game.world.checksum()));
}

#[test]
fn the_strict_load_excuses_only_what_a_release_has_changed_in_builtin_files() {
    let content = |own: &str, builtin: &str| {
        let mut files = MemoryFiles::default();
        files.insert("game.toml", format!("include = 'builtin:soldiers.toml'\n{own}"));
        files.insert("builtin:soldiers.toml", builtin);
        Content::load_from(&files, "game.toml", &Default::default()).unwrap()
    };
    let mut old = world(&content("units.own = {}", "units.ours = { health = 10 }"));
    let agent = spawn(&mut old, "ours", 0, 0.0, 0.0);
    let saved = old.save().unwrap();

    let mut new = world(&content("units.own = {}", "units.ours = { health = 20 }"));
    fails(new.resync(&saved), "unit \"ours\" differs");
    new.load(&saved).unwrap();
    assert_eq!(new.agent(agent).unwrap().health, 20.0);
    fails(world(&content("units.own = { speed = 1 }", "units.ours = { health = 20 }")).load(&saved), "differs");

    let battle = |agents| world(&crate::crowd::builtin("battle", Some(agents)));
    fails(battle(200).load(&battle(300).save().unwrap()), "the number of agents differs");
}
