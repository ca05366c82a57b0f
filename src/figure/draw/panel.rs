//! Laying out one panel: its headings, axes and plotting area.

use super::geometry::Rect;
use super::heat;
use super::marks::{Frame, NODE_RADIUS};
use super::scale::Scale;
use super::scene::{Align, Scene};
use super::text::Font;
use super::ticks::draw_ticks_below;
use crate::figure::{AxisKind, MarkShape, Panel};

/// The most of a panel's width that the label of a vertical tick may take.
const TICK_LABEL_SHARE: f64 = 0.28;

/// A panel whose ranges and vertical ticks are settled, which is enough to line it up with its neighbours.
pub struct Fitted<'a> {
    panel: &'a Panel,
    x: Scale,
    y: Scale,
    y_ticks: Vec<(f64, String)>,
    pub height: f64,
}

impl<'a> Fitted<'a> {
    /// The vertical range covers all of `sharing`.
    pub fn new(panel: &'a Panel, sharing: &[Panel], width: f64, height: f64) -> Self {
        let x = Scale::fit(&panel.x, &mut x_values(panel).into_iter(), false);
        let round = panel.heat.is_none() && panel.y.kind != AxisKind::Hidden;
        let y = Scale::fit(&panel.y, &mut sharing.iter().flat_map(y_values), round);
        let most = if matches!(panel.y.kind, AxisKind::Categories(_)) {
            height / 16.0
        } else {
            (height / 22.0).min(8.0)
        };
        let mut y_ticks = y.ticks(&panel.y, (most as usize).max(2));
        for (_, label) in &mut y_ticks {
            *label = Font::TICK.shorten(label, width * TICK_LABEL_SHARE);
        }
        Self { panel, x, y, y_ticks, height }
    }

    /// The width that the vertical axis's ticks need.
    pub fn margin(&self) -> f64 {
        self.y_ticks.iter().map(|(_, label)| Font::TICK.width(label) + 7.0).fold(0.0, f64::max).ceil()
    }

    /// Draws the title from the top of `cell`, and returns the y of its bottom.
    pub fn draw_title(&self, scene: &mut Scene, cell: Rect) -> f64 {
        scene.paragraph(
            &self.panel.title,
            [cell.left, cell.top],
            cell.width(),
            Font::TITLE,
            scene.theme.strong,
        )
    }

    /// Draws the rest from the top of `cell`, leaving `margin` on the left and `gutter` on the right.
    /// Returns the frame, and the y of the bottom of all it drew.
    pub fn draw(
        &self,
        scene: &mut Scene,
        cell: Rect,
        [margin, gutter]: [f64; 2],
        names_x: bool,
    ) -> (Frame, f64) {
        let (panel, theme) = (self.panel, scene.theme);
        let heading = Font::LABEL.shorten(&panel.y.label, cell.width());
        scene.text(&heading, [cell.left, cell.top + 8.0], Align::Left, Font::LABEL, theme.muted);
        let top = cell.top + if heading.is_empty() { 8.0 } else { 25.0 };
        let width = (cell.width() - margin - gutter.max(6.0)).floor();
        let frame = self.frame(Rect::new((cell.left + margin).round(), top.round(), width, self.height));
        let area = frame.area;
        for (value, label) in &self.y_ticks {
            let y = frame.y.pixel(*value);
            scene.rect(Rect::new(area.left, (y - 0.5).round(), area.width(), 1.0), theme.grid);
            scene.text(label, [area.left - 6.0, y], Align::Right, Font::TICK, theme.muted);
        }
        self.draw_contents(scene, &frame);
        let mut bottom = area.bottom;
        if panel.x.kind != AxisKind::Hidden {
            scene.rect(Rect::new(area.left, bottom, area.width(), 1.0), theme.faint);
            if names_x {
                bottom = draw_ticks_below(scene, &panel.x, &frame.x, Rect { top: bottom, ..cell });
                let label = Font::LABEL.shorten(&panel.x.label, width);
                let centre = area.left + width / 2.0;
                scene.text(&label, [centre, bottom + 9.0], Align::Centre, Font::LABEL, theme.muted);
                bottom += 18.0;
            }
        }
        if let Some(heat) = &panel.heat {
            bottom = heat::draw_legend(scene, heat, Rect { left: area.left, top: bottom + 4.0, ..cell });
        }
        (frame, bottom)
    }

    /// Lays the scales along an area, inset so that points and nodes at the ends of a range stay whole.
    pub fn frame(&self, area: Rect) -> Frame {
        let has = |shapes: &[MarkShape]| self.panel.marks.iter().any(|mark| shapes.contains(&mark.shape));
        let dotted = has(&[MarkShape::Joined, MarkShape::Points, MarkShape::Rings, MarkShape::Ceilings]);
        let (side, top, bottom) = match self.panel.heat {
            Some(_) => (0.0, 0.0, 0.0),
            None if has(&[MarkShape::Node]) => (NODE_RADIUS + 12.0, NODE_RADIUS + 42.0, NODE_RADIUS + 30.0),
            None => (if dotted { 8.0 } else { 0.0 }, 0.0, if has(&[MarkShape::Bars]) { 0.0 } else { 8.0 }),
        };
        let x = self.x.along(area.left + side, area.right - side);
        Frame { area, x, y: self.y.along(area.bottom - bottom, area.top + top) }
    }

    pub fn draw_contents(&self, scene: &mut Scene, frame: &Frame) {
        if let Some(heat) = &self.panel.heat {
            heat::draw_cells(scene, heat, frame);
        }
        frame.draw(scene, &self.panel.marks);
    }
}

/// What the horizontal range must cover.
fn x_values(panel: &Panel) -> Vec<f64> {
    let mut values: Vec<f64> =
        panel.marks.iter().flat_map(|mark| &mark.data).flat_map(|datum| datum.span).collect();
    if let Some(heat) = &panel.heat {
        values.extend(&heat.x_edges);
    }
    values
}

/// What the vertical range must cover.
fn y_values(panel: &Panel) -> Vec<f64> {
    let mut values = panel.y.included.clone();
    if let Some(heat) = &panel.heat {
        values.extend(&heat.y_edges);
    }
    for mark in &panel.marks {
        if mark.shape == MarkShape::Bars {
            values.push(0.0);
        }
        values.extend(mark.data.iter().map(|datum| datum.y));
        values.extend(mark.data.iter().filter_map(|datum| datum.interval).flatten());
    }
    values
}
