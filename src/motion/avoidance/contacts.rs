//! What an agent's neighbours mean for it, for a vector of agents at a time.
//!
//! Each neighbour bounds the speed at which the agent may close in on it, by the gap between them. Nobody walks into
//! anybody, so a jam builds no pressure and has nothing to shake off. What overlap there is comes from outside, and is
//! undone by pushes that only ever take energy away.
//!
//! Each lane adds up its own neighbours in the order of its list, so the sums are the same at any vector width.

use crate::agents::Unit;
use crate::lanes::{self, MOST_LANES, Pairs, Wide, WidePoints, max, min};
use crate::motion::presence::{Presences, STOREY};
use fearless_simd::prelude::*;

/// Metres a second at which anyone may close in on anyone, which keeps the arithmetic finite.
const LEAST_BOUND: f32 = 0.005;
/// The share of a gap that an agent closes in a second, and that of the speed of one ahead at which it follows.
const HEADWAY: f32 = 3.8;
const FOLLOW: f32 = 0.952;
/// The same for one who presses on, which keeps a door full.
const PRESSING_HEADWAY: f32 = 20.0;
const PRESSING_FOLLOW: f32 = 1.15;
/// Pressing overshoots a gap. A door drains that, but a fight throws it back. So one who may be behind a fight presses
/// only on those who draw away at so many metres a second.
const WARY_LEAD: f32 = 0.05;
/// The share of their two radii by which one may press into a friend who walks: with the right of way, and head on.
const GIVE_BEHIND: f32 = 0.025;
const GIVE_OPPOSED: f32 = 0.068;
/// And into one who makes way.
const GIVE_YIELDING: f32 = 0.51;
/// The most that this may be, as a share of the smaller radius. And the same for one who is far lighter.
const DEEPEST: f32 = 1.1;
const CRUSHED: f32 = 0.6;
/// How sharply the right of way goes to the one who is ahead.
const PRIORITY: f32 = 14.0;
/// Where two overlap by more than that, the speed allowed falls by so many metres a second for each metre.
const BACK_OFF: f32 = 2.2;
/// The share of the speed at which a walker comes toward it that it takes off its own.
const ONCOMING: f32 = 0.28;
/// The share of a push along a friend's way that one who makes way ignores.
const STEPS_ASIDE: f32 = 0.34;
/// Metres a second at which two part, for each metre of overlap.
const STIFFNESS: f32 = 14.0;
/// They part so much harder for each metre by which they overlap more than this share of their two radii.
const DEEP_STIFFNESS: f32 = 12.0;
const DEEP: f32 = 0.13;
/// What each contact counts for in the mean of the pushes.
const CONTACT_WEIGHT: f32 = 0.59;
/// One who is run into at so many metres a second plans again soon.
const BUMP: f32 = 0.25;
/// So does one who follows within this share of their two radii, when the one ahead changes its pace.
const AT_HEELS: f32 = 0.13;
/// Two swerve if they would pass within this many times their two radii, squared.
const CLEARANCE: f32 = 1.1;
/// The tangent of the angle within which both keep to the right.
const KEEP_RIGHT: f32 = 1.7;
/// Metres of overlap that are left alone.
const SLOP: f32 = 0.01;
/// Density is measured to this many times their two radii on either side.
const DENSITY_LANE: f32 = 1.5;
/// Within this share of their two radii, two agents are on one spot.
const ONE_SPOT: f32 = 0.04;
/// One whose share of a push is less than this is hardly moved by it.
const MOVES: f32 = 0.1;
/// The cosine within which one heads for another.
const HEADS_FOR: f32 = 0.25;
/// The cosines within which two go the same way, and within which one is squarely ahead of another.
const SAME_WAY: f32 = 0.5;
const SQUARELY_AHEAD: f32 = 0.7;
const FAR: f32 = 1e6;
const TINY: f32 = 1e-9;

/// One neighbour of each agent of a group.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Contact {
    /// The direction of the neighbour. It is zero, and the gap very wide, where the two do not meet.
    normal: [[f32; MOST_LANES]; 2],
    gap: [f32; MOST_LANES],
    /// Their two radii.
    touch: [f32; MOST_LANES],
    /// The agent's share of a push between them.
    share: [f32; MOST_LANES],
    /// The neighbour's mass, its velocity, and its course.
    mass: [f32; MOST_LANES],
    velocity: [[f32; MOST_LANES]; 2],
    direction: [[f32; MOST_LANES]; 2],
    speed: [f32; MOST_LANES],
    /// Each a bit for each lane: it is a friend, and it makes way.
    is_friend: u16,
    makes_way: u16,
    /// The normal, over the speed at which the agent may close in. It is zero if the neighbour is not in the way.
    limit: [[f32; MOST_LANES]; 2],
    pub slots: [u32; MOST_LANES],
    /// A bit for each lane whose neighbour walks close behind it.
    pub followers: u16,
    /// And for each that is about to touch its neighbour. [`push`] sets it.
    pub touched: u16,
}

#[inline(always)]
fn load<S: Wide>(simd: S, [x, y]: &[[f32; MOST_LANES]; 2]) -> WidePoints<S> {
    Pairs { x: simd.floats(x), y: simd.floats(y) }
}

#[inline(always)]
fn store<S: Wide>(floats: S::Floats, to: &mut [f32; MOST_LANES]) {
    floats.store_slice(&mut to[..S::LANES]);
}

#[inline(always)]
fn store_points<S: Wide>(points: WidePoints<S>, [x, y]: &mut [[f32; MOST_LANES]; 2]) {
    store::<S>(points.x, x);
    store::<S>(points.y, y);
}

impl Contact {
    /// Takes in how the neighbours lie, for the lanes that have one.
    #[inline(always)]
    pub fn measure<S: Wide>(&mut self, askers: &Askers<S>, other: &Presences<S>, has_one: S::Mask) {
        let own = &askers.own;
        let zero = S::Floats::splat(own.speed.token(), 0.0);
        let toward = other.position - own.position;
        let touch = own.radius + other.radius;
        let meets = has_one & (other.level - own.level).abs().simd_lt(max(touch, STOREY));
        let distance = toward.length();
        let is_friend = (askers.enemies & other.team_bit).simd_eq(0);
        let their_mass = is_friend.select(other.friendly_mass, other.mass);
        store_points::<S>(toward * meets.select((zero + 1.0) / max(distance, 1e-6), zero), &mut self.normal);
        store::<S>(meets.select(distance - touch, zero + FAR), &mut self.gap);
        store::<S>(touch, &mut self.touch);
        store::<S>(their_mass / (their_mass + is_friend.select(own.friendly_mass, own.mass)), &mut self.share);
        store::<S>(meets.select(other.mass, zero), &mut self.mass);
        store_points::<S>(Pairs::select(meets, other.velocity, own.velocity), &mut self.velocity);
        store_points::<S>(other.direction, &mut self.direction);
        store::<S>(other.speed, &mut self.speed);
        self.is_friend = is_friend.to_bitmask() as u16;
        self.makes_way = their_mass.simd_lt(other.mass).to_bitmask() as u16;
    }

    #[inline(always)]
    fn walks<S: Wide>(&self, simd: S) -> S::Mask {
        simd.floats(&self.speed).simd_gt(0.0)
    }
}

/// What a group of agents bring to their contacts.
#[derive(Clone, Copy)]
pub(super) struct Askers<S: Wide> {
    pub own: Presences<S>,
    /// The teams that each attacks.
    pub enemies: S::Words,
    /// Someone with more than this share of its mass is in its way. Lighter ones it walks through.
    pub in_the_way: S::Floats,
    pub presses: S::Mask,
    pub is_wary: S::Mask,
    /// One over the gap at which it begins to swerve.
    pub falloff: S::Floats,
    /// Metres for which it measures the density ahead, if any of the group keeps a time gap.
    pub density_range: Option<S::Floats>,
}

/// What all the neighbours of each add up to.
#[derive(Clone, Copy)]
pub(super) struct Survey<S: Wide> {
    /// One over the speed at which it could go straight on, and the same if those who go its way were not there.
    pub hindrance: S::Floats,
    pub obstruction: S::Floats,
    /// A sideways velocity that takes it past those it is about to meet.
    pub swerve: WidePoints<S>,
    /// Agents a square metre, of those ahead who go its way.
    pub density: S::Floats,
    /// The most by which a neighbour's velocity differs from its own, squared.
    pub turmoil: S::Floats,
    pub least_gap: S::Floats,
    /// It overlaps someone who is heavy enough to move it.
    pub is_wedged: S::Mask,
    /// Someone walks ahead of it, and would be the first to meet whoever comes.
    pub is_shielded: S::Mask,
    pub is_stacked: S::Mask,
    pub meets_oncoming: S::Mask,
    pub sees_solid: S::Mask,
    pub meets_solid: S::Mask,
}

impl<S: Wide> Survey<S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        let (zero, no) = (S::Floats::splat(simd, 0.0), S::Mask::splat(simd, false));
        Self {
            hindrance: zero,
            obstruction: zero,
            swerve: Pairs::zero(simd),
            density: zero,
            turmoil: zero,
            least_gap: zero + FAR,
            is_wedged: no,
            is_shielded: no,
            is_stacked: no,
            meets_oncoming: no,
            sees_solid: no,
            meets_solid: no,
        }
    }

    /// Each of its loops is short enough for the processor to work on several contacts at a time.
    #[inline(always)]
    pub fn of(askers: &Askers<S>, contacts: &mut [Contact]) -> Self {
        let mut survey = Self::empty(askers.falloff.token());
        for contact in contacts.iter_mut() {
            survey.add_limit(askers, contact);
        }
        for contact in contacts.iter() {
            survey.add_swerve(askers, contact);
        }
        for contact in contacts.iter_mut() {
            survey.add_signs(&askers.own, contact);
        }
        if let Some(range) = askers.density_range {
            for contact in contacts.iter() {
                survey.add_density(&askers.own, contact, range);
            }
        }
        survey
    }

    /// Works out how fast each may close in on its neighbour.
    #[inline(always)]
    fn add_limit(&mut self, askers: &Askers<S>, contact: &mut Contact) {
        let (own, simd) = (&askers.own, askers.falloff.token());
        let zero = S::Floats::splat(simd, 0.0);
        let (normal, direction) = (load(simd, &contact.normal), load(simd, &contact.direction));
        let (forward, alignment) = (normal.dot(own.direction), own.direction.dot(direction));
        // Of two friends who walk, the one who heads less for the other is ahead, and has the right of way. Else two
        // could wait for each other for ever in a door.
        let priority = min(max((-normal.dot(direction) - forward) * PRIORITY, 0.0), 1.0);
        let both_walk = simd.mask(contact.is_friend.into()) & contact.walks(simd);
        let give = both_walk.select(priority * GIVE_BEHIND + max(-alignment, 0.0) * GIVE_OPPOSED, zero);
        // One who makes way may be leant on, and one who is far lighter is pushed on for as long as that gives way.
        let (gap, touch) = (simd.floats(&contact.gap), simd.floats(&contact.touch));
        let smaller = min(own.radius, touch - own.radius);
        let leant = min(touch * GIVE_YIELDING, smaller * DEEPEST);
        let give = simd.mask(contact.makes_way.into()).select(leant, touch * give);
        let is_heavy = simd.floats(&contact.mass).simd_gt(own.mass * askers.in_the_way);
        let room = gap + is_heavy.select(give, smaller * CRUSHED);
        let lead = normal.dot(load(simd, &contact.velocity));
        let presses = askers.presses & (!askers.is_wary | lead.simd_gt(WARY_LEAD));
        let headway = presses.select(zero + PRESSING_HEADWAY, zero + HEADWAY);
        let closing = room * room.simd_lt(0.0).select(zero + BACK_OFF, headway);
        let follow = askers.presses.select(zero + PRESSING_FOLLOW, zero + FOLLOW);
        let heeded = lead.simd_gt(0.0).select(follow, max(-alignment, 0.0) * ONCOMING);
        let bound = max(closing + lead * heeded, LEAST_BOUND);
        let tightness = (is_heavy | room.simd_lt(0.0)).select((zero + 1.0) / bound, zero);
        store_points::<S>(normal * tightness, &mut contact.limit);
        self.hindrance = max(forward * tightness, self.hindrance);
        self.obstruction = max(alignment.simd_gt(SAME_WAY).select(zero, forward * tightness), self.obstruction);
    }

    /// A neighbour counts by how near it is, and by how squarely the two would hit each other.
    #[inline(always)]
    fn add_swerve(&mut self, askers: &Askers<S>, contact: &Contact) {
        let (own, simd) = (&askers.own, askers.falloff.token());
        let (zero, one) = (S::Floats::splat(simd, 0.0), S::Floats::splat(simd, 1.0));
        let (gap, touch) = (simd.floats(&contact.gap), simd.floats(&contact.touch));
        let toward = load(simd, &contact.normal) * (gap + touch);
        // One who only steps aside counts as standing still, or stepping aside would ripple through a crowd.
        let theirs = Pairs::select(contact.walks(simd), load(simd, &contact.velocity), Pairs::zero(simd));
        let relative = own.direction * own.speed - theirs;
        let (closing, across) = (toward.dot(relative), toward.perp_dot(relative));
        let miss = across * across / (relative.dot(relative) * (touch * touch * CLEARANCE) + TINY);
        let weight = max(one - gap * askers.falloff, 0.0) * simd.floats(&contact.share);
        let swerve = closing.simd_gt(0.0).select(max(one - miss, 0.0) * weight, zero);
        self.swerve = self.swerve + relative.perp() * swerve.copysign(across + closing * KEEP_RIGHT);
    }

    /// Notes what tells how soon it must plan again, and whether it must maneuver.
    #[inline(always)]
    fn add_signs(&mut self, own: &Presences<S>, contact: &mut Contact) {
        let simd = own.speed.token();
        let (gap, touch) = (simd.floats(&contact.gap), simd.floats(&contact.touch));
        let (normal, direction) = (load(simd, &contact.normal), load(simd, &contact.direction));
        let (forward, alignment) = (normal.dot(own.direction), own.direction.dot(direction));
        let heads_here = normal.dot(direction).simd_lt(-HEADS_FOR);
        let is_just_ahead = forward.simd_gt(0.0) & gap.simd_lt(touch);
        let is_solid = simd.floats(&contact.mass).simd_ge(own.mass * Unit::SOLID_RATIO);
        let difference = load(simd, &contact.velocity) - own.velocity;
        self.least_gap = min(gap, self.least_gap);
        self.is_wedged |= gap.simd_lt(0.0) & simd.floats(&contact.share).simd_gt(MOVES);
        self.turmoil = max(difference.dot(difference), self.turmoil);
        self.is_shielded |= alignment.simd_gt(SAME_WAY) & forward.simd_gt(SQUARELY_AHEAD);
        self.is_stacked |= gap.simd_lt(touch * (ONE_SPOT - 1.0));
        self.meets_oncoming |= is_just_ahead & (heads_here | alignment.simd_lt(-HEADS_FOR));
        self.sees_solid |= is_solid;
        self.meets_solid |= is_solid & is_just_ahead;
        contact.followers = (heads_here & gap.simd_lt(touch * AT_HEELS)).to_bitmask() as u16;
    }

    /// Each counts by a weight that falls off ahead and to the sides, and sums to 1 over the ground.
    #[inline(always)]
    fn add_density(&mut self, own: &Presences<S>, contact: &Contact, range: S::Floats) {
        let simd = range.token();
        let (zero, one) = (S::Floats::splat(simd, 0.0), S::Floats::splat(simd, 1.0));
        let touch = simd.floats(&contact.touch);
        let toward = load(simd, &contact.normal) * (simd.floats(&contact.gap) + touch);
        let (ahead, aside) = (toward.dot(own.direction), toward.perp_dot(own.direction).abs());
        let width = touch * DENSITY_LANE;
        let weight = max(one - aside / width, 0.0) * max(one - ahead / range, 0.0) * 2.0 / (width * range);
        let counts = ahead.simd_gt(0.0) & own.direction.dot(load(simd, &contact.direction)).simd_gt(0.0);
        self.density += counts.select(weight, zero);
    }
}

/// The limit that a velocity breaks most, and how many times that one's speed it has.
#[inline(always)]
fn tightest<S: Wide>(contacts: &[Contact], velocity: WidePoints<S>) -> (WidePoints<S>, S::Floats) {
    let simd = velocity.x.token();
    let (mut tightest, mut most) = (Pairs::zero(simd), S::Floats::splat(simd, 0.0));
    for contact in contacts {
        let limit = load(simd, &contact.limit);
        let times = limit.dot(velocity);
        tightest = Pairs::select(times.simd_gt(most), limit, tightest);
        most = max(times, most);
    }
    (tightest, most)
}

/// The nearest velocity that keeps to one limit.
#[inline(always)]
fn slide<S: Wide>(velocity: WidePoints<S>, limit: WidePoints<S>) -> WidePoints<S> {
    velocity - limit * (max(limit.dot(velocity) - 1.0, 0.0) / (limit.dot(limit) + TINY))
}

/// A velocity that keeps to all limits, and is near the one that is wanted. It slides along the tightest two, and slows
/// down for any other.
#[inline(always)]
pub(super) fn confine<S: Wide>(contacts: &[Contact], wanted: WidePoints<S>) -> WidePoints<S> {
    /// Times a limit's speed that still count as keeping to it.
    const KEPT: f32 = 1.01;
    let (first, times) = tightest::<S>(contacts, wanted);
    if !times.simd_gt(1.0).any_true() {
        return wanted;
    }
    let along_first = slide::<S>(wanted, first);
    let (second, times) = tightest::<S>(contacts, along_first);
    let along_second = slide::<S>(wanted, second);
    let crossing = first.perp_dot(second);
    let corner = (first - second).perp() * (S::Floats::splat(crossing.token(), 1.0) / crossing);
    let is_cornered = first.dot(along_second).simd_gt(KEPT) & crossing.abs().simd_gt(TINY);
    let by_both = Pairs::select(is_cornered, corner.limit(wanted.length()), along_second);
    let velocity = Pairs::select(times.simd_gt(KEPT), by_both, along_first);
    let (_, times) = tightest::<S>(contacts, velocity);
    velocity * (S::Floats::splat(times.token(), 1.0) / max(times, 1.0))
}

/// How others push a group of agents.
pub(super) struct Pushes<S: Wide> {
    pub velocity: WidePoints<S>,
    /// It overlaps someone, whether or not that moves it.
    pub is_pressed: S::Mask,
}

/// The share of their two radii by which each would sink further into a neighbour, if both went on for some seconds.
#[inline(always)]
pub(super) fn sinking<S: Wide>(
    contacts: &[Contact],
    velocity: WidePoints<S>,
    radius: S::Floats,
    seconds: f32,
) -> S::Floats {
    let simd = radius.token();
    let mut most = S::Floats::splat(simd, 0.0);
    for contact in contacts {
        let closing = load(simd, &contact.normal).dot(velocity - load(simd, &contact.velocity));
        most = max(closing * seconds - max(simd.floats(&contact.gap), 0.0), most);
    }
    most / (radius * 2.0)
}

/// One round of making each contact part no slower than its overlap asks. It starts from what is `kept` of the last
/// push, which lets a tight crowd loosen from the inside. Each agent takes the mean of what its contacts ask, so that
/// many neighbours cannot make it overshoot.
#[inline(always)]
pub(super) fn push<S: Wide>(
    contacts: &mut [Contact],
    own: &Presences<S>,
    legs: WidePoints<S>,
    kept: WidePoints<S>,
    horizon: f32,
) -> Pushes<S> {
    let simd = legs.x.token();
    let makes_way = own.friendly_mass.simd_lt(own.mass);
    let (zero, velocity) = (S::Floats::splat(simd, 0.0), legs + kept);
    let (mut change, mut weight) = (Pairs::zero(simd), zero);
    let mut is_pressed = S::Mask::splat(simd, false);
    for contact in contacts {
        let normal = load(simd, &contact.normal);
        let gap = simd.floats(&contact.gap) + SLOP;
        let closing = normal.dot(velocity - load(simd, &contact.velocity));
        let excess = closing - gap * gap.simd_lt(0.0).select(zero + STIFFNESS, zero + 1.0 / horizon);
        let excess = excess - min(gap + simd.floats(&contact.touch) * DEEP, 0.0) * DEEP_STIFFNESS;
        let touches = excess.simd_gt(0.0);
        let share = touches.select(simd.floats(&contact.share), zero);
        // One who makes way goes to the side, or a friend would drive it ahead for as far as that goes.
        let direction = load(simd, &contact.direction);
        let ignored = (makes_way & simd.mask(contact.is_friend.into())).select(min(normal.dot(direction), 0.0), zero);
        change = change - (normal - direction * (ignored * STEPS_ASIDE)) * (excess * share);
        weight += share;
        is_pressed |= gap.simd_lt(-SLOP);
        contact.touched = excess.simd_gt(BUMP).to_bitmask() as u16;
    }
    Pushes { velocity: kept + change * ((zero + 1.0) / lanes::max(weight * CONTACT_WEIGHT, 1.0)), is_pressed }
}
