//! Hands seats out: first to the heads of queues, and then to those who seek, in the order in which they asked.

use super::offers::Offers;
use super::{Carriage, Claim, ClaimFlags, ClaimStage, PlaceRule, Places};
use crate::agents::Vitals;
use crate::behaviour::scope::{AgentScope, Surroundings};
use crate::{EntityId, math};
use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::ops::Range;

/// So many are answered in a tick, and one more for every so many slots. The rest wait for the next.
const ANSWERS: usize = 192;
const SLOTS_FOR_AN_ANSWER: usize = 128;
/// Carriers may be nested so deep.
const DEEPEST: usize = 8;

/// Seekers to whom the same places are open.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    kind: u16,
    team: u8,
    unit: usize,
    island: Option<u32>,
}

pub(super) struct Seeker {
    class: Class,
    slot: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Seats,
    Queue,
}

impl Part {
    fn of(self, rule: &PlaceRule) -> Range<usize> {
        match self {
            Self::Seats => rule.seats.clone(),
            Self::Queue => rule.queue.clone(),
        }
    }
}

impl Places<'_> {
    /// Whether the condition of an owner's places holds.
    pub(super) fn is_open(&self, owner: usize, rule: &PlaceRule) -> bool {
        let mut holds = rule.when.is_none();
        if !holds {
            self.with_surroundings(|around| holds = self.is_open_in(around, owner, rule));
        }
        holds
    }

    fn with_surroundings(&self, look: impl FnOnce(&Surroundings)) {
        let around = Surroundings::new(self.cx, &self.crowd.agents, self.world_variables);
        self.crowd.with_index(|index| look(&Surroundings { index: Some(index), ..around }));
    }

    #[inline]
    fn is_open_in(&self, around: &Surroundings, owner: usize, rule: &PlaceRule) -> bool {
        rule.when
            .as_ref()
            .is_none_or(|when| when.holds(&AgentScope::new(around, owner, &self.crowd.agents.fights[owner])))
    }

    /// Nobody passes a queue.
    #[inline]
    fn has_room(&self, owner: usize, rule: &PlaceRule, part: Part) -> bool {
        let row = self.crowd.agents.seats.row(owner);
        let is_next = part == Part::Queue || row[rule.queue.clone()].iter().all(|seat| !seat.is_some());
        is_next && row[part.of(rule)].contains(&EntityId::NONE)
    }

    /// The rule of the places of some kind that owners like one have for a seeker.
    #[inline]
    fn rule_for(&self, owner: &Vitals, seeker: &Vitals, kind: u16) -> Option<&PlaceRule> {
        let rule = owner.is_standing().then(|| self.cx.unit(owner).place(kind))??;
        (!rule.carriage.contains(Carriage::FIXED) && rule.is_for(self.cx, owner, seeker)).then_some(rule)
    }

    fn offers(&self, owner: usize, seeker: &Vitals, kind: u16, part: Part) -> bool {
        let rule = self.rule_for(&self.crowd.agents.vitals[owner], seeker, kind);
        rule.is_some_and(|rule| self.has_room(owner, rule, part) && self.is_open(owner, rule))
    }

    /// Whether an agent is an owner, or carries that, or whether that lies too deep in other carriers.
    pub(super) fn is_own_load(&self, slot: usize, owner: usize) -> bool {
        let carriers = std::iter::successors(Some(owner), |&own| self.crowd.agents.carrier(own));
        carriers.enumerate().any(|(depth, carrier)| carrier == slot || depth >= DEEPEST)
    }

    /// Whether an agent would touch another at a point who never moves, such as the next tree.
    fn has_fixture_at(&self, slot: usize, owner: usize, point: Vec3) -> bool {
        let (cx, agents) = (self.cx, &self.crowd.agents);
        let unit = cx.unit(&agents.vitals[slot]);
        let is_fixture = |other: usize| {
            let theirs = &cx.units[usize::from(agents.vitals[other].unit)];
            let is_level = unit.height_gap(point.y, theirs, agents.bodies[other].height) == 0.0;
            other != owner && other != slot && theirs.gait.speed == 0.0 && theirs.footprint.is_none() && is_level
        };
        let mut has_one = false;
        self.crowd.with_index(|index| {
            has_one = unit.is_solid && index.any_touching(cx.level, point.xz(), unit.radius, &is_fixture)
        });
        has_one
    }

    /// Sends an agent to a seat. Returns false if it cannot get there.
    pub(super) fn seat(&mut self, slot: usize, owner: usize, rule: &PlaceRule, seat: usize) -> bool {
        let agents = &self.crowd.agents;
        let is_clear = |point: Vec3| rule.queue.contains(&seat) || !self.has_fixture_at(slot, owner, point);
        let point = rule.standing_point(self.cx, agents.figure(owner), agents.figure(slot), seat, is_clear);
        let Some((point, &last)) = point.zip(agents.claim(slot)) else { return false };
        let mut flags = last.flags;
        if last.has(ClaimFlags::QUEUING) != rule.queue.contains(&seat) {
            flags.remove(ClaimFlags::REACHED);
        }
        flags.set(ClaimFlags::QUEUING, rule.queue.contains(&seat));
        let claim = Claim {
            owner: agents.id(owner),
            point: point.xz(),
            height: point.y,
            owner_position: agents.bodies[owner].position,
            seat: seat as u16,
            stage: ClaimStage::COMING,
            flags,
            ..last
        };
        self.crowd.edit(slot).set_claim(Some(claim));
        self.lead_to_place(slot, &claim);
        true
    }

    /// Gives an agent the nearest free seat that it can get to, or the first free place of a queue.
    fn seat_at(&mut self, slot: usize, owner: usize, kind: u16, part: Part) -> bool {
        let (cx, agents) = (self.cx, &self.crowd.agents);
        let Some(rule) = cx.unit(&agents.vitals[owner]).place(kind) else { return false };
        let is_free = |seat: &usize| !agents.seats.row(owner)[*seat].is_some();
        let mut free = SmallVec::<[usize; 16]>::from_iter(part.of(rule).filter(is_free));
        if part == Part::Queue || rule.carries() {
            free.truncate(1);
        }
        if free.len() > 1 {
            let (theirs, own) = (agents.figure(owner), agents.figure(slot));
            let distance = |seat: usize| rule.wanted_point(cx, theirs, own, seat).xz().distance(own.body.position);
            // The bits of a number that is not negative rise with it.
            free.sort_by_cached_key(|&seat| distance(seat).to_bits());
        }
        free.into_iter().any(|seat| self.seat(slot, owner, rule, seat))
    }

    /// Moves a queue up. Those who have come to it go before those who are still on their way.
    pub(super) fn move_queue_up(&mut self, owner: usize, kind: u16) {
        let agents = &self.crowd.agents;
        let Some(rule) = self.cx.unit(&agents.vitals[owner]).place(kind) else { return };
        let row = agents.seats.row(owner);
        let waiter = |seat: usize| {
            let slot = agents.slot(row[seat])?;
            Some((slot, seat, agents.claim(slot)?.has(ClaimFlags::REACHED)))
        };
        let mut waiters = SmallVec::<[_; 32]>::from_iter(rule.queue.clone().filter_map(waiter));
        waiters.sort_unstable_by_key(|&(_, seat, has_come)| (!has_come, seat));
        let (is_open, mut next) = (self.is_open(owner, rule), rule.queue.start);
        for (slot, seat, _) in waiters {
            if is_open && self.seat_at(slot, owner, kind, Part::Seats) {
                continue;
            }
            if seat == next || self.seat(slot, owner, rule, next) {
                next += 1;
            } else {
                self.crowd.edit(slot).set_claim(None);
            }
        }
    }

    /// `seekers` are slots, in order.
    pub(super) fn answer(&mut self, slots: &mut Vec<usize>, seekers: &mut Vec<Seeker>, offers: &mut Offers) {
        let (cx, agents) = (self.cx, &self.crowd.agents);
        slots.sort_unstable_by_key(|&slot| (agents.claim(slot).map(|claim| claim.asked), slot));
        slots.truncate(ANSWERS + agents.slots() / SLOTS_FOR_AN_ANSWER);
        seekers.clear();
        seekers.extend(slots.iter().filter_map(|&slot| {
            let (own, feet) = (&agents.vitals[slot], agents.bodies[slot].feet());
            let unit = cx.unit(own);
            let island = cx.terrain_under(unit).and_then(|terrain| terrain.island_at(unit.mobility, feet));
            Some(Seeker {
                class: Class { kind: agents.claim(slot)?.kind, team: own.team, unit: own.unit_index(), island },
                slot,
            })
        }));
        seekers
            .sort_unstable_by_key(|seeker| (seeker.class, agents.claim(seeker.slot).map(|own| own.asked), seeker.slot));
        for alike in seekers.chunk_by(|a, b| a.class == b.class) {
            self.answer_class(alike, Part::Seats, offers);
            self.answer_class(alike, Part::Queue, offers);
        }
        for &slot in slots.iter() {
            if let Some(claim) = self.seeking(slot) {
                self.crowd.edit(slot).set_claim(Some(Claim { stage: ClaimStage::REFUSED, ..claim }));
            }
        }
    }

    fn seeking(&self, slot: usize) -> Option<Claim> {
        self.crowd.agents.claim(slot).copied().filter(|claim| claim.stage == ClaimStage::SEEKING)
    }

    /// An owner that one of a class cannot get to is taken off the list for all of it.
    fn answer_class(&mut self, seekers: &[Seeker], part: Part, offers: &mut Offers) {
        let (kind, first) = (seekers[0].class.kind, self.crowd.agents.vitals[seekers[0].slot]);
        let mut is_listed = false;
        for &Seeker { slot, .. } in seekers {
            let Some(claim) = self.seeking(slot) else { continue };
            if claim.owner.is_some() {
                let is_open =
                    |owner: &usize| self.offers(*owner, &first, kind, part) && !self.is_own_load(slot, *owner);
                if let Some(owner) = self.crowd.agents.slot(claim.owner).filter(is_open) {
                    self.seat_at(slot, owner, kind, part);
                }
                continue;
            }
            if !std::mem::replace(&mut is_listed, true) {
                self.list_offers(&first, kind, part, offers);
            }
            while let Some(found) = offers.nearest(claim.point, math::min(claim.within, 1e9)) {
                let owner = found.slot();
                // Others of the class may have what it cannot, so the list is made again for them.
                is_listed &= !self.is_own_load(slot, owner);
                let is_seated = !self.is_own_load(slot, owner) && self.seat_at(slot, owner, kind, part);
                let rule = self.cx.unit(&self.crowd.agents.vitals[owner]).place(kind);
                if !(is_seated && rule.is_some_and(|rule| self.has_room(owner, rule, part))) {
                    offers.take(found);
                }
                if is_seated {
                    break;
                }
            }
        }
    }

    fn list_offers(&self, seeker: &Vitals, kind: u16, part: Part, offers: &mut Offers) {
        let agents = &self.crowd.agents;
        self.with_surroundings(|around| {
            let mut end = 0;
            let runs = agents.vitals.chunk_by(Vitals::is_like).filter_map(|alike| {
                end += alike.len();
                Some((end - alike.len()..end, self.rule_for(&alike[0], seeker, kind)?))
            });
            let owners = runs.flat_map(|(slots, rule)| {
                slots.filter(move |&owner| self.has_room(owner, rule, part) && self.is_open_in(around, owner, rule))
            });
            offers.list(owners.map(|owner| (owner, agents.bodies[owner].position)));
        });
    }
}
