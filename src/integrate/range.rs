//! Bounds on an output of one step, by interval arithmetic.

use super::inspect::{Inspector, Later};
use super::program::Program;
use super::regions::Bounds;
use super::span::width;
use crate::model::{Depth, Interval, Kernel};

/// The length of an interval that holds an output, for inputs within some bounds and draws within their usual tails. It
/// is infinite where the formulas show no bound, and zero for Rust dynamics, which show nothing.
pub fn range(kernel: &Kernel, output: usize, bounds: &Bounds) -> f64 {
    let range = enclosure(kernel, output, bounds).map_or(0.0, width);
    if range.is_nan() { f64::INFINITY } else { range }
}

/// That interval, unless the output is a constant or the dynamics are in Rust.
pub fn enclosure(kernel: &Kernel, output: usize, bounds: &Bounds) -> Option<Interval> {
    let inputs: Vec<usize> = (0..kernel.inputs.len()).collect();
    let mut inspector = Inspector::new(Program::new(kernel, 1 << output, &inputs, inputs.len()));
    if inspector.program.dimensions.is_empty() || kernel.dynamics.tape().is_none() {
        return None;
    }
    inspector.program.begin(bounds);
    Some(inspector.enclose(Later::Anywhere(Depth::Usual)).range)
}
