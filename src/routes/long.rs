//! Searches that are too long for one tick. They go on side by side, a share in each tick, and when one is done it answers
//! all who ask for its goal.
//!
//! What is asked is state, and so is the number of steps taken. The labels are a cache, which follows from those.

use super::mesh::{Mesh, Spot};
use super::navigation::Waypoint;
use super::path::Turn;
use super::route::{Need, Request};
use super::search::{Rules, Search};
use crate::ground::blockers::BlockerId;
use crate::ground::{Terrain, Traveller};
use crate::parallel::Workers;
use crate::persistence::table;
use crate::storage::Digest;
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const MOST_SEARCHES: usize = 8;
/// A search's share doubles after so many seconds, but after three times only once in the second period.
const PATIENCE: [u32; 2] = [3, 30];
/// Seconds for which one that is done is kept.
const KEPT_SECONDS: u32 = 60;
/// The toll of a link that may not be taken.
const CLOSED: f32 = -1.0;

/// All that a search depends on, besides the ground.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Question {
    /// See [`Traveller::kind`].
    kind: [u8; 3],
    need: Need,
    /// For a breach, the unit whose weapons count.
    unit: u32,
    /// The point that was asked for, and where the search starts from in the mesh.
    point: [f32; 3],
    at: [f32; 2],
    /// The goal's cell, and then one cell of each rectangle that it must reach.
    #[serde(with = "table")]
    cells: Vec<Waypoint>,
    /// By link, and by the slots of the buildings that may be broken through, in order.
    link_tolls: Vec<f32>,
    building_tolls: Vec<(u32, f32)>,
}

impl Question {
    pub fn new(terrain: &Terrain, rules: &Rules, leader: &Request, goal: Spot, party: &[Request]) -> Self {
        let mesh = terrain.mesh(leader.traveller.mobility);
        let mut is_listed = vec![false; mesh.rects.len()];
        let starts = party.iter().map(|request| request.start);
        let starts = starts.filter(|start| !std::mem::replace(&mut is_listed[start.rect as usize], true));
        let buildings = terrain.blockers.all.range(BlockerId::Building(0)..).filter(|_| leader.need == Need::Breach);
        let toll = |id: BlockerId| match id {
            BlockerId::Building(slot) => Some((slot, (rules.building)(slot)?)),
            BlockerId::Obstacle(_) => None,
        };
        Self {
            kind: leader.traveller.kind(),
            need: leader.need,
            unit: leader.weapons(),
            point: leader.point.into(),
            at: goal.at.into(),
            cells: std::iter::once(goal).chain(starts).map(|spot| Waypoint::new(mesh, spot, Turn::End, 0)).collect(),
            link_tolls: (0..terrain.ground.links().len()).map(|link| (rules.link)(link).unwrap_or(CLOSED)).collect(),
            building_tolls: buildings.filter_map(|(&id, _)| toll(id)).collect(),
        }
    }

    fn goal(&self, mesh: &Mesh) -> Option<Spot> {
        Some(Spot { at: self.at.into(), ..self.cells.first()?.any_spot(mesh)? })
    }

    fn is_sound(&self) -> bool {
        let is_toll = |toll: f32| (0.0..=1e15).contains(&toll);
        Vec3::from(self.point).is_finite()
            && self.cells.first().is_some_and(|goal| goal.at().distance(Vec2::from(self.at)) < 2.0)
            && self.link_tolls.iter().all(|&toll| toll == CLOSED || is_toll(toll))
            && self.building_tolls.iter().all(|&(_, toll)| is_toll(toll))
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LongSearch {
    question: Arc<Question>,
    steps: u32,
    is_done: bool,
    /// The ticks since it was asked or, once it is done, since then.
    age: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct LongSearches(Vec<LongSearch>);

/// How things stand with the long searches for a goal.
pub(super) enum Standing {
    UnderWay,
    /// By its number.
    Done(usize),
}

impl LongSearches {
    /// It takes the place of the oldest that is done, if there is no other. With none of those, it must be asked again.
    pub(super) fn add(&mut self, question: impl FnOnce() -> Question) {
        if self.0.len() == MOST_SEARCHES {
            let Some(oldest) = self.0.iter().position(|search| search.is_done) else { return };
            self.0.remove(oldest);
        }
        self.0.push(LongSearch { question: question().into(), steps: 0, is_done: false, age: 0 });
    }

    /// Whether one is under way to about a point, so that there is no use in asking yet.
    #[inline]
    pub(super) fn is_under_way(&self, traveller: Traveller, point: Vec3) -> bool {
        let leads_there =
            |own: &Question| own.kind == traveller.kind() && point.distance_squared(own.point.into()) < 1.0;
        self.0.iter().any(|search| !search.is_done && leads_there(&search.question))
    }

    /// Those that are for a leader's kind of request, and for a goal that `is_near`. The latest comes first.
    pub(super) fn matches(
        &self,
        mesh: &Mesh,
        leader: &Request,
        is_near: impl Fn(Spot) -> bool,
    ) -> impl Iterator<Item = Standing> {
        let suits = move |own: &Question| {
            (own.kind, own.need, own.unit) == (leader.traveller.kind(), leader.need, leader.weapons())
                && own.goal(mesh).is_some_and(&is_near)
        };
        let found = self.0.iter().enumerate().rev().filter(move |(_, search)| suits(&search.question));
        found.map(|(number, search)| if search.is_done { Standing::Done(number) } else { Standing::UnderWay })
    }

    /// For when the ground has changed.
    pub(super) fn restart(&mut self) {
        self.0.retain(|search| !search.is_done);
        self.0.iter_mut().for_each(|search| search.steps = 0);
    }

    pub(super) fn are_sound(&self) -> bool {
        self.0.len() <= MOST_SEARCHES && self.0.iter().all(|search| search.question.is_sound())
    }

    pub(super) fn suit(&self, meshes: usize) -> bool {
        self.0.iter().all(|search| usize::from(search.question.kind[0]) < meshes)
    }

    pub(super) fn digest(&self, digest: &mut Digest) {
        for LongSearch { question, steps, is_done, age } in &self.0 {
            let Question { kind, need, unit, point, at, cells, link_tolls, building_tolls } = &**question;
            digest.value(&(steps, is_done, age, kind, need, unit, point, at, building_tolls));
            digest.slice(cells).slice(link_tolls);
        }
    }

    pub(super) fn counted_bytes(&self) -> usize {
        /// For its label, those that it makes, and the room that their lists have to spare.
        const STEP_BYTES: usize = 192;
        self.0.iter().map(|own| STEP_BYTES * own.steps as usize + size_of_val(&*own.question.cells)).sum()
    }
}

/// The work that has been done on one question.
#[derive(Default)]
struct Progress {
    question: Arc<Question>,
    /// `None` until it is begun, and if its goal is no longer on the mesh.
    search: Option<Search>,
}

impl Progress {
    /// Returns whether the search is done within so many steps.
    fn advance(&mut self, terrain: &Terrain, steps: usize) -> bool {
        let question = &*self.question;
        let mesh = &terrain.meshes()[usize::from(question.kind[0])];
        let Some(goal) = question.goal(mesh) else { return true };
        let search = self.search.get_or_insert_with(|| {
            let mut search = Search::default();
            search.begin(mesh, goal, question.cells[1..].iter().filter_map(|start| start.spot(mesh)));
            search
        });
        let link = |link: usize| question.link_tolls.get(link).copied().filter(|&toll| toll != CLOSED);
        let building = |slot: u32| {
            let tolls = &question.building_tolls;
            tolls.binary_search_by_key(&slot, |toll| toll.0).ok().map(|at| tolls[at].1)
        };
        search.advance(mesh, &Rules { costs: terrain.costs_on(mesh), building: &building, link: &link }, steps);
        search.is_done() && search.steps <= steps
    }
}

/// By search.
#[derive(Default)]
pub(super) struct Labours(Vec<Progress>);

impl Labours {
    /// For when the ground has changed.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Keeps the work on questions that are still asked, even after a rollback.
    fn follow(&mut self, searches: &LongSearches) {
        for (at, LongSearch { question, .. }) in searches.0.iter().enumerate() {
            let is_its = |own: &Progress| Arc::ptr_eq(&own.question, question) || own.question == *question;
            match self.0[at..].iter().position(is_its) {
                Some(found) => self.0.swap(at, at + found),
                None => self.0.insert(at, Progress::default()),
            }
            self.0[at].question = question.clone();
        }
        self.0.truncate(searches.0.len());
    }

    /// Lets a tick pass, in which those that are under way share so many steps.
    pub fn tick(&mut self, terrain: &Terrain, searches: &mut LongSearches, steps: usize, rate: u32, workers: &Workers) {
        searches.0.retain(|search| !search.is_done || search.age < KEPT_SECONDS * rate);
        searches.0.iter_mut().for_each(|search| search.age = search.age.saturating_add(1));
        self.follow(searches);
        let under_way = searches.0.iter().filter(|search| !search.is_done).count();
        let all = searches.0.iter_mut().zip(&mut self.0).filter(|(search, _)| !search.is_done).take(under_way);
        workers.for_each(all, |(search, progress)| {
            let seconds = search.age / rate;
            let doublings = (seconds / PATIENCE[0]).min(3 + seconds / PATIENCE[1]).min(12);
            let share = (steps.div_ceil(under_way) << doublings).min(u32::MAX as usize) as u32;
            search.steps = search.steps.saturating_add(share);
            if progress.advance(terrain, search.steps as usize) {
                search.steps = progress.search.as_ref().map_or(0, |done| done.steps as u32);
                search.is_done = true;
                search.age = 0;
            }
        });
    }

    /// The labels of a search that is done.
    pub fn result(&mut self, terrain: &Terrain, searches: &LongSearches, number: usize) -> Option<&mut Search> {
        self.follow(searches);
        self.0[number].advance(terrain, usize::MAX);
        self.0[number].search.as_mut()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().filter_map(|progress| progress.search.as_ref()).map(Search::bytes).sum()
    }
}
