//! Errors that no comparison of levels would show.

use super::level::Values;
use super::motion::{Motion, PROBES, Probe, motions};
use crate::integrate::Program;
use crate::model::{Draw, Kernel, Model};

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

    let blurred = nodes.spread.iter().filter(|(state, knots)| {
        motions[*state].least_deviation > FAINT * mean(&|probe| knots.spacing_at(probe[*state][0]))
    });
    let blurred: Vec<usize> = blurred.map(|(state, _)| *state).collect();
    let steered = steered_states(kernel, &blurred);
    if !has_brink(model, kernel, &steered, &blurred) {
        return 0.0;
    }
    let losses = nodes.spread.iter().filter(|(state, _)| steered.contains(state)).map(|(along, knots)| {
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

/// The states that a real action moves, in any number of steps, without passing through one that is `blurred`.
///
/// Noise that comes in from another state may be known when the action is chosen, so it does not count.
fn steered_states(kernel: &Kernel, blurred: &[usize]) -> Vec<usize> {
    let states = kernel.targets.len();
    let mut sources: Vec<usize> =
        (states..kernel.inputs.len()).filter(|action| kernel.inputs[*action].domain.is_interval()).collect();
    let mut steered = Vec::new();
    while let Some(source) = sources.pop() {
        let influence = kernel.dynamics.influence(source);
        for state in (0..states).filter(|state| influence.reaches(*state) && !blurred.contains(state)) {
            if !steered.contains(&state) {
                steered.push(state);
                sources.push(state);
            }
        }
    }
    steered
}

/// Whether the `steered` states meet a clamp, an `allow`, or anything but arithmetic that fresh noise does not smooth.
/// Only the draws that move a `blurred` state are known to be wide enough for that.
fn has_brink(model: &Model, kernel: &Kernel, steered: &[usize], blurred: &[usize]) -> bool {
    let is_held = |state: &usize| kernel.targets[*state].clamped || model.allow_reads(*state);
    let blurs =
        |draw: &Draw| !draw.is_discrete() && blurred.iter().any(|state| draw.influence.reaches(*state));
    let program = Program::new(kernel, (2 << kernel.targets.len()) - 1, &[], 0);
    let noises = program.dimensions.iter().filter(|dimension| dimension.draw.is_some_and(blurs));
    let noises: Vec<usize> = noises.map(|dimension| dimension.column).collect();
    steered.iter().any(is_held) || program.bends_without(steered, &noises)
}
