//! The budget of grading. Work is counted, never timed, so that results are the same everywhere.

use super::ladder::Reach;

/// How much work grading may take. Each step up allows four times as much.
#[derive(Clone, Copy, Debug)]
pub struct Effort(pub u32);

impl Effort {
    pub fn reach(self) -> Reach {
        Reach { work: 40_000_000 << (2 * self.0), rungs: 5 + self.0 as usize }
    }

    pub(super) fn simulation_steps(self) -> usize {
        1 << (10 + 2 * self.0)
    }
}
