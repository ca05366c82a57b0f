//! The wasm-bindgen facade. `www/engine/types.d.ts` gives the shapes of the plain objects that it returns.
//!
//! A refusal is thrown as a plain object and a panic as an `Error`, after which the instance is unusable.
//! Reports travel from workers to the page as postcard bytes.

mod board;
mod controls;
mod convert;
mod functions;
mod job;
mod picture;
mod plan;
mod setup;
mod view;
