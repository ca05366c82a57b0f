//! The engine from the outside: models in, numbers and errors out.

mod bounds;
mod case_study;
mod classics;
mod command_line;
mod corpus;
mod docs;
mod errors;
mod grading;
mod grids;
mod layers;
mod misreadings;
mod reachable;
mod rust_dynamics;
mod several_states;
mod shared_noise;
mod ties;
mod truths;

#[path = "../support/mod.rs"]
mod support;

use longrun::{Experiment, Verb};
use serde_json::Value;
use support::*;
