//! From data to pixels: an axis's range and its ticks.

use std::ops::Range;

use crate::extremes::extent;
use crate::figure::{AxisKind, ChartAxis};
use crate::format::{compact_label, fixed_label, label, label_magnitude, scientific_label};

/// Larger values would overflow when subtracted, and smaller ones underflow when divided into ticks.
const HUGE: f64 = 1e290;
const TINY: f64 = 1e-290;
/// Values that differ by less than this share are taken for equal, since ticks are computed with rounding.
const ROUNDING: f64 = 1e-9;
/// The same as a share of the step between ticks, which may be far smaller than the values.
const STEP_ROUNDING: f64 = 1e-6;
/// A lone whole number gets at least this share of itself as room on each side, so that a huge one has some.
const LEAST_ROOM: f64 = 1e-6;
/// A range is rounded outwards to ticks that cut it into about this many steps.
const ROUNDED_STEPS: f64 = 6.0;
/// An end that is less than this share of a step past a tick gets only that much room, and not a whole step.
const OVERHANG: f64 = 0.3;
/// A logarithmic range whose ends are in a larger ratio than this is rounded to powers of ten.
const WIDE_RATIO: f64 = 300.0;
/// One whose ends are in a smaller ratio than this gets evenly spaced values as ticks.
const NARROW_RATIO: f64 = 4.0;
/// A logarithmic axis that leaves this range is labelled in powers of ten.
const COMPACT_LABELS: Range<f64> = 5e-4..1e12;
/// How many lengths of the axis away a finite value is placed at most, so that sums of pixels stay finite.
const FARTHEST: f64 = 1e6;

/// A finite, non-empty range laid along a stretch of pixels.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub range: [f64; 2],
    pub pixels: [f64; 2],
    log: bool,
    /// The range, as logarithms if the axis is.
    ends: [f64; 2],
}

impl Scale {
    /// The axis's own range, or else one that covers `values`, widened to the next ticks if `round`.
    pub fn fit(axis: &ChartAxis, values: &mut dyn Iterator<Item = f64>, round: bool) -> Self {
        let log = axis.kind == AxisKind::Log;
        let usable = |value: &f64| !log || *value > 0.0;
        let given = axis.range.and_then(|range| extent(range.into_iter().filter(usable)));
        let found = given.or_else(|| extent(values.chain(axis.included.iter().copied()).filter(usable)));
        let floor = if log { TINY } else { -HUGE };
        let ends = found.unwrap_or([f64::from(log), 1.0]).map(|end| end.clamp(floor, HUGE));
        let range = match around_lone_value(axis, ends) {
            Some(range) => range,
            None if !round || given.is_some() => ends,
            None if log => out_to_log_stops(ends),
            None => out_to_ticks(axis, ends),
        };
        Self { range, pixels: [0.0, 1.0], log, ends: if log { range.map(libm::log10) } else { range } }
    }

    #[must_use]
    pub fn along(self, from: f64, to: f64) -> Self {
        Self { pixels: [from, to], ..self }
    }

    /// Not finite for a value that has no place on the axis.
    pub fn pixel(&self, value: f64) -> f64 {
        // The product keeps a NaN, which `max` would drop.
        let position = if self.log { libm::log10(value.max(0.0)) + value * 0.0 } else { value };
        let share = (position - self.ends[0]) / (self.ends[1] - self.ends[0]);
        let share = if position.is_finite() { share.clamp(-FARTHEST, FARTHEST) } else { share };
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    /// About `most` labelled positions, or fewer.
    pub fn ticks(&self, axis: &ChartAxis, most: usize) -> Vec<(f64, String)> {
        let [low, high] = self.range;
        let (values, label): (Vec<f64>, &dyn Fn(f64) -> String) = match &axis.kind {
            AxisKind::Hidden => return Vec::new(),
            AxisKind::Categories(names) => {
                let positions = (0..names.len()).step_by(names.len().div_ceil(most).max(1));
                (positions.map(|index| index as f64).collect(), &|value| axis.name_of(value, 0))
            }
            AxisKind::Log if high / low >= NARROW_RATIO => {
                let fine = log_stops(self.range, &[1.0, 2.0, 5.0]);
                let mut values = log_stops(self.range, &[1.0]);
                if values.len() < 2 || (values.len() < 3 && fine.len() <= most) {
                    values = fine;
                }
                let stride = values.len().div_ceil(most).max(1);
                values = values.into_iter().rev().step_by(stride).rev().collect();
                if low < COMPACT_LABELS.start || high >= COMPACT_LABELS.end {
                    (values, &|value| scientific_label(value, 1))
                } else {
                    (values, &compact_label)
                }
            }
            _ => return linear_ticks(self.range, step(axis, (high - low) / most as f64)),
        };
        values.into_iter().map(|value| (value, label(value))).collect()
    }
}

/// A range around ends that are as good as equal, or `None` if they are apart.
fn around_lone_value(axis: &ChartAxis, [low, high]: [f64; 2]) -> Option<[f64; 2]> {
    let size = low.abs().max(high.abs());
    if high - low > (size * ROUNDING).max(TINY) {
        return None;
    } else if axis.kind == AxisKind::Log {
        return Some([low / 2.0, high * 2.0]);
    }
    let is_whole = size <= TINY || axis.kind == AxisKind::Integer;
    let room = if is_whole { (size * LEAST_ROOM).max(1.0) } else { size / 10.0 };
    Some([low - room, high + room])
}

fn out_to_log_stops([low, high]: [f64; 2]) -> [f64; 2] {
    let multiples: &[f64] = if high / low > WIDE_RATIO { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let stops = log_stops([low / 10.0, high * 10.0], multiples);
    let below = stops.iter().copied().rfind(|&stop| stop <= low);
    let above = stops.iter().copied().find(|&stop| stop >= high);
    [below.unwrap_or(low), above.unwrap_or(high)]
}

fn out_to_ticks(axis: &ChartAxis, [low, high]: [f64; 2]) -> [f64; 2] {
    let step = step(axis, (high - low) / ROUNDED_STEPS);
    let outward =
        |steps: f64| (steps - STEP_ROUNDING).ceil().min((steps - OVERHANG).ceil() + OVERHANG) * step;
    [-outward(-low / step), outward(high / step)]
}

/// The least of 1, 2 and 5 times a power of ten that is at least `rough`.
fn step(axis: &ChartAxis, rough: f64) -> f64 {
    let unit = libm::exp10(label_magnitude(rough));
    let step =
        unit * [1.0, 2.0, 5.0].into_iter().find(|m| m * unit >= rough * (1.0 - ROUNDING)).unwrap_or(10.0);
    if axis.kind == AxisKind::Integer { step.max(1.0) } else { step }
}

fn linear_ticks([low, high]: [f64; 2], step: f64) -> Vec<(f64, String)> {
    let place = label_magnitude(step) as i32;
    let lead = label_magnitude(low.abs().max(high.abs())) as i32;
    let digits = (lead - place + 1).max(1) as usize;
    let tick_label = |value: f64| match lead {
        _ if value == 0.0 => "0".into(),
        4..12 if digits <= 3 => compact_label(value),
        -4..9 => fixed_label(value, (-place).max(0) as usize),
        _ => label(value, digits),
    };
    let multiples = (low / step - STEP_ROUNDING).ceil() as i64..=(high / step + STEP_ROUNDING).floor() as i64;
    multiples.map(|multiple| multiple as f64 * step).map(|value| (value, tick_label(value))).collect()
}

/// These multiples of powers of ten that lie in a range.
fn log_stops([low, high]: [f64; 2], multiples: &[f64]) -> Vec<f64> {
    let powers = (label_magnitude(low) as i32..=label_magnitude(high) as i32)
        .map(|power| libm::exp10(f64::from(power)));
    let stops = powers.flat_map(|power| multiples.iter().map(move |multiple| multiple * power));
    stops.filter(|stop| (low * (1.0 - ROUNDING)..=high * (1.0 + ROUNDING)).contains(stop)).collect()
}
