//! What effects and deaths set off at a place: effects for those around, zones on the ground, and spawns.

use super::{Cause, Resolver, Source, SpawnRule, Wave, Whom};
use crate::agents::Blast;
use crate::column::record;
use crate::{EntityId, limits, math};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A trigger looks from this many metres above the floor, so that a bump does not hide anyone.
const LOOK_HEIGHT: f32 = 0.5;
/// A zone reaches this many metres above and below its centre, and further by this share of its radius, for slopes.
const ZONE_HEIGHT: [f32; 2] = [1.0, 0.25];

/// A patch of ground that gives effects to those on it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Zone {
    pub source: EntityId,
    pub centre: [f32; 3],
    /// The tick of its first pulse.
    pub began: u32,
    /// Among the rulebook's zones.
    pub rule: u32,
    pub team: u32,
}

record!(Zone { source, centre, began, rule, team });

/// Agents that a trigger has asked for. They are spawned with the tickets of their tick.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PendingSpawn {
    pub due: u32,
    pub prefab: String,
    pub team: u8,
    pub count: u32,
    pub position: [f32; 3],
    /// Where they are sent.
    #[serde(default)]
    pub rally: Option<[f32; 3]>,
    #[serde(default)]
    pub bond: Option<Bond>,
}

/// What ties new agents to another.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Bond {
    /// Their variable of this name refers to it.
    Variable(EntityId, String),
    /// They fill its places of this name.
    Seats(EntityId, String),
}

impl Resolver<'_> {
    /// Calls `act` for each standing agent within `radius` of a point, and counts that as work.
    pub(super) fn for_each_within(&mut self, centre: Vec3, radius: f32, mut act: impl FnMut(&mut Self, usize)) {
        self.for_each_near(centre, radius, |this, slot| {
            this.work_left = this.work_left.saturating_sub(1);
            if this.cx.touches_sphere(this.crowd.agents.figure(slot), centre, radius) {
                act(this, slot);
            }
        });
    }

    #[inline]
    fn is_open_to(&self, slot: usize, blast: &Blast, whom: &Whom, team: u8) -> bool {
        let figure = self.crowd.agents.figure(slot);
        whom.takes(self.cx, team, figure.vitals) && self.cx.is_exposed(figure, blast)
    }

    /// Sets a trigger off at an agent, if its rule has that trigger.
    pub(super) fn set_off(&mut self, cause: Cause, slot: usize, source: Source, depth: usize) {
        let Some(trigger) = cause.trigger(self.cx.rulebook, self.cx.units) else { return };
        let centre = self.cx.feet(self.crowd.agents.figure(slot));
        if !trigger.effects.is_empty() {
            self.send(Wave::new(cause, self.crowd.agents.id(slot), centre, source), depth);
        }
        for &stat in &trigger.hands_over {
            self.hand_over(slot, stat, source.team);
        }
        if let Some(zone) = trigger.zone {
            self.lay_zone(zone, centre, source);
        }
        if let Some(spawn) = &trigger.spawn {
            self.ask_for_spawn(spawn, centre, source);
        }
    }

    /// Gives a trigger's effects.
    pub(super) fn give_around(&mut self, wave: &Wave, depth: usize) {
        let Some(trigger) = wave.cause.trigger(self.cx.rulebook, self.cx.units) else { return };
        let (own_slot, source) = (self.crowd.agents.slot(wave.agent), wave.source());
        let give = |this: &mut Self, slot: usize| {
            this.work_left = this.work_left.saturating_sub(trigger.effects.len());
            trigger.effects.iter().for_each(|&effect| this.give(slot, effect, source, depth));
        };
        if trigger.radius == 0.0 {
            return own_slot.into_iter().for_each(|slot| give(self, slot));
        }
        let seek = |this: &mut Self, centre: Vec3, found: &mut dyn FnMut(&mut Self, usize)| {
            let blast = this.cx.blast(centre + Vec3::Y * LOOK_HEIGHT, trigger.radius);
            this.for_each_within(centre, trigger.radius, |this, other| {
                // What stops at so many victims is for others than the one that sets it off.
                let is_itself = Some(other) == own_slot && trigger.victims.most.is_some();
                if !is_itself && this.is_open_to(other, &blast, &trigger.whom, source.team) {
                    found(this, other);
                }
            });
        };
        self.for_each_victim(trigger.victims, wave.centre.into(), seek, |this, other, _, _| give(this, other));
    }

    fn ask_for_spawn(&mut self, rule: &SpawnRule, position: Vec3, source: Source) {
        let spawn = PendingSpawn {
            due: self.cx.tick.saturating_add(rule.delay_ticks),
            prefab: rule.prefab.clone(),
            team: rule.team.unwrap_or(source.team),
            count: rule.count,
            position: position.clamp(Vec3::splat(-limits::COORDINATE), Vec3::splat(limits::COORDINATE)).into(),
            rally: None,
            bond: None,
        };
        self.spawn_later(spawn, source.agent);
    }

    pub fn spawn_later(&mut self, spawn: PendingSpawn, cause: EntityId) {
        if self.state.spawns.len() >= self.cx.rulebook.spawn_limit {
            return self.report_limit(self.cx.rulebook.limit_labels.spawns, cause);
        }
        self.state.spawns.push(spawn);
    }

    /// Asks for those whom an agent's places are filled with from the start.
    pub(super) fn ask_for_crew(&mut self, slot: usize) {
        let (cx, own) = (self.cx, self.crowd.agents.vitals[slot]);
        for rule in cx.unit(&own).places.iter() {
            let seats = &self.crowd.agents.seats.row(slot)[rule.seats.clone()];
            let count = seats.iter().filter(|seat| !seat.is_some()).count() as u32;
            let Some(prefab) = rule.crew.clone().filter(|_| count > 0) else { continue };
            let bond = Bond::Seats(own.id(slot), cx.rulebook.places[usize::from(rule.kind)].as_str().into());
            let spawn = PendingSpawn {
                due: cx.tick,
                prefab,
                team: own.team,
                count,
                position: self.crowd.agents.bodies[slot].feet().into(),
                rally: None,
                bond: Some(bond),
            };
            self.spawn_later(spawn, own.id(slot));
        }
    }

    pub fn lay_zone(&mut self, rule: u16, point: Vec3, source: Source) {
        if self.state.zones.len() >= limits::ZONES {
            return self.report_limit(self.cx.rulebook.limit_labels.zones, source.agent);
        }
        let point = point.clamp(Vec3::splat(-limits::COORDINATE), Vec3::splat(limits::COORDINATE));
        let floor = self.cx.floor_under(point + Vec3::Y * LOOK_HEIGHT).unwrap_or(point.y);
        self.state.zones.push(Zone {
            source: source.agent,
            centre: point.with_y(floor).into(),
            began: self.cx.tick,
            rule: rule.into(),
            team: source.team.into(),
        });
    }

    /// Pulses the zones whose time has come, and drops those that are over.
    pub fn run_zones(&mut self) {
        let cx = self.cx;
        let age = |zone: &Zone| cx.tick.wrapping_sub(zone.began);
        let rule_of = |zone: &Zone| &cx.rulebook.zones[zone.rule as usize];
        self.state.zones.retain(|zone| rule_of(zone).ticks.is_none_or(|ticks| age(zone) < ticks));
        for at in 0..cx.rulebook.fixed_zones.len() + self.state.zones.len() {
            let fixed = &cx.rulebook.fixed_zones;
            let zone = fixed.get(at).copied().unwrap_or_else(|| self.state.zones[at - fixed.len()]);
            if age(&zone).is_multiple_of(rule_of(&zone).period_ticks) {
                let source = Source { agent: zone.source, team: zone.team as u8 };
                self.send(Wave::new(Cause::Zone(zone.rule as u16), EntityId::NONE, zone.centre.into(), source), 0);
            }
        }
    }

    pub(super) fn pulse_zone(&mut self, wave: &Wave, rule: u16) {
        let (cx, centre) = (self.cx, Vec3::from(wave.centre));
        let rule = &cx.rulebook.zones[usize::from(rule)];
        let height = math::min(ZONE_HEIGHT[0] + ZONE_HEIGHT[1] * rule.radius, rule.radius);
        let blast = cx.blast(centre + Vec3::Y * LOOK_HEIGHT, rule.radius);
        self.for_each_within(centre, rule.radius, |this, slot| {
            let level = (cx.feet(this.crowd.agents.figure(slot)).y - centre.y).abs() <= height;
            if level && this.is_open_to(slot, &blast, &rule.whom, wave.team) {
                rule.effects.iter().for_each(|&effect| this.give(slot, effect, wave.source(), 0));
            }
        });
    }
}
