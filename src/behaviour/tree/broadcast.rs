//! Events that agents send to their team within a radius.
//!
//! A few are delivered one by one. When an army shouts at once, its agents are split into nested boxes, and a shout that
//! covers a whole box is counted once for the box. Either way each agent gets the same number.

use crate::agents::{Agents, Crowd};
use crate::storage;
use glam::Vec2;

/// One by one, a tick's shouts reach at most so many agents for each slot.
const DIRECT_WORK: usize = 8;
/// A box with no more agents than this is not split.
const LEAF: usize = 8;

#[derive(Clone, Copy)]
struct Shout {
    event: u16,
    team: u8,
    from: usize,
    /// An agent that has been sent it by name, and does not get it twice.
    named: Option<usize>,
    centre: Vec2,
    radius: f32,
}

impl Shout {
    #[inline]
    fn reaches(&self, point: Vec2) -> bool {
        point.distance(self.centre) <= self.radius
    }
}

#[derive(Clone, Copy)]
struct Hearer {
    slot: usize,
    position: Vec2,
    /// How many more shouts it has heard than the one before it in the list.
    more: i32,
}

#[derive(Default)]
pub(super) struct Broadcasts {
    shouts: Vec<Shout>,
    receivers: Vec<usize>,
    boxes: Boxes,
}

impl Broadcasts {
    pub fn add(&mut self, agents: &Agents, from: usize, named: Option<usize>, radius: f32, event: u16) {
        let (team, centre) = (agents.vitals[from].team, agents.bodies[from].position);
        self.shouts.push(Shout { event, team, from, named, centre, radius });
    }

    /// `give` gets a slot, an event, and how many times that agent has been sent it.
    pub fn deliver(&mut self, crowd: &mut Crowd, mut give: impl FnMut(&mut Crowd, usize, u16, u32)) {
        let mut work_left = DIRECT_WORK * crowd.agents.slots();
        while work_left > 0
            && let Some(shout) = self.shouts.pop()
        {
            self.receivers.clear();
            crowd.visit_friends(shout.from, shout.radius, |slot| self.receivers.push(slot));
            work_left = work_left.saturating_sub(self.receivers.len());
            for &slot in self.receivers.iter().filter(|&&slot| Some(slot) != shout.named) {
                give(crowd, slot, shout.event, 1);
            }
        }
        self.shouts.sort_unstable_by_key(|shout| (shout.team, shout.event));
        for of_team in self.shouts.chunk_by(|a, b| a.team == b.team) {
            self.boxes.build(&crowd.agents, of_team[0].team);
            for alike in of_team.chunk_by(|a, b| a.event == b.event) {
                alike.iter().for_each(|shout| self.boxes.count(shout));
                let mut heard = 0;
                for hearer in &mut self.boxes.hearers {
                    heard += std::mem::take(&mut hearer.more);
                    if heard > 0 {
                        give(crowd, hearer.slot, alike[0].event, heard as u32);
                    }
                }
            }
        }
        self.shouts.clear();
    }

    pub fn bytes(&self) -> usize {
        let Boxes { hearers, bounds, places } = &self.boxes;
        let boxes = storage::bytes(hearers) + storage::bytes(bounds) + storage::bytes(places);
        storage::bytes(&self.shouts) + storage::bytes(&self.receivers) + boxes
    }
}

/// One team's standing agents. Box 1 has them all, and box `n` is halved into `2n` and `2n + 1`.
#[derive(Default)]
struct Boxes {
    hearers: Vec<Hearer>,
    bounds: Vec<[Vec2; 2]>,
    /// Each slot's place among the hearers, if it has one.
    places: Vec<Option<u32>>,
}

impl Boxes {
    fn build(&mut self, agents: &Agents, team: u8) {
        let members = agents.present().filter(|(_, own)| own.team == team && own.is_standing());
        self.hearers.clear();
        self.hearers.extend(members.map(|(slot, _)| Hearer { slot, position: agents.bodies[slot].position, more: 0 }));
        self.bounds.resize(2 * self.hearers.len().div_ceil(LEAF).next_power_of_two(), [Vec2::ZERO; 2]);
        self.split(1, 0, self.hearers.len());
        self.places.clear();
        self.places.resize(agents.slots(), None);
        for (place, hearer) in self.hearers.iter().enumerate() {
            self.places[hearer.slot] = Some(place as u32);
        }
    }

    fn split(&mut self, number: usize, start: usize, end: usize) {
        let hearers = &mut self.hearers[start..end];
        let low = hearers.iter().fold(Vec2::MAX, |low, hearer| low.min(hearer.position));
        let high = hearers.iter().fold(Vec2::MIN, |high, hearer| high.max(hearer.position));
        self.bounds[number] = [low, high];
        if hearers.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), hearers.len() / 2);
            hearers.select_nth_unstable_by(half, |a, b| a.position[axis].total_cmp(&b.position[axis]));
            self.split(2 * number, start, start + half);
            self.split(2 * number + 1, start + half, end);
        }
    }

    fn count(&mut self, shout: &Shout) {
        self.descend(shout, 1, 0, self.hearers.len());
        let left_out = [Some(shout.from), shout.named.filter(|&named| named != shout.from)];
        for slot in left_out.into_iter().flatten() {
            if let Some(place) = self.places[slot].map(|place| place as usize)
                && shout.reaches(self.hearers[place].position)
            {
                self.add(place, place + 1, -1);
            }
        }
    }

    fn descend(&mut self, shout: &Shout, number: usize, start: usize, end: usize) {
        let [low, high] = self.bounds[number];
        let furthest = Vec2::select((shout.centre - low).cmpgt(high - shout.centre), low, high);
        if start == end || !shout.reaches(shout.centre.clamp(low, high)) {
            return;
        }
        if shout.reaches(furthest) {
            self.add(start, end, 1);
        } else if end - start > LEAF {
            let middle = start + (end - start) / 2;
            self.descend(shout, 2 * number, start, middle);
            self.descend(shout, 2 * number + 1, middle, end);
        } else {
            for place in start..end {
                self.add(place, place + 1, shout.reaches(self.hearers[place].position).into());
            }
        }
    }

    fn add(&mut self, start: usize, end: usize, shouts: i32) {
        self.hearers[start].more += shouts;
        if let Some(after) = self.hearers.get_mut(end) {
            after.more -= shouts;
        }
    }
}
