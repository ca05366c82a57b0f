//! Grades the policy that `solve` or `learn` ends with.

use super::Experiment;
use super::report::{Body, Outcome};
use super::run::Feed;
use crate::Result;
use crate::grid::Problem;
use crate::theory::{Certificate, Conditions, Constants};
use crate::truth::{Basis, Effort, Optimum, Performance, SamplePath, Subject};

impl Experiment {
    pub(super) fn effort(&self) -> Effort {
        Effort(self.settings.grid.effort.0 as u32)
    }

    /// Finds what an outcome's policy really earns, unless that is known or not wanted.
    pub(super) async fn grade_policy(
        &self,
        problem: &Problem,
        outcome: &mut Outcome,
        feed: &Feed,
    ) -> Result<()> {
        if !self.settings.grid.no_grade && outcome.performance.is_none() {
            let preview =
                |so_far| feed.amend(|body| amend(body, |outcome| outcome.performance = Some(so_far)));
            let seed = self.settings.learning.seed.0;
            outcome.performance =
                Some(Performance::of(problem, &outcome.policy, self.effort(), seed, &preview).await?);
        }
        Ok(())
    }

    /// Grades and certifies an outcome as the settings ask, over the part of the run from `from` on.
    pub(super) async fn grade(
        &self,
        problem: &Problem,
        outcome: &mut Outcome,
        feed: &Feed,
        from: f64,
    ) -> Result<()> {
        if !self.settings.grid.no_grade {
            self.measure(problem, outcome, feed, from).await?;
        }
        if self.settings.grid.certify {
            feed.stage("Proving the certificate", (1.0 + from) / 2.0, (1.0 + from) / 2.0);
            let certificate = Certificate::of(problem, &outcome.policy, self.effort()).await;
            let earned = outcome.performance.iter_mut().map(|graded| &mut graded.average);
            for average in earned.chain(outcome.optimum.iter_mut().map(|optimum| &mut optimum.average)) {
                *average = certificate.correct(*average);
            }
            outcome.certificate = Some(certificate);
        }
        feed.amend(|body| amend(body, |shown| shown.clone_from(outcome)));
        Ok(())
    }

    /// Adds a sample path, what the policy earns, the optimum and the assumptions.
    async fn measure(&self, problem: &Problem, outcome: &mut Outcome, feed: &Feed, from: f64) -> Result<()> {
        outcome.path = Some(SamplePath::new(problem, &outcome.policy, self.settings.learning.seed.0)?);
        feed.amend(|body| amend(body, |shown| shown.path.clone_from(&outcome.path)));
        feed.stage("Grading the policy", from, from);
        self.grade_policy(problem, outcome, feed).await?;
        feed.amend(|body| amend(body, |shown| shown.performance.clone_from(&outcome.performance)));

        let has_grids = outcome.performance.as_ref().is_some_and(|graded| graded.basis != Basis::Simulation);
        if has_grids && outcome.optimum.is_none() {
            feed.stage("Finding the optimum", (1.0 + 3.0 * from) / 4.0, (1.0 + from) / 2.0);
            let preview = |so_far| feed.amend(|body| amend(body, |outcome| outcome.optimum = Some(so_far)));
            outcome.optimum = Optimum::of(problem, Subject::Optimum, self.effort(), &preview).await?;
        }
        feed.amend(|body| amend(body, |shown| shown.optimum.clone_from(&outcome.optimum)));

        feed.stage("Checking the assumptions", (1.0 + from) / 2.0, (1.0 + from) / 2.0);
        outcome.constants = Some(Constants::of(problem).await);
        if Conditions::are_affordable(problem) {
            outcome.conditions = Some(Conditions::of(problem, &self.weights(problem).await?).await?);
        }
        Ok(())
    }
}

fn amend(body: &mut Body, change: impl FnOnce(&mut Outcome)) {
    match body {
        Body::Solved(solved) => change(&mut solved.outcome),
        Body::Learned(learned) => change(&mut learned.outcome),
        _ => {}
    }
}
