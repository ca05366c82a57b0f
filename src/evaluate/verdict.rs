//! One rule that describes running averages over the steps that were run. It is a diagnostic: no finite run can
//! prove that a limit exists.

use serde::{Deserialize, Serialize};

use crate::extremes::{extremes, span};
use crate::statistics::{hill_estimate, mean_and_deviation};

/// A mean is taken to be uncertain by so many standard errors.
const NOISE: f64 = 3.0;
/// Differences below this share of the averages are rounding.
pub(super) const ROUNDING: f64 = 1e-10;
/// The [`heaviness`](Diagnosis::heaviness) from which runs have no variance to speak of.
const HEAVY: f64 = 0.55;
/// The tail is the largest of the stretches, one in so many.
const TAIL_DIVISOR: usize = 12;
/// A trend has not slowed down if it keeps this share of its pace from each decade to the next, and in the last quarter
/// of a decade.
const STEADY_PACE: f64 = 0.95;

// Where the central limit theorem applies, unrest falls tenfold in two decades, and is about three spreads. These
// factors are choices that leave room for noise.
/// Runs calm down if their unrest falls by this factor in two decades.
const CALMING: f64 = 3.0;
/// Calm runs are apart if their spread is this many times their unrest.
const APART: f64 = 3.0;
/// A swing counts unless the earlier one or the unrest is this many times larger.
const SWING_FADING: f64 = 3.0;
/// It has stopped if it is this many times the recent range.
const SWING_STOPPING: f64 = 4.0;

/// The mean over runs at one time, and how far noise may have moved it.
#[derive(Clone, Copy)]
struct NoisyMean {
    mean: f64,
    noise: f64,
}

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
            NoisyMean { mean, noise: NOISE * deviation / (runs as f64).sqrt() }
        };
        let bands: Vec<NoisyMean> = averages.iter().map(band).collect();
        let unrest = |decades: f64| {
            let decade = &averages[ago(decades + 1.0)..=ago(decades)];
            (0..runs).map(|run| span(decade.iter().map(|averages| averages[run]))).sum::<f64>() / runs as f64
        };
        let [first, second, third] = [2.0, 1.0, 0.0].map(|decades| {
            let (from, to) = (bands[ago(decades + 1.0)], bands[ago(decades)]);
            let change = to.mean - from.mean;
            if change.abs() > from.noise + to.noise { change } else { 0.0 }
        });
        let lately = 4.0 * (bands[ago(0.0)].mean - bands[ago(0.25)].mean);
        let paces = [second / first, third / second, lately / third];
        let keeps_pace = first != 0.0 && paces.iter().all(|pace| *pace >= STEADY_PACE);

        let finals = &averages[ago(0.0)];
        let [_, size] = extremes(finals.iter().map(|average| average.abs()));
        let real = |value: f64| if value.abs() > ROUNDING * size { value } else { 0.0 };
        let spread = real(mean_and_deviation(finals).1);
        Self {
            steps,
            swing: real(swing(&bands[ago(3.0)..])),
            earlier_swing: real(swing(&bands[ago(6.0)..=ago(3.0)])),
            recent_range: real(span(bands[ago(1.5)..].iter().map(|band| band.mean))),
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

    pub fn grounds(&self) -> Grounds {
        let swings = self.swing > self.earlier_swing.max(self.unrest) / SWING_FADING
            && self.recent_range > self.swing / SWING_STOPPING;
        let is_calming = self.unrest <= self.earlier_unrest / CALMING;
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
        } else if is_calming && self.spread > APART * self.unrest {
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

/// The lesser of the greatest rise and the greatest fall, beyond noise.
fn swing(bands: &[NoisyMean]) -> f64 {
    let rise = |sign: f64| {
        let mut floor = f64::INFINITY;
        let mut greatest: f64 = 0.0;
        for NoisyMean { mean, noise } in bands {
            greatest = greatest.max(sign * mean - noise - floor);
            floor = floor.min(sign * mean + noise);
        }
        greatest
    };
    rise(1.0).min(rise(-1.0))
}

/// See [`Diagnosis::heaviness`]. `size` is that of the averages.
fn heaviness(times: &[u64], averages: &[Vec<f64>], size: f64) -> f64 {
    let runs = averages[0].len();
    let mut excesses = Vec::new();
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
    let largest = (runs * times.len() / TAIL_DIVISOR).min(excesses.len());
    hill_estimate(&excesses[excesses.len() - largest..])
}
