//! Laying out one panel: its headings, axes and plotting area.

use super::geometry::Rect;
use super::heat;
use super::marks::{Frame, NODE_RADIUS};
use super::scale::Scale;
use super::scene::{Align, Scene};
use super::text::Font;
use crate::figure::{Axis, Panel, Shape, Spacing};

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
        let data = |panel: &'a Panel| panel.marks.iter().flat_map(|mark| &mark.data);
        let edges = panel.heat.iter().flat_map(|heat| &heat.x_edges).copied();
        let x = Scale::fit(&panel.x, &mut data(panel).flat_map(|datum| datum.span).chain(edges), false);
        let mut heights = Vec::new();
        for other in sharing {
            heights.extend(other.y.included.iter().chain(other.heat.iter().flat_map(|heat| &heat.y_edges)));
            for mark in &other.marks {
                heights.extend((mark.shape == Shape::Bars).then_some(0.0));
                heights.extend(mark.data.iter().map(|datum| datum.y));
                heights.extend(mark.data.iter().filter_map(|datum| datum.interval).flatten());
            }
        }
        let round = panel.heat.is_none() && panel.y.spacing != Spacing::Hidden;
        let y = Scale::fit(&panel.y, &mut heights.into_iter(), round);
        let most = if matches!(panel.y.spacing, Spacing::Categories(_)) {
            height / 16.0
        } else {
            (height / 22.0).min(8.0)
        };
        let mut y_ticks = y.ticks(&panel.y, (most as usize).max(2));
        y_ticks.iter_mut().for_each(|tick| tick.1 = Font::TICK.shorten(&tick.1, width * 0.28));
        Self { panel, x, y, y_ticks, height }
    }

    /// The width that the vertical axis's ticks need.
    pub fn margin(&self) -> f64 {
        self.y_ticks.iter().map(|tick| Font::TICK.width(&tick.1) + 7.0).fold(0.0, f64::max).ceil()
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
        if panel.x.spacing != Spacing::Hidden {
            scene.rect(Rect::new(area.left, bottom, area.width(), 1.0), theme.faint);
            if names_x {
                bottom = draw_ticks_below(scene, &panel.x, &frame.x, Rect { top: bottom, ..cell });
                let (label, centre) = (Font::LABEL.shorten(&panel.x.label, width), area.left + width / 2.0);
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
        let has = |shapes: &[Shape]| self.panel.marks.iter().any(|mark| shapes.contains(&mark.shape));
        let dotted = has(&[Shape::Joined, Shape::Points, Shape::Rings, Shape::Ceilings]);
        let (side, top, bottom) = match self.panel.heat {
            Some(_) => (0.0, 0.0, 0.0),
            None if has(&[Shape::Node]) => (NODE_RADIUS + 12.0, NODE_RADIUS + 42.0, NODE_RADIUS + 30.0),
            None => (if dotted { 8.0 } else { 0.0 }, 0.0, if has(&[Shape::Bars]) { 0.0 } else { 8.0 }),
        };
        let (x, y) = (self.x.along(area.left + side, area.right - side), self.y);
        Frame { area, x, y: y.along(area.bottom - bottom, area.top + top) }
    }

    pub fn draw_contents(&self, scene: &mut Scene, frame: &Frame) {
        self.panel.heat.iter().for_each(|heat| heat::draw_cells(scene, heat, frame));
        frame.draw(scene, &self.panel.marks);
    }
}

/// Hangs as many ticks as fit from the top of `room`, and returns the y of their bottom.
pub fn draw_ticks_below(scene: &mut Scene, axis: &Axis, scale: &Scale, room: Rect) -> f64 {
    let length = scale.pixels[1] - scale.pixels[0];
    let (most, widest) = match &axis.spacing {
        Spacing::Categories(names) => (names.len().min(40), (length / names.len() as f64 - 8.0).max(64.0)),
        _ => ((length / 36.0).min(10.0) as usize, length),
    };
    let place = |(value, label): (f64, String)| {
        let (x, label) = (scale.pixel(value), Font::TICK.shorten(&label, widest));
        let half = Font::TICK.width(&label) / 2.0;
        (x, x.max(room.left + half).min(room.right - half), half, label)
    };
    let mut attempts =
        (1..=most).rev().map(|most| Vec::from_iter(scale.ticks(axis, most).into_iter().map(place)));
    let fitting = attempts.find(|ticks| ticks.windows(2).all(|t| t[0].1 + t[0].2 + 7.0 <= t[1].1 - t[1].2));
    for (x, centre, _, label) in fitting.unwrap_or_default() {
        scene.rect(Rect::new((x - 0.5).round(), room.top, 1.0, 5.0), scene.theme.faint);
        scene.text(&label, [centre, room.top + 13.0], Align::Centre, Font::TICK, scene.theme.muted);
    }
    room.top + 20.0
}
