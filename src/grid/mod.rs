//! Bins as arrays of edges, where to put those edges, the bins' weights, the quantization error L_X, the actions that
//! each bin offers, and policies.

mod available;
mod axis;
mod distance;
mod placement;
mod policy;
mod problem;
mod product;
mod row;
mod weights;

pub use available::{Availability, OPEN_END};
pub use axis::{Axis, ON_EDGE, spaced};
pub use distance::ActionDistance;
pub use placement::{FineSolution, Survey};
pub use policy::Policy;
pub use problem::{MAX_PAIRS, Problem};
pub use product::{Grid, MAX_CELLS};
pub use row::{Row, StateRun};
pub use weights::{FineWeights, Weights};
