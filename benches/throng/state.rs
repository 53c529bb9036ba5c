//! Snapshots, saves, checksums and queries, each beside a plain copy, a tick or its own simplest case.

use crate::crowd::{builtin, world, world_with};
use crate::{memcpy, typical};
use throng::{Command, EntityId, Snapshot, World};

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
    let snapshot_of = |spawned: usize, kept: fn(usize) -> bool| {
        let (mut world, mut snapshot) = (world(&builtin("clash", Some(spawned))), Snapshot::default());
        world.step();
        world.execute(Command::Remove(world.agents().filter(|agent| !kept(agent.slot())).collect())).unwrap();
        world.step();
        assert_eq!(world.agents().count(), 100);
        typical(101, || world.snapshot(&mut snapshot))
    };
    let fresh = snapshot_of(100, |_| true);
    println!(
        "100 survivors of 100,000, against 100 alone: {:.1} times if they were spawned first, and {:.0} if they are scattered",
        snapshot_of(100_000, |slot| slot < 100) / fresh,
        snapshot_of(100_000, |slot| slot % 1000 == 0) / fresh
    );
}

pub fn saves() {
    let mut world = world(&builtin("clash", Some(100_000)));
    let tick = typical(61, || world.step());
    let (saved, memory) = (world.save().unwrap(), world.memory());
    let (save, load) = (typical(7, || world.save()), typical(7, || world.load(&saved).unwrap()));
    println!(
        "100,000 agents: {:.1} MB, or {:.1}% of their memory; saving takes {:.1} ticks and loading {:.1}",
        saved.len() as f64 / 1e6,
        100.0 * saved.len() as f64 / memory as f64,
        save / tick,
        load / tick
    );
    let dead = world.agents().filter(|agent| agent.slot() % 1000 != 0).collect();
    world.execute(Command::Remove(dead)).unwrap();
    world.step();
    println!("100 survivors of those: {} KB", world.save().unwrap().len() / 1000);
}

/// A command between two queries must not make the second build the index again.
pub fn queries() {
    type Change = fn(&mut World, EntityId);
    let hurt: Change = |world, agent| {
        world.execute(Command::Damage { agents: agent.into(), amounts: vec![1e-3], source: EntityId::NONE }).unwrap();
    };
    let teleport: Change = |world, agent| {
        let positions = vec![world.agent(agent).unwrap().position];
        world.execute(Command::SetPositions { agents: agent.into(), positions, yaws: Vec::new() }).unwrap();
    };
    let mut world = world(&builtin("clash", Some(10_000)));
    world.step();
    let agents = Vec::from_iter(world.agents().step_by(50));
    let mut volley = |change: Change| {
        let times = (0..31).map(|_| {
            world.step();
            crate::time(|| {
                for &agent in &agents {
                    let [x, _, z] = world.agent(agent).unwrap().position;
                    std::hint::black_box(
                        world.raycast([x - 20.0, 1.0, z], [x, 1.0, z], Default::default(), true).unwrap(),
                    );
                    change(&mut world, agent);
                }
            })
        });
        crate::median(times.collect())
    };
    let alone = volley(|_, _| {});
    println!(
        "200 rays among 10,000: {:.1} times as long with damage after each, and {:.1} with a teleport",
        volley(hurt) / alone,
        volley(teleport) / alone
    );
}
