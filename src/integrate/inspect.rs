//! Runs a program on a piece of one dimension, to learn whether its outputs are smooth there.

use super::bits;
use super::program::{Program, parameters};
use super::span::{CURVED, Flaws, Span, THIS, hull};
use crate::extremes::greater;
use crate::model::{Depth, Draw, DrawLaw, Family, Interval, Law};

/// A law changes smoothly in a piece if its mean moves by no more than so many deviations.
const WIDEST_SHIFT: f64 = 2.0;

/// Where the inner sample of Rust dynamics lies in a piece. It is no round share, at which stairs might line up.
const SAMPLED_SHARE: f64 = 0.381_966;
/// Sampled values are on a line if they miss it by less than this share of their size, and may hide a jump if they miss
/// it by more than this share of their rise.
const SAMPLED_ROUNDING: f64 = 1e-12;
const SAMPLED_BEND: f64 = 0.1;

/// What later dimensions do while one is inspected.
#[derive(Clone, Copy, PartialEq)]
pub enum Later {
    /// They take every value that they can.
    Anywhere(Depth),
    /// Each is so many deviations from its mean, and those in `mirrored` as many to the other side.
    Deviating { deviations: f64, mirrored: u64 },
    /// Inputs take every value that they can, and draws are at their means.
    WithoutNoise,
    /// They stay where they are.
    Held,
}

/// What all outputs do along a piece.
#[derive(Clone, Copy)]
pub struct Finding {
    pub flaws: Flaws,
    /// The dimensions that they depend on, from this one.
    pub depends: u64,
    /// The outputs that depend on this one, one bit each.
    pub moved: u64,
    /// Whether one of those depends on a later dimension too.
    pub is_mixed: bool,
    pub degree: u8,
    /// The most that an output changes from end to end.
    pub sweep: f64,
    /// The enclosure of the last output, its roughness, and its values at the ends.
    pub range: Interval,
    pub roughness: f64,
    pub ends: [f64; 2],
}

pub struct Inspector<'a> {
    pub program: Program<'a>,
    spans: Vec<Span>,
    /// Whether a single point matters, as it does for an action and not for a draw.
    pub keeps_points: bool,
    parameters: Vec<Interval>,
}

impl<'a> Inspector<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let spans = vec![Span::constant(0.0); program.values.len()];
        Self { program, spans, keeps_points: false, parameters: Vec::new() }
    }

    /// Inspects a dimension between two positions. Earlier dimensions are set.
    pub fn inspect(&mut self, dimension: usize, piece: [f64; 2], later: Later) -> Finding {
        if self.program.kernel.dynamics.tape().is_none() {
            return self.sample(dimension, piece);
        }
        self.run(dimension, Some(piece), later)
    }

    /// Inspects the outputs with every dimension as a later one.
    pub fn enclose(&mut self, later: Later) -> Finding {
        self.run(0, None, later)
    }

    #[inline]
    fn run(&mut self, dimension: usize, piece: Option<[f64; 2]>, later: Later) -> Finding {
        let own = &self.program.dimensions[dimension];
        for &column in &own.settled {
            self.spans[column] = Span::constant(self.program.values[column]);
        }
        for at in dimension..self.program.dimensions.len() {
            let column = self.program.dimensions[at].column;
            let span = if let Some(piece) = piece.filter(|_| at == dimension) {
                let ends = [self.program.value_at(at, piece[0]), self.program.value_at(at, piece[1])];
                Span::varying(ends, hull(ends), THIS, 1)
            } else {
                self.later(at, 1 << (at - dimension + usize::from(piece.is_none())).min(63), later)
            };
            self.spans[column] = span.in_column(column);
            for number in self.program.stage(at) {
                let step = &self.program.steps[number];
                self.spans[step.result] =
                    Span::of(number, step, &self.spans, self.program.tables, self.keeps_points);
            }
        }
        self.program.work +=
            100 + 50 * (self.program.steps.len() - self.program.stage(dimension).start) as u64;
        self.finding()
    }

    /// What the latest inspection of a dimension found of a column that its program reads.
    pub fn span(&self, column: usize) -> Span {
        self.spans[column]
    }

    fn finding(&self) -> Finding {
        let (flaws, range) = (Flaws::default(), Interval::ZERO);
        let mut found = Finding {
            flaws,
            depends: 0,
            moved: 0,
            is_mixed: false,
            degree: 0,
            sweep: 0.0,
            range,
            roughness: 0.0,
            ends: [0.0; 2],
        };
        for output in bits(self.program.outputs) {
            let span = &self.spans[self.program.output_column(output)];
            found.flaws = found.flaws.with(span.flaws);
            found.depends |= span.depends;
            found.moved |= (span.depends & THIS) << output;
            found.is_mixed |= span.depends & THIS != 0 && span.depends != THIS;
            found.degree = found.degree.max(span.degree);
            found.sweep = greater((span.ends[1] - span.ends[0]).abs(), found.sweep);
            found.range = span.range;
            found.roughness = span.roughness;
            found.ends = span.ends;
        }
        found
    }

    /// The span of a later dimension, which has this bit. Its value in the program is left at the point used.
    fn later(&mut self, dimension: usize, bit: u64, later: Later) -> Span {
        let (column, draw) =
            (self.program.dimensions[dimension].column, self.program.dimensions[dimension].draw);
        let deviations = match later {
            Later::Held => return Span::constant(self.program.values[column]),
            Later::Anywhere(_) | Later::WithoutNoise => 0.0,
            Later::Deviating { deviations, mirrored } => {
                if mirrored & bit == 0 {
                    deviations
                } else {
                    -deviations
                }
            }
        };
        let value = match draw {
            None => self.program.value_at(dimension, super::UNIFORM.deviating_by(deviations)),
            Some(Draw { law: DrawLaw::Fixed(Law::Continuous(law)), .. }) if deviations == 0.0 => law.mean(),
            Some(Draw { law: DrawLaw::Fixed(law), .. }) => law.deviating_by(deviations),
            Some(draw) => self.law_at_end(draw, 0).map_or(0.0, |law| law.deviating_by(deviations)),
        };
        self.program.values[column] = value;
        let depth = match later {
            Later::Anywhere(depth) => depth,
            Later::WithoutNoise if draw.is_none() => Depth::Usual,
            _ => return Span::constant(value),
        };

        let mut span = Span::varying([value; 2], Interval::ENTIRE, bit, 0);
        span.range = match draw.map(|draw| &draw.law) {
            None => hull(self.program.bounds[column]),
            Some(DrawLaw::Fixed(law)) => law.support(depth),
            Some(DrawLaw::Varying(family, columns)) => {
                self.parameters.clear();
                for parameter in columns.iter().map(|column| &self.spans[*column]) {
                    self.parameters.push(parameter.range);
                    span.depends |= parameter.depends;
                    span.flaws = span.flaws.with(parameter.flaws);
                    span.roughness += if parameter.roughness > 0.0 { f64::INFINITY } else { 0.0 };
                }
                family.support(&self.parameters, depth)
            }
        };
        match draw {
            // A draw stays a dimension even then, since its law may be a fault.
            None if span.range.is_point() => Span::constant(value),
            Some(draw) if span.depends & THIS != 0 => {
                span.degree = CURVED;
                span.steep_if(self.shifts_far(draw), THIS)
            }
            _ => span,
        }
    }

    fn law_at_end(&self, draw: &Draw, end: usize) -> Option<Law> {
        let DrawLaw::Varying(family, _) = &draw.law else { return None };
        match parameters(draw) {
            [only] => family.law(&[self.spans[*only].ends[end]]).ok(),
            all => {
                family.law(&all.iter().map(|column| self.spans[*column].ends[end]).collect::<Vec<_>>()).ok()
            }
        }
    }

    /// Whether a draw's law is very different at the two ends. A mean is affine in a list of probabilities.
    fn shifts_far(&self, draw: &Draw) -> bool {
        if matches!(draw.law, DrawLaw::Varying(Family::Bernoulli | Family::Categorical, _)) {
            return false;
        }
        let [Some(one), Some(other)] =
            [0, 1].map(|end| Some(self.law_at_end(draw, end)?.mean_and_deviation()))
        else {
            return false;
        };
        (one.0 - other.0).abs() > WIDEST_SHIFT * one.1.min(other.1) + f64::from(draw.is_discrete())
    }

    /// Rust dynamics have no intervals, so three samples must stand for them.
    fn sample(&mut self, dimension: usize, [from, to]: [f64; 2]) -> Finding {
        for later in dimension + 1..self.program.dimensions.len() {
            self.later(later, 0, Later::Deviating { deviations: 0.0, mirrored: 0 });
        }
        let mut samples = [[0.0; 64]; 3];
        for (values, position) in samples.iter_mut().zip([from, to, from + (to - from) * SAMPLED_SHARE]) {
            self.program.vary(dimension, position);
            for output in bits(self.program.outputs) {
                values[output] = self.program.output(output);
            }
        }
        let is_last = dimension + 1 == self.program.dimensions.len();
        for output in bits(self.program.outputs) {
            let [first, last, inner] = [0, 1, 2].map(|sample| samples[sample][output]);
            let bend = (inner - first - (last - first) * SAMPLED_SHARE).abs();
            let is_straight = bend <= SAMPLED_ROUNDING * (first.abs() + last.abs());
            let (depends, degree) =
                (if is_last { THIS } else { u64::MAX }, if is_last && is_straight { 1 } else { CURVED });
            let span = Span::varying([first, last], hull([first, last]).hull(inner.into()), depends, degree);
            let may_jump = !is_straight && bend > SAMPLED_BEND * (last - first).abs();
            self.spans[self.program.output_column(output)] = span.steep_if(may_jump, THIS);
        }
        self.finding()
    }
}
