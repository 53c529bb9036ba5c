//! Lets agents onto links, as far as there is room, and carries them across.

use crate::agents::{Context, Crowd, Figure, VitalFlags, Vitals};
use crate::animation::Animator;
use crate::event::{EventKind, Events, Heading, Item};
use crate::ground::{Crossing, Link, LinkMotion, Passage, Terrain};
use crate::routes::Navigation;
use crate::{EntityId, storage};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Seconds over which a link's animation state fades in and out.
const CROSSFADE: f32 = 0.15;

#[derive(Default)]
pub(crate) struct Scratch {
    /// By link: how many are on it.
    riders: Vec<u32>,
    /// Who has got on or off in this tick.
    changes: Vec<(Passage, EntityId)>,
}

/// What links work on.
pub(crate) struct Links<'a> {
    pub cx: &'a Context<'a>,
    pub terrain: &'a Terrain,
    /// By unit type.
    pub animators: &'a [Option<Animator>],
    pub crowd: &'a mut Crowd,
    pub navigation: &'a mut Navigation,
    pub events: &'a mut Events,
    pub scratch: &'a mut Scratch,
}

impl<'a> Links<'a> {
    /// `arrivals` are the slots of those who stand at the start of a link.
    pub fn run(&mut self, arrivals: &mut Vec<(u32, Passage)>) {
        self.keep(Self::carry);
        self.scratch.riders.clear();
        self.scratch.riders.resize(self.terrain.ground.links().len(), 0);
        for crossing in &self.navigation.crossings {
            self.scratch.riders[{ crossing.passage }.link()] += 1;
        }
        for (slot, passage) in arrivals.drain(..) {
            self.admit(slot as usize, passage);
        }
        self.report(EventKind::LinkStart);
    }

    /// Puts those of some slots, which are in order, at the far ends of their links.
    pub fn finish(&mut self, slots: &[usize]) {
        self.keep(|links, crossing| {
            let is_meant = slots.binary_search(&{ crossing.agent }.slot()).is_ok() && links.is_on_link(crossing.agent);
            if is_meant {
                links.put(crossing.agent.slot(), crossing.to.into());
            }
            !is_meant
        });
    }

    fn link(&self, passage: Passage) -> &'a Link {
        &self.terrain.ground.links()[passage.link()]
    }

    fn is_on_link(&self, agent: EntityId) -> bool {
        Vitals::present(&self.crowd.agents.vitals, agent).is_some_and(|vitals| vitals.has(VitalFlags::ON_LINK))
    }

    /// Ends the crossings that `goes_on` does not keep.
    fn keep(&mut self, goes_on: impl Fn(&mut Self, &mut Crossing) -> bool) {
        let mut crossings = std::mem::take(&mut self.navigation.crossings);
        crossings.retain_mut(|crossing| {
            let (goes_on, agent) = (goes_on(self, crossing), crossing.agent);
            if !goes_on {
                storage::push(&mut self.scratch.changes, (crossing.passage, agent));
                if let Some(slot) = self.crowd.agents.slot(agent) {
                    self.crowd.edit(slot).vitals().flags.remove(VitalFlags::ON_LINK);
                    self.animate(slot, crossing.passage, false);
                }
            }
            goes_on
        });
        self.navigation.crossings = crossings;
        self.report(EventKind::LinkEnd);
    }

    fn carry(&mut self, crossing: &mut Crossing) -> bool {
        if !self.is_on_link(crossing.agent) {
            return false;
        }
        let (slot, link) = (crossing.agent.slot(), self.link(crossing.passage));
        let Figure { vitals, body } = self.crowd.agents.figure(slot);
        if vitals.has(VitalFlags::DYING) {
            let feet = body.feet();
            self.put(slot, feet.with_y(self.terrain.floor_under(feet)));
            return false;
        }
        if link.motion == LinkMotion::Host || vitals.has(VitalFlags::HOST_MOVED | VitalFlags::INACTIVE) {
            return true;
        }
        crossing.ticks = crossing.ticks.saturating_add(1);
        let share = (crossing.ticks as f32 + 0.001) * self.cx.seconds / link.seconds;
        self.put(slot, link.carry(crossing.from.into(), crossing.to.into(), share));
        share < 1.0
    }

    fn put(&mut self, slot: usize, point: Vec3) {
        self.crowd.edit(slot).body().put(point);
    }

    fn admit(&mut self, slot: usize, passage: Passage) {
        let (link, figure) = (self.link(passage), self.crowd.agents.figure(slot));
        let has_room = link.capacity == 0 || self.scratch.riders[passage.link()] < link.capacity;
        let landing = self.terrain.landing(self.cx.traveller(figure.vitals), passage);
        let Some(to) = landing.filter(|_| has_room) else { return };
        let (id, from) = (figure.vitals.id(slot), figure.body.feet());
        self.scratch.riders[passage.link()] += 1;
        storage::push(&mut self.scratch.changes, (passage, id));
        let crossing = Crossing { agent: id, passage, ticks: 0, from: from.into(), to: to.into() };
        storage::push(&mut self.navigation.crossings, crossing);

        let mut agent = self.crowd.edit(slot);
        agent.vitals().flags.insert(VitalFlags::ON_LINK);
        agent.forget_maneuver();
        agent.route().iter_mut().for_each(|route| route.take_link(self.navigation));
        let body = agent.body();
        let [start, finish] = [passage.start(), passage.finish()].map(|end| Vec3::from(link.ends[end]));
        // One who climbs down faces the ladder too.
        let climbs_down = link.climbs() && finish.y < start.y;
        let heading = if climbs_down { start - finish } else { finish - start };
        body.facing = heading.xz().try_normalize().unwrap_or(body.facing);
        body.velocity = Vec2::ZERO;
        self.animate(slot, passage, true);
    }

    /// Plays the link's state, or goes back from it to the machine's first.
    fn animate(&mut self, slot: usize, passage: Passage, begins: bool) {
        let vitals = self.crowd.agents.vitals[slot];
        let Some((name, animator)) =
            self.link(passage).state.as_ref().zip(self.animators[usize::from(vitals.unit)].as_ref())
        else {
            return;
        };
        let machine = &animator.machine;
        if let Some(state) = machine.find_state(0, name).ok().filter(|_| !vitals.has(VitalFlags::DYING)) {
            let state = if begins { state } else { machine.layers[0].default.into() };
            self.crowd
                .edit(slot)
                .change_stack(0, |stack, parameters| machine.play(0, stack, parameters, state, CROSSFADE, 0.0));
        }
    }

    /// Makes an event for each link.
    fn report(&mut self, kind: EventKind) {
        let changes = &mut self.scratch.changes;
        changes.sort_unstable_by_key(|(passage, agent)| (passage.link(), agent.slot()));
        for batch in changes.chunk_by(|a, b| a.0.link() == b.0.link()) {
            let index = batch[0].0.link();
            let link = &self.terrain.ground.links()[index];
            let item = |&(passage, agent): &(Passage, EntityId)| Item {
                agent,
                detail: passage.start() as u32,
                value: link.seconds,
                ..Item::default()
            };
            self.events.add(Heading { id: index as u32, ..kind.named(&link.name) }, batch.iter().map(item));
        }
        changes.clear();
    }
}
