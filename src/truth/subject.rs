//! What an average is wanted of.

use crate::Result;
use crate::grid::{Grid, Problem};
use crate::model::{Continuous, Draw, DrawLaw, Kernel, Law, Model};
use crate::simulate::System;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A model under a policy.
    Policy(&'a System),
    /// The optimum with a problem's actions. It does not depend on the problem's bins.
    Optimum(&'a Problem),
    /// The optimum with any value of each real action.
    AnyAction(&'a Problem),
}

impl<'a> Subject<'a> {
    pub fn model(self) -> &'a Model {
        match self {
            Self::Policy(system) => &system.model,
            Self::Optimum(problem) | Self::AnyAction(problem) => &problem.model,
        }
    }

    pub fn kernel(self) -> Result<&'a Kernel> {
        if let Self::Policy(system) = self { Ok(&system.kernel) } else { self.model().transition() }
    }

    /// The problem whose actions the kernel takes, unless the policy is written as formulas.
    pub fn problem(self) -> Option<&'a Problem> {
        match self {
            Self::Policy(system) => system.table.as_ref().map(|(problem, _)| problem),
            Self::Optimum(problem) | Self::AnyAction(problem) => Some(problem),
        }
    }

    /// The grid of a table, whose edges every finer grid must keep.
    pub fn table(self) -> Option<&'a Grid> {
        self.problem().filter(|_| matches!(self, Self::Policy(_))).map(|problem| &*problem.states)
    }

    /// Whether it may be in any cell, as far as is known.
    pub fn is_whole(self) -> bool {
        self.problem().is_none_or(|problem| problem.states.is_whole())
    }

    /// The share of its grid that the problem has kept as reachable.
    pub fn kept_share(self) -> f64 {
        self.problem().map_or(1.0, |problem| problem.states.count() as f64 / problem.states.product())
    }

    /// The draws that move a state.
    pub fn moving_draws(self) -> impl Iterator<Item = &'a Draw> {
        self.kernel().into_iter().flat_map(|kernel| {
            let targets = (1 << kernel.targets.len()) - 1;
            kernel.dynamics.draws().iter().filter(move |draw| draw.influence.total & targets != 0)
        })
    }

    /// Whether a continuous draw moves a state.
    pub fn has_noise(self) -> bool {
        self.moving_draws().any(|draw| !draw.is_discrete())
    }

    /// Whether a fixed multiple of a normal draw is added to a state on every step, and moves no other.
    pub fn adds_normal_noise(self, state: usize) -> bool {
        let Some((kernel, tape)) =
            self.kernel().ok().and_then(|kernel| Some((kernel, kernel.dynamics.tape()?)))
        else {
            return false;
        };
        let targets = (1 << kernel.targets.len()) - 1;
        tape.draws().iter().enumerate().any(|(number, draw)| {
            matches!(draw.law, DrawLaw::Fixed(Law::Continuous(Continuous::Normal)))
                && draw.influence.total & targets == 1 << state
                && tape.adds(number, state)
        })
    }

    /// How many quantities have averages: the cost, and under a policy the reports.
    pub fn quantities(self) -> usize {
        1 + if let Self::Policy(system) = self { system.model.reports.len() } else { 0 }
    }
}
