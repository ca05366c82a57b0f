//! Which of the paper's assumptions hold, and which theorems follow.

use crate::figure::Chart;
use crate::figure::catalogue::{Figure, FigureSubject, Planned, Sources};
use crate::report::{Cell, CheckLine, Table, check_lines};

pub const FIGURE: Figure = Figure { id: "assumptions", plan, chart };

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    let caption = "What the theorems of Kara and Yüksel ask of this model, and which of them apply.";
    (subject.has_outcome() && subject.is_graded())
        .then(|| Planned { wide: true, ..subject.plan("Assumptions", caption) })
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    // Neighbours that say the same share a row.
    let checks = check_lines(sources.own?);
    let groups: Vec<_> = checks.chunk_by(|a, b| a.standing == b.standing && a.detail == b.detail).collect();
    let mut table = Table::default();
    let mut column = |name: &str, text: &dyn Fn(&[CheckLine]) -> String| {
        let plain = |group: &&[CheckLine]| quoted(&text(group));
        table.add(name, &mut groups.iter().map(plain).map(Cell::Text));
    };
    column("Condition or result", &|group| {
        group.iter().map(|check| check.name).collect::<Vec<_>>().join(", ")
    });
    column("Status", &|group| group[0].standing.into());
    column("Why", &|group| group[0].detail.clone());
    let note = "“Holds” and “fails” are computed on a finite chain, or follow from the text. “Assumed” rests on \
                the model’s assume lines. “Likely” and “unlikely” rest on sampled points or on bins, which prove nothing.";
    (!checks.is_empty()).then(|| Chart::default().block(table).note(note))
}

/// A figure has no typeface for code, so what is between backticks is put in quotes.
fn quoted(text: &str) -> String {
    let part = |(at, part): (usize, &str)| if at % 2 == 1 { format!("“{part}”") } else { part.into() };
    text.split('`').enumerate().map(part).collect()
}
