//! Bins over which the cost varies equally.

use crate::grid::Problem;

/// The cost is taken to vary by at least this share of its size, and by this much outright. So where it is flat, or
/// only rounding moves it, or it is zero, bins are equal.
const LEAST_RELATIVE_VARIATION: f64 = 1e-9;
const LEAST_VARIATION: f64 = 1e-200;

/// For each state, how much the cost has varied up to each edge of a fine grid. The cost is averaged over the
/// actions, and its variation summed over the other states.
pub fn variations(fine: &Problem, costs: &[f64]) -> Vec<Vec<f64>> {
    let grid = &fine.states;
    let cost = |cell: usize| costs[fine.pairs(cell)].iter().sum::<f64>() / fine.pairs(cell).len() as f64;
    let along = |state: usize| {
        let count = grid.axes[state].count();
        let mut within = vec![0.0; count];
        for cell in 0..grid.count() {
            let [_, Some(next)] = grid.neighbours(cell, state) else { continue };
            // A change between two middles is shared by their bins, and stands for the outer halves too.
            let at = grid.along(cell, state);
            let half = (cost(next) - cost(cell)).abs() / 2.0;
            within[at] += half * if at == 0 { 2.0 } else { 1.0 };
            within[at + 1] += half * if at + 2 == count { 2.0 } else { 1.0 };
        }
        let size: f64 = costs.iter().map(|cost| cost.abs()).sum();
        let floor = LEAST_RELATIVE_VARIATION * size / count as f64 + LEAST_VARIATION;
        let mut so_far = 0.0;
        let mut sums = vec![0.0];
        for change in within {
            so_far += change + floor;
            sums.push(so_far);
        }
        sums
    };
    (0..grid.axes.len()).map(along).collect()
}

/// The inner edges that divide the variation equally.
pub fn edges(fine: &[f64], so_far: &[f64], bins: usize) -> Vec<f64> {
    let edge = |at: usize| {
        let level = so_far[so_far.len() - 1] * at as f64 / bins as f64;
        let above = so_far.partition_point(|sum| *sum < level);
        let share = (level - so_far[above - 1]) / (so_far[above] - so_far[above - 1]);
        fine[above - 1] + share * (fine[above] - fine[above - 1])
    };
    (1..bins).map(edge).collect()
}
