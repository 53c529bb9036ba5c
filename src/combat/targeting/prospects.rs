//! Narrows a search to those whom the seeker might get at, for where most in sight are across a river or behind a wall.
//!
//! That depends only on the seeker's unit type, team and island. So it is worked out for a tile of ground at a time, and
//! kept for the others who search in the same tick. It is a cache: it rules out only those whom a closer look would.

use super::Seeker;
use crate::ground::grid::cells_in;
use crate::spatial::{Search, Vicinity};
use crate::{math, storage};
use glam::{IVec2, Vec2};
use smallvec::SmallVec;
use std::ops::Range;

/// Metres.
const TILE: f32 = 16.0;
/// So many tiles are kept, and a search of more than the second goes without.
const KEPT: usize = 1024;
const MOST_TILES: u64 = 400;

/// Seekers who have the same prospects.
#[derive(Clone, Copy, Default, PartialEq)]
struct Class {
    unit: u32,
    team: u32,
    island: u32,
}

#[derive(Clone, Copy, Default)]
struct Known {
    /// The search stage that it was made in, counted from 1.
    stage: u64,
    class: Class,
    tile: IVec2,
    /// Its part of the list.
    start: u32,
    end: u32,
    /// How many it has left out.
    cut_off: u32,
}

#[derive(Default)]
pub(super) struct Prospects {
    stage: u64,
    known: Vec<Known>,
    /// Positions and slots.
    list: Vec<(Vec2, u32)>,
    /// The first and the last tile of the last search, which its neighbours mostly share, and their parts of the list.
    area: Option<(Class, [IVec2; 2])>,
    parts: Vec<Range<usize>>,
    /// Whether the last search could get at fewer than half of those around. The next is then likely to be like it.
    pub are_needed: bool,
}

impl Prospects {
    /// Forgets all, unless it is still this run of the stage.
    pub fn begin(&mut self, stage: u64) {
        if std::mem::replace(&mut self.stage, stage) != stage {
            self.list.clear();
            self.area = None;
        }
    }

    /// What [`Index::nearest`](crate::spatial::Index::nearest) finds, if `accept` takes only those whom the seeker can
    /// engage. `None` if it cannot tell.
    pub fn nearest(
        &mut self,
        seeker: &Seeker,
        search: Search,
        accept: &mut dyn FnMut(usize) -> bool,
    ) -> Option<Option<usize>> {
        let Seeker { stage, own, unit, .. } = *seeker;
        let terrain = stage.cx.terrain_under(unit).filter(|_| unit.combatant.is_armed() && stage.cx.quick_paths)?;
        let island = terrain.island_under(unit.mobility, own.body.feet())?;
        let class = Class { unit: own.vitals.unit_index() as u32, team: own.vitals.team.into(), island };
        let Search { from, radius, .. } = search;
        let [low, high] =
            [from - radius, from + radius].map(|point| IVec2::from(point.to_array().map(|x| math::floor(x / TILE))));
        if (high - low + 1).as_u64vec2().element_product() > MOST_TILES {
            return None;
        }
        if self.area != Some((class, [low, high])) {
            self.area = Some((class, [low, high]));
            self.are_needed = self.list_parts(seeker, class, low, high);
        }
        let mut near = SmallVec::<[(f32, usize); 64]>::new();
        for part in &self.parts {
            let prospects = self.list[part.clone()].iter();
            let distances = prospects.map(|&(position, slot)| (position.distance_squared(from), slot as usize));
            near.extend(distances.filter(|&(squared, slot)| squared < radius * radius && slot != search.seeker));
        }
        loop {
            let by_distance = |&a: &usize, &b: &usize| near[a].0.total_cmp(&near[b].0).then(near[a].1.cmp(&near[b].1));
            let Some(best) = (0..near.len()).min_by(by_distance) else { return Some(None) };
            let (_, slot) = near.swap_remove(best);
            if accept(slot) {
                return Some(Some(slot));
            }
        }
    }

    /// Returns whether fewer than half of those in some tiles are prospects.
    fn list_parts(&mut self, seeker: &Seeker, class: Class, low: IVec2, high: IVec2) -> bool {
        self.known.resize(KEPT, Known::default());
        self.parts.clear();
        let mut gain = 0;
        for tile in cells_in(low, high) {
            let Known { start, end, cut_off, .. } = self.look_up(seeker, class, tile);
            gain += i64::from(cut_off) - i64::from(end - start);
            if start < end {
                storage::push(&mut self.parts, start as usize..end as usize);
            }
        }
        gain > 0
    }

    #[inline(always)]
    fn look_up(&mut self, seeker: &Seeker, class: Class, tile: IVec2) -> Known {
        let salt =
            class.unit.wrapping_add(class.team << 5).wrapping_add(class.island << 10).wrapping_mul(0x9e37_79b9) >> 16;
        let place = (tile.y.wrapping_mul(39).wrapping_add(tile.x) as u32).wrapping_add(salt) as usize % KEPT;
        let known = &self.known[place];
        if known.stage != self.stage || known.class != class || known.tile != tile {
            let start = self.list.len() as u32;
            let cut_off = self.list_tile(seeker, tile);
            self.known[place] = Known { stage: self.stage, class, tile, start, end: self.list.len() as u32, cut_off };
        }
        self.known[place]
    }

    /// Leaves out those who stand on ground that the seeker cannot get to, and out of its reach from all that it can.
    /// Returns how many those are.
    #[inline(never)]
    fn list_tile(&mut self, seeker: &Seeker, tile: IVec2) -> u32 {
        let Seeker { stage, own, unit, .. } = *seeker;
        let (cx, combatant) = (stage.cx, &unit.combatant);
        let (low, high) = (tile.as_vec2() * TILE, (tile + 1).as_vec2() * TILE);
        let sought = combatant.sought(cx, own.vitals);
        let Some(terrain) =
            cx.terrain.filter(|_| stage.index.may_find(cx.level, Vicinity { low, high, reach: 0.0 }, sought))
        else {
            return 0;
        };
        let range = combatant.attacks.iter().map(|attack| combatant.range_of(attack)).fold(0.0, math::max);
        let reach = unit.radius + range + terrain.slack() + terrain.grid().cell;
        let margin = reach + stage.index.largest_radius();
        let Some(mut ground) =
            terrain.reachable(cx.traveller(own.vitals), own.body.feet(), low - margin, high + margin)
        else {
            return 0;
        };
        let mut cut_off = 0;
        stage.index.visit_sought(low, high, sought, |slot, position, radius| {
            if position.cmplt(low).any() || position.cmpge(high).any() {
                return;
            }
            if !ground.is_within(position, reach + radius)
                && ground.excludes(position, || stage.around.bodies[slot].height)
            {
                cut_off += 1;
            } else {
                storage::push(&mut self.list, (position, slot as u32));
            }
        });
        cut_off
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.known) + storage::bytes(&self.list) + storage::bytes(&self.parts)
    }
}
