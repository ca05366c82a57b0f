//! What is guaranteed of a policy's runs.

use crate::evaluate::{NoGuarantee, Resets};
use crate::experiment::results::Guarantee;
use crate::format::{LARGEST_PLAIN, count, last_place, number, number_within, percent, significant};
use crate::report::findings::Headline;

/// Enough to show a confidence as it was given, and too few to show its rounding.
const CONFIDENCE_DIGITS: usize = 12;

/// Stands for a bound of 0, which has no digits to count.
const SMALLEST_BOUND: f64 = 1e-300;

pub fn headlines(guarantee: &Guarantee) -> Vec<Headline> {
    let confidence = percent(guarantee.confidence, CONFIDENCE_DIGITS);
    let mut headlines = Vec::new();
    if let Some(within) = guarantee.within {
        let help = "The sound convergence test of Definition 2: how near its limit a run’s average is, now and ever after.";
        headlines.push(Headline::new(
            "Each run is within",
            format!("{}, at {confidence}", at_least(within)),
            help,
        ));
    }
    if let Some(Resets { average: Some(average), accuracy, .. }) = guarantee.resets {
        let help = "The evaluator of Theorem 5, with the accuracy and confidence that it guarantees.";
        let value = format!("{} ± {}, at {confidence}", number_within(average, accuracy), number(accuracy));
        headlines.push(Headline::new("With resets", value, help));
    }
    headlines
}

pub fn notes(guarantee: &Guarantee) -> Vec<String> {
    let given = if guarantee.is_assumed { ", given the model’s `assume minorization`" } else { "" };
    let mut notes = vec![match guarantee.within {
        Some(within) => format!(
            "Guarantee{given}: with probability {}, a run’s average is within {} of its own limit at the last step and ever after.",
            percent(guarantee.confidence, CONFIDENCE_DIGITS),
            at_least(within)
        ),
        None => {
            "The convergence test has not fired, since some run has yet to enter a recurrent class.".into()
        }
    }];
    let Some(Resets { accuracy, runs, steps, average, .. }) = guarantee.resets else { return notes };
    let average = average.map(|average| number_within(average, accuracy));
    let accuracy = number(accuracy);
    let runs = if runs == 1.0 { "1 run".into() } else { whole(runs) + " runs" };
    if let Some(step) = guarantee.fires_at {
        notes.push(format!("For an accuracy of {accuracy} the test fires by step {}.", whole(step)));
    }
    notes.push(match average {
        Some(average) => format!(
            "Theorem 5 took {runs} of length up to {}: with probability {}, the expected average is within {accuracy} of {average}.",
            whole(steps),
            percent(guarantee.confidence, CONFIDENCE_DIGITS)
        ),
        None if steps.is_infinite() => "Theorem 5 gives no estimate: `accuracy` is finer than the arithmetic.".into(),
        None => format!(
            "Theorem 5 needs {runs} of length {} or more, which is past the limit, so it gives no estimate. Raise `accuracy` or `effort`.",
            whole(steps)
        ),
    });
    notes
}

pub fn lack(why: NoGuarantee) -> String {
    let why = match why {
        NoGuarantee::UnboundedCost => "the formulas show no bound on one step’s cost or reward",
        NoGuarantee::InexactChain => "the chain is known only by numerical integration",
        NoGuarantee::NoMinorization => {
            "no finite chain is known, and the model does not `assume minorization`"
        }
        NoGuarantee::PolicyHasMemory => "the assumed minorization does not cover the policy’s memory",
        NoGuarantee::MinorizationRefuted => "the model contradicts its `assume minorization`",
        NoGuarantee::MinorizationContradicted => "this verdict contradicts the model’s `assume minorization`",
    };
    format!("Nothing is guaranteed, because {why}.")
}

fn whole(value: f64) -> String {
    if value < LARGEST_PLAIN { count(value as u64) } else { significant(value, 2) }
}

/// A bound to two digits, rounded up.
fn at_least(bound: f64) -> String {
    let unit = last_place(bound.max(SMALLEST_BOUND), 2);
    significant((bound / unit).ceil() * unit, 2)
}
