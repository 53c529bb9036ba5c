//! Runs each agent's attack timers: it winds up, lets go, and cools down.

use super::{Attack, Blow, Mark, Missile, Resolver, Turret, attack_detail};
use crate::agents::{
    Activity, Context, Crowd, Fight, FightFlags, Figure, Outbox, Report, System, Unit, VitalFlags, Vitals,
};
use crate::animation::Animator;
use crate::behaviour::scope::{AgentScope, Surroundings, surroundings};
use crate::column::{BLOCK, CHUNK, Turns, fetch};
use crate::event::Item;
use crate::task::Duty;
use crate::{lanes, math, storage};
use glam::{Vec3, Vec3Swizzles};

/// A melee blow still lands on a target that has got this many metres out of range during the wind-up.
const LUNGE: f32 = 1.0;
/// Seconds over which an attack's own animation state fades in.
const CROSSFADE: f32 = 0.1;

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, world_variables: &[u8], outboxes: &mut [Outbox]) {
    let System { agents, activity, index, .. } = crowd.for_system();
    let around = &surroundings!(cx, agents, &agents.variables, Some(index), world_variables);
    let (fights, intents) = (&mut agents.fights, &agents.intents);
    let chunks = itertools::izip!((0..).step_by(CHUNK), fights.chunks_mut(CHUNK), &mut *outboxes);
    cx.workers.for_each(chunks.filter(|chunk| activity.is_awake(chunk.0)), |(first, mut fights, outbox)| {
        let turns = Turns::new(fights.len(), |block| count_down(activity, first + block.start, &mut fights[block]));
        let fetch = |fights: &&mut [Fight], at: usize| {
            fetch!(first + at; around.vitals, around.bodies, around.locks, intents);
            fetch!(fights[at].target.slot(); around.vitals, around.bodies);
        };
        turns.for_each(&mut fights, fetch, |fights, at| {
            let (slot, fight) = (first + at, &mut fights[at]);
            let own = &around.vitals[slot];
            fight.cooldown = fight.cooldown.saturating_sub(1);
            if own.has(VitalFlags::DYING) && fight.cooldown == 0 {
                outbox.expired.push(own.id(slot));
            }
            let unit = cx.unit(own);
            let (lock, target) = (&around.locks[slot], Vitals::standing(around.vitals, fight.target));
            let able = own.is_standing() && !unit.combatant.stunned && intents[slot].fights(lock, fight);
            // Sides may have changed since it last aimed.
            let has_cause = |attack: &&Attack| {
                let is_due = fight.windup == 1 || fight.cooldown == 0;
                target
                    .filter(|_| is_due)
                    .is_none_or(|theirs| attack.is_for_side_of(cx, own, lock, fight.target, theirs))
            };
            let Some(attack) = unit.attack(fight).filter(|_| able).filter(has_cause) else {
                if std::mem::take(&mut fight.windup) > 0 {
                    activity.animated.add(slot);
                }
                return;
            };
            let attacker = Attacker { around, slot, unit, attack };
            if fight.windup == 1 {
                attacker.let_go(fight, outbox);
                activity.animated.add(slot);
            }
            fight.windup = fight.windup.saturating_sub(1);
            if fight.windup == 0 && fight.cooldown == 0 && fight.has(FightFlags::IN_RANGE) {
                attacker.begin(fight, outbox);
                activity.animated.add(slot);
            }
        });
    });
    if cx.rulebook.has_turrets {
        let chunks =
            itertools::izip!((0..).step_by(CHUNK), fights.chunks_mut(CHUNK), agents.turrets.chunks_mut(), outboxes);
        cx.workers.for_each(chunks, |(first, fights, turrets, outbox)| {
            if !turrets.values().is_empty() {
                for (slot, fight) in (first..).zip(fights).filter(|(slot, _)| around.vitals[*slot].is_standing()) {
                    run_turrets(around, slot, fight, turrets.row_mut(slot - first), outbox);
                }
            }
        });
    }
}

/// `body_fight` is the agent's own.
fn run_turrets(
    around: &Surroundings,
    slot: usize,
    body_fight: &mut Fight,
    turrets: &mut [Turret],
    outbox: &mut Outbox,
) {
    let (unit, lock) = (around.cx.unit(&around.vitals[slot]), &around.locks[slot]);
    for (index, ((number, attack, _), turret)) in unit.combatant.mounts().zip(turrets).enumerate() {
        let fight = &mut turret.fight;
        if fight.windup == 1 {
            Attacker { around, slot, unit, attack }.let_go(fight, outbox);
            let is_ordered = fight.target == { lock.target } && [0, number + 1].contains(&lock.attack.into());
            if is_ordered && fight.has(FightFlags::SPENT) {
                body_fight.flags.insert(FightFlags::SPENT);
            }
        }
        fight.windup = fight.windup.saturating_sub(1);
        if fight.windup == 0 && fight.has(FightFlags::IN_RANGE) {
            outbox.attackers.push(Start { slot, turret: Some(index) });
        }
    }
}

/// An attack that is about to begin, by an agent itself or by one of its turrets.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    slot: usize,
    turret: Option<usize>,
}

/// Runs the timers of a block of slots from `first`, where they only count down. Returns a bit for each of the others.
#[inline(always)]
fn count_down(activity: &Activity, first: usize, fights: &mut [Fight]) -> u64 {
    let distracted = activity.distracted.take_word(first, first + fights.len());
    let (mut fighting, mut counted) = (0, 0);
    for lane in lanes::each(activity.fighting.word(first, first + fights.len()) | distracted) {
        let fight = &mut fights[lane];
        let winds_on = (fight.windup > 1) & (distracted >> lane & 1 == 0);
        let only_counts = (fight.cooldown > 1) & ((fight.windup == 0) | winds_on);
        fighting |= u64::from((fight.cooldown | fight.windup != 0) | fight.has(FightFlags::IN_RANGE)) << lane;
        counted |= u64::from(only_counts) << lane;
        fight.cooldown -= u16::from(only_counts);
        fight.windup -= u16::from(only_counts & winds_on);
    }
    activity.fighting.set_word(first, fighting);
    fighting & !counted
}

struct Attacker<'a> {
    around: &'a Surroundings<'a>,
    slot: usize,
    unit: &'a Unit,
    attack: &'a Attack,
}

impl Attacker<'_> {
    fn item(&self, fight: &Fight) -> Item {
        attack_item(&self.around.vitals[self.slot], self.slot, fight)
    }

    fn begin(&self, fight: &mut Fight, outbox: &mut Outbox) {
        let (body, combatant) = (&self.around.bodies[self.slot], &self.unit.combatant);
        if combatant.is_plain {
            wind_up(self.unit, self.attack, fight);
            outbox.reports.add(Report::Attack, self.attack.label, self.item(fight));
        } else if !fight.has(FightFlags::WAITING | FightFlags::SPENT)
            && self.attack.turret.is_none()
            && self.attack.is_in_arc(body.facing, fight.last_known - body.position)
        {
            outbox.attackers.push(Start { slot: self.slot, turret: None });
        }
    }

    fn extra_damage(&self, fight: &Fight) -> f32 {
        let own = self.attack.impact.damage.unwrap_or(0.0);
        let scope = AgentScope::new(self.around, self.slot, fight);
        let base = self.attack.damage_expr.as_ref().map_or(own, |expr| expr.eval(&scope).float());
        self.unit.combatant.damage.bounded(base) - own
    }

    fn let_go(&self, fight: &mut Fight, outbox: &mut Outbox) {
        let Self { around, slot, attack, .. } = *self;
        let (cx, own, lock) = (around.cx, around.figure(slot), &around.locks[slot]);
        let target = Vitals::standing(around.vitals, fight.target).map(|_| around.figure(fight.target.slot()));
        let to = match target {
            Some(target) if attack.area > 0.0 && !attack.flies_freely() => cx.landing_on(target, own),
            Some(target) => cx.feet(target),
            None if lock.duty == Duty::BOMBARD => Vec3::new(lock.destination.x, lock.height, lock.destination.y),
            None => return,
        };
        let shot = attack.flies_freely().then(|| cx.find_shot(own, attack, Mark { feet: to, agent: target }));
        // Its target has got under cover during the wind-up.
        if matches!(shot, Some(None)) {
            return;
        }
        if lock.once != 0 {
            fight.flags.insert(FightFlags::SPENT);
        }
        if !self.unit.combatant.is_plain {
            // The next attack is yet to be chosen.
            fight.flags.insert(FightFlags::WAITING);
        }
        let from = cx.feet(own);
        let item = self.item(fight);
        let mut blow = Blow {
            attacker: item.agent,
            target: fight.target,
            from: from.xz(),
            to: to.xz(),
            heights: [from.y, to.y],
            extra_damage: self.extra_damage(fight),
            flight: 0,
            flown: 0,
            unit: own.vitals.unit,
            team: own.vitals.team.into(),
            attack: fight.attack() as u32,
        };
        if attack.projectile_speed == 0.0 {
            let reach = self.unit.combatant.range_of(attack) + LUNGE;
            let lands_on = |target: Figure| {
                (attack.area > 0.0 || cx.is_within(own, target, reach)) && cx.has_line(own, attack, Mark::of(target))
            };
            if target.is_none_or(lands_on) {
                outbox.blows.push(blow);
            }
            return;
        }
        if let Some(shot) = shot.flatten() {
            let reach = self.unit.combatant.range_of(attack) + self.unit.radius;
            let shot = shot.scattered(attack, cx.random(item.agent, cx.tick, u32::MAX - 1));
            let missile = Missile::new(cx, attack, &blow, shot, reach);
            blow.flight = missile.flight;
            outbox.missiles.push(missile);
        } else {
            let ticks = blow.from.distance(blow.to) / (attack.projectile_speed * cx.seconds);
            blow.flight = ((ticks + 0.5) as u16).max(1);
            outbox.blows.push(blow);
        }
        outbox.reports.add(Report::Launch, attack.label, Item { value: f32::from(blow.flight) * cx.seconds, ..item });
    }
}

fn attack_item(own: &Vitals, slot: usize, fight: &Fight) -> Item {
    Item { agent: own.id(slot), other: fight.target, detail: attack_detail(own.unit, fight.attack()), value: 0.0 }
}

fn wind_up(unit: &Unit, attack: &Attack, fight: &mut Fight) {
    let combatant = &unit.combatant;
    let busy = if combatant.times_each_attack { attack.recovery_ticks.into() } else { attack.cooldown_ticks };
    fight.windup = combatant.windup_ticks(attack);
    fight.cooldown = combatant.hasten(busy).min(u16::MAX.into()) as u16;
    fight.flags.set(FightFlags::STARTED, attack.plays.is_none());
}

/// The damage that those who spread their fire have on its way.
#[derive(Default)]
pub(crate) struct Incoming {
    /// By slot. It is empty if nobody does.
    damage: Vec<f32>,
    /// The slots where that may not be 0.
    targets: Vec<u32>,
}

impl Incoming {
    pub fn count(&mut self, cx: &Context, crowd: &Crowd, blows: &[Blow], missiles: &[Missile]) {
        self.targets.drain(..).for_each(|slot| self.damage[slot as usize] = 0.0);
        if !cx.rulebook.spreads_fire {
            return self.damage.clear();
        }
        let agents = &crowd.agents;
        storage::resize(&mut self.damage, agents.slots(), 0.0);
        let flying = blows.iter().map(|blow| (blow.target, blow.unit, blow.attack as usize, blow.extra_damage));
        let missiles = missiles.iter().filter(|missile| missile.flown < missile.flight);
        let flying = flying.chain(missiles.map(|own| (own.target, own.unit, own.attack.into(), own.extra_damage)));
        for (target, unit, attack, extra) in flying {
            let combatant = &cx.units[usize::from(unit)].combatant;
            if let (true, Some(slot)) = (combatant.targeting.spreads, agents.slot(target)) {
                let damage = combatant.attacks.get(attack).and_then(|attack| attack.impact.damage);
                self.add(slot, damage.unwrap_or(0.0) + extra);
            }
        }
        let Activity { fighting, distracted, .. } = crowd.activity();
        let may_wind_up = (0..agents.slots()).step_by(BLOCK).flat_map(|first| {
            let lanes = fighting.word(first, agents.slots()) | distracted.word(first, agents.slots());
            lanes::each(lanes).map(move |lane| first + lane)
        });
        for slot in may_wind_up.filter(|&slot| agents.fights[slot].windup > 0) {
            let (own, fight) = (&agents.vitals[slot], &agents.fights[slot]);
            if let (true, Some(slot)) = (cx.unit(own).combatant.targeting.spreads, agents.slot(fight.target)) {
                self.add(slot, expected_damage(cx.unit(own), fight));
            }
        }
    }

    fn add(&mut self, slot: usize, damage: f32) {
        self.damage[slot] += damage;
        storage::push(&mut self.targets, slot as u32);
    }

    /// Whether enough is on its way to kill an agent.
    #[inline]
    pub fn dooms(&self, vitals: &[Vitals], slot: usize) -> bool {
        self.damage.get(slot).is_some_and(|&damage| damage >= vitals[slot].health)
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.damage) + storage::bytes(&self.targets)
    }
}

fn expected_damage(unit: &Unit, fight: &Fight) -> f32 {
    let damage = unit.attack(fight).and_then(|attack| attack.impact.damage);
    damage.map_or(0.0, |base| math::max(unit.combatant.damage.bounded(base), 0.0))
}

impl Resolver<'_> {
    /// Starts the attack of an agent that is not plain, unless its target is as good as dead. `animators` are by unit type.
    pub fn begin_attack(&mut self, start: Start, incoming: &mut Incoming, animators: &[Option<Animator>]) {
        let Start { slot, turret } = start;
        let (cx, agents) = (self.cx, &self.crowd.agents);
        let own = agents.vitals[slot];
        let fight = turret.map_or(agents.fights[slot], |turret| agents.turrets.row(slot)[turret].fight);
        let unit = cx.unit(&own);
        let Some(attack) = unit.attack(&fight) else { return };
        // Another of its turrets may have spent what it would.
        let lacks =
            |&(stat, cost): &(_, f32)| super::stat_value(cx.rulebook, unit, agents.stats.row(slot), stat) < cost;
        if unit.combatant.turrets > 0 && attack.costs.iter().any(lacks) {
            return;
        }
        let spreads = unit.combatant.targeting.spreads && !agents.locks[slot].is_pinned();
        if let Some(target) = agents.slot(fight.target).filter(|_| spreads) {
            if incoming.dooms(&agents.vitals, target) {
                self.crowd.edit(slot).fight().flags.insert(FightFlags::SEARCH);
                return;
            }
            incoming.add(target, expected_damage(unit, &fight));
        }
        for &(stat, cost) in &attack.costs {
            self.change_stat(slot, stat, |value| value - cost);
        }
        match turret {
            Some(turret) => self.crowd.turrets_mut(slot)[turret].fight.windup = unit.combatant.windup_ticks(attack),
            None => wind_up(unit, attack, self.crowd.edit(slot).fight()),
        }
        let mut agent = self.crowd.edit(slot);
        if let Some(ready) = agent.ready_ticks().get_mut(fight.attack()) {
            *ready = cx.tick.saturating_add(unit.combatant.hasten(attack.cooldown_ticks));
        }
        if let (Some((layer, state)), Some(animator)) = (attack.plays, &animators[usize::from(own.unit)]) {
            agent.change_stack(layer, |stack, parameters| {
                animator.machine.play(layer, stack, parameters, state, CROSSFADE, 0.0)
            });
        }
        self.casualties.reports.add(Report::Attack, attack.label, attack_item(&own, slot, &fight));
    }
}
