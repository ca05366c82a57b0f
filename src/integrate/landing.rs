//! Where the targets land: each at a point, or along a line in one dimension.

use super::inspect::{Inspector, Later};
use super::outcomes::{Outcomes, Range, onwards};
use super::partition::{Aim, Partitioner};
use super::program::{Dimension, Program};
use super::spread::Stretch;
use super::{Fineness, bits};
use crate::Result;
use crate::model::{Continuous, Cut, Depth, Domain, Interval, MAX_QUANTITY, Variable};

/// Ways that are less likely than this share of the depth's tail are dropped, which keeps rows short.
pub const FAINT: f64 = 1e-12;
/// A curve is drawn as so many chords for each stratum of a Gauss rule, since chords converge more slowly.
const CHORDS: f64 = 4.0;

/// The step of a slope, as a share of a stratum.
const SLOPE_STEP: f64 = 1e-4;

/// One way in which a step can go. Its lines are independent.
pub struct Landing<'a> {
    pub weight: f64,
    /// The targets that are on no line, one bit each.
    pub fixed: u64,
    pub lines: &'a [Line],
    /// For each target, its values at the ends of its line, or its one value twice.
    pub ends: &'a [[f64; 2]],
}

#[derive(Clone, Copy)]
pub struct Line {
    pub stretch: Stretch,
    /// The targets that move along it, one bit each.
    pub targets: u64,
    /// The ends of a uniform amount that is added to its one target, for a state that moves it further than it does.
    pub blur: Option<[f64; 2]>,
}

/// A stratum of an outer dimension that the present point stands for.
#[derive(Clone, Copy)]
struct Frame {
    dimension: usize,
    stretch: Stretch,
    position: f64,
    /// The targets that may move along it, one bit each.
    moved: u64,
    shape: Shape,
    /// For a state, about how far it moves a target within the stratum.
    sweep: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Straight,
    Curved,
    /// Later dimensions move the same targets, and the point is one of the two of a Gauss rule.
    Mixed {
        is_upper: bool,
    },
}

pub struct Lander<'a> {
    pub parts: Partitioner<'a>,
    /// The probability of the latest row that lies in pieces with a switch that was not found.
    pub doubt: f64,
    outcomes: Outcomes,
    fineness: Fineness,
    frames: Vec<Frame>,
    lines: Vec<Line>,
    ends: Vec<[f64; 2]>,
    /// For each target, its value at the present point, and the values that plainly need no further check.
    inner: Vec<f64>,
    plain: Vec<Interval>,
    /// Whether a visit has asked for no more.
    is_stopped: bool,
}

type Visit<'a> = dyn FnMut(&Landing<'_>) -> Option<u64> + 'a;

impl<'a> Lander<'a> {
    /// For a program whose outputs are the targets.
    pub fn new(program: Program<'a>, fineness: Fineness, depth: Depth) -> Self {
        let (outcomes, ends) =
            (Outcomes::new(&program), vec![[0.0; 2]; program.outputs.count_ones() as usize]);
        let plain = |target: &Variable| match target.domain {
            Domain::Interval { .. } if target.clamped => Interval::new(-MAX_QUANTITY, MAX_QUANTITY),
            Domain::Interval { low, high } => Interval::new(low, high),
            _ => f64::NAN.into(),
        };
        let (inner, plain) = (vec![0.0; ends.len()], program.kernel.targets.iter().map(plain).collect());
        let parts = Partitioner::new(Inspector::new(program), Aim::Law(depth), fineness.draws);
        Self {
            parts,
            doubt: 0.0,
            outcomes,
            fineness,
            frames: Vec::new(),
            lines: Vec::new(),
            ends,
            inner,
            plain,
            is_stopped: false,
        }
    }

    /// Visits every way in which a step can go, from inputs that are uniform between their bounds. A visit returns
    /// its work.
    pub fn land(
        &mut self,
        bounds: &[[f64; 2]],
        weight: f64,
        visit: &mut (impl FnMut(&Landing<'_>) -> u64 + ?Sized),
    ) -> Result<()> {
        self.land_until(bounds, weight, &mut |landing| Some(visit(landing)))
    }

    /// The same until a visit returns nothing.
    pub fn land_until(&mut self, bounds: &[[f64; 2]], weight: f64, visit: &mut Visit<'_>) -> Result<()> {
        self.parts.begin(bounds, self.fineness);
        self.outcomes.taken = 0;
        self.frames.clear();
        self.is_stopped = false;
        self.over(0, u64::MAX, weight, visit)
    }

    fn over(&mut self, dimension: usize, depends: u64, weight: f64, visit: &mut Visit<'_>) -> Result<()> {
        let depth = self.parts.depth();
        let program = &mut self.parts.inspector.program;
        if self.is_stopped || weight <= FAINT * depth.tail() {
            return Ok(());
        } else if dimension == program.dimensions.len() {
            return self.at_point(weight, visit);
        }
        match self.outcomes.range(program, dimension, depends & 1 == 1, depth)? {
            Range::Settled => self.over(dimension + 1, onwards(depends), weight, visit),
            Range::Listed(listing) => {
                for outcome in &listing.outcomes {
                    self.parts.inspector.program.set(dimension, outcome.value);
                    self.over(dimension + 1, onwards(depends), weight * outcome.probability, visit)?;
                }
                self.outcomes.put_back(listing);
                Ok(())
            }
            Range::Continuous(law) => match program.dimensions[dimension] {
                Dimension { affine: Some(moved), partners, .. } if partners & depends == 0 => {
                    program.set(dimension, law.mean());
                    let stretch = Stretch { law, ends: self.parts.whole(dimension, law) };
                    self.frames.push(Frame {
                        dimension,
                        stretch,
                        position: law.mean(),
                        moved,
                        shape: Shape::Straight,
                        sweep: 0.0,
                    });
                    let outcome = self.over(dimension + 1, onwards(depends), weight, visit);
                    self.frames.pop();
                    outcome
                }
                _ => self.over_law(dimension, law, weight, visit),
            },
        }
    }

    fn over_law(
        &mut self,
        dimension: usize,
        law: Continuous,
        weight: f64,
        visit: &mut Visit<'_>,
    ) -> Result<()> {
        let first = self.parts.cut(dimension, law)?;
        let is_input = self.parts.inspector.program.dimensions[dimension].draw.is_none();
        let fineness = self.fineness;
        for number in first..self.parts.pieces.len() {
            let piece = self.parts.pieces[number];
            let found = piece.found;
            self.doubt += weight * piece.doubt;
            let mut go_on = |ends: [Cut; 2], position: f64, mass: f64, shape: Shape| {
                self.parts.inspector.program.work += 50 + 2 * law.work();
                self.parts.inspector.program.set(dimension, position);
                let sweep = if is_input { found.sweep * ends[0].mass_to(ends[1]) / piece.mass } else { 0.0 };
                self.frames.push(Frame {
                    dimension,
                    stretch: Stretch { law, ends },
                    position,
                    moved: found.moved,
                    shape,
                    sweep,
                });
                let outcome = self.over(dimension + 1, onwards(found.depends), weight * mass, visit);
                self.frames.pop();
                outcome
            };
            let mean = |[from, to]: [Cut; 2]| law.mean_and_variance(from, to).0;
            if found.is_mixed {
                for ends in fineness.strata(law, &piece, is_input, false) {
                    for (point, is_upper) in law.gauss_points(ends[0], ends[1]).into_iter().zip([false, true])
                    {
                        go_on(ends, point.value, point.probability, Shape::Mixed { is_upper })?;
                    }
                }
            } else if found.degree <= 1 {
                go_on(piece.ends, mean(piece.ends), piece.mass, Shape::Straight)?;
            } else {
                let finer = Fineness {
                    draws: CHORDS * fineness.draws,
                    panels: 2 * fineness.panels,
                    least_strata: 2 * fineness.least_strata,
                    ..fineness
                };
                for ends in finer.strata(law, &piece, is_input, false) {
                    go_on(ends, mean(ends), ends[0].mass_to(ends[1]), Shape::Curved)?;
                }
            }
        }
        self.parts.pieces.truncate(first);
        Ok(())
    }

    /// Puts each target on a line along the innermost dimension that moves it.
    fn at_point(&mut self, weight: f64, visit: &mut Visit<'_>) -> Result<()> {
        self.parts.inspector.program.finish();
        let mut fixed = self.parts.inspector.program.outputs;
        for target in bits(fixed) {
            let Some(value) = self.checked(target)? else { return Ok(()) };
            self.ends[target] = [value; 2];
            self.inner[target] = value;
        }
        self.lines.clear();
        for number in (0..self.frames.len()).rev() {
            if self.frames[number].moved & fixed != 0 {
                let moved = self.add_line(self.frames[number], fixed)?;
                if moved.is_power_of_two() {
                    self.blur(number, moved.trailing_zeros() as usize);
                }
                fixed &= !moved;
            }
        }
        match visit(&Landing { weight, fixed, lines: &self.lines, ends: &self.ends }) {
            Some(work) => self.parts.inspector.program.work += work,
            None => self.is_stopped = true,
        }
        Ok(())
    }

    /// Returns those of some targets that move along a frame.
    fn add_line(&mut self, frame: Frame, targets: u64) -> Result<u64> {
        let Frame { dimension, mut stretch, position, shape, .. } = frame;
        let mut moved = frame.moved & targets;
        if let Shape::Mixed { is_upper } = shape {
            // The branch that the later dimensions took may not read this one.
            moved &= self.parts.inspector.inspect(dimension, [position; 2], Later::Held).moved;
            if moved == 0 {
                return Ok(0);
            }
            let middle = stretch.law.mean_and_variance(stretch.ends[0], stretch.ends[1]).0;
            stretch.ends[usize::from(!is_upper)] = stretch.law.cut(middle);
        }
        for (side, end) in stretch.ends.iter().enumerate() {
            self.parts.inspector.program.vary(dimension, end.at);
            for target in bits(moved) {
                self.ends[target][side] = self.checked(target)?.unwrap_or(self.inner[target]);
            }
        }
        self.parts.inspector.program.vary(dimension, position);

        let has_mass = stretch.ends[0].mass_to(stretch.ends[1]) > 0.0;
        for target in bits(moved) {
            let is_real = self.parts.inspector.program.kernel.targets[target].domain.is_interval();
            if !is_real || !has_mass || self.ends[target][0] == self.ends[target][1] {
                self.ends[target] = [self.inner[target]; 2];
                moved &= !(1 << target);
            } else if shape == Shape::Curved {
                self.keep_mean(target, &stretch, self.inner[target]);
            }
        }
        if moved != 0 {
            self.lines.push(Line { stretch, targets: moved, blur: None });
        }
        Ok(moved)
    }

    /// Blurs the latest line by the outer state that moves its target most, if the line is too short to smooth over
    /// that state's points. Without this, small steps from wide bins would never cross an edge.
    #[inline]
    fn blur(&mut self, frame: usize, target: usize) {
        let (Some(line), [from, to]) = (self.lines.last_mut(), self.ends[target]) else { return };
        let Stretch { law, ends } = line.stretch;
        let mut outer = self.frames[..frame]
            .iter()
            .filter(|outer| outer.moved >> target & 1 == 1 && outer.sweep > 0.0)
            .peekable();
        if outer.peek().is_none() {
            return;
        }
        let mut least =
            (to - from).abs() / (ends[1].at - ends[0].at) * law.mean_and_variance(ends[0], ends[1]).1.sqrt();
        for &Frame { dimension, stretch, position, shape, sweep, .. } in outer {
            let (Shape::Mixed { is_upper }, true) = (shape, sweep > least) else { continue };
            let [low, high] = stretch.ends.map(|end| end.at);
            let (middle, step) = (low.midpoint(high), SLOPE_STEP * (high - low));
            let found =
                self.parts.inspector.inspect(dimension, [position - step, position + step], Later::Held);
            let near = self.parts.inspector.span(self.parts.inspector.program.output_column(target)).ends;
            let slope = (near[1] - near[0]) / (2.0 * step);
            if found.flaws.switch.is_none() && slope.abs() * (high - low) > least && slope.is_finite() {
                least = slope.abs() * (high - low);
                line.blur = Some(
                    if is_upper { [middle, high] } else { [low, middle] }.map(|end| slope * (end - position)),
                );
            }
        }
    }

    /// Shifts a chord to have the mean of the parabola through its ends and the target's value at the mean position.
    fn keep_mean(&mut self, target: usize, stretch: &Stretch, at_mean: f64) {
        let ([from, to], ends) = (stretch.ends, &mut self.ends[target]);
        let (mean, variance) = stretch.law.mean_and_variance(from, to);
        let bend = at_mean - ends[0] - (ends[1] - ends[0]) * (mean - from.at) / (to.at - from.at);
        let shift = bend * (1.0 - variance / ((mean - from.at) * (to.at - mean)));
        let (low, high) = self.parts.inspector.program.kernel.targets[target].domain.ends();
        for end in ends.iter_mut().filter(|_| shift.is_finite()) {
            // The shift must not make a target seem clamped.
            *end = (*end + shift).max(low.min(*end)).min(high.max(*end));
        }
    }

    /// The value of a target. In the far tails a fault is not the model's, and there is then no value.
    #[inline]
    fn checked(&mut self, target: usize) -> Result<Option<f64>> {
        let is_far = self.parts.depth() == Depth::Full;
        let program = &mut self.parts.inspector.program;
        match program.output(target) {
            value if self.plain[target].contains(value) || program.kernel.admits(target, value) => {
                Ok(Some(value))
            }
            value if is_far => {
                Ok((!value.is_nan()).then(|| program.kernel.targets[target].domain.nearest(value)))
            }
            _ => Err(program.fault(target)),
        }
    }
}
