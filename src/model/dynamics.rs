//! The interface for dynamics that are written in Rust.

use super::batch::Batch;
use super::draw::Draw;

/// A pure function of state, action and declared draws, applied to many lanes at once.
///
/// Because draws are inputs, the same function serves sampling and integration.
pub trait Dynamics: Send + Sync {
    /// The random inputs of a step, in the order in which [`step`](Self::step) receives them.
    fn draws(&self) -> &[Draw];

    /// Fills the outputs of every lane from its inputs and draws.
    fn step(&self, batch: &mut Batch);
}
