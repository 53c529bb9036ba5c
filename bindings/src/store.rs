//! Saving, loading and recording a world. `world.rs` declares them to C++.

use crate::content::Content;
use crate::guard::guard;
use crate::world::{Change, World, load_content};
use throng::{Command, Result};

impl World {
    pub fn save(&mut self) -> Result<Vec<u8>> {
        self.inner.write(|world| world.save())
    }

    pub fn save_with_content(&mut self) -> Result<Vec<u8>> {
        self.inner.write(|world| world.save_with_content())
    }

    pub fn restore(&mut self, state: &[u8]) -> Result<()> {
        self.inner.write(|world| world.load(state))
    }

    pub fn restore_migrating(&mut self, state: &[u8]) -> Result<Vec<Change>> {
        self.inner.write(|world| {
            let change = |own: throng::Change| Change {
                kind: own.kind.name().into(),
                text: own.to_string(),
                what: own.what,
                agents: own.agents,
            };
            Ok(world.load_migrating(state)?.into_iter().map(change).collect())
        })
    }

    pub fn reload(&mut self, path: &str, agents: usize) -> Result<()> {
        self.inner.write(|world| world.reload(&load_content(path, agents, self.ground.clone())?))
    }

    pub fn reload_content(&mut self, content: &Content) -> Result<()> {
        self.inner.write(|world| world.reload(content.0.get()?))
    }

    pub fn resync(&mut self, state: &[u8]) -> Result<()> {
        self.inner.write(|world| world.resync(state))
    }

    pub fn set_resyncing(&mut self, resyncing: bool) -> Result<()> {
        self.inner.change(|world| world.set_resyncing(resyncing))
    }

    pub fn diff(first: &[u8], second: &[u8]) -> Result<String> {
        guard(|| Ok(throng::diff(first, second)?.map_or(String::new(), |difference| difference.to_string())))
    }

    pub fn start_recording(&mut self) -> Result<()> {
        self.inner.change(|world| world.start_recording())
    }

    pub fn take_recording(&mut self, finish: bool) -> Result<Vec<u8>> {
        self.inner.write(|world| if finish { world.finish_recording() } else { world.take_recording() })
    }

    pub fn set_lockstep(&mut self, lockstep: bool) -> Result<()> {
        self.inner.change(|world| world.set_lockstep(lockstep))
    }

    pub fn take_orders(&mut self) -> Result<Vec<u8>> {
        self.inner.write(|_| {
            let bytes = Command::encode(&self.outbox)?;
            self.outbox.clear();
            Ok(bytes)
        })
    }

    pub fn submit(&mut self, tick: u64, player: u32, sequence: u32, orders: &[u8]) -> Result<()> {
        self.inner.write(|world| world.submit(tick, player, sequence, Command::decode(orders)?))
    }
}
