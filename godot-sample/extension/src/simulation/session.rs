//! Lockstep. `ThrongLockstep` carries the packets.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;

impl ThrongSimulation {
    /// Orders that are left when a session has ended go nowhere.
    pub(super) fn submit_orders(&self) {
        unsafe { throng_session_submit(raw(&self.session), self.outbox.0) };
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Enters lockstep as a player. Player 0 leads, and holds the first tick until `players_to_start` are in.
    #[func]
    fn start_session(&mut self, player: u32, players_to_start: u32, input_delay: u32) -> bool {
        let options = throng_session_options {
            player,
            players_to_start,
            input_delay,
            // Godot's clients reach each other only through its server.
            takeover_seconds: 0.0,
            ..defaults(throng_session_options_defaults)
        };
        get!(self.who, throng_session_create(self.world.0, &options))
            .map(|session| self.session = Some(Owned(session, throng_session_destroy)))
            .is_some()
    }

    /// Tells the others that this peer is leaving. Carry packets on until the session is `flushed`.
    #[func]
    fn leave_session(&self) {
        call!(self.who, throng_session_leave(raw(&self.session)));
    }

    /// Drops the session, and plays on alone.
    #[func]
    fn end_session(&mut self) {
        self.session = None;
        take_bytes(get!(self.who, throng_outbox_take(self.outbox.0)));
        call!(self.who, throng_world_set_lockstep(self.world.0, false));
    }

    /// Takes a packet from a player.
    #[func]
    fn receive_packet(&self, from: u32, packet: PackedByteArray) {
        call!(
            self.who,
            throng_session_receive(raw(&self.session), from, packet.as_slice().as_ptr().cast(), packet.len())
        );
    }

    /// Acts on what has arrived, and returns the session's events, each with a `kind` of `ThrongLockstep.Event`, a
    /// `player`, a `tick`, and for the end a `reason`.
    #[func]
    fn update_session(&self, now: f64) -> Array<VarDictionary> {
        call!(self.who, throng_session_update(raw(&self.session), now));
        let next = || {
            get!(self.who, sized throng_session_next_event(raw(&self.session)))
                .filter(|own: &throng_session_event| own.kind != THRONG_SESSION_NONE)
        };
        std::iter::from_fn(next).map(|own| own.describe()).collect()
    }

    /// The packets to send, each with the player that it is `to` and its `data`.
    #[func]
    fn take_packets(&self) -> Array<VarDictionary> {
        let next = || {
            get!(self.who, sized throng_session_next_packet(raw(&self.session)))
                .filter(|own: &throng_packet| own.size > 0)
        };
        std::iter::from_fn(next).map(|own| own.describe()).collect()
    }

    /// How many `ready_ticks` can be run now, a bit for each of the `players` and of the `late_players`, whether it has
    /// `ended`, and whether its packets are all `flushed`. Empty without a session.
    #[func]
    fn get_session_info(&self) -> VarDictionary {
        let info = self.session.as_ref().and_then(|session| get!(self.who, sized throng_session_get_info(session.0)));
        info.map_or(VarDictionary::new(), |own: throng_session_info| own.describe())
    }
}
