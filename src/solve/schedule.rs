//! Chooses between elimination and iteration for a chain's equations.
//!
//! Elimination is slow where the matrix fills in, iteration where the chain mixes slowly, and the model's shape only
//! hints at which. So they take turns, with a budget that grows once both have failed. The work is then within a
//! constant factor of that of the better one.

use super::band::WIDEST_BAND;
use super::budget::Budget;
use super::chain::Chain;
use super::eliminate::Eliminator;
use super::rows::ShiftedRow;
use super::shape::is_lattice;
use crate::{Error, Result};

/// Up to this many states, elimination is cheap whatever the rows.
pub const FEW_STATES: usize = 32;
/// The first budget is for this many steps of an iteration, and at least about a millisecond. Less would fail on
/// easy chains, and more would be wasted on the wrong method.
const FIRST_STEPS: u64 = 150;
const LEAST_WORK: u64 = 1_000_000;
/// What the budget is multiplied by once both methods have failed.
const GROWTH: u64 = 4;
/// Neither method is given more than this for one chain: about a minute.
const MOST_WORK: u64 = 60_000_000_000;
/// What elimination may spend where its accuracy is wanted: about a second.
const WORK_FOR_ACCURACY: u64 = 2_000_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LinearSolver {
    Elimination,
    Iteration,
}

/// Whether elimination is sure to be cheap: the model is small, or its rows are short or stay in a narrow band.
pub fn suits_elimination<'a>(states: usize, mut rows: impl Iterator<Item = (usize, ShiftedRow<'a>)>) -> bool {
    let is_narrow = |(state, row): (usize, ShiftedRow<'_>)| {
        let is_near = |next: usize| state.abs_diff(next) <= WIDEST_BAND;
        // A certain move causes no fill, however far it goes.
        let most_far = usize::from(row.entry_count() == 1);
        row.runs().iter().all(|run| is_near(run.start as usize) && is_near(run.end as usize - 1))
            && row.singles().filter(|&(next, _)| !is_near(next)).count() <= most_far
    };
    states <= FEW_STATES || rows.all(is_narrow)
}

/// Remembers, from one policy to the next, the method that succeeded, the budget it needed, and elimination's order.
#[derive(Default)]
pub struct Schedule {
    /// The method to try next. The first chain decides which starts.
    next: Option<LinearSolver>,
    failures: u32,
    /// Whether elimination has been asked for because it is more accurate.
    wants_accuracy: bool,
    /// Whether the model's shape chose elimination.
    is_lattice: bool,
    pub eliminator: Eliminator,
}

impl Schedule {
    /// One that starts with elimination, and a generous budget for it.
    pub fn eliminating() -> Self {
        Self { next: Some(LinearSolver::Elimination), wants_accuracy: true, ..Self::default() }
    }

    /// The method to try next, and the budget for the attempt.
    pub async fn attempt(&mut self, chain: &Chain<'_>) -> Result<(LinearSolver, Budget)> {
        let states = chain.state_count();
        let solver = match self.next {
            Some(solver) => solver,
            None => self.choose_first(chain).await,
        };
        // An iteration cannot cross a lattice in fewer steps, so elimination is worth as much.
        let crossing = if self.is_lattice { states.isqrt() as u64 / 2 } else { 0 };
        let Budget(first) = Budget::steps(FIRST_STEPS.max(crossing), states, chain.entry_count);
        let mut allowance = first.max(LEAST_WORK) * GROWTH.pow(self.failures / 2);
        if solver == LinearSolver::Elimination && self.wants_accuracy {
            allowance = allowance.max(WORK_FOR_ACCURACY);
        }
        if allowance > GROWTH * MOST_WORK && self.failures >= 2 {
            return Err(Error::numerical(format!(
                "the solver reached its limit of work on a chain of {states} states, which mixes too slowly to \
                 iterate and is too interconnected to eliminate"
            ))
            .hint("use fewer states"));
        }
        Ok((solver, Budget(allowance.min(MOST_WORK))))
    }

    async fn choose_first(&mut self, chain: &Chain<'_>) -> LinearSolver {
        let states = chain.state_count();
        let is_cheap = suits_elimination(states, (0..states).map(|state| (state, chain.row(state))));
        self.is_lattice = !is_cheap && is_lattice(chain.model, chain.entry_count).await;
        self.eliminator.shares_order = self.is_lattice && !chain.model.is_chain();
        *self.next.insert(if is_cheap || self.is_lattice {
            LinearSolver::Elimination
        } else {
            LinearSolver::Iteration
        })
    }

    /// Notes that the last attempt failed, which gives the other method its turn.
    pub fn fail(&mut self) {
        self.next = self.next.map(|solver| match solver {
            LinearSolver::Elimination => LinearSolver::Iteration,
            LinearSolver::Iteration => LinearSolver::Elimination,
        });
        self.failures += 1;
    }

    /// Whether an evaluation costs far more than a sweep.
    pub fn is_costly(&self) -> bool {
        self.failures > 0 || self.is_lattice
    }

    /// Turns to elimination for its accuracy, and returns whether that is a change. It is tried only once.
    pub fn switch_to_elimination(&mut self) -> bool {
        let is_change = !self.wants_accuracy && self.next == Some(LinearSolver::Iteration);
        if is_change {
            self.next = Some(LinearSolver::Elimination);
            self.wants_accuracy = true;
        }
        is_change
    }
}
