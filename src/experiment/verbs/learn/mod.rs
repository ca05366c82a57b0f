//! The verb `learn`.

mod plan;
mod samples;

use plan::Plan;
use samples::Samples;

use super::grading::grade;
use crate::experiment::feed::Feed;
use crate::experiment::limits::check_learners;
use crate::experiment::results::{Body, Learned, Outcome};
use crate::experiment::setup;
use crate::format::count;
use crate::grid::Problem;
use crate::learn::{Coverage, Training};
use crate::model::LANES;
use crate::simulate::Streams;
use crate::theory::{Certificate, Refusal};
use crate::{Error, Experiment, Result, work};

/// After this many checkpoints there is a curve to show, and a cold browser should not wait for a whole slice.
const FIRST_PREVIEW: usize = 8;

pub async fn run(experiment: &Experiment, feed: &Feed) -> Result<Learned> {
    let mut problem = setup::problem(experiment).await?;
    samples::adopt_objective(experiment, &mut problem)?;
    let mut learned = ungraded(experiment, &problem, feed).await?;
    if learned.log.is_none() || problem.model.transition().is_ok() {
        grade(experiment, &problem, &mut learned.outcome, feed, 0.9).await?;
    } else if experiment.settings.grid.certify {
        learned.outcome.certificate = Some(Certificate::Refused(Refusal::NoDynamics));
    }
    Ok(learned)
}

pub async fn ungraded(experiment: &Experiment, problem: &Problem, feed: &Feed) -> Result<Learned> {
    let (settings, has_log) = (&experiment.settings.learning, experiment.named_file().is_some());
    let replicas = if has_log { 1 } else { settings.replicas.0 as usize };
    check_learners(experiment, problem.states.count() * problem.actions.count(), problem.pair_count())?;
    let (stage, share) = if has_log { ("Reading the log", 0.5) } else { ("Computing the exact limit", 0.05) };
    feed.stage(stage, 0.0, share);
    let plan = Plan::new(experiment, problem, replicas).await?;
    let Plan { unit, feedback, algorithm, thin_share, ref discounts, .. } = plan;
    let Samples { ref limit, l_x, steps, ref log, ref source } = plan.samples;

    feed.stage("Learning", share, 0.9);
    let group = |first: usize| {
        plan.group(problem, (replicas - first).min(LANES), Streams::new(settings.seed.0, first))
    };
    let groups = (0..replicas).step_by(LANES).map(group).collect::<Result<_>>()?;
    let mut training = Training::new(problem, limit, groups, steps, unit, feedback);
    let so_far = |training: &Training<'_>| {
        let (coverage, steers) = (Coverage::new(problem, &training.counts), source.is_none());
        let total = coverage.samples.iter().sum::<f64>().max(1.0);
        let seen = || coverage.samples.iter().map(|samples| samples / total).collect();
        Learned {
            outcome: outcome(problem, &training.mean_q, &coverage, l_x),
            algorithm,
            thin_share,
            steps: steps / unit * unit,
            averages: training.averages.clone(),
            limit_average: problem.model.objective.signed(limit.average),
            limit_values: training.relative(limit.relative_values.clone()),
            limit_depends_on_start: limit.depends_on_start,
            visits: if steers { seen() } else { limit.cell_visits(problem) },
            coverage,
            log: log.clone().map(Box::new),
            discounts: discounts.clone(),
            traced: training.traced.iter().map(|cell| *cell as u32).collect(),
            history: training.history.clone(),
        }
    };
    while training.advance().await? {
        feed.show(|| Body::Learned(so_far(&training)));
        if training.history.len() == FIRST_PREVIEW {
            work::pause().await;
        }
    }
    if training.counts.iter().all(|count| *count == 0.0) {
        let error = Error::numerical(format!("no replica returned to a state within {} steps", count(steps)));
        return Err(error.hint("raise `steps`, or lower `bins`"));
    }
    Ok(so_far(&training))
}

/// The greedy policy among the pairs that have been tried. The others' Q-values are NaN, and stay so.
fn outcome(problem: &Problem, mean_q: &[f64], coverage: &Coverage, l_x: f64) -> Outcome {
    let mut q = mean_q.to_vec();
    for cell in (0..problem.states.count()).filter(|cell| coverage.samples[*cell] > 0.0) {
        q[problem.pairs(cell)].iter_mut().filter(|q| q.is_nan()).for_each(|q| *q = f64::INFINITY);
    }
    let mut outcome = Outcome::new(problem, &q, l_x);
    outcome.q_values.iter_mut().filter(|q| q.is_infinite()).for_each(|q| *q = f64::NAN);
    coverage.extend_policy(problem, &mut outcome.policy);
    outcome
}
