//! What is under the pointer.

use serde::Serialize;

use super::geometry::{Coordinates, distance};
use super::marks::Frame;
use super::scale::Scale;
use crate::figure::{Datum, Heat, Ink, Mark, MarkShape, Panel};
use crate::format::digits_to;

const DIGITS: usize = 5;
/// Numbers that differ by less than this share are equal but for rounding.
const ROUNDING: f64 = 1e-13;
/// A read-out with more readings than this keeps only those in the colour of the nearest mark.
const MOST_READINGS: usize = 6;
/// Height counts this many times less than width, so that a read-out follows the pointer along a curve.
const FLATTENING: f64 = 8.0;

/// Where a drawn chart put things, in CSS pixels from its top left corner.
#[derive(Clone, Debug)]
pub struct Layout {
    pub width: f64,
    pub height: f64,
    /// Each piece of text and the box it fills, by which tests find text that overlaps.
    #[cfg(test)]
    pub words: Vec<(String, super::geometry::Rect)>,
    pub(super) frames: Vec<(Frame, Panel)>,
}

/// Lines of text about the datum at `x`, `y`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReadOut {
    pub lines: Vec<String>,
    pub x: f64,
    pub y: f64,
}

impl Layout {
    /// The cell under a point, or the nearest datum and what the other marks read at the same x.
    pub fn read_out(&self, x: f64, y: f64) -> Option<ReadOut> {
        let (frame, panel) = self.frames.iter().find(|(frame, _)| frame.area.grown(6.0).contains([x, y]))?;
        match &panel.heat {
            Some(heat) => read_cell(frame, panel, heat, [x, y]),
            None => read_marks(frame, panel, [x, y]),
        }
    }
}

fn read_cell(frame: &Frame, panel: &Panel, heat: &Heat, [x, y]: Coordinates) -> Option<ReadOut> {
    let find = |edges: &[f64], scale: &Scale, at: f64| {
        let index =
            edges.windows(2).position(|e| (scale.pixel(e[0]) - at) * (scale.pixel(e[1]) - at) <= 0.0)?;
        Some((index, [edges[index], edges[index + 1]], scale.pixel(edges[index].midpoint(edges[index + 1]))))
    };
    let (column, across, x) = find(&heat.x_edges, &frame.x, x)?;
    let (row, up, y) = find(&heat.y_edges, &frame.y, y)?;
    let value = Some(heat.value(column, row)).filter(|value| !value.is_nan());
    let lines = vec![
        format!("{}: {}", panel.x.label, panel.x.name_of_span(across, DIGITS)),
        format!("{}: {}", panel.y.label, panel.y.name_of_span(up, DIGITS)),
        format!("{}: {}", heat.colour.label, value.map_or("none".into(), |v| heat.colour.name_of(v, DIGITS))),
    ];
    frame.area.contains([x, y]).then_some(ReadOut { lines, x, y })
}

/// The datum that is nearest to the pointer, with its mark's ink and its nearest point.
fn nearest_datum<'a>(
    frame: &Frame,
    panel: &'a Panel,
    pointer: Coordinates,
) -> Option<(&'a Datum, Ink, Coordinates)> {
    let mut nearest = None;
    let mut least_gap = f64::INFINITY;
    for mark in panel.marks.iter().filter(|mark| mark.is_data()) {
        for datum in &mark.data {
            let [from, to] = datum.span.map(|x| frame.x.pixel(x));
            let at = [pointer[0].max(from).min(to), frame.y.pixel(datum.y)];
            let gap = distance([at[0], at[1] / FLATTENING], [pointer[0], pointer[1] / FLATTENING]);
            if !from.is_nan() && frame.area.grown(1.0).contains(at) && gap <= least_gap {
                nearest = Some((datum, mark.ink, at));
                least_gap = gap;
            }
        }
    }
    nearest
}

fn read_marks(frame: &Frame, panel: &Panel, pointer: Coordinates) -> Option<ReadOut> {
    let marks = || panel.marks.iter().filter(|mark| mark.is_data());
    let (chosen, ink, [x, y]) = nearest_datum(frame, panel, pointer)?;
    let reading = |mark: &Mark| {
        let covers = |d: &&Datum| {
            d.span == chosen.span || (frame.x.pixel(d.span[0]) < x && x <= frame.x.pixel(d.span[1]))
        };
        let own = mark.data.iter().find(|datum| std::ptr::eq(*datum, chosen));
        let datum =
            own.or_else(|| mark.data.iter().find(|datum| mark.shape == MarkShape::Level || covers(datum)))?;
        let name = if mark.name.is_empty() { &panel.y.label } else { &mark.name };
        // An interval that is no more than rounding is not worth the digits that would show it.
        let width =
            datum.interval.map(|[low, high]| high - low).filter(|width| *width > ROUNDING * datum.y.abs());
        let digits = width.map_or(DIGITS, |width| digits_to(datum.y, width).max(DIGITS));
        let value = panel.y.name_of(datum.y, digits);
        Some(match (mark.shape, datum.interval.map(|ends| panel.y.name_of_span(ends, digits))) {
            (MarkShape::Moment, _) => return None,
            (MarkShape::Ceilings, _) => format!("{name}: at most {value}"),
            (MarkShape::Band, Some(interval)) => format!("{name}: {interval}"),
            (_, Some(interval)) if interval != value => format!("{name}: {value} ({interval})"),
            _ => format!("{name}: {value}"),
        })
    };
    let is_crowded = marks().filter_map(reading).count() > MOST_READINGS;
    let mut lines = vec![format!("{}: {}", panel.x.label, panel.x.name_of_span(chosen.span, DIGITS))];
    lines.extend(marks().filter(|mark| !is_crowded || mark.ink == ink).filter_map(reading));
    Some(ReadOut { lines, x, y })
}
