//! Lets agents that separate tasks send to one point spread out around it, as those of one task do.

use super::order::Order;
use crate::{math, storage};

/// After about this many seconds, an agent of another task no longer counts as standing at the point.
const LINGER_SECONDS: f32 = 6.0;

#[derive(Clone, Copy)]
struct Arrival {
    point: [u32; 2],
    /// The area that had recently arrived there, and what has in this tick.
    recent: f32,
    new: f32,
}

/// One tick's arrivals at shared points.
#[derive(Default)]
pub(super) struct Arrivals(Vec<Arrival>);

impl Arrivals {
    /// Takes down what has arrived of an order, whose arrived area was `before`.
    #[inline]
    pub fn note(&mut self, order: &mut Order, before: f32, tick_seconds: f32) {
        order.recent_area *= math::max(1.0 - tick_seconds / LINGER_SECONDS, 0.0);
        if order.arrived_area > before
            && let Some(point) = order.shared_point()
        {
            storage::push(&mut self.0, Arrival { point, recent: order.recent_area, new: order.arrived_area - before });
        }
    }

    /// Tells each order of the arrivals at its point.
    pub fn share<'a>(&mut self, orders: impl Iterator<Item = &'a mut Order>) {
        if self.0.is_empty() {
            return;
        }
        self.0.sort_unstable_by_key(|arrival| (arrival.point, arrival.new.to_bits()));
        self.0.dedup_by(|later, kept| {
            if later.point == kept.point {
                kept.recent = math::max(kept.recent, later.recent);
                kept.new += later.new;
            }
            later.point == kept.point
        });
        for order in orders {
            if let Some(point) = order.shared_point()
                && let Ok(found) = self.0.binary_search_by_key(&point, |arrival| arrival.point)
            {
                order.recent_area = math::max(order.recent_area, self.0[found].recent) + self.0[found].new;
            }
        }
        self.0.clear();
    }
}
