//! Which attack an agent turns on its target, and whether that is in range.

use super::Seeker;
use crate::agents::{Fight, FightFlags, Figure, Walk};
use crate::behaviour::scope::AgentScope;
use crate::column::Wait;
use crate::combat::{Attack, Mark};
use crate::motion::ManeuverFlags;
use crate::task::Duty;
use crate::{EntityId, math};

/// It closes to this share of its range before it stops, so that a small push does not put it out again.
const CLOSE: f32 = 0.83;
/// It backs away from a pursuer by this share of the way from its least range to its greatest.
const BACKING: f32 = 0.7;
/// A target that draws away at this share of an agent's speed would be out of reach before a blow landed.
const RUNNING: f32 = 0.25;
/// Seconds after an attack for which the fog does not hide where its attacker is.
const GIVEN_AWAY: f32 = 0.5;

impl<'a> Seeker<'a> {
    /// Its attacks with their numbers, or the one that its order names.
    #[inline(always)]
    pub(super) fn attacks(&self) -> impl Iterator<Item = (usize, &'a Attack)> + use<'a> {
        let named = usize::from(self.lock.attack);
        self.unit.combatant.attacks.iter().enumerate().filter(move |(at, _)| named == 0 || named == at + 1)
    }

    /// Whether an attack is meant for such an agent.
    #[inline(always)]
    pub(super) fn suits(&self, attack: &Attack, other: usize) -> bool {
        let (cx, target) = (self.stage.cx, &self.stage.around.vitals[other]);
        let theirs = cx.unit(target);
        attack.whom.takes_tags(theirs.combatant.tags)
            && theirs.can_be_target()
            && attack.is_for_side_of(cx, self.own.vitals, self.lock, target.id(other), target)
            && (!attack.only_heals() || target.health < theirs.max_health)
    }

    #[inline(always)]
    pub(super) fn is_too_close(&self, attack: &Attack, other: Figure) -> bool {
        attack.min_range > 0.0 && self.stage.cx.is_within(self.own, other, attack.min_range)
    }

    #[inline(always)]
    pub(super) fn is_in_range(&self, attack: &Attack, other: Figure) -> bool {
        self.stage.cx.is_within(self.own, other, self.unit.combatant.range_of(attack))
            && !self.is_too_close(attack, other)
    }

    /// Whether the missile of an attack would arrive, if it has one that can be stopped.
    #[inline(always)]
    pub(super) fn has_shot(&self, attack: &Attack, other: Figure) -> bool {
        !attack.flies_freely() || self.stage.cx.find_shot(self.own, attack, Mark::of(other)).is_some()
    }

    pub(super) fn can_hit_from_here(&self, other: usize) -> bool {
        let figure = self.stage.around.figure(other);
        self.attacks().any(|(_, attack)| {
            self.suits(attack, other) && self.is_in_range(attack, figure) && self.has_shot(attack, figure)
        })
    }

    /// Whether its cooldown, its costs and its condition all let it make an attack.
    pub(super) fn is_ready(&self, number: usize, attack: &Attack, fight: &Fight) -> bool {
        let Self { stage, slot, .. } = *self;
        stage.ready_ticks.row(slot).get(number).is_none_or(|&tick| tick <= stage.cx.tick)
            && attack.costs.iter().all(|&(stat, cost)| stage.around.stat(slot, stat) >= cost)
            && attack.when.as_ref().is_none_or(|when| when.holds(&AgentScope::new(&stage.around, slot, fight)))
    }

    /// Takes the first attack that it can make from here. Failing that, it goes by the last that suits its target.
    #[inline(never)]
    fn choose_attack(&self, fight: &mut Fight) {
        let target = self.stage.around.figure(fight.target.slot());
        let mut fallback = None;
        for (number, attack) in self.attacks().filter(|(_, attack)| self.suits(attack, fight.target.slot())) {
            let ready = attack.turret.is_none() && self.is_ready(number, attack, fight);
            let is_only = self.unit.combatant.attacks.len() == 1;
            let in_range = self.is_in_range(attack, target) && (is_only || self.has_shot(attack, target));
            // It does not walk up for the sake of an attack that it could not make there.
            if ready
                || fallback.is_none_or(|(_, was_ready, was_in_range): (usize, bool, bool)| {
                    !was_ready && (in_range || !was_in_range)
                })
            {
                fallback = Some((number, ready, in_range));
            }
            if ready && in_range {
                break;
            }
        }
        fight.flags.set(FightFlags::WAITING, !fallback.is_some_and(|(_, ready, _)| ready));
        if let Some((number, ..)) = fallback {
            fight.choose_attack(number);
        }
    }

    /// For an agent whose target stands.
    #[inline(always)]
    pub(super) fn aim(&self, fight: &mut Fight) {
        let Self { stage, slot, own, unit, lock, regular, .. } = *self;
        let (cx, target) = (stage.cx, stage.around.figure(fight.target.slot()));
        let is_unseen = unit.combatant.targeting.uses_fog && !stage.fog.shows(cx, own.vitals.team, target);
        fight.flags.set(FightFlags::UNSEEN, is_unseen);
        if is_unseen {
            // An attack gives away where it came from.
            if self.grudge() == Some(fight.target.slot())
                && stage.around.wounds[slot].was_provoked_within(cx, GIVEN_AWAY)
            {
                fight.last_known = target.body.position;
            }
            let aims = FightFlags::IN_RANGE | FightFlags::TOO_CLOSE | FightFlags::BLOCKED | FightFlags::PURSUING;
            return fight.flags.remove(aims);
        }
        fight.last_known = target.body.position;
        let was_in_range = fight.has(FightFlags::IN_RANGE);
        if !unit.combatant.is_plain && fight.windup == 0 && (fight.cooldown <= 1 || !was_in_range) {
            self.choose_attack(fight);
        }
        let Some(attack) = unit.attack(fight) else { return };
        let chases = if lock.is_held() { lock.duty != Duty::HOLD } else { stage.intents[slot].goal == Walk::TO_TARGET };
        // Where it can get no closer, all of its range counts.
        let maneuver = &stage.maneuvers[slot];
        let closes = chases
            && !was_in_range
            && maneuver.held_ticks == 0
            && !maneuver.has(ManeuverFlags::FIRING)
            && unit.gait.speed > 0.0;
        let mut range = unit.combatant.range_of(attack);
        if closes {
            range = attack.min_range + CLOSE * (range - attack.min_range);
        }
        // One who backs away from a pursuer gains room for a shot or two, or it would only ever stop and start.
        let is_pursued = || target.velocity().dot(own.body.position - target.body.position) > 0.0;
        let backs_on = fight.has(FightFlags::TOO_CLOSE) && own.body.speed > target.body.speed && is_pursued();
        let room = attack.min_range + BACKING * (unit.combatant.range_of(attack) - attack.min_range);
        let too_close = self.is_too_close(attack, target) || (backs_on && cx.is_within(own, target, room));
        let is_near = !too_close && cx.is_within(own, target, range);
        let is_about_to_shoot = attack.flies_freely() && fight.cooldown <= 1;
        let is_known = was_in_range && !regular && !is_about_to_shoot;
        let in_range = is_near && (is_known || cx.has_line(own, attack, Mark::of(target)));
        fight.flags.set(FightFlags::IN_RANGE, in_range);
        fight.flags.set(FightFlags::BLOCKED, is_near && !in_range);
        fight.flags.set(FightFlags::TOO_CLOSE, too_close);

        let least_speed = RUNNING * unit.gait.speed;
        let runs = || {
            let away = (target.body.position - own.body.position).normalize_or_zero();
            target.body.speed > least_speed && target.velocity().dot(away) > least_speed
        };
        let strikes = in_range || fight.windup > 0;
        let pursues = chases && strikes && attack.projectile_speed == 0.0 && (!in_range || runs());
        fight.flags.set(FightFlags::PURSUING, pursues);
    }

    /// How long it may go without aiming again: no longer than its target could take to come into range or to leave it,
    /// and never into the start of an attack.
    #[inline(always)]
    pub(super) fn aim_wait(&self, fight: &Fight) -> Wait {
        /// The share of its speed that one who is held up may have at any moment.
        const SETTING_OFF: f32 = 0.35;
        let Self { stage, slot, own, unit, .. } = *self;
        let cadence = &stage.cadence;
        if self.lock.duty == Duty::BOMBARD {
            return Wait::NOW;
        }
        if fight.has(FightFlags::SEARCH) && !fight.target.is_some() {
            return cadence.wait(slot, cadence.long);
        }
        if fight.has(FightFlags::SEARCH) {
            return cadence.wait(slot, cadence.usual);
        }
        if fight.has(FightFlags::RETURNING | FightFlags::SPENT) {
            return cadence.wait(slot, cadence.short);
        }
        let Some(range) = unit.attack_range(fight).filter(|_| fight.target.is_some()) else {
            return if fight.target.is_some() { cadence.wait(slot, cadence.usual) } else { Wait::NEVER };
        };
        let target = stage.around.figure(fight.target.slot());
        if fight.has(FightFlags::BLOCKED | FightFlags::UNSEEN) && fight.windup == 0 {
            return cadence.wait(slot, if own.body.speed > 0.0 { cadence.usual } else { cadence.long });
        }
        if fight.has(FightFlags::IN_RANGE) || fight.windup > 0 {
            let is_still = own.body.speed + target.body.speed <= RUNNING * unit.gait.speed;
            let has_turret = unit.combatant.turrets == unit.combatant.attacks.len();
            let mut wait = if has_turret { Wait::NEVER } else { Wait::of(fight.cooldown.saturating_sub(1).into()) };
            wait.shorten(cadence.wait(slot, if is_still { cadence.resting } else { cadence.usual }));
            return wait;
        }
        let touch = unit.radius + stage.cx.unit(target.vitals).radius;
        let gap = own.body.position.distance(target.body.position) - touch - CLOSE * range;
        let closing = math::max(own.body.speed, SETTING_OFF * unit.gait.speed) + target.body.speed;
        let fastest = unit.gait.speed + math::max(stage.cx.unit(target.vitals).gait.speed, target.body.speed);
        if cadence.period_for(gap, fastest) >= cadence.resting {
            return cadence.wait(slot, cadence.resting);
        }
        let least = if own.body.speed > RUNNING * unit.gait.speed && gap > 0.0 { 1 } else { cadence.short };
        cadence.wait(slot, cadence.period_for(gap, closing).clamp(least, cadence.long))
    }

    /// For an agent that is ordered to attack a point.
    #[inline(never)]
    pub(super) fn aim_at_ground(&self, fight: &mut Fight) {
        let Self { stage, own, unit, lock, .. } = *self;
        if fight.target.is_some() {
            fight.retarget(EntityId::NONE);
        }
        fight.last_known = lock.destination;
        let Some((number, attack)) = self.attacks().last().filter(|_| fight.windup == 0) else { return };
        fight.choose_attack(number);
        fight.flags.set(FightFlags::WAITING, !self.is_ready(number, attack, fight));
        let (cx, mark) = (stage.cx, Mark::at(lock.point()));
        let too_close = attack.min_range > 0.0 && cx.is_within_of(own, mark, attack.min_range);
        let is_near = !too_close && cx.is_within_of(own, mark, unit.combatant.range_of(attack));
        // It aims in every tick, but looks for a line only when that may have changed, or is about to matter.
        let is_known = match fight.has(FightFlags::IN_RANGE) {
            true => fight.cooldown > 1,
            false => fight.has(FightFlags::BLOCKED) && !stage.cadence.is_turn(self.slot, stage.cadence.usual),
        };
        let in_range =
            is_near && if is_known { fight.has(FightFlags::IN_RANGE) } else { cx.has_line(own, attack, mark) };
        fight.flags.set(FightFlags::IN_RANGE, in_range);
        fight.flags.set(FightFlags::BLOCKED, is_near && !in_range);
        fight.flags.set(FightFlags::TOO_CLOSE, too_close);
    }
}
