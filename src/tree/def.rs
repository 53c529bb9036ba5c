//! A state tree as a designer writes it. The comments here become the descriptions in the JSON Schema.

use super::VariableDef;
use crate::document::PropertyDef;
use crate::mask::Rule;
use crate::task::Unreachable;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

/// What an agent decides to do.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TreeDef {
    /// Values that each agent keeps, with their first values.
    #[serde(default)]
    pub variables: BTreeMap<String, VariableDef>,
    /// Global tasks, which run whatever the state. When they complete, the whole tree starts again.
    #[serde(default)]
    #[schemars(length(max = 32))]
    pub tasks: Vec<TaskDef>,
    #[serde(default)]
    pub complete: Rule,
    #[serde(default)]
    pub select: Select,
    /// Transitions that are tried in every state, after the states' own.
    #[serde(default)]
    #[schemars(length(max = 255))]
    pub transitions: Vec<TransitionDef>,
    /// The most transitions that an agent takes in one tick. 4, if left out.
    #[schemars(range(min = 1, max = 64))]
    pub max_transitions: Option<u32>,
    #[serde(default)]
    #[schemars(length(max = 4096))]
    pub states: Vec<StateDef>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "TreeStateDef")]
pub(crate) struct StateDef {
    pub name: String,
    /// The state that it lies in. The root, if left out.
    pub parent: Option<String>,
    /// A condition that must hold for it to be entered.
    pub when: Option<String>,
    /// Its chance among its siblings, if the parent selects by weight. 1, if left out.
    pub weight: Option<PropertyDef>,
    /// How it picks among the states in it.
    #[serde(default)]
    pub select: Select,
    #[serde(default)]
    #[schemars(length(max = 32))]
    pub tasks: Vec<TaskDef>,
    /// Whether any one of its tasks completes it, or only all of them.
    #[serde(default)]
    pub complete: Rule,
    #[serde(default)]
    #[schemars(length(max = 255))]
    pub transitions: Vec<TransitionDef>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Select {
    /// The first that can be entered.
    #[default]
    InOrder,
    /// One of those that can be entered, at random by weight.
    Weighted,
}

/// Give at least one of `on`, `event` and `when`. All that are given must hold.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "TreeTransitionDef")]
pub(crate) struct TransitionDef {
    /// The outcome of this state, or of one in it.
    pub on: Option<Outcome>,
    /// An event that the agent was sent.
    pub event: Option<String>,
    pub when: Option<String>,
    /// A state, or "root" to select afresh.
    pub to: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Success,
    Failure,
    /// Success, failure, or having been stopped.
    Done,
}

/// `pace` is a share of the unit's speed. `counts` says whether the task's status counts toward its state's.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "task", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum TaskDef {
    /// Succeeds after `seconds`, or never.
    Wait { seconds: Option<PropertyDef>, counts: Option<bool> },
    /// Walks to a point. Succeeds `within` metres of it, and fails if there is no path.
    Move {
        to: PropertyDef,
        within: Option<PropertyDef>,
        /// What it does when no path leads there.
        #[serde(default)]
        unreachable: Unreachable,
        pace: Option<PropertyDef>,
        counts: Option<bool>,
    },
    /// Walks from one random point to another, within `radius` of `around`, which is its home if left out.
    Wander {
        radius: PropertyDef,
        around: Option<PropertyDef>,
        pause: Option<PropertyDef>,
        pace: Option<PropertyDef>,
        counts: Option<bool>,
    },
    /// Walks through `points`, which are [x, z] from `origin`. It goes round for ever, or succeeds at the last if `once`.
    Patrol {
        #[schemars(length(min = 1, max = 4096))]
        points: Vec<[f32; 2]>,
        origin: Option<PropertyDef>,
        #[serde(default)]
        once: bool,
        within: Option<PropertyDef>,
        pause: Option<PropertyDef>,
        pace: Option<PropertyDef>,
        counts: Option<bool>,
    },
    /// Succeeds when the agent has a target, is hurt, or is sent an event or an order.
    Sleep { counts: Option<bool> },
    /// Stays within `distance` of an agent or, with `formation`, keeps the offset that it was spawned at. Fails when that agent dies.
    Follow {
        entity: PropertyDef,
        distance: Option<PropertyDef>,
        #[serde(default)]
        formation: bool,
        pace: Option<PropertyDef>,
        counts: Option<bool>,
    },
    /// Attacks its target, and goes after it unless it is to `hold` its ground. Succeeds when it has none, and fails if there is no path.
    Engage {
        #[serde(default)]
        hold: bool,
        /// What it does when no path leads there.
        #[serde(default)]
        unreachable: Unreachable,

        pace: Option<PropertyDef>,
        counts: Option<bool>,
    },
    /// Runs from a point, or from where its target was last seen. Succeeds at `distance`.
    Flee { from: Option<PropertyDef>, distance: PropertyDef, pace: Option<PropertyDef>, counts: Option<bool> },
    /// Plays a state of its animation machine. Succeeds at once or, with `wait`, when that has played through or been left.
    Play {
        state: String,
        layer: Option<String>,
        #[schemars(range(min = 0))]
        crossfade: Option<f32>,
        #[serde(default)]
        wait: bool,
        counts: Option<bool>,
    },
    /// Sets a variable of the agent, or `world.name`, and succeeds.
    Set { variable: String, value: PropertyDef, counts: Option<bool> },
    /// Reports an event to the host, sends it `to` an agent and to its own team within `radius`, and succeeds.
    Send {
        event: String,
        to: Option<PropertyDef>,
        radius: Option<PropertyDef>,
        value: Option<PropertyDef>,
        counts: Option<bool>,
    },
    /// Gives an effect `to` an agent, which is itself if left out, or with `remove` takes it away. Succeeds.
    Apply {
        effect: String,
        to: Option<PropertyDef>,
        #[serde(default)]
        remove: bool,
        counts: Option<bool>,
    },
    /// Fails the order that it has, drops those that are queued, and succeeds.
    GiveUp { counts: Option<bool> },
    /// Is reported to the host with `value` and `entity`, and runs until the host finishes it.
    Host { name: String, value: Option<PropertyDef>, entity: Option<PropertyDef>, counts: Option<bool> },
}
