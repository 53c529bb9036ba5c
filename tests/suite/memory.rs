//! What a world holds, what its saves take, and what it does when memory runs out.

use crate::allocation::{held, with_only};
use crate::crowd::builtin;
use crate::support::*;
use throng::ticket::{Outcome, Priority, Request};
use throng::{Command, Content, ErrorKind, EventKind, Placement, World, WorldOptions};

const PEASANT: &str = "
units.peasant = { tree = 'peasant', sight = 0 }
trees.peasant = { variables = { coins = 0 }, states = [{ name = 'idle', tasks = [{ task = 'wait' }] }] }
";

/// Peasants, and a boss with the most variables that a tree may have.
fn with_boss(more: &str) -> String {
    let variables = Vec::from_iter((0..256).map(|index| format!("v{index} = [0, 0, 0]"))).join(", ");
    let states = "states = [{ name = 'idle', tasks = [{ task = 'wait' }] }]";
    format!("{PEASANT}units.boss.tree = 'boss'\ntrees.boss = {{ variables = {{ {variables} }}, {states} }}\n{more}")
}

fn limited(text: &str, memory_limit: usize) -> throng::Result<World> {
    let mut options = WorldOptions::default();
    options.threads = 1;
    options.memory_limit = memory_limit;
    World::new(&Content::from_text("game.toml", text)?, &options)
}

fn request(count: usize) -> throng::WorldRequest {
    Request::SpawnIndices { indices: vec![0; count], fresh_map: false, placement: Placement::default() }
}

#[track_caller]
fn assert_limit<T>(result: throng::Result<T>, words: &str) {
    assert_eq!(result.as_ref().err().map(|error| error.kind()), Some(ErrorKind::Limit));
    fails(result, words);
}

#[test]
fn an_agent_pays_for_its_own_type_only() {
    let memory = |text: &str, bosses: u32| {
        let mut world = world_of(text);
        world.spawn("peasant", 5000, Placement::default()).unwrap();
        if bosses > 0 {
            world.spawn("boss", bosses, Placement::at([500.0, 0.0, 0.0], 0)).unwrap();
        }
        world.spawn("peasant", 5000, Placement::at([-500.0, 0.0, 0.0], 0)).unwrap();
        run(&mut world, 2);
        world.memory()
    };
    let alone = memory(PEASANT, 0);
    assert_eq!(memory(&with_boss(""), 0), alone);
    assert!(memory(&with_boss(""), 1) < alone + alone / 50);
}

#[test]
fn what_counts_toward_the_limit_is_no_less_than_what_a_world_holds() {
    for scenario in ["battle", "clash", "horde", "town"] {
        let content = builtin(scenario, Some(5000));
        let before = held();
        let mut world = crate::crowd::world(&content);
        let mut counted = 0;
        for tick in 0..240 {
            world.step();
            counted = counted.max(world.counted_memory());
            assert!(held() - before <= counted as isize, "{scenario} at {tick}: {} of {counted}", held() - before);
        }
    }
}

#[test]
fn a_scenario_or_a_ground_past_the_limit_is_refused_before_anything_is_spawned() {
    let bosses = with_boss("scenario.armies = [{ name = 'all', prefab = 'boss', count = 1400000 }]");
    assert_limit(World::new(&Content::from_text("game.toml", &bosses).unwrap(), &Default::default()), "armies");
    assert_limit(limited("units.u = {}\nground.size = [512, 512]", 1 << 20), "the ground");
}

#[test]
fn a_spawn_past_the_limit_is_refused_and_the_world_plays_on() {
    const LIMIT: usize = 2 << 20;
    let mut world = limited(&with_boss(""), LIMIT).unwrap();
    let ticket = world.create_ticket("boss").unwrap();
    assert_limit(ticket.request(request(1000), Priority::Regular), "memory limit is 2.1 MB");
    assert_limit(world.spawn("boss", 1000, Placement::default()), "spawning 1000 agents");
    assert_limit(world.set_game_state("map", &vec![1; LIMIT + 1]), "\"map\"");

    // Each of these fits by itself.
    for _ in 0..2 {
        ticket.request(request(400), Priority::Regular).unwrap();
    }
    world.step();
    let outcome = |event: throng::Event| match event.kind {
        EventKind::Ticket { outcome, .. } => Some(outcome),
        _ => None,
    };
    assert_eq!(Vec::from_iter(world.events().filter_map(outcome)), [Outcome::Done, Outcome::Full]);
    assert!(world.counted_memory() <= LIMIT && world.memory() <= LIMIT);

    let all = Vec::from_iter(world.agents());
    assert_limit(world.set_agent_state(&all, "bag", 100, &[0; 100]), "\"bag\"");
    order(&mut world, Command::Remove((&all[..100]).into()));
    world.spawn("boss", 100, Placement::default()).unwrap();
}

#[test]
fn the_survivors_of_a_horde_hold_no_more_than_if_it_had_never_been() {
    const MEN: &str = "units.man = { health = 1e6, attack = {} }";
    let (mut fresh, mut used) = (duel(MEN), duel(MEN));
    let [_, few] = [&mut fresh, &mut used].map(|world| block(world, "man", 0, [10, 10], [0.0, -12.0], 1.2));
    let horde = block(&mut used, "man", 1, [100, 80], [0.0, 0.0], 1.2);
    used.chase(&few, horde[7999], Default::default()).unwrap();
    run(&mut used, 30);
    order(&mut used, Command::Remove((&horde).into()));
    for world in [&mut fresh, &mut used] {
        run(world, 30);
    }
    assert_eq!(used.counted_memory(), fresh.counted_memory());
    let [held, wanted] = [&mut used, &mut fresh].map(|world| {
        let mut snapshot = throng::Snapshot::default();
        world.snapshot(&mut snapshot);
        snapshot.memory()
    });
    assert!(held <= 2 * wanted, "{held} bytes against {wanted}");

    // The slots come back under new ids, also after a load.
    let mut loaded = duel(MEN);
    loaded.load(&used.save().unwrap()).unwrap();
    for world in [&mut used, &mut loaded] {
        block(world, "man", 1, [100, 80], [0.0, 0.0], 1.2);
        assert!(horde.iter().all(|&gone| world.agent(gone).is_err()));
        run(world, 10);
    }
    assert_eq!(used.checksum(), loaded.checksum());
}

#[test]
fn a_replay_is_refused_the_same_spawns_under_any_higher_limit() {
    let mut world = limited(PEASANT, 100_000).unwrap();
    world.start_recording();
    let ticket = world.create_ticket("peasant").unwrap();
    for _ in 0..3 {
        ticket.request(request(140), Priority::Regular).unwrap();
        world.step();
    }
    assert!(world.agents().count() < 450);
    assert_eq!(replay(&world.finish_recording().unwrap()).0, 3);
}

#[test]
fn a_load_or_a_reload_past_the_limit_is_refused_and_changes_nothing() {
    let mut large = world_of(&with_boss(""));
    large.spawn("peasant", 2000, Placement::default()).unwrap();
    let mut snapshot = throng::Snapshot::default();
    large.snapshot(&mut snapshot);
    let mut small = limited(&with_boss(""), 720_000).unwrap();
    assert_limit(small.load(&large.save().unwrap()), "memory limit");
    assert_limit(small.restore(&snapshot), "memory limit");

    small.spawn("peasant", 1000, Placement::default()).unwrap();
    let before = small.checksum();
    let heavier = Content::from_text("game.toml", &with_boss("").replace("tree = 'peasant'", "tree = 'boss'")).unwrap();
    assert_limit(small.reload(&heavier), "memory limit");
    assert_eq!(small.checksum(), before);
}

#[test]
fn what_the_allocator_does_not_give_is_refused_and_the_host_lives() {
    const ROOM: isize = 24 << 20;
    let mut large = world_of(&with_boss(""));
    large.spawn("boss", 10_000, Placement::default()).unwrap();
    let saved = large.save().unwrap();
    let scenario = with_boss("scenario.armies = [{ name = 'all', prefab = 'boss', count = 10000 }]");
    with_only(ROOM, || {
        let lacks = "the system has not that much";
        let mut world = limited(&with_boss(""), usize::MAX).unwrap();
        assert_limit(world.load(&saved), lacks);
        assert_limit(world.spawn("boss", 10_000, Placement::default()), lacks);
        assert_limit(limited(&scenario, usize::MAX), lacks);
        fails(limited("units.u = {}\nground.size = [4096, 4096]", usize::MAX), lacks);

        for (unit, count) in [("boss", 1000), ("peasant", 10_000)] {
            let mut world = limited(&with_boss(""), usize::MAX).unwrap();
            let ticket = world.create_ticket(unit).unwrap();
            for _ in 0..20 {
                ticket.request(request(count), Priority::Regular).unwrap();
            }
            run(&mut world, 2);
            assert!((count..20 * count).contains(&world.agents().count()));
        }
    });
}

#[test]
fn the_size_of_a_save_follows_the_living() {
    let size = |spawned: usize| {
        let mut world = crate::crowd::world(&builtin("clash", Some(spawned)));
        run(&mut world, 2);
        let all = Vec::from_iter(world.agents());
        let dead = all.iter().enumerate().filter(|(index, _)| index % (spawned / 100) != 0).map(|(_, &agent)| agent);
        order(&mut world, Command::Remove(dead.collect()));
        run(&mut world, 2);
        assert_eq!(world.agents().count(), 100);
        let saved = world.save().unwrap();
        let mut loaded = crate::crowd::world(world.content());
        loaded.load(&saved).unwrap();
        assert_eq!(loaded.checksum(), world.checksum());
        saved.len()
    };
    // Of the dead there remain a generation, so that a stale id stays stale, and a line in their task's list of failures.
    let (few, many) = (size(100), size(100_000));
    assert!(many < few + 100_000, "the dead take a byte or more each: {many} against {few}");
}
