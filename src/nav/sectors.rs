//! The coarse level of route finding: sectors of 16 by 16 cells, joined by gates on their borders.
//!
//! It is a pure function of the grid. Rebuilding a part gives what building the whole would.

use super::grid::{Grid, SECTOR, cells_in};
use super::search::{Search, octile};
use crate::storage;
use glam::IVec2;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// The most gates that a sector can have: one for each cell of each side.
pub(super) const GATES: usize = 4 * SECTOR as usize;
const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A way out of a sector.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Gate {
    pub cell: IVec2,
    /// The cell on the other side.
    pub across: IVec2,
}

#[derive(Clone, Default)]
pub(super) struct Sector {
    pub gates: Vec<Gate>,
    /// The cost from each gate to each, within the sector.
    pub costs: Vec<u32>,
    /// The cost of its cells, if they are all open and alike.
    uniform: Option<u8>,
    /// The cells of each connected region.
    regions: SmallVec<[u16; 8]>,
    first_region: u32,
}

#[derive(Clone, Default)]
pub(super) struct Sectors {
    pub sectors: Vec<Sector>,
    across: i32,
    /// Each open cell's connected region within its sector.
    regions: Vec<u8>,
    /// Each region's connected part of the whole grid.
    islands: Vec<u32>,
}

fn window(cell: IVec2) -> (IVec2, IVec2) {
    let low = cell / SECTOR * SECTOR;
    (low, low + SECTOR - 1)
}

impl Sectors {
    #[inline]
    pub fn sector_of(&self, cell: IVec2) -> usize {
        (cell.y / SECTOR * self.across + cell.x / SECTOR) as usize
    }

    #[inline]
    fn region_of(&self, grid: &Grid, cell: IVec2) -> usize {
        self.sectors[self.sector_of(cell)].first_region as usize + usize::from(self.regions[grid.index(cell)])
    }

    /// Two open cells have the same island exactly when a path joins them.
    #[inline]
    pub fn island(&self, grid: &Grid, cell: IVec2) -> u32 {
        self.islands[self.region_of(grid, cell)]
    }

    fn islands_of(&self, sector: &Sector) -> &[u32] {
        &self.islands[sector.first_region as usize..][..sector.regions.len()]
    }

    /// The cells of each island.
    pub fn island_sizes(&self) -> BTreeMap<u32, usize> {
        let mut sizes = BTreeMap::new();
        for sector in &self.sectors {
            for (&island, &size) in self.islands_of(sector).iter().zip(&sector.regions) {
                *sizes.entry(island).or_default() += usize::from(size);
            }
        }
        sizes
    }

    /// The first and last cell of the sectors between `low` and `high` that have any of an island.
    pub fn island_bounds(&self, island: u32, low: IVec2, high: IVec2) -> Option<(IVec2, IVec2)> {
        let mut bounds: Option<(IVec2, IVec2)> = None;
        for corner in cells_in(low / SECTOR, high / SECTOR).map(|sector| sector * SECTOR) {
            if self.islands_of(&self.sectors[self.sector_of(corner)]).contains(&island) {
                let (first, last) = bounds.unwrap_or(window(corner));
                bounds = Some((first.min(corner), last.max(window(corner).1)));
            }
        }
        bounds
    }

    /// Calls `found` with the cost from an open cell to each gate of its sector.
    pub fn reach(&self, grid: &Grid, cell: IVec2, search: &mut Search, mut found: impl FnMut(usize, u32)) {
        let sector = &self.sectors[self.sector_of(cell)];
        if sector.uniform.is_none() {
            search.run(grid, window(cell), cell, None, usize::MAX);
        }
        for (index, gate) in sector.gates.iter().enumerate() {
            found(index, sector.uniform.map_or_else(|| search.cost(gate.cell), |cost| octile(cell, gate.cell, cost)));
        }
    }

    /// Takes in a change to the cells from `low` to `high`.
    pub fn rebuild(&mut self, grid: &Grid, low: IVec2, high: IVec2, search: &mut Search) {
        self.across = grid.size.x / SECTOR;
        self.sectors.resize((grid.size / SECTOR).element_product() as usize, Sector::default());
        self.regions.resize(grid.cells.len(), 0);
        for sector in cells_in((low - 1).max(IVec2::ZERO) / SECTOR, (high + 1).min(grid.size - 1) / SECTOR) {
            self.rebuild_sector(grid, sector * SECTOR, search);
        }
        self.join_regions(grid);
    }

    fn rebuild_sector(&mut self, grid: &Grid, corner: IVec2, search: &mut Search) {
        let (index, (low, high)) = (self.sector_of(corner), window(corner));
        let uniform = Some(grid.cost(low))
            .filter(|&cost| grid.is_open(low) && cells_in(low, high).all(|cell| grid.cost(cell) == cost));
        let gates = SIDES.into_iter().flat_map(|side| gates(grid, low, side)).collect();
        self.sectors[index] = Sector { gates, uniform, regions: self.flood(grid, low, high), ..Sector::default() };
        let mut costs = Vec::with_capacity(self.sectors[index].gates.len().pow(2));
        for gate in &self.sectors[index].gates {
            self.reach(grid, gate.cell, search, |_, cost| costs.push(cost));
        }
        self.sectors[index].costs = costs;
    }

    /// Numbers the regions of a sector, and returns their sizes.
    fn flood(&mut self, grid: &Grid, low: IVec2, high: IVec2) -> SmallVec<[u16; 8]> {
        cells_in(low, high).for_each(|cell| self.regions[grid.index(cell)] = u8::MAX);
        let (mut sizes, mut stack) = (SmallVec::new(), Vec::new());
        for seed in cells_in(low, high) {
            stack.push(seed);
            let mut size = 0;
            while let Some(cell) = stack.pop() {
                if cell.cmpge(low).all()
                    && cell.cmple(high).all()
                    && grid.is_open(cell)
                    && self.regions[grid.index(cell)] == u8::MAX
                {
                    self.regions[grid.index(cell)] = sizes.len() as u8;
                    size += 1;
                    stack.extend(SIDES.map(|side| cell + side));
                }
            }
            if size > 0 {
                sizes.push(size);
            }
        }
        sizes
    }

    fn join_regions(&mut self, grid: &Grid) {
        let mut total = 0;
        for sector in &mut self.sectors {
            sector.first_region = total;
            total += sector.regions.len() as u32;
        }
        let mut islands = std::mem::take(&mut self.islands);
        islands.clear();
        islands.extend(0..total);
        let root = |islands: &mut [u32], mut region: usize| {
            while islands[region] as usize != region {
                islands[region] = islands[islands[region] as usize];
                region = islands[region] as usize;
            }
            region
        };
        for gate in
            self.sectors.iter().flat_map(|sector| &sector.gates).filter(|gate| gate.across.cmpge(gate.cell).all())
        {
            let [one, other] = [gate.cell, gate.across].map(|cell| root(&mut islands, self.region_of(grid, cell)));
            islands[one.max(other)] = one.min(other) as u32;
        }
        (0..islands.len()).for_each(|region| islands[region] = islands[islands[region] as usize]);
        self.islands = islands;
    }

    pub fn bytes(&self) -> usize {
        let inner: usize =
            self.sectors.iter().map(|sector| storage::bytes(&sector.gates) + storage::bytes(&sector.costs)).sum();
        inner + storage::bytes(&self.sectors) + storage::bytes(&self.regions) + storage::bytes(&self.islands)
    }
}

/// The gates on one side of a sector: one to three in each stretch of border that is open and alike on both sides.
fn gates(grid: &Grid, low: IVec2, side: IVec2) -> Vec<Gate> {
    let (first, along) = (low + side.max(IVec2::ZERO) * (SECTOR - 1), IVec2::ONE - side.abs());
    let gate = |at: i32| Gate { cell: first + along * at, across: first + along * at + side };
    let costs = |at: i32| {
        Some(gate(at))
            .filter(|gate| grid.is_open(gate.cell) && grid.is_open(gate.across))
            .map(|gate| (grid.cost(gate.cell), grid.cost(gate.across)))
    };
    let (mut found, mut start) = (Vec::new(), 0);
    for end in (0..SECTOR).filter(|&end| end == SECTOR - 1 || costs(end + 1) != costs(end)) {
        let spots: &[i32] = match end - start {
            _ if costs(end).is_none() => &[],
            0..3 => &[(start + end) / 2],
            3..9 => &[start, end],
            _ => &[start, (start + end) / 2, end],
        };
        found.extend(spots.iter().map(|&at| gate(at)));
        start = end + 1;
    }
    found
}
