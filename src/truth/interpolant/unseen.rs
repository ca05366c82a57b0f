//! Errors that no comparison of levels would show.

use super::knots::Knots;
use super::level::Values;
use super::motion::{Motion, PROBES, Probe, motions};
use crate::integrate::Program;
use crate::model::{Kernel, Model};

/// Noise widens a feature by so many of its deviations.
const DEVIATIONS: f64 = 2.0;
/// Noise whose deviation is less than this share of an interval of the knots blurs nothing that they show.
const FAINT: f64 = 0.2;
/// About the most visits at which the values are compared.
const MAX_VISITS: usize = 256;

/// A peak or a window along one state, which has knots of its own.
///
/// The values have an image of it wherever a step leads there, and no knots were put at those. So a policy that would
/// gain by steering there may never be found.
#[derive(Clone)]
pub struct Feature {
    state: usize,
    middle: f64,
    /// The length of its state's range.
    range: f64,
    /// The width of its narrowest image, as a share of the range that it is in.
    image: f64,
}

impl Feature {
    pub fn new(kernel: &Kernel, state: usize, [low, high]: [f64; 2], motion: Motion) -> Self {
        let (least, most) = kernel.targets[state].domain.ends();
        let (range, width) = (most - least, high - low + DEVIATIONS * motion.least_deviation);
        // The probes may have missed a steeper place.
        let image = width / motion.steepness.max(range);
        Self { state, middle: low.midpoint(high), range, image }
    }

    /// Whether its images fit between even knots with so many intervals, and no run came near it.
    pub fn may_be_missed(&self, intervals: f64, visits: &[Vec<f64>]) -> bool {
        let is_far = |at: &f64| (at - self.middle).abs() > self.range / intervals;
        self.image < 1.0 / intervals && visits[self.state].iter().all(is_far)
    }
}

/// What the knots may lose of the best real action, where the runs went.
///
/// Without noise that action steers to the very brink of a kink or a jump, and knots place it to one interval. The loss
/// is the change of the values over an interval on the side away from the brink, and is no more than their second or
/// fourth difference, which are small where they are smooth.
pub fn loss_at_brinks(model: &Model, kernel: &Kernel, values: &Values, visits: &[Vec<f64>]) -> f64 {
    let Values { nodes, values, .. } = values;
    let count = visits[0].len();
    // An odd stride takes from every run.
    let sample = |size: usize| -> Vec<Probe> {
        let probe = |visit: usize| visits.iter().map(|input| [input[visit]; 2]).collect();
        (0..count).step_by((count / size) | 1).map(probe).collect()
    };
    let (motions, probes) = (motions(kernel, nodes, &sample(PROBES)), sample(MAX_VISITS));
    let mean = |of: &dyn Fn(&Probe) -> f64| probes.iter().map(of).sum::<f64>() / probes.len() as f64;

    let (sharp, blurred): (Vec<_>, Vec<_>) = nodes.spread.iter().partition(|(state, knots)| {
        motions[*state].deviation <= FAINT * mean(&|probe| knots.spacing_at(probe[*state][0]))
    });
    let numbers = |states: &[&(usize, Knots)]| states.iter().map(|(state, _)| *state).collect::<Vec<_>>();
    if !has_brink(model, kernel, &numbers(&sharp), &numbers(&blurred)) {
        return 0.0;
    }
    let losses = sharp.into_iter().map(|(along, knots)| {
        mean(&|probe| {
            let moved = |by: f64| {
                nodes.value_at(values, |state| probe[state][0] + if state == *along { by } else { 0.0 })
            };
            let (here, spacing) = (moved(0.0), knots.spacing_at(probe[*along][0]));
            let [far_below, below, above, far_above] =
                [-2.0, -1.0, 1.0, 2.0].map(|by| moved(by * spacing) - here);
            let second = below + above;
            let fourth = far_below + far_above - 4.0 * second;
            below.abs().min(above.abs()).min(second.abs()).min(fourth.abs())
        })
    });
    losses.sum()
}

/// Whether the `sharp` states meet a clamp, an `allow` or a switch that no `blurred` state smooths.
fn has_brink(model: &Model, kernel: &Kernel, sharp: &[usize], blurred: &[usize]) -> bool {
    let is_held = |state: &usize| {
        kernel.targets[*state].clamped
            || model.allow().is_some_and(|allow| allow.dynamics.influence(*state).direct != 0)
    };
    let program = Program::new(kernel, (2 << kernel.targets.len()) - 1, &[], 0);
    sharp.iter().any(is_held) || program.switches_without(sharp, blurred)
}
