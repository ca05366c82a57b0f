//! The system-dynamics matrix of a process: the probability of each test, a string of symbols, after each history.
//!
//! A linear predictive state exists just if its rank is finite. Floating point cannot find that rank, so it is
//! taken modulo a prime near 2⁶². A minor that is not 0 there is not 0 as a fraction, so each rank is a proven
//! lower bound. It falls short only if the prime happens to divide every larger minor.

mod automaton;
mod echelon;
mod matrix;
mod residue;

pub use matrix::DynamicsMatrix;
