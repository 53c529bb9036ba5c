//! What combat keeps beside the agents' own columns.

use super::throw::Thrown;
use super::{Missile, PendingSpawn, Rulebook, TeamModifier, Variant, Wave, Zone};
use crate::agents::{Agents, Unit};
use crate::error::ensure;
use crate::persistence::table;
use crate::storage::{self, Digest, reusing_clone};
use crate::{Result, limits, math};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CombatState {
    pub variants: Vec<Variant>,
    /// How many were in use when the others were last dropped.
    pub variants_kept: usize,
    /// Those that commands have given. The content's count as well.
    pub team_modifiers: Vec<TeamModifier>,
    /// For each team, a bit for each team with which commands have reversed what the content says of being allies.
    pub alliances_changed: [u32; limits::TEAMS],
    #[serde(with = "table")]
    pub missiles: Vec<Missile>,
    #[serde(with = "table")]
    pub zones: Vec<Zone>,
    #[serde(with = "table")]
    pub(super) thrown: Vec<Thrown>,
    pub spawns: Vec<PendingSpawn>,
    /// Oldest first.
    pub backlog: VecDeque<Wave>,
}

reusing_clone!(CombatState {
    variants,
    variants_kept,
    team_modifiers,
    alliances_changed,
    missiles,
    zones,
    thrown,
    spawns,
    backlog
});

impl CombatState {
    /// What a variant costs, with the unit that is made from it.
    const VARIANT_BYTES: usize = 3 * size_of::<Variant>() + size_of::<Unit>();

    /// For each team, a bit for each of its allies.
    pub fn allied(&self, rulebook: &Rulebook) -> [u32; limits::TEAMS] {
        std::array::from_fn(|team| rulebook.allied[team] ^ self.alliances_changed[team])
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self {
            variants,
            variants_kept,
            team_modifiers,
            alliances_changed,
            missiles,
            zones,
            thrown,
            spawns,
            backlog,
        } = self;
        digest.value(&(variants, variants_kept, team_modifiers, spawns));
        digest.slice(alliances_changed).slice(missiles).slice(zones).slice(thrown);
        for wave in backlog {
            digest.value(wave);
        }
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.variants)
            + storage::bytes(&self.team_modifiers)
            + storage::bytes(&self.missiles)
            + storage::bytes(&self.zones)
            + storage::bytes(&self.thrown)
            + storage::bytes(&self.spawns)
            + self.backlog.capacity() * size_of::<Wave>()
    }

    /// What counts toward the memory limit.
    pub fn counted_bytes(&self) -> usize {
        self.variants.len() * Self::VARIANT_BYTES
            + size_of_val(&*self.missiles)
            + size_of_val(&*self.zones)
            + size_of_val(&*self.spawns)
            + self.backlog.len() * size_of::<Wave>()
    }

    /// What must hold whatever the content.
    pub fn validate_structure(&self) -> Result<()> {
        ensure!(self.variants_kept <= self.variants.len(), Format, "its count of modified units is wrong");
        let of_teams = self.team_modifiers.iter().map(|given| &given.modifier);
        for modifier in self.variants.iter().flat_map(|variant| &variant.modifiers).chain(of_teams) {
            modifier.check()?;
        }
        for missile in &self.missiles {
            let numbers = [missile.position, missile.velocity, missile.from, missile.to, [missile.extra_damage; 3]];
            for &number in numbers.as_flattened() {
                math::check_range("a number of a missile", number, -1e10, 1e10)?;
            }
        }
        for point in self.zones.iter().map(|zone| zone.centre).chain(self.spawns.iter().map(|spawn| spawn.position)) {
            math::check_point("a zone or a spawn", &point)?;
        }
        self.backlog.iter().try_for_each(|wave| math::check_point("a trigger that waits", &wave.centre))?;
        self.spawns
            .iter()
            .filter_map(|spawn| spawn.rally)
            .try_for_each(|point| math::check_point("a rally point", &point))?;
        self.thrown.iter().try_for_each(|thrown| math::check_point("a thrown agent's speed", &{ thrown.velocity }))
    }

    /// What must hold between it and content with so many unit types and teams.
    pub fn validate(&self, rulebook: &Rulebook, units: usize, teams: usize) -> Result<()> {
        let is_stat = |modifier: &super::Modifier| (modifier.stat.0 as usize) < rulebook.stats.len();
        let sound = |own: &Variant| usize::from(own.unit) < units && own.modifiers.iter().all(is_stat);
        ensure!(self.variants.iter().all(sound), Format, "a modified unit has no unit type or stat");
        let sound = |own: &TeamModifier| {
            usize::from(own.team) < teams
                && own.unit.is_none_or(|unit| usize::from(unit) < units)
                && is_stat(&own.modifier)
        };
        ensure!(self.team_modifiers.iter().all(sound), Format, "a team's modifier has no team, unit type or stat");
        let sound = |own: &Missile| usize::from(own.unit) < units && usize::from(own.team) < teams;
        ensure!(self.missiles.iter().all(sound), Format, "a missile has no unit type or team");
        let sound = |own: &Zone| (own.rule as usize) < rulebook.zones.len() && (own.team as usize) < teams;
        ensure!(self.zones.iter().all(sound), Format, "a zone has no kind or team");
        ensure!(self.spawns.iter().all(|own| usize::from(own.team) < teams), Format, "a spawn has no team");
        let sound = |own: &Wave| own.cause.exists(rulebook, units) && usize::from(own.team) < teams;
        ensure!(self.backlog.iter().all(sound), Format, "a trigger that waits has no rule or team");
        Ok(())
    }

    /// Checks one agent's part in combat, given the content's count of unit types and of teams.
    pub fn validate_agent(&self, rulebook: &Rulebook, counts: [usize; 2], agents: &Agents, slot: usize) -> Result<()> {
        let ([units, teams], own) = (counts, &agents.vitals[slot]);
        let variant = (own.variant as usize).checked_add(own.unit.into()).and_then(|at| at.checked_sub(units));
        let variant = variant.and_then(|at| self.variants.get(at));
        ensure!(own.variant == 0 || variant.is_some_and(|it| it.unit == own.unit), Format, "its stats are corrupt");
        for held in agents.effects.row(slot) {
            let known = usize::from(held.effect) < rulebook.effects.len() && usize::from(held.team) < teams;
            math::check_range("the damage of an effect", held.extra_damage, -1e9, 1e9)?;
            ensure!(known && held.stacks > 0, Format, "it has an effect that does not exist");
        }
        for modifier in agents.modifiers.row(slot) {
            ensure!(
                (modifier.stat.0 as usize) < rulebook.stats.len(),
                Format,
                "it modifies a stat that does not exist"
            );
            modifier.check()?;
        }
        agents.stats.row(slot).iter().try_for_each(|&gain| math::check_range("a stat", gain, -4e9, 4e9))
    }
}
