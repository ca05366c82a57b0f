//! Errors that no comparison of rungs would show.

use crate::grid::{Grid, Policy, Problem};
use crate::solve::FiniteModel;

/// What an optimum loses because its policy can switch only at edges. Rung after rung may share the edge that is
/// nearest to the true switching point, so this error can hide behind steady convergence.
pub fn switching_loss(problem: &Problem, policy: &Policy, q_values: &[f64], shares: &[f64]) -> f64 {
    let grid = &problem.states;
    let regret = |cell: usize, other: usize| {
        let instead = problem.find_pair(cell, policy.action(other))?;
        Some(q_values[instead] - q_values[problem.chosen_pair(policy, cell)])
    };
    let mut loss = 0.0;
    for (position, axis) in grid.axes.iter().enumerate().filter(|(_, axis)| axis.edges().is_some()) {
        // Point masses lie between some bins.
        let next_bin = |bin: usize| {
            (bin + 1..axis.count()).find(|next| !axis.is_point(*next)).filter(|_| !axis.is_point(bin))
        };
        for cell in 0..grid.count() {
            let bin = grid.along(cell, position);
            let Some(neighbour) = next_bin(bin).and_then(|next| grid.moved(cell, position, next)) else {
                continue;
            };
            if let Some((here, there)) =
                regret(cell, neighbour).zip(regret(neighbour, cell)).filter(|(a, b)| a + b > 0.0)
            {
                // The advantage of one action is taken to be linear between the two centres. This is twice the
                // area between the edge and its root, with a tenth of a bin to spare.
                let offset = (here / (here + there) - 0.5).abs() + 0.1;
                loss += shares[cell].max(shares[neighbour]) * (here + there) * offset * offset;
            }
        }
    }
    loss
}

/// For each cell in which most steps stay, the share of all steps that pass from it to a neighbouring bin.
pub fn slow_passages(grid: &Grid, finite: &FiniteModel, policy: &Policy, shares: &[f64]) -> Vec<f64> {
    let binned = (0..grid.axes.len()).filter(|state| grid.axes[*state].edges().is_some());
    let strides: Vec<_> = binned.map(|state| grid.code_stride(state)).collect();
    let passage = |(cell, share): (usize, &f64)| {
        let (mut stays, mut passes) = (0.0, 0.0);
        for (next, probability) in finite.row(finite.chosen_pair(policy, cell)).singles() {
            stays += if next == cell { probability } else { 0.0 };
            passes +=
                if strides.contains(&grid.code(next).abs_diff(grid.code(cell))) { probability } else { 0.0 };
        }
        if stays > 0.5 { share * passes } else { 0.0 }
    };
    shares.iter().enumerate().map(passage).collect()
}
