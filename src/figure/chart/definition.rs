//! A whole chart.

use super::Panel;
use crate::report::Table;

/// Panels, side by side where there is room and stacked where not, then a table, then notes.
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
