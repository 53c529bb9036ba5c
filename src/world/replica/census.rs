//! Finds who may be in each client's view, for all clients in one pass over the agents.
//!
//! A query for each client would visit agents in the index's order, which misses the cache and then needs a sort. Here each
//! strip of the ground, along x and along z, has a bit for each view that reaches it. So most agents cost two look-ups, and
//! each list comes out in slot order.

use super::view::{MARGIN, Viewpoint};
use crate::agents::{Agents, Context, VitalFlags};
use crate::{lanes, limits, math};
use glam::Vec2;

/// So many strips of so many metres. Beyond those, they repeat.
const STRIPS: usize = 512;
const STRIP_METRES: f32 = 2.0;
/// Metres by which a view is widened on the strips. An agent with a larger radius is tried against every view.
const USUAL_RADIUS: f32 = 1.0;
/// Metres that keep rounding from deciding about an agent on the very edge.
const SLACK: f32 = 0.1;

#[inline(always)]
fn strip_of(metres: f32) -> i32 {
    math::floor(metres * (1.0 / STRIP_METRES))
}

/// Along one axis, a bit for each player whose view reaches each strip.
struct Strips([u64; STRIPS]);

impl Strips {
    fn add(&mut self, player: usize, centre: f32, reach: f32) {
        for strip in (strip_of(centre - reach)..=strip_of(centre + reach)).take(STRIPS) {
            self.0[strip as usize % STRIPS] |= 1 << player;
        }
    }

    #[inline(always)]
    fn at(&self, metres: f32) -> u64 {
        self.0[strip_of(metres) as usize % STRIPS]
    }
}

#[derive(Default)]
pub(super) struct Census {
    /// By player.
    near: Vec<Vec<u32>>,
}

impl Census {
    /// `viewpoints` are by player, and `due` has a bit for each that counts.
    pub fn take(&mut self, cx: &Context, agents: &Agents, viewpoints: &[Viewpoint], due: u64) {
        self.near.resize(limits::PLAYERS, Vec::new());
        let (mut along_x, mut along_z) = (Strips([0; STRIPS]), Strips([0; STRIPS]));
        let mut circles = [(Vec2::ZERO, 0.0); limits::PLAYERS];
        for player in lanes::each(due) {
            let centre = math::flat(viewpoints[player].centre);
            let reach = viewpoints[player].radius + MARGIN + SLACK;
            along_x.add(player, centre.x, reach + USUAL_RADIUS);
            along_z.add(player, centre.y, reach + USUAL_RADIUS);
            circles[player] = (centre, reach);
            self.near[player].clear();
        }
        for ((own, body), slot) in agents.vitals.iter().zip(agents.bodies.iter()).zip(0..) {
            if own.flags & (VitalFlags::PRESENT | VitalFlags::INACTIVE) != VitalFlags::PRESENT {
                continue;
            }
            let (position, radius) = (body.position, cx.unit(own).radius);
            let players = if radius <= USUAL_RADIUS { along_x.at(position.x) & along_z.at(position.y) } else { due };
            for player in lanes::each(players) {
                let (centre, reach) = circles[player];
                if position.distance_squared(centre) <= (reach + radius) * (reach + radius) {
                    self.near[player].push(slot);
                }
            }
        }
    }

    /// The slots of the active agents that reach into a player's view or its margin, in order, and of a few more.
    pub fn near(&self, player: u32) -> &[u32] {
        &self.near[player as usize]
    }
}
