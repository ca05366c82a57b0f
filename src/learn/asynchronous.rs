//! Algorithm 2 of Kara and Yüksel: asynchronous quantized Q-learning along one trajectory.
//!
//! Each step updates the pair that it visits:
//!
//! ```text
//! Q(y, u) ← (1 − α)·Q(y, u) + α·(c + V(y′) − δ·V(reference)),   α = 1/(1 + N(y, u))
//! ```
//!
//! and δ·V(reference) estimates the optimal average. The limit is the finite model weighted by the exploration's
//! invariant measure. Theorem 19 asks for a small δ, with which the estimate closes on its limit only like
//! n^-δ. With δ = 1 the same update is relative value iteration Q-learning, and the estimate converges quickly.

use super::{Arithmetic, Rule};

/// The term δ·V(reference) that is taken off every update.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    pub delta: f64,
    pub reference: usize,
}

impl Rule for Shift {
    #[inline(always)]
    fn average<N: Arithmetic>(self, _: N, value: impl Fn(usize) -> N) -> N {
        value(self.reference) * self.delta
    }
}
