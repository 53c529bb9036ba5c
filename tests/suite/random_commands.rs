//! Every kind of command at random, in a game that has a little of everything, under each way of going back in time.

use crate::arena;
use crate::commands::{all_kinds, any_command, kind_of};
use crate::crowd::{world, world_with};
use crate::reading::{Viewer, read_all};
use crate::support::*;
use std::collections::{BTreeMap, BTreeSet};
use throng::lockstep::{Session, SessionEvent, SessionOptions};
use throng::{Area, Command, EventKind, Filter, ReplayStep, Snapshot, World};

fn dice_for(world: &World, seed: u64) -> Dice {
    let mut dice = Dice(seed << 32 | world.tick());
    // Seeds that differ by one give first throws that are alike.
    dice.0 ^= dice.below(1 << 30) as u64;
    dice
}

/// Gives one command directly, queues one, and gives one in the rules window. Says what came of the tick.
fn play(world: &mut World, seed: u64) -> (u64, String) {
    let mut dice = dice_for(world, seed);
    let [direct, queued, ruled] = [(); 3].map(|()| any_command(&mut dice, world));
    _ = world.execute(direct);
    world.submit(world.tick(), 1, 0, vec![queued]).unwrap();
    world.step_with(|world| _ = world.execute(ruled.clone())).unwrap();
    let events = world.events().map(|own| {
        (own.kind, own.id, own.request, own.name, own.agents, own.others, own.details, own.values, own.data)
    });
    (world.checksum(), format!("{:?}", Vec::from_iter(events)))
}

#[test]
fn every_kind_of_command_is_taken_at_times_and_one_that_is_refused_changes_nothing() {
    let mut taken = BTreeSet::new();
    for seed in 0..12 {
        let (mut world, mut dice, mut viewer) = (arena::busy(), Dice(seed), Viewer::new());
        assert!(viewer.draw(&world) > 0);
        for _ in 0..300 {
            let command = any_command(&mut dice, &world);
            assert_eq!(Command::decode(&Command::encode(std::slice::from_ref(&command)).unwrap()).unwrap()[0], command);
            let before = world.checksum();
            match world.execute(command.clone()) {
                Ok(_) => _ = taken.insert(kind_of(&command)),
                Err(error) => assert_eq!(world.checksum(), before, "seed {seed}: {command:?} failed with: {error}"),
            }
            world.step();
            read_all(&world);
            viewer.draw(&world);
        }
    }
    // The arena offers no places. `colonies.rs` claims them at random.
    taken.insert("Claim".into());
    assert_eq!(taken, all_kinds());
}

/// The same command with each of its floats in turn replaced. MessagePack has a float as 0xca and four bytes.
fn with_each_float(command: &Command, float: f32) -> Vec<Command> {
    let bytes = Command::encode(std::slice::from_ref(command)).unwrap();
    let spoil = |at: usize| {
        let mut spoilt = bytes.clone();
        spoilt.get_mut(at + 1..at + 5)?.copy_from_slice(&float.to_be_bytes());
        let spoilt = Command::decode(&spoilt).ok()?.pop()?;
        format!("{spoilt:?}").contains(&format!("{float:?}")).then_some(spoilt)
    };
    (0..bytes.len()).filter(|&at| bytes[at] == 0xca).filter_map(spoil).collect()
}

#[test]
fn any_float_of_any_command_is_refused_unless_it_is_finite_and_no_extreme_one_spoils_the_world() {
    let (mut world, mut busy, mut dice) = (arena::busy(), Snapshot::default(), Dice(40));
    world.snapshot(&mut busy);
    let (mut tried, mut faults) = (BTreeMap::<String, usize>::new(), BTreeSet::new());
    for _ in 0..3000 {
        world.restore(&busy).unwrap();
        let command = any_command(&mut dice, &world);
        let times = tried.entry(kind_of(&command)).or_default();
        // A template stands in for the settings, so those are not read.
        if *times == 2 || format!("{command:?}").contains("storm") || world.execute(command.clone()).is_err() {
            continue;
        }
        *times += 1;
        for float in [f32::NAN, f32::INFINITY, f32::MAX, -199_999.0, 199_999.0, 1e-40] {
            for spoilt in with_each_float(&command, float) {
                world.restore(&busy).unwrap();
                if world.execute(spoilt.clone()).is_err() {
                    continue;
                }
                if !float.is_finite() {
                    faults.insert(format!("{spoilt:?} was taken"));
                }
                run(&mut world, 3);
                read_all(&world);
                let saved = world.save().unwrap();
                if let Err(error) = world.load(&saved) {
                    faults.insert(format!("after {spoilt:?}: {error}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_query_with_extreme_numbers_is_refused_or_answered_in_finite_ones() {
    let (world, mut dice) = (arena::busy(), Dice(41));
    let agents = Vec::from_iter(world.agents());
    let numbers = [0.0, 1e-40, 3.0, -24.0, 24.0, 14.0, 199_999.0, -199_999.0, 1e9, f32::MAX, f32::NAN];
    let mut answered = 0;
    for _ in 0..4000 {
        let [from, to] = [(); 2].map(|()| [(); 3].map(|()| dice.pick(&numbers)));
        let (size, unit, filter) = (dice.pick(&numbers), dice.below(world.content().units().len()), Filter::default());
        for area in [
            Area::Circle { centre: from, radius: size },
            Area::Box { low: from, high: to },
            Area::Cone { apex: from, direction: to, angle: 1.0, range: size },
            Area::Capsule { from, to, radius: size },
        ] {
            _ = world.select(area, filter, &mut Vec::new());
        }
        _ = world.footprint_fits(unit, from, size);
        let hits = [world.raycast(from, to, filter, true), world.sweep_sphere(from, to, size, filter, true)];
        let mut answers = Vec::from_iter(hits.into_iter().flatten().flatten().flat_map(|hit| hit.point));
        answers.extend(world.cast_ground(from, to).ok().flatten());
        answers.extend(world.floor_at(from).into_iter().flatten());
        answers.extend(world.slide(dice.pick(&agents), to, filter).into_iter().flatten());
        answers.extend(world.route(unit, from, to).ok().flatten().unwrap_or_default().concat());
        assert!(answers.iter().all(|number| number.is_finite()), "{from:?}, {to:?}, {size}: {answers:?}");
        answered += answers.len();
    }
    assert!(answered > 0);
}

#[test]
fn a_snapshot_or_a_save_of_any_tick_goes_on_the_same_in_another_world() {
    for seed in 0..6 {
        let (mut original, mut stored, mut story) = (arena::busy(), Vec::new(), Vec::new());
        for _ in 0..200 {
            let mut snapshot = Snapshot::default();
            original.snapshot(&mut snapshot);
            stored.push((snapshot, original.save().unwrap()));
            story.push(play(&mut original, seed));
        }
        // It goes backward, so that each restore meets the caches of a later tick.
        let mut other = world_with(arena::content(), |options| options.threads = 2);
        let mut viewer = Viewer::new();
        for (tick, (snapshot, bytes)) in stored.iter().enumerate().rev() {
            let restored = if tick % 2 == 0 { other.restore(snapshot) } else { other.load(bytes) };
            restored.unwrap_or_else(|error| panic!("seed {seed}, tick {tick}: {error}"));
            for wanted in story[tick..].iter().take(if tick % 25 == 0 { 200 } else { 4 }) {
                viewer.draw(&other);
                assert_eq!(&play(&mut other, seed), wanted, "seed {seed}, restored at {tick}, now {}", other.tick());
            }
        }
    }
}

#[test]
fn the_sync_test_finds_no_difference_and_a_recording_verifies() {
    for seed in 10..14 {
        let mut world = arena::busy();
        world.set_sync_test(true);
        world.start_recording();
        for _ in 0..200 {
            play(&mut world, seed);
            let desync = world.events().find(|event| event.kind == EventKind::Desync);
            assert_eq!(desync.map(|event| event.name), None, "seed {seed}");
        }
        let (ticks, end, again) = replay(&world.finish_recording().unwrap());
        assert_eq!((ticks, end, again.checksum()), (200, ReplayStep::Ended, world.checksum()), "seed {seed}");
    }
}

#[test]
fn a_save_of_any_tick_migrates_to_a_patch_and_back_and_only_the_lost_unit_type_is_dropped() {
    let cart = arena::content().find_unit("cart").unwrap();
    for seed in 20..24 {
        let mut original = arena::busy();
        for _ in 0..40 {
            let kept = Vec::from_iter(original.agents().filter(|&agent| original.agent(agent).unwrap().unit != cart));
            let mut patched = world(arena::patched());
            patched.load_migrating(&original.save().unwrap()).unwrap();
            assert_eq!(Vec::from_iter(patched.agents()), kept, "seed {seed}");
            assert_eq!(patched.game_state("gold"), original.game_state("gold"));

            let mut twin = world(arena::patched());
            twin.load(&patched.save().unwrap()).unwrap();
            for _ in 0..5 {
                assert_eq!(play(&mut twin, seed), play(&mut patched, seed), "seed {seed}");
                play(&mut original, seed);
            }
            let mut back = world(arena::content());
            back.load_migrating(&patched.save().unwrap()).unwrap();
            play(&mut back, seed);
            read_all(&back);
        }
    }
}

#[test]
fn a_guest_who_joins_late_stays_in_step() {
    const LAST_TICK: u64 = 400;
    let mut peers = Vec::from_iter(
        [arena::busy(), world(arena::content())]
            .into_iter()
            .zip(0..)
            .map(|(mut world, player)| (Session::new(&mut world, SessionOptions::new(player, 1)).unwrap(), world)),
    );
    let mut dice = Dice(30);
    for frame in 0..2 * LAST_TICK {
        for player in 0..if frame < 60 { 1 } else { 2 } {
            let (session, world) = &mut peers[player];
            session.update(world, frame as f64 / 30.0).unwrap();
            if world.tick() < LAST_TICK {
                session.submit(vec![any_command(&mut dice, world)]).unwrap();
                session.step(world).unwrap();
            }
            while let Some(event) = session.next_event() {
                assert!(matches!(event, SessionEvent::Joined { .. }), "{event:?}");
            }
            while let Some((to, packet)) = peers[player].0.next_packet() {
                peers[to as usize].0.receive(player as u32, &packet).unwrap();
            }
        }
    }
    let [leader, guest] = [0, 1].map(|player| (peers[player].1.tick(), peers[player].1.checksum()));
    assert_eq!(guest, (LAST_TICK, leader.1));
}
