//! The verb `evaluate`.

mod policies;

use super::report::{Body, Evaluated, Evaluation, Guarantee};
use super::run::Feed;
use super::settings::{Accuracy, Confidence, EvaluationSettings};
use super::{Experiment, Origin};
use crate::evaluate::{Chain, ConvergenceTest, DynamicsMatrix, Resets, Runs, Sketch, System, Verdict};
use crate::model::Model;
use crate::{Error, Result, work};

/// Steps, over all runs, before the first preview.
const FIRST_PREVIEW: u64 = 200_000;

pub(super) async fn run(experiment: &Experiment, feed: &Feed) -> Result<Evaluated> {
    let model = experiment.model()?;
    let names = experiment.policy_names(&model);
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
            _ => error.about(format_args!("under the policy `{name}`")),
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
    // These follow rare steps too. A fault there is for the runs to meet, or not.
    found.sketch = Sketch::new(system).await.ok().flatten();
    found.matrix = dynamics_matrix(experiment, &system.model).await;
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

    let EvaluationSettings { accuracy, confidence: Confidence(confidence), .. } =
        experiment.settings.evaluation;
    stage("Running", 0.1, if accuracy.is_some() { 0.5 } else { 1.0 });
    let settings = &experiment.settings.learning;
    let (steps, replicas) = (settings.steps.0, settings.replicas.0 as usize);
    let mut runs = Runs::new(system, chain.as_ref(), steps, replicas, settings.seed.0)?;
    while runs.advance().await? {
        found.runs = runs.count() as u32;
        work::announce(runs.time() as f64 / steps as f64);
        if runs.time() * runs.count() as u64 >= FIRST_PREVIEW {
            show(Evaluation { trace: runs.trace(replicas), ..found.clone() });
        }
    }
    (found.trace, found.simulated, found.diagnosis) =
        (runs.trace(replicas), runs.estimates(), Some(runs.diagnose()));

    let is_assumed = !found.limit.as_ref().is_some_and(|limit| limit.is_exact);
    let test = match ConvergenceTest::new(system, chain.as_ref()) {
        Ok(_) if is_assumed && matches!(found.verdict(), Some(Verdict::Drifts | Verdict::DependsOnRun)) => {
            Err("this verdict contradicts the model’s `assume minorization`")
        }
        test => test,
    };
    let test = match test {
        Ok(test) => test,
        Err(why) => return Ok(Evaluation { no_guarantee: Some(why.into()), ..found }),
    };
    let (risk, known) = (1.0 - confidence, |value: f64| value.is_finite().then_some(value));
    let within = known(test.accuracy_from(steps as f64, risk, runs.entered()));
    let mut guarantee = Guarantee { confidence, is_assumed, within, fires_at: None, resets: None };
    if let Some(Accuracy(accuracy)) = accuracy {
        show(found.clone());
        stage("Running with resets", 0.5, 1.0);
        guarantee.fires_at = known(test.fires_at(accuracy, risk, runs.entered()));
        let (plan, budget) =
            (Resets::plan(&test, accuracy, confidence), experiment.effort().reach().work as f64);
        guarantee.resets = Some(plan.run(system, chain.as_ref(), &test, settings.seed.0, budget).await?);
    }
    Ok(Evaluation { guarantee: Some(guarantee), ..found })
}

async fn dynamics_matrix(experiment: &Experiment, model: &Model) -> Option<DynamicsMatrix> {
    (model.actions.is_empty() && !model.observations.is_empty()).then_some(())?;
    // Reports make the observations outputs of the model's tape.
    let reports = model.observations.iter().map(|of| format!("\nreport {0}_as_a_symbol = {0}", of.name));
    let origin = Origin::typed(&(experiment.origin.text().to_owned() + &reports.collect::<String>()));
    DynamicsMatrix::new(&Experiment { origin, ..experiment.clone() }.model().ok()?).await
}
