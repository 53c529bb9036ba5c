//! A group that marches in formation, and then dresses its ranks where it was sent.
//!
//! Several times a second, each member is sent to where its slot will be in a second, at the pace that gets it there then.

mod layout;
mod road;

pub use layout::Formation;

use super::assign::{Candidate, assign};
use super::lock::{Crowd, Subject};
use super::record::Row;
use super::room::find_room;
use super::{TaskId, TaskSettings, Unreachable};
use crate::error::ensure;
use crate::persistence::table;
use crate::{EntityId, Result, math};
use glam::{Vec2, Vec3, Vec3Swizzles};
use layout::Group;
use road::{Ranks, Road, Surveyor};
use serde::{Deserialize, Serialize};

/// Between neighbours, in their radii, unless the order says.
const SPACING_RADII: f32 = 2.75;
/// Seconds between two orders to the members, ahead of their slots that they are sent, and between two closings of ranks.
const BEAT_SECONDS: f32 = 0.13;
const LEAD_SECONDS: f32 = 1.0;
const CLOSING_SECONDS: f32 = 1.0;
/// Planning a march is slow, so only so many set out in a tick. The rest stand until the next.
const MARCHES_IN_TICK: u32 = 48;
/// It slows down when its members lag by this many spacings on average, down to this share of its pace at so many.
const LAG: [f32; 2] = [0.5, 2.5];
const SLOWEST: f32 = 0.15;
/// The share of its slowest member's speed that it keeps to, so that this one can still catch up.
const FULL_PACE: f32 = 0.95;
/// It halts while this share of its members fight.
const ENGAGED: f32 = 0.05;
/// It wheels at the start and at the end by up to the angle with this cosine. For more, it forms up anew.
const WHEELING: f32 = -0.35;
/// Within the angle with this cosine, it turns on the spot and everyone keeps their places.
const SQUARE_ON: f32 = 0.9;
/// A member is in its slot within this many metres, and faces the right way within the angle with this cosine.
const IN_SLOT: f32 = 0.1;
const FACING: f32 = 0.995;
/// Ranks are as dressed as they will be when nobody has got nearer for this many seconds. Those who are then more than
/// so many spacings away, on another floor or still under way go on by themselves.
const PATIENCE: f32 = 3.0;
const ASTRAY: f32 = 6.0;
const OFF_FLOOR: f32 = 1.0;
/// A member with a turning circle is in its slot within this share of that circle's radius.
const PARKED: f32 = 0.2;
/// One who shoots a member from further than so many metres is gone after by all within the second of that member.
const SNIPING: [f32; 2] = [7.0, 12.0];

/// What the host asks for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Drill {
    pub shape: Formation,
    pub point: [f32; 3],
    pub yaw: f32,
    /// With 0, the first muster decides them.
    pub width: f32,
    pub spacing: f32,
    /// For [`Formation::Slots`], the first to be filled first.
    #[serde(with = "table")]
    pub slots: Vec<Vec2>,
    /// Whether the task goes on when they have got there.
    pub stay: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Stage {
    /// Nobody has taken the order up yet, or its march is yet to be planned.
    Waiting,
    Marching,
    Dressing,
    Done,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Regiment {
    drill: Drill,
    stage: Stage,
    /// Empty once the slots lie square about the drill's point.
    road: Road,
    /// How far along the road the slots at z = 0 have come.
    distance: f32,
    /// By row: its slot, whether it has one, and whether it has yet to get near that.
    #[serde(with = "table")]
    slots: Vec<Vec2>,
    #[serde(with = "table")]
    marks: Vec<u8>,
    /// Seconds since the last beat and the last closing of ranks, and since its members last got nearer.
    since_beat: f32,
    since_closing: f32,
    since_gain: f32,
    /// Seconds until it next looks whether their slots are on ground that they can get to.
    #[serde(default)]
    until_survey: f32,
    /// The least that its members' ways have summed to.
    least_way: f32,
    /// Whether larger members stand further apart than the drill's spacing, as they do unless the host has given that.
    #[serde(default)]
    spaces_by_size: bool,
}

const UNPLACED: u8 = 0;
const PLACED: u8 = 1;
const LOST: u8 = 2;

/// One who has taken the order up, and still has it.
struct Member {
    row: usize,
    agent: EntityId,
    own: Subject,
}

fn members(task: TaskId, rows: &[Row], crowd: &impl Crowd) -> impl Iterator<Item = Member> {
    rows.iter().enumerate().filter(|(_, row)| row.is_at_work()).filter_map(
        // Inlined, it reads only what its caller needs.
        #[inline(always)]
        move |(row, &Row { agent, .. })| {
            let own = crowd.subject(agent).ok().filter(|own| { own.lock.move_to } == task)?;
            Some(Member { row, agent, own })
        },
    )
}

/// The inverse of `math::turn`.
fn unturn(offset: Vec2, facing: Vec2) -> Vec2 {
    math::turn(offset, Vec2::new(-facing.x, facing.y))
}

fn beside(point: Vec3, offset: Vec2) -> Vec3 {
    point + Vec3::new(offset.x, 0.0, offset.y)
}

/// Gives the place of a slot and the way that it faces, when the slots at z = 0 have come so far along a road.
#[inline]
fn placer(drill: &Drill, road: &Road, distance: f32) -> impl FnMut(Vec2) -> (Vec3, Vec2) {
    let (mut ranks, facing) = (Ranks::new(road, distance, drill.spacing), math::heading(drill.yaw));
    move |slot| {
        if road.is_empty() { (beside(drill.point.into(), math::turn(slot, facing)), facing) } else { ranks.place(slot) }
    }
}

impl Regiment {
    pub fn new(drill: Drill, rows: usize) -> Self {
        Self {
            spaces_by_size: drill.spacing == 0.0,
            drill,
            stage: Stage::Waiting,
            road: Road::default(),
            distance: 0.0,
            slots: vec![Vec2::ZERO; rows],
            marks: vec![UNPLACED; rows],
            since_beat: 0.0,
            since_closing: 0.0,
            since_gain: 0.0,
            until_survey: 0.0,
            least_way: f32::MAX,
        }
    }

    pub(super) fn point(&self) -> Vec3 {
        self.drill.point.into()
    }

    pub(super) fn is_marching(&self) -> bool {
        matches!(self.stage, Stage::Waiting | Stage::Marching)
    }

    /// Whether the ranks are dressed, and a member is in them.
    pub(super) fn has_arrived(&self, row: usize) -> bool {
        self.stage == Stage::Done && self.marks[row] == PLACED
    }

    /// `marches_planned` counts those of all formations since the last tick.
    pub(super) fn tick(
        &mut self,
        task: TaskId,
        settings: &TaskSettings,
        rows: &[Row],
        crowd: &mut impl Crowd,
        seconds: f32,
        marches_planned: &mut u32,
    ) {
        self.since_beat += seconds;
        self.since_closing = math::min(self.since_closing + seconds, CLOSING_SECONDS);
        let must_wait = match self.stage {
            Stage::Waiting => *marches_planned >= MARCHES_IN_TICK,
            Stage::Marching | Stage::Dressing | Stage::Done => self.since_beat < BEAT_SECONDS,
        };
        if must_wait {
            return;
        }
        let elapsed = std::mem::take(&mut self.since_beat);
        let (count, has_newcomers) = members(task, rows, crowd)
            .fold((0, false), |(count, any), member| (count + 1, any || self.marks[member.row] == UNPLACED));
        if count == 0 {
            return;
        }
        let has_changed = has_newcomers || self.marks.iter().filter(|&&mark| mark != UNPLACED).count() != count;
        if self.stage == Stage::Waiting || (self.stage == Stage::Done && has_newcomers) {
            *marches_planned = marches_planned.saturating_add(1);
            self.set_out(&members(task, rows, crowd).collect::<Vec<_>>(), settings, crowd);
        } else if has_changed && self.stage != Stage::Done && self.since_closing >= CLOSING_SECONDS {
            self.close_ranks(&members(task, rows, crowd).collect::<Vec<_>>(), None);
        }
        if settings.interruptible {
            answer_snipers(task, rows, crowd);
        }
        if self.stage == Stage::Marching {
            self.march(task, settings, rows, crowd, elapsed);
        } else {
            self.dress(task, settings, rows, crowd, elapsed);
        }
    }

    fn facing(&self) -> Vec2 {
        math::heading(self.drill.yaw)
    }

    fn spacing_for(&self, radius: f32) -> f32 {
        math::max(self.drill.spacing, if self.spaces_by_size { SPACING_RADII * radius } else { 0.0 })
    }

    /// The unit types among members who are sorted by rank.
    fn groups(&self, sorted: &[&Member]) -> Vec<Group> {
        let group = |members: &[&Member]| {
            let widest = members.iter().fold(0.0, |widest, member| math::max(widest, member.own.radius));
            Group { size: members.len(), spacing: self.spacing_for(widest) }
        };
        sorted.chunk_by(|a, b| a.own.rank == b.own.rank).map(group).collect()
    }

    fn lay_out(&self, groups: &[Group]) -> Vec<Vec2> {
        let Drill { shape, width, slots, .. } = &self.drill;
        let count = groups.iter().map(|group| group.size).sum();
        if *shape == Formation::Slots { slots[..count].to_vec() } else { shape.slots(groups, *width) }
    }

    /// At the end of the march: gives other slots to those who cannot get to theirs. None lies before the front rank.
    fn find_slots_on_ground(&mut self, task: TaskId, rows: &[Row], crowd: &impl Crowd) {
        let (drill, point) = (&self.drill, self.point());
        let mut place = placer(drill, &self.road, self.distance);
        let mut is_shut_out = |member: &Member| {
            let slot = place(self.slots[member.row]).0.xz();
            self.marks[member.row] != UNPLACED
                && member.own.position.distance(slot) > member.own.radius
                && crowd.place_beside(member.agent, point, slot).is_none()
                && crowd.has_path(member.agent, point)
        };
        let mut lost = Vec::from_iter(members(task, rows, crowd).filter(&mut is_shut_out));
        lost.sort_by_key(|member| member.own.rank);
        for alike in lost.chunk_by(|a, b| a.own.rank == b.own.rank) {
            let (guide, has_front) = (&alike[0], !matches!(drill.shape, Formation::Ring | Formation::Slots));
            let candidates =
                alike.iter().map(|own| Candidate { row: own.row, position: self.slots[own.row] }).collect();
            let taken = self.slots.iter().zip(&self.marks).filter(|own| *own.1 != UNPLACED).map(|own| *own.0);
            let is_open = |slot: Vec2| {
                !(has_front && slot.y > 0.5 * drill.spacing)
                    && crowd.place_beside(guide.agent, point, place(slot).0.xz()).is_some()
            };
            for (row, slot) in find_room(candidates, taken, self.spacing_for(guide.own.radius), is_open) {
                self.slots[row] = math::confine(slot);
            }
        }
    }

    /// Hands out as many slots as there are members. With a `heading`, the group is taken as it stands and faces
    /// that way. Without, those who had a slot are taken to be in it.
    fn close_ranks(&mut self, members: &[Member], heading: Option<Vec2>) {
        let mut sorted: Vec<&Member> = members.iter().collect();
        sorted.sort_by_key(|member| member.own.rank);
        let groups = self.groups(&sorted);
        let mut slots = self.lay_out(&groups);
        let (origin, facing) = placer(&self.drill, &self.road, self.distance)(Vec2::ZERO);
        let facing = heading.unwrap_or(facing);
        let candidate = |member: &&Member| {
            let has_slot = heading.is_none() && self.marks[member.row] != UNPLACED;
            let position =
                if has_slot { self.slots[member.row] } else { unturn(member.own.position - origin.xz(), facing) };
            Candidate { row: member.row, position }
        };
        let mut candidates: Vec<Candidate> = sorted.iter().map(candidate).collect();
        let mut first = 0;
        for Group { size, spacing } in groups {
            assign(&mut candidates[first..first + size], &mut slots[first..first + size], spacing);
            first += size;
        }
        self.slots.fill(Vec2::ZERO);
        self.marks.fill(UNPLACED);
        for (candidate, slot) in candidates.iter().zip(slots) {
            self.slots[candidate.row] = math::confine(slot);
            self.marks[candidate.row] = PLACED;
        }
        self.since_closing = 0.0;
        self.until_survey = 0.0;
        self.least_way = f32::MAX;
    }

    /// Plans the march.
    fn set_out(&mut self, members: &[Member], settings: &TaskSettings, crowd: &impl Crowd) {
        let widest = members.iter().fold(0.0, |widest, member| math::max(widest, member.own.radius));
        if self.drill.spacing == 0.0 {
            let mut radii = Vec::from_iter(members.iter().map(|member| member.own.radius));
            self.drill.spacing = SPACING_RADII * *radii.select_nth_unstable_by(members.len() / 2, f32::total_cmp).1;
        }
        if self.drill.width == 0.0 {
            self.drill.width = math::min(self.drill.shape.usual_width(self.slots.len(), self.drill.spacing), 1e5);
        }
        let mut sorted: Vec<&Member> = members.iter().collect();
        sorted.sort_by_key(|member| member.own.rank);
        let slots = self.lay_out(&self.groups(&sorted));
        let half_width = slots.iter().fold(0.0, |most, slot| math::max(most, slot.x.abs()));
        let middle_z = slots.iter().fold(0.0, |sum, slot| sum + slot.y / slots.len() as f32);
        let share = 1.0 / members.len() as f32;
        let middle = members.iter().fold(Vec2::ZERO, |sum, member| sum + member.own.position * share);
        let heading = members.iter().fold(Vec2::ZERO, |sum, member| sum + member.own.facing * share);
        let from_middle = |member: &&Member| member.own.position.distance_squared(middle);
        let large = members.iter().filter(|member| member.own.radius == widest);
        let guide = large.min_by(|a, b| from_middle(a).total_cmp(&from_middle(b))).unwrap_or(&members[0]);

        if settings.unreachable == Unreachable::Nearest && !crowd.has_path(guide.agent, self.point()) {
            self.drill.point = crowd.nearest_place(guide.agent, self.point()).into();
        }
        let walk = |from: Vec3, to: Vec2| crowd.straight_walk(guide.agent, from, to);
        let surveyor = Surveyor { walk, half_width, radius: widest, spacing: self.drill.spacing };
        self.road = Road::default();
        self.stage = Stage::Dressing;
        if let Some(mut corners) =
            crowd.route(guide.agent, self.drill.point.into()).filter(|corners| corners.len() >= 2)
        {
            // A point in a wall has been moved to its edge.
            self.drill.point = corners[corners.len() - 1].into();
            let start = walk(corners[0], middle).filter(|&start| walk(start, corners[1].xz()).is_some());
            corners[0] = start.unwrap_or(corners[0]);
            // A short way is quicker without a march.
            let sweep = half_width + middle_z.abs() + self.drill.spacing;
            if corners.len() > 2 || corners[0].distance(corners[1]) > 2.0 * sweep {
                if is_drawn_up(members, middle, heading, &slots, self.drill.spacing) {
                    add_wheel(&mut corners, heading, sweep, walk);
                }
                corners.reverse();
                add_wheel(&mut corners, -self.facing(), sweep + middle_z.abs(), walk);
                corners.reverse();
                self.road = surveyor.survey(&corners);
                self.distance = math::min(-middle_z, self.road.length());
                self.stage = Stage::Marching;
            }
        }
        let facing = placer(&self.drill, &self.road, self.distance)(Vec2::ZERO).1;
        self.close_ranks(members, Some(if heading.dot(facing) >= SQUARE_ON { heading.normalize() } else { facing }));
    }

    fn march(&mut self, task: TaskId, settings: &TaskSettings, rows: &[Row], crowd: &mut impl Crowd, elapsed: f32) {
        let (spacing, facing) = (self.drill.spacing, self.facing());
        let (mut count, mut fighting, mut lag, mut slowest) = (0.0, 0.0, 0.0, f32::MAX);
        let (mut rear, mut front) = (f32::MAX, f32::MIN);
        let mut place = placer(&self.drill, &self.road, self.distance);
        for Member { row, own, .. } in members(task, rows, crowd).filter(|member| self.marks[member.row] != UNPLACED) {
            count += 1.0;
            fighting += f32::from(settings.interruptible && own.can_attack && (own.in_range || own.is_answering));
            lag += math::min(own.position.distance(place(self.slots[row]).0.xz()) / spacing, 2.0 * LAG[1]);
            rear = math::min(rear, self.slots[row].y);
            front = math::max(front, self.slots[row].y);
            // One that is stunned, or cannot walk at all, is left behind.
            if own.speed > 0.0 {
                slowest = math::min(slowest, own.speed);
            }
        }
        drop(place);
        if slowest == f32::MAX {
            return;
        }
        let keeping_up = math::min(math::max((LAG[1] - lag / count) / (LAG[1] - LAG[0]), SLOWEST), 1.0);
        let pace = if settings.pace == 0.0 { FULL_PACE } else { math::min(settings.pace, FULL_PACE) };
        let haste = self.road.haste(self.distance + rear - spacing, self.distance + front + spacing);
        let speed = if fighting > ENGAGED * count { 0.0 } else { slowest * pace * keeping_up / haste };
        let end = self.road.length();
        self.distance = math::min(self.distance + speed * elapsed, end);
        if self.distance == end {
            self.stage = Stage::Dressing;
            // Ranks stay folded in a lane, unless that would leave them facing another way.
            let mut place = placer(&self.drill, &self.road, end);
            let is_straight = self.slots.iter().all(|&slot| place(slot).1.dot(facing) >= SQUARE_ON);
            drop(place);
            if !(is_straight && self.road.is_narrow(end + rear, end + front)) {
                let turns = std::mem::take(&mut self.road).last_direction().dot(facing) < SQUARE_ON;
                if turns {
                    self.close_ranks(&Vec::from_iter(members(task, rows, crowd)), Some(facing));
                }
            }
            return self.dress(task, settings, rows, crowd, 0.0);
        }
        let ahead = math::min(self.distance + speed * LEAD_SECONDS, end);
        let lead_seconds =
            if speed > 0.0 { math::max((ahead - self.distance) / speed, 0.5 * LEAD_SECONDS) } else { LEAD_SECONDS };
        let mut place = placer(&self.drill, &self.road, ahead);
        for (row, &Row { agent, .. }) in rows.iter().enumerate().filter(|(row, _)| self.marks[*row] != UNPLACED) {
            let Some(own) = crowd.subject(agent).ok().filter(|own| { own.lock.move_to } == task) else { continue };
            let (point, facing) = place(self.slots[row]);
            let wanted = own.position.distance(point.xz()) / lead_seconds;
            let lock = crowd.place_mut(agent);
            lock.set_destination(point);
            lock.set_facing(facing);
            lock.set_pace(if own.target.is_some() && settings.interruptible {
                1.0
            } else {
                math::min(math::max(wanted / own.speed, 0.05), 1.0)
            });
            lock.stop = IN_SLOT;
            lock.tolerate_no_path();
        }
    }

    fn dress(&mut self, task: TaskId, settings: &TaskSettings, rows: &[Row], crowd: &mut impl Crowd, elapsed: f32) {
        self.until_survey -= elapsed;
        if self.until_survey <= 0.0 {
            self.find_slots_on_ground(task, rows, crowd);
            self.until_survey = CLOSING_SECONDS;
        }
        let (mut way, mut is_dressed, mut fighting) = (0.0, true, false);
        let mut place = placer(&self.drill, &self.road, self.distance);
        for (row, &Row { agent, .. }) in rows.iter().enumerate() {
            let Some(own) = crowd.subject(agent).ok().filter(|own| { own.lock.move_to } == task) else { continue };
            if self.marks[row] == UNPLACED {
                is_dressed = false;
                continue;
            }
            let (point, mut facing) = place(self.slots[row]);
            if self.drill.shape == Formation::Ring {
                facing = math::turn(self.slots[row], facing).normalize_or(facing);
            }
            let away = own.position.distance(point.xz());
            way += away;
            let in_slot = math::max(IN_SLOT, PARKED * own.turn_radius);
            is_dressed &= away <= 1.25 * in_slot && own.facing.dot(facing) >= FACING;
            fighting |= settings.interruptible && own.can_attack && own.target.is_some();
            let mut lock = own.lock;
            lock.set_manner(settings);
            lock.duty = own.lock.duty;
            lock.set_destination(point);
            lock.set_facing(facing);
            lock.stop = in_slot;
            // One that has nothing new to do is left to rest.
            if bytemuck::bytes_of(&lock) != bytemuck::bytes_of(&own.lock)
                && let Some(held) = crowd.lock_mut(agent)
            {
                *held = lock;
            }
        }
        // One who goes round a wall gets further away for a time, which counts as getting on.
        if fighting || (way - self.least_way).abs() > self.drill.spacing {
            self.least_way = way;
            self.since_gain = 0.0;
        }
        self.since_gain = math::min(self.since_gain + elapsed, PATIENCE);
        drop(place);
        let is_out_of_patience = self.since_gain >= PATIENCE;
        if self.stage == Stage::Done || (!self.drill.stay && (is_dressed || is_out_of_patience)) {
            let are_all_near = self.mark_the_lost(task, rows, crowd);
            if are_all_near || is_out_of_patience {
                self.stage = Stage::Done;
            }
        }
    }

    /// Notes who has yet to get near its slot. Returns whether all have.
    fn mark_the_lost(&mut self, task: TaskId, rows: &[Row], crowd: &impl Crowd) -> bool {
        let (mut place, spacing) = (placer(&self.drill, &self.road, self.distance), self.drill.spacing);
        let mut are_all_near = true;
        for Member { row, agent, own } in members(task, rows, crowd) {
            if self.marks[row] == UNPLACED {
                continue;
            }
            let point = place(self.slots[row]).0;
            let away = own.position.distance(point.xz());
            let leads_there = |end: Vec3| (end.y - crowd.on_floor(point).y).abs() < OFF_FLOOR || own.flies;
            let is_near = away <= ASTRAY * spacing
                && (away <= spacing || !own.is_striding)
                && (crowd.straight_walk(agent, own.feet(), point.xz()).is_some_and(leads_there)
                    || crowd.has_arrived(agent, point, spacing));
            are_all_near &= is_near;
            self.marks[row] = if is_near { PLACED } else { LOST };
        }
        are_all_near
    }

    pub(super) fn validate(&self, rows: usize) -> Result<()> {
        let Drill { shape, point, yaw, width, spacing, slots, stay: _ } = &self.drill;
        math::check_point("a destination", point)?;
        math::check_finite("the yaw", &[*yaw])?;
        math::check_range("the width", *width, 0.0, 1e5)?;
        if *spacing != 0.0 || self.stage != Stage::Waiting {
            math::check_range("the spacing", *spacing, 0.01, 1e4)?;
        }
        math::check_point("a slot", bytemuck::cast_slice(slots))?;
        let given = slots.len();
        if *shape == Formation::Slots {
            ensure!(given >= rows, Argument, "a formation of {rows} agents needs {rows} slots, not {given}");
        } else {
            ensure!(
                given == 0,
                Argument,
                "only a formation of the host's own slots takes slots, and this one is a {shape:?}"
            );
        }
        let times = [self.since_beat, self.since_closing, self.since_gain, self.until_survey, self.least_way];
        let is_sound = self.slots.len() == rows
            && self.marks.len() == rows
            && (self.stage != Stage::Marching || !self.road.is_empty())
            && times.iter().all(|time| (0.0..=f32::MAX).contains(time));
        ensure!(is_sound, Format, "a formation's rows are corrupt");
        math::check_range("how far a formation has come", self.distance, -1e12, 1e12)?;
        math::check_point("a slot", bytemuck::cast_slice(&self.slots))?;
        self.road.validate()
    }

    pub(super) fn bytes(&self) -> usize {
        let lists = [&self.slots, &self.drill.slots].map(crate::storage::bytes);
        size_of::<Self>() + lists[0] + lists[1] + self.marks.len() + self.road.bytes()
    }
}

/// Sends those around a member after one who shoots it from beyond their reach, over open ground.
fn answer_snipers(task: TaskId, rows: &[Row], crowd: &mut impl Crowd) {
    let sniper = |row: &Row| {
        let (attacker, victim) = (crowd.assailant(row.agent)?, crowd.subject(row.agent).ok()?);
        let place = crowd.locate(attacker)?;
        let is_beyond_reach = !victim.in_range && place.distance(victim.position) > SNIPING[0];
        // Nobody can walk to the middle of a tower.
        let apart = crowd.subject(attacker).map_or(0.0, |own| own.radius) + 3.0 * victim.radius;
        let beside = place.move_towards(victim.position, apart);
        let is_in_the_open = is_beyond_reach && crowd.straight_walk(row.agent, victim.feet(), beside).is_some();
        is_in_the_open.then_some((attacker, victim.position))
    };
    let Some((attacker, victim)) = rows.iter().filter(|row| row.is_at_work()).find_map(sniper) else { return };
    let answers = |own: &Subject| own.can_attack && !own.in_range && own.position.distance(victim) < SNIPING[1];
    for member in Vec::from_iter(members(task, rows, crowd).filter(|member| answers(&member.own))) {
        crowd.provoke(member.agent, attacker);
    }
}

/// Whether a group faces one way, and is about as wide and as deep as its slots. Any other has no ranks to keep.
fn is_drawn_up(members: &[Member], middle: Vec2, heading: Vec2, slots: &[Vec2], spacing: f32) -> bool {
    let share = 1.0 / members.len() as f32;
    let spread =
        |offsets: &mut dyn Iterator<Item = Vec2>| offsets.fold(Vec2::ZERO, |sum, offset| sum + offset.abs() * share);
    let facing = heading.normalize_or_zero();
    let found = spread(&mut members.iter().map(|member| unturn(member.own.position - middle, facing)));
    let centre = slots.iter().fold(Vec2::ZERO, |sum, &slot| sum + slot * share);
    let wanted = spread(&mut slots.iter().map(|&slot| slot - centre));
    heading.length() >= SQUARE_ON && (found - wanted).abs().cmple(0.25 * (wanted + spacing)).all()
}

/// Has a route leave along `heading`, for a group that sweeps so many metres, if that makes for a wheel and there is room.
fn add_wheel(corners: &mut Vec<Vec3>, heading: Vec2, sweep: f32, walk: impl Fn(Vec3, Vec2) -> Option<Vec3>) {
    let leg = (corners[1] - corners[0]).xz();
    if leg.length() < 2.0 * sweep || heading.normalize().dot(leg.normalize()) < WHEELING {
        return;
    }
    let lead = math::min(2.5 * sweep, 0.4 * leg.length());
    let corner = walk(corners[0], corners[0].xz() + heading.normalize() * lead);
    if let Some(corner) = corner.filter(|&corner| walk(corner, corners[1].xz()).is_some()) {
        corners.insert(1, corner);
    }
}
