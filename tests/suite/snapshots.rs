//! Rollback, saves, replays and commands from other machines.

use crate::crowd::{builtin, world};
use crate::support::*;
use throng::{Command, ReplayStep, Selection, Snapshot, World};

fn battle() -> World {
    world(&builtin("battle", Some(300)))
}

/// Gives the tick's seeded commands, steps, and says what came of it.
fn play(world: &mut World, seed: u64) -> (u64, String) {
    let mut dice = Dice(seed << 32 | world.tick());
    let (direct, queued) = (dice.command(world), dice.command(world));
    let _ = world.execute(direct);
    world.submit(world.tick(), 0, 0, vec![queued]).unwrap();
    world.step();
    let events = world.events().map(|event| {
        (event.kind, event.id, event.request, event.name, event.agents, event.others, event.details, event.values)
    });
    (world.checksum(), format!("{:?}", Vec::from_iter(events)))
}

#[test]
fn a_snapshot_restored_at_any_tick_into_a_fresh_world_goes_on_the_same() {
    for seed in 0..3 {
        let (mut original, mut stored, mut story) = (battle(), Vec::new(), Vec::new());
        for _ in 0..150 {
            let mut snapshot = Snapshot::default();
            original.snapshot(&mut snapshot);
            stored.push((snapshot, original.save().unwrap()));
            story.push(play(&mut original, seed));
        }
        for (tick, (snapshot, bytes)) in stored.iter().enumerate() {
            let mut fresh = world(original.content());
            if tick % 2 == 0 { fresh.restore(snapshot) } else { fresh.load(bytes) }.unwrap();
            for wanted in story[tick..].iter().take(if tick % 25 == 0 { 150 } else { 6 }) {
                assert_eq!(&play(&mut fresh, seed), wanted, "seed {seed}, restored at {tick}");
            }
        }
    }
}

#[test]
fn events_of_ticks_that_are_run_again_are_marked() {
    let (mut world, mut snapshot) = (world(&builtin("clash", Some(400))), Snapshot::default());
    run(&mut world, 60);
    world.snapshot(&mut snapshot);
    run(&mut world, 10);
    world.restore(&snapshot).unwrap();
    let marks: std::collections::BTreeSet<_> = (0..20)
        .flat_map(|tick| {
            world.step();
            Vec::from_iter(world.events().map(|event| (tick < 10, event.repeated)))
        })
        .collect();
    assert!(marks.into_iter().eq([(false, false), (true, true)]));
}

struct Ggrs;

impl ggrs::Config for Ggrs {
    type Input = u8;
    type State = Snapshot;
    type Address = u8;
}

#[test]
fn ggrs_finds_no_mismatch_with_eight_ticks_of_rollback() {
    let builder =
        ggrs::SessionBuilder::<Ggrs>::new().with_num_players(2).with_max_prediction_window(9).with_check_distance(8);
    let (mut session, mut world, mut rollbacks) = (builder.start_synctest_session().unwrap(), battle(), 0);
    for frame in 0..120 {
        (0..2).for_each(|player| session.add_local_input(player, (frame * 2 + player) as u8).unwrap());
        for request in session.advance_frame().unwrap() {
            match request {
                ggrs::GgrsRequest::SaveGameState { cell, frame } => {
                    let mut snapshot = Snapshot::default();
                    world.snapshot(&mut snapshot);
                    cell.save(frame, Some(snapshot), Some(world.checksum().into()));
                }
                ggrs::GgrsRequest::LoadGameState { cell, .. } => {
                    world.restore(&cell.load().unwrap()).unwrap();
                    rollbacks += 1;
                }
                ggrs::GgrsRequest::AdvanceFrame { inputs } => {
                    for ((input, _), player) in inputs.into_iter().zip(0..) {
                        world.submit(world.tick(), player, 0, vec![Dice(input.into()).command(&world)]).unwrap();
                    }
                    world.step();
                }
            }
        }
    }
    assert!(rollbacks > 100);
}

#[test]
fn commands_run_in_one_order_whatever_order_they_arrived_in() {
    let sums = [[0, 1, 2], [2, 0, 1]].map(|arrival| {
        let mut world = battle();
        for (player, sequence) in arrival.map(|at| [(0, 0), (0, 1), (1, 0)][at]) {
            world
                .submit(
                    0,
                    player,
                    sequence,
                    vec![Command::CreateTicket {
                        prefab: ["archer", "squad", "captain"][(2 * player + sequence) as usize].into(),
                    }],
                )
                .unwrap();
        }
        world.step();
        world.checksum()
    });
    assert_eq!(sums[0], sums[1]);
}

#[test]
fn an_order_to_a_squad_of_a_thousand_is_under_100_bytes() {
    let mut world = world(&builtin("clash", Some(2000)));
    world.step();
    let squad: Selection = world.ticket_agents(world.army("blue").unwrap()).unwrap().collect();
    let order = [Command::MoveTo { agents: squad, points: vec![[1.0; 3]], options: Default::default() }];
    let bytes = Command::encode(&order).unwrap();
    assert!(bytes.len() < 100 && Command::decode(&bytes).unwrap() == order);
    assert!((1..bytes.len()).all(|length| Command::decode(&bytes[..length]).is_err()));
    fails(Command::decode(&[1, 0xff, 0xff, 0xff, 0x7f]), "at most");
    fails(Command::decode(&[2, 0xdd, 0x7f, 0xff, 0xff, 0xff]), "at most");
}

#[test]
fn a_broken_or_foreign_save_is_refused_and_changes_nothing() {
    let mut world = battle();
    (0..40).for_each(|_| drop(play(&mut world, 1)));
    let (saved, before) = (world.save().unwrap(), world.checksum());
    for at in (0..saved.len()).step_by(saved.len() / 50) {
        let mut flipped = saved.clone();
        flipped[at] ^= 4;
        assert!(world.load(&flipped).is_err() && world.load(&saved[..at]).is_err());
    }
    let mut other = world_of("include = 'builtin:soldiers.toml'\nunits.ogre = {}");
    fails(world.load(&other.save().unwrap()), "unit \"ogre\" is missing");
    assert_eq!(world.checksum(), before);
}

/// The same save without compression, and without its checksum.
fn inflated(saved: &[u8]) -> Vec<u8> {
    let payload = miniz_oxide::inflate::decompress_to_vec(&saved[10..saved.len() - 8]).unwrap();
    [&saved[..5], &[0], &saved[6..10], &payload].concat()
}

fn sealed(mut body: Vec<u8>) -> Vec<u8> {
    body.extend(twox_hash::XxHash3_64::oneshot(&body).to_le_bytes());
    body
}

/// Renames the first string in a save that is `from`.
fn renamed(saved: &[u8], from: &str, to: &str) -> Vec<u8> {
    let (mut body, wanted) = (inflated(saved), [&[0xa0 + from.len() as u8], from.as_bytes()].concat());
    let at = body.windows(wanted.len()).position(|window| window == wanted).unwrap() + 1;
    body[at..][..from.len()].copy_from_slice(to.as_bytes());
    sealed(body)
}

#[test]
fn what_a_later_release_has_added_to_a_save_is_refused_by_name_and_not_lost() {
    let mut world = battle();
    run(&mut world, 5);
    let saved = world.save().unwrap();
    fails(world.load(&renamed(&saved, "projectiles", "projections")), "section \"projections\" is unknown");
    fails(world.load(&renamed(&saved, "homes", "roofs")), "column \"roofs\" is unknown");
    fails(world.load(&renamed(&saved, ".travelled", ".elevation")), "field \".elevation\" is unknown");
    fails(world.load(&renamed(&saved, "last_obstacle", "last_building")), "last_building");
    fails(world.load(&[&b"THRS\x03"[..], &saved[5..]].concat()), "version 3");
}

#[test]
fn a_forged_save_is_refused_or_runs_without_a_panic() {
    let (mut world, mut dice, mut accepted) = (world(&builtin("battle", Some(60))), Dice(9), 0);
    (0..60).for_each(|_| drop(play(&mut world, 2)));
    let saved = inflated(&world.save().unwrap());
    for _ in 0..1500 {
        let mut forged = saved.clone();
        for _ in 0..3 {
            forged[dice.below(saved.len())] = dice.pick(&[0, 1, 2, 0x3f, 0x7f, 0x80, 0xff]);
        }
        let forged = sealed(forged);
        if world.load(&forged).is_ok() || world.load_migrating(&forged).is_ok() {
            accepted += 1;
            (0..4).for_each(|_| drop(play(&mut world, 3)));
        }
    }
    assert!((100..1400).contains(&accepted), "{accepted}");
}

#[test]
fn diff_names_the_first_agent_and_field_that_differ() {
    let mut world = battle();
    run(&mut world, 5);
    let (before, agent) = (world.save().unwrap(), world.agents().nth(17).unwrap());
    assert_eq!(throng::diff(&before, &before), Ok(None));
    order(&mut world, Command::Shove { agents: agent.into(), velocities: vec![[0.0, 0.0, 1.0]] });
    let found = throng::diff(&before, &world.save().unwrap()).unwrap().unwrap();
    assert_eq!((found.agent, found.field.as_str(), found.parts), (Some(agent), "bodies.velocity[1]", vec!["movement"]));
}

#[test]
fn a_recording_plays_to_its_end_or_up_to_a_cut() {
    let mut world = battle();
    run(&mut world, 3);
    world.start_recording();
    let ticket = world.create_ticket("squad").unwrap();
    ticket.request(throng::ticket::Request::SpawnAll(Default::default()), Default::default()).unwrap();
    (0..40).for_each(|_| drop(play(&mut world, 4)));
    let first = world.take_recording().unwrap();
    drop(ticket);
    (0..40).for_each(|_| drop(play(&mut world, 4)));
    let whole = [first.clone(), world.finish_recording().unwrap()].concat();
    let (ticks, end, again) = replay(&whole);
    assert_eq!((ticks, end, again.checksum()), (80, ReplayStep::Ended, world.checksum()));
    let (ticks, end, _) = replay(&whole[..first.len() + 7]);
    assert_eq!((ticks, end), (40, ReplayStep::CutOff));
}

#[test]
fn a_recording_with_rollbacks_stores_no_state_for_them_and_plays_the_final_course() {
    let [straight, rolled] = [false, true].map(|rolls_back| {
        let mut world = world(&builtin("battle", Some(3000)));
        world.step();
        world.start_recording();
        let (mut bytes, mut before, mut after) = (Vec::new(), Snapshot::default(), Snapshot::default());
        for round in 0..10 {
            world.set_game_state("round", &[round]).unwrap();
            if rolls_back {
                world.snapshot(&mut before);
                (0..3).for_each(|_| drop(play(&mut world, 9)));
                bytes.extend(world.take_recording().unwrap());
                world.restore(&before).unwrap();
            }
            (0..2).for_each(|_| drop(play(&mut world, 4)));
            if rolls_back {
                world.snapshot(&mut after);
                world.restore(&before).unwrap();
                world.step();
                world.restore(&after).unwrap();
            }
        }
        bytes.extend(world.finish_recording().unwrap());
        let (ticks, end, again) = replay(&bytes);
        assert_eq!((ticks, end, again.checksum()), (20, ReplayStep::Ended, world.checksum()));
        bytes.len()
    });
    assert!(rolled <= 2 * straight, "{rolled} bytes, against {straight}");
}

#[test]
fn a_recording_keeps_only_what_changes_of_the_games_own_state() {
    let mut world = world_of("[units.pawn]");
    let pawns = world.spawn("pawn", 1000, Default::default()).unwrap();
    let mut dice = Dice(1);
    let mut noise = Vec::from_iter((0..100_000).map(|_| dice.below(256) as u8));
    world.start_recording();
    for _ in 0..50 {
        noise[dice.below(100_000)] ^= 1;
        let rules = |world: &mut World| {
            world.set_game_state("map", &noise).unwrap();
            world.set_agent_state(&pawns, "kit", 100, &noise).unwrap();
        };
        world.step_with(rules).unwrap();
    }
    let bytes = world.finish_recording().unwrap();
    // Noise does not compress, so it takes that much once for the world and once for the agents.
    assert!(bytes.len() < 2 * (2 * noise.len()), "{}", bytes.len());
    let (ticks, end, again) = replay(&bytes);
    assert_eq!((ticks, end, again.game_state("map")), (50, ReplayStep::Ended, &noise[..]));
}

#[test]
fn the_save_of_a_marching_army_is_at_most_twice_that_of_one_at_rest() {
    let mut world = world_of("units.man = {}");
    let army = block(&mut world, "man", 0, [100, 100], [0.0, 0.0], 1.2);
    send(&mut world, &army, 500.0, 300.0);
    let at_rest = world.save().unwrap().len();
    run(&mut world, 20);
    let marching = world.save().unwrap().len();
    assert!(marching <= 2 * at_rest, "{marching} and {at_rest} bytes");
}

#[test]
fn the_scattered_survivors_of_a_horde_roll_back_like_any_crowd() {
    for seed in 0..3 {
        let (mut world, mut snapshot) = (world(&builtin("battle", Some(3000))), Snapshot::default());
        run(&mut world, 600);
        world.snapshot(&mut snapshot);
        let lost = world.agents().filter(|agent| agent.slot() % 100 != 99).collect();
        order(&mut world, Command::Remove(lost));
        for _ in 0..8 {
            world.snapshot(&mut snapshot);
            let before = world.checksums();
            let story = Vec::from_iter((0..12).map(|_| play(&mut world, seed)));
            world.restore(&snapshot).unwrap();
            assert_eq!(world.checksums(), before);
            assert_eq!(Vec::from_iter((0..12).map(|_| play(&mut world, seed))), story);
        }
    }
}
