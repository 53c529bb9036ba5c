//! Missiles and zones. A client is told of each once, and moves it on by itself until it is told that it is gone.
//!
//! A missile from a hidden attacker starts where it came into sight, and one that is aimed into the fog has no end.

use super::frame::Rest;
use super::view::Sight;
use crate::combat::{Blow, Flight, Missile, Zone};
use crate::error::ensure;
use crate::world::simulation::State;
use crate::{Content, EntityId, Result, limits, math};
use bytemuck::Zeroable;
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// Metres, or metres a second, in sixteenths.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Coarse([i32; 3]);

impl Coarse {
    fn of(vector: Vec3) -> Self {
        Self(vector.to_array().map(|metres| math::floor(16.0 * metres + 0.5)))
    }

    fn get(self) -> Vec3 {
        confine(Vec3::from(self.0.map(|sixteenths| sixteenths as f32 / 16.0)))
    }
}

fn confine(point: Vec3) -> Vec3 {
    point.clamp(Vec3::splat(-limits::COORDINATE), Vec3::splat(limits::COORDINATE))
}

#[derive(Serialize, Deserialize)]
pub(super) enum Thing {
    Homing(Shot),
    Free { shot: Shot, position: Coarse, velocity: Coarse },
    Zone { centre: Coarse, began: u32, rule: u32, team: u8 },
}

/// A missile, as its frame ends.
#[derive(Serialize, Deserialize)]
pub(super) struct Shot {
    /// These two are among the frame's cast.
    attacker: Option<u32>,
    target: Option<u32>,
    from: Coarse,
    to: Coarse,
    flight: u16,
    flown: u16,
    unit: u16,
    attack: u8,
    team: u8,
}

/// Those that one client has been told of.
#[derive(Default)]
pub(super) struct Told {
    /// What tells each from the others, and its number. They are sorted.
    things: Vec<(u64, u32)>,
    next_number: u32,
}

impl Told {
    /// `find` gives an agent's number in the cast, if the client may know of it. `all_anew` is for a client who skips ahead.
    pub fn update(&mut self, sight: &Sight, find: impl Fn(EntityId) -> Option<u32>, all_anew: bool, out: &mut Rest) {
        if all_anew {
            out.gone_things.extend(self.things.drain(..).map(|(_, number)| number));
        }
        let State { tick, blows, combat, .. } = sight.state;
        let mut before = Vec::from_iter(self.things.drain(..).map(|(key, number)| (key, Some(number))));
        let mut note = |key: u64, thing: &dyn Fn() -> Option<Thing>| {
            let first = before.partition_point(|own| own.0 < key);
            let known = before[first..].iter_mut().take_while(|own| own.0 == key).find_map(|own| own.1.take());
            if let Some(number) = known {
                self.things.push((key, number));
            } else if let Some(thing) = thing() {
                self.things.push((key, self.next_number));
                self.next_number = self.next_number.wrapping_add(1);
                out.things.push(thing);
            }
        };
        let key = |attacker: EntityId, flown: u16, from: &[f32]| {
            math::hash(math::mix(attacker.to_bits(), tick.wrapping_sub(flown.into())), bytemuck::cast_slice(from))
        };
        for blow in blows {
            let point = point_of(blow);
            if sight.reaches(point, 0.0) && sight.shows_point(point) {
                note(key(blow.attacker, blow.flown, &blow.from.to_array()), &|| homing(sight, blow, &find));
            }
        }
        for missile in &combat.missiles {
            let point = missile.position.into();
            if sight.reaches(point, 0.0) && sight.shows_point(point) {
                note(key(missile.attacker, missile.flown, &missile.to), &|| Some(free(sight, missile, &find)));
            }
        }
        for &Zone { centre, began, rule, team, .. } in &combat.zones {
            let is_own = sight.teams >> team & 1 != 0;
            let radius = sight.cx.rulebook.zones[rule as usize].radius;
            if sight.reaches(centre.into(), radius) && (is_own || sight.shows_point(centre.into())) {
                let zone = || Some(Thing::Zone { centre: Coarse::of(centre.into()), began, rule, team: team as u8 });
                note(math::hash(math::mix(began.into(), rule.into()), bytemuck::bytes_of(&centre)), &zone);
            }
        }
        out.gone_things.extend(before.into_iter().filter_map(|(_, number)| number));
        // The keys follow from what may be hidden, so their order must not show.
        out.gone_things.sort_unstable();
        self.things.sort_unstable();
    }
}

fn ends_of(blow: &Blow) -> [Vec3; 2] {
    [Vec3::new(blow.from.x, blow.heights[0], blow.from.y), Vec3::new(blow.to.x, blow.heights[1], blow.to.y)]
}

#[inline]
fn point_of(blow: &Blow) -> Vec3 {
    let [from, to] = ends_of(blow);
    from.lerp(to, f32::from(blow.flown) / f32::from(blow.flight.max(1)))
}

/// It is drawn toward its end, so it cannot be shown if that is hidden.
fn homing(sight: &Sight, blow: &Blow, find: impl Fn(EntityId) -> Option<u32>) -> Option<Thing> {
    let ([from, to], attacker) = (ends_of(blow), find(blow.attacker));
    let is_whole = sight.shows_point(from);
    let unseen = if is_whole { 0 } else { blow.flown };
    sight.shows_point(to).then(|| {
        Thing::Homing(Shot {
            attacker,
            target: find(blow.target),
            from: Coarse::of(if is_whole { from } else { point_of(blow) }),
            to: Coarse::of(to),
            flight: blow.flight.saturating_sub(unseen),
            flown: blow.flown - unseen,
            unit: blow.unit,
            attack: blow.attack as u8,
            team: blow.team as u8,
        })
    })
}

fn free(sight: &Sight, missile: &Missile, find: impl Fn(EntityId) -> Option<u32>) -> Thing {
    let position = Vec3::from(missile.position);
    let from = Some(missile.from.into()).filter(|&from| sight.shows_point(from));
    let to = Some(missile.to.into()).filter(|&to| sight.shows_point(to));
    let unseen = if from.is_some() { 0 } else { missile.flown };
    let shot = Shot {
        attacker: find(missile.attacker),
        target: find(missile.target),
        from: Coarse::of(from.unwrap_or(position)),
        to: Coarse::of(to.unwrap_or(position)),
        flight: if to.is_some() { missile.flight.saturating_sub(unseen) } else { 0 },
        flown: missile.flown - unseen,
        unit: missile.unit,
        attack: missile.attack,
        team: missile.team,
    };
    Thing::Free { shot, position: Coarse::of(position), velocity: Coarse::of(missile.velocity.into()) }
}

impl Thing {
    pub fn check(&self, content: &Content, cast: u32) -> Result<()> {
        let (is_sound, team) = match self {
            Self::Homing(shot) | Self::Free { shot, .. } => {
                let has_agents = [shot.attacker, shot.target].into_iter().flatten().all(|agent| agent < cast);
                (has_agents && usize::from(shot.unit) < content.units.len(), shot.team)
            }
            Self::Zone { rule, team, .. } => ((*rule as usize) < content.rulebook.zones.len(), *team),
        };
        ensure!(is_sound && usize::from(team) < content.teams.len(), Format, "a missile or a zone is corrupt");
        Ok(())
    }
}

/// A thing as a client keeps it.
pub(super) struct Shown {
    pub number: u32,
    thing: Thing,
    /// That at which its frame ended.
    tick: u64,
    attacker: EntityId,
    target: EntityId,
}

impl Shown {
    pub fn new(number: u32, thing: Thing, tick: u64, id_of: impl Fn(u32) -> EntityId) -> Self {
        let [attacker, target] = match &thing {
            Thing::Homing(shot) | Thing::Free { shot, .. } => [shot.attacker, shot.target],
            Thing::Zone { .. } => [None; 2],
        }
        .map(|agent| agent.map_or(EntityId::NONE, &id_of));
        Self { number, thing, tick, attacker, target }
    }

    /// Adds it to a state, as it is at that one's tick.
    pub fn add_to(&self, content: &Content, state: &mut State) {
        let Self { attacker, target, .. } = *self;
        let ticks = state.tick as i64 - self.tick as i64;
        let flown_by_now = |shot: &Shot| u16::try_from(i64::from(shot.flown) + ticks).ok();
        match &self.thing {
            Thing::Homing(shot) => {
                let Some(flown) = flown_by_now(shot).filter(|flown| (1..=shot.flight).contains(flown)) else { return };
                let (from, to) = (shot.from.get(), shot.to.get());
                state.blows.push(Blow {
                    attacker,
                    target,
                    from: from.xz(),
                    to: to.xz(),
                    heights: [from.y, to.y],
                    flight: shot.flight,
                    flown,
                    unit: shot.unit,
                    team: shot.team.into(),
                    attack: shot.attack.into(),
                    ..Blow::zeroed()
                });
            }
            Thing::Free { shot, position, velocity } => {
                let Some(flown) = flown_by_now(shot) else { return };
                let attack = content.units[usize::from(shot.unit)].combatant.attacks.get(usize::from(shot.attack));
                let gravity = attack.filter(|own| own.flight == Flight::Ballistic).map_or(0.0, |own| own.gravity);
                let seconds = ticks as f32 * content.tick_seconds();
                let gain = Vec3::NEG_Y * (gravity * seconds);
                state.combat.missiles.push(Missile {
                    attacker,
                    target,
                    position: confine(position.get() + (velocity.get() + 0.5 * gain) * seconds).into(),
                    velocity: confine(velocity.get() + gain).into(),
                    from: shot.from.get().into(),
                    to: shot.to.get().into(),
                    flight: shot.flight,
                    flown,
                    unit: shot.unit,
                    attack: shot.attack,
                    team: shot.team,
                    ..Missile::zeroed()
                });
            }
            &Thing::Zone { centre, began, rule, team } if ticks >= 0 => {
                let zone = Zone { centre: centre.get().into(), began, rule, team: team.into(), ..Zone::zeroed() };
                state.combat.zones.push(zone);
            }
            Thing::Zone { .. } => {}
        }
    }
}
