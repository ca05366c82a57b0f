//! Errors of an optimum that no comparison of rungs would show, estimated from its Q-values.

use crate::grid::{Policy, Problem};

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
        let stride = grid.stride(position);
        let is_inside = |bin: usize| bin + 1 < axis.count() && !axis.is_point(bin) && !axis.is_point(bin + 1);
        for cell in (0..grid.count()).filter(|cell| is_inside(cell / stride % axis.count())) {
            let neighbour = cell + stride;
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

/// What might be gained between the levels of real actions, if Q is convex there. Rung after rung may share
/// the same best level.
pub fn rounding_loss(problem: &Problem, policy: &Policy, q_values: &[f64], shares: &[f64]) -> f64 {
    let mut loss = 0.0;
    for (position, _) in
        problem.model.actions.iter().enumerate().filter(|(_, action)| action.domain.is_interval())
    {
        let (stride, levels) = (problem.actions.stride(position), problem.actions.axes[position].count());
        for (cell, (action, share)) in policy.actions().zip(shares).enumerate() {
            let pair = problem.chosen_pair(policy, cell);
            let excess = |step: isize| {
                (action / stride % levels).checked_add_signed(step).filter(|level| *level < levels)?;
                let other = problem.find_pair(cell, action.wrapping_add_signed(step * stride as isize))?;
                Some(q_values[other] - q_values[pair])
            };
            // Towards a neighbour, Q stays above the lines that come in from both sides.
            let gain = |side: isize| {
                let next = excess(side)?;
                let from_ahead =
                    excess(2 * side).map(|beyond| beyond - 2.0 * next).filter(|gain| *gain >= 0.0);
                [excess(-side), from_ahead].into_iter().flatten().reduce(f64::min)
            };
            loss += share * [gain(-1), gain(1)].into_iter().flatten().fold(0.0, f64::max);
        }
    }
    loss
}
