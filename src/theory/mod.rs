//! The assumptions and bounds of Kara and Yüksel, "Approximations and Learning for Continuous State and Action
//! MDPs under Average Cost Criteria", how each stands on a model, and a certificate that needs none of them.

mod bounds;
mod certificate;
mod checks;
mod conditions;
mod constants;
mod cost_and_kernel;
mod losses;
mod obstacle;
mod probe;
mod slopes;

pub use bounds::{Bounds, Gap, Measured, Theorem};
pub use certificate::{Certificate, Refusal};
pub use checks::{Check, Claim, Evidence, PaperLearner, Standing, checks};
pub use conditions::{Conditions, Exploring};
pub use constants::{Constant, Constants, Roughness};
pub use losses::Losses;
pub use obstacle::Obstacle;
