//! Keeps each agent's target and attack up to date, and looks for a better target every few ticks.

mod aim;
mod choice;

use super::fog::Fog;
use super::timing::Incoming;
use crate::agents::{Context, Crowd, Fight, FightFlags, Figure, Intent, IntentFlags, System, Unit, VitalFlags, Vitals};
use crate::behaviour::scope::{Surroundings, surroundings};
use crate::column::{CHUNK, Ragged};
use crate::motion::Maneuver;
use crate::routes::Route;
use crate::spatial::Index;
use crate::task::{Duty, Lock, Unreachable};
use crate::{EntityId, lanes};
use glam::Vec2;
use std::ops::Range;

/// Seconds between an agent's regular searches, if it is awake. It is rounded to a power of two of ticks.
const SEARCH_SECONDS: f32 = 0.27;
/// One that sleeps searches this many times less often.
const SLEEPING: u32 = 4;
/// So many neighbouring slots search together, which keeps the branch predictable and their cells in the cache.
const SQUAD: usize = 16;
/// A squad whose sight spans more cells than this is not looked around as one.
const SQUAD_CELLS: i32 = 48;
/// One that has gone past its leash minds enemies again within this share of it.
const HOME_AGAIN: f32 = 0.25;
/// It does so too if it is going slower than this many metres a second, so many seconds after it turned back.
const NO_WAY_HOME: [f32; 2] = [0.05, 1.0];

/// What targeting knows besides the crowd.
pub(crate) struct Knowledge<'a> {
    pub world_variables: &'a [u8],
    pub incoming: &'a Incoming,
}

struct Stage<'a> {
    cx: &'a Context<'a>,
    around: Surroundings<'a>,
    index: &'a Index,
    intents: &'a [Intent],
    maneuvers: &'a [Maneuver],
    routes: &'a Ragged<Route>,
    ready_ticks: &'a Ragged<u32>,
    incoming: &'a Incoming,
    fog: &'a Fog,
    search_ticks: u32,
}

/// One agent that minds its target.
#[derive(Clone, Copy)]
struct Seeker<'a> {
    stage: &'a Stage<'a>,
    slot: usize,
    own: Figure<'a>,
    unit: &'a Unit,
    lock: &'a Lock,
    /// Whether it is this agent's turn to search.
    regular: bool,
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, knowledge: Knowledge) {
    let System { agents, activity, index, fog, .. } = crowd.for_system();
    let stage = Stage {
        cx,
        around: surroundings!(cx, agents, &agents.variables, Some(index), knowledge.world_variables),
        index,
        intents: &agents.intents,
        maneuvers: &agents.maneuvers,
        routes: &agents.routes,
        ready_ticks: &agents.ready_ticks,
        incoming: knowledge.incoming,
        fog,
        search_ticks: ((0.7 * SEARCH_SECONDS / cx.seconds) as u32).next_power_of_two(),
    };
    cx.workers.for_each(agents.fights.chunks_mut(CHUNK).enumerate(), |(chunk, fights)| {
        for (first, fights) in (chunk * CHUNK..).step_by(64).zip(fights.chunks_mut(64)) {
            let mut lanes = 0;
            if activity.awake.word(first, first + fights.len()) != 0 {
                let minds = FightFlags::SEARCH | FightFlags::RETURNING | FightFlags::SPENT;
                let busy = |fight: &Fight| fight.target.is_some() | fight.has(minds);
                lanes = fights.iter().rev().fold(0, |lanes, fight| 2 * lanes + u64::from(busy(fight)));
            }
            for at in (0..fights.len()).step_by(SQUAD).filter(|at| stage.is_due(first + at, false)) {
                let squad = first + at..first + fights.len().min(at + SQUAD);
                if stage.searches(squad.clone()) {
                    lanes |= ((1 << squad.len()) - 1) << at;
                }
            }
            for at in lanes::each(stage.keep_aiming(first, fights, lanes)) {
                let (slot, fight) = (first + at, &mut fights[at]);
                if stage.around.vitals[slot].is_standing() {
                    let told = FightFlags::IN_RANGE | FightFlags::ATTACK | FightFlags::RETURNING;
                    let before = (fight.target, (fight.flags & told).bits());
                    stage.seeker(slot).update(fight);
                    if before != (fight.target, (fight.flags & told).bits()) {
                        activity.wake(slot);
                    }
                }
            }
        }
    });
}

impl<'a> Stage<'a> {
    #[inline(always)]
    fn is_due(&self, slot: usize, asleep: bool) -> bool {
        let period = if asleep { SLEEPING * self.search_ticks } else { self.search_ticks };
        self.cx.tick.wrapping_add((slot / SQUAD) as u32) & (period - 1) == 0
    }

    fn searches(&self, squad: Range<usize>) -> bool {
        let awake = |intent: &Intent| !intent.has(IntentFlags::ASLEEP);
        (self.is_due(squad.start, true) || self.intents[squad.clone()].iter().any(awake))
            && (self.may_find(squad.clone())
                || (self.cx.terrain.is_some() && squad.into_iter().any(|slot| self.breaks_through(slot))))
    }

    #[inline(always)]
    fn breaks_through(&self, slot: usize) -> bool {
        let lock = &self.around.locks[slot];
        let unreachable = if lock.is_held() { lock.unreachable() } else { self.intents[slot].unreachable() };
        unreachable == Unreachable::BreakThrough
    }

    /// False if none of a squad can have a target in sight, which one look around all of them mostly shows.
    fn may_find(&self, squad: Range<usize>) -> bool {
        let (mut low, mut high, mut teams) = (Vec2::MAX, Vec2::MIN, 0);
        let figures = self.around.vitals[squad.clone()].iter().zip(&self.around.bodies[squad]);
        for (own, body) in figures.filter(|(own, _)| own.is_standing()) {
            let unit = self.cx.unit(own);
            let reach = unit.search_radius();
            low = low.min(body.position - reach);
            high = high.max(body.position + reach);
            teams |= unit.combatant.teams_sought(self.cx, own);
        }
        let cells = self.index.cells_over(low, high);
        teams != 0
            && ((cells.1 - cells.0).max_element() > SQUAD_CELLS || {
                let (first, last) = self.index.narrow(cells, teams);
                first.cmple(last).all()
            })
    }

    #[inline(always)]
    fn seeker(&'a self, slot: usize) -> Seeker<'a> {
        let own = self.around.figure(slot);
        let regular = self.is_due(slot, self.intents[slot].has(IntentFlags::ASLEEP));
        Seeker { stage: self, slot, own, unit: self.cx.unit(own.vitals), lock: &self.around.locks[slot], regular }
    }
}

impl Seeker<'_> {
    #[inline(always)]
    fn update(self, fight: &mut Fight) {
        let Self { stage, own, unit, lock, regular, .. } = self;
        let told_to_search = fight.has(FightFlags::SEARCH);
        fight.flags.remove(if lock.once == 0 { FightFlags::SEARCH | FightFlags::SPENT } else { FightFlags::SEARCH });
        if lock.duty == Duty::BOMBARD {
            return self.aim_at_ground(fight);
        }
        if (unit.combatant.targeting.leash > 0.0 || fight.has(FightFlags::RETURNING)) && self.is_reined_in(fight) {
            return;
        }
        if own.vitals.has(VitalFlags::NO_TARGETING) {
            return fight.retarget(EntityId::NONE);
        }
        if fight.has(FightFlags::BREAKING) || (regular && stage.cx.terrain.is_some()) {
            self.mind_obstruction(fight);
        }
        let present = Vitals::standing(stage.around.vitals, fight.target);
        let lost = fight.target.is_some() && present.is_none();
        if (regular || lost || told_to_search) && !lock.is_pinned() {
            let busy = present.is_some_and(|target| self.is_busy_with(target, fight, told_to_search));
            let chosen = if busy { fight.target } else { self.choose(fight, present.is_some()) };
            if chosen != fight.target {
                fight.retarget(chosen);
                if !chosen.is_some() && unit.combatant.targeting.leash > 0.0 && !lock.is_held() {
                    return self.turn_back(fight);
                }
            }
        }
        match Vitals::standing(stage.around.vitals, fight.target) {
            Some(_) => self.aim(fight),
            None => fight.retarget(EntityId::NONE),
        }
    }

    /// Whether it keeps its target without a look at any other.
    #[inline(always)]
    fn is_busy_with(&self, target: &Vitals, fight: &Fight, told_to_search: bool) -> bool {
        let combatant = &self.unit.combatant;
        if fight.windup > 0 || fight.has(FightFlags::BREAKING) {
            return true;
        }
        if combatant.is_plain {
            return fight.has(FightFlags::IN_RANGE) && target.team_bit() & self.stage.cx.enemies(self.own.vitals) != 0;
        }
        // One that is choosy looks round before each attack, but not all through its cooldown.
        let cooling = u32::from(fight.cooldown) > self.stage.search_ticks;
        fight.has(FightFlags::IN_RANGE) && cooling && !told_to_search
    }

    /// Turns back past its leash. Returns whether it is on its way home.
    #[inline(never)]
    fn is_reined_in(&self, fight: &mut Fight) -> bool {
        let (leash, home) = (self.unit.combatant.targeting.leash, self.stage.around.homes[self.slot]);
        let away = self.own.body.position.distance(home);
        if fight.has(FightFlags::RETURNING) {
            let stuck = self.own.body.speed < NO_WAY_HOME[0] && fight.cooldown == 0;
            if self.lock.is_held() || away <= HOME_AGAIN * leash + self.unit.radius || stuck {
                fight.retarget(EntityId::NONE);
            }
        } else if away > leash && fight.target.is_some() && fight.windup == 0 && !self.lock.is_held() {
            self.turn_back(fight);
        }
        fight.has(FightFlags::RETURNING)
    }

    fn turn_back(&self, fight: &mut Fight) {
        fight.retarget(EntityId::NONE);
        fight.flags.insert(FightFlags::RETURNING);
        fight.last_known = self.stage.around.homes[self.slot];
        fight.cooldown = fight.cooldown.max((NO_WAY_HOME[1] / self.stage.cx.seconds) as u16);
    }

    /// Turns on the building that bars its way once that is in range, and lets it be when it no longer is.
    #[inline(always)]
    fn mind_obstruction(&self, fight: &mut Fight) {
        let Self { stage, slot, .. } = *self;
        if fight.has(FightFlags::BREAKING) {
            if !(fight.has(FightFlags::IN_RANGE) || fight.windup > 0) || !stage.breaks_through(slot) {
                fight.retarget(EntityId::NONE);
            }
        } else if stage.breaks_through(slot) && fight.windup == 0 && !fight.has(FightFlags::IN_RANGE) {
            let building = stage.cx.obstruction(stage.routes.row(slot));
            if Vitals::standing(stage.around.vitals, building).is_some() && self.can_hit_from_here(building.slot()) {
                fight.retarget(building);
                fight.flags.insert(FightFlags::BREAKING | FightFlags::IN_RANGE);
            }
        }
    }
}
