//! Attacks, missiles, damage, stats and effects.
//!
//! Agents decide in parallel what they let go. All that then happens to others is worked out in order by a [`Resolver`].

mod attack;
mod backlog;
mod blow;
mod damage;
mod effect;
pub(crate) mod fog;
mod goods;
pub(crate) mod missile;
mod rulebook;
mod shot;
mod spread;
mod stat;
mod state;
pub(crate) mod targeting;
mod throw;
pub(crate) mod timing;
mod trigger;
mod turret;
mod variant;

pub(crate) use attack::{Attack, Combatant, Flight, Preference, Targeting};
pub(crate) use backlog::{Cause, Wave};
pub(crate) use blow::{Blow, Hit, Strike};
pub(crate) use damage::{Culprit, Wound, attack_detail, best_effect, jostle, provoke, shove};
pub(crate) use effect::{Applied, Grant, Source};
pub(crate) use goods::{Holder, Stock, Transfer, Yield};
pub(crate) use missile::Missile;
pub(crate) use rulebook::{
    DamageType, EffectRule, Impact, LimitLabels, Rulebook, Side, SpawnRule, Stacking, Tags, Trigger, Whom, ZoneRule,
};
pub(crate) use shot::{Mark, Shot};
pub(crate) use spread::Spread;
pub(crate) use stat::{Modifier, Stat, StatRule, TeamModifier, stat_value};
pub(crate) use state::CombatState;
pub(crate) use trigger::{Bond, PendingSpawn, Zone};
pub(crate) use turret::{Mount, Turret, wrap};
pub(crate) use variant::{UnitTable, Variant};

use crate::agents::{Context, Crowd, Report, Reports, System, VitalFlags};
use crate::event::Item;
use crate::spatial::{Area, Filter};
use crate::{EntityId, storage};
use glam::Vec3;
use std::collections::VecDeque;

/// Metres that an agent may have moved since the index was built.
const STRIDE: f32 = 1.0;
/// A tick or a command is busy once its triggers and zones have looked at so many agents for each slot.
const BUSY_WORK: usize = 64;
/// The rest wait for a later tick when they have looked at so many more.
const RUNAWAY_WORK: usize = 4 << 20;

/// What blows and commands have done to agents, which the world has yet to act on.
#[derive(Default)]
pub(crate) struct Casualties {
    pub reports: Reports,
    /// The slots of those who have begun to die.
    pub killed: Vec<usize>,
    /// The slots of those whose stats must be worked out again.
    pub outdated: Vec<usize>,
    /// Those who have been spawned, and are yet to get their first effects and their team's modifiers.
    pub newcomers: Vec<EntityId>,
    /// All hits, if a referee wants them.
    pub hits: Option<Vec<Hit>>,
    /// Those whose death has yet to end their effects and to set off its triggers.
    deaths: VecDeque<usize>,
    /// Those whom the areas in hand have caught, the innermost last.
    caught: Vec<usize>,
    selected: Vec<EntityId>,
}

impl Casualties {
    pub fn bytes(&self) -> usize {
        let slots = [&self.killed, &self.outdated, &self.caught].map(storage::bytes);
        let ids = [&self.newcomers, &self.selected].map(storage::bytes);
        self.reports.bytes() + slots.iter().chain(&ids).sum::<usize>()
    }
}

/// When a [`Resolver`] works, which decides how it finds agents.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    AfterMovement,
    BetweenTicks,
}

/// Carries out, one after another, what agents and commands do to agents.
pub(crate) struct Resolver<'a> {
    pub cx: &'a Context<'a>,
    pub crowd: &'a mut Crowd,
    pub state: &'a mut CombatState,
    pub casualties: &'a mut Casualties,
    /// The teams' stocks are among them.
    pub world_variables: &'a mut [u8],
    moment: Moment,
    work_left: usize,
    /// The backlog's, once something has been added to that.
    waiting: Option<backlog::Waiting>,
    /// The labels of the limits that it has reported.
    limits_met: smallvec::SmallVec<[u16; 4]>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        cx: &'a Context<'a>,
        crowd: &'a mut Crowd,
        state: &'a mut CombatState,
        casualties: &'a mut Casualties,
        world_variables: &'a mut [u8],
        moment: Moment,
    ) -> Self {
        let work_left = BUSY_WORK * crowd.agents.slots() + RUNAWAY_WORK;
        Self {
            cx,
            crowd,
            state,
            casualties,
            world_variables,
            moment,
            work_left,
            waiting: None,
            limits_met: Default::default(),
        }
    }

    /// Works out what follows from the deaths so far, and from those that they cause.
    pub fn finish(mut self) {
        while let Some(slot) = self.casualties.deaths.pop_front() {
            self.mourn(slot);
        }
    }

    fn is_busy(&self) -> bool {
        self.work_left < RUNAWAY_WORK
    }

    /// Says once that a limit has held something back.
    fn report_limit(&mut self, label: u16, agent: EntityId) {
        if !self.limits_met.contains(&label) {
            self.limits_met.push(label);
            self.casualties.reports.add(Report::Limit, label, Item { agent, ..Item::default() });
        }
    }

    /// Whether an agent stands, and has no shelter.
    #[inline]
    fn is_within_reach(&self, slot: usize) -> bool {
        let own = &self.crowd.agents.vitals[slot];
        own.is_standing() && !(own.has(VitalFlags::ABOARD) && self.cx.unit(own).is_sheltered)
    }

    /// Calls `act` for each such agent that may be within `radius` of a point, and returns how many there were.
    fn for_each_near(&mut self, centre: Vec3, radius: f32, mut act: impl FnMut(&mut Self, usize)) -> usize {
        let Casualties { caught, selected, .. } = self.casualties;
        let first = caught.len();
        if self.moment == Moment::AfterMovement {
            let System { index, .. } = self.crowd.for_system();
            let (middle, reach) = (crate::math::flat(centre.into()), radius + STRIDE);
            index.visit_touching(middle - reach, middle + reach, |slot| caught.push(slot));
        } else {
            let area = Area::Box { low: (centre - radius).into(), high: (centre + radius).into() };
            self.crowd.select(self.cx, area, &Filter { inactive: true, ..Filter::default() }, selected);
            caught.extend(selected.iter().map(|agent| agent.slot()));
        }
        let end = caught.len();
        for at in first..end {
            let slot = self.casualties.caught[at];
            if self.is_within_reach(slot) {
                act(self, slot);
            }
        }
        self.casualties.caught.truncate(first);
        end - first
    }
}
