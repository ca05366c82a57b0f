//! Learners, one a file, and the training loop that measures them against their exact limits.

mod asynchronous;
mod averaged;
mod coverage;
mod differential;
mod discounted;
mod divergence;
mod empirical;
mod limit;
pub mod log;
mod online;
mod rvi;
mod smoothed;
mod step_size;
mod synchronous;
mod tally;
mod temporal;
mod training;

use std::pin::Pin;

pub use asynchronous::Shift;
pub use averaged::Averaged;
pub use coverage::Coverage;
pub use differential::differential;
pub use discounted::{AtDiscount, Discounted};
pub use empirical::Empirical;
pub use limit::Limit;
pub use online::Online;
pub use rvi::MeanValue;
pub use step_size::StepSize;
pub use synchronous::Synchronous;
pub use temporal::{Number, Rule, Temporal};
pub use training::{Checkpoint, Pack, Training};

use crate::Result;
use crate::simulate::Step;

/// Work of a learner that can pause.
pub type Settling<'a> = Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>>;

/// Up to sixteen replicas of a learning algorithm, one for each lane of a [`Step`]. Everything is a cost.
pub trait Learner: Send {
    fn observe(&mut self, steps: &[Step]);

    /// Brings the estimates up to date, in a learner that puts off work until they are wanted.
    fn settle(&mut self) -> Settling<'_> {
        Box::pin(async { Ok(()) })
    }

    /// A replica's Q-value of each pair. Only their differences matter.
    fn q_values(&self, replica: usize) -> Vec<f64>;

    /// A replica's estimate of the optimal average.
    fn average(&self, replica: usize) -> f64;

    /// How many samples of each pair a replica has learned from. A Q-value without any means nothing.
    fn counts(&self, replica: usize) -> Vec<f64>;
}
