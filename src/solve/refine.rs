//! Evaluates a chain of any structure by iterative refinement.
//!
//! The values are kept in double length. Each round takes the residuals of g + h = c + P·h from them, solves for a
//! correction by GMRES in plain floating point, and adds it, until the residuals are small enough.

use super::budget::Budget;
use super::chain::Chain;
use super::classes::{ClassStructure, TRANSIENT};
use super::double_double::DoubleDouble;
use super::evaluation::{PolicyEvaluation, merge_averages};
use super::gmres::{FIXED, LinearSystem, MOST_ROUNDS, recurrent_roles};
use super::matrix::TransitionMatrix;
use super::scale::{ACCURACY, CostScale, ROUNDING};
use super::tree::RunTree;
use crate::extremes::{extremes, greater};
use crate::work;

/// The error allowed for in an average that mixes several classes', relative to their spread. It is 100 times
/// what elimination allows for.
const MIXTURE_ERROR: f64 = 1e-10;
/// A mixture is kept this many such errors inside its extremes, so that a comparison can tell it from them.
const SEPARATION: f64 = 2.0;
/// GMRES shrinks a mean square, and each state's residual must be small. So it aims at this part of what is needed.
const NORM_MARGIN: f64 = 0.03;
/// The most that one round aims to shrink the residual by: half the digits of plain floating point.
const DEEPEST_REDUCTION: f64 = 1e-8;

/// One state's equation: excess + P·h − h = 0.
struct StateEquation {
    /// The cost less its average.
    excess: f64,
    /// The residual that is small enough.
    slack: f64,
}

/// The equation of each state, given the classes' averages.
type Equations<'a> = dyn Fn(usize, &[DoubleDouble]) -> StateEquation + Sync + 'a;

/// The averages of the classes that a node can reach. If they are all one, that is exactly the node's own.
#[derive(Clone, Copy)]
struct ReachableAverages {
    least: DoubleDouble,
    greatest: f64,
    error: f64,
}

struct Refiner<'a> {
    chain: &'a Chain<'a>,
    matrix: &'a TransitionMatrix<'a>,
    tree: &'a RunTree,
    structure: &'a ClassStructure,
    budget: &'a Budget,
}

/// Solves the recurrent classes first, then the averages of transient states, then their relative values.
pub async fn by_iteration(
    chain: &Chain<'_>,
    tree: &RunTree,
    guess: &[DoubleDouble],
    budget: &Budget,
) -> Option<PolicyEvaluation> {
    let structure = &ClassStructure::new(chain, tree, None).await;
    let matrix = &TransitionMatrix::new(chain.model, chain.policy).await;
    let refiner = Refiner { chain, matrix, tree, structure, budget };
    let (costs, mut values) = (&chain.costs, guess.to_vec());
    let (class_averages, class_errors) = refiner.classes(&mut values).await?;
    let reach = refiner.reach(&class_averages, &class_errors).await;
    let mut averages: Vec<DoubleDouble> = reach.iter().map(|reach| reach.least).collect();
    let mixture_errors: Vec<f64> =
        reach.iter().map(|reach| MIXTURE_ERROR * (reach.greatest - reach.least.high).max(0.0)).collect();
    let errors = reach
        .iter()
        .zip(&mixture_errors)
        .map(|(reach, mixture)| reach.error + (1.0 + SEPARATION) * mixture)
        .collect();
    let only = |is_free: &dyn Fn(usize) -> bool| -> Vec<u32> {
        (0..costs.len()).map(|state| if is_free(state) { TRANSIENT } else { FIXED }).collect()
    };
    // With so little slack, even a very slow leak towards another class leaves a residual.
    let equation = |state: usize, _: &[DoubleDouble]| StateEquation {
        excess: 0.0,
        slack: ACCURACY * mixture_errors[state],
    };
    let mixed = only(&|state| mixture_errors[state] > 0.0);
    refiner.refine(mixed, &mut averages, &mut [], &equation).await?;
    // A mixture lies strictly between its extremes, however faint one part is. Keep that visible.
    for ((average, reach), &error) in averages.iter_mut().zip(&reach).zip(&mixture_errors) {
        if error > 0.0 {
            let shortfall = (SEPARATION * error - average.minus(reach.least)).max(0.0);
            let excess = (SEPARATION * error + average.minus(DoubleDouble::new(reach.greatest))).max(0.0);
            *average = average.plus(shortfall - excess);
        }
    }

    let scale = CostScale::new(costs);
    if scale.least == scale.greatest {
        values.fill(DoubleDouble::default());
    }
    let equation = |state: usize, _: &[DoubleDouble]| StateEquation {
        excess: DoubleDouble::new(costs[state]).minus(averages[state]),
        slack: ACCURACY * scale.of(averages[state].high),
    };
    let transient = only(&|state| structure.class_of[state] == TRANSIENT);
    refiner.refine(transient, &mut values, &mut [], &equation).await?;
    Some(PolicyEvaluation { averages, errors, mixture_errors, values, underflowed: false })
}

impl Refiner<'_> {
    /// Solves the recurrent states, and returns each class's average and a bound on its error.
    async fn classes(&self, values: &mut [DoubleDouble]) -> Option<(Vec<DoubleDouble>, Vec<f64>)> {
        let ClassStructure { classes, class_of, .. } = self.structure;
        let costs = &self.chain.costs;
        let scale = CostScale::new(costs);
        let costs_in =
            |class: &[u32]| -> Vec<f64> { class.iter().map(|&state| costs[state as usize]).collect() };
        let scales: Vec<CostScale> =
            classes.iter().map(|class| scale.restricted_to(&costs_in(class))).collect();
        // Policy iteration needs each class's level to depend on that class alone: its first state gets 0.
        let level = |values: &mut [DoubleDouble]| {
            for (class, scale) in classes.iter().zip(&scales) {
                let first = values[class[0] as usize];
                for &state in class {
                    let value = &mut values[state as usize];
                    *value = if scale.least < scale.greatest {
                        value.subtract(first)
                    } else {
                        DoubleDouble::default()
                    };
                }
            }
        };
        let equation = |state: usize, averages: &[DoubleDouble]| {
            let class = class_of[state] as usize;
            StateEquation {
                excess: DoubleDouble::new(costs[state]).minus(averages[class]),
                slack: ACCURACY * scales[class].of(averages[class].high),
            }
        };
        let roles = recurrent_roles(class_of);
        let mut averages: Vec<DoubleDouble> =
            scales.iter().map(|scale| DoubleDouble::new(scale.least)).collect();
        level(values);
        let residuals = self.refine(roles, values, &mut averages, &equation).await?;
        level(values);
        let error = |(class, average): (&Vec<u32>, &DoubleDouble)| {
            let [_, residual] = extremes(class.iter().map(|&state| residuals[state as usize]));
            residual + 2.0 * f64::EPSILON * average.high.abs()
        };
        let mut errors: Vec<f64> = classes.iter().zip(&averages).map(error).collect();
        merge_averages(0..classes.len(), &mut averages, &mut errors);
        Some((averages, errors))
    }

    /// What each node can reach, found for one component after another.
    async fn reach(&self, class_averages: &[DoubleDouble], class_errors: &[f64]) -> Vec<ReachableAverages> {
        let nothing =
            ReachableAverages { least: DoubleDouble::new(f64::MAX), greatest: f64::MIN, error: 0.0 };
        let mut reach = vec![nothing; self.tree.node_count()];
        for component in &self.structure.components {
            let mut found = nothing;
            for node in component.iter().map(|&node| node as usize) {
                if let Some(&class) = self.structure.class_of.get(node).filter(|&&class| class != TRANSIENT) {
                    let least = class_averages[class as usize];
                    found = ReachableAverages {
                        least,
                        greatest: least.high,
                        error: class_errors[class as usize],
                    };
                    break;
                }
                let work = self.tree.successors(self.chain, node, |next, _| {
                    let ReachableAverages { least, greatest, error } = reach[next];
                    found.least = if least.high < found.least.high { least } else { found.least };
                    found.greatest = greater(greatest, found.greatest);
                    found.error = greater(error, found.error);
                });
                work::spend(work).await;
            }
            for &node in component {
                reach[node as usize] = found;
            }
        }
        reach
    }

    /// Corrects values and averages until each state's equation holds. Returns bounds on the residuals.
    async fn refine(
        &self,
        roles: Vec<u32>,
        values: &mut [DoubleDouble],
        averages: &mut [DoubleDouble],
        equation: &Equations<'_>,
    ) -> Option<Vec<f64>> {
        let Self { chain, tree, budget, .. } = *self;
        let mut system = LinearSystem::new(self.matrix, roles.clone()).await;
        let mut bounds = vec![0.0; roles.len()];
        for _ in 0..MOST_ROUNDS {
            tree.average(values);
            let mut residuals = vec![0.0; roles.len()];
            // The factor by which the worst residual must shrink.
            let mut goal = 1.0f64;
            for state in (0..roles.len()).filter(|&state| roles[state] != FIXED) {
                let StateEquation { excess, slack } = equation(state, averages);
                let mut work = 0;
                let (drift, size) = tree.drift(chain.row(state), values, values[state], &mut work);
                work::spend(work).await;
                let (residual, rounding) = (excess + drift, ROUNDING * (excess.abs() + size));
                bounds[state] = residual.abs() + rounding;
                if residual.abs() > rounding {
                    residuals[state] = residual;
                    goal = goal.min((slack + 2.0 * rounding) / residual.abs());
                }
            }
            if goal == 1.0 {
                return Some(bounds);
            }

            let reduction = (NORM_MARGIN * goal).max(DEEPEST_REDUCTION);
            let correction = system.solve(residuals, reduction, budget.clone()).await;
            if !correction.converged {
                return None;
            }
            for (value, change) in values.iter_mut().zip(correction.values) {
                *value = value.plus(change);
            }
            for (average, change) in averages.iter_mut().zip(correction.averages) {
                *average = average.plus(change);
            }
        }
        None
    }
}
