//! What an expression can read of an agent, of other agents and of the world.

use crate::agents::{Agents, Body, Context, Fight, FightFlags, Figure, VitalFlags, Vitals};
use crate::column::{Lists, Ragged};
use crate::combat::{Applied, Attack, Rulebook, Side, Stat, Tags, Wound, stat_value};
use crate::expr::{Scope, Symbol, Symbols};
use crate::motion::Course;
use crate::places::Claim;
use crate::spatial::{Index, Search, Sought};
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
                vec![$(Symbol::new($name, ValueType::$value_type, $constant)),+]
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
    ITS_ROUTE_LEFT = "route_left" Float,
);

names!(Count: FRIENDS = "friends" Int, ENEMIES = "enemies" Int);

/// A count looks no further than this many metres, and stops at so many agents.
const COUNT_RADIUS: f32 = 100.0;
const MOST_COUNTED: usize = 100;

/// What any agent can read of itself or of another, by a name that the content decides.
#[derive(Clone, Copy)]
pub(crate) enum Trait {
    Attacker,
    Stat(Stat),
    /// The number of its bit.
    Tag(u16),
    Unit(u16),
    Effect(u16),
    /// Among the rulebook's shared variables.
    Variable(u16),
    /// Whose place it has, and who carries it.
    Place,
    Carrier,
    /// How many of its own places of a kind are held, and how many are free.
    Held(u16),
    Free(u16),
    /// What its team has.
    Stock(Stat),
}

const TRAIT: u32 = 1 << 29;

impl Trait {
    /// The number by which a scope knows it.
    pub fn id(self) -> u32 {
        let (kind, index) = match self {
            Self::Attacker => (0, 0),
            Self::Stat(stat) => (1, stat.0 as u16),
            Self::Tag(index) => (2, index),
            Self::Unit(index) => (3, index),
            Self::Effect(index) => (4, index),
            Self::Variable(index) => (5, index),
            Self::Place => (6, 0),
            Self::Carrier => (7, 0),
            Self::Held(kind) => (8, kind),
            Self::Free(kind) => (9, kind),
            Self::Stock(stat) => (10, stat.0 as u16),
        };
        TRAIT | kind << 16 | u32::from(index)
    }

    fn of(id: u32) -> Option<Self> {
        let index = id as u16;
        (id & TRAIT != 0).then_some(match id >> 16 & 0xff {
            0 => Self::Attacker,
            1 => Self::Stat(Stat(index.into())),
            2 => Self::Tag(index),
            3 => Self::Unit(index),
            4 => Self::Effect(index),
            5 => Self::Variable(index),
            6 => Self::Place,
            7 => Self::Carrier,
            8 => Self::Held(index),
            9 => Self::Free(index),
            _ => Self::Stock(Stat(index.into())),
        })
    }

    /// Whether an agent is woken when its own changes.
    fn is_steady(self) -> bool {
        match self {
            Self::Attacker | Self::Stat(_) | Self::Tag(_) | Self::Unit(_) | Self::Effect(_) => true,
            Self::Place | Self::Carrier => true,
            Self::Variable(_) | Self::Held(_) | Self::Free(_) | Self::Stock(_) => false,
        }
    }
}

/// How an input is best read for a whole crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// It changes only with an agent's stats.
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

/// Whether an input tells of the attack that an agent has chosen.
pub(crate) fn is_of_attack(input: u32) -> bool {
    matches!(input, WINDUP | ATTACK_RANGE)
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

/// Whether a bit of [`flags`] is set for only one tick at a time.
pub(crate) fn is_passing(bit: u32) -> bool {
    matches!(bit, ATTACK_STARTED | WAS_HIT)
}

pub(crate) fn reads_hit(expr: &crate::expr::Expr) -> bool {
    expr.reads(WAS_HIT)
}

/// Whether an input keeps its value until the agent is woken.
pub(crate) fn is_steady(input: u32) -> bool {
    matches!(input, HAS_TARGET | IN_RANGE | WAS_HIT | DYING | ORDERED | HEALTH | TEAM | SELF | TARGET)
        || input & (OF_AGENT | OF_WORLD) != 0
        || Trait::of(input).is_some_and(Trait::is_steady)
        || Reading::of(input) == Some(Reading::Fixed)
}

/// The same for a member of an input. An agent is woken when its target changes, and nothing changes what that is.
pub(crate) fn is_steady_member(rulebook: &Rulebook, input: u32, member: u32) -> bool {
    input == TARGET
        && match Trait::of(member) {
            Some(Trait::Unit(_)) => !rulebook.has_changes_of_type,
            Some(Trait::Tag(bit)) => {
                !rulebook.has_changes_of_type
                    && rulebook.effects.iter().all(|effect| !effect.tags.meets(Tags(1 << bit)))
            }
            _ => false,
        }
}

/// The names that every agent has.
pub(crate) fn builtin_symbols() -> Symbols {
    Symbols {
        inputs: Input::symbols(),
        members: Member::symbols(),
        counts: Count::symbols(),
        random: true,
        ..Symbols::default()
    }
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
    pub courses: &'a [Course],
    pub locks: &'a [Lock],
    pub wounds: &'a [Wound],
    pub effects: &'a Lists<Applied>,
    pub stats: &'a Ragged<f32>,
    pub claims: &'a Lists<Claim>,
    pub seats: &'a Ragged<EntityId>,
    pub variables: &'a Ragged<u8>,
    /// `None` between ticks, when nobody counts as near.
    pub index: Option<&'a Index>,
    pub world_variables: &'a [u8],
}

/// Makes [`Surroundings`] of columns that it borrows one by one, so that the others can still be changed.
macro_rules! surroundings {
    ($cx:expr, $columns:ident, $variables:expr, $index:expr, $world_variables:expr) => {
        $crate::behaviour::scope::Surroundings {
            cx: $cx,
            vitals: &$columns.vitals,
            bodies: &$columns.bodies,
            homes: &$columns.homes,
            courses: &$columns.courses,
            locks: &$columns.locks,
            wounds: &$columns.wounds,
            effects: &$columns.effects,
            stats: &$columns.stats,
            claims: &$columns.claims,
            seats: &$columns.seats,
            variables: $variables,
            index: $index,
            world_variables: $world_variables,
        }
    };
}

pub(crate) use surroundings;

impl<'a> Surroundings<'a> {
    pub fn new(cx: &'a Context<'a>, agents: &'a Agents, world_variables: &'a [u8]) -> Self {
        surroundings!(cx, agents, &agents.variables, None, world_variables)
    }

    pub fn stat(&self, slot: usize, stat: Stat) -> f32 {
        stat_value(self.cx.rulebook, self.cx.unit(&self.vitals[slot]), self.stats.row(slot), stat)
    }

    fn read_trait(&self, slot: usize, wanted: Trait) -> Raw {
        let own = &self.vitals[slot];
        match wanted {
            Trait::Attacker => self.wounds[slot].attacker.into(),
            Trait::Stat(stat) => self.stat(slot, stat).into(),
            Trait::Tag(bit) => self.cx.unit(own).combatant.tags.meets(Tags(1 << bit)).into(),
            Trait::Unit(unit) => (own.unit == unit).into(),
            Trait::Effect(effect) => {
                let held = self.effects.row(slot).iter().filter(|held| held.effect == effect);
                held.map(|held| i32::from(held.stacks)).sum::<i32>().into()
            }
            Trait::Variable(index) => {
                let variable = self.cx.rulebook.shared_variables[usize::from(index)][usize::from(own.unit)];
                variable.map_or(Raw::default(), |variable| variable.get(self.variables.row(slot)))
            }
            Trait::Place => {
                self.claim(slot).filter(|own| own.has_seat()).map_or(EntityId::NONE, |own| own.owner).into()
            }
            Trait::Carrier => {
                self.claim(slot).filter(|own| own.is_aboard()).map_or(EntityId::NONE, |own| own.owner).into()
            }
            Trait::Held(kind) => {
                let holds = |slot: usize| self.claim(slot).is_some_and(Claim::is_held);
                self.count_seats(slot, kind, |seat| self.standing(seat).is_some_and(holds))
            }
            Trait::Free(kind) => self.count_seats(slot, kind, |seat| !seat.is_some()),
            Trait::Stock(stat) => {
                self.cx.rulebook.stock(own.team, stat).map_or(Raw::default(), |stock| stock.get(self.world_variables))
            }
        }
    }

    fn count_seats(&self, slot: usize, kind: u16, counts: impl Fn(EntityId) -> bool) -> Raw {
        let seats = self.cx.unit(&self.vitals[slot]).place(kind).map_or(0..0, |rule| rule.seats.clone());
        (seats.filter(|&seat| counts(self.seats.row(slot)[seat])).count() as i32).into()
    }

    #[inline(always)]
    pub fn claim(&self, slot: usize) -> Option<&'a Claim> {
        self.claims.row(slot).first()
    }

    /// The slot of an agent that stands.
    #[inline(always)]
    pub fn standing(&self, agent: EntityId) -> Option<usize> {
        Vitals::standing(self.vitals, agent).map(|_| agent.slot())
    }

    /// The same, unless it is under cover in another.
    #[inline(always)]
    pub fn exposed(&self, agent: EntityId) -> Option<usize> {
        let is_open = |own: &&Vitals| !own.has(VitalFlags::ABOARD) || self.cx.unit(own).can_be_target();
        Vitals::standing(self.vitals, agent).filter(is_open).map(|_| agent.slot())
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

impl<'a> AgentScope<'a> {
    /// Its machine has taken the flag by the time that its tree runs, but then its wind-up is still whole.
    fn has_begun_attack(&self) -> bool {
        let unit = self.around.cx.unit(&self.around.vitals[self.slot]);
        let is_whole =
            |attack: &Attack| attack.plays.is_none() && self.fight.windup == unit.combatant.windup_ticks(attack);
        self.fight.has(FightFlags::STARTED) || (self.fight.windup > 0 && unit.attack(self.fight).is_some_and(is_whole))
    }

    /// For an expression outside any tree.
    #[inline]
    pub fn new(around: &'a Surroundings<'a>, slot: usize, fight: &'a Fight) -> Self {
        let (variables, tick) = (around.variables.row(slot), around.cx.tick);
        Self { around, slot, fight, variables, was_hit: fight.has(FightFlags::HIT), entered: tick, dice: tick }
    }

    fn id(&self) -> EntityId {
        self.around.vitals[self.slot].id(self.slot)
    }

    fn search(&self, radius: f32, teams: u32) -> Search {
        Search {
            level: self.around.cx.level,
            seeker: self.slot,
            from: self.around.bodies[self.slot].position,
            radius: math::min(math::max(radius, 0.0), COUNT_RADIUS),
            sought: Sought::teams(teams),
        }
    }

    fn rare_input(&self, id: u32) -> Raw {
        let Surroundings { cx, vitals, bodies, .. } = self.around;
        let (unit, body) = (cx.unit(&vitals[self.slot]), &bodies[self.slot]);
        let own = |member| self.member(self.id(), member);
        match id {
            MAX_HEALTH => unit.max_health.into(),
            MAX_SPEED => unit.gait.speed.into(),
            ATTACK_RANGE => unit.attack_range(self.fight).unwrap_or(0.0).into(),
            WINDUP => {
                let ticks = unit.attack(self.fight).map_or(0, |attack| unit.combatant.windup_ticks(attack));
                (f32::from(ticks) * cx.seconds).into()
            }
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
            _ if id & TRAIT != 0 => own(id),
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
            ATTACK_STARTED => self.has_begun_attack().into(),
            WAS_HIT => self.was_hit.into(),
            DYING => vitals[self.slot].has(VitalFlags::DYING).into(),
            ORDERED => locks[self.slot].is_held().into(),
            HEALTH => vitals[self.slot].health.into(),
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
            ITS_POSITION => body.point().into(),
            ITS_HEALTH => other.health.into(),
            ITS_MAX_HEALTH => cx.unit(other).max_health.into(),
            ITS_SPEED => body.speed.into(),
            ITS_RADIUS => cx.unit(other).radius.into(),
            ITS_TEAM => i32::from(other.team).into(),
            ITS_VELOCITY => level(body.velocity),
            ITS_FACING => level(body.facing),
            ITS_HOME => cx.on_floor(Body { position: homes[entity.slot()], ..*body }.feet()).into(),
            ITS_ROUTE_LEFT => self.around.courses[entity.slot()].left(body.position).into(),
            ITS_HOSTILE => (cx.enemies(&vitals[self.slot]) & other.team_bit() != 0).into(),
            _ => Trait::of(id).map_or(Raw::default(), |wanted| self.around.read_trait(entity.slot(), wanted)),
        }
    }

    fn count(&self, id: u32, radius: f32) -> Raw {
        let Surroundings { cx, vitals, index, .. } = self.around;
        let side = match id {
            FRIENDS => Side::Friends,
            ENEMIES => Side::Enemies,
            _ => Side::All,
        };
        let search = self.search(radius, side.teams(cx, vitals[self.slot].team));
        let count =
            index.map_or(0, |index| index.count_near(search, MOST_COUNTED, |other| vitals[other].is_standing()));
        (count as i32).into()
    }

    fn nearest(&self, radius: f32, most: usize, accept: &dyn Fn(EntityId) -> bool) -> (usize, EntityId) {
        let Surroundings { vitals, index: Some(index), .. } = self.around else { return (0, EntityId::NONE) };
        let passes = |other: usize| vitals[other].is_standing() && accept(vitals[other].id(other));
        let found = index.several_nearest(self.search(radius, u32::MAX), most, passes);
        (found.len(), found.last().map_or(EntityId::NONE, |&(_, slot)| vitals[slot].id(slot)))
    }

    fn random(&self, site: u32) -> u64 {
        self.around.cx.random(self.id(), self.dice, site)
    }
}
