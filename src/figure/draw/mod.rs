//! Drawing a chart: it is laid out once as a scene of primitives, which plotters paints on a canvas or in SVG.

#[cfg(target_arch = "wasm32")]
pub mod canvas;
mod geometry;
mod heat;
mod labels;
mod marks;
mod page;
mod panel;
mod read_out;
mod scale;
mod scene;
mod svg;
mod text;
mod theme;

#[cfg(test)]
pub use geometry::Rect;
pub use read_out::Layout;
#[cfg(any(test, target_arch = "wasm32"))]
pub use svg::svg;
pub use svg::{sheet, sketch};
pub use theme::Theme;

use super::Chart;

impl Chart {
    /// Where everything goes at a width in CSS pixels.
    pub fn layout(&self, width: f64) -> Layout {
        page::compose(self, width, &Theme::LIGHT).1
    }

    pub fn height_for(&self, width: f64) -> f64 {
        self.layout(width).height
    }
}
