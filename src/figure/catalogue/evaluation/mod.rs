//! The figures of `evaluate`.

mod across;
mod chain;
mod classes;
mod rank;
pub mod runs;

use super::{Figure, Sources, Subject};
use crate::experiment::results::{Body, Evaluation};
use crate::figure::Chart;
use crate::{Report, Verb};

/// In the order shown.
pub const FIGURES: &[Figure] =
    &[runs::AVERAGES, runs::PATH, runs::SPREAD, chain::FIGURE, across::FIGURE, rank::FIGURE, classes::FIGURE];

fn is_evaluated(subject: &Subject<'_>) -> bool {
    subject.experiment.verb == Verb::Evaluate
}

/// The policies so far, of which there is at least one.
fn policies(report: Option<&Report>) -> Option<&[Evaluation]> {
    if let Body::Evaluated(evaluated) = &report?.body { Some(&evaluated.policies) } else { None }
}

/// The policy to show in a figure that has room for only one.
fn chosen_policy<'a>(all: &'a [Evaluation], sources: &Sources<'_>) -> &'a Evaluation {
    &all[sources.options.slice.min(all.len() - 1)]
}

/// Names the policy that a chart shows, and offers the others as its slices.
fn offering_policies(chart: Chart, all: &[Evaluation], shown: &Evaluation) -> Chart {
    if all.len() < 2 {
        return chart;
    }
    let slices = all.iter().map(|policy| policy.name.clone()).collect();
    Chart { slices, ..chart }.note(format!("The policy is {}.", shown.name))
}
