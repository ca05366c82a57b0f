//! Grades the policy that `solve` or `learn` ends with.

use crate::experiment::feed::Feed;
use crate::experiment::results::{Body, Outcome};
use crate::experiment::setup;
use crate::grid::Problem;
use crate::simulate::{SamplePath, System};
use crate::theory::{Certificate, Conditions, Constants};
use crate::truth::{Effort, Optimum, Performance};
use crate::{Experiment, Result};

/// Finds what an outcome's policy really earns, unless that is known or not wanted.
pub async fn grade_policy(
    experiment: &Experiment,
    problem: &Problem,
    outcome: &mut Outcome,
    feed: &Feed,
) -> Result<()> {
    if !experiment.settings.grid.no_grade && outcome.performance.is_none() {
        let preview = |so_far| amend(feed, |shown| shown.performance = Some(so_far));
        let (system, seed) =
            (System::under_table(problem, &outcome.policy)?, experiment.settings.learning.seed.0);
        outcome.performance = Some(Performance::of(&system, experiment.effort(), seed, &preview).await?);
    }
    Ok(())
}

/// Grades and certifies an outcome as the settings ask, over the part of the run from `from` on.
pub async fn grade(
    experiment: &Experiment,
    problem: &Problem,
    outcome: &mut Outcome,
    feed: &Feed,
    from: f64,
) -> Result<()> {
    let halfway = (1.0 + from) / 2.0;
    if !experiment.settings.grid.no_grade {
        outcome.path = Some(SamplePath::new(problem, &outcome.policy, experiment.settings.learning.seed.0)?);
        amend(feed, |shown| shown.path.clone_from(&outcome.path));

        feed.stage("Grading the policy", from, from);
        grade_policy(experiment, problem, outcome, feed).await?;
        amend(feed, |shown| shown.performance.clone_from(&outcome.performance));

        if outcome.optimum.is_none() {
            feed.stage("Finding the optimum", (from + halfway) / 2.0, halfway);
            let preview = |so_far| amend(feed, |shown| shown.optimum = Some(so_far));
            if let Some(average) = outcome.policy_average().filter(|_| problem.actions.count() == 1) {
                // The only policy is the best one, so grids are wanted only for a curve of the relative values.
                let is_curve = problem.states.bins().len() == 1;
                let drawn = if is_curve { Optimum::of(problem, Effort(0), &|_| ()).await? } else { None };
                outcome.optimum = Some(Optimum::new(average, drawn.and_then(|optimum| optimum.fine)));
            } else {
                outcome.set_optimum(
                    Optimum::of(problem, experiment.effort(), &preview).await?,
                    problem.model.objective,
                );
            }
        }
        amend(feed, |shown| shown.optimum.clone_from(&outcome.optimum));

        feed.stage("Checking the assumptions", halfway, halfway);
        outcome.constants = Some(Constants::of(problem).await);
        if Conditions::are_affordable(problem) {
            let weights = setup::weights(experiment, problem).await?;
            outcome.conditions = Some(Conditions::of(problem, &weights).await?);
        }
    }
    if experiment.settings.grid.certify {
        feed.stage("Proving the certificate", halfway, halfway);
        let certificate = Certificate::of(problem, &outcome.policy, experiment.effort()).await;
        if let Some(graded) = &mut outcome.performance {
            graded.averages.payoff = certificate.correct(graded.averages.payoff);
        }
        if let Some(optimum) = &mut outcome.optimum {
            optimum.average = certificate.correct(optimum.average);
        }
        outcome.certificate = Some(certificate);
    }
    amend(feed, |shown| shown.clone_from(outcome));
    Ok(())
}

/// Changes the outcome in the latest preview.
fn amend(feed: &Feed, change: impl FnOnce(&mut Outcome)) {
    feed.amend(|body| match body {
        Body::Solved(solved) => change(&mut solved.outcome),
        Body::Learned(learned) => change(&mut learned.outcome),
        _ => {}
    });
}
