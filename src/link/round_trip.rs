//! The time from sending a packet to reading its receipt, which includes the wait for each side's next frame.

/// Seconds that are assumed until one is measured.
const FIRST_GUESS: f64 = 0.1;
/// The weights of a new measurement in the mean and in the deviation, from RFC 6298.
const MEAN_WEIGHT: f64 = 1.0 / 8.0;
const DEVIATION_WEIGHT: f64 = 1.0 / 4.0;
/// Round trips after which a packet that a later one has overtaken counts as lost, from RFC 8985.
const OVERTAKEN_ROUND_TRIPS: f64 = 1.25;

/// All in seconds.
#[derive(Default)]
pub(super) struct RoundTrip {
    mean: Option<f64>,
    deviation: f64,
    latest: f64,
}

impl RoundTrip {
    pub fn measure(&mut self, seconds: f64) {
        self.latest = seconds;
        let Some(mean) = &mut self.mean else {
            self.mean = Some(seconds);
            self.deviation = seconds / 2.0;
            return;
        };
        self.deviation += ((seconds - *mean).abs() - self.deviation) * DEVIATION_WEIGHT;
        *mean += (seconds - *mean) * MEAN_WEIGHT;
    }

    pub fn mean(&self) -> f64 {
        self.mean.unwrap_or(FIRST_GUESS)
    }

    /// How long a packet that a later one has overtaken may still be on its way.
    pub fn overtaken_timeout(&self) -> f64 {
        let usual = self.mean().max(self.latest);
        (usual * OVERTAKEN_ROUND_TRIPS).max(usual + 2.0 * self.deviation)
    }

    /// How long a receipt may take, as in RFC 6298. It is 0 until a round trip has been measured.
    pub fn timeout(&self) -> f64 {
        self.mean.map_or(0.0, |mean| mean + 4.0 * self.deviation)
    }
}
