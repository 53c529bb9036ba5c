//! Flow fields. Each holds the travel cost to its goal from every cell that its wave has reached, and agents go downhill.
//!
//! The wave solves the eikonal equation, so slopes point in any direction and not just eight. It spreads only while some
//! agent is still beyond it. When the goal moves, the ground changes or its followers are held up, a new wave starts, and
//! the old one serves those whom the new has not reached yet. A wave is slowed by the crowds that it crosses.

use super::congestion::Congestion;
use super::grid::{COSTLIEST, Grid};
use super::route::Way;
use super::service::Budget;
use super::terrain::Terrain;
use crate::error::ensure;
use crate::storage::{self, Digest, reusing_clone};
use crate::stored::table;
use crate::{Result, math};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// One for each bit of a demand's masks.
const MOST_FIELDS: usize = 32;
/// On very large ground, fewer fields are kept.
const MOST_BYTES: usize = 256 << 20;
/// However little memory there is, a world has this many.
const LEAST_FIELDS: usize = 2;
/// Ticks for which a field that nobody follows is kept.
const LINGER_TICKS: u32 = 30;
/// Seconds that a wave lasts at least, while its followers are held up.
const JAM_SECONDS: f32 = 0.5;
const UNREACHED: f32 = f32::MAX;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Wave {
    /// By cell. A cell on the front holds its tentative cost, negated.
    #[serde(with = "table")]
    costs: Vec<f32>,
    #[serde(with = "table")]
    front: Vec<u32>,
    /// The cost up to which cells have been settled.
    level: f32,
    goal: u32,
}

reusing_clone!(Wave { costs, front, level, goal });

#[inline(always)]
fn settled(cost: f32) -> f32 {
    if cost < 0.0 { UNREACHED } else { cost }
}

impl Wave {
    fn restart(&mut self, grid: &Grid, goal: IVec2) {
        self.costs.clear();
        self.costs.resize(grid.cells.len(), UNREACHED);
        (self.goal, self.level) = (grid.index(goal) as u32, 0.0);
        self.costs[self.goal as usize] = -1e-3;
        self.front.clear();
        self.front.push(self.goal);
    }

    /// Settles the front in bands narrow enough that the order within one hardly matters. Returns the work done.
    fn spread(&mut self, grid: &Grid, congestion: &Congestion, band: f32, budget: usize) -> usize {
        let (row, mut work) = (grid.size.x as usize, 0);
        while work < budget && !self.front.is_empty() {
            let (mut kept, count, mut lowest) = (0, self.front.len(), UNREACHED);
            for at in 0..count {
                let cell = self.front[at] as usize;
                let cost = self.costs[cell].abs();
                if cost > self.level {
                    (self.front[kept], kept, lowest) = (cell as u32, kept + 1, math::min(lowest, cost));
                    continue;
                }
                self.costs[cell] = cost;
                for next in [cell - 1, cell + 1, cell - row, cell + row] {
                    let known = self.costs[next];
                    if settled(known) == UNREACHED && grid.cells[next] <= COSTLIEST {
                        let lower =
                            |step: usize| math::min(settled(self.costs[next - step]), settled(self.costs[next + step]));
                        let crossing = f32::from(grid.cells[next]) * congestion.factor(next);
                        let cost = math::min(arrival(lower(1), lower(row), crossing), known.abs());
                        (self.costs[next], lowest) = (-cost, math::min(lowest, cost));
                        if known == UNREACHED {
                            self.front.push(next as u32);
                        }
                    }
                }
            }
            self.front.drain(kept..count);
            self.level = if self.front.is_empty() { 0.0 } else { lowest + band };
            work += 1 + count / 4;
        }
        work
    }

    /// The way downhill from a point in `cell`, which is open. At the goal it is zero.
    #[inline]
    fn direction(&self, grid: &Grid, cell: IVec2) -> Option<Way> {
        let (index, row) = (grid.index(cell), grid.size.x as usize);
        let own = self.costs.get(index).map(|&cost| settled(cost)).filter(|&cost| cost != UNREACHED)?;
        let slope = |step: usize| {
            let (back, ahead) = (settled(self.costs[index - step]), settled(self.costs[index + step]));
            // One side alone would gather a crowd into stripes, but beside a wall or on a ridge it is all there is.
            if (own..UNREACHED).contains(&math::max(back, ahead)) {
                0.5 * (back - ahead)
            } else if back < ahead {
                -math::max(own - back, 0.0)
            } else {
                math::max(own - ahead, 0.0)
            }
        };
        let mut slope = Vec2::new(slope(1), slope(row));
        let corner = cell + IVec2::new(if slope.x < 0.0 { -1 } else { 1 }, if slope.y < 0.0 { -1 } else { 1 });
        // Where the ways round both sides of a corner are equally good, the slope points straight at it.
        if slope.x != 0.0 && slope.y != 0.0 && !grid.is_open(corner) {
            slope *= if slope.x.abs() > slope.y.abs() { Vec2::X } else { Vec2::Y };
        }
        Some(Way { direction: slope.normalize_or_zero(), pace: 1.0, wide: 0.0 })
    }
}

/// The cost at a cell, from the lower settled neighbour along each axis.
#[inline(always)]
fn arrival(across: f32, along: f32, cost: f32) -> f32 {
    let apart = across - along;
    if apart.abs() >= cost {
        math::min(across, along) + cost
    } else {
        0.5 * (across + along + (2.0 * cost * cost - apart * apart).sqrt())
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Field {
    /// That of its goal. 0 if the field is not in use.
    key: u64,
    layer: u8,
    idle_ticks: u32,
    /// Whether the ground has changed since the fresh wave started.
    outdated: bool,
    /// Seconds since it started.
    age: f32,
    fresh: Wave,
    stale: Wave,
}

reusing_clone!(Field { key, layer, idle_ticks, outdated, age, fresh, stale });

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Fields {
    fields: Vec<Field>,
}

reusing_clone!(Fields { fields });

/// What a tick's followers made of the fields, with a bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub used: u32,
    /// Someone was beyond its fresh wave.
    pub missed: u32,
    /// Someone who followed it was held up.
    pub jammed: u32,
}

/// What a field's two waves hold.
fn field_bytes(grid: &Grid) -> usize {
    2 * size_of::<f32>() * grid.cells.len()
}

impl Fields {
    /// The bytes that its fields count for toward a world's limit: those that it has had at once, or the least,
    /// and the congestion.
    pub fn counted_bytes(&self, terrain: &Terrain) -> usize {
        self.fields.len().max(LEAST_FIELDS) * field_bytes(&terrain.grid) + 2 * terrain.grid.cells.len()
    }

    /// The field that leads to a goal. `hint` is where it was last time.
    #[inline]
    pub(super) fn find(&self, key: u64, layer: u8, hint: u8) -> Option<usize> {
        let leads = |field: &Field| field.key == key && field.layer == layer;
        if self.fields.get(usize::from(hint)).is_some_and(leads) {
            Some(hint.into())
        } else {
            self.fields.iter().position(leads)
        }
    }

    /// The way from an open cell, and whether the fresh wave has yet to reach it.
    #[inline]
    pub(super) fn direction(&self, field: usize, grid: &Grid, cell: IVec2) -> (Option<Way>, bool) {
        let Field { fresh, stale, .. } = &self.fields[field];
        fresh
            .direction(grid, cell)
            .map_or_else(|| (stale.direction(grid, cell), true), |direction| (Some(direction), false))
    }

    /// Starts a field if there is room among fields of `bytes` in all, and returns its index.
    pub(super) fn open(&mut self, grid: &Grid, key: u64, layer: u8, goal: IVec2, bytes: usize) -> Option<usize> {
        let room = (bytes.min(MOST_BYTES) / field_bytes(grid)).clamp(LEAST_FIELDS, MOST_FIELDS);
        let index = self
            .fields
            .iter()
            .position(|field| field.key == 0)
            .or(Some(self.fields.len()).filter(|&count| count < room))?;
        self.fields.resize_with(self.fields.len().max(index + 1), Field::default);
        let field = &mut self.fields[index];
        field.key = key;
        field.layer = layer;
        field.idle_ticks = 0;
        field.outdated = false;
        field.age = 0.0;
        field.fresh.restart(grid, goal);
        Some(index)
    }

    pub fn outdate(&mut self) {
        self.fields.iter_mut().for_each(|field| field.outdated = field.key != 0);
    }

    /// Drops the fields that nobody follows, restarts those that are out of date, and returns the work done.
    pub(super) fn renew(
        &mut self,
        terrain: &Terrain,
        usage: &mut Usage,
        budget: Budget,
        locate: impl Fn(u64) -> Option<Vec2>,
    ) -> usize {
        let mut work = 0;
        for (index, field) in self.fields.iter_mut().enumerate().filter(|(_, field)| field.key != 0) {
            let has = |bits: u32| bits >> index & 1 != 0;
            let layer = &terrain.layers[usize::from(field.layer)];
            field.age = math::min(field.age + budget.seconds, 60.0);
            field.idle_ticks = if has(usage.used) { 0 } else { field.idle_ticks.saturating_add(1) };
            if field.idle_ticks > LINGER_TICKS {
                field.key = 0;
                for wave in [&mut field.fresh, &mut field.stale] {
                    wave.costs.clear();
                    wave.front.clear();
                }
            }
            let spreading = has(usage.missed) && !field.fresh.front.is_empty();
            if field.idle_ticks > 0 || spreading || work >= budget.work {
                continue;
            }
            let before = layer.grid.cell_of(field.fresh.goal);
            let Some(goal) = layer.snap(locate(field.key).unwrap_or(layer.grid.centre(before))) else { continue };
            let moved = (goal - before).abs().max_element() >= 2;
            if field.outdated || moved || (has(usage.jammed) && field.age >= JAM_SECONDS) {
                std::mem::swap(&mut field.fresh, &mut field.stale);
                field.fresh.restart(&layer.grid, goal);
                field.outdated = false;
                field.age = 0.0;
                usage.missed |= 1 << index;
                work += layer.grid.cells.len() / 256;
            }
        }
        work
    }

    /// Shares `budget` out among the fields whose bits are set, and returns the work done.
    pub(super) fn spread(&mut self, terrain: &Terrain, congestion: &Congestion, which: u32, budget: usize) -> usize {
        let share = budget / which.count_ones().max(1) as usize + 1;
        let mut work = 0;
        for (index, field) in self.fields.iter_mut().enumerate() {
            if field.key != 0 && which >> index & 1 != 0 {
                let grid = &terrain.layers[usize::from(field.layer)].grid;
                work += field.fresh.spread(grid, congestion, 0.6 * f32::from(terrain.cheapest), share);
            }
        }
        work
    }

    pub fn validate(&self, terrain: Option<&Terrain>) -> Result<()> {
        let sound = |field: &Field| {
            let Some(grid) =
                terrain.and_then(|terrain| terrain.layers.get(usize::from(field.layer))).map(|layer| &layer.grid)
            else {
                return false;
            };
            [&field.fresh, &field.stale].iter().all(|wave| {
                (wave.costs.len() == grid.cells.len() || (wave.costs.is_empty() && wave.front.is_empty()))
                    && wave.level.is_finite()
                    && wave.costs.iter().all(|cost| cost.is_finite())
                    && wave.front.iter().all(|&cell| grid.is_inner(cell))
                    && (wave.goal as usize) < grid.cells.len()
            })
        };
        ensure!(
            self.fields.len() <= MOST_FIELDS && self.fields.iter().all(sound),
            Format,
            "a flow field does not fit the ground"
        );
        Ok(())
    }

    /// The costs are left out, for speed. They follow from the rest, and any difference in them soon moves an agent.
    pub fn digest(&self, digest: &mut Digest) {
        for field in &self.fields {
            digest
                .value(&(
                    field.key,
                    field.layer,
                    field.idle_ticks,
                    field.outdated,
                    field.age,
                    field.fresh.goal,
                    field.fresh.level,
                ))
                .slice(&field.fresh.front);
        }
    }

    pub fn bytes(&self) -> usize {
        let waves = self.fields.iter().flat_map(|field| [&field.fresh, &field.stale]);
        waves.map(|wave| storage::bytes(&wave.costs) + storage::bytes(&wave.front)).sum()
    }
}
