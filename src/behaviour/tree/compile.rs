//! Checks a tree's definition, and lays out its masks and its memory.

use super::Variables;
use super::def::{Select, StateDef, TaskDef, TransitionDef, TreeDef};
use super::node::{HEADER, Node, Transition, Tree};
use super::tasks::{Kind, Task};
use crate::ValueType::{self, Bool, Entity, Float, Vector};
use crate::behaviour::scope::{Variable, is_steady, is_steady_member, reads_hit};
use crate::combat::Rulebook;
use crate::document::{Place, Problems, PropertyDef};
use crate::error::find;
use crate::expr::{Expr, PropertiesBuilder, Property, Symbols};
use crate::mask::{GroupDef, MaskLayout, Rule};
use crate::name::Name;
use crate::{Value, limits};

/// The root and the states, in one shape.
struct Source<'a> {
    name: &'a str,
    place: Place,
    state: Option<&'a StateDef>,
    select: Select,
    complete: Rule,
    tasks: &'a [TaskDef],
    transitions: &'a [TransitionDef],
    parent: Option<usize>,
}

struct Compiler<'a> {
    symbols: Symbols,
    variables: Variables,
    world: &'a Variables,
    rulebook: &'a Rulebook,
    names: &'a mut Vec<Name>,
    problems: &'a mut Problems,
    events: Vec<u16>,
    updates: Vec<(Variable, Expr)>,
    plays: Vec<(Option<String>, String, Place)>,
    properties: PropertiesBuilder,
}

impl TreeDef {
    /// `symbols` has the built-in names and the world's variables. `names` collects those of events and host tasks.
    pub fn compile(
        &self,
        mut symbols: Symbols,
        world: &Variables,
        rulebook: &Rulebook,
        names: &mut Vec<Name>,
        place: &Place,
        problems: &mut Problems,
    ) -> Option<Tree> {
        let variables =
            Variables::compile(self.variables.iter(), false, &mut symbols, &place.of("variables"), problems);
        let sources = self.sources(place, problems);
        let mut compiler = Compiler {
            symbols,
            variables,
            world,
            rulebook,
            names,
            problems,
            events: Vec::new(),
            updates: Vec::new(),
            plays: Vec::new(),
            properties: PropertiesBuilder::default(),
        };
        let (mut groups, mut parts) = (Vec::new(), Vec::new());
        for (index, source) in sources.iter().enumerate() {
            let (tasks, counts): (Vec<_>, Vec<_>) = source
                .tasks
                .iter()
                .enumerate()
                .filter_map(|(at, task)| compiler.task(task, &source.place.of("tasks").of(at)))
                .unzip();
            compiler.check_pairs(&tasks, &source.place.of("tasks"));
            // A task that is over at once would end its state at once, so it counts only where there is nothing else to wait for.
            let only_instants = index > 0
                && tasks.iter().all(|task| task.kind.is_instant())
                && sources.iter().all(|other| other.parent != Some(index));
            let counted = tasks.iter().zip(counts).enumerate().map(|(at, (task, counts))| {
                u32::from(counts.unwrap_or(only_instants || !task.kind.is_instant())) << at
            });
            let group = GroupDef::new(tasks.len() as u32, source.complete).counting(counted.sum()).named(source.name);
            groups.push(source.parent.into_iter().fold(group, GroupDef::under));
            parts.push((
                tasks,
                compiler.problems.check(&source.place, std::mem::take(&mut compiler.properties).build())?,
            ));
        }
        let layout = compiler.problems.check(place, MaskLayout::tree(&groups))?;
        let mut nodes = Vec::<Node>::new();
        for (index, (source, (mut tasks, properties))) in sources.iter().zip(parts).enumerate() {
            let (mut path, start) =
                source.parent.map_or((Vec::new(), 0), |parent| (nodes[parent].path.clone(), nodes[parent].memory.end));
            path.push(index);
            if let Some(parent) = source.parent {
                nodes[parent].children.push(index);
            }
            let mut size = HEADER + properties.size();
            for task in &mut tasks {
                task.data = size;
                size += task.kind.data_size();
            }
            let weight = source
                .state
                .and_then(|state| state.weight.as_ref())
                .map(|weight| weight.compile(&compiler.symbols, Some(Float), &source.place.of("weight")));
            let transition = |(at, def)| compiler.transition(def, &sources, &source.place.of("transitions").of(at));
            let transitions = source.transitions.iter().enumerate().filter_map(transition).collect();
            let steady = properties
                .live()
                .all(|live| live.reads_only(is_steady, |input, member| is_steady_member(rulebook, input, member)));
            nodes.push(Node {
                name: Name::new(source.name),
                children: Vec::new(),
                select: source.select,
                when: compiler.condition(source.state.and_then(|state| state.when.as_ref()), &source.place),
                weight: weight
                    .and_then(|weight| compiler.problems.check(&source.place.of("weight"), weight))
                    .unwrap_or(Expr::constant(Value::Float(1.0))),
                group: layout.groups()[index],
                memory: start..start + size,
                path,
                steady,
                properties,
                tasks,
                transitions,
            });
        }
        let minds_hits = nodes.iter().any(|node| {
            let conditions = node.transitions.iter().filter_map(|transition| transition.when.as_ref());
            conditions.chain(node.properties.live()).any(reads_hit)
        });
        Some(Tree {
            minds_hits,
            memory_bytes: nodes.iter().map(|node| node.memory.end).max().unwrap_or(0),
            mask_words: layout.words(),
            nodes,
            max_transitions: self.max_transitions.unwrap_or(4),
            events: compiler.events,
            updates: compiler.updates,
            variables: compiler.variables,
            symbols: compiler.symbols,
            plays: compiler.plays,
        })
    }

    /// The root, then the states with each parent before its children, and siblings in the order written.
    fn sources(&self, place: &Place, problems: &mut Problems) -> Vec<Source<'_>> {
        let at = |index: usize| place.of("states").of(index);
        let names = || self.states.iter().map(|state| state.name.as_str());
        problems.require_distinct(&place.of("states"), "state", names());
        let parent = |(index, state): (usize, &StateDef)| {
            problems.require(
                &at(index).of("name"),
                state.name != "root",
                "\"root\" names the tree itself; call the state something else",
            );
            let name = state.parent.as_deref().filter(|&name| name != "root")?;
            problems.look_up(&at(index).of("parent"), || find("state", name, names()))
        };
        let mut parents: Vec<Option<usize>> = self.states.iter().enumerate().map(parent).collect();
        let mut depths = Vec::new();
        for index in 0..parents.len() {
            let chain: Vec<usize> =
                std::iter::successors(Some(index), |&at| parents[at]).take(limits::TREE_DEPTH + 1).collect();
            let cycle = chain[1..]
                .iter()
                .position(|&at| at == index)
                .map(|end| chain[..end + 2].iter().map(|&at| format!("{:?}", self.states[at].name)));
            let fault = match cycle {
                Some(cycle) => format!("these parents form a cycle: {}", cycle.collect::<Vec<_>>().join(" is in ")),
                None => format!("states may be nested at most {} deep", limits::TREE_DEPTH),
            };
            let leads_into_cycle =
                chain[1..].iter().any(|at| *at != index && chain.iter().filter(|other| *other == at).count() > 1)
                    && !chain[1..].contains(&index);
            if chain.len() > limits::TREE_DEPTH {
                problems.require(&at(index).of("parent"), leads_into_cycle, fault);
                parents[index] = None;
            }
        }
        depths.extend((0..parents.len()).map(|index| std::iter::successors(Some(index), |&at| parents[at]).count()));
        let mut order: Vec<usize> = (0..parents.len()).collect();
        order.sort_by_key(|&index| depths[index]);
        let mut numbers = vec![0; order.len()];
        order.iter().enumerate().for_each(|(number, &index)| numbers[index] = number + 1);
        let root = Source {
            name: "root",
            place: place.clone(),
            state: None,
            select: self.select,
            complete: self.complete,
            tasks: &self.tasks,
            transitions: &self.transitions,
            parent: None,
        };
        let state = |index: usize| {
            let (state, parent) = (&self.states[index], Some(parents[index].map_or(0, |parent| numbers[parent])));
            Source {
                name: &state.name,
                place: at(index),
                state: Some(state),
                select: state.select,
                complete: state.complete,
                tasks: &state.tasks,
                transitions: &state.transitions,
                parent,
            }
        };
        std::iter::once(root).chain(order.into_iter().map(state)).collect()
    }
}

impl Compiler<'_> {
    fn name(&mut self, name: &str, place: &Place) -> u16 {
        let index = Name::intern(self.names, name);
        self.problems.require(place, index <= u16::MAX.into(), "there are too many names of events and host tasks");
        index as u16
    }

    fn condition(&mut self, text: Option<&String>, owner: &Place) -> Option<Expr> {
        let place = owner.of("when");
        let text = text?;
        self.problems.look_up(&place, || Expr::compile(text, &self.symbols, Some(Bool), place.site()))
    }

    fn transition(&mut self, def: &TransitionDef, sources: &[Source], place: &Place) -> Option<Transition> {
        self.problems.require(
            place,
            def.on.is_some() || def.event.is_some() || def.when.is_some(),
            "a transition needs `on`, `event` or `when`",
        );
        let mut event = 0;
        if let Some(name) = def.event.as_ref().map(|name| self.name(name, place)) {
            let bit = self.events.iter().position(|&known| known == name).unwrap_or(self.events.len());
            if self.problems.require(
                place,
                bit < limits::TREE_EVENTS,
                format_args!("a tree may react to at most {} different events", limits::TREE_EVENTS),
            ) {
                self.events.extend(Some(name).filter(|_| bit == self.events.len()));
                event = 1 << bit;
            }
        }
        let when = self.condition(def.when.as_ref(), place);
        let to = self
            .problems
            .look_up(&place.of("to"), || find("state", &def.to, sources.iter().map(|source| source.name)))?;
        Some(Transition {
            on: def.on,
            event,
            steady: when.as_ref().is_none_or(|when| {
                when.reads_only(is_steady, |input, member| is_steady_member(self.rulebook, input, member))
            }),
            when,
            to,
        })
    }

    /// The tasks of one state run together. Of those in different states, the innermost has its way.
    fn check_pairs(&mut self, tasks: &[Task], place: &Place) {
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
        self.problems.check(&place, def.bind(&mut self.properties, &self.symbols, wanted, &place)).unwrap_or_default()
    }

    /// Lists a value that reads the very world variable which it is for, and returns its place in the list.
    fn update(&mut self, variable: Variable, value: &PropertyDef, place: &Place) -> Option<usize> {
        // Binding the value reports its problems.
        let expr = value.compile(&self.symbols, Some(variable.value_type), place).ok()?;
        if !variable.of_world || !expr.reads(variable.id()) {
            return None;
        }
        self.updates.push((variable, expr));
        Some(self.updates.len() - 1)
    }

    /// A task, and whether its status was said to count.
    fn task(&mut self, def: &TaskDef, place: &Place) -> Option<(Task, Option<bool>)> {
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
                self.plays.push((layer.clone(), state.clone(), place.of("state")));
                (
                    Kind::Play { play: self.plays.len() - 1, crossfade: crossfade.unwrap_or(0.2), wait: *wait },
                    &None,
                    counts,
                )
            }
            TaskDef::Set { variable, value, counts } => {
                let variable =
                    self.problems.look_up(&place.of("variable"), || match variable.strip_prefix("world.") {
                        Some(name) => self.world.find(name),
                        None => self.variables.find(variable),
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
                let effect = self.problems.look_up(&place.of("effect"), || self.rulebook.find_effect(effect))?;
                (Kind::Apply { effect, to: bind!(to: Entity, "self"), remove: *remove }, &None, counts)
            }
            TaskDef::GiveUp { counts } => (Kind::GiveUp, &None, counts),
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
