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
mod table;
mod text;
mod theme;
mod ticks;

#[cfg(test)]
pub use geometry::Rect;
#[cfg(target_arch = "wasm32")]
pub use read_out::Layout;
#[cfg(any(test, target_arch = "wasm32"))]
pub use svg::svg;
pub use svg::{sheet, sketch};
pub use theme::Theme;
