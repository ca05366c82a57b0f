//! Groups an order of elimination into fronts, each of which comes straight after the subtrees of its children.

pub const NO_PARENT: u32 = u32::MAX;
/// A clique joins its parent's front if that stores at most so many more zeros, which cost less than a front would.
const FEW_ZEROS: usize = 24;
/// Or if the zeros are at most one part in this many of its entries.
const ZERO_SHARE: usize = 16;

/// Nodes that are eliminated together, in a list where parents come after their children.
#[derive(Clone, Copy)]
pub struct Clique {
    pub pivots: usize,
    /// How many later nodes they are joined to, at most.
    pub boundary: usize,
    pub parent: u32,
}

/// The place of a front in the tree.
#[derive(Clone, Copy, Default)]
pub struct Branch {
    pub pivots: usize,
    pub children: usize,
    /// The pivots of its whole subtree.
    pub descendants: usize,
}

pub struct AssemblyTree {
    /// The pivots of each front in turn.
    pub order: Vec<u32>,
    pub fronts: Vec<Branch>,
    /// How many numbers each factor will have, if no node waits and none is a root.
    pub entries: u64,
}

impl AssemblyTree {
    /// From the nodes in order, and the cliques that take them in turn. The last clique is the root.
    pub fn new(nodes: &[u32], cliques: &[Clique]) -> Self {
        let root = cliques.len() - 1;
        let branch =
            |clique: &Clique| Branch { pivots: clique.pivots, children: 0, descendants: clique.pivots };
        let mut branches: Vec<Branch> = cliques.iter().map(branch).collect();
        // Whether each clique has a front of its own, and how many fronts its subtree has.
        let (mut is_front, mut sizes) = (vec![true; cliques.len()], vec![0; cliques.len()]);
        for (index, clique) in cliques[..root].iter().enumerate() {
            let (child, above) = (branches[index], clique.parent as usize);
            let parent = &mut branches[above];
            let width = parent.pivots + cliques[above].boundary;
            let gap = width.saturating_sub(clique.boundary);
            is_front[index] = child.pivots.saturating_mul(gap) > FEW_ZEROS && gap > width / ZERO_SHARE;
            if is_front[index] {
                parent.children += 1;
                sizes[index] += 1;
            } else {
                parent.children += child.children;
                parent.pivots += child.pivots;
            }
            parent.descendants += child.descendants;
            sizes[above] += sizes[index];
        }

        // Each subtree is given a stretch of the fronts, and hands it out from the end.
        let mut fronts = vec![Branch::default(); sizes[root] + 1];
        let (mut front_of, mut free_ends) = (vec![sizes[root]; cliques.len()], vec![0; fronts.len()]);
        let mut entries = 0;
        for (index, clique) in cliques.iter().enumerate().rev() {
            if index < root {
                let above = front_of[clique.parent as usize];
                front_of[index] = above;
                if !is_front[index] {
                    continue;
                }
                front_of[index] = free_ends[above] - 1;
                free_ends[above] -= sizes[index];
            }
            let (front, branch) = (front_of[index], branches[index]);
            fronts[front] = branch;
            free_ends[front] = front;
            entries += branch.pivots as u64 * (branch.pivots / 2 + clique.boundary) as u64;
        }

        let (mut places, mut end) = (Vec::new(), 0);
        for front in &fronts {
            places.push(end);
            end += front.pivots;
        }
        let (mut order, mut nodes) = (vec![0; end], nodes.iter());
        for (clique, front) in cliques.iter().zip(front_of) {
            for &node in nodes.by_ref().take(clique.pivots) {
                order[places[front]] = node;
                places[front] += 1;
            }
        }
        Self { order, fronts, entries }
    }
}
