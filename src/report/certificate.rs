//! The certificate in words.

use super::findings::Headline;
use crate::Report;
use crate::format::{count, last_place, significant};
use crate::model::show_values;
use crate::theory::{Certificate, Refusal};

/// An interval is shown as no narrower than this share of its ends, so that its digits stay few.
const NARROWEST: f64 = 1e-9;

/// Before it is rounded outwards, each end moves out by this share of the last digit. That covers the rounding of
/// the division that finds the digit.
const OUTWARD_MARGIN: f64 = 1e-4;

/// Stands for the size of ends that are both 0, which have no digits to count.
const SMALLEST_SIZE: f64 = 1e-100;

/// More than the narrowest interval needs, and too few to show rounding.
const END_DIGITS: usize = 13;

pub fn headlines(certificate: &Certificate) -> Vec<Headline> {
    let Some([low, high]) = certificate.interval() else { return Vec::new() };
    // Two digits of the width, and as many decimals for the ends.
    let size = low.abs().max(high.abs()).max(SMALLEST_SIZE);
    let unit = last_place((high - low).max(NARROWEST * size), 2);
    // Rounded outwards, so that what is shown is proven too.
    let (low, high) = ((low / unit - OUTWARD_MARGIN).floor(), (high / unit + OUTWARD_MARGIN).ceil());
    let show = |units: f64| significant(units * unit, END_DIGITS);
    vec![
        Headline::new(
            "Certificate",
            format!("[{}, {}]", show(low), show(high)),
            "Proven by interval arithmetic to hold both the optimum and the policy’s average, from every start.",
        ),
        Headline::new(
            "Proven regret",
            format!("at most {}", show(high - low)),
            "The width of the certificate.",
        ),
    ]
}

pub fn note(certificate: &Certificate, report: &Report) -> Option<String> {
    let Certificate::Refused(refusal) = certificate else { return None };
    let why = match refusal {
        Refusal::NoDynamics => "it has no dynamics, and a log proves nothing".into(),
        Refusal::NotFormulas => "its dynamics are not written as formulas".into(),
        Refusal::UnboundedCost(near) => {
            let (payoff, near) = (report.objective.name(), show_values(&report.states, near));
            format!("intervals find no bound on the {payoff} near {near}")
        }
        Refusal::NotEveryState => "a proof covers every state, and only the reachable ones were built".into(),
        Refusal::NoAllowedAction => "some state allows no action".into(),
        Refusal::InvalidProbabilities => "a draw has invalid probabilities".into(),
        Refusal::InvalidShape => "a draw has an invalid shape".into(),
        Refusal::VaryingShape => {
            "the shape of a `gamma` or `beta` draw depends on a real state or on another draw".into()
        }
        Refusal::TooManyCells(limit) => format!("it has more than {} bins and states", count(*limit as u64)),
        Refusal::TooManyOutcomesOfADraw(limit) => {
            format!("a discrete draw has more than {} likely outcomes", count(*limit as u64))
        }
        Refusal::TooManyOutcomesInAll(limit) => {
            format!("its states and actions have more than {} outcomes in all", count(*limit as u64))
        }
        Refusal::TooManyOutcomesOfAStep => "its draws have too many outcomes together".into(),
        Refusal::TooMuchWork => "it has too many states, actions and outcomes for this `effort`".into(),
    };
    Some(format!("This model cannot be certified: {why}."))
}
