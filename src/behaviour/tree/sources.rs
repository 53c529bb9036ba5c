//! Lays a tree's states out in one list, with those of the trees that it uses.

use super::def::{Select, StateDef, TaskDef, TransitionDef, TreeDef};
use crate::document::{Place, Problems, PropertyDef};
use crate::error::{find, unknown};
use crate::mask::Rule;
use crate::{Result, expr, limits};
use std::collections::BTreeMap;

/// A root or a state, in one shape.
pub(super) struct Source<'a> {
    /// As its own tree knows it.
    pub name: &'a str,
    /// Among the uses.
    pub usage: usize,
    pub place: Place,
    pub state: Option<&'a StateDef>,
    pub select: Select,
    pub complete: Rule,
    pub tasks: &'a [TaskDef],
    pub transitions: &'a [TransitionDef],
    pub parent: Option<usize>,
}

/// The tree itself, or one that a state uses.
pub(super) struct Usage<'a> {
    pub name: &'a str,
    pub tree: &'a TreeDef,
    /// Goes before the names of its states.
    pub prefix: String,
    pub arguments: Arguments,
    /// The use that it lies in.
    outer: Option<usize>,
}

/// What each of a tree's parameters stands for.
#[derive(Clone, Default)]
pub(super) struct Arguments(BTreeMap<String, PropertyDef>);

impl Arguments {
    fn get(&self, name: &str) -> Result<&PropertyDef> {
        self.0.get(name).ok_or_else(|| unknown("parameter", name, self.0.keys()))
    }

    /// Replaces each `$name` in an expression, or the whole of a name that is one.
    pub fn fill(&self, text: &str) -> Result<String> {
        let mut pieces = text.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) =
                piece.split_at(piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len()));
            let value = match self.get(name)? {
                PropertyDef::Bool(flag) => flag.to_string(),
                PropertyDef::Int(int) => int.to_string(),
                PropertyDef::Float(float) => format!("{float:?}"),
                PropertyDef::Vector([x, y, z]) => format!("vec({x:?}, {y:?}, {z:?})"),
                PropertyDef::Expression(text) | PropertyDef::Frozen { freeze: text } => text.clone(),
            };
            let stands_alone = expr::is_identifier(&value) || text.len() == name.len() + 1;
            filled += &if stands_alone { format!("{value}{rest}") } else { format!("({value}){rest}") };
            crate::files::check_size("an expression with its parameters", filled.len(), LONGEST_EXPRESSION)?;
        }
        Ok(filled)
    }

    /// A name in a tree without parameters may have a `$` of its own.
    pub fn name(&self, text: &str) -> Result<String> {
        if text.starts_with('$') && !self.0.is_empty() { self.fill(text) } else { Ok(text.into()) }
    }

    pub fn property(&self, def: &PropertyDef) -> Result<PropertyDef> {
        let whole = |text: &str| self.0.get(text.strip_prefix('$')?).cloned();
        Ok(match def {
            PropertyDef::Expression(text) => {
                whole(text).map_or_else(|| self.fill(text).map(PropertyDef::Expression), Ok)?
            }
            PropertyDef::Frozen { freeze } => PropertyDef::Frozen { freeze: self.fill(freeze)? },
            PropertyDef::Bool(_) | PropertyDef::Int(_) | PropertyDef::Float(_) | PropertyDef::Vector(_) => def.clone(),
        })
    }
}

/// Bytes.
const LONGEST_EXPRESSION: usize = 1 << 16;

/// Each parent comes before its children, and siblings in the order written.
pub(super) struct Sources<'a> {
    pub list: Vec<Source<'a>>,
    pub uses: Vec<Usage<'a>>,
}

impl<'a> Sources<'a> {
    pub fn new(name: &'a str, trees: &'a BTreeMap<String, TreeDef>, problems: &mut Problems) -> Self {
        let tree = &trees[name];
        let mut sources = Self { list: Vec::new(), uses: Vec::new() };
        let arguments = Arguments(tree.parameters.clone());
        sources.add(Usage { name, tree, prefix: String::new(), arguments, outer: None }, None, problems);
        let mut next = 0;
        while next < sources.list.len() {
            if let Some(usage) = sources.usage_by(next, trees, problems) {
                sources.add(usage, Some(next), problems);
            }
            next += 1;
        }
        sources
    }

    /// The tree that a state uses, if it may.
    fn usage_by(
        &self,
        index: usize,
        trees: &'a BTreeMap<String, TreeDef>,
        problems: &mut Problems,
    ) -> Option<Usage<'a>> {
        let Source { usage: outer, place, state, .. } = &self.list[index];
        let (state, own) = ((*state)?, &self.uses[*outer]);
        problems.require(&place.of("with"), state.with.is_empty() || state.tree.is_some(), "`with` needs a `tree`");
        let wanted = problems.check(&place.of("tree"), own.arguments.name(state.tree.as_ref()?))?;
        let found = || trees.get_key_value(&wanted).ok_or_else(|| unknown("tree", &wanted, trees.keys()));
        let (name, tree) = problems.look_up(&place.of("tree"), found)?;

        let mut users =
            Vec::from_iter(std::iter::successors(Some(*outer), |&at| self.uses[at].outer).map(|at| self.uses[at].name));
        users.reverse();
        let cycle =
            users.iter().skip_while(|user| *user != name).map(|user| format!("{user:?} uses ")).collect::<String>();
        let depth = std::iter::successors(Some(index), |&at| self.list[at].parent).count();
        let faults = [
            (!cycle.is_empty(), format!("a tree cannot use itself: {cycle}{name:?}")),
            (
                self.list.iter().any(|other| other.parent == Some(index)),
                "a state that uses a tree can have no other states in it".into(),
            ),
            (depth >= limits::TREE_DEPTH, format!("states may be nested at most {} deep", limits::TREE_DEPTH)),
            (
                self.list.len() + tree.states.len() > limits::STATES,
                format!("with those that it uses, a tree may have at most {} states", limits::STATES),
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|fault| fault.0) {
            problems.require(&place.of("tree"), false, fault);
            return None;
        }

        let mut arguments = Arguments(tree.parameters.clone());
        for (parameter, value) in &state.with {
            let given = || arguments.get(parameter).and_then(|_| own.arguments.property(value));
            let value = problems.look_up(&place.of("with").of(parameter), given);
            arguments.0.extend(value.map(|value| (parameter.clone(), value)));
        }
        Some(Usage { name, tree, prefix: format!("{}{}.", own.prefix, state.name), arguments, outer: Some(*outer) })
    }

    /// Adds a tree's root and its states.
    fn add(&mut self, usage: Usage<'a>, parent: Option<usize>, problems: &mut Problems) {
        let (tree, place) = (usage.tree, Place::default().of("trees").of(usage.name));
        let (root, usage_index) = (self.list.len(), self.uses.len());
        self.uses.push(usage);
        self.list.push(Source {
            name: "root",
            usage: usage_index,
            place: place.clone(),
            state: None,
            select: tree.select,
            complete: tree.complete,
            tasks: &tree.tasks,
            transitions: &tree.transitions,
            parent,
        });
        for (index, parent) in order_states(tree, &place, problems) {
            let state = &tree.states[index];
            self.list.push(Source {
                name: &state.name,
                usage: usage_index,
                place: place.of("states").of(index),
                state: Some(state),
                select: state.select,
                complete: state.complete,
                tasks: &state.tasks,
                transitions: &state.transitions,
                parent: Some(root + parent),
            });
        }
    }

    pub fn full_name(&self, source: &Source) -> String {
        format!("{}{}", self.uses[source.usage].prefix, source.name)
    }

    /// The state that a transition of one use means by a name.
    pub fn find(&self, usage: usize, name: &str) -> Result<usize> {
        let first = self.list.partition_point(|source| source.usage < usage);
        let own = self.list[first..].iter().take_while(|source| source.usage == usage);
        Ok(first + find("state", name, own.map(|source| source.name))?)
    }
}

/// The indices of a tree's states, by depth. Each has its parent's place in that order, counted from 1, or 0 for the root.
fn order_states(tree: &TreeDef, place: &Place, problems: &mut Problems) -> Vec<(usize, usize)> {
    let at = |index: usize| place.of("states").of(index);
    let names = || tree.states.iter().map(|state| state.name.as_str());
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
    let mut parents: Vec<Option<usize>> = tree.states.iter().enumerate().map(parent).collect();
    for index in 0..parents.len() {
        let chain: Vec<usize> =
            std::iter::successors(Some(index), |&at| parents[at]).take(limits::TREE_DEPTH + 1).collect();
        let cycle = chain[1..]
            .iter()
            .position(|&at| at == index)
            .map(|end| chain[..end + 2].iter().map(|&at| format!("{:?}", tree.states[at].name)));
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
    let depths =
        Vec::from_iter((0..parents.len()).map(|index| std::iter::successors(Some(index), |&at| parents[at]).count()));
    let mut order: Vec<usize> = (0..parents.len()).collect();
    order.sort_by_key(|&index| depths[index]);
    let mut numbers = vec![0; order.len()];
    order.iter().enumerate().for_each(|(number, &index)| numbers[index] = number + 1);
    order.into_iter().map(|index| (index, parents[index].map_or(0, |parent| numbers[parent]))).collect()
}
