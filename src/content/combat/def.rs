//! The rules of combat as a designer writes them. The comments here become the descriptions in the JSON Schema.

use crate::combat::{Flight, Side, Stacking};
use crate::document::OneOrMany;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StatDef {
    /// Its value for a unit type that does not list it. Modifiers act on that, but nothing else changes it.
    #[serde(default)]
    #[schemars(range(min = -1000000000, max = 1000000000))]
    pub base: f32,
    /// It never gets lower.
    #[serde(default)]
    #[schemars(range(min = -1000000000, max = 1000000000))]
    pub min: f32,
    /// It never gets higher. A billion, if left out.
    #[schemars(range(min = -1000000000, max = 1000000000))]
    pub max: Option<f32>,
}

/// By the name of a stat. Its value is its base plus all that is added, times all scales.
pub(crate) type ModifiersDef = BTreeMap<String, ModifierDef>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ModifierDef {
    /// Added to the stat's base.
    #[serde(default)]
    #[schemars(range(min = -1000000000, max = 1000000000))]
    pub add: f32,
    /// What the sum is multiplied by. 1, if left out.
    #[schemars(range(min = -1000000000, max = 1000000000))]
    pub scale: Option<f32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct DamageTypeDef {
    /// The share of a victim's armour that counts against it.
    #[schemars(range(min = 0, max = 100))]
    pub armour: f32,
    /// The share of the damage that gets through any armour.
    #[schemars(range(min = 0, max = 1))]
    pub least: f32,
    /// The stat that gives the share which a victim is spared. Under 0, it takes more.
    pub resistance: Option<String>,
}

impl Default for DamageTypeDef {
    fn default() -> Self {
        Self { armour: 1.0, least: 0.1, resistance: None }
    }
}

/// A number, or an expression in quotes.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum DamageDef {
    Number(#[schemars(range(min = 0))] f32),
    Expression(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct AttackDef {
    /// For orders and events.
    pub name: Option<String>,
    /// Between the two agents' edges.
    #[schemars(range(min = 0.05, max = 1000))]
    pub range: f32,
    /// It cannot hit anyone nearer.
    #[schemars(range(min = 0, max = 1000))]
    pub min_range: f32,
    /// The whole angle about its facing within which it strikes, in radians. A melee area is cut to it. All round, if left out.
    #[schemars(range(min = 0.01, max = 6.3))]
    pub arc: Option<f32>,
    /// Whose side it is for.
    pub targets: Side,
    /// Tags, of which a target must have one. "ground" and "air" are built in. Anyone, if left out.
    pub only: OneOrMany,
    /// Tags, of which a target must have none.
    pub never: OneOrMany,
    /// A condition that must hold for it to be made.
    pub when: Option<String>,
    /// What it takes from the attacker's own stats, which must have that much.
    pub costs: BTreeMap<String, f32>,
    /// From the start of an attack until the blow lands or the projectile leaves.
    #[schemars(range(min = 0, max = 60))]
    pub windup: f32,
    /// From the start of one attack to the start of the next.
    #[schemars(range(min = 0, max = 3600))]
    pub cooldown: f32,
    /// From its start until another of the unit's attacks may start. Twice the wind-up, if left out.
    #[schemars(range(min = 0, max = 60))]
    pub recovery: Option<f32>,
    /// A state of the unit's machine to play, in place of setting `attack_started`.
    pub state: Option<String>,
    /// The layer of that state. The first, if left out.
    pub layer: Option<String>,
    /// Gives it a target, an aim and a timer of its own, so that it fires beside the unit's other attacks and on the move.
    pub turret: Option<TurretDef>,

    /// An expression is worked out as the blow is let go. 10 if left out, but none for an attack on friends.
    pub damage: Option<DamageDef>,
    /// One of the content's damage types.
    pub damage_type: Option<String>,
    /// What the damage is multiplied by, for each of these tags that the victim has.
    pub bonus: BTreeMap<String, f32>,
    /// The share by which damage varies at random, either way.
    #[schemars(range(min = 0, max = 1))]
    pub spread: f32,
    /// Health that it gives. An attack that does nothing else is made only on the hurt.
    #[schemars(range(min = 0, max = 1000000000))]
    pub heal: f32,
    /// What it adds to the victim's own stats.
    pub change: BTreeMap<String, f32>,
    /// The effects that it puts on each victim.
    pub effects: OneOrMany,
    /// A zone that it leaves where it lands.
    pub zone: Option<String>,
    /// The radius within which all its targets are hit. With 0, only the one is.
    #[schemars(range(min = 0, max = 1000))]
    pub area: f32,
    /// It stops at so many, the nearest first.
    #[schemars(range(min = 1, max = 1000))]
    pub victims: Option<u16>,
    /// Whether it jumps from each victim to the nearest other, as far as its `area`.
    pub chain: bool,
    /// The share of its damage that is lost from each of those victims to the next.
    #[schemars(range(min = 0, max = 1))]
    pub fade: f32,
    /// Metres a second given to a victim of the attacker's own mass.
    #[schemars(range(min = 0, max = 100))]
    pub knockback: f32,
    /// The same, upward. It throws the victim into the air.
    #[schemars(range(min = 0, max = 100))]
    pub lift: f32,
    /// Whether its area or its missile hits friends too.
    pub friendly_fire: bool,

    /// With 0, the blow lands at once. A ballistic missile has this speed over the ground.
    #[schemars(range(min = 0, max = 10000))]
    pub projectile_speed: f32,
    /// How its projectile flies.
    pub flight: Flight,
    /// For a ballistic missile, in metres a second each second. More makes its arc higher.
    #[schemars(range(min = 0.1, max = 1000))]
    pub gravity: f32,
    /// The share of its target's movement that a missile is aimed ahead by.
    #[schemars(range(min = 0, max = 2))]
    pub lead: f32,
    /// How far a missile may be aimed off, as a share of the distance.
    #[schemars(range(min = 0, max = 1))]
    pub scatter: f32,
    /// How many agents a missile goes through before one stops it.
    #[schemars(range(min = 0, max = 1000))]
    pub pierce: u16,
    /// Of the missile itself.
    #[schemars(range(min = 0, max = 10))]
    pub missile_radius: f32,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct TurretDef {
    /// Radians a second. It turns at once, if left out.
    #[schemars(range(min = 0.001, max = 10000))]
    pub turn_speed: Option<f32>,
    /// The whole angle that it can turn through, in radians. All round, if left out.
    #[schemars(range(min = 0.01, max = 6.3))]
    pub arc: Option<f32>,
    /// Where it points when it is idle, which is the middle of its arc, in radians from the unit's facing.
    #[schemars(range(min = -6.3, max = 6.3))]
    pub yaw: f32,
}

impl Default for AttackDef {
    fn default() -> Self {
        Self {
            name: None,
            range: 0.6,
            min_range: 0.0,
            arc: None,
            targets: Side::Enemies,
            only: OneOrMany::default(),
            never: OneOrMany::default(),
            when: None,
            costs: BTreeMap::new(),
            windup: 0.4,
            cooldown: 1.2,
            recovery: None,
            state: None,
            layer: None,
            turret: None,
            damage: None,
            damage_type: None,
            bonus: BTreeMap::new(),
            spread: 0.0,
            heal: 0.0,
            change: BTreeMap::new(),
            effects: OneOrMany::default(),
            zone: None,
            area: 0.0,
            victims: None,
            chain: false,
            fade: 0.0,
            knockback: 0.0,
            lift: 0.0,
            friendly_fire: false,
            projectile_speed: 0.0,
            flight: Flight::Homing,
            gravity: 9.81,
            lead: 1.0,
            scatter: 0.0,
            pierce: 0,
            missile_radius: 0.1,
        }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct TargetingDef {
    /// Whom it takes of those that it could. The nearest, if left out.
    pub prefer: Option<PreferDef>,
    /// Instead of `prefer`: an expression in which `target` is each of the 32 nearest in turn. The highest wins.
    pub score: Option<String>,
    /// Anyone with the first of these tags is taken before anyone with the second, and those before the rest.
    pub tags: OneOrMany,
    /// Whether it turns on an attacker that is beyond its sight.
    pub answer: bool,
    /// When it is hurt, its idle friends within this distance turn on the attacker.
    #[schemars(range(min = 0, max = 1000))]
    pub help: f32,
    /// Whether it leaves alone a target that has enough damage on its way.
    pub spread: bool,
    /// This far from where a fight began it gives up, and goes back there. 0 turns that off.
    #[schemars(range(min = 0, max = 100000))]
    pub leash: f32,
    /// Whether it takes what its team sees, as far as it can shoot, and nothing that the fog hides.
    pub fog: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PreferDef {
    /// The nearest.
    Nearest,
    /// The one with the least health, among the 32 nearest.
    Weakest,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct EffectDef {
    /// How long it stays. It lasts, if left out. With 0 it pulses once, at once, and is over.
    #[schemars(range(min = 0, max = 1000000))]
    pub seconds: Option<f32>,
    /// Seconds between its pulses. 1, if left out.
    #[schemars(range(min = 0, max = 1000000))]
    pub every: Option<f32>,
    /// At each pulse, for each stack.
    #[schemars(range(min = 0, max = 1000000000))]
    pub damage: Option<f32>,
    /// One of the content's damage types.
    pub damage_type: Option<String>,
    /// At each pulse, for each stack.
    #[schemars(range(min = 0, max = 1000000000))]
    pub heal: f32,
    /// What each pulse adds to the agent's own stats, for each stack.
    pub change: BTreeMap<String, f32>,
    /// Of the agent's stats while it stays, once for each stack.
    pub modifiers: ModifiersDef,
    /// Whether the agent can neither walk, turn nor attack.
    pub stun: bool,
    /// Tags that the agent has while it stays.
    pub tags: OneOrMany,
    /// What happens when an agent that has it gets it again.
    pub stacking: Stacking,
    /// 1, if left out.
    #[schemars(range(min = 1, max = 255))]
    pub max_stacks: Option<u8>,
    /// Tags, of which an agent must have one to get it. Anyone, if left out.
    pub only: OneOrMany,
    /// Tags that make an agent immune to it.
    pub never: OneOrMany,
    /// Effects that it ends when it is given.
    pub removes: OneOrMany,
    /// What each pulse sets off. With a radius, that makes it an aura.
    pub on_pulse: Option<TriggerDef>,
    /// What is set off when its time runs out.
    pub on_end: Option<TriggerDef>,
    /// What is set off if the agent dies with it.
    pub on_death: Option<TriggerDef>,
}

/// What is set off at an agent's place. Sides are those of whoever gave the effect.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct TriggerDef {
    /// Given to the agent itself, or with a radius to those around it.
    pub effects: OneOrMany,
    /// Walls and floors shield from it.
    #[schemars(range(min = 0, max = 1000))]
    pub radius: f32,
    /// Whose side it is for. Enemies, if left out.
    pub targets: Option<Side>,
    /// Tags, of which those around must have one. Anyone, if left out.
    pub only: OneOrMany,
    /// Tags, of which they must have none.
    pub never: OneOrMany,
    /// It stops at so many, the nearest first.
    #[schemars(range(min = 1, max = 1000))]
    pub victims: Option<u16>,
    /// Whether it jumps from each victim to the nearest other, as far as its `radius`.
    pub chain: bool,
    /// Stats, of which all that the agent has goes to the stock of the team of whoever gave the effect.
    pub hands_over: OneOrMany,
    /// A zone to leave there.
    pub zone: Option<String>,
    /// A unit type or a prefab to spawn there.
    pub spawn: Option<String>,
    /// How many agents to spawn. Each of the prefab's once, if left out.
    #[schemars(range(min = 1, max = 10000))]
    pub count: Option<u32>,
    /// Their team. That of whoever gave the effect, if left out.
    pub team: Option<String>,
    /// Seconds until they are spawned.
    #[schemars(range(min = 0, max = 1000000))]
    pub after: f32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ZoneDef {
    /// Of the circle that it covers.
    #[schemars(range(min = 0.05, max = 1000))]
    pub radius: f32,
    /// Given to those on it, at each pulse.
    pub effects: OneOrMany,
    /// How long it stays. It lasts, if left out.
    #[schemars(range(min = 0, max = 1000000))]
    pub seconds: Option<f32>,
    /// Seconds between its pulses. 0.5, if left out.
    #[schemars(range(min = 0, max = 1000000))]
    pub every: Option<f32>,
    /// Whose side it is for, as seen by whoever laid it. All, if left out.
    pub targets: Option<Side>,
    /// Tags, of which those on it must have one. Anyone, if left out.
    #[serde(default)]
    pub only: OneOrMany,
    /// Tags, of which they must have none.
    #[serde(default)]
    pub never: OneOrMany,
    /// The [x, y, z] of each one that lies there from the start, for ever.
    #[serde(default)]
    #[schemars(length(max = 4096))]
    pub at: Vec<[f32; 3]>,
    /// The team that those belong to. The first, if left out.
    pub team: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FogDef {
    /// The side of a cell. 2, if left out. Nobody sees further than 64 cells.
    #[schemars(range(min = 0.25, max = 1000))]
    pub cell_size: Option<f32>,
    /// The [x, z] metres that it covers. Those of the ground, if left out.
    pub size: Option<[f32; 2]>,
    /// The [x, z] of its low corner, with `size`.
    #[serde(default)]
    pub origin: [f32; 2],
}
