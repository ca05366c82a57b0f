//! Figures of the assumptions, the bounds and the grids.

mod assumptions;
mod value_gap;

use super::{Figure, grids};
use crate::experiment::results::{Found, Solved, SweepRow};
use crate::figure::{Datum, Ink, Mark, Stroke};
use crate::theory::{Gap, Theorem};

/// In the order shown.
pub const FIGURES: &[Figure] = &[value_gap::FIGURE, assumptions::FIGURE];

fn solved(row: &SweepRow) -> Option<&Solved> {
    if let Found::Solved(solved) = &row.found { Some(solved) } else { None }
}

/// The least bound on a gap for each row: from the `assume` lines alone, and with the measured L_c and L_T where
/// that is visibly lower.
pub fn bound_curves(rows: &[&SweepRow], gap: Gap, x: &dyn Fn(&SweepRow) -> f64) -> Vec<Mark> {
    let curve = |is_estimated: bool| {
        let least = |row: &&SweepRow| {
            let is_wanted =
                |theorem: &Theorem| theorem.gap() == gap && theorem.is_estimated() == is_estimated;
            let wanted = solved(row)?.bounds.as_ref()?.each.iter().filter(|(theorem, _)| is_wanted(theorem));
            let least = wanted.filter_map(|(_, bound)| Some(bound.as_ref().ok()?.value)).reduce(f64::min)?;
            Some(Datum::at(x(row), least))
        };
        grids::ordered(rows.iter().filter_map(least))
    };
    let (vouched, measured) = (curve(false), curve(true));
    let is_lower =
        measured.iter().any(|low| vouched.iter().any(|high| high.x() == low.x() && low.y < 0.9 * high.y));
    let name = if gap == Gap::Regret { "Theorem 11, estimated" } else { "Propositions 6, 8, estimated" };
    let measured = is_lower.then(|| Mark::line(name, measured).stroke(Stroke::Thin));
    let vouched =
        (!vouched.is_empty()).then(|| Mark::line("bound of Theorem 16", vouched).stroke(Stroke::Dashed));
    vouched.into_iter().chain(measured).map(|mark| mark.ink(Ink::Muted).keyed()).collect()
}
