//! What a game may allow a tied player beyond orders and custom commands, as the bits of
//! [`Command::AllowPlayer`](crate::Command::AllowPlayer).

/// To spawn for its own teams, with tickets or without, and to remove its own agents.
pub const SPAWN: u32 = 1;
/// To place, shove and toss its own agents, to set their flags, and to finish their links.
pub const PLACE: u32 = 2;
/// To set its own agents' variables, to send them events, and to finish their host tasks.
pub const TREES: u32 = 4;
/// To drive its own agents' animation.
pub const ANIMATE: u32 = 8;
/// To change its own agents' health, stats and effects.
pub const STATS: u32 = 16;
/// To hurt, heal and affect anyone in the name of one of its agents, and to fire missiles and lay zones for its teams.
pub const WEAPONS: u32 = 32;
/// To change the ground, its obstacles and its links, and to take zones away.
pub const GROUND: u32 = 64;
/// To choose its teams' enemies and allies, and to move its agents between its teams.
pub const DIPLOMACY: u32 = 128;
/// To set the world's variables.
pub const VARIABLES: u32 = 256;
/// All of those.
pub const ALL: u32 = 511;

/// Each right's name, by its bit.
const NAMES: [&str; ALL.count_ones() as usize] =
    ["spawn", "place", "trees", "animate", "stats", "weapons", "ground", "diplomacy", "variables"];

/// The name of one right.
pub(crate) fn name(right: u32) -> &'static str {
    NAMES[right.trailing_zeros() as usize]
}
