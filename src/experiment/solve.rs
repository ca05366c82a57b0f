//! The verb `solve`.

pub(super) mod theory;

use super::Experiment;
use super::report::{Body, Iteration, Outcome, Solved};
use super::run::Feed;
use crate::extremes::extremes;
use crate::format::number;
use crate::grid::Problem;
use crate::quantize::{Quantized, start_distribution};
use crate::solve::{Method, Options, occupancy, optimise};
use crate::truth::{Basis, Estimate, Optimum, Performance, Subject};
use crate::{Error, Result};

pub(super) async fn run(experiment: &Experiment, feed: &Feed) -> Result<Solved> {
    let problem = experiment.problem().await?;
    let mut solved = ungraded(experiment, &problem, feed).await?;
    feed.show(|| Body::Solved(solved.clone()));
    experiment.grade(&problem, &mut solved.outcome, feed, 0.6).await?;
    if solved.outcome.optimum.is_some()
        && problem.model.actions.iter().any(|action| action.domain.is_interval())
    {
        feed.stage("Refining the actions", 0.85, 0.95);
        // The model need not make sense between its levels, and then there is no such optimum.
        let optimum = Optimum::of(&problem, Subject::ContinuousOptimum, experiment.effort(), &|_| ()).await;
        let objective = problem.model.objective;
        solved.continuous_average = optimum.ok().flatten().map(|Optimum { average, .. }| {
            // More actions cannot do worse than the levels do.
            let with_levels = solved.outcome.optimum.as_ref().map_or(average, |optimum| optimum.average);
            let excess = objective.signed(average.value - with_levels.value) - with_levels.error;
            if excess > 0.0 {
                Estimate { value: with_levels.value, error: average.error.max(excess) }
            } else {
                average
            }
        });
    }
    if solved.outcome.constants.is_none() {
        solved.outcome.constants = theory::assumed_constants(&problem).await;
    }
    theory::add_bounds(experiment, &problem, &mut solved, 128).await?;
    Ok(solved)
}

/// Builds and solves the finite model. Where that is the model itself, the outcome is graded already.
pub(super) async fn ungraded(experiment: &Experiment, problem: &Problem, feed: &Feed) -> Result<Solved> {
    let objective = problem.model.objective;
    let weights = experiment.weights(problem).await?;
    feed.stage("Building the finite model", 0.0, 0.4);
    let Quantized { finite, reports, clamped, doubts, .. } = Quantized::new(problem, &weights).await?;
    feed.stage("Solving the finite model", 0.4, 0.6);
    let method = experiment.settings.grid.method;
    let solution =
        optimise(&finite, Options { method, trace: method != Method::Automatic, ..Options::default() })
            .await?;
    let start = start_distribution(&problem.model, &problem.states).await?;
    let shares = occupancy(&finite, &solution.policy, &start).await?;

    let from_start = |of_cell: &dyn Fn(usize) -> f64| match solution.depends_on_start() {
        true => start.iter().enumerate().map(|(cell, share)| share * of_cell(cell)).sum(),
        false => of_cell(0),
    };
    let average = from_start(&|cell| solution.averages[cell]);
    let bracket = [0, 1].map(|end| from_start(&|cell| solution.brackets[cell][end]));
    let in_the_long_run = |of_pair: &[f64]| finite.mean_under(&solution.policy, &shares, of_pair);
    // The solver's rounding grows with the largest cost, however rarely that is paid.
    let (paid, allowance) = (in_the_long_run(finite.costs()), 1e-4 * average.abs().max(1.0));
    if bracket[1] - bracket[0] > allowance && (paid - average).abs() > allowance {
        let [least, most] = extremes(
            (0..shares.len()).map(|cell| finite.costs()[finite.chosen_pair(&solution.policy, cell)].abs()),
        );
        let (name, least, most) = (objective.name(), number(least), number(most));
        return Err(Error::numerical(format!(
            "the {name} ranges in size from {least} to {most}, so rounding swamps its average"
        ))
        .hint("narrow the states' ranges, or bound it with `clamp`"));
    }
    let signed = |[low, high]: [f64; 2]| {
        let (low, high) = (objective.signed(low), objective.signed(high));
        [low.min(high), low.max(high)]
    };

    let mut outcome = Outcome::new(problem, &solution.q_values(&finite), weights.l_x(problem));
    (outcome.policy, outcome.relative_values) =
        (solution.policy.clone(), objective.relative(solution.relative_values.clone()));
    let model_reports: Vec<f64> = reports.iter().map(|report| in_the_long_run(report)).collect();
    let model_clamped = in_the_long_run(&clamped);
    if problem.model.is_enumerable() && !experiment.settings.grid.no_grade {
        let exact = |value: &f64| Estimate { value: *value, error: 1e-12 * value.abs() };
        let mut averages: Vec<_> =
            [average].iter().chain(&model_reports).chain([&model_clamped]).map(exact).collect();
        averages[0].error += bracket[1] - bracket[0];
        averages.iter_mut().zip(doubts).for_each(|(average, doubt)| average.error += doubt);
        let graded =
            outcome.performance.insert(Performance::new(problem, Basis::Exact, averages, shares.clone()));
        let (grid, policy, relative_values) =
            (outcome.grid.clone(), outcome.policy.clone(), outcome.relative_values.clone());
        outcome.optimum = Some(Optimum { average: graded.average, grid, policy, relative_values });
    }
    let iteration = |iterate: &crate::solve::Iterate| Iteration {
        iteration: iterate.iteration as u64,
        bracket: signed(iterate.bracket),
        policy: iterate.policy.clone(),
        relative_values: objective.relative(iterate.relative_values.clone()),
    };
    Ok(Solved {
        outcome,
        model_average: objective.signed(average),
        bracket: signed(bracket),
        averages: solution
            .depends_on_start()
            .then(|| solution.averages.iter().map(|average| objective.signed(*average)).collect()),
        model_stationary: shares,
        model_reports,
        model_clamped,
        continuous_average: None,
        bounds: None,
        iterations: solution.trace.iter().map(iteration).collect(),
    })
}
