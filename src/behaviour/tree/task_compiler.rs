//! Compiles a state's tasks.

use super::compile::{Compiler, Library};
use super::deeds::{Dealing, DeedKind, GroupOrder, Party, Recruiting};
use super::def::TaskDef;
use super::tasks::{Kind, Task};
use crate::ValueType::{self, Entity, Float, Vector};
use crate::behaviour::scope::Variable;
use crate::combat::Yield;
use crate::document::{Place, PropertyDef};
use crate::error::{find, unknown};
use crate::expr::Property;
use std::sync::Arc;

impl Compiler<'_> {
    /// The tasks of one state run together. Of those in different states, the innermost has its way.
    pub fn check_pairs(&mut self, tasks: &[Task], place: &Place) {
        for (at, later) in tasks.iter().enumerate() {
            let clash = |earlier: &Task| {
                let reason = earlier.kind.clash_with(&later.kind, |play| self.plays[play].0.clone())?;
                Some((earlier.kind.name().to_string_lossy(), reason))
            };
            if let Some((earlier, reason)) = tasks[..at].iter().find_map(clash) {
                let name = later.kind.name().to_string_lossy();
                let message = format!("`{name}` cannot run beside `{earlier}`: {reason}; give each a state of its own");
                self.problems.forbid(&place.of(at), message);
            }
        }
    }

    fn bind(&mut self, def: &PropertyDef, wanted: ValueType, place: Place) -> Property {
        let bound =
            self.arguments.property(def).and_then(|def| def.bind(&mut self.properties, &self.symbols, wanted, &place));
        self.problems.check(&place, bound).unwrap_or_default()
    }

    /// Finds what a name means, once any parameter in it has been replaced.
    fn look_up<T>(&mut self, name: &str, place: Place, search: impl FnOnce(&str) -> crate::Result<T>) -> Option<T> {
        self.problems.look_up(&place, || search(&self.arguments.name(name)?))
    }

    fn party(&mut self, def: &Option<PropertyDef>, place: Place) -> Party {
        let itself = PropertyDef::Frozen { freeze: "self".into() };
        let def = def.as_ref().unwrap_or(&itself);
        match self.arguments.property(def) {
            Ok(PropertyDef::Expression(word)) if word == "team" => Party::Team,
            Ok(PropertyDef::Expression(word)) if word == "none" => Party::Nobody,
            _ => Party::Agent(self.bind(def, Entity, place)),
        }
    }

    /// The type of a variable that agents read of each other.
    fn shared_type(&mut self, name: &str, place: Place) -> Option<(Arc<str>, ValueType)> {
        let traits = self.symbols.traits.clone();
        self.look_up(name, place, |name| {
            let known = || unknown("variable", name, traits.keys().filter_map(|key| key.strip_prefix("var.")));
            Ok((name.into(), traits.get(&format!("var.{name}")).ok_or_else(known)?.value_type))
        })
    }

    fn group(&mut self, name: &str, place: Place) -> Option<Arc<str>> {
        let (name, value_type) = self.shared_type(name, place.clone())?;
        let message = format_args!("a group is named by an entity variable, but {name:?} is {value_type}");
        self.problems.require(&place, value_type == Entity, message).then_some(name)
    }

    /// Lists a value that reads the very world variable which it is for, and returns its place in the list.
    fn update(&mut self, variable: Variable, value: &PropertyDef, place: &Place) -> Option<usize> {
        // Binding the value reports its problems.
        let expr =
            self.arguments.property(value).ok()?.compile(&self.symbols, Some(variable.value_type), place).ok()?;
        if !variable.of_world || !expr.reads(variable.id()) {
            return None;
        }
        self.updates.push((variable, expr));
        Some(self.updates.len() - 1)
    }

    /// A task, and whether its status was said to count.
    pub fn task(&mut self, def: &TaskDef, place: &Place) -> Option<(Task, Option<bool>)> {
        macro_rules! bind {
            ($key:ident: $wanted:expr) => {
                self.bind($key, $wanted, place.of(stringify!($key)))
            };
            ($key:ident: $wanted:expr, $default:literal) => {
                self.bind(
                    $key.as_ref().unwrap_or(&PropertyDef::Frozen { freeze: $default.into() }),
                    $wanted,
                    place.of(stringify!($key)),
                )
            };
        }
        let Library { world, rulebook, .. } = *self.library;
        let (kind, pace, counts) = match def {
            TaskDef::Wait { seconds, counts } => {
                (Kind::Wait { seconds: seconds.as_ref().map(|seconds| bind!(seconds: Float)) }, &None, counts)
            }
            TaskDef::Move { to, within, pace, counts, .. } => {
                (Kind::Move { to: bind!(to: Vector), within: bind!(within: Float, "radius") }, pace, counts)
            }
            TaskDef::Wander { radius, around, pause, pace, counts } => (
                Kind::Wander {
                    radius: bind!(radius: Float),
                    around: bind!(around: Vector, "home"),
                    pause: bind!(pause: Float, "1"),
                },
                pace,
                counts,
            ),
            TaskDef::Patrol { points, origin, once, within, pause, pace, counts } => {
                let (points, origin) =
                    (points.iter().map(|&point| point.into()).collect(), bind!(origin: Vector, "vec(0, 0, 0)"));
                (
                    Kind::Patrol {
                        points,
                        origin,
                        once: *once,
                        within: bind!(within: Float, "1"),
                        pause: bind!(pause: Float, "0"),
                    },
                    pace,
                    counts,
                )
            }
            TaskDef::Sleep { counts } => (Kind::Sleep, &None, counts),
            TaskDef::Follow { entity, distance, formation, pace, counts } => (
                Kind::Follow {
                    entity: bind!(entity: Entity),
                    distance: bind!(distance: Float, "2"),
                    formation: *formation,
                },
                pace,
                counts,
            ),
            TaskDef::Engage { hold, pace, counts, .. } => (Kind::Engage { hold: *hold }, pace, counts),
            TaskDef::Flee { from, distance, pace, counts } => (
                Kind::Flee { from: from.as_ref().map(|from| bind!(from: Vector)), distance: bind!(distance: Float) },
                pace,
                counts,
            ),
            TaskDef::Play { state, layer, crossfade, wait, counts } => {
                let state = self.look_up(state, place.of("state"), |name| Ok(name.into()))?;
                self.plays.push((layer.clone(), state, place.of("state")));
                (
                    Kind::Play { play: self.plays.len() - 1, crossfade: crossfade.unwrap_or(0.2), wait: *wait },
                    &None,
                    counts,
                )
            }
            TaskDef::Set { variable, value, of: Some(of), counts } => {
                let (name, value_type) = self.shared_type(variable, place.of("variable"))?;
                (
                    Kind::SetOf { of: bind!(of: Entity), name, value_type, value: bind!(value: value_type) },
                    &None,
                    counts,
                )
            }
            TaskDef::Set { variable, value, of: None, counts } => {
                let variable = self.problems.look_up(&place.of("variable"), || {
                    let variable = self.arguments.name(variable)?;
                    variable
                        .strip_prefix("world.")
                        .map_or_else(|| self.variables.find(&variable), |name| world.find(name))
                })?;
                let update = self.update(variable, value, &place.of("value"));
                (Kind::Set { variable, value: bind!(value: variable.value_type), update }, &None, counts)
            }
            TaskDef::Send { event, to, radius, value, counts } => {
                let (event, to) = (self.name(event, place), bind!(to: Entity, "none"));
                (
                    Kind::Send { event, to, radius: bind!(radius: Float, "0"), value: bind!(value: Float, "0") },
                    &None,
                    counts,
                )
            }
            TaskDef::Apply { effect, to, remove, counts } => {
                let effect = self.look_up(effect, place.of("effect"), |name| rulebook.find_effect(name))?;
                (Kind::Apply { effect, to: bind!(to: Entity, "self"), remove: *remove }, &None, counts)
            }
            TaskDef::GiveUp { counts } => (Kind::GiveUp, &None, counts),
            TaskDef::Claim { place: name, of, near, within, pace, counts } => {
                let kind = self.look_up(name, place.of("place"), |name| {
                    rulebook.find_place(name).map_err(|error| error.at("no unit offers it"))
                })?;
                let (of, near) = (bind!(of: Entity, "none"), near.as_ref().map(|near| bind!(near: Vector)));
                (Kind::Claim { kind, of, near, within: bind!(within: Float, "1e9") }, pace, counts)
            }
            TaskDef::Leave { counts } => (Kind::Leave, &None, counts),
            TaskDef::Transfer { stat, from, to, amount, whole, up_to, into, rate, every, counts } => {
                let stat = self.look_up(stat, place.of("stat"), |name| rulebook.find_own_stat(name))?;
                let gives = match into {
                    None => Yield::Stat(stat),
                    Some(into) => self.look_up(into, place.of("into"), |name| match name {
                        "health" => Ok(Yield::Health),
                        name => rulebook.find_own_stat(name).map(Yield::Stat),
                    })?,
                };
                let (from, to) = (self.party(from, place.of("from")), self.party(to, place.of("to")));
                let is_kept = |what: Yield| rulebook.stocks.iter().any(|stock| Yield::Stat(stock.stat) == what);
                let lacks = |party: &Party, what: Yield| matches!(party, Party::Team) && !is_kept(what);
                let faults = [
                    ("from", matches!(from, Party::Nobody), "nothing can be taken from nobody"),
                    ("from", lacks(&from, Yield::Stat(stat)), "no team keeps this stat; add it to a team's `stats`"),
                    ("to", lacks(&to, gives), "no team keeps this stat; add it to a team's `stats`"),
                    ("rate", rate.is_some() && into.is_none(), "`rate` needs `into`"),
                    ("whole", *whole && amount.is_none(), "`whole` needs an `amount`"),
                ];
                for (key, is_wrong, message) in faults {
                    self.problems.require(&place.of(key), !is_wrong, message);
                }
                let dealing = Dealing {
                    stat,
                    from,
                    to,
                    amount: bind!(amount: Float, "1e9"),
                    gives,
                    rate: rate.unwrap_or(1.0),
                    up_to: bind!(up_to: Float, "1e9"),
                    is_whole: *whole,
                    every: every.as_ref().map(|every| bind!(every: Float)),
                };
                (Kind::Deed(DeedKind::Transfer(dealing)), &None, counts)
            }
            TaskDef::Spawn { prefab, count, at, rally, group, counts } => {
                let prefabs = &self.library.prefabs;
                let (prefab, size) = self.look_up(prefab, place.of("prefab"), |name| {
                    Ok((name.into(), *prefabs.get(name).ok_or_else(|| unknown("prefab", name, prefabs.keys()))?))
                })?;
                let whole = PropertyDef::Float(size as f32);
                let recruiting = Recruiting {
                    prefab,
                    count: self.bind(count.as_ref().unwrap_or(&whole), Float, place.of("count")),
                    at: bind!(at: Vector, "position"),
                    rally: rally.as_ref().map(|rally| bind!(rally: Vector)),
                    group: group.as_ref().and_then(|group| self.group(group, place.of("group"))),
                };
                (Kind::Deed(DeedKind::Spawn(recruiting)), &None, counts)
            }
            TaskDef::Remove { counts } => (Kind::Deed(DeedKind::Remove), &None, counts),
            TaskDef::Become { unit, counts } => {
                let units = &self.library.units;
                let unit = self.look_up(unit, place.of("unit"), |name| find("unit", name, units))?;
                let label = self.name(units[unit], place);
                (Kind::Deed(DeedKind::Become { unit: unit as u16, label }), &None, counts)
            }
            TaskDef::Order { group, move_to, formation, attack, template, itself, counts } => {
                let is_clear = move_to.is_some() != attack.is_some() && (formation.is_none() || move_to.is_some());
                self.problems.require(place, is_clear, "give either `move_to`, with any `formation`, or `attack`");
                let has_slots = *formation == Some(crate::task::Formation::Slots);
                self.problems.require(&place.of("formation"), !has_slots, "only a host can give slots of its own");
                let templates = &self.library.templates;
                let find_template = |name: &str| find("template", name, templates).map(|_| name.to_owned());
                let order = Arc::new(GroupOrder {
                    group: self.group(group, place.of("group"))?,
                    formation: *formation,
                    template: template
                        .as_ref()
                        .and_then(|name| self.look_up(name, place.of("template"), find_template)),
                    includes_leader: itself.unwrap_or(true),
                });
                let kind = match move_to {
                    Some(move_to) => DeedKind::March(order, bind!(move_to: Vector)),
                    None => DeedKind::Attack(order, bind!(attack: Entity, "none")),
                };
                (Kind::Deed(kind), &None, counts)
            }
            TaskDef::Paint { kind, radius, at, counts } => {
                let kinds = &self.library.ground_kinds;
                let kind = self.look_up(kind, place.of("kind"), |name| {
                    find("the kind of ground", name, kinds).map(|_| name.into())
                })?;
                let paint = DeedKind::Paint { kind, radius: bind!(radius: Float), at: bind!(at: Vector, "position") };
                (Kind::Deed(paint), &None, counts)
            }
            TaskDef::Host { name, value, entity, counts } => (
                Kind::Host {
                    name: self.name(name, place),
                    value: bind!(value: Float, "0"),
                    entity: bind!(entity: Entity, "none"),
                },
                &None,
                counts,
            ),
        };
        let unreachable = match def {
            TaskDef::Move { unreachable, .. } | TaskDef::Engage { unreachable, .. } => *unreachable,
            _ => Default::default(),
        };
        Some((
            Task { kind, pace: bind!(pace: Float, "1"), unreachable, counts: *counts != Some(false), data: 0 },
            *counts,
        ))
    }
}
