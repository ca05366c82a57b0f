//! The figures of `evaluate`.

mod across;
mod chain;
mod classes;
mod rank;
pub mod runs;

use super::{Figure, Subject};
use crate::experiment::report::{Body, Evaluation};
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
