//! What one guest may cost the others. What is beyond that waits. It goes with the player's number, so connecting again gains nothing.

/// Seconds in which a guest earns its `order_bytes` again.
const ORDER_SECONDS: f64 = 4.0;
/// The snapshots that it may have in a row, and the seconds in which it earns one more.
const SNAPSHOTS: f64 = 3.0;
const SNAPSHOT_SECONDS: f64 = 30.0;

/// What it has used, and not yet earned again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowance {
    /// A share of `order_bytes`.
    orders: f64,
    snapshots: f64,
}

impl Allowance {
    pub fn wait(&mut self, seconds: f64) {
        self.snapshots = (self.snapshots - seconds / SNAPSHOT_SECONDS).max(0.0);
    }

    pub fn tick(&mut self, seconds: f64) {
        self.orders = (self.orders - seconds / ORDER_SECONDS).max(0.0);
    }

    pub fn take_orders(&mut self, bytes: usize, order_bytes: usize) -> bool {
        take(&mut self.orders, bytes as f64 / order_bytes as f64, 1.0)
    }

    pub fn take_snapshot(&mut self) -> bool {
        take(&mut self.snapshots, 1.0, SNAPSHOTS)
    }
}

fn take(used: &mut f64, more: f64, most: f64) -> bool {
    let fits = *used + more <= most;
    if fits {
        *used += more;
    }
    fits
}
