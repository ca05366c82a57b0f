//! The Markov chain of a finite system, which has an exact verdict.

use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::extremes::extremes;
use crate::grid::{Grid, MAX_CELLS, Problem};
use crate::model::{Depth, Draw};
use crate::quantize::{
    Extent, NEGLIGIBLE_PROBABILITY, NEGLIGIBLE_TAILS, Quantized, reachable_under, start_distribution,
};
use crate::simulate::{System, forbidden};
use crate::solve::{FiniteModel, Options, Shares, Solution, recurrent_classes};
use crate::statistics::{Averages, Basis, Estimate};
use crate::{Error, ErrorKind, Result};

/// The least relative error of an exact chain's average, which allows for rounding.
const EXACT_ERROR: f64 = 1e-12;

/// The most classes that a [`LongRun`] describes.
const MAX_CLASSES: usize = 100;

/// A state of the chain is a value for every state and memory of the system.
pub struct SolvedChain {
    grid: Grid,
    pub(super) steps: Quantized,
    pub(super) solution: Solution,
    classes: Vec<Vec<u32>>,
    recurrent: Vec<bool>,
    start: Vec<f64>,
    /// The long-run share of time in each state.
    shares: Vec<f64>,
    pub(super) reachable: Vec<bool>,
    /// Whether no continuous draw had to be integrated numerically.
    pub(super) is_exact: bool,
}

/// A set of states that a run never leaves, and all of which it keeps visiting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub size: u32,
    /// The values of its first state.
    pub example: Vec<f64>,
    pub average: f64,
    /// That a run ends up in it.
    pub probability: f64,
}

/// The long run of a chain from its start, in the model's own sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongRun {
    pub verdict: Verdict,
    /// Whether no continuous draw had to be integrated numerically.
    pub is_exact: bool,
    pub states: u32,
    /// The number of recurrent classes that runs can reach, and the likeliest of them.
    pub class_count: u32,
    pub classes: Vec<Class>,
}

/// Theorem 4 asks for one ergodic process from every state that any actions can lead to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparability {
    /// The recurrent classes that the policy reaches from those states. The theorem applies if there is one.
    pub classes: u32,
    /// The least and the greatest of their averages.
    pub averages: [f64; 2],
}

impl SolvedChain {
    /// Over all states, or the reachable ones if the rest are too many or have faults.
    pub async fn new(system: &System) -> Result<Self> {
        let (grid, usual) = grid_and_steps(system).await?;
        let chain = Self::solve(system, grid, usual).await?;
        if !chain.steps.needs_full_tails(&chain.solution, &chain.shares, NEGLIGIBLE_TAILS) {
            return Ok(chain);
        }
        // Full tails pass over faults, so the usual ones have chosen the states.
        let full = steps(system, &chain.grid, Depth::Full).await?;
        Self::solve(system, chain.grid, full).await
    }

    async fn solve(system: &System, grid: Grid, steps: Quantized) -> Result<Self> {
        let start = start_distribution(&system.model, &grid).await?;
        let (solution, shares) = Shares::with_optimum(&steps.finite, Options::default(), &start).await?;
        let shares = shares.under(&solution.policy).await?;
        let classes = recurrent_classes(&steps.finite, &solution.policy);
        let mut recurrent = vec![false; grid.count()];
        for state in classes.iter().flatten() {
            recurrent[*state as usize] = true;
        }

        let reachable = reach(&steps.finite, start.iter().map(|share| *share > 0.0).collect());
        Ok(Self {
            grid,
            steps,
            solution,
            classes,
            recurrent,
            start,
            shares,
            reachable,
            is_exact: is_exact(system),
        })
    }

    /// Refuses a policy that breaks `allow` in a state that runs can reach, however rarely.
    pub fn check(&self, system: &System) -> Result<()> {
        let (None, Some(allow), Some(allowed)) =
            (&system.table, system.model.allow(), self.steps.reports.last())
        else {
            return Ok(());
        };
        match (0..allowed.len())
            .find(|state| self.reachable[*state] && allowed[*state] < 1.0 - NEGLIGIBLE_PROBABILITY)
        {
            Some(state) => Err(forbidden(allow, &self.grid.centre(state)[..system.model.states.len()])),
            None => Ok(()),
        }
    }

    pub(super) fn is_recurrent(&self, state: &[f64]) -> bool {
        self.recurrent[self.grid.locate(state)]
    }

    /// The expected averages in the model's own sign, if no continuous draw had to be integrated.
    pub fn exact_averages(&self, system: &System) -> Option<Averages<Estimate>> {
        let (Self { steps, solution, start, shares, .. }, reports) = (self, system.model.reports.len());
        let from_start = |of_state: &dyn Fn(usize) -> f64| -> f64 {
            start.iter().enumerate().map(|(state, share)| share * of_state(state)).sum()
        };
        let values = Averages {
            payoff: from_start(&|state| solution.averages[state]),
            ..steps.averages(&solution.policy, shares, reports)
        };
        let mut averages =
            values.map(|&value| Estimate { value, error: EXACT_ERROR * value.abs(), basis: Basis::Exact });
        averages.payoff.error +=
            from_start(&|state| solution.brackets[state][1] - solution.brackets[state][0]);
        averages.update(&steps.tail_errors(reports), |average, error| average.error += error);
        self.is_exact.then(|| averages.signed(system.model.objective))
    }

    pub fn long_run(&self, system: &System) -> LongRun {
        let (solution, shares, objective) = (&self.solution, &self.shares, system.model.objective);
        let reached = self.classes_within(&self.reachable);
        let describe = |class: &&[u32]| Class {
            size: class.len() as u32,
            example: self.grid.centre(class[0] as usize),
            average: objective.signed(solution.averages[class[0] as usize]),
            probability: class.iter().map(|state| shares[*state as usize]).sum::<f64>().min(1.0),
        };
        let mut classes: Vec<Class> = reached.iter().map(describe).collect();
        classes.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        classes.truncate(MAX_CLASSES);
        // The classes have different averages only if no number lies in all their brackets.
        let brackets = reached.iter().map(|class| solution.brackets[class[0] as usize]);
        let [_, greatest_low] = extremes(brackets.clone().map(|[low, _]| low));
        let [least_high, _] = extremes(brackets.map(|[_, high]| high));
        LongRun {
            verdict: if greatest_low > least_high { Verdict::DependsOnRun } else { Verdict::Settles },
            is_exact: self.is_exact,
            states: self.grid.count() as u32,
            class_count: reached.len() as u32,
            classes,
        }
    }

    /// Takes the policy, with its memory fresh, from every state that some sequence of `actions` can reach.
    pub async fn comparability(&self, system: &System, actions: Grid) -> Result<Comparability> {
        let model = &system.model;
        let mut within = self.reachable.clone();
        if !self.grid.is_whole() {
            if system.table.is_none() && !model.actions.is_empty() {
                return Err(Error::too_large("the chain lacks the states that only other actions reach"));
            }
            within.fill(true);
        } else if self.classes_within(&within).len() < self.classes.len() {
            let problem = Problem::new(model.clone(), Grid::of_states(&model.states, &[])?, actions).await?;
            let memories = self.grid.count() / problem.states.count();
            let mut states = vec![false; problem.states.count()];
            let mut fresh = vec![false; memories];
            for cell in 0..within.len() {
                states[cell / memories] |= within[cell];
                fresh[cell % memories] |= self.start[cell] > 0.0;
            }
            let states = reach(&Quantized::fine(&problem).await?.finite, states);
            let starts = (0..within.len()).map(|cell| states[cell / memories] && fresh[cell % memories]);
            within = reach(&self.steps.finite, starts.collect());
        }
        let classes = self.classes_within(&within);
        let average = |class: &&[u32]| model.objective.signed(self.solution.averages[class[0] as usize]);
        Ok(Comparability { classes: classes.len() as u32, averages: extremes(classes.iter().map(average)) })
    }

    fn classes_within(&self, states: &[bool]) -> Vec<&[u32]> {
        self.classes.iter().map(Vec::as_slice).filter(|class| states[class[0] as usize]).collect()
    }
}

async fn steps(system: &System, grid: &Grid, depth: Depth) -> Result<Quantized> {
    let cells: Vec<usize> = (0..grid.count()).collect();
    Quantized::of_system(system, grid, &cells, None, depth).await
}

/// The states of a system's chain, and the step from each with the usual tails.
async fn grid_and_steps(system: &System) -> Result<(Grid, Quantized)> {
    let on = async |grid: Grid| steps(system, &grid, Depth::Usual).await.map(|steps| (grid, steps));
    if let Some((problem, _)) = system.table.as_ref().filter(|(problem, _)| !problem.states.is_whole()) {
        return on(Grid::clone(&problem.states)).await;
    }
    let whole = Grid::spanning(system.variables(), &[])?;
    let build = async |extent: Extent| match extent {
        Extent::Whole => on(whole.clone()).await,
        Extent::Reachable => on(reachable_under(system, &whole, None, Depth::Full).await?).await,
    };
    Extent::whole_if(whole.count() <= MAX_CELLS).or_reachable(&[ErrorKind::Fault], &build).await
}

/// Whether no draw needs numerical integration. A continuous one does not if it moves no state, and the cost and the
/// reports are affine in it.
fn is_exact(system: &System) -> bool {
    let (targets, reports) = (system.variables().len(), system.model.reports.len());
    // Sets of outputs, one bit each: the next states, and those with the cost and the reports.
    let next = (1 << targets) - 1;
    let averaged = u64::MAX >> (63 - targets - reports);
    let is_exact = |draw: &Draw| {
        let moves_a_state = draw.influence.total & next != 0;
        let is_affine = !draw.is_parameter && draw.influence.nonlinear & averaged == 0;
        draw.is_discrete() || (is_affine && !moves_a_state)
    };
    system.kernel.dynamics.draws().iter().all(is_exact)
        && system.model.start.dynamics.draws().iter().all(Draw::is_discrete)
}

pub fn successors(model: &FiniteModel, pair: usize) -> impl Iterator<Item = usize> {
    let row = model.row(pair);
    let runs = row.runs().iter().flat_map(|run| run.start as usize..run.end as usize);
    row.singles().map(|(next, _)| next).chain(runs)
}

/// Adds to a set of states all those that some actions lead to.
fn reach(model: &FiniteModel, mut reached: Vec<bool>) -> Vec<bool> {
    let mut pending: Vec<usize> = (0..reached.len()).filter(|state| reached[*state]).collect();
    while let Some(state) = pending.pop() {
        for next in model.pairs(state).flat_map(|pair| successors(model, pair)) {
            if !reached[next] {
                reached[next] = true;
                pending.push(next);
            }
        }
    }
    reached
}
