//! Expectations over a bin and a step's draws, with what is left in doubt.
//!
//! Intervals decide where to cut, and quadrature supplies the values. Each draw, and each state that is spread over
//! a bin, is a dimension, and they are integrated one inside another. Discrete draws are enumerated. A continuous
//! dimension is cut into pieces on which interval arithmetic shows the formulas to be smooth. Each piece then gets
//! a Gauss rule, or the law's own distribution function where a next state is affine in it. What is not smooth when the
//! work runs out is counted as doubt.

// One dimension.
mod inspect;
mod outcomes;
mod partition;
mod program;
mod root;
mod span;
mod weigh;

// All dimensions of one box of inputs.
mod fineness;
mod landing;
mod mean;
mod rule;

// From landings to cells.
mod place;
mod row;
mod ruler;
mod spread;

// Rows.
mod joint;
mod kinds;
mod range;
mod regions;
mod successors;
mod task;

pub use fineness::Fineness;
pub use inspect::{Inspector, Later};
pub use kinds::Kinds;
pub use landing::{Lander, Landing};
pub use mean::{Averager, Mean};
pub use partition::{Aim, CutKind, InputCut, Partitioner};
pub use place::Placer;
pub use program::Program;
pub use range::{enclosure, range};
pub use regions::{Bounds, Condition, Regions};
pub use rule::{Points, Rule, Shifts, Spread};
pub use successors::Successors;
pub use task::{Integral, Patch, Patches, Task, beyond_tails, moved_by_far_tails};

use crate::model::{Continuous, Law};

/// The law of an input's position between its bounds.
const UNIFORM: Law = Law::Continuous(Continuous::Uniform);

/// The positions of the bits that are set.
#[inline]
pub fn bits(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
