//! Commands that give effects, change stats, lay zones and fire missiles.

use super::Simulation;
use crate::combat::Shot;
use crate::combat::{self, Blow, Missile, Modifier, Source, TeamModifier};
use crate::error::{ensure, error, item};
use crate::{EntityId, Result, Selection, limits, math};
use bytemuck::Zeroable;
use glam::{Vec3, Vec3Swizzles};

impl Simulation {
    pub(super) fn apply_effect(&mut self, agents: &Selection, effect: &str, source: EntityId) -> Result<()> {
        let effect = self.setting.content.rulebook.find_effect(effect)?;
        let slots = self.slots(agents)?;
        self.resolve_now(|resolver| {
            for slot in slots {
                let team = resolver.source_in(resolver.crowd.agents.slot(source).unwrap_or(slot)).team;
                resolver.give(slot, effect, Source { agent: source, team }, 0);
            }
        });
        Ok(())
    }

    pub(super) fn remove_effect(&mut self, agents: &Selection, effect: &str) -> Result<()> {
        let effect = self.setting.content.rulebook.find_effect(effect)?;
        let slots = self.slots(agents)?;
        self.resolve_now(|resolver| slots.into_iter().for_each(|slot| resolver.take_away(slot, effect)));
        Ok(())
    }

    pub(super) fn set_stat(&mut self, agents: &Selection, name: &str, values: &[f32]) -> Result<()> {
        let content = &self.setting.content;
        let stat = content.rulebook.find_stat(name)?;
        ensure!(!stat.is_built_in(), Argument, "{name:?} is a built-in stat, which only modifiers change");
        math::check_finite("a stat", values)?;
        let pairs = self.pair(agents, "values", values)?;
        self.by_unit(pairs.iter().map(|pair| pair.0), |unit| {
            let lacks = || error!(NotFound, "unit {:?} does not have the stat {name:?}", content.species[unit].name);
            content.units[unit].combatant.own_stat(stat).ok_or_else(lacks)
        })?;
        self.resolve_now(|resolver| {
            pairs.into_iter().for_each(|(slot, value)| resolver.change_stat(slot, stat, |_| value))
        });
        Ok(())
    }

    pub(super) fn modifier(&self, stat: &str, add: f32, scale: f32) -> Result<Modifier> {
        let modifier = Modifier { stat: self.setting.content.rulebook.find_stat(stat)?, add, scale };
        modifier.check().map(|()| modifier)
    }

    pub(super) fn modify_stat(&mut self, agents: &Selection, modifier: Modifier) -> Result<()> {
        for slot in self.slots(agents)? {
            self.state.crowd.edit(slot).set_modifier(modifier);
            self.scratch.casualties.outdated.push(slot);
        }
        Ok(())
    }

    pub(super) fn modify_team_stat(&mut self, teams: u32, unit: &str, modifier: Modifier) -> Result<()> {
        let content = &self.setting.content;
        let unit = if unit.is_empty() { None } else { Some(content.find_unit(unit)? as u16) };
        let given = &mut self.state.combat.team_modifiers;
        for team in (0..content.teams.len() as u8).filter(|team| teams >> team & 1 != 0) {
            given.retain(|other| (other.team, other.unit, other.modifier.stat) != (team, unit, modifier.stat));
            if !modifier.is_neutral() {
                given.push(TeamModifier { team, unit, modifier });
            }
        }
        for (slot, own) in self.state.crowd.agents.present() {
            if own.team_bit() & teams != 0 && unit.is_none_or(|unit| unit == own.unit) {
                self.scratch.casualties.outdated.push(slot);
            }
        }
        Ok(())
    }

    pub(super) fn set_allied(&mut self, team: usize, other: usize, allied: bool) -> Result<()> {
        let content = &self.setting.content;
        item("team", &content.teams, team)?;
        item("team", &content.teams, other)?;
        let is_allied = self.state.combat.allied(&content.rulebook)[team] >> other & 1 != 0;
        self.state.combat.alliances_changed[team] ^= u32::from(is_allied != allied) << other;
        self.state.crowd.wake_all();
        Ok(())
    }

    pub(super) fn source(&self, agent: EntityId, team: u32) -> Result<Source> {
        item("team", &self.setting.content.teams, team as usize)?;
        Ok(Source { agent, team: team as u8 })
    }

    pub(super) fn add_zones(&mut self, zone: &str, points: &[[f32; 3]], source: Source) -> Result<()> {
        let zone = self.setting.content.rulebook.find_zone(zone)?;
        math::check_point("a zone", points.as_flattened())?;
        let fits = self.state.combat.zones.len() + points.len() <= limits::ZONES;
        ensure!(fits, Limit, "a world may have at most {} zones", limits::ZONES);
        self.resolve_now(|resolver| points.iter().for_each(|&point| resolver.lay_zone(zone, point.into(), source)));
        Ok(())
    }

    pub(super) fn remove_zones(&mut self, zone: &str, points: &[[f32; 3]], radius: f32) -> Result<()> {
        /// Each is compared with every zone.
        const MOST_POINTS: usize = 1024;
        let rule = self.setting.content.rulebook.find_zone(zone)?;
        ensure!(
            points.len() <= MOST_POINTS,
            Limit,
            "zones can be removed around at most {MOST_POINTS} points at a time"
        );
        math::check_point("a point", points.as_flattened())?;
        math::check_range("the radius", radius, 0.0, 1e9)?;
        let is_near = |centre: Vec3| points.iter().any(|&point| centre.distance(point.into()) <= radius);
        self.state.combat.zones.retain(|zone| zone.rule != u32::from(rule) || !is_near(zone.centre.into()));
        Ok(())
    }

    pub(super) fn fire(
        &mut self,
        unit: &str,
        attack: &str,
        muzzles: &[[f32; 3]],
        aims: &[[f32; 3]],
        source: Source,
    ) -> Result<()> {
        let content = self.setting.content.clone();
        let kind = content.find_unit(unit)?;
        let combatant = &content.units[kind].combatant;
        let number = match (attack, combatant.attacks.len()) {
            ("", count @ 1..) => count - 1,
            _ => combatant.find_attack(attack)?,
        };
        let attack = &combatant.attacks[number];
        ensure!(
            attack.projectile_speed > 0.0,
            Argument,
            "attack {:?} of unit {unit:?} has no `projectile_speed`",
            attack.name
        );
        let (count, given) = (aims.len(), muzzles.len());
        ensure!(given == 1 || given == count, Argument, "{count} aims need 1 or {count} muzzles, not {given}");
        math::check_point("a muzzle", muzzles.as_flattened())?;
        math::check_point("an aim", aims.as_flattened())?;
        let fits = self.state.combat.missiles.len() + count <= limits::MISSILES;
        ensure!(fits, Limit, "a world may have at most {} missiles in flight", limits::MISSILES);
        self.resolve_now(|resolver| {
            let cx = resolver.cx;
            // The shooter's stats count if it is of the type whose attack this is.
            let shooter = resolver.crowd.agents.slot(source.agent).map(|slot| resolver.crowd.agents.figure(slot));
            let feet = shooter.map(|shooter| cx.feet(shooter).y);
            let shooter = shooter.filter(|shooter| usize::from(shooter.vitals.unit) == kind);
            let stats = shooter.map_or(combatant, |shooter| &cx.unit(shooter.vitals).combatant);
            let damage = attack.impact.damage.unwrap_or(0.0);
            for (&aim, &muzzle) in aims.iter().zip(muzzles.iter().cycle()) {
                let (muzzle, aim) = (Vec3::from(muzzle), Vec3::from(aim));
                let blow = Blow {
                    attacker: source.agent,
                    from: muzzle.xz(),
                    // On a plain, the ground is as low as the shooter's feet, or else at 0.
                    heights: [math::min(feet.unwrap_or(0.0), muzzle.y), aim.y],
                    extra_damage: stats.damage.bounded(damage) - damage,
                    unit: kind as u16,
                    team: source.team.into(),
                    attack: number as u32,
                    ..Blow::zeroed()
                };
                let dice = cx.random(source.agent, cx.tick, resolver.state.missiles.len() as u32);
                let shot = Shot::through(muzzle, aim).scattered(attack, dice);
                resolver.launch(Missile::new(cx, attack, &blow, shot, stats.range_of(attack)));
            }
        });
        Ok(())
    }

    pub(super) fn throw(&mut self, agents: &Selection, velocities: &[[f32; 3]]) -> Result<()> {
        math::check_point("a velocity", velocities.as_flattened())?;
        let pairs = self.pair(agents, "velocities", velocities)?;
        self.resolve_now(|resolver| {
            for (slot, velocity) in pairs {
                combat::shove(resolver.crowd, slot, math::flat(velocity));
                resolver.throw(slot, velocity[1]);
            }
        });
        Ok(())
    }
}
