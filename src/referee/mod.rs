//! Watches a game as a player would, and names whoever does something that looks wrong. `docs/referee.md` has the rules.
//!
//! It goes by what happens: where bodies are, whom blows hit, and how orders end. It does not ask the systems whether they
//! have done well. It changes nothing, and is no part of the state.

mod bodies;
mod endings;
mod fights;
mod headway;
mod way;

use crate::agents::{Body, Context, Crowd, Figure, Unit, Vitals};
use crate::combat::Hit;
use crate::event::{EventKind, Events, Heading, Item};
use crate::routes::Planner;
use crate::task::{Board, Lock};
use crate::{Content, EntityId, storage};
use glam::Vec3;
use parking_lot::Mutex;
use std::fmt::Arguments;

/// The most findings of one tick that become events.
const MOST_FINDINGS: usize = 64;
/// Seconds for which it does not repeat a fault of one agent.
const SILENCE: f32 = 30.0;

/// What the referee has found an agent to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fault {
    /// It steps or turns back and forth.
    Shakes = 1,
    /// It moves further in a tick than it can, or through something solid.
    Jumps = 2,
    /// It stays inside something solid, or off its floor.
    InSolid = 3,
    /// It stays inside another agent.
    InAnother = 4,
    /// It gets nowhere with its order.
    NoHeadway = 5,
    /// Its order has ended with a result that is untrue.
    UntrueEnd = 6,
    /// It keeps missing a target that stands still.
    Misses = 7,
    /// It has attacked one who is no enemy, without being told to.
    HurtsFriend = 8,
    /// It has hit someone through something solid.
    ThroughWall = 9,
    /// It is attacked, could answer, and does not.
    NoAnswer = 10,
}

impl Fault {
    /// All of them, in the order of their numbers.
    pub const ALL: &[Self] = &[
        Self::Shakes,
        Self::Jumps,
        Self::InSolid,
        Self::InAnother,
        Self::NoHeadway,
        Self::UntrueEnd,
        Self::Misses,
        Self::HurtsFriend,
        Self::ThroughWall,
        Self::NoAnswer,
    ];

    /// That of an event of kind [`EventKind::Finding`].
    pub fn of(event: &crate::Event) -> Option<Self> {
        Self::ALL.iter().copied().find(|&fault| event.kind == EventKind::Finding && fault as u32 == event.id)
    }
}

/// The world as a tick has left it.
pub(crate) struct Game<'a> {
    pub cx: &'a Context<'a>,
    pub content: &'a Content,
    pub crowd: &'a Crowd,
    pub tasks: &'a Board,
    pub events: &'a Events,
    pub planner: &'a Mutex<Planner>,
}

/// An agent as a tick found it, after the commands.
#[derive(Clone, Copy)]
struct Before {
    vitals: Vitals,
    body: Body,
    lock: Lock,
}

/// What is remembered of one agent.
#[derive(Clone, Default)]
struct Watch {
    agent: EntityId,
    body: bodies::Watch,
    order: headway::Watch,
    fight: fights::Watch,
}

struct Finding {
    fault: Fault,
    item: Item,
    reason: String,
}

#[derive(Default)]
struct Findings {
    /// Those that are yet to become events.
    new: Vec<Finding>,
    /// The tick of each that has lately been made.
    recent: std::collections::BTreeMap<(EntityId, Fault), u32>,
}

#[derive(Default)]
pub(crate) struct Referee {
    /// Both by slot.
    before: Vec<Before>,
    watches: Vec<Watch>,
    /// The blows and missiles that have landed in this tick.
    pub hits: Vec<Hit>,
    orders: headway::Orders,
    sides: fights::Sides,
    findings: Findings,
}

impl Referee {
    /// Comes after a tick's commands and spawns, which may put agents anywhere.
    pub fn begin_tick(&mut self, crowd: &Crowd) {
        let agents = &crowd.agents;
        let before = |slot| Before { vitals: agents.vitals[slot], body: agents.bodies[slot], lock: agents.locks[slot] };
        self.before.clear();
        self.before.extend((0..agents.slots()).map(before));
        self.hits.clear();
    }

    pub fn judge(&mut self, game: &Game) {
        let Self { before, watches, hits, orders, sides, findings } = self;
        storage::resize(watches, before.len(), Watch::default());
        for (slot, watch) in watches.iter_mut().enumerate() {
            let agent = before[slot].vitals.id(slot);
            if watch.agent != agent {
                *watch = Watch { agent, ..Watch::default() };
            }
        }
        let judge = &mut Judge { game, before, findings };
        orders.notice(judge, watches);
        endings::judge(judge, watches, orders);
        fights::judge_blows(judge, watches, sides, hits);
        for slot in 0..watches.len() {
            if game.crowd.agents.locate(watches[slot].agent).is_none() || !before[slot].vitals.is_standing() {
                watches[slot].body = bodies::Watch::default();
                continue;
            }
            bodies::judge(judge, slot, &mut watches[slot].body);
            if judge.is_turn(slot, 1.0) {
                headway::judge(judge, slot, watches, orders);
                fights::judge_answer(judge, slot, watches);
            }
        }
        findings.recent.retain(|_, &mut tick| game.seconds_since(tick) < SILENCE);
    }

    /// Turns the findings so far into events.
    pub fn report(&mut self, events: &mut Events) {
        for Finding { fault, item, reason } in self.findings.new.drain(..) {
            events.add(Heading { id: fault as u32, ..EventKind::Finding.named(&reason) }, [item]);
        }
    }

    pub fn bytes(&self) -> usize {
        storage::bytes(&self.before) + storage::bytes(&self.watches) + storage::bytes(&self.hits)
    }
}

impl<'a> Game<'a> {
    fn figure(&self, slot: usize) -> Figure<'a> {
        self.crowd.agents.figure(slot)
    }

    fn unit(&self, slot: usize) -> &'a Unit {
        self.cx.unit(&self.crowd.agents.vitals[slot])
    }

    /// The slot of an agent that stands.
    fn standing(&self, agent: EntityId) -> Option<usize> {
        self.crowd.agents.locate(agent).map(|_| agent.slot())
    }

    fn seconds_since(&self, tick: u32) -> f32 {
        self.cx.tick.wrapping_sub(tick) as f32 * self.cx.seconds
    }

    /// Whether `test` holds for another who stands, and whose edge is within some metres of a point on the ground plane.
    fn any_near(&self, slot: usize, point: Vec3, metres: f32, mut test: impl FnMut(usize) -> bool) -> bool {
        let (lookup, place, mut is_found) = (self.crowd.lookup(self.cx.units), crate::math::flat(point.into()), false);
        let mut look = |other: usize| {
            let is_near = || self.figure(other).body.position.distance(place) - self.unit(other).radius < metres;
            is_found =
                is_found || (other != slot && self.figure(other).vitals.is_standing() && is_near() && test(other));
        };
        lookup.displaced().for_each(&mut look);
        lookup.visit_indexed(place - metres, place + metres, false, look);
        is_found
    }

    /// Whether two are at heights at which they can touch.
    fn can_meet(&self, slot: usize, height: f32, other: usize) -> bool {
        /// The share of the lower one's height by which their feet may differ.
        const LEVEL: f32 = 0.5;
        let (own, theirs, figure) = (self.unit(slot), self.unit(other), self.figure(other));
        own.altitude == theirs.altitude
            && theirs.footprint.is_none()
            && own.is_solid
            && theirs.is_solid
            && !figure.vitals.has(crate::agents::VitalFlags::ON_LINK)
            && (height - figure.body.point().y).abs() < LEVEL * crate::math::min(own.height, theirs.height)
    }

    /// Such as `archer 12v1`.
    fn name(&self, agent: EntityId) -> String {
        let unit = |slot: usize| self.content.species[usize::from(self.figure(slot).vitals.unit)].name.as_str();
        format!("{} {agent}", self.crowd.agents.slot(agent).map_or("agent", unit))
    }
}

/// What each check works with.
struct Judge<'a> {
    game: &'a Game<'a>,
    before: &'a [Before],
    findings: &'a mut Findings,
}

impl Judge<'_> {
    /// Whether it is the turn of a slot that is looked at once in so many seconds.
    fn is_turn(&self, slot: usize, seconds: f32) -> bool {
        self.game.cx.tick.wrapping_add(slot as u32).is_multiple_of(self.game.cx.ticks(seconds))
    }

    /// Whether a finding would be reported, and so is worth a slow look.
    fn would_report(&self, fault: Fault, slot: usize) -> bool {
        let Findings { new, recent } = &*self.findings;
        new.len() < MOST_FINDINGS && !recent.contains_key(&(self.before[slot].vitals.id(slot), fault))
    }

    /// `what` goes on from the agent's name and place.
    fn find(&mut self, fault: Fault, slot: usize, other: EntityId, what: Arguments) {
        if self.would_report(fault, slot) {
            let (game, Before { vitals, body, .. }) = (self.game, self.before[slot]);
            let agent = vitals.id(slot);
            let reason = format!("tick {}: {} at {:.1} {what}", game.cx.tick, game.name(agent), body.point());
            self.findings.recent.insert((agent, fault), game.cx.tick);
            self.findings.new.push(Finding { fault, item: Item { agent, other, ..Item::default() }, reason });
        }
    }
}
