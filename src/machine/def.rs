//! A machine as a designer writes it. The comments here become the descriptions in the JSON Schema.

use crate::anim::{ClipRole, RootMode};
use crate::document::{OneOrMany, PropertyDef};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

/// An animation state machine. Its own states and transitions are the base layer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MachineDef {
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    #[expect(dead_code, reason = "the schema checks it")]
    pub version: Option<u32>,
    /// In a content file, the character that it animates.
    pub character: Option<String>,
    /// Values that conditions and properties can read.
    #[serde(default)]
    pub parameters: BTreeMap<String, ParameterDef>,
    /// Events, tags and other names for the character's clips. A state may also name a clip directly.
    #[serde(default)]
    pub clips: BTreeMap<String, ClipDef>,
    /// Takes a joint's movement out of the pose and reports it.
    pub root_motion: Option<RootMotionDef>,
    /// Which entry a fifth one pushes off the stack.
    #[serde(default)]
    pub overflow: Overflow,
    /// The state to start in. The first, if left out.
    pub default: Option<String>,
    /// What its base layer can play.
    #[schemars(length(min = 1, max = 4096))]
    pub states: Vec<StateDef>,
    /// Tried in this order.
    #[serde(default)]
    #[schemars(length(max = 16384))]
    pub transitions: Vec<TransitionDef>,
    /// Layers above the base, lowest first.
    #[serde(default)]
    #[schemars(length(max = 7))]
    pub layers: Vec<LayerDef>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ParameterDef {
    /// What it holds.
    #[serde(rename = "type")]
    pub parameter_type: super::ParameterType,
    /// Its first value. 0 or false, if left out.
    pub default: Option<PropertyDef>,
    /// In a world, an expression over the agent that sets it each tick.
    pub from: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ClipDef {
    /// Names to look for in the character, in order. `#3` is the clip with index 3. With no `names` and no `role`, the clip's own key.
    #[serde(default)]
    pub names: OneOrMany,
    /// Failing `names`, finds the clip that does this job by the words in its name, or one that can stand in for it.
    pub role: Option<ClipRole>,
    /// Metres a second that the clip walks at. Measured from its root motion or its feet, if left out.
    #[schemars(range(min = 0))]
    pub ground_speed: Option<f32>,
    /// Moments that are reported when it passes them.
    #[serde(default)]
    #[schemars(length(max = 1024))]
    pub events: Vec<EventDef>,
    /// Spans whose weights the host can read.
    #[serde(default)]
    #[schemars(length(max = 1024))]
    pub tags: Vec<TagDef>,
}

/// A moment in a clip. Give `at` or `seconds`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EventDef {
    /// What it is reported as.
    pub name: String,
    /// Normalised time.
    #[schemars(range(min = 0, max = 1))]
    pub at: Option<f32>,
    /// Seconds from the clip's first key.
    #[schemars(range(min = 0))]
    pub seconds: Option<f32>,
}

/// A named span of a clip, in normalised time. If `to` is before `from`, it wraps over the end.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TagDef {
    /// What the host reads it by.
    pub name: String,
    /// Where it starts.
    #[schemars(range(min = 0, max = 1))]
    pub from: f32,
    /// Where it ends.
    #[schemars(range(min = 0, max = 1))]
    pub to: f32,
    /// Normalised time over which its weight rises and falls, inside the span.
    #[serde(default)]
    #[schemars(range(min = 0, max = 0.5))]
    pub ease: f32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RootMotionDef {
    /// The root joint, or names to try in order.
    pub joint: OneOrMany,
    /// Which part of its movement is taken.
    #[serde(default)]
    pub mode: RootMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Overflow {
    /// Drops the bottom entry.
    #[default]
    Oldest,
    /// Drops the entry with the least weight, and keeps the others' proportions.
    Lightest,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LayerDef {
    /// For trees, attacks and the host.
    pub name: String,
    /// Its first weight. 1, if left out.
    #[schemars(range(min = 0, max = 1))]
    pub weight: Option<f32>,
    /// Adds its difference from this pose to the layers below, instead of overriding them.
    pub additive: Option<Reference>,
    /// Weights by joint name. Each holds for all that is under its joint. Without any, the layer covers every joint.
    #[serde(default)]
    pub mask: BTreeMap<String, Weight>,
    /// The state to start in. The first, if left out.
    pub default: Option<String>,
    /// What it can play.
    #[schemars(length(min = 1, max = 4096))]
    pub states: Vec<StateDef>,
    /// Tried in this order.
    #[serde(default)]
    #[schemars(length(max = 16384))]
    pub transitions: Vec<TransitionDef>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Weight(#[schemars(range(min = 0, max = 1))] pub f32);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reference {
    /// Each clip's own first frame.
    FirstFrame,
    /// The skeleton's rest pose.
    Rest,
}

/// Give `clip` or `blend`, and at most one of `speed`, `pace` and `reach`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StateDef {
    /// For transitions, trees and the host.
    pub name: String,
    /// The one clip that it plays.
    pub clip: Option<String>,
    /// Several clips to play together.
    pub blend: Option<BlendDef>,
    /// What happens at the end of its clip.
    #[serde(default)]
    pub mode: Mode,
    /// A multiple of the clip's own speed, which may be negative. 1, if left out.
    pub speed: Option<PropertyDef>,
    /// Metres a second over the ground. The clip plays at the speed that keeps its feet from sliding.
    pub pace: Option<PropertyDef>,
    /// With `pace`: retimes the state's clips, so that planted feet move evenly and all such clips are in step.
    #[serde(default)]
    pub plant: bool,
    /// Plays at the speed that reaches an event at a given time.
    pub reach: Option<ReachDef>,
    /// Normalised time to add to the start offset, read on entry. It keeps a crowd out of step.
    pub start: Option<PropertyDef>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReachDef {
    /// One of the clip's events.
    pub event: String,
    /// Seconds from the start of the clip.
    pub after: PropertyDef,
}

/// Clips that play in step, weighted by where `x`, or `x` and `y`, lie among them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlendDef {
    /// The value along the first axis.
    pub x: PropertyDef,
    /// The value along the second, if there is one.
    pub y: Option<PropertyDef>,
    /// The clips, each at its place.
    #[schemars(length(min = 1, max = 32))]
    pub motions: Vec<MotionDef>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MotionDef {
    /// The name of a clip.
    pub clip: String,
    /// Its place along the first axis.
    pub x: f32,
    /// Its place along the second.
    pub y: Option<f32>,
}

/// What happens at the end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    #[default]
    Loop,
    Clamp,
    PingPong,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TransitionDef {
    /// One or more states. Any state, if left out.
    #[serde(default)]
    pub from: OneOrMany,
    /// The state that it leads to.
    pub to: String,
    /// A condition over the parameters.
    pub when: Option<String>,
    /// Seconds of crossfade. 0.2, if left out.
    #[schemars(range(min = 0))]
    pub duration: Option<f32>,
    /// The normalised time at which the destination starts.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    pub offset: f32,
    /// The normalised time that the source must have reached.
    #[schemars(range(min = 0, max = 1))]
    pub exit_time: Option<f32>,
    /// Whose transitions may interrupt this one's fade.
    #[serde(default)]
    pub interrupt: Interrupt,
    /// Lets it lead to the current state, which then crossfades with itself.
    #[serde(default)]
    pub to_self: bool,
    /// Lets an any-state transition interrupt every fade that the graph started.
    #[serde(default)]
    pub always: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Interrupt {
    #[default]
    None = 0,
    Source = 1,
    Destination = 2,
    SourceThenDestination = 3,
}
