//! Errors that no comparison of levels would show.

use super::level::Values;
use super::noise::targets;
use crate::integrate::Program;
use crate::model::Kernel;

/// Noise widens a feature by so many of its deviations.
const DEVIATIONS: f64 = 2.0;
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
    /// That of its images, and that of the state's range.
    width: f64,
    range: f64,
}

impl Feature {
    /// Those that have images, of some stretches of the states that `spread`.
    pub fn with_images(kernel: &Kernel, spread: &[usize], stretches: &[(usize, [f64; 2])]) -> Vec<Self> {
        let targets = targets(&Program::new(kernel, (1 << kernel.targets.len()) - 1, &[], 0));
        let feature = |&(state, [low, high]): &(usize, [f64; 2])| {
            let is_led_to =
                spread.iter().any(|from| kernel.dynamics.influence(*from).total >> state & 1 == 1);
            let (least, most) = kernel.targets[state].domain.ends();
            let deviation = match targets[state].noise {
                Some(noise) => noise.deviation(),
                None if kernel.has_noise_in(state) => return None,
                None => 0.0,
            };
            let width = high - low + DEVIATIONS * deviation;
            is_led_to.then_some(Self { state, middle: low.midpoint(high), width, range: most - least })
        };
        stretches.iter().filter_map(feature).collect()
    }

    /// Whether its images fit between even knots with so many intervals, and no run came near it.
    pub fn may_be_missed(&self, intervals: f64, visits: &[Vec<f64>]) -> bool {
        let spacing = self.range / intervals;
        self.width < spacing && visits[self.state].iter().all(|at| (at - self.middle).abs() > spacing)
    }
}

/// How much the values change over one interval of the knots, where the runs went.
///
/// Without noise the best real action steers to the very brink of a kink or a jump, and knots place that no better.
/// Only the lesser side counts, which is the one away from the brink.
pub fn change_across_knots(Values { nodes, values, .. }: &Values, visits: &[Vec<f64>]) -> f64 {
    let count = visits[0].len();
    let change_at = |visit: usize| -> f64 {
        let moved = |along: usize, by: f64| {
            nodes.value_at(values, |state| visits[state][visit] + if state == along { by } else { 0.0 })
        };
        let changes = nodes.spread.iter().map(|(state, knots)| {
            let (here, spacing) = (moved(*state, 0.0), knots.spacing_at(visits[*state][visit]));
            let [below, above] = [-spacing, spacing].map(|by| (moved(*state, by) - here).abs());
            below.min(above)
        });
        changes.sum()
    };
    // An odd stride takes from every run.
    let changes: Vec<f64> = (0..count).step_by((count / MAX_VISITS) | 1).map(change_at).collect();
    changes.iter().sum::<f64>() / changes.len() as f64
}
