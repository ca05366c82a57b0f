//! Bounds on an output of one step, by interval arithmetic.

use super::inspect::{Inspector, Later};
use super::program::Program;
use super::regions::Bounds;
use super::span::width;
use crate::model::{Depth, Kernel};

/// The length of an interval that holds an output, for inputs within some bounds and draws within their usual tails. It
/// is infinite where the formulas show no bound, and zero for Rust dynamics, which show nothing.
pub fn range(kernel: &Kernel, output: usize, bounds: &Bounds) -> f64 {
    let inputs: Vec<usize> = (0..kernel.inputs.len()).collect();
    let mut inspector = Inspector::new(Program::new(kernel, 1 << output, &inputs, inputs.len()));
    if inspector.program.dimensions.is_empty() || kernel.dynamics.tape().is_none() {
        return 0.0;
    }
    inspector.program.begin(bounds);
    let range = width(inspector.enclose(Later::Anywhere(Depth::Usual)).range);
    if range.is_nan() { f64::INFINITY } else { range }
}
