//! Seeded games under the referee, and the shrunk ones in which it once found a fault.

use crate::games::game::Game;
use crate::games::{make, shrink::shrink};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::ops::Range;
use throng::VectorWidth;

/// Those that `cargo test` plays, and those that CI adds.
const QUICK: Range<u64> = 0..40;
const SLOW: Range<u64> = 40..600;

/// Its message has each game with a finding, shrunk, and ready to be kept.
fn play_all(seeds: Range<u64>) {
    let report = |seed: u64| {
        let game = make::game(seed);
        let small = shrink(game.clone(), game.finding(|_| true)?.0);
        Some(format!("seed {seed}: {}\n{}", small.finding(|_| true)?.1, serde_json::to_string(&small).unwrap()))
    };
    let reports = Vec::from_iter(seeds.clone().filter_map(report));
    assert!(reports.is_empty(), "{} of the games {seeds:?} have a finding:\n{}", reports.len(), reports.join("\n"));
}

#[test]
fn the_referee_finds_nothing_in_random_games() {
    play_all(QUICK);
}

#[test]
#[ignore = "slow; CI runs it"]
fn a_few_hundred_more_have_no_fault() {
    play_all(SLOW);
}

#[test]
#[ignore = "slow, and still fails: it looks for the next fault"]
fn ten_thousand_fresh_games_have_no_fault() {
    let first = std::env::var("THRONG_FIRST_SEED").map_or(1_000_000, |text| text.parse().unwrap());
    play_all(first..first + 10_000);
}

#[test]
fn the_games_that_once_had_a_fault_have_none() {
    let kept = include_str!("../fixtures/games.jsonl");
    let finding = |(line, text): (usize, &str)| {
        Some(format!("line {}: {}", line + 1, serde_json::from_str::<Game>(text).unwrap().finding(|_| true)?.1))
    };
    assert_eq!(Vec::from_iter(kept.lines().enumerate().filter_map(finding)), [""; 0]);
}

#[test]
fn the_games_that_ci_plays_have_every_pair_of_features() {
    let games = Vec::from_iter(QUICK.chain(SLOW).map(|seed| make::features(&make::game(seed))));
    let played = BTreeSet::from_iter(games.iter().flat_map(|game| game.iter().tuple_combinations::<(_, _)>()));
    let all = BTreeSet::from_iter(games.iter().flatten());
    let is_missing = |pair: &(&String, &String)| make::can_meet(pair.0, pair.1) && !played.contains(pair);
    assert_eq!(all.len(), make::FEATURES);
    assert_eq!(Vec::from_iter(all.iter().copied().tuple_combinations().filter(is_missing)), []);
}

/// Portable code steers agents one by one, and the rest takes eight at a time.
#[test]
fn steering_in_groups_gives_the_bits_of_steering_one_by_one() {
    for seed in 0..12 {
        let mut game = Game { ticks: 500, ..make::game(seed) };
        game.squads.iter_mut().filter(|squad| squad.count > 3).for_each(|squad| squad.count *= 4);
        let [mut wide, mut narrow] = [VectorWidth::Widest, VectorWidth::Portable]
            .map(|width| game.start(Default::default(), |options| options.vector_width = width).unwrap());
        while wide.step() & narrow.step() {
            assert_eq!(wide.world.checksums(), narrow.world.checksums(), "seed {seed}, tick {}", wide.world.tick());
        }
    }
}
