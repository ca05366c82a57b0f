//! The verb `solve`.

use super::bounds::{add_bounds, assumed_constants};
use super::grading::grade;
use crate::experiment::feed::Feed;
use crate::experiment::results::{Begun, Body, Iteration, Outcome, Solved};
use crate::experiment::setup;
use crate::extremes::extremes;
use crate::format::number;
use crate::grid::{Policy, Problem};
use crate::model::{Depth, Objective};
use crate::quantize::{NEGLIGIBLE_TAILS, Quantized, start_distribution};
use crate::solve::{FiniteModel, Iterate, Method, Options, Ranking, Shares, Solution, break_ties};
use crate::statistics::{Basis, Estimate};
use crate::truth::{FineOptimum, Optimum, Performance, any_action_optimum, first_estimate};
use crate::{Error, Experiment, Result, work};

/// The most bins on which L_c and L_T are measured.
const MOST_MEASURED_BINS: usize = 128;

/// A finite model with so many pairs may take a second, and a first estimate takes up to this work before it.
const MANY_PAIRS: usize = 10_000;
const FIRST_ESTIMATE_WORK: u64 = 150_000_000;

/// The progress at which solving ends and grading begins.
const SOLVED: f64 = 0.6;

/// The rounding error of an exact average, as a share of it.
const ROUNDING: f64 = 1e-12;

/// An average is refused if rounding may have moved it by more than this share of itself, or of 1 if that is more.
const SWAMPED: f64 = 1e-4;

pub async fn run(experiment: &Experiment, feed: &Feed) -> Result<Solved> {
    let problem = setup::problem(experiment).await?;
    let is_slow = problem.pair_count() >= MANY_PAIRS && !experiment.settings.grid.no_grade;
    let first = if is_slow { show_first_estimate(&problem, feed).await } else { None };
    let mut solved = ungraded(experiment, &problem, feed).await?;
    feed.show(|| {
        let mut shown = solved.clone();
        shown.outcome.optimum = shown.outcome.optimum.or(first.map(|first| Optimum::new(first, None)));
        Body::Solved(shown)
    });
    grade(experiment, &problem, &mut solved.outcome, feed, SOLVED).await?;

    let best_known = solved.outcome.optimal_average().or(solved.outcome.policy_average());
    if let Some(optimum) = best_known.filter(|of| of.basis == Basis::Integration) {
        // With nothing quantized these are one number, which grading has integrated more finely.
        solved.model_averages.payoff = optimum.value;
        solved.bracket = optimum.interval();
    }

    let has_real_action = problem.model.actions.iter().any(|action| action.domain.is_interval());
    if has_real_action && let Some(with_levels) = solved.outcome.optimal_average() {
        feed.stage("Refining the actions", 0.85, 0.95);
        solved.continuous_average = continuous_average(experiment, &problem, with_levels).await;
        solved.lacks_continuous_average = solved.continuous_average.is_none();
    }
    if solved.outcome.constants.is_none() {
        solved.outcome.constants = assumed_constants(&problem).await;
    }
    add_bounds(experiment, &problem, &mut solved, MOST_MEASURED_BINS).await?;
    Ok(solved)
}

/// With several real states, a first optimum takes far less time than a large finite model.
async fn show_first_estimate(problem: &Problem, feed: &Feed) -> Option<Estimate> {
    let optimum = work::within(FIRST_ESTIMATE_WORK, first_estimate(problem)).await?.0?;
    feed.show(|| Body::Begun(Begun { optimum: Some(optimum) }));
    Some(optimum)
}

/// The optimum with any action. The model need not make sense between its levels, and then there is none.
async fn continuous_average(
    experiment: &Experiment,
    problem: &Problem,
    with_levels: Estimate,
) -> Option<Estimate> {
    let average = any_action_optimum(problem, experiment.effort()).await.ok()??;
    // More actions cannot do worse than the levels do.
    let excess = problem.model.objective.signed(average.value - with_levels.value) - with_levels.error;
    Some(if excess > 0.0 {
        Estimate { value: with_levels.value, error: average.error.max(excess), ..average }
    } else {
        average
    })
}

/// Builds and solves the finite model. Where that is the model itself, the outcome is graded already.
pub async fn ungraded(experiment: &Experiment, problem: &Problem, feed: &Feed) -> Result<Solved> {
    let objective = problem.model.objective;
    let reports = problem.model.reports.len();
    let weights = setup::weights(experiment, problem).await?;
    let start = start_distribution(&problem.model, &problem.states).await?;
    let method = experiment.settings.grid.method;
    let solve = async |depth: Depth| -> Result<_> {
        feed.stage("Building the finite model", 0.0, 0.4);
        let quantized = Quantized::to_depth(problem, &weights, depth).await?;
        feed.stage("Solving the finite model", 0.4, SOLVED);
        let options = Options { method, trace: method != Method::Automatic, ..Options::default() };
        let (solution, shares) = Shares::with_optimum(&quantized.finite, options, &start).await?;
        let ranking = break_ties(&quantized.finite, solution).await;
        let shares = shares.under(&ranking.solution.policy).await?;
        Ok((quantized, ranking, shares))
    };
    let mut found = solve(Depth::Usual).await?;
    let mut has_its_tails = !found.0.needs_full_tails(&found.1.solution, &found.2, NEGLIGIBLE_TAILS);
    if !has_its_tails && let Ok(deeper) = solve(Depth::Full).await {
        (found, has_its_tails) = (deeper, true);
    }
    let (quantized, Ranking { solution, q_values, ties }, shares) = found;
    let finite = &quantized.finite;
    let depends_on_start = solution.depends_on_start();
    let from_start = |of_cell: &dyn Fn(usize) -> f64| {
        if depends_on_start {
            start.iter().enumerate().map(|(cell, share)| share * of_cell(cell)).sum()
        } else {
            of_cell(0)
        }
    };
    let average = from_start(&|cell| solution.averages[cell]);
    let bracket = [0, 1].map(|end| from_start(&|cell| solution.brackets[cell][end]));
    let bracket_width = bracket[1] - bracket[0];

    // The solver's rounding grows with the largest cost, however rarely that is paid.
    let mut averages = quantized.averages(&solution.policy, &shares, reports);
    let allowance = SWAMPED * average.abs().max(1.0);
    if bracket_width > allowance && (averages.payoff - average).abs() > allowance {
        return Err(swamped(finite, &solution.policy, objective));
    }
    averages.payoff = average;

    let mut outcome = Outcome::new(problem, &q_values, weights.l_x(problem));
    let numbered = |(cell, action): (usize, usize)| (cell as u32, action as u32);
    outcome.ties = ties.map(|ties| ties.into_iter().map(|pair| numbered(problem.pair(pair))).collect());
    if depends_on_start {
        let reached = action_averages(problem, finite, &solution);
        outcome.action_averages =
            Outcome::by_cell(problem, reached.into_iter().map(|average| objective.signed(average)));
    }
    outcome.policy = solution.policy;
    outcome.relative_values = objective.relative(solution.relative_values);
    if problem.model.is_enumerable() && has_its_tails && !experiment.settings.grid.no_grade {
        let mut exact =
            averages.map(|&value| Estimate { value, error: ROUNDING * value.abs(), basis: Basis::Exact });
        exact.payoff.error += bracket_width;
        exact.update(&quantized.tail_errors(reports), |average, error| average.error += error);
        set_exact_grade(&mut outcome, Performance::new(&problem.model, exact, shares.clone()));
    }

    averages.payoff = objective.signed(average);
    let by_start = || solution.averages.iter().map(|average| objective.signed(*average)).collect();
    let iteration = |iterate: Iterate| Iteration {
        iteration: iterate.iteration as u64,
        bracket: objective.signed_interval(iterate.bracket),
        policy: iterate.policy,
        relative_values: objective.relative(iterate.relative_values),
    };
    Ok(Solved {
        outcome,
        model_averages: averages,
        bracket: objective.signed_interval(bracket),
        averages_by_start: depends_on_start.then(by_start),
        model_stationary: shares,
        continuous_average: None,
        lacks_continuous_average: false,
        bounds: None,
        iterations: solution.trace.into_iter().map(iteration).collect(),
    })
}

/// The average that each pair leads to. But for the losing pairs it is the cell's own, free of rounding.
fn action_averages(problem: &Problem, finite: &FiniteModel, solution: &Solution) -> Vec<f64> {
    let own = |pair: usize| solution.averages[problem.pair(pair).0];
    let mut averages: Vec<f64> = (0..finite.pair_count()).map(own).collect();
    let reached = finite.expect(&solution.averages);
    for &pair in &solution.losing_pairs {
        averages[pair] = reached[pair].max(averages[pair]);
    }
    averages
}

/// Where the finite model is the model itself, what its optimal policy earns is the optimum too.
fn set_exact_grade(outcome: &mut Outcome, graded: Performance) {
    let (grid, policy, relative_values) =
        (outcome.grid.clone(), outcome.policy.clone(), outcome.relative_values.clone());
    outcome.optimum =
        Some(Optimum::new(graded.averages.payoff, Some(FineOptimum { grid, policy, relative_values })));
    outcome.performance = Some(graded);
}

fn swamped(finite: &FiniteModel, policy: &Policy, objective: Objective) -> Error {
    let size = |state: usize| finite.costs()[finite.chosen_pair(policy, state)].abs();
    let [least, most] = extremes((0..finite.state_count()).map(size)).map(number);
    let name = objective.name();
    Error::numerical(format!(
        "the {name} ranges in size from {least} to {most}, so rounding swamps its average"
    ))
    .hint("narrow the states' ranges, or bound it with `clamp`")
}
