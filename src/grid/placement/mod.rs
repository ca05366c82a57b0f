//! Bins of unequal widths, placed by what one look at a fine grid shows.

mod adaptive;
mod level_sets;
mod survey;

pub use adaptive::FineSolution;
pub use survey::Survey;
