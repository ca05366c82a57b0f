//! A chart as plain data. Drawing, hover read-outs, the text summary and the data table all derive from it.

mod axis;
mod definition;
mod describe;
mod heat;
mod mark;
mod panel;

pub use axis::{Axis, Spacing};
pub use definition::Chart;
pub use heat::Heat;
pub use mark::{Datum, Ink, Labelling, Mark, Shape, Stroke};
pub use panel::Panel;
