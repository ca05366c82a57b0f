//! Heat maps.

use super::ChartAxis;

/// A value for each cell of a grid. Cells whose value is NaN are left blank.
#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    pub x_edges: Vec<f64>,
    pub y_edges: Vec<f64>,
    /// Row by row from the bottom, with x varying fastest.
    pub values: Vec<f64>,
    /// What colour means. Categories get a legend, and any other axis a colour bar.
    pub colour: ChartAxis,
}

impl Heat {
    pub fn new(
        x_edges: Vec<f64>,
        y_edges: Vec<f64>,
        colour: ChartAxis,
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let (columns, rows) = (x_edges.len().saturating_sub(1), y_edges.len().saturating_sub(1));
        let values = (0..columns * rows).map(|cell| value(cell % columns, cell / columns)).collect();
        Self { x_edges, y_edges, values, colour }
    }

    pub fn value(&self, column: usize, row: usize) -> f64 {
        self.values.get(row * (self.x_edges.len() - 1) + column).copied().unwrap_or(f64::NAN)
    }
}
