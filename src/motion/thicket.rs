//! Finds a way through a thicket of solids, such as the trunks of a wood, where keeping to one side leads into pockets.
//!
//! It lays a small grid over the ground about the agent, with a bit for each cell, and spreads a wave over that. The
//! cells lie where the world's axes put them, so a gap that is open in one tick is open in the next.

use super::solid::Disc;
use crate::math;
use glam::{IVec2, Vec2};

const SIDE: usize = 32;
/// The most steps that a wave takes.
const STEPS: usize = 64;
/// The grid reaches so many cells from its middle.
pub(super) const REACH: f32 = SIDE as f32 / 2.0;

/// A bit for each cell, row by row.
type Cells = [u32; SIDE];

/// The best way out of the grid, or to a goal in it.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    /// Its first straight stretch, in metres.
    pub first: Vec2,
    pub end: Vec2,
}

struct Grid {
    corner: Vec2,
    cell: f32,
}

impl Grid {
    fn centre(&self, at: IVec2) -> Vec2 {
        self.corner + (at.as_vec2() + 0.5) * self.cell
    }

    /// The cells whose centres are in a circle.
    fn paint(&self, cells: &mut Cells, centre: Vec2, radius: f32) {
        let (centre, radius) = ((centre - self.corner) / self.cell - 0.5, radius / self.cell);
        let span = |middle: f32, half: f32| {
            let [low, high] = [middle - half, middle + half].map(|end| math::floor(end.clamp(-1.0, 99.0)) + 1);
            low.min(SIDE as i32)..high.min(SIDE as i32)
        };
        for y in span(centre.y, radius) {
            let off = y as f32 - centre.y;
            let across = span(centre.x, math::max(radius * radius - off * off, 0.0).sqrt());
            cells[y as usize] |= ((1u64 << across.end) - (1u64 << across.start)) as u32;
        }
    }
}

fn each(cells: &Cells) -> impl Iterator<Item = IVec2> {
    (0..).zip(cells).flat_map(|(y, &row)| crate::lanes::each(row.into()).map(move |x| IVec2::new(x as i32, y)))
}

fn has(cells: &Cells, at: IVec2) -> bool {
    at.as_uvec2().max_element() < SIDE as u32 && cells[at.y as usize] >> at.x & 1 != 0
}

/// Every other step goes to the corners too, which makes the wave nearly round.
fn spread(reached: &Cells, blocked: &Cells, to_corners: bool) -> Cells {
    let wide = reached.map(|row| row | row << 1 | row >> 1);
    let vertical = if to_corners { &wide } else { reached };
    std::array::from_fn(|y| (wide[y] | vertical[y.saturating_sub(1)] | vertical[(y + 1).min(SIDE - 1)]) & !blocked[y])
}

/// Whether a straight way goes no deeper into any disc than its start is.
fn is_clear(discs: &[Disc], from: Vec2, to: Vec2) -> bool {
    let (direction, length) = (to - from).normalize_and_length();
    discs.iter().all(|disc| {
        let toward = disc.centre - from;
        let ahead = toward.dot(direction);
        ahead <= 0.0 || (direction * math::min(ahead, length)).distance_squared(toward) >= disc.radius * disc.radius
    })
}

/// The shortest way among `discs` from a point toward a goal, on cells that are so many metres wide. `None` if the
/// discs shut the point in.
pub(super) fn find_passage(discs: &[Disc], from: Vec2, goal: Vec2, cell: f32) -> Option<Passage> {
    let middle = IVec2::new(math::floor(from.x / cell), math::floor(from.y / cell));
    let grid = Grid { corner: (middle.as_vec2() - REACH) * cell, cell };
    let (mut blocked, mut near, mut ends) = ([0; SIDE], [0; SIDE], [1 | 1 << (SIDE - 1); SIDE]);
    for disc in discs {
        // So much wider, no step between two open cells cuts it.
        grid.paint(&mut blocked, disc.centre, (disc.radius * disc.radius + 0.5 * cell * cell).sqrt());
    }
    ends[0] = u32::MAX;
    ends[SIDE - 1] = u32::MAX;
    grid.paint(&mut ends, goal, 1.5 * cell);
    grid.paint(&mut near, from, 1.5 * cell);

    let mut waves = [[0; SIDE]; STEPS];
    for at in each(&near).filter(|&at| !has(&blocked, at) && is_clear(discs, from, grid.centre(at))) {
        waves[0][at.y as usize] |= 1 << at.x;
    }
    // The end with the least whole way, the step that reached it, and that way.
    let mut best: Option<(IVec2, usize, f32)> = None;
    let is_in_grid = (goal - from).abs().max_element() < (REACH - 2.0) * cell;
    let least_left = math::max(from.distance(goal) - 1.5 * REACH * cell, 0.0);
    for step in 1..STEPS {
        let gone = step as f32 * cell;
        waves[step] = spread(&waves[step - 1], &blocked, step % 2 == 0);
        let has_stopped = step > 1 && waves[step] == waves[step - 2];
        if has_stopped || best.is_some_and(|best| gone + least_left >= best.2) {
            break;
        }
        for at in each(&std::array::from_fn(|y| waves[step][y] & ends[y])) {
            ends[at.y as usize] &= !(1 << at.x);
            // A goal in the grid is better reached than passed in the hope of a way outside.
            let left = grid.centre(at).distance(goal);
            let whole = gone + if is_in_grid && left > 2.0 * cell { left + STEPS as f32 * cell } else { left };
            best = best.filter(|best| best.2 <= whole).or(Some((at, step, whole)));
        }
    }
    let (end, steps, _) = best?;

    // Back along the wave, to the first cell that is in plain view.
    let mut at = end;
    for wave in waves[..steps].iter().rev() {
        if is_clear(discs, from, grid.centre(at)) {
            break;
        }
        let around = (0..9).map(|number| at + IVec2::new(number % 3 - 1, number / 3 - 1));
        let from_start = |at: &IVec2| grid.centre(*at).distance_squared(from).to_bits();
        at = around.filter(|&next| has(wave, next)).min_by_key(from_start).unwrap_or(at);
    }
    Some(Passage { first: grid.centre(at) - from, end: grid.centre(end) })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Discs that overlap, along a line.
    fn row(from: Vec2, to: Vec2) -> Vec<Disc> {
        let count = (2.0 * from.distance(to)) as usize;
        (0..=count).map(|at| Disc { centre: from.lerp(to, at as f32 / count as f32), radius: 0.7 }).collect()
    }

    #[test]
    fn it_leaves_a_pocket_by_the_shorter_side_and_says_when_there_is_no_way_on() {
        let (from, goal) = (Vec2::ZERO, Vec2::new(0.0, 19.0));
        let passage = |discs: &[Disc]| find_passage(discs, from, goal, 0.4);
        for side in [-1.0, 1.0] {
            let discs = row(Vec2::new(2.0 * side, 1.5), Vec2::new(-5.0 * side, 1.5));
            let Passage { first, end } = passage(&discs).unwrap();
            assert!(first.x * side > 2.0 && is_clear(&discs, from, first) && end.y > 5.0, "{first} {end}");
        }
        let corners = [[-7.0, -9.0], [-2.0, 1.5], [2.0, 1.5], [7.0, -9.0], [-7.0, -9.0]].map(Vec2::from);
        let sides = Vec::from_iter(corners.windows(2).map(|pair| row(pair[0], pair[1])));
        assert!(passage(&sides[..3].concat()).unwrap().end.y < 0.0);
        let floor = row(Vec2::new(-6.0, -3.0), Vec2::new(6.0, -3.0));
        assert!(passage(&[sides.concat(), floor].concat()).is_none());
    }
}
