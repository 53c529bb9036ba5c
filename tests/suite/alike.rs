//! A scene goes the same way when it is mirrored, moved, spawned in another order, built from another kind of ground, or
//! joined by strangers far away.

use crate::crowd::largest;
use crate::games::game::{Act, Deed, Game, Squad};
use crate::games::level::{Frame, Kind, Level, Piece};
use crate::games::make;
use crate::support::*;
use throng::task::{Formation, Unreachable};
use throng::{EventKind, Placement};

const NORTH: [f32; 3] = [3.0, 0.0, 17.0];

/// What a player would notice.
#[derive(Clone, Copy, Debug, Default)]
struct Outcome {
    arrived: usize,
    failed: usize,
    /// The mean, of those who arrive.
    seconds: f32,
    /// What each team has left, as a share of what it began with.
    health: [f32; 2],
}

fn outcome(game: &Game, frame: Frame, has_strangers: bool) -> Outcome {
    let mut play = game.start(frame, |_| {}).unwrap();
    let own = play.squads.concat();
    let health = |world: &throng::World| {
        let all = Vec::from_iter(own.iter().filter_map(|&agent| world.agent(agent).ok()));
        [0, 1].map(|team| all.iter().filter(|own| own.team == team).map(|own| largest([own.health, 0.0])).sum::<f32>())
    };
    let (full, mut outcome) = (health(&play.world), Outcome::default());
    for unit in ["scout", "ogre", "bat"].into_iter().filter(|_| has_strangers) {
        play.world.spawn(unit, 40, Placement::at([900.0, 0.0, -700.0], 0)).unwrap();
    }
    while play.step() {
        let arrivals = named(&play.world, EventKind::TaskSuccess).len();
        outcome.arrived += arrivals;
        outcome.seconds += arrivals as f32 * play.world.tick() as f32 / 30.0;
        outcome.failed += named(&play.world, EventKind::TaskFail).len();
    }
    let left = health(&play.world);
    let health = [0, 1].map(|team| left[team] / largest([full[team], 1.0]));
    Outcome { seconds: outcome.seconds / outcome.arrived.max(1) as f32, health, ..outcome }
}

/// Each with its name.
fn variants(game: &Game) -> Vec<(String, Outcome)> {
    let frames = [
        Frame { is_mirrored: true, ..Frame::default() },
        Frame { offset: [1000.25, -3000.5], ..Frame::default() },
        Frame { spawns_backward: true, ..Frame::default() },
    ];
    let mut all = Vec::from(frames.map(|frame| (format!("{frame:?}"), outcome(game, frame, false))));
    if game.level.kind == Kind::Plain {
        all.push(("with strangers".into(), outcome(game, Frame::default(), true)));
    }
    for kind in [Kind::Rows, Kind::Mesh].into_iter().filter(|_| game.level.kind == Kind::Shapes) {
        let other = Game { level: Level { kind, ..game.level.clone() }, ..game.clone() };
        all.push((format!("{kind:?}"), outcome(&other, Frame::default(), false)));
    }
    all
}

/// A squad in the south has an order. Any others wait for it in the north, at `NORTH`.
fn scene(dice: &mut Dice, unit: &str, act: Act, others: Option<&str>) -> Game {
    let wall = |dice: &mut Dice| Piece::Wall { at: [dice.below(25) as i32 - 12, dice.pick(&[-6, 6])], half: [4, 1] };
    let pieces = vec![wall(dice), Piece::Divide { at: [dice.below(21) as i32 - 10, 0], half_door: 3 }, wall(dice)];
    let kind = dice.pick(&[Kind::Shapes, Kind::Shapes, Kind::Plain]);
    let level = Level { kind, pieces: if kind == Kind::Plain { Vec::new() } else { pieces } };
    let mut squads = vec![Squad { unit: unit.into(), team: 0, count: 25, at: [dice.within(12.0), 0.0, -21.0] }];
    squads.extend(others.map(|unit| Squad { unit: unit.into(), team: 1, count: 9, at: NORTH }));
    let deed = Deed { tick: 1, squads: vec![0], act, fights: true, queued: false, unreachable: Unreachable::Fail };
    Game { level, fog: false, squads, deeds: vec![deed], ticks: make::TICKS }
}

/// A player would not notice a fifth more time, and a second.
#[test]
fn marches_end_alike_and_take_as_long() {
    let dice = &mut Dice(1);
    for number in 0..12 {
        let ranks = Act::FormUp { point: NORTH, yaw: 0.0, shape: Formation::Square, stay: false };
        let (unit, act) = (dice.pick(&["man", "scout", "bat"]), dice.pick(&[Act::Move(NORTH), ranks]));
        let game = scene(dice, unit, act, None);
        let plain = outcome(&game, Frame::default(), false);
        for (name, other) in variants(&game) {
            assert_eq!([plain.arrived, plain.failed, other.arrived, other.failed], [25, 0, 25, 0], "{number}, {name}");
            let is_as_quick = (other.seconds - plain.seconds).abs() < 0.2 * plain.seconds + 1.0;
            assert!(is_as_quick, "{number}, {name}: {other:?} against {plain:?}");
        }
    }
}

/// The stronger side wins, and its losses differ by less than a fifth of its strength.
#[test]
fn fights_have_the_same_winner_and_about_the_same_losses() {
    let dice = &mut Dice(2);
    for number in 0..12 {
        let (unit, others) = (dice.pick(&["man", "gunner", "ranger"]), dice.pick(&["man", "gunner", "archer"]));
        let game = scene(dice, unit, Act::Move(NORTH), Some(others));
        let plain = outcome(&game, Frame::default(), false);
        for (name, other) in variants(&game) {
            let is_alike = (0..2).all(|team| (other.health[team] - plain.health[team]).abs() < 0.2);
            assert!(is_alike && other.health[0] > other.health[1], "{number}, {name}: {other:?} against {plain:?}");
        }
    }
}
