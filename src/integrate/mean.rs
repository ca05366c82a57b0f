//! The mean of one quantity, by integrating over one dimension after another.

use libm::{log, pow};

use super::inspect::{Inspector, Later};
use super::outcomes::{Listing, Outcomes, Range, onwards};
use super::partition::{Aim, Partitioner, Piece};
use super::program::Program;
use super::span::width;
use super::{Fineness, bits};
use crate::model::{Continuous, Depth, Law, MAX_QUANTITY, PointMass, show_values};
use crate::{Error, Result};

/// A fault that is rarer than this is beyond where any run goes, and is not the model's.
const RAREST_FAULT: f64 = 1e-13;
/// An overflow that is rarer than this comes from two far tails at once, and says nothing of either.
const RAREST_OVERFLOW: f64 = 1e-280;
/// A piece that ends below this was cut on the way to a pole at zero.
const DEEPEST: f64 = 1e-280;
/// The deviations of each dimension at which rounding is measured.
const ORDINARY: f64 = 0.73;
/// The share of a mean that the usual listing of a discrete law may leave in doubt.
pub const UNLISTED_SHARE: f64 = 1e-10;
/// A quantity that grows like the remaining mass to a power below minus this has no mean that numbers can show.
const STEEPEST_POWER: f64 = 0.995;
/// A piece at a pole is extrapolated where its enclosure leaves more than this share of the mean in doubt.
const NEGLIGIBLE_POLE: f64 = 1e-10;
/// A probe near a pole ends in so many zero bits, so that scaling and shifting it round less, and often not at all.
const SPARE_BITS: u32 = 8;
/// The least share of an extrapolated part that is in doubt, for rounding so near to a pole.
const EXTRAPOLATION_ERROR: f64 = 5e-4;

/// The mean of one quantity in one row.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    pub value: f64,
    /// How far off it may be for pieces that were not smooth, and for tails.
    pub doubt: f64,
    /// The size of the part that lies nearer to a pole than numbers can tell, and so is extrapolated.
    pub extrapolated: f64,
    /// The mean of its size, if affine noise is not replaced by its mean.
    size: f64,
    /// About the mean of its square, without affine noise. It shows how much of the mean is owed to rare steps.
    pub square: f64,
    /// Whether it has a pole in the bin that leaves no mean. The value is then that of a few points.
    pub has_pole: bool,
}

impl Mean {
    #[inline]
    pub fn add(&mut self, weight: f64, part: Self) {
        self.value += weight * part.value;
        self.doubt += weight * part.doubt;
        self.extrapolated += weight * part.extrapolated;
        self.size += weight * part.size;
        self.square += weight * part.square;
        self.has_pole |= part.has_pole;
    }
}

pub struct Averager<'a> {
    pub parts: Partitioner<'a>,
    outcomes: Outcomes,
    fineness: Fineness,
    output: usize,
    /// Whether affine noise is replaced by its mean. A growth that its sign would hide shows only if it is not.
    averages_noise: bool,
    /// The greatest part that one point has had in the present mean.
    greatest_part: f64,
    /// Whether the doubt includes the rounding of the formula, which a large offset can make great.
    pub counts_rounding: bool,
}

impl<'a> Averager<'a> {
    /// For a program with one output.
    pub fn new(program: Program<'a>, fineness: Fineness) -> Self {
        let (outcomes, output) = (Outcomes::new(&program), bits(program.outputs).next().unwrap_or(0));
        Self {
            parts: Partitioner::new(Inspector::new(program), Aim::Mean, fineness.draws),
            outcomes,
            fineness,
            output,
            averages_noise: true,
            greatest_part: 0.0,
            counts_rounding: false,
        }
    }

    /// The mean over the draws, and over inputs that are uniform between their bounds.
    pub fn mean(&mut self, bounds: &[[f64; 2]]) -> Result<Mean> {
        self.parts.begin(bounds, self.fineness);
        (self.outcomes.taken, self.greatest_part) = (0, 0.0);
        let mut mean = self.over(0, u64::MAX, 1.0)?;
        if self.counts_rounding && !self.parts.inspector.program.dimensions.is_empty() {
            self.parts.inspector.enclose(Later::Deviating { deviations: ORDINARY, mirrored: 0 });
            mean.doubt += self.parts.inspector.program.rounding(self.output);
        }
        Ok(mean)
    }

    /// The mean over the dimensions from one on, of which those in `depends` matter. The way here has this `weight`.
    fn over(&mut self, dimension: usize, depends: u64, weight: f64) -> Result<Mean> {
        let program = &mut self.parts.inspector.program;
        if dimension == program.dimensions.len() {
            return self.at_point(weight);
        }
        match self.outcomes.range(program, dimension, depends & 1 == 1, Depth::Usual)? {
            Range::Settled => self.over(dimension + 1, onwards(depends), weight),
            Range::Listed(listing) => self.over_outcomes(dimension, listing, depends, weight),
            Range::Continuous(law)
                if self.averages_noise && program.dimensions[dimension].affine.is_some() =>
            {
                self.at(dimension, law.mean(), depends, weight)
            }
            Range::Continuous(law) => self.over_law(dimension, law, weight),
        }
    }

    #[inline]
    fn at_point(&mut self, weight: f64) -> Result<Mean> {
        let program = &mut self.parts.inspector.program;
        program.finish();
        let value = program.output(self.output);
        if value.abs() <= MAX_QUANTITY || (weight < RAREST_FAULT && value.is_finite()) {
            self.greatest_part = self.greatest_part.max(weight * value.abs());
            Ok(Mean { value, size: value.abs(), square: (value * value).min(f64::MAX), ..Mean::default() })
        } else if weight >= RAREST_FAULT {
            Err(program.fault(self.output))
        } else if value.is_nan() || weight < RAREST_OVERFLOW || !self.averages_noise {
            Ok(Mean::default())
        } else {
            Err(self.without_mean("its rare values grow too fast"))
        }
    }

    #[inline]
    fn at(&mut self, dimension: usize, position: f64, depends: u64, weight: f64) -> Result<Mean> {
        self.parts.inspector.program.set(dimension, position);
        if dimension + 1 == self.parts.inspector.program.dimensions.len() {
            self.at_point(weight)
        } else {
            self.over(dimension + 1, onwards(depends), weight)
        }
    }

    #[inline]
    fn sum(&mut self, dimension: usize, points: &[PointMass], depends: u64, weight: f64) -> Result<Mean> {
        let mut sum = Mean::default();
        for &PointMass { value, probability } in
            points.iter().filter(|point| weight * point.probability > 0.0)
        {
            sum.add(probability, self.at(dimension, value, depends, weight * probability)?);
        }
        Ok(sum)
    }

    fn over_outcomes(
        &mut self,
        dimension: usize,
        listing: Box<Listing>,
        depends: u64,
        weight: f64,
    ) -> Result<Mean> {
        let mut mean = self.sum(dimension, &listing.outcomes, depends, weight)?;
        let has_tails = listing.has_tails;
        self.outcomes.put_back(listing);
        let program = &self.parts.inspector.program;
        let law = program.dimensions[dimension].draw.filter(|_| has_tails).and_then(|draw| program.law(draw));
        let Some(whole @ Law::Discrete(law)) = &law else { return Ok(mean) };
        let all = whole.support(Depth::Full);

        // Whole numbers are points, at which an equality matters.
        self.parts.inspector.keeps_points = true;
        let found =
            self.parts.inspector.inspect(dimension, [all.low, all.high], Later::Anywhere(Depth::Usual));
        self.parts.inspector.keeps_points = false;
        let unlisted = law.unlisted() * width(found.range);
        // Following tails within tails would multiply the work, for nothing where the way here is rare and not costly.
        let is_faint = weight < RAREST_FAULT
            && (weight * mean.size <= RAREST_FAULT * self.greatest_part || !self.averages_noise);
        if unlisted <= UNLISTED_SHARE * mean.value.abs() || is_faint {
            mean.doubt += if unlisted.is_finite() && !is_faint { unlisted } else { 0.0 };
            return Ok(mean);
        }
        let listing = self.outcomes.list(&mut self.parts.inspector.program, dimension, Depth::Full)?;
        mean = self.sum(dimension, &listing.outcomes, depends, weight)?;
        if let [.., first, second, last] = listing.outcomes[..]
            && last.value < all.high
        {
            // The terms of the tail fall by a steady ratio.
            let beyond = |power: f64| {
                last.probability / (pow(second.probability / last.probability, 1.0 - power) - 1.0)
            };
            let probes = [first, second, last].map(|outcome| [outcome.value, outcome.probability]);
            match self.extrapolate(dimension, probes, depends, &beyond)? {
                Some(rest) => mean.add(1.0, rest),
                None => return Err(self.without_mean("its rare values grow too fast")),
            }
        }
        self.outcomes.put_back(listing);
        Ok(mean)
    }

    fn over_law(&mut self, dimension: usize, law: Continuous, weight: f64) -> Result<Mean> {
        let first = self.parts.cut(dimension, law)?;
        let (last, mut mean) = (self.parts.pieces.len(), Mean::default());
        let is_input = self.parts.inspector.program.dimensions[dimension].draw.is_none();
        for number in first..last {
            let piece = self.parts.pieces[number];
            let ([from, to], depends) = (piece.ends, piece.found.depends);
            if piece.is_stuck || weight * piece.mass == 0.0 {
                continue;
            }
            if from.below == 0.0 && to.at < DEEPEST && from.at > 0.0 {
                // A law may have much of its mass nearer to zero than any number is.
                let beyond = piece.mass * piece.found.ends[0].abs();
                mean.add(1.0, Mean { doubt: 2.0 * beyond, extrapolated: 2.0 * beyond, ..Mean::default() });
            }
            mean.doubt += piece.doubt + self.parts.owed_to_margins(dimension, law, &piece);
            if piece.found.degree <= u8::from(self.averages_noise) {
                let middle = PointMass { value: law.mean_and_variance(from, to).0, probability: piece.mass };
                mean.add(1.0, self.sum(dimension, &[middle], depends, weight)?);
            } else if piece.found.degree <= 2 || piece.doubt >= piece.mass * width(piece.found.range) {
                mean.add(1.0, self.sum(dimension, &law.gauss_points(from, to), depends, weight)?);
            } else {
                for [from, to] in self.fineness.strata(law, &piece, is_input, true) {
                    self.parts.inspector.program.work += 4 * law.work();
                    mean.add(1.0, self.sum(dimension, &law.gauss_points(from, to), depends, weight)?);
                }
            }
        }
        for number in first..last {
            let piece = self.parts.pieces[number];
            if !piece.is_stuck {
                continue;
            }
            match self.over_stuck(dimension, law, &piece, mean.value, weight)? {
                Some(part) => mean.add(1.0, part),
                // A pole in a state matters only if the state goes there, which the finite model cannot know.
                None if is_input => {
                    let points = law.gauss_points(law.cut(0.0), law.cut(1.0));
                    mean = Mean { has_pole: true, ..self.sum(dimension, &points, u64::MAX, weight)? };
                    break;
                }
                None => {
                    let cause = "it has no bound near some value of a draw, or its rare values grow too fast";
                    return Err(self.without_mean(cause));
                }
            }
        }
        self.parts.pieces.truncate(first);
        mean.doubt += if last > first + 1 { law.rounding() * mean.size } else { 0.0 };
        Ok(mean)
    }

    /// A piece that stays wide however far it is cut: the last of a tail, or the one at a pole.
    fn over_stuck(
        &mut self,
        dimension: usize,
        law: Continuous,
        piece: &Piece,
        rest: f64,
        weight: f64,
    ) -> Result<Option<Mean>> {
        let ([from, to], depends) = (piece.ends, piece.found.depends);
        let may_be_pole = piece.found.flaws.is_steep || piece.doubt.is_infinite();
        if !may_be_pole || piece.doubt <= NEGLIGIBLE_POLE * rest.abs() {
            let points = law.gauss_points(from, to);
            let mean = self.sum(dimension, &points, depends, weight.min(RAREST_FAULT))?;
            return Ok(Some(Mean { doubt: mean.doubt + piece.doubt, ..mean }));
        }
        let is_rising =
            self.probe(dimension, to.at, depends)?.size > self.probe(dimension, from.at, depends)?.size;
        let (calm, wild) = if is_rising { (from, to) } else { (to, from) };
        let remaining = |at: f64| if is_rising { law.cut(at).mass_to(to) } else { from.mass_to(law.cut(at)) };
        // The margin keeps the end of a piece off its pole, and the inner probe is halfway there on a logarithmic
        // scale.
        let is_tail = to.at - from.at > 1.0;
        let share = if is_tail { 0.5 } else { (remaining(wild.at) / piece.mass).sqrt().clamp(0.0, 0.5) };
        let inner = wild.at + (calm.at - wild.at) * share;
        let probes =
            [wild.at, inner, calm.at].map(|at| f64::from_bits(at.to_bits() >> SPARE_BITS << SPARE_BITS));
        let probes = probes.map(|at| [at, remaining(at)]);
        // The margin at the calm end has mass too.
        let beyond = probes[2][1];
        self.extrapolate(dimension, probes, depends, &|power| beyond / (1.0 - power) + (piece.mass - beyond))
    }

    /// The mean at a position that is too rare for a fault there to count.
    fn probe(&mut self, dimension: usize, position: f64, depends: u64) -> Result<Mean> {
        let before = std::mem::replace(&mut self.averages_noise, false);
        let mean = self.at(dimension, position, depends, Depth::Full.tail().sqrt());
        self.averages_noise = before;
        mean
    }

    /// The part of a mean that is left before a pole or the end of a tail, if there is one. The quantity is taken to be
    /// a power of the remaining mass, which is given for three positions. For each power, `multiple` says how many
    /// times the value at the last of them that part is.
    fn extrapolate(
        &mut self,
        dimension: usize,
        probes: [[f64; 2]; 3],
        depends: u64,
        multiple: &dyn Fn(f64) -> f64,
    ) -> Result<Option<Mean>> {
        let mut means = [Mean::default(); 3];
        for (mean, [position, _]) in means.iter_mut().zip(probes) {
            *mean = self.probe(dimension, position, depends)?;
        }
        let growth = |from: usize, to: usize| {
            let power = log(means[to].size / means[from].size) / log(probes[from][1] / probes[to][1]);
            if power.is_nan() { 0.0 } else { power }
        };
        let (power, other, Mean { value, size, .. }) = (growth(0, 1), growth(1, 2), means[2]);
        if power.min(other) >= STEEPEST_POWER && size > 0.0 {
            return Ok(None);
        } else if power.max(other) >= STEEPEST_POWER {
            // It is no power, but a jump between the probes.
            let doubt = multiple(0.0) * means.iter().fold(0.0, |most: f64, mean| most.max(mean.size));
            return Ok(Some(Mean { value: multiple(0.0) * value, doubt, ..Mean::default() }));
        }
        // A power that drifts between the probes may go on drifting, for as far as most of that part lies beyond them.
        let further = 1.0 / ((1.0 - power) * log(probes[2][1] / probes[0][1]).abs());
        let drift = 2.0 * (1.0 + further) * (multiple(power) - multiple(other)).abs();
        let middle = multiple(power.midpoint(other));
        Ok(Some(Mean {
            value: middle * value,
            doubt: (drift + EXTRAPOLATION_ERROR * middle) * size,
            extrapolated: middle * size,
            size: middle * size,
            square: (middle * size * size).min(f64::MAX),
            has_pole: false,
        }))
    }

    fn without_mean(&self, cause: &str) -> Error {
        let Program { kernel, values, .. } = &self.parts.inspector.program;
        let name = &kernel.quantities[self.output - kernel.targets.len()];
        Error::fault(format!("`{name}` has no mean at {}: {cause}", show_values(&kernel.inputs, values)))
            .at(kernel.dynamics.place(self.output))
            .hint("bound it, for example with `clamp`, or keep the draw away from where it is so large")
    }
}
