//! Answers requests for routes: those of agents who have none first, and then the oldest, until the tick's work is spent.
//!
//! One search serves a whole party: all who ask for the same goal, or for goals that lie close together and far away.

use super::chains::Chains;
use super::field::{Domain, Obstructors, Solver, Task};
use super::long::{Labours, Question, Standing};
use super::mesh::{Allowed, Mesh, Spot};
use super::navigation::Navigation;
use super::path::{Planner, Turn};
use super::route::{Demand, Mode, Need, Request, Route};
use super::search::{Label, Rules, Search};
use crate::column::Ragged;
use crate::ground::terrain::Terrain;
use crate::parallel::Workers;
use crate::{math, storage};
use glam::{IVec2, Vec2, Vec3};

/// Looking at a label of a search takes about as long as this many cells of a field.
const LABEL_WORK: usize = 3;
/// Likewise for a step of tracing a path, and for looking a route up.
const TRACE_WORK: usize = 2;
const LOOK_UP_WORK: usize = 64;
/// A search that takes more steps than this goes on over the next ticks.
const STEPS_AT_ONCE: usize = 4096;
/// So does one for a party that stands in more rectangles than this.
const SCATTERED: usize = STEPS_AT_ONCE / 16;
/// However many agents have no route, a tick spends at most about so many times its budget on them.
const MOST_SPENT: usize = 2;
/// Finding a newer route, or a field for a small party, counts so many times, so that it takes at most that share of the
/// budget.
const RENEWAL_WEIGHT: usize = 4;
/// The most parties that are served in a tick.
const MOST_PARTIES: usize = 1024;
/// Others' goals may be this share of their distance from a party's own, and this many cells at most.
const SHARED_SHARE: f32 = 0.3;
const SHARED_CELLS: f32 = 64.0;
/// Requests are sorted by their goals into so many buckets.
const BUCKETS: usize = 1024;
/// A flow field needs this many agents, or the second if most of them are held up or have had one.
const LEAST_CROWD: usize = 200;
const LEAST_JAM: usize = 16;
/// Agents a square metre under which they are not in each other's way, and so no crowd, unless they are held up.
const LEAST_DENSITY: f32 = 0.06;
/// The most waypoints that are kept for each agent of a party, and for any party.
const WAYPOINTS_EACH: usize = 64;
const MOST_WAYPOINTS: usize = 512;
/// A long search gives its party about so many in all, and each at least the second.
const LONG_WAYPOINTS: [usize; 2] = [2048, 16];
/// So many of a party's latest chains are tried for each of its agents.
const TRIED_CHAINS: usize = 4;
/// So many of a crowd are asked whether they can go straight.
const SAMPLE: usize = 16;
const NOBODY: u32 = u32::MAX;

/// What route finding may spend in a tick.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// Cells visited. What a tick spends beyond this, the next ones make up for.
    pub work: usize,
    /// Parties of agents without routes that are served beyond that, unless flow fields have taken all of a tick's work.
    pub searches: usize,
    /// The most ticks that a large field takes.
    pub field_ticks: u32,
    /// The ticks in a second.
    pub tick_rate: u32,
}

/// What one party may be given.
#[derive(Clone, Copy)]
struct Leeway {
    /// Once its waypoints have taken more than this, the rest of it must ask again.
    work: usize,
    /// A small party makes do with waypoints while the budget is spent.
    allows_field: bool,
    field_ticks: u32,
}

/// What the service needs to know of a world.
pub(crate) struct Scene<'a> {
    pub terrain: &'a Terrain,
    /// The metres that it counts as for the agent of a slot to break through the building of another, if it can.
    pub breach: &'a dyn Fn(u32, u32) -> Option<f32>,
    /// The mass from which an agent is as solid as a wall to that of a slot.
    pub solid_mass: &'a dyn Fn(u32) -> f32,
    pub obstructors: &'a Obstructors<'a>,
    pub workers: &'a Workers,
}

/// Nothing in it outlasts a tick but its memory, and work that could be done again.
#[derive(Default)]
pub(crate) struct Service {
    pub demand: Demand,
    /// The slots of those whose routes have been found to fall short, or to be none.
    pub setbacks: Vec<u32>,
    /// The slots of those whose requests there was no work left for.
    pub unanswered: Vec<u32>,
    /// The first request of each bucket, and for each request the next.
    buckets: Vec<u32>,
    chained: Vec<u32>,
    /// The keys of the requests that may lead parties, best first.
    leaders: Vec<u64>,
    party: Vec<Request>,
    /// By link: how many wait for it.
    queues: Vec<u32>,
    domain: Domain,
    solver: Solver,
    labours: Labours,
    chains: Chains,
    numbers: Vec<u32>,
}

/// What one search is for.
struct Job<'a> {
    scene: &'a Scene<'a>,
    leader: &'a Request,
    rules: &'a Rules<'a>,
    goal: Spot,
    leeway: Leeway,
}

/// What serving a party writes.
struct Answers<'a> {
    navigation: &'a mut Navigation,
    routes: &'a mut Ragged<Route>,
    setbacks: &'a mut Vec<u32>,
    /// Where the party ends up, if not at its goal.
    nearest: Option<Vec3>,
}

impl Answers<'_> {
    fn route(&mut self, request: &Request) -> &mut Route {
        &mut self.routes.row_mut(request.slot as usize)[0]
    }

    fn give(&mut self, request: &Request, mode: Mode, next: u32) {
        let (epoch, nearest) = (self.navigation.epoch, self.nearest);
        let route = self.route(request);
        route.assign(request, (mode, next), epoch);
        if let Some(end) = nearest {
            route.set_nearest(end);
            storage::push(self.setbacks, request.slot);
        }
    }
}

fn block_of(goal: Vec2) -> IVec2 {
    (goal / (2.0 * SHARED_CELLS)).as_ivec2()
}

fn bucket_of(block: IVec2) -> usize {
    (block.x & 31) as usize * 32 + (block.y & 31) as usize
}

/// That of seeing whether a straight way is clear.
fn ray_work(from: Spot, to: Spot) -> usize {
    2 + (from.at.distance(to.at) / 16.0) as usize
}

/// Whether two ask for the very same thing.
fn is_same_goal(one: &Request, other: &Request) -> bool {
    one.goal.at.distance_squared(other.goal.at) < 1.0 || (one.follows.is_some() && one.follows == other.follows)
}

/// The fewest of a party who are given a flow field.
fn least_for_field(party: &[Request]) -> usize {
    let in_crowd = party.iter().filter(|request| request.is_in_crowd).count();
    if 2 * in_crowd > party.len() { LEAST_JAM } else { LEAST_CROWD }
}

impl Service {
    pub fn serve(
        &mut self,
        scene: &Scene,
        (navigation, routes): (&mut Navigation, &mut Ragged<Route>),
        planner: &mut Planner,
        budget: Budget,
    ) {
        self.await_field(scene, navigation);
        let steps = budget.work / LABEL_WORK + 1;
        self.labours.tick(scene.terrain, &mut navigation.long_searches, steps, budget.tick_rate, scene.workers);
        let mut work = navigation.debt as usize;
        if !self.demand.requests.is_empty() {
            self.sort_requests(scene.terrain);
            let mut setbacks = std::mem::take(&mut self.setbacks);
            let (mut searches, mut spent, mut work_on_fields, mut answered) = (0, 0, 0, 0);
            for at in 0..self.leaders.len() {
                let leader = self.demand.requests[self.leaders[at] as u32 as usize];
                let has_room = work_on_fields < budget.work && spent < MOST_SPENT * budget.work;
                let is_owed = leader.is_urgent && searches < budget.searches && has_room;
                if leader.slot == NOBODY {
                    continue;
                } else if work >= budget.work && !is_owed {
                    break;
                }
                searches += 1;
                let gathering = self.gather(scene.terrain, &leader);
                let is_crowd = self.party.len() >= LEAST_CROWD;
                answered += self.party.len();
                let is_busy = navigation.flow.problem.is_posed();
                if is_crowd && is_busy {
                    self.party.iter().for_each(|request| storage::push(&mut self.unanswered, request.slot));
                    continue;
                }
                let fields = navigation.flow.len();
                let answers = Answers { navigation, routes, setbacks: &mut setbacks, nearest: None };
                let allows_field = !is_busy && (is_crowd || work < budget.work);
                let leeway = Leeway { work: budget.work, allows_field, field_ticks: budget.field_ticks };
                let done = gathering + self.serve_party(scene, &leader, answers, planner, leeway);
                let has_field = navigation.flow.len() > fields;
                let is_needed = leader.is_urgent && (is_crowd || !has_field);
                work += if is_needed { done } else { RENEWAL_WEIGHT * done };
                spent += done;
                work_on_fields += if has_field { done } else { 0 };
            }
            self.list_unanswered(scene.terrain, routes, answered);
            self.setbacks = setbacks;
        }
        // A second or so of debt is all that is kept, or one huge search would put every other off for minutes.
        navigation.debt = work.saturating_sub(budget.work).min(32 * budget.work).min(u32::MAX as usize) as u32;
        self.demand.requests.clear();
        self.demand.queues.clear();
    }

    /// For when other state is put in place.
    pub fn forget(&mut self) {
        self.solver.forget();
    }

    /// For when the ground has changed.
    pub fn forget_ground(&mut self) {
        self.solver.forget();
        self.labours.forget();
    }

    /// This tick's share of solving a field, if there is one to solve. It reads no agent, and so can run beside any stage.
    pub fn work_ahead(&mut self, terrain: &Terrain, navigation: &Navigation) -> Option<impl FnOnce() + Send> {
        let problem = &navigation.flow.problem;
        problem.is_posed().then_some(|| self.solver.work_ahead(terrain, problem))
    }

    /// Lets a tick pass for the field that is being solved, and stores that if it is due.
    fn await_field(&mut self, scene: &Scene, navigation: &mut Navigation) {
        let problem = &mut navigation.flow.problem;
        if problem.is_posed() {
            problem.ticks_left -= 1;
            if !problem.is_posed() {
                self.solver.finish(scene.terrain, &mut navigation.flow, scene.workers);
            }
        }
    }

    /// Lists those who are to ask again once the debt is paid. In a long line, the crowds at the back are left out, as they
    /// would ask many times in vain.
    fn list_unanswered(&mut self, terrain: &Terrain, routes: &mut Ragged<Route>, answered: usize) {
        // About as many again as in this tick can be answered before the next round.
        let is_long = self.demand.requests.len() > 2 * answered;
        for at in 0..if is_long { self.leaders.len() } else { 0 } {
            let leader = self.demand.requests[self.leaders[at] as u32 as usize];
            if self.unanswered.len() >= answered {
                break;
            } else if leader.slot != NOBODY && leader.is_routine {
                self.gather(terrain, &leader);
                self.party.iter().for_each(|request| storage::push(&mut self.unanswered, request.slot));
            }
        }
        for request in self.demand.requests.iter().filter(|request| request.slot != NOBODY) {
            if is_long && request.is_routine {
                routes.row_mut(request.slot as usize)[0].put_off();
            } else {
                storage::push(&mut self.unanswered, request.slot);
            }
        }
    }

    /// Drops the waypoints and fields that nobody follows.
    pub fn collect(&mut self, navigation: &mut Navigation, each_route: impl FnMut(&mut dyn FnMut(&mut Route))) {
        navigation.collect(each_route, &mut self.numbers);
    }

    fn sort_requests(&mut self, terrain: &Terrain) {
        let requests = &self.demand.requests;
        self.buckets.clear();
        self.buckets.resize(BUCKETS, NOBODY);
        storage::resize(&mut self.chained, requests.len(), NOBODY);
        self.leaders.clear();
        storage::make_room(&mut self.leaders, requests.len());
        for (at, request) in requests.iter().enumerate().rev() {
            self.chained[at] = std::mem::replace(&mut self.buckets[bucket_of(block_of(request.goal.at))], at as u32);
            // Among equals the order is scattered, so that a large party does not fill the list.
            let rank = u64::from(!request.is_urgent) << 31 | u64::from(!request.waited) << 23;
            self.leaders.push((rank | math::mix(0, request.slot.into()) >> 41) << 32 | at as u64);
        }
        if self.leaders.len() > MOST_PARTIES {
            self.leaders.select_nth_unstable(MOST_PARTIES);
            self.leaders.truncate(MOST_PARTIES);
        }
        self.leaders.sort_unstable();
        self.queues.clear();
        self.queues.resize(terrain.ground.links().len(), 0);
        for &link in &self.demand.queues {
            self.queues[link as usize] += 1;
        }
    }

    /// Takes the requests that one search can answer along with a leader's out of their buckets. Returns the work done.
    fn gather(&mut self, terrain: &Terrain, leader: &Request) -> usize {
        let (mesh, mobility) = (terrain.mesh(leader.traveller.mobility), leader.traveller.mobility);
        let allowed = Allowed { costs: terrain.costs(mobility), dearest: f32::MAX, half: 0.0 };
        let joins = |request: &Request| {
            let apart = request.goal.at.distance_squared(leader.goal.at);
            let shared = math::min(SHARED_SHARE * request.start.at.distance(request.goal.at), SHARED_CELLS);
            let is_near = apart < shared * shared && request.start.at.distance(leader.start.at) < 2.0 * SHARED_CELLS;
            (is_near || is_same_goal(request, leader))
                && request.traveller.kind() == leader.traveller.kind()
                && (request.need, request.weapons()) == (leader.need, leader.weapons())
                && match leader.need {
                    Need::Nearest => {
                        request.point.distance(leader.point) < 2.0 * mesh.cell
                            && mesh.island(request.start.rect) == mesh.island(leader.start.rect)
                    }
                    _ => mesh.is_clear(request.goal, leader.goal, allowed),
                }
        };
        self.party.clear();
        let mut looked = 0;
        let (low, high) = (block_of(leader.goal.at - SHARED_CELLS), block_of(leader.goal.at + SHARED_CELLS));
        for bucket in crate::ground::grid::cells_in(low, high).map(bucket_of) {
            let (mut before, mut at) = (NOBODY, self.buckets[bucket]);
            while let Some(request) = self.demand.requests.get_mut(at as usize) {
                let next = self.chained[at as usize];
                if request.slot == leader.slot || joins(request) {
                    storage::push(&mut self.party, *request);
                    request.slot = NOBODY;
                    *self.chained.get_mut(before as usize).unwrap_or(&mut self.buckets[bucket]) = next;
                } else {
                    before = at;
                }
                at = next;
                looked += 1;
            }
        }
        looked / 4
    }

    /// Returns the work done.
    fn serve_party(
        &mut self,
        scene: &Scene,
        leader: &Request,
        mut answers: Answers,
        planner: &mut Planner,
        leeway: Leeway,
    ) -> usize {
        let (terrain, traveller) = (scene.terrain, leader.traveller);
        let (mesh, grid, costs) = (terrain.mesh(traveller.mobility), terrain.grid(), terrain.costs(traveller.mobility));
        let allowed = Allowed { costs, dearest: mesh.cheapest, half: traveller.mobility.half };
        let mut work = 0;
        let is_crowd = self.party.len() >= least_for_field(&self.party);
        let is_trapped = self.party.iter().any(|request| request.is_trapped);
        if leader.need == Need::Goal
            && !is_trapped
            && !(is_crowd && self.party.iter().all(|own| is_same_goal(own, leader)))
        {
            let mut goes_straight = |request: &Request| {
                work += ray_work(request.start, request.goal);
                mesh.is_straight_best(costs, request.start) && mesh.is_clear(request.start, request.goal, allowed)
            };
            // If part of a crowd must go round something, those who could just get past it would be in that part's way.
            let mut sample = self.party.iter().step_by(self.party.len().div_ceil(SAMPLE));
            if !is_crowd || sample.all(&mut goes_straight) {
                self.party.retain(|request| {
                    let goes_straight = goes_straight(request);
                    if goes_straight {
                        answers.give(request, Mode::PLANNED, 0);
                    }
                    !goes_straight
                });
            }
        }
        if leader.need == Need::Goal
            && self.party.len() < LEAST_JAM
            && !is_trapped
            && terrain.corner_graph(mesh).is_some()
        {
            work += self.look_up_routes(terrain, allowed, &mut answers, planner);
        }
        let Some(mut goal) = self.middle_goal() else { return work };
        if leader.need == Need::Nearest {
            goal = terrain.nearest_in_range(traveller, leader.start, leader.point);
            answers.nearest = Some(mesh.point(grid, goal));
        }
        let queues = std::mem::take(&mut self.queues);
        let link = |link: usize| terrain.toll(traveller, link, queues[link]);
        let building =
            |slot: u32| Some((scene.breach)(leader.slot, slot).filter(|_| leader.need == Need::Breach)? / mesh.cell);
        let rules = Rules { costs, building: &building, link: &link };
        let job = Job { scene, leader, rules: &rules, goal, leeway };
        work += self.search_and_answer(&job, &mut answers, planner);
        self.queues = queues;
        work
    }

    /// Answers from a long search that is done, or from a new search. If that is not done at once, it becomes a long one.
    fn search_and_answer(&mut self, job: &Job, answers: &mut Answers, planner: &mut Planner) -> usize {
        let Job { scene: &Scene { terrain, .. }, leader, rules, goal, .. } = *job;
        let mesh = terrain.mesh(leader.traveller.mobility);
        let is_near = |other: Spot| {
            let shared = math::min(SHARED_SHARE * leader.start.at.distance(goal.at), SHARED_CELLS);
            let reach = if leader.need == Need::Nearest { 2.0 } else { math::max(shared, 1.0) };
            other.at.distance(goal.at) < reach
                && mesh.is_clear(goal, other, Allowed { costs: rules.costs, dearest: f32::MAX, half: 0.0 })
        };
        let searches = &answers.navigation.long_searches;
        let known = smallvec::SmallVec::<[Standing; 8]>::from_iter(searches.matches(mesh, leader, is_near));
        let mut labours = std::mem::take(&mut self.labours);
        let work = known.into_iter().find_map(|standing| {
            let Standing::Done(number) = standing else { return Some(0) };
            let done = labours.result(terrain, &answers.navigation.long_searches, number)?;
            let is_answered = |request: &Request| done.is_exhausted() || done.has_reached(request.start.rect);
            is_answered(leader).then_some(())?;
            self.party.retain(is_answered);
            let longest = (LONG_WAYPOINTS[0] / self.party.len().max(1)).max(LONG_WAYPOINTS[1]);
            Some(self.answer_from(done, job, answers, planner, longest))
        });
        self.labours = labours;
        if let Some(work) = work {
            return work;
        }

        planner.search.begin(mesh, goal, self.party.iter().map(|request| request.start));
        if planner.search.wanted <= SCATTERED {
            planner.search.advance(mesh, rules, STEPS_AT_ONCE);
        }
        let mut work = LABEL_WORK * planner.search.labels.len();
        let is_done = planner.search.is_done();
        if is_done {
            work += self.answer(job, answers, planner, MOST_WAYPOINTS.min(WAYPOINTS_EACH * self.party.len()));
        }
        // A long search is kept, so those who are left over do not need it again in each tick.
        if !is_done || self.party.len() >= LEAST_CROWD {
            answers.navigation.long_searches.add(|| Question::new(terrain, rules, leader, goal, &self.party));
        }
        work
    }

    fn answer_from(
        &mut self,
        search: &mut Search,
        job: &Job,
        answers: &mut Answers,
        planner: &mut Planner,
        longest: usize,
    ) -> usize {
        std::mem::swap(search, &mut planner.search);
        let work = self.answer(job, answers, planner, longest);
        std::mem::swap(search, &mut planner.search);
        work
    }

    /// Gives the party a field, or up to `longest` waypoints each, from the planner's search. Returns the work done.
    fn answer(&mut self, job: &Job, answers: &mut Answers, planner: &mut Planner, longest: usize) -> usize {
        let Job { scene: &Scene { terrain, obstructors, workers, solid_mass, .. }, leader, rules, leeway, .. } = *job;
        let (mobility, search) = (leader.traveller.mobility, &planner.search);
        let (mesh, mut work) = (terrain.mesh(mobility), 0);
        let trapped = self.party.iter().find(|request| request.is_trapped).copied();
        let reached = self.party.iter().filter(|request| search.has_reached(request.start.rect));
        let has_domain = match trapped {
            _ if !leeway.allows_field => false,
            Some(_) => self.domain.choose_round_traps(mesh, reached.filter(|own| own.is_trapped).map(|own| own.start)),
            None => {
                let least = least_for_field(&self.party);
                let density = if least == LEAST_JAM { 0.0 } else { LEAST_DENSITY };
                self.party.len() >= least && self.domain.choose(mesh, reached.map(|own| own.start), least, density)
            }
        };
        if has_domain {
            let solid_mass = trapped.map_or(f32::MAX, |trapped| solid_mass(trapped.slot));
            let task = Task {
                grid: terrain.grid(),
                mesh,
                mesh_number: mobility.mesh,
                rules,
                search,
                obstructors,
                solid_mass,
                workers,
            };
            work += self.give_field(terrain, &task, leader, answers, leeway.field_ticks);
        }
        let allowed = Allowed { costs: rules.costs, dearest: mesh.cheapest, half: mobility.half };
        work + self.give_waypoints(mesh, allowed, answers, planner, longest, leeway.work)
    }

    /// Serves those whom a field over the chosen ground reaches. Returns the work, with that of the coming ticks.
    fn give_field(
        &mut self,
        terrain: &Terrain,
        task: &Task,
        leader: &Request,
        answers: &mut Answers,
        most_ticks: u32,
    ) -> usize {
        let followed = *answers.route(leader);
        let flow = &mut answers.navigation.flow;
        let field = flow.add();
        let mut work = self.domain.pose(task, &mut flow.problem);
        flow.problem.ticks_left = flow.problem.ticks_needed(most_ticks);
        if flow.problem.is_posed() {
            flow.problem.stand_in = (followed.mode == Mode::FIELD && followed.next < field).then_some(followed.next);
            work += flow.problem.expected_work();
        } else {
            work += self.solver.finish(terrain, flow, task.workers);
        }
        // Neighbours mostly stand in one rectangle, and go one way from there.
        let mut last: Option<&Label> = None;
        self.party.retain(|request| {
            let (flow, site) = (&answers.navigation.flow, task.mesh.site(task.grid, request.start));
            let is_served = if flow.problem.is_posed() {
                flow.problem.keeps(site.cell) && task.search.has_reached(request.start.rect)
            } else {
                flow.pointer(field, site, &mut self.demand.pages).is_some()
            };
            if is_served {
                answers.give(request, Mode::FIELD, field);
                let best = || {
                    task.search
                        .best(task.mesh, task.rules.costs, request.start)
                        .map(|best| &task.search.labels[best.0 as usize])
                };
                last = last.filter(|label| label.rect == request.start.rect).or_else(best);
                answers
                    .route(request)
                    .set_length(last.map_or(0.0, |label| label.length_from(request.start.at) * task.mesh.cell));
            }
            !is_served
        });
        work
    }

    /// Serves those of a small party whose routes are in the level's corner graph. Returns the work done.
    fn look_up_routes(
        &mut self,
        terrain: &Terrain,
        allowed: Allowed,
        answers: &mut Answers,
        planner: &mut Planner,
    ) -> usize {
        let mut party = std::mem::take(&mut self.party);
        let mut work = 0;
        self.chains.begin(1);
        party.retain(|request| {
            let mesh = terrain.mesh(request.traveller.mobility);
            let link = |link: usize| terrain.toll(request.traveller, link, self.queues[link]);
            let is_found = planner.look_up(terrain, mesh, allowed, &link, [request.start, request.goal]);
            work += LOOK_UP_WORK + LABEL_WORK * planner.mending;
            if !is_found {
                return true;
            }
            // The goal is the agent's own.
            let count = WAYPOINTS_EACH.min(planner.path.len() - 1);
            let number = self.chains.store(mesh, planner, count, answers.navigation);
            answers.give(request, Mode::PLANNED, number);
            false
        });
        self.party = party;
        work
    }

    /// The goal of the party that is nearest to the middle of all its goals.
    fn middle_goal(&self) -> Option<Spot> {
        let first = self.party.first()?.goal.at;
        let sum: Vec2 = self.party.iter().map(|request| request.goal.at - first).sum();
        let middle = first + sum / self.party.len() as f32;
        let goals = self.party.iter().map(|request| request.goal);
        goals.min_by(|a, b| a.at.distance_squared(middle).total_cmp(&b.at.distance_squared(middle)))
    }

    fn give_waypoints(
        &mut self,
        mesh: &Mesh,
        allowed: Allowed,
        answers: &mut Answers,
        planner: &mut Planner,
        longest: usize,
        most: usize,
    ) -> usize {
        // The latest chains: where each was made for, its first point, and that one's number.
        let mut chains = smallvec::SmallVec::<[(Spot, Spot, u32); TRIED_CHAINS]>::new();
        self.chains.begin(self.party.len());
        self.party.sort_unstable_by_key(|request| (!request.is_urgent, !request.waited, request.slot));
        let (mut work, mut served) = (0, 0);
        while let Some(&request) = self.party.get(served).filter(|_| work <= most) {
            served += 1;
            work += 4;
            let suits = |&&(start, first, _): &&(Spot, Spot, u32)| {
                let dearest = allowed.costs[usize::from(mesh.rect(first.rect).kind)];
                let is_beside = start.at.distance(request.start.at) < 0.25 * start.at.distance(first.at);
                work += if is_beside { ray_work(request.start, first) } else { 0 };
                is_beside && mesh.is_clear(request.start, first, Allowed { dearest, ..allowed })
            };
            if let Some(&(_, _, number)) = chains.iter().find(suits) {
                answers.give(&request, Mode::PLANNED, number);
            } else if let Some(traced) = planner.trace(mesh, allowed, request.start, longest) {
                work += TRACE_WORK * traced;
                let has_end = answers.nearest.is_some();
                // The goal is the agent's own, and a path that was cut short ends nowhere in particular.
                let is_spare =
                    |turn: Turn, count: usize| (turn == Turn::End && !has_end) || (turn == Turn::Corner && count > 1);
                let count = planner.path.len();
                let count = count - usize::from(planner.path.last().is_some_and(|last| is_spare(last.1, count)));
                let number = self.chains.store(mesh, planner, count, answers.navigation);
                answers.give(&request, Mode::PLANNED, number);
                if let Some(&(first, _)) = planner.path[..count].first() {
                    chains.truncate(TRIED_CHAINS - 1);
                    chains.insert(0, (request.start, first, number));
                }
            } else {
                let epoch = answers.navigation.epoch;
                answers.route(&request).refuse(&request, epoch);
                storage::push(answers.setbacks, request.slot);
            }
        }
        self.party.drain(..served);
        work
    }

    pub fn bytes(&self) -> usize {
        let lists = [&self.setbacks, &self.unanswered, &self.buckets, &self.chained, &self.queues, &self.numbers]
            .map(storage::bytes);
        let requests =
            storage::bytes(&self.demand.requests) + storage::bytes(&self.party) + storage::bytes(&self.leaders);
        lists.iter().sum::<usize>()
            + requests
            + self.domain.bytes()
            + self.solver.bytes()
            + self.labours.bytes()
            + self.chains.bytes()
    }
}
