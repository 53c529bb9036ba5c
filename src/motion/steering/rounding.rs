//! Bends the courses of those who are going round solids.
//!
//! Keeping to one side is cheap, and passes a wagon or a row of posts. One whom that turns far from its way looks for the
//! shortest way through the solids close by. Only one who finds none asks for a route.

use super::Stage;
use crate::agents::{Outbox, Unit};
use crate::math;
use crate::motion::maneuver::ROUNDING_LOOK;
use crate::motion::solid::{Approach, Solids, unyielding_teams};
use crate::motion::thicket::{self, Passage};
use crate::motion::{Course, Maneuver, ManeuverFlags, Presence, turning};
use glam::Vec2;

/// An agent weaves once solids turn it from its way by more than this cosine, and until its way through is within the second.
const TURNED_FAR: f32 = 0.5;
const ON_ITS_WAY: f32 = 0.9;
/// It chooses a new end for that way within this share of how far it looks.
const NEARLY_THERE: f32 = 0.2;
/// One who cannot weave is trapped once solids turn it by more than this cosine, or into a wall.
const TURNED_BACK: f32 = -0.2;

impl Stage<'_> {
    /// It needs the presences of all, so it comes last.
    pub(super) fn go_round_solids(
        &self,
        courses: &mut [Course],
        presences: &mut [Presence],
        maneuvers: &mut [Maneuver],
        outboxes: &mut [Outbox],
    ) {
        for (slot, goal) in outboxes.iter_mut().flat_map(|outbox| outbox.rounding.drain(..)) {
            let (unit, course, maneuver) = (self.cx.unit(&self.vitals[slot]), &mut courses[slot], &mut maneuvers[slot]);
            if !course.walks() {
                continue;
            }
            let body = &self.bodies[slot];
            let look = ROUNDING_LOOK + unit.radius;
            let approach = Approach { slot, from: body.position, direction: course.direction, goal, look };
            let unyielding =
                unyielding_teams(self.cx.enemies(&self.vitals[slot]), &self.locks[slot], &self.fights[slot]);
            let mut direction = self.pass(Solids { index: self.index, presences, unyielding }, approach, maneuver);
            if unit.turn_radius > 0.0 {
                direction = turning::steer(body.facing, direction, 2.0 * unit.turn_radius, unit.turn_radius);
            }
            course.head(direction, body.position, course.left(body.position));
            presences[slot].direction = direction;
        }
    }

    /// The direction that takes one agent past the solids.
    fn pass(&self, solids: Solids, approach: Approach, maneuver: &mut Maneuver) -> Vec2 {
        let Approach { slot, direction: wanted, .. } = approach;
        let (unit, body) = (self.cx.unit(&self.vitals[slot]), &self.bodies[slot]);
        let is_open = |way: Vec2| self.cx.straight_walk(unit, body.feet(), body.position + way).is_some();
        let round = maneuver.side().and_then(|side| solids.way_round(approach, side)).map(|way| way.0);

        // The way through knows nothing of walls, so it is taken only where there are none.
        let is_clear = |passage: &Passage| is_open(passage.first) && is_open(passage.end - body.position);
        let through = weave(solids, approach, round, maneuver, unit).filter(is_clear);
        maneuver.flags.set(ManeuverFlags::WEAVING, through.is_some());
        if let Some(passage) = through {
            maneuver.flags.remove(ManeuverFlags::TRAPPED);
            maneuver.place = passage.end;
            return passage.first.normalize_or(wanted);
        }

        let Some(round) = round else {
            maneuver.flags.remove(ManeuverFlags::ROUND_PERP | ManeuverFlags::ROUND_OTHER);
            return wanted;
        };
        if round.dot(wanted) < TURNED_BACK || !is_open(round * (2.0 * unit.radius)) {
            maneuver.note_trap(body.feet());
        }
        round
    }
}

/// The way through the solids, for an agent that needs one. `round` is where keeping to one side would take it.
///
/// It keeps to the end that it has chosen until it is nearly there. A row of solids at the edge of what it sees would else
/// send it to and fro.
fn weave(solids: Solids, approach: Approach, round: Option<Vec2>, maneuver: &Maneuver, unit: &Unit) -> Option<Passage> {
    if unit.turn_radius > 0.0 || maneuver.has(ManeuverFlags::POSTED | ManeuverFlags::FIRING) {
        return None;
    }
    let Approach { from, direction: wanted, goal, .. } = approach;
    let reach = thicket::REACH * unit.radius;
    let ahead = |direction: Vec2| from + direction * math::min(from.distance(goal), 3.0 * reach);
    if maneuver.has(ManeuverFlags::TRAPPED) {
        // Its route knows only roughly where the solids are, so it leaves that once it sees a way past the trap.
        return solids.way_through(approach, ahead((goal - from).normalize_or(wanted)), maneuver.place);
    }
    let is_weaving = maneuver.has(ManeuverFlags::WEAVING);
    if !is_weaving && round.is_none_or(|round| round.dot(wanted) >= TURNED_FAR) {
        return None;
    }
    let end = maneuver.place;
    let is_of_use = end.distance(goal) < from.distance(goal) || (end - from).dot(wanted) > 0.0;
    let keeps_end = is_weaving && is_of_use && from.distance(end) > NEARLY_THERE * reach;
    let kept = keeps_end.then(|| solids.way_through(approach, end, from)).flatten();
    let is_needed = |way: &Passage| round.is_some() || way.first.normalize_or(wanted).dot(wanted) < ON_ITS_WAY;
    kept.map(|passage| Passage { end, ..passage })
        .or_else(|| solids.way_through(approach, ahead(wanted), from).filter(is_needed))
}
