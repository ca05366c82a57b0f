//! What the formulas say of a quantity where runs have not been.

use super::simulation::Simulated;
use crate::extremes::span;
use crate::integrate::{Averager, Fineness, Program, range};
use crate::model::{Kernel, MAX_INTEGER};
use crate::simulate::System;

/// An unbounded integer is taken to reach so many times as far as the runs went, and so many values more.
const FURTHER: f64 = 4.0;
const MORE_VALUES: f64 = 64.0;
/// The later values of an integer that grows for ever are tried in steps of this factor, which is no round number.
const STRIDE: f64 = 1.7;

#[derive(Clone, Copy)]
pub struct Scope {
    /// The length of an interval that holds the quantity. It may be infinite, and is zero for Rust dynamics.
    pub range: f64,
    /// The same where unbounded integers are not far beyond those of the runs.
    pub visited: f64,
    /// How much its expected value may yet change, as unbounded integers grow.
    pub ahead: f64,
}

impl Scope {
    pub fn of(system: &System, quantity: usize, simulated: &Simulated, may_escape: bool) -> Self {
        let (kernel, output) = (&system.kernel, system.variables().len() + quantity);
        let mut bounds = kernel.input_bounds();
        let whole = range(kernel, output, &bounds);
        let unbounded: Vec<usize> =
            (0..system.variables().len()).filter(|at| system.variables()[*at].is_unbounded()).collect();
        for &variable in &unbounded {
            let [low, high] = &mut bounds[variable];
            *high = *low + FURTHER * (simulated.greatest[variable] - *low) + MORE_VALUES;
        }
        let is_going = may_escape && !unbounded.is_empty();
        let ahead = if is_going {
            change_ahead(
                kernel,
                output,
                &unbounded,
                &simulated.last,
                simulated.observed[quantity].average.value,
            )
            .unwrap_or(whole)
        } else {
            0.0
        };
        Self { range: whole, visited: range(kernel, output, &bounds), ahead }
    }

    /// No error need be wider than the range.
    pub fn cap(self, error: f64) -> f64 {
        if self.range > 0.0 { error.min(self.range) } else { error }
    }
}

/// How far apart the means of an output are: so far, and from a state with its unbounded integers scaled up ever more.
/// There is no telling if those move another variable that the output reads.
fn change_ahead(
    kernel: &Kernel,
    output: usize,
    unbounded: &[usize],
    state: &[f64],
    so_far: f64,
) -> Option<f64> {
    let reaches = |input: usize, output: usize| kernel.dynamics.influence(input).reaches(output);
    let is_moved =
        |other: &usize| !unbounded.contains(other) && unbounded.iter().any(|input| reaches(*input, *other));
    let is_read = |other: usize| {
        (0..state.len()).any(|target| target != other && reaches(other, target)) || reaches(other, output)
    };
    if (0..state.len()).filter(is_moved).any(is_read) {
        return None;
    }
    let mut averager = Averager::new(
        Program::new(kernel, 1 << output, &[], 0),
        Fineness::new(0, Fineness::affordable(kernel, 64.0, 1.0), 64),
    );
    let (mut state, mut means) = (state.to_vec(), Vec::new());
    while unbounded.iter().all(|variable| state[*variable] < MAX_INTEGER) {
        means.push(averager.mean(&state.iter().map(|value| [*value; 2]).collect::<Vec<_>>()).ok()?.value);
        for &variable in unbounded {
            state[variable] = (state[variable].max(0.0) * STRIDE).floor() + 1.0;
        }
    }
    means.extend(unbounded.iter().any(|variable| reaches(*variable, output)).then_some(so_far));
    Some(span(means))
}
