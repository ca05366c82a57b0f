//! Judges from its first second or so whether a search for reachable cells will end.
//!
//! A fixed limit on work would either refuse slowly, or refuse large models that can be solved.

/// The work after which a search is first looked at. It is looked at again whenever its work has doubled.
const FIRST_LOOK: u64 = 500_000_000;
/// The work that it gets to show signs of an end.
const TRIAL_WORK: u64 = 2_000_000_000;
/// A search has no end in sight if twice the work has found more than so many times the cells.
const UNABATED: f64 = 1.9;

pub struct Pace {
    /// The work so far.
    pub spent: u64,
    /// The most work that the search may be expected to take.
    most_work: u64,
    /// Whether its grid is so small that it cannot find too many cells.
    is_confined: bool,
    /// The work at which to look next, and the cells that had been found at the last look.
    next_look: u64,
    found_before: Option<usize>,
}

impl Pace {
    pub fn new(most_work: u64, is_confined: bool) -> Self {
        Self { spent: 0, most_work, is_confined, next_look: FIRST_LOOK, found_before: None }
    }

    /// Counts a step's work, and says whether to go on with so many cells found, of which so many are pending.
    pub fn allows(&mut self, work: u64, found: usize, pending: usize) -> bool {
        self.spent += work;
        if self.spent < self.next_look {
            return true;
        }
        self.next_look = 2 * self.spent;
        let before = self.found_before.replace(found);
        let is_unabated = before.is_some_and(|before| found as f64 > UNABATED * before as f64);
        let expected = self.spent as f64 * found as f64 / (found - pending) as f64;
        expected <= self.most_work as f64 && (self.is_confined || self.spent < TRIAL_WORK || !is_unabated)
    }
}
