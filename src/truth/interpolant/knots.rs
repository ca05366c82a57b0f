//! Interpolation along one real state: in each interval, the polynomial through the nearest knots.

use crate::extremes::{greater, lesser};

/// The knots that an interpolated value depends on.
pub const WIDTH: usize = 4;
/// The entries of the table that finds an interval, for each knot.
const BUCKETS: usize = 4;

/// The weights of so many knots in a row.
pub type Weights = [f64; WIDTH];

/// A cubic mixed with a straight line.
///
/// Without enough noise, a policy can seek out a cubic's overshoots and make the iteration diverge. A line blurs, which
/// wears them away.
#[derive(Clone, Copy, PartialEq)]
pub struct Blend {
    share_of_line: f64,
}

impl Blend {
    pub const CUBIC: Self = Self { share_of_line: 0.0 };
    pub const LINEAR: Self = Self { share_of_line: 1.0 };
    /// From the sharpest to the most stable.
    pub const ALL: [Self; 4] =
        [Self::CUBIC, Self { share_of_line: 0.2 }, Self { share_of_line: 0.5 }, Self::LINEAR];
}

#[derive(Clone)]
pub struct Knots {
    pub at: Vec<f64>,
    /// The knots that no polynomial reaches across, since the values may have a kink or a jump there.
    pub breaks: Vec<f64>,
    pub blend: Blend,
    intervals: Vec<Interval>,
    /// The interval at each of some evenly spaced values, and how many of those there are to a unit.
    buckets: Vec<u32>,
    density: f64,
}

#[derive(Clone)]
struct Interval {
    /// The first knot that has a weight.
    first: usize,
    /// The weights, as coefficients of the powers of the distance from the lower end.
    powers: [Weights; WIDTH],
}

impl Knots {
    /// From at least [`WIDTH`] knots in order. The breaks are some of them, and include the ends.
    pub fn new(at: Vec<f64>, breaks: Vec<f64>, blend: Blend) -> Self {
        let number = |value: f64| at.partition_point(|knot| *knot < value);
        let interval = |low: usize| {
            let next_break = breaks.partition_point(|value| *value <= at[low]);
            let [least, most] = [next_break - 1, next_break].map(|side| number(breaks[side]));
            // A cubic that leans to one side would be unstable, so next to a break there is a parabola.
            let (from, to) = (low.saturating_sub(1).max(least), (low + 2).min(most));
            let first = from.min(at.len() - WIDTH);
            let mut powers = [[0.0; WIDTH]; WIDTH];
            let straight = blend.share_of_line;
            for (through, share) in [(from..=to, 1.0 - straight), (low..=low + 1, straight)] {
                for own in through.clone() {
                    let others = through.clone().filter(|other| *other != own);
                    let lagrange = others.fold([share, 0.0, 0.0, 0.0], |[a, b, c, d], other| {
                        let root = at[other] - at[low];
                        [-root * a, a - root * b, b - root * c, c - root * d]
                            .map(|term| term / (at[own] - at[other]))
                    });
                    for (weights, coefficient) in powers.iter_mut().zip(lagrange) {
                        weights[own - first] += coefficient;
                    }
                }
            }
            Interval { first, powers }
        };
        let (last, count) = (at.len() - 1, BUCKETS * at.len());
        let density = count as f64 / (at[last] - at[0]);
        let bucket = |bucket: usize| number(at[0] + bucket as f64 / density).clamp(1, last) as u32 - 1;
        Self {
            intervals: (0..last).map(interval).collect(),
            buckets: (0..=count + 1).map(bucket).collect(),
            at,
            breaks,
            blend,
            density,
        }
    }

    pub fn ends(&self) -> [f64; 2] {
        [self.at[0], self.at[self.at.len() - 1]]
    }

    /// The widest interval among the knots that a value depends on.
    pub fn spacing_at(&self, value: f64) -> f64 {
        let (first, _) = self.weights(value);
        self.at[first..first + WIDTH].windows(2).map(|ends| ends[1] - ends[0]).fold(0.0, greater)
    }

    /// The first knot that a value depends on, and the weights from there. A value past an end is at that end.
    #[inline]
    pub fn weights(&self, value: f64) -> (usize, Weights) {
        let [low, high] = self.ends();
        let value = lesser(greater(value, low), high);
        let bucket = ((value - low) * self.density) as u32 as usize;
        let (least, most) = (self.buckets[bucket] as usize, self.buckets[bucket + 1] as usize);
        let interval = if most <= least + 1 {
            if self.at[most] <= value { most } else { least }
        } else {
            least + self.at[least + 1..=most].partition_point(|knot| *knot <= value)
        };
        let (Interval { first, powers: [a, b, c, d] }, distance) =
            (&self.intervals[interval], value - self.at[interval]);
        let weight = |knot: usize| a[knot] + distance * (b[knot] + distance * (c[knot] + distance * d[knot]));
        (*first, [weight(0), weight(1), weight(2), weight(3)])
    }

    /// The same for the mean over some values with their probabilities. `mixed` gets the weights.
    pub fn mix(&self, points: impl Iterator<Item = (f64, f64)>, mixed: &mut Vec<f64>) -> usize {
        mixed.clear();
        mixed.resize(self.at.len(), 0.0);
        let (mut from, mut to) = (usize::MAX, 0);
        for (value, probability) in points {
            let (first, weights) = self.weights(value);
            for (sum, weight) in mixed[first..].iter_mut().zip(weights) {
                *sum += probability * weight;
            }
            (from, to) = (from.min(first), to.max(first + WIDTH));
        }
        mixed.truncate(to);
        mixed.drain(..from);
        from
    }
}

/// The sum of some weights times as many values. It is for rows too short to be worth choosing vector instructions for.
#[inline]
pub fn dot(weights: &[f64], values: &[f64]) -> f64 {
    let ((chunks, rest), mut sums) = (weights.as_chunks::<WIDTH>(), [0.0; WIDTH]);
    for (weights, values) in chunks.iter().zip(values.as_chunks::<WIDTH>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + weights[lane] * values[lane]);
    }
    let last = rest.iter().zip(&values[WIDTH * chunks.len()..]).map(|(weight, value)| weight * value);
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + last.sum::<f64>()
}
