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
    /// What a state that uses this tree can change, each with its usual value. `$name` stands for it in any expression or name.
    #[serde(default)]
    pub parameters: BTreeMap<String, PropertyDef>,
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
    /// Another tree, whose states lie in this one.
    pub tree: Option<String>,
    /// Values for that tree's parameters.
    #[serde(default)]
    pub with: BTreeMap<String, PropertyDef>,
    /// Its chance or its score among its siblings, if the parent selects by that. 1, if left out.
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
    /// The one with the highest weight of those that can be entered, and the first of equals.
    Highest,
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
        /// Another agent whose variable it is, such as the leader of its group.
        of: Option<PropertyDef>,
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
    /// Claims the nearest free place that it can reach, and goes there. Succeeds when it is there or aboard, and fails if none is free. It keeps the place until it walks off.
    Claim {
        /// The name of the place.
        place: String,
        /// The agent whose place it must be. Anyone's, if left out or `none`.
        of: Option<PropertyDef>,
        /// The point that it looks from. Its own position, if left out.
        near: Option<PropertyDef>,
        /// How far from there it looks. Any distance, if left out.
        within: Option<PropertyDef>,
        /// A share of the unit's speed. 1, if left out.
        pace: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Lets go of its place, or gets off its carrier. Succeeds when it has.
    Leave {
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Moves an amount of a stat, so that none is made or lost. Succeeds if any was moved, and fails otherwise.
    Transfer {
        /// One of the content's own stats.
        stat: String,
        /// An agent, or "team". Itself, if left out.
        from: Option<PropertyDef>,
        /// An agent, "team", or "none" to spend it. Itself, if left out.
        to: Option<PropertyDef>,
        /// The most that it moves at a time. All there is, if left out.
        amount: Option<PropertyDef>,
        /// Whether it moves all of the amount or nothing, as when it pays.
        #[serde(default)]
        whole: bool,
        /// The receiver ends with no more than this.
        up_to: Option<PropertyDef>,
        /// Another stat, or "health", that the receiver gets instead.
        into: Option<String>,
        /// How much of that it gets for each one. 1, if left out.
        #[schemars(range(min = 0.001, max = 1000000))]
        rate: Option<f32>,
        /// Moves the amount once in so many seconds, and succeeds when the giver is empty or the receiver full.
        every: Option<PropertyDef>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Spawns agents on its own team in the next tick, and succeeds.
    Spawn {
        /// A unit type or a prefab.
        prefab: String,
        /// How many agents. Each of the prefab's once, if left out.
        count: Option<PropertyDef>,
        /// Where. Its own position, if left out.
        at: Option<PropertyDef>,
        /// A point that they are ordered to, fighting on the way.
        rally: Option<PropertyDef>,
        /// An entity variable of theirs that is set to it, which makes them its group.
        group: Option<String>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Removes its agent at the end of the tick, without its dying.
    Remove {
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Makes its agent another unit type at the end of the tick. That keeps its id, team, orders, effects and share of health, and the stats and variables that both types have.
    Become {
        /// The unit type.
        unit: String,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Gives one order to its group. Give `move_to` or `attack`. Succeeds when the order has ended.
    Order {
        /// An entity variable. The group is all whose variable of this name refers to it.
        group: String,
        /// A point.
        move_to: Option<PropertyDef>,
        /// With `move_to`: the shape that they march in.
        formation: Option<crate::task::Formation>,
        /// An agent.
        attack: Option<PropertyDef>,
        /// The task's settings.
        template: Option<String>,
        /// Whether it takes the order too. It does, if left out.
        itself: Option<bool>,
        /// Whether its status counts toward its state's. It does if left out, unless it ends at once.
        counts: Option<bool>,
    },
    /// Paints a circle of the ground at the end of the tick, and succeeds.
    Paint {
        /// `open`, `water`, `wall` or one of the `ground_kinds`.
        kind: String,
        /// Of the circle.
        radius: PropertyDef,
        /// Its centre. Its own position, if left out.
        at: Option<PropertyDef>,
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

impl TreeDef {
    pub fn changes_type(&self) -> bool {
        let of_states = self.states.iter().flat_map(|state| &state.tasks);
        self.tasks.iter().chain(of_states).any(|task| matches!(task, TaskDef::Become { .. }))
    }
}
