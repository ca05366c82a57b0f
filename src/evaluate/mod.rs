//! The long-run average of a given policy, and whether there is one.
