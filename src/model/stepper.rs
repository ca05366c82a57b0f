//! One interface to dynamics of either kind, for everything that samples or integrates them.

use std::sync::Arc;

use super::batch::{Batch, LANES};
use super::draw::{Draw, Influence};
use super::dynamics::Dynamics;
use super::tape::{Tape, carry_states};
use super::variable::Variable;
use crate::{Error, Place};

/// What computes a step. A tape can be run in parts and analysed; Rust code can only be run whole.
#[derive(Clone)]
pub enum Stepper {
    Formulas(Arc<Tape>),
    Rust(Arc<dyn Dynamics>),
}

impl Stepper {
    #[inline]
    pub fn tape(&self) -> Option<&Tape> {
        match self {
            Self::Formulas(tape) => Some(tape),
            Self::Rust(_) => None,
        }
    }

    #[inline]
    pub fn draws(&self) -> &[Draw] {
        match self {
            Self::Formulas(tape) => tape.draws(),
            Self::Rust(dynamics) => dynamics.draws(),
        }
    }

    /// Fills the outputs of every lane from its inputs and draws.
    #[inline]
    pub fn step(&self, batch: &mut Batch) {
        match self {
            Self::Formulas(tape) => tape.step(batch),
            Self::Rust(dynamics) => dynamics.step(batch),
        }
    }

    /// Fills the parameter and guard columns of a draw, from the inputs and the draws before it.
    #[inline]
    pub fn prepare(&self, draw: usize, batch: &mut Batch) {
        if let Self::Formulas(tape) = self {
            tape.prepare(draw, batch);
        }
    }

    /// The part of `step` that gives the next state. A trajectory waits for this alone.
    #[inline]
    pub fn advance(&self, batch: &mut Batch) {
        match self {
            Self::Formulas(tape) => tape.advance(batch),
            Self::Rust(dynamics) => dynamics.step(batch),
        }
    }

    /// The part of `step` that `advance` leaves out.
    #[inline]
    pub fn complete(&self, batch: &mut Batch) {
        if let Self::Formulas(tape) = self {
            tape.complete(batch);
        }
    }

    /// Advances `steps` steps in a row, one a chunk, each from the state that the last reached. Actions and
    /// draws are filled in beforehand.
    pub fn roll(&self, batch: &mut Batch, states: &[Variable], steps: usize) {
        match self {
            Self::Formulas(tape) => tape.roll(batch, states, steps),
            Self::Rust(dynamics) => {
                for step in 0..steps {
                    batch.select(step * LANES..(step + 1) * LANES);
                    dynamics.step(batch);
                    carry_states(batch, states, step);
                }
            }
        }
    }

    /// Which outputs depend on an input.
    pub fn influence(&self, input: usize) -> Influence {
        self.tape().map_or(Influence::UNKNOWN, |tape| tape.influence(input))
    }

    /// Why an output is not a number, given the inputs and then the draws.
    pub fn explain_fault(&self, output: usize, given: &[f64]) -> Option<Error> {
        self.tape()?.explain_fault(output, given)
    }

    /// Where an output is written.
    pub fn place(&self, output: usize) -> Option<Place> {
        Some(self.tape()?.place(output))
    }
}
