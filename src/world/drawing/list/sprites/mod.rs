//! The agents in a rectangle of the ground as sprites, sorted from the back to the front.
//!
//! It is a counting sort. An update makes the sprites in the order of their slots and counts those of each row, and
//! writing them out puts each in its place.

mod make;

use super::corpses::Corpses;
use super::sort::{eight, prefetch_group};
use super::{DrawList, View};
use crate::agents::{VitalFlags, Vitals};
use crate::error::{ensure, item};
use crate::lanes::{self, GROUP, gather};
use crate::simd::{dispatch, prefetch};
use crate::{EntityId, Result, World, math, storage};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use glam::{Vec2, Vec3};
use make::{Cuts, EightSprites, whole};

/// The view is sorted into more than half as many rows, and at most so many.
const MOST_ROWS: f32 = 4096.0;
/// Metres.
const THINNEST_ROW: f32 = 1.0 / 1024.0;
const FARTHEST: f32 = 1e9;
/// Corpses lie under all else.
const CORPSE_ROW: u16 = 0;
/// How many sprites ahead the place of one is asked for.
const PLACES_AHEAD: usize = 24;

/// What a 2D renderer needs of an agent, in 32 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sprite {
    /// Its feet. x runs right and z down the screen, and y is its height over the ground.
    pub position: [f32; 3],
    /// How many times its picture's size it is.
    pub scale: f32,
    /// Its unit type.
    pub unit: u16,
    /// Among its character's clips. It is 0 for a unit type that has no machine.
    pub clip: u16,
    /// How far it is through that clip, in 65,536ths.
    pub time: u16,
    /// Its yaw in 256ths of a turn: 0 faces down the screen, and 64 right.
    pub direction: u8,
    /// Its team's index.
    pub team: u8,
    /// Red, green and blue.
    pub tint: [u8; 3],
    /// Its share of its unit's full health, in 255ths.
    pub health: u8,
    /// Hundredths of a second since it last lost health, up to 255.
    pub since_hit: u8,
    /// 0 while it lives. Then 1, and one more for each tenth of a second, up to 255.
    pub since_died: u8,
    /// 0 or 1.
    pub selected: u8,
    /// The same all its life.
    pub variety: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SpriteCorpse {
    agent: EntityId,
    sprite: Sprite,
    /// The tick at which the sprite was made.
    tick: u64,
}

#[derive(Debug, Default)]
pub(super) struct Sprites {
    unsorted: Vec<Sprite>,
    /// One for each of those.
    rows: Vec<u16>,
    /// By row, how many sprites it has.
    counts: Vec<u32>,
    /// By row, where its next sprite goes.
    places: Vec<u32>,
    cuts: Cuts,
    pub corpses: Corpses<SpriteCorpse>,
}

/// The part of the ground that is seen, in rows. Their edges stay put as the view pans, so that no two sprites swap.
struct Rows {
    low: Vec2,
    high: Vec2,
    per_metre: f32,
    /// The z of the first row's back edge.
    back: f32,
}

impl Rows {
    fn new(low: [f32; 2], high: [f32; 2]) -> Result<Self> {
        for number in low.into_iter().chain(high) {
            math::check_range("a corner of the view", number, -FARTHEST, FARTHEST)?;
        }
        let (low, high) = (Vec2::from(low), Vec2::from(high));
        ensure!(low.cmple(high).all(), Argument, "the view's low corner {low} lies beyond its high corner {high}");
        let mut depth = THINNEST_ROW;
        while depth * MOST_ROWS < high.y - low.y {
            depth *= 2.0;
        }
        Ok(Self { low, high, per_metre: 1.0 / depth, back: (low.y / depth).floor() * depth })
    }

    /// [`Rows::contains`], for eight points.
    #[inline(always)]
    fn contain_each<S: Simd>(&self, [x, _, z]: [f32x8<S>; 3]) -> mask32x8<S> {
        x.simd_ge(self.low.x) & x.simd_le(self.high.x) & z.simd_ge(self.low.y) & z.simd_le(self.high.y)
    }

    fn contains(&self, point: Vec3) -> bool {
        (point.x >= self.low.x) & (point.x <= self.high.x) & (point.z >= self.low.y) & (point.z <= self.high.y)
    }

    #[inline(always)]
    fn at(&self, z: f32) -> u16 {
        CORPSE_ROW + 1 + math::min((z - self.back) * self.per_metre, MOST_ROWS + 1.0) as u16
    }

    /// [`Rows::at`], for eight.
    #[inline(always)]
    fn at_each<S: Simd>(&self, z: f32x8<S>) -> [u16; GROUP] {
        let rows = whole((z - self.back) * self.per_metre, MOST_ROWS + 1.0) + u32::from(CORPSE_ROW + 1);
        rows.to_array().map(|row| row as u16)
    }
}

impl Sprites {
    fn clear(&mut self, rows: &Rows) {
        self.unsorted.clear();
        self.rows.clear();
        self.counts.clear();
        self.counts.resize(usize::from(rows.at(f32::MAX)) + 1, 0);
    }

    #[inline(always)]
    fn add(&mut self, sprite: Sprite, row: u16) {
        storage::push(&mut self.unsorted, sprite);
        storage::push(&mut self.rows, row);
        self.counts[usize::from(row)] += 1;
    }

    /// Adds the sprites of `N` lanes, from `first` on.
    #[inline(always)]
    fn add_lanes<const N: usize>(&mut self, made: &EightSprites, first: usize, rows: [u16; N]) {
        let start = self.unsorted.len();
        prefetch_group(&self.unsorted, start);
        storage::make_room(&mut self.unsorted, start + N);
        storage::make_room(&mut self.rows, start + N);
        self.unsorted.extend_from_slice(&[Sprite::zeroed(); N]);
        self.rows.extend_from_slice(&rows);
        for (lane, sprite) in (first..).zip(&mut self.unsorted[start..][..N]) {
            made.write(lane, sprite);
        }
        for row in rows {
            self.counts[usize::from(row)] += 1;
        }
    }

    fn add_corpses(&mut self, view: &View, rows: &Rows) {
        for index in 0..self.corpses.lying.len() {
            let SpriteCorpse { sprite, tick, .. } = self.corpses.lying[index];
            if rows.contains(sprite.position.into()) {
                let tenths = view.tick.saturating_sub(tick) as f32 * view.content.tick_seconds() * 10.0;
                let since_died = sprite.since_died.saturating_add(tenths as u8);
                self.add(Sprite { since_died, since_hit: u8::MAX, selected: 0, ..sprite }, CORPSE_ROW);
            }
        }
    }
}

impl DrawList {
    /// Finds the agents whose feet are between two corners of the ground, as (x, z), and returns how many sprites there
    /// are. Leave a margin for their pictures. Styles, [`DrawList::set_unit`], `corpses` and `seen_by` count.
    pub fn update_sprites(&mut self, world: &World, low: [f32; 2], high: [f32; 2], alpha: f32) -> Result<usize> {
        let view = &world.drawing.view(&world.simulation);
        let rows = Rows::new(low, high)?;
        math::check_range("alpha", alpha, 0.0, 1.0)?;
        if let Some(team) = self.options.seen_by {
            item("team", &view.content.teams, team)?;
        }
        let vitals = &view.crowd.agents.vitals[..];
        self.sprites.corpses.lay_out(self.options.corpses, |corpse| Vitals::present(vitals, corpse.agent).is_none());
        self.sprites.clear(&rows);
        self.sprites.add_corpses(view, &rows);
        self.sprites.cuts.fill(view.content);
        dispatch!(view.level, simd => {
            for first in (0..vitals.len()).step_by(GROUP) {
                self.add_eight_sprites(simd, view, &rows, alpha, first);
            }
        });
        Ok(self.sprites.unsorted.len())
    }

    #[inline(always)]
    fn add_eight_sprites<S: Simd>(&mut self, simd: S, view: &View, rows: &Rows, alpha: f32, first: usize) {
        let mut spare = None;
        prefetch_group(&view.crowd.agents.vitals, first);
        let vitals = eight(&view.crowd.agents.vitals, first, &mut spare);
        let flags = gather(simd, vitals.each_ref(), 0)[2].bitcast::<u32x8<S>>() >> 24;
        let has = |flag: VitalFlags| (flags & u32::from(flag.bits())).simd_ne(0).to_bitmask();
        let active = has(VitalFlags::PRESENT) & !has(VitalFlags::INACTIVE);
        if active == 0 {
            return;
        }
        let points = view.points(simd, first, alpha);
        let in_view = rows.contain_each(points).to_bitmask();
        let leave_corpses = if self.options.corpses > 0 { has(VitalFlags::DYING) } else { 0 };
        let is_drawn = |unit: usize| !matches!(self.unit_parts.get(unit), Some(None));
        let kinds = view.kinds(simd, vitals, active & (in_view | leave_corpses), &self.sprites.cuts, is_drawn);
        let mut wanted = kinds.drawn;
        if let Some(team) = self.options.seen_by {
            let cx = view.simulation.context();
            let is_seen = |lane: usize| view.crowd.fog.shows(&cx, team as u8, view.crowd.agents.figure(first + lane));
            wanted = lanes::select(wanted, is_seen);
        }
        if wanted == 0 {
            return;
        }
        let made = view.eight_sprites(first, vitals, points, &kinds, &self.sprites.cuts, alpha);
        let own_rows = rows.at_each(points[2]);
        // Most go straight from the vectors to the list.
        let mut plain = wanted & made.simple;
        if self.styles.may_have(first) {
            plain = lanes::select(plain, |lane| self.styles.get(vitals[lane].id(first + lane)).is_none());
        }
        if plain.count_ones() as usize == GROUP {
            return self.sprites.add_lanes(&made, 0, own_rows);
        }
        for lane in lanes::each(wanted) {
            if plain >> lane & 1 != 0 {
                self.sprites.add_lanes(&made, lane, [own_rows[lane]]);
            } else {
                let slot = first + lane;
                let mut sprite = Sprite::zeroed();
                if made.simple >> lane & 1 != 0 {
                    made.write(lane, &mut sprite);
                } else {
                    sprite = view.plain_sprite(slot, alpha);
                }
                self.add_styled_sprite(view, rows, slot, sprite, in_view >> lane & 1 != 0);
            }
        }
    }

    /// Adds a sprite with its agent's style, and notes it if it will leave a corpse.
    #[inline(never)]
    fn add_styled_sprite(&mut self, view: &View, rows: &Rows, slot: usize, mut sprite: Sprite, is_in_view: bool) {
        let vitals = &view.crowd.agents.vitals[slot];
        let agent = vitals.id(slot);
        if let Some(style) = self.styles.get(agent) {
            if style.scale == 0.0 {
                return;
            }
            let [_, red, green, blue] = (style.tint as u32).to_be_bytes();
            sprite.scale *= style.scale;
            sprite.tint = [red, green, blue];
            sprite.selected = style.selected.into();
        }
        if self.options.corpses > 0 && vitals.flags.contains(VitalFlags::DYING) {
            self.sprites.corpses.dying.push(SpriteCorpse { agent, sprite, tick: view.tick });
        }
        if is_in_view {
            self.sprites.add(sprite, rows.at(sprite.position[2]));
        }
    }

    /// How many of those sprites are corpses, which come first.
    pub fn corpse_sprites(&self) -> usize {
        self.sprites.counts.get(usize::from(CORPSE_ROW)).map_or(0, |&count| count as usize)
    }

    /// Writes the sprites of the last [`DrawList::update_sprites`] in the order in which to draw them: corpses, and then
    /// the rest by z, to within a 2,048th of the view's depth.
    pub fn write_sprites(&mut self, out: &mut [Sprite]) -> Result<()> {
        let Sprites { unsorted, rows, counts, places, .. } = &mut self.sprites;
        let count = unsorted.len();
        ensure!(out.len() >= count, Buffer, "there are {count} sprites, but the buffer has room for {}", out.len());
        places.clear();
        places.extend(counts.iter().scan(0, |sum, &count| Some(std::mem::replace(sum, *sum + count))));
        for (at, (sprite, &row)) in unsorted.iter().zip(rows.iter()).enumerate() {
            if let Some(&later) = rows.get(at + PLACES_AHEAD) {
                prefetch(out.as_ptr().wrapping_add(places[usize::from(later)] as usize));
            }
            let place = &mut places[usize::from(row)];
            out[*place as usize] = *sprite;
            *place += 1;
        }
        Ok(())
    }
}
