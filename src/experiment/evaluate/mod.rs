//! The verb `evaluate`.

mod policies;

use super::Experiment;
use super::report::{Body, Evaluated, Evaluation};
use super::run::Feed;
use crate::evaluate::{Chain, Runs, System};
use crate::{Error, Result, work};

/// Steps, over all runs, before the first preview.
const FIRST_PREVIEW: u64 = 200_000;

pub(super) async fn run(experiment: &Experiment, feed: &Feed) -> Result<Evaluated> {
    let model = experiment.model()?;
    let names = experiment.policy_names(&model);
    experiment.check_policies(&model, &names)?;
    let mut evaluated = Evaluated { policies: Vec::new() };
    for (position, name) in names.iter().enumerate() {
        let stage = |stage, from: f64, to: f64| {
            let share = |part: f64| (position as f64 + part) / names.len() as f64;
            feed.stage(stage, share(from), share(to));
        };
        let show = |so_far: Evaluation| {
            feed.show(|| {
                let mut preview = evaluated.clone();
                preview.policies.push(so_far);
                Body::Evaluated(preview)
            })
        };
        let evaluation = async {
            stage("Preparing the policy", 0.0, 0.05);
            let (system, outcome) = experiment.system(&model, name).await?;
            let evaluation = Evaluation { outcome, ..Evaluation::new(name, &system) };
            evaluate(experiment, &system, evaluation, &stage, &show).await
        };
        let of_policy = |error: Error| match names.len() {
            1 => error,
            _ => Error { message: format!("under the policy `{name}`: {}", error.message), ..error },
        };
        let evaluation = evaluation.await.map_err(of_policy)?;
        evaluated.policies.push(evaluation);
    }
    Ok(evaluated)
}

async fn evaluate(
    experiment: &Experiment,
    system: &System,
    mut found: Evaluation,
    stage: &(dyn Fn(&'static str, f64, f64) + Sync),
    show: &(dyn Fn(Evaluation) + Sync),
) -> Result<Evaluation> {
    let mut chain = None;
    if system.is_finite() {
        stage("Solving the chain", 0.05, 0.1);
        // A chain may be too large, or faulty in states that no run reaches. Runs can still be judged.
        match Chain::new(system).await {
            Ok(built) => {
                built.check(system)?;
                found.limit = Some(built.limit(system).await?);
                let actions = experiment.action_grid(&system.model)?;
                found.comparability = built.comparability(system, actions).await.ok();
                chain = Some(built);
            }
            Err(error) => found.no_chain = Some(error.message),
        }
    }

    stage("Running", 0.1, 1.0);
    let settings = &experiment.settings.learning;
    let (steps, replicas) = (settings.steps.0, settings.replicas.0 as usize);
    let mut runs = Runs::new(system, chain.as_ref(), steps, replicas, settings.seed.0)?;
    found.runs = runs.count() as u32;
    while runs.advance().await? {
        work::announce(runs.time() as f64 / steps as f64);
        if runs.time() * runs.count() as u64 >= FIRST_PREVIEW {
            show(Evaluation { trace: runs.trace(replicas), ..found.clone() });
        }
    }
    (found.trace, found.simulated, found.diagnosis) =
        (runs.trace(replicas), runs.estimates(), Some(runs.diagnose()));
    Ok(found)
}
