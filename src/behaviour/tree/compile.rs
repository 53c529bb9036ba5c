//! Checks a tree's definition, and lays out its masks and its memory.

use super::Variables;
use super::def::{TransitionDef, TreeDef};
use super::node::{HEADER, Node, Transition, Tree};
use super::sources::{Arguments, Sources};
use crate::ValueType::{Bool, Float};
use crate::behaviour::scope::{Variable, is_steady, is_steady_member, reads_hit};
use crate::combat::Rulebook;
use crate::document::{Place, Problems};
use crate::expr::{Expr, PropertiesBuilder, Symbols};
use crate::mask::{GroupDef, MaskLayout};
use crate::name::Name;
use crate::{Value, limits};
use std::collections::BTreeMap;

/// All else of the content that a tree can name.
pub(crate) struct Library<'a> {
    pub trees: &'a BTreeMap<String, TreeDef>,
    pub world: &'a Variables,
    pub rulebook: &'a Rulebook,
    pub units: Vec<&'a str>,
    /// With the number of agents in each.
    pub prefabs: BTreeMap<&'a str, u32>,
    pub templates: Vec<&'a str>,
    pub ground_kinds: Vec<&'a str>,
}

pub(super) struct Compiler<'a> {
    pub library: &'a Library<'a>,
    pub symbols: Symbols,
    pub variables: Variables,
    /// Those of the tree that the state in hand was written in.
    pub arguments: &'a Arguments,
    pub problems: &'a mut Problems,
    pub updates: Vec<(Variable, Expr)>,
    pub plays: Vec<(Option<String>, String, Place)>,
    pub properties: PropertiesBuilder,
    names: &'a mut Vec<Name>,
    events: Vec<u16>,
}

/// A tree's variables, and those of the trees that it uses. Of two with one name, the outer gives the first value.
fn variables_of(sources: &Sources, symbols: &mut Symbols, place: &Place, problems: &mut Problems) -> Variables {
    let mut defs = BTreeMap::new();
    for usage in &sources.uses {
        for (name, def) in &usage.tree.variables {
            let [outer, own] =
                [*defs.entry(name).or_insert(def), def].map(|def| def.constant(None).ok().map(|own| own.value_type()));
            let message = format_args!("tree {:?}, which it uses, gives {name:?} another type", usage.name);
            problems.require(&place.of(name), outer == own, message);
        }
    }
    Variables::compile(defs.into_iter(), false, symbols, place, problems)
}

impl Library<'_> {
    /// `symbols` has the built-in names and the world's variables. `names` collects those of events and host tasks.
    pub fn compile(
        &self,
        name: &str,
        mut symbols: Symbols,
        names: &mut Vec<Name>,
        problems: &mut Problems,
    ) -> Option<Tree> {
        let (all, place) = (Sources::new(name, self.trees, problems), &Place::default().of("trees").of(name));
        let variables = variables_of(&all, &mut symbols, &place.of("variables"), problems);
        let (sources, rulebook) = (&all.list, self.rulebook);
        let mut compiler = Compiler {
            library: self,
            symbols,
            variables,
            arguments: &all.uses[0].arguments,
            names,
            problems,
            events: Vec::new(),
            updates: Vec::new(),
            plays: Vec::new(),
            properties: PropertiesBuilder::default(),
        };
        let (mut groups, mut parts) = (Vec::new(), Vec::new());
        for (index, source) in sources.iter().enumerate() {
            compiler.arguments = &all.uses[source.usage].arguments;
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
            let group =
                GroupDef::new(tasks.len() as u32, source.complete).counting(counted.sum()).named(all.full_name(source));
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
            compiler.arguments = &all.uses[source.usage].arguments;
            let depth = limits::TREE_DEPTH;
            let message = format_args!("with those that it is used in, states may be nested at most {depth} deep");
            compiler.problems.require(&source.place, source.usage == 0 || path.len() <= depth + 1, message);
            if let Some(parent) = source.parent {
                nodes[parent].children.push(index);
            }
            let mut size = HEADER + properties.size();
            for task in &mut tasks {
                task.data = size;
                size += task.kind.data_size();
            }
            let weight = source.state.and_then(|state| state.weight.as_ref()).map(|weight| {
                compiler.arguments.property(weight)?.compile(&compiler.symbols, Some(Float), &source.place.of("weight"))
            });
            let transition =
                |(at, def)| compiler.transition(def, &all, source.usage, &source.place.of("transitions").of(at));
            let transitions = Vec::from_iter(source.transitions.iter().enumerate().filter_map(transition));
            let is_read = |variable: &Variable| {
                let conditions = transitions.iter().filter_map(|transition| transition.when.as_ref());
                conditions.chain(properties.live()).any(|expr| expr.reads(variable.id()))
            };
            let watched = self.world.all().filter(is_read).collect();
            let steady = properties
                .live()
                .all(|live| live.reads_only(is_steady, |input, member| is_steady_member(rulebook, input, member)));
            nodes.push(Node {
                name: Name::new(&all.full_name(source)),
                children: Vec::new(),
                select: source.select,
                when: compiler.condition(source.state.and_then(|state| state.when.as_ref()), &source.place),
                weight: weight
                    .and_then(|weight| compiler.problems.check(&source.place.of("weight"), weight))
                    .unwrap_or(Expr::constant(Value::Float(1.0))),
                group: layout.groups()[index],
                memory: start..start + size,
                path,
                watched,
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
            watched: self.world.all().filter(|own| nodes.iter().any(|node| node.watched.contains(own))).collect(),
            memory_bytes: nodes.iter().map(|node| node.memory.end).max().unwrap_or(0),
            mask_words: layout.words(),
            nodes,
            max_transitions: all.uses[0].tree.max_transitions.unwrap_or(4),
            uses: all.uses[1..].iter().map(|usage| usage.name.into()).collect(),
            events: compiler.events,
            updates: compiler.updates,
            variables: compiler.variables,
            symbols: compiler.symbols,
            plays: compiler.plays,
        })
    }
}

impl Compiler<'_> {
    pub fn name(&mut self, name: &str, place: &Place) -> u16 {
        let name = self.problems.check(place, self.arguments.name(name)).unwrap_or_default();
        let index = Name::intern(self.names, &name);
        self.problems.require(place, index <= u16::MAX.into(), "there are too many names of events and host tasks");
        index as u16
    }

    fn condition(&mut self, text: Option<&String>, owner: &Place) -> Option<Expr> {
        let place = owner.of("when");
        let text = text?;
        self.problems
            .look_up(&place, || Expr::compile(&self.arguments.fill(text)?, &self.symbols, Some(Bool), place.site()))
    }

    fn transition(
        &mut self,
        def: &TransitionDef,
        sources: &Sources,
        usage: usize,
        place: &Place,
    ) -> Option<Transition> {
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
        let to = self.problems.look_up(&place.of("to"), || sources.find(usage, &def.to))?;
        Some(Transition {
            on: def.on,
            event,
            steady: when.as_ref().is_none_or(|when| {
                when.reads_only(is_steady, |input, member| is_steady_member(self.library.rulebook, input, member))
            }),
            when,
            to,
        })
    }
}
