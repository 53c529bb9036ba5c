//! The ground as one client knows it. It learns of a change when its teams see the place of that.
//!
//! The server keeps one [`Chart`] of the ground as it is. Each client's [`Charted`] lists where its own differs from that.

use super::scenery::{self, Change};
use super::view::Sight;
use crate::ground::{Barrier, Edits, Ground, Link, ObstacleId, PatchKey, Shape};
use crate::world::columns;
use crate::world::simulation::Simulation;
use glam::{IVec2, Vec2};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What orders have done to a ground.
#[derive(Default)]
pub(super) struct Chart {
    obstacles: BTreeMap<ObstacleId, Barrier>,
    edits: Edits,
    switched_links: BTreeSet<u32>,
    /// Those of the columns of each patch.
    marks: BTreeMap<PatchKey, Arc<[u64]>>,
    /// It rises with each change.
    revision: u64,
}

#[derive(Clone, Copy)]
enum Feature {
    Obstacle(ObstacleId),
    /// With the box around the columns that differ.
    Patch(PatchKey, Shape),
    Link(u32),
}

/// The keys under which two maps differ.
fn differences<'a, K: Ord + Copy, V>(
    a: &'a BTreeMap<K, V>,
    b: &'a BTreeMap<K, V>,
    is_same: impl Fn(&V, &V) -> bool + 'a,
) -> impl Iterator<Item = K> {
    let pairs = itertools::merge_join_by(a, b, |a, b| a.0.cmp(b.0));
    let differing = pairs.filter(move |pair| pair.as_ref().both().is_none_or(|(a, b)| !is_same(a.1, b.1)));
    differing.map(|pair| *pair.reduce(|a, _| a).0)
}

fn is_same<T: PartialEq>(a: &Arc<T>, b: &Arc<T>) -> bool {
    Arc::ptr_eq(a, b) || a == b
}

fn copy_entry<K: Ord + Copy, V: Clone>(to: &mut BTreeMap<K, V>, from: &BTreeMap<K, V>, key: K) {
    to.remove(&key);
    to.extend(from.get(&key).map(|value| (key, value.clone())));
}

fn copy_member(to: &mut BTreeSet<u32>, from: &BTreeSet<u32>, index: u32) {
    to.remove(&index);
    to.extend(from.get(&index));
}

impl Chart {
    /// Catches up with a simulation.
    pub fn follow(&mut self, simulation: &Simulation) {
        let Some(terrain) = &simulation.setting.terrain else { return };
        let globals = &simulation.state.globals;
        let (own, now) = (&self.edits, &globals.edits);
        let patches = Vec::from_iter(differences(&own.patches, &now.patches, is_same));
        let has_same_links =
            own.links == now.links && own.gone_links == now.gone_links && self.switched_links == globals.switched_links;
        if patches.is_empty() && has_same_links && self.obstacles == globals.obstacles {
            return;
        }
        for key in patches {
            self.marks.remove(&key);
            if now.patches.contains_key(&key) {
                self.marks.insert(key, columns::marks_of(&terrain.ground, key).collect());
            }
        }
        self.obstacles.clone_from(&globals.obstacles);
        self.edits.clone_from(now);
        self.switched_links.clone_from(&globals.switched_links);
        self.revision += 1;
    }

    /// `first` is the content's ground.
    fn link<'a>(&'a self, first: &'a Ground, index: u32) -> Option<&'a Link> {
        self.edits.links.get(&index).or(first.links().get(index as usize))
    }

    fn marks(&self, first: &Ground, key: PatchKey) -> Arc<[u64]> {
        self.marks.get(&key).cloned().unwrap_or_else(|| columns::marks_of(first, key).collect())
    }

    fn features_unlike(&self, other: &Self, first: &Ground) -> Vec<Feature> {
        let obstacles = differences(&self.obstacles, &other.obstacles, Barrier::eq).map(Feature::Obstacle);
        let patches = differences(&self.edits.patches, &other.edits.patches, is_same);
        let patches = patches.map(|key| Feature::Patch(key, self.area_unlike(other, first, key)));
        let mut links = BTreeSet::from_iter(differences(&self.edits.links, &other.edits.links, Link::eq));
        links.extend(self.edits.gone_links.symmetric_difference(&other.edits.gone_links));
        links.extend(self.switched_links.symmetric_difference(&other.switched_links));
        obstacles.chain(patches).chain(links.into_iter().map(Feature::Link)).collect()
    }

    fn area_unlike(&self, other: &Self, first: &Ground, key: PatchKey) -> Shape {
        let (own, others) = (self.marks(first, key), other.marks(first, key));
        let pairs = columns::cells_of(key).zip(own.iter().zip(others.iter()));
        let cells = pairs.filter(|(_, (own, other))| own != other).map(|(cell, _)| (cell, cell));
        let around = |a: (IVec2, IVec2), b: (IVec2, IVec2)| (a.0.min(b.0), a.1.max(b.1));
        let (low, high) = cells.reduce(around).unwrap_or(key.bounds());
        let (low, high) = (first.grid.centre(low), first.grid.centre(high));
        Shape::Box { centre: low.midpoint(high).into(), size: (high - low + first.grid.cell).into(), yaw: 0.0 }
    }
}

/// What one client has been told.
#[derive(Default)]
pub(super) struct Charted {
    told: Chart,
    /// Where that differs from the server's chart of its revision.
    untold: Vec<Feature>,
}

/// What one frame is to tell.
#[derive(Default)]
struct News {
    obstacles: Vec<Change>,
    patches: Vec<PatchKey>,
    has_links: bool,
}

impl Charted {
    /// The bytes that tell the client of the changes that it has come to see, if there are any. Unless it `looks_far`,
    /// those beyond its view wait. `first` is the content's ground.
    pub fn follow(&mut self, now: &Chart, first: &Ground, sight: &Sight, looks_far: bool) -> Option<Vec<u8>> {
        if std::mem::replace(&mut self.told.revision, now.revision) != now.revision {
            self.untold = self.told.features_unlike(now, first);
        }
        let sees = |shape: Shape| sight.shows_area(shape, looks_far);
        let (mut untold, mut news) = (std::mem::take(&mut self.untold), News::default());
        untold.retain(|&feature| !match feature {
            Feature::Obstacle(id) => self.tell_obstacle(now, id, sees, &mut news),
            Feature::Patch(key, area) => sees(area) && self.tell_patch(now, key, &mut news),
            Feature::Link(index) => self.tell_link(now, first, index, sees, &mut news),
        });
        self.untold = untold;
        let ground = (news.has_links || !news.patches.is_empty()).then(|| self.ground_change(&news));
        let mut changes = news.obstacles;
        changes.extend(ground);
        (!changes.is_empty()).then(|| scenery::pack(&changes))
    }

    /// Each of these says whether the client now has the feature as it is.
    fn tell_obstacle(&mut self, now: &Chart, id: ObstacleId, sees: impl Fn(Shape) -> bool, news: &mut News) -> bool {
        let present = now.obstacles.get(&id);
        let is_seen = present.or(self.told.obstacles.get(&id)).is_some_and(|own| sees(own.shape));
        if is_seen {
            copy_entry(&mut self.told.obstacles, &now.obstacles, id);
            news.obstacles.push(Change::Obstacle(id, present.copied()));
        }
        is_seen
    }

    fn tell_patch(&mut self, now: &Chart, key: PatchKey, news: &mut News) -> bool {
        copy_entry(&mut self.told.edits.patches, &now.edits.patches, key);
        copy_entry(&mut self.told.marks, &now.marks, key);
        // After a load, it may still have patches that need more than the server's do.
        self.told.edits.relief = self.told.edits.relief.max(now.edits.relief);
        self.told.edits.kinds.extend(now.edits.kinds.clone());
        news.patches.push(key);
        true
    }

    fn tell_link(
        &mut self,
        now: &Chart,
        first: &Ground,
        index: u32,
        sees: impl Fn(Shape) -> bool,
        news: &mut News,
    ) -> bool {
        let sees_end = |&[x, _, z]: &[f32; 3]| sees(Shape::Circle { centre: Vec2::new(x, z).into(), radius: 0.0 });
        let is_seen = |link: &&Link| link.ends.iter().any(sees_end);
        let told = &mut self.told;
        let is_known = told.link(first, index).is_some() && !told.edits.gone_links.contains(&index);
        let is_there = now.link(first, index).is_some() && !now.edits.gone_links.contains(&index);
        let Some(link) = now.link(first, index).filter(|_| is_there).filter(is_seen) else {
            // Another may have taken its index, somewhere in the fog.
            if is_known && told.link(first, index).filter(is_seen).is_some() {
                told.edits.gone_links.insert(index);
                news.has_links = true;
            }
            return false;
        };
        // Indices have no gaps, so those of links that it has not seen are filled with ones that are gone.
        for unseen in first.links().len() as u32..index {
            if let Entry::Vacant(gap) = told.edits.links.entry(unseen) {
                gap.insert(link.clone());
                told.edits.gone_links.insert(unseen);
            }
        }
        copy_entry(&mut told.edits.links, &now.edits.links, index);
        told.edits.gone_links.remove(&index);
        copy_member(&mut told.switched_links, &now.switched_links, index);
        news.has_links = true;
        true
    }

    fn ground_change(&self, news: &News) -> Change {
        let told = &self.told.edits;
        let mut edits = Edits { relief: told.relief, kinds: told.kinds.clone(), ..Edits::default() };
        news.patches.iter().for_each(|&key| copy_entry(&mut edits.patches, &told.patches, key));
        if news.has_links {
            edits.links.clone_from(&told.links);
            edits.gone_links.clone_from(&told.gone_links);
        }
        let gone_patches = news.patches.iter().copied().filter(|key| !told.patches.contains_key(key)).collect();
        let switched_links = self.told.switched_links.clone();
        Change::Ground { edits, gone_patches, has_links: news.has_links, switched_links }
    }
}
