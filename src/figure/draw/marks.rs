//! Drawing one mark inside a frame.

use super::geometry::{Coordinates, Rect, along, dashes, distance, thin};
use super::scale::Scale;
use super::scene::{Align, Scene};
use super::text::Font;
use crate::figure::{Datum, Ink, Mark, MarkShape, Stroke};

pub const NODE_RADIUS: f64 = 16.0;
/// Far outside any frame, in pixels, and yet finite.
const FAR_AWAY: f64 = 1e9;
const BAND_OPACITY: f64 = 0.16;
/// With more points than this, those within a few pixels of another are left out.
const MANY_POINTS: usize = 2000;
/// How far the base and the tip of an equilateral triangle are from its centre, in half sides.
const TRIANGLE_BASE: f64 = 0.58;
const TRIANGLE_TIP: f64 = 1.15;
/// The straight pieces that an arrow's curve is drawn in.
const ARROW_PIECES: u32 = 96;
/// Half the width of an arrow's head, as a share of its length.
const ARROW_HEAD: f64 = 0.42;

/// A plotting area and its scales.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub area: Rect,
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    pub fn place(&self, datum: &Datum) -> Coordinates {
        [self.x.pixel(datum.x()), self.y.pixel(datum.y)]
    }

    /// The path through one height of each datum, level across its span.
    fn trace(&self, data: &[Datum], height: &dyn Fn(&Datum) -> f64) -> Vec<Coordinates> {
        let mut path = Vec::with_capacity(data.len());
        for datum in data {
            let [from, to] = datum.span;
            let y = height(datum);
            path.push([self.x.pixel(from), y]);
            if from != to {
                path.push([self.x.pixel(to), y]);
            }
        }
        thin(&path)
    }

    /// Like `y.pixel`, but an infinite end of a band or bar becomes merely far away.
    fn reach(&self, value: f64) -> f64 {
        self.y.pixel(value).clamp(-FAR_AWAY, FAR_AWAY)
    }

    /// Draws marks in order, but with every band behind them all.
    pub fn draw(&self, scene: &mut Scene, marks: &[Mark]) {
        for mark in marks
            .iter()
            .filter(|mark| matches!(mark.shape, MarkShape::Band | MarkShape::Line | MarkShape::Level))
        {
            self.band(scene, mark);
        }
        for mark in marks {
            self.mark(scene, mark);
        }
    }

    fn mark(&self, scene: &mut Scene, mark: &Mark) {
        let Rect { left, top, right, bottom } = self.area;
        let places = || mark.data.iter().map(|datum| self.place(datum));
        match mark.shape {
            MarkShape::Band => {}
            MarkShape::Line | MarkShape::Joined => {
                if mark.shape == MarkShape::Joined {
                    self.points(scene, mark);
                }
                self.stroke(scene, mark, &self.trace(&mark.data, &|datum| self.y.pixel(datum.y)));
            }
            MarkShape::Points | MarkShape::Rings | MarkShape::Ceilings => self.points(scene, mark),
            MarkShape::Bars => self.bars(scene, mark),
            MarkShape::Level => {
                for [_, y] in places() {
                    self.stroke(scene, mark, &[[left, y], [right, y]]);
                }
            }
            MarkShape::Moment => {
                for [x, _] in places() {
                    self.stroke(scene, mark, &[[x, bottom], [x, top]]);
                }
            }
            MarkShape::Text | MarkShape::Node => {
                for at in places().filter(|&at| self.area.contains(at)) {
                    if mark.shape == MarkShape::Node {
                        scene.disc(at, NODE_RADIUS, scene.theme.colour(mark.ink));
                        scene.disc(at, NODE_RADIUS - 1.2, scene.theme.paper);
                    }
                    self.caption(scene, mark, at);
                }
            }
            MarkShape::Arrow => {
                if let [from, to] = places().filter(|&at| self.area.contains(at)).collect::<Vec<_>>()[..] {
                    self.arrow(scene, mark, from, to);
                }
            }
        }
    }

    fn stroke(&self, scene: &mut Scene, mark: &Mark, path: &[Coordinates]) {
        let colour = scene.theme.colour(mark.ink);
        for piece in self.area.grown(0.5).clip_path(path) {
            match mark.stroke {
                Stroke::Solid => scene.path(piece, 1.8, colour),
                Stroke::Thin => scene.path(piece, 1.0, colour),
                Stroke::Broad => scene.path(piece, 4.5, colour),
                Stroke::Dashed => {
                    for dash in dashes(&piece) {
                        scene.path(dash, 1.1, colour);
                    }
                }
            }
        }
    }

    fn band(&self, scene: &mut Scene, mark: &Mark) {
        let across = |datum: &Datum| Datum { span: self.x.range, ..*datum };
        let level: Option<Vec<Datum>> =
            (mark.shape == MarkShape::Level).then(|| mark.data.iter().map(across).collect());
        let missing = |datum: &Datum| {
            datum.interval.is_none_or(|[low, high]| low.is_nan() || high.is_nan())
                || datum.span.iter().any(|&x| !self.x.pixel(x).is_finite())
        };
        for stretch in
            level.as_ref().unwrap_or(&mark.data).split(missing).filter(|stretch| !stretch.is_empty())
        {
            let edge =
                |end: usize| self.trace(stretch, &|d| d.interval.map_or(0.0, |ends| self.reach(ends[end])));
            let outline = edge(0).into_iter().chain(edge(1).into_iter().rev()).collect();
            scene.polygon(self.area.clip_polygon(outline), scene.theme.colour(mark.ink), BAND_OPACITY);
        }
    }

    fn points(&self, scene: &mut Scene, mark: &Mark) {
        let colour = scene.theme.colour(mark.ink);
        let crowding = (self.area.width() / mark.data.len() as f64 / 8.0).clamp(0.6, 1.0);
        let radius = crowding
            * match (mark.stroke, mark.shape) {
                (Stroke::Broad, _) => 5.5,
                (Stroke::Solid, MarkShape::Points) => 4.0,
                _ => 2.8,
            };
        // Of points that would hide one another, only the first is drawn.
        let cell = if mark.data.len() > MANY_POINTS { 4.0 } else { 1.0 };
        let area = self.area.grown(0.5);
        let columns = (area.width() / cell) as usize + 1;
        let mut taken = vec![false; columns * ((area.height() / cell) as usize + 1)];
        for datum in &mark.data {
            let at @ [x, y] = self.place(datum);
            let index = || ((y - area.top) / cell) as usize * columns + ((x - area.left) / cell) as usize;
            if !area.contains(at) || std::mem::replace(&mut taken[index()], true) {
                continue;
            }
            if let Some(interval) = datum.interval {
                for whisker in area.clip_path(&interval.map(|end| [x, self.reach(end)])) {
                    scene.path(whisker, 1.0, colour);
                }
            }
            let corners = |r: f64| {
                vec![
                    [x - r, y - TRIANGLE_BASE * r],
                    [x + r, y - TRIANGLE_BASE * r],
                    [x, y + TRIANGLE_TIP * r],
                ]
            };
            match mark.shape {
                MarkShape::Ceilings => {
                    scene.polygon(corners(radius + 2.6), colour, 1.0);
                    scene.polygon(corners(radius + 0.4), scene.theme.paper, 1.0);
                }
                MarkShape::Rings => {
                    scene.disc(at, radius + 2.6, colour);
                    scene.disc(at, radius + 1.4, scene.theme.paper);
                }
                _ => scene.disc(at, radius, colour),
            }
        }
    }

    fn bars(&self, scene: &mut Scene, mark: &Mark) {
        let colour = scene.theme.wash(mark.ink);
        let base = self.reach(0.0);
        let height = |datum: &Datum| if datum.y.is_nan() { base } else { self.reach(datum.y) };
        if mark.data.len() as f64 > self.area.width() / 5.0 {
            let mut outline = self.trace(&mark.data, &height);
            outline.retain(|point| point[0].is_finite());
            if let (Some(&[first, _]), Some(&[last, _])) = (outline.first(), outline.last()) {
                outline.extend([[last, base], [first, base]]);
            }
            return scene.polygon(self.area.clip_polygon(outline), colour, 1.0);
        }
        for datum in &mark.data {
            let [from, to] = datum.span.map(|x| self.x.pixel(x));
            let y = height(datum);
            let [left, top] = self.area.nearest([from + 0.5, y.min(base)]);
            let [right, bottom] = self.area.nearest([to - 0.5, y.max(base)]);
            if left < right && top < bottom {
                scene.rect(Rect { left, top, right, bottom }, colour);
            }
        }
    }

    /// The mark's name, as near to `at` as the frame allows.
    fn caption(&self, scene: &mut Scene, mark: &Mark, [x, y]: Coordinates) {
        let room = if mark.shape == MarkShape::Node { 2.0 * NODE_RADIUS - 3.0 } else { self.area.width() };
        let text = Font::LABEL.shorten(&mark.name, room);
        let half = Font::LABEL.width(&text) / 2.0;
        let [x, y] = self.area.nearest([x.max(self.area.left + half).min(self.area.right - half), y]);
        scene.text(&text, [x, y], Align::Centre, Font::LABEL, scene.theme.lettering(mark.ink));
    }

    /// Arrows bow to their left, so that a pair in opposite directions stays apart.
    fn arrow(&self, scene: &mut Scene, mark: &Mark, from: Coordinates, to: Coordinates) {
        let length = distance(from, to);
        let looped = length < 2.0 * NODE_RADIUS + 4.0;
        let side =
            if looped { [0.0, -1.0] } else { [(to[1] - from[1]) / length, (from[0] - to[0]) / length] };
        let aside = |[x, y]: Coordinates, by: f64| [x + side[0] * by, y + side[1] * by];
        let [a, b] = if looped {
            [-38.0, 38.0].map(|spread| aside([from[0] + spread, from[1]], 52.0))
        } else {
            [0.3, 0.7].map(|share| aside(along(from, to, share), (length / 5.0).min(36.0)))
        };
        let curve = |t: f64| {
            let middle = along(a, b, t);
            along(along(along(from, a, t), middle, t), along(middle, along(b, to, t), t), t)
        };
        let outside =
            |point: &Coordinates| distance(*point, from).min(distance(*point, to)) > NODE_RADIUS + 1.5;
        let path: Vec<Coordinates> = (0..=ARROW_PIECES)
            .map(|step| curve(f64::from(step) / f64::from(ARROW_PIECES)))
            .filter(outside)
            .collect();
        let [.., before, _, _, tip] = path[..] else { return };
        let [x, y] = along(tip, before, 7.0 / distance(tip, before));
        let [dx, dy] = [(tip[1] - y) * ARROW_HEAD, (x - tip[0]) * ARROW_HEAD];
        self.stroke(scene, mark, &path);
        scene.polygon(vec![tip, [x + dx, y + dy], [x - dx, y - dy]], scene.theme.colour(mark.ink), 1.0);
        let clearance = 9.0 + side[0].abs() * Font::LABEL.width(&mark.name).min(80.0) / 2.0;
        self.caption(scene, &mark.clone().ink(Ink::Muted), aside(curve(0.5), clearance));
    }
}
