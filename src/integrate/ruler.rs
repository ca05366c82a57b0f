//! Finds where values fall along one axis, and whether they are clamped.

use crate::extremes::greater;
use crate::grid::Axis;
use crate::model::Variable;

/// An end of a line is on an edge if it is within this share of the size of its ends.
const ROUNDING: f64 = 1e-14;

/// One axis of the grid, made ready for looking up many values.
pub struct Ruler<'a> {
    pub axis: &'a Axis,
    /// Empty unless the cells are bins.
    pub edges: &'a [f64],
    pub stride: usize,
    /// The range is cut evenly into as many slots as bins, and each has a bin at or before its start.
    slots: Vec<u32>,
    slots_a_unit: f64,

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
        Self { axis, edges, stride, slots, slots_a_unit: 1.0 / width, range }
    }

    /// The last bin that starts at or below a value, or else the first.
    #[inline]
    fn bin(&self, value: f64) -> usize {
        let last = self.slots.len() - 1;
        let slot = ((value - self.edges[0]) * self.slots_a_unit) as u32 as usize;
        let first = self.slots[slot.min(last)] as usize;
        if first == last || self.edges[first + 1] > value {
            return first;
        }
        let end = self.slots.get(slot + 2).map_or(last, |bin| *bin as usize);
        first + self.edges[first + 1..=end.max(first + 1)].partition_point(|edge| *edge <= value)
    }

    /// The first and last cells that hold more than a rounding error of the way from `low` up to `high`.
    #[inline]
    pub fn overlapping(&self, low: f64, high: f64) -> (usize, usize) {
        let nudge = ROUNDING * greater(-low, high);
        let (first, last) = (self.bin(low + nudge), self.bin(high - nudge));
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
