//! The one interface between a model and everything that samples or integrates it.

use super::batch::{Batch, LANES, Shape};
use super::law::{Family, Law};
use super::variable::Variable;
use crate::{Error, Place, Result};

/// A pure function of state, action and declared draws, applied to many lanes at once.
///
/// Because draws are inputs, the same function serves sampling and integration. Formulas compile to an
/// implementation; to supply your own, write [`draws`](Self::draws) and [`step`](Self::step). The other
/// methods only make things faster or errors clearer.
pub trait Dynamics: Send + Sync {
    fn draws(&self) -> &[Draw];

    /// Fills the outputs of every lane from its inputs and draws.
    fn step(&self, batch: &mut Batch);

    /// Which outputs depend on an input.
    fn influence(&self, _input: usize) -> Influence {
        Influence::UNKNOWN
    }

    /// Makes a batch for `step` to work on.
    fn batch(&self, shape: Shape, chunks: usize) -> Batch {
        Batch::new(shape, chunks)
    }

    /// Fills the parameter and guard columns of a draw, from the inputs and the draws before it.
    fn prepare(&self, _draw: usize, _batch: &mut Batch) {}

    /// The part of `step` that gives the next state. A trajectory waits for this alone.
    fn advance(&self, batch: &mut Batch) {
        self.step(batch);
    }

    /// The part of `step` that `advance` leaves out.
    fn complete(&self, _batch: &mut Batch) {}

    /// Advances `steps` steps in a row, one a chunk, each from the state that the last reached. Actions and
    /// draws are filled in beforehand.
    fn roll(&self, batch: &mut Batch, states: &[Variable], steps: usize) {
        for step in 0..steps {
            batch.select(step * LANES..(step + 1) * LANES);
            self.advance(batch);
            super::tape::carry_states(batch, states, step);
        }
    }

    /// The columns that show where some outputs, one bit each, may jump.
    fn switches(&self, _outputs: u64) -> Vec<(Switch, usize)> {
        Vec::new()
    }

    /// Why an output is not a number, given the inputs and then the draws.
    fn blame(&self, _output: usize, _given: &[f64]) -> Option<Error> {
        None
    }

    /// Where an output is written.
    fn place(&self, _output: usize) -> Option<Place> {
        None
    }
}

/// What a column that shows a jump holds.
#[derive(Clone, Copy, Debug)]
pub enum Switch {
    /// 0 or 1.
    Comparison,
    /// A whole number.
    Rounding,
    /// A number whose absolute value or square is later compared.
    Turn,
    /// The angle of a sine or cosine. It does not jump, but a few values can miss a whole wave.
    Angle,
}

/// The outputs that a value affects, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Influence {
    /// Those that change with it while all draws stay fixed.
    pub moves: u64,
    /// Those of them that may not be affine in it.
    pub bends: u64,
    /// Those whose distribution depends on it, through the law of a draw too.
    pub reaches: u64,
    /// Those that may outgrow every power of it, or have a pole in it, and so may have no mean.
    pub soars: u64,
}

impl Influence {
    pub const UNKNOWN: Self = Self { moves: u64::MAX, bends: u64::MAX, reaches: u64::MAX, soars: u64::MAX };
}

#[derive(Clone, Debug)]
pub enum DrawLaw {
    Fixed(Law),
    /// A law whose parameters are in these columns.
    Varying(Family, Vec<usize>),
}

/// A random input. Draws are independent, given the parameters of their laws.
#[derive(Clone, Debug)]
pub struct Draw {
    pub law: DrawLaw,
    /// A column that is zero where the draw is on an untaken branch.
    pub guard: Option<usize>,
    pub influence: Influence,
    /// Whether the law of a later draw depends on it.
    pub is_parameter: bool,
}

impl Draw {
    /// A draw that always has the same law.
    pub fn new(family: Family, parameters: &[f64]) -> Result<Self> {
        let law = DrawLaw::Fixed(family.law(parameters)?);
        Ok(Self { law, guard: None, influence: Influence::UNKNOWN, is_parameter: false })
    }

    pub fn is_discrete(&self) -> bool {
        match &self.law {
            DrawLaw::Fixed(law) => matches!(law, Law::Discrete(_)),
            DrawLaw::Varying(family, _) => family.is_discrete(),
        }
    }
}
