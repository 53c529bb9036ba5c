//! Compiles effects, zones and what they set off.

use super::Compiler;
use super::def::{EffectDef, TriggerDef};
use crate::combat::{EffectRule, Impact, Side, SpawnRule, Trigger, Zone, ZoneRule};
use crate::content::compile::at;
use crate::document::Place;
use crate::error::unknown;
use crate::name::Name;
use crate::{EntityId, limits, math};

impl Compiler<'_> {
    pub(super) fn compile_effects(&mut self) {
        self.require_few("effects", self.def.effects.len(), limits::EFFECTS);
        for (name, def) in self.def.effects.iter().take(limits::EFFECTS) {
            let rule = self.effect(name, def, &at("effects", name));
            self.rulebook.effects.push(rule);
        }
    }

    fn effect(&mut self, name: &str, def: &EffectDef, place: &Place) -> EffectRule {
        let pulses = def.damage.is_some() || def.heal > 0.0 || !def.change.is_empty() || def.on_pulse.is_some();
        let is_instant = def.seconds == Some(0.0);
        let stays = !def.modifiers.is_empty()
            || def.stun
            || !def.tags.as_slice().is_empty()
            || def.on_end.is_some()
            || def.on_death.is_some();
        let message = "an effect of 0 seconds is over at once, so it can have no `modifiers`, `stun`, `tags`, `on_end` or `on_death`";
        self.problems.require(&place.of("seconds"), !(is_instant && stays), message);
        EffectRule {
            name: Name::new(name),
            label: self.label(name),
            ticks: def.seconds.map(|seconds| if is_instant { 0 } else { self.ticks(seconds) }),
            period_ticks: pulses.then(|| self.ticks(def.every.unwrap_or(1.0))),
            impact: Impact {
                damage: def.damage,
                damage_type: self.damage_type(&def.damage_type, place),
                bonuses: Vec::new(),
                heal: def.heal,
                changes: self.amounts(&def.change, &place.of("change")),
            },
            modifiers: self.modifiers(&def.modifiers, &place.of("modifiers")),
            tags: self.tags(&def.tags, &place.of("tags")),
            stuns: def.stun,
            stacking: def.stacking,
            max_stacks: def.max_stacks.unwrap_or(1),
            whom: self.whom(Side::All, &def.only, &def.never, place),
            removes: self.effects(&def.removes, &place.of("removes")),
            on_pulse: self.trigger(&def.on_pulse, &place.of("on_pulse")),
            on_end: self.trigger(&def.on_end, &place.of("on_end")),
            on_death: self.trigger(&def.on_death, &place.of("on_death")),
        }
    }

    pub(super) fn trigger(&mut self, def: &Option<TriggerDef>, place: &Place) -> Option<Trigger> {
        let def = def.as_ref()?;
        let acts = !def.effects.as_slice().is_empty()
            || def.zone.is_some()
            || def.spawn.is_some()
            || !def.hands_over.as_slice().is_empty();
        self.problems.require(place, acts, "it sets nothing off; give it `effects`, `zone` or `spawn`");
        let kept = |name: &String| {
            let stat = self.rulebook.find_own_stat(name)?;
            let is_kept = self.def.teams.values().any(|team| team.stats.contains_key(name));
            crate::error::ensure!(is_kept, Format, "no team keeps {name:?}; add it to a team's `stats`");
            Ok(stat)
        };
        let stats = def.hands_over.as_slice().iter();
        let hands_over =
            stats.filter_map(|name| self.problems.look_up(&place.of("hands_over"), || kept(name))).collect();
        Some(Trigger {
            radius: def.radius,
            whom: self.whom(def.targets.unwrap_or(Side::Enemies), &def.only, &def.never, place),
            effects: self.effects(&def.effects, &place.of("effects")),
            zone: self.zone(&def.zone, place),
            spawn: self.spawn(def, place),
            victims: self.spread(def.victims, def.chain, def.radius, place),
            hands_over,
        })
    }

    fn spawn(&mut self, def: &TriggerDef, place: &Place) -> Option<SpawnRule> {
        let (prefab, content) = (def.spawn.as_ref()?, self.def);
        let size = match content.prefabs.get(prefab) {
            Some(own) => own.size(),
            None if content.units.contains_key(prefab) => 1,
            None => {
                let known = content.units.keys().chain(content.prefabs.keys());
                return self.problems.look_up(&place.of("spawn"), || Err(unknown("prefab", prefab, known)));
            }
        };
        Some(SpawnRule {
            prefab: prefab.clone(),
            count: def.count.unwrap_or(size),
            team: def.team.as_ref().and_then(|team| self.team(team, &place.of("team"))),
            delay_ticks: self.ticks(def.after),
        })
    }

    pub(super) fn compile_zones(&mut self) {
        self.require_few("zones", self.def.zones.len(), limits::EFFECTS);
        for (name, def) in self.def.zones.iter().take(limits::EFFECTS) {
            let place = &at("zones", name);
            let rule = ZoneRule {
                name: Name::new(name),
                radius: def.radius,
                ticks: def.seconds.map(|seconds| self.ticks(seconds)),
                period_ticks: self.ticks(def.every.unwrap_or(0.5)),
                whom: self.whom(def.targets.unwrap_or(Side::All), &def.only, &def.never, place),
                effects: self.effects(&def.effects, &place.of("effects")),
            };
            let team = def.team.as_ref().and_then(|team| self.team(team, &place.of("team"))).unwrap_or(0);
            self.problems.check(&place.of("at"), math::check_point("a zone", def.at.as_flattened()));
            for &centre in &def.at {
                let rule = self.rulebook.zones.len() as u32;
                self.rulebook.fixed_zones.push(Zone {
                    source: EntityId::NONE,
                    centre,
                    began: 0,
                    rule,
                    team: team.into(),
                });
            }
            self.rulebook.zones.push(rule);
        }
        self.require_few("zones", self.rulebook.fixed_zones.len(), limits::ZONES);
    }
}
