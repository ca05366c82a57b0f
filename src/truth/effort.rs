//! The budget of grading. Work is counted, never timed, so that results are the same everywhere.

/// What the least effort allows: the work and the rungs of a ladder, and the steps of each simulated run.
const LEAST_WORK: u64 = 40_000_000;
const LEAST_RUNGS: usize = 5;
const LEAST_STEPS: usize = 1024;

/// How far a ladder may climb.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most work that its rungs together may be expected to take.
    pub work: u64,
    pub rungs: usize,
}

/// How much work grading may take. Each step up allows four times as much.
#[derive(Clone, Copy, Debug)]
pub struct Effort(pub u32);

impl Effort {
    pub fn limits(self) -> Limits {
        Limits { work: LEAST_WORK << (2 * self.0), rungs: LEAST_RUNGS + self.0 as usize }
    }

    pub(super) fn simulation_steps(self) -> usize {
        LEAST_STEPS << (2 * self.0)
    }
}
