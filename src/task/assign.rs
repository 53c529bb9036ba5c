//! Hands slots out so that the squares of the ways to them sum to little. Two who then walk to theirs in the same time
//! keep their order, so they do not cross.
//!
//! Agents and slots are halved together again and again, or matched rank by rank if that is better. Then neighbours swap wherever that shortens their ways.

use crate::math;
use glam::Vec2;

/// Each is tried against so many of the next in a strip.
const NEIGHBOURS: usize = 8;
/// Strips run along each of these in turn.
const DIRECTIONS: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::new(0.707, 0.707), Vec2::new(0.707, -0.707)];
const MOST_ROUNDS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub row: usize,
    pub position: Vec2,
}

/// Orders both lists so that each agent is beside its slot.
pub(super) fn assign(agents: &mut [Candidate], slots: &mut [Vec2], spacing: f32) {
    let (mut in_ranks, mut ranked_slots) = (agents.to_vec(), slots.to_vec());
    fill_ranks(&mut in_ranks, &mut ranked_slots);
    halve(agents, slots);
    if cost(&in_ranks, &ranked_slots) <= cost(agents, slots) {
        agents.copy_from_slice(&in_ranks);
        slots.copy_from_slice(&ranked_slots);
    }
    let mut order: Vec<(u64, u32)> = Vec::with_capacity(slots.len());
    let mut quiet_rounds = 0;
    for round in 0..MOST_ROUNDS {
        let along = DIRECTIONS[round % DIRECTIONS.len()];
        // The strips are two spacings wide, and shift by one each time that they have run all ways.
        let shift = 0.25 + 0.5 * (round / DIRECTIONS.len()) as f32;
        let key = |slot: Vec2| {
            let whole = |value: f32| u64::from(math::floor(value) as u32 ^ 1 << 31);
            whole(along.perp_dot(slot) / (2.0 * spacing) + shift) << 32 | whole(16.0 * along.dot(slot) / spacing)
        };
        order.clear();
        order.extend(slots.iter().zip(0..).map(|(&slot, at)| (key(slot), at)));
        order.sort_unstable();
        quiet_rounds = if swap_neighbours(agents, slots, &order) { 0 } else { quiet_rounds + 1 };
        if quiet_rounds == DIRECTIONS.len() {
            break;
        }
    }
}

/// The sum of the squares of the ways, less what does not depend on who gets which slot.
fn cost(agents: &[Candidate], slots: &[Vec2]) -> f64 {
    agents.iter().zip(slots).fold(0.0, |sum, (agent, slot)| sum - agent.position.as_dvec2().dot(slot.as_dvec2()))
}

/// The foremost take the front rank, and so on. A group that stands in this shape already keeps its places so.
fn fill_ranks(agents: &mut [Candidate], slots: &mut [Vec2]) {
    slots.sort_unstable_by(|a, b| b.y.total_cmp(&a.y).then(a.x.total_cmp(&b.x)));
    agents.sort_unstable_by(|a, b| b.position.y.total_cmp(&a.position.y).then(a.row.cmp(&b.row)));
    let mut first = 0;
    for rank in slots.chunk_by(|a, b| a.y == b.y) {
        agents[first..first + rank.len()]
            .sort_unstable_by(|a, b| a.position.x.total_cmp(&b.position.x).then(a.row.cmp(&b.row)));
        first += rank.len();
    }
}

fn extent(points: impl Iterator<Item = Vec2>) -> Vec2 {
    let (low, high) = points.fold((Vec2::MAX, Vec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
    high - low
}

fn halve(agents: &mut [Candidate], slots: &mut [Vec2]) {
    if agents.len() < 2 {
        return;
    }
    let spans = extent(agents.iter().map(|agent| agent.position)) * extent(slots.iter().copied());
    let (axis, half) = (usize::from(spans.y > spans.x), agents.len() / 2);
    // The orders are total, so the halves do not depend on how they are found.
    agents.select_nth_unstable_by(half, |a, b| a.position[axis].total_cmp(&b.position[axis]).then(a.row.cmp(&b.row)));
    slots.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis]).then(a[1 - axis].total_cmp(&b[1 - axis])));
    let (agents, slots) = (agents.split_at_mut(half), slots.split_at_mut(half));
    halve(agents.0, slots.0);
    halve(agents.1, slots.1);
}

/// Returns whether any did.
fn swap_neighbours(agents: &mut [Candidate], slots: &[Vec2], order: &[(u64, u32)]) -> bool {
    let mut swapped = false;
    for (place, &(_, first)) in order.iter().enumerate() {
        for &(_, second) in order[place + 1..].iter().take(NEIGHBOURS) {
            let (first, second) = (first as usize, second as usize);
            if (agents[first].position - agents[second].position).dot(slots[first] - slots[second]) < -1e-3 {
                agents.swap(first, second);
                swapped = true;
            }
        }
    }
    swapped
}
