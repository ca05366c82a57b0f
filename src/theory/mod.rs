//! The assumptions and bounds of Kara and Yüksel, "Approximations and Learning for Continuous State and Action
//! MDPs under Average Cost Criteria", and a certificate that needs none of them.

mod bounds;
mod certificate;
mod conditions;
mod constants;
mod losses;
mod probe;
mod slopes;

pub use bounds::{Bound, Bounds, Gap, Theorem};
pub use certificate::Certificate;
pub use conditions::{Conditions, Coverage, Mixing};
pub use constants::{Constant, Constants, Obstacle, Roughness};
pub use losses::Losses;
