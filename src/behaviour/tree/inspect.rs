//! What a host can ask about an agent's tree.

use super::node::Tree;
use crate::agents::TreeState;
use crate::mask::Status;
use std::ffi::CStr;

/// Why a transition was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransitionCause {
    /// A state succeeded.
    Success = 1,
    /// A state failed.
    Failure = 2,
    /// A condition held.
    Condition = 3,
    /// An event came.
    Event = 4,
    /// A state completed and no transition wanted that, so selection began again at the root.
    Restart = 5,
}

/// One of an agent's active states.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveState<'a> {
    /// Its name. The global tasks are in "root".
    pub name: &'a str,
    /// The status of its group of tasks.
    pub status: Status,
    /// Each task's kind, such as "wait", and its status.
    pub tasks: Vec<(&'static str, Status)>,
    pub(crate) c_name: &'a CStr,
    pub(crate) c_task_kinds: Vec<&'static CStr>,
}

/// The last change of an agent's leaf state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct LastTransition<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub cause: TransitionCause,
    /// The low 32 bits of the tick in which it happened.
    pub tick: u32,
    pub(crate) c_from: &'a CStr,
    pub(crate) c_to: &'a CStr,
}

/// An agent's tree as it stands. It is empty if the agent has no tree, or has not had a tick yet.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TreeStatus<'a> {
    /// From the root to the leaf.
    pub states: Vec<ActiveState<'a>>,
    /// If there has been one.
    pub last_transition: Option<LastTransition<'a>>,
}

impl Tree {
    pub fn status(&self, state: &TreeState, mask: &[u32]) -> TreeStatus<'_> {
        use TransitionCause::*;
        let active = |&index: &usize| {
            let node = &self.nodes[index];
            let tasks = node
                .tasks
                .iter()
                .zip(0..)
                .map(|(task, at)| (task.kind.name().to_str().unwrap_or(""), node.group.task(mask, at)));
            ActiveState {
                name: node.name.as_str(),
                status: node.group.status(mask),
                tasks: tasks.collect(),
                c_name: node.name.as_c_str(),
                c_task_kinds: node.tasks.iter().map(|task| task.kind.name()).collect(),
            }
        };
        let name = |leaf: u16| Some(&self.nodes[usize::from(leaf).checked_sub(1)?].name);
        let cause = [Success, Failure, Condition, Event]
            .into_iter()
            .find(|&cause| cause as u8 == state.cause)
            .unwrap_or(Restart);
        TreeStatus {
            states: self.path(state).iter().map(active).collect(),
            last_transition: name(state.left).zip(name(state.leaf)).map(|(from, to)| LastTransition {
                from: from.as_str(),
                to: to.as_str(),
                cause,
                tick: state.transition_tick,
                c_from: from.as_c_str(),
                c_to: to.as_c_str(),
            }),
        }
    }
}
