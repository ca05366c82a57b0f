//! Finds where values fall along one axis, and whether they are clamped.

use crate::grid::{Axis, ON_EDGE};
use crate::model::Variable;

/// One axis of the grid, made ready for looking up many values.
pub struct Ruler<'a> {
    pub axis: &'a Axis,
    /// Empty unless the cells are bins.
    pub edges: &'a [f64],
    pub stride: usize,
    /// The range is cut evenly into as many slots as bins, and each has a bin at or before its start.
    slots: Vec<u32>,
    slots_a_unit: f64,
    /// A value this close to an edge counts as on it.
    nudge: f64,
    /// The ends of the range, and how far past them rounding may carry a value.
    range: (f64, f64, f64),
}

impl<'a> Ruler<'a> {
    pub fn new(axis: &'a Axis, stride: usize, target: &Variable) -> Self {
        let (edges, (low, high)) = (axis.edges().unwrap_or_default(), target.domain.ends());
        let bins = edges.len().saturating_sub(1);
        let width = if bins > 0 { (edges[bins] - edges[0]) / bins as f64 } else { 1.0 };
        let mut bin = 0;
        let slot = |slot: usize| {
            while bin + 1 < bins && edges[bin + 1] <= edges[0] + width * slot as f64 && slot > 0 {
                bin += 1;
            }
            bin as u32
        };
        let (slots, range) = ((0..bins).map(slot).collect(), (low, high, target.domain.slack()));
        Self { axis, edges, stride, slots, slots_a_unit: 1.0 / width, nudge: ON_EDGE * width, range }
    }

    /// The last bin that starts at or below a value, or else the first.
    #[inline]
    fn bin(&self, value: f64) -> usize {
        let last = self.slots.len() - 1;
        let slot = ((value - self.edges[0]) * self.slots_a_unit) as u32 as usize;
        let mut bin = self.slots[slot.min(last)] as usize;
        while bin < last && self.edges[bin + 1] <= value {
            bin += 1;
        }
        bin
    }

    /// The first and last cells that hold more than a rounding error of the way from `low` up to `high`.
    #[inline]
    pub fn overlapping(&self, low: f64, high: f64) -> (usize, usize) {
        let (first, last) = (self.bin(low + self.nudge), self.bin(high - self.nudge));
        if first <= last { (first, last) } else { (self.axis.locate(high), self.axis.locate(high)) }
    }

    #[inline]
    pub fn is_outside(&self, value: f64) -> bool {
        let (low, high, slack) = self.range;
        value < low - slack || value > high + slack
    }

    /// Narrows a part of a stretch, as shares of the way through it, to where a target is within its range.
    pub fn narrow(&self, [enters, leaves]: &mut [f64; 2], from: f64, to: f64) {
        let meets = |outside: f64| (outside.clamp(self.range.0, self.range.1) - from) / (to - from);
        if self.is_outside(from) {
            *enters = if from == to || meets(from) < 0.0 { 1.0 } else { meets(from).max(*enters) };
        }
        if self.is_outside(to) {
            *leaves = meets(to).min(*leaves);
        }
    }
}
