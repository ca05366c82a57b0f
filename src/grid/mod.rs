//! Bins as arrays of edges, where to put those edges, the bins' weights, the quantization error L_X, the actions that
//! each bin offers, and policies.

mod available;
mod axis;
mod distance;
mod kept;
mod placement;
mod policy;
mod problem;
mod product;
pub(crate) mod row;
mod search;
mod weights;

pub(crate) use available::{Availability, OPEN_END};
pub(crate) use axis::{Axis, ON_EDGE, spaced};
pub(crate) use distance::ActionDistance;
pub(crate) use kept::Code;
pub(crate) use placement::{FineSolution, Survey};
pub use policy::Policy;
pub(crate) use problem::MAX_PAIRS;
pub use problem::Problem;
pub use product::Grid;
pub(crate) use product::MAX_CELLS;
pub(crate) use row::{Row, StateRun};
pub use weights::{FineWeights, Weights};
