//! A compiled tree.

use super::Variables;
use super::def::{Outcome, Select};
use super::tasks::{Kind, Task};
use crate::Result;
use crate::agents::{TreeRows, TreeState};
use crate::behaviour::scope::{Variable, is_steady};
use crate::error::ensure;
use crate::expr::{Expr, Properties, Scope, Symbols};
use crate::mask::Group;
use crate::name::Name;
use bytemuck::Zeroable;
use std::sync::Arc;

#[derive(Debug)]
pub(super) struct Transition {
    pub on: Option<Outcome>,
    /// Its event's bit, or 0.
    pub event: u32,
    pub when: Option<Expr>,
    pub to: usize,
    /// Whether `when` reads only what stays the same until the agent is woken.
    pub steady: bool,
}

impl Transition {
    /// Whether its condition is sure to stay as it is until the agent is woken.
    #[inline(always)]
    pub fn is_steady(&self, scope: &impl Scope) -> bool {
        self.steady
            || self
                .when
                .as_ref()
                .and_then(Expr::guard)
                .is_some_and(|guard| is_steady(guard) && !scope.input(guard).bool())
    }
}

#[derive(Debug)]
pub(super) struct Node {
    pub name: Name,
    /// From the root down to this node.
    pub path: Vec<usize>,
    /// The world's variables that its transitions and live properties read. A change to one wakes the agents in it.
    pub watched: Vec<Variable>,
    pub children: Vec<usize>,
    pub select: Select,
    pub when: Option<Expr>,
    pub weight: Expr,
    pub group: Group,
    /// Its part of an agent's memory.
    pub memory: std::ops::Range<usize>,
    pub properties: Properties,
    /// Whether its live properties read only what stays the same until the agent is woken.
    pub steady: bool,
    pub tasks: Vec<Task>,
    pub transitions: Vec<Transition>,
}

/// Bytes at the start of a node's memory for the tick at which it was entered.
pub(super) const HEADER: usize = 4;

#[derive(Debug)]
pub(crate) struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) max_transitions: u32,
    /// Whether a transition or a live property reads `was_hit`, and so may change in the tick after a hit.
    pub(super) minds_hits: bool,
    /// The content's name for each bit of an inbox.
    pub events: Vec<u16>,
    /// Each world variable that a task sets from its own value, and how.
    pub(super) updates: Vec<(Variable, Expr)>,
    /// Those of all its nodes.
    pub(super) watched: Vec<Variable>,
    /// The names of the trees that its states use.
    pub uses: Vec<String>,
    pub variables: Variables,
    /// All that its expressions can name.
    pub symbols: Symbols,
    /// The layer and state of each `play` task, with the place where they are written.
    pub plays: Vec<(Option<String>, String, crate::document::Place)>,
    pub mask_words: usize,
    pub memory_bytes: usize,
}

/// A tree as one unit type uses it.
#[derive(Debug)]
pub(crate) struct UnitTree {
    pub tree: Arc<Tree>,
    /// The layer and state that each `play` task means in the unit's machine.
    pub plays: Vec<(usize, usize)>,
}

impl Tree {
    #[inline(always)]
    pub(super) fn path(&self, state: &TreeState) -> &[usize] {
        usize::from(state.leaf).checked_sub(1).map_or(&[], |leaf| &self.nodes[leaf].path)
    }

    /// Whether any of its states goes after a target.
    pub fn gives_chase(&self) -> bool {
        self.nodes.iter().flat_map(|node| &node.tasks).any(|task| matches!(task.kind, Kind::Engage { hold: false }))
    }

    /// Puts an event in an agent's inbox. `event` is one of the content's names.
    pub fn deliver(&self, rows: TreeRows, event: u16, times: u32) {
        rows.state.any_event = 1;
        let Some(bit) = self.events.iter().position(|&known| known == event) else { return };
        let behind_the_first = times - 1 + (rows.state.inbox >> bit & 1);
        rows.repeats[bit] = rows.repeats[bit].saturating_add(behind_the_first);
        rows.state.inbox |= 1 << bit;
    }

    pub fn validate(&self, state: &TreeState) -> Result<()> {
        ensure!(
            usize::from(state.leaf.max(state.left)) <= self.nodes.len(),
            Format,
            "it is in a state that its tree does not have"
        );
        Ok(())
    }
}

impl TreeRows<'_> {
    /// Leaves all states. Tokens count on, so that a late answer to a host task does not finish a later one.
    pub fn stop(self) {
        *self.state = TreeState { token: self.state.token, ..TreeState::zeroed() };
        self.mask.fill(0);
        self.memory.fill(0);
        self.repeats.fill(0);
    }
}
