//! Snapshots and checksums, beside a plain copy and a tick.

use crate::crowd::{builtin, world, world_with};
use crate::{memcpy, typical};
use throng::Snapshot;

pub fn snapshots() {
    for agents in [10_000, 100_000] {
        let (mut world, mut snapshot) = (world(&builtin("clash", Some(agents))), Snapshot::default());
        let tick = typical(61, || world.step());
        let (take, restore) =
            (typical(31, || world.snapshot(&mut snapshot)), typical(31, || world.restore(&snapshot).unwrap()));
        let (copy, checksum) = (memcpy(snapshot.memory()), typical(31, || world.checksum()));
        let mut threaded = world_with(world.content(), |options| options.threads = 2);
        threaded.restore(&snapshot).unwrap();
        let shared = typical(31, || threaded.checksum());
        println!(
            "{agents} agents, {:.1} MB: a snapshot takes {:.2} times a memcpy ({copy:.2} ms), a restore {:.2}; a checksum {:.1}% of a tick, at {:.1} GB/s, and {:.2} times as fast on two threads",
            snapshot.memory() as f64 / 1e6,
            take / copy,
            restore / copy,
            100.0 * checksum / tick,
            snapshot.memory() as f64 / 1e6 / checksum,
            checksum / shared
        );
    }
}
