//! What a debugger or a status line asks of a world.

use crate::machine::Entry;
use crate::world::World;
use ffi::{Checksums, TicketInfo, TreeInfo, TreeState, TreeTask, WorldInfo};
use throng::ticket::TicketId;
use throng::{EntityId, Result};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    struct WorldInfo {
        seed: u64,
        threads: usize,
        memory: usize,
        /// The team that has won its scenario, or -1.
        winner: i32,
    }

    /// As `throng_checksums` in throng.h.
    struct Checksums {
        world: u64,
        movement: u64,
        combat: u64,
        trees: u64,
        animation: u64,
        tickets: u64,
        tasks: u64,
        navigation: u64,
    }

    /// As `throng_ticket_info` in throng.h.
    struct TicketInfo {
        current_request: u32,
        entities: usize,
        load_all: bool,
    }

    /// A status is a `throng_mask_status`.
    struct TreeTask {
        kind: String,
        status: u8,
    }

    struct TreeState {
        name: String,
        status: u8,
        tasks: Vec<TreeTask>,
    }

    /// The active states from the root to the leaf, and the last transition. Its cause is as in
    /// `throng_tree_transition`, and is 0 if there has been none.
    struct TreeInfo {
        states: Vec<TreeState>,
        from: String,
        to: String,
        cause: u8,
        tick: u32,
    }

    extern "C++" {
        include!("throng-cxx/src/world.rs.h");
        type Entry = crate::machine::Entry;
        type World = crate::world::World;
    }

    extern "Rust" {
        type Inspect;
        #[Self = "Inspect"]
        fn info(world: &World) -> Result<WorldInfo>;
        #[Self = "Inspect"]
        fn checksums(world: &World) -> Result<Checksums>;
        #[Self = "Inspect"]
        fn ticket(world: &World, ticket: u32) -> Result<TicketInfo>;
        #[Self = "Inspect"]
        fn tree(world: &World, agent: u64) -> Result<TreeInfo>;
        /// The crossfade stack of a layer of an agent's machine.
        #[Self = "Inspect"]
        fn entries(world: &World, agent: u64, layer: usize) -> Result<Vec<Entry>>;
    }
}

struct Inspect;

impl Inspect {
    fn info(world: &World) -> Result<WorldInfo> {
        world.inner.read(|world| {
            let winner = world.scenario_status().ok().and_then(|status| status.winner).map_or(-1, |team| team as i32);
            Ok(WorldInfo { seed: world.seed(), threads: world.threads(), memory: world.memory(), winner })
        })
    }

    fn checksums(world: &World) -> Result<Checksums> {
        world.inner.read(|own| {
            let throng::Checksums { world, movement, combat, trees, animation, tickets, tasks, navigation, .. } =
                own.checksums();
            Ok(Checksums { world, movement, combat, trees, animation, tickets, tasks, navigation })
        })
    }

    fn ticket(world: &World, ticket: u32) -> Result<TicketInfo> {
        world.inner.read(|world| {
            let own = world.ticket_status(TicketId(ticket))?;
            Ok(TicketInfo { current_request: own.current_request.0, entities: own.entities, load_all: own.load_all })
        })
    }

    fn tree(world: &World, agent: u64) -> Result<TreeInfo> {
        world.inner.read(|world| {
            let tree = world.tree_status(EntityId::from_bits(agent))?;
            let states = tree.states.iter().map(|state| {
                let tasks =
                    state.tasks.iter().map(|&(kind, status)| TreeTask { kind: kind.into(), status: status as u8 });
                TreeState { name: state.name.into(), status: state.status as u8, tasks: tasks.collect() }
            });
            let (from, to, cause, tick) =
                tree.last_transition.map_or(("", "", 0, 0), |last| (last.from, last.to, last.cause as u8, last.tick));
            Ok(TreeInfo { states: states.collect(), from: from.into(), to: to.into(), cause, tick })
        })
    }

    fn entries(world: &World, agent: u64, layer: usize) -> Result<Vec<Entry>> {
        world.inner.read(|world| {
            Ok(world.layer_entries(EntityId::from_bits(agent), layer)?.into_iter().map(Entry::from).collect())
        })
    }
}
