//! Eliminates a sparse chain as a tree of dense fronts (Duff and Reid).
//!
//! A front holds some pivots and every node that they are joined to. It is the sum of the pivots' own moves and of what
//! its children left: the paths through the nodes that they eliminated.

use super::assembly_tree::{AssemblyTree, Branch};
use super::budget::Budget;
use super::factors::Factors;
use super::front::{Front, dense_work};
use super::ordering::minimum_fill;
use super::pivoting::SHORT_DETOUR;

/// Up to this many nodes make one front, with no search for an order.
const FEW_NODES: usize = 24;
/// So do any number whose matrix is at least one part in this many full.
const SPARSEST: usize = 5;
/// A limit on the memory of one front: 400 MB.
const MOST_FRONT_ENTRIES: u64 = 50_000_000;
/// Stands for the front of a root, which is never eliminated.
const ROOT: u32 = u32::MAX;
/// Stands for the column of a node that is not in the front at hand.
const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Move {
    from: u32,
    to: u32,
    probability: f64,
}

/// Where the rest of a front lies on the stacks. Its nodes are its columns, of which all but the roots are rows too.
#[derive(Clone, Copy, Default)]
struct Contribution {
    first_node: usize,
    first_entry: usize,
}

#[derive(Default)]
struct Assembler {
    front: Front,
    /// For each node, the front that first tries to eliminate it, and its column in the front at hand.
    front_of: Vec<u32>,
    columns: Vec<u32>,
    /// Stacks of what the fronts have left for their parents.
    contributions: Vec<Contribution>,
    nodes: Vec<u32>,
    entries: Vec<f64>,
    /// Scratch: the roots, the boundary and the nodes that waited; and the columns of a contribution.
    kinds: [Vec<u32>; 3],
    places: Vec<u32>,
}

/// Eliminates the nodes of a tree, whose order allows for these moves. Any other node that is left is a root.
pub async fn multifrontal(
    rows: Vec<Vec<(u32, f64)>>,
    tree: &AssemblyTree,
    factors: &mut Factors,
    budget: &mut Budget,
) -> Option<()> {
    factors.reserve(tree.entries)?;
    let mut assembler = Assembler {
        front_of: vec![ROOT; rows.len()],
        columns: vec![ABSENT; rows.len()],
        ..Assembler::default()
    };
    let mut order = tree.order.iter();
    for (number, branch) in (0..).zip(&tree.fronts) {
        for &node in order.by_ref().take(branch.pivots) {
            assembler.front_of[node as usize] = number;
        }
    }
    let (moves, ends) = sort_moves(rows, &assembler.front_of, tree.fronts.len());
    let (mut first_pivot, mut first_move) = (0, 0);
    for ((number, branch), end) in (0..).zip(&tree.fronts).zip(ends) {
        let (pivots, moves) = (&tree.order[first_pivot..][..branch.pivots], &moves[first_move..end]);
        first_pivot += branch.pivots;
        first_move = end;
        let boundary = assembler.list_nodes(number, pivots, moves, branch)?;
        let work = assembler.assemble(moves, branch, &factors.times);
        budget.spend(work).await?;
        // In any order, a move may come to take as many steps as there are nodes behind it.
        let longest_detour = SHORT_DETOUR + branch.descendants as f64;
        for row in assembler.front.eliminate(boundary, longest_detour, factors, budget).await? {
            let node = assembler.front.nodes[assembler.front.roots + row];
            assembler.front_of[node as usize] = ROOT;
        }
        assembler.leave_contribution();
    }
    factors.list_roots();
    Some(())
}

/// A tree of fronts for the nodes that have moves, unless the budget cannot pay for their elimination.
pub async fn plan(rows: &[Vec<(u32, f64)>], budget: &mut Budget) -> Option<AssemblyTree> {
    let order: Vec<u32> = (0..rows.len() as u32).filter(|&node| !rows[node as usize].is_empty()).collect();
    let (count, entries) = (order.len(), rows.iter().map(Vec::len).sum::<usize>());
    if count <= FEW_NODES || SPARSEST * entries / count >= count {
        let fronts = vec![Branch { pivots: count, children: 0, descendants: count }];
        let tree = AssemblyTree { order, fronts, entries: (count as u64).pow(2) / 2 };
        return budget.covers(dense_work(count, 0)).then_some(tree);
    }
    let (order, cliques) = minimum_fill(rows, budget).await?;
    Some(AssemblyTree::new(&order, &cliques))
}

/// The moves by the first front that has one of their ends as a pivot, and where those of each front end.
fn sort_moves(rows: Vec<Vec<(u32, f64)>>, front_of: &[u32], fronts: usize) -> (Vec<Move>, Vec<usize>) {
    let mut places = vec![0; fronts];
    for (row, &front) in rows.iter().zip(front_of) {
        for &(to, _) in row {
            places[front.min(front_of[to as usize]) as usize] += 1;
        }
    }
    let mut end = 0;
    for place in &mut places {
        end += std::mem::replace(place, end);
    }
    let mut moves = vec![Move::default(); end];
    for ((from, row), &front) in (0..).zip(rows).zip(front_of) {
        for (to, probability) in row {
            let place = &mut places[front.min(front_of[to as usize]) as usize];
            moves[*place] = Move { from, to, probability };
            *place += 1;
        }
    }
    (moves, places)
}

impl Assembler {
    fn first_child(&self, branch: &Branch) -> Contribution {
        let top = Contribution { first_node: self.nodes.len(), first_entry: self.entries.len() };
        *self.contributions.get(self.contributions.len() - branch.children).unwrap_or(&top)
    }

    /// Gives the front its nodes, with those to be tried first at the end. Returns the size of its boundary, unless
    /// it is too large.
    #[inline(never)]
    fn list_nodes(&mut self, number: u32, pivots: &[u32], moves: &[Move], branch: &Branch) -> Option<usize> {
        let first = self.first_child(branch);
        let mut meet = |node: u32| {
            let front = self.front_of[node as usize];
            if front != number && self.columns[node as usize] == ABSENT {
                self.columns[node as usize] = 0;
                self.kinds[usize::from(front != ROOT) + usize::from(front < number)].push(node);
            }
        };
        for &node in &self.nodes[first.first_node..] {
            meet(node);
        }
        for step in moves {
            meet(step.from);
            meet(step.to);
        }
        let (front, boundary) = (&mut self.front, self.kinds[1].len());
        front.roots = self.kinds[0].len();
        front.nodes.clear();
        for kind in &mut self.kinds {
            front.nodes.append(kind);
        }
        front.nodes.extend(pivots.iter().rev());
        for (column, &node) in (0..).zip(&front.nodes) {
            self.columns[node as usize] = column;
        }
        let entries = front.nodes.len() as u64 * (front.nodes.len() - front.roots) as u64;
        (entries <= MOST_FRONT_ENTRIES).then_some(boundary)
    }

    /// Sums the front's matrix, and returns the work done.
    #[inline(never)]
    fn assemble(&mut self, moves: &[Move], branch: &Branch, times: &[f64]) -> usize {
        let work = 100 + 10 * moves.len() + 2 * (self.entries.len() - self.first_child(branch).first_entry);
        let front = &mut self.front;
        front.clear(times);
        for &Move { from, to, probability } in moves {
            front.moves(self.columns[from as usize] as usize)[self.columns[to as usize] as usize] =
                probability;
        }
        let first_child = self.contributions.len() - branch.children;
        for Contribution { first_node, first_entry } in self.contributions.drain(first_child..).rev() {
            self.places.clear();
            self.places.extend(self.nodes.drain(first_node..).map(|node| self.columns[node as usize]));
            let roots = front.roots;
            let rows = self.places.iter().filter(|&&column| column as usize >= roots);
            for (&row, entries) in rows.zip(self.entries[first_entry..].chunks(self.places.len().max(1))) {
                let sums = front.moves(row as usize);
                for (&column, entry) in self.places.iter().zip(entries) {
                    sums[column as usize] += entry;
                }
            }
            self.entries.truncate(first_entry);
        }
        for &node in &front.nodes {
            self.columns[node as usize] = ABSENT;
        }
        work
    }

    /// Stacks what is left of the front, without the older roots that nothing leads to any more.
    #[inline(never)]
    fn leave_contribution(&mut self) {
        self.contributions
            .push(Contribution { first_node: self.nodes.len(), first_entry: self.entries.len() });
        let front = &mut self.front;
        let (others, rows) = (front.roots..front.nodes.len(), &mut self.kinds[0]);
        rows.extend(
            others
                .clone()
                .filter(|&row| self.front_of[front.nodes[row] as usize] != ROOT)
                .map(|row| row as u32),
        );
        self.places.clear();
        for root in 0..front.roots {
            if rows.iter().any(|&row| front.moves(row as usize)[root] > 0.0) {
                self.places.push(root as u32);
                self.nodes.push(front.nodes[root]);
            }
        }
        self.nodes.extend_from_slice(&front.nodes[others.clone()]);
        for row in rows.drain(..) {
            let moves = front.moves(row as usize);
            self.entries.extend(self.places.iter().map(|&root| moves[root as usize]));
            self.entries.extend_from_slice(&moves[others.clone()]);
        }
    }
}
