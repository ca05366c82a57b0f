//! What each verb does, from an experiment to its results.

mod bounds;
mod evaluate;
pub mod export;
mod grading;
mod learn;
#[cfg(feature = "cli")]
pub mod simulated_log;
mod solve;
mod sweep;

use super::feed::Feed;
use super::results::Body;
use super::{Experiment, Verb};
use crate::{Error, Result};

/// Runs an experiment whose settings are [explicit](super::setup::explicit).
pub async fn run(experiment: &Experiment, feed: &Feed) -> Result<Body> {
    experiment.despite_unreachable_faults(|experiment| attempt(experiment, feed)).await
}

async fn attempt(experiment: Experiment, feed: &Feed) -> Result<Body> {
    let experiment = &experiment;
    match experiment.verb {
        Verb::Solve => solve::run(experiment, feed).await.map(Body::Solved),
        Verb::Learn => learn::run(experiment, feed).await.map(Body::Learned),
        Verb::Sweep => sweep::run(experiment, feed).await.map(Body::Swept),
        Verb::Evaluate => evaluate::run(experiment, feed).await.map(Body::Evaluated),
        Verb::Export => Err(Error::setting(format!("`{}` has no report", experiment.verb.name()))),
    }
}
