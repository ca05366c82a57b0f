//! The settings of learners, and of sampling in general.

use super::settings;
use super::value::{Textual, Whole, choices, finite};
use crate::experiment::Verb::*;
use crate::learn::StepSize;

/// The largest seed, which JavaScript can still hold exactly.
const MAX_SEED: u64 = (1 << 53) - 1;

settings! {
    /// Who learns, and from how much.
    pub struct LearningSettings {
        /// `sync` is Algorithm 1 of Kara and Yüksel and `async`, the default, their Algorithm 2. A sweep solves
        /// exactly unless it is given a learner.
        learner: Option<LearnerName> = "", "learner", "Learner", &[Learn, Sweep];
        /// Samples for each replica.
        steps: Whole<1, 1_000_000_000_000> = "1e6", "steps", "Steps", &[Learn, Sweep, Evaluate];
        /// Independent runs.
        replicas: Whole<1, 4096> = "16", "replicas", "Replicas", &[Learn, Sweep, Evaluate];
        /// Fixes all random numbers. `random` picks a fresh one.
        seed: Seed = "1", "seed", "Seed", &[Solve, Learn, Sweep, Evaluate];
        /// The shift δ of Algorithm 2. `paper` takes one that Theorem 19 covers, with which the estimate of
        /// the average crawls.
        delta: Delta = "1", "delta", "Shift δ", &[Learn, Sweep];
        /// The step size at a pair's n-th update: `1/n`, `10/(10+n)`, `n^-0.7` or a constant. The learner's own by
        /// default.
        step_size: Option<StepSize> = "", "step-size", "Step size", &[Learn, Sweep];
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LearnerName {
    Sync,
    #[default]
    Async,
}

choices!(LearnerName: "sync" => Sync, "async" => Async);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Textual for Seed {
    fn from_text(text: &str) -> Result<Self, String> {
        match text {
            "random" => getrandom::u32()
                .map(|seed| Self(seed.into()))
                .map_err(|error| format!("a number here: {error}")),
            _ => Whole::<0, MAX_SEED>::from_text(text).map(|seed| Self(seed.0)),
        }
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }

    fn widget() -> super::Widget {
        Whole::<0, MAX_SEED>::widget()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delta {
    Paper,
    Number(f64),
}

impl Textual for Delta {
    fn from_text(text: &str) -> Result<Self, String> {
        match finite(text) {
            Some(delta) if delta > 0.0 && delta <= 1000.0 => Ok(Self::Number(delta)),
            _ if text == "paper" => Ok(Self::Paper),
            _ => Err("a number above 0 and up to 1000, or `paper`".into()),
        }
    }

    fn to_text(&self) -> String {
        match self {
            Self::Paper => "paper".into(),
            Self::Number(delta) => delta.to_string(),
        }
    }
}

impl Textual for StepSize {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse()
    }

    fn to_text(&self) -> String {
        self.to_string()
    }
}
