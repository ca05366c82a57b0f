//! A step's cost with most of its noise taken out.
//!
//! For any function h of the state, the expected cost of a step plus the expected change of h has the same long-run
//! average as the cost. With the optimal relative values as h, it is the optimum plus the advantage of the action that
//! is taken, which is small. Errors in h only add to its variance, as long as the expectation is right. So that is
//! taken by a shifted rule, which has no bias and owes nothing to the rule that chose the action.

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::Values;
use super::knots::{WIDTH, dot};
use super::lookahead::{PROGRAM_DISCOUNT, rule_of_targets};
use super::nodes::LOCATING_WORK;
use super::noise::Target;
use crate::Result;
use crate::integrate::{Bounds, Points, Program, Rule, Shifts, Spread};
use crate::model::Kernel;

/// The points of added noise, and of any other draw if it is the only one. None has fewer than the last.
const ADDED_POINTS: usize = 12;
const POINTS: usize = 14;
const LEAST_POINTS: usize = 4;
const CORRECTED_ONE_IN: u64 = 32;

pub struct Gauge<'a> {
    values: &'a Values,
    costs: Rule<'a>,
    rule: Rule<'a>,
    /// The points of each draw, in those two rules.
    points: [usize; 2],
    targets: Vec<Target>,
    axes: Vec<Mixture>,
    shifts: Shifts,
    random: SplitMix64,
    work: u64,
}

/// The weights of one state's knots, over its added noise.
#[derive(Clone)]
struct Mixture {
    points: Points,
    spread: Spread,
    /// The state without that noise, for which they were found.
    mean: f64,
    first: usize,
    weights: Vec<f64>,
}

impl<'a> Gauge<'a> {
    pub fn new(kernel: &'a Kernel, values: &'a Values, seed: u64) -> Self {
        let (rule, targets) = rule_of_targets(kernel);
        let costs = Program::new(kernel, 1 << targets.len(), &[], 0);
        let affine: Vec<usize> =
            costs.dimensions.iter().filter(|of| of.affine.is_some()).map(|of| of.column).collect();
        let costs = Rule::new(costs, &affine);
        Self {
            points: [&costs, &rule].map(|rule| rule.points_of_each(POINTS).max(LEAST_POINTS)),
            costs,
            axes: vec![
                Mixture {
                    points: Points::default(),
                    spread: Spread::Even(0),
                    mean: 0.0,
                    first: 0,
                    weights: Vec::new()
                };
                values.nodes.spread.len()
            ],
            shifts: Shifts::new(seed),
            random: SplitMix64::seed_from_u64(seed.rotate_left(32) ^ 1),
            work: 0,
            values,
            rule,
            targets,
        }
    }

    /// The expected cost of a step, plus the expected change of the values.
    pub fn measure(&mut self, inputs: &Bounds) -> Result<f64> {
        let Self { values: Values { nodes, values, .. }, costs, points, shifts, targets, .. } = self;
        let (mut cost, column) = (0.0, costs.program().output_column(targets.len()));
        costs.visit(inputs, &mut || shifts.spread(points[0]), &mut |columns, probability| {
            cost += probability * columns[column]
        })?;
        let here = nodes.value_at(values, |state| inputs[state][0]);
        self.work += nodes.point_work();

        if self.rule.spread_draws() > 0 {
            return Ok(cost + self.by_rule(inputs, here)?);
        }
        // The smoothed values are quicker, and a rare correction that counts for many takes their bias away.
        let mut change = self.by_smoothing(inputs, here)?;
        if self.random.next_u64().is_multiple_of(CORRECTED_ONE_IN) {
            change += CORRECTED_ONE_IN as f64 * (self.by_rule(inputs, here)? - change);
        }
        Ok(cost + change)
    }

    /// The expected change of the values from `here`, where all continuous noise is added.
    fn by_smoothing(&mut self, inputs: &Bounds, here: f64) -> Result<f64> {
        let Self { values: Values { smoothed: (nodes, means), .. }, rule, targets, work, .. } = self;
        let mut change = 0.0;
        rule.visit(inputs, &mut || Spread::Even(1), &mut |columns, probability| {
            change += probability * (nodes.value_at(means, |state| columns[targets[state].column]) - here);
            *work += nodes.point_work();
        })?;
        Ok(change)
    }

    /// The expected change of the values from `here`, by shifted rules.
    fn by_rule(&mut self, inputs: &Bounds, here: f64) -> Result<f64> {
        let Self { values: Values { nodes, values, .. }, rule, points, targets, axes, shifts, work, .. } =
            self;
        let (mut total, count) = (0.0, points[1]);
        for axis in axes.iter_mut() {
            (axis.mean, axis.spread) = (f64::NAN, shifts.spread(ADDED_POINTS));
        }
        rule.visit(inputs, &mut || shifts.spread(count), &mut |columns, probability| {
            let mut first = nodes.first_of_block(|state| columns[targets[state].column]);
            for (at, ((state, knots), axis)) in nodes.spread.iter().zip(axes.iter_mut()).enumerate() {
                let (Target { noise, column }, Mixture { points, spread, mean, weights, .. }) =
                    (targets[*state], &mut *axis);
                if std::mem::replace(mean, columns[column]) != columns[column] {
                    let points = noise.map(|noise| (noise, points.of(noise.law, *spread, work)));
                    *work += 2 * LOCATING_WORK * points.map_or(2, |(_, points)| points.len() as u64);
                    axis.first = match points {
                        Some((noise, points)) => knots.mix(
                            points.iter().map(|point| (*mean + noise.offset(point.value), point.probability)),
                            weights,
                        ),
                        None => {
                            let (first, own) = knots.weights(*mean);
                            own[..].clone_into(weights);
                            first
                        }
                    };
                }
                first += axis.first * nodes.strides[at];
            }
            total += probability * (mixed(&values[first..], axes, &nodes.strides) - here);
            let lines: usize = axes[..axes.len() - 1]
                .iter()
                .map(|axis| axis.weights.len().min(WIDTH * ADDED_POINTS))
                .product();
            *work += (lines * (8 + axes[axes.len() - 1].weights.len() / 2)) as u64;
        })?;
        Ok(total)
    }

    /// The work since this was last asked.
    pub fn take_work(&mut self) -> u64 {
        let of_programs =
            std::mem::take(&mut self.costs.program().work) + std::mem::take(&mut self.rule.program().work);
        std::mem::take(&mut self.work) + of_programs / PROGRAM_DISCOUNT
    }
}

fn mixed(values: &[f64], axes: &[Mixture], strides: &[usize]) -> f64 {
    let weights = &axes[0].weights;
    let lines = weights
        .iter()
        .enumerate()
        .filter(|(_, weight)| **weight != 0.0)
        .map(|(knot, weight)| (weight, &values[knot * strides[0]..]));
    match &axes[1..] {
        [] => dot(weights, values),
        [last] => lines.map(|(weight, line)| weight * dot(&last.weights, line)).sum(),
        later => lines.map(|(weight, line)| weight * mixed(line, later, &strides[1..])).sum(),
    }
}
