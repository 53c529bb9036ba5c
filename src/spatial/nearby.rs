//! Searches of the index that work outward from a point, and stop as soon as they can.

use super::Index;
use crate::lanes::GROUP;
use crate::math;
use crate::simd::dispatch;
use fearless_simd::{Level, Simd, f32x8, prelude::*, u32x8};
use glam::Vec2;
use smallvec::SmallVec;

/// Squared distances and slots, the nearest first.
pub(crate) type Nearest = SmallVec<[(f32, usize); 32]>;

impl Index {
    /// Offers `meet` the slot and the squared distance of listed agents of `teams` within `radius`. It may answer with a
    /// squared distance, at or beyond which it wants no more.
    ///
    /// Rows are scanned outward. Candidates are tried in the order of the arrays, whatever the vector width.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        from: Vec2,
        radius: f32,
        teams: u32,
        mut meet: impl FnMut(usize, f32) -> Option<f32>,
    ) {
        let (low, high) = self.narrow(self.cells_over(from - radius, from + radius), teams);
        if radius <= 0.0 || low.cmpgt(high).any() {
            return;
        }
        let mut limit = radius * radius;
        let middle = self.cell(from).y.clamp(low.y, high.y);
        for step in 0..=2 * (middle - low.y).max(high.y - middle) {
            let y = middle + if step % 2 == 0 { step / 2 } else { -(step + 1) / 2 };
            let apart = math::max((from.y - y as f32 * self.cell_size()).abs() - 0.52 * self.cell_size(), 0.0);
            if y < low.y || y > high.y || apart * apart >= limit {
                continue;
            }
            let reach = Vec2::new((limit - apart * apart).sqrt(), 0.0);
            for run in self.row(y, low.x.max(self.cell(from - reach).x), high.x.min(self.cell(from + reach).x)) {
                for first in run.clone().step_by(GROUP) {
                    let lanes = first..first + GROUP;
                    let x = f32x8::from_slice(simd, &self.x[lanes.clone()]) - from.x;
                    let z = f32x8::from_slice(simd, &self.z[lanes.clone()]) - from.y;
                    let wanted = (u32x8::from_slice(simd, &self.team_bits[lanes]) & teams).simd_ne(0);
                    let mut hits =
                        ((x * x + z * z).simd_lt(limit) & wanted).to_bitmask() & ((1 << (run.end - first).min(32)) - 1);
                    while hits != 0 {
                        let place = first + hits.trailing_zeros() as usize;
                        hits &= hits - 1;
                        let squared = self.position(place).distance_squared(from);
                        if squared < limit {
                            limit = meet(self.slots[place] as usize, squared).unwrap_or(limit);
                        }
                    }
                }
            }
        }
    }

    /// The slot of the nearest listed agent of `teams` within `radius` that `accept` takes.
    #[inline(always)]
    pub(crate) fn nearest<S: Simd>(
        &self,
        simd: S,
        from: Vec2,
        radius: f32,
        teams: u32,
        accept: &mut dyn FnMut(usize) -> bool,
    ) -> Option<usize> {
        let mut found = None;
        self.scan(
            simd,
            from,
            radius,
            teams,
            #[inline(always)]
            |slot, squared| {
                accept(slot).then(|| {
                    found = Some(slot);
                    squared
                })
            },
        );
        found
    }

    #[inline(never)]
    fn scan_with(
        &self,
        level: Level,
        from: Vec2,
        radius: f32,
        teams: u32,
        meet: &mut dyn FnMut(usize, f32) -> Option<f32>,
    ) {
        dispatch!(level, simd => self.scan(simd, from, radius, teams, &mut *meet));
    }

    /// Like `nearest`, for up to `most` agents.
    pub(crate) fn several_nearest(
        &self,
        level: Level,
        from: Vec2,
        radius: f32,
        teams: u32,
        most: usize,
        mut accept: impl FnMut(usize) -> bool,
    ) -> Nearest {
        let mut found = Nearest::new();
        self.scan_with(level, from, radius, teams, &mut |slot, squared| {
            if accept(slot) {
                found.truncate(most - 1);
                found.insert(found.partition_point(|other| other.0 <= squared), (squared, slot));
            }
            found.get(most - 1).map(|furthest| furthest.0)
        });
        found
    }

    /// How many listed agents of `teams` within `radius` `accept` takes, up to `most`.
    pub(crate) fn count_near(
        &self,
        level: Level,
        from: Vec2,
        radius: f32,
        teams: u32,
        most: usize,
        mut accept: impl FnMut(usize) -> bool,
    ) -> usize {
        let mut count = 0;
        self.scan_with(level, from, radius, teams, &mut |slot, _| {
            count += usize::from(accept(slot));
            (count == most).then_some(0.0)
        });
        count
    }

    /// False if no agent of `teams` reaches into a rectangle.
    #[inline]
    pub(crate) fn may_have(&self, low: Vec2, high: Vec2, teams: u32) -> bool {
        let (first, last) = self.cells_over(low - self.usual_radius, high + self.usual_radius);
        let is_near =
            |position: Vec2, radius: f32| (position.clamp(low, high) - position).abs().max_element() <= radius;
        let any_usual = || {
            let (first, last) = self.narrow((first, last), teams);
            first.cmple(last).all()
        };
        (first.cmple(last).all() && any_usual()) || self.large.iter().any(|large| is_near(large.position, large.radius))
    }
}

#[cfg(test)]
mod tests {
    use crate::agents::test_crowd::{WIDTHS, scattered};
    use crate::simd::dispatch;

    #[test]
    fn the_vector_search_finds_what_a_plain_scan_finds() {
        for spread in [30.0, 5000.0] {
            let (agents, _, index) = scattered(1500, spread);
            for (slot, body) in agents.bodies.iter().enumerate().step_by(7) {
                let distance = |other: &usize| agents.bodies[*other].position.distance_squared(body.position);
                let enemies = (0..agents.slots()).filter(|other| {
                    agents.vitals[*other].team == 1 && *other != slot && distance(other) < spread * spread / 25.0
                });
                let plain = enemies.min_by(|a, b| distance(a).total_cmp(&distance(b)));
                for width in WIDTHS {
                    assert_eq!(
                        dispatch!(width.level(), simd => index.nearest(simd, body.position, spread / 5.0, 2, &mut |other| other != slot)),
                        plain
                    );
                }
            }
        }
    }
}
