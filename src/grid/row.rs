//! A probability distribution over the cells of a grid, stored sparsely.

/// A row of a transition matrix: the law of the next state, as single states with their probabilities plus runs of
/// states. Entries may overlap, and then add up. Together they sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row<'a> {
    /// The single states.
    pub states: &'a [u32],
    /// The probability of each of those.
    pub probabilities: &'a [f64],
    /// The runs, if there are any.
    pub runs: &'a [StateRun],
}

/// Probability spread over the states `start..end`: state `j` gets `density × width(j)`.
///
/// A uniform reset makes the transition matrix dense; as a run it is one entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateRun {
    /// The first state.
    pub start: u32,
    /// One past the last.
    pub end: u32,
    /// The probability for each unit of width.
    pub density: f64,
}
