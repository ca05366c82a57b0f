//! The policies that the figures of `evaluate` show.

use crate::experiment::results::{Body, Evaluation};
use crate::figure::Chart;
use crate::figure::catalogue::{FigureSubject, Sources};
use crate::{Report, Verb};

pub fn is_evaluated(subject: &FigureSubject<'_>) -> bool {
    subject.experiment.verb == Verb::Evaluate
}

/// The policies so far, of which there is at least one.
pub fn policies(report: Option<&Report>) -> Option<&[Evaluation]> {
    if let Body::Evaluated(evaluated) = &report?.body { Some(&evaluated.policies) } else { None }
}

/// The policy to show in a figure that has room for only one.
pub fn chosen_policy<'a>(all: &'a [Evaluation], sources: &Sources<'_>) -> &'a Evaluation {
    &all[sources.options.slice.min(all.len() - 1)]
}

/// Names the policy that a chart shows, and offers the others as its slices.
pub fn offering_policies(chart: Chart, all: &[Evaluation], shown: &Evaluation) -> Chart {
    if all.len() < 2 {
        return chart;
    }
    let slices = all.iter().map(|policy| policy.name.clone()).collect();
    Chart { slices, ..chart }.note(format!("The policy is {}.", shown.name))
}
