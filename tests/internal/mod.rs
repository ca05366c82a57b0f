//! Tests that reach below the public API. They are compiled into the library's own test program.

mod certificate;
mod corpus;
mod figures;
mod gallery;
mod generated;
mod guarantees;
mod language;
mod learners;
mod links;
mod manual;
mod printed_algorithms;
mod sampling;
#[path = "../support/mod.rs"]
mod support;
mod workload;

use longrun::{Experiment, Origin, Verb};
use support::*;
