//! How far noise moves each next state, and how fast the present states do.

use super::lookahead::{PROGRAM_DISCOUNT, rule_of_targets};
use super::nodes::Nodes;
use super::noise::Target;
use crate::grid::Problem;
use crate::integrate::{Bounds, Rule, Spread};
use crate::model::Kernel;
use crate::work;

/// The steps that are looked at, and the points of a draw that is not added.
const PROBES: usize = 64;
const POINTS: usize = 3;
/// A slope is taken over this share of a range.
const NUDGE: f64 = 1e-6;
/// The square roots of these have no common measure, so their multiples fill a box evenly.
const PRIMES: [f64; 8] = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0];

/// That of one next state, over steps from all over the ranges.
#[derive(Clone, Copy, Default)]
pub struct Motion {
    /// Its least and its mean standard deviation, which are zero unless a continuous draw moves it.
    pub least_deviation: f64,
    pub mean_deviation: f64,
    /// How far it would move at its steepest, over the whole range of a state that spreads.
    pub sweep: f64,
}

/// One for each state.
pub async fn motions(problem: &Problem, kernel: &Kernel, nodes: &Nodes) -> Vec<Motion> {
    let (mut rule, targets) = rule_of_targets(kernel);
    let mut motions = vec![Motion { least_deviation: f64::INFINITY, ..Motion::default() }; targets.len()];
    for probe in 1..=PROBES {
        let inputs = probe_inputs(problem, nodes, probe);
        // A fault may be in a state that is never visited.
        let Some(moments) = moments(&mut rule, &targets, &inputs) else { continue };
        for (state, (motion, (_, deviation))) in motions.iter_mut().zip(&moments).enumerate() {
            let deviation = if kernel.has_noise_in(state) { *deviation } else { 0.0 };
            motion.least_deviation = motion.least_deviation.min(deviation);
            motion.mean_deviation += deviation / PROBES as f64;
        }
        for (from, knots) in &nodes.spread {
            let ([low, high], mut nudged) = (knots.ends(), inputs.clone());
            nudged[*from] = [inputs[*from][0] + NUDGE * (high - low); 2];
            let moved = self::moments(&mut rule, &targets, &nudged).unwrap_or_default();
            for (motion, ((before, _), (after, _))) in motions.iter_mut().zip(moments.iter().zip(moved)) {
                motion.sweep = motion.sweep.max((after - before).abs() / NUDGE);
            }
        }
        work::spend_many(std::mem::take(&mut rule.program().work) / PROGRAM_DISCOUNT).await;
    }
    for motion in &mut motions {
        motion.least_deviation = motion.least_deviation.min(motion.mean_deviation);
    }
    motions
}

/// The states and the action of a step. The spread states are off the knots, where the formulas may jump.
fn probe_inputs(problem: &Problem, nodes: &Nodes, probe: usize) -> Vec<[f64; 2]> {
    let share = |axis: usize| (probe as f64 * PRIMES[axis].sqrt()).fract();
    let action = problem.actions.centre((share(0) * problem.actions.count() as f64) as usize);
    let mut inputs = vec![[0.0; 2]; problem.model.states.len()];
    nodes.place((share(1) * nodes.count() as f64) as usize, &mut inputs);
    for (axis, (state, knots)) in (2..).zip(&nodes.spread) {
        let [low, high] = knots.ends();
        inputs[*state] = [low + share(axis) * (high - low); 2];
    }
    inputs.extend(action.into_iter().map(|value| [value; 2]));
    inputs
}

/// The mean and the standard deviation of each next state, before it is clamped.
fn moments(rule: &mut Rule<'_>, targets: &[Target], inputs: &Bounds) -> Option<Vec<(f64, f64)>> {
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
        mean.is_finite().then_some((mean, variance.sqrt()))
    };
    sums.iter().zip(targets).map(of_target).collect()
}
