//! The places that a unit type offers, as a designer writes them, and their compiler.

use super::Compiler;
use crate::ValueType::Bool;
use crate::combat::Side;
use crate::content::def::UnitDef;
use crate::document::{OneOrMany, Place};
use crate::error::find;
use crate::expr::Symbols;
use crate::name::Name;
use crate::places::{Carriage, PlaceRule};
use crate::{limits, math};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeSet;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct PlaceDef {
    /// How many agents can have one at a time. One for each of `at`, or else 1, if left out.
    #[schemars(range(min = 1, max = 4096))]
    count: Option<u32>,
    /// The [x, y, z] of each from the unit, which faces +z. They lie round its edge, or in or on a carrier, if left out.
    #[schemars(length(max = 4096))]
    at: Vec<[f32; 3]>,
    /// Instead of `at`: they lie in a ring of this radius.
    #[schemars(range(min = 0, max = 1000))]
    radius: Option<f32>,
    /// A condition on the unit. While it does not hold, nobody gets one, and those on their way look for another.
    when: Option<String>,
    /// Whose side they are for. All who are at peace with it, if left out.
    targets: Option<Side>,
    /// Tags, of which a claimant must have one. Anyone, if left out.
    only: OneOrMany,
    /// Tags, of which it must have none.
    never: OneOrMany,
    /// A line for those who wait for one.
    queue: Option<QueueDef>,
    /// Makes them places inside or aboard the unit.
    carry: Option<CarryDef>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct QueueDef {
    /// The most who wait.
    #[schemars(range(min = 1, max = 4096))]
    length: u32,
    /// The [x, z] of its head, from the unit. Before its front, if left out.
    at: Option<[f32; 2]>,
    /// The [x, z] direction from its head to its tail. Away from the unit, if left out.
    toward: Option<[f32; 2]>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct CarryDef {
    /// Whether they are out of sight: not drawn, not picked, and nobody's target.
    hidden: bool,
    /// Whether blows, missiles, blasts, auras and zones cannot reach them. As `hidden`, if left out.
    sheltered: Option<bool>,
    /// Whether they can attack from there. They can unless `hidden`, if left out.
    attacks: Option<bool>,
    /// The [x, z] from the unit at which they get on and off. Any side, if left out.
    door: Option<[f32; 2]>,
    /// Radians a second at which the places go round the unit.
    #[schemars(range(min = -100, max = 100))]
    spin: f32,
    /// A unit type that fills them, a tick after the unit is spawned.
    crew: Option<String>,
    /// Whether nobody can get on or off, as with parts of the unit.
    fixed: bool,
    /// What becomes of them when the unit dies or is removed.
    on_death: FateDef,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum FateDef {
    /// They get off onto free ground.
    #[default]
    Leave,
    /// They die there.
    Die,
    /// They are removed without dying.
    Vanish,
}

impl CarryDef {
    fn carriage(&self) -> Carriage {
        let mut carriage = Carriage::CARRIED;
        carriage.set(Carriage::HIDDEN, self.hidden);
        carriage.set(Carriage::SHELTERED, self.sheltered.unwrap_or(self.hidden));
        carriage.set(Carriage::DISARMED, !self.attacks.unwrap_or(!self.hidden));
        carriage.set(Carriage::FIXED, self.fixed);
        carriage.set(Carriage::DIES, self.on_death == FateDef::Die);
        carriage.set(Carriage::VANISHES, self.on_death == FateDef::Vanish);
        carriage
    }
}

impl Compiler<'_> {
    /// A place exists once a unit type offers it.
    pub(super) fn compile_place_names(&mut self) {
        let names = BTreeSet::from_iter(self.def.units.values().flat_map(|unit| unit.places.keys()));
        let message = format_args!("places may have at most {} different names", limits::PLACE_NAMES);
        self.problems.require(&Place::default().of("units"), names.len() <= limits::PLACE_NAMES, message);
        self.rulebook.places = names.into_iter().take(limits::PLACE_NAMES).map(|name| Name::new(name)).collect();
    }

    /// Those of the unit type of some name.
    pub fn places(&mut self, name: &str, symbols: &Symbols, place: &Place) -> Vec<PlaceRule> {
        let mut rules = Vec::<PlaceRule>::new();
        for (own, def) in &self.def.units[name].places {
            let (place, first) = (place.of("places").of(own), rules.last().map_or(0, |last| last.queue.end));
            let Ok(kind) = self.rulebook.find_place(own) else { continue };
            let rule = self.place(def, kind, first, symbols, &place);
            if let Some(crew) = &rule.crew {
                self.check_crew(name, crew, &place.of("carry").of("crew"));
            }
            self.rulebook.has_carriers |= rule.carries();
            let message = format_args!("a unit may offer at most {} places, with those in queues", limits::SEATS);
            if self.problems.require(&place, rule.queue.end <= limits::SEATS, message) {
                rules.push(rule);
            }
        }
        rules
    }

    fn place(&mut self, def: &PlaceDef, kind: u16, first: usize, symbols: &Symbols, place: &Place) -> PlaceRule {
        let count = def.count.map_or(def.at.len().max(1), |count| count as usize);
        let message = format_args!("{count} places need as many points, not {}", def.at.len());
        self.problems.require(&place.of("at"), def.at.is_empty() || def.at.len() == count, message);
        self.problems.require(place, def.at.is_empty() || def.radius.is_none(), "give `at` or `radius`, not both");
        let (queue, carry) = (def.queue.as_ref(), def.carry.as_ref());
        let flat = [queue.and_then(|own| own.at), queue.and_then(|own| own.toward), carry.and_then(|own| own.door)];
        for &number in def.at.as_flattened().iter().chain(flat.iter().flatten().flatten()) {
            self.problems.check(place, math::check_range("an offset", number, -1000.0, 1000.0));
        }
        let is_unreachable = carry.is_some_and(|own| own.fixed && own.crew.is_none());
        self.problems.require(
            &place.of("carry"),
            !is_unreachable,
            "nobody can get into `fixed` places; give them a `crew`",
        );
        let [queue_at, queue_toward, door] = flat.map(|point| point.map(glam::Vec2::from));
        PlaceRule {
            kind,
            seats: first..first + count,
            queue: first + count..first + count + queue.map_or(0, |own| own.length as usize),
            offsets: def.at.iter().map(|&offset| offset.into()).collect(),
            ring_radius: def.radius,
            queue_at,
            queue_toward,
            when: def.when.as_ref().and_then(|text| self.expr(text, Bool, symbols, &place.of("when"))),
            side: def.targets,
            whom: self.whom(Side::All, &def.only, &def.never, place),
            carriage: carry.map_or(Carriage::empty(), CarryDef::carriage),
            door,
            spin: carry.map_or(0.0, |own| own.spin),
            crew: carry.and_then(|own| own.crew.clone()),
        }
    }

    fn check_crew(&mut self, carrier: &str, crew: &str, place: &Place) {
        let units = &self.def.units;
        if self.problems.look_up(place, || find("unit", crew, units.keys())).is_none() {
            return;
        }
        self.problems.require(place, units[crew].footprint.is_none(), "a building cannot be carried");
        let (mut seen, mut left) = (BTreeSet::from([crew]), vec![crew]);
        while let Some(load) = left.pop() {
            left.extend(units.get(load).into_iter().flat_map(crews).filter(|next| seen.insert(next)));
        }
        let message =
            format_args!("a carrier cannot be in its own load: {carrier:?} is, or is carried by, its crew {crew:?}");
        self.problems.require(place, !seen.contains(carrier), message);
    }
}

fn crews(unit: &UnitDef) -> impl Iterator<Item = &str> {
    unit.places.values().filter_map(|place| place.carry.as_ref()?.crew.as_deref())
}
