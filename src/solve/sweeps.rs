//! Relative values h, the best reply to them, and one bracket for all starts: min (Th − h) ≤ optimum ≤
//! max (Th − h), for any h (Odoni).
//!
//! Sweeps work in plain floating point and know nothing of chain structure. Where that is not enough they give
//! no solution, and leave a policy for policy iteration to start from.

use std::hint::select_unpredictable;

use super::finite::blocks;
use super::matrix::Matrix;
use super::product::Product;
use super::scale::{ROUNDING, Scale};
use super::shortlist::Shortlist;
use super::solution::Progress;
use super::vector::{add, range};
use super::wide::magnitude;
use super::{FiniteModel, Solution};
use crate::extremes::lesser;
use crate::work;

/// The width at which a bracket is closed, relative to the natural scale.
const CLOSED: f64 = 1e-10;

pub struct Sweeps<'a> {
    pub matrix: Matrix<'a>,
    product: Product<'a>,
    pub policy: Vec<u32>,
    pub values: Vec<f64>,
    /// c + P·h − h under the policy. After [`improve`](Self::improve), this is Th − h.
    pub increments: Vec<f64>,
    /// The extremes of the increments.
    range: [f64; 2],
    /// The farthest that any move goes, if that is near.
    pub band: Option<usize>,
    /// An absolute width that is close enough.
    tolerance: f64,
    shortlist: Shortlist<'a>,
    /// The work of the last improvement.
    pub improvement_work: usize,
    /// A bound on the increments' rounding errors.
    rounding: f64,
    /// The span of the increments below which steps are lost in rounding.
    pub resolution: f64,
    pub costs: Scale,
    /// The natural scale of the average.
    pub scale: f64,
}

impl<'a> Sweeps<'a> {
    pub async fn new(
        model: &'a FiniteModel,
        guess: Option<&[f64]>,
        band: Option<usize>,
        tolerance: f64,
    ) -> Self {
        let (states, policy) = (model.state_count(), cheapest(model));
        let matrix = Matrix::new(model, &policy).await;
        let mut sweeps = Self {
            product: Product::new(model),
            policy,
            values: vec![0.0; states],
            increments: matrix.costs().to_vec(),
            range: range(matrix.costs()),
            matrix,
            band,
            tolerance,
            shortlist: Shortlist::new(model),
            improvement_work: 0,
            rounding: 0.0,
            resolution: 0.0,
            costs: Scale::new(model.costs()),
            scale: 0.0,
        };
        match guess {
            Some(guess) => {
                sweeps.correct(guess).await;
                sweeps.improve().await;
            }
            None => sweeps.take_stock(),
        }
        sweeps
    }

    /// Takes this part of a step of value iteration, under the policy as it stands.
    pub async fn step(&mut self, part: f64) {
        advance(&mut self.values, part, &self.increments);
        self.measure().await;
    }

    /// Adds to the values.
    pub async fn correct(&mut self, changes: &[f64]) {
        advance(&mut self.values, 1.0, changes);
        self.measure().await;
    }

    async fn measure(&mut self) {
        self.increments.copy_from_slice(self.matrix.costs());
        self.matrix.add_drifts(&mut self.product, &self.values, &mut self.increments).await;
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
        self.shortlist.follow(&self.values, magnitude(self.range));
        self.improvement_work = 0;
        for (states, _) in blocks(model.state_count(), model.entry_count() + 8 * model.pair_count()) {
            self.shortlist.draw_up(states.clone(), &self.policy, &self.increments);
            let work = 8 * states.len() + self.choose();
            self.improvement_work += work;
            work::spend(work).await;
        }
        self.range = range(&self.increments);
        let changes = self.matrix.follow(&self.policy).await;
        self.take_stock();
        changes
    }

    /// Tries the shortlisted pairs, and returns the work done.
    #[inline(never)]
    fn choose(&mut self) -> usize {
        let (model, values, mut work) = (self.matrix.model, &self.values[..], 0);
        let (increments, policy) = (&mut self.increments[..], &mut self.policy[..]);
        self.shortlist.review(|state, pair| {
            let row = model.row(pair);
            let increment = model.costs()[pair] + self.product.drift(row, values, values[state]);
            policy[state] = select_unpredictable(increment < increments[state], pair as u32, policy[state]);
            increments[state] = lesser(increment, increments[state]);
            work += 10 + row.entry_count();
            increment
        });
        work
    }

    /// Finds the rounding and the scale.
    #[inline(never)]
    fn take_stock(&mut self) {
        let [least, greatest] = range(&self.values);
        let span = greatest - least;
        // A row's terms are differences of values, which are small between neighbours. Runs sum the values whole.
        let terms = match self.band.filter(|_| !self.matrix.model.has_runs()) {
            Some(band) => band as f64 * magnitude(self.values.windows(2).map(|two| two[1] - two[0])),
            None => span,
        };
        self.rounding = ROUNDING * terms.min(span) + 2.0 * f64::EPSILON * magnitude(self.range);
        self.resolution = 2.0 * self.rounding.max(f64::EPSILON * span);
        self.scale = self.costs.paying(self.matrix.costs()).of(self.middle());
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

    /// The span to aim for. The margin below a closed bracket keeps ties from hanging on the values' errors.
    pub fn goal(&self) -> f64 {
        (0.1 * CLOSED * self.scale).max(0.9 * self.tolerance - 2.0 * self.rounding).max(self.resolution / 2.0)
    }

    /// Whether more steps are of no use, because the bracket is closed or down to rounding.
    pub fn is_settled(&self) -> bool {
        let closed = (CLOSED * self.scale).max(self.tolerance) - 2.0 * self.rounding;
        !self.span().is_finite() || self.span() <= closed.max(self.resolution)
    }

    pub fn record(&self, progress: &mut Progress<'_>) {
        progress.step(self.bracket(), &self.values, &self.policy);
    }

    /// The solution, unless rounding has kept the bracket too wide.
    pub fn solution(&mut self, progress: &mut Progress<'_>) -> Option<Solution> {
        // In a band, elimination does better at little cost.
        let widest = CLOSED * self.scale * if self.band.is_some() { 10.0 } else { 100.0 };
        let is_closed = self.span() + 2.0 * self.rounding <= widest.max(self.tolerance);
        (is_closed && self.increments.iter().all(|increment| increment.is_finite())).then_some(())?;
        let states = self.values.len();
        let policy = (0..states).map(|state| self.first_tied(state)).collect();
        let (averages, brackets) = (vec![self.middle(); states], vec![self.bracket(); states]);
        Some(progress.finish(policy, averages, brackets, std::mem::take(&mut self.values)))
    }

    /// The policy and the values, with the rest freed.
    pub fn into_start(self) -> (Vec<u32>, Vec<f64>) {
        (self.policy, self.values)
    }

    fn first_tied(&self, state: usize) -> u32 {
        let (model, own, chosen) = (self.matrix.model, self.values[state], self.policy[state]);
        let tied = self.increments[state] + CLOSED * self.scale + self.resolution;
        let increment =
            |pair: usize| model.costs()[pair] + self.product.drift(model.row(pair), &self.values, own);
        let mut earlier = self.shortlist.earlier(state, chosen as usize, tied);
        earlier.find(|&pair| increment(pair) <= tied).map_or(chosen, |pair| pair as u32)
    }
}

/// Adds a part of these changes, less a constant that keeps the first value at 0.
fn advance(values: &mut [f64], part: f64, changes: &[f64]) {
    add(values, part, changes, -(part * changes[0]));
}

/// Each state's first pair of least cost, which is the best reply to values of 0.
#[inline(never)]
fn cheapest(model: &FiniteModel) -> Vec<u32> {
    let cheapest = |state: usize| {
        let pairs = model.pairs(state);
        let (mut choice, mut least) = (pairs.start, f64::INFINITY);
        for (pair, &cost) in pairs.clone().zip(&model.costs()[pairs]) {
            choice = select_unpredictable(cost < least, pair, choice);
            least = lesser(cost, least);
        }
        choice as u32
    };
    (0..model.state_count()).map(cheapest).collect()
}
