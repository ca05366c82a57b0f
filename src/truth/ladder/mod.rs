//! Averages of the continuous model, from finite models on grids that double in fineness.

mod atoms;
mod extrapolate;
mod grids;
mod mixing;
mod poles;
mod unseen;

use self::extrapolate::extrapolate;
use self::mixing::memory;
use self::poles::Poles;
use self::unseen::{rounding_loss, switching_loss};
use crate::extremes::extremes;
use crate::grid::{Grid, Policy, Problem};
use crate::quantize::{Quantized, start_distribution};
use crate::solve::{FiniteModel, Options, Solution, occupancy, optimise};
use crate::statistics::{Averages, Basis, Estimate};
use crate::{Error, Result, work};

/// Rungs that an estimate needs, and that it needs to stop early.
const LEAST_RUNGS: usize = 3;
const CONVINCING_RUNGS: usize = 4;
/// A ladder stops early once its error is this share of the spread of the costs.
const TOLERANCE: f64 = 1.5e-6;

/// How far a ladder may climb.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// The most work that one rung may be expected to take.
    pub work: u64,
    pub rungs: usize,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A policy of the problem, on grids that refine the problem's own.
    Policy(&'a Policy),
    /// The optimum with the problem's actions. Its grids do not depend on the problem's.
    Optimum,
    /// The optimum as the levels of the actions grow finer too.
    ContinuousOptimum,
}

/// What the finest rung so far found.
pub struct Rung {
    pub grid: Grid,
    /// For a policy, the share of time in each cell; for an optimum, the relative values.
    pub per_cell: Vec<f64>,
    /// For an optimum, the action in each cell.
    pub policy: Policy,
}

/// A rung's finite model, and its averages in the order of [`Ladder::estimate`].
type Reached = (Quantized, Vec<f64>, Rung);

pub struct Ladder<'a> {
    problem: &'a Problem,
    subject: Subject<'a>,
    reach: Reach,
    atoms: Vec<Vec<f64>>,
    /// For each rung: the average cost and, for a policy, each report and the share of clamped steps.
    found: Vec<Vec<f64>>,
    /// The work and the stored entries of each rung.
    sizes: Vec<(u64, usize)>,
    /// The spread of the costs, and the last rung's error that no comparison of rungs would show.
    scale: f64,
    unseen: f64,
    /// For the cost and each report, what the last rung's tails leave in doubt.
    doubts: Vec<f64>,
    /// For an optimum, the [memory](Self::memory) of each rung that has an estimate.
    memories: Vec<f64>,
    /// What went wrong when the ends of the ranges had cells of their own, which they then do not.
    end_fault: Option<Error>,
    /// For a policy, what each rung showed of poles in the states.
    poles: Poles,
    /// Whether no blurring can mislead: nothing is quantized, every state may reset to the same stretch, or
    /// noise blurs more than the grid does.
    pub(super) is_beyond_doubt: bool,
    pub top: Option<Rung>,
}

impl<'a> Ladder<'a> {
    pub fn new(problem: &'a Problem, subject: Subject<'a>, reach: Reach) -> Result<Self> {
        let atoms =
            atoms::find(problem, if let Subject::Policy(policy) = subject { Some(policy) } else { None })?;
        Ok(Self {
            atoms,
            problem,
            subject,
            reach,
            found: Vec::new(),
            sizes: Vec::new(),
            scale: 0.0,
            unseen: 0.0,
            doubts: Vec::new(),
            memories: Vec::new(),
            end_fault: None,
            poles: Poles::default(),
            is_beyond_doubt: false,
            top: None,
        })
    }

    /// The average cost, once there are enough rungs.
    pub fn average_cost(&self) -> Option<Estimate> {
        self.estimate(0)
    }

    /// All the averages of a policy, once there are enough rungs. The payoff is a cost.
    pub fn averages(&self) -> Option<Averages<Estimate>> {
        let reports = self.problem.model.reports.len();
        Some(Averages {
            payoff: self.estimate(0)?,
            reports: (1..=reports).map(|report| self.estimate(report)).collect::<Option<_>>()?,
            clamped: self.estimate(reports + 1)?,
        })
    }

    /// The estimate of one of the quantities that each rung finds.
    fn estimate(&self, quantity: usize) -> Option<Estimate> {
        let values: Vec<f64> = self.found.iter().filter_map(|found| found.get(quantity).copied()).collect();
        let last = *values.last()?;
        let estimate = match values.len() {
            _ if self.is_exact() => Estimate { value: last, error: 0.0, basis: Basis::Exact },
            ..LEAST_RUNGS => return None,
            _ => extrapolate(&values).widened(self.least_error(quantity, last)),
        };
        let doubt = self.doubts.get(quantity).copied().unwrap_or(0.0);
        Some(estimate.widened(doubt + 1e-12 * last.abs() + if quantity == 0 { self.unseen } else { 0.0 }))
    }

    /// What rounding and cut tails leave, however well the rungs agree.
    fn least_error(&self, quantity: usize, value: f64) -> f64 {
        let of_the_spread = if quantity == 0 { 1e-10 * self.scale } else { 0.0 };
        of_the_spread + if self.problem.model.is_finite() { 1e-9 * value.abs() } else { 0.0 }
    }

    /// Whether nothing is quantized or integrated, so that one rung says it all.
    fn is_exact(&self) -> bool {
        !matches!(self.subject, Subject::ContinuousOptimum) && self.problem.model.is_enumerable()
    }

    /// Adds a rung, unless the ladder is at its top or good enough. Returns whether it did.
    ///
    /// A formula may fail at the very end of a range, as `log(x)` does at 0, and still have an average. The ends
    /// then get no cells of their own, and the fault stands only if the rungs do not close in on a limit.
    pub async fn climb(&mut self) -> Result<bool> {
        loop {
            match self.add_rung().await {
                Err(fault) if self.found.is_empty() && self.end_fault.is_none() && self.dimensions() > 0 => {
                    self.end_fault = Some(fault);
                }
                Ok(false) => {
                    let fault = self.end_fault.clone().filter(|_| !self.is_converging());
                    return fault.or_else(|| self.poles.fault(&self.problem.model)).map_or(Ok(false), Err);
                }
                outcome => return outcome,
            }
        }
    }

    fn is_converging(&self) -> bool {
        let [.., a, b, c, d] = &self.found[..] else { return false };
        let changes = |quantity: usize| {
            [(a, b), (b, c), (c, d)].map(|(from, to)| (to[quantity] - from[quantity]).abs())
        };
        (0..d.len()).all(|quantity| {
            let [first, second, third] = changes(quantity);
            third <= (first / 1.44).max(second / 1.2) + 1e-6 * d[quantity].abs() + 1e-12
        })
    }

    async fn add_rung(&mut self) -> Result<bool> {
        let level = self.found.len();
        // With no bins to refine, rungs can agree exactly for as long as they all miss a rare draw.
        let convincing = CONVINCING_RUNGS + if self.problem.model.is_finite() { 2 } else { 0 };
        let is_settled = self.estimate(0).is_some_and(|estimate| {
            self.is_exact() || (level >= convincing && estimate.error <= TOLERANCE * self.scale)
        });
        if is_settled || level >= self.reach.rungs || !self.can_afford(level) {
            return Ok(false);
        }
        let grid = self.grid(level);
        let start = start_distribution(&self.problem.model, &grid).await?;
        let reached = match self.subject {
            Subject::Policy(policy) => self.grade(policy, level, grid, &start).await?,
            _ => self.optimise(level, grid, &start).await?,
        };
        let Some((quantized, found, rung)) = reached else { return Ok(false) };

        if let Subject::Policy(_) = self.subject {
            self.poles.note(&quantized.poles, &rung);
        }
        let costs = quantized.finite.costs();
        let [least, most] = extremes(costs.iter().copied());
        self.scale =
            (most - least).min(10.0 * (found[0] - least)).max(1e-3 * (most - least).min(found[0].abs()));
        self.sizes.push((
            quantized.work + 30 * quantized.finite.entry_count() as u64,
            quantized.finite.entry_count(),
        ));
        self.is_beyond_doubt = self.problem.model.is_finite()
            || quantized.finite.is_well_mixed()
            || self.is_noisy(&quantized.finite);
        self.found.push(found);
        (self.doubts, self.top) = (quantized.errors, Some(rung));
        Ok(true)
    }

    async fn grade(
        &self,
        policy: &Policy,
        level: usize,
        grid: Grid,
        start: &[f64],
    ) -> Result<Option<Reached>> {
        let mut chain = Quantized::chain(self.problem, policy, &grid, level as u32).await?;
        let Some(shares) = self.shares(&chain.finite, &chain.finite.first_policy(), start).await? else {
            return Ok(None);
        };
        chain.weigh_poles(&|cell| shares[cell]);
        let quantities = [chain.finite.costs()].into_iter().chain(chain.reports.iter().map(Vec::as_slice));
        let found = quantities.chain([&chain.clamped[..]]).map(|values| mean(&shares, values)).collect();
        Ok(Some((chain, found, Rung { grid, per_cell: shares, policy: Policy::default() })))
    }

    async fn optimise(&mut self, level: usize, grid: Grid, start: &[f64]) -> Result<Option<Reached>> {
        let fine = Problem::new(self.problem.model.clone(), grid.clone(), self.actions(level)).await?;
        let mut quantized = Quantized::fine(&fine, level as u32).await?;
        let inherit = |top: &Rung| {
            top.grid.parents(&grid).iter().map(|parent| top.per_cell[*parent as usize]).collect()
        };
        let guess: Option<Vec<f64>> = self.top.as_ref().map(inherit);
        let Some(solution) = self.solve(&quantized.finite, guess.as_deref()).await? else { return Ok(None) };
        let mut unseen =
            mean(start, &solution.brackets.iter().map(|[low, high]| high - low).collect::<Vec<_>>());
        if level + 1 >= LEAST_RUNGS {
            let Some(shares) = self.shares(&quantized.finite, &solution.policy, start).await? else {
                return Ok(None);
            };
            quantized.weigh_poles(&|pair| {
                let (cell, action) = fine.pair(pair);
                if solution.policy.action(cell) == action { shares[cell] } else { 0.0 }
            });
            let q_values = solution.q_values(&quantized.finite);
            unseen += switching_loss(&fine, &solution.policy, &q_values, &shares);
            if let Subject::ContinuousOptimum = self.subject {
                unseen += rounding_loss(&fine, &solution.policy, &q_values, &shares);
            }
            self.memories.push(memory(&solution.relative_values, start, &shares));
        }
        self.unseen = unseen;
        let found = vec![mean(start, &solution.averages)];
        Ok(Some((
            quantized,
            found,
            Rung { grid, per_cell: solution.relative_values, policy: solution.policy },
        )))
    }

    async fn solve(&self, finite: &FiniteModel, guess: Option<&[f64]>) -> Result<Option<Solution>> {
        self.attempt(optimise(finite, Options { guess, ..Options::default() })).await
    }

    async fn shares(&self, finite: &FiniteModel, policy: &Policy, start: &[f64]) -> Result<Option<Vec<f64>>> {
        self.attempt(occupancy(finite, policy, start)).await
    }

    /// A rung that the solver cannot finish is out of reach, unless it is the model itself.
    async fn attempt<T>(&self, solving: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        if self.is_exact() {
            return solving.await.map(Some);
        }
        Ok(work::within(8 * self.reach.work, solving).await.and_then(Result::ok))
    }
}

fn mean(weights: &[f64], values: &[f64]) -> f64 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}
