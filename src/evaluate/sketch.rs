//! The first few states of a system's chain, for a diagram.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::grid::{Axis, Grid};
use crate::model::{Domain, Model, Variable};
use crate::quantize::{Quantized, start_distribution};
use crate::simulate::System;

const MAX_STATES: usize = 16;
/// Less likely steps are left out.
const FAINT: f64 = 1e-3;

/// States in the order in which a search from the start meets them, the likelier first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sketch(pub Vec<Node>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub values: Vec<f64>,
    /// The mean cost or reward of a step from here.
    pub payoff: f64,
    /// The numbers of next states, with their probabilities.
    pub steps: Vec<(u32, f64)>,
}

impl Sketch {
    /// `None` if a variable is real, or the start is far from the lower ends of unbounded ones.
    pub async fn new(system: &System) -> Result<Option<Self>> {
        let Some(window) = Window::new(system.variables()) else { return Ok(None) };
        let likeliest = |shares: Vec<f64>| {
            let mut cells: Vec<_> =
                shares.into_iter().enumerate().filter(|(_, share)| *share >= FAINT).collect();
            cells.retain(|(cell, _)| window.holds(*cell));
            cells.sort_by(|a, b| b.1.total_cmp(&a.1));
            cells.into_iter()
        };
        let start = likeliest(start_distribution(&system.model, &window.grid).await?);
        let (mut cells, mut nodes): (Vec<usize>, _) =
            (start.map(|(cell, _)| cell).take(MAX_STATES).collect(), Vec::new());
        while let Some(&cell) = cells.get(nodes.len()) {
            let (step, mut steps) =
                (Quantized::of_system(system, &window.grid, &[cell], 2).await?.finite, Vec::new());
            for (next, probability) in likeliest(step.dense_row(0)) {
                if cells.len() < MAX_STATES && !cells.contains(&next) {
                    cells.push(next);
                }
                steps
                    .extend(cells.iter().position(|known| *known == next).map(|at| (at as u32, probability)));
            }
            let payoff = system.model.objective.signed(step.costs()[0]);
            nodes.push(Node { values: window.grid.centre(cell), payoff, steps });
        }
        Ok((!nodes.is_empty()).then_some(Self(nodes)))
    }
}

/// A grid of discrete variables, in which the last value of an unbounded one stands for all that lie beyond.
pub(super) struct Window<'a> {
    variables: &'a [Variable],
    grid: Grid,
}

impl<'a> Window<'a> {
    pub fn new(variables: &'a [Variable]) -> Option<Self> {
        let unbounded = variables.iter().filter(|variable| variable.is_unbounded()).count();
        let axis = |variable: &Variable| match variable.domain {
            Domain::Integers { low, .. } if variable.is_unbounded() => {
                Some(Axis::Integers { low, count: (1 << (12 / unbounded)).max(4) })
            }
            Domain::Interval { .. } => None,
            _ => Grid::of_states(std::slice::from_ref(variable), &[]).ok()?.axes.pop(),
        };
        let axes: Vec<Axis> = variables.iter().map(axis).collect::<Option<_>>()?;
        let is_small = axes.iter().map(|axis| axis.count() as f64).product::<f64>() <= 2e5;
        is_small.then_some(Self { variables, grid: Grid { axes } })
    }

    fn holds(&self, cell: usize) -> bool {
        self.grid
            .position(cell)
            .zip(self.variables)
            .all(|((axis, at), of)| at + 1 < axis.count() || !of.is_unbounded())
    }

    /// Each first state of a model with its probability, if the window holds them all.
    pub async fn starts(&self, model: &Model) -> Option<Vec<(Vec<f64>, f64)>> {
        let shares = start_distribution(model, &self.grid).await.ok()?.into_iter().enumerate();
        let start = |(cell, share)| self.holds(cell).then(|| (self.grid.centre(cell), share));
        shares.filter(|(_, share)| *share > 0.0).map(start).collect()
    }
}
