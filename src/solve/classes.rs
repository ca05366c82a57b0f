//! The recurrent classes of a chain, from the strongly connected components of its graph (Tarjan).
//!
//! A component is a recurrent class if no edge leaves it. The search keeps its own stack, since a path may be as long
//! as the chain.

use super::chain::Chain;
use super::chosen::ChosenPairs;
use super::finite::FiniteModel;
use super::tree::RunTree;
use crate::grid::Policy;
use crate::work;

/// Stands for a class in a state that has none.
pub const TRANSIENT: u32 = u32::MAX;
/// Stands for the place of a node that the search has not reached.
const UNSEEN: u32 = u32::MAX;
/// Stands for the place of a node whose component is complete.
const COMPLETE: u32 = UNSEEN - 1;

/// The recurrent classes under a policy: the sets of states that lead to each other and nowhere else. Each is in
/// order, and they are ordered by first state. Costs play no part.
///
/// # Panics
///
/// If the model fails its [`check`](FiniteModel::check) for a width, a row or a missing or misplaced pair, or the
/// policy does not give each state one of its actions. The message says which.
pub fn recurrent_classes(model: &FiniteModel, policy: &Policy) -> Vec<Vec<u32>> {
    let chosen = model.check_rows().and_then(|()| ChosenPairs::of(model, policy));
    let policy = &chosen.unwrap_or_else(|error| panic!("the recurrent classes cannot be found: {error}"));
    work::finish(async {
        ClassStructure::new(&Chain::new(model, policy), &RunTree::new(model), None).await.classes
    })
}

pub struct ClassStructure {
    /// The states of each recurrent class.
    pub classes: Vec<Vec<u32>>,
    /// For each state, its class or [`TRANSIENT`].
    pub class_of: Vec<u32>,
    /// The graph's components, each after all those it leads to.
    pub components: Vec<Vec<u32>>,
}

/// A node on the search path. Its unexplored successors lie from `first_edge` up on the stack of edges.
struct SearchFrame {
    node: usize,
    first_edge: usize,
    /// The earliest place on the stack of open nodes that it is known to lead to.
    low_link: u32,
    /// Whether it leads to another component.
    leaks: bool,
}

impl SearchFrame {
    /// Meets the successors that have been seen and stacks the others. Returns the work done.
    #[inline(never)]
    fn begin(&mut self, chain: &Chain<'_>, tree: &RunTree, places: &[u32], edges: &mut Vec<u32>) -> usize {
        tree.successors(chain, self.node, |next, _| match places[next] {
            UNSEEN => edges.push(next as u32),
            place => self.meet(place),
        })
    }

    #[inline(always)]
    fn meet(&mut self, place: u32) {
        self.leaks |= place == COMPLETE;
        self.low_link = self.low_link.min(place);
    }
}

impl ClassStructure {
    /// Given a distribution of starts, it leaves out the states that are never reached, as if they were transient.
    pub async fn new(chain: &Chain<'_>, tree: &RunTree, start: Option<&[f64]>) -> Self {
        let states = chain.state_count();
        let (mut classes, mut components) = (Vec::new(), Vec::new());
        // A node's place on the stack of open nodes serves as its number.
        let mut places = vec![UNSEEN; tree.node_count()];
        let (mut open, mut path) = (Vec::<u32>::new(), Vec::<SearchFrame>::new());
        let mut edges: Vec<u32> = (0..states as u32)
            .filter(|&state| start.is_none_or(|start| start[state as usize] > 0.0))
            .collect();
        loop {
            if let Some(frame) = path.pop_if(|frame| frame.first_edge == edges.len()) {
                let is_root = frame.low_link == places[frame.node];
                if is_root {
                    let component = open.split_off(frame.low_link as usize);
                    for &node in &component {
                        places[node as usize] = COMPLETE;
                    }
                    if !frame.leaks {
                        let mut class = component.clone();
                        class.retain(|&node| (node as usize) < states);
                        class.sort_unstable();
                        classes.push(class);
                    }
                    components.push(component);
                }
                if let Some(parent) = path.last_mut() {
                    parent.low_link = parent.low_link.min(frame.low_link);
                    parent.leaks |= is_root || frame.leaks;
                }
                continue;
            }
            let Some(node) = edges.pop().map(|node| node as usize) else { break };
            if places[node] == UNSEEN {
                places[node] = open.len() as u32;
                open.push(node as u32);
                let mut frame =
                    SearchFrame { node, first_edge: edges.len(), low_link: places[node], leaks: false };
                work::spend(2 * frame.begin(chain, tree, &places, &mut edges)).await;
                path.push(frame);
            } else if let Some(frame) = path.last_mut() {
                frame.meet(places[node]);
            }
        }
        classes.sort_unstable_by_key(|class| class[0]);
        let mut class_of = vec![TRANSIENT; states];
        for (index, class) in (0..).zip(&classes) {
            for &state in class {
                class_of[state as usize] = index;
            }
        }
        Self { classes, class_of, components }
    }
}
