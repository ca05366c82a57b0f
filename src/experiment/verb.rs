//! What an experiment does.

/// What an experiment does with its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// Solves the finite model, and grades its policy on the continuous one.
    Solve,
    /// Learns from sampled steps, measured against the exact limit.
    Learn,
    /// Solves or learns over many grids, or over a param.
    Sweep,
    /// Finds the long-run average of given policies, and whether there is one.
    Evaluate,
    /// Has no report and no link; see [`Experiment::export`](crate::Experiment::export).
    Export,
}

impl Verb {
    pub(crate) const ALL: &[Self] = &[Self::Solve, Self::Learn, Self::Sweep, Self::Evaluate, Self::Export];

    pub(crate) fn name(self) -> String {
        match self {
            Self::Solve => "solve",
            Self::Learn => "learn",
            Self::Sweep => "sweep",
            Self::Evaluate => "evaluate",
            Self::Export => "export",
        }
        .into()
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|verb| verb.name() == name)
    }

    pub(crate) fn help(self) -> &'static str {
        match self {
            Self::Solve => "Solve the finite model, and grade its policy on the continuous one",
            Self::Learn => "Learn from sampled steps, measured against the exact limit",
            Self::Sweep => "Solve or learn over many grids, or over a parameter",
            Self::Evaluate => "Find the long-run average of a given policy, and whether there is one",
            Self::Export => "Write the finite model as CSV",
        }
    }
}
