//! Lets some of the agents look around, and reveals what they see.

use super::skyline::{Band, Skyline, Storeys};
use super::{FogGrid, Sight};
use crate::agents::{Context, Crowd, System};
use crate::{math, storage};
use glam::{IVec2, Vec2};

/// Seconds in which every agent looks around once.
const ROUND_SECONDS: f32 = 0.27;
/// So many neighbouring slots look in the same tick, since they often stand in the same cells.
const COMPANY: usize = 256;
/// A cell is seen if something this many metres high would show in it.
const LANDMARK: f32 = 1.5;
/// Eyes are at whole multiples of this many metres.
const EYE_STEP: f32 = 0.5;

/// Agents with the same one see the same.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Outlook {
    team: u8,
    cell: [i16; 2],
    /// In cells, and in steps.
    radius: u8,
    eye: i32,
    /// The cells that its own footprint may reach, which hide nothing from it.
    own_cells: u8,
    is_aloft: bool,
}

impl Outlook {
    /// A number that nearly always tells it from others.
    #[inline(always)]
    fn key(&self) -> u64 {
        let cell = u64::from(bytemuck::cast::<_, u32>(self.cell));
        u64::from(self.team) << 56 | u64::from(self.radius) << 48 | u64::from(self.eye as u16) << 32 | cell
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    skyline: Skyline,
    outlooks: Vec<Outlook>,
    /// For each cell of a quarter disc, row by row: where a line from the middle comes from, and 1 over its length.
    rays: Vec<(u16, f32)>,
    /// The slopes between which one sees past each of those cells.
    windows: Vec<Band>,
}

impl Scratch {
    /// For when the ground has changed.
    pub fn forget_ground(&mut self) {
        self.skyline.forget();
    }

    pub fn forget_ground_within(&mut self, grid: Option<&FogGrid>, low: Vec2, high: Vec2) {
        if let Some(grid) = grid {
            self.skyline.forget_within(grid.cell(low), grid.cell(high));
        }
    }

    pub fn bytes(&self) -> usize {
        self.skyline.bytes()
            + storage::bytes(&self.outlooks)
            + storage::bytes(&self.rays)
            + storage::bytes(&self.windows)
    }
}

const QUARTER: usize = FogGrid::LONGEST_SIGHT as usize + 1;

fn ray(x: usize, z: usize) -> (u16, f32) {
    let steps = x.max(z).max(1);
    let back = |along: usize| (2 * along * (steps - 1) + steps) / (2 * steps);
    ((back(z) * QUARTER + back(x)) as u16, 1.0 / ((x * x + z * z).max(1) as f32).sqrt())
}

/// How many cells a disc reaches to either side, in a row that is `z` from its middle.
#[inline]
fn half_width(radius: i32, z: i32) -> i32 {
    /// By radius and row.
    static HALF_WIDTHS: [[u8; QUARTER]; QUARTER] = {
        let (mut table, mut at) = ([[0; QUARTER]; QUARTER], 0);
        while at < QUARTER * QUARTER {
            let (radius, z) = (at / QUARTER, at % QUARTER);
            table[radius][z] = (radius * radius + radius).saturating_sub(z * z).isqrt() as u8;
            at += 1;
        }
        table
    };
    HALF_WIDTHS[radius as usize][z.unsigned_abs() as usize].into()
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, scratch: &mut Scratch) {
    let Some(grid) = &cx.rulebook.fog else { return };
    let System { agents, fog, .. } = crowd.for_system();
    let round = ((ROUND_SECONDS / cx.seconds) as usize).max(1);
    let turn = cx.tick as usize % round;
    if turn == 0 {
        fog.teams.iter_mut().for_each(Sight::begin_round);
    }
    // Until there is any fog, everyone looks at once.
    let (first, stride) = if fog.is_empty() { (0, COMPANY) } else { (turn * COMPANY, round * COMPANY) };
    scratch.outlooks.clear();
    for slot in (first..agents.slots()).step_by(stride).flat_map(|first| first..agents.slots().min(first + COMPANY)) {
        let figure = agents.figure(slot);
        if figure.vitals.is_standing() && cx.unit(figure.vitals).sight > 0.0 {
            let unit = cx.unit(figure.vitals);
            let outlook = Outlook {
                team: figure.vitals.team,
                cell: grid.cell(figure.body.position).to_array().map(|at| at as i16),
                radius: ((unit.sight / grid.cell_size + 0.5) as i32).min(FogGrid::LONGEST_SIGHT) as u8,
                eye: math::floor((cx.feet(figure).y + unit.height) / EYE_STEP),
                own_cells: unit.footprint.map_or(0, |_| (unit.radius / grid.cell_size + 1.0) as u8),
                is_aloft: unit.flies(),
            };
            if scratch.outlooks.last() != Some(&outlook) {
                storage::push(&mut scratch.outlooks, outlook);
            }
        }
    }
    scratch.outlooks.sort_unstable_by_key(Outlook::key);
    scratch.outlooks.dedup();
    for at in 0..scratch.outlooks.len() {
        let outlook = scratch.outlooks[at];
        let team = usize::from(outlook.team);
        fog.teams.resize_with(fog.teams.len().max(team + 1), Sight::default);
        fog.teams[team].fit(grid, 1);
        scratch.look(cx, grid, outlook, &mut fog.teams[team]);
    }
}

impl Scratch {
    fn look(&mut self, cx: &Context, grid: &FogGrid, outlook: Outlook, sight: &mut Sight) {
        let (middle, radius) = (IVec2::from(outlook.cell.map(i32::from)), i32::from(outlook.radius));
        let (low, high) = ((middle - radius).max(IVec2::ZERO), (middle + radius).min(grid.last()));
        let rows = (low.y..=high.y).map(|z| {
            let half = half_width(radius, z - middle.y);
            (z, (middle.x - half).max(low.x), (middle.x + half).min(high.x))
        });
        let relief = cx.terrain.map(|terrain| self.skyline.relief(terrain, grid, low, high));
        let Some(relief) = relief.filter(|relief| relief.has_storeys || relief.metres > 0.5 * LANDMARK) else {
            return rows.for_each(|(z, first, last)| sight.reveal(grid, z, first, last));
        };
        if !relief.has_storeys && rows.clone().all(|(z, first, last)| sight.is_fresh(grid, z, first, last)) {
            return;
        }
        if self.rays.is_empty() {
            self.rays.extend((0..QUARTER * QUARTER).map(|at| ray(at % QUARTER, at / QUARTER)));
            self.windows.resize(QUARTER * QUARTER, Band { low: f32::MIN, high: f32::MAX });
        }
        for corner in [low, high, low.with_x(high.x), high.with_x(low.x)] {
            self.look_toward(grid, outlook, corner, sight);
        }
    }

    /// Works outward over a quarter of a disc. A surface is seen if it shows through the window that the cell before leaves.
    fn look_toward(&mut self, grid: &FogGrid, outlook: Outlook, corner: IVec2, sight: &mut Sight) {
        let (middle, eye) = (IVec2::from(outlook.cell.map(i32::from)), outlook.eye as f32 * EYE_STEP);
        let (way, extent) = ((corner - middle).signum(), (corner - middle).abs());
        for z in 0..=extent.y {
            for x in 0..=extent.x.min(half_width(outlook.radius.into(), z)) {
                let (at, cell) = (z as usize * QUARTER + x as usize, middle + way * IVec2::new(x, z));
                let (before, nearness) = self.rays[at];
                let slope = |height: f32| (height - eye) * nearness;
                let mut window = self.windows[usize::from(before)];
                let shows = |floor: Band| slope(floor.high + LANDMARK) >= window.low && slope(floor.low) <= window.high;
                let (top, storeys) = self.skyline.at(cell, outlook.is_aloft);
                let Some(storeys) = storeys else {
                    sight.note(grid, 0, cell, shows(Band { low: math::min(top, eye), high: top }));
                    if x.max(z) > outlook.own_cells.into() {
                        window.low = math::max(window.low, slope(top));
                    }
                    self.windows[at] = window;
                    continue;
                };
                let cell_before =
                    middle + way * IVec2::new(before as i32 % QUARTER as i32, before as i32 / QUARTER as i32);
                let before = self.skyline.at(cell_before, outlook.is_aloft).1;
                sight.fit(grid, storeys.floors.len());
                for (layer, &floor) in storeys.floors.iter().enumerate() {
                    let is_screened = storeys.screens(eye, floor) && before.is_some_and(|own| own.screens(eye, floor));
                    sight.note(grid, layer, cell, shows(floor) && !is_screened);
                }
                if x.max(z) > outlook.own_cells.into() {
                    window.low = math::max(window.low, slope(top));
                    for deck in &storeys.decks {
                        if deck.low < eye {
                            window.low = math::max(window.low, slope(deck.high));
                        } else {
                            window.high = math::min(window.high, slope(deck.low));
                        }
                    }
                }
                // Once it has closed, nothing shows through it.
                self.windows[at] =
                    if window.low > window.high { Band { low: f32::MAX, high: f32::MIN } } else { window };
            }
        }
    }
}

impl Storeys {
    /// Whether a deck lies between an eye and a floor.
    fn screens(&self, eye: f32, floor: Band) -> bool {
        let is_between =
            |deck: &Band| (floor.high < deck.low && deck.low < eye) || (eye < deck.low && deck.low < floor.low);
        self.decks.iter().any(is_between)
    }
}

/// The words of a run of cells in a row, each with its bits.
#[inline]
fn words_of(grid: &FogGrid, z: i32, first: i32, last: i32) -> impl Iterator<Item = (usize, u64)> {
    let row = z as usize * grid.row_words();
    (first >> 6..(last >> 6) + 1).map(move |word| {
        let (from, to) = ((first - 64 * word).max(0), (last - 64 * word).min(63));
        (row + word as usize, u64::MAX << from & u64::MAX >> (63 - to))
    })
}

impl Sight {
    fn fit(&mut self, grid: &FogGrid, layers: usize) {
        for bits in [&mut self.visible, &mut self.fresh, &mut self.explored] {
            bits.resize(bits.len().max(layers * grid.words()), 0);
        }
    }

    #[inline(always)]
    fn note(&mut self, grid: &FogGrid, layer: usize, cell: IVec2, is_seen: bool) {
        let (word, bit) = grid.bit(layer, cell);
        self.fresh[word] |= u64::from(is_seen) << bit;
        self.visible[word] |= u64::from(is_seen) << bit;
    }

    fn begin_round(&mut self) {
        for (explored, fresh) in self.explored.iter_mut().zip(&self.fresh) {
            *explored |= fresh;
        }
        std::mem::swap(&mut self.visible, &mut self.fresh);
        self.fresh.fill(0);
    }

    #[inline]
    fn reveal(&mut self, grid: &FogGrid, z: i32, first: i32, last: i32) {
        for (word, bits) in words_of(grid, z, first, last) {
            self.fresh[word] |= bits;
            self.visible[word] |= bits;
        }
    }

    #[inline]
    fn is_fresh(&self, grid: &FogGrid, z: i32, first: i32, last: i32) -> bool {
        words_of(grid, z, first, last).all(|(word, bits)| self.fresh[word] & bits == bits)
    }
}
