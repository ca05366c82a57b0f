//! One rule that describes running averages over the steps that were run. It is a diagnostic: no finite run can
//! prove that a limit exists.

use serde::{Deserialize, Serialize};

use crate::extremes::{extremes, span};
use crate::statistics::{hill_estimate, mean_and_deviation};

/// A mean is taken to be uncertain by so many standard errors.
const NOISE: f64 = 3.0;
/// Differences below this share of the averages are rounding.
const ROUNDING: f64 = 1e-10;
/// The [`heaviness`](Diagnosis::heaviness) from which runs have no variance to speak of.
const HEAVY: f64 = 0.55;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Settles,
    Drifts,
    DependsOnRun,
    Undecided,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Settles => "settles",
            Self::Drifts => "drifts",
            Self::DependsOnRun => "depends-on-run",
            Self::Undecided => "undecided",
        }
    }
}

/// Why runs get their verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grounds {
    TooFewSteps,
    /// The runs swing together, as widely as before, and have not stopped.
    Swings,
    /// They go one way without slowing down.
    Trend,
    /// A few short stretches outweigh all others.
    HeavyTail,
    CalmAndAgreed,
    CalmButApart,
    Inconclusive,
}

/// The measurements that a verdict rests on. A decade is a tenfold stretch of time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub steps: u64,
    /// How far the mean over runs both rose and fell beyond noise, in the last three decades and in the three before.
    pub swing: f64,
    pub earlier_swing: f64,
    /// The range of that mean in the last decade and a half.
    pub recent_range: f64,
    /// How far it moved in the last decade, if it went one way for three without slowing down. Otherwise 0.
    pub trend: f64,
    /// The range of a run's average in the last decade, and two decades earlier, as a mean over runs.
    pub unrest: f64,
    pub earlier_unrest: f64,
    /// The standard deviation between the runs' final averages.
    pub spread: f64,
    /// Hill's estimate of 1/α, if short stretches of the last decade are unusual by x with a chance like x^−α. It is
    /// about 0.25 where the central limit theorem applies, and 1 or more where the cost has no mean.
    pub heaviness: f64,
}

impl Diagnosis {
    /// Fewer steps leave too few decades to compare.
    pub const MIN_STEPS: u64 = 10_000;

    /// From rising times, and each run's running average at each.
    pub fn new(times: &[u64], averages: &[Vec<f64>]) -> Self {
        let (steps, runs) = (times[times.len() - 1], averages[0].len());
        let ago = |decades: f64| {
            times.partition_point(|time| (*time as f64) < (steps as f64 * libm::exp10(-decades)).round())
        };
        let band = |averages: &Vec<f64>| {
            let (mean, deviation) = mean_and_deviation(averages);
            (mean, NOISE * deviation / (runs as f64).sqrt())
        };
        let bands: Vec<(f64, f64)> = averages.iter().map(band).collect();
        let unrest = |decades: f64| {
            let decade = &averages[ago(decades + 1.0)..=ago(decades)];
            (0..runs).map(|run| span(decade.iter().map(|averages| averages[run]))).sum::<f64>() / runs as f64
        };
        let [first, second, third] = [2.0, 1.0, 0.0].map(|decades| {
            let ((from, from_noise), (to, to_noise)) = (bands[ago(decades + 1.0)], bands[ago(decades)]);
            if (to - from).abs() > from_noise + to_noise { to - from } else { 0.0 }
        });
        let lately = 4.0 * (bands[ago(0.0)].0 - bands[ago(0.25)].0);
        let keeps_pace =
            first != 0.0 && [second / first, third / second, lately / third].iter().all(|pace| *pace >= 0.95);

        let finals = &averages[ago(0.0)];
        let size = extremes(finals.iter().map(|average| average.abs()))[1];
        let real = |value: f64| if value.abs() > ROUNDING * size { value } else { 0.0 };
        let spread = real(mean_and_deviation(finals).1);
        Self {
            steps,
            swing: real(swing(&bands[ago(3.0)..])),
            earlier_swing: real(swing(&bands[ago(6.0)..=ago(3.0)])),
            recent_range: real(span(bands[ago(1.5)..].iter().map(|(mean, _)| *mean))),
            trend: if keeps_pace { real(third) } else { 0.0 },
            unrest: real(unrest(0.0)),
            earlier_unrest: real(unrest(2.0)),
            spread,
            heaviness: if spread > 0.0 {
                heaviness(&times[ago(1.0)..], &averages[ago(1.0)..], size)
            } else {
                0.0
            },
        }
    }

    /// Where the central limit theorem applies, unrest falls tenfold in two decades, and is about three spreads.
    pub fn grounds(&self) -> Grounds {
        let swings =
            self.swing > self.earlier_swing.max(self.unrest) / 3.0 && self.recent_range > self.swing / 4.0;
        let is_calming = self.unrest <= self.earlier_unrest / 3.0;
        if self.steps < Self::MIN_STEPS {
            Grounds::TooFewSteps
        } else if swings {
            Grounds::Swings
        } else if self.trend != 0.0 {
            Grounds::Trend
        } else if self.heaviness > HEAVY {
            Grounds::HeavyTail
        } else if is_calming && self.spread <= self.unrest {
            Grounds::CalmAndAgreed
        } else if is_calming && self.spread > 3.0 * self.unrest {
            Grounds::CalmButApart
        } else {
            Grounds::Inconclusive
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self.grounds() {
            Grounds::Swings | Grounds::Trend => Verdict::Drifts,
            Grounds::CalmAndAgreed => Verdict::Settles,
            Grounds::CalmButApart => Verdict::DependsOnRun,
            Grounds::TooFewSteps | Grounds::HeavyTail | Grounds::Inconclusive => Verdict::Undecided,
        }
    }
}

/// The lesser of the greatest rise and the greatest fall, from means and their noise.
fn swing(bands: &[(f64, f64)]) -> f64 {
    let rise = |sign: f64| {
        let step = |(floor, best): (f64, f64), (mean, noise): &(f64, f64)| {
            (floor.min(sign * mean + noise), best.max(sign * mean - noise - floor))
        };
        bands.iter().fold((f64::INFINITY, 0.0), step).1
    };
    rise(1.0).min(rise(-1.0))
}

/// See [`Diagnosis::heaviness`]. `size` is that of the averages.
fn heaviness(times: &[u64], averages: &[Vec<f64>], size: f64) -> f64 {
    let (runs, mut excesses) = (averages[0].len(), Vec::new());
    for run in 0..runs {
        let sums = times.iter().zip(averages).map(|(time, all)| (*time as f64, *time as f64 * all[run]));
        // The mean and the length of each stretch.
        let stretches = sums
            .clone()
            .zip(sums.skip(1))
            .map(|((from, early), (to, late))| ((late - early) / (to - from), to - from));
        let mut means: Vec<f64> = stretches.clone().map(|(mean, _)| mean).collect();
        means.sort_by(f64::total_cmp);
        let Some(usual) = means.get(means.len() / 2) else { return 0.0 };
        let unusual = stretches.filter(|(mean, _)| (mean - usual).abs() > 10.0 * ROUNDING * size);
        // On this scale, stretches of all lengths would vary alike.
        excesses.extend(unusual.map(|(mean, length)| (mean - usual).abs() * length.sqrt()));
    }
    excesses.sort_by(f64::total_cmp);
    let largest = (runs * times.len() / 12).min(excesses.len());
    hill_estimate(&excesses[excesses.len() - largest..])
}
