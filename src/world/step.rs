//! A tick as the host sees it: the simulation's stages, then a window for the game's own rules.
//!
//! The sync test runs both twice from one snapshot, and compares what they come to.

use super::simulation::{Simulation, State};
use super::{Stage, World, WorldOptions, diff};
use crate::agents::Context;
use crate::error::ensure;
use crate::event::{Event, EventKind, Events, Item};
use crate::referee::{Game, Referee};
use crate::{Result, float_env};
use std::time::{Duration, Instant};

/// What closing the rules window came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "under the sync test, the rules must be run again"]
pub enum TickEnd {
    /// The tick is complete.
    Done,
    /// The sync test has rolled the tick back and run it again. The window is open: run the rules again, and close it.
    Again,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Window {
    #[default]
    Closed,
    Open,
    /// Open after the sync test's first run of the tick, and after its second.
    FirstRun,
    SecondRun,
}

#[derive(Default)]
pub(super) struct Stepper {
    window: Window,
    /// Those of the last tick, and whether that had been run before.
    events: Events,
    repeated: bool,
    /// The most ticks that have ever been completed. A tick before that is being run again.
    horizon: u64,
    stage_times: [Duration; Stage::ALL.len()],
    sync_test: bool,
    runs: Option<Box<Runs>>,
    referee: Option<Box<Referee>>,
}

/// The states that the sync test keeps.
#[derive(Default)]
struct Runs {
    /// After the tick's commands.
    start: State,
    first_end: State,
}

impl Stepper {
    pub fn new(options: &WorldOptions) -> Self {
        Self { sync_test: options.sync_test, referee: options.referee.then(Box::default), ..Self::default() }
    }

    /// Forgets the last tick, which did not lead to the present state.
    pub fn forget_events(&mut self) {
        self.events.clear();
        self.restart_referee();
    }

    /// Makes these the last tick's events, and gives back an empty list.
    pub fn show_events(&mut self, events: Events) -> Events {
        self.repeated = false;
        self.events.clear();
        std::mem::replace(&mut self.events, events)
    }

    /// For when the agents are no longer those whom it has watched.
    pub fn restart_referee(&mut self) {
        if let Some(referee) = &mut self.referee {
            **referee = Referee::default();
        }
    }

    /// Forgets that any tick from `tick` on has been run.
    pub fn start_at(&mut self, tick: u64) {
        self.horizon = tick;
    }

    pub fn bytes(&self) -> usize {
        self.events.bytes()
            + self.runs.as_ref().map_or(0, |runs| runs.start.bytes() + runs.first_end.bytes())
            + self.referee.as_ref().map_or(0, |referee| referee.bytes())
    }
}

impl World {
    /// Runs one tick, for a game that has no rules of its own. A rules window that is still open is closed first.
    pub fn step(&mut self) {
        self.close_window();
        self.open_window();
        self.close_window();
    }

    /// Runs one tick, and then the game's own rules in its window. The sync test runs them twice.
    pub fn step_with(&mut self, mut rules: impl FnMut(&mut World)) -> Result<()> {
        self.begin_tick()?;
        rules(self);
        while self.end_tick()? == TickEnd::Again {
            rules(self);
        }
        Ok(())
    }

    /// Runs one tick, and opens its rules window.
    ///
    /// In the window, the game reads the tick's events and gives direct orders, even in lockstep. Every peer must give
    /// the same ones, so they may follow only from the world and its events. [`World::end_tick`] closes it.
    pub fn begin_tick(&mut self) -> Result<()> {
        self.check_between_ticks("begin another tick")?;
        self.open_window();
        Ok(())
    }

    /// Closes the rules window. What the rules did is part of the tick's checksum, and of its recording.
    pub fn end_tick(&mut self) -> Result<TickEnd> {
        ensure!(self.is_in_rules(), Refused, "no tick has been begun, so there is none to end");
        Ok(self.end_run())
    }

    /// Whether the rules window is open.
    pub fn is_in_rules(&self) -> bool {
        self.stepper.window != Window::Closed
    }

    /// Turns the sync test on or off, from the next tick.
    ///
    /// It rolls back each tick and runs it again, the game's rules included. If the two runs differ, an event of kind
    /// [`Desync`](EventKind::Desync) names the first field that does. The world goes on from the second.
    pub fn set_sync_test(&mut self, on: bool) {
        self.stepper.sync_test = on;
    }

    /// Turns the referee on or off, from the next tick.
    ///
    /// It watches the game as a player would, and reports what looks wrong as events of kind [`Finding`](EventKind::Finding),
    /// once a tick has ended. It changes no result.
    pub fn set_referee(&mut self, on: bool) {
        self.stepper.referee = on.then(|| self.stepper.referee.take().unwrap_or_default());
    }

    /// The events of the last tick, with those of the commands given before it. New commands leave them as they are.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event<'_>> {
        // The host has seen the sync test's first run only if it ran its rules then.
        self.stepper.events.iter(self.stepper.repeated || self.stepper.window == Window::SecondRun)
    }

    /// How long a stage took in the last tick.
    pub fn stage_time(&self, stage: Stage) -> Duration {
        self.stepper.stage_times[stage as usize]
    }

    /// Makes these the last tick's events, and gives back an empty list.
    pub(crate) fn show_events(&mut self, events: Events) -> Events {
        self.stepper.show_events(events)
    }

    pub(crate) fn check_between_ticks(&self, wish: &str) -> Result<()> {
        ensure!(!self.is_in_rules(), Refused, "cannot {wish} in the rules window; end the tick first");
        Ok(())
    }

    fn open_window(&mut self) {
        if self.stepper.sync_test {
            self.input.desk.pause();
        }
        self.run_stages(&Stage::ALL[..1]);
        if self.stepper.sync_test {
            self.stepper.runs.get_or_insert_default().start.clone_from(&self.simulation.state);
            self.stepper.window = Window::FirstRun;
        } else {
            self.stepper.runs = None;
            self.stepper.window = Window::Open;
        }
        self.simulate();
        self.call_referee();
        self.stepper.repeated = self.tick() <= self.stepper.horizon;
        self.stepper.horizon = self.stepper.horizon.max(self.tick());
        if let Some(recorder) = &mut self.recorder {
            recorder.open_window();
        }
    }

    /// It comes before the rules window, in which the game may do anything.
    fn call_referee(&mut self) {
        let Some(referee) = &mut self.stepper.referee else { return };
        let Simulation { setting, state, planner, .. } = &self.simulation;
        // The state has already counted the tick.
        let cx = &Context { tick: (state.tick as u32).wrapping_sub(1), ..self.simulation.context() };
        let (content, events) = (&*setting.content, &self.stepper.events);
        let game = Game { cx, content, crowd: &state.crowd, tasks: &state.tasks, events, planner };
        float_env::standard(|| referee.judge(&game));
    }

    /// Lets the referee see the start of a stage.
    fn show_referee(&mut self, stage: Stage) {
        let Some(referee) = &mut self.stepper.referee else { return };
        if stage == Stage::Index {
            referee.begin_tick(&self.simulation.state.crowd);
            self.simulation.list_hits(std::mem::take(&mut referee.hits));
        } else if stage == Stage::Events {
            referee.hits = self.simulation.take_hits();
        }
    }

    fn close_window(&mut self) {
        while self.is_in_rules() {
            let _ = self.end_run();
        }
    }

    /// All that follows the commands.
    fn simulate(&mut self) {
        self.run_stages(&Stage::ALL[1..]);
        std::mem::swap(&mut self.stepper.events, &mut self.simulation.state.pending);
        self.simulation.state.pending.clear();
    }

    fn run_stages(&mut self, stages: &[Stage]) {
        float_env::standard(|| {
            let mut start = Instant::now();
            for &stage in stages {
                match stage {
                    Stage::Commands => self.take_input(),
                    // The tick's spawns are in, and nobody has moved yet.
                    Stage::Index => self.drawing.begin_tick(&self.simulation),
                    _ => {}
                }
                self.show_referee(stage);
                self.simulation.run(stage, &mut self.drawing.trails);
                let now = Instant::now();
                self.stepper.stage_times[stage as usize] = now - start;
                start = now;
            }
        });
    }

    fn end_run(&mut self) -> TickEnd {
        match self.stepper.window {
            Window::FirstRun => {
                self.run_again();
                return TickEnd::Again;
            }
            Window::SecondRun => {
                self.compare_runs();
                self.input.desk.resume();
            }
            Window::Open | Window::Closed => {}
        }
        self.stepper.window = Window::Closed;
        if let Some(referee) = &mut self.stepper.referee {
            referee.report(&mut self.stepper.events);
        }
        let agents = &self.simulation.state.crowd.agents;
        self.stepper
            .events
            .locate(|agent| agents.slot(agent).map_or([0.0; 3], |slot| agents.bodies[slot].point().into()));
        if let Some(recorder) = &mut self.recorder {
            recorder.end_tick(&self.simulation);
        }
        TickEnd::Done
    }

    fn run_again(&mut self) {
        let runs = self.stepper.runs.get_or_insert_default();
        runs.first_end.clone_from(&self.simulation.state);
        self.simulation.replace_state(|state| state.clone_from(&runs.start));
        self.input.desk.reset(&self.simulation.state.tickets);
        if let Some(recorder) = &mut self.recorder {
            recorder.forget_rules();
        }
        self.stepper.window = Window::SecondRun;
        self.simulate();
    }

    fn compare_runs(&mut self) {
        let runs = self.stepper.runs.get_or_insert_default();
        let (first, second) = (&runs.first_end, &self.simulation.state);
        if let Some(difference) = diff::between(first, second, &self.simulation.setting.workers) {
            let items = difference.agent.map(|agent| Item { agent, ..Item::default() });
            self.stepper.events.add(EventKind::Desync.named(&difference.to_string()), items);
        }
    }
}
