//! Lockstep, servers and clients. `ThrongLockstep` and `ThrongServer` carry the packets.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Alone,
    Lockstep,
    Server,
    Client,
}

impl Role {
    pub fn defers_orders(self) -> bool {
        matches!(self, Self::Lockstep | Self::Client)
    }
}

impl ThrongSimulation {
    /// Orders that are left when a session has ended go nowhere.
    pub(super) fn submit_orders(&self) {
        if self.role.defers_orders() {
            unsafe { throng_session_submit(raw(&self.session), self.outbox.0) };
        }
    }

    fn enter(&mut self, session: Option<throng_session>, role: Role) -> bool {
        if let Some(session) = session {
            self.session = Some(Owned(session, throng_session_destroy));
            self.role = role;
        }
        session.is_some()
    }
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Enters lockstep as a player. Player 0 leads, and holds the first tick until `players_to_start` are in. `options`
    /// may have `takeover_seconds`, `prediction_ticks`, `timeout_seconds` and the session's other options.
    #[func]
    fn start_session(
        &mut self,
        player: u32,
        players_to_start: u32,
        input_delay: u32,
        #[opt(default = Loose(Variant::nil()))] options: Loose,
    ) -> bool {
        let session = self.run(|scope| {
            let given = if options.0.is_nil() { VarDictionary::new().to_variant() } else { options.0 };
            let given = throng_session_options::from_script(&given, scope)?;
            let options = throng_session_options { player, players_to_start, input_delay, ..given };
            ask!(throng_session_create(self.world.0, &options))
        });
        self.enter(session, Role::Lockstep)
    }

    /// Serves thin clients. Its own orders still run at once. `options` may have `frame_ticks`, `bytes_per_second`,
    /// `order_bytes`, `packet_bytes` and `timeout_seconds`.
    #[func]
    fn start_server(&mut self, options: VarDictionary) -> bool {
        let server = self.run(|scope| {
            let options = throng_server_options::from_script(&options.to_variant(), scope)?;
            ask!(throng_session_create_server(self.world.0, &options))
        });
        self.enter(server, Role::Server)
    }

    /// Shows what a server tells it from now on, and simulates nothing. `options` may have `spare_frames`, `packet_bytes`
    /// and `timeout_seconds`.
    #[func]
    fn start_client(&mut self, options: VarDictionary) -> bool {
        let client = self.run(|scope| {
            let options = throng_client_options::from_script(&options.to_variant(), scope)?;
            ask!(throng_session_create_client(self.world.0, &options))
        });
        self.enter(client, Role::Client)
    }

    /// Whether it is a server's thin client.
    #[func]
    fn is_client(&self) -> bool {
        self.role == Role::Client
    }

    /// Drops the session, and plays on alone.
    #[func]
    fn end_session(&mut self) {
        self.session = None;
        self.role = Role::Alone;
        take_bytes(get!(self.who, throng_outbox_take(self.outbox.0)));
        call!(self.who, throng_world_set_lockstep(self.world.0, false));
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

    /// How many `ready_ticks` can be run now, whether it is `behind`, its `player`, a bit for each of the `players` and of the `late_players`, whether it has
    /// `ended`, and whether its packets are all `flushed`. Empty without a session.
    #[func]
    fn get_session_info(&self) -> VarDictionary {
        let info = self.session.as_ref().and_then(|session| get!(self.who, sized throng_session_get_info(session.0)));
        info.map_or(VarDictionary::new(), |own: throng_session_info| own.describe())
    }
}
