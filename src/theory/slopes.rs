//! How fast the cost and the kernel change between neighbouring points of a lattice.
//!
//! Distances add up over the variables. Then W₁ is at least the sum of the distances between the marginals, so
//! every slope found here is at most the Lipschitz constant, but for the error of integrating and binning.

use super::cost_and_kernel::CostAndKernel;
use super::probe::{Origins, Overlap, Probe};
use crate::grid::{Grid, Problem};
use crate::integrate::Patch;
use crate::quantize::INTEGRATION_ERROR;
use crate::{Result, work};

/// The least error of the kernel's slope. It allows for rounding where next states are exact, and so have no blur.
const LEAST_KERNEL_ERROR: f64 = 1e-9;
/// Bins that are pooled before the minorization is doubted, which evens out the lumps of quadrature.
const POOLED: usize = 32;

/// From a point of a lattice to the next one along an axis.
#[derive(Clone, Copy, Default)]
pub struct LatticeStep {
    pub point: usize,
    pub along: usize,
}

/// The slope over one step, and what it may be off by.
#[derive(Clone, Copy)]
struct Quotient {
    slope: f64,
    error: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Slope {
    pub value: f64,
    /// What is left of the steepest slope once numerical error is allowed for.
    pub at_least: f64,
    /// The most that a step's slope differs from those on both sides of it, which shows jumps and cusps.
    pub bend: f64,
    /// The step that bends so.
    pub place: LatticeStep,
}

impl Slope {
    /// Takes in a step's slope and those of its neighbours, which are taken to have the same error.
    fn meet(
        &mut self,
        before: Quotient,
        Quotient { slope, error }: Quotient,
        after: Quotient,
        place: LatticeStep,
    ) {
        if slope.abs() > error {
            self.value = self.value.max(slope.abs());
            self.at_least = self.at_least.max(slope.abs() - error);
        }
        let bend = (slope - before.slope).abs() + (slope - after.slope).abs() - 4.0 * error;
        if bend > self.bend {
            self.bend = bend;
            self.place = place;
        }
    }
}

pub struct Slopes {
    pub in_states: CostAndKernel<Slope>,
    pub in_actions: CostAndKernel<Slope>,
    /// The least, over the next states, of what all the laws of that state share.
    pub overlap: Overlap,
}

impl Slopes {
    /// Over a lattice of states and all the problem's actions, with each real next state cut into `bins`.
    pub async fn over(problem: &Problem, lattice: &Grid, bins: usize) -> Result<Option<Self>> {
        let (states, actions) = (lattice.axes.len(), problem.actions.count());
        let patches =
            |row: usize, patches: &mut Vec<Patch>| patches.push(Patch::whole(row / actions, row % actions));
        let from = Origins { grid: lattice, rows: lattice.count() * actions, patches: &patches };
        let mut probes = Vec::new();
        let mut overlap = Overlap { fine: 1.0, pooled: 1.0 };
        for (state, axis) in problem.states.axes.iter().enumerate() {
            let Some(probe) = Probe::new(problem, &from, state, bins).await? else { return Ok(None) };
            let pool = if axis.edges().is_some() { POOLED } else { 1 };
            let found = probe.overlap(pool).await;
            overlap.fine = overlap.fine.min(found.fine);
            overlap.pooled = overlap.pooled.min(found.pooled);
            probes.push(probe);
        }

        let mut slopes = Self { in_states: Default::default(), in_actions: Default::default(), overlap };
        let pairs = Grid::new([&lattice.axes[..], &problem.actions.axes].concat());
        for along in 0..pairs.axes.len() {
            let found = match along.checked_sub(states) {
                None => &mut slopes.in_states,
                Some(action) if problem.model.actions[action].domain.is_interval() => &mut slopes.in_actions,
                Some(_) => continue,
            };
            let stride = pairs.stride(along);
            let steps = quotients(&mut probes, &pairs, along, bins).await;
            for (row, step) in steps.iter().enumerate() {
                let Some(step) = *step else { continue };
                let before = row.checked_sub(stride).and_then(|row| steps[row]);
                let after = steps[row + stride];
                // At an end of the lattice, the one neighbour stands for both.
                let (before, after) = (before.or(after).unwrap_or(step), after.or(before).unwrap_or(step));
                let place = LatticeStep { point: row / actions, along };
                found.cost.meet(before.cost, step.cost, after.cost, place);
                found.kernel.meet(before.kernel, step.kernel, after.kernel, place);
            }
        }
        Ok(Some(slopes))
    }
}

/// For each row of the probes, which is a point of `pairs`, the slopes over its step along an axis if it has one.
async fn quotients(
    probes: &mut [Probe],
    pairs: &Grid,
    along: usize,
    bins: usize,
) -> Vec<Option<CostAndKernel<Quotient>>> {
    let (axis, stride) = (&pairs.axes[along], pairs.stride(along));
    let blur: f64 = probes.iter().map(|probe| probe.blur).sum();
    let mut steps = vec![None; pairs.count()];
    for (row, step) in steps.iter_mut().enumerate() {
        let at = row / stride % axis.count();
        if at + 1 < axis.count() {
            let next = row + stride;
            let length = (axis.centre(at + 1) - axis.centre(at)).abs();
            let distance: f64 = probes.iter_mut().map(|probe| probe.distance(row, next)).sum();
            let costs = probes[0].costs();
            let cost_error = INTEGRATION_ERROR * (costs[row].abs() + costs[next].abs());
            *step = Some(CostAndKernel {
                cost: Quotient { slope: (costs[next] - costs[row]) / length, error: cost_error / length },
                kernel: Quotient { slope: distance / length, error: blur / length + LEAST_KERNEL_ERROR },
            });
        }
        work::spend(2 * bins * probes.len()).await;
    }
    steps
}
