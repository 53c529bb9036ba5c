//! What keeps an agent near a place while it fights, and brings it back afterwards.
//!
//! A leash is tied to the agent's post, which is where it stood when the fight began. So a sentry goes back to its place,
//! and a patrol to where it left its round. Neither a leash nor an order holds back one who answers an attack.

use super::Seeker;
use crate::EntityId;
use crate::agents::{Fight, FightFlags, Post};
use bytemuck::Zeroable;

/// One that is on its way back minds enemies again within this share of its leash.
const HOME_AGAIN: f32 = 0.25;
/// It is back within so many of its radii, and so many metres up or down.
const AT_POST: [f32; 2] = [1.0, 1.0];
/// It gives up when it could have walked for so many seconds, and goes slower than this many metres a second.
const NO_WAY_HOME: [f32; 2] = [1.0, 0.05];
/// One who answers an attack takes on those who stand within so many metres of the attacker too.
const ACCOMPLICES: f32 = 8.0;

impl Seeker<'_> {
    /// Turns back past its leash. Returns whether it is on its way to its post, and minds nobody.
    #[inline(never)]
    pub(super) fn is_reined_in(&self, fight: &mut Fight) -> bool {
        let (leash, body) = (self.unit.combatant.targeting.leash, self.own.body);
        if self.lock.is_held() {
            fight.flags.remove(FightFlags::AWAY | FightFlags::RETURNING);
        }
        if !fight.has(FightFlags::AWAY) {
            // A save of release 8809a99 has the post of one who returns in `last_known`.
            let place = if fight.has(FightFlags::RETURNING) { fight.last_known } else { body.position };
            self.post.set(Post { place, height: body.height });
            fight.flags.set(FightFlags::AWAY, fight.has(FightFlags::RETURNING));
        }
        let Post { place, height } = self.post.get();
        let (away, is_on_its_floor) = (body.position.distance(place), (body.height - height).abs() < AT_POST[1]);
        if !fight.has(FightFlags::RETURNING) {
            let may_go_on = fight.windup > 0 || fight.has(FightFlags::ANSWERING) || away <= leash;
            if !may_go_on {
                self.turn_back(fight);
            }
            return !may_go_on;
        }
        if self.unit.gait.speed == 0.0 {
            self.allow_time_to_set_off(fight);
        }
        let is_stuck = body.speed < NO_WAY_HOME[1] && fight.cooldown == 0;
        if (is_on_its_floor && away <= AT_POST[0] * self.unit.radius) || is_stuck {
            fight.flags.remove(FightFlags::AWAY | FightFlags::RETURNING);
            return false;
        }
        let is_nearly_back = is_on_its_floor && away <= HOME_AGAIN * leash;
        !is_nearly_back && !self.provoker().is_some_and(|other| self.is_hurt_by(other))
    }

    /// For one on a leash, a guard or a member of a formation, whose target has just been settled.
    #[inline(never)]
    pub(super) fn mind_tether(&self, fight: &mut Fight) {
        let Self { stage, lock, .. } = *self;
        if !fight.target.is_some() {
            if fight.has(FightFlags::AWAY) && !fight.has(FightFlags::RETURNING | FightFlags::SEARCH) {
                self.turn_back(fight);
            }
            return;
        }
        let is_with_target =
            |&attacker: &usize| stage.around.bodies[attacker].position.distance(fight.last_known) <= ACCOMPLICES;
        let attacker = self.grudge().filter(is_with_target);
        fight.flags.set(FightFlags::ANSWERING, attacker.is_some_and(|other| lock.is_held() || self.is_hurt_by(other)));
        fight.flags.set(FightFlags::AWAY, self.unit.combatant.targeting.leash > 0.0 && !lock.is_held());
    }

    /// One who has found nobody must be as if it had not looked, since a quick path may spare it that.
    #[inline(always)]
    pub(super) fn forget_post_unless_away(&self, fight: &Fight) {
        if self.unit.combatant.targeting.leash > 0.0 && !fight.has(FightFlags::AWAY) {
            self.post.set(Post::zeroed());
        }
    }

    /// Whether its leash lets it go so near to another that it has that within some metres.
    #[inline]
    pub(super) fn is_within_leash(&self, other: usize, range: f32) -> bool {
        let (leash, position) = (self.unit.combatant.targeting.leash, self.stage.around.bodies[other].position);
        leash == 0.0
            || self.lock.is_held()
            || position.distance(self.post.get().place) <= leash + range
            || self.is_hurt_by(other)
    }

    /// Whether another has lately attacked it, and not just a friend who called it.
    pub(super) fn is_hurt_by(&self, other: usize) -> bool {
        let wound = &self.stage.around.wounds[self.slot];
        wound.hurt == wound.provoked && self.grudge() == Some(other)
    }

    fn turn_back(&self, fight: &mut Fight) {
        fight.retarget(EntityId::NONE);
        fight.flags.insert(FightFlags::RETURNING | FightFlags::AWAY);
        self.allow_time_to_set_off(fight);
    }

    fn allow_time_to_set_off(&self, fight: &mut Fight) {
        fight.cooldown = fight.cooldown.max((NO_WAY_HOME[0] / self.stage.cx.seconds) as u16);
    }
}
