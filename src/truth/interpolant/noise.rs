//! Noise that is simply added to one state. Its expectation is one pass along that axis, whatever the action.

use super::knots::{Knots, dot};
use super::nodes::Nodes;
use crate::integrate::Program;
use crate::model::{Continuous, Cut, Depth, DrawLaw, Instruction, Kernel, Law, Op};
use crate::solve::vector;

/// Knots go on past an end for as far as the noise leads back with this probability.
const REACH: f64 = 1e-5;
/// The fewest intervals there, and how much wider each is than the last, for each knot that the axis has.
const LEAST_OUTER: f64 = 3.0;
const OUTER_GROWTH: f64 = 8.0;

/// How a step leads to one next state.
#[derive(Clone, Copy)]
pub struct Target {
    /// The column that has it, before any `min` or `max` that only keeps it in its range.
    pub column: usize,
    pub noise: Option<Noise>,
}

/// A multiple of a draw that moves nothing else.
#[derive(Clone, Copy)]
pub struct Noise {
    pub column: usize,
    pub law: Continuous,
    factor: f64,
}

impl Noise {
    /// What a value of the draw adds, beyond what its mean does.
    #[inline]
    pub fn offset(self, value: f64) -> f64 {
        self.factor * (value - self.law.mean())
    }

    /// Where it takes a state from a mean, with the probabilities: two points between any two knots, and past each end.
    fn landings(self, mean: f64, knots: &Knots) -> impl Iterator<Item = (f64, f64)> {
        let (law, [from, to]) = (self.law, self.law.whole(Depth::Usual));
        let at_knots = knots.at.iter().map(|knot| law.mean() + (knot - mean) / self.factor);
        let mut cuts: Vec<Cut> = at_knots
            .filter(|at| from.at < *at && *at < to.at)
            .map(|at| law.cut(at))
            .chain([from, to])
            .collect();
        cuts.sort_by(|one, other| one.at.total_cmp(&other.at));
        let points = (1..cuts.len()).flat_map(move |end| law.gauss_points(cuts[end - 1], cuts[end]));
        points.map(move |point| (mean + self.offset(point.value), point.probability))
    }

    pub fn deviation(self) -> f64 {
        self.factor.abs() * Law::Continuous(self.law).mean_and_deviation().1
    }
}

/// From a program of all the next states.
pub fn targets(program: &Program<'_>) -> Vec<Target> {
    let Kernel { dynamics, targets, .. } = program.kernel;
    let constants = dynamics.tape().map_or(&[][..], |tape| tape.constants());
    let constant = |column: usize| constants.iter().find(|(own, _)| *own == column).map(|(_, value)| *value);
    let target = |state: usize| {
        let (low, high) = targets[state].domain.ends();
        let before_bound = |column: &usize| {
            let step = program.steps.iter().find(|step| step.result == *column)?;
            let is_end = |column: usize| {
                constant(column).is_some_and(|value| match step.op {
                    Op::Max => value <= low,
                    _ => step.op == Op::Min && value >= high,
                })
            };
            match step.operands {
                [inner, ..] if matches!(step.op, Op::Copy | Op::PropagateNan) => Some(inner),
                [inner, end, _] | [end, inner, _] if is_end(end) => Some(inner),
                _ => None,
            }
        };
        let whole = program.output_column(state);
        let column = std::iter::successors(Some(whole), before_bound).last().unwrap_or(whole);
        let noises = program.dimensions.iter().filter_map(|dimension| {
            let draw = dimension
                .draw
                .filter(|draw| !draw.is_parameter && draw.influence.total & program.outputs == 1 << state)?;
            let DrawLaw::Fixed(Law::Continuous(law)) = draw.law else { return None };
            let factor = slopes(program, dimension.column, &constant)[column]?;
            (factor != 0.0).then_some(Noise { column: dimension.column, law, factor })
        });
        let widest = noises.max_by(|one, other| one.deviation().total_cmp(&other.deviation()));
        Target { column, noise: widest.filter(|_| targets[state].domain.is_interval()) }
    };
    (0..targets.len()).map(target).collect()
}

/// The slope of each column in one of them, where that is a constant.
fn slopes(program: &Program<'_>, of: usize, constant: &dyn Fn(usize) -> Option<f64>) -> Vec<Option<f64>> {
    let mut slopes = vec![Some(0.0); program.values.len()];
    slopes[of] = Some(1.0);
    for step in &program.steps {
        slopes[step.result] = slope(step, &slopes, constant);
    }
    slopes
}

fn slope(step: &Instruction, slopes: &[Option<f64>], constant: &dyn Fn(usize) -> Option<f64>) -> Option<f64> {
    let Instruction { op, operands: operands @ [a, b, c], .. } = *step;
    match op {
        _ if operands[..op.arity()].iter().all(|operand| slopes[*operand] == Some(0.0)) => Some(0.0),
        Op::Copy | Op::PropagateNan => slopes[a],
        Op::Neg => Some(-slopes[a]?),
        Op::Add => Some(slopes[a]? + slopes[b]?),
        Op::Sub => Some(slopes[a]? - slopes[b]?),
        Op::Mul => {
            [(a, b), (b, a)].into_iter().find_map(|(one, other)| Some(slopes[one]? * constant(other)?))
        }
        Op::Div => Some(slopes[a]? / constant(b)?),
        Op::Between => Some(slopes[c]? * (constant(b)? - constant(a)?)),
        _ => None,
    }
}

/// From the values at some nodes, their means over the added noise.
pub struct Smoother {
    /// Where those means are stored. A state's mean before it is clamped may be past its ends.
    pub nodes: Nodes,
    passes: Vec<Pass>,
    scratch: Vec<f64>,
}

struct Pass {
    /// The knots of the axis before the pass, and its stride.
    knots: usize,
    stride: usize,
    /// For each knot after it, the first that it depends on and their weights.
    rows: Vec<(usize, Vec<f64>)>,
}

impl Smoother {
    pub fn new(nodes: &Nodes, targets: &[Target]) -> Self {
        let (mut spread, mut passes) = (nodes.spread.clone(), Vec::new());
        for ((state, knots), &stride) in spread.iter_mut().zip(&nodes.strides) {
            let Some(noise) = targets[*state].noise else { continue };
            let wider = extended(knots, noise);
            let row = |mean: &f64| {
                let mut weights = Vec::new();
                (knots.mix(noise.landings(*mean, knots), &mut weights), weights)
            };
            passes.push(Pass { knots: knots.at.len(), stride, rows: wider.at.iter().map(row).collect() });
            *knots = wider;
        }
        Self { nodes: nodes.with_spread(spread), passes, scratch: Vec::new() }
    }

    /// Returns the work done.
    pub fn smooth(&mut self, values: &[f64], means: &mut Vec<f64>) -> u64 {
        values.clone_into(means);
        let mut work = 0;
        for Pass { knots, stride, rows } in &self.passes {
            std::mem::swap(means, &mut self.scratch);
            means.clear();
            for slab in self.scratch.chunks(knots * stride) {
                for (first, weights) in rows {
                    work += 10 + (weights.len() * (stride + 8)) as u64 / 4;
                    if *stride == 1 {
                        means.push(dot(weights, &slab[*first..]));
                        continue;
                    }
                    let done = means.len();
                    means.resize(done + stride, 0.0);
                    for (weight, line) in weights.iter().zip(slab[first * stride..].chunks(*stride)) {
                        vector::add(&mut means[done..], *weight, line, 0.0);
                    }
                }
            }
        }
        work
    }
}

/// The knots, with more past each end.
fn extended(knots: &Knots, noise: Noise) -> Knots {
    let offsets = [REACH, 1.0 - REACH].map(|below| noise.offset(noise.law.quantile(below)));
    let ([low, high], last) = (knots.ends(), knots.at.len() - 1);
    let outside = |end: f64, reach: f64, width: f64| {
        let mut width = width.min(reach.abs() / LEAST_OUTER).max(reach.abs() / last as f64 / OUTER_GROWTH);
        let mut distances = vec![width];
        while distances[distances.len() - 1] < reach.abs() {
            width *= 1.0 + OUTER_GROWTH / last as f64;
            distances.push(distances[distances.len() - 1] + width);
        }
        let scale = reach / distances[distances.len() - 1];
        distances.into_iter().map(|distance| end + distance * scale).collect::<Vec<_>>()
    };
    let mut below = outside(low, -offsets[0].max(offsets[1]), (knots.at[2] - low) / 2.0);
    let above = outside(high, -offsets[0].min(offsets[1]), (high - knots.at[last - 2]) / 2.0);
    below.reverse();
    let breaks = [&below[..1], &knots.breaks, &above[above.len() - 1..]].concat();
    Knots::new([&below[..], &knots.at, &above].concat(), breaks, knots.blend)
}
