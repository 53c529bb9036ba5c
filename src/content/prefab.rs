//! Prefabs of agents: a unit, a place, first values and references for each prototype.

use super::compile::{at, set_variables};
use super::def::{ContentDef, MemberDef};
use super::{Content, formation};
use crate::ValueType;
use crate::behaviour::scope::Variable;
use crate::document::{Place, Problems};
use crate::error::{bail, ensure, unknown};
use crate::ticket::Reference;
use glam::Vec2;
use std::collections::BTreeMap;

/// Prototypes in all prefabs together.
const MOST_PROTOTYPES: usize = crate::limits::ENTITIES;

/// What the prototypes of one block have in common.
pub(crate) struct Member {
    pub unit: usize,
    pub variables: Vec<u8>,
    /// Each reference, and the variable that gets it.
    pub references: Vec<Reference>,
    pub holders: Vec<Variable>,
}

#[derive(Default)]
pub(crate) struct Prefab {
    pub members: Vec<Member>,
    /// Each prototype's member, and its offset.
    pub prototypes: Vec<(usize, Vec2)>,
}

pub(super) fn compile(def: &ContentDef, content: &Content, problems: &mut Problems) -> BTreeMap<String, Prefab> {
    let single = |(unit, species): (usize, &super::Species)| {
        let member = Member { unit, variables: species.variables.clone(), references: Vec::new(), holders: Vec::new() };
        (species.name.as_str().to_owned(), Prefab { members: vec![member], prototypes: vec![(0, Vec2::ZERO)] })
    };
    let mut prefabs: BTreeMap<_, _> = content.species.iter().enumerate().map(single).collect();
    let mut total = 0;
    for (name, def) in &def.prefabs {
        let (mut prefab, place) = (Prefab::default(), at("prefabs", name).of("members"));
        total += def.members.iter().map(MemberDef::size).sum::<usize>();
        if problems.require(
            &place,
            total <= MOST_PROTOTYPES,
            format_args!("all prefabs together may have at most {MOST_PROTOTYPES} members"),
        ) {
            let firsts =
                def.members.iter().scan(0, |next, member| Some(std::mem::replace(next, *next + member.size() as u32)));
            let mut named = BTreeMap::new();
            for (index, (member, first)) in def.members.iter().zip(firsts).enumerate() {
                if member.name.as_deref().is_some_and(|name| named.insert(name, first).is_some()) {
                    problems.require(&place.of(index).of("name"), false, "another member has the same name");
                }
            }
            for (index, member) in def.members.iter().enumerate() {
                if problems.is_full() {
                    break;
                }
                member.add_to(&mut prefab, &named, content, &place.of(index), problems);
            }
        }
        prefabs.insert(name.clone(), prefab);
    }
    prefabs
}

impl MemberDef {
    fn size(&self) -> usize {
        self.count.unwrap_or(1) as usize
    }

    fn add_to(
        &self,
        prefab: &mut Prefab,
        named: &BTreeMap<&str, u32>,
        content: &Content,
        place: &Place,
        problems: &mut Problems,
    ) {
        let Some(unit) = problems.look_up(&place.of("unit"), || content.find_unit(&self.unit)) else { return };
        let tree = content.trees[unit].as_ref().map(|own| &*own.tree);
        let mut member = Member {
            unit,
            variables: content.species[unit].variables.clone(),
            references: Vec::new(),
            holders: Vec::new(),
        };
        if tree.is_some() == content.species[unit].tree_key.is_some() {
            set_variables(tree, &self.variables, &mut member.variables, place, problems);
            for (variable, other) in &self.refers {
                let resolve = || {
                    let Some(tree) = tree else {
                        bail!(Format, "unit {:?} has no tree, so it has no variable {variable:?}", self.unit)
                    };
                    let holder = tree.variables.find(variable)?;
                    ensure!(
                        holder.value_type == ValueType::Entity,
                        Format,
                        "{variable:?} is {}; give it the first value \"none\" to make it an entity",
                        holder.value_type
                    );
                    Ok((holder, *named.get(other.as_str()).ok_or_else(|| unknown("member", other, named.keys()))?))
                };
                if let Some((holder, prototype)) = problems.look_up(&place.of("refers").of(variable), resolve) {
                    member.holders.push(holder);
                    member.references.push(Reference::Prototype(prototype));
                }
            }
        }
        let spacing = Vec2::splat(self.spacing.unwrap_or(3.0 * content.units[unit].radius));
        let columns = self.columns.map_or_else(|| formation::columns(self.size(), 1.0), |columns| columns as usize);
        let offsets = (0..self.size())
            .map(|index| Vec2::from(self.at) + formation::block(index, columns.min(self.size()), spacing));
        prefab.prototypes.extend(offsets.map(|offset| (prefab.members.len(), offset)));
        prefab.members.push(member);
    }
}
