//! Events that agents send to their team within a radius.
//!
//! A few are delivered one by one. When an army shouts at once, its agents are split into nested boxes, and a shout that
//! covers a whole box is counted once for the box. Either way each agent gets the same number.

use crate::agents::{Agents, Crowd};
use crate::simd::dispatch;
use crate::storage;
use fearless_simd::Level;
use glam::Vec2;
use itertools::izip;
use smallvec::SmallVec;

/// One by one, a tick's shouts reach at most so many agents for each slot.
const DIRECT_WORK: usize = 2;
/// A box with no more agents than this is not split. Its agents are tested a vector at a time.
const LEAF: usize = 128;

#[derive(Clone, Copy)]
struct Shout {
    event: u16,
    team: u8,
    from: usize,
    /// An agent that has been sent it by name, and does not get it twice.
    named: Option<usize>,
    centre: Vec2,
    radius: f32,
    /// The greatest squared distance whose root is within that.
    limit: f32,
}

impl Shout {
    #[inline(always)]
    fn reaches(&self, point: Vec2) -> bool {
        point.distance_squared(self.centre) <= self.limit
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
        let square = radius * radius;
        let candidates = [square.next_up().next_up(), square.next_up(), square];
        let limit = candidates.into_iter().find(|limit| limit.sqrt() <= radius).unwrap_or(square.next_down());
        self.shouts.push(Shout { event, team, from, named, centre, radius, limit });
    }

    /// `give` gets a slot, an event, and how many times that agent has been sent it.
    pub fn deliver(&mut self, level: Level, crowd: &mut Crowd, mut give: impl FnMut(&mut Crowd, usize, u16, u32)) {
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
                dispatch!(level, _simd => self.boxes.count(alike));
                let mut heard = 0;
                for (hearer, own) in self.boxes.hearers.iter_mut().zip(&mut self.boxes.heard) {
                    heard += std::mem::take(&mut hearer.more);
                    let all = heard + std::mem::take(own);
                    if all > 0 {
                        give(crowd, hearer.slot, alike[0].event, all as u32);
                    }
                }
            }
        }
        self.shouts.clear();
    }

    pub fn bytes(&self) -> usize {
        let Boxes { hearers, x, z, heard, bounds, places } = &self.boxes;
        let columns = storage::bytes(x) + storage::bytes(z) + storage::bytes(heard);
        let boxes = columns + storage::bytes(hearers) + storage::bytes(bounds) + storage::bytes(places);
        storage::bytes(&self.shouts) + storage::bytes(&self.receivers) + boxes
    }
}

/// One team's standing agents. Box 1 has them all, and box `n` is halved into `2n` and `2n + 1`.
#[derive(Default)]
struct Boxes {
    hearers: Vec<Hearer>,
    /// Their positions again, and the shouts that have been counted for each alone.
    x: Vec<f32>,
    z: Vec<f32>,
    heard: Vec<i32>,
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
        for (axis, column) in [&mut self.x, &mut self.z].into_iter().enumerate() {
            column.clear();
            column.extend(self.hearers.iter().map(|hearer| hearer.position[axis]));
        }
        self.heard.resize(self.hearers.len(), 0);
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

    #[inline(always)]
    fn count(&mut self, shouts: &[Shout]) {
        for shout in shouts {
            self.descend(shout);
            let left_out = [Some(shout.from), shout.named.filter(|&named| named != shout.from)];
            for slot in left_out.into_iter().flatten() {
                if let Some(place) = self.places[slot].map(|place| place as usize)
                    && shout.reaches(self.hearers[place].position)
                {
                    self.heard[place] -= 1;
                }
            }
        }
    }

    #[inline(always)]
    fn descend(&mut self, shout: &Shout) {
        // The boxes that are left to look at, each with its first place and the one after its last.
        let mut stack = SmallVec::<[(usize, usize, usize); 32]>::new();
        stack.push((1, 0, self.hearers.len()));
        while let Some((number, start, end)) = stack.pop() {
            let [low, high] = self.bounds[number];
            let (before, after) = (shout.centre - low, high - shout.centre);
            let nearest = before.min(after).min(Vec2::ZERO);
            if start == end || nearest.length_squared() > shout.limit {
                continue;
            }
            if before.max(after).length_squared() <= shout.limit {
                self.hearers[start].more += 1;
                if let Some(after) = self.hearers.get_mut(end) {
                    after.more -= 1;
                }
            } else if end - start > LEAF {
                let middle = start + (end - start) / 2;
                stack.push((2 * number, start, middle));
                stack.push((2 * number + 1, middle, end));
            } else {
                for (&x, &z, heard) in izip!(&self.x[start..end], &self.z[start..end], &mut self.heard[start..end]) {
                    *heard += i32::from(shout.reaches(Vec2::new(x, z)));
                }
            }
        }
    }
}
