//! Orders a kernel's nodes so that independent chains overlap. A processor looks too short a way ahead to do that for
//! the polynomials of two sines.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::kernel::{Node, Operand, Place};

/// How many of the nodes that could come next are looked at.
const CANDIDATES: usize = 48;
/// A node moves ahead by no more than this.
const WINDOW: usize = 300;
/// Beyond this many results waiting for their users, nodes keep their order.
const MAX_LIVE: usize = 18;
/// How many nodes start in a cycle.
const ISSUE_WIDTH: u32 = 3;

/// Also moves each store after the reads of its place.
pub(super) fn schedule(nodes: &[Node]) -> Vec<Node> {
    let (mut users, mut readers) = (vec![Vec::new(); nodes.len()], FxHashMap::<Place, Vec<usize>>::default());
    for (index, node) in nodes.iter().enumerate() {
        for &operand in node.operands() {
            match operand {
                Operand::Node(source) => users[source].push(index),
                Operand::Place(place) => readers.entry(place).or_default().push(index),
            }
        }
    }
    let mut uses_left = Vec::from_iter(users.iter().map(Vec::len));
    for (index, node) in nodes.iter().enumerate() {
        if let Node::Store(place, _) = node {
            readers.get(place).into_iter().flatten().for_each(|&reader| users[reader].push(index));
        }
    }
    let mut waits_for = vec![0; nodes.len()];
    users.iter().flatten().for_each(|&user| waits_for[user] += 1);

    let mut candidates = BTreeSet::from_iter((0..nodes.len()).filter(|&index| waits_for[index] == 0));
    let (mut ready_at, mut new_indices) = (vec![0; nodes.len()], vec![0; nodes.len()]);
    let (mut order, mut now, mut live) = (Vec::with_capacity(nodes.len()), 0, 0);
    while let Some(&oldest) = candidates.first() {
        let frees = |index: usize| nodes[index].sources().any(|source| uses_left[source] == 1);
        let near = candidates.iter().copied().take(CANDIDATES).take_while(|index| index - oldest < WINDOW);
        let index = near
            .filter(|&index| live < MAX_LIVE || index == oldest || frees(index))
            .min_by_key(|&index| ready_at[index].max(now))
            .unwrap_or(oldest);
        candidates.remove(&index);
        now = now.max(ready_at[index]);
        let mut node = nodes[index];
        let latency = if let Node::Apply(op, _) = node { op.latency() * ISSUE_WIDTH } else { 0 };
        for &user in &users[index] {
            (ready_at[user], waits_for[user]) = (ready_at[user].max(now + latency), waits_for[user] - 1);
            if waits_for[user] == 0 {
                candidates.insert(user);
            }
        }
        for operand in node.operands_mut() {
            if let Operand::Node(source) = operand {
                uses_left[*source] -= 1;
                (live, *source) = (live - usize::from(uses_left[*source] == 0), new_indices[*source]);
            }
        }
        (now, live, new_indices[index]) = (now + 1, live + usize::from(uses_left[index] > 0), order.len());
        order.push(node);
    }
    order
}
