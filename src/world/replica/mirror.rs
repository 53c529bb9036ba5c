//! Plays frames on a client's world, a tick at a time.
//!
//! Agents glide from where one frame left them to where the next does. Events and cues come at their own ticks, and all
//! else in a frame's last. The world's state is always one that could be saved, and its own calls draw and query it.

use super::feed::health_after;
use super::frame::{Frame, Other, PACKED_KINDS, Sparse, order_of};
use super::outfit::{self, Gauges};
use super::rewind::Sighting;
use super::things::Shown;
use super::track::{self, Track};
use super::{scenery, seat, stocks, turrets};
use crate::agents::{FightFlags, Reports, VitalFlags};
use crate::animation::follow;
use crate::combat::fog::Picture;
use crate::error::ensure;
use crate::event::{EventKind, Events, Heading, Item};
use crate::world::simulation::Simulation;
use crate::{Content, EntityId, Result, World, float_env, limits};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::collections::VecDeque;
use std::sync::Arc;

/// The share of a change in its speed that an agent's animation follows in a tick.
const SPEED_RESPONSE: f32 = 0.5;
/// Far past any game, and far enough from overflow.
const LAST_TICK: u64 = 1 << 60;

struct Member {
    /// As the last frame left it, and as this one does.
    last: Sighting,
    next: Sighting,
    track: Track,
    target: EntityId,
    in_range: bool,
    leaves: bool,
}

impl Member {
    fn new(agent: EntityId) -> Self {
        let nowhere = Sighting { agent, point: Vec3::ZERO, facing: Vec2::Y };
        Self {
            last: nowhere,
            next: nowhere,
            track: Track::default(),
            target: EntityId::NONE,
            in_range: false,
            leaves: false,
        }
    }
}

pub(crate) struct Mirror {
    content: Arc<Content>,
    gauges: Vec<Gauges>,
    /// The first is being played, and so many of its ticks have been.
    frames: VecDeque<Frame>,
    played: u32,
    ready_ticks: usize,
    /// That at which it has left the world.
    tick: Option<u64>,
    cast: Vec<Member>,
    things: Vec<Shown>,
    next_thing: u32,
    teams: u32,
    fog: Picture,
    reports: Reports,
}

/// The entries of a list that are for the agents of a cast at one tick of their frame, each with its agent's number.
fn at_tick<T>(list: &Sparse<T>, cast: u32, tick: u32) -> impl Iterator<Item = (usize, &T)> {
    let [start, end] = [tick, tick + 1].map(|tick| list.partition_point(|own| own.0 < tick * cast));
    list[start..end].iter().map(move |(moment, value)| ((moment - tick * cast) as usize, value))
}

impl Mirror {
    pub fn new(world: &World) -> Self {
        Self {
            content: world.content().clone(),
            gauges: Gauges::of(world.content()),
            frames: VecDeque::new(),
            played: 0,
            ready_ticks: 0,
            tick: None,
            cast: Vec::new(),
            things: Vec::new(),
            next_thing: 0,
            teams: 0,
            fog: Picture::default(),
            reports: Reports::default(),
        }
    }

    pub fn ready_ticks(&self) -> usize {
        self.ready_ticks
    }

    /// Whether its next tick does not follow from the last.
    pub fn is_about_to_skip(&self) -> bool {
        self.played == 0 && self.frames.front().is_some_and(|frame| frame.rest.skips_to.is_some())
    }

    pub fn receive(&mut self, bytes: &[u8]) -> Result<()> {
        let frame = Frame::decode(bytes)?;
        let (content, rest) = (&*self.content, &frame.rest);
        ensure!(
            rest.skips_to.is_none_or(|tick| (frame.ticks.into()..LAST_TICK).contains(&tick)),
            Format,
            "its tick is out of range"
        );
        for (agent, outfit) in &rest.outfits {
            ensure!(*agent < frame.cast, Format, "it names an agent that it does not have");
            outfit.check(content)?;
        }
        rest.things.iter().try_for_each(|thing| thing.check(content, frame.cast))?;
        let has_names = frame.events.iter().all(|(topic, _)| usize::from(topic.name) < content.names.len());
        ensure!(has_names, Format, "an event's name is not the content's");
        stocks::check(content, &rest.stocks)?;
        Picture::check(content.rulebook.fog.as_ref(), &rest.fog)?;
        self.ready_ticks += frame.ticks as usize;
        self.frames.push_back(frame);
        Ok(())
    }

    pub fn drop_frames(&mut self) {
        self.frames.clear();
        self.ready_ticks = 0;
    }

    pub fn check_world(&self, world: &World) -> Result<()> {
        world.check_between_ticks("show a server's tick")?;
        ensure!(Arc::ptr_eq(&self.content, world.content()), Refused, "a client's world must keep its content");
        let (due, tick) = (self.tick.unwrap_or(world.tick()), world.tick());
        ensure!(due == tick, Refused, "the client is at tick {due}, but the world was taken to tick {tick} without it");
        Ok(())
    }

    /// Plays the next tick that is ready. A frame that does not fit those before it is an error, and changes nothing.
    pub fn step(&mut self, world: &mut World) -> Result<()> {
        let Some(mut frame) = self.frames.pop_front() else { return Ok(()) };
        float_env::standard(|| {
            if self.played == 0 {
                self.begin_frame(world, &mut frame)?;
            }
            self.play_tick(world, &frame);
            Ok(())
        })?;
        self.tick = Some(world.tick());
        self.ready_ticks -= 1;
        self.played = (self.played + 1) % frame.ticks;
        if self.played > 0 {
            self.frames.push_front(frame);
        }
        Ok(())
    }

    fn arrivals(&self, world: &World, frame: &Frame) -> Result<Vec<EntityId>> {
        let (mut arrivals, mut slot) = (Vec::new(), 0usize);
        for &(gap, generation) in &frame.rest.arrivals {
            slot = slot.saturating_add(gap as usize);
            ensure!(slot < limits::ENTITIES && generation != 0, Format, "an agent's id is out of range");
            arrivals.push(EntityId::new(slot, generation));
        }
        ensure!(self.cast.len() + arrivals.len() == frame.cast as usize, Format, "its agents are not the last one's");
        world.simulation.check_room_for_slot(slot)?;
        Ok(arrivals)
    }

    fn begin_frame(&mut self, world: &mut World, frame: &mut Frame) -> Result<()> {
        ensure!(self.tick.is_some() || frame.rest.skips_to.is_some(), Format, "the first has no tick");
        let arrivals = self.arrivals(world, frame)?;
        if self.tick.is_none() {
            world.empty();
        }
        scenery::apply(&mut world.simulation, &frame.rest.scenery)?;
        if let Some(tick) = frame.rest.skips_to {
            world.simulation.state.tick = tick - u64::from(frame.ticks);
        }
        self.cast.extend(arrivals.into_iter().map(Member::new));
        self.cast.sort_by_key(|own| order_of(own.next.agent));
        let cast = &mut self.cast;
        frame.leavers.iter().for_each(|&(agent, ())| cast[agent as usize].leaves = true);
        cast.iter_mut().filter(|own| !own.leaves).for_each(|own| own.track.advance(frame.ticks));
        frame.corrections.iter().for_each(|&(agent, correction)| cast[agent as usize].track.correct(correction));
        cast.iter_mut().for_each(|own| own.next.point = own.track.point());
        frame.headings.iter().for_each(|&(agent, own)| cast[agent as usize].next.facing = track::facing_of(own));
        for &(agent, aim) in &frame.aims {
            cast[agent as usize].target = aim.target.map_or(EntityId::NONE, |target| cast[target as usize].next.agent);
            cast[agent as usize].in_range = aim.in_range;
        }
        let end = world.tick() + u64::from(frame.ticks);
        for thing in frame.rest.things.drain(..) {
            self.things.push(Shown::new(self.next_thing, thing, end, |agent| cast[agent as usize].next.agent));
            self.next_thing = self.next_thing.wrapping_add(1);
        }
        frame.rest.gone_things.sort_unstable();
        Ok(())
    }

    fn play_tick(&mut self, world: &mut World, frame: &Frame) {
        let World { simulation, drawing, stepper, .. } = world;
        let is_last = self.played + 1 == frame.ticks;
        drawing.reset();
        drawing.begin_tick(simulation);
        simulation.state.tick += 1;
        let leapers = self.move_agents(simulation, frame);
        seat::carry(simulation);
        drawing.teleport(&simulation.state.crowd.agents, &leapers);

        let mut events = std::mem::take(&mut simulation.state.pending);
        self.play_events(simulation, frame, &mut events);
        follow::advance(&self.content, &mut simulation.state.crowd, &mut drawing.trails, &mut self.reports);
        self.reports.flush(&self.content.names, &simulation.state.crowd.agents, &mut events);
        simulation.state.pending = stepper.show_events(events);

        let newcomers = if is_last { self.change_agents(simulation, frame) } else { Vec::new() };
        self.turn_turrets(simulation, frame, &newcomers);
        self.play_cues(simulation, frame, &newcomers);
        drawing.appear(simulation, &newcomers);
        self.show_things(simulation, frame);
        if is_last {
            self.show_fog(simulation, frame);
            stocks::apply(&self.content, &mut simulation.state, &frame.rest.stocks);
            self.cast.retain(|own| !own.leaves);
            self.cast.iter_mut().for_each(|own| own.last = own.next);
        }
        simulation.follow_mirrored_agents();
    }

    fn slot_of(&self, simulation: &Simulation, agent: usize) -> Option<usize> {
        simulation.state.crowd.agents.slot(self.cast[agent].next.agent)
    }

    /// Returns the slots of those who were put somewhere else.
    fn move_agents(&self, simulation: &mut Simulation, frame: &Frame) -> Vec<usize> {
        let tick_seconds = self.content.tick_seconds();
        let (share, seconds) = ((self.played + 1) as f32 / frame.ticks as f32, frame.ticks as f32 * tick_seconds);
        let mut leapers = Vec::new();
        for own in &self.cast {
            let Some(slot) = simulation.state.crowd.agents.slot(own.next.agent) else { continue };
            let is_carried = outfit::is_carried(&self.content, &simulation.state, slot);
            let crowd = &mut simulation.state.crowd;
            let is_dying = crowd.agents.vitals[slot].has(VitalFlags::DYING);
            let (now, mut agent) = (own.last.toward(own.next, share, seconds), crowd.edit(slot));
            let body = agent.body();
            body.put(now.point);
            body.facing = now.facing;
            body.velocity = (own.next.point - own.last.point).xz() / seconds;
            if track::is_leap(own.last.point, own.next.point, seconds) {
                body.velocity = Vec2::ZERO;
                leapers.push(slot);
            }
            if is_carried {
                // Its legs do not move it.
                body.velocity = Vec2::ZERO;
                body.speed = 0.0;
            }
            body.speed += (body.velocity.length() - body.speed) * SPEED_RESPONSE;
            if is_dying {
                agent.fight().cooldown = agent.fight().cooldown.saturating_sub(1);
            }
        }
        leapers
    }

    fn play_events(&self, simulation: &mut Simulation, frame: &Frame, events: &mut Events) {
        for notice in frame.rest.notices.iter().filter(|notice| notice.tick == self.played) {
            let heading = Heading { kind: notice.kind, id: notice.id, request: notice.request, name: &notice.name };
            let items = notice.items.iter();
            events.add(
                heading,
                items.map(|own| Item { agent: own.agent, other: own.other, detail: own.detail, value: own.value }),
            );
        }
        for (topic, parts) in &frame.events {
            let kind = PACKED_KINDS[usize::from(topic.kind)];
            let items = at_tick(parts, frame.cast, self.played).map(|(agent, part)| {
                let other = match part.other {
                    Other::Target => self.cast[agent].target,
                    Other::Agent(other) => self.cast[other as usize].next.agent,
                    Other::Nobody => EntityId::NONE,
                };
                Item { agent: self.cast[agent].next.agent, other, detail: part.detail, value: part.value }
            });
            let items = Vec::from_iter(items);
            if !items.is_empty() {
                events.add(kind.named(self.content.names[usize::from(topic.name)].as_str()), items.iter().copied());
            }
            locate(simulation, events);
            items.iter().for_each(|item| take_effect(simulation, kind, item));
        }
    }

    /// Returns the agents that are new to the world.
    fn change_agents(&self, simulation: &mut Simulation, frame: &Frame) -> Vec<EntityId> {
        self.cast.iter().filter(|own| own.leaves).for_each(|own| simulation.drop_mirrored(own.next.agent));
        let mut newcomers = Vec::new();
        let outfits = || frame.rest.outfits.iter().filter(|(agent, _)| !self.cast[*agent as usize].leaves);
        for (number, outfit) in outfits() {
            let Sighting { agent, point, facing } = self.cast[*number as usize].next;
            let agents = &simulation.state.crowd.agents;
            if agents.slot(agent).is_none_or(|slot| agents.vitals[slot].unit != outfit.unit) {
                simulation.add_mirrored(agent, outfit.unit, point, facing);
                self.take_aim(simulation, *number as usize);
                newcomers.push(agent);
            }
            outfit.put_on(simulation, agent.slot());
        }
        for (number, outfit) in outfits() {
            let Some(slot) = self.slot_of(simulation, *number as usize) else { continue };
            match outfit.seat {
                Some(seat) => seat.take(simulation, slot),
                // It may just have got off.
                None => simulation.state.crowd.edit(slot).body().put(self.cast[*number as usize].next.point),
            }
        }
        newcomers.retain(|&agent| simulation.state.crowd.agents.slot(agent).is_some());
        frame.aims.iter().for_each(|&(agent, _)| self.take_aim(simulation, agent as usize));
        seat::carry(simulation);
        for &(agent, health) in &frame.healths {
            let Some(slot) = self.slot_of(simulation, agent as usize) else { continue };
            simulation.state.crowd.edit(slot).vitals().health = health.clamp(0.0, 1e9);
        }
        for &(agent, (gauge, value)) in &frame.gauges {
            let Some(slot) = self.slot_of(simulation, agent as usize) else { continue };
            let crowd = &mut simulation.state.crowd;
            if let Some(gauge) = self.gauges[usize::from(crowd.agents.vitals[slot].unit)].all.get(gauge as usize) {
                gauge.write(&mut crowd.edit(slot), value);
            }
        }
        newcomers
    }

    fn take_aim(&self, simulation: &mut Simulation, agent: usize) {
        let Some(slot) = self.slot_of(simulation, agent) else { return };
        let mut own = simulation.state.crowd.edit(slot);
        own.fight().target = self.cast[agent].target;
        own.fight().flags.set(FightFlags::IN_RANGE, self.cast[agent].in_range);
    }

    fn turn_turrets(&self, simulation: &mut Simulation, frame: &Frame, newcomers: &[EntityId]) {
        turrets::rest(&mut simulation.state.crowd);
        for (agent, aim) in &frame.turrets {
            let has_turrets = |slot: &usize| !simulation.state.crowd.agents.turrets.row_or_empty(*slot).is_empty();
            let Some(slot) = self.slot_of(simulation, *agent as usize).filter(has_turrets) else { continue };
            let target = aim.target.map_or(EntityId::NONE, |target| self.cast[target as usize].next.agent);
            aim.approach(simulation.state.crowd.turrets_mut(slot), target, frame.ticks - self.played);
        }
        for agent in newcomers {
            if !simulation.state.crowd.agents.turrets.row_or_empty(agent.slot()).is_empty() {
                simulation.state.crowd.turrets_mut(agent.slot()).iter_mut().for_each(|own| own.last_turn = own.turn);
            }
        }
    }

    fn play_cues(&self, simulation: &mut Simulation, frame: &Frame, newcomers: &[EntityId]) {
        let newcomers = std::collections::BTreeSet::from_iter(newcomers);
        for (agent, cue) in at_tick(&frame.cues, frame.cast, self.played) {
            let Some(slot) = self.slot_of(simulation, agent) else { continue };
            let crowd = &mut simulation.state.crowd;
            let Some(animator) = &self.content.animators[usize::from(crowd.agents.vitals[slot].unit)] else { continue };
            // One who has changed its unit type may have a cue of the other machine.
            if animator.machine.has_state_of(cue) {
                let is_sudden = newcomers.contains(&self.cast[agent].next.agent);
                crowd.edit(slot).change_stack(cue.layer.into(), |stack, parameters| {
                    animator.machine.follow_cue(cue, stack, parameters, is_sudden);
                });
            }
        }
    }

    fn show_things(&mut self, simulation: &mut Simulation, frame: &Frame) {
        // They went at some tick of the frame.
        if self.played == frame.ticks / 2 {
            self.things.retain(|thing| frame.rest.gone_things.binary_search(&thing.number).is_err());
        }
        let state = &mut simulation.state;
        state.blows.clear();
        state.combat.missiles.clear();
        state.combat.zones.clear();
        self.things.iter().for_each(|thing| thing.add_to(&self.content, state));
    }

    fn show_fog(&mut self, simulation: &mut Simulation, frame: &Frame) {
        let Some(grid) = &self.content.rulebook.fog else { return };
        if frame.rest.teams.is_some() || frame.rest.fog.iter().any(|changes| !changes.is_empty()) {
            self.teams = frame.rest.teams.unwrap_or(self.teams);
            self.fog.change(grid, &frame.rest.fog);
            self.fog.show(simulation.state.crowd.for_system().fog, self.teams, self.content.teams.len());
        }
    }
}

/// Gives the newest events the positions at which their agents are shown. One who is out of view is at the origin.
fn locate(simulation: &Simulation, events: &mut Events) {
    let agents = &simulation.state.crowd.agents;
    events.locate(|agent| agents.slot(agent).map_or([0.0; 3], |slot| agents.bodies[slot].point().into()));
}

/// Does to an agent what an event says was done to it.
fn take_effect(simulation: &mut Simulation, kind: EventKind, item: &Item) {
    let Simulation { setting, state, .. } = simulation;
    let Some(slot) = state.crowd.agents.slot(item.agent) else { return };
    let dying_ticks = setting.units.units[state.crowd.agents.vitals[slot].unit_index()].dying_ticks;
    let mut agent = state.crowd.edit(slot);
    agent.vitals().health = health_after(agent.vitals().health, kind, item.value);
    if kind == EventKind::Damage {
        agent.wound().hurt = state.tick as u32;
    } else if kind == EventKind::Death {
        agent.begin_dying();
        agent.fight().cooldown = dying_ticks;
    } else if kind == EventKind::Removed {
        simulation.drop_mirrored(item.agent);
    }
}
