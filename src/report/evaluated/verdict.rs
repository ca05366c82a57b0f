//! What a verdict rests on: a finite chain, or the behaviour of runs.

use crate::evaluate::{Class, Comparability, Diagnosis, Grounds, LongRun};
use crate::format::{count, number, significant};
use crate::model::{Variable, show_values};

/// The most recurrent classes that a sentence describes.
const SHOWN_CLASSES: usize = 4;

pub fn describe_chain(long_run: &LongRun, variables: &[Variable]) -> String {
    let LongRun { states, class_count, classes, is_exact, .. } = long_run;
    let some = |size: u32| if size == 1 { "1 state".into() } else { count(size.into()) + " states" };
    let how =
        if *is_exact { "solved exactly" } else { "solved with its continuous draws integrated numerically" };
    let class = |Class { size, example, average, probability }: &Class| {
        let (example, average) = (show_values(variables, example), number(*average));
        format!(
            "{} with {example}, average {average}, probability {}",
            some(*size),
            significant(*probability, 3)
        )
    };
    let ending = match &classes[..] {
        [only] => format!("Every run ends in one recurrent class, of {}.", some(only.size)),
        _ => format!(
            "A run ends in one of {} recurrent classes: {}{}.",
            count((*class_count).into()),
            classes.iter().take(SHOWN_CLASSES).map(class).collect::<Vec<_>>().join("; "),
            if classes.len() > SHOWN_CLASSES { "; and others" } else { "" }
        ),
    };
    format!("The chain has {}, and is {how}. {ending}", some(*states))
}

pub fn describe_runs(diagnosis: &Diagnosis) -> String {
    let Diagnosis { steps, swing, earlier_swing, trend, unrest, earlier_unrest, spread, .. } = *diagnosis;
    let steps = count(steps);
    let [swing, earlier_swing, trend, unrest, earlier_unrest, spread] =
        [swing, earlier_swing, trend, unrest, earlier_unrest, spread].map(|value| significant(value, 2));
    let measured = format!(
        "Over {steps} steps, a run’s average moved by {unrest} in the last decade of time, against {earlier_unrest} two decades earlier, and the runs end with a deviation of {spread}"
    );
    match diagnosis.grounds() {
        Grounds::TooFewSteps => format!("A verdict needs at least {} steps.", count(Diagnosis::MIN_STEPS)),
        Grounds::Swings => format!(
            "Over {steps} steps, the mean of the running averages both rose and fell by {swing} beyond noise in the last three decades of time, against {earlier_swing} in the three before."
        ),
        Grounds::Trend => format!(
            "Over {steps} steps, the mean of the running averages went one way for three decades of time without slowing down, by {trend} in the last."
        ),
        Grounds::CalmAndAgreed => format!("{measured}: they calm down and agree."),
        Grounds::CalmButApart => format!("{measured}: they calm down but disagree."),
        Grounds::HeavyTail => format!(
            "{measured}. A few short stretches outweigh all others, as they do when a step’s payoff has no mean, or when a costly event is rare. More `steps` may tell which."
        ),
        Grounds::Inconclusive => format!("{measured}. That fits no verdict; more `steps` may give one."),
    }
}

pub fn describe_comparability(Comparability { classes, averages }: Comparability) -> String {
    let [low, high] = averages.map(number);
    if classes == 1 {
        "Theorem 4 applies: the average is the same whatever was done before, so the policy can be compared with others.".into()
    } else if low == high {
        format!(
            "Theorem 4 does not apply, since earlier actions or chance can lead to {classes} recurrent classes, but all have the same average."
        )
    } else {
        format!(
            "Theorem 4 does not apply: earlier actions or chance can lead to {classes} recurrent classes, with averages from {low} to {high}."
        )
    }
}
