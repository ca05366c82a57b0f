//! Points and weights for the draws of a step from one state, for the mean of a function that is known only at points.

use std::f64::consts::{PI, TAU};

use rand::distr::Open01;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::Fineness;
use super::inspect::Inspector;
use super::outcomes::{Outcomes, Range};
use super::partition::{Aim, Partitioner};
use super::program::{Dimension, Program};
use super::regions::Bounds;
use crate::Result;
use crate::model::{Continuous, Cut, Depth, PointMass};

/// The points of so many shifts are kept, and each serves about so many times. Listing them takes longer than using
/// them.
const SHIFTS: usize = 64;
const USES: u64 = 8;
/// Ways that are less likely than this are left out.
const FAINT: f64 = 1e-13;
/// Even points span at most so many deviations.
const WIDEST: f64 = 10.0;
/// Only the places of switches are wanted of a partition.
const CUTTING: Fineness =
    Fineness { panels: 0, draws: 0.25, least_strata: 1, splits: 200, most_work: 100_000_000 };

/// How a continuous law becomes points.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    /// So many points that are even on the scale on which the law is normal, moved to have its mean and variance.
    Even(usize),
    /// A trapezoid rule of so many points, on a scale that flattens both ends, shifted by a share of a step. Over a
    /// random shift its mean is right for any function, and for a smooth one it hardly varies.
    Shifted { points: usize, shift: f64 },
}

impl Spread {
    /// Lists the points of the part of a law between two cuts.
    fn list(self, law: Continuous, [from, to]: [Cut; 2], listed: &mut Vec<PointMass>) {
        let mass = from.mass_to(to);
        let quantile = |share: f64| {
            law.quantile((from.below + mass * share).clamp(f64::MIN_POSITIVE, 1f64.next_down()))
                .max(from.at)
                .min(to.at)
        };
        listed.clear();
        match self {
            Self::Even(points) => {
                // Few points are about where those of a Gauss rule are.
                let spacing = (PI / (points as f64).sqrt()).min(WIDEST / points as f64);
                listed.extend((0..points).map(|point| {
                    let score = spacing * (point as f64 - (points - 1) as f64 / 2.0);
                    PointMass {
                        value: quantile(Continuous::Normal.quick_cdf(score)),
                        probability: libm::exp(-score * score / 2.0),
                    }
                }));
                let total: f64 = listed.iter().map(|point| point.probability).sum();
                let moment = |of: &dyn Fn(f64) -> f64| {
                    listed.iter().map(|point| point.probability * of(point.value)).sum::<f64>() / total
                };
                let own_mean = moment(&|value| value);
                let own_variance = moment(&|value| (value - own_mean) * (value - own_mean));
                let (mean, variance) = law.mean_and_variance(from, to);
                let stretch =
                    if own_variance > 0.0 { (variance.max(0.0) / own_variance).sqrt() } else { 0.0 };
                for PointMass { value, probability } in listed {
                    *value = (mean + stretch * (*value - own_mean)).max(from.at).min(to.at);
                    *probability *= mass / total;
                }
            }
            Self::Shifted { points, shift } => listed.extend((0..points).map(|point| {
                let along = (point as f64 + shift) / points as f64;
                // The weight goes as the fourth power of sin(π·along), and the share below as its integral.
                let (sine, cosine) = libm::sincos(TAU * along);
                let (below, weight) = (
                    along - sine * (4.0 - cosine) / (3.0 * TAU),
                    2.0 / 3.0 * (1.0 - cosine) * (1.0 - cosine),
                );
                PointMass { value: quantile(below), probability: mass * weight / points as f64 }
            })),
        }
    }
}

/// Random shifts, of which most have been used before.
pub struct Shifts {
    random: SplitMix64,
    latest: [f64; SHIFTS],
}

impl Shifts {
    pub fn new(seed: u64) -> Self {
        Self { random: SplitMix64::seed_from_u64(seed), latest: [0.0; SHIFTS] }
    }

    #[inline]
    pub fn spread(&mut self, points: usize) -> Spread {
        let (shift, choice): (f64, _) = (self.random.sample(Open01), self.random.next_u64());
        let latest = &mut self.latest[(shift * SHIFTS as f64) as usize];
        if choice % USES == 0 || *latest == 0.0 {
            *latest = shift;
        }
        Spread::Shifted { points, shift: *latest }
    }
}

/// The points of a whole law. Those of each shift are kept for next time.
#[derive(Clone, Default)]
pub struct Points(Vec<Listed>);

#[derive(Clone, Default)]
struct Listed {
    key: Option<(Continuous, Spread)>,
    points: Vec<PointMass>,
}

impl Points {
    /// Adds the work of listing them, if they are new.
    #[inline]
    pub fn of(&mut self, law: Continuous, spread: Spread, work: &mut u64) -> &[PointMass] {
        let slot =
            if let Spread::Shifted { shift, .. } = spread { (shift * SHIFTS as f64) as usize } else { 0 };
        if self.0.len() <= slot {
            self.0.resize_with(slot + 1, Default::default);
        }
        let Listed { key, points: listed } = &mut self.0[slot];
        if key.replace((law, spread)) != Some((law, spread)) {
            spread.list(law, law.whole(Depth::Usual), listed);
            *work += listing_work(law, listed);
        }
        listed
    }
}

fn listing_work(law: Continuous, listed: &[PointMass]) -> u64 {
    listed.len() as u64
        * (30 + law.work() * if matches!(law, Continuous::Gamma(1.0) | Continuous::Normal) { 1 } else { 10 })
}

#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    AtMean,
    Whole,
    /// It is compared or rounded, and is cut where the result jumps.
    Cut,
}

pub struct Rule<'a> {
    parts: Partitioner<'a>,
    outcomes: Outcomes,
    treatments: Vec<Treatment>,
    points: Vec<Points>,
    spread_draws: usize,
}

impl<'a> Rule<'a> {
    /// The continuous draws in the columns `at_mean` keep their means.
    pub fn new(program: Program<'a>, at_mean: &[usize]) -> Self {
        let treatment = |column: usize| match column {
            _ if at_mean.contains(&column) => Treatment::AtMean,
            _ if program.jumps_with(&[column]) => Treatment::Cut,
            _ => Treatment::Whole,
        };
        let is_spread = |of: &&Dimension<'_>| {
            !at_mean.contains(&of.column) && of.draw.is_some_and(|draw| !draw.is_discrete())
        };
        Self {
            spread_draws: program.dimensions.iter().filter(is_spread).count(),
            treatments: program.dimensions.iter().map(|dimension| treatment(dimension.column)).collect(),
            points: vec![Points::default(); program.dimensions.len()],
            outcomes: Outcomes::new(&program),
            parts: Partitioner::new(Inspector::new(program), Aim::Law(Depth::Usual), CUTTING.draws),
        }
    }

    #[inline]
    pub fn program(&mut self) -> &mut Program<'a> {
        &mut self.parts.inspector.program
    }

    /// How many continuous draws become points.
    #[inline]
    pub fn spread_draws(&self) -> usize {
        self.spread_draws
    }

    /// The points of each of them, if one alone would have so many. Their numbers multiply.
    pub fn points_of_each(&self, alone: usize) -> usize {
        (2.0 * libm::pow(alone as f64 / 2.0, 1.0 / self.spread_draws.max(1) as f64)).round() as usize
    }

    /// Visits the program's columns at each point, with its weight. `spread` is asked anew for each draw.
    #[inline]
    pub fn visit(
        &mut self,
        inputs: &Bounds,
        spread: &mut dyn FnMut() -> Spread,
        visit: &mut dyn FnMut(&[f64], f64),
    ) -> Result<()> {
        self.parts.begin(inputs, CUTTING);
        self.outcomes.taken = 0;
        self.over(0, 1.0, spread, visit)
    }

    fn over(
        &mut self,
        dimension: usize,
        weight: f64,
        spread: &mut dyn FnMut() -> Spread,
        visit: &mut dyn FnMut(&[f64], f64),
    ) -> Result<()> {
        let program = &mut self.parts.inspector.program;
        if dimension == program.dimensions.len() {
            visit(&program.values, weight);
            return Ok(());
        }
        let range = self.outcomes.range(program, dimension, true, Depth::Usual)?;
        let mut sum = |rule: &mut Self, points: &[PointMass], spread: &mut dyn FnMut() -> Spread| {
            points.iter().filter(|point| weight * point.probability > FAINT).try_for_each(|point| {
                rule.program().set(dimension, point.value);
                rule.over(dimension + 1, weight * point.probability, spread, visit)
            })
        };
        match (range, self.treatments[dimension]) {
            (Range::Settled, _) => self.over(dimension + 1, weight, spread, visit),
            (Range::Listed(listing), _) => {
                let outcome = sum(self, &listing.outcomes, spread);
                self.outcomes.put_back(listing);
                outcome
            }
            (Range::Continuous(law), Treatment::AtMean) => {
                sum(self, &[PointMass { value: law.mean(), probability: 1.0 }], spread)
            }
            (Range::Continuous(law), Treatment::Whole) => {
                let mut points = std::mem::take(&mut self.points[dimension]);
                let listed = points.of(law, spread(), &mut self.program().work);
                let outcome = sum(self, listed, spread);
                self.points[dimension] = points;
                outcome
            }
            (Range::Continuous(law), Treatment::Cut) => {
                let (first, mut listed) = (self.parts.cut(dimension, law)?, Vec::new());
                for piece in first..self.parts.pieces.len() {
                    spread().list(law, self.parts.pieces[piece].ends, &mut listed);
                    self.program().work += listing_work(law, &listed);
                    sum(self, &listed, spread)?;
                }
                self.parts.pieces.truncate(first);
                Ok(())
            }
        }
    }
}
