//! A model on a grid, and the pairs of a cell and an action that it offers.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::{ActionDistance, Availability, Grid, Policy};
use crate::format::count;
use crate::model::{Chunk, LANES, Model, Variable, pick_below};
use crate::{Error, Result, work};

/// The most states × actions.
pub const MAX_PAIRS: usize = 20_000_000;

/// A model with its states cut into cells and finitely many actions. It is cheap to clone.
///
/// Pairs of a cell and an action that it offers are numbered cell by cell.
#[derive(Clone)]
pub struct Problem {
    /// The continuous model.
    pub model: Model,
    /// The cells.
    pub states: Arc<Grid>,
    /// The actions, of which each cell offers those that `allow` permits somewhere in it.
    pub actions: Arc<Grid>,
    first_pair: Arc<Vec<u32>>,
    pairs: Arc<Vec<(u32, u32)>>,
}

impl Problem {
    pub(crate) fn check_size(model: &Model, cells: usize, actions: usize) -> Result<()> {
        let size = (cells as u64).saturating_mul(actions as u64);
        if size > MAX_PAIRS as u64 {
            let message =
                format!("states × actions is {}, past the limit of {}", count(size), count(MAX_PAIRS as u64));
            return Err(Error::too_large(message).hint(model.how_to_shrink(&[])));
        }
        Ok(())
    }

    /// Finds the actions that each cell offers. The grids must be of this model's states and actions.
    pub async fn new(model: Model, states: Grid, actions: Grid) -> Result<Self> {
        Self::check_size(&model, states.count(), actions.count())?;
        let mut availability = model.allow().map(|allow| Availability::new(allow, &actions, 1));
        let mut first_pair = vec![0];
        let mut pairs = Vec::new();
        if availability.is_none() {
            pairs.reserve(states.count() * actions.count());
        }
        let mut offered = vec![false; actions.count()];
        for cell in 0..states.count() {
            let all = (0..offered.len() as u32).map(|action| (cell as u32, action));
            if let Some(availability) = &mut availability {
                let evaluations = availability.mark_offered(&states, states.code(cell), &mut offered)?;
                work::spend(200 + 10 * evaluations).await;
                pairs.extend(all.filter(|(_, action)| offered[*action as usize]));
            } else {
                pairs.extend(all);
            }
            first_pair.push(pairs.len() as u32);
        }
        let (states, actions) = (Arc::new(states), Arc::new(actions));
        Ok(Self { model, states, actions, first_pair: first_pair.into(), pairs: pairs.into() })
    }

    /// The number of pairs of a cell and an action that it offers.
    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    pub(crate) fn pairs(&self, cell: usize) -> Range<usize> {
        self.first_pair[cell] as usize..self.first_pair[cell + 1] as usize
    }

    /// The cell and the action of each pair.
    pub(crate) fn all_pairs(&self) -> &[(u32, u32)] {
        &self.pairs
    }

    /// The cell and the action of a pair.
    #[inline]
    pub fn pair(&self, pair: usize) -> (usize, usize) {
        (self.pairs[pair].0 as usize, self.pairs[pair].1 as usize)
    }

    /// The number of a pair, if the cell offers the action.
    pub(crate) fn find_pair(&self, cell: usize, action: usize) -> Option<usize> {
        let pairs = self.pairs(cell);
        self.pairs[pairs.clone()].binary_search(&(cell as u32, action as u32)).ok().map(|at| pairs.start + at)
    }

    /// The pair that a policy of this problem takes in a cell.
    pub(crate) fn chosen_pair(&self, policy: &Policy, cell: usize) -> usize {
        self.find_pair(cell, policy.action(cell)).expect("a policy takes offered actions")
    }

    /// The action that a uniform number picks from those that a cell offers.
    pub(crate) fn random_offered(&self, cell: usize, uniform: f64) -> usize {
        let pairs = self.pairs(cell);
        self.pair(pairs.start + (uniform * pairs.len() as f64) as usize).1
    }

    /// [`random_offered`](Self::random_offered) in each lane.
    pub(crate) fn random_offered_lanes(&self, cells: &[u32; LANES], uniforms: &Chunk) -> [u32; LANES] {
        let (mut firsts, mut counts) = ([0; LANES], [0.0; LANES]);
        for (lane, cell) in cells.iter().enumerate() {
            let ends = &self.first_pair[*cell as usize..][..2];
            firsts[lane] = ends[0];
            counts[lane] = f64::from(ends[1] - ends[0]);
        }
        let mut picks = dispatch!(Level::new(), simd => pick_below(simd, &counts, uniforms));
        for (pick, first) in picks.iter_mut().zip(firsts) {
            *pick = self.pairs[(first + *pick) as usize].1;
        }
        picks
    }

    /// The offered action that is nearest to `action`, the first among equals.
    pub(crate) fn nearest_offered(&self, cell: usize, action: usize) -> usize {
        if self.find_pair(cell, action).is_some() {
            return action;
        }
        let offered = self.pairs(cell).map(|pair| self.pair(pair).1);
        self.action_distance().nearest(&self.actions.centre(action), offered)
    }

    pub(crate) fn action_distance(&self) -> ActionDistance<'_> {
        ActionDistance::new(&self.model.actions, &self.actions)
    }

    /// From a cost for each pair: the first action with the least cost in each cell, and that cost.
    pub(crate) fn greedy(&self, costs: &[f64]) -> (Policy, Vec<f64>) {
        let best = |pairs: Range<usize>| {
            pairs.clone().fold(pairs.start, |best, pair| if costs[pair] < costs[best] { pair } else { best })
        };
        let (actions, values): (Vec<usize>, _) = (0..self.states.count())
            .map(|cell| best(self.pairs(cell)))
            .map(|pair| (self.pairs[pair].1 as usize, costs[pair]))
            .unzip();
        (actions.into_iter().collect(), values)
    }

    /// Whether every cell offers every action.
    pub(crate) fn offers_all(&self) -> bool {
        self.pair_count() == self.states.count() * self.actions.count()
    }

    /// Whether a bin may offer an action that one of its points does not allow.
    pub(crate) fn availability_varies_in_a_bin(&self) -> bool {
        let matters =
            |(input, state): (usize, &Variable)| state.domain.is_interval() && self.model.allow_reads(input);
        self.model.states.iter().enumerate().any(matters)
    }

    /// What replaces such actions, if there can be any.
    pub(crate) fn availability(&self, chunks: usize) -> Option<Availability> {
        let allow = self.model.allow().filter(|_| self.availability_varies_in_a_bin())?;
        Some(Availability::new(allow, &self.actions, chunks))
    }
}
