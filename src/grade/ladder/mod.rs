//! Averages of the continuous model, from finite models on grids that double in fineness.

mod atoms;
mod unseen;

use self::unseen::{rounding_loss, switching_loss};
use super::Estimate;
use crate::extremes::extremes;
use crate::grid::{Axis, Grid, MAX_CELLS, MAX_PAIRS, Problem, spaced};
use crate::quantize::{MAX_ENTRIES, Quantized, start_distribution};
use crate::solve::{Options, occupancy, optimise};
use crate::{Result, work};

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
    Policy(&'a [u32]),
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
    pub policy: Vec<u32>,
}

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
    /// Whether no blurring can mislead: nothing is quantized, or every state may reset to the same stretch.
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
            is_beyond_doubt: false,
            top: None,
        })
    }

    /// The estimate of one of the quantities that each rung finds, once there are enough rungs.
    pub fn estimate(&self, quantity: usize) -> Option<Estimate> {
        let values: Vec<f64> = self.found.iter().map(|found| found[quantity]).collect();
        let last = *values.last()?;
        let estimate = match values.len() {
            _ if self.is_exact() => Estimate { value: last, error: 0.0 },
            ..LEAST_RUNGS => return None,
            _ => Estimate::from_ladder(&values).widened(1e-10 * self.scale * f64::from(quantity == 0)),
        };
        Some(estimate.widened(1e-12 * last.abs() + if quantity == 0 { self.unseen } else { 0.0 }))
    }

    /// Whether nothing is quantized or integrated, so that one rung says it all.
    fn is_exact(&self) -> bool {
        !matches!(self.subject, Subject::ContinuousOptimum) && self.problem.model.is_enumerable()
    }

    /// Adds a rung, unless the ladder is at its top or good enough. Returns whether it did.
    pub async fn climb(&mut self) -> Result<bool> {
        let level = self.found.len();
        let is_settled = self.estimate(0).is_some_and(|estimate| {
            self.is_exact() || (level >= CONVINCING_RUNGS && estimate.error <= TOLERANCE * self.scale)
        });
        if is_settled || level >= self.reach.rungs || !self.can_afford(level) {
            return Ok(false);
        }
        let grid = self.grid(level);
        let start = start_distribution(&self.problem.model, &grid).await?;
        let mean = |weights: &[f64], values: &[f64]| {
            weights.iter().zip(values).map(|(w, value)| w * value).sum::<f64>()
        };
        let (quantized, found, rung) = if let Subject::Policy(policy) = self.subject {
            let chain = Quantized::chain(self.problem, policy, &grid, level as u32).await?;
            let only_policy: Vec<u32> = (0..grid.count() as u32).collect();
            let Some(shares) = self.attempt(occupancy(&chain.finite, &only_policy, &start)).await? else {
                return Ok(false);
            };
            let quantities =
                [chain.finite.costs()].into_iter().chain(chain.reports.iter().map(Vec::as_slice));
            let found = quantities.chain([&chain.clamped[..]]).map(|values| mean(&shares, values)).collect();
            (chain, found, Rung { grid, per_cell: shares, policy: Vec::new() })
        } else {
            let fine = Problem::new(self.problem.model.clone(), grid.clone(), self.actions(level)).await?;
            let quantized = Quantized::fine(&fine, level as u32).await?;
            let inherit = |top: &Rung| {
                top.grid.parents(&grid).iter().map(|parent| top.per_cell[*parent as usize]).collect()
            };
            let guess: Option<Vec<f64>> = self.top.as_ref().map(inherit);
            let solving =
                optimise(&quantized.finite, Options { guess: guess.as_deref(), ..Options::default() });
            let Some(solution) = self.attempt(solving).await? else { return Ok(false) };
            let mut unseen =
                mean(&start, &solution.brackets.iter().map(|[low, high]| high - low).collect::<Vec<_>>());
            if level + 1 >= LEAST_RUNGS {
                let Some(shares) =
                    self.attempt(occupancy(&quantized.finite, &solution.policy, &start)).await?
                else {
                    return Ok(false);
                };
                let q_values = solution.q_values(&quantized.finite);
                unseen += switching_loss(&fine, &solution.policy, &q_values, &shares);
                if let Subject::ContinuousOptimum = self.subject {
                    unseen += rounding_loss(&fine, &solution.policy, &q_values, &shares);
                }
            }
            self.unseen = unseen;
            let policy = solution.policy.iter().map(|pair| fine.pair(*pair as usize).1 as u32).collect();
            let found = vec![mean(&start, &solution.averages)];
            (quantized, found, Rung { grid, per_cell: solution.relative_values, policy })
        };

        let costs = quantized.finite.costs();
        let [least, most] = extremes(costs.iter().copied());
        self.scale =
            (most - least).min(10.0 * (found[0] - least)).max(1e-3 * (most - least).min(found[0].abs()));
        self.sizes.push((
            quantized.work + 30 * quantized.finite.entry_count() as u64,
            quantized.finite.entry_count(),
        ));
        self.is_beyond_doubt = self.problem.model.is_finite() || quantized.finite.is_well_mixed();
        self.found.push(found);
        self.top = Some(rung);
        Ok(true)
    }

    /// A rung that the solver cannot finish is out of reach, unless it is the model itself.
    async fn attempt<T>(&self, solving: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        if self.is_exact() {
            return solving.await.map(Some);
        }
        Ok(work::within(8 * self.reach.work, solving).await.and_then(Result::ok))
    }

    fn dimensions(&self) -> u32 {
        self.problem.states.bins().len() as u32
    }

    /// Bins along each axis of an optimum's first rung, or parts of each bin in a policy's.
    fn first_division(&self) -> usize {
        let enough = [1, 64, 8, 4][self.dimensions().min(3) as usize];
        match self.subject {
            Subject::Policy(_) => (2 * enough / self.dimensions().max(1) as usize)
                .div_ceil(self.problem.states.bins().into_iter().max().unwrap_or(1)),
            _ => enough,
        }
    }

    fn grid(&self, level: usize) -> Grid {
        let division = self.first_division();
        let first = match self.subject {
            Subject::Policy(_) => self.problem.states.refined(division),
            _ => super::recut(&self.problem.states, division),
        };
        let axes = first.axes.iter().zip(&self.atoms);
        Grid { axes: axes.map(|(axis, atoms)| axis.with_points(atoms).refined(1 << level)).collect() }
    }

    fn actions(&self, level: usize) -> Grid {
        let mut actions = Grid::clone(&self.problem.actions);
        for (axis, variable) in actions.axes.iter_mut().zip(&self.problem.model.actions) {
            if matches!(self.subject, Subject::ContinuousOptimum) && variable.domain.is_interval() {
                let (low, high) = variable.domain.ends();
                *axis = Axis::Values(spaced(
                    low,
                    high,
                    if self.problem.actions.axes.len() > 1 { 2 } else { 8 } << level,
                ));
            }
        }
        actions
    }

    /// The cells and the rows of a rung.
    fn size(&self, level: usize) -> (f64, f64) {
        let (division, parts) = (self.first_division() as f64, f64::from(1 << level));
        let is_policy = matches!(self.subject, Subject::Policy(_));
        let cells_along = |(axis, atoms): (&Axis, &Vec<f64>)| match axis.edges() {
            Some(_) if is_policy => (axis.count() as f64 * division + atoms.len() as f64) * parts + 2.0,
            Some(_) => (division + atoms.len() as f64) * parts + 2.0,
            None => axis.count() as f64,
        };
        let cells: f64 = self.problem.states.axes.iter().zip(&self.atoms).map(cells_along).product();
        let actions: f64 = self.actions(level).axes.iter().map(|axis| axis.count() as f64).product();
        (cells, if is_policy { cells } else { cells * actions })
    }

    /// Whether a rung is within reach, and so is the rung at which there will first be an estimate.
    fn can_afford(&self, level: usize) -> bool {
        if self.is_exact() {
            return true;
        }
        let target = level.max(LEAST_RUNGS - 1);
        let (cells, rows) = self.size(target);
        let (work, entries) = match self.sizes[..] {
            [] => (rows * f64::from(100 << self.dimensions()), rows),
            [.., (work, entries)] => {
                // Rows also grow longer, if the last two rungs show that they do.
                let per_row = |level: usize| self.sizes[level].0 as f64 / self.size(level).1;
                let lengthening =
                    if level > 1 { (per_row(level - 1) / per_row(level - 2)).max(1.0) } else { 1.0 };
                let growth = rows / self.size(level - 1).1 * lengthening;
                (work as f64 * growth, entries as f64 * growth)
            }
        };
        // An estimate at all is worth more than a further rung.
        let allowance = self.reach.work as f64 * if level < LEAST_RUNGS { 4.0 } else { 1.0 };
        cells <= MAX_CELLS as f64
            && rows <= MAX_PAIRS as f64
            && entries <= MAX_ENTRIES as f64 / 2.0
            && work <= allowance
    }
}
