//! An allowance of work, after which an attempt is given up.

use crate::work;

/// Work that may still be done, in the units of [`work::spend`].
#[derive(Clone)]
pub struct Budget(pub u64);

impl Budget {
    /// Enough for this many steps of an iteration on a chain of this size.
    pub fn steps(steps: u64, states: usize, entries: usize) -> Self {
        Self(steps * (entries as u64 + 30 * states as u64))
    }

    /// Counts work that has been done. Nothing is returned once the budget is used up, so `?` ends the attempt.
    pub async fn spend(&mut self, units: usize) -> Option<()> {
        work::spend(units).await;
        self.0 = self.0.saturating_sub(units as u64);
        if self.is_spent() { None } else { Some(()) }
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    pub fn covers(&self, units: u64) -> bool {
        units <= self.0
    }
}
