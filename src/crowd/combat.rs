//! Attacks, projectiles, damage and death.

use super::{Agents, Attack, Context, Fight, Index, Intent, Outbox, Report, Reports, Vitals};
use crate::column::CHUNK;
use crate::event::Item;
use crate::{EntityId, math};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A melee blow still lands on a target that has got this many metres out of range during the wind-up.
const LUNGE: f32 = 1.0;
/// The most that knock-back can give, in metres a second.
const FASTEST: f32 = 100.0;

/// An attack that has been let go. It outlives its attacker.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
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

/// Runs each agent's timers, and lets go the blows that are due.
pub(crate) fn attack(cx: &Context, agents: &mut Agents, outboxes: &mut [Outbox]) {
    let Agents { vitals, bodies, fights, locks, intents, .. } = agents;
    cx.workers.for_each(fights.chunks_mut(CHUNK).zip(outboxes).enumerate(), |(chunk, (fights, outbox))| {
        for at in cx.awake(chunk, fights.len()).flatten() {
            let (slot, fight) = (chunk * CHUNK + at, &mut fights[at]);
            let own = &vitals[slot];
            if fight.cooldown == 0 && fight.windup == 0 && !fight.has(Fight::IN_RANGE) {
                continue;
            }
            fight.cooldown = fight.cooldown.saturating_sub(1);
            if own.has(Vitals::DYING) && fight.cooldown == 0 {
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
                if blow.flight > 0
                    || attack.area > 0.0
                    || from.distance(to) <= cx.unit(own).radius + cx.unit(target).radius + attack.range + LUNGE
                {
                    outbox.blows.push(blow);
                }
            }
            fight.windup = fight.windup.saturating_sub(1);
            if fight.windup == 0 && fight.cooldown == 0 && fight.has(Fight::IN_RANGE) {
                (fight.windup, fight.cooldown) = (attack.windup_ticks, attack.cooldown_ticks);
                fight.flags |= Fight::STARTED;
                outbox.reports.add(Report::Attack, 0, item);
            }
        }
    });
}

/// Lands the blows whose time has come, oldest first. `killed` gets the slot of each agent that begins to die.
pub(crate) fn land(
    cx: &Context,
    agents: &mut Agents,
    index: &Index,
    blows: &mut Vec<Blow>,
    reports: &mut Reports,
    killed: &mut Vec<usize>,
) {
    blows.retain_mut(|blow| {
        if blow.flown < blow.flight {
            blow.flown += 1;
            return true;
        }
        let unit = &cx.units[usize::from(blow.unit)];
        let Some(attack) = &unit.attack else { return false };
        let mut hit = |agents: &mut Agents, slot: usize, from: Vec2| {
            let luck = 2.0 * math::fraction(cx.random(blow.attacker, cx.tick, slot as u32)) - 1.0;
            let away = (agents.bodies[slot].position - from).normalize_or_zero();
            shove(agents, slot, away * (attack.knockback * unit.mass / cx.unit(&agents.vitals[slot]).mass));
            if hurt(cx, agents, slot, attack.damage * (1.0 + attack.spread * luck), blow.attacker, reports) {
                killed.push(slot);
            }
        };
        if attack.area > 0.0 {
            // The index is from before this tick's movement.
            let reach = attack.area + index.range + LUNGE;
            index.visit(blow.to - reach, blow.to + reach, |slot| {
                if is_caught(cx, agents, slot, blow, attack) {
                    hit(agents, slot, if slot == blow.target.slot() { blow.from } else { blow.to });
                }
            });
        } else if agents.locate(blow.target).is_some() {
            hit(agents, blow.target.slot(), blow.from);
        }
        false
    });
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

pub(crate) fn shove(agents: &mut Agents, slot: usize, velocity: Vec2) {
    if velocity != Vec2::ZERO {
        agents.bodies[slot].velocity =
            math::limit(agents.bodies[slot].velocity + math::limit(velocity, FASTEST), FASTEST);
    }
}

/// Takes health from an agent that is not dying, and returns whether that killed it.
pub(crate) fn hurt(
    cx: &Context,
    agents: &mut Agents,
    slot: usize,
    amount: f32,
    by: EntityId,
    reports: &mut Reports,
) -> bool {
    cx.activity.stir(slot);
    let vitals = &mut agents.vitals[slot];
    let item = Item { agent: vitals.id(slot), other: by, detail: 0, value: math::min(amount, vitals.health) };
    reports.add(Report::Damage, 0, item);
    vitals.health -= item.value;
    agents.fights[slot].flags |= Fight::HIT | Fight::SEARCH;
    agents.intents[slot].flags |= Intent::HIT;
    let killed = vitals.health <= 0.0;
    if killed {
        vitals.flags |= Vitals::DYING;
        agents.fights[slot] = Fight { cooldown: cx.unit(vitals).dying_ticks, ..Fight::zeroed() };
        agents.intents[slot] = Intent::zeroed();
        agents.bodies[slot].speed = 0.0;
        reports.add(Report::Death, 0, Item { value: 0.0, ..item });
    }
    killed
}

/// Gives health to an agent that is not dying, up to its unit's maximum.
pub(crate) fn heal(cx: &Context, agents: &mut Agents, slot: usize, amount: f32, by: EntityId, reports: &mut Reports) {
    cx.activity.stir(slot);
    let vitals = &mut agents.vitals[slot];
    let health = math::min(vitals.health + amount, cx.unit(vitals).max_health);
    if health > vitals.health {
        reports.add(
            Report::Heal,
            0,
            Item { agent: vitals.id(slot), other: by, detail: 0, value: health - vitals.health },
        );
        vitals.health = health;
    }
}
