//! How far noise moves each next state, and how fast the present states do.

use super::lookahead::rule_of_targets;
use super::nodes::{MAX_DIMENSIONS, Nodes};
use super::noise::Target;
use crate::grid::Problem;
use crate::integrate::{Bounds, Rule, Spread};
use crate::model::Kernel;

/// About the number of steps that are looked at.
pub const PROBES: usize = 64;
/// The points of a draw that is not added.
const POINTS: usize = 3;
/// A slope is taken over this share of a range.
const NUDGE: f64 = 1e-6;
/// The square roots of these have no common measure, so their multiples fill a box evenly. The first two choose the
/// action and the exact states.
const PRIMES: [f64; 2 + MAX_DIMENSIONS] = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0];

/// The states and actions that a step is taken from.
pub type Probe = Vec<[f64; 2]>;

/// How some steps move one state.
#[derive(Clone, Copy)]
pub struct Motion {
    /// The least standard deviation that one step gives it. That is zero unless a continuous draw moves it.
    pub least_deviation: f64,
    /// How far it would move at its steepest, over the whole range of a state that spreads.
    pub steepness: f64,
}

/// One for each state. A probe with a fault is left out, since it may never be visited.
pub fn motions(kernel: &Kernel, nodes: &Nodes, probes: &[Probe]) -> Vec<Motion> {
    let (mut rule, targets) = rule_of_targets(kernel);
    let mut motions = vec![Motion { least_deviation: f64::INFINITY, steepness: 0.0 }; targets.len()];
    for probe in probes {
        let Some(here) = moments(&mut rule, &targets, probe) else { continue };
        for (state, moments) in here.iter().enumerate() {
            let variance = if kernel.has_noise_in(state) { moments.variance } else { 0.0 };
            motions[state].least_deviation = motions[state].least_deviation.min(variance.sqrt());
        }
        for (from, knots) in &nodes.spread {
            let ([low, high], mut nudged) = (knots.ends(), probe.clone());
            nudged[*from] = [probe[*from][0] + NUDGE * (high - low); 2];
            for (state, there) in moments(&mut rule, &targets, &nudged).into_iter().flatten().enumerate() {
                let steepness = (there.mean - here[state].mean).abs() / NUDGE;
                motions[state].steepness = motions[state].steepness.max(steepness);
            }
        }
    }
    for unprobed in motions.iter_mut().filter(|motion| motion.least_deviation.is_infinite()) {
        unprobed.least_deviation = 0.0;
    }
    motions
}

/// Probes from all over the ranges. They are off the knots, where the formulas may jump.
pub fn scattered(problem: &Problem, nodes: &Nodes) -> Vec<Probe> {
    let probe = |number: usize| {
        let share = |axis: usize| (number as f64 * PRIMES[axis].sqrt()).fract();
        let action = problem.actions.centre((share(0) * problem.actions.count() as f64) as usize);
        let mut inputs = vec![[0.0; 2]; problem.model.states.len()];
        nodes.place((share(1) * nodes.count() as f64) as usize, &mut inputs);
        for (axis, (state, knots)) in (2..).zip(&nodes.spread) {
            let [low, high] = knots.ends();
            inputs[*state] = [low + share(axis) * (high - low); 2];
        }
        inputs.extend(action.into_iter().map(|value| [value; 2]));
        inputs
    };
    (1..=PROBES).map(probe).collect()
}

struct Moments {
    mean: f64,
    variance: f64,
}

/// Those of each next state, before it is clamped.
fn moments(rule: &mut Rule<'_>, targets: &[Target], inputs: &Bounds) -> Option<Vec<Moments>> {
    let mut sums = vec![[0.0; 3]; targets.len()];
    let mut add = |columns: &[f64], probability: f64| {
        for ([mass, first, second], target) in sums.iter_mut().zip(targets) {
            let value = columns[target.column];
            *mass += probability;
            *first += probability * value;
            *second += probability * value * value;
        }
    };
    rule.visit(inputs, &mut || Spread::Even(POINTS), &mut add).ok()?;
    let of_target = |([mass, first, second], target): (&[f64; 3], &Target)| {
        let (mean, added) = (first / mass, target.noise.map_or(0.0, |noise| noise.deviation()));
        let variance = (second / mass - mean * mean).max(0.0) + added * added;
        mean.is_finite().then_some(Moments { mean, variance })
    };
    sums.iter().zip(targets).map(of_target).collect()
}
