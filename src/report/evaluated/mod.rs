//! What `evaluate` found.

mod findings;
mod guarantee;
mod policy;
mod verdict;
