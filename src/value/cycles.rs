//! Finds the values that only native closures hold, so that a cycle through both sides can be freed.
//!
//! A listener that uses its own socket is such a cycle: the socket holds the listener's function, the
//! function keeps the closure, and the closure's handle keeps the socket. If nothing but closures holds
//! the handle, and nothing but JavaScript holds those, the socket can be reached only by calling one of
//! their functions. It is then *entrusted* to these, in place of the table, until one is next called.
//! That is an ordinary cycle, which V8 collects.

use std::collections::HashMap;
use std::ops::Range;

/// A piece of a closure's memory that counts its references.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub address: usize,
    /// For `open` to read.
    pub kind: u32,
    /// Appends the parts that it holds. One that is left out only keeps a cycle from being freed.
    pub open: fn(Part, &mut Vec<Part>) -> Contents,
}

pub(crate) struct Contents {
    /// How many references to the part there are, from anywhere.
    pub references: usize,
    /// If the part is the handle of an object.
    pub slot: Option<u32>,
}

struct Node {
    /// The references to it that do not come from the graph.
    outside: usize,
    slot: Option<u32>,
    edges: Range<usize>,
    /// The last search that reached it.
    mark: usize,
}

/// The parts that some closures reach. The first edges lead to the closures themselves.
struct Graph {
    nodes: Vec<Node>,
    edges: Vec<usize>,
}

/// A mark that no later search passes.
const IN_USE: usize = usize::MAX;

impl Graph {
    fn of(mut parts: Vec<Part>) -> Self {
        let mut graph = Self { nodes: Vec::new(), edges: Vec::new() };
        let mut by_address = HashMap::with_capacity(4 * parts.len());
        while let Some(&part) = parts.get(graph.edges.len()) {
            let node = *by_address.entry(part.address).or_insert_with(|| {
                let first = parts.len();
                let Contents { references, slot } = (part.open)(part, &mut parts);
                graph.nodes.push(Node { outside: references, slot, edges: first..parts.len(), mark: 0 });
                graph.nodes.len() - 1
            });
            graph.nodes[node].outside -= 1;
            graph.edges.push(node);
        }
        graph
    }

    /// Empties `waiting`, and gives `mark` to the nodes that those in it reach, unless they have a later one.
    fn search(&mut self, waiting: &mut Vec<usize>, mark: usize, mut found: impl FnMut(u32)) {
        while let Some(index) = waiting.pop() {
            let node = &mut self.nodes[index];
            if node.mark < mark {
                node.mark = mark;
                node.slot.into_iter().for_each(&mut found);
                waiting.extend(&self.edges[node.edges.clone()]);
            }
        }
    }
}

/// `closures` has an id and a part for some that are not running, once each. Gives each slot that only
/// they can reach, once with the id of each that does, in the order of the slots.
pub(super) fn entrustable(closures: &[(usize, Part)]) -> Vec<(u32, usize)> {
    let mut graph = Graph::of(closures.iter().map(|&(_, part)| part).collect());
    let mut waiting = (0..graph.nodes.len()).filter(|&node| graph.nodes[node].outside > 0).collect();
    graph.search(&mut waiting, IN_USE, |_| ());

    let mut pairs = Vec::new();
    for (edge, &(id, _)) in closures.iter().enumerate() {
        waiting.push(graph.edges[edge]);
        graph.search(&mut waiting, edge + 1, |slot| pairs.push((slot, id)));
    }
    pairs.sort_unstable();
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each part, its references and the parts that it holds. One that holds none is a handle.
    type Heap = &'static [(usize, &'static [usize])];

    thread_local! {
        static HEAP: std::cell::Cell<Heap> = const { std::cell::Cell::new(&[]) };
    }

    fn part(address: usize) -> Part {
        let open = |Part { address, .. }, parts: &mut Vec<Part>| {
            let (references, held) = HEAP.get()[address];
            parts.extend(held.iter().copied().map(part));
            Contents { references, slot: held.is_empty().then_some(address as u32) }
        };
        Part { address, kind: 0, open }
    }

    fn of_first_two(heap: Heap) -> Vec<(u32, usize)> {
        HEAP.set(heap);
        entrustable(&[(0, part(0)), (1, part(1))])
    }

    #[test]
    fn a_handle_goes_to_every_closure_that_reaches_it() {
        assert_eq!(
            of_first_two(&[(1, &[2, 4]), (1, &[2]), (2, &[3]), (1, &[]), (1, &[])]),
            [(3, 0), (3, 1), (4, 0)]
        );
    }

    #[test]
    fn what_anything_else_reaches_stays() {
        let heaps: [Heap; 3] = [
            &[(2, &[2]), (1, &[2]), (2, &[3]), (1, &[])],
            &[(1, &[2]), (1, &[2]), (3, &[3]), (1, &[])],
            &[(1, &[2]), (1, &[2]), (2, &[3]), (2, &[])],
        ];
        for heap in heaps {
            assert_eq!(of_first_two(heap), [], "{heap:?}");
        }
    }

    #[test]
    fn closures_may_hold_each_other() {
        assert_eq!(of_first_two(&[(2, &[1]), (2, &[0, 2]), (1, &[])]), [(2, 0), (2, 1)]);
    }
}
