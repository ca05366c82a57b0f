//! Finite average-cost problems: chain structure, evaluation and optimisation.
//!
//! The optimal average g and relative values h solve, in every state,
//!
//! ```text
//! g = min P·g        g + h = min (c + P·h), over the actions that attain the first minimum
//! ```
//!
//! For any h, the least and greatest of `min (c + P·h) − h` enclose the optimum from every start. [`optimise`]
//! stops when that bracket closes. Where it cannot, because g depends on the start or h dwarfs the costs,
//! multichain policy iteration brackets each start separately.
//!
//! A [`FiniteModel`] holds the problem. [`break_ties`] chooses among its optimal policies, [`occupancy`] and
//! [`recurrent_classes`] describe the chain that a policy makes of it, and [`discounted`] solves it for discounted
//! costs.
//!
//! ```
//! use longrun::solve::{FiniteModel, Options, optimise};
//!
//! let two_cycle = FiniteModel::from_dense(&[vec![(1.0, vec![0.0, 1.0])], vec![(0.0, vec![1.0, 0.0])]])?;
//! let solution = longrun::work::finish(optimise(&two_cycle, Options::default()))?;
//! assert_eq!(solution.averages, [0.5, 0.5]);
//! # Ok::<(), longrun::Error>(())
//! ```

// Arithmetic, and counted work.
mod blocks;
mod budget;
mod double_double;
mod scale;
pub(crate) mod vector;

// The model, and what is returned.
mod checks;
mod chosen;
mod finite;
mod iteration_log;
mod prefix_sums;
mod rows;
mod shared_rows;
mod solution;

// A chain, and its structure.
mod chain;
mod classes;
mod matrix;
mod mixing;
mod shape;
mod tree;

// Elimination.
mod assembly_tree;
mod band;
mod eliminate;
mod factors;
mod front;
mod multifrontal;
mod ordering;
mod pivoting;

// A chain's equations, by elimination or by iteration.
mod evaluate;
mod evaluation;
mod gmres;
mod refine;
mod schedule;
mod stationary;
mod sweeps;

// The fast methods, with one bracket for all starts.
mod action_elimination;
mod bellman;
mod newton;
mod value_iteration;

// The careful method, with a bracket for each start.
mod improve;
mod policy_iteration;

// The choice among optimal policies.
mod bias;
mod level;
mod part;

// The ways in.
mod discounted;
mod occupancy;
mod optimise;

#[cfg(test)]
mod tests;

pub use bias::{Ranking, break_ties};
pub use checks::StoredRow;
pub use classes::recurrent_classes;
pub use discounted::discounted;
pub use finite::FiniteModel;
pub use occupancy::occupancy;
pub(crate) use occupancy::{Shares, policy_average};
pub use optimise::{Method, Options, optimise};
pub(crate) use rows::RowIndex;
pub use solution::{Iterate, Solution};

pub use crate::grid::row::{Row, StateRun};
