//! Finds who may be in each client's view, for all clients in one pass over the agents.
//!
//! A query for each client would visit agents in the index's order, which misses the cache and then needs a sort. Here each
//! strip of the ground, along x and along z, has a bit for each view that reaches it. So most agents cost two look-ups, and
//! each list comes out in slot order. Who is in a view is all but random from one slot to the next, so no branch depends on it.

use super::view::{MARGIN, Viewpoint};
use crate::agents::{Agents, Context, VitalFlags};
use crate::{EntityId, lanes, limits, math};
use glam::Vec2;

/// So many strips of so many metres. Beyond those, they repeat.
const STRIPS: usize = 512;
const STRIP_METRES: f32 = 2.0;
/// Metres by which a view is widened on the strips. An agent with a larger radius is tried against every view.
const USUAL_RADIUS: f32 = 1.0;
/// Metres that keep rounding from deciding about an agent on the very edge.
const SLACK: f32 = 0.1;
/// So many slots are sifted at a time.
const BLOCK: usize = 256;

/// Strips are numbered from far outside any world.
#[inline(always)]
fn strip_of(metres: f32) -> usize {
    /// A sum with this has no fraction, so its low bits are the nearest whole number.
    const ROUNDER: f32 = 12_582_912.0;
    (metres * (1.0 / STRIP_METRES) + ROUNDER).to_bits() as usize
}

/// Along one axis, a bit for each player whose view reaches each strip.
struct Strips([u64; STRIPS]);

impl Strips {
    fn add(&mut self, player: usize, centre: f32, reach: f32) {
        for strip in (strip_of(centre - reach)..=strip_of(centre + reach)).take(STRIPS) {
            self.0[strip % STRIPS] |= 1 << player;
        }
    }

    #[inline(always)]
    fn at(&self, metres: f32) -> u64 {
        self.0[strip_of(metres) % STRIPS]
    }
}

/// An active agent that reaches into a view or its margin.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    pub agent: EntityId,
    /// If not, it is only in the margin.
    pub is_inside: bool,
}

/// One player's view, and whom it has.
#[derive(Clone, Default)]
struct Tally {
    centre: Vec2,
    radius: f32,
    /// Those beyond the count are left over.
    candidates: Vec<Candidate>,
    count: usize,
}

impl Tally {
    #[inline(always)]
    fn consider(&mut self, agent: EntityId, position: Vec2, radius: f32) {
        let (squared, reach) = (position.distance_squared(self.centre), self.radius + radius);
        if self.count == self.candidates.len() {
            self.candidates.push(Candidate::default());
        }
        self.candidates[self.count] = Candidate { agent, is_inside: squared <= reach * reach };
        self.count += usize::from(squared <= (reach + MARGIN) * (reach + MARGIN));
    }
}

#[derive(Default)]
pub(super) struct Census {
    /// By player.
    tallies: Vec<Tally>,
}

impl Census {
    /// `viewpoints` are by player, and `due` has a bit for each that counts.
    pub fn take(&mut self, cx: &Context, agents: &Agents, viewpoints: &[Viewpoint], due: u64) {
        self.tallies.resize(limits::PLAYERS, Tally::default());
        let (mut along_x, mut along_z) = (Strips([0; STRIPS]), Strips([0; STRIPS]));
        for player in lanes::each(due) {
            let tally = &mut self.tallies[player];
            tally.centre = math::flat(viewpoints[player].centre);
            tally.radius = viewpoints[player].radius;
            tally.count = 0;
            let reach = tally.radius + MARGIN + USUAL_RADIUS + SLACK;
            along_x.add(player, tally.centre.x, reach);
            along_z.add(player, tally.centre.y, reach);
        }
        // Places in the block, each with a bit for each player whose view may reach it.
        let mut open = [(0, 0); BLOCK];
        let blocks = agents.vitals.chunks(BLOCK).zip(agents.bodies.chunks(BLOCK));
        for ((vitals, bodies), first) in blocks.zip((0..).step_by(BLOCK)) {
            let mut count = 0;
            for (at, (own, body)) in vitals.iter().zip(bodies).enumerate() {
                let is_active = own.flags & (VitalFlags::PRESENT | VitalFlags::INACTIVE) == VitalFlags::PRESENT;
                if is_active {
                    let is_usual = cx.unit(own).radius <= USUAL_RADIUS;
                    let players =
                        if is_usual { along_x.at(body.position.x) & along_z.at(body.position.y) } else { due };
                    open[count] = (at, players);
                    count += usize::from(players != 0);
                }
            }
            for &(at, players) in &open[..count] {
                let (agent, radius) = (vitals[at].id(first + at), cx.unit(&vitals[at]).radius);
                for player in lanes::each(players) {
                    self.tallies[player].consider(agent, bodies[at].position, radius);
                }
            }
        }
    }

    /// In slot order.
    pub fn near(&self, player: u32) -> &[Candidate] {
        let tally = &self.tallies[player as usize];
        &tally.candidates[..tally.count]
    }
}
