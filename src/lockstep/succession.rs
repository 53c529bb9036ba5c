//! Who leads when the leader is gone.
//!
//! Each guest turns to the player with the lowest number that it has not given up on. That one's turns are the game:
//! whoever has run others takes its snapshot, and everyone gives again the commands that it lacks. So no guest is believed
//! about what another has ordered.
//!
//! A silent leader may only be cut off, which leaves two. Each sends *claims* to the players that it misses, and the one
//! with fewer supporters joins the other.

use super::{Guest, Leader, Role, Session, members_of};
use crate::{Result, World};

impl Session {
    /// Moves on from a leader who has resigned or fallen silent.
    pub(super) fn find_leader(&mut self, world: &mut World) -> Result<()> {
        let Role::Guest(guest) = &self.role else { return Ok(()) };
        let common = &mut self.common;
        let (own, patience) = (common.options.player, common.options.takeover_seconds);
        let players = common.log.latest_players();
        let is_silent = patience > 0.0 && guest.link.silence > patience;
        if guest.is_playing() && !is_silent {
            self.given_up = 0;
        }
        if common.ended || !(is_silent || guest.has_leader_resigned) {
            return Ok(());
        }
        if players == 0 {
            // It has had no turn, and so knows nobody else.
            if guest.has_leader_resigned {
                common.end("the leader left");
            }
            return Ok(());
        }
        self.given_up |= 1 << guest.leader;
        if guest.has_leader_resigned {
            self.resigned |= 1 << guest.leader;
        }
        let candidates = players & !self.given_up & !common.log.latest_missed();
        let successor = members_of(candidates).next().map_or(own, |first| first.min(own));
        let next = if successor == own {
            common.prediction.roll_back(world)?;
            common.note_leader(own);
            Role::Leader(Leader::new(players & !self.resigned & !(1 << own)))
        } else {
            Role::Guest(Guest::new(common, successor))
        };
        // The receipt for its resignation lets the old leader go.
        if let Role::Guest(mut old) = std::mem::replace(&mut self.role, next) {
            self.last_word = old.link.packet().map(|packet| (old.leader, packet));
        }
        Ok(())
    }

    /// Notes that a player has said that it leads so many.
    pub(super) fn hear_claim(&mut self, rival: u32, supporters: u32) {
        let common = &self.common;
        let is_convincing = match &self.role {
            Role::Leader(leader) => leader.yields_to(common, rival, supporters),
            Role::Guest(guest) if common.log.latest_players() == 0 => {
                guest.link.silence > common.options.takeover_seconds
            }
            Role::Guest(guest) => {
                let is_seeking = !guest.link.answered && !guest.was_called && guest.leader != rival;
                is_seeking && common.log.latest_players() >> rival & 1 != 0
            }
        };
        if is_convincing && !common.ended && common.options.takeover_seconds > 0.0 {
            self.called_by = Some(rival);
        }
    }

    /// Joins the one whose claim was convincing.
    pub(super) fn follow_claim(&mut self) {
        if let Some(rival) = self.called_by.take().filter(|_| !self.common.ended) {
            let mut guest = Guest::new(&mut self.common, rival);
            guest.was_called = true;
            self.role = Role::Guest(guest);
        }
    }
}
