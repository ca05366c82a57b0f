//! The Bellman operator Th = min (c + P·h), as the fast methods use it: relative values h, the greedy policy for them,
//! and one bracket for all starts. For any h, min (Th − h) ≤ optimum ≤ max (Th − h) (Odoni).
//!
//! This works in plain floating point and knows nothing of chain structure. Where that is not enough it gives no
//! solution, and leaves a policy for policy iteration to start from.

use std::hint::select_unpredictable;

use super::action_elimination::ActionFilter;
use super::blocks::blocks;
use super::chosen::ChosenPairs;
use super::iteration_log::IterationLog;
use super::matrix::TransitionMatrix;
use super::prefix_sums::PrefixSums;
use super::scale::{CostScale, ROUNDING};
use super::shared_rows::SharedRows;
use super::vector::{add, magnitude, range};

use super::finite::FiniteModel;
use super::solution::Solution;
use crate::extremes::lesser;
use crate::work;

/// The width at which a bracket is closed, relative to the natural scale. It is a choice of ten digits.
const CLOSED: f64 = 1e-10;
/// How many times wider a bracket may end if rounding allows no better. In a band it is less, since elimination
/// does better there at little cost.
const ROUNDING_ALLOWANCE: f64 = 100.0;
const BAND_ROUNDING_ALLOWANCE: f64 = 10.0;
/// The part of a closed bracket to aim for, which keeps ties from hanging on the values' errors.
const AIM: f64 = 0.1;
/// The part of the caller's tolerance to aim for, so that a step which just reaches its goal is enough.
const TOLERANCE_AIM: f64 = 0.9;

pub struct Bellman<'a> {
    pub matrix: TransitionMatrix<'a>,
    prefix_sums: PrefixSums<'a>,
    pub policy: ChosenPairs,
    pub values: Vec<f64>,
    /// c + P·h − h under the policy. After [`improve`](Self::improve), this is Th − h.
    pub increments: Vec<f64>,
    /// The extremes of the increments.
    range: [f64; 2],
    /// The farthest that any move goes, if that is near.
    pub band: Option<usize>,
    /// An absolute width that is close enough.
    tolerance: f64,
    filter: ActionFilter<'a>,
    /// The work of the last improvement.
    pub improvement_work: usize,
    /// A bound on the increments' rounding errors.
    rounding: f64,
    /// The span of the increments below which steps are lost in rounding.
    pub resolution: f64,
    pub cost_scale: CostScale,
    /// The natural scale of the average.
    pub scale: f64,
}

impl<'a> Bellman<'a> {
    pub async fn new(
        model: &'a FiniteModel,
        guess: Option<&[f64]>,
        band: Option<usize>,
        tolerance: f64,
    ) -> Self {
        let (states, policy) = (model.state_count(), cheapest(model));
        let matrix = TransitionMatrix::new(model, &policy).await;
        let mut bellman = Self {
            prefix_sums: model.prefix_sums(),
            policy,
            values: vec![0.0; states],
            increments: matrix.costs().to_vec(),
            range: range(matrix.costs()),
            matrix,
            band,
            tolerance,
            filter: ActionFilter::new(model),
            improvement_work: 0,
            rounding: 0.0,
            resolution: 0.0,
            cost_scale: CostScale::new(model.costs()),
            scale: 0.0,
        };
        match guess {
            Some(guess) => {
                bellman.correct(guess).await;
                bellman.improve().await;
            }
            None => bellman.update_tolerances(),
        }
        bellman
    }

    /// Takes this part of a step of value iteration, under the policy as it stands.
    pub async fn step(&mut self, part: f64) {
        advance(&mut self.values, part, &self.increments);
        self.update_increments().await;
    }

    /// Adds to the values.
    pub async fn correct(&mut self, changes: &[f64]) {
        advance(&mut self.values, 1.0, changes);
        self.update_increments().await;
    }

    async fn update_increments(&mut self) {
        self.increments.copy_from_slice(self.matrix.costs());
        self.matrix.add_drifts(&mut self.prefix_sums, &self.values, &mut self.increments).await;
        self.range = range(&self.increments);
    }

    /// What the policy's equations miss by, for an average in the middle of the bracket.
    pub fn residuals(&self) -> Vec<f64> {
        let mut residuals = vec![-self.middle(); self.increments.len()];
        add(&mut residuals, 1.0, &self.increments, 0.0);
        residuals
    }

    /// Gives each state its best action for the values, and returns how many changed.
    pub async fn improve(&mut self) -> usize {
        let model = self.matrix.model;
        self.filter.set_values(&self.values, magnitude(self.range));
        self.improvement_work = 0;
        let mut rows = SharedRows::new(model);
        for (states, _) in blocks(model.state_count(), model.sweep_work()) {
            self.filter.list_candidates(states.clone(), &self.policy, &self.increments);
            let work = 8 * states.len() + self.try_candidates(&mut rows);
            self.improvement_work += work;
            work::spend(work).await;
        }
        self.range = range(&self.increments);
        let changes = self.matrix.set_policy(&self.policy).await;
        self.update_tolerances();
        changes
    }

    /// Tries the pairs that the filter has listed, and returns the work done.
    #[inline(never)]
    fn try_candidates(&mut self, rows: &mut SharedRows<'_>) -> usize {
        let (model, values) = (self.matrix.model, &self.values[..]);
        let (increments, policy) = (&mut self.increments[..], &mut self.policy);
        let mut work = 0;
        self.filter.visit_candidates(|state, pair| {
            let increment = model.costs()[pair] + rows.drift(pair, &self.prefix_sums, values, values[state]);
            policy.set_if(increment < increments[state], state, pair);
            increments[state] = lesser(increment, increments[state]);
            work += 10;
            increment
        });
        work + std::mem::take(&mut rows.entries_read)
    }

    /// Finds the rounding, the resolution and the scale.
    #[inline(never)]
    fn update_tolerances(&mut self) {
        let [least, greatest] = range(&self.values);
        let span = greatest - least;
        // A row's terms are differences of values, which are small between neighbours. Runs sum the values whole.
        let terms = match self.band.filter(|_| !self.matrix.model.has_runs()) {
            Some(band) => band as f64 * magnitude(self.values.windows(2).map(|two| two[1] - two[0])),
            None => span,
        };
        self.rounding = ROUNDING * terms.min(span) + 2.0 * f64::EPSILON * magnitude(self.range);
        self.resolution = 2.0 * self.rounding.max(f64::EPSILON * span);
        self.scale = self.cost_scale.restricted_to(self.matrix.costs()).of(self.middle());
    }

    fn middle(&self) -> f64 {
        self.range[0].midpoint(self.range[1])
    }

    pub fn span(&self) -> f64 {
        self.range[1] - self.range[0]
    }

    pub fn bracket(&self) -> [f64; 2] {
        [self.range[0] - self.rounding, self.range[1] + self.rounding]
    }

    /// The span to aim for.
    pub fn goal(&self) -> f64 {
        let close_enough = TOLERANCE_AIM * self.tolerance - 2.0 * self.rounding;
        (AIM * CLOSED * self.scale).max(close_enough).max(self.resolution / 2.0)
    }

    /// Whether more steps are of no use, because the bracket is closed or down to rounding.
    pub fn has_converged(&self) -> bool {
        let closed = (CLOSED * self.scale).max(self.tolerance) - 2.0 * self.rounding;
        !self.span().is_finite() || self.span() <= closed.max(self.resolution)
    }

    pub fn record(&self, log: &mut IterationLog<'_>) {
        log.step(self.bracket(), &self.values, &self.policy);
    }

    /// The solution, unless rounding has kept the bracket too wide.
    pub fn solution(&mut self, log: &mut IterationLog<'_>) -> Option<Solution> {
        let allowance = if self.band.is_some() { BAND_ROUNDING_ALLOWANCE } else { ROUNDING_ALLOWANCE };
        let widest = CLOSED * self.scale * allowance;
        let is_closed = self.span() + 2.0 * self.rounding <= widest.max(self.tolerance);
        if !is_closed || !self.increments.iter().all(|increment| increment.is_finite()) {
            return None;
        }
        let states = self.values.len();
        let policy = (0..states).map(|state| self.first_tied(state)).collect();
        let (averages, brackets) = (vec![self.middle(); states], vec![self.bracket(); states]);
        Some(log.finish(&policy, averages, brackets, std::mem::take(&mut self.values)))
    }

    /// The policy and the values, with the rest freed.
    pub fn into_start(self) -> (ChosenPairs, Vec<f64>) {
        (self.policy, self.values)
    }

    /// A state's first pair that is as good as the chosen one, to within a closed bracket.
    fn first_tied(&self, state: usize) -> usize {
        let model = self.matrix.model;
        let (own, chosen) = (self.values[state], self.policy.pair(state));
        let tied = self.increments[state] + CLOSED * self.scale + self.resolution;
        let increment =
            |pair: usize| model.costs()[pair] + self.prefix_sums.drift(model.row(pair), &self.values, own);
        let mut earlier = self.filter.earlier(state, chosen, tied);
        earlier.find(|&pair| increment(pair) <= tied).unwrap_or(chosen)
    }
}

/// Adds a part of these changes, less a constant that keeps the first value at 0.
fn advance(values: &mut [f64], part: f64, changes: &[f64]) {
    add(values, part, changes, -(part * changes[0]));
}

/// Each state's first pair of least cost, which is greedy for values of 0.
#[inline(never)]
fn cheapest(model: &FiniteModel) -> ChosenPairs {
    let cheapest = |state: usize| {
        let pairs = model.pairs(state);
        let (mut choice, mut least) = (pairs.start, f64::INFINITY);
        for (pair, &cost) in pairs.clone().zip(&model.costs()[pairs]) {
            choice = select_unpredictable(cost < least, pair, choice);
            least = lesser(cost, least);
        }
        choice
    };
    (0..model.state_count()).map(cheapest).collect()
}
