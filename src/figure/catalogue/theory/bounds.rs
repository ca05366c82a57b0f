//! The paper's bounds as curves over the rows of a sweep.

use crate::experiment::results::{RowResult, Solved, SweepRow};
use crate::figure::catalogue::grids;
use crate::figure::{Datum, Ink, Mark, Stroke};
use crate::theory::{Gap, Theorem};

/// A bound below this share of another is visibly lower.
const VISIBLY_LOWER: f64 = 0.9;

pub fn solved(row: &SweepRow) -> Option<&Solved> {
    if let RowResult::Solved(solved) = &row.found { Some(solved) } else { None }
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
    let assumed = curve(false);
    let measured = curve(true);
    let is_lower = measured
        .iter()
        .any(|low| assumed.iter().any(|high| high.x() == low.x() && low.y < VISIBLY_LOWER * high.y));
    let mut marks = Vec::new();
    if !assumed.is_empty() {
        marks.push(Mark::line("bound of Theorem 16", assumed).stroke(Stroke::Dashed));
    }
    if is_lower {
        let name = if gap == Gap::Regret { "Theorem 11, estimated" } else { "Propositions 6, 8, estimated" };
        marks.push(Mark::line(name, measured).stroke(Stroke::Thin));
    }
    marks.into_iter().map(|mark| mark.ink(Ink::Muted).keyed()).collect()
}
