//! The least value of a function of one number that is smooth between known cuts.

use crate::Result;

/// The most points that are tried around one sample.
const MAX_STEPS: usize = 60;
/// How many of the best samples are improved on, whatever they seem to promise.
const CONTENDERS: usize = 2;
/// How far towards its neighbour the end of a piece is probed, to learn whether the function falls from there.
const PROBE: f64 = 1e-5;
/// The shorter part of a golden section.
const GOLDEN: f64 = 0.381_966;

/// A position and the value there, which is infinite where the function has none.
#[derive(Clone, Copy)]
pub struct Sample {
    pub at: f64,
    pub value: f64,
}

/// The function. Its second argument says whether a fault would be the model's, as it is well inside a piece.
pub type Function<'a> = dyn FnMut(f64, bool) -> Result<f64> + 'a;

/// Samples each piece at some positions, which start and end with its ends, and closes in on the best until no more
/// than `tolerance` can be gained.
pub fn minimise(pieces: &[Vec<f64>], tolerance: f64, function: &mut Function<'_>) -> Result<f64> {
    // Each sample that is no worse than its neighbours, between them.
    let mut dips: Vec<[Sample; 3]> = Vec::new();
    for positions in pieces {
        let (parts, mut samples) = (positions.len() - 1, Vec::new());
        for (part, &at) in positions.iter().enumerate() {
            samples.push(Sample { at, value: function(at, part > 0 && part < parts)? });
        }
        for (part, sample) in samples.iter().enumerate() {
            let (before, after) = (samples[part.saturating_sub(1)], samples[parts.min(part + 1)]);
            if sample.value <= before.value.min(after.value) && sample.value.is_finite() {
                dips.push([before, *sample, after]);
            }
        }
    }
    dips.sort_by(|one, other| one[1].value.total_cmp(&other[1].value));
    let mut best = f64::INFINITY;
    for (number, dip) in dips.into_iter().enumerate() {
        if number < CONTENDERS || dip[1].value - possible_gain(dip) < best - tolerance {
            best = best.min(close_in(dip, tolerance, function)?);
        }
    }
    Ok(best)
}

/// If the function is convex, it stays above the lines through the best point and each neighbour. At the end of a piece
/// it is taken to fall by no more than it rises.
fn possible_gain([low, best, high]: [Sample; 3]) -> f64 {
    let (left, right) = (best.at - low.at, high.at - best.at);
    let (fall, rise) = (low.value - best.value, high.value - best.value);
    if left == 0.0 || right == 0.0 { fall.max(rise) } else { (fall * right / left).max(rise * left / right) }
}

/// Parabolic steps, with a golden section whenever one side lags.
fn close_in(
    [mut low, mut best, mut high]: [Sample; 3],
    tolerance: f64,
    function: &mut Function<'_>,
) -> Result<f64> {
    for step in 0..MAX_STEPS {
        let (left, right) = (best.at - low.at, high.at - best.at);
        let (fall, rise) = (low.value - best.value, high.value - best.value);
        let wider = if right > left { right } else { -left };
        let is_at_end = left == 0.0 || right == 0.0;
        let is_close = if is_at_end { step > 0 } else { possible_gain([low, best, high]) <= tolerance };
        if is_close || wider == 0.0 {
            break;
        }
        let vertex = (fall * right * right - rise * left * left) / (2.0 * (fall * right + rise * left));
        let shift = match vertex {
            _ if is_at_end => PROBE * wider,
            _ if !vertex.is_finite() || step % 3 == 2 => GOLDEN * wider,
            _ if vertex.abs() < 0.02 * wider.abs() => 0.02 * wider,
            _ => vertex,
        };
        let tried = Sample { at: best.at + shift, value: function(best.at + shift, false)? };
        match (tried.value < best.value, shift > 0.0) {
            (true, true) => low = std::mem::replace(&mut best, tried),
            (true, false) => high = std::mem::replace(&mut best, tried),
            (false, true) => high = tried,
            (false, false) => low = tried,
        }
    }
    Ok(best.value)
}
