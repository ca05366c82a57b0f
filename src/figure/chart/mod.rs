//! A chart as plain data. Drawing, hover read-outs, the text summary and the data table all derive from it.

mod axis;
mod describe;
mod heat;
mod mark;

pub use axis::{Axis, Spacing};
pub use heat::Heat;
pub use mark::{Datum, Ink, Labelling, Mark, Shape, Stroke};

use crate::report::Table;

/// Panels, side by side where there is room and stacked where not, then a table, then notes.
///
/// ```
/// use longrun::figure::{Axis, Chart, Mark, Panel, Theme, svg};
///
/// let estimate = [(10.0, 0.52), (100.0, 0.41), (1000.0, 0.35)];
/// let panel = Panel::new(Axis::log("samples"), Axis::linear("average cost"))
///     .with(Mark::line("estimate", estimate))
///     .with(Mark::level("limit", 1.0 / 3.0));
/// let chart = Chart::new([panel]).note("One replica.");
/// assert!(svg(&chart, 640.0, &Theme::LIGHT, "").contains("estimate"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// Names the chart in summaries and files. It is not drawn, since a page sets its own headings.
    pub title: String,
    pub panels: Vec<Panel>,
    /// Whether all panels use one vertical range.
    pub shared_y: bool,
    /// Whether panels are stacked at any width, as strips over one horizontal axis are.
    pub stacked: bool,
    /// For figures that are really tables.
    pub block: Option<Table>,
    /// Paragraphs of small print under the panels.
    pub notes: Vec<String>,
    /// How many frames the figure can be stepped through; 0 for a still one.
    pub frames: usize,
    /// The names of the slices on offer, where the state has more dimensions than a panel.
    pub slices: Vec<String>,
}

/// One pair of axes. Marks are drawn in order, over the heat map.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub heat: Option<Heat>,
    pub marks: Vec<Mark>,
    /// The height of the plotting area, as a multiple of the usual one.
    pub height: f64,
}

impl Chart {
    pub fn new(panels: impl IntoIterator<Item = Panel>) -> Self {
        Self { panels: panels.into_iter().collect(), ..Self::default() }
    }

    #[must_use]
    pub fn sharing_y(self) -> Self {
        Self { shared_y: true, ..self }
    }

    #[must_use]
    pub fn block(self, table: Table) -> Self {
        Self { block: Some(table), ..self }
    }

    #[must_use]
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }
}

impl Panel {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { title: String::new(), x, y, heat: None, marks: Vec::new(), height: 1.0 }
    }

    /// A panel without axes, for nodes and arrows.
    pub fn diagram() -> Self {
        Self::new(Axis::hidden(), Axis::hidden())
    }

    #[must_use]
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    #[must_use]
    pub fn height(self, height: f64) -> Self {
        Self { height, ..self }
    }

    #[must_use]
    pub fn heat(self, heat: Heat) -> Self {
        Self { heat: Some(heat), ..self }
    }

    /// Adds a mark, an optional mark or several.
    #[must_use]
    pub fn with(mut self, marks: impl IntoIterator<Item = Mark>) -> Self {
        self.marks.extend(marks);
        self
    }
}
