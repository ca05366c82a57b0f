//! The recurrent classes of a chain, from the strongly connected components of its graph (Tarjan).

use super::FiniteModel;
use super::chain::Chain;
use super::tree::Tree;
use crate::grid::Policy;
use crate::work;

/// Stands for a class in a state that has none.
pub const TRANSIENT: u32 = u32::MAX;
const UNSEEN: u32 = u32::MAX;
/// Stands for the place of a node whose component is complete.
const CLOSED: u32 = UNSEEN - 1;

/// The recurrent classes under a policy, each in order, and ordered by first state.
pub fn recurrent_classes(model: &FiniteModel, policy: &Policy) -> Vec<Vec<u32>> {
    let policy = &model.chosen_pairs(policy).expect("a policy of the model");
    work::finish(async { Structure::new(&Chain::new(model, policy), &Tree::new(model), None).await.classes })
}

pub struct Structure {
    pub classes: Vec<Vec<u32>>,
    /// For each state, its class or [`TRANSIENT`].
    pub class_of: Vec<u32>,
    /// The graph's components, each after all those it leads to.
    pub components: Vec<Vec<u32>>,
}

/// A node on the search path. Its unexplored successors lie above `floor` on the stack of edges.
struct Visit {
    node: usize,
    floor: usize,
    lowest: u32,
    leaks: bool,
}

impl Visit {
    /// Meets the successors that have been seen and stacks the others. Returns the work done.
    #[inline(never)]
    fn begin(&mut self, chain: &Chain<'_>, tree: &Tree, places: &[u32], edges: &mut Vec<u32>) -> usize {
        tree.successors(chain, self.node, |next, _| match places[next] {
            UNSEEN => edges.push(next as u32),
            place => self.meet(place),
        })
    }

    #[inline(always)]
    fn meet(&mut self, place: u32) {
        self.leaks |= place == CLOSED;
        self.lowest = self.lowest.min(place);
    }
}

impl Structure {
    /// Given a distribution of starts, it leaves out the states that are never reached, as if they were transient.
    pub async fn new(chain: &Chain<'_>, tree: &Tree, start: Option<&[f64]>) -> Self {
        let states = chain.state_count();
        let (mut classes, mut components) = (Vec::new(), Vec::new());
        // A node's place on the stack of open nodes serves as its number.
        let mut places = vec![UNSEEN; tree.node_count()];
        let (mut open, mut path) = (Vec::<u32>::new(), Vec::<Visit>::new());
        let mut edges: Vec<u32> = (0..states as u32)
            .filter(|&state| start.is_none_or(|start| start[state as usize] > 0.0))
            .collect();
        loop {
            if let Some(visit) = path.pop_if(|visit| visit.floor == edges.len()) {
                let is_first = visit.lowest == places[visit.node];
                if is_first {
                    let component = open.split_off(visit.lowest as usize);
                    component.iter().for_each(|&node| places[node as usize] = CLOSED);
                    if !visit.leaks {
                        let mut class = component.clone();
                        class.retain(|&node| (node as usize) < states);
                        class.sort_unstable();
                        classes.push(class);
                    }
                    components.push(component);
                }
                if let Some(parent) = path.last_mut() {
                    parent.lowest = parent.lowest.min(visit.lowest);
                    parent.leaks |= is_first || visit.leaks;
                }
                continue;
            }
            let Some(node) = edges.pop().map(|node| node as usize) else { break };
            if places[node] == UNSEEN {
                places[node] = open.len() as u32;
                open.push(node as u32);
                let mut visit = Visit { node, floor: edges.len(), lowest: places[node], leaks: false };
                work::spend(2 * visit.begin(chain, tree, &places, &mut edges)).await;
                path.push(visit);
            } else if let Some(visit) = path.last_mut() {
                visit.meet(places[node]);
            }
        }
        classes.sort_unstable_by_key(|class| class[0]);
        let mut class_of = vec![TRANSIENT; states];
        for (index, class) in (0..).zip(&classes) {
            class.iter().for_each(|&state| class_of[state as usize] = index);
        }
        Self { classes, class_of, components }
    }
}
