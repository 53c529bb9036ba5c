//! Finds attacks that miss, that hit whom they should not, and that are not made.

use super::{Fault, Game, Judge};
use crate::agents::{FightFlags, IntentFlags, VitalFlags, is_hit};
use crate::combat::{Attack, Hit, Mark, Side};
use crate::event::EventKind;
use crate::ground::{Media, Ray};
use crate::routes::Route;
use crate::task::{Duty, TaskId};
use crate::{EntityId, limits, math};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// One keeps missing if so many of its attacks in a row should have hit, over so many seconds at least.
const MISSES: f32 = 10.0;
const MISSING_SECONDS: f32 = 8.0;
/// A target stands still while it is within so many metres of where it was.
const STILL: f32 = 0.25;
/// Seconds for which a missile may be on its way, while sides change.
const LONGEST_FLIGHT: f32 = 20.0;
/// Lines are tried between these shares of two bodies' heights.
const HEIGHTS: [f32; 3] = [0.9, 0.5, 0.2];
/// One is under attack until it has been left alone for so many seconds.
const LULL: f32 = 4.0;
/// Seconds that it has to answer in, besides those that its attacks take.
const ANSWER_SECONDS: f32 = 6.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Watch {
    /// Whom it attacks in vain, where that stands, since when, and how many of those attacks should have hit.
    missed: EntityId,
    missed_at: Vec3,
    missing_since: u32,
    misses: f32,
    /// The chase that it was last seen in, and that one's target if it was no enemy from the start.
    chase: TaskId,
    ordered_friend: EntityId,
    /// Who last hit it as an enemy, and when.
    attacker: EntityId,
    attacked: u32,
    /// Seconds for which it could have answered, and how near to its enemy it has been in those.
    unanswered: f32,
    nearest: f32,
    team: u8,
}

/// Who is on which side, and when that last changed.
#[derive(Default)]
pub(super) struct Sides {
    hostile: [u32; limits::TEAMS],
    changed: u32,
}

fn is_enemy(game: &Game, team: u8, other: usize) -> bool {
    Side::Enemies.teams(game.cx, team) & game.figure(other).vitals.team_bit() != 0
}

/// Whether an attack does harm, and is meant only for enemies.
fn is_for_enemies(attack: &Attack) -> bool {
    attack.whom.side == Side::Enemies && attack.impact.damage.is_some()
}

pub(super) fn judge_blows(judge: &mut Judge, watches: &mut [super::Watch], sides: &mut Sides, hits: &[Hit]) {
    let (game, tick) = (judge.game, judge.game.cx.tick);
    let mut have_changed = std::mem::replace(&mut sides.hostile, game.cx.hostile) != game.cx.hostile;
    for (before, watch) in judge.before.iter().zip(watches.iter_mut().map(|watch| &mut watch.fight)) {
        have_changed |= std::mem::replace(&mut watch.team, before.vitals.team) != before.vitals.team;
        let lock = &before.lock;
        if lock.is_chasing() && std::mem::replace(&mut watch.chase, lock.chase) != { lock.chase } {
            let is_friend = game.standing(lock.target).is_some_and(|own| !is_enemy(game, before.vitals.team, own));
            let was_ordered = is_friend && game.tasks.get(lock.chase).is_ok_and(|task| !task.is_hostile());
            watch.ordered_friend = if was_ordered { lock.target } else { watch.ordered_friend };
        }
    }
    sides.changed = if have_changed { tick } else { sides.changed };

    for event in game.events.iter(false).filter(|event| matches!(event.kind, EventKind::Attack | EventKind::Launch)) {
        for (&agent, &other, &detail) in itertools::izip!(event.agents, event.others, event.details) {
            let Some(slot) = game.standing(agent) else { continue };
            let watch = &mut watches[slot].fight;
            watch.unanswered = 0.0;
            let attack = game.unit(slot).combatant.attacks.get(usize::from(detail as u16).wrapping_sub(1));
            match attack.zip(game.standing(other)) {
                Some((attack, target)) if event.kind == EventKind::Attack => {
                    count_try(judge, slot, attack, target, watch)
                }
                Some((attack, target))
                    if is_for_enemies(attack)
                        && other != watch.ordered_friend
                        && !is_enemy(game, game.figure(slot).vitals.team, target) =>
                {
                    let what = format_args!("shoots at {}, who is no enemy", game.name(other));
                    judge.find(Fault::HurtsFriend, slot, other, what);
                }
                _ => {}
            }
        }
    }
    for hit in hits {
        judge_hit(judge, watches, hit, game.seconds_since(sides.changed));
    }
}

fn count_try(judge: &mut Judge, slot: usize, attack: &Attack, target: usize, watch: &mut Watch) {
    let (game, id) = (judge.game, judge.game.crowd.agents.id(target));
    let place = game.figure(target).body.point();
    if watch.missed != id || watch.missed_at.distance(place) > STILL || watch.misses == 0.0 {
        *watch = Watch { missed: id, missed_at: place, missing_since: game.cx.tick, misses: 0.0, ..*watch };
    }
    let scatter = attack.scatter * place.distance(game.figure(slot).body.point());
    let share = math::min((game.unit(target).radius + attack.area) / math::max(scatter, 1e-6), 1.0);
    if watch.misses >= MISSES && game.seconds_since(watch.missing_since) >= MISSING_SECONDS {
        let seconds = game.seconds_since(watch.missing_since);
        let what = format_args!("has missed {} for {seconds:.0} s, who stands still at {place:.1}", game.name(id));
        judge.find(Fault::Misses, slot, id, what);
    }
    watch.misses += share * share;
}

fn judge_hit(judge: &mut Judge, watches: &mut [super::Watch], hit: &Hit, seconds_since_change: f32) {
    let (game, strike) = (judge.game, &hit.strike);
    let (Some(slot), Some(victim)) = (game.crowd.agents.slot(strike.source.agent), game.crowd.agents.slot(hit.victim))
    else {
        return;
    };
    let attack = &game.cx.units[usize::from(strike.unit)].combatant.attacks[strike.attack];
    let is_melee = attack.projectile_speed == 0.0;
    watches[slot].fight.misses = 0.0;
    if is_enemy(game, game.figure(victim).vitals.team, slot) && attack.impact.damage.is_some() {
        watches[victim].fight.attacker = strike.source.agent;
        watches[victim].fight.attacked = game.cx.tick;
    }
    let is_meant = attack.friendly_fire || hit.victim == watches[slot].fight.ordered_friend;
    let knew_sides = is_melee || seconds_since_change > LONGEST_FLIGHT;
    if is_for_enemies(attack) && !is_meant && knew_sides && !is_enemy(game, strike.source.team, victim) {
        let what = format_args!("hits {}, who is no enemy", game.name(hit.victim));
        judge.find(Fault::HurtsFriend, slot, hit.victim, what);
    }
    let is_blast = attack.area > 0.0 && strike.is_last;
    let (from, height) = match () {
        // Each jump of a chain starts from another victim.
        () if is_blast && attack.victims.chains => return,
        () if is_blast && !(is_melee && hit.victim == strike.victim) => (strike.point, 1.0),
        () if is_melee && game.unit(slot).line_of_sight => (game.figure(slot).body.point(), game.unit(slot).height),
        // A homing missile is meant to pass through anything.
        () if attack.flies_freely() => (strike.point, 0.0),
        () => return,
    };
    if is_shielded(game, from, height, victim, game.unit(slot).flies()) {
        let place = game.figure(victim).body.point();
        let what = format_args!("hits {} at {place:.1} through something solid", game.name(hit.victim));
        judge.find(Fault::ThroughWall, slot, hit.victim, what);
    }
}

/// Whether something solid stops every line from an upright of some height at a point to any side of an agent.
fn is_shielded(game: &Game, from: Vec3, height: f32, victim: usize, is_aloft: bool) -> bool {
    let (figure, unit) = (game.figure(victim), game.unit(victim));
    let Some(terrain) = game.cx.terrain else { return false };
    let (near, feet) = (game.cx.nearest_point(figure, from).xz(), figure.body.point());
    let aside = (feet - from).xz().normalize_or_zero().perp() * (0.9 * unit.radius);
    let is_open = |place: Vec2, own: f32, theirs: f32| {
        let (from, to) = (from + Vec3::Y * (own * height), Vec3::new(place.x, feet.y + theirs * unit.height, place.y));
        [Media::BLASTS, Media::MISSILES, Media::SIGHT].into_iter().any(|medium| {
            let ray = Ray { medium, is_aloft: is_aloft || unit.flies() };
            terrain.cast(ray, from, to).is_none_or(|hit| is_hit(terrain, hit, figure))
        })
    };
    let mut lines = itertools::iproduct!([feet.xz(), near, feet.xz() + aside, feet.xz() - aside], HEIGHTS, HEIGHTS);
    !lines.any(|(place, own, theirs)| is_open(place, own, theirs))
}

/// An attack that an agent is free to make on another, if it were in range.
fn attack_for<'a>(game: &Game<'a>, slot: usize, enemy: usize) -> Option<&'a Attack> {
    let agents = &game.crowd.agents;
    let (unit, lock, fight) = (game.unit(slot), &agents.locks[slot], &agents.fights[slot]);
    let is_told_otherwise = match lock.is_held() {
        true => lock.is_pinned() || lock.once != 0 || (lock.is_moving() && lock.interruptible == 0),
        false => {
            fight.target.is_some() && !agents.intents[slot].has(IntentFlags::ENGAGE) && agents.courses[slot].walks()
        }
    };
    let is_hidden = unit.combatant.targeting.uses_fog
        && !game.crowd.fog.shows(game.cx, agents.vitals[slot].team, game.figure(enemy));
    let is_unable = unit.combatant.stunned
        || agents.vitals[slot].has(VitalFlags::NO_TARGETING | VitalFlags::ON_LINK)
        || !game.unit(enemy).can_be_target();
    let suits = |attack: &&Attack| {
        is_for_enemies(attack)
            && attack.whom.takes(game.cx, agents.vitals[slot].team, &agents.vitals[enemy])
            && attack.costs.is_empty()
            && attack.when.is_none()
            && attack.turret.is_none_or(|mount| {
                let (own, theirs) = (game.figure(slot).body, game.figure(enemy).body);
                mount.covers(own.facing, theirs.position - own.position)
            })
    };
    let is_free = !(is_told_otherwise || is_hidden || is_unable || fight.has(FightFlags::BREAKING));
    unit.combatant.attacks.iter().rfind(suits).filter(|_| is_free)
}

/// Whether an agent is meant to go after an attacker, however far off that is.
fn goes_after_attackers(game: &Game, slot: usize) -> bool {
    let (unit, lock, own) = (game.unit(slot), &game.crowd.agents.locks[slot], game.figure(slot).vitals);
    let answers = unit.combatant.targeting.answers || unit.combatant.targeting.leash > 0.0;
    let is_meant_to = match lock.duty {
        Duty::GUARD | Duty::MARCH => true,
        _ if lock.is_held() => answers && lock.duty == Duty::MOVE,
        _ => answers && game.content.trees[usize::from(own.unit)].as_ref().is_some_and(|own| own.tree.gives_chase()),
    };
    is_meant_to
        && unit.gait.speed > 0.0
        && unit.footprint.is_none()
        && !own.has(VitalFlags::HOST_MOVED | VitalFlags::ABOARD)
}

/// It is called once a second.
pub(super) fn judge_answer(judge: &mut Judge, slot: usize, watches: &mut [super::Watch]) {
    let (game, lock) = (judge.game, &judge.game.crowd.agents.locks[slot]);
    let attacker_of = |victim: usize| {
        let watch = &watches[victim].fight;
        game.standing(watch.attacker).filter(|_| game.seconds_since(watch.attacked) < LULL)
    };
    let ward = game.standing(lock.target).filter(|_| lock.duty == Duty::GUARD);
    let enemy = attacker_of(slot).or_else(|| attacker_of(ward?));
    let watch = &mut watches[slot].fight;
    let Some((enemy, attack)) = enemy.and_then(|enemy| Some((enemy, attack_for(game, slot, enemy)?))) else {
        watch.unanswered = 0.0;
        return;
    };
    let (unit, figure, theirs) = (game.unit(slot), game.figure(slot), game.figure(enemy));
    let can_attack_from = |place: Vec3| game.cx.can_attack_from(place, figure, attack, Mark::of(theirs));
    let is_in_sight = figure.body.position.distance(theirs.body.position) < unit.sight;
    let has_it_in_reach = is_in_sight && can_attack_from(figure.body.feet());
    // It may have another enemy, and it may be after one that runs or take a way round.
    let is_queuing = || game.crowd.agents.routes.row_or_empty(slot).iter().any(Route::is_queuing);
    let is_under_way =
        game.crowd.agents.fights[slot].target.is_some() && (figure.body.speed > 0.5 * unit.gait.speed || is_queuing());
    let distance = figure.body.position.distance(theirs.body.position);
    if !(has_it_in_reach || goes_after_attackers(game, slot)) || is_under_way || distance < watch.nearest - 1.0 {
        watch.unanswered = 0.0;
    }
    if watch.unanswered == 0.0 {
        watch.nearest = distance;
    }
    watch.unanswered += 1.0;
    let slowest = unit.combatant.attacks.iter().map(|own| unit.combatant.hasten(own.cooldown_ticks)).max();
    if watch.unanswered > ANSWER_SECONDS + slowest.unwrap_or(0) as f32 * game.cx.seconds {
        let (seconds, id) = (std::mem::take(&mut watch.unanswered), theirs.vitals.id(enemy));
        let could = judge.would_report(Fault::NoAnswer, slot)
            && (has_it_in_reach || game.has_free_way(slot, theirs.body.position, can_attack_from));
        if could {
            let (name, place) = (game.name(id), theirs.body.point());
            judge.find(
                Fault::NoAnswer,
                slot,
                id,
                format_args!("has not answered {name} at {place:.1} for {seconds} s"),
            );
        }
    }
}
