//! How fast the cost and the kernel change between neighbouring points of a lattice.
//!
//! Distances add up over the variables. Then W₁ is at least the sum of the distances between the marginals, so
//! every slope found here is at most the Lipschitz constant, but for the error of integrating and binning.

use super::probe::{Origins, Probe};
use crate::grid::{Grid, Problem};
use crate::integrate::Patch;
use crate::{Result, work};

/// The error of an integrated cost, as a share of its size.
const COST_ERROR: f64 = 1e-6;
/// Bins that are pooled before the minorization is doubted, which evens out the lumps of quadrature.
const POOLED: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Slope {
    pub value: f64,
    /// What is left of the steepest slope once numerical error is allowed for.
    pub at_least: f64,
    /// The most that a step's slope differs from those on both sides of it, which shows jumps and cusps.
    pub bend: f64,
    /// The point of the lattice that this step starts from, and the axis that it runs along.
    pub place: (usize, usize),
}

impl Slope {
    /// Takes in a step's slope and those of its neighbours, each of which may be off by `error`.
    fn meet(&mut self, [before, slope, after]: [f64; 3], error: f64, place: (usize, usize)) {
        if slope.abs() > error {
            (self.value, self.at_least) =
                (self.value.max(slope.abs()), self.at_least.max(slope.abs() - error));
        }
        let bend = (slope - before).abs() + (slope - after).abs() - 4.0 * error;
        if bend > self.bend {
            (self.bend, self.place) = (bend, place);
        }
    }
}

#[derive(Default)]
pub struct Slopes {
    /// Those of the cost and of the kernel.
    pub in_states: [Slope; 2],
    pub in_actions: [Slope; 2],
    /// The probability that all the laws share, in fine bins and in pooled ones.
    pub overlap: [f64; 2],
}

impl Slopes {
    /// Over a lattice of states and all the problem's actions, with each real next state cut into `bins`.
    pub async fn over(problem: &Problem, lattice: &Grid, bins: usize) -> Result<Option<Self>> {
        let (states, actions) = (lattice.axes.len(), problem.actions.count());
        let patches =
            |row: usize, patches: &mut Vec<Patch>| patches.push(Patch::whole(row / actions, row % actions));
        let from = Origins { grid: lattice, rows: lattice.count() * actions, patches: &patches };
        let (mut probes, mut slopes) = (Vec::new(), Self { overlap: [1.0; 2], ..Self::default() });
        for (state, axis) in problem.states.axes.iter().enumerate() {
            let Some(probe) = Probe::new(problem, &from, state, bins).await? else { return Ok(None) };
            let pool = if axis.edges().is_some() { POOLED } else { 1 };
            for (overlap, found) in slopes.overlap.iter_mut().zip(probe.overlap(pool).await) {
                *overlap = overlap.min(found);
            }
            probes.push(probe);
        }

        let pairs = Grid { axes: [&lattice.axes[..], &problem.actions.axes].concat() };
        let (costs, blur) = (probes[0].costs().to_vec(), probes.iter().map(|probe| probe.blur).sum::<f64>());
        for (along, axis) in pairs.axes.iter().enumerate() {
            let found = match along.checked_sub(states) {
                None => &mut slopes.in_states,
                Some(action) if problem.model.actions[action].domain.is_interval() => &mut slopes.in_actions,
                Some(_) => continue,
            };
            let stride = pairs.stride(along);
            // For the step from each row: the slopes of the cost and the kernel, each with its error.
            let mut steps = Vec::new();
            for row in 0..from.rows {
                let (at, next) = (row / stride % axis.count(), row + stride);
                steps.push((at + 1 < axis.count()).then(|| {
                    let run = (axis.centre(at + 1) - axis.centre(at)).abs();
                    let distance: f64 = probes.iter_mut().map(|probe| probe.distance(row, next)).sum();
                    let error = COST_ERROR * (costs[row].abs() + costs[next].abs());
                    [((costs[next] - costs[row]) / run, error / run), (distance / run, blur / run + 1e-9)]
                }));
                work::spend(2 * bins * states).await;
            }
            for (row, step) in steps.iter().enumerate() {
                let Some(step) = step else { continue };
                let (before, after) =
                    (row.checked_sub(stride).and_then(|row| steps[row]), steps[row + stride]);
                let around = [before.or(after), Some(*step), after.or(before)].map(|of| of.unwrap_or(*step));
                for (which, slope) in found.iter_mut().enumerate() {
                    slope.meet(around.map(|step| step[which].0), step[which].1, (row / actions, along));
                }
            }
        }
        Ok(Some(slopes))
    }
}
