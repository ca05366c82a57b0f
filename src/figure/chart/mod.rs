//! A chart as plain data. Drawing, hover read-outs, the text summary and the data table all derive from it.

mod axis;
mod definition;
mod describe;
mod heat;
mod mark;
mod panel;

pub use axis::{AxisKind, ChartAxis};
pub use definition::Chart;
pub use heat::Heat;
pub use mark::{Datum, Ink, Labelling, Mark, MarkShape, Stroke};
pub use panel::Panel;
