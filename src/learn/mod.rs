//! Learners, one a file, and the training loop that measures them against their exact limits.

mod asynchronous;
mod limit;
mod step_size;
mod synchronous;
mod table;
mod training;

pub use asynchronous::{Asynchronous, Shift};
pub use limit::Limit;
pub use step_size::StepSize;
pub use synchronous::Synchronous;
pub use training::{Band, Checkpoint, Pack, Training};

use crate::simulate::Step;

/// Up to sixteen replicas of a learning algorithm, one for each lane of a [`Step`]. Everything is a cost.
pub trait Learner: Send {
    fn observe(&mut self, steps: &[Step]);

    /// A replica's Q-value of each pair. Only their differences matter.
    fn q_values(&self, replica: usize) -> Vec<f64>;

    /// A replica's estimate of the optimal average.
    fn average(&self, replica: usize) -> f64;
}
