//! Figures: each is built once as a [`Chart`], which is plain data, and drawn on a canvas or as SVG.

mod chart;
mod draw;
mod number;

pub use chart::{Axis, Chart, Datum, Heat, Ink, Labelling, Mark, Panel, Shape, Spacing, Stroke, Table};
#[cfg(target_arch = "wasm32")]
pub use draw::canvas;
pub use draw::{GRID, Layout, ReadOut, Rect, Theme, draw, sheet, sketch, svg};
