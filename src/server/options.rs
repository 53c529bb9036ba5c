//! What a server and a client are given.

use crate::Result;
use crate::error::ensure;
use crate::limits::COMMAND_BYTES;
use crate::world::replica::LONGEST_FRAME;

/// How a server runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ServerOptions {
    /// Ticks between two frames for a client. Fewer cost more bytes and more time, and show everything sooner.
    pub frame_ticks: u32,
    /// The most that it writes for one client in a second. Beyond that, the client's frames come less often.
    pub bytes_per_second: usize,
    /// The most bytes of a client's orders that may be on their way. It may give a quarter of that each second.
    pub order_bytes: usize,
    /// The largest packet that it sends or takes. Give the clients the same.
    pub packet_bytes: usize,
    /// How long a client may be silent before it counts as gone.
    pub timeout_seconds: f64,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self {
            frame_ticks: 3,
            bytes_per_second: 250_000,
            order_bytes: 1 << 16,
            packet_bytes: 1200,
            timeout_seconds: 15.0,
        }
    }
}

/// How a client runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClientOptions {
    /// The frames that it keeps in hand, so that one which comes late does not stop it.
    pub spare_frames: u32,
    /// The largest packet that it sends or takes. Give the server the same.
    pub packet_bytes: usize,
    /// How long the server may be silent before it counts as gone.
    pub timeout_seconds: f64,
}

impl Default for ClientOptions {
    fn default() -> Self {
        let ServerOptions { packet_bytes, timeout_seconds, .. } = ServerOptions::default();
        Self { spare_frames: 1, packet_bytes, timeout_seconds }
    }
}

fn check(what: &str, value: f64, low: f64, high: f64) -> Result<()> {
    ensure!((low..=high).contains(&value), Argument, "{what} must be from {low} to {high}, not {value}");
    Ok(())
}

fn check_line(packet_bytes: usize, timeout_seconds: f64) -> Result<()> {
    check("the packet size", packet_bytes as f64, 256.0, crate::link::LARGEST_PACKET as f64)?;
    check("the timeout", timeout_seconds, 0.1, 1e9)
}

impl ServerOptions {
    pub(super) fn check(&self) -> Result<()> {
        check("the ticks between frames", self.frame_ticks.into(), 1.0, (LONGEST_FRAME / 4).into())?;
        check("the bytes a second", self.bytes_per_second as f64, 1000.0, 1e12)?;
        check("the bytes of orders", self.order_bytes as f64, 4096.0, COMMAND_BYTES as f64)?;
        check_line(self.packet_bytes, self.timeout_seconds)
    }
}

impl ClientOptions {
    pub(super) fn check(&self) -> Result<()> {
        check("the spare frames", self.spare_frames.into(), 0.0, 30.0)?;
        check_line(self.packet_bytes, self.timeout_seconds)
    }
}
