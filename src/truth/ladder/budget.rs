//! How fine each rung is, and which rungs are within reach.

use super::rung::Rung;
use super::{CONVINCING_RUNGS, LEAST_RUNGS, Ladder};
use crate::Result;
use crate::grid::{MAX_CELLS, MAX_PAIRS};
use crate::integrate::Fineness;
use crate::quantize::MAX_ENTRIES;
use crate::truth::effort::ALLOWANCE;
use crate::truth::subject::Subject;

/// The points of the rules for draws on the first rung, and the most strata that they take for each deviation.
const FIRST_POINTS: f64 = 64.0;
const FIRST_FINENESS: f64 = 1.0;
/// A row of the first rung is guessed to reach every cell, up to so many.
const LONGEST_ROW: f64 = 1000.0;
/// Where nothing is quantized, the rungs that an estimate needs may take so many times the work of the first. There is
/// no coarser grid to fall back on, and the finite model has cost as much as a few of them.
const FIRST_RUNGS_FACTOR: f64 = 16.0;

impl Ladder<'_> {
    pub(super) fn fineness(&self, level: usize) -> Result<Fineness> {
        // A Gauss rule converges at twice the order of bins, so beside them it starts finer and grows half as fast.
        let growth = libm::exp2(level as f64 / if self.mesh.is_fixed() { 1.0 } else { 2.0 });
        let starts_coarse = self.mesh.is_fixed() || matches!(self.subject, Subject::AnyAction(_));
        let finest = if starts_coarse { FIRST_FINENESS / 2.0 } else { FIRST_FINENESS };
        let draws = growth * Fineness::affordable(self.subject.kernel()?, FIRST_POINTS, finest);
        let most_work = self.limits.work.max(ALLOWANCE);
        Ok(Fineness { least_strata: growth.ceil() as usize, most_work, ..Fineness::new(1, draws, 1) })
    }

    /// The most work that one solution may take. There is no limit where the finite model is the model itself.
    pub(super) fn solving_budget(&self) -> u64 {
        if self.quantizes_nothing() { u64::MAX } else { (4 * self.limits.work).max(2 * ALLOWANCE) }
    }

    /// Whether a few more rungs like this one would leave half of the budget.
    pub(super) fn can_start_again(&self, rung: &Rung) -> bool {
        self.spent + 3 * rung.work < self.limits.work / 2
    }

    /// Whether a rung is within reach. The second must leave room for the third, at which there will first be an
    /// estimate.
    pub(super) fn can_afford(&self, level: usize) -> bool {
        let cells = self.mesh.cells(if level == 0 { 0 } else { level.max(LEAST_RUNGS - 1) });
        let cells = cells * self.subject.kept_share();
        let rows = match self.subject {
            Subject::Policy(_) => cells,
            Subject::Optimum(problem) | Subject::AnyAction(problem) => cells * problem.actions.count() as f64,
        };
        let (work, entries) = if level == 0 {
            let length = if self.is_sharp() { 1.0 } else { cells.min(LONGEST_ROW) };
            (rows * length * libm::exp2(self.mesh.dimensions() as f64), rows)
        } else {
            let (last, growth) = (&self.rungs[level - 1], self.growth(level, cells));
            (last.work as f64 * growth, last.steps.finite.entry_count() as f64 * growth)
        };
        // An estimate at all is worth more than a further rung, unless runs would do better than three rough ones.
        let suits_runs = matches!(self.subject, Subject::Policy(_)) && self.mesh.dimensions() > 1;
        let allowance = match level {
            0 => (2 * self.limits.work).max(ALLOWANCE),
            1..LEAST_RUNGS if !suits_runs => (2 * self.limits.work).max(self.limits.allowance),
            1..CONVINCING_RUNGS => self.limits.work.max(self.limits.allowance),
            _ => self.limits.work,
        };
        let is_needed =
            self.quantizes_nothing() && (1..LEAST_RUNGS).contains(&level) && !self.needs_one_rung();
        let in_proportion = if is_needed { FIRST_RUNGS_FACTOR * self.rungs[0].work as f64 } else { 0.0 };
        cells <= MAX_CELLS as f64
            && rows <= MAX_PAIRS as f64
            && entries <= MAX_ENTRIES as f64 / 2.0
            && self.spent as f64 + work <= in_proportion.max(allowance as f64)
    }

    /// How many times the work of the rung before a level one of so many cells will take.
    fn growth(&self, level: usize, cells: f64) -> f64 {
        let of_cells = cells / (self.mesh.cells(level - 1) * self.subject.kept_share());
        // Rows also grow longer and their rules finer: by as much as last time, or else by a guess for each further
        // draw.
        match &self.rungs[..level] {
            [.., earlier, last] => of_cells.max(last.work as f64 / earlier.work.max(1) as f64),
            _ => {
                let further = self.subject.kernel().map_or(0, Fineness::outer_draws).saturating_sub(1);
                of_cells * libm::exp2(further as f64 * if self.mesh.is_fixed() { 1.5 } else { 0.75 })
            }
        }
    }
}
