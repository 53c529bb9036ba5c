//! The objects that a host holds, and the handle of each. A call names the object, and the C API passes its handle.

use super::*;
use crate::anim::{Character, PosePlan};
use crate::expr::Expressions;
use crate::files::MemoryFiles;
use crate::ground::Ground;
use crate::latent::{LatentInstance, LatentLayout};
use crate::machine::{BakedClips, Instance, Machine};
use crate::mask::{Mask, MaskLayout};
use crate::ticket::{Prefab, Spawner};
use crate::{DrawList, Replay, Snapshot};

pub struct Bytes(pub Vec<u8>);

handles! {
    /// Bytes that the library made. The host owns the handle.
    throng_bytes => Bytes,
    /// A skeleton and its clips.
    throng_character => Character,
    /// A format and a choice of joints, for the poses of one skeleton. It never changes.
    throng_plan => PosePlan,
    /// Working memory and results. Once warm it allocates nothing. Use one for each thread.
    throng_evaluator => Bench,
    /// The handles of one node's properties. It never changes.
    throng_latent_layout => LatentLayout,
    /// One node instance's cached values.
    throng_latent => LatentInstance,
    /// Compiled expressions, numbered by slot. They never change.
    throng_expressions => Expressions,
    /// A graph of animation states and transitions. It never changes.
    throng_machine => Arc<Machine>,
    /// One character's place in a machine.
    throng_machine_instance => Instance,
    /// The places of a tree's groups. It never changes.
    throng_mask_layout => MaskLayout,
    /// The task statuses of one instance of a tree.
    throng_mask => Mask,
    /// A list of the host's own prototypes. It never changes.
    throng_prefab => Prefab,
    /// Hands out tickets and entity ids for the host's own entities. Once it is destroyed, its tickets refuse further
    /// requests, and must still be released.
    throng_spawner => Spawner,
    /// A counted claim on one prefab. The handle lasts until it has been released once more than it was retained.
    throng_ticket => Claims,
    /// Files in memory, for an engine that packs its own.
    throng_files => MemoryFiles,
    /// All that a designer wrote, ready to run. It never changes, and any number of worlds can share it.
    throng_content => Arc<Content>,
    /// The clips of a machine's base layer, as a texture of skinning matrices. It never changes.
    throng_bake => BakedClips,
    /// What a renderer draws of a crowd. Keep one for each camera, because it remembers the last frame.
    throng_draw_list => DrawList,
    /// Walkable ground. Outside it, all is wall.
    throng_ground => Arc<Ground>,
    /// The report of a migrating load.
    throng_migration => Migration,
    /// One peer's part in a lockstep game, or a server, or a client. It opens no socket: the host carries its packets,
    /// reliably or not. A world that it has put in lockstep stays so when it is destroyed.
    throng_session => Peer,
    /// A copy of a world's state in memory, for rollback. Taking another into it reuses its memory.
    throng_snapshot => Snapshot,
    /// A save or a replay that is being played.
    throng_replay => Replay,
    /// A crowd and all that happens to it, or an outbox that collects orders for one. Destroying it joins its threads. Its
    /// tickets must still be released.
    throng_world => Recipient,
}
