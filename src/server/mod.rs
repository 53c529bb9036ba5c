//! A server with thin clients: one world simulates, and each client's world shows what that client may know of it.
//!
//! Both are an [`Endpoint`], as a lockstep session is, so the host's loop is the same. Neither opens a socket.
//!
//! ```
//! use throng::lockstep::Endpoint;
//! use throng::server::{Client, Server};
//! use throng::{Content, Placement, World};
//!
//! let content = Content::from_text("game.toml", "[units.villager]")?;
//! let mut world = World::new(&content, &Default::default())?;
//! let near = world.spawn("villager", 1, Placement::at([5.0, 0.0, 0.0], 0))?;
//! world.spawn("villager", 1, Placement::at([500.0, 0.0, 0.0], 0))?;
//! let mut server = Server::new(&mut world, Default::default())?;
//!
//! let mut shown = World::new(&content, &Default::default())?;
//! let mut client = Client::new(&mut shown, Default::default())?;
//! for frame in 0..30 {
//!     server.update(&mut world, f64::from(frame) / 30.0)?;
//!     server.step(&mut world)?;
//!     while let Some((_, packet)) = server.next_packet() {
//!         client.receive(0, &packet)?;
//!     }
//!     client.update(&mut shown, f64::from(frame) / 30.0)?;
//!     client.step(&mut shown)?;
//!     while let Some((_, packet)) = client.next_packet() {
//!         server.receive(1, &packet)?;
//!     }
//! }
//! assert_eq!(Vec::from_iter(shown.agents()), near);
//! # Ok::<(), throng::Error>(())
//! ```

mod client;
mod host;
mod message;
mod options;

pub use crate::world::replica::Viewpoint;
pub use client::Client;
pub use host::Server;
pub use options::{ClientOptions, ServerOptions};

use crate::Result;
use crate::error::error;
use crate::lockstep::Endpoint;
use std::any::Any;

/// The longest that either side says nothing, and the least that it waits for a receipt.
const RESEND_SECONDS: f64 = 0.25;

impl dyn Endpoint {
    /// For what only a server can be asked.
    pub fn as_server(&self) -> Result<&Server> {
        (self as &dyn Any).downcast_ref().ok_or_else(|| error!(Refused, "this session is no server"))
    }

    /// For what only a server can do.
    pub fn as_server_mut(&mut self) -> Result<&mut Server> {
        (self as &mut dyn Any).downcast_mut().ok_or_else(|| error!(Refused, "this session is no server"))
    }

    /// For what only a client can do.
    pub fn as_client(&mut self) -> Result<&mut Client> {
        (self as &mut dyn Any).downcast_mut().ok_or_else(|| error!(Refused, "this session is no client"))
    }
}
