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

pub use geometry::Rect;
use plotters_backend::{DrawingBackend, DrawingErrorKind};
pub use read_out::{Layout, ReadOut};
pub use scene::GRID;
pub use svg::{sheet, sketch, svg};
pub use theme::Theme;

use super::Chart;

/// Draws across the width of any plotters backend, at [`GRID`] of its units to a pixel.
pub fn draw<B: DrawingBackend>(
    chart: &Chart,
    mut backend: B,
    theme: &Theme,
) -> Result<Layout, DrawingErrorKind<B::ErrorType>> {
    let (scene, layout) = page::compose(chart, f64::from(backend.get_size().0) / GRID, theme);
    scene.paint(&mut backend).map(|()| layout)
}

impl Chart {
    /// Where everything goes at a width in CSS pixels.
    pub fn layout(&self, width: f64) -> Layout {
        page::compose(self, width, &Theme::LIGHT).1
    }

    pub fn height_for(&self, width: f64) -> f64 {
        self.layout(width).height
    }
}
