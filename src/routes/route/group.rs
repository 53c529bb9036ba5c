//! What following a route comes to in nearly every tick, for eight agents at a time.
//!
//! It gives the bits that [`Route::follow`] gives, or else leaves the agent to that.

use super::{AT_CORNER, FLOOR_CHANGE, Flags, MOVED, Mode, Route, is_on, sight_of_goal};
use crate::ground::terrain::{Mobility, Terrain};
use crate::lanes::{self, GROUP, Points, Words};
use crate::routes::field::Pointer;
use crate::routes::mesh::Mesh;
use crate::routes::navigation::{Navigation, Waypoint};
use crate::routes::path::Turn;
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use glam::{IVec2, Vec2};
use std::mem::offset_of;

/// Eight agents of one unit type and team. See [`Walker`](super::Walker).
pub(crate) struct Walkers<S: Simd> {
    pub mobility: Mobility,
    pub position: Points<S>,
    pub height: f32x8<S>,
    pub goal: Points<S>,
    pub goal_height: f32x8<S>,
    /// The direction of the goal, and its distance.
    pub straight: Points<S>,
    pub distance: f32x8<S>,
    /// Those who may be held up.
    pub slowed: mask32x8<S>,
    pub reviews: bool,
    pub has_round: bool,
}

/// Eight of [`Way`](super::Way), at full pace.
pub(crate) struct Ways<S: Simd> {
    /// A bit for each lane that has one.
    pub lanes: u64,
    pub direction: Points<S>,
    pub wide: f32x8<S>,
}

/// The routes of eight agents.
pub(crate) struct Routes<'a, S: Simd> {
    rows: &'a mut [Route; GROUP],
    words: Words<S>,
}

impl<'a, S: Simd> Routes<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, rows: &'a mut [Route; GROUP]) -> Self {
        Self { words: Words::of(simd, rows), rows }
    }

    #[inline(always)]
    fn are(&self, mode: Mode) -> mask32x8<S> {
        self.words.byte(offset_of!(Route, mode)).simd_eq(u32::from(mode.0))
    }

    #[inline(always)]
    fn have(&self, flags: Flags) -> mask32x8<S> {
        self.words.has_bits(offset_of!(Route, flags), flags.bits().into())
    }

    /// Those that [`Route::pause`] leaves as they are.
    #[inline(always)]
    pub fn are_paused(&self) -> mask32x8<S> {
        self.are(Mode::NONE)
    }

    /// See [`Route::leads_round`].
    #[inline(always)]
    pub fn lead_round(&self) -> mask32x8<S> {
        self.are(Mode::PLANNED) & self.words.word(offset_of!(Route, next)).simd_ne(0)
    }

    /// Finds the ways of those of `lanes` who just carry on. `pages` are the agents' own, for
    /// [`Fields::pointer`](crate::routes::field::Fields::pointer).
    #[inline(always)]
    pub fn carry_on(
        &mut self,
        (terrain, navigation): (&Terrain, &Navigation),
        walkers: &Walkers<S>,
        lanes: u64,
        pages: [&mut u32; GROUP],
    ) -> Ways<S> {
        let mesh = terrain.mesh(walkers.mobility);
        let lanes = lanes & !self.need_a_look((terrain, navigation), mesh, walkers).to_bitmask();
        let (on_field, to_corner) = (self.are(Mode::FIELD).to_bitmask(), self.lead_round().to_bitmask());
        let straight = (self.are(Mode::DIRECT) | self.are(Mode::PLANNED)).to_bitmask() & !to_corner;
        let zero = f32x8::splat(walkers.height.simd, 0.0);
        let mut ways = Ways { lanes: lanes & straight, direction: walkers.straight, wide: zero };
        if lanes & on_field != 0 {
            self.follow_fields((terrain, navigation), walkers, lanes & on_field, pages, &mut ways);
        }
        if lanes & to_corner != 0 {
            self.head_for_corners(navigation, mesh, walkers, lanes & to_corner, &mut ways);
        }
        let asking = self.have(Flags::ASKING) & !self.are(Mode::DIRECT);
        for lane in lanes::each(ways.lanes & asking.to_bitmask()) {
            self.rows[lane].waited = self.rows[lane].waited.saturating_add(1);
        }
        ways
    }

    /// Those that may be reviewed, or asked for anew.
    #[inline(always)]
    fn need_a_look(
        &self,
        (terrain, navigation): (&Terrain, &Navigation),
        mesh: &Mesh,
        walkers: &Walkers<S>,
    ) -> mask32x8<S> {
        let (grid, words, asking) = (terrain.grid(), &self.words, self.have(Flags::ASKING));
        let [x, y, z] = [0, 4, 8];
        let chosen_for = offset_of!(Route, goal);
        let moved = walkers.goal - Points { x: words.float(chosen_for + x), y: words.float(chosen_for + z) };
        let left = walkers.goal - walkers.position;
        let mut outrun = moved.dot(moved).simd_gt(left.dot(left) * MOVED + grid.cell * grid.cell);
        if grid.has_floors() {
            outrun |= (walkers.goal_height - words.float(chosen_for + y)).abs().simd_gt(FLOOR_CHANGE);
        }
        let mut due = if navigation.debt == 0 { outrun | asking } else { outrun & !asking };
        due |= words.word(offset_of!(Route, obstruction)).simd_ne(0) | self.have(Flags::ASIDE);
        if walkers.has_round {
            due |= self.are(Mode::FIELD) | walkers.slowed;
        }
        if walkers.reviews {
            let is_stale = words.byte(offset_of!(Route, epoch)).simd_ne(u32::from(navigation.epoch));
            due |= !self.are(Mode::FIELD) | asking | is_stale | walkers.distance.simd_lt(sight_of_goal(mesh));
        }
        due
    }

    #[inline(always)]
    fn follow_fields(
        &self,
        (terrain, navigation): (&Terrain, &Navigation),
        walkers: &Walkers<S>,
        lanes: u64,
        pages: [&mut u32; GROUP],
        ways: &mut Ways<S>,
    ) {
        let grid = terrain.grid();
        let [x, z] = grid.clamped_each(terrain.mesh(walkers.mobility).local_each(walkers.position));
        let (x, z, heights) = (x.to_array(), z.to_array(), walkers.height.to_array());
        let mut found = 0;
        ways.direction = ways.direction.change(
            lanes,
            #[inline(always)]
            |lane, straight| {
                let site = grid.nearest_site(IVec2::new(x[lane], z[lane]), heights[lane]);
                match navigation.flow.pointer(self.rows[lane].next, site, pages[lane]) {
                    Some(Pointer::Along(direction)) if is_on(grid, site, heights[lane]) => {
                        found |= 1 << lane;
                        direction
                    }
                    _ => straight,
                }
            },
        );
        ways.lanes |= found;
    }

    #[inline(always)]
    fn head_for_corners(
        &self,
        navigation: &Navigation,
        mesh: &Mesh,
        walkers: &Walkers<S>,
        mut lanes: u64,
        ways: &mut Ways<S>,
    ) {
        let (simd, goal) = (walkers.height.simd, mesh.local_each(walkers.goal));
        // Each corner, and the point after it.
        let mut points = [[Vec2::ZERO; 2]; GROUP];
        for lane in lanes::each(lanes) {
            match navigation.waypoint(self.rows[lane].next).filter(|corner| corner.turn() == Turn::Corner) {
                Some(corner) => {
                    let after = navigation.waypoint(corner.next).map_or(goal.lane(lane), Waypoint::at);
                    points[lane] = [corner.at(), after];
                }
                None => lanes &= !(1 << lane),
            }
        }
        let points = Words::of(simd, &points);
        let (corner, after) = (points.points(0), points.points(size_of::<Vec2>()));
        let toward = corner - mesh.local_each(walkers.position);
        let chosen = mask32x8::from_bitmask(simd, lanes) & toward.length().simd_ge(AT_CORNER);
        let one = f32x8::splat(simd, 1.0);
        ways.wide = chosen.select(toward.perp_dot(after - corner).simd_gt(0.0).select(-one, one), ways.wide);
        ways.direction = Points::select(chosen, toward.normalized(), ways.direction);
        ways.lanes |= chosen.to_bitmask();
    }
}
