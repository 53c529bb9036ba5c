//! Makes a game from a seed, and says which features it has.

use super::game::{Act, Deed, Game, Squad, UNITS};
use super::level::{Kind, Level, Piece};
use crate::support::Dice;
use std::collections::BTreeSet;
use throng::task::{Formation, Unreachable};

/// Deeds are done in the first so many ticks. The rest of the game leaves the referee time to see one who is idle.
const BUSY_TICKS: usize = 450;
pub const TICKS: u64 = 1650;

fn piece(dice: &mut Dice) -> Piece {
    let mut whole = |reach: f32| dice.within(reach).round() as i32;
    let (at, middle) = ([whole(20.0), whole(20.0)], [whole(14.0), whole(8.0)]);
    let (long, height) = (2 + dice.below(7) as i32, 3.5 + dice.below(3) as f32);
    match dice.below(8) {
        0 | 1 => Piece::Wall { at, half: dice.pick(&[[long, 1], [1, long], [3, 3]]) },
        2 => Piece::Divide { at: middle, half_door: 1 + dice.below(3) as i32 },
        3 => Piece::Slant { at, length: 2.0 * long as f32, yaw: dice.within(3.0) },
        4 => Piece::LowWall { at },
        5 => Piece::Pond { at, radius: 2.0 + dice.below(4) as f32 },
        6 => Piece::Ramp { at: middle, height, solid: dice.below(2) == 0 },
        _ => Piece::Ladder { at: middle, height },
    }
}

/// A third of them lie on a platform, if there is one.
pub fn point(dice: &mut Dice, level: &Level) -> [f32; 3] {
    let top = |piece: &Piece| match *piece {
        Piece::Ramp { at, height, .. } | Piece::Ladder { at, height } => Some([at[0] as f32, height, at[1] as f32]),
        _ => None,
    };
    let tops = Vec::from_iter(level.pieces.iter().filter_map(top));
    if tops.is_empty() || dice.below(3) > 0 {
        return [dice.within(20.0), 0.0, dice.within(20.0)];
    }
    let [x, y, z] = dice.pick(&tops);
    [x + dice.within(4.0), y, z + dice.within(2.0)]
}

fn squad(dice: &mut Dice, level: &Level, team: usize) -> Squad {
    let unit = dice.pick(UNITS);
    let most = match unit {
        "gate" | "tower" => 1,
        "ogre" | "cart" | "wagon" | "mortar" => 3,
        _ => 12,
    };
    Squad { unit: unit.into(), team, count: 1 + dice.below(most) as u32, at: point(dice, level) }
}

fn deed(dice: &mut Dice, level: &Level, squads: usize) -> Deed {
    let (place, other, first) = (point(dice, level), dice.below(squads), dice.below(squads));
    let shape = dice.pick(&[Formation::Line, Formation::Column, Formation::Wedge, Formation::Square, Formation::Ring]);
    let act = match dice.below(32) {
        0..4 => Act::Move(place),
        4 | 5 => Act::MoveInRanks(place),
        6..9 => Act::FormUp { point: place, yaw: dice.within(3.0), shape, stay: dice.below(3) == 0 },
        9 | 10 => Act::Patrol([place, point(dice, level)]),
        11 | 12 => Act::Chase(other),
        13 | 14 => Act::Hunt(other),
        15 | 16 => Act::Guard(other),
        17 => Act::Bombard(place),
        18 | 19 => Act::Hold,
        20 => Act::ChangeSides,
        21 => Act::Truce(dice.below(4) > 0),
        22..25 => Act::Apply(dice.pick(&["daze", "slow", "grow"]).into()),
        25 => Act::Shove([dice.within(8.0), dice.pick(&[0.0, 6.0]), dice.within(8.0)]),
        26 => Act::Kill,
        27 => Act::Build(place),
        28 => Act::Obstruct(place),
        29 => Act::Flood(place),
        30 => Act::Dig(place),
        _ => Act::ShutLadders,
    };
    // Every second squad is on the same team.
    let squads = if dice.below(3) == 0 && first + 2 < squads { vec![first, first + 2] } else { vec![first] };
    let unreachable =
        dice.pick(&[Unreachable::Fail, Unreachable::Fail, Unreachable::Nearest, Unreachable::BreakThrough]);
    let (fights, queued) = (dice.below(2) == 0, dice.below(4) == 0);
    Deed { tick: 1 + dice.below(BUSY_TICKS) as u64, squads, act, fights, queued, unreachable }
}

pub fn level(dice: &mut Dice) -> Level {
    let kind = dice.pick(&[Kind::Plain, Kind::Shapes, Kind::Shapes, Kind::Rows, Kind::Mesh, Kind::Hills]);
    let pieces = if kind == Kind::Plain { 0 } else { dice.below(7) };
    Level { kind, pieces: (0..pieces).map(|_| piece(dice)).collect() }
}

pub fn game(seed: u64) -> Game {
    let dice = &mut Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    loop {
        let level = level(dice);
        let squads = Vec::from_iter((0..3 + dice.below(4)).map(|number| squad(dice, &level, number % 2)));
        let mut deeds = Vec::from_iter((0..4 + dice.below(9)).map(|_| deed(dice, &level, squads.len())));
        deeds.sort_by_key(|deed| deed.tick);
        let game = Game { level, fog: dice.below(3) == 0, squads, deeds, ticks: TICKS };
        if game.start(Default::default(), |_| {}).is_some() {
            return game;
        }
    }
}

/// Such as `Mesh`, `Ladder`, `archer`, `Guard` and `daze`.
pub fn features(game: &Game) -> BTreeSet<String> {
    let name = |value: &dyn std::fmt::Debug| format!("{value:?}").split([' ', '(']).next().unwrap().to_string();
    let act = |deed: &Deed| if let Act::Apply(effect) = &deed.act { effect.clone() } else { name(&deed.act) };
    let mut features = BTreeSet::from([name(&game.level.kind)]);
    features.extend(game.level.pieces.iter().map(|piece| name(piece)));
    features.extend(game.squads.iter().map(|squad| squad.unit.clone()));
    features.extend(game.deeds.iter().map(act));
    features.extend(game.fog.then(|| "fog".into()));
    features
}

/// The kinds of ground, the pieces, the units, the orders, the changes, and fog.
pub const FEATURES: usize = 5 + 7 + UNITS.len() + 9 + 12 + 1;

/// A level is of one kind, and a plain has no pieces.
pub fn can_meet(one: &str, other: &str) -> bool {
    let is_kind = |name: &str| ["Plain", "Shapes", "Rows", "Mesh", "Hills"].contains(&name);
    let is_piece = |name: &str| ["Wall", "Divide", "Slant", "LowWall", "Pond", "Ramp", "Ladder"].contains(&name);
    let excludes = |a: &str, b: &str| (is_kind(a) && is_kind(b)) || (a == "Plain" && is_piece(b));
    !excludes(one, other) && !excludes(other, one)
}
