//! Solves the eikonal equation over a graph of cells, so that slopes point in any direction and not just eight. A crowd
//! makes the cells under it dear, as in Treuille, Cooper and Popović's "Continuum Crowds".

use crate::{math, storage};
use glam::Vec2;

const UNREACHED: f32 = f32::MAX;
const CLOSED: f32 = -1.0;
/// A cell that stands for all that cannot be walked to. It is its own neighbour, and is never reached.
pub(super) const NOWHERE: u32 = 0;

#[derive(Default)]
pub(super) struct Wave {
    /// By cell: its neighbour on each side.
    pub neighbours: Vec<[u32; 4]>,
    /// By cell: the cost of crossing it.
    pub rates: Vec<f32>,
    /// By cell: the cost from there, once it is settled.
    costs: Vec<f32>,
    /// By cell: the least cost so far, until it is `CLOSED`.
    tentative: Vec<f32>,
    front: Sieve,
    /// The cells that a band settles, and their neighbours that are still open.
    band: Sieve,
    touched: Sieve,
    /// Cells that start the wave once it has spread to their cost.
    seeds: Vec<(f32, u32)>,
    /// What is taken off every seed's cost, as that of a long way would leave too few bits for a slope.
    base: f32,
    /// The least cost on the front.
    lowest: f32,
    /// The cells that have been settled, and the work that this took.
    settled: usize,
    work: usize,
}

/// A list that is offered cells and keeps some. It does so without a branch, as none could be predicted.
#[derive(Default)]
struct Sieve {
    room: Vec<u32>,
    count: usize,
}

impl Sieve {
    fn cells(&self) -> &[u32] {
        &self.room[..self.count]
    }

    /// `source` may make so many offers.
    #[inline(always)]
    fn fill(&mut self, offers: usize, source: impl FnOnce(&mut Offers)) {
        if self.room.len() < self.count + offers {
            storage::resize(&mut self.room, self.count + offers, NOWHERE);
        }
        let mut taker = Offers { room: &mut self.room, count: self.count };
        source(&mut taker);
        self.count = taker.count;
    }
}

struct Offers<'a> {
    room: &'a mut [u32],
    count: usize,
}

impl Offers<'_> {
    #[inline(always)]
    fn offer(&mut self, cell: u32, is_kept: bool) {
        self.room[self.count] = cell;
        self.count += usize::from(is_kept);
    }
}

/// The cost at a cell, from the lower settled neighbour along each axis.
#[inline(always)]
fn arrival(across: f32, along: f32, rate: f32) -> f32 {
    let apart = math::min((across - along).abs(), rate);
    math::min(across, along) + 0.5 * (apart + (2.0 * rate * rate - apart * apart).sqrt())
}

/// Moves what each cell has onto those in a line through it, to so many on each side, as far as walls allow.
fn smear(neighbours: &[[u32; 4]], axis: usize, reach: usize, from: &mut [f32], to: &mut [f32]) {
    /// Cells that are passed over at a time if they have nothing, as most have.
    const STRETCH: usize = 8;
    for (first, amounts) in (0..).step_by(STRETCH).zip(from.as_chunks_mut::<STRETCH>().0) {
        if amounts.iter().fold(0, |bits, amount| bits | amount.to_bits()) == 0 {
            continue;
        }
        for (middle, amount) in (first..).zip(std::mem::take(amounts)) {
            to[middle as usize] += amount;
            let (mut ahead, mut back) = (middle, middle);
            for _ in 0..reach {
                ahead = neighbours[ahead as usize][axis];
                back = neighbours[back as usize][axis + 2];
                to[ahead as usize] += amount;
                to[back as usize] += amount;
            }
        }
    }
}

impl Wave {
    pub fn reset(&mut self, cells: usize) {
        self.neighbours.clear();
        self.rates.clear();
        self.costs.clear();
        self.tentative.clear();
        self.seeds.clear();
        storage::resize(&mut self.neighbours, cells, [NOWHERE; 4]);
        storage::resize(&mut self.rates, cells, 0.0);
        storage::resize(&mut self.costs, cells, UNREACHED);
        storage::resize(&mut self.tentative, cells, UNREACHED);
        self.tentative[NOWHERE as usize] = CLOSED;
    }

    /// Gives each cell the sum of the `amounts` in a square around it. It must be called before the wave spreads.
    pub fn blur(&mut self, amounts: &mut [f32], reach: usize) {
        // No cost is known yet, so their memory is free.
        self.costs.fill(0.0);
        smear(&self.neighbours, 1, reach, amounts, &mut self.costs);
        smear(&self.neighbours, 0, reach, &mut self.costs, amounts);
        self.costs.fill(UNREACHED);
    }

    /// Starts the wave at some cells, each of which comes after its cost.
    pub fn seed(&mut self, seeds: impl Iterator<Item = (f32, u32)>) {
        seeds.for_each(|seed| storage::push(&mut self.seeds, seed));
        self.seeds.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.base = self.seeds.last().map_or(0.0, |seed| seed.0);
        self.front.count = 0;
        self.lowest = UNREACHED;
        self.settled = 0;
        self.work = 0;
    }

    pub fn settled(&self) -> usize {
        self.settled
    }

    pub fn work(&self) -> usize {
        self.work
    }

    /// Settles about so many more cells, in bands narrow enough that the order within one hardly matters.
    pub fn spread(&mut self, band: f32, cells: usize) {
        let (base, enough) = (self.base, self.settled.saturating_add(cells));
        while (self.front.count > 0 || !self.seeds.is_empty()) && self.settled < enough {
            let level = math::min(self.lowest, self.seeds.last().map_or(UNREACHED, |seed| seed.0 - base + 1.0)) + band;
            while let Some((cost, cell)) = self.seeds.pop_if(|seed| seed.0 - base + 1.0 <= level) {
                let known = &mut self.tentative[cell as usize];
                self.front.fill(1, |front| front.offer(cell, *known == UNREACHED));
                *known = math::min(cost - base + 1.0, *known);
            }
            self.work += 1 + self.front.count / 4;
            let rest = self.settle(level);
            self.settled += self.band.count;
            self.lowest = math::min(rest, self.advance());
        }
    }

    /// Moves the cells of the front that cost at most `level` to the band. Returns the least cost of the rest.
    #[inline(never)]
    fn settle(&mut self, level: f32) -> f32 {
        let (costs, tentative) = (&mut self.costs[..], &mut self.tentative[..]);
        let front = &mut self.front.room[..self.front.count];
        // Costs are positive, so their bits are in their order.
        let (mut kept, mut lowest) = (0, UNREACHED.to_bits());
        self.band.count = 0;
        self.band.fill(front.len(), |band| {
            for at in 0..front.len() {
                let cell = front[at];
                let cost = tentative[cell as usize].to_bits();
                let is_due = cost <= level.to_bits();
                band.offer(cell, is_due);
                front[kept] = cell;
                kept += usize::from(!is_due);
                lowest = lowest.min(cost | u32::from(is_due).wrapping_neg());
            }
        });
        self.front.count = kept;
        for &cell in self.band.cells() {
            costs[cell as usize] = std::mem::replace(&mut tentative[cell as usize], CLOSED);
        }
        f32::from_bits(lowest)
    }

    /// Works out the costs of the band's open neighbours, and puts them on the front. Returns the least.
    #[inline(never)]
    fn advance(&mut self) -> f32 {
        let Self { front, band, touched, .. } = self;
        let cells = self.neighbours.len();
        let (neighbours, rates) = (&self.neighbours[..cells], &self.rates[..cells]);
        let (costs, tentative) = (&self.costs[..cells], &mut self.tentative[..cells]);
        touched.count = 0;
        touched.fill(4 * band.count, |touched| {
            for &cell in band.cells() {
                for next in neighbours[cell as usize] {
                    touched.offer(next, tentative[next as usize] > 0.0);
                }
            }
        });
        let mut lowest = UNREACHED;
        front.fill(touched.count, |front| {
            for &cell in touched.cells() {
                let (known, [east, south, west, north]) = (tentative[cell as usize], neighbours[cell as usize]);
                let lower = |one: u32, other: u32| math::min(costs[one as usize], costs[other as usize]);
                let cost = math::min(arrival(lower(east, west), lower(south, north), rates[cell as usize]), known);
                tentative[cell as usize] = cost;
                lowest = math::min(lowest, cost);
                front.offer(cell, known.to_bits() == UNREACHED.to_bits());
            }
        });
        lowest
    }

    /// Whether a cell has kept the cost that it was seeded with.
    pub fn has_cost(&self, cell: u32, cost: f32) -> bool {
        self.costs[cell as usize] == cost - self.base + 1.0
    }

    /// The way downhill from a cell that has been reached. Where the wave started it may be zero.
    #[inline]
    pub fn slope(&self, cell: usize) -> Option<Vec2> {
        let own = Some(self.costs[cell]).filter(|&cost| cost != UNREACHED)?;
        let sides = self.neighbours[cell];
        let along = |axis: usize| {
            let (ahead, back) = (self.costs[sides[axis] as usize], self.costs[sides[axis + 2] as usize]);
            // One side alone would gather a crowd into stripes, but beside a wall or on a ridge it is all there is.
            if (own..UNREACHED).contains(&math::max(back, ahead)) {
                0.5 * (back - ahead)
            } else if back < ahead {
                -math::max(own - back, 0.0)
            } else {
                math::max(own - ahead, 0.0)
            }
        };
        let slope = Vec2::new(along(0), along(1));
        let beside = sides[if slope.x < 0.0 { 2 } else { 0 }];
        let corner = self.neighbours[beside as usize][if slope.y < 0.0 { 3 } else { 1 }];
        // Where the ways round both sides of a corner are equally good, the slope points straight at it.
        if slope.x != 0.0 && slope.y != 0.0 && corner == NOWHERE {
            return Some(slope * if slope.x.abs() > slope.y.abs() { Vec2::X } else { Vec2::Y });
        }
        Some(slope)
    }

    pub fn bytes(&self) -> usize {
        let Self { neighbours, rates, costs, tentative, front, band, touched, seeds, .. } = self;
        storage::bytes(neighbours)
            + storage::bytes(rates)
            + storage::bytes(costs)
            + storage::bytes(tentative)
            + [front, band, touched].iter().map(|sieve| storage::bytes(&sieve.room)).sum::<usize>()
            + storage::bytes(seeds)
    }
}
