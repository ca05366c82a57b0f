//! Estimates and their errors: every interval and every summary of a sample, once.

mod averages;
mod estimate;
mod sample;
mod student;

pub use averages::Averages;
pub use estimate::{Basis, Estimate};
pub use sample::{
    Band, hill_estimate, least_squares_slope, mean_and_deviation, standard_error, weighted_mean,
};
pub use student::Student;
