//! An order of elimination that causes little fill, by approximate minimum fill (Amestoy, Davis and Duff; Rothberg and
//! Eisenstat). The direction of a move is ignored.
//!
//! Eliminating a node joins all its neighbours. The *quotient graph* stores that clique as one *element*, so it never
//! grows. Nodes not yet eliminated are *variables*, and those with the same neighbours are merged into one of greater
//! weight. Each element absorbs the earlier ones that it covers, which makes a tree of them.

use std::ops::Range;

use super::assembly_tree::{Clique, NO_PARENT};
use super::budget::Budget;
use super::front::dense_work;

/// A node with this many neighbours for each unit of √nodes is a hub, such as the state that a reset leads to. Hubs go
/// last, since keeping their lists up to date would take quadratic time.
const HUB_DEGREE: usize = 10;
/// Ends a list of merged nodes.
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Variable {
    /// Its list in `adjacent` starts here, with so many elements and then so many variables.
    start: u32,
    elements: u32,
    variables: u32,
    /// How many nodes it stands for: 0 once it is eliminated or merged.
    weight: u32,
    /// An upper bound on the weight of its neighbours.
    degree: u32,
    /// The queue that it waits in.
    score: u32,
    /// The latest element that it joined, counted from 1.
    joined: u32,
}

struct Element {
    /// Where its variables lie in `members`, and their weight.
    members: Range<u32>,
    weight: u32,
    /// The weight that it has outside the element numbered `compared`.
    outside: u32,
    compared: u32,
    parent: u32,
}

#[derive(Default)]
struct QuotientGraph {
    variables: Vec<Variable>,
    adjacent: Vec<u32>,
    elements: Vec<Element>,
    members: Vec<u32>,
    /// The next node that each variable stands for, and the last.
    merged: Vec<[u32; 2]>,
    /// The variables by score. One whose score has changed is left behind, and skipped.
    queues: Vec<Vec<u32>>,
    least_score: usize,
    /// The weight of all variables.
    remaining: u32,
    /// The newest element's variables, each after a hash of its list: in turn, and by that hash.
    hashed: Vec<(u32, u32)>,
    table: Vec<(u32, u32)>,
}

/// Orders the nodes that have moves, and returns them with the cliques that eliminate so many of them each. The last
/// clique is the root of the tree. Gives nothing as soon as it is clear that the budget cannot pay for the elimination.
pub async fn minimum_fill(rows: &[Vec<(u32, f64)>], budget: &mut Budget) -> Option<(Vec<u32>, Vec<Clique>)> {
    let mut graph = QuotientGraph::default();
    let hubs = graph.connect(rows, budget).await?;
    let (mut order, mut cliques) = (Vec::new(), Vec::new());
    let mut foreseen = 0;
    while let Some(pivot) = graph.pop() {
        let first = order.len();
        let work = graph.eliminate(pivot, &mut order);
        budget.spend(work).await?;
        let (pivots, boundary) = (order.len() - first, graph.elements.last()?.weight as usize + hubs.len());
        cliques.push(Clique { pivots, boundary, parent: NO_PARENT });
        foreseen += dense_work(pivots, boundary);
        // The boundary is a clique now, whatever the order from here on.
        if !budget.covers(foreseen + dense_work(boundary, 0)) {
            return None;
        }
    }
    let root = cliques.len() as u32;
    for (clique, element) in cliques.iter_mut().zip(&graph.elements) {
        clique.parent = element.parent.min(root);
    }
    cliques.push(Clique { pivots: hubs.len(), boundary: 0, parent: NO_PARENT });
    order.extend(hubs);
    Some((order, cliques))
}

impl Variable {
    #[inline(always)]
    fn elements(self) -> Range<usize> {
        self.start as usize..(self.start + self.elements) as usize
    }

    #[inline(always)]
    fn variables(self) -> Range<usize> {
        self.elements().end..self.elements().end + self.variables as usize
    }

    #[inline(always)]
    fn list(self) -> Range<usize> {
        self.start as usize..self.variables().end
    }
}

impl QuotientGraph {
    /// Lists and queues each node's neighbours, and returns the hubs.
    async fn connect(&mut self, rows: &[Vec<(u32, f64)>], budget: &mut Budget) -> Option<Vec<u32>> {
        self.variables = vec![Variable::default(); rows.len()];
        for (node, row) in rows.iter().enumerate() {
            self.variables[node].weight = u32::from(!row.is_empty());
            self.variables[node].degree += row.len() as u32;
            for &(next, _) in row {
                self.variables[next as usize].degree += 1;
            }
        }
        let (mut end, mut hubs) = (0, Vec::new());
        let most_degree = (HUB_DEGREE * rows.len().isqrt()) as u32;
        for (node, variable) in (0..).zip(&mut self.variables) {
            variable.start = end;
            end += variable.degree;
            if variable.weight > 0 && variable.degree > most_degree {
                variable.weight = 0;
                hubs.push(node);
            }
            self.merged.push([END, node]);
        }
        self.adjacent = vec![0; end as usize];
        for (node, row) in (0..).zip(rows) {
            for &(next, _) in row {
                self.append(node, next);
                self.append(next, node);
            }
            budget.spend(10 + 10 * row.len()).await?;
        }
        let mut last_seen_by = vec![END; rows.len()];
        for node in 0..rows.len() as u32 {
            let list = self.variables[node as usize].list();
            self.variables[node as usize].variables = 0;
            for at in list {
                let next = self.adjacent[at];
                let is_new = std::mem::replace(&mut last_seen_by[next as usize], node) != node;
                if is_new && self.variables[next as usize].weight > 0 {
                    self.append(node, next);
                }
            }
            let variable = &mut self.variables[node as usize];
            variable.degree = variable.variables;
            self.remaining += variable.weight;
            self.enqueue(node, 0);
        }
        Some(hubs)
    }

    #[inline(always)]
    fn append(&mut self, node: u32, neighbour: u32) {
        let variable = &mut self.variables[node as usize];
        self.adjacent[variable.list().end] = neighbour;
        variable.variables += 1;
    }

    /// Queues a variable by the root of the fill that it would cause for each of its nodes. Neighbours of this weight
    /// are known to be joined already.
    #[inline(always)]
    fn enqueue(&mut self, node: u32, joined: u32) {
        let variable = &mut self.variables[node as usize];
        let (degree, joined) = (f64::from(variable.degree), f64::from(joined));
        let fill = (degree - joined) * (degree + joined) / f64::from(variable.weight.max(1));
        let score = fill.sqrt() as usize;
        variable.score = score as u32;
        if score >= self.queues.len() {
            self.queues.resize(score + 1, Vec::new());
        }
        self.queues[score].push(node);
        self.least_score = self.least_score.min(score);
    }

    /// The variable of least score.
    fn pop(&mut self) -> Option<u32> {
        while self.remaining > 0 {
            let Some(node) = self.queues[self.least_score].pop() else {
                self.least_score += 1;
                continue;
            };
            let variable = self.variables[node as usize];
            if variable.weight > 0 && variable.score as usize == self.least_score {
                return Some(node);
            }
        }
        None
    }

    /// Turns a variable into an element, adds the nodes that go with it to the order, and returns the work done.
    #[inline(never)]
    fn eliminate(&mut self, pivot: u32, order: &mut Vec<u32>) -> usize {
        self.retire(pivot, order);
        let (number, first) = (self.elements.len() as u32, self.members.len());
        self.gather_members(pivot, number);
        self.compare_elements(first, number);

        let (mut work, mut weight) = (40, 0);
        self.hashed.clear();
        for at in first..self.members.len() {
            let node = self.members[at];
            work += 20 + 4 * self.variables[node as usize].list().len();
            match self.prune(node, number) {
                Some(hash) => self.hashed.push((hash, node)),
                None => self.retire(node, order),
            }
            weight += self.variables[node as usize].weight;
        }
        self.merge_twins();

        self.members.truncate(first);
        for at in 0..self.hashed.len() {
            let (_, node) = self.hashed[at];
            let variable = &mut self.variables[node as usize];
            if variable.weight > 0 {
                variable.degree = (variable.degree + weight).min(self.remaining) - variable.weight;
                let joined = weight - variable.weight;
                self.members.push(node);
                self.enqueue(node, joined);
            }
        }
        let members = first as u32..self.members.len() as u32;
        self.elements.push(Element { members, weight, outside: 0, compared: number, parent: NO_PARENT });
        work
    }

    /// Adds the nodes that a variable stands for to the order.
    fn retire(&mut self, mut node: u32, order: &mut Vec<u32>) {
        self.remaining -= std::mem::take(&mut self.variables[node as usize].weight);
        while node != END {
            order.push(node);
            [node, _] = self.merged[node as usize];
        }
    }

    /// Makes the pivot's neighbours the members of a new element, which absorbs the pivot's elements.
    fn gather_members(&mut self, pivot: u32, number: u32) {
        let pivot = self.variables[pivot as usize];
        for at in pivot.elements() {
            let element = &mut self.elements[self.adjacent[at] as usize];
            element.parent = number;
            for at in element.members.clone() {
                self.join(self.members[at as usize], number);
            }
        }
        for at in pivot.variables() {
            self.join(self.adjacent[at], number);
        }
    }

    #[inline(always)]
    fn join(&mut self, node: u32, number: u32) {
        let variable = &mut self.variables[node as usize];
        if variable.weight > 0 && variable.joined <= number {
            variable.joined = number + 1;
            self.members.push(node);
        }
    }

    /// Finds the weight outside the new element of each element that overlaps it.
    fn compare_elements(&mut self, first: usize, number: u32) {
        for &node in &self.members[first..] {
            let variable = self.variables[node as usize];
            for &element in &self.adjacent[variable.elements()] {
                let element = &mut self.elements[element as usize];
                let outside = if element.compared == number { element.outside } else { element.weight };
                element.outside = outside - variable.weight;
                element.compared = number;
            }
        }
    }

    /// Puts the new element in a member's list in place of all that it covers, and bounds the degree outside it.
    /// Returns a hash of the list, or nothing if the member has no other neighbours, and so can go at once.
    fn prune(&mut self, node: u32, number: u32) -> Option<u32> {
        let variable = self.variables[node as usize];
        let (mut end, mut outside, mut hash) = (variable.start as usize, 0u32, 0u32);
        for at in variable.elements() {
            let entry = self.adjacent[at];
            let element = &mut self.elements[entry as usize];
            if element.parent == NO_PARENT && element.outside > 0 {
                outside = outside.saturating_add(element.outside);
                hash = hash.wrapping_add(scramble(entry));
                self.adjacent[end] = entry;
                end += 1;
            } else {
                element.parent = number;
            }
        }
        let elements_end = end;
        for at in variable.variables() {
            let entry = self.adjacent[at];
            let neighbour = &self.variables[entry as usize];
            if neighbour.weight > 0 && neighbour.joined <= number {
                outside = outside.saturating_add(neighbour.weight);
                hash = hash.wrapping_add(scramble(!entry));
                self.adjacent[end] = entry;
                end += 1;
            }
        }
        if outside == 0 {
            return None;
        }
        // There is room, since the list has lost the pivot or one of the pivot's elements.
        self.adjacent[end] = self.adjacent[elements_end];
        self.adjacent[elements_end] = number;
        self.variables[node as usize] = Variable {
            elements: elements_end as u32 + 1 - variable.start,
            variables: (end - elements_end) as u32,
            degree: variable.degree.min(outside),
            ..variable
        };
        Some(hash)
    }

    /// Merges the new element's members that have the same list, which meet in a hash table.
    fn merge_twins(&mut self) {
        let size = (2 * self.hashed.len()).next_power_of_two();
        self.table.clear();
        self.table.resize(size, (0, END));
        for at in 0..self.hashed.len() {
            let (hash, node) = self.hashed[at];
            for slot in hash as usize >> 8.. {
                let (other_hash, other) = self.table[slot & (size - 1)];
                if other == END {
                    self.table[slot & (size - 1)] = (hash, node);
                    break;
                } else if other_hash == hash && self.are_twins(node, other) {
                    self.merge(node, other);
                    break;
                }
            }
        }
    }

    /// Elements are listed in order, and variables are not.
    fn are_twins(&mut self, one: u32, other: u32) -> bool {
        let (one, other) = (self.variables[one as usize], self.variables[other as usize]);
        self.adjacent[one.variables()].sort_unstable();
        self.adjacent[other.variables()].sort_unstable();
        one.elements == other.elements && self.adjacent[one.list()].iter().eq(&self.adjacent[other.list()])
    }

    fn merge(&mut self, node: u32, kept: u32) {
        self.variables[kept as usize].weight += std::mem::take(&mut self.variables[node as usize].weight);
        let [_, last] = self.merged[kept as usize];
        self.merged[last as usize][0] = node;
        self.merged[kept as usize][1] = self.merged[node as usize][1];
    }
}

/// Spreads a number's bits, so that different lists rarely have the same sum.
#[inline(always)]
fn scramble(number: u32) -> u32 {
    number.wrapping_mul(number.wrapping_mul(0x9e37_79b9) >> 7 | 1)
}
