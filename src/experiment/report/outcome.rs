//! What `solve` and `learn` have in common: a policy on a grid, and its grade.

pub(super) mod assumptions;
mod certified;
mod tables;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Headline, Object, Report, put};
use crate::extremes::extremes;
use crate::format::{estimate, number, significant};
use crate::grid::{Axis, Grid, Policy, Problem};
use crate::model::{Objective, Variable};
use crate::theory::{Certificate, Conditions, Constant, Constants};
use crate::truth::{Basis, Estimate, Optimum, Performance, SamplePath};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub grid: Grid,
    pub actions: Grid,
    pub l_x: f64,

    pub policy: Policy,
    pub relative_values: Vec<f64>,
    /// Cell by cell, the value of each action, on the scale of the relative values; NaN where it is not offered.
    pub q_values: Vec<f64>,
    /// Whether the model has `observe` lines, which this policy sees past.
    pub ignores_observations: bool,
    pub performance: Option<Performance>,
    pub optimum: Option<Optimum>,
    pub path: Option<SamplePath>,
    /// What the theorems ask of the model, and of the finite model and its exploration.
    pub constants: Option<Constants>,
    pub conditions: Option<Conditions>,
    pub certificate: Option<Certificate>,
}

impl Outcome {
    /// The greedy policy of Q-values, which are costs, one for each pair.
    pub fn new(problem: &Problem, q: &[f64], l_x: f64) -> Self {
        let (objective, actions) = (problem.model.objective, problem.actions.count());
        let (policy, values) = problem.greedy(q);
        let least = values.iter().map(|value| objective.signed(*value)).fold(f64::INFINITY, f64::min);
        let mut q_values = vec![f64::NAN; problem.states.count() * actions];
        for (pair, q) in q.iter().enumerate() {
            let (cell, action) = problem.pair(pair);
            q_values[cell * actions + action] = objective.signed(*q) - least;
        }
        Self {
            grid: Grid::clone(&problem.states),
            actions: Grid::clone(&problem.actions),
            l_x,
            policy,
            relative_values: objective.relative(values),
            q_values,
            ignores_observations: !problem.model.observations.is_empty(),
            performance: None,
            optimum: None,
            path: None,
            constants: None,
            conditions: None,
            certificate: None,
        }
    }

    /// What the policy loses against the optimum, which is never negative.
    pub fn regret(&self, objective: Objective) -> Option<Estimate> {
        let (earned, best) = (self.performance.as_ref()?.average, self.optimum.as_ref()?.average);
        Some(Estimate {
            value: objective.signed(earned.value - best.value).max(0.0),
            error: earned.error + best.error,
        })
    }

    /// The numerical error of the policy's average, the optimum and the regret.
    pub fn error(&self) -> Option<f64> {
        Some(
            self.performance.as_ref()?.average.error
                + self.optimum.as_ref().map_or(0.0, |optimum| optimum.average.error),
        )
    }

    pub(super) fn numbers(&self, numbers: &mut Vec<f64>) {
        numbers.extend(
            self.policy.actions().map(|action| action as f64).chain(self.relative_values.iter().copied()),
        );
        let graded =
            self.performance.iter().flat_map(|graded| [&graded.average].into_iter().chain(&graded.reports));
        for estimate in graded.chain(self.optimum.iter().map(|optimum| &optimum.average)) {
            numbers.extend([estimate.value, estimate.error]);
        }
        numbers.extend(self.certificate.iter().filter_map(Certificate::interval).flatten());
    }

    pub(super) fn json(&self, report: &Report, object: &mut Object) {
        let graded = self.performance.as_ref();
        let simulated =
            graded.filter(|graded| graded.basis == Basis::Simulation).map(|graded| graded.average);
        let action = |action: usize| one_or_many(self.actions.centre(action));
        let axis = |(state, axis): (&Variable, &Axis)| {
            let mut described = Object::new();
            put!(described, "name": state.name.clone());
            match axis.edges() {
                Some(edges) => put!(described, "edges": edges),
                None => {
                    put!(described, "values": (0..axis.count()).map(|at| axis.centre(at)).collect::<Value>())
                }
            }
            if !state.labels.is_empty() {
                put!(described, "labels": state.labels.clone());
            }
            described
        };
        put!(object,
            "policy_average": graded.map(|graded| graded.average.value),
            "optimal_average": self.optimum.as_ref().map(|optimum| optimum.average.value),
            "regret": self.regret(report.objective).map(|regret| regret.value),
            "error": self.error(),
            "certificate": self.certificate.as_ref().and_then(Certificate::interval).map(Vec::from),
            "graded_by": graded.map(|graded| format!("{:?}", graded.basis).to_lowercase()),
            "interval": simulated.map(|average| vec![average.value - average.error, average.value + average.error]),
            "l_x": self.l_x,
            "bins": one_or_many(self.grid.bins()),
            "states": report.states.iter().zip(&self.grid.axes).map(axis).collect::<Value>(),
            "actions": report.actions.iter().zip(&self.actions.axes).map(axis).collect::<Value>(),
            "policy": self.policy.actions().map(action).collect::<Value>(),
            "relative_values": &self.relative_values[..],
            "assumptions": self.assumptions_json(report),
        );
        if let Some(graded) = graded {
            let (values, errors) =
                (graded.reports.iter().map(|of| of.value), graded.reports.iter().map(|of| of.error));
            put!(object, "stationary": &graded.stationary[..], "clamped": graded.clamped);
            put!(object, "reports": named(&report.reports, values), "report_errors": named(&report.reports, errors));
        }
    }

    pub(super) fn headlines(&self, report: &Report) -> Vec<Headline> {
        let mut headlines = Vec::new();
        let certified = self.certificate.as_ref().map_or(Vec::new(), certified::headlines);
        let Some(graded) = &self.performance else { return certified };
        let show = |of: Estimate| {
            if graded.basis == Basis::Exact { significant(of.value, 8) } else { estimate(of.value, of.error) }
        };
        let help = "The long-run average that this policy really gives, on the model as written.";
        headlines.push(Headline::new(
            format!("Policy’s {}", report.objective.name()),
            show(graded.average),
            help,
        ));
        if let Some((optimum, regret)) = self.optimum.as_ref().zip(self.regret(report.objective)) {
            headlines.push(Headline::new(
                "Optimum",
                show(optimum.average),
                "The best average with these actions and no bins.",
            ));
            let shown = match regret {
                Estimate { value, error } if value > error => show(regret),
                _ if graded.basis == Basis::Exact => "0".into(),
                Estimate { value, error } => format!("below {}", significant(value + error, 2)),
            };
            headlines.push(Headline::new(
                "Regret",
                shown,
                "What the policy loses against the optimum, on each step.",
            ));
        }
        headlines.extend(certified);
        if self.l_x > 0.0 {
            headlines.push(Headline::new(
                "L_X",
                significant(self.l_x, 4),
                "The quantization error: how far a state is from its bin, on average, at worst.",
            ));
        }
        let help = "The long-run average of this `report` under the policy.";
        headlines.extend(
            report
                .reports
                .iter()
                .zip(&graded.reports)
                .map(|(name, average)| Headline::new(name, show(*average), help)),
        );
        headlines
    }

    pub(super) fn notes(&self, report: &Report) -> Vec<String> {
        let mut notes = Vec::new();
        if self.ignores_observations {
            notes.push("These results are for the fully observed model: the policy sees the state, not its observations.".into());
        }
        notes.extend(self.constants.iter().flat_map(Constants::all).filter_map(Constant::contradiction));
        notes.extend(self.certificate.iter().filter_map(certified::note));
        let Some(graded) = &self.performance else { return notes };
        if graded.basis == Basis::Simulation {
            notes.push("Fine grids could not grade this policy, so it was simulated, and the optimum is unknown. ± is a 95% interval, widened to reach the grids’ answer if that may be the right one. `evaluate` shows whether runs differ.".into());
        } else if self.optimum.is_none() && report.fingerprint.is_some() {
            notes.push(
                "The optimum and the regret are unknown: either finer grids than this `effort` reaches are needed, or simulation contradicts the grids."
                    .into(),
            );
        }
        if graded.clamped >= 1e-6 {
            notes.push(format!(
                "A state is clamped to its range on {}% of steps.",
                significant(100.0 * graded.clamped, 2)
            ));
        }
        notes
    }
}

/// A list, or its only item by itself.
pub(super) fn one_or_many<T: Into<Value>>(mut items: Vec<T>) -> Value {
    match items.len() {
        0 => Value::Null,
        1 => items.remove(0).into(),
        _ => items.into(),
    }
}

pub(super) fn named(names: &[String], values: impl Iterator<Item = f64>) -> Object {
    names.iter().cloned().zip(values.map(Value::from)).collect()
}

/// `from 0.1 to 0.4`.
pub(super) fn range(values: &[f64]) -> String {
    let [low, high] = extremes(values.iter().copied());
    format!("from {} to {}", number(low), number(high))
}
