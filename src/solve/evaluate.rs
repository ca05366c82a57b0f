//! The averages and relative values of any chain, by elimination or by iteration with exact residuals.

use super::FiniteModel;
use super::classes::{Structure, TRANSIENT};
use super::eliminate::Elimination;
use super::krylov::{FIXED, System};
use super::race::{Budget, Race};
use super::tree::Tree;
use super::wide::{Wide, extremes};
use crate::{Result, work};

/// A bound on the rounding error of a sum, relative to the sum of its terms' sizes.
pub const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The relative accuracy to which chains are evaluated.
pub const ACCURACY: f64 = 1e-12;

/// The size against which errors in an average are measured, given the extremes of a policy's costs.
///
/// Within a factor of 3, it bounds the long-run mean of |cost|. So a huge penalty that is rarely paid does not
/// count, and being at most the costs' span, neither does a huge constant.
pub fn natural_scale([least, greatest]: [f64; 2], average: f64) -> f64 {
    average.abs().max(greatest.min(-least)).min(greatest - least)
}

/// Every vector has an entry for each node of the [`Tree`].
pub struct Evaluation {
    /// Classes whose averages cannot be told apart are given the same one.
    pub averages: Vec<Wide>,
    /// Bounds on the errors of the averages.
    pub errors: Vec<f64>,
    /// The part of those errors that comes from mixing different classes' averages. It is 0 where none are.
    pub blurs: Vec<f64>,
    pub values: Vec<Wide>,
    pub underflowed: bool,
}

/// Evaluates a chain. An iteration starts from `guess`.
pub async fn evaluate(
    chain: &FiniteModel,
    tree: &Tree,
    guess: &[Wide],
    race: &mut Race,
) -> Result<Evaluation> {
    loop {
        let evaluation = match race.attempt(chain)? {
            (true, mut budget) => by_elimination(chain, tree, &mut budget).await,
            (false, mut budget) => by_iteration(chain, tree, guess, &mut budget).await,
        };
        match evaluation {
            Some(evaluation) => return Ok(evaluation),
            None => race.fail(),
        }
    }
}

/// Gives one value to class averages that lie within their errors of each other, widening those errors.
/// Returns the relative error of a difference between the rest, or nothing if only one is left.
fn merge(classes: impl Iterator<Item = usize>, averages: &mut [Wide], errors: &mut [f64]) -> Option<f64> {
    let mut classes: Vec<usize> = classes.collect();
    classes.sort_unstable_by(|&a, &b| averages[a].high.total_cmp(&averages[b].high).then(a.cmp(&b)));
    let (mut leader, mut blur) = (classes[0], None::<f64>);
    for &class in &classes[1..] {
        let (gap, error) = (averages[class].minus(averages[leader]).abs(), errors[class] + errors[leader]);
        if gap <= error {
            averages[class] = averages[leader];
            errors[class] += gap;
        } else {
            blur = Some(blur.unwrap_or(ACCURACY).max((error / gap).min(1e-6)));
            leader = class;
        }
    }
    blur
}

async fn by_elimination(chain: &FiniteModel, tree: &Tree, budget: &mut Budget) -> Option<Evaluation> {
    let Elimination { factors, underflowed, .. } = Elimination::new(chain, tree, budget).await?;
    let (nodes, costs) = (tree.node_count(), chain.costs());
    let zeros = vec![0.0; nodes];
    let gather = async |cost: &(dyn Fn(usize) -> f64 + Sync)| {
        let mut gathered: Vec<f64> = (0..costs.len()).map(cost).collect();
        gathered.resize(nodes, 0.0);
        factors.gather(&mut gathered).await;
        gathered
    };
    let extend = async |averages: &mut [Wide]| match factors.roots[..] {
        [(root, _)] => {
            averages.fill(averages[root]);
            zeros.clone()
        }
        _ => factors.extend(averages, &zeros).await,
    };
    // The second round recovers the digits that a large constant in the costs takes from the first.
    let mut averages = vec![Wide::default(); nodes];
    for _ in 0..2 {
        let excess = gather(&|state| Wide::new(costs[state]).minus(averages[state])).await;
        factors
            .roots
            .iter()
            .for_each(|&(root, time)| averages[root] = averages[root].plus(excess[root] / time));
        extend(&mut averages).await;
    }
    let excess = gather(&|state| Wide::new(costs[state]).minus(averages[state])).await;
    let mut values = vec![Wide::default(); nodes];
    factors.extend(&mut values, &excess).await;
    if factors.roots.len() > 1 {
        // Policy iteration needs each class's level to depend on that class alone: give it mean 0.
        let totals = gather(&|state| values[state].high).await;
        factors.roots.iter().for_each(|&(root, time)| values[root] = Wide::new(-totals[root] / time));
        factors.extend(&mut values, &excess).await;
    }

    let mut errors = gather(&|state| (costs[state] - averages[state].high).abs()).await;
    for &(root, time) in &factors.roots {
        let rounding = ROUNDING + f64::EPSILON * nodes as f64;
        errors[root] = rounding * errors[root] / time + 2.0 * f64::EPSILON * averages[root].high.abs();
    }
    let blur = merge(factors.roots.iter().map(|root| root.0), &mut averages, &mut errors).unwrap_or(0.0);
    let blurs: Vec<f64> = extend(&mut averages).await.iter().map(|spread| blur * spread).collect();
    let mut errors: Vec<Wide> = errors.into_iter().map(Wide::new).collect();
    extend(&mut errors).await;
    let errors = errors.iter().zip(&blurs).map(|(error, blur)| error.high + blur).collect();
    Some(Evaluation { averages, errors, blurs, values, underflowed })
}

/// Solves the recurrent classes first, then the averages of transient states, then their relative values.
async fn by_iteration(
    chain: &FiniteModel,
    tree: &Tree,
    guess: &[Wide],
    budget: &mut Budget,
) -> Option<Evaluation> {
    let Structure { classes, class_of, components } = Structure::new(chain, tree).await;
    let (nodes, costs) = (tree.node_count(), chain.costs());
    let mut values = guess.to_vec();
    let level = |values: &mut [Wide]| {
        for class in &classes {
            let first = values[class[0] as usize];
            for &state in class {
                values[state as usize] = values[state as usize].plus(-first.high).plus(-first.low);
            }
        }
    };
    let ranges: Vec<[f64; 2]> =
        classes.iter().map(|class| extremes(class.iter().map(|&state| costs[state as usize]))).collect();
    let mut class_averages: Vec<Wide> = ranges.iter().map(|range| Wide::new(range[0])).collect();
    for (class, _) in classes.iter().zip(&ranges).filter(|(_, range)| range[0] == range[1]) {
        class.iter().for_each(|&state| values[state as usize] = Wide::default());
    }
    let roles = class_of.iter().map(|&class| if class == TRANSIENT { FIXED } else { class }).collect();
    let equation = |state: usize, averages: &[Wide]| {
        let (class, cost) = (class_of[state] as usize, Wide::new(costs[state]));
        let [least, greatest] = ranges[class];
        let scale = natural_scale(ranges[class], averages[class].high).max(1e-12 * (greatest - least));
        (cost.minus(averages[class]), ACCURACY * scale)
    };
    level(&mut values);
    let residuals = refine(chain, tree, roles, &mut values, &mut class_averages, &equation, budget).await?;
    level(&mut values);
    let mut class_errors: Vec<f64> = (classes.iter().zip(&class_averages))
        .map(|(class, average)| {
            extremes(class.iter().map(|&state| residuals[state as usize]))[1]
                + 2.0 * f64::EPSILON * average.high.abs()
        })
        .collect();
    let blur = merge(0..classes.len(), &mut class_averages, &mut class_errors).unwrap_or(0.0);

    // A node that reaches only one average has exactly that one.
    let mut reach = vec![[f64::INFINITY, f64::NEG_INFINITY]; nodes];
    let (mut averages, mut errors) = (vec![Wide::default(); nodes], vec![0.0; nodes]);
    let mut blurs = vec![0.0; nodes];
    for component in &components {
        let (mut range, mut average, mut error) =
            ([f64::INFINITY, f64::NEG_INFINITY], Wide::default(), 0.0f64);
        for &node in component {
            if let Some(&class) = class_of.get(node as usize).filter(|&&class| class != TRANSIENT) {
                (average, error) = (class_averages[class as usize], class_errors[class as usize]);
                range = [average.high; 2];
                break;
            }
            let work = tree.successors(chain, node as usize, |next, _| {
                if reach[next][0] < range[0] {
                    (range[0], average) = (reach[next][0], averages[next]);
                }
                (range[1], error) = (range[1].max(reach[next][1]), error.max(errors[next]));
            });
            work::spend(work).await;
        }
        for node in component.iter().map(|&node| node as usize) {
            (reach[node], averages[node], errors[node]) = (range, average, error);
            blurs[node] = 100.0 * blur * (range[1] - range[0]);
        }
    }
    errors.iter_mut().zip(&blurs).for_each(|(error, blur)| *error += blur);
    let transient = |is_free: &dyn Fn(usize) -> bool| -> Vec<u32> {
        (0..costs.len()).map(|state| if is_free(state) { TRANSIENT } else { FIXED }).collect()
    };
    // Without slack, the residuals shrink to the rounding of their own terms, which a slow leak cannot hide in.
    let mixed = transient(&|state| blurs[state] > 0.0);
    refine(chain, tree, mixed, &mut averages, &mut [], &|state, _| (0.0, 1e-12 * blurs[state]), budget)
        .await?;
    let range = extremes(costs.iter().copied());
    let equation = |state: usize, _: &[Wide]| {
        let scale = natural_scale(range, averages[state].high).max(1e-12 * (range[1] - range[0]));
        (Wide::new(costs[state]).minus(averages[state]), ACCURACY * scale)
    };
    if range[0] == range[1] {
        values.fill(Wide::default());
    }
    let roles = transient(&|state| class_of[state] == TRANSIENT);
    refine(chain, tree, roles, &mut values, &mut [], &equation, budget).await?;
    Some(Evaluation { averages, errors, blurs, values, underflowed: false })
}

/// For a state and the classes' averages: the cost less its average, and the residual that is small enough.
type Equation<'a> = dyn Fn(usize, &[Wide]) -> (f64, f64) + Sync + 'a;

/// Corrects values and averages until each state's equation holds. Returns bounds on the residuals.
async fn refine(
    chain: &FiniteModel,
    tree: &Tree,
    roles: Vec<u32>,
    values: &mut [Wide],
    averages: &mut [Wide],
    equation: &Equation<'_>,
    budget: &mut Budget,
) -> Option<Vec<f64>> {
    let mut system = System::new(chain, roles.clone()).await;
    let mut bounds = vec![0.0; roles.len()];
    loop {
        tree.average(values);
        let (mut residuals, mut goal) = (vec![0.0; roles.len()], 1.0f64);
        for state in (0..roles.len()).filter(|&state| roles[state] != FIXED) {
            let (excess, slack) = equation(state, averages);
            let (drift, size) = tree.drift(chain.row(state), values, values[state]).await;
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
        budget.spend(4 * chain.entry_count()).await?;
        let correction = system.solve(residuals, (0.03 * goal).max(1e-8), budget).await;
        correction.converged.then_some(())?;
        values.iter_mut().zip(correction.values).for_each(|(value, change)| *value = value.plus(change));
        averages
            .iter_mut()
            .zip(correction.averages)
            .for_each(|(average, change)| *average = average.plus(change));
    }
}
