//! Agents that are too heavy to push, or will not make way: others go round them, and never through.

use super::Presence;
use super::thicket::{self, Passage};
use crate::agents::{Fight, Unit};
use crate::math;
use crate::spatial::Index;
use crate::task::Lock;
use glam::Vec2;
use smallvec::SmallVec;

/// Metres that an agent keeps from what it goes round.
const BERTH: f32 = 0.14;
/// The share of the distance at which they touch to which an agent can be pressed against a solid.
const NEAREST: f32 = 0.9;
const MOST_PARTS: i32 = 64;
/// Turns from one solid's edge to the next's, before an agent counts as shut in.
const MOST_TURNS: usize = 48;

/// A solid, grown by the radius of the agent that meets it.
#[derive(Clone, Copy)]
pub(crate) struct Disc {
    pub centre: Vec2,
    pub radius: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Solids<'a> {
    pub index: &'a Index,
    pub presences: &'a [Presence],
    /// A bit for each team whose agents are solids too, while they stand still.
    pub unyielding: u32,
}

/// The teams that one under orders to go somewhere must go round: its enemies, unless it may turn aside to fight them.
pub(super) fn unyielding_teams(enemies: u32, lock: &Lock, fight: &Fight) -> u32 {
    let has_turned_aside = fight.target.is_some() && lock.interruptible != 0;
    if lock.is_moving() && !has_turned_aside { enemies } else { 0 }
}

/// An agent's wish to walk some way, with solids in mind.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    pub slot: usize,
    pub from: Vec2,
    pub direction: Vec2,
    /// A solid that stands on the goal is not in the way.
    pub goal: Vec2,
    /// Metres for which the way must be free.
    pub look: f32,
}

impl Solids<'_> {
    fn near(&self, slot: usize, centre: Vec2, reach: Vec2) -> SmallVec<[Disc; 64]> {
        let own = &self.presences[slot];
        let mut discs = SmallVec::new();
        self.index.visit_neighbours_in(centre - reach - own.radius, centre + reach + own.radius, |other| {
            let theirs = &self.presences[other];
            let stands_firm = theirs.team_bit & self.unyielding != 0 && theirs.speed <= 0.0;
            if (stands_firm || theirs.mass >= Unit::SOLID_RATIO * own.mass) && own.can_meet(theirs) {
                discs.push(Disc { centre: theirs.position, radius: own.radius + theirs.radius });
            }
        });
        discs
    }

    /// As much of a step as takes an agent no deeper into solids than pushes can undo. It slides along what it meets.
    pub fn sweep(&self, slot: usize, step: Vec2) -> Vec2 {
        let from = self.presences[slot].position;
        slide_among(&self.near(slot, from + step * 0.5, step.abs() * 0.5), from, step, NEAREST)
    }

    /// The direction that passes the solids in the way on one side: 1 for that of `perp`, or -1. It comes with a measure
    /// of how far that is turned. `None` if nothing is in the way.
    pub fn way_round(&self, approach: Approach, side: f32) -> Option<(Vec2, f32)> {
        let Approach { slot, from, mut direction, goal, look } = approach;
        let mut discs = self.near(slot, from, Vec2::splat(look));
        discs.retain(|disc| disc.centre.distance(goal) > disc.radius);
        let mut turned = 0.0;
        for turn in 0..MOST_TURNS {
            let look = if turn == 0 { math::min(look, from.distance(goal)) } else { look };
            let blocks = |disc: &&Disc| {
                let toward = disc.centre - from;
                let (ahead, aside) = (toward.dot(direction), toward.perp_dot(direction).abs());
                ahead > 0.0
                    && aside < disc.radius
                    && (direction * math::min(ahead, look)).distance(toward) < disc.radius
            };
            let edges = discs.iter().filter(blocks).map(|disc| tangent(disc.centre - from, disc.radius + BERTH, side));
            let Some(edge) = edges.min_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))) else { break };
            turned += edge.distance(direction);
            direction = edge;
        }
        (turned > 0.0).then_some((direction, turned))
    }

    /// The shortest way through the solids close by toward a point, if it gets there or well beyond `past`.
    pub fn way_through(&self, approach: Approach, point: Vec2, past: Vec2) -> Option<Passage> {
        let Approach { slot, from, goal, .. } = approach;
        let cell = self.presences[slot].radius;
        let reach = thicket::REACH * cell;
        let mut discs = self.near(slot, from, Vec2::splat(reach));
        discs.retain(|disc| disc.centre.distance(goal) > disc.radius);
        if let Some(passage) = thicket::find_passage(&discs, from, point, cell) {
            let leads_on = passage.end.distance(point) < math::max(past.distance(point) - 0.5 * reach, 2.0 * cell);
            return leads_on.then_some(passage);
        }
        // It has come in through a gap that is too narrow for those cells, or has squeezed in. Any way out will do.
        thicket::find_passage(&discs, from, point, cell / 3.0).or_else(|| {
            discs.iter_mut().for_each(|disc| disc.radius *= NEAREST);
            thicket::find_passage(&discs, from, point, cell / 4.0)
        })
    }
}

/// The direction that grazes a disc on one side. From inside the disc, it leads round and a little out.
fn tangent(toward: Vec2, radius: f32, side: f32) -> Vec2 {
    let distance = toward.length();
    let ahead = toward.normalize_or(Vec2::Y);
    let sine = math::min(radius / distance, 1.0);
    let cosine = if distance > radius { (1.0 - sine * sine).sqrt() } else { -0.1 };
    (ahead * cosine + ahead.perp() * (side * sine)).normalize_or(ahead)
}

/// As much of a step as takes a point no nearer to the discs than a share of their radii. It slides along what it meets.
pub(crate) fn slide_among(discs: &[Disc], from: Vec2, step: Vec2, nearest: f32) -> Vec2 {
    let Some(smallest) = discs.iter().map(|disc| disc.radius).reduce(math::min) else { return step };
    let parts = ((step.length() / (0.25 * smallest)) as i32).min(MOST_PARTS - 1) + 1;
    let part = math::limit(step / parts as f32, 0.5 * smallest);
    let (mut at, mut touched) = (from, false);
    for _ in 0..parts {
        let enters = |next: Vec2, disc: &Disc| {
            let apart = next.distance(disc.centre);
            apart < nearest * disc.radius && apart < at.distance(disc.centre) - 1e-4
        };
        let mut next = at + part;
        if let Some(disc) = discs.iter().find(|disc| enters(next, disc)) {
            touched = true;
            let along = (disc.centre - at).normalize_or_zero().perp();
            next = at + along * along.dot(part);
            if discs.iter().any(|disc| enters(next, disc)) {
                break;
            }
        }
        at = next;
    }
    if touched { at - from } else { step }
}
