//! The crowd as batch tasks see it.

use crate::agents::{Body, Context, Crowd, Destination, FightFlags, IntentFlags, VitalFlags, Vitals, Walk};
use crate::ground::Terrain;
use crate::motion::ManeuverFlags;
use crate::places::{Carriage, ClaimFlags, ClaimStage, Wish};
use crate::routes::{Planner, Route};
use crate::task::{self, Delay, Duty, FailReason, Lock, Queued, Seating, Subject, TaskId, Unreachable};
use crate::{EntityId, combat, limits, math};
use glam::{Vec2, Vec3, Vec3Swizzles};
use parking_lot::Mutex;
use std::sync::OnceLock;

/// One who waits in a queue has less than this share of its speed in its legs.
const STRIDING: f32 = 0.3;
/// One who looks for a target in the fog gives up within so many metres of where that was seen, besides its own width, or
/// when it has been held up for so many seconds.
const LOOKED_AT: f32 = 1.0;
const LOOKING_SECONDS: f32 = 2.0;
/// Seconds for which a blow calls guards and comrades.
const RECENT_SECONDS: f32 = 0.5;

pub(crate) struct Ordered<'a> {
    cx: &'a Context<'a>,
    crowd: &'a mut Crowd,
    planner: &'a Mutex<Planner>,
    striders: OnceLock<Vec<Lock>>,
}

impl<'a> Ordered<'a> {
    pub fn new(cx: &'a Context<'a>, crowd: &'a mut Crowd, planner: &'a Mutex<Planner>) -> Self {
        Self { cx, crowd, planner, striders: OnceLock::new() }
    }

    /// Whether an agent has come to stand under a target that flies too high for all its attacks.
    #[inline(always)]
    fn is_under_target(&self, slot: usize) -> bool {
        let agents = &self.crowd.agents;
        let (own, Some(target)) = (agents.figure(slot), agents.slot(agents.fights[slot].target)) else { return false };
        let (unit, theirs) = (self.cx.unit(own.vitals), agents.figure(target));
        self.cx.unit(theirs.vitals).flies()
            && unit.combatant.is_armed()
            && own.body.position.distance(theirs.body.position) < 3.0 * unit.radius + self.cx.unit(theirs.vitals).radius
            && !unit.combatant.attacks.iter().any(|attack| self.cx.can_close_in(own, attack, theirs))
    }
}

impl task::Crowd for Ordered<'_> {
    #[inline(always)]
    fn subject(&self, agent: EntityId) -> Result<Subject, FailReason> {
        let vitals = Vitals::present(&self.crowd.agents.vitals, agent)
            .filter(|vitals| !vitals.has(VitalFlags::DYING))
            .ok_or(FailReason::Dead)?;
        if !vitals.is_standing() {
            return Err(FailReason::CannotTarget);
        }
        if self.crowd.agents.locks[agent.slot()].quits != 0 {
            return Err(FailReason::GaveUp);
        }
        let (unit, fight) = (self.cx.unit(vitals), &self.crowd.agents.fights[agent.slot()]);
        let (body, walks) = (&self.crowd.agents.bodies[agent.slot()], !vitals.has(VitalFlags::HOST_MOVED));
        let has_lost_target = || {
            fight.has(FightFlags::UNSEEN)
                && fight.target == { self.crowd.agents.locks[agent.slot()].target }
                && (body.position.distance(fight.last_known) < LOOKED_AT + 2.0 * unit.radius
                    || self.crowd.agents.maneuvers[agent.slot()].is_held_for(self.cx, LOOKING_SECONDS))
        };
        let is_fixed = || {
            vitals.has(VitalFlags::ABOARD)
                && self.crowd.agents.claim(agent.slot()).is_some_and(|claim| claim.carriage.contains(Carriage::FIXED))
        };
        Ok(Subject {
            lock: self.crowd.agents.locks[agent.slot()],
            position: body.position,
            height: body.height,
            facing: body.facing,
            radius: unit.radius,
            speed: unit.gait.speed,
            turn_radius: unit.turn_radius,
            is_answering: fight.has(FightFlags::ANSWERING),
            is_rooted: walks
                && (unit.footprint.is_some()
                    || self.cx.units[usize::from(vitals.unit)].gait.speed == 0.0
                    || is_fixed()),
            flies: unit.flies(),
            is_striding: walks
                && body.velocity.length_squared() > STRIDING * STRIDING * unit.gait.speed * unit.gait.speed,
            rank: self.cx.rank(vitals),
            is_spent: fight.has(FightFlags::SPENT),
            // One that breaks through to its target has not turned from it.
            target: if fight.has(FightFlags::BREAKING) {
                self.crowd.agents.locks[agent.slot()].target
            } else {
                fight.target
            },
            last_known: fight.last_known,
            can_target: !(vitals.has(VitalFlags::NO_TARGETING) || has_lost_target()),
            can_attack: unit.combatant.is_armed(),
            in_range: fight.has(FightFlags::IN_RANGE) || fight.windup > 0,
            is_too_close: fight.has(FightFlags::TOO_CLOSE),
            max_chase_distance: unit.max_chase_distance,
            acceptance_radius: unit.acceptance_radius,
        })
    }

    #[inline(always)]
    fn news(&self) -> impl Fn(EntityId) -> bool {
        let has = self.crowd.activity().task_news.reader();
        move |agent| has(agent.slot())
    }

    #[inline(always)]
    fn watch_unless_settled(&self, agent: EntityId) {
        let (agents, slot) = (&self.crowd.agents, agent.slot());
        let Some(own) = Vitals::standing(&agents.vitals, agent) else { return };
        let (unit, lock) = (self.cx.unit(own), &agents.locks[slot]);
        let has_limits = unit.acceptance_radius > 0.0
            || (lock.hard != 0 && (unit.max_chase_distance > 0.0 || !unit.combatant.is_plain));
        let leads_there =
            self.cx.terrain.is_none() || (unit.walks() && agents.routes.row(slot).iter().all(Route::is_promising));
        if (lock.is_chasing() && has_limits)
            || lock.once != 0
            || !leads_there
            || agents.fights[slot].has(FightFlags::UNSEEN)
            || agents.maneuvers[slot].has(ManeuverFlags::GATHERED | ManeuverFlags::OPPOSED | ManeuverFlags::THWARTED)
        {
            self.crowd.activity().unsettled.add(slot);
        }
    }

    #[inline(always)]
    fn positions(&self) -> impl Fn(EntityId) -> Vec2 {
        let bodies = &self.crowd.agents.bodies[..];
        move |agent| bodies.get(agent.slot()).map_or(Vec2::ZERO, |body| body.position)
    }

    fn arrival_slack(&self) -> f32 {
        let mut largest_radius = 0.0;
        self.crowd.with_index(|index| largest_radius = index.largest_radius());
        self.cx.terrain.map_or(0.0, Terrain::arrival_slack) + largest_radius + task::FARTHEST_PASSING
    }

    #[inline(always)]
    fn arrival_reach(&self, agent: EntityId, point: Vec2, spread: f32) -> f32 {
        let Some(own) = Vitals::standing(&self.crowd.agents.vitals, agent) else { return f32::MAX };
        let unit = self.cx.unit(own);
        let passing = self.crowd.agents.locks[agent.slot()].passing(unit.gait.speed);
        1.001 * self.cx.arrival_reach(unit, point, spread + 0.5 * unit.radius + passing) + 0.01
    }

    #[inline(always)]
    fn fetch(&self, agent: EntityId) {
        let (agents, slot) = (&self.crowd.agents, agent.slot());
        if slot < agents.slots() {
            crate::column::fetch!(slot; agents.vitals, agents.bodies, agents.fights, agents.locks, agents.maneuvers);
            agents.routes.fetch(slot);
        }
    }

    fn locate(&self, target: EntityId) -> Option<Vec2> {
        self.crowd.agents.locate(target)
    }

    #[inline(always)]
    fn height_of(&self, target: EntityId) -> f32 {
        self.crowd.agents.bodies.get(target.slot()).map_or(0.0, |body| body.height)
    }

    fn find_attack(&self, agent: EntityId, name: &str) -> Option<u8> {
        let attacks = &self.cx.unit(&self.crowd.agents.vitals[agent.slot()]).combatant.attacks;
        attacks.iter().position(|attack| attack.name.as_str() == name).map(|at| at as u8 + 1)
    }

    #[inline(always)]
    fn can_strike(&self, agent: EntityId, target: EntityId) -> bool {
        let agents = &self.crowd.agents;
        let own = &self.cx.unit(&agents.vitals[agent.slot()]).combatant;
        if agents.vitals[target.slot()].has(VitalFlags::ABOARD)
            && !self.cx.unit(&agents.vitals[target.slot()]).can_be_target()
        {
            return !own.is_armed();
        }
        if own.is_plain || !own.is_armed() {
            return true;
        }
        let (named, tags) = (
            usize::from(agents.locks[agent.slot()].attack),
            self.cx.unit(&agents.vitals[target.slot()]).combatant.tags,
        );
        own.attacks
            .iter()
            .enumerate()
            .any(|(at, attack)| (named == 0 || named == at + 1) && attack.whom.takes_tags(tags))
    }

    fn straight_walk(&self, agent: EntityId, from: Vec3, to: Vec2) -> Option<Vec3> {
        self.cx.straight_walk(self.cx.unit(&self.crowd.agents.vitals[agent.slot()]), from, math::confine(to))
    }

    fn route(&self, agent: EntityId, to: Vec3) -> Option<Vec<Vec3>> {
        let figure = self.crowd.agents.figure(agent.slot());
        let from = figure.body.feet();
        let Some(terrain) = self.cx.terrain_under(self.cx.unit(figure.vitals)) else { return Some(vec![from, to]) };
        self.planner.lock().route(terrain, self.cx.traveller(figure.vitals), from, to)
    }

    #[inline]
    fn queue(&self, agent: EntityId) -> &[Queued] {
        self.crowd.agents.slot(agent).map_or(&[], |slot| self.crowd.agents.queues.row(slot))
    }

    fn set_queue(&mut self, agent: EntityId, queue: &[Queued]) {
        self.crowd.edit(agent.slot()).set_queue(queue);
    }

    #[inline]
    fn enqueue(&mut self, agent: EntityId, order: Queued) {
        self.crowd.edit(agent.slot()).enqueue(order);
    }

    #[inline(always)]
    fn has_no_path(&self, agent: EntityId) -> bool {
        let (agents, slot) = (&self.crowd.agents, agent.slot());
        let (lock, route) = (&agents.locks[slot], agents.routes.row(slot));
        let is_after_target = lock.is_chasing() && agents.fights[slot].target == { lock.target };
        if agents.maneuvers[slot].has(ManeuverFlags::THWARTED)
            && !(lock.unreachable() == Unreachable::BreakThrough && route.iter().any(Route::may_break_in))
        {
            return lock.duty == Duty::BOMBARD || is_after_target;
        }
        if is_after_target && self.is_under_target(slot) {
            return true;
        }
        if !route.first().is_some_and(Route::is_unreachable) {
            return false;
        }
        let point = match agents.slot(lock.target).filter(|_| lock.is_chasing()) {
            Some(target) if agents.fights[slot].has(FightFlags::UNSEEN) => {
                Body { position: agents.fights[slot].last_known, ..agents.bodies[target] }.feet()
            }
            Some(target) => self.cx.feet(agents.figure(target)),
            None => Vec3::new(lock.destination.x, lock.height, lock.destination.y),
        };
        self.cx.has_no_path(agents.figure(slot), route, Destination { point, unreachable: lock.unreachable() })
    }

    #[inline(always)]
    fn has_arrived(&self, agent: EntityId, point: Vec3, radius: f32) -> bool {
        let (agents, slot) = (&self.crowd.agents, agent.slot());
        let goal = Destination { point, unreachable: agents.locks[slot].unreachable() };
        agents.maneuvers[slot].has(ManeuverFlags::GATHERED)
            || self.cx.has_arrived(agents.figure(slot), agents.routes.row(slot), goal, radius)
    }

    #[inline(always)]
    fn is_beside_occupant(&self, agent: EntityId, point: Vec3) -> bool {
        self.crowd.is_beside_occupant(self.cx, agent.slot(), point)
    }

    fn is_crowded_out(&self, agent: EntityId, point: Vec3) -> bool {
        self.crowd.is_crowded_out(self.cx, agent.slot(), point)
    }

    #[inline(always)]
    fn is_opposed(&self, agent: EntityId) -> bool {
        self.crowd.agents.maneuvers[agent.slot()].has(ManeuverFlags::OPPOSED)
    }

    fn is_hostile(&self, agent: EntityId, other: EntityId) -> bool {
        let vitals = |agent: EntityId| Vitals::present(&self.crowd.agents.vitals, agent);
        vitals(agent).zip(vitals(other)).is_some_and(|(own, theirs)| self.cx.enemies(own) & theirs.team_bit() != 0)
    }

    fn foes_of(&self, agent: EntityId) -> u32 {
        let Some(&theirs) = Vitals::present(&self.crowd.agents.vitals, agent) else { return 0 };
        let attacks_it = |&team: &u8| self.cx.enemies(&Vitals { team, ..theirs }) & theirs.team_bit() != 0;
        (0..limits::TEAMS as u8).filter(attacks_it).fold(0, |foes, team| foes | 1 << team)
    }

    fn assailant(&self, agent: EntityId) -> Option<EntityId> {
        let wound = &self.crowd.agents.wounds[self.crowd.agents.slot(agent)?];
        let is_at_large = self.crowd.agents.locate(wound.attacker).is_some() && self.is_hostile(agent, wound.attacker);
        (wound.was_hurt_within(self.cx, RECENT_SECONDS) && is_at_large).then_some(wound.attacker)
    }

    fn provoke(&mut self, agent: EntityId, attacker: EntityId) {
        if !self.crowd.agents.wounds[agent.slot()].was_provoked_within(self.cx, RECENT_SECONDS) {
            combat::provoke(self.cx, self.crowd, agent.slot(), attacker);
        }
    }

    fn has_path(&self, agent: EntityId, point: Vec3) -> bool {
        let figure = self.crowd.agents.figure(agent.slot());
        let terrain = self.cx.terrain_under(self.cx.unit(figure.vitals));
        terrain.is_none_or(|terrain| terrain.has_path(self.cx.traveller(figure.vitals), figure.body.feet(), point))
    }

    fn on_floor(&self, point: Vec3) -> Vec3 {
        self.cx.on_floor(point)
    }

    fn nearest_place(&self, agent: EntityId, point: Vec3) -> Vec3 {
        let figure = self.crowd.agents.figure(agent.slot());
        let terrain = self.cx.terrain_under(self.cx.unit(figure.vitals));
        let nearest =
            |terrain: &Terrain| terrain.nearest_place(self.cx.traveller(figure.vitals), figure.body.feet(), point);
        terrain.and_then(nearest).unwrap_or(point)
    }

    fn place_beside(&self, agent: EntityId, anchor: Vec3, place: Vec2) -> Option<Vec3> {
        let (figure, point) = (self.crowd.agents.figure(agent.slot()), Vec3::new(place.x, anchor.y, place.y));
        let unit = self.cx.unit(figure.vitals);
        let Some(terrain) = self.cx.terrain_under(unit) else {
            return self.cx.can_go_to(figure, point).then_some(point);
        };
        let anchor = terrain.on_floor(anchor);
        let point = terrain.on_floor(point.with_y(anchor.y));
        let has_room = || terrain.walk(unit.mobility, point, Vec2::ZERO).xz() == place;
        let is_on_its_floor = || !terrain.grid().has_floors() || terrain.is_one_floor(anchor, point);
        (self.cx.can_go_to(figure, point) && has_room() && is_on_its_floor()).then_some(point)
    }

    fn delay(&self, agent: EntityId) -> Delay {
        self.crowd.delay(self.cx, agent.slot(), &self.striders)
    }

    fn lock_mut(&mut self, agent: EntityId) -> Option<&mut Lock> {
        let slot = self.crowd.agents.slot(agent)?;
        Some(self.crowd.edit(slot).into_lock())
    }

    fn place_mut(&mut self, agent: EntityId) -> &mut Lock {
        self.crowd.redirect(agent.slot())
    }

    fn aim(&mut self, agent: EntityId, target: EntityId, position: Vec2) {
        let mut agent = self.crowd.edit(agent.slot());
        let fight = agent.fight();
        if fight.target != target {
            fight.retarget(target);
        }
        fight.last_known = position;
    }

    fn ask_for_place(&mut self, agent: EntityId, name: &str, owner: EntityId, task: TaskId) -> Option<Vec3> {
        let (slot, kind) = (agent.slot(), self.cx.rulebook.find_place(name).unwrap_or(u16::MAX));
        let near = self.crowd.agents.bodies[slot].feet();
        self.crowd.ask_for_place(
            slot,
            &Wish { kind, owner, near, within: 1e9, asker: task.0, is_ordered: true },
            self.cx.tick,
        );
        let claim = self.crowd.agents.claim(slot).filter(|claim| claim.has_seat() && !claim.is_aboard());
        claim.map(|claim| claim.point())
    }

    fn seating(&self, agent: EntityId, task: TaskId) -> Seating {
        let claim = self.crowd.agents.claim(agent.slot());
        match claim.filter(|claim| claim.has(ClaimFlags::ORDERED) && claim.asker == task.0) {
            None => Seating::Unasked,
            Some(claim) if claim.is_held() => Seating::Seated,
            Some(claim) if claim.stage == ClaimStage::REFUSED => Seating::Refused,
            Some(claim) if claim.stage == ClaimStage::COMING && !claim.has(ClaimFlags::REACHED) => Seating::Coming,
            Some(_) => Seating::Waiting,
        }
    }

    fn begin_order(&mut self, agent: EntityId) {
        let mut agent = self.crowd.edit(agent.slot());
        agent.reversals().excuse();
        let intent = agent.intent();
        intent.goal = Walk::STAND;
        intent.flags.remove(IntentFlags::ASLEEP);
        intent.flags.insert(IntentFlags::ORDERED);
        agent.fight().flags.insert(FightFlags::SEARCH);
        agent.fight().flags.remove(FightFlags::SPENT | FightFlags::RETURNING | FightFlags::AWAY);
        agent.maneuver().flags.remove(
            ManeuverFlags::GATHERED | ManeuverFlags::OPPOSED | ManeuverFlags::THWARTED | ManeuverFlags::TRAPPED,
        );
    }

    /// One on a leash is at home where its order has left it.
    fn end_order(&mut self, agent: EntityId) {
        let figure = self.crowd.agents.figure(agent.slot());
        if self.cx.unit(figure.vitals).combatant.targeting.leash > 0.0 {
            let position = figure.body.position;
            *self.crowd.edit(agent.slot()).home() = position;
        }
    }
}
