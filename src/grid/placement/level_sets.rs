//! Bins over which the cost varies equally.

use crate::grid::Problem;

/// For each state, how much the cost has varied up to each edge of a fine grid. The cost is averaged over the
/// actions, and its variation summed over the other states.
pub fn variations(fine: &Problem, costs: &[f64]) -> Vec<Vec<f64>> {
    let grid = &fine.states;
    let cost = |cell: usize| costs[fine.pairs(cell)].iter().sum::<f64>() / fine.pairs(cell).len() as f64;
    let along = |state: usize| {
        let (count, stride) = (grid.axes[state].count(), grid.stride(state));
        let mut within = vec![0.0; count];
        for cell in (0..grid.count()).filter(|cell| cell / stride % count + 1 < count) {
            // A change between two middles is shared by their bins, and stands for the outer halves too.
            let (at, half) = (cell / stride % count, (cost(cell + stride) - cost(cell)).abs() / 2.0);
            within[at] += half * if at == 0 { 2.0 } else { 1.0 };
            within[at + 1] += half * if at + 2 == count { 2.0 } else { 1.0 };
        }
        // Where the cost is flat, or only rounding moves it, bins are equal.
        let floor = 1e-9 * costs.iter().map(|cost| cost.abs()).sum::<f64>() / count as f64 + 1e-200;
        let mut so_far = 0.0;
        let mut sums = vec![0.0];
        sums.extend(within.iter().map(|change| {
            so_far += change + floor;
            so_far
        }));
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
