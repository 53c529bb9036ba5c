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
    /// Whether any one of the global tasks completes them, or only all.
    #[serde(default)]
    pub complete: Rule,
    /// How it picks among the states in the root.
    #[serde(default)]
    pub select: Select,
    /// Transitions that are tried in every state, after the states' own.
    #[serde(default)]
    #[schemars(length(max = 255))]
    pub transitions: Vec<TransitionDef>,
    /// The most transitions that an agent takes in one tick. 4, if left out.
    #[schemars(range(min = 1, max = 64))]
    pub max_transitions: Option<u32>,
    /// Siblings are tried in this order.
    #[serde(default)]
    #[schemars(length(max = 4096))]
    pub states: Vec<StateDef>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "TreeStateDef")]
pub(crate) struct StateDef {
    /// For transitions and for the states in it.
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
    /// They run together while it is active.
    #[serde(default)]
    #[schemars(length(max = 32))]
    pub tasks: Vec<TaskDef>,
    /// Whether any one of its tasks completes it, or only all of them.
    #[serde(default)]
    pub complete: Rule,
    /// Tried in this order, after those of the states in it.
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
    /// A condition that must hold.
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

/// One thing that an agent does in a state.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "task", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum TaskDef {
    /// Succeeds after `seconds`, or never.
    Wait {
        /// For ever, if left out.
        seconds: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Walks to a point. Succeeds `within` metres of it, and fails if there is no path.
    Move {
        /// The point.
        to: PropertyDef,
        /// Its own radius, if left out.
        within: Option<PropertyDef>,
        /// What it does when no path leads there.
        #[serde(default)]
        unreachable: Unreachable,
        /// A share of the unit's speed. 1, if left out.
        pace: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Walks from one random point to another, within `radius` of `around`, which is its home if left out.
    Wander {
        /// How far it strays.
        radius: PropertyDef,
        /// The middle of where it strays.
        around: Option<PropertyDef>,
        /// About so many seconds at each point. 1, if left out.
        pause: Option<PropertyDef>,
        /// A share of the unit's speed. 1, if left out.
        pace: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Walks through `points`, which are [x, z] from `origin`. It goes round for ever, or succeeds at the last if `once`.
    Patrol {
        /// The [x, z] of each.
        #[schemars(length(min = 1, max = 4096))]
        points: Vec<[f32; 2]>,
        /// What the points are measured from. The world's origin, if left out.
        origin: Option<PropertyDef>,
        /// Whether it stops at the last.
        #[serde(default)]
        once: bool,
        /// How near to each it must get. 1, if left out.
        within: Option<PropertyDef>,
        /// Seconds at each point. 0, if left out.
        pause: Option<PropertyDef>,
        /// A share of the unit's speed. 1, if left out.
        pace: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Succeeds when the agent has a target, is hurt, or is sent an event or an order.
    Sleep {
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Stays within `distance` of an agent or, with `formation`, keeps the offset that it was spawned at. Fails when that agent dies.
    Follow {
        /// Whom it follows.
        entity: PropertyDef,
        /// 2, if left out.
        distance: Option<PropertyDef>,
        /// Whether it keeps its offset.
        #[serde(default)]
        formation: bool,
        /// A share of the unit's speed. 1, if left out.
        pace: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Attacks its target, and goes after it unless it is to `hold` its ground. Succeeds when it has none, and fails if there is no path.
    Engage {
        /// Whether it stays where it is.
        #[serde(default)]
        hold: bool,
        /// What it does when no path leads there.
        #[serde(default)]
        unreachable: Unreachable,
        /// A share of the unit's speed. 1, if left out.
        pace: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Runs from a point, or from where its target was last seen. Succeeds at `distance`.
    Flee {
        /// The point.
        from: Option<PropertyDef>,
        /// How far it runs.
        distance: PropertyDef,
        /// A share of the unit's speed. 1, if left out.
        pace: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Plays a state of its animation machine. Succeeds at once or, with `wait`, when that has played through or been left.
    Play {
        /// The name of the state.
        state: String,
        /// The first, if left out.
        layer: Option<String>,
        /// Seconds. 0.2, if left out.
        #[schemars(range(min = 0))]
        crossfade: Option<f32>,
        /// Whether it runs until that is over.
        #[serde(default)]
        wait: bool,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Sets a variable of the agent, or `world.name`, and succeeds.
    Set {
        /// Its name.
        variable: String,
        /// Of its type.
        value: PropertyDef,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Reports an event to the host, sends it `to` an agent and to its own team within `radius`, and succeeds.
    Send {
        /// Its name.
        event: String,
        /// An agent. Nobody, if left out.
        to: Option<PropertyDef>,
        /// 0, if left out.
        radius: Option<PropertyDef>,
        /// A number for the host.
        value: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Gives an effect `to` an agent, which is itself if left out, or with `remove` takes it away. Succeeds.
    Apply {
        /// Its name.
        effect: String,
        /// An agent.
        to: Option<PropertyDef>,
        /// Whether it takes the effect away.
        #[serde(default)]
        remove: bool,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Fails the order that it has, drops those that are queued, and succeeds.
    GiveUp {
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Is reported to the host with `value` and `entity`, and runs until the host finishes it.
    Host {
        /// What it is reported as.
        name: String,
        /// A number for the host.
        value: Option<PropertyDef>,
        /// An agent for the host.
        entity: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
}
