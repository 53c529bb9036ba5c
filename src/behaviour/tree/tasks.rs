//! The built-in tasks. Timers count from a stored tick, so running a task twice in one tick changes nothing.

use super::deeds::{DeedKind, Pending};
use super::think::Thinker;
use crate::agents::{Action, Destination, FightFlags, Intent, IntentFlags, Report, Update, Vitals, Walk};
use crate::behaviour::scope::Variable;
use crate::combat::Grant;
use crate::event::Item;
use crate::expr::Property;
use crate::mask::Status::{self, Failed, Running, Succeeded};
use crate::places::Wish;
use crate::routes::Route;
use crate::task::Unreachable;
use crate::{EntityId, math};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

#[derive(Debug)]
pub(super) struct Task {
    pub kind: Kind,
    /// For a task that moves.
    pub pace: Property,
    pub unreachable: Unreachable,
    /// False if the designer has said that its status has no say in its state's.
    pub counts: bool,
    /// Where its own data starts in its state's memory.
    pub data: usize,
}

#[derive(Debug)]
pub(super) enum Kind {
    Wait { seconds: Option<Property> },
    Move { to: Property, within: Property },
    Wander { radius: Property, around: Property, pause: Property },
    Patrol { points: Vec<Vec2>, origin: Property, once: bool, within: Property, pause: Property },
    Sleep,
    Follow { entity: Property, distance: Property, formation: bool },
    Engage { hold: bool },
    Flee { from: Option<Property>, distance: Property },
    Play { play: usize, crossfade: f32, wait: bool },
    Set { variable: Variable, value: Property, update: Option<usize> },
    Send { event: u16, to: Property, radius: Property, value: Property },
    Apply { effect: u16, to: Property, remove: bool },
    GiveUp,
    SetOf { of: Property, name: std::sync::Arc<str>, value_type: crate::ValueType, value: Property },
    Claim { kind: u16, of: Property, near: Option<Property>, within: Property },
    Leave,
    Deed(DeedKind),
    Host { name: u16, value: Property, entity: Property },
}

/// Where a wanderer or a patrol has got to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Leg {
    /// Legs begun, or the point being walked to.
    number: u32,
    /// The tick at which it arrived, plus one, or 0 while it walks.
    arrived: u32,
}

/// A wanderer picks another point after this many seconds, in case a crowd stands on this one.
const WANDER_PATIENCE: f32 = 30.0;
const WANDER_TRIES: u32 = 8;

impl Kind {
    pub fn name(&self) -> &'static std::ffi::CStr {
        match self {
            Self::Wait { .. } => c"wait",
            Self::Move { .. } => c"move",
            Self::Wander { .. } => c"wander",
            Self::Patrol { .. } => c"patrol",
            Self::Sleep => c"sleep",
            Self::Follow { .. } => c"follow",
            Self::Engage { .. } => c"engage",
            Self::Flee { .. } => c"flee",
            Self::Play { .. } => c"play",
            Self::Set { .. } | Self::SetOf { .. } => c"set",
            Self::Claim { .. } => c"claim",
            Self::Leave => c"leave",
            Self::Deed(deed) => deed.name(),
            Self::Send { .. } => c"send",
            Self::Apply { .. } => c"apply",
            Self::GiveUp => c"give_up",
            Self::Host { .. } => c"host",
        }
    }

    /// Whether it is over in the tick in which it starts.
    pub fn is_instant(&self) -> bool {
        match self {
            Self::Deed(deed) => deed.is_instant(),
            Self::Play { wait, .. } => !wait,
            _ => matches!(
                self,
                Self::Set { .. } | Self::SetOf { .. } | Self::Send { .. } | Self::Apply { .. } | Self::GiveUp
            ),
        }
    }

    fn moves(&self) -> bool {
        matches!(
            self,
            Self::Move { .. }
                | Self::Wander { .. }
                | Self::Patrol { .. }
                | Self::Follow { .. }
                | Self::Flee { .. }
                | Self::Claim { .. }
                | Self::Leave
        )
    }

    /// Why it cannot run in one state with another, if it cannot.
    pub fn clash_with(&self, other: &Self, layer_of: impl Fn(usize) -> Option<String>) -> Option<&'static str> {
        match (self, other) {
            _ if self.moves() && other.moves() => Some("both say where to walk"),
            (Self::Sleep, walker) | (walker, Self::Sleep) if walker.moves() => Some("it cannot walk in its sleep"),
            (Self::Play { play: one, .. }, Self::Play { play: other, .. }) if layer_of(*one) == layer_of(*other) => {
                Some("a layer plays one state at a time")
            }
            _ => None,
        }
    }

    /// Bytes of its own data, which are zero on entry.
    pub fn data_size(&self) -> usize {
        match self {
            Self::Wander { .. } => size_of::<Wandering>(),
            Self::Patrol { .. } => size_of::<Leg>(),
            Self::Play { wait: true, .. } => size_of::<[f32; 2]>(),
            Self::Host { .. } => size_of::<u32>(),
            Self::Deed(deed) if deed.waits_for_answer() => size_of::<Pending>(),
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Wandering {
    leg: Leg,
    began: u32,
    point: Vec2,
}

fn raise(place: Vec2, height: f32) -> Vec3 {
    Vec3::new(place.x, height, place.y)
}

/// The properties of a state, and one task's own data.
pub(super) struct Memory<'a> {
    pub entered: u32,
    pub latent: &'a [u8],
    pub data: &'a mut [u8],
}

impl Memory<'_> {
    /// A snapshot from outside may hold any bits here, so a number is made finite as it is read.
    #[inline(always)]
    pub fn float(&self, property: &Property) -> f32 {
        math::min(math::max(property.get(self.latent).float(), 0.0), 1e9)
    }

    #[inline(always)]
    pub fn point(&self, property: &Property) -> Vec3 {
        let point = property.get(self.latent).vector();
        raise(math::confine(point.xz()), math::confine(point.yy()).x)
    }

    #[inline(always)]
    pub fn entity(&self, property: &Property) -> EntityId {
        property.get(self.latent).entity()
    }

    pub fn with<T: Pod, R>(&mut self, change: impl FnOnce(&Self, &mut T) -> R) -> R {
        let mut data: T = bytemuck::pod_read_unaligned(&self.data[..size_of::<T>()]);
        let result = change(self, &mut data);
        self.data[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&data));
        result
    }
}

impl Task {
    /// That of a task which waits for the host or the world to answer it.
    pub fn token(&self, state_memory: &[u8]) -> Option<u32> {
        let waits = matches!(&self.kind, Kind::Host { .. })
            || matches!(&self.kind, Kind::Deed(deed) if deed.waits_for_answer());
        waits.then(|| bytemuck::pod_read_unaligned(&state_memory[self.data..][..4])).filter(|&token| token != 0)
    }
}

impl Thinker<'_> {
    pub(super) fn new_token(&mut self) -> u32 {
        self.state.token = self.state.token.wrapping_add(1).max(1);
        self.state.token.into()
    }

    pub(super) fn has_passed(&mut self, since: u32, seconds: f32) -> bool {
        let cx = self.around.cx;
        let elapsed = cx.tick.wrapping_sub(since);
        self.forecast.mind_timer(elapsed, seconds / cx.seconds);
        (elapsed as f32 + 1e-3) * cx.seconds >= seconds
    }

    #[inline(always)]
    pub(super) fn head(&mut self, goal: Walk, pace: f32) {
        self.intent.goal = goal;
        self.intent.pace = (math::min(pace, 8.0) * Intent::FULL_PACE) as u16;
    }

    fn destination(&self, point: Vec3) -> Destination {
        Destination { point, unreachable: self.intent.unreachable() }
    }

    pub(super) fn has_no_path(&mut self, point: Vec3) -> bool {
        // Whether a route that has failed still does, and where one that falls short ends, depend on where all are.
        self.restless |= !self.route.iter().all(Route::is_promising);
        self.around.cx.has_no_path(self.around.figure(self.slot), self.route, self.destination(point))
    }

    fn go(&mut self, point: Vec3, within: f32, pace: f32) -> Status {
        let (cx, own, within) = (self.around.cx, self.around.figure(self.slot), math::max(within, 0.05));
        if cx.has_arrived(own, self.route, self.destination(point), within) {
            self.restless = true;
            return Succeeded;
        }
        self.forecast.mind_arrival(cx.least_arrival_reach(self.unit(), point, within));
        self.head(Walk::TO_POINT, pace);
        self.intent.point = point.xz();
        self.intent.height = point.y;
        self.intent.follows = EntityId::NONE;
        self.intent.stop = 0.0;
        if self.has_no_path(point) { Failed } else { Running }
    }

    /// Walks a leg and pauses at its end. Succeeds when the pause is over.
    fn walk_leg(&mut self, leg: &mut Leg, point: Vec3, within: f32, pause: f32, pace: f32) -> Status {
        if leg.arrived == 0 {
            match self.go(point, within, pace) {
                Succeeded => leg.arrived = self.around.cx.tick.wrapping_add(1),
                other => return other,
            }
        }
        if self.has_passed(leg.arrived.wrapping_sub(1), math::max(pause, self.around.cx.seconds)) {
            Succeeded
        } else {
            Running
        }
    }

    #[inline(always)]
    pub(super) fn run_task(&mut self, task: &Task, memory: Memory) -> Status {
        match &task.kind {
            Kind::Wait { seconds } => {
                if seconds.as_ref().is_some_and(|seconds| self.has_passed(memory.entered, memory.float(seconds))) {
                    Succeeded
                } else {
                    Running
                }
            }
            // One whose outcome nobody waits for is there for the next target too.
            Kind::Engage { .. } if Vitals::present(self.around.vitals, self.fight.target).is_none() => {
                if task.counts {
                    Succeeded
                } else {
                    Running
                }
            }
            Kind::Engage { hold } => {
                self.intent.flags |= IntentFlags::ENGAGE;
                if *hold || self.is_ordered() {
                    return Running;
                }
                self.head(Walk::TO_TARGET, memory.float(&task.pace));
                self.intent.set_unreachable(task.unreachable);
                let target = self.around.figure(self.fight.target.slot());
                if !self.fight.has(FightFlags::IN_RANGE)
                    && !self.route.is_empty()
                    && self.has_no_path(self.around.cx.feet(target))
                    && task.counts
                {
                    Failed
                } else {
                    Running
                }
            }
            Kind::Sleep
                if self.fight.target.is_some()
                    || !self.news.is_empty()
                    || self.state.any_event != 0
                    || self.is_ordered() =>
            {
                Succeeded
            }
            Kind::Sleep => {
                self.intent.flags |= IntentFlags::ASLEEP;
                Running
            }
            kind if (self.is_ordered() || self.is_kept_aboard()) && kind.moves() => Running,
            _ => self.run_longer_task(task, memory),
        }
    }

    fn run_longer_task(&mut self, task: &Task, mut memory: Memory) -> Status {
        let forecasts =
            matches!(task.kind, Kind::Move { .. } | Kind::Wander { .. } | Kind::Patrol { .. } | Kind::Follow { .. });
        let is_woken = matches!(
            task.kind,
            Kind::Host { .. } | Kind::Claim { .. } | Kind::Leave | Kind::Deed(DeedKind::Transfer(_))
        );
        self.restless |= !(forecasts || is_woken);
        let pace = memory.float(&task.pace);
        if task.kind.moves() {
            self.intent.set_unreachable(task.unreachable);
        }
        let item = Item { agent: self.id(), ..Item::default() };
        let signed = |property: &Property| property.get(memory.latent).finite(crate::ValueType::Float).float();
        match &task.kind {
            Kind::Move { to, within } => self.go(memory.point(to), memory.float(within), pace),
            Kind::Wander { radius, around, pause } => memory.with(|memory, wandering| {
                self.wander(wandering, memory.point(around), memory.float(radius), memory.float(pause), pace)
            }),
            Kind::Patrol { points, origin, once, within, pause } => memory.with(|memory, leg: &mut Leg| {
                let at = leg.number as usize % points.len();
                let origin = memory.point(origin);
                match self.walk_leg(
                    leg,
                    raise(math::confine(origin.xz() + points[at]), origin.y),
                    memory.float(within),
                    memory.float(pause),
                    pace,
                ) {
                    Succeeded if !(*once && at + 1 == points.len()) => {
                        *leg = Leg { number: at as u32 + 1, arrived: 0 };
                        self.restless = true;
                        Running
                    }
                    other => other,
                }
            }),
            Kind::Follow { entity, distance, formation } => {
                self.follow(memory.entity(entity), memory.float(distance), *formation, pace)
            }
            Kind::Flee { from, distance } => {
                let from = from.as_ref().map_or(self.fight.last_known, |from| memory.point(from).xz());
                if self.position().distance(from) >= memory.float(distance) {
                    return Succeeded;
                }
                self.head(Walk::FROM_POINT, pace);
                self.intent.point = from;
                Running
            }
            Kind::Play { play, crossfade, wait } => {
                self.play(self.own.plays[*play], *crossfade, wait.then_some(&mut memory))
            }
            Kind::Set { update: Some(index), .. } => {
                self.outbox.actions.push(Action::UpdateWorldVariable(Update {
                    slot: self.slot,
                    index: *index,
                    variables: self.outbox.variables.len(),
                    entered: memory.entered,
                    was_hit: self.news.contains(IntentFlags::HIT),
                }));
                self.outbox.variables.extend_from_slice(self.variables);
                Succeeded
            }
            Kind::Set { variable, value, update: None } => {
                let value = value.get(memory.latent).finite(variable.value_type);
                match variable.of_world {
                    true => self.outbox.actions.push(Action::SetWorldVariable { variable: *variable, value }),
                    false => variable.set(self.variables, value),
                }
                Succeeded
            }
            Kind::Send { event, to, radius, value } => {
                self.outbox.reports.add(
                    Report::Tree,
                    *event,
                    Item { other: memory.entity(to), value: signed(value), ..item },
                );
                self.outbox.actions.push(Action::Signal {
                    from: self.slot,
                    to: memory.entity(to),
                    radius: memory.float(radius),
                    event: *event,
                });
                Succeeded
            }
            Kind::Apply { effect, to, remove } => {
                let grant = Grant { from: self.slot, to: memory.entity(to), effect: *effect, removes: *remove };
                self.outbox.actions.push(Action::Grant(grant));
                Succeeded
            }
            Kind::GiveUp => {
                self.outbox.actions.push(Action::GiveUp(self.slot));
                Succeeded
            }
            Kind::SetOf { of, name, value_type, value } => {
                let value = value.get(memory.latent).finite(*value_type);
                let (of, name) = (memory.entity(of), name.clone());
                self.outbox.actions.push(Action::SetVariable { of, name, value_type: *value_type, value });
                Succeeded
            }
            Kind::Claim { kind, of, near, within } => {
                let wish = Wish {
                    kind: *kind,
                    owner: memory.entity(of),
                    near: near.as_ref().map_or(self.around.bodies[self.slot].feet(), |near| memory.point(near)),
                    within: memory.float(within),
                    asker: memory.entered,
                    is_ordered: false,
                };
                self.claim_place(wish, pace)
            }
            Kind::Leave => self.leave_place(),
            Kind::Deed(deed) => self.do_deed(deed, memory),
            Kind::Host { name, value, entity } => {
                let item = Item { other: memory.entity(entity), value: signed(value), ..item };
                memory.with(|_, token: &mut u32| {
                    if *token == 0 {
                        *token = self.new_token();
                        self.outbox.reports.add(Report::HostTask, *name, Item { detail: *token, ..item });
                    }
                });
                Running
            }
            Kind::Wait { .. } | Kind::Engage { .. } | Kind::Sleep => Running,
        }
    }

    fn wander(&mut self, state: &mut Wandering, around: Vec3, radius: f32, pause: f32, pace: f32) -> Status {
        let cx = self.around.cx;
        // Each pause is from half to one and a half times as long as asked, so that a crowd does not set off together.
        let pause = pause * (0.5 + math::fraction(cx.random(self.id(), state.began, u32::MAX)));
        let walking = state.leg.number > 0 && (state.leg.arrived > 0 || !self.has_passed(state.began, WANDER_PATIENCE));
        if walking
            && self.walk_leg(
                &mut state.leg,
                raise(math::confine(state.point), around.y),
                2.0 * self.unit().radius,
                pause,
                pace,
            ) == Running
        {
            return Running;
        }
        let points = (1..=WANDER_TRIES)
            .map(|site| math::confine(around.xz() + math::in_disc(cx.random(self.id(), cx.tick, site)) * radius));
        let reachable = |point: &Vec2| cx.can_go_to(self.around.figure(self.slot), raise(*point, around.y));
        let point = points.into_iter().find(reachable).unwrap_or(self.position());
        *state = Wandering { leg: Leg { number: 1, arrived: 0 }, began: cx.tick, point };
        self.restless = true;
        Running
    }

    fn follow(&mut self, leader: EntityId, distance: f32, in_formation: bool, pace: f32) -> Status {
        let around = self.around;
        if Vitals::standing(around.vitals, leader).is_none() {
            return Failed;
        }
        self.head(if in_formation { Walk::IN_FORMATION } else { Walk::AFTER_LEADER }, pace);
        self.intent.follows = leader;
        self.intent.stop = distance;
        self.forecast.mind_leader();
        if self.has_no_path(around.cx.feet(around.figure(leader.slot()))) { Failed } else { Running }
    }

    /// A task that waits keeps whether it has asked for the state, and the state's time when it last looked.
    fn play(&mut self, (layer, state): (usize, usize), crossfade: f32, waiting: Option<&mut Memory>) -> Status {
        let action = Action::Play { slot: self.slot, layer, state, crossfade };
        let Some(memory) = waiting else {
            self.outbox.actions.push(action);
            return Succeeded;
        };
        memory.with(|_, [asked, before]: &mut [u32; 2]| {
            let now = self.around.cx.tick.wrapping_add(1);
            if *asked == 0 {
                self.outbox.actions.push(action);
                *asked = now;
            }
            if *asked == now {
                return Running;
            }
            let top = *self.playback.stack(self.slot, layer).top();
            let over = usize::from(top.state) != state || top.time >= 1.0 || top.time < f32::from_bits(*before);
            *before = top.time.to_bits();
            if over { Succeeded } else { Running }
        })
    }
}
