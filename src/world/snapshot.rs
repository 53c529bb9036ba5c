//! Snapshots: a fast form for rollback, and a portable one for saves and late joiners.

use super::{Checksums, RULES_REVISION, State, World};
use crate::content::Fingerprint;
use crate::error::{ensure, error};
use crate::{Content, Result, envelope, files, float_env, limits};
use std::sync::Arc;

const MAGIC: &[u8; 4] = b"THRS";
const VERSION: u8 = 1;

/// A copy of a world's state in memory. Taking another into the same value reuses its allocations.
#[derive(Clone, Default)]
pub struct Snapshot {
    content: Option<Arc<Content>>,
    state: State,
}

impl Snapshot {
    /// The tick at which it was taken.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The heap memory that it holds.
    pub fn memory(&self) -> usize {
        self.state.bytes()
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Snapshot at tick {}", self.tick())
    }
}

/// The rules revision that wrote a portable snapshot, its content's fingerprint, and its state, as yet unchecked.
pub(super) fn decode(bytes: &[u8]) -> Result<(u32, Fingerprint, State)> {
    files::check_size("the snapshot", bytes.len(), limits::SNAPSHOT_BYTES)?;
    envelope::open("snapshot", MAGIC, VERSION, bytes)
}

impl World {
    /// A checksum of all that affects the future. It is the same on every machine.
    pub fn checksum(&self) -> u64 {
        self.checksums().total()
    }

    /// A checksum of each part.
    pub fn checksums(&self) -> Checksums {
        self.state.checksums(&self.workers)
    }

    /// Copies the state into `snapshot`.
    pub fn snapshot(&mut self, snapshot: &mut Snapshot) {
        self.collect_requests();
        snapshot.content = Some(self.content.clone());
        snapshot.state.clone_from(&self.state);
    }

    /// Rolls back, or forward, to a snapshot of any world with the same content. Queued commands are dropped.
    ///
    /// The events of ticks that this world has run before are marked as repeated.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let content =
            snapshot.content.as_ref().ok_or_else(|| error!(Argument, "nothing has been stored in this snapshot"))?;
        if !Arc::ptr_eq(content, &self.content) {
            self.content.check_fingerprint(&content.fingerprint)?;
        }
        self.replace_state(|state| state.clone_from(&snapshot.state));
        Ok(())
    }

    /// The state as portable, versioned and checksummed bytes.
    pub fn save(&mut self) -> Result<Vec<u8>> {
        self.collect_requests();
        let bytes = envelope::seal(MAGIC, VERSION, &(RULES_REVISION, &self.content.fingerprint, &self.state))?;
        ensure!(
            bytes.len() <= limits::SNAPSHOT_BYTES,
            Limit,
            "the snapshot would have more than {} bytes",
            limits::SNAPSHOT_BYTES
        );
        Ok(bytes)
    }

    /// Takes on a saved state, which may come from anywhere. If it is refused, the world is as it was.
    pub fn load(&mut self, bytes: &[u8]) -> Result<()> {
        self.resync(bytes)?;
        self.horizon = self.tick();
        Ok(())
    }

    /// Like [`World::load`], but the events of ticks that this world has run before are marked as repeated.
    pub fn resync(&mut self, bytes: &[u8]) -> Result<()> {
        let (_, fingerprint, stored) = decode(bytes)?;
        self.content.check_fingerprint(&fingerprint)?;
        float_env::standard(|| stored.validate(&self.content))
            .map_err(|cause| error!(Format, "the snapshot is inconsistent: {cause}"))?;
        self.replace_state(|state| *state = stored);
        Ok(())
    }

    fn replace_state(&mut self, replace: impl FnOnce(&mut State)) {
        let before = self.state.globals.obstacles.clone();
        replace(&mut self.state);
        let now = &self.state.globals.obstacles;
        let changed = before.iter().chain(now).filter(|(id, _)| before.get(id) != now.get(id));
        let shapes: Vec<_> = changed.map(|(_, obstacle)| obstacle.shape).collect();
        float_env::standard(|| shapes.iter().for_each(|shape| self.reshape(shape)));
        self.state.tasks.restart_drawing();
        self.desk.reset(&self.state.tickets);
        self.queue.clear();
        self.events.clear();
        self.drawing.reset();
        self.activity.stir_all();
        self.touch();
        self.record_jump(false);
    }
}
