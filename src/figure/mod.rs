//! Figures: each is built once as a [`Chart`], which is plain data, and drawn on a canvas or as SVG.
//!
//! [`plan`] says which figures suit an experiment and which runs they draw on, and [`chart`] builds one from
//! whatever those runs have reported so far.

mod catalogue;
mod chart;
mod draw;

mod plan;

pub use chart::{Axis, Chart, Datum, Heat, Ink, Labelling, Mark, Panel, Shape, Spacing, Stroke};
#[cfg(target_arch = "wasm32")]
pub use draw::canvas;
pub use draw::{Layout, ReadOut, Rect, Theme, svg};
#[cfg(target_arch = "wasm32")]
pub(crate) use plan::choose;
pub use plan::{ChartOptions, Planned, chart, chosen, plan, plot, thumbnail};
