//! Summaries of a sample.

use serde::{Deserialize, Serialize};

/// The mean of values, each with a weight. It is measured from the first, so that equal values give just that one.
pub fn weighted_mean(samples: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let first = samples.clone().next().map_or(f64::NAN, |(value, _)| value);
    let total_weight: f64 = samples.clone().map(|(_, weight)| weight).sum();
    first + samples.map(|(value, weight)| weight * (value - first)).sum::<f64>() / total_weight
}

/// The variance of a value of weight 1, from at least two values whose variances fall as their weights rise.
fn variance(samples: impl Iterator<Item = (f64, f64)> + Clone, mean: f64) -> f64 {
    let freedom = (samples.clone().count() - 1) as f64;
    samples.map(|(value, weight)| weight * ((value - mean) * (value - mean))).sum::<f64>() / freedom
}

/// The standard error of the mean of at least two independent values. Each has a weight, such as the number of
/// steps that it is the mean of.
pub fn standard_error(samples: impl Iterator<Item = (f64, f64)> + Clone, mean: f64) -> f64 {
    let total_weight: f64 = samples.clone().map(|(_, weight)| weight).sum();
    (variance(samples, mean) / total_weight).sqrt()
}

/// The mean and the sample standard deviation, which for equal values is exactly 0.
pub fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let samples = values.iter().map(|value| (*value, 1.0));
    let mean = weighted_mean(samples.clone());
    (mean, variance(samples, mean).sqrt())
}

/// The slope of the line that fits points `(x, y)` by least squares.
pub fn least_squares_slope(points: &[(f64, f64)]) -> f64 {
    let centre = points.iter().map(|(x, _)| x).sum::<f64>() / points.len() as f64;
    let (mut rise, mut run) = (0.0, 0.0);
    for (x, y) in points {
        rise += (x - centre) * y;
        run += (x - centre) * (x - centre);
    }
    rise / run
}

/// Hill's estimate of 1/α for a tail that falls like x^−α, from the largest values of a sample in rising order.
/// The very largest is left out, so that one event is not taken for a tail.
pub fn hill_estimate(largest: &[f64]) -> f64 {
    let [least, rest @ .., _] = largest else { return 0.0 };
    rest.iter().map(|value| libm::log(value / least)).sum::<f64>() / (rest.len() + 1) as f64
}

/// A quantity over the replicas: its mean, and its 10th and 90th percentiles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Band {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.map(|value| value + 0.0).collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.sort_unstable_by(f64::total_cmp);
        let percentile = |share: f64| {
            let position = share * (values.len() - 1) as f64;
            let (below, above) = (values[position as usize], values[position.ceil() as usize]);
            below + (above - below) * position.fract()
        };
        Self { mean, low: percentile(0.1), high: percentile(0.9) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_match_hand_calculations() {
        assert_eq!(mean_and_deviation(&[1.0, 3.0, 5.0]), (3.0, 2.0));
        assert_eq!(mean_and_deviation(&[0.1; 3]), (0.1, 0.0));
        let weighted = [(1.0, 3.0), (5.0, 1.0)].into_iter();
        assert_eq!(weighted_mean(weighted.clone()), 2.0);
        assert_eq!(standard_error(weighted, 2.0), 3f64.sqrt());
        assert_eq!(least_squares_slope(&[(0.0, 1.0), (1.0, 3.0), (2.0, 5.0)]), 2.0);
        assert_eq!(Band::of((0..=10).map(f64::from)), Band { mean: 5.0, low: 1.0, high: 9.0 });
    }
}
