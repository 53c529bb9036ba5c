//! A content file as a designer writes it. The comments here become the descriptions in the JSON Schema.

use super::combat::def::{
    AttackDef, DamageTypeDef, EffectDef, FogDef, ModifiersDef, StatDef, TargetingDef, TriggerDef, ZoneDef,
};
use super::combat::places::PlaceDef;
use super::ground::{FloorDef, LinkDef, NavmeshDef};
use super::movement::{FootprintDef, GroundKindDef, MovementDef};
use crate::behaviour::tree::{TreeDef, VariableDef};
use crate::document::{OneOrMany, PropertyDef};
use crate::machine::MachineDef;
use crate::task::{LockKind, Unreachable};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

/// Units, behaviour, animation, ground and a scenario for Throng. Lengths are metres and times are seconds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Throng content")]
#[expect(dead_code, reason = "the loader reads some keys before the files are merged")]
pub(super) struct ContentDef {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    schema: Option<String>,
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    version: Option<u32>,
    /// Other content files, relative to this one. Each is read once.
    #[serde(default)]
    include: OneOrMany,
    /// Ticks a second. 30, if left out.
    #[schemars(range(min = 1, max = 1000))]
    pub tick_rate: Option<u32>,
    /// The world's variables, with their first values. Expressions read them as `world.name`.
    #[serde(default)]
    pub variables: BTreeMap<String, VariableDef>,
    /// Without any, there is one, called "everyone".
    #[serde(default)]
    pub teams: BTreeMap<String, TeamDef>,
    /// Skeletons with their clips.
    #[serde(default)]
    pub characters: BTreeMap<String, CharacterDef>,
    /// Animation state machines.
    #[serde(default)]
    pub machines: BTreeMap<String, MachineDef>,
    /// State trees.
    #[serde(default)]
    pub trees: BTreeMap<String, TreeDef>,
    /// The content's own stats, such as morale or mana.
    #[serde(default)]
    pub stats: BTreeMap<String, StatDef>,
    /// Kinds of damage, which armour and resistances treat differently.
    #[serde(default)]
    pub damage_types: BTreeMap<String, DamageTypeDef>,
    /// What attacks, auras, zones, trees and the host can put on agents.
    #[serde(default)]
    pub effects: BTreeMap<String, EffectDef>,
    /// Kinds of patch on the ground that give effects.
    #[serde(default)]
    pub zones: BTreeMap<String, ZoneDef>,
    /// Without it, every team sees everything.
    pub fog: Option<FogDef>,
    /// Deaths and effects spawn nobody while the world has this many agents. 200,000, if left out.
    #[schemars(range(min = 0, max = 4000000))]
    pub spawn_limit: Option<u32>,
    /// The types of agent.
    #[serde(default)]
    pub units: BTreeMap<String, UnitDef>,
    /// Every unit type is also a prefab of one, under its own name.
    #[serde(default)]
    pub prefabs: BTreeMap<String, PrefabDef>,
    /// Presets for tasks.
    #[serde(default)]
    pub templates: BTreeMap<String, TemplateDef>,
    /// Kinds of ground beside `open`, `water` and `wall`.
    #[serde(default)]
    pub ground_kinds: BTreeMap<String, GroundKindDef>,
    /// Ways of moving, for units to name.
    #[serde(default)]
    pub movement: BTreeMap<String, MovementDef>,
    /// Without it, the world is an open plain.
    pub ground: Option<GroundDef>,
    /// What the world plays by itself.
    pub scenario: Option<ScenarioDef>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TeamDef {
    /// The teams that it attacks. All but its allies, if left out.
    pub hostile: Option<OneOrMany>,
    /// The teams that it counts as friends, and whose sight it shares. It does not attack them.
    #[serde(default)]
    pub allies: OneOrMany,
    /// Red, green and blue, from 0 to 255.
    pub color: Option<[u8; 3]>,
    /// Of the stats of all its agents.
    #[serde(default)]
    pub modifiers: ModifiersDef,
    /// The same, for each unit type by name.
    #[serde(default)]
    pub unit_modifiers: BTreeMap<String, ModifiersDef>,
    /// The content's own stats that it keeps a stock of, with their first amounts. To the host, each is the world's variable "team.stat".
    #[serde(default)]
    pub stats: BTreeMap<String, f32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CharacterDef {
    /// A .glb or .gltf file, relative to this one. Leave it out if the host supplies the character.
    pub file: Option<String>,
    /// More files, whose clips are matched to the joints by name.
    #[serde(default)]
    pub clip_files: OneOrMany,
    /// Metres for each of the file's units. 1, if left out.
    #[schemars(range(min = 0.000001, max = 1000))]
    pub scale: Option<f32>,
    /// Instead of `scale`: its height at rest, in metres. It is also stood on the ground.
    #[schemars(range(min = 0.01, max = 1000))]
    pub height: Option<f32>,
    /// The way that it looks in its file. It is turned from there to +z.
    #[serde(default)]
    pub facing: FacingDef,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub(super) enum FacingDef {
    #[default]
    #[serde(rename = "+z")]
    PlusZ,
    #[serde(rename = "-z")]
    MinusZ,
    #[serde(rename = "+x")]
    PlusX,
    #[serde(rename = "-x")]
    MinusX,
    /// The way that its feet go when it walks or runs, or +z if they do not tell.
    #[serde(rename = "auto")]
    Auto,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(super) struct UnitDef {
    /// Of the circle that it takes on the ground.
    #[schemars(range(min = 0.05, max = 50))]
    pub radius: f32,
    /// The share of its radius that it gives up to other agents while it moves, so that a crowd pours through a gap.
    #[schemars(range(min = 0, max = 0.8))]
    pub squeeze: f32,
    /// For sight, missiles, ray casts and culling. Over 2 m, it keeps out from under floors that are too low for it.
    #[schemars(range(min = 0.01, max = 1000))]
    pub height: f32,
    /// How many times its character's size it is drawn, with strides to match. Its radius and height stay as given.
    #[schemars(range(min = 0.01, max = 100))]
    pub scale: f32,
    /// Only its ratio to others' matters.
    #[schemars(range(min = 0.001, max = 1000000))]
    pub mass: f32,
    /// Its full speed, in metres a second.
    #[schemars(range(min = 0, max = 100))]
    pub speed: f32,
    /// Metres a second each second. It brakes twice as hard.
    #[schemars(range(min = 0.01, max = 10000))]
    pub acceleration: f32,
    /// Radians a second.
    #[schemars(range(min = 0, max = 10000))]
    pub turn_speed: f32,
    /// The radius of its tightest turn. With one, it goes only ahead or in reverse, and turns on the spot only to fight.
    #[schemars(range(min = 0, max = 1000))]
    pub turn_radius: f32,
    /// Seconds that it stays behind those ahead, as people do, so that it slows down in a dense crowd. People keep 1.
    #[schemars(range(min = 0, max = 10))]
    pub time_gap: f32,
    /// At its fullest.
    #[schemars(range(min = 0.001))]
    pub health: f32,
    /// How far it looks for enemies. With 0 it has only the targets that orders give it.
    #[schemars(range(min = 0, max = 1000))]
    pub sight: f32,
    /// Whether it must see whom it attacks. Without, a missile that flies freely must still be able to arrive.
    pub line_of_sight: bool,
    /// It fails a hard-locked chase beyond this. 0 turns that off.
    #[schemars(range(min = 0))]
    pub max_chase_distance: f32,
    /// It succeeds in a chase within this of the target. 0 turns that off.
    #[schemars(range(min = 0))]
    pub acceptance_radius: f32,
    /// From its death until it is removed.
    #[schemars(range(min = 0, max = 600))]
    pub dying_seconds: f32,
    /// What ground it can enter, and how fast. Without one, it walks on all but water and walls.
    pub movement: Option<String>,
    /// Makes it fly so high over the ground. It climbs over walls and buildings, and avoids only other flyers.
    #[schemars(range(min = 0, max = 1000))]
    pub altitude: f32,
    /// Makes it a building, which never moves and blocks the ground while it stands. It takes the place of `radius`.
    pub footprint: Option<FootprintDef>,
    /// If not, it passes through other agents and they through it, as a pickup or a marker does. Walls still stop it.
    pub solid: bool,
    /// What others can claim, by name: to stand at, or to be carried in.
    pub places: BTreeMap<String, PlaceDef>,
    /// The host writes its position, and reads back the velocity that it wants.
    pub host_moved: bool,
    /// Its machine's root motion moves it, and steering only turns it.
    pub root_motion: bool,
    /// Its basic attack, which it falls back on.
    pub attack: Option<AttackDef>,
    /// More attacks, which it tries first, in this order.
    #[schemars(length(max = 15))]
    pub attacks: Vec<AttackDef>,
    /// Whom it prefers, and when it gives up.
    pub targeting: TargetingDef,
    /// Words of your own, such as "cavalry", that attacks, effects and expressions can ask for.
    pub tags: OneOrMany,
    /// Taken off the damage of each hit.
    #[schemars(range(min = 0, max = 1000000000))]
    pub armour: f32,
    /// The content's own stats that it has, with their first values.
    pub stats: BTreeMap<String, f32>,
    /// The effects that it is spawned with, such as an aura.
    pub effects: OneOrMany,
    /// What its death sets off.
    pub on_death: Option<TriggerDef>,
    /// In a formation, lower ranks stand in front.
    pub rank: i32,
    /// Without a tree it stands, fights what comes in range, and follows orders.
    pub tree: Option<String>,
    /// What animates it.
    pub machine: Option<String>,
    /// Plays its machine on this character, in place of the machine's own.
    pub character: Option<String>,
    /// First values for its tree's variables.
    pub variables: BTreeMap<String, PropertyDef>,
}

impl Default for UnitDef {
    fn default() -> Self {
        Self {
            radius: 0.4,
            squeeze: 0.0,
            height: 1.8,
            scale: 1.0,
            mass: 1.0,
            speed: 3.0,
            acceleration: 15.0,
            turn_speed: 10.0,
            turn_radius: 0.0,
            time_gap: 0.0,
            health: 100.0,
            sight: 10.0,
            line_of_sight: true,
            max_chase_distance: 0.0,
            acceptance_radius: 0.0,
            dying_seconds: 3.0,
            movement: None,
            altitude: 0.0,
            footprint: None,
            solid: true,
            places: BTreeMap::new(),
            host_moved: false,
            root_motion: false,
            attack: None,
            attacks: Vec::new(),
            targeting: TargetingDef::default(),
            tags: OneOrMany::default(),
            armour: 0.0,
            stats: BTreeMap::new(),
            effects: OneOrMany::default(),
            on_death: None,
            rank: 0,
            tree: None,
            machine: None,
            character: None,
            variables: BTreeMap::new(),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PrefabDef {
    /// In the order in which they are spawned.
    #[schemars(length(min = 1, max = 65536))]
    pub members: Vec<MemberDef>,
}

impl PrefabDef {
    pub fn size(&self) -> u32 {
        self.members.iter().fold(0, |size, member| size.saturating_add(member.count.unwrap_or(1)))
    }
}

/// One prototype, or with `count` a block of them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MemberDef {
    /// Its unit type.
    pub unit: String,
    /// For others to refer to. It names the first of a block.
    pub name: Option<String>,
    /// [x, z] from the prefab's origin, which faces +z. For a block, the middle of its front rank.
    #[serde(default)]
    pub at: [f32; 2],
    /// How many stand in its block. 1, if left out.
    #[schemars(range(min = 1, max = 1000000))]
    pub count: Option<u32>,
    /// The width of a block. It is square, if left out.
    #[schemars(range(min = 1))]
    pub columns: Option<u32>,
    /// Between neighbours in a block. Three radii, if left out.
    #[schemars(range(min = 0, max = 1000))]
    pub spacing: Option<f32>,
    /// Entity variables of its tree, each with the name of the member that it refers to.
    #[serde(default)]
    pub refers: BTreeMap<String, String>,
    /// First values for its tree's variables.
    #[serde(default)]
    pub variables: BTreeMap<String, PropertyDef>,
}

/// A named preset for tasks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TemplateDef {
    /// For a chase: how firmly it holds its agents to their target.
    #[serde(default)]
    pub lock: LockKind,
    /// For a move: whether its agents fight what they meet, and then go on.
    #[serde(default)]
    pub interruptible: bool,
    /// Metres a second under which an agent makes no progress. 0.1, if left out.
    #[schemars(range(min = 0))]
    pub stuck_speed: Option<f32>,
    /// An agent fails after this long under the stuck speed. 0 turns that off.
    #[schemars(range(min = 0))]
    pub stuck_seconds: Option<f32>,
    /// It is stuck only within this of its goal.
    #[schemars(range(min = 0))]
    pub fail_radius: Option<f32>,
    /// Wall-clock seconds of debug lines.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub draw_seconds: f32,
    /// What an agent does when no path leads to its goal.
    #[serde(default)]
    pub unreachable: Unreachable,
    /// The share of their full speed at which its agents go. All of it, if left out.
    #[schemars(range(min = 0.001, max = 1))]
    pub pace: Option<f32>,
}

/// Give one of `size`, `rows`, `map`, `navmesh` and `mesh`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GroundDef {
    /// Open ground of [x, z] metres.
    pub size: Option<[f32; 2]>,
    /// A character for each cell: . open, # wall, W water, or a cost from 1 to 9.
    #[schemars(length(min = 1))]
    pub rows: Option<Vec<String>>,
    /// A Moving AI .map file, relative to this one.
    pub map: Option<String>,
    /// An engine's navigation mesh, with all its floors.
    pub navmesh: Option<NavmeshDef>,
    /// The same, with its triangles written out here.
    pub mesh: Option<MeshDef>,
    /// The [x, z] of its low corner. [0, 0], if left out. A mesh lies where its vertices are.
    #[serde(default)]
    pub origin: [f32; 2],
    /// The side of a cell. 1 if left out, and 0.25 for a `navmesh`.
    #[schemars(range(min = 0.05, max = 100))]
    pub cell_size: Option<f32>,
    /// A height for each cell, row by row.
    pub heights: Option<Vec<f32>>,
    /// Areas to paint over it, in order.
    #[serde(default)]
    #[schemars(length(max = 16384))]
    pub shapes: Vec<ShapeDef>,
    /// Ramparts, bridges and ramps to lay over that, in order.
    #[serde(default)]
    #[schemars(length(max = 16384))]
    pub floors: Vec<FloorDef>,
    /// Ladders, jumps, drops, doors and teleports.
    #[serde(default)]
    #[schemars(length(max = 16384))]
    pub links: Vec<LinkDef>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MeshDef {
    /// The [x, y, z] of each.
    pub vertices: Vec<[f32; 3]>,
    /// Three indices of vertices for each.
    pub triangles: Vec<[u32; 3]>,
    /// The agent radius that the mesh was baked with.
    pub grow: Option<f32>,
    /// The largest difference in height between neighbouring cells that can be walked.
    pub max_step: Option<f32>,
}

/// Give `size` for a box, or `radius` for a circle.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ShapeDef {
    /// The [x, z] of its centre.
    pub at: [f32; 2],
    /// The [x, z] of a box.
    pub size: Option<[f32; 2]>,
    /// Of a circle.
    pub radius: Option<f32>,
    /// Radians.
    #[serde(default)]
    pub yaw: f32,
    /// `wall`, `water`, `open` or one of the `ground_kinds`. A wall, if neither this nor `cost` is given.
    pub kind: Option<String>,
    /// How far a wall rises above the ground. Sight, missiles and flyers pass over it. It is endless, if left out.
    #[schemars(range(min = 0, max = 10000))]
    pub height: Option<f32>,
    /// Makes it walkable, but so many times as long as open ground to whoever plans a route.
    #[schemars(range(min = 1, max = 253))]
    pub cost: Option<u8>,
}

/// Armies to spawn and orders to give them, which the world plays by itself.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ScenarioDef {
    /// Of the world's random numbers, unless the host gives one.
    #[serde(default)]
    pub seed: u64,
    /// It is over after this long at the latest. 60, if left out.
    #[schemars(range(min = 0, max = 1000000))]
    pub seconds: Option<f32>,
    /// What ends it sooner.
    pub until: Option<Until>,
    /// Whether its ground and positions grow and shrink with the number of agents, when a host changes that.
    #[serde(default)]
    pub grow: bool,
    /// Each is spawned through a ticket of its own.
    #[serde(default)]
    #[schemars(length(max = 4096))]
    pub armies: Vec<ArmyDef>,
    /// Each is a task.
    #[serde(default)]
    #[schemars(length(max = 4096))]
    pub orders: Vec<OrderDef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Until {
    /// No living agent has a living enemy.
    OneSideLeft,
    /// Every order has ended.
    OrdersDone,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArmyDef {
    /// For orders and for the host.
    pub name: String,
    /// A prefab or a unit type.
    pub prefab: String,
    /// The first team, if left out.
    pub team: Option<String>,
    /// Agents in all. The prefab is repeated, and its last copy may be cut short. One copy, if left out.
    #[schemars(range(min = 0, max = 4000000))]
    pub count: Option<u32>,
    /// Keeps its count when a host changes the number of agents.
    #[serde(default)]
    pub fixed: bool,
    /// The [x, z] of the middle of a block's front rank, or of a ring's or a scatter's centre.
    #[serde(default)]
    pub at: [f32; 2],
    /// Picks the floor that it stands on.
    #[serde(default)]
    #[schemars(range(min = -200000, max = 200000))]
    pub height: f32,
    /// An [x, z] direction. +z, if left out.
    pub facing: Option<[f32; 2]>,
    /// How its copies of the prefab are laid out.
    #[serde(default)]
    pub formation: Formation,
    /// Between neighbouring copies of the prefab. Three radii, if left out.
    #[schemars(range(min = 0, max = 1000))]
    pub spacing: Option<f32>,
    /// A block's width over its depth. 1, if left out.
    #[schemars(range(min = 0.000001, max = 1000000))]
    pub aspect: Option<f32>,
    /// Of a ring or a scatter.
    #[schemars(range(min = 0))]
    pub radius: Option<f32>,
    /// When it is spawned.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1000000))]
    pub after: f32,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Formation {
    #[default]
    Block,
    Ring,
    Scatter,
}

/// Give one of `move_to`, `move_by`, `move_through`, `chase`, `guard`, `patrol` and `hold`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OrderDef {
    /// Whose order it is.
    pub army: String,
    /// When it is given.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1000000))]
    pub after: f32,
    /// One [x, z] for all.
    pub move_to: Option<[f32; 2]>,
    /// Each goes this [x, z] from where it is.
    pub move_by: Option<[f32; 2]>,
    /// Each goes through this [x, z], and as far again.
    pub move_through: Option<[f32; 2]>,
    /// Picks the floor of a move. 0 for `move_to` if left out, and otherwise each agent's own height.
    #[schemars(range(min = -200000, max = 200000))]
    pub height: Option<f32>,
    /// One or more armies, whose first living agent is the target.
    pub chase: Option<OneOrMany>,
    /// One or more armies, whose first living agent it keeps near.
    pub guard: Option<OneOrMany>,
    /// The [x, z] of the points that it walks round.
    #[schemars(length(min = 2, max = 4096))]
    pub patrol: Option<Vec<[f32; 2]>>,
    /// Whether it is to stay where it is.
    #[serde(default)]
    pub hold: bool,
    /// With `move_to`: the shape that it marches in.
    pub formation: Option<crate::task::Formation>,
    /// The [x, z] direction that the formation ends up facing. +z, if left out.
    pub facing: Option<[f32; 2]>,
    /// Of the formation.
    #[schemars(range(min = 0, max = 100000))]
    pub width: Option<f32>,
    /// Whether the formation is kept when it has got there.
    #[serde(default)]
    pub stay: bool,
    /// Whether each agent first finishes the orders that it has.
    #[serde(default)]
    pub queued: bool,
    /// The task's settings.
    pub template: Option<String>,
    /// Whether it is given again each time that it ends.
    #[serde(default)]
    pub repeat: bool,
}
