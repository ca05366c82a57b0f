//! One rule that describes running averages over the steps that were run. It is a diagnostic: no finite run can
//! prove that a limit exists.

use serde::{Deserialize, Serialize};

use super::runs::mean_and_deviation;
use super::span;
use crate::extremes::extremes;
use crate::format::{count, significant};

/// Fewer steps leave too few decades to compare.
const MIN_STEPS: u64 = 10_000;
/// A mean is taken to be uncertain by so many standard errors.
const NOISE: f64 = 3.0;
/// Differences below this share of the averages are rounding.
const ROUNDING: f64 = 1e-10;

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
}

impl Diagnosis {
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
        Self {
            steps,
            swing: real(swing(&bands[ago(3.0)..])),
            earlier_swing: real(swing(&bands[ago(6.0)..=ago(3.0)])),
            recent_range: real(span(bands[ago(1.5)..].iter().map(|(mean, _)| *mean))),
            trend: if keeps_pace { real(third) } else { 0.0 },
            unrest: real(unrest(0.0)),
            earlier_unrest: real(unrest(2.0)),
            spread: real(mean_and_deviation(finals).1),
        }
    }

    /// Whether the runs swing together, as widely as before, and have not stopped.
    fn swings(&self) -> bool {
        self.swing > self.earlier_swing.max(self.unrest) / 3.0 && self.recent_range > self.swing / 4.0
    }

    /// Where the central limit theorem applies, unrest falls tenfold in two decades, and is about three spreads.
    pub fn verdict(&self) -> Verdict {
        let is_calming = self.unrest <= self.earlier_unrest / 3.0;
        match () {
            () if self.steps < MIN_STEPS => Verdict::Undecided,
            () if self.swings() || self.trend != 0.0 => Verdict::Drifts,
            () if is_calming && self.spread <= self.unrest => Verdict::Settles,
            () if is_calming && self.spread > 3.0 * self.unrest => Verdict::DependsOnRun,
            () => Verdict::Undecided,
        }
    }

    /// The grounds for the verdict, as a sentence.
    pub fn evidence(&self) -> String {
        let show = |value: f64| significant(value, 2);
        let (steps, unrest, earlier) = (count(self.steps), show(self.unrest), show(self.earlier_unrest));
        let measured = format!(
            "Over {steps} steps, a run’s average moved by {unrest} in the last decade of time, against {earlier} two decades earlier, and the runs end with a deviation of {}",
            show(self.spread)
        );
        match self.verdict() {
            _ if self.steps < MIN_STEPS => format!("A verdict needs at least {} steps.", count(MIN_STEPS)),
            Verdict::Drifts if self.swings() => format!(
                "Over {steps} steps, the mean of the running averages both rose and fell by {} beyond noise in the last three decades of time, against {} in the three before.",
                show(self.swing),
                show(self.earlier_swing)
            ),
            Verdict::Drifts => format!(
                "Over {steps} steps, the mean of the running averages went one way for three decades of time without slowing down, by {} in the last.",
                show(self.trend)
            ),
            Verdict::Settles => measured + ": they calm down and agree.",
            Verdict::DependsOnRun => measured + ": they calm down but disagree.",
            Verdict::Undecided => measured + ". That fits no verdict; more `steps` may give one.",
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
