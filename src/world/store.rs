//! Keeping a world's state and going back to it: snapshots for rollback, saves, reloads and recordings.

use super::recording::{self, Mark, Recorder};
use super::simulation::State;
use super::simulation::saved::{self, Saved};
use super::{Change, World};
use crate::content::Outline;
use crate::error::error;
use crate::parallel::Background;
use crate::{Content, Result, memory};
use std::sync::Arc;

/// A copy of a world's state in memory. Taking another into the same value reuses its allocations.
#[derive(Clone, Default)]
pub struct Snapshot {
    content: Option<Arc<Content>>,
    state: State,
    /// Where its world's recording was, if there was one.
    mark: Option<Mark>,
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

/// Memory for a copy of the state, which is touched a part at a time.
///
/// The system takes several times longer to hand over fresh pages than a copy takes to fill them.
#[derive(Default)]
pub(crate) struct SaveRoom {
    state: Box<State>,
    parts_done: usize,
}

impl SaveRoom {
    /// The parts in which the agents' columns are touched. One more has the rest.
    const COLUMN_PARTS: usize = 4;
    /// A state of fewer bytes is copied at once.
    const LEAST_BYTES: usize = 1 << 20;

    /// Touches another part, or says that none is left.
    pub fn prepare(&mut self, world: &World) -> bool {
        let (own, source) = (&mut *self.state, &world.simulation.state);
        if self.parts_done > Self::COLUMN_PARTS || source.bytes() < Self::LEAST_BYTES {
            return true;
        }
        if self.parts_done < Self::COLUMN_PARTS {
            let columns = own.crowd.edit_all().agents.columns_mut().skip(self.parts_done).step_by(Self::COLUMN_PARTS);
            columns.for_each(|named| named.column.set_slots(source.crowd.agents.slots()));
        } else {
            own.crowd.edit_all().playback.clone_from(&source.crowd.playback);
            own.tasks.clone_from(&source.tasks);
            own.navigation.clone_from(&source.navigation);
        }
        self.parts_done += 1;
        false
    }
}

/// A save that is being written from a copy of the state, on a thread of its own.
///
/// When it is due follows from the state's size and the host's clock alone, so that a game on a simulated clock plays the
/// same each time.
pub(crate) struct PendingSave {
    bytes: Background<Result<Vec<u8>>>,
    seconds_left: f64,
}

impl PendingSave {
    /// The bytes of state that a slow machine saves in a second.
    const SPEED: f64 = 40e6;
    /// Seconds that a frame counts for at least, for a host whose clock stands still.
    const SHORTEST_FRAME: f64 = 0.002;

    /// Lets a frame pass, and says whether the save has had time enough.
    pub fn is_due(&mut self, seconds: f64) -> bool {
        self.seconds_left -= seconds.max(Self::SHORTEST_FRAME);
        self.seconds_left <= 0.0
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.bytes.finish()
    }
}

/// Snapshots and saves.
impl World {
    /// Copies the state into `snapshot`.
    pub fn snapshot(&mut self, snapshot: &mut Snapshot) {
        self.collect_requests();
        snapshot.content = Some(self.content().clone());
        snapshot.state.clone_from(&self.simulation.state);
        snapshot.mark = self.recorder.as_ref().filter(|_| !self.is_in_rules()).map(Recorder::mark);
    }

    /// Rolls back, or forward, to a snapshot of any world with the same content. Queued commands are dropped.
    ///
    /// The events of ticks that this world has run before are marked as repeated.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.check_between_ticks("restore a snapshot")?;
        let content =
            snapshot.content.as_ref().ok_or_else(|| error!(Argument, "nothing has been stored in this snapshot"))?;
        if !Arc::ptr_eq(content, self.content()) {
            self.content().check_fingerprint(&content.fingerprint)?;
        }
        let limit = snapshot.state.memory_limit.min(self.simulation.setting.memory_limit);
        let counted = snapshot.state.counted_bytes(content);
        if limit < snapshot.state.memory_limit {
            memory::check_limit("the snapshot", counted, limit)?;
        }
        memory::check_allocator("the snapshot", counted.saturating_sub(self.counted_memory()))?;
        let ticks = self.tick().abs_diff(snapshot.tick());
        self.simulation.replace_state(|state| {
            state.clone_from(&snapshot.state);
            state.memory_limit = limit;
        });
        self.realign();
        if let Some(recorder) = &mut self.recorder {
            recorder.restore(&self.simulation, snapshot.mark.as_ref(), ticks);
        }
        Ok(())
    }

    /// The state as portable, versioned, compressed and checksummed bytes.
    pub fn save(&mut self) -> Result<Vec<u8>> {
        self.collect_requests();
        saved::write(&self.simulation.state, self.content())
    }

    /// Like [`World::save`], and takes the caller only as long as a snapshot does.
    pub(crate) fn save_later(&mut self, room: SaveRoom) -> PendingSave {
        self.collect_requests();
        let (mut state, content) = (*room.state, self.content().clone());
        // It is no state yet, so none of it may be taken as copied already.
        state.crowd.edit_all().agents.vitals.clear();
        state.clone_from(&self.simulation.state);
        let seconds_left = state.bytes() as f64 / PendingSave::SPEED;
        PendingSave { bytes: Background::start(move || saved::write(&state, &content)), seconds_left }
    }

    /// A snapshot together with the content, which [`Replay::open`](super::Replay::open) turns into a world with no other file.
    pub fn save_with_content(&mut self) -> Result<Vec<u8>> {
        self.collect_requests();
        Recorder::start(&self.simulation).finish(&self.simulation)
    }

    /// Takes on a saved state, which may come from anywhere. If it is refused, the world is as it was.
    ///
    /// It must have been saved with the same content, apart from what a later release has changed in `builtin:` files.
    pub fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let mut saved = self.read(bytes)?;
        saved.state.memory_limit = self.simulation.setting.memory_limit;
        let state = self.match_strictly(saved)?;
        self.start_from(state);
        Ok(())
    }

    /// Takes on a state that was saved with other content, and reports all that it restarted, dropped or moved.
    ///
    /// Things are matched by name, as in [`World::reload`], but agents whose unit type or team is gone are dropped.
    /// `bytes` may also be a save with its content, or a replay, of which it takes the start.
    pub fn load_migrating(&mut self, bytes: &[u8]) -> Result<Vec<Change>> {
        let start = recording::start_of(bytes)?;
        let mut saved = self.read(start.as_ref().map_or(bytes, |start| &start.snapshot))?;
        saved.state.memory_limit = self.simulation.setting.memory_limit;
        let old_content = match &start {
            Some(start) if saved.outline.is_none() => start.load_content()?,
            _ => None,
        };
        let outline = match (saved.outline.take(), old_content) {
            (Some(outline), _) => outline,
            (None, Some(content)) => content.outline(),
            (None, None) => Outline::infer(&saved.fingerprint, self.content()),
        };
        let (state, changes) = if saved.fingerprint == self.content().fingerprint {
            (saved.into_state(self.content())?, Vec::new())
        } else {
            saved.migrate(&outline, self.content())?
        };
        self.start_from(state);
        Ok(changes)
    }

    /// Takes on the state of another peer of the same game. Unlike after [`World::load`], the events of ticks that this
    /// world has run before are marked as repeated.
    pub fn resync(&mut self, bytes: &[u8]) -> Result<()> {
        let state = self.read(bytes)?.into_state(self.content())?;
        self.simulation.replace_state(|own| *own = state);
        self.jump(false);
        Ok(())
    }

    /// Takes on the state of the peer that leads a game, for the first time.
    pub(crate) fn join(&mut self, bytes: &[u8]) -> Result<()> {
        let state = self.read(bytes)?.into_state(self.content())?;
        self.start_from(state);
        Ok(())
    }

    /// Takes on a state from a recording, and with it `content`, if that was reloaded there.
    pub(super) fn follow_recording(&mut self, bytes: &[u8], content: Option<Arc<Content>>) -> Result<()> {
        let saved = self.read(bytes)?;
        let Some(content) = content else {
            let state = self.match_strictly(saved)?;
            self.start_from(state);
            return Ok(());
        };
        let state = saved.into_state(&content)?;
        self.simulation.replace_all(&content, state);
        self.jump(true);
        self.stepper.start_at(self.tick());
        Ok(())
    }

    /// Runs `content` from now on. If that fails, nothing changes.
    ///
    /// Agents keep their place, their share of health, and the variables that still exist. A tree or a machine that has
    /// changed starts again. It fails if a unit type, team or prefab that is in use is gone.
    pub fn reload(&mut self, content: &Arc<Content>) -> Result<()> {
        self.check_between_ticks("reload")?;
        self.check_direct()?;
        self.collect_requests();
        self.simulation.reload(content)?;
        self.input.follow(&self.simulation);
        self.drawing.reset();
        self.stepper.restart_referee();
        if let Some(recorder) = &mut self.recorder {
            recorder.jump(&self.simulation, true);
        }
        Ok(())
    }

    /// The state keeps the limit that it was saved under, unless this world's is lower.
    fn read(&self, bytes: &[u8]) -> Result<Saved> {
        self.check_between_ticks("load")?;
        let limit = self.simulation.setting.memory_limit;
        let mut saved = Saved::read(bytes, limit)?;
        saved.state.memory_limit = saved.state.memory_limit.min(limit);
        Ok(saved)
    }

    fn match_strictly(&self, mut saved: Saved) -> Result<State> {
        let content = self.content();
        if saved.fingerprint != content.fingerprint {
            let outline = saved.outline.take().unwrap_or_else(|| Outline::infer(&saved.fingerprint, content));
            let mut stored = saved.fingerprint.clone();
            // Before revision 3, a mesh could become ground with one level, which had other cells.
            if saved.rules < 3
                && content.ground().is_some_and(|ground| ground.is_from_mesh)
                && let Some(ground) = stored.get_mut("the ground")
            {
                *ground = content.fingerprint["the ground"];
            }
            if stored == content.fingerprint || content.differs_only_in_builtins(&stored, &outline.builtins) {
                return Ok(saved.migrate(&outline, content)?.0);
            }
        }
        saved.into_state(content)
    }

    fn start_from(&mut self, state: State) {
        self.simulation.replace_state(|own| *own = state);
        self.jump(false);
        self.stepper.start_at(self.tick());
    }

    /// Takes out all that has been put into it, for a client who is about to be told what is there.
    pub(super) fn empty(&mut self) {
        let memory_limit = self.simulation.state.memory_limit;
        let options =
            super::WorldOptions { scenario: false, seed: Some(self.seed()), memory_limit, ..Default::default() };
        let empty = State::new(self.content(), &options);
        self.simulation.replace_state(|state| *state = empty);
        self.jump(false);
    }

    /// Brings all that surrounds the simulation into line with a state that the last tick did not lead to.
    fn jump(&mut self, new_content: bool) {
        self.realign();
        if let Some(recorder) = &mut self.recorder {
            recorder.jump(&self.simulation, new_content);
        }
    }

    /// The same, but for the recorder.
    fn realign(&mut self) {
        self.input.desk.reset(&self.simulation.state.tickets);
        self.input.queue.clear();
        self.input.follow(&self.simulation);
        self.stepper.forget_events();
        self.drawing.reset();
    }
}

/// Recording.
impl World {
    /// Starts recording from the present state, in place of any recording under way.
    pub fn start_recording(&mut self) {
        self.collect_requests();
        self.recorder = Some(Recorder::start(&self.simulation));
    }

    /// What has been recorded and not yet taken.
    pub fn recorded(&self) -> Result<&[u8]> {
        self.recorder.as_ref().ok_or_else(not_recording)?.bytes()
    }

    /// Takes what has been recorded since the last call. Append it to a file, and that file is a replay.
    pub fn take_recording(&mut self) -> Result<Vec<u8>> {
        self.recorder.as_mut().ok_or_else(not_recording)?.take()
    }

    /// Stops recording, and takes the rest of the replay.
    pub fn finish_recording(&mut self) -> Result<Vec<u8>> {
        self.collect_requests();
        self.recorder.take().ok_or_else(not_recording)?.finish(&self.simulation)
    }
}

fn not_recording() -> crate::Error {
    error!(Refused, "the world is not recording")
}
