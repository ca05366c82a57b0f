//! Reads tables as people really save them.
