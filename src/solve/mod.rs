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
//! A [`FiniteModel`] holds the problem. The fast methods, `newton` and `value_iteration`, drive `sweeps` until that
//! bracket closes. The careful ones, `policy_iteration` and [`occupancy`], let `race` choose for each chain between
//! `eliminate` and iteration (`refine` for values, `balance` for shares).
//!
//! ```
//! use longrun::solve::{FiniteModel, Options, optimise};
//!
//! let two_cycle = FiniteModel::from_dense(&[vec![(1.0, vec![0.0, 1.0])], vec![(0.0, vec![1.0, 0.0])]])?;
//! let solution = longrun::work::finish(optimise(&two_cycle, Options::default()))?;
//! assert_eq!(solution.averages, [0.5, 0.5]);
//! # Ok::<(), longrun::Error>(())
//! ```

mod balance;
mod band;
mod chain;
mod classes;
mod discounted;
mod eliminate;
mod evaluate;
mod factors;
mod finite;
mod improve;
mod krylov;
mod matrix;
mod mixing;
mod newton;
mod occupancy;
mod optimise;
mod policy_iteration;
mod product;
mod race;
mod refine;
mod rows;
mod scale;
mod shortlist;
mod solution;
mod sweeps;
mod tree;
mod value_iteration;
mod vector;
mod wide;

pub use classes::recurrent_classes;
pub use discounted::discounted;
pub use finite::FiniteModel;
pub use occupancy::occupancy;
pub(crate) use occupancy::policy_average;
pub use optimise::{Method, Options, optimise};
pub(crate) use rows::RowIndex;
pub use rows::{Moves, StoredRow};

pub use crate::grid::{Row, StateRun};
pub use solution::{Iterate, Solution};
