//! Places that units offer, and agents claim: on the ground beside their owner, in a queue, or aboard it.
//!
//! Trees and orders only ask and let go. One pass in each tick hands the seats out, in order, so none is given twice.

mod claim;
mod offers;
mod riding;
mod rule;
mod seating;

pub(crate) use claim::{Carriage, Claim, ClaimFlags, ClaimStage, Wish};
pub(crate) use rule::PlaceRule;

use crate::agents::{Context, Crowd, Destination, VitalFlags};
use crate::column::CHUNK;
use crate::combat::Casualties;
use crate::motion::Cadence;
use crate::task::{Duty, Lock, Unreachable};
use crate::{EntityId, storage};

/// An agent is at its place within so many metres and this share of its radius, and at a door within the second.
const AT_PLACE: [f32; 2] = [0.15, 0.5];
const AT_DOOR: [f32; 2] = [0.4, 1.0];
/// One who has been held up for so many seconds is there too, within the same of these.
const HELD_SECONDS: f32 = 1.0;
const CROWDED_OUT: [f32; 2] = [0.3, 2.0];
const CROWDED_AT_DOOR: [f32; 2] = [1.0, 2.0];
/// One who has been pushed further than this from where it arrived goes back.
const PUSHED_OFF: [f32; 2] = [0.2, 1.0];
/// Metres by which an owner moves before its places are worked out again.
const OWNER_STEP: f32 = 0.3;

#[derive(Default)]
pub(crate) struct Scratch {
    /// The slots of all who have claims, and of those who seek.
    claimants: Vec<usize>,
    seeking: Vec<usize>,
    seekers: Vec<seating::Seeker>,
    /// The slots of owners, each with a kind of place that has a queue.
    queues: Vec<(usize, u16)>,
    offers: offers::Offers,
    put_down: Vec<usize>,
    /// Those who are to die with their carriers, and those who are to be removed with them.
    pub doomed: Vec<usize>,
    pub vanished: Vec<EntityId>,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        let slots = [&self.claimants, &self.seeking, &self.put_down, &self.doomed].map(storage::bytes);
        let lists = storage::bytes(&self.seekers) + storage::bytes(&self.queues) + storage::bytes(&self.vanished);
        slots.iter().sum::<usize>() + lists + self.offers.bytes()
    }
}

struct Places<'a> {
    cx: &'a Context<'a>,
    crowd: &'a mut Crowd,
    world_variables: &'a [u8],
    casualties: &'a mut Casualties,
    /// Those who have got off in this tick, whom the index has elsewhere.
    put_down: &'a mut Vec<usize>,
    doomed: &'a mut Vec<usize>,
    vanished: &'a mut Vec<EntityId>,
}

/// Comes after movement, and brings all who are aboard along.
pub(crate) fn carry(cx: &Context, crowd: &mut Crowd) {
    let is_outermost = |flags: VitalFlags| flags & (VitalFlags::PRESENT | VitalFlags::ABOARD) == VitalFlags::PRESENT;
    for chunk in 0..crowd.agents.seats.chunks().len() {
        if crowd.agents.seats.chunks()[chunk].values().is_empty() {
            continue;
        }
        for slot in chunk * CHUNK..crowd.agents.slots().min((chunk + 1) * CHUNK) {
            let own = &crowd.agents.vitals[slot];
            if cx.unit(own).carries && is_outermost(own.flags) {
                crowd.carry_load(cx, slot, |_| {});
            }
        }
    }
}

pub(crate) fn run(
    cx: &Context,
    crowd: &mut Crowd,
    world_variables: &[u8],
    casualties: &mut Casualties,
    scratch: &mut Scratch,
) {
    let Scratch { claimants, seeking, seekers, queues, offers, put_down, doomed, vanished } = scratch;
    claimants.clear();
    claimants.extend(crowd.agents.claims.slots());
    put_down.clear();
    seeking.clear();
    queues.clear();
    let cadence = Cadence::new(cx.tick, cx.seconds);
    let mut places = Places { cx, crowd, world_variables, casualties, put_down, doomed, vanished };
    // Listing the offers takes a while, so seekers are answered together, once one of them has waited a little.
    let mut is_answer_due = false;
    for &slot in claimants.iter() {
        if cadence.is_turn(slot, cadence.usual) {
            places.review(slot);
        }
        let Some(claim) = places.crowd.agents.claim(slot) else { continue };
        if claim.stage == ClaimStage::SEEKING {
            is_answer_due |= cx.tick.wrapping_sub(claim.asked) + 1 >= cadence.usual;
            seeking.push(slot);
        } else if claim.has(ClaimFlags::QUEUING) && cx.tick.is_multiple_of(cadence.usual) {
            queues.extend(places.crowd.agents.slot(claim.owner).map(|owner| (owner, claim.kind)));
        }
    }
    queues.sort_unstable();
    queues.dedup();
    for &(owner, kind) in queues.iter() {
        places.move_queue_up(owner, kind);
    }
    if is_answer_due {
        places.answer(seeking, seekers, offers);
    }
}

fn is_ordered_to(lock: &Lock, claim: &Claim) -> bool {
    claim.has(ClaimFlags::ORDERED) && lock.duty == Duty::CLAIM && { lock.move_to }.0 == claim.asker
}

/// Whether an agent has an order that it cannot carry out from its place.
fn is_called_away(lock: &Lock, claim: &Claim) -> bool {
    let fights_from_there = claim.is_aboard() && !claim.carriage.contains(Carriage::DISARMED);
    match lock.duty {
        _ if lock.is_chasing() => !fights_from_there,
        Duty::HOLD => !claim.is_held(),
        Duty::BOMBARD => !fights_from_there,
        _ => lock.is_moving() && !is_ordered_to(lock, claim),
    }
}

impl Places<'_> {
    /// Sees whether a claim still holds, and whether its agent has arrived.
    fn review(&mut self, slot: usize) {
        let (cx, agents) = (self.cx, &self.crowd.agents);
        let Some(claim) = agents.claim(slot).copied() else { return };
        if claim.is_aboard() {
            return self.review_ride(slot, &claim);
        }
        let (own, lock) = (agents.figure(slot), &agents.locks[slot]);
        let is_cancelled = claim.has(ClaimFlags::ORDERED) && !claim.is_held() && !is_ordered_to(lock, &claim);
        if !own.vitals.is_standing() || is_cancelled || is_called_away(lock, &claim) {
            return self.crowd.edit(slot).set_claim(None);
        }
        if !claim.has_seat() {
            return;
        }
        let owner = claim.owner.slot();
        let is_still_offered = |rule: &&PlaceRule| {
            let theirs = &agents.vitals[owner];
            theirs.is_standing()
                && rule.is_for(cx, theirs, own.vitals)
                && (claim.is_held() || self.is_open(owner, rule))
        };
        let Some(rule) = claim.rule(cx, agents, slot).filter(is_still_offered) else {
            return self.crowd.edit(slot).set_claim(None);
        };
        let radius = cx.unit(own.vitals).radius;
        let reach = |[metres, radii]: [f32; 2]| metres + radii * radius;
        let distance = own.body.position.distance(claim.point);
        let has_moved = agents.bodies[owner].position.distance(claim.owner_position) > OWNER_STEP;
        if has_moved || (claim.stage == ClaimStage::THERE && distance > reach(PUSHED_OFF)) {
            if !self.seat(slot, owner, rule, claim.seat.into()) {
                self.crowd.edit(slot).set_claim(None);
            }
            if claim.stage == ClaimStage::THERE || self.crowd.agents.claim(slot).is_none() {
                return;
            }
        } else if claim.stage == ClaimStage::THERE {
            return;
        }
        if self.has_come_to_another_side(slot, &claim, rule) {
            return self.arrive(slot, rule);
        }
        if distance <= reach(CROWDED_AT_DOOR) {
            let boards = rule.carries() && !claim.has(ClaimFlags::QUEUING);
            let near = match (boards, self.crowd.agents.maneuvers[slot].is_held_for(cx, HELD_SECONDS)) {
                (false, false) => AT_PLACE,
                (false, true) => CROWDED_OUT,
                (true, false) => AT_DOOR,
                (true, true) => CROWDED_AT_DOOR,
            };
            self.mind_arrival(slot, rule, reach(near));
        }
    }

    /// Whether an agent that may stand on any side of a solid owner is beside that, though not where it was going.
    fn has_come_to_another_side(&self, slot: usize, claim: &Claim, rule: &PlaceRule) -> bool {
        let (cx, agents) = (self.cx, &self.crowd.agents);
        let (own, theirs) = (agents.figure(slot), agents.figure(claim.owner.slot()));
        let (unit, owner) = (cx.unit(own.vitals), cx.unit(theirs.vitals));
        let reach = owner.radius + unit.radius + AT_PLACE[0] + AT_PLACE[1] * unit.radius;
        own.body.position.distance_squared(theirs.body.position) < reach * reach
            && rule.takes_any_side(claim.seat.into())
            && owner.is_solid
            && owner.footprint.is_none()
            && !own.vitals.has(VitalFlags::THROWN | VitalFlags::ON_LINK)
            && unit.height_gap(own.body.height, owner, theirs.body.height) == 0.0
            && cx.straight_walk(unit, own.body.feet(), claim.point).is_some()
    }

    fn mind_arrival(&mut self, slot: usize, rule: &PlaceRule, reach: f32) {
        let agents = &self.crowd.agents;
        let Some(claim) = agents.claim(slot) else { return };
        let goal = Destination { point: claim.point(), unreachable: Unreachable::Fail };
        let is_in_the_air = agents.vitals[slot].has(VitalFlags::THROWN | VitalFlags::ON_LINK);
        if !is_in_the_air && self.cx.has_arrived(agents.figure(slot), &[], goal, reach) {
            self.arrive(slot, rule);
        }
    }

    fn arrive(&mut self, slot: usize, rule: &PlaceRule) {
        let Some(claim) = self.crowd.agents.claim(slot).copied() else { return };
        if !rule.carries() || claim.has(ClaimFlags::QUEUING) {
            let (flags, point) = (claim.flags | ClaimFlags::REACHED, self.crowd.agents.bodies[slot].position);
            self.crowd.edit(slot).set_claim(Some(Claim { stage: ClaimStage::THERE, flags, point, ..claim }));
        } else if self.is_own_load(slot, claim.owner.slot()) {
            self.crowd.edit(slot).set_claim(None);
        } else {
            self.crowd.board(self.cx, slot, claim, rule);
            self.crowd.carry_load(self.cx, slot, |_| {});
            self.casualties.outdated.push(slot);
        }
    }

    /// An order walks its agent by its lock, and a tree by its intent.
    fn lead_to_place(&mut self, slot: usize, claim: &Claim) {
        if is_ordered_to(&self.crowd.agents.locks[slot], claim) {
            self.crowd.redirect(slot).set_destination(claim.point());
        }
    }
}
