//! Where the agents of a group stand.

use crate::agents::Unit;
use crate::ground::{Mobility, Terrain};
use crate::math;
use crate::routes::Island;
use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};
use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};

/// The columns that make a block of `count` about `aspect` times as wide as it is deep.
pub(crate) fn columns(count: usize, aspect: f32) -> usize {
    (libm::ceilf((count as f32 * aspect).sqrt() - 1e-3) as usize).clamp(1, count.max(1))
}

/// A place in a block that faces +z, from the middle of its front rank.
pub(crate) fn block(index: usize, columns: usize, spacing: Vec2) -> Vec2 {
    Vec2::new((index % columns) as f32 - 0.5 * (columns - 1) as f32, -((index / columns) as f32)) * spacing
}

/// How far along Morton's curve a point of the square from -1 to 1 lies.
pub(super) fn z_order(point: Vec2) -> u32 {
    let cell = ((point + 1.0) * f32::from(i16::MAX)).as_uvec2();
    (0..u16::BITS).fold(0, |order, bit| order | (cell.x >> bit & 1) << (2 * bit) | (cell.y >> bit & 1) << (2 * bit + 1))
}

/// Lattice points in square rings around the origin, out to `rings`.
fn spiral(rings: i32) -> impl Iterator<Item = Vec2> + Clone {
    let ring = |ring: i32| {
        (0..4).flat_map(move |side| {
            (-ring..ring).map(move |along| [(along, -ring), (ring, along), (-along, ring), (-ring, -along)][side])
        })
    };
    std::iter::once((0, 0)).chain((1..=rings).flat_map(ring)).map(|point| IVec2::from(point).as_vec2())
}

/// Radii between neighbours who have been moved to free places.
const SETTLED_SPACING: f32 = 2.6;

/// The square metres that so many agents take.
fn room_for(count: usize, radius: f32) -> f32 {
    count as f32 * 4.0 * radius * radius
}

/// Points that all armies of a scenario together may try, which takes about a second.
const MOST_TRIES: usize = 24 << 20;

/// What the armies of a scenario share while they are placed.
pub(super) struct Survey<'a> {
    terrain: &'a Terrain,
    /// The islands of each mesh that an army needs, and the largest of them.
    islands: BTreeMap<usize, (BTreeMap<u32, Island>, Option<u32>)>,
    tries: Cell<usize>,
}

impl<'a> Survey<'a> {
    pub fn new<'u>(terrain: &'a Terrain, units: impl Iterator<Item = &'u Unit>) -> Self {
        let mut islands = BTreeMap::new();
        for mobility in units.map(|unit| unit.mobility) {
            islands.entry(mobility.mesh()).or_insert_with(|| {
                let all = terrain.islands(mobility);
                let largest = all.iter().max_by(|a, b| a.1.area.total_cmp(&b.1.area)).map(|island| *island.0);
                (all, largest)
            });
        }
        Self { terrain, islands, tries: Cell::new(0) }
    }

    pub fn is_exhausted(&self) -> bool {
        self.tries.get() > MOST_TRIES
    }
}

/// Keeps an army together on one island: it moves agents that would stand in walls, or be cut off from the others.
pub(super) struct Settler<'a> {
    survey: &'a Survey<'a>,
    mobility: Mobility,
    radius: f32,
    /// Picks the floor.
    height: f32,
    label: u32,
    island: &'a Island,
}

impl<'a> Settler<'a> {
    /// Chooses the island of `anchor`, or else the one on which most were put, unless that is too small for the army.
    /// Failing those, it is the largest. `None` if there is no open ground.
    pub fn new(
        survey: &'a Survey,
        unit: &Unit,
        (anchor, height): (Option<Vec2>, f32),
        positions: &[Vec2],
    ) -> Option<Self> {
        let (mobility, radius) = (unit.mobility, unit.radius);
        let (islands, largest) = survey.islands.get(&mobility.mesh())?;
        let island_at = |point: Vec2| survey.terrain.island_at(mobility, Vec3::new(point.x, height, point.y));
        let has_room = |label: &u32| islands[label].area >= room_for(positions.len(), radius);
        let mut counts = BTreeMap::<u32, usize>::new();
        for label in positions.iter().filter_map(|&point| island_at(point)).filter(has_room) {
            *counts.entry(label).or_default() += 1;
        }
        let label = anchor
            .and_then(island_at)
            .filter(has_room)
            .or_else(|| Some(*counts.iter().max_by_key(|count| count.1)?.0))
            .or(*largest)?;
        Some(Self { survey, mobility, radius, height, label, island: &islands[&label] })
    }

    /// What a designer should know, if an army of `count` that was put at a point does not fit there.
    pub fn misfit(&self, at: Vec2, count: usize) -> Option<String> {
        let terrain = self.survey.terrain;
        let needed = room_for(count, self.radius);
        let meant = terrain.island_at(self.mobility, self.lift(at)).filter(|&label| label != self.label);
        let area = meant.map_or(self.island.area, |label| self.survey.islands[&self.mobility.mesh()].0[&label].area);
        let outcome =
            if meant.is_some() { "so they start on other ground" } else { "so they start on top of each other" };
        (area < needed).then(|| {
            format!(
                "its {count} agents need {needed:.0} square metres, and the ground at {at} has {area:.0}, {outcome}"
            )
        })
    }

    fn lift(&self, point: Vec2) -> Vec3 {
        Vec3::new(point.x, self.height, point.y)
    }

    fn holds(&self, point: Vec2) -> bool {
        self.survey.terrain.island_at(self.mobility, self.lift(point)) == Some(self.label)
    }

    /// The point, nudged clear of walls, if an agent can stand there.
    pub fn fit(&self, point: Vec2) -> Option<Vec2> {
        self.holds(point).then(|| self.survey.terrain.spawn_place(self.mobility, self.lift(point)).xz())
    }

    fn around(&self, centre: Vec2, step: f32) -> impl Iterator<Item = Vec2> {
        let (grid, (low, high), survey) = (self.survey.terrain.grid(), self.island.bounds, self.survey);
        let centre = grid.centre(grid.cell_at(centre.clamp(low, high)));
        let side = (high - centre).max(centre - low).max_element();
        let tried = spiral((side / step) as i32 + 1).take_while(move |_| {
            survey.tries.set(survey.tries.get() + 1);
            !survey.is_exhausted()
        });
        tried.filter_map(move |offset| self.fit(centre + offset * step))
    }

    /// A place to stand at or near a point.
    pub fn near(&self, point: Vec2) -> Option<Vec2> {
        if self.holds(point) { Some(point) } else { self.around(point, self.survey.terrain.grid().cell).next() }
    }

    /// Those who cannot stand where they are take the free places nearest to `centre`. If there are too few of those,
    /// they share places, and separate once the world runs.
    pub fn settle(&self, positions: &mut [Vec2], centre: Vec2, taken: &mut HashSet<IVec3>) {
        let step = math::max(SETTLED_SPACING * self.radius, 0.5 * self.survey.terrain.grid().cell);
        let storey = math::floor(0.5 * self.height + 0.5);
        let square = |point: Vec2| IVec3::new(math::floor(point.x / step), storey, math::floor(point.y / step));
        let mut displaced = Vec::new();
        for position in positions {
            match self.fit(*position) {
                Some(fitted) => {
                    *position = fitted;
                    taken.insert(square(fitted));
                }
                None => displaced.push(position),
            }
        }
        if displaced.is_empty() {
            return;
        }
        let centre = self.near(centre).unwrap_or(centre);
        let count = displaced.len();
        let mut places =
            Vec::from_iter(self.around(centre, step).filter(|&point| taken.insert(square(point))).take(count));
        if places.len() < count {
            let shared = Vec::from_iter(self.around(centre, step).chain([centre]).take(count));
            places.extend(shared.iter().cycle().take(count - places.len()));
        }
        for (position, place) in displaced.into_iter().zip(places) {
            *position = place;
        }
    }
}
