//! The first few states of a system's chain, for a diagram.

use serde::{Deserialize, Serialize};

use super::window::Window;
use crate::Result;
use crate::integrate::Fineness;
use crate::model::Depth;
use crate::quantize::{Quantized, start_distribution};
use crate::simulate::System;

const MAX_STATES: usize = 16;
/// Less likely steps are left out.
const FAINT: f64 = 1e-3;
/// The strata of a continuous draw for each deviation.
const FINENESS: f64 = 1.0;

/// States in the order in which a search from the start meets them, the likelier first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sketch(pub Vec<SketchState>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SketchState {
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
        let mut cells: Vec<usize> = start.map(|(cell, _)| cell).take(MAX_STATES).collect();
        let mut nodes = Vec::new();
        while let Some(&cell) = cells.get(nodes.len()) {
            let step = Quantized::of_system(
                system,
                &window.grid,
                &[cell],
                Some(Fineness::new(1, FINENESS, 1)),
                Depth::Usual,
            )
            .await?
            .finite;
            let mut steps = Vec::new();
            for (next, probability) in likeliest(step.dense_row(0)) {
                if cells.len() < MAX_STATES && !cells.contains(&next) {
                    cells.push(next);
                }
                if let Some(at) = cells.iter().position(|known| *known == next) {
                    steps.push((at as u32, probability));
                }
            }
            let payoff = system.model.objective.signed(step.costs()[0]);
            nodes.push(SketchState { values: window.grid.centre(cell), payoff, steps });
        }
        Ok((!nodes.is_empty()).then_some(Self(nodes)))
    }
}
