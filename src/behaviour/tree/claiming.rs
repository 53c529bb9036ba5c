//! How a tree claims a place, keeps to it, and lets go of it.

use super::think::Thinker;
use crate::EntityId;
use crate::agents::{Action, Walk};
use crate::mask::Status::{self, Failed, Running, Succeeded};
use crate::places::{Claim, ClaimFlags, ClaimStage, Wish};

impl Thinker<'_> {
    /// Whether only an order can get it off its carrier.
    #[inline(always)]
    pub(super) fn is_kept_aboard(&self) -> bool {
        self.claim.is_some_and(Claim::is_kept_aboard)
    }

    /// One who loses its place on the way asks for another.
    pub(super) fn claim_place(&mut self, wish: Wish, pace: f32) -> Status {
        self.is_claiming = true;
        let Some(claim) = self.claim.filter(|claim| claim.answers(&wish)) else {
            self.outbox.actions.push(Action::AskForPlace(self.slot, wish));
            return Running;
        };
        if claim.is_held() {
            return Succeeded;
        }
        self.keep_to(claim, pace);
        let is_cut_off = claim.stage == ClaimStage::COMING && self.has_no_path(claim.point());
        if claim.stage == ClaimStage::REFUSED || is_cut_off {
            self.is_claiming = false;
            return Failed;
        }
        Running
    }

    pub(super) fn leave_place(&mut self) -> Status {
        if self.claim.is_none() {
            return Succeeded;
        }
        self.outbox.actions.push(Action::LetGoOfPlace(self.slot));
        Running
    }

    /// Walks to a place, or faces its owner from there.
    fn keep_to(&mut self, claim: &Claim, pace: f32) {
        match claim.stage {
            ClaimStage::COMING => {
                self.head(Walk::TO_POINT, pace);
                self.intent.point = claim.point;
                self.intent.height = claim.height;
                self.intent.follows = EntityId::NONE;
                self.intent.stop = 0.0;
            }
            ClaimStage::THERE => {
                self.head(Walk::FACE_POINT, pace);
                self.intent.point = claim.owner_position;
            }
            _ => {}
        }
    }

    /// Comes after its tasks. A place is kept until the tree walks its agent somewhere else, or stops going there.
    pub(super) fn mind_claim(&mut self, claim: &Claim) {
        if self.is_claiming || self.is_ordered() || claim.is_kept_aboard() || claim.has(ClaimFlags::LEAVING) {
            return;
        }
        let stays = self.intent.goal == Walk::STAND || (claim.is_aboard() && self.intent.goal == Walk::TO_TARGET);
        if stays && claim.is_held() {
            self.keep_to(claim, 1.0);
        } else {
            self.outbox.actions.push(Action::LetGoOfPlace(self.slot));
        }
    }
}
