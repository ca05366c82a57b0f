//! Naming marks: beside the ends of their curves, or in a key.

use super::geometry::Rect;
use super::marks::Frame;
use super::scale::Scale;
use super::scene::{Align, Scene};
use super::text::Font;
use crate::figure::{ChartAxis, Datum, Labelling, Mark, MarkShape, Panel};

const FONT: Font = Font::LABEL;
const LINE: f64 = 13.5;
/// Between a plotting area and its labels.
const GAP: f64 = 11.0;
const SWATCH: f64 = 18.0;
/// The most of a panel's width that direct labels may take.
const GUTTER_SHARE: f64 = 0.24;

/// The last datum that has a place, which is where a direct label goes.
fn end(mark: &Mark) -> Option<&Datum> {
    mark.data.iter().rfind(|datum| datum.y.is_finite())
}

fn direct(panel: &Panel) -> impl Iterator<Item = &Mark> {
    panel.marks.iter().filter(|mark| mark.labelling == Labelling::Direct && !mark.name.is_empty())
}

/// The width that direct labels need to the right of a panel, or `None` if they do not fit.
pub fn gutter(panel: &Panel, panel_width: f64, height: f64) -> Option<f64> {
    let room = (panel_width * GUTTER_SHARE).min(150.0);
    let mut widest = 0.0_f64;
    let mut line_count = 0;
    for mark in direct(panel) {
        let lines = FONT.wrap(&mark.name, room);
        if lines.len() > 2 || mark.name.split(' ').any(|word| FONT.width(word) > room) {
            return None;
        }
        widest = lines.iter().fold(widest, |widest, line| widest.max(FONT.width(line) + GAP + 1.0));
        line_count += lines.len();
    }
    (line_count as f64 * (LINE + 2.0) <= height).then_some(widest)
}

/// Writes each name level with the end of its curve, or as near as the others allow.
pub fn draw_direct(scene: &mut Scene, panel: &Panel, frame: &Frame, gutter: f64) {
    let area = frame.area;
    let mut labels: Vec<(f64, &Mark, Vec<String>)> = Vec::new();
    for mark in direct(panel) {
        let Some(datum) = end(mark) else { continue };
        let y = area.nearest(frame.place(datum))[1];
        let index = labels.partition_point(|other| other.0 <= y);
        labels.insert(index, (y, mark, FONT.wrap(&mark.name, gutter - GAP)));
    }
    let wanted: Vec<_> = labels.iter().map(|(y, _, lines)| (*y, lines.len() as f64 * LINE + 2.0)).collect();
    for ((y, mark, lines), centre) in labels.iter().zip(spread(&wanted, area.top - 6.0, area.bottom + 4.0)) {
        let colour = scene.theme.lettering(mark.ink);
        if (centre - y).abs() > 4.0 {
            scene.path(vec![[area.right + 2.0, *y], [area.right + GAP - 2.0, centre]], 0.6, colour);
        }
        for (index, line) in lines.iter().enumerate() {
            let y = centre + (index as f64 - (lines.len() - 1) as f64 / 2.0) * LINE;
            scene.text(line, [area.right + GAP, y], Align::Left, FONT, colour);
        }
    }
}

/// Boxes that touch, and so move together.
#[derive(Clone, Copy)]
struct BoxStack {
    /// The sum of the tops that its boxes want for it.
    wanted_tops: f64,
    count: usize,
    height: f64,
}

impl BoxStack {
    fn on_top_of(self, below: Self) -> Self {
        Self {
            wanted_tops: self.wanted_tops + below.wanted_tops - self.height * below.count as f64,
            count: self.count + below.count,
            height: self.height + below.height,
        }
    }
}

/// Centres for boxes given in order as (wanted centre, height). Boxes that collide pool into one stack, which
/// sits where its members move least.
fn spread(wanted: &[(f64, f64)], top: f64, bottom: f64) -> Vec<f64> {
    let start =
        |stack: BoxStack| (stack.wanted_tops / stack.count as f64).min(bottom - stack.height).max(top);
    let mut stacks: Vec<BoxStack> = Vec::new();
    for &(centre, height) in wanted {
        let mut stack = BoxStack { wanted_tops: centre - height / 2.0, count: 1, height };
        while let Some(above) = stacks.pop_if(|above| start(*above) + above.height > start(stack)) {
            stack = above.on_top_of(stack);
        }
        stacks.push(stack);
    }
    let mut centres = Vec::new();
    for stack in stacks {
        let mut y = start(stack);
        for (_, height) in &wanted[centres.len()..][..stack.count] {
            centres.push(y + height / 2.0);
            y += height;
        }
    }
    centres
}

/// Draws a key in rows from the top left of `room`, and returns the y of its bottom.
pub fn draw_key(scene: &mut Scene, marks: &[&Mark], room: Rect) -> f64 {
    // The first entry begins a row.
    let mut x = f64::INFINITY;
    let mut bottom = room.top;
    for (index, mark) in marks.iter().enumerate() {
        if mark.name.is_empty() || marks[..index].iter().any(|earlier| earlier.name == mark.name) {
            continue;
        }
        let name = FONT.shorten(&mark.name, room.width() - SWATCH - 5.0);
        let width = SWATCH + 5.0 + FONT.width(&name);
        if x + width > room.right {
            x = room.left;
            bottom += 18.0;
        }
        draw_swatch(scene, mark, Rect::new(x, bottom - 14.0, SWATCH, 10.0));
        scene.text(&name, [x + SWATCH + 5.0, bottom - 9.0], Align::Left, FONT, scene.theme.strong);
        x += width + 16.0;
    }
    bottom
}

/// A small sample of a mark, drawn as the mark itself is.
fn draw_swatch(scene: &mut Scene, mark: &Mark, area: Rect) {
    let unit = Scale::fit(&ChartAxis::hidden(), &mut std::iter::empty(), false);
    let frame = Frame { area, x: unit.along(area.left, area.right), y: unit.along(area.bottom, area.top) };
    let across = Datum { span: [0.0, 1.0], y: 0.5, interval: None };
    let banded = mark.shape == MarkShape::Band || mark.data.iter().any(|datum| datum.interval.is_some());
    let datum = match mark.shape {
        MarkShape::Bars => Datum { span: [0.2, 1.0], y: 1.0, ..across },
        MarkShape::Line | MarkShape::Band if banded => across.within(0.0, 1.0),
        _ => across,
    };
    frame.draw(scene, &[Mark { name: String::new(), data: vec![datum], ..*mark }]);
}
