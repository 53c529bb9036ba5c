//! Unit types with modifiers worked in. Agents whose modifiers come to the same share one, so the systems read a
//! modified agent's numbers just as they read any other's.
//!
//! The list of variants is state. The units that are made from it are a cache.

use super::{CombatState, Modifier, Rulebook, Stat, Tags};
use crate::agents::{Agents, Crowd, Unit, VitalFlags};
use crate::math;
use crate::places::Carriage;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Those that nobody has any longer are dropped once the list has doubled, and grown by this many.
const SPARE_VARIANTS: usize = 256;
/// The largest that content may give a unit, in metres.
const LARGEST_RADIUS: f32 = 50.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Variant {
    pub unit: u16,
    pub tags: Tags,
    pub stunned: bool,
    /// At most one for each stat, in the order of the stats.
    pub modifiers: SmallVec<[Modifier; 4]>,
    /// The bits of how it is carried.
    #[serde(default)]
    pub carriage: u16,
}

type Key = SmallVec<[u32; 16]>;

impl Variant {
    /// What an agent's team, its host and its effects now make of it.
    pub fn of(rulebook: &Rulebook, state: &CombatState, agents: &Agents, slot: usize) -> Self {
        let own = &agents.vitals[slot];
        let mut variant = Self { unit: own.unit, stunned: own.has(VitalFlags::THROWN), ..Self::default() };
        variant.carriage = agents.claim(slot).map_or(0, |claim| claim.carriage.bits());
        for given in rulebook.team_modifiers.iter().chain(&state.team_modifiers) {
            if given.team == own.team && given.unit.is_none_or(|unit| unit == own.unit) {
                variant.join(&given.modifier);
            }
        }
        for modifier in agents.modifiers.row(slot) {
            variant.join(modifier);
        }
        for applied in agents.effects.row(slot) {
            let rule = rulebook.effect(applied.effect);
            variant.tags = variant.tags.with(rule.tags);
            variant.stunned |= rule.stuns;
            for _ in 0..applied.stacks {
                rule.modifiers.iter().for_each(|modifier| variant.join(modifier));
            }
        }
        variant
    }

    fn join(&mut self, modifier: &Modifier) {
        match self.modifiers.binary_search_by_key(&modifier.stat, |own| own.stat) {
            Ok(at) => self.modifiers[at].join(modifier),
            Err(at) => self.modifiers.insert(at, *modifier),
        }
    }

    fn is_plain(&self) -> bool {
        self.modifiers.is_empty() && self.tags == Tags::default() && !self.stunned && self.carriage == 0
    }

    fn key(&self) -> Key {
        let kind = u32::from(self.unit) << 1 | u32::from(self.stunned);
        let mut key = Key::from_slice(&[kind, self.carriage.into(), self.tags.0 as u32, (self.tags.0 >> 32) as u32]);
        key.extend_from_slice(bytemuck::cast_slice(&self.modifiers));
        key
    }

    pub fn modifier(&self, stat: Stat) -> Modifier {
        self.modifiers.iter().copied().find(|own| own.stat == stat).unwrap_or(Modifier::neutral(stat))
    }

    fn make(&self, base: &Unit) -> Unit {
        let mut unit = base.clone();
        let mut out_of_bounds = None;
        let mut value = |stat: Stat, base: f32| {
            let modifier = self.modifier(stat);
            if modifier.bounded(base) != modifier.apply(base) {
                out_of_bounds.get_or_insert(stat);
            }
            modifier.bounded(base)
        };
        for attack in base.combatant.attacks.iter() {
            value(Stat::DAMAGE, attack.impact.damage.unwrap_or(0.0));
            value(Stat::RANGE, attack.range);
        }
        unit.gait.speed = value(Stat::SPEED, base.gait.speed);
        unit.sight = value(Stat::SIGHT, base.sight);
        unit.max_health = value(Stat::MAX_HEALTH, base.max_health);
        let size = math::min(value(Stat::SIZE, 1.0), LARGEST_RADIUS / base.radius);
        for length in [&mut unit.radius, &mut unit.squeezed_radius, &mut unit.height, &mut unit.scale] {
            *length *= size;
        }
        if self.stunned {
            unit.gait.speed = 0.0;
            unit.gait.turn_step = glam::Vec2::Y;
        }

        let combatant = &mut unit.combatant;
        combatant.size = size;
        combatant.rate = value(Stat::RATE, 1.0);
        combatant.armour = value(Stat::ARMOUR, base.combatant.armour);
        combatant.damage = self.modifier(Stat::DAMAGE);
        combatant.range = self.modifier(Stat::RANGE);
        combatant.tags = combatant.tags.with(self.tags);
        combatant.stunned = self.stunned;
        combatant.own_modifiers = self.modifiers.iter().copied().filter(|own| !own.stat.is_built_in()).collect();
        combatant.out_of_bounds = out_of_bounds;
        if self.carriage != 0 {
            take_aboard(&mut unit, Carriage::from_bits_truncate(self.carriage));
        }
        unit
    }
}

fn take_aboard(unit: &mut Unit, carriage: Carriage) {
    unit.is_solid = false;
    unit.gait.speed = 0.0;
    unit.is_hidden = carriage.contains(Carriage::HIDDEN);
    unit.is_sheltered = carriage.contains(Carriage::SHELTERED);
    if unit.is_hidden {
        unit.scale = 0.0;
    }
    if carriage.contains(Carriage::DISARMED) {
        unit.sight = 0.0;
        unit.combatant.stunned = true;
    }
}

/// The content's unit types, and after them one for each variant.
pub(crate) struct UnitTable {
    pub units: Vec<Unit>,
    types: usize,
    /// So many units have the mobility that the world's terrain gives them.
    fitted: usize,
    keys: Vec<Key>,
    places: BTreeMap<Key, usize>,
}

impl UnitTable {
    pub fn new(types: &[Unit]) -> Self {
        Self { units: types.to_vec(), types: types.len(), fitted: 0, keys: Vec::new(), places: BTreeMap::new() }
    }

    /// Makes it match a list of variants, which mostly starts like the one that it had.
    pub fn follow(&mut self, variants: &[Variant]) {
        let same = self.keys.iter().zip(variants).take_while(|(key, variant)| **key == variant.key()).count();
        for key in self.keys.drain(same..) {
            // A list from outside may have a variant twice. The first is the one that counts.
            if self.places.get(&key).is_some_and(|&place| place >= self.types + same) {
                self.places.remove(&key);
            }
        }
        self.units.truncate(self.types + same);
        self.fitted = self.fitted.min(self.units.len());
        variants[same..].iter().for_each(|variant| self.add(variant));
    }

    /// For when the terrain has other meshes or links.
    pub fn forget_fit(&mut self) {
        self.fitted = 0;
    }

    /// The units that have not been given their mobility yet, each with its unit type.
    pub fn take_unfitted<'a>(&'a mut self, variants: &'a [Variant]) -> impl Iterator<Item = (usize, &'a mut Unit)> {
        let kinds = (0..self.types).chain(variants.iter().map(|variant| variant.unit.into()));
        let first = std::mem::replace(&mut self.fitted, self.units.len());
        kinds.zip(&mut self.units).skip(first)
    }

    fn add(&mut self, variant: &Variant) {
        self.places.entry(variant.key()).or_insert(self.units.len());
        self.keys.push(variant.key());
        self.units.push(variant.make(&self.units[usize::from(variant.unit)]));
    }

    /// What `Vitals::variant` must be for an agent of this variant.
    pub fn offset_of(&mut self, variant: Variant, state: &mut CombatState) -> u32 {
        if variant.is_plain() {
            return 0;
        }
        let unit = usize::from(variant.unit);
        let place = self.places.get(&variant.key()).copied().unwrap_or_else(|| {
            self.add(&variant);
            state.variants.push(variant);
            self.units.len() - 1
        });
        (place - unit) as u32
    }

    /// Drops the variants that nobody has, if there may be many.
    pub fn sweep(&mut self, crowd: &mut Crowd, state: &mut CombatState) {
        if state.variants.len() <= 2 * state.variants_kept + SPARE_VARIANTS {
            return;
        }
        let old = std::mem::take(&mut state.variants);
        let mut places = vec![None; old.len()];
        for own in crowd.edit_all().agents.vitals.iter_mut().filter(|own| own.variant != 0) {
            let at = own.unit_index() - self.types;
            let place = *places[at].get_or_insert_with(|| {
                state.variants.push(old[at].clone());
                self.types + state.variants.len() - 1
            });
            own.variant = (place - usize::from(own.unit)) as u32;
        }
        state.variants_kept = state.variants.len();
        self.follow(&state.variants);
    }

    /// What the variants take. The unit types count as content.
    pub fn bytes(&self) -> usize {
        (self.units.capacity() - self.types) * size_of::<Unit>() + 2 * crate::storage::bytes(&self.keys)
    }
}
