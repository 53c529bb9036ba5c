//! The crowd: every agent's data, together with the two caches that are derived from it.
//!
//! Anyone may read the columns. They can be changed in only three ways, each of which keeps the caches right:
//! [`Crowd::edit`] for one agent, [`Crowd::edit_all`] for any number, and `for_system` for a stage of the tick,
//! in which each agent carries on its own routine.

use super::activity::{Activity, Slots};
use super::game::GameColumns;
use super::{Agents, Body, Fight, FightFlags, Intent, IntentFlags, RowWidths, TreeState, Unit, VitalFlags, Vitals};
use crate::animation::playback::{Playback, Stored};
use crate::column::{AnyColumn, CHUNK, Lists, Named, Ragged, Wait};
use crate::combat::fog::Fog;
use crate::combat::{Applied, Modifier, Wound};
use crate::limits;
use crate::machine::Stack;
use crate::motion::{Cadence, Course, ManeuverFlags, Plan, PlanFlags, Presence};
use crate::parallel::Workers;
use crate::places::Claim;
use crate::routes::Route;
use crate::spatial::lookup::Lookup;
use crate::spatial::{Index, Moves};
use crate::storage::reusing_clone;
use crate::task::Lock;
use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use smallvec::SmallVec;

/// All of a crowd that is state.
#[derive(Default)]
pub(crate) struct CrowdState {
    pub agents: Agents,
    pub playback: Playback,
    pub game: GameColumns,
    pub fog: Fog,
    /// For each team, a bit for each team that it attacks.
    pub hostile: [u32; limits::TEAMS],
}

reusing_clone!(CrowdState { agents, playback, game, fog, hostile });

impl CrowdState {
    /// The columns in which every agent has a row.
    pub fn columns(&self) -> impl Iterator<Item = Named<&dyn AnyColumn>> {
        self.agents.columns().chain(self.playback.columns())
    }

    pub fn columns_mut(&mut self) -> impl Iterator<Item = Named<&mut dyn AnyColumn>> {
        self.agents.columns_mut().chain(self.playback.columns_mut())
    }

    pub fn set_slots(&mut self, slots: usize) {
        for named in self.columns_mut() {
            named.column.set_slots(slots);
        }
        self.playback.uppers.truncate(slots.div_ceil(CHUNK));
        self.game.set_slots(slots);
    }

    /// `clone_from`, for another with as many slots, of which only `slots` have an agent in either.
    pub fn copy_slots(&mut self, source: &Self, slots: impl Iterator<Item = usize>) {
        let mut columns = SmallVec::<[_; 32]>::from_iter(self.columns_mut().zip(source.columns()));
        for slot in slots {
            let is_present = source.agents.vitals[slot].has(VitalFlags::PRESENT);
            for (own, theirs) in &mut columns {
                if is_present {
                    own.column.set_row_bytes(slot, theirs.column.row_bytes(slot));
                } else {
                    own.column.clear_row(slot);
                }
            }
        }
        drop(columns);
        let Self { agents: _, playback, game, fog, hostile } = self;
        playback.uppers.clone_from(&source.playback.uppers);
        game.clone_from(&source.game);
        fog.clone_from(&source.fog);
        *hostile = source.hostile;
    }

    /// Makes every agent's rows as long as its unit type needs. They keep the values that fit, and gain zeros.
    pub fn fit_rows(&mut self, by_unit: &[RowWidths]) {
        let Agents { vitals, routes, variables, masks, memory, repeats, stats, ready_ticks, turrets, seats, .. } =
            &mut self.agents;
        let widths = |slot: usize| {
            let own = vitals.get(slot).filter(|own| own.has(VitalFlags::PRESENT))?;
            by_unit.get(usize::from(own.unit))
        };
        routes.refit(|slot| Some(widths(slot)?.routes));
        variables.refit(|slot| Some(widths(slot)?.variables));
        masks.refit(|slot| Some(widths(slot)?.masks));
        memory.refit(|slot| Some(widths(slot)?.memory));
        repeats.refit(|slot| Some(widths(slot)?.repeats));
        stats.refit(|slot| Some(widths(slot)?.stats));
        ready_ticks.refit(|slot| Some(widths(slot)?.ready_ticks));
        turrets.refit(|slot| Some(widths(slot)?.turrets));
        seats.refit(|slot| Some(widths(slot)?.seats));
        self.playback.stacks.refit(|slot| Some(widths(slot)?.stacks));
        self.playback.parameters.refit(|slot| Some(widths(slot)?.parameters));
    }

    /// The lengths of all agents' rows together.
    pub fn total_widths(&self) -> RowWidths {
        RowWidths {
            routes: self.agents.routes.claimed_values(),
            variables: self.agents.variables.claimed_values(),
            masks: self.agents.masks.claimed_values(),
            memory: self.agents.memory.claimed_values(),
            repeats: self.agents.repeats.claimed_values(),
            stats: self.agents.stats.claimed_values(),
            ready_ticks: self.agents.ready_ticks.claimed_values(),
            turrets: self.agents.turrets.claimed_values(),
            seats: self.agents.seats.claimed_values(),
            stacks: self.playback.stacks.claimed_values(),
            parameters: self.playback.parameters.claimed_values(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Crowd {
    state: CrowdState,
    activity: Activity,
    /// By slot. Steering makes those that are missing.
    presences: Vec<Presence>,
    lookup: RwLock<Lookup>,
}

impl std::ops::Deref for Crowd {
    type Target = CrowdState;

    #[inline(always)]
    fn deref(&self) -> &CrowdState {
        &self.state
    }
}

impl From<CrowdState> for Crowd {
    fn from(state: CrowdState) -> Self {
        Self { state, ..Self::default() }
    }
}

/// A copy has the state, and starts its caches afresh.
impl Clone for Crowd {
    fn clone(&self) -> Self {
        self.state.clone().into()
    }

    fn clone_from(&mut self, source: &Self) {
        self.edit_all().clone_from(&source.state);
    }
}

/// What a stage of the tick works on. A stage that changes what an agent's tree can see must wake that agent itself.
pub(crate) struct System<'a> {
    pub agents: &'a mut Agents,
    pub playback: &'a mut Playback,
    pub activity: &'a Activity,
    pub index: &'a Index,
    /// Whoever moves an agent adds it to these.
    pub moved: &'a Slots,
    pub presences: &'a mut Vec<Presence>,
    pub fog: &'a mut Fog,
}

/// What the trees' stage works on: it writes only the columns that trees own.
pub(crate) struct TreeSystem<'a> {
    pub vitals: &'a [Vitals],
    pub bodies: &'a [Body],
    pub homes: &'a [Vec2],
    pub courses: &'a [crate::motion::Course],
    pub fights: &'a [Fight],
    pub locks: &'a [Lock],
    pub wounds: &'a [Wound],
    pub effects: &'a Lists<Applied>,
    pub stats: &'a Ragged<f32>,
    pub claims: &'a Lists<Claim>,
    pub seats: &'a Ragged<crate::EntityId>,
    pub index: &'a Index,
    pub routes: &'a Ragged<Route>,
    pub playback: &'a Playback,
    pub activity: &'a Activity,
    pub intents: &'a mut [Intent],
    pub steer_waits: &'a mut [Wait],
    pub states: &'a mut [TreeState],
    pub variables: &'a mut Ragged<u8>,
    pub masks: &'a mut Ragged<u32>,
    pub memory: &'a mut Ragged<u8>,
    pub repeats: &'a mut Ragged<u32>,
}

impl Crowd {
    /// Wakes the agent in a slot, and lends it out to be changed.
    #[inline(always)]
    pub fn edit(&mut self, slot: usize) -> AgentMut<'_> {
        self.activity.wake_mut(slot);
        AgentMut { crowd: &mut self.state, lookup: self.lookup.get_mut(), activity: &mut self.activity, slot }
    }

    /// Wakes everyone, and lends out all the state to be changed.
    pub fn edit_all(&mut self) -> &mut CrowdState {
        self.wake_all();
        self.presences.clear();
        self.activity.relocked.add_all();
        self.activity.unmapped.add_all();
        self.activity.replayed.add_all();
        self.lookup.get_mut().outdate();
        &mut self.state
    }

    /// For a change to what all agents live among.
    pub fn wake_all(&mut self) {
        self.activity.wake_all();
    }

    /// Disturbs those who stand in a rectangle of ground that has changed, and adds their slots to a list.
    pub fn disturb_within(&mut self, units: &[Unit], low: Vec2, high: Vec2, disturbed: &mut Vec<usize>) {
        let lookup = self.lookup(units);
        let mut near = Vec::from_iter(lookup.displaced());
        lookup.visit_indexed(low, high, true, |slot| near.push(slot));
        drop(lookup);
        for slot in near {
            let (own, position) = (&self.agents.vitals[slot], self.agents.bodies[slot].position);
            if own.has(VitalFlags::PRESENT)
                && position.clamp(low, high).distance(position) <= units[own.unit_index()].radius
            {
                self.edit(slot).disturb();
                disturbed.push(slot);
            }
        }
    }

    pub fn disturb_all(&mut self) {
        for slot in 0..self.agents.slots() {
            if self.agents.vitals[slot].has(VitalFlags::PRESENT) {
                self.edit(slot).disturb();
            }
        }
    }

    pub fn set_hostile(&mut self, team: usize, enemies: u32) {
        self.wake_all();
        self.state.hostile[team] = enemies;
    }

    /// No system reads the game's own state, so a change to it wakes nobody.
    pub fn game_mut(&mut self) -> &mut GameColumns {
        &mut self.state.game
    }

    /// An agent's lock, for a change to its destination, facing or pace alone. Only steering reads those.
    pub fn redirect(&mut self, slot: usize) -> &mut Lock {
        self.activity.wake_chunk_of(slot);
        self.state.agents.steer_waits[slot] = Wait::NOW;
        &mut self.state.agents.locks[slot]
    }

    /// Moves one who is aboard, which wakes nobody. `moved` is its carrier's velocity.
    pub fn carry(&mut self, slot: usize, feet: Vec3, facing: Vec2, moved: Vec2) {
        let agents = &mut self.state.agents;
        let body = &mut agents.bodies[slot];
        if body.feet() != feet || body.facing != facing {
            *body = Body { position: feet.xz(), height: feet.y, facing, moved, ..*body };
            // Drawing notes where those are whose bodies are being moved.
            agents.walk_waits[slot] = Wait::NOW;
            self.activity.wake_chunk_of(slot);
            self.lookup.get_mut().displace(slot);
        }
    }

    /// An agent's turrets, for a change that only they mind.
    pub fn turrets_mut(&mut self, slot: usize) -> &mut [crate::combat::Turret] {
        self.state.agents.turrets.row_mut(slot)
    }

    /// An agent's effects, for a change to their times alone, which wakes nobody.
    pub(crate) fn effect_timers(&mut self, slot: usize) -> &mut [Applied] {
        self.state.agents.effects.row_mut(slot)
    }

    /// Adds empty slots, or drops empty ones from the end.
    pub fn set_slots(&mut self, slots: usize) {
        self.state.set_slots(slots);
    }

    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    /// Comes after a tick's spawns, and before its systems.
    pub fn begin_tick(&mut self) {
        self.activity.begin_tick(self.state.agents.slots());
    }

    /// Has those whose locks have changed think again. One whose task was taken down and built up again is left as it was.
    pub fn notice_new_orders(&mut self) {
        let Agents { locks, lock_marks, aim_waits, steer_waits, maneuvers, .. } = &mut self.state.agents;
        self.activity.relocked.cover(locks.len());
        for slot in self.activity.awake_chunks(locks.len()).flat_map(|slots| self.activity.relocked.among(slots)) {
            let mark = std::mem::take(&mut lock_marks[slot]);
            if mark != 0 && mark != locks[slot].mark() {
                (aim_waits[slot], steer_waits[slot]) = (Wait::NOW, Wait::NOW);
                maneuvers[slot].flags.remove(ManeuverFlags::GATHERED);
            }
        }
        self.activity.relocked.clear();
    }

    /// Calls `look` with each slot whose agent may have come, gone or been moved since this was last called.
    pub fn take_unmapped(&mut self, mut look: impl FnMut(&Agents, usize)) {
        let (agents, unmapped) = (&self.state.agents, &mut self.activity.unmapped);
        unmapped.cover(agents.slots());
        unmapped.among(0..agents.slots()).for_each(|slot| look(agents, slot));
        unmapped.clear();
    }

    /// Targeting has seen to those whose targets have fallen.
    pub fn forget_the_fallen(&mut self) {
        self.activity.has_fallen = false;
    }

    /// Comes before tasks look at their agents.
    pub fn hand_news_to_tasks(&mut self) {
        self.activity.hand_news_to_tasks();
    }

    /// For a stage that has moved agents, and has noted which.
    pub fn note_moves(&mut self, moves: Moves) {
        self.lookup.get_mut().note_moves(moves);
    }

    /// Brings the index up to date for a step. The systems all use it as it is then.
    pub fn build_index(&mut self, units: &[Unit], steps: &Cadence, workers: &Workers) {
        let lookup = self.lookup.get_mut();
        if steps.now.is_multiple_of(steps.usual) {
            lookup.drop_anchors(&mut self.state.agents, workers);
        }
        lookup.update(&self.state.agents, units, workers);
    }

    /// The index as this tick's systems have it.
    pub(crate) fn with_index(&self, look: impl FnOnce(&Index)) {
        look(&self.lookup.read().index);
    }

    pub(crate) fn for_system(&mut self) -> System<'_> {
        let CrowdState { agents, playback, fog, .. } = &mut self.state;
        let Lookup { index, moved, .. } = self.lookup.get_mut();
        System { agents, playback, fog, activity: &self.activity, presences: &mut self.presences, index, moved }
    }

    pub fn for_trees(&mut self) -> TreeSystem<'_> {
        let agents = &mut self.state.agents;
        TreeSystem {
            vitals: &agents.vitals,
            bodies: &agents.bodies,
            homes: &agents.homes,
            courses: &agents.courses,
            fights: &agents.fights,
            locks: &agents.locks,
            wounds: &agents.wounds,
            effects: &agents.effects,
            stats: &agents.stats,
            claims: &agents.claims,
            seats: &agents.seats,
            index: &self.lookup.get_mut().index,
            routes: &agents.routes,
            playback: &self.state.playback,
            activity: &self.activity,
            intents: &mut agents.intents,
            steer_waits: &mut agents.steer_waits,
            states: &mut agents.tree_states,
            variables: &mut agents.variables,
            masks: &mut agents.masks,
            memory: &mut agents.memory,
            repeats: &mut agents.repeats,
        }
    }

    /// What queries look agents up in, brought up to date if need be.
    pub(crate) fn lookup(&self, units: &[Unit]) -> RwLockReadGuard<'_, Lookup> {
        let shared = self.lookup.read();
        if shared.is_current() {
            return shared;
        }
        drop(shared);
        let mut lookup = self.lookup.write();
        lookup.refresh(&self.state.agents, units);
        RwLockWriteGuard::downgrade(lookup)
    }

    /// The heap memory of the state alone.
    pub fn state_bytes(&self) -> usize {
        let CrowdState { agents: _, playback, game, fog, hostile: _ } = &self.state;
        self.columns().map(|named| named.column.bytes()).sum::<usize>()
            + playback.upper_bytes()
            + game.bytes()
            + fog.bytes()
    }

    pub fn cache_bytes(&self) -> usize {
        self.activity.bytes() + crate::storage::bytes(&self.presences) + self.lookup.read().bytes()
    }
}

/// One agent, awake, that is being changed from outside its own routine.
pub(crate) struct AgentMut<'a> {
    crowd: &'a mut CrowdState,
    lookup: &'a mut Lookup,
    activity: &'a mut Activity,
    slot: usize,
}

/// All that an agent keeps for its tree, but for the variables.
pub(crate) struct TreeRows<'a> {
    pub state: &'a mut TreeState,
    pub mask: &'a mut [u32],
    pub memory: &'a mut [u8],
    pub repeats: &'a mut [u32],
}

impl<'a> AgentMut<'a> {
    /// Has it think its target and its goal over in the next tick.
    #[inline(always)]
    fn steer_anew(&mut self) {
        self.crowd.agents.aim_waits[self.slot] = Wait::NOW;
        self.crowd.agents.steer_waits[self.slot] = Wait::NOW;
    }

    /// Has it take in its place among walls and neighbours too, and those take it in.
    #[inline(always)]
    pub fn disturb(&mut self) {
        self.activity.unmapped.add_mut(self.slot);
        self.steer_anew();
        self.plan_anew();
    }

    #[inline(always)]
    fn plan_anew(&mut self) {
        let agents = &mut self.crowd.agents;
        agents.avoid_waits[self.slot] = Wait::NOW;
        agents.walk_waits[self.slot] = Wait::NOW;
        agents.plans[self.slot].flags.insert(PlanFlags::NEW);
    }

    /// Gives an empty slot the rows of a unit type, all zeros.
    pub fn claim_rows(&mut self, widths: &RowWidths) {
        let RowWidths {
            routes,
            variables,
            masks,
            memory,
            repeats,
            stats,
            ready_ticks,
            turrets,
            seats,
            stacks,
            parameters,
        } = *widths;
        let CrowdState { agents, playback, .. } = self.crowd;
        agents.routes.claim(self.slot, routes);
        agents.variables.claim(self.slot, variables);
        agents.masks.claim(self.slot, masks);
        agents.memory.claim(self.slot, memory);
        agents.repeats.claim(self.slot, repeats);
        agents.stats.claim(self.slot, stats);
        agents.ready_ticks.claim(self.slot, ready_ticks);
        agents.turrets.claim(self.slot, turrets);
        agents.seats.claim(self.slot, seats);
        playback.stacks.claim(self.slot, stacks);
        playback.parameters.claim(self.slot, parameters);
    }

    /// Empties the slot.
    pub fn clear(mut self) {
        self.set_claim(None);
        self.activity.unmapped.add_mut(self.slot);
        self.activity.has_fallen = true;
        self.lookup.note_change(self.slot);
        for named in self.crowd.columns_mut() {
            named.column.clear_row(self.slot);
        }
        self.crowd.game.clear_slot(self.slot);
    }

    /// The agent may come to stand through this, so queries stop relying on the index for it.
    pub fn vitals(&mut self) -> &mut Vitals {
        self.activity.has_fallen = true;
        self.disturb();
        self.lookup.displace(self.slot);
        &mut self.crowd.agents.vitals[self.slot]
    }

    /// The agent may move through this, so queries stop relying on the index for it.
    pub fn body(&mut self) -> &mut Body {
        self.disturb();
        self.lookup.displace(self.slot);
        &mut self.crowd.agents.bodies[self.slot]
    }

    /// Turns it at once.
    pub fn face(&mut self, facing: Vec2) {
        self.body().facing = facing;
        self.crowd.agents.plans[self.slot].facing = Vec2::ZERO;
    }

    /// `full` is the most that it can have.
    #[inline]
    pub fn set_health(&mut self, health: f32, full: f32) {
        let before = std::mem::replace(&mut self.crowd.agents.vitals[self.slot].health, health);
        // The index knows only who is hurt.
        if (before < full) != (health < full) {
            self.lookup.note_change(self.slot);
        }
    }

    pub fn velocity(&mut self) -> &mut Vec2 {
        self.plan_anew();
        &mut self.crowd.agents.bodies[self.slot].velocity
    }

    pub fn set_team(&mut self, team: u8) {
        self.lookup.note_change(self.slot);
        self.disturb();
        self.crowd.agents.vitals[self.slot].team = team;
    }

    pub fn begin_dying(&mut self) {
        self.activity.has_fallen = true;
        self.lookup.note_change(self.slot);
        self.crowd.agents.vitals[self.slot].flags |= VitalFlags::DYING;
        self.crowd.agents.bodies[self.slot].speed = 0.0;
        self.halt();
    }

    /// Its legs come to a stop, unless it is steered again.
    pub fn halt(&mut self) {
        self.crowd.agents.courses[self.slot] = Course::zeroed();
        self.crowd.agents.plans[self.slot] = Plan::zeroed();
        self.disturb();
    }

    /// Tells its targeting, its tree and its machine that it has been hurt.
    pub fn note_hit(&mut self) {
        self.crowd.agents.aim_waits[self.slot] = Wait::NOW;
        self.crowd.agents.fights[self.slot].flags |= FightFlags::HIT | FightFlags::SEARCH;
        self.crowd.agents.intents[self.slot].flags |= IntentFlags::HIT;
    }

    pub fn home(&mut self) -> &mut Vec2 {
        &mut self.crowd.agents.homes[self.slot]
    }

    pub fn fight(&mut self) -> &mut Fight {
        self.steer_anew();
        &mut self.crowd.agents.fights[self.slot]
    }

    pub fn wound(&mut self) -> &mut Wound {
        &mut self.crowd.agents.wounds[self.slot]
    }

    pub fn stats(&mut self) -> &mut [f32] {
        self.crowd.agents.stats.row_mut(self.slot)
    }

    pub fn ready_ticks(&mut self) -> &mut [u32] {
        self.crowd.agents.ready_ticks.row_mut(self.slot)
    }

    /// Frees the seat of the claim that it had, and takes that of its new one.
    pub fn set_claim(&mut self, claim: Option<Claim>) {
        let agents = &mut self.crowd.agents;
        let (id, last) = (agents.id(self.slot), agents.claim(self.slot).copied());
        if let Some(seat) = last.and_then(|last| agents.seat_mut(&last)).filter(|seat| **seat == id) {
            *seat = crate::EntityId::NONE;
        }
        if let Some(seat) = claim.and_then(|claim| agents.seat_mut(&claim)) {
            *seat = id;
        }
        if last.is_some() || claim.is_some() {
            agents.claims.set(self.slot, claim.as_slice());
        }
    }

    pub fn push_effect(&mut self, applied: Applied) {
        self.crowd.agents.effects.push(self.slot, applied);
    }

    pub fn remove_effect(&mut self, at: usize) -> Applied {
        self.crowd.agents.effects.remove(self.slot, at)
    }

    /// Replaces what the host has done to a stat.
    pub fn set_modifier(&mut self, modifier: Modifier) {
        let modifiers = &mut self.crowd.agents.modifiers;
        if let Some(at) = modifiers.row(self.slot).iter().position(|own| own.stat == modifier.stat) {
            modifiers.remove(self.slot, at);
        }
        if !modifier.is_neutral() {
            modifiers.push(self.slot, modifier);
        }
    }

    /// `resized` says whether its radius or its solidity changes, which the index must know.
    pub fn set_variant(&mut self, variant: u32, resized: bool) {
        self.lookup.note_change(self.slot);
        self.disturb();
        if resized {
            self.lookup.displace(self.slot);
        }
        self.crowd.agents.vitals[self.slot].variant = variant;
    }

    pub fn intent(&mut self) -> &mut Intent {
        self.steer_anew();
        &mut self.crowd.agents.intents[self.slot]
    }

    pub fn maneuver(&mut self) -> &mut crate::motion::Maneuver {
        self.steer_anew();
        &mut self.crowd.agents.maneuvers[self.slot]
    }

    pub fn reversals(&mut self) -> &mut crate::motion::Reversals {
        &mut self.crowd.agents.reversals[self.slot]
    }

    pub fn set_queue(&mut self, queue: &[crate::task::Queued]) {
        self.crowd.agents.queues.set(self.slot, queue);
    }

    #[inline]
    pub fn enqueue(&mut self, order: crate::task::Queued) {
        self.crowd.agents.queues.push(self.slot, order);
    }

    /// See [`Crowd::notice_new_orders`].
    pub fn into_lock(self) -> &'a mut Lock {
        let Agents { locks, lock_marks, .. } = &mut self.crowd.agents;
        if lock_marks[self.slot] == 0 {
            lock_marks[self.slot] = locks[self.slot].mark();
        }
        self.activity.relocked.add_mut(self.slot);
        &mut locks[self.slot]
    }

    /// It has one, or none on an open plain.
    pub fn route(&mut self) -> &mut [Route] {
        self.steer_anew();
        self.crowd.agents.routes.row_mut(self.slot)
    }

    pub fn forget_route(&mut self) {
        self.crowd.agents.routes.row_mut(self.slot).fill(Route::default());
        self.forget_maneuver();
    }

    /// It no longer goes back to where it stood, or round what was in its way.
    pub fn forget_maneuver(&mut self) {
        self.steer_anew();
        self.crowd.agents.maneuvers[self.slot] = bytemuck::Zeroable::zeroed();
    }

    pub fn variables(&mut self) -> &mut [u8] {
        self.crowd.agents.variables.row_mut(self.slot)
    }

    pub fn tree(&mut self) -> TreeRows<'_> {
        let agents = &mut self.crowd.agents;
        TreeRows {
            state: &mut agents.tree_states[self.slot],
            mask: agents.masks.row_mut(self.slot),
            memory: agents.memory.row_mut(self.slot),
            repeats: agents.repeats.row_mut(self.slot),
        }
    }

    #[inline(always)]
    fn playback(&mut self) -> &mut Playback {
        self.activity.replayed.add_mut(self.slot);
        &mut self.crowd.playback
    }

    pub fn parameters(&mut self) -> &mut [u32] {
        let slot = self.slot;
        self.playback().parameters.row_mut(slot)
    }

    pub fn stacks(&mut self) -> &mut [Stored] {
        let slot = self.slot;
        self.playback().stacks.row_mut(slot)
    }

    /// `change` gets a layer's stack, and the machine's parameters.
    pub fn change_stack(&mut self, layer: usize, change: impl FnOnce(&mut Stack, &[u32])) {
        let slot = self.slot;
        self.playback().change(slot, layer, change);
    }

    /// Reads the agents while the animation is changed.
    pub(crate) fn with_playback(&mut self) -> (&Agents, &mut Playback, usize) {
        self.activity.replayed.add_mut(self.slot);
        (&self.crowd.agents, &mut self.crowd.playback, self.slot)
    }
}
