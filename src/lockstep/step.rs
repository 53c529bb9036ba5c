//! Runs the world's ticks: from sealed turns, or ahead of them and again where the guess was wrong.
//!
//! A step that rolls back runs several ticks. It asks for the game's rules in each with [`TickEnd::Again`], as the sync
//! test does, so the host's loop is the same.

use super::message::{Check, ToGuest};
use super::{Role, Session, SessionEvent, members_of};
use crate::error::ensure;
use crate::{Command, Result, TickEnd, World};

/// Ticks by which a guest may run further ahead than its line needs, so that a late packet does not stop it.
const JITTER_TICKS: u64 = 4;

impl Session {
    /// Runs the next tick if it can, and says whether it did. It is for a game with no rules of its own.
    pub fn step(&mut self, world: &mut World) -> Result<bool> {
        self.step_with(world, |_| {})
    }

    /// Like [`Session::step`], and runs the game's own rules in the tick's window: see [`World::step_with`].
    pub fn step_with(&mut self, world: &mut World, mut rules: impl FnMut(&mut World)) -> Result<bool> {
        if !self.begin_step(world)? {
            return Ok(false);
        }
        rules(world);
        while self.end_step(world)? == TickEnd::Again {
            rules(world);
        }
        Ok(true)
    }

    /// Runs the next tick if it can, and says whether it did. The rules window is then open until
    /// [`Session::end_step`]: see [`World::begin_tick`]. If it has rolled back, that is the window of an earlier tick.
    pub fn begin_step(&mut self, world: &mut World) -> Result<bool> {
        world.check_between_ticks("begin another tick")?;
        ensure!(
            self.goal.is_none(),
            Refused,
            "the session's last tick was ended without it; use its own call to end one"
        );
        if self.ready_ticks() == 0 {
            return Ok(false);
        }
        let (due, tick) = (self.next_tick(), world.tick());
        ensure!(
            due == tick,
            Refused,
            "the session is at tick {due}, but the world was taken to tick {tick} without it"
        );
        self.give_input(tick)?;
        self.confirm_guesses();
        if !self.common.log.waiting.is_empty() {
            self.common.prediction.roll_back(world)?;
        }
        self.begin_tick(world)?;
        self.goal = Some(tick + 1);
        Ok(true)
    }

    /// Closes the rules window, as [`World::end_tick`] does. After a rollback, [`TickEnd::Again`] also means that the
    /// window of the next tick is open. Once such a step is done, the world's events are those of all its ticks that
    /// the undone guesses had not reported.
    pub fn end_step(&mut self, world: &mut World) -> Result<TickEnd> {
        let Some(goal) = self.goal else {
            crate::error::bail!(Refused, "the session has begun no tick, so there is none to end")
        };
        // If the host has closed the window through the world, the session's own part is still to be done.
        if world.is_in_rules() && world.end_tick()? == TickEnd::Again {
            return Ok(TickEnd::Again);
        }
        self.goal = None;
        if !self.common.ended && world.tick().is_multiple_of(self.common.options.checksum_interval.into()) {
            let check = Check { tick: world.tick(), parts: world.checksums().parts().map(|part| part.1) };
            if self.common.prediction.ticks() > 0 {
                self.common.prediction.hold(check);
            } else {
                self.share(check);
            }
        }
        let is_last = world.tick() >= goal;
        self.common.prediction.end_tick(world, is_last);
        if is_last {
            return Ok(TickEnd::Done);
        }
        self.begin_tick(world)?;
        self.goal = Some(goal);
        Ok(TickEnd::Again)
    }

    /// The ticks that could run now. With more than the input delay, this peer is behind and should run extra ones.
    pub fn ready_ticks(&self) -> usize {
        let common = &self.common;
        let sealed = common.log.end().saturating_sub(self.next_tick());
        let ready = match &self.role {
            Role::Leader(_) => sealed + u64::from(common.started && !common.ended),
            Role::Guest(guest) if common.options.prediction_ticks == 0 || !guest.is_playing() || common.ended => sealed,
            Role::Guest(_) => {
                let most = u64::from(common.options.prediction_ticks);
                let furthest = common.log.end() + most.min(self.lead() + JITTER_TICKS);
                let wanted = common.log.end() + self.lead().min(most - 1);
                match wanted.saturating_sub(self.next_tick()) {
                    // It has had no turn, so the game may not have begun.
                    _ if common.log.latest_players() == 0 => 0,
                    0 => u64::from(self.next_tick() < furthest),
                    behind => behind + u64::from(common.options.input_delay),
                }
            }
        };
        ready as usize
    }

    /// The ticks that it has run ahead of the leader's turns, and may have to run again.
    pub fn predicted_ticks(&self) -> usize {
        self.common.prediction.ticks()
    }

    fn next_tick(&self) -> u64 {
        self.common.log.position.tick + self.common.prediction.ticks() as u64
    }

    /// How many turns the leader seals beyond the last that is here, before a command that is given now reaches it.
    fn lead(&self) -> u64 {
        match &self.role {
            Role::Leader(_) => 0,
            Role::Guest(guest) => (guest.link.round_trip() / self.tick_seconds).ceil() as u64,
        }
    }

    fn give_input(&mut self, now: u64) -> Result<()> {
        let tick = match self.common.options.prediction_ticks {
            0 => now + u64::from(self.common.options.input_delay),
            // One who is behind catches up in this frame, and the last tick of that has the order.
            _ => now.max((self.common.log.end() + self.lead()).saturating_sub(1)),
        };
        if !self.common.ended
            && let Some(given) = self.common.orders.give(tick)?
            && let Role::Guest(guest) = &mut self.role
        {
            guest.send_input(given);
        }
        Ok(())
    }

    /// Takes the turns that it has foreseen as run.
    pub(super) fn confirm_guesses(&mut self) {
        let (player, leader) = (self.common.options.player, self.common.leader);
        while self.common.log.waiting.front().is_some_and(|turn| self.common.prediction.foresaw(turn, player, leader)) {
            self.advance();
            if let Some(check) = self.common.prediction.confirm() {
                self.share(check);
            }
        }
    }

    fn begin_tick(&mut self, world: &mut World) -> Result<()> {
        let common = &mut self.common;
        if let Role::Leader(leader) = &mut self.role
            && common.log.waiting.is_empty()
        {
            leader.seal(common, self.tick_seconds);
        }
        let tick = world.tick();
        if let Some(turn) = common.log.waiting.front() {
            for ((player, batch), sequence) in turn.batches.iter().zip(0..) {
                world.submit(tick, *player, sequence, Command::decode(&batch.commands)?)?;
            }
            world.set_leader(turn.leader);
            self.advance();
        } else {
            let player = common.options.player;
            let last = common.prediction.last_batch().or(common.log.last_sealed(player));
            let own = Vec::from_iter(common.orders.due(last, tick));
            common.prediction.begin(world, own.iter().map(|batch| batch.id).collect());
            for (batch, sequence) in own.into_iter().zip(0..) {
                world.submit(tick, player, sequence, Command::decode(&batch.commands)?)?;
            }
            world.set_leader(common.leader);
        }
        world.begin_tick()
    }

    /// Counts the first waiting turn as run, and reports who came and went in it.
    fn advance(&mut self) {
        let log = &mut self.common.log;
        let (tick, before) = (log.position.tick, log.players);
        log.advance();
        self.resigned &= log.players;
        for player in members_of(before ^ log.players) {
            let has_left = before >> player & 1 != 0;
            let event =
                if has_left { SessionEvent::Left { player, tick } } else { SessionEvent::Joined { player, tick } };
            self.common.events.push_back(event);
        }
    }

    fn share(&mut self, check: Check) {
        match &mut self.role {
            Role::Leader(leader) => leader.broadcast(&ToGuest::Check(check)),
            Role::Guest(guest) => guest.checked(&mut self.common, check),
        }
    }
}
