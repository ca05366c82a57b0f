//! The parts of the command line. They are not in the library.

pub mod arguments;
pub mod input;
pub mod output;
