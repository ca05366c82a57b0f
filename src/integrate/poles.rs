//! What a quantity owes to values of a draw or a state at which it has no bound.
//!
//! Numbers cannot get close enough to a pole: 5% of the mean of u^-0.9 lies below u = 1e-13. But near one a
//! quantity goes as a power −α of the mass m in between, so the rest adds up to m × value / (1 − α). With α ≥ 1
//! there is no mean.

use libm::log;

use super::trace::Resolution;
use crate::model::{Continuous, Cut};

/// The power is fitted at three knots: the first so many resolutions from the pole, and each further one so many
/// times as far.
const WINDOW: f64 = 1e4;
const SPACING: f64 = 32.0;

/// Where two stretches of a curve meet, and the quantity there.
#[derive(Clone, Copy)]
pub struct Joint {
    pub cut: Cut,
    pub value: f64,
}

/// Replaces what the stretches next to each pole add to the mean. Returns the doubt about the result, or `None`
/// if there is no mean.
pub fn extrapolate(joints: &[Joint], shares: &mut [f64], resolution: Resolution) -> Option<f64> {
    let is_unresolved = |stretch: usize| {
        let ends = joints.get(stretch..stretch + 2);
        let least = |at: f64| {
            if stretch == 0 || stretch + 2 == joints.len() {
                resolution.at_an_end
            } else {
                resolution.near(at)
            }
        };
        ends.is_some_and(|ends| ends[1].cut.at - ends[0].cut.at <= least(ends[1].cut.at))
    };
    let mut suspects: Vec<usize> =
        (0..joints.len()).filter(|at| is_unresolved(*at) || is_unresolved(at.saturating_sub(1))).collect();
    let higher = |a: usize, b: usize| if joints[b].value.abs() > joints[a].value.abs() { b } else { a };
    let mut doubt = 0.0;
    while let Some(peak) = suspects.iter().copied().reduce(higher) {
        let at = joints[peak].cut.at;
        let window = WINDOW * resolution.near(at);
        suspects.retain(|other| (joints[*other].cut.at - at).abs() > 4.0 * window);
        for direction in [-1, 1] {
            let Some(fit) = Fit::new(joints, peak, direction, window) else { continue };
            if fit.power >= 0.998 || (fit.power > 0.9 && fit.doubt > fit.share.abs()) {
                return None;
            }
            let window = &mut shares[peak.min(fit.nearest)..peak.max(fit.nearest)];
            window.fill(0.0);
            window[0] = fit.share;
            doubt += fit.doubt;
        }
    }
    Some(doubt)
}

/// A density that is infinite at an end leaves much probability beyond the last joint: 6% for `gamma(0.1)`. This
/// is twice what a quantity would gain there if it went on like a logarithm.
pub fn unresolved_ends(law: Continuous, joints: &[Joint], resolution: Resolution) -> f64 {
    let gain = |end: Joint, inner: Joint, beyond: f64, further: f64| {
        let is_narrow = (end.cut.at - inner.cut.at).abs() <= resolution.at_an_end && further > beyond;
        if is_narrow { 2.0 * beyond * (end.value - inner.value).abs() / log(further / beyond) } else { 0.0 }
    };
    let ([first, second, ..], [.., last_but_one, last]) = (joints, joints) else { return 0.0 };
    gain(*first, *second, law.cut(first.cut.at).below, second.cut.below)
        + gain(*last, *last_but_one, law.cut(last.cut.at).above, last_but_one.cut.above)
}

/// A power law on one side of a pole.
struct Fit {
    /// The joint from which it takes over.
    nearest: usize,
    power: f64,
    share: f64,
    doubt: f64,
}

impl Fit {
    /// `None` if there is no room on this side, or the peak is a mere jump.
    fn new(joints: &[Joint], peak: usize, direction: isize, window: f64) -> Option<Self> {
        let pole = joints[peak].cut;
        let distance = |joint: usize| (joints[joint].cut.at - pole.at).abs();
        let beyond = |mut joint: usize, least: f64| {
            while distance(joint) < least {
                joint = joint.checked_add_signed(direction).filter(|joint| *joint < joints.len())?;
            }
            Some(joint)
        };
        let nearest = beyond(peak, window)?;
        let second = beyond(nearest, SPACING * distance(nearest))?;
        let third = beyond(second, SPACING * distance(second))?;
        let mass = |joint: usize| joints[joint.min(peak)].cut.mass_to(joints[joint.max(peak)].cut);
        let power = |near: usize, far: usize| {
            log(joints[near].value / joints[far].value) / log(mass(far) / mass(near))
        };
        let (power, further) = (power(nearest, second), power(second, third));
        let is_power_law = (power - further).abs() < 0.25 || (power > 1.0 && further > 1.0);
        if !is_power_law || joints[peak].value.abs() <= 2.0 * joints[nearest].value.abs() {
            return None;
        }
        // The rest spreads over about this many factors of e in mass, in which the power may go on drifting.
        let reach = 1.0 / (1.0 - power);
        let drift = (power - further).abs() * (1.0 + reach / log(SPACING));
        // Only a pole at an end of the range is placed exactly.
        let misplacement = if peak == 0 || peak + 1 == joints.len() { 0.0 } else { 1.0 / WINDOW };
        let share = mass(nearest) * joints[nearest].value * reach;
        Some(Self { nearest, power, share, doubt: 2.0 * share.abs() * (reach * drift + misplacement) })
    }
}
