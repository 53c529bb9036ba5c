//! Shortest ways in a graph, as pruned landmark labels (Akiba, Iwata and Yoshida).
//!
//! Each node knows its way to a few hubs, and any two nodes share a hub that is on the shortest way between them.

use super::lists::Lists;
use crate::math;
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

/// A node's shortest way to a hub.
#[derive(Clone, Copy)]
pub(super) struct HubWay {
    /// The hub's rank.
    pub hub: u16,
    /// The next node on the way. That of the hub is itself.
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

impl Spread<'_> {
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
        nodes.sort_by_key(|&node| Reverse((scores[usize::from(node)], self.legs.of(node.into()).len())));
        nodes
    }
}

/// Each node's ways, in the order of their hubs. `None` if that takes more than `most_work`. Legs go both ways.
pub(super) fn find_hubs(legs: &Lists<Leg>, most_work: usize) -> Option<Lists<HubWay>> {
    /// A way that is this share longer than another is as good. Sums in different orders differ by less.
    const AS_GOOD: f32 = 1.0001;
    let count = legs.count();
    let mut spread = Spread {
        legs,
        lengths: vec![f32::MAX; count],
        parents: vec![0; count],
        reached: Vec::new(),
        open: BinaryHeap::new(),
        work: 0,
    };
    let mut ways: Vec<Vec<HubWay>> = vec![Vec::new(); count];
    // By hub: its distance from the present one.
    let mut from_root = vec![f32::INFINITY; count];
    let mut compared = 0;
    for (hub, root) in (0..).zip(spread.rank()) {
        for way in &ways[usize::from(root)] {
            from_root[usize::from(way.hub)] = way.length;
        }
        spread.run(root, |node, next, length| {
            let own = &mut ways[usize::from(node)];
            compared += own.len();
            let known = own.iter().map(|way| from_root[usize::from(way.hub)] + way.length).fold(f32::MAX, math::min);
            let is_new = known > length * AS_GOOD;
            if is_new {
                own.push(HubWay { hub, next, length });
            }
            is_new
        });
        for way in &ways[usize::from(root)] {
            from_root[usize::from(way.hub)] = f32::INFINITY;
        }
        if spread.work + compared > most_work {
            return None;
        }
    }
    Some(Lists::new(&ways))
}
