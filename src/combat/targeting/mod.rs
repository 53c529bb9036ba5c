//! Keeps each agent's target and attack up to date, and looks for a better target every few ticks.
//!
//! An agent is seen to when it is its squad's turn to search and there may be somebody to find, when its target falls,
//! and when the wait ends that it was given the last time it aimed.

mod aim;
mod choice;
mod leash;
mod prospects;
mod turrets;

use super::fog::Fog;
use super::timing::Incoming;
use crate::agents::{
    Context, Crowd, Fight, FightFlags, Figure, Intent, IntentFlags, Post, System, Unit, VitalFlags, Vitals,
};
use crate::behaviour::scope::{Surroundings, surroundings};
use crate::column::{CHUNK, Ragged, Turns, Wait, fetch, wait};
use crate::ground::Terrain;
use crate::motion::{Cadence, Maneuver, SQUAD};
use crate::parallel::Spares;
use crate::routes::Route;
use crate::spatial::{Index, Sought, Vicinity};
use crate::task::{Duty, Lock, Unreachable};
use crate::{EntityId, lanes, math};
use glam::Vec2;
use itertools::izip;
use prospects::Prospects;
use std::cell::{Cell, RefCell};

/// One that sleeps searches this many times less often, and one that is closing in on a target the second.
const SLEEPING: u32 = 4;
const CLOSING_IN: u32 = 2;
/// One that is so many metres from a target that is out of its range searches as seldom as one that sleeps, while it has
/// no more than this share of its speed.
const FAR_BACK: f32 = 3.0;
const QUEUED: f32 = 0.5;
/// So many agents search out of turn in one tick, or so many of each chunk if that is more. The rest are put off.
const SEARCHES: usize = 1024;
const SEARCHES_IN_CHUNK: usize = CHUNK / 8;
/// An agent that strikes turns after its target once that has moved by this share of their distance.
const TURNS_AFTER: f32 = 0.05;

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
    cadence: Cadence,
    /// How many of a chunk may search out of turn.
    search_budget: usize,
    /// Metres from its centre that no building reaches beyond.
    building_reach: f32,
}

#[derive(Default)]
pub(crate) struct Scratch {
    /// How often the stage has run.
    runs: u64,
    prospects: Spares<Prospects>,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        self.prospects.bytes(Prospects::bytes)
    }
}

/// One agent that minds its target.
#[derive(Clone, Copy)]
struct Seeker<'a> {
    stage: &'a Stage<'a>,
    slot: usize,
    own: Figure<'a>,
    unit: &'a Unit,
    lock: &'a Lock,
    post: &'a Cell<Post>,
    /// Whether it is this agent's turn to search.
    regular: bool,
    /// How many of its chunk have searched out of turn in this tick.
    searches: &'a Cell<usize>,
    prospects: &'a RefCell<Prospects>,
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, knowledge: Knowledge, scratch: &mut Scratch) {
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
        cadence: Cadence::new(cx.tick, cx.seconds),
        search_budget: SEARCHES_IN_CHUNK.max(SEARCHES / agents.fights.len().div_ceil(CHUNK).max(1)),
        building_reach: cx.terrain.map_or(0.0, |terrain| 0.5 * terrain.widest_building),
    };
    scratch.runs += 1;
    let (fights, aim_waits, steer_waits) = (&mut agents.fights, &mut agents.aim_waits, &mut agents.steer_waits);
    let chunks = izip!(
        (0..).step_by(CHUNK),
        fights.chunks_mut(CHUNK),
        aim_waits.chunks_mut(CHUNK),
        steer_waits.chunks_mut(CHUNK),
        agents.posts.chunks_mut(CHUNK)
    );
    let chunks = chunks.filter(|chunk| activity.is_awake(chunk.0));
    cx.workers.for_each(chunks, |(first, mut fights, aim_waits, steer_waits, posts)| {
        let posts = Cell::from_mut(posts).as_slice_of_cells();
        scratch.prospects.with(|spare| {
            spare.begin(scratch.runs);
            let (searches, prospects) = (&Cell::new(0), &RefCell::new(std::mem::take(spare)));
            stage.fetch_searchers(first, fights);
            let turns = Turns::new(fights.len(), |block| {
                let (fights, waits) = (&fights[block.clone()], &mut aim_waits[block.clone()]);
                let may_have_target = wait::running(waits);
                let lanes = wait::count_down(waits) | stage.find_searchers(first + block.start, fights);
                lanes | if activity.has_fallen { stage.find_bereft(fights, may_have_target & !lanes) } else { 0 }
            });
            let Surroundings { vitals, bodies, locks, wounds, .. } = stage.around;
            let fetch = |fights: &&mut [Fight], at: usize| {
                fetch!(first + at; vitals, bodies, locks, wounds, stage.intents, stage.maneuvers);
                fetch!(fights[at].target.slot(); vitals, bodies);
            };
            turns.for_each(&mut fights, fetch, |fights, at| {
                let (slot, fight) = (first + at, &mut fights[at]);
                if !vitals[slot].is_standing() {
                    return;
                }
                let (seeker, before) = (stage.seeker(slot, fight, &posts[at], searches, prospects), *fight);
                seeker.update(fight);
                seeker.forget_post_unless_away(fight);
                aim_waits[at] = seeker.aim_wait(fight);
                let changed = (before.flags ^ fight.flags).difference(FightFlags::SEARCH | FightFlags::WAITING);
                if before.target != fight.target || !changed.is_empty() {
                    activity.wake(slot);
                    steer_waits[at] = Wait::NOW;
                } else if fight.has(FightFlags::IN_RANGE) && seeker.must_turn(fight) {
                    steer_waits[at] = Wait::NOW;
                }
            });
            *spare = prospects.take();
        });
    });
    if cx.rulebook.has_turrets {
        stage.aim_turrets(&agents.fights, &mut agents.turrets);
    }
}

/// Whether an agent has its target within arm's length, and so no eye for others.
#[inline(always)]
fn strikes_on(unit: &Unit, fight: &Fight) -> bool {
    unit.combatant.is_plain
        && fight.has(FightFlags::IN_RANGE)
        && !fight.has(FightFlags::BREAKING)
        && unit.combatant.attacks.first().is_some_and(|attack| attack.projectile_speed == 0.0)
}

impl<'a> Stage<'a> {
    /// Whether it is the turn of a slot that searches so many times less often than most.
    #[inline(always)]
    fn is_due(&self, slot: usize, slower: u32) -> bool {
        self.cadence.is_turn(slot, slower * self.cadence.long)
    }

    #[inline(always)]
    fn is_regular(&self, slot: usize, fight: &Fight) -> bool {
        let is_closing_in = fight.target.is_some() && !fight.has(FightFlags::IN_RANGE);
        let is_far_back = || {
            let (own, body) = (&self.around.vitals[slot], &self.around.bodies[slot]);
            let is_queued = body.speed <= QUEUED * self.cx.unit(own).gait.speed && !own.has(VitalFlags::HOST_MOVED);
            is_queued && body.position.distance_squared(fight.last_known) > FAR_BACK * FAR_BACK
        };
        match () {
            () if self.intents[slot].has(IntentFlags::ASLEEP) => self.is_due(slot, SLEEPING),
            () if is_closing_in => self.is_due(slot, CLOSING_IN) && (self.is_due(slot, SLEEPING) || !is_far_back()),
            () => self.is_due(slot, 1),
        }
    }

    /// Asks for the rows that [`Stage::find_searchers`] reads of a chunk.
    #[inline(always)]
    fn fetch_searchers(&self, first: usize, fights: &[Fight]) {
        for start in (0..fights.len()).step_by(SQUAD).filter(|start| self.is_due(first + start, 1)) {
            for at in (start..fights.len().min(start + SQUAD)).step_by(2) {
                fetch!(at; fights);
                fetch!(first + at; self.around.vitals, self.intents);
                if self.cx.terrain.is_some_and(Terrain::has_blockers) {
                    self.routes.fetch(first + at);
                }
            }
        }
    }

    /// A bit for each of a block of slots from `first` whose turn it is to search, unless it would plainly find nothing new.
    #[inline(always)]
    fn find_searchers(&self, first: usize, fights: &[Fight]) -> u64 {
        let mut lanes = 0;
        for at in (0..fights.len()).step_by(SQUAD).filter(|at| self.is_due(first + at, 1)) {
            let (mut idle, mut sought) = (0, Sought::NOBODY);
            let mut vicinity = Vicinity { low: Vec2::MAX, high: Vec2::MIN, reach: 0.0 };
            for (at, fight) in fights.iter().enumerate().skip(at).take(SQUAD) {
                let (slot, own) = (first + at, &self.around.vitals[first + at]);
                if !own.is_standing() || !self.is_regular(slot, fight) {
                    continue;
                }
                let unit = self.cx.unit(own);
                if fight.target.is_some() {
                    lanes |= u64::from(!strikes_on(unit, fight)) << at;
                } else if self.cx.terrain.is_some_and(Terrain::has_blockers)
                    && self.cx.obstruction(self.routes.row(slot)).is_some()
                {
                    lanes |= 1 << at;
                } else if unit.search_radius() > 0.0 {
                    let position = self.around.bodies[slot].position;
                    vicinity.low = vicinity.low.min(position);
                    vicinity.high = vicinity.high.max(position);
                    vicinity.reach = math::max(vicinity.reach, unit.search_radius());
                    sought = sought.with(unit.combatant.sought(self.cx, own));
                    idle |= 1 << at;
                }
            }
            // One look around all who have no target mostly shows that none of them can find one.
            let has_any = |beyond: f32, sought: Sought| {
                self.index.may_find(self.cx.level, Vicinity { reach: vicinity.reach + beyond, ..vicinity }, sought)
            };
            let has_walls_in_sight = || self.building_reach > 0.0 && has_any(self.building_reach, sought.buildings());
            if idle != 0 && (!self.cx.quick_paths || has_any(0.0, sought) || has_walls_in_sight()) {
                lanes |= idle;
            }
        }
        lanes
    }

    /// Those of `lanes` whose target no longer stands.
    #[inline(always)]
    fn find_bereft(&self, fights: &[Fight], lanes: u64) -> u64 {
        let is_bereft =
            |fight: &Fight| fight.target.is_some() && Vitals::standing(self.around.vitals, fight.target).is_none();
        lanes::select(lanes, |at| is_bereft(&fights[at]))
    }

    #[inline(always)]
    fn breaks_through(&self, slot: usize) -> bool {
        let lock = &self.around.locks[slot];
        let unreachable = if lock.is_held() { lock.unreachable() } else { self.intents[slot].unreachable() };
        unreachable == Unreachable::BreakThrough
    }

    #[inline(always)]
    fn seeker(
        &'a self,
        slot: usize,
        fight: &Fight,
        post: &'a Cell<Post>,
        searches: &'a Cell<usize>,
        prospects: &'a RefCell<Prospects>,
    ) -> Seeker<'a> {
        let own = self.around.figure(slot);
        let (unit, lock) = (self.cx.unit(own.vitals), &self.around.locks[slot]);
        Seeker { stage: self, slot, own, unit, lock, post, regular: self.is_regular(slot, fight), searches, prospects }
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
        let has_leash = unit.combatant.targeting.leash > 0.0;
        if (has_leash || fight.has(FightFlags::RETURNING)) && self.is_reined_in(fight) {
            return;
        }
        if own.vitals.has(VitalFlags::NO_TARGETING) {
            return fight.retarget(EntityId::NONE);
        }
        if fight.has(FightFlags::BREAKING) || (regular && stage.cx.terrain.is_some()) {
            self.mind_obstruction(fight);
        }
        let present = stage.around.exposed(fight.target).map(|slot| &stage.around.vitals[slot]);
        let lost = fight.target.is_some() && present.is_none();
        let is_no_enemy = |target: &Vitals| target.team_bit() & stage.cx.enemies(own.vitals) == 0;
        let strikes_a_friend = strikes_on(unit, fight) && present.is_some_and(is_no_enemy);
        if (regular || lost || told_to_search || strikes_a_friend) && !lock.is_pinned() {
            let busy = present.is_some_and(|target| self.is_busy_with(target, fight, told_to_search));
            let is_put_off = !(busy || regular) && self.searches.get() >= stage.search_budget;
            let has_cause = told_to_search || fight.target.is_some();
            let chosen =
                if busy || is_put_off { fight.target } else { self.choose(fight, present.is_some(), has_cause) };
            self.searches.set(self.searches.get() + usize::from(!(busy || regular)));
            fight.flags.set(FightFlags::SEARCH, is_put_off);
            if chosen != fight.target {
                fight.retarget(chosen);
                if chosen.is_some() {
                    fight.last_known = stage.around.bodies[chosen.slot()].position;
                }
            }
        }
        if stage.around.exposed(fight.target).is_some() {
            self.aim(fight);
        } else if !fight.has(FightFlags::RETURNING) {
            fight.retarget(EntityId::NONE);
        }
        if has_leash || matches!(lock.duty, Duty::GUARD | Duty::MARCH) {
            self.mind_tether(fight);
        }
    }

    /// Whether it does not quite face what it strikes.
    #[inline(always)]
    fn must_turn(&self, fight: &Fight) -> bool {
        let (toward, facing) = (fight.last_known - self.own.body.position, self.own.body.facing);
        self.unit.footprint.is_none()
            && self.unit.faces_target(fight)
            && facing.perp_dot(toward).abs() > TURNS_AFTER * facing.dot(toward)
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
        let cooling = u32::from(fight.cooldown) > self.stage.cadence.long;
        fight.has(FightFlags::IN_RANGE) && cooling && !told_to_search
    }

    /// Turns on the building that bars its way once that is in range, and lets it be when it no longer is.
    #[inline(always)]
    fn mind_obstruction(&self, fight: &mut Fight) {
        let Self { stage, slot, .. } = *self;
        if fight.has(FightFlags::BREAKING) {
            let strikes = fight.has(FightFlags::IN_RANGE) || fight.windup > 0;
            fight.flags.set(FightFlags::BREAKING, stage.breaks_through(slot));
            // A tree that has turned to engage the building keeps it as it would any target.
            if !strikes || !stage.intents[slot].fights(self.lock, fight) {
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
