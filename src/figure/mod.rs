//! Results as pictures.

// Each figure is built once as a `Chart`, which is plain data, and drawn on a canvas or as SVG. `plan` says which
// figures suit an experiment and which runs they draw on, and `chart` builds one from what those have reported so far.
mod catalogue;
mod chart;
mod draw;
mod plan;

pub(crate) use chart::{
    AxisKind, Chart, ChartAxis, Datum, Heat, Ink, Labelling, Mark, MarkShape, Panel, Stroke,
};
#[cfg(test)]
pub(crate) use draw::Rect;
pub(crate) use draw::Theme;
#[cfg(feature = "cli")]
pub(crate) use plan::chosen;
pub use plan::plot;
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) use {catalogue::ChartOptions, draw::svg, plan::chart, plan::plan, plan::thumbnail};
#[cfg(target_arch = "wasm32")]
pub(crate) use {catalogue::Planned, draw::Layout, draw::canvas, plan::choose};
