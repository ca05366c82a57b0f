//! A finite model as integration leaves it, and the averages that it gives.

use crate::extremes::span;
use crate::grid::{Grid, Policy};
use crate::integrate::Mean;
use crate::model::Depth;
use crate::solve::{FiniteModel, Solution, recurrent_classes};
use crate::statistics::Averages;

/// A finite model, with what else a step from each pair leads to.
pub struct Quantized {
    /// The mean cost and the row of each pair.
    pub finite: FiniteModel,
    /// For each `report`, its mean at each pair.
    pub reports: Vec<Vec<f64>>,
    /// For each pair, the probability that a state is clamped.
    pub clamped: Vec<f64>,
    /// For each quantity, the most that a mean may be off by.
    pub(crate) errors: Vec<f64>,
    /// Where grading asks for them, all that is known of each quantity at each pair, and the probability that its row
    /// may have in the wrong cell.
    pub(crate) means: Vec<Vec<Mean>>,
    pub(crate) misplaced: Vec<f64>,
    /// The most probability that a row has left beyond the tails of its draws.
    pub(crate) beyond_tails: f64,
    /// Whether that may lead to cells that its grid lacks.
    lacks_far_cells: bool,
    /// The work that building it took.
    pub(crate) work: u64,
}

impl Quantized {
    /// With no pairs and no reports yet.
    pub(crate) fn empty(grid: &Grid, quantities: usize) -> Self {
        Self {
            finite: FiniteModel::new_unchecked(grid.widths()),
            reports: Vec::new(),
            clamped: Vec::new(),
            errors: vec![0.0; quantities],
            means: vec![Vec::new(); quantities],
            misplaced: Vec::new(),
            beyond_tails: 0.0,
            lacks_far_cells: grid.lacks_far_cells,
            work: 0,
        }
    }

    /// The mean of the cost or of a report at each pair.
    pub(crate) fn quantity(&self, quantity: usize) -> &[f64] {
        quantity.checked_sub(1).map_or(self.finite.costs(), |report| &self.reports[report])
    }

    /// Whether what lies beyond the usual tails of next states could change an average by more than a share
    /// `tolerance`. It could join classes that seem closed, or lead to states that are costly enough or unknown.
    pub(crate) fn needs_full_tails(&self, solution: &Solution, shares: &[f64], tolerance: f64) -> bool {
        let matters = |quantity: usize| {
            let values = self.quantity(quantity);
            let size =
                |state: usize| shares[state] * values[self.finite.chosen_pair(&solution.policy, state)].abs();
            let most = span(if quantity == 0 { &solution.relative_values } else { values }.iter().copied());
            self.beyond_tails * most > tolerance * (0..shares.len()).map(size).sum::<f64>()
        };
        let has_classes = || {
            solution.depends_on_start()
                || (!self.reports.is_empty() && recurrent_classes(&self.finite, &solution.policy).len() > 1)
        };
        self.lacks_far_cells
            || (self.beyond_tails > Depth::Full.tail()
                && (has_classes() || (0..=self.reports.len()).any(matters)))
    }

    /// The long-run averages under a policy that spends these shares of its time in each state, with so many reports.
    pub(crate) fn averages(&self, policy: &Policy, shares: &[f64], reports: usize) -> Averages<f64> {
        let mean = |of_pair: &[f64]| self.finite.mean_under(policy, shares, of_pair);
        Averages {
            payoff: mean(self.finite.costs()),
            reports: self.reports[..reports].iter().map(|report| mean(report)).collect(),
            clamped: mean(&self.clamped),
        }
    }

    /// What those averages may be off by, for what integration left in doubt.
    pub(crate) fn tail_errors(&self, reports: usize) -> Averages<f64> {
        Averages { payoff: self.errors[0], reports: self.errors[1..=reports].to_vec(), clamped: 0.0 }
    }
}
