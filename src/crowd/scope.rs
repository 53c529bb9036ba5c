//! What an expression can read of an agent, of other agents and of the world.

use super::{Agents, Body, Context, Fight, FightFlags, Figure, VitalFlags, Vitals};
use crate::expr::{Scope, Symbol, Symbols};
use crate::task::Lock;
use crate::value::Raw;
use crate::{EntityId, ValueType, math};
use glam::{Vec2, Vec3};

/// Declares names with their types, as constants that number them and a table for the compiler.
macro_rules! names {
    ($table:ident: $($constant:ident = $name:literal $value_type:ident),+ $(,)?) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum $table { $($constant),+ }
        $(const $constant: u32 = $table::$constant as u32;)+

        impl $table {
            fn symbols() -> Vec<Symbol> {
                vec![$(Symbol { name: $name.into(), value_type: ValueType::$value_type, id: $constant }),+]
            }
        }
    };
}

names!(Input:
    SPEED = "speed" Float, HAS_TARGET = "has_target" Bool, IN_RANGE = "in_range" Bool, ATTACKING = "attacking" Bool,
    ATTACK_STARTED = "attack_started" Bool, WAS_HIT = "was_hit" Bool, DYING = "dying" Bool, ORDERED = "ordered" Bool,
    HEALTH = "health" Float, MAX_HEALTH = "max_health" Float, MAX_SPEED = "max_speed" Float, WINDUP = "windup" Float,
    ATTACK_RANGE = "attack_range" Float, RADIUS = "radius" Float, TEAM = "team" Int, POSITION = "position" Vector, VELOCITY = "velocity" Vector,
    FACING = "facing" Vector, HOME = "home" Vector, FORWARD_SPEED = "forward_speed" Float, SIDE_SPEED = "side_speed" Float,
    SELF = "self" Entity, TARGET = "target" Entity, VARIATION = "variation" Float, TIME = "time" Float, STATE_TIME = "state_time" Float,
);

names!(Member:
    ITS_ALIVE = "alive" Bool, ITS_DISTANCE = "distance" Float, ITS_POSITION = "position" Vector, ITS_HEALTH = "health" Float,
    ITS_MAX_HEALTH = "max_health" Float, ITS_SPEED = "speed" Float, ITS_RADIUS = "radius" Float, ITS_TEAM = "team" Int,
    ITS_VELOCITY = "velocity" Vector, ITS_FACING = "facing" Vector, ITS_HOME = "home" Vector, ITS_HOSTILE = "hostile" Bool,
);

/// How an input is best read for a whole crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// It never changes in an agent's life.
    Fixed,
    /// This bit of [`flags`].
    Flag(u32),
    Speed,
}

impl Reading {
    pub fn of(input: u32) -> Option<Self> {
        match input {
            WINDUP | ATTACK_RANGE | VARIATION | MAX_HEALTH | MAX_SPEED | RADIUS => Some(Self::Fixed),
            HAS_TARGET..=DYING => Some(Self::Flag(input)),
            SPEED => Some(Self::Speed),
            _ => None,
        }
    }
}

/// The commonest yes-or-no inputs, each at the bit of its number, as an agent's machine sees them.
#[inline(always)]
pub(crate) fn flags(vitals: &Vitals, fight: &Fight) -> u32 {
    let bit = |set: bool, id: u32| u32::from(set) << id;
    bit(fight.target.is_some(), HAS_TARGET)
        | bit(fight.has(FightFlags::IN_RANGE), IN_RANGE)
        | bit(fight.windup > 0, ATTACKING)
        | bit(fight.has(FightFlags::STARTED), ATTACK_STARTED)
        | bit(fight.has(FightFlags::HIT), WAS_HIT)
        | bit(vitals.has(VitalFlags::DYING), DYING)
}

/// Whether an input keeps its value until the agent is woken.
pub(crate) fn is_steady(input: u32) -> bool {
    matches!(input, HAS_TARGET | IN_RANGE | WAS_HIT | DYING | ORDERED | HEALTH | TEAM | SELF | TARGET)
        || input & OF_AGENT != 0
        || Reading::of(input) == Some(Reading::Fixed)
}

/// The names that every agent has.
pub(crate) fn builtin_symbols() -> Symbols {
    Symbols { inputs: Input::symbols(), members: Member::symbols(), random: true }
}

/// Where a variable of an agent or of the world is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Variable {
    pub offset: u16,
    pub value_type: ValueType,
    pub of_world: bool,
}

const OF_AGENT: u32 = 1 << 30;
const OF_WORLD: u32 = 1 << 31;

impl Variable {
    /// The number by which a scope knows it.
    pub fn id(self) -> u32 {
        u32::from(self.offset) | (self.value_type.size() as u32) << 16 | if self.of_world { OF_WORLD } else { OF_AGENT }
    }

    pub fn get(self, bytes: &[u8]) -> Raw {
        Raw::load(&bytes[self.offset.into()..], self.value_type.size())
    }

    pub fn set(self, bytes: &mut [u8], value: Raw) {
        value.store(&mut bytes[self.offset.into()..][..self.value_type.size()]);
    }
}

/// What all agents can read of each other.
pub(crate) struct Surroundings<'a> {
    pub cx: &'a Context<'a>,
    pub vitals: &'a [Vitals],
    pub bodies: &'a [Body],
    pub homes: &'a [Vec2],
    pub locks: &'a [Lock],
    pub world_variables: &'a [u8],
}

impl<'a> Surroundings<'a> {
    pub fn new(cx: &'a Context<'a>, agents: &'a Agents, world_variables: &'a [u8]) -> Self {
        let Agents { vitals, bodies, homes, locks, .. } = agents;
        Self { cx, vitals, bodies, homes, locks, world_variables }
    }

    #[inline(always)]
    pub fn figure(&self, slot: usize) -> Figure<'a> {
        Figure { vitals: &self.vitals[slot], body: &self.bodies[slot] }
    }
}

pub(crate) struct AgentScope<'a> {
    pub around: &'a Surroundings<'a>,
    pub slot: usize,
    pub fight: &'a Fight,
    pub variables: &'a [u8],
    pub was_hit: bool,
    /// The tick at which the state in question was entered.
    pub entered: u32,
    /// The tick that random numbers are drawn for.
    pub dice: u32,
}

fn level(v: Vec2) -> Raw {
    Vec3::new(v.x, 0.0, v.y).into()
}

impl AgentScope<'_> {
    fn id(&self) -> EntityId {
        self.around.vitals[self.slot].id(self.slot)
    }

    fn rare_input(&self, id: u32) -> Raw {
        let Surroundings { cx, vitals, bodies, .. } = self.around;
        let (unit, body) = (cx.unit(&vitals[self.slot]), &bodies[self.slot]);
        let own = |member| self.member(self.id(), member);
        match id {
            MAX_HEALTH => unit.max_health.into(),
            MAX_SPEED => unit.gait.speed.into(),
            ATTACK_RANGE => unit.attack.as_ref().map_or(0.0, |attack| attack.range).into(),
            RADIUS => unit.radius.into(),
            TEAM => own(ITS_TEAM),
            POSITION => own(ITS_POSITION),
            VELOCITY => own(ITS_VELOCITY),
            FACING => own(ITS_FACING),
            HOME => own(ITS_HOME),
            FORWARD_SPEED => body.velocity.dot(body.facing).into(),
            SIDE_SPEED => body.facing.perp_dot(body.velocity).into(),
            SELF => self.id().into(),
            TARGET => self.fight.target.into(),
            TIME => (cx.tick as f32 * cx.seconds).into(),
            STATE_TIME => (cx.tick.wrapping_sub(self.entered) as f32 * cx.seconds).into(),
            _ => {
                let bytes = if id & OF_WORLD != 0 { self.around.world_variables } else { self.variables };
                Raw::load(&bytes[id as u16 as usize..], (id >> 16 & 0xff) as usize)
            }
        }
    }
}

impl Scope for AgentScope<'_> {
    #[inline(always)]
    fn input(&self, id: u32) -> Raw {
        let Surroundings { cx, vitals, bodies, locks, .. } = self.around;
        match id {
            SPEED => bodies[self.slot].speed.into(),
            HAS_TARGET => self.fight.target.is_some().into(),
            IN_RANGE => self.fight.has(FightFlags::IN_RANGE).into(),
            ATTACKING => (self.fight.windup > 0).into(),
            ATTACK_STARTED => self.fight.has(FightFlags::STARTED).into(),
            WAS_HIT => self.was_hit.into(),
            DYING => vitals[self.slot].has(VitalFlags::DYING).into(),
            ORDERED => locks[self.slot].is_held().into(),
            HEALTH => vitals[self.slot].health.into(),
            WINDUP => cx
                .unit(&vitals[self.slot])
                .attack
                .as_ref()
                .map_or(0.0, |attack| f32::from(attack.windup_ticks) * cx.seconds)
                .into(),
            VARIATION => math::fraction(math::mix(cx.seed, self.id().to_bits())).into(),
            _ => self.rare_input(id),
        }
    }

    /// Every member of an agent that is gone is 0 or false, except its distance, which is very large.
    fn member(&self, entity: EntityId, id: u32) -> Raw {
        let Surroundings { cx, vitals, bodies, homes, .. } = self.around;
        let Some(other) = Vitals::present(vitals, entity) else {
            return if id == ITS_DISTANCE { 1e9f32.into() } else { Raw::default() };
        };
        let body = &bodies[entity.slot()];
        match id {
            ITS_ALIVE => other.is_standing().into(),
            ITS_DISTANCE => body.position.distance(bodies[self.slot].position).into(),
            ITS_POSITION => body.point(other, cx.terrain).into(),
            ITS_HEALTH => other.health.into(),
            ITS_MAX_HEALTH => cx.unit(other).max_health.into(),
            ITS_SPEED => body.speed.into(),
            ITS_RADIUS => cx.unit(other).radius.into(),
            ITS_TEAM => i32::from(other.team).into(),
            ITS_VELOCITY => level(body.velocity),
            ITS_FACING => level(body.facing),
            ITS_HOME => Body { position: homes[entity.slot()], ..*body }.point(other, cx.terrain).into(),
            ITS_HOSTILE => (cx.enemies(&vitals[self.slot]) & other.team_bit() != 0).into(),
            _ => Raw::default(),
        }
    }

    fn random(&self, site: u32) -> u64 {
        self.around.cx.random(self.id(), self.dice, site)
    }
}
