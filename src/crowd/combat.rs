//! Attacks, projectiles, damage and death.

use super::{
    Agents, Attack, Body, Context, Crowd, Fight, FightFlags, Intent, IntentFlags, Outbox, Report, Reports, System,
    VitalFlags, Vitals,
};
use crate::column::{CHUNK, record};
use crate::event::Item;
use crate::{EntityId, math};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// A melee blow still lands on a target that has got this many metres out of range during the wind-up.
const LUNGE: f32 = 1.0;
/// The most that knock-back can give, in metres a second.
const FASTEST: f32 = 100.0;

/// An attack that has been let go. It outlives its attacker.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Blow {
    pub attacker: EntityId,
    pub target: EntityId,
    pub from: Vec2,
    /// Where the target was. An area attack lands there, and any other follows its target.
    pub to: Vec2,
    /// Its ticks of flight, and how many have passed.
    pub flight: u16,
    pub flown: u16,
    pub unit: u16,
    pub team: u16,
}

record!(Blow { attacker, target, from, to, flight, flown, unit, team });

/// Runs each agent's timers, and lets go the blows that are due.
pub(crate) fn attack(cx: &Context, crowd: &mut Crowd, outboxes: &mut [Outbox]) {
    let System { agents, activity, .. } = crowd.for_system();
    let Agents { vitals, bodies, fights, locks, intents, .. } = agents;
    cx.workers.for_each(fights.chunks_mut(CHUNK).zip(outboxes).enumerate(), |(chunk, (fights, outbox))| {
        for at in activity.awake_runs(chunk, fights.len()).flatten() {
            let (slot, fight) = (chunk * CHUNK + at, &mut fights[at]);
            let own = &vitals[slot];
            if fight.cooldown == 0 && fight.windup == 0 && !fight.has(FightFlags::IN_RANGE) {
                continue;
            }
            fight.cooldown = fight.cooldown.saturating_sub(1);
            if own.has(VitalFlags::DYING) && fight.cooldown == 0 {
                outbox.expired.push(own.id(slot));
            }
            let Some(attack) =
                cx.unit(own).attack.as_ref().filter(|_| own.is_standing() && intents[slot].fights(&locks[slot]))
            else {
                fight.windup = 0;
                continue;
            };
            let item = Item { agent: own.id(slot), other: fight.target, ..Item::default() };
            if fight.windup == 1
                && let Some(target) = Vitals::standing(vitals, fight.target)
            {
                let (from, to) = (bodies[slot].position, bodies[fight.target.slot()].position);
                let mut blow = Blow {
                    attacker: item.agent,
                    target: fight.target,
                    from,
                    to,
                    flight: 0,
                    flown: 0,
                    unit: own.unit,
                    team: own.team.into(),
                };
                if attack.projectile_speed > 0.0 {
                    blow.flight = ((from.distance(to) / (attack.projectile_speed * cx.seconds) + 0.5) as u16).max(1);
                    outbox.reports.add(Report::Launch, 0, Item { value: f32::from(blow.flight) * cx.seconds, ..item });
                }
                let in_reach = || {
                    let [foot, their_foot] =
                        [slot, fight.target.slot()].map(|slot| bodies[slot].point(&vitals[slot], cx.terrain).y);
                    let (unit, theirs) = (cx.unit(own), cx.unit(target));
                    let reach = unit.reach(theirs, attack.range + LUNGE, unit.height_gap(foot, theirs, their_foot));
                    reach.is_some_and(|reach| from.distance(to) <= reach)
                };
                if blow.flight > 0 || attack.area > 0.0 || in_reach() {
                    outbox.blows.push(blow);
                }
            }
            fight.windup = fight.windup.saturating_sub(1);
            if fight.windup == 0 && fight.cooldown == 0 && fight.has(FightFlags::IN_RANGE) {
                fight.windup = attack.windup_ticks;
                fight.cooldown = attack.cooldown_ticks;
                fight.flags |= FightFlags::STARTED;
                outbox.reports.add(Report::Attack, 0, item);
            }
        }
    });
}

/// What blows and commands have done to agents, which the world has yet to act on.
#[derive(Default)]
pub(crate) struct Casualties {
    pub reports: Reports,
    /// The slots of those who have begun to die.
    pub killed: Vec<usize>,
    /// The slots of those whom the blow in hand has caught.
    caught: Vec<usize>,
}

/// Lands the blows whose time has come, oldest first.
pub(crate) fn land(cx: &Context, crowd: &mut Crowd, blows: &mut Vec<Blow>, casualties: &mut Casualties) {
    blows.retain_mut(|blow| {
        if blow.flown < blow.flight {
            blow.flown += 1;
            return true;
        }
        let Some(attack) = &cx.units[usize::from(blow.unit)].attack else { return false };
        if attack.area > 0.0 {
            find_caught(cx, crowd, blow, attack, &mut casualties.caught);
            for at in 0..casualties.caught.len() {
                hit(cx, crowd, casualties.caught[at], blow, attack, casualties);
            }
        } else if crowd.agents.locate(blow.target).is_some() {
            hit(cx, crowd, blow.target.slot(), blow, attack, casualties);
        }
        false
    });
}

fn hit(cx: &Context, crowd: &mut Crowd, slot: usize, blow: &Blow, attack: &Attack, casualties: &mut Casualties) {
    let luck = 2.0 * math::fraction(cx.random(blow.attacker, cx.tick, slot as u32)) - 1.0;
    let from = if slot == blow.target.slot() { blow.from } else { blow.to };
    let away = (crowd.agents.bodies[slot].position - from).normalize_or_zero();
    let (attacker, victim) = (&cx.units[usize::from(blow.unit)], cx.unit(&crowd.agents.vitals[slot]));
    shove(crowd, slot, away * (attack.knockback * attacker.mass / victim.mass));
    hurt(cx, crowd, slot, attack.damage * (1.0 + attack.spread * luck), blow.attacker, casualties);
}

fn find_caught(cx: &Context, crowd: &mut Crowd, blow: &Blow, attack: &Attack, caught: &mut Vec<usize>) {
    let System { agents, index, .. } = crowd.for_system();
    // The index is from before this tick's movement.
    let reach = attack.area + index.range + LUNGE;
    let height = blast_height(cx, agents, blow, attack);
    caught.clear();
    index.visit_touching(blow.to - reach, blow.to + reach, |slot| {
        if is_caught(cx, agents, slot, blow, attack) && is_level_with(cx, agents, slot, height, attack) {
            caught.push(slot);
        }
    });
}

/// The height of the feet of whoever a missile was aimed at or a blow was struck by, or else that of the ground.
fn blast_height(cx: &Context, agents: &Agents, blow: &Blow, attack: &Attack) -> Option<f32> {
    let centre = if attack.projectile_speed > 0.0 { blow.target } else { blow.attacker };
    match agents.slot(centre) {
        Some(slot) => Some(Body { position: blow.to, ..agents.bodies[slot] }.point(&agents.vitals[slot], cx.terrain).y),
        None => cx.terrain.map(|terrain| terrain.ground.height_at(blow.to.into())),
    }
}

fn is_level_with(cx: &Context, agents: &Agents, slot: usize, height: Option<f32>, attack: &Attack) -> bool {
    let (victim, foot) = (cx.unit(&agents.vitals[slot]), agents.bodies[slot].point(&agents.vitals[slot], cx.terrain).y);
    let lunge = if attack.projectile_speed > 0.0 { 0.0 } else { attack.range };
    height.is_none_or(|height| victim.height_gap(height, victim, foot) <= attack.area + lunge)
}

fn is_caught(cx: &Context, agents: &Agents, slot: usize, blow: &Blow, attack: &Attack) -> bool {
    let (victim, position) = (&agents.vitals[slot], agents.bodies[slot].position);
    let fair = attack.friendly_fire
        || cx.hostile[usize::from(blow.team)] & victim.team_bit() != 0
        || victim.id(slot) == blow.target;
    fair && victim.is_standing()
        && victim.id(slot) != blow.attacker
        && position.distance(blow.to) <= attack.area + cx.unit(victim).radius
        && cx.terrain.is_none_or(|terrain| terrain.can_see(blow.to, position))
}

pub(crate) fn shove(crowd: &mut Crowd, slot: usize, velocity: Vec2) {
    if velocity != Vec2::ZERO {
        let mut agent = crowd.edit(slot);
        agent.forget_maneuver();
        *agent.velocity() = math::limit(*agent.velocity() + math::limit(velocity, FASTEST), FASTEST);
    }
}

/// Takes health from an agent that is not dying.
pub(crate) fn hurt(
    cx: &Context,
    crowd: &mut Crowd,
    slot: usize,
    amount: f32,
    by: EntityId,
    casualties: &mut Casualties,
) {
    let before = crowd.agents.vitals[slot];
    let item = Item { agent: before.id(slot), other: by, detail: 0, value: math::min(amount, before.health) };
    casualties.reports.add(Report::Damage, 0, item);
    let mut agent = crowd.edit(slot);
    *agent.health() -= item.value;
    agent.fight().flags |= FightFlags::HIT | FightFlags::SEARCH;
    agent.intent().flags |= IntentFlags::HIT;
    if *agent.health() <= 0.0 {
        agent.begin_dying();
        *agent.fight() = Fight { cooldown: cx.unit(&before).dying_ticks, ..Fight::zeroed() };
        *agent.intent() = Intent::zeroed();
        casualties.reports.add(Report::Death, 0, Item { value: 0.0, ..item });
        casualties.killed.push(slot);
    }
}

/// Gives health to an agent that is not dying, up to its unit's maximum.
pub(crate) fn heal(cx: &Context, crowd: &mut Crowd, slot: usize, amount: f32, by: EntityId, reports: &mut Reports) {
    let before = crowd.agents.vitals[slot];
    let health = math::min(before.health + amount, cx.unit(&before).max_health);
    if health > before.health {
        reports.add(
            Report::Heal,
            0,
            Item { agent: before.id(slot), other: by, detail: 0, value: health - before.health },
        );
        *crowd.edit(slot).health() = health;
    }
}
