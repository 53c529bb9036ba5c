//! What one client has been told, and the next frame for it.

use super::bits::rounded;
use super::census::Candidate;
use super::chart::{Chart, Charted};
use super::frame::{Aim, Frame, LONGEST_FRAME, Other, PACKED_KINDS, Part, Rest, order_of};
use super::happenings::Happenings;
use super::numbers::Numbers;
use super::outfit::{Gauges, Outfit};
use super::rewind::{History, Sighting};
use super::seat::{self, Seat};
use super::stocks::ToldStocks;
use super::things;
use super::track::{self, CARRIER_HEADING_TOLERANCE, HEADING_TOLERANCE, Track};
use super::turrets::ToldTurrets;
use super::view::Sight;
use crate::agents::{Agents, FightFlags};
use crate::column::{AHEAD, fetch};
use crate::combat::fog::Picture;
use crate::machine::Cue;
use crate::{Content, EntityId, EventKind};
use glam::{Vec2, Vec3};
use smallvec::SmallVec;

/// The share of its full health by which an agent's may be off.
const HEALTH_TOLERANCE: f32 = 0.002;
/// Ticks between looks at the changes to the ground that lie beyond a view.
const FAR_LOOK_TICKS: u64 = 32;

/// What an event leaves of its agent's health. Both sides work that out, so health itself is seldom sent.
pub(super) fn health_after(health: f32, kind: EventKind, value: f32) -> f32 {
    let change = if kind == EventKind::Damage { -value } else { f32::from(kind == EventKind::Heal) * value };
    (health + change).clamp(0.0, 1e9)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Standing {
    #[default]
    Arrives,
    Stays,
    /// It has left the view, or the world.
    Leaves,
    /// It has gone into the fog or into a stranger's carrier, so what it has done since the last frame is not told either.
    Hides,
}

/// An agent as the client has it.
#[derive(Default)]
struct Known {
    id: EntityId,
    standing: Standing,
    unit: u16,
    in_range: bool,
    track: Track,
    /// Where it really was at the last frame.
    last_point: Vec3,
    facing: Vec2,
    health: f32,
    target: EntityId,
    outfit: u64,
    gauges: SmallVec<[f32; 2]>,
    turrets: ToldTurrets,
}

impl Known {
    fn is_in_view(&self) -> bool {
        matches!(self.standing, Standing::Arrives | Standing::Stays)
    }

    fn sighting(&self) -> Sighting {
        Sighting { agent: self.id, point: self.track.point(), facing: self.facing }
    }
}

/// What all feeds read.
pub(super) struct Source<'a> {
    pub content: &'a Content,
    pub gauges: &'a [Gauges],
    pub shared: &'a [String],
    pub chart: &'a Chart,
}

#[derive(Default)]
pub(super) struct Feed {
    pub happenings: Happenings,
    pub scenery: Vec<serde_bytes::ByteBuf>,
    pub history: History,
    /// That of its last frame. `None` if the next must skip ahead.
    tick: Option<u64>,
    cast: Vec<Known>,
    numbers: Numbers,
    things: things::Told,
    teams: Option<u32>,
    fog: Picture,
    ground: Charted,
    stocks: ToldStocks,
    /// What the last frame came to.
    pub bytes: Vec<u8>,
    pub left: Vec<EntityId>,
    pub arrived: Vec<EntityId>,
    /// Working memory.
    frame: Frame,
    in_view: Vec<EntityId>,
}

impl Feed {
    /// Has the next frame go straight to its tick. What has happened until then is not told, but for the answers.
    pub fn skip_ahead(&mut self) {
        self.tick = None;
        self.happenings.cues.clear();
        self.happenings.events.clear();
        self.happenings.notices.clear();
    }

    /// Comes after each tick.
    pub fn note_tick(&mut self, tick: u64) {
        if self.tick.is_none_or(|last| tick - last > LONGEST_FRAME.into()) {
            self.skip_ahead();
        }
    }

    /// About the bytes that wait for its next frame, and that nothing else bounds.
    pub fn backlog(&self) -> usize {
        let answers = self.happenings.answers.iter().map(|(_, own)| size_of_val(own) + size_of_val(&*own.items));
        answers.chain(self.scenery.iter().map(|bytes| bytes.len())).sum()
    }

    /// Writes a frame into `bytes`. A tick has run since the last. `near` is from the census.
    pub fn write(&mut self, source: &Source, sight: &Sight, near: &[Candidate]) {
        let now = sight.state.tick;
        self.frame.clear();
        self.frame.ticks = self.tick.map_or(1, |last| (now - last) as u32);
        self.frame.rest.skips_to = self.tick.is_none().then_some(now);
        self.frame.rest.scenery = std::mem::take(&mut self.scenery);
        self.write_ground(source, sight);
        self.find_cast(sight, near);
        self.write_aims(sight);
        self.write_happenings(sight);
        self.write_agents(source, sight);
        self.write_surroundings(sight);
        self.bytes.clear();
        self.frame.encode(&mut self.bytes);
        if !self.frame.leavers.is_empty() {
            self.cast.retain(Known::is_in_view);
            self.numbers.set(self.cast.iter().map(|own| own.id));
        }
        let has_places = !source.content.rulebook.places.is_empty();
        let told = |agent| self.numbers.find(agent).map(|number| self.cast[number as usize].sighting());
        let shown = |own: Sighting| if has_places { seat::shown(sight, own, &told) } else { own };
        let sightings = self.cast.iter().map(Known::sighting).map(shown);
        self.history.add(now, self.frame.ticks, source.content.tick_rate, sightings);
        self.tick = Some(now);
    }

    fn write_ground(&mut self, source: &Source, sight: &Sight) {
        let Some(first) = source.content.ground() else { return };
        let looks_far = self.tick.is_none_or(|last| last / FAR_LOOK_TICKS != sight.state.tick / FAR_LOOK_TICKS);
        self.frame.rest.scenery.extend(self.ground.follow(source.chart, first, sight, looks_far).map(Into::into));
    }

    fn find_cast(&mut self, sight: &Sight, near: &[Candidate]) {
        sight.find_agents(near, self.numbers.orders(), &mut self.in_view);
        self.left.clear();
        self.arrived.clear();
        let (agents, mut in_view) = (&sight.state.crowd.agents, self.in_view.iter().copied().peekable());
        for own in &mut self.cast {
            self.arrived.extend(std::iter::from_fn(|| in_view.next_if(|&agent| order_of(agent) < order_of(own.id))));
            own.standing = match in_view.next_if_eq(&own.id) {
                Some(_) => Standing::Stays,
                None if agents.slot(own.id).is_none_or(|slot| sight.shows(agents.figure(slot))) => Standing::Leaves,
                None => Standing::Hides,
            };
            if !own.is_in_view() {
                self.left.push(own.id);
            }
        }
        self.arrived.extend(in_view);
        if !self.arrived.is_empty() {
            self.cast.extend(self.arrived.iter().map(|&id| Known { id, ..Known::default() }));
            self.cast.sort_by_key(|own| order_of(own.id));
            self.numbers.set(self.cast.iter().map(|own| own.id));
        }
        let mut last_slot = 0;
        for agent in &self.arrived {
            let gap = agent.slot() - std::mem::replace(&mut last_slot, agent.slot());
            self.frame.rest.arrivals.push((gap as u32, agent.generation()));
        }
        self.frame.cast = self.cast.len() as u32;
        if !self.left.is_empty() {
            let leavers = (0..).zip(&self.cast).filter(|(_, own)| !own.is_in_view());
            self.frame.leavers.extend(leavers.map(|(number, _)| (number, ())));
        }
    }

    /// An agent's number, if the client may be told of it.
    #[inline]
    fn find(&self, agent: EntityId) -> Option<u32> {
        self.numbers.find(agent).filter(|&number| self.cast[number as usize].standing != Standing::Hides)
    }

    /// An agent's number, if the client still has it when the frame has ended.
    #[inline]
    fn find_in_view(&self, agent: EntityId) -> Option<u32> {
        self.numbers.find(agent).filter(|&number| self.cast[number as usize].is_in_view())
    }

    fn if_known(&self, agent: EntityId) -> EntityId {
        self.find(agent).map_or(EntityId::NONE, |_| agent)
    }

    fn write_aims(&mut self, sight: &Sight) {
        let Agents { fights, vitals, bodies, .. } = &sight.state.crowd.agents;
        let has_same_cast = self.left.is_empty() && self.arrived.is_empty();
        for number in 0..self.cast.len() {
            if let Some(later) = self.cast.get(number + AHEAD).filter(|later| later.is_in_view()) {
                // The last two are read once the events have been written.
                fetch!(later.id.slot(); fights, vitals, bodies);
            }
            let own = &self.cast[number];
            if !own.is_in_view() {
                continue;
            }
            let fight = &fights[own.id.slot()];
            let is_in_range = fight.has(FightFlags::IN_RANGE);
            let is_as_told = (own.target, own.in_range) == (fight.target, is_in_range);
            if is_as_told && (has_same_cast || !self.left.contains(&own.target)) {
                continue;
            }
            let target = self.find_in_view(fight.target);
            let now = target.map_or((EntityId::NONE, false), |_| (fight.target, is_in_range));
            let own = &mut self.cast[number];
            if (own.target, own.in_range) != now {
                (own.target, own.in_range) = now;
                self.frame.aims.push((number as u32, Aim { target, in_range: own.in_range }));
            }
        }
    }

    fn write_happenings(&mut self, sight: &Sight) {
        let now = sight.state.tick;
        // These say which unit type's attack it was.
        let names_attack =
            |kind| sight.may_hide() && matches!(kind, EventKind::Damage | EventKind::Heal | EventKind::Death);
        let mut happenings = std::mem::take(&mut self.happenings);
        let Happenings { cues, events, notices, answers } = &mut happenings;
        let (first, cast) = (now + 1 - u64::from(self.frame.ticks), self.frame.cast);
        let offset = |tick: u64| tick.saturating_sub(first).min(now - first) as u32;
        let witnessed =
            |feed: &Self, agent| feed.find(agent).filter(|&at| feed.cast[at as usize].standing != Standing::Arrives);
        for (tick, agent, cue) in cues.drain(..) {
            if let Some(number) = witnessed(self, agent) {
                self.frame.cues.push((offset(tick) * cast + number, cue));
            }
        }
        for (tick, topic, item) in events.drain(..) {
            let Some(number) = witnessed(self, item.agent) else { continue };
            let other = match item.other {
                EntityId::NONE => Other::Nobody,
                other if other == self.cast[number as usize].target => Other::Target,
                other => self.find(other).map_or(Other::Nobody, Other::Agent),
            };
            let kind = PACKED_KINDS[usize::from(topic.kind)];
            // The time that a missile takes would tell how far its target is.
            let is_secret = kind == EventKind::Launch && matches!(other, Other::Nobody);
            let value = if is_secret { 0.0 } else { rounded(item.value) };
            let detail = if matches!(other, Other::Nobody) && names_attack(kind) { 0 } else { item.detail };
            let own = &mut self.cast[number as usize];
            own.health = health_after(own.health, kind, value);
            let topics = &mut self.frame.events;
            let at = topics.binary_search_by_key(&topic, |own| own.0).unwrap_or_else(|at| {
                topics.insert(at, (topic, Vec::with_capacity(cast as usize / 4)));
                at
            });
            // The client's agent has its new type only as the frame ends.
            let tick = if kind == EventKind::Became { now } else { tick };
            topics[at].1.push((offset(tick) * cast + number, Part { other, detail, value }));
        }
        self.frame.events.iter_mut().for_each(|(_, parts)| parts.sort_by_key(|part| part.0));
        for (_, notice) in notices.iter_mut() {
            notice.items.retain(|item| witnessed(self, item.agent).is_some());
        }
        notices.retain(|(_, notice)| !notice.items.is_empty());
        for (tick, mut notice) in answers.drain(..).chain(notices.drain(..)) {
            notice.tick = offset(tick);
            for item in &mut notice.items {
                item.other = self.if_known(item.other);
                if !item.other.is_some() && names_attack(notice.kind) {
                    item.detail = 0;
                }
            }
            self.frame.rest.notices.push(notice);
        }
        self.happenings = happenings;
    }

    fn write_agents(&mut self, source: &Source, sight: &Sight) {
        let (state, ticks, skips) = (sight.state, self.frame.ticks, self.tick.is_none());
        let (last_moments, told_cues) = ((ticks - 1) * self.frame.cast, self.frame.cues.len());
        let has_places = !source.content.rulebook.places.is_empty();
        for number in 0..self.frame.cast {
            if !self.cast[number as usize].is_in_view() {
                continue;
            }
            let slot = self.cast[number as usize].id.slot();
            let seat = has_places.then(|| Seat::of(sight, slot, |owner| self.find_in_view(owner).is_some())).flatten();
            let (own, frame) = (&mut self.cast[number as usize], &mut self.frame);
            let (vitals, body) = (&state.crowd.agents.vitals[slot], &state.crowd.agents.bodies[slot]);
            let unit = sight.cx.unit(vitals);
            let is_new = own.standing == Standing::Arrives || own.unit != vitals.unit;
            own.unit = vitals.unit;

            let last_point = std::mem::replace(&mut own.last_point, body.point());
            own.track.advance(ticks);
            if !own.track.is_near(body.point()) {
                let step = if is_new || skips { Vec3::ZERO } else { (body.point() - last_point) / ticks as f32 };
                let correction = own.track.correction(body.point(), step, sight.cx.seconds);
                own.track.correct(correction);
                frame.corrections.push((number, correction));
            }
            if own.facing.dot(body.facing) < if unit.carries { CARRIER_HEADING_TOLERANCE } else { HEADING_TOLERANCE } {
                let heading = track::heading_of(body.facing);
                own.facing = track::facing_of(heading);
                frame.headings.push((number, heading));
            }
            if own.health != vitals.health || is_new {
                let full = unit.max_health;
                let is_at_an_end = vitals.health == 0.0 || vitals.health == full || own.health == 0.0;
                let is_off = is_at_an_end || (own.health - vitals.health).abs() > HEALTH_TOLERANCE * full;
                if is_new || (is_off && own.health != rounded(vitals.health)) {
                    own.health = rounded(vitals.health);
                    frame.healths.push((number, own.health));
                }
            }
            let mark = Outfit::mark(source.content, state, source.shared, slot, seat);
            let is_refitted = std::mem::replace(&mut own.outfit, mark) != mark || is_new;
            let gauges = &source.gauges[usize::from(vitals.unit)];
            if is_refitted || !gauges.are_steady {
                own.gauges.resize(gauges.all.len(), 0.0);
                for ((gauge, told), at) in gauges.all.iter().zip(&mut own.gauges).zip(0..) {
                    let value = rounded(gauge.read(state, slot));
                    if std::mem::replace(told, value) != value || is_new {
                        frame.gauges.push((number, (at, value)));
                    }
                }
            }
            if is_new || skips {
                let layers = 0..state.crowd.playback.stacks.row(slot).len();
                let cue = |layer| Cue::straight_to(layer, &state.crowd.playback.stack(slot, layer));
                frame.cues.extend(layers.map(|layer| (last_moments + number, cue(layer))));
            }
            if is_refitted {
                let outfit = Outfit::of(source.content, state, source.shared, slot, seat, |agent| self.if_known(agent));
                self.frame.rest.outfits.push((number, outfit));
            }
            if unit.combatant.turrets > 0 {
                self.write_turrets(sight, number, is_new);
            }
        }
        if self.frame.cues.len() > told_cues {
            self.frame.cues.sort_by_key(|cue| cue.0);
        }
    }

    fn write_turrets(&mut self, sight: &Sight, number: u32, is_new: bool) {
        let own = &mut self.cast[number as usize];
        let turrets = sight.state.crowd.agents.turrets.row(own.id.slot());
        let mut told = if is_new { ToldTurrets::default() } else { std::mem::take(&mut own.turrets) };
        let mut list = std::mem::take(&mut self.frame.turrets);
        told.update(number, turrets, |target| self.find_in_view(target), &mut list);
        self.frame.turrets = list;
        self.cast[number as usize].turrets = told;
    }

    fn write_surroundings(&mut self, sight: &Sight) {
        let (mut things, mut rest) = (std::mem::take(&mut self.things), std::mem::take(&mut self.frame.rest));
        things.update(sight, |agent| self.find(agent), self.tick.is_none(), &mut rest);
        self.things = things;
        self.write_fog(sight, &mut rest);
        self.stocks.update(sight, &mut rest.stocks);
        self.frame.rest = rest;
    }

    fn write_fog(&mut self, sight: &Sight, rest: &mut Rest) {
        if sight.cx.rulebook.fog.is_some() {
            rest.teams = Some(sight.teams).filter(|&teams| self.teams.replace(teams) != Some(teams));
            rest.fog = self.fog.follow(sight.cx, &sight.state.crowd.fog, sight.teams);
        }
    }
}
