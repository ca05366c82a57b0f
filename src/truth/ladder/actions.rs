//! The optimum of a grid over all values of the real actions, by policy iteration with a search in each cell.

use super::cell_step::CellStep;
use super::solver::{Solver, mean};
use crate::extremes::{extremes, span};
use crate::grid::{Grid, Problem};
use crate::integrate::{Fineness, beyond_tails};
use crate::model::{Depth, Model};
use crate::quantize::Quantized;
use crate::solve::Solution;
use crate::truth::search::{Inputs, Search, wells};
use crate::{Error, Result, work};

/// About the most actions that are tried in a cell.
const TRIES: usize = 64;
/// The most rounds of policy iteration.
const MAX_ROUNDS: usize = 16;
/// A search stops when it can gain no more than this share of the size of the costs.
const TOLERANCE: f64 = 1e-6;
/// That size is the spread of the costs where this is less, down to this share of it.
const LEAST_SPREAD: f64 = 1e-2;
/// Policy iteration stops when the gains are no more than so many times the tolerance.
const SETTLED_GAINS: f64 = 200.0;
/// Gains are weighed by the present policy, and the best one may meet them so many times as often.
const SHARE_MARGIN: f64 = 4.0;
/// A cell that is not visited holds policy iteration up if it can gain this share of its relative value.
/// Its gain then counts for the second share.
const UNVISITED_GAIN: f64 = 1e-3;
const UNVISITED_WEIGHT: f64 = 1e-2;
/// Where the average depends on the start, it outweighs the relative values by this factor.
const AVERAGE_FIRST: f64 = 1e8;

/// About as many actions as a search tries, to stand for all in finding the cells that can be reached.
pub fn spread_actions(model: &Model) -> Result<Grid> {
    let reals = model.actions.iter().filter(|action| action.domain.is_interval()).count();
    let pieces = libm::pow(TRIES as f64, 1.0 / reals as f64).round() as usize;
    Grid::of_actions(&model.actions, &[pieces + 1])
}

/// The finite model of the best actions that were found, its solution, and what further rounds might gain.
pub async fn best_actions(
    problem: &Problem,
    grid: &Grid,
    start: &[f64],
    guess: Option<(Vec<f64>, f64)>,
    fineness: Fineness,
    depth: Depth,
    solver: &mut Solver,
) -> Result<(Quantized, Solution, f64)> {
    let (mut values, size) = match guess {
        Some(guess) => guess,
        None => {
            let fine =
                Problem::new(problem.model.clone(), grid.clone(), Grid::clone(&problem.actions)).await?;
            let finite = Quantized::of_pairs(&fine, fineness, depth).await?.finite;
            (ranking(&solver.optimise(&finite, None).await?), 0.0)
        }
    };
    let binned: Vec<usize> =
        (0..grid.axes.len()).filter(|state| grid.axes[*state].edges().is_some()).collect();
    let mut search = Search::new(problem, &binned, grid.count(), fineness)?;
    let mut step = CellStep::new(
        problem.model.transition()?,
        grid,
        &binned,
        fineness.shared_by(TRIES * grid.count()),
        depth,
    );
    search.tolerance = TOLERANCE * size;
    let (mut chosen, mut earlier_shares, mut rounds) = (Vec::new(), Vec::new(), 0);
    loop {
        search.wells = wells(grid, &values);
        step.weigh_by(values.clone());
        let Round { mut steps, options, gains, doubts } =
            Round::new(&mut search, &mut step, grid, &chosen).await?;
        // Even an action that was not chosen would be misjudged by the values of the wrong cells.
        if !grid.is_whole() && step.most_misplaced > 0.0 {
            return Err(Error::too_large("some actions lead beyond the states that were found"));
        }
        let solution = solver.optimise(&steps.finite, Some(&values)).await?;
        let shares = solver.occupancy(&steps.finite, &solution.policy, start).await?;
        let sizes: Vec<f64> = steps.finite.costs().iter().map(|cost| cost.abs()).collect();
        let size = steps.finite.mean_under(&solution.policy, &shares, &sizes);

        let gained = |shares: &[f64]| mean(shares, gains.iter().copied());
        let left = SHARE_MARGIN * gained(&shares).max(gained(&earlier_shares));
        // A gain in a cell that is not visited may yet lead the policy there.
        let unvisited =
            gains.iter().zip(&solution.relative_values).map(|(gain, value)| gain - UNVISITED_GAIN * value);
        let most = left.max(UNVISITED_WEIGHT * unvisited.fold(0.0, f64::max));
        search.tolerance =
            TOLERANCE * span(steps.finite.costs().iter().copied()).clamp(LEAST_SPREAD * size, size);
        rounds += 1;
        if rounds == MAX_ROUNDS || (rounds > 1 && most <= SETTLED_GAINS * TOLERANCE * size) {
            steps.work = search.work + step.work;
            steps.beyond_tails = beyond_tails(problem.model.transition()?, grid.axes.len(), depth);
            let unseen = left + SHARE_MARGIN * search.tolerance + mean(&shares, doubts.into_iter());
            return Ok((steps, solution, unseen));
        }
        let choices = options.into_iter().zip(solution.policy.actions());
        chosen = choices.map(|(mut own, action)| own.swap_remove(action)).collect();
        values = ranking(&solution);
        earlier_shares = shares;
    }
}

/// A search in every cell.
struct Round {
    /// Each cell has the action that was chosen before, if there is one, and then the best that was found.
    steps: Quantized,
    options: Vec<Vec<Inputs>>,
    /// For each cell, what the second gains over the first, and what the search may have missed.
    gains: Vec<f64>,
    doubts: Vec<f64>,
}

impl Round {
    async fn new(
        search: &mut Search<'_>,
        step: &mut CellStep<'_>,
        grid: &Grid,
        chosen: &[Inputs],
    ) -> Result<Self> {
        let (options, gains, doubts) = Default::default();
        let mut round = Self { steps: Quantized::empty(grid, 1), options, gains, doubts };
        for cell in 0..grid.count() {
            let before = search.work + step.work;
            let states: Inputs = grid.position(cell).map(|(axis, at)| axis.bounds(at).into()).collect();
            let (best, found) = search.best_from(&states, &mut |inputs| step.q_value(inputs))?;
            round.doubts.push(
                search.unresolved
                    + SHARE_MARGIN * search.owed_to_margins(&found, &mut |inputs| step.q_value(inputs)),
            );
            let own: Vec<Inputs> = chosen.get(cell).cloned().into_iter().chain([found]).collect();
            for (action, inputs) in own.iter().enumerate() {
                let value = step.add_pair(&mut round.steps, cell, action, inputs)?;
                if action == 0 {
                    round.gains.push((value - best).max(0.0));
                }
            }
            round.options.push(own);
            work::spend_many(search.work + step.work - before).await;
        }
        Ok(round)
    }
}

/// Values by which to compare next states.
fn ranking(solution: &Solution) -> Vec<f64> {
    let [least, most] = extremes(solution.averages.iter().copied());
    let spread = span(solution.relative_values.iter().copied()) / (most - least);
    let factor = if solution.depends_on_start() { AVERAGE_FIRST * spread.max(1.0) } else { 0.0 };
    solution
        .relative_values
        .iter()
        .zip(&solution.averages)
        .map(|(value, average)| value + factor * (average - least))
        .collect()
}
