//! Errors that no comparison of levels would show.

use super::level::Values;
use super::motion::Motion;
use crate::model::Kernel;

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
    /// That of its state.
    range: f64,
    /// The width of its narrowest image, as a share of the range that it is in.
    image: f64,
}

impl Feature {
    pub fn new(kernel: &Kernel, state: usize, [low, high]: [f64; 2], motion: Motion) -> Self {
        let (least, most) = kernel.targets[state].domain.ends();
        let (range, width) = (most - least, high - low + DEVIATIONS * motion.least_deviation);
        // The probes may have missed a steeper place.
        let image = width / motion.sweep.max(range);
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
pub fn loss_at_brinks(kernel: &Kernel, motions: &[Motion], values: &Values, visits: &[Vec<f64>]) -> f64 {
    let Values { nodes, values, .. } = values;
    let count = visits[0].len();
    // An odd stride takes from every run.
    let sample: Vec<usize> = (0..count).step_by((count / MAX_VISITS) | 1).collect();
    let mean =
        |of: &dyn Fn(usize) -> f64| sample.iter().map(|visit| of(*visit)).sum::<f64>() / sample.len() as f64;

    let noisy = nodes.spread.iter().filter(|(state, knots)| {
        motions[*state].mean_deviation > FAINT * mean(&|visit| knots.spacing_at(visits[*state][visit]))
    });
    let spread: Vec<usize> = nodes.spread.iter().map(|(state, _)| *state).collect();
    let blurred = linked(kernel, &spread, noisy.map(|(state, _)| *state).collect());

    let sharp = nodes.spread.iter().filter(|(state, _)| !blurred.contains(state));
    let losses = sharp.map(|(along, knots)| {
        mean(&|visit| {
            let moved = |by: f64| {
                nodes.value_at(values, |state| visits[state][visit] + if state == *along { by } else { 0.0 })
            };
            let spacing = knots.spacing_at(visits[*along][visit]);
            let here = moved(0.0);
            let [far_below, below, above, far_above] =
                [-2.0, -1.0, 1.0, 2.0].map(|by| moved(by * spacing) - here);
            let second = below + above;
            let fourth = far_below + far_above - 4.0 * second;
            below.abs().min(above.abs()).min(second.abs()).min(fourth.abs())
        })
    });
    losses.sum()
}

/// Whether the next value of one state depends on another.
pub fn moves(kernel: &Kernel, from: usize, to: usize) -> bool {
    kernel.dynamics.influence(from).total >> to & 1 == 1
}

/// Some states, and those `among` others that move them or are moved by them in any number of steps.
fn linked(kernel: &Kernel, among: &[usize], mut states: Vec<usize>) -> Vec<usize> {
    let touch = |one: usize, other: usize| moves(kernel, one, other) || moves(kernel, other, one);
    while let Some(next) =
        among.iter().find(|other| !states.contains(other) && states.iter().any(|one| touch(*one, **other)))
    {
        states.push(*next);
    }
    states
}
