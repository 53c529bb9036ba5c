//! An agent's hold on a place. It has at most one.
//!
//! A claim names a seat of its owner, and that seat names the agent. One whose seat names anyone else has been lost.

use super::PlaceRule;
use super::rule::raise;
use crate::agents::{Agents, Context, Crowd, Unit, Vitals};
use crate::column::record;
use crate::{EntityId, Result, math};
use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Claim {
    /// Whose place it is. While it seeks one: whose it must be, or nobody for anyone's.
    pub owner: EntityId,
    /// Where it is to stand. While it seeks: where it looks from, and how far.
    pub point: Vec2,
    pub height: f32,
    pub within: f32,
    /// Where the owner stood when the point was worked out.
    pub owner_position: Vec2,
    /// The tick in which it asked.
    pub asked: u32,
    /// The id of its order's task, or the tick in which its tree entered the state that asked.
    pub asker: u32,
    /// Among the rulebook's names of places.
    pub kind: u16,
    /// In the owner's row of seats.
    pub seat: u16,
    pub stage: ClaimStage,
    pub flags: ClaimFlags,
    /// Empty unless it is aboard.
    pub carriage: Carriage,
}

/// It is no enum, since a column's values must be plain bytes.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct ClaimStage(u8);

impl ClaimStage {
    pub const SEEKING: Self = Self(0);
    pub const REFUSED: Self = Self(1);
    /// It has a seat, or a place in a queue, and is on its way there.
    pub const COMING: Self = Self(2);
    pub const THERE: Self = Self(3);
    pub const ABOARD: Self = Self(4);
}

bitflags! {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(transparent)]
    pub(crate) struct ClaimFlags: u8 {
        /// An order asked for it.
        const ORDERED = 1;
        /// Its seat is one of a queue.
        const QUEUING = 2;
        /// It has come to its seat, or to its queue, though it may have been pushed off since.
        const REACHED = 4;
        /// It gets off as soon as there is free ground.
        const LEAVING = 8;
    }
}

bitflags! {
    /// How an agent is carried.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(transparent)]
    pub(crate) struct Carriage: u16 {
        const CARRIED = 1;
        const HIDDEN = 2;
        const SHELTERED = 4;
        const DISARMED = 8;
        /// It never gets off while its carrier stands.
        const FIXED = 16;
        /// What becomes of it when its carrier falls. With neither, it gets off.
        const DIES = 32;
        const VANISHES = 64;
    }
}

record!(Claim { owner, point, height, within, owner_position, asked, asker, kind, seat, stage, flags, carriage });
record!(ClaimStage as u8);
record!(ClaimFlags as u8);
record!(Carriage as u16);

/// A wish for a place.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    pub kind: u16,
    /// Nobody for anyone's.
    pub owner: EntityId,
    pub near: Vec3,
    pub within: f32,
    pub asker: u32,
    pub is_ordered: bool,
}

impl Claim {
    pub fn point(&self) -> Vec3 {
        raise(self.point, self.height)
    }

    #[inline(always)]
    pub fn has(&self, flag: ClaimFlags) -> bool {
        self.flags.intersects(flag)
    }

    #[inline(always)]
    pub fn is_aboard(&self) -> bool {
        self.stage == ClaimStage::ABOARD
    }

    #[inline(always)]
    pub fn has_seat(&self) -> bool {
        !matches!(self.stage, ClaimStage::SEEKING | ClaimStage::REFUSED)
    }

    /// Whether it has come to the place itself.
    #[inline(always)]
    pub fn is_held(&self) -> bool {
        self.has(ClaimFlags::REACHED) && !self.has(ClaimFlags::QUEUING)
    }

    /// Whether it is aboard, and its tree has no say in that.
    #[inline(always)]
    pub fn is_kept_aboard(&self) -> bool {
        self.is_aboard() && (self.has(ClaimFlags::ORDERED) || self.carriage.contains(Carriage::FIXED))
    }

    #[inline]
    pub fn answers(&self, wish: &Wish) -> bool {
        self.kind == wish.kind && self.asker == wish.asker && self.has(ClaimFlags::ORDERED) == wish.is_ordered
    }

    /// The rule of its seat, if it still has that.
    #[inline]
    pub(crate) fn rule<'a>(&self, cx: &Context<'a>, agents: &Agents, slot: usize) -> Option<&'a PlaceRule> {
        let (owner, seat) = (Vitals::present(&agents.vitals, self.owner)?, usize::from(self.seat));
        let is_seated = agents.seats.row_or_empty(self.owner.slot()).get(seat) == Some(&agents.id(slot));
        cx.unit(owner).place(self.kind).filter(|rule| is_seated && self.has_seat() && rule.has_seat(seat))
    }

    pub fn validate(&self) -> Result<()> {
        math::check_point("a place", bytemuck::cast_slice(&[self.point, self.owner_position]))?;
        math::check_point("the height of a place", &[self.height])?;
        math::check_range("the reach of a search for a place", self.within, 0.0, 1e9)
    }
}

impl Agents {
    #[inline(always)]
    pub fn claim(&self, slot: usize) -> Option<&Claim> {
        self.claims.row(slot).first()
    }

    /// The seat that a claim names, if that exists.
    pub fn seat_mut(&mut self, claim: &Claim) -> Option<&mut EntityId> {
        let owner = self.slot(claim.owner).filter(|_| claim.has_seat())?;
        let seat = usize::from(claim.seat);
        (seat < self.seats.row_or_empty(owner).len()).then(|| &mut self.seats.row_mut(owner)[seat])
    }

    /// The slot of the agent that carries one.
    pub fn carrier(&self, slot: usize) -> Option<usize> {
        self.slot(self.claim(slot).filter(|claim| claim.is_aboard())?.owner)
    }
}

impl Crowd {
    /// Has an agent seek a place, and give up any that it has. One who is aboard must first get off, and then ask again,
    /// unless it has just such a place.
    pub fn ask_for_place(&mut self, slot: usize, wish: &Wish, tick: u32) {
        let flags = if wish.is_ordered { ClaimFlags::ORDERED } else { ClaimFlags::empty() };
        let claim = match self.agents.claim(slot).copied() {
            Some(held) if held.answers(wish) => return,
            Some(held) if !held.is_aboard() => None,
            Some(held) if held.kind != wish.kind || (wish.owner.is_some() && wish.owner != held.owner) => {
                return self.let_go_of_place(slot);
            }
            Some(held) => Some(Claim { asker: wish.asker, flags: flags | ClaimFlags::REACHED, ..held }),
            None => None,
        };
        let seeking = Claim {
            owner: wish.owner,
            point: wish.near.xz(),
            height: wish.near.y,
            within: wish.within,
            asked: tick,
            asker: wish.asker,
            kind: wish.kind,
            flags,
            ..Claim::zeroed()
        };
        self.edit(slot).set_claim(claim.or(Some(seeking)));
    }

    /// For an owner of a new type, whose row of `seats` has been emptied: keeps those whom both types have a seat for.
    pub fn carry_seats_over(&mut self, owner: usize, seats: &[EntityId], before: &Unit, now: &Unit) {
        for old in before.places.iter() {
            let Some(new) = now.place(old.kind).filter(|new| new.carries() == old.carries()) else { continue };
            for (from, to) in old.seats.clone().zip(new.seats.clone()).chain(old.queue.clone().zip(new.queue.clone())) {
                let holder = self.agents.slot(seats[from]).and_then(|slot| Some((slot, *self.agents.claim(slot)?)));
                if let Some((slot, claim)) = holder.filter(|(_, claim)| claim.owner == self.agents.id(owner)) {
                    self.edit(slot).set_claim(Some(Claim { seat: to as u16, ..claim }));
                }
            }
        }
    }

    /// One who is aboard gets off when it can.
    pub fn let_go_of_place(&mut self, slot: usize) {
        match self.agents.claim(slot).copied() {
            Some(held) if held.has(ClaimFlags::LEAVING) || held.carriage.contains(Carriage::FIXED) => {}
            Some(held) if held.is_aboard() => {
                self.edit(slot).set_claim(Some(Claim { flags: held.flags | ClaimFlags::LEAVING, ..held }))
            }
            Some(_) => self.edit(slot).set_claim(None),
            None => {}
        }
    }
}
