//! A compiled tree, and what each agent keeps of it.

use super::Variables;
use super::def::{Outcome, Select};
use super::tasks::Task;
use crate::Result;
use crate::column::columns;
use crate::crowd::scope::is_steady;
use crate::error::ensure;
use crate::expr::{Expr, Properties, Scope, Symbols};
use crate::mask::Group;
use crate::name::Name;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Mind {
    /// The active leaf, plus one. 0 before the tree has started.
    pub(super) leaf: u16,
    /// The leaf that the last transition left, plus one. 0 if there has been none.
    pub(super) left: u16,
    pub(super) transition_tick: u32,
    /// A bit for each of the tree's events that has been sent to it.
    pub(super) inbox: u32,
    /// The token of its last host task.
    pub(super) token: u16,
    pub(super) cause: u8,
    /// Whether it was sent any event, which wakes a sleeper even if no transition wants it.
    pub(super) disturbed: u8,
}

columns!(Minds {
    minds: Mind,
    masks: u32,
    /// For each active state: the tick at which it was entered, its latent values, and its tasks' own data.
    memory: u8,
});

#[derive(Debug)]
pub(super) struct Transition {
    pub on: Option<Outcome>,
    /// Its event's bit, or 0.
    pub event: u32,
    pub when: Option<Expr>,
    pub to: usize,
    /// Whether `when` reads only what stays the same until the agent is stirred.
    pub steady: bool,
}

impl Transition {
    /// Whether its condition is sure to stay as it is until the agent is stirred.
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
    pub children: Vec<usize>,
    pub select: Select,
    pub when: Option<Expr>,
    pub weight: Expr,
    pub group: Group,
    /// Its part of an agent's memory.
    pub memory: std::ops::Range<usize>,
    pub properties: Properties,
    /// Whether its live properties read only what stays the same until the agent is stirred.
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
    /// The content's name for each bit of an inbox.
    pub(super) events: Vec<u16>,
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
pub(crate) struct Brain {
    pub tree: Arc<Tree>,
    /// The layer and state that each `play` task means in the unit's machine.
    pub plays: Vec<(usize, usize)>,
}

impl Tree {
    #[inline(always)]
    pub(super) fn path(&self, mind: &Mind) -> &[usize] {
        usize::from(mind.leaf).checked_sub(1).map_or(&[], |leaf| &self.nodes[leaf].path)
    }

    /// Puts an event in an agent's inbox. `event` is one of the content's names, if the content knows it at all.
    pub fn deliver(&self, mind: &mut Mind, event: Option<u16>) {
        mind.disturbed = 1;
        mind.inbox |= self.events.iter().position(|&known| Some(known) == event).map_or(0, |bit| 1 << bit);
    }

    pub fn validate(&self, mind: &Mind) -> Result<()> {
        ensure!(
            usize::from(mind.leaf.max(mind.left)) <= self.nodes.len(),
            Format,
            "it is in a state that its tree does not have"
        );
        Ok(())
    }
}
