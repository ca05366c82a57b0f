//! How far an integrated finite model is trusted. These allowances are choices.

/// What an integrated mean may be off by, as a share of its size: ten times what
/// [`Quantized::new`](super::Quantized::new) aims at.
pub const INTEGRATION_ERROR: f64 = 1e-6;

/// The share of an average that the tails of a finite model may leave in doubt.
pub const NEGLIGIBLE_TAILS: f64 = 1e-8;

/// A probability below this may be an error of integration.
pub const NEGLIGIBLE_PROBABILITY: f64 = 1e-9;
