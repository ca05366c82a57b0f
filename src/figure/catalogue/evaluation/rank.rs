//! The system-dynamics matrix and its rank: Figure 4 of Grinberg and Precup.

use super::policies::{is_evaluated, policies};
use crate::evaluate::DynamicsMatrix;
use crate::experiment::gallery;
use crate::figure::catalogue::{Figure, FigureSubject, Planned, Sources};
use crate::figure::{Chart, ChartAxis, Mark, MarkShape, Panel};
use crate::format::significant;
use crate::report::{Cell, Table};
use crate::{Experiment, Origin, Verb};

pub const FIGURE: Figure = Figure { id: "rank", plan, chart };

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    let model = &subject.model;
    if !is_evaluated(subject) || !model.actions.is_empty() || model.observations.is_empty() {
        return None;
    }
    let caption = "The matrix holds the probability of each test, a string of observations, after each history. A finite hidden Markov model’s rank stops at its number of states. One that grows forever allows no linear predictive state.";
    let mut planned = subject.plan("The rank of the system-dynamics matrix", caption);
    let finite = Origin::gallery(gallery::FINITE_PROCESS).ok()?;
    if subject.experiment.origin != finite {
        planned.needs.extend(Experiment::new(Verb::Evaluate, finite).with("steps", "1"));
    }
    Some(planned)
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let Some(matrix) = &policies(sources.own)?[0].matrix else {
        return Some(Chart::default().note("An exact rank needs few states and symbols, and probabilities that are fractions, in `bernoulli`, `choice` or `categorical`."));
    };
    let curve = |name: &str, matrix: &DynamicsMatrix| {
        Mark::new(
            MarkShape::Joined,
            name,
            (1..).zip(&matrix.ranks).map(|(length, rank)| (f64::from(length), f64::from(*rank))),
        )
    };
    let finite = sources.runs.get(1).and_then(|(_, report)| policies(*report)?[0].matrix.as_ref());
    let panel = Panel::new(ChartAxis::integer("longest test"), ChartAxis::integer("rank").including([0.0]))
        .with(finite.map(|matrix| curve("a hidden Markov model", matrix).series(1).keyed()))
        .with(curve("this process", matrix).keyed());
    let mut corner = Table::default();
    let history =
        |(history, _): &(String, _)| Cell::Text(if history.is_empty() { "none" } else { history }.into());
    corner.add("history", &mut matrix.rows.iter().map(history));
    for (at, test) in matrix.tests.iter().enumerate() {
        corner.add(test, &mut matrix.rows.iter().map(|(_, row)| Cell::Text(significant(row[at], 2))));
    }
    Some(Chart::new([panel]).block(corner).note(format!(
        "Ranks cover all histories of up to {} steps. They are exact modulo a prime near 2^62, which proves that the true ranks are at least these.",
        DynamicsMatrix::LONGEST_HISTORY
    )))
}
