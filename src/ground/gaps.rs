//! A navigation mesh says only where one can walk. This guesses what fills its gaps.

use super::Ground;
use super::floor::HEADROOM;
use super::grid::{ENDLESS, FLOORS, Grid, SIDES, Site, WALL};
use super::stacks::Layer;
use crate::math;
use glam::IVec2;
use std::collections::VecDeque;

/// Surfaces that are this many metres apart, on two sides of a gap, make it a ledge and not a wall.
const LEDGE: f32 = 1.5;
/// Metres along an axis across the thickest wall on an upper floor, without the margin. A wider gap is open air.
const THICKEST: f32 = 3.25;
/// A wall is as thick so many metres further along, to within the second.
const RUN: f32 = 1.0;
const UNEVENNESS: f32 = 0.3;
/// A floor is inside a box if at least this share of it lies under another.
const COVERED: f32 = 0.75;

pub(super) fn fill(ground: &mut Ground) {
    add_upper_walls(ground);
    mark_ledges(ground);
    add_terrain_under_walls(&mut ground.grid);
}

/// A narrow gap between two rooms, over a floor that runs on under both, is a wall.
fn add_upper_walls(ground: &mut Ground) {
    let grid = &ground.grid;
    let reach = ((THICKEST + 2.0 * ground.margin) / grid.cell) as i32;
    let (run, unevenness) = ((RUN / grid.cell) as i32 + 1, (UNEVENNESS / grid.cell) as i32 + 1);
    let mut walls = Vec::new();
    for site in ground.inner_cells().flat_map(|cell| grid.sites(cell).skip(1)) {
        let height = grid.height(site);
        for side in SIDES {
            let Some(width) = gap_beside(grid, site, side, reach) else { continue };
            // The corner between two wings of a balcony is no wall, as its sides part.
            let is_as_wide = |along: IVec2| {
                let starts =
                    (-run..=run).map(|shift| site.cell + along * run + side * shift).filter(|&at| grid.contains(at));
                let starts = starts.filter_map(|cell| level_site(grid, cell, height));
                starts
                    .filter_map(|start| gap_beside(grid, start, side, reach))
                    .any(|own| (own - width).abs() <= unevenness)
            };
            if is_as_wide(side.perp()) || is_as_wide(-side.perp()) {
                walls.extend((1..=width).map(|count| (grid.column(site.cell + side * count), height)));
            }
        }
    }
    for (column, height) in walls {
        let mut stack = ground.grid.stack(column);
        if stack.len() < FLOORS
            && !stack[0].is_wall()
            && stack.iter().all(|own| (own.height - height).abs() >= HEADROOM)
        {
            stack.insert(stack.partition_point(|own| own.height < height), Layer::built(height, WALL));
            ground.grid.set_stack(column, &stack);
        }
    }
}

/// The walkable surface of a column that is within a step of a height.
fn level_site(grid: &Grid, cell: IVec2, height: f32) -> Option<Site> {
    let site = grid.nearest_site(cell, height);
    (grid.cells[site.index] != WALL && (grid.height(site) - height).abs() <= grid.step).then_some(site)
}

/// The cells between an upper surface and the next at its height, if there are from 1 to `reach` and no stairs.
fn gap_beside(grid: &Grid, site: Site, side: IVec2, reach: i32) -> Option<i32> {
    let below = grid.height(grid.site(site.cell, site.floor.checked_sub(1)?)?);
    for width in 0..=reach {
        let cell = Some(site.cell + side * (width + 1)).filter(|&cell| grid.contains(cell))?;
        if level_site(grid, cell, grid.height(site)).is_some() {
            return (width > 0).then_some(width);
        }
        let under = grid.nearest_site(cell, below);
        if grid.cells[under.index] != WALL && (grid.height(under) - below).abs() > UNEVENNESS {
            return None;
        }
    }
    None
}

/// Other gaps count as walls without a height. But one between a high surface and a low one is the edge of a roof, which
/// ends at the height of that.
fn mark_ledges(ground: &mut Ground) {
    let reach = ((2.0 * ground.margin / ground.grid.cell) as i32 + 1).min(16);
    let grid = &ground.grid;
    let is_gap = |cell: IVec2| grid.cells[grid.column(cell)] == WALL;
    let (surfaces, mut tops) = (outer_surfaces(ground), Vec::new());
    for cell in ground.inner_cells().filter(|&cell| is_gap(cell)) {
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for side in SIDES {
            let mut along = (1..=reach).map(|count| cell + side * count).take_while(|&at| grid.contains(at));
            if let Some(first) = along.find(|&at| !is_gap(at)) {
                lowest = math::min(lowest, surfaces[grid.column(first)]);
                highest = math::max(highest, surfaces[grid.column(first)]);
            }
        }
        if highest > lowest + LEDGE {
            tops.push((grid.column(cell), highest));
        }
    }
    let grid = &mut ground.grid;
    for (column, top) in tops {
        grid.tops.resize(grid.cells.len(), ENDLESS);
        grid.tops[column] = top;
    }
}

/// By column: the height of its lowest surface, unless that lies inside a solid.
///
/// Engines bake a floor inside a hollow box, under the one on its top. Nothing leads to such a floor, and the box counts as
/// high as its top.
fn outer_surfaces(ground: &Ground) -> Vec<f32> {
    let grid = &ground.grid;
    let mut surfaces = Vec::from_iter((0..grid.columns()).map(|column| grid.height(grid.lowest(grid.cell_of(column)))));
    let mut is_seen = vec![false; grid.columns()];
    for start in ground.inner_cells().filter(|&cell| grid.site(cell, 1).is_some()).map(|cell| grid.lowest(cell)) {
        if grid.cells[start.index] == WALL || std::mem::replace(&mut is_seen[start.index], true) {
            continue;
        }
        let (mut floor, mut has_stairs, mut done) = (vec![start], false, 0);
        while let Some(&site) = floor.get(done) {
            done += 1;
            let beside = SIDES.into_iter().filter_map(|side| grid.neighbour(site, side, ENDLESS));
            for next in beside.filter(|next| grid.cells[next.index] != WALL) {
                has_stairs |= next.floor > 0;
                if next.floor == 0 && !std::mem::replace(&mut is_seen[next.index], true) {
                    floor.push(next);
                }
            }
        }
        let lid = Vec::from_iter(floor.iter().filter_map(|site| grid.site(site.cell, 1)).map(|site| grid.height(site)));
        if !has_stairs && lid.len() as f32 >= COVERED * floor.len() as f32 {
            let top = lid.into_iter().fold(f32::MIN, math::max);
            floor.iter().for_each(|site| surfaces[site.index] = top);
        }
    }
    surfaces
}

/// Each wall stands as high as the nearest surface, so that flyers keep their height over it and a click on it lands there.
fn add_terrain_under_walls(grid: &mut Grid) {
    let mut is_known = Vec::from_iter(grid.cells[..grid.columns()].iter().map(|&cell| cell != WALL));
    let mut front = VecDeque::new();
    let spread = |grid: &mut Grid, is_known: &mut [bool], front: &mut VecDeque<IVec2>, cell: IVec2| {
        for next in SIDES.map(|side| cell + side) {
            if grid.contains(next) && !std::mem::replace(&mut is_known[grid.column(next)], true) {
                let (from, to) = (grid.column(cell), grid.column(next));
                grid.heights[to] = math::min(grid.heights[from], grid.solid_top(to));
                front.push_back(next);
            }
        }
    };
    for cell in super::grid::cells_in(IVec2::ZERO, grid.size - 1) {
        if grid.cells[grid.column(cell)] != WALL {
            spread(grid, &mut is_known, &mut front, cell);
        }
    }
    while let Some(cell) = front.pop_front() {
        spread(grid, &mut is_known, &mut front, cell);
    }
}
