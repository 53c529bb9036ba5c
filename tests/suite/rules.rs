//! The game's own commands, rules and state.

use crate::support::*;
use throng::lockstep::{Session, SessionEvent, SessionOptions};
use throng::ticket::{Priority, Request};
use throng::{Command, EntityId, EventKind, Placement, ReplayStep, Selection, Snapshot, TickEnd, Value, World};

const GAME: &str = r#"
include = "builtin:figure.toml"
teams = { a = {}, b = {} }
units.peasant = { tree = "worker", machine = "figure" }
units.ox = {}
trees.worker = { variables = { wage = 0 }, states = [{ name = "idle", tasks = [{ task = "wander", radius = 3 }] }] }
prefabs.plough.members = [{ unit = "peasant" }, { unit = "ox", at = [0, 2] }]
"#;

const BUY: u32 = 7;
const PRICE: u8 = 10;

/// Each player earns a coin a tick, and buys a peasant with the rank that the command's one byte gives.
fn rules(world: &mut World) {
    let mut gold: [u8; 2] = world.game_state("gold").try_into().unwrap_or_default();
    let is_purchase = |event: &throng::Event| event.kind == EventKind::Custom && event.id == BUY;
    let purchases =
        Vec::from_iter(world.events().filter(is_purchase).map(|event| (event.request as usize, event.data[0])));
    for (player, rank) in purchases {
        if gold[player] >= PRICE {
            gold[player] -= PRICE;
            let x = (world.random(player as u64) % 20) as f32;
            let bought = world.spawn("peasant", 1, Placement::at([x, 0.0, 0.0], player)).unwrap();
            world.set_agent_state(&bought, "rank", 1, &[rank]).unwrap();
        }
    }
    world.set_game_state("gold", &gold.map(|coins| coins + 1)).unwrap();
}

fn buy(rank: u8) -> Vec<Command> {
    vec![Command::Custom { tag: BUY, agents: Selection::none(), bytes: vec![rank] }]
}

fn ranks(world: &World) -> Vec<(usize, u8)> {
    world
        .agents()
        .map(|agent| (world.agent(agent).unwrap().team, world.agent_state(agent, "rank").unwrap()[0]))
        .collect()
}

#[test]
fn a_late_joiner_stays_in_step_with_the_rules_and_a_replay_verifies_without_them() {
    let mut peers = Vec::new();
    for frame in 0..120 {
        if frame == 0 || frame == 50 {
            let mut world = world_of(GAME);
            world.set_sync_test(frame == 50);
            let mut options = SessionOptions::new(peers.len() as u32, 1);
            options.checksum_interval = 1;
            peers.push((Session::new(&mut world, options).unwrap(), world));
            peers[0].1.recorded().is_err().then(|| peers[0].1.start_recording());
        }
        for player in 0..peers.len() {
            let (session, world) = &mut peers[player];
            if [(0, 2), (0, 20), (1, 70)].contains(&(player, frame)) {
                session.submit(buy(frame as u8)).unwrap();
            }
            session.update(world, f64::from(frame) / 30.0).unwrap();
            for _ in 0..1 + player {
                session.step_with(world, rules).unwrap();
                assert!(world.events().all(|event| event.kind != EventKind::Desync));
            }
            fails(world.set_game_state("gold", &[99, 99]), "in a lockstep session");
            while let Some(event) = session.next_event() {
                assert!(matches!(event, SessionEvent::Joined { .. }), "{event:?}");
            }
            while let Some((to, packet)) = peers[player].0.next_packet() {
                peers[to as usize].0.receive(player as u32, &packet).unwrap();
            }
        }
    }
    for (_, world) in &peers {
        // The first purchase came before there was gold for it.
        assert_eq!(ranks(world), [(0, 20), (1, 70)]);
        assert_eq!(world.game_state("gold"), [world.tick() as u8 - PRICE; 2]);
    }
    let leader = &mut peers[0].1;
    let (ticks, end, played) = replay(&leader.finish_recording().unwrap());
    assert_eq!((ticks as u64, end, played.checksum()), (leader.tick(), ReplayStep::Ended, leader.checksum()));
}

#[test]
fn a_custom_command_keeps_its_player_and_its_agents_in_a_replay() {
    let mut world = world_of(GAME);
    let oxen = world.spawn("ox", 2, Placement::default()).unwrap();
    world.start_recording();
    order(&mut world, Command::Remove(oxen[0].into()));
    order(&mut world, Command::TiePlayer { player: 5, teams: Some(2) });
    let cheat = Command::SetGameState { name: "gold".into(), bytes: vec![255] };
    let custom = Command::Custom { tag: 3, agents: (&oxen).into(), bytes: b"\0spell".into() };
    world.submit(0, 5, 0, vec![cheat, custom]).unwrap();
    world.step();
    assert!(world.game_state("gold").is_empty() && world.events().any(|event| event.kind == EventKind::Refused));
    let played = replay(&world.finish_recording().unwrap()).2;
    for world in [&world, &played] {
        let event = world.events().find(|event| event.kind == EventKind::Custom).unwrap();
        assert_eq!((event.id, event.request, event.agents, event.data), (3, 5, &oxen[1..], &b"\0spell"[..]));
    }
}

#[test]
fn the_window_refuses_what_would_undo_its_tick() {
    let (mut world, mut snapshot) = (world_of(GAME), Snapshot::default());
    world.snapshot(&mut snapshot);
    let (saved, content) = (world.save().unwrap(), world.content().clone());
    fails(world.end_tick(), "no tick has been begun");
    world.begin_tick().unwrap();
    for result in [world.begin_tick(), world.restore(&snapshot), world.load(&saved), world.reload(&content)] {
        fails(result, "in the rules window");
    }
    assert_eq!((world.end_tick(), world.tick()), (Ok(TickEnd::Done), 1));
}

#[test]
fn a_recording_may_begin_and_end_in_the_window() {
    for sync_test in [false, true] {
        let mut world = world_of(GAME);
        world.set_sync_test(sync_test);
        world.begin_tick().unwrap();
        world.start_recording();
        rules(&mut world);
        while world.end_tick().unwrap() == TickEnd::Again {
            rules(&mut world);
        }
        world.step_with(rules).unwrap();
        world.begin_tick().unwrap();
        rules(&mut world);
        let (ticks, end, played) = replay(&world.finish_recording().unwrap());
        assert_eq!((ticks, end, played.game_state("gold")), (2, ReplayStep::Ended, &[3, 3][..]));
    }
}

#[test]
fn the_games_own_state_is_in_snapshots_saves_checksums_and_diffs() {
    let (mut world, mut snapshot) = (world_of(GAME), Snapshot::default());
    let oxen = world.spawn("ox", 3, Placement::default()).unwrap();
    world.set_game_state("森", &[1, 2, 3]).unwrap();
    world.set_agent_state(&oxen[1..], "load", 2, &[4, 5, 6, 7]).unwrap();
    world.snapshot(&mut snapshot);
    let (saved, checksum) = (world.save().unwrap(), world.checksum());
    let changes = [
        (
            Command::SetGameState { name: "森".into(), bytes: vec![1, 9, 3] },
            "game.森[1] is 2 in the first and 9 in the second",
        ),
        (
            Command::SetGameState { name: "森".into(), bytes: vec![] },
            "the size of game.森 is 3 in the first and 0 in the second",
        ),
        (
            Command::SetAgentState { agents: oxen[2].into(), name: "load".into(), size: 2, bytes: vec![6, 0] },
            "agent 2v1: game.load[1] is 7 in the first and 0 in the second",
        ),
    ];
    for (round, (change, wanted)) in changes.into_iter().enumerate() {
        order(&mut world, change);
        assert_ne!(world.checksum(), checksum);
        assert_eq!(throng::diff(&saved, &world.save().unwrap()).unwrap().unwrap().to_string(), wanted);
        if round == 0 { world.restore(&snapshot) } else { world.load(&saved) }.unwrap();
        let mut loads = [9; 6];
        world.agent_states(&oxen, "load", 2, &mut loads).unwrap();
        assert_eq!((world.checksum(), world.game_state("森"), loads), (checksum, &[1, 2, 3][..], [0, 0, 4, 5, 6, 7]));
    }
}

#[test]
fn an_agents_own_state_goes_with_it_and_wrong_sizes_are_refused() {
    let mut world = world_of(GAME);
    let oxen = world.spawn("ox", 2, Placement::default()).unwrap();
    world.set_agent_state(&oxen, "load", 2, &[1, 2]).unwrap();
    let before = world.checksum();
    fails(world.set_agent_state(&oxen, "load", 3, &[0; 3]), "has 2 bytes for each agent, not 3");
    fails(world.set_agent_state(&oxen, "load", 2, &[0; 3]), "no whole number");
    fails(world.set_agent_state(&oxen, "load", 2, &[0; 6]), "need 1 or 2");
    fails(world.set_agent_state(&oxen, "", 1, &[0]), "name");
    fails(world.agent_states(&oxen, "load", 2, &mut [0; 3]), "need 4 bytes");
    assert_eq!(world.checksum(), before);

    order(&mut world, Command::Remove(oxen[0].into()));
    let heir = world.spawn("ox", 1, Placement::default()).unwrap()[0];
    assert!(heir.slot() == oxen[0].slot() && world.agent_state(heir, "load").unwrap().is_empty());
}

#[test]
fn the_sync_test_names_what_rules_with_a_memory_of_their_own_get_wrong() {
    let mut world = world_of(GAME);
    let peasant = world.spawn("peasant", 1, Placement::default()).unwrap()[0];
    world.set_sync_test(true);
    let desync = |world: &World| {
        world
            .events()
            .find(|event| event.kind == EventKind::Desync)
            .map(|event| (event.name.to_owned(), event.agents.to_vec()))
    };
    world.step_with(rules).unwrap();
    assert_eq!((desync(&world), world.game_state("gold")), (None, &[1, 1][..]));

    let mut wound = 0.0;
    let forgetful = |world: &mut World| {
        wound += 5.0;
        order(world, Command::Damage { agents: peasant.into(), amounts: vec![wound], source: EntityId::NONE });
    };
    world.step_with(forgetful).unwrap();
    let wanted = "agent 0v1: vitals.health is 95.0 in the first and 90.0 in the second";
    assert_eq!(desync(&world), Some((wanted.into(), vec![peasant])));
}

#[test]
fn the_sync_test_changes_no_result_and_finds_nothing_in_a_battle() {
    let mut worlds = [false, true].map(|on| {
        let mut world = crate::crowd::world(&crate::crowd::builtin("battle", Some(300)));
        world.set_sync_test(on);
        world
    });
    for tick in 0..200 {
        for world in &mut worlds {
            world.submit(tick, 0, 0, vec![Dice(tick).command(world)]).unwrap();
            world.step_with(|world| drop(world.execute(Dice(!tick).command(world)))).unwrap();
        }
        assert!(worlds[0].events().eq(worlds[1].events()) && worlds[0].checksum() == worlds[1].checksum(), "{tick}");
    }
}

#[test]
fn a_ticket_that_is_released_during_the_sync_test_is_still_torn_down() {
    let mut world = world_of(GAME);
    let ticket = world.create_ticket("ox").unwrap();
    ticket.request(Request::SpawnAll(Placement::default()), Priority::Regular).unwrap();
    world.set_sync_test(true);
    let mut held = Some(ticket);
    let release = |_: &mut World| {
        if let Some(ticket) = held.take() {
            fails(ticket.request(Request::List, Priority::Regular), "sync test");
        }
    };
    world.step_with(release).unwrap();
    assert_eq!(world.agents().count(), 1);
    world.step();
    assert_eq!(world.agents().count(), 0);
}

#[test]
fn one_call_spawns_agents_that_can_be_ordered_found_and_drawn_at_once() {
    let mut world = world_of(GAME);
    let oxen = world.spawn("ox", 3, Placement::default()).unwrap();
    world.step();
    order(&mut world, Command::Remove(oxen[1].into()));
    let points = Vec::from_iter((0..1200).map(|at| [10.0 + 2.0 * at as f32, 0.0, 0.0]));
    let peasants = world.spawn("peasant", 1200, Placement::each(points.clone(), 1)).unwrap();
    let wages = (0..1200).map(Value::Int).collect();
    order(&mut world, Command::SetVariables { agents: (&peasants).into(), name: "wage".into(), values: wages });
    assert_eq!(world.variable(peasants[1199], "wage"), Ok(Value::Int(1199)));

    let machine = world.content().machine("figure").unwrap().clone();
    let baked = throng::machine::BakedClips::new(&machine, 30.0).unwrap();
    let [early, late] = [0.25, 1.0].map(|alpha| {
        let mut records = vec![Default::default(); peasants.len()];
        world.draw_records(&baked, &peasants, alpha, &mut records).unwrap();
        records
    });
    assert!(early == late && late.iter().map(|record| record.position).eq(points));
    let hit = world.raycast([8.0, 1.0, 0.0], [20.0, 1.0, 0.0], Default::default(), false).unwrap();
    assert_eq!(hit.map(|hit| hit.agent), Some(peasants[0]));

    let plough = world.spawn("plough", 0, Placement::at([0.0, 0.0, 30.0], 0)).unwrap();
    assert_eq!(Vec::from_iter(plough.iter().map(|&agent| world.agent(agent).unwrap().position[2])), [30.0, 32.0]);
    let before = world.checksum();
    fails(world.spawn("oxx", 1, Placement::default()), "did you mean");
    let mixed = vec![Value::Int(1), Value::Vector([0.0; 3])];
    fails(
        world.execute(Command::SetVariables { agents: (&peasants[..2]).into(), name: "wage".into(), values: mixed }),
        "wage",
    );
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_queued_spawn_reports_its_agents_to_its_player() {
    let mut world = world_of(GAME);
    world
        .submit(0, 4, 0, vec![Command::Spawn { prefab: "ox".into(), count: 2, placement: Placement::default() }])
        .unwrap();
    world.step();
    let event = world.events().find(|event| event.kind == EventKind::Created).unwrap();
    assert_eq!((event.request, event.name, event.agents), (4, "agents", &Vec::from_iter(world.agents())[..]));
}
