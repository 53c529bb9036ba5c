//! Shortest ways in a graph, as pruned landmark labels (Akiba, Iwata and Yoshida).
//!
//! Each node knows its way to a few hubs, and any two nodes share a hub that is on the shortest way between them.

use super::lists::Lists;
use crate::{math, storage};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// So many trees of shortest ways decide which nodes are tried as hubs first.
const SAMPLED_TREES: usize = 48;

/// An edge to a node.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub to: u16,
    pub length: f32,
}

/// A node's shortest way to or from a hub.
#[derive(Clone, Copy)]
pub(super) struct HubWay {
    /// The hub's rank.
    pub hub: u16,
    /// The node beside it on the way. That of the hub is itself.
    pub next: u16,
    pub length: f32,
}

/// Dijkstra's search, and its working memory.
struct Spread<'a> {
    legs: &'a Lists<Leg>,
    lengths: Vec<f32>,
    parents: Vec<u16>,
    /// In the order in which they were settled.
    reached: Vec<u16>,
    open: BinaryHeap<Reverse<u64>>,
    work: usize,
}

impl<'a> Spread<'a> {
    fn new(legs: &'a Lists<Leg>) -> Self {
        Self {
            legs,
            lengths: vec![f32::MAX; legs.count()],
            parents: vec![0; legs.count()],
            reached: Vec::new(),
            open: BinaryHeap::new(),
            work: 0,
        }
    }

    /// `visit` gets each node with its parent and its distance, and says whether to go on from there.
    fn run(&mut self, root: u16, mut visit: impl FnMut(u16, u16, f32) -> bool) {
        for node in self.reached.drain(..) {
            self.lengths[usize::from(node)] = f32::MAX;
        }
        self.offer(root, root, 0.0);
        while let Some(Reverse(key)) = self.open.pop() {
            let (node, length) = (key as u16, f32::from_bits((key >> 32) as u32));
            if length > self.lengths[usize::from(node)] {
                continue;
            }
            self.reached.push(node);
            if visit(node, self.parents[usize::from(node)], length) {
                let legs = self.legs.of(node.into());
                self.work += legs.len();
                for leg in legs {
                    self.offer(leg.to, node, length + leg.length);
                }
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, node: u16, parent: u16, length: f32) {
        if length < self.lengths[usize::from(node)] {
            self.lengths[usize::from(node)] = length;
            self.parents[usize::from(node)] = parent;
            self.open.push(Reverse(u64::from(length.to_bits()) << 32 | u64::from(node)));
        }
    }

    /// The nodes, with those first that the most shortest ways go through.
    fn rank(&mut self) -> Vec<u16> {
        let count = self.lengths.len();
        let (mut scores, mut below) = (vec![0u64; count], vec![0u64; count]);
        for root in (0..count).step_by(count.div_ceil(SAMPLED_TREES).max(1)) {
            self.run(root as u16, |_, _, _| true);
            below.fill(0);
            for node in self.reached[1..].iter().rev().map(|&node| usize::from(node)) {
                scores[node] += below[node];
                below[usize::from(self.parents[node])] += below[node] + 1;
            }
        }
        let mut nodes = Vec::from_iter(0..count as u16);
        // Those along one corridor score about alike. In their own order, each would be a hub of all that come after it.
        let class = |node: u16| (scores[usize::from(node)] + 1).ilog2();
        nodes.sort_by_cached_key(|&node| (Reverse(class(node)), math::mix(node.into(), 0)));
        nodes
    }
}

/// Each node's ways, in the order of their hubs.
pub(super) struct Hubs {
    /// Those that lead from the hubs, and then, unless they are the same, those that lead to them.
    ways: Vec<Lists<HubWay>>,
}

impl Hubs {
    /// `None` if it takes more than `most_work` each way. Unless the graph `is_directed`, each leg has a twin that leads back.
    pub fn new(legs: &[Vec<Leg>], is_directed: bool, most_work: usize) -> Option<Self> {
        /// A way that is this share longer than another is as good. Sums in different orders differ by less.
        const AS_GOOD: f32 = 1.0001;
        let mut graphs = vec![Lists::new(legs)];
        graphs.extend(is_directed.then(|| Lists::new(&reversed(legs))));
        let mut spreads = Vec::from_iter(graphs.iter().map(Spread::new));
        let mut ways = vec![vec![Vec::<HubWay>::new(); legs.len()]; graphs.len()];
        // By hub: its distance from the present one.
        let mut from_root = vec![f32::INFINITY; legs.len()];
        for (hub, root) in (0..).zip(spreads[0].rank()) {
            for (side, spread) in spreads.iter_mut().enumerate() {
                let opposite = graphs.len() - 1 - side;
                for way in &ways[opposite][usize::from(root)] {
                    from_root[usize::from(way.hub)] = way.length;
                }
                let mut compared = 0;
                spread.run(root, |node, next, length| {
                    let own = &mut ways[side][usize::from(node)];
                    compared += own.len();
                    let by_hubs = own.iter().map(|way| from_root[usize::from(way.hub)] + way.length);
                    let is_new = by_hubs.fold(f32::MAX, math::min) > length * AS_GOOD;
                    if is_new {
                        own.push(HubWay { hub, next, length });
                    }
                    is_new
                });
                for way in &ways[opposite][usize::from(root)] {
                    from_root[usize::from(way.hub)] = f32::INFINITY;
                }
                spread.work += compared;
                if spread.work > most_work {
                    return None;
                }
            }
        }
        Some(Self { ways: ways.iter().map(|ways| Lists::new(ways)).collect() })
    }

    #[inline(always)]
    pub fn inward(&self) -> &Lists<HubWay> {
        &self.ways[self.ways.len() - 1]
    }

    #[inline(always)]
    pub fn outward(&self) -> &Lists<HubWay> {
        &self.ways[0]
    }
}

fn reversed(legs: &[Vec<Leg>]) -> Vec<Vec<Leg>> {
    let mut back = vec![Vec::new(); legs.len()];
    for (from, legs) in (0..).zip(legs) {
        for leg in legs {
            back[usize::from(leg.to)].push(Leg { to: from, length: leg.length });
        }
    }
    back
}

impl Lists<HubWay> {
    #[inline]
    pub fn way(&self, node: u16, hub: u16) -> Option<&HubWay> {
        let ways = self.of(node.into());
        ways.binary_search_by_key(&hub, |way| way.hub).ok().map(|at| &ways[at])
    }

    /// Adds the nodes from one to a hub that it has, both included.
    pub fn follow(&self, mut node: u16, hub: u16, nodes: &mut Vec<u16>) {
        storage::push(nodes, node);
        while let Some(way) = self.way(node, hub).filter(|way| way.next != node) {
            node = way.next;
            storage::push(nodes, node);
        }
    }
}
