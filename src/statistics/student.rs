//! 95% intervals for a mean, by Student's t.

use crate::model::Continuous;

/// The probability that an interval leaves out, on both sides together.
const RISK: f64 = 0.05;

/// The point lies between these for any number of degrees of freedom: it falls from 12.71 to 1.96.
const BRACKET: [f64; 2] = [1.0, 13.0];

/// These narrow the bracket to less than 1e-6.
const BISECTIONS: usize = 24;

/// The 97.5% point of Student's t.
#[derive(Clone, Copy, Debug)]
pub struct Student(f64);

impl Student {
    /// For the mean of so many independent samples. With ν degrees of freedom, ν / (ν + t²) has a beta law.
    pub fn for_samples(samples: usize) -> Self {
        let freedom = (samples - 1) as f64;
        let beyond = |t: f64| Continuous::Beta(freedom / 2.0, 0.5).cdf(freedom / (freedom + t * t));
        let [mut low, mut high] = BRACKET;
        for _ in 0..BISECTIONS {
            let middle = low.midpoint(high);
            if beyond(middle) > RISK { low = middle } else { high = middle }
        }
        Self(high)
    }

    /// Half the length of the interval.
    pub fn half_width(self, standard_error: f64) -> f64 {
        self.0 * standard_error
    }
}

#[cfg(test)]
mod tests {
    use super::Student;

    #[test]
    fn points_match_the_tables() {
        for (samples, tabled) in [(2, 12.70620), (16, 2.13145), (121, 1.97993), (4096, 1.96054)] {
            assert!((Student::for_samples(samples).half_width(1.0) - tabled).abs() < 1e-5, "{samples}");
        }
    }
}
