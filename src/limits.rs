//! The sizes past which input is refused. Each bounds the memory or time that a file or a message can claim.

/// Entities in one world or spawner, reserved ids included.
pub const ENTITIES: usize = 1 << 22;
/// The largest distance from the origin along any axis, in metres. A position there is exact to 16 mm.
pub const COORDINATE: f32 = 200_000.0;
/// Teams in one world.
pub const TEAMS: usize = 32;
/// Nodes in one skeleton.
pub const JOINTS: usize = 4096;
/// Clips in one character.
pub const CLIPS: usize = 4096;
/// Keys times animated channels, summed over the clips of one file.
pub const CLIP_KEYS: usize = 1 << 24;
/// Motions in one blend.
pub const BLEND_MOTIONS: usize = 32;
/// Layers in one machine.
pub const LAYERS: usize = 8;
/// States in one machine layer or one state tree.
pub const STATES: usize = 4096;
/// Parameters of a machine, variables of a tree, and variables of a world.
pub const VARIABLES: usize = 256;
/// Levels of nested states in a tree.
pub const TREE_DEPTH: usize = 16;
/// Distinct events that one state tree can react to.
pub const TREE_EVENTS: usize = 32;
/// Tokens in one expression.
pub const EXPRESSION_TOKENS: usize = 256;
/// Cells along one side of the ground.
pub const GROUND_SIDE: usize = 4096;
/// Links of one ground.
pub const LINKS: usize = 16384;
/// Bytes in one content file.
pub const CONTENT_BYTES: usize = 8 << 20;
/// Content files read by one load.
pub const CONTENT_FILES: usize = 256;
/// Levels of nested includes.
pub const INCLUDE_DEPTH: usize = 16;
/// Bytes in one glTF file, buffer or map.
pub const ASSET_BYTES: usize = 512 << 20;
/// Commands in one batch.
pub const COMMANDS: usize = 1 << 17;
/// Bytes in one encoded batch of commands.
pub const COMMAND_BYTES: usize = 64 << 20;
/// Bytes in one portable snapshot.
pub const SNAPSHOT_BYTES: usize = 2000 << 20;
/// Players in one lockstep session.
pub const PLAYERS: usize = 64;
/// Threads in one pool.
pub const THREADS: usize = 256;
/// Bytes of memory in one world, unless its options say otherwise. The most entities fit, with the built-in units.
pub const WORLD_BYTES: usize = 4 << 30;
/// Names of the game's own state: so many for the world, and so many for agents.
pub const GAME_NAMES: usize = 256;
/// Bytes in one of those names.
pub const GAME_NAME_BYTES: usize = 255;
/// Bytes of the game's own state under one name, for one agent.
pub const AGENT_STATE_BYTES: usize = 1 << 16;
/// Bytes of the game's own state under one name for the world, and bytes in one custom command.
pub const GAME_BYTES: usize = 32 << 20;
/// Orders that wait for one agent.
pub const QUEUED_ORDERS: usize = 32;
/// Points of one patrol.
pub const PATROL_POINTS: usize = 4096;
/// Attacks of one unit type.
pub const ATTACKS: usize = 16;
/// Tags in one content, with `ground` and `air`.
pub const TAGS: usize = 64;
/// Stats in one content, with the built-in ones.
pub const STATS: usize = 128;
/// Effects in one content, and kinds of zone.
pub const EFFECTS: usize = 1024;
/// One with so many effects at a time gets none that it already has from another source.
pub const AGENT_EFFECTS: usize = 1024;
/// Effects that set each other off within one tick. A longer chain goes on by one in each further tick.
pub const EFFECT_CHAIN: usize = 8;
/// Triggers and zones that wait for a later tick in one world.
pub const WAITING_TRIGGERS: usize = 1 << 20;
/// Zones on the ground of one world.
pub const ZONES: usize = 1 << 16;
/// Straight and ballistic missiles in flight in one world.
pub const MISSILES: usize = 1 << 20;

pub(crate) fn check_game_name(name: &str) -> crate::Result<()> {
    crate::error::ensure!(
        (1..=GAME_NAME_BYTES).contains(&name.len()) && !name.contains('\0'),
        Argument,
        "the name of the game's own state must have from 1 to {GAME_NAME_BYTES} bytes and no NUL, unlike {:.40}",
        format!("{name:?}")
    );
    Ok(())
}
/// The seats that one unit type offers, with the places in its queues.
pub const SEATS: usize = 4096;
/// Different names of places.
pub const PLACE_NAMES: usize = 1024;
