//! Keeps each agent's target up to date, and looks for the nearest enemy every few ticks.

use super::{
    Agents, Body, Context, Crowd, Fight, FightFlags, Index, Intent, IntentFlags, Maneuver, ManeuverFlags, System, Unit,
    VitalFlags, Vitals, Walk,
};
use crate::column::CHUNK;
use crate::lanes::{self, GROUP};
use crate::nav::Viewpoint;
use crate::simd::dispatch;
use crate::task::Lock;
use crate::{EntityId, math};
use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use glam::Vec2;

/// Ticks between an agent's regular searches, awake and asleep.
const SEARCH_TICKS: [u32; 2] = [8, 32];
/// So many neighbouring slots search together, which keeps the branch predictable and their cells in the cache.
const SQUAD: usize = 16;
/// A squad whose sight spans more cells than this is not looked around as one.
const SQUAD_CELLS: i32 = 48;
/// It closes to this share of its range before it stops, so that a small push does not put it out again.
const CLOSE: f32 = 0.8;
/// A new target must be nearer than this share of the old one's distance.
const FICKLE: f32 = 0.8;
/// A target that draws away at this share of an agent's speed would be out of reach before a blow landed.
const RUNNING: f32 = 0.25;

struct Seeker<'a> {
    cx: &'a Context<'a>,
    index: &'a Index,
    vitals: &'a [Vitals],
    bodies: &'a [Body],
    maneuvers: &'a [Maneuver],
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd) {
    let System { agents, activity, index, .. } = crowd.for_system();
    let Agents { vitals, bodies, fights, locks, intents, maneuvers, .. } = agents;
    let seeker = Seeker { cx, index, vitals, bodies, maneuvers };
    cx.workers.for_each(fights.chunks_mut(CHUNK).enumerate(), |(chunk, fights)| {
        for (first, fights) in (chunk * CHUNK..).step_by(64).zip(fights.chunks_mut(64)) {
            let mut lanes = 0;
            if activity.awake.word(first, first + fights.len()) != 0 {
                let busy = |fight: &Fight| fight.target.is_some() | fight.has(FightFlags::SEARCH);
                lanes = fights.iter().rev().fold(0, |lanes, fight| 2 * lanes + u64::from(busy(fight)));
            }
            for at in (0..fights.len()).step_by(SQUAD).filter(|at| is_due(cx, first + at, SEARCH_TICKS[0])) {
                let squad = first + at..first + fights.len().min(at + SQUAD);
                let searches = is_due(cx, squad.start, SEARCH_TICKS[1])
                    || intents[squad.clone()].iter().any(|intent| !intent.has(IntentFlags::ASLEEP));
                if searches && seeker.may_find(squad.clone()) {
                    lanes |= ((1 << squad.len()) - 1) << at;
                }
            }
            for at in lanes::each(lanes) {
                let (slot, fight) = (first + at, &mut fights[at]);
                if seeker.vitals[slot].is_standing() {
                    let before = (fight.target, fight.has(FightFlags::IN_RANGE));
                    seeker.update(slot, fight, &locks[slot], &intents[slot]);
                    if before != (fight.target, fight.has(FightFlags::IN_RANGE)) {
                        activity.wake(slot);
                    }
                }
            }
        }
    });
}

#[inline(always)]
fn is_due(cx: &Context, slot: usize, period: u32) -> bool {
    cx.tick.wrapping_add((slot / SQUAD) as u32) & (period - 1) == 0
}

impl Seeker<'_> {
    /// False if none of a squad can have an enemy in sight, which one look around all of them mostly shows.
    fn may_find(&self, squad: std::ops::Range<usize>) -> bool {
        let (mut low, mut high, mut enemies) = (Vec2::MAX, Vec2::MIN, 0);
        for (own, body) in
            self.vitals[squad.clone()].iter().zip(&self.bodies[squad]).filter(|(own, _)| own.is_standing())
        {
            let sight = self.cx.unit(own).sight;
            (low, high) = (low.min(body.position - sight), high.max(body.position + sight));
            enemies |= self.cx.enemies(own);
        }
        let cells = self.index.cells_over(low, high);
        enemies != 0
            && ((cells.1 - cells.0).max_element() > SQUAD_CELLS || {
                let (first, last) = self.index.narrow(cells, enemies);
                first.cmple(last).all()
            })
    }

    #[inline(always)]
    fn update(&self, slot: usize, fight: &mut Fight, lock: &Lock, intent: &Intent) {
        let own = &self.vitals[slot];
        let regular = is_due(self.cx, slot, SEARCH_TICKS[0])
            && is_due(self.cx, slot, SEARCH_TICKS[usize::from(intent.has(IntentFlags::ASLEEP))]);
        if !(fight.target.is_some() || regular || fight.has(FightFlags::SEARCH)) {
            return;
        }
        let (unit, position) = (self.cx.unit(own), self.bodies[slot].position);
        let mut target = Vitals::standing(self.vitals, fight.target).filter(|_| !own.has(VitalFlags::NO_TARGETING));
        let lost = fight.target.is_some() && target.is_none();
        let pinned = lock.is_chasing() && lock.hard != 0;
        let busy = target.is_some_and(|target| {
            fight.windup > 0 || (fight.has(FightFlags::IN_RANGE) && target.team_bit() & self.cx.enemies(own) != 0)
        });
        if (regular || lost || fight.has(FightFlags::SEARCH)) && !pinned && !busy && !own.has(VitalFlags::NO_TARGETING)
        {
            let chosen = self.choose(slot, unit, target.map(|_| fight.target), lock);
            if chosen != fight.target {
                fight.retarget(chosen);
                target = Vitals::standing(self.vitals, chosen);
            }
        }
        fight.flags.remove(FightFlags::SEARCH);
        if target.is_none() {
            fight.retarget(EntityId::NONE);
            return;
        }
        let there = &self.bodies[fight.target.slot()];
        let before = std::mem::replace(&mut fight.last_known, there.position);
        let Some(attack) = &unit.attack else { return };
        let was_in_range = fight.has(FightFlags::IN_RANGE);
        let chases = lock.is_held() || intent.goal == Walk::TO_TARGET;
        // Where it can get no closer, all of its range counts.
        let closes = chases
            && !was_in_range
            && self.maneuvers[slot].held_ticks == 0
            && !self.maneuvers[slot].has(ManeuverFlags::FIRING);
        let range = if closes { CLOSE * attack.range } else { attack.range };
        let in_range = self.is_within(slot, fight.target.slot(), range)
            && ((was_in_range && !regular) || self.can_see(unit, position, there.position));
        fight.flags.set(FightFlags::IN_RANGE, in_range);

        let least_speed = RUNNING * unit.gait.speed;
        let runs = || {
            let away = (there.position - position).normalize_or_zero();
            there.speed > least_speed && (there.position - before).dot(away) > least_speed * self.cx.seconds
        };
        let strikes = in_range || fight.windup > 0;
        let pursues = chases && strikes && attack.projectile_speed == 0.0 && (!in_range || runs());
        fight.flags.set(FightFlags::PURSUING, pursues);
    }

    fn foot(&self, slot: usize) -> f32 {
        self.bodies[slot].point(&self.vitals[slot], self.cx.terrain).y
    }

    /// Whether the edges of two agents are at most `range` apart.
    #[inline(always)]
    fn is_within(&self, slot: usize, other: usize, range: f32) -> bool {
        let (unit, theirs) = (self.cx.unit(&self.vitals[slot]), self.cx.unit(&self.vitals[other]));
        let apart = self.bodies[slot].position.distance_squared(self.bodies[other].position);
        let reaches = |gap: f32| unit.reach(theirs, range, gap).is_some_and(|reach| apart <= reach * reach);
        reaches(0.0) && reaches(unit.height_gap(self.foot(slot), theirs, self.foot(other)))
    }

    /// Whether an agent can hit another, or walk to where it could. One without an attack minds any enemy.
    fn can_engage(&self, slot: usize, other: usize) -> bool {
        let (unit, theirs) = (self.cx.unit(&self.vitals[slot]), self.cx.unit(&self.vitals[other]));
        let Some(attack) = &unit.attack else { return true };
        if self.is_within(slot, other, attack.range) {
            return true;
        }
        let (from, to) = (self.bodies[slot].position, self.bodies[other].position);
        // The height that its feet would have beside the other.
        let beside = Body { position: to, ..self.bodies[slot] }.point(&self.vitals[slot], self.cx.terrain).y;
        let gap = if self.vitals[slot].has(VitalFlags::HOST_MOVED) {
            0.0
        } else {
            unit.height_gap(beside, theirs, self.foot(other))
        };
        let Some(reach) = unit.reach(theirs, attack.range, gap) else { return false };
        self.cx
            .terrain
            .is_none_or(|terrain| terrain.firing_place(unit.footprint, from, to, reach, unit.line_of_sight).is_some())
    }

    fn can_see(&self, unit: &Unit, from: Vec2, to: Vec2) -> bool {
        !unit.line_of_sight || self.cx.terrain.is_none_or(|terrain| terrain.can_see(from, to))
    }

    /// The nearest visible enemy that it can engage, unless the present target is nearly as near. A soft lock's target
    /// is the fallback.
    fn choose(&self, slot: usize, unit: &Unit, present: Option<EntityId>, lock: &Lock) -> EntityId {
        let (position, enemies) = (self.bodies[slot].position, self.cx.enemies(&self.vitals[slot]));
        let mut view = self.cx.terrain.filter(|_| unit.line_of_sight).map(|terrain| Viewpoint::new(terrain, position));
        let mut suits = |other: usize| {
            let seen = view.as_mut().is_none_or(|view| view.sees(self.bodies[other].position));
            other != slot && seen && self.can_engage(slot, other)
        };
        let in_sight = present.and_then(|target| {
            let distance = self.bodies[target.slot()].position.distance(position);
            let hostile = self.vitals[target.slot()].team_bit() & enemies != 0;
            (hostile && distance <= unit.sight && suits(target.slot())).then_some(distance)
        });
        let radius = in_sight.map_or(unit.sight, |distance| FICKLE * distance);
        match dispatch!(self.cx.level, simd => self.index.nearest(simd, position, radius, enemies, &mut suits)) {
            Some(found) => self.vitals[found].id(found),
            None => present
                .filter(|&target| in_sight.is_some() || (lock.is_chasing() && target == { lock.target }))
                .unwrap_or_default(),
        }
    }
}

impl Index {
    /// The slot of the nearest listed agent of `teams` within `radius` that `accept` takes.
    ///
    /// Rows are scanned outward, each only as far as the best so far allows. Candidates are tried in the order of the
    /// arrays, whatever the vector width.
    #[inline(always)]
    pub(super) fn nearest<S: Simd>(
        &self,
        simd: S,
        from: Vec2,
        radius: f32,
        teams: u32,
        accept: &mut dyn FnMut(usize) -> bool,
    ) -> Option<usize> {
        let (low, high) = self.narrow(self.cells_over(from - radius, from + radius), teams);
        if radius <= 0.0 || low.cmpgt(high).any() {
            return None;
        }
        let (mut best, mut found) = (radius * radius, None);
        let middle = self.cell(from).y.clamp(low.y, high.y);
        for step in 0..=2 * (middle - low.y).max(high.y - middle) {
            let y = middle + if step % 2 == 0 { step / 2 } else { -(step + 1) / 2 };
            let apart = math::max((from.y - y as f32 * self.cell_size()).abs() - 0.52 * self.cell_size(), 0.0);
            if y < low.y || y > high.y || apart * apart >= best {
                continue;
            }
            let reach = Vec2::new((best - apart * apart).sqrt(), 0.0);
            for run in self.row(y, low.x.max(self.cell(from - reach).x), high.x.min(self.cell(from + reach).x)) {
                for first in run.clone().step_by(GROUP) {
                    let lanes = first..first + GROUP;
                    let x = f32x8::from_slice(simd, &self.x[lanes.clone()]) - from.x;
                    let z = f32x8::from_slice(simd, &self.z[lanes.clone()]) - from.y;
                    let hostile = (u32x8::from_slice(simd, &self.team_bits[lanes]) & teams).simd_ne(0);
                    let mut hits =
                        ((x * x + z * z).simd_lt(best) & hostile).to_bitmask() & ((1 << (run.end - first).min(32)) - 1);
                    while hits != 0 {
                        let place = first + hits.trailing_zeros() as usize;
                        hits &= hits - 1;
                        let squared = self.position(place).distance_squared(from);
                        if squared < best && accept(self.slots[place] as usize) {
                            (best, found) = (squared, Some(self.slots[place] as usize));
                        }
                    }
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::super::test_crowd::{WIDTHS, scattered};
    use crate::simd::dispatch;

    #[test]
    fn the_vector_search_finds_what_a_plain_scan_finds() {
        for spread in [30.0, 5000.0] {
            let (agents, _, index) = scattered(1500, spread);
            for (slot, body) in agents.bodies.iter().enumerate().step_by(7) {
                let distance = |other: &usize| agents.bodies[*other].position.distance_squared(body.position);
                let enemies = (0..agents.slots()).filter(|other| {
                    agents.vitals[*other].team == 1 && *other != slot && distance(other) < spread * spread / 25.0
                });
                let plain = enemies.min_by(|a, b| distance(a).total_cmp(&distance(b)));
                for width in WIDTHS {
                    assert_eq!(
                        dispatch!(width.level(), simd => index.nearest(simd, body.position, spread / 5.0, 2, &mut |other| other != slot)),
                        plain
                    );
                }
            }
        }
    }
}
