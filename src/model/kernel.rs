//! Dynamics whose results are held to their domains.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::batch::{Batch, Shape};
use super::lanes::{Extremes, Vector};
use super::stepper::Stepper;
use super::variable::{Domain, MAX_INTEGER, Variable, show_values};
use crate::{Error, Result};

/// The largest cost or report, which leaves room to sum and square them.
pub const MAX_QUANTITY: f64 = 1e100;

/// Dynamics together with what their inputs and outputs mean.
#[derive(Clone)]
pub struct Kernel {
    pub dynamics: Stepper,
    pub inputs: Vec<Variable>,
    /// The variables that the first outputs give values to.
    pub targets: Vec<Variable>,
    /// The names of the remaining outputs, which may be any finite number.
    pub quantities: Vec<String>,
    /// The word that introduces a target in the model, such as `next`.
    pub keyword: &'static str,
}

impl Kernel {
    /// Whether a continuous draw moves a target.
    pub(crate) fn has_noise_in(&self, target: usize) -> bool {
        self.dynamics.draws().iter().any(|draw| !draw.is_discrete() && draw.influence.reaches(target))
    }

    /// A batch with room for at least this many chunks.
    pub fn batch(&self, chunks: usize) -> Batch {
        if let Some(tape) = self.dynamics.tape() {
            return tape.batch(chunks);
        }
        let outputs = self.targets.len() + self.quantities.len();
        let shape =
            Shape { inputs: self.inputs.len(), draws: self.dynamics.draws().len(), outputs, scratch: 0 };
        Batch::new(shape, chunks)
    }

    /// The part that draws affect and the part that is certain, if the dynamics are formulas. A target has its stand-in
    /// in the part that it does not belong to, and a quantity is the sum of its parts.
    pub fn split(&self, stand_ins: &[f64]) -> Option<[Self; 2]> {
        let tapes = self.dynamics.tape()?.split(stand_ins).ok()?;
        Some(tapes.map(|tape| Self { dynamics: Stepper::Formulas(tape.into()), ..self.clone() }))
    }

    /// Whether an output may have this value.
    #[inline]
    pub fn admits(&self, output: usize, value: f64) -> bool {
        value.abs() <= MAX_QUANTITY && self.targets.get(output).is_none_or(|target| target.admits(value))
    }

    /// A quick test that passes the usual batch. What it does not pass has to be looked at lane by lane.
    pub fn is_plainly_fine(&self, batch: &Batch, output: usize) -> bool {
        are_exact_members(batch.output(output), self.targets.get(output))
    }

    /// Finds the first of these outputs in the window of a batch that has a value it may not have.
    pub fn check(&self, batch: &Batch, outputs: Range<usize>) -> Result<()> {
        for output in outputs {
            if !self.is_plainly_fine(batch, output)
                && let Some(lane) = batch.output(output).iter().position(|value| !self.admits(output, *value))
            {
                return Err(self.fault(batch, output, lane));
            }
        }
        Ok(())
    }

    /// The least and the greatest value of each input.
    pub fn input_bounds(&self) -> Vec<[f64; 2]> {
        self.inputs.iter().map(|input| input.domain.ends().into()).collect()
    }

    /// The error for an output that is not a number or is outside its domain.
    pub fn fault(&self, batch: &Batch, output: usize, lane: usize) -> Error {
        let value = batch.output(output)[lane];
        let given = &batch.lane(lane, 0..batch.shape().output(0));
        let place = self.dynamics.place(output);
        let target = self.targets.get(output);
        let name = match target {
            Some(target) => format!("`{} {}`", self.keyword, target.name),
            None => format!("`{}`", self.quantities[output - self.targets.len()]),
        };
        let mut error = match target {
            Some(target) if value > MAX_INTEGER && target.domain.ends().1.is_infinite() => {
                let message = format!(
                    "{name} has passed the limit of {MAX_INTEGER:e}, above which integers are not exact"
                );
                Error::fault(message).at(place)
            }
            Some(target) if value.is_finite() => {
                let message =
                    format!("{name} is {}, which is not in {}", target.show(value), target.show_domain());
                Error::fault(message).at(place).hint(self.domain_hint(target, value))
            }
            _ => self.dynamics.explain_fault(output, given).unwrap_or_else(|| {
                let message =
                    format!("{name} is not a number between -{MAX_QUANTITY:e} and {MAX_QUANTITY:e}");
                Error::fault(message).at(place)
            }),
        };
        if !self.inputs.is_empty() {
            error.message += &format!(", at {}", show_values(&self.inputs, given));
        }
        error
    }

    fn domain_hint(&self, target: &Variable, value: f64) -> String {
        if !target.is_outside(value) {
            "round the value, or make the domain a real interval such as `[0, 1]`".into()
        } else if self.keyword == "next" {
            format!("widen the range of `{}`, or declare it `clamped` to stop at the ends", target.name)
        } else {
            "keep the value in range, for example with `clamp`".into()
        }
    }
}

fn are_exact_members(values: &[f64], target: Option<&Variable>) -> bool {
    let (low, high) = match target {
        Some(Variable { domain: Domain::Set(members), .. }) => {
            return values.len().is_multiple_of(8)
                && dispatch!(Level::new(), simd => are_among(simd, values, members));
        }
        Some(target) if !target.clamped => target.domain.ends(),
        _ => (-MAX_QUANTITY, MAX_QUANTITY),
    };
    let is_whole = target.is_some_and(|target| !target.domain.is_interval());
    let high = high.min(if is_whole { MAX_INTEGER } else { MAX_QUANTITY });
    values.len().is_multiple_of(8)
        && dispatch!(Level::new(), simd => are_within(simd, values, low, high, is_whole))
}

#[inline(always)]
fn are_among<S: Simd>(simd: S, values: &[f64], members: &[f64]) -> bool {
    let zero = Vector::<S>::splat(simd, 0.0);
    let mut fine = zero.simd_eq(0.0);
    for lanes in values.chunks_exact(Vector::<S>::LEN) {
        let value = Vector::<S>::from_slice(simd, lanes);
        let mut is_member = zero.simd_eq(1.0);
        for member in members {
            is_member |= value.simd_eq(*member);
        }
        fine &= is_member;
    }
    fine.all_true()
}

#[inline(always)]
fn are_within<S: Simd>(simd: S, values: &[f64], low: f64, high: f64, is_whole: bool) -> bool {
    let mut fine = Vector::<S>::splat(simd, 0.0).simd_eq(0.0);
    for chunk in values.as_chunks::<8>().0 {
        for lanes in chunk.chunks_exact(Vector::<S>::LEN) {
            let value = Vector::<S>::from_slice(simd, lanes);
            let rounded = if is_whole { value.round_ties_even() } else { value };
            fine &= value.simd_eq(rounded.greater(low).lesser(high));
        }
    }
    fine.all_true()
}
