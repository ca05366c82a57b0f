//! One pair of axes, and what is drawn on it.

use super::{ChartAxis, Heat, Mark};

/// One pair of axes. Marks are drawn in order, over the heat map.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    pub title: String,
    pub x: ChartAxis,
    pub y: ChartAxis,
    pub heat: Option<Heat>,
    pub marks: Vec<Mark>,
    /// The height of the plotting area, as a multiple of the usual one.
    pub height: f64,
}

impl Panel {
    pub fn new(x: ChartAxis, y: ChartAxis) -> Self {
        Self { title: String::new(), x, y, heat: None, marks: Vec::new(), height: 1.0 }
    }

    /// A panel without axes, for nodes and arrows.
    pub fn diagram() -> Self {
        Self::new(ChartAxis::hidden(), ChartAxis::hidden())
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
