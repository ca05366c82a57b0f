//! What is guaranteed of a policy's runs.

use serde::{Deserialize, Serialize};

use crate::evaluate::Resets;
use crate::experiment::report::Headline;
use crate::format::{count, number, significant};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guarantee {
    pub confidence: f64,
    /// Whether it rests on the model's `assume minorization`, and not on a finite chain.
    pub is_assumed: bool,
    /// How near its own limit a run's average is at the last step, and stays. `None` while some run has yet to
    /// enter a recurrent class.
    pub within: Option<f64>,
    /// The step by which the test for the setting `accuracy` fires on every run, which may be past the last.
    pub fires_at: Option<f64>,
    pub resets: Option<Resets>,
}

impl Guarantee {
    pub(super) fn headlines(&self) -> Vec<Headline> {
        let confidence = self.percent();
        let help = "The sound convergence test of Definition 2: how near its limit a run’s average is, now and ever after.";
        let test = self.within.map(|within| {
            Headline::new("Each run is within", format!("{}, at {confidence}", at_least(within)), help)
        });
        let help = "The evaluator of Theorem 5, with the accuracy and confidence that it guarantees.";
        let resets = self.resets.and_then(|Resets { average, accuracy, .. }| {
            Some(Headline::new(
                "With resets",
                format!("{} ± {}, at {confidence}", number(average?), number(accuracy)),
                help,
            ))
        });
        test.into_iter().chain(resets).collect()
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let given = if self.is_assumed { ", given the model’s `assume minorization`" } else { "" };
        let mut notes = vec![match self.within {
            Some(within) => format!(
                "Guarantee{given}: with probability {}, a run’s average is within {} of its own limit at the last step and ever after.",
                self.percent(),
                at_least(within)
            ),
            None => "The convergence test has not fired, since some run has yet to enter a recurrent class."
                .into(),
        }];
        let Some(Resets { accuracy, runs, steps, average, .. }) = self.resets else { return notes };
        let (accuracy, runs) =
            (number(accuracy), if runs == 1.0 { "1 run".into() } else { whole(runs) + " runs" });
        notes
            .extend(self.fires_at.map(|step| {
                format!("For an accuracy of {accuracy} the test fires by step {}.", whole(step))
            }));
        notes.push(match average {
            Some(average) => format!(
                "Theorem 5 took {runs} of length up to {}: with probability {}, the expected average is within {accuracy} of {}.",
                whole(steps),
                self.percent(),
                number(average)
            ),
            None if steps.is_infinite() => "Theorem 5 gives no estimate: `accuracy` is finer than the arithmetic.".into(),
            None => format!(
                "Theorem 5 needs {runs} of length {} or more, which is past the limit, so it gives no estimate. Raise `accuracy` or `effort`.",
                whole(steps)
            ),
        });
        notes
    }

    fn percent(&self) -> String {
        significant(100.0 * self.confidence, 12) + "%"
    }
}

fn whole(value: f64) -> String {
    if value < 1e15 { count(value as u64) } else { significant(value, 2) }
}

/// A bound to two digits, rounded up.
fn at_least(bound: f64) -> String {
    let unit = libm::exp10(libm::floor(libm::log10(bound.max(1e-300))) - 1.0);
    significant((bound / unit).ceil() * unit, 2)
}
