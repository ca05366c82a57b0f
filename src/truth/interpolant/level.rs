//! The solution at one number of nodes, and how far its average may be from the optimum.

use super::greedy::Runs;
use super::iteration::Solved;
use super::layout::GROWTH;
use super::nodes::Nodes;
use crate::model::Objective;
use crate::statistics::{Basis, Estimate};
use crate::truth::FineOptimum;

/// An error or a gap is small if it is below this share of the [scale](Level::scale).
pub const SMALL: f64 = 0.05;
/// The least shares of the gap between a level's two averages, and of its runs' 95% interval, that are added to that
/// interval.
const LEAST_GAP_SHARE: f64 = 0.25;
const NOISE_MARGIN: f64 = 0.4;
/// Costs that vary by less than the first share of their spread over the nodes are constant, and get the second as a
/// scale.
const CONSTANT: f64 = 1e-12;
const SCALE_OF_CONSTANT: f64 = 1e-3;

/// Relative values at some nodes.
pub struct Values {
    pub(super) nodes: Nodes,
    pub(super) values: Vec<f64>,
    /// Their means over the added noise, at nodes of their own.
    pub(super) smoothed: (Nodes, Vec<f64>),
    /// The error that is aimed at in their optimum.
    pub precision: f64,
}

impl Values {
    #[inline]
    pub(super) fn at(&self, inputs: &[[f64; 2]]) -> f64 {
        self.nodes.value_at(&self.values, |state| inputs[state][0])
    }
}

pub struct Level {
    pub values: Values,
    pub solved: Solved,
    pub runs: Runs,
    /// The work of its iteration.
    pub work: f64,
}

impl Level {
    /// The optimum of the nodes.
    fn own_average(&self) -> f64 {
        self.solved.bracket[0].midpoint(self.solved.bracket[1])
    }

    /// How far that is from what its greedy policy really costs.
    pub fn gap(&self) -> f64 {
        (self.own_average() - self.runs.gauged.average.value).abs()
    }

    /// The size that errors are judged against: the mean distance of a step's cost from the average.
    pub fn scale(&self) -> f64 {
        let spread = self.solved.spread_of_costs;
        if self.runs.distance > CONSTANT * spread { self.runs.distance } else { SCALE_OF_CONSTANT * spread }
    }

    /// What the greedy policy costs, with an error that reaches to the optimum.
    pub fn estimate(&self, earlier: &Self, is_rough: bool) -> Estimate {
        let Runs { gauged, paid, doubt, .. } = self.runs;
        let (greedy, before) = (gauged.average, earlier.runs.gauged.average);
        let unsettled = self.solved.bracket[1] - self.own_average();
        let mut gap = self.gap() + unsettled;
        let mut change = (greedy.value - before.value).abs() - before.error / 2.0;
        if is_rough {
            // Errors at jumps fall only as fast as the knots close up, so the changes to come add up to several.
            let closing = libm::pow(GROWTH, 1.0 / self.values.nodes.spread.len() as f64);
            change /= (closing - 1.0).min(1.0);
            // The level's average swings as knots pass the jumps, so one gap may be small by luck.
            let is_alike = self.values.nodes.blend() == earlier.values.nodes.blend();
            gap = gap.max(if is_alike { earlier.gap() / closing } else { 0.0 });
        } else if gap <= SMALL * self.scale() {
            // An error that shifts smooth values a little changes the level's average in proportion, and the greedy
            // policy's only by its square. So most of a gap is forgiven if a change of nodes and points moves it as
            // far.
            let swing = (self.own_average() - earlier.own_average()).abs();
            gap = (gap - swing).max(LEAST_GAP_SHARE * gap);
        }
        let excess = gap.max(change).max(NOISE_MARGIN * greedy.error);
        // No policy beats the optimum, so the excess is all on one side. Near jumps much of it is really lost.
        let lost = if is_rough { excess / 2.0 } else { 0.0 };
        let error = greedy.error + (excess - lost).max(paid.contradiction(greedy)) + doubt;
        Estimate { value: greedy.value - lost, error, basis: Basis::Grids }
    }

    /// Its policy and values, with a cell around each node.
    pub fn fine(&self, objective: Objective) -> FineOptimum {
        let (grid, nodes) = self.values.nodes.cells();
        FineOptimum {
            policy: nodes.iter().map(|node| self.solved.actions[*node] as usize).collect(),
            relative_values: objective.relative(nodes.iter().map(|node| self.values.values[*node]).collect()),
            grid,
        }
    }
}
