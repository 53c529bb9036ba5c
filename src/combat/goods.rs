//! Moves amounts of the content's own stats between agents and teams, so that nothing is made or lost.
//!
//! Amounts are whole numbers of a small step, and only one that both sides can count exactly is moved.

use super::{Resolver, Stat};
use crate::EntityId;
use crate::agents::VitalFlags;
use crate::behaviour::scope::Variable;

/// Amounts are multiples of one over this.
const STEPS: f64 = 256.0;

/// What a team has of a stat. It lies among the world's variables.
#[derive(Debug)]
pub(crate) struct Stock {
    pub team: u8,
    pub stat: Stat,
    pub variable: Variable,
}

#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Agent(EntityId),
    Team(u8),
    /// What it is given is spent.
    Nobody,
}

/// What the receiver gets for what it is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Yield {
    Stat(Stat),
    Health,
}

#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub stat: Stat,
    pub from: Holder,
    pub to: Holder,
    pub amount: f32,
    pub gives: Yield,
    /// So much is received for each one that is given.
    pub rate: f32,
    /// The receiver ends with no more than this.
    pub up_to: f32,
    /// Whether it moves all of the amount or nothing.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Moved {
    pub amount: f32,
    /// Whether the giver has more, and the receiver has room for it.
    pub can_go_on: bool,
}

/// What one holder has of one thing: `base` and a number that is stored.
#[derive(Clone, Copy)]
struct Account {
    base: f64,
    stored: f32,
    low: f64,
    high: f64,
}

impl Account {
    fn value(&self) -> f64 {
        self.base + f64::from(self.stored)
    }

    fn after(&self, change: f64) -> f32 {
        (f64::from(self.stored) + change) as f32
    }

    /// False if it holds so much that rounding would take a share of the change.
    fn can_count(&self, change: f64) -> bool {
        (f64::from(self.after(change)) - f64::from(self.stored) - change).abs() < 0.25 / STEPS
    }
}

impl Resolver<'_> {
    fn account(&self, holder: Holder, what: Yield) -> Option<Account> {
        let (cx, agents) = (self.cx, &self.crowd.agents);
        let bounded = |stat: Stat, base: f32, stored: f32| {
            let rule = cx.rulebook.stat(stat);
            Account { base: base.into(), stored, low: rule.low.into(), high: rule.high.into() }
        };
        match (holder, what) {
            (Holder::Nobody, _) => Some(Account { base: 0.0, stored: 0.0, low: 0.0, high: f64::MAX }),
            (Holder::Team(team), Yield::Stat(stat)) => {
                Some(bounded(stat, 0.0, cx.rulebook.stock(team, stat)?.get(self.world_variables).float()))
            }
            (Holder::Team(_), Yield::Health) => None,
            (Holder::Agent(agent), Yield::Stat(stat)) => {
                let slot = agents.slot(agent)?;
                let (at, first) = cx.unit(&agents.vitals[slot]).combatant.own_stat(stat)?;
                Some(bounded(stat, first, agents.stats.row(slot)[at]))
            }
            (Holder::Agent(agent), Yield::Health) => {
                let own = &agents.vitals[agents.slot(agent)?];
                Some(Account { base: own.health.into(), stored: 0.0, low: 0.0, high: cx.unit(own).max_health.into() })
            }
        }
    }

    fn book(&mut self, holder: Holder, what: Yield, stored: f32, by: EntityId) {
        match (holder, what) {
            (Holder::Nobody, _) | (Holder::Team(_), Yield::Health) => {}
            (Holder::Team(team), Yield::Stat(stat)) => {
                if let Some(variable) = self.cx.rulebook.stock(team, stat) {
                    variable.set(self.world_variables, stored.into());
                }
            }
            (Holder::Agent(agent), Yield::Stat(stat)) => {
                let own = &self.crowd.agents.vitals[agent.slot()];
                if let Some((at, _)) = self.cx.unit(own).combatant.own_stat(stat) {
                    self.crowd.edit(agent.slot()).stats()[at] = stored;
                }
            }
            (Holder::Agent(agent), Yield::Health) => self.heal(agent.slot(), stored, by.into()),
        }
    }

    /// `None` if either side is gone, or does not keep such a thing.
    pub fn transfer(&mut self, transfer: &Transfer, by: EntityId) -> Option<Moved> {
        let Transfer { stat, from, to, gives, .. } = *transfer;
        let is_dying = |agent: EntityId| self.crowd.agents.vitals[agent.slot()].has(VitalFlags::DYING);
        let (giver, taker) = (self.account(from, Yield::Stat(stat))?, self.account(to, gives)?);
        if matches!(to, Holder::Agent(agent) if is_dying(agent)) {
            return None;
        }
        let (rate, wanted) = (f64::from(transfer.rate), libm::round(f64::from(transfer.amount) * STEPS) / STEPS);
        let room = (libm::fmin(taker.high, transfer.up_to.into()) - taker.value()) / rate;
        // The last step of a repair may give a little less health than it costs.
        let room = if gives == Yield::Health { libm::ceil(room * STEPS) / STEPS } else { room };
        let possible = libm::fmin(giver.value() - giver.low, room);
        let most = libm::fmin(wanted, possible);
        let is_exact = |amount: &f64| giver.can_count(-amount) && taker.can_count(amount * rate);
        let amount = [libm::floor(most * STEPS) / STEPS, libm::floor(most)].into_iter().find(is_exact).unwrap_or(0.0);
        if amount <= 0.0 || (transfer.is_whole && amount < wanted) {
            return Some(Moved { amount: 0.0, can_go_on: false });
        }
        self.book(from, Yield::Stat(stat), giver.after(-amount), by);
        // It may be the giver's own account.
        let taker = self.account(to, gives)?;
        self.book(to, gives, taker.after(amount * rate), by);
        Some(Moved { amount: amount as f32, can_go_on: possible - amount >= 1.0 / STEPS })
    }

    /// Gives a team all that an agent has of a stat.
    pub(super) fn hand_over(&mut self, slot: usize, stat: Stat, team: u8) {
        let agent = self.crowd.agents.id(slot);
        let all = Transfer {
            stat,
            from: Holder::Agent(agent),
            to: Holder::Team(team),
            amount: f32::MAX,
            gives: Yield::Stat(stat),
            rate: 1.0,
            up_to: f32::MAX,
            is_whole: false,
        };
        self.transfer(&all, agent);
    }
}
