//! Chooses between elimination and iteration by giving each, in turn, a growing allowance of work.

use super::Moves;
use super::band::NEAR;
use super::chain::Chain;
use crate::{Error, Result, work};

/// Up to this many states, elimination is cheap whatever the rows.
pub const SMALL: usize = 32;

/// Neither method is given more than this for one chain: about a minute.
const MOST_WORK: u64 = 60_000_000_000;

/// What elimination may spend where its accuracy is wanted: about a second.
const GENEROUS: u64 = 2_000_000_000;

/// Work that may still be done.
#[derive(Clone)]
pub struct Budget(u64);

impl Budget {
    /// Enough for this many steps of an iteration on a chain of this size.
    pub fn steps(steps: u64, states: usize, entries: usize) -> Self {
        Self(steps * (entries as u64 + 30 * states as u64))
    }

    /// Counts work that has been done. Nothing is returned once the budget is used up.
    pub async fn spend(&mut self, units: usize) -> Option<()> {
        work::spend(units).await;
        self.0 = self.0.saturating_sub(units as u64);
        self.afford(1)
    }

    pub fn afford(&self, units: u64) -> Option<()> {
        (units <= self.0).then_some(())
    }
}

/// Whether elimination is sure to be cheap: the model is small, or its rows are short or stay in a narrow band.
pub fn suits_elimination<'a>(states: usize, mut rows: impl Iterator<Item = (usize, Moves<'a>)>) -> bool {
    let is_narrow = |(state, row): (usize, Moves<'_>)| {
        let is_near = |next: usize| state.abs_diff(next) <= NEAR;
        row.runs().iter().all(|run| is_near(run.start as usize) && is_near(run.end as usize - 1))
            && row.singles().filter(|&(next, _)| !is_near(next)).count()
                <= usize::from(row.entry_count() == 1)
    };
    states <= SMALL || rows.all(is_narrow)
}

/// Remembers, from one policy to the next, the method that succeeded and the allowance it needed.
#[derive(Default)]
pub struct Race {
    eliminates: Option<bool>,
    failures: u32,
    /// Whether elimination has been given its generous allowance.
    has_insisted: bool,
}

impl Race {
    /// One that starts with elimination, and a generous allowance for it.
    pub fn eliminating() -> Self {
        Self { eliminates: Some(true), failures: 0, has_insisted: true }
    }

    /// Whether to try elimination next, and the budget for the attempt.
    pub fn attempt(&mut self, chain: &Chain<'_>) -> Result<(bool, Budget)> {
        let rows = (0..chain.state_count()).map(|state| (state, chain.row(state)));
        let eliminates = *self.eliminates.get_or_insert_with(|| suits_elimination(chain.state_count(), rows));
        let allowance = Budget::steps(150, chain.state_count(), chain.entry_count).0.max(1_000_000)
            << (self.failures / 2 * 2);
        let allowance = if eliminates && self.has_insisted { allowance.max(GENEROUS) } else { allowance };
        if allowance > 4 * MOST_WORK && self.failures >= 2 {
            return Err(Error::numerical(format!(
                "the solver reached its limit of work on a chain of {} states, which mixes too slowly to \
                 iterate and is too interconnected to eliminate",
                chain.state_count()
            ))
            .hint("use fewer states"));
        }
        Ok((eliminates, Budget(allowance.min(MOST_WORK))))
    }

    /// Whether an evaluation costs far more than a sweep.
    pub fn is_hard(&self) -> bool {
        self.failures > 0
    }

    /// Turns to elimination for its accuracy, and returns whether that is a change. It is tried only once.
    pub fn insist_on_elimination(&mut self) -> bool {
        let is_change = !self.has_insisted && self.eliminates == Some(false);
        if is_change {
            (self.eliminates, self.has_insisted) = (Some(true), true);
        }
        is_change
    }

    pub fn fail(&mut self) {
        self.eliminates = self.eliminates.map(|eliminates| !eliminates);
        self.failures += 1;
    }
}

pub fn underflow() -> Error {
    Error::numerical(
        "some states are left so rarely (less than once in 1e130 steps) that the long run cannot be computed",
    )
    .hint("add a small chance of a reset, or more noise")
}
