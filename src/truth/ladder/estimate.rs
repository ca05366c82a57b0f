//! The averages that a ladder's rungs give together, and their errors.

use super::extrapolate::{extrapolate, worst_at_first_order};
use super::solver::mean;
use super::{CONVINCING_RUNGS, Ladder};
use crate::extremes::span;
use crate::grid::Axis;
use crate::model::show_values;
use crate::statistics::{Basis, Estimate};
use crate::truth::subject::Subject;
use crate::{Error, Result};

/// A ladder stops early once an error is this share of its quantity's [scale](Ladder::scale). The looser one is for
/// reports in bins, and for the search over actions.
const TOLERANCE: f64 = 1.5e-6;
const LOOSE_TOLERANCE: f64 = 1e-4;
/// What rounding leaves of an average, and of the spread of what it is an average of.
const ROUNDING: f64 = 1e-12;
const SPREAD_ROUNDING: f64 = 1e-10;
/// A window on an unbounded integer serves if no more than this share of the time is spent in its upper half.
const FAR_SHARE: f64 = 1e-4;
/// A scale is so many times a quantity's mean distance from its average, and at least this share of that average.
const SCALE_DISTANCES: f64 = 10.0;
const LEAST_SCALE: f64 = 1e-3;
/// The state's law is unresolved if the error of the cost is more than this share of its size.
const UNRESOLVED: f64 = 0.1;
/// The part of an average that is owed to a pole must fall to this share in two rungs, or there is no average.
const POLE_DECAY: f64 = 0.8;

impl Ladder<'_> {
    /// The average of a quantity, once there are enough rungs. After the last quantity comes the share of clamped
    /// steps.
    pub fn estimate(&self, quantity: usize) -> Option<Estimate> {
        let top = self.rungs.last()?;
        if self.mesh.far_share(top) > FAR_SHARE || self.is_jumped_out_of() {
            return None;
        }
        let values: Vec<f64> = self.rungs.iter().map(|rung| rung.averages[quantity]).collect();
        let mut estimate = match values[..] {
            [value] | [_, value] if self.needs_one_rung() && !self.is_outdated => {
                Estimate { value, error: 0.0, basis: Basis::Grids }
            }
            [] | [_] | [_, _] => return None,
            _ => extrapolate(&values),
        };
        if self.subject.kernel().ok()?.targets.iter().all(|of| !of.domain.is_interval() && !of.is_unbounded())
        {
            estimate.basis = if self.is_exact() { Basis::Exact } else { Basis::Integration };
        }
        estimate.error += ROUNDING * estimate.value.abs();
        if quantity == self.subject.quantities() {
            return Some(estimate);
        }

        let (scale, spread) = (self.scale(quantity), span(top.steps.quantity(quantity).iter().copied()));
        estimate.error +=
            top.unseen + top.doubt(quantity, *self.spans.get(quantity)?) + SPREAD_ROUNDING * scale;
        if quantity > 0 && !self.mesh.is_fixed() {
            // A cost that is far from settled shows that the state's law is too, whatever a report's own changes are.
            let share = self.estimate(0)?.error / self.scale(0).max(top.averages[0].abs());
            if share > UNRESOLVED {
                estimate.error = estimate.error.max(share.min(1.0) * spread);
            }
        }
        if !self.subject.has_noise() && !self.is_sharp() {
            // The state may keep to a lattice that is finer than any grid.
            estimate.error += TOLERANCE / 2.0 * scale.max(estimate.value.abs().min(spread));
            if !matches!(self.subject, Subject::Policy(_)) {
                // The best policy keeps clear of a jump by as far as the edges round the state, and that distance can
                // stay the same for many rungs.
                estimate.error = estimate.error.max(worst_at_first_order(&values));
            }
        }
        if top.grid.axes.iter().any(|axis| matches!(axis, Axis::Points(_))) {
            // Values that differ only by rounding were taken to be one.
            estimate.error += SPREAD_ROUNDING * spread;
        }
        Some(estimate)
    }

    /// The part of an average that no run can see, since numbers are too coarse near a pole.
    pub fn extrapolated(&self, quantity: usize) -> f64 {
        let Some(top) = self.rungs.last() else { return 0.0 };
        mean(&top.shares, top.chosen(&top.steps.means[quantity]).map(|mean| mean.extrapolated))
    }

    /// The size that the error of a quantity is judged against: its spread over the cells, less what is all far away.
    pub(super) fn scale(&self, quantity: usize) -> f64 {
        let Some(top) = self.rungs.last() else { return 0.0 };
        let (values, average) = (top.steps.quantity(quantity), top.averages[quantity]);
        let distance = mean(&top.shares, top.chosen(values).map(|value| (value - average).abs()));
        (SCALE_DISTANCES * distance).max(LEAST_SCALE * average.abs()).min(span(values.iter().copied()))
    }

    pub(super) fn is_settled(&self) -> bool {
        let is_search = matches!(self.subject, Subject::AnyAction(_));
        let is_close = |quantity: usize| {
            let Some(Estimate { value, error, .. }) = self.estimate(quantity) else { return false };
            let is_loose = is_search || (quantity > 0 && !self.mesh.is_fixed());
            // Without bins to refine, the spread is that of the draws.
            let size = self.scale(quantity).max(if self.mesh.is_fixed() { value.abs() } else { 0.0 });
            error <= if is_loose { LOOSE_TOLERANCE } else { TOLERANCE } * size + 2.0 * ROUNDING * value.abs()
        };
        // Without noise, rungs agree until one is fine enough to part two basins.
        let may_stop = (self.subject.has_noise() || self.is_sharp() || is_search)
            && (self.rungs.len() >= CONVINCING_RUNGS || self.needs_one_rung());
        self.is_exact() || (may_stop && (0..self.subject.quantities()).all(is_close))
    }

    /// A pole in a state, such as that of `1/abs(x - 1)`, leaves no average unless the state keeps away from it.
    pub(super) fn check_poles(&self) -> Result<()> {
        let ([.., earlier, _, last], kernel) = (&self.rungs[..], self.subject.kernel()?) else {
            return Ok(());
        };
        for quantity in 0..self.subject.quantities() {
            let least = (POLE_DECAY * earlier.owed_to_poles(quantity)).max(TOLERANCE * self.scale(quantity));
            if last.owed_to_poles(quantity) > least {
                let worst = last.poles(quantity).enumerate().max_by(|one, other| one.1.total_cmp(&other.1));
                let place =
                    show_values(&kernel.targets, &last.grid.centre(worst.map_or(0, |(cell, _)| cell)));
                let name = &kernel.quantities[quantity];
                let message = format!(
                    "`{name}` has no mean: it has no bound near {place}, which the policy keeps coming to"
                );
                let error = Error::fault(message).at(kernel.dynamics.place(kernel.targets.len() + quantity));
                return Err(error.hint("bound it, for example with `clamp`"));
            }
        }
        Ok(())
    }
}
