//! The engine from the outside: models in, numbers and errors out.

mod case_study;
mod classics;
mod command_line;
mod corpus;
mod docs;
mod errors;
mod generated;
mod grading;
mod integration;
mod language;
mod links;
mod printed_algorithms;
mod rust_dynamics;
mod sampling;
mod workload;

#[path = "../support/mod.rs"]
mod support;

use longrun::{Experiment, Origin, Verb};
use serde_json::Value;
use support::*;
