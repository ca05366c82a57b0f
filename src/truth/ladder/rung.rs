//! One finite model of a ladder, with the chain that its policy makes.

use super::actions::{best_actions, spread_actions};
use super::attempt;
use super::solver::{Solver, mean};
use super::unseen::{slow_passages, switching_loss};
use crate::extremes::extremes;
use crate::grid::{Grid, Policy, Problem};
use crate::integrate::{Fineness, Mean};
use crate::model::Depth;
use crate::quantize::{Extent, Quantized, reachable, reachable_under, start_with_doubt};
use crate::solve::Solution;
use crate::truth::subject::Subject;
use crate::{ErrorKind, Result};

/// A cell with a pole and no mean is given the mean of a few points, which may be off by so many times itself.
const POLE_ERROR: f64 = 10.0;

/// About the share of a bin's steps that its margins can put on the wrong side of an edge.
const IN_MARGINS: f64 = 4e-12;

/// The work of moving an entry through memory, which the solver's own count leaves out.
const ENTRY_WORK: u64 = 40;

pub struct Rung {
    pub grid: Grid,
    pub steps: Quantized,
    pub policy: Policy,
    /// The probability of starting in each cell, and the long-run share of time there.
    pub start: Vec<f64>,
    pub shares: Vec<f64>,
    /// The average of each quantity, and then the share of clamped steps.
    pub averages: Vec<f64>,
    /// For an optimum, what the solver found.
    pub solution: Option<Solution>,
    /// The error of an optimum that no comparison of rungs would show.
    pub unseen: f64,
    /// The work that it took to build and to solve.
    pub work: u64,
    /// The probability of the start that may be in the wrong cell.
    misplaced_start: f64,
    /// For each cell in which most steps stay, the share of all steps that pass from it to a neighbouring bin.
    passages: Vec<f64>,
}

/// How a rung is made, beside its grid.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub subject: Subject<'a>,
    pub fineness: Fineness,
    pub depth: Depth,
    /// How far a search for reachable cells follows tails.
    pub search_depth: Depth,
    /// A rung whose relative values are a good guess.
    pub earlier: Option<&'a Rung>,
    /// The most work that one solution may take.
    pub budget: u64,
}

impl Rung {
    /// On the whole grid, or on its reachable cells if the rest are too many or have faults. There is none if it is out
    /// of reach.
    pub async fn where_reachable(grid: Grid, recipe: Recipe<'_>) -> Result<Option<Self>> {
        let Recipe { subject, fineness, depth, search_depth, earlier, .. } = recipe;
        let build = async |extent: Extent| {
            let cells = match (extent, subject) {
                (Extent::Whole, _) => Ok(grid.clone()),
                (_, Subject::Policy(system)) => {
                    reachable_under(system, &grid, Some(fineness), search_depth).await
                }
                (_, Subject::AnyAction(of)) => {
                    reachable(&of.model, &grid, &spread_actions(&of.model)?, Some(fineness), search_depth)
                        .await
                }
                (_, Subject::Optimum(of)) => {
                    reachable(&of.model, &grid, &of.actions, Some(fineness), search_depth).await
                }
            };
            match cells {
                Ok(cells) => attempt(Self::new(cells, recipe).await),
                Err(error) if subject.is_whole() => attempt(Err(error)),
                // The problem's own search met no fault, so one here comes from wider bins.
                Err(_) => Ok(None),
            }
        };
        // Full tails pass over faults, so they would not show one that the usual tails have met.
        let has_hidden_fault = depth == Depth::Full && earlier.is_some_and(|rung| !rung.grid.is_whole());
        Extent::whole_if(subject.is_whole() && !has_hidden_fault)
            .or_reachable(&[ErrorKind::Fault], &build)
            .await
    }

    async fn new(grid: Grid, recipe: Recipe<'_>) -> Result<Self> {
        let Recipe { subject, fineness, depth, earlier, budget, .. } = recipe;
        let mut solver = Solver { budget, work: 0 };
        let (start, misplaced_start) = start_with_doubt(subject.model(), &grid, fineness.draws).await?;
        let inherit = |rung: &Self| {
            let values = &rung.solution.as_ref()?.relative_values;
            Some(rung.grid.parents(&grid).iter().map(|parent| values[*parent as usize]).collect::<Vec<_>>())
        };
        let guess = earlier.and_then(inherit);
        let (steps, solution, fine, mut unseen) = match subject {
            Subject::Policy(system) => {
                let cells: Vec<usize> = (0..grid.count()).collect();
                (Quantized::of_system(system, &grid, &cells, Some(fineness), depth).await?, None, None, 0.0)
            }
            Subject::Optimum(problem) => {
                let fine =
                    Problem::new(problem.model.clone(), grid.clone(), Grid::clone(&problem.actions)).await?;
                let steps = Quantized::of_pairs(&fine, fineness, depth).await?;
                let solution = solver.optimise(&steps.finite, guess.as_deref()).await?;
                (steps, Some(solution), Some(fine), 0.0)
            }
            Subject::AnyAction(problem) => {
                let (steps, solution, left) = best_actions(
                    problem,
                    &grid,
                    &start,
                    guess.zip(earlier.map(Self::size)),
                    fineness,
                    depth,
                    &mut solver,
                )
                .await?;
                (steps, Some(solution), None, left)
            }
        };
        let policy =
            solution.as_ref().map_or_else(|| steps.finite.first_policy(), |solved| solved.policy.clone());
        let shares = solver.occupancy(&steps.finite, &policy, &start).await?;
        if let Some(solution) = &solution {
            unseen += mean(&start, solution.brackets.iter().map(|[low, high]| high - low));
            if let Some(fine) = fine {
                unseen += switching_loss(&fine, &policy, &solution.q_values(&steps.finite), &shares);
            }
        }
        let quantities =
            (0..subject.quantities()).map(|quantity| steps.quantity(quantity)).chain([&steps.clamped[..]]);
        let passages = slow_passages(&grid, &steps.finite, &policy, &shares);
        let averages = quantities.map(|values| steps.finite.mean_under(&policy, &shares, values)).collect();
        Ok(Self {
            averages,
            work: steps.work + solver.work + ENTRY_WORK * steps.finite.entry_count() as u64,
            passages,
            grid,
            steps,
            policy,
            start,
            shares,
            solution,
            unseen,
            misplaced_start,
        })
    }

    /// What the policy takes in each cell, of something that each pair has.
    pub fn chosen<T: Copy>(&self, of_pair: &[T]) -> impl Iterator<Item = T> + Clone {
        (0..self.shares.len()).map(|cell| of_pair[self.steps.finite.chosen_pair(&self.policy, cell)])
    }

    /// The mean size of the cost.
    fn size(&self) -> f64 {
        mean(&self.shares, self.chosen(self.steps.finite.costs()).map(f64::abs))
    }

    fn average(&self, of_pair: &[f64]) -> f64 {
        mean(&self.shares, self.chosen(of_pair))
    }

    /// What integration leaves in doubt of a quantity's average, if its relative values have this span.
    pub fn doubt(&self, quantity: usize, span: f64) -> f64 {
        let own = mean(&self.shares, self.chosen(&self.steps.means[quantity]).map(|mean| mean.doubt));
        let [least, most] = extremes(self.chosen(self.steps.quantity(quantity)));
        let misplaced = self.average(&self.steps.misplaced)
            + self.steps.beyond_tails
            + if self.grid.bins().is_empty() { 0.0 } else { IN_MARGINS };
        own + self.owed_to_small_steps(quantity)
            + POLE_ERROR * self.owed_to_poles(quantity)
            + misplaced * span
            + self.misplaced_start * (most - least)
    }

    /// Where steps are much shorter than the bins, rungs can agree exactly and all miss how far a step overshoots a
    /// threshold. That is worth a step or two on each passage.
    fn owed_to_small_steps(&self, quantity: usize) -> f64 {
        let distances =
            self.chosen(self.steps.quantity(quantity)).map(|value| (value - self.averages[quantity]).abs());
        2.0 * self
            .passages
            .iter()
            .zip(distances)
            .map(|(share, distance)| share * distance)
            .fold(0.0, f64::max)
    }

    /// The part of a quantity's average that comes from each cell with a pole.
    pub fn poles(&self, quantity: usize) -> impl Iterator<Item = f64> {
        let part = |(mean, share): (Mean, &f64)| if mean.has_pole { share * mean.value.abs() } else { 0.0 };
        self.chosen(&self.steps.means[quantity]).zip(&self.shares).map(part)
    }

    pub fn owed_to_poles(&self, quantity: usize) -> f64 {
        self.poles(quantity).sum()
    }

    /// The chain's solution with a quantity as its cost.
    pub async fn solve(&self, quantity: usize, budget: u64) -> Result<Solution> {
        let mut solver = Solver { budget, work: 0 };
        match &self.solution {
            Some(solution) => Ok(solution.clone()),
            None if quantity == 0 => solver.optimise(&self.steps.finite, None).await,
            None => self.solve_with(self.steps.quantity(quantity), budget).await,
        }
    }

    pub async fn solve_with(&self, costs: &[f64], budget: u64) -> Result<Solution> {
        Solver { budget, work: 0 }.optimise(&self.steps.finite.with_costs(costs), None).await
    }

    /// How much the start can add to the total of a run: the mean distance between its relative value and those of
    /// the long run.
    pub fn memory(&self, relative_values: &[f64]) -> f64 {
        let first = mean(&self.start, relative_values.iter().copied());
        mean(&self.shares, relative_values.iter().map(|value| (value - first).abs()))
    }

    /// See [`Mixing::spread`](super::Mixing::spread).
    pub fn spread(&self, averages: &[f64]) -> f64 {
        let middle = mean(&self.shares, averages.iter().copied());
        mean(&self.shares, averages.iter().map(|average| (average - middle) * (average - middle))).sqrt()
    }

    /// The deviation of a long run's total of a quantity, over the root of its steps. It counts steps of any rarity.
    /// Without a quantity, the values are those of something that no draw affects.
    pub fn deviation(&self, quantity: Option<usize>, relative_values: &[f64]) -> f64 {
        let middle = mean(&self.shares, relative_values.iter().copied());
        let centred: Vec<f64> = relative_values.iter().map(|value| value - middle).collect();
        let squares: Vec<f64> = centred.iter().map(|value| value * value).collect();
        let [next, next_square] = [&centred, &squares].map(|values| self.steps.finite.expect(values));
        let of_moves =
            self.chosen(&next_square).zip(self.chosen(&next)).map(|(square, mean)| square - mean * mean);
        let of_draws = quantity.map_or(0.0, |quantity| {
            mean(
                &self.shares,
                self.chosen(&self.steps.means[quantity]).map(|mean| mean.square - mean.value * mean.value),
            )
        });
        (mean(&self.shares, of_moves).max(0.0) + of_draws.max(0.0)).sqrt()
    }
}
