//! Gives each turret a target, and turns it there.

use super::{Seeker, Stage};
use crate::agents::{Fight, FightFlags, Post, VitalFlags};
use crate::column::{CHUNK, Ragged};
use crate::combat::{Attack, Mark, Mount, Preference, Turret};
use crate::task::Duty;
use crate::{EntityId, math};
use bytemuck::Zeroable;
use std::cell::{Cell, RefCell};

/// A turret weighs so many of the nearest.
const WEIGHED: usize = 8;

impl Stage<'_> {
    pub(super) fn aim_turrets(&self, fights: &[Fight], turrets: &mut Ragged<Turret>) {
        self.cx.workers.for_each((0..).step_by(CHUNK).zip(turrets.chunks_mut()), |(first, rows)| {
            if rows.values().is_empty() {
                return;
            }
            let (post, searches, prospects) = (Cell::new(Post::zeroed()), Cell::new(0), RefCell::default());
            for (slot, fight) in fights.iter().enumerate().skip(first).take(CHUNK) {
                let own = &self.around.vitals[slot];
                let combatant = &self.cx.unit(own).combatant;
                if combatant.turrets == 0 || !own.is_standing() {
                    continue;
                }
                let seeker = self.seeker(slot, fight, &post, &searches, &prospects);
                let seeker = Seeker { regular: self.is_due(slot, 1), ..seeker };
                for ((number, attack, mount), turret) in combatant.mounts().zip(rows.row_mut(slot - first)) {
                    Gunner { seeker, body_fight: fight, number, attack, mount }.update(turret);
                }
            }
        });
    }
}

/// One turret of an agent.
struct Gunner<'a> {
    seeker: Seeker<'a>,
    body_fight: &'a Fight,
    number: usize,
    attack: &'a Attack,
    mount: Mount,
}

impl Gunner<'_> {
    fn update(&self, turret: &mut Turret) {
        let Seeker { stage, own, unit, .. } = self.seeker;
        let fight = &mut turret.fight;
        turret.last_turn = turret.turn;
        fight.flags = FightFlags::empty();
        fight.choose_attack(self.number);
        if unit.combatant.stunned || own.vitals.has(VitalFlags::NO_TARGETING) {
            return fight.retarget(EntityId::NONE);
        }
        let Some(mark) = self.mark(fight) else {
            fight.windup = 0;
            turret.turn = self.mount.step(turret.turn, 0.0);
            return;
        };
        fight.last_known = math::flat(mark.feet.into());
        let wanted = self.mount.turn_to(own.body.facing, fight.last_known - own.body.position);
        turret.turn = self.mount.step(turret.turn, wanted.clamp(-self.mount.half_arc, self.mount.half_arc));
        if turret.turn == wanted && fight.windup == 0 && self.seeker.is_ready(self.number, self.attack, fight) {
            if stage.cx.has_line(own, self.attack, mark) {
                fight.flags.insert(FightFlags::IN_RANGE);
            } else {
                fight.target = EntityId::NONE;
            }
        }
    }

    /// The point that its agent bombards, or else the agent's ordered target, or else its own.
    fn mark(&self, fight: &mut Fight) -> Option<Mark<'_>> {
        let Seeker { stage, lock, regular, .. } = self.seeker;
        if lock.duty == Duty::BOMBARD && self.body_fight.attack() == self.number {
            fight.target = EntityId::NONE;
            let is_on = self.body_fight.flags & (FightFlags::IN_RANGE | FightFlags::SPENT) == FightFlags::IN_RANGE;
            return is_on.then(|| Mark::at(lock.point()));
        }
        let held = stage.around.standing(fight.target).filter(|&target| self.covers(target));
        let is_lost = fight.target.is_some() && held.is_none();
        let found = if is_lost || (regular && fight.windup == 0) { self.choose(fight, held) } else { held };
        let target = found.map_or(EntityId::NONE, |slot| stage.around.vitals[slot].id(slot));
        if target != fight.target {
            fight.target = target;
            fight.windup = 0;
        }
        found.map(|slot| Mark::of(stage.around.figure(slot)))
    }

    /// Whether another is meant for it, in its range and in its arc.
    fn covers(&self, other: usize) -> bool {
        let Seeker { stage, own, unit, .. } = self.seeker;
        let figure = stage.around.figure(other);
        self.seeker.suits(self.attack, other)
            && self.seeker.is_in_range(self.attack, figure)
            && self.mount.covers(own.body.facing, figure.body.position - own.body.position)
            && (!unit.combatant.targeting.uses_fog || stage.fog.shows(stage.cx, own.vitals.team, figure))
    }

    fn choose(&self, fight: &Fight, held: Option<usize>) -> Option<usize> {
        let Seeker { stage, own, unit, lock, .. } = self.seeker;
        let targeting = &*unit.combatant.targeting;
        let has_line = |other: &usize| stage.cx.has_line(own, self.attack, Mark::of(stage.around.figure(*other)));
        let ordered = stage.around.standing(lock.target).filter(|&other| lock.is_chasing() && self.covers(other));
        if let Some(ordered) = ordered.filter(has_line) {
            return Some(ordered);
        }
        let takes_any = matches!(targeting.preference, Preference::Nearest) && !targeting.spreads;
        if held.is_some() && takes_any && targeting.tags.is_empty() {
            return held;
        }
        let reach = unit.combatant.range_of(self.attack) + unit.radius + stage.index.largest_radius();
        let radius = math::min(reach, unit.search_radius() + stage.building_reach);
        targeting.tags.iter().copied().map(Some).chain([None]).find_map(|tags| {
            let is_candidate = |other: usize| self.covers(other) && self.seeker.considers(other, tags);
            let mut candidates = stage.index.several_nearest(self.seeker.search(radius, tags), WEIGHED, is_candidate);
            if !takes_any {
                candidates.iter_mut().for_each(|(score, other)| *score = self.seeker.score(fight, *other));
                candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
            }
            candidates.iter().map(|candidate| candidate.1).find(has_line)
        })
    }
}
