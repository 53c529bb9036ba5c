//! The order in which model-space matrices are worked out.
//!
//! A joint must wait for its parent's matrix. So long chains start early, and other joints fill the time between their links.

use super::Skeleton;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// About how many joints a processor works on in the time that one takes from start to end.
const IN_FLIGHT: usize = 4;

/// The needed joints, each after its parent, which is needed too.
pub(super) fn schedule(skeleton: &Skeleton, needed: &[bool]) -> Vec<usize> {
    let mut children = vec![Vec::new(); needed.len()];
    // By joint: the longest chain under it.
    let mut heights = vec![0; needed.len()];
    let mut ready = BinaryHeap::new();
    for &joint in skeleton.order.iter().rev().filter(|&&joint| needed[joint]) {
        match skeleton.parents()[joint] {
            Some(parent) => {
                children[parent].push(joint);
                heights[parent] = heights[parent].max(heights[joint] + 1);
            }
            None => ready.push((heights[joint], Reverse(joint))),
        }
    }
    let mut order: Vec<usize> = Vec::new();
    // The children of so many of `order` have been made ready.
    let mut finished = 0;
    loop {
        while finished < order.len() && (ready.is_empty() || finished + IN_FLIGHT <= order.len()) {
            ready.extend(children[order[finished]].iter().map(|&child| (heights[child], Reverse(child))));
            finished += 1;
        }
        let Some((_, Reverse(joint))) = ready.pop() else { return order };
        order.push(joint);
    }
}
