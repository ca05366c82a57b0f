//! Evaluates a chain of any structure by iteration, correcting until residuals taken in double length vanish.

use super::chain::Chain;
use super::classes::{Structure, TRANSIENT};
use super::evaluate::{Evaluation, merge};
use super::krylov::{FIXED, MOST_ROUNDS, System};
use super::matrix::Matrix;
use super::race::Budget;
use super::scale::{ACCURACY, ROUNDING, Scale};
use super::tree::Tree;
use super::wide::Wide;
use crate::extremes::{extremes, greater};
use crate::work;

/// The error allowed for in an average that mixes several classes', relative to their spread.
const BLUR: f64 = 1e-10;

/// For a state and the classes' averages: the cost less its average, and the residual that is small enough.
type Equation<'a> = dyn Fn(usize, &[Wide]) -> (f64, f64) + Sync + 'a;

/// The averages of the classes that a node can reach. If they are all one, that is exactly the node's own.
#[derive(Clone, Copy)]
struct Reach {
    least: Wide,
    greatest: f64,
    error: f64,
}

struct Refiner<'a> {
    chain: &'a Chain<'a>,
    matrix: &'a Matrix<'a>,
    tree: &'a Tree,
    structure: &'a Structure,
    budget: &'a Budget,
}

/// Solves the recurrent classes first, then the averages of transient states, then their relative values.
pub async fn by_iteration(
    chain: &Chain<'_>,
    tree: &Tree,
    guess: &[Wide],
    budget: &Budget,
) -> Option<Evaluation> {
    let structure = &Structure::new(chain, tree, None).await;
    let matrix = &Matrix::new(chain.model, chain.policy).await;
    let refiner = Refiner { chain, matrix, tree, structure, budget };
    let (costs, mut values) = (&chain.costs, guess.to_vec());
    let (class_averages, class_errors) = refiner.classes(&mut values).await?;
    let reach = refiner.reach(&class_averages, &class_errors).await;
    let mut averages: Vec<Wide> = reach.iter().map(|reach| reach.least).collect();
    let blurs: Vec<f64> =
        reach.iter().map(|reach| BLUR * (reach.greatest - reach.least.high).max(0.0)).collect();
    let errors = reach.iter().zip(&blurs).map(|(reach, blur)| reach.error + 3.0 * blur).collect();
    let only = |is_free: &dyn Fn(usize) -> bool| -> Vec<u32> {
        (0..costs.len()).map(|state| if is_free(state) { TRANSIENT } else { FIXED }).collect()
    };
    // With so little slack, even a very slow leak towards another class leaves a residual.
    let equation = |state: usize, _: &[Wide]| (0.0, ACCURACY * blurs[state]);
    let mixed = only(&|state| blurs[state] > 0.0);
    refiner.refine(mixed, &mut averages, &mut [], &equation).await?;
    // A mixture lies strictly between its extremes, however faint one part is. Keep that visible.
    for ((average, reach), blur) in
        averages.iter_mut().zip(&reach).zip(&blurs).filter(|(_, blur)| **blur > 0.0)
    {
        let shortfall = (2.0 * blur - average.minus(reach.least)).max(0.0);
        let excess = (2.0 * blur + average.minus(Wide::new(reach.greatest))).max(0.0);
        *average = average.plus(shortfall - excess);
    }

    let scale = Scale::new(costs);
    if scale.least == scale.greatest {
        values.fill(Wide::default());
    }
    let equation = |state: usize, _: &[Wide]| {
        (Wide::new(costs[state]).minus(averages[state]), ACCURACY * scale.of(averages[state].high))
    };
    let transient = only(&|state| structure.class_of[state] == TRANSIENT);
    refiner.refine(transient, &mut values, &mut [], &equation).await?;
    Some(Evaluation { averages, errors, blurs, values, underflowed: false })
}

impl Refiner<'_> {
    /// Solves the recurrent states, and returns each class's average and a bound on its error.
    async fn classes(&self, values: &mut [Wide]) -> Option<(Vec<Wide>, Vec<f64>)> {
        let (Structure { classes, class_of, .. }, costs) = (self.structure, &self.chain.costs);
        let scale = Scale::new(costs);
        let scales: Vec<Scale> = classes
            .iter()
            .map(|class| scale.paying(&class.iter().map(|&state| costs[state as usize]).collect::<Vec<_>>()))
            .collect();
        // Policy iteration needs each class's level to depend on that class alone: its first state gets 0.
        let level = |values: &mut [Wide]| {
            for (class, scale) in classes.iter().zip(&scales) {
                let first = values[class[0] as usize];
                for &state in class {
                    let value = &mut values[state as usize];
                    *value = if scale.least < scale.greatest { value.less(first) } else { Wide::default() };
                }
            }
        };
        let equation = |state: usize, averages: &[Wide]| {
            let class = class_of[state] as usize;
            (
                Wide::new(costs[state]).minus(averages[class]),
                ACCURACY * scales[class].of(averages[class].high),
            )
        };
        let roles = class_of.iter().map(|&class| if class == TRANSIENT { FIXED } else { class }).collect();
        let mut averages: Vec<Wide> = scales.iter().map(|scale| Wide::new(scale.least)).collect();
        level(values);
        let residuals = self.refine(roles, values, &mut averages, &equation).await?;
        level(values);
        let error = |(class, average): (&Vec<u32>, &Wide)| {
            extremes(class.iter().map(|&state| residuals[state as usize]))[1]
                + 2.0 * f64::EPSILON * average.high.abs()
        };
        let mut errors: Vec<f64> = classes.iter().zip(&averages).map(error).collect();
        merge(0..classes.len(), &mut averages, &mut errors);
        Some((averages, errors))
    }

    async fn reach(&self, class_averages: &[Wide], class_errors: &[f64]) -> Vec<Reach> {
        let nothing = Reach { least: Wide::new(f64::MAX), greatest: f64::MIN, error: 0.0 };
        let mut reach = vec![nothing; self.tree.node_count()];
        for component in &self.structure.components {
            let mut found = nothing;
            for node in component.iter().map(|&node| node as usize) {
                if let Some(&class) = self.structure.class_of.get(node).filter(|&&class| class != TRANSIENT) {
                    let least = class_averages[class as usize];
                    found = Reach { least, greatest: least.high, error: class_errors[class as usize] };
                    break;
                }
                let work = self.tree.successors(self.chain, node, |next, _| {
                    let Reach { least, greatest, error } = reach[next];
                    found.least = if least.high < found.least.high { least } else { found.least };
                    (found.greatest, found.error) =
                        (greater(greatest, found.greatest), greater(error, found.error));
                });
                work::spend(work).await;
            }
            component.iter().for_each(|&node| reach[node as usize] = found);
        }
        reach
    }

    /// Corrects values and averages until each state's equation holds. Returns bounds on the residuals.
    async fn refine(
        &self,
        roles: Vec<u32>,
        values: &mut [Wide],
        averages: &mut [Wide],
        equation: &Equation<'_>,
    ) -> Option<Vec<f64>> {
        let Self { chain, tree, budget, .. } = *self;
        let mut system = System::new(self.matrix, roles.clone()).await;
        let mut bounds = vec![0.0; roles.len()];
        for _ in 0..MOST_ROUNDS {
            tree.average(values);
            let (mut residuals, mut goal) = (vec![0.0; roles.len()], 1.0f64);
            for state in (0..roles.len()).filter(|&state| roles[state] != FIXED) {
                let (excess, slack) = equation(state, averages);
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

            let correction = system.solve(residuals, (0.03 * goal).max(1e-8), budget.clone()).await;
            correction.converged.then_some(())?;
            values.iter_mut().zip(correction.values).for_each(|(value, change)| *value = value.plus(change));
            averages
                .iter_mut()
                .zip(correction.averages)
                .for_each(|(average, change)| *average = average.plus(change));
        }
        None
    }
}
