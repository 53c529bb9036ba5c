//! Turns the host's clock into the lengths of its frames.

use crate::Result;
use crate::error::ensure;

/// A pause of the host's own, such as a level load, counts for at most this many seconds toward a timeout.
const LONGEST_FRAME: f64 = 0.5;

#[derive(Default)]
pub(crate) struct Clock(Option<f64>);

impl Clock {
    /// The seconds since it was last told the time.
    pub fn advance(&mut self, now: f64) -> Result<f64> {
        ensure!(now.is_finite(), Argument, "the time must be finite, not {now}");
        Ok((now - self.0.replace(now).unwrap_or(now)).clamp(0.0, LONGEST_FRAME))
    }
}
