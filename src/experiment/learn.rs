//! The verb `learn`.

use std::sync::Arc;

use super::Experiment;
use super::report::{Body, Learned, Outcome};
use super::run::Feed;
use super::settings::{Delta, LearnerName, LearningSettings, Value};
use crate::format::{count, significant};
use crate::grid::Problem;
use crate::learn::{Asynchronous, Limit, Pack, Shift, Synchronous, Training};
use crate::model::LANES;
use crate::quantize::Exploration;
use crate::simulate::{Paths, Streams, Sweeps};
use crate::{Error, Result};

/// The most Q-values over all replicas.
const MAX_TABLE_ENTRIES: u64 = 50_000_000;

pub(super) async fn run(experiment: &Experiment, feed: &Feed) -> Result<Learned> {
    let problem = experiment.problem().await?;
    let mut learned = ungraded(experiment, &problem, feed).await?;
    experiment.grade(&problem, &mut learned.outcome, feed, 0.9).await?;
    Ok(learned)
}

/// A learner made ready for a problem.
struct Plan {
    limit: Limit,
    l_x: f64,
    /// Makes a pack of so many replicas.
    pack: Box<dyn Fn(usize, Streams) -> Result<Pack> + Send + Sync>,
    /// The samples that the learner takes in between two updates of its estimates.
    unit: u64,
    method: String,
}

pub(super) async fn ungraded(experiment: &Experiment, problem: &Problem, feed: &Feed) -> Result<Learned> {
    let settings = &experiment.settings.learning;
    let (learner, replicas) = (settings.learner.unwrap_or_default(), settings.replicas.0 as usize);
    let entries = replicas.next_multiple_of(LANES) as u64
        * problem.states.count() as u64
        * problem.actions.count() as u64;
    if entries > MAX_TABLE_ENTRIES {
        let message = format!(
            "the replicas need {} Q-values, past the limit of {}",
            count(entries),
            count(MAX_TABLE_ENTRIES)
        );
        return Err(Error::new(message).hint("lower `replicas`, `bins` or `levels`"));
    }
    feed.stage("Computing the exact limit", 0.0, 0.05);
    let Plan { limit, l_x, pack, unit, method } = match learner {
        LearnerName::Sync => synchronous(experiment, problem).await?,
        LearnerName::Async => asynchronous(settings, problem).await?,
    };

    feed.stage("Learning", 0.05, 0.9);
    let pack = |first: usize| pack((replicas - first).min(LANES), Streams::new(settings.seed.0, first));
    let packs = (0..replicas).step_by(LANES).map(pack).collect::<Result<_>>()?;
    let mut training = Training::new(problem, &limit, packs, settings.steps.0, unit);
    let objective = problem.model.objective;
    let so_far = |training: &Training<'_>| Learned {
        outcome: Outcome::new(problem, &training.mean_q, l_x),
        learner: learner.write(),
        method: method.clone(),
        steps: settings.steps.0 / unit * unit,
        averages: training.averages.clone(),
        limit_average: objective.signed(limit.average),
        limit_values: objective.relative(limit.relative_values.clone()),
        limit_depends_on_start: limit.depends_on_start,
        visits: (0..problem.states.count())
            .map(|cell| limit.visits[problem.pairs(cell)].iter().sum())
            .collect(),
        traced: training.traced.iter().map(|cell| *cell as u32).collect(),
        history: training.history.clone(),
    };
    while training.advance().await? {
        feed.show(|| Body::Learned(so_far(&training)));
    }
    Ok(so_far(&training))
}

async fn synchronous(experiment: &Experiment, problem: &Problem) -> Result<Plan> {
    let (settings, pairs) = (&experiment.settings.learning, problem.pair_count());
    if settings.steps.0 < pairs as u64 {
        let error = Error::new(format!(
            "one sweep of `sync` takes {} steps, one for each bin and action",
            count(pairs as u64)
        ));
        return Err(error.hint("raise `steps`"));
    }
    let (weights, step_size) =
        (Arc::new(experiment.weights(problem).await?), settings.step_size.unwrap_or_default());
    let limit = Limit::new(problem, &weights, vec![1.0 / pairs as f64; pairs]).await?;
    let (l_x, problem) = (weights.l_x(problem), problem.clone());
    let pack = move |replicas, streams| {
        let source = Sweeps::new(&problem, weights.clone(), streams)?;
        Ok(Pack::new(replicas, Box::new(source), Box::new(Synchronous::new(&problem, step_size))))
    };
    Ok(Plan {
        limit,
        l_x,
        pack: Box::new(pack),
        unit: pairs as u64,
        method: format!("Algorithm 1, step size {step_size}"),
    })
}

async fn asynchronous(settings: &LearningSettings, problem: &Problem) -> Result<Plan> {
    let exploration = Exploration::of(problem).await?;
    let limit = Limit::new(problem, &exploration.weights, exploration.visits).await?;
    let (shift, basis) = match settings.delta {
        Delta::Paper => (limit.paper_shift()?, " as in Theorem 19"),
        Delta::Number(delta) => (Shift { delta, reference: limit.busiest_cell(problem).await? }, ""),
    };
    let step_size = settings.step_size.unwrap_or_default();
    let method =
        format!("Algorithm 2, shift δ = {}{basis}, step size {step_size}", significant(shift.delta, 3));
    let (l_x, problem) = (exploration.weights.l_x(problem), problem.clone());
    let pack = move |replicas, streams| {
        let learner = Asynchronous::new(&problem, replicas, shift, step_size);
        Ok(Pack::new(replicas, Box::new(Paths::new(&problem, streams)?), Box::new(learner)))
    };
    Ok(Plan { limit, l_x, pack: Box::new(pack), unit: 1, method })
}
