//! A laid-out chart as a list of primitives, and painting that list on any plotters backend.

use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontDesc, FontFamily, FontStyle, RGBAColor, RGBColor};
use plotters_backend::{DrawingBackend, DrawingErrorKind};

use super::geometry::{Coordinates, Rect};
use super::text::{FAMILY, Font, printable, split_at_subscript};
use super::theme::Theme;

/// Backend units to a CSS pixel. plotters has whole-number coordinates, on which curves would wobble.
pub const GRID: f64 = 10.0;

/// plotters sizes a font by the height of its line, which it takes to be this many ems.
pub const LINE_EMS: f64 = 1.24;

/// Backends centre the lower-case letters. Digits and capitals are taller, so text is lowered by this many ems.
const LOWERING: f64 = 0.08;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

enum Primitive {
    Path(Vec<Coordinates>, f64, RGBColor),
    Polygon(Vec<Coordinates>, RGBAColor),
    Rect(Rect, RGBColor),
    Disc(Coordinates, f64, RGBColor),
    Text(String, Coordinates, Align, Font, RGBColor),
}

pub struct Scene {
    pub theme: Theme,
    primitives: Vec<Primitive>,
    /// Each piece of text and the box it fills.
    #[cfg(test)]
    pub words: Vec<(String, Rect)>,
}

impl Scene {
    pub fn new(theme: &Theme) -> Self {
        Self {
            theme: *theme,
            primitives: Vec::new(),
            #[cfg(test)]
            words: Vec::new(),
        }
    }

    pub fn path(&mut self, path: Vec<Coordinates>, width: f64, colour: RGBColor) {
        self.primitives.push(Primitive::Path(path, width, colour));
    }

    pub fn polygon(&mut self, corners: Vec<Coordinates>, colour: RGBColor, opacity: f64) {
        if corners.len() > 2 {
            self.primitives.push(Primitive::Polygon(corners, colour.mix(opacity)));
        }
    }

    /// Rectangles get crisp edges, so they serve for hairlines and for cells that must meet without seams.
    pub fn rect(&mut self, rect: Rect, colour: RGBColor) {
        self.primitives.push(Primitive::Rect(rect, colour));
    }

    pub fn disc(&mut self, centre: Coordinates, radius: f64, colour: RGBColor) {
        self.primitives.push(Primitive::Disc(centre, radius, colour));
    }

    /// One line, centred vertically on `at`.
    pub fn text(&mut self, text: &str, at: Coordinates, align: Align, font: Font, colour: RGBColor) {
        if text.is_empty() {
            return;
        }
        let width = font.width(text);
        let text = printable(text);
        let left = match align {
            Align::Left => at[0],
            Align::Centre => at[0] - width / 2.0,
            Align::Right => at[0] - width,
        };
        #[cfg(test)]
        self.words.push((text.clone(), Rect::new(left, at[1] - font.size / 2.0, width, font.size)));
        if split_at_subscript(&text).is_none() {
            self.primitives.push(Primitive::Text(text, at, align, font, colour));
        } else {
            self.text_with_subscripts(&text, [left, at[1]], font, colour);
        }
    }

    fn text_with_subscripts(&mut self, text: &str, [mut x, y]: Coordinates, font: Font, colour: RGBColor) {
        let small = Font { size: 0.8 * font.size, ..font };
        let mut rest = text;
        while let Some([before, subscript, after]) = split_at_subscript(rest) {
            // A letter and its subscript hang from one point, so that they meet in any typeface.
            x += font.width(before);
            self.primitives.push(Primitive::Text(
                before.trim_start().into(),
                [x, y],
                Align::Right,
                font,
                colour,
            ));
            self.primitives.push(Primitive::Text(
                subscript.into(),
                [x, y + 0.3 * font.size],
                Align::Left,
                small,
                colour,
            ));
            x += small.width(subscript);
            rest = after;
        }
        // SVG would drop a leading space.
        x += font.width(rest) - font.width(rest.trim_start());
        self.primitives.push(Primitive::Text(rest.trim_start().into(), [x, y], Align::Left, font, colour));
    }

    /// Wrapped text hanging from its top left corner. Returns the y of its bottom.
    pub fn paragraph(
        &mut self,
        text: &str,
        [left, mut top]: Coordinates,
        width: f64,
        font: Font,
        colour: RGBColor,
    ) -> f64 {
        for line in font.wrap(text, width) {
            self.text(&line, [left, top + font.line_height() / 2.0], Align::Left, font, colour);
            top += font.line_height();
        }
        top
    }

    pub fn paint<B: DrawingBackend>(&self, backend: &mut B) -> Result<(), DrawingErrorKind<B::ErrorType>> {
        let units = |length: f64| (length * GRID).round() as i32;
        let place = |&[x, y]: &Coordinates| (units(x), units(y));
        backend.ensure_prepared()?;
        for primitive in &self.primitives {
            match primitive {
                Primitive::Path(path, width, colour) => {
                    backend.draw_path(path.iter().map(place), &colour.stroke_width(units(*width) as u32))
                }
                Primitive::Polygon(corners, colour) => {
                    backend.fill_polygon(corners.iter().map(place), &colour.filled())
                }
                Primitive::Rect(Rect { left, top, right, bottom }, colour) => backend.draw_rect(
                    place(&[*left, *top]),
                    place(&[*right, *bottom]),
                    &colour.filled(),
                    true,
                ),
                Primitive::Disc(centre, radius, colour) => {
                    backend.draw_circle(place(centre), units(*radius) as u32, &colour.filled(), true)
                }
                Primitive::Text(text, [x, y], align, font, colour) => {
                    let weight = if font.bold { FontStyle::Bold } else { FontStyle::Normal };
                    let face = FontDesc::new(FontFamily::Name(FAMILY), font.size * GRID * LINE_EMS, weight);
                    let anchor =
                        Pos::new([HPos::Left, HPos::Center, HPos::Right][*align as usize], VPos::Center);
                    backend.draw_text(
                        text,
                        &face.color(colour).pos(anchor),
                        place(&[*x, y + LOWERING * font.size]),
                    )
                }
            }?;
        }
        backend.present()
    }
}
