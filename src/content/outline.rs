//! As much of some content as a save must keep, so that its state can be matched by name with other content.

use super::load::key;
use super::{Content, Fingerprint};
use crate::ground::PatchKey;
use crate::persistence::v1;
use crate::{ValueType, limits};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// What content owes to the files that are built into the library. A later release may change those.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Builtins {
    /// Those that the user named, and not another built-in file.
    pub roots: BTreeSet<String>,
    /// A hash of each one that was read.
    pub files: BTreeMap<String, u64>,
    /// The keys of the fingerprint that follow from them alone.
    pub keys: BTreeSet<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UnitOutline {
    pub name: String,
    /// 0 if it is not known.
    pub max_health: f32,
    pub radius: f32,
    /// Keys of the fingerprint.
    pub tree: Option<String>,
    pub machine: Option<String>,
    /// The names of its attacks, and of its own stats with their first values.
    pub attacks: Vec<String>,
    pub stats: Vec<(String, f32)>,
}

/// The name and type of each variable, in the order of their bytes.
type Layout = Vec<(String, ValueType)>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Outline {
    pub units: Vec<UnitOutline>,
    /// By a tree's key. A tree whose variables are not known is left out.
    pub variables: BTreeMap<String, Layout>,
    pub world_variables: Option<Layout>,
    pub teams: Vec<String>,
    pub hostile: Option<[u32; limits::TEAMS]>,
    /// The scenario's, if they are known.
    pub armies: Option<Vec<String>>,
    pub builtins: Builtins,
    pub stats: Vec<String>,
    pub effects: Vec<String>,
    pub zones: Vec<String>,
    pub places: Vec<String>,
    pub allied: [u32; limits::TEAMS],
    /// The origin and the cell size of the fog.
    pub fog: Option<[f32; 3]>,
    /// If it is known.
    pub ground: Option<GroundOutline>,
}

/// The content's ground, where a state has changed it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GroundOutline {
    /// A hash of what lies under each patch that the state has.
    pub patches: BTreeMap<PatchKey, u64>,
    /// The name of each link, and whether it is open at first.
    pub links: Vec<(String, bool)>,
}

impl Content {
    pub(crate) fn outline(&self) -> Outline {
        let mut outline = Outline {
            world_variables: Some(self.variables.outline()),
            teams: self.teams().map(|(name, _)| name.into()).collect(),
            hostile: Some(self.hostile),
            armies: self
                .scenario
                .as_ref()
                .map(|scenario| scenario.armies.iter().map(|army| army.name.clone()).collect()),
            builtins: self.builtins.clone(),
            stats: self.stats().map(String::from).collect(),
            effects: self.effects().map(String::from).collect(),
            zones: self.rulebook.zones.iter().map(|zone| zone.name.as_str().into()).collect(),
            places: self.rulebook.places.iter().map(|name| name.as_str().into()).collect(),
            allied: self.rulebook.allied,
            fog: self.fog().map(|grid| [grid.origin[0], grid.origin[1], grid.cell_size]),
            ..Outline::default()
        };
        for (index, species) in self.species.iter().enumerate() {
            let combatant = &self.units[index].combatant;
            let named = |&(stat, first): &(_, f32)| (self.rulebook.stat(stat).name.as_str().into(), first);
            outline.units.push(UnitOutline {
                name: species.name.as_str().into(),
                max_health: self.units[index].max_health,
                radius: self.units[index].radius,
                tree: species.tree_key.clone(),
                machine: species.machine_key.clone(),
                attacks: combatant.attacks.iter().map(|attack| attack.name.as_str().into()).collect(),
                stats: combatant.own_stats.iter().map(named).collect(),
            });
            if let (Some(key), Some(own)) = (&species.tree_key, &self.trees[index]) {
                outline.variables.insert(key.clone(), own.tree.variables.outline());
            }
        }
        outline
    }

    /// Whether stored content was the same as this, but for built-in files that another release had otherwise.
    pub(crate) fn differs_only_in_builtins(&self, stored: &Fingerprint, builtins: &Builtins) -> bool {
        let (old, new) = (builtins, &self.builtins);
        let excused = |key: &String| {
            stored.get(key) == self.fingerprint.get(key)
                || ((old.keys.contains(key) || !stored.contains_key(key))
                    && (new.keys.contains(key) || !self.fingerprint.contains_key(key)))
        };
        old.roots == new.roots && old.files != new.files && stored.keys().chain(self.fingerprint.keys()).all(excused)
    }
}

/// Content that may have definitions in common with that of a save.
#[derive(Serialize, Deserialize)]
struct Known {
    fingerprint: Fingerprint,
    outline: Outline,
}

/// Keys whose hashes depend on the options of a load, as well as on the files.
fn depends_on_options(key: &str) -> bool {
    ["the ground", "the number of agents", "the tick rate"].contains(&key) || key.starts_with("character ")
}

impl Outline {
    /// A version 1 save has only a fingerprint. That gives the names, and the rest is taken from each definition that
    /// is the same in `new` or in a built-in file of that release.
    pub fn infer(stored: &Fingerprint, new: &Content) -> Self {
        let released: Vec<Known> = serde_json::from_str(v1::BUILTIN_OUTLINES).unwrap_or_default();
        let present = Known { fingerprint: new.fingerprint.clone(), outline: new.outline() };
        let sources: Vec<&Known> = std::iter::once(&present).chain(&released).collect();
        let having = |key: &str| {
            let hash = stored.get(key)?;
            Some(&sources.iter().find(|known| known.fingerprint.get(key) == Some(hash))?.outline)
        };

        let mut outline = Self { teams: names(stored, "team"), ..Self::default() };
        if outline.teams.is_empty() {
            outline.teams.push("everyone".into());
        }
        let team_hashes = |fingerprint: &Fingerprint| {
            Vec::from_iter(names(fingerprint, "team").iter().map(|name| fingerprint.get(&key("team", name)).copied()))
        };
        outline.hostile = sources
            .iter()
            .find(|known| {
                known.outline.teams == outline.teams && team_hashes(&known.fingerprint) == team_hashes(stored)
            })
            .and_then(|known| known.outline.hostile);
        outline.armies = having("the scenario").and_then(|known| known.armies.clone());

        for name in names(stored, "unit") {
            let find = |outline: &Outline| outline.units.iter().find(|unit| unit.name == name).cloned();
            let unit = having(&key("unit", &name)).and_then(find).unwrap_or_else(|| {
                // Its numbers have changed. The caller checks that its state suits the tree and machine that it has now.
                let now = find(&present.outline).unwrap_or_default();
                UnitOutline { name: name.clone(), max_health: 0.0, radius: 0.0, ..now }
            });
            if let Some(tree) = &unit.tree
                && let Some(variables) = having(tree).and_then(|known| known.variables.get(tree))
            {
                outline.variables.insert(tree.clone(), variables.clone());
            }
            outline.units.push(unit);
        }

        // A variable whose first value has changed is taken to have kept its type. The caller checks the sum of the sizes.
        let typed = |name: String| {
            let known = having(&key("variable", &name)).unwrap_or(&present.outline);
            known.world_variables.as_ref()?.iter().find(|variable| variable.0 == name).cloned()
        };
        outline.world_variables = names(stored, "variable").into_iter().map(typed).collect();

        for known in released.iter().filter(|known| known.outline.builtins.roots.is_subset(&new.builtins.roots)) {
            outline.builtins.adopt(known, stored);
        }
        outline
    }
}

impl Builtins {
    /// Counts a built-in file in, if the stored content has all its definitions.
    fn adopt(&mut self, file: &Known, stored: &Fingerprint) {
        let same = |key: &String| file.fingerprint.get(key) == stored.get(key);
        if file.fingerprint.keys().all(|key| depends_on_options(key) || same(key)) {
            let Self { roots, files, keys } = file.outline.builtins.clone();
            self.roots.extend(roots);
            self.files.extend(files);
            // The ground grows with the number of agents, which is compared by itself.
            self.keys.extend(keys.into_iter().filter(|key| same(key) || key == "the ground"));
        }
    }
}

/// The names of one kind of definition, in the order of their indices.
fn names(fingerprint: &Fingerprint, what: &str) -> Vec<String> {
    let prefix = format!("{what} ");
    let quoted = fingerprint.keys().filter_map(|key| key.strip_prefix(&prefix));
    let mut names: Vec<String> = quoted.map(unquote).collect();
    names.sort();
    names
}

/// Undoes `{:?}`.
fn unquote(quoted: &str) -> String {
    let mut name = String::new();
    let mut rest = quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default().chars();
    while let Some(next) = rest.next() {
        if next != '\\' {
            name.push(next);
            continue;
        }
        name.extend(match rest.next() {
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('0') => Some('\0'),
            Some('u') => {
                let digits: String = rest.by_ref().skip(1).take_while(|&digit| digit != '}').collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
            }
            other => other,
        });
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outlines_of_the_first_release_can_be_read() {
        let released: Vec<Known> = serde_json::from_str(v1::BUILTIN_OUTLINES).unwrap();
        assert!(released.iter().any(|known| known.outline.builtins.roots.contains("builtin:soldiers.toml")));
    }

    #[test]
    fn names_come_back_from_their_keys_in_the_order_of_their_indices() {
        let mut wanted = ["a b", "a", "a\"b\\", "騎士", "e\u{301}\n", "\u{200b}"].map(String::from);
        let fingerprint = wanted.iter().map(|name| (key("unit", name), 0)).collect();
        wanted.sort();
        assert_eq!(names(&fingerprint, "unit"), wanted);
    }
}
