//! A chart in words and as a table, for readers who cannot see it or want its numbers.

use super::{AxisKind, Chart, ChartAxis, Datum, Mark, MarkShape, Panel};
use crate::extremes::extent;
use crate::report::{Cell, Table};

const DIGITS: usize = 4;
/// The columns of a table of data, before the empty ones are left out.
const COLUMNS: usize = 9;

impl Chart {
    /// A few sentences that say what is plotted, where each curve starts and ends, and how far it ranges.
    pub fn summary(&self) -> String {
        let mut sentences = vec![self.title.clone()];
        for panel in &self.panels {
            sentences.push(panel.title.clone());
            if let Some(heat) = &panel.heat {
                let range = extent(heat.values.iter().copied()).map(|range| between(&heat.colour, range));
                let (colour, x, y) = (&heat.colour.label, &panel.x.label, &panel.y.label);
                sentences
                    .push(format!("Map of {colour} over {x} and {y}, {}", range.unwrap_or("empty".into())));
            } else if panel.x.kind != AxisKind::Hidden {
                sentences.push(format!("Plot of {} against {}", panel.y.label, panel.x.label));
            }
            sentences.extend(panel.marks.iter().filter_map(|mark| describe(panel, mark)));
        }
        if let Some(block) = &self.block {
            sentences.push(format!("A table of {} rows: {}", block.rows.len(), block.columns.join(", ")));
        }
        sentences.extend(self.notes.iter().cloned());
        sentences.retain(|sentence| !sentence.is_empty());
        sentences.iter().map(|text| format!("{}.", text.trim_end_matches('.'))).collect::<Vec<_>>().join(" ")
    }

    /// Every datum, one a row, at full precision. Columns that would be empty are left out.
    pub fn table(&self) -> Table {
        if let Some(block) = &self.block {
            return block.clone();
        }
        let mut rows: Vec<[Cell; COLUMNS]> = Vec::new();
        for panel in &self.panels {
            let name =
                if panel.title.is_empty() && self.panels.len() > 1 { &panel.y.label } else { &panel.title };
            let mut push = |series: &str, x, y, interval: Option<[f64; 2]>, value| {
                let ([x, x_end], [y, y_end]) = (cells(&panel.x, x), cells(&panel.y, y));
                let [low, high] = interval.unwrap_or([f64::NAN; 2]).map(|end| cell(&panel.y, end));
                rows.push([text(name), text(series), x, x_end, y, y_end, low, high, value]);
            };
            if let Some(heat) = &panel.heat {
                for (row, y) in heat.y_edges.windows(2).enumerate() {
                    for (column, x) in heat.x_edges.windows(2).enumerate() {
                        let value = cell(&heat.colour, heat.value(column, row));
                        push(&heat.colour.label, [x[0], x[1]], [y[0], y[1]], None, value);
                    }
                }
            }
            for mark in panel.marks.iter().filter(|mark| mark.is_data()) {
                for datum in &mark.data {
                    push(&mark.name, datum.span, [datum.y; 2], datum.interval, Cell::Empty);
                }
            }
        }
        let (x, y) = (self.common_label(|panel| &panel.x, "x"), self.common_label(|panel| &panel.y, "y"));
        let (x_end, y_end) = (format!("{x} (to)"), format!("{y} (to)"));
        let columns = ["panel", "series", x, &x_end, y, &y_end, "low", "high", "value"];
        let used: Vec<usize> =
            (0..COLUMNS).filter(|&column| rows.iter().any(|row| row[column] != Cell::Empty)).collect();
        let pick = |mut row: [Cell; COLUMNS]| {
            used.iter().map(|&column| std::mem::replace(&mut row[column], Cell::Empty)).collect()
        };
        Table {
            columns: used.iter().map(|&column| columns[column].into()).collect(),
            rows: rows.into_iter().map(pick).collect(),
        }
    }

    fn common_label<'a>(&'a self, axis: fn(&Panel) -> &ChartAxis, otherwise: &'a str) -> &'a str {
        let mut labels = self.panels.iter().map(|panel| axis(panel).label.as_str());
        labels.next().filter(|first| labels.all(|label| label == *first)).unwrap_or(otherwise)
    }
}

fn text(text: &str) -> Cell {
    if text.is_empty() { Cell::Empty } else { Cell::Text(text.into()) }
}

fn cell(axis: &ChartAxis, value: f64) -> Cell {
    match axis.kind {
        AxisKind::Categories(_) if value.is_finite() => text(&axis.name_of(value, DIGITS)),
        _ => value.into(),
    }
}

fn cells(axis: &ChartAxis, [low, high]: [f64; 2]) -> [Cell; 2] {
    if low == high || matches!(axis.kind, AxisKind::Integer | AxisKind::Categories(_)) {
        return [cell(axis, low.midpoint(high)), Cell::Empty];
    }
    [cell(axis, low), cell(axis, high)]
}

fn between(axis: &ChartAxis, [low, high]: [f64; 2]) -> String {
    format!("between {} and {}", axis.name_of(low, DIGITS), axis.name_of(high, DIGITS))
}

fn describe(panel: &Panel, mark: &Mark) -> Option<String> {
    let y = |datum: &Datum| panel.y.name_of(datum.y, DIGITS);
    let x = |datum: &Datum| panel.x.name_of(datum.x(), DIGITS);
    let point = |datum: &Datum| format!("{} at {}", y(datum), x(datum));
    let mut finite = mark.data.iter().filter(|datum| datum.y.is_finite());
    let detail = match mark.shape {
        MarkShape::Text | MarkShape::Node => return Some(mark.name.clone()),
        MarkShape::Arrow => {
            let node =
                |end: &Datum| panel.marks.iter().find(|m| m.shape == MarkShape::Node && m.data == [*end]);
            format!("from {} to {}", node(mark.data.first()?)?.name, node(mark.data.last()?)?.name)
        }
        MarkShape::Level => y(finite.next()?),
        MarkShape::Moment => x(mark.data.first()?),
        MarkShape::Band => between(&panel.y, extent(mark.data.iter().filter_map(|d| d.interval).flatten())?),
        _ => match (finite.next()?, finite.next_back()) {
            (only, None) => point(only),
            (first, Some(last)) => {
                let range = between(&panel.y, extent(mark.data.iter().map(|datum| datum.y))?);
                format!("from {} to {}, {range}", point(first), point(last))
            }
        },
    };
    Some(format!("{}: {detail}", if mark.name.is_empty() { &panel.y.label } else { &mark.name }))
}
