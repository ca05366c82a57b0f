//! A finite view of discrete variables, some of which may have no upper end.

use crate::grid::{Axis, Grid};
use crate::model::{Domain, Model, Variable};
use crate::quantize::start_distribution;

/// Rarer starts would only make the matrix too large to draw.
const LEAST_START: f64 = 1e-15;

/// The unbounded variables share so many bits of values between them, but each has at least so many values.
const UNBOUNDED_BITS: usize = 12;
const LEAST_VALUES: usize = 4;
/// Rows over a window are dense, so it is kept small.
const MAX_CELLS: f64 = 2e5;

/// A grid of discrete variables, in which the last value of an unbounded one stands for all that lie beyond.
pub struct Window<'a> {
    variables: &'a [Variable],
    pub grid: Grid,
}

impl<'a> Window<'a> {
    pub fn new(variables: &'a [Variable]) -> Option<Self> {
        let unbounded = variables.iter().filter(|variable| variable.is_unbounded()).count();
        let axis = |variable: &Variable| match variable.domain {
            Domain::Integers { low, .. } if variable.is_unbounded() => {
                Some(Axis::Integers { low, count: (1 << (UNBOUNDED_BITS / unbounded)).max(LEAST_VALUES) })
            }
            Domain::Interval { .. } => None,
            _ => Grid::of_states(std::slice::from_ref(variable), &[]).ok()?.axes.pop(),
        };
        let axes: Vec<Axis> = variables.iter().map(axis).collect::<Option<_>>()?;
        let is_small = axes.iter().map(|axis| axis.count() as f64).product::<f64>() <= MAX_CELLS;
        is_small.then_some(Self { variables, grid: Grid::new(axes) })
    }

    /// Whether a cell is a state of its own, and not one that stands for all beyond.
    pub fn holds(&self, cell: usize) -> bool {
        self.grid
            .position(cell)
            .zip(self.variables)
            .all(|((axis, at), of)| at + 1 < axis.count() || !of.is_unbounded())
    }

    /// Each first state of a model with its probability, if the window holds them all.
    pub async fn starts(&self, model: &Model) -> Option<Vec<(Vec<f64>, f64)>> {
        let shares = start_distribution(model, &self.grid).await.ok()?.into_iter().enumerate();
        let start = |(cell, share)| self.holds(cell).then(|| (self.grid.centre(cell), share));
        shares.filter(|(_, share)| *share > LEAST_START).map(start).collect()
    }
}
