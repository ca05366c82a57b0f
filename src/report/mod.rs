//! Results as sentences, tables and JSON. Each verb's are told in the file or folder of its name.

mod assumptions;
mod begun;
mod certificate;
mod evaluated;
#[cfg(feature = "cli")]
#[warn(dead_code)]
mod export;
mod findings;
mod forms;
mod json;
mod learned;
mod link;
mod outcome;
mod policy_table;
mod remarks;
mod solved;
mod swept;
mod table;
mod workload;

pub use assumptions::{CheckLine, check_lines};
#[cfg(feature = "cli")]
pub use export::{log_pieces, write_transitions};
#[cfg(target_arch = "wasm32")]
pub use findings::Headline;
pub use learned::describe_algorithm;
#[cfg(any(test, feature = "cli", target_arch = "wasm32"))]
pub use link::reproduction;
pub use table::{Cell, Table};
#[cfg(any(test, feature = "cli", target_arch = "wasm32"))]
pub use workload::describe_workload;
